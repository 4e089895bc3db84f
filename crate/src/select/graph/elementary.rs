//! Exponentials and logarithms in f32, from the hardware's `2^x` and `log2 x`.
//!
//! Another base needs a product with a constant, and an exponential magnifies that product's rounding error by the
//! size of its argument. So the constant comes in two parts, and fused multiply-adds recover what the rounding lost.
//! The hardware flushes denormals; unless the function does too, operands are scaled round them.

use std::f32::consts;

use super::Graph;
use super::quotient::DENORMAL_SCALE;
use super::source::{Src, imm, single};
use crate::target::Op::*;

/// A constant to twice the precision of an f32, as the bits of two whose sum it is.
#[derive(Clone, Copy)]
struct LongConstant {
    head: u32,
    tail: u32,
}

pub struct Base {
    log2: LongConstant,
    inverse_log2: LongConstant,
    /// The last, rounded to the nearest f32.
    short_inverse_log2: f32,
    /// The bits of the exponents below which a power is zero, and above which it is infinite.
    underflow: u32,
    overflow: u32,
}

pub const BASE_E: Base = Base {
    log2: LongConstant { head: 0x3fb8_aa3b, tail: 0x32a5_705f },
    inverse_log2: LongConstant { head: 0x3f31_7217, tail: 0x3377_d1cf },
    short_inverse_log2: consts::LN_2,
    underflow: 0xc2ce_8ed0,
    overflow: 0x42b1_7218,
};

pub const BASE_10: Base = Base {
    log2: LongConstant { head: 0x4054_9a78, tail: 0x3397_9a37 },
    inverse_log2: LongConstant { head: 0x3e9a_209a, tail: 0x3284_fbcf },
    short_inverse_log2: consts::LOG10_2,
    underflow: 0xc233_69f4,
    overflow: 0x421a_209b,
};

/// What a sequence may get wrong.
#[derive(Clone, Copy)]
pub struct Latitude {
    pub may_flush: bool,
    pub may_approximate: bool,
}

struct LongProduct {
    rounded: Src,
    lost: Src,
}

impl Graph<'_> {
    pub fn exp2(&mut self, x: Src, latitude: Latitude) -> Src {
        /// Enough to lift the exponent of every denormal result to a normal one.
        const SHIFT: i32 = 64;
        if latitude.may_flush {
            return self.op(v_exp_f32, &[x]);
        }
        let is_tiny = self.op(v_cmp_lt_f32, &[x, single((f32::MIN_EXP - 1) as f32)]);
        if self.mode.single().are_kept() {
            return self.exp2_with_denormals(x, is_tiny);
        }
        let shift = self.select(is_tiny, single(SHIFT as f32), Src::ZERO);
        let shifted = self.op(v_add_f32, &[x, shift]);
        let power = self.op(v_exp_f32, &[shifted]);
        self.scale_if(is_tiny, power, -SHIFT)
    }

    /// One select serves both scalings, as a factor in two multiply-adds. For a tiny power it is `2^-24 - 1`: the first
    /// then rounds to exactly `x + 24`, and the second is `power * 2^-24`, rounded once. Otherwise it is the smallest
    /// denormal, which changes nothing, and unlike zero makes no NaN of an infinite power.
    fn exp2_with_denormals(&mut self, x: Src, is_tiny: Src) -> Src {
        let factor = self.select(is_tiny, single(f32::EPSILON / 2.0 - 1.0), imm(1));
        let shifted = self.fma(factor, single(-(f32::MANTISSA_DIGITS as f32)), x);
        let power = self.op(v_exp_f32, &[shifted]);
        self.fma(power, factor, power)
    }

    fn long_product(&mut self, x: Src, constant: LongConstant) -> LongProduct {
        let rounded = self.op(v_mul_f32, &[imm(constant.head), x]);
        let lost = self.fma(x, imm(constant.head), rounded.neg());
        LongProduct { rounded, lost: self.fma(x, imm(constant.tail), lost) }
    }

    /// `base^x`. The hardware gets only the fraction of the binary exponent, and `v_ldexp` applies the whole part.
    pub fn exponential(&mut self, base: &Base, x: Src) -> Src {
        let product = self.long_product(x, base.log2);
        let whole = self.op(v_rndne_f32, &[product.rounded]);
        let fraction = self.op(v_sub_f32, &[product.rounded, whole]);
        let fraction = self.op(v_add_f32, &[fraction, product.lost]);
        let power = self.op(v_exp_f32, &[fraction]);
        let exponent = self.op(v_cvt_i32_f32, &[whole]);
        let power = self.op(v_ldexp_f32, &[power, exponent]);
        let is_zero = self.op(v_cmp_lt_f32, &[x, imm(base.underflow)]);
        let is_infinite = self.op(v_cmp_gt_f32, &[x, imm(base.overflow)]);
        let power = self.select(is_zero, Src::ZERO, power);
        self.select(is_infinite, single(f32::INFINITY), power)
    }

    /// To a base, or to base 2 if there is none.
    pub fn logarithm(&mut self, base: Option<&Base>, x: Src, latitude: Latitude) -> Src {
        if latitude.may_flush {
            return self.logarithm_of_normal(base, x, latitude);
        }
        let is_tiny = self.op(v_cmp_lt_f32, &[x, single(f32::MIN_POSITIVE)]);
        let scaled = self.scale_if(is_tiny, x, DENORMAL_SCALE);
        let logarithm = self.logarithm_of_normal(base, scaled, latitude);
        let of_scale = DENORMAL_SCALE as f32 * base.map_or(1.0, |base| base.short_inverse_log2);
        let excess = self.select(is_tiny, single(of_scale), Src::ZERO);
        self.op(v_sub_f32, &[logarithm, excess])
    }

    fn logarithm_of_normal(&mut self, base: Option<&Base>, x: Src, latitude: Latitude) -> Src {
        let binary = self.op(v_log_f32, &[x]);
        let Some(base) = base else { return binary };
        if latitude.may_approximate {
            return self.op(v_mul_f32, &[single(base.short_inverse_log2), binary]);
        }
        let product = self.long_product(binary, base.inverse_log2);
        let sum = self.op(v_add_f32, &[product.rounded, product.lost]);
        // What an infinite product lost is NaN.
        let is_finite = self.op(v_cmp_lt_f32, &[binary.abs(), single(f32::INFINITY)]);
        self.select(is_finite, sum, binary)
    }
}
