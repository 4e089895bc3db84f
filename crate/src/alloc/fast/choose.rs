//! Chooses the registers of an instruction's operands, by what it would cost to take them. It changes nothing.

use std::cmp::Reverse;

use smallvec::{SmallVec, smallvec};

use super::registers::Registers;
use crate::alloc::demand::{are_interchangeable, is_constrained};
use crate::alloc::reg_mask::RegMask;
use crate::alloc::task::NO_USE;
use crate::diagnostic::Diagnostic;
use crate::ir::{Inst, SpillReason, Value};
use crate::sort;
use crate::target::Op;
use crate::trace::{Level, fast as event};

const CLEAN: u32 = 50;
const DIRTY: u32 = 100;

/// What one instruction has claimed so far.
#[derive(Default)]
pub struct Claims {
    /// By operand: its first register, and whether that was a hint.
    pub windows: SmallVec<[(u8, bool); 8]>,
    pub read: RegMask,
    pub written: RegMask,
    /// Held both before and after the instruction: tied sources and early clobbers.
    pub through: RegMask,
    /// By fixed operands.
    pub reserved: RegMask,
}

/// One operand's search for registers.
struct Request<'a> {
    values: &'a [Value],
    blocked: RegMask,
    reserved: RegMask,
    /// Registers whose content dies before this operand is written.
    dying: RegMask,
    hint: Option<usize>,
}

impl Registers<'_, '_> {
    /// When `packed`, each operand takes the lowest registers left, which wastes none.
    pub fn choose(&mut self, inst: &Inst, packed: bool) -> Option<Claims> {
        let def_count = usize::from(inst.def_count);

        let is_through = |index: usize| inst.operands[index].tied.is_some() || inst.operands[index].early_clobber;
        let fixed = |index: usize| inst.fixed_reg(&inst.operands[index]).map(|reg| usize::from(reg.index()));
        let operands = self.task.operands(inst).map(|(index, _)| index);
        let mut order: SmallVec<[usize; 8]> = operands.filter(|&index| inst.tied_source(index).is_none()).collect();
        // Wide operands go before narrow ones, which could leave them no window.
        sort::by_key(&mut order, |&index| {
            let size = inst.operands[index].size();
            (fixed(index).is_none(), !is_through(index), index < def_count, size % 2, Reverse(size))
        });

        let mut claims = Claims { windows: smallvec![(0, false); inst.operands.len()], ..Claims::default() };
        let mut dying = RegMask::EMPTY;
        for (position, &index) in order.iter().enumerate() {
            let (operand, is_source) = (&inst.operands[index], index >= def_count);
            let shared =
                order[..position].iter().filter(|&&other| is_source && other >= def_count).find_map(|&other| {
                    let (earlier, start) = (&inst.operands[other], usize::from(claims.windows[other].0));
                    let within = earlier.values.iter().position(|value| *value == operand.values[0]);
                    match is_constrained(operand) {
                        true => are_interchangeable(earlier, operand).then_some(start),
                        false => within.filter(|_| !inst.is_clobbered_early(earlier)).map(|unit| start + unit),
                    }
                });
            if let Some(start) = shared {
                claims.windows[index] = (start as u8, false);
                continue;
            }

            let blocked = match is_through(index) {
                true => claims.read | claims.written,
                false => claims.through | if is_source { claims.read } else { claims.written },
            };
            let (start, hinted) = match fixed(index) {
                Some(start) => self.task.usable.contains_window(start, operand.size()).then_some((start, true))?,
                None if packed => {
                    ((self.task.usable & !blocked).starts(self.task.file, operand.size()).first()?, false)
                }
                None => self.search(&Request {
                    values: &operand.values,
                    blocked,
                    reserved: claims.reserved,
                    dying: if is_source || is_through(index) { RegMask::EMPTY } else { dying },
                    hint: self.hint(inst, index, &claims),
                })?,
            };

            let window = RegMask::window(start, operand.size());
            self.task
                .trace
                .record(|| event::MarkUsed { inst: inst.id, reg: self.task.file.reg(start).range(operand.size()) });
            for other in [Some(index), operand.tied.map(usize::from)].into_iter().flatten() {
                claims.windows[other] = (start as u8, hinted);
                *(if other < def_count { &mut claims.written } else { &mut claims.read }) |= window;
            }
            claims.through |= if is_through(index) { window } else { RegMask::EMPTY };
            claims.reserved |= if fixed(index).is_some() { window } else { RegMask::EMPTY };
            (start..)
                .zip(&operand.values)
                .filter(|(_, value)| is_source && self.is_finished(**value))
                .for_each(|(unit, _)| dying.insert(unit));
        }
        Some(claims)
    }

    /// Whether nothing after the current instruction needs the value.
    pub fn is_finished(&self, value: Value) -> bool {
        self.next_use[value.index()] == NO_USE && !self.values[value.index()].crosses_blocks
    }

    /// For a source, where a part of it is already. For a result, the other side of a copy, or where its reader wants it.
    fn hint(&self, inst: &Inst, index: usize, claims: &Claims) -> Option<usize> {
        let values = &inst.operands[index].values;
        if index >= inst.def_count.into() {
            return values.iter().enumerate().find_map(|(unit, &value)| self.register(value)?.checked_sub(unit));
        }
        let copied = (inst.op == Op::copy && self.is_finished(inst.operands[1].values[0])).then(|| claims.windows[1].0);
        copied.or(self.values[values[0].index()].hint).map(usize::from)
    }

    /// The price of a window, and how soon the first of its occupants is needed again.
    fn cost(&self, request: &Request, start: usize) -> (u32, Reverse<u32>) {
        let (mut cost, mut soonest) = (0, NO_USE);
        for (index, &value) in (start..).zip(request.values) {
            let holder = self.holders[index];
            if !holder.is_undef() && holder != value && !request.dying.contains(index) {
                cost += if self.values[holder.index()].dirty { DIRTY } else { CLEAN };
                soonest = soonest.min(self.next_use[holder.index()]);
            }
        }
        (cost, Reverse(soonest))
    }

    /// The hint if it costs less than a store; else the first free window; else the cheapest.
    fn search(&mut self, request: &Request) -> Option<(usize, bool)> {
        let (file, size) = (self.task.file, request.values.len());
        let starts = (self.task.usable & !request.blocked).starts(file, size);
        if let Some(hint) = request.hint.filter(|&hint| starts.contains(hint) && self.cost(request, hint).0 < DIRTY) {
            return Some((hint, true));
        }
        if let Some(free) = (starts & (self.free | request.dying).starts(file, size)).first() {
            return Some((free, false));
        }
        self.task.trace.record(|| event::Search {
            value: request.values.into(),
            class: format!("{}{}", file.name().to_lowercase(), 32 * size),
        });
        let mut best: Option<(usize, (u32, Reverse<u32>))> = None;
        for start in self.task.usable.starts(file, size).iter() {
            let cost = self.cost(request, start);
            if self.task.trace.wants(Level::Detail) {
                self.narrate_candidate(request, start, cost.0, best.map(|(_, cost)| cost.0));
            }
            if starts.contains(start) && best.is_none_or(|(_, least)| cost < least) {
                best = Some((start, cost));
            }
        }
        best.map(|(start, _)| (start, false))
    }

    fn narrate_candidate(&mut self, request: &Request, start: usize, cost: u32, best_cost: Option<u32>) {
        let size = request.values.len();
        let (reg, blocked) = (self.task.file.reg(start).range(size), RegMask::window(start, size) & request.blocked);
        if blocked & request.reserved != RegMask::EMPTY {
            return self.task.trace.record(|| event::RegReserved { reg });
        } else if blocked != RegMask::EMPTY {
            return self.task.trace.record(|| event::RegInUse { reg });
        } else if size > 1 {
            let occupants = self.holders[start..][..size].iter().copied().filter(|holder| !holder.is_undef()).collect();
            self.task.trace.record(|| event::RegDisabled { reg, occupants });
        }
        self.task.trace.record(|| event::Candidate { value: request.values.into(), reg, cost, best_cost });
    }

    /// Frees the cheapest register, between instructions.
    pub fn vacate_one(&mut self, value: Value) -> Result<usize, Diagnostic> {
        let none = RegMask::EMPTY;
        let found = self.search(&Request { values: &[value], blocked: none, reserved: none, dying: none, hint: None });
        let (index, _) = found
            .ok_or_else(|| self.task.frame.shortage(self.task.function, self.task.file, self.span, "a phi needs", 1))?;
        self.evict(index, SpillReason::Pressure);
        Ok(index)
    }
}
