//! Live ranges in the final code, with names: which value each register holds, from which line to which.
//!
//! `inspect` says where a register is in use. Its ranges are cut further wherever the value changes its name without a
//! write, as at a phi.

use std::ops::Range;

use cranelift_entity::SecondaryMap;

use super::holders::{Holders, Holding, at_block_starts, named};
use super::{Compiled, NodeId, Subject};
use crate::ir::{BlockId, File, Function, Inst};
use crate::target::Reg;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Segment {
    pub reg: Reg,
    /// Indices of the function's lines: from the one that writes it to the last that reads it.
    pub lines: Range<usize>,
    pub node: Option<NodeId>,
}

/// Goes down the lines, with what each register holds.
struct Sweep<'a> {
    allocated: &'a Function,
    /// By [`File`].
    block_starts: [SecondaryMap<BlockId, Box<[Holding]>>; 2],
    holders: Holders,
    segments: Vec<Segment>,
    /// Those that reach the current line.
    open: Vec<usize>,
}

impl Sweep<'_> {
    /// Takes over what the registers hold at the top of a block of the allocated function.
    fn enter(&mut self, block: BlockId) {
        self.holders.reset(File::Scalar, &self.block_starts[File::Scalar as usize][block]);
        if self.allocated[block].is_logical() {
            self.enter_with_lanes(block);
        }
    }

    /// The lanes that are active now are on their way to this block, or past mask blocks to the next that they run.
    fn enter_with_lanes(&mut self, block: BlockId) {
        let onwards =
            std::iter::successors(Some(block), |&block| self.allocated[block].exit.targets().first().copied());
        if let Some(next) = onwards.take(self.allocated.blocks.len()).find(|&block| self.allocated[block].is_logical())
        {
            self.holders.reset(File::Vector, &self.block_starts[File::Vector as usize][next]);
        }
    }

    /// Cuts each open segment whose register now goes by another name, which holds after the line `start`.
    fn rename(&mut self, start: usize) {
        for index in &mut self.open {
            let segment = &mut self.segments[*index];
            let (reg, node, end) = (segment.reg, self.holders.get(segment.reg), segment.lines.end);
            if node.is_none() || node == segment.node {
                continue;
            }
            if segment.node.is_none() {
                segment.node = node;
                continue;
            }
            // Two names for one line share it, so that each has a range.
            segment.lines.end = start.max(segment.lines.start + 1);
            *index = self.segments.len();
            self.segments.push(Segment { reg, lines: start..end, node });
        }
    }
}

impl<'a> Subject<'a> {
    /// By first line.
    pub fn segments(&self) -> &'a [Segment] {
        match self {
            Self::Compiled(compiled) => compiled.segments(),
            Self::Built(built) => built.segments(),
        }
    }

    /// Of a register that a line both reads and writes, the segment that it starts.
    pub fn segment_at(&self, reg: Reg, line: usize) -> Option<&'a Segment> {
        let touches =
            |segment: &&Segment| segment.reg == reg && (segment.lines.start..=segment.lines.end).contains(&line);
        self.segments().iter().rfind(touches)
    }
}

impl<'a> Compiled<'a> {
    pub(crate) fn segments(&self) -> &'a [Segment] {
        self.facts.segments.get_or_init(|| self.find_segments())
    }

    fn find_segments(&self) -> Vec<Segment> {
        let (code, values, allocated) = (&self.facts.code, &self.facts.values, self.allocated());
        let block_starts = File::BOTH.map(|file| at_block_starts(allocated, file, values));
        let mut sweep =
            Sweep { allocated, block_starts, holders: Holders::new(), segments: Vec::new(), open: Vec::new() };
        let mut ranges = code.inspection.live_ranges(&self.compile.compilation.assembly.code).into_iter().peekable();
        let mut current = None;
        for (index, line) in code.lines.iter().enumerate() {
            let inst = code.inst(self.function, index);
            let is_label = index == 0 || code.lines[index - 1].block != line.block;
            let block = self.facts.blocks.of_code_line(index);
            if current.replace(block) != Some(block) {
                sweep.enter(block);
                if is_label {
                    sweep.enter_with_lanes(block);
                }
            }
            sweep.open.retain(|&open| sweep.segments[open].lines.end >= index + usize::from(is_label));
            sweep.holders.set(inst.map_or(&[][..], Inst::real_uses).iter().flat_map(|source| named(source, values)));
            // What an instruction reads is there from the line before.
            sweep.rename(index - usize::from(!is_label));

            if let Some(inst) = inst {
                for half in self.function.halves(inst) {
                    sweep.holders.step(half, values);
                }
                if inst.writes_exec() && !allocated[block].is_logical() {
                    sweep.enter_with_lanes(block);
                }
            }
            sweep.open.retain(|&open| sweep.segments[open].lines.end > index);
            while let Some(range) = ranges.next_if(|range| range.statements.start == index) {
                sweep.open.push(sweep.segments.len());
                sweep.segments.push(Segment {
                    reg: range.reg,
                    lines: range.statements,
                    node: sweep.holders.get(range.reg),
                });
            }
        }
        sweep.segments
    }
}
