//! The trace events that take some work to put together. Nothing here affects the allocation.

use super::graph::{InterferenceGraph, LAST_RESORT};
use crate::alloc::groups::{Group, GroupId, Groups};
use crate::alloc::intervals::{Intervals, Position, write_position};
use crate::alloc::task::{Task, window_regs};
use crate::analysis::Liveness;
use crate::ir::{Inst, RegClass, Value};
use crate::trace::{Level, Trace, color as event};

/// The unit that a part covers in its tuple, as a bit in hexadecimal. That is how nouveau's log shows it.
fn unit_mask(offset: usize) -> String {
    format!("{:02x}", 1u64 << offset)
}

/// The live sets from the last block up, and then each block's part of each interval.
pub fn intervals(task: &mut Task, liveness: &Liveness, intervals: &Intervals, iteration: u32) {
    for &block in task.graph.order().iter().rev() {
        task.trace.record(|| event::LiveSet {
            block,
            iteration,
            live_out: liveness.live_out(block).to_vec(),
            live_in: liveness.live_in(block).to_vec(),
        });
    }
    for &id in task.graph.order() {
        task.trace.record(|| event::BuildIntervals { block: id });
        let block = &task.function[id];
        let (top, end) = (intervals.top(id), intervals.block_end(id, block.insts.len()));
        let mut record_range = |value: Value, def: Option<Position>| {
            if let Some(range) = intervals.of(value).range_at(def.unwrap_or(top)) {
                task.trace.record(|| event::LiveRange {
                    value,
                    start: range.start.max(top),
                    end: range.end.min(end),
                    def,
                });
            }
        };
        for &value in liveness.live_in(id) {
            record_range(value, None);
        }
        for &result in block.phis.iter().flat_map(|phi| &phi.def) {
            record_range(result, Some(top));
        }
        for (index, inst) in block.insts.iter().enumerate() {
            for result in inst.defined() {
                record_range(result, Some(write_position(intervals.read_position(id, index))));
            }
        }
    }
}

/// A tuple and its parts. `op` is nouveau's word: `split` for a result, `merge` for a source.
pub fn compound(trace: &mut Trace, inst: &Inst, tuple: &[Value], op: &'static str) {
    if tuple.len() > 1 && trace.wants(Level::Step) {
        trace.record(|| event::MakeCompound { inst: inst.id, tuple: tuple.into(), op });
        for (offset, &part) in tuple.iter().enumerate() {
            trace.record(|| event::Compound { tuple: tuple.into(), part, offset, mask: unit_mask(offset) });
        }
    }
}

/// `value` has just joined the group of `rep`.
pub fn join(trace: &mut Trace, class: RegClass, groups: &Groups, rep: Value, value: Value, cause: &'static str) {
    if rep != value {
        let column = groups.column_of(value);
        let fixed = groups[column.group].fixed_start().map(|start| class.reg(start + column.offset));
        trace.record(|| event::Join { rep, value, cause, fixed });
    }
}

pub fn graph(task: &mut Task, groups: &Groups, graph: &InterferenceGraph) {
    let class = task.class;
    for id in groups.ids() {
        task.trace.record(|| event::Interval {
            value: groups[id].leader(),
            ranges: graph.nodes[id].ranges.as_slice().to_vec(),
        });
    }
    for id in groups.ids() {
        let (group, node) = (&groups[id], &graph.nodes[id]);
        task.trace.record(|| event::Node {
            value: group.leader(),
            file: class,
            size: group.width(),
            // The largest float would only puzzle a reader.
            weight: if node.weight == LAST_RESORT { f32::INFINITY } else { node.weight },
            degree: node.degree,
            limit: node.limit(),
            fixed: group.fixed_start().map(|start| class.reg(start)),
            neighbours: node.neighbors.iter().map(|&neighbor| groups[neighbor].leader()).collect(),
            members: group.members.to_vec(),
            offsets: group.members.iter().map(|&member| groups.column_of(member).offset).collect(),
        });
    }
}

/// What a coloured neighbour takes away from a node, column by column. The first two members that meet speak for their
/// columns, which in a chain of updates have thousands.
pub fn interference(
    task: &mut Task,
    intervals: &Intervals,
    groups: &Groups,
    node: GroupId,
    neighbor: GroupId,
    neighbor_start: usize,
) {
    let (ours, theirs, class) = (&groups[node], &groups[neighbor], task.class);
    if ours.width() == 1 && theirs.width() == 1 {
        let reg = class.reg(neighbor_start);
        task.trace.record(|| event::Interfere { value: ours.leader(), neighbour: theirs.leader(), reg, size: 1 });
        return;
    }
    let members_by_column = |group: &Group| {
        let mut columns = vec![Vec::new(); group.width()];
        group.members.iter().for_each(|&member| columns[groups.column_of(member).offset].push(member));
        columns
    };
    let (our_members, their_members) = (members_by_column(ours), members_by_column(theirs));
    for (offset, members) in our_members.iter().enumerate() {
        for (their_offset, neighbour_members) in their_members.iter().enumerate() {
            let shared = ours.columns[offset].intersection(&theirs.columns[their_offset]).hull();
            let speaker = |members: &[Value]| {
                let holds = |member: &Value| shared.as_ref().is_none_or(|at| intervals.of(*member).contains(at.start));
                members.iter().copied().find(holds)
            };
            let (Some(member), Some(neighbour_member)) = (speaker(members), speaker(neighbour_members)) else {
                continue;
            };
            if shared.is_none() {
                task.trace.record(|| event::NoOverlap { member, neighbour_member });
                continue;
            }
            let register = neighbor_start + their_offset;
            task.trace.record(|| event::InterferePart {
                member,
                neighbour_member,
                mask: unit_mask(offset),
                neighbour_mask: unit_mask(their_offset),
                reg: class.reg(register),
                blocked: register.checked_sub(offset).map(|start| window_regs(class, start, ours.width())),
            });
        }
    }
}
