//! An allocation played back on the interference graph, from the events that change a value's lot.

use crate::ir::{File, Value};
use crate::report::{NodeId, Subject};
use crate::target::Reg;
use crate::trace::{Event, color, fast, ssa};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeState {
    /// In the graph, with no register yet.
    Waiting,
    /// Taken out of the graph by simplification.
    Pushed,
    Assigned(Option<Reg>),
    Spilled,
}

/// What an event does to a node.
struct Step {
    node: NodeId,
    state: NodeState,
}

pub(super) fn is_from_an_allocator(event: &Event) -> bool {
    [ssa::KINDS, color::KINDS, fast::KINDS].into_iter().flatten().any(|kind| kind.name == event.kind.name)
}

impl Subject<'_> {
    /// The numbers of the events that change the lot of a value in this file, or in either.
    pub fn steps(&self, file: Option<File>) -> Vec<usize> {
        let is_in_file = |step: Step| file.is_none_or(|file| self.nodes()[step.node].file == file);
        self.events().filter(|(_, event)| self.step(event).is_some_and(is_in_file)).map(|(number, _)| number).collect()
    }

    fn step(&self, event: &Event) -> Option<Step> {
        let step = |values: &[Value], state| {
            Some(Step { node: values.iter().find_map(|&value| self.facts.values.node(value))?, state })
        };
        if let Some(color::Push { value, .. }) = event.read() {
            step(&[value], NodeState::Pushed)
        } else if let Some(color::Assign { value, reg, .. }) = event.read() {
            step(&[value], NodeState::Assigned(Some(reg.first)))
        } else if let Some(fast::Assign { value, reg, .. }) = event.read() {
            step(&value, NodeState::Assigned(Some(reg.first)))
        } else if let Some(ssa::Assign { value, reg, .. }) = event.read() {
            step(&value, NodeState::Assigned(Some(reg.first)))
        } else if let Some(color::MustSpill { value, .. }) = event.read() {
            step(&[value], NodeState::Spilled)
        } else if let Some(fast::Spill { value, .. }) = event.read() {
            step(&[value], NodeState::Spilled)
        } else if let Some(ssa::Evict { value, .. }) = event.read() {
            step(&[value], NodeState::Spilled)
        } else {
            None
        }
    }

    /// The state of each node after the event with this number.
    pub fn replay(&self, last: usize) -> Vec<NodeState> {
        let nodes = self.nodes();
        let mut states = vec![NodeState::Waiting; nodes.len()];
        // `color` joins nodes, and speaks only of the one that stands for the rest.
        let mut joins: Vec<(NodeId, NodeId)> = Vec::new();
        let mut this_round = Vec::new();

        for (_, event) in self.events().take_while(|&(number, _)| number <= last) {
            if let Some(Step { node, state }) = self.step(event) {
                states[node] = state;
                this_round.push(node);
            } else if let Some(color::Join { rep, value, .. }) = event.read() {
                joins.extend(self.facts.values.node(rep).zip(self.facts.values.node(value)));
            } else if event.is::<color::Done>() {
                this_round.clear();
            } else if event.is::<color::Retry>() {
                for node in this_round.drain(..) {
                    if states[node] != NodeState::Spilled {
                        states[node] = NodeState::Waiting;
                    }
                }
            }
        }
        for &(rep, member) in joins.iter().rev() {
            if states[member] == NodeState::Waiting {
                let is_assigned = matches!(states[rep], NodeState::Assigned(_));
                states[member] = if is_assigned { NodeState::Assigned(nodes[member].home) } else { states[rep] };
            }
        }
        states
    }
}
