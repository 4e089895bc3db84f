//! `.file` and `.loc`, from which the line tables of a code object are made.
//!
//! They are added to finished code, so asking for them cannot change it. A `.loc` stands wherever the line changes, and
//! names no column, which would take one for nearly every instruction. Code that belongs to no line says so, since
//! it would otherwise count towards the line before it.

use super::{FunctionCode, Line};
use crate::ir::SourceMap;
use crate::mc::{Kind, Loc, SourceFile};

fn number(file: usize) -> u32 {
    file as u32 + 1
}

/// For a function without debug information, in a file with some.
pub fn nowhere() -> Kind {
    Kind::Loc(Loc::new(number(0), 0, 0))
}

pub fn files(sources: &SourceMap) -> impl Iterator<Item = Kind> {
    sources
        .files
        .iter()
        .enumerate()
        .map(|(index, file)| Kind::File(Box::new(SourceFile::new(number(index), &*file.directory, &*file.name))))
}

pub fn with_places(code: FunctionCode, sources: &SourceMap) -> FunctionCode {
    if sources.is_empty() {
        return code;
    }
    let length = code.statements.len() * 5 / 4;
    let mut placed = FunctionCode { statements: Vec::with_capacity(length), lines: Vec::with_capacity(length) };
    let mut current = None;
    for (statement, line) in code.statements.into_iter().zip(code.lines) {
        if let (Kind::Inst(_), Line::Inst { function, block, .. } | Line::Branch { function, block }) =
            (&statement.kind, line)
        {
            let place = sources.place(statement.span).unwrap_or_default();
            let loc = Loc::new(number(place.file.into()), place.line, 0);
            if current.replace(loc) != Some(loc) {
                placed.statements.push(Kind::Loc(loc).into());
                placed.lines.push(Line::Place { function, block });
            }
        }
        placed.statements.push(statement);
        placed.lines.push(line);
    }
    placed
}
