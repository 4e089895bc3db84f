//! A schedule in the making, which grows from one end of the block.

use super::pressure::{Demand, Direction, Pressure, Tracker};
use crate::analysis::dependences::{Dependences, Edge};

/// An order of a block's nodes, first to last.
#[derive(Clone)]
pub struct Schedule {
    pub order: Vec<u32>,
    pub peak: Pressure,
}

pub struct Front<'a> {
    pub graph: &'a Dependences,
    pub demand: &'a Demand,
    pub direction: Direction,
    pub pressure: Tracker<'a>,
    /// For each node, its edges to nodes that must be taken first and are not; -1 once it is taken itself.
    blockers: Vec<i32>,
    order: Vec<u32>,
}

impl<'a> Front<'a> {
    pub fn new(graph: &'a Dependences, demand: &'a Demand, direction: Direction) -> Self {
        let behind = |node| if direction == Direction::Up { graph.succs(node) } else { graph.preds(node) };
        let blockers = (0..graph.len() as u32).map(|node| behind(node).len() as i32).collect();
        let (pressure, order) = (Tracker::new(demand, direction), Vec::with_capacity(graph.len()));
        Self { graph, demand, direction, pressure, blockers, order }
    }

    /// An order, in the sequence in which this front would take it.
    pub fn sequence(&self, order: &[u32]) -> Vec<u32> {
        if self.direction == Direction::Up { order.iter().rev().copied().collect() } else { order.to_vec() }
    }

    #[inline]
    pub fn is_ready(&self, node: u32) -> bool {
        self.blockers[node as usize] == 0
    }

    #[inline]
    pub fn is_taken(&self, node: u32) -> bool {
        self.blockers[node as usize] < 0
    }

    /// Calls `reached` for each edge onwards, with whether the node there is now ready. For `cheaper`, see the tracker.
    #[inline]
    pub fn take(&mut self, node: u32, mut reached: impl FnMut(&Edge, bool), cheaper: impl FnMut(u32)) {
        debug_assert!(self.is_ready(node));
        self.blockers[node as usize] = -1;
        self.order.push(node);
        self.pressure.take(node, cheaper);
        for edge in if self.direction == Direction::Up { self.graph.preds(node) } else { self.graph.succs(node) } {
            self.blockers[edge.node as usize] -= 1;
            reached(edge, self.blockers[edge.node as usize] == 0);
        }
    }

    pub fn finish(mut self) -> Schedule {
        if self.direction == Direction::Up {
            self.order.reverse();
        }
        Schedule { order: self.order, peak: self.pressure.peak }
    }
}
