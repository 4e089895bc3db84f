//! Stack objects that are made while the function runs.
//!
//! Each lane has scratch of its own, so it also has its own *top* of the stack: an ordinary variable, which starts at
//! the end of the frame. An `alloca` moves the top up, and `stackrestore` sets it back. That is right however the lanes
//! diverge. Only a callee needs one place that is free in all lanes, so the wave's stack pointer is raised to the
//! highest top that any lane has had, and stays there until the function returns.

use super::Expander;
use crate::analysis::cycles::Cycles;
use crate::limits;
use crate::llvm::{BlockId, Inst, Op, Slot, SourceOp, Space, Type, Value};

pub const PRIVATE: Type = Type::Ptr(Space::Private);
const CAST: Op = Op::Source(SourceOp::SpaceCast);

impl Expander<'_> {
    /// Gives a slot to each object of a fixed size that is made at most once. If any other is left, starts the top.
    pub(super) fn settle_stack(&mut self) {
        let is_allocation = |inst: &Inst| matches!(inst.op, Op::Source(SourceOp::Allocate(..)));
        if !self.function.values.iter().any(is_allocation) {
            return;
        }
        let (cycles, mut is_dynamic) = (Cycles::new(&self.function.cfg()), false);
        for value in self.function.insts().collect::<Vec<_>>() {
            let Inst { op: Op::Source(SourceOp::Allocate(ty, align_log2)), block, origin, .. } = self.function[value]
            else {
                continue;
            };
            match self.function.constant(self.function[value].args[0]).filter(|_| cycles.depth(block) == 0) {
                Some(count) => {
                    self.origin = origin;
                    let slot = self.new_slot(count * self.types.size(ty), 1 << align_log2);
                    (self.function[value].op, self.function[value].args[0]) = (CAST, slot);
                }
                None => is_dynamic = true,
            }
        }
        if is_dynamic {
            let body = std::mem::take(&mut self.function[BlockId(0)].insts);
            let (top, frame_end) = (self.new_slot(4, 4), self.stack_pointer());
            self.store(top, frame_end, 4);
            self.stack_top = Some(top);
            self.function[BlockId(0)].insts.extend(body);
        }
    }

    /// Its address.
    pub(super) fn new_slot(&mut self, size: u64, align: u64) -> Value {
        let size = size.min(limits::SCRATCH_BYTES + 1) as u32;
        self.function.slots.push(Slot { size, align: align as u32, origin: self.origin });
        self.function.add(Inst::new(Op::SlotAddress(self.function.slots.len() as u32 - 1), PRIVATE, &[]))
    }

    pub(super) fn stack_pointer(&mut self) -> Value {
        let lowest = self.constant(PRIVATE, 0);
        self.op(Op::RaiseStack, PRIVATE, &[lowest])
    }

    /// An `alloca`, a `stacksave` or a `stackrestore`.
    pub(super) fn move_stack(&mut self, inst: &mut Inst) -> Option<Value> {
        let Some(top) = self.stack_top else {
            inst.op = Op::Source(SourceOp::Nothing);
            return None;
        };
        let address = match inst.op {
            Op::Source(SourceOp::Allocate(ty, align_log2)) => self.allocate(top, ty, inst.args[0], 1 << align_log2),
            Op::Source(SourceOp::StackSave) => self.load(top, PRIVATE, 4),
            _ => {
                let saved = self.op(CAST, PRIVATE, &[inst.args[0]]);
                self.store(top, saved, 4);
                return Some(saved);
            }
        };
        Some(self.op(CAST, inst.ty, &[address]))
    }

    /// The top stays aligned as a frame is.
    fn allocate(&mut self, top: Value, ty: Type, count: Value, align: u64) -> Value {
        let frame_alignment = u64::from(self.function.target.abi.frame_alignment);
        let mut start = self.load(top, PRIVATE, 4);
        if align > frame_alignment {
            let (slack, mask) = (self.constant(Type::I32, align - 1), self.constant(Type::I32, align.wrapping_neg()));
            let beyond = self.offset(start, slack);
            start = self.op(Op::Source(SourceOp::PtrMask), PRIVATE, &[beyond, mask]);
        }
        let count = self.resize(count, Type::I32);
        let bytes = self.with(Op::Mul, count, self.types.size(ty));
        let padded = self.with(Op::Add, bytes, frame_alignment - 1);
        let padded = self.with(Op::And, padded, frame_alignment.wrapping_neg());
        let end = self.offset(start, padded);
        self.store(top, end, 4);
        self.op(Op::RaiseStack, PRIVATE, &[end]);
        start
    }
}
