//! An instruction of the input, or a repeat of one: it must find what it read before allocation.

use super::{Machine, Verdict, require};
use crate::analysis::registers::{for_each_implicit_write, for_each_read};
use crate::check::reference::{FLAGS, Original, flags_in};
use crate::check::state::{Name, State};
use crate::ir::{File, Inst, OperandKind};
use crate::target::{Flags, Op, Reg};

impl Machine<'_> {
    pub(super) fn step_original(&mut self, state: &mut State, inst: &Inst, original: &Original, file: File) -> Verdict {
        let mut reads_flags = inst.op.has(Flags::READS_SCC | Flags::READS_VCC | Flags::READS_M0);
        let mut source_units = self.reference.source_units(original);
        for source in inst.uses() {
            // Its shape was checked, so only an operand with a register has units.
            let Some(first) = source.reg else { continue };
            let units = source_units.next_for(source);
            if File::of(first) != file {
                continue;
            }
            for (offset, unit) in units.iter().enumerate() {
                let reg = first.offset(offset);
                match unit.reg {
                    Some(named) if source.kind != OperandKind::Values => {
                        self.check_named_register(state, named, reg)?;
                        reads_flags |= FLAGS.contains(&named);
                    }
                    _ => self.require_name(state, reg, self.reference.name(unit.value))?,
                }
            }
        }

        if file == File::Scalar {
            if reads_flags {
                self.check_flags(state, inst, original)?;
            }
            self.require_intact_exec(state)?;
        }
        if inst.op == Op::call {
            self.step_call(state, file)?;
        }
        self.name_results(state, inst, original, file);
        Ok(())
    }

    #[inline]
    fn require_name(&self, state: &State, reg: Reg, name: Name) -> Verdict {
        let location = self.locations.of_reg(reg);
        if state.holds(location, name) { Ok(()) } else { Err(mismatch(name, reg, state.get(location))) }
    }

    /// The input named a register directly, and the instruction now reads `reg`. By the two pointers the input means
    /// addresses, which any register may hold: a leaf function reads the stack pointer for the frame pointer.
    fn check_named_register(&self, state: &State, named: Reg, reg: Reg) -> Verdict {
        let abi = &self.target.abi;
        if named == abi.frame_pointer && self.function.kernel.is_none() {
            self.require_name(state, reg, Name::Frame(0))
        } else if named == abi.stack_pointer && self.usage.makes_calls {
            self.require_name(state, reg, self.frame_end())
        } else if named != reg {
            Err(format!("no longer reads {named}"))
        } else {
            Ok(())
        }
    }

    /// Each flag that it reads must come from the same instruction as before allocation.
    fn check_flags(&self, state: &State, inst: &Inst, original: &Original) -> Verdict {
        let mut expected = self.reference.flag_reads(original);
        let mut are_intact = true;
        for_each_read(self.target, inst, |regs| {
            for (&flag, name) in FLAGS[flags_in(regs)].iter().zip(&mut expected) {
                are_intact &= state.holds(self.locations.of_reg(flag), name);
            }
        });
        require(are_intact, "reads an scc, vcc or m0 that was overwritten")
    }

    #[inline]
    pub(super) fn name_results(&self, state: &mut State, inst: &Inst, original: &Original, file: File) {
        let mut result_units = self.reference.units(original);
        for result in inst.defs() {
            let Some(first) = result.reg else { continue };
            let units = result_units.next_for(result);
            if File::of(first) != file {
                continue;
            }
            for (offset, unit) in units.iter().enumerate() {
                let reg = first.offset(offset);
                if result.kind == OperandKind::Values {
                    state.set(self.locations.of_reg(reg), self.reference.name(unit.value));
                } else if self.function.dynamic_stack && reg == self.target.abi.stack_pointer {
                    // The input only raises it, so it still stands for the end of the frame.
                } else if !self.target.exec().contains(reg) {
                    // Whatever the mask code writes to exec is right by definition, so exec keeps its name.
                    state.set(self.locations.of_reg(reg), Name::Written(original.id));
                }
            }
        }
        if file == File::Scalar {
            for_each_implicit_write(self.target, inst, |regs| {
                for &flag in &FLAGS[flags_in(regs)] {
                    state.set(self.locations.of_reg(flag), Name::Written(original.id));
                }
            });
        }
    }
}

#[cold]
fn mismatch(needed: Name, reg: Reg, found: Name) -> String {
    format!("needs {needed:?} in {reg}, which holds {found:?}")
}
