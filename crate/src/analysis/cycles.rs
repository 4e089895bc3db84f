//! The forest of cycles, irreducible ones included (Havlak, "Nesting of Reducible and Irreducible Loops", 1997).
//!
//! A cycle is a strongly connected component, and its header is its first block in reverse post-order. Its children
//! are the cycles that remain when the header is taken out. A cycle is *reducible*, a natural loop, if the header is
//! its only way in. In an irreducible one the choice of header, and so of children, depends on the order of the search.
//!
//! A block heads a cycle if an edge comes back to it from below it in the search tree. The cycle's other blocks are
//! those below the header that reach such an edge, and are found by walking backwards from it. Headers are taken from
//! the last discovered to the first, so inner cycles come first. Each is then collapsed into its header, by union-find,
//! and the walk for an outer cycle crosses it in one step. An edge from a block that is not below the header is a side
//! entry, which makes the cycle irreducible, and is handed on to the cycles around it.

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};

use super::Cfg;
use super::cfg::SearchTree;
use super::tables::{identity_table, side_table};
use crate::ir::BlockId;
use crate::limits;

/// A parent has a lower number than its children.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CycleId(pub u32);
entity_impl!(CycleId);

impl CycleId {
    /// As `EntityRef::index`, with no import needed.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
struct Cycle {
    parent: Option<CycleId>,
    depth: u32,
    is_reducible: bool,
    /// Where its blocks lie in [`Cycles::order`].
    positions: std::ops::Range<u32>,
}

#[derive(Clone, Debug)]
pub struct Cycles {
    cycles: PrimaryMap<CycleId, Cycle>,
    innermost: SecondaryMap<BlockId, Option<CycleId>>,
    order: Vec<BlockId>,
    /// In `order`. A block that the entry does not reach lies past its end.
    positions: SecondaryMap<BlockId, u32>,
}

impl Cycles {
    pub fn new(cfg: &Cfg) -> Self {
        let nesting = find_nesting(cfg);
        let mut forest = Self {
            cycles: PrimaryMap::new(),
            innermost: side_table(cfg.block_count(), None),
            order: cfg.order().to_vec(),
            positions: side_table(cfg.block_count(), u32::MAX),
        };

        // Each block, in reverse post-order, takes the next free position of the cycle around it. A header takes
        // enough for its whole cycle, which its blocks fill as they come.
        let mut next_outside = 0;
        let mut next_inside: SecondaryMap<CycleId, u32> = SecondaryMap::new();
        for &block in cfg.order() {
            let Nesting { enclosing_header, cycle_size, side_entries } = &nesting[block];
            let parent = enclosing_header.and_then(|header| forest.innermost(header));
            let next = match parent {
                Some(parent) => &mut next_inside[parent],
                None => &mut next_outside,
            };
            let position = *next;
            *next += cycle_size.unwrap_or(1);
            forest.order[position as usize] = block;
            forest.positions[block] = position;

            forest.innermost[block] = parent;
            if let Some(size) = cycle_size {
                let cycle = forest.cycles.push(Cycle {
                    parent,
                    depth: forest.depth(block) + 1,
                    is_reducible: side_entries.is_empty(),
                    positions: position..position + size,
                });
                forest.innermost[block] = Some(cycle);
                next_inside[cycle] = position + 1;
            }
        }
        forest
    }

    pub fn count(&self) -> usize {
        self.cycles.len()
    }

    /// Parents before their children.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = CycleId> + use<> {
        self.cycles.keys()
    }

    /// How many cycles hold the block.
    pub fn depth(&self, block: BlockId) -> u32 {
        self.innermost(block).map_or(0, |cycle| self.cycles[cycle].depth)
    }

    pub fn innermost(&self, block: BlockId) -> Option<CycleId> {
        self.innermost[block]
    }

    /// The cycles that hold the block, from the innermost outwards.
    pub fn around(&self, block: BlockId) -> impl Iterator<Item = CycleId> + '_ {
        std::iter::successors(self.innermost(block), |&cycle| self.parent(cycle))
    }

    /// The cycles that hold `from` and not `to`, from the innermost outwards.
    pub fn left_between(&self, from: BlockId, to: BlockId) -> impl Iterator<Item = CycleId> + '_ {
        self.around(from).take_while(move |&cycle| !self.contains(cycle, to))
    }

    pub fn parent(&self, cycle: CycleId) -> Option<CycleId> {
        self.cycles[cycle].parent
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
        self.cycles[cycle].is_reducible
    }

    pub fn contains(&self, cycle: CycleId, block: BlockId) -> bool {
        self.cycles[cycle].positions.contains(&self.positions[block])
    }

    /// A run of [`Self::order`], with the blocks of nested cycles.
    pub fn blocks(&self, cycle: CycleId) -> &[BlockId] {
        let positions = &self.cycles[cycle].positions;
        &self.order[positions.start as usize..positions.end as usize]
    }

    /// An order in which each cycle is one run, header first, and only edges to a header go backwards.
    pub fn order(&self) -> &[BlockId] {
        &self.order
    }

    /// The block's position in [`Self::order`].
    pub fn position(&self, block: BlockId) -> usize {
        self.positions[block] as usize
    }
}

/// A block that lies in more cycles than the limit allows. `cfg` is called only if there are blocks enough for that.
pub fn too_deep(block_count: usize, cfg: impl FnOnce() -> Cfg) -> Option<BlockId> {
    if block_count <= limits::LOOP_DEPTH as usize {
        return None;
    }
    let cycles = Cycles::new(&cfg());
    cycles.order().iter().copied().find(|&block| cycles.depth(block) > limits::LOOP_DEPTH)
}

/// What Havlak's algorithm finds out about a block.
#[derive(Clone, Default)]
struct Nesting {
    /// The header of the innermost cycle that holds the block and is not headed by it.
    enclosing_header: Option<BlockId>,
    /// If it is a header, the number of blocks in its cycle.
    cycle_size: Option<u32>,
    /// The blocks outside that cycle with an edge into it that misses the header.
    side_entries: Vec<BlockId>,
}

fn find_nesting(cfg: &Cfg) -> SecondaryMap<BlockId, Nesting> {
    let has_back_edge = |&block: &BlockId| cfg.succs(block).iter().any(|&succ| cfg.rank(succ) <= cfg.rank(block));
    if !cfg.order().iter().any(has_back_edge) {
        return SecondaryMap::new();
    }

    let tree = SearchTree::new(cfg);
    let mut nesting = side_table(cfg.block_count(), Nesting::default());
    let mut collapsed_into = identity_table::<BlockId>(cfg.block_count());
    let mut worklist = Vec::with_capacity(cfg.order().len());
    for &header in tree.blocks.iter().rev() {
        let is_below_header = |block: BlockId| tree.descends_from(cfg, block, header);
        worklist.extend(cfg.preds(header).iter().copied().filter(|&pred| is_below_header(pred)));
        if worklist.is_empty() {
            continue;
        }

        let mut size = 1;
        let mut side_entries = Vec::new();
        while let Some(reached) = worklist.pop() {
            if !is_below_header(reached) {
                side_entries.push(reached);
                continue;
            }
            let block = outermost_collapsed(&mut collapsed_into, reached);
            if block == header {
                continue;
            }
            collapsed_into[block] = header;
            let member = &mut nesting[block];
            member.enclosing_header = Some(header);
            size += member.cycle_size.unwrap_or(1);
            worklist.extend_from_slice(cfg.preds(block));
            worklist.extend_from_slice(&member.side_entries);
        }
        side_entries.sort_unstable();
        side_entries.dedup();
        nesting[header] = Nesting { enclosing_header: None, cycle_size: Some(size), side_entries };
    }
    nesting
}

/// The header of the outermost cycle found so far that holds the block, or else the block. It halves the path.
fn outermost_collapsed(collapsed_into: &mut PrimaryMap<BlockId, BlockId>, mut block: BlockId) -> BlockId {
    while collapsed_into[block] != block {
        collapsed_into[block] = collapsed_into[collapsed_into[block]];
        block = collapsed_into[block];
    }
    block
}
