//! Merges pairs of vector instructions that one instruction can do.

use crate::select::graph::Graph;
use crate::select::graph::integer::Binary;
use crate::select::graph::legalize::is_inline_constant;
use crate::select::graph::node::{Node, Role};
use crate::select::graph::source::{Src, imm, imm64, int, single};
use crate::target::{Modifiers, Op, Op::*, Type};

/// `outer(inner(a, b), c)` is `fused(a, b, c)`; for a shift, `a` is what is shifted.
const FUSIONS: [(Op, Op, Op); 16] = [
    (v_add_u32, v_lshlrev_b32, v_lshl_add_u32),
    (v_add_u32, v_mul_u32_u24, v_mad_u32_u24),
    (v_add_u32, v_mul_i32_i24, v_mad_i32_i24),
    (v_add_u32, v_add_u32, v_add3_u32),
    (v_add_u32, v_xor_b32, v_xad_u32),
    (v_or_b32, v_lshlrev_b32, v_lshl_or_b32),
    (v_or_b32, v_and_b32, v_and_or_b32),
    (v_or_b32, v_or_b32, v_or3_b32),
    (v_min_i32, v_min_i32, v_min3_i32),
    (v_min_u32, v_min_u32, v_min3_u32),
    (v_min_f32, v_min_f32, v_min3_f32),
    (v_max_i32, v_max_i32, v_max3_i32),
    (v_max_u32, v_max_u32, v_max3_u32),
    (v_max_f32, v_max_f32, v_max3_f32),
    (v_min_f16, v_min_f16, v_min3_f16),
    (v_max_f16, v_max_f16, v_max3_f16),
];

impl Graph<'_> {
    pub fn combine(&mut self) {
        self.count_uses();
        // An instruction with SDWA selects cannot be fused any more, so those come second.
        self.improve(|graph, node| graph.fused(node).filter(|_| node.modifiers.is_empty()));
        self.improve(|graph, node| {
            graph.with_parts(node).or_else(|| graph.with_mixed_precision(node)).filter(|_| node.modifiers.is_empty())
        });
    }

    /// The definition of a source that would go away if its one user did its work.
    pub fn absorbable(&self, src: Src) -> Option<&Node> {
        let node = &self[self.producer(src)?];
        (node.uses == 1 && src.modifiers.is_empty() && self.is_near(node) && node.modifiers.is_empty()).then_some(node)
    }

    /// Whether a node's work may be repeated in the current block, which is in the same loops.
    pub fn is_near(&self, node: &Node) -> bool {
        let cycles = &self.control.cycles;
        node.role == Role::Pure
            && (node.block == self.block
                || cycles.innermost(node.block) == cycles.innermost(self.block)
                    && self.control.keeps_scalars(node.block, self.block))
    }

    /// The sources of an absorbable definition with this opcode.
    fn operands_of(&self, src: Src, op: Op) -> Option<&[Src]> {
        self.absorbable(src).filter(|node| node.op == op).map(|node| node.srcs.as_slice())
    }

    /// Whether a long instruction can read these sources without a copy to a VGPR.
    pub fn fits_bus(&self, srcs: &[Src], ty: Type) -> bool {
        let mut riders = srcs.iter().filter(|&&src| !self.is_vector(src) && !is_inline_constant(src, ty));
        riders.next().is_none_or(|first| riders.all(|other| other.plain() == first.plain()))
    }

    fn three_input(&self, op: Op, srcs: [Src; 3]) -> Option<Node> {
        self.fits_bus(&srcs, op.info().uses[0].ty).then(|| Node::new(op, &srcs))
    }

    fn fused(&self, node: &Node) -> Option<Node> {
        let &[a, b] = node.srcs.as_slice() else {
            return match node.op {
                v_not_b32 => self.operands_of(node.srcs[0], v_xor_b32).map(|srcs| Node::new(v_xnor_b32, srcs)),
                v_cndmask_b32 => self.select_with_signs(node),
                _ => None,
            };
        };
        // Nearly every pattern starts from an operand that has no other user.
        if node.op != v_mul_f64 && self.absorbable(a).is_none() && self.absorbable(b).is_none() {
            return None;
        }
        let either = |pattern: &dyn Fn(Src, Src) -> Option<Node>| pattern(a, b).or_else(|| pattern(b, a));
        let special = match node.op {
            v_lshlrev_b32 => {
                self.operands_of(b, v_add_u32).and_then(|sum| self.three_input(v_add_lshl_u32, [sum[0], sum[1], a]))
            }
            v_xor_b32 => either(&|x, y| self.blend_by_xor(x, y)),
            v_or_b32 | v_add_u32 if let Some(blend) = either(&|x, y| self.blend_by_masks(x, y)) => Some(blend),
            v_and_b32 => {
                either(&|x, y| self.three_input(v_bfi_b32, [self.operands_of(x, v_not_b32)?[0], Src::ZERO, y]))
            }
            v_add_u32 => either(&|x, y| self.add_carry(x, y, v_addc_co_u32).or_else(|| self.add_into(x, y))),
            v_sub_u32 => self.add_carry(b, a, v_subb_co_u32).or_else(|| self.distance(a, b)),
            v_mul_f64 => either(&scale_by_exponent),
            _ => None,
        };
        special
            .or_else(|| {
                FUSIONS
                    .iter()
                    .filter(|rule| rule.0 == node.op)
                    .find_map(|&(_, inner, fused)| either(&|x, c| self.fuse(x, c, inner, fused)))
            })
            .or_else(|| either(&|x, y| self.median(node.op, x, y)))
            .or_else(|| either(&|x, c| self.multiply_add_low(node.op, x, c)))
    }

    fn fuse(&self, x: Src, c: Src, inner: Op, fused: Op) -> Option<Node> {
        let node = self.absorbable(x)?;
        let (a, b) = match Binary::of_vector(inner) {
            Some(kind) => node.as_binary(kind).filter(|_| node.scc_uses == 0)?,
            None => (node.op == inner).then(|| (node.srcs[0], node.srcs[1]))?,
        };
        // A constant costs the scalar unit nothing, but a long instruction a move.
        let has_literal = [a, b].iter().any(|&src| src.constant().is_some() && !is_inline_constant(src, Type::Int32));
        self.three_input(fused, [a, b, c]).filter(|_| node.vector || !has_literal)
    }

    /// `((a ^ b) & mask) ^ b` takes `a` where the mask is set, and `b` elsewhere.
    fn blend_by_xor(&self, masked: Src, b: Src) -> Option<Node> {
        let and = self.operands_of(masked, v_and_b32)?;
        [(and[0], and[1]), (and[1], and[0])].into_iter().find_map(|(difference, mask)| {
            let xor = &self.definition(difference).filter(|node| node.op == v_xor_b32)?.srcs;
            let a = xor[1 - xor.iter().position(|&operand| operand == b)?];
            self.three_input(v_bfi_b32, [mask, a, b])
        })
    }

    /// `(a & mask) | (b & !mask)`.
    fn blend_by_masks(&self, set: Src, clear: Src) -> Option<Node> {
        let set = self.operands_of(set, v_and_b32)?;
        let clear = self.absorbable(clear)?;
        [(set[0], set[1]), (set[1], set[0])].into_iter().find_map(|(mask, a)| {
            let b = match (clear.op, clear.srcs.as_slice()) {
                (v_bfi_b32, &[same, Src::ZERO, b]) if same == mask => b,
                (v_and_b32, &[inverse, b]) if mask.imm().is_some_and(|bits| inverse == imm(!bits)) => b,
                _ => return None,
            };
            self.three_input(v_bfi_b32, [mask, a, b])
        })
    }

    /// Adding or subtracting a boolean is a carry.
    fn add_carry(&self, boolean: Src, rest: Src, op: Op) -> Option<Node> {
        let &[Src::ZERO, step, mask] = self.operands_of(boolean, v_cndmask_b32)? else { return None };
        let op = match step.imm()? {
            1 => op,
            u32::MAX if op == v_addc_co_u32 => v_subb_co_u32,
            u32::MAX => v_addc_co_u32,
            _ => return None,
        };
        let srcs = match self.operands_of(rest, if op == v_addc_co_u32 { v_add_u32 } else { v_sub_u32 }) {
            Some(&[a, b]) if self.fits_bus(&[a, b, mask], Type::Int32) => [a, b, mask],
            _ => [rest, Src::ZERO, mask],
        };
        self.three_input(op, srcs)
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
        let (&[a, b], same) =
            (self.operands_of(larger, v_max_u32)?.first_chunk()?, self.operands_of(smaller, v_min_u32)?);
        (same == [a, b] || same == [b, a]).then(|| Node::new(v_sad_u32, &[a, b, Src::ZERO]))
    }

    /// A select can flip or clear the top bit of its operands.
    fn select_with_signs(&self, node: &Node) -> Option<Node> {
        let srcs = [node.srcs[0], node.srcs[1]].map(|src| {
            match self.definition(src).filter(|node| self.is_near(node)).map(|node| (node.op, node.srcs.as_slice())) {
                Some((v_xor_b32, &[sign, x])) if sign == imm(1 << 31) => x.neg(),
                Some((v_and_b32, &[rest, x])) if rest == imm(u32::MAX >> 1) => x.abs(),
                _ => src,
            }
        });
        (srcs != node.srcs[..2]).then(|| Node::new(v_cndmask_b32, &[srcs[0], srcs[1], node.srcs[2]]))
    }

    /// Clamping between two constants.
    fn median(&self, outer: Op, inner: Src, bound: Src) -> Option<Node> {
        let (opposite, median) = match outer {
            v_min_i32 => (v_max_i32, v_med3_i32),
            v_max_i32 => (v_min_i32, v_med3_i32),
            v_min_u32 => (v_max_u32, v_med3_u32),
            v_max_u32 => (v_min_u32, v_med3_u32),
            // A median turns NaN into the lower bound, as only this order does.
            v_min_f32 => (v_max_f32, v_med3_f32),
            _ => return None,
        };
        let &[a, b] = self.operands_of(inner, opposite)? else { return None };
        let (x, other) = if a.imm().is_some() { (b, a) } else { (a, b) };
        let [low, high] = if matches!(outer, v_max_i32 | v_max_u32) { [bound, other] } else { [other, bound] }
            .map(|src| src.imm().filter(|_| src.modifiers.is_empty()));
        let in_order = match (median, low?, high?) {
            (v_med3_i32, low, high) => low as i32 <= high as i32,
            (v_med3_u32, low, high) => low <= high,
            (_, low, high) => f32::from_bits(low) < f32::from_bits(high),
        };
        let is_arithmetic = |node: &&Node| matches!(node.op, v_add_f32 | v_sub_f32 | v_mul_f32 | v_fma_f32);
        if (median, other, bound) == (v_med3_f32, Src::ZERO, single(1.0))
            && !self.clamp_keeps_nans
            && let Some(node) = self.absorbable(x).filter(is_arithmetic)
        {
            return Some(
                Node::new(node.op, &node.srcs).with_modifiers(Modifiers { clamp: true, ..Default::default() }),
            );
        }
        in_order.then(|| Node::new(median, &[x, other, bound]))
    }

    /// The only full 32-bit multiply-add has a 64-bit addend and result, whose high halves can be ignored.
    fn multiply_add_low(&self, outer: Op, product: Src, addend: Src) -> Option<Node> {
        let &[a, b] = self.operands_of(product, v_mul_lo_u32).filter(|_| outer == v_add_u32)? else { return None };
        let addend = addend.imm().map_or(Src::pair(addend, Src::UNDEF), |bits| imm64(bits as i32 as u64));
        self.three_input(v_mad_u64_u32, [a, b, addend])
    }
}

/// A 64-bit constant takes two moves, and an exponent one at most.
fn scale_by_exponent(factor: Src, x: Src) -> Option<Node> {
    let bits = factor
        .constant()
        .filter(|&bits| bits << 12 == 0 && f64::from_bits(bits).is_normal() && factor.modifiers.is_empty())?;
    let exponent = int((bits >> 52 & 0x7ff) as i32 - 1023);
    (!is_inline_constant(factor, Type::F64)).then(|| Node::new(v_ldexp_f64, &[x.neg_if(bits >> 63 != 0), exponent]))
}
