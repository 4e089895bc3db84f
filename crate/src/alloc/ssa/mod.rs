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
//!    If that leaves a matrix loop crowded, a few more values are spilled, and the plan is made again.
//! 4. [`assign`] walks the code and follows the plan. Where the plan has no answer, it moves values.

mod assign;
mod plan;
mod spill;

use plan::Plan;

use super::flow_graph::FlowGraph;
use super::intervals::Intervals;
use super::pressure::Pressure;
use super::reg_mask::RegMask;
use super::task::Task;
use crate::diagnostic::Diagnostic;
use crate::ir::{RegClass, SpillReason};
use crate::trace::ssa as event;

/// How often to spill for a matrix loop that is crowded, and by how many registers each time.
const RELIEF_ROUNDS: usize = 3;
const LEAST_RELIEF: usize = 2;
const MOST_RELIEF: usize = 8;
/// A budget below this was not set for speed.
const LEAST_TO_RELIEVE: usize = 48;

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
    spill::run(task, &pressure, Some(linear), SpillReason::Pressure)?;
    Ok(Pressure::measure(task))
}

/// `pressure` is the class's, if it has been measured already.
pub fn run(task: &mut Task, pressure: Option<Pressure>) -> Result<(), Diagnostic> {
    let mut pressure = pressure.unwrap_or_else(|| Pressure::measure(task));
    record_begin(task, &pressure);
    if pressure.peak > task.capacity() {
        spill::run(task, &pressure, None, SpillReason::Pressure)?;
        pressure = Pressure::measure(task);
    }
    let mut intervals = Intervals::new(task, &pressure.liveness);
    let mut plan = Plan::new(task, &intervals, &pressure);
    for _ in 0..RELIEF_ROUNDS {
        let Some(units) = plan.crowded_out else { break };
        if !spill_for_slack(task, &pressure, units) {
            break;
        }
        pressure = Pressure::measure(task);
        intervals = Intervals::new(task, &pressure.liveness);
        plan = Plan::new(task, &intervals, &pressure);
    }
    assign::run(task, &pressure.liveness, &intervals, plan)
}

/// Whether the VGPRs, which hold the pressure, are still too few for a good plan.
pub fn is_crowded(task: &mut Task, intervals: &Intervals, pressure: &Pressure) -> bool {
    let trace = std::mem::take(task.trace);
    let is_crowded = Plan::new(task, intervals, pressure).crowded_out.is_some();
    *task.trace = trace;
    is_crowded
}

/// Lowers a pressure that fits, to make room for the gaps between tuples. Says whether it could.
fn spill_for_slack(task: &mut Task, pressure: &Pressure, units: usize) -> bool {
    let registers = pressure.peak.saturating_sub(units.clamp(LEAST_RELIEF, MOST_RELIEF));
    if task.class != RegClass::Vgpr || task.frame.makes_calls || registers < LEAST_TO_RELIEVE {
        return false;
    }
    task.trace.record(|| event::Crowded { units, registers, by_spilling: true });
    let usable = std::mem::replace(&mut task.usable, RegMask::below(registers));
    task.call_safe = task.usable;
    // It fails, and then changes nothing, if some instruction alone needs more.
    let is_spilled = spill::run(task, pressure, None, SpillReason::Crowding).is_ok();
    (task.usable, task.call_safe) = (usable, usable);
    is_spilled
}

fn record_begin(task: &mut Task, pressure: &Pressure) {
    task.trace.record(|| event::Begin { file: task.class, pressure: pressure.peak, limit: task.usable.count() });
}
