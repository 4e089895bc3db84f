//! The order of the passes.

use crate::analysis::variables::held_variables;
use crate::analysis::verify::verify;
use crate::diagnostic::{Diagnostic, Span};
use crate::emit::{self, Assembly, FunctionCode};
use crate::ir::{self, Function, Program, Stage};
use crate::passes::{
    antidep, branches, dpp, exec, hazards, lane_reads, m0, markers, schedule, structurize, waits, whole_wave,
};
use crate::trace::{Level, Trace};
use crate::{Allocator, Options, Pass, alloc, check, limits, llvm, paste, prepare, select};

/// All that a compile produced.
#[derive(Clone, Debug)]
pub struct Compilation {
    pub assembly: Assembly,
    /// The program as it was emitted.
    pub program: Program,
    pub trace: Trace,
    /// The program after each pass that [`Options::snapshots`] names, in the order of the passes.
    pub snapshots: Vec<(Pass, Program)>,
    pub notices: Vec<Diagnostic>,
}

/// Compiles LLVM IR or Regatta IR. The allocation and the final code have each passed their check.
pub fn compile(source: &str, options: &Options) -> Result<Compilation, Vec<Diagnostic>> {
    let mut trace = Trace::new(options.trace);
    let (mut program, mut notices) = read_traced(source, options, &mut trace)?;
    notices.extend(options.set_budgets(&mut program)?);
    let wanted = Pass::ALL.into_iter().filter(|pass| options.snapshots.contains(pass));
    let mut snapshots: Vec<_> = wanted.map(|pass| (pass, program.without_functions())).collect();
    let keeps_markers = program.is_from_text;
    let mut code = Vec::with_capacity(program.functions.len());
    for (index, function) in program.functions.iter_mut().enumerate() {
        trace.enter_function(index);
        let mut pipeline = Pipeline { function, options, trace: &mut trace, snapshots: &mut snapshots, keeps_markers };
        code.push(pipeline.run(index, &program.symbols)?);
    }
    trace.group_by_function();
    Ok(Compilation { assembly: emit::assemble(&program, code)?, program, trace, snapshots, notices })
}

/// Machine IR from either kind of input, with the notices that reading it gave.
pub fn read(source: &str) -> Result<(Program, Vec<Diagnostic>), Vec<Diagnostic>> {
    read_traced(source, &Options::default(), &mut Trace::default())
}

fn read_traced(
    source: &str,
    options: &Options,
    trace: &mut Trace,
) -> Result<(Program, Vec<Diagnostic>), Vec<Diagnostic>> {
    if source.len() > limits::TEXT_BYTES {
        let message = format!("the input is larger than {} MiB", limits::TEXT_BYTES >> 20);
        return Err(Diagnostic::error(Span::default(), message, "split it, for instance with llvm-extract").into());
    }
    paste::read(source, |text| read_clean(text, options, trace))
}

fn read_clean(
    source: &str,
    options: &Options,
    trace: &mut Trace,
) -> Result<(Program, Vec<Diagnostic>), Vec<Diagnostic>> {
    if ir::text::is_regatta_ir(source) {
        let mut program = ir::text::parse_for(source, options.target)?;
        if let Some(kernel) = &options.kernel {
            program.keep_only(kernel)?;
        }
        program.functions.iter().try_for_each(verify)?;
        return Ok((program, Vec::new()));
    }
    let module = prepared(source, options)?;
    Ok((select::select(&module, options.max_sgprs, trace)?, module.notices))
}

fn prepared<'a>(source: &'a str, options: &Options) -> Result<llvm::Module<'a>, Vec<Diagnostic>> {
    let mut module = llvm::parse_kernel(source, options.target, options.kernel.as_deref(), select::knows_intrinsic)?;
    prepare::prepare(&mut module, options.fp_contract)?;
    Ok(module)
}

/// A listing of the simplified LLVM IR that selection starts from. It is for people to read, and may change in any release.
pub fn prepared_text(source: &str, options: &Options) -> Result<String, Vec<Diagnostic>> {
    // An input that cannot be read gets the errors that a compile gives.
    read_traced(source, options, &mut Trace::default())?;
    paste::read(source, |text| {
        if ir::text::is_regatta_ir(text) {
            let remedy = "give LLVM IR, or print after `select` or a later pass";
            return Err(Diagnostic::error(Span::default(), "Regatta IR does not go through preparation", remedy).into());
        }
        Ok(prepared(text, options)?.to_string())
    })
}

/// One function on its way through the passes.
struct Pipeline<'a> {
    function: &'a mut Function,
    options: &'a Options,
    trace: &'a mut Trace,
    snapshots: &'a mut [(Pass, Program)],
    /// Regatta IR puts its debug markers where it wants the passes to meet them.
    keeps_markers: bool,
}

impl Pipeline<'_> {
    /// `index` is the function's in its program, and `symbols` are that program's.
    fn run(&mut self, index: usize, symbols: &[String]) -> Result<FunctionCode, Diagnostic> {
        self.function.held = held_variables(self.function);
        self.finished(Pass::Select)?;
        let markers = if self.keeps_markers { markers::Lifted::default() } else { markers::lift(self.function) };
        self.lower_control_flow()?;
        if self.options.dpp_combine {
            dpp::run(self.function, self.trace);
        }
        self.finished(Pass::Dpp)?;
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
        self.finished(Pass::Antidep)?;

        let checked = check::Checked::capture(self.function, skips);
        branches::run(self.function, &|guard| checked.may_drop_skip(guard));
        self.finished(Pass::Branches)?;
        waits::run(self.function);
        self.finished(Pass::Waits)?;
        hazards::run(self.function);
        markers.restore(self.function);
        self.finished(Pass::Hazards)?;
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
        schedule::part_clauses(self.function);
    }

    /// Keeps the snapshot that was asked for. Debug builds also verify the function for as long as it is in SSA form.
    fn finished(&mut self, pass: Pass) -> Result<(), Diagnostic> {
        if cfg!(debug_assertions) && self.function.stage < Stage::Allocated {
            verify(self.function)
                .map_err(|fault| Diagnostic::internal(fault.span, format!("after {pass:?}: {}", fault.message)))?;
        }
        if let Some((_, snapshot)) = self.snapshots.iter_mut().find(|(after, _)| *after == pass) {
            snapshot.functions.push(self.function.clone());
        }
        Ok(())
    }
}
