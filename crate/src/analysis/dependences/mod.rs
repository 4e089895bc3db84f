//! The order that the instructions of a block must keep, and how long a given order takes.
//!
//! Before allocation the graph follows SSA values, and afterwards registers. Debug markers are not in it, so they
//! cannot affect the code. Every edge leads from an earlier instruction to a later one, so the present order is always
//! a topological one, and a walk through the nodes by number needs no work list.

mod build;
mod conditions;
mod delay;
mod memory;
mod pipelined;
mod reorder;
mod timing;

use std::ops::{Index, Range};

pub use build::is_boundary;
use cranelift_entity::{Keys, PrimaryMap, SecondaryMap, entity_impl};
pub use delay::{Opportunity, may_stall};
pub use pipelined::Estimate;
pub use reorder::{rearrange, remove_insts};
pub use timing::BestOrder;

use super::pairs::Half;
use crate::target::Reg;

/// Nodes are numbered in the order that the block had when the graph was built.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct NodeId(u32);
entity_impl!(NodeId);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dependence {
    /// A read after a write.
    Data,
    /// A write after a read.
    Anti,
    /// A write after a write.
    Output,
    /// Through memory, or to or from a boundary.
    Order,
}

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    /// The other end.
    pub node: NodeId,
    /// The least time from the issue of the earlier node to that of the later.
    pub delay: u8,
    pub kind: Dependence,
    /// For an anti or output dependence after allocation, the first register that causes it.
    pub reg: Reg,
}

impl Edge {
    /// Whether no renaming can remove it.
    #[inline]
    pub fn is_real(&self) -> bool {
        matches!(self.kind, Dependence::Data | Dependence::Order)
    }
}

/// One instruction. Before allocation, a write of scc and the readers right after it are one node, which leaves scc
/// free for all the others.
#[derive(Clone, Debug)]
pub struct DependenceNode {
    /// Indices into the block.
    insts: Range<u32>,
    /// The issue slots that it takes.
    pub slots: u8,
    /// For how many it holds the matrix pipe.
    pub pipe_slots: u8,
    /// It waits while that pipe is held: it is a product, or vector arithmetic where products run on the same unit.
    pub needs_pipe: bool,
    is_arithmetic: bool,
    /// How long the code after the block may have to wait for its result; 0 if the block itself uses that.
    pub exit_latency: u8,
    /// It is a load from vector memory, the only long latency.
    pub is_vector_load: bool,
    /// Indices into the graph's two lists of edges.
    preds: Range<u32>,
    succs: Range<u32>,
}

impl DependenceNode {
    /// Indices into the block. After allocation there is only one.
    #[inline]
    pub fn insts(&self) -> Range<usize> {
        widen(&self.insts)
    }
}

fn widen(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

/// One value serves for block after block, to spare allocations.
#[derive(Default)]
pub struct Dependences {
    nodes: PrimaryMap<NodeId, DependenceNode>,
    preds: Vec<Edge>,
    succs: Vec<Edge>,
    /// Whether plain arithmetic takes several slots.
    is_pipelined: bool,
    /// Empty on a GPU without dual issue.
    halves: SecondaryMap<NodeId, Option<Half>>,
    builder: build::Builder,
}

impl Dependences {
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// In the present order.
    pub fn nodes(&self) -> Keys<NodeId> {
        self.nodes.keys()
    }

    /// A side table that starts with `initial` for every node.
    pub fn table<T: Clone>(&self, initial: T) -> SecondaryMap<NodeId, T> {
        let mut table = SecondaryMap::with_default(initial);
        table.resize(self.len());
        table
    }

    #[inline]
    pub fn preds(&self, node: NodeId) -> &[Edge] {
        &self.preds[widen(&self.nodes[node].preds)]
    }

    #[inline]
    pub fn succs(&self, node: NodeId) -> &[Edge] {
        &self.succs[widen(&self.nodes[node].succs)]
    }

    /// The index in the block of a node's first instruction.
    #[inline]
    pub fn first_inst(&self, node: NodeId) -> usize {
        self.nodes[node].insts.start as usize
    }

    /// Derives the successor lists from the predecessor lists, by a counting sort.
    fn transpose(&mut self) {
        for edge in &self.preds {
            self.nodes[edge.node].succs.end += 1;
        }
        let mut start = 0;
        for node in self.nodes.values_mut() {
            let count = node.succs.end;
            node.succs = start..start;
            start += count;
        }
        self.succs.clone_from(&self.preds);
        for node in self.nodes.keys() {
            for &edge in &self.preds[widen(&self.nodes[node].preds)] {
                debug_assert!(edge.node <= node, "no edge leads backwards");
                let pred = &mut self.nodes[edge.node];
                self.succs[pred.succs.end as usize] = Edge { node, ..edge };
                pred.succs.end += 1;
                if edge.kind == Dependence::Data {
                    pred.exit_latency = 0;
                }
            }
        }
    }
}

impl Index<NodeId> for Dependences {
    type Output = DependenceNode;

    #[inline]
    fn index(&self, node: NodeId) -> &DependenceNode {
        &self.nodes[node]
    }
}
