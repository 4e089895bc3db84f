//! What the user sees when something is wrong.

use std::io::Write;
use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use regatta::diagnostic::{Diagnostic, LineIndex, OptionName, Setting, Severity, Span};
use regatta::llvm::Locator;

use crate::files::Source;

/// Past this many, more messages only bury the first.
pub const MAX_SHOWN: usize = 50;

pub enum Failure {
    /// Rendered messages.
    Fault(String),
    /// Wrong usage that shows only once the input is known.
    Usage(clap::Error),
}

impl Failure {
    /// For a fault that has no place in a file.
    pub fn plain(message: &str, remedy: &str) -> Failure {
        let group = Group::with_title(Level::ERROR.primary_title(message)).element(Level::HELP.message(remedy));
        Failure::Fault(Renderer::styled().render(&[group]) + "\n")
    }

    pub fn in_source(source: &Source, diagnostics: &[Diagnostic]) -> Failure {
        Failure::Fault(render(source, diagnostics))
    }

    pub fn report(self) -> ExitCode {
        match self {
            Failure::Fault(text) => {
                tell(&text);
                ExitCode::FAILURE
            }
            Failure::Usage(error) => error.exit(),
        }
    }
}

/// Writes to standard error, in colour only if that is a terminal and `NO_COLOR` is not set.
pub fn tell(text: &str) {
    // If standard error is gone, there is nowhere left to complain.
    _ = anstream::stderr().write_all(text.as_bytes());
}

pub fn render(source: &Source, diagnostics: &[Diagnostic]) -> String {
    let lines = LineIndex::new(&source.text);
    let original = source.compiled_from.as_deref().map(|original| (original, Locator::new(&source.text)));
    let in_original = |one: &Diagnostic| {
        let (original, locator) = original.as_ref()?;
        let span = if one.span == Span::default() { one.span } else { locator.span_in(&original.text, one.span)? };
        Some(render_one(original, &LineIndex::new(&original.text), &Diagnostic { span, ..one.clone() }))
    };
    let shown = |one| in_original(one).unwrap_or_else(|| render_one(source, &lines, one)) + "\n";
    let mut text: String = diagnostics.iter().take(MAX_SHOWN).map(shown).collect();
    if diagnostics.len() > MAX_SHOWN {
        text += &format!("... and {} more\n", diagnostics.len() - MAX_SHOWN);
    }
    text
}

fn render_one(source: &Source, lines: &LineIndex, diagnostic: &Diagnostic) -> String {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Notice => Level::NOTE,
    };
    let group = Group::with_title(level.primary_title(&diagnostic.message));
    let group = if diagnostic.span == Span::default() {
        group.element(Origin::path(&source.name))
    } else {
        let (line, marked) = excerpt(&source.text, diagnostic.span);
        let snippet = Snippet::source(line).line_start(lines.line(diagnostic.span.start) as usize).path(&source.name);
        group.element(snippet.annotation(AnnotationKind::Primary.span(marked)))
    };
    let help = Some(remedy(diagnostic)).filter(|remedy| !remedy.is_empty()).map(|remedy| Level::HELP.message(remedy));
    Renderer::styled().render(&[group.elements(help)])
}

/// With the option that it speaks of, as the command spells it.
fn remedy(diagnostic: &Diagnostic) -> String {
    let Some(Setting { option, value }) = diagnostic.setting else { return diagnostic.remedy.clone() };
    let flag = match option {
        OptionName::MaxVgprs => "--max-vgprs",
        OptionName::MaxSgprs => "--max-sgprs",
        OptionName::WorkgroupSize => "--workgroup-size",
    };
    match value {
        Some(value) => format!("{}: {flag} {value}", diagnostic.remedy),
        None => format!("{}: leave {flag} out", diagnostic.remedy),
    }
}

/// The line on which a span starts, and the span's part of it.
fn excerpt(text: &str, span: Span) -> (&str, std::ops::Range<usize>) {
    let start = text.floor_char_boundary(span.start as usize);
    let line_start = text[..start].rfind(['\n', '\r', '\u{feff}']).map_or(0, |at| text.ceil_char_boundary(at + 1));
    let line_end = text[start..].find(['\n', '\r']).map_or(text.len(), |length| start + length);
    let end = text.floor_char_boundary(span.end as usize).clamp(start, line_end);
    (&text[line_start..line_end], start - line_start..end - line_start)
}
