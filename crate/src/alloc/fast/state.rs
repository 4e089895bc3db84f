//! Which value is in each register, and the stores and loads that change that.

use cranelift_entity::SecondaryMap;

use crate::alloc::local_uses::{NO_USE, NextUse};
use crate::alloc::reg_mask::RegMask;
use crate::alloc::remat::Recipes;
use crate::alloc::task::{Task, register_of};
use crate::analysis::tables::side_table;
use crate::diagnostic::Span;
use crate::ir::{BlockId, Cause, Inst, SlotId, SpillReason, Value};
use crate::trace::fast as event;

#[derive(Clone, Copy)]
pub struct ValueState {
    pub register: Option<u8>,
    /// Its own slot, made when it is first stored.
    pub home: Option<SlotId>,
    /// It is resident, and evicting it takes a store.
    pub is_dirty: bool,
    /// It is read outside the block that defines it. Not knowing where, the allocator takes it to be live everywhere.
    pub crosses_blocks: bool,
    /// The register that a reader of it is fixed to.
    pub hint: Option<u8>,
    /// Why it last went to its home, for the cause of its reloads.
    reason: SpillReason,
}

pub struct FastAllocator<'a, 't> {
    pub task: &'a mut Task<'t>,
    pub constants: Recipes,
    pub values: SecondaryMap<Value, ValueState>,
    pub next_use: NextUse,
    /// The value in each register, or `UNDEF`.
    pub occupants: [Value; RegMask::CAPACITY],
    /// The usable registers that have no occupant.
    pub free: RegMask,
    /// The current block's latest debug marker for each variable.
    pub markers: Vec<Inst>,
    /// The new code of the current block.
    pub out: Vec<Inst>,
    /// That of the instruction for which code is being inserted.
    pub span: Span,
}

impl<'a, 't> FastAllocator<'a, 't> {
    pub fn new(task: &'a mut Task<'t>) -> Self {
        Self {
            constants: Recipes::for_constants(task),
            values: initial_states(task),
            next_use: side_table(task.function.value_count(), NO_USE),
            occupants: [Value::UNDEF; RegMask::CAPACITY],
            free: task.usable,
            markers: Vec::new(),
            out: Vec::new(),
            span: Span::default(),
            task,
        }
    }

    pub fn register(&self, value: Value) -> Option<usize> {
        self.values[value].register.map(usize::from)
    }

    pub fn occupied(&self) -> RegMask {
        self.task.usable & !self.free
    }

    /// In the order of their registers.
    pub fn residents(&self) -> impl Iterator<Item = Value> + '_ {
        self.occupied().iter().map(|register| self.occupants[register])
    }

    /// Whether nothing after the current instruction needs the value.
    pub fn is_dead_after(&self, value: Value) -> bool {
        self.next_use[value] == NO_USE && !self.values[value].crosses_blocks
    }

    fn occupy(&mut self, value: Value, register: usize) {
        debug_assert!(self.free.contains(register), "register {register} is not free for {value:?}");
        self.values[value].register = Some(register as u8);
        self.occupants[register] = value;
        self.free.remove(register);
    }

    /// Notes that the value has been computed in a free register. A constant is never dirty, since it needs no home.
    pub fn define(&mut self, value: Value, register: usize) {
        self.occupy(value, register);
        self.values[value].is_dirty = !self.constants.has(value);
    }

    /// Frees a resident value's register, without a store.
    pub fn release(&mut self, value: Value) {
        let register = self.register(value).expect("it is resident");
        self.values[value].register = None;
        self.values[value].is_dirty = false;
        self.occupants[register] = Value::UNDEF;
        self.free.insert(register);
    }

    /// Stores a resident value in any slot.
    pub fn store(&mut self, value: Value, slot: SlotId, reason: SpillReason) {
        let register = self.register(value).expect("it is resident");
        self.out.push(self.task.new_spill(slot, self.task.operand_at(value, register), reason, self.span));
        let cause = match reason {
            SpillReason::Call => "call",
            SpillReason::BlockEnd => "block-end",
            SpillReason::Pressure | SpillReason::Crowding | SpillReason::NoColor => "evict",
        };
        self.task.trace.record(|| event::Spill { value, reg: self.task.class.reg(register), slot, cause });
    }

    /// Stores a value in its home if it is dirty. It stays resident.
    pub fn write_back(&mut self, value: Value, reason: SpillReason) {
        let state = &mut self.values[value];
        if state.is_dirty {
            state.is_dirty = false;
            state.reason = reason;
            let home = *state.home.get_or_insert_with(|| self.task.frame.new_slot());
            self.store(value, home, reason);
            self.add_markers_for_slot(value, home);
        }
    }

    /// Frees a register, if it is not free already.
    pub fn evict(&mut self, register: usize, reason: SpillReason) {
        let value = self.occupants[register];
        if !value.is_undef() {
            self.write_back(value, reason);
            self.release(value);
        }
    }

    /// Only emits the load. The caller says what the register holds from then on.
    pub fn reload(&mut self, value: Value, register: usize, slot: SlotId) {
        let result = self.task.operand_at(value, register);
        self.out.push(self.task.new_reload(result, slot, self.values[value].reason, self.span));
        self.task.trace.record(|| event::Reload { value, reg: self.task.class.reg(register), slot: Some(slot) });
    }

    /// Puts a value in a free register. If it is resident elsewhere, it stays there: the register gets a copy for the
    /// current instruction alone, and still counts as free.
    pub fn bring_to(&mut self, value: Value, register: usize) {
        let result = self.task.operand_at(value, register);
        if let Some(from) = self.register(value) {
            let source = self.task.operand_at(value, from);
            self.out.push(self.task.new_copy(result, source, Cause::OperandCopy, self.span));
            return;
        }
        if let Some(recipe) = self.constants.of(value) {
            self.out.push(recipe.build(self.task, result, None, self.span));
            self.task.trace.record(|| event::Reload { value, reg: self.task.class.reg(register), slot: None });
        } else {
            let home = self.values[value].home.expect("a live value that is not resident is in its home");
            self.reload(value, register, home);
        }
        self.occupy(value, register);
    }
}

/// Finds the values that cross blocks, and the hints. A phi reads its input at the end of the predecessor.
fn initial_states(task: &Task) -> SecondaryMap<Value, ValueState> {
    let value_count = task.function.value_count();
    let unseen = ValueState {
        register: None,
        home: None,
        is_dirty: false,
        crosses_blocks: false,
        hint: None,
        reason: SpillReason::BlockEnd,
    };
    let mut states = side_table(value_count, unseen);
    let mut defined_in: SecondaryMap<Value, Option<BlockId>> = side_table(value_count, None);
    for &block in task.graph.order() {
        for result in task.phi_results(block) {
            defined_in[result] = Some(block);
        }
        for inst in &task.function[block].insts {
            for (_, source) in task.sources(inst) {
                for &value in &source.values {
                    states[value].crosses_blocks |= defined_in[value] != Some(block);
                }
            }
            for (_, result) in task.results(inst) {
                for &value in &result.values {
                    defined_in[value] = Some(block);
                }
            }
        }
        for mov in task.graph.edges_out_of(block).flat_map(|edge| task.phi_moves(edge)) {
            states[mov.input].crosses_blocks |= defined_in[mov.input] != Some(block);
        }
    }

    // Of several fixed readers, the last in the layout wins.
    for source in task.function.insts().flat_map(Inst::real_uses) {
        if let Some(start) = register_of(source) {
            for (register, &value) in (start..).zip(&source.values) {
                states[value].hint = Some(register as u8);
            }
        }
    }
    states
}
