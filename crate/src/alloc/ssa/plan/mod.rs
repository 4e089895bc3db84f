//! Preferences: which values should lie together, and which registers each such group could keep for its whole life.
//!
//! A walk that takes any free register is correct, but needs a move wherever a later tuple, tie or phi wants the value
//! elsewhere. The plan looks ahead for it. It has the role of the preferences in Braun, Mallon and Hack,
//! "Preference-Guided Register Assignment" (2010), but is itself a trial allocation: [`coalesce`] forms the groups, and
//! [`place`] has each reserve the lowest registers that are free throughout its ranges.
//!
//! Nothing here has to succeed. Whatever is left open, the assignment settles with moves.

mod banks;
mod coalesce;
mod crowding;
mod place;
mod reservations;
mod search;

use coalesce::{Coalescing, OperandId};
use cranelift_entity::{EntitySet, SecondaryMap};
use place::{Limits, Placement};
use reservations::Reservations;
use rustc_hash::FxHashMap;

use crate::alloc::groups::{GroupId, Groups};
use crate::alloc::intervals::{Intervals, Position, Ranges};
use crate::alloc::pressure::Pressure;
use crate::alloc::reg_mask::RegMask;
use crate::alloc::task::{Task, window_regs};
use crate::ir::{Inst, RegClass, Value};
use crate::trace::{Level, ssa as event};

/// A kernel that is short of full occupancy anyway gets its pressure in VGPRs, rounded up to a multiple of this. That
/// leaves a little slack for alignment, and keeps the count close to what the code needs.
const VGPR_ROUNDING: usize = 4;
/// In positions.
const FIRST_LOOK_AHEAD: Position = 4;

pub struct Plan {
    groups: Groups,
    copied_sources: FxHashMap<OperandId, Value>,
    fillers: EntitySet<Value>,
    /// The register of each group's first column.
    starts: SecondaryMap<GroupId, Option<u16>>,
    reservations: Reservations,
    /// The registers to work within. They may be fewer than the budget allows.
    pub usable: RegMask,
    /// How many units have no register in a matrix loop, if they are enough to slow it down.
    pub crowded_out: Option<usize>,
}

impl Plan {
    pub fn new(task: &mut Task, intervals: &Intervals, pressure: &Pressure) -> Self {
        let mut limits = register_limits(task, pressure.peak.max(pressure.fixed_end));
        let capacity = (task.usable & RegMask::below(limits.usual)).count();
        let Coalescing { groups, copied_sources, fillers } =
            task.with_trace(|task, trace| coalesce::run(task, intervals, capacity, trace));
        let mut placement = place::run(task, intervals, &groups, limits);
        let mut crowded_out = crowding::measure(task, intervals, &groups, &placement.starts);
        while let Some(units) =
            crowded_out.filter(|_| limits.for_loops < task.capacity() && task.class != RegClass::Sgpr)
        {
            limits.for_loops = register_limits(task, limits.for_loops + 1).for_loops;
            task.trace.record(|| event::Crowded { units, registers: limits.for_loops, by_spilling: false });
            placement = place::run(task, intervals, &groups, limits);
            crowded_out = crowding::measure(task, intervals, &groups, &placement.starts);
        }
        let Placement { order, starts, reservations, end } = placement;
        if task.trace.wants(Level::Step) {
            for id in order {
                let group = &groups[id];
                let values: Vec<Value> =
                    group.members.iter().copied().filter(|&member| !groups.is_anchor(member)).collect();
                if !values.is_empty() {
                    let reg = starts[id].map(|start| window_regs(task.class, start.into(), group.width()));
                    task.trace.record(|| event::Plan { values, size: group.width(), reg });
                }
            }
        }
        let usable = task.usable & RegMask::below(limits.usual.max(end));
        Self { groups, copied_sources, fillers, starts, reservations, usable, crowded_out }
    }

    /// False for a dead phi, or one in memory.
    pub fn needs_register(&self, value: Value) -> bool {
        self.groups.contains(value)
    }

    /// Whether it is an undefined unit of a source, which may lie over any other value.
    pub fn is_filler(&self, value: Value) -> bool {
        self.fillers.contains(value)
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
    /// It prefers the window that stays unreserved for longest after `now`, so that one departure from the plan does not
    /// cause the next. If their group has no place yet, it gets one now, so that its later members follow them.
    pub fn choose_fallback(
        &mut self,
        task: &Task,
        intervals: &Intervals,
        values: &[Value],
        starts: RegMask,
        now: Position,
    ) -> Option<usize> {
        let mut unreserved = starts;
        for (unit, &value) in values.iter().enumerate() {
            let ranges = intervals.of(value);
            unreserved &=
                (task.registers_for(intervals, ranges) & !self.reservations.during(ranges)).shifted_down(unit);
        }
        if unreserved.is_empty() {
            unreserved = self.longest_unreserved(intervals, values, starts, now);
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
        unreserved.first()
    }

    /// Narrows `starts` down, looking twice as far ahead each time, for as long as any is left and the values live.
    fn longest_unreserved(
        &self,
        intervals: &Intervals,
        values: &[Value],
        mut starts: RegMask,
        now: Position,
    ) -> RegMask {
        let end = values.iter().filter_map(|&value| intervals.of(value).hull()).map(|hull| hull.end).max().unwrap_or(0);
        let mut ahead = now + 1..now + 1 + FIRST_LOOK_AHEAD;
        while ahead.start < end && starts.count() > 1 {
            let mut narrowed = starts;
            for (unit, &value) in values.iter().enumerate() {
                let ranges = Ranges::from(ahead.clone()).intersection(intervals.of(value));
                narrowed &= (!self.reservations.during(&ranges)).shifted_down(unit);
            }
            if narrowed.is_empty() {
                break;
            }
            starts = narrowed;
            ahead = ahead.end..ahead.end + (ahead.end - now);
        }
        starts
    }
}

/// How far up the file to go. More registers mean fewer moves, but a few moves cost less than a wave. So a kernel may
/// have as many as leave it the occupancy that its pressure allows.
fn register_limits(task: &Task, needed: usize) -> Limits {
    let (function, frame) = (&*task.function, &*task.frame);
    // With calls, the occupancy depends on other functions too, and the call-safe registers lie all over the file.
    if frame.makes_calls || function.kernel.is_none() {
        return Limits { least: needed, usual: RegMask::CAPACITY, for_loops: RegMask::CAPACITY };
    }
    let target = function.target;
    let rounded = needed.next_multiple_of(VGPR_ROUNDING);
    match task.class {
        RegClass::Sgpr => {
            let waves_with = |count: usize| target.waves_by_sgprs(count as u32);
            let last = (needed..RegMask::CAPACITY).find(|&count| waves_with(count + 1) < waves_with(needed));
            let limit = last.unwrap_or(RegMask::CAPACITY);
            Limits { least: needed, usual: limit, for_loops: limit }
        }
        RegClass::Agpr => Limits { least: needed, usual: rounded, for_loops: RegMask::CAPACITY },
        RegClass::Vgpr => {
            let lanes = frame.lane_vgpr_count();
            let total = target.total_vgprs((needed + lanes) as u32, frame.class_agprs().into());
            let within = |total: u32| usize::from(frame.vgprs_within(total as u16)).saturating_sub(lanes).max(needed);
            let for_loops = within(function.vgprs_at_same_occupancy(total));
            let at_full_occupancy = within(target.vgprs_for_waves(target.unit.max_waves));
            Limits { least: needed, usual: rounded.max(at_full_occupancy).min(for_loops), for_loops }
        }
    }
}
