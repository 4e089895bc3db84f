//! The addresses of one execution of a memory instruction, and what they cost.

use std::ops::Range;

use smallvec::SmallVec;

use crate::sim::alu::MAX_LANES;
use crate::sim::wave::lanes_of;
use crate::target::Target;
use crate::target::memory::BANK_BYTES;

/// No GPU has more.
const MAX_BANKS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Global,
    /// Global memory, through the scalar cache.
    Scalar,
    Lds,
    Scratch,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Read,
    Write,
    /// An atomic, which may give the wave the old value.
    Update {
        returns: bool,
    },
}

/// Some lanes, each at one run of bytes. The `read2` and `write2` families make two.
#[derive(Clone, Debug)]
pub struct Touch {
    pub space: Space,
    pub verb: Verb,
    pub lanes: u64,
    /// Of each lane.
    pub bytes: u32,
    pub addresses: [u64; MAX_LANES],
    /// The lanes of a write that stored what was there already.
    pub unchanged: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Conflicts {
    /// The cycles of LDS beyond one for each phase.
    pub extra_cycles: u32,
    /// The most words that one phase wants of one bank.
    pub ways: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CacheLines {
    pub touched: u32,
    /// As many as its distinct bytes would fill if they lay together.
    pub fewest: u32,
}

impl Touch {
    pub fn active(&self) -> impl Iterator<Item = (usize, u64)> {
        lanes_of(self.lanes).map(|lane| (lane, self.addresses[lane]))
    }

    /// The first and the last word of a lane's bytes.
    pub fn words_at(&self, address: u64) -> std::ops::RangeInclusive<u64> {
        let word_bytes = u64::from(BANK_BYTES);
        address / word_bytes..=(address + u64::from(self.bytes) - 1) / word_bytes
    }

    /// A bank gives one word in a cycle, to all the lanes that want it. So a phase takes as many cycles as its
    /// fullest bank has distinct words.
    pub fn conflicts(&self, target: &Target) -> Conflicts {
        let phases = target.lds_phases(self.bytes, self.verb != Verb::Read);
        let mut conflicts = Conflicts::default();
        for lanes in phases.lanes.iter().map(|phase| phase & self.lanes).filter(|&lanes| lanes != 0) {
            let ways = self.ways(lanes, phases.banks.into());
            conflicts = Conflicts { extra_cycles: conflicts.extra_cycles + ways - 1, ways: conflicts.ways.max(ways) };
        }
        conflicts
    }

    /// Each bank has a list of its words. One that is above them all is new without a search, which is the usual case.
    fn ways(&self, lanes: u64, banks: u64) -> u32 {
        #[derive(Clone, Copy, Default)]
        struct Bank {
            count: u8,
            /// Its latest entry.
            head: u8,
            highest: u32,
        }
        let (mut all, mut entries) = ([Bank::default(); MAX_BANKS], SmallVec::<[(u32, u8); 2 * MAX_BANKS]>::new());
        for word in lanes_of(lanes).flat_map(|lane| self.words_at(self.addresses[lane])) {
            let (bank, word) = (&mut all[(word & (banks - 1)) as usize % MAX_BANKS], word as u32);
            let list =
                std::iter::successors(entries.get(usize::from(bank.head)), |entry| entries.get(usize::from(entry.1)));
            if word > bank.highest || !list.take(bank.count.into()).any(|entry| entry.0 == word) {
                entries.push((word, bank.head));
                *bank = Bank { count: bank.count + 1, head: entries.len() as u8 - 1, highest: bank.highest.max(word) };
            }
        }
        all.iter().map(|bank| bank.count).max().unwrap_or(1).into()
    }

    /// Whether the lanes of a write that have bytes in this range all stored what was there already.
    pub fn is_unchanged(&self, bytes: Range<u64>) -> bool {
        let is_inside = |&address: &u64| address < bytes.end && bytes.start < address + u64::from(self.bytes);
        !lanes_of(self.lanes & !self.unchanged).any(|lane| is_inside(&self.addresses[lane]))
    }
}

impl CacheLines {
    /// `runs` are distinct bytes, ascending.
    pub fn of(runs: &[Range<u64>], target: &Target) -> Self {
        let shift = target.memory.cache_line_bytes.ilog2();
        let (mut touched, mut bytes, mut next_line) = (0, 0, 0);
        for run in runs {
            let (first, past) = ((run.start >> shift).max(next_line), ((run.end - 1) >> shift) + 1);
            (touched, bytes, next_line) = (touched + past - first, bytes + run.end - run.start, past);
        }
        Self { touched: touched as u32, fewest: bytes.div_ceil(1 << shift) as u32 }
    }
}
