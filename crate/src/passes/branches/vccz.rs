//! A branch on vcc tests the status bit vccz, which only a write of the whole pair brings up to date.

use crate::ir::{Cause, Condition, Exit, Function, Operand};

/// Copies vcc onto itself before each branch on it, if the last write was of one half.
pub fn refresh(function: &mut Function) {
    let (vcc, mov) = (function.target.vcc(), function.target.mask_ops().mov);
    for position in 0..function.layout.len() {
        let block = function.layout[position];
        if !matches!(function[block].exit, Exit::Branch { condition: Condition::Vcc, .. }) {
            continue;
        }
        // A write of vcc and its readers are in one block.
        let mut written = function[block].insts.iter().rev().flat_map(|inst| inst.defs()).filter_map(Operand::regs);
        if written.find(|regs| regs.overlaps(vcc)).is_some_and(|last| last.size < vcc.size) {
            let span = function[block].span;
            let copy = function.new_inst(mov, [vcc.into()], [vcc.into()]);
            function[block].insts.push(copy.because(Cause::OperandCopy, span));
        }
    }
}
