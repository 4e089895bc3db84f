//! Which multiplications and additions may be fused. From here on, [`Flags::CONTRACT`] alone says so.

use crate::llvm::{Flags, Function, Inst, Op, SourceOp};
use crate::options::FpContract;

/// Runs before anything is expanded, since an expansion may rely on the rounding of its own products.
pub fn apply(function: &mut Function, mode: FpContract) {
    for index in 0..function.values.len() {
        let inst = &mut function.values[index];
        match mode {
            FpContract::Off => inst.flags.remove(Flags::CONTRACT),
            FpContract::Fast if matches!(inst.op, Op::FMul | Op::FAdd | Op::FSub) => {
                inst.flags.set(Flags::CONTRACT, !inst.flags.contains(Flags::CONSTRAINED));
            }
            FpContract::Fast | FpContract::On => {}
        }
    }
    for index in 0..function.values.len() {
        if function.values[index].op.is(Op::Source(SourceOp::ArithmeticFence)) {
            function.values[index].op = Op::Source(SourceOp::Identity);
            let fenced = function.values[index].args[0];
            function[fenced].flags.remove(Flags::CONTRACT);
        }
    }
    if mode == FpContract::Off {
        split_multiply_adds(function);
    }
}

/// `llvm.fmuladd` leaves the choice to the back end.
fn split_multiply_adds(function: &mut Function) {
    for block in function.block_ids() {
        for value in std::mem::take(&mut function[block].insts) {
            if function[value].op.is(Op::Source(SourceOp::MulAdd)) {
                let inst = function[value].clone();
                let product = function.append(block, Inst { op: Op::FMul, args: inst.args[..2].into(), ..inst });
                function[value] = Inst { op: Op::FAdd, args: [product, inst.args[2]][..].into(), ..inst };
            }
            function[block].insts.push(value);
        }
    }
}
