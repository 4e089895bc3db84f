//! The trace as a list to read: filtered, grouped by pass, and put into words a window at a time.

use super::{NodeId, Rows, Subject, known};
use crate::trace::{Event, Field, Level};

inputs! {
    pub struct TraceFilter {
        pub function: usize,
        pub level: Level,
        /// Only the events of this pass.
        pub pass: Option<String>,
        /// Words that must all be in an event's kind or sentence, in any case.
        pub search: String,
        /// Passes of which only the heading shows.
        pub folded: Vec<String>,
    }
}

outputs! {
    /// An event, or the heading of a pass.
    pub struct TraceRow {
        /// Absent from a heading.
        pub event: Option<usize>,
        pub pass: &'static str,

        pub text: String,
        pub values: Vec<NodeId>,
        /// How many events are under a heading.
        pub count: u32,
    }

    pub struct TraceRows {
        pub total: usize,
        pub rows: Vec<TraceRow>,
        /// All that recorded anything, whatever the filter.
        pub passes: Vec<&'static str>,
        /// Events that came after the trace was full.
        pub dropped: f64,
        /// How much was recorded.
        pub level: Level,
    }
}

/// The rows that pass a filter.
pub struct TraceIndex {
    pub filter: TraceFilter,
    /// An event's number and 0, or for a heading, its first event's number and how many it has.
    rows: Vec<(u32, u32)>,
    passes: Vec<&'static str>,
}

impl<'a> Subject<'a> {
    /// The function's events, each with its number in the whole trace.
    pub(super) fn events(&self) -> impl Iterator<Item = (usize, &'a Event)> + use<'a> {
        let (events, function) = (&self.explanation.compilation.trace.events, self.index as u32);
        let first = events.partition_point(|event| event.function < function);
        (first..).zip(&events[first..]).take_while(move |(_, event)| event.function == function)
    }

    pub(super) fn sentence(&self, event: &Event) -> String {
        let mut sentence = String::new();
        event.write_sentence(&mut sentence, self.namer());
        sentence
    }

    /// What an event is about: the values in its first field that has any, or the results of its first instruction.
    pub(super) fn event_nodes(&self, event: &Event) -> Vec<NodeId> {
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
    pub(super) fn event_lines(&self, event: &Event) -> Vec<usize> {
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

    pub fn index_trace(&self, filter: TraceFilter) -> TraceIndex {
        let search = filter.search.to_ascii_lowercase();
        let words: Vec<&str> = search.split_whitespace().collect();
        let (mut rows, mut passes) = (Vec::<(u32, u32)>::new(), Vec::new());
        let mut heading: Option<(usize, &str)> = None;
        let mut text = String::new();
        for (number, event) in self.events() {
            let pass = event.kind.pass();
            if !passes.contains(&pass) {
                passes.push(pass);
            }
            if event.kind.level > filter.level || filter.pass.as_ref().is_some_and(|only| only != pass) {
                continue;
            }
            if !words.is_empty() {
                text.clear();
                text.extend([event.kind.name, " "]);
                event.write_sentence(&mut text, self.namer());
                text.make_ascii_lowercase();
                if !words.iter().all(|word| text.contains(word)) {
                    continue;
                }
            }
            let (at, _) = *heading.insert(heading.filter(|heading| heading.1 == pass).unwrap_or((rows.len(), pass)));
            if at == rows.len() {
                rows.push((number as u32, 0));
            }
            rows[at].1 += 1;
            if !filter.folded.iter().any(|folded| folded == pass) {
                rows.push((number as u32, 0));
            }
        }
        TraceIndex { filter, rows, passes }
    }

    pub fn trace_rows(&self, index: &TraceIndex, start: usize, count: usize) -> TraceRows {
        let trace = &self.explanation.compilation.trace;
        let Rows { total, rows } = Rows::window(index.rows.len(), start, count, |row| {
            let (number, count) = index.rows[row];
            let event = &trace.events[number as usize];
            let pass = event.kind.pass();
            if count > 0 {
                return TraceRow { event: None, pass, text: String::new(), values: Vec::new(), count };
            }
            let (text, values) = (self.sentence(event), self.event_nodes(event));
            TraceRow { event: Some(number as usize), pass, text, values, count }
        });
        TraceRows {
            total,
            rows,
            passes: index.passes.clone(),
            dropped: trace.dropped as f64,
            level: self.explanation.options.trace,
        }
    }

    /// The row of an event or of the last before it that shows; without an event, the first row about one of the nodes.
    pub fn trace_row_of(&self, index: &TraceIndex, event: Option<usize>, nodes: &[NodeId]) -> Option<usize> {
        let events = &self.explanation.compilation.trace.events;
        let is_about = |number: u32| self.event_nodes(&events[number as usize]).iter().any(|node| nodes.contains(node));
        match event {
            Some(event) => index.rows.partition_point(|&(number, _)| number as usize <= event).checked_sub(1),
            None if nodes.is_empty() => None,
            None => index.rows.iter().position(|&(number, count)| count == 0 && is_about(number)),
        }
    }
}
