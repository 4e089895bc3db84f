//! Floating-point operations that are one instruction, or little more.

use super::Selector;
use crate::llvm::{Flags, FloatPredicate, Inst, Op, Type, Value};
use crate::select::graph::integer::Binary;
use crate::select::graph::source::{Src, imm, int};
use crate::target::{Condition, Op as Machine, Op::*};

/// Picks among the f16, f32 and f64 forms of an instruction.
pub fn sized(ty: Type, forms: [Machine; 3]) -> Machine {
    forms[(ty.bits() / 32) as usize]
}

pub const MULTIPLY: [Machine; 3] = [v_mul_f16, v_mul_f32, v_mul_f64];
pub const RECIPROCAL: [Machine; 3] = [v_rcp_f16, v_rcp_f32, v_rcp_f64];
pub const CLASS: [Machine; 3] = [v_cmp_class_f16, v_cmp_class_f32, v_cmp_class_f64];
pub const MAXIMUM: [Machine; 3] = [v_max_f16, v_max_f32, v_max_f64];

fn direct_forms(op: Op) -> Option<[Machine; 3]> {
    Some(match op {
        Op::FAdd => [v_add_f16, v_add_f32, v_add_f64],
        Op::FMul => MULTIPLY,
        Op::Fma => [v_fma_f16, v_fma_f32, v_fma_f64],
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
    pub fn float(&mut self, mut value: Value) -> Src {
        let (mut negated, mut absolute) = (false, false);
        while let Some(inst) = self.peek(value).filter(|inst| matches!(inst.op, Op::FNeg | Op::FAbs)) {
            negated ^= inst.op == Op::FNeg && !absolute;
            absolute |= inst.op == Op::FAbs;
            value = inst.args[0];
        }
        let src = self.get(value);
        (if absolute { src.abs() } else { src }).neg_if(negated)
    }

    pub fn floats<const N: usize>(&mut self, inst: &Inst) -> [Src; N] {
        std::array::from_fn(|index| self.float(inst.args[index]))
    }

    pub fn float_operation(&mut self, inst: &Inst) -> Src {
        let Some(operand) = inst.args.first().map(|&arg| self.source[arg].ty) else { return self.unprepared(inst) };
        if let Some(forms) = direct_forms(inst.op) {
            let srcs: smallvec::SmallVec<[Src; 3]> = inst.args.iter().map(|&arg| self.float(arg)).collect();
            return self.graph.op(sized(operand, forms), &srcs);
        }
        let a = self.float(inst.args[0]);
        match inst.op {
            Op::FSub => {
                let b = self.float(inst.args[1]).neg_if(operand == Type::F64);
                self.graph.op(sized(operand, [v_sub_f16, v_sub_f32, v_add_f64]), &[a, b])
            }
            Op::FNeg | Op::FAbs | Op::CopySign => self.change_sign(inst),
            Op::FMin | Op::FMax => {
                let op = sized(operand, if inst.op == Op::FMax { MAXIMUM } else { [v_min_f16, v_min_f32, v_min_f64] });
                let srcs = [self.quieted(inst, 0, op), self.quieted(inst, 1, op)];
                self.graph.op(op, &srcs)
            }
            Op::Canonicalize => self.graph.op(sized(operand, MAXIMUM), &[a, a]),
            Op::Ldexp => {
                let mut exponent = self.get(inst.args[1]);
                if operand == Type::F16 {
                    exponent = self.graph.op(v_med3_i32, &[exponent, int(-64), int(64)]);
                }
                self.graph.op(sized(operand, [v_ldexp_f16, v_ldexp_f32, v_ldexp_f64]), &[a, exponent])
            }
            Op::FrexpExponent => {
                let exponent = self
                    .graph
                    .op(sized(operand, [v_frexp_exp_i16_f16, v_frexp_exp_i32_f32, v_frexp_exp_i32_f64]), &[a]);
                if operand == Type::F16 { self.graph.bit_field(exponent, 0, 16, true) } else { exponent }
            }
            Op::IsClass(classes) => self.graph.op(sized(operand, CLASS), &[a, imm(classes.into())]),
            Op::FCmp(predicate) => {
                let b = self.float(inst.args[1]);
                self.compare_floats(operand, predicate, a, b)
            }
            Op::FpConvert | Op::FpToSigned | Op::FpToUnsigned | Op::SignedToFp | Op::UnsignedToFp => {
                self.convert(inst, operand, a)
            }
            Op::FDiv => self.divide_floats(inst),
            Op::Sqrt => self.square_root(inst),
            Op::Math(function) => self.elementary(inst, function),
            _ => self.unprepared(inst),
        }
    }

    pub fn compare_floats(&mut self, ty: Type, predicate: FloatPredicate, a: Src, b: Src) -> Src {
        let outcomes = [
            (FloatPredicate::LESS, Condition::LESS),
            (FloatPredicate::EQUAL, Condition::EQUAL),
            (FloatPredicate::GREATER, Condition::GREATER),
            (FloatPredicate::UNORDERED, Condition::UNORDERED),
        ];
        let condition =
            outcomes.iter().filter(|outcome| predicate.0 & outcome.0.0 != 0).map(|outcome| outcome.1).collect();
        match predicate {
            FloatPredicate::NEVER => Src::FALSE,
            FloatPredicate::ALWAYS => Src::TRUE,
            _ => {
                let op = sized(ty, [v_cmp_lt_f16, v_cmp_lt_f32, v_cmp_lt_f64]).with_condition(condition);
                self.graph.op(op.expect("the table has the other fourteen"), &[a, b])
            }
        }
    }

    /// The hardware's minimum and maximum let a signalling NaN win. Quieting by the same `op` lets the two fuse.
    fn quieted(&mut self, inst: &Inst, index: usize, op: Machine) -> Src {
        let src = self.float(inst.args[index]);
        if inst.flags.contains(Flags::NO_NANS) || !self.facts.may_signal(inst.args[index]) {
            return src;
        }
        Src { modifiers: src.modifiers, ..self.graph.op(op, &[src.plain(), src.plain()]) }
    }

    fn change_sign(&mut self, inst: &Inst) -> Src {
        let top = |src: Src| if src.len == 2 { src.high() } else { src };
        let sign_of = |ty: Type| if ty == Type::F16 { 1 << 15 } else { 1u32 << 31 };
        let (value, sign) = (self.get(inst.args[0]), sign_of(inst.ty));
        let changed = match inst.op {
            Op::FNeg => self.graph.binary(Binary::Xor, top(value), imm(sign)),
            Op::FAbs => self.graph.binary(Binary::And, top(value), imm(sign - 1)),
            _ => {
                let (model, model_sign) = (top(self.get(inst.args[1])), sign_of(self.source[inst.args[1]].ty));
                let shift = if model_sign > sign { Binary::LShr } else { Binary::Shl };
                let model = self.graph.binary(shift, model, imm(if model_sign == sign { 0 } else { 16 }));
                self.graph.blend(sign - 1, top(value), model)
            }
        };
        if value.len == 2 { Src::pair(value.low(), changed) } else { changed }
    }

    fn convert(&mut self, inst: &Inst, from: Type, a: Src) -> Src {
        let is_byte = from == Type::I32 && self.facts.fits(inst.args[0], 32, 8, false);
        let op = match (inst.op, from, inst.ty) {
            (Op::FpConvert, Type::F16, Type::F32) => v_cvt_f32_f16,
            (Op::FpConvert, Type::F32, Type::F16) => v_cvt_f16_f32,
            (Op::FpConvert, Type::F32, Type::F64) => v_cvt_f64_f32,
            (Op::FpConvert, Type::F64, Type::F32) => v_cvt_f32_f64,
            (Op::FpToSigned, Type::F32, Type::I32) => v_cvt_i32_f32,
            (Op::FpToSigned, Type::F64, Type::I32) => v_cvt_i32_f64,
            (Op::FpToUnsigned, Type::F32, Type::I32) => v_cvt_u32_f32,
            (Op::FpToUnsigned, Type::F64, Type::I32) => v_cvt_u32_f64,
            (Op::SignedToFp | Op::UnsignedToFp, _, Type::F32) if is_byte => v_cvt_f32_ubyte0,
            (Op::SignedToFp, Type::I32, Type::F32) => v_cvt_f32_i32,
            (Op::SignedToFp, Type::I32, Type::F64) => v_cvt_f64_i32,
            (Op::UnsignedToFp, Type::I32, Type::F32) => v_cvt_f32_u32,
            (Op::UnsignedToFp, Type::I32, Type::F64) => v_cvt_f64_u32,
            _ => return self.unprepared(inst),
        };
        self.graph.op(op, &[a])
    }
}
