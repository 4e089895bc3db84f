//! The edges of a control-flow graph, both ways, and an order to visit it in.
//!
//! A [`Cfg`] is a snapshot: a pass that changes edges makes a new one. That happens often, so all the edges lie in one
//! array, and building it takes the same few allocations whatever the size of the graph.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::tables::side_table;
use crate::ir::{BlockId, File, Function};

type Targets = SmallVec<[BlockId; 2]>;

/// It holds only the blocks that the entry reaches. Any other block has no edges.
#[derive(Clone, Debug)]
pub struct Cfg {
    blocks: SecondaryMap<BlockId, BlockEdges>,
    /// The successors of all blocks, and then their predecessors.
    edges: Vec<BlockId>,
    /// Reverse post-order.
    order: Vec<BlockId>,
}

#[derive(Clone, Copy, Debug)]
struct BlockEdges {
    /// Its position in the order, or [`UNREACHED`].
    rank: u32,
    succs: EdgeRange,
    preds: EdgeRange,
}

const UNREACHED: u32 = u32::MAX;

/// A part of [`Cfg::edges`].
#[derive(Clone, Copy, Debug, Default)]
struct EdgeRange {
    start: u32,
    len: u32,
}

impl EdgeRange {
    fn indices(self) -> std::ops::Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}

/// A block on the path of the depth-first search.
struct Visit {
    block: BlockId,
    unvisited_succs: std::ops::Range<usize>,
}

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

    /// Any graph whose blocks are numbered below `count`. `targets` is asked once for each block that is reached.
    pub fn new(count: usize, entry: BlockId, targets: impl Fn(BlockId) -> Targets) -> Self {
        let unreached = BlockEdges { rank: UNREACHED, succs: EdgeRange::default(), preds: EdgeRange::default() };
        // Each edge is stored twice, and a typical block has one and a half.
        let mut cfg = Self {
            blocks: side_table(count, unreached),
            edges: Vec::with_capacity(3 * count),
            order: Vec::with_capacity(count),
        };
        cfg.search(entry, targets);
        cfg.add_predecessors();
        cfg
    }

    /// Finds the successors and the order, and counts the predecessors.
    fn search(&mut self, entry: BlockId, targets: impl Fn(BlockId) -> Targets) {
        let mut path = Vec::with_capacity(self.block_count());
        path.push(self.discover(entry, &targets(entry)));
        while let Some(visit) = path.last_mut() {
            // The last successor is searched first, so that reverse post-order lists the first successor first.
            if let Some(edge) = visit.unvisited_succs.next_back() {
                let succ = self.edges[edge];
                self.blocks[succ].preds.len += 1;
                if !self.contains(succ) {
                    path.push(self.discover(succ, &targets(succ)));
                }
            } else {
                self.order.push(visit.block);
                path.pop();
            }
        }
        self.order.reverse();
        for (&block, rank) in self.order.iter().zip(0..) {
            self.blocks[block].rank = rank;
        }
    }

    fn discover(&mut self, block: BlockId, targets: &[BlockId]) -> Visit {
        let succs = EdgeRange { start: self.edges.len() as u32, len: targets.len() as u32 };
        self.edges.extend_from_slice(targets);
        self.blocks[block].succs = succs;
        // Any rank marks it as reached. The true one is known only at the end.
        self.blocks[block].rank = 0;
        Visit { block, unvisited_succs: succs.indices() }
    }

    /// A counting sort of the edges by their target: each block is given room for its count, and then filled.
    fn add_predecessors(&mut self) {
        let mut end = self.edges.len() as u32;
        for &block in &self.order {
            let preds = &mut self.blocks[block].preds;
            let count = preds.len;
            *preds = EdgeRange { start: end, len: 0 };
            end += count;
        }
        self.edges.resize(end as usize, self.entry());
        for &block in &self.order {
            for edge in self.blocks[block].succs.indices() {
                let preds = &mut self.blocks[self.edges[edge]].preds;
                self.edges[preds.indices().end] = block;
                preds.len += 1;
            }
        }
    }

    /// One more than the largest block number.
    pub fn block_count(&self) -> usize {
        self.blocks.as_values_slice().len()
    }

    pub fn entry(&self) -> BlockId {
        self.order[0]
    }

    pub fn succs(&self, block: BlockId) -> &[BlockId] {
        &self.edges[self.blocks[block].succs.indices()]
    }

    /// In reverse post-order.
    pub fn preds(&self, block: BlockId) -> &[BlockId] {
        &self.edges[self.blocks[block].preds.indices()]
    }

    /// Reverse post-order: every block comes after its dominators, and only an edge that closes a cycle goes backwards.
    pub fn order(&self) -> &[BlockId] {
        &self.order
    }

    /// The block's position in [`Self::order`]. One that is not reached ranks after all others.
    pub fn rank(&self, block: BlockId) -> usize {
        self.blocks[block].rank as usize
    }

    /// Whether the entry reaches the block.
    pub fn contains(&self, block: BlockId) -> bool {
        self.blocks[block].rank != UNREACHED
    }
}

/// The tree of the depth-first search that gave a graph its order, with the blocks numbered as they were discovered.
pub(super) struct SearchTree {
    /// By number.
    pub blocks: Vec<BlockId>,
    /// By number: the number of the block from which it was discovered. The entry is its own parent.
    pub parents: Vec<usize>,
    numbers: SecondaryMap<BlockId, u32>,
}

impl SearchTree {
    /// Repeats the search, since most users of a [`Cfg`] have no need of the tree.
    pub fn new(cfg: &Cfg) -> Self {
        let count = cfg.order().len();
        let mut tree = Self {
            blocks: Vec::with_capacity(count),
            parents: Vec::with_capacity(count),
            numbers: side_table(cfg.block_count(), UNREACHED),
        };
        let mut stack = Vec::with_capacity(count);
        stack.push((cfg.entry(), 0));
        while let Some((block, parent)) = stack.pop() {
            if tree.numbers[block] != UNREACHED {
                continue;
            }
            let number = tree.blocks.len();
            tree.numbers[block] = number as u32;
            tree.blocks.push(block);
            tree.parents.push(parent);
            stack.extend(cfg.succs(block).iter().map(|&succ| (succ, number)));
        }
        tree
    }

    pub fn number(&self, block: BlockId) -> usize {
        self.numbers[block] as usize
    }

    /// Whether `block` is `ancestor` or lies below it. Those are the blocks that were discovered no sooner and finished
    /// no later, and reverse post-order is the order of finishing, backwards.
    pub fn descends_from(&self, cfg: &Cfg, block: BlockId, ancestor: BlockId) -> bool {
        self.number(block) >= self.number(ancestor) && cfg.rank(block) >= cfg.rank(ancestor)
    }
}
