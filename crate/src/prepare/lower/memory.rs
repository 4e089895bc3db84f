//! Loads, stores and atomics of any type, in pieces that the hardware can move.

use super::Lower;
use super::scalar::{Scalar, index_type};
use crate::llvm::{
    Access, BUFFER_VOLATILE, Effect, Flags, Global, Inst, IntPredicate, Op, Ordering, Query, SourceOp, Space, Type,
    Value,
};
use crate::prepare::builder::Values;
use crate::prepare::expand::UNROLLED_BYTES;

/// The offsets and sizes of the accesses that move so many bytes.
fn pieces(bytes: u32) -> impl Iterator<Item = (u32, u32)> {
    let piece_at = move |offset: u32| match bytes - offset {
        0 => None,
        rest @ 1..4 => Some((offset, rest.min(2))),
        rest => Some((offset, rest.min(16) & !3)),
    };
    std::iter::successors(piece_at(0), move |&(offset, size)| piece_at(offset + size))
}

/// Where an access goes, and how.
#[derive(Clone, Copy)]
pub struct Place {
    pub pointer: Scalar,
    pub access: Access,
    pub flags: Flags,
}

impl Lower<'_, '_> {
    pub(super) fn address(&mut self, inst: &Inst) -> Value {
        if let Op::GlobalAddress(id) = inst.op
            && let Global { address: Some(address), size, .. } = self.module.globals[id.index()]
        {
            let reserved = &mut self.builder.function.attributes.reserved_lds;
            *reserved = (u64::from(address) + size.min(1 << 32)).max(*reserved);
            return self.builder.constant(inst.ty, address.into());
        }
        if let (Op::GlobalAddress(_), Type::Ptr(Space::Flat)) = (inst.op, inst.ty) {
            let global = self.builder.op(inst.op, Type::Ptr(Space::Global), &[]);
            return self.builder.op(Op::Source(SourceOp::SpaceCast), inst.ty, &[global]);
        }
        self.builder.op(inst.op, inst.ty, &[])
    }

    fn place(&mut self, pointer: Value, access: Access, flags: Flags) -> Place {
        let pointer = self.scalar_operand(pointer);
        if access.space != Space::Constant32 {
            return Place { pointer, access, flags };
        }
        let pointer =
            self.scalar(Op::Source(SourceOp::SpaceCast), Type::Ptr(Space::Constant), &[pointer], Flags::empty());
        Place { pointer, access: Access { space: Space::Constant, ..access }, flags }
    }

    /// Loads a value of a type, or stores one.
    fn transfer(&mut self, place: Place, offset: u64, bytes: u32, ty: Type, value: Option<Value>) -> Value {
        let (access, distance) =
            (place.access.part(offset, bytes), self.builder.constant(index_type(place.pointer.ty), offset));
        let pointer = self.builder.advance(place.pointer, distance, Flags::empty());
        match (&self.builder.split(pointer)[..], value) {
            (&[low, high, offset], _) => {
                self.buffer_transfer(Place { access, ..place }, [low, high, offset], ty, value)
            }
            (_, None) => self.builder.emit(Op::Load(access), ty, &[pointer.low], place.flags),
            (_, Some(value)) => self.builder.emit(Op::Store(access), Type::Void, &[pointer.low, value], place.flags),
        }
    }

    fn buffer_transfer(&mut self, place: Place, pointer: [Value; 3], ty: Type, value: Option<Value>) -> Value {
        let Access { ordering, scope, .. } = place.access;
        let is_coherent = place.flags.contains(Flags::VOLATILE) || ordering != Ordering::NotAtomic;
        let verb = if value.is_some() { "store" } else { "load" };
        let effect = if value.is_some() || is_coherent { Effect::Writes } else { Effect::Reads };
        let name = match place.access.bytes {
            bytes @ ..=4 => format!("llvm.amdgcn.raw.ptr.buffer.{verb}.i{}", 8 * bytes),
            bytes => format!("llvm.amdgcn.raw.ptr.buffer.{verb}.v{}i32", bytes / 4),
        };
        let op = self.target(name, effect);
        let policy = if is_coherent {
            BUFFER_VOLATILE
        } else if place.flags.contains(Flags::NONTEMPORAL) {
            self.module.target.coherence.policy(value.is_some()).nontemporal.bits().into()
        } else {
            0
        };
        let builder = &mut self.builder;
        let mut args = Values::from_iter(value);
        args.extend([
            builder.op(Op::Build, Type::Units(4), &pointer[..2]),
            pointer[2],
            builder.word(0),
            builder.word(policy),
        ]);
        // The intrinsics have no ordering of their own.
        if matches!(ordering, Ordering::Release | Ordering::SequentiallyConsistent) {
            builder.op(Op::Fence(Ordering::Release, scope), Type::Void, &[]);
        }
        let result = builder.op(op, if value.is_some() { Type::Void } else { ty }, &args);
        if value.is_none() && matches!(ordering, Ordering::Acquire | Ordering::SequentiallyConsistent) {
            builder.op(Op::Fence(Ordering::Acquire, scope), Type::Void, &[]);
        }
        result
    }

    /// `load.to.lds` through a buffer pointer becomes the buffer's own intrinsic.
    pub(super) fn buffer_pointer_to_lds(&mut self, inst: &Inst) -> Option<Values> {
        let (Op::Target(id, Effect::WritesLds), &[from, to, size, offset, policy]) = (inst.op, &inst.args[..]) else {
            return None;
        };
        let is_word = |arg: Value| matches!(self.old[arg].ty, Type::I32 | Type::Ptr(Space::Local));
        if self.old[from].ty != Type::Ptr(Space::BufferPointer) || ![to, size, offset, policy].into_iter().all(is_word)
        {
            return None;
        }
        let timing = if self.module.functions[id.index()].name.contains(".async.") { ".async" } else { "" };
        let op = self.target(format!("llvm.amdgcn.raw.ptr.buffer.load{timing}.lds"), Effect::WritesLds);
        let pointer = self.scalar_operand(from);
        let (parts, zero) = (self.builder.split(pointer), self.builder.word(0));
        let resource = self.builder.op(Op::Build, Type::Units(4), &parts[..2]);
        let [to, size, offset, policy] = [to, size, offset, policy].map(|arg| self.part(arg));
        self.builder.emit(op, Type::Void, &[resource, to, size, parts[2], zero, offset, policy], inst.flags);
        Some(Values::new())
    }

    fn load_units(&mut self, place: Place, start: u64, bytes: u32) -> Values {
        let mut units = Values::new();
        for (offset, size) in pieces(bytes) {
            let piece = self.transfer(place, start + u64::from(offset), size, Type::of_units(size.div_ceil(4)), None);
            match offset % 4 {
                0 => units.extend(self.builder.units(piece)),
                _ => self.builder.insert_bits(&mut units, 8 * offset, piece, 8),
            }
        }
        units
    }

    fn store_units(&mut self, place: Place, start: u64, bytes: u32, units: &[Value]) {
        for (offset, size) in pieces(bytes) {
            let piece = match size {
                ..4 => self.builder.extract_bits(units, 8 * offset, 8 * size),
                _ => self.builder.op(
                    Op::Build,
                    Type::of_units(size / 4),
                    &units[offset as usize / 4..][..size as usize / 4],
                ),
            };
            self.transfer(place, start + u64::from(offset), size, Type::Void, Some(piece));
        }
    }

    pub(super) fn load(&mut self, inst: &Inst, access: Access) -> Values {
        let (mut place, current) = (self.place(inst.args[0], access, inst.flags), self.builder.block);
        let (base, offset) = self.builder.base_and_offset(place.pointer.low);
        // Arguments can always be read, and at the entry they are read together.
        if self.builder.inst(base).op == Op::Query(Query::KernargPtr) && inst.plain_access().is_some() {
            self.builder.block = crate::llvm::BlockId(0);
            place.pointer = Scalar::new(place.pointer.ty, self.builder.with(Op::PtrAdd, base, offset as u64));
        }
        let parts = self.load_from(place, inst.ty);
        self.builder.block = current;
        parts
    }

    pub(super) fn load_from(&mut self, place: Place, ty: Type) -> Values {
        if !self.types.is_aggregate(ty) {
            return self.load_leaf(place, 0, ty);
        }
        self.types.leaves(ty).into_iter().flat_map(|leaf| self.load_leaf(place, leaf.offset, leaf.ty)).collect()
    }

    fn load_leaf(&mut self, place: Place, offset: u64, ty: Type) -> Values {
        let bits = self.types.bits(ty);
        if ty == Type::Ptr(Space::Flat) && place.access.space == Space::Constant {
            // The host wrote it, and the host cannot name LDS or private memory.
            let global = self.transfer(place, offset, 8, Type::Ptr(Space::Global), None);
            return [self.builder.op(Op::Source(SourceOp::SpaceCast), ty, &[global])][..].into();
        }
        if matches!(bits, 32 | 64) {
            let tuple = self.transfer(place, offset, bits / 8, self.tuple_type(ty), None);
            return self.untuple(tuple, ty);
        }
        let units = self.load_units(place, offset, bits.div_ceil(8));
        self.unpack(&units, ty)
    }

    pub(super) fn store(&mut self, inst: &Inst, access: Access) -> Values {
        if matches!(access.space, Space::Constant | Space::Constant32) {
            return self.refuse(inst, "constant memory cannot be written", "use a pointer to global memory");
        }
        let place = self.place(inst.args[0], access, inst.flags);
        self.store_to(place, inst.args[1]);
        Values::new()
    }

    pub(super) fn store_to(&mut self, place: Place, value: Value) {
        let parts = self.parts(value);
        for leaf in self.types.leaves(self.old[value].ty) {
            let parts = &parts[leaf.first_part as usize..][..self.types.parts(leaf.ty) as usize];
            let bits = self.types.bits(leaf.ty);
            if matches!(bits, 32 | 64) {
                let tuple = self.tuple(parts, leaf.ty);
                self.transfer(place, leaf.offset, bits / 8, Type::Void, Some(tuple));
            } else {
                let units = self.pack(parts, leaf.ty);
                self.store_units(place, leaf.offset, bits.div_ceil(8), &units);
            }
        }
    }

    pub(super) fn atomic(&mut self, inst: &Inst, access: Access) -> Values {
        if !matches!(access.space, Space::Flat | Space::Global | Space::Local) {
            let message = "atomics on constant memory and through buffer pointers are not supported";
            return self.refuse(
                inst,
                message,
                "use a pointer to global memory, or `llvm.amdgcn.raw.ptr.buffer.atomic`",
            );
        }
        let (ty, mut args) = (self.old[inst.args[1]].ty, self.parts(inst.args[0]));
        for &arg in &inst.args[1..] {
            args.push(self.part(arg));
        }
        let op = inst.op.with_access(access.part(0, ty.bits() / 8));
        let old = self.builder.emit(op, self.builder.ty(args[1]), &args, inst.flags);
        let mut parts = Values::from_slice(&[old]);
        if inst.ty != ty {
            let (old, expected) = (self.builder.integer(old), self.builder.integer(args[1]));
            parts.push(self.builder.compare(IntPredicate::Eq, old, expected));
        }
        parts
    }

    /// A short copy, move or fill. All is read before anything is written, so the two ends may overlap.
    pub(super) fn block_operation(&mut self, inst: &Inst) -> Values {
        let number = |slot: usize| self.old.constant(inst.args[slot]).unwrap_or(1);
        let (bytes, aligns) = (number(2).min(UNROLLED_BYTES) as u32, [number(3), number(4)]);
        let mut place = |slot: usize| {
            let space = self.old[inst.args[slot]].ty.space()?;
            Some(self.place(inst.args[slot], Access::plain(space, aligns[slot]), inst.flags))
        };
        let (Some(to), from) = (place(0).filter(|to| to.access.space != Space::Constant), place(1)) else {
            return self.refuse(inst, "constant memory cannot be written", "use a pointer to global memory");
        };
        let units = match from {
            Some(from) => self.load_units(from, 0, bytes),
            None => {
                let byte = self.part(inst.args[1]);
                let byte = self.builder.with(Op::And, byte, 0xff);
                smallvec::smallvec![self.builder.with(Op::Mul, byte, 0x0101_0101); bytes.div_ceil(4) as usize]
            }
        };
        self.store_units(to, 0, bytes, &units);
        Values::new()
    }
}
