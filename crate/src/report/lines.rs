//! What each line of the source costs, by the code that debug information gives to it.

use std::collections::BTreeMap;

use super::{Mark, Source, Spills, Subject};
use crate::ir::File;

outputs! {
    pub struct SourceLine {
        pub source: Source,
        pub instructions: usize,
        /// The most VGPRs and AGPRs in use at any of them.
        pub peak: u16,
        pub spills: usize,
        pub reloads: usize,
    }
}

impl Subject<'_> {
    /// By file and then by line.
    pub(super) fn source_lines(&self, spills: &Spills) -> Vec<SourceLine> {
        let (code, mut lines) = (self.code(), BTreeMap::new());
        for index in (0..code.lines.len()).filter(|&index| code.lines[index].op.is_some()) {
            let Some((file, line)) = code.position(index) else { continue };
            let figures = lines.entry((file, line)).or_insert_with(|| {
                let source = Source { file: file.into(), line };
                SourceLine { source, instructions: 0, peak: 0, spills: 0, reloads: 0 }
            });
            figures.instructions += 1;
            figures.peak = figures.peak.max(code.in_use(index, File::Vector));
        }
        for spill in &spills.list {
            if let Some(figures) = spill.source.as_ref().and_then(|source| lines.get_mut(&(&*source.file, source.line)))
            {
                *(if spill.kind == Mark::Spill { &mut figures.spills } else { &mut figures.reloads }) += 1;
            }
        }
        lines.into_values().collect()
    }
}
