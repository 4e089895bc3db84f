//! What an instruction says beyond its opcode and operands.

use std::ops::RangeInclusive;

use super::Op;

bitflags::bitflags! {
    /// Applied to one source as it is read.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct SourceModifiers: u8 {
        const NEG = 1;
        const ABS = 2;
        /// Sign-extend the part that SDWA selects.
        const SEXT = 4;
    }

    /// How an access uses the caches, in the bits of LLVM's intrinsics. `Target::cache_bits` says which a GPU has.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Cache: u8 {
        /// On every GPU, this bit makes an atomic return the old value.
        const SC0 = 1;
        const NT = 2;
        const DLC = 4;
        const SCOPE_SE = 8;
        const SC1 = 16;
    }
}

impl Cache {
    pub const GLC: Cache = Cache::SC0;
    pub const SLC: Cache = Cache::NT;
    pub const SCOPE_DEV: Cache = Cache::SC1;
    pub const SCOPE_SYS: Cache = Cache::SCOPE_SE.union(Cache::SCOPE_DEV);

    /// Where the GPU has `TEMPORAL_HINTS`, the numbers of `th:` and of `scope:`.
    pub const fn with_hint(hint: u8, scope: u8) -> Cache {
        Cache::from_bits_truncate(hint & 7 | scope << 3)
    }

    pub const fn hint(self) -> u8 {
        self.bits() & 7
    }

    /// From 0 for a compute unit to 3 for the system.
    pub const fn scope(self) -> u8 {
        self.bits() >> 3
    }
}

/// A lane shuffle of the first source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dpp {
    /// The hardware's `dpp_ctrl` code, or [`Self::EIGHT`] with three bits for each lane of eight.
    pub control: u32,
    pub row_mask: u8,
    pub bank_mask: u8,
    pub bound_ctrl: bool,
    /// `fi`: an inactive lane can be read.
    pub fetch_inactive: bool,
}

/// Sub-dword selection. The selectors have the hardware's codes: 0-3 a byte, 4-5 a word, 6 the dword.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sdwa {
    pub dst_sel: u8,
    /// 0 pads with zeros, 1 extends the sign, 2 preserves.
    pub dst_unused: u8,
    pub src_sel: [u8; 2],
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Modifiers {
    /// A memory instruction's immediate offset; `offset0` where there are two. Also the number that `s_endpgm` may carry.
    pub offset: i32,
    pub offset1: u8,
    pub cache: Cache,
    /// The buffer address holds an offset, an index, or both.
    pub offen: bool,
    pub idxen: bool,
    pub clamp: bool,
    /// Output scale: 0 none, 1 `mul:2`, 2 `mul:4`, 3 `div:2`.
    pub omod: u8,
    /// A bit per source, then one for the destination.
    pub op_sel: u8,
    /// `None` is the opcode's default.
    pub op_sel_hi: Option<u8>,
    pub neg_lo: u8,
    pub neg_hi: u8,
    pub dpp: Option<Dpp>,
    pub sdwa: Option<Sdwa>,
    /// MFMA broadcasts. With f64 elements, `blgp` has a bit for each source that is negated.
    pub cbsz: u8,
    pub abid: u8,
    pub blgp: u8,
    /// A typed buffer access's data format, then from bit 4 its number format; on RDNA, one number for both.
    /// `None` is [`Self::DEFAULT_FORMAT`].
    pub format: Option<u8>,
    /// The result for each value of three bits, of which the first source's is the highest.
    pub truth_table: u8,
    /// The two instructions of a `v_dual`. Their one constant that is always a literal is in `offset`.
    pub pair: Option<[Op; 2]>,
}

impl Modifiers {
    /// The `op_sel` with which `v_pk_mov_b32` copies a pair that is both its sources: the low half, and then the high.
    pub const PAIR_MOVE: u8 = 0b10;
    /// Normalised unsigned bytes.
    pub const DEFAULT_FORMAT: u8 = 1;
    /// The bits of a lane swap's `op_sel`: inactive lanes can be read; or else they read as 0.
    pub const FETCH_INACTIVE: u8 = 1;
    pub const BOUND_CTRL: u8 = 2;

    /// Whether all are at their defaults. Every pass asks this of every instruction, so it takes no branch.
    #[inline]
    pub fn is_empty(&self) -> bool {
        let Self {
            offset,
            offset1,
            cache,
            offen,
            idxen,
            clamp,
            omod,
            op_sel,
            op_sel_hi,
            neg_lo,
            neg_hi,
            dpp,
            sdwa,
            cbsz,
            abid,
            blgp,
            format,
            truth_table,
            pair,
        } = *self;
        let numbers = offset1 | cache.bits() | omod | op_sel | neg_lo | neg_hi | cbsz | abid | blgp | truth_table;
        let switches = offen | idxen | clamp | op_sel_hi.is_some() | dpp.is_some() | sdwa.is_some() | format.is_some();
        (offset == 0) & (numbers == 0) & !switches & pair.is_none()
    }
}

impl Dpp {
    /// The controls `row_newbcast:0` to `row_newbcast:15`, which RDNA calls `row_share`.
    pub const ROW_BROADCASTS: RangeInclusive<u32> = 0x150..=0x15f;
    /// `row_xmask:0` to `row_xmask:15`.
    pub const ROW_XMASKS: RangeInclusive<u32> = 0x160..=0x16f;
    /// Marks the control of DPP8, which has no masks and no `bound_ctrl`.
    pub const EIGHT: u32 = 1 << 24;

    /// With all rows and banks.
    pub const fn new(control: u32) -> Self {
        Self { control, row_mask: 15, bank_mask: 15, bound_ctrl: false, fetch_inactive: false }
    }

    /// DPP8: in each group of eight, a lane reads the one that its entry names.
    pub fn of_eight(lanes: [u8; 8]) -> Self {
        Self::new(Self::EIGHT | lanes.iter().rev().fold(0, |bits, &lane| bits << 3 | u32::from(lane & 7)))
    }

    pub const fn is_eight(self) -> bool {
        self.control >> Self::EIGHT.ilog2() == 1
    }

    /// Whether a control shifts or rotates the whole wave, or broadcasts from one row to the next.
    pub fn crosses_rows(control: u32) -> bool {
        matches!(control, 0x130..=0x13f | 0x142 | 0x143)
    }

    /// The lane that `lane` reads, or `None` where the control names none.
    pub fn source_lane(self, lane: usize) -> Option<usize> {
        let (control, row, within) = (self.control as usize, lane & !15, lane & 15);
        let amount = control & 15;
        match control {
            0..=0xff => Some((lane & !3) + (control >> (2 * (lane & 3)) & 3)),
            0x101..=0x10f => (within + amount < 16).then_some(lane + amount),
            0x111..=0x11f => (within >= amount).then(|| lane - amount),
            0x121..=0x12f => Some(row + (within + 16 - amount) % 16),
            0x130 => (lane < 63).then_some(lane + 1),
            0x134 => Some((lane + 1) % 64),
            0x138 => lane.checked_sub(1),
            0x13c => Some((lane + 63) % 64),
            0x140 => Some(lane ^ 15),
            0x141 => Some(lane ^ 7),
            0x142 => row.checked_sub(1),
            0x143 => (lane >= 32).then_some(31),
            0x150..=0x15f => Some(row + amount),
            0x160..=0x16f => Some(lane ^ amount),
            _ if self.is_eight() => Some((lane & !7) + (control >> (3 * (lane & 7)) & 7)),
            _ => None,
        }
    }

    /// Whether some GPU knows the control code.
    pub fn is_valid(self) -> bool {
        self.source_lane(47).or(self.source_lane(48)).is_some()
    }

    /// The lanes that the row and bank masks allow to be written.
    pub fn enabled_lanes(self) -> u64 {
        let spread =
            |mask: u8, unit: u64, step: u32| (0..4).map(|i| (u64::from(mask >> i & 1) * unit) << (i * step)).sum();
        let rows: u64 = spread(self.row_mask, 0xffff, 16);
        rows & spread(self.bank_mask, 0x000f_000f_000f_000f, 4)
    }
}

impl Sdwa {
    /// For an instruction with one source, of which it takes this byte.
    pub const fn of_byte(byte: u8) -> Self {
        Self { dst_sel: Self::DWORD, dst_unused: 0, src_sel: [byte, Self::DWORD] }
    }

    pub const WORD_0: u8 = 4;
    pub const UNUSED_PAD: u8 = 0;
    pub const UNUSED_PRESERVE: u8 = 2;
    pub const DWORD: u8 = 6;
    /// What the assembler assumes for the fields that are left out.
    pub const WHOLE: Sdwa = Sdwa { dst_sel: Self::DWORD, dst_unused: Self::UNUSED_PRESERVE, src_sel: [Self::DWORD; 2] };

    /// Whether the rest of the destination keeps its content.
    pub fn preserves(self) -> bool {
        self.dst_sel != Self::DWORD && self.dst_unused == Self::UNUSED_PRESERVE
    }
}
