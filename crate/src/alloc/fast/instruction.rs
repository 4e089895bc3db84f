//! One instruction: loads its sources, frees what dies, and places its results.

use super::choose::Claims;
use super::registers::Registers;
use crate::alloc::reg_mask::RegMask;
use crate::alloc::task::NO_USE;
use crate::diagnostic::Diagnostic;
use crate::ir::{Inst, SpillReason, Value, text};
use crate::target::Op;
use crate::trace::{Field, fast as event};

impl Registers<'_, '_> {
    pub fn instruction(&mut self, mut inst: Inst, next_uses: &mut Vec<u32>) -> Result<(), Diagnostic> {
        if inst.op == Op::debug_value {
            self.marker(&inst);
        }
        if inst.op != Op::call && self.task.operands(&inst).next().is_none() {
            self.out.push(inst);
            return Ok(());
        }
        self.span = inst.span;
        self.narrate_start(&inst);
        for value in self.task.operands(&inst).flat_map(|(_, operand)| &operand.values) {
            self.next_use[value.index()] = next_uses.pop().expect("the scan saw the same units");
        }
        let claims = self.choose(&inst, false).or_else(|| self.choose(&inst, true));
        let claims = claims.ok_or_else(|| self.task.budget_too_small(&inst))?;
        self.narrate_constraints(&inst, &claims);

        self.load_sources(&inst, &claims);
        for value in inst.used() {
            if self.task.owns(value) && self.register(value).is_some() {
                self.drop_if_finished(&inst, value, "kill");
            }
        }
        self.vacate(&inst, claims.written, &claims);
        if inst.op == Op::call {
            let values: Vec<Value> = self.residents().collect();
            self.task.trace.record(|| event::SpillCall { inst: inst.id, values });
            (self.task.usable & !self.free).iter().for_each(|index| self.evict(index, SpillReason::Call));
        }
        self.place_results(&mut inst, &claims);

        let id = inst.id;
        match inst.operands[..] {
            [ref to, ref from] if inst.op == Op::copy && to.reg == from.reg => {
                self.task.trace.record(|| event::Coalesce { inst: id, reg: to.reg.expect("it was just placed") });
            }
            _ => {
                self.task.trace.record(|| event::Emit { inst: id, text: text::inst(self.task.function, &inst) });
                self.out.push(inst);
            }
        }
        Ok(())
    }

    fn vacate(&mut self, inst: &Inst, registers: RegMask, claims: &Claims) {
        for index in (registers & !self.free).iter() {
            if claims.reserved.contains(index) {
                let (reg, evicted) = (self.task.file.reg(index), self.holders[index]);
                self.task.trace.record(|| event::FixedCollision { inst: inst.id, reg, evicted });
            }
            self.evict(index, if inst.op == Op::call { SpillReason::Call } else { SpillReason::Pressure });
        }
    }

    fn load_sources(&mut self, inst: &Inst, claims: &Claims) {
        let sources = || inst.operands.iter().zip(&claims.windows).skip(inst.def_count.into());
        let mut filled = RegMask::EMPTY;
        for (source, &(start, _)) in sources().filter(|(source, _)| self.task.owns_operand(source)) {
            let in_place =
                (usize::from(start)..).zip(&source.values).filter(|&(index, &value)| self.holders[index] == value);
            in_place.for_each(|(index, _)| filled.insert(index));
        }
        self.vacate(inst, claims.read & !filled, claims);
        for (source, &(start, _)) in sources() {
            let (start, is_own) = (usize::from(start), self.task.owns_operand(source));
            let is_patched = (start..start + source.size()).any(|index| filled.contains(index));
            for (offset, &value) in source.values.iter().enumerate().filter(|_| is_own) {
                if !filled.contains(start + offset) {
                    if is_patched {
                        self.task.trace.record(|| event::PartialRedef {
                            inst: inst.id,
                            value: source.values.clone(),
                            offset,
                            size: 1,
                        });
                    }
                    self.bring(value, start + offset);
                    filled.insert(start + offset);
                }
            }
        }
    }

    /// At a value's last mention in the block. `flag` is what LLVM would call that: a kill, or a dead result.
    fn drop_if_finished(&mut self, inst: &Inst, value: Value, flag: &'static str) {
        let state = self.values[value.index()];
        if self.is_finished(value) {
            self.task.trace.record(|| event::Kill { inst: inst.id, value });
            self.forget(value);
        } else if self.next_use[value.index()] == NO_USE {
            self.task.trace.record(|| event::ClearFlag {
                inst: inst.id,
                value,
                flag,
                state: if state.dirty { "dubious" } else { "clean" },
            });
        }
    }

    fn place_results(&mut self, inst: &mut Inst, claims: &Claims) {
        let def_count = usize::from(inst.def_count);
        for (index, (operand, &(start, hinted))) in inst.operands.iter_mut().zip(&claims.windows).enumerate() {
            if !self.task.owns_operand(operand) {
                continue;
            }
            let reg = self.task.file.reg(start.into());
            operand.reg = Some(reg);
            if index < def_count {
                (usize::from(start)..)
                    .zip(&operand.values)
                    .for_each(|(register, &value)| self.hold(value, register, true));
                self.task.trace.record(|| event::Assign {
                    value: operand.values.clone(),
                    reg: reg.range(operand.size()),
                    hinted,
                });
            }
        }
        for value in inst.defined() {
            if self.task.owns(value) {
                self.drop_if_finished(inst, value, "dead");
            }
        }
    }

    fn narrate_start(&mut self, inst: &Inst) {
        let mut trace = std::mem::take(self.task.trace);
        trace.record(|| {
            let describe = |(index, value): (usize, Value)| {
                (self.task.file.reg(index), value, self.values[value.index()].dirty.then_some("dirty"))
            };
            let regs = (self.task.usable & !self.free).iter().zip(self.residents()).map(describe).collect();
            event::Inst { inst: Field::Inst(inst.id, text::inst(self.task.function, inst).into()), regs }
        });
        *self.task.trace = trace;
    }

    fn narrate_constraints(&mut self, inst: &Inst, claims: &Claims) {
        if claims.through == RegMask::EMPTY {
            return;
        }
        let through: Vec<_> =
            self.task.operands(inst).filter(|(_, operand)| operand.tied.is_some() || operand.early_clobber).collect();
        let values = || through.iter().flat_map(|(_, operand)| operand.values.iter().copied()).collect();
        self.task.trace.record(|| event::Through { inst: inst.id, values: values() });
        for &(index, operand) in &through {
            let (id, value) = (inst.id, operand.values.clone());
            let reg = self.task.file.reg(claims.windows[index].0.into()).range(value.len());
            match operand.tied {
                Some(def) => {
                    self.task.trace.record(|| event::Tied { inst: id, use_index: index, def_index: def.into(), value })
                }
                None => self.task.trace.record(|| event::EarlyClobber { inst: id, value, reg }),
            }
        }
    }
}
