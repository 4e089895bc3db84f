//! The edges of a control-flow graph, both ways, and an order to visit it in.

use smallvec::SmallVec;

use crate::ir::{BlockId, File, Function};

type Edges = SmallVec<[BlockId; 2]>;

/// It holds only the blocks that the entry reaches.
#[derive(Clone, Debug)]
pub struct Cfg {
    nodes: Vec<Node>,
    /// The successors of all blocks, and then their predecessors.
    edges: Vec<BlockId>,
    /// Reverse post-order.
    order: Vec<BlockId>,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    rank: u32,
    succs: Run,
    preds: Run,
}

/// A part of [`Cfg::edges`].
#[derive(Clone, Copy, Debug, Default)]
struct Run {
    start: u32,
    end: u32,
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
        let mut nodes = vec![Node { rank: UNREACHED, succs: Run::default(), preds: Run::default() }; count];
        let (mut edges, mut order) = (Vec::with_capacity(3 * count), Vec::with_capacity(count));
        // Each block on the path, with its successors that are yet to be visited.
        let mut stack: Vec<(BlockId, Run)> = Vec::with_capacity(count);
        let mut next = Some(entry);
        loop {
            if let Some(block) = next.take().filter(|block| nodes[block.index()].rank == UNREACHED) {
                let start = edges.len() as u32;
                targets(block).iter().for_each(|&target| edges.push(target));
                let node = &mut nodes[block.index()];
                (node.rank, node.succs) = (0, Run { start, end: edges.len() as u32 });
                stack.push((block, node.succs));
            }
            let Some((block, left)) = stack.last_mut() else { break };
            if left.start < left.end {
                // Last successor first, so that the order lists the first successor first.
                left.end -= 1;
                let succ = edges[left.end as usize];
                nodes[succ.index()].preds.end += 1;
                next = Some(succ);
            } else {
                order.push(*block);
                stack.pop();
            }
        }
        order.reverse();
        let mut start = edges.len() as u32;
        for (&block, rank) in order.iter().zip(0..) {
            let node = &mut nodes[block.index()];
            let count = node.preds.end;
            (node.rank, node.preds) = (rank, Run { start, end: start });
            start += count;
        }
        edges.resize(start as usize, entry);
        for &block in &order {
            let Run { start, end } = nodes[block.index()].succs;
            for at in start..end {
                let preds = &mut nodes[edges[at as usize].index()].preds;
                edges[preds.end as usize] = block;
                preds.end += 1;
            }
        }
        Self { nodes, edges, order }
    }

    fn run(&self, run: Run) -> &[BlockId] {
        &self.edges[run.start as usize..run.end as usize]
    }

    /// One more than the largest block number.
    pub fn block_count(&self) -> usize {
        self.nodes.len()
    }

    pub fn entry(&self) -> BlockId {
        self.order[0]
    }

    pub fn succs(&self, block: BlockId) -> &[BlockId] {
        self.run(self.nodes[block.index()].succs)
    }

    /// In reverse post-order.
    pub fn preds(&self, block: BlockId) -> &[BlockId] {
        self.run(self.nodes[block.index()].preds)
    }

    /// Reverse post-order: every block comes after its dominators.
    pub fn order(&self) -> &[BlockId] {
        &self.order
    }

    /// The block's position in [`Self::order`].
    pub fn rank(&self, block: BlockId) -> usize {
        self.nodes[block.index()].rank as usize
    }

    pub fn contains(&self, block: BlockId) -> bool {
        self.nodes[block.index()].rank != UNREACHED
    }
}
