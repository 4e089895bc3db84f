//! One pass for the rewrites that join instructions: merged accesses, and fused multiply-adds.

use super::alias;
use super::merge::Merges;
use super::rebuild::{Rebuilder, Rewrite, live_values, rebuild};
use crate::llvm::{Flags, Function, Inst, Module, Op, Value};

struct Combine {
    merges: Merges,
    /// By value: whether it is a product that all of its users can absorb.
    is_fusable: Vec<bool>,
}

pub fn run(mut function: Function, module: &Module) -> Function {
    let objects = alias::objects(&function, module);
    if function.is_kernel {
        alias::mark_invariant_loads(&mut function, &objects);
    }
    let contracts = |inst: &Inst, ops: &[Op]| inst.flags.contains(Flags::CONTRACT) && ops.contains(&inst.op);
    let mut is_fusable: Vec<_> = function.values.iter().map(|inst| contracts(inst, &[Op::FMul])).collect();
    if is_fusable.contains(&true) {
        let is_live = live_values(&function);
        for inst in function.insts().filter(|value| is_live[value.index()]).map(|value| &function[value]) {
            for &arg in &inst.args {
                is_fusable[arg.index()] &= contracts(inst, &[Op::FAdd, Op::FSub]) && function[arg].block == inst.block;
            }
        }
    }
    let merges = Merges::find(&function, module, &objects);
    rebuild(function, &mut Combine { merges, is_fusable })
}

impl Rewrite for Combine {
    fn keeps(&self, old: Value) -> Option<bool> {
        Some(self.merges.demanded[old.index()] != 0)
    }

    fn phi_bits(&self, phi: Value) -> u64 {
        self.merges.demanded[phi.index()]
    }

    fn rewrite(&mut self, new: &mut Rebuilder, old: Value, inst: &mut Inst) -> Option<Value> {
        if self.merges.demanded[old.index()] != super::demanded::all_of(inst.ty) {
            inst.flags -= Flags::PROMISES;
        }
        if !matches!(inst.op, Op::FAdd | Op::FSub) {
            return self.merges.rewrite(new, old, inst);
        }
        let side = new.old[old].args.iter().position(|arg| self.is_fusable[arg.index()])?;
        let product = &new.old[new.old[old].args[side]];
        let mut args = [new.value(product.args[0]), new.value(product.args[1]), inst.args[1 - side]];
        if inst.op == Op::FSub {
            let negated = if side == 0 { 2 } else { usize::from(new.builder.bits(args[1]).is_some()) };
            args[negated] = new.builder.apply(Op::FNeg, &[args[negated]]);
        }
        Some(new.builder.emit(Op::Fma, inst.ty, &args, inst.flags & product.flags))
    }
}
