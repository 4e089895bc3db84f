//! Division of 32-bit integers, by way of a floating-point reciprocal.
//!
//! The hardware has no divider. The reciprocal of the divisor, scaled by just under 2^32 and improved by one
//! Newton-Raphson step in integers, gives a quotient that is never too large and at most 2 too small. So the remainder
//! of that estimate does not wrap, and two rounds of "subtract the divisor if it fits" make both exact. Signed
//! operands are divided as magnitudes. Constant divisors never come here: preparation multiplies instead.

use super::Graph;
use super::integer::Binary::*;
use super::source::{Src, imm};
use crate::llvm::IntPredicate;
use crate::select::facts::Extension;
use crate::target::Op;

/// The f32 just below 2^32, so that the scaled reciprocal is never too large.
const RECIPROCAL_SCALE: u32 = 0x4f7f_fffe;

/// A dividend of so few bits, times a reciprocal that is 1 ulp out, cannot round up to the next whole quotient.
pub const SMALL_DIVIDEND_BITS: u32 = 21;

#[derive(Clone, Copy)]
pub struct Operand {
    pub value: Src,
    pub may_be_negative: bool,
}

/// Whichever is not used costs nothing.
pub struct Division {
    pub quotient: Src,
    pub remainder: Src,
}

impl Graph<'_> {
    /// `is_small` says that the dividend's magnitude fits [`SMALL_DIVIDEND_BITS`].
    pub fn divide(&mut self, dividend: Operand, divisor: Operand, is_small: bool) -> Division {
        let operands = [dividend, divisor];
        let [top, bottom] = operands.map(|x| if x.may_be_negative { self.absolute(x.value) } else { x.value });
        let [top_sign, bottom_sign] = operands.map(|x| if x.may_be_negative { x.value } else { Src::ZERO });
        let unsigned = self.divide_unsigned(top, bottom, is_small);
        let quotient_sign = self.binary(Xor, top_sign, bottom_sign);
        Division {
            quotient: self.with_sign_of(unsigned.quotient, quotient_sign),
            remainder: self.with_sign_of(unsigned.remainder, top_sign),
        }
    }

    fn divide_unsigned(&mut self, dividend: Src, divisor: Src, is_small: bool) -> Division {
        let float = self.float_op(Op::v_cvt_f32_u32, &[divisor]);
        let reciprocal = self.op(Op::v_rcp_iflag_f32, &[float]);
        // An estimate, and how much too small it may be.
        let (mut quotient, shortfall) = if is_small && self.any_vector(&[dividend, divisor]) {
            let float = self.float_op(Op::v_cvt_f32_u32, &[dividend]);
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
            let step = self.extend_boolean(too_small, Extension::Zero);
            quotient = self.binary(Add, quotient, step);
            // Subtraction wraps round to a larger number exactly when it was not due.
            remainder = self.binary(UMin, remainder, reduced);
        }
        Division { quotient, remainder }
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

    fn with_sign_of(&mut self, magnitude: Src, other: Src) -> Src {
        let sign = self.binary(AShr, other, imm(31));
        let flipped = self.binary(Xor, magnitude, sign);
        self.binary(Sub, flipped, sign)
    }
}
