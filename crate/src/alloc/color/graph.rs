//! The interference graph. A node is a group, and two nodes are neighbours if any parts of them are live together.
//!
//! With single registers, a node of fewer than K neighbours is sure of one of K colours. With tuples, the colours of a
//! node are the places where it can start, and one neighbour may rule out several. So a node's *limit* is the number
//! of its starts, and its *degree* is the most that its neighbours can rule out together. This is the test of Runeson
//! and Nyström, "Retargetable Graph-Coloring Register Allocation for Irregular Architectures" (2003).

use std::ops::Range;

use cranelift_entity::SecondaryMap;

use super::marks::Marks;
use crate::alloc::groups::{Alignment, GroupId, Groups};
use crate::alloc::intervals::{Intervals, Position, Ranges};
use crate::alloc::reg_mask::RegMask;
use crate::alloc::task::Task;
use crate::analysis::tables::side_table;
use crate::diagnostic::Diagnostic;
use crate::limits;

/// The weight of a node that is made of temporaries. Spilling it could not help.
pub const UNSPILLABLE: f32 = f32::INFINITY;
/// The weight of a node whose values are each read by the very next instruction. Spilling it hardly shortens it.
pub const LAST_RESORT: f32 = f32::MAX;
/// The positions that such a value is live for: its instruction's write and the next one's read.
const SHORTEST_LIFE: u32 = 2;
/// A use of a constant counts for this much of a use: spilling it costs a move, and no memory access.
const CONSTANT_USE: f32 = 0.01;

#[derive(Clone, Default)]
pub struct InterferenceNode {
    /// When any of its columns is taken.
    pub ranges: Ranges,
    pub neighbors: Vec<GroupId>,
    /// Where its first column could go, if it had no neighbours.
    pub starts: RegMask,
    pub degree: usize,
    /// What spilling it would cost, for what that would free. It is never negative.
    pub weight: f32,
}

impl InterferenceNode {
    pub fn limit(&self) -> usize {
        self.starts.count()
    }

    /// Whether a start is left for it, whatever registers its neighbours get.
    pub fn is_trivially_colorable(&self) -> bool {
        self.degree < self.limit()
    }
}

pub struct InterferenceGraph {
    pub nodes: SecondaryMap<GroupId, InterferenceNode>,
}

/// The most starts of a node that one neighbour can rule out. Their windows would overlap from
/// `width + neighbor_width - 1` starts in a row, of which only the aligned ones count.
pub fn blocked_starts(width: usize, alignment: Alignment, neighbor_width: usize) -> usize {
    (width + neighbor_width - 1).div_ceil(alignment.modulus.into())
}

impl InterferenceGraph {
    pub fn new(task: &Task, marks: &Marks, intervals: &Intervals, groups: &Groups) -> Result<Self, Diagnostic> {
        let mut graph = Self { nodes: side_table(groups.id_count(), InterferenceNode::default()) };
        for id in groups.ids() {
            let node = &mut graph.nodes[id];
            for column in &groups[id].columns {
                node.ranges.union_with(column.clone());
            }
            node.starts = groups[id].starts(|ranges| task.registers_for(intervals, ranges));
        }
        graph.add_edges(task, groups)?;
        graph.weigh_nodes(task, marks, intervals, groups);
        Ok(graph)
    }

    /// Sweeps the nodes in the order in which they begin. Each is compared only with those that have not ended yet.
    fn add_edges(&mut self, task: &Task, groups: &Groups) -> Result<(), Diagnostic> {
        struct Extent {
            id: GroupId,
            hull: Range<Position>,
        }
        let mut extents: Vec<Extent> =
            groups.ids().filter_map(|id| Some(Extent { id, hull: self.nodes[id].ranges.hull()? })).collect();
        extents.sort_by_key(|extent| extent.hull.start);

        let mut edge_count = 0;
        let mut active: Vec<Extent> = Vec::new();
        for extent in extents {
            active.retain(|earlier| earlier.hull.end > extent.hull.start);
            for earlier in &active {
                if self.nodes[extent.id].ranges.overlaps(&self.nodes[earlier.id].ranges) {
                    self.add_neighbor(groups, extent.id, earlier.id);
                    self.add_neighbor(groups, earlier.id, extent.id);
                    edge_count += 1;
                }
            }
            if edge_count > limits::INTERFERENCES {
                let message =
                    format!("this function's interference graph has more than {} edges", limits::INTERFERENCES);
                return Err(Diagnostic::error(
                    task.function.span,
                    message,
                    "use the `ssa` allocator, which builds no graph",
                ));
            }
            active.push(extent);
        }
        Ok(())
    }

    fn add_neighbor(&mut self, groups: &Groups, id: GroupId, neighbor: GroupId) {
        let (node, group) = (&mut self.nodes[id], &groups[id]);
        node.neighbors.push(neighbor);
        node.degree += blocked_starts(group.width(), group.alignment, groups[neighbor].width());
    }

    /// The weight is `uses² / length`: the cost of the spill code, times how densely the node uses its registers. A
    /// definition counts as a use, and each counts as often as its block runs.
    fn weigh_nodes(&mut self, task: &Task, marks: &Marks, intervals: &Intervals, groups: &Groups) {
        let mut uses = side_table(groups.id_count(), 0.0_f32);
        for &block in task.graph.order() {
            let frequency = task.graph.frequency(block);
            for inst in &task.function[block].insts {
                for (_, operand) in task.operands(inst) {
                    let value = operand.values[0];
                    uses[groups.group_of(value)] +=
                        frequency * if marks.constants.has(value) { CONSTANT_USE } else { 1.0 };
                }
            }
        }
        for id in groups.ids() {
            let spillable = groups[id].members.iter().filter(|&&member| !marks.is_temporary(member));
            let node = &mut self.nodes[id];
            node.weight = match spillable.map(|&member| intervals.of(member).length()).max() {
                None => UNSPILLABLE,
                Some(longest) if longest <= SHORTEST_LIFE => LAST_RESORT,
                Some(_) => uses[id] * uses[id] / node.ranges.length() as f32,
            };
        }
    }
}
