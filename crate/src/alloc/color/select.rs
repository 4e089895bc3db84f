//! Pops the nodes and gives each the lowest registers that its neighbours leave, if there are any.

use super::graph::Interference;
use super::narrate;
use crate::alloc::groups::Groups;
use crate::alloc::intervals::Intervals;
use crate::alloc::reg_mask::RegMask;
use crate::alloc::task::Task;
use crate::ir::Value;
use crate::trace::{Level, color as event};

/// Returns each node's first register. It goes on past a failure, so that one round finds them all.
pub fn run(
    task: &mut Task,
    intervals: &Intervals,
    groups: &Groups,
    graph: &Interference,
    stack: Vec<usize>,
    copies: &[(Value, Value)],
) -> Vec<Option<u16>> {
    let mut colors: Vec<Option<u16>> = (0..groups.len()).map(|id| groups[id].fixed).collect();
    let mut partners = vec![Vec::new(); groups.len()];
    for (own, other) in copies.iter().flat_map(|&(first, second)| [(first, second), (second, first)]) {
        let (id, column) = groups.place(own);
        partners[id].push((column, other));
    }
    let file = task.file;
    for (id, start) in groups.ids().filter_map(|id| Some((id, colors[id]?))) {
        let reg = file.reg(start.into()).range(groups[id].width());
        task.trace.record(|| event::Assign { value: groups[id].members[0], reg, preferred: true });
    }

    task.trace.record(|| event::SelectBegin { nodes: stack.len() });
    for id in stack.into_iter().rev() {
        let (group, node) = (&groups[id], &graph.nodes[id]);
        let (value, size) = (group.members[0], group.width());
        task.trace.record(|| event::SelectNode { value, size, align: group.align.into() });
        let (mut starts, mut taken) = (node.starts, RegMask::EMPTY);
        for other in node.neighbours.iter().map(|&other| other as usize) {
            let Some(first) = colors[other].map(usize::from) else { continue };
            if task.trace.wants(Level::Detail) {
                narrate::interference(task, intervals, groups, [id, other], first);
            }
            // Of two compounds, only the parts that are live together must be apart.
            let are_single = size == 1 && groups[other].width() == 1;
            for (register, theirs) in (first..).zip(&groups[other].columns) {
                for (column, _) in
                    group.columns.iter().enumerate().filter(|(_, ours)| are_single || ours.overlaps(theirs))
                {
                    taken.insert(register);
                    register.checked_sub(column).into_iter().for_each(|start| starts.remove(start));
                }
            }
        }
        task.trace.record(|| event::Occupied { value, file, regs: taken.regs(file) });

        let beside = |&(column, other): &(usize, Value)| {
            let (other, its_column) = groups.place(other);
            (usize::from(colors[other]?) + its_column).checked_sub(column)
        };
        let preferred = partners[id].iter().filter_map(beside).find(|&start| starts.contains(start));
        if let Some(start) = preferred.or(starts.first()) {
            colors[id] = Some(start as u16);
            task.trace.record(|| event::Assign {
                value,
                reg: file.reg(start).range(size),
                preferred: preferred.is_some(),
            });
        }
    }
    colors
}
