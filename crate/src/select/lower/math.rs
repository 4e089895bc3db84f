//! Division, square roots and elementary functions, each as exact as its flags demand.
//!
//! The hardware's approximations flush f32 denormals, so unless the function does too, operands are scaled round them.

use std::f32::consts;

use super::Selector;
use super::float::{CLASS, MULTIPLY, RECIPROCAL, sized};
use crate::llvm::{Denormals, Flags, Inst, Math, Op, Type};
use crate::select::graph::Graph;
use crate::select::graph::integer::Binary;
use crate::select::graph::node::{Node, Role};
use crate::select::graph::source::{Src, double, imm, int, single};
use crate::target::{Op as Machine, Op::*, SourceModifiers};

/// The classes of `v_cmp_class` that a square root leaves as they are: both zeros and positive infinity.
const OWN_ROOTS: u32 = 0x260;
/// `hwreg(HW_REG_MODE, 4, 2)`: the f32 denormal mode.
const DENORMAL_MODE: u32 = 1 | 4 << 6 | 1 << 11;

fn one(ty: Type) -> Src {
    match ty {
        Type::F16 => imm(0x3c00),
        Type::F32 => single(1.0),
        _ => double(1.0),
    }
}

fn power_of_two(exponent: i32) -> Src {
    imm(((127 + exponent) as u32) << 23)
}

impl Graph<'_> {
    fn fma(&mut self, a: Src, b: Src, c: Src) -> Src {
        self.op(if a.len == 2 { v_fma_f64 } else { v_fma_f32 }, &[a, b, c])
    }

    /// One Newton-Raphson step from an estimate of `numerator / denominator`.
    fn refine(&mut self, estimate: Src, numerator: Src, denominator: Src, reciprocal: Src) -> Src {
        let residual = self.fma(denominator.neg(), estimate, numerator);
        self.fma(residual, reciprocal, estimate)
    }

    /// `x * 2^exponent` where the condition holds.
    fn scale_if(&mut self, condition: Src, x: Src, exponent: i32) -> Src {
        let exponent = self.select(condition, int(exponent), Src::ZERO);
        self.op(if x.len == 2 { v_ldexp_f64 } else { v_ldexp_f32 }, &[x, exponent])
    }

    /// Applies a float's modifiers, for an instruction that has none.
    fn without_modifiers(&mut self, x: Src) -> Src {
        let mut top = if x.len == 2 { x.high() } else { x.low() };
        if x.modifiers.contains(SourceModifiers::ABS) {
            top = self.binary(Binary::And, top, imm(u32::MAX >> 1));
        }
        top = self.binary(Binary::Xor, top, imm(u32::from(x.is_neg()) << 31));
        if x.len == 2 { Src::pair(x.low(), top) } else { top }
    }

    /// `x` as a significand and an exponent.
    fn split(&mut self, x: Src) -> (Src, Src) {
        match x.imm().filter(|&bits| x.modifiers.is_empty() && f32::from_bits(bits).is_normal()) {
            Some(bits) => (imm(bits & 0x807f_ffff | 126 << 23), int((bits >> 23 & 0xff) as i32 - 126)),
            None => (self.op(v_frexp_mant_f32, &[x]), self.op(v_frexp_exp_i32_f32, &[x])),
        }
    }

    fn reciprocal(&mut self, x: Src) -> Src {
        let exact = x.imm().filter(|_| x.modifiers.is_empty()).map(|bits| 1.0 / f32::from_bits(bits));
        exact.filter(|value| value.is_normal()).map_or_else(|| self.op(v_rcp_f32, &[x]), single)
    }

    /// Within 2.5 ulp, or 1 ulp for a reciprocal, denormals included.
    fn divide_by_parts(&mut self, numerator: Src, denominator: Src) -> Src {
        let (bottom, bottom_exponent) = self.split(denominator);
        let reciprocal = self.reciprocal(bottom);
        let (quotient, top_exponent) = if numerator == single(1.0) || numerator == single(-1.0) {
            (reciprocal.neg_if(numerator != single(1.0)), Src::ZERO)
        } else {
            let (top, exponent) = self.split(numerator);
            (self.op(v_mul_f32, &[top, reciprocal]), exponent)
        };
        let exponent = self.binary(Binary::Sub, top_exponent, bottom_exponent);
        self.op(v_ldexp_f32, &[quotient, exponent])
    }

    /// Within 2.5 ulp where denormals are flushed: a huge denominator is scaled so that its reciprocal is normal.
    fn divide_flushing(&mut self, numerator: Src, denominator: Src) -> Src {
        let is_huge = self.op(v_cmp_gt_f32, &[denominator.abs(), power_of_two(96)]);
        let scale = self.select(is_huge, power_of_two(-32), single(1.0));
        let scaled = self.op(v_mul_f32, &[denominator, scale]);
        let reciprocal = self.op(v_rcp_f32, &[scaled]);
        let quotient = self.op(v_mul_f32, &[numerator, reciprocal]);
        self.op(v_mul_f32, &[scale, quotient])
    }

    /// Correctly rounded. In f32 the refinement needs denormals, whatever the function does with them.
    fn divide_exactly(&mut self, ty: Type, numerator: Src, denominator: Src, denormals: Denormals) -> Src {
        let [top, bottom] = [numerator, denominator]
            .map(|x| if x.modifiers.contains(SourceModifiers::ABS) { self.without_modifiers(x) } else { x });
        let [scale, fma, last, fix] = match ty {
            Type::F32 => [v_div_scale_f32, v_fma_f32, v_div_fmas_f32, v_div_fixup_f32],
            _ => [v_div_scale_f64, v_fma_f64, v_div_fmas_f64, v_div_fixup_f64],
        };
        let d = self.op(scale, &[bottom, bottom, top]);
        let mut reciprocal = self.op(sized(ty, RECIPROCAL), &[d]);
        let scaled_top = self.push(Node { to_vcc: true, role: Role::Pinned, ..Node::new(scale, &[top, bottom, top]) });
        let n = self.result(scaled_top);
        let switches = ty == Type::F32 && !denormals.are_kept();
        let role = if switches { Role::Pinned } else { Role::Pure };
        let step = |graph: &mut Self, op, srcs: &[Src]| graph.value(Node::new(op, srcs).with_role(role));
        let before = switches.then(|| self.keep_denormals(denormals));
        for _ in 0..ty.units() {
            let error = step(self, fma, &[d.neg(), reciprocal, one(ty)]);
            reciprocal = step(self, fma, &[error, reciprocal, reciprocal]);
        }
        let mut quotient = step(self, sized(ty, MULTIPLY), &[n, reciprocal]);
        if ty == Type::F32 {
            let residual = step(self, fma, &[d.neg(), quotient, n]);
            quotient = step(self, fma, &[residual, reciprocal, quotient]);
        }
        let residual = step(self, fma, &[d.neg(), quotient, n]);
        if let Some(before) = before {
            self.set_mode(DENORMAL_MODE, before);
        }
        let quotient = self.op(last, &[residual, reciprocal, quotient]);
        self.op(fix, &[quotient, bottom, top])
    }

    /// Switches f32 denormals on, and gives the mode to go back to.
    fn keep_denormals(&mut self, denormals: Denormals) -> Src {
        let before =
            if denormals.is_dynamic { self.op(s_getreg_b32, &[imm(DENORMAL_MODE)]) } else { imm(denormals.bits()) };
        self.set_mode(DENORMAL_MODE, imm(Denormals::default().bits()));
        before
    }

    fn set_mode(&mut self, field: u32, bits: Src) {
        self.op(sched_barrier, &[]);
        self.op(if bits.imm().is_some() { s_setreg_imm32_b32 } else { s_setreg_b32 }, &[imm(field), bits]);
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
        let nudge = self.binary(Binary::And, error, imm(0xff80_0000));
        let quotient = self.op(v_add_f32, &[nudge, quotient]);
        let quotient = self.op(v_cvt_f16_f32, &[quotient]);
        self.op(v_div_fixup_f16, &[quotient, denominator, numerator])
    }

    /// Correctly rounded: the approximation, or whichever neighbour the residuals point to.
    fn exact_root(&mut self, x: Src, may_flush: bool) -> Src {
        // A residual can be as small as `x * 2^-48`, and must not vanish.
        let scale = if may_flush { 64 } else { 32 };
        let is_tiny = self.op(v_cmp_lt_f32, &[x, power_of_two(scale - 128)]);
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

    /// An approximate root of a number that may be denormal. `undo` is what its exponent then needs.
    fn root_of_scaled(&mut self, op: Machine, x: Src, undo: i32) -> Src {
        let is_tiny = self.op(v_cmp_lt_f32, &[x, single(f32::MIN_POSITIVE)]);
        let scaled = self.scale_if(is_tiny, x, 32);
        let root = self.op(op, &[scaled]);
        self.scale_if(is_tiny, root, undo)
    }

    /// Goldschmidt's iteration from the reciprocal square root.
    fn double_root(&mut self, x: Src) -> Src {
        let is_tiny = self.op(v_cmp_lt_f64, &[x, double(f64::from_bits((1023 - 767) << 52))]);
        let x = self.scale_if(is_tiny, x, 256);
        let inverse = self.op(v_rsq_f64, &[x]);
        let (root, half) = (self.op(v_mul_f64, &[x, inverse]), self.op(v_mul_f64, &[inverse, double(0.5)]));
        let error = self.fma(half.neg(), root, double(0.5));
        let (mut root, half) = (self.fma(root, error, root), self.fma(half, error, half));
        for _ in 0..2 {
            root = self.refine(root, x, root, half);
        }
        let root = self.scale_if(is_tiny, root, -128);
        let is_own_root = self.op(sized(Type::F64, CLASS), &[x, imm(OWN_ROOTS)]);
        self.select(is_own_root, x, root)
    }

    fn exp2(&mut self, x: Src, flushes: bool) -> Src {
        if flushes {
            return self.op(v_exp_f32, &[x]);
        }
        let is_tiny = self.op(v_cmp_lt_f32, &[x, single(-126.0)]);
        let shift = self.select(is_tiny, single(64.0), Src::ZERO);
        let shifted = self.op(v_add_f32, &[x, shift]);
        let power = self.op(v_exp_f32, &[shifted]);
        self.scale_if(is_tiny, power, -64)
    }

    /// The product of `x` and a constant given in two parts, rounded, and what the rounding lost.
    fn long_product(&mut self, x: Src, [head, tail]: [u32; 2]) -> (Src, Src) {
        let product = self.op(v_mul_f32, &[imm(head), x]);
        let lost = self.fma(x, imm(head), product.neg());
        (product, self.fma(x, imm(tail), lost))
    }

    /// `base^x`, given the base's binary logarithm in two parts and the range outside which it is 0 or infinite.
    fn exponential(&mut self, x: Src, logarithm: [u32; 2], [least, most]: [u32; 2]) -> Src {
        let (product, lost) = self.long_product(x, logarithm);
        let whole = self.op(v_rndne_f32, &[product]);
        let fraction = self.op(v_sub_f32, &[product, whole]);
        let fraction = self.op(v_add_f32, &[fraction, lost]);
        let (power, exponent) = (self.op(v_exp_f32, &[fraction]), self.op(v_cvt_i32_f32, &[whole]));
        let power = self.op(v_ldexp_f32, &[power, exponent]);
        let (is_zero, is_infinite) = (self.op(v_cmp_lt_f32, &[x, imm(least)]), self.op(v_cmp_gt_f32, &[x, imm(most)]));
        let power = self.select(is_zero, Src::ZERO, power);
        self.select(is_infinite, single(f32::INFINITY), power)
    }

    fn logarithm(&mut self, function: Math, x: Src, flushes: bool, approximate: bool) -> Src {
        let is_tiny = if flushes { Src::FALSE } else { self.op(v_cmp_lt_f32, &[x, single(f32::MIN_POSITIVE)]) };
        let scaled = if flushes { x } else { self.scale_if(is_tiny, x, 32) };
        let binary = self.op(v_log_f32, &[scaled]);
        let (factor, parts) = match function {
            Math::Log => (consts::LN_2, [0x3f31_7217, 0x3377_d1cf]),
            Math::Log10 => (consts::LOG10_2, [0x3e9a_209a, 0x3284_fbcf]),
            _ => (1.0, [0; 2]),
        };
        let logarithm = if function == Math::Log2 {
            binary
        } else if approximate {
            self.op(v_mul_f32, &[single(factor), binary])
        } else {
            let (product, lost) = self.long_product(binary, parts);
            let sum = self.op(v_add_f32, &[product, lost]);
            let is_finite = self.op(v_cmp_lt_f32, &[binary.abs(), single(f32::INFINITY)]);
            self.select(is_finite, sum, binary)
        };
        let excess = self.select(is_tiny, single(32.0 * factor), Src::ZERO);
        if flushes { logarithm } else { self.op(v_sub_f32, &[logarithm, excess]) }
    }
}

impl Selector<'_, '_> {
    pub fn divide_floats(&mut self, inst: &Inst) -> Src {
        let ([numerator, denominator], ty) = (self.floats(inst), inst.ty);
        let (flags, denormals) = (inst.flags, self.source.attributes.mode.single());
        let flushes = denormals.are_flushed();
        let is_reciprocal = numerator == one(ty);
        if is_reciprocal
            && ty != Type::F64
            && let Some(root) = self.peek(inst.args[1]).filter(|root| root.op == Op::Sqrt)
            && (root.flags & flags).contains(Flags::CONTRACT)
            && ((root.flags & flags).intersects(Flags::APPROXIMATE | Flags::ULP_1) || ty == Type::F16)
        {
            let [x] = self.floats(root);
            if ty == Type::F16 || flushes || (root.flags & flags).contains(Flags::APPROXIMATE) {
                return self.graph.op(if ty == Type::F16 { v_rsq_f16 } else { v_rsq_f32 }, &[x]);
            }
            return self.graph.root_of_scaled(v_rsq_f32, x, 16);
        }
        let graph = &mut self.graph;
        let times_numerator = |graph: &mut Graph, factor| {
            if is_reciprocal { factor } else { graph.op(sized(ty, MULTIPLY), &[numerator, factor]) }
        };
        match ty {
            Type::F16 if is_reciprocal || flags.intersects(Flags::APPROXIMATE | Flags::RECIPROCAL) => {
                let reciprocal = graph.op(v_rcp_f16, &[denominator]);
                times_numerator(graph, reciprocal)
            }
            Type::F16 => graph.divide_halves(numerator, denominator),
            Type::F32 if flags.contains(Flags::APPROXIMATE) => {
                let reciprocal = graph.reciprocal(denominator);
                times_numerator(graph, reciprocal)
            }
            Type::F32 if flags.contains(Flags::ULP_1) && (is_reciprocal || flags.contains(Flags::RECIPROCAL)) => {
                let reciprocal =
                    if flushes { graph.reciprocal(denominator) } else { graph.divide_by_parts(one(ty), denominator) };
                times_numerator(graph, reciprocal)
            }
            Type::F32 if flags.contains(Flags::ULP_2_5) && flushes => graph.divide_flushing(numerator, denominator),
            Type::F32 if flags.contains(Flags::ULP_2_5) => graph.divide_by_parts(numerator, denominator),
            Type::F64 if flags.contains(Flags::APPROXIMATE) => {
                let mut reciprocal = graph.op(v_rcp_f64, &[denominator]);
                for _ in 0..2 {
                    reciprocal = graph.refine(reciprocal, one(ty), denominator, reciprocal);
                }
                let estimate = times_numerator(graph, reciprocal);
                graph.refine(estimate, numerator, denominator, reciprocal)
            }
            _ => graph.divide_exactly(ty, numerator, denominator, denormals),
        }
    }

    pub fn square_root(&mut self, inst: &Inst) -> Src {
        let [x] = self.floats(inst);
        let is_relaxed = inst.flags.contains(Flags::ULP_1);
        let is_bare =
            inst.flags.contains(Flags::APPROXIMATE) || is_relaxed && self.source.attributes.mode.single().are_flushed();
        match inst.ty {
            Type::F16 => self.graph.op(v_sqrt_f16, &[x]),
            Type::F32 if is_bare => self.graph.op(v_sqrt_f32, &[x]),
            Type::F32 if is_relaxed => self.graph.root_of_scaled(v_sqrt_f32, x, -16),
            Type::F32 => self.graph.exact_root(x, !self.source.attributes.mode.single().are_kept()),
            _ => self.graph.double_root(x),
        }
    }

    pub fn elementary(&mut self, inst: &Inst, function: Math) -> Src {
        let [x] = self.floats(inst);
        let graph = &mut self.graph;
        // In f32 a half is never denormal, and the plain approximations have bits to spare.
        let is_half = inst.ty == Type::F16;
        let x = if is_half { graph.op(v_cvt_f32_f16, &[x]) } else { x };
        let flushes = is_half || self.source.attributes.mode.single().are_flushed();
        let approximate = is_half || inst.flags.contains(Flags::APPROXIMATE);
        let scaled = |graph: &mut Graph, factor: f32| graph.op(v_mul_f32, &[single(factor), x]);
        let result = match function {
            Math::Exp2 => graph.exp2(x, flushes),
            Math::Exp if approximate => {
                let exponent = scaled(graph, consts::LOG2_E);
                graph.exp2(exponent, flushes)
            }
            Math::Exp => graph.exponential(x, [0x3fb8_aa3b, 0x32a5_705f], [0xc2ce_8ed0, 0x42b1_7218]),
            Math::Exp10 => graph.exponential(x, [0x4054_9a78, 0x3397_9a37], [0xc233_69f4, 0x421a_209b]),
            Math::Log | Math::Log2 | Math::Log10 => graph.logarithm(function, x, flushes, approximate),
            Math::Sin | Math::Cos => {
                let turns = scaled(graph, 0.5 * consts::FRAC_1_PI);
                let op: Machine = if function == Math::Sin { v_sin_f32 } else { v_cos_f32 };
                graph.op(op, &[turns])
            }
        };
        if is_half { graph.op(v_cvt_f16_f32, &[result]) } else { result }
    }
}
