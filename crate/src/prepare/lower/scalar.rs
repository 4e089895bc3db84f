//! One lane of any operation that computes, and arithmetic on addresses.

use super::{Lower, part_type};
use crate::llvm::Sign::{Signed, Unsigned};
use crate::llvm::{Flags, IntPredicate, Op, Query, SourceOp, Space, Step, Type, Value, sign_extend};
use crate::prepare::builder::{Builder, Values};

const BUFFER_POINTER: Type = Type::Ptr(Space::BufferPointer);

/// A scalar that has been taken apart, with its type in the source.
#[derive(Clone, Copy)]
pub struct Scalar {
    pub ty: Type,
    /// The lowest part, which is the only one unless the scalar is wide.
    pub low: Value,
    /// Where all the parts of a wide scalar start in `Builder::wide_parts`.
    start: u32,
}

impl Scalar {
    /// A scalar of at most 64 bits. [`Builder::join`] makes one of any width.
    pub fn new(ty: Type, part: Value) -> Self {
        debug_assert!(ty.bits() <= 64, "{ty} has several parts");
        Self { ty, low: part, start: 0 }
    }

    pub fn is_wide(self) -> bool {
        self.ty.bits() > 64
    }
}

impl Builder {
    /// A scalar of its parts, lowest first. Those beyond its width are dropped.
    pub(super) fn join(&mut self, ty: Type, parts: &[Value]) -> Scalar {
        let scalar = Scalar { ty, low: parts[0], start: self.wide_parts.len() as u32 };
        if scalar.is_wide() {
            self.wide_parts.extend_from_slice(&parts[..part_count(ty)]);
        }
        scalar
    }

    pub(super) fn split(&self, scalar: Scalar) -> Values {
        if scalar.is_wide() {
            Values::from_slice(&self.wide_parts[scalar.start as usize..][..part_count(scalar.ty)])
        } else {
            Values::from_buf_and_len([scalar.low; 4], 1)
        }
    }

    pub(super) fn select_scalar(&mut self, condition: Value, if_true: Scalar, if_false: Scalar) -> Scalar {
        let mut parts = self.split(if_true);
        for (part, other) in parts.iter_mut().zip(self.split(if_false)) {
            *part = self.select(condition, *part, other);
        }
        self.join(if_true.ty, &parts)
    }

    /// A buffer pointer counts by its offset.
    fn address_bits(&mut self, pointer: Scalar) -> Scalar {
        match pointer.ty {
            BUFFER_POINTER => Scalar::new(Type::I32, self.split(pointer)[2]),
            Type::Ptr(Space::BufferResource) => resource(pointer),
            Type::Ptr(space) => Scalar::new(Type::Int(space.pointer_bits() as u16), self.integer(pointer.low)),
            _ => pointer,
        }
    }

    fn pointer_from(&mut self, bits: Scalar, ty: Type) -> Scalar {
        let bits = self.extend(bits, Type::Int(ty.bits().min(128) as u16), Op::ZExt);
        let mut parts = self.split(bits);
        parts.push(self.word(0));
        parts[0] = self.cast(bits.low, part_type(ty, 0));
        self.join(ty, &parts)
    }

    /// A buffer pointer of a resource and an offset.
    fn buffer_pointer(&mut self, resource: Scalar, offset: Value) -> Scalar {
        let halves = self.split(resource);
        self.join(BUFFER_POINTER, &[halves[0], halves[1], offset])
    }

    /// As an integer, a buffer pointer is its resource above its offset.
    fn pointer_to_int(&mut self, pointer: Scalar, ty: Type) -> Scalar {
        let mut bits = self.address_bits(pointer);
        if pointer.ty == BUFFER_POINTER {
            let mut words = self.words(resource(pointer));
            words.insert(0, bits.low);
            words.push(self.word(0));
            bits = self.join_words(&words);
        }
        self.extend(bits, ty, Op::ZExt)
    }

    fn int_to_pointer(&mut self, bits: Scalar, ty: Type) -> Scalar {
        if ty != BUFFER_POINTER {
            return self.pointer_from(bits, ty);
        }
        let bits = self.extend(bits, Type::Int(ty.bits() as u16), Op::ZExt);
        let words = self.words(bits);
        let resource = self.join_words(&words[1..5]);
        self.buffer_pointer(resource, words[0])
    }

    /// Buffer pointers are ordered by their offsets, but equal only if their resources are too.
    fn compare_scalars(&mut self, predicate: IntPredicate, left: Scalar, right: Scalar) -> Value {
        let addresses = [left, right].map(|side| self.address_bits(side));
        let outcome = self.compare_ints(predicate, addresses[0], addresses[1]);
        if left.ty != BUFFER_POINTER || !matches!(predicate, IntPredicate::Eq | IntPredicate::Ne) {
            return outcome;
        }
        let of_resources = self.compare_ints(predicate, resource(left), resource(right));
        self.apply(if predicate == IntPredicate::Eq { Op::And } else { Op::Or }, &[outcome, of_resources])
    }

    fn cast_space(&mut self, pointer: Scalar, ty: Type) -> Scalar {
        if pointer.ty == ty {
            return pointer;
        }
        if [pointer.ty, ty].iter().any(|&ty| part_type(ty, 0) != ty) {
            let mut bits = self.address_bits(pointer);
            if pointer.ty == Type::Ptr(Space::Constant32) {
                let high = self.word(self.function.attributes.high_address_bits);
                bits = Scalar::new(Type::I64, self.pair(bits.low, high));
            }
            return self.pointer_from(bits, ty);
        }
        Scalar::new(ty, self.op(Op::Source(SourceOp::SpaceCast), ty, &[pointer.low]))
    }

    /// The offset is an integer of the pointer's index width.
    pub(super) fn advance(&mut self, pointer: Scalar, offset: Value, flags: Flags) -> Scalar {
        let (mut parts, last) = (self.split(pointer), part_count(pointer.ty) - 1);
        let ty = self.ty(parts[last]);
        let (op, flags) = if ty.is_int() { (Op::Add, Flags::empty()) } else { (Op::PtrAdd, flags) };
        parts[last] = self.emit(op, ty, &[parts[last], offset], flags);
        self.join(pointer.ty, &parts)
    }

    fn buffer_resource(&mut self, ty: Type, args: &[Scalar]) -> Scalar {
        let (base, [stride, records]) =
            (self.units(args[0].low), [1, 2].map(|slot| self.extend(args[slot], Type::I32, Op::ZExt).low));
        let fields = [self.with(Op::And, base[1], 0xffff), self.with(Op::Shl, stride, 16)];
        let second = self.apply(Op::Or, &fields);
        let parts = [self.pair(base[0], second), self.pair(records, args[3].low), self.word(0)];
        self.join(ty, &parts)
    }
}

/// The first two parts of a buffer pointer or resource, as a number.
fn resource(pointer: Scalar) -> Scalar {
    Scalar { ty: Type::Int(128), ..pointer }
}

pub fn part_count(scalar: Type) -> usize {
    scalar.bits().div_ceil(64) as usize
}

/// The type of offsets from a pointer.
pub fn index_type(pointer: Type) -> Type {
    if pointer.bits() == 64 { Type::I64 } else { Type::I32 }
}

impl Lower<'_, '_> {
    pub(super) fn scalar(&mut self, op: Op, ty: Type, args: &[Scalar], flags: Flags) -> Scalar {
        use SourceOp::*;
        let (builder, first) = (&mut self.builder, args[0]);
        match op {
            Op::Select => builder.select_scalar(first.low, args[1], args[2]),
            Op::ZExt | Op::SExt => builder.extend(first, ty, op),
            Op::ICmp(predicate) => Scalar::new(ty, builder.compare_scalars(predicate, first, args[1])),
            Op::Source(Trunc | PtrToInt) => builder.pointer_to_int(first, ty),
            Op::Source(IntToPtr) => builder.int_to_pointer(first, ty),
            Op::Source(SpaceCast) => builder.cast_space(first, ty),
            Op::Source(ElementPointer(indexed)) => self.element_pointer(indexed, args, flags),
            Op::Source(PtrMask) => {
                let bits = builder.address_bits(first);
                let mask = builder.extend(args[1], bits.ty, Op::ZExt);
                let masked = builder.binary(Op::And, bits, mask);
                match ty {
                    BUFFER_POINTER => builder.buffer_pointer(first, masked.low),
                    _ => builder.pointer_from(masked, ty),
                }
            }
            Op::Source(ObjectSize) => builder.int(ty, if builder.bits(args[1].low) == Some(0) { -1 } else { 0 }),
            Op::Source(test @ (IsShared | IsPrivate)) => {
                let space = if test == IsShared { Space::Local } else { Space::Private };
                let origin =
                    builder.operand_of(Op::Source(SpaceCast), first.low).and_then(|inner| builder.ty(inner).space());
                if origin.is_some_and(|origin| origin != space && origin != Space::Flat) {
                    return builder.int(ty, 0);
                }
                let (high, aperture) = (builder.unit(first.low, 1), builder.query(Query::Aperture(space), Type::I32));
                Scalar::new(ty, builder.compare(IntPredicate::Eq, high, aperture))
            }
            Op::Source(MakeBufferResource) => builder.buffer_resource(ty, args),
            Op::FpConvert => builder.convert_float(first, ty),
            Op::SignedToFp => {
                builder.int_to_float(first, ty, if flags.contains(Flags::NON_NEGATIVE) { Unsigned } else { Signed })
            }
            Op::UnsignedToFp => builder.int_to_float(first, ty, Unsigned),
            Op::FpToSigned => builder.float_to_int(first, ty, Signed),
            Op::FpToUnsigned => builder.float_to_int(first, ty, Unsigned),
            Op::Source(FpToIntSat(sign)) => builder.saturate_to_int(first, ty, sign),
            Op::Source(rounding @ (RoundToInt | RintToInt)) => {
                let op = if rounding == RoundToInt { Op::Source(Round) } else { Op::RoundEven };
                let whole = builder.float_operation(op, first.ty, args, Flags::empty());
                builder.float_to_int(whole, ty, Signed)
            }
            _ if first.ty.is_float() => builder.float_operation(op, ty, args, flags),
            _ => builder.integer_operation(op, ty, args, flags),
        }
    }

    /// Adds the constant indices last. The flags speak of the sums on the way in the order of the indices, so they
    /// hold for the new order only if the offsets that change places are not negative.
    fn element_pointer(&mut self, mut indexed: Type, args: &[Scalar], flags: Flags) -> Scalar {
        let mut sum_flags = flags;
        let (builder, mut pointer, mut constant) = (&mut self.builder, args[0], 0u64);
        let ty = index_type(pointer.ty);
        for (position, &index) in args[1..].iter().enumerate() {
            let index = builder.extend(index, ty, Op::SExt).low;
            let (inner, step) = self
                .types
                .step(indexed, position == 0, builder.bits(index).or(Some(0)))
                .unwrap_or((indexed, Step::Field { offset: 0 }));
            indexed = inner;
            match (step, builder.bits(index)) {
                (Step::Elements { size }, None) => {
                    let size = builder.constant(ty, size);
                    let no_wrap = if flags.contains(Flags::IN_BOUNDS) { Flags::NSW } else { Flags::empty() };
                    let offset = builder.emit(Op::Mul, ty, &[index, size], no_wrap | flags & Flags::NUW);
                    let only_rises = flags.contains(Flags::NUW)
                        || (sign_extend(constant, ty.bits()) > 0 && builder.known(offset).is_non_negative());
                    if constant != 0 && !only_rises {
                        sum_flags = Flags::empty();
                    }
                    pointer = builder.advance(pointer, offset, sum_flags);
                }
                (_, index) => constant = constant.wrapping_add(step.bytes(index.unwrap_or(0))),
            }
        }
        let constant = builder.constant(ty, constant);
        builder.advance(pointer, constant, sum_flags)
    }
}
