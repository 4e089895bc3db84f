//! Which instructions may stand in a block, and where in it.

use super::{Verdict, Verifier, fail};
use crate::analysis::registers::{for_each_read, for_each_write, read_by_exit};
use crate::diagnostic::Span;
use crate::ir::{BlockId, Exit, File, Inst};
use crate::target::{Class, Flags, Op, Reg, RegRange, RegSet};

/// The allocators know nothing of these, so whatever reads one must find it written in its own block.
const CONDITION_REGS: [Reg; 3] = [Reg::SCC, Reg::VCC, Reg::VCC.offset(1)];

impl Verifier<'_> {
    pub(super) fn check_insts(&self, id: BlockId) -> Verdict {
        let block = &self.function[id];
        let mut written = RegSet::default();
        for (index, inst) in block.insts.iter().enumerate() {
            if let Some(remedy) = remedy_if_forbidden(inst) {
                return fail(inst.span, format!("Regatta IR has no `{}`", self.target.name_of(inst.op)), remedy);
            }
            self.check_position(inst, id, index)?;
            self.check_operands(inst)?;
            self.check_form(inst)?;
            self.check_constraints(inst)?;
            self.track_conditions(inst, &mut written)?;
        }
        if let Some(tested) = read_by_exit(self.target, &block.exit)
            && reads_unwritten_condition(tested, &written)
        {
            return fail_unwritten(block.span, tested);
        }
        Ok(())
    }

    fn check_position(&self, inst: &Inst, id: BlockId, index: usize) -> Verdict {
        let block = &self.function[id];
        if inst.op == Op::entry && (index != 0 || id != self.function.entry()) {
            return fail(inst.span, "`entry` comes first in its function", "move it to the top");
        }
        if inst.op == Op::ret && (index + 1 != block.insts.len() || block.exit != Exit::Return) {
            return fail(inst.span, "`ret` comes last in its block", "move it to the end");
        }
        if block.is_logical() {
            if inst.writes_exec() {
                let remedy = "branch on a lane mask with `br %mask, yes, no`, and Regatta will set exec";
                return fail(inst.span, "only a mask block may write exec", remedy);
            }
        } else if inst.is_vector()
            || matches!(inst.op, Op::call | Op::ret)
            || !inst.operands.iter().all(|operand| self.is_in(&operand.values, File::Scalar))
        {
            return fail(inst.span, "a mask block holds only scalar code", "move this to a block that lanes come to");
        }
        Ok(())
    }

    /// `written` holds those of [`CONDITION_REGS`] that the block has written so far.
    fn track_conditions(&self, inst: &Inst, written: &mut RegSet) -> Verdict {
        let mut unwritten = None;
        for_each_read(self.target, inst, |regs| {
            if unwritten.is_none() && reads_unwritten_condition(regs, written) {
                unwritten = Some(regs);
            }
        });
        if let Some(regs) = unwritten {
            return fail_unwritten(inst.span, regs);
        }
        for_each_write(self.target, inst, |regs| {
            for reg in CONDITION_REGS.into_iter().filter(|&reg| regs.contains(reg)) {
                // What a call leaves there is of no use.
                if inst.op == Op::call {
                    written.remove(reg);
                } else {
                    written.insert(reg);
                }
            }
        });
        Ok(())
    }
}

fn reads_unwritten_condition(regs: RegRange, written: &RegSet) -> bool {
    CONDITION_REGS.into_iter().any(|reg| regs.contains(reg) && !written.contains(reg))
}

fn fail_unwritten(span: Span, regs: RegRange) -> Verdict {
    let remedy = "compare in the same block, after any call; a value can carry the outcome further";
    fail(span, format!("nothing in this block has written {regs}"), remedy)
}

/// What to do instead, if the instruction cannot stand in a function before allocation.
fn remedy_if_forbidden(inst: &Inst) -> Option<&'static str> {
    let (op, info) = (inst.op, inst.op.info());
    let has_slot = |class| info.defs.iter().chain(info.uses).any(|slot| slot.class == class);
    match op {
        _ if has_slot(Class::Label) => Some("write `br label`, `br scc, yes, no` or `br %mask, yes, no`"),
        // Selection marks the one that stands for `llvm.amdgcn.endpgm`.
        Op::s_endpgm if inst.ordered => None,
        _ if op.has(Flags::JUMPS | Flags::ENDS) => Some("write `ret` or `call`"),
        Op::spill | Op::reload | Op::v_swap_b32 | Op::v_swap_b16 => Some("remove it: the allocator inserts these"),
        _ if has_slot(Class::Agpr) => Some("use VGPRs: the allocator keeps AGPRs for spills"),
        _ if op.has(Flags::INDEXES) => {
            Some("select with `v_cndmask_b32` or `s_cselect_b32`: values have no register numbers to index")
        }
        Op::v_fmaak_f16 | Op::v_fmamk_f16 => {
            Some("write `v_fma_f16`, which takes a literal too and reaches every VGPR")
        }
        Op::s_setvskip => Some("branch round the code instead"),
        _ => None,
    }
}
