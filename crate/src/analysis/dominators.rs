//! The dominator tree, by the semi-NCA algorithm (Georgiadis, "Linear-Time Algorithms for Dominators", 2005).
//!
//! Number the blocks as a depth-first search discovers them. A block's *semidominator* is the lowest-numbered block
//! with a path to it on which all others are numbered higher than it. These are found as by Lengauer and Tarjan, from
//! the last block to the first, with path compression. The immediate dominator is then the nearest common ancestor, in
//! the dominator tree so far, of the semidominator and the search's parent. Unlike the usual iteration over the
//! graph, this takes no more passes for deep or irreducible loops.
//!
//! The tree is kept in pre-order, where each subtree is one run. So a test of dominance is two comparisons.

use cranelift_entity::SecondaryMap;

use super::Cfg;
use super::cfg::SearchTree;
use super::tables::side_table;
use crate::ir::BlockId;

#[derive(Clone, Debug)]
pub struct Dominators {
    subtrees: SecondaryMap<BlockId, Subtree>,
    /// Pre-order.
    order: Vec<BlockId>,
}

/// A block and those that it dominates. It is empty for a block that the entry does not reach.
#[derive(Clone, Copy, Debug, Default)]
struct Subtree {
    idom: Option<BlockId>,
    depth: u32,
    /// Where it lies in [`Dominators::order`].
    start: u32,
    size: u32,
}

impl Dominators {
    pub fn new(cfg: &Cfg) -> Self {
        let mut subtrees = side_table(cfg.block_count(), Subtree::default());
        if cfg.order().len() > 1 {
            let tree = SearchTree::new(cfg);
            let idoms = immediate_dominators(cfg, &tree);
            for (&block, &idom) in tree.blocks.iter().zip(&idoms).skip(1) {
                subtrees[block].idom = Some(tree.blocks[idom]);
            }
        }

        // A block comes after its dominators in the graph's order. So sizes add up backwards, and places go forwards.
        for &block in cfg.order().iter().rev() {
            subtrees[block].size += 1;
            if let Subtree { idom: Some(idom), size, .. } = subtrees[block] {
                subtrees[idom].size += size;
            }
        }
        let mut order = cfg.order().to_vec();
        // How much of each subtree has been placed, starting with its root.
        let mut placed = side_table(cfg.block_count(), 1);
        for &block in cfg.order() {
            let Some(idom) = subtrees[block].idom else { continue };
            let parent = subtrees[idom];
            let subtree = &mut subtrees[block];
            subtree.depth = parent.depth + 1;
            subtree.start = parent.start + placed[idom];
            placed[idom] += subtree.size;
            order[subtree.start as usize] = block;
        }
        Self { subtrees, order }
    }

    /// `None` for the entry, and for a block that it does not reach.
    pub fn idom(&self, block: BlockId) -> Option<BlockId> {
        self.subtrees[block].idom
    }

    /// Every reachable block dominates itself. One that is not reachable neither dominates nor is dominated.
    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        let (above, below) = (&self.subtrees[above], &self.subtrees[below]);
        below.size > 0 && (above.start..above.start + above.size).contains(&below.start)
    }

    /// How many other blocks dominate this one.
    pub fn depth(&self, block: BlockId) -> u32 {
        self.subtrees[block].depth
    }

    /// The tree in pre-order, with siblings in reverse post-order.
    pub fn order(&self) -> &[BlockId] {
        &self.order
    }

    /// The block, and then all others that it dominates.
    pub fn dominated(&self, block: BlockId) -> &[BlockId] {
        let Subtree { start, size, .. } = self.subtrees[block];
        &self.order[start as usize..][..size as usize]
    }

    /// The lowest block that dominates both, which must be reachable.
    pub fn common(&self, first: BlockId, second: BlockId) -> BlockId {
        let mut above = first;
        while !self.dominates(above, second)
            && let Some(idom) = self.idom(above)
        {
            above = idom;
        }
        above
    }
}

/// Both the index and the entries are the search's numbers.
fn immediate_dominators(cfg: &Cfg, tree: &SearchTree) -> Vec<usize> {
    let semidominators = semidominators(cfg, tree);
    let mut idoms = tree.parents.clone();
    for block in 1..idoms.len() {
        // Lower numbers are final already, so this climbs the dominator tree from the parent.
        while idoms[block] > semidominators[block] {
            idoms[block] = idoms[idoms[block]];
        }
    }
    idoms
}

/// Each predecessor of a block offers a candidate: itself if it has a lower number, and otherwise the least
/// semidominator among its ancestors that have a higher one. The least candidate wins.
fn semidominators(cfg: &Cfg, tree: &SearchTree) -> Vec<usize> {
    let mut semidominators: Vec<usize> = (0..tree.blocks.len()).collect();
    // The search tree with its paths compressed. `least` is the least semidominator from a block up to, and without,
    // its `ancestor`. For a block that is yet to be done, it is the block itself.
    let mut ancestor = tree.parents.clone();
    let mut least = semidominators.clone();
    let mut path = Vec::new();

    for block in (1..tree.blocks.len()).rev() {
        for &pred in cfg.preds(tree.blocks[block]) {
            let pred = tree.number(pred);
            // Climb through the blocks that are done, then point each at the top on the way back down.
            let mut top = pred;
            while ancestor[top] > block {
                path.push(top);
                top = ancestor[top];
            }
            while let Some(below) = path.pop() {
                least[below] = least[below].min(least[top]);
                ancestor[below] = ancestor[top];
                top = below;
            }
            semidominators[block] = semidominators[block].min(least[pred]);
        }
        least[block] = semidominators[block];
    }
    semidominators
}
