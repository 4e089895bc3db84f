//! How far each live value is from its next use, over the whole CFG.
//!
//! This is a backward data-flow problem, like liveness with a distance in place of each bit. A value that a block
//! reads is as far from the block's top as its first use there. One that only passes through is as far as the block is
//! long, plus the least of its distances in the successors. An edge that leaves a loop counts as very long, so that
//! inside a loop the values that it does not use are evicted first.

use cranelift_entity::SecondaryMap;

use crate::alloc::local_uses::{NO_USE, NextUse};
use crate::alloc::task::{PhiMove, Task};
use crate::analysis::Liveness;
use crate::analysis::tables::side_table;
use crate::ir::{BlockId, Value};

/// The length of an edge, for each loop that it leaves. It is meant to exceed the length of any path inside a loop.
pub const LOOP_EXIT: u32 = 1 << 20;
/// An edge that leaves more loops at once counts as leaving this many, so that no sum overflows.
const MAX_COUNTED_EXITS: usize = 16;
/// The distance of a value that is live, but whose use has not been found yet. No distance is greater.
const FAR: u32 = 1 << 30;
/// A round carries distances over one more back edge. They only steer choices, so deep nests need not settle fully.
const MAX_ROUNDS: usize = 5;

/// A value that is live at the top of a block.
#[derive(Clone, Copy)]
pub struct LiveValue {
    pub value: Value,
    /// In instructions, from the top of the block to the value's next use.
    pub distance: u32,
}

pub struct NextUses<'a> {
    liveness: &'a Liveness,
    at_top: SecondaryMap<BlockId, Vec<LiveValue>>,
}

impl<'a> NextUses<'a> {
    pub fn new(task: &Task, liveness: &'a Liveness) -> Self {
        let block_count = task.function.blocks.len();
        let mut next_uses = Self { liveness, at_top: side_table(block_count, Vec::new()) };
        let mut next_use: NextUse = side_table(task.function.value_count(), NO_USE);
        // The indices in `at_top` of the values that each block does not read. Only their distances can change.
        let mut live_through: SecondaryMap<BlockId, Vec<usize>> = side_table(block_count, Vec::new());
        for &block in task.graph.order() {
            live_through[block] = next_uses.find_local_uses(task, block, &mut next_use);
        }

        let mut is_stale = side_table(block_count, true);
        for _ in 0..MAX_ROUNDS {
            for &block in task.graph.order().iter().rev() {
                if live_through[block].is_empty() || !is_stale[block] {
                    continue;
                }
                is_stale[block] = false;
                next_uses.set_uses_after(task, block, &mut next_use);
                let top = &mut next_uses.at_top[block];
                let mut changed = false;
                for &index in &live_through[block] {
                    let live = &mut top[index];
                    changed |= live.distance != next_use[live.value];
                    live.distance = next_use[live.value];
                }
                if changed {
                    for &pred in task.graph.cfg.preds(block) {
                        is_stale[pred] = true;
                    }
                }
            }
        }
        next_uses
    }

    /// Fills in the block's list from its own instructions, and returns the indices of the values that it does not read.
    fn find_local_uses(&mut self, task: &Task, block: BlockId, first_use: &mut NextUse) -> Vec<usize> {
        let live_in = self.liveness.live_in(block);
        for &value in live_in {
            first_use[value] = NO_USE;
        }
        for result in task.phi_results(block) {
            first_use[result] = NO_USE;
        }
        for (index, inst) in task.function[block].insts.iter().enumerate().rev() {
            for (_, source) in task.sources(inst) {
                for &value in &source.values {
                    first_use[value] = index as u32;
                }
            }
        }

        let with_distance = |value: Value| LiveValue { value, distance: first_use[value].min(FAR) };
        let mut top = Vec::with_capacity(live_in.len() + task.function[block].phis.len());
        top.extend(live_in.iter().copied().map(with_distance));
        for result in task.phi_results(block) {
            if first_use[result] != NO_USE || self.liveness.is_live_out(block, result) {
                top.push(with_distance(result));
            }
        }
        let mut live_through = Vec::with_capacity(top.len());
        live_through.extend((0..top.len()).filter(|&index| top[index].distance == FAR));
        self.at_top[block] = top;
        live_through
    }

    /// The values that are live into the block, in the order of [`Liveness::live_in`], and then its live phi results.
    pub fn at_top(&self, block: BlockId) -> &[LiveValue] {
        &self.at_top[block]
    }

    /// For each value that is live out of the block, sets its next use after the block, counted from the block's top.
    /// A phi's input is needed when the phi's result is.
    pub fn set_uses_after(&self, task: &Task, block: BlockId, next_use: &mut NextUse) {
        for &value in self.liveness.live_out(block) {
            next_use[value] = FAR;
        }
        let cycles = &task.graph.cycles;
        // The branch counts too, so that even an empty block has a length.
        let block_length = task.function[block].insts.len() as u32 + 1;
        for edge in task.graph.edges_out_of(block) {
            let exits = cycles.left_between(block, edge.to).count();
            let to_successor = block_length + LOOP_EXIT * exits.min(MAX_COUNTED_EXITS) as u32;
            let mut note_use = |value: Value, distance: u32| {
                let nearest = &mut next_use[value];
                *nearest = (to_successor + distance).min(*nearest);
            };

            let (live_in, live_phis) = self.at_top(edge.to).split_at(self.liveness.live_in(edge.to).len());
            for live in live_in {
                note_use(live.value, live.distance);
            }
            let mut live_phis = live_phis.iter().peekable();
            for PhiMove { result, input } in task.phi_moves(edge) {
                if let Some(phi) = live_phis.next_if(|phi| phi.value == result)
                    && !input.is_undef()
                {
                    note_use(input, phi.distance);
                }
            }
        }
    }
}
