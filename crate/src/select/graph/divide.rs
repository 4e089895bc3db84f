//! Division of 32-bit integers, by way of a floating-point reciprocal.

use super::Graph;
use super::integer::Binary::*;
use super::source::{Src, imm};
use crate::llvm::IntPredicate;
use crate::target::Op;

/// Just below 2^32, so that the scaled reciprocal is never too large.
const RECIPROCAL_SCALE: u32 = 0x4f7f_fffe;

/// A dividend of so few bits, times a reciprocal that is 1 ulp out, cannot round up to the next whole quotient.
pub const SMALL_DIVIDEND_BITS: u32 = 21;

impl Graph<'_> {
    fn divide_unsigned(&mut self, dividend: Src, divisor: Src, is_small: bool) -> (Src, Src) {
        let float = self.op(Op::v_cvt_f32_u32, &[divisor]);
        let reciprocal = self.op(Op::v_rcp_iflag_f32, &[float]);
        // An estimate, and how much too small it may be.
        let (mut quotient, shortfall) = if is_small && self.any_vector(&[dividend, divisor]) {
            let float = self.op(Op::v_cvt_f32_u32, &[dividend]);
            let product = self.op(Op::v_mul_f32, &[float, reciprocal]);
            (self.op(Op::v_cvt_u32_f32, &[product]), 1)
        } else {
            let inverse = self.scaled_inverse(divisor, reciprocal);
            (self.binary(UMulHigh, dividend, inverse), 2)
        };
        let product = self.binary(Mul, quotient, divisor);
        let mut remainder = self.binary(Sub, dividend, product);
        for _ in 0..shortfall {
            let too_small = self.compare(IntPredicate::Uge, remainder, divisor);
            let reduced = self.binary(Sub, remainder, divisor);
            let step = self.select(too_small, imm(1), Src::ZERO);
            quotient = self.binary(Add, quotient, step);
            // Subtraction wraps round to a larger number exactly when it was not due.
            remainder = self.binary(UMin, remainder, reduced);
        }
        (quotient, remainder)
    }

    /// Nearly 2^32 / divisor, after one Newton-Raphson step.
    fn scaled_inverse(&mut self, divisor: Src, reciprocal: Src) -> Src {
        let scaled = self.op(Op::v_mul_f32, &[imm(RECIPROCAL_SCALE), reciprocal]);
        let estimate = self.op(Op::v_cvt_u32_f32, &[scaled]);
        let estimate = if self.is_vector(divisor) { estimate } else { self.put_in_sgprs(estimate) };
        let negated = self.binary(Sub, Src::ZERO, divisor);
        let error = self.binary(Mul, negated, estimate);
        let correction = self.binary(UMulHigh, estimate, error);
        self.binary(Add, estimate, correction)
    }

    /// The quotient and the remainder; whichever is not used costs nothing. Each operand comes with whether it may be
    /// negative.
    pub fn divide(&mut self, dividend: (Src, bool), divisor: (Src, bool), is_small: bool) -> (Src, Src) {
        let [(top, top_sign), (bottom, bottom_sign)] = [dividend, divisor]
            .map(|(value, signed)| if signed { (self.absolute(value), value) } else { (value, Src::ZERO) });
        let (quotient, remainder) = self.divide_unsigned(top, bottom, is_small);
        let quotient_sign = self.binary(Xor, top_sign, bottom_sign);
        (self.with_sign_of(quotient, quotient_sign), self.with_sign_of(remainder, top_sign))
    }

    fn with_sign_of(&mut self, magnitude: Src, other: Src) -> Src {
        let sign = self.binary(AShr, other, imm(31));
        let flipped = self.binary(Xor, magnitude, sign);
        self.binary(Sub, flipped, sign)
    }
}
