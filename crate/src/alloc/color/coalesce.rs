//! Joins the two sides of a copy where that cannot make the graph harder to colour (the Briggs test).

use std::cmp::Reverse;

use super::graph::{Interference, blocked};
use super::{Marks, narrate};
use crate::alloc::groups::{Groups, Join};
use crate::alloc::intervals::Intervals;
use crate::alloc::reg_mask::RegMask;
use crate::alloc::task::Task;
use crate::diagnostic::Diagnostic;
use crate::ir::Value;
use crate::sort;
use crate::target::Op;

/// Returns the copies that remain: their sides still prefer the same register.
pub fn copies(
    task: &mut Task,
    marks: &Marks,
    intervals: &Intervals,
    groups: &mut Groups,
) -> Result<Vec<(Value, Value)>, Diagnostic> {
    let mut blocks = task.graph.order().to_vec();
    sort::by_key(&mut blocks, |&block| Reverse(task.graph.cycles.depth(block)));
    let insts = blocks.iter().flat_map(|&block| &task.function[block].insts);
    let copies = insts.filter(|inst| inst.op == Op::copy && task.owns_operand(&inst.defs()[0]));
    let mut copies: Vec<_> = copies.map(|copy| (copy.uses()[0].values[0], copy.defs()[0].values[0])).collect();
    if copies.is_empty() {
        return Ok(copies);
    }
    let mut graph = Interference::new(task, marks, intervals, groups)?;
    // A node that was absorbed is found again through one of its members.
    let members: Vec<Option<Value>> = (0..groups.len()).map(|id| groups[id].members.first().copied()).collect();
    copies.retain(|&(source, result)| {
        if groups.place(source) == groups.place(result) {
            return false;
        }
        let Some(join) = groups.propose(source, 0, result) else { return true };
        let sides = join.groups.map(|id| &graph.nodes[id]);
        let current = |&id: &u32| groups.place(members[id as usize].expect("a neighbour has members")).0 as u32;
        let mut neighbours: Vec<u32> = sides.iter().flat_map(|side| side.neighbours.iter().map(current)).collect();
        neighbours.sort_unstable();
        neighbours.dedup();
        neighbours.retain(|&id| !join.groups.contains(&(id as usize)));
        let shifted = |side: usize| sides[side].starts.shifted_down(join.shifts[side]);
        let starts = shifted(0) & shifted(1) & RegMask::aligned(join.align.into(), join.residue.into());
        if !is_safe(groups, &graph, &join, starts, &neighbours) {
            return true;
        }
        let degree = neighbours.iter().map(|&id| blocked(join.width, join.align, groups[id as usize].width())).sum();
        let node = &mut graph.nodes[groups.join(&join)];
        (node.neighbours, node.starts, node.degree) = (neighbours, starts, degree);
        narrate::join(task.trace, task.file, groups, source, result, "copy");
        false
    });
    Ok(copies)
}

fn is_safe(groups: &Groups, graph: &Interference, join: &Join, starts: RegMask, neighbours: &[u32]) -> bool {
    let neighbours = || neighbours.iter().map(|&id| (&groups[id as usize], &graph.nodes[id as usize]));
    let significant = neighbours().filter(|(group, node)| group.fixed.is_some() || node.degree >= node.starts.count());
    let can_be_fixed = |start: u16| {
        let window = RegMask::window(start.into(), join.width);
        let is_apart = |other: u16, width| window & RegMask::window(other.into(), width) == RegMask::EMPTY;
        starts.contains(start.into())
            && neighbours().all(|(group, _)| group.fixed.is_none_or(|other| is_apart(other, group.width())))
    };
    significant.map(|(group, _)| blocked(join.width, join.align, group.width())).sum::<usize>() < starts.count()
        && join.fixed.is_none_or(can_be_fixed)
}
