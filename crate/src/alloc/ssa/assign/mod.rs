//! Gives every operand its registers, in one walk over the blocks, dominators first.
//!
//! The walk keeps the content of each register. An instruction whose sources lie as it needs them, and whose results
//! fit where the plan has them, is simply filled in. For any other, [`repair`] puts a parallel copy before it. A value
//! can therefore change register during its life. It keeps its number, so nothing is renamed; where two paths then
//! disagree on its register, or a phi's input is not in the phi's register, [`boundaries`] gives the edge a parallel
//! copy too. This is the tree scan with repairing of Colombet and others, "Graph-Coloring and Treescan Register
//! Allocation Using Repairing" (2011), with tuples added.

mod boundaries;
mod repair;

use boundaries::Boundaries;
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::plan::Plan;
use crate::alloc::intervals::{Intervals, Position, write_position};
use crate::alloc::normalize::undefined_unit;
use crate::alloc::reg_mask::RegMask;
use crate::alloc::task::{Task, is_result, register_of, window_regs};
use crate::analysis::Liveness;
use crate::analysis::tables::side_table;
use crate::diagnostic::Diagnostic;
use crate::ir::{BlockId, Inst, Operand, Value};
use crate::target::Op;
use crate::trace::ssa as event;

pub fn run(task: &mut Task, liveness: &Liveness, intervals: &Intervals, plan: Plan) -> Result<(), Diagnostic> {
    let graph = task.graph;
    let mut boundaries = Boundaries::new(liveness, task.function.blocks.len());
    let mut assigner = Assigner::new(task, intervals, plan);
    for &block in graph.order() {
        assigner.enter_block(block, &boundaries);
        boundaries.record_top(block, &assigner);
        assigner.assign_block(block)?;
        boundaries.record_bottom(block, &assigner);
    }
    for &block in graph.order() {
        if !assigner.inherits_registers(block) {
            for edge in graph.edges_into(block) {
                assigner.resolve_edge(edge, &boundaries);
            }
        }
    }
    let Assigner { task, registers_used, move_count, .. } = assigner;
    task.trace.record(|| event::Done { file: task.class, registers: registers_used, moves: move_count });
    Ok(())
}

/// The start of each operand's window, by the operand's index. Those of the other file mean nothing.
type Starts = SmallVec<[usize; 8]>;

struct Assigner<'a, 't> {
    task: &'a mut Task<'t>,
    intervals: &'a Intervals,
    plan: Plan,

    /// Where the current instruction reads.
    now: Position,
    /// The value in each register, or `UNDEF`.
    occupants: [Value; RegMask::CAPACITY],
    /// The plan's usable registers that have no occupant.
    free: RegMask,
    /// For each live value, its register and the end of its current range.
    registers: SecondaryMap<Value, u8>,
    range_ends: SecondaryMap<Value, Position>,

    /// One more than the highest register that has had an occupant.
    registers_used: usize,
    move_count: usize,
}

/// A parallel copy that is to go before the instruction with the index `before`.
struct Insertion {
    before: usize,
    code: Vec<Inst>,
}

impl<'a, 't> Assigner<'a, 't> {
    fn new(task: &'a mut Task<'t>, intervals: &'a Intervals, plan: Plan) -> Self {
        let value_count = task.function.value_count();
        Self {
            task,
            intervals,
            now: 0,
            occupants: [Value::UNDEF; RegMask::CAPACITY],
            free: plan.usable,
            plan,
            registers: side_table(value_count, 0),
            range_ends: side_table(value_count, 0),
            registers_used: 0,
            move_count: 0,
        }
    }

    fn register(&self, value: Value) -> usize {
        self.registers[value].into()
    }

    /// Whether a live value is needed no more once the current instruction has read its sources.
    fn dies(&self, value: Value) -> bool {
        self.range_ends[value] <= write_position(self.now)
    }

    fn occupy(&mut self, value: Value, register: usize) {
        debug_assert!(self.free.contains(register), "register {register} is not free for {value:?}");
        self.occupants[register] = value;
        self.registers[value] = register as u8;
        self.free.remove(register);
        self.registers_used = self.registers_used.max(register + 1);
    }

    /// Frees the value's register, unless that has happened already: a source may be named twice.
    fn release(&mut self, value: Value) {
        let register = self.register(value);
        if self.occupants[register] == value {
            self.occupants[register] = Value::UNDEF;
            self.free.insert(register);
        }
    }

    /// Puts a value in a register for the range of its interval that holds `position`.
    fn start_range(&mut self, value: Value, register: usize, position: Position) {
        self.occupy(value, register);
        self.range_ends[value] = self.intervals.of(value).range_at(position).map_or(position, |range| range.end);
    }

    fn choose_fallback(&mut self, values: &[Value], starts: RegMask) -> Option<usize> {
        self.plan.choose_fallback(self.task, self.intervals, values, starts, self.now)
    }

    fn assign_block(&mut self, block: BlockId) -> Result<(), Diagnostic> {
        let mut insts = std::mem::take(&mut self.task.function[block].insts);
        // Most blocks need no moves, so the instructions are filled in where they are, and moves go in afterwards.
        let mut insertions = Vec::new();
        let mut starts = Starts::new();
        for (index, inst) in insts.iter_mut().enumerate() {
            if !self.task.is_affected_by(inst) || undefined_unit(inst).is_some_and(|unit| self.plan.is_filler(unit)) {
                continue;
            }
            self.now = self.intervals.read_position(block, index);
            starts.resize(inst.operands.len(), 0);
            // A call may drive values out of their registers, whatever its operands are.
            if inst.op == Op::call || !self.try_place_without_moves(inst, &mut starts) {
                insertions.push(Insertion { before: index, code: self.repair(inst, &mut starts)? });
            }
            self.commit(inst, &starts);
        }
        self.task.function[block].insts = insert_all(insts, insertions);
        Ok(())
    }

    /// Succeeds if the sources lie as the instruction needs them, and the results fit without spoiling the plan.
    fn try_place_without_moves(&mut self, inst: &Inst, starts: &mut [usize]) -> bool {
        // The registers that are free once the sources have been read, and those that results have taken.
        let mut free_after = self.free;
        let mut written = RegMask::EMPTY;

        for (index, source) in self.task.sources(inst) {
            let Some(start) = self.window_in_place(source) else { return false };
            starts[index] = start;
            for (register, &value) in (start..).zip(&source.values) {
                if self.dies(value) && self.occupants[register] == value {
                    free_after.insert(register);
                }
            }
            if let Some(result_index) = source.tied.map(usize::from) {
                let result = &inst.operands[result_index];
                let can_overwrite = (free_after & !written).contains_window(start, source.size())
                    && register_of(result).is_none_or(|fixed| fixed == start)
                    && !(result.early_clobber && inst.is_repeated(source));
                if !can_overwrite {
                    return false;
                }
                starts[result_index] = start;
                written |= RegMask::window(start, source.size());
            }
        }

        for (index, result) in inst.defs().iter().enumerate() {
            if !self.task.owns_operand(result) || inst.tied_source(index).is_some() {
                continue;
            }
            let room = !written & if result.early_clobber { self.free } else { free_after };
            let Some(start) = self.place_result_within(result, room) else { return false };
            starts[index] = start;
            for register in start..start + result.values.len() {
                written.insert(register);
            }
        }
        true
    }

    /// The start of a source whose units are adjacent, aligned and in the register that it is fixed to, if any.
    fn window_in_place(&self, source: &Operand) -> Option<usize> {
        let start = match source.values[..] {
            [value] => self.register(value),
            _ => self.tuple_in_place(&source.values)?,
        };
        register_of(source).is_none_or(|fixed| fixed == start).then_some(start)
    }

    fn tuple_in_place(&self, tuple: &[Value]) -> Option<usize> {
        let mut units = tuple.iter().enumerate().filter(|&(_, &value)| !self.plan.is_filler(value));
        let start = units.next().map_or(Some(0), |(unit, &value)| self.register(value).checked_sub(unit))?;
        let is_in_place = start.is_multiple_of(self.task.alignment(tuple.len()))
            && units.all(|(unit, &value)| self.register(value) == start + unit)
            && self.plan.usable.contains_window(start, tuple.len());
        is_in_place.then_some(start)
    }

    fn place_result_within(&mut self, result: &Operand, room: RegMask) -> Option<usize> {
        let (first, size) = (result.values[0], result.values.len());
        if let Some(wanted) = register_of(result).or(self.plan.register(first)) {
            if room.contains_window(wanted, size) {
                return Some(wanted);
            }
            // It may be cheaper to move the occupant than to leave the plan. Repairing weighs that.
            if result.reg.is_some() || self.plan.is_coalesced(first) {
                return None;
            }
        }
        self.choose_fallback(&result.values, self.task.starts_within(room, size))
    }

    /// Writes the windows into the instruction, and steps past it.
    fn commit(&mut self, inst: &mut Inst, starts: &[usize]) {
        let writes = write_position(self.now);
        // Sources come last in the list, and must give up their registers before the results take them.
        for index in (0..inst.operands.len()).rev() {
            let operand = &inst.operands[index];
            if !self.task.owns_operand(operand) {
                continue;
            }
            let start = starts[index];
            if is_result(inst, index) {
                for (register, &value) in (start..).zip(&operand.values) {
                    self.start_range(value, register, writes);
                    let is_never_read = self.range_ends[value] <= writes + 1;
                    if is_never_read {
                        self.release(value);
                    }
                }
                self.task.trace.record(|| event::Assign {
                    inst: Some(inst.id),
                    value: operand.values.clone(),
                    reg: window_regs(self.task.class, start, operand.size()),
                    preferred: self.plan.register(operand.values[0]) == Some(start),
                });
            } else {
                for &value in &operand.values {
                    if self.dies(value) {
                        self.release(value);
                    }
                }
            }
            inst.operands[index].reg = Some(self.task.class.reg(start));
        }
    }
}

/// The insertions are in ascending order.
fn insert_all(insts: Vec<Inst>, insertions: Vec<Insertion>) -> Vec<Inst> {
    if insertions.is_empty() {
        return insts;
    }
    let added: usize = insertions.iter().map(|insertion| insertion.code.len()).sum();
    let mut out = Vec::with_capacity(insts.len() + added);
    let mut insts = insts.into_iter();
    let mut copied = 0;
    for Insertion { before, code } in insertions {
        out.extend(insts.by_ref().take(before - copied));
        out.extend(code);
        copied = before;
    }
    out.extend(insts);
    out
}
