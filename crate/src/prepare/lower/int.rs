//! The basic operations on integers of any width. Everything else is made of these.
//!
//! An integer of more than 64 bits is a row of 64-bit limbs, lowest first, and is computed with as on paper. The builder
//! folds whatever is constant, so a shift by a constant or a product of extended numbers needs no case of its own.

use super::part_type;
use super::scalar::{Scalar, part_count};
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
    /// A constant, truncated or sign-extended to the type.
    pub(super) fn int(&mut self, ty: Type, number: i64) -> Scalar {
        let limb = |index| if index == 0 { number } else { number >> 63 };
        let limbs: Values =
            (0..part_count(ty)).map(|index| self.constant(part_type(ty, 0), limb(index) as u64)).collect();
        self.join(ty, &limbs)
    }

    /// The largest number of a type.
    pub(super) fn largest(&mut self, ty: Type, sign: Sign) -> Scalar {
        let digits = ty.bits() - sign.pick(0, 1);
        let limb = |index: usize| low_bits(digits.saturating_sub(64 * index as u32).min(64));
        let limbs: Values = (0..part_count(ty)).map(|index| self.constant(part_type(ty, 0), limb(index))).collect();
        self.join(ty, &limbs)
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
        if to <= 64 {
            return Scalar::new(ty, low);
        }
        let mut limbs = self.split(value);
        limbs[0] = low;
        if to > from {
            let top = limbs.len() - 1;
            if top > 0 {
                limbs[top] = self.extend_within(limbs[top], from - 64 * top as u32, extension);
            }
            let fill = self.fill_above(limbs[top], extension == Op::SExt);
            limbs.resize(part_count(ty), fill);
        }
        self.join(ty, &limbs)
    }

    /// The limb that continues a number upwards.
    fn fill_above(&mut self, top: Value, is_signed: bool) -> Value {
        if is_signed { self.with(Op::AShr, top, 63) } else { self.constant(Type::I64, 0) }
    }

    /// The same number in 32 bits or in whole limbs, none of them unspecified.
    pub(super) fn widen(&mut self, value: Scalar, sign: Sign) -> Scalar {
        let bits = if value.ty.bits() <= 32 { 32 } else { value.ty.bits().next_multiple_of(64) };
        self.extend(value, Type::Int(bits as u16), sign.extension())
    }

    pub(super) fn truncate(&mut self, value: Scalar, ty: Type) -> Scalar {
        self.extend(value, ty, Op::ZExt)
    }

    pub(super) fn binary(&mut self, op: Op, left: Scalar, right: Scalar) -> Scalar {
        self.binary_with_flags(op, left, right, Flags::empty())
    }

    /// `Add`, `Sub`, `Mul`, `And`, `Or` or `Xor`, none of which lets high bits reach low ones.
    pub(super) fn binary_with_flags(&mut self, op: Op, a: Scalar, b: Scalar, flags: Flags) -> Scalar {
        let (ty, part) = (a.ty, part_type(a.ty, 0));
        let op = match (ty, op) {
            (Type::I1, Op::Add | Op::Sub) => Op::Xor,
            (Type::I1, Op::Mul) => Op::And,
            _ => op,
        };
        if !a.is_wide() {
            let flags = if ty == part && ty != Type::I1 { flags } else { Flags::empty() };
            return Scalar::new(ty, self.emit(op, part, &[a.low, b.low], flags));
        }
        let (mut limbs, others) = (self.split(a), self.split(b));
        match op {
            Op::Add | Op::Sub => self.accumulate(op, &mut limbs, &others),
            Op::Mul => limbs = self.long_product(&limbs, &others),
            _ => {
                for (limb, other) in limbs.iter_mut().zip(others) {
                    *limb = self.apply(op, &[*limb, other]);
                }
            }
        }
        self.join(ty, &limbs)
    }

    /// `Add` or `Sub` of two limbs, and whether it wraps.
    fn with_carry(&mut self, op: Op, a: Value, b: Value) -> (Value, Value) {
        let result = self.apply(op, &[a, b]);
        (result, if op == Op::Add { self.compare(Ult, result, a) } else { self.compare(Ult, a, b) })
    }

    /// Adds limbs to as many others, or subtracts them.
    fn accumulate(&mut self, op: Op, total: &mut [Value], terms: &[Value]) {
        let mut carry;
        (total[0], carry) = self.with_carry(op, total[0], terms[0]);
        for (limb, &term) in total.iter_mut().zip(terms).skip(1) {
            let (partial, wraps) = self.with_carry(op, *limb, term);
            let carried = self.op(Op::ZExt, Type::I64, &[carry]);
            (*limb, carry) = self.with_carry(op, partial, carried);
            carry = self.apply(Op::Or, &[wraps, carry]);
        }
    }

    /// The low half of the product. Each limb of `b` adds two rows: the low halves of its products with the limbs of
    /// `a`, and the high halves one place further up.
    fn long_product(&mut self, a: &[Value], b: &[Value]) -> Values {
        let mut total: Values = smallvec::smallvec![self.constant(Type::I64, 0); a.len()];
        for (place, &factor) in b.iter().enumerate() {
            if self.bits(factor) == Some(0) {
                continue;
            }
            let reaching = &a[..a.len() - place];
            let lows: Values = reaching.iter().map(|&limb| self.apply(Op::Mul, &[limb, factor])).collect();
            self.accumulate(Op::Add, &mut total[place..], &lows);
            if let [lower @ .., _] = reaching
                && !lower.is_empty()
            {
                let highs: Values = lower.iter().map(|&limb| self.multiply_high(limb, factor)).collect();
                self.accumulate(Op::Add, &mut total[place + 1..], &highs);
            }
        }
        total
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
            return Scalar::new(ty, self.emit(op, self.ty(value.low), &[value.low, amount], flags));
        }
        let mut limbs = self.split(value);
        if op != Op::Shl {
            limbs.reverse();
        }
        self.shift_limbs(op, &mut limbs, amount);
        if op != Op::Shl {
            limbs.reverse();
        }
        self.join(ty, &limbs)
    }

    /// Moves bits towards the end of the row: by the amount modulo 64, which is how shifts of limbs count, and then by
    /// whole limbs, in a step for each higher bit of the amount.
    fn shift_limbs(&mut self, op: Op, limbs: &mut [Value], amount: Value) {
        let (along, back) = if op == Op::Shl { (Op::Shl, Op::LShr) } else { (Op::LShr, Op::Shl) };
        let first = limbs[0];
        for index in (1..limbs.len()).rev() {
            // The neighbour moves back in two steps, so that neither is by 64.
            let given = [self.with(back, limbs[index - 1], 1), self.not(amount)];
            let halves = [self.apply(along, &[limbs[index], amount]), self.apply(back, &given)];
            limbs[index] = self.apply(Op::Or, &halves);
        }
        limbs[0] = self.apply(op, &[first, amount]);
        let fill = self.fill_above(first, op == Op::AShr);
        let mut step = 1;
        while step < limbs.len() {
            let distance = 64 * step as u64;
            let is_last = 2 * step >= limbs.len();
            let tested = if is_last { amount } else { self.with(Op::And, amount, distance) };
            let moves = self.compare_with(Uge, tested, distance);
            for index in (0..limbs.len()).rev() {
                let moved = if index >= step { limbs[index - step] } else { fill };
                limbs[index] = self.select(moves, moved, limbs[index]);
            }
            step *= 2;
        }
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
        // The highest limbs that differ decide, and only the top ones have a sign.
        let (a, b) = (self.split(a), self.split(b));
        let mut outcome = self.compare(predicate.unsigned(), a[0], b[0]);
        for index in 1..a.len() {
            let test = if index + 1 == a.len() { predicate } else { predicate.unsigned() };
            let (by_limb, is_tied) = (self.compare(test, a[index], b[index]), self.compare(Eq, a[index], b[index]));
            outcome = self.select(is_tied, outcome, by_limb);
        }
        outcome
    }

    pub(super) fn compare_int_with(&mut self, predicate: IntPredicate, left: Scalar, number: i64) -> Value {
        let right = self.int(left.ty, number);
        self.compare_ints(predicate, left, right)
    }

    /// The `I32` digits of the unsigned number, lowest first.
    pub(super) fn words(&mut self, value: Scalar) -> Values {
        let whole = self.widen(value, Sign::Unsigned);
        self.split(whole).into_iter().flat_map(|part| self.units(part)).collect()
    }

    /// From one digit, or an even number of them.
    pub(super) fn join_words(&mut self, words: &[Value]) -> Scalar {
        let ty = Type::Int(32 * words.len() as u16);
        let parts: Values = words.chunks(2).map(|words| self.op(Op::Build, part_type(ty, 0), words)).collect();
        self.join(ty, &parts)
    }
}
