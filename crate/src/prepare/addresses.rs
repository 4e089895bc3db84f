//! Takes constants out of address arithmetic, so that they go into the offset field and neighbours share the rest.

use super::builder::Builder;
use crate::llvm::{Flags, Function, Op, Type, Value, sign_extend};

const SEARCH_DEPTH: u32 = 6;

pub fn base_and_offset(function: &Function, address: Value) -> (Value, i64) {
    let inst = &function[address];
    match (inst.op == Op::PtrAdd).then(|| function.constant(inst.args[1])).flatten() {
        Some(offset) => (inst.args[0], sign_extend(offset, inst.ty.bits())),
        None => (address, 0),
    }
}

impl Builder {
    /// `base + offset` with the constant part of the offset added last, if it has one.
    pub(super) fn split_offset(&mut self, base: Value, offset: Value) -> Option<Value> {
        let (variable, constant) = split(self, offset, None, SEARCH_DEPTH)?;
        let address = self.apply(Op::PtrAdd, &[base, variable]);
        Some(self.with(Op::PtrAdd, address, constant))
    }
}

/// A value as the sum of another and a constant. Under an extension the sum is exact, and the constant is extended.
fn split(builder: &mut Builder, value: Value, extension: Option<Op>, depth: u32) -> Option<(Value, u64)> {
    let is_sum = matches!(builder.inst(value).op, Op::ZExt | Op::SExt | Op::Add | Op::Or | Op::Shl | Op::Mul);
    let (depth, inst) = (depth.checked_sub(1).filter(|_| is_sum)?, builder.inst(value).clone());
    let is_positive = inst.args.iter().all(|&arg| builder.known(arg).is_non_negative());
    let is_exact = match extension {
        None => true,
        _ if inst.op == Op::Or => true,
        Some(Op::SExt) => inst.flags.contains(Flags::NSW),
        _ => inst.flags.contains(Flags::NUW) || (inst.flags.contains(Flags::NSW) && is_positive),
    };
    let extend = |bits| if extension == Some(Op::SExt) { sign_extend(bits, 32) as u64 } else { bits };
    let constant = inst.args.get(1).and_then(|&arg| builder.bits(arg));
    // What remains of an unsigned sum or product is smaller, so it cannot wrap either. A signed one could.
    let is_unsigned = extension != Some(Op::SExt);
    let flags = if extension.is_some() { Flags::NUW } else { Flags::empty() };
    match (inst.op, constant) {
        (Op::ZExt | Op::SExt, _) if inst.ty == Type::I64 => {
            let (rest, constant) = split(builder, inst.args[0], Some(inst.op), depth)?;
            Some((builder.op(inst.op, inst.ty, &[rest]), constant))
        }
        _ if !is_exact || (inst.op == Op::Or && !inst.flags.contains(Flags::DISJOINT)) => None,
        (Op::Add | Op::Or, Some(constant)) => {
            let (rest, more) = split(builder, inst.args[0], extension, depth).unwrap_or((inst.args[0], 0));
            Some((rest, more.wrapping_add(extend(constant))))
        }
        (Op::Add | Op::Or, None) if is_unsigned => {
            let [left, right] = [0, 1].map(|side| split(builder, inst.args[side], extension, depth));
            left.or(right)?;
            let (left, right) = (left.unwrap_or((inst.args[0], 0)), right.unwrap_or((inst.args[1], 0)));
            Some((builder.emit(Op::Add, inst.ty, &[left.0, right.0], flags), left.1.wrapping_add(right.1)))
        }
        (Op::Shl | Op::Mul, Some(scale)) if is_unsigned => {
            let (rest, constant) = split(builder, inst.args[0], extension, depth)?;
            let factor = if inst.op == Op::Shl { 1 << scale } else { scale };
            Some((builder.emit(inst.op, inst.ty, &[rest, inst.args[1]], flags), constant.wrapping_mul(factor)))
        }
        _ => None,
    }
}
