//! What an allocator is given: one register class of one function, its CFG and the registers that it may use.

use std::cmp::Reverse;

use super::demand::demand;
use super::flow_graph::{Edge, FlowGraph};
use super::frame::Frame;
use super::intervals::{Intervals, Ranges};
use super::reg_mask::RegMask;
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{
    BlockId, Cause, Function, Inst, Operand, OperandKind, Phi, Place, RegClass, SlotId, SpillReason, Value,
};
use crate::target::{Format, Op, Reg, RegRange};
use crate::trace::Trace;

/// The allocation of one register class. The function holds values of all classes, and the queries here show only those
/// that the task *owns*.
pub struct Task<'a> {
    pub function: &'a mut Function,
    pub trace: &'a mut Trace,
    pub graph: &'a FlowGraph,
    pub frame: &'a mut Frame,
    pub class: RegClass,
    /// The registers that the budget allows and the frame has not set aside.
    pub usable: RegMask,
    /// The usable registers that survive a call; all of them, if the function makes none.
    pub call_safe: RegMask,
}

/// One unit of a phi, on one edge.
#[derive(Clone, Copy)]
pub struct PhiMove {
    pub result: Value,
    /// It may be undefined.
    pub input: Value,
}

impl<'a> Task<'a> {
    pub fn new(
        function: &'a mut Function,
        trace: &'a mut Trace,
        graph: &'a FlowGraph,
        frame: &'a mut Frame,
        class: RegClass,
    ) -> Self {
        let usable = frame.usable(function, class);
        let call_safe = if frame.makes_calls {
            usable.iter().filter(|&register| function.target.abi.survives_call(class.reg(register))).collect()
        } else {
            usable
        };
        Self { function, trace, graph, frame, class, usable, call_safe }
    }

    /// Lends out the trace, for work that records events while it reads the whole task.
    pub fn with_trace<R>(&mut self, work: impl FnOnce(&Task, &mut Trace) -> R) -> R {
        let mut trace = std::mem::take(self.trace);
        let result = work(self, &mut trace);
        *self.trace = trace;
        result
    }
}

/// The class's values and operands.
impl Task<'_> {
    #[inline]
    pub fn owns(&self, value: Value) -> bool {
        !value.is_undef() && self.function.class(value) == self.class
    }

    /// Whether the operand is made of this class's values. Its first unit decides: an operand never mixes classes, and
    /// after normalisation none of its units is undefined.
    #[inline]
    pub fn owns_operand(&self, operand: &Operand) -> bool {
        operand.values.first().is_some_and(|&value| self.owns(value))
    }

    /// This class's results and then its sources, each with its index in [`Inst::operands`]. A `debug_value` has none,
    /// since it must not affect allocation.
    #[inline]
    pub fn operands<'i>(&self, inst: &'i Inst) -> impl Iterator<Item = (usize, &'i Operand)> {
        let operands = if inst.op == Op::debug_value { &[] } else { &inst.operands[..] };
        operands.iter().enumerate().filter(|(_, operand)| self.owns_operand(operand))
    }

    /// The results among [`Self::operands`].
    #[inline]
    pub fn results<'i>(&self, inst: &'i Inst) -> impl Iterator<Item = (usize, &'i Operand)> {
        inst.defs().iter().enumerate().filter(|(_, result)| self.owns_operand(result))
    }

    /// The sources among [`Self::operands`].
    #[inline]
    pub fn sources<'i>(&self, inst: &'i Inst) -> impl Iterator<Item = (usize, &'i Operand)> {
        (usize::from(inst.def_count)..).zip(inst.real_uses()).filter(|(_, source)| self.owns_operand(source))
    }

    /// Whether the instruction has an operand in this class, or is a call, which overwrites registers in all.
    #[inline]
    pub fn is_affected_by(&self, inst: &Inst) -> bool {
        inst.op == Op::call || self.operands(inst).next().is_some()
    }

    pub fn phis(&self, block: BlockId) -> impl Iterator<Item = &Phi> {
        self.function[block].phis.iter().filter(|phi| self.owns(phi.def[0]))
    }

    /// Each unit of [`Self::phis`], in order.
    pub fn phi_results(&self, block: BlockId) -> impl Iterator<Item = Value> {
        self.phis(block).flat_map(|phi| phi.def.iter().copied())
    }

    /// Each of the [`Self::phi_results`] at the end of the edge, with its input on that edge.
    pub fn phi_moves(&self, edge: Edge) -> impl Iterator<Item = PhiMove> {
        self.phis(edge.to).flat_map(move |phi| {
            let inputs = phi.input_from(edge.from).map_or(&[][..], |inputs| inputs);
            phi.def.iter().zip(inputs).map(|(&result, &input)| PhiMove { result, input })
        })
    }

    /// The blocks in loops that hold a matrix product.
    pub fn matrix_loop_blocks(&self) -> impl Iterator<Item = BlockId> {
        let multiplies =
            |block: BlockId| self.function[block].insts.iter().any(|inst| inst.op.format() == Format::Mfma);
        self.graph.order().iter().copied().filter(move |&block| self.graph.loop_depth(block) > 0 && multiplies(block))
    }

    /// The edges into blocks that have phis, those from the deepest loops first. That is the order in which to coalesce.
    pub fn phi_edges_by_depth(&self) -> Vec<Edge> {
        let mut edges = Vec::new();
        for &block in self.graph.order() {
            if !self.function[block].phis.is_empty() {
                edges.extend(self.graph.edges_into(block));
            }
        }
        edges.sort_by_key(|edge| Reverse(self.graph.loop_depth(edge.from)));
        edges
    }
}

/// The class's registers.
impl Task<'_> {
    /// How many registers are usable.
    pub fn capacity(&self) -> usize {
        self.usable.count()
    }

    /// How many of the usable registers a call overwrites.
    pub fn call_clobber_count(&self) -> usize {
        self.capacity() - self.call_safe.count()
    }

    /// What the start of a tuple must be a multiple of.
    pub fn alignment(&self, size: usize) -> usize {
        self.function.target.alignment(self.class != RegClass::Sgpr, size)
    }

    /// The aligned starts from which a tuple lies wholly within these registers.
    pub fn starts_within(&self, registers: RegMask, size: usize) -> RegMask {
        let mut starts = RegMask::aligned(self.alignment(size), 0);
        for unit in 0..size {
            starts &= registers.shifted_down(unit);
        }
        starts
    }

    /// The registers that could hold a value throughout these ranges, if nothing else wanted them.
    pub fn registers_for(&self, intervals: &Intervals, ranges: &Ranges) -> RegMask {
        if intervals.crosses_call(ranges) { self.call_safe } else { self.usable }
    }

    /// The error for an instruction whose own operands do not fit in the budget.
    pub fn budget_too_small(&self, inst: &Inst) -> Diagnostic {
        // Alignment can defeat an instruction that fits by count. One more register is then the least to ask for.
        let mut needed = demand(self, inst, |_| false).max(self.capacity() + 1);
        // The message adds the resource for scratch, which lies below any fixed SGPR.
        let resource = self.function.target.abi.scratch_resource_regs();
        let set_aside = if self.class == RegClass::Sgpr { resource.count() } else { 0 };
        for (_, operand) in self.operands(inst) {
            if let Some(start) = register_of(operand) {
                needed = needed.max((start + operand.size()).saturating_sub(set_aside));
            }
        }
        let subject = match inst.op {
            Op::entry => "the function's inputs need".into(),
            Op::ret => "the return needs".into(),
            op => format!("`{}` needs", op.name()),
        };
        let span = if inst.span.is_empty() { self.function.span } else { inst.span };
        self.frame.shortage(self.function, self.class, span, &subject, needed)
    }
}

/// The code that allocators insert. The builders leave it to the caller to put the instruction in a block.
impl Task<'_> {
    /// An operand for one value in one register.
    pub fn operand_at(&self, value: Value, register: usize) -> Operand {
        Operand::from(value).at(self.class.reg(register))
    }

    pub fn new_copy(&mut self, to: Operand, from: Operand, cause: Cause, span: Span) -> Inst {
        self.function.new_inst(Op::copy, [to], [from]).because(cause, span)
    }

    pub fn new_spill(&mut self, slot: SlotId, from: Operand, reason: SpillReason, span: Span) -> Inst {
        let cause = Cause::Spill(self.function.given(from.values[0]), reason);
        self.function.new_inst(Op::spill, [], [Operand::new(OperandKind::Slot(slot)), from]).because(cause, span)
    }

    pub fn new_reload(&mut self, to: Operand, slot: SlotId, reason: SpillReason, span: Span) -> Inst {
        let cause = Cause::Reload(self.function.given(to.values[0]), reason);
        self.function.new_inst(Op::reload, [to], [Operand::new(OperandKind::Slot(slot))]).because(cause, span)
    }

    /// Makes one unit of a phi a *memory phi*: it starts the block in a slot. The caller sees to it that each edge
    /// leaves the input in that slot, so the phi itself no longer reads its inputs.
    pub fn put_phi_in_slot(&mut self, block: BlockId, result: Value, slot: SlotId) {
        for phi in &mut self.function[block].phis {
            if let Some(unit) = phi.def.iter().position(|&value| value == result) {
                phi.places.resize(phi.def.len(), None);
                phi.places[unit] = Some(Place::Slot(slot));
                phi.drop_inputs(|value| value == result);
            }
        }
    }

    /// Adds code that runs on this edge alone. No edge is critical, so one of its two blocks has it to itself.
    pub fn insert_on_edge(&mut self, edge: Edge, code: Vec<Inst>) {
        if self.graph.cfg.succs(edge.from).len() == 1 {
            self.function[edge.from].insts.extend(code);
        } else {
            debug_assert_eq!(self.graph.cfg.preds(edge.to).len(), 1, "{edge:?} is critical");
            self.function[edge.to].insts.splice(0..0, code);
        }
    }
}

/// Whether the operand with this index is one of the instruction's results.
pub fn is_result(inst: &Inst, operand: usize) -> bool {
    operand < usize::from(inst.def_count)
}

/// The first register that an operand is fixed or assigned to.
pub fn register_of(operand: &Operand) -> Option<usize> {
    operand.reg.map(index_in_file)
}

/// The first register that an operand is fixed to, itself or through the result that it is tied to.
pub fn fixed_register(inst: &Inst, operand: &Operand) -> Option<usize> {
    inst.fixed_reg(operand).map(index_in_file)
}

pub fn index_in_file(reg: Reg) -> usize {
    reg.index().into()
}

/// The physical registers of a window.
pub fn window_regs(class: RegClass, start: usize, size: usize) -> RegRange {
    class.reg(start).range(size)
}
