//! What holds of operands whatever the opcode: their files, the registers that they name, and their ties.
//!
//! An allocator takes these constraints on trust, so this refuses any that no allocation could meet.

use super::{Verdict, Verifier, fail};
use crate::ir::{File, Inst, Operand, OperandKind};
use crate::target::{Bank, Features, Format, Op, Reg, RegRange};

/// An operand of values whose registers are given, by itself or by a tie.
struct FixedOperand<'a> {
    index: usize,
    operand: &'a Operand,
    regs: RegRange,
}

impl Verifier<'_> {
    /// Each operand on its own.
    pub(super) fn check_operands(&self, inst: &Inst) -> Verdict {
        for (index, operand) in inst.operands.iter().enumerate() {
            let is_result = index < inst.defs().len();
            let has_wrong_mark =
                if is_result { operand.tied.is_some() || !operand.modifiers.is_empty() } else { operand.early_clobber };
            if has_wrong_mark {
                let message = "`!` goes on a result, and `^` and modifiers on a source";
                return fail(inst.span, message, "move or remove the mark");
            }
            match (operand.kind, operand.regs()) {
                (OperandKind::Values, _) => self.check_values_operand(inst, operand, is_result)?,
                (OperandKind::Physical { .. }, Some(regs)) => self.check_named_register(inst, regs, is_result)?,
                (OperandKind::Symbol(..), _) => check_symbol(inst, is_result)?,
                (OperandKind::Off, _) if is_result && index > 0 && self.target.supports(Features::NULL_REGISTER) => {}
                _ if is_result => return fail(inst.span, "a result is a value or vcc", "write `%name = ...`"),
                _ => {}
            }
        }
        Ok(())
    }

    fn check_values_operand(&self, inst: &Inst, operand: &Operand, is_result: bool) -> Verdict {
        let file = self.file_of(&operand.values);
        if file.is_some_and(|file| !self.is_in(&operand.values, file)) {
            return fail(inst.span, "this tuple mixes SGPRs and VGPRs", "copy the scalar parts with `v_mov_b32`");
        }
        if is_result && operand.values.iter().any(|value| value.is_undef()) {
            return fail(inst.span, "a result is undefined", "write `_`");
        }

        let Some(regs) = operand.regs() else { return Ok(()) };
        let abi = &self.target.abi;
        if let Some(resource) = abi.scratch_resource.filter(|resource| resource.overlaps(regs)) {
            let message = format!("on {}, {resource} holds the buffer resource for scratch", self.target);
            return fail(inst.span, message, "name a later SGPR; a kernel's inputs arrive after that resource");
        }
        let is_allocatable =
            matches!(regs.first.bank(), Bank::Sgpr | Bank::Vgpr) && !regs.iter().any(|reg| abi.points_into_stack(reg));
        if !is_allocatable || file.is_some_and(|file| file != File::of(regs.first)) {
            let remedy = format!(
                "name an SGPR other than {} and {} for a scalar, or a VGPR for a vector",
                abi.stack_pointer, abi.frame_pointer
            );
            return fail(inst.span, "a value cannot be fixed there", remedy);
        }
        if !self.target.is_aligned(regs) {
            let alignment = self.target.alignment(regs.first.is_vector(), regs.size.into());
            let remedy = format!("start this tuple at a multiple of {alignment}");
            return fail(inst.span, "the fixed registers are not aligned", remedy);
        }
        Ok(())
    }

    /// Only registers that no allocator hands out can be named directly. m0 is not one: spill code uses it.
    fn check_named_register(&self, inst: &Inst, regs: RegRange, is_result: bool) -> Verdict {
        let (target, abi) = (self.target, &self.target.abi);
        let is_writable =
            target.vcc().contains(regs.first) || regs == target.exec() || regs == abi.stack_pointer.range(1);
        let is_readable =
            (regs.first.bank() == Bank::Special && regs.first != Reg::M0) || regs == abi.frame_pointer.range(1);
        let is_resource = inst.op.format() == Format::Buffer && abi.scratch_resource == Some(regs);
        if is_writable || ((is_readable || is_resource) && !is_result) {
            return Ok(());
        }
        let remedy = "name a value instead, and fix it to the register if need be: `%x@v3`";
        fail(inst.span, "the allocator owns this register", remedy)
    }

    /// What the operands ask of each other.
    pub(super) fn check_constraints(&self, inst: &Inst) -> Verdict {
        self.check_ties(inst)?;
        check_fixed_overlaps(inst)
    }

    fn check_ties(&self, inst: &Inst) -> Verdict {
        for (index, source) in inst.uses().iter().enumerate() {
            let Some(tied) = source.tied else { continue };
            let can_share = |result: &Operand| {
                self.have_same_shape(result, source)
                    && (result.reg.is_none() || source.reg.is_none() || result.reg == source.reg)
            };
            let is_tied_twice = inst.uses()[..index].iter().any(|earlier| earlier.tied == source.tied);
            if is_tied_twice || !inst.defs().get(usize::from(tied)).is_some_and(can_share) {
                let remedy = "tie one value, of the result's file and width, to each result; results count from 0";
                return fail(inst.span, "this source cannot share its result's registers", remedy);
            }
        }
        Ok(())
    }

    /// Whether both are values, of one file and width.
    pub(super) fn have_same_shape(&self, result: &Operand, source: &Operand) -> bool {
        result.values.len() == source.values.len()
            && self.file_of(&result.values).is_some_and(|file| self.is_in(&source.values, file))
    }
}

fn check_symbol(inst: &Inst, is_result: bool) -> Verdict {
    let defines_value = inst.defs().first().is_some_and(|result| result.kind == OperandKind::Values);
    if inst.op == Op::s_mov_b64 && !is_result && defines_value {
        return Ok(());
    }
    fail(inst.span, "a symbol cannot stand here", "load the address first: `%p = s_mov_b64 @name`")
}

/// Two operands may be fixed to one register only if they never need it for different things at once.
fn check_fixed_overlaps(inst: &Inst) -> Verdict {
    let mut fixed: Vec<FixedOperand> = Vec::new();
    for (index, operand) in inst.operands.iter().enumerate().filter(|(_, operand)| operand.kind == OperandKind::Values)
    {
        // A tie fixes both its ends.
        let partner = match operand.tied {
            Some(result) => inst.defs().get(usize::from(result)),
            None => inst.uses().iter().find(|source| source.tied.map(usize::from) == Some(index)),
        };
        let Some(regs) = operand.regs().or(partner.and_then(Operand::regs)) else { continue };
        let later = FixedOperand { index, operand, regs };
        if fixed.iter().any(|earlier| earlier.regs.overlaps(regs) && !can_overlap(inst, earlier, &later)) {
            return fail(inst.span, "two operands are fixed to the same register", "give one another register");
        }
        fixed.push(later);
    }
    Ok(())
}

fn can_overlap(inst: &Inst, earlier: &FixedOperand, later: &FixedOperand) -> bool {
    let is_result = |fixed: &FixedOperand| fixed.index < inst.defs().len();
    if is_result(later) {
        // Results come first, so both are results.
        false
    } else if is_result(earlier) {
        !earlier.operand.early_clobber || later.operand.tied.map(usize::from) == Some(earlier.index)
    } else {
        earlier.operand.values == later.operand.values && earlier.operand.reg == later.operand.reg
    }
}
