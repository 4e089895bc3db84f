//! Inserts the cures for errata, on GPUs that count no wait states. [`Tracker`] has the rules.
//!
//! This is a forward dataflow problem on the linear CFG. A block is planned again whenever more is exposed at its entry,
//! and the cures go in once nothing changes.

use cranelift_entity::SecondaryMap;

use crate::analysis::edit::insert_before;
use crate::analysis::registers::machine_form;
use crate::analysis::{Cfg, forward};
use crate::ir::{BlockId, Cause, Condition, Exit, Function, InstId};
use crate::target::hazard::{AluCounters, Conduct, Cure, Rigor, Tracker, Violation};
use crate::target::{Features, Instruction, Op, Target};

/// A cure before the instruction with this index.
#[derive(Clone, Copy)]
struct Planned {
    before: usize,
    violation: Violation,
}

pub fn run(function: &mut Function) {
    if !function.target.supports(Features::INTERLOCKS) {
        return;
    }
    let mut plans = SecondaryMap::<BlockId, Vec<Planned>>::new();
    forward::solve(&Cfg::linear(function), Tracker::at_entry(function.kernel.is_none()), |block, tracker| {
        plans[block] = plan(function, block, tracker);
    });
    for (block, plan) in plans.iter() {
        let cures = plan.iter().map(|&Planned { before, violation: Violation { first, rule, cure } }| {
            (before, cure.instruction(), Cause::Hazard(InstId(first), rule))
        });
        insert_before(function, block, cures);
    }
}

fn plan(function: &Function, block: BlockId, tracker: &mut Tracker) -> Vec<Planned> {
    let (target, insts, mut plan) = (function.target, &function[block].insts, Vec::new());
    for (index, inst) in insts.iter().enumerate() {
        if let Some(machine) = machine_form(target, inst) {
            pass(target, tracker, &mut plan, index, inst.id, &machine);
        }
    }
    let exit = match function[block].exit {
        Exit::Branch { condition: Condition::Vcc, .. } => Op::s_cbranch_vccnz,
        Exit::Return if function.kernel.is_none() => Op::s_setpc_b64,
        _ => return plan,
    };
    let end = insts.len() - usize::from(insts.last().is_some_and(|last| last.op == Op::ret));
    // Neither has a result, so nothing is owed to it.
    pass(target, tracker, &mut plan, end, InstId(0), &Instruction::new(exit, [], Default::default()));
    plan
}

/// Takes the tracker past an instruction and the cures that it needs.
fn pass(target: &Target, tracker: &mut Tracker, plan: &mut Vec<Planned>, index: usize, id: InstId, inst: &Instruction) {
    let conduct = Conduct::of(target, inst, Rigor::Emit);
    while let Some(mut violation) = tracker.check(&conduct) {
        // The scalar unit is done within a clock or two, so waiting for it as well is free, and may spare the next wait.
        if let Cure::Wait(counters) = &mut violation.cure
            && tracker.awaits(AluCounters::SGPR_BY_SALU)
        {
            *counters |= AluCounters::SGPR_BY_SALU;
        }
        tracker.advance(id.0, &Conduct::of(target, &violation.cure.instruction(), Rigor::Emit));
        plan.push(Planned { before: index, violation });
    }
    tracker.advance(id.0, &conduct);
}
