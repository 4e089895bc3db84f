//! Who owns each register, and the stores and loads that change that.

use crate::alloc::reg_mask::RegMask;
use crate::alloc::remat::{self, Recipe};
use crate::alloc::task::NO_USE;
use crate::alloc::task::Task;
use crate::diagnostic::Span;
use crate::ir::{Cause, Inst, SlotId, SpillReason, Value};
use crate::target::Op;
use crate::trace::fast as event;

#[derive(Clone, Copy)]
pub struct ValueState {
    pub register: Option<u8>,
    pub slot: Option<SlotId>,
    /// Newer than its slot.
    pub dirty: bool,
    pub crosses_blocks: bool,
    /// The register that its one reader is fixed to.
    pub hint: Option<u8>,
}

impl ValueState {
    pub fn is_owed_to_other_blocks(&self) -> bool {
        self.dirty && self.crosses_blocks
    }
}

pub struct Registers<'a, 't> {
    pub task: &'a mut Task<'t>,
    pub values: Vec<ValueState>,
    /// By value, within the current block.
    pub next_use: Vec<u32>,
    pub holders: [Value; RegMask::CAPACITY],
    pub free: RegMask,
    pub constants: Vec<Option<Recipe>>,
    /// The block's latest debug marker for each variable.
    pub markers: Vec<Inst>,
    pub out: Vec<Inst>,
    /// Of the instruction that code is being inserted for.
    pub span: Span,
    /// Why each value last went to its slot.
    reasons: Vec<SpillReason>,
}

impl<'a, 't> Registers<'a, 't> {
    pub fn new(task: &'a mut Task<'t>, crosses_blocks: Vec<bool>) -> Self {
        let state =
            |crosses_blocks| ValueState { register: None, slot: None, dirty: false, crosses_blocks, hint: None };
        let mut values: Vec<_> = crosses_blocks.into_iter().map(state).collect();
        for source in task.function.insts().filter(|inst| inst.op != Op::debug_value).flat_map(Inst::uses) {
            for (index, value) in source.reg.into_iter().flat_map(|first| (first.index()..).zip(&source.values)) {
                values[value.index()].hint = Some(index as u8);
            }
        }
        Self {
            reasons: vec![SpillReason::BlockEnd; values.len()],
            next_use: vec![NO_USE; values.len()],
            values,
            holders: [Value::UNDEF; RegMask::CAPACITY],
            free: task.usable,
            constants: remat::constants(task),
            markers: Vec::new(),
            out: Vec::new(),
            span: Span::default(),
            task,
        }
    }

    pub fn register(&self, value: Value) -> Option<usize> {
        self.values[value.index()].register.map(usize::from)
    }

    pub fn residents(&self) -> impl Iterator<Item = Value> + '_ {
        (self.task.usable & !self.free).iter().map(|index| self.holders[index])
    }

    pub fn hold(&mut self, value: Value, index: usize, dirty: bool) {
        let state = &mut self.values[value.index()];
        (state.register, state.dirty) = (Some(index as u8), dirty && self.constants[value.index()].is_none());
        self.holders[index] = value;
        self.free.remove(index);
    }

    pub fn forget(&mut self, value: Value) {
        if let Some(index) = self.values[value.index()].register.take() {
            self.holders[usize::from(index)] = Value::UNDEF;
            self.free.insert(index.into());
        }
    }

    /// Stores a resident value in any slot.
    pub fn store(&mut self, value: Value, slot: SlotId, reason: SpillReason) {
        let index = self.register(value).expect("it is resident");
        self.out.push(self.task.spill(slot, self.task.at(value, index), reason, self.span));
        let cause = match reason {
            SpillReason::Call => "call",
            SpillReason::BlockEnd => "block-end",
            SpillReason::Pressure | SpillReason::NoColor => "evict",
        };
        self.task.trace.record(|| event::Spill { value, reg: self.task.file.reg(index), slot, cause });
    }

    /// Makes a resident value clean.
    pub fn save(&mut self, value: Value, reason: SpillReason) {
        if std::mem::take(&mut self.values[value.index()].dirty) {
            let slot = *self.values[value.index()].slot.get_or_insert_with(|| self.task.frame.new_slot());
            self.reasons[value.index()] = reason;
            self.store(value, slot, reason);
            self.follow_to_slot(value, slot);
        }
    }

    /// Frees a register; a dirty value goes to its slot first.
    pub fn evict(&mut self, index: usize, reason: SpillReason) {
        let value = self.holders[index];
        if !value.is_undef() {
            self.save(value, reason);
            self.forget(value);
        }
    }

    pub fn reload_from(&mut self, value: Value, index: usize, slot: SlotId) {
        self.out.push(self.task.reload(self.task.at(value, index), slot, self.reasons[value.index()], self.span));
        self.task.trace.record(|| event::Reload { value, reg: self.task.file.reg(index), slot: Some(slot) });
    }

    /// Puts a value in a free register. If it is resident, that register gets a copy, and nobody owns it.
    pub fn bring(&mut self, value: Value, index: usize) {
        let to = self.task.at(value, index);
        if let Some(from) = self.register(value) {
            return self.out.push(self.task.copy(to, self.task.at(value, from), Cause::OperandCopy, self.span));
        }
        if let Some(recipe) = &self.constants[value.index()] {
            self.out.push(recipe.build(self.task, to, None, self.span));
            self.task.trace.record(|| event::Reload { value, reg: self.task.file.reg(index), slot: None });
        } else {
            let slot = self.values[value.index()].slot.expect("what is in no register is in its slot");
            self.reload_from(value, index, slot);
        }
        self.hold(value, index, false);
    }
}
