//! Lets stack slots share memory if the input's lifetime markers say that they are never in use together.
//!
//! The markers are read first, while the code is still the input's. A slot may be in use from a start to the next end
//! on any path, and two slots conflict if one starts while the other may be in use. The sharing waits until promotion has
//! taken the slots that need no memory. It comes before any step moves an access, and makes one slot of several, so alias
//! analysis needs to know nothing of it. As in LLVM's StackColoring, the largest slots choose first.

use std::cmp::Reverse;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::llvm::{BlockId, Function, Inst, Op, OriginId, SourceOp, Value};

/// The conflicts take quadratic space, so further slots than these keep their own memory.
const MOST_SLOTS: usize = 1024;

#[derive(Default)]
pub struct Lifetimes {
    /// A number for each slot that has a start. Slots are renumbered on the way, so they go by their origin.
    numbers: FxHashMap<OriginId, usize>,
    /// By that number: the slots that may be in use where it starts.
    live_at_start: Vec<FixedBitSet>,
}

#[derive(Clone, Copy)]
struct Marker {
    block: BlockId,
    slot: OriginId,
    is_start: bool,
}

impl Lifetimes {
    /// Reads the markers, and takes them out of the function.
    pub fn take(function: &mut Function) -> Self {
        let is_marker = |inst: &Inst| matches!(inst.op, Op::Source(SourceOp::LifetimeStart | SourceOp::LifetimeEnd));
        let mut markers = Vec::new();
        for block in function.block_ids() {
            for index in 0..function[block].insts.len() {
                let value = function[block].insts[index];
                if is_marker(&function[value]) {
                    markers.push(read_marker(function, block, &function[value]));
                    function[value].op = Op::Source(SourceOp::Nothing);
                    function[value].args.clear();
                }
            }
        }
        // A marker on a part of a slot, or on one of several, says something that is not modelled here.
        let markers = markers.into_iter().collect::<Option<Vec<_>>>().unwrap_or_default();

        let mut lifetimes = Self::default();
        for marker in markers.iter().filter(|marker| marker.is_start) {
            let next = lifetimes.numbers.len();
            if next < MOST_SLOTS {
                lifetimes.numbers.entry(marker.slot).or_insert(next);
            }
        }
        if lifetimes.numbers.len() < 2 {
            return Self::default();
        }
        lifetimes.find_conflicts(function, &markers);
        lifetimes
    }

    /// Carries the slots in use forwards until nothing changes. `markers` are in the order of the blocks.
    fn find_conflicts(&mut self, function: &Function, markers: &[Marker]) {
        let none = FixedBitSet::with_capacity(self.numbers.len());
        self.live_at_start = vec![none.clone(); self.numbers.len()];
        let mut live_in = vec![none; function.blocks.len()];
        let mut worklist: Vec<BlockId> = function.block_ids().rev().collect();
        let mut is_queued = vec![true; function.blocks.len()];
        while let Some(block) = worklist.pop() {
            is_queued[block.index()] = false;
            let mut live = live_in[block.index()].clone();
            let first = markers.partition_point(|marker| marker.block < block);
            for marker in markers[first..].iter().take_while(|marker| marker.block == block) {
                let Some(&number) = self.numbers.get(&marker.slot) else { continue };
                if marker.is_start {
                    self.live_at_start[number].union_with(&live);
                }
                live.set(number, marker.is_start);
            }
            for &successor in &function[block].succs {
                if !live.is_subset(&live_in[successor.index()]) {
                    live_in[successor.index()].union_with(&live);
                    if !std::mem::replace(&mut is_queued[successor.index()], true) {
                        worklist.push(successor);
                    }
                }
            }
        }
    }

    /// Gives the uses of each slot to the first larger one that it can share with. That leaves the slot itself unused.
    pub fn share_slots(&self, function: &mut Function) {
        if self.numbers.is_empty() {
            return;
        }
        let mut candidates = self.candidates(function);
        candidates.sort_by_key(|candidate| Reverse(function.slots[candidate.slot].size));
        let conflict = |a: usize, b: usize| self.live_at_start[a].contains(b) || self.live_at_start[b].contains(a);
        let mut groups: Vec<Vec<Candidate>> = Vec::new();
        let mut replacements = FxHashMap::default();
        for candidate in candidates {
            let is_free =
                |group: &&mut Vec<Candidate>| group.iter().all(|other| !conflict(other.number, candidate.number));
            let Some(group) = groups.iter_mut().find(is_free) else {
                groups.push(vec![candidate]);
                continue;
            };
            let (host, align) = (group[0], function.slots[candidate.slot].align);
            function.slots[host.slot].align = function.slots[host.slot].align.max(align);
            replacements.insert(candidate.address, host.address);
            group.push(candidate);
        }
        if !replacements.is_empty() {
            for arg in function.values.iter_mut().flat_map(|inst| &mut inst.args) {
                *arg = *replacements.get(arg).unwrap_or(arg);
            }
        }
    }

    /// The slots with markers that are still in memory.
    fn candidates(&self, function: &Function) -> Vec<Candidate> {
        let is_live = super::rebuild::live_values(function);
        let mut candidates = Vec::new();
        for (index, inst) in function.values.iter().enumerate() {
            if let Op::SlotAddress(slot) = inst.op
                && is_live[index]
                && let Some(&number) = self.numbers.get(&function.slots[slot as usize].origin)
            {
                candidates.push(Candidate { address: Value(index as u32), slot: slot as usize, number });
            }
        }
        candidates
    }
}

#[derive(Clone, Copy)]
struct Candidate {
    address: Value,
    slot: usize,
    number: usize,
}

/// `None` unless it is on the whole of one slot.
fn read_marker(function: &Function, block: BlockId, marker: &Inst) -> Option<Marker> {
    let (&pointer, size) = marker.args.split_last()?;
    let pointer = match &function[pointer] {
        Inst { op: Op::Source(SourceOp::SpaceCast), args, .. } => args[0],
        _ => pointer,
    };
    let Op::SlotAddress(slot) = function[pointer].op else { return None };
    let slot = function.slots[slot as usize];
    let is_whole = size.iter().all(|&size| function.constant(size).is_some_and(|bytes| bytes >= u64::from(slot.size)));
    let is_start = marker.op == Op::Source(SourceOp::LifetimeStart);
    is_whole.then_some(Marker { block, slot: slot.origin, is_start })
}
