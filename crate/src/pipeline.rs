//! The order of the passes.

use crate::analysis::verify::verify;
use crate::diagnostic::{Diagnostic, Span};
use crate::emit::{self, Assembly};
use crate::ir::{self, Function, Program, Stage};
use crate::passes::{antidep, branches, dpp, exec, hazards, lane_reads, schedule, structurize, waits};
use crate::trace::{Level, Trace};
use crate::{Options, Pass, alloc, check, limits, llvm, prepare, select};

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

/// Compiles LLVM IR or Regatta IR. The assembly has passed the checker.
pub fn compile(source: &str, options: &Options) -> Result<Compilation, Vec<Diagnostic>> {
    let (mut program, mut notices) = read(source)?;
    notices.extend(options.set_budgets(&mut program)?);
    let mut trace = Trace::new(options.trace);
    let wanted = Pass::ALL.into_iter().filter(|pass| options.snapshots.contains(pass));
    let mut snapshots: Vec<_> = wanted.map(|pass| (pass, program.without_functions())).collect();
    for (index, function) in program.functions.iter_mut().enumerate() {
        trace.enter_function(index);
        run_passes(function, options, &mut trace, &mut |pass, function| {
            if let Some((_, snapshot)) = snapshots.iter_mut().find(|(after, _)| *after == pass) {
                snapshot.functions.push(function.clone());
            }
        })?;
    }
    Ok(Compilation { assembly: emit::emit(&program)?, program, trace, snapshots, notices })
}

/// Machine IR from either kind of input, with the notices that reading it gave.
pub fn read(source: &str) -> Result<(Program, Vec<Diagnostic>), Vec<Diagnostic>> {
    if source.len() > limits::TEXT_BYTES {
        let message = format!("the input is larger than {} MiB", limits::TEXT_BYTES >> 20);
        return Err(Diagnostic::error(Span::default(), message, "split it, for instance with llvm-extract").into());
    }
    if ir::text::is_regatta_ir(source) {
        let program = ir::text::parse(source)?;
        program.functions.iter().try_for_each(verify)?;
        return Ok((program, Vec::new()));
    }
    let mut module = llvm::parse(source, select::knows_intrinsic)?;
    prepare::prepare(&mut module)?;
    Ok((select::select(&module)?, module.notices))
}

fn run_passes(
    function: &mut Function,
    options: &Options,
    trace: &mut Trace,
    after: &mut dyn FnMut(Pass, &Function),
) -> Result<(), Diagnostic> {
    let mut reference = None;
    for pass in Pass::ALL {
        match pass {
            Pass::Structurize if function.stage == Stage::Selected => {
                lane_reads::run(function);
                structurize::run(function, trace)?;
            }
            Pass::Exec => {
                if function.stage == Stage::Selected {
                    exec::run(function, trace)?;
                }
                // Later events quote instructions.
                if trace.wants(Level::Summary) {
                    ir::text::settle_names(function);
                }
            }
            Pass::Dpp if options.dpp_combine => dpp::run(function, trace),
            Pass::Schedule => schedule::before_allocation(function)?,
            Pass::Allocate => {
                reference = Some(check::Reference::capture(function));
                alloc::run(function, options.allocator, trace)?;
            }
            Pass::Antidep => {
                if options.anti_dep {
                    antidep::run(function, options.anti_dep_bisect, trace);
                } else {
                    schedule::after_allocation(function);
                }
                reference.take().expect("allocation comes first").check(function)?;
            }
            Pass::Branches => branches::run(function),
            Pass::Waits => waits::run(function),
            Pass::Hazards => hazards::run(function),
            Pass::Select | Pass::Structurize | Pass::Dpp => {}
        }
        if cfg!(debug_assertions) && function.stage < Stage::Allocated {
            verify(function)
                .map_err(|fault| Diagnostic::internal(fault.span, format!("after {pass:?}: {}", fault.message)))?;
        }
        after(pass, function);
    }
    Ok(())
}
