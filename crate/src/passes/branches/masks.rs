//! Deletes mask code that guards nothing, and fuses what is left where empty blocks used to part it.

use crate::analysis::Cfg;
use crate::analysis::registers::{for_each_read, for_each_write, read_by_exit};
use crate::ir::{BlockId, Cause, Exit, Function, Inst, Operand};
use crate::target::{Flags, Op, Reg, RegRange};

/// A bit for each scalar register.
type Scalars = u128;

fn bits(regs: RegRange) -> Scalars {
    // No register has the number 125.
    let first = if regs.first == Reg::SCC { 125 } else { regs.first.0 };
    if first < 128 { ((1 << regs.size) - 1) << first } else { 0 }
}

fn written(inst: &Inst) -> Scalars {
    let mut all = 0;
    for_each_write(inst, |regs| all |= bits(regs));
    all
}

fn read(inst: &Inst) -> Scalars {
    let is_pseudo_on_lanes = matches!(inst.op, Op::keep | Op::copy);
    let mut all = if is_pseudo_on_lanes { bits(Reg::EXEC.range(2)) } else { 0 };
    for_each_read(inst, |regs| all |= bits(regs));
    all
}

/// Only what lowering and allocation made is deleted; the input's own instructions stay.
fn is_dead(inst: &Inst, live: Scalars) -> bool {
    let is_pure = inst.op.format().is_salu() && !inst.op.has(Flags::SIDE_EFFECT);
    is_pure && !matches!(inst.cause, Cause::Source | Cause::Frame) && written(inst) & live == 0
}

/// A dead instruction keeps nothing alive, so that a mask which only feeds itself round a loop dies too.
fn step_back(live: Scalars, inst: &Inst) -> Scalars {
    if is_dead(inst, live) { live } else { live & !written(inst) | read(inst) }
}

struct Liveness<'a> {
    cfg: &'a Cfg,
    live_in: Vec<Scalars>,
}

impl<'a> Liveness<'a> {
    fn new(function: &Function, cfg: &'a Cfg) -> Self {
        let mut liveness = Self { cfg, live_in: vec![0; cfg.block_count()] };
        let mut is_stale = vec![true; cfg.block_count()];
        while cfg.order().iter().any(|block| is_stale[block.index()]) {
            for &block in cfg.order().iter().rev() {
                if std::mem::take(&mut is_stale[block.index()]) {
                    let live = function[block].insts.iter().rev().fold(liveness.at_end(function, block), step_back);
                    if std::mem::replace(&mut liveness.live_in[block.index()], live) != live {
                        cfg.preds(block).iter().for_each(|pred| is_stale[pred.index()] = true);
                    }
                }
            }
        }
        liveness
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
    if !function.insts().any(|inst| inst.cause == Cause::Mask) {
        return;
    }
    let liveness = Liveness::new(function, cfg);
    for &block in cfg.order() {
        let mut live = liveness.at_end(function, block);
        // In reverse order.
        let mut kept: Vec<Inst> = Vec::with_capacity(function[block].insts.len());
        let mut live_after_last = live;
        for mut inst in std::mem::take(&mut function[block].insts).into_iter().rev() {
            if is_dead(&inst, live) {
                continue;
            }
            if inst.cause == Cause::Mask {
                if kept.pop_if(|next| fuse(&mut inst, next)).is_some() {
                    live = live_after_last;
                }
                drop_unread_save(&mut inst, live);
            }
            (live_after_last, live) = (live, step_back(live, &inst));
            kept.push(inst);
        }
        kept.reverse();
        function[block].insts = kept;
    }
}

/// Narrowing to one side and flipping at once is narrowing to the other side.
fn fuse(narrow: &mut Inst, next: &Inst) -> bool {
    let opposite = match narrow.op {
        Op::s_and_saveexec_b64 => Op::s_andn1_saveexec_b64,
        Op::s_andn1_saveexec_b64 => Op::s_and_saveexec_b64,
        _ => return false,
    };
    let exec = Some(Reg::EXEC.range(2));
    let is_flip =
        next.op == Op::s_andn2_b64 && next.operands.iter().map(Operand::regs).eq([exec, narrow.defs()[0].regs(), exec]);
    if is_flip {
        narrow.op = opposite;
    }
    is_flip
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
