//! Puts a variable that several blocks assign into SSA form.
//!
//! It follows Aycock and Horspool, "Simple Generation of Static Single-Assignment Form" (2000): give every join a phi,
//! and then remove each phi whose inputs, apart from itself, are all the same, until none is left to remove. That needs
//! no dominators, and leaves the fewest phis on a reducible graph. On an irreducible one, a few may be needless.
//!
//! The paper places a phi for every variable in every block. Here only the blocks that are met on the way up from the
//! reads are considered, and a phi is not created until it is known to stay. The work is thus proportional to the
//! variable's live range, and nothing recurses.

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};

use super::Cfg;
use super::tables::side_table;
use crate::ir::{BlockId, Function, Phi, Values};

pub struct Variable {
    /// New phis have this shape and origin.
    pub like: Values,
    /// What it holds where nothing has assigned it.
    pub initial: Values,
    /// It holds `initial` at the top of every block that stands before this position of the layout. This bounds the
    /// search, and keeps a value from being carried round a loop for nothing.
    pub first_live: usize,
    /// What it holds at the end of these blocks.
    pub assignments: Vec<(BlockId, Values)>,
}

pub struct Resolution {
    /// What the variable holds at the top of each block that was asked about.
    pub reads: Vec<Values>,
    /// The blocks that got a phi. It is their last one.
    pub phis: Vec<BlockId>,
}

/// Where the variable's content at some point comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Initial,
    /// An index into [`Variable::assignments`].
    Assignment(u32),
    /// Whatever it holds at the top of this block.
    LiveIn(LiveInId),
}

impl Variable {
    /// `None` for a source that is a phi, or may yet turn out to be one.
    fn known_content(&self, source: Source) -> Option<&Values> {
        match source {
            Source::Initial => Some(&self.initial),
            Source::Assignment(index) => Some(&self.assignments[index as usize].1),
            Source::LiveIn(_) => None,
        }
    }

    /// Two assignments of the same values need no phi between them.
    fn are_same(&self, first: Source, second: Source) -> bool {
        first == second || self.known_content(first).is_some_and(|content| self.known_content(second) == Some(content))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct LiveInId(u32);
entity_impl!(LiveInId);

/// A block that the variable is live into.
struct LiveIn {
    block: BlockId,
    /// These form a union-find forest. A block that is its own source has a phi.
    source: Source,
}

/// It serves one variable after another, and keeps its tables between them.
pub struct SsaUpdater<'a> {
    cfg: &'a Cfg,
    layout_positions: SecondaryMap<BlockId, u32>,

    // The rest describes the current variable, and is empty between two.
    first_live: usize,
    assignment_in: SecondaryMap<BlockId, Option<u32>>,
    live_in_of: SecondaryMap<BlockId, Option<LiveInId>>,
    live_ins: PrimaryMap<LiveInId, LiveIn>,
}

impl<'a> SsaUpdater<'a> {
    pub fn new(function: &Function, cfg: &'a Cfg) -> Self {
        let mut layout_positions = side_table(cfg.block_count(), 0);
        for (&block, position) in function.layout.iter().zip(0..) {
            layout_positions[block] = position;
        }
        Self {
            cfg,
            layout_positions,
            first_live: 0,
            assignment_in: side_table(cfg.block_count(), None),
            live_in_of: side_table(cfg.block_count(), None),
            live_ins: PrimaryMap::new(),
        }
    }

    /// The block's place in the layout.
    pub fn position(&self, block: BlockId) -> usize {
        self.layout_positions[block] as usize
    }

    /// Finds what the variable holds at the top of each block of `reads`, and adds the phis that this takes.
    pub fn resolve(&mut self, function: &mut Function, variable: &Variable, reads: &[BlockId]) -> Resolution {
        // The entry has no predecessors to ask.
        self.first_live = variable.first_live.max(1);
        for ((block, _), index) in variable.assignments.iter().zip(0..) {
            self.assignment_in[*block] = Some(index);
        }

        let read_sources: Vec<Source> = reads.iter().map(|&block| self.source_at_top(block)).collect();
        let mut phis = self.find_joins();
        self.remove_trivial_phis(variable, &mut phis);

        // A phi may read a later one, so all get their results before any gets its inputs.
        let mut results: SecondaryMap<LiveInId, Values> = SecondaryMap::new();
        for &phi in &phis {
            results[phi] = function.new_values_like(&variable.like);
        }
        let content = |source: Source| match source {
            Source::LiveIn(phi) => results[phi].clone(),
            _ => variable.known_content(source).expect("only a phi is not known").clone(),
        };
        let mut resolution =
            Resolution { reads: Vec::with_capacity(reads.len()), phis: Vec::with_capacity(phis.len()) };
        for phi in phis {
            let block = self.live_ins[phi].block;
            let inputs = self.cfg.preds(block).iter().map(|&pred| (pred, content(self.root_at_bottom(pred)))).collect();
            let span = function[block].span;
            function[block].phis.push(Phi::new(results[phi].clone(), inputs, span));
            resolution.phis.push(block);
        }
        for source in read_sources {
            resolution.reads.push(content(self.root(source)));
        }

        self.forget(variable);
        resolution
    }

    fn forget(&mut self, variable: &Variable) {
        for (block, _) in &variable.assignments {
            self.assignment_in[*block] = None;
        }
        for live_in in self.live_ins.values() {
            self.live_in_of[live_in.block] = None;
        }
        self.live_ins.clear();
    }

    /// Notes that the variable is live into the block, unless it is known to be `initial` there.
    fn source_at_top(&mut self, block: BlockId) -> Source {
        if self.position(block) < self.first_live {
            return Source::Initial;
        }
        let id = *self.live_in_of[block].get_or_insert_with(|| {
            let itself = Source::LiveIn(self.live_ins.next_key());
            self.live_ins.push(LiveIn { block, source: itself })
        });
        Source::LiveIn(id)
    }

    fn source_at_bottom(&mut self, block: BlockId) -> Source {
        match self.assignment_in[block] {
            Some(index) => Source::Assignment(index),
            None => self.source_at_top(block),
        }
    }

    /// Walks up to every block that the variable is live into, and returns those with several predecessors, in the
    /// order of the layout. `live_ins` grows on the way, and is its own worklist.
    fn find_joins(&mut self) -> Vec<LiveInId> {
        let mut joins = Vec::new();
        let mut next = LiveInId(0);
        while let Some(live_in) = self.live_ins.get(next) {
            match self.cfg.preds(live_in.block) {
                &[only] => self.live_ins[next].source = self.source_at_bottom(only),
                preds => {
                    for &pred in preds {
                        self.source_at_bottom(pred);
                    }
                    joins.push(next);
                }
            }
            next = LiveInId(next.0 + 1);
        }
        joins.sort_by_key(|&join| self.position(self.live_ins[join].block));
        joins
    }

    /// Removing one phi can make another trivial. Sweeps go down and up in turn, because a chain of joins settles from
    /// the top, and a nest of loop headers from the inside.
    fn remove_trivial_phis(&mut self, variable: &Variable, phis: &mut Vec<LiveInId>) {
        loop {
            let count_before = phis.len();
            for _direction in 0..2 {
                phis.retain(|&phi| !self.remove_if_trivial(variable, phi));
                phis.reverse();
            }
            if phis.len() == count_before {
                return;
            }
        }
    }

    fn remove_if_trivial(&mut self, variable: &Variable, phi: LiveInId) -> bool {
        let itself = Source::LiveIn(phi);
        let mut only_input = None;
        for &pred in self.cfg.preds(self.live_ins[phi].block) {
            let input = self.root_at_bottom(pred);
            match only_input {
                _ if input == itself => {}
                None => only_input = Some(input),
                Some(earlier) if variable.are_same(earlier, input) => {}
                Some(_) => return false,
            }
        }
        self.live_ins[phi].source = only_input.unwrap_or(itself);
        true
    }

    fn root_at_bottom(&mut self, block: BlockId) -> Source {
        let source = self.source_at_bottom(block);
        self.root(source)
    }

    /// Follows a source to an assignment, the initial content or a phi. Every link is then pointed straight at it.
    fn root(&mut self, source: Source) -> Source {
        let mut root = source;
        while let Source::LiveIn(id) = root
            && self.live_ins[id].source != root
        {
            root = self.live_ins[id].source;
        }
        let mut link = source;
        while let Source::LiveIn(id) = link
            && link != root
        {
            link = std::mem::replace(&mut self.live_ins[id].source, root);
        }
        root
    }
}
