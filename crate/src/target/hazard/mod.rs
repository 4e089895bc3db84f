//! The wait states that software must put between two instructions, because the hardware does not interlock them.
//!
//! Every instruction that issues is one wait state for those before it, and `s_nop N` is N + 1. An instruction leaves
//! a few things exposed for a while, such as a result that is still on its way to the register file. `exposure` lists
//! those, and `rules` says how long each kind of later instruction must keep off each. [`Clause`] is the one rule that
//! is about more than two instructions.
//!
//! GPUs that do interlock have none of those rules, and a [`Tracker`] follows their errata.

mod clause;
mod exposure;
mod rules;
mod tracker;

use std::fmt;

pub use clause::Clause;
pub use exposure::Footprint;
pub use tracker::{AluCounters, Conduct, Cure, Tracker, Violation};

use super::{Arg, Class, Features, Flags, Format, Instruction, Op, RegRange, Target};

/// LLVM and AMD's manual disagree on a few rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rigor {
    /// The larger number, for making code.
    Emit,
    /// The smaller number, for judging code.
    Demand,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hazard {
    pub rule: Rule,
    /// How many must lie between the two instructions.
    pub wait_states: u8,
}

macro_rules! rules {
    ($($name:ident $situation:literal;)*) => {
        /// It prints as the situation that it covers.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Rule {
            $(#[doc = $situation] $name,)*
        }

        impl fmt::Display for Rule {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str(match self {
                    $(Rule::$name => $situation,)*
                })
            }
        }
    };
}

rules! {
    SgprToValu "a VALU instruction reads an SGPR that a VALU instruction wrote";
    SgprToMemory "a vector memory access reads an SGPR, or exec, that a VALU instruction wrote";
    SgprToLaneNumber "a lane number comes from an SGPR that a VALU instruction wrote";
    VccToDivFmas "v_div_fmas reads vcc after a VALU instruction wrote it";
    ExecToLaneAccess "a lane access or an MFMA follows a VALU write of exec";
    ExecToDpp "a DPP instruction follows a VALU write of exec";
    VgprToDpp "a DPP instruction reads a VGPR that was just written";
    VgprToLaneRead "a lane is read from a VGPR that a VALU instruction wrote";
    VgprToLaneSwap "lanes are swapped in a VGPR that a VALU instruction wrote";
    TranscendentalResult "a VALU instruction reads a transcendental's result";
    StoreData "the data of a store of more than 64 bits is overwritten";
    PartialWrite "a VALU instruction uses a VGPR of which a part was just written";
    DotResult "a dot product's result is used";
    M0ToIndex "m0 is used as an index after a scalar instruction wrote it";
    HardwareRegister "a hardware register is accessed after s_setreg wrote it";
    ReplayedClause "adjacent memory accesses, which a page fault replays together, overwrite one of their own sources";
    VgprToMfma "an MFMA reads a register that a VALU instruction wrote";
    MfmaResult "an MFMA's result is read or overwritten";
    MfmaToMemory "a memory access reads an MFMA's result";
    MfmaToAccumulator "an MFMA accumulates onto another's result";
    AccumulatorOverwritten "an MFMA's accumulator is overwritten while it is being read";
    F64MfmaToFma "an f64 multiply-add follows an f64 MFMA";
    CmpxToPermute "lanes are permuted right after a comparison wrote exec";
    WmmaResult "a matrix product takes the result of the one before as a factor";
    SaluToReadSgpr "an SGPR is read after a scalar instruction wrote it, and the VALU has read its pair before";
    ValuToReadSgpr "the VALU reads an SGPR that it wrote, and has read its pair before";
    Deallocation "the message that gives up the wave's VGPRs must follow a nop";
    F64MfmaToMemory "a memory access follows an f64 MFMA, which may hide a VALU write of its source";
    UnknownCode "the code on the other side of a call or a return is unknown";
}

/// No rule asks for more wait states. This is what the result of the longest MFMA takes.
pub const MAX_REACH: u8 = 20;
/// The most wait states of one `s_nop`, whose count has four bits.
pub const LONGEST_NOP: u8 = 16;

/// How many wait states an instruction provides.
pub fn wait_states(inst: &Instruction) -> u8 {
    match (inst.op, inst.args[0]) {
        (Op::s_nop, Arg::Imm(count)) => count as u8 % LONGEST_NOP + 1,
        _ => 1,
    }
}

impl Hazard {
    /// Whether the hazard is void because `middle`, which lies between the two, is an MFMA that has overwritten all that
    /// `second` would accumulate of `first`'s result. The matrix pipe writes in order.
    pub fn is_hidden_by(self, first: &Instruction, middle: &Instruction, second: &Instruction) -> bool {
        let accumulated = second.accumulator().regs().into_iter().flat_map(RegRange::iter);
        self.rule == Rule::MfmaToAccumulator
            && middle.matrix().is_some()
            && accumulated.map(|reg| reg.range(1)).all(|reg| !first.writes(reg) || middle.writes(reg))
    }
}

/// The most wait states that anything after this opcode can owe it. Each line names the rule that asks for them.
pub fn reach(op: Op) -> u8 {
    let info = op.info();
    let writes_scalar = || info.defs.last().is_some_and(|slot| matches!(slot.class, Class::Sgpr | Class::Mask));
    match info.format {
        Format::Mfma => MAX_REACH,
        // `SgprToMemory`
        format if format.is_valu() && writes_scalar() => 5,
        // `DotResult`
        format if format.is_valu() && op.has(Flags::DOT) => 3,
        // `VgprToDpp`
        format if format.is_valu() => 2,
        Format::Ds | Format::Global | Format::Flat | Format::Scratch | Format::Buffer => 2,
        // `HardwareRegister`
        Format::Sopk => 2,
        // `M0ToIndex`
        Format::Sop1 | Format::Sop2 => 1,
        _ if op.has(Flags::WRITES_M0) => 1,
        _ => 0,
    }
}

impl Target {
    /// Whether the instruction does nothing but keep others apart.
    pub fn is_spacer(&self, op: Op) -> bool {
        matches!(op, Op::s_nop | Op::s_waitcnt_depctr) || (op == Op::v_nop && self.supports(Features::INTERLOCKS))
    }

    /// As [`reach`], which holds for all GPUs, on this one.
    pub fn reach(&self, op: Op) -> u8 {
        if self.supports(Features::INTERLOCKS) {
            return 0;
        }
        reach(op).min(MAX_REACH - 1 + self.timing.matrix_result_delay)
    }
}
