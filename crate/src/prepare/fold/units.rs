//! Folding the operations that only rename units, so that what is put together and taken apart again costs nothing.

use crate::llvm::{Inst, Op, Type, Value};
use crate::prepare::builder::{Builder, Values};

impl Builder {
    fn without_bitcast(&self, value: Value) -> Value {
        self.operand_of(Op::Bitcast, value).unwrap_or(value)
    }

    /// Whether the halves of an `I64` cost nothing to take.
    pub(super) fn is_split(&self, value: Value) -> bool {
        matches!(self.inst(value).op, Op::Build | Op::ZExt | Op::Const(_))
    }

    pub(super) fn fold_bitcast(&mut self, value: Value, ty: Type) -> Option<Value> {
        let inner = self.inst(value);
        Some(match inner.op {
            _ if inner.ty == ty => value,
            Op::Undef => self.undef(ty),
            Op::Const(bits) if !matches!(ty, Type::Units(_)) => self.constant(ty, bits),
            Op::Bitcast => self.cast(inner.args[0], ty),
            Op::Extract(unit) if ty != Type::F16 => self.op(Op::Extract(unit), ty, &[inner.args[0]]),
            Op::Build if ty == Type::I64 => self.op(Op::Build, ty, &inner.args.clone()),
            Op::PackHalves if ty == Type::F16 => self.cast(inner.args[0], ty),
            _ => return None,
        })
    }

    pub(super) fn fold_extract(&mut self, whole: Value, first: u32, ty: Type) -> Option<Value> {
        let (inner, count) = (self.inst(whole), ty.units());
        let part = match inner.op {
            _ if inner.ty.units() == count => whole,
            _ if ty == Type::F16 => self.unit(whole, first),
            Op::Undef => self.undef(ty),
            Op::Const(bits) => self.word((bits >> (32 * first)) as u32),
            Op::Bitcast => self.op(Op::Extract(first), ty, &[inner.args[0]]),
            Op::Extract(start) => self.op(Op::Extract(start + first), ty, &[inner.args[0]]),
            Op::ZExt | Op::SExt if first == 0 => inner.args[0],
            Op::SExt => self.with(Op::AShr, inner.args[0], 31),
            Op::Build => {
                let (mut pieces, mut start) = (Values::new(), 0);
                for slot in 0..inner.args.len() {
                    let piece = self.inst(whole).args[slot];
                    let end = start + self.ty(piece).units();
                    let (from, to) = (start.max(first), end.min(first + count));
                    if from < to && to - from == end - start {
                        pieces.push(piece);
                    } else if from < to {
                        pieces.push(self.op(Op::Extract(from - start), Type::of_units(to - from), &[piece]));
                    }
                    start = end;
                }
                self.op(Op::Build, ty, &pieces)
            }
            _ => return None,
        };
        Some(self.cast(part, ty))
    }

    pub(super) fn fold_build(&mut self, inst: &mut Inst) -> Option<Value> {
        let ty = inst.ty;
        for arg in &mut inst.args {
            *arg = self.without_bitcast(*arg);
        }
        if let [only] = inst.args[..] {
            return Some(self.cast(only, ty));
        }
        if inst.args.iter().all(|&arg| self.inst(arg).op == Op::Undef) {
            return Some(self.undef(ty));
        }
        // Consecutive pieces of one value are one longer piece of it.
        if let Inst { op: Op::Extract(first), ref args, .. } = *self.inst(inst.args[0]) {
            let (whole, mut next) = (args[0], first);
            let follows = |&arg: &Value| {
                next += self.ty(arg).units();
                self.operand_of(Op::Extract(next - self.ty(arg).units()), arg) == Some(whole)
            };
            if inst.args.iter().all(follows) {
                return Some(self.op(Op::Extract(first), ty, &[whole]));
            }
        }
        let (&[low, high], 2) = (&inst.args[..], ty.units()) else { return None };
        let pair = match (self.bits(low), self.bits(high)) {
            _ if matches!(ty, Type::Units(_)) => return None,
            (Some(low), Some(high)) => self.constant(ty, low | high << 32),
            (_, Some(0)) if self.ty(low) == Type::I32 => self.op(Op::ZExt, Type::I64, &[low]),
            _ if self.with_constant(Op::AShr, high) == Some((low, 31)) => self.op(Op::SExt, Type::I64, &[low]),
            _ => return None,
        };
        Some(self.cast(pair, ty))
    }

    pub(super) fn fold_pack(&mut self, inst: &mut Inst) -> Option<Value> {
        for arg in &mut inst.args {
            let inner = self.without_bitcast(*arg);
            if matches!(self.ty(inner), Type::I32 | Type::F16) {
                *arg = inner;
            }
        }
        let (low, high) = (inst.args[0], inst.args[1]);
        let is_in_place = self.with_constant(Op::LShr, high) == Some((low, 16));
        Some(match (self.bits(low), self.bits(high)) {
            (Some(low), Some(high)) => self.constant(Type::I32, low & 0xffff | high << 16),
            _ if is_in_place || self.inst(high).op == Op::Undef => self.integer(low),
            (_, Some(0)) => {
                let low = self.integer(low);
                self.with(Op::And, low, 0xffff)
            }
            (constant, _) if constant == Some(0) || self.inst(low).op == Op::Undef => {
                let high = self.integer(high);
                self.with(Op::Shl, high, 16)
            }
            _ => return None,
        })
    }
}
