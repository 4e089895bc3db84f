//! Instruction selection: prepared LLVM IR to machine IR in SSA form.
//!
//! Each function goes through these steps:
//!
//! 1. [`facts`] finds out what is uniform, and which values are better off in VGPRs all the same.
//! 2. [`lower`] turns each operation into nodes of a [`graph`], through a file per family of operations.
//! 3. [`peephole`] merges nodes that one instruction can do.
//! 4. [`graph::legalize`] moves operands to where their instructions can read them.
//! 5. [`graph::finish`] writes the nodes that are still used as machine IR.
//!
//! [`explain`] puts the decisions of the first step into the trace.
//!
//! # What is left to preparation
//!
//! Preparation owns every simplification of the program's own values: folding, known bits, sharing, hoisting, sinking
//! and the removal of dead code. Selection relies on that, and does not look for what preparation could have found.
//!
//! Selection owns every rule that names a machine instruction. Its expansions also make work that no LLVM value stands
//! for: the halves of a 64-bit operation, an offset into the frame, a constant in a register, the reciprocal of a
//! divisor. The graph folds, shares, hoists and drops that work as it is made. Where the two stages need the same rule,
//! both take it from [`llvm::rules`].
//!
//! # What is not known
//!
//! Nothing checks selection's result against its input, so it never guesses. Input that it cannot compile is an error
//! with a remedy, and a form that an earlier step should have removed is an internal error. Only LLVM's `undef` and
//! `poison`, and bits that nothing reads, become `undef`.

mod explain;
mod facts;
mod graph;
mod lower;
mod peephole;

use crate::diagnostic::Diagnostic;
use crate::trace::Trace;
use crate::{ir, limits, llvm};
use explain::Explainer;
use facts::Facts;
use facts::intrinsics::Intrinsics;
pub use facts::intrinsics::knows_intrinsic;
use facts::linkage::Linkage;
use graph::finish::finish;
use lower::{Context, Selector, kernel, symbols, waterfall};

/// Reports every operation that cannot be selected, not just the first.
pub fn select(
    module: &llvm::Module,
    max_sgprs: Option<u16>,
    trace: &mut Trace,
) -> Result<ir::Program, Vec<Diagnostic>> {
    let intrinsics = Intrinsics::new(module);
    let linkage = Linkage::new(module);
    let context = Context { module, linkage: &linkage, intrinsics: &intrinsics };
    let mut program = symbols::empty_program(module);
    let mut explainer = Explainer::new(module, trace);
    let mut errors = Vec::new();
    let mut allowance = limits::INSTRUCTIONS;
    for (index, mut source) in module.functions.iter().enumerate().filter(|(_, source)| !source.is_declaration()) {
        let id = llvm::FunctionId(index as u32);
        let mut function = kernel::describe(module, &linkage, id, max_sgprs, &mut errors);
        let mut facts = Facts::new(source, &intrinsics);
        // Before the loops, which make their operands uniform, and are divergent in ways that the input is not.
        if let Some(explainer) = &mut explainer {
            explainer.explain(program.functions.len(), source, &facts, &intrinsics);
        }
        let with_loops = waterfall::with_loops(source, &facts, &intrinsics);
        if let Some(with_loops) = &with_loops {
            source = with_loops;
            facts = Facts::new(source, &intrinsics);
        }
        let mut graph = Selector::new(context, id, source, &facts, &mut function, &mut errors).lower(allowance)?;
        allowance = allowance.saturating_sub(graph.node_count());
        if errors.is_empty() {
            peephole::run(&mut graph);
            graph.legalize(source);
            finish(&mut graph, module, source, &mut function)?;
            program.functions.push(function);
        }
    }
    errors.sort_by_key(|error| error.span.start);
    errors.dedup();
    if errors.is_empty() { Ok(program) } else { Err(errors) }
}
