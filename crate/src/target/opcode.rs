//! The shape of a row of the opcode table.

use super::{Features, Meaning};

/// The instruction's smallest encoding on the first GPU that has it; see also `Target::format`. VOP1, VOP2 and VOPC
/// instructions also have a VOP3 form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Known to the compiler only; its operands are not described by the table.
    Pseudo,
    Sop1,
    Sop2,
    Sopc,
    Sopk,
    Sopp,
    Smem,
    Vop1,
    Vop2,
    Vopc,
    Vop3,
    Vop3p,
    /// Two instructions that issue as one.
    Vopd,
    /// Any matrix product.
    Mfma,
    Ds,
    Global,
    Flat,
    Scratch,
    Buffer,
}

/// What may stand in an operand's place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Vgpr,
    Agpr,
    /// A VGPR or an AGPR.
    Data,
    Sgpr,
    /// Scalar registers with a bit per lane.
    Mask,
    /// An SGPR or a constant.
    ScalarSource,
    /// A VGPR, an SGPR or a constant.
    Source,
    /// A VGPR address or offset, whose width depends on the addressing mode, or `off`.
    VectorAddress,
    /// An SGPR base or offset, or `off`.
    ScalarAddress,
    Immediate,
    Label,
}

impl Class {
    /// How assembly spells [`Arg::Off`](super::Arg::Off) here.
    pub fn name_of_nothing(self) -> &'static str {
        if matches!(self, Class::VectorAddress | Class::ScalarAddress) { "off" } else { "null" }
    }
}

/// How an operand's bits are read, which decides its inline constants and modifiers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Int16,
    Int32,
    Int64,
    F16,
    Bf16,
    F32,
    F64,
    PackedInt16,
    PackedF16,
    PackedBf16,
    PackedF32,
    Bits,
}

impl Type {
    pub fn is_float(self) -> bool {
        !matches!(self, Type::Int16 | Type::Int32 | Type::Int64 | Type::PackedInt16 | Type::Bits)
    }

    pub fn is_packed(self) -> bool {
        matches!(self, Type::PackedInt16 | Type::PackedF16 | Type::PackedBf16 | Type::PackedF32)
    }

    /// The width of one element.
    pub fn bits(self) -> u32 {
        match self {
            Type::Int16 | Type::F16 | Type::PackedInt16 | Type::PackedF16 | Type::Bf16 | Type::PackedBf16 => 16,
            Type::Int32 | Type::F32 | Type::PackedF32 | Type::Bits => 32,
            Type::Int64 | Type::F64 => 64,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub class: Class,
    pub ty: Type,
    /// In registers; for a lane mask, in the widest wave. See [`Target::slot_size`](super::Target::slot_size).
    pub size: u8,
    /// A source that is a result's old content, as in `v_fmac_f32`. Assembly does not spell it. See `Op::tied_result`.
    pub tied: bool,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Flags: u64 {
        /// The first two sources may be swapped.
        const COMMUTES = 1;
        const READS_SCC = 1 << 1;
        const WRITES_SCC = 1 << 2;
        /// Without naming it as an operand.
        const READS_VCC = 1 << 3;
        /// Without naming it as an operand.
        const WRITES_EXEC = 1 << 4;
        const READS_M0 = 1 << 5;
        const LOADS = 1 << 6;
        const STORES = 1 << 7;
        /// Never removed, and never reordered with memory accesses or with its like.
        const SIDE_EFFECT = 1 << 8;
        /// The result depends on other lanes or on which lanes are active.
        const CROSS_LANE = 1 << 9;
        /// No result may overlap a source, unless it is tied to it.
        const EARLY_CLOBBER = 1 << 10;
        const TRANSCENDENTAL = 1 << 11;
        /// A scalar instruction that reads exec without naming it. See also `Op::reads_exec`.
        const READS_EXEC = 1 << 12;
        /// The 16-bit result leaves the other half of its register as it was; see also `Target::keeps_half`.
        const KEEPS_HALF = 1 << 13;
        const DOT = 1 << 14;
        /// A conversion with the latency of a transcendental.
        const SLOW_CONVERSION = 1 << 15;
        /// Its sources stand the other way round, as in `v_subrev`, `v_lshlrev` and `ds_cmpstore`.
        const REVERSED = 1 << 16;
        /// A 32-bit literal is widened to 64 bits with its sign, and not with zeros.
        const SIGNED_LITERAL = 1 << 17;
        /// It takes `clamp` although its result is an integer.
        const INT_CLAMP = 1 << 18;
        /// The `v_fma_mix` family, where `op_sel_hi` marks f16 sources.
        const MIXED = 1 << 19;
        /// A conversion from 8-bit floats, whose SDWA form only picks the part of the source to convert.
        const WIDENS_FLOAT8 = 1 << 20;
        /// A VOP1 instruction with no VOP3 form.
        const SHORT_ONLY = 1 << 21;
        /// It takes `op_sel`, although it is not packed and does not keep half of its result.
        const OP_SEL = 1 << 22;
        /// A vector instruction that does the same whatever exec holds.
        const IGNORES_EXEC = 1 << 23;
        /// Without naming it as an operand.
        const WRITES_M0 = 1 << 24;
        /// It reaches registers that it does not name, or makes later instructions do so.
        const INDEXES = 1 << 25;
        /// It goes to an address that registers hold. See also `Op::is_branch`.
        const JUMPS = 1 << 26;
        /// It ends the wave.
        const ENDS = 1 << 27;
        /// A load whose data goes to LDS, so that it has no result.
        const TO_LDS = 1 << 28;
        /// A buffer access that carries its own data format.
        const TYPED = 1 << 29;
        /// An operation of the unit that synchronises all of the GPU's waves. Assembly adds `gds` to it.
        const GWS = 1 << 30;
        /// Its `op_sel` has four entries however many sources it has, and uses the spare ones to pick a byte.
        const FOUR_SELECTS = 1 << 31;
        /// It takes an output scale although its result is not one float.
        const OMOD = 1 << 32;
        /// An MFMA whose `cbsz` and `blgp` are the formats of A and of B, and so decide how many registers those have.
        const CHOOSES_FORMATS = 1 << 33;
        /// An MFMA with two more sources, of which `op_sel` and `op_sel_hi` pick a byte each: the scales of A and of B.
        const SCALED = 1 << 34;
        /// It takes `bitop3`.
        const TRUTH_TABLE = 1 << 35;
        /// It exchanges lanes between two VGPRs. Its `op_sel` is spelled `fi` and `bound_ctrl`.
        const SWAPS_LANES = 1 << 36;
        /// It takes neither `clamp` nor an output scale, although it works on floats.
        const NO_CLAMP = 1 << 37;
        /// One of RDNA's matrix products. If it is sparse, its `op_sel` is a number, which is spelled `index_key`.
        const WMMA = 1 << 38;
        /// `neg_lo` marks those of its first two sources that are signed.
        const CHOOSES_SIGNS = 1 << 39;
        /// It permutes lanes in rows of 16. Its `op_sel` has the two bits of a lane swap's.
        const PERMUTES_ROWS = 1 << 40;
        /// Assembly names `null` before its operand.
        const NAMES_NULL = 1 << 41;
        /// A scalar access whose constant offset is an operand of its own.
        const PREFETCHES = 1 << 42;
    }
}

/// Operands stand in assembly order, results first.
#[derive(Debug)]
pub struct OpInfo {
    /// The name in Regatta IR, which is the mnemonic except where two rows share one.
    pub name: &'static str,
    pub format: Format,
    pub defs: &'static [Slot],
    pub uses: &'static [Slot],
    pub flags: Flags,
    pub meaning: Meaning,
    pub help: &'static str,
    /// A GPU has the instruction if it has all of these.
    pub needs: Features,
}
