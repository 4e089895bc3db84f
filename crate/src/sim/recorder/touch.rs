//! The addresses of one execution of a memory instruction, and what they cost.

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

    fn ways(&self, lanes: u64, banks: u64) -> u32 {
        let words = || lanes_of(lanes).flat_map(|lane| self.words_at(self.addresses[lane]));
        // Most phases have no conflict, which one pass shows.
        let (mut taken, mut owners) = (0u64, [0u32; MAX_BANKS]);
        let is_free = |word: u64| {
            let bank = (word & (banks - 1)) as usize % MAX_BANKS;
            let is_free = taken >> bank & 1 == 0 || owners[bank] == word as u32;
            (taken, owners[bank]) = (taken | 1 << bank, word as u32);
            is_free
        };
        if words().all(is_free) {
            return 1;
        }
        let mut distinct: smallvec::SmallVec<[u32; 2 * MAX_BANKS]> = words().map(|word| word as u32).collect();
        distinct.sort_unstable();
        distinct.dedup();
        let mut counts = [0; MAX_BANKS];
        distinct.iter().for_each(|&word| counts[(u64::from(word) & (banks - 1)) as usize] += 1);
        counts.into_iter().max().unwrap_or(1)
    }
}

/// The lines of all that one execution touched in global memory.
pub fn cache_lines(touches: &[Touch], target: &Target, runs: &mut Vec<(u64, u64)>) -> CacheLines {
    runs.clear();
    for touch in touches.iter().filter(|touch| touch.space == Space::Global) {
        for (_, start) in touch.active() {
            let end = start + u64::from(touch.bytes);
            match runs.last_mut() {
                Some(last) if (last.0..=last.1).contains(&start) => last.1 = last.1.max(end),
                _ => runs.push((start, end)),
            }
        }
    }
    runs.sort_unstable();
    let shift = target.memory.cache_line_bytes.ilog2();
    let (mut touched, mut bytes, mut covered, mut next_line) = (0, 0, 0, 0);
    for &(start, end) in runs.iter() {
        let (first, past) = ((start >> shift).max(next_line), ((end - 1) >> shift) + 1);
        touched += past.saturating_sub(first);
        bytes += end.saturating_sub(start.max(covered));
        (covered, next_line) = (covered.max(end), next_line.max(past));
    }
    CacheLines { touched: touched as u32, fewest: bytes.div_ceil(1 << shift) as u32 }
}
