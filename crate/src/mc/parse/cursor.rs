//! A place in one line, and the tokens that can be read from there. Space after a token is passed with it.

use std::borrow::Cow;

use super::Parsed;
use super::lines::Line;
use crate::diagnostic::{Diagnostic, Span};

#[derive(Clone, Copy)]
pub struct Cursor<'t> {
    rest: &'t str,
    line: Span,
    /// Whether the line stands in the source as it is read, so that its parts have places of their own.
    is_verbatim: bool,
}

impl<'t> Cursor<'t> {
    pub fn new(line: &'t Line) -> Self {
        Self { rest: &line.code, line: line.span, is_verbatim: matches!(line.code, Cow::Borrowed(_)) }
    }

    pub fn rest(&self) -> &'t str {
        self.rest
    }

    pub fn is_at_end(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn is_at(&self, token: &str) -> bool {
        self.rest.starts_with(token)
    }

    pub fn advance(&mut self, length: usize) -> &'t str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.trim_ascii_start();
        taken
    }

    pub fn take_rest(&mut self) -> &'t str {
        self.advance(self.rest.len())
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let is_there = self.is_at(token);
        if is_there {
            self.advance(token.len());
        }
        is_there
    }

    pub fn expect(&mut self, token: &str) -> Parsed {
        if self.eat(token) { Ok(()) } else { Err(self.error(format!("a `{token}` is missing here"), "add it")) }
    }

    /// The letters, digits and other characters of a name that come next, if any.
    pub fn peek_word(&self) -> &'t str {
        &self.rest[..self.rest.bytes().position(|byte| !is_name_byte(byte)).unwrap_or(self.rest.len())]
    }

    pub fn word(&mut self) -> &'t str {
        self.advance(self.peek_word().len())
    }

    /// Passes `name(`, if that is next.
    pub fn eat_call(&mut self, name: &str) -> bool {
        let mut after = *self;
        let is_there = after.word() == name && after.eat("(");
        if is_there {
            *self = after;
        }
        is_there
    }

    /// A word, or a name in quotes.
    pub fn name(&mut self) -> Option<Cow<'t, str>> {
        match self.string() {
            Some(bytes) => Some(String::from_utf8_lossy(&bytes).into_owned().into()),
            None => Some(self.word()).filter(|word| !word.is_empty()).map(Cow::Borrowed),
        }
    }

    /// The bytes that a quoted string stands for.
    pub fn string(&mut self) -> Option<Vec<u8>> {
        let quoted = self.advance(quoted_length(self.rest)?);
        Some(unescape(&quoted[1..quoted.len() - 1]))
    }

    /// The text that has been passed since `start`.
    pub fn text_from(&self, start: Cursor<'t>) -> &'t str {
        start.rest[..start.rest.len() - self.rest.len()].trim_ascii_end()
    }

    pub fn span_from(&self, start: Cursor<'t>) -> Span {
        if !self.is_verbatim {
            return self.line;
        }
        let first = self.line.end as usize - start.rest.len();
        Span::new(first, first + self.text_from(start).len())
    }

    /// About the rest of the line, or about all of it if nothing is left.
    pub fn error(&self, message: impl Into<String>, remedy: &str) -> Diagnostic {
        let span = if self.is_at_end() { self.line } else { Self { rest: "", ..*self }.span_from(*self) };
        Diagnostic::error(span, message, remedy)
    }

    /// About what has been passed since `start`.
    pub fn error_from(&self, start: Cursor<'t>, message: impl Into<String>, remedy: &str) -> Diagnostic {
        Diagnostic::error(self.span_from(start), message, remedy)
    }
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | 128..)
}

/// The length of the quoted string that the text starts with.
pub fn quoted_length(text: &str) -> Option<usize> {
    let mut is_escaped = false;
    for (index, byte) in text.strip_prefix('"')?.bytes().enumerate() {
        if byte == b'"' && !is_escaped {
            return Some(index + 2);
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    None
}

/// The bytes that the inside of a quoted string stands for.
pub fn unescape(text: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut rest = text.bytes().peekable();
    while let Some(byte) = rest.next() {
        if byte != b'\\' {
            bytes.push(byte);
            continue;
        }
        let (radix, most_digits) = if rest.next_if_eq(&b'x').is_some() { (16, 2) } else { (8, 3) };
        let digits =
            std::iter::from_fn(|| char::from(rest.next_if(|&next| char::from(next).is_digit(radix))?).to_digit(radix));
        let number = digits.take(most_digits).reduce(|number, digit| number * radix + digit);
        bytes.push(number.map(|number| number as u8).unwrap_or_else(|| match rest.next().unwrap_or(byte) {
            b'b' => 8,
            b'f' => 12,
            b'n' => b'\n',
            b'r' => b'\r',
            b't' => b'\t',
            other => other,
        }));
    }
    bytes
}
