//! Single instructions.

use super::{Verdict, Verifier, require};
use crate::analysis::registers::{for_each_read, for_each_write, read_by_exit};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{BlockId, Exit, File, Inst, Operand, OperandKind};
use crate::target::abi::{FRAME_POINTER, Input, Inputs, RETURN_ADDRESS, STACK_POINTER};
use crate::target::{Arg, Bank, Class, Flags, Format, Instruction, Op, Reg, RegRange, Slot, legal};

const STACK_REGS: RegRange = STACK_POINTER.range(2);
const _: () = assert!(FRAME_POINTER.0 == STACK_POINTER.0 + 1);

/// Why an opcode cannot stand in the input.
fn objection(inst: &Inst) -> Option<&'static str> {
    let (op, info) = (inst.op, inst.op.info());
    let names = |class| info.defs.iter().chain(info.uses).any(|slot| slot.class == class);
    match op {
        _ if names(Class::Label) => Some("write `br label`, `br scc, yes, no` or `br %mask, yes, no`"),
        Op::s_endpgm if inst.ordered => None,
        Op::s_endpgm | Op::s_setpc_b64 | Op::s_swappc_b64 => Some("write `ret` or `call`"),
        Op::spill | Op::reload | Op::v_swap_b32 => Some("remove it: the allocator inserts these"),
        _ if names(Class::Agpr) => Some("use VGPRs: the allocator keeps AGPRs for spills"),
        _ if op.has(Flags::READS_M0) || matches!(op, Op::s_set_gpr_idx_on | Op::s_set_gpr_idx_off) => {
            Some("select with `v_cndmask_b32` or `s_cselect_b32`: values have no register numbers to index")
        }
        _ => None,
    }
}

impl Verifier<'_> {
    pub(super) fn check_insts(&self, id: BlockId) -> Verdict {
        let block = &self.function[id];
        let mut flags = WrittenFlags::default();
        for (index, inst) in block.insts.iter().enumerate() {
            let check = |holds, message, remedy| require(holds, inst.span, message, remedy);
            if let Some(remedy) = objection(inst) {
                return Err(Diagnostic::error(inst.span, format!("Regatta IR has no `{}`", inst.op.name()), remedy));
            }
            let is_first = index == 0 && id == self.function.entry();
            check(inst.op != Op::entry || is_first, "`entry` comes first in its function", "move it to the top")?;
            let is_last = index + 1 == block.insts.len() && block.exit == Exit::Return;
            check(inst.op != Op::ret || is_last, "`ret` comes last in its block", "move it to the end")?;
            if block.is_logical() {
                let remedy = "branch on a lane mask with `br %mask, yes, no`, and Regatta will set exec";
                check(!inst.writes_exec(), "only a mask block may write exec", remedy)?;
            } else {
                let is_scalar = |operand: &Operand| self.is_in(&operand.values, File::Scalar);
                let fits =
                    !inst.is_vector() && inst.operands.iter().all(is_scalar) && !matches!(inst.op, Op::call | Op::ret);
                check(fits, "a mask block holds only scalar code", "move this to a block that lanes come to")?;
            }
            inst.operands.iter().enumerate().try_for_each(|(at, operand)| self.check_operand(inst, at, operand))?;
            if inst.op.format() == Format::Pseudo { self.check_pseudo(inst) } else { self.check_encoding(inst) }?;
            self.check_ties(inst)?;
            check_overlaps(inst)?;
            flags.step(inst)?;
        }
        read_by_exit(&block.exit).map_or(Ok(()), |regs| flags.read(regs, block.span))
    }

    fn check_operand(&self, inst: &Inst, index: usize, operand: &Operand) -> Verdict {
        let check = |holds, message, remedy| require(holds, inst.span, message, remedy);
        let is_def = index < inst.defs().len();
        let is_marked =
            if is_def { operand.tied.is_some() || !operand.modifiers.is_empty() } else { operand.early_clobber };
        check(!is_marked, "`!` goes on a result, and `^` and modifiers on a source", "move or remove the mark")?;
        match (operand.kind, operand.regs()) {
            (OperandKind::Values, fixed) => {
                let file = self.file_of(&operand.values).or(fixed.map(|regs| File::of(regs.first)));
                let is_whole = file.is_none_or(|file| self.is_in(&operand.values, file));
                check(is_whole, "this tuple mixes SGPRs and VGPRs", "copy the scalar parts with `v_mov_b32`")?;
                check(!is_def || !operand.values.iter().any(|v| v.is_undef()), "a result is undefined", "write `_`")?;
                let Some(regs) = fixed else { return Ok(()) };
                let is_plain = matches!(regs.first.bank(), Bank::Sgpr | Bank::Vgpr) && !regs.overlaps(STACK_REGS);
                let remedy = "name an SGPR other than s32 and s33 for a scalar, or a VGPR for a vector";
                check(is_plain && file == Some(File::of(regs.first)), "a value cannot be fixed there", remedy)?;
                let remedy = "start a tuple at an even register, and more than two SGPRs at a multiple of 4";
                check(regs.is_aligned(), "the fixed registers are not aligned", remedy)
            }
            (OperandKind::Physical { .. }, Some(regs)) => {
                let is_writable = Reg::VCC.range(2).contains(regs.first) || regs == Reg::EXEC.range(2);
                let is_readable = (regs.first.bank() == Bank::Special && regs.first != Reg::M0)
                    || (regs.size == 1 && STACK_REGS.contains(regs.first));
                let remedy = "name a value instead, and fix it to the register if need be: `%x@v3`";
                let is_usable = is_writable || (is_readable && !is_def) || (regs == STACK_POINTER.range(1));
                check(is_usable, "the allocator owns this register", remedy)
            }
            (OperandKind::Symbol(..), _) => {
                let remedy = "load the address first: `%p = s_mov_b64 @name`";
                let has_value = inst.defs().first().is_some_and(|def| def.kind == OperandKind::Values);
                check(inst.op == Op::s_mov_b64 && !is_def && has_value, "a symbol cannot stand here", remedy)
            }
            _ => check(!is_def, "a result is a value or vcc", "write `%name = ...`"),
        }
    }

    /// Asks the target, with registers that are equal exactly where the values are.
    fn check_encoding(&self, inst: &Inst) -> Verdict {
        let info = inst.op.info();
        let has_old = inst.modifiers.dpp.is_some() && !info.defs.is_empty() && !info.uses.iter().any(|slot| slot.tied);
        let keeps_rest = inst.modifiers.sdwa.is_some_and(|sdwa| sdwa.preserves());
        let sources = info.uses.len() + usize::from(has_old || keeps_rest);
        if inst.defs().len() != info.defs.len() || inst.uses().len() != sources {
            let message = format!("{} has {} result(s) and {sources} source(s)", info.name, info.defs.len());
            return Err(Diagnostic::error(inst.span, message, usage(inst.op, sources > info.uses.len())));
        }
        let old_is_tied = inst.uses()[info.uses.len()..].iter().all(|old| old.tied == Some(0));
        require(old_is_tied, inst.span, "the old value shares the result's register", "write it as `%old^0`")?;
        let argument = |((index, operand), slot): ((usize, &Operand), &Slot)| {
            let arg = match operand.kind {
                OperandKind::Values => {
                    let is_scalar =
                        matches!(slot.class, Class::Sgpr | Class::Mask | Class::ScalarSource | Class::ScalarAddress);
                    let file =
                        self.file_of(&operand.values).unwrap_or(if is_scalar { File::Scalar } else { File::Vector });
                    let is_same = |other: &Operand| other.values == operand.values && other.reg == operand.reg;
                    let first = inst.operands.iter().position(is_same).unwrap_or(index);
                    Arg::Regs(file.reg(first * if file == File::Scalar { 20 } else { 32 }).range(operand.size()))
                }
                OperandKind::Imm(bits) => Arg::Imm(bits),
                OperandKind::Symbol(..) => Arg::Imm(0),
                _ => operand.regs().map_or(Arg::Off, Arg::Regs),
            };
            (arg, operand.modifiers)
        };
        let args = inst.operands.iter().enumerate().zip(info.defs.iter().chain(info.uses)).map(argument);
        let Err(problem) = legal::encoding(&Instruction::new(inst.op, args, inst.modifiers)) else { return Ok(()) };
        let (message, _stand_in) = problem.split_once(", and ").unwrap_or((&problem, ""));
        let remedy = match message.contains("literal") || message.contains("VGPR source") {
            true => "move the constant or the scalar into a VGPR first, with `v_mov_b32`".into(),
            false => usage(inst.op, has_old),
        };
        Err(Diagnostic::error(inst.span, message, remedy))
    }

    fn check_pseudo(&self, inst: &Inst) -> Verdict {
        let are_values = |operands: &[Operand]| operands.iter().all(|operand| operand.kind == OperandKind::Values);
        let are_fixed = |operands: &[Operand]| are_values(operands) && operands.iter().all(|each| each.reg.is_some());
        let (defs, uses, kernel) = (inst.defs(), inst.uses(), self.function.kernel.as_ref());
        let (fits, form) = match (inst.op, uses) {
            (Op::entry, _) => {
                let sgprs =
                    |inputs: Inputs| Input::ALL.into_iter().filter(|&input| inputs.has(input)).map(Input::size).sum();
                let arrives = |reg: Reg| {
                    reg == Reg::vgpr(0)
                        || kernel.is_none_or(|kernel| Reg::sgpr(0).range(sgprs(kernel.inputs)).contains(reg))
                };
                let all_arrive = defs.iter().filter_map(Operand::regs).flat_map(RegRange::iter).all(arrives);
                (
                    uses.is_empty() && are_fixed(defs) && all_arrive,
                    "`%a@s[0:1], %b@v0 = entry`, with registers that `.inputs` fills",
                )
            }
            (Op::ret, _) => {
                let has_address = uses.first().is_some_and(|address| address.regs() == Some(RETURN_ADDRESS));
                let form = "a bare `ret` in a kernel; in a function `ret %x`, or after `entry`, `ret %address@s[30:31], %x@v0`";
                (kernel.is_none() && defs.is_empty() && are_fixed(uses) && has_address, form)
            }
            (Op::call, _) => {
                let is_target = |target: &Operand| target.values.len() == 2 && self.is_in(&target.values, File::Scalar);
                let is_lost = |operand: &Operand| operand.regs().is_some_and(|regs| regs.overlaps(RETURN_ADDRESS));
                let fits = uses.first().is_some_and(is_target) && are_fixed(&uses[1..]) && are_fixed(defs);
                let is_simple =
                    !inst.operands.iter().any(|each| each.tied.is_some() || each.early_clobber || is_lost(each));
                (fits && is_simple, "`%r = call @name, %a`, or `%r@v0 = call %address, %a@v0`")
            }
            (Op::copy, _) => {
                let is_alike = |(def, source): (&Operand, &Operand)| self.is_alike(def, source);
                let fits = !defs.is_empty() && defs.len() == uses.len() && defs.iter().zip(uses).all(is_alike);
                (fits, "`%b = copy %a`, in one file; `v_mov_b32` and `v_readfirstlane_b32` cross files")
            }
            (Op::debug_value, [variable, content]) => {
                let is_plain =
                    content.reg.is_none() && matches!(content.kind, OperandKind::Values | OperandKind::Imm(_));
                (
                    defs.is_empty() && matches!(variable.kind, OperandKind::Variable(_)) && is_plain,
                    "`debug_value name, %x`",
                )
            }
            (Op::debug_value, _) => (false, "`debug_value name, %x`"),
            (Op::keep, _) => (are_values(&inst.operands), "`%r:v2 = keep %a, %b`, with values only"),
            _ => (defs.is_empty() && uses.iter().all(|source| source.as_imm().is_some()), "it without values"),
        };
        if fits && inst.operands.iter().all(|operand| operand.modifiers.is_empty()) {
            return Ok(());
        }
        Err(Diagnostic::error(
            inst.span,
            format!("`{}` cannot take these operands", inst.op.name()),
            format!("write {form}"),
        ))
    }

    fn is_alike(&self, def: &Operand, source: &Operand) -> bool {
        let same_file = self.file_of(&def.values).is_some_and(|file| self.is_in(&source.values, file));
        same_file && def.values.len() == source.values.len()
    }

    fn check_ties(&self, inst: &Inst) -> Verdict {
        for (index, source) in inst.uses().iter().enumerate().filter(|(_, source)| source.tied.is_some()) {
            let agrees = |def: &Operand| def.reg.is_none() || source.reg.is_none() || def.reg == source.reg;
            let def = source.tied.and_then(|def| inst.defs().get(usize::from(def)));
            let fits = def.is_some_and(|def| self.is_alike(def, source) && agrees(def))
                && !inst.uses()[..index].iter().any(|other| other.tied == source.tied);
            let remedy = "tie one value, of the result's file and width, to each result; results count from 0";
            require(fits, inst.span, "this source cannot share its result's registers", remedy)?;
        }
        Ok(())
    }
}

/// Two operands may be fixed to one register only if they never need it for different things at once.
fn check_overlaps(inst: &Inst) -> Verdict {
    let def_count = inst.defs().len();
    // A tie fixes both ends.
    let regs = |index: usize, operand: &Operand| {
        let partner = match operand.tied {
            Some(def) => inst.defs().get(usize::from(def)),
            None => inst.uses().iter().find(|source| source.tied.map(usize::from) == Some(index)),
        };
        operand.regs().or(partner.and_then(Operand::regs)).filter(|_| operand.kind == OperandKind::Values)
    };
    let fixed: Vec<_> =
        inst.operands.iter().enumerate().filter_map(|(at, each)| Some((at, each, regs(at, each)?))).collect();
    for (position, &(index, operand, regs)) in fixed.iter().enumerate() {
        for &(earlier, other, _) in fixed[..position].iter().filter(|other| other.2.overlaps(regs)) {
            let may_share = match (earlier < def_count, index < def_count) {
                (true, false) => !other.early_clobber || operand.tied.map(usize::from) == Some(earlier),
                (false, false) => other.values == operand.values && other.reg == operand.reg,
                _ => false,
            };
            require(may_share, inst.span, "two operands are fixed to the same register", "give one another register")?;
        }
    }
    Ok(())
}

fn usage(op: Op, has_old: bool) -> String {
    let describe = |slot: &Slot| {
        let kind = match slot.class {
            Class::Vgpr | Class::Agpr | Class::Data => "VGPR",
            Class::Sgpr => "SGPR",
            Class::Mask => return "mask".to_owned(),
            Class::ScalarSource => "SGPR-or-constant",
            Class::Source => "any",
            Class::VectorAddress => return "VGPR-address".to_owned(),
            Class::ScalarAddress => return "SGPR-base-or-off".to_owned(),
            Class::Immediate | Class::Label => "constant",
        };
        let kind = if slot.tied { format!("old-{kind}") } else { kind.to_owned() };
        if slot.size == 1 { kind } else { format!("{kind} x{}", slot.size) }
    };
    let list = |slots: &[Slot]| slots.iter().map(describe).collect::<Vec<_>>().join(", ");
    let (info, old) = (op.info(), if has_old { ", old-VGPR" } else { "" });
    let equals = if info.defs.is_empty() { "" } else { " = " };
    format!("the form is `{}{equals}{} {}{old}`", list(info.defs), info.name, list(info.uses))
}

/// Which of scc, vcc_lo and vcc_hi hold something that the block wrote.
#[derive(Default)]
struct WrittenFlags([bool; 3]);

impl WrittenFlags {
    const REGS: [Reg; 3] = [Reg::SCC, Reg::VCC, Reg::VCC.offset(1)];

    fn read(&self, regs: RegRange, span: Span) -> Verdict {
        if Self::REGS.iter().zip(self.0).all(|(&reg, is_written)| is_written || !regs.contains(reg)) {
            return Ok(());
        }
        let remedy = "compare in the same block, after any call; a value can carry the outcome further";
        Err(Diagnostic::error(span, format!("nothing in this block has written {regs}"), remedy))
    }

    fn step(&mut self, inst: &Inst) -> Verdict {
        let mut verdict = Ok(());
        for_each_read(inst, |regs| verdict = std::mem::replace(&mut verdict, Ok(())).and(self.read(regs, inst.span)));
        for_each_write(inst, |regs| {
            let written = self.0.iter_mut().zip(Self::REGS).filter(|(_, reg)| regs.contains(*reg));
            written.for_each(|(is_written, _)| *is_written = inst.op != Op::call);
        });
        verdict
    }
}
