//! The scalar registers that may differ between the allocated function and the final code, because an instruction that
//! wrote them is gone or changed. Nothing that is left may read one.

use std::ops::{BitAnd, BitOr, BitOrAssign, Not};

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use smallvec::SmallVec;

use super::bits::{Bits, Unknowns, constant};
use crate::check::Objection;
use crate::diagnostic::Span;
use crate::target::{Arg, Bitwise, Flags, Instruction, Op, Reg, RegRange, Target};

/// A set of scalar registers, by their numbers.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Scalars {
    numbered: u128,
    scc: bool,
}

impl Scalars {
    pub const SCC: Scalars = Scalars { numbered: 0, scc: true };

    /// Vector registers, and those that are only ever read, are left out.
    pub fn of(regs: RegRange) -> Self {
        let numbered = ((1u128 << regs.size) - 1).checked_shl(regs.first.0.into()).unwrap_or(0);
        Self { numbered, scc: regs.first == Reg::SCC }
    }

    fn first(self) -> Option<Reg> {
        match self.numbered {
            0 => Some(Reg::SCC).filter(|_| self.scc),
            numbered => Some(Reg(numbered.trailing_zeros() as u16)),
        }
    }
}

impl BitOr for Scalars {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self { numbered: self.numbered | other.numbered, scc: self.scc | other.scc }
    }
}

impl BitOrAssign for Scalars {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl BitAnd for Scalars {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self { numbered: self.numbered & other.numbered, scc: self.scc & other.scc }
    }
}

impl Not for Scalars {
    type Output = Self;

    fn not(self) -> Self {
        Self { numbered: !self.numbered, scc: !self.scc }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct StretchId(u32);
entity_impl!(StretchId);

/// What the walk through one block found.
#[derive(Default)]
pub struct Stretch {
    span: Span,
    /// Those that it reads before it writes them.
    needs: Scalars,
    /// Those that it writes, and of them those that then differ.
    writes: Scalars,
    spoils: Scalars,
    pub succs: SmallVec<[StretchId; 2]>,
}

impl Stretch {
    pub fn new(span: Span) -> Self {
        Self { span, ..Self::default() }
    }

    pub fn read(&mut self, regs: Scalars, span: Span) -> Result<(), Objection> {
        self.needs |= regs & !self.writes;
        (regs & self.spoils).first().map_or(Ok(()), |reg| Err(objection(reg, span)))
    }

    /// Both sides write the same.
    pub fn write(&mut self, regs: Scalars) {
        self.writes |= regs;
        self.spoils = self.spoils & !regs;
    }

    pub fn spoil(&mut self, regs: Scalars) {
        self.writes |= regs;
        self.spoils |= regs;
    }
}

fn objection(reg: Reg, span: Span) -> Objection {
    Objection::new(span, format!("{reg} is read, but an instruction that wrote it is gone or has changed"))
}

/// Carries the registers that differ along the edges, until that changes nothing.
pub fn check(stretches: &PrimaryMap<StretchId, Stretch>) -> Result<(), Objection> {
    let mut differing = SecondaryMap::<StretchId, Scalars>::with_capacity(stretches.len());
    let mut work: Vec<StretchId> = stretches.keys().filter(|&id| stretches[id].spoils != Scalars::default()).collect();
    while let Some(id) = work.pop() {
        let stretch = &stretches[id];
        if let Some(reg) = (differing[id] & stretch.needs).first() {
            return Err(objection(reg, stretch.span));
        }
        let after = differing[id] & !stretch.writes | stretch.spoils;
        for &succ in &stretch.succs {
            if differing[succ] | after != differing[succ] {
                differing[succ] |= after;
                work.push(succ);
            }
        }
    }
    Ok(())
}

/// Stands among the unknowns for the outcome of a comparison in each lane. No scalar instruction reads a VGPR.
const OUTCOME: Reg = Reg::vgpr(0);

/// One bitwise instruction of the final code, beside those of the allocated function that it stands for.
#[derive(Clone, Default, PartialEq)]
pub struct Rewrite {
    unknowns: Unknowns<Reg>,
    allocated: Registers,
    emitted: Registers,
}

/// `None` is content that has no formula.
#[derive(Clone, Default, PartialEq)]
struct Registers {
    /// The latest last.
    written: SmallVec<[(Reg, Option<Bits>); 8]>,
    /// The result that scc was last set from: it says whether that is not zero.
    tested: Option<SmallVec<[Bits; 2]>>,
}

impl Rewrite {
    /// `None` if the instruction is not bitwise.
    pub fn new(emitted: &Instruction, target: &Target) -> Option<Self> {
        let mut rewrite = Self::default();
        emitted.op.bitwise()?;
        rewrite.emitted.run(emitted, target, &mut rewrite.unknowns);
        Some(rewrite)
    }

    /// For a comparison that the final code makes into exec, after an instruction that may `save` that. `None` unless
    /// it is the allocated comparison, or the opposite, on the same operands.
    pub fn of_comparison(
        allocated: &Instruction,
        save: Option<&Instruction>,
        emitted: &Instruction,
        target: &Target,
    ) -> Option<Self> {
        let (ops, exec) = (target.mask_ops(), target.exec());
        let result = allocated.defs().first()?.regs().filter(|regs| regs.size == 1 && exec.size == 1)?;
        let is_made_of = |op: Op| op.writing_exec() == Some(emitted.op);
        let narrowing = match () {
            _ if is_made_of(allocated.op) => ops.and,
            _ if allocated.op.negated().is_some_and(is_made_of) => ops.andn2,
            _ => return None,
        };
        let mut same = Instruction { op: emitted.op, ..*allocated };
        same.args[0] = Arg::Regs(exec);
        let disturbs =
            |save: &Instruction| save.op != ops.mov || emitted.read().chain([exec]).any(|it| save.writes(it));
        if same != *emitted || save.is_some_and(disturbs) {
            return None;
        }

        let mut rewrite = Self::default();
        if let Some(save) = save {
            rewrite.emitted.run(save, target, &mut rewrite.unknowns);
        }
        let (active, holds) = (rewrite.unknowns.get(exec.first)?, rewrite.unknowns.get(OUTCOME)?);
        let lanes = |op: Op| match op.bitwise() {
            Some(Bitwise::Plain(logic)) => Bits::apply(logic, &active, &holds),
            _ => None,
        };
        // A comparison gives 0 for the inactive lanes.
        rewrite.allocated.written.push((result.first, lanes(ops.and)));
        rewrite.emitted.written.push((exec.first, lanes(narrowing)));
        Some(rewrite)
    }

    /// Takes the next instruction of the allocated function.
    pub fn stands_for(&mut self, inst: &Instruction, target: &Target) {
        self.allocated.run(inst, target, &mut self.unknowns);
    }

    /// Notes which registers the two sides leave the same.
    pub fn finish(mut self, stretch: &mut Stretch) {
        for &(reg, _) in self.allocated.written.iter().chain(&self.emitted.written) {
            let (ours, theirs) =
                (self.emitted.get(reg, &mut self.unknowns), self.allocated.get(reg, &mut self.unknowns));
            let is_written_by_both =
                [&self.allocated, &self.emitted].iter().all(|side| side.written.iter().any(|known| known.0 == reg));
            if is_written_by_both && ours.is_some() && ours == theirs {
                stretch.write(Scalars::of(reg.range(1)));
            } else {
                stretch.spoil(Scalars::of(reg.range(1)));
            }
        }
        if self.emitted.tested.is_some() && self.emitted.tested == self.allocated.tested {
            stretch.write(Scalars::SCC);
        } else {
            stretch.spoil(Scalars::SCC);
        }
    }
}

impl Registers {
    fn get(&self, reg: Reg, unknowns: &mut Unknowns<Reg>) -> Option<Bits> {
        self.written.iter().rfind(|known| known.0 == reg).map_or_else(|| unknowns.get(reg), |known| known.1.clone())
    }

    fn run(&mut self, inst: &Instruction, target: &Target, unknowns: &mut Unknowns<Reg>) {
        let exec = Arg::Regs(target.exec());
        let mut read = |arg: Option<&Arg>, index: usize| match *arg? {
            Arg::Regs(regs) => self.get(regs.first.offset(index), unknowns),
            Arg::Imm(bits) => constant(bits),
            _ => None,
        };
        let mut results = SmallVec::<[_; 4]>::new();
        for (index, reg) in inst.written().flat_map(RegRange::iter).enumerate() {
            let bits = match inst.op.bitwise() {
                Some(Bitwise::Plain(logic)) => {
                    let sources = read(inst.uses().first(), index).zip(read(inst.uses().last(), index));
                    sources.and_then(|(a, b)| Bits::apply(logic, &a, &b))
                }
                Some(Bitwise::SavesExec(_)) => read(Some(&exec), index),
                None => None,
            };
            results.push((reg, bits));
        }
        for (index, reg) in target.exec().iter().enumerate().filter(|_| inst.op.has(Flags::WRITES_EXEC)) {
            let sources = read(inst.uses().first(), index).zip(read(Some(&exec), index));
            let bits = match (inst.op.bitwise(), sources) {
                (Some(Bitwise::SavesExec(logic)), Some((a, b))) => Bits::apply(logic, &a, &b),
                _ => None,
            };
            results.push((reg, bits));
        }
        if inst.op.has(Flags::WRITES_SCC) {
            let width = inst.written().next().map_or(0, |regs| usize::from(regs.size));
            let tested = results[results.len() - width..].iter().map(|result| result.1.clone());
            self.tested = tested.collect::<Option<_>>().filter(|_| inst.op.bitwise().is_some());
        }
        self.written.extend(results);
    }
}
