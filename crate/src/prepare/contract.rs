//! What may be done to floating-point arithmetic: which multiplications and additions may be fused, and what must stay
//! under its rounding mode. From here on, [`Flags::CONTRACT`] and [`Op::Pin`] alone say so.

use crate::llvm::{Flags, Function, Inst, Module, Op, SourceOp};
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

/// Whether any function may change the rounding mode.
pub fn changes_mode(module: &Module) -> bool {
    let sets_rounding = |inst: &Inst| inst.op.is(Op::Source(SourceOp::SetRounding));
    module.functions.iter().any(|each| each.name == "llvm.amdgcn.s.setreg" || each.values.iter().any(sets_rounding))
}

/// Ties each constrained operation to its place, by its operands and by its result.
pub fn pin_constrained(function: &mut Function) {
    if !function.values.iter().any(|inst| inst.flags.contains(Flags::CONSTRAINED)) {
        return;
    }
    for block in function.block_ids() {
        for value in std::mem::take(&mut function[block].insts) {
            if function[value].flags.contains(Flags::CONSTRAINED) {
                let mut inst = function[value].clone();
                let pin = |ty, operand| Inst { block, origin: inst.origin, ..Inst::new(Op::Pin, ty, &[operand]) };
                for arg in &mut inst.args {
                    *arg = function.append(block, pin(function[*arg].ty, *arg));
                }
                let result = function.append(block, inst.clone());
                function[value] = pin(inst.ty, result);
            }
            function[block].insts.push(value);
        }
    }
}
