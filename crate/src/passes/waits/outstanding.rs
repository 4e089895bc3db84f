//! The state of the dataflow problem: what may be unfinished between two blocks.

use super::PerCounter;
use crate::ir::InstId;
use crate::target::Reg;
use crate::target::wait::Counters;

/// Older marks are not told apart.
pub const GROUPS: u8 = 16;

/// What an unfinished access keeps others from touching.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Resource {
    /// Memory that a scalar load reads, and that a store may change.
    WritableMemory,
    /// The wave's scratch, which a store may write.
    Scratch,
    /// The part of LDS that the loads of this set fill. The last set has those that are in no other.
    Lds(u8),
    /// All of the loads into LDS that came before the mark with so many later ones. The open group counts as 0.
    Group(u8),
    /// A register that it will fill.
    Register(Reg),
}

/// The fields are in this order so that, for each resource and counter, the worst case sorts first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pending {
    pub resource: Resource,
    pub counter: u8,
    /// How many accesses on that counter came after it. With fewer, the wait must be for a lower count.
    pub followers: u8,
    pub access: InstId,
}

#[derive(Clone, Default, PartialEq)]
pub struct Outstanding {
    pub counts: PerCounter<u8>,
    /// Some of those accesses may overtake others.
    pub is_unordered: PerCounter<bool>,
    /// After a merge: sorted, with one for each resource and counter.
    pub pending: Vec<Pending>,
}

impl Outstanding {
    /// What the other side of a call or a return may have left.
    pub fn across_call(counters: &Counters) -> Self {
        let mut state = Self::default();
        for (count, counter) in state.counts.iter_mut().zip(counters.all) {
            if counter.crosses_calls() {
                *count = counter.max;
            }
        }
        state
    }

    /// Takes the worse of the two, and says whether that changed anything.
    pub fn merge(&mut self, other: &Outstanding, is_back_edge: bool, largest_counts: PerCounter<u8>) -> bool {
        if other.counts.iter().all(|&count| count == 0) {
            return false;
        }
        let before = self.clone();
        for (counter, largest) in largest_counts.into_iter().enumerate() {
            if other.counts[counter] > self.counts[counter] {
                // Widening: a count that grows in a loop would otherwise take a round for each step.
                self.counts[counter] = if is_back_edge { largest } else { other.counts[counter] };
            }
            self.is_unordered[counter] |= other.is_unordered[counter];
        }
        self.pending.extend(&other.pending);
        self.pending.sort();
        self.pending.dedup_by_key(|pending| (pending.resource, pending.counter));
        *self != before
    }
}
