//! The time that an order takes on one in-order wave, and the classic list scheduler that shortens it.

use std::collections::BinaryHeap;

use super::{Dependence, Dependences, Edge};

impl Edge {
    /// Whether no renaming can remove it.
    #[inline]
    pub fn is_real(&self) -> bool {
        matches!(self.kind, Dependence::Data | Dependence::Order)
    }
}

impl Dependences {
    /// The issue slots until the block's last result is there.
    pub fn cycles(&self, order: impl IntoIterator<Item = u32>) -> u32 {
        let mut issued = vec![0; self.len()];
        let (mut clock, mut end) = (0, 0);
        for node in order {
            for edge in self.preds(node) {
                clock = clock.max(issued[edge.node as usize] + u32::from(edge.delay));
            }
            issued[node as usize] = clock;
            let node = &self.nodes[node as usize];
            end = end.max(clock + u32::from(node.tail));
            clock += u32::from(node.slots);
        }
        end.max(clock)
    }

    /// The time of the block without any stall.
    pub fn slots(&self) -> u32 {
        self.nodes.iter().map(|node| u32::from(node.slots)).sum()
    }

    /// For each node, the longest path that leads to it.
    pub fn depths(&self) -> Vec<u32> {
        let mut depths = vec![0; self.len()];
        for node in self.present_order() {
            for edge in self.preds(node) {
                let delay = edge.delay.max(self.nodes[edge.node as usize].slots);
                depths[node as usize] = depths[node as usize].max(depths[edge.node as usize] + u32::from(delay));
            }
        }
        depths
    }

    /// The time of the best order known, and that order if it is not the present one.
    pub fn fastest_order(&self) -> (u32, Option<Vec<u32>>) {
        self.improve(false)
    }

    /// What the list scheduler would reach if registers were never reused.
    pub fn cycles_without_false_dependences(&self) -> u32 {
        self.improve(true).0
    }

    fn improve(&self, only_real: bool) -> (u32, Option<Vec<u32>>) {
        let present = self.cycles(self.present_order());
        if present == self.slots() {
            return (present, None);
        }
        let counts = |edge: &&Edge| !only_real || edge.is_real();
        // For each node, the longest path from its issue to the end.
        let (mut heights, mut blockers) = (vec![0; self.len()], vec![0u32; self.len()]);
        for (index, node) in self.nodes.iter().enumerate().rev() {
            let mut height = node.tail.max(node.slots).into();
            for edge in self.succs(index as u32).iter().filter(counts) {
                height = u32::max(height, heights[edge.node as usize] + u32::from(edge.delay.max(node.slots)));
                blockers[edge.node as usize] += 1;
            }
            heights[index] = height;
        }
        if heights.contains(&present) {
            return (present, None);
        }

        // Of the nodes that could issue now, the highest goes first. The heaps pop their largest entry, so they hold
        // times and nodes complemented.
        let roots = self.present_order().filter(|&node| blockers[node as usize] == 0);
        let mut available: BinaryHeap<_> = roots.map(|node| (heights[node as usize], !node)).collect();
        let mut waiting: BinaryHeap<(u32, u32)> = BinaryHeap::new();
        let (mut ready, mut order, mut clock, mut end) = (vec![0; self.len()], Vec::with_capacity(self.len()), 0, 0);
        loop {
            while let Some(&(time, node)) = waiting.peek().filter(|(time, _)| !time <= clock || available.is_empty()) {
                waiting.pop();
                clock = clock.max(!time);
                available.push((heights[node as usize], !node));
            }
            let Some(node) = available.pop().map(|(_, node)| !node) else { break };
            order.push(node);
            let issued = clock;
            clock += u32::from(self.nodes[node as usize].slots);
            end = end.max(clock).max(issued + u32::from(self.nodes[node as usize].tail));
            for edge in self.succs(node).iter().filter(counts) {
                let succ = edge.node as usize;
                ready[succ] = ready[succ].max(issued + u32::from(edge.delay));
                blockers[succ] -= 1;
                match blockers[succ] {
                    0 if ready[succ] <= clock => available.push((heights[succ], !edge.node)),
                    0 => waiting.push((!ready[succ], edge.node)),
                    _ => {}
                }
            }
        }
        if end < present { (end, Some(order)) } else { (present, None) }
    }
}
