//! Moves to m0 what instructions read there.
//!
//! Spill code uses m0 as a temporary, so it can hold nothing across allocation. Until this pass, an instruction that
//! reads it has the content as its last source, and counts as overwriting it. The content may be a sum of two sources, so
//! that the places of a tile's loads need no SGPR each.

use crate::analysis::registers::{for_each_read, for_each_write};
use crate::ir::{Cause, Function, Inst};
use crate::target::{Flags, Format, Op, Reg, RegRange, RegSet, Target};

/// How many instructions are looked through for one to put between a write of m0 and its reader.
const SEARCH_DISTANCE: usize = 24;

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
                    let filler = take_filler(target, &mut out, &set);
                    out.push(set.clone());
                    out.extend(filler);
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

/// Takes out a recent instruction that can follow `set`, with the markers of its results. There it saves the `s_nop` that
/// the reader of m0 is owed. Only plain arithmetic passes other instructions.
fn take_filler(target: &Target, out: &mut Vec<Inst>, set: &Inst) -> Vec<Inst> {
    let mut passed = Touched::of(target, set);
    let mut recent = out.iter().enumerate().rev().filter(|(_, inst)| inst.op != Op::debug_value).peekable();
    for distance in 0..SEARCH_DISTANCE {
        let Some((index, inst)) = recent.next().filter(|(_, inst)| !inst.op.has(Flags::SIDE_EFFECT)) else { break };
        let own = Touched::of(target, inst);
        let is_plain =
            inst.op.format().is_valu() && !inst.op.has(Flags::CROSS_LANE) && inst.op.format() != Format::Mfma;
        let is_filler = recent.peek().is_some_and(|(_, before)| Touched::of(target, before).written.contains(Reg::M0));
        let can_move = distance == 0 || (is_plain && own.written.iter().all(Reg::is_vector) && !is_filler);
        if can_move && !own.depends_on(&passed) {
            let marks_result = |marker: &mut Inst| {
                let mut regs = marker.uses().iter().filter_map(|it| it.regs()).flat_map(RegRange::iter);
                marker.op == Op::debug_value && regs.any(|reg| own.written.contains(reg))
            };
            let mut taken = vec![out.remove(index)];
            taken.extend(out.extract_if(index.., marks_result));
            return taken;
        }
        passed.read.union_with(&own.read);
        passed.written.union_with(&own.written);
    }
    Vec::new()
}

#[derive(Default)]
struct Touched {
    read: RegSet,
    written: RegSet,
}

impl Touched {
    fn of(target: &Target, inst: &Inst) -> Self {
        let mut touched = Self::default();
        for_each_read(target, inst, |regs| touched.read.extend(regs.iter()));
        for_each_write(target, inst, |regs| touched.written.extend(regs.iter()));
        touched
    }

    fn depends_on(&self, other: &Self) -> bool {
        self.written.iter().any(|reg| other.read.contains(reg) || other.written.contains(reg))
            || self.read.iter().any(|reg| other.written.contains(reg))
    }
}
