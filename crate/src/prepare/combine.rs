//! The last copy of a function, in which accesses are merged, unread bits dropped and multiply-adds fused.
//!
//! All three are decided on the old function, where every user of a value can be seen, and carried out in one copy.

use super::demanded::demanded_bits;
use super::merge::Merges;
use super::rebuild::{Rebuilder, Rewrite, rebuild};
use super::{alias, invariant, narrow};
use crate::llvm::{Flags, Function, Inst, KnownBits, Module, Op, Type, Value};

struct Combine {
    merges: Merges,
    /// By value.
    demanded: Vec<u64>,
    /// By value: whether all of its users can absorb it.
    is_absorbed: Vec<bool>,
}

/// A product in a sum, or a short load in the extension of its sign.
fn absorbs(user: &Inst, operand: &Inst) -> bool {
    match (user.op, operand.op) {
        (Op::FAdd | Op::FSub, Op::FMul) => {
            (user.flags & operand.flags).contains(Flags::CONTRACT) && user.block == operand.block
        }
        (Op::SExtFrom(bits), Op::Load(access)) => u32::from(bits) == 8 * u32::from(access.bytes),
        _ => false,
    }
}

pub fn run(mut function: Function, module: &Module) -> Function {
    let objects = alias::objects(&function, module);
    if function.is_kernel {
        invariant::mark_loads(&mut function, &objects);
    }
    let (demanded, mut is_absorbed) = (demanded_bits(&function), vec![true; function.values.len()]);
    for user in function.insts().filter(|value| demanded[value.index()] != 0).map(|value| &function[value]) {
        for &arg in &user.args {
            is_absorbed[arg.index()] &= absorbs(user, &function[arg]);
        }
    }
    let merges = Merges::find(&function, module, &objects, &demanded);
    rebuild(function, &mut Combine { merges, demanded, is_absorbed })
}

impl Combine {
    /// A product is fused only if all its users can take it, since it would otherwise be computed twice.
    fn fuse(&self, new: &mut Rebuilder, old: Value, inst: &Inst) -> Option<Value> {
        let side = new.old[old].args.iter().position(|arg| self.is_absorbed[arg.index()])?;
        let product = &new.old[new.old[old].args[side]];
        let mut args = [new.value(product.args[0]), new.value(product.args[1]), inst.args[1 - side]];
        if inst.op == Op::FSub {
            // In `c - a * b` either factor can take the sign, and a constant does so for free.
            let negated = if side == 0 { 2 } else { usize::from(new.builder.bits(args[1]).is_some()) };
            args[negated] = new.builder.apply(Op::FNeg, &[args[negated]]);
        }
        Some(new.builder.emit(Op::Fma, inst.ty, &args, inst.flags & product.flags))
    }
}

impl Rewrite for Combine {
    fn keeps(&self, old: Value) -> Option<bool> {
        Some(self.demanded[old.index()] != 0)
    }

    fn phi_type(&self, old: &Function, phi: Value) -> Type {
        let high_bits = self.demanded[phi.index()] >> 32;
        let is_narrow = old[phi].ty == Type::I64 && high_bits & KnownBits::of_phi(old, phi).max() >> 32 == 0;
        if is_narrow { Type::I32 } else { old[phi].ty }
    }

    fn phi_bits(&self, phi: Value) -> u64 {
        self.demanded[phi.index()]
    }

    fn rewrite(&mut self, new: &mut Rebuilder, old: Value, inst: &mut Inst) -> Option<Value> {
        let wanted = self.demanded[old.index()];
        match inst.op {
            Op::FAdd | Op::FSub => self.fuse(new, old, inst),
            Op::Load(access) => {
                let is_signed =
                    access.bytes < 4 && self.is_absorbed[old.index()] && !inst.flags.contains(Flags::INVARIANT);
                inst.flags.set(Flags::SIGNED, is_signed);
                self.merges.rewrite(new, old, inst, wanted)
            }
            Op::Store(_) => self.merges.rewrite(new, old, inst, wanted),
            _ => narrow::to_bits(&mut new.builder, inst, wanted),
        }
    }
}
