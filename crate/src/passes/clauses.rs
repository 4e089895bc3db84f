//! Puts `s_clause` before each run of like memory accesses, so that no other wave's accesses come between them.
//!
//! The scheduler has put the accesses next to each other; this only marks them. As in LLVM's `SIInsertHardClauses`, the
//! members of a clause are all loads, all stores or all atomics, of one unit, and neighbours share a base. LLVM also
//! knows when two addresses point into one object, for which a common scalar base stands in here.

use crate::analysis::edit::insert_before;
use crate::analysis::registers::machine_form;
use crate::ir::{Cause, Function};
use crate::target::{Arg, Class, Flags, Format, Instruction, Op};

/// The operand has room for 63, but LLVM keeps to this on every GPU that has the instruction and is known here.
const LONGEST_CLAUSE: usize = 32;

#[derive(Clone, Copy)]
struct Access {
    /// Global, scratch and buffer accesses all count as global ones.
    format: Format,
    direction: Flags,
    vector_address: Arg,
    scalar_base: Arg,
}

impl Access {
    fn of(inst: &Instruction) -> Option<Self> {
        let (op, direction) = (inst.op, inst.op.info().flags & (Flags::LOADS | Flags::STORES));
        let operand = |classes: &[Class]| {
            let mut sources = op.info().uses.iter().zip(inst.uses());
            sources.find(|(slot, _)| classes.contains(&slot.class)).map_or(Arg::Off, |(_, &arg)| arg)
        };
        let (format, vector_address) = match op.format() {
            _ if op.access().is_none() => return None,
            Format::Smem => (Format::Smem, Arg::Off),
            Format::Buffer => (Format::Global, Arg::Off),
            Format::Global | Format::Scratch => (Format::Global, operand(&[Class::VectorAddress])),
            Format::Flat => (Format::Flat, inst.uses()[0]),
            _ => return None,
        };
        Some(Self { format, direction, vector_address, scalar_base: operand(&[Class::Sgpr, Class::ScalarAddress]) })
    }

    fn goes_with(&self, next: &Access) -> bool {
        let shares = |own: Arg, other: Arg| own == other && own != Arg::Off;
        (self.format, self.direction) == (next.format, next.direction)
            && (shares(self.vector_address, next.vector_address)
                || shares(self.scalar_base, next.scalar_base)
                || (self.vector_address, self.scalar_base) == (next.vector_address, next.scalar_base))
    }
}

pub fn run(function: &mut Function) {
    let target = function.target;
    if !target.has(Op::s_clause) {
        return;
    }
    // Each instruction that makes code, by its index in its block.
    let mut issued: Vec<(usize, Option<Access>)> = Vec::new();
    for block in function.layout.clone() {
        issued.clear();
        for (index, inst) in function[block].insts.iter().enumerate() {
            if inst.op.format().is_memory() {
                issued.push((index, machine_form(target, inst).as_ref().and_then(Access::of)));
            } else if !inst.op.is_pseudo() || inst.op == Op::call {
                issued.push((index, None));
            }
        }
        // Inline assembly may have clauses of its own, and clauses do not nest.
        if function[block].insts.iter().any(|inst| inst.op == Op::s_clause) {
            continue;
        }
        let runs =
            issued.chunk_by(|(_, own), (_, next)| own.zip(*next).is_some_and(|(own, next)| own.goes_with(&next)));
        let clauses = runs.flat_map(|run| run.chunks(LONGEST_CLAUSE)).filter(|clause| clause.len() > 1);
        let marks = clauses
            .map(|clause| (clause[0].0, Instruction::with_operand(Op::s_clause, clause.len() as i64 - 1), Cause::Hint));
        insert_before(function, block, marks);
    }
}
