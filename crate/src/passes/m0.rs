//! Moves to m0 what instructions read there.
//!
//! Spill code uses m0 as a temporary, so it can hold nothing across allocation. Until this pass, an instruction that
//! reads it has the content as its last source, and counts as overwriting it. The content may be a sum of two sources, so
//! that the places of a tile's loads need no SGPR each.

use crate::analysis::registers::{for_each_read, for_each_write};
use crate::ir::{Cause, Function, Inst};
use crate::target::{Op, Reg, RegRange, Target};

pub fn run(function: &mut Function) {
    let target = function.target;
    for block in function.layout.clone() {
        if !function[block].insts.iter().any(Inst::has_m0_source) {
            continue;
        }
        let mut out: Vec<Inst> = Vec::new();
        // The latest write of m0, for as long as a repeat would change nothing.
        let mut held: Option<Inst> = None;
        for mut inst in std::mem::take(&mut function[block].insts) {
            if inst.has_m0_source() {
                let terms = inst.operands.split_off(inst.operands.len() - inst.m0_terms().len());
                let op = if terms.len() == 1 { Op::s_mov_b32 } else { Op::s_add_i32 };
                let set = function.new_inst(op, [Reg::M0.into()], terms).because(Cause::Source, inst.span);
                if !held.is_some_and(|held| sources(&held).eq(sources(&set))) {
                    // Another instruction in between saves the `s_nop` that the reader is owed.
                    let goes_earlier = out.last().is_some_and(|last| can_pass(target, last, &set));
                    out.insert(out.len() - usize::from(goes_earlier), set.clone());
                }
                held = Some(set);
            }
            held = held.filter(|set| !disturbs(target, &inst, set));
            out.push(inst);
        }
        function[block].insts = out;
    }
}

fn sources(set: &Inst) -> impl Iterator<Item = (Option<RegRange>, Option<i64>)> {
    set.uses().iter().map(|source| (source.regs(), source.as_imm()))
}

/// Whether it writes m0 or one of the sources.
fn disturbs(target: &Target, inst: &Inst, set: &Inst) -> bool {
    let mut found = false;
    for_each_write(target, inst, |regs| {
        found |= set.operands.iter().filter_map(|it| it.regs()).any(|own| own.overlaps(regs))
    });
    found
}

fn can_pass(target: &Target, inst: &Inst, set: &Inst) -> bool {
    let mut reads_result = false;
    for_each_read(target, inst, |read| for_each_write(target, set, |written| reads_result |= read.overlaps(written)));
    !(reads_result || inst.op.is_pseudo() || disturbs(target, inst, set))
}
