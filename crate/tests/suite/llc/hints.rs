//! Are `s_delay_alu` and `s_clause` where llc would put them? Each kind is taken out of Regatta's assembly, and llc's
//! pass puts in its own. These tests have nothing to judge unless `REGATTA_GPU` names a GPU with those instructions.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use regatta::target::Op;

use super::waits::{differences, judge_generated, judge_stored};
use crate::support::gpu;

/// The hints of one kind, over all programs.
#[derive(Debug, Default)]
struct Tally {
    ours: AtomicUsize,
    theirs: AtomicUsize,
    /// The places at which either has one, and the other has none or another.
    disputed: AtomicUsize,
}

impl Tally {
    fn add(&self, ours: Option<u32>, theirs: Option<u32>) {
        self.ours.fetch_add(ours.is_some().into(), Ordering::Relaxed);
        self.theirs.fetch_add(theirs.is_some().into(), Ordering::Relaxed);
        self.disputed.fetch_add((ours != theirs).into(), Ordering::Relaxed);
    }
}

fn judge_programs(judge: impl Fn(&Path, &str) -> Result<Vec<String>, String> + Sync) {
    let named = |folder: &Path, name: &str, assembly: &str| {
        let found = judge(folder, assembly).unwrap_or_else(|complaint| vec![complaint]);
        found.into_iter().take(3).map(|finding| format!("{name}: {finding}")).collect()
    };
    judge_stored(named);
    judge_generated(0..5, named);
}

#[test]
#[ignore = "needs LLVM 22"]
fn llc_puts_the_same_delays() {
    if !gpu().has(Op::s_delay_alu) {
        return;
    }
    let tally = Tally::default();
    judge_programs(|folder, assembly| {
        differences(folder, assembly, "amdgpu-insert-delay-alu", Some("S_DELAY_ALU"), |place| {
            // llc bundles the instructions that make an address, and so delays none of them. Here they are loose.
            if assembly.contains("s_getpc") {
                return None;
            }
            let (ours, theirs) = (place.ours.delay, place.theirs.delay);
            tally.add(ours, theirs);
            (ours != theirs).then(|| format!("has the delay {theirs:x?} and not {ours:x?}"))
        })
    });
    println!("{tally:?}");
    assert!(tally.ours.into_inner() > 100);
}

#[test]
#[ignore = "needs LLVM 22"]
fn llc_forms_the_same_clauses_but_for_those_with_one_scalar_base() {
    if !gpu().has(Op::s_clause) {
        return;
    }
    let tally = Tally::default();
    judge_programs(|folder, assembly| {
        // How many more instructions belong to the clause of each.
        let (mut ours_left, mut theirs_left) = (0u32, 0u32);
        differences(folder, assembly, "si-insert-hard-clauses", Some("S_CLAUSE"), |place| {
            let (joins_ours, joins_theirs) = (ours_left > 0, theirs_left > 0);
            ours_left = place.ours.clause.unwrap_or(ours_left.saturating_sub(1));
            theirs_left = place.theirs.clause.unwrap_or(theirs_left.saturating_sub(1));
            tally.add(place.ours.clause, place.theirs.clause);
            // Machine IR that is made from assembly does not say which object an address points into.
            let shares_base =
                scalar_base(place.text).is_some() && scalar_base(place.text) == scalar_base(place.previous);
            (joins_ours != joins_theirs && !shares_base).then(|| format!("has a clause: {joins_theirs},"))
        })
    });
    println!("{tally:?}");
    assert!(tally.ours.into_inner() > 10);
}

fn scalar_base(text: &str) -> Option<&str> {
    text.split([' ', ',']).skip(1).find(|word| word.starts_with('s') && !word.contains("scope") && *word != "slc")
}
