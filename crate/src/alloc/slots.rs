//! Packs spill slots, so that those which are never in use together share storage.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fixedbitset::FixedBitSet;

use super::task::slot_of;
use crate::analysis::Cfg;
use crate::ir::{BlockId, File, Function, Inst, Place, SlotId};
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
    let accesses = |block: BlockId| {
        let in_file = move |inst: &&Inst| register_of(inst).is_some_and(|reg| File::of(reg) == file);
        function[block].insts.iter().filter(in_file).filter_map(|inst| Some((inst, slot_of(inst)?.index())))
    };
    let mut live_in = vec![FixedBitSet::with_capacity(positions.len()); cfg.block_count()];
    let live_out = |live_in: &[FixedBitSet], block| {
        let mut live = FixedBitSet::with_capacity(positions.len());
        cfg.succs(block).iter().for_each(|succ| live.union_with(&live_in[succ.index()]));
        live
    };
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in cfg.order().iter().rev() {
            let mut live = live_out(&live_in, block);
            accesses(block).rev().for_each(|(inst, slot)| live.set(slot, inst.op == Op::reload));
            // The checker renames a phi's slot on entry, even if nothing reads it later.
            live.extend(phi_slots(function, block, file).map(SlotId::index));
            changed |= live != live_in[block.index()];
            live_in[block.index()] = live;
        }
    }

    let mut last_use = vec![0u32; positions.len()];
    // Slots in the order of their first use, and whether each continues a run of registers.
    let mut arrivals: Vec<(usize, u32, bool)> = Vec::new();
    let mut touch = |slot: usize, time: u32, continues: bool| {
        if std::mem::replace(&mut last_use[slot], time) == 0 {
            arrivals.push((slot, time, continues));
        }
    };
    let mut time = 1;
    for &block in cfg.order() {
        live_in[block.index()].ones().for_each(|slot| touch(slot, time, false));
        let mut previous: Option<(Reg, usize)> = None;
        for (inst, slot) in accesses(block) {
            time += 1;
            let reg = register_of(inst).expect("it was filtered on");
            touch(slot, time, previous.is_some_and(|(before, _)| before.offset(1) == reg) && file == File::Vector);
            previous = Some((reg, slot));
        }
        time += 1;
        live_out(&live_in, block).ones().for_each(|slot| touch(slot, time, false));
    }

    let mut free = FixedBitSet::new();
    // Positions by the time at which they become free, soonest first.
    let mut busy = BinaryHeap::new();
    for run in arrivals.chunk_by(|before, after| after.2 && after.1 == before.1 + 1).flat_map(|run| run.chunks(4)) {
        while let Some(&Reverse((_, position))) = busy.peek().filter(|Reverse((until, _))| *until < run[0].1) {
            free.insert(position);
            busy.pop();
        }
        let has_room = |&start: &usize| (start..free.len().min(start + run.len())).all(|position| free[position]);
        let start = free.ones().take(LONGEST_SEARCH).find(has_room).unwrap_or(free.len());
        free.grow(start + run.len());
        for (position, &(slot, ..)) in (start..).zip(run) {
            positions[slot] = position as u32;
            free.remove(position);
            busy.push(Reverse((last_use[slot], position)));
        }
    }
    free.len() as u32
}

fn phi_slots(function: &Function, block: BlockId, file: File) -> impl Iterator<Item = SlotId> + '_ {
    let phis = function[block].phis.iter().filter(move |phi| function.file(phi.def[0]) == file);
    phis.flat_map(|phi| &phi.places)
        .filter_map(|place| if let Some(Place::Slot(slot)) = place { Some(*slot) } else { None })
}
