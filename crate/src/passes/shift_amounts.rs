//! Keeps the amounts of 64-bit shifts out of the registers where an erratum makes them go wrong.
//!
//! Such a shift may give a wrong result if its amount is in the last VGPR that the wave was given. Which that is depends
//! on the kernel, so any last register of a block counts, unless the function uses a higher one. It seldom happens, so
//! the allocators ignore it. Here the amount moves into the result's first register, or, if the shift reads that too,
//! trades places with a low register for the length of the shift. LLVM's `fixShift64HighRegBug` does likewise.

use crate::analysis::registers::RegisterCounts;
use crate::ir::{Cause, Function, Inst, Operand};
use crate::target::{Errata, Op, Reg, RegRange};

pub fn run(function: &mut Function) {
    let target = function.target;
    if !target.errata.contains(Errata::SHIFT_AMOUNT_IN_LAST_VGPR) {
        return;
    }
    let count = RegisterCounts::of(function).vgprs;
    let is_affected = |inst: &Inst| target.misreads_shift(inst.op, inst.uses().first().and_then(|it| it.reg), count);
    for block in function.layout.clone() {
        if !function[block].insts.iter().any(is_affected) {
            continue;
        }
        let mut out = Vec::new();
        for inst in std::mem::take(&mut function[block].insts) {
            if is_affected(&inst) {
                move_amount(function, inst, &mut out);
            } else {
                out.push(inst);
            }
        }
        function[block].insts = out;
    }
}

fn move_amount(function: &mut Function, mut shift: Inst, out: &mut Vec<Inst>) {
    let (Some(result), Some(amount)) = (shift.defs()[0].regs(), shift.uses()[0].reg) else {
        unreachable!("both have their registers by now")
    };
    let span = shift.span;
    if shift.uses()[1].regs() != Some(result) {
        let copy = function.new_inst(Op::v_mov_b32, [result.first.into()], [amount.into()]);
        shift.uses_mut()[0].reg = Some(result.first);
        return out.extend([copy.because(Cause::OperandCopy, span), shift]);
    }
    // If the amount is a half of the shifted value, the whole value trades places.
    let moved: RegRange = if result.contains(amount) { result } else { amount.range(1) };
    let other = Reg::vgpr(if result.first == Reg::vgpr(0) { 2 } else { 0 });
    for operand in &mut shift.operands {
        if let Some(reg) = operand.reg.filter(|&reg| moved.contains(reg)) {
            operand.reg = Some(other.offset((reg.index() - moved.first.index()).into()));
        }
    }
    let mut swap = |out: &mut Vec<Inst>| {
        for (index, reg) in moved.iter().enumerate() {
            let pair = [reg, other.offset(index)].map(Operand::from);
            out.push(function.new_inst(Op::v_swap_b32, pair, []).because(Cause::OperandCopy, span));
        }
    };
    swap(out);
    out.push(shift);
    swap(out);
}
