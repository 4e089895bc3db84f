//! The largest losses of a launch, in words.
//!
//! Each line can lose in four counted ways, which are weighed in clocks: one for an extra LDS cycle, for an extra cache
//! line and for a cache line's worth of scratch, and an issue slot for a whole wave's worth of idle lanes. Those that come to a
//! fiftieth of the time spent issuing are ranked first. Stalls follow, since they are modelled, and other waves may
//! well hide them.

use serde::Deserialize;

use super::{Counts, Position, Row, Run, grouped, padding};
use crate::report::outputs;
use crate::sim::recorder::{Space, Touch, Traffic, Verb};

const SHOWN: usize = 3;
/// A loss is worth naming if the launch's time is at most so many times as much.
const NEGLIGIBLE: u64 = 50;

outputs! {
    #[derive(Deserialize)]
    pub struct Loss {
        pub kind: LossKind,
        /// Of the line's worst instruction.
        #[serde(flatten)]
        pub position: Position,
        /// Whether it was counted, and not modelled.
        pub is_exact: bool,
        pub message: String,
        /// Only what has been tried on the recorded addresses.
        pub advice: Option<String>,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum LossKind {
    BankConflicts,
    CacheLines,
    Scratch,
    Divergence,
    Stall,
}

impl LossKind {
    const ALL: [Self; 5] = [Self::BankConflicts, Self::CacheLines, Self::Scratch, Self::Divergence, Self::Stall];

    fn clocks(self, counts: &Counts, run: &Run) -> u64 {
        match self {
            Self::BankConflicts => counts.bank_conflicts,
            Self::CacheLines => counts.cache_lines - counts.fewest_cache_lines,
            Self::Scratch => counts.scratch_bytes.div_ceil(run.target.memory.cache_line_bytes.into()),
            Self::Divergence => counts.idle_lanes * run.target.clocks_per_slot() / run.target.wave_size() as u64,
            Self::Stall => counts.stall_cycles * run.target.clocks_per_slot(),
        }
    }
}

struct Candidate<'a> {
    kind: LossKind,
    clocks: u64,
    /// Those of the line's instructions that have a share in it.
    rows: Vec<&'a Row<'a>>,
}

pub(super) fn largest(run: &Run, lines: &[Vec<&Row>], totals: &Counts) -> Vec<Loss> {
    let mut candidates = Vec::new();
    for (line, kind) in lines.iter().flat_map(|line| LossKind::ALL.map(|kind| (line, kind))) {
        let clocks = kind.clocks(&line.iter().map(|row| &row.counts).sum(), run);
        let whole = if kind == LossKind::Stall { totals.cycles() } else { totals.executed };
        if clocks > 0 && clocks * NEGLIGIBLE >= whole * run.target.clocks_per_slot() {
            let has_share = |row: &&Row| match kind {
                LossKind::Divergence => row.counts.idle_lanes > 0,
                _ => kind.clocks(&row.counts, run) > 0,
            };
            candidates.push(Candidate { kind, clocks, rows: line.iter().copied().filter(has_share).collect() });
        }
    }
    candidates.sort_by_key(|candidate| (candidate.kind == LossKind::Stall, std::cmp::Reverse(candidate.clocks)));
    candidates.iter().take(SHOWN).map(|candidate| describe(run, candidate, totals)).collect()
}

fn describe(run: &Run, Candidate { kind, rows, .. }: &Candidate, totals: &Counts) -> Loss {
    // The first of equals is the one that a reader meets first.
    let worst =
        rows.iter().rev().max_by_key(|row| kind.clocks(&row.counts, run)).expect("some instruction has a share");
    let (counts, place): (Counts, _) = (rows.iter().map(|row| &row.counts).sum(), &worst.position);
    let traffic = worst.record.traffic.as_deref();
    let mut advice = None;
    let message = match kind {
        LossKind::BankConflicts => {
            advice = padding::advise(run, worst);
            let ways = rows.iter().filter_map(|row| row.record.traffic.as_ref()).map(|traffic| traffic.ways).max();
            let (verb, cycles) = (verb(traffic, Space::Lds), grouped(counts.bank_conflicts));
            format!(
                "{place} {verb} LDS with a {}-way bank conflict, which costs {cycles} extra cycles",
                ways.unwrap_or(1)
            )
        }
        LossKind::CacheLines => {
            let (touched, fewest) = (grouped(counts.cache_lines), grouped(counts.fewest_cache_lines));
            let verb = verb(traffic, Space::Global);
            let cause = touch_in(traffic, Space::Global).and_then(|touch| scatter(touch, run)).unwrap_or_default();
            format!("{place} {verb} {touched} cache lines, where {fewest} would hold its bytes{cause}")
        }
        LossKind::Scratch => format!("{place} moves {} bytes to and from scratch", grouped(counts.scratch_bytes)),
        LossKind::Divergence => {
            let (executed, lanes) = (grouped(counts.executed), run.target.wave_size());
            let active = counts.active_lanes as f64 / counts.executed as f64;
            format!("{place} runs {executed} vector instructions with {active:.1} of {lanes} lanes active on average")
        }
        LossKind::Stall => {
            let (cycles, share) = (grouped(counts.stall_cycles), 100 * counts.stall_cycles / totals.cycles());
            let cause = match run.awaited_by(worst) {
                Some(row) => format!("waiting for `{}` at {}", run.target.mnemonic(row.record.inst.op), row.position),
                None => format!("at `{}`", run.target.mnemonic(worst.record.inst.op)),
            };
            format!("{place} stalls for {cycles} cycles, {share}% of a wave's time, {cause}")
        }
    };
    Loss { kind: *kind, position: place.clone(), is_exact: *kind != LossKind::Stall, message, advice }
}

fn touch_in(traffic: Option<&Traffic>, space: Space) -> Option<&Touch> {
    traffic?.worst.iter().find(|touch| touch.space == space)
}

fn verb(traffic: Option<&Traffic>, space: Space) -> &'static str {
    match touch_in(traffic, space).map(|touch| touch.verb) {
        Some(Verb::Write) => "writes",
        Some(Verb::Update { .. }) => "updates",
        _ => "reads",
    }
}

/// Why the lanes of an access take more lines than they need, if their addresses show it.
fn scatter(touch: &Touch, run: &Run) -> Option<String> {
    let (stride, line_bytes) = (padding::usual_stride(touch)?, run.target.memory.cache_line_bytes);
    if stride > u64::from(touch.bytes) {
        return Some(format!(": neighbouring lanes are {} bytes apart", grouped(stride)));
    }
    let addresses: Vec<u64> = touch.active().map(|(_, address)| address).collect();
    let offset = addresses[0] % u64::from(line_bytes);
    let is_one_run = addresses.array_windows().all(|[a, b]| a + u64::from(touch.bytes) == *b);
    (is_one_run && offset > 0).then(|| format!(": its first lane is {offset} bytes into a line of {line_bytes}"))
}
