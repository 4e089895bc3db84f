//! Kinds of number that the hardware does not have: fixed point, polynomials over bits, and halves kept in integers.

use super::Expander;
use crate::llvm::{FixedPoint, Inst, IntPredicate, Op, Sign, SourceOp, Type, Value};

impl Expander<'_> {
    pub(super) fn rare_arithmetic(&mut self, inst: &Inst) -> Value {
        let count = self.types.lanes(inst.ty).unwrap_or(1);
        let lanes: Vec<Value> = (0..count).map(|lane| self.rare_lane(inst, lane)).collect();
        self.op(Op::Build, inst.ty, &lanes)
    }

    fn rare_lane(&mut self, inst: &Inst, lane: u32) -> Value {
        let first = self.lane(inst.args[0], lane);
        match inst.op {
            Op::Source(SourceOp::ToHalfBits) => {
                let half = self.op(Op::FpConvert, Type::F16, &[first]);
                self.op(Op::Bitcast, inst.ty, &[half])
            }
            Op::Source(SourceOp::FromHalfBits) => {
                let half = self.op(Op::Bitcast, Type::F16, &[first]);
                self.op(Op::FpConvert, inst.ty, &[half])
            }
            Op::Source(SourceOp::Fixed(kind)) => {
                let (second, scale) = (self.lane(inst.args[1], lane), self.function.constant(inst.args[2]));
                self.fixed_point(kind, first, second, scale.expect("the parser has checked it"))
            }
            _ => {
                let second = self.lane(inst.args[1], lane);
                self.carryless_product(first, second)
            }
        }
    }

    /// Computed exactly in twice the width. LLVM leaves the rounding open, and rounds down itself; so does this.
    fn fixed_point(&mut self, kind: FixedPoint, left: Value, right: Value, scale: u64) -> Value {
        let (ty, is_signed) = (self.ty(left), kind.sign == Sign::Signed);
        let wide = Type::Int(2 * ty.bits() as u16);
        let (extend, shift_down) = if is_signed { (Op::SExt, Op::AShr) } else { (Op::ZExt, Op::LShr) };
        let [left, right] = [left, right].map(|value| self.op(extend, wide, &[value]));
        let exact = if kind.divides {
            let scaled = self.with(Op::Shl, left, scale);
            self.floor_quotient(is_signed, scaled, right)
        } else {
            let product = self.apply(Op::Mul, &[left, right]);
            self.with(shift_down, product, scale)
        };
        if !kind.saturates {
            return self.resize(exact, ty);
        }
        let (zero, one) = (self.constant(wide, 0), self.constant(wide, 1));
        let beyond = self.with(Op::Shl, one, u64::from(ty.bits()) - u64::from(is_signed));
        let (most, least) = (self.with(Op::Sub, beyond, 1), self.apply(Op::Sub, &[zero, beyond]));
        let clamped = if is_signed {
            let raised = self.apply(Op::SMax, &[exact, least]);
            self.apply(Op::SMin, &[raised, most])
        } else {
            self.apply(Op::UMin, &[exact, most])
        };
        self.resize(clamped, ty)
    }

    fn floor_quotient(&mut self, is_signed: bool, dividend: Value, divisor: Value) -> Value {
        let ty = self.ty(dividend);
        let division = Inst::new(if is_signed { Op::SDiv } else { Op::UDiv }, ty, &[dividend, divisor]);
        let quotient = self.arithmetic(&division).unwrap_or_else(|| self.emit(division));
        if !is_signed {
            return quotient;
        }
        let (product, signs) = (self.apply(Op::Mul, &[quotient, divisor]), self.apply(Op::Xor, &[dividend, divisor]));
        let tests = [self.compare(IntPredicate::Ne, product, dividend), self.compare_with(IntPredicate::Slt, signs, 0)];
        let was_rounded_up = self.apply(Op::And, &tests);
        let excess = self.resize(was_rounded_up, ty);
        self.apply(Op::Sub, &[quotient, excess])
    }

    /// Long multiplication, with `xor` for the sums.
    fn carryless_product(&mut self, left: Value, right: Value) -> Value {
        let mut product = self.constant(self.ty(left), 0);
        for bit in 0..u64::from(self.ty(left).bits()) {
            let (digits, row) = (self.with(Op::LShr, right, bit), self.with(Op::Shl, left, bit));
            let choice = [self.resize(digits, Type::I1), self.apply(Op::Xor, &[product, row]), product];
            product = self.apply(Op::Select, &choice);
        }
        product
    }
}
