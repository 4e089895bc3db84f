//! What each line of a function's assembly stands for. What holds at a line comes from `inspect`.

use std::cell::OnceCell;
use std::sync::Arc;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::{Source, line_of};
use crate::diagnostic::LineIndex;
use crate::emit::{Assembly, Line};
use crate::inspect::{Audit, Inspection, Pressure};
use crate::ir::{BlockId, File, Function, Inst, InstId};
use crate::mc::{Module, SourceMap};
use crate::target::Op;

#[derive(Clone, Debug)]
pub struct CodeLine {
    /// Counted from 1 in the whole file. In a build, several statements may stand on one line, or come from one macro.
    pub number: u32,
    /// The compiler's block, or in a build that of the inspection.
    pub block: BlockId,
    /// Of the compiler's instruction in its block.
    index: Option<u32>,
    /// `None` for a label or a comment.
    pub op: Option<Op>,
    /// In the input, or 0. For a build, that is the assembly itself.
    pub source_line: u32,
    /// The same for each instruction that a pair was made of.
    lines_of_halves: Option<[u32; 2]>,
    /// The name of a file and a line of it, from debug information.
    position: Option<(Arc<str>, u32)>,
}

impl CodeLine {
    /// The lines of the input that it does the work of.
    pub fn source_lines(&self) -> impl Iterator<Item = u32> + use<> {
        self.lines_of_halves.into_iter().flatten().chain([self.source_line])
    }
}

/// A line's index is also that of its statement in the inspection.
pub struct Code {
    pub lines: Vec<CodeLine>,
    /// By the compiler's instruction: its index in `lines`.
    index_of: SecondaryMap<InstId, Option<u32>>,
    pub inspection: Inspection,
    pub audit: OnceCell<Audit>,
}

/// The debug information of a module, for one function after another.
pub struct Positions<'a> {
    map: SourceMap<'a>,
    /// By the number of a file.
    names: FxHashMap<u32, Arc<str>>,
}

impl<'a> Positions<'a> {
    pub fn new(module: &'a Module) -> Self {
        let names = module.source_files().map(|file| (file.number, file.name.as_str().into())).collect();
        Self { map: module.source_map(), names }
    }

    fn at(&self, statement: usize) -> Option<(Arc<str>, u32)> {
        let position = self.map.at(statement)?;
        Some((self.names.get(&position.file.number)?.clone(), position.line))
    }
}

impl Code {
    /// `input` has the lines of the IR.
    pub fn of_compile(
        assembly: &Assembly,
        inspection: Inspection,
        function: &Function,
        positions: &Positions,
        input: &LineIndex,
    ) -> Self {
        let mut index_of = SecondaryMap::<InstId, Option<u32>>::with_capacity(function.inst_id_count());
        let mut lines = Vec::with_capacity(inspection.statements.len());
        for at in inspection.statements.clone() {
            let (statement, line) = (&assembly.code.statements[at], assembly.statement_lines[at]);
            let (block, index) = match assembly.lines[line as usize] {
                Line::Inst { block, index, .. } => {
                    for inst in function.halves(&function[block].insts[index as usize]) {
                        index_of[inst.id].get_or_insert(lines.len() as u32);
                    }
                    (block, Some(index))
                }
                Line::Label { block, .. }
                | Line::Branch { block, .. }
                | Line::Relay { block, .. }
                | Line::Place { block, .. } => (block, None),
                Line::Other => unreachable!("every line of a function belongs to a block"),
            };
            let (op, source_line) = (statement.inst().map(|inst| inst.instruction.op), line_of(input, statement.span));
            let halves = index.and_then(|index| function.pairs.get(&function[block].insts[index as usize].id));
            let lines_of_halves = halves.map(|halves| halves.each_ref().map(|half| line_of(input, half.span)));
            let (number, position) = (line + 1, positions.at(at));
            lines.push(CodeLine { number, block, index, op, source_line, lines_of_halves, position });
        }
        Self { lines, index_of, inspection, audit: OnceCell::new() }
    }

    /// `line_at` gives the line of an offset in the assembly.
    pub fn of_build(
        module: &Module,
        inspection: Inspection,
        positions: &Positions,
        line_at: &dyn Fn(u32) -> u32,
    ) -> Self {
        let mut lines = Vec::with_capacity(inspection.statements.len());
        for (block, contents) in inspection.flow.blocks.iter() {
            for at in contents.statements.clone().map(|index| inspection.statements.start + index) {
                let statement = &module.statements[at];
                let (number, op) = (line_at(statement.span.start), statement.inst().map(|inst| inst.instruction.op));
                lines.push(CodeLine {
                    number,
                    block,
                    index: None,
                    op,
                    source_line: number,
                    lines_of_halves: None,
                    position: positions.at(at),
                });
            }
        }
        Self { lines, index_of: SecondaryMap::new(), inspection, audit: OnceCell::new() }
    }

    pub fn number(&self, index: usize) -> u32 {
        self.lines[index].number
    }

    /// Where debug information puts an instruction. A label goes with the first after it that has a place.
    pub fn source(&self, index: usize) -> Option<Source> {
        let block_end = || self.inspection.flow.blocks[self.inspection.flow.block_of(index)].statements.end;
        let end = if self.lines[index].op.is_some() { index + 1 } else { block_end() };
        let mut instructions = self.lines[index..end].iter().filter(|line| line.op.is_some());
        let (file, line) = instructions.find_map(|line| line.position.as_ref())?;
        Some(Source { file: file.to_string(), line: *line })
    }

    /// The file and the line that the latest `.loc` names.
    pub fn position(&self, index: usize) -> Option<(&str, u32)> {
        self.lines[index].position.as_ref().map(|(file, line)| (&**file, *line))
    }

    /// `the v_add_u32 on line 12`.
    pub fn refer_to(&self, index: usize) -> String {
        let mnemonic = |op| self.inspection.resources.registers.target.mnemonic(op);
        format!("the {} on line {}", self.lines[index].op.map_or("code", mnemonic), self.number(index))
    }

    pub fn instruction_count(&self) -> usize {
        self.lines.iter().filter(|line| line.op.is_some()).count()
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
