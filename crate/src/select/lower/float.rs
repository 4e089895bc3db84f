//! Floating-point operations that are one instruction, or little more.

use smallvec::SmallVec;

use super::Selector;
use crate::llvm::{Flags, FloatPredicate, Inst, Op, Type, Value};
use crate::select::facts::Extension;
use crate::select::graph::float::{FMA, Forms, MAXIMUM, MINIMUM, MULTIPLY, Precision, RECIPROCAL};
use crate::select::graph::integer::Binary;
use crate::select::graph::source::{Src, imm, int};
use crate::target::{Condition, Op as Machine, Op::*};

/// `v_ldexp_f16` reads 16 bits of its exponent. One beyond this takes every finite f16 to zero or infinity anyway.
const LARGEST_HALF_SCALE: i32 = 64;

/// The instruction whose sources are the operation's operands.
fn direct_forms(op: Op) -> Option<Forms> {
    Some(match op {
        Op::FAdd => [v_add_f16, v_add_f32, v_add_f64],
        Op::FMul => MULTIPLY,
        Op::Fma => FMA,
        Op::Floor => [v_floor_f16, v_floor_f32, v_floor_f64],
        Op::Ceil => [v_ceil_f16, v_ceil_f32, v_ceil_f64],
        Op::FTrunc => [v_trunc_f16, v_trunc_f32, v_trunc_f64],
        Op::RoundEven => [v_rndne_f16, v_rndne_f32, v_rndne_f64],
        Op::FrexpMantissa => [v_frexp_mant_f16, v_frexp_mant_f32, v_frexp_mant_f64],
        Op::Rcp => RECIPROCAL,
        _ => return None,
    })
}

impl Selector<'_, '_> {
    /// A float as a source, with the negations and absolute values before it as modifiers.
    pub(super) fn float(&mut self, mut value: Value) -> Src {
        let (mut is_negated, mut is_absolute) = (false, false);
        while let Some(inst) = self.peek(value) {
            match inst.op {
                Op::FNeg => is_negated ^= !is_absolute,
                Op::FAbs => is_absolute = true,
                _ => break,
            }
            value = inst.args[0];
        }
        let src = self.get(value);
        (if is_absolute { src.abs() } else { src }).neg_if(is_negated)
    }

    pub(super) fn floats<const N: usize>(&mut self, inst: &Inst) -> [Src; N] {
        std::array::from_fn(|index| self.float(inst.args[index]))
    }

    pub(super) fn float_operation(&mut self, inst: &Inst) -> Option<Src> {
        let precision = Precision::of(self.operand_type(inst, 0))?;
        if let Some(forms) = direct_forms(inst.op) {
            let srcs: SmallVec<[Src; 3]> = inst.args.iter().map(|&arg| self.float(arg)).collect();
            return Some(self.graph.float_op(precision.pick(forms), &srcs));
        }
        let a = self.float(inst.args[0]);
        Some(match inst.op {
            Op::FSub => {
                let b = self.float(inst.args[1]).neg_if(precision == Precision::Double);
                self.graph.float_op(precision.pick([v_sub_f16, v_sub_f32, v_add_f64]), &[a, b])
            }
            Op::FNeg | Op::FAbs | Op::CopySign => self.change_sign(inst, precision)?,
            Op::FMin | Op::FMax => {
                let op = precision.pick(if inst.op == Op::FMax { MAXIMUM } else { MINIMUM });
                let srcs = [self.quieted(inst, 0, op), self.quieted(inst, 1, op)];
                self.graph.float_op(op, &srcs)
            }
            Op::FMinimum | Op::FMaximum => {
                let b = self.float(inst.args[1]);
                let forms = match inst.op {
                    Op::FMinimum => [v_minimum_f16, v_minimum3_f32, v_minimum_f64],
                    _ => [v_maximum_f16, v_maximum3_f32, v_maximum_f64],
                };
                let op = precision.pick(forms);
                self.graph.op(op, &[a, b, b][..op.info().uses.len()])
            }
            Op::RoundToBf16 => self.graph.op(v_cvt_pk_bf16_f32, &[a, Src::ZERO]),
            Op::Canonicalize => self.graph.float_op(precision.pick(MAXIMUM), &[a, a]),
            Op::Ldexp => {
                let mut exponent = self.get(inst.args[1]);
                if precision == Precision::Half {
                    exponent =
                        self.graph.op(v_med3_i32, &[exponent, int(-LARGEST_HALF_SCALE), int(LARGEST_HALF_SCALE)]);
                }
                self.graph.op(precision.pick([v_ldexp_f16, v_ldexp_f32, v_ldexp_f64]), &[a, exponent])
            }
            Op::FrexpExponent => {
                let op = precision.pick([v_frexp_exp_i16_f16, v_frexp_exp_i32_f32, v_frexp_exp_i32_f64]);
                let exponent = self.graph.op(op, &[a]);
                if precision == Precision::Half {
                    self.graph.bit_field(exponent, 0, 16, Extension::Sign)
                } else {
                    exponent
                }
            }
            Op::IsClass(classes) => {
                let op = precision.pick([v_cmp_class_f16, v_cmp_class_f32, v_cmp_class_f64]);
                self.graph.op(op, &[a, imm(classes.into())])
            }
            Op::FCmp(predicate) => {
                let b = self.float(inst.args[1]);
                self.compare_floats(precision, predicate, a, b)
            }
            Op::FDiv => self.divide_floats(inst, precision),
            Op::Sqrt => self.square_root(a, precision, inst.flags),
            Op::Math(function) => self.elementary(function, a, precision, inst.flags)?,
            _ => return None,
        })
    }

    pub(super) fn compare_floats(&mut self, precision: Precision, predicate: FloatPredicate, a: Src, b: Src) -> Src {
        let mut condition = Condition::empty();
        for (outcome, bit) in [
            (FloatPredicate::LESS, Condition::LESS),
            (FloatPredicate::EQUAL, Condition::EQUAL),
            (FloatPredicate::GREATER, Condition::GREATER),
            (FloatPredicate::UNORDERED, Condition::UNORDERED),
        ] {
            condition.set(bit, predicate.0 & outcome.0 != 0);
        }
        if condition.is_empty() || condition.is_all() {
            return self.graph.boolean(condition.is_all());
        }
        let op = precision.pick([v_cmp_lt_f16, v_cmp_lt_f32, v_cmp_lt_f64]).with_condition(condition);
        self.graph.float_op(op.expect("the table has the other fourteen"), &[a, b])
    }

    /// In IEEE mode a minimum or maximum lets a signalling NaN win. Quieting by the same `op` lets the two fuse.
    fn quieted(&mut self, inst: &Inst, index: usize, op: Machine) -> Src {
        let src = self.float(inst.args[index]);
        if inst.flags.contains(Flags::NO_NANS) || !self.facts.may_signal(inst.args[index]) {
            return src;
        }
        Src { modifiers: src.modifiers, ..self.graph.float_op(op, &[src.plain(), src.plain()]) }
    }

    /// By integer operations, for the users that take no modifiers.
    fn change_sign(&mut self, inst: &Inst, precision: Precision) -> Option<Src> {
        let (value, sign) = (self.get(inst.args[0]), precision.sign_bit());
        let top = match inst.op {
            Op::FNeg => self.graph.binary(Binary::Xor, value.top(), imm(sign)),
            Op::FAbs => self.graph.binary(Binary::And, value.top(), imm(sign - 1)),
            Op::CopySign => {
                let model_sign = Precision::of(self.operand_type(inst, 1))?.sign_bit();
                let shift = if model_sign > sign { Binary::LShr } else { Binary::Shl };
                let model = self.get(inst.args[1]).top();
                let model = self.graph.binary(shift, model, imm(model_sign.ilog2().abs_diff(sign.ilog2())));
                self.graph.blend(sign - 1, value.top(), model)
            }
            _ => return None,
        };
        Some(value.with_top(top))
    }

    pub(super) fn convert(&mut self, inst: &Inst) -> Option<Src> {
        let is_byte = || self.facts.fits(inst.args[0], 8, Extension::Zero);
        let op = match (inst.op, self.operand_type(inst, 0), inst.ty) {
            (Op::FpConvert, Type::F16, Type::F32) => v_cvt_f32_f16,
            (Op::FpConvert, Type::F32, Type::F16) => v_cvt_f16_f32,
            (Op::FpConvert, Type::F32, Type::F64) => v_cvt_f64_f32,
            (Op::FpConvert, Type::F64, Type::F32) => v_cvt_f32_f64,
            (Op::FpToSigned, Type::F32, Type::I32) => v_cvt_i32_f32,
            (Op::FpToSigned, Type::F64, Type::I32) => v_cvt_i32_f64,
            (Op::FpToUnsigned, Type::F32, Type::I32) => v_cvt_u32_f32,
            (Op::FpToUnsigned, Type::F64, Type::I32) => v_cvt_u32_f64,
            (Op::SignedToFp | Op::UnsignedToFp, Type::I32, Type::F32) if is_byte() => v_cvt_f32_ubyte0,
            (Op::SignedToFp, Type::I32, Type::F32) => v_cvt_f32_i32,
            (Op::SignedToFp, Type::I32, Type::F64) => v_cvt_f64_i32,
            (Op::UnsignedToFp, Type::I32, Type::F32) => v_cvt_f32_u32,
            (Op::UnsignedToFp, Type::I32, Type::F64) => v_cvt_f64_u32,
            _ => return None,
        };
        let operand = self.float(inst.args[0]);
        Some(self.graph.float_op(op, &[operand]))
    }
}
