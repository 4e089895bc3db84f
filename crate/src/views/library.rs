//! A large module of many kernels, of which the page compiles only the one on show.

use crate::diagnostic::LineIndex;
use crate::llvm::{Input, Outline};
use crate::report::outputs;
use crate::{ir, mc, names};

/// A smaller module is compiled whole within a few frames.
pub const LIBRARY_BYTES: usize = 256 << 10;

outputs! {
    pub struct KernelEntry {
        pub name: String,
        pub display_name: String,
        pub line: u32,
        pub last_line: u32,
    }
}

pub struct Library {
    outline: Outline<'static>,
    /// The offset at which each line starts.
    line_starts: Vec<u32>,
}

impl Library {
    /// `None` for any other text.
    pub fn new(source: String) -> Option<Self> {
        let is_module = || Input::new(&source, None).is_ok_and(|input| !input.is_in_bundle());
        if source.len() < LIBRARY_BYTES || mc::is_assembly(&source) || ir::text::is_regatta_ir(&source) || !is_module()
        {
            return None;
        }
        let line_starts = LineIndex::new(&source).into_starts();
        let outline = Outline::new(source.into(), 0);
        let has_several = outline.kernels().nth(1).is_some();
        has_several.then_some(Self { outline, line_starts })
    }

    pub fn source(&self) -> &str {
        self.outline.source()
    }

    pub fn kernels(&self) -> Vec<KernelEntry> {
        let entry = |(symbol, text): (&str, std::ops::Range<usize>)| KernelEntry {
            name: symbol.into(),
            display_name: names::demangle(symbol),
            line: self.line(text.start),
            last_line: self.line(text.end - 1),
        };
        self.outline.kernels().map(entry).collect()
    }

    /// See [`Outline::kernel_with`].
    pub fn kernel_with(&self, symbol: &str) -> Option<usize> {
        self.outline.kernel_with(symbol)
    }

    /// One kernel as a module of its own. The other lines are empty, so all that is said of it holds for the library.
    pub fn excerpt(&self, kernel: usize) -> String {
        let (mut text, mut line) = (String::new(), 1);
        for piece in self.outline.excerpt(kernel) {
            let first = self.line(piece.start);
            text.extend(std::iter::repeat_n('\n', (first - line) as usize));
            // What stands before it on its line keeps its width.
            let before = &self.source()[self.line_starts[first as usize - 1] as usize..piece.start];
            let written = text.rsplit('\n').next().unwrap_or_default().chars().count();
            text.extend(before.trim_start_matches('\u{feff}').chars().skip(written).map(|_| ' '));
            text += &self.source()[piece.clone()];
            line = self.line(piece.end);
        }
        text
    }

    fn line(&self, offset: usize) -> u32 {
        self.line_starts.partition_point(|&start| start as usize <= offset) as u32
    }
}
