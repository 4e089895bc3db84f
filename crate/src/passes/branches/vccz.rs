//! A branch on vcc tests the status bit vccz, which only a write of the whole pair brings up to date.

use crate::ir::{Cause, Condition, Exit, Function, Operand};
use crate::target::{Op, Reg};

/// Copies vcc onto itself before each branch on it, if the last write was of one half.
pub fn refresh(function: &mut Function) {
    for position in 0..function.layout.len() {
        let block = function.layout[position];
        if !matches!(function[block].exit, Exit::Branch { condition: Condition::Vcc, .. }) {
            continue;
        }
        let mut written = function[block].insts.iter().rev().flat_map(|inst| inst.defs()).filter_map(Operand::regs);
        if written.find(|regs| regs.overlaps(Reg::VCC.range(2))).is_some_and(|regs| regs.size == 1) {
            let span = function[block].span;
            let copy = function.new_inst(Op::s_mov_b64, [Operand::vcc()], [Operand::vcc()]);
            function[block].insts.push(copy.because(Cause::OperandCopy, span));
        }
    }
}
