//! Variable arguments, as LLVM's `ExpandVariadics` passes them on this target.
//!
//! The caller stores them one after another in its own frame, each at a multiple of four bytes, and passes a flat
//! pointer to the first as one more argument.

use super::Expander;
use crate::limits;
use crate::llvm::{Access, Inst, Op, Param, ParamFlags, SourceOp, Space, Type, Value};

const ALIGNMENT: u64 = 4;
const FLAT: Type = Type::Ptr(Space::Flat);

/// The parameters of a call that are passed as they are.
pub fn fixed_parameters(params: &[Param]) -> &[Param] {
    &params[..params.iter().take_while(|param| !param.flags.contains(ParamFlags::VARIADIC)).count()]
}

impl Expander<'_> {
    pub(super) fn pack_variable_arguments(&mut self, call: &mut Inst, params: &[Param]) {
        let (fixed, types) = (fixed_parameters(params).len(), self.types);
        if fixed == params.len() {
            return;
        }
        let size_of = |param: &Param| types.size(param.pointee.unwrap_or(param.ty)).min(limits::SCRATCH_BYTES + 1);
        let size = params[fixed..].iter().map(|param| size_of(param).next_multiple_of(ALIGNMENT)).sum();
        let (buffer, mut offset) = (self.new_slot(size, ALIGNMENT), 0);
        for (param, &arg) in params.iter().zip(&call.args).skip(fixed) {
            let distance = self.constant(Type::I32, offset);
            let place = self.offset(buffer, distance);
            match param.pointee {
                Some(_) => self.copy_bytes(place, arg, size_of(param), [ALIGNMENT, param.pointee_align.into()]),
                None => self.store(place, arg, ALIGNMENT),
            }
            offset += size_of(param).next_multiple_of(ALIGNMENT);
        }
        call.args.drain(fixed..params.len());
        call.args.insert(fixed, self.op(Op::Source(SourceOp::SpaceCast), FLAT, &[buffer]));
    }

    /// `va_arg`. Clang writes these steps out itself.
    pub(super) fn next_argument(&mut self, inst: &Inst) -> Value {
        let place = self.load(inst.args[0], FLAT, ALIGNMENT);
        let size = self.constant(Type::I64, self.types.size(inst.ty).next_multiple_of(ALIGNMENT));
        let next = self.offset(place, size);
        self.store(inst.args[0], next, ALIGNMENT);
        self.load(place, inst.ty, ALIGNMENT)
    }

    pub(super) fn load(&mut self, pointer: Value, ty: Type, align: u64) -> Value {
        self.op(Op::Load(self.access_through(pointer, align)), ty, &[pointer])
    }

    pub(super) fn store(&mut self, pointer: Value, value: Value, align: u64) {
        self.op(Op::Store(self.access_through(pointer, align)), Type::Void, &[pointer, value]);
    }

    fn access_through(&self, pointer: Value, align: u64) -> Access {
        Access::plain(self.ty(pointer).space().expect("it is a pointer"), align)
    }
}
