//! Physical registers, each 32 bits wide, numbered in one space.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bank {
    Sgpr,
    /// vcc, m0, exec, scc and the other named scalar registers.
    Special,
    Vgpr,
    Agpr,
}

/// One register. Most scalar ones have the numbers of the hardware's operand encoding; see `Target::register_code`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg(pub u16);

impl Reg {
    /// One more than the largest register number.
    pub const COUNT: usize = 768;
    /// How many SGPRs the numbering has room for. A [`Target`](super::Target) says how many its GPU has.
    pub const SGPRS: u16 = 106;
    /// Likewise for VGPRs, and for AGPRs.
    pub const VGPRS: u16 = 256;
    pub const VCC: Reg = Reg(106);
    /// The first of the trap handler's registers.
    pub const TTMP: Reg = Reg(108);
    pub const TTMPS: u16 = 16;
    /// The workgroup's ids in y and z, where the GPU has `ARCHITECTED_SGPRS`.
    pub const TTMP7: Reg = Reg::TTMP.offset(7);
    /// There, it holds the wave's number in its workgroup.
    pub const TTMP8: Reg = Reg::TTMP.offset(8);
    /// There, the workgroup's id in x.
    pub const TTMP9: Reg = Reg::TTMP.offset(9);
    pub const M0: Reg = Reg(124);
    pub const EXEC: Reg = Reg(126);
    /// GFX9 encodes these two pairs as s102 to s105, which are ordinary SGPRs elsewhere.
    pub const FLAT_SCRATCH: Reg = Reg(128);
    pub const XNACK_MASK: Reg = Reg(130);
    pub const SHARED_BASE: Reg = Reg(235);
    pub const PRIVATE_BASE: Reg = Reg(237);
    pub const SCC: Reg = Reg(253);

    /// Every number, whether or not a register has it.
    pub fn all() -> impl Iterator<Item = Reg> {
        (0..Self::COUNT as u16).map(Reg)
    }

    pub const fn sgpr(index: u16) -> Reg {
        Reg(index)
    }

    pub const fn vgpr(index: u16) -> Reg {
        Reg(256 + index)
    }

    pub const fn agpr(index: u16) -> Reg {
        Reg(512 + index)
    }

    pub const fn bank(self) -> Bank {
        match self.0 {
            0..Self::SGPRS => Bank::Sgpr,
            Self::SGPRS..256 => Bank::Special,
            256..512 => Bank::Vgpr,
            _ => Bank::Agpr,
        }
    }

    /// The number within the bank: 7 for s7, v7 and a7.
    pub const fn index(self) -> u16 {
        self.0 % 256
    }

    pub const fn is_vector(self) -> bool {
        self.0 >= 256
    }

    /// scc, the apertures and their like, which cannot be written and are read at either width.
    pub const fn is_hardware_constant(self) -> bool {
        self.0 >= Self::SHARED_BASE.0 && self.0 <= Self::SCC.0
    }

    /// flat_scratch, xnack_mask, `src_pops_exiting_wave_id`, `src_vccz` and `src_execz`.
    pub(super) const fn is_only_in_gfx9(self) -> bool {
        matches!(self.0, 128..132 | 239 | 251 | 252)
    }

    pub const fn offset(self, units: usize) -> Reg {
        Reg(self.0 + units as u16)
    }

    pub const fn range(self, size: usize) -> RegRange {
        RegRange { first: self, size: size as u8 }
    }
}

/// Consecutive registers, printed as the assembler spells them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RegRange {
    pub first: Reg,
    pub size: u8,
}

impl RegRange {
    pub fn iter(self) -> impl Iterator<Item = Reg> {
        (self.first.0..self.first.0 + u16::from(self.size)).map(Reg)
    }

    pub fn contains(self, reg: Reg) -> bool {
        reg.0.wrapping_sub(self.first.0) < u16::from(self.size)
    }

    pub fn overlaps(self, other: RegRange) -> bool {
        self.contains(other.first) || other.contains(self.first)
    }

    /// The two as one range, if `next` starts in the same bank where this one ends.
    pub fn followed_by(self, next: RegRange) -> Option<RegRange> {
        let is_next = self.first.offset(self.size.into()) == next.first && self.first.bank() == next.first.bank();
        Some(RegRange { size: self.size.checked_add(next.size)?, ..self }).filter(|_| is_next)
    }

    /// The widest named register that starts here.
    pub fn named_at(first: Reg) -> Option<RegRange> {
        SPECIAL_NAMES.iter().chain(&SYSTEM_NAMES).map(|entry| entry.1).find(|regs| regs.first == first)
    }

    /// Whether assembly has a name for it.
    pub fn exists(self) -> bool {
        let last = self.first.offset(usize::from(self.size).saturating_sub(1));
        match self.first.bank() {
            Bank::Special => self.is_trap_temporary() || self.special_name().is_some(),
            bank => last.bank() == bank && usize::from(last.0) < Reg::COUNT,
        }
    }

    /// Whether it belongs to the trap handler or the hardware, on some GPU. See `Target::reserves`.
    pub fn is_system(self) -> bool {
        self.first.bank() == Bank::Special && SPECIAL_NAMES.iter().all(|&(_, regs)| regs != self)
    }

    fn is_trap_temporary(self) -> bool {
        self.first >= Reg::TTMP && self.first.0 + u16::from(self.size) <= Reg::TTMP.0 + Reg::TTMPS
    }

    fn special_name(self) -> Option<&'static str> {
        SPECIAL_NAMES.iter().chain(&SYSTEM_NAMES).find(|(_, range)| *range == self).map(|entry| entry.0)
    }
}

/// The named registers, by their first unit and their width.
pub const SPECIAL_NAMES: [(&str, RegRange); 10] = [
    ("vcc", Reg::VCC.range(2)),
    ("vcc_lo", Reg::VCC.range(1)),
    ("vcc_hi", Reg::VCC.offset(1).range(1)),
    ("exec", Reg::EXEC.range(2)),
    ("exec_lo", Reg::EXEC.range(1)),
    ("exec_hi", Reg::EXEC.offset(1).range(1)),
    ("m0", Reg::M0.range(1)),
    ("scc", Reg::SCC.range(1)),
    ("src_shared_base", Reg::SHARED_BASE.range(2)),
    ("src_private_base", Reg::PRIVATE_BASE.range(2)),
];

/// Those that only hand-written code names. So are the trap handler's, which are numbered.
pub const SYSTEM_NAMES: [(&str, RegRange); 11] = [
    ("flat_scratch", Reg::FLAT_SCRATCH.range(2)),
    ("flat_scratch_lo", Reg::FLAT_SCRATCH.range(1)),
    ("flat_scratch_hi", Reg::FLAT_SCRATCH.offset(1).range(1)),
    ("xnack_mask", Reg::XNACK_MASK.range(2)),
    ("xnack_mask_lo", Reg::XNACK_MASK.range(1)),
    ("xnack_mask_hi", Reg::XNACK_MASK.offset(1).range(1)),
    ("src_shared_limit", Reg(236).range(1)),
    ("src_private_limit", Reg(238).range(1)),
    ("src_pops_exiting_wave_id", Reg(239).range(1)),
    ("src_vccz", Reg(251).range(1)),
    ("src_execz", Reg(252).range(1)),
];

impl fmt::Display for RegRange {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (letter, index) = match self.first.bank() {
            Bank::Sgpr => ("s", self.first.index()),
            Bank::Vgpr => ("v", self.first.index()),
            Bank::Agpr => ("a", self.first.index()),
            Bank::Special if self.is_trap_temporary() => ("ttmp", self.first.0 - Reg::TTMP.0),
            Bank::Special => return f.write_str(self.special_name().unwrap_or("?")),
        };
        match (index, u16::from(self.size)) {
            (index, 1) => write!(f, "{letter}{index}"),
            (index, size) => write!(f, "{letter}[{index}:{}]", index + size - 1),
        }
    }
}

impl fmt::Debug for RegRange {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Display for Reg {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.range(1).fmt(f)
    }
}

impl fmt::Debug for Reg {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct RegSet([u64; Reg::COUNT / 64]);

impl RegSet {
    pub fn contains(&self, reg: Reg) -> bool {
        self.0[usize::from(reg.0 / 64)] >> (reg.0 % 64) & 1 != 0
    }

    pub fn insert(&mut self, reg: Reg) {
        self.0[usize::from(reg.0 / 64)] |= 1 << (reg.0 % 64);
    }

    pub fn remove(&mut self, reg: Reg) {
        self.0[usize::from(reg.0 / 64)] &= !(1 << (reg.0 % 64));
    }

    /// Adds the other set, and says whether that changed this one.
    pub fn union_with(&mut self, other: &RegSet) -> bool {
        let before = *self;
        for (word, more) in self.0.iter_mut().zip(other.0) {
            *word |= more;
        }
        *self != before
    }

    pub fn subtract(&mut self, other: &RegSet) {
        for (word, less) in self.0.iter_mut().zip(other.0) {
            *word &= !less;
        }
    }

    pub fn intersect_with(&mut self, other: &RegSet) {
        for (word, kept) in self.0.iter_mut().zip(other.0) {
            *word &= kept;
        }
    }

    pub fn intersects(&self, other: &RegSet) -> bool {
        self.0.iter().zip(other.0).any(|(a, b)| a & b != 0)
    }

    pub fn overlaps(&self, regs: RegRange) -> bool {
        Self::words_of(regs).any(|(word, bits)| self.0[word] & bits != 0)
    }

    pub fn insert_range(&mut self, regs: RegRange) {
        for (word, bits) in Self::words_of(regs) {
            self.0[word] |= bits;
        }
    }

    pub fn remove_range(&mut self, regs: RegRange) {
        for (word, bits) in Self::words_of(regs) {
            self.0[word] &= !bits;
        }
    }

    /// The one or two words that an operand has bits in, each with those bits.
    fn words_of(regs: RegRange) -> impl Iterator<Item = (usize, u64)> {
        debug_assert!(regs.size < 64, "no operand is so wide");
        let (word, shift, bits) = (usize::from(regs.first.0 / 64), regs.first.0 % 64, (1u64 << regs.size) - 1);
        let carried = bits >> 1 >> (63 - shift);
        std::iter::once((word, bits << shift)).chain((carried != 0).then_some((word + 1, carried)))
    }

    /// How many of its registers are also in the other set.
    pub fn count_among(&self, other: &RegSet) -> u16 {
        self.0.iter().zip(other.0).map(|(a, b)| (a & b).count_ones() as u16).sum()
    }

    pub fn iter(&self) -> impl Iterator<Item = Reg> + use<> {
        let (mut words, mut index) = (self.0, 0);
        std::iter::from_fn(move || {
            while *words.get(index)? == 0 {
                index += 1;
            }
            let bit = words[index].trailing_zeros();
            words[index] &= words[index] - 1;
            Some(Reg(index as u16 * 64 + bit as u16))
        })
    }
}

impl Extend<Reg> for RegSet {
    fn extend<I: IntoIterator<Item = Reg>>(&mut self, regs: I) {
        for reg in regs {
            self.insert(reg);
        }
    }
}

impl FromIterator<Reg> for RegSet {
    fn from_iter<I: IntoIterator<Item = Reg>>(regs: I) -> Self {
        let mut set = Self::default();
        set.extend(regs);
        set
    }
}
