//! Which scalar registers are live, for deleting mask code.
//!
//! This is the strong kind of liveness: an instruction that may be deleted, and whose results are dead, keeps nothing
//! alive. So a mask that only feeds itself round a loop dies too. Such a block has no fixed summary, since what it
//! reads depends on what is live after it. But a run of instructions that all stay has one, so each round of the
//! iteration takes about a step for each mask instruction.

use std::ops::Range;

use cranelift_entity::{EntitySet, SecondaryMap};

use crate::analysis::Cfg;
use crate::analysis::registers::{for_each_read, for_each_write, read_by_exit};
use crate::ir::{BlockId, Cause, Exit, Function, Inst};
use crate::target::{Flags, Op, Reg, RegRange, Target};

/// A set of the scalar registers that an instruction can write.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Scalars {
    /// A bit for each by its number: SGPRs, vcc, m0 and exec.
    numbered: u128,
    scc: bool,
}

impl Scalars {
    /// What a caller may look at, for all that is known here.
    const ALL_BUT_SCC: Self = Self { numbered: u128::MAX, scc: false };

    /// Vector registers and the hardware's constants give the empty set.
    pub fn of(regs: RegRange) -> Self {
        let numbered = ((1u128 << regs.size) - 1).unbounded_shl(regs.first.0.into());
        Self { numbered, scc: regs.first == Reg::SCC }
    }

    pub fn intersects(self, other: Self) -> bool {
        self.numbered & other.numbered != 0 || (self.scc && other.scc)
    }

    fn union(self, other: Self) -> Self {
        Self { numbered: self.numbered | other.numbered, scc: self.scc || other.scc }
    }

    fn without(self, other: Self) -> Self {
        Self { numbered: self.numbered & !other.numbered, scc: self.scc && !other.scc }
    }
}

/// What one instruction that may be deleted, or a run of instructions that all stay, does to the scalar registers.
#[derive(Clone, Copy)]
pub struct Effect {
    /// The index of its first instruction in the block.
    pub index: usize,
    pub is_optional: bool,
    written: Scalars,
    /// Before it writes them.
    read: Scalars,
}

impl Effect {
    pub fn of(target: &Target, inst: &Inst, index: usize) -> Self {
        let (mut written, mut read) = (Scalars::default(), Scalars::default());
        if matches!(inst.op, Op::keep | Op::copy) {
            // These stand for work on the active lanes.
            read = Scalars::of(target.exec());
        }
        for_each_write(target, inst, |regs| written = written.union(Scalars::of(regs)));
        for_each_read(target, inst, |regs| read = read.union(Scalars::of(regs)));
        // Only what lowering and allocation made is deleted; the input's own instructions stay.
        let is_made = !matches!(inst.cause, Cause::Source | Cause::Frame);
        let is_optional = is_made && inst.op.format().is_salu() && !inst.op.has(Flags::SIDE_EFFECT);
        Self { index, is_optional, written, read }
    }

    pub fn is_dead(&self, live_after: Scalars) -> bool {
        self.is_optional && !self.written.intersects(live_after)
    }

    pub fn live_before(&self, live_after: Scalars) -> Scalars {
        if self.is_dead(live_after) { live_after } else { live_after.without(self.written).union(self.read) }
    }

    fn append(&mut self, next: &Effect) {
        self.read = self.read.union(next.read.without(self.written));
        self.written = self.written.union(next.written);
    }
}

pub struct Liveness<'a> {
    cfg: &'a Cfg,
    live_in: SecondaryMap<BlockId, Scalars>,
    effects: Vec<Effect>,
    /// Each block's part of `effects`.
    parts: SecondaryMap<BlockId, Range<usize>>,
}

impl<'a> Liveness<'a> {
    pub fn new(function: &Function, cfg: &'a Cfg) -> Self {
        let blocks = cfg.block_count();
        let (live_in, parts) = (SecondaryMap::with_capacity(blocks), SecondaryMap::with_capacity(blocks));
        let mut liveness = Self { cfg, live_in, effects: Vec::with_capacity(4 * blocks), parts };
        for &block in cfg.order() {
            liveness.summarize(function, block);
        }
        liveness.solve(function);
        liveness
    }

    pub fn effects_of(&self, block: BlockId) -> &[Effect] {
        &self.effects[self.parts[block].clone()]
    }

    pub fn live_out(&self, function: &Function, block: BlockId) -> Scalars {
        let exit = &function[block].exit;
        if *exit == Exit::Return && function.kernel.is_none() {
            return Scalars::ALL_BUT_SCC;
        }
        let tested = read_by_exit(function.target, exit).map(Scalars::of).unwrap_or_default();
        self.cfg.succs(block).iter().fold(tested, |live, &successor| live.union(self.live_in[successor]))
    }

    fn summarize(&mut self, function: &Function, block: BlockId) {
        let start = self.effects.len();
        for (index, inst) in function[block].insts.iter().enumerate() {
            let effect = Effect::of(function.target, inst, index);
            match self.effects[start..].last_mut() {
                Some(run) if !run.is_optional && !effect.is_optional => run.append(&effect),
                _ => self.effects.push(effect),
            }
        }
        self.parts[block] = start..self.effects.len();
    }

    /// Starts from nothing live, so that it finds the least solution.
    fn solve(&mut self, function: &Function) {
        let cfg = self.cfg;
        let mut is_current = EntitySet::with_capacity(cfg.block_count());
        while cfg.order().iter().any(|&block| !is_current.contains(block)) {
            for &block in cfg.order().iter().rev() {
                if !is_current.insert(block) {
                    continue;
                }
                let mut live = self.live_out(function, block);
                for effect in self.effects_of(block).iter().rev() {
                    live = effect.live_before(live);
                }
                if self.live_in[block] != live {
                    self.live_in[block] = live;
                    for &pred in cfg.preds(block) {
                        is_current.remove(pred);
                    }
                }
            }
        }
    }
}
