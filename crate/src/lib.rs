//! Regatta compiles LLVM IR or its own machine IR to assembly for AMD gfx942, and explains what it did.

mod alloc;
pub mod analysis;
pub mod check;
pub mod diagnostic;
pub mod emit;
pub mod ir;
pub mod llvm;
mod options;
mod passes;
mod pipeline;
pub mod report;
mod select;
pub mod sim;
pub mod target;
pub mod trace;
#[cfg(target_arch = "wasm32")]
pub mod web;

pub use options::{Allocator, Options, Pass};
pub use pipeline::{Compilation, compile, read};
