//! The lanes of an access against the banks or the cache lines that they touch.

use super::grouped;
use crate::diagnostic::LineIndex;
use crate::report::outputs;
use crate::sim::recorder::{Recording, Space, Touch, Verb};
use crate::target::Target;

/// A cache line is drawn in so many pieces.
const PIECES: u32 = 32;

outputs! {
    /// A grid. For LDS a row is a cycle and a column a bank; for global memory a row is a cache line, and a column a
    /// piece of it.
    pub struct Picture {
        pub is_lds: bool,
        pub caption: String,
        pub columns: u32,
        pub rows: Vec<PictureRow>,
    }

    pub struct PictureRow {
        pub label: String,
        /// Whether it is a cycle or a line more than the access needs.
        pub is_extra: bool,
        pub cells: Vec<PictureCell>,
    }

    pub struct PictureCell {
        pub column: u32,
        pub lanes: Vec<u32>,
    }
}

impl Picture {
    /// Of the costliest execution of the access on a line of the assembly `text`.
    pub fn new(recording: &Recording, target: &Target, text: &str, assembly_line: u32) -> Option<Self> {
        let lines = LineIndex::new(text);
        let mut accesses = recording.records.iter().filter_map(|record| Some((record, record.traffic.as_ref()?)));
        let (_, traffic) = accesses.find(|(record, _)| lines.line(record.span.start) == assembly_line)?;
        let within =
            |space| traffic.worst.iter().filter(move |touch| touch.space == space).cloned().collect::<Vec<_>>();
        let (global, lds) = (within(Space::Global), within(Space::Lds));
        match () {
            _ if !global.is_empty() && (lds.is_empty() || traffic.bank_conflicts == 0) => {
                Some(lines_of(&global, target))
            }
            _ if !lds.is_empty() => Some(banks_of(&lds, target)),
            _ => None,
        }
    }
}

impl PictureRow {
    fn add(&mut self, column: u32, lane: usize) {
        match self.cells.iter_mut().find(|cell| cell.column == column) {
            Some(cell) => cell.lanes.push(lane as u32),
            None => self.cells.push(PictureCell { column, lanes: vec![lane as u32] }),
        }
    }
}

fn banks_of(touches: &[Touch], target: &Target) -> Picture {
    let (mut rows, mut columns) = (Vec::<PictureRow>::new(), 0);
    for touch in touches {
        let phases = target.lds_phases(touch.bytes, touch.verb != Verb::Read);
        columns = phases.banks;
        for phase in phases.lanes {
            let (first, mut queues) = (rows.len(), vec![Vec::new(); columns as usize]);
            for (lane, address) in touch.active().filter(|(lane, _)| phase >> lane & 1 != 0) {
                for word in touch.words_at(address) {
                    let bank = (word % u64::from(columns)) as u32;
                    let queue = &mut queues[bank as usize];
                    let turn = queue.iter().position(|&queued| queued == word).unwrap_or(queue.len());
                    queue.extend((turn == queue.len()).then_some(word));
                    if first + turn == rows.len() {
                        let label = format!("cycle {}", rows.len() + 1);
                        rows.push(PictureRow { label, is_extra: turn > 0, cells: Vec::new() });
                    }
                    rows[first + turn].add(bank, lane);
                }
            }
        }
    }
    let (cycles, extra) = (rows.len(), rows.iter().filter(|row| row.is_extra).count());
    let verdict = if extra == 0 { "with no conflict".into() } else { format!("{extra} of them for conflicts") };
    let caption = format!("The lanes that each of the {columns} banks serves. It takes {cycles} cycles, {verdict}.");
    Picture { is_lds: true, caption, columns, rows }
}

fn lines_of(touches: &[Touch], target: &Target) -> Picture {
    let line_bytes = u64::from(target.memory.cache_line_bytes);
    let piece_bytes = line_bytes / u64::from(PIECES);
    let mut pieces = Vec::new();
    for (touch, (lane, address)) in touches.iter().flat_map(|touch| touch.active().map(move |each| (touch, each))) {
        pieces.extend(
            (address / piece_bytes..=(address + u64::from(touch.bytes) - 1) / piece_bytes).map(|at| (at, lane)),
        );
    }
    pieces.sort_unstable();
    let mut bytes: Vec<u64> =
        touches.iter().flat_map(|touch| touch.active().flat_map(|(_, at)| at..at + u64::from(touch.bytes))).collect();
    bytes.sort_unstable();
    bytes.dedup();
    let (fewest, line_of) = (bytes.len().div_ceil(line_bytes as usize), |piece: u64| piece / u64::from(PIECES));
    let mut rows = Vec::new();
    for line in pieces.chunk_by(|a, b| line_of(a.0) == line_of(b.0)) {
        let label = format!("+{}", grouped((line_of(line[0].0) - line_of(pieces[0].0)) * line_bytes));
        let mut row = PictureRow { label, is_extra: rows.len() >= fewest, cells: Vec::new() };
        line.iter().for_each(|&(piece, lane)| row.add((piece % u64::from(PIECES)) as u32, lane));
        rows.push(row);
    }
    let touched = rows.len();
    let caption =
        format!("The lanes in each cache line of {line_bytes} bytes. It touches {touched}, and needs {fewest}.");
    Picture { is_lds: false, caption, columns: PIECES, rows }
}
