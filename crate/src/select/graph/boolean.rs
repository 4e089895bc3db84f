//! Comparisons, logic on their results, and selects.
//!
//! A comparison of scalars stays a [`Unit::Scc`](super::source::Unit::Scc) until something needs it as a mask, and
//! inversion is a flag that most users absorb.

use super::Graph;
use super::integer::Binary::{self, *};
use super::legalize::is_inline_constant;
use super::node::{Node, Role};
use super::source::{Src, Unit, imm, imm64};
use crate::llvm::IntPredicate;
use crate::target::{Format, Op, Type};

/// By predicate: the scalar comparison, and the vector ones of 32 and 64 bits.
const COMPARISONS: [(Op, Op, Op); 10] = [
    (Op::s_cmp_eq_u32, Op::v_cmp_eq_u32, Op::v_cmp_eq_u64),
    (Op::s_cmp_lg_u32, Op::v_cmp_ne_u32, Op::v_cmp_ne_u64),
    (Op::s_cmp_lt_u32, Op::v_cmp_lt_u32, Op::v_cmp_lt_u64),
    (Op::s_cmp_le_u32, Op::v_cmp_le_u32, Op::v_cmp_le_u64),
    (Op::s_cmp_gt_u32, Op::v_cmp_gt_u32, Op::v_cmp_gt_u64),
    (Op::s_cmp_ge_u32, Op::v_cmp_ge_u32, Op::v_cmp_ge_u64),
    (Op::s_cmp_lt_i32, Op::v_cmp_lt_i32, Op::v_cmp_lt_i64),
    (Op::s_cmp_le_i32, Op::v_cmp_le_i32, Op::v_cmp_le_i64),
    (Op::s_cmp_gt_i32, Op::v_cmp_gt_i32, Op::v_cmp_gt_i64),
    (Op::s_cmp_ge_i32, Op::v_cmp_ge_i32, Op::v_cmp_ge_i64),
];

fn truth(condition: Src) -> Option<bool> {
    condition.constant().filter(|&bits| bits == 0 || bits == u64::MAX).map(|bits| (bits != 0) != condition.is_neg())
}

impl Graph<'_> {
    pub fn compare(&mut self, predicate: IntPredicate, a: Src, b: Src) -> Src {
        if a.len == 2 {
            return self.compare64(predicate, a, b);
        }
        let (scalar, vector, _) = COMPARISONS[predicate as usize];
        if self.any_vector(&[a, b]) {
            return self.carry_of_sum(predicate, a, b).unwrap_or_else(|| self.op(vector, &[a, b]));
        }
        if let (IntPredicate::Eq | IntPredicate::Ne, Some(0)) = (predicate, b.imm())
            && let Some((bits, mask)) = self.with_constant(a, And).filter(|and| and.1.is_power_of_two())
        {
            return self.scc(Op::s_bitcmp1_b32, &[bits, imm(mask.ilog2())]).neg_if(predicate == IntPredicate::Eq);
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
        let is_sum = node.op == Op::v_add_u32 && node.is_plain();
        (is_sum && node.srcs.contains(&term) && node.srcs.iter().all(|src| src.imm().is_none()))
            .then(|| node.op = Op::v_add_co_u32)?;
        Some(self.carry(id).neg_if(matches!(predicate, IntPredicate::Uge | IntPredicate::Ule)))
    }

    /// Whether `a + b` or `(a + b) + carry` carried, which is one addition with a carry in. Nothing else may use
    /// `second`, because the second addition now gives both carries.
    pub fn chain_carries(&mut self, first: Src, second: Src) -> Option<Src> {
        let adder = |carry: Src| match carry.units[0] {
            Unit::Of(id, 1)
                if carry == self.carry(id) && self[id].op == Op::v_add_co_u32 && self[id].role == Role::Pure =>
            {
                Some(id)
            }
            _ => None,
        };
        let (inner, outer) = (adder(first)?, adder(second)?);
        let partial = self[outer].srcs.iter().position(|&src| self.producer(src) == Some(inner))?;
        let mut terms = [self[inner].srcs[0], self[inner].srcs[1], self[outer].srcs[1 - partial]];
        let as_carry = |term: Src| match self.definition(term).map(|node| (node.op, node.srcs.as_slice())) {
            Some((Op::v_cndmask_b32, &[Src::ZERO, one, mask])) if one == imm(1) => Some(mask),
            _ => None,
        };
        let (index, mask) = terms.iter().enumerate().find_map(|(index, &term)| Some((index, as_carry(term)?)))?;
        if self[inner].block != self.block || self[outer].block != self.block {
            return None;
        }
        terms.swap(index, 2);
        (self[outer].op, self[outer].srcs) = (Op::v_addc_co_u32, [terms[0], terms[1], mask].into());
        Some(second)
    }

    fn compare64(&mut self, predicate: IntPredicate, a: Src, b: Src) -> Src {
        use IntPredicate::*;
        if let Some(signed) = self.common_extension(&[a, b]) {
            return self.compare(if signed { predicate } else { predicate.unsigned() }, a.low(), b.low());
        }
        let high_decides = match predicate {
            Eq | Ne => a.low() == b.low(),
            Ult | Uge | Slt | Sge => b.low() == Src::ZERO,
            Ule | Ugt | Sle | Sgt => b.low() == imm(u32::MAX),
        };
        if high_decides {
            return self.compare(predicate, a.high(), b.high());
        }
        match predicate {
            _ if self.any_vector(&[a, b]) => self.op(COMPARISONS[predicate as usize].2, &[a, b]),
            Eq | Ne => self.scc(Op::s_cmp_eq_u64, &[a, b]).neg_if(predicate == Ne),
            Ult | Uge => {
                let borrow = self.scc(Op::s_sub_u32, &[a.low(), b.low()]);
                self.scc(Op::s_subb_u32, &[a.high(), b.high(), borrow]).neg_if(predicate == Uge)
            }
            Ugt | Ule => self.compare64(predicate.swapped(), b, a),
            _ => self.op(COMPARISONS[predicate as usize].2, &[a, b]),
        }
    }

    /// A boolean as a lane mask, perhaps still inverted.
    pub fn any_mask(&mut self, condition: Src) -> Src {
        let Unit::Scc(test) = condition.units[0] else { return condition };
        let test = &self[test];
        if let Some(&(_, vector, _)) = COMPARISONS.iter().find(|forms| forms.0 == test.op)
            && test.srcs.iter().any(|&src| is_inline_constant(src, Type::Int32))
        {
            return self.op(vector, &[test.srcs[0], test.srcs[1]]).neg_if(condition.is_neg());
        }
        self.choose_mask(condition, Src::TRUE, Src::FALSE)
    }

    /// A boolean as a lane mask.
    pub fn mask(&mut self, condition: Src) -> Src {
        if let Some(truth) = truth(condition) {
            return if truth { Src::TRUE } else { Src::FALSE };
        }
        let mask = self.any_mask(condition);
        if !mask.is_neg() {
            return mask;
        }
        let nearby =
            |node: &&Node| node.op.format() == Format::Vopc && self.control.stays_in_cycles(node.block, self.block);
        let compare = self.producer(mask.plain()).map(|id| &self[id]).filter(nearby);
        match compare.and_then(|node| Some(Node { op: node.op.negated()?, named: false, ..node.clone() })) {
            Some(negated) => self.value(negated),
            None => self.mask_op(Op::s_not_b64, &[mask.plain()]),
        }
    }

    pub fn mask_op(&mut self, op: Op, srcs: &[Src]) -> Src {
        self.value(Node { is_mask: true, ..Node::new(op, srcs) })
    }

    /// The last source of an instruction that reads vcc without naming it.
    pub fn copy_to_vcc(&mut self, mask: Src) -> Src {
        self.value(Node { is_mask: true, to_vcc: true, role: Role::Pinned, ..Node::new(Op::s_mov_b64, &[mask]) })
    }

    fn choose_mask(&mut self, scc: Src, if_true: Src, if_false: Src) -> Src {
        let (set, clear) = if scc.is_neg() { (if_false, if_true) } else { (if_true, if_false) };
        self.mask_op(Op::s_cselect_b64, &[set, clear, scc.plain()])
    }

    /// A uniform boolean as scc.
    pub fn test(&mut self, condition: Src) -> Src {
        if condition.is_scc() {
            return condition;
        }
        self.scc(Op::s_and_b64, &[condition.plain(), Src::EXEC]).neg_if(condition.is_neg())
    }

    /// The active lanes in which a boolean holds.
    pub fn ballot(&mut self, condition: Src) -> Src {
        let mask = self.any_mask(condition);
        let op = if mask.is_neg() { Op::s_andn2_b64 } else { Op::s_and_b64 };
        self.value(Node::new(op, &[Src::EXEC, mask.plain()]).with_role(Role::Pinned))
    }

    pub fn logic(&mut self, kind: Binary, a: Src, b: Src) -> Src {
        let (a, b) = if truth(a).is_some() || (a.is_scc() && truth(b).is_none()) { (b, a) } else { (a, b) };
        match (kind, truth(b)) {
            (Xor, Some(invert)) => return a.neg_if(invert),
            (And, Some(true)) | (Or, Some(false)) => return a,
            (_, Some(_)) => return b,
            _ => {}
        }
        let a = if a.is_scc() { self.mask(a) } else { a };
        if b.is_scc() && kind != Xor {
            let (chooser, constant) = if kind == And { (b, a.is_neg()) } else { (b.neg(), !a.is_neg()) };
            return self
                .choose_mask(chooser, a.plain(), if constant { Src::TRUE } else { Src::FALSE })
                .neg_if(a.is_neg());
        }
        let b = self.any_mask(b);
        let (a, b) = if a.is_neg() { (b, a) } else { (a, b) };
        let forms = match kind {
            And => [Op::s_and_b64, Op::s_andn2_b64, Op::s_nor_b64],
            Or => [Op::s_or_b64, Op::s_orn2_b64, Op::s_nand_b64],
            _ => [Op::s_xor_b64, Op::s_xnor_b64, Op::s_xor_b64],
        };
        self.mask_op(forms[usize::from(a.is_neg()) + usize::from(b.is_neg())], &[a.plain(), b.plain()])
    }

    pub fn select_boolean(&mut self, condition: Src, if_true: Src, if_false: Src) -> Src {
        match (truth(if_true), truth(if_false)) {
            (Some(true), _) => self.logic(Or, condition, if_false),
            (Some(false), _) => self.logic(And, condition.neg(), if_false),
            (_, Some(true)) => self.logic(Or, condition.neg(), if_true),
            (_, Some(false)) => self.logic(And, condition, if_true),
            _ if condition.is_scc() => {
                let (if_true, if_false) = (self.mask(if_true), self.mask(if_false));
                self.choose_mask(condition, if_true, if_false)
            }
            _ => {
                let (first, second) = (self.logic(And, condition, if_true), self.logic(And, condition.neg(), if_false));
                self.logic(Or, first, second)
            }
        }
    }

    /// Chooses between values of any width.
    pub fn select(&mut self, condition: Src, if_true: Src, if_false: Src) -> Src {
        if let Some(truth) = truth(condition) {
            return if truth { if_true } else { if_false };
        }
        if if_true == if_false || if_false == Src::UNDEF {
            return if_true;
        }
        if if_true == Src::UNDEF {
            return if_false;
        }
        let is_scalar = condition.is_scc() && !self.any_vector(&[if_true, if_false]);
        let is_whole = |src: Src| self.producer(src).is_some() || src == imm64(0);
        if if_true.len > 1 && !(is_scalar && if_true.len == 2 && is_whole(if_true) && is_whole(if_false)) {
            let mut units = smallvec::SmallVec::<[Unit; 4]>::new();
            for index in 0..if_true.len.into() {
                let (if_true, if_false) = (self.slice(if_true, index, 1), self.slice(if_false, index, 1));
                units.push(self.select(condition, if_true, if_false).units[0]);
            }
            return self.tuple(&units);
        }
        let condition = if is_scalar { condition } else { self.any_mask(condition) };
        let (set, clear) = if condition.is_neg() { (if_false, if_true) } else { (if_true, if_false) };
        match (is_scalar, set.len) {
            (true, 1) => self.op(Op::s_cselect_b32, &[set, clear, condition.plain()]),
            (true, _) => self.op(Op::s_cselect_b64, &[set, clear, condition.plain()]),
            (false, _) => self.op(Op::v_cndmask_b32, &[clear, set, condition.plain()]),
        }
    }
}
