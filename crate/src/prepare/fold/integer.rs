//! Folding integer arithmetic.

use crate::llvm::{Flags, Inst, Op, Type, Value, low_bits, rules, sign_extend};
use crate::prepare::builder::Builder;

impl Builder {
    pub(super) fn fold_binary(&mut self, inst: &mut Inst) -> Option<Value> {
        let (op, ty, a, b) = (inst.op, inst.ty, inst.args[0], inst.args[1]);
        if let Some(slot) = inst.args.iter().position(|&arg| self.inst(arg).op == Op::Undef) {
            inst.args[slot] = self.constant(self.ty(inst.args[slot]), 0);
            return Some(self.op(op, ty, &inst.args));
        }
        if let Some(constant) = self.bits(b) {
            if let Some(bits) = self.bits(a) {
                return Some(self.constant(ty, rules::evaluate(op, bits, constant, ty.bits())));
            }
            if let Some(folded) = self.fold_with_constant(inst, a, constant) {
                return Some(folded);
            }
        }
        let (left, right) = (self.known(a), self.known(b));
        let both_positive = left.is_non_negative() && right.is_non_negative();
        match op {
            _ if a == b && rules::is_idempotent(op) => return Some(a),
            Op::Sub | Op::Xor if a == b => return Some(self.constant(ty, 0)),
            Op::And if left.max() & !right.ones == 0 => return Some(a),
            Op::Or if right.max() & !left.ones == 0 => return Some(a),
            Op::UMin if left.max() <= right.ones => return Some(a),
            Op::Or if left.max() & right.max() == 0 => inst.flags |= Flags::DISJOINT,
            Op::Add if left.max().checked_add(right.max()).is_some_and(|most| most <= low_bits(ty.bits() - 1)) => {
                inst.flags |= Flags::NUW | Flags::NSW;
            }
            Op::AShr if left.is_non_negative() => return Some(self.apply(Op::LShr, &[a, b])),
            Op::SDiv if both_positive => return Some(self.emit(Op::UDiv, ty, &[a, b], inst.flags)),
            Op::SRem if both_positive => return Some(self.apply(Op::URem, &[a, b])),
            _ => {}
        }
        if matches!(op, Op::UDiv | Op::SDiv | Op::URem | Op::SRem) {
            return self.fold_division(inst);
        }
        if ty == Type::I64 { self.fold_wide(inst) } else { None }
    }

    fn fold_with_constant(&mut self, inst: &Inst, value: Value, constant: u64) -> Option<Value> {
        use Op::*;
        let (op, ty, width) = (inst.op, inst.ty, inst.ty.bits());
        let inner = self.with_constant(op, value);
        Some(match (op, constant) {
            _ if rules::is_neutral(op, constant, width) => value,
            (Shl | LShr | AShr, _) if constant >= u64::from(width) => self.with(op, value, constant % u64::from(width)),
            (Sub, _) => {
                let negated = self.constant(ty, constant.wrapping_neg());
                let flags = if constant == 1 << (width - 1) { Flags::empty() } else { inst.flags & Flags::NSW };
                self.emit(Add, ty, &[value, negated], flags)
            }
            (Mul, _) if constant.is_power_of_two() => {
                let amount = self.word(constant.trailing_zeros());
                let flags = if constant == 1 << (width - 1) { Flags::empty() } else { inst.flags };
                self.emit(Shl, ty, &[value, amount], flags)
            }
            (Mul, _) if constant == low_bits(width) => self.negate(value),
            (Add, _) if let Some((inner, first)) = inner => {
                let total = first.wrapping_add(constant);
                let exact = i128::from(sign_extend(first, width)) + i128::from(sign_extend(constant, width));
                let mut flags = inst.flags & self.inst(value).flags;
                flags.set(Flags::NSW, flags.contains(Flags::NSW) && exact == i128::from(sign_extend(total, width)));
                let total = self.constant(ty, total);
                self.emit(Add, ty, &[inner, total], flags)
            }
            (And | Or | Xor | Mul | Shl | LShr | AShr, _)
                if let Some((inner, first)) = inner
                    && let Some(both) = rules::chained(op, first, constant, width) =>
            {
                if !matches!(op, Shl | LShr) {
                    return Some(self.with(op, inner, both));
                }
                let amount = self.word(both as u32);
                self.emit(op, ty, &[inner, amount], inst.flags & self.inst(value).flags)
            }
            (Shl, _) if let Some((inner, first)) = self.with_constant(Mul, value) => {
                self.with(Mul, inner, first << constant)
            }
            (LShr, _) if let Some((inner, _)) = self.with_constant(Shl, value).filter(|shift| shift.1 == constant) => {
                self.with(And, inner, low_bits(width) >> constant)
            }
            (Shl, 16) if let Some((inner, 16)) = self.with_constant(LShr, value).filter(|_| width == 32) => {
                self.with(And, inner, 0xffff_0000)
            }
            (AShr, _) if let Some((inner, _)) = self.with_constant(Shl, value).filter(|shift| shift.1 == constant) => {
                return self.extend_in_place(inner, width - constant as u32);
            }
            (LShr, 16) if self.inst(value).op == PackHalves => {
                let high = self.integer(self.inst(value).args[1]);
                self.with(And, high, 0xffff)
            }
            (Xor, 1) if ty == Type::I1 => match *self.inst(value) {
                Inst { op: ICmp(predicate), ref args, .. } => self.compare(predicate.inverse(), args[0], args[1]),
                Inst { op: FCmp(predicate), ref args, flags, .. } => {
                    self.emit(FCmp(predicate.inverse()), ty, &[args[0], args[1]], flags)
                }
                _ => return None,
            },
            _ => return None,
        })
    }

    fn extend_in_place(&mut self, value: Value, bits: u32) -> Option<Value> {
        let ty = self.ty(value);
        (bits <= 32).then(|| {
            let low = self.unit(value, 0);
            let low = self.apply(Op::SExtFrom(bits as u8), &[low]);
            self.resize(low, ty, Op::SExt)
        })
    }

    /// 64-bit work that is cheaper on halves.
    fn fold_wide(&mut self, inst: &Inst) -> Option<Value> {
        let (op, a, b) = (inst.op, inst.args[0], inst.args[1]);
        let (left, right) = (self.known(a), self.known(b));
        let amount = self.bits(b).unwrap_or(0);
        let is_small = |most: Option<u64>| most.is_some_and(|most| most <= u64::from(u32::MAX));
        let fits_low_half = match op {
            Op::Add => is_small(left.max().checked_add(right.max())),
            Op::Mul => is_small(left.max().checked_mul(right.max())),
            Op::Shl => right.max() < 32 && is_small(left.max().checked_mul(1 << right.max())),
            Op::LShr => right.max() < 32 && is_small(Some(left.max())),
            _ => false,
        };
        let [low, high] = match op {
            _ if fits_low_half => {
                let (a, b) = (self.unit(a, 0), self.unit(b, 0));
                let no_wrap = if op == Op::LShr { Flags::empty() } else { Flags::NUW };
                [self.emit(op, Type::I32, &[a, b], no_wrap), self.word(0)]
            }
            Op::And | Op::Or | Op::Xor if self.is_split(a) || self.is_split(b) => {
                // The parts of an index stay together, so that a constant can still be taken out of the address.
                if inst.flags.contains(Flags::DISJOINT) && self.bits(b).is_some() && !self.is_split(a) {
                    return None;
                }
                [0, 1].map(|half| {
                    let (a, b) = (self.unit(a, half), self.unit(b, half));
                    self.emit(op, Type::I32, &[a, b], inst.flags)
                })
            }
            Op::Shl if amount >= 32 => {
                let low = self.unit(a, 0);
                [self.word(0), self.with(op, low, amount - 32)]
            }
            Op::LShr if amount >= 32 => {
                let high = self.unit(a, 1);
                [self.with(op, high, amount - 32), self.word(0)]
            }
            Op::AShr if amount >= 32 => {
                let high = self.unit(a, 1);
                [self.with(op, high, amount - 32), self.with(op, high, 31)]
            }
            _ => return None,
        };
        Some(self.pair(low, high))
    }

    pub(super) fn fold_bits(&mut self, inst: &Inst) -> Option<Value> {
        let (op, ty, value) = (inst.op, inst.ty, inst.args[0]);
        let (known, from) = (self.known(value), self.ty(value));
        if op == Op::FunnelRight {
            let (amount, low) = (self.bits(inst.args[2])? % 32, inst.args[1]);
            return match (self.bits(value), self.bits(low)) {
                _ if amount == 0 => Some(low),
                (Some(high), Some(low)) => Some(self.constant(ty, (high << 32 | low) >> amount)),
                (Some(0), _) => Some(self.with(Op::LShr, low, amount)),
                (_, Some(0)) => Some(self.with(Op::Shl, value, 32 - amount)),
                _ => None,
            };
        }
        if let Some(bits) = self.bits(value).or((self.inst(value).op == Op::Undef).then_some(0)) {
            let word = bits as u32;
            let result = match op {
                Op::BitReverse => word.reverse_bits().into(),
                Op::ByteSwap => word.swap_bytes().into(),
                Op::CountOnes => word.count_ones().into(),
                Op::LeadingZeros | Op::TrailingZeros if word == 0 => u64::MAX,
                Op::LeadingZeros => word.leading_zeros().into(),
                Op::TrailingZeros => word.trailing_zeros().into(),
                Op::SExtFrom(width) => sign_extend(bits, width.into()) as u64,
                Op::SExt => sign_extend(bits, from.bits()) as u64,
                _ => bits,
            };
            return Some(self.constant(ty, result));
        }
        match op {
            Op::SExtFrom(width) if known.signed_width() <= u32::from(width) => Some(value),
            Op::SExt if from == Type::I32 && known.is_non_negative() => Some(self.op(Op::ZExt, ty, &[value])),
            Op::ZExt | Op::SExt if from == Type::I1 && ty == Type::I64 => {
                let word = self.op(op, Type::I32, &[value]);
                Some(self.op(op, ty, &[word]))
            }
            _ => None,
        }
    }
}
