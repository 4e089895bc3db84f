//! Drops work on bits that nothing reads: masks and extensions, and the high halves of 64-bit arithmetic.

use super::builder::Builder;
use super::demanded::all_of;
use crate::llvm::{Flags, Inst, Op, Type, Value};

/// A cheaper value that agrees with an instruction in the wanted bits.
pub fn to_bits(builder: &mut Builder, inst: &mut Inst, wanted: u64) -> Option<Value> {
    if !inst.ty.is_int() || wanted == all_of(inst.ty) {
        return None;
    }
    inst.flags -= Flags::PROMISES;
    let constant = inst.args.get(1).and_then(|&arg| builder.bits(arg));
    match (inst.op, constant) {
        (Op::And, Some(mask)) if wanted & !mask == 0 => Some(inst.args[0]),
        (Op::Or | Op::Xor, Some(bits)) if wanted & bits == 0 => Some(inst.args[0]),
        (Op::SExtFrom(bits), _) if wanted >> bits == 0 => Some(inst.args[0]),
        (Op::PackHalves, _) if wanted >> 16 == 0 => Some(builder.integer(inst.args[0])),
        _ if inst.ty == Type::I64 && wanted >> 32 == 0 => {
            low_half(builder, inst).map(|low| builder.op(Op::ZExt, Type::I64, &[low]))
        }
        _ => None,
    }
}

fn low_half(builder: &mut Builder, inst: &Inst) -> Option<Value> {
    let is_short_shift = || builder.known(inst.args[1]).max() < 32;
    Some(match inst.op {
        Op::LShr | Op::AShr if is_short_shift() => {
            let args = [builder.unit(inst.args[0], 1), builder.unit(inst.args[0], 0), inst.args[1]];
            builder.apply(Op::FunnelRight, &args)
        }
        Op::Shl if !is_short_shift() => return None,
        Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor | Op::Shl => {
            let args = [builder.unit(inst.args[0], 0), builder.unit(inst.args[1], 0)];
            builder.apply(inst.op, &args)
        }
        Op::Select => {
            let (if_true, if_false) = (builder.unit(inst.args[1], 0), builder.unit(inst.args[2], 0));
            builder.select(inst.args[0], if_true, if_false)
        }
        _ => return None,
    })
}
