//! Live intervals: for each value, the sorted ranges of positions at which it needs a register.
//!
//! Blocks are numbered in the graph's order. An instruction has two positions: it reads at the even one and writes at
//! the next, so a result may take the register of a source that dies. Each block also has a pair at
//! its top, for phis, and one at its bottom.

use std::ops::Range;

use smallvec::SmallVec;

use super::task::Task;
use crate::analysis::Liveness;
use crate::ir::{BlockId, Value};
use crate::target::Op;

/// Sorted, disjoint and half-open.
#[derive(Debug, Default)]
pub struct Ranges(pub SmallVec<[Range<u32>; 2]>);

// Nearly all have one range, for which the derived one is slow.
impl Clone for Ranges {
    fn clone(&self) -> Self {
        match &self.0[..] {
            [only] => Self(SmallVec::from_buf_and_len([only.clone(), 0..0], 1)),
            _ => Self(self.0.clone()),
        }
    }
}

impl Ranges {
    /// The first range that ends after this position.
    fn next_from(&self, position: u32) -> Option<&Range<u32>> {
        self.0.get(self.0.partition_point(|range| range.end <= position))
    }

    pub fn around(&self, position: u32) -> Option<&Range<u32>> {
        self.next_from(position).filter(|range| range.start <= position)
    }

    pub fn overlaps(&self, other: &Ranges) -> bool {
        let (few, many) = if self.0.len() <= other.0.len() { (self, other) } else { (other, self) };
        few.0.iter().any(|range| many.next_from(range.start).is_some_and(|found| found.start < range.end))
    }

    pub fn covers(&self, other: &Ranges) -> bool {
        other.0.iter().all(|range| self.around(range.start).is_some_and(|found| found.end >= range.end))
    }

    /// The range may touch or overlap those already there.
    pub fn insert(&mut self, mut range: Range<u32>) {
        let first = self.0.partition_point(|present| present.end < range.start);
        let end = first + self.0[first..].iter().take_while(|present| present.start <= range.end).count();
        if first == end {
            return self.0.insert(first, range);
        }
        range = range.start.min(self.0[first].start)..range.end.max(self.0[end - 1].end);
        self.0[first] = range;
        if end > first + 1 {
            self.0.drain(first + 1..end);
        }
    }

    pub fn absorb(&mut self, mut other: Ranges) {
        if other.0.len() > self.0.len() {
            std::mem::swap(self, &mut other);
        }
        other.0.iter().for_each(|range| self.insert(range.clone()));
    }

    /// From the first start to the last end.
    pub fn hull(&self) -> Option<Range<u32>> {
        Some(self.0.first()?.start..self.0.last()?.end)
    }

    pub fn length(&self) -> u32 {
        self.0.iter().map(|range| range.end - range.start).sum()
    }
}

pub struct Intervals {
    ranges: Vec<Ranges>,
    block_start: Vec<u32>,
    /// The reading position of each call, ascending.
    calls: Vec<u32>,
    /// One more than the last position.
    pub end: u32,
}

impl Intervals {
    pub fn new(task: &Task, liveness: &Liveness) -> Self {
        let function = &*task.function;
        let mut this = Self {
            ranges: std::iter::repeat_with(Ranges::default).take(function.value_count()).collect(),
            block_start: vec![0; function.blocks.len()],
            calls: Vec::new(),
            end: 0,
        };
        for &id in task.graph.order() {
            let (block, top) = (&function[id], this.end);
            this.block_start[id.index()] = top;
            this.end += 4 + 2 * block.insts.len() as u32;
            let phi_results = block.phis.iter().flat_map(|phi| &phi.def).filter(|&&value| task.owns(value));
            for value in liveness.live_in(id).iter().chain(phi_results.clone()) {
                match this.ranges[value.index()].0.last_mut() {
                    Some(last) if last.end == top => last.end += 1,
                    _ => this.ranges[value.index()].0.push(top..top + 1),
                }
            }
            for (index, inst) in block.insts.iter().enumerate() {
                let reads = this.position(id, index);
                if inst.op == Op::call {
                    this.calls.push(reads);
                }
                for (index, operand) in task.operands(inst) {
                    for value in &operand.values {
                        if index < inst.def_count.into() {
                            // A tied source holds the registers while the others are read, even for an early clobber.
                            let start = reads + u32::from(!operand.early_clobber || inst.tied_source(index).is_some());
                            this.ranges[value.index()].0.push(start..reads + 2);
                        } else {
                            this.extend(*value, reads + 1);
                        }
                    }
                }
            }
            liveness.live_out(id).iter().for_each(|&value| this.extend(value, this.end));
            // A phi that nothing reads needs no register.
            for value in phi_results {
                this.ranges[value.index()].0.retain(|range| range.end > top + 1);
            }
        }
        this
    }

    fn extend(&mut self, value: Value, end: u32) {
        if let Some(last) = self.ranges[value.index()].0.last_mut() {
            last.end = end;
        }
    }

    pub fn of(&self, value: Value) -> &Ranges {
        &self.ranges[value.index()]
    }

    pub fn top(&self, block: BlockId) -> u32 {
        self.block_start[block.index()]
    }

    /// Where the block's instruction with this index reads.
    pub fn position(&self, block: BlockId, index: usize) -> u32 {
        self.top(block) + 2 + 2 * index as u32
    }

    pub fn crosses_call(&self, ranges: &Ranges) -> bool {
        !self.calls.is_empty()
            && ranges.0.iter().any(|range| {
                let call = self.calls.get(self.calls.partition_point(|&call| call < range.start));
                call.is_some_and(|&call| call + 1 < range.end)
            })
    }
}
