//! Decides which values are in registers at each point, by evicting the one whose return is cheapest and furthest off.
//! It changes nothing, so it can be run again with what the first run learned.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::Survey;
use super::next_use::{LOOP_EXIT, NextUses};
use super::recipes::Recipes;
use crate::alloc::demand::demand;
use crate::alloc::task::{NO_USE, Task};
use crate::diagnostic::Diagnostic;
use crate::ir::{BlockId, Inst, SpillReason, Value};
use crate::target::Op;
use crate::trace::{Level, Trace, ssa as event};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Status: u8 {
        const RESIDENT = 1;
        /// It is in its slot on every path, or has a recipe.
        const STORED = 2;
        /// On some path it has been in a register ever since its definition.
        const FRESH = 4;
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Step {
    Store(Value),
    /// `root` is the link of the value's recipe chain to start from.
    Load {
        value: Value,
        root: Value,
        root_is_resident: bool,
    },
}

#[derive(Default)]
pub struct BlockDecisions {
    /// The values live into the block, and then its live phi results.
    pub top: Vec<(Value, Status)>,
    /// Each goes before the instruction with its index.
    pub steps: Vec<(u32, Step)>,
    /// For each value live out of the block.
    pub bottom: Vec<Status>,
    done: bool,
}

pub struct Decisions {
    pub blocks: Vec<BlockDecisions>,
    /// By value.
    pub reasons: Vec<SpillReason>,
}

pub fn decide(task: &mut Task, survey: &Survey, recipes: &Recipes) -> Result<Decisions, Diagnostic> {
    let next_uses = NextUses::new(task, &survey.liveness);
    let mut in_memory = vec![false; task.function.value_count()];
    let (mut decisions, idle_phis) = Spiller::new(task, survey, recipes, &next_uses, &in_memory, None).run()?;
    // A phi that is evicted before any use would be loaded only to be stored again.
    idle_phis.iter().for_each(|phi| in_memory[phi.index()] = true);
    if !idle_phis.is_empty() || task.trace.wants(Level::Summary) {
        let mut trace = std::mem::take(task.trace);
        let second = Spiller::new(task, survey, recipes, &next_uses, &in_memory, Some(&mut trace)).run();
        *task.trace = trace;
        decisions = second?.0;
    }
    Ok(decisions)
}

struct Spiller<'a> {
    task: &'a Task<'a>,
    survey: &'a Survey,
    recipes: &'a Recipes,
    next_uses: &'a NextUses<'a>,
    /// The phis that are not to start in a register.
    in_memory: &'a [bool],
    trace: Option<&'a mut Trace>,
    capacity: usize,
    status: Vec<Status>,
    /// Counted from the top of the current block.
    next: Vec<u32>,
    resident: Vec<Value>,
    used_fresh: Vec<bool>,
    evicted: Vec<bool>,
    steps: Vec<(u32, Step)>,
    decisions: Decisions,
}

impl<'a> Spiller<'a> {
    fn new(
        task: &'a Task,
        survey: &'a Survey,
        recipes: &'a Recipes,
        next_uses: &'a NextUses,
        in_memory: &'a [bool],
        trace: Option<&'a mut Trace>,
    ) -> Self {
        let count = task.function.value_count();
        let blocks = std::iter::repeat_with(BlockDecisions::default).take(task.function.blocks.len()).collect();
        Self {
            task,
            survey,
            recipes,
            next_uses,
            in_memory,
            trace,
            capacity: task.usable.count(),
            status: vec![Status::empty(); count],
            next: vec![NO_USE; count],
            resident: Vec::new(),
            used_fresh: vec![false; count],
            evicted: vec![false; count],
            steps: Vec::new(),
            decisions: Decisions { blocks, reasons: vec![SpillReason::Pressure; count] },
        }
    }

    /// Also returns the phis whose register was given up before anything read it.
    fn run(mut self) -> Result<(Decisions, Vec<Value>), Diagnostic> {
        let task = self.task;
        for &block in task.graph.order() {
            let mut distances =
                task.scan_next_uses(block, &mut self.next, |next| self.next_uses.at_bottom(task, block, next));
            let top = self.choose_top(block);
            for (&(value, status), &(_, distance)) in top.iter().zip(self.next_uses.at_top(block)) {
                (self.status[value.index()], self.next[value.index()]) = (status, distance);
                if status.contains(Status::RESIDENT) {
                    self.resident.push(value);
                }
            }
            for (index, inst) in task.function[block].insts.iter().enumerate() {
                self.visit(inst, index as u32, &mut distances)?;
            }
            let bottom = self.survey.liveness.live_out(block).iter().map(|value| self.status[value.index()]).collect();
            self.resident.drain(..).for_each(|value| self.status[value.index()] = Status::empty());
            let steps = std::mem::take(&mut self.steps);
            self.decisions.blocks[block.index()] = BlockDecisions { top, steps, bottom, done: true };
        }

        let mut idle = Vec::new();
        for &block in task.graph.order() {
            let phis = &self.decisions.blocks[block.index()].top[self.survey.liveness.live_in(block).len()..];
            idle.extend(
                phis.iter()
                    .map(|&(phi, _)| phi)
                    .filter(|phi| self.evicted[phi.index()] && !self.used_fresh[phi.index()]),
            );
        }
        Ok((self.decisions, idle))
    }

    fn status_at_bottom(&self, block: BlockId, value: Value) -> Status {
        let position = self.survey.liveness.live_out(block).binary_search(&value);
        position.map_or(Status::all(), |position| self.decisions.blocks[block.index()].bottom[position])
    }

    fn choose_top(&mut self, block: BlockId) -> Vec<(Value, Status)> {
        let (task, live) = (self.task, self.next_uses.at_top(block));
        let phis_from = self.survey.liveness.live_in(block).len();
        // What holds on all the paths seen so far, and on any of them.
        let mut seen = vec![(Status::all(), Status::empty()); live.len()];
        for &pred in task.graph.cfg.preds(block).iter().filter(|pred| self.decisions.blocks[pred.index()].done) {
            let mut meet = |entry: usize, status| seen[entry] = (seen[entry].0 & status, seen[entry].1 | status);
            let bottom = &self.decisions.blocks[pred.index()].bottom;
            for (entry, position) in self.survey.liveness.positions_across(pred, block).enumerate() {
                meet(entry, bottom[position]);
            }
            let mut moves = task.phi_moves(pred, block);
            for (entry, &(value, _)) in live.iter().enumerate().skip(phis_from) {
                let (_, input) = moves.find(|&(result, _)| result == value).expect("it is one of the phis");
                let is_free =
                    self.recipes.of(input).is_some() || self.status_at_bottom(pred, input).contains(Status::RESIDENT);
                meet(entry, if is_free { Status::RESIDENT | Status::FRESH } else { Status::FRESH });
            }
        }

        let cycle = task.graph.cycles.headed_by(block);
        let passes_through = |entry: usize| cycle.is_some() && live[entry].1 >= LOOP_EXIT;
        // Values that a loop does not use keep a register only if the loop can spare it throughout.
        let mut spare = cycle.map_or(0, |cycle| {
            let peak = task.graph.cycles.blocks(cycle).iter().map(|inner| self.survey.block_peaks[inner.index()]).max();
            (self.capacity + (0..live.len()).filter(|&entry| passes_through(entry)).count())
                .saturating_sub(peak.unwrap_or(0))
        });
        let is_wanted = |&entry: &usize| {
            let used_in_loop = cycle.is_some() && !passes_through(entry);
            let is_demoted = entry >= phis_from && self.in_memory[live[entry].0.index()];
            !is_demoted && (used_in_loop || seen[entry].1.contains(Status::RESIDENT))
        };
        let mut wanted = Vec::with_capacity(live.len());
        wanted.extend((0..live.len()).filter(is_wanted));
        if wanted.len() > self.capacity || wanted.iter().filter(|&&entry| passes_through(entry)).count() > spare {
            wanted.sort_by_cached_key(|&entry| {
                let (value, distance) = live[entry];
                let later =
                    if cycle.is_some() { passes_through(entry) } else { !seen[entry].0.contains(Status::RESIDENT) };
                u64::from(later) << 63 | self.appeal(value, seen[entry].0, distance)
            });
        }
        let mut top: Vec<_> = live.iter().map(|&(value, _)| (value, Status::STORED)).collect();
        for entry in wanted.into_iter().take(self.capacity) {
            if passes_through(entry) {
                let Some(left) = spare.checked_sub(1) else { break };
                spare = left;
            }
            top[entry].1 = Status::RESIDENT | (seen[entry].0 & Status::STORED) | (seen[entry].1 & Status::FRESH);
        }
        if let Some(trace) = self.trace.as_mut().filter(|_| task.graph.cfg.preds(block).len() > 1) {
            let with = |resident| {
                top.iter()
                    .filter(|(_, status)| status.contains(Status::RESIDENT) == resident)
                    .map(|(value, _)| *value)
                    .collect()
            };
            trace.record(|| event::BlockEntry {
                block,
                resident: with(true),
                absent: with(false),
                loop_header: cycle.is_some(),
            });
        }
        top
    }

    /// How good a victim a value is: the distance to its next use, over what it costs to get it back.
    fn appeal(&self, value: Value, status: Status, distance: u32) -> u64 {
        let factor = match self.recipes.of(value) {
            Some(recipe) if recipe.input().is_none() => 256,
            Some(_) => 32,
            None if status.contains(Status::STORED) => 4,
            None => 2,
        };
        u64::from(distance) * factor
    }

    fn best_victim(&self, index: u32, allowed: impl Fn(Value) -> bool) -> Option<Value> {
        let appeal = |&value: &Value| {
            (self.appeal(value, self.status[value.index()], self.next[value.index()] - index), Reverse(value))
        };
        self.resident.iter().copied().filter(|&value| allowed(value)).max_by_key(appeal)
    }

    fn is_resident(&self, value: Value) -> bool {
        self.status[value.index()].contains(Status::RESIDENT)
    }

    fn release(&mut self, value: Value) {
        if let Some(position) = self.resident.iter().rposition(|&other| other == value) {
            self.resident.swap_remove(position);
        }
        self.status[value.index()] = Status::STORED;
    }

    fn evict(&mut self, value: Value, inst: &Inst, index: u32) {
        let stored = self.status[value.index()].contains(Status::STORED);
        self.steps.extend((!stored).then_some((index, Step::Store(value))));
        self.release(value);
        self.evicted[value.index()] = true;
        if inst.op == Op::call {
            self.decisions.reasons[value.index()] = SpillReason::Call;
        }
        if let Some(trace) = &mut self.trace {
            trace.record(|| event::Evict {
                inst: inst.id,
                value,
                distance: Some(self.next[value.index()] - index).filter(|&distance| distance < LOOP_EXIT),
                cost: match (self.recipes.of(value), stored) {
                    (Some(_), _) => "it can be computed again",
                    (None, true) => "it is stored already",
                    (None, false) => "it must be stored",
                },
                cause: if inst.op == Op::call { "a call" } else { "room" },
            });
        }
    }

    fn visit(&mut self, inst: &Inst, index: u32, distances: &mut Vec<u32>) -> Result<(), Diagnostic> {
        let task = self.task;
        let mut sources = SmallVec::<[Value; 8]>::new();
        inst.used().filter(|&value| task.owns(value)).for_each(|value| sources.push(value));
        // What is loaded comes first, since what is computed again may start from it.
        let recipes = self.recipes;
        let with_recipe =
            |wanted: bool| sources.iter().copied().filter(move |&value| recipes.of(value).is_some() == wanted);
        for value in with_recipe(false).chain(with_recipe(true)) {
            if !self.is_resident(value) {
                if self.resident.len() == self.capacity {
                    let victim = self.best_victim(index, |other| self.next[other.index()] != index);
                    self.evict(victim.ok_or_else(|| task.budget_too_small(inst))?, inst, index);
                }
                let resident_root = self.recipes.chain(value).find(|&link| self.is_resident(link));
                let root = resident_root.or(self.recipes.chain(value).last()).expect("a chain has its first value");
                self.steps.push((index, Step::Load { value, root, root_is_resident: resident_root.is_some() }));
                self.status[value.index()] = Status::RESIDENT | Status::STORED;
                self.resident.push(value);
            }
            self.used_fresh[value.index()] |= self.status[value.index()].contains(Status::FRESH);
        }

        let mut units = 0;
        for value in task.operands(inst).flat_map(|(_, operand)| &operand.values) {
            self.next[value.index()] = distances.pop().expect("the scan saw the same units");
            units += 1;
        }
        for value in sources {
            if self.next[value.index()] == NO_USE && self.is_resident(value) {
                self.release(value);
            }
        }
        if self.resident.len() + units > self.capacity || inst.op == Op::call {
            self.make_room(inst, index)?;
        }
        for value in inst.defined().filter(|&value| task.owns(value) && self.next[value.index()] != NO_USE) {
            let stored = if self.recipes.of(value).is_some() { Status::STORED } else { Status::empty() };
            self.status[value.index()] = Status::RESIDENT | Status::FRESH | stored;
            self.resident.push(value);
        }
        Ok(())
    }

    /// A source may be a victim too: it is stored before the instruction, and dies there.
    fn make_room(&mut self, inst: &Inst, index: u32) -> Result<(), Diagnostic> {
        let lost = if inst.op == Op::call { self.capacity - self.task.call_safe.count() } else { 0 };
        let is_source = |value: Value| inst.used().any(|source| source == value);
        loop {
            let needed = |leaving: Option<Value>| {
                let own = demand(self.task, inst, |value| self.is_resident(value) && Some(value) != leaving);
                self.resident.len() - usize::from(leaving.is_some()) + own.max(lost)
            };
            if needed(None) <= self.capacity {
                return Ok(());
            }
            let mut victim = self.best_victim(index, |_| true).ok_or_else(|| self.task.budget_too_small(inst))?;
            if is_source(victim) && needed(Some(victim)) >= needed(None) {
                victim = self.best_victim(index, |value| !is_source(value)).unwrap_or(victim);
            }
            self.evict(victim, inst, index);
        }
    }
}
