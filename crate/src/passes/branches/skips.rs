//! Removes the branches that skip a short region when no lane enters it.
//!
//! With exec empty, vector instructions do nothing, so the wave may as well run through them. Scalar instructions do
//! run, and that is safe as long as nothing after the region sees the difference: none may have a side effect, and each
//! phi at the merge must get the same from the region as it would have from the skip. LLVM decides this in
//! `SIPreEmitPeephole`, by a like bound on the cost.

use crate::ir::{BlockId, Cause, Condition, Exit, Function, Inst, OperandKind, Phi, Place, Values};
use crate::target::{Flags, Format, Op};

/// A skip costs one issue slot when there are lanes, and is worth it only if it saves more than a taken branch costs.
const SHORT_REGION: u32 = 12;
/// Empty blocks cost nothing, so their number has a bound of its own. That also ends the walk round an endless loop.
const MOST_BLOCKS: u32 = 8 * SHORT_REGION;
/// In issue slots.
pub const ALU_COST: u32 = 1;
/// A store goes through the memory pipeline even without lanes.
const STORE_COST: u32 = 4;

/// What it costs to run the instruction without lanes, or `None` if that is unsafe or slow.
pub fn cost_without_lanes(inst: &Inst) -> Option<u32> {
    let names_symbol = || inst.uses().iter().any(|source| matches!(source.kind, OperandKind::Symbol(..)));
    match (inst.op, inst.op.format()) {
        (Op::call, _) => None,
        (_, Format::Pseudo) => Some(0),
        _ if inst.op.has(Flags::SIDE_EFFECT) || names_symbol() => None,
        // These act whatever exec is. That is right for the spill of an SGPR, and for nothing of the input's.
        (Op::v_readlane_b32 | Op::v_writelane_b32, _) if inst.cause != Cause::Source => Some(ALU_COST),
        (Op::v_readlane_b32 | Op::v_writelane_b32 | Op::v_readfirstlane_b32, _) => None,
        // A scalar load's address may be valid only where there are lanes. An MFMA ignores exec.
        (_, Format::Smem | Format::Mfma) => None,
        // The wave would wait for the result all the same.
        (op, format) if format.is_memory() && op.has(Flags::LOADS) => None,
        (_, format) if format.is_memory() => Some(STORE_COST),
        _ => Some(ALU_COST),
    }
}

/// Inner regions go first, since a region that still has a skip inside keeps its own.
pub fn drop_short(function: &mut Function, is_provable: &dyn Fn(BlockId) -> bool) {
    for position in (0..function.layout.len()).rev() {
        let guard = function.layout[position];
        let Exit::Branch { condition: Condition::Exec, taken: region, otherwise: skip } = function[guard].exit else {
            continue;
        };
        let Exit::Jump(merge) = function[skip].exit else { continue };
        if is_provable(guard)
            && is_short_and_safe(function, region, merge)
            && function[merge].phis.iter().all(|phi| is_unaffected(function, phi, skip))
        {
            function[guard].exit = Exit::Jump(region);
        }
    }
}

/// Whether a straight line of cheap instructions leads from `block` to `merge`.
fn is_short_and_safe(function: &Function, mut block: BlockId, merge: BlockId) -> bool {
    let mut total = 0;
    for _ in 0..MOST_BLOCKS {
        if block == merge {
            return true;
        }
        for inst in &function[block].insts {
            // Mask code leaves an empty exec empty. Any other write of exec may bring lanes back.
            let is_mask_code = inst.cause == Cause::Mask && !function[block].is_logical();
            // Without lanes, the size by which the stack grows is garbage.
            if inst.defs().iter().any(|def| def.reg == Some(function.target.abi.stack_pointer))
                && function.dynamic_stack
            {
                return false;
            }
            let Some(cost) = cost_without_lanes(inst) else { return false };
            total += cost;
            if total > SHORT_REGION || (inst.writes_exec() && !is_mask_code) {
                return false;
            }
        }
        let Exit::Jump(next) = function[block].exit else { return false };
        block = next;
    }
    false
}

/// Whether the phi gets the same from a region that ran without lanes as from the skip.
fn is_unaffected(function: &Function, phi: &Phi, skip: BlockId) -> bool {
    let Some(skipped) = phi.input_from(skip) else { return true };
    phi.def.iter().zip(skipped).enumerate().all(|(unit, (&def, from_skip))| {
        // A region merges only its active lanes into a mask.
        if function.is_mask(def) {
            return true;
        }
        // A spilled phi no longer lists its inputs, so nothing is known of them.
        if matches!(phi.places.get(unit), Some(Some(Place::Lane(..)))) {
            return false;
        }
        let is_same_value = |(_, input): &(BlockId, Values)| {
            input[unit].is_undef() || function.origin(input[unit]) == function.origin(def)
        };
        from_skip.is_undef() || phi.inputs.iter().all(is_same_value)
    })
}
