//! Parts loads that may not be adjacent by an instruction that is needed anyway, in place of a nop.
//!
//! Where a page fault replays a run of loads, none of them may overwrite an address of the run. The allocator likes to
//! give a load its own address's register, so the hazard pass would put a nop between any two. The arithmetic just
//! before such a run is mostly the later loads' addresses, and can wait until the earlier ones have issued.

use crate::analysis::dependences::rearrange;
use crate::analysis::registers::machine_form;
use crate::ir::{Function, Inst, Operand};
use crate::target::hazard::Clause;
use crate::target::{Features, Flags, Format, Op, Target};

/// How far back an instruction is looked for.
const REACH: usize = 16;

pub fn part_clauses(function: &mut Function) {
    let target = function.target;
    if !target.supports(Features::XNACK) {
        return;
    }
    for &block in &function.layout {
        let insts = &mut function.blocks[block.index()].insts;
        let may_have_run =
            |pair: &[Inst]| is_access(&pair[0]) && (is_access(&pair[1]) || pair[1].op == Op::debug_value);
        if insts.windows(2).any(may_have_run)
            && let Some(order) = parted(target, insts)
        {
            rearrange(insts, order);
        }
    }
}

/// A better order of the instructions that are not debug markers, if there is one.
fn parted(target: &'static Target, insts: &[Inst]) -> Option<Vec<usize>> {
    let mut order: Vec<_> = insts.iter().enumerate().filter(|(_, inst)| inst.op != Op::debug_value).collect();
    let (mut start, mut has_changed) = (0, false);
    for place in 1..order.len() {
        if !is_access(order[place - 1].1) || !is_access(order[place].1) {
            start = place;
        } else if place - start == REACH || must_part(target, &order[start..=place]) {
            if let Some(spare) = find_spare(&order, place) {
                order[spare..place].rotate_left(1);
                has_changed = true;
            }
            start = place;
        }
    }
    has_changed.then(|| order.into_iter().map(|(index, _)| index).collect())
}

fn is_access(inst: &Inst) -> bool {
    inst.op.format().is_vmem()
}

/// Whether the last access of a run needs a wait state before it.
fn must_part(target: &'static Target, run: &[(usize, &Inst)]) -> bool {
    let mut clause = Clause::default();
    run.iter().filter_map(|(_, inst)| machine_form(target, inst)).any(|access| clause.push(&access))
}

/// An instruction that can move down to just before this place, and that parts no two accesses where it is. The best is
/// one that the access there needs, since it can serve no later place.
fn find_spare(order: &[(usize, &Inst)], place: usize) -> Option<usize> {
    let inst = |index: usize| order[index].1;
    let can_be_passed = |&index: &usize| is_plain(inst(index)) || (is_access(inst(index)) && !inst(index).ordered);
    let earlier = (place.saturating_sub(REACH)..place).rev().take_while(can_be_passed);
    let spares = earlier.filter(|&index| {
        let is_parting = index > 0 && is_access(inst(index - 1)) && is_access(inst(index + 1));
        is_plain(inst(index))
            && !is_parting
            && (index + 1..place).all(|other| are_independent(inst(index), inst(other)))
    });
    spares.min_by_key(|&index| are_independent(inst(index), inst(place)))
}

/// Whether it is vector arithmetic that names all that it touches, and writes only VGPRs.
fn is_plain(inst: &Inst) -> bool {
    inst.op.format().is_valu()
        && !inst.has_effect()
        && !inst.op.has(Flags::READS_VCC | Flags::READS_M0 | Flags::CROSS_LANE)
        && inst.op != Op::v_swap_b32
        && inst.op.format() != Format::Mfma
        && inst.defs().iter().all(|def| def.reg.is_some_and(|reg| reg.is_vector()))
}

fn are_independent(a: &Inst, b: &Inst) -> bool {
    let overwrites = |writer: &Inst, other: &Inst| {
        let mut written = writer.defs().iter().filter_map(Operand::regs);
        written.any(|regs| other.operands.iter().filter_map(Operand::regs).any(|touched| touched.overlaps(regs)))
    };
    !overwrites(a, b) && !overwrites(b, a)
}
