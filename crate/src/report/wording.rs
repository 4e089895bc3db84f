//! The events of one function as text and as JSON, each with the source line that it is about.

use std::fmt::Write;

use cranelift_entity::SecondaryMap;

use super::Source;
use crate::ir::text::Namer;
use crate::ir::{Function, InstId, Program, SourceMap, SourcePlace, Value};
use crate::trace::{Event, Field};

pub struct Wording<'a> {
    function: &'a Function,
    names: Namer<'a>,
    sources: &'a SourceMap,
    insts: SecondaryMap<InstId, Option<SourcePlace>>,
    values: SecondaryMap<Value, Option<SourcePlace>>,
}

impl<'a> Wording<'a> {
    /// `function` is one of the program's, at any stage after allocation.
    pub fn new(program: &'a Program, function: &'a Function) -> Self {
        let (sources, mut insts, mut values) = (&*program.sources, SecondaryMap::new(), SecondaryMap::new());
        for inst in function.insts().take_while(|_| !sources.is_empty()) {
            let place = sources.place(inst.span);
            insts[inst.id] = place;
            inst.defined().for_each(|value| values[value] = place);
        }
        Self { function, names: Namer::new(function), sources, insts, values }
    }

    /// That of the first instruction or value that the event names.
    fn source(&self, event: &Event) -> Option<Source> {
        let mut place = None;
        for field in event.fields.iter().take_while(|_| !self.sources.is_empty()) {
            field.walk(&mut |field| match *field {
                Field::Inst(id, _) => place = place.or(self.insts[id]),
                Field::Value(value) => place = place.or(self.values[value]),
                _ => {}
            });
        }
        place.map(|place| Source { file: self.sources.files[usize::from(place.file)].name.clone(), line: place.line })
    }

    pub fn write_sentence(&self, out: &mut String, event: &Event) {
        event.write_sentence(out, &self.names);
        self.source(event).iter().for_each(|source| _ = write!(out, " [{source}]"));
    }

    pub fn write_json(&self, out: &mut String, event: &Event) {
        event.write_json(out, &self.function.name, &self.names);
        if let Some(source) = self.source(event) {
            out.pop();
            _ = write!(out, ",\"{SOURCE_KEY}\":{}}}", serde_json::to_string(&source).expect("a source is valid JSON"));
        }
    }
}

/// Some events have a field called `source`, which is an operand.
const SOURCE_KEY: &str = "sourceLine";
