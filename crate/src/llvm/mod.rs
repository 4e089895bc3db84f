//! LLVM IR text to a typed module, and its preparation for selection.
//!
//! # The prepared form
//!
//! **Types** are `I1`, `I32`, `I64`, `F16`, `F32`, `F64`, `Ptr` and `Units(n)`, a tuple of 32-bit units. Narrower
//! integers have become `I32` with explicit masks and [`Op::SExtFrom`]; wider ones, `bfloat`, vectors, structs and
//! arrays have been taken apart. An `F16` is the low half of a unit whose high half is unspecified. A `Units` value
//! is made by `Build`, a load, a call or a target intrinsic; it is never computed with, and passes through a phi only
//! between matrix operations. `Build`, `Extract` and `Bitcast` only rename units.
//!
//! **Values.** Every value is an [`Inst`]. Constants, `Undef` and addresses of symbols and stack slots are in no
//! block. A constant operand of a commutative operation or of a comparison is the second one. There is no dead code.
//!
//! **Control flow.** Block 0 is the entry and has no predecessor. Blocks are reachable and in reverse post-order.
//! Phis come first, with operands in the order of `preds`. A block ends in `Jump`, `Branch` or `Return`; at most one
//! returns, and the two successors of a branch differ. Critical edges are not split, and cycles may be irreducible.
//!
//! **Memory.** An address is a chain of `PtrAdd` whose constant part, if any, is outermost. An access moves 1, 2, 4, 8,
//! 12 or 16 bytes, or 32 or 64 when it is invariant, dword-aligned and its address is the same in all lanes for
//! certain. Never-written global memory counts as `Space::Constant`. Accesses to LDS of 12 and 16 bytes are aligned to
//! 16 and 8 bytes; those of 8 bytes, to 4 at least.
//!
//! **Arguments.** A kernel has no `Argument`: it loads from [`Query::KernargPtr`], and `params` describes the segment.
//! Other functions take and return 32-bit units in the order of the calling convention. A `byval` argument has no
//! units: the caller writes it at an `OutgoingAddress`, and the callee finds it at an `IncomingAddress`.

mod convention;
mod float_mode;
mod graph;
mod known_bits;
mod module;
mod op;
mod parse;
mod prepare;
mod print;
mod source_op;
mod types;

pub use convention::{Convention, Passed};
pub use float_mode::{Denormals, FloatMode};
pub use known_bits::KnownBits;
pub use module::*;
pub use op::*;
pub use parse::parse;
pub use prepare::prepare;
pub use source_op::*;
pub use types::*;
