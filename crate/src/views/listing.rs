//! Text with notes in the margin: the assembly with the cause of each inserted line, and the IR after a pass.

use super::Rows;
use crate::diagnostic::{LineIndex, Span};
use crate::ir::{self, File, Program};
use crate::report::{Explanation, Mark, Source, Subject, known, line_of, outputs};
use crate::target::Op;

outputs! {
    pub struct AssemblyRow {
        pub text: String,
        pub function: Option<usize>,
        /// How many are in use after an instruction, or at the entry.
        pub vgprs: Option<u16>,
        pub sgprs: Option<u16>,
        pub mark: Option<Mark>,
        pub cause: Option<String>,
        /// On the first instruction of a run that comes from one line of the source.
        pub source: Option<Source>,
    }

    pub struct Line {
        pub text: String,
        pub source_line: Option<u32>,
    }
}

impl Explanation {
    pub fn assembly_rows(&self, start: usize, count: usize) -> Rows<AssemblyRow> {
        let (mut subject, numbers): (Option<Subject>, _) = (None, self.line_numbers());
        Rows::window(numbers.len(), start, count, |line| {
            let number = numbers.start + line as u32;
            let (function, index) = self.code_at(number).unzip();
            let text = self.assembly_line(number).into();
            let mut row =
                AssemblyRow { text, function, vgprs: None, sgprs: None, mark: None, cause: None, source: None };
            if subject.as_ref().map(Subject::index) != function {
                subject = function.and_then(|index| self.function(index));
            }
            let (Some(subject), Some(index)) = (&subject, index) else { return row };
            let code = subject.code();
            let live = |file: File| (index == 0 || code.lines[index].op.is_some()).then(|| code.in_use(index, file));
            (row.vgprs, row.sgprs) = (live(File::Vector), live(File::Scalar));
            row.mark = subject.shown_mark(index);
            row.cause = row.mark.map(|_| subject.remark(index));
            if code.lines[index].op.is_some() {
                let before =
                    (0..index).rfind(|&earlier| code.lines[earlier].op.is_some()).and_then(|at| code.source(at));
                row.source = code.source(index).filter(|source| Some(source) != before.as_ref());
            }
            row
        })
    }

    /// The first line with this mark after the given one, or else the first of all.
    pub fn next_mark(&self, mark: Mark, after: u32) -> Option<u32> {
        let mut lines = Vec::new();
        for subject in self.functions() {
            let marked = (0..subject.code().lines.len()).filter(|&index| subject.shown_mark(index) == Some(mark));
            lines.extend(marked.map(|index| subject.code().number(index)));
        }
        lines.iter().find(|&&line| line > after).or(lines.first()).copied()
    }
}

impl Subject<'_> {
    pub fn code_lines(&self) -> Vec<Line> {
        let text = |number| self.explanation().assembly_line(number).into();
        self.code()
            .lines
            .iter()
            .map(|line| Line { text: text(line.number), source_line: known(line.source_line) })
            .collect()
    }
}

/// One function of a snapshot, as Regatta IR.
pub fn program_lines(program: &Program, index: usize, source: &str) -> Vec<Line> {
    let Some(function) = program.functions.get(index) else { return Vec::new() };
    let alone = Program {
        target: program.target,
        functions: vec![function.clone()],
        symbols: program.symbols.clone(),
        ..Program::default()
    };
    let mut spans = Vec::new();
    for block in function.layout.iter().map(|&block| &function[block]) {
        spans.push(Span::default());
        spans.extend(block.phis.iter().map(|phi| phi.span).chain(block.insts.iter().map(|inst| inst.span)));
        spans.extend(block.insts.last().is_none_or(|last| last.op != Op::ret).then_some(block.span));
    }
    // The blocks come last in the text, with a line for each of those spans.
    let (text, lines) = (ir::text::print(&alone), LineIndex::new(source));
    let line =
        |text: &str| Line { text: text.into(), source_line: spans.pop().and_then(|at| known(line_of(&lines, at))) };
    let mut listing: Vec<Line> = text.lines().rev().map(line).collect();
    listing.reverse();
    listing
}
