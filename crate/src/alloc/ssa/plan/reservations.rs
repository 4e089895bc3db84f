//! Which registers the plan has reserved at each position.
//!
//! The question asked of it is "which registers are taken anywhere in these ranges?", and a range may span the whole
//! function. So positions are gathered into chunks, and each chunk has a summary. A range then costs one step for each
//! whole chunk in it, and one for each position in the pieces at its two ends.

use std::ops::Range;

use crate::alloc::intervals::{Position, Ranges};
use crate::alloc::reg_mask::RegMask;

/// The positions in a chunk. It is about the square root of their number in a typical kernel, which balances the
/// steps over chunks against those over pieces.
const CHUNK: usize = 32;

pub struct Reservations {
    /// A table for each word of a [`RegMask`], made when first needed. Most functions use only the first.
    tables: Vec<WordTable>,
    position_count: usize,
}

/// Each `u64` here has a bit for each register of the word.
struct WordTable {
    /// By position: reserved there by a range that covers only a piece of the chunk.
    at: Vec<u64>,
    /// By chunk: reserved at all of its positions.
    throughout: Vec<u64>,
    /// By chunk: reserved at any of its positions.
    anywhere: Vec<u64>,
}

/// A range, cut at the borders of chunks.
struct Cut {
    whole_chunks: Range<usize>,
    /// The positions before those chunks, and after them. Each lies within one chunk, and may be empty.
    pieces: [Range<usize>; 2],
}

impl Cut {
    fn of(range: &Range<Position>) -> Self {
        let (start, end) = (range.start as usize, range.end as usize);
        let head_end = start.next_multiple_of(CHUNK).min(end);
        let tail_start = (end / CHUNK * CHUNK).max(head_end);
        Self { whole_chunks: head_end / CHUNK..tail_start / CHUNK, pieces: [start..head_end, tail_start..end] }
    }
}

impl Reservations {
    pub fn new(position_count: Position) -> Self {
        Self { tables: Vec::new(), position_count: position_count as usize }
    }

    pub fn clear(&mut self) {
        self.tables.clear();
    }

    /// The registers that are reserved at any position of the ranges.
    pub fn during(&self, ranges: &Ranges) -> RegMask {
        let mut reserved = RegMask::EMPTY;
        for cut in ranges.as_slice().iter().map(Cut::of) {
            for (table, word) in self.tables.iter().zip(&mut reserved.words) {
                *word |= union(&table.anywhere[cut.whole_chunks.clone()]);
                for piece in cut.pieces.iter().filter(|piece| !piece.is_empty()) {
                    *word |= table.throughout[piece.start / CHUNK] | union(&table.at[piece.clone()]);
                }
            }
        }
        reserved
    }

    pub fn reserve(&mut self, register: usize, ranges: &Ranges) {
        let word = register / RegMask::WORD_BITS;
        let bit = 1 << (register % RegMask::WORD_BITS);
        while self.tables.len() <= word {
            let chunk_count = self.position_count.div_ceil(CHUNK);
            self.tables.push(WordTable {
                at: vec![0; self.position_count],
                throughout: vec![0; chunk_count],
                anywhere: vec![0; chunk_count],
            });
        }
        let table = &mut self.tables[word];
        for cut in ranges.as_slice().iter().map(Cut::of) {
            for chunk in cut.whole_chunks {
                table.throughout[chunk] |= bit;
                table.anywhere[chunk] |= bit;
            }
            for piece in cut.pieces.into_iter().filter(|piece| !piece.is_empty()) {
                table.anywhere[piece.start / CHUNK] |= bit;
                for registers in &mut table.at[piece] {
                    *registers |= bit;
                }
            }
        }
    }
}

fn union(sets: &[u64]) -> u64 {
    sets.iter().fold(0, |all, registers| all | registers)
}
