//! One function compiled under a series of VGPR caps.

use super::Explanation;
use crate::Options;

outputs! {
    pub struct SweepPoint {
        pub cap: u16,
        /// Stores and reloads, those of callees included.
        pub spills: usize,
        pub instructions: usize,
        /// 0 for a function that is not a kernel.
        pub waves: u32,
    }
}

const MOST_POINTS: u16 = 24;

/// The caps worth trying, from the first that takes nothing away, downwards.
pub fn caps(source: &str, function: usize, options: &Options) -> Vec<u16> {
    let Ok(uncapped) = Explanation::new(source, &Options { max_vgprs: None, ..options.clone() }) else {
        return Vec::new();
    };
    let Some(report) = uncapped.function(function).map(|subject| subject.report()) else { return Vec::new() };
    // Each step divides the allocation granule, so every step of occupancy is among the caps.
    let step = [1, 2, 4, 8].into_iter().find(|step| report.vgprs.used <= step * MOST_POINTS).unwrap_or(8);
    (1..=report.vgprs.used.div_ceil(step)).rev().map(|steps| steps * step).collect()
}

/// `None` if the cap in the options is too small to compile with.
pub fn point(source: &str, function: usize, options: &Options) -> Option<SweepPoint> {
    let report = Explanation::new(source, options).ok()?.function(function)?.report();
    Some(SweepPoint {
        cap: options.max_vgprs?,
        spills: report.spills_with_callees.stores + report.spills_with_callees.reloads,
        instructions: report.instructions,
        waves: report.occupancy.map_or(0, |occupancy| occupancy.waves),
    })
}
