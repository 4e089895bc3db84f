//! The part of YAML that kernel metadata is written in: block and flow collections of one-line scalars.

use std::borrow::Cow;

use super::cursor::quoted_length;
use crate::mc::Metadata;
use crate::mc::metadata::Text;
use crate::target::syntax::parse_integer;

/// An error is the text from the fault on.
pub fn parse(text: &str) -> Result<Metadata, &str> {
    let mut parser = Parser { rest: text, column: 0 };
    parser.skip_space();
    parser.eat("---");
    let node = if parser.is_at_end() { Metadata::Missing } else { parser.node(0, false)? };
    if parser.is_at_end() { Ok(node) } else { Err(parser.rest) }
}

struct Parser<'a> {
    rest: &'a str,
    column: usize,
}

impl<'a> Parser<'a> {
    fn advance(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        self.column = taken.rfind(['\n', '\r']).map_or(self.column + length, |at| length - at - 1);
        taken
    }

    fn skip_space(&mut self) {
        loop {
            self.advance(self.rest.len() - self.rest.trim_ascii_start().len());
            if !self.rest.starts_with(['#', ';']) {
                return;
            }
            self.advance(self.rest.find(['\n', '\r']).unwrap_or(self.rest.len()));
        }
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.rest.starts_with(token);
        if found {
            self.advance(token.len());
            self.skip_space();
        }
        found
    }

    fn is_at_end(&self) -> bool {
        self.rest.is_empty() || self.rest.starts_with("...")
    }

    fn is_at_item(&self) -> bool {
        matches!(self.rest.as_bytes(), [b'-', next, ..] if next.is_ascii_whitespace())
    }

    fn node(&mut self, depth: u32, in_flow: bool) -> Result<Metadata, &'a str> {
        let (column, mut items, mut entries) = (self.column, Vec::new(), Vec::new());
        if depth > Metadata::MAX_DEPTH {
            return Err(self.rest);
        }
        if self.eat("[") {
            while !self.eat("]") {
                items.push(self.node(depth + 1, true)?);
                self.eat(",");
            }
            return Ok(Metadata::List(items));
        }
        if self.eat("{") {
            while !self.eat("}") {
                entries.push((self.key(true)?, self.node(depth + 1, true)?));
                self.eat(",");
            }
            return Ok(Metadata::Map(entries));
        }
        while self.is_at_item() && self.column == column && self.eat("-") {
            items.push(self.node(depth + 1, in_flow)?);
        }
        if !items.is_empty() {
            return Ok(Metadata::List(items));
        }
        let is_string = self.rest.starts_with(['"', '\'', '!']);
        let first = self.scalar(in_flow)?;
        if in_flow || !self.eat(":") {
            return Ok(if is_string { Metadata::Quoted(first.into_owned().into()) } else { plain_scalar(first) });
        }
        let mut key: Text = first.into_owned().into();
        loop {
            let has_value = !self.is_at_end() && (self.column > column || (self.column == column && self.is_at_item()));
            entries.push((key, if has_value { self.node(depth + 1, false)? } else { Metadata::Missing }));
            if self.column != column || self.is_at_item() || self.is_at_end() {
                return Ok(Metadata::Map(entries));
            }
            key = self.key(false)?;
        }
    }

    fn key(&mut self, in_flow: bool) -> Result<Text, &'a str> {
        let key = self.scalar(in_flow)?;
        if self.eat(":") { Ok(key.into_owned().into()) } else { Err(self.rest) }
    }

    fn scalar(&mut self, in_flow: bool) -> Result<Cow<'a, str>, &'a str> {
        self.eat("!str ");
        let bytes = self.rest.as_bytes();
        let is_space = |at: usize| bytes.get(at).is_none_or(u8::is_ascii_whitespace);
        let (length, quotes) = match bytes.first() {
            Some(b'"') => (quoted_length(self.rest), 1),
            Some(b'\'') => {
                let mut is_inside = false;
                let is_end = |&at: &usize| {
                    is_inside ^= bytes[at] == b'\'';
                    !is_inside && bytes.get(at + 1) != Some(&b'\'')
                };
                ((0..bytes.len()).find(is_end).map(|at| at + 1), 1)
            }
            _ => {
                let is_end = |&at: &usize| match bytes.get(at) {
                    None | Some(b'\n' | b'\r') => true,
                    Some(b':') => is_space(at + 1),
                    Some(b'#') => at > 0 && is_space(at - 1),
                    Some(b',' | b']' | b'}') => in_flow,
                    Some(_) => false,
                };
                ((0..=bytes.len()).find(is_end).filter(|&length| length > 0), 0)
            }
        };
        let taken = self.advance(length.ok_or(self.rest)?);
        self.skip_space();
        let inside = &taken[quotes..taken.len() - quotes];
        Ok(match bytes[0] {
            b'"' => unescape(inside).into(),
            b'\'' => inside.replace("''", "'").into(),
            _ => inside.trim_ascii_end().into(),
        })
    }
}

fn plain_scalar(text: Cow<str>) -> Metadata {
    match (&*text, parse_integer(&text)) {
        (_, Some(number)) => Metadata::Integer(number),
        ("true", _) => Metadata::Boolean(true),
        ("false", _) => Metadata::Boolean(false),
        _ => Metadata::Word(text.into_owned().into()),
    }
}

/// Unlike the assembler's, YAML's numeric escapes stand for characters.
fn unescape(mut rest: &str) -> String {
    let mut text = String::new();
    while let Some((before, escape)) = rest.split_once('\\') {
        let mut characters = escape.chars();
        let letter = characters.next().unwrap_or('\\');
        let digits = [('x', 2), ('u', 4), ('U', 8)].iter().find(|entry| entry.0 == letter).map_or(0, |entry| entry.1);
        let number: String = characters.by_ref().take(digits).collect();
        let named = [('n', '\n'), ('r', '\r'), ('t', '\t')].iter().find(|entry| entry.0 == letter).map(|entry| entry.1);
        text.push_str(before);
        text.push(u32::from_str_radix(&number, 16).ok().and_then(char::from_u32).or(named).unwrap_or(letter));
        rest = characters.as_str();
    }
    text + rest
}
