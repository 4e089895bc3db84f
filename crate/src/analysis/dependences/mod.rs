//! The order that the instructions of a block must keep, and how long a given order takes.
//!
//! Before allocation the graph follows SSA values, and afterwards registers. Debug markers are not in it, so they
//! cannot affect the code.

mod build;
mod delay;
mod memory;
mod reorder;
mod timing;

use std::ops::Range;

pub use build::is_boundary;
pub use delay::{Prospect, may_stall};
pub use reorder::remove_insts;

use crate::target::Reg;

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
    pub node: u32,
    /// The least time from the issue of the earlier node to that of the later.
    pub delay: u8,
    pub kind: Dependence,
    /// After allocation, the first register that causes it.
    pub reg: Reg,
}

/// One instruction. Before allocation, a write of scc and the readers right after it are one node, which leaves scc
/// free for all the others.
#[derive(Clone, Debug)]
pub struct Node {
    /// Indices into the block.
    pub insts: Range<u32>,
    /// The issue slots that it takes.
    pub slots: u8,
    /// How long the code after the block may have to wait for its result.
    pub tail: u8,
    /// It is a load from vector memory, the only long latency.
    pub is_slow: bool,
    preds: Range<u32>,
    succs: Range<u32>,
}

/// Nodes are numbered in their present order. One value serves for block after block, to spare allocations.
#[derive(Default)]
pub struct Dependences {
    pub nodes: Vec<Node>,
    preds: Vec<Edge>,
    succs: Vec<Edge>,
    builder: build::Builder,
}

impl Dependences {
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    #[inline]
    pub fn preds(&self, node: u32) -> &[Edge] {
        let range = &self.nodes[node as usize].preds;
        &self.preds[range.start as usize..range.end as usize]
    }

    #[inline]
    pub fn succs(&self, node: u32) -> &[Edge] {
        let range = &self.nodes[node as usize].succs;
        &self.succs[range.start as usize..range.end as usize]
    }

    /// The index in the block of a node's first instruction, which after allocation is its only one.
    #[inline]
    pub fn first_inst(&self, node: u32) -> usize {
        self.nodes[node as usize].insts.start as usize
    }

    pub fn present_order(&self) -> Range<u32> {
        0..self.len() as u32
    }

    /// Derives the successor lists from the predecessor lists.
    fn transpose(&mut self) {
        self.preds.iter().for_each(|edge| self.nodes[edge.node as usize].succs.end += 1);
        let mut start = 0;
        for node in &mut self.nodes {
            let count = node.succs.end;
            node.succs = start..start;
            start += count;
        }
        self.succs.clone_from(&self.preds);
        for node in 0..self.nodes.len() {
            for at in self.nodes[node].preds.clone() {
                let edge = self.preds[at as usize];
                let pred = &mut self.nodes[edge.node as usize];
                self.succs[pred.succs.end as usize] = Edge { node: node as u32, ..edge };
                pred.succs.end += 1;
                if edge.kind == Dependence::Data {
                    pred.tail = 0;
                }
            }
        }
    }
}
