//! The trace as a list to read: filtered, grouped by pass, and put into words a window at a time.

use std::ops::Range;

use memchr::memmem::Finder;

use super::Rows;
use crate::report::{Compiled, NodeId, Wording, outputs};
use crate::trace::{Event, Level};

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
        /// The share of the events that the search has been through. Below 1, asking again takes it further.
        pub searched: f64,
    }
}

/// A search goes on in slices, so that its first finds show at once and other questions get their turn. This is the
/// work in one, in bytes looked through.
const SLICE: usize = 8 << 20;
/// Putting an event into words takes about this many times as long as looking through them.
const WORDING_COST: usize = 16;
const MOST_WORDING_KEPT: usize = 128 << 20;

/// The rows that pass a filter, among the events seen so far.
pub struct TraceIndex {
    filter: TraceFilter,
    /// An event's number and 0, or for a heading, its first event's number and how many it has.
    rows: Vec<(u32, u32)>,
    /// The last heading's row, and its pass.
    heading: Option<(usize, &'static str)>,
    passes: Vec<&'static str>,
    seen: usize,
    /// What searches have put into words, in lower case, and where each of the function's events is in it.
    wording: String,
    worded: Vec<Range<u32>>,
}

impl TraceIndex {
    pub fn new(filter: TraceFilter) -> Self {
        let (rows, passes, worded) = (Vec::new(), Vec::new(), Vec::new());
        Self { filter, rows, heading: None, passes, seen: 0, wording: String::new(), worded }
    }

    /// Starts again if the filter is another, and keeps what does not depend on it.
    pub fn set_filter(&mut self, filter: TraceFilter) {
        if filter.function != self.filter.function {
            *self = Self::new(filter);
        } else if filter != self.filter {
            self.rows.clear();
            (self.filter, self.heading, self.seen) = (filter, None, 0);
        }
    }

    fn add(&mut self, number: usize, pass: &'static str, is_folded: bool) {
        let at = match self.heading {
            Some((at, heading)) if heading == pass => at,
            _ => {
                self.rows.push((number as u32, 0));
                self.heading.insert((self.rows.len() - 1, pass)).0
            }
        };
        self.rows[at].1 += 1;
        if !is_folded {
            self.rows.push((number as u32, 0));
        }
    }
}

impl Compiled<'_> {
    /// Takes the index to the end of the trace, or through one more slice of a search.
    pub fn extend_index(&self, index: &mut TraceIndex) {
        let search = index.filter.search.to_ascii_lowercase();
        let words: Vec<Finder> = search.split_whitespace().map(Finder::new).collect();
        let (mut pass, mut is_chosen, mut is_folded, mut work) = ("", false, false, 0);
        for number in self.event_numbers().skip(index.seen) {
            if work > SLICE {
                break;
            }
            let event = &self.compile.compilation.trace.events[number];
            if !event.kind.name.strip_prefix(pass).is_some_and(|rest| rest.starts_with('.')) {
                pass = event.kind.pass();
                is_chosen = index.filter.pass.as_ref().is_none_or(|only| only == pass);
                is_folded = index.filter.folded.iter().any(|folded| folded == pass);
                if !index.passes.contains(&pass) {
                    index.passes.push(pass);
                }
            }
            let is_shown = is_chosen && event.kind.level <= index.filter.level;
            if is_shown && (words.is_empty() || self.has_words(index, event, &words, &mut work)) {
                index.add(number, pass, is_folded);
            }
            index.seen += 1;
        }
    }

    /// Searches the event that the index has come to.
    fn has_words(&self, index: &mut TraceIndex, event: &Event, words: &[Finder], work: &mut usize) -> bool {
        let TraceIndex { wording, worded, seen, .. } = index;
        if worded.len() <= *seen {
            worded.resize(self.event_numbers().len(), 0..0);
        }
        let kept = wording.len();
        if worded[*seen].is_empty() {
            wording.extend([event.kind.name, " "]);
            event.write_sentence(wording, self.namer());
            wording[kept..].make_ascii_lowercase();
            worded[*seen] = kept as u32..wording.len() as u32;
            *work += WORDING_COST * (wording.len() - kept);
        }
        let text = &wording.as_bytes()[worded[*seen].start as usize..worded[*seen].end as usize];
        let has_all = words.iter().all(|word| word.find(text).is_some());
        *work += text.len();
        if wording.len() > MOST_WORDING_KEPT {
            wording.truncate(kept);
            worded[*seen] = 0..0;
        }
        has_all
    }

    pub fn trace_rows(&self, index: &TraceIndex, start: usize, count: usize) -> TraceRows {
        let trace = &self.compile.compilation.trace;
        let wording = Wording::new(&self.compile.compilation.program, self.allocated());
        let Rows { total, rows } = Rows::window(index.rows.len(), start, count, |row| {
            let (number, count) = index.rows[row];
            let event = &trace.events[number as usize];
            let pass = event.kind.pass();
            if count > 0 {
                return TraceRow { event: None, pass, text: String::new(), values: Vec::new(), count };
            }
            let (mut text, values) = (String::new(), self.event_nodes(event));
            wording.write_sentence(&mut text, event);
            TraceRow { event: Some(number as usize), pass, text, values, count }
        });
        TraceRows {
            total,
            rows,
            passes: index.passes.clone(),
            dropped: trace.dropped as f64,
            level: self.compile.options.trace,
            searched: (index.seen + 1) as f64 / (self.event_numbers().len() + 1) as f64,
        }
    }

    /// The row of an event or of the last before it that shows; without an event, the first row about one of the nodes.
    pub fn trace_row_of(&self, index: &TraceIndex, event: Option<usize>, nodes: &[NodeId]) -> Option<usize> {
        let events = &self.compile.compilation.trace.events;
        let is_about = |number: u32| self.event_nodes(&events[number as usize]).iter().any(|node| nodes.contains(node));
        match event {
            Some(event) => index.rows.partition_point(|&(number, _)| number as usize <= event).checked_sub(1),
            None if nodes.is_empty() => None,
            None => index.rows.iter().position(|&(number, count)| count == 0 && is_about(number)),
        }
    }
}
