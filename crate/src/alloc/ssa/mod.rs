//! The default allocator: it spills first, on SSA, and then assigns without ever spilling.
//!
//! In SSA, a value's definition dominates its whole live range. So if the blocks are walked dominators first, all the
//! values that are live at a definition have their registers already, and any free register will do for the new one.
//! No more registers are needed than the most values that are live at once (Hack, Grund and Goos, "Register Allocation
//! for Programs in SSA-Form", 2006). Tuples and fixed operands break that theorem, since the free registers may be
//! the wrong ones. A parallel copy before the instruction restores it, at the price of moves. Hence the phases:
//!
//! 1. [`Pressure`] is the most registers that are needed at once. If that fits, nothing is spilled.
//! 2. [`spill`] otherwise lowers the pressure until it fits everywhere, and leaves the function in SSA.
//! 3. [`plan`] coalesces phis, ties and tuples into groups, and looks for registers that each can keep for life.
//! 4. [`assign`] walks the code and follows the plan. Where the plan has no answer, it moves values.

mod assign;
mod plan;
mod spill;

use plan::Plan;

use super::flow_graph::FlowGraph;
use super::intervals::Intervals;
use super::pressure::Pressure;
use super::task::Task;
use crate::diagnostic::Diagnostic;
use crate::ir::RegClass;
use crate::trace::ssa as event;

/// Spills vector values while scalars have no registers yet, so that they can be computed again from scalars.
/// Returns the pressure that remains, for [`run`].
pub fn spill_vectors_first(task: &mut Task, pressure: Pressure, linear: &FlowGraph) -> Result<Pressure, Diagnostic> {
    if pressure.peak <= task.capacity() {
        return Ok(pressure);
    }

    // The scalars that are spilled later will take VGPRs. Allow for them now, or vectors would be spilled twice.
    let scalar_task = Task::new(task.function, task.trace, linear, task.frame, RegClass::Sgpr);
    let scalar_excess = Pressure::measure(&scalar_task).peak.saturating_sub(scalar_task.capacity());
    task.frame.expect_scalar_spills(scalar_excess);

    let task = &mut Task::new(task.function, task.trace, task.graph, task.frame, RegClass::Vgpr);
    record_begin(task, &pressure);
    spill::run(task, &pressure, Some(linear))?;
    Ok(Pressure::measure(task))
}

/// `pressure` is the class's, if it has been measured already.
pub fn run(task: &mut Task, pressure: Option<Pressure>) -> Result<(), Diagnostic> {
    let mut pressure = pressure.unwrap_or_else(|| Pressure::measure(task));
    record_begin(task, &pressure);
    if pressure.peak > task.capacity() {
        spill::run(task, &pressure, None)?;
        pressure = Pressure::measure(task);
    }
    let intervals = Intervals::new(task, &pressure.liveness);
    let plan = Plan::new(task, &intervals, &pressure);
    assign::run(task, &pressure.liveness, &intervals, plan)
}

fn record_begin(task: &mut Task, pressure: &Pressure) {
    task.trace.record(|| event::Begin { file: task.class, pressure: pressure.peak, limit: task.usable.count() });
}
