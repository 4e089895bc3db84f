//! The shape of a function's control flow, and where in it a scalar register can be trusted.
//!
//! A scalar register holds one value for the whole wave. When lanes leave a loop in different iterations, those that
//! stay go on overwriting the loop's scalars, so after the loop a scalar no longer holds what an early lane saw. In an
//! irreducible cycle whose lanes are out of step the same goes for any two blocks, since the wave may run the first
//! again for other lanes before it gets to the second.

use cranelift_entity::{EntitySet, SecondaryMap};

use crate::analysis::Cfg;
use crate::analysis::cycles::{CycleId, Cycles};
use crate::analysis::dominators::Dominators;
use crate::llvm::{self, BlockId, rules};

pub struct Control {
    pub cfg: Cfg,
    pub dominators: Dominators,
    pub cycles: Cycles,
    /// The innermost cycle around a block that lanes leave at different times.
    pub(super) divergent_cycle: SecondaryMap<BlockId, Option<CycleId>>,
    /// The blocks of the irreducible cycles whose lanes may be out of step with each other.
    pub(super) tangled: EntitySet<BlockId>,
}

pub struct Loop {
    pub cycle: CycleId,
    /// The block that takes the loop's invariant work. It may have other successors.
    pub preheader: BlockId,
}

impl Control {
    /// As if no branch were divergent.
    pub(super) fn new(function: &llvm::Function) -> Self {
        let cfg = function.cfg();
        let (dominators, cycles) = (Dominators::new(&cfg), Cycles::new(&cfg));
        Self { cfg, dominators, cycles, divergent_cycle: SecondaryMap::new(), tangled: EntitySet::new() }
    }

    pub fn is_tangled(&self, block: BlockId) -> bool {
        self.tangled.contains(block)
    }

    /// Whether a scalar written in `from` still holds, in `to`, what each active lane saw when it was in `from`.
    pub fn keeps_scalars(&self, from: BlockId, to: BlockId) -> bool {
        from == to
            || !self.is_tangled(from) && self.divergent_cycle[from].is_none_or(|cycle| self.cycles.contains(cycle, to))
    }

    pub fn keeps_scalars_everywhere(&self, from: BlockId) -> bool {
        !self.is_tangled(from) && self.divergent_cycle[from].is_none()
    }

    /// Whether `to` is in every cycle that `from` is in.
    pub fn stays_in_cycles(&self, from: BlockId, to: BlockId) -> bool {
        self.cycles.innermost(from).is_none_or(|cycle| self.cycles.contains(cycle, to))
    }

    /// The innermost loop around a block, if there is a place before it whose scalars the loop can trust.
    pub fn loop_around(&self, block: BlockId) -> Option<Loop> {
        let cycle = self.cycles.innermost(block)?;
        let preheader = rules::invariant_home(&self.cycles, &self.dominators, cycle)?;
        (self.stays_in_cycles(preheader, block) && !self.is_tangled(preheader)).then_some(Loop { cycle, preheader })
    }
}
