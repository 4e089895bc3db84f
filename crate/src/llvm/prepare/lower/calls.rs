//! Arguments, calls, target intrinsics and inline assembly: everything that passes values as units.

use super::memory::Place;
use super::scalar::Scalar;
use super::{Lower, part_type};
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::llvm::prepare::builder::Values;
use crate::llvm::{
    Access, Effect, Flags, Function, FunctionId, Inst, IntPredicate, Op, ParamFlags, Query, SourceOp, Space, Type,
    Value,
};

const CONSTANT: Type = Type::Ptr(Space::Constant);

/// Intrinsics that move data between lanes, and a bit for each operand that is such data.
const LANE_MOVES: [(&str, u32); 5] =
    [("readfirstlane", 1), ("readlane", 1), ("writelane", 0b101), ("update.dpp", 0b11), ("mov.dpp", 1)];

impl Lower<'_, '_> {
    pub(super) fn arguments(&mut self) -> Result<(), Diagnostic> {
        for index in 0..self.builder.function.params.len() {
            let value = Value(index as u32);
            self.builder.origin = self.old[value].origin;
            let parts =
                if self.builder.function.is_kernel { self.kernel_argument(index)? } else { self.argument(index) };
            self.define(value, &parts);
            self.check_size()?;
        }
        Ok(())
    }

    fn kernel_argument(&mut self, index: usize) -> Result<Values, Diagnostic> {
        let function = &mut self.builder.function;
        let param = &mut function.params[index];
        let stored = param.pointee.unwrap_or(param.ty);
        let align = if param.pointee.is_some() && param.pointee_align > 1 {
            param.pointee_align.into()
        } else {
            self.types.align(stored)
        };
        let (offset, size) = (u64::from(function.kernarg_bytes).next_multiple_of(align), self.types.size(stored));
        let span = self.module.origins[self.builder.origin.index()].span;
        if offset + size > limits::KERNARG_BYTES {
            let message = format!("a kernel's arguments cannot take more than {} KiB", limits::KERNARG_BYTES >> 10);
            return Err(Diagnostic::error(span, message, "pass a pointer to a buffer"));
        }
        if param.pointee.is_some() && param.ty.bits() != 64 {
            return Err(Diagnostic::error(
                span,
                "a kernel cannot take a struct in private memory",
                "use `ptr addrspace(4) byref(...)`",
            ));
        }
        (param.offset, param.size, param.align) = (offset as u32, size as u32, align as u32);
        function.kernarg_bytes = (offset + size) as u32;
        let (param, segment) = (*param, self.builder.query(Query::KernargPtr, CONSTANT));
        let pointer = Scalar::new(CONSTANT, &[self.builder.with(Op::PtrAdd, segment, offset)]);
        if param.pointee.is_some() {
            return Ok(self
                .scalar(Op::Source(SourceOp::SpaceCast), param.ty, &[pointer], Flags::empty())
                .parts()
                .into());
        }
        let access = Access::plain(Space::Constant, 16).part(offset, 0);
        Ok(self.load_from(Place { pointer, access, flags: Flags::empty() }, param.ty))
    }

    fn argument(&mut self, index: usize) -> Values {
        let (param, first) = (self.builder.function.params[index], self.builder.function.argument_units);
        let units = first..first + self.passed_count(param.ty);
        self.builder.function.argument_units = units.end;
        if param.flags.contains(ParamFlags::INREG) {
            units.clone().for_each(|unit| self.builder.function.inreg_units |= 1u32.unbounded_shl(unit));
        }
        let units: Values = units.map(|unit| self.builder.op(Op::Argument(unit), Type::I32, &[])).collect();
        self.received(&units, param.ty)
    }

    /// What the calling convention passes each in units of its own: vectors of 16-bit elements whole, others by lane.
    fn passed_pieces(&self, ty: Type) -> Vec<Type> {
        let pieces = |ty: Type| match self.types.element(ty) {
            element if element.bits() == 16 => std::iter::repeat_n(ty, 1),
            element => std::iter::repeat_n(element, self.types.lanes(ty).unwrap_or(1) as usize),
        };
        self.types.leaves(ty).into_iter().flat_map(|leaf| pieces(leaf.ty)).collect()
    }

    fn passed_count(&self, ty: Type) -> u32 {
        self.passed_pieces(ty).into_iter().map(|piece| self.types.bits(piece).div_ceil(32)).sum()
    }

    pub(super) fn passed_units(&mut self, value: Value, flags: ParamFlags) -> Values {
        let (ty, parts) = (self.old[value].ty, self.parts(value));
        if ty.is_int() && ty.bits() < 32 && flags.intersects(ParamFlags::SIGN_EXTEND | ParamFlags::ZERO_EXTEND) {
            let extension = if flags.contains(ParamFlags::SIGN_EXTEND) { Op::SExt } else { Op::ZExt };
            return self.builder.extend(Scalar::new(ty, &parts), Type::I32, extension).parts().into();
        }
        let (mut rest, mut units) = (&parts[..], Values::new());
        for piece in self.passed_pieces(ty) {
            let parts = rest.split_off(..self.types.parts(piece) as usize).unwrap_or_default();
            units.extend(self.pack(parts, piece));
        }
        units
    }

    fn received(&mut self, mut units: &[Value], ty: Type) -> Values {
        let mut parts = Values::new();
        for piece in self.passed_pieces(ty) {
            let units = units.split_off(..self.types.bits(piece).div_ceil(32) as usize).unwrap_or_default();
            parts.extend(self.unpack(units, piece));
        }
        parts
    }

    pub(super) fn call(&mut self, inst: &Inst, site: u32) -> Values {
        let (&callee, operands) = inst.args.split_last().expect("a call has a callee");
        let direct = if let Op::FunctionAddress(function) = self.old[callee].op { Some(function) } else { None };
        if let Some(function) = direct {
            if let Some(parts) =
                self.context.builtins[function.index()].and_then(|builtin| self.builtin(builtin, inst, operands))
            {
                return parts;
            }
            if self.module.functions[function.index()].is_kernel {
                return self.refuse(
                    inst,
                    "a kernel cannot be called",
                    "move its body into a function that both kernels call",
                );
            }
        }
        let (mut args, mut inreg) = (Values::new(), 0);
        for (slot, &operand) in operands.iter().enumerate() {
            let flags =
                self.module.call_sites[site as usize].get(slot).map_or(ParamFlags::empty(), |param| param.flags);
            for unit in self.passed_units(operand, flags) {
                inreg |= u32::from(flags.contains(ParamFlags::INREG)).unbounded_shl(args.len() as u32);
                args.push(unit);
            }
        }
        args.extend(direct.is_none().then(|| self.part(callee)));
        let op = direct.map_or(Op::CallIndirect(inreg), |function| Op::Call(function, inreg));
        let result = self.builder.op(op, Type::of_units(self.passed_count(inst.ty)), &args);
        let units = self.builder.units(result);
        self.received(&units, inst.ty)
    }

    /// A target intrinsic that the source need not have declared.
    pub(super) fn target(&mut self, name: String, effect: Effect) -> Op {
        let functions = &mut self.module.functions;
        let index = functions.iter().rposition(|function| function.name == name).unwrap_or(functions.len());
        if index == functions.len() {
            functions.push(Function { name, ..Function::default() });
        }
        Op::Target(FunctionId(index as u32), effect)
    }

    pub(super) fn active_lanes(&mut self, ty: Type, first: u8) -> Value {
        let ballot = self.target("llvm.amdgcn.ballot.i64".to_owned(), Effect::Convergent);
        let always = self.builder.constant(Type::I1, 1);
        let lanes = self.builder.op(ballot, Type::I64, &[always]);
        let lanes = self.builder.with(Op::LShr, lanes, first.into());
        self.builder.resize(lanes, ty, Op::ZExt)
    }

    fn opaque_operand(&mut self, user: Op, value: Value) -> Value {
        let (ty, parts) = (self.old[value].ty, self.parts(value));
        // In the text of inline assembly a constant is a signed number.
        let is_signed = matches!(user, Op::InlineAsm(_)) && self.old.constant(value).is_some();
        let extension = if is_signed { Op::SExt } else { Op::ZExt };
        match ty {
            Type::I1 => parts[0],
            Type::Int(..32) | Type::BF16 => {
                self.builder.extend(Scalar::new(Type::Int(ty.bits() as u16), &parts), Type::I32, extension).low
            }
            _ => self.tuple(&parts, ty),
        }
    }

    /// A target intrinsic or inline assembly.
    pub(super) fn opaque(&mut self, inst: &Inst) -> Values {
        if inst.args.iter().any(|&arg| self.types.is_aggregate(self.old[arg].ty)) {
            return self.refuse(
                inst,
                "an intrinsic or inline assembly cannot take a struct or array",
                "pass its members",
            );
        }
        if let Some(parts) = self.move_between_lanes(inst) {
            return parts;
        }
        let args: Values = inst.args.iter().map(|&arg| self.opaque_operand(inst.op, arg)).collect();
        let fields = self.types.leaves(inst.ty);
        let counts: Vec<u32> = fields.iter().map(|field| self.types.bits(field.ty).div_ceil(32)).collect();
        let ty = match inst.ty {
            Type::I1 | Type::Void => inst.ty,
            _ if self.types.is_aggregate(inst.ty) => Type::of_units(counts.iter().sum()),
            _ => self.tuple_type(inst.ty),
        };
        if let Op::InlineAsm(index) = inst.op {
            self.module.inline_asm[index as usize].output_units = counts.clone();
        }
        let result = self.builder.emit(inst.op, ty, &args, inst.flags);
        if inst.ty != Type::Void && !self.types.is_aggregate(inst.ty) {
            return self.untuple(result, inst.ty);
        }
        let (units, mut parts, mut first) = (self.builder.units(result), Values::new(), 0);
        for (field, count) in fields.into_iter().zip(counts) {
            match field.ty {
                Type::I1 => parts.push(self.builder.compare_with(IntPredicate::Ne, units[first], 0)),
                _ => parts.extend(self.unpack(&units[first..], field.ty)),
            }
            first += count as usize;
        }
        parts
    }

    /// Repeats the intrinsic for each unit of the data.
    fn move_between_lanes(&mut self, inst: &Inst) -> Option<Values> {
        let Op::Target(function, _) = inst.op else { return None };
        let name = self.module.functions[function.index()].name.strip_prefix("llvm.amdgcn.")?;
        let data = LANE_MOVES.iter().find(|entry| name.starts_with(entry.0))?.1;
        let is_data = |slot: usize| data.unbounded_shr(slot as u32) & 1 != 0;
        let is_valid = inst.args.iter().enumerate().all(|(slot, &arg)| !is_data(slot) || self.old[arg].ty == inst.ty);
        if !is_valid || inst.args.is_empty() || (part_type(inst.ty, 0) == inst.ty && inst.ty.bits() == 32) {
            return None;
        }
        let mut operands = Vec::new();
        for (slot, &arg) in inst.args.iter().enumerate() {
            let parts = self.parts(arg);
            operands.push(if is_data(slot) {
                self.pack(&parts, inst.ty)
            } else {
                [self.opaque_operand(inst.op, arg)][..].into()
            });
        }
        let moved = |unit: usize| {
            let args: Values = operands.iter().map(|units| units[unit.min(units.len() - 1)]).collect();
            self.builder.op(inst.op, Type::I32, &args)
        };
        let units: Values = (0..operands[0].len()).map(moved).collect();
        Some(self.unpack(&units, inst.ty))
    }
}
