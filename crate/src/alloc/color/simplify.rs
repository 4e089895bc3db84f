//! Takes the graph apart, easy nodes first, so that they are coloured last.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::graph::{Interference, blocked};
use crate::alloc::groups::Groups;
use crate::alloc::task::Task;
use crate::trace::color as event;

/// Returns the stack of nodes. Precoloured ones count as neighbours, but are never on it.
pub fn run(task: &mut Task, groups: &Groups, graph: &Interference) -> Vec<usize> {
    let nodes = &graph.nodes;
    let name = |id: usize| groups[id].members[0];
    let limits: Vec<usize> = nodes.iter().map(|node| node.starts.count()).collect();
    let mut degrees: Vec<usize> = nodes.iter().map(|node| node.degree).collect();
    // Positive floats sort as their bits do.
    let score = |id: usize, degree: usize| Reverse(((nodes[id].weight / degree.max(1) as f32).to_bits(), id));

    // Singles, then tuples: singles go on the stack early, so tuples come off it first.
    let mut low: [Vec<usize>; 2] = Default::default();
    let mut high = BinaryHeap::new();
    let mut is_high = vec![false; nodes.len()];
    let mut is_present = vec![false; nodes.len()];
    for id in groups.ids().filter(|&id| groups[id].fixed.is_none()) {
        (is_present[id], is_high[id]) = (true, degrees[id] >= limits[id]);
        if is_high[id] { high.push(score(id, degrees[id])) } else { low[usize::from(groups[id].width() > 1)].push(id) }
    }

    let mut stack = Vec::new();
    loop {
        let id = match low.iter_mut().find_map(Vec::pop) {
            Some(id) => id,
            None => match high.pop() {
                None => return stack,
                Some(Reverse((_, id))) if !is_high[id] => continue,
                // A score only grows, so a stale one is put back.
                Some(entry @ Reverse((_, id))) if entry != score(id, degrees[id]) => {
                    high.push(score(id, degrees[id]));
                    continue;
                }
                Some(Reverse((_, id))) => id,
            },
        };
        let maybe_spill = std::mem::take(&mut is_high[id]);
        is_present[id] = false;
        for other in nodes[id].neighbours.iter().map(|&other| other as usize).filter(|&other| is_present[other]) {
            task.trace.record(|| event::SimplifyEdge {
                value: name(id),
                degree: degrees[id],
                limit: limits[id],
                neighbour: name(other),
                neighbour_degree: degrees[other],
                neighbour_limit: limits[other],
            });
            degrees[other] -= blocked(groups[other].width(), groups[other].align, groups[id].width());
            if degrees[other] < limits[other] && std::mem::take(&mut is_high[other]) {
                low[usize::from(groups[other].width() > 1)].push(other);
            }
        }
        let score = maybe_spill.then(|| nodes[id].weight / degrees[id].max(1) as f32);
        task.trace.record(|| event::Push { value: name(id), maybe_spill, score });
        stack.push(id);
    }
}
