//! Makes room for one instruction by a parallel copy before it: chooses a window for each operand that needs one,
//! copies the sources there, and moves whatever was in the way.
//!
//! The first attempt looks for the fewest moves. If its choices leave no room, the second packs the operands as
//! [`demand`](crate::alloc::demand) counts them, which is what makes assignment total.

use std::cmp::Reverse;

use super::assign::{Assigner, Windows};
use crate::alloc::demand::{are_interchangeable, is_constrained};
use crate::alloc::moves::{Move, push_parallel};
use crate::alloc::reg_mask::RegMask;
use crate::diagnostic::Diagnostic;
use crate::ir::{Cause, Inst, Operand, Value};
use crate::sort;
use crate::target::Op;
use crate::trace::ssa as event;

/// What the chosen windows ask of each register.
struct Claims {
    /// The value that the instruction reads there.
    reads: [Value; RegMask::CAPACITY],
    read: RegMask,
    written: RegMask,
    /// Written before the sources are read.
    early: RegMask,
    /// Values that leave their register, and where each goes if it still needs one.
    displaced: Vec<(Value, Option<usize>)>,
}

impl Claims {
    fn place_of(&self, value: Value, among: RegMask) -> Option<usize> {
        (self.read & among).iter().find(|&index| self.reads[index] == value)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Attempt {
    FewestMoves,
    Packed,
}

impl Assigner<'_, '_> {
    pub fn arrange(&mut self, inst: &Inst, windows: &mut Windows) -> Result<(), Diagnostic> {
        let mut claims =
            self.attempt(inst, windows, Attempt::FewestMoves).or_else(|| self.attempt(inst, windows, Attempt::Packed));
        if claims.is_none() && self.plan.usable != self.task.usable {
            // Alignment wants more than the pressure said. The budget has it, so it is only occupancy that is lost.
            self.free |= self.task.usable & !self.plan.usable;
            self.plan.usable = self.task.usable;
            claims = self.attempt(inst, windows, Attempt::Packed);
        }
        let claims = claims.ok_or_else(|| self.task.budget_too_small(inst))?;

        let step = |value: Value, to: usize, cause| Move { value, from: self.register(value), to, cause };
        let mut moves: Vec<Move> =
            claims.read.iter().map(|to| step(claims.reads[to], to, Cause::OperandCopy)).collect();
        let new_homes = claims.displaced.iter().filter_map(|&(value, to)| Some((value, to?)));
        moves.extend(
            new_homes
                .clone()
                .filter(|&(_, to)| !claims.read.contains(to))
                .map(|(value, to)| step(value, to, Cause::SplitCopy)),
        );
        claims.displaced.iter().for_each(|&(value, _)| self.release(value));
        new_homes.for_each(|(value, to)| self.occupy(value, to));

        for (index, source) in self.task.operands(inst).skip_while(|(index, _)| *index < inst.def_count.into()) {
            if !is_constrained(source) {
                let value = source.values[0];
                windows[index] = claims.place_of(value, !claims.early).unwrap_or(self.register(value)) as u8;
            }
        }
        moves.retain(|step| step.from != step.to);
        self.move_count += moves.len();
        for &Move { value, from, to, cause } in &moves {
            let (inst, from, to) = (inst.id, self.task.file.reg(from), self.task.file.reg(to));
            match cause {
                Cause::SplitCopy => self.task.trace.record(|| event::Split { inst, value, from, to }),
                _ => self.task.trace.record(|| event::Copy { inst, value, from, to }),
            }
        }
        push_parallel(self.task, &mut moves, inst.span, &mut self.out);
        Ok(())
    }

    fn attempt(&mut self, inst: &Inst, windows: &mut Windows, attempt: Attempt) -> Option<Claims> {
        let mut claims = Claims {
            reads: [Value::UNDEF; RegMask::CAPACITY],
            read: RegMask::EMPTY,
            written: RegMask::EMPTY,
            early: RegMask::EMPTY,
            displaced: Vec::new(),
        };
        let def_count = usize::from(inst.def_count);

        let needs_window = |&(index, operand): &(usize, &Operand)| match index < def_count {
            true => inst.tied_source(index).is_none(),
            false => is_constrained(operand) || (attempt == Attempt::Packed && self.dies(operand.values[0])),
        };
        let mut order: Vec<_> = self.task.operands(inst).filter(needs_window).collect();
        sort::by_key(&mut order, |&(index, operand)| {
            let size = operand.values.len();
            let is_fixed = inst.fixed_reg(operand).is_some();
            // When packing, dying sources and plain results both start from the bottom, so as to share registers.
            let stands_alone = self.stands_alone(inst, index) && attempt == Attempt::Packed;
            let is_loose = index >= def_count && !is_constrained(operand);
            (!is_fixed, stands_alone, index < def_count && !stands_alone, is_loose, size % 2, Reverse(size))
        });

        for (position, &(index, operand)) in order.iter().enumerate() {
            let is_source = index >= def_count;
            let twin = order[..position]
                .iter()
                .find(|&&(other, earlier)| other >= def_count && are_interchangeable(earlier, operand));
            if let Some(&(twin, _)) = twin.filter(|_| is_source) {
                windows[index] = windows[twin];
                continue;
            }
            let is_covered = |value: Value| {
                inst.uses().iter().any(|other| {
                    is_constrained(other) && other.values.contains(&value) && !inst.is_clobbered_early(other)
                })
            };
            if is_source && !is_constrained(operand) && is_covered(operand.values[0]) {
                continue;
            }
            let start = self.choose_window(inst, index, &claims, attempt)?;
            let window = RegMask::window(start, operand.values.len());
            windows[index] = start as u8;
            if is_source {
                claims.reads[start..][..operand.values.len()].copy_from_slice(&operand.values);
                claims.read |= window;
            }
            if let Some(def) = if is_source { operand.tied.map(usize::from) } else { Some(index) } {
                windows[def] = start as u8;
                claims.written |= window;
                if inst.operands[def].early_clobber {
                    claims.early |= window;
                }
            }
        }
        self.find_homes(inst, &mut claims)?;
        Some(claims)
    }

    /// Whether no operand of the other side, source or result, can share this one's registers to any gain.
    fn stands_alone(&self, inst: &Inst, index: usize) -> bool {
        let operand = &inst.operands[index];
        match index < inst.def_count.into() {
            true => operand.early_clobber,
            false => {
                operand.tied.is_some() || (inst.op != Op::call && operand.values.iter().any(|&value| !self.dies(value)))
            }
        }
    }

    fn choose_window(&mut self, inst: &Inst, index: usize, claims: &Claims, attempt: Attempt) -> Option<usize> {
        let (operand, is_source) = (&inst.operands[index], index >= inst.def_count.into());
        let (values, size) = (&operand.values[..], operand.values.len());
        let writes = !is_source || operand.tied.is_some();
        let stands_alone = self.stands_alone(inst, index);
        let fixed = inst.fixed_reg(operand).map(|reg| usize::from(reg.index()));
        let blocked = match (is_source, writes) {
            _ if stands_alone && (writes || (attempt == Attempt::Packed && fixed.is_none())) => {
                claims.read | claims.written
            }
            (true, _) => claims.read | claims.early,
            (false, _) => claims.written,
        };
        let starts = (self.plan.usable & !blocked).starts(self.task.file, size);
        if let Some(fixed) = fixed {
            let is_same = |unit: usize| !writes && claims.reads[fixed + unit] == values[unit];
            let fits = |unit: usize| {
                self.plan.usable.contains(fixed + unit) && (!blocked.contains(fixed + unit) || is_same(unit))
            };
            return (0..size).all(fits).then_some(fixed);
        }
        if attempt == Attempt::Packed {
            return starts.first();
        }

        let planned = self.plan.window(inst, index).filter(|&start| starts.contains(start));
        let is_in_the_way = |value: Value| !value.is_undef() && (is_source || stands_alone || !self.dies(value));
        let moves = |start: usize| -> usize {
            let unit_moves = |(register, &value): (usize, &Value)| match self.holders[register] {
                holder if holder == value => usize::from(writes && !self.dies(value)),
                _ if claims.read.contains(register) => usize::from(!self.dies(claims.reads[register])),
                holder => usize::from(is_source) + usize::from(is_in_the_way(holder)),
            };
            (start..).zip(values).map(unit_moves).sum()
        };
        // Leaving the plan is likely to cost a move for each unit later on.
        let detour = if self.plan.has_company(values[0]) || is_source { size } else { 0 };
        if planned.is_some_and(|start| moves(start) <= usize::from(is_source) * (size - 1)) {
            return planned;
        }
        let cost = |start: usize| 2 * moves(start) + if Some(start) == planned { 0 } else { 2 * detour + 1 };
        let best = starts.iter().min_by_key(|&start| cost(start))?;
        if is_source || Some(best) == planned {
            return Some(best);
        }
        let as_good = starts.iter().filter(|&start| cost(start) == cost(best)).collect();
        self.improvise(values, as_good)
    }

    /// Finds a register for each value that the windows, or a call, drive out of its own.
    fn find_homes(&mut self, inst: &Inst, claims: &mut Claims) -> Option<()> {
        let lasting = if inst.op == Op::call { self.task.call_safe } else { self.plan.usable } & !claims.written;
        let is_loose_source =
            |value: Value| inst.uses().iter().any(|source| !is_constrained(source) && source.values[..] == [value]);
        let mut vacant = self.free & !claims.read;
        let mut homeless = Vec::new();
        for index in (self.plan.usable & !self.free & (claims.read | !lasting)).iter() {
            let value = self.holders[index];
            let suitable = if self.dies(value) { !claims.early } else { lasting };
            if suitable.contains(index) && (claims.reads[index] == value || !claims.read.contains(index)) {
                continue;
            }
            vacant |= RegMask::window(index, 1) & !claims.read;
            match claims.place_of(value, suitable) {
                None if !self.dies(value) || is_loose_source(value) => homeless.push((value, suitable)),
                copy => claims.displaced.push((value, copy)),
            }
        }
        // A source that was copied to its window can give up the register that it came from.
        for value in claims.read.iter().map(|index| claims.reads[index]) {
            let home = self.register(value);
            let copy = claims.place_of(value, if self.dies(value) { !claims.early } else { lasting });
            let is_expendable = match self.dies(value) {
                true => copy.is_some() || !is_loose_source(value),
                false => copy.is_some() && (vacant & lasting).count() < homeless.len(),
            };
            if is_expendable && !claims.read.contains(home) && !vacant.contains(home) {
                vacant.insert(home);
                claims.displaced.push((value, copy));
            }
        }
        sort::by_key(&mut homeless, |&(value, _)| self.dies(value));
        for (value, suitable) in homeless {
            let planned = self.plan.register(value).filter(|&planned| (vacant & suitable).contains(planned));
            let index = planned.or_else(|| self.improvise(&[value], vacant & suitable))?;
            vacant.remove(index);
            claims.displaced.push((value, Some(index)));
        }
        Some(())
    }
}
