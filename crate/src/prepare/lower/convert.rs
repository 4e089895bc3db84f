//! Conversions among floats and integers, each rounded once.

use super::scalar::Scalar;
use crate::llvm::IntPredicate::*;
use crate::llvm::Sign::{self, Signed, Unsigned};
use crate::llvm::{Flags, Op, Type, Value, low_bits};
use crate::prepare::builder::Builder;
use crate::target::Features;

impl Builder {
    /// An `F32` or `F64` with the same value.
    pub(super) fn full_float(&mut self, value: Scalar) -> Value {
        match value.ty {
            Type::F16 => self.op(Op::FpConvert, Type::F32, &[value.low]),
            Type::BF16 => {
                let bits = self.with(Op::Shl, value.low, 16);
                self.cast(bits, Type::F32)
            }
            _ => value.low,
        }
    }

    pub(super) fn convert_float(&mut self, value: Scalar, ty: Type) -> Scalar {
        if value.ty == ty {
            return value;
        }
        let full = self.full_float(value);
        self.round_to(full, ty)
    }

    /// From an `F32` or `F64`.
    pub(super) fn round_to(&mut self, mut value: Value, ty: Type) -> Scalar {
        if self.ty(value) == Type::F64 && ty.bits() == 16 {
            value = self.round_to_odd(value);
        }
        let rounded = match ty {
            _ if self.ty(value) == ty => value,
            Type::BF16 if self.function.target.supports(Features::HALF_CONVERSIONS) => {
                self.op(Op::RoundToBf16, Type::I32, &[value])
            }
            Type::BF16 => {
                let (bits, is_nan) = (self.integer(value), self.compare_floats("uno", value, value));
                let upper = self.with(Op::LShr, bits, 16);
                let terms = [self.with(Op::And, upper, 1), self.with(Op::Add, bits, 0x7fff)];
                let (nearest, quiet) = (self.apply(Op::Add, &terms), self.with(Op::Or, bits, 0x40_0000));
                let chosen = self.select(is_nan, quiet, nearest);
                self.with(Op::LShr, chosen, 16)
            }
            _ => self.op(Op::FpConvert, ty, &[value]),
        };
        Scalar::new(ty, rounded)
    }

    /// An `F32` that rounds to 16 bits as the `F64` would (Boldo and Melquiond, "When double rounding is odd", 2005).
    fn round_to_odd(&mut self, double: Value) -> Value {
        let single = self.op(Op::FpConvert, Type::F32, &[double]);
        let back = self.op(Op::FpConvert, Type::F64, &[single]);
        let [rounded, exact] = [back, double].map(|value| self.apply(Op::FAbs, &[value]));
        let (grew, differs) = (self.compare_floats("ogt", rounded, exact), self.compare_floats("one", rounded, exact));
        self.make_odd(single, grew, differs)
    }

    /// From a float that was rounded to nearest, the one that rounding to odd gives: towards zero, with the last bit set
    /// if anything was lost.
    pub(super) fn make_odd(&mut self, nearest: Value, grew: Value, is_inexact: Value) -> Value {
        let bits = self.integer(nearest);
        let back = self.op(Op::SExt, self.ty(bits), &[grew]);
        let halves = [self.apply(Op::Add, &[bits, back]), self.op(Op::ZExt, self.ty(bits), &[is_inexact])];
        let odd = self.apply(Op::Or, &halves);
        self.cast(odd, self.ty(nearest))
    }

    pub(super) fn int_to_float(&mut self, value: Scalar, ty: Type, sign: Sign) -> Scalar {
        // Whatever an `F32` would round overflows an `F16` anyway, but not a `BF16`.
        let needs_double = ty == Type::F64 || (ty == Type::BF16 && value.ty.bits() > 24);
        let (mut value, work) = (self.widen(value, sign), if needs_double { Type::F64 } else { Type::F32 });
        let known = self.known(value.low);
        if value.ty == Type::I64 && sign.pick(known.max() >> 32 == 0, known.sign_bits > 32) {
            value = self.truncate(value, Type::I32);
        }
        let exact_bits = if ty == Type::F64 { 64 } else { 32 };
        let convert = sign.pick(Op::UnsignedToFp, Op::SignedToFp);
        let result = match value.ty.bits() {
            32 => self.op(convert, work, &[value.low]),
            64 if ty == Type::F64 => {
                let words = self.words(value);
                let high = self.op(convert, work, &words[1..]);
                let terms = [self.with(Op::Ldexp, high, 32), self.op(Op::UnsignedToFp, work, &words[..1])];
                self.apply(Op::FAdd, &terms)
            }
            _ if sign == Signed => {
                let (is_negative, negated) = (self.compare_int_with(Slt, value, 0), self.negate_int(value));
                let magnitude = self.select_scalar(is_negative, negated, value);
                let positive = self.int_to_float(magnitude, ty, Unsigned);
                let negative = self.float_operation(Op::FNeg, ty, &[positive], Flags::empty());
                return self.select_scalar(is_negative, negative, positive);
            }
            _ => {
                let (top, exponent) = self.leading_bits(value, exact_bits);
                let top = self.int_to_float(top, work, Unsigned).low;
                self.apply(Op::Ldexp, &[top, exponent])
            }
        };
        self.round_to(result, ty)
    }

    /// The number as so many bits times a power of two. The last bit tells whether anything was lost.
    fn leading_bits(&mut self, value: Scalar, count: u32) -> (Scalar, Value) {
        let spare = value.ty.bits() - count;
        let upper = self.shift_by(Op::LShr, value, count);
        let upper = self.truncate(upper, Type::Int(spare as u16));
        let zeros = self.count_bits(Op::LeadingZeros, upper, false);
        let raised = self.shift(Op::Shl, value, zeros, Flags::empty());
        let (top, lost) = (self.shift_by(Op::LShr, raised, spare), self.truncate(raised, upper.ty));
        let is_inexact = Scalar::new(Type::I1, self.compare_int_with(Ne, lost, 0));
        let [top, sticky] = [top, is_inexact].map(|bits| self.truncate(bits, Type::Int(count as u16)));
        let spare = self.word(spare);
        (self.binary(Op::Or, top, sticky), self.apply(Op::Sub, &[spare, zeros]))
    }

    pub(super) fn float_to_int(&mut self, value: Scalar, ty: Type, sign: Sign) -> Scalar {
        let (full, convert) = (self.full_float(value), sign.pick(Op::FpToUnsigned, Op::FpToSigned));
        if ty.bits() <= 32 || value.ty == Type::F16 {
            let word = self.op(convert, Type::I32, &[full]);
            return self.extend(Scalar::new(Type::I32, word), ty, sign.extension());
        }
        // The low digits of a negative number are exact only in a double, and only for two digits.
        let count = ty.bits().next_multiple_of(64) / 32;
        let by_magnitude = sign == Signed && (value.ty != Type::F64 || count > 2);
        let mut whole = self.apply(Op::FTrunc, &[full]);
        if by_magnitude {
            whole = self.apply(Op::FAbs, &[whole]);
        }
        let mut result = if count > 4 {
            self.scaled_significand(whole, ty)
        } else {
            let words = self.float_to_words(whole, count, if by_magnitude { Op::FpToUnsigned } else { convert });
            self.join_words(&words)
        };
        if by_magnitude {
            let top = self.unit(full, self.ty(full).units() - 1);
            let mask = Scalar::new(Type::I32, self.with(Op::AShr, top, 31));
            let mask = self.extend(mask, result.ty, Op::SExt);
            let flipped = self.binary(Op::Xor, result, mask);
            result = self.binary(Op::Sub, flipped, mask);
        }
        self.truncate(result, ty)
    }

    /// A whole float that is not negative, as its leading 64 bits shifted into place.
    fn scaled_significand(&mut self, whole: Value, ty: Type) -> Scalar {
        let length = self.op(Op::FrexpExponent, Type::I32, &[whole]);
        let excess = self.with(Op::Sub, length, 64);
        let excess = self.with(Op::SMax, excess, 0);
        let down = self.negate(excess);
        let leading = self.apply(Op::Ldexp, &[whole, down]);
        let words = self.float_to_words(leading, 2, Op::FpToUnsigned);
        let leading = self.join_words(&words);
        let leading = self.extend(leading, ty, Op::ZExt);
        self.shift(Op::Shl, leading, excess, Flags::empty())
    }

    pub(super) fn saturate_to_int(&mut self, value: Scalar, ty: Type, sign: Sign) -> Scalar {
        let (full, digits) = (self.full_float(value), ty.bits() - sign.pick(0, 1));
        let work = self.ty(full);
        if ty.bits() <= 32 {
            let mut word = self.op(sign.pick(Op::FpToUnsigned, Op::FpToSigned), Type::I32, &[full]);
            if ty.bits() < 32 {
                word = self.with(sign.pick(Op::UMin, Op::SMin), word, low_bits(digits));
                word = if sign == Signed { self.with(Op::SMax, word, !low_bits(digits)) } else { word };
            }
            return self.truncate(Scalar::new(Type::I32, word), ty);
        }
        let beyond = libm::ldexp(1.0, digits as i32);
        let mut result = self.float_to_int(Scalar::new(work, full), ty, sign);
        let (most, zero, ones) = (self.largest(ty, sign), self.int(ty, 0), self.int(ty, -1));
        let least = self.binary(Op::Xor, most, ones);
        for (test, bound, limit) in [("oge", beyond, most), ("ole", sign.pick(0.0, -beyond), least), ("uno", 0.0, zero)]
        {
            let bound = self.float(work, bound);
            let is_outside = self.compare_floats(test, full, bound);
            result = self.select_scalar(is_outside, limit, result);
        }
        result
    }
}
