//! The forest of cycles, irreducible ones included (Havlak, "Nesting of Reducible and Irreducible Loops", 1997).
//!
//! A cycle is a strongly connected component, and its header is its first block in reverse post-order. Its children
//! are the cycles that remain when the header is taken out.

use super::Cfg;
use super::dominators::SearchTree;
use crate::ir::BlockId;
use crate::limits;

/// A parent has a lower number than its children.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CycleId(pub u32);

impl CycleId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
struct Cycle {
    parent: Option<CycleId>,
    depth: u32,
    reducible: bool,
    /// Its blocks are `order[start..start + size]`.
    start: u32,
    size: u32,
}

#[derive(Clone, Debug)]
pub struct Cycles {
    cycles: Vec<Cycle>,
    innermost: Vec<Option<CycleId>>,
    order: Vec<BlockId>,
    position: Vec<u32>,
}

/// What the search finds out about a block.
#[derive(Default)]
struct Nesting {
    /// The header of the innermost cycle that holds the block and is not headed by it.
    enclosing: Option<BlockId>,
    /// The number of blocks in the cycle that it heads, or 0.
    size: u32,
    /// The blocks outside that cycle with an edge into it that misses the header.
    side_entries: Vec<BlockId>,
}

impl Cycles {
    pub fn new(cfg: &Cfg) -> Self {
        let (nesting, outside) = (find_nesting(cfg), Nesting::default());
        let mut found = Self {
            cycles: Vec::new(),
            innermost: vec![None; cfg.block_count()],
            order: cfg.order().to_vec(),
            position: vec![u32::MAX; cfg.block_count()],
        };
        // The next free position at the top level, and in each cycle.
        let mut next = vec![0];
        for &block in cfg.order() {
            let &Nesting { enclosing, size, ref side_entries } = nesting.get(block.index()).unwrap_or(&outside);
            let parent = enclosing.and_then(|header| found.innermost(header));
            let free = &mut next[parent.map_or(0, |cycle| cycle.index() + 1)];
            let start = *free;
            *free += size.max(1);
            found.order[start as usize] = block;
            found.position[block.index()] = start;
            found.innermost[block.index()] = parent;
            if size > 0 {
                let depth = found.depth(block) + 1;
                found.innermost[block.index()] = Some(CycleId(found.cycles.len() as u32));
                found.cycles.push(Cycle { parent, depth, reducible: side_entries.is_empty(), start, size });
                next.push(start + 1);
            }
        }
        found
    }

    pub fn count(&self) -> usize {
        self.cycles.len()
    }

    /// Parents before their children.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = CycleId> + use<> {
        (0..self.cycles.len() as u32).map(CycleId)
    }

    /// How many cycles hold the block.
    pub fn depth(&self, block: BlockId) -> u32 {
        self.innermost(block).map_or(0, |cycle| self.cycles[cycle.index()].depth)
    }

    pub fn innermost(&self, block: BlockId) -> Option<CycleId> {
        self.innermost[block.index()]
    }

    /// The cycles that hold the block, from the innermost outwards.
    pub fn around(&self, block: BlockId) -> impl Iterator<Item = CycleId> + '_ {
        std::iter::successors(self.innermost(block), |&cycle| self.parent(cycle))
    }

    pub fn parent(&self, cycle: CycleId) -> Option<CycleId> {
        self.cycles[cycle.index()].parent
    }

    pub fn header(&self, cycle: CycleId) -> BlockId {
        self.blocks(cycle)[0]
    }

    /// The cycle whose header this block is.
    pub fn headed_by(&self, block: BlockId) -> Option<CycleId> {
        self.innermost(block).filter(|&cycle| self.header(cycle) == block)
    }

    /// Whether the header is the only way in.
    pub fn is_reducible(&self, cycle: CycleId) -> bool {
        self.cycles[cycle.index()].reducible
    }

    pub fn contains(&self, cycle: CycleId, block: BlockId) -> bool {
        let Cycle { start, size, .. } = self.cycles[cycle.index()];
        self.position[block.index()].wrapping_sub(start) < size
    }

    /// A run of [`Self::order`], with the blocks of nested cycles.
    pub fn blocks(&self, cycle: CycleId) -> &[BlockId] {
        let Cycle { start, size, .. } = self.cycles[cycle.index()];
        &self.order[start as usize..(start + size) as usize]
    }

    /// An order in which each cycle is one run, header first, and only edges to a header go backwards.
    pub fn order(&self) -> &[BlockId] {
        &self.order
    }

    /// The block's position in [`Self::order`].
    pub fn position(&self, block: BlockId) -> usize {
        self.position[block.index()] as usize
    }
}

/// A block that lies in more cycles than the limit allows. `cfg` is called only if there are blocks enough.
pub fn too_deep(block_count: usize, cfg: impl FnOnce() -> Cfg) -> Option<BlockId> {
    let cycles = (block_count > limits::LOOP_DEPTH as usize).then(|| Cycles::new(&cfg()))?;
    cycles.order().iter().copied().find(|&block| cycles.depth(block) > limits::LOOP_DEPTH)
}

/// Collapses cycles into their headers, innermost first. The result is empty if there is no cycle.
fn find_nesting(cfg: &Cfg) -> Vec<Nesting> {
    let goes_back = |&block: &BlockId| cfg.succs(block).iter().any(|&succ| cfg.rank(succ) <= cfg.rank(block));
    if !cfg.order().iter().any(goes_back) {
        return Vec::new();
    }
    let mut nesting: Vec<Nesting> = std::iter::repeat_with(Nesting::default).take(cfg.block_count()).collect();
    let tree = SearchTree::new(cfg);
    let mut collapsed: Vec<BlockId> = (0..cfg.block_count()).map(BlockId::new).collect();
    let mut work = Vec::with_capacity(cfg.order().len());
    for &header in tree.blocks.iter().rev() {
        let descends = |block: BlockId| {
            tree.number[block.index()] >= tree.number[header.index()] && cfg.rank(block) >= cfg.rank(header)
        };
        work.extend(cfg.preds(header).iter().copied().filter(|&pred| descends(pred)));
        if work.is_empty() {
            continue;
        }
        let (mut size, mut side_entries) = (1, Vec::new());
        while let Some(mut block) = work.pop() {
            if !descends(block) {
                side_entries.push(block);
                continue;
            }
            while collapsed[block.index()] != block {
                collapsed[block.index()] = collapsed[collapsed[block.index()].index()];
                block = collapsed[block.index()];
            }
            if block != header {
                collapsed[block.index()] = header;
                let member = &mut nesting[block.index()];
                member.enclosing = Some(header);
                size += member.size.max(1);
                work.extend(cfg.preds(block).iter().chain(&member.side_entries));
            }
        }
        side_entries.sort_unstable();
        side_entries.dedup();
        nesting[header.index()] = Nesting { enclosing: None, size, side_entries };
    }
    nesting
}
