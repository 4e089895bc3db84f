//! What follows for control flow when lanes take different sides of a branch: where they meet again by different
//! edges, and which cycles they leave in different iterations.
//!
//! This follows Rosemann, Moll and Hack, "An Abstract Interpretation for SPMD Divergence on Reducible Control Flow
//! Graphs" (2021). Each side of the branch gets a *label*, which flows down the blocks in an order that keeps each cycle
//! together. A block that two labels reach has two disjoint paths from the branch. It is a join, and sends on a label
//! of its own. The walk ends where only one labelled block is left, since all lanes have met there. If one label comes
//! to the back edge of a cycle around the branch while another leaves it, the cycle has a divergent exit. Its exits are
//! then walked in turn, as if they were the sides of one branch.
//!
//! Two things are added to the paper:
//!
//! - **Irreducible cycles.** Lanes that part within one, or enter it apart, have no header at which to meet again.
//!   Every block of it is taken to be a join, and every cycle in it to have a divergent exit.
//! - **Shortcuts.** A walk that finds a region with one entry and one exit remembers it, and later walks jump over
//!   it. Otherwise a nest of n branches would take time in n².

use std::collections::BTreeMap;

use cranelift_entity::{EntitySet, SecondaryMap};
use smallvec::SmallVec;

use super::Cfg;
use super::cycles::{CycleId, Cycles};
use super::tables::side_table;
use crate::ir::BlockId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finding {
    /// Lanes that run this block together may have come by different edges.
    Join(BlockId),
    /// Lanes may leave this cycle in different iterations.
    DivergentExit(CycleId),
    /// This block is in an irreducible cycle in which lanes part, or which they enter apart. It is also a join.
    Irreducible(BlockId),
}

pub struct Divergence<'a> {
    cfg: &'a Cfg,
    cycles: &'a Cycles,
    joins: EntitySet<BlockId>,
    divergent_exits: EntitySet<CycleId>,
    irreducible: EntitySet<BlockId>,
    /// Each finding once, in the order in which they were made.
    pub findings: Vec<Finding>,
    /// By the block of a divergent branch.
    shortcuts: SecondaryMap<BlockId, Option<Shortcut>>,
}

/// All paths from a branch lead to `exit`, and nothing else enters the blocks between.
#[derive(Clone, Copy)]
struct Shortcut {
    exit: BlockId,
    /// How many of the edges into `exit` come from that region.
    edge_count: usize,
}

#[derive(Clone, Copy)]
struct Edge {
    from: BlockId,
    to: BlockId,
}

/// Stands for a set of lanes that have stayed together since the branch, or have met again.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Label(u32);

/// A labelled block that the walk has yet to visit.
struct Arrival {
    label: Label,
    /// By how many of its edges the walk has come to it.
    edge_count: usize,
}

/// A label that has come to a back edge of a cycle around the origin.
struct NextIteration {
    cycle: CycleId,
    label: Label,
}

/// The labels of one branch, on their way down.
struct Walk {
    /// The block in which the lanes were last together.
    origin: BlockId,
    /// By position in the order of the blocks.
    frontier: BTreeMap<usize, Arrival>,
    next_iterations: SmallVec<[NextIteration; 2]>,
    /// The cycles around the origin that a label has left.
    exited: SmallVec<[CycleId; 2]>,
    label_count: u32,
}

impl Walk {
    fn new(origin: BlockId) -> Self {
        Self {
            origin,
            frontier: BTreeMap::new(),
            next_iterations: SmallVec::new(),
            exited: SmallVec::new(),
            label_count: 0,
        }
    }

    fn new_label(&mut self) -> Label {
        self.label_count += 1;
        Label(self.label_count)
    }

    /// The label of the cycle's next iteration, which is `label` if none has come before.
    fn label_of_next_iteration(&mut self, cycle: CycleId, label: Label) -> &mut Label {
        let known = self.next_iterations.iter().position(|next| next.cycle == cycle);
        let index = known.unwrap_or(self.next_iterations.len());
        if known.is_none() {
            self.next_iterations.push(NextIteration { cycle, label });
        }
        &mut self.next_iterations[index].label
    }
}

impl<'a> Divergence<'a> {
    pub fn new(cfg: &'a Cfg, cycles: &'a Cycles) -> Self {
        Self {
            cfg,
            cycles,
            joins: EntitySet::new(),
            divergent_exits: EntitySet::new(),
            irreducible: EntitySet::new(),
            findings: Vec::new(),
            shortcuts: side_table(cfg.block_count(), None),
        }
    }

    /// Whether [`Finding::Join`] has been found of it so far.
    pub fn is_join(&self, block: BlockId) -> bool {
        self.joins.contains(block)
    }

    /// Likewise [`Finding::DivergentExit`].
    pub fn has_divergent_exit(&self, cycle: CycleId) -> bool {
        self.divergent_exits.contains(cycle)
    }

    /// Likewise [`Finding::Irreducible`].
    pub fn is_in_divergent_irreducible_cycle(&self, block: BlockId) -> bool {
        self.irreducible.contains(block)
    }

    /// Draws every consequence of this block's branch being divergent. It is quickest to give the last branch first,
    /// since earlier ones can then use its shortcut.
    pub fn diverge_at(&mut self, branch: BlockId) {
        let mut next_finding = self.findings.len();
        self.shortcuts[branch] = self.propagate(branch, edges_out_of(self.cfg, branch));

        // The walk from one cycle's exits may find that a cycle around it has divergent exits too.
        let (cfg, cycles) = (self.cfg, self.cycles);
        while let Some(&finding) = self.findings.get(next_finding) {
            next_finding += 1;
            if let Finding::DivergentExit(cycle) = finding {
                let edges = cycles.blocks(cycle).iter().flat_map(|&block| edges_out_of(cfg, block));
                self.propagate(cycles.header(cycle), edges.filter(|edge| !cycles.contains(cycle, edge.to)));
            }
        }
    }

    /// Lanes that were together in `origin` take these edges. Returns the shortcut from there, if there is one.
    fn propagate(&mut self, origin: BlockId, edges: impl Iterator<Item = Edge>) -> Option<Shortcut> {
        let (cfg, cycles) = (self.cfg, self.cycles);
        self.give_up_on_irreducible_cycle(origin);
        let mut walk = Walk::new(origin);
        for edge in edges {
            let label = walk.new_label();
            self.follow(&mut walk, edge, Arrival { label, edge_count: 1 });
        }

        let mut has_single_entry = true;
        let mut meeting_point = None;
        while let Some((position, Arrival { label, edge_count })) = walk.frontier.pop_first() {
            let block = cycles.order()[position];
            // The last label must go on while others wait at a back edge, which it may yet come to, or not.
            if walk.frontier.is_empty() && !walk.next_iterations.iter().any(|next| cycles.contains(next.cycle, block)) {
                meeting_point = Some(Shortcut { exit: block, edge_count });
                break;
            }
            let forward_edge_count = cfg.preds(block).iter().filter(|&&pred| cycles.position(pred) < position).count();
            has_single_entry &= edge_count == forward_edge_count && self.outermost_irreducible(block).is_none();

            if let Some(Shortcut { exit, edge_count }) = self.shortcuts[block]
                && !self.irreducible.contains(block)
            {
                self.follow(&mut walk, Edge { from: block, to: exit }, Arrival { label, edge_count });
            } else {
                for edge in edges_out_of(cfg, block) {
                    self.follow(&mut walk, edge, Arrival { label, edge_count: 1 });
                }
            }
        }

        for next in &walk.next_iterations {
            if walk.exited.contains(&next.cycle) {
                self.note(Finding::DivergentExit(next.cycle));
            }
        }
        let stays_in_iteration = walk.next_iterations.is_empty() && walk.exited.is_empty();
        meeting_point.filter(|_| has_single_entry && stays_in_iteration)
    }

    /// Carries a label along an edge, or a shortcut.
    fn follow(&mut self, walk: &mut Walk, Edge { from, to }: Edge, Arrival { label, edge_count }: Arrival) {
        let cycles = self.cycles;
        for cycle in cycles.left_between(from, to) {
            if cycles.contains(cycle, walk.origin) && !walk.exited.contains(&cycle) {
                walk.exited.push(cycle);
            }
        }
        // Lanes that enter an irreducible cycle anywhere may come to all of it, so their label starts from its header.
        let entered_irreducible = cycles.left_between(to, from).filter(|&cycle| !cycles.is_reducible(cycle)).last();
        let to = entered_irreducible.map_or(to, |cycle| cycles.header(cycle));

        let label_if_join = walk.new_label();
        let label_there = if cycles.position(to) > cycles.position(from) {
            let arrival = walk.frontier.entry(cycles.position(to)).or_insert(Arrival { label, edge_count: 0 });
            arrival.edge_count += edge_count;
            &mut arrival.label
        } else if let Some(cycle) = cycles.headed_by(to)
            && cycles.contains(cycle, walk.origin)
        {
            walk.label_of_next_iteration(cycle, label)
        } else {
            // The back edge of a cycle that lies wholly after the origin: its header has had this label already.
            return;
        };
        if *label_there != label {
            *label_there = label_if_join;
            self.note(Finding::Join(to));
            self.give_up_on_irreducible_cycle(to);
        }
    }

    fn outermost_irreducible(&self, block: BlockId) -> Option<CycleId> {
        self.cycles.around(block).filter(|&cycle| !self.cycles.is_reducible(cycle)).last()
    }

    /// Lanes part or meet in this block. If it is in an irreducible cycle, the worst is assumed of all that cycle.
    fn give_up_on_irreducible_cycle(&mut self, block: BlockId) {
        if self.irreducible.contains(block) {
            return;
        }
        let Some(outermost) = self.outermost_irreducible(block) else { return };
        let cycles = self.cycles;
        for &member in cycles.blocks(outermost) {
            self.note(Finding::Irreducible(member));
            self.note(Finding::Join(member));
            if let Some(cycle) = cycles.headed_by(member) {
                self.note(Finding::DivergentExit(cycle));
            }
        }
    }

    fn note(&mut self, finding: Finding) {
        let is_new = match finding {
            Finding::Join(block) => self.joins.insert(block),
            Finding::DivergentExit(cycle) => self.divergent_exits.insert(cycle),
            Finding::Irreducible(block) => self.irreducible.insert(block),
        };
        if is_new {
            self.findings.push(finding);
        }
    }
}

fn edges_out_of(cfg: &Cfg, from: BlockId) -> impl Iterator<Item = Edge> {
    cfg.succs(from).iter().map(move |&to| Edge { from, to })
}
