//! Division by constants (Granlund and Montgomery, "Division by Invariant Integers using Multiplication", 1994), and
//! division of 64-bit numbers.

use super::builder::Builder;
use crate::llvm::{Flags, Inst, IntPredicate, Op, Type, Value, low_bits, sign_extend};

/// The least `shift` of at least `width`, and the `factor`, with `n / divisor == n * factor >> shift` for all `n` of
/// `bits` bits. The factor may need one bit more than `width`.
fn reciprocal(divisor: u64, bits: u32, width: u32) -> (u128, u32) {
    let divisor = u128::from(divisor);
    let (mut quotient, mut remainder, mut shift) = ((1u128 << width) / divisor, (1u128 << width) % divisor, width);
    while divisor - remainder > 1 << (shift - bits) {
        let carry = u128::from(2 * remainder >= divisor);
        (quotient, remainder, shift) = (2 * quotient + carry, 2 * remainder - carry * divisor, shift + 1);
    }
    (quotient + 1, shift)
}

impl Builder {
    /// Leaves only 32-bit division by a variable.
    pub(super) fn fold_division(&mut self, inst: &Inst) -> Option<Value> {
        let (op, ty, dividend, divisor) = (inst.op, inst.ty, inst.args[0], inst.args[1]);
        let (left, right, is_signed) = (self.known(dividend), self.known(divisor), matches!(op, Op::SDiv | Op::SRem));
        let is_narrow =
            if is_signed { left.sign_bits > 33 && right.sign_bits > 32 } else { (left.max() | right.max()) >> 32 == 0 };
        if ty == Type::I64 && is_narrow {
            let args = [self.unit(dividend, 0), self.unit(divisor, 0)];
            let result = self.emit(op, Type::I32, &args, inst.flags);
            return Some(self.op(if is_signed { Op::SExt } else { Op::ZExt }, ty, &[result]));
        }
        let quotient = match (op, self.bits(divisor)) {
            (_, Some(0)) => return Some(divisor),
            (Op::URem, Some(constant)) if constant.is_power_of_two() => {
                return Some(self.with(Op::And, dividend, constant - 1));
            }
            (Op::URem, Some(_)) => self.apply(Op::UDiv, &inst.args),
            (Op::SRem, Some(_)) => self.apply(Op::SDiv, &inst.args),
            (Op::UDiv, Some(constant)) => return Some(self.divide_unsigned_by(dividend, constant)),
            (_, Some(constant)) => {
                return Some(self.divide_signed_by(dividend, sign_extend(constant, ty.bits()), inst.flags));
            }
            _ if ty == Type::I64 => return Some(self.divide_wide(op, dividend, divisor)),
            _ => return None,
        };
        let product = self.apply(Op::Mul, &[quotient, divisor]);
        Some(self.apply(Op::Sub, &[dividend, product]))
    }

    /// The high half of the unsigned product of two `I32` or `I64`.
    pub fn multiply_high(&mut self, a: Value, b: Value) -> Value {
        if self.ty(a) == Type::I32 {
            return self.apply(Op::UMulHigh, &[a, b]);
        }
        let half = |builder: &mut Self, value, index| {
            let unit = builder.unit(value, index);
            builder.op(Op::ZExt, Type::I64, &[unit])
        };
        let multiply_add = |builder: &mut Self, from_a, from_b, addend| {
            let factors = [half(builder, a, from_a), half(builder, b, from_b)];
            let product = builder.apply(Op::Mul, &factors);
            builder.apply(Op::Add, &[product, addend])
        };
        let lows = [self.unit(a, 0), self.unit(b, 0)];
        let lowest = self.apply(Op::UMulHigh, &lows);
        let lowest = self.op(Op::ZExt, Type::I64, &[lowest]);
        let first = multiply_add(self, 1, 0, lowest);
        let (first_low, first_high) = (half(self, first, 0), half(self, first, 1));
        let second = multiply_add(self, 0, 1, first_low);
        let (top, carry) = (multiply_add(self, 1, 1, first_high), half(self, second, 1));
        self.apply(Op::Add, &[top, carry])
    }

    fn divide_unsigned_by(&mut self, dividend: Value, divisor: u64) -> Value {
        let (ty, most) = (self.ty(dividend), self.known(dividend).max());
        if divisor.is_power_of_two() {
            return self.with(Op::LShr, dividend, divisor.trailing_zeros().into());
        }
        if most / 2 < divisor {
            let reaches = self.compare_with(IntPredicate::Uge, dividend, divisor);
            return self.op(Op::ZExt, ty, &[reaches]);
        }
        let width = ty.bits();
        let (factor, shift) = reciprocal(divisor, 64 - most.leading_zeros(), width);
        let is_long = factor >> width != 0;
        if is_long && divisor.is_multiple_of(2) {
            let halved = self.with(Op::LShr, dividend, divisor.trailing_zeros().into());
            return self.divide_unsigned_by(halved, divisor >> divisor.trailing_zeros());
        }
        let factor = self.constant(ty, factor as u64);
        let mut high = self.multiply_high(dividend, factor);
        if is_long {
            let rest = self.apply(Op::Sub, &[dividend, high]);
            let half = self.with(Op::LShr, rest, 1);
            high = self.apply(Op::Add, &[half, high]);
        }
        self.with(Op::LShr, high, (shift - width - u32::from(is_long)).into())
    }

    fn divide_signed_by(&mut self, dividend: Value, divisor: i64, flags: Flags) -> Value {
        let (ty, magnitude) = (self.ty(dividend), divisor.unsigned_abs());
        let width = ty.bits();
        let sign = self.with(Op::AShr, dividend, (width - 1).into());
        let quotient = if magnitude.is_power_of_two() {
            let shift = magnitude.trailing_zeros();
            let bias = self.with(Op::And, sign, if flags.contains(Flags::EXACT) { 0 } else { low_bits(shift) });
            let biased = self.apply(Op::Add, &[dividend, bias]);
            self.with(Op::AShr, biased, shift.into())
        } else {
            let (bits, shift) = reciprocal(magnitude, width - 1, width);
            let factor = self.constant(ty, bits as u64);
            let high = if ty == Type::I32 {
                let high = self.apply(Op::SMulHigh, &[dividend, factor]);
                if bits >> 31 == 0 { high } else { self.apply(Op::Add, &[high, dividend]) }
            } else {
                let (high, excess) = (self.multiply_high(dividend, factor), self.apply(Op::And, &[sign, factor]));
                self.apply(Op::Sub, &[high, excess])
            };
            let floor = self.with(Op::AShr, high, (shift - width).into());
            self.apply(Op::Sub, &[floor, sign])
        };
        if divisor < 0 { self.negate(quotient) } else { quotient }
    }

    /// Negates a value where a mask of its type is all ones.
    fn negate_by(&mut self, value: Value, mask: Value) -> Value {
        let flipped = self.apply(Op::Xor, &[value, mask]);
        self.apply(Op::Sub, &[flipped, mask])
    }

    /// Two Newton steps on a reciprocal from the float unit leave the quotient at most two too small.
    fn divide_wide(&mut self, op: Op, dividend: Value, divisor: Value) -> Value {
        if matches!(op, Op::SDiv | Op::SRem) {
            let signs = [dividend, divisor].map(|value| self.with(Op::AShr, value, 63));
            let magnitudes = [self.negate_by(dividend, signs[0]), self.negate_by(divisor, signs[1])];
            let (op, sign) =
                if op == Op::SDiv { (Op::UDiv, self.apply(Op::Xor, &signs)) } else { (Op::URem, signs[0]) };
            let result = self.apply(op, &magnitudes);
            return self.negate_by(result, sign);
        }
        let (mut inverse, negated) = (self.estimate_inverse(divisor), self.negate(divisor));
        for _ in 0..2 {
            let error = self.apply(Op::Mul, &[negated, inverse]);
            let step = self.multiply_high(inverse, error);
            inverse = self.apply(Op::Add, &[inverse, step]);
        }
        let mut quotient = self.multiply_high(dividend, inverse);
        let product = self.apply(Op::Mul, &[quotient, divisor]);
        let mut remainder = self.apply(Op::Sub, &[dividend, product]);
        for _ in 0..2 {
            let is_short = self.compare(IntPredicate::Uge, remainder, divisor);
            let (step, less) = (self.op(Op::ZExt, Type::I64, &[is_short]), self.apply(Op::Sub, &[remainder, divisor]));
            (quotient, remainder) = (self.apply(Op::Add, &[quotient, step]), self.select(is_short, less, remainder));
        }
        if op == Op::UDiv { quotient } else { remainder }
    }

    /// A little less than 2^64 / divisor.
    fn estimate_inverse(&mut self, divisor: Value) -> Value {
        let [low, high] = [0, 1].map(|half| {
            let unit = self.unit(divisor, half);
            self.op(Op::UnsignedToFp, Type::F32, &[unit])
        });
        let word = self.float(Type::F32, 4294967296.0);
        let whole = self.apply(Op::Fma, &[high, word, low]);
        let inverse = self.apply(Op::Rcp, &[whole]);
        let scaled = self.with(Op::FMul, inverse, 0x5f7f_fffc);
        let words = self.float_to_words(scaled, 2, Op::FpToUnsigned);
        self.pair(words[0], words[1])
    }

    /// The 32-bit digits of a whole number, lowest first. `convert` makes the highest.
    pub fn float_to_words(&mut self, mut rest: Value, count: u32, mut convert: Op) -> Vec<Value> {
        let (ty, mut words) = (self.ty(rest), Vec::new());
        for place in (1..count).rev() {
            let weight = (1u128 << (32 * place)) as f64;
            let (down, up) = (self.float(ty, 1.0 / weight), self.float(ty, -weight));
            let scaled = self.apply(Op::FMul, &[rest, down]);
            let digit = self.apply(Op::Floor, &[scaled]);
            rest = self.apply(Op::Fma, &[digit, up, rest]);
            words.push(self.op(std::mem::replace(&mut convert, Op::FpToUnsigned), Type::I32, &[digit]));
        }
        words.push(self.op(convert, Type::I32, &[rest]));
        words.reverse();
        words
    }
}
