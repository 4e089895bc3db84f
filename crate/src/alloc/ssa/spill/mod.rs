//! Lowers the pressure to the number of usable registers, and leaves the function in SSA.
//!
//! This follows Braun and Hack, "Register Spilling and Live-Range Splitting for SSA-Form Programs" (2009), which
//! carries Belady's rule from straight-line code to a CFG: when a register is needed, evict the value whose next use
//! is furthest away. The paper keeps two sets at each point: W, the values in registers, and S, those that have been
//! stored. Here they are the flags `RESIDENT` and `STORED` of each value's [`Status`](decide::Status).
//!
//! 1. [`next_use`] finds the distance from the top of each block to each live value's next use.
//! 2. [`block_entry`] chooses W and S for the top of a block, and [`decide`] carries them down through it.
//! 3. [`edges`] adds the paper's *coupling code*, so that each edge delivers what its target was promised.
//! 4. [`rewrite`] puts the stores and loads into the function. Each load defines a new value, which phis then join.
//! 5. [`dead_code`] removes those that turned out to be of no use.
//!
//! The pressure then fits because W never outgrows the registers, and a value outside W is no longer live: each of its
//! later uses reads a new value.
//!
//! Where it leaves the paper:
//!
//! - An instruction needs room for its [`demand`](crate::alloc::demand), which allows for tuples, ties and calls, and
//!   not just for its operands.
//! - Constants and some short computations are rematerialised ([`recipes`]), and a victim's distance is weighed by
//!   what it costs to get it back.
//! - A phi that is evicted before its first use is kept in memory from the start. That takes a second run of step 2.
//! - A value is stored once at its definition, if that runs less often than the stores at its evictions would.
//! - SSA is repaired on the way, with no general updater, since the decisions already say where each value is loaded.

mod block_entry;
mod dead_code;
mod decide;
mod edges;
mod homes;
mod next_use;
mod recipes;
mod rewrite;
mod script;

use super::Pressure;
use crate::alloc::flow_graph::FlowGraph;
use crate::alloc::intervals::Intervals;
use crate::alloc::task::Task;
use crate::diagnostic::Diagnostic;
use crate::ir::SpillReason;

/// `linear` is the scalars' graph, given only while they have no registers: recipes may then read them in new places.
pub fn run(
    task: &mut Task,
    pressure: &Pressure,
    linear: Option<&FlowGraph>,
    reason: SpillReason,
) -> Result<(), Diagnostic> {
    let intervals = Intervals::new(task, &pressure.liveness);
    let recipes = recipes::find(task, &intervals, linear);
    let decisions = decide::run(task, pressure, &recipes, reason)?;
    let script = script::write(task, &pressure.liveness, &intervals, &recipes, &decisions);
    rewrite::run(task, &pressure.liveness, &recipes, &decisions, &script);
    Ok(())
}
