//! The time that an order takes on one in-order wave, and the classic list scheduler that shortens it.
//!
//! The scheduler issues, of the nodes that would not stall, the one with the longest path to the end of the block, since
//! a delay on that path delays the end. It is a heuristic, so its order is only offered if it is faster than the present
//! one. Ties go to the earlier node, which leaves code alone where nothing is to be gained.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::SecondaryMap;

use super::{Dependences, Edge, NodeId};

/// The fastest order that is known for a block.
pub struct BestOrder {
    pub cycles: u32,
    /// `None` if it is the present one.
    pub order: Option<Vec<NodeId>>,
}

/// A node that could issue now. The greatest goes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Available {
    height: u32,
    node: Reverse<NodeId>,
}

/// A node whose predecessors have issued, but which would still stall. The greatest is the first to be ready.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Pending {
    ready_at: Reverse<u32>,
    node: NodeId,
}

impl Dependences {
    /// The issue slots until the block's last result is there.
    pub fn cycles(&self, order: impl IntoIterator<Item = NodeId>) -> u32 {
        if self.is_pipelined {
            return self.pipelined_estimate(order).cycles;
        }
        let mut issued_at = self.table(0);
        let (mut clock, mut end, mut pipe_free) = (0, 0, 0);
        for node in order {
            for edge in self.preds(node) {
                clock = clock.max(issued_at[edge.node] + u32::from(edge.delay));
            }
            if self[node].pipe_slots > 0 {
                clock = clock.max(pipe_free);
                pipe_free = clock + u32::from(self[node].pipe_slots);
            }
            issued_at[node] = clock;
            end = end.max(clock + u32::from(self[node].exit_latency));
            clock += u32::from(self[node].slots);
        }
        end.max(clock)
    }

    /// The time of the block without any stall.
    pub fn slots(&self) -> u32 {
        self.nodes.values().map(|node| u32::from(node.slots)).sum()
    }

    /// For each node, the longest path that leads to it.
    pub fn depths(&self) -> SecondaryMap<NodeId, u32> {
        let mut depths = self.table(0);
        for node in self.nodes() {
            let via = |edge: &Edge| depths[edge.node] + u32::from(edge.delay.max(self[edge.node].slots));
            depths[node] = self.preds(node).iter().map(via).max().unwrap_or(0);
        }
        depths
    }

    pub fn fastest_order(&self) -> BestOrder {
        self.list_schedule(false)
    }

    /// What the list scheduler would reach if registers were never reused.
    pub fn cycles_without_false_dependences(&self) -> u32 {
        self.list_schedule(true).cycles
    }

    fn list_schedule(&self, only_real_edges: bool) -> BestOrder {
        let present = BestOrder { cycles: self.cycles(self.nodes()), order: None };
        if present.cycles <= self.slots() {
            return present;
        }
        let succs = |node| self.succs(node).iter().filter(|edge| !only_real_edges || edge.is_real());
        // A node's height is the longest path from its issue to the end.
        let (mut heights, mut unissued_preds) = (self.table(0), self.table(0u32));
        for node in self.nodes().rev() {
            let slots = self[node].slots;
            let mut height = u32::from(self[node].exit_latency.max(slots));
            for edge in succs(node) {
                height = height.max(heights[edge.node] + u32::from(edge.delay.max(slots)));
                unissued_preds[edge.node] += 1;
            }
            if height == present.cycles {
                // No order is shorter than a path.
                return present;
            }
            heights[node] = height;
        }

        let as_available = |node: NodeId| Available { height: heights[node], node: Reverse(node) };
        let roots = self.nodes().filter(|&node| unissued_preds[node] == 0);
        let mut available: BinaryHeap<Available> = roots.map(as_available).collect();
        let mut pending: BinaryHeap<Pending> = BinaryHeap::new();
        let (mut ready_at, mut order) = (self.table(0), Vec::with_capacity(self.len()));
        // The available nodes that found the matrix pipe busy. They return one by one when it is free.
        let mut products: BinaryHeap<Available> = BinaryHeap::new();
        let (mut clock, mut end, mut pipe_free) = (0, 0, 0);
        loop {
            let is_idle = available.is_empty() && pending.peek().is_none_or(|next| next.ready_at.0 >= pipe_free);
            if (clock >= pipe_free || is_idle)
                && let Some(product) = products.pop()
            {
                clock = clock.max(pipe_free);
                available.push(product);
            }
            // With nothing available, the wave stalls until the first pending node is ready.
            while let Some(&Pending { ready_at: Reverse(time), node }) = pending.peek()
                && (time <= clock || available.is_empty())
            {
                pending.pop();
                clock = clock.max(time);
                available.push(as_available(node));
            }
            let Some(Available { node: Reverse(node), .. }) = available.pop() else { break };
            if self[node].needs_pipe {
                if clock < pipe_free {
                    products.push(as_available(node));
                    continue;
                }
                pipe_free = clock + u32::from(self[node].pipe_slots);
            }
            order.push(node);
            let issued_at = clock;
            clock += u32::from(self[node].slots);
            end = end.max(clock).max(issued_at + u32::from(self[node].exit_latency));
            for edge in succs(node) {
                let succ = edge.node;
                ready_at[succ] = ready_at[succ].max(issued_at + u32::from(edge.delay));
                unissued_preds[succ] -= 1;
                if unissued_preds[succ] > 0 {
                    continue;
                }
                if ready_at[succ] <= clock {
                    available.push(as_available(succ));
                } else {
                    pending.push(Pending { ready_at: Reverse(ready_at[succ]), node: succ });
                }
            }
        }
        debug_assert_eq!(order.len(), self.len(), "the graph has no cycle");
        if end < present.cycles { BestOrder { cycles: end, order: Some(order) } } else { present }
    }
}
