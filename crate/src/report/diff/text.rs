//! The figures of a comparison, for a terminal.

use std::fmt::{self, Display, Formatter};

use super::{Diff, Figure, FunctionDiff, LoopDiff, Verdict};
use crate::report::{Loop, counted};

impl Display for Diff {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let (same, changed): (Vec<_>, Vec<_>) = self.functions.iter().partition(|it| it.verdict == Verdict::Same);
        for function in changed {
            writeln!(f, "{function}")?;
        }
        match same[..] {
            [] => Ok(()),
            [function] => writeln!(f, "{}: the same figures", function.display_name.escape_debug()),
            _ => writeln!(f, "{} have the same figures", counted(same.len(), "function")),
        }
    }
}

impl Display for FunctionDiff {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "{}: {}", self.display_name.escape_debug(), self.verdict)?;
        write_figures(f, &self.figures, 2)?;
        for LoopDiff { old, new, verdict, figures } in self.loops.iter().filter(|it| it.verdict != Verdict::Same) {
            let Some(Loop { depth, source, instructions, .. }) = new.as_ref().or(old.as_ref()) else { continue };
            let sides = [("old", old), ("new", new)];
            let lines =
                sides.iter().filter_map(|(side, it)| Some(format!("{side} line {}", it.as_ref()?.assembly_line)));
            let source = source.as_ref().map(|source| format!(" ({source})")).unwrap_or_default();
            write!(f, "  loop at {}{source}, depth {depth}: {verdict}", lines.collect::<Vec<_>>().join(", "))?;
            if figures.is_empty() {
                write!(f, ", with {}", counted(*instructions, "instruction"))?;
            }
            writeln!(f)?;
            write_figures(f, figures, 4)?;
        }
        Ok(())
    }
}

impl Display for Verdict {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Worse => "worse",
            Self::Mixed => "mixed",
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Better => "better",
            Self::Same => "the same",
        })
    }
}

/// Those that changed, with the numbers in one column whatever the indent.
fn write_figures(f: &mut Formatter, figures: &[Figure], indent: usize) -> fmt::Result {
    const NUMBERS_COLUMN: usize = 30;
    for Figure { name, old, new, is_worse } in figures.iter().filter(|figure| figure.has_changed()) {
        let (width, verdict) = (NUMBERS_COLUMN - indent, if *is_worse { Verdict::Worse } else { Verdict::Better });
        writeln!(f, "{:indent$}{name:width$}{old:6} -> {new:<6} {verdict}", "")?;
    }
    Ok(())
}
