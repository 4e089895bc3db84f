//! Between parts and densely packed 32-bit units, as values lie in memory.

use super::{Lower, part_type};
use crate::llvm::{Inst, IntPredicate, Op, Space, Type, Value};
use crate::prepare::builder::{Builder, Values};

impl Builder {
    /// The low bit.
    pub fn truth(&mut self, word: Value) -> Value {
        let bit = self.with(Op::And, word, 1);
        self.compare_with(IntPredicate::Ne, bit, 0)
    }

    /// Two bytes as the low half of an `I32`.
    fn pack_bytes(&mut self, bytes: &[Value]) -> Value {
        let [low, high] = *bytes else { return bytes[0] };
        if self.inst(high).op == Op::Undef || self.with(Op::LShr, low, 8) == high {
            return low;
        }
        let halves = [self.with(Op::And, low, 0xff), self.with(Op::Shl, high, 8)];
        self.apply(Op::Or, &halves)
    }

    fn pack_halves(&mut self, halves: &[Value]) -> Value {
        let [low, high] = *halves else { return self.integer(halves[0]) };
        let low = self.integer(low);
        if self.with(Op::LShr, low, 16) == self.integer(high) {
            low
        } else {
            self.op(Op::PackHalves, Type::I32, halves)
        }
    }
}

impl Lower<'_, '_> {
    /// The bits of a scalar or vector. Those beyond its end are unspecified.
    pub(super) fn pack(&mut self, parts: &[Value], ty: Type) -> Values {
        let (builder, element) = (&mut self.builder, self.types.element(ty));
        let width = element.bits();
        match width {
            16 => parts.chunks(2).map(|halves| builder.pack_halves(halves)).collect(),
            8 => {
                let halves: Values = parts.chunks(2).map(|bytes| builder.pack_bytes(bytes)).collect();
                halves.chunks(2).map(|halves| builder.pack_halves(halves)).collect()
            }
            _ => {
                let mut units = smallvec::smallvec![builder.word(0); self.types.bits(ty).div_ceil(32) as usize];
                for (lane, parts) in parts.chunks(self.types.parts(element) as usize).enumerate() {
                    let as_units = |&part| {
                        if width == 1 {
                            [builder.op(Op::ZExt, Type::I32, &[part])][..].into()
                        } else {
                            builder.units(part)
                        }
                    };
                    let mut pieces: Values = parts.iter().flat_map(as_units).collect();
                    // The offset of a buffer pointer is its last part, but its lowest bits.
                    pieces.rotate_right(usize::from(element == Type::Ptr(Space::BufferPointer)));
                    for (skipped, piece) in (0..width).step_by(32).zip(pieces) {
                        let first_bit = lane as u32 * width + skipped;
                        match width % 32 {
                            0 => units[first_bit as usize / 32] = piece,
                            _ => builder.insert_bits(&mut units, first_bit, piece, (width - skipped).min(32)),
                        }
                    }
                }
                units
            }
        }
    }

    pub(super) fn unpack(&mut self, units: &[Value], ty: Type) -> Values {
        let (builder, element, mut parts) = (&mut self.builder, self.types.element(ty), Values::new());
        let width = element.bits();
        let offset_bits = if element == Type::Ptr(Space::BufferPointer) { 32 } else { 0 };
        for lane in 0..self.types.lanes(ty).unwrap_or(1) {
            for (index, start) in (0..width).step_by(64).enumerate() {
                let ty = part_type(element, index);
                let piece = |skipped| match width.checked_sub(skipped) {
                    Some(rest @ 1..) => {
                        builder.extract_bits(units, lane * width + (skipped + offset_bits) % width, rest.min(32))
                    }
                    _ => builder.word(0),
                };
                let pieces: Values = (start..start + ty.bits()).step_by(32).map(piece).collect();
                parts.push(if width == 1 { builder.truth(pieces[0]) } else { builder.op(Op::Build, ty, &pieces) });
            }
        }
        parts
    }

    /// A scalar or vector as one value.
    pub(super) fn tuple(&mut self, parts: &[Value], ty: Type) -> Value {
        match *parts {
            [part] if self.builder.ty(part).bits() == self.types.bits(ty) && self.types.bits(ty) >= 16 => part,
            _ => {
                let units = self.pack(parts, ty);
                self.builder.op(Op::Build, Type::of_units(units.len() as u32), &units)
            }
        }
    }

    /// The type that [`Self::tuple`] gives.
    pub(super) fn tuple_type(&self, ty: Type) -> Type {
        let (part, bits) = (part_type(self.types.element(ty), 0), self.types.bits(ty));
        if self.types.parts(ty) == 1 && part.bits() == bits && bits >= 16 {
            part
        } else {
            Type::of_units(bits.div_ceil(32))
        }
    }

    pub(super) fn untuple(&mut self, tuple: Value, ty: Type) -> Values {
        if self.types.parts(ty) == 1 && self.builder.ty(tuple) == part_type(self.types.element(ty), 0) {
            return [tuple][..].into();
        }
        let units = self.builder.units(tuple);
        self.unpack(&units, ty)
    }

    pub(super) fn bitcast(&mut self, inst: &Inst) -> Values {
        let (from, parts) = (self.old[inst.args[0]].ty, self.parts(inst.args[0]));
        let (old, new) = (self.types.element(from), self.types.element(inst.ty));
        if old.bits() != new.bits() {
            let units = self.pack(&parts, from);
            return self.unpack(&units, inst.ty);
        }
        if old.bits() > 64 {
            parts
        } else {
            parts.iter().map(|&part| self.builder.cast(part, part_type(new, 0))).collect()
        }
    }
}
