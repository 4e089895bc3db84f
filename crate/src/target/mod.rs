//! The GPUs as data: registers, the opcode table, the ABI, occupancy, latencies and hazard rules.
//!
//! A [`Target`] describes one GPU, and `gpus.rs` lists them. All share one numbering of registers and one opcode
//! table, whose rows say which GPUs have them. What follows from a row alone is a method of [`Op`]; what depends on
//! the GPU is a method of [`Target`].

pub mod abi;
mod bitwise;
pub mod coherence;
mod dual;
pub mod encoding;
mod features;
mod gpu;
mod gpus;
mod halves;
pub mod hazard;
mod instruction;
pub mod legal;
mod matrix;
mod meaning;
pub mod memory;
mod modifiers;
mod noun;
pub mod object;
pub mod occupancy;
mod opcode;
mod query;
mod reg;
mod row;
mod slots;
pub mod syntax;
mod table;
pub mod timing;
pub mod wait;
mod wave;

pub use bitwise::{Bitwise, Logic};
pub use dual::DualSlots;
pub use features::{Errata, Features};
pub use gpu::{Family, RegisterFiles, Target};
pub use instruction::{Arg, Instruction};
pub use matrix::{Element, Matrix};
pub use meaning::{Access, Arithmetic, Atomic, Condition, Conversion, Meaning, Number, Transfer};
pub use modifiers::{Cache, Dpp, Modifiers, Sdwa, SourceModifiers};
pub use opcode::{Class, Flags, Format, OpInfo, Slot, Type};
pub use reg::{Bank, Reg, RegRange, RegSet};
pub use table::Op;
pub use wave::{MaskOps, Wave};
