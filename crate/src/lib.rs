//! Regatta compiles LLVM IR or its own machine IR to assembly for AMD GPUs, and explains what it did.
//!
//! [`compile`] takes text and [`Options`], [`sim::run`] runs the result, and [`report`] says what it costs.
//!
//! ```
//! use regatta::sim::{self, Launch};
//!
//! let source = "kernel double(%data: i32*)
//!     %at = v_lshlrev_b32 2, %tid
//!     %x = global_load_dword %at, %data
//!     %y = v_add_u32 %x, %x
//!     global_store_dword %at, %y, %data";
//! let compilation = regatta::compile(source, &regatta::Options::default()).unwrap();
//!
//! let launch = r#"{"kernel": "double", "groups": [1, 1, 1], "block": [2, 1, 1],
//!                  "args": [{"type": "i32", "data": [20, 21]}]}"#;
//! let outcome = sim::run(&compilation.assembly.text, &Launch::parse(launch).unwrap()).unwrap();
//! assert!(outcome.buffers[0].as_ref().unwrap().bits().eq([40, 42]));
//! ```
//!
//! The modules that these docs leave out are public only for Regatta's own tests and benchmarks, and may change in any release.

#[doc(hidden)]
pub mod alloc;
#[doc(hidden)]
pub mod analysis;
#[doc(hidden)]
pub mod check;
pub mod diagnostic;
pub mod emit;
pub mod inspect;
pub mod ir;
#[doc(hidden)]
pub mod limits;
#[doc(hidden)]
pub mod llvm;
pub mod mc;
#[doc(hidden)]
pub mod names;
mod options;
mod parallel;
mod passes;
mod paste;
mod pipeline;
#[doc(hidden)]
pub mod prepare;
pub mod profile;
pub mod report;
mod select;
pub mod sim;
pub mod target;
pub mod trace;
#[doc(hidden)]
pub mod views;
#[cfg(target_arch = "wasm32")]
pub mod web;

pub use options::{Allocator, FpContract, Options, Pass};
pub use pipeline::{Compilation, Progress, Text, compile, compile_to_text, prepared_text, read};
