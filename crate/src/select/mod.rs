//! Instruction selection: prepared LLVM IR to machine IR in SSA form.
//!
//! Each function goes through these steps:
//!
//! 1. [`facts`] finds out what is uniform, and which values are better off in VGPRs all the same.
//! 2. [`lower`] turns each operation into nodes of a [`graph`], through a file per family of operations.
//! 3. [`peephole`] merges nodes that one instruction can do.
//! 4. [`graph::legalize`] moves operands to where their instructions can read them.
//! 5. [`finish`] writes the nodes that are still used as machine IR.

mod arguments;
mod facts;
mod graph;
mod inline_asm;
mod intrinsic;
mod kernel;
mod linkage;
mod lower;
mod peephole;
mod waterfall;

use crate::diagnostic::Diagnostic;
use crate::sort;
use crate::{ir, limits, llvm};
use facts::Facts;
use graph::{finish, node, source};
use intrinsic::Intrinsics;
pub use intrinsic::knows_intrinsic;
use linkage::Linkage;
use lower::{Context, Selector};

/// Reports every operation that cannot be selected, not just the first.
pub fn select(module: &llvm::Module) -> Result<ir::Program, Vec<Diagnostic>> {
    let intrinsics = Intrinsics::new(module);
    let linkage = Linkage::new(module);
    let mut program = linkage.program(module);
    let (mut errors, mut allowance) = (Vec::new(), limits::INSTRUCTIONS);
    for (index, source) in module.functions.iter().enumerate().filter(|(_, source)| !source.is_declaration()) {
        let id = llvm::FunctionId(index as u32);
        let mut function = kernel::describe(module, &linkage, id, &mut errors);
        let mut facts = Facts::new(source, &intrinsics);
        let rewritten = waterfall::with_loops(source, &facts, &intrinsics);
        let source = rewritten.as_ref().inspect(|source| facts = Facts::new(source, &intrinsics)).unwrap_or(source);
        let context = Context { module, linkage: &linkage, intrinsics: &intrinsics };
        let mut graph = Selector::new(context, id, source, &facts, &mut function, &mut errors).lower(allowance)?;
        allowance = allowance.saturating_sub(graph.node_count());
        if errors.is_empty() {
            graph.combine();
            graph.form_pairs();
            graph.legalize(source);
            finish::finish(&mut graph, module, source, &mut function)?;
            program.functions.push(function);
        }
    }
    sort::by_key(&mut errors, |error| error.span.start);
    errors.dedup();
    if errors.is_empty() { Ok(program) } else { Err(errors) }
}
