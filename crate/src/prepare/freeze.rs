//! Gives `freeze` its meaning: all uses see one value, even if the operand is undefined or poison.
//!
//! The hardware computes some value for anything, so it is enough that the compiler concludes nothing false about it,
//! and gives it a register. Both hold if, among all that the frozen value is computed from, no instruction makes a
//! promise that it could break and no operand is `Undef`. Promotion adds to those values, since it turns a load into
//! whatever was stored. So a freeze stays in the code until promotion is over.

use rustc_hash::FxHashSet;

use super::rebuild::{Rebuilder, Rewrite, rebuild};
use crate::llvm::{BlockId, Flags, Function, Inst, KnownBits, Op, SourceOp, Type, Value};

pub const FREEZE: Op = Op::Source(SourceOp::Freeze);

/// Clears the flags that make poison, on the freezes and on all that they are computed from. Gives those values.
pub fn forget_promises(function: &mut Function) -> Vec<Value> {
    let mut sources: Vec<_> = function.insts().filter(|&value| matches!(function[value].op, FREEZE)).collect();
    let mut seen: FxHashSet<_> = sources.iter().copied().collect();
    let mut next = 0;
    while let Some(&value) = sources.get(next) {
        next += 1;
        function[value].flags -= Flags::PROMISES | Flags::NO_NANS | Flags::NO_INFS;
        for &arg in &function[value].args {
            // What comes out of memory is one value already.
            if function[arg].op.access().is_none() && seen.insert(arg) {
                sources.push(arg);
            }
        }
    }
    sources
}

/// Also gives whether there was any freeze.
pub fn remove(mut function: Function) -> (Function, bool) {
    let sources = forget_promises(&mut function);
    if sources.is_empty() {
        return (function, false);
    }
    for value in sources {
        for slot in 0..function[value].args.len() {
            let Inst { op, ty, .. } = function[function[value].args[slot]];
            if op == Op::Undef {
                function[value].args[slot] = zero(&mut function, ty);
            }
        }
        // The copy works it out again, but reads this for the operands of phis that it has not come to.
        if function[value].block != BlockId::NONE {
            function.known[value.index()] = KnownBits::unknown(function[value].ty.bits());
        }
    }
    (rebuild(function, &mut Unfreeze), true)
}

fn zero(function: &mut Function, ty: Type) -> Value {
    let inst = match ty {
        Type::Units(count) => {
            let units = vec![zero(function, Type::I32); count.into()];
            Inst { block: BlockId(0), ..Inst::new(Op::Build, ty, &units) }
        }
        _ => Inst::new(Op::Const(0), ty, &[]),
    };
    function.known.push(KnownBits::of(function, &inst));
    let (block, value) = (inst.block, function.add(inst));
    if block != BlockId::NONE {
        function[block].insts.insert(0, value);
    }
    value
}

struct Unfreeze;

impl Rewrite for Unfreeze {
    fn rewrite(&mut self, _: &mut Rebuilder, _: Value, inst: &mut Inst) -> Option<Value> {
        (inst.op == FREEZE).then(|| inst.args[0])
    }
}
