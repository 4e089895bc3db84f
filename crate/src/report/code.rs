//! What each line of a function's assembly stands for, and how many registers are live there.

use super::{line_of, undefined};
use crate::analysis::Cfg;
use crate::analysis::cycles::Cycles;
use crate::analysis::registers::{RegisterLiveness, for_each_write, step_back, whole_wave_vgprs};
use crate::diagnostic::LineIndex;
use crate::emit::Line;
use crate::ir::{BlockId, File, Function, Inst, InstId};
use crate::target::{Format, Op, Reg, RegSet};

#[derive(Clone, Debug)]
pub struct CodeLine {
    pub block: BlockId,
    /// Of the instruction in its block.
    index: Option<u32>,
    /// `None` for a label or a comment.
    pub op: Option<Op>,
    /// In the source, or 0.
    pub source_line: u32,
    /// By [`File`]: the registers that are live after it, or that it writes.
    pub live: [u16; 2],
}

pub struct Code {
    /// The line of the function's label, counted from 0.
    pub first: usize,
    pub lines: Vec<CodeLine>,
    /// By instruction: its index in `lines`.
    index_of: Vec<Option<u32>>,
    /// By block.
    loop_depths: Vec<u32>,
    /// The first value that allocation made.
    first_made_value: usize,
    /// By [`File`]: the most that are live at once, at the function's entry included.
    pub most_live: [u16; 2],
}

impl Code {
    /// The function's code is the first from line `from` on.
    pub fn new(
        emitted: &crate::emit::Assembly,
        from: usize,
        function: &Function,
        [before, allocated]: [&Function; 2],
        source: &LineIndex,
    ) -> Self {
        let assembly = &emitted.lines;
        let first = from + assembly[from..].iter().take_while(|&&line| line == Line::Other).count();
        let mut index_of = vec![None; function.inst_id_count()];
        let mut lines: Vec<CodeLine> = Vec::new();
        for (at, &line) in assembly.iter().enumerate().skip(first) {
            let (block, index, op, span) = match line {
                Line::Other => break,
                Line::Label { block, .. } => (block, None, None, Default::default()),
                Line::Branch { block, .. } | Line::Relay { block, .. } => {
                    let statement = &emitted.code.statements
                        [emitted.statement_lines.partition_point(|&start| (start as usize) < at)];
                    (block, None, statement.inst().map(|inst| inst.instruction.op), statement.span)
                }
                Line::Inst { block, index, .. } => {
                    let inst = &function[block].insts[index as usize];
                    index_of[inst.id.index()].get_or_insert(lines.len() as u32);
                    let op = if inst.op == Op::call { Op::s_swappc_b64 } else { inst.op };
                    (block, Some(index), Some(op).filter(|op| op.format() != Format::Pseudo), inst.span)
                }
            };
            lines.push(CodeLine { block, index, op, source_line: line_of(source, span), live: [0; 2] });
        }

        let cycles = Cycles::new(&Cfg::linear(function));
        let loop_depths = (0..function.blocks.len()).map(|block| cycles.depth(BlockId::new(block))).collect();
        let mut code =
            Self { first, lines, index_of, loop_depths, first_made_value: before.value_count(), most_live: [0; 2] };
        let mut counts = vec![[0; 2]; code.lines.len()];
        let mut most_live = [0; 2];
        code.visit_live(allocated, &mut |index, live| {
            let mut count = [0; 2];
            for reg in live.iter().filter(|&reg| is_allocatable(reg)) {
                count[File::of(reg) as usize] += 1;
            }
            most_live = [most_live[0].max(count[0]), most_live[1].max(count[1])];
            counts[index] = count;
        });
        code.lines.iter_mut().zip(counts).for_each(|(line, count)| line.live = count);
        Self { most_live, ..code }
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
        self.index_of.get(inst.index()).copied().flatten().map(|index| index as usize)
    }

    pub fn inst<'a>(&self, function: &'a Function, index: usize) -> Option<&'a Inst> {
        let line = &self.lines[index];
        Some(&function[line.block].insts[line.index? as usize])
    }

    pub fn loop_depth(&self, block: BlockId) -> u32 {
        self.loop_depths[block.index()]
    }

    /// Calls `visit` with the index of each line and the registers in use there, in no set order.
    ///
    /// Liveness needs the logical CFG, which the tidying of branches gives up, so it is found in the function as
    /// allocation left it. A line that has no instruction there takes after its neighbour.
    pub fn visit_live(&self, allocated: &Function, visit: &mut dyn FnMut(usize, &RegSet)) {
        let allocated = &*undefined::defined(allocated, self.first_made_value);
        let liveness = RegisterLiveness::new(allocated);
        let whole_wave = whole_wave_vgprs(allocated);
        let mut is_known = vec![false; self.lines.len()];
        allocated.insts().filter_map(|inst| self.index_of(inst.id)).for_each(|index| is_known[index] = true);
        let mut visit_run = |start: usize, mut live: RegSet| {
            live.union_with(&whole_wave);
            let later = (start..is_known.len()).take_while(|&index| index == start || !is_known[index]);
            later.for_each(|index| visit(index, &live));
        };
        for &block in &allocated.layout {
            let mut live = *liveness.live_out(block);
            // A mask block is not on any lane's path, but the lanes' registers keep their values through it.
            if !allocated[block].is_logical() {
                let mut next = vec![block];
                let mut seen = 0;
                while let Some(&from) = next.get(seen).filter(|_| seen < MASK_BLOCKS_TO_FOLLOW) {
                    seen += 1;
                    for target in allocated[from].exit.targets() {
                        live.extend(liveness.live_in(target).iter().filter(|reg| reg.is_vector()));
                        let is_passed_through = !allocated[target].is_logical() || allocated[target].insts.is_empty();
                        next.extend(is_passed_through.then_some(target));
                    }
                }
            }
            for inst in allocated[block].insts.iter().rev() {
                if let Some(index) = self.index_of(inst.id).or((inst.op == Op::entry).then_some(0)) {
                    let mut in_use = live;
                    for_each_write(inst, |regs| in_use.extend(regs.iter()));
                    visit_run(index, in_use);
                }
                step_back(&mut live, inst);
            }
        }
    }
}

/// Bounds the search from a mask block for the code that follows it, which keeps the whole linear.
const MASK_BLOCKS_TO_FOLLOW: usize = 8;

pub fn is_allocatable(reg: Reg) -> bool {
    reg.is_vector() || reg.0 < Reg::SGPRS
}
