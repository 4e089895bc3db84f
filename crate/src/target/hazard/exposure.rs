//! What an instruction leaves unfinished. Each hazard is a later instruction running into one of these.

use crate::target::{Bank, Flags, Instruction, Matrix, Op, Reg, RegRange};

#[derive(Clone, Copy)]
pub enum Exposure {
    /// A scalar instruction wrote m0.
    M0,
    /// `s_setreg` wrote the hardware register with this number.
    HardwareRegister(Option<i64>),
    /// A VALU instruction wrote these scalar registers, and perhaps exec besides.
    ScalarResult { regs: RegRange, writes_exec: bool },
    /// A VALU instruction wrote these vector registers.
    VectorResult(RegRange),
    /// An MFMA is under way.
    Product(Matrix),
    /// A memory access will fill these.
    Loaded(RegRange),
    /// A store has yet to read these. It reads up to 64 bits at once, so narrower data is not exposed.
    StoreData(RegRange),
}

/// The number of the hardware register that an `s_setreg` or an `s_getreg` names.
pub fn hardware_register(inst: &Instruction) -> Option<i64> {
    const NUMBER_BITS: i64 = 0x3f;
    inst.uses()[0].imm().map(|field| field & NUMBER_BITS)
}

pub fn sets_hardware_register(op: Op) -> bool {
    matches!(op, Op::s_setreg_b32 | Op::s_setreg_imm32_b32)
}

#[inline]
pub fn for_each(inst: &Instruction, mut visit: impl FnMut(Exposure)) {
    let format = inst.op.format();
    if format.is_salu() {
        if inst.writes(Reg::M0.range(1)) || inst.op.has(Flags::WRITES_M0) {
            visit(Exposure::M0);
        }
        if sets_hardware_register(inst.op) {
            visit(Exposure::HardwareRegister(hardware_register(inst)));
        }
    } else if let Some(matrix) = inst.matrix() {
        visit(Exposure::Product(matrix));
    } else if format.is_valu() {
        for regs in inst.written() {
            if regs.first.is_vector() {
                visit(Exposure::VectorResult(regs));
            } else {
                visit(Exposure::ScalarResult { regs, writes_exec: inst.writes_exec() });
            }
        }
    } else {
        for regs in inst.written() {
            visit(Exposure::Loaded(regs));
        }
        let mut sources = inst.uses().iter().filter_map(|arg| arg.regs());
        if format.is_vmem()
            && inst.op.has(Flags::STORES)
            && let Some(data) = sources.find(|regs| regs.first.is_vector() && regs.size > 2)
        {
            visit(Exposure::StoreData(data));
        }
    }
}

/// A quick test that rules out a hazard between most pairs: a set of registers in one word, with many to a bit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Footprint(u64);

impl Footprint {
    const ANY_INSTRUCTION: Self = Self(u64::MAX);
    /// Most code uses the low numbers of both files, so this keeps them from sharing bits.
    const VECTOR_ROTATION: u32 = 40;

    /// The registers that an instruction names.
    pub fn of(inst: &Instruction) -> Self {
        Self(inst.args.iter().filter_map(|arg| arg.regs()).fold(0, |all, regs| all | Self::of_range(regs).0))
    }

    /// What a later instruction must name to run into any of this one's exposures.
    pub fn at_stake(inst: &Instruction) -> Self {
        let mut all = Self(0);
        for_each(inst, |exposure| all.0 |= Self::of_exposure(exposure).0);
        all
    }

    /// Whether a hazard is possible between an instruction that has this at stake and one with that footprint.
    pub fn concerns(self, later: Self) -> bool {
        self == Self::ANY_INSTRUCTION || self.0 & later.0 != 0
    }

    fn of_exposure(exposure: Exposure) -> Self {
        match exposure {
            Exposure::ScalarResult { regs, writes_exec: false } if regs.first.bank() == Bank::Sgpr => {
                Self::of_range(regs)
            }
            Exposure::VectorResult(regs) | Exposure::Loaded(regs) | Exposure::StoreData(regs) => Self::of_range(regs),
            // An instruction can use vcc, exec, m0 or the matrix pipe without naming it.
            _ => Self::ANY_INSTRUCTION,
        }
    }

    fn of_range(regs: RegRange) -> Self {
        let rotation = if regs.first.is_vector() { Self::VECTOR_ROTATION } else { 0 };
        Self(((1u64 << regs.size) - 1).rotate_left(u32::from(regs.first.index()) + rotation))
    }
}
