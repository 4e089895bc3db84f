//! Graph colouring with tuples: Chaitin-Briggs with optimistic colouring, after Mesa nouveau's allocator.
//!
//! A tuple and its parts are one node, yet each part keeps its own lifetime. Unlike the original, this checks every
//! join and leaves a copy where one fails, coalesces copies only if the Briggs test allows, weighs spills by loop depth,
//! and goes on until it is done: each round spills something that is never spilled again.

mod coalesce;
mod constraints;
mod graph;
mod isolate;
mod narrate;
mod select;
mod simplify;
mod spill;

use graph::Interference;

use super::groups::Groups;
use super::remat::{self, Recipe};
use super::task::Task;
use crate::diagnostic::Diagnostic;
use crate::ir::{File, Place, Value, Values};
use crate::target::Op;
use crate::trace::color as event;

/// What is known of values from one round to the next.
struct Marks {
    /// Made for one operand, and live only next to its instruction: spilling it could not shorten it.
    short: Vec<bool>,
    /// A copy made for one phi input.
    private: Vec<bool>,
    constants: Vec<Option<Recipe>>,
}

impl Marks {
    fn is_short(&self, value: Value) -> bool {
        self.short.get(value.index()) == Some(&true)
    }

    fn is_private(&self, value: Value) -> bool {
        self.private.get(value.index()) == Some(&true)
    }

    fn constant(&self, value: Value) -> Option<&Recipe> {
        self.constants.get(value.index())?.as_ref()
    }

    fn new_short(&mut self, task: &mut Task, like: &[Value]) -> Values {
        let group = task.function.group(like[0]).values();
        let size = if group.windows(like.len()).any(|slice| slice == like) { like.len() } else { 1 };
        let values: Values = like.chunks(size).flat_map(|part| task.function.new_values_like(part)).collect();
        self.short.resize(task.function.value_count(), false);
        values.iter().for_each(|value| self.short[value.index()] = true);
        values
    }
}

pub fn run(task: &mut Task) -> Result<(), Diagnostic> {
    let mut marks = Marks { short: Vec::new(), private: Vec::new(), constants: remat::constants(task) };
    isolate::fixed_operands(task, &mut marks)?;
    for round in 1.. {
        let limits = (task.usable.count(), task.file);
        task.trace.record(|| event::Begin { round, instructions: task.function.insts().count(), limits });
        let (intervals, mut groups) = constraints::satisfy(task, &mut marks);
        let preferences = coalesce::copies(task, &marks, &intervals, &mut groups)?;
        let graph = Interference::new(task, &marks, &intervals, &groups)?;
        narrate::graph(task, &groups, &graph);
        let stack = simplify::run(task, &groups, &graph);
        let colors = select::run(task, &intervals, &groups, &graph, stack, &preferences);

        let failed: Vec<usize> = groups.ids().filter(|&id| colors[id].is_none()).collect();
        let outcome = match failed.is_empty() {
            true => Ok(Some(finish(task, &groups, &colors))),
            false => spill::run(task, &mut marks, &groups, &graph, &failed).map(|()| None),
        };
        if matches!(outcome, Ok(None)) {
            task.trace.record(|| event::Retry { round });
            continue;
        }
        let used = |file| outcome.as_ref().ok().copied().flatten().filter(|_| task.file == file);
        let (vgprs, sgprs) = (used(File::Vector), used(File::Scalar));
        task.trace.record(|| event::Done { success: outcome.is_ok(), rounds: round, vgprs, sgprs });
        return outcome.map(drop);
    }
    unreachable!("the rounds have no end")
}

/// Gives each member its node's register plus its offset, and returns how many registers that takes.
fn finish(task: &mut Task, groups: &Groups, colors: &[Option<u16>]) -> usize {
    let (file, mut end) = (task.file, 0);
    let mut register = |value: Value| {
        let (id, column) = groups.contains(value).then(|| groups.place(value))?;
        let start = usize::from(colors[id]?);
        end = end.max(start + groups[id].width());
        Some(file.reg(start + column))
    };
    for block in &mut task.function.blocks {
        for phi in &mut block.phis {
            phi.places.resize(phi.def.len(), None);
            phi.places
                .iter_mut()
                .zip(&phi.def)
                .for_each(|(place, &value)| *place = register(value).map(Place::Reg).or(*place));
        }
        for operand in
            block.insts.iter_mut().filter(|inst| inst.op != Op::debug_value).flat_map(|inst| &mut inst.operands)
        {
            operand.reg = operand.values.first().and_then(|&value| register(value)).or(operand.reg);
        }
    }
    end
}
