//! Packs spill slots, so that those which are never in use together share storage.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fixedbitset::FixedBitSet;

use super::task::slot_of;
use crate::analysis::Cfg;
use crate::analysis::lists::Lists;
use crate::ir::{BlockId, File, Function, Inst, Place, SlotId};
use crate::sort;
use crate::target::{Op, Reg};

/// After this many free positions without room for a run, the frame grows instead.
const LONGEST_SEARCH: usize = 256;

/// The register that a `spill` reads or a `reload` writes.
pub fn register_of(inst: &Inst) -> Option<Reg> {
    slot_of(inst)?;
    inst.operands[usize::from(inst.op == Op::spill)].reg
}

/// Gives each slot of the file a position, and returns how many positions there are. Slots that one wide access could
/// serve get consecutive positions.
pub fn pack(function: &Function, cfg: &Cfg, file: File, positions: &mut [u32]) -> u32 {
    let lives = lives(function, cfg, file, positions.len());
    let mut arrivals: Vec<usize> = (0..lives.len()).filter(|&slot| lives[slot].last > 0).collect();
    sort::by_key(&mut arrivals, |&slot| lives[slot].first);
    let are_one_run =
        |&before: &usize, &after: &usize| lives[after].continues && lives[after].first == lives[before].first + 1;

    let mut free = FixedBitSet::new();
    // Positions by the time at which they become free, soonest first.
    let mut busy = BinaryHeap::new();
    for run in arrivals.chunk_by(are_one_run).flat_map(|run| run.chunks(4)) {
        while let Some(&Reverse((_, position))) = busy.peek().filter(|Reverse((until, _))| *until < lives[run[0]].first)
        {
            free.insert(position);
            busy.pop();
        }
        let has_room = |&start: &usize| (start..free.len().min(start + run.len())).all(|position| free[position]);
        let start = free.ones().take(LONGEST_SEARCH).find(has_room).unwrap_or(free.len());
        free.grow(start + run.len());
        for (position, &slot) in (start..).zip(run) {
            positions[slot] = position as u32;
            free.remove(position);
            busy.push(Reverse((lives[slot].last, position)));
        }
    }
    free.len() as u32
}

/// From the first to the last time at which a slot is in use, along the order of the blocks.
#[derive(Clone, Copy)]
struct Life {
    first: u32,
    /// 0 for a slot of the other file.
    last: u32,
    /// Its first access follows one to the register before.
    continues: bool,
}

impl Life {
    fn reach(&mut self, time: u32, continues: bool) {
        if time < self.first {
            (self.first, self.continues) = (time, continues);
        }
        self.last = self.last.max(time);
    }
}

/// Walks up from each reload to the stores that it may read, so the work is that of the slots' live ranges.
fn lives(function: &Function, cfg: &Cfg, file: File, count: usize) -> Vec<Life> {
    let mut lives = vec![Life { first: u32::MAX, last: 0, continues: false }; count];
    // By slot: the blocks that store to it, and those that need it from above.
    let (mut stores, mut needs) = (Lists::new(count), Lists::new(count));
    let (mut time, mut tops_and_bottoms) = (0, vec![[0; 2]; cfg.block_count()]);
    for &block in cfg.order() {
        time += 1;
        let (top, mut previous) = (time, None::<Reg>);
        // The checker renames a phi's slot on entry, even if nothing reads it later.
        phi_slots(function, block, file).for_each(|slot| needs.push(slot.index(), block));
        for inst in &function[block].insts {
            let Some((slot, reg)) = slot_of(inst).zip(register_of(inst).filter(|&reg| File::of(reg) == file)) else {
                continue;
            };
            time += 1;
            let continues = previous.replace(reg).is_some_and(|before| before.offset(1) == reg);
            lives[slot.index()].reach(time, continues && file == File::Vector);
            if stores.of(slot.index()).next() != Some(block) {
                if inst.op == Op::spill { &mut stores } else { &mut needs }.push(slot.index(), block);
            }
        }
        time += 1;
        tops_and_bottoms[block.index()] = [top, time];
    }

    // By block: the last slot that it was found to store to, and the last that was found live into it.
    let (mut stored, mut entered) = (vec![usize::MAX; cfg.block_count()], vec![usize::MAX; cfg.block_count()]);
    let mut work = Vec::new();
    for slot in needs.keys() {
        stores.of(slot).for_each(|block| stored[block.index()] = slot);
        work.extend(needs.of(slot));
        while let Some(block) = work.pop() {
            if std::mem::replace(&mut entered[block.index()], slot) != slot {
                lives[slot].reach(tops_and_bottoms[block.index()][0], false);
                for &pred in cfg.preds(block) {
                    lives[slot].reach(tops_and_bottoms[pred.index()][1], false);
                    work.extend((stored[pred.index()] != slot).then_some(pred));
                }
            }
        }
    }
    lives
}

fn phi_slots(function: &Function, block: BlockId, file: File) -> impl Iterator<Item = SlotId> + '_ {
    let phis = function[block].phis.iter().filter(move |phi| function.file(phi.def[0]) == file);
    phis.flat_map(|phi| &phi.places)
        .filter_map(|place| if let Some(Place::Slot(slot)) = place { Some(*slot) } else { None })
}
