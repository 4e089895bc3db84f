//! Instruction selection: prepared LLVM IR to machine IR in SSA form.
//!
//! Each function goes through these steps:
//!
//! 1. [`facts`] finds out what is uniform, and which values are better off in VGPRs all the same.
//! 2. [`lower`] turns each operation into nodes of a [`graph`], through a file per family of operations.
//! 3. [`combine`] and [`pairs`] merge nodes that one instruction can do.
//! 4. [`legalize`] moves operands to where their instructions can read them.
//! 5. [`finish`] writes the nodes that are still used as machine IR.

mod abi;
mod address;
mod amdgcn;
mod arithmetic;
mod atomic;
mod boolean;
mod buffer;
mod bytes;
mod combine;
mod control;
mod divide;
mod facts;
mod finish;
mod float;
mod graph;
mod halves;
mod inline_asm;
mod integer;
mod intrinsic;
mod kernel;
mod lanes;
mod legalize;
mod linkage;
mod lower;
mod math;
mod memory;
mod node;
mod pairs;
mod source;
mod subword;
mod uniformity;
mod users;
mod waterfall;
mod wide;

use rustc_hash::FxHashSet;

use crate::diagnostic::Diagnostic;
use crate::{ir, llvm};
use facts::Facts;
use intrinsic::Intrinsics;
pub use intrinsic::knows_intrinsic;
use linkage::Linkage;
use lower::{Context, Selector};

/// Reports every operation that cannot be selected, not just the first.
pub fn select(module: &llvm::Module) -> Result<ir::Program, Vec<Diagnostic>> {
    let intrinsics = Intrinsics::new(module);
    let linkage = Linkage::new(module);
    let mut program = linkage.program(module);
    let mut errors = Vec::new();
    for (index, source) in module.functions.iter().enumerate().filter(|(_, source)| !source.is_declaration()) {
        let id = llvm::FunctionId(index as u32);
        let mut function = kernel::describe(module, &linkage, id, &mut errors);
        let mut facts = Facts::new(source, &intrinsics);
        let rewritten = waterfall::with_loops(source, &facts, &intrinsics);
        let source = rewritten.as_ref().inspect(|source| facts = Facts::new(source, &intrinsics)).unwrap_or(source);
        let context = Context { module, linkage: &linkage, intrinsics: &intrinsics };
        let mut graph = Selector::new(context, id, source, &facts, &mut function, &mut errors).lower();
        if errors.is_empty() {
            graph.combine();
            graph.form_pairs();
            graph.legalize(source);
            finish::finish(&mut graph, module, source, &mut function);
            program.functions.push(function);
        }
    }
    drop_unused_kernel_bodies(&mut program);
    errors.sort_by_key(|error| error.span.start);
    errors.dedup();
    if errors.is_empty() { Ok(program) } else { Err(errors) }
}

/// Beside each OpenCL kernel, clang keeps its body as a function, in case another kernel calls it. One that nothing
/// calls would only double the output, and a register cap meant for the kernel would be too small for it.
fn drop_unused_kernel_bodies(program: &mut ir::Program) {
    let is_body = |function: &ir::Function| function.name.starts_with("__clang_ocl_kern_imp_");
    while program.functions.iter().any(is_body) {
        let operands = program.functions.iter().flat_map(ir::Function::insts).flat_map(ir::Inst::uses);
        let in_code = operands.filter_map(|operand| match operand.kind {
            ir::OperandKind::Symbol(symbol, _) => Some(symbol),
            _ => None,
        });
        let in_data = program.globals.iter().flat_map(|global| &global.relocations).map(|relocation| relocation.1);
        let used: FxHashSet<&str> = in_code.chain(in_data).map(|symbol| &*program.symbols[symbol.index()]).collect();
        let before = program.functions.len();
        program.functions.retain(|function| !is_body(function) || used.contains(&*function.name));
        if program.functions.len() == before {
            return;
        }
    }
}
