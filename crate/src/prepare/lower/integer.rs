//! Integer operations and intrinsics, for any width.

use super::scalar::Scalar;
use crate::llvm::IntPredicate::*;
use crate::llvm::Sign::{self, Signed, Unsigned};
use crate::llvm::{Arithmetic, Flags, Op, SourceOp, Type, Value, low_bits};
use crate::prepare::builder::Builder;

impl Builder {
    pub(super) fn integer_operation(&mut self, op: Op, ty: Type, args: &[Scalar], flags: Flags) -> Scalar {
        use Op::*;
        let (a, b) = (args[0], args[args.len().min(2) - 1]);
        let sign = if matches!(op, SDiv | SRem | SMin | SMax | SAddSat | SSubSat) { Signed } else { Unsigned };
        match op {
            Add | Sub | Mul | And | Or | Xor => self.binary_with_flags(op, a, b, flags),
            Shl | LShr | AShr => {
                let amount = self.truncate(b, Type::I32).low;
                self.shift(op, a, amount, flags)
            }
            SMin | SMax | UMin | UMax if ty.bits() > 32 => {
                let is_less = self.compare_ints(sign.pick(Ult, Slt), a, b);
                if matches!(op, SMin | UMin) {
                    self.select_scalar(is_less, a, b)
                } else {
                    self.select_scalar(is_less, b, a)
                }
            }
            UDiv | URem | SDiv | SRem | SMin | SMax | UMin | UMax => {
                let (a, b) = (self.widen(a, sign), self.widen(b, sign));
                let result = self.emit(op, a.ty, &[a.low, b.low], flags & Flags::EXACT);
                self.truncate(Scalar::new(a.ty, result), ty)
            }
            UAddSat | SAddSat => self.saturating(op, Arithmetic::Add, sign, a, b),
            USubSat | SSubSat => self.saturating(op, Arithmetic::Sub, sign, a, b),
            FunnelRight | Source(SourceOp::FunnelLeft) => self.funnel(op == FunnelRight, a, b, args[2]),
            BitReverse | ByteSwap => {
                let words: Vec<_> = self.words(a).into_iter().rev().map(|word| self.apply(op, &[word])).collect();
                let reversed = self.join_words(&words);
                let lowered = self.shift_by(LShr, reversed, reversed.ty.bits() - ty.bits());
                self.truncate(lowered, ty)
            }
            CountOnes | LeadingZeros | TrailingZeros => {
                let count = self.count_bits(op, a, self.bits(b.low) == Some(1));
                self.truncate(Scalar::new(Type::I32, count), ty)
            }
            Source(SourceOp::Abs) => {
                let wide = self.widen(a, Signed);
                let negated = self.negate_int(wide);
                let magnitude = self.integer_operation(SMax, wide.ty, &[wide, negated], Flags::empty());
                self.truncate(magnitude, ty)
            }
            Source(SourceOp::ThreeWayCompare(sign)) => {
                let [above, below] =
                    [sign.pick(Ugt, Sgt), sign.pick(Ult, Slt)].map(|test| self.compare_ints(test, a, b));
                let (above, minus_one) = (self.truncate(Scalar::new(Type::I1, above), ty), self.int(ty, -1));
                self.select_scalar(below, minus_one, above)
            }
            Source(SourceOp::ShlSat(sign)) => {
                let shifted = self.integer_operation(Shl, ty, args, Flags::empty());
                let back = self.integer_operation(sign.pick(LShr, AShr), ty, &[shifted, b], Flags::empty());
                let (is_exact, limit) = (self.compare_ints(Eq, back, a), self.limit_towards(a, sign));
                self.select_scalar(is_exact, shifted, limit)
            }
            _ => unreachable!("{op:?} is not an integer operation"),
        }
    }

    /// The largest number; the least for a signed value that is negative.
    fn limit_towards(&mut self, value: Scalar, sign: Sign) -> Scalar {
        let mask =
            if sign == Signed { self.shift_by(Op::AShr, value, value.ty.bits() - 1) } else { self.int(value.ty, 0) };
        let largest = self.largest(value.ty, sign);
        self.binary(Op::Xor, mask, largest)
    }

    fn saturating(&mut self, op: Op, arithmetic: Arithmetic, sign: Sign, a: Scalar, b: Scalar) -> Scalar {
        let ty = a.ty;
        if ty == Type::I32 {
            return Scalar::new(ty, self.apply(op, &[a.low, b.low]));
        }
        if ty.bits() < 32 {
            let args = [self.widen(a, sign).low, self.widen(b, sign).low];
            let most = low_bits(ty.bits() - sign.pick(0, 1));
            let exact = self.apply(if arithmetic == Arithmetic::Add { Op::Add } else { Op::Sub }, &args);
            let raised = self.with(Op::SMax, exact, sign.pick(0, !most));
            let clamped = if op == Op::USubSat { raised } else { self.with(Op::SMin, raised, most) };
            return self.truncate(Scalar::new(Type::I32, clamped), ty);
        }
        let (wrapped, overflows) = self.with_overflow(arithmetic, sign, a, b);
        let limit = if op == Op::USubSat { self.int(ty, 0) } else { self.limit_towards(a, sign) };
        self.select_scalar(overflows, limit, wrapped)
    }

    pub(super) fn with_overflow(
        &mut self,
        arithmetic: Arithmetic,
        sign: Sign,
        a: Scalar,
        b: Scalar,
    ) -> (Scalar, Value) {
        let op = [Op::Add, Op::Sub, Op::Mul][arithmetic as usize];
        let result = self.binary(op, a, b);
        let overflows = match (arithmetic, sign) {
            (Arithmetic::Add, Unsigned) => self.compare_ints(Ult, result, a),
            (Arithmetic::Sub, Unsigned) => self.compare_ints(Ult, a, b),
            (Arithmetic::Add | Arithmetic::Sub, Signed) => {
                let should_fall = self.compare_int_with(if op == Op::Add { Slt } else { Sgt }, b, 0);
                let falls = self.compare_ints(Slt, result, a);
                self.apply(Op::Xor, &[should_fall, falls])
            }
            (Arithmetic::Mul, _) => {
                let double = Type::Int(2 * a.ty.bits() as u16);
                let [a, b, wrapped] = [a, b, result].map(|value| self.extend(value, double, sign.extension()));
                let exact = self.binary(op, a, b);
                self.compare_ints(Ne, exact, wrapped)
            }
        };
        (result, overflows)
    }

    fn funnel(&mut self, is_right: bool, high: Scalar, low: Scalar, amount: Scalar) -> Scalar {
        let (ty, width) = (high.ty, high.ty.bits());
        if let (Some(amount), Type::I32) = (self.bits(amount.low), ty) {
            let right = self.word(if is_right { amount as u32 % 32 } else { (32 - amount as u32 % 32) % 32 });
            let is_whole = !is_right && amount % 32 == 0;
            return if is_whole {
                high
            } else {
                Scalar::new(ty, self.apply(Op::FunnelRight, &[high.low, low.low, right]))
            };
        }
        let amount = self.amount_modulo(amount);
        if let (Some(amount), 0) = (self.bits(amount), width % 64) {
            let right = if is_right { amount as u32 } else { width - amount as u32 };
            let mut words = self.words(low);
            words.extend(self.words(high));
            let words: Vec<_> = (0..width).step_by(32).map(|bit| self.extract_bits(&words, bit + right, 32)).collect();
            return self.join_words(&words);
        }
        let last = self.word(width - 1);
        let rest = self.apply(if width.is_power_of_two() { Op::Xor } else { Op::Sub }, &[last, amount]);
        if width == 32 {
            let (one, pair) = (self.word(1), [high.low, low.low, amount]);
            let args = if is_right {
                pair
            } else {
                [self.with(Op::LShr, high.low, 1), self.apply(Op::FunnelRight, &[high.low, low.low, one]), rest]
            };
            return Scalar::new(ty, self.apply(Op::FunnelRight, &args));
        }
        if width == 1 {
            return if is_right { low } else { high };
        }
        // The other operand moves in two steps, so that neither is by the whole width.
        let ((kept, op), (other, back)) =
            if is_right { ((low, Op::LShr), (high, Op::Shl)) } else { ((high, Op::Shl), (low, Op::LShr)) };
        let other = self.shift_by(back, other, 1);
        let (kept, other) =
            (self.shift(op, kept, amount, Flags::empty()), self.shift(back, other, rest, Flags::empty()));
        self.binary(Op::Or, kept, other)
    }

    /// A number modulo its own width, as an `I32`.
    fn amount_modulo(&mut self, amount: Scalar) -> Value {
        let width = u64::from(amount.ty.bits());
        let words = self.words(amount);
        words.into_iter().rev().fold(self.word(0), |rest, word| {
            let terms = [self.with(Op::Mul, rest, (1 << 32) % width), self.with(Op::URem, word, width)];
            let sum = self.apply(Op::Add, &terms);
            self.with(Op::URem, sum, width)
        })
    }

    /// The hardware's counts are -1 for zero, which an `Or` keeps and a minimum ignores.
    pub(super) fn count_bits(&mut self, op: Op, value: Scalar, is_nonzero: bool) -> Value {
        let mut words = self.words(value);
        let padding = if op == Op::LeadingZeros { 32 * words.len() as u64 - u64::from(value.ty.bits()) } else { 0 };
        if op == Op::LeadingZeros {
            words.reverse();
        }
        let mut total = self.apply(op, &words[..1]);
        for (index, &word) in words.iter().enumerate().skip(1) {
            let count = self.apply(op, &[word]);
            let args = [total, if op == Op::CountOnes { count } else { self.with(Op::Or, count, 32 * index as u64) }];
            total = self.apply(if op == Op::CountOnes { Op::Add } else { Op::UMin }, &args);
        }
        if op != Op::CountOnes && !is_nonzero {
            total = self.with(Op::UMin, total, u64::from(value.ty.bits()) + padding);
        }
        self.with(Op::Sub, total, padding)
    }
}
