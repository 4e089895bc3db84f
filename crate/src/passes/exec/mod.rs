//! Lowers divergent branches to exec masks, and so builds the linear CFG beside the logical one.
//!
//! The wave goes along the line that `structurize` chose, and always runs the earliest block that has lanes. A *stop*
//! is a place on that line: a block, or the end of a cycle. Lanes whose edge leads past the wave's next stop wait, in a
//! mask, and a *guard* before their own stop puts them back in exec. This is right because every edge leads to a later
//! stop, so all the lanes for a stop are known when the wave comes to it, and because the wave never jumps over a stop
//! where lanes may wait ([`Frontiers`] says where those are).
//!
//! LLVM's machine structurizer gave each lane a select value, in a VGPR, and guarded every block by comparing it. Here
//! a stop has a mask instead, so the guards are scalar code; and only stops where lanes may wait have a guard, so
//! uniform branches stay as they are. Where that pass rewrote phis case by case, this one states each as a variable,
//! and leaves it to the SSA updater.
//!
//! `routes` decides where the wave goes after each block and how each block gets its lanes; `blocks` builds the mask
//! blocks that do so; `variables` and `repair` put the scalar values into SSA form on the new graph.

mod blocks;
mod masks;
mod regions;
mod repair;
mod routes;
mod variables;

use self::masks::Masks;
use self::routes::Routes;
use self::variables::PhiInserter;
use crate::analysis::Cfg;
use crate::analysis::frontiers::{Frontiers, is_divergent};
use crate::diagnostic::Diagnostic;
use crate::ir::{Function, Stage};
use crate::limits::WAITING_PLACES;
use crate::trace::Trace;
use crate::trace::structurize as event;

/// What the lowering added.
#[derive(Default)]
struct Counts {
    guards: usize,
    loops: usize,
    phis: usize,
}

pub fn run(function: &mut Function, trace: &mut Trace) -> Result<(), Diagnostic> {
    let diverges = function.layout.iter().any(|&block| is_divergent(&function[block].exit));
    let Counts { guards, loops, phis } = if diverges { lower(function, trace)? } else { Counts::default() };
    debug_assert!(!function.layout.iter().any(|&block| is_divergent(&function[block].exit)));
    function.stage = Stage::Lowered;
    trace.record(|| event::End { function: function.name.clone(), changed: diverges, guards, loops, phis });
    Ok(())
}

fn lower(function: &mut Function, trace: &mut Trace) -> Result<Counts, Diagnostic> {
    let frontiers = Frontiers::new(function);
    if let Some(stop) = frontiers.frontiers.iter().position(|frontier| frontier.width > WAITING_PLACES) {
        let message = format!("here lanes may be waiting at more than {WAITING_PLACES} places at once");
        let remedy = "nest divergent branches and loops less deeply, or give a loop fewer exits";
        return Err(Diagnostic::error(function[frontiers.block_at(stop)].span, message, remedy));
    }
    let routes = Routes::new(function, &frontiers);
    let mut masks = Masks::new(function, &routes);
    masks.fold_negations(function);
    let carried = masks.carry_out_of_loops(function, trace);
    let built = blocks::build(function, &routes, &mut masks, trace);

    let cfg = Cfg::linear(function);
    let mut inserter = PhiInserter::new(function, &cfg);
    variables::resolve(function, &mut inserter, built.variables, trace);
    masks.remove_folded(function, trace);
    repair::repair(function, &mut inserter, &frontiers, &carried, trace);
    let loops = frontiers.divergent_exits.iter().count();
    Ok(Counts { guards: built.guards, loops, phis: inserter.inserted })
}
