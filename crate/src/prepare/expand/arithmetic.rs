//! Arithmetic that takes a loop: division beyond 64 bits, the remainder of floats, and whole powers.

use super::Expander;
use crate::llvm::{Flags, FloatPredicate, Inst, IntPredicate, Op, SourceOp, Type, Value};

impl Expander<'_> {
    pub(super) fn arithmetic(&mut self, inst: &Inst) -> Option<Value> {
        let ty = self.types.element(inst.ty);
        if ty.is_int() && ty.bits() <= 64 {
            return None;
        }
        let lanes: Vec<_> = (0..self.types.lanes(inst.ty).unwrap_or(1)).map(|lane| self.scalar(inst, lane)).collect();
        Some(if ty == inst.ty { lanes[0] } else { self.op(Op::Build, inst.ty, &lanes) })
    }

    fn scalar(&mut self, inst: &Inst, lane: u32) -> Value {
        let left = self.lane(inst.args[0], lane);
        let ty = self.ty(left);
        if ty.is_int() {
            let right = self.lane(inst.args[1], lane);
            return self.divide(inst.op, left, right);
        }
        let work = if ty == Type::F64 { ty } else { Type::F32 };
        let left = self.op(Op::FpConvert, work, &[left]);
        let result = if inst.op == Op::Source(SourceOp::PowInt) {
            self.power(left, inst.args[1])
        } else {
            let right = self.lane(inst.args[1], lane);
            let right = self.op(Op::FpConvert, work, &[right]);
            if inst.flags.contains(Flags::APPROXIMATE) {
                self.rough_remainder(left, right)
            } else {
                self.remainder(left, right)
            }
        };
        self.op(Op::FpConvert, ty, &[result])
    }

    fn magnitude(&mut self, value: Value) -> Value {
        self.apply(Op::Source(SourceOp::Abs), &[value])
    }

    /// Restoring division, a bit at a time. The dividend is shifted out as the quotient is shifted in.
    fn divide(&mut self, op: Op, dividend: Value, divisor: Value) -> Value {
        let ty = self.ty(dividend);
        let zero = self.constant(ty, 0);
        if matches!(op, Op::SDiv | Op::SRem) {
            let (a, b) = (self.magnitude(dividend), self.magnitude(divisor));
            let (op, sign) = if op == Op::SDiv {
                (Op::UDiv, self.apply(Op::Xor, &[dividend, divisor]))
            } else {
                (Op::URem, dividend)
            };
            let result = self.divide(op, a, b);
            let (is_negative, negated) =
                (self.compare(IntPredicate::Slt, sign, zero), self.apply(Op::Sub, &[zero, result]));
            return self.apply(Op::Select, &[is_negative, negated, result]);
        }
        let (start, one) = (self.first_useful_step(dividend, divisor), self.constant(ty, 1));
        let results = self.repeat(&start, &mut |this, state| {
            let overflows = this.compare(IntPredicate::Slt, state[1], zero);
            let rest = this.apply(Op::Source(SourceOp::FunnelLeft), &[state[1], state[0], one]);
            let reaches = this.compare(IntPredicate::Uge, rest, divisor);
            let (goes, less) = (this.apply(Op::Or, &[overflows, reaches]), this.apply(Op::Sub, &[rest, divisor]));
            let bits = [this.with(Op::Shl, state[0], 1), this.resize(goes, ty)];
            let steps = this.with(Op::Sub, state[2], 1);
            let next = vec![this.apply(Op::Or, &bits), this.apply(Op::Select, &[goes, less, rest]), steps];
            (next, this.compare_with(IntPredicate::Ne, steps, 0))
        });
        results[usize::from(op == Op::URem)]
    }

    /// The state of a division after the steps whose rest is shorter than the divisor: the dividend's other bits, the
    /// rest, and how many steps remain. One always does.
    fn first_useful_step(&mut self, dividend: Value, divisor: Value) -> [Value; 3] {
        /// Beyond this, a shift by a variable is more code than it is worth.
        const WIDEST_SHIFTED: u32 = 256;
        let ty = self.ty(dividend);
        let width = self.constant(Type::I32, ty.bits().into());
        if ty.bits() > WIDEST_SHIFTED {
            return [dividend, self.constant(ty, 0), width];
        }
        let zero_is_poison = self.constant(Type::I1, 0);
        let [above, below] = [dividend, divisor].map(|value| {
            let zeros = self.op(Op::LeadingZeros, ty, &[value, zero_is_poison]);
            self.resize(zeros, Type::I32)
        });
        let excess = self.apply(Op::Sub, &[below, above]);
        let excess = self.with(Op::SMax, excess, 0);
        let last = self.with(Op::UMin, excess, (ty.bits() - 1).into());
        let steps = self.with(Op::Add, last, 1);
        let skipped = self.apply(Op::Sub, &[width, steps]);
        let [skipped, last] = [skipped, last].map(|amount| self.resize(amount, ty));
        let halved = self.with(Op::LShr, dividend, 1);
        [self.apply(Op::Shl, &[dividend, skipped]), self.apply(Op::LShr, &[halved, last]), steps]
    }

    fn rough_remainder(&mut self, dividend: Value, divisor: Value) -> Value {
        let quotient = self.apply(Op::FDiv, &[dividend, divisor]);
        let factors = [self.apply(Op::FTrunc, &[quotient]), self.apply(Op::FNeg, &[divisor]), dividend];
        self.apply(Op::Fma, &factors)
    }

    /// Subtracts the largest power-of-two multiple of the divisor that fits, which is always exact.
    fn remainder(&mut self, dividend: Value, divisor: Value) -> Value {
        let ty = self.ty(dividend);
        let test = |this: &mut Self, name, left, right| {
            this.op(Op::FCmp(FloatPredicate::named(name).expect("a predicate")), Type::I1, &[left, right])
        };
        let (start, step) = (self.apply(Op::FAbs, &[dividend]), self.apply(Op::FAbs, &[divisor]));
        // The difference is zero for a finite dividend, and NaN otherwise.
        let (zero_if_finite, nan) = (self.apply(Op::FSub, &[start, start]), self.constant(ty, u64::MAX));
        let is_defined = test(self, "ogt", step, zero_if_finite);
        let start = self.apply(Op::Select, &[is_defined, start, nan]);
        let (enters, step_exponent) = (test(self, "oge", start, step), self.op(Op::FrexpExponent, Type::I32, &[step]));
        let rest = self.when(enters, &[start], &mut |this| {
            this.repeat(&[start], &mut |this, state| {
                let exponent = this.op(Op::FrexpExponent, Type::I32, state);
                let scale = this.apply(Op::Sub, &[exponent, step_exponent]);
                let [large, small] =
                    [scale, this.with(Op::Sub, scale, 1)].map(|scale| this.op(Op::Ldexp, ty, &[step, scale]));
                let fits = test(this, "oge", state[0], large);
                let multiple = this.apply(Op::Select, &[fits, large, small]);
                let rest = this.apply(Op::FSub, &[state[0], multiple]);
                (vec![rest], test(this, "oge", rest, step))
            })
        });
        self.apply(Op::CopySign, &[rest[0], dividend])
    }

    /// By squaring; unrolled for a constant exponent.
    fn power(&mut self, base: Value, exponent: Value) -> Value {
        let ty = self.ty(base);
        let one = self.constant(ty, if ty == Type::F64 { 1f64.to_bits() } else { 1f32.to_bits().into() });
        let step = |this: &mut Self, state: &[Value]| {
            let (is_odd, product) = (this.resize(state[2], Type::I1), this.apply(Op::FMul, &state[..2]));
            let (square, rest) = (this.apply(Op::FMul, &[state[1], state[1]]), this.with(Op::LShr, state[2], 1));
            (
                vec![this.apply(Op::Select, &[is_odd, product, state[0]]), square, rest],
                this.compare_with(IntPredicate::Ne, rest, 0),
            )
        };
        let start = vec![one, base, self.magnitude(exponent)];
        let product = match self.function.constant(exponent) {
            Some(_) => (0..self.ty(exponent).bits()).fold(start, |state, _| step(self, &state).0)[0],
            None => self.repeat(&start, &mut |this, state| step(this, state))[0],
        };
        let (is_negative, inverse) =
            (self.compare_with(IntPredicate::Slt, exponent, 0), self.apply(Op::FDiv, &[one, product]));
        self.apply(Op::Select, &[is_negative, inverse, product])
    }
}
