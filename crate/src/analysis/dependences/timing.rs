//! The time that an order takes on one in-order wave, and the classic list scheduler that shortens it.

use std::collections::BinaryHeap;

use super::{Dependence, Dependences};

impl Dependences {
    /// The issue slots until the block's last result is there.
    pub fn cycles(&self, order: &[u32]) -> u32 {
        let mut issued = vec![0; self.len()];
        let (mut clock, mut end) = (0, 0);
        for &node in order {
            let ready = self.preds(node).iter().map(|edge| issued[edge.node as usize] + u32::from(edge.delay));
            clock = ready.fold(clock, u32::max);
            issued[node as usize] = clock;
            let node = &self.nodes[node as usize];
            end = end.max(clock + u32::from(node.tail));
            clock += u32::from(node.slots);
        }
        end.max(clock)
    }

    /// For each node, the longest path that leads to it.
    pub fn depths(&self) -> Vec<u32> {
        let mut depths = vec![0; self.len()];
        for node in 0..self.len() {
            let paths = self.preds(node as u32).iter().map(|edge| {
                depths[edge.node as usize] + u32::from(edge.delay.max(self.nodes[edge.node as usize].slots))
            });
            depths[node] = paths.max().unwrap_or(0);
        }
        depths
    }

    /// For each node, the longest path from its issue to the end.
    pub fn heights(&self) -> Vec<u32> {
        let mut heights = vec![0; self.len()];
        for (index, node) in self.nodes.iter().enumerate().rev() {
            let succs = self.succs(index as u32).iter();
            let paths = succs.map(|edge| heights[edge.node as usize] + u32::from(edge.delay.max(node.slots)));
            heights[index] = paths.fold(node.tail.max(node.slots).into(), u32::max);
        }
        heights
    }

    /// A bound on what renaming registers could achieve.
    pub fn cycles_without_false_dependences(&self) -> u32 {
        let (mut depths, mut end) = (vec![0; self.len()], self.slots());
        for (index, node) in self.nodes.iter().enumerate() {
            let real =
                self.preds(index as u32).iter().filter(|e| matches!(e.kind, Dependence::Data | Dependence::Order));
            let paths =
                real.map(|e| depths[e.node as usize] + u32::from(e.delay.max(self.nodes[e.node as usize].slots)));
            depths[index] = paths.max().unwrap_or(0);
            end = end.max(depths[index] + u32::from(node.tail.max(node.slots)));
        }
        end
    }

    /// The time of a block without any stall.
    pub fn slots(&self) -> u32 {
        self.nodes.iter().map(|node| u32::from(node.slots)).sum()
    }

    /// The time of the best order known, and that order if it is not the present one.
    pub fn fastest_order(&self) -> (u32, Option<Vec<u32>>) {
        let present = self.cycles(&self.identity());
        if present == self.slots() {
            return (present, None);
        }
        let heights = self.heights();
        if heights.contains(&present) {
            return (present, None);
        }
        let order = self.list_schedule(&heights);
        match self.cycles(&order) {
            cycles if cycles < present => (cycles, Some(order)),
            _ => (present, None),
        }
    }

    /// From the top: of the nodes that could issue now, the one with the highest priority, and among equals the first.
    /// The heaps pop their largest entry, so they hold times and nodes complemented.
    fn list_schedule(&self, priorities: &[u32]) -> Vec<u32> {
        let mut blockers: Vec<u32> = (0..self.len() as u32).map(|node| self.preds(node).len() as u32).collect();
        let roots = (0..self.len() as u32).filter(|&node| blockers[node as usize] == 0);
        let mut available: BinaryHeap<_> = roots.map(|node| (priorities[node as usize], !node)).collect();
        let mut waiting: BinaryHeap<(u32, u32)> = BinaryHeap::new();
        let (mut ready, mut order, mut clock) = (vec![0; self.len()], Vec::with_capacity(self.len()), 0);
        loop {
            while let Some(&(time, node)) = waiting.peek().filter(|(time, _)| !time <= clock || available.is_empty()) {
                waiting.pop();
                clock = clock.max(!time);
                available.push((priorities[node as usize], !node));
            }
            let Some((_, node)) = available.pop() else { return order };
            order.push(!node);
            let issued = clock;
            clock += u32::from(self.nodes[!node as usize].slots);
            for edge in self.succs(!node) {
                let succ = edge.node as usize;
                ready[succ] = ready[succ].max(issued + u32::from(edge.delay));
                blockers[succ] -= 1;
                match blockers[succ] {
                    0 if ready[succ] <= clock => available.push((priorities[succ], !edge.node)),
                    0 => waiting.push((!ready[succ], edge.node)),
                    _ => {}
                }
            }
        }
    }
}
