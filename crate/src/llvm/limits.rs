//! How much the input may ask for. Past a limit comes a diagnostic.

use crate::diagnostic::{Diagnostic, Span};

/// Bytes of LLVM IR.
pub const TEXT_BYTES: usize = 256 << 20;
/// Levels of types within types, or of constants within constants.
pub const NESTING: usize = 256;
/// Scalars in one vector, array or struct that is used as a value.
pub const VALUE_PARTS: u64 = 4096;
/// Instructions in a module once vectors are taken apart.
pub const INSTRUCTIONS: usize = 4 << 20;
/// Bytes that the initialisers of a module spell out.
pub const INITIALISED_BYTES: u64 = 64 << 20;
/// Bytes in one stack slot: all the scratch that a lane can have.
pub const SLOT_BYTES: u64 = 128 << 10;
/// Bytes of a kernel's arguments.
pub const KERNARG_BYTES: u64 = 1 << 20;

pub fn too_many_instructions(span: Span) -> Diagnostic {
    let message = format!("the module has more than {INSTRUCTIONS} instructions once its vectors are split");
    Diagnostic::error(span, message, "use shorter vectors, or split the module with llvm-extract")
}
