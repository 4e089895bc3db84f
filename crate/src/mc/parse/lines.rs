//! The lines of a text, with their comments taken off.

use std::borrow::Cow;
use std::ops::Range;

use super::cursor::quoted_length;
use crate::diagnostic::Span;

#[derive(Clone)]
pub struct Line<'a> {
    /// Trimmed. It is a part of the source unless a macro or a comment in its middle has changed it.
    pub code: Cow<'a, str>,
    pub comment: Option<&'a str>,
    /// Of the code in the source.
    pub span: Span,
}

#[derive(Clone)]
pub struct Lines<'a> {
    source: &'a str,
    /// Where the next line starts.
    at: usize,
}

impl<'a> Lines<'a> {
    pub fn within(source: &'a str, part: Range<usize>) -> Self {
        Self { source: &source[..part.end], at: part.end - source[part].trim_start_matches('\u{feff}').len() }
    }

    /// Skips to the line after the next one that starts with `end`, and gives the text before that one unread.
    pub fn raw_until(&mut self, end: &str) -> Option<&'a str> {
        let start = self.at;
        while self.at < self.source.len() {
            let line_start = self.at;
            let line = &self.source[line_start..self.end_of_line(line_start)];
            self.pass_end_of_line(line_start + line.len());
            if line.trim_ascii_start().starts_with(end) {
                return Some(&self.source[start..line_start]);
            }
        }
        None
    }

    fn end_of_line(&self, from: usize) -> usize {
        memchr::memchr2(b'\n', b'\r', &self.source.as_bytes()[from..]).map_or(self.source.len(), |length| from + length)
    }

    fn pass_end_of_line(&mut self, end: usize) {
        self.at = end + if self.source[end..].starts_with("\r\n") { 2 } else { 1 };
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = Line<'a>;

    fn next(&mut self) -> Option<Line<'a>> {
        let (source, bytes) = (self.source, self.source.as_bytes());
        if self.at >= source.len() {
            return None;
        }
        let mut end = self.end_of_line(self.at);
        let first = end - source[self.at..end].trim_ascii_start().len();
        // The code before each `/* */`, and where the code after the last one starts.
        let mut earlier = String::new();
        let mut start = first;
        let mut at = first;
        while at < end {
            match bytes[at..end] {
                [b'"', ..] => at += quoted_length(&source[at..end]).unwrap_or(1),
                [b'\'', _, b'\'', ..] => at += 3,
                [b';', ..] | [b'/', b'/', ..] => break,
                [b'#', ..] if at == first => break,
                [b'/', b'*', ..] => {
                    earlier.extend([&source[start..at], " "]);
                    at = source[at + 2..].find("*/").map_or(source.len(), |length| at + length + 4);
                    start = at;
                    end = self.end_of_line(at);
                }
                _ => at += 1,
            }
        }
        self.pass_end_of_line(end);

        let last = source[start..at].trim_ascii_end();
        let span = Span::new(first, start + last.len());
        let code = if earlier.is_empty() { last.into() } else { (earlier + last).trim_ascii().to_owned().into() };
        let comment = source[at..end].trim_start_matches([';', '/', '#']).trim_ascii();
        Some(Line { code, comment: Some(comment).filter(|comment| !comment.is_empty()), span })
    }
}
