//! Which registers are planned to be taken at each position, arranged for asking about whole ranges.

use std::ops::Range;

use crate::alloc::intervals::Ranges;
use crate::alloc::reg_mask::RegMask;

const CHUNK: usize = 32;

/// Sixty-four registers.
#[derive(Clone)]
struct Bank {
    at: Vec<u64>,
    /// By chunk: taken throughout it. These are not repeated in `at`.
    throughout: Vec<u64>,
    /// By chunk: taken anywhere in it.
    anywhere: Vec<u64>,
}

pub struct Occupancy {
    /// Only those that are in use.
    banks: Vec<Bank>,
    positions: usize,
}

/// The whole chunks within a range, and the pieces at its two ends.
fn divide(range: &Range<u32>) -> (Range<usize>, [Range<usize>; 2]) {
    let (start, end) = (range.start as usize, range.end as usize);
    let head_end = start.next_multiple_of(CHUNK).min(end);
    let tail_start = (end / CHUNK * CHUNK).max(head_end);
    (head_end / CHUNK..tail_start / CHUNK, [start..head_end, tail_start..end])
}

impl Occupancy {
    pub fn new(positions: u32) -> Self {
        Self { banks: Vec::new(), positions: positions as usize }
    }

    /// The registers that are taken at any point of the ranges.
    pub fn taken(&self, ranges: &Ranges) -> RegMask {
        let mut taken = RegMask::EMPTY;
        for (chunks, pieces) in ranges.0.iter().map(divide) {
            for (bank, word) in self.banks.iter().zip(&mut taken.0) {
                *word = bank.anywhere[chunks.clone()].iter().fold(*word, |all, regs| all | regs);
                for piece in pieces.iter().filter(|piece| !piece.is_empty()) {
                    *word = bank.at[piece.clone()]
                        .iter()
                        .fold(*word | bank.throughout[piece.start / CHUNK], |all, regs| all | regs);
                }
            }
        }
        taken
    }

    pub fn take(&mut self, index: usize, ranges: &Ranges) {
        while self.banks.len() <= index / 64 {
            let chunks = vec![0; self.positions.div_ceil(CHUNK)];
            self.banks.push(Bank { at: vec![0; self.positions], throughout: chunks.clone(), anywhere: chunks });
        }
        let (bank, bit) = (&mut self.banks[index / 64], 1 << (index % 64));
        for (chunks, pieces) in ranges.0.iter().map(divide) {
            for chunk in chunks {
                bank.throughout[chunk] |= bit;
                bank.anywhere[chunk] |= bit;
            }
            for piece in pieces.into_iter().filter(|piece| !piece.is_empty()) {
                bank.anywhere[piece.start / CHUNK] |= bit;
                bank.at[piece].iter_mut().for_each(|regs| *regs |= bit);
            }
        }
    }
}
