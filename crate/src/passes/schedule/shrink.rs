//! Orders that need fewer registers.
//!
//! To find the order with the least pressure is NP-hard on a graph with shared values, so these are two heuristics, and
//! the caller keeps the best. Both rest on one rule: a *free* node, which does not raise the pressure, is taken as soon
//! as it is ready. That never hurts, since all that the node then passes runs with no more registers than before.

use std::cmp::Reverse;

use super::front::{Front, Schedule};
use super::pressure::{Demand, Direction, RangeId};
use crate::analysis::dependences::{Dependences, NodeId};

/// How many SGPRs a node may add, and still be free, for each VGPR that it releases.
const VGPR_WEIGHT: i32 = 3;
/// How many levels of a node's private operands are counted as moving with it.
const LOOK_AHEAD: u32 = 2;

/// Keeps the order, but takes at once every node that is free. Going up, this sinks constants, addresses and loads to
/// their users; going down, it lifts the last uses of values.
pub fn take_free_nodes(graph: &Dependences, demand: &Demand, order: &[NodeId], direction: Direction) -> Schedule {
    let mut greedy = Greedy::new(Front::new(graph, demand, direction));
    let sequence = greedy.front.sequence(order);
    greedy.candidates.extend(sequence.iter().rev().filter(|&&node| greedy.front.is_ready(node)));
    for node in sequence {
        greedy.take_free(&mut |_| {});
        if !greedy.front.is_taken(node) {
            greedy.take(node, &mut |_| {});
        }
    }
    greedy.front.finish()
}

/// Finishes one expression before it starts on the next, with its shallower operands last. This undoes code that does
/// each step for all elements before the next step.
///
/// Sethi and Ullman's order is of this kind, and the best for a tree. They rank operands by the registers that each
/// needs; that has no clear meaning where values are shared, so the depth in the graph stands in for it.
pub fn depth_first(graph: &Dependences, demand: &Demand) -> Schedule {
    let mut greedy = Greedy::new(Front::new(graph, demand, Direction::Up));
    let depths = graph.depths();
    let mut stack: Vec<NodeId> = graph.nodes().filter(|&node| greedy.front.is_ready(node)).collect();
    while let Some(node) = stack.pop() {
        if greedy.front.is_taken(node) {
            continue;
        }
        let first_new = stack.len();
        greedy.take(node, &mut |ready| stack.push(ready));
        greedy.take_free(&mut |ready| stack.push(ready));
        stack[first_new..].sort_by_key(|&node| Reverse(depths[node]));
    }
    greedy.front.finish()
}

struct Greedy<'a> {
    front: Front<'a>,
    /// Nodes that may have become free. The last is looked at first.
    candidates: Vec<NodeId>,
    /// Only in use during [`Self::take`].
    cheaper: Vec<RangeId>,
}

impl<'a> Greedy<'a> {
    fn new(front: Front<'a>) -> Self {
        Self { front, candidates: Vec::new(), cheaper: Vec::new() }
    }

    /// Calls `on_ready` with each node that this one releases.
    fn take(&mut self, node: NodeId, on_ready: &mut impl FnMut(NodeId)) {
        self.front.take(
            node,
            |edge, is_ready| {
                if is_ready {
                    self.candidates.push(edge.node);
                    on_ready(edge.node);
                }
            },
            |range| self.cheaper.push(range),
        );
        for range in self.cheaper.drain(..) {
            self.candidates.extend(self.front.demand.users(range).filter(|&user| self.front.is_ready(user)));
        }
    }

    fn take_free(&mut self, on_ready: &mut impl FnMut(NodeId)) {
        while let Some(node) = self.candidates.pop() {
            if self.front.is_ready(node) && self.is_free(node) {
                self.take(node, on_ready);
            }
        }
    }

    fn is_free(&self, node: NodeId) -> bool {
        let cost = self.own_cost(node);
        cost <= 0 || (self.front.direction == Direction::Up && cost <= self.refund(node, LOOK_AHEAD))
    }

    fn own_cost(&self, node: NodeId) -> i32 {
        self.front.pressure.change(node).weighted(VGPR_WEIGHT)
    }

    /// Going up: what taking the node's private operands right after it would give back. An operand is private if
    /// nothing else must follow its producer, which is then ready at once.
    fn refund(&self, node: NodeId, levels: u32) -> i32 {
        if levels == 0 {
            return 0;
        }
        let Front { graph, demand, .. } = self.front;
        let (mut refund, mut previous) = (0, None);
        for used in demand.uses(node) {
            let producer = demand.ranges[used.range].producer.expand();
            // The units of a tuple come one after another, and their producer counts once.
            if producer != previous
                && let Some(producer) = producer
                && graph.succs(producer).iter().all(|edge| edge.node == node)
            {
                refund += (self.refund(producer, levels - 1) - self.own_cost(producer)).max(0);
            }
            previous = producer;
        }
        refund
    }
}
