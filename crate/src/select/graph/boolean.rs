//! Comparisons, logic on their results, and selects.
//!
//! A comparison of scalars stays a [`Unit::Scc`] until something needs it as a mask, and inversion is a flag that most
//! users absorb. The bits of a mask that belong to inactive lanes are unspecified, so whatever looks at a mask as a
//! whole first ands it with exec.

use smallvec::SmallVec;

use super::Graph;
use super::integer::Binary;
use super::legalize::is_inline_constant;
use super::node::{Node, Role};
use super::source::{NodeId, Src, Unit, imm, imm64};
use crate::llvm::IntPredicate;
use crate::select::facts::Extension;
use crate::target::{Format, Op, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Logic {
    And,
    Or,
    Xor,
}

struct Comparisons {
    scalar: Op,
    vector: Op,
    wide_vector: Op,
}

fn comparisons(predicate: IntPredicate) -> Comparisons {
    use Op::*;
    let [scalar, vector, wide_vector] = match predicate {
        IntPredicate::Eq => [s_cmp_eq_u32, v_cmp_eq_u32, v_cmp_eq_u64],
        IntPredicate::Ne => [s_cmp_lg_u32, v_cmp_ne_u32, v_cmp_ne_u64],
        IntPredicate::Ult => [s_cmp_lt_u32, v_cmp_lt_u32, v_cmp_lt_u64],
        IntPredicate::Ule => [s_cmp_le_u32, v_cmp_le_u32, v_cmp_le_u64],
        IntPredicate::Ugt => [s_cmp_gt_u32, v_cmp_gt_u32, v_cmp_gt_u64],
        IntPredicate::Uge => [s_cmp_ge_u32, v_cmp_ge_u32, v_cmp_ge_u64],
        IntPredicate::Slt => [s_cmp_lt_i32, v_cmp_lt_i32, v_cmp_lt_i64],
        IntPredicate::Sle => [s_cmp_le_i32, v_cmp_le_i32, v_cmp_le_i64],
        IntPredicate::Sgt => [s_cmp_gt_i32, v_cmp_gt_i32, v_cmp_gt_i64],
        IntPredicate::Sge => [s_cmp_ge_i32, v_cmp_ge_i32, v_cmp_ge_i64],
    };
    Comparisons { scalar, vector, wide_vector }
}

/// The vector form of a scalar comparison of 32 bits.
fn vector_comparison(scalar: Op) -> Option<Op> {
    if scalar.info().uses.first()?.ty == Type::F32 {
        return Op::v_cmp_lt_f32.with_condition(scalar.condition()?);
    }
    INT_PREDICATES.into_iter().map(comparisons).find(|forms| forms.scalar == scalar).map(|forms| forms.vector)
}

/// In the order of their codes in `llvm.amdgcn.icmp`.
pub const INT_PREDICATES: [IntPredicate; 10] = {
    use IntPredicate::*;
    [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle]
};

impl Graph<'_> {
    /// The mask that has this for every lane.
    pub fn boolean(&self, truth: bool) -> Src {
        self.mask_of(|_| Unit::Imm(if truth { u32::MAX } else { 0 }))
    }

    pub fn exec(&self) -> Src {
        Src::physical(self.target.exec())
    }

    /// The value of a boolean that is the same constant in all lanes.
    fn truth(&self, condition: Src) -> Option<bool> {
        match condition.constant()? {
            0 => Some(condition.is_neg()),
            bits if bits == self.target.all_lanes() => Some(!condition.is_neg()),
            _ => None,
        }
    }

    pub fn compare(&mut self, predicate: IntPredicate, a: Src, b: Src) -> Src {
        if a.len == 2 {
            return self.compare64(predicate, a, b);
        }
        let Comparisons { scalar, vector, .. } = comparisons(predicate);
        if self.any_vector(&[a, b]) {
            return self.carry_of_sum(predicate, a, b).unwrap_or_else(|| self.op(vector, &[a, b]));
        }
        if let (IntPredicate::Eq | IntPredicate::Ne, Some(0)) = (predicate, b.imm())
            && let Some(and) = self.with_constant(a, Binary::And).filter(|and| and.constant.is_power_of_two())
        {
            let is_set = self.scc(Op::s_bitcmp1_b32, &[and.operand, imm(and.constant.ilog2())]);
            return is_set.neg_if(predicate == IntPredicate::Eq);
        }
        // These leave in scc whether their result is not zero.
        if let (IntPredicate::Eq | IntPredicate::Ne, Some(0)) = (predicate, b.imm())
            && let Some(id) = self.producer(a).filter(|&id| self[id].block == self.block && self[id].role == Role::Pure)
            && matches!(self[id].op, Op::s_and_b32 | Op::s_or_b32 | Op::s_xor_b32 | Op::s_lshr_b32 | Op::s_bfe_u32)
        {
            return Src::one(Unit::Scc(id)).neg_if(predicate == IntPredicate::Eq);
        }
        self.scc(scalar, &[a, b])
    }

    /// A sum is below one of its terms exactly when it carried, which the addition can tell itself.
    fn carry_of_sum(&mut self, predicate: IntPredicate, a: Src, b: Src) -> Option<Src> {
        let (sum, term) = match predicate {
            IntPredicate::Ult | IntPredicate::Uge => (a, b),
            IntPredicate::Ugt | IntPredicate::Ule => (b, a),
            _ => return None,
        };
        let id = self.producer(sum).filter(|&id| self[id].block == self.block && self[id].role == Role::Pure)?;
        let node = &mut self[id];
        let has_constant = node.srcs.iter().any(|src| src.imm().is_some());
        if node.op != Op::v_add_u32 || !node.is_plain() || !node.srcs.contains(&term) || has_constant {
            return None;
        }
        node.op = Op::v_add_co_u32;
        Some(self.carry(id).neg_if(matches!(predicate, IntPredicate::Uge | IntPredicate::Ule)))
    }

    /// The addition in the current block whose carry this is.
    fn adder_of(&self, carry: Src) -> Option<NodeId> {
        let id = carry.units[0].node()?;
        let node = &self[id];
        (node.op == Op::v_add_co_u32 && node.role == Role::Pure && node.block == self.block && carry == self.carry(id))
            .then_some(id)
    }

    /// Whether `a + b` or `(a + b) + carry` carried, which is one addition with a carry in. Nothing else may use
    /// `second`, because the second addition now gives both carries.
    pub fn chain_carries(&mut self, first: Src, second: Src) -> Option<Src> {
        let (inner, outer) = (self.adder_of(first)?, self.adder_of(second)?);
        let partial_sum = self[outer].srcs.iter().position(|&src| self.producer(src) == Some(inner))?;
        let mut terms = [self[inner].srcs[0], self[inner].srcs[1], self[outer].srcs[1 - partial_sum]];
        let as_boolean = |term: Src| match self.sources_of(term, Op::v_cndmask_b32)? {
            &[Src::ZERO, one, mask] if one == imm(1) => Some(mask),
            _ => None,
        };
        let (index, carry_in) = terms.iter().enumerate().find_map(|(index, &term)| Some((index, as_boolean(term)?)))?;
        terms.swap(index, 2);
        self[outer].op = Op::v_addc_co_u32;
        self[outer].srcs = [terms[0], terms[1], carry_in].into();
        Some(second)
    }

    fn compare64(&mut self, predicate: IntPredicate, a: Src, b: Src) -> Src {
        use IntPredicate::*;
        match self.common_extension(&[a, b]) {
            Some(Extension::Sign) => return self.compare(predicate, a.low(), b.low()),
            Some(Extension::Zero) => return self.compare(predicate.unsigned(), a.low(), b.low()),
            None => {}
        }
        let high_half_decides = match predicate {
            Eq | Ne => a.low() == b.low(),
            Ult | Uge | Slt | Sge => b.low() == Src::ZERO,
            Ule | Ugt | Sle | Sgt => b.low() == imm(u32::MAX),
        };
        if high_half_decides {
            return self.compare(predicate, a.high(), b.high());
        }
        let is_scalar = !self.any_vector(&[a, b]);
        match predicate {
            Eq | Ne if is_scalar => self.scc(Op::s_cmp_eq_u64, &[a, b]).neg_if(predicate == Ne),
            // The scalar unit does not order 64-bit integers, but a subtraction borrows exactly if `a < b`.
            Ult | Uge if is_scalar => {
                let borrow = self.scc(Op::s_sub_u32, &[a.low(), b.low()]);
                self.scc(Op::s_subb_u32, &[a.high(), b.high(), borrow]).neg_if(predicate == Uge)
            }
            Ugt | Ule if is_scalar => self.compare64(predicate.swapped(), b, a),
            // With their signs flipped, signed integers are in the order of unsigned ones.
            _ if is_scalar => {
                let [a, b] = [a, b].map(|src| src.with_top(self.binary(Binary::Xor, src.high(), imm(1 << 31))));
                self.compare64(predicate.unsigned(), a, b)
            }
            _ => self.op(comparisons(predicate).wide_vector, &[a, b]),
        }
    }

    /// A boolean as a lane mask, perhaps still inverted.
    pub fn any_mask(&mut self, condition: Src) -> Src {
        let Unit::Scc(test) = condition.units[0] else { return condition };
        let test = &self[test];
        // If the vector comparison needs no move, it replaces a comparison and a select.
        if let Some(vector) = vector_comparison(test.op)
            && (self.constant_bus_size() > 1 || test.srcs.iter().any(|&src| is_inline_constant(src, Type::Int32)))
        {
            return self.op(vector, &[test.srcs[0], test.srcs[1]]).neg_if(condition.is_neg());
        }
        self.choose_mask(condition, self.boolean(true), self.boolean(false))
    }

    /// A boolean as a lane mask.
    pub fn mask(&mut self, condition: Src) -> Src {
        if let Some(truth) = self.truth(condition) {
            return self.boolean(truth);
        }
        let mask = self.any_mask(condition);
        if !mask.is_neg() {
            return mask;
        }
        if let Some(compare) = self.producer(mask.plain()).map(|id| &self[id])
            && compare.op.format() == Format::Vopc
            && self.control.stays_in_cycles(compare.block, self.block)
            && let Some(op) = compare.op.negated()
        {
            return self.value(Node { op, named: false, ..compare.clone() });
        }
        self.mask_op(self.target.mask_ops().not, &[mask.plain()])
    }

    pub fn mask_op(&mut self, op: Op, srcs: &[Src]) -> Src {
        self.value(Node::new(op, srcs).giving_mask())
    }

    /// Scalar bits as the booleans of the lanes that are active here.
    pub fn pinned_mask(&mut self, bits: Src) -> Src {
        self.value(Node::new(self.target.mask_ops().mov, &[bits]).giving_mask().with_role(Role::Pinned))
    }

    /// The last source of an instruction that reads vcc without naming it.
    pub fn copy_to_vcc(&mut self, mask: Src) -> Src {
        let copy = Node::new(self.target.mask_ops().mov, &[mask]).giving_mask();
        self.value(Node { to_vcc: true, role: Role::Pinned, ..copy })
    }

    fn choose_mask(&mut self, scc: Src, if_true: Src, if_false: Src) -> Src {
        let (if_set, if_clear) = if scc.is_neg() { (if_false, if_true) } else { (if_true, if_false) };
        self.mask_op(self.target.mask_ops().cselect, &[if_set, if_clear, scc.plain()])
    }

    /// A uniform boolean as scc.
    pub fn test(&mut self, condition: Src) -> Src {
        if condition.is_scc() {
            return condition;
        }
        self.scc(self.target.mask_ops().and, &[condition.plain(), self.exec()]).neg_if(condition.is_neg())
    }

    /// The active lanes in which a boolean holds.
    pub fn ballot(&mut self, condition: Src) -> Src {
        let (mask, ops) = (self.any_mask(condition), self.target.mask_ops());
        let op = if mask.is_neg() { ops.andn2 } else { ops.and };
        self.value(Node::new(op, &[self.exec(), mask.plain()]).with_role(Role::Pinned))
    }

    pub fn logic(&mut self, kind: Logic, a: Src, b: Src) -> Src {
        // A constant comes second, and failing that an scc.
        let must_swap = self.truth(a).is_some() || a.is_scc() && self.truth(b).is_none();
        let (a, b) = if must_swap { (b, a) } else { (a, b) };
        match (kind, self.truth(b)) {
            (Logic::Xor, Some(inverts)) => return a.neg_if(inverts),
            (Logic::And, Some(true)) | (Logic::Or, Some(false)) => return a,
            (Logic::And, Some(false)) | (Logic::Or, Some(true)) => return b,
            (_, None) => {}
        }
        let a = if a.is_scc() { self.mask(a) } else { a };
        if b.is_scc() && kind != Logic::Xor {
            // scc chooses between `a` and the constant that decides the operation, both inverted if `a` is.
            let gives_a = b.neg_if(kind == Logic::Or);
            let decided = self.boolean((kind == Logic::Or) != a.is_neg());
            return self.choose_mask(gives_a, a.plain(), decided).neg_if(a.is_neg());
        }
        let b = self.any_mask(b);
        let (a, b) = if a.is_neg() { (b, a) } else { (a, b) };
        let ops = self.target.mask_ops();
        let [plain, second_inverted, both_inverted] = match kind {
            Logic::And => [ops.and, ops.andn2, ops.nor],
            Logic::Or => [ops.or, ops.orn2, ops.nand],
            Logic::Xor => [ops.xor, ops.xnor, ops.xor],
        };
        let op = match (a.is_neg(), b.is_neg()) {
            (false, false) => plain,
            (false, true) => second_inverted,
            (true, _) => both_inverted,
        };
        self.mask_op(op, &[a.plain(), b.plain()])
    }

    pub fn select_boolean(&mut self, condition: Src, if_true: Src, if_false: Src) -> Src {
        match (self.truth(if_true), self.truth(if_false)) {
            (Some(true), _) => self.logic(Logic::Or, condition, if_false),
            (Some(false), _) => self.logic(Logic::And, condition.neg(), if_false),
            (_, Some(true)) => self.logic(Logic::Or, condition.neg(), if_true),
            (_, Some(false)) => self.logic(Logic::And, condition, if_true),
            (None, None) if condition.is_scc() => {
                let (if_true, if_false) = (self.mask(if_true), self.mask(if_false));
                self.choose_mask(condition, if_true, if_false)
            }
            (None, None) => {
                let first = self.logic(Logic::And, condition, if_true);
                let second = self.logic(Logic::And, condition.neg(), if_false);
                self.logic(Logic::Or, first, second)
            }
        }
    }

    /// Chooses between values of any width.
    pub fn select(&mut self, condition: Src, if_true: Src, if_false: Src) -> Src {
        if let Some(truth) = self.truth(condition) {
            return if truth { if_true } else { if_false };
        }
        if if_true == if_false || if_false == Src::UNDEF {
            return if_true;
        }
        if if_true == Src::UNDEF {
            return if_false;
        }
        let is_scalar = condition.is_scc() && !self.any_vector(&[if_true, if_false]);
        // A 64-bit select would need copies to bring halves from different places together.
        let is_pair = |src: Src| src.len == 2 && (self.producer(src).is_some() || src == imm64(0));
        if if_true.len > 1 && !(is_scalar && is_pair(if_true) && is_pair(if_false)) {
            let mut units = SmallVec::<[Unit; 4]>::new();
            for index in 0..if_true.len.into() {
                let (if_true, if_false) = (self.slice(if_true, index, 1), self.slice(if_false, index, 1));
                units.push(self.select(condition, if_true, if_false).units[0]);
            }
            return self.tuple(&units);
        }
        let condition = if is_scalar { condition } else { self.any_mask(condition) };
        let (if_set, if_clear) = if condition.is_neg() { (if_false, if_true) } else { (if_true, if_false) };
        if is_scalar {
            let op = if if_set.len == 1 { Op::s_cselect_b32 } else { Op::s_cselect_b64 };
            self.op(op, &[if_set, if_clear, condition.plain()])
        } else {
            self.op(Op::v_cndmask_b32, &[if_clear, if_set, condition.plain()])
        }
    }

    /// A boolean as a 32-bit integer.
    pub fn extend_boolean(&mut self, condition: Src, extension: Extension) -> Src {
        self.select(condition, imm(if extension == Extension::Sign { u32::MAX } else { 1 }), Src::ZERO)
    }
}
