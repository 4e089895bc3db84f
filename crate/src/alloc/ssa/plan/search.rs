//! Rearranges a placement that has left some groups without registers.
//!
//! It is a local search by eviction. A group without a place takes the start at which it evicts the least *weight*, and
//! those that it evicts look for a place in their turn. A group gains weight whenever it is evicted, so the search
//! cannot go round in circles, and the groups that are hard to place come to be left alone. The best placement on the
//! way is kept. The work is bounded by a multiple of the function's length, since no placement may exist.

use std::collections::BinaryHeap;
use std::ops::Range;

use cranelift_entity::SecondaryMap;

use super::place::{Packing, Starts};
use crate::alloc::flow_graph::frequency_at;
use crate::alloc::groups::{Group, GroupId};
use crate::alloc::intervals::Position;
use crate::alloc::reg_mask::RegMask;
use crate::analysis::tables::side_table;

/// However it fares, the search ends after this many times its patience.
const MOST_PATIENCES: usize = 3;
/// Finding a neighbour takes about as long as looking at it this often.
const WORK_TO_FIND_NEIGHBOR: usize = 4;
/// And so many groups or starts are passed over in the time that it takes to look at one.
const PASSED_PER_WORK: usize = 4;
/// No group is wider, so two starts that collide are less than this far apart.
const MAX_WIDTH: usize = 32;

/// A group that is live together with another.
#[derive(Clone, Copy)]
struct Neighbor {
    id: GroupId,
    /// Bit `MAX_WIDTH + d` says that the two collide if the other starts `d` registers above this one.
    collisions: u64,
}

#[derive(Clone, Default)]
struct Entry {
    /// From its first position to its last.
    hull: Range<Position>,
    /// An estimate of the moves that it takes to do without a place.
    loss: u64,
    weight: u32,
    /// Found when it first looks for a place.
    neighbors: Option<Box<[Neighbor]>>,
}

struct Search<'a> {
    packing: &'a Packing<'a>,
    entries: SecondaryMap<GroupId, Entry>,
    starts: Starts,
    /// The groups without a place, by their loss.
    waiting: BinaryHeap<(u64, GroupId)>,
    /// The sum of the losses of the groups without a place.
    loss: u64,
    work: usize,
}

/// Returns a better placement, if it finds one. It gives up when it has looked at `patience` neighbours for each position
/// of the function without a gain.
pub fn run(packing: &Packing, starts: Starts, patience: usize) -> Option<Starts> {
    // Only a `keep` or inline assembly can have so wide an operand.
    if packing.groups.ids().any(|id| packing.groups[id].width() > MAX_WIDTH) {
        return None;
    }
    let mut search = Search::new(packing, starts);
    let (mut best, mut least_loss) = (None, search.loss);
    let patience = patience * packing.intervals.end as usize;
    let mut most_work = patience;
    while search.work < most_work
        && let Some((_, id)) = search.waiting.pop()
    {
        search.place(id);
        if search.loss < least_loss {
            (best, least_loss) = (Some(search.starts.clone()), search.loss);
            search.work += packing.groups.id_count() / MAX_WIDTH;
            most_work = (search.work + patience).min(MOST_PATIENCES * patience);
        }
    }
    best
}

impl<'a> Search<'a> {
    fn new(packing: &'a Packing, starts: Starts) -> Self {
        let groups = packing.groups;
        let entries = side_table(groups.id_count(), Entry::default());
        let mut search = Self { packing, entries, starts, waiting: BinaryHeap::new(), loss: 0, work: 0 };
        for id in groups.ids() {
            let group = &groups[id];
            let hulls = group.columns.iter().filter_map(|ranges| ranges.hull());
            let (units, end) = (hulls.clone().count() as u32, hulls.map(|hull| hull.end).max().unwrap_or(0));
            let hull = group.first_position()..end;
            search.entries[id] = Entry {
                loss: u64::from(units) * frequency_at(packing.loop_depth(group)) as u64,
                // A wide or long group is hard to place again.
                weight: units * (hull.len() as u32 + 1).isqrt(),
                hull,
                neighbors: None,
            };
            if search.starts[id].is_none() {
                search.evict(id);
            }
        }
        search
    }

    fn evict(&mut self, id: GroupId) {
        let entry = &mut self.entries[id];
        self.starts[id] = None;
        self.waiting.push((entry.loss, id));
        self.loss += entry.loss;
        entry.weight = entry.weight.saturating_add(entry.weight / 4 + 1).min(u32::MAX >> 12);
    }

    /// Gives up on a group that can start nowhere, whatever it evicts.
    fn place(&mut self, id: GroupId) {
        let groups = self.packing.groups;
        let neighbors = self.entries[id].neighbors.take().unwrap_or_else(|| self.find_neighbors(id));
        let mut starts = self.packing.possible_starts(&groups[id]);
        self.work += neighbors.len() + starts.count() / PASSED_PER_WORK + 1;

        let mut evicted_weight = [0u32; RegMask::CAPACITY];
        for neighbor in &neighbors {
            let is_fixed = groups[neighbor.id].fixed_start().is_some();
            for start in self.blocked_starts(neighbor) {
                evicted_weight[start] = evicted_weight[start].saturating_add(self.entries[neighbor.id].weight);
                if is_fixed {
                    starts.remove(start);
                }
            }
        }
        if let Some(start) = starts.iter().min_by_key(|&start| evicted_weight[start]) {
            for neighbor in &neighbors {
                if evicted_weight[start] > 0 && self.blocks(neighbor, start) {
                    self.evict(neighbor.id);
                }
            }
            self.starts[id] = Some(start as u16);
            self.loss -= self.entries[id].loss;
        }
        self.entries[id].neighbors = Some(neighbors);
    }

    /// The starts that a neighbour rules out where it now is.
    fn blocked_starts(&self, neighbor: &Neighbor) -> impl Iterator<Item = usize> + use<> {
        let start = self.starts[neighbor.id];
        let mut collisions = if start.is_some() { neighbor.collisions } else { 0 };
        let bits = std::iter::from_fn(move || {
            let bit = (collisions != 0).then(|| collisions.trailing_zeros() as usize);
            collisions &= collisions.wrapping_sub(1);
            bit
        });
        bits.filter_map(move |bit| (usize::from(start?) + bit).checked_sub(MAX_WIDTH))
    }

    fn blocks(&self, neighbor: &Neighbor, start: usize) -> bool {
        let bit = self.starts[neighbor.id].and_then(|other| (MAX_WIDTH + start).checked_sub(other.into()));
        bit.is_some_and(|bit| bit < 2 * MAX_WIDTH && neighbor.collisions >> bit & 1 != 0)
    }

    fn find_neighbors(&mut self, id: GroupId) -> Box<[Neighbor]> {
        let (groups, hull) = (self.packing.groups, &self.entries[id].hull);
        let mut neighbors = Vec::new();
        for (other, entry) in self.entries.iter() {
            if entry.hull.start < hull.end && hull.start < entry.hull.end && other != id {
                self.work += WORK_TO_FIND_NEIGHBOR;
                let collisions = collisions(&groups[id], &groups[other]);
                if collisions != 0 {
                    neighbors.push(Neighbor { id: other, collisions });
                }
            }
        }
        self.work += groups.id_count() / PASSED_PER_WORK;
        neighbors.into()
    }
}

/// See [`Neighbor::collisions`].
fn collisions(group: &Group, neighbor: &Group) -> u64 {
    let mut bits = 0u64;
    for (offset, ranges) in group.columns.iter().enumerate() {
        for (neighbors_offset, neighbors_ranges) in neighbor.columns.iter().enumerate() {
            let bit = 1 << (MAX_WIDTH + neighbors_offset - offset);
            if bits & bit == 0 && ranges.overlaps(neighbors_ranges) {
                bits |= bit;
            }
        }
    }
    bits
}
