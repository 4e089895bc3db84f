//! Live ranges as the columns of a picture and as a table.

use super::{Rows, TableRow};
use crate::ir::File;
use crate::report::ranges::Segment;
use crate::report::{Mark, Subject};

/// A line of a function's assembly, as the picture of its ranges needs it.
#[derive(Clone, Copy, Debug)]
pub struct Column {
    pub number: u32,
    pub loop_depth: u32,
    pub mark: Option<Mark>,
}

impl Subject<'_> {
    pub fn columns(&self) -> Vec<Column> {
        let code = self.code();
        let column = |index: usize| Column {
            number: code.number(index),
            loop_depth: code.loop_depth(index),
            mark: self.mark(index),
        };
        (0..code.lines.len()).map(column).collect()
    }

    pub fn range_rows(&self, file: File, start: usize, count: usize) -> Rows<TableRow> {
        let (segments, code) = (self.segments(), self.code());
        let mut order: Vec<usize> = (0..segments.len()).filter(|&at| File::of(segments[at].reg) == file).collect();
        order.sort_by_key(|&at| segments[at].reg.0);
        Rows::window(order.len() + 1, start, count, |row| {
            let Some(Segment { reg, lines, node }) = row.checked_sub(1).map(|at| &segments[order[at]]) else {
                return TableRow::headings(&["Register", "Value", "From line", "To line", "Loop depth", "Spilled"]);
            };
            let depth = lines.clone().map(|index| code.loop_depth(index)).max().unwrap_or(0);
            let cells = vec![
                reg.to_string(),
                node.map_or("-".into(), |node| self.label(node)),
                code.number(lines.start).to_string(),
                code.number(lines.end.min(code.lines.len() - 1)).to_string(),
                depth.to_string(),
                if node.is_some_and(|node| self.nodes()[node].is_spilled) { "yes" } else { "no" }.into(),
            ];
            TableRow { cells, value: *node }
        })
    }
}
