//! A set of registers of one file, by their index in it.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Not};

use crate::ir::File;
use crate::target::RegSet;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegMask(pub [u64; 4]);

impl RegMask {
    pub const CAPACITY: usize = 256;
    pub const EMPTY: RegMask = RegMask([0; 4]);

    pub fn below(end: usize) -> Self {
        Self(std::array::from_fn(|word| match end.saturating_sub(word * 64) {
            64.. => u64::MAX,
            bits => (1 << bits) - 1,
        }))
    }

    pub fn window(start: usize, size: usize) -> Self {
        (start..Self::CAPACITY.min(start + size)).collect()
    }

    pub fn contains(&self, index: usize) -> bool {
        self.0.get(index / 64).is_some_and(|word| word >> (index % 64) & 1 != 0)
    }

    pub fn contains_window(&self, start: usize, size: usize) -> bool {
        (start..start + size).all(|index| self.contains(index))
    }

    pub fn insert(&mut self, index: usize) {
        self.0[index / 64] |= 1 << (index % 64);
    }

    pub fn remove(&mut self, index: usize) {
        self.0[index / 64] &= !(1 << (index % 64));
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn first(&self) -> Option<usize> {
        self.0.iter().position(|&word| word != 0).map(|word| word * 64 + self.0[word].trailing_zeros() as usize)
    }

    /// The set of `i` for which `i + distance` is a member; the distance is below 64.
    pub fn shifted_down(self, distance: usize) -> Self {
        if distance == 0 {
            return self;
        }
        let pair = |word: usize| u128::from(self.0[word]) | u128::from(*self.0.get(word + 1).unwrap_or(&0)) << 64;
        Self(std::array::from_fn(|word| (pair(word) >> distance) as u64))
    }

    /// Every index that leaves `residue` when divided by `align`, which is 1, 2 or 4.
    pub fn aligned(align: usize, residue: usize) -> Self {
        Self([[u64::MAX, u64::MAX / 0b11, u64::MAX / 0b1111][align / 2] << residue; 4])
    }

    /// Where a tuple can start so as to lie wholly within this set.
    pub fn starts(self, file: File, size: usize) -> Self {
        (0..size).fold(Self::aligned(file.alignment(size), 0), |starts, unit| starts & self.shifted_down(unit))
    }

    pub fn iter(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || self.first().inspect(|&index| self.remove(index)))
    }

    pub fn regs(self, file: File) -> RegSet {
        self.iter().map(|index| file.reg(index)).collect()
    }
}

impl FromIterator<usize> for RegMask {
    fn from_iter<I: IntoIterator<Item = usize>>(indices: I) -> Self {
        let mut mask = Self::EMPTY;
        indices.into_iter().for_each(|index| mask.insert(index));
        mask
    }
}

impl Not for RegMask {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0.map(|word| !word))
    }
}

impl BitAnd for RegMask {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl BitOr for RegMask {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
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
