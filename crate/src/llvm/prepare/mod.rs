//! From a parsed module to the prepared form.
//!
//! Operations that need control flow are expanded first, while types are still general. Lowering then takes values
//! apart. Every later pass copies the function through one [`builder::Builder`], which folds constants and merges
//! equal expressions, so a pass states only its own rewrite.

mod addresses;
mod alias;
mod bodies;
mod builder;
mod combine;
mod control;
mod demanded;
mod divide;
mod expand;
mod fields;
mod fold;
mod lower;
mod merge;
mod motion;
mod narrow;
mod promote;
mod rebuild;
mod spaces;

use super::{Function, Module, Space};
use crate::analysis::cycles;
use crate::diagnostic::Diagnostic;
use crate::limits;

/// Promoting a slot can reveal that another one's address does not escape after all.
const PROMOTION_ROUNDS: usize = 6;

pub fn prepare(module: &mut Module) -> Result<(), Vec<Diagnostic>> {
    bodies::drop_unused(module);
    let mut context = lower::Context::new(module);
    // Wider accesses to LDS need more alignment than the elements have.
    for global in module.globals.iter_mut().filter(|global| global.space == Space::Local && global.size >= 16) {
        global.align = global.align.max(1 << global.size.trailing_zeros().min(4));
    }
    for index in 0..module.functions.len() {
        if module.functions[index].is_declaration() {
            continue;
        }
        let mut function = std::mem::take(&mut module.functions[index]);
        module.functions[index].is_kernel = function.is_kernel;
        if let Some(block) = cycles::too_deep(function.blocks.len(), || function.cfg()) {
            return Err(limits::too_deep(module.origin(&function[function.terminator(block)]).span).into());
        }
        expand::run(&mut function, module)?;
        control::unify_exits(&mut function);
        let function = lower::run(function, module, &mut context)?;
        module.functions[index] = improve(function, module);
    }
    // A global without an address space lies in global memory.
    module
        .globals
        .iter_mut()
        .filter(|global| global.space == Space::Flat)
        .for_each(|global| global.space = Space::Global);
    if context.errors.is_empty() { Ok(()) } else { Err(context.errors) }
}

fn improve(mut function: Function, module: &mut Module) -> Function {
    for _ in 0..PROMOTION_ROUNDS {
        function = spaces::infer(function);
        let promoted;
        (function, promoted) = promote::run(function, &mut module.origins);
        if !promoted {
            break;
        }
    }
    function = spaces::expand_casts(function);
    function = combine::run(function, module);
    rebuild::remove_dead_code(&mut function);
    motion::run(&mut function);
    Function { dominators: None, ..function }
}
