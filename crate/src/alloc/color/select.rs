//! Pops the nodes and gives each the lowest registers that its neighbours leave, if there are any.
//!
//! The graph says only that two nodes are live together somewhere. Here their columns are compared one by one, so two
//! tuples may overlap wherever the parts that would share a register are never live together.

use cranelift_entity::SecondaryMap;

use super::coalesce::CopyPair;
use super::events;
use super::graph::InterferenceGraph;
use crate::alloc::groups::{Column, Group, GroupId, Groups};
use crate::alloc::intervals::Intervals;
use crate::alloc::reg_mask::RegMask;
use crate::alloc::task::{Task, window_regs};
use crate::analysis::tables::side_table;
use crate::trace::{Level, color as event};

/// The start of each node that has one.
pub type Colors = SecondaryMap<GroupId, Option<usize>>;

/// A copy that would vanish if this column of a node got the same register as `partner`.
#[derive(Clone, Copy)]
struct Preference {
    offset: usize,
    partner: Column,
}

impl Preference {
    fn start(&self, colors: &Colors) -> Option<usize> {
        (colors[self.partner.group]? + self.partner.offset).checked_sub(self.offset)
    }
}

/// It goes on past a node that gets no colour, so that one round finds them all.
pub fn run(
    task: &mut Task,
    intervals: &Intervals,
    groups: &Groups,
    graph: &InterferenceGraph,
    stack: Vec<GroupId>,
    copies: &[CopyPair],
) -> Colors {
    let class = task.class;
    let preferences = find_preferences(groups, copies);
    let mut colors: Colors = side_table(groups.id_count(), None);
    for id in groups.ids() {
        let group = &groups[id];
        if let Some(start) = group.fixed_start() {
            colors[id] = Some(start);
            let reg = window_regs(class, start, group.width());
            task.trace.record(|| event::Assign { value: group.leader(), reg, preferred: true });
        }
    }

    task.trace.record(|| event::SelectBegin { nodes: stack.len() });
    for id in stack.into_iter().rev() {
        let (group, node) = (&groups[id], &graph.nodes[id]);
        let (value, size) = (group.leader(), group.width());
        task.trace.record(|| event::SelectNode { value, size, align: group.alignment.modulus.into() });

        let mut choices = Choices { starts: node.starts, taken: RegMask::EMPTY };
        for &neighbor in &node.neighbors {
            let Some(neighbor_start) = colors[neighbor] else { continue };
            if task.trace.wants(Level::Detail) {
                events::interference(task, intervals, groups, id, neighbor, neighbor_start);
            }
            choices.avoid(group, &groups[neighbor], neighbor_start);
        }
        task.trace.record(|| event::Occupied { value, file: class, regs: choices.taken.regs(class) });

        let mut preferred_starts = preferences[id].iter().filter_map(|preference| preference.start(&colors));
        let preferred = preferred_starts.find(|&start| choices.starts.contains(start));
        if let Some(start) = preferred.or(choices.starts.first()) {
            colors[id] = Some(start);
            let reg = window_regs(class, start, size);
            task.trace.record(|| event::Assign { value, reg, preferred: preferred.is_some() });
        }
    }
    colors
}

fn find_preferences(groups: &Groups, copies: &[CopyPair]) -> SecondaryMap<GroupId, Vec<Preference>> {
    let mut preferences: SecondaryMap<GroupId, Vec<Preference>> = SecondaryMap::new();
    for copy in copies {
        let (source, result) = (groups.column_of(copy.source), groups.column_of(copy.result));
        preferences[source.group].push(Preference { offset: source.offset, partner: result });
        preferences[result.group].push(Preference { offset: result.offset, partner: source });
    }
    preferences
}

/// What the coloured neighbours leave to a node.
struct Choices {
    starts: RegMask,
    /// The registers that some column of the node cannot have. Only the trace reads this.
    taken: RegMask,
}

impl Choices {
    fn avoid(&mut self, group: &Group, neighbor: &Group, neighbor_start: usize) {
        // For two single columns, the edge between them says all.
        let are_single = group.width() == 1 && neighbor.width() == 1;
        for (register, theirs) in (neighbor_start..).zip(&neighbor.columns) {
            for (offset, ours) in group.columns.iter().enumerate() {
                if are_single || ours.overlaps(theirs) {
                    self.taken.insert(register);
                    if let Some(start) = register.checked_sub(offset) {
                        self.starts.remove(start);
                    }
                }
            }
        }
    }
}
