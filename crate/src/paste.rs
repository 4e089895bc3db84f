//! IR or assembly as it arrives from chats, mails and listings: in Markdown fences, quoted with `>`, or with line numbers.
//!
//! What is not code is overwritten with spaces. Every other byte keeps its offset, so diagnostics and source lines hold
//! for the text as the user has it. Only text that could not be read as it stands comes here, so clean input is neither
//! slowed nor changed.

use std::ops::Range;

use crate::diagnostic::{Diagnostic, Span};

/// Quotes, fences and numbers may wrap each other. Nobody nests them deeper than this.
const MOST_LAYERS: usize = 6;
const FENCES: [&str; 2] = ["```", "~~~"];
/// What listings put between a number and its line.
const SEPARATORS: [char; 6] = [':', '|', '.', ')', '│', '→'];

/// The bytes to blank.
type Wrapping = Vec<Range<usize>>;
type Test = fn(&str) -> bool;

/// Reads the text as it stands, or failing that without its wrapping.
pub fn read<T>(source: &str, read: impl FnMut(&str) -> Result<T, Vec<Diagnostic>>) -> Result<T, Vec<Diagnostic>> {
    read_code(source, is_ir, read)
}

/// The same for another language, whose lines `is_code` tells from prose.
pub fn read_code<T>(
    source: &str,
    is_code: Test,
    mut read: impl FnMut(&str) -> Result<T, Vec<Diagnostic>>,
) -> Result<T, Vec<Diagnostic>> {
    read(source).or_else(|errors| unwrap(source, is_code)?.map_or(Err(errors), |text| read(&text)))
}

/// The text without its wrapping, or `None` if it has none.
fn unwrap(source: &str, is_code: Test) -> Result<Option<String>, Diagnostic> {
    let mut unwrapped = None;
    for _ in 0..MOST_LAYERS {
        let text = unwrapped.as_deref().unwrap_or(source);
        let lines = lines(text, is_code);
        let mut wrapping = quotes(&lines);
        if wrapping.is_empty() {
            wrapping = fences(&lines)?;
        }
        if wrapping.is_empty() {
            wrapping = numbers(&lines)?;
        }
        if wrapping.is_empty() {
            break;
        }
        let mut bytes = text.as_bytes().to_vec();
        for range in wrapping {
            bytes[range].fill(b' ');
        }
        unwrapped = Some(String::from_utf8(bytes).expect("whole characters were blanked"));
    }
    Ok(unwrapped)
}

/// A line that is not blank, without the space around it.
#[derive(Clone, Copy)]
struct Line<'a> {
    text: &'a str,
    start: usize,
    follows_blank: bool,
    test: Test,
}

impl Line<'_> {
    fn range(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    /// All that comes before a suffix of the text.
    fn before(self, rest: &str) -> Range<usize> {
        self.start..self.range().end - rest.len()
    }

    fn span(self) -> Span {
        Span::new(self.start, self.range().end)
    }

    fn is_code(self) -> bool {
        (self.test)(self.text)
    }
}

/// Whether it is plainly a line of either IR, and neither prose nor another language.
fn is_ir(line: &str) -> bool {
    let is_prefix = |letter: char| letter.is_whitespace() || letter.is_ascii_digit() || SEPARATORS.contains(&letter);
    let text = line.trim_start_matches(|letter| is_prefix(letter) || letter == '>');
    match text.split_once(char::is_whitespace) {
        Some(("define" | "declare", rest)) => rest.contains('@'),
        Some(("kernel" | "function", rest)) => rest.contains("(%"),
        Some(("attributes", rest)) => rest.starts_with('#'),
        Some((name, rest)) => name.starts_with(['%', '@', '!']) && rest.trim_start().starts_with('='),
        None => false,
    }
}

fn lines(text: &str, is_code: Test) -> Vec<Line<'_>> {
    let (mut lines, mut follows_blank) = (Vec::new(), false);
    for line in text.lines().flat_map(|line| line.split('\r')) {
        let trimmed = line.trim_start_matches('\u{feff}').trim();
        if !trimmed.is_empty() {
            let start = trimmed.as_ptr() as usize - text.as_ptr() as usize;
            lines.push(Line { text: trimmed, start, follows_blank, test: is_code });
        }
        follows_blank = trimmed.is_empty();
    }
    lines
}

fn holds_code(lines: &[Line]) -> bool {
    lines.iter().any(|line| line.is_code())
}

/// From the first line that has a prefix to the last.
fn prefixed_part(lines: &[Line], has_prefix: impl Fn(&Line) -> bool) -> Range<usize> {
    let first = lines.iter().position(&has_prefix).unwrap_or(0);
    first..lines.iter().rposition(has_prefix).map_or(first, |last| last + 1)
}

/// The words around a part: a greeting, a prompt, a reply. What follows without a gap may be code that lost its prefix.
fn surroundings(lines: &[Line], part: Range<usize>) -> Wrapping {
    let (before, after) = (&lines[..part.start], &lines[part.end..]);
    let after = &after[after.iter().position(|line| line.follows_blank).unwrap_or(after.len())..];
    [before, after].into_iter().filter(|side| !holds_code(side)).flatten().map(|line| line.range()).collect()
}

fn quotes(lines: &[Line]) -> Wrapping {
    let is_quoted = |line: &Line| line.text.starts_with('>');
    if !lines.iter().any(|line| is_quoted(line) && line.is_code()) {
        return Wrapping::new();
    }
    let mut wrapping = surroundings(lines, prefixed_part(lines, is_quoted));
    for line in lines.iter().filter(|line| is_quoted(line)) {
        wrapping
            .push(line.before(line.text.trim_start_matches(|letter: char| letter == '>' || letter.is_whitespace())));
    }
    wrapping
}

/// Fences cut the text into pieces, of which the one that holds code stays. A copy may have missed either fence, so
/// nothing depends on which opens and which closes. Some chats put the code on the fences' own lines.
fn fences(lines: &[Line]) -> Result<Wrapping, Diagnostic> {
    let (mut wrapping, mut pieces) = (Wrapping::new(), vec![Vec::new()]);
    for &(mut line) in lines {
        if FENCES.iter().any(|fence| line.text.starts_with(fence)) {
            let rest = line.text.trim_start_matches(['`', '~']);
            let code = Line { text: rest, start: line.before(rest).end, ..line };
            pieces.push(Vec::new());
            if !code.is_code() && !rest.starts_with(';') && !rest.starts_with("target ") {
                wrapping.push(line.range());
                continue;
            }
            wrapping.push(line.before(rest));
            line = code;
        }
        let closes = line.text.ends_with(FENCES[0]) && !line.text.contains(';');
        let code = Line { text: if closes { line.text.trim_end_matches('`') } else { line.text }, ..line };
        pieces.last_mut().expect("there is a piece").push(code);
        if closes {
            wrapping.push(code.range().end..line.range().end);
            pieces.push(Vec::new());
        }
    }
    let (with_code, without): (Vec<_>, Vec<_>) = pieces.iter().partition(|piece| holds_code(piece));
    match with_code[..] {
        // Whatever is in the fences will be named for what it is.
        [] => {}
        [_] => wrapping.extend(without.into_iter().flatten().map(|line| line.range())),
        [_, second, ..] => {
            let message = format!("the text has {} blocks of IR, between Markdown fences", with_code.len());
            let remedy =
                "paste one block; if they are parts of one module, remove the fences and the words between them";
            return Err(Diagnostic::error(second[0].span(), message, remedy));
        }
    }
    Ok(wrapping)
}

fn after_digits(text: &str) -> &str {
    text.trim_start_matches(|letter: char| letter.is_ascii_digit())
}

/// The first line of code shows how all are numbered, since later ones may start with a label such as `5:`.
fn numbers(lines: &[Line]) -> Result<Wrapping, Diagnostic> {
    let is_numbered = |line: &Line| after_digits(line.text).len() < line.text.len();
    let numbered: Vec<Line> = lines.iter().copied().filter(is_numbered).collect();
    if 2 * numbered.len() < lines.len() {
        return Ok(Wrapping::new());
    }
    // A copy of a web page's table has the numbers on lines of their own.
    let Some(first) =
        numbered.iter().find(|line| !after_digits(line.text).is_empty()).filter(|_| holds_code(&numbered))
    else {
        let bare = numbered.iter().filter(|line| after_digits(line.text).is_empty());
        return Ok(bare.map(|line| line.range()).collect());
    };
    let part = prefixed_part(lines, is_numbered);
    if let Some(line) = lines[part.clone()].iter().find(|line| !is_numbered(line)) {
        let message = "the lines around this one start with line numbers, but it has none";
        return Err(Diagnostic::error(
            line.span(),
            message,
            "copy the IR without its line numbers, and with long lines unbroken",
        ));
    }
    let style = after_digits(first.text);
    let is_on_every_line = |&separator: &char| {
        let mut rests = numbered.iter().map(|line| after_digits(line.text).trim_start());
        rests.all(|rest| rest.is_empty() || rest.starts_with(separator))
    };
    let separator = SEPARATORS.into_iter().find(is_on_every_line);
    let is_glued = separator.is_none() && !style.starts_with(char::is_whitespace);
    let (mut wrapping, mut previous) = (surroundings(lines, part), None);
    for line in numbered {
        let mut rest = after_digits(line.text);
        if is_glued && let Some(previous) = previous {
            rest = line.text.strip_prefix(&u64::saturating_add(previous, 1).to_string()).unwrap_or(rest);
        }
        previous = line.text[..line.text.len() - rest.len()].parse().ok();
        wrapping.push(
            line.before(separator.and_then(|separator| rest.trim_start().strip_prefix(separator)).unwrap_or(rest)),
        );
    }
    Ok(wrapping)
}
