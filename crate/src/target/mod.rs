//! gfx942 as data: registers, the opcode table, the ABI, occupancy, latencies and hazard rules.

pub mod abi;
mod modifiers;
mod opcode;
mod query;
mod reg;
mod slots;
mod table;

pub use modifiers::{Cache, Dpp, Modifiers, Sdwa, SourceModifiers};
pub use opcode::{Class, Flags, Format, OpInfo, Slot, Type};
pub use query::Condition;
pub use reg::{Bank, Reg, RegRange, RegSet};
pub use table::Op;
