//! Removes branches: skips round short regions, jumps to jumps, and jumps between blocks that can be one.

use crate::analysis::Cfg;
use crate::analysis::edit::is_empty;
use crate::ir::{Block, BlockId, Cause, Condition, Exit, Function, Inst, OperandKind, Phi, Place, Values};
use crate::target::{Flags, Format, Op};

/// A skip costs one issue slot when there are lanes, and is worth it only if it saves more than a taken branch costs.
const SHORT_REGION: u32 = 12;

/// What it costs to run the instruction without lanes, or `None` if that is unsafe.
pub fn cost_without_lanes(inst: &Inst) -> Option<u32> {
    let format = inst.op.format();
    let moves_scalar = matches!(inst.op, Op::v_readlane_b32 | Op::v_writelane_b32) && inst.cause != Cause::Source;
    let names_symbol = inst.uses().iter().any(|source| matches!(source.kind, OperandKind::Symbol(..)));
    match format {
        Format::Pseudo => (inst.op != Op::call).then_some(0),
        _ if inst.op.has(Flags::SIDE_EFFECT) || names_symbol => None,
        _ if matches!(inst.op, Op::v_readfirstlane_b32 | Op::v_readlane_b32 | Op::v_writelane_b32) => {
            moves_scalar.then_some(1)
        }
        // A scalar load's address may be valid only where there are lanes; other loads are waited for in any case.
        Format::Smem | Format::Mfma => None,
        _ if format.is_memory() => (!inst.op.has(Flags::LOADS)).then_some(4),
        _ => Some(1),
    }
}

/// Lets the wave run through a short region when no lane enters it. Inner regions go first.
pub fn drop_skips(function: &mut Function) {
    for position in (0..function.layout.len()).rev() {
        let guard = function.layout[position];
        let Exit::Branch { condition: Condition::Exec, taken, otherwise: skip } = function[guard].exit else {
            continue;
        };
        let Exit::Jump(merge) = function[skip].exit else { continue };
        let is_neutral = |phi: &Phi| is_neutral(function, phi, skip);
        if runs_harmlessly(function, taken, merge) && function[merge].phis.iter().all(is_neutral) {
            function[guard].exit = Exit::Jump(taken);
        }
    }
}

/// Whether the phi gets the same from a region that ran without lanes as from the skip. Masks take only active lanes.
fn is_neutral(function: &Function, phi: &Phi, skip: BlockId) -> bool {
    let Some(skipped) = phi.input_from(skip) else { return true };
    phi.def.iter().zip(skipped).enumerate().all(|(unit, (&def, value))| {
        let is_same = |(_, input): &(BlockId, Values)| {
            input[unit].is_undef() || function.origin(input[unit]) == function.origin(def)
        };
        // A spilled phi no longer lists its inputs, so nothing is known of them.
        let is_spilled = matches!(phi.places.get(unit), Some(Some(Place::Lane(..))));
        function.is_mask(def) || (!is_spilled && (value.is_undef() || phi.inputs.iter().all(is_same)))
    })
}

fn runs_harmlessly(function: &Function, mut block: BlockId, merge: BlockId) -> bool {
    let mut cost = 0;
    // Empty blocks are free, so their number is bounded separately; that also ends the walk round an endless loop.
    for _ in 0..8 * SHORT_REGION {
        if block == merge {
            return true;
        }
        for inst in &function[block].insts {
            let is_mask_code = inst.cause == Cause::Mask && !function[block].is_logical();
            match cost_without_lanes(inst).filter(|_| is_mask_code || !inst.writes_exec()) {
                Some(more) if cost + more <= SHORT_REGION => cost += more,
                _ => return false,
            }
        }
        let Exit::Jump(next) = function[block].exit else { return false };
        block = next;
    }
    false
}

pub fn simplify(function: &mut Function) {
    thread_jumps(function);
    let cfg = Cfg::linear(function);
    let mut is_gone = vec![false; function.blocks.len()];
    for &block in cfg.order() {
        while let Exit::Jump(next) = function[block].exit
            && cfg.preds(next).len() == 1
        {
            let Block { name, mut insts, exit, span, .. } = std::mem::take(&mut function[next]);
            is_gone[next.index()] = true;
            let block = &mut function[block];
            if block.insts.is_empty() {
                block.insts = insts;
            } else {
                block.insts.append(&mut insts);
            }
            (block.exit, block.span) = (exit, span);
            block.name = block.name.take().or_else(|| name.clone());
            // The trace still speaks of it.
            function[next].name = name;
        }
    }
    function.layout.retain(|&block| cfg.contains(block) && !is_gone[block.index()]);
}

/// Sends each edge past the empty blocks that it leads to.
fn thread_jumps(function: &mut Function) {
    let mut resolved: Vec<Option<BlockId>> = vec![None; function.blocks.len()];
    let mut path = Vec::new();
    for position in (0..function.layout.len()).rev() {
        let block = function.layout[position];
        let mut exit = function[block].exit.clone();
        for target in exit.targets_mut() {
            while resolved[target.index()].is_none() {
                resolved[target.index()] = Some(*target);
                if let (Exit::Jump(next), true) = (&function[*target].exit, is_empty(&function[*target])) {
                    path.push(std::mem::replace(target, *next));
                }
            }
            *target = resolved[target.index()].unwrap_or(*target);
            path.drain(..).for_each(|passed| resolved[passed.index()] = Some(*target));
        }
        if let Exit::Branch { taken, otherwise, .. } = exit
            && taken == otherwise
        {
            exit = Exit::Jump(taken);
            resolved[block.index()] = resolved[block.index()].filter(|&known| known != block);
        }
        function[block].exit = exit;
    }
}
