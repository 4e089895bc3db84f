//! Floating-point operations and intrinsics. A `bfloat` is computed as a `float` and rounded after each operation.
//! Rounding twice is harmless there, as a `float` has over twice the digits (Figueroa, "When is double rounding
//! innocuous?", 1995). That argument does not cover a fused multiply-add.

use super::scalar::Scalar;
use crate::llvm::{Flags, Math, Op, SourceOp, Type, Value};
use crate::prepare::builder::{Builder, Values};

const INFINITE: u16 = 0x204;
const NEGATIVE: u16 = 0x3c;
/// Without zero.
const NEGATIVE_FINITE: u16 = 0x18;

impl Builder {
    pub(super) fn float_operation(&mut self, op: Op, ty: Type, args: &[Scalar], flags: Flags) -> Scalar {
        let (first, is_power) = (args[0], op == Op::Source(SourceOp::Pow));
        if first.ty == Type::BF16 && matches!(op, Op::FNeg | Op::FAbs | Op::CopySign) {
            let bits = match op {
                Op::FNeg => self.with(Op::Xor, first.low, 0x8000),
                Op::FAbs => self.with(Op::And, first.low, 0x7fff),
                _ => {
                    let fields = [self.with(Op::And, first.low, 0x7fff), self.with(Op::And, args[1].low, 0x8000)];
                    self.apply(Op::Or, &fields)
                }
            };
            return Scalar::new(ty, bits);
        }
        if first.ty == Type::BF16 && matches!(op, Op::Fma | Op::Source(SourceOp::MulAdd)) {
            return self.fma_of_bfloats([args[0], args[1], args[2]]);
        }
        let widens = first.ty == Type::BF16 || is_power;
        let operand = |&arg: &Scalar| match arg.ty {
            Type::Int(_) => self.exponent(arg),
            _ if widens => self.full_float(arg),
            _ => arg.low,
        };
        let args: Values = args.iter().map(operand).collect();
        let result = match op {
            Op::FCmp(_) | Op::IsClass(_) => return Scalar::new(ty, self.emit(op, ty, &args, flags)),
            Op::FrexpExponent => {
                let exponent = Scalar::new(Type::I32, self.op(op, Type::I32, &args));
                return self.extend(exponent, ty, Op::SExt);
            }
            Op::Source(SourceOp::MulAdd) => self.emit(Op::Fma, self.ty(args[0]), &args, flags),
            Op::Source(SourceOp::Round) => self.round_half_away(args[0]),
            Op::Source(SourceOp::Minimum) => self.propagating(Op::FMin, &args, flags),
            Op::Source(SourceOp::Maximum) => self.propagating(Op::FMax, &args, flags),
            Op::Source(SourceOp::Pow) => self.power(args[0], args[1]),
            _ => self.emit(op, self.ty(args[0]), &args, flags),
        };
        if widens { self.round_to(result, ty) } else { Scalar::new(ty, result) }
    }

    /// The product is exact in a double, but its sum with a far smaller number is not, and could be rounded onto a tie
    /// between two `bfloat`s. Knuth's two-sum gives the error exactly, and with it the sum is rounded to odd instead.
    fn fma_of_bfloats(&mut self, args: [Scalar; 3]) -> Scalar {
        let [left, right, addend] = args.map(|arg| self.convert_float(arg, Type::F64).low);
        let product = self.apply(Op::FMul, &[left, right]);
        let sum = self.apply(Op::FAdd, &[product, addend]);
        let from_addend = self.apply(Op::FSub, &[sum, product]);
        let from_product = self.apply(Op::FSub, &[sum, from_addend]);
        let errors = [self.apply(Op::FSub, &[product, from_product]), self.apply(Op::FSub, &[addend, from_addend])];
        let error = self.apply(Op::FAdd, &errors);
        // Negative if the sum was rounded away from zero. The range of a `bfloat` is too small for it to underflow.
        let (direction, zero) = (self.apply(Op::FMul, &[error, sum]), self.float(Type::F64, 0.0));
        let (grew, differs) =
            (self.compare_floats("olt", direction, zero), self.compare_floats("one", direction, zero));
        let odd = self.make_odd(sum, grew, differs);
        self.round_to(odd, Type::BF16)
    }

    /// Beyond 32 bits every exponent has the same effect.
    fn exponent(&mut self, mut exponent: Scalar) -> Value {
        if exponent.ty.bits() > 32 {
            for (op, bound) in [(Op::SMin, i32::MAX), (Op::SMax, i32::MIN)] {
                let bound = self.int(exponent.ty, bound.into());
                exponent = self.integer_operation(op, exponent.ty, &[exponent, bound], Flags::empty());
            }
        }
        self.extend(exponent, Type::I32, Op::SExt).low
    }

    fn is_class(&mut self, value: Value, classes: u16) -> Value {
        self.op(Op::IsClass(classes), Type::I1, &[value])
    }

    fn round_half_away(&mut self, value: Value) -> Value {
        let [zero, half, one] = [0.0, 0.5, 1.0].map(|number| self.float(self.ty(value), number));
        let whole = self.apply(Op::FTrunc, &[value]);
        let fraction = self.apply(Op::FSub, &[value, whole]);
        let fraction = self.apply(Op::FAbs, &[fraction]);
        let goes_on = self.compare_floats("oge", fraction, half);
        let step = self.select(goes_on, one, zero);
        let step = self.apply(Op::CopySign, &[step, value]);
        self.apply(Op::FAdd, &[whole, step])
    }

    /// A minimum or maximum in which a NaN wins. The hardware already puts -0 below +0.
    fn propagating(&mut self, op: Op, args: &[Value], flags: Flags) -> Value {
        let ty = self.ty(args[0]);
        if !flags.contains(Flags::NO_NANS) && self.function.target.propagates_nans(ty.bits()) {
            return self.op(if op == Op::FMin { Op::FMinimum } else { Op::FMaximum }, ty, args);
        }
        let number = self.emit(op, ty, args, flags & Flags::NO_NANS);
        if flags.contains(Flags::NO_NANS) {
            return number;
        }
        let (is_unordered, nan) = (self.compare_floats("uno", args[0], args[1]), self.float(ty, f64::NAN));
        self.select(is_unordered, nan, number)
    }

    /// 2 to the power of `exponent * log2(base)`, with C's rules for signs and for results that are always 1.
    fn power(&mut self, base: Value, exponent: Value) -> Value {
        let [zero, half, one, nan] = [0.0, 0.5, 1.0, f64::NAN].map(|number| self.float(Type::F32, number));
        let magnitude = self.apply(Op::FAbs, &[base]);
        let logarithm = self.apply(Op::Math(Math::Log2), &[magnitude]);
        let product = self.apply(Op::FMul, &[exponent, logarithm]);
        let is_endless = [self.is_class(exponent, INFINITE), self.compare_floats("oeq", magnitude, one)];
        let trivial = [
            self.apply(Op::And, &is_endless),
            self.compare_floats("oeq", exponent, zero),
            self.compare_floats("oeq", base, one),
        ];
        let mut result = self.apply(Op::Math(Math::Exp2), &[product]);
        let [is_fraction, is_not_even] = [exponent, self.apply(Op::FMul, &[exponent, half])].map(|number| {
            let whole = self.apply(Op::FTrunc, &[number]);
            self.compare_floats("one", whole, number)
        });
        let is_odd = self.apply(Op::Xor, &[is_fraction, is_not_even]);
        let (flips, negated) = ([is_odd, self.is_class(base, NEGATIVE)], self.apply(Op::FNeg, &[result]));
        let flips = self.apply(Op::And, &flips);
        result = self.select(flips, negated, result);
        let is_complex = [is_fraction, self.is_class(base, NEGATIVE_FINITE)];
        let is_complex = self.apply(Op::And, &is_complex);
        result = self.select(is_complex, nan, result);
        for is_one in trivial {
            result = self.select(is_one, one, result);
        }
        result
    }

    /// The intrinsics that give a struct of two values.
    pub(super) fn pair_operation(&mut self, op: Op, second: Type, args: &[Scalar]) -> [Scalar; 2] {
        let (ty, none) = (args[0].ty, Flags::empty());
        match op {
            Op::Source(SourceOp::WithOverflow(arithmetic, sign)) => {
                let (result, overflows) = self.with_overflow(arithmetic, sign, args[0], args[1]);
                [result, Scalar::new(second, overflows)]
            }
            Op::Source(SourceOp::Frexp) => [
                self.float_operation(Op::FrexpMantissa, ty, args, none),
                self.float_operation(Op::FrexpExponent, second, args, none),
            ],
            Op::Source(SourceOp::SinCos) => {
                [Math::Sin, Math::Cos].map(|math| self.float_operation(Op::Math(math), ty, args, none))
            }
            Op::Source(SourceOp::Modf) => {
                let value = self.full_float(args[0]);
                let (whole, zero) = (self.apply(Op::FTrunc, &[value]), self.float(self.ty(value), 0.0));
                let (fraction, is_infinite) = (self.apply(Op::FSub, &[value, whole]), self.is_class(value, INFINITE));
                let fraction = self.select(is_infinite, zero, fraction);
                [self.apply(Op::CopySign, &[fraction, value]), whole].map(|part| self.round_to(part, ty))
            }
            _ => unreachable!("{op:?} does not give a pair"),
        }
    }
}
