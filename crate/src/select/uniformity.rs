//! Which values are the same in all active lanes.
//!
//! Divergence spreads three ways: from operands to results; from a branch to the phis where its paths meet; and from
//! a branch that lets lanes leave a loop at different times to every use, after the loop, of a value made in it.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::control::{Control, block_of};
use super::intrinsic::{Intrinsics, Spread};
use super::users::Users;
use crate::analysis::cycles::CycleId;
use crate::ir::BlockId;
use crate::llvm::{Function, Op, Query, Space, Value};

/// By value: whether lanes may disagree on it. Also records the divergent cycles in `control`.
pub fn divergent_values(
    function: &Function,
    users: &Users,
    intrinsics: &Intrinsics,
    control: &mut Control,
) -> Vec<bool> {
    let mut analysis = Analysis {
        function,
        users,
        intrinsics,
        divergent: vec![false; function.values.len()],
        divergent_cycles: vec![false; control.cycles.count()],
        control,
        values: Vec::new(),
        cycles: Vec::new(),
    };
    for &value in function.blocks.iter().flat_map(|block| &block.insts) {
        if analysis.spread(value) == Spread::Divergent {
            analysis.mark(value);
        }
    }
    analysis.run();
    let Analysis { divergent, divergent_cycles, .. } = analysis;
    for &block in control.cycles.order() {
        control.divergent_cycle[block.index()] =
            control.cycles.around(block).find(|cycle| divergent_cycles[cycle.index()]);
    }
    divergent
}

struct Analysis<'a> {
    function: &'a Function,
    users: &'a Users,
    intrinsics: &'a Intrinsics,
    control: &'a mut Control,
    divergent: Vec<bool>,
    divergent_cycles: Vec<bool>,
    /// Found divergent, with the consequences still to draw.
    values: Vec<Value>,
    cycles: Vec<CycleId>,
}

/// Follows the groups of lanes that a branch has parted, each with a label, until they meet.
#[derive(Default)]
struct Paths {
    /// By position in the order of the blocks: the label that reached the block.
    ahead: BTreeMap<usize, u32>,
    /// The cycles around the branch whose next iteration a label reached, with that label.
    repeated: SmallVec<[(CycleId, u32); 2]>,
    /// The cycles around the branch that a label left.
    left: SmallVec<[CycleId; 2]>,
    labels: u32,
}

impl Paths {
    fn new_label(&mut self) -> u32 {
        self.labels += 1;
        self.labels
    }
}

impl Analysis<'_> {
    fn spread(&self, value: Value) -> Spread {
        match self.function[value].op {
            Op::Argument(unit) if super::abi::arrives_in_sgpr(self.function.inreg_units, unit) => Spread::Uniform,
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
            self.values.push(value);
        }
    }

    fn run(&mut self) {
        loop {
            if let Some(value) = self.values.pop() {
                self.users.of(value).iter().for_each(|&user| self.mark(user));
                if self.function[value].op == Op::Branch {
                    let block = block_of(self.function[value].block);
                    let edges: Vec<_> = self.control.cfg.succs(block).iter().map(|&to| (block, to)).collect();
                    self.part_lanes(block, &edges);
                }
            } else if let Some(cycle) = self.cycles.pop() {
                self.leave_at_different_times(cycle);
            } else {
                return;
            }
        }
    }

    fn mark_phis(&mut self, block: BlockId) {
        let function = self.function;
        let insts = function.blocks[block.index()].insts.iter();
        insts.take_while(|&&value| function[value].op == Op::Phi).for_each(|&phi| self.mark(phi));
    }

    fn mark_cycle(&mut self, cycle: CycleId) {
        if !std::mem::replace(&mut self.divergent_cycles[cycle.index()], true) {
            self.cycles.push(cycle);
        }
    }

    /// Marks the users of a block's values that stand in blocks for which `elsewhere` holds.
    fn mark_users(&mut self, block: BlockId, elsewhere: impl Fn(&Control, BlockId) -> bool) {
        let (function, users) = (self.function, self.users);
        for &user in function.blocks[block.index()].insts.iter().flat_map(|&value| users.of(value)) {
            if elsewhere(self.control, block_of(function[user].block)) {
                self.mark(user);
            }
        }
    }

    fn leave_at_different_times(&mut self, cycle: CycleId) {
        let mut exits = Vec::new();
        for block in self.control.cycles.blocks(cycle).to_vec() {
            self.mark_users(block, |control, user| !control.cycles.contains(cycle, user));
            let outside = self.control.cfg.succs(block).iter().filter(|&&to| !self.control.cycles.contains(cycle, to));
            exits.extend(outside.map(|&to| (block, to)));
        }
        self.part_lanes(self.control.cycles.header(cycle), &exits);
    }

    /// Lanes need not go round an irreducible cycle in step, so nothing made in it is uniform in another block.
    fn tangle_around(&mut self, block: BlockId) {
        let cycles = &self.control.cycles;
        let Some(cycle) = cycles.around(block).filter(|&cycle| !cycles.is_reducible(cycle)).last() else { return };
        if self.control.tangled[block.index()] {
            return;
        }
        for block in cycles.blocks(cycle).to_vec() {
            self.control.tangled[block.index()] = true;
            self.mark_phis(block);
            self.mark_users(block, |_, user| user != block);
        }
        self.mark_cycle(cycle);
    }

    /// Draws the consequences of lanes that were together in `origin` taking different edges.
    fn part_lanes(&mut self, origin: BlockId, edges: &[(BlockId, BlockId)]) {
        let mut paths = Paths::default();
        self.tangle_around(origin);
        for &(from, to) in edges {
            let label = paths.new_label();
            self.follow(&mut paths, origin, from, to, label);
        }
        while let Some((position, label)) = paths.ahead.pop_first() {
            let block = self.control.cycles.order()[position];
            let may_still_meet = |&(cycle, _): &(CycleId, u32)| self.control.cycles.contains(cycle, block);
            if paths.ahead.is_empty() && !paths.repeated.iter().any(may_still_meet) {
                break;
            }
            self.tangle_around(block);
            for index in 0..self.control.cfg.succs(block).len() {
                self.follow(&mut paths, origin, block, self.control.cfg.succs(block)[index], label);
            }
        }
        for (cycle, _) in paths.repeated {
            if paths.left.contains(&cycle) {
                self.mark_cycle(cycle);
            }
        }
    }

    fn follow(&mut self, paths: &mut Paths, origin: BlockId, from: BlockId, to: BlockId, label: u32) {
        let cycles = &self.control.cycles;
        for cycle in cycles.around(from).take_while(|&cycle| !cycles.contains(cycle, to)) {
            if cycles.contains(cycle, origin) && !paths.left.contains(&cycle) {
                paths.left.push(cycle);
            }
        }
        let position = cycles.position(to);
        let earlier = if position > cycles.position(from) {
            *paths.ahead.entry(position).or_insert(label)
        } else {
            let Some(cycle) = cycles.headed_by(to).filter(|&cycle| cycles.contains(cycle, origin)) else { return };
            let known = paths.repeated.iter().find(|entry| entry.0 == cycle).map(|entry| entry.1);
            paths.repeated.extend(known.is_none().then_some((cycle, label)));
            known.unwrap_or(label)
        };
        if earlier != label {
            let joined = paths.new_label();
            paths.ahead.entry(position).and_modify(|label| *label = joined);
            self.mark_phis(to);
        }
    }
}
