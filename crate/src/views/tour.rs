//! A tour: the steps that the input's own comments describe, each a sentence and something to select.
//!
//! A step is a comment line `; Tour (SUBJECT, PANE): sentence`. The subject is a value such as `%sum`, a label such as
//! `loop:`, or the kind of an event with any words of its sentence. Without one it is the next line of code. In
//! source the comment starts with `//`, the step is about the next line of code, and its subject is a variable there.

use crate::diagnostic::LineIndex;
use crate::report::{Compiled, Explanation, NodeId, Source, Subject, outputs};

outputs! {
    /// At most one of `line`, `place`, `value` and `event` is set. With none, this compile has nothing that the subject names.
    #[derive(Default)]
    pub struct TourStep {
        pub sentence: String,
        /// As it was written.
        pub subject: String,
        pub pane: Option<String>,
        pub function: usize,
        pub line: Option<u32>,
        pub place: Option<Source>,
        pub value: Option<NodeId>,
        pub event: Option<usize>,
    }
}

impl Explanation {
    /// `source` is what was compiled.
    pub fn tour(&self, source: &str) -> Vec<TourStep> {
        let lines = LineIndex::new(source);
        let line_count = lines.line(source.len() as u32);
        let mut steps = Vec::new();
        for line in 1..=line_count {
            let Some(mut step) = parse_step(lines.text(line), ";") else { continue };
            // It is about the function that it stands in or after, or else about the first.
            let before = self
                .compiled_functions()
                .filter(|subject| subject.facts.line <= line)
                .max_by_key(|subject| subject.facts.line);
            let Some(subject) = before.or_else(|| self.compiled(0)) else { continue };
            step.function = subject.index;
            let is_code = |&line: &u32| lines.text(line).trim_start().starts_with(|first| first != ';');
            if step.subject.is_empty() {
                step.line = (line..=line_count).find(is_code);
            } else if step.subject.ends_with(':') {
                step.line = (subject.facts.line..=line_count)
                    .find(|&line| lines.text(line).trim_start().starts_with(&step.subject));
            } else if step.subject.starts_with('%') {
                step.value =
                    (0..subject.nodes().len()).find(|&node| subject.written_name(node) == Some(&step.subject[1..]));
            } else {
                step.event = subject.first_event(&step.subject);
            }
            steps.push(step);
        }
        steps
    }

    /// `source` is the program that the input was compiled from.
    pub fn tour_of_source(&self, source: &str) -> Vec<TourStep> {
        let lines = LineIndex::new(source);
        let line_count = lines.line(source.len() as u32);
        let is_code =
            |&line: &u32| !matches!(lines.text(line).trim(), text if text.is_empty() || text.starts_with("//"));
        let steps = (1..=line_count).filter_map(|line| Some((line, parse_step(lines.text(line), "//")?)));
        let place = |(line, step): (u32, TourStep)| {
            let found = (line..=line_count)
                .find(is_code)
                .and_then(|line| self.functions().find_map(|subject| subject.own_line(line)));
            let (function, place) = found.unzip();
            TourStep { function: function.unwrap_or(0), place, ..step }
        };
        steps.map(place).collect()
    }
}

impl Subject<'_> {
    /// The function's index and the line, if it has code there. Code from headers stands at its call.
    fn own_line(&self, line: u32) -> Option<(usize, Source)> {
        let code = self.code();
        let mut positions = (0..code.lines.len()).filter_map(|index| code.position(index));
        positions.find(|&(_, own)| own == line).map(|(file, _)| (self.index(), Source { file: file.into(), line }))
    }
}

fn parse_step(line: &str, comment_mark: &str) -> Option<TourStep> {
    let rest = line.trim().strip_prefix(comment_mark)?.trim_start().strip_prefix("Tour")?.trim_start();
    let (settings, sentence) = match rest.strip_prefix('(') {
        Some(bracketed) => bracketed.split_once("):")?,
        None => ("", rest.strip_prefix(':')?),
    };
    let (subject, pane) =
        settings.split_once(',').map_or((settings, None), |(subject, pane)| (subject, Some(pane.trim().into())));
    Some(TourStep { sentence: sentence.trim().into(), subject: subject.trim().into(), pane, ..TourStep::default() })
}

impl Compiled<'_> {
    /// The first event of the kind that `wanted` starts with, whose sentence has all of its other words.
    fn first_event(&self, wanted: &str) -> Option<usize> {
        let mut words = wanted.split_whitespace();
        let kind = words.next()?;
        let mut of_kind = self.events().filter(|(_, event)| event.kind.name == kind);
        let found = of_kind.find(|(_, event)| {
            let sentence = self.sentence(event);
            words.clone().all(|word| sentence.split([' ', ',', ';', ':', '(', ')']).any(|own| own == word))
        });
        found.map(|(number, _)| number)
    }
}
