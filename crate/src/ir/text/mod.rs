//! Regatta IR (`.rir`): the machine IR as text. `docs/rir.md` is its reference.

mod body;
mod directives;
mod file;
mod linking;
mod names;
mod print;
mod shapes;
mod signature;
mod statement;

pub use file::{is_regatta_ir, parse, parse_for};
pub use names::{Namer, Names, settle_names};
pub use print::{inst, print};

/// The newest version of the format. A file that names none is version 1.
pub const VERSION: i64 = 1;
