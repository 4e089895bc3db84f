//! The answers that a compile or a build holds, as figures and sentences. What the page draws of them is in `views`.
//!
//! An [`Explanation`] is of final code, whoever made it, and a [`Subject`] is one of its functions. What holds for any
//! code comes from `inspect`. What differs is where names and causes come from: `compile` takes them from the compiler,
//! and `build` recovers them from the machine code. `form` has the report that both fill in. Nothing here changes code.

/// Declares data that leaves the crate, as JSON or as JavaScript objects with TypeScript declarations.
macro_rules! outputs {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Serialize)]
        #[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
        #[serde(rename_all = "camelCase")]
        $item
    )*};
}

pub(crate) use outputs;

mod blocks;
mod build;
mod calls;
mod causes;
mod code;
mod compile;
pub mod diff;
mod dpp;
mod events;
mod explanation;
mod findings;
mod form;
mod groups;
mod holders;
mod interference;
mod lines;
mod listing;
mod loops;
mod occupancy;
pub mod ranges;
mod source;
mod summary;
pub mod sweep;
mod text;
mod values;
mod wording;

use std::cell::OnceCell;

pub use build::{BuildOptions, Built};
pub use calls::SpillsWithCallees;
pub use causes::Mark;
pub(crate) use compile::BEFORE_ALLOCATION;
pub use compile::Compiled;
pub use dpp::{Culprit, DppMove};
pub use explanation::{Explanation, Subject};
pub use findings::{Finding, FindingKind};
pub use form::{FileReport, FunctionReport, Inserted, LiveValue, Peak, Report, Spill, Spills, Stall, ValueKind};
pub use groups::PeakGroup;
pub use lines::SourceLine;
pub use loops::Loop;
pub use occupancy::{NextStep, Occupancy, ResourceLimit};
pub use source::Source;
pub use values::{Node, NodeId};
pub use wording::Wording;

use crate::diagnostic::{Diagnostic, LineIndex, Setting, Severity, Span};

outputs! {
    /// A diagnostic with its place spelled out. Lines and columns count from 1, and columns count characters.
    pub struct Problem {
        pub severity: Severity,
        pub message: String,
        pub remedy: String,
        pub setting: Option<Setting>,
        pub line: u32,
        pub column: u32,
        pub end_line: u32,
        pub end_column: u32,
    }
}

impl Problem {
    pub fn list(source: &str, diagnostics: &[Diagnostic]) -> Vec<Problem> {
        let lines = OnceCell::new();
        let problem = |Diagnostic { severity, span, message, remedy, setting }: Diagnostic| {
            let lines = lines.get_or_init(|| LineIndex::new(source));
            let ((line, column), (end_line, end_column)) = (lines.position(span.start), lines.position(span.end));
            Problem { severity, message, remedy, setting, line, column, end_line, end_column }
        };
        diagnostics.iter().cloned().map(problem).collect()
    }
}

/// The line of a span, or 0 for code that no text stands for.
pub(crate) fn line_of(lines: &LineIndex, span: Span) -> u32 {
    if span.is_empty() { 0 } else { lines.line(span.start) }
}

pub(crate) fn known(line: u32) -> Option<u32> {
    (line > 0).then_some(line)
}

/// `1 spill`, `2 spills`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
