//! Local simplifications, tried on every value as it is made. Each gives a value with exactly the same bits.
//!
//! A rule that makes new operations gives them no flag unless it can argue for it, since the flags of the old ones speak
//! of other intermediate results. Where an operand is `Undef`, a rule may choose its value.

mod compare;
mod integer;
mod memory;
mod units;

pub use self::memory::is_legal;
use super::builder::Builder;
use crate::llvm::{FloatPredicate, Inst, Op, SourceOp, Space, Type, Value};

impl Builder {
    /// Gives a simpler value, or at most puts the instruction into its canonical form.
    pub(super) fn fold(&mut self, inst: &mut Inst) -> Option<Value> {
        use Op::*;
        if inst.op.is_commutative() || matches!(inst.op, ICmp(_) | FCmp(_)) {
            self.order_operands(inst);
        }
        match inst.op {
            Add | Sub | Mul | And | Or | Xor | Shl | LShr | AShr | UDiv | SDiv | URem | SRem | SMin | SMax | UMin
            | UMax | UMulHigh | SMulHigh => self.fold_binary(inst),
            FunnelRight | BitReverse | ByteSwap | CountOnes | LeadingZeros | TrailingZeros | SExtFrom(_) | ZExt
            | SExt => self.fold_bits(inst),
            ICmp(predicate) => self.fold_comparison(predicate, inst.args[0], inst.args[1]),
            FCmp(predicate @ (FloatPredicate::NEVER | FloatPredicate::ALWAYS)) => {
                Some(self.constant(Type::I1, predicate.0.into()))
            }
            Select => self.fold_select(inst),
            Bitcast => self.fold_bitcast(inst.args[0], inst.ty),
            Build => self.fold_build(inst),
            Extract(unit) => self.fold_extract(inst.args[0], unit, inst.ty),
            PackHalves => self.fold_pack(inst),
            PtrAdd => self.fold_address(inst),
            Load(_) | Store(_) | Atomic(..) | CompareSwap(_) => self.fold_access(inst),
            Source(SourceOp::SpaceCast) => self.fold_space_cast(inst.args[0], inst.ty),
            Source(SourceOp::Freeze) => self.fold_freeze(inst.args[0]),
            FMul => self.fold_product(inst),
            FNeg | FAbs | CopySign | FpConvert | SignedToFp | UnsignedToFp | Ldexp => self.fold_float(inst),
            _ => None,
        }
    }

    fn order_operands(&self, inst: &mut Inst) {
        if self.bits(inst.args[0]).is_some() && self.bits(inst.args[1]).is_none() {
            inst.args.swap(0, 1);
            inst.op = match inst.op {
                Op::ICmp(predicate) => Op::ICmp(predicate.swapped()),
                Op::FCmp(predicate) => Op::FCmp(predicate.swapped()),
                op => op,
            };
        }
    }

    fn fold_freeze(&mut self, value: Value) -> Option<Value> {
        match self.inst(value).op {
            Op::Undef => Some(self.constant(self.ty(value), 0)),
            // A load from private memory may yet be promoted.
            Op::Load(access) if matches!(access.space, Space::Private | Space::Flat) => None,
            Op::Load(_) | Op::Const(_) | Op::Argument(_) | Op::Query(_) | Op::Source(SourceOp::Freeze) => Some(value),
            _ => None,
        }
    }

    /// A vectoriser pads with factors of 1. LLVM does not promise that a product flushes or quiets its operand.
    fn fold_product(&self, inst: &Inst) -> Option<Value> {
        (inst.ty == Type::F32 && self.bits(inst.args[1]) == Some(1f32.to_bits().into())).then_some(inst.args[0])
    }

    /// Only what neither rounding modes nor denormal modes can change.
    fn fold_float(&mut self, inst: &Inst) -> Option<Value> {
        let (value, ty) = (inst.args[0], inst.ty);
        let sign = 1 << (ty.bits() - 1);
        Some(match (inst.op, self.bits(value), self.inst(value).op) {
            (Op::FNeg, Some(bits), _) => self.constant(ty, bits ^ sign),
            (Op::FAbs, Some(bits), _) => self.constant(ty, bits & !sign),
            (Op::FNeg, _, Op::FNeg) => self.inst(value).args[0],
            (Op::FAbs, _, Op::FNeg | Op::FAbs) => self.apply(Op::FAbs, &[self.inst(value).args[0]]),
            (Op::SignedToFp, Some(bits), _) => self.float(ty, (bits as i32).into()),
            (Op::UnsignedToFp, Some(bits), _) => self.float(ty, (bits as u32).into()),
            (Op::FpConvert, Some(bits), _) if ty == Type::F64 && f32::from_bits(bits as u32).is_normal() => {
                self.float(ty, f32::from_bits(bits as u32).into())
            }
            (Op::CopySign, ..) => {
                let is_negative = self.bits(inst.args[1])? & sign != 0;
                let magnitude = self.apply(Op::FAbs, &[value]);
                if is_negative { self.apply(Op::FNeg, &[magnitude]) } else { magnitude }
            }
            (Op::Ldexp, _, Op::UnsignedToFp | Op::SignedToFp) if self.bits(inst.args[1]) == Some(0) => value,
            _ => return None,
        })
    }
}
