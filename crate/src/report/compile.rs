//! What the compiler knows of its own code.
//!
//! It is all derived from the final program, the trace, and three snapshots: the input as machine IR, which has its names
//! as written; the one that allocation started from, which shows the pressure; and the one it ended with, which still has
//! both CFGs.

use std::cell::OnceCell;
use std::ops::Range;

use super::code::{Code, Positions};
use super::{Explanation, Node, NodeId, Source, Subject, blocks, ranges, values};
use crate::diagnostic::{Diagnostic, LineIndex};
use crate::inspect::inspect;
use crate::ir::text::{Namer, Names};
use crate::ir::{BlockId, Function, SourcePlace};
use crate::trace::Level;
use crate::{Compilation, Options, Pass, compile};

pub(crate) const BEFORE_ALLOCATION: Pass = Pass::Schedule;
const AFTER_ALLOCATION: Pass = Pass::Antidep;

/// A compile, with what it takes to answer questions about it.
pub(crate) struct Compile {
    pub compilation: Compilation,
    pub options: Options,
    /// One for each function.
    facts: Vec<Facts>,
    /// Each line of the input that debug information places, ascending.
    places: Vec<(u32, SourcePlace)>,
}

pub(crate) struct Facts {
    /// The line of the function's heading.
    pub line: u32,
    pub values: values::Values,
    pub code: Code,
    pub blocks: blocks::Blocks,
    pub(super) segments: OnceCell<Vec<ranges::Segment>>,
}

impl Compile {
    pub(super) fn new(source: &str, options: &Options) -> Result<Self, Vec<Diagnostic>> {
        let mut options = Options { trace: options.trace.max(Level::Summary), ..options.clone() };
        options.snapshots.extend([Pass::Select, BEFORE_ALLOCATION, AFTER_ALLOCATION]);
        let compilation = compile(source, &options)?;
        let lines = LineIndex::new(source);
        let places = compilation.program.sources.places().map(|(offset, place)| (lines.line(offset), place)).collect();
        let mut this = Self { compilation, options, facts: Vec::new(), places };

        let (assembly, functions) = (&this.compilation.assembly, &this.compilation.program.functions);
        let positions = Positions::new(&assembly.code);
        let mut facts = Vec::with_capacity(functions.len());
        for (index, (function, inspection)) in functions.iter().zip(inspect(&assembly.code)?).enumerate() {
            let (before, allocated) = (this.after(BEFORE_ALLOCATION, index), this.after(AFTER_ALLOCATION, index));
            let code = Code::of_compile(assembly, inspection, function, &positions, &lines);
            let stages = blocks::Stages { written: this.after(Pass::Select, index), allocated, emitted: function };
            let blocks = blocks::Blocks::new(&stages, &code, &lines);
            let events = &this.compilation.trace.events[this.event_numbers(index)];
            let values = values::Values::new(before, allocated, events, &lines);
            facts.push(Facts {
                line: lines.line(function.span.start),
                values,
                code,
                blocks,
                segments: OnceCell::new(),
            });
        }
        this.facts = facts;
        Ok(this)
    }

    pub(super) fn function<'a>(&'a self, explanation: &'a Explanation, index: usize) -> Option<Compiled<'a>> {
        let function = self.compilation.program.functions.get(index)?;
        Some(Compiled {
            explanation,
            compile: self,
            index,
            function,
            facts: &self.facts[index],
            namer: OnceCell::new(),
        })
    }

    pub fn after(&self, pass: Pass, index: usize) -> &Function {
        let snapshot = self.compilation.snapshots.iter().find(|(after, _)| *after == pass);
        &snapshot.expect("`new` asked for it").1.functions[index]
    }

    /// Where a function's events are in the trace.
    pub fn event_numbers(&self, function: usize) -> Range<usize> {
        let start = |function| self.compilation.trace.events.partition_point(|e| (e.function as usize) < function);
        start(function)..start(function + 1)
    }
}

/// One function that Regatta compiled.
pub struct Compiled<'a> {
    pub(crate) explanation: &'a Explanation,
    pub(crate) compile: &'a Compile,
    pub(crate) index: usize,
    /// As it was emitted.
    pub(crate) function: &'a Function,
    pub(crate) facts: &'a Facts,
    namer: OnceCell<Namer<'a>>,
}

impl<'a> Compiled<'a> {
    /// For what holds of any function.
    pub(crate) fn subject(&self) -> Subject<'a> {
        Subject::Compiled(Self { namer: OnceCell::new(), ..*self })
    }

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
        self.compile.after(Pass::Select, self.index)
    }

    pub(crate) fn block_name(&self, block: BlockId) -> String {
        let mut name = String::new();
        self.namer().write_block(&mut name, block);
        name
    }

    pub(crate) fn namer(&self) -> &Namer<'a> {
        // The tidying of branches takes the names from the blocks that it merges.
        self.namer.get_or_init(|| Namer::new(self.allocated()))
    }

    pub(super) fn usage(&self) -> crate::emit::Usage {
        self.compile.compilation.assembly.usage[self.index]
    }

    /// The function as allocation left it.
    pub(crate) fn allocated(&self) -> &'a Function {
        self.compile.after(AFTER_ALLOCATION, self.index)
    }

    /// Where debug information puts a line of the input.
    pub(crate) fn source_of(&self, line: Option<u32>) -> Option<Source> {
        let places = &self.compile.places;
        let (_, place) = places[places.binary_search_by_key(&line?, |&(own, _)| own).ok()?];
        let file = self.compile.compilation.program.sources.files.get(usize::from(place.file))?;
        Some(Source { file: file.name.clone(), line: place.line })
    }
}
