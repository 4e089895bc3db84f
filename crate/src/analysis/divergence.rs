//! What follows for control flow when lanes take different sides of a branch: where they meet again by different
//! edges, and which cycles they leave in different iterations.
//!
//! Each side gets a label that flows down the blocks in order; a block that two labels reach is a join (Rosemann, Moll
//! and Hack, "An Abstract Interpretation for SPMD Divergence on Reducible Control Flow Graphs", 2021).

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::Cfg;
use super::cycles::{CycleId, Cycles};
use crate::ir::BlockId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finding {
    /// Lanes that run this block together may have come by different edges.
    Join(BlockId),
    /// Lanes may leave this cycle in different iterations.
    Split(CycleId),
    /// This block is in an irreducible cycle in which lanes part, or which they enter apart. It is also a join.
    Tangled(BlockId),
}

pub struct Divergence<'a> {
    cfg: &'a Cfg,
    cycles: &'a Cycles,
    pub is_join: Vec<bool>,
    pub is_split: Vec<bool>,
    pub is_tangled: Vec<bool>,
    /// Each finding once, in the order in which they were made.
    pub findings: Vec<Finding>,
    /// For a branch whose sides lead to one block, and that nothing else enters before it: that block, and the number
    /// of edges into it. Later walks jump over the stretch.
    shortcuts: Vec<Option<(BlockId, usize)>>,
}

#[derive(Default)]
struct Walk {
    /// By position in the order of the blocks: the label that reached the block, and by how many edges.
    ahead: BTreeMap<usize, (u32, usize)>,
    /// The cycles around the branch whose next iteration a label reached, with that label.
    repeated: SmallVec<[(CycleId, u32); 2]>,
    /// The cycles around the branch that a label left.
    left: SmallVec<[CycleId; 2]>,
    labels: u32,
}

impl Walk {
    fn new_label(&mut self) -> u32 {
        self.labels += 1;
        self.labels
    }
}

impl<'a> Divergence<'a> {
    pub fn new(cfg: &'a Cfg, cycles: &'a Cycles) -> Self {
        let (by_block, is_split) = (vec![false; cfg.block_count()], vec![false; cycles.count()]);
        let shortcuts = vec![None; cfg.block_count()];
        Self { cfg, cycles, is_join: by_block.clone(), is_split, is_tangled: by_block, findings: Vec::new(), shortcuts }
    }

    /// Draws every consequence of this block's branch being divergent. It is quickest to give the last branch first.
    pub fn diverge_at(&mut self, branch: BlockId) {
        let mut next = self.findings.len();
        let edges: SmallVec<[_; 2]> = self.cfg.succs(branch).iter().map(|&to| (branch, to)).collect();
        self.shortcuts[branch.index()] = self.part(branch, &edges);
        while let Some(&finding) = self.findings.get(next) {
            next += 1;
            if let Finding::Split(cycle) = finding {
                let (cfg, cycles) = (self.cfg, self.cycles);
                let edges =
                    cycles.blocks(cycle).iter().flat_map(|&from| cfg.succs(from).iter().map(move |&to| (from, to)));
                let exits: Vec<_> = edges.filter(|&(_, to)| !cycles.contains(cycle, to)).collect();
                self.part(cycles.header(cycle), &exits);
            }
        }
    }

    /// Lanes that were together in `origin` take these edges. Returns the shortcut, if there is one.
    fn part(&mut self, origin: BlockId, edges: &[(BlockId, BlockId)]) -> Option<(BlockId, usize)> {
        let (cfg, cycles, mut walk) = (self.cfg, self.cycles, Walk::default());
        self.tangle_around(origin);
        for &(from, to) in edges {
            let label = walk.new_label();
            self.follow(&mut walk, origin, (from, to), (label, 1));
        }
        let (mut is_sealed, mut end) = (true, None);
        while let Some((position, (label, arrivals))) = walk.ahead.pop_first() {
            let block = cycles.order()[position];
            if walk.ahead.is_empty() && !walk.repeated.iter().any(|&(cycle, _)| cycles.contains(cycle, block)) {
                end = Some((block, arrivals));
                break;
            }
            is_sealed &= arrivals == cfg.preds(block).iter().filter(|&&pred| cycles.position(pred) < position).count();
            is_sealed &= self.irreducible_around(block).is_none();
            match self.shortcuts[block.index()].filter(|_| !self.is_tangled[block.index()]) {
                Some((to, edges)) => self.follow(&mut walk, origin, (block, to), (label, edges)),
                None => cfg.succs(block).iter().for_each(|&to| self.follow(&mut walk, origin, (block, to), (label, 1))),
            }
        }
        for (cycle, _) in walk.repeated.iter().filter(|(cycle, _)| walk.left.contains(cycle)) {
            self.note(Finding::Split(*cycle));
        }
        end.filter(|_| is_sealed && walk.repeated.is_empty() && walk.left.is_empty())
    }

    fn follow(
        &mut self,
        walk: &mut Walk,
        origin: BlockId,
        (from, to): (BlockId, BlockId),
        (label, edges): (u32, usize),
    ) {
        let cycles = self.cycles;
        for cycle in cycles.around(from).take_while(|&cycle| !cycles.contains(cycle, to)) {
            if cycles.contains(cycle, origin) && !walk.left.contains(&cycle) {
                walk.left.push(cycle);
            }
        }
        // Lanes that enter an irreducible cycle anywhere may come to all of it, so their label starts from its header.
        let entered = cycles.around(to).take_while(|&cycle| !cycles.contains(cycle, from));
        let to = entered.filter(|&cycle| !cycles.is_reducible(cycle)).last().map_or(to, |cycle| cycles.header(cycle));
        let joined = walk.new_label();
        let known = if cycles.position(to) > cycles.position(from) {
            let (known, arrivals) = walk.ahead.entry(cycles.position(to)).or_insert((label, 0));
            *arrivals += edges;
            known
        } else {
            let Some(cycle) = cycles.headed_by(to).filter(|&cycle| cycles.contains(cycle, origin)) else { return };
            let index = walk.repeated.iter().position(|entry| entry.0 == cycle).unwrap_or_else(|| {
                walk.repeated.push((cycle, label));
                walk.repeated.len() - 1
            });
            &mut walk.repeated[index].1
        };
        if *known != label {
            *known = joined;
            self.note(Finding::Join(to));
            self.tangle_around(to);
        }
    }

    /// The outermost one.
    fn irreducible_around(&self, block: BlockId) -> Option<CycleId> {
        self.cycles.around(block).filter(|&cycle| !self.cycles.is_reducible(cycle)).last()
    }

    fn tangle_around(&mut self, block: BlockId) {
        let cycles = self.cycles;
        if self.is_tangled[block.index()] {
            return;
        }
        let Some(outermost) = self.irreducible_around(block) else { return };
        for &block in cycles.blocks(outermost) {
            self.note(Finding::Tangled(block));
            self.note(Finding::Join(block));
            cycles.headed_by(block).into_iter().for_each(|cycle| self.note(Finding::Split(cycle)));
        }
    }

    fn note(&mut self, finding: Finding) {
        let is_known = match finding {
            Finding::Join(block) => &mut self.is_join[block.index()],
            Finding::Split(cycle) => &mut self.is_split[cycle.index()],
            Finding::Tangled(block) => &mut self.is_tangled[block.index()],
        };
        if !std::mem::replace(is_known, true) {
            self.findings.push(finding);
        }
    }
}
