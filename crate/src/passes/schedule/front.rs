//! A schedule in the making, which grows from one end of the block.

use cranelift_entity::PrimaryMap;

use super::pressure::{Demand, Direction, Pressure, RangeId, Tracker};
use crate::analysis::dependences::{Dependences, Edge, NodeId};

/// An order of a block's nodes, first to last.
#[derive(Clone)]
pub struct Schedule {
    pub order: Vec<NodeId>,
    pub peak: Pressure,
}

/// Stands in [`Front::blockers`] for a node that is in the schedule.
const TAKEN: u32 = u32::MAX;

pub struct Front<'a> {
    pub graph: &'a Dependences,
    pub demand: &'a Demand,
    pub direction: Direction,
    pub pressure: Tracker<'a>,
    /// For each node, its edges to nodes that must be taken first and are not; or [`TAKEN`].
    blockers: PrimaryMap<NodeId, u32>,
    /// In the sequence in which they were taken.
    taken: Vec<NodeId>,
}

impl<'a> Front<'a> {
    pub fn new(graph: &'a Dependences, demand: &'a Demand, direction: Direction) -> Self {
        let edges_behind = |node| match direction {
            Direction::Down => graph.preds(node),
            Direction::Up => graph.succs(node),
        };
        let blockers = graph.nodes().map(|node| edges_behind(node).len() as u32).collect();
        let (pressure, taken) = (Tracker::new(demand, direction), Vec::with_capacity(graph.len()));
        Self { graph, demand, direction, pressure, blockers, taken }
    }

    /// An order, in the sequence in which this front would take it.
    pub fn sequence(&self, order: &[NodeId]) -> Vec<NodeId> {
        match self.direction {
            Direction::Down => order.to_vec(),
            Direction::Up => order.iter().rev().copied().collect(),
        }
    }

    /// Whether it could be taken next.
    #[inline]
    pub fn is_ready(&self, node: NodeId) -> bool {
        self.blockers[node] == 0
    }

    #[inline]
    pub fn is_taken(&self, node: NodeId) -> bool {
        self.blockers[node] == TAKEN
    }

    /// Calls `reached` for each edge onwards, with whether the node there is now ready. For `cheaper`, see
    /// [`Tracker::take`].
    #[inline]
    pub fn take(&mut self, node: NodeId, mut reached: impl FnMut(&Edge, bool), cheaper: impl FnMut(RangeId)) {
        debug_assert!(self.is_ready(node));
        self.blockers[node] = TAKEN;
        self.taken.push(node);
        self.pressure.take(node, cheaper);
        let edges_ahead = match self.direction {
            Direction::Down => self.graph.succs(node),
            Direction::Up => self.graph.preds(node),
        };
        for edge in edges_ahead {
            self.blockers[edge.node] -= 1;
            reached(edge, self.is_ready(edge.node));
        }
    }

    pub fn finish(mut self) -> Schedule {
        debug_assert_eq!(self.taken.len(), self.graph.len());
        if self.direction == Direction::Up {
            self.taken.reverse();
        }
        Schedule { order: self.taken, peak: self.pressure.peak }
    }
}
