//! Which values are the same in all active lanes.
//!
//! Every value starts out uniform, except those that differ by their nature. Divergence then spreads three ways: from
//! operands to results; from a branch to the phis where its paths meet; and from a branch that lets lanes leave a loop
//! at different times to every use, after the loop, of a value made in it. The value itself stays uniform in that last
//! case, so that the loop can keep it in a scalar register. Each step only adds to the set, and looks at a value once,
//! so the result is the least fixed point whatever the order. [`Divergence`] finds what follows from a branch.

use std::collections::BinaryHeap;

use cranelift_entity::EntitySet;

use super::control::Control;
use super::intrinsics::Intrinsics;
use super::users::Users;
use crate::analysis::divergence::{Divergence, Finding};
use crate::llvm::{BlockId, Function, Op, Passed, Query, Space, Type, Value};
use crate::trace::select::Divergence as Reason;

/// How an operation's result varies among lanes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Uniformity {
    Always,
    /// It is uniform if its operands are.
    AsOperands,
    Never(Reason),
}

/// The first reason found for a value to be divergent.
#[derive(Clone, Copy)]
pub enum Cause {
    /// Its operation is [`Uniformity::Never`].
    Nature(Reason),
    Operand(Value),
    /// It is a phi where the paths from this branch meet.
    Join(Value),
    /// It uses a value from a cycle that lanes leave at different times, because of this branch.
    CycleExit(Value),
    /// It uses a value from another block of an irreducible cycle, whose lanes this branch puts out of step.
    Irreducible(Value),
}

#[derive(Clone, Copy)]
pub struct Divergent {
    pub value: Value,
    pub cause: Cause,
}

pub struct DivergentValues {
    pub set: EntitySet<Value>,
    /// Each comes after its cause.
    pub in_order: Vec<Divergent>,
}

/// Also records the divergent cycles in `control`.
pub fn divergent_values(
    function: &Function,
    users: &Users,
    intrinsics: &Intrinsics,
    control: &mut Control,
) -> DivergentValues {
    let cycles = &control.cycles;
    let mut paths = Divergence::new(&control.cfg, cycles);
    let found = DivergentValues { set: EntitySet::with_capacity(function.values.len()), in_order: Vec::new() };
    let mut analysis = Analysis { function, users, intrinsics, found };
    for value in function.insts() {
        if let Uniformity::Never(reason) = analysis.uniformity(value) {
            analysis.mark(value, Cause::Nature(reason));
        }
    }
    // The list of values is its own worklist. Branches wait in a heap, since the last one is the quickest to follow.
    let mut next = 0;
    let mut branches = BinaryHeap::new();
    loop {
        while let Some(&Divergent { value, .. }) = analysis.found.in_order.get(next) {
            next += 1;
            for &user in users.of(value) {
                analysis.mark(user, Cause::Operand(value));
            }
            if function[value].op == Op::Branch {
                branches.push(cycles.position(function[value].block));
            }
        }
        let Some(position) = branches.pop() else { break };
        let block = cycles.order()[position];
        let (branch, known) = (function.terminator(block), paths.findings.len());
        paths.diverge_at(block);
        for &finding in &paths.findings[known..] {
            match finding {
                Finding::Join(block) => {
                    for &phi in function.phis(block) {
                        analysis.mark(phi, Cause::Join(branch));
                    }
                }
                Finding::Irreducible(block) => {
                    control.tangled.insert(block);
                    analysis.mark_users_outside(&[block], |other| other == block, Cause::Irreducible(branch));
                }
                Finding::DivergentExit(cycle) => {
                    let is_inside = |block| cycles.contains(cycle, block);
                    analysis.mark_users_outside(cycles.blocks(cycle), is_inside, Cause::CycleExit(branch));
                }
            }
        }
    }
    for &block in cycles.order() {
        control.divergent_cycle[block] = cycles.around(block).find(|&cycle| paths.has_divergent_exit(cycle));
    }
    analysis.found
}

struct Analysis<'a> {
    function: &'a Function,
    users: &'a Users,
    intrinsics: &'a Intrinsics,
    found: DivergentValues,
}

impl Analysis<'_> {
    fn uniformity(&self, value: Value) -> Uniformity {
        match self.function[value].op {
            Op::Argument(unit) => match self.function.convention.units[unit as usize] {
                Passed::In(reg) if !reg.is_vector() => Uniformity::Always,
                Passed::In(_) | Passed::OnStack(_) => Uniformity::Never(Reason::Argument),
            },
            Op::Query(Query::WorkitemId(_)) => Uniformity::Never(Reason::WorkitemId),
            Op::Load(access) if access.space == Space::Private => Uniformity::Never(Reason::PrivateLoad),
            Op::Load(access) if access.space == Space::Flat => Uniformity::Never(Reason::FlatLoad),
            Op::Target(id, _) => self.intrinsics.uniformity(id),
            Op::RaiseStack => Uniformity::Always,
            Op::Query(_) | Op::Load(_) | Op::Phi | Op::Branch | Op::Pin => Uniformity::AsOperands,
            op if op.is_pure() || self.function[value].ty == Type::Void => Uniformity::AsOperands,
            Op::Atomic(..) | Op::CompareSwap(_) => Uniformity::Never(Reason::Atomic),
            Op::InlineAsm(_) => Uniformity::Never(Reason::InlineAssembly),
            // Whatever else is not a function of its operands is a call, or stands for one.
            _ => Uniformity::Never(Reason::Call),
        }
    }

    fn mark(&mut self, value: Value, cause: Cause) {
        if !self.found.set.contains(value) && self.uniformity(value) != Uniformity::Always {
            self.found.set.insert(value);
            self.found.in_order.push(Divergent { value, cause });
        }
    }

    fn mark_users_outside(&mut self, blocks: &[BlockId], is_inside: impl Fn(BlockId) -> bool, cause: Cause) {
        let (function, users) = (self.function, self.users);
        for &value in blocks.iter().flat_map(|&block| &function[block].insts) {
            for &user in users.of(value) {
                if !is_inside(function[user].block) {
                    self.mark(user, cause);
                }
            }
        }
    }
}
