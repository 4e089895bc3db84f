//! Whether an instruction's operands suit its opcode.
//!
//! The rules for machine instructions stand once, in `target`, in terms of registers. So the values are given stand-in
//! registers, and the target is asked whether it could encode that. The pseudo-instructions have their rules here.

use super::{Verdict, Verifier, fail};
use crate::ir::{File, Inst, Operand, OperandKind};
use crate::target::legal::ViolationKind;
use crate::target::{Arg, Class, Flags, Format, Instruction, Op, Reg, RegRange, Slot, Target};

/// The stand-in registers of one operand start this far from those of the next. Each is a multiple of every alignment,
/// holds the file's widest operand, and leaves room in the file for all the operands of an instruction.
const SCALAR_STAND_IN_STRIDE: usize = 20;
const VECTOR_STAND_IN_STRIDE: usize = 32;

impl Verifier<'_> {
    pub(super) fn check_form(&self, inst: &Inst) -> Verdict {
        if inst.op.format() == Format::Pseudo { self.check_pseudo(inst) } else { self.check_machine_inst(inst) }
    }

    fn check_machine_inst(&self, inst: &Inst) -> Verdict {
        let info = inst.op.info();
        // DPP may leave some lanes of the result as they were, and SDWA some bits. The old value is one more source.
        let has_dpp_old = inst.modifiers.dpp.is_some() && Inst::dpp_adds_old_value(inst.op);
        let has_old = has_dpp_old || inst.modifiers.sdwa.is_some_and(|sdwa| sdwa.preserves());
        let m0_terms = inst.m0_terms().len().clamp(inst.op.has(Flags::READS_M0).into(), 2);
        let source_count = info.uses.len() + usize::from(has_old) + m0_terms;
        if inst.defs().len() != info.defs.len() || inst.uses().len() != source_count {
            let message = format!(
                "{} has {} result(s) and {source_count} source(s)",
                self.target.name_of(inst.op),
                info.defs.len()
            );
            return fail(inst.span, message, usage(self.target, inst.op, has_old));
        }
        if has_old && inst.uses()[info.uses.len()].tied != Some(0) {
            return fail(inst.span, "the old value shares the result's register", "write it as `%old^0`");
        }
        for (index, m0) in inst.m0_terms().iter().enumerate() {
            let is_scalar = m0.values.len() == 1 && self.is_in(&m0.values, File::Scalar) && m0.reg.is_none();
            let fits = if m0.as_imm().is_some() { index + 1 == m0_terms } else { is_scalar };
            if !fits || !m0.modifiers.is_empty() || m0.tied.is_some() {
                return fail(
                    inst.span,
                    "m0 takes a scalar, a constant, or a scalar and a term to add",
                    usage(self.target, inst.op, false),
                );
            }
        }

        let slots = info.defs.iter().chain(info.uses);
        let args = inst
            .operands
            .iter()
            .zip(slots)
            .map(|(operand, slot)| (self.stand_in(inst, operand, slot), operand.modifiers));
        let Err(violation) = self.target.check_rules(&Instruction::new(inst.op, args, inst.modifiers)) else {
            return Ok(());
        };
        let remedy = match violation.kind {
            ViolationKind::NeedsVgprSource => {
                "move the constant or the scalar into a VGPR first, with `v_mov_b32`".into()
            }
            ViolationKind::Width { .. } | ViolationKind::Other => usage(self.target, inst.op, has_dpp_old),
        };
        // The rule alone, since the registers that broke it are not the user's.
        fail(inst.span, violation.rule, remedy)
    }

    /// Two operands get the same registers exactly if they have the same values, which the constant bus counts once.
    fn stand_in(&self, inst: &Inst, operand: &Operand, slot: &Slot) -> Arg {
        match operand.kind {
            OperandKind::Values => {
                let takes_scalar =
                    matches!(slot.class, Class::Sgpr | Class::Mask | Class::ScalarSource | Class::ScalarAddress);
                let file_if_undefined = if takes_scalar { File::Scalar } else { File::Vector };
                let file = self.file_of(&operand.values).unwrap_or(file_if_undefined);
                let stride = match file {
                    File::Scalar => SCALAR_STAND_IN_STRIDE,
                    File::Vector => VECTOR_STAND_IN_STRIDE,
                };
                let is_same = |other: &Operand| other.values == operand.values && other.reg == operand.reg;
                let first_same = inst.operands.iter().position(is_same).expect("it is the same as itself");
                Arg::Regs(file.reg(first_same * stride).range(operand.size()))
            }
            OperandKind::Imm(bits) => Arg::Imm(bits),
            OperandKind::Symbol(..) => Arg::Imm(0),
            _ => operand.regs().map_or(Arg::Off, Arg::Regs),
        }
    }

    fn check_pseudo(&self, inst: &Inst) -> Verdict {
        let is_well_formed = match inst.op {
            Op::entry => self.is_well_formed_entry(inst),
            Op::ret => self.is_well_formed_ret(inst),
            Op::call => self.is_well_formed_call(inst),
            Op::copy => self.is_well_formed_copy(inst),
            Op::debug_value => is_well_formed_marker(inst),
            Op::keep => inst.operands.iter().all(|operand| operand.kind == OperandKind::Values),
            Op::wait_async_mark if inst.uses().len() != 1 => false,
            _ => inst.defs().is_empty() && inst.uses().iter().all(|source| source.as_imm().is_some()),
        };
        if is_well_formed && inst.operands.iter().all(|operand| operand.modifiers.is_empty()) {
            return Ok(());
        }
        let remedy = match inst.op {
            Op::entry => "write `%a@s[0:1], %b@v0 = entry`, with registers that `.inputs` fills".into(),
            Op::ret => format!(
                "write a bare `ret` in a kernel; in a function `ret %x`, or after `entry`, `ret %address@{}, %x@v0`",
                self.target.abi.return_address
            ),
            Op::call => "write `%r = call @name, %a`, or `%r@v0 = call %address, %a@v0`".into(),
            Op::copy => "write `%b = copy %a`, in one file; `v_mov_b32` and `v_readfirstlane_b32` cross files".into(),
            Op::debug_value => "write `debug_value name, %x`".into(),
            Op::keep => "write `%r:v2 = keep %a, %b`, with values only".into(),
            _ => "write it without values".into(),
        };
        fail(inst.span, format!("`{}` cannot take these operands", inst.op.name()), remedy)
    }

    /// A kernel's inputs must be in registers that the hardware fills. A function's may be anywhere.
    fn is_well_formed_entry(&self, inst: &Inst) -> bool {
        if !inst.uses().is_empty() || !are_fixed_values(inst.defs()) {
            return false;
        }
        let Some(kernel) = &self.function.kernel else { return true };
        let (filled_sgprs, padding) = (kernel.inputs.filled_sgprs(), kernel.inputs.padding());
        let mut regs = inst.defs().iter().filter_map(Operand::regs).flat_map(RegRange::iter);
        regs.all(|reg| reg == Reg::vgpr(0) || filled_sgprs.contains(reg) && !padding.contains(reg))
    }

    fn is_well_formed_ret(&self, inst: &Inst) -> bool {
        self.function.kernel.is_none()
            && inst.defs().is_empty()
            && are_fixed_values(inst.uses())
            && inst.uses().first().is_some_and(|address| address.regs() == Some(self.target.abi.return_address))
    }

    fn is_well_formed_call(&self, inst: &Inst) -> bool {
        let [callee, arguments @ ..] = inst.uses() else { return false };
        // The call itself overwrites the registers of the return address.
        let return_address = self.target.abi.return_address;
        let is_plain = |operand: &Operand| {
            operand.tied.is_none()
                && !operand.early_clobber
                && !operand.regs().is_some_and(|regs| regs.overlaps(return_address))
        };
        callee.values.len() == usize::from(return_address.size)
            && self.is_in(&callee.values, File::Scalar)
            && are_fixed_values(arguments)
            && are_fixed_values(inst.defs())
            && inst.operands.iter().all(is_plain)
    }

    fn is_well_formed_copy(&self, inst: &Inst) -> bool {
        let (results, sources) = (inst.defs(), inst.uses());
        !results.is_empty()
            && results.len() == sources.len()
            && results.iter().zip(sources).all(|(result, source)| self.have_same_shape(result, source))
    }
}

fn is_well_formed_marker(inst: &Inst) -> bool {
    let ([], [variable, content]) = (inst.defs(), inst.uses()) else { return false };
    matches!(variable.kind, OperandKind::Variable(_))
        && matches!(content.kind, OperandKind::Values | OperandKind::Imm(_))
        && content.reg.is_none()
}

fn are_fixed_values(operands: &[Operand]) -> bool {
    operands.iter().all(|operand| operand.kind == OperandKind::Values && operand.reg.is_some())
}

/// A remedy that shows the opcode's operands, such as "the form is `VGPR = v_add_u32 any, any`".
fn usage(target: &Target, op: Op, has_old: bool) -> String {
    let list = |slots: &[Slot]| slots.iter().map(|&slot| describe_slot(target, slot)).collect::<Vec<_>>().join(", ");
    let info = op.info();
    let equals = if info.defs.is_empty() { "" } else { " = " };
    let old = match () {
        _ if has_old => ", old-VGPR",
        _ if !op.has(Flags::READS_M0) => "",
        _ if info.uses.is_empty() => "m0-content",
        _ => ", m0-content",
    };
    format!("the form is `{}{equals}{} {}{old}`", list(info.defs), target.name_of(op), list(info.uses))
}

fn describe_slot(target: &Target, slot: Slot) -> String {
    let kind = match slot.class {
        // The width of these goes without saying, or depends on the other operands.
        Class::Mask => return "mask".into(),
        Class::VectorAddress => return "VGPR-address".into(),
        Class::ScalarAddress => return "SGPR-base-or-off".into(),
        Class::Vgpr | Class::Agpr | Class::Data => "VGPR",
        Class::Sgpr => "SGPR",
        Class::ScalarSource => "SGPR-or-constant",
        Class::Source => "any",
        Class::Immediate | Class::Label => "constant",
    };
    let old = if slot.tied { "old-" } else { "" };
    match target.slot_size(slot) {
        1 => format!("{old}{kind}"),
        size => format!("{old}{kind} x{size}"),
    }
}
