//! Events as sentences and as JSON.

use std::fmt::Write;

use super::{Event, Field};
use crate::ir::{BlockId, Value};
use crate::target::syntax::write_register;

/// How the values and blocks of one function are spelled.
pub trait Names {
    fn write_values(&self, out: &mut String, values: &[Value]);
    fn write_block(&self, out: &mut String, block: BlockId);
}

impl Event {
    pub fn write_sentence(&self, out: &mut String, names: &dyn Names) {
        self.expand(out, self.kind.sentence, names);
    }

    fn expand(&self, out: &mut String, mut template: &str, names: &dyn Names) {
        while let Some((before, rest)) = split(template, b'{') {
            out.push_str(before);
            let mut depth = 1;
            let closes = |byte| {
                depth += i32::from(byte == b'{') - i32::from(byte == b'}');
                depth == 0
            };
            let (hole, after) = rest.split_at(rest.bytes().position(closes).unwrap_or(rest.len()));
            let (name, choice) = split(hole, b'?').map_or((hole, None), |(name, choice)| (name, Some(choice)));
            match (self.field(name), choice) {
                (Some(field), Some(choice)) => {
                    let (yes, no) = split(choice, b'|').unwrap_or((choice, ""));
                    self.expand(out, if field.is_set() { yes } else { no }, names);
                }
                (Some(field), None) => field.write(out, names),
                (None, _) => out.extend(["{", hole, "}"]),
            }
            template = after.strip_prefix('}').unwrap_or(after);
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

/// Nearly all text can stay as it is written.
fn write_json_string(out: &mut String, write: impl FnOnce(&mut String)) {
    let start = out.len();
    out.push('"');
    write(out);
    if out[start + 1..].bytes().fold(false, |found, byte| found | matches!(byte, ..b' ' | b'"' | b'\\')) {
        let escaped = serde_json::to_string(&out[start + 1..]).expect("a string is valid JSON");
        out.replace_range(start.., &escaped);
    } else {
        out.push('"');
    }
}

impl Field {
    fn is_set(&self) -> bool {
        match self {
            Field::None | Field::Bool(false) | Field::Int(0) => false,
            Field::List(items) => !items.is_empty(),
            _ => true,
        }
    }

    fn write(&self, out: &mut String, names: &dyn Names) {
        let _ = match self {
            Field::None => out.write_str("none"),
            Field::Bool(flag) => out.write_str(if *flag { "yes" } else { "no" }),
            Field::Int(number) => write!(out, "{number}"),
            Field::Float(number) => write!(out, "{number:.2}"),
            Field::Word(word) => out.write_str(word),
            Field::Inst(id, text) if text.is_empty() => write!(out, "{id:?}"),
            Field::Text(text) | Field::Inst(_, text) => out.write_str(text),
            Field::Regs(regs) => return write_register(out, *regs),
            Field::Slot(slot) => write!(out, "{slot:?}"),
            Field::Range(start, end) => write!(out, "[{start}, {end})"),
            Field::Value(value) => return names.write_values(out, &[*value]),
            Field::Tuple(values) => return names.write_values(out, values),
            Field::Block(block) => return names.write_block(out, *block),
            Field::List(items) if items.is_empty() => out.write_str("none"),
            Field::List(items) | Field::Pair(items) => {
                let of_pairs = matches!(items.first(), Some(Field::Pair(_)));
                for (index, item) in items.iter().filter(|item| **item != Field::None).enumerate() {
                    out.push_str(if index == 0 {
                        ""
                    } else if of_pairs {
                        ", "
                    } else {
                        " "
                    });
                    item.write(out, names);
                }
                return;
            }
        };
    }

    fn write_json(&self, out: &mut String, names: &dyn Names) {
        let _ = match self {
            Field::None => out.write_str("null"),
            Field::Bool(flag) => write!(out, "{flag}"),
            Field::Int(number) => write!(out, "{number}"),
            Field::Float(number) if number.is_finite() => write!(out, "{number:.4}"),
            Field::Inst(id, _) => write!(out, "{}", id.0),
            Field::Slot(slot) => write!(out, "{}", slot.0),
            Field::Range(start, end) => write!(out, "[{start},{end}]"),
            Field::List(items) | Field::Pair(items) => {
                out.push('[');
                for (index, item) in items.iter().enumerate() {
                    out.push_str(if index == 0 { "" } else { "," });
                    item.write_json(out, names);
                }
                out.write_char(']')
            }
            _ => return write_json_string(out, |out| self.write(out, names)),
        };
    }
}
