//! A set of registers of one file, by their index in it.
//!
//! The same type holds sets of *starts*: the registers at which some window may begin. Shifting a set of free
//! registers down by each offset in the window, and intersecting, finds all the starts at once.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Not};

use crate::ir::RegClass;
use crate::target::RegSet;

const WORD_BITS: usize = RegMask::WORD_BITS;
const WORDS: usize = RegMask::CAPACITY / WORD_BITS;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegMask {
    /// Register `r` is bit `r % WORD_BITS` of word `r / WORD_BITS`.
    pub words: [u64; WORDS],
}

impl RegMask {
    /// No file has more registers that an operand can name. An index therefore fits in a `u8`.
    pub const CAPACITY: usize = 256;
    pub const WORD_BITS: usize = u64::BITS as usize;
    pub const EMPTY: RegMask = RegMask { words: [0; WORDS] };

    fn from_words(word: impl FnMut(usize) -> u64) -> Self {
        Self { words: std::array::from_fn(word) }
    }

    /// The registers from 0 up to, and without, `end`.
    pub fn below(end: usize) -> Self {
        Self::from_words(|word| match end.saturating_sub(word * WORD_BITS) {
            WORD_BITS.. => u64::MAX,
            bits => (1 << bits) - 1,
        })
    }

    /// So many registers from `start` up, as far as the file goes.
    pub fn window(start: usize, size: usize) -> Self {
        (start..Self::CAPACITY.min(start + size)).collect()
    }

    /// Every register that leaves `residue` when divided by `modulus`.
    pub fn aligned(modulus: usize, residue: usize) -> Self {
        debug_assert!(residue < modulus);
        let multiples: u64 = match modulus {
            1 => u64::MAX,
            2 => 0x5555_5555_5555_5555,
            4 => 0x1111_1111_1111_1111,
            _ => unreachable!("no tuple is aligned to {modulus}"),
        };
        Self { words: [multiples << residue; WORDS] }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::EMPTY
    }

    /// A register past the end of the file is in no set.
    pub fn contains(&self, register: usize) -> bool {
        self.words.get(register / WORD_BITS).is_some_and(|word| (word >> (register % WORD_BITS)) & 1 != 0)
    }

    pub fn contains_window(&self, start: usize, size: usize) -> bool {
        (start..start + size).all(|register| self.contains(register))
    }

    pub fn insert(&mut self, register: usize) {
        self.words[register / WORD_BITS] |= 1 << (register % WORD_BITS);
    }

    pub fn remove(&mut self, register: usize) {
        self.words[register / WORD_BITS] &= !(1 << (register % WORD_BITS));
    }

    pub fn count(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn first(&self) -> Option<usize> {
        let word = self.words.iter().position(|&word| word != 0)?;
        Some(word * WORD_BITS + self.words[word].trailing_zeros() as usize)
    }

    /// The set of `r` for which `r + distance` is a member.
    pub fn shifted_down(self, distance: usize) -> Self {
        debug_assert!(distance < WORD_BITS, "no window is this wide");
        if distance == 0 {
            return self;
        }
        Self::from_words(|word| {
            let above = self.words.get(word + 1).copied().unwrap_or(0);
            (self.words[word] >> distance) | (above << (WORD_BITS - distance))
        })
    }

    /// In ascending order. It walks a copy, so the set that it came from may change meanwhile.
    pub fn iter(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let register = self.first()?;
            self.remove(register);
            Some(register)
        })
    }

    pub fn regs(self, class: RegClass) -> RegSet {
        self.iter().map(|register| class.reg(register)).collect()
    }
}

impl FromIterator<usize> for RegMask {
    fn from_iter<I: IntoIterator<Item = usize>>(registers: I) -> Self {
        let mut mask = Self::EMPTY;
        for register in registers {
            mask.insert(register);
        }
        mask
    }
}

impl Not for RegMask {
    type Output = Self;

    fn not(self) -> Self {
        Self::from_words(|word| !self.words[word])
    }
}

impl BitAnd for RegMask {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self::from_words(|word| self.words[word] & other.words[word])
    }
}

impl BitOr for RegMask {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self::from_words(|word| self.words[word] | other.words[word])
    }
}

impl BitAndAssign for RegMask {
    fn bitand_assign(&mut self, other: Self) {
        *self = *self & other;
    }
}

impl BitOrAssign for RegMask {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}
