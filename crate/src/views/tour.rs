//! A tour: the steps that the input's own comments describe, each a sentence and something to select.
//!
//! A step is a comment line `; Tour (SUBJECT, PANE): sentence`. The subject is a value such as `%sum`, a label such as
//! `loop:`, or the kind of an event with any words of its sentence. Without one it is the next line of code.

use crate::diagnostic::LineIndex;
use crate::report::{Compiled, Explanation, NodeId, outputs};

outputs! {
    /// At most one of `line`, `value` and `event` is set. With none, this compile has nothing that the subject names.
    #[derive(Default)]
    pub struct TourStep {
        pub sentence: String,
        /// As it was written.
        pub subject: String,
        pub pane: Option<String>,
        pub function: usize,
        pub line: Option<u32>,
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
            let Some(mut step) = parse_step(lines.text(line)) else { continue };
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
}

fn parse_step(line: &str) -> Option<TourStep> {
    let rest = line.trim().strip_prefix(';')?.trim_start().strip_prefix("Tour")?.trim_start();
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
