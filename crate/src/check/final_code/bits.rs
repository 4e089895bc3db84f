//! The contents of scalar registers as formulas, which hold for each bit alone.
//!
//! A formula is kept as an exclusive or of products of unknowns (algebraic normal form). That form is unique, so two
//! formulas that are the same function are equal.

use smallvec::{SmallVec, smallvec};

use crate::target::Logic;

/// Sorted products, each a set of unknowns. The empty product is 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bits(SmallVec<[u64; 4]>);

/// A formula past this many products is given up, which keeps the work small.
const MAX_PRODUCTS: usize = 64;

impl Bits {
    pub fn zeros() -> Self {
        Self(SmallVec::new())
    }

    pub fn ones() -> Self {
        Self(smallvec![0])
    }

    /// `None` if there are too many unknowns.
    fn unknown(number: usize) -> Option<Self> {
        Some(Self(smallvec![1u64.checked_shl(number as u32)?]))
    }

    pub fn apply(logic: Logic, a: &Bits, b: &Bits) -> Option<Bits> {
        let [neither, only_b, only_a, both] =
            [(false, false), (false, true), (true, false), (true, true)].map(|(a, b)| logic.apply(a, b));
        let mut result = if neither { Self::ones() } else { Self::zeros() };
        for (factor, is_term) in [(a, only_a != neither), (b, only_b != neither)] {
            for &product in factor.0.iter().filter(|_| is_term) {
                result.toggle(product);
            }
        }
        if neither ^ only_a ^ only_b ^ both {
            for left in &a.0 {
                for right in &b.0 {
                    result.toggle(left | right);
                }
            }
        }
        Some(result).filter(|result| result.0.len() <= MAX_PRODUCTS)
    }

    fn toggle(&mut self, product: u64) {
        match self.0.binary_search(&product) {
            Ok(index) => _ = self.0.remove(index),
            Err(index) => self.0.insert(index, product),
        }
    }
}

/// Numbers the unknowns as they are met.
#[derive(Clone, PartialEq)]
pub struct Unknowns<K>(SmallVec<[K; 8]>);

impl<K> Default for Unknowns<K> {
    fn default() -> Self {
        Self(SmallVec::new())
    }
}

impl<K: PartialEq> Unknowns<K> {
    pub fn get(&mut self, key: K) -> Option<Bits> {
        let number = self.0.iter().position(|known| *known == key).unwrap_or(self.0.len());
        let bits = Bits::unknown(number)?;
        if number == self.0.len() {
            self.0.push(key);
        }
        Some(bits)
    }
}

/// One register's share of an immediate, if all its bits are alike.
pub fn constant(bits: i64) -> Option<Bits> {
    match bits {
        0 => Some(Bits::zeros()),
        -1 => Some(Bits::ones()),
        _ => None,
    }
}
