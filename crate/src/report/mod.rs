//! The answers that a compile holds, as figures and sentences. What the page draws of them is in `views`.
//!
//! Nothing here changes the code. It is all derived from the final program, the trace, and three snapshots: the input
//! as machine IR, which has its names as written; the one that allocation started from, which shows the pressure; and
//! the one it ended with, which still has both CFGs.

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
mod calls;
mod causes;
mod code;
mod dpp;
mod events;
mod holders;
mod interference;
mod occupancy;
pub mod ranges;
mod source;
mod summary;
pub mod sweep;
mod text;
mod values;

use std::cell::OnceCell;
use std::ops::Range;

pub use calls::SpillsWithCallees;
pub use causes::Mark;
use code::Code;
pub use dpp::{Culprit, DppMove};
pub use occupancy::{NextStep, Occupancy, ResourceLimit};
pub use source::Source;
pub use summary::{FileReport, FunctionReport, Inserted, LiveValue, Nop, Peak, Report, Spill, Spills};
pub use values::{Node, NodeId};

use crate::diagnostic::{Diagnostic, LineIndex, Setting, Severity, Span};
use crate::inspect::inspect;
use crate::ir::Function;
use crate::ir::text::Namer;
use crate::ir::text::Names;
use crate::trace::Level;
use crate::{Compilation, Options, Pass, compile};

pub(crate) const BEFORE_ALLOCATION: Pass = Pass::Schedule;
const AFTER_ALLOCATION: Pass = Pass::Antidep;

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

/// A compile, with what it takes to answer questions about it.
pub struct Explanation {
    pub compilation: Compilation,
    pub(crate) options: Options,
    /// Where each line of the assembly starts, and where the last one ends.
    assembly_starts: Vec<usize>,
    facts: Vec<Facts>,
    /// One for each function.
    shares: OnceCell<Vec<calls::Share>>,
}

pub(crate) struct Facts {
    /// The line of the function's heading.
    pub line: u32,
    pub values: values::Values,
    pub code: Code,
    pub blocks: blocks::Blocks,
    segments: OnceCell<Vec<ranges::Segment>>,
}

impl Explanation {
    /// Compiles as [`compile`] does, keeping at least a summary trace.
    pub fn new(source: &str, options: &Options) -> Result<Self, Vec<Diagnostic>> {
        let mut options = Options { trace: options.trace.max(Level::Summary), ..options.clone() };
        options.snapshots.extend([Pass::Select, BEFORE_ALLOCATION, AFTER_ALLOCATION]);
        let compilation = compile(source, &options)?;
        let lines = LineIndex::new(source);
        let line_ends = compilation.assembly.text.match_indices('\n').map(|(at, _)| at + 1);
        let assembly_starts = std::iter::once(0).chain(line_ends).collect();
        let mut this = Self { compilation, options, assembly_starts, facts: Vec::new(), shares: OnceCell::new() };

        let inspections = inspect(&this.compilation.assembly.code)?;
        for (index, (function, inspection)) in this.compilation.program.functions.iter().zip(inspections).enumerate() {
            let (before, allocated) = (this.after(BEFORE_ALLOCATION, index), this.after(AFTER_ALLOCATION, index));
            let code = Code::new(&this.compilation.assembly, inspection, function, &lines);
            let stages = blocks::Stages { written: this.after(Pass::Select, index), allocated, emitted: function };
            let blocks = blocks::Blocks::new(&stages, &code, &lines);
            let events = &this.compilation.trace.events[this.event_numbers(index)];
            let values = values::Values::new(before, allocated, events, &lines);
            this.facts.push(Facts {
                line: lines.line(function.span.start),
                values,
                code,
                blocks,
                segments: OnceCell::new(),
            });
        }
        Ok(this)
    }

    /// Everything about one function, by its index in the program.
    pub fn function(&self, index: usize) -> Option<Subject<'_>> {
        let function = self.compilation.program.functions.get(index)?;
        Some(Subject { explanation: self, index, function, facts: &self.facts[index], namer: OnceCell::new() })
    }

    pub fn functions(&self) -> impl Iterator<Item = Subject<'_>> {
        (0..).map_while(|index| self.function(index))
    }

    pub(crate) fn after(&self, pass: Pass, index: usize) -> &Function {
        let snapshot = self.compilation.snapshots.iter().find(|(after, _)| *after == pass);
        &snapshot.expect("`new` asked for it").1.functions[index]
    }

    /// Where a function's events are in the trace.
    pub(crate) fn event_numbers(&self, function: usize) -> Range<usize> {
        let start = |function| self.compilation.trace.events.partition_point(|e| (e.function as usize) < function);
        start(function)..start(function + 1)
    }

    /// The text of a line of assembly, counted from 0.
    pub(crate) fn assembly_line(&self, line: usize) -> &str {
        &self.compilation.assembly.text[self.assembly_starts[line]..self.assembly_starts[line + 1] - 1]
    }

    /// The function whose code holds a line of assembly, counted from 0.
    pub(crate) fn function_at(&self, line: usize) -> Option<usize> {
        let index = self.facts.partition_point(|facts| facts.code.end() <= line);
        self.facts.get(index).filter(|facts| facts.code.first <= line).map(|_| index)
    }
}

/// One function of an [`Explanation`].
pub struct Subject<'a> {
    pub(crate) explanation: &'a Explanation,
    pub(crate) index: usize,
    /// As it was emitted.
    pub(crate) function: &'a Function,
    pub(crate) facts: &'a Facts,
    namer: OnceCell<Namer<'a>>,
}

impl<'a> Subject<'a> {
    pub fn nodes(&self) -> &'a [Node] {
        &self.facts.values.nodes
    }

    /// A value as the trace spells it, except that a name which needs quotes is given as the input has it.
    pub fn name(&self, node: NodeId) -> String {
        let group = self.function.group(self.nodes()[node].first);
        let is_plain = |c: char| c.is_alphanumeric() || "_.$'-".contains(c);
        if let Some(name) = self.written_name(node).filter(|name| !name.chars().all(is_plain)) {
            return format!("%\"{}\"", name.replace(char::is_control, " "));
        }
        let mut name = String::new();
        self.namer().write_values(&mut name, &group.values());
        name
    }

    /// The name in the input. Later passes respell those that are shared or need quotes.
    pub(crate) fn written_name(&self, node: NodeId) -> Option<&'a str> {
        let (written, first) = (self.written(), self.nodes()[node].first);
        (first.index() < written.value_count()).then(|| written.group(first).name.as_deref())?
    }

    /// The function as selection or the parser left it.
    pub(crate) fn written(&self) -> &'a Function {
        self.explanation.after(Pass::Select, self.index)
    }

    pub(crate) fn block_name(&self, block: crate::ir::BlockId) -> String {
        let mut name = String::new();
        self.namer().write_block(&mut name, block);
        name
    }

    pub(crate) fn namer(&self) -> &Namer<'a> {
        // The tidying of branches takes the names from the blocks that it merges.
        self.namer.get_or_init(|| Namer::new(self.allocated()))
    }

    fn usage(&self) -> crate::emit::Usage {
        self.explanation.compilation.assembly.usage[self.index]
    }

    /// The function as allocation left it.
    pub(crate) fn allocated(&self) -> &'a Function {
        self.explanation.after(AFTER_ALLOCATION, self.index)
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
