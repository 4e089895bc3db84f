//! The events that take some work to put together.

use super::graph::Interference;
use crate::alloc::groups::Groups;
use crate::alloc::intervals::Intervals;
use crate::alloc::task::Task;
use crate::analysis::Liveness;
use crate::ir::{File, Inst, Value};
use crate::trace::{Level, Trace, color as event};

/// The unit that a part covers in its tuple.
fn mask(offset: usize) -> String {
    format!("{:02x}", 1u64 << offset)
}

pub fn intervals(task: &mut Task, liveness: &Liveness, intervals: &Intervals, iteration: u32) {
    for &block in task.graph.order().iter().rev() {
        let (live_out, live_in) = (liveness.live_out(block).to_vec(), liveness.live_in(block).to_vec());
        task.trace.record(|| event::LiveSet { block, iteration, live_out, live_in });
    }
    for &block in task.graph.order() {
        task.trace.record(|| event::BuildIntervals { block });
        let (top, insts) = (intervals.top(block), &task.function[block].insts);
        let bottom = intervals.position(block, insts.len() + 1);
        let arriving = liveness.live_in(block).iter().map(|&value| (value, None));
        let phi_results = task.function[block].phis.iter().flat_map(|phi| &phi.def).map(|&value| (value, Some(top)));
        let defined = insts.iter().enumerate();
        let defined = defined.flat_map(|(index, inst)| {
            inst.defined().map(move |value| (value, Some(intervals.position(block, index) + 1)))
        });
        for (value, def) in arriving.chain(phi_results).chain(defined) {
            if let Some(range) = intervals.of(value).around(def.unwrap_or(top)) {
                task.trace.record(|| event::LiveRange {
                    value,
                    start: range.start.max(top),
                    end: range.end.min(bottom),
                    def,
                });
            }
        }
    }
}

pub fn compound(trace: &mut Trace, inst: &Inst, tuple: &[Value], op: &'static str) {
    if tuple.len() > 1 && trace.wants(Level::Step) {
        trace.record(|| event::MakeCompound { inst: inst.id, tuple: tuple.into(), op });
        for (offset, &part) in tuple.iter().enumerate() {
            trace.record(|| event::Compound { tuple: tuple.into(), part, offset, mask: mask(offset) });
        }
    }
}

pub fn join(trace: &mut Trace, file: File, groups: &Groups, rep: Value, value: Value, cause: &'static str) {
    if rep != value {
        let (id, column) = groups.place(value);
        trace.record(|| event::Join {
            rep,
            value,
            cause,
            fixed: groups[id].fixed.map(|start| file.reg(usize::from(start) + column)),
        });
    }
}

pub fn graph(task: &mut Task, groups: &Groups, graph: &Interference) {
    let (name, file) = (|id: usize| groups[id].members[0], task.file);
    for id in groups.ids() {
        task.trace.record(|| event::Interval { value: name(id), ranges: graph.nodes[id].ranges.0.to_vec() });
    }
    for id in groups.ids() {
        let node = &graph.nodes[id];
        task.trace.record(|| event::Node {
            value: name(id),
            file,
            size: groups[id].width(),
            weight: if node.weight == f32::MAX { f32::INFINITY } else { node.weight },
            degree: node.degree,
            limit: node.starts.count(),
            fixed: groups[id].fixed.map(|start| file.reg(start.into())),
            neighbours: node.neighbours.iter().map(|&other| name(other as usize)).collect(),
            members: groups[id].members.to_vec(),
        });
    }
}

/// What a neighbour, coloured from the register `first`, takes away from a node.
pub fn interference(task: &mut Task, intervals: &Intervals, groups: &Groups, [id, other]: [usize; 2], first: usize) {
    let (ours, theirs, file) = (&groups[id], &groups[other], task.file);
    if ours.width() == 1 && theirs.width() == 1 {
        return task.trace.record(|| event::Interfere {
            value: ours.members[0],
            neighbour: theirs.members[0],
            reg: file.reg(first),
            size: 1,
        });
    }
    for &member in &ours.members {
        for &neighbour_member in &theirs.members {
            let (column, their_column) = (groups.place(member).1, groups.place(neighbour_member).1);
            if !intervals.of(member).overlaps(intervals.of(neighbour_member)) {
                task.trace.record(|| event::NoOverlap { member, neighbour_member });
                continue;
            }
            task.trace.record(|| event::InterferePart {
                member,
                neighbour_member,
                mask: mask(column),
                neighbour_mask: mask(their_column),
                reg: file.reg(first + their_column),
                blocked: (first + their_column).checked_sub(column).map(|start| file.reg(start).range(ours.width())),
            });
        }
    }
}
