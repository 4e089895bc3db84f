//! Conditional assembly, repetition and macros. All three work on lines of text, before those are read.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::cursor::{Cursor, is_name_byte};
use super::lines::Line;
use super::{Parsed, Parser};
use crate::diagnostic::{Diagnostic, Span};
use crate::target::syntax::split_outside_brackets;

/// As in LLVM's assembler.
const MAX_NESTING: usize = 20;
/// All expansions together may make this much text, counting a line as at least `LINE_BYTES`.
const MAX_EXPANDED_BYTES: usize = 128 << 20;
const LINE_BYTES: usize = 32;

#[derive(Default)]
pub struct Expander<'a> {
    macros: FxHashMap<String, Macro<'a>>,
    /// Those that are under way, the innermost last.
    expansions: Vec<Expansion<'a>>,
    conditions: Vec<Condition>,
    /// How many macros have been invoked, which `\@` stands for.
    invocations: usize,
    expanded_bytes: usize,
}

struct Expansion<'a> {
    /// Those that are left.
    lines: std::vec::IntoIter<Line<'a>>,
    /// How many conditions were open at its start.
    conditions: usize,
}

struct Macro<'a> {
    /// Each with its default.
    parameters: Vec<Binding>,
    body: Vec<Line<'a>>,
}

#[derive(Clone)]
struct Binding {
    name: String,
    value: String,
}

/// An open `.if`.
struct Condition {
    span: Span,
    is_skipping: bool,
    /// No later branch may be taken: an earlier one was, or the whole is being skipped.
    is_decided: bool,
}

impl<'a> Expander<'a> {
    pub fn next_line(&mut self) -> Option<Line<'a>> {
        loop {
            if let Some(line) = self.expansions.last_mut()?.lines.next() {
                return Some(line);
            }
            self.expansions.pop();
        }
    }

    pub fn is_skipping(&self) -> bool {
        self.conditions.last().is_some_and(|condition| condition.is_skipping)
    }

    pub fn has_macro(&self, name: &str) -> bool {
        !self.macros.is_empty() && self.macros.contains_key(name)
    }

    pub fn finish(&self) -> Parsed {
        match self.conditions.last() {
            Some(open) => Err(Diagnostic::error(open.span, "this condition never ends", "add `.endif`")),
            None => Ok(()),
        }
    }

    pub fn invoke(&mut self, name: &str, cursor: &mut Cursor) -> Parsed {
        let start = *cursor;
        let mut bindings = self.macros[name].parameters.clone();
        for (position, argument) in arguments(cursor.take_rest()).into_iter().enumerate() {
            let named = argument.split_once('=').and_then(|(name, value)| {
                Some((bindings.iter().position(|binding| binding.name == name.trim())?, value.trim()))
            });
            let (index, value) = named.unwrap_or((position, argument));
            let Some(binding) = bindings.get_mut(index) else {
                return Err(start.error(format!("the macro `{name}` has too many arguments"), "remove some"));
            };
            if !value.is_empty() {
                binding.value = value.into();
            }
        }
        bindings.push(Binding { name: "@".into(), value: self.invocations.to_string() });
        self.invocations += 1;
        let body = self.macros[name].body.clone();
        self.expand(&body, std::iter::once(bindings), start)
    }

    /// Puts a copy of the body for each set of bindings in front of the lines that are left.
    fn expand(&mut self, body: &[Line<'a>], rounds: impl Iterator<Item = Vec<Binding>>, place: Cursor) -> Parsed {
        if self.expansions.len() == MAX_NESTING {
            return Err(place.error(format!("macros nest more than {MAX_NESTING} deep"), "end the recursion"));
        }
        let mut lines = Vec::new();
        for bindings in rounds.take_while(|_| !body.is_empty()) {
            for line in body {
                let room = MAX_EXPANDED_BYTES.saturating_sub(self.expanded_bytes);
                let code = substitute(&line.code, &bindings, room).ok_or_else(|| {
                    let message = format!("macros expand to more than {} MiB", MAX_EXPANDED_BYTES >> 20);
                    place.error(message, "repeat less")
                })?;
                self.expanded_bytes += code.len().max(LINE_BYTES);
                lines.push(Line { code, comment: line.comment, span: line.span });
            }
        }
        self.expansions.push(Expansion { lines: lines.into_iter(), conditions: self.conditions.len() });
        Ok(())
    }
}

impl<'a> Parser<'a> {
    /// Reads the line if it is an `.if` or one of its kin, and says whether it was.
    pub(super) fn conditional(&mut self, line: &mut Cursor) -> Parsed<bool> {
        if !line.is_at(".") {
            return Ok(false);
        }
        let mut cursor = *line;
        let directive = cursor.word();
        if cursor.is_at(":") {
            return Ok(false);
        }
        if let Some(test) = directive.strip_prefix(".if") {
            let span = cursor.span_from(*line);
            let is_within_skipped = self.expander.is_skipping();
            let holds = !is_within_skipped && self.test(test, &mut cursor)?;
            let is_decided = holds || is_within_skipped;
            self.expander.conditions.push(Condition { span, is_skipping: !holds, is_decided });
        } else if matches!(directive, ".elseif" | ".else" | ".endif") {
            let Some(mut condition) = self.expander.conditions.pop() else {
                return Err(line.error(format!("`{directive}` has no `.if`"), "remove it"));
            };
            if directive != ".endif" {
                let holds = !condition.is_decided && (directive == ".else" || self.test("", &mut cursor)?);
                condition.is_skipping = !holds;
                condition.is_decided |= holds;
                self.expander.conditions.push(condition);
            }
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// `test` is what follows `.if` in the directive's name.
    fn test(&self, test: &str, cursor: &mut Cursor) -> Parsed<bool> {
        let is_defined = |mut cursor: Cursor| cursor.name().is_some_and(|name| self.defined.contains(&*name));
        let are_same = |text: &str| text.split_once(',').is_some_and(|(a, b)| a.trim() == b.trim());
        Ok(match test {
            "" | "ne" => self.integer(cursor)? != 0,
            "eq" => self.integer(cursor)? == 0,
            "gt" => self.integer(cursor)? > 0,
            "ge" => self.integer(cursor)? >= 0,
            "lt" => self.integer(cursor)? < 0,
            "le" => self.integer(cursor)? <= 0,
            "def" => is_defined(*cursor),
            "ndef" | "notdef" => !is_defined(*cursor),
            "b" => cursor.is_at_end(),
            "nb" => !cursor.is_at_end(),
            "c" | "eqs" => are_same(cursor.rest()),
            "nc" | "nes" => !are_same(cursor.rest()),
            _ => return Err(cursor.error(format!("unknown directive `.if{test}`"), "check its spelling")),
        })
    }

    /// `.macro NAME PARAMETER[=DEFAULT]...`
    pub(super) fn define_macro(&mut self, cursor: &mut Cursor) -> Parsed {
        let start = *cursor;
        let name = cursor.word();
        cursor.eat(",");
        let mut parameters = Vec::new();
        for parameter in arguments(cursor.take_rest()) {
            let (name, default) = parameter.split_once('=').unwrap_or((parameter, ""));
            let name = name.trim().trim_end_matches(":req");
            if !name.bytes().all(is_name_byte) {
                return Err(start.error(format!("`{name}` is not a parameter that Regatta reads"), "use a plain name"));
            }
            parameters.push(Binding { name: name.into(), value: default.trim().into() });
        }
        let body = self.body(&[".macro"], &[".endm", ".endmacro"], start)?;
        self.expander.macros.insert(name.into(), Macro { parameters, body });
        Ok(())
    }

    /// `.exitm`
    pub(super) fn leave_macro(&mut self, line: Cursor) -> Parsed {
        let left = self.expander.expansions.pop().ok_or_else(|| line.error("this is in no macro", "remove it"))?;
        self.expander.conditions.truncate(left.conditions);
        Ok(())
    }

    pub(super) fn forget_macro(&mut self, cursor: &mut Cursor) {
        self.expander.macros.remove(cursor.word());
    }

    /// `.rept COUNT`
    pub(super) fn repeat(&mut self, cursor: &mut Cursor) -> Parsed {
        let start = *cursor;
        let count = self.integer(cursor)?;
        let body = self.repeated_body(start)?;
        let rounds = (0..count).map(|round| vec![Binding { name: "+".into(), value: round.to_string() }]);
        self.expander.expand(&body, rounds, start)
    }

    /// `.irp NAME, VALUE...`, or `.irpc NAME, CHARACTERS`.
    pub(super) fn repeat_over(&mut self, is_by_character: bool, cursor: &mut Cursor) -> Parsed {
        let start = *cursor;
        let name = cursor.word();
        cursor.eat(",");
        let text = cursor.take_rest();
        let values = if is_by_character { text.split_inclusive(|_| true).collect() } else { arguments(text) };
        let body = self.repeated_body(start)?;
        let rounds = values.into_iter().map(|value| vec![Binding { name: name.into(), value: value.into() }]);
        self.expander.expand(&body, rounds, start)
    }

    fn repeated_body(&mut self, start: Cursor) -> Parsed<Vec<Line<'a>>> {
        self.body(&[".rept", ".rep", ".irp", ".irpc"], &[".endr"], start)
    }

    /// The lines up to the end that matches, which is passed.
    fn body(&mut self, openers: &[&str], ends: &[&str], start: Cursor) -> Parsed<Vec<Line<'a>>> {
        let mut body = Vec::new();
        let mut depth = 0;
        while let Some(line) = self.next_line() {
            let directive = Cursor::new(&line).word();
            if ends.contains(&directive) {
                if depth == 0 {
                    return Ok(body);
                }
                depth -= 1;
            } else if openers.contains(&directive) {
                depth += 1;
            }
            if !line.code.is_empty() {
                body.push(line);
            }
        }
        Err(start.error(format!("this `{}` never ends", openers[0]), &format!("add `{}`", ends[0])))
    }
}

/// Commas part arguments, and so does space that has no operator beside it.
fn arguments(text: &str) -> Vec<&str> {
    const OPERATORS: [char; 12] = ['+', '-', '*', '/', '%', '|', '&', '^', '<', '>', '=', '~'];
    let mut arguments = Vec::new();
    if text.is_empty() {
        return arguments;
    }
    for mut piece in split_outside_brackets(text, |byte| byte == b',') {
        let mut length = 0;
        while let Some(word) = split_outside_brackets(&piece[length..], |byte| byte.is_ascii_whitespace()).next()
            && let rest = piece[length + word.len()..].trim_start()
            && !rest.is_empty()
        {
            if word.ends_with(OPERATORS) || rest.starts_with(OPERATORS) {
                length = piece.len() - rest.len();
            } else {
                arguments.push(&piece[..length + word.len()]);
                (piece, length) = (rest, 0);
            }
        }
        arguments.push(piece);
    }
    arguments
}

/// Replaces each `\name` that is bound, and drops each `\()`, which only ends a name. `None` if that takes over `room`.
fn substitute<'a>(code: &Cow<'a, str>, bindings: &[Binding], room: usize) -> Option<Cow<'a, str>> {
    if !code.contains('\\') {
        return Some(code.clone()).filter(|code| code.len() < room);
    }
    let mut pieces = code.split('\\');
    let mut text = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let length = match piece.as_bytes() {
            [b'@' | b'+', ..] => 1,
            bytes => bytes.iter().position(|&byte| !is_name_byte(byte)).unwrap_or(piece.len()),
        };
        let (name, rest) = piece.split_at(length);
        match (bindings.iter().find(|binding| binding.name == name), piece.strip_prefix("()")) {
            (_, Some(rest)) => text.push_str(rest),
            (Some(binding), _) => text.extend([&binding.value, rest]),
            _ => text.extend(["\\", piece]),
        }
        if text.len() >= room {
            return None;
        }
    }
    Some(text.trim_ascii().to_owned().into())
}
