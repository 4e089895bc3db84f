//! Final code with its explanation, whether Regatta compiled it or someone else built it.

use std::cell::OnceCell;
use std::ops::Range;

use super::build::Build;
use super::calls::Share;
use super::code::Code;
use super::compile::Compile;
use super::{BuildOptions, Built, Compiled, Mark, Node, NodeId};
use crate::diagnostic::{Diagnostic, LineIndex, Span};
use crate::ir::File;
use crate::mc::{self, Module};
use crate::{Compilation, Options};

/// A compile or a build, with what it takes to answer questions about it.
pub struct Explanation {
    pub(super) origin: Origin,
    pub(super) allows_xnack: bool,
    pub(super) shares: OnceCell<Vec<Share>>,
    lines: OnceCell<Vec<TextLine>>,
}

pub(super) enum Origin {
    Compile(Box<Compile>),
    Build(Box<Build>),
}

/// A line of the assembly.
struct TextLine {
    /// Without the line break.
    bytes: Range<u32>,
    /// The function whose code it holds, and the index there. Of several statements, it is the first instruction.
    code: Option<(u32, u32)>,
}

impl Explanation {
    /// Compiles as [`compile`](crate::compile) does, keeping at least a summary trace.
    pub fn new(source: &str, options: &Options) -> Result<Self, Vec<Diagnostic>> {
        Ok(Self::of(Origin::Compile(Box::new(Compile::new(source, options)?))))
    }

    /// Reads assembly, a listing, or a part of a function, and changes none of it.
    pub fn of_build(text: &str, options: &BuildOptions) -> Result<Self, Vec<Diagnostic>> {
        Self::of_module(text.into(), mc::read(text, options.target)?, options)
    }

    /// For a module whose spans are in the text, as those of a [`Disassembly`](mc::binary::Disassembly) are.
    pub fn of_module(text: String, module: Module, options: &BuildOptions) -> Result<Self, Vec<Diagnostic>> {
        Ok(Self::of(Origin::Build(Box::new(Build::new(text, module, options)?))))
    }

    /// Reads assembly as it is, and compiles IR.
    pub fn of_text(text: &str, options: &Options) -> Result<Self, Vec<Diagnostic>> {
        if mc::is_assembly(text) { Self::of_build(text, &options.into()) } else { Self::new(text, options) }
    }

    fn of(origin: Origin) -> Self {
        let mut this = Self { origin, allows_xnack: false, shares: OnceCell::new(), lines: OnceCell::new() };
        this.allows_xnack = this.module().allows_xnack();
        this
    }

    pub fn is_build(&self) -> bool {
        self.compile().is_none()
    }

    /// `None` for a build.
    pub fn compilation(&self) -> Option<&Compilation> {
        self.compile().map(|compile| &compile.compilation)
    }

    pub fn into_compilation(self) -> Option<Compilation> {
        if let Origin::Compile(compile) = self.origin { Some(compile.compilation) } else { None }
    }

    pub(crate) fn compile(&self) -> Option<&Compile> {
        if let Origin::Compile(compile) = &self.origin { Some(compile) } else { None }
    }

    /// The assembly.
    pub fn text(&self) -> &str {
        match &self.origin {
            Origin::Compile(compile) => &compile.compilation.assembly.text,
            Origin::Build(build) => &build.text,
        }
    }

    pub fn module(&self) -> &Module {
        match &self.origin {
            Origin::Compile(compile) => &compile.compilation.assembly.code,
            Origin::Build(build) => &build.module,
        }
    }

    /// Everything about one function, by its index in the report.
    pub fn function(&self, index: usize) -> Option<Subject<'_>> {
        match &self.origin {
            Origin::Compile(compile) => compile.function(self, index).map(Subject::Compiled),
            Origin::Build(build) => build.function(self, index).map(Subject::Built),
        }
    }

    pub fn functions(&self) -> impl Iterator<Item = Subject<'_>> {
        (0..).map_while(|index| self.function(index))
    }

    /// What only the compiler knows of a function. `None` for a build.
    pub fn compiled(&self, index: usize) -> Option<Compiled<'_>> {
        self.compile()?.function(self, index)
    }

    pub(crate) fn compiled_functions(&self) -> impl Iterator<Item = Compiled<'_>> {
        (0..).map_while(|index| self.compiled(index))
    }

    /// The numbers of the assembly's lines.
    pub fn line_numbers(&self) -> Range<u32> {
        let first = self.first_line();
        first..first + self.lines().len() as u32
    }

    /// The text of a line of assembly, by its number. It is empty if there is no such line.
    pub fn assembly_line(&self, number: u32) -> &str {
        self.line(number).map_or("", |line| &self.text()[line.bytes.start as usize..line.bytes.end as usize])
    }

    /// The function whose code a line of assembly holds, and the index of that code.
    pub(crate) fn code_at(&self, number: u32) -> Option<(usize, usize)> {
        self.line(number)?.code.map(|(function, index)| (function as usize, index as usize))
    }

    fn first_line(&self) -> u32 {
        if let Origin::Build(build) = &self.origin { build.options.lines_before + 1 } else { 1 }
    }

    fn line(&self, number: u32) -> Option<&TextLine> {
        self.lines().get(number.checked_sub(self.first_line())? as usize)
    }

    fn lines(&self) -> &[TextLine] {
        self.lines.get_or_init(|| {
            let (index, mut lines, mut start) = (LineIndex::new(self.text()), Vec::new(), 0);
            while start < self.text().len() as u32 {
                let text = index.text(lines.len() as u32 + 1);
                let end = start + text.trim_end_matches(['\n', '\r']).len() as u32;
                lines.push(TextLine { bytes: start..end, code: None });
                start += text.len() as u32;
            }
            for subject in self.functions() {
                let code = &subject.code().lines;
                // What comes later takes the place of what came before.
                let others = (0..code.len()).rev().filter(|&index| code[index].op.is_none());
                for index in others.chain((0..code.len()).rev().filter(|&index| code[index].op.is_some())) {
                    if let Some(line) = lines.get_mut((code[index].number - self.first_line()) as usize) {
                        line.code = Some((subject.index() as u32, index as u32));
                    }
                }
            }
            lines
        })
    }
}

/// One function of an [`Explanation`]. Its methods that take an index take that of one of its lines.
pub enum Subject<'a> {
    Compiled(Compiled<'a>),
    Built(Built<'a>),
}

impl<'a> Subject<'a> {
    pub fn compiled(&self) -> Option<&Compiled<'a>> {
        if let Self::Compiled(compiled) = self { Some(compiled) } else { None }
    }

    pub fn built(&self) -> Option<&Built<'a>> {
        if let Self::Built(built) = self { Some(built) } else { None }
    }

    pub fn explanation(&self) -> &'a Explanation {
        match self {
            Self::Compiled(compiled) => compiled.explanation,
            Self::Built(built) => built.explanation,
        }
    }

    /// In the report.
    pub fn index(&self) -> usize {
        match self {
            Self::Compiled(compiled) => compiled.index,
            Self::Built(built) => built.index,
        }
    }

    pub(crate) fn code(&self) -> &'a Code {
        match self {
            Self::Compiled(compiled) => &compiled.facts.code,
            Self::Built(built) => built.code,
        }
    }

    pub fn symbol(&self) -> &'a str {
        self.code().inspection.resources.name.name()
    }

    /// Its heading in the input, or its label in a build.
    pub fn span(&self) -> Span {
        match self {
            Self::Compiled(compiled) => compiled.function.span,
            Self::Built(_) => self.statements()[0].span,
        }
    }

    /// Its machine code, by index.
    pub(crate) fn statements(&self) -> &'a [mc::Statement] {
        &self.explanation().module().statements[self.code().inspection.statements.clone()]
    }

    pub fn nodes(&self) -> &'a [Node] {
        match self {
            Self::Compiled(compiled) => compiled.nodes(),
            Self::Built(built) => built.nodes(),
        }
    }

    pub fn name(&self, node: NodeId) -> String {
        match self {
            Self::Compiled(compiled) => compiled.name(node),
            Self::Built(built) => built.name(node),
        }
    }

    /// The author's name for it, if debug information has one.
    pub fn label(&self, node: NodeId) -> String {
        self.compiled().map_or_else(|| self.name(node), |compiled| compiled.label(node))
    }

    /// The line of the input at which a file has its peak, or 0, and the nodes that are live there.
    pub(crate) fn peak_nodes(&self, file: File) -> (u32, Vec<NodeId>) {
        let (line, live) = match self {
            Self::Compiled(compiled) => {
                let crest = &compiled.facts.values.crests[file as usize];
                (crest.line, crest.live.clone())
            }
            Self::Built(built) => {
                let index = built.peak_index(file);
                (built.code.number(index), built.live_after(index, file))
            }
        };
        (line, live.into_iter().map(|(node, _)| node).collect())
    }

    /// What kind of instruction it is, unless it does the program's own work.
    pub(crate) fn mark(&self, index: usize) -> Option<Mark> {
        match self {
            Self::Compiled(compiled) => self.code().inst(compiled.function, index).and_then(Mark::of),
            Self::Built(built) => built.mark(index),
        }
    }

    /// Why an instruction with a mark is there.
    pub(crate) fn cause(&self, index: usize) -> String {
        match self {
            Self::Compiled(compiled) => {
                self.code().inst(compiled.function, index).map(|inst| compiled.cause(inst)).unwrap_or_default()
            }
            Self::Built(built) => built.cause(index),
        }
    }

    /// The index of the instruction that a wait or a nop is owed to.
    pub(crate) fn owed_to(&self, index: usize) -> Option<usize> {
        match self {
            Self::Compiled(compiled) => compiled.owed_to(self.code().inst(compiled.function, index)?),
            Self::Built(built) => built.owed_to(index),
        }
    }

    /// The label that a block of the inspection starts with, or else its line.
    pub(crate) fn label_at(&self, index: usize) -> String {
        match &self.statements()[index].kind {
            mc::Kind::Label(label) => label.name().into(),
            _ => format!("line {}", self.code().number(index)),
        }
    }
}
