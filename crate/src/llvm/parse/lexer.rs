//! Tokens of LLVM IR. Keywords stay text, so that one from a newer LLVM can be skipped or named in a message.

use crate::diagnostic::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A keyword or the name of a type.
    Word,
    /// Anything that starts with a digit or a sign.
    Number,
    String,
    /// A word, number or string with a colon after it.
    Label,
    Local,
    Global,
    /// `!name` or `!12`.
    Metadata,
    /// `#0` or `#dbg_value`.
    Hash,
    /// Any other ASCII character.
    Mark(u8),
    Invalid,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    /// Without sigil, quotes and colon. A name of digits keeps its quotes, since `%"0"` is another value than `%0`.
    pub text: &'a str,
    pub span: Span,
}

impl Token<'_> {
    /// What a global or function is called in the assembly. LLVM counts those that have only a number from 1.
    pub fn symbol(self) -> String {
        match self.text.parse::<u32>() {
            Ok(number) if is_number(self.text) => format!("__unnamed_{}", u64::from(number) + 1),
            _ => unescape_text(self.text.trim_matches('"')),
        }
    }
}

fn is_number(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_digit())
}

const IN_NAME: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'-' | b'$');
        byte += 1;
    }
    table
};

fn skip_while(bytes: &[u8], mut at: usize, keep: impl Fn(u8) -> bool) -> usize {
    while at < bytes.len() && keep(bytes[at]) {
        at += 1;
    }
    at
}

pub fn line_end(source: &str, at: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &source.as_bytes()[at..]).map_or(source.len(), |length| at + length)
}

pub fn closing_quote(bytes: &[u8], opening: usize) -> Option<usize> {
    memchr::memchr(b'"', &bytes[opening + 1..]).map(|length| opening + 1 + length)
}

/// The first token at or after a position.
pub fn token_at(source: &str, at: usize) -> Token<'_> {
    // Nearly all tokens are a mark, a keyword, a number or a plain local name, after at most one space.
    let bytes = source.as_bytes();
    let start = at + usize::from(bytes.get(at) == Some(&b' '));
    let (kind, from) = match bytes.get(start) {
        Some(&mark @ (b',' | b'=' | b'(' | b')' | b'[' | b']')) => {
            return Token { kind: Kind::Mark(mark), text: "", span: Span::new(start, start + 1) };
        }
        Some(b'a'..=b'z') => (Kind::Word, start),
        Some(b'%') => (Kind::Local, start + 1),
        Some(b'0'..=b'9') => (Kind::Number, start),
        _ => return any_token_at(source, start),
    };
    let end = skip_while(bytes, from, |byte| IN_NAME[byte as usize]);
    match bytes.get(end) {
        Some(b':' | b'"' | b'+') => any_token_at(source, start),
        _ => Token { kind, text: &source[from..end], span: Span::new(start, end) },
    }
}

fn any_token_at(source: &str, mut start: usize) -> Token<'_> {
    let bytes = source.as_bytes();
    let first = loop {
        match bytes.get(start) {
            None => return Token { kind: Kind::End, text: "", span: Span::new(bytes.len(), bytes.len()) },
            Some(b' ' | b'\t' | b'\n' | b'\r') => start = skip_while(bytes, start + 1, |byte| byte == b' '),
            Some(b';') => start = line_end(source, start),
            Some(b'/') if bytes.get(start + 1) == Some(&b'*') => {
                start = source[start + 2..].find("*/").map_or(bytes.len(), |length| start + length + 4);
            }
            Some(&byte) if byte.is_ascii() => break byte,
            Some(_) => {
                let other = source[start..].chars().next().unwrap_or_default();
                let end = start + other.len_utf8();
                // Text copied from a web page may be indented with no-break spaces.
                if !other.is_whitespace() && other != '\u{feff}' {
                    return Token { kind: Kind::Invalid, text: &source[start..end], span: Span::new(start, end) };
                }
                start = end;
            }
        }
    };
    let (kind, from) = match first {
        b'%' => (Kind::Local, start + 1),
        b'@' => (Kind::Global, start + 1),
        b'!' if bytes.get(start + 1).is_some_and(|&next| IN_NAME[next as usize]) => (Kind::Metadata, start + 1),
        b'#' => (Kind::Hash, start + 1),
        b'"' => (Kind::String, start),
        b'0'..=b'9' | b'-' | b'+' => (Kind::Number, start),
        _ if IN_NAME[first as usize] => (Kind::Word, start),
        _ => return Token { kind: Kind::Mark(first), text: "", span: Span::new(start, start + 1) },
    };
    let (text, end) = if bytes.get(from) == Some(&b'"') {
        let Some(close) = closing_quote(bytes, from) else {
            return Token { kind: Kind::Invalid, text: "\"", span: Span::new(start, from + 1) };
        };
        let is_name = kind != Kind::String || bytes.get(close + 1) == Some(&b':');
        let inner = &source[from + 1..close];
        (if is_name && is_number(inner) { &source[from..=close] } else { inner }, close + 1)
    } else {
        let end = match kind {
            Kind::Number => skip_while(bytes, from, |byte| IN_NAME[byte as usize] || byte == b'+'),
            _ => skip_while(bytes, from, |byte| IN_NAME[byte as usize]),
        };
        (&source[from..end], end)
    };
    if from == start && bytes.get(end) == Some(&b':') {
        return Token { kind: Kind::Label, text, span: Span::new(start, end + 1) };
    }
    Token { kind, text, span: Span::new(start, end) }
}

/// The end of the brackets that open at a position, found without making tokens.
pub fn group_end(source: &str, mut at: usize) -> Option<usize> {
    let (bytes, mut depth) = (source.as_bytes(), 0usize);
    loop {
        match bytes.get(at)? {
            b'(' | b'{' | b'[' => depth += 1,
            b')' | b'}' | b']' if depth <= 1 => return Some(at + 1),
            b')' | b'}' | b']' => depth -= 1,
            b'"' => at = closing_quote(bytes, at)?,
            b';' => at = line_end(source, at),
            _ => {}
        }
        at += 1;
    }
}

/// Undoes `\\` and `\41`.
pub fn unescape(text: &str) -> Vec<u8> {
    let (mut bytes, mut at) = (Vec::with_capacity(text.len()), 0);
    while let Some(&byte) = text.as_bytes().get(at) {
        let coded = || u8::from_str_radix(text.get(at + 1..at + 3)?, 16).ok();
        let (byte, length) = match byte {
            b'\\' if text.as_bytes().get(at + 1) == Some(&b'\\') => (byte, 2),
            b'\\' => coded().map_or((byte, 1), |byte| (byte, 3)),
            _ => (byte, 1),
        };
        bytes.push(byte);
        at += length;
    }
    bytes
}

pub fn unescape_text(text: &str) -> String {
    String::from_utf8_lossy(&unescape(text)).into_owned()
}
