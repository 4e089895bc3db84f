//! Which block a line of the input or of the assembly belongs to.
//!
//! Tidying merges blocks, so the assembly's labels say little. These are the blocks from before that, which are also
//! the ones that the picture of control flow shows.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::code::Code;
use super::line_of;
use crate::diagnostic::LineIndex;
use crate::ir::{BlockId, Function, InstId};

pub struct Blocks {
    /// By line of the input.
    of_source: FxHashMap<u32, BlockId>,
    /// By line of the function's code.
    of_code: Vec<BlockId>,
}

/// One function at three stages.
pub struct Stages<'a> {
    pub written: &'a Function,
    pub allocated: &'a Function,
    pub emitted: &'a Function,
}

impl Blocks {
    pub fn new(stages: &Stages, code: &Code, lines: &LineIndex) -> Self {
        Self { of_source: by_source_line(stages.written, lines), of_code: by_code_line(stages, code) }
    }

    pub fn of_source_line(&self, line: u32) -> Option<BlockId> {
        self.of_source.get(&line).copied()
    }

    pub fn of_code_line(&self, index: usize) -> BlockId {
        self.of_code[index]
    }
}

fn by_source_line(written: &Function, lines: &LineIndex) -> FxHashMap<u32, BlockId> {
    let mut blocks = FxHashMap::default();
    // Selection may move part of a line's work out of its loop, so the latest block that has some of it wins.
    for &id in &written.layout {
        let block = &written[id];
        let spans = block.phis.iter().map(|phi| phi.span).chain(block.insts.iter().map(|inst| inst.span));
        blocks.extend(spans.map(|span| (line_of(lines, span), id)));
    }
    // A block that only splits an edge has the span of the branch before it.
    for &id in written.layout.iter().rev() {
        blocks.insert(line_of(lines, written[id].span), id);
    }
    blocks.remove(&0);

    let by_name: FxHashMap<&str, BlockId> =
        written.layout.iter().filter_map(|&id| Some((written[id].name.as_deref()?, id))).collect();
    let heading = lines.line(written.span.start);
    let mut enclosing = written.layout.first().copied();
    for line in heading + 1..=blocks.keys().copied().max().unwrap_or(0) {
        let text = lines.text(line).trim_start();
        if text.starts_with('%') {
            // A definition that left no code goes with the label above it.
            if let Some(id) = enclosing {
                blocks.entry(line).or_insert(id);
            }
        } else if let Some((label, _)) = text.split_once(':').filter(|(label, _)| !label.contains([';', ','])) {
            enclosing = by_name.get(label.trim().trim_matches('"')).copied();
            blocks.extend(enclosing.map(|id| (line, id)));
        }
    }
    blocks
}

fn by_code_line(stages: &Stages, code: &Code) -> Vec<BlockId> {
    let mut home = SecondaryMap::<InstId, Option<BlockId>>::new();
    for &id in &stages.allocated.layout {
        for inst in &stages.allocated[id].insts {
            home[inst.id] = Some(id);
        }
    }
    // A wait or a nop goes with the instruction that it is for, which is the next.
    let mut blocks: Vec<BlockId> = Vec::with_capacity(code.lines.len());
    for (index, line) in code.lines.iter().enumerate().rev() {
        let is_label = index == 0 || code.lines[index - 1].block != line.block;
        let is_last = code.lines.get(index + 1).is_none_or(|next| next.block != line.block);
        let exit = stages.emitted[line.block].exit_of.unwrap_or(line.block);
        let block = match code.inst(stages.emitted, index) {
            _ if is_label => line.block,
            Some(inst) => home[inst.id].or(blocks.last().copied().filter(|_| !is_last)).unwrap_or(exit),
            // So does a `.loc`.
            None if line.op.is_none() && !is_last => blocks.last().copied().unwrap_or(exit),
            None => exit,
        };
        blocks.push(block);
    }
    blocks.reverse();
    blocks
}
