//! Division, square roots and elementary functions: the cheapest sequence that is as exact as the flags demand.

use std::f32::consts;

use super::Selector;
use crate::llvm::{Flags, Inst, Math, Op};
use crate::select::graph::Graph;
use crate::select::graph::elementary::{BASE_10, BASE_E, Latitude};
use crate::select::graph::float::{MULTIPLY, Precision, Precision::*};
use crate::select::graph::quotient::constant_reciprocal;
use crate::select::graph::source::{Src, single};
use crate::target::{Features, Op::*};

impl Selector<'_, '_> {
    fn flushes_singles(&self) -> bool {
        self.graph.mode.single().are_flushed()
    }

    /// The f64 approximations are as good as those in f32, and no f32 is denormal to them, so they need no scaling.
    /// The result is rounded once more, which costs half an ulp.
    fn may_approximate_in_doubles(&self, flags: Flags) -> bool {
        flags.contains(Flags::ULP_2_5)
            && self.target.supports(Features::FAST_F64)
            && self.graph.mode.single().are_kept()
    }

    pub(super) fn divide_floats(&mut self, inst: &Inst, precision: Precision) -> Src {
        let [numerator, denominator] = self.floats(inst);
        let (flags, flushes, one) = (inst.flags, self.flushes_singles(), precision.one());
        let is_reciprocal = numerator == one;
        if is_reciprocal && let Some(root) = self.reciprocal_root(inst, precision) {
            return root;
        }
        let is_shared = precision == Single && self.shares_denominator(inst);
        let may_widen = precision == Single && self.may_approximate_in_doubles(flags);
        let graph = &mut self.graph;
        let times_numerator = |graph: &mut Graph, reciprocal| {
            if is_reciprocal { reciprocal } else { graph.op(precision.pick(MULTIPLY), &[numerator, reciprocal]) }
        };
        match precision {
            Half if is_reciprocal || flags.intersects(Flags::APPROXIMATE | Flags::RECIPROCAL) => {
                let reciprocal = graph.op(v_rcp_f16, &[denominator]);
                times_numerator(graph, reciprocal)
            }
            Single if flags.contains(Flags::APPROXIMATE) => {
                let reciprocal = graph.reciprocal(denominator);
                times_numerator(graph, reciprocal)
            }
            Single
                if flags.contains(Flags::ULP_2_5)
                    && let Some(reciprocal) = constant_reciprocal(denominator) =>
            {
                times_numerator(graph, reciprocal)
            }
            Single if may_widen => graph.divide_in_doubles((!is_reciprocal).then_some(numerator), denominator),
            Single if flags.contains(Flags::ULP_1) && (is_reciprocal || flags.contains(Flags::RECIPROCAL)) => {
                let reciprocal =
                    if flushes { graph.reciprocal(denominator) } else { graph.divide_by_parts(one, denominator) };
                times_numerator(graph, reciprocal)
            }
            Single if flags.contains(Flags::ULP_2_5) && flushes => graph.divide_flushing(numerator, denominator),
            Single if flags.contains(Flags::ULP_2_5) => graph.divide_by_parts(numerator, denominator),
            Double if flags.contains(Flags::APPROXIMATE) => {
                let mut reciprocal = graph.op(v_rcp_f64, &[denominator]);
                for _ in 0..2 {
                    reciprocal = graph.refine(reciprocal, one, denominator, reciprocal);
                }
                let estimate = times_numerator(graph, reciprocal);
                graph.refine(estimate, numerator, denominator, reciprocal)
            }
            Single if is_shared => graph.divide_by_long_reciprocal(numerator, denominator),
            Half | Single | Double => graph.divide_exactly(precision, numerator, denominator),
        }
    }

    /// Whether a long reciprocal of the denominator would be there to use, or be used again.
    fn shares_denominator(&self, division: &Inst) -> bool {
        /// So that the search takes linear time in all.
        const SEARCHED_USERS: usize = 16;
        if !self.target.supports(Features::FAST_F64) || !self.graph.mode.single().are_kept() {
            return false;
        }
        let (control, denominator) = (&self.facts.control, division.args[1]);
        // Each one that is kept throughout a loop takes four VGPRs, and divergent ones may be many.
        let is_hoisted = !self.facts.is_divergent(denominator)
            && control.loop_around(division.block).is_some()
            && !self.varies(denominator);
        let users = self.facts.users.of(denominator).iter().take(SEARCHED_USERS).map(|&user| &self.source[user]);
        let mut divisions = users.filter(|user| {
            let on_one_path = control.dominators.dominates(user.block, division.block)
                || control.dominators.dominates(division.block, user.block);
            user.op == Op::FDiv && user.args[1] == denominator && user.flags == division.flags && on_one_path
        });
        self.source.constant(denominator).is_some() || is_hoisted || divisions.nth(1).is_some()
    }

    /// `1 / sqrt(x)` by one approximation, if both operations allow it.
    fn reciprocal_root(&mut self, division: &Inst, precision: Precision) -> Option<Src> {
        let root = self.peek(division.args[1]).filter(|root| root.op == Op::Sqrt)?;
        let flags = root.flags & division.flags;
        let is_exact_enough = match precision {
            Half => true,
            Single => flags.intersects(Flags::APPROXIMATE | Flags::ULP_1),
            Double => false,
        };
        if !is_exact_enough || !flags.contains(Flags::CONTRACT) {
            return None;
        }
        let [x] = self.floats(root);
        Some(if precision == Half {
            self.graph.op(v_rsq_f16, &[x])
        } else if self.flushes_singles() || flags.contains(Flags::APPROXIMATE) {
            self.graph.op(v_rsq_f32, &[x])
        } else if self.may_approximate_in_doubles(flags) {
            self.graph.apply_in_doubles(v_rsq_f64, x)
        } else {
            self.graph.approximate_root(v_rsq_f32, x)
        })
    }

    pub(super) fn square_root(&mut self, x: Src, precision: Precision, flags: Flags) -> Src {
        match precision {
            Half => self.graph.op(v_sqrt_f16, &[x]),
            Single if flags.contains(Flags::APPROXIMATE) || flags.contains(Flags::ULP_1) && self.flushes_singles() => {
                self.graph.op(v_sqrt_f32, &[x])
            }
            Single if self.may_approximate_in_doubles(flags) => self.graph.apply_in_doubles(v_sqrt_f64, x),
            Single if flags.contains(Flags::ULP_1) => self.graph.approximate_root(v_sqrt_f32, x),
            Single => self.graph.exact_root(x),
            Double => self.graph.double_root(x),
        }
    }

    pub(super) fn elementary(&mut self, function: Math, x: Src, precision: Precision, flags: Flags) -> Option<Src> {
        match precision {
            // In f32 a half is never denormal, and the plain approximations have bits to spare.
            Half => {
                let wide = self.graph.op(v_cvt_f32_f16, &[x]);
                let result =
                    self.elementary_single(function, wide, Latitude { may_flush: true, may_approximate: true });
                Some(self.graph.op(v_cvt_f16_f32, &[result]))
            }
            Single => {
                let latitude =
                    Latitude { may_flush: self.flushes_singles(), may_approximate: flags.contains(Flags::APPROXIMATE) };
                Some(self.elementary_single(function, x, latitude))
            }
            Double => None,
        }
    }

    fn elementary_single(&mut self, function: Math, x: Src, latitude: Latitude) -> Src {
        let graph = &mut self.graph;
        match function {
            Math::Exp2 => graph.exp2(x, latitude),
            Math::Exp if latitude.may_approximate => {
                let exponent = graph.op(v_mul_f32, &[single(consts::LOG2_E), x]);
                graph.exp2(exponent, latitude)
            }
            Math::Exp => graph.exponential(&BASE_E, x),
            Math::Exp10 => graph.exponential(&BASE_10, x),
            Math::Log => graph.logarithm(Some(&BASE_E), x, latitude),
            Math::Log2 => graph.logarithm(None, x, latitude),
            Math::Log10 => graph.logarithm(Some(&BASE_10), x, latitude),
            Math::Sin | Math::Cos => {
                let turns = graph.op(v_mul_f32, &[single(0.5 * consts::FRAC_1_PI), x]);
                graph.op(if function == Math::Sin { v_sin_f32 } else { v_cos_f32 }, &[turns])
            }
        }
    }
}
