//! Beside each OpenCL kernel, clang keeps its body as a function, in case another kernel calls it. One that nothing
//! calls would only double the output, and a register cap meant for the kernel would be too small for it.

use crate::llvm::{Function, FunctionId, Module, Op, Symbol};

/// Turns the bodies that nothing else leads to into declarations.
pub fn drop_unused(module: &mut Module) {
    let is_body = |function: &Function| function.name.starts_with("__clang_ocl_kern_imp_");
    if !module.functions.iter().any(is_body) {
        return;
    }
    let relocated = module.globals.iter().flat_map(|global| &global.relocations).map(|at| at.symbol);
    let in_data = relocated.chain(module.aliases.iter().map(|alias| alias.target)).filter_map(|symbol| match symbol {
        Symbol::Function(id) => Some(id),
        Symbol::Global(_) => None,
    });
    let others = module.functions.iter().zip(0..).filter(|(function, _)| !is_body(function));
    let mut work: Vec<FunctionId> = others.map(|(_, index)| FunctionId(index)).chain(in_data).collect();
    let mut is_used = vec![false; module.functions.len()];
    while let Some(id) = work.pop() {
        if !std::mem::replace(&mut is_used[id.index()], true) {
            for inst in &module.functions[id.index()].values {
                if let Op::FunctionAddress(named) = inst.op {
                    work.push(named);
                }
            }
        }
    }
    for (function, _) in module.functions.iter_mut().zip(is_used).filter(|(_, is_used)| !is_used) {
        function.blocks.clear();
    }
}
