//! Events as sentences and as JSON.

use std::fmt::Write;

use super::{Event, Field};
use crate::ir::Value;
use crate::ir::text::Names;
use crate::target::syntax::write_register;

impl Event {
    pub fn write_sentence(&self, out: &mut String, names: &dyn Names) {
        self.expand(out, self.kind.sentence, names);
    }

    /// Writes a template, in the syntax of [`Kind::sentence`](super::Kind::sentence).
    fn expand(&self, out: &mut String, mut template: &str, names: &dyn Names) {
        while let Some((before, rest)) = split(template, b'{') {
            out.push_str(before);
            let (hole, after) = split_at_closing_brace(rest);
            let (name, choice) = match split(hole, b'?') {
                Some((name, choice)) => (name, Some(choice)),
                None => (hole, None),
            };
            match (self.field(name), choice) {
                (Some(field), Some(choice)) => {
                    let (yes, no) = split(choice, b'|').unwrap_or((choice, ""));
                    self.expand(out, if field.is_set() { yes } else { no }, names);
                }
                (Some(field), None) => field.write(out, names),
                (None, _) => out.extend(["{", hole, "}"]),
            }
            template = after;
        }
        out.push_str(template);
    }

    /// One JSON object, with the kind, the function, the fields and the sentence.
    pub fn write_json(&self, out: &mut String, function: &str, names: &dyn Names) {
        out.extend(["{\"kind\":\"", self.kind.name, "\",\"function\":"]);
        write_json_string(out, |out| out.push_str(function));
        for (name, field) in self.kind.fields.iter().zip(&self.fields).filter(|(name, _)| **name != "function") {
            out.extend([",\"", name, "\":"]);
            field.write_json(out, names);
        }
        out.push_str(",\"sentence\":");
        write_json_string(out, |out| self.write_sentence(out, names));
        out.push('}');
    }
}

/// `split_once` is slow to start, and these pieces are short.
fn split(text: &str, mark: u8) -> Option<(&str, &str)> {
    text.bytes().position(|byte| byte == mark).map(|at| (&text[..at], &text[at + 1..]))
}

/// What stands before the brace that closes one already open, and what stands after it.
fn split_at_closing_brace(text: &str) -> (&str, &str) {
    let mut depth = 0;
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'{' => depth += 1,
            b'}' if depth == 0 => return (&text[..at], &text[at + 1..]),
            b'}' => depth -= 1,
            _ => {}
        }
    }
    (text, "")
}

/// Nearly all text can stay as it is written, so it is written in place, and escaped afterwards if need be.
fn write_json_string(out: &mut String, write: impl FnOnce(&mut String)) {
    let start = out.len();
    out.push('"');
    write(out);
    if out[start + 1..].bytes().any(|byte| matches!(byte, ..b' ' | b'"' | b'\\')) {
        let escaped = serde_json::to_string(&out[start + 1..]).expect("a string is valid JSON");
        out.replace_range(start.., &escaped);
    } else {
        out.push('"');
    }
}

/// `%139 (acc[3])`.
fn write_with_variable(out: &mut String, values: &[Value], names: &dyn Names) {
    let start = out.len();
    names.write_values(out, values);
    if let Some(variable) = names.variable(values).filter(|variable| out[start..].trim_start_matches('%') != variable) {
        _ = write!(out, " ({})", variable.escape_debug());
    }
}

impl Field {
    /// Which side of a `{field?yes|no}` it takes.
    fn is_set(&self) -> bool {
        match self {
            Field::None | Field::Bool(false) | Field::Int(0) => false,
            Field::List(items) => !items.is_empty(),
            _ => true,
        }
    }

    fn write(&self, out: &mut String, names: &dyn Names) {
        match self {
            Field::None => out.push_str("none"),
            Field::Bool(flag) => out.push_str(if *flag { "yes" } else { "no" }),
            Field::Int(number) => _ = write!(out, "{number}"),
            Field::Float(number) => _ = write!(out, "{number:.2}"),
            Field::Word(word) => out.push_str(word),
            Field::Inst(id, text) if text.is_empty() => _ = write!(out, "{id:?}"),
            Field::Text(text) | Field::Inst(_, text) => out.push_str(text),
            Field::Regs(regs) => write_register(out, *regs),
            Field::Slot(slot) => _ = write!(out, "{slot:?}"),
            Field::Range(start, end) => _ = write!(out, "[{start}, {end})"),
            Field::Value(value) => write_with_variable(out, &[*value], names),
            Field::Tuple(values) => write_with_variable(out, values, names),
            Field::Block(block) => names.write_block(out, *block),
            Field::List(items) if items.is_empty() => out.push_str("none"),
            Field::List(items) | Field::Pair(items) => {
                let separator = if matches!(items.first(), Some(Field::Pair(_))) { ", " } else { " " };
                for (index, item) in items.iter().filter(|item| **item != Field::None).enumerate() {
                    if index > 0 {
                        out.push_str(separator);
                    }
                    item.write(out, names);
                }
            }
        }
    }

    fn write_json(&self, out: &mut String, names: &dyn Names) {
        match self {
            Field::None => out.push_str("null"),
            Field::Bool(flag) => _ = write!(out, "{flag}"),
            Field::Int(number) => _ = write!(out, "{number}"),
            Field::Float(number) if number.is_finite() => _ = write!(out, "{number:.4}"),
            Field::Inst(id, _) => _ = write!(out, "{}", id.0),
            Field::Slot(slot) => _ = write!(out, "{}", slot.0),
            Field::Range(start, end) => _ = write!(out, "[{start},{end}]"),
            Field::List(items) | Field::Pair(items) => {
                out.push('[');
                for (index, item) in items.iter().enumerate() {
                    if index > 0 {
                        out.push(',');
                    }
                    item.write_json(out, names);
                }
                out.push(']');
            }
            Field::Value(value) => write_json_string(out, |out| names.write_values(out, &[*value])),
            Field::Tuple(values) => write_json_string(out, |out| names.write_values(out, values)),
            _ => write_json_string(out, |out| self.write(out, names)),
        }
    }
}
