//! gfx942 as data: registers, the opcode table, the ABI, occupancy, latencies and hazard rules.

pub mod abi;
pub mod hazard;
mod instruction;
pub mod legal;
mod matrix;
mod modifiers;
pub mod occupancy;
mod opcode;
mod query;
mod reg;
mod slots;
pub mod syntax;
mod table;
pub mod timing;
pub mod wait;

pub use instruction::{Arg, Instruction};
pub use matrix::{Element, Matrix};
pub use modifiers::{Cache, Dpp, Modifiers, Sdwa, SourceModifiers};
pub use opcode::{Class, Flags, Format, OpInfo, Slot, Type};
pub use query::Condition;
pub use reg::{Bank, Reg, RegRange, RegSet};
pub use table::Op;
