//! From a parsed module to the prepared form.
//!
//! Preparation owns all simplification of the program's values: folding, identities, known and demanded bits, sharing,
//! hoisting, sinking and dead code. It knows which types, accesses and atomics the hardware has, but no instruction.
//! Selection relies on it and rewrites none of these values. It tidies only what its own expansions make, and owns every
//! rule that names a machine instruction. The rules that both apply stand once, in `llvm/rules.rs`.
//!
//! | Step | Does |
//! |---|---|
//! | `contract` | Settles which multiplications and additions may be fused, and pins constrained operations |
//! | `expand` | Makes branches and loops of the operations that need them, while types are still general |
//! | `lower` | Takes values apart into the few types below, and applies the calling convention |
//! | `spaces`, `promote` | In turns: give flat pointers their real space, and turn stack slots into values |
//! | `freeze` | Makes each frozen value a definite one |
//! | `lifetimes` | Lets the stack slots that remain share memory, if they are never in use together |
//! | `combine` | Finds invariant loads, merges accesses, drops unread bits and fuses multiply-adds |
//! | `motion` | Hoists out of loops, and sinks into branches |
//!
//! From lowering to `combine`, each step copies the function through one [`builder::Builder`], which folds constants and
//! merges equal expressions, so a step states only its own rewrite. `print` shows the result, and debug builds
//! [`verify`] it.
//!
//! # The prepared form
//!
//! **Types** are `I1`, `I32`, `I64`, `F16`, `F32`, `F64`, `Ptr` and `Units(n)`, a tuple of 32-bit units. Narrower
//! integers have become `I32` with explicit masks and `SExtFrom`; wider ones, `bfloat`, vectors, structs and
//! arrays have been taken apart. An `F16` is the low half of a unit whose high half is unspecified. A `Units` value
//! is made by `Build`, a load, a call or a target intrinsic, and is never computed with.
//! `Build`, `Extract` and `Bitcast` only rename units.
//!
//! **Values.** Every value is an `Inst`. Constants, `Undef` and addresses of symbols and stack slots are in no
//! block. A constant operand of a commutative operation or of a comparison is the second one. There is no dead code.
//!
//! **Control flow.** Block 0 is the entry and has no predecessor. Blocks are reachable and in reverse post-order.
//! Phis come first, with operands in the order of `preds`. A block ends in `Jump`, `Branch` or `Return`; at most one
//! returns, and the two successors of a branch differ. Critical edges are not split, and cycles may be irreducible.
//!
//! **Memory.** The constant part of an address, if it has one, is mostly its outermost `PtrAdd`. An access moves 1, 2, 4, 8,
//! 12 or 16 bytes, or 32 or 64 when it is invariant, dword-aligned and its address is the same in all lanes for
//! certain. Never-written global memory counts as `Space::Constant`. Accesses to LDS of 12 and 16 bytes are aligned to
//! 16 and 8 bytes; those of 8 bytes, to 4 at least.
//!
//! **Arguments.** A kernel has no `Argument`: it loads from `Query::KernargPtr`, and `params` describes the segment.
//! Other functions take and return 32-bit units in the order of the calling convention. A `byval` argument has no
//! units: the caller writes it at an `OutgoingAddress`, and the callee finds it at an `IncomingAddress`.
//! A result of more than 32 units has none either: the callee stores it at the private address in its first unit.

mod addresses;
mod alias;
mod builder;
mod combine;
mod contract;
mod control;
mod demanded;
mod divide;
mod expand;
mod fields;
mod fold;
mod freeze;
mod invariant;
mod lifetimes;
mod lower;
mod merge;
mod motion;
mod narrow;
mod print;
mod promote;
mod rebuild;
mod spaces;
mod verify;

use crate::analysis::cycles;
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::llvm::{Function, Module, Space};
use crate::options::FpContract;

use lifetimes::Lifetimes;
pub use verify::verify;

/// Promoting a slot can reveal that another one's address does not escape after all.
const PROMOTION_ROUNDS: usize = 6;

/// Rewrites every function that the module defines.
pub fn prepare(module: &mut Module, fp_contract: FpContract) -> Result<(), Vec<Diagnostic>> {
    expand::bind_printf(module);
    let mut context = lower::Context::new(module);
    let changes_mode = contract::changes_mode(module);
    for global in module.globals.iter_mut().filter(|global| global.space == Space::Local) {
        // Whatever its linkage, a variable of size zero stands for the dynamic LDS.
        global.is_defined &= global.size != 0;
        // Wider accesses to LDS need more alignment than the elements have.
        if global.size >= 16 {
            global.align = global.align.max(1 << global.size.trailing_zeros().min(4));
        }
    }
    for index in 0..module.functions.len() {
        if module.functions[index].is_declaration() {
            continue;
        }
        let mut function = std::mem::take(&mut module.functions[index]);
        // Lowering asks this of a callee, which may be the function itself.
        module.functions[index].is_kernel = function.is_kernel;
        if let Some(block) = cycles::too_deep(function.blocks.len(), || function.cfg()) {
            return Err(limits::too_deep(module.origin(&function[function.terminator(block)]).span).into());
        }
        contract::apply(&mut function, fp_contract);
        // Any other function runs in its caller's mode.
        if changes_mode || !function.is_kernel {
            contract::pin_constrained(&mut function);
        }
        let lifetimes = Lifetimes::take(&mut function);
        expand::run(&mut function, module)?;
        control::unify_exits(&mut function);
        let function = lower::run(function, module, &mut context)?;
        module.functions[index] = improve(function, module, &lifetimes);
    }
    // A global without an address space lies in global memory.
    for global in module.globals.iter_mut().filter(|global| global.space == Space::Flat) {
        global.space = Space::Global;
    }
    if !context.errors.is_empty() {
        return Err(context.errors);
    }
    if cfg!(debug_assertions) {
        for function in module.functions.iter().filter(|function| !function.is_declaration()) {
            verify(module, function)?;
        }
    }
    Ok(())
}

fn improve(mut function: Function, module: &mut Module, lifetimes: &Lifetimes) -> Function {
    for _ in 0..PROMOTION_ROUNDS {
        function = spaces::infer(function);
        let promoted;
        (function, promoted) = promote::run(function, &mut module.origins);
        if !promoted {
            break;
        }
    }
    let had_freeze;
    (function, had_freeze) = freeze::remove(function);
    if had_freeze {
        function = spaces::infer(function);
    }
    function = spaces::expand_casts(function);
    lifetimes.share_slots(&mut function);
    function = combine::run(function, module);
    rebuild::remove_dead_code(&mut function);
    motion::run(&mut function);
    Function { dominators: None, ..function }
}
