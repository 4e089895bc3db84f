//! The description of one GPU, and the questions that the rest of the crate asks it.

use std::fmt;

use super::abi::Abi;
use super::gpus::{ALL, GFX942};
use super::legal::OperandRules;
use super::memory::MemorySystem;
use super::occupancy::ComputeUnit;
use super::timing::Timing;
use super::wait::Counters;
use super::{Class, MaskOps, Op, Reg, RegRange, Slot, Wave};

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

bitflags::bitflags! {
    /// What some GPUs have and others lack. A row of the opcode table names those that it needs.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Features: u64 {
        /// Accumulation registers, and the MFMA instructions.
        const MFMA = 1;
        /// MFMA on xf32.
        const XF32 = 1 << 1;
        /// Conversions and matrix products for 8-bit floats.
        const FLOAT8 = 1 << 2;
        /// The 8-bit floats have no infinities and NaN in the place of -0, unlike OCP's.
        const FLOAT8_FNUZ = 1 << 3;
        /// Arithmetic on pairs of f32.
        const PACKED_F32 = 1 << 4;
        /// `v_mov_b64` and `v_lshl_add_u64`.
        const VECTOR_INT64 = 1 << 5;
        const SDWA = 1 << 6;
        /// The DPP controls that cross rows: `wave_shl` and its like, and `row_bcast`.
        const DPP_ACROSS_ROWS = 1 << 7;
        /// 64-bit operands can take the DPP control `row_newbcast`.
        const DPP_64_BIT = 1 << 8;
        /// VGPRs are indexed by a mode that `s_set_gpr_idx_on` starts.
        const GPR_INDEX_MODE = 1 << 9;
        /// The long vector encodings have room for a literal.
        const VOP3_LITERAL = 1 << 10;
        /// A tuple of vector registers starts at an even one.
        const ALIGNED_VECTOR_TUPLES = 1 << 11;
        /// A page fault may replay memory accesses, unless the code is marked `xnack-`.
        const XNACK = 1 << 12;
        /// The hardware sets up the base of a wave's scratch, so `scratch_` instructions work from the start.
        const ARCHITECTED_SCRATCH = 1 << 13;
        /// The three work-item ids arrive in v0, ten bits each.
        const PACKED_WORK_ITEM_IDS = 1 << 14;
        /// `sc0`, `sc1` and `nt` give an access's scope, and `buffer_inv` invalidates caches by scope.
        const SCOPE_BITS = 1 << 15;
        /// The `v_smfmac` instructions.
        const SPARSE_MFMA = 1 << 16;
        /// Arithmetic and conversions in f64 are as fast as in f32.
        const FAST_F64 = 1 << 17;
        /// Dense and sparse matrix products of twice CDNA3's depth.
        const DEEP_MFMA = 1 << 32;
        /// 4- and 6-bit floats, and the conversions and matrix products that scale by a power of two.
        const MICROSCALING = 1 << 33;
        /// `ds_read_b64_tr_b16` and its like.
        const TRANSPOSING_LDS_READS = 1 << 34;
        /// Loads into LDS of 12 and 16 bytes a lane.
        const WIDE_LOADS_TO_LDS = 1 << 35;
        /// Any function of three bits, by its truth table.
        const BITOP3 = 1 << 36;
        /// `v_permlane16_swap_b32` and `v_permlane32_swap_b32`.
        const LANE_SWAPS = 1 << 37;
        /// Conversions to and from bf16, to pairs of f16, and to either with stochastic rounding.
        const HALF_CONVERSIONS = 1 << 38;
        /// Dot products of bf16 pairs.
        const BF16_DOTS = 1 << 39;
        /// The smallest and the largest of three floats, where any NaN wins.
        const MINIMUM3 = 1 << 40;
        /// `v_prng_b32`.
        const PRNG = 1 << 41;
        /// `v_ashr_pk_i8_i32` and `v_ashr_pk_u8_i32`.
        const SHIFT_AND_PACK = 1 << 42;
        /// `buffer_atomic_pk_add_bf16`.
        const BUFFER_ADD_BF16 = 1 << 43;
    }

    /// Faults of the hardware that code must keep clear of. The names in brackets are LLVM's.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Errata: u64 {
        /// A scratch access with an SGPR address and a negative offset may fault (`NegativeScratchOffsetBug`).
        const NEGATIVE_SCRATCH_OFFSET = 1;
        /// A transcendental's result reaches the next VALU instruction too late (`TransForwardingHazard`).
        const TRANSCENDENTAL_FORWARDING = 1 << 1;
        /// So does a result that is only part of its register (`DstSelForwardingHazard`).
        const PARTIAL_WRITE_FORWARDING = 1 << 2;
        /// So does an SGPR or exec that a VALU instruction wrote (`VDecCoExecHazard`).
        const VALU_SGPR_FORWARDING = 1 << 3;
        /// The conversions from one 8-bit float are right only in their SDWA form (`CvtFP8VOP1Bug`).
        const FLOAT8_WIDENING = 1 << 4;
        /// The result of a conversion to 4-bit floats counts as a part of its register, wherever it goes
        /// (`CvtScaleForwardingHazard`).
        const SCALED_CONVERSION_FORWARDING = 1 << 5;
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

    /// Its assembler's name for the instruction, without an encoding suffix.
    pub fn mnemonic(&self, op: Op) -> &'static str {
        op.info().form(self.family).and_then(|form| form.mnemonic).unwrap_or_else(|| op.mnemonic())
    }

    /// The machine instruction that its assembler knows by this name. Of an atomic's two rows, it is the one that
    /// returns nothing.
    pub fn op(&self, mnemonic: &str) -> Option<Op> {
        let is_it = |&op: &Op| !op.is_pseudo() && self.has(op) && self.mnemonic(op) == mnemonic;
        Op::from_name(mnemonic).filter(is_it).or_else(|| Op::renamed(self.family, mnemonic).filter(is_it))
    }

    /// The encoding of `s_nop 0`, with which code is padded.
    pub const fn nop_word(&self) -> u32 {
        match self.family {
            Family::Gfx9 => 0xbf80_0000,
        }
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
