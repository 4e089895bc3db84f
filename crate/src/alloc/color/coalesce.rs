//! Joins the two sides of a copy where that cannot make the graph harder to colour: the Briggs test.
//!
//! A neighbour that is sure of a colour will be simplified away whatever happens. So the joined node is sure of a
//! colour too, if its other neighbours, the *significant* ones, cannot block all its starts. Briggs counts neighbours;
//! with tuples, each counts for the starts that it can block.
//!
//! The degrees of the neighbours are not lowered after a join, which errs on the safe side. The graph that is coloured
//! is built afresh.
//!
//! A chain of copies makes one node with ever more neighbours, and the Briggs test would go through them all for each
//! link. So such a node first tries George's test, which looks only at the neighbours of the other side.

use std::cmp::Reverse;

use cranelift_entity::SecondaryMap;

use super::events;
use super::graph::{InterferenceGraph, blocked_starts};
use super::marks::Marks;
use crate::alloc::groups::{GroupId, Groups, Join};
use crate::alloc::intervals::Intervals;
use crate::alloc::reg_mask::RegMask;
use crate::alloc::task::Task;
use crate::analysis::tables::side_table;
use crate::diagnostic::Diagnostic;
use crate::ir::Value;
use crate::target::Op;

/// With more neighbours than this, a node tries George's test first.
const MANY_NEIGHBORS: usize = 1024;

/// The two sides of a `copy`.
#[derive(Clone, Copy)]
pub struct CopyPair {
    pub source: Value,
    pub result: Value,
}

/// Returns the copies that remain. Their two sides still prefer the same register.
pub fn run(
    task: &mut Task,
    marks: &Marks,
    intervals: &Intervals,
    groups: &mut Groups,
) -> Result<Vec<CopyPair>, Diagnostic> {
    let copies = copies_by_depth(task);
    if copies.is_empty() {
        return Ok(copies);
    }
    let mut graph = InterferenceGraph::new(task, marks, intervals, groups)?;
    // The graph's lists go on naming a group after it has been absorbed. Its old leader shows where it went.
    let mut old_leaders = side_table(groups.id_count(), Value::UNDEF);
    for id in groups.ids() {
        old_leaders[id] = groups[id].leader();
    }

    let mut remaining = Vec::new();
    for copy in copies {
        if groups.column_of(copy.source) == groups.column_of(copy.result) {
            continue;
        }
        match groups.propose(copy.source, 0, copy.result) {
            Some(join)
                if absorb_if_safe(groups, &mut graph, &old_leaders, &join)
                    || join_if_safe(groups, &mut graph, &old_leaders, &join) =>
            {
                events::join(task.trace, task.class, groups, copy.source, copy.result, "copy");
            }
            _ => remaining.push(copy),
        }
    }
    Ok(remaining)
}

/// One join may rule out the next, so the copies in the deepest loops come first.
fn copies_by_depth(task: &Task) -> Vec<CopyPair> {
    let mut blocks = task.graph.order().to_vec();
    blocks.sort_by_key(|&block| Reverse(task.graph.loop_depth(block)));
    let mut copies = Vec::new();
    for inst in blocks.iter().flat_map(|&block| &task.function[block].insts) {
        if inst.op == Op::copy && task.owns_operand(&inst.defs()[0]) {
            copies.push(CopyPair { source: inst.uses()[0].values[0], result: inst.defs()[0].values[0] });
        }
    }
    copies
}

/// George's test: a large node that keeps its shape and its starts is no harder to colour after the join, if each
/// significant neighbour of the small one is its neighbour already.
fn absorb_if_safe(
    groups: &mut Groups,
    graph: &mut InterferenceGraph,
    old_leaders: &SecondaryMap<GroupId, Value>,
    join: &Join,
) -> bool {
    let mut sides = join.sides;
    sides.sort_by_key(|side| graph.nodes[side.group].neighbors.len());
    let [small, large] = sides;
    let (own, starts) = (&groups[large.group], graph.nodes[large.group].starts);
    let allowed = join.alignment.starts() & graph.nodes[small.group].starts.shifted_down(small.shift);
    let keeps_shape = join.width == own.width() && join.fixed_start.is_none() && starts & allowed == starts;
    if graph.nodes[large.group].neighbors.len() <= MANY_NEIGHBORS || !keeps_shape {
        return false;
    }
    let (mut gained, mut degree) = (Vec::new(), graph.nodes[large.group].degree);
    for &old in &graph.nodes[small.group].neighbors {
        let neighbor = groups.group_of(old_leaders[old]);
        let theirs = &groups[neighbor];
        if neighbor == large.group || own.columns.iter().any(|ours| theirs.columns.iter().any(|it| it.overlaps(ours))) {
            continue;
        }
        if is_significant(groups, graph, neighbor) {
            return false;
        }
        gained.push(neighbor);
        degree += blocked_starts(join.width, join.alignment, theirs.width());
    }
    let mut neighbors = std::mem::take(&mut graph.nodes[large.group].neighbors);
    neighbors.append(&mut gained);
    let node = &mut graph.nodes[groups.join(join)];
    (node.neighbors, node.starts, node.degree) = (neighbors, starts, degree);
    true
}

/// A precoloured node is never simplified away.
fn is_significant(groups: &Groups, graph: &InterferenceGraph, node: GroupId) -> bool {
    groups[node].fixed_start().is_some() || !graph.nodes[node].is_trivially_colorable()
}

fn join_if_safe(
    groups: &mut Groups,
    graph: &mut InterferenceGraph,
    old_leaders: &SecondaryMap<GroupId, Value>,
    join: &Join,
) -> bool {
    let mut starts = join.alignment.starts();
    let mut neighbors = Vec::new();
    for side in join.sides {
        let node = &graph.nodes[side.group];
        starts &= node.starts.shifted_down(side.shift);
        neighbors.extend(node.neighbors.iter().map(|&old| groups.group_of(old_leaders[old])));
    }
    neighbors.sort_unstable();
    neighbors.dedup();
    neighbors.retain(|&neighbor| join.sides.iter().all(|side| side.group != neighbor));

    let (mut degree, mut significant_degree) = (0, 0);
    for &neighbor in &neighbors {
        let blocked = blocked_starts(join.width, join.alignment, groups[neighbor].width());
        degree += blocked;
        if is_significant(groups, graph, neighbor) {
            significant_degree += blocked;
        }
    }
    if significant_degree >= starts.count() {
        return false;
    }

    // Selection takes a precoloured node's registers on trust, so they are checked here.
    if let Some(start) = join.fixed_start {
        let window = RegMask::window(start, join.width);
        let collides = |&neighbor: &GroupId| {
            let group = &groups[neighbor];
            group.fixed_start().is_some_and(|other| !(window & RegMask::window(other, group.width())).is_empty())
        };
        if !starts.contains(start) || neighbors.iter().any(collides) {
            return false;
        }
    }

    let node = &mut graph.nodes[groups.join(join)];
    node.neighbors = neighbors;
    node.starts = starts;
    node.degree = degree;
    true
}
