//! The errata of GPUs that count no wait states: which cures are missing, and what each that is there is for.
//!
//! A [`Tracker`] goes along every path twice: with the rules for judging code, to find what is missing, and with those
//! for making it, to explain what a compiler put in.

use cranelift_entity::SecondaryMap;

use super::{Audit, Fault, Finding, Stall};
use crate::analysis::{BlockId, forward};
use crate::inspect::{Code, Inspection};
use crate::mc::Kind;
use crate::target::hazard::{Conduct, Rigor, Rule, Tracker, Violation};
use crate::target::{Instruction, Op};

/// How many statements after a cure are searched for the one that needs it.
const USER_REACH: usize = 50;

pub fn check(code: Code, inspection: &Inspection, audit: &mut Audit) {
    let findings = collect(code, inspection, Rigor::Demand, |tracker, statement, inst, _| {
        let conduct = Conduct::of(code.target, inst, Rigor::Demand);
        let Violation { first, rule, cure } = tracker.check(&conduct)?;
        // It is taken to be cured, so that it makes one finding and not many.
        tracker.advance(statement as u32, &Conduct::of(code.target, &cure.instruction(), Rigor::Demand));
        Some(Finding { statement, fault: Fault::MissingCure { first: first as usize, rule, cure } })
    });
    audit.findings.extend(findings);
    let stalls = collect(code, inspection, Rigor::Emit, |tracker, statement, inst, block_end| {
        code.target.is_spacer(inst.op).then(|| (statement, reason(code, tracker, statement, block_end)))
    });
    audit.stalls.extend(stalls);
}

/// What `visit` gives for the instructions that can be reached. It gets the tracker before each, and its block's end.
fn collect<T: Clone>(
    code: Code,
    inspection: &Inspection,
    rigor: Rigor,
    visit: impl Fn(&mut Tracker, usize, &Instruction, usize) -> Option<T>,
) -> Vec<T> {
    let is_called = inspection.resources.kernel.is_none() && !inspection.resources.is_fragment;
    let mut found = SecondaryMap::<BlockId, Vec<T>>::new();
    forward::solve(&inspection.flow.cfg, Tracker::at_entry(is_called), |block, tracker| {
        let statements = inspection.flow.blocks[block].statements.clone();
        found[block].clear();
        for statement in statements.clone() {
            match &code.statements[statement].kind {
                Kind::Inst(inst) => {
                    found[block].extend(visit(tracker, statement, &inst.instruction, statements.end));
                    tracker.advance(statement as u32, &Conduct::of(code.target, &inst.instruction, rigor));
                }
                // An unknown instruction may be a cure, and no finding is better than a false one.
                Kind::Word(_) => *tracker = Tracker::default(),
                _ => {}
            }
        }
    });
    found.values().flatten().cloned().collect()
}

/// The first instruction that would run into something without the cure at this statement, and does not with it.
fn reason(code: Code, before: &Tracker, cure: usize, block_end: usize) -> Stall {
    let conduct = |inst: &Instruction| Conduct::of(code.target, inst, Rigor::Emit);
    let mut following = code.insts_in(cure..block_end.min(cure + USER_REACH));
    let (mut with, mut without) = (before.clone(), before.clone());
    let Some((_, own)) = following.next() else { return Stall::NoHazard };
    with.advance(cure as u32, &conduct(own));
    for (second, inst) in following {
        if own.op == Op::s_nop && second == cure + 1 && code.target.deallocation() == Some(*inst) {
            return Stall::Hazard { first: second, second, rule: Rule::Deallocation };
        }
        let next = conduct(inst);
        if let Some(Violation { first, rule, cure }) = without.check(&next)
            && with.check(&next).is_none_or(|left| left.cure != cure)
        {
            return Stall::Hazard { first: first as usize, second, rule };
        }
        with.advance(second as u32, &next);
        without.advance(second as u32, &next);
    }
    Stall::NoHazard
}
