//! Text with notes in the margin: the assembly with the cause of each inserted line, and the IR after a pass.

use super::{Explanation, Rows, Subject, known, line_of};
use crate::diagnostic::{LineIndex, Span};
use crate::ir::{self, Cause, File, Inst, InstId, Limit, Program, SpillReason, Value};
use crate::target::{Format, Op, hazard};

outputs! {
    /// The kinds of instruction that the input did not ask for.
    #[derive(Copy, serde::Deserialize)]
    pub enum Mark {
        Spill,
        Reload,
        Remat,
        Copy,
        Frame,
        Wait,
        Nop,
    }

    pub struct AssemblyRow {
        pub text: String,
        pub function: Option<usize>,
        /// How many are in use after an instruction.
        pub vgprs: Option<u16>,
        pub sgprs: Option<u16>,
        pub mark: Option<Mark>,
        pub cause: Option<String>,
    }

    pub struct Line {
        pub text: String,
        pub source_line: Option<u32>,
    }
}

impl Mark {
    pub(super) fn of(inst: &Inst) -> Option<Mark> {
        Some(match inst.cause {
            Cause::Source | Cause::Mask => return None,
            Cause::PhiCopy | Cause::OperandCopy | Cause::SplitCopy => Mark::Copy,
            Cause::Spill(..) => Mark::Spill,
            Cause::Reload(..) => Mark::Reload,
            Cause::Remat(_) => Mark::Remat,
            Cause::Frame => Mark::Frame,
            Cause::Wait(_) => Mark::Wait,
            Cause::Hazard(..) => Mark::Nop,
        })
    }
}

/// Where a spill or a reload keeps its value and how many registers it moves, unless it only prepares the way for one.
pub(super) fn spill_place(inst: &Inst) -> Option<(&'static str, usize)> {
    match inst.op {
        Op::v_writelane_b32 | Op::v_readlane_b32 => Some(("lane", 1)),
        Op::v_accvgpr_write_b32 | Op::v_accvgpr_read_b32 => Some(("AGPR", 1)),
        op if op.format() == Format::Scratch => Some(("scratch", inst.operands.iter().map(|o| o.size()).max()?)),
        _ => None,
    }
}

impl Explanation {
    pub fn assembly_rows(&self, start: usize, count: usize) -> Rows<AssemblyRow> {
        let mut subject: Option<Subject> = None;
        Rows::window(self.compilation.assembly.lines.len(), start, count, |line| {
            let function = self.function_at(line);
            let text = self.assembly_line(line).into();
            let mut row = AssemblyRow { text, function, vgprs: None, sgprs: None, mark: None, cause: None };
            if subject.as_ref().map(|subject| subject.index) != function {
                subject = function.and_then(|index| self.function(index));
            }
            let Some(subject) = &subject else { return row };
            let (code, index) = (&subject.facts.code, line - subject.facts.code.first);
            let live = |file: File| code.lines[index].op.map(|_| code.lines[index].live[file as usize]);
            (row.vgprs, row.sgprs) = (live(File::Vector), live(File::Scalar));
            if let Some(inst) = code.inst(subject.function, index) {
                row.mark = Mark::of(inst);
                row.cause = row.mark.map(|_| subject.cause(inst));
            }
            row
        })
    }

    /// The first line with this mark after the given one, or else the first of all.
    pub fn next_mark(&self, mark: Mark, after: u32) -> Option<u32> {
        let mut lines = Vec::new();
        for subject in self.functions() {
            let marked = subject.insts().filter(|(_, inst)| Mark::of(inst) == Some(mark));
            lines.extend(marked.map(|(index, _)| subject.facts.code.number(index)));
        }
        lines.iter().find(|&&line| line > after).or(lines.first()).copied()
    }
}

impl<'a> Subject<'a> {
    /// The instructions in the assembly, each with the index of its line.
    pub(super) fn insts(&self) -> impl Iterator<Item = (usize, &'a Inst)> + use<'a> {
        let (code, function) = (&self.facts.code, self.function);
        (0..code.lines.len()).filter_map(move |index| Some((index, code.inst(function, index)?)))
    }

    pub fn code_lines(&self) -> Vec<Line> {
        let code = &self.facts.code;
        let text = |index| self.explanation.assembly_line(code.first + index).into();
        let lines = code.lines.iter().enumerate();
        lines.map(|(index, line)| Line { text: text(index), source_line: known(line.source_line) }).collect()
    }

    /// Why an instruction is there; nothing, if it does the input's own work.
    pub(super) fn cause(&self, inst: &Inst) -> String {
        let place = spill_place(inst).map_or("its slot", |(place, _)| place);
        match inst.cause {
            Cause::Source => String::new(),
            Cause::Mask => "keeps track of which lanes are active".into(),
            Cause::PhiCopy => "paths that meet must agree on where a value is".into(),
            Cause::OperandCopy => "an operand must be in adjacent, tied or fixed registers".into(),
            Cause::SplitCopy => "moves a live value out of the way".into(),
            Cause::Spill(value, reason) => {
                format!("{} to {place}: {}", self.value_name(value), self.spill_reason(value, reason))
            }
            Cause::Reload(value, reason) => {
                format!("{} from {place}: {}", self.value_name(value), self.spill_reason(value, reason))
            }
            Cause::Remat(_) => "computed again, which is cheaper than keeping it".into(),
            Cause::Frame => "keeps the stack frame and the caller's registers".into(),
            Cause::Wait(load) => format!("for {}", self.refer_to(load)),
            Cause::Hazard(first, rule) => {
                format!("{}; it is owed to {}", hazard::describe(rule), self.refer_to(first))
            }
        }
    }

    fn refer_to(&self, inst: InstId) -> String {
        let code = &self.facts.code;
        let found = code.index_of(inst).and_then(|index| Some((code.lines[index].op?, code.number(index))));
        found.map_or("an earlier instruction".into(), |(op, line)| format!("the {} on line {line}", op.mnemonic()))
    }

    pub(super) fn value_name(&self, value: Value) -> String {
        self.facts.values.node(value).map_or("a temporary".into(), |node| self.name(node))
    }

    pub(super) fn limit(&self, file: File) -> &'a Limit {
        if file == File::Vector { &self.function.budget.vgprs } else { &self.function.budget.sgprs }
    }

    pub(super) fn spill_reason(&self, value: Value, reason: SpillReason) -> String {
        let file = self.function.file(value);
        // Beyond the VGPRs, a budget's registers are AGPRs, which only spills use.
        let (count, name) = (self.limit(file).count.min(crate::target::Reg::VGPRS), file.name());
        match reason {
            SpillReason::Pressure => format!("more is live than {count} {name}s hold"),
            SpillReason::Call => "it is live across a call".into(),
            SpillReason::NoColor => format!("none of {count} {name}s is free for its whole life"),
            SpillReason::BlockEnd => "the fast allocator keeps nothing in registers between blocks".into(),
        }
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
