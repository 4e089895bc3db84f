//! Deletes mask code that guards nothing, and fuses what is left where empty blocks used to part it.

use std::ops::Range;

use super::merge::cost_without_lanes;
use crate::analysis::Cfg;
use crate::analysis::registers::{for_each_read, for_each_write, read_by_exit};
use crate::ir::{BlockId, Cause, Condition, Exit, Function, Inst, Operand};
use crate::target::{Flags, Op, Reg, RegRange};

/// A bit for each scalar register.
type Scalars = u128;

fn bits(regs: RegRange) -> Scalars {
    // No register has the number 125.
    let first = if regs.first == Reg::SCC { 125 } else { regs.first.0 };
    if first < 128 { ((1 << regs.size) - 1) << first } else { 0 }
}

/// What an instruction, or a run of instructions that all stay, does to the scalar registers.
#[derive(Clone, Copy)]
struct Effect {
    written: Scalars,
    read: Scalars,
    is_optional: bool,
}

impl Effect {
    fn of(inst: &Inst) -> Self {
        let is_pseudo_on_lanes = matches!(inst.op, Op::keep | Op::copy);
        let (mut written, mut read) = (0, if is_pseudo_on_lanes { bits(Reg::EXEC.range(2)) } else { 0 });
        for_each_write(inst, |regs| written |= bits(regs));
        for_each_read(inst, |regs| read |= bits(regs));
        // Only what lowering and allocation made is deleted; the input's own instructions stay.
        let is_made = !matches!(inst.cause, Cause::Source | Cause::Frame);
        Self { written, read, is_optional: is_made && inst.op.format().is_salu() && !inst.op.has(Flags::SIDE_EFFECT) }
    }

    fn is_dead(self, live: Scalars) -> bool {
        self.is_optional && self.written & live == 0
    }

    /// A dead instruction keeps nothing alive, so that a mask which only feeds itself round a loop dies too.
    fn step_back(self, live: Scalars) -> Scalars {
        if self.is_dead(live) { live } else { live & !self.written | self.read }
    }
}

struct Liveness<'a> {
    cfg: &'a Cfg,
    live_in: Vec<Scalars>,
    /// Each with the index of its first instruction.
    effects: Vec<(usize, Effect)>,
    /// By block: its part of `effects`.
    parts: Vec<Range<usize>>,
}

impl<'a> Liveness<'a> {
    fn new(function: &Function, cfg: &'a Cfg) -> Self {
        let (effects, parts) = (Vec::with_capacity(4 * cfg.order().len()), vec![0..0; cfg.block_count()]);
        let mut liveness = Self { cfg, live_in: vec![0; cfg.block_count()], effects, parts };
        cfg.order().iter().for_each(|&block| liveness.summarize(function, block));
        let mut is_stale = vec![true; cfg.block_count()];
        while cfg.order().iter().any(|block| is_stale[block.index()]) {
            for &block in cfg.order().iter().rev() {
                if std::mem::take(&mut is_stale[block.index()]) {
                    let effects = liveness.effects_of(block).iter();
                    let live =
                        effects.rfold(liveness.at_end(function, block), |live, (_, effect)| effect.step_back(live));
                    if std::mem::replace(&mut liveness.live_in[block.index()], live) != live {
                        cfg.preds(block).iter().for_each(|pred| is_stale[pred.index()] = true);
                    }
                }
            }
        }
        liveness
    }

    fn summarize(&mut self, function: &Function, block: BlockId) {
        let start = self.effects.len();
        for (index, effect) in function[block].insts.iter().map(Effect::of).enumerate() {
            match self.effects[start..].last_mut() {
                Some((_, run)) if !run.is_optional && !effect.is_optional => {
                    run.read |= effect.read & !run.written;
                    run.written |= effect.written;
                }
                _ => self.effects.push((index, effect)),
            }
        }
        self.parts[block.index()] = start..self.effects.len();
    }

    fn effects_of(&self, block: BlockId) -> &[(usize, Effect)] {
        &self.effects[self.parts[block.index()].clone()]
    }

    fn at_end(&self, function: &Function, block: BlockId) -> Scalars {
        let exit = &function[block].exit;
        if *exit == Exit::Return && function.kernel.is_none() {
            return !bits(Reg::SCC.range(1));
        }
        let own = read_by_exit(exit).map_or(0, bits);
        self.cfg.succs(block).iter().fold(own, |live, succ| live | self.live_in[succ.index()])
    }
}

pub fn tighten(function: &mut Function, cfg: &Cfg) {
    let liveness = Liveness::new(function, cfg);
    // In descending order.
    let mut deleted = Vec::new();
    for &block in cfg.order() {
        let mut live = liveness.at_end(function, block);
        let insts = &mut function[block].insts;
        // The next instruction that stays, and what is live after it.
        let mut next: Option<(usize, Scalars)> = None;
        for &(index, mut effect) in liveness.effects_of(block).iter().rev() {
            if effect.is_dead(live) {
                deleted.push(index);
                continue;
            }
            if effect.is_optional && insts[index].cause == Cause::Mask {
                if let Some((flip, live_after)) = next
                    && let Some(op) = fused(&insts[index], &insts[flip])
                {
                    (insts[index].op, live) = (op, live_after);
                    deleted.insert(deleted.partition_point(|&later| later > flip), flip);
                }
                drop_unread_save(&mut insts[index], live);
                effect = Effect::of(&insts[index]);
            }
            next = effect.is_optional.then_some((index, live));
            live = effect.step_back(live);
        }
        let mut indices = 0..;
        insts.retain(|_| {
            let index = indices.next();
            deleted.pop_if(|first| Some(*first) == index).is_none()
        });
    }
}

/// Narrowing to one side and flipping at once is narrowing to the other side.
fn fused(narrow: &Inst, next: &Inst) -> Option<Op> {
    let opposite = match narrow.op {
        Op::s_and_saveexec_b64 => Op::s_andn1_saveexec_b64,
        Op::s_andn1_saveexec_b64 => Op::s_and_saveexec_b64,
        _ => return None,
    };
    let exec = Some(Reg::EXEC.range(2));
    let is_flip =
        next.op == Op::s_andn2_b64 && next.operands.iter().map(Operand::regs).eq([exec, narrow.defs()[0].regs(), exec]);
    is_flip.then_some(opposite)
}

fn drop_unread_save(inst: &mut Inst, live: Scalars) {
    let plain = match inst.op {
        Op::s_and_saveexec_b64 => Op::s_and_b64,
        Op::s_andn1_saveexec_b64 => Op::s_andn2_b64,
        _ => return,
    };
    if inst.defs()[0].regs().is_some_and(|saved| bits(saved) & live == 0) {
        inst.op = plain;
        inst.operands.splice(..1, [Operand::exec(), Operand::exec()]);
    }
}

/// Vector moves on the back edge of a divergent loop do nothing without lanes, so the test can follow them.
pub fn sink_latch_tests(function: &mut Function, cfg: &Cfg) {
    for &latch in cfg.order() {
        let Exit::Branch { condition: Condition::Exec, taken: edge, otherwise } = function[latch].exit else {
            continue;
        };
        let Exit::Jump(header) = function[edge].exit else { continue };
        let is_harmless = |inst: &Inst| {
            cost_without_lanes(inst) == Some(1)
                && inst.op.reads_exec()
                && inst.defs().iter().all(|def| def.reg.is_some_and(|reg| reg.is_vector()))
        };
        if cfg.rank(header) <= cfg.rank(latch)
            && cfg.preds(edge).len() == 1
            && function[edge].insts.iter().all(is_harmless)
        {
            let mut moves = std::mem::take(&mut function[edge].insts);
            function[latch].insts.append(&mut moves);
            function[latch].exit = Exit::Branch { condition: Condition::Exec, taken: header, otherwise };
        }
    }
}
