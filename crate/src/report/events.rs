//! A function's events, and the values and lines that each is about.

use std::ops::Range;

use super::{Compiled, NodeId, known};
use crate::trace::{Event, Field};

impl<'a> Compiled<'a> {
    pub(crate) fn event_numbers(&self) -> Range<usize> {
        self.compile.event_numbers(self.index)
    }

    /// The function's events, each with its number in the whole trace.
    pub(crate) fn events(&self) -> impl Iterator<Item = (usize, &'a Event)> + use<'a> {
        let numbers = self.event_numbers();
        numbers.clone().zip(&self.compile.compilation.trace.events[numbers])
    }

    pub(crate) fn sentence(&self, event: &Event) -> String {
        let mut sentence = String::new();
        event.write_sentence(&mut sentence, self.namer());
        sentence
    }

    /// What an event is about: the values in its first field that has any, or the results of its first instruction.
    pub(crate) fn event_nodes(&self, event: &Event) -> Vec<NodeId> {
        let (code, values) = (&self.facts.code, &self.facts.values);
        let mut nodes = Vec::new();
        for field in &event.fields {
            field.walk(&mut |field| match *field {
                Field::Value(value) => nodes.extend(values.node(value)),
                Field::Inst(id, _) => {
                    let inst = code.index_of(id).and_then(|index| code.inst(self.function, index));
                    nodes.extend(inst.iter().flat_map(|inst| inst.defined()).filter_map(|value| values.node(value)));
                }
                _ => {}
            });
            if !nodes.is_empty() {
                break;
            }
        }
        nodes.dedup();
        nodes
    }

    /// The indices of the lines of the instructions that an event names.
    pub(crate) fn event_lines(&self, event: &Event) -> Vec<usize> {
        let mut lines = Vec::new();
        for field in &event.fields {
            field.walk(&mut |field| {
                if let Field::Inst(id, _) = field {
                    lines.extend(self.facts.code.index_of(*id));
                }
            });
        }
        lines
    }

    pub(super) fn source_line(&self, event: &Event) -> Option<u32> {
        self.event_lines(event).into_iter().find_map(|index| known(self.facts.code.lines[index].source_line))
    }
}
