//! Lowers divergent branches to exec masks, and so builds the linear CFG beside the logical one.
//!
//! `routes` decides where the wave goes after each block and how each block gets its lanes; `blocks` builds the mask
//! blocks that do so; `variables` and `repair` put the scalar values into SSA form on the new graph.

mod blocks;
mod masks;
mod regions;
mod repair;
mod routes;
mod variables;

use crate::analysis::Cfg;
use crate::analysis::frontiers::{Frontiers, is_divergent};
use crate::analysis::ssa_updater::SsaUpdater;
use crate::diagnostic::Diagnostic;
use crate::ir::{Function, Stage};
use crate::limits::WAITING_PLACES;
use crate::trace::Trace;
use crate::trace::structurize as event;

pub fn run(function: &mut Function, trace: &mut Trace) -> Result<(), Diagnostic> {
    let mut end = event::End { function: String::new(), changed: false, guards: 0, loops: 0, phis: 0 };
    if function.layout.iter().any(|&block| is_divergent(&function[block].exit)) {
        let frontiers = Frontiers::new(function);
        if let Some(stop) = frontiers.frontiers.iter().position(|frontier| frontier.width > WAITING_PLACES) {
            let message = format!("here lanes may be waiting at more than {WAITING_PLACES} places at once");
            let remedy = "nest divergent branches and loops less deeply, or give a loop fewer exits";
            return Err(Diagnostic::error(function[frontiers.block_at(stop)].span, message, remedy));
        }
        let routes = routes::Routes::new(function, &frontiers);
        let mut masks = masks::Masks::new(function, &routes);
        masks.fold_negations(function);
        let carried = masks.carry_out_of_loops(function, &frontiers, trace);
        let built = blocks::build(function, &frontiers, &routes, &mut masks, trace);

        let cfg = Cfg::linear(function);
        let mut phis = variables::Phis { updater: SsaUpdater::new(function, &cfg), cfg: &cfg, count: 0 };
        variables::resolve(function, &mut phis, built.variables, trace);
        masks.remove_folded(function, trace);
        repair::repair(function, &mut phis, &frontiers, &carried, trace);
        let loops = frontiers.splits.iter().filter(|&&splits| splits).count();
        end = event::End { changed: true, guards: built.guards, loops, phis: phis.count, ..end };
    }
    function.stage = Stage::Lowered;
    trace.record(|| event::End { function: function.name.clone(), ..end });
    Ok(())
}
