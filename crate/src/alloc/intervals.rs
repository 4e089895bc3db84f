//! Live intervals: for each value, the ranges of positions at which it needs a register.
//!
//! Positions count up through the blocks in the graph's order. An instruction has two: it reads at the even one and
//! writes at the next. A source's range ends just after the read and a result's starts at the write, so the two do not
//! overlap, and a result may take the register of a source that dies. Each block also has a pair of positions at its
//! top, where its phis are defined, and a pair at its bottom, where the phis of its successors read.
//!
//! ```text
//! position   0    1    2     3      4     5      6    7
//!            top       %b = op %a   %c = op %b   bottom
//! %a         [----------)                                    live in
//! %b                         [-------)
//! %c                                      [------------)     live out
//! ```
//!
//! An interval has holes wherever the order passes through blocks in which the value is not live.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::task::{Task, is_result};
use crate::analysis::Liveness;
use crate::analysis::tables::side_table;
use crate::ir::{BlockId, Inst, Value};
use crate::target::Op;

pub type Position = u32;

/// An instruction takes this many positions, and so does each end of a block.
const STRIDE: Position = 2;

/// Where the instruction that reads at this position writes.
pub fn write_position(read_position: Position) -> Position {
    read_position + 1
}

/// A set of positions, as half-open ranges that are sorted and disjoint.
#[derive(Clone, Debug, Default)]
pub struct Ranges(SmallVec<[Range<Position>; 2]>);

impl From<Range<Position>> for Ranges {
    fn from(range: Range<Position>) -> Self {
        Self(SmallVec::from_iter([range]))
    }
}

impl Ranges {
    pub fn as_slice(&self) -> &[Range<Position>] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// From the first start to the last end.
    pub fn hull(&self) -> Option<Range<Position>> {
        Some(self.0.first()?.start..self.0.last()?.end)
    }

    /// How many positions there are.
    pub fn length(&self) -> u32 {
        self.0.iter().map(|range| range.end - range.start).sum()
    }

    fn first_ending_after(&self, position: Position) -> Option<&Range<Position>> {
        self.0.get(self.0.partition_point(|range| range.end <= position))
    }

    /// The range that holds this position.
    pub fn range_at(&self, position: Position) -> Option<&Range<Position>> {
        self.first_ending_after(position).filter(|range| range.start <= position)
    }

    pub fn contains(&self, position: Position) -> bool {
        self.range_at(position).is_some()
    }

    pub fn overlaps(&self, other: &Ranges) -> bool {
        // A column of a large group may have thousands of ranges, so the longer list is searched and not walked.
        let (few, many) = if self.0.len() <= other.0.len() { (self, other) } else { (other, self) };
        few.0.iter().any(|range| many.first_ending_after(range.start).is_some_and(|found| found.start < range.end))
    }

    /// Whether each range of `other` lies within one of these.
    pub fn covers(&self, other: &Ranges) -> bool {
        other.0.iter().all(|range| self.range_at(range.start).is_some_and(|found| found.end >= range.end))
    }

    /// The positions that are in both.
    pub fn intersection(&self, other: &Ranges) -> Ranges {
        let mut both = Ranges::default();
        for range in &self.0 {
            let first = other.0.partition_point(|found| found.end <= range.start);
            for found in other.0[first..].iter().take_while(|found| found.start < range.end) {
                both.0.push(range.start.max(found.start)..range.end.min(found.end));
            }
        }
        both
    }

    /// Adds a range, and merges it with those that it touches or overlaps.
    pub fn insert(&mut self, range: Range<Position>) {
        let first = self.0.partition_point(|present| present.end < range.start);
        let touched = self.0[first..].iter().take_while(|present| present.start <= range.end).count();
        if touched == 0 {
            self.0.insert(first, range);
            return;
        }
        let last = first + touched - 1;
        self.0[first] = range.start.min(self.0[first].start)..range.end.max(self.0[last].end);
        if last > first {
            self.0.drain(first + 1..=last);
        }
    }

    pub fn union_with(&mut self, mut other: Ranges) {
        if other.0.len() > self.0.len() {
            std::mem::swap(self, &mut other);
        }
        for range in other.as_slice() {
            self.insert(range.clone());
        }
    }

    /// Adds the first position of a block. The last range runs on if it reached the end of the block before.
    fn enter_block(&mut self, top: Position) {
        match self.0.last_mut() {
            Some(last) if last.end == top => last.end += 1,
            _ => self.0.push(top..top + 1),
        }
    }

    fn extend_to(&mut self, end: Position) {
        if let Some(last) = self.0.last_mut() {
            last.end = end;
        }
    }
}

pub struct Intervals {
    ranges: SecondaryMap<Value, Ranges>,
    tops: SecondaryMap<BlockId, Position>,
    /// Where each call reads, in ascending order.
    calls: Vec<Position>,
    /// One more than the last position.
    pub end: Position,
}

impl Intervals {
    /// One walk forwards is enough: in each block a value's range starts at the top or at its definition, and each use
    /// stretches it. Ranges are thus made in ascending order.
    pub fn new(task: &Task, liveness: &Liveness) -> Self {
        let mut intervals = Self {
            ranges: std::iter::repeat_with(Ranges::default)
                .take(task.function.value_count())
                .collect::<Vec<_>>()
                .into(),
            tops: side_table(task.function.blocks.len(), 0),
            calls: Vec::new(),
            end: 0,
        };
        for &block in task.graph.order() {
            intervals.add_block(task, liveness, block);
        }
        intervals
    }

    fn add_block(&mut self, task: &Task, liveness: &Liveness, block: BlockId) {
        let insts = &task.function[block].insts;
        let top = self.end;
        self.tops[block] = top;
        self.end = self.block_end(block, insts.len());

        for &value in liveness.live_in(block) {
            self.ranges[value].enter_block(top);
        }
        for result in task.phi_results(block) {
            self.ranges[result].enter_block(top);
        }
        for (index, inst) in insts.iter().enumerate() {
            self.add_inst(task, inst, self.read_position(block, index));
        }
        for &value in liveness.live_out(block) {
            self.ranges[value].extend_to(self.end);
        }
        // A phi that nothing reads needs no register, unlike a dead result, which the hardware writes all the same.
        for result in task.phi_results(block) {
            self.ranges[result].0.retain(|range| range.end > top + 1);
        }
    }

    fn add_inst(&mut self, task: &Task, inst: &Inst, reads: Position) {
        let writes = write_position(reads);
        if inst.op == Op::call {
            self.calls.push(reads);
        }
        for (index, operand) in task.operands(inst) {
            if is_result(inst, index) {
                // An early clobber must overlap the sources. If it is tied, its own source does that for it.
                let overlaps_sources = operand.early_clobber && inst.tied_source(index).is_none();
                let start = if overlaps_sources { reads } else { writes };
                for &value in &operand.values {
                    self.ranges[value].0.push(start..writes + 1);
                }
            } else {
                for &value in &operand.values {
                    self.ranges[value].extend_to(reads + 1);
                }
            }
        }
    }

    /// Empty for a dead phi, and for a value of the other file.
    pub fn of(&self, value: Value) -> &Ranges {
        &self.ranges[value]
    }

    pub fn top(&self, block: BlockId) -> Position {
        self.tops[block]
    }

    /// Where the block's instruction with this index reads.
    pub fn read_position(&self, block: BlockId, index: usize) -> Position {
        self.top(block) + STRIDE * (1 + index as u32)
    }

    /// One more than the last position of a block that has this many instructions.
    pub fn block_end(&self, block: BlockId, inst_count: usize) -> Position {
        self.read_position(block, inst_count) + STRIDE
    }

    /// Whether some range holds both positions of a call. Arguments that die there, and results, do not.
    pub fn crosses_call(&self, ranges: &Ranges) -> bool {
        let spans_call = |range: &Range<Position>| {
            let next_call = self.calls.get(self.calls.partition_point(|&call| call < range.start));
            next_call.is_some_and(|&call| write_position(call) < range.end)
        };
        !self.calls.is_empty() && ranges.0.iter().any(spans_call)
    }
}
