//! A profile in a few lines, for a terminal and for the page's card.

use std::fmt::{self, Display, Formatter};

use super::{Loss, Profile, grouped};
use crate::names::demangle;
use crate::report::{counted, outputs};

const RACES_SHOWN: usize = 8;

const CAVEAT: &str = "Counts are exact. Cycles and stalls come from a model of one wave alone, not from a GPU.";

outputs! {
    /// One line of the summary.
    pub struct Total {
        pub label: &'static str,
        pub text: String,
    }
}

fn percent(part: u64, whole: u64) -> String {
    format!("{:.0}%", 100.0 * part as f64 / whole.max(1) as f64)
}

impl Profile {
    /// The totals in words, without those that are nil.
    pub fn summary(&self) -> Vec<Total> {
        let all = &self.totals;
        let mut totals = Vec::new();
        let mut add = |is_there: bool, label, text| totals.extend(is_there.then_some(Total { label, text }));
        let lanes = all.active_lanes as f64 / all.executed.max(1) as f64;
        add(true, "issued", format!("{} instructions, with {lanes:.1} lanes active on average", grouped(all.executed)));
        let stalled = percent(all.stall_cycles, all.cycles());
        add(true, "cycles", format!("{} by the model, {stalled} of them stalls", grouped(all.cycles())));
        let [read, written, lines, fewest] =
            [all.global_bytes_read, all.global_bytes_written, all.cache_lines, all.fewest_cache_lines].map(grouped);
        let global = format!("{read} bytes read and {written} written, in {lines} cache lines; the fewest is {fewest}");
        add(all.cache_lines > 0, "global", global);
        let [bytes, conflicts] = [all.lds_bytes, all.bank_conflicts].map(grouped);
        add(all.lds_bytes > 0, "LDS", format!("{bytes} bytes, with {conflicts} extra cycles for bank conflicts"));
        add(all.scratch_bytes > 0, "scratch", format!("{} bytes", grouped(all.scratch_bytes)));
        let [vector, float] = [all.vector_operations, all.float_operations].map(grouped);
        add(all.vector_operations > 0, "vector", format!("{vector} lane operations; {float} float operations"));
        let (matrix, busy) = (grouped(all.matrix_operations), percent(all.matrix_cycles, all.cycles()));
        add(all.matrix_cycles > 0, "matrix", format!("{matrix} operations; busy for {busy} of the modelled cycles"));
        totals
    }
}

impl Display for Loss {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}", self.message)?;
        self.advice.iter().try_for_each(|advice| write!(f, "; {advice}"))?;
        write!(f, "{}", if self.is_exact { "" } else { " (modelled)" })
    }
}

impl Display for Profile {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "profile of {} on {}", demangle(&self.kernel).escape_debug(), self.target)?;
        for Total { label, text } in self.summary() {
            writeln!(f, "  {label:<8} {text}")?;
        }
        if !self.losses.is_empty() {
            writeln!(f, "largest losses")?;
        }
        for (loss, rank) in self.losses.iter().zip(1..) {
            writeln!(f, "  {rank}. {loss}")?;
        }
        writeln!(f, "{}", if self.races.is_empty() { "no race".into() } else { counted(self.races.len(), "race") })?;
        for race in self.races.iter().take(RACES_SHOWN) {
            writeln!(f, "  {}", race.message)?;
        }
        if self.races.len() > RACES_SHOWN {
            writeln!(f, "  and {} more", self.races.len() - RACES_SHOWN)?;
        }
        writeln!(f, "{CAVEAT}")
    }
}
