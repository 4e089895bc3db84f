//! What each line of a function's assembly stands for. What holds at a line comes from `inspect`.

use cranelift_entity::SecondaryMap;

use super::line_of;
use crate::diagnostic::LineIndex;
use crate::emit::{Assembly, Line};
use crate::inspect::{Inspection, Pressure};
use crate::ir::{BlockId, File, Function, Inst, InstId};
use crate::target::Op;

#[derive(Clone, Debug)]
pub struct CodeLine {
    pub block: BlockId,
    /// Of the instruction in its block.
    index: Option<u32>,
    /// `None` for a label or a comment.
    pub op: Option<Op>,
    /// In the source, or 0.
    pub source_line: u32,
}

/// A line's index is also that of its statement in the inspection.
pub struct Code {
    /// The line of the function's label, counted from 0.
    pub first: usize,
    pub lines: Vec<CodeLine>,
    /// By instruction: its index in `lines`.
    index_of: SecondaryMap<InstId, Option<u32>>,
    pub inspection: Inspection,
}

impl Code {
    pub fn new(assembly: &Assembly, inspection: Inspection, function: &Function, source: &LineIndex) -> Self {
        let first = assembly.statement_lines[inspection.statements.start] as usize;
        let statements = &assembly.code.statements[inspection.statements.clone()];
        let mut index_of = SecondaryMap::<InstId, Option<u32>>::with_capacity(function.inst_id_count());
        let mut lines = Vec::with_capacity(statements.len());
        for (statement, &line) in statements.iter().zip(&assembly.lines[first..]) {
            let (block, index) = match line {
                Line::Inst { block, index, .. } => {
                    index_of[function[block].insts[index as usize].id].get_or_insert(lines.len() as u32);
                    (block, Some(index))
                }
                Line::Label { block, .. }
                | Line::Branch { block, .. }
                | Line::Relay { block, .. }
                | Line::Place { block, .. } => (block, None),
                Line::Other => unreachable!("every line of a function belongs to a block"),
            };
            let op = statement.inst().map(|inst| inst.instruction.op);
            lines.push(CodeLine { block, index, op, source_line: line_of(source, statement.span) });
        }
        Self { first, lines, index_of, inspection }
    }

    /// One more than the last line.
    pub fn end(&self) -> usize {
        self.first + self.lines.len()
    }

    /// The number, counted from 1 in the whole file, of the line with this index.
    pub fn number(&self, index: usize) -> u32 {
        (self.first + index + 1) as u32
    }

    pub fn index_of(&self, inst: InstId) -> Option<usize> {
        self.index_of[inst].map(|index| index as usize)
    }

    pub fn inst<'a>(&self, function: &'a Function, index: usize) -> Option<&'a Inst> {
        let line = &self.lines[index];
        Some(&function[line.block].insts[line.index? as usize])
    }

    pub fn loop_depth(&self, index: usize) -> u32 {
        self.inspection.flow.loop_depth(index)
    }

    /// The registers of a file that are live after a line, or that it writes.
    pub fn in_use(&self, index: usize, file: File) -> u16 {
        count(self.inspection.pressure[index], file)
    }

    /// The most that are in use at any line.
    pub fn most_in_use(&self, file: File) -> u16 {
        count(self.inspection.peak, file)
    }
}

fn count(pressure: Pressure, file: File) -> u16 {
    if file == File::Vector { pressure.vgprs } else { pressure.sgprs }
}
