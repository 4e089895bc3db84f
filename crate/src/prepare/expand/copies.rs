//! The copies of `byval` arguments.

use super::Expander;
use crate::llvm::{Convention, Inst, Op, Param, Slot, SourceOp, Space, Type, Types, Value};
use crate::target::Target;

const PRIVATE: Type = Type::Ptr(Space::Private);

/// Whether it is `byval`, and asks for more alignment than the stack pointer has.
pub fn is_overaligned(target: &Target, types: &Types, param: &Param) -> bool {
    param.copy(types).is_some_and(|(_, align)| align > u64::from(target.abi.frame_alignment))
}

impl Expander<'_> {
    fn transfer(&mut self, to: Value, from: Value, size: u64, aligns: [u64; 2]) -> Inst {
        let [size, to_align, from_align] = [size, aligns[0], aligns[1]].map(|number| self.constant(Type::I32, number));
        Inst::new(Op::Source(SourceOp::MemCopy), Type::Void, &[to, from, size, to_align, from_align])
    }

    /// Writes them where the callee will look.
    pub(super) fn copy_arguments(&mut self, call: &Inst) -> Option<Value> {
        let Op::Source(SourceOp::Call(site)) = call.op else { return None };
        let (types, params) = (self.types, &self.call_sites[site as usize]);
        let copied = params.iter().zip(&call.args).filter_map(|(param, &arg)| Some((param.copy(types)?.0, param, arg)));
        for ((size, param, arg), offset) in
            copied.zip(Convention::new(self.function.target, types, params, call.ty).copies)
        {
            let copy = self.op(Op::OutgoingAddress(offset), PRIVATE, &[]);
            let transfer = self.transfer(copy, arg, size, [4, param.pointee_align.into()]);
            if self.block_operation(&transfer).is_none() {
                self.emit(transfer);
            }
        }
        None
    }

    /// Moves each overaligned argument to an aligned place within a larger slot, first thing in the entry block.
    pub(super) fn realign_arguments(&mut self) {
        let target = self.function.target;
        let stack_align = target.abi.frame_alignment;
        for index in 0..self.function.params.len() {
            let (param, argument) = (self.function.params[index], Value(index as u32));
            let Some((size, align)) = param.copy(self.types).filter(|_| is_overaligned(target, self.types, &param))
            else {
                continue;
            };
            let (body, users) = (std::mem::take(&mut self.function[self.block].insts), self.function.values.len());
            self.origin = self.function[argument].origin;
            let slack = align - u64::from(stack_align);
            self.function.slots.push(Slot { size: (size + slack) as u32, align: stack_align, origin: self.origin });
            let slot = self.op(Op::SlotAddress(self.function.slots.len() as u32 - 1), PRIVATE, &[]);
            let [slack, mask] = [slack, align.wrapping_neg()].map(|bits| self.constant(Type::I32, bits));
            let beyond = self.offset(slot, slack);
            let aligned = self.op(Op::Source(SourceOp::PtrMask), PRIVATE, &[beyond, mask]);
            let transfer = self.transfer(aligned, argument, size, [stack_align.into(); 2]);
            self.emit(transfer);
            let moved = self.op(Op::Source(SourceOp::SpaceCast), param.ty, &[aligned]);
            let uses = self.function.values[..users].iter_mut().flat_map(|inst| &mut inst.args);
            for arg in uses.filter(|arg| **arg == argument) {
                *arg = moved;
            }
            self.function[self.block].insts.extend(body);
        }
    }
}
