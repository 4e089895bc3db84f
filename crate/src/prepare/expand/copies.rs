//! The copies of `byval` arguments.

use super::stack::PRIVATE;
use super::{Expander, fixed_parameters};
use crate::llvm::{Convention, Inst, Op, Param, SourceOp, Type, Types, Value};
use crate::target::Target;

/// Whether it is `byval`, and asks for more alignment than the stack pointer has.
pub fn is_overaligned(target: &Target, types: &Types, param: &Param) -> bool {
    param.copy(types).is_some_and(|(_, align)| align > u64::from(target.abi.frame_alignment))
}

impl Expander<'_> {
    fn transfer(&mut self, to: Value, from: Value, size: u64, aligns: [u64; 2]) -> Inst {
        let [size, to_align, from_align] = [size, aligns[0], aligns[1]].map(|number| self.constant(Type::I32, number));
        Inst::new(Op::Source(SourceOp::MemCopy), Type::Void, &[to, from, size, to_align, from_align])
    }

    pub(super) fn copy_bytes(&mut self, to: Value, from: Value, size: u64, aligns: [u64; 2]) {
        let transfer = self.transfer(to, from, size, aligns);
        if self.block_operation(&transfer).is_none() {
            self.emit(transfer);
        }
    }

    /// Writes them, and any variable arguments, where the callee will look.
    pub(super) fn copy_arguments(&mut self, call: &mut Inst) -> Option<Value> {
        let Op::Source(SourceOp::Call(site)) = call.op else { return None };
        let (types, params) = (self.types, &self.call_sites[site as usize]);
        self.pack_variable_arguments(call, params);
        let params = fixed_parameters(params);
        let copied = params.iter().zip(&call.args).filter_map(|(param, &arg)| Some((param.copy(types)?.0, param, arg)));
        for ((size, param, arg), offset) in
            copied.zip(Convention::new(self.function.target, types, params, call.ty).copies)
        {
            let copy = if self.stack_top.is_some() {
                let (base, offset) = (self.stack_pointer(), self.constant(Type::I32, offset.into()));
                self.offset(base, offset)
            } else {
                self.op(Op::OutgoingAddress(offset), PRIVATE, &[])
            };
            self.copy_bytes(copy, arg, size, [4, param.pointee_align.into()]);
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
            let slot = self.new_slot(size + slack, stack_align.into());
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
