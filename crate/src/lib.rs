//! Regatta compiles LLVM IR or its own machine IR to assembly for AMD gfx942, and explains what it did.

pub mod diagnostic;
pub mod llvm;
