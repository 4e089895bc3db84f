//! Arguments, calls, target intrinsics and inline assembly: everything that passes values as units.

use super::memory::Place;
use super::scalar::Scalar;
use super::{Lower, part_type};
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::llvm::{
    Access, Convention, Effect, Flags, Function, FunctionId, Inst, IntPredicate, Op, Param, ParamFlags, Query, Slot,
    SourceOp, Space, Type, Value,
};
use crate::prepare::builder::Values;
use crate::prepare::expand::{fixed_parameters, is_overaligned};

const CONSTANT: Type = Type::Ptr(Space::Constant);
const PRIVATE: Type = Type::Ptr(Space::Private);

/// Intrinsics that move data between lanes, and a bit for each operand that is such data.
const LANE_MOVES: [(&str, u32); 15] = [
    ("wave.shuffle", 1),
    ("set.inactive", 0b11),
    ("wwm", 1),
    ("strict.wwm", 1),
    ("wqm", 1),
    ("strict.wqm", 1),
    ("softwqm", 1),
    ("readfirstlane", 1),
    ("readlane", 1),
    ("writelane", 0b101),
    ("update.dpp", 0b11),
    ("mov.dpp", 1),
    ("permlane16", 0b11),
    ("permlanex16", 0b11),
    ("permlane64", 1),
];

impl Lower<'_, '_> {
    pub(super) fn arguments(&mut self) -> Result<(), Diagnostic> {
        let result = self.builder.function.result.ty;
        if !self.builder.function.is_kernel {
            self.builder.function.convention =
                Convention::new(self.module.target, self.types, &self.builder.function.params, result);
        }
        let first_unit = u32::from(self.types.is_returned_in_memory(result, self.module.target));
        let (mut units, mut copies) = (first_unit.., self.builder.function.convention.copies.clone().into_iter());
        for index in 0..self.builder.function.params.len() {
            let (value, param) = (Value(index as u32), self.builder.function.params[index]);
            self.builder.origin = self.old[value].origin;
            let parts = if self.builder.function.is_kernel {
                self.kernel_argument(index)?
            } else if let Some(offset) = param.copy(self.types).and_then(|_| copies.next()) {
                let copy = Scalar::new(PRIVATE, self.builder.op(Op::IncomingAddress(offset), PRIVATE, &[]));
                self.scalar_parts(Op::Source(SourceOp::SpaceCast), param.ty, &[copy], Flags::empty())
            } else {
                let own = units.by_ref().take(self.types.passed_count(param.ty) as usize);
                let own: Values = own.map(|unit| self.builder.op(Op::Argument(unit), Type::I32, &[])).collect();
                self.received(&own, param.ty)
            };
            self.define(value, &parts);
            self.check_size()?;
        }
        Ok(())
    }

    fn kernel_argument(&mut self, index: usize) -> Result<Values, Diagnostic> {
        let function = &mut self.builder.function;
        let is_hidden = |param: &Param| param.flags.contains(ParamFlags::HIDDEN);
        // Parameters that stand for hidden arguments come last, and lie where those do.
        let start = match function.params[..index].last() {
            Some(previous) if is_hidden(previous) => previous.offset + previous.size,
            _ if is_hidden(&function.params[index]) => function.implicit_offset(),
            _ => function.kernarg_bytes,
        };
        let param = &mut function.params[index];
        let stored = param.pointee.unwrap_or(param.ty);
        let align = if param.pointee.is_some() && param.flags.contains(ParamFlags::ALIGNED) {
            param.pointee_align.into()
        } else {
            self.types.align(stored)
        };
        let (offset, size) = (u64::from(start).next_multiple_of(align), self.types.size(stored));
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
        if is_hidden(param) {
            function.reads_implicit_args = true;
        } else {
            function.kernarg_bytes = (offset + size) as u32;
        }
        let (param, segment) = (*param, self.builder.query(Query::KernargPtr, CONSTANT));
        let pointer = Scalar::new(CONSTANT, self.builder.with(Op::PtrAdd, segment, offset));
        if param.pointee.is_some() {
            return Ok(self.scalar_parts(Op::Source(SourceOp::SpaceCast), param.ty, &[pointer], Flags::empty()));
        }
        let access = Access::plain(Space::Constant, 16).part(offset, 0);
        Ok(self.load_from(Place { pointer, access, flags: Flags::empty() }, param.ty))
    }

    /// The operands of a `Return`: none if the result goes where the caller's hidden argument points.
    pub(super) fn result(&mut self, ret: &Inst) -> Values {
        let Some(&value) = ret.args.first() else { return Values::new() };
        if !self.types.is_returned_in_memory(self.old[value].ty, self.module.target) {
            return self.passed_units(value, self.builder.function.result.flags);
        }
        let address = self.builder.op(Op::Argument(0), Type::I32, &[]);
        let address = self.builder.cast(address, PRIVATE);
        self.store_to(self.result_place(address, self.old[value].ty), value);
        Values::new()
    }

    fn result_place(&self, address: Value, ty: Type) -> Place {
        let align = self.types.align(ty).min(self.module.target.abi.frame_alignment.into());
        Place {
            pointer: Scalar::new(PRIVATE, address),
            access: Access::plain(Space::Private, align),
            flags: Flags::empty(),
        }
    }

    /// Room for a callee's result. Each is read straight after its call, so all calls share one slot.
    fn result_room(&mut self, ty: Type) -> Place {
        let (slots, origin) = (&mut self.builder.function.slots, self.builder.origin);
        let index = *self.result_slot.get_or_insert_with(|| {
            slots.push(Slot { size: 0, align: self.module.target.abi.frame_alignment, origin });
            slots.len() - 1
        });
        slots[index].size = slots[index].size.max(self.types.size(ty).min(limits::SCRATCH_BYTES + 1) as u32);
        let address = self.builder.op(Op::SlotAddress(index as u32), PRIVATE, &[]);
        self.result_place(address, ty)
    }

    fn passed_units(&mut self, value: Value, flags: ParamFlags) -> Values {
        let (ty, parts) = (self.old[value].ty, self.parts(value));
        if ty.is_int() && ty.bits() % 32 != 0 && flags.intersects(ParamFlags::SIGN_EXTEND | ParamFlags::ZERO_EXTEND) {
            let extension = if flags.contains(ParamFlags::SIGN_EXTEND) { Op::SExt } else { Op::ZExt };
            let whole = Type::Int(ty.bits().next_multiple_of(32) as u16);
            let value = self.builder.join(ty, &parts);
            let extended = self.builder.extend(value, whole, extension);
            return self.pack(&self.builder.split(extended), whole);
        }
        let (mut rest, mut units) = (&parts[..], Values::new());
        for piece in self.types.passed_pieces(ty) {
            let parts = rest.split_off(..self.types.parts(piece) as usize).unwrap_or_default();
            units.extend(self.pack(parts, piece));
        }
        self.reorder_buffer_pointers(&mut units, ty, true);
        units
    }

    fn received(&mut self, units: &[Value], ty: Type) -> Values {
        let (mut units, mut parts) = (Values::from_slice(units), Values::new());
        self.reorder_buffer_pointers(&mut units, ty, false);
        let mut rest = &units[..];
        for piece in self.types.passed_pieces(ty) {
            let units = rest.split_off(..self.types.bits(piece).div_ceil(32) as usize).unwrap_or_default();
            parts.extend(self.unpack(units, piece));
        }
        parts
    }

    /// In memory each buffer pointer starts with its offset. In a call, all the resources of a vector come first.
    fn reorder_buffer_pointers(&self, mut units: &mut [Value], ty: Type, is_sent: bool) {
        for leaf in self.types.leaves(ty) {
            let own = units.split_off_mut(..self.types.passed_count(leaf.ty) as usize).unwrap_or_default();
            if self.types.element(leaf.ty) == Type::Ptr(Space::BufferPointer) {
                let (before, lanes) = (own.to_vec(), own.len() / 5);
                for stored in 0..own.len() {
                    let (lane, unit) = (stored / 5, stored % 5);
                    let passed = if unit == 0 { 4 * lanes + lane } else { 4 * lane + unit - 1 };
                    let (to, from) = if is_sent { (passed, stored) } else { (stored, passed) };
                    own[to] = before[from];
                }
            }
        }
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
        let mut params = fixed_parameters(&self.module.call_sites[site as usize]).to_vec();
        params.extend(operands[params.len()..].iter().map(|&arg| Param { ty: self.old[arg].ty, ..Param::default() }));
        let convention = Convention::new(self.module.target, self.types, &params, inst.ty);
        if u64::from(convention.stack_bytes) > limits::SCRATCH_BYTES {
            let message =
                format!("these arguments take more than a lane's {} bytes of private memory", limits::SCRATCH_BYTES);
            return self.refuse(inst, &message, "pass a pointer to global memory");
        }
        // Only Regatta's own functions make up for a stack pointer that is less aligned than their arguments.
        let is_foreign =
            !self.context.realigns_copies || direct.is_some_and(|function| !self.context.is_defined[function.index()]);
        if is_foreign && params.iter().any(|param| is_overaligned(self.module.target, self.types, param)) {
            let message = "a `byval` argument of an external function is aligned to more than 16 bytes";
            return self.refuse(inst, message, "lower the alignment, or pass a pointer to a copy");
        }
        let room = self.types.is_returned_in_memory(inst.ty, self.module.target).then(|| self.result_room(inst.ty));
        let mut args = Values::from_iter(room.map(|room| self.builder.integer(room.pointer.low)));
        for (param, &operand) in params.iter().zip(operands).filter(|pair| pair.0.copy(self.types).is_none()) {
            args.extend(self.passed_units(operand, param.flags));
        }
        let site = self.module.conventions.len() as u32;
        self.module.conventions.push(convention);
        if direct.is_none() {
            args.push(self.part(callee));
        }
        let op = direct.map_or(Op::CallIndirect(site), |function| Op::Call(function, site));
        if let Some(room) = room {
            self.builder.op(op, Type::Void, &args);
            return self.load_from(room, inst.ty);
        }
        let result = self.builder.op(op, Type::of_units(self.types.passed_count(inst.ty)), &args);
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
        let mask = Type::Int(self.module.target.wave_size() as u16);
        let ballot = self.target(format!("llvm.amdgcn.ballot.{mask}"), Effect::Convergent);
        let always = self.builder.constant(Type::I1, 1);
        let lanes = self.builder.op(ballot, mask, &[always]);
        let lanes = self.builder.resize(lanes, Type::I64, Op::ZExt);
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
                self.builder.extend(Scalar::new(Type::Int(ty.bits() as u16), parts[0]), Type::I32, extension).low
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
        if let Some(parts) = self.move_between_lanes(inst).or_else(|| self.buffer_pointer_to_lds(inst)) {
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
