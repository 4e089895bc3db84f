//! Regatta compiles LLVM IR or its own machine IR to assembly for AMD gfx942, and explains what it did.

pub mod analysis;
pub mod diagnostic;
pub mod ir;
pub mod llvm;
mod options;
pub mod target;
pub mod trace;

pub use options::{Allocator, Options, Pass};
