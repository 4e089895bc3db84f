//! The intrinsics that rearrange or search a vector, as operations on its elements.

use super::Expander;
use crate::llvm::{Inst, IntPredicate, Op, SourceOp, Type, Value, VectorOp, low_bits};

impl Expander<'_> {
    pub(super) fn across_lanes(&mut self, inst: &Inst) -> Option<Value> {
        let Op::Source(SourceOp::Lanes(op)) = inst.op else { return None };
        let (args, count) = (&inst.args[..], self.types.lanes(inst.ty).unwrap_or(0));
        let elements = match op {
            VectorOp::FirstNonzero => return Some(self.first_nonzero(args[0], inst.ty)),
            VectorOp::LastActive => return Some(self.last_active(args[0], args[1], args[2])),
            VectorOp::Compress => return Some(self.compress(args[0], args[1], args[2])),
            VectorOp::Match => return Some(self.matches(args[0], args[1], args[2])),
            VectorOp::Steps => (0..count).map(|lane| self.constant(self.types.element(inst.ty), lane.into())).collect(),
            VectorOp::LanesBelow => (0..count).map(|lane| self.is_below(args[0], lane.into(), args[1])).collect(),
            VectorOp::PartialSum => self.partial_sums(args[0], args[1]),
            _ => self.permute(op, inst),
        };
        Some(self.op(Op::Build, inst.ty, &elements))
    }

    /// Each element of the result is one of those of the vector operands, counted one operand after another.
    fn permute(&mut self, op: VectorOp, inst: &Inst) -> Vec<Value> {
        let types = self.types;
        let vectors: Vec<Value> =
            inst.args.iter().copied().filter(|&arg| types.lanes(self.ty(arg)).is_some()).collect();
        let element = types.element(self.ty(vectors[0]));
        let length = types.member_count(self.ty(vectors[0]));
        let sources: Vec<Value> = vectors.iter().flat_map(|&vector| self.lanes(vector)).collect();
        let offset = inst.args.last().and_then(|&last| self.function.constant(last)).unwrap_or(0);
        // A deinterleaving gives a struct of several vectors.
        let count = types.parts(inst.ty) / types.parts(element);
        let (inputs, outputs) = (vectors.len() as u64, types.leaves(inst.ty).len() as u64);
        let source = |lane: u64| match op {
            VectorOp::Reverse => Some(length - 1 - lane),
            VectorOp::SpliceLeft if (offset as i32) < 0 => (length + lane).checked_add_signed((offset as i32).into()),
            VectorOp::SpliceLeft | VectorOp::Extract => lane.checked_add(offset),
            VectorOp::SpliceRight => (length + lane).checked_sub(offset),
            VectorOp::Insert => {
                let inserted = lane.checked_sub(offset).map(|inner| length + inner);
                inserted.filter(|&index| index < sources.len() as u64).or(Some(lane))
            }
            VectorOp::Interleave => Some(lane % inputs * length + lane / inputs),
            VectorOp::Deinterleave => Some(lane % (count / outputs) * outputs + lane / (count / outputs)),
            _ => unreachable!("{op:?} is no permutation"),
        };
        let poison = self.function.add(Inst::new(Op::Undef, element, &[]));
        let pick = |lane| sources.get(usize::try_from(source(lane)?).ok()?).copied();
        (0..count).map(|lane| pick(lane).unwrap_or(poison)).collect()
    }

    /// Whether `base + lane < limit`, where the sum does not wrap.
    fn is_below(&mut self, base: Value, lane: u64, limit: Value) -> Value {
        let sum = self.with(Op::UAddSat, base, lane.min(low_bits(self.ty(base).bits())));
        self.compare(IntPredicate::Ult, sum, limit)
    }

    fn first_nonzero(&mut self, vector: Value, ty: Type) -> Value {
        let elements = self.lanes(vector);
        let mut first = self.constant(ty, elements.len() as u64);
        for (lane, element) in elements.into_iter().enumerate().rev() {
            let choice = [self.compare_with(IntPredicate::Ne, element, 0), self.constant(ty, lane as u64), first];
            first = self.apply(Op::Select, &choice);
        }
        first
    }

    fn last_active(&mut self, vector: Value, mask: Value, mut last: Value) -> Value {
        for (element, is_active) in self.lanes(vector).into_iter().zip(self.lanes(mask)) {
            last = self.apply(Op::Select, &[is_active, element, last]);
        }
        last
    }

    /// Writes the active elements over the first ones of `result`.
    fn compress(&mut self, vector: Value, mask: Value, mut result: Value) -> Value {
        let mut next = self.constant(Type::I32, 0);
        for (element, is_active) in self.lanes(vector).into_iter().zip(self.lanes(mask)) {
            let extended = self.op(Op::Source(SourceOp::InsertElement), self.ty(result), &[result, element, next]);
            result = self.apply(Op::Select, &[is_active, extended, result]);
            let step = self.resize(is_active, Type::I32);
            next = self.apply(Op::Add, &[next, step]);
        }
        result
    }

    /// Which active elements are among the needles.
    fn matches(&mut self, vector: Value, needles: Value, mask: Value) -> Value {
        let mut found = self.op(Op::Source(SourceOp::Zero), self.ty(mask), &[]);
        for needle in self.lanes(needles) {
            let needle = self.op(Op::Source(SourceOp::Splat), self.ty(vector), &[needle]);
            let is_equal = self.op(Op::ICmp(IntPredicate::Eq), self.ty(mask), &[vector, needle]);
            found = self.apply(Op::Or, &[found, is_equal]);
        }
        self.apply(Op::And, &[found, mask])
    }

    /// Only the sum of the result's elements is specified. The terms go to each in turn, as in LLVM's own expansion.
    fn partial_sums(&mut self, totals: Value, terms: Value) -> Vec<Value> {
        let mut totals = self.lanes(totals);
        let add = if self.ty(totals[0]).is_int() { Op::Add } else { Op::FAdd };
        for (lane, term) in (0..totals.len()).cycle().zip(self.lanes(terms)) {
            totals[lane] = self.apply(add, &[totals[lane], term]);
        }
        totals
    }
}
