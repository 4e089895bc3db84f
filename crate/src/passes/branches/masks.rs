//! Deletes mask code that guards nothing, and fuses what is left where empty blocks used to part it.

use super::compares::{self, Fused};
use super::scalars::{Effect, Liveness, Scalars};
use super::skips::{ALU_COST, cost_without_lanes};
use crate::analysis::Cfg;
use crate::ir::{Cause, Condition, Exit, Function, Inst, Operand};
use crate::target::{Op, Target};

/// The instruction after the one at hand, not counting those that are deleted.
#[derive(Clone, Copy)]
struct Following {
    index: usize,
    live_after: Scalars,
}

/// Goes through each block backwards, so that it is known what is live after each instruction.
pub fn tighten(function: &mut Function, cfg: &Cfg) {
    let (target, liveness) = (function.target, Liveness::new(function, cfg));
    let mut deleted = Vec::new();
    for &block in cfg.order() {
        let mut live = liveness.live_out(function, block);
        let insts = &mut function[block].insts;
        // `None` before an instruction that must stay as it is.
        let mut following: Option<Following> = None;
        for &(mut effect) in liveness.effects_of(block).iter().rev() {
            let index = effect.index;
            if effect.is_dead(live) {
                deleted.push(index);
                continue;
            }
            if effect.is_optional && insts[index].cause == Cause::Mask {
                if let Some(flip) = following
                    && let Some(op) = fused(target, &insts[index], &insts[flip.index])
                {
                    insts[index].op = op;
                    live = flip.live_after;
                    deleted.push(flip.index);
                }
                drop_unread_save(target, &mut insts[index], live);
                effect = Effect::of(target, &insts[index], index);
                // What is live before the two stays as it was, so the effects of both still serve.
                let last_two = insts[..=index].last_chunk_mut();
                if let Some(Fused::Alone) = last_two.and_then(|both| compares::fuse(target, both, live)) {
                    deleted.push(index);
                }
            }
            following = effect.is_optional.then_some(Following { index, live_after: live });
            live = effect.live_before(live);
        }
        remove_all(insts, &mut deleted);
    }
}

/// Leaves `indices` empty.
fn remove_all(insts: &mut Vec<Inst>, indices: &mut Vec<usize>) {
    if indices.is_empty() {
        return;
    }
    indices.sort_unstable();
    let (mut doomed, mut index) = (indices.drain(..).peekable(), 0);
    insts.retain(|_| {
        let stays = doomed.next_if_eq(&index).is_none();
        index += 1;
        stays
    });
}

/// Narrowing exec to one side of a condition and flipping it at once is narrowing it to the other side.
fn fused(target: &Target, narrow: &Inst, next: &Inst) -> Option<Op> {
    let ops = target.mask_ops();
    let opposite = match narrow.op {
        op if op == ops.and_saveexec => ops.andn1_saveexec,
        op if op == ops.andn1_saveexec => ops.and_saveexec,
        _ => return None,
    };
    let (exec, saved) = (Some(target.exec()), narrow.defs()[0].regs());
    // exec = saved & !exec
    let is_flip = next.op == ops.andn2 && next.operands.iter().map(Operand::regs).eq([exec, saved, exec]);
    is_flip.then_some(opposite)
}

/// Where nothing restores the old exec, a plain `and` narrows it without saving it.
fn drop_unread_save(target: &Target, inst: &mut Inst, live_after: Scalars) {
    let ops = target.mask_ops();
    let plain = match inst.op {
        op if op == ops.and_saveexec => ops.and,
        op if op == ops.andn1_saveexec => ops.andn2,
        _ => return,
    };
    if inst.defs()[0].regs().is_some_and(|saved| !live_after.intersects(Scalars::of(saved))) {
        inst.op = plain;
        // The result, and a new first source.
        inst.operands.splice(..1, [target.exec().into(), target.exec().into()]);
    }
}

/// Vector moves on the back edge of a divergent loop do nothing without lanes, so the test can follow them. The latch
/// then branches straight to the header, which saves a jump in each iteration.
pub fn sink_latch_tests(function: &mut Function, cfg: &Cfg) {
    let is_harmless = |inst: &Inst| {
        let writes_only_vectors = inst.defs().iter().all(|def| def.reg.is_some_and(|reg| reg.is_vector()));
        cost_without_lanes(inst) == Some(ALU_COST) && inst.op.reads_exec() && writes_only_vectors
    };
    for &latch in cfg.order() {
        let Exit::Branch { condition: Condition::Exec, taken: edge, otherwise } = function[latch].exit else {
            continue;
        };
        let Exit::Jump(header) = function[edge].exit else { continue };
        let is_back_edge = cfg.rank(header) <= cfg.rank(latch) && cfg.preds(edge).len() == 1;
        if is_back_edge && function[edge].insts.iter().all(is_harmless) {
            let mut moves = std::mem::take(&mut function[edge].insts);
            function[latch].insts.append(&mut moves);
            function[latch].exit = Exit::Branch { condition: Condition::Exec, taken: header, otherwise };
        }
    }
}
