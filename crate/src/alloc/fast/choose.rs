//! Chooses the registers of an instruction's operands, by what it would cost to evict their occupants. It changes
//! nothing, so a choice that leaves some operand no window can be thrown away.

use std::cmp::Reverse;

use smallvec::{SmallVec, smallvec};

use super::state::FastAllocator;
use crate::alloc::demand::{can_share_window, is_constrained};
use crate::alloc::local_uses::NO_USE;
use crate::alloc::reg_mask::RegMask;
use crate::alloc::task::{fixed_register, is_result, window_regs};
use crate::diagnostic::Diagnostic;
use crate::ir::{Inst, Operand, SpillReason, Value};
use crate::target::Op;
use crate::trace::{Level, fast as event};

// The prices are LLVM's, so that the trace can be read beside its log.

/// Evicting a clean value costs a reload later.
const EVICT_CLEAN: u32 = 50;
/// Evicting a dirty one also costs a store now.
const EVICT_DIRTY: u32 = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Strategy {
    /// Each operand takes the window that is cheapest for it.
    Cheapest,
    /// Each takes the lowest window left. That may evict much, but wastes no register.
    Packed,
}

/// The registers that were chosen for one operand.
#[derive(Clone, Copy, Default)]
pub struct Window {
    pub start: usize,
    /// It was fixed or hinted, and not searched for.
    pub is_hinted: bool,
}

/// The registers that one instruction has claimed so far.
#[derive(Default)]
pub struct Claims {
    /// By operand index. Those of the other file mean nothing.
    pub windows: SmallVec<[Window; 8]>,
    pub read: RegMask,
    pub written: RegMask,
    /// Claimed by operands that are [`is_through`].
    pub through: RegMask,
    /// Claimed by fixed operands.
    pub reserved: RegMask,
    /// Read for the last time, so that a result can have them for nothing.
    dying: RegMask,
}

/// LLVM's word for an operand that holds its registers both before and after the instruction: a tied source, or an
/// early clobber.
pub fn is_through(operand: &Operand) -> bool {
    operand.tied.is_some() || operand.early_clobber
}

/// The order in which operands choose: the hardest to please go first. `false` sorts before `true`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ChoosingOrder {
    is_movable: bool,
    is_not_through: bool,
    /// A result must know which sources die.
    is_result: bool,
    /// Even sizes leave the next window aligned.
    has_odd_size: bool,
    /// Narrow operands could leave a wide one no window.
    size: Reverse<usize>,
}

/// One operand's search for a window.
#[derive(Default)]
struct Request<'a> {
    values: &'a [Value],
    /// Claimed by operands that it may not overlap.
    blocked: RegMask,
    /// Claimed by fixed operands. Only the trace tells these from the others.
    reserved: RegMask,
    /// Their occupants die before this operand is written.
    dying: RegMask,
    hint: Option<usize>,
}

/// What it costs to take a window. Less is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    price: u32,
    /// Among windows of one price, the best is that whose occupants are not needed for longest.
    first_needed: Reverse<u32>,
}

impl FastAllocator<'_, '_> {
    pub fn choose_windows(&mut self, inst: &Inst) -> Result<Claims, Diagnostic> {
        // A tied result gets its source's window.
        let operands = self.task.operands(inst).map(|(index, _)| index);
        let mut order: SmallVec<[usize; 8]> = operands.filter(|&index| inst.tied_source(index).is_none()).collect();
        order.sort_by_key(|&index| {
            let operand = &inst.operands[index];
            ChoosingOrder {
                is_movable: inst.fixed_reg(operand).is_none(),
                is_not_through: !is_through(operand),
                is_result: is_result(inst, index),
                has_odd_size: operand.size() % 2 == 1,
                size: Reverse(operand.size()),
            }
        });
        self.try_strategy(inst, &order, Strategy::Cheapest)
            .or_else(|| self.try_strategy(inst, &order, Strategy::Packed))
            .ok_or_else(|| self.task.budget_too_small(inst))
    }

    fn try_strategy(&mut self, inst: &Inst, order: &[usize], strategy: Strategy) -> Option<Claims> {
        let mut claims = Claims { windows: smallvec![Window::default(); inst.operands.len()], ..Claims::default() };
        for (turn, &index) in order.iter().enumerate() {
            if let Some(start) = shared_start(inst, index, &order[..turn], &claims) {
                claims.windows[index] = Window { start, is_hinted: false };
            } else {
                let window = self.choose_window(inst, index, &claims, strategy)?;
                self.claim(inst, index, window, &mut claims);
            }
        }
        Some(claims)
    }

    fn choose_window(&mut self, inst: &Inst, index: usize, claims: &Claims, strategy: Strategy) -> Option<Window> {
        let operand = &inst.operands[index];
        if let Some(start) = fixed_register(inst, operand) {
            return self
                .task
                .usable
                .contains_window(start, operand.size())
                .then_some(Window { start, is_hinted: true });
        }
        let (blocked, dying) = if is_through(operand) {
            (claims.read | claims.written, RegMask::EMPTY)
        } else if is_result(inst, index) {
            (claims.through | claims.written, claims.dying)
        } else {
            (claims.through | claims.read, RegMask::EMPTY)
        };
        match strategy {
            Strategy::Cheapest => {
                let hint = self.hint(inst, index, claims);
                self.search(&Request { values: &operand.values, blocked, reserved: claims.reserved, dying, hint })
            }
            Strategy::Packed => {
                let start = self.task.starts_within(self.task.usable & !blocked, operand.size()).first()?;
                Some(Window { start, is_hinted: false })
            }
        }
    }

    fn claim(&mut self, inst: &Inst, index: usize, window: Window, claims: &mut Claims) {
        let operand = &inst.operands[index];
        let registers = RegMask::window(window.start, operand.size());
        self.task.trace.record(|| event::MarkUsed {
            inst: inst.id,
            reg: window_regs(self.task.class, window.start, operand.size()),
        });

        claims.windows[index] = window;
        if is_result(inst, index) {
            claims.written |= registers;
        } else {
            claims.read |= registers;
            for (register, &value) in (window.start..).zip(&operand.values) {
                if self.is_dead_after(value) {
                    claims.dying.insert(register);
                }
            }
        }
        if let Some(result) = operand.tied {
            claims.windows[usize::from(result)] = window;
            claims.written |= registers;
        }
        if is_through(operand) {
            claims.through |= registers;
        }
        if inst.fixed_reg(operand).is_some() {
            claims.reserved |= registers;
        }
    }

    /// For a source, where a unit of it is already. For a result, the dying source of a copy, or else the register
    /// that its reader is fixed to.
    fn hint(&self, inst: &Inst, index: usize, claims: &Claims) -> Option<usize> {
        let values = &inst.operands[index].values;
        if !is_result(inst, index) {
            return values.iter().enumerate().find_map(|(unit, &value)| self.register(value)?.checked_sub(unit));
        }
        const COPY_SOURCE: usize = 1;
        if inst.op == Op::copy && self.is_dead_after(inst.operands[COPY_SOURCE].values[0]) {
            return Some(claims.windows[COPY_SOURCE].start);
        }
        self.values[values[0]].hint.map(usize::from)
    }

    /// The hint if it costs less than a store; else the first free window; else the cheapest.
    fn search(&mut self, request: &Request) -> Option<Window> {
        let size = request.values.len();
        let starts = self.task.starts_within(self.task.usable & !request.blocked, size);
        if let Some(start) = request.hint
            && starts.contains(start)
            && self.cost(request, start).price < EVICT_DIRTY
        {
            return Some(Window { start, is_hinted: true });
        }
        let first_free = (starts & self.task.starts_within(self.free | request.dying, size)).first();
        let start = first_free.or_else(|| self.cheapest_start(request, starts))?;
        Some(Window { start, is_hinted: false })
    }

    fn cheapest_start(&mut self, request: &Request, starts: RegMask) -> Option<usize> {
        let size = request.values.len();
        self.task.trace.record(|| event::Search {
            value: request.values.into(),
            class: format!("{}{}", self.task.class.name().to_lowercase(), 32 * size),
        });
        let mut best_start = None;
        let mut best_cost: Option<Cost> = None;
        // The blocked windows are visited too, for the trace to say why they are passed over.
        for start in self.task.starts_within(self.task.usable, size).iter() {
            let cost = self.cost(request, start);
            if self.task.trace.wants(Level::Detail) {
                self.record_candidate(request, start, cost, best_cost);
            }
            if starts.contains(start) && best_cost.is_none_or(|best| cost < best) {
                best_start = Some(start);
                best_cost = Some(cost);
            }
        }
        best_start
    }

    fn cost(&self, request: &Request, start: usize) -> Cost {
        let mut price = 0;
        let mut first_needed = NO_USE;
        for (register, &value) in (start..).zip(request.values) {
            let occupant = self.occupants[register];
            if !occupant.is_undef() && occupant != value && !request.dying.contains(register) {
                price += if self.values[occupant].is_dirty { EVICT_DIRTY } else { EVICT_CLEAN };
                first_needed = first_needed.min(self.next_use[occupant]);
            }
        }
        Cost { price, first_needed: Reverse(first_needed) }
    }

    fn record_candidate(&mut self, request: &Request, start: usize, cost: Cost, best: Option<Cost>) {
        let size = request.values.len();
        let reg = window_regs(self.task.class, start, size);
        let blocked = RegMask::window(start, size) & request.blocked;
        let trace = &mut *self.task.trace;
        if !(blocked & request.reserved).is_empty() {
            trace.record(|| event::RegReserved { reg });
        } else if !blocked.is_empty() {
            trace.record(|| event::RegInUse { reg });
        } else {
            if size > 1 {
                let occupants = self.occupants[start..][..size].iter().copied().filter(|value| !value.is_undef());
                trace.record(|| event::RegDisabled { reg, occupants: occupants.collect() });
            }
            let best_cost = best.map(|best| best.price);
            trace.record(|| event::Candidate { value: request.values.into(), reg, cost: cost.price, best_cost });
        }
    }

    /// Frees the cheapest register for a phi or its input, between instructions.
    pub fn free_one_register(&mut self, value: Value) -> Result<usize, Diagnostic> {
        let Some(window) = self.search(&Request { values: &[value], ..Request::default() }) else {
            return Err(self.task.frame.shortage(self.task.function, self.task.class, self.span, "a phi needs", 1));
        };
        self.evict(window.start, SpillReason::Pressure);
        Ok(window.start)
    }
}

/// Where a source can be read from the window of one that has chosen before it.
fn shared_start(inst: &Inst, index: usize, chosen: &[usize], claims: &Claims) -> Option<usize> {
    if is_result(inst, index) {
        return None;
    }
    let source = &inst.operands[index];
    for &other in chosen.iter().filter(|&&other| !is_result(inst, other)) {
        let (earlier, start) = (&inst.operands[other], claims.windows[other].start);
        if is_constrained(source) {
            if can_share_window(earlier, source) {
                return Some(start);
            }
        } else if !inst.is_clobbered_early(earlier)
            && let Some(unit) = earlier.values.iter().position(|&value| value == source.values[0])
        {
            return Some(start + unit);
        }
    }
    None
}
