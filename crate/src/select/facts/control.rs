//! The shape of a function's control flow, and where in it a scalar register can be trusted.

use crate::analysis::Cfg;
use crate::analysis::cycles::{CycleId, Cycles};
use crate::analysis::dominators::Dominators;
use crate::ir::BlockId;
use crate::llvm;

/// Blocks keep their numbers through selection.
pub fn block_of(block: llvm::BlockId) -> BlockId {
    BlockId(block.0)
}

pub struct Control {
    pub cfg: Cfg,
    pub dominators: Dominators,
    pub cycles: Cycles,
    /// By block: the innermost cycle around it that lanes leave at different times.
    pub divergent_cycle: Vec<Option<CycleId>>,
    /// By block: it is in an irreducible cycle whose lanes may be out of step with each other.
    pub tangled: Vec<bool>,
}

impl Control {
    pub fn new(function: &llvm::Function) -> Self {
        let count = function.blocks.len();
        let targets = |block: BlockId| function.blocks[block.index()].succs.iter().copied().map(block_of).collect();
        let cfg = Cfg::new(count, BlockId(0), targets);
        let (dominators, cycles) = (Dominators::new(&cfg), Cycles::new(&cfg));
        Self { cfg, dominators, cycles, divergent_cycle: vec![None; count], tangled: vec![false; count] }
    }

    /// Whether a scalar written in `from` still holds, in `to`, what each active lane saw when it was in `from`.
    pub fn keeps_scalars(&self, from: BlockId, to: BlockId) -> bool {
        from == to
            || !self.tangled[from.index()]
                && self.divergent_cycle[from.index()].is_none_or(|cycle| self.cycles.contains(cycle, to))
    }

    /// Whether `to` is in every cycle that `from` is in.
    pub fn stays_in_cycles(&self, from: BlockId, to: BlockId) -> bool {
        self.cycles.innermost(from).is_none_or(|cycle| self.cycles.contains(cycle, to))
    }

    /// The innermost loop around a block, and the block before it that can take its invariant work.
    pub fn before_loop(&self, block: BlockId) -> Option<(CycleId, BlockId)> {
        let cycle = self.cycles.innermost(block).filter(|&cycle| self.cycles.is_reducible(cycle))?;
        let before = self.dominators.idom(self.cycles.header(cycle))?;
        (self.stays_in_cycles(before, block) && !self.tangled[before.index()]).then_some((cycle, before))
    }
}
