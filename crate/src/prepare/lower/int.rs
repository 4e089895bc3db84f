//! The basic operations on integers of any width up to 128 bits. Everything else is made of these.

use super::part_type;
use super::scalar::Scalar;
use crate::llvm::IntPredicate::{self, *};
use crate::llvm::{Flags, Op, Sign, Type, Value, low_bits};
use crate::prepare::builder::{Builder, Values};

impl Sign {
    pub(super) fn extension(self) -> Op {
        self.pick(Op::ZExt, Op::SExt)
    }

    pub(super) fn pick<T>(self, unsigned: T, signed: T) -> T {
        if self == Sign::Signed { signed } else { unsigned }
    }
}

impl Builder {
    pub(super) fn int(&mut self, ty: Type, number: u128) -> Scalar {
        let low = self.constant(part_type(ty, 0), number as u64);
        Scalar::new(ty, &[low, if ty.bits() > 64 { self.constant(Type::I64, (number >> 64) as u64) } else { low }])
    }

    /// Extends the low bits of an `I32` or `I64` over the rest of it.
    fn extend_within(&mut self, part: Value, bits: u32, extension: Op) -> Value {
        let unused = u64::from(self.ty(part).bits() - bits);
        if extension == Op::ZExt {
            return self.with(Op::And, part, low_bits(bits));
        }
        if self.known(part).signed_width() <= bits {
            return part;
        }
        if self.ty(part) == Type::I32 {
            return self.apply(Op::SExtFrom(bits as u8), &[part]);
        }
        let raised = self.with(Op::Shl, part, unused);
        self.with(Op::AShr, raised, unused)
    }

    /// Truncates, or extends by `ZExt` or `SExt`.
    pub(super) fn extend(&mut self, value: Scalar, ty: Type, extension: Op) -> Scalar {
        let (from, to, part) = (value.ty.bits(), ty.bits(), part_type(ty, 0));
        let low = match (from, to) {
            _ if from == to => return value,
            (_, 1) => {
                let word = self.unit(value.low, 0);
                self.truth(word)
            }
            (1, _) => self.op(extension, part, &[value.low]),
            _ if to < from || from >= 64 => self.resize(value.low, part, extension),
            _ => {
                let exact = self.extend_within(value.low, from, extension);
                self.resize(exact, part, extension)
            }
        };
        let high = match (from, to) {
            (_, ..=64) => low,
            (..=64, _) if extension == Op::ZExt => self.constant(Type::I64, 0),
            (..=64, _) => self.with(Op::AShr, low, 63),
            _ if to < from => value.high(),
            _ => self.extend_within(value.high(), from - 64, extension),
        };
        Scalar::new(ty, &[low, high])
    }

    /// The same number in 32, 64 or 128 bits, none of them unspecified.
    pub(super) fn widen(&mut self, value: Scalar, sign: Sign) -> Scalar {
        self.extend(value, Type::Int(value.ty.bits().next_power_of_two().max(32) as u16), sign.extension())
    }

    pub(super) fn truncate(&mut self, value: Scalar, ty: Type) -> Scalar {
        self.extend(value, ty, Op::ZExt)
    }

    pub(super) fn binary(&mut self, op: Op, left: Scalar, right: Scalar) -> Scalar {
        self.binary_with_flags(op, left, right, Flags::empty())
    }

    pub(super) fn binary_with(&mut self, op: Op, left: Scalar, number: u128) -> Scalar {
        let right = self.int(left.ty, number);
        self.binary(op, left, right)
    }

    /// `Add`, `Sub`, `Mul`, `And`, `Or` or `Xor`, none of which lets high bits reach low ones.
    pub(super) fn binary_with_flags(&mut self, op: Op, a: Scalar, b: Scalar, flags: Flags) -> Scalar {
        let (ty, part) = (a.ty, part_type(a.ty, 0));
        let op = match (ty, op) {
            (Type::I1, Op::Add | Op::Sub) => Op::Xor,
            (Type::I1, Op::Mul) => Op::And,
            _ => op,
        };
        let low =
            self.emit(op, part, &[a.low, b.low], if ty == part && ty != Type::I1 { flags } else { Flags::empty() });
        if !a.is_wide() {
            return Scalar::new(ty, &[low]);
        }
        let high = match op {
            Op::Add | Op::Sub => {
                let carry = if op == Op::Add { self.compare(Ult, low, a.low) } else { self.compare(Ult, a.low, b.low) };
                let terms = [self.apply(op, &[a.high(), b.high()]), self.op(Op::ZExt, Type::I64, &[carry])];
                self.apply(op, &terms)
            }
            Op::Mul => {
                let crossed = [self.apply(op, &[a.low, b.high()]), self.apply(op, &[a.high(), b.low])];
                let terms = [self.apply(Op::Add, &crossed), self.multiply_high(a.low, b.low)];
                self.apply(Op::Add, &terms)
            }
            _ => self.apply(op, &[a.high(), b.high()]),
        };
        Scalar::new(ty, &[low, high])
    }

    pub(super) fn negate_int(&mut self, value: Scalar) -> Scalar {
        let zero = self.int(value.ty, 0);
        self.binary(Op::Sub, zero, value)
    }

    /// By an `I32` that is less than the width.
    pub(super) fn shift(&mut self, op: Op, value: Scalar, amount: Value, flags: Flags) -> Scalar {
        let ty = value.ty;
        if ty == Type::I1 {
            return value;
        }
        let value = match op {
            Op::Shl => value,
            _ => self.widen(value, if op == Op::AShr { Sign::Signed } else { Sign::Unsigned }),
        };
        if !value.is_wide() {
            let flags = if self.ty(value.low) == ty { flags - Flags::EXACT } else { Flags::empty() };
            return Scalar::new(ty, &[self.emit(op, self.ty(value.low), &[value.low, amount], flags)]);
        }
        // The near half gives bits to the far one. Shifts of parts count modulo 64.
        let (near, far, along, back) = match op {
            Op::Shl => (value.low, value.high(), Op::Shl, Op::LShr),
            _ => (value.high(), value.low, Op::LShr, Op::Shl),
        };
        let given = [self.with(back, near, 1), self.not(amount)];
        let far = [self.apply(along, &[far, amount]), self.apply(back, &given)];
        let (far, moved) = (self.apply(Op::Or, &far), self.apply(op, &[near, amount]));
        let fill = if op == Op::AShr { self.with(op, near, 63) } else { self.constant(Type::I64, 0) };
        let is_long = self.compare_with(Uge, amount, 64);
        let (near, far) = (self.select(is_long, fill, moved), self.select(is_long, moved, far));
        Scalar::new(ty, &if op == Op::Shl { [near, far] } else { [far, near] })
    }

    pub(super) fn shift_by(&mut self, op: Op, value: Scalar, amount: u32) -> Scalar {
        let amount = self.word(amount);
        self.shift(op, value, amount, Flags::empty())
    }

    pub(super) fn compare_ints(&mut self, predicate: IntPredicate, left: Scalar, right: Scalar) -> Value {
        if left.ty == Type::I1 && matches!(predicate, Eq | Ne) {
            let differ = self.apply(Op::Xor, &[left.low, right.low]);
            return self.with(Op::Xor, differ, (predicate == Eq).into());
        }
        let sign = if predicate.is_signed() { Sign::Signed } else { Sign::Unsigned };
        let (a, b) = (self.widen(left, sign), self.widen(right, sign));
        if !a.is_wide() {
            return self.compare(predicate, a.low, b.low);
        }
        let (by_low, by_high) =
            (self.compare(predicate.unsigned(), a.low, b.low), self.compare(predicate, a.high(), b.high()));
        let is_tied = self.compare(Eq, a.high(), b.high());
        self.select(is_tied, by_low, by_high)
    }

    pub(super) fn compare_int_with(&mut self, predicate: IntPredicate, left: Scalar, number: u128) -> Value {
        let right = self.int(left.ty, number);
        self.compare_ints(predicate, left, right)
    }

    /// The `I32` digits of the unsigned number, lowest first.
    pub(super) fn words(&mut self, value: Scalar) -> Values {
        let whole = self.widen(value, Sign::Unsigned);
        whole.parts().iter().flat_map(|&part| self.units(part)).collect()
    }

    /// From one, two or four digits.
    pub(super) fn join_words(&mut self, words: &[Value]) -> Scalar {
        let ty = Type::Int(32 * words.len() as u16);
        let parts: Values = words.chunks(2).map(|words| self.op(Op::Build, part_type(ty, 0), words)).collect();
        Scalar::new(ty, &parts)
    }
}
