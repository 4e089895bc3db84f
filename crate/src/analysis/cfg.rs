//! The edges of a control-flow graph, both ways, and an order to visit it in.

use smallvec::SmallVec;

use crate::ir::{BlockId, File, Function};

type Edges = SmallVec<[BlockId; 2]>;

/// It holds only the blocks that the entry reaches.
#[derive(Clone, Debug)]
pub struct Cfg {
    succs: Vec<Edges>,
    preds: Vec<Edges>,
    /// Reverse post-order.
    order: Vec<BlockId>,
    rank: Vec<u32>,
}

const UNREACHED: u32 = u32::MAX;

impl Cfg {
    /// The path of the wave.
    pub fn linear(function: &Function) -> Self {
        Self::new(function.blocks.len(), function.entry(), |block| function[block].exit.targets())
    }

    /// The path of one lane.
    pub fn logical(function: &Function) -> Self {
        Self::new(function.blocks.len(), function.entry(), |block| function[block].logical_targets())
    }

    /// The graph that the values of a file follow.
    pub fn of(function: &Function, file: File) -> Self {
        match file {
            File::Scalar => Self::linear(function),
            File::Vector => Self::logical(function),
        }
    }

    /// Any graph whose nodes are numbered below `count`.
    pub fn new(count: usize, entry: BlockId, targets: impl Fn(BlockId) -> Edges) -> Self {
        let no_edges = || std::iter::repeat_with(Edges::new).take(count).collect::<Vec<_>>();
        let mut succs = no_edges();
        let mut rank = vec![UNREACHED; count];
        let mut order = Vec::with_capacity(count);
        let mut stack = Vec::with_capacity(count);
        stack.push((entry, 0));
        succs[entry.index()] = targets(entry);
        rank[entry.index()] = 0;
        while let Some((block, visited)) = stack.last_mut() {
            // Last successor first, so that the order lists the first successor first.
            let Some(&next) = succs[block.index()].iter().rev().nth(*visited) else {
                order.push(*block);
                stack.pop();
                continue;
            };
            *visited += 1;
            if rank[next.index()] == UNREACHED {
                rank[next.index()] = 0;
                succs[next.index()] = targets(next);
                stack.push((next, 0));
            }
        }
        order.reverse();
        let mut preds = no_edges();
        for (position, &block) in order.iter().enumerate() {
            rank[block.index()] = position as u32;
            succs[block.index()].iter().for_each(|succ| preds[succ.index()].push(block));
        }
        Self { succs, preds, order, rank }
    }

    /// One more than the largest block number.
    pub fn block_count(&self) -> usize {
        self.succs.len()
    }

    pub fn entry(&self) -> BlockId {
        self.order[0]
    }

    pub fn succs(&self, block: BlockId) -> &[BlockId] {
        &self.succs[block.index()]
    }

    /// In reverse post-order.
    pub fn preds(&self, block: BlockId) -> &[BlockId] {
        &self.preds[block.index()]
    }

    /// Reverse post-order: every block comes after its dominators.
    pub fn order(&self) -> &[BlockId] {
        &self.order
    }

    /// The block's position in [`Self::order`].
    pub fn rank(&self, block: BlockId) -> usize {
        self.rank[block.index()] as usize
    }

    pub fn contains(&self, block: BlockId) -> bool {
        self.rank[block.index()] != UNREACHED
    }
}
