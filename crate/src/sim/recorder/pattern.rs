//! The shape of an access, apart from where it starts.
//!
//! An instruction mostly repeats one shape at other addresses. Conflicts, and which lanes' bytes lie together, depend on
//! the shape alone, so they are worked out only when it changes.

use std::ops::Range;

use super::touch::{Conflicts, Space, Touch};
use crate::sim::alu::MAX_LANES;
use crate::target::Target;
use crate::target::memory::BANK_BYTES;

pub struct Pattern {
    /// The last access that had another shape.
    model: Touch,
    /// The distinct bytes of the model, ascending.
    runs: Vec<Range<u64>>,
    pub conflicts: Conflicts,
}

fn first_address(touch: &Touch) -> u64 {
    touch.addresses[touch.lanes.trailing_zeros() as usize % MAX_LANES]
}

/// Sorts runs of bytes, and joins those that touch.
pub fn merge(runs: &mut Vec<Range<u64>>) {
    runs.sort_unstable_by_key(|run| run.start);
    runs.dedup_by(|next, last| {
        let touches = next.start <= last.end;
        last.end = if touches { last.end.max(next.end) } else { last.end };
        touches
    });
}

impl Pattern {
    pub fn new(touch: &Touch, target: &Target) -> Self {
        let mut pattern = Self { model: touch.clone(), runs: Vec::new(), conflicts: Conflicts::default() };
        pattern.analyse(target);
        pattern
    }

    pub fn follow(&mut self, touch: &Touch, target: &Target) {
        if !self.fits(touch, target) {
            self.model.clone_from(touch);
            self.analyse(target);
        }
    }

    /// The distinct bytes of the access that was last followed, ascending.
    pub fn runs(&self, touch: &Touch) -> impl Iterator<Item = Range<u64>> {
        let shift = self.shift(touch);
        self.runs.iter().map(move |run| run.start.wrapping_add(shift)..run.end.wrapping_add(shift))
    }

    fn shift(&self, touch: &Touch) -> u64 {
        first_address(touch).wrapping_sub(first_address(&self.model))
    }

    fn fits(&self, touch: &Touch, target: &Target) -> bool {
        let (model, shift) = (&self.model, self.shift(touch));
        let difference = |lane: usize| touch.addresses[lane].wrapping_sub(model.addresses[lane]) ^ shift;
        (model.space, model.lanes, model.bytes) == (touch.space, touch.lanes, touch.bytes)
            && (touch.space != Space::Lds || shift.is_multiple_of(BANK_BYTES.into()))
            && match touch.lanes == target.all_lanes() {
                // With no early end, this becomes a few vector instructions.
                true => (0..target.wave_size().min(MAX_LANES)).fold(0, |bits, lane| bits | difference(lane)) == 0,
                false => touch.active().all(|(lane, _)| difference(lane) == 0),
            }
    }

    fn analyse(&mut self, target: &Target) {
        let model = &self.model;
        self.runs.clear();
        self.runs.extend(model.active().map(|(_, start)| start..start + u64::from(model.bytes)));
        merge(&mut self.runs);
        self.conflicts = if model.space == Space::Lds { model.conflicts(target) } else { Conflicts::default() };
    }
}
