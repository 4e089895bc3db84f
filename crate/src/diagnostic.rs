//! Messages about the input: a place, a cause and a remedy.

use std::fmt;

use serde::Serialize;

/// A range of bytes in the source text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    /// Code that no source text stands for has an empty span.
    pub fn is_empty(self) -> bool {
        self.start == self.end
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    /// The work was done, and its result may not be what was meant.
    Warning,
    Notice,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub span: Span,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub remedy: String,
    /// The option that the remedy speaks of. Sentences call it by no name that only the command or the page has.
    pub setting: Option<Setting>,
}

/// An option, and the value that would cure a fault. Without a value, the cure is to leave it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Setting {
    pub option: OptionName,
    pub value: Option<u16>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum OptionName {
    MaxVgprs,
    MaxSgprs,
    WorkgroupSize,
}

impl Diagnostic {
    pub fn error(span: Span, message: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { severity: Severity::Error, span, message: message.into(), remedy: remedy.into(), setting: None }
    }

    pub fn with_setting(self, option: OptionName, value: Option<u16>) -> Self {
        Self { setting: Some(Setting { option, value }), ..self }
    }

    pub fn warning(span: Span, message: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(span, message, remedy) }
    }

    pub fn notice(span: Span, message: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { severity: Severity::Notice, ..Self::error(span, message, remedy) }
    }

    /// A fault of Regatta's own, caught before it could reach the assembly.
    pub fn internal(span: Span, message: impl fmt::Display) -> Self {
        Self::error(
            span,
            format!("internal error: {message}"),
            "this is a fault in Regatta: please report it with this input; another allocator may avoid it",
        )
    }
}

impl From<Diagnostic> for Vec<Diagnostic> {
    fn from(diagnostic: Diagnostic) -> Self {
        vec![diagnostic]
    }
}

/// The name that an unknown one is most likely a slip for, if any is near: within an edit for every three letters.
pub fn nearest_name<'a>(unknown: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let (unknown, most_edits) = (unknown.to_lowercase(), (unknown.len() / 3).max(1));
    let comparable = names.into_iter().filter(|name| name.len().abs_diff(unknown.len()) <= most_edits);
    let (edits, nearest) =
        comparable.map(|name| (strsim::osa_distance(&unknown, name), name)).min_by_key(|pair| pair.0)?;
    (edits <= most_edits).then_some(nearest)
}

/// Turns byte offsets into lines and columns.
pub struct LineIndex<'a> {
    source: &'a str,
    starts: Vec<u32>,
}

impl<'a> LineIndex<'a> {
    pub fn new(source: &'a str) -> Self {
        let bytes = source.as_bytes();
        let ends_line = |at: usize| bytes[at] == b'\n' || (bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
        let later = memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| ends_line(at)).map(|at| at as u32 + 1);
        Self { source, starts: std::iter::once(0).chain(later).collect() }
    }

    /// The offset at which each line starts.
    pub fn into_starts(self) -> Vec<u32> {
        self.starts
    }

    /// The line of a byte, counted from 1.
    pub fn line(&self, offset: u32) -> u32 {
        self.starts.partition_point(|&start| start <= offset) as u32
    }

    /// The text of a line, counted from 1, with its line break.
    pub fn text(&self, line: u32) -> &'a str {
        let end = self.starts.get(line as usize).map_or(self.source.len(), |&start| start as usize);
        &self.source[self.starts[line as usize - 1] as usize..end]
    }

    /// The line and the column of a byte, both counted from 1; columns count characters.
    pub fn position(&self, offset: u32) -> (u32, u32) {
        let line = self.line(offset);
        let start = self.starts[line as usize - 1] as usize;
        let before = &self.source[start..self.source.floor_char_boundary(offset as usize)];
        (line, before.trim_start_matches('\u{feff}').chars().count() as u32 + 1)
    }
}
