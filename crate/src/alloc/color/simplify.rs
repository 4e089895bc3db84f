//! Takes the graph apart, easy nodes first, so that they are coloured last.
//!
//! A node whose degree is below its limit can be coloured after all its remaining neighbours, so it goes on a stack and
//! out of the graph. That lowers their degrees in turn. When every node left is at or above its limit, the one with
//! the least weight for its degree goes on the stack all the same. This is Briggs's optimism: its neighbours may yet
//! share registers, and it is spilled only if selection finds no room for it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::SecondaryMap;

use super::graph::{InterferenceGraph, blocked_starts};
use crate::alloc::groups::{GroupId, Groups};
use crate::alloc::task::Task;
use crate::analysis::tables::side_table;
use crate::trace::{Trace, color as event};

/// Returns the stack of nodes. Precoloured ones count as neighbours, but are never on it.
pub fn run(task: &mut Task, groups: &Groups, graph: &InterferenceGraph) -> Vec<GroupId> {
    let mut simplifier = Simplifier::new(groups, graph);
    let mut stack = Vec::new();
    while let Some(id) = simplifier.pop_low().or_else(|| simplifier.pop_spill_candidate()) {
        simplifier.remove(id, task.trace);
        stack.push(id);
    }
    stack
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Worklist {
    /// Precoloured, or on the stack already.
    #[default]
    None,
    /// Its degree is below its limit.
    Low,
    High,
}

/// A node in the graph that is left.
#[derive(Clone, Copy, Default)]
struct Remaining {
    worklist: Worklist,
    degree: usize,
    limit: usize,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct SpillCandidate {
    /// Its score when it was queued. Floats that are not negative are in the same order as their bits.
    score_bits: u32,
    id: GroupId,
}

struct Simplifier<'a> {
    groups: &'a Groups,
    graph: &'a InterferenceGraph,
    remaining: SecondaryMap<GroupId, Remaining>,
    low_singles: Vec<GroupId>,
    low_tuples: Vec<GroupId>,
    /// It also holds nodes that have since become low, and scores that are out of date.
    high: BinaryHeap<Reverse<SpillCandidate>>,
}

impl<'a> Simplifier<'a> {
    fn new(groups: &'a Groups, graph: &'a InterferenceGraph) -> Self {
        let mut simplifier = Self {
            groups,
            graph,
            remaining: side_table(groups.id_count(), Remaining::default()),
            low_singles: Vec::new(),
            low_tuples: Vec::new(),
            high: BinaryHeap::new(),
        };
        for id in groups.ids().filter(|&id| groups[id].fixed_start().is_none()) {
            let node = &graph.nodes[id];
            simplifier.remaining[id] = Remaining { worklist: Worklist::High, degree: node.degree, limit: node.limit() };
            if node.is_trivially_colorable() {
                simplifier.push_low(id);
            } else {
                simplifier.push_high(id);
            }
        }
        simplifier
    }

    /// The lower it is, the better the node is to spill.
    fn score(&self, id: GroupId) -> f32 {
        self.graph.nodes[id].weight / self.remaining[id].degree.max(1) as f32
    }

    fn push_low(&mut self, id: GroupId) {
        self.remaining[id].worklist = Worklist::Low;
        if self.groups[id].width() == 1 {
            self.low_singles.push(id);
        } else {
            self.low_tuples.push(id);
        }
    }

    fn push_high(&mut self, id: GroupId) {
        self.high.push(Reverse(SpillCandidate { score_bits: self.score(id).to_bits(), id }));
    }

    /// Singles go on the stack first, so that tuples come off it first, before the file is cut up.
    fn pop_low(&mut self) -> Option<GroupId> {
        self.low_singles.pop().or_else(|| self.low_tuples.pop())
    }

    /// Degrees only fall, so scores only rise. The least entry is therefore the best if it is up to date, and is
    /// queued again if it is not.
    fn pop_spill_candidate(&mut self) -> Option<GroupId> {
        while let Some(Reverse(SpillCandidate { score_bits, id })) = self.high.pop() {
            if self.remaining[id].worklist != Worklist::High {
                continue;
            }
            if score_bits == self.score(id).to_bits() {
                return Some(id);
            }
            self.push_high(id);
        }
        None
    }

    fn remove(&mut self, id: GroupId, trace: &mut Trace) {
        let (groups, graph) = (self.groups, self.graph);
        let removed = self.remaining[id];
        self.remaining[id].worklist = Worklist::None;
        for &other in &graph.nodes[id].neighbors {
            let neighbor = &mut self.remaining[other];
            if neighbor.worklist == Worklist::None {
                continue;
            }
            trace.record(|| event::SimplifyEdge {
                value: groups[id].leader(),
                degree: removed.degree,
                limit: removed.limit,
                neighbour: groups[other].leader(),
                neighbour_degree: neighbor.degree,
                neighbour_limit: neighbor.limit,
            });
            neighbor.degree -= blocked_starts(groups[other].width(), groups[other].alignment, groups[id].width());
            if neighbor.worklist == Worklist::High && neighbor.degree < neighbor.limit {
                self.push_low(other);
            }
        }
        let maybe_spill = removed.worklist == Worklist::High;
        trace.record(|| event::Push {
            value: groups[id].leader(),
            maybe_spill,
            score: maybe_spill.then(|| self.score(id)),
        });
    }
}
