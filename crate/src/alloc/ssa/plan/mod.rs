//! Preferences: which values should lie together, and which registers each such group could keep for its whole life.
//!
//! A walk that takes any free register is correct, but needs a move wherever a later tuple, tie or phi wants the value
//! elsewhere. The plan looks ahead for it. It has the role of the preferences in Braun, Mallon and Hack,
//! "Preference-Guided Register Assignment" (2010), but is itself a trial allocation: [`coalesce`] forms the groups, and
//! each then reserves the lowest registers that are free throughout its ranges.
//!
//! Nothing here has to succeed. Whatever is left open, the assignment settles with moves.

mod coalesce;
mod reservations;

use std::cmp::Reverse;

use coalesce::{Coalescing, OperandId};
use cranelift_entity::SecondaryMap;
use reservations::Reservations;
use rustc_hash::FxHashMap;

use super::Pressure;
use crate::alloc::groups::{GroupId, Groups};
use crate::alloc::intervals::{Intervals, Position};
use crate::alloc::reg_mask::RegMask;
use crate::alloc::task::{Task, window_regs};
use crate::analysis::tables::side_table;
use crate::ir::{File, Inst, Value};
use crate::trace::{Level, ssa as event};

/// A kernel that is short of full occupancy anyway gets its pressure in VGPRs, rounded up to a multiple of this. That
/// leaves a little slack for alignment, and keeps the count close to what the code needs.
const VGPR_ROUNDING: u32 = 4;

pub struct Plan {
    groups: Groups,
    copied_sources: FxHashMap<OperandId, Value>,
    /// The register of each group's first column.
    starts: SecondaryMap<GroupId, Option<u16>>,
    reservations: Reservations,
    /// The registers to work within. They may be fewer than the budget allows.
    pub usable: RegMask,
}

/// The order in which groups choose their registers.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct PlacementOrder {
    /// Fixed groups go first, having one place only.
    is_movable: bool,
    /// Then the wide ones, which narrow ones would leave no room for.
    width: Reverse<u8>,
    /// Among equals this is the order of linear scan, in which first fit wastes nothing on ranges without holes.
    first_position: Position,
    id: GroupId,
}

impl Plan {
    pub fn new(task: &mut Task, intervals: &Intervals, pressure: &Pressure) -> Self {
        let usable = task.usable & RegMask::below(register_limit(task, pressure));
        let Coalescing { groups, copied_sources } =
            task.with_trace(|task, trace| coalesce::run(task, intervals, usable.count(), trace));
        let starts = side_table(groups.id_count(), None);
        let mut plan = Self { groups, copied_sources, starts, reservations: Reservations::new(intervals.end), usable };

        let mut order = Vec::with_capacity(plan.groups.id_count());
        for id in plan.groups.ids() {
            let group = &plan.groups[id];
            order.push(PlacementOrder {
                is_movable: group.fixed_start().is_none(),
                width: Reverse(group.width() as u8),
                first_position: group.first_position(),
                id,
            });
        }
        order.sort_unstable();
        for PlacementOrder { id, .. } in order {
            plan.place_group(task, intervals, id);
        }
        plan
    }

    fn place_group(&mut self, task: &mut Task, intervals: &Intervals, id: GroupId) {
        let group = &self.groups[id];
        let starts = group
            .starts(|ranges| task.registers_for(intervals, ranges) & self.usable & !self.reservations.during(ranges));
        let start = group.fixed_start().filter(|&fixed| starts.contains(fixed)).or(starts.first());
        if let Some(start) = start {
            self.starts[id] = Some(start as u16);
            for (register, ranges) in (start..).zip(&group.columns) {
                self.reservations.reserve(register, ranges);
            }
        }

        if task.trace.wants(Level::Step) {
            let values: Vec<Value> =
                group.members.iter().copied().filter(|&member| !self.groups.is_anchor(member)).collect();
            if !values.is_empty() {
                let reg = start.map(|start| window_regs(task.file, start, group.width()));
                task.trace.record(|| event::Plan { values, size: group.width(), reg });
            }
        }
    }

    /// False for a dead phi, or one in memory.
    pub fn needs_register(&self, value: Value) -> bool {
        self.groups.contains(value)
    }

    /// `None` if its group found no registers.
    pub fn register(&self, value: Value) -> Option<usize> {
        let column = self.groups.column_of(value);
        self.starts[column.group].map(|start| usize::from(start) + column.offset)
    }

    /// Where the window of the operand with this index is to start.
    pub fn window_start(&self, inst: &Inst, index: usize) -> Option<usize> {
        let anchor = self.copied_sources.get(&OperandId { inst: inst.id, index });
        self.register(anchor.copied().unwrap_or(inst.operands[index].values[0]))
    }

    /// Whether other values count on this one's being where the plan has it.
    pub fn is_coalesced(&self, value: Value) -> bool {
        self.groups[self.groups.group_of(value)].members.len() > 1
    }

    /// Chooses one of `starts` for values that cannot go where the plan has them, or that it has no place for.
    ///
    /// It prefers a window that is reserved for nothing while they live, so that one departure from the plan does not
    /// cause the next. If their group has no place yet, it gets one now, so that its later members follow them.
    pub fn choose_fallback(
        &mut self,
        task: &Task,
        intervals: &Intervals,
        values: &[Value],
        starts: RegMask,
    ) -> Option<usize> {
        let mut unreserved = starts;
        for (unit, &value) in values.iter().enumerate() {
            let ranges = intervals.of(value);
            unreserved &=
                (task.registers_for(intervals, ranges) & !self.reservations.during(ranges)).shifted_down(unit);
        }

        let column = self.groups.column_of(values[0]);
        if self.starts[column.group].is_none() {
            let group_starts = self.groups[column.group].starts(|_| self.usable);
            for start in unreserved.iter().chain(starts.iter()) {
                if let Some(group_start) = start.checked_sub(column.offset)
                    && group_starts.contains(group_start)
                {
                    self.starts[column.group] = Some(group_start as u16);
                    return Some(start);
                }
            }
        }
        unreserved.first().or(starts.first())
    }
}

/// How far up the file to go. More registers mean fewer moves, but a few moves cost less than a wave. So a kernel may
/// have as many as leave it the occupancy that its pressure allows.
fn register_limit(task: &Task, pressure: &Pressure) -> usize {
    // With calls, the occupancy depends on other functions too, and the call-safe registers lie all over the file.
    if task.frame.makes_calls || task.function.kernel.is_none() {
        return RegMask::CAPACITY;
    }
    let target = task.function.target;
    let needed = pressure.peak.max(pressure.fixed_end) as u32;
    if task.file == File::Vector && needed > target.vgprs_for_waves(target.unit.max_waves) {
        return needed.next_multiple_of(VGPR_ROUNDING) as usize;
    }
    let waves_with = |count: u32| match task.file {
        File::Scalar => target.waves_by_sgprs(count),
        File::Vector => target.waves_by_vgprs(count + task.frame.lane_vgpr_count() as u32),
    };
    let best_waves = waves_with(needed);
    (needed as usize..RegMask::CAPACITY)
        .find(|&count| waves_with(count as u32 + 1) < best_waves)
        .unwrap_or(RegMask::CAPACITY)
}
