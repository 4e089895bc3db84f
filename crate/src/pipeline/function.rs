//! The order of the passes over one function.

use crate::analysis::variables::held_variables;
use crate::analysis::verify::verify;
use crate::diagnostic::Diagnostic;
use crate::emit::{self, FunctionCode};
use crate::ir::{self, Function, Stage};
use crate::passes::{
    antidep, branches, clauses, delays, dpp, errata, exec, hazards, lane_reads, m0, markers, null, pairs, schedule,
    scratch_buffer, shift_amounts, structurize, vcc, waits, whole_wave,
};
use crate::trace::{Level, Trace};
use crate::{Allocator, Options, Pass, alloc, check};

/// What the passes made of a function, besides changing it.
pub struct Products {
    pub code: FunctionCode,
    pub trace: Trace,
    /// The function after each pass that the options name, in the order of the passes.
    pub snapshots: Vec<Function>,
}

/// `index` is the function's in its file, and `symbols` are its program's.
pub fn compile(
    function: &mut Function,
    index: usize,
    symbols: &[String],
    keeps_markers: bool,
    options: &Options,
) -> Result<Products, Diagnostic> {
    let (mut trace, mut snapshots) = (Trace::new(options.trace), Vec::new());
    trace.enter_function(index);
    let mut pipeline = Pipeline { function, options, trace: &mut trace, snapshots: &mut snapshots, keeps_markers };
    Ok(Products { code: pipeline.run(index, symbols)?, trace, snapshots })
}

/// One function on its way through the passes.
struct Pipeline<'a> {
    function: &'a mut Function,
    options: &'a Options,
    trace: &'a mut Trace,
    snapshots: &'a mut Vec<Function>,
    /// Regatta IR puts its debug markers where it wants the passes to meet them.
    keeps_markers: bool,
}

impl Pipeline<'_> {
    fn run(&mut self, index: usize, symbols: &[String]) -> Result<FunctionCode, Diagnostic> {
        self.function.held = held_variables(self.function);
        self.finished(Pass::Select)?;
        let markers = if self.keeps_markers { markers::Lifted::default() } else { markers::lift(self.function) };
        scratch_buffer::run(self.function);
        self.lower_control_flow()?;
        if self.options.dpp_combine {
            dpp::run(self.function, self.trace);
        }
        self.finished(Pass::Dpp)?;
        null::run(self.function);
        schedule::before_allocation(self.function, self.trace)?;
        self.finished(Pass::Schedule)?;

        let hidden = whole_wave::hide(self.function)?;
        let markers = markers.anchor(self.function);
        let reference = check::Reference::capture(self.function);
        let skips = check::Skips::prove(self.function);
        self.allocate()?;
        self.finished(Pass::Allocate)?;
        self.rename_and_schedule();
        markers.restore(self.function);
        reference.check(self.function)?;
        let markers =
            if self.keeps_markers { markers::Anchored::default() } else { markers::lift_placed(self.function) };
        hidden.reveal(self.function);
        m0::run(self.function);
        shift_amounts::run(self.function);
        self.finished(Pass::Antidep)?;

        let checked = check::Checked::capture(self.function, skips);
        branches::run(self.function, &|guard| checked.may_drop_skip(guard));
        self.finished(Pass::Branches)?;
        pairs::run(self.function, self.trace);
        self.finished(Pass::Pairs)?;
        waits::run(self.function);
        self.finished(Pass::Waits)?;
        hazards::run(self.function);
        errata::run(self.function);
        self.finished(Pass::Hazards)?;
        clauses::run(self.function);
        self.finished(Pass::Clauses)?;
        delays::run(self.function);
        markers.restore(self.function);
        self.finished(Pass::Delays)?;
        let code = emit::function_code(self.function, index, symbols)?;
        checked.check(self.function, symbols, &code)?;
        Ok(code)
    }

    /// Regatta IR may come in with its exec masks already made.
    fn lower_control_flow(&mut self) -> Result<(), Diagnostic> {
        let is_lowered = self.function.stage != Stage::Selected;
        if !is_lowered {
            lane_reads::run(self.function);
            structurize::run(self.function, self.trace)?;
        }
        self.finished(Pass::Structurize)?;
        if !is_lowered {
            exec::run(self.function, self.trace)?;
        }
        // Later events quote instructions.
        if self.trace.wants(Level::Summary) {
            ir::text::settle_names(self.function);
        }
        self.finished(Pass::Exec)
    }

    /// Only `fast` has anything to do with the markers of Regatta IR. The others would count them as instructions.
    fn allocate(&mut self) -> Result<(), Diagnostic> {
        let allocator = self.options.allocator;
        let mut run = |function: &mut Function| alloc::run(function, allocator, self.trace);
        if allocator == Allocator::Fast { run(self.function) } else { markers::without(self.function, run) }
    }

    /// A rename is kept only if it lets the block be scheduled better, so the renamer runs the scheduler itself.
    fn rename_and_schedule(&mut self) {
        if self.options.anti_dep {
            antidep::run(self.function, self.options.anti_dep_bisect, self.trace);
        } else {
            schedule::after_allocation(self.function);
        }
        vcc::run(self.function, self.trace);
        schedule::gather_pairs(self.function);
        schedule::part_clauses(self.function);
    }

    /// Keeps the snapshot that was asked for. Debug builds also verify the function for as long as it is in SSA form.
    fn finished(&mut self, pass: Pass) -> Result<(), Diagnostic> {
        if cfg!(debug_assertions) && self.function.stage < Stage::Allocated {
            verify(self.function)
                .map_err(|fault| Diagnostic::internal(fault.span, format!("after {pass:?}: {}", fault.message)))?;
        }
        if self.options.snapshots.contains(&pass) {
            self.snapshots.push(self.function.clone());
        }
        Ok(())
    }
}
