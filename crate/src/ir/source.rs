//! Where the input's instructions stand in the program that it was compiled from.

use crate::diagnostic::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceFile {
    /// What a relative name starts from; it may be empty.
    pub directory: String,
    pub name: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SourcePlace {
    /// An index into [`SourceMap::files`].
    pub file: u16,
    /// From 1, or 0 if it is not known. So is the column.
    pub line: u32,
    pub column: u16,
}

impl SourcePlace {
    pub fn is_known(self) -> bool {
        self.line > 0
    }
}

/// Every instruction keeps the span of the input that it was made for, so a table by span serves all the passes.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    pub files: Vec<SourceFile>,
    /// By the start of a span, ascending.
    places: Vec<(u32, SourcePlace)>,
}

impl SourceMap {
    pub fn new(files: Vec<SourceFile>, places: impl IntoIterator<Item = (Span, SourcePlace)>) -> Self {
        let known = places.into_iter().filter(|(span, place)| place.is_known() && !span.is_empty());
        let mut places: Vec<_> = known.map(|(span, place)| (span.start, place)).collect();
        places.sort_by_key(|&(start, _)| start);
        Self { files, places }
    }

    /// Counts its files as a longer list does, which gains those that it lacks.
    pub fn renumber(&mut self, files: &mut Vec<SourceFile>) {
        let mut number_of = |file: &SourceFile| {
            let known = files.iter().position(|known| known == file).unwrap_or(files.len());
            if known == files.len() {
                files.push(file.clone());
            }
            known as u16
        };
        let numbers: Vec<u16> = self.files.iter().map(&mut number_of).collect();
        for (_, place) in &mut self.places {
            place.file = numbers[usize::from(place.file)];
        }
    }

    /// One map for the parts of an input, each of which has been renumbered for these files.
    pub fn join(files: Vec<SourceFile>, parts: &[SourceMap]) -> Self {
        let mut places: Vec<_> = parts.iter().flat_map(SourceMap::places).collect();
        places.sort_by_key(|&(start, _)| start);
        Self { files, places }
    }

    pub fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    pub fn place(&self, span: Span) -> Option<SourcePlace> {
        let index = self.places.binary_search_by_key(&span.start, |&(start, _)| start).ok()?;
        (!span.is_empty()).then_some(self.places[index].1)
    }

    /// The offset in the input of each instruction that has a place, ascending.
    pub fn places(&self) -> impl Iterator<Item = (u32, SourcePlace)> {
        self.places.iter().copied()
    }
}
