//! Lets a comparison narrow exec itself, where `v_cmpx` writes nothing else.
//!
//! That spares the scalar unit its wait for a vector result, and an instruction too unless the old exec must be saved.
//! LLVM does the same in `SIOptimizeExecMasking`, but only where it saves.

use super::scalars::Scalars;
use crate::ir::{Inst, Operand};
use crate::target::{Features, Reg, Target};

/// What became of the two instructions.
pub enum Fused {
    /// The first saves exec, and the second compares.
    WithSave,
    /// The first does all, and the second must be deleted.
    Alone,
}

/// `narrow` is mask code that comes right after `compare`, and `live_after` is what is live after it.
pub fn fuse(target: &Target, [compare, narrow]: &mut [Inst; 2], live_after: Scalars) -> Option<Fused> {
    if !target.supports(Features::CMPX_ONLY_EXEC) || compare.modifiers.dpp.is_some() {
        return None;
    }
    let (ops, exec, written) = (target.mask_ops(), target.exec(), narrow.defs().first()?.regs()?);
    let narrows_alone = written == exec && narrow.uses().first()?.regs() == Some(exec);
    let (saves, op) = match narrow.op {
        op if op == ops.and_saveexec => (true, compare.op),
        op if op == ops.andn1_saveexec => (true, compare.op.negated()?),
        op if op == ops.and && narrows_alone => (false, compare.op),
        op if op == ops.andn2 && narrows_alone => (false, compare.op.negated()?),
        _ => return None,
    };
    let (op, mask) = (op.writing_exec()?, compare.defs()[0].regs()?);
    let is_needed = |regs| regs != written && live_after.intersects(Scalars::of(regs));
    let reads_saved = compare.uses().iter().filter_map(Operand::regs).any(|regs| regs.overlaps(written));
    if narrow.uses().last()?.regs() != Some(mask) || is_needed(mask) || is_needed(Reg::SCC.range(1)) || reads_saved {
        return None;
    }

    (compare.op, compare.operands[0]) = (op, exec.into());
    if !saves {
        return Some(Fused::Alone);
    }
    (narrow.op, narrow.operands[1]) = (ops.mov, exec.into());
    std::mem::swap(compare, narrow);
    Some(Fused::WithSave)
}
