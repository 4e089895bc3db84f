//! Floating-point quotients and square roots, at each accuracy.
//!
//! All start from the hardware's approximations, which are good to 1 ulp in f32 and flush f32 denormals. A fused
//! multiply-add gives the residual of an estimate, such as `n - d * q`, without rounding the product. Adding the
//! residual times the reciprocal is one Newton-Raphson step, which doubles the correct bits. Operands near the ends of
//! the range are first scaled by a power of two, so that no residual underflows.

use super::Graph;
use super::float::{F32_BIAS, F32_FRACTION_BITS, F64_FRACTION_BITS, FMA, MULTIPLY, Precision, RECIPROCAL};
use super::float::{SIGN_BIT, power_of_two};
use super::integer::Binary;
use super::node::{Node, Role};
use super::source::{Src, double, imm, imm64, int, single};
use crate::llvm::Denormals;
use crate::target::{Op, Op::*};

/// The classes of `v_cmp_class` that a square root leaves as they are: both zeros and positive infinity.
const OWN_ROOTS: u32 = 0x260;
/// `hwreg(HW_REG_MODE, 4, 2)`: the f32 denormal mode.
const DENORMAL_MODE: u32 = 1 | 4 << 6 | 1 << 11;
const F32_FRACTION: u32 = (1 << F32_FRACTION_BITS) - 1;
/// Times 2 to this power, every f32 denormal is normal. It is even, so that a root can be scaled back.
pub const DENORMAL_SCALE: i32 = 32;

/// `significand * 2^exponent`, with the significand's magnitude in [0.5, 1).
struct Parts {
    significand: Src,
    exponent: Src,
}

/// Of an f32 constant, rounded to nearest, if it is normal.
pub fn constant_reciprocal(x: Src) -> Option<Src> {
    let bits = x.imm().filter(|_| x.modifiers.is_empty())?;
    Some(1.0 / f32::from_bits(bits)).filter(|reciprocal| reciprocal.is_normal()).map(single)
}

impl Graph<'_> {
    /// One Newton-Raphson step from an estimate of `numerator / denominator`.
    pub fn refine(&mut self, estimate: Src, numerator: Src, denominator: Src, reciprocal: Src) -> Src {
        let residual = self.fma(denominator.neg(), estimate, numerator);
        self.fma(residual, reciprocal, estimate)
    }

    fn frexp(&mut self, x: Src) -> Parts {
        const EXPONENT_OF_HALF: i32 = F32_BIAS - 1;
        match x.imm().filter(|&bits| x.modifiers.is_empty() && f32::from_bits(bits).is_normal()) {
            Some(bits) => Parts {
                significand: imm(bits & (SIGN_BIT | F32_FRACTION) | (EXPONENT_OF_HALF as u32) << F32_FRACTION_BITS),
                exponent: int(((bits & !SIGN_BIT) >> F32_FRACTION_BITS) as i32 - EXPONENT_OF_HALF),
            },
            None => {
                Parts { significand: self.op(v_frexp_mant_f32, &[x]), exponent: self.op(v_frexp_exp_i32_f32, &[x]) }
            }
        }
    }

    /// Of an f32, within 1 ulp unless a denormal is involved.
    pub fn reciprocal(&mut self, x: Src) -> Src {
        constant_reciprocal(x).unwrap_or_else(|| self.op(v_rcp_f32, &[x]))
    }

    /// An f64 instruction on an f32.
    pub fn apply_in_doubles(&mut self, op: Op, x: Src) -> Src {
        let wide = self.op(v_cvt_f64_f32, &[x]);
        let result = self.op(op, &[wide]);
        self.op(v_cvt_f32_f64, &[result])
    }

    /// Of f32, within 2.5 ulp, denormals included. Without a numerator it is the reciprocal.
    pub fn divide_in_doubles(&mut self, numerator: Option<Src>, denominator: Src) -> Src {
        let Some(numerator) = numerator else { return self.apply_in_doubles(v_rcp_f64, denominator) };
        let [n, d] = [numerator, denominator].map(|x| self.op(v_cvt_f64_f32, &[x]));
        let reciprocal = self.op(v_rcp_f64, &[d]);
        let quotient = self.op(v_mul_f64, &[n, reciprocal]);
        self.op(v_cvt_f32_f64, &[quotient])
    }

    /// Within 2.5 ulp, or 1 ulp for a reciprocal, denormals included: the significands are never denormal.
    pub fn divide_by_parts(&mut self, numerator: Src, denominator: Src) -> Src {
        let bottom = self.frexp(denominator);
        let reciprocal = self.reciprocal(bottom.significand);
        let (quotient, top_exponent) = if numerator == single(1.0) || numerator == single(-1.0) {
            (reciprocal.neg_if(numerator == single(-1.0)), Src::ZERO)
        } else {
            let top = self.frexp(numerator);
            (self.op(v_mul_f32, &[top.significand, reciprocal]), top.exponent)
        };
        let exponent = self.binary(Binary::Sub, top_exponent, bottom.exponent);
        self.op(v_ldexp_f32, &[quotient, exponent])
    }

    /// Within 2.5 ulp where denormals are flushed: a huge denominator is scaled so that its reciprocal is normal.
    pub fn divide_flushing(&mut self, numerator: Src, denominator: Src) -> Src {
        let is_huge = self.op(v_cmp_gt_f32, &[denominator.abs(), power_of_two(f32::MAX_EXP - DENORMAL_SCALE)]);
        let scale = self.select(is_huge, power_of_two(-DENORMAL_SCALE), single(1.0));
        let scaled = self.op(v_mul_f32, &[denominator, scale]);
        let reciprocal = self.op(v_rcp_f32, &[scaled]);
        let quotient = self.op(v_mul_f32, &[numerator, reciprocal]);
        self.op(v_mul_f32, &[scale, quotient])
    }

    /// Correctly rounded. `v_div_scale` brings both operands into range and notes in vcc whether the quotient must be
    /// scaled back, which `v_div_fmas` does in the last step; `v_div_fixup` then deals with zeros, infinities and NaN.
    pub fn divide_exactly(&mut self, precision: Precision, numerator: Src, denominator: Src) -> Src {
        let [scale, last_step, fix_up] = match precision {
            Precision::Half => return self.divide_halves(numerator, denominator),
            Precision::Single => [v_div_scale_f32, v_div_fmas_f32, v_div_fixup_f32],
            Precision::Double => [v_div_scale_f64, v_div_fmas_f64, v_div_fixup_f64],
        };
        // `v_div_scale` has its mask where other instructions have the bits for absolute values.
        let [top, bottom] = [numerator, denominator].map(|x| if x.is_abs() { self.without_modifiers(x) } else { x });
        let d = self.op(scale, &[bottom, bottom, top]);
        let mut reciprocal = self.op(precision.pick(RECIPROCAL), &[d]);
        let n = self.value(Node { to_vcc: true, role: Role::Pinned, ..Node::new(scale, &[top, bottom, top]) });

        // In f32 the steps need denormals, whatever the function does with them, and so must stay between the switches.
        let switches_mode = precision == Precision::Single && !self.mode.single().are_kept();
        let usual_mode = if switches_mode { Some(self.keep_denormals()) } else { None };
        let role = if switches_mode { Role::Pinned } else { Role::Pure };
        let step =
            |graph: &mut Self, forms, srcs: &[Src]| graph.value(Node::new(precision.pick(forms), srcs).with_role(role));
        let reciprocal_steps = if precision == Precision::Double { 2 } else { 1 };
        for _ in 0..reciprocal_steps {
            let error = step(self, FMA, &[d.neg(), reciprocal, precision.one()]);
            reciprocal = step(self, FMA, &[error, reciprocal, reciprocal]);
        }
        let mut quotient = step(self, MULTIPLY, &[n, reciprocal]);
        if precision == Precision::Single {
            let residual = step(self, FMA, &[d.neg(), quotient, n]);
            quotient = step(self, FMA, &[residual, reciprocal, quotient]);
        }
        let residual = step(self, FMA, &[d.neg(), quotient, n]);
        if let Some(mode) = usual_mode {
            self.set_denormals(mode);
        }
        let quotient = self.op(last_step, &[residual, reciprocal, quotient]);
        self.op(fix_up, &[quotient, bottom, top])
    }

    /// Of f32 with denormals, correctly rounded, in four instructions beyond those that depend on the denominator alone.
    ///
    /// The reciprocal is the sum of two f64, good to about 2^-68. The product with it, rounded to f64, is then exact
    /// if the quotient lies halfway between two f32, as a denormal one can. Any other quotient is at least 2^-49 from
    /// such a point, so rounding twice is harmless. No f32 overflows in f64. The head is a little too small, so that
    /// the tail has the same sign, and zeros and infinities come out right by themselves.
    pub fn divide_by_long_reciprocal(&mut self, numerator: Src, denominator: Src) -> Src {
        /// It takes off more than the error of `v_rcp_f64`, which is below 2^-22.
        const SHORTFALL: f64 = 1.0 - 1.0 / (1 << 18) as f64;
        let constant = denominator.imm().filter(|_| denominator.modifiers.is_empty()).map(f32::from_bits);
        let [head, tail] = if let Some(d) = constant.filter(|d| d.is_normal()).map(f64::from) {
            let head = SHORTFALL / d;
            [double(head), double(libm::fma(-d, head, 1.0) / d)]
        } else {
            let d = self.op(v_cvt_f64_f32, &[denominator]);
            let estimate = self.op(v_rcp_f64, &[d]);
            let head = self.op(v_mul_f64, &[estimate, double(SHORTFALL)]);
            // The reciprocal is `head * (1 + e + e^2 + e^3 + ...)`.
            let e = self.fma(d.neg(), head, double(1.0));
            let series = self.fma(e, e, e);
            let series = self.fma(series, e, e);
            // For a zero or an infinity that is NaN, and the tail becomes the head.
            let series = self.op(v_min_f64, &[series, double(1.0)]);
            [head, self.op(v_mul_f64, &[head, series])]
        };
        let n = self.op(v_cvt_f64_f32, &[numerator]);
        let small_part = self.op(v_mul_f64, &[n, tail]);
        let quotient = self.fma(n, head, small_part);
        self.op(v_cvt_f32_f64, &[quotient])
    }

    /// Switches f32 denormals on, and gives the mode to go back to.
    fn keep_denormals(&mut self) -> Src {
        let usual = self.mode.single();
        let before = if usual.is_dynamic { self.op(s_getreg_b32, &[imm(DENORMAL_MODE)]) } else { imm(usual.bits()) };
        self.set_denormals(imm(Denormals::default().bits()));
        before
    }

    /// Those of f32. Nothing says that arithmetic reads the mode, so barriers keep the scheduler from moving any across.
    fn set_denormals(&mut self, bits: Src) {
        self.op(sched_barrier, &[]);
        let others = self.mode.denormals;
        match bits.imm() {
            // It sets the mode of the other widths too.
            Some(bits) if self.target.has(s_denorm_mode) && !others.is_dynamic => {
                self.op(s_denorm_mode, &[imm(bits | others.bits() << 2)])
            }
            Some(_) => self.op(s_setreg_imm32_b32, &[imm(DENORMAL_MODE), bits]),
            None => self.op(s_setreg_b32, &[imm(DENORMAL_MODE), bits]),
        };
        self.op(sched_barrier, &[]);
    }

    /// Correctly rounded: the quotient in f32 is nudged by its last residual, so that rounding it again is harmless.
    fn divide_halves(&mut self, numerator: Src, denominator: Src) -> Src {
        let [n, d] = [numerator, denominator].map(|x| self.op(v_cvt_f32_f16, &[x]));
        let reciprocal = self.op(v_rcp_f32, &[d]);
        let estimate = self.op(v_mul_f32, &[n, reciprocal]);
        let quotient = self.refine(estimate, n, d, reciprocal);
        let residual = self.fma(d.neg(), quotient, n);
        let error = self.op(v_mul_f32, &[residual, reciprocal]);
        let nudge = self.binary(Binary::And, error, imm(!F32_FRACTION));
        let quotient = self.op(v_add_f32, &[nudge, quotient]);
        let quotient = self.op(v_cvt_f16_f32, &[quotient]);
        self.op(v_div_fixup_f16, &[quotient, denominator, numerator])
    }

    /// Of an f32, correctly rounded: the approximation, or whichever neighbour the residuals point to.
    pub fn exact_root(&mut self, x: Src) -> Src {
        // A residual can be as small as `x * 2^-48`, and must not vanish.
        let scale = if self.mode.single().are_kept() { DENORMAL_SCALE } else { 2 * DENORMAL_SCALE };
        let is_tiny = self.op(v_cmp_lt_f32, &[x, power_of_two(scale - f32::MAX_EXP)]);
        let x = self.scale_if(is_tiny, x, scale);
        let estimate = self.op(v_sqrt_f32, &[x]);
        let mut root = estimate;
        for (step, wins) in [(-1, v_cmp_le_f32), (1, v_cmp_gt_f32)] {
            let neighbour = self.binary(Binary::Add, estimate, int(step));
            let residual = self.fma(neighbour.neg(), estimate, x);
            let is_better = self.op(wins, &[residual, Src::ZERO]);
            root = self.select(is_better, neighbour, root);
        }
        let root = self.scale_if(is_tiny, root, -scale / 2);
        let is_own_root = self.op(v_cmp_class_f32, &[x, imm(OWN_ROOTS)]);
        self.select(is_own_root, x, root)
    }

    /// `v_sqrt_f32` or `v_rsq_f32` of a number that may be denormal.
    pub fn approximate_root(&mut self, op: Op, x: Src) -> Src {
        let is_tiny = self.op(v_cmp_lt_f32, &[x, single(f32::MIN_POSITIVE)]);
        let scaled = self.scale_if(is_tiny, x, DENORMAL_SCALE);
        let root = self.op(op, &[scaled]);
        self.scale_if(is_tiny, root, if op == v_rsq_f32 { DENORMAL_SCALE / 2 } else { -DENORMAL_SCALE / 2 })
    }

    /// Of an f64: one step of Goldschmidt's iteration from the reciprocal square root, which improves the root and
    /// half its reciprocal together, and then two of Newton's.
    pub fn double_root(&mut self, x: Src) -> Src {
        /// Numbers within so many binades of the smallest are scaled up by as many, to keep the residuals normal.
        const SCALE: i32 = 256;
        let threshold = imm64((SCALE as u64) << F64_FRACTION_BITS);
        let is_tiny = self.op(v_cmp_lt_f64, &[x, threshold]);
        let x = self.scale_if(is_tiny, x, SCALE);
        let inverse = self.op(v_rsq_f64, &[x]);
        let root = self.op(v_mul_f64, &[x, inverse]);
        let half_inverse = self.op(v_mul_f64, &[inverse, double(0.5)]);
        let error = self.fma(half_inverse.neg(), root, double(0.5));
        let mut root = self.fma(root, error, root);
        let half_inverse = self.fma(half_inverse, error, half_inverse);
        for _ in 0..2 {
            root = self.refine(root, x, root, half_inverse);
        }
        let root = self.scale_if(is_tiny, root, -SCALE / 2);
        let is_own_root = self.op(v_cmp_class_f64, &[x, imm(OWN_ROOTS)]);
        self.select(is_own_root, x, root)
    }
}
