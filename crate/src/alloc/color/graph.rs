//! The interference graph. A node is a group, and has the group's number.

use super::Marks;
use crate::alloc::groups::Groups;
use crate::alloc::intervals::{Intervals, Ranges};
use crate::alloc::reg_mask::RegMask;
use crate::alloc::task::Task;
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::sort;

#[derive(Clone, Default)]
pub struct Node {
    /// When any of its columns is taken.
    pub ranges: Ranges,
    pub neighbours: Vec<u32>,
    /// Where its first column may go. Their number is its limit: with a degree below that, it is sure of a colour.
    pub starts: RegMask,
    /// The most starts that its neighbours can block.
    pub degree: usize,
    /// What spilling it would cost; infinite if that could not help.
    pub weight: f32,
}

pub struct Interference {
    pub nodes: Vec<Node>,
}

/// The most starts of a node that one neighbour can block.
pub fn blocked(width: usize, align: u8, neighbour_width: usize) -> usize {
    (width + neighbour_width - 1).div_ceil(align.into())
}

impl Interference {
    pub fn new(task: &Task, marks: &Marks, intervals: &Intervals, groups: &Groups) -> Result<Self, Diagnostic> {
        let mut nodes = vec![Node::default(); groups.len()];
        for id in groups.ids() {
            groups[id].columns.iter().for_each(|column| nodes[id].ranges.absorb(column.clone()));
            nodes[id].starts = groups[id].starts(|ranges| task.registers_for(intervals, ranges));
        }
        let mut graph = Self { nodes };
        graph.add_edges(groups).ok_or_else(|| {
            let message = format!("this function's interference graph has more than {} edges", limits::INTERFERENCES);
            Diagnostic::error(task.function.span, message, "use the `ssa` allocator, which builds no graph")
        })?;
        graph.weigh(task, marks, intervals, groups);
        Ok(graph)
    }

    /// Sweeps the nodes in the order of their starts, with a list of those that have not ended. It gives up at the limit.
    fn add_edges(&mut self, groups: &Groups) -> Option<()> {
        let mut allowance = limits::INTERFERENCES;
        let mut order: Vec<_> = groups.ids().filter_map(|id| Some((self.nodes[id].ranges.hull()?, id))).collect();
        sort::by_key(&mut order, |(hull, id)| (hull.start, *id));
        let mut active: Vec<(u32, usize)> = Vec::new();
        for (hull, id) in order {
            active.retain(|&(end, _)| end > hull.start);
            for &(_, other) in &active {
                if self.nodes[id].ranges.overlaps(&self.nodes[other].ranges) {
                    allowance = allowance.checked_sub(1)?;
                    for (node, neighbour) in [(id, other), (other, id)] {
                        self.nodes[node].neighbours.push(neighbour as u32);
                        self.nodes[node].degree +=
                            blocked(groups[node].width(), groups[node].align, groups[neighbour].width());
                    }
                }
            }
            active.push((hull.end, id));
        }
        Some(())
    }

    /// The weight is the square of the uses, by loop depth, over the length. A constant costs next to nothing.
    fn weigh(&mut self, task: &Task, marks: &Marks, intervals: &Intervals, groups: &Groups) {
        for &block in task.graph.order() {
            let frequency = task.graph.frequency(block);
            for (_, operand) in task.function[block].insts.iter().flat_map(|inst| task.operands(inst)) {
                let cheapness = if marks.constant(operand.values[0]).is_some() { 0.01 } else { 1.0 };
                self.nodes[groups.place(operand.values[0]).0].weight += frequency * cheapness;
            }
        }
        for id in groups.ids() {
            let node = &mut self.nodes[id];
            let spillable = groups[id].members.iter().filter(|&&member| !marks.is_short(member));
            node.weight = match spillable.map(|&member| intervals.of(member).length()).max() {
                None => f32::INFINITY,
                // It is read by the very next instruction. Spilling it helps only as a last resort.
                Some(0..=2) => f32::MAX,
                Some(_) => node.weight * node.weight / node.ranges.length() as f32,
            };
        }
    }
}
