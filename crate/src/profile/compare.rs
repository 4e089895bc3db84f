//! Two profiles side by side.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use super::{Counts, LineProfile, Profile, grouped};
use crate::report::outputs;

const LINES_SHOWN: usize = 10;

/// A figure of which less is better.
struct Measure {
    name: &'static str,
    of: fn(&Counts) -> u64,
}

const MEASURES: [Measure; 9] = [
    Measure { name: "instructions", of: |counts| counts.executed },
    Measure { name: "idle lanes", of: |counts| counts.idle_lanes },
    Measure { name: "bank conflicts", of: |counts| counts.bank_conflicts },
    Measure { name: "cache lines", of: |counts| counts.cache_lines },
    Measure { name: "global bytes", of: |counts| counts.global_bytes_read + counts.global_bytes_written },
    Measure { name: "LDS bytes", of: |counts| counts.lds_bytes },
    Measure { name: "scratch bytes", of: |counts| counts.scratch_bytes },
    Measure { name: "stalls (modelled)", of: |counts| counts.stall_cycles },
    Measure { name: "cycles (modelled)", of: Counts::cycles },
];

/// Of the measures, those that are also compared line by line.
const BY_LINE: [usize; 4] = [0, 2, 3, 7];

outputs! {
    /// Each list has the worst change first.
    pub struct ProfileComparison {
        pub totals: Vec<ProfileChange>,
        /// Only what differs. Lines are paired by their number, so an edit that moves them shows as a change.
        pub lines: Vec<ProfileChange>,
    }

    pub struct ProfileChange {
        pub measure: &'static str,
        /// The line, in words.
        pub place: Option<String>,
        pub old: u64,
        pub new: u64,
    }
}

/// One line in the old profile and in the new.
#[derive(Default)]
struct Pair {
    place: String,
    counts: [Counts; 2],
}

pub fn compare(old: &Profile, new: &Profile) -> ProfileComparison {
    let change = |measure: &Measure, place, [old, new]: [&Counts; 2]| ProfileChange {
        measure: measure.name,
        place,
        old: (measure.of)(old),
        new: (measure.of)(new),
    };
    let mut totals: Vec<_> = MEASURES.iter().map(|measure| change(measure, None, [&old.totals, &new.totals])).collect();
    totals.push(ProfileChange {
        measure: "races",
        place: None,
        old: old.races.len() as u64,
        new: new.races.len() as u64,
    });
    totals.retain(|change| change.old + change.new > 0);
    totals.sort_by(|a, b| b.ratio().total_cmp(&a.ratio()));

    // Two versions of a kernel are often two files, so the name of a profile's main file does not count.
    let mut pairs: BTreeMap<(Option<&str>, u32), Pair> = BTreeMap::new();
    for (side, profile) in [old, new].into_iter().enumerate() {
        let sources = profile.instructions.iter().filter_map(|instruction| instruction.position.source.as_ref());
        let main = sources.map(|source| &source.file).next();
        for LineProfile { position, counts } in &profile.lines {
            let key = match &position.source {
                Some(source) => ((Some(&source.file) != main).then_some(&*source.file), source.line),
                // The IR behind a source is numbered anew by every edit.
                None if main.is_some() => continue,
                None => (None, position.line.unwrap_or(0)),
            };
            let pair = pairs.entry(key).or_default();
            (pair.place, pair.counts[side]) = (position.to_string(), *counts);
        }
    }
    let mut lines = Vec::new();
    for measure in BY_LINE.map(|index| &MEASURES[index]) {
        let whole = (measure.of)(&old.totals).max((measure.of)(&new.totals)).max(1) as f64;
        let changes =
            pairs.values().map(|Pair { place, counts: [old, new] }| change(measure, Some(place.clone()), [old, new]));
        let changes = changes.filter(|change| change.old != change.new);
        lines.extend(changes.map(|change| ((change.new as f64 - change.old as f64) / whole, change)));
    }
    lines.sort_by(|a, b| b.0.total_cmp(&a.0));
    ProfileComparison { totals, lines: lines.into_iter().map(|(_, change)| change).collect() }
}

impl ProfileChange {
    fn ratio(&self) -> f64 {
        self.new as f64 / self.old as f64
    }
}

impl Display for ProfileChange {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "  {:<18} {:>13} -> {:<13}", self.measure, grouped(self.old), grouped(self.new))?;
        match () {
            _ if self.old == self.new => write!(f, " {:>6}", "same")?,
            _ if self.old == 0 => write!(f, " {:>6}", "new")?,
            _ => write!(f, " {:>+5.0}%", 100.0 * (self.ratio() - 1.0))?,
        }
        self.place.iter().try_for_each(|place| write!(f, "  {place}"))
    }
}

impl Display for ProfileComparison {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "the launch")?;
        self.totals.iter().try_for_each(|change| writeln!(f, "{change}"))?;
        if !self.lines.is_empty() {
            writeln!(f, "by line")?;
        }
        // The largest losses stand at the top, and the largest gains at the bottom.
        let hidden = LINES_SHOWN / 2..self.lines.len().saturating_sub(LINES_SHOWN / 2);
        for (index, change) in self.lines.iter().enumerate() {
            if !hidden.contains(&index) {
                writeln!(f, "{change}")?;
            } else if index == hidden.start {
                writeln!(f, "  and {} smaller changes", hidden.len())?;
            }
        }
        Ok(())
    }
}
