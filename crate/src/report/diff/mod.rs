//! Two compiles or builds compared: their figures by function and by loop, and their assembly line by line.

mod align;
mod text;

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffOp, capture_diff_slices};

pub use self::align::{AlignedRow, align, unified};
use super::form::VERSION;
use super::{Explanation, FunctionReport, Loop, Occupancy, Report};

outputs! {
    pub struct Diff {
        pub version: u32,
        /// The worst change first.
        pub functions: Vec<FunctionDiff>,
    }

    pub struct FunctionDiff {
        /// The new one's, if it has one.
        pub name: String,
        pub display_name: String,
        /// Its index in each report.
        pub old: Option<usize>,
        pub new: Option<usize>,
        pub verdict: Verdict,
        /// The most telling first. There are none unless both sides have it.
        pub figures: Vec<Figure>,
        /// The worst change first.
        pub loops: Vec<LoopDiff>,
    }

    pub struct LoopDiff {
        pub old: Option<Loop>,
        pub new: Option<Loop>,
        pub verdict: Verdict,
        pub figures: Vec<Figure>,
    }

    pub struct Figure {
        pub name: &'static str,
        pub old: u32,
        pub new: u32,
        pub is_worse: bool,
    }

    /// In the order in which they are listed, but that the first two go by how bad their worst figure is.
    #[derive(Copy, Eq, PartialOrd, Ord)]
    pub enum Verdict {
        /// Some figure is worse, and none is better.
        Worse,
        Mixed,
        Added,
        Removed,
        Better,
        Same,
    }
}

pub fn diff(old: &Explanation, new: &Explanation) -> Diff {
    Diff::new(&old.report(), &new.report())
}

impl Diff {
    pub fn new(old: &Report, new: &Report) -> Self {
        let compare = |(old_index, new_index): (Option<usize>, Option<usize>)| {
            let (before, after) = (old_index.map(|at| &old.functions[at]), new_index.map(|at| &new.functions[at]));
            let named = after.or(before).expect("a pair has a side");
            let both = before.zip(after);
            let figures = both.map(|(before, after)| function_figures(before, after)).unwrap_or_default();
            let loops = both.map(|(before, after)| compare_loops(&before.loops, &after.loops)).unwrap_or_default();
            let all = figures.iter().chain(loops.iter().flat_map(|changed| &changed.figures));
            FunctionDiff {
                name: named.name.clone(),
                display_name: named.display_name.clone(),
                old: old_index,
                new: new_index,
                verdict: Verdict::of(before.is_some(), after.is_some(), all),
                figures,
                loops,
            }
        };
        let mut functions: Vec<FunctionDiff> =
            pair_functions(&old.functions, &new.functions).into_iter().map(compare).collect();
        functions.sort_by_key(|function| severity(function.verdict, &function.figures));
        Self { version: VERSION, functions }
    }
}

impl Figure {
    /// For a figure of which less is better.
    fn cost(name: &'static str, old: usize, new: usize) -> Self {
        Self { name, old: old as u32, new: new as u32, is_worse: new > old }
    }

    pub fn has_changed(&self) -> bool {
        self.old != self.new
    }
}

impl Verdict {
    fn of<'a>(has_old: bool, has_new: bool, figures: impl Iterator<Item = &'a Figure> + Clone) -> Self {
        let changed = figures.filter(|figure| figure.has_changed());
        match (changed.clone().any(|figure| figure.is_worse), changed.clone().any(|figure| !figure.is_worse)) {
            _ if !has_old => Self::Added,
            _ if !has_new => Self::Removed,
            (true, true) => Self::Mixed,
            (true, false) => Self::Worse,
            (false, true) => Self::Better,
            (false, false) => Self::Same,
        }
    }
}

/// Sorts by the most telling figure that got worse, and then by how much; without one, by the like that got better.
fn severity(verdict: Verdict, figures: &[Figure]) -> impl Ord + use<> {
    let has_worse = matches!(verdict, Verdict::Worse | Verdict::Mixed);
    let rank = figures.iter().position(|figure| figure.has_changed() && figure.is_worse == has_worse);
    // In thousandths of the smaller, with 1 added so that a count may start from 0.
    let growth =
        |Figure { old, new, .. }: &Figure| 1000 * u64::from(old.abs_diff(*new)) / (u64::from(*old.min(new)) + 1);
    let size = rank.map_or(0, |rank| growth(&figures[rank]));
    (if has_worse { Verdict::Worse } else { verdict }, rank.unwrap_or(figures.len()), std::cmp::Reverse(size))
}

/// By symbol. If that leaves one on each side, they are taken for one function under two names.
fn pair_functions(old: &[FunctionReport], new: &[FunctionReport]) -> Vec<(Option<usize>, Option<usize>)> {
    let mut unpaired = FxHashMap::<&str, VecDeque<usize>>::default();
    for (index, function) in old.iter().enumerate() {
        unpaired.entry(&function.name).or_default().push_back(index);
    }
    let partner = |function: &FunctionReport| unpaired.get_mut(&*function.name)?.pop_front();
    let mut pairs: Vec<_> = new.iter().map(partner).zip((0..).map(Some)).collect();
    let mut removed: Vec<usize> = unpaired.into_values().flatten().collect();
    removed.sort_unstable();
    let added: Vec<usize> = (0..new.len()).filter(|&index| pairs[index].0.is_none()).collect();
    if let (&[before], &[after]) = (&removed[..], &added[..])
        && old[before].is_kernel == new[after].is_kernel
    {
        pairs[after].0 = removed.pop();
    }
    pairs.extend(removed.into_iter().map(|index| (Some(index), None)));
    pairs
}

fn function_figures(old: &FunctionReport, new: &FunctionReport) -> Vec<Figure> {
    let cost = |name, of: fn(&FunctionReport) -> usize| Figure::cost(name, of(old), of(new));
    let mut figures = vec![cost("findings", |it| it.findings.len())];
    if let (Some(before), Some(after)) = (&old.occupancy, &new.occupancy) {
        let percent = |occupancy: &Occupancy| 100 * occupancy.waves / occupancy.most_waves;
        let (name, old, new) = if before.most_waves == after.most_waves {
            ("waves", before.waves, after.waves)
        } else {
            ("occupancy in percent", percent(before), percent(after))
        };
        figures.push(Figure { name, old, new, is_worse: new < old });
    }
    figures.extend([
        cost("spills and reloads in loops", |it| it.spills_with_callees.in_loops),
        cost("spills", |it| it.spills_with_callees.stores),
        cost("reloads", |it| it.spills_with_callees.reloads),
        cost("scratch bytes", |it| it.spills_with_callees.scratch_bytes as usize),
        cost("VGPRs", |it| it.vgprs.used.into()),
        cost("LDS bytes", |it| it.occupancy.as_ref().map_or(0, |occupancy| occupancy.lds_bytes() as usize)),
        cost("instructions", |it| it.instructions),
        cost("VGPRs in use at the peak", |it| it.vgprs.final_peak.into()),
        cost("SGPRs", |it| it.sgprs.used.into()),
    ]);
    figures
}

fn loop_figures(old: &Loop, new: &Loop) -> Vec<Figure> {
    let cost = |name, of: fn(&Loop) -> usize| Figure::cost(name, of(old), of(new));
    vec![
        cost("spills", |it| it.spills),
        cost("reloads", |it| it.reloads),
        cost("instructions", |it| it.instructions),
        cost("matrix", |it| it.matrix),
        cost("moves", |it| it.moves),
        cost("waits", |it| it.waits),
        cost("peak", |it| it.peak.into()),
    ]
}

/// Loops have no names that last. They are paired in order, by their depth and by whether they have matrix products.
fn compare_loops(old: &[Loop], new: &[Loop]) -> Vec<LoopDiff> {
    let compare = |(before, after): (Option<usize>, Option<usize>)| {
        let (before, after) = (before.map(|at| &old[at]), after.map(|at| &new[at]));
        let figures = before.zip(after).map(|(before, after)| loop_figures(before, after)).unwrap_or_default();
        let verdict = Verdict::of(before.is_some(), after.is_some(), figures.iter());
        LoopDiff { old: before.cloned(), new: after.cloned(), verdict, figures }
    };
    let keys =
        |loops: &[Loop]| loops.iter().map(|it| u64::from(it.depth) << 1 | u64::from(it.matrix > 0)).collect::<Vec<_>>();
    let mut loops: Vec<LoopDiff> = pair_up(&keys(old), &keys(new)).into_iter().map(compare).collect();
    loops.sort_by_key(|changed| severity(changed.verdict, &changed.figures));
    loops
}

/// The indices of two sequences side by side, with equal items together. Where items give way to others, as many of
/// those as possible stand side by side too.
fn pair_up(old: &[u64], new: &[u64]) -> Vec<(Option<usize>, Option<usize>)> {
    let mut pairs = Vec::with_capacity(old.len().max(new.len()));
    for operation in capture_diff_slices(Algorithm::Myers, old, new) {
        let (mut before, mut after) = (DiffOp::old_range(&operation), operation.new_range());
        for _ in 0..before.len().max(after.len()) {
            pairs.push((before.next(), after.next()));
        }
    }
    pairs
}
