//! An allocation played back on the interference graph, from the events that change a value's lot.

use crate::ir::File;
use crate::report::{NodeId, Subject};
use crate::target::Reg;
use crate::trace::{Event, Field};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeState {
    /// In the graph, with no register yet.
    Waiting,
    /// Taken out of the graph by simplification.
    Pushed,
    Assigned(Option<Reg>),
    Spilled,
}

/// What an event does to the value that it names.
fn effect(event: &Event) -> Option<NodeState> {
    match event.kind.name {
        "color.push" => Some(NodeState::Pushed),
        "color.assign" | "fast.assign" | "ssa.assign" => Some(NodeState::Assigned(match event.field("reg") {
            Some(Field::Regs(regs)) => Some(regs.first),
            _ => None,
        })),
        "color.must-spill" | "fast.spill" | "ssa.evict" => Some(NodeState::Spilled),
        _ => None,
    }
}

impl Subject<'_> {
    /// The numbers of the events that change the lot of a value in this file, or in either.
    pub fn steps(&self, file: Option<File>) -> Vec<usize> {
        let is_step = |event: &Event| {
            let node = effect(event).and_then(|_| self.node_in_field(event, "value"));
            node.is_some_and(|node| file.is_none_or(|file| self.nodes()[node].file == file))
        };
        self.events().filter(|(_, event)| is_step(event)).map(|(number, _)| number).collect()
    }

    fn node_in_field(&self, event: &Event, name: &str) -> Option<NodeId> {
        match event.field(name)? {
            Field::Value(value) => self.facts.values.node(*value),
            Field::Tuple(values) => values.iter().find_map(|&value| self.facts.values.node(value)),
            _ => None,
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
            let node = |name| self.node_in_field(event, name);
            match (event.kind.name, effect(event).zip(node("value"))) {
                ("color.join", _) => joins.extend(node("rep").zip(node("value"))),
                ("color.done", _) => this_round.clear(),
                ("color.retry", _) => {
                    let unsettled: Vec<_> = this_round.drain(..).filter(|&n| states[n] != NodeState::Spilled).collect();
                    unsettled.into_iter().for_each(|node: NodeId| states[node] = NodeState::Waiting);
                }
                (_, Some((state, node))) => {
                    states[node] = state;
                    this_round.push(node);
                }
                _ => {}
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
