//! The default allocator: it spills first, on SSA, and then assigns without ever spilling.
//!
//! 1. [`survey`] measures the pressure. If it fits, nothing is spilled.
//! 2. [`spill`] decides what is in registers where, by the distance to each next use (Braun and Hack, "Register
//!    Spilling and Live-Range Splitting for SSA-Form Programs", 2009), and [`rewrite`] turns that back into SSA.
//! 3. [`plan`] gathers phis, ties and tuples into groups, and looks for a register that each can keep for life.
//! 4. [`assign`] walks the code and follows the plan. Where the plan has no answer, [`arrange`] moves values aside.

mod arrange;
mod assign;
mod dead_code;
mod edges;
mod next_use;
mod occupancy;
mod plan;
mod recipes;
mod rewrite;
mod spill;
mod survey;

pub use survey::Survey;

use super::intervals::Intervals;
use super::task::{Graph, Task};
use crate::diagnostic::Diagnostic;
use crate::ir::File;
use crate::trace::ssa as event;

/// Spills vector values while scalars still have no registers, so that they can be re-created from scalars.
pub fn spill_early(task: &mut Task, linear: &Graph) -> Result<Survey, Diagnostic> {
    let survey = Survey::new(task);
    if survey.peak <= task.usable.count() {
        return Ok(survey);
    }
    // Leave room for the scalars that will be spilled in their turn.
    let scalars = Task::new(task.function, task.trace, linear, task.frame, File::Scalar);
    let excess = Survey::new(&scalars).peak.saturating_sub(scalars.usable.count());
    task.frame.expect_scalar_slots(excess);
    lower_pressure(&mut Task::new(task.function, task.trace, task.graph, task.frame, task.file), &survey, Some(linear))
}

pub fn run(task: &mut Task, survey: Option<Survey>) -> Result<(), Diagnostic> {
    let mut survey = survey.unwrap_or_else(|| Survey::new(task));
    if survey.peak > task.usable.count() {
        survey = lower_pressure(task, &survey, None)?;
    } else {
        announce(task, &survey);
    }
    let intervals = Intervals::new(task, &survey.liveness);
    let plan = plan::Plan::new(task, &intervals, &survey);
    assign::run(task, &survey.liveness, &intervals, plan)
}

fn announce(task: &mut Task, survey: &Survey) {
    task.trace.record(|| event::Begin { file: task.file, pressure: survey.peak, limit: task.usable.count() });
}

fn lower_pressure(task: &mut Task, survey: &Survey, linear: Option<&Graph>) -> Result<Survey, Diagnostic> {
    announce(task, survey);
    let intervals = Intervals::new(task, &survey.liveness);
    let recipes = recipes::find(task, &intervals, linear);
    let decisions = spill::decide(task, survey, &recipes)?;
    let script = edges::complete(task, &survey.liveness, &intervals, &recipes, decisions);
    rewrite::run(task, &survey.liveness, &recipes, script);
    Ok(Survey::new(task))
}
