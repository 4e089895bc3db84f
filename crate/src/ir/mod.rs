//! Machine IR: a GPU's instructions over SSA values, in blocks that form two control-flow graphs.
//!
//! - A [`Value`] is one 32-bit unit. An [`Operand`] lists values that must be adjacent at that instruction only, so
//!   tuples cost nothing to build or take apart, and liveness is exact.
//! - Vector values follow the *logical* CFG, the path of one lane. Scalar values follow the *linear* CFG, the path of
//!   the wave. The two are the same until structurization. See [`Block`].
//! - scc, vcc and exec are physical: allocators never assign or disturb them. A write of scc or vcc and its readers
//!   are in one block. m0 is scratch for code that is made after allocation.
//! - Allocation fills in [`Operand::reg`] and [`Phi::places`].

mod block;
mod extract;
mod function;
mod id;
mod inst;
mod occupancy;
mod operand;
mod position;
mod program;
mod property;
mod source;
mod symbol;
pub mod text;

pub use block::{Block, Condition, Exit, Lanes, Phi, Place};
pub use function::{File, Function, Purpose, RegClass, Stage, ValueGroup};
pub use id::{BlockId, InstId, SlotId, SymbolId, Value, Values, VariableId};
pub use inst::{Cause, ExecMode, Inst, LdsSets, SpillReason};
pub use operand::{Operand, OperandKind, Relocation};
pub use position::Position;
pub use program::{
    ArgumentKind, Budget, CodeObject, Global, InitialMode, Kernel, KernelArgument, Limit, LimitOrigin, Program,
    Variable,
};
pub use property::{Properties, Property, PropertyKey, PropertyType, PropertyValue};
pub use source::{SourceFile, SourceMap, SourcePlace};
pub use symbol::{Alias, Binding, External, SymbolInfo, Visibility};
