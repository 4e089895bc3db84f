//! Reading and writing part of a row of units, at a constant place or a variable one.

use super::builder::Builder;
use crate::llvm::{IntPredicate, Op, Type, Value, low_bits};

impl Builder {
    /// Puts the low `width` bits of an `I32` into units whose bits are still zero there.
    pub fn insert_bits(&mut self, units: &mut [Value], first_bit: u32, value: Value, width: u32) {
        let (index, shift) = (first_bit as usize / 32, u64::from(first_bit % 32));
        let value = self.with(Op::And, value, low_bits(width));
        let low = self.with(Op::Shl, value, shift);
        units[index] = self.apply(Op::Or, &[units[index], low]);
        if first_bit % 32 + width > 32 {
            let high = self.with(Op::LShr, value, 32 - shift);
            units[index + 1] = self.apply(Op::Or, &[units[index + 1], high]);
        }
    }

    /// An `I32` with these bits at the bottom, and others above them.
    pub fn extract_bits(&mut self, units: &[Value], first_bit: u32, width: u32) -> Value {
        let (index, shift) = (first_bit as usize / 32, first_bit % 32);
        if shift + width <= 32 {
            return self.with(Op::LShr, units[index], shift.into());
        }
        let amount = self.word(shift);
        self.apply(Op::FunnelRight, &[units[index + 1], units[index], amount])
    }

    /// A unit with the low `width` bits of a value in place of its own, from a variable bit on.
    pub fn replace_bits(&mut self, unit: Value, first_bit: Value, value: Value, width: u32) -> Value {
        let field = self.constant(Type::I32, low_bits(width));
        let [field, value] = [field, value].map(|bits| self.apply(Op::Shl, &[bits, first_bit]));
        let others = self.not(field);
        let halves = [self.apply(Op::And, &[value, field]), self.apply(Op::And, &[unit, others])];
        self.apply(Op::Or, &halves)
    }

    /// One of several values by a tree of selects; any of them if the index is out of range.
    pub fn choose(&mut self, index: Value, choices: &[Value]) -> Value {
        let (mut level, mut bit) = (choices.to_vec(), 1);
        while level.len() > 1 {
            let masked = self.with(Op::And, index, bit);
            let is_odd = self.compare_with(IntPredicate::Ne, masked, 0);
            level = level.chunks(2).map(|pair| self.select(is_odd, pair[pair.len() - 1], pair[0])).collect();
            bit <<= 1;
        }
        level[0]
    }

    /// Overwrites the element at an index, in a row of elements of as many parts.
    pub fn replace_at(&mut self, parts: &mut [Value], index: Value, element: &[Value]) {
        for (place, old) in parts.chunks_mut(element.len()).enumerate() {
            let is_here = self.compare_with(IntPredicate::Eq, index, place as u64);
            for (old, &new) in old.iter_mut().zip(element) {
                *old = self.select(is_here, new, *old);
            }
        }
    }
}
