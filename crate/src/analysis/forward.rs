//! Solves a forward data-flow problem whose state at a block's entry only grows.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;

use super::{BlockId, Cfg};
use crate::target::hazard::Tracker;

pub trait State: Clone + Default {
    /// Takes the worse of the two, and says whether that changed anything.
    fn merge(&mut self, other: &Self) -> bool;
}

impl State for Tracker {
    fn merge(&mut self, other: &Self) -> bool {
        Tracker::merge(self, other)
    }
}

/// `run` takes a state through a block. Its last call for each block that can be reached is with the final state, so it
/// can plan the block's changes as it goes. The earliest stale block comes first, so an inner loop settles before what
/// follows it.
pub fn solve<S: State>(cfg: &Cfg, at_start: S, mut run: impl FnMut(BlockId, &mut S)) {
    let Some(&first) = cfg.order().first() else { return };
    let mut entries = SecondaryMap::<BlockId, S>::new();
    entries[first] = at_start;
    let mut stale: BTreeSet<usize> = (0..cfg.order().len()).collect();
    while let Some(block) = stale.pop_first().map(|rank| cfg.order()[rank]) {
        let mut state = entries[block].clone();
        run(block, &mut state);
        for &successor in cfg.succs(block) {
            if entries[successor].merge(&state) {
                stale.insert(cfg.rank(successor));
            }
        }
    }
}
