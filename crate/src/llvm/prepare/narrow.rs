//! Drops work on bits that nothing reads: masks and extensions, and the high halves of 64-bit arithmetic.

use super::builder::Builder;
use super::demanded::{all_of, demanded_bits};
use super::rebuild::{Rebuilder, Rewrite, rebuild};
use crate::llvm::{Flags, Function, Inst, Op, Type, Value};

struct Narrow {
    demanded: Vec<u64>,
    uses: Vec<u32>,
}

pub fn run(function: Function) -> Function {
    let mut pass = Narrow { demanded: demanded_bits(&function), uses: function.use_counts() };
    rebuild(function, &mut pass)
}

impl Rewrite for Narrow {
    fn keeps(&self, old: Value) -> Option<bool> {
        Some(self.demanded[old.index()] != 0)
    }

    fn phi_type(&self, old: &Function, phi: Value) -> Type {
        let is_small = |&arg: &Value| old.known[arg.index()].max() >> 32 == 0;
        let is_narrow = self.demanded[phi.index()] >> 32 == 0 || old[phi].args.iter().all(is_small);
        if old[phi].ty == Type::I64 && is_narrow { Type::I32 } else { old[phi].ty }
    }

    fn phi_bits(&self, phi: Value) -> u64 {
        self.demanded[phi.index()]
    }

    fn rewrite(&mut self, new: &mut Rebuilder, old: Value, inst: &mut Inst) -> Option<Value> {
        let (wanted, builder) = (self.demanded[old.index()], &mut new.builder);
        if let (Op::SExtFrom(bits), Some(&load)) = (inst.op, new.old[old].args.first())
            && self.uses[load.index()] == 1
            && let Inst { op: Op::Load(access), flags, .. } = &mut builder.function[inst.args[0]]
            && matches!(new.old[load].op, Op::Load(_))
            && 8 * access.bytes == bits
            && !flags.contains(Flags::INVARIANT)
        {
            *flags |= Flags::SIGNED;
            builder.function.known[inst.args[0].index()] =
                crate::llvm::KnownBits::of(&builder.function, builder.inst(inst.args[0]));
            return Some(inst.args[0]);
        }
        if wanted == all_of(inst.ty) || !inst.ty.is_int() {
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
