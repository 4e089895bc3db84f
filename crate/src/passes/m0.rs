//! Moves to m0 what instructions read there.
//!
//! Spill code uses m0 as a temporary, so it can hold nothing across allocation. Until this pass, an instruction that
//! reads it has the content as its last source, and counts as overwriting it.

use crate::analysis::registers::{for_each_read, for_each_write};
use crate::ir::{Cause, Function, Inst, Operand};
use crate::target::{Op, Reg, RegRange, Target};

pub fn run(function: &mut Function) {
    let target = function.target;
    for block in function.layout.clone() {
        if !function[block].insts.iter().any(Inst::has_m0_source) {
            continue;
        }
        let mut out: Vec<Inst> = Vec::new();
        let mut held: Option<Operand> = None;
        for mut inst in std::mem::take(&mut function[block].insts) {
            if inst.has_m0_source() {
                let source = inst.operands.pop().expect("it has the source");
                if !held.is_some_and(|held| (held.regs(), held.as_imm()) == (source.regs(), source.as_imm())) {
                    // Another instruction in between saves the `s_nop` that the reader is owed.
                    let goes_earlier = out.last().is_some_and(|last| can_pass(target, last, &source));
                    let set = function.new_inst(Op::s_mov_b32, [Reg::M0.into()], [source.clone()]);
                    out.insert(out.len() - usize::from(goes_earlier), set.because(Cause::Source, inst.span));
                }
                held = Some(source);
            }
            held = held.filter(|source| inst.op != Op::call && !changes(target, &inst, source));
            out.push(inst);
        }
        function[block].insts = out;
    }
}

fn is_m0(regs: RegRange) -> bool {
    regs.contains(Reg::M0)
}

/// Whether it writes m0 or the source.
fn changes(target: &Target, inst: &Inst, source: &Operand) -> bool {
    let mut found = false;
    for_each_write(target, inst, |regs| found |= is_m0(regs) || source.regs().is_some_and(|own| own.overlaps(regs)));
    found
}

fn can_pass(target: &Target, inst: &Inst, source: &Operand) -> bool {
    let mut reads_m0 = false;
    for_each_read(target, inst, |regs| reads_m0 |= is_m0(regs));
    !(reads_m0 || inst.op.is_pseudo() || changes(target, inst, source))
}
