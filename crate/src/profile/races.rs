//! The races that the recorder found, in words.

use rustc_hash::FxHashSet;
use serde::Deserialize;

use super::{Position, Run, grouped};
use crate::report::outputs;
use crate::sim::recorder::{Party, Race, RaceKind, Recording};

outputs! {
    #[derive(Deserialize)]
    pub struct RaceReport {
        pub kind: RaceKind,
        /// Of the two accesses, in the order in which they ran. A read of what nothing wrote is both.
        pub assembly_lines: [u32; 2],
        pub positions: [Position; 2],
        pub message: String,
    }
}

/// One for each pair of lines, since an unrolled loop repeats its race.
pub(super) fn describe(run: &Run, recording: &Recording) -> Vec<RaceReport> {
    let (mut reports, mut seen) = (Vec::new(), FxHashSet::default());
    for race in &recording.races {
        let positions = race.parties.map(|party| run.row(party.pc).position.clone());
        let mut lines = [0, 1].map(|side| (positions[side].key(), race.parties[side].is_write));
        lines.sort();
        if seen.insert((race.kind, lines)) {
            let assembly_lines = [0, 1].map(|side| positions[side].assembly_line);
            reports.push(RaceReport { kind: race.kind, assembly_lines, message: message(race, &positions), positions });
        }
    }
    reports
}

fn message(race: &Race, [first_line, second_line]: &[Position; 2]) -> String {
    let [first, second] = race.parties;
    let word = format!("byte {} of {}", grouped(race.offset), race.memory);
    let wave = |party: Party| format!("wave {} of workgroup {}", party.wave, party.group);
    let verb = |party: Party| if party.is_write { "writes" } else { "reads" };
    let (one, other) = (wave(first), wave(second));
    match race.kind {
        RaceKind::Race => {
            let missing = if first.group == second.group { "barrier or atomic" } else { "atomic" };
            format!(
                "{one} {} {word} at {first_line}, and {other} {} it at {second_line}, with no {missing} between them",
                verb(first),
                verb(second)
            )
        }
        RaceKind::UnwrittenRead => format!("{one} reads {word} at {first_line}, and nothing has written it"),
        RaceKind::StaleScalarLoad => format!(
            "{one} writes {word} at {first_line}, and {other} reads it with a scalar load at {second_line}; the \
             scalar cache may still have the old value"
        ),
    }
}
