//! Folding comparisons and selects.

use std::ops::RangeInclusive;

use crate::llvm::IntPredicate::{self, *};
use crate::llvm::{Inst, KnownBits, Op, SourceOp, Type, Value, low_bits, sign_extend};
use crate::prepare::builder::Builder;

/// The values that it can have.
fn range(known: KnownBits, width: u32, is_signed: bool) -> RangeInclusive<i128> {
    if !is_signed {
        return known.ones.into()..=known.max().into();
    }
    let (sign, limit) = (1 << (width - 1), 1i128 << (known.signed_width() - 1));
    let least = sign_extend(known.ones | known.max() & sign, width);
    let most = sign_extend(known.max() & (known.ones | !sign), width);
    i128::from(least).max(-limit)..=i128::from(most).min(limit - 1)
}

impl Builder {
    /// The outcome, if what is known of the operands settles it.
    fn decide(&self, predicate: IntPredicate, a: Value, b: Value) -> Option<bool> {
        if a == b {
            return Some(matches!(predicate, Eq | Ule | Uge | Sle | Sge));
        }
        let (left, right, width) = (self.known(a), self.known(b), self.ty(a).bits());
        match predicate {
            Eq if left.zeros & right.ones | left.ones & right.zeros != 0 => Some(false),
            Eq => left.constant().and(right.constant()).map(|_| true),
            Ult | Slt => {
                let [left, right] = [left, right].map(|known| range(known, width, predicate == Slt));
                let (is_always, is_never) = (left.end() < right.start(), left.start() >= right.end());
                (is_always || is_never).then_some(is_always)
            }
            Ugt | Sgt => self.decide(predicate.swapped(), b, a),
            _ => self.decide(predicate.inverse(), a, b).map(|outcome| !outcome),
        }
    }

    pub(super) fn fold_comparison(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Option<Value> {
        if let Some(outcome) = self.decide(predicate, a, b) {
            return Some(self.constant(Type::I1, outcome.into()));
        }
        let (left, right) = (self.known(a), self.known(b));
        if self.ty(a) == Type::I64 {
            let tests_sign = matches!((predicate, self.bits(b)), (Slt | Sge, Some(0)) | (Sgt | Sle, Some(u64::MAX)));
            // One half is enough if the other follows from it, or cannot matter.
            let may_be_set = left.max() | right.max();
            let (predicate, half) = if may_be_set >> 32 == 0 {
                (predicate.unsigned(), 0)
            } else if left.sign_bits > 32 && right.sign_bits > 32 {
                (predicate, 0)
            } else if tests_sign || may_be_set as u32 == 0 {
                (predicate, 1)
            } else {
                return None;
            };
            let (a, b) = (self.unit(a, half), self.unit(b, half));
            return Some(self.compare(predicate, a, b));
        }
        // A choice between two constants is compared by comparing each.
        let (inst, constant) = (self.inst(a), self.bits(b)?);
        let outcomes = match (inst.op, &inst.args[..]) {
            (Op::ZExt, _) => [1, 0],
            (Op::SExt, _) => [low_bits(32), 0],
            (Op::Select, &[_, if_true, if_false]) if inst.ty == Type::I32 => {
                [self.bits(if_true)?, self.bits(if_false)?]
            }
            _ => return None,
        };
        let condition = inst.args[0];
        let [if_true, if_false] = outcomes.map(|bits| {
            let outcome = self.constant(Type::I32, bits);
            self.compare_with(predicate, outcome, constant)
        });
        Some(self.select(condition, if_true, if_false))
    }

    pub(super) fn fold_select(&mut self, inst: &Inst) -> Option<Value> {
        let (condition, if_true, if_false) = (inst.args[0], inst.args[1], inst.args[2]);
        let is_undefined = |value| self.inst(value).op == Op::Undef;
        if self.bits(condition) == Some(1) || if_true == if_false || is_undefined(if_false) || is_undefined(condition) {
            return Some(if_true);
        }
        if self.bits(condition) == Some(0) || is_undefined(if_true) {
            return Some(if_false);
        }
        if let Some((inverse, _)) = self.with_constant(Op::Xor, condition) {
            return Some(self.select(inverse, if_false, if_true));
        }
        if inst.ty == Type::I1 {
            let (op, condition, other) = match (self.bits(if_true), self.bits(if_false)) {
                (Some(1), _) => (Op::Or, condition, if_false),
                (_, Some(0)) => (Op::And, condition, if_true),
                (Some(_), _) => (Op::And, self.not(condition), if_false),
                (_, Some(_)) => (Op::Or, self.not(condition), if_true),
                _ => return None,
            };
            return Some(self.apply(op, &[condition, other]));
        }
        if let (Some(a), Some(b)) = (self.specific_address(if_true), self.specific_address(if_false))
            && self.ty(a) == self.ty(b)
        {
            let (cast, chosen) = (Op::Source(SourceOp::SpaceCast), self.select(condition, a, b));
            let are_casts = self.inst(if_true).op == cast && self.inst(if_false).op == cast;
            return Some(if are_casts { self.op(cast, inst.ty, &[chosen]) } else { self.flat_pointer(inst, chosen) });
        }
        // A rounding to bfloat ends in a choice between a NaN and a high half. With the shift last, it is left to the
        // instruction that packs, stores or widens the result.
        for (side, constant, other) in [(0, if_true, if_false), (1, if_false, if_true)] {
            if matches!(self.inst(condition).op, Op::FCmp(_))
                && inst.ty == Type::I32
                && let (Some(bits @ 0..=0xffff), Some((whole, 16))) =
                    (self.bits(constant), self.with_constant(Op::LShr, other))
            {
                let mut choices = [whole; 2];
                choices[side] = self.word((bits as u32) << 16);
                let chosen = self.select(condition, choices[0], choices[1]);
                return Some(self.with(Op::LShr, chosen, 16));
            }
        }
        if inst.ty == Type::I64 && self.is_split(if_true) && self.is_split(if_false) {
            let [low, high] = [0, 1].map(|half| {
                let (a, b) = (self.unit(if_true, half), self.unit(if_false, half));
                self.select(condition, a, b)
            });
            return Some(self.pair(low, high));
        }
        None
    }
}
