//! Makes room for one instruction by a parallel copy before it.
//!
//! It chooses a window for each operand that needs one, copies the sources into theirs, and moves whatever was in the
//! way to another register. Only operands need adjacent registers, and only at their own instruction. Every other live
//! value is a single unit that fits in any hole, so displacing it never displaces a third.
//!
//! The first attempt looks for the fewest moves, one operand at a time, and may leave no window for a later one. The
//! second packs the operands from the bottom of the file, as [`demand`](crate::alloc::demand) counts them. The spiller
//! has left that many registers beside the live values, so the second attempt fails only for want of alignment.

use std::cmp::Reverse;

use super::Assigner;
use crate::alloc::demand::{can_share_window, is_constrained, is_readable_from_window};
use crate::alloc::moves::{Move, sequentialize};
use crate::alloc::reg_mask::RegMask;
use crate::alloc::task::{fixed_register, is_result};
use crate::diagnostic::Diagnostic;
use crate::ir::{Cause, Inst, Value};
use crate::target::Op;
use crate::trace::ssa as event;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Strategy {
    FewestMoves,
    Packed,
}

/// What the windows that have been chosen so far ask of each register.
struct Claims {
    /// The value that the instruction reads there, or `UNDEF`.
    sources: [Value; RegMask::CAPACITY],
    read: RegMask,
    written: RegMask,
    /// Written before the sources are read.
    clobbered_early: RegMask,
    displaced: Vec<Displaced>,
}

/// A live value that gives up its register.
struct Displaced {
    value: Value,
    /// `None` if it dies at the instruction, and is read only from the windows that it is copied to.
    to: Option<usize>,
}

impl Claims {
    fn new() -> Self {
        Self {
            sources: [Value::UNDEF; RegMask::CAPACITY],
            read: RegMask::EMPTY,
            written: RegMask::EMPTY,
            clobbered_early: RegMask::EMPTY,
            displaced: Vec::new(),
        }
    }

    /// A register of a source's window that will hold this value.
    fn copy_of(&self, value: Value, among: RegMask) -> Option<usize> {
        (self.read & among).iter().find(|&register| self.sources[register] == value)
    }
}

/// The order in which operands choose their windows: the hardest to please go first. `false` sorts before `true`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ChoosingOrder {
    is_movable: bool,
    /// When packing, the dying sources and then the plain results each start from the bottom, so as to overlap. The
    /// operands that overlap nothing go above both.
    is_packed_apart: bool,
    is_overlapping_result: bool,
    is_plain_source: bool,
    /// Even sizes leave the next window aligned.
    has_odd_size: bool,
    size: Reverse<usize>,
}

impl Assigner<'_, '_> {
    /// Fills in `starts`, updates the registers, and returns the moves that are to go before the instruction.
    pub(super) fn repair(&mut self, inst: &Inst, starts: &mut [usize]) -> Result<Vec<Inst>, Diagnostic> {
        let claims = self.find_claims(inst, starts).ok_or_else(|| self.task.budget_too_small(inst))?;

        let mut moves = Vec::new();
        let mut add_move = |value: Value, to: usize, cause: Cause| {
            let from = self.register(value);
            if from != to {
                moves.push(Move { value, from, to, cause });
            }
        };
        for to in claims.read.iter() {
            add_move(claims.sources[to], to, Cause::OperandCopy);
        }
        for displaced in &claims.displaced {
            // One that goes on living in a source's window has its move already.
            if let Some(to) = displaced.to
                && !claims.read.contains(to)
            {
                add_move(displaced.value, to, Cause::SplitCopy);
            }
        }

        // The moves happen at once, so all the old registers are given up before any new one is taken.
        for displaced in &claims.displaced {
            self.release(displaced.value);
        }
        for displaced in &claims.displaced {
            if let Some(to) = displaced.to {
                self.occupy(displaced.value, to);
            }
        }
        for (index, source) in self.task.sources(inst) {
            if !is_constrained(source) {
                let value = source.values[0];
                starts[index] = claims.copy_of(value, !claims.clobbered_early).unwrap_or(self.register(value));
            }
        }

        self.move_count += moves.len();
        for &Move { value, from, to, cause } in &moves {
            let (inst, from, to) = (inst.id, self.task.class.reg(from), self.task.class.reg(to));
            if cause == Cause::SplitCopy {
                self.task.trace.record(|| event::Split { inst, value, from, to });
            } else {
                self.task.trace.record(|| event::Copy { inst, value, from, to });
            }
        }
        Ok(sequentialize(self.task, moves, inst.span))
    }

    fn find_claims(&mut self, inst: &Inst, starts: &mut [usize]) -> Option<Claims> {
        for strategy in [Strategy::FewestMoves, Strategy::Packed] {
            if let Some(claims) = self.try_strategy(inst, starts, strategy) {
                return Some(claims);
            }
        }
        if self.plan.usable == self.task.usable {
            return None;
        }
        // Alignment wants more than the pressure said. The budget has it, so it is only occupancy that is lost.
        self.free |= self.task.usable & !self.plan.usable;
        self.plan.usable = self.task.usable;
        self.try_strategy(inst, starts, Strategy::Packed)
    }

    fn try_strategy(&mut self, inst: &Inst, starts: &mut [usize], strategy: Strategy) -> Option<Claims> {
        let mut claims = Claims::new();
        let order = self.operands_in_choosing_order(inst, strategy);
        for (turn, &index) in order.iter().enumerate() {
            let operand = &inst.operands[index];
            let is_source = !is_result(inst, index);
            if is_source {
                let is_twin =
                    |other: usize| !is_result(inst, other) && can_share_window(&inst.operands[other], operand);
                if let Some(&twin) = order[..turn].iter().find(|&&other| is_twin(other)) {
                    starts[index] = starts[twin];
                    continue;
                }
                if !is_constrained(operand) && is_readable_from_window(inst, operand.values[0]) {
                    continue;
                }
            }

            let start = self.choose_window(inst, index, &claims, strategy)?;
            let window = RegMask::window(start, operand.size());
            starts[index] = start;
            if is_source {
                for (register, &value) in (start..).zip(&operand.values) {
                    if !self.plan.is_filler(value) {
                        claims.sources[register] = value;
                        claims.read.insert(register);
                    }
                }
            }
            let result = if is_source { operand.tied.map(usize::from) } else { Some(index) };
            if let Some(result) = result {
                starts[result] = start;
                claims.written |= window;
                if inst.operands[result].early_clobber {
                    claims.clobbered_early |= window;
                }
            }
        }
        self.displace_occupants(inst, claims)
    }

    /// The indices of the operands that need a window. A tied result gets its source's. A plain source is read from
    /// wherever it is, unless it dies and is packed with the others for a result to overlap.
    fn operands_in_choosing_order(&self, inst: &Inst, strategy: Strategy) -> Vec<usize> {
        let is_packing = strategy == Strategy::Packed;
        let mut order = Vec::new();
        for (index, operand) in self.task.operands(inst) {
            let needs_window = if is_result(inst, index) {
                inst.tied_source(index).is_none()
            } else {
                is_constrained(operand) || (is_packing && self.dies(operand.values[0]))
            };
            if needs_window {
                order.push(index);
            }
        }
        order.sort_by_key(|&index| {
            let operand = &inst.operands[index];
            let is_packed_apart = is_packing && self.is_exclusive(inst, index);
            ChoosingOrder {
                is_movable: inst.fixed_reg(operand).is_none(),
                is_packed_apart,
                is_overlapping_result: is_result(inst, index) && !is_packed_apart,
                is_plain_source: !is_result(inst, index) && !is_constrained(operand),
                has_odd_size: operand.size() % 2 == 1,
                size: Reverse(operand.size()),
            }
        });
        order
    }

    /// Whether the demand counts the operand's window as taken both before and after the instruction.
    fn is_exclusive(&self, inst: &Inst, index: usize) -> bool {
        let operand = &inst.operands[index];
        if is_result(inst, index) {
            operand.early_clobber
        } else {
            operand.tied.is_some() || (inst.op != Op::call && operand.values.iter().any(|&value| !self.dies(value)))
        }
    }

    /// A start that keeps clear of the earlier windows. Live values are no obstacle, only a cost.
    fn choose_window(&mut self, inst: &Inst, index: usize, claims: &Claims, strategy: Strategy) -> Option<usize> {
        let operand = &inst.operands[index];
        let request = Request {
            values: &operand.values,
            is_read: !is_result(inst, index),
            is_written: is_result(inst, index) || operand.tied.is_some(),
            is_exclusive: self.is_exclusive(inst, index),
        };
        let fixed = fixed_register(inst, operand);

        let is_packed_apart = strategy == Strategy::Packed && fixed.is_none();
        let blocked = if request.is_exclusive && (request.is_written || is_packed_apart) {
            claims.read | claims.written
        } else if request.is_read {
            claims.read | claims.clobbered_early
        } else {
            claims.written
        };

        if let Some(start) = fixed {
            // Two fixed sources may overlap where they want the same value.
            let fits = |(register, &value): (usize, &Value)| {
                self.plan.usable.contains(register)
                    && (!blocked.contains(register) || (!request.is_written && claims.sources[register] == value))
            };
            return (start..).zip(request.values).all(fits).then_some(start);
        }
        let starts = self.task.starts_within(self.plan.usable & !blocked, operand.size());
        match strategy {
            Strategy::Packed => starts.first(),
            Strategy::FewestMoves => {
                self.cheapest_window(&request, claims, starts, self.plan.window_start(inst, index))
            }
        }
    }

    fn cheapest_window(
        &mut self,
        request: &Request,
        claims: &Claims,
        starts: RegMask,
        planned: Option<usize>,
    ) -> Option<usize> {
        let size = request.values.len();
        let planned = planned.filter(|&start| starts.contains(start));
        // The planned window is good enough if it is free for a result, or saves a source at least one move.
        let bearable_moves = if request.is_read { size - 1 } else { 0 };
        if planned.is_some_and(|start| self.count_moves(request, claims, start) <= bearable_moves) {
            return planned;
        }

        // Leaving the plan is likely to cost a move for each unit later on. On a tie, the plan wins.
        let later_moves = if request.is_read || self.plan.is_coalesced(request.values[0]) { size } else { 0 };
        let cost = |start: usize| {
            let leaves_plan = Some(start) != planned;
            (self.count_moves(request, claims, start) + if leaves_plan { later_moves } else { 0 }, leaves_plan)
        };
        let best = starts.iter().min_by_key(|&start| cost(start))?;
        if request.is_read || Some(best) == planned {
            return Some(best);
        }
        // A result stays in its window, so among the cheapest it should take one that the plan does not need.
        let least = cost(best);
        let cheapest = starts.iter().filter(|&start| cost(start) == least).collect();
        self.choose_fallback(request.values, cheapest)
    }

    /// The moves that it takes to have this window.
    fn count_moves(&self, request: &Request, claims: &Claims, start: usize) -> usize {
        let mut moves = 0;
        for (register, &value) in (start..).zip(request.values) {
            let occupant = self.occupants[register];
            if self.plan.is_filler(value) {
                continue;
            }
            if occupant == value {
                // It is in place, but must be copied away if it is overwritten and lives on.
                moves += usize::from(request.is_written && !self.dies(value));
            } else if claims.read.contains(register) {
                // A result over another source's window: the occupant is that source's concern.
                moves += usize::from(!self.dies(claims.sources[register]));
            } else {
                let can_stay =
                    occupant.is_undef() || (!request.is_read && !request.is_exclusive && self.dies(occupant));
                moves += usize::from(request.is_read) + usize::from(!can_stay);
            }
        }
        moves
    }

    /// Completes the claims with a new register for each value that the windows, or a call, drive out of its own.
    /// `None` if there are too few.
    fn displace_occupants(&mut self, inst: &Inst, mut claims: Claims) -> Option<Claims> {
        // Where a value can be if it lives on, and where it can be if it only has to last until it is read.
        let surviving = !claims.written & if inst.op == Op::call { self.task.call_safe } else { self.plan.usable };
        let readable = !claims.clobbered_early;
        let suitable_for = |this: &Self, value: Value| if this.dies(value) { readable } else { surviving };

        let mut vacant = self.free & !claims.read;
        let mut needing_register = Vec::new();
        let occupied = self.plan.usable & !self.free;
        for register in (occupied & (claims.read | !surviving)).iter() {
            let value = self.occupants[register];
            let is_wanted_for_another = claims.read.contains(register) && claims.sources[register] != value;
            if suitable_for(self, value).contains(register) && !is_wanted_for_another {
                continue;
            }
            if !claims.read.contains(register) {
                vacant.insert(register);
            }
            let copy = claims.copy_of(value, suitable_for(self, value));
            if copy.is_none() && (!self.dies(value) || is_plain_source(inst, value)) {
                needing_register.push(value);
            } else {
                claims.displaced.push(Displaced { value, to: copy });
            }
        }

        // A source that was copied to its window can give up the register that it came from. One that lives on does
        // so only if registers are short, since it is probably where the plan has it.
        for value in claims.read.iter().map(|register| claims.sources[register]) {
            let register = self.register(value);
            if claims.read.contains(register) || vacant.contains(register) {
                continue;
            }
            let copy = claims.copy_of(value, suitable_for(self, value));
            let gives_up_register = if self.dies(value) {
                copy.is_some() || !is_plain_source(inst, value)
            } else {
                copy.is_some() && (vacant & surviving).count() < needing_register.len()
            };
            if gives_up_register {
                vacant.insert(register);
                claims.displaced.push(Displaced { value, to: copy });
            }
        }

        // The values that live on have fewer registers to choose from, so they go first.
        needing_register.sort_by_key(|&value| self.dies(value));
        for value in needing_register {
            let choices = vacant & suitable_for(self, value);
            let planned = self.plan.register(value).filter(|&planned| choices.contains(planned));
            let register = planned.or_else(|| self.choose_fallback(&[value], choices))?;
            vacant.remove(register);
            claims.displaced.push(Displaced { value, to: Some(register) });
        }
        Some(claims)
    }
}

/// One operand's search for a window. A tied source is both read and written.
struct Request<'a> {
    values: &'a [Value],
    is_read: bool,
    is_written: bool,
    is_exclusive: bool,
}

fn is_plain_source(inst: &Inst, value: Value) -> bool {
    inst.uses().iter().any(|source| !is_constrained(source) && source.values[..] == [value])
}
