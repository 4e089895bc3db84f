//! Looks for a padding of an array's rows that would end a bank conflict.
//!
//! Lanes that go down a column are a row apart, so their stride gives the row. Each candidate moves every recorded
//! address by its row's number times the padding, and counts the conflicts again. That is done for all accesses of the
//! same part of LDS, so that no advice cures one line at the cost of another, and paddings keep all of them aligned.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Row, Run};
use crate::sim::recorder::{Conflicts, Space, Touch};
use crate::target::memory::BANK_BYTES;

/// In units of the widest access.
const MOST_PADDING: u64 = 8;
/// A lane's stride may also be a few rows.
const MOST_ROWS_APART: u64 = 4;

/// The distance between neighbouring lanes, if at least half of them agree on one.
pub fn usual_stride(touch: &Touch) -> Option<u64> {
    let addresses: Vec<u64> = touch.active().map(|(_, address)| address).collect();
    let mut counts: FxHashMap<u64, usize> = FxHashMap::default();
    addresses.array_windows().for_each(|[a, b]| *counts.entry(a.abs_diff(*b)).or_default() += 1);
    let (stride, count) = counts.into_iter().max_by_key(|&(stride, count)| (count, stride))?;
    (2 * count >= addresses.len()).then_some(stride)
}

fn recorded<'a>(row: &Row<'a>) -> impl Iterator<Item = &'a Touch> + use<'a> {
    let all = row.record.traffic.iter().flat_map(|traffic| traffic.samples.iter().flatten().chain(&traffic.worst));
    all.filter(|touch| touch.space == Space::Lds)
}

fn extent(row: &Row) -> Option<Range<u64>> {
    let ends = || recorded(row).flat_map(|touch| touch.active().map(|(_, at)| (at, at + u64::from(touch.bytes))));
    Some(ends().map(|(start, _)| start).min()?..ends().map(|(_, end)| end).max()?)
}

#[derive(Clone, Copy)]
struct Padding {
    /// Where the first row starts.
    base: u64,
    row_bytes: u64,
    bytes: u64,
}

impl Padding {
    /// Over the recorded executions of an instruction.
    fn conflicts(self, run: &Run, row: &Row) -> Conflicts {
        let mut all = Conflicts::default();
        for touch in recorded(row) {
            let addresses = touch.addresses.map(|at| at + at.saturating_sub(self.base) / self.row_bytes * self.bytes);
            let Conflicts { extra_cycles, ways } = Touch { addresses, ..touch.clone() }.conflicts(run.target);
            all = Conflicts { extra_cycles: all.extra_cycles + extra_cycles, ways: all.ways.max(ways) };
        }
        all
    }

    /// An estimate for the whole run.
    fn cost(self, run: &Run, rows: &[&Row]) -> f64 {
        let each = |row: &&Row| {
            let executions = row.record.traffic.as_ref().map_or(1, |traffic| traffic.samples.len() + 1);
            f64::from(self.conflicts(run, row).extra_cycles) * row.counts.executed as f64 / executions as f64
        };
        rows.iter().map(each).sum()
    }
}

pub(super) fn advise(run: &Run, culprit: &Row) -> Option<String> {
    let (own, worst) = (extent(culprit)?, culprit.record.traffic.as_ref()?.worst.first()?);
    let stride = usual_stride(worst)?;
    let overlaps = |row: &&Row| extent(row).is_some_and(|other| other.start < own.end && own.start < other.end);
    let neighbours: Vec<&Row> = run.rows.iter().filter(overlaps).collect();
    let base = neighbours.iter().filter_map(|row| extent(row)).map(|extent| extent.start).min()?;
    let widest = neighbours.iter().flat_map(|row| recorded(row)).map(|touch| touch.bytes.next_power_of_two()).max()?;
    let step = u64::from(widest.max(BANK_BYTES));

    let unpadded = Padding { base, row_bytes: 1, bytes: 0 };
    let (mut best, mut least) = (None, unpadded.cost(run, &neighbours));
    let own_cost = unpadded.cost(run, &[culprit]);
    let all_banks = u64::from(run.target.lds_phases(worst.bytes, false).banks * BANK_BYTES);
    // A short stride is no row, but a gap after every round of the banks spreads it just as well.
    let rows = (1..=MOST_ROWS_APART).filter(|&apart| stride % apart == 0).map(|apart| stride / apart);
    for row_bytes in rows.filter(|&bytes| bytes >= all_banks / 4).chain([all_banks]).filter(|bytes| bytes % step == 0) {
        for bytes in (1..=MOST_PADDING).map(|count| count * step) {
            let padding = Padding { base, row_bytes, bytes };
            // The culprit alone is much cheaper to try, and rules out most.
            if padding.cost(run, &[culprit]) >= least.min(own_cost) {
                continue;
            }
            let cost = padding.cost(run, &neighbours);
            if cost < least {
                (best, least) = (Some(padding), cost);
            }
        }
    }

    let padding = best?;
    let (before, after) = (unpadded.conflicts(run, culprit).ways, padding.conflicts(run, culprit).ways);
    let outcome = if after == 1 { "would have none".into() } else { format!("would make it {after}-way") };
    let [words, more] = [padding.row_bytes, padding.bytes].map(|bytes| bytes / u64::from(BANK_BYTES));
    (after < before).then(|| match stride % padding.row_bytes {
        0 => format!("a row of {} words of {BANK_BYTES} bytes, in place of {words}, {outcome}", words + more),
        _ => format!("a gap of {} bytes after every {} {outcome}", padding.bytes, padding.row_bytes),
    })
}
