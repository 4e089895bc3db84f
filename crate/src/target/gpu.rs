//! The description of one GPU, and the questions that the rest of the crate asks it.

use std::fmt;

use super::abi::Abi;
use super::coherence::Coherence;
use super::gpus::{ALL, GFX942};
use super::legal::OperandRules;
use super::memory::MemorySystem;
use super::occupancy::ComputeUnit;
use super::timing::Timing;
use super::wait::Counters;
use super::{Bank, Class, Errata, Features, MaskOps, Op, Reg, RegRange, Slot, Wave};

/// A GPU. Each is a constant in `target/gpus.rs`, and is passed around as `&'static Target`.
///
/// Code outside `target` asks it a question, or tests one of its features, and never looks at its name.
pub struct Target {
    /// As `-mcpu` takes it.
    pub name: &'static str,
    /// The product that users know it by.
    pub product: &'static str,
    /// LLVM's target triple.
    pub triple: &'static str,
    pub family: Family,
    /// As the device library numbers it.
    pub isa_version: u32,
    pub wave: Wave,
    pub registers: RegisterFiles,
    pub unit: ComputeUnit,
    pub memory: MemorySystem,
    pub coherence: Coherence,
    pub abi: Abi,
    pub counters: Counters,
    pub operands: OperandRules,
    pub timing: Timing,
    pub features: Features,
    pub errata: Errata,
}

/// GPUs that spell and encode their common instructions alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// The names in the opcode table are this family's.
    Gfx9,
    /// RDNA3 and RDNA3.5.
    Gfx11,
    /// RDNA4.
    Gfx12,
}

/// The registers that one wave can name.
#[derive(Clone, Copy, Debug)]
pub struct RegisterFiles {
    /// Not counting the reserved ones.
    pub sgprs: u16,
    /// The SGPRs that a reported count includes, and that the hardware sets aside: vcc, xnack_mask, flat_scratch.
    pub reserved_sgprs: u16,
    pub vgprs: u16,
    pub agprs: u16,
    /// A wave is given vector registers in multiples of this.
    pub vgpr_granule: u16,
    /// a0 lies at a multiple of this in the file that VGPRs and AGPRs share.
    pub accum_granule: u16,
}

impl RegisterFiles {
    /// VGPRs and AGPRs together.
    pub const fn vector_total(&self) -> u16 {
        self.vgprs + self.agprs
    }
}

impl Target {
    /// For input that names no GPU.
    pub const DEFAULT: &'static Target = &GFX942;

    /// Every GPU that Regatta knows.
    pub fn all() -> &'static [&'static Target] {
        ALL
    }

    /// Says that Regatta does not know a GPU, and which it knows.
    pub fn lack_of(name: &str) -> String {
        let known: Vec<&str> = ALL.iter().map(|target| target.name).collect();
        format!("Regatta has no GPU called `{name}`; it has {}", known.join(", "))
    }

    /// By a name such as `gfx942`.
    pub fn by_name(name: &str) -> Option<&'static Target> {
        ALL.iter().copied().find(|target| target.name == name)
    }

    /// By what `.amdgcn_target` or an offload bundle gives, such as `amdgcn-amd-amdhsa--gfx942:xnack-`. The triple and
    /// the settings after the name may be left out.
    pub fn by_id(id: &str) -> Option<&'static Target> {
        let name = Self::name_in_id(id);
        Self::by_name(name).or_else(|| Self::by_generic_name(name))
    }

    /// The operand of `.amdgcn_target`. The empty field before the name is the triple's environment.
    pub fn id(&self) -> String {
        format!("{}--{}", self.triple, self.name)
    }

    /// Whether it has all the features.
    pub const fn supports(&self, features: Features) -> bool {
        self.features.contains(features)
    }

    /// Whether it has the instruction.
    pub fn has(&self, op: Op) -> bool {
        self.supports(op.info().needs)
    }

    /// The encoding of `s_nop 0`, with which code is padded.
    pub const fn nop_word(&self) -> u32 {
        0xbf80_0000
    }

    /// Whether its assembly can name the registers.
    pub fn has_registers(&self, regs: RegRange) -> bool {
        match regs.first.bank() {
            Bank::Sgpr => regs.first.index() + u16::from(regs.size) <= self.registers.sgprs,
            Bank::Vgpr => true,
            Bank::Agpr => self.registers.agprs > 0,
            Bank::Special => self.family == Family::Gfx9 || !regs.first.is_only_in_gfx9(),
        }
    }

    /// Whether the registers belong to the trap handler or the hardware, so that compiled code has no use for them.
    pub fn reserves(&self, regs: RegRange) -> bool {
        let is_input = regs.size == 1 && (Reg::TTMP7..=Reg::TTMP9).contains(&regs.first);
        let is_scratch_base = Reg::FLAT_SCRATCH.range(2).contains(regs.first) && self.abi.scratch_resource.is_some();
        regs.is_system() && !is_scratch_base && !(is_input && self.supports(Features::ARCHITECTED_SGPRS))
    }

    /// What an operand field holds for a scalar register.
    pub fn register_code(&self, reg: Reg) -> u32 {
        match self.family {
            Family::Gfx9 if (Reg::FLAT_SCRATCH..=Reg::XNACK_MASK.offset(1)).contains(&reg) => {
                (reg.0 - Reg::FLAT_SCRATCH.0 + self.registers.sgprs).into()
            }
            Family::Gfx11 | Family::Gfx12 if reg == Reg::M0 => Reg::M0.offset(1).0.into(),
            _ => reg.0.into(),
        }
    }

    /// The inverse of [`Self::register_code`]. `None` for `null`.
    pub fn register_with_code(&self, code: u32) -> Option<Reg> {
        let reg = Reg(code as u16);
        match self.family {
            Family::Gfx9 if (self.registers.sgprs..Reg::SGPRS).contains(&reg.0) => {
                Some(Reg::FLAT_SCRATCH.offset((reg.0 - self.registers.sgprs).into()))
            }
            Family::Gfx11 | Family::Gfx12 if reg == Reg::M0 => None,
            Family::Gfx11 | Family::Gfx12 if reg == Reg::M0.offset(1) => Some(Reg::M0),
            _ => Some(reg),
        }
    }

    /// The operand of `s_wait_event` that waits for leave to export.
    pub const fn export_ready_event(&self) -> u32 {
        if matches!(self.family, Family::Gfx12) { 2 } else { 0 }
    }

    /// The lanes of a wave.
    pub const fn wave_size(&self) -> usize {
        self.wave.lanes
    }

    /// How many scalar registers a lane mask takes.
    pub const fn mask_size(&self) -> usize {
        self.wave.mask_size()
    }

    /// The lane mask with every lane's bit set.
    pub const fn all_lanes(&self) -> u64 {
        u64::MAX >> (u64::BITS as usize - self.wave_size())
    }

    /// As much of exec as a lane mask takes.
    pub const fn exec(&self) -> RegRange {
        Reg::EXEC.range(self.mask_size())
    }

    /// As much of vcc as a lane mask takes.
    pub const fn vcc(&self) -> RegRange {
        Reg::VCC.range(self.mask_size())
    }

    /// The scalar instructions that work on whole lane masks.
    pub const fn mask_ops(&self) -> &'static MaskOps {
        self.wave.mask_ops
    }

    /// How many registers an operand in this slot has.
    pub const fn slot_size(&self, slot: Slot) -> usize {
        if matches!(slot.class, Class::Mask) { self.mask_size() } else { slot.size as usize }
    }

    /// What the number of the first register of a tuple must be a multiple of.
    pub const fn alignment(&self, is_vector: bool, size: usize) -> usize {
        match size {
            0 | 1 => 1,
            _ if is_vector && !self.supports(Features::ALIGNED_VECTOR_TUPLES) => 1,
            _ if is_vector => 2,
            2 => 2,
            _ => 4,
        }
    }

    pub fn is_aligned(&self, regs: RegRange) -> bool {
        let alignment = self.alignment(regs.first.is_vector(), regs.size.into());
        regs.first.is_hardware_constant() || usize::from(regs.first.index()).is_multiple_of(alignment)
    }
}

impl Default for &'static Target {
    fn default() -> Self {
        Target::DEFAULT
    }
}

impl<'de> serde::Deserialize<'de> for &'static Target {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Target::by_name(&name).ok_or_else(|| serde::de::Error::custom(Target::lack_of(&name)))
    }
}

impl PartialEq for Target {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Target {}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl fmt::Debug for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// From here on, waves have 32 lanes unless 64 are asked for.
const FIRST_RDNA_GENERATION: u32 = 10;

/// The major version in a name such as `gfx90a` or `gfx1100`, or in a feature such as `gfx10-3-insts`.
fn generation(name: &str) -> Option<u32> {
    let version = name.strip_prefix("gfx")?;
    version.get(..if version.starts_with('1') { 2 } else { 1 })?.parse().ok()
}

/// What the name of any AMD GPU says, also of one that Regatta has no description for.
impl Target {
    /// Whether a GPU, or a feature that is named after one, is of a later generation.
    pub fn is_older_than(&self, name: &str) -> bool {
        generation(self.name) < generation(name)
    }

    pub fn usual_wave_size(name: &str) -> Option<usize> {
        generation(name).map(|generation| if generation < FIRST_RDNA_GENERATION { 64 } else { 32 })
    }

    /// The GPU that a newer triple, such as `amdgpu9.42-amd-amdhsa`, names.
    pub fn name_in_triple(triple: &str) -> Option<String> {
        let version = triple.strip_prefix("amdgpu")?.split('-').next()?;
        (!version.is_empty()).then(|| format!("gfx{}", version.replace('.', "")))
    }
}
