//! Packs spill slots, so that those which are never in use together share storage.
//!
//! Allocators make a new slot whenever they want one. Afterwards this gives each slot a *cell*, one unit of storage, by
//! linear scan (Poletto and Sarkar, "Linear Scan Register Allocation", 1999). A slot's lifetime is a single range
//! without holes, over the blocks in reverse post-order. It covers every point at which the slot is live, so two slots
//! whose lifetimes are disjoint can safely have the same cell. The one addition is that slots which are stored
//! together from adjacent VGPRs get adjacent cells, so that lowering can make one wide access of them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use fixedbitset::FixedBitSet;

use crate::analysis::Cfg;
use crate::analysis::tables::{Lists, side_table};
use crate::ir::{BlockId, File, Function, Inst, Operand, OperandKind, Place, SlotId};
use crate::target::{Op, Reg};

/// The most dwords that one scratch instruction moves.
pub const WIDEST_ACCESS: usize = 4;

/// After trying this many free cells as the start of a run, the frame grows instead. Otherwise a frame full of small
/// holes would take quadratic time.
const MAX_CELLS_TRIED: usize = 256;

/// A `spill` or a `reload`, taken apart.
#[derive(Clone, Copy)]
pub struct SlotAccess<'a> {
    pub slot: SlotId,
    /// The unit that is stored or loaded.
    pub data: &'a Operand,
    pub is_store: bool,
}

impl<'a> SlotAccess<'a> {
    pub fn of(inst: &'a Inst) -> Option<Self> {
        let (slot, data) = match (inst.op, &inst.operands[..]) {
            (Op::spill, [slot, data]) | (Op::reload, [data, slot]) => (slot, data),
            _ => return None,
        };
        let OperandKind::Slot(slot) = slot.kind else { return None };
        Some(Self { slot, data, is_store: inst.op == Op::spill })
    }
}

/// Gives each slot of the file its cell, and returns how many cells there are.
pub fn pack(function: &Function, cfg: &Cfg, file: File, cells: &mut PrimaryMap<SlotId, u32>) -> u32 {
    let lifetimes = find_lifetimes(function, cfg, file, cells.len());
    let mut slots: Vec<SlotId> = cells.keys().filter(|&slot| lifetimes[slot].is_used()).collect();
    slots.sort_by_key(|&slot| lifetimes[slot].first);
    let share_access = |&before: &SlotId, &after: &SlotId| {
        lifetimes[after].follows_neighbor && lifetimes[after].first == lifetimes[before].first + 1
    };

    let mut free = FixedBitSet::new();
    let mut active: BinaryHeap<Reverse<ActiveCell>> = BinaryHeap::new();
    for run in slots.chunk_by(share_access).flat_map(|run| run.chunks(WIDEST_ACCESS)) {
        let now = lifetimes[run[0]].first;
        while let Some(Reverse(earliest)) = active.peek()
            && earliest.until < now
        {
            free.insert(earliest.cell);
            active.pop();
        }

        // A run may hang over the end, and the frame then grows by the rest.
        let has_room = |&start: &usize| (start..free.len().min(start + run.len())).all(|cell| free[cell]);
        let start = free.ones().take(MAX_CELLS_TRIED).find(has_room).unwrap_or(free.len());
        free.grow(start + run.len());
        for (cell, &slot) in (start..).zip(run) {
            cells[slot] = cell as u32;
            free.remove(cell);
            active.push(Reverse(ActiveCell { until: lifetimes[slot].last, cell }));
        }
    }
    free.len() as u32
}

/// It counts the slot accesses and the two ends of each block, from 1.
type Time = u32;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ActiveCell {
    until: Time,
    cell: usize,
}

/// From the first to the last time at which a slot is in use.
#[derive(Clone, Copy)]
struct Lifetime {
    first: Time,
    last: Time,
    /// It begins with an access that comes right after one to the VGPR below.
    follows_neighbor: bool,
}

impl Lifetime {
    /// That of a slot of the other file, or of one whose accesses were all removed.
    const UNUSED: Self = Self { first: Time::MAX, last: 0, follows_neighbor: false };

    fn is_used(self) -> bool {
        self.first <= self.last
    }

    fn cover(&mut self, time: Time, follows_neighbor: bool) {
        if time < self.first {
            self.first = time;
            self.follows_neighbor = follows_neighbor;
        }
        self.last = self.last.max(time);
    }
}

#[derive(Clone, Copy, Default)]
struct BlockTimes {
    top: Time,
    bottom: Time,
}

fn find_lifetimes(function: &Function, cfg: &Cfg, file: File, slot_count: usize) -> SecondaryMap<SlotId, Lifetime> {
    let mut lifetimes = side_table(slot_count, Lifetime::UNUSED);
    let mut block_times = side_table(cfg.block_count(), BlockTimes::default());
    // The blocks that store to each slot, and those that read it before any store of their own.
    let mut storing_blocks: Lists<SlotId, BlockId> = Lists::new(slot_count);
    let mut reading_blocks: Lists<SlotId, BlockId> = Lists::new(slot_count);

    // First the accesses themselves.
    let mut time = 0;
    for &block in cfg.order() {
        time += 1;
        block_times[block].top = time;
        // The checker gives a memory phi's slot the phi's name on entry, even if nothing reads it later.
        for slot in memory_phi_slots(function, block, file) {
            reading_blocks.push(slot, block);
        }
        let mut previous_reg: Option<Reg> = None;
        for access in function[block].insts.iter().filter_map(SlotAccess::of) {
            let Some(reg) = access.data.reg.filter(|&reg| File::of(reg) == file) else { continue };
            time += 1;
            let follows_neighbor = file == File::Vector && previous_reg.is_some_and(|below| below.offset(1) == reg);
            lifetimes[access.slot].cover(time, follows_neighbor);
            previous_reg = Some(reg);

            if storing_blocks.of(access.slot).next() == Some(block) {
                continue;
            }
            if access.is_store {
                storing_blocks.push(access.slot, block);
            } else {
                reading_blocks.push(access.slot, block);
            }
        }
        time += 1;
        block_times[block].bottom = time;
    }

    // Then the blocks between, by walking up from each read to the stores that it may see. The two tables name the
    // slot that last marked each block, so they need no clearing, and the work is the size of the live ranges.
    let mut stores: SecondaryMap<BlockId, Option<SlotId>> = side_table(cfg.block_count(), None);
    let mut live_in: SecondaryMap<BlockId, Option<SlotId>> = side_table(cfg.block_count(), None);
    let mut worklist = Vec::new();
    for slot in reading_blocks.keys() {
        for block in storing_blocks.of(slot) {
            stores[block] = Some(slot);
        }
        worklist.extend(reading_blocks.of(slot));
        let lifetime = &mut lifetimes[slot];
        while let Some(block) = worklist.pop() {
            if live_in[block] == Some(slot) {
                continue;
            }
            live_in[block] = Some(slot);
            lifetime.cover(block_times[block].top, false);
            for &pred in cfg.preds(block) {
                lifetime.cover(block_times[pred].bottom, false);
                if stores[pred] != Some(slot) {
                    worklist.push(pred);
                }
            }
        }
    }
    lifetimes
}

fn memory_phi_slots(function: &Function, block: BlockId, file: File) -> impl Iterator<Item = SlotId> + '_ {
    let phis = function[block].phis.iter().filter(move |phi| function.file(phi.def[0]) == file);
    phis.flat_map(|phi| &phi.places).filter_map(|place| match place {
        Some(Place::Slot(slot)) => Some(*slot),
        _ => None,
    })
}
