//! Puts a variable that several blocks assign into SSA form.
//!
//! It walks up from the reads, gives a phi to every join that it meets, and then folds the phis that have one source
//! (Aycock and Horspool, "Simple Generation of Static Single-Assignment Form", 2000). The work is proportional to the
//! variable's live range, and nothing recurses.

use super::Cfg;
use crate::ir::{BlockId, Function, Phi, Values};
use crate::sort;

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

#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Initial,
    Assignment(u32),
    /// Whatever is at the top of this node's block.
    Top(u32),
}

struct Node {
    block: BlockId,
    /// A node that is its own source is a phi.
    source: Source,
}

pub struct SsaUpdater<'a> {
    cfg: &'a Cfg,
    position: Vec<u32>,
    /// These two are by block, and all `None` between variables.
    assignment: Vec<Option<u32>>,
    node: Vec<Option<u32>>,
    nodes: Vec<Node>,
    first_live: usize,
}

impl<'a> SsaUpdater<'a> {
    pub fn new(function: &Function, cfg: &'a Cfg) -> Self {
        let mut position = vec![0; cfg.block_count()];
        function.layout.iter().enumerate().for_each(|(index, block)| position[block.index()] = index as u32);
        let none = vec![None; cfg.block_count()];
        Self { cfg, position, assignment: none.clone(), node: none, nodes: Vec::new(), first_live: 0 }
    }

    /// The block's place in the layout.
    pub fn position(&self, block: BlockId) -> usize {
        self.position[block.index()] as usize
    }

    pub fn resolve(&mut self, function: &mut Function, variable: &Variable, reads: &[BlockId]) -> Resolution {
        self.first_live = variable.first_live.max(1);
        for (index, (block, _)) in variable.assignments.iter().enumerate() {
            self.assignment[block.index()] = Some(index as u32);
        }
        let sources: Vec<Source> = reads.iter().map(|&block| self.at_top(block)).collect();
        let mut joins = self.explore();
        self.fold(variable, &mut joins);

        let mut results = vec![Values::new(); if joins.is_empty() { 0 } else { self.nodes.len() }];
        joins.iter().for_each(|&join| results[join as usize] = function.new_values_like(&variable.like));
        let values = |updater: &mut Self, source| match updater.find(source) {
            Source::Initial => variable.initial.clone(),
            Source::Assignment(index) => variable.assignments[index as usize].1.clone(),
            Source::Top(node) => results[node as usize].clone(),
        };
        let (cfg, mut phis) = (self.cfg, Vec::with_capacity(joins.len()));
        for join in joins {
            let block = self.nodes[join as usize].block;
            let input = |&pred: &BlockId| {
                let source = self.at_end(pred);
                (pred, values(self, source))
            };
            let inputs = cfg.preds(block).iter().map(input).collect();
            let phi = Phi::new(results[join as usize].clone(), inputs, function[block].span);
            function[block].phis.push(phi);
            phis.push(block);
        }
        let reads = sources.into_iter().map(|source| values(self, source)).collect();

        variable.assignments.iter().for_each(|(block, _)| self.assignment[block.index()] = None);
        self.nodes.drain(..).for_each(|node| self.node[node.block.index()] = None);
        Resolution { reads, phis }
    }

    fn at_top(&mut self, block: BlockId) -> Source {
        if self.position(block) < self.first_live {
            return Source::Initial;
        }
        Source::Top(*self.node[block.index()].get_or_insert_with(|| {
            let node = self.nodes.len() as u32;
            self.nodes.push(Node { block, source: Source::Top(node) });
            node
        }))
    }

    fn at_end(&mut self, block: BlockId) -> Source {
        self.assignment[block.index()].map_or_else(|| self.at_top(block), Source::Assignment)
    }

    /// Finds every block that the variable is live into, and returns those with several predecessors, in order.
    fn explore(&mut self) -> Vec<u32> {
        let (cfg, mut joins, mut next) = (self.cfg, Vec::new(), 0);
        while let Some(node) = self.nodes.get(next) {
            match cfg.preds(node.block) {
                [only] => self.nodes[next].source = self.at_end(*only),
                several => {
                    several.iter().for_each(|&pred| _ = self.at_end(pred));
                    joins.push(next as u32);
                }
            }
            next += 1;
        }
        sort::by_key(&mut joins, |&join| self.position(self.nodes[join as usize].block));
        joins
    }

    /// Sweeps go down and up in turn: joins settle from above, and loop headers from the inside.
    fn fold(&mut self, variable: &Variable, joins: &mut Vec<u32>) {
        loop {
            let before = joins.len();
            for _ in 0..2 {
                joins.retain(|&join| !self.try_fold(variable, join));
                joins.reverse();
            }
            if joins.len() == before {
                return;
            }
        }
    }

    fn try_fold(&mut self, variable: &Variable, join: u32) -> bool {
        let known = |source| match source {
            Source::Initial => Some(&variable.initial),
            Source::Assignment(index) => Some(&variable.assignments[index as usize].1),
            Source::Top(_) => None,
        };
        let (cfg, own) = (self.cfg, Source::Top(join));
        let mut only = own;
        for &pred in cfg.preds(self.nodes[join as usize].block) {
            let source = self.at_end(pred);
            let source = self.find(source);
            if only == own {
                only = source;
            } else if source != own && source != only && (known(source).is_none() || known(source) != known(only)) {
                return false;
            }
        }
        self.nodes[join as usize].source = only;
        true
    }

    fn find(&mut self, start: Source) -> Source {
        let mut last = start;
        while let Source::Top(node) = last
            && self.nodes[node as usize].source != last
        {
            last = self.nodes[node as usize].source;
        }
        let mut link = start;
        while let Source::Top(node) = link
            && link != last
        {
            link = std::mem::replace(&mut self.nodes[node as usize].source, last);
        }
        last
    }
}
