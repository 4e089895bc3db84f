//! Preferences: which values should lie together, and which registers each such group could keep for its whole life.
//! Nothing here has to succeed. Whatever is left open, the assignment settles with moves.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::Survey;
use super::occupancy::Occupancy;
use crate::alloc::groups::{Groups, Join};
use crate::alloc::intervals::Intervals;
use crate::alloc::reg_mask::RegMask;
use crate::alloc::task::{Task, index_of};
use crate::ir::{BlockId, File, Inst, InstId, Value};
use crate::sort;
use crate::target::occupancy;
use crate::trace::ssa as event;

pub struct Plan {
    pub groups: Groups,
    /// By group, the register of its first column.
    pub starts: Vec<Option<u16>>,
    pub occupancy: Occupancy,
    /// The registers to work within.
    pub usable: RegMask,
    /// For a source that must be gathered by copies, a stand-in for its first unit.
    gathered: FxHashMap<(InstId, usize), Value>,
}

impl Plan {
    pub fn new(task: &mut Task, intervals: &Intervals, survey: &Survey) -> Self {
        let usable = task.usable & RegMask::below(bound(task, survey));
        let mut plan = Self {
            groups: Groups::new(task.function.value_count(), task.file, usable.count()),
            starts: Vec::new(),
            occupancy: Occupancy::new(intervals.end),
            usable,
            gathered: FxHashMap::default(),
        };
        plan.form_groups(task, intervals);
        plan.place_groups(task, intervals);
        plan
    }

    pub fn register(&self, value: Value) -> Option<usize> {
        let (group, column) = self.groups.place(value);
        self.starts[group].map(|start| usize::from(start) + column)
    }

    /// Whether other values count on this one's being where the plan has it.
    pub fn has_company(&self, value: Value) -> bool {
        self.groups[self.groups.place(value).0].members.len() > 1
    }

    pub fn window(&self, inst: &Inst, operand: usize) -> Option<usize> {
        let first = self.gathered.get(&(inst.id, operand)).unwrap_or(&inst.operands[operand].values[0]);
        self.register(*first)
    }

    fn form_groups(&mut self, task: &mut Task, intervals: &Intervals) {
        let graph = task.graph;
        let mut constrained: Vec<(BlockId, u32, u8)> = Vec::new();
        for &block in graph.order() {
            for phi in task.function[block].phis.iter().filter(|phi| task.owns(phi.def[0])) {
                let is_live = |value: &Value| !intervals.of(*value).0.is_empty();
                // Only a whole tuple is known to be aligned as one.
                let size = if phi.def.iter().all(is_live) { phi.def.len() } else { 1 };
                phi.def
                    .chunks(size)
                    .filter(|units| is_live(&units[0]))
                    .for_each(|units| self.groups.add(units, intervals));
            }
            for (position, inst) in task.function[block].insts.iter().enumerate() {
                for (index, operand) in task.operands(inst) {
                    if index < inst.def_count.into() {
                        self.groups.add(&operand.values, intervals);
                    } else if operand.values.len() > 1 || operand.tied.is_some() {
                        constrained.push((block, position as u32, index as u8));
                    }
                    if let Some(fixed) = index_of(operand) {
                        self.groups.fix(operand.values[0], fixed);
                    }
                }
            }
        }

        // The deepest loops choose first, and within a depth, phis: a copy on an edge may also cost a branch.
        let depth = |block: BlockId| graph.cycles.depth(block);
        let joins = graph.order().iter().filter(|&&block| !task.function[block].phis.is_empty());
        let mut edges: Vec<_> = joins.flat_map(|&to| graph.cfg.preds(to).iter().map(move |&from| (from, to))).collect();
        if graph.cycles.count() > 0 {
            sort::by_key(&mut edges, |&(from, _)| Reverse(depth(from)));
            sort::by_key(&mut constrained, |&(block, ..)| Reverse(depth(block)));
        }
        let (mut edges, mut moves) = (edges.into_iter().peekable(), Vec::new());
        for operand in constrained.into_iter().map(Some).chain([None]) {
            while let Some((from, to)) =
                edges.next_if(|&(from, _)| operand.is_none_or(|(block, ..)| depth(from) >= depth(block)))
            {
                moves.clear();
                task.phi_moves(from, to).for_each(|pair| moves.push(pair));
                for &(value, other) in &moves {
                    if self.groups.contains(value) && !other.is_undef() {
                        let joined = self.groups.try_unite(value, other);
                        task.trace.record(|| event::Prefer { value, other, cause: "phi", joined });
                    }
                }
            }
            if let Some((block, position, index)) = operand {
                self.gather(task, intervals, block, position as usize, index.into());
            }
        }
    }

    /// Joins the units of a tuple or tied source at their offsets, and keeps room for copies of those that will not join.
    fn gather(&mut self, task: &mut Task, intervals: &Intervals, block: BlockId, position: usize, index: usize) {
        let inst = &task.function[block].insts[position];
        let (source, reads) = (&inst.operands[index], intervals.position(block, position));
        let (values, groups) = (&source.values[..], &mut self.groups);
        let anchor = match source.tied {
            Some(def) => inst.operands[usize::from(def)].values[0],
            None if groups.form_tuple(values) => return,
            None => groups.add_stand_in(values.len()),
        };
        let is_in_place = |groups: &Groups, unit: usize| {
            let (group, first) = groups.place(anchor);
            groups.place(values[unit]) == (group, first + unit)
        };
        // A value that lives on is more likely to be wanted elsewhere, so it comes second.
        let lives_on = |unit: usize| intervals.of(values[unit]).around(reads + 1).is_some();
        for unit in
            [false, true].into_iter().flat_map(|later| (0..values.len()).filter(move |&unit| lives_on(unit) == later))
        {
            let value = values[unit];
            if is_in_place(groups, unit) {
                continue;
            }
            let join =
                groups.propose(anchor, unit, value).filter(|join| leaves_room(groups, join, values, unit, reads));
            let joined = join.map(|join| groups.join(&join)).is_some();
            let (other, cause) = match source.tied {
                Some(def) => (inst.operands[usize::from(def)].values[unit], "tied"),
                None => (values[usize::from(unit == 0)], "tuple"),
            };
            task.trace.record(|| event::Prefer { value, other, cause, joined });
        }
        let (group, first) = groups.place(anchor);
        for unit in 0..values.len() {
            if !is_in_place(groups, unit) {
                groups[group].columns[first + unit].insert(reads..reads + 1);
                self.gathered.insert((inst.id, index), anchor);
            }
        }
    }

    /// First fit. Groups bound for a register go first, then the wide ones, which small ones would leave no room for.
    fn place_groups(&mut self, task: &mut Task, intervals: &Intervals) {
        let groups = &self.groups;
        let rank = |id: usize| {
            let group = &groups[id];
            u64::from(group.fixed.is_none()) << 63
                | (255 - group.width() as u64) << 55
                | u64::from(group.start()) << 26
                | id as u64
        };
        let mut order: Vec<u64> = groups.ids().map(rank).collect();
        order.sort_unstable();
        self.starts = vec![None; groups.len()];
        for id in order.into_iter().map(|rank| (rank & ((1 << 26) - 1)) as usize) {
            let group = &groups[id];
            let starts = group
                .starts(|ranges| task.registers_for(intervals, ranges) & self.usable & !self.occupancy.taken(ranges));
            let start = group.fixed.map(usize::from).filter(|&fixed| starts.contains(fixed)).or(starts.first());
            for (index, ranges) in start.into_iter().flat_map(|start| (start..).zip(&group.columns)) {
                self.occupancy.take(index, ranges);
            }
            self.starts[id] = start.map(|start| start as u16);
            let values = || group.members.iter().copied().filter(|member| member.index() < task.function.value_count());
            if values().next().is_some() {
                let reg = start.map(|start| task.file.reg(start).range(group.width()));
                task.trace.record(|| event::Plan { values: values().collect(), size: group.width(), reg });
            }
        }
    }
}

/// Whether the group that would join a tuple at `unit` keeps clear of the tuple's other units where they are read.
fn leaves_room(groups: &Groups, join: &Join, values: &[Value], unit: usize, reads: u32) -> bool {
    let (id, column) = (join.groups[1], groups.place(values[unit]).1);
    values.iter().enumerate().all(|(other, &value)| {
        let Some(facing) = (column + other).checked_sub(unit).filter(|&facing| facing < groups[id].width()) else {
            return true;
        };
        groups.place(value) == (id, facing) || groups[id].columns[facing].around(reads).is_none()
    })
}

/// How far up the file to go. A few moves cost less than a wave, so it stops where the pressure's occupancy ends.
fn bound(task: &Task, survey: &Survey) -> usize {
    let least = survey.peak.max(survey.fixed_end) as u32;
    let waves = |count: u32| match task.file {
        File::Scalar => occupancy::waves_by_sgprs(count),
        File::Vector => occupancy::waves_by_vgprs(count + task.frame.lane_vgprs() as u32),
    };
    match task.file {
        _ if task.frame.makes_calls || task.function.kernel.is_none() => RegMask::CAPACITY,
        File::Vector if least > 64 => least.next_multiple_of(4) as usize,
        _ => (least..RegMask::CAPACITY as u32)
            .find(|&count| waves(count + 1) < waves(least))
            .map_or(RegMask::CAPACITY, |count| count as usize),
    }
}
