//! Merges a vector instruction with the definition of an operand, where one instruction can do both.
//!
//! Nodes are visited in the order in which they were made, so operands come before their users, and the first pattern
//! that matches wins. That is greedy: of a chain of three additions it fuses the first two.

use crate::select::graph::Graph;
use crate::select::graph::float::{F64_BIAS, F64_FRACTION_BITS, SIGN_BIT};
use crate::select::graph::integer::Binary;
use crate::select::graph::legalize::{is_inline_constant, needs_literal};
use crate::select::graph::node::Node;
use crate::select::graph::source::{Src, imm, imm64, int, single};
use crate::target::{Features, Op, Op::*, Type};

/// The rules for an outer operation: `outer(inner(a, b), c)` is `fused(a, b, c)`. For a shift, `a` is what is shifted.
fn fusions(outer: Op) -> &'static [Fusion] {
    macro_rules! rules {
        ($($inner:ident => $fused:ident),+) => { &[$(Fusion { inner: $inner, fused: $fused }),+] };
    }
    match outer {
        v_add_u32 => rules![
            v_lshlrev_b32 => v_lshl_add_u32,
            v_mul_u32_u24 => v_mad_u32_u24,
            v_mul_i32_i24 => v_mad_i32_i24,
            v_add_u32 => v_add3_u32,
            v_xor_b32 => v_xad_u32
        ],
        v_or_b32 => rules![v_lshlrev_b32 => v_lshl_or_b32, v_and_b32 => v_and_or_b32, v_or_b32 => v_or3_b32],
        v_xor_b32 => rules![v_xor_b32 => v_xor3_b32],
        v_min_i32 => rules![v_min_i32 => v_min3_i32, v_max_i32 => v_maxmin_i32],
        v_min_u32 => rules![v_min_u32 => v_min3_u32, v_max_u32 => v_maxmin_u32],
        v_min_f16 => rules![v_min_f16 => v_min3_f16, v_max_f16 => v_maxmin_f16],
        v_min_f32 => rules![v_min_f32 => v_min3_f32, v_max_f32 => v_maxmin_f32],
        v_max_i32 => rules![v_max_i32 => v_max3_i32, v_min_i32 => v_minmax_i32],
        v_max_u32 => rules![v_max_u32 => v_max3_u32, v_min_u32 => v_minmax_u32],
        v_max_f16 => rules![v_max_f16 => v_max3_f16, v_min_f16 => v_minmax_f16],
        v_max_f32 => rules![v_max_f32 => v_max3_f32, v_min_f32 => v_minmax_f32],
        _ => &[],
    }
}

struct Fusion {
    inner: Op,
    fused: Op,
}

/// Tries a pattern on two operands that commute.
fn either_way(a: Src, b: Src, pattern: impl Fn(Src, Src) -> Option<Node>) -> Option<Node> {
    pattern(a, b).or_else(|| pattern(b, a))
}

impl Graph<'_> {
    pub(super) fn fused(&self, node: &Node) -> Option<Node> {
        match (node.op, node.srcs.as_slice()) {
            (v_not_b32, &[a]) => Some(Node::new(v_xnor_b32, self.absorbable_sources(a, v_xor_b32)?)),
            (v_cndmask_b32, &[if_clear, if_set, mask]) => self.select_with_signs([if_clear, if_set], mask),
            (v_mul_f64, &[a, b]) => either_way(a, b, scale_by_exponent),
            // With two operands, these repeat the second.
            (op @ (v_minimum3_f32 | v_maximum3_f32), &[a, b, again]) if b == again => either_way(a, b, |x, c| {
                let inner = &self[self.producer(x)?];
                let is_only_use = inner.uses as usize == node.srcs.iter().filter(|&&src| src == x).count();
                let can_absorb = inner.op == op
                    && is_only_use
                    && x != c
                    && inner.modifiers.is_empty()
                    && x.modifiers.is_empty()
                    && self.is_repeatable(inner);
                let &[a, b, again] = inner.srcs.as_slice() else { return None };
                self.three_input(op, [a, b, c]).filter(|_| can_absorb && b == again)
            }),
            (op, &[a, b]) if self.absorbable(a).is_some() || self.absorbable(b).is_some() => self
                .idiom(op, a, b)
                .or_else(|| either_way(a, b, |x, bound| self.median(op, x, bound)))
                .or_else(|| fusions(op).iter().find_map(|rule| either_way(a, b, |x, c| self.fuse(rule, x, c))))
                .or_else(|| either_way(a, b, |x, c| self.multiply_add_low(op, x, c))),
            _ => None,
        }
    }

    /// A multiply-add that overwrites its addend, if nothing else needs that. It is shorter, and can be one of a pair.
    pub(super) fn accumulating(&self, node: &Node) -> Option<Node> {
        let (v_fma_f32, &[a, b, addend]) = (node.op, node.srcs.as_slice()) else { return None };
        let old = &self[self.producer(addend)?];
        let cycles = &self.control.cycles;
        let ends_here = old.vector && old.uses == 1 && cycles.innermost(old.block) == cycles.innermost(node.block);
        let [a, b] = if self.is_vector(b) { [a, b] } else { [b, a] };
        let is_short = node.is_plain() && self.is_vector(b) && !needs_literal(a, Type::F32);
        (ends_here && is_short).then(|| Node::new(v_fmac_f32, &[a, b, addend]))
    }

    /// The patterns that save more than a rule of [`fusions`] would, or that have another shape.
    fn idiom(&self, op: Op, a: Src, b: Src) -> Option<Node> {
        match op {
            v_lshlrev_b32 => {
                let terms = self.absorbable_sources(b, v_add_u32)?;
                self.three_input(v_add_lshl_u32, [terms[0], terms[1], a])
            }
            v_xor_b32 => either_way(a, b, |x, y| self.blend_by_xor(x, y)),
            v_or_b32 | v_add_u32 if let Some(blend) = either_way(a, b, |x, y| self.blend_by_masks(x, y)) => Some(blend),
            v_and_b32 => either_way(a, b, |inverse, y| {
                self.three_input(v_bfi_b32, [self.absorbable_sources(inverse, v_not_b32)?[0], Src::ZERO, y])
            }),
            v_add_u32 => either_way(a, b, |x, y| self.add_carry(x, y, v_addc_co_u32).or_else(|| self.add_into(x, y))),
            v_sub_u32 => self.add_carry(b, a, v_subb_co_u32).or_else(|| self.distance(a, b)),
            _ => None,
        }
    }

    /// The sources of an absorbable definition with this opcode.
    fn absorbable_sources(&self, src: Src, op: Op) -> Option<&[Src]> {
        self.absorbable(src).filter(|node| node.op == op).map(|node| node.srcs.as_slice())
    }

    /// `None` if a move for an operand would undo the gain.
    fn three_input(&self, op: Op, srcs: [Src; 3]) -> Option<Node> {
        self.fits_bus(&srcs, op.info().uses[0].ty).then(|| Node::new(op, &srcs))
    }

    fn fuse(&self, rule: &Fusion, x: Src, c: Src) -> Option<Node> {
        let inner = self.absorbable(x).filter(|_| self.target.has(rule.fused))?;
        // The scalar form of an integer operation can be absorbed too.
        let [a, b] = match Binary::of_vector(rule.inner) {
            Some(kind) if inner.scc_uses == 0 => inner.as_binary(kind)?,
            None if inner.op == rule.inner => [inner.srcs[0], inner.srcs[1]],
            _ => return None,
        };
        // A constant costs the scalar unit nothing, but on some GPUs a long instruction a move.
        let takes_literal = self.target.supports(Features::VOP3_LITERAL) && !needs_literal(c, Type::Int32);
        if !inner.vector && !takes_literal && [a, b].iter().any(|&src| needs_literal(src, Type::Int32)) {
            return None;
        }
        self.three_input(rule.fused, [a, b, c])
    }

    /// `((a ^ b) & mask) ^ b` takes `a` where the mask is set, and `b` elsewhere.
    fn blend_by_xor(&self, masked: Src, b: Src) -> Option<Node> {
        let and = self.absorbable_sources(masked, v_and_b32)?;
        either_way(and[0], and[1], |difference, mask| {
            let xor = self.sources_of(difference, v_xor_b32)?;
            let a = xor[1 - xor.iter().position(|&operand| operand == b)?];
            self.three_input(v_bfi_b32, [mask, a, b])
        })
    }

    /// `(a & mask) | (b & !mask)`.
    fn blend_by_masks(&self, set: Src, clear: Src) -> Option<Node> {
        let set = self.absorbable_sources(set, v_and_b32)?;
        let clear = self.absorbable(clear)?;
        either_way(set[0], set[1], |mask, a| {
            let b = match (clear.op, clear.srcs.as_slice()) {
                (v_bfi_b32, &[same, Src::ZERO, b]) if same == mask => b,
                (v_and_b32, &[inverse, b]) if mask.imm().is_some_and(|bits| inverse == imm(!bits)) => b,
                _ => return None,
            };
            self.three_input(v_bfi_b32, [mask, a, b])
        })
    }

    /// Adding or subtracting a boolean is a carry. One that was extended to -1 goes the other way.
    fn add_carry(&self, boolean: Src, rest: Src, op: Op) -> Option<Node> {
        let &[Src::ZERO, step, mask] = self.absorbable_sources(boolean, v_cndmask_b32)? else { return None };
        let adds = match step.imm()? {
            1 => op == v_addc_co_u32,
            u32::MAX => op != v_addc_co_u32,
            _ => return None,
        };
        let (with_carry, without) = if adds { (v_addc_co_u32, v_add_u32) } else { (v_subb_co_u32, v_sub_u32) };
        let srcs = match self.absorbable_sources(rest, without) {
            Some(&[a, b]) if self.fits_bus(&[a, b, mask], Type::Int32) => [a, b, mask],
            _ => [rest, Src::ZERO, mask],
        };
        self.three_input(with_carry, srcs)
    }

    /// An addition that an instruction with a spare addend can do.
    fn add_into(&self, x: Src, addend: Src) -> Option<Node> {
        let node = self.absorbable(x)?;
        match (node.op, node.srcs.as_slice()) {
            (v_sad_u32, &[a, b, Src::ZERO]) => self.three_input(v_sad_u32, [a, b, addend]),
            (v_not_b32, &[a]) => self.three_input(v_xad_u32, [a, imm(u32::MAX), addend]),
            (v_bcnt_u32_b32 | v_mbcnt_lo_u32_b32 | v_mbcnt_hi_u32_b32, &[a, Src::ZERO]) => {
                Some(Node::new(node.op, &[a, addend]))
            }
            _ => None,
        }
    }

    /// The larger of two numbers less the smaller.
    fn distance(&self, larger: Src, smaller: Src) -> Option<Node> {
        let &[a, b] = self.absorbable_sources(larger, v_max_u32)? else { return None };
        let others = self.absorbable_sources(smaller, v_min_u32)?;
        (others == [a, b] || others == [b, a]).then(|| Node::new(v_sad_u32, &[a, b, Src::ZERO]))
    }

    /// A select can flip or clear the top bit of its operands.
    fn select_with_signs(&self, choices: [Src; 2], mask: Src) -> Option<Node> {
        let modified = choices.map(|src| {
            let Some(node) = self.definition(src).filter(|node| self.is_repeatable(node)) else { return src };
            match (node.op, node.srcs.as_slice()) {
                (v_xor_b32, &[bits, x]) if bits == imm(SIGN_BIT) => x.neg(),
                (v_and_b32, &[bits, x]) if bits == imm(!SIGN_BIT) => x.abs(),
                _ => src,
            }
        });
        (modified != choices).then(|| Node::new(v_cndmask_b32, &[modified[0], modified[1], mask]))
    }

    /// Clamping between two constants.
    fn median(&self, outer: Op, inner: Src, outer_bound: Src) -> Option<Node> {
        let (opposite, median) = match outer {
            v_min_i32 => (v_max_i32, v_med3_i32),
            v_max_i32 => (v_min_i32, v_med3_i32),
            v_min_u32 => (v_max_u32, v_med3_u32),
            v_max_u32 => (v_min_u32, v_med3_u32),
            // A median turns NaN into the lower bound, as only this order does.
            v_min_f32 => (v_max_f32, v_med3_f32),
            _ => return None,
        };
        let &[a, b] = self.absorbable_sources(inner, opposite)? else { return None };
        let (x, inner_bound) = if a.imm().is_some() { (b, a) } else { (a, b) };
        let is_maximum = matches!(outer, v_max_i32 | v_max_u32);
        let bounds = if is_maximum { [outer_bound, inner_bound] } else { [inner_bound, outer_bound] };
        let [Some(low), Some(high)] = bounds.map(|src| src.imm().filter(|_| src.modifiers.is_empty())) else {
            return None;
        };
        if median == v_med3_f32
            && bounds == [Src::ZERO, single(1.0)]
            && !self.mode.clamp_keeps_nans
            && let Some(node) = self.absorbable(x)
            && matches!(node.op, v_add_f32 | v_sub_f32 | v_mul_f32 | v_fma_f32)
        {
            return Some(Node::new(node.op, &node.srcs).with_clamp());
        }
        let are_in_order = match median {
            v_med3_i32 => low as i32 <= high as i32,
            v_med3_u32 => low <= high,
            _ => f32::from_bits(low) < f32::from_bits(high),
        };
        are_in_order.then(|| Node::new(median, &[x, inner_bound, outer_bound]))
    }

    /// The only full 32-bit multiply-add has a 64-bit addend and result, whose high halves can be ignored.
    fn multiply_add_low(&self, outer: Op, product: Src, addend: Src) -> Option<Node> {
        let (v_add_u32, &[a, b]) = (outer, self.absorbable_sources(product, v_mul_lo_u32)?) else { return None };
        let addend = match addend.imm() {
            Some(bits) => imm64(i64::from(bits as i32) as u64),
            None => Src::pair(addend, Src::UNDEF),
        };
        self.three_input(v_mad_u64_u32, [a, b, addend])
    }
}

/// A product with a power of two. A 64-bit constant takes two moves, and an exponent one at most.
fn scale_by_exponent(factor: Src, x: Src) -> Option<Node> {
    let number = f64::from_bits(factor.constant()?);
    let magnitude = number.abs().to_bits();
    let is_power_of_two = number.is_normal() && magnitude.trailing_zeros() >= F64_FRACTION_BITS;
    if !is_power_of_two || !factor.modifiers.is_empty() || is_inline_constant(factor, Type::F64) {
        return None;
    }
    let exponent = (magnitude >> F64_FRACTION_BITS) as i32 - F64_BIAS;
    Some(Node::new(v_ldexp_f64, &[x.neg_if(number < 0.0), int(exponent)]))
}
