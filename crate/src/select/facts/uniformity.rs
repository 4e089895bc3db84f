//! Which values are the same in all active lanes.
//!
//! Divergence spreads three ways: from operands to results; from a branch to the phis where its paths meet; and from
//! a branch that lets lanes leave a loop at different times to every use, after the loop, of a value made in it.

use std::collections::BinaryHeap;

use super::control::{Control, block_of};
use super::users::Users;
use crate::analysis::divergence::{Divergence, Finding};
use crate::ir::BlockId;
use crate::llvm::{Function, Op, Query, Space, Value};
use crate::select::intrinsic::{Intrinsics, Spread};

/// By value: whether lanes may disagree on it. Also records the divergent cycles in `control`.
pub fn divergent_values(
    function: &Function,
    users: &Users,
    intrinsics: &Intrinsics,
    control: &mut Control,
) -> Vec<bool> {
    let cycles = &control.cycles;
    let mut paths = Divergence::new(&control.cfg, cycles);
    let mut values =
        Values { function, users, intrinsics, divergent: vec![false; function.values.len()], pending: Vec::new() };
    for &value in function.blocks.iter().flat_map(|block| &block.insts) {
        if values.spread(value) == Spread::Divergent {
            values.mark(value);
        }
    }
    let mut branches = BinaryHeap::new();
    loop {
        while let Some(value) = values.pending.pop() {
            users.of(value).iter().for_each(|&user| values.mark(user));
            if function[value].op == Op::Branch {
                branches.push(cycles.position(block_of(function[value].block)));
            }
        }
        let Some(position) = branches.pop() else { break };
        let known = paths.findings.len();
        paths.diverge_at(cycles.order()[position]);
        for &finding in &paths.findings[known..] {
            match finding {
                Finding::Join(block) => values.mark_phis(block),
                Finding::Tangled(block) => values.mark_users(&[block], &|user| user != block),
                Finding::Split(cycle) => values.mark_users(cycles.blocks(cycle), &|user| !cycles.contains(cycle, user)),
            }
        }
    }
    for &block in cycles.order() {
        control.divergent_cycle[block.index()] = cycles.around(block).find(|cycle| paths.is_split[cycle.index()]);
    }
    control.tangled = paths.is_tangled;
    values.divergent
}

struct Values<'a> {
    function: &'a Function,
    users: &'a Users,
    intrinsics: &'a Intrinsics,
    divergent: Vec<bool>,
    /// Found divergent, with the consequences still to draw.
    pending: Vec<Value>,
}

impl Values<'_> {
    fn spread(&self, value: Value) -> Spread {
        match self.function[value].op {
            Op::Argument(unit) if crate::select::lower::abi::arrives_in_sgpr(self.function, unit) => Spread::Uniform,
            Op::Argument(_) | Op::Query(Query::WorkitemId(_)) | Op::Atomic(..) | Op::CompareSwap(_) => {
                Spread::Divergent
            }
            Op::Call(..) | Op::CallIndirect(_) | Op::InlineAsm(_) => Spread::Divergent,
            Op::Load(access) if matches!(access.space, Space::Private | Space::Flat) => Spread::Divergent,
            Op::Target(id, _) => self.intrinsics.spread(id),
            _ => Spread::Operands,
        }
    }

    fn mark(&mut self, value: Value) {
        if !self.divergent[value.index()] && self.spread(value) != Spread::Uniform {
            self.divergent[value.index()] = true;
            self.pending.push(value);
        }
    }

    fn mark_phis(&mut self, block: BlockId) {
        let function = self.function;
        let insts = function.blocks[block.index()].insts.iter();
        insts.take_while(|&&value| function[value].is_phi()).for_each(|&phi| self.mark(phi));
    }

    /// Marks those users of the blocks' values that stand in a block for which `is_elsewhere` holds.
    fn mark_users(&mut self, blocks: &[BlockId], is_elsewhere: &dyn Fn(BlockId) -> bool) {
        let (function, users) = (self.function, self.users);
        let values = blocks.iter().flat_map(|block| &function.blocks[block.index()].insts);
        for &user in values.flat_map(|&value| users.of(value)) {
            if is_elsewhere(block_of(function[user].block)) {
                self.mark(user);
            }
        }
    }
}
