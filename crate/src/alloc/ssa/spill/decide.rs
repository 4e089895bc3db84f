//! Decides which values are in registers at each point of a block: the paper's algorithm MIN.
//!
//! Before each instruction, the sources that are not resident are loaded, and then values are evicted until the
//! instruction has room. This changes nothing in the function, so it can be run again with what a first run learned.

use std::cmp::Reverse;

use cranelift_entity::{EntitySet, SecondaryMap};

use super::next_use::{LOOP_EXIT, NextUses};
use crate::alloc::demand::demand;
use crate::alloc::local_uses::{LocalUses, NO_USE, NextUse};
use crate::alloc::pressure::Pressure;
use crate::alloc::remat::Recipes;
use crate::alloc::task::Task;
use crate::analysis::Liveness;
use crate::analysis::tables::side_table;
use crate::diagnostic::Diagnostic;
use crate::ir::{BlockId, Inst, SpillReason, Value};
use crate::target::Op;
use crate::trace::{Level, Trace, ssa as event};

// A victim's score is the distance to its next use times one of these weights, and the highest score is evicted. Each
// weight is thus in inverse proportion to a rough price of getting the value back. Only their ratios matter.

/// A store and a load: two memory accesses.
const WEIGHT_UNSTORED: u64 = 2;
/// The value is in its slot already, which halves the price.
const WEIGHT_STORED: u64 = 4;
/// A few ALU instructions and no wait for memory, though the chain's root may have to be loaded.
const WEIGHT_REMAT_CHAIN: u64 = 32;
/// One ALU instruction that reads no register of this file. Such a value is nearly always the one to go.
const WEIGHT_REMAT_ALONE: u64 = 256;

bitflags::bitflags! {
    /// Where a live value is at one point. It is always resident or stored, and may be both.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Status: u8 {
        /// It is in a register: the paper's set W.
        const RESIDENT = 1;
        /// Evicting it takes no store, since it is in its slot on every path or has a recipe: the paper's set S.
        const STORED = 1 << 1;
        /// On some path it has been in a register ever since its definition.
        const NEVER_EVICTED = 1 << 2;
    }
}

impl Status {
    pub fn is_resident(self) -> bool {
        self.contains(Status::RESIDENT)
    }

    pub fn is_stored(self) -> bool {
        self.contains(Status::STORED)
    }
}

/// A value that is live at the top of a block, and where the block counts on finding it.
#[derive(Clone, Copy)]
pub struct Entry {
    pub value: Value,
    pub status: Status,
}

/// A store or load that goes before the instruction with the index `before`.
#[derive(Clone, Copy)]
pub struct Step {
    pub before: u32,
    pub value: Value,
    pub kind: StepKind,
}

#[derive(Clone, Copy)]
pub enum StepKind {
    Store,
    /// Reload or rematerialise the value. The first link of its recipe chain that is resident, if any, saves going
    /// further down the chain.
    Load {
        resident_link: Option<Value>,
    },
}

#[derive(Clone, Default)]
pub struct BlockDecisions {
    /// In the order of [`NextUses::at_top`].
    pub(super) top: Vec<Entry>,
    pub(super) live_in_count: usize,
    pub steps: Vec<Step>,
    /// In the order of [`Liveness::live_out`].
    pub bottom: Vec<Status>,
    /// False until the block has been visited.
    pub is_decided: bool,
}

impl BlockDecisions {
    /// In the order of [`Liveness::live_in`].
    pub fn live_in(&self) -> &[Entry] {
        &self.top[..self.live_in_count]
    }

    /// The phi results that something reads, in the order of the phis.
    pub fn live_phis(&self) -> &[Entry] {
        &self.top[self.live_in_count..]
    }
}

pub struct Decisions {
    pub blocks: SecondaryMap<BlockId, BlockDecisions>,
    /// Why each value was evicted, for the cause of its spill code.
    pub reasons: SecondaryMap<Value, SpillReason>,
}

impl Decisions {
    /// `None` if the value is not live out of the block.
    pub fn status_at_bottom(&self, liveness: &Liveness, block: BlockId, value: Value) -> Option<Status> {
        let position = liveness.live_out(block).binary_search(&value).ok()?;
        Some(self.blocks[block].bottom[position])
    }
}

pub fn run(
    task: &mut Task,
    pressure: &Pressure,
    recipes: &Recipes,
    reason: SpillReason,
) -> Result<Decisions, Diagnostic> {
    let next_uses = NextUses::new(task, &pressure.liveness);
    task.with_trace(|task, trace| {
        let mut context = Context {
            task,
            pressure,
            recipes,
            next_uses,
            capacity: task.capacity(),
            reason,
            memory_phis: EntitySet::new(),
        };
        let first = Spiller::new(&context, &mut Trace::default()).run()?;
        if first.idle_phis.is_empty() && !trace.wants(Level::Summary) {
            return Ok(first.decisions);
        }
        // Only the run that counts is traced.
        context.memory_phis = first.idle_phis;
        Ok(Spiller::new(&context, trace).run()?.decisions)
    })
}

/// What a run reads and does not change.
pub struct Context<'a> {
    pub task: &'a Task<'a>,
    pub pressure: &'a Pressure,
    pub recipes: &'a Recipes,
    pub next_uses: NextUses<'a>,
    /// The number of usable registers.
    pub capacity: usize,
    /// Why values are evicted, other than for calls.
    pub reason: SpillReason,
    /// The phis that are not to start in a register, even if there is room.
    pub memory_phis: EntitySet<Value>,
}

impl Context<'_> {
    /// How good a victim a value is, when its next use is `distance` instructions away.
    pub fn eviction_score(&self, value: Value, status: Status, distance: u32) -> u64 {
        let weight = match self.recipes.of(value) {
            Some(recipe) if recipe.input().is_none() => WEIGHT_REMAT_ALONE,
            Some(_) => WEIGHT_REMAT_CHAIN,
            None if status.is_stored() => WEIGHT_STORED,
            None => WEIGHT_UNSTORED,
        };
        u64::from(distance) * weight
    }
}

struct Outcome {
    decisions: Decisions,
    /// The phis that were evicted before anything read their register. Their inputs would be loaded on the way in
    /// only to be stored again.
    idle_phis: EntitySet<Value>,
}

struct Spiller<'a> {
    context: &'a Context<'a>,
    trace: &'a mut Trace,
    decisions: Decisions,
    /// The values that were evicted anywhere, and those that were read anywhere before their first eviction.
    was_evicted: SecondaryMap<Value, bool>,
    was_read_early: SecondaryMap<Value, bool>,

    // The rest describes the current point of the current block.
    /// The index of the current instruction.
    now: u32,
    status: SecondaryMap<Value, Status>,
    next_use: NextUse,
    /// The values whose status is `RESIDENT`, in no order.
    residents: Vec<Value>,
    steps: Vec<Step>,
}

impl<'a> Spiller<'a> {
    fn new(context: &'a Context, trace: &'a mut Trace) -> Self {
        let value_count = context.task.function.value_count();
        Self {
            context,
            trace,
            decisions: Decisions {
                blocks: side_table(context.task.function.blocks.len(), BlockDecisions::default()),
                reasons: side_table(value_count, context.reason),
            },
            was_evicted: side_table(value_count, false),
            was_read_early: side_table(value_count, false),
            now: 0,
            status: side_table(value_count, Status::empty()),
            next_use: side_table(value_count, NO_USE),
            residents: Vec::new(),
            steps: Vec::new(),
        }
    }

    fn run(mut self) -> Result<Outcome, Diagnostic> {
        let order = self.context.task.graph.order();
        for &block in order {
            self.visit_block(block)?;
        }
        let mut idle_phis = EntitySet::new();
        for phi in order.iter().flat_map(|&block| self.decisions.blocks[block].live_phis()) {
            if self.was_evicted[phi.value] && !self.was_read_early[phi.value] {
                idle_phis.insert(phi.value);
            }
        }
        Ok(Outcome { decisions: self.decisions, idle_phis })
    }

    fn visit_block(&mut self, block: BlockId) -> Result<(), Diagnostic> {
        let Context { task, next_uses, pressure, .. } = self.context;
        let mut local_uses = LocalUses::scan(task, block, &mut self.next_use, |next_use| {
            next_uses.set_uses_after(task, block, next_use)
        });

        let top = super::block_entry::choose(self.context, &self.decisions, block, self.trace);
        for (entry, live) in top.iter().zip(next_uses.at_top(block)) {
            self.status[entry.value] = entry.status;
            self.next_use[entry.value] = live.distance;
            if entry.status.is_resident() {
                self.residents.push(entry.value);
            }
        }

        for (index, inst) in task.function[block].insts.iter().enumerate() {
            if task.is_affected_by(inst) {
                self.now = index as u32;
                self.visit_inst(inst, &mut local_uses)?;
            }
        }

        self.decisions.blocks[block] = BlockDecisions {
            top,
            live_in_count: pressure.liveness.live_in(block).len(),
            steps: std::mem::take(&mut self.steps),
            bottom: pressure.liveness.live_out(block).iter().map(|&value| self.status[value]).collect(),
            is_decided: true,
        };
        for value in self.residents.drain(..) {
            self.status[value] = Status::empty();
        }
        Ok(())
    }

    fn visit_inst(&mut self, inst: &Inst, local_uses: &mut LocalUses) -> Result<(), Diagnostic> {
        let &Context { task, recipes, capacity, .. } = self.context;
        // Reloads come before rematerialisations, which may then start from what was reloaded.
        for rematerialised in [false, true] {
            for (_, source) in task.sources(inst) {
                for &value in &source.values {
                    if recipes.has(value) == rematerialised {
                        self.read(value, inst)?;
                    }
                }
            }
        }

        local_uses.step_past(task, inst, &mut self.next_use);
        let mut units = 0;
        for (_, operand) in task.operands(inst) {
            units += operand.values.len();
            for &value in &operand.values {
                if self.next_use[value] == NO_USE && self.status[value].is_resident() {
                    self.release(value);
                }
            }
        }

        // The residents are now the values that are live across. The demand is at most a register for each unit.
        if self.residents.len() + units > capacity || inst.op == Op::call {
            self.make_room(inst)?;
        }

        for (_, result) in task.results(inst) {
            for &value in &result.values {
                if self.next_use[value] != NO_USE {
                    let mut status = Status::RESIDENT | Status::NEVER_EVICTED;
                    status.set(Status::STORED, recipes.has(value));
                    self.admit(value, status);
                }
            }
        }
        Ok(())
    }

    /// Sees to it that a source of the current instruction is resident.
    fn read(&mut self, value: Value, inst: &Inst) -> Result<(), Diagnostic> {
        let status = self.status[value];
        if status.is_resident() {
            self.was_read_early[value] |= status.contains(Status::NEVER_EVICTED);
            return Ok(());
        }
        if self.residents.len() == self.context.capacity {
            let is_no_source = |other: Value| self.next_use[other] != self.now;
            let victim = self.best_victim(is_no_source).ok_or_else(|| self.context.task.budget_too_small(inst))?;
            self.evict(victim, inst);
        }
        let resident_link = self.context.recipes.chain(value).find(|&link| self.status[link].is_resident());
        self.steps.push(Step { before: self.now, value, kind: StepKind::Load { resident_link } });
        self.admit(value, Status::RESIDENT | Status::STORED);
        Ok(())
    }

    /// Evicts until the instruction fits beside the values that are live across it. A source may be a victim too: it
    /// is stored before the instruction and then dies there, so that a result can take its register.
    fn make_room(&mut self, inst: &Inst) -> Result<(), Diagnostic> {
        let is_source = |value: Value| inst.used().any(|source| source == value);
        loop {
            let pressure = self.pressure_at(inst, None);
            if pressure <= self.context.capacity {
                return Ok(());
            }
            let mut victim = self.best_victim(|_| true).ok_or_else(|| self.context.task.budget_too_small(inst))?;
            // A source must be in a register for the instruction all the same, so evicting it may gain nothing.
            if is_source(victim) && self.pressure_at(inst, Some(victim)) >= pressure {
                victim = self.best_victim(|value| !is_source(value)).unwrap_or(victim);
            }
            self.evict(victim, inst);
        }
    }

    /// The registers that would be taken at the instruction, if the resident `without` were evicted.
    fn pressure_at(&self, inst: &Inst, without: Option<Value>) -> usize {
        let task = self.context.task;
        let live_across = self.residents.len() - usize::from(without.is_some());
        let demand = demand(task, inst, |value| self.status[value].is_resident() && Some(value) != without);
        let clobbered = if inst.op == Op::call { task.call_clobber_count() } else { 0 };
        live_across + demand.max(clobbered)
    }

    /// Ties go to the lowest value, so that the order of `residents` does not matter.
    fn best_victim(&self, is_allowed: impl Fn(Value) -> bool) -> Option<Value> {
        let score = |value: Value| self.context.eviction_score(value, self.status[value], self.distance_to_use(value));
        let allowed = self.residents.iter().copied().filter(|&value| is_allowed(value));
        allowed.max_by_key(|&value| (score(value), Reverse(value)))
    }

    fn distance_to_use(&self, value: Value) -> u32 {
        self.next_use[value] - self.now
    }

    fn admit(&mut self, value: Value, status: Status) {
        self.status[value] = status;
        self.residents.push(value);
        debug_assert!(self.residents.len() <= self.context.capacity, "no room was made for {value:?}");
    }

    /// Frees the register of a value that is dead, or has been stored.
    fn release(&mut self, value: Value) {
        // Most values die young, so the search starts from the latest.
        let position = self.residents.iter().rposition(|&other| other == value).expect("it is resident");
        self.residents.swap_remove(position);
        self.status[value] = Status::STORED;
    }

    fn evict(&mut self, value: Value, inst: &Inst) {
        let was_stored = self.status[value].is_stored();
        if !was_stored {
            self.steps.push(Step { before: self.now, value, kind: StepKind::Store });
        }
        self.release(value);
        self.was_evicted[value] = true;
        if inst.op == Op::call {
            self.decisions.reasons[value] = SpillReason::Call;
        }

        let distance = self.distance_to_use(value);
        self.trace.record(|| event::Evict {
            inst: inst.id,
            value,
            distance: (distance < LOOP_EXIT).then_some(distance),
            cost: if self.context.recipes.has(value) {
                "it can be computed again"
            } else if was_stored {
                "it is stored already"
            } else {
                "it must be stored"
            },
            cause: if inst.op == Op::call { "a call" } else { "room" },
        });
    }
}
