//! What an allocator is given: one file of one function, its CFG and the registers that it may use.

use super::frame::Frame;
use super::intervals::{Intervals, Ranges};
use super::reg_mask::RegMask;
use crate::analysis::Cfg;
use crate::analysis::cycles::Cycles;
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{BlockId, Cause, File, Function, Inst, Operand, OperandKind, Place, SlotId, SpillReason, Value};
use crate::target::{Op, abi};
use crate::trace::Trace;

/// In place of the index of a next use.
pub const NO_USE: u32 = u32::MAX;

pub struct Graph {
    pub cfg: Cfg,
    pub cycles: Cycles,
}

/// Where the code for an edge goes. No edge is critical, so one of its ends has it to itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EdgeEnd {
    Bottom(BlockId),
    Top(BlockId),
}

impl Graph {
    pub fn new(function: &Function, file: File) -> Self {
        let cfg = Cfg::of(function, file);
        Self { cycles: Cycles::new(&cfg), cfg }
    }

    /// Reverse post-order, with each loop in one piece.
    pub fn order(&self) -> &[BlockId] {
        self.cycles.order()
    }

    /// How often a block is taken to run: eight times per loop around it.
    pub fn frequency(&self, block: BlockId) -> f32 {
        (1u64 << (3 * self.cycles.depth(block).min(12))) as f32
    }

    pub fn edge_end(&self, from: BlockId, to: BlockId) -> EdgeEnd {
        if self.cfg.succs(from).len() == 1 { EdgeEnd::Bottom(from) } else { EdgeEnd::Top(to) }
    }
}

pub struct Task<'a> {
    pub function: &'a mut Function,
    pub trace: &'a mut Trace,
    pub graph: &'a Graph,
    pub frame: &'a mut Frame,
    pub file: File,
    pub usable: RegMask,
    /// The usable registers that survive a call.
    pub call_safe: RegMask,
}

impl<'a> Task<'a> {
    pub fn new(
        function: &'a mut Function,
        trace: &'a mut Trace,
        graph: &'a Graph,
        frame: &'a mut Frame,
        file: File,
    ) -> Self {
        let usable = frame.usable(function, file);
        let call_safe = match frame.makes_calls {
            true => usable.iter().filter(|&index| abi::survives_call(file.reg(index))).collect(),
            false => usable,
        };
        Self { function, trace, graph, frame, file, usable, call_safe }
    }

    #[inline]
    pub fn owns(&self, value: Value) -> bool {
        !value.is_undef() && self.function.file(value) == self.file
    }

    /// Whether the operand is made of this file's values. After normalisation, none of them is undefined.
    #[inline(always)]
    pub fn owns_operand(&self, operand: &Operand) -> bool {
        operand.values.first().is_some_and(|&value| self.owns(value))
    }

    /// This file's operands of an instruction, with their indices. A debug marker has none.
    #[inline(always)]
    pub fn operands<'i>(&self, inst: &'i Inst) -> impl Iterator<Item = (usize, &'i Operand)> {
        let has_any = self.frame.may_touch(inst, self.file) && inst.op != Op::debug_value;
        let operands = if has_any { &inst.operands[..] } else { &[] };
        operands.iter().enumerate().filter(|(_, operand)| self.owns_operand(operand))
    }

    /// The registers that can hold something for all of these ranges.
    pub fn registers_for(&self, intervals: &Intervals, ranges: &Ranges) -> RegMask {
        if intervals.crosses_call(ranges) { self.call_safe } else { self.usable }
    }

    /// For each unit of each operand in the block, the index of its next use after that instruction. The first is last,
    /// ready to be popped. `past_end` writes the uses after the block into `next`, which is left with each first use.
    pub fn scan_next_uses(&self, block: BlockId, next: &mut [u32], past_end: impl FnOnce(&mut [u32])) -> Vec<u32> {
        let insts = &self.function[block].insts;
        let units = |inst| self.operands(inst).flat_map(|(_, operand)| &operand.values);
        insts.iter().flat_map(units).for_each(|value| next[value.index()] = NO_USE);
        past_end(next);
        let mut after = Vec::new();
        for (index, inst) in insts.iter().enumerate().rev() {
            let first = after.len();
            after.extend(units(inst).map(|value| next[value.index()]));
            after[first..].reverse();
            inst.used().for_each(|value| next[value.index()] = index as u32);
        }
        after
    }

    /// An operand for one value in the register with this index.
    pub fn at(&self, value: Value, index: usize) -> Operand {
        Operand::from(value).at(self.file.reg(index))
    }

    pub fn copy(&mut self, to: Operand, from: Operand, cause: Cause, span: Span) -> Inst {
        self.function.new_inst(Op::copy, [to], [from]).because(cause, span)
    }

    pub fn spill(&mut self, slot: SlotId, from: Operand, reason: SpillReason, span: Span) -> Inst {
        let cause = Cause::Spill(self.function.origin(from.values[0]), reason);
        self.function.new_inst(Op::spill, [], [Operand::new(OperandKind::Slot(slot)), from]).because(cause, span)
    }

    pub fn reload(&mut self, to: Operand, slot: SlotId, reason: SpillReason, span: Span) -> Inst {
        let cause = Cause::Reload(self.function.origin(to.values[0]), reason);
        self.function.new_inst(Op::reload, [to], [Operand::new(OperandKind::Slot(slot))]).because(cause, span)
    }

    /// Each unit of this file's phis in `to`, in order, with its input on the edge from `from`.
    pub fn phi_moves(&self, from: BlockId, to: BlockId) -> impl Iterator<Item = (Value, Value)> {
        let phis = self.function[to].phis.iter().filter(|phi| self.owns(phi.def[0]));
        phis.flat_map(move |phi| phi.def.iter().copied().zip(phi.input_from(from).into_iter().flatten().copied()))
    }

    /// From now on the phi's unit lives in a slot, and its inputs need no registers.
    pub fn put_phi_in_slot(&mut self, block: BlockId, result: Value, slot: SlotId) {
        for phi in &mut self.function[block].phis {
            if let Some(unit) = phi.def.iter().position(|&value| value == result) {
                phi.places.resize(phi.def.len(), None);
                phi.places[unit] = Some(Place::Slot(slot));
                phi.drop_inputs(|value| value == result);
            }
        }
    }

    pub fn insert_on_edge(&mut self, from: BlockId, to: BlockId, code: Vec<Inst>) {
        match self.graph.edge_end(from, to) {
            _ if code.is_empty() => {}
            EdgeEnd::Bottom(block) => self.function[block].insts.extend(code),
            EdgeEnd::Top(block) => drop(self.function[block].insts.splice(0..0, code)),
        }
    }

    /// The error for an instruction whose own operands do not fit.
    pub fn budget_too_small(&self, inst: &Inst) -> Diagnostic {
        let fixed_end = self.operands(inst).filter_map(|(_, operand)| operand.regs());
        let fixed_end = fixed_end.map(|regs| usize::from(regs.first.index()) + usize::from(regs.size)).max();
        let needed =
            super::demand::demand(self, inst, |_| false).max(fixed_end.unwrap_or(0)).max(self.usable.count() + 1);
        let what = match inst.op {
            Op::entry => "the function's inputs need".into(),
            Op::ret => "the return needs".into(),
            op => format!("`{}` needs", op.name()),
        };
        let span = if inst.span.is_empty() { self.function.span } else { inst.span };
        self.frame.shortage(self.function, self.file, span, &what, needed)
    }
}

/// The slot of a `spill` or `reload`.
pub fn slot_of(inst: &Inst) -> Option<SlotId> {
    match (inst.op, inst.uses().first()?.kind) {
        (Op::spill | Op::reload, OperandKind::Slot(slot)) => Some(slot),
        _ => None,
    }
}

/// The index in its file of the register that an operand is fixed or assigned to.
pub fn index_of(operand: &Operand) -> Option<usize> {
    operand.reg.map(|reg| reg.index().into())
}
