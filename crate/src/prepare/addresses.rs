//! Takes constants out of address arithmetic, so that they go into the offset field and neighbours share the rest.
//!
//! An offset is searched for constant terms, through sums and through scalings by a constant. In the pointer's own width
//! that is plain algebra. Under an extension to 64 bits it holds only for operations whose flags say that they do not wrap.

use super::builder::Builder;
use crate::llvm::{Flags, Function, Op, Type, Value, low_bits, sign_extend};

const SEARCH_DEPTH: u32 = 6;
/// In bytes. Lower bits stay in a swizzle, since as offsets they would keep the accesses to two rows from pairing.
const SHORTEST_ROW: u32 = 512;

/// An address without its constant offset, and that offset.
pub fn base_and_offset(function: &Function, address: Value) -> (Value, i64) {
    let inst = &function[address];
    if inst.op == Op::PtrAdd
        && let Some(offset) = function.constant(inst.args[1])
    {
        return (inst.args[0], sign_extend(offset, inst.ty.bits()));
    }
    (address, 0)
}

#[derive(Clone, Copy)]
struct Sum {
    variable: Value,
    constant: u64,
}

impl Sum {
    fn whole(variable: Value) -> Self {
        Self { variable, constant: 0 }
    }
}

impl Builder {
    /// `base + offset` with the constant part of the offset added last, if it has one.
    pub(super) fn split_offset(&mut self, base: Value, offset: Value) -> Option<Value> {
        let Sum { variable, constant } = split(self, offset, None, SEARCH_DEPTH)?;
        let address = self.apply(Op::PtrAdd, &[base, variable]);
        Some(self.with(Op::PtrAdd, address, constant))
    }
}

/// A value as the sum of another and a constant. Under an extension the sum is exact, and the constant is extended.
fn split(builder: &mut Builder, value: Value, extension: Option<Op>, depth: u32) -> Option<Sum> {
    if let Some((inner, flipped)) = builder.with_constant(Op::Xor, value).filter(|_| extension.is_none()) {
        // A swizzled tile has its row among the bits that are flipped. Those that were zero are merely added.
        let constant = flipped & builder.known(inner).zeros & !low_bits(SHORTEST_ROW.ilog2());
        return (constant != 0).then(|| Sum { variable: builder.with(Op::Xor, inner, flipped ^ constant), constant });
    }
    let is_sum =
        matches!(builder.inst(value).op, Op::ZExt | Op::SExt | Op::Build | Op::Add | Op::Or | Op::Shl | Op::Mul);
    if !is_sum || depth == 0 {
        return None;
    }
    let (depth, inst) = (depth - 1, builder.inst(value).clone());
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
            let inner = split(builder, inst.args[0], Some(inst.op), depth)?;
            Some(Sum { variable: builder.op(inst.op, inst.ty, &[inner.variable]), ..inner })
        }
        // An exact sum in the low half carries nothing into the high one. A 64-bit `or` has become this.
        (Op::Build, _) if inst.ty == Type::I64 && builder.ty(inst.args[0]) == Type::I32 => {
            let low = split(builder, inst.args[0], Some(Op::ZExt), depth)?;
            Some(Sum { variable: builder.pair(low.variable, inst.args[1]), ..low })
        }
        _ if !is_exact || (inst.op == Op::Or && !inst.flags.contains(Flags::DISJOINT)) => None,
        (Op::Add | Op::Or, Some(constant)) => {
            let inner = split(builder, inst.args[0], extension, depth).unwrap_or(Sum::whole(inst.args[0]));
            Some(Sum { constant: inner.constant.wrapping_add(extend(constant)), ..inner })
        }
        (Op::Add | Op::Or, None) if is_unsigned => {
            let sides = [0, 1].map(|side| split(builder, inst.args[side], extension, depth));
            if sides.iter().all(Option::is_none) {
                return None;
            }
            let [left, right] = [0, 1].map(|side| sides[side].unwrap_or(Sum::whole(inst.args[side])));
            // An `or` that merely loses bits stays one, and so is shared with the neighbour that has no constant.
            let keeps_bits = [left, right].iter().zip(&inst.args).all(|(side, &whole)| {
                side.variable == whole || builder.with_constant(Op::Or, whole) == Some((side.variable, side.constant))
            });
            let (op, flags) =
                if inst.op == Op::Or && keeps_bits { (Op::Or, Flags::DISJOINT) } else { (Op::Add, flags) };
            let variable = builder.emit(op, inst.ty, &[left.variable, right.variable], flags);
            Some(Sum { variable, constant: left.constant.wrapping_add(right.constant) })
        }
        (Op::Shl | Op::Mul, Some(scale)) if is_unsigned => {
            let inner = split(builder, inst.args[0], extension, depth)?;
            let factor = if inst.op == Op::Shl { 1 << scale } else { scale };
            let variable = builder.emit(inst.op, inst.ty, &[inner.variable, inst.args[1]], flags);
            Some(Sum { variable, constant: inner.constant.wrapping_mul(factor) })
        }
        _ => None,
    }
}
