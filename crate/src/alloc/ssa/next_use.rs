//! How far each live value is from its next use, over the whole CFG.

use crate::alloc::task::{NO_USE, Task};
use crate::analysis::Liveness;
use crate::ir::{BlockId, Value};

/// Added on an edge that leaves a loop, so that every use inside the loop counts as nearer.
pub const LOOP_EXIT: u32 = 1 << 20;
/// Live, with no use in sight.
const FAR: u32 = 1 << 30;
/// Distances only steer choices, so deep nests need not settle fully.
const MAX_ROUNDS: usize = 5;

pub struct NextUses<'a> {
    liveness: &'a Liveness,
    /// For each block, the values live into it and then its live phi results, with their distances from its top.
    tops: Vec<Vec<(Value, u32)>>,
}

impl<'a> NextUses<'a> {
    pub fn new(task: &Task, liveness: &'a Liveness) -> Self {
        let function = &*task.function;
        let mut tops = vec![Vec::new(); function.blocks.len()];
        // The first use within the block, which no round changes.
        let mut local = vec![NO_USE; function.value_count()];
        let mut passing: Vec<Vec<usize>> = vec![Vec::new(); function.blocks.len()];
        for &id in task.graph.order() {
            let block = &function[id];
            let phi_results = block.phis.iter().flat_map(|phi| &phi.def).filter(|&&value| task.owns(value));
            let candidates = liveness.live_in(id).iter().chain(phi_results);
            tops[id.index()].reserve(liveness.live_in(id).len() + block.phis.len());
            passing[id.index()].reserve(liveness.live_in(id).len());
            candidates.clone().for_each(|value| local[value.index()] = NO_USE);
            for (index, inst) in block.insts.iter().enumerate().rev() {
                inst.used().for_each(|value| local[value.index()] = index as u32);
            }
            for (entry, &value) in candidates.enumerate() {
                let is_phi = entry >= liveness.live_in(id).len();
                if is_phi && local[value.index()] == NO_USE && !liveness.is_live_out(id, value) {
                    continue;
                }
                if local[value.index()] == NO_USE {
                    passing[id.index()].push(tops[id.index()].len());
                }
                tops[id.index()].push((value, local[value.index()].min(FAR)));
            }
        }

        let mut this = Self { liveness, tops };
        let mut is_stale = vec![true; function.blocks.len()];
        for &id in (0..MAX_ROUNDS).flat_map(|_| task.graph.order().iter().rev()) {
            if passing[id.index()].is_empty() || !std::mem::take(&mut is_stale[id.index()]) {
                continue;
            }
            this.at_bottom(task, id, &mut local);
            let (top, mut changed) = (&mut this.tops[id.index()], false);
            for &entry in &passing[id.index()] {
                let (value, distance) = &mut top[entry];
                changed |= std::mem::replace(distance, local[value.index()]) != *distance;
            }
            task.graph.cfg.preds(id).iter().for_each(|pred| is_stale[pred.index()] |= changed);
        }
        this
    }

    pub fn at_top(&self, block: BlockId) -> &[(Value, u32)] {
        &self.tops[block.index()]
    }

    /// For each value live out of the block, writes the distance of its next use from the block's top.
    /// A phi's input is needed when the phi's result is.
    pub fn at_bottom(&self, task: &Task, block: BlockId, distances: &mut [u32]) {
        let (graph, length) = (task.graph, task.function[block].insts.len() as u32 + 1);
        self.liveness.live_out(block).iter().for_each(|value| distances[value.index()] = FAR);
        for &succ in graph.cfg.succs(block) {
            let exits = graph.cycles.around(block).take_while(|&cycle| !graph.cycles.contains(cycle, succ)).count();
            let edge = length + LOOP_EXIT * exits.min(16) as u32;
            let mut lower = |value: Value, distance: u32| {
                distances[value.index()] = distances[value.index()].min(distance + edge);
            };
            let (live_in, phi_results) = self.at_top(succ).split_at(self.liveness.live_in(succ).len());
            live_in.iter().for_each(|&(value, distance)| lower(value, distance));
            let mut phi_results = phi_results.iter().peekable();
            for (result, input) in task.phi_moves(block, succ) {
                if let Some(&(_, distance)) =
                    phi_results.next_if(|(value, _)| *value == result).filter(|_| !input.is_undef())
                {
                    lower(input, distance);
                }
            }
        }
    }
}
