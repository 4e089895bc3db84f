//! Gives each group registers that it can keep for its whole life.
//!
//! This is the packing of odd shapes into a strip, with time along it and registers across, so it can only be
//! approximated. The groups take the lowest free registers in turn, the widest first. That nearly always places them
//! all. A group that finds no place costs moves wherever it lives, so what follows depends on whether that is in a loop:
//!
//! 1. A group in a loop may go further up the file, as far as the occupancy allows.
//! 2. If that is not enough, [`search`] rearranges the groups.
//! 3. A group that is still left over may find registers for its loops alone. It then moves only outside them.
//!
//! The search also serves a placement that has left large gaps, to see whether fewer registers would do.

use std::cell::OnceCell;
use std::cmp::Reverse;

use cranelift_entity::SecondaryMap;

use super::banks::Banks;
use super::reservations::Reservations;
use super::search;
use crate::alloc::groups::{Group, GroupId, Groups};
use crate::alloc::intervals::{Intervals, Position, Ranges};
use crate::alloc::reg_mask::RegMask;
use crate::alloc::task::Task;
use crate::analysis::tables::side_table;
use crate::ir::RegClass;

/// Deeper loops count as this deep.
const MAX_DEPTH: usize = 4;
/// A placement is worth compacting if it takes more than the pressure by one part in this many.
const WASTE_SHARE: usize = 16;
/// How long to [`search`]: for a matrix loop, which may otherwise cost a wave; for another loop; and to save registers.
const PATIENCE_FOR_MATRICES: usize = 150;
const PATIENCE_FOR_LOOPS: usize = 40;
const PATIENCE_FOR_GAPS: usize = 25;
/// A search is hopeless if more groups of loops are left over than one for this many registers.
const HOPELESS_SHARE: usize = 4;

/// How many registers, from the first, the groups may take.
#[derive(Clone, Copy)]
pub struct Limits {
    /// The pressure.
    pub least: usize,
    pub usual: usize,
    /// To save a move in a loop.
    pub for_loops: usize,
}

/// The register of each group's first column.
pub type Starts = SecondaryMap<GroupId, Option<u16>>;

pub struct Placement {
    /// The order in which the groups chose.
    pub order: Vec<GroupId>,
    pub starts: Starts,
    pub reservations: Reservations,
    /// One more than the highest register that is reserved.
    pub end: usize,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct PlacementOrder {
    /// Fixed groups go first, having one place only.
    is_movable: bool,
    /// Then the wide ones, which narrow ones would leave no room for.
    width: Reverse<u8>,
    empty_columns: u8,
    /// Among equals this is the order of linear scan, in which first fit wastes nothing on ranges without holes.
    first_position: Position,
    id: GroupId,
}

/// What is to be packed.
pub struct Packing<'a> {
    pub task: &'a Task<'a>,
    pub intervals: &'a Intervals,
    pub groups: &'a Groups,
    pub limits: Limits,
    /// The positions in any loop, then those in a loop within a loop, and so on.
    loop_levels: OnceCell<Vec<Ranges>>,
}

pub fn run(task: &Task, intervals: &Intervals, groups: &Groups, limits: Limits) -> Placement {
    let packing = Packing { task, intervals, groups, limits, loop_levels: OnceCell::new() };
    let mut placement = Placement {
        order: Vec::new(),
        starts: side_table(groups.id_count(), None),
        reservations: Reservations::new(intervals.end),
        end: 0,
    };
    let order = placement_order(groups);
    let banks = Banks::new(task, groups);
    let (mut placed, mut left_in_loops) = (0, 0);
    for &id in &order {
        let Some(start) = packing.first_fit(&groups[id], &placement.reservations) else {
            left_in_loops += usize::from(packing.loop_depth(&groups[id]) > 0);
            continue;
        };
        let needed_anyway = || {
            let end = limits.least.min(limits.usual).max(placement.end);
            packing.free_starts(&groups[id], &placement.reservations)
                & RegMask::below((end + 1).saturating_sub(groups[id].width()))
        };
        let is_movable = groups[id].fixed_start().is_none();
        let start = banks.choose(id, &placement.starts, needed_anyway).filter(|_| is_movable).unwrap_or(start);
        if start + groups[id].width() <= limits.usual.max(placement.end) || packing.loop_depth(&groups[id]) > 0 {
            placement.reserve(id, &groups[id], start);
            placed += 1;
        }
    }

    if left_in_loops > 0 {
        let patience =
            if task.matrix_loop_blocks().next().is_some() { PATIENCE_FOR_MATRICES } else { PATIENCE_FOR_LOOPS };
        if left_in_loops * HOPELESS_SHARE <= limits.for_loops.min(task.capacity())
            && let Some(better) = search::run(&packing, placement.starts.clone(), patience)
        {
            placement.replace(groups, &better);
        }
        for &id in &order {
            if placement.starts[id].is_none() {
                packing.place_in_loops(id, &mut placement);
            }
        }
    } else if placed == order.len() && task.class == RegClass::Vgpr && !task.frame.makes_calls {
        compact(packing, &mut placement);
    }
    Placement { order, ..placement }
}

/// Takes the registers above the pressure away from their groups, and keeps the result if all find others. Failing that,
/// it tries half as many.
fn compact(mut packing: Packing, placement: &mut Placement) {
    let (groups, least, end) = (packing.groups, packing.limits.least, placement.end);
    if end <= least || (end - least) * WASTE_SHARE < least {
        return;
    }
    for limit in [least, (least + end).div_ceil(2)] {
        if limit == end {
            return;
        }
        packing.limits.for_loops = limit;
        let mut starts = placement.starts.clone();
        for id in groups.ids() {
            starts[id] = starts[id].filter(|&start| usize::from(start) + groups[id].width() <= limit);
        }
        let found = search::run(&packing, starts, PATIENCE_FOR_GAPS);
        if let Some(compacted) = found.filter(|starts| groups.ids().all(|id| starts[id].is_some())) {
            return placement.replace(groups, &compacted);
        }
    }
}

fn placement_order(groups: &Groups) -> Vec<GroupId> {
    let mut order = Vec::with_capacity(groups.id_count());
    for id in groups.ids() {
        let group = &groups[id];
        order.push(PlacementOrder {
            is_movable: group.fixed_start().is_none(),
            width: Reverse(group.width() as u8),
            empty_columns: group.columns.iter().filter(|ranges| ranges.is_empty()).count() as u8,
            first_position: group.first_position(),
            id,
        });
    }
    order.sort_unstable();
    order.into_iter().map(|key| key.id).collect()
}

impl Placement {
    fn reserve(&mut self, id: GroupId, group: &Group, start: usize) {
        self.starts[id] = Some(start as u16);
        self.end = self.end.max(start + group.width());
        for (register, ranges) in (start..).zip(&group.columns) {
            self.reservations.reserve(register, ranges);
        }
    }

    fn replace(&mut self, groups: &Groups, starts: &Starts) {
        self.reservations.clear();
        self.end = 0;
        for id in groups.ids() {
            match starts[id] {
                Some(start) => self.reserve(id, &groups[id], start.into()),
                None => self.starts[id] = None,
            }
        }
    }
}

impl Packing<'_> {
    /// The starts that the group could have if it were the only one.
    pub fn possible_starts(&self, group: &Group) -> RegMask {
        let allowed = RegMask::below(self.limits.for_loops);
        group.starts(|ranges| self.task.registers_for(self.intervals, ranges) & allowed)
    }

    fn free_starts(&self, group: &Group, reservations: &Reservations) -> RegMask {
        group.starts(|ranges| self.task.registers_for(self.intervals, ranges) & !reservations.during(ranges))
    }

    fn first_fit(&self, group: &Group, reservations: &Reservations) -> Option<usize> {
        let starts = self.free_starts(group, reservations);
        let start = group.fixed_start().filter(|&fixed| starts.contains(fixed)).or(starts.first());
        start.filter(|start| start + group.width() <= self.limits.for_loops)
    }

    /// That of the deepest loop in which the group is live.
    pub fn loop_depth(&self, group: &Group) -> u32 {
        let is_live_in = |level: &&Ranges| group.columns.iter().any(|ranges| ranges.overlaps(level));
        self.loop_levels().iter().take_while(is_live_in).count() as u32
    }

    /// Looks for registers that are free wherever the group is in a loop, or failing that in its deeper loops.
    fn place_in_loops(&self, id: GroupId, placement: &mut Placement) {
        let whole = &self.groups[id];
        for level in &self.loop_levels()[..self.loop_depth(whole) as usize] {
            let mut part = whole.clone();
            for ranges in &mut part.columns {
                *ranges = ranges.intersection(level);
            }
            if let Some(start) = self.first_fit(&part, &placement.reservations) {
                return placement.reserve(id, &part, start);
            }
        }
    }

    fn loop_levels(&self) -> &[Ranges] {
        self.loop_levels.get_or_init(|| {
            let (task, intervals) = (self.task, self.intervals);
            let mut levels: Vec<Ranges> = Vec::new();
            for &block in task.graph.order() {
                let depth = MAX_DEPTH.min(task.graph.loop_depth(block) as usize);
                levels.resize(levels.len().max(depth), Ranges::default());
                for level in &mut levels[..depth] {
                    level.insert(intervals.top(block)..intervals.block_end(block, task.function[block].insts.len()));
                }
            }
            levels
        })
    }
}
