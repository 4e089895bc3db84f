//! One instruction: loads its sources, frees what dies, and places its results.

use super::choose::{Claims, is_through};
use super::state::FastAllocator;
use crate::alloc::local_uses::{LocalUses, NO_USE};
use crate::alloc::reg_mask::RegMask;
use crate::alloc::task::{is_result, window_regs};
use crate::diagnostic::Diagnostic;
use crate::ir::{Inst, Operand, SpillReason, Value, text};
use crate::target::Op;
use crate::trace::{Field, Level, fast as event};

impl FastAllocator<'_, '_> {
    pub fn allocate_inst(&mut self, mut inst: Inst, local_uses: &mut LocalUses) -> Result<(), Diagnostic> {
        if inst.op == Op::debug_value {
            self.note_marker(&inst);
        }
        if !self.task.is_affected_by(&inst) {
            self.out.push(inst);
            return Ok(());
        }
        self.span = inst.span;
        self.record_registers(&inst);
        local_uses.step_past(self.task, &inst, &mut self.next_use);
        let claims = self.choose_windows(&inst)?;
        self.record_through_operands(&inst, &claims);

        self.load_sources(&inst, &claims);
        for source in inst.real_uses() {
            for &value in &source.values {
                // It is not resident if it is of the other file, or was named twice and has just been freed.
                if self.register(value).is_some() {
                    self.release_if_dead(&inst, value, "kill");
                }
            }
        }

        self.evict_all(&inst, claims.written, &claims);
        if inst.op == Op::call {
            // Even the callee-saved registers are given up, which saves knowing which values outlive the call.
            let values: Vec<Value> = self.residents().collect();
            self.task.trace.record(|| event::SpillCall { inst: inst.id, values });
            for register in self.occupied().iter() {
                self.evict(register, SpillReason::Call);
            }
        }
        self.place_operands(&mut inst, &claims);
        // Only now, or two results could have been given the same register.
        for value in inst.defined() {
            if self.task.owns(value) {
                self.release_if_dead(&inst, value, "dead");
            }
        }

        if inst.op == Op::copy
            && let Some(reg) = inst.defs()[0].reg
            && inst.uses()[0].reg == Some(reg)
        {
            self.task.trace.record(|| event::Coalesce { inst: inst.id, reg });
        } else {
            self.task.trace.record(|| event::Emit { inst: inst.id, text: text::inst(self.task.function, &inst) });
            self.out.push(inst);
        }
        Ok(())
    }

    fn evict_all(&mut self, inst: &Inst, registers: RegMask, claims: &Claims) {
        let reason = if inst.op == Op::call { SpillReason::Call } else { SpillReason::Pressure };
        for register in (registers & !self.free).iter() {
            if claims.reserved.contains(register) {
                let (reg, evicted) = (self.task.class.reg(register), self.occupants[register]);
                self.task.trace.record(|| event::FixedCollision { inst: inst.id, reg, evicted });
            }
            self.evict(register, reason);
        }
    }

    /// Whatever is in a source's window and does not belong there is evicted first, even a unit of another source. No
    /// load or copy can then overwrite something that is still needed, so no parallel copy is called for.
    fn load_sources(&mut self, inst: &Inst, claims: &Claims) {
        let mut filled = RegMask::EMPTY;
        for (index, source) in self.task.sources(inst) {
            for (register, &value) in (claims.windows[index].start..).zip(&source.values) {
                if self.occupants[register] == value {
                    filled.insert(register);
                }
            }
        }
        self.evict_all(inst, claims.read & !filled, claims);

        for (index, source) in inst.operands.iter().enumerate() {
            if !is_result(inst, index) && self.task.owns_operand(source) {
                self.fill_window(inst, source, claims.windows[index].start, &mut filled);
            }
        }
    }

    /// Brings in the units of a source whose registers are not `filled` yet.
    fn fill_window(&mut self, inst: &Inst, source: &Operand, start: usize, filled: &mut RegMask) {
        let is_partly_in_place = (start..start + source.size()).any(|register| filled.contains(register));
        for (offset, &value) in source.values.iter().enumerate() {
            if filled.contains(start + offset) {
                continue;
            }
            if is_partly_in_place {
                self.task.trace.record(|| event::PartialRedef {
                    inst: inst.id,
                    value: source.values.clone(),
                    offset,
                    size: 1,
                });
            }
            self.bring_to(value, start + offset);
            filled.insert(start + offset);
        }
    }

    /// At a value's last mention in the block, LLVM would flag a source as a `kill` and a result as `dead`. The trace
    /// tells where that flag cannot be trusted, because another block needs the value.
    fn release_if_dead(&mut self, inst: &Inst, value: Value, flag: &'static str) {
        if self.is_dead_after(value) {
            self.task.trace.record(|| event::Kill { inst: inst.id, value });
            self.release(value);
        } else if self.next_use[value] == NO_USE {
            let state = if self.values[value].is_dirty { "dubious" } else { "clean" };
            self.task.trace.record(|| event::ClearFlag { inst: inst.id, value, flag, state });
        }
    }

    /// Writes the windows into the instruction, and lets the results occupy theirs.
    fn place_operands(&mut self, inst: &mut Inst, claims: &Claims) {
        for (index, window) in claims.windows.iter().enumerate() {
            let operand = &inst.operands[index];
            if !self.task.owns_operand(operand) {
                continue;
            }
            let reg = window_regs(self.task.class, window.start, operand.size());
            if is_result(inst, index) {
                for (register, &value) in (window.start..).zip(&operand.values) {
                    self.define(value, register);
                }
                self.task.trace.record(|| event::Assign {
                    value: operand.values.clone(),
                    reg,
                    hinted: window.is_hinted,
                });
            }
            inst.operands[index].reg = Some(reg.first);
        }
    }

    /// Records the instruction, with the content of the registers before it.
    fn record_registers(&mut self, inst: &Inst) {
        if !self.task.trace.wants(Level::Step) {
            return;
        }
        let mut regs = Vec::new();
        for register in self.occupied().iter() {
            let value = self.occupants[register];
            regs.push((self.task.class.reg(register), value, self.values[value].is_dirty.then_some("dirty")));
        }
        let inst = Field::Inst(inst.id, text::inst(self.task.function, inst).into());
        self.task.trace.record(|| event::Inst { inst, regs });
    }

    fn record_through_operands(&mut self, inst: &Inst, claims: &Claims) {
        if claims.through.is_empty() || !self.task.trace.wants(Level::Step) {
            return;
        }
        let through: Vec<(usize, &Operand)> =
            self.task.operands(inst).filter(|(_, operand)| is_through(operand)).collect();
        let values = through.iter().flat_map(|(_, operand)| operand.values.iter().copied()).collect();
        self.task.trace.record(|| event::Through { inst: inst.id, values });
        for (index, operand) in through {
            let (inst, value) = (inst.id, operand.values.clone());
            if let Some(result) = operand.tied {
                self.task.trace.record(|| event::Tied { inst, use_index: index, def_index: result.into(), value });
            } else {
                let reg = window_regs(self.task.class, claims.windows[index].start, operand.size());
                self.task.trace.record(|| event::EarlyClobber { inst, value, reg });
            }
        }
    }
}
