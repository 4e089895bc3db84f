//! The dominator tree, by the semi-NCA algorithm (Georgiadis, "Linear-Time Algorithms for Dominators", 2005).

use super::Cfg;
use crate::ir::BlockId;

/// The tree of a depth-first search, with its blocks numbered in the order of their discovery.
pub(super) struct SearchTree {
    pub blocks: Vec<BlockId>,
    /// By block.
    pub number: Vec<u32>,
    /// By number.
    pub parent: Vec<u32>,
}

impl SearchTree {
    /// Repeats the search that gave the graph its reverse post-order.
    pub fn new(cfg: &Cfg) -> Self {
        let count = cfg.order().len();
        let (blocks, parent) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let mut tree = Self { blocks, number: vec![u32::MAX; cfg.block_count()], parent };
        let mut stack = Vec::with_capacity(count);
        stack.push((cfg.entry(), 0));
        while let Some((block, parent)) = stack.pop() {
            if tree.number[block.index()] == u32::MAX {
                let number = tree.blocks.len() as u32;
                tree.number[block.index()] = number;
                tree.blocks.push(block);
                tree.parent.push(parent);
                cfg.succs(block).iter().for_each(|&succ| stack.push((succ, number)));
            }
        }
        tree
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    idom: Option<BlockId>,
    depth: u32,
    /// The block and those that it dominates are `order[start..start + size]`.
    start: u32,
    size: u32,
}

#[derive(Clone, Debug)]
pub struct Dominators {
    nodes: Vec<Node>,
    order: Vec<BlockId>,
}

impl Dominators {
    pub fn new(cfg: &Cfg) -> Self {
        let mut nodes = vec![Node::default(); cfg.block_count()];
        if cfg.order().len() > 1 {
            let tree = SearchTree::new(cfg);
            for (number, idom) in immediate_dominators(cfg, &tree).into_iter().enumerate().skip(1) {
                nodes[tree.blocks[number].index()].idom = Some(tree.blocks[idom as usize]);
            }
        }
        for &block in cfg.order().iter().rev() {
            nodes[block.index()].size += 1;
            if let Node { idom: Some(idom), size, .. } = nodes[block.index()] {
                nodes[idom.index()].size += size;
            }
        }
        let mut order = cfg.order().to_vec();
        let mut placed = vec![1; cfg.block_count()];
        for &block in cfg.order() {
            let Node { idom: Some(idom), size, .. } = nodes[block.index()] else { continue };
            let (start, depth) = (nodes[idom.index()].start + placed[idom.index()], nodes[idom.index()].depth + 1);
            placed[idom.index()] += size;
            nodes[block.index()] = Node { idom: Some(idom), depth, start, size };
            order[start as usize] = block;
        }
        Self { nodes, order }
    }

    /// `None` for the entry, and for a block that it does not reach.
    pub fn idom(&self, block: BlockId) -> Option<BlockId> {
        self.nodes[block.index()].idom
    }

    /// Every reachable block dominates itself.
    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        let (above, below) = (&self.nodes[above.index()], &self.nodes[below.index()]);
        below.size > 0 && below.start.wrapping_sub(above.start) < above.size
    }

    /// How many other blocks dominate this one.
    pub fn depth(&self, block: BlockId) -> u32 {
        self.nodes[block.index()].depth
    }

    /// The tree in pre-order, with siblings in reverse post-order.
    pub fn order(&self) -> &[BlockId] {
        &self.order
    }

    /// The block, and then all others that it dominates.
    pub fn dominated(&self, block: BlockId) -> &[BlockId] {
        let Node { start, size, .. } = self.nodes[block.index()];
        &self.order[start as usize..(start + size) as usize]
    }

    /// The lowest block that dominates both, which must be reachable.
    pub fn common(&self, mut first: BlockId, second: BlockId) -> BlockId {
        while let (false, Some(idom)) = (self.dominates(first, second), self.idom(first)) {
            first = idom;
        }
        first
    }
}

/// By search number.
fn immediate_dominators(cfg: &Cfg, tree: &SearchTree) -> Vec<u32> {
    let count = tree.blocks.len() as u32;
    let mut semi: Vec<u32> = (0..count).collect();
    // The least semidominator on the compressed path from a node up to, and without, `ancestor`.
    let mut least = semi.clone();
    let mut ancestor = tree.parent.clone();
    let mut path = Vec::new();
    for node in (1..count).rev() {
        for pred in cfg.preds(tree.blocks[node as usize]) {
            let pred = tree.number[pred.index()] as usize;
            let mut top = pred;
            while ancestor[top] > node {
                path.push(top);
                top = ancestor[top] as usize;
            }
            while let Some(below) = path.pop() {
                least[below] = least[below].min(least[top]);
                ancestor[below] = ancestor[top];
                top = below;
            }
            semi[node as usize] = semi[node as usize].min(least[pred]);
        }
        least[node as usize] = semi[node as usize];
    }
    let mut idom = tree.parent.clone();
    for node in 1..count as usize {
        while idom[node] > semi[node] {
            idom[node] = idom[idom[node] as usize];
        }
    }
    idom
}
