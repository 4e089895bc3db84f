//! The events of `antidep`.

use cranelift_entity::entity_impl;

use super::{Field, ToField};
use crate::ir::{BlockId, InstId};
use crate::target::{Reg, RegRange, RegSet};

/// A set of operands that can only be renamed together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct GroupId(u32);
entity_impl!(GroupId);

impl GroupId {
    /// What may not be renamed.
    pub const PINNED: GroupId = GroupId(0);
}

impl ToField for GroupId {
    fn to_field(self) -> Field {
        self.0.to_field()
    }
}

words! {
    /// Why an operand must stay in its register.
    PinCause {
        Fixed "fixed operand" "the input or the calling convention chose the register",
        InactiveLanes "inactive lanes matter" "liveness says nothing of the lanes that it reads or keeps",
        Reserved "reserved register" "allocation does not hand the register out",
    }
}

words! {
    /// Why an anti or output dependence was left alone.
    SkipReason {
        NonAllocatable "non-allocatable" "the register is not one that allocation hands out",
        NotCriticalPath "not-critical-path" "the register is scarce, and the instruction is off the critical path",
        Passthru "passthru" "the instruction keeps part of what the register held",
        Implicit "implicit" "the instruction writes the register without naming it",
        RealDependency "real-dependency" "the two instructions must stay in order anyway",
        OtherDependency "other-dependency" "the instruction also reads the register",
        PartialDef "partial-def" "the instruction writes only part of a range that starts further up",
        ZeroGroup "zero-group" "the range may not be renamed",
    }
}

words! {
    /// What came of trying a register.
    Outcome {
        Ok "ok" "it is free",
        NotPermitted "not-permitted" "it is reserved, or would misalign an operand",
        Live "live" "it is in use",
        AliasLive "alias-live" "another register of the tuple is in use",
        EarlyClobber "early-clobber" "a result would overlap a source where it must not",
    }
}

events! {
    CriticalRegs "antidep.critical-regs" Step { regs: RegSet } "registers renamed only on the critical path: {regs}";
    Begin "antidep.begin" Step { block: BlockId, region: u32, available: RegSet }
        "anti-dependence breaking in {block}, region {region}; available: {available}";
    Observe "antidep.observe" Step { inst: Field, pinned: Vec<(Reg, GroupId)> }
        "observe {inst}{pinned?; live across it, and so moved to g0 (register, group): {pinned}}";
    Inst "antidep.inst" Step { inst: Field, index: usize, critical: bool }
        "anti: {inst}{critical? (on the critical path)}";
    DeadDef "antidep.dead-def" Step { inst: InstId, reg: Reg, group: GroupId } "dead def: {reg}->g{group}";
    DefGroup "antidep.def-group" Step { inst: InstId, reg: RegRange, group: GroupId } "def group: {reg}=g{group}";
    AliasGroup "antidep.alias-group" Step { reg: Reg, via: RegRange, group: GroupId } "{reg}->g{group} (via {via})";
    Pin "antidep.pin" Step { inst: InstId, reg: RegRange, cause: PinCause } "{reg}->g0 ({cause})";
    UseGroup "antidep.use-group" Step { inst: InstId, reg: RegRange, group: GroupId } "use group: {reg}=g{group}";
    LastUse "antidep.last-use" Step { inst: InstId, reg: RegRange, parts: Vec<Reg>, group: GroupId }
        "{reg}->g{group} (last use){parts?, with {parts}}";
    KillGroup "antidep.kill-group" Step { inst: InstId, regs: Vec<RegRange>, group: GroupId }
        "kill group: the tied operands {regs}->g{group}";
    Edge "antidep.edge" Detail { inst: InstId, other: InstId, reg: Reg, dep: &'static str }
        "{dep} dependence on {other} through {reg}";
    Skip "antidep.skip" Step { inst: InstId, reg: Reg, reason: SkipReason, why: &'static str }
        "{reg} left alone ({reason}): {why}";
    Candidates "antidep.candidates" Step { group: GroupId, reg: RegRange, classes: String, regs: RegSet }
        "rename candidates for g{group}: {reg} ({classes}) :: {regs}";
    Try "antidep.try" Detail { group: GroupId, reg: RegRange, candidate: RegRange, result: Outcome, alias: Option<Reg> }
        "[{candidate}: {result}{alias? {alias}}]";
    NoRegister "antidep.no-register" Step { group: GroupId, reg: RegRange } "no free register for g{group} in {reg}";
    Bisect "antidep.bisect" Step { reg: RegRange, count: u32, performed: bool }
        "{performed?performing|leaving out} rename {count}, of {reg}, for bisection";
    Break "antidep.break" Summary { inst: InstId, reg: Reg, renames: Vec<(RegRange, RegRange, usize)> }
        "breaking anti-dependence edge on {reg} (from, to, references): {renames}";
    Done "antidep.done" Summary { block: BlockId, before: u32, after: u32, kept: bool, shown_only: bool }
        "{block}: {before} cycles without renames, {after} with; {kept?they stay|{shown_only?the pass leaves such a block alone|not worth it}, so any are undone}";
}
