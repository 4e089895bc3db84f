//! LLVM IR: its types, a typed module, and the parser. `prepare` rewrites such a module in place, so the
//! operations here also say what they mean after preparation.

mod convention;
mod float_mode;
mod graph;
mod known_bits;
mod locate;
mod module;
mod op;
mod parse;
pub mod rules;
mod source_op;
mod types;
mod variables;

pub use convention::{Convention, Passed};
pub use float_mode::{Denormals, FloatMode};
pub use known_bits::{KnownBits, low_bits, sign_extend};
pub use locate::Locator;
pub use module::*;
pub use op::*;
pub use parse::{Input, Outline, PART_BYTES, Part, parse, unescape_text};
pub use source_op::*;
pub use types::*;
pub use variables::{Extent, SourceMember, SourceType, VariablePart};
