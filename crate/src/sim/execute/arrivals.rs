//! The words of LDS that a load is still to fill.
//!
//! The data is there at once, as with every access. But until the loading wave has waited for it, hardware may give any
//! wave the old content.

use std::collections::VecDeque;
use std::ops::Range;

/// Of a workgroup. By word: how many loads are on their way there. It is empty until the first.
#[derive(Default)]
pub struct Arrivals(Vec<u32>);

/// Of a wave: the number of each unfinished load among its vector accesses, with the words of one of its lanes.
pub type LdsLoads = VecDeque<(u64, Range<usize>)>;

fn words(address: usize, size: usize) -> Range<usize> {
    address / 4..(address + size).div_ceil(4)
}

impl Arrivals {
    pub fn expect(&mut self, loads: &mut LdsLoads, number: u64, address: usize, size: usize) {
        let words = words(address, size);
        self.0.resize(self.0.len().max(words.end), 0);
        self.0[words.clone()].iter_mut().for_each(|count| *count += 1);
        loads.push_back((number, words));
    }

    /// Ends the loads up to this number.
    #[inline]
    pub fn complete(&mut self, loads: &mut LdsLoads, last: u64) {
        while let Some((_, words)) = loads.pop_front_if(|load| load.0 <= last) {
            self.0[words].iter_mut().for_each(|count| *count -= 1);
        }
    }

    #[inline]
    pub fn is_expected(&self, address: usize, size: usize) -> bool {
        !self.0.is_empty() && words(address, size).any(|word| self.0.get(word).is_some_and(|&count| count > 0))
    }
}
