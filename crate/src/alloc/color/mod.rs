//! Graph colouring with tuples: Chaitin-Briggs with optimistic colouring, after Mesa nouveau's allocator.
//!
//! The method is that of Briggs, Cooper and Torczon, "Improvements to Graph Coloring Register Allocation" (1994). A
//! node of the interference graph is a [group](super::groups), so a tuple and its parts are one node, yet each part
//! keeps its own lifetime. A round has these steps:
//!
//! 1. [`constraints`] joins the values that must lie together, and has [`isolate`] insert copies where they cannot.
//! 2. [`coalesce`] joins the two sides of a copy, where that is safe.
//! 3. [`graph`] finds which nodes are live together, and what it would cost to spill each.
//! 4. [`simplify`] orders the nodes, and [`select`] gives them their registers in that order.
//! 5. If some got none, [`spill`] puts them in memory, and the next round begins.
//!
//! The rounds end, because each spills a value that has not been spilled before, and replaces it with temporaries that
//! are never spilled. When only temporaries are left to spill, the budget is too small for some instruction.
//!
//! Unlike nouveau's allocator, this one checks every join and leaves a copy where one fails, coalesces only if the
//! Briggs test allows, weighs spills by loop depth, and does not give up after three rounds.

mod coalesce;
mod constraints;
mod events;
mod graph;
mod isolate;
mod marks;
mod select;
mod simplify;
mod spill;

use graph::InterferenceGraph;
use marks::Marks;
use select::Colors;

use super::groups::{GroupId, Groups};
use super::task::Task;
use crate::diagnostic::Diagnostic;
use crate::ir::{Place, RegClass, Value};
use crate::target::Op;
use crate::trace::color as event;

pub fn run(task: &mut Task) -> Result<(), Diagnostic> {
    let mut marks = Marks::new(task);
    isolate::fixed_operands(task, &mut marks)?;
    let mut round = 1;
    loop {
        let limits = (task.capacity(), task.class);
        task.trace.record(|| event::Begin { round, instructions: task.function.insts().count(), limits });
        let (intervals, mut groups) = constraints::satisfy(task, &mut marks);
        let copies = coalesce::run(task, &marks, &intervals, &mut groups)?;
        let graph = InterferenceGraph::new(task, &marks, &intervals, &groups)?;
        events::graph(task, &groups, &graph);
        let stack = simplify::run(task, &groups, &graph);
        let colors = select::run(task, &intervals, &groups, &graph, stack, &copies);

        let uncolored: Vec<GroupId> = groups.ids().filter(|&id| colors[id].is_none()).collect();
        if uncolored.is_empty() {
            let registers_used = apply_colors(task, &groups, &colors);
            record_done(task, round, Some(registers_used));
            return Ok(());
        }
        if let Err(error) = spill::run(task, &mut marks, &groups, &graph, &uncolored) {
            record_done(task, round, None);
            return Err(error);
        }
        task.trace.record(|| event::Retry { round });
        round += 1;
    }
}

/// Gives each value its node's start plus its offset. Returns one more than the highest register that this takes.
fn apply_colors(task: &mut Task, groups: &Groups, colors: &Colors) -> usize {
    let class = task.class;
    let mut registers_used = 0;
    // `None` for a value of the other file, and for a phi that is dead or in memory.
    let mut reg_of = |value: Value| {
        if !groups.contains(value) {
            return None;
        }
        let column = groups.column_of(value);
        let start = colors[column.group].expect("every node has a colour");
        registers_used = registers_used.max(start + groups[column.group].width());
        Some(class.reg(start + column.offset))
    };
    for block in &mut task.function.blocks {
        for phi in &mut block.phis {
            phi.places.resize(phi.def.len(), None);
            for (place, &result) in phi.places.iter_mut().zip(&phi.def) {
                if let Some(reg) = reg_of(result) {
                    *place = Some(Place::Reg(reg));
                }
            }
        }
        for inst in block.insts.iter_mut().filter(|inst| inst.op != Op::debug_value) {
            for operand in &mut inst.operands {
                if let Some(reg) = operand.values.first().and_then(|&first| reg_of(first)) {
                    operand.reg = Some(reg);
                }
            }
        }
    }
    registers_used
}

/// `registers_used` is `None` for a failure.
fn record_done(task: &mut Task, rounds: u32, registers_used: Option<usize>) {
    let used_of = |class| registers_used.filter(|_| task.class == class);
    let (vgprs, sgprs, agprs) = (used_of(RegClass::Vgpr), used_of(RegClass::Sgpr), used_of(RegClass::Agpr));
    task.trace.record(|| event::Done { success: registers_used.is_some(), rounds, vgprs, sgprs, agprs });
}
