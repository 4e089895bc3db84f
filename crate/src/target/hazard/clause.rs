//! Runs of memory accesses that a page fault replays together.

use smallvec::SmallVec;

use crate::target::{Flags, Format, Instruction, Op, RegRange, RegSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Unit {
    Scalar,
    Vector,
}

impl Unit {
    fn of(op: Op) -> Option<Unit> {
        match op.format() {
            Format::Smem => Some(Unit::Scalar),
            format if format.is_vmem() => Some(Unit::Vector),
            _ => None,
        }
    }
}

/// A run of adjacent scalar, or adjacent vector, memory accesses: LLVM's soft clause. With XNACK on, a page fault
/// replays the whole run, so no member may overwrite what a member reads. Any other instruction ends the run.
#[derive(Clone, Debug, Default)]
pub struct Clause {
    /// `None` outside a run.
    unit: Option<Unit>,
    has_load: bool,
    written: RegSet,
    read: RegSet,
}

impl Clause {
    /// Takes the next instruction, and says whether a wait state must come before it. If so, it starts a new run.
    pub fn push(&mut self, inst: &Instruction) -> bool {
        // A replayed load would see what the store wrote.
        let stores_after_load =
            self.has_load && self.unit == Unit::of(inst.op) && inst.op.has(Flags::STORES | Flags::TO_LDS);
        let must_split = self.overwrites_a_source(inst) || stores_after_load;
        if must_split {
            self.end();
            self.overwrites_a_source(inst);
        }
        must_split
    }

    /// Takes the next instruction, and says whether a replay of the run would now go wrong.
    fn overwrites_a_source(&mut self, inst: &Instruction) -> bool {
        let unit = Unit::of(inst.op);
        if unit != self.unit {
            *self = Self { unit, ..Self::default() };
        }
        if unit.is_none() {
            return false;
        }
        // The first load writes nothing until it has succeeded, so by itself it may overwrite its address.
        let follows_load = self.has_load;
        self.has_load |= !inst.defs().is_empty();
        self.written.extend(inst.written().flat_map(RegRange::iter));
        self.read.extend(inst.read().flat_map(RegRange::iter));
        follows_load && self.written.intersects(&self.read)
    }

    /// Whether a replay would go wrong if `next` followed these instructions, which come nearest first.
    pub fn is_spoiled_by<'a>(before: impl Iterator<Item = &'a Instruction>, next: &'a Instruction) -> bool {
        /// LLVM looks no further back for the start of a run, and its code must pass.
        const REACH: usize = 5;
        let Some(unit) = Unit::of(next.op) else { return false };
        let run: SmallVec<[_; REACH]> = before.take(REACH).take_while(|inst| Unit::of(inst.op) == Some(unit)).collect();
        // The first load writes nothing until it has succeeded, so by itself it may overwrite its address.
        if run.iter().all(|inst| inst.defs().is_empty()) {
            return false;
        }
        let members = || run.iter().copied().chain([next]);
        // A load that keeps a part of its result may do so twice.
        let sources = |inst: &'a Instruction| {
            let slots = inst.op.info().uses.iter().zip(inst.uses());
            slots.filter(|(slot, _)| !slot.tied || inst.op.is_atomic()).filter_map(|(_, arg)| arg.regs())
        };
        members().flat_map(sources).any(|source| members().any(|member| member.writes(source)))
    }

    pub fn end(&mut self) {
        if self.unit.is_some() {
            *self = Self::default();
        }
    }
}
