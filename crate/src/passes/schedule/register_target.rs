//! The register target: how many registers an order may use, and what they are worth in cycles.
//!
//! Registers cost nothing up to the next step at which a wave is lost, or up to the budget, where spilling starts. A
//! wave that LDS, whole workgroups or the kernel's own maximum rule out cannot be lost, so it makes no step. The
//! function's count is that of its worst block. So what one block is known to need is free for all the others, and the
//! target rises as blocks are scheduled.

use cranelift_entity::EntitySet;
use smallvec::SmallVec;

use super::pressure::Pressure;
use super::sink::Gain;
use crate::analysis::dependences::Estimate;
use crate::ir::{Block, BlockId, Function, Inst, Operand, Value};
use crate::target::{Format, Target};
use crate::trace::Trace;
use crate::trace::schedule::{self as event, Bound};

/// Alignment and the code made by allocation take a few more registers than there are live values. The last eight
/// SGPRs would cost a wave, too.
const ALLOCATION_SLACK: Pressure = Pressure { sgprs: 20, vgprs: 2 };
/// Wide tuples leave gaps, so a function with matrix products keeps this many more free of what merely saves time.
const MATRIX_SLACK: i32 = 6;
/// Over the limit, a VGPR counts as so many SGPRs: it spills to memory, and they only to lanes.
const EXCESS_VGPR_WEIGHT: i32 = 4;
/// An order's price is its cycles times its VGPRs plus this. For a kernel of a few dozen, one more VGPR must then save
/// about one cycle in a hundred.
const PRICE_BASE_VGPRS: i32 = 64;
/// A block may grow by one part in this many to gain a wave.
const GROWTH_FOR_A_WAVE: usize = 6;
/// How many instructions are better than spilling one register.
const GROWTH_FOR_A_SPILL: usize = 6;

pub struct RegisterTarget {
    gpu: &'static Target,
    budget: Pressure,
    /// The counts of VGPRs above which a wave is lost, in ascending order. The last is the whole file.
    steps: SmallVec<[i32; 8]>,
    pub matrix_slack: i32,
    /// The VGPRs that the function is already known to need.
    pub needed_vgprs: i32,
    /// The target that the trace last told of.
    reported_vgprs: Option<i32>,
}

/// The lesser is the better. Staying within the limit comes before any gain in time.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Cost {
    excess: i32,
    price: i64,
}

/// How far a peak is over a limit, as one number.
pub fn excess(peak: Pressure, limit: Pressure) -> i32 {
    peak.excess(limit).weighted(EXCESS_VGPR_WEIGHT)
}

/// The most registers that one block only accumulates in: they come from outside it, straight into a product. `None`
/// if the function has no products.
fn accumulators(function: &Function) -> Option<usize> {
    let has_product = |block: &&Block| block.insts.iter().any(|inst| inst.op.format() == Format::Mfma);
    let blocks = function.layout.iter().map(|&block| &function[block]).filter(has_product);
    let in_block = |block: &Block| {
        let mut defined: EntitySet<Value> = EntitySet::new();
        defined.extend(block.insts.iter().flat_map(Inst::defined));
        let sums =
            block.insts.iter().filter(|inst| inst.op.format() == Format::Mfma).filter_map(|inst| inst.tied_source(0));
        sums.flat_map(Operand::defined_values).filter(|&value| !defined.contains(value)).count()
    };
    blocks.map(in_block).max()
}

impl RegisterTarget {
    pub fn new(function: &Function) -> Self {
        // The rest of the vector budget is AGPRs, which take accumulators, and otherwise only spills.
        let (file, accumulators) = (function.target.registers.vgprs, accumulators(function));
        let vgprs = function.budget.vgprs.count.min(file + accumulators.unwrap_or(0).min(file.into()) as u16);
        let slack = if accumulators.is_some() { MATRIX_SLACK.min(i32::from(vgprs) / 16) } else { 0 };
        let budget = Pressure { sgprs: function.budget.sgprs.count.into(), vgprs: vgprs.into() };
        let mut steps = SmallVec::new();
        let mut step = 0;
        while step < function.target.vgprs_for_waves(1) {
            step = function.vgprs_at_same_occupancy(step + 1).max(step + 1);
            steps.push(step as i32);
        }
        Self { gpu: function.target, budget, steps, matrix_slack: slack, needed_vgprs: 0, reported_vgprs: None }
    }

    /// The pressure that spills nothing, and loses no wave that the function could still have.
    pub fn limit(&self) -> Pressure {
        self.limit_for(0)
    }

    /// The same for a block that needs this many VGPRs in any order.
    pub fn limit_for(&self, least_vgprs: i32) -> Pressure {
        let vgprs = self.vgprs_for(least_vgprs);
        // The slack may take no more than a quarter of a small budget.
        let sgprs = (self.budget.sgprs - ALLOCATION_SLACK.sgprs).max(self.budget.sgprs * 3 / 4);
        Pressure { sgprs, vgprs: vgprs - ALLOCATION_SLACK.vgprs }
    }

    /// The pressure that a block which needs this much may reach for speed. It takes AGPRs only if it must anyway.
    pub fn room_for(&self, least_vgprs: i32) -> Pressure {
        let (limit, file) = (self.limit_for(least_vgprs), i32::from(self.gpu.registers.vgprs) - ALLOCATION_SLACK.vgprs);
        let vgprs = if least_vgprs.max(self.needed_vgprs) <= file { limit.vgprs.min(file) } else { limit.vgprs };
        Pressure { vgprs: vgprs - self.matrix_slack, ..limit }
    }

    /// The fewest VGPRs that leave fewer waves than these, if the budget allows.
    pub fn next_step(&self, least_vgprs: i32) -> Option<i32> {
        Some(self.vgprs_for(least_vgprs) + 1).filter(|&vgprs| vgprs < self.budget.vgprs)
    }

    /// The pressure above which there are spills.
    pub fn spill_limit(&self) -> Pressure {
        self.limit_for(self.budget.vgprs)
    }

    /// The VGPRs to aim for, slack included.
    fn vgprs_for(&self, least_vgprs: i32) -> i32 {
        self.budget.vgprs.min(self.occupancy_step(least_vgprs.max(self.needed_vgprs)))
    }

    /// Reports the target for a block, unless it is that of the block before.
    pub fn record(&mut self, block: BlockId, least: i32, trace: &mut Trace) {
        let vgprs = self.vgprs_for(least);
        if self.reported_vgprs.replace(vgprs) != Some(vgprs) {
            let bound = if vgprs == self.budget.vgprs { Bound::Budget } else { Bound::Occupancy };
            let waves = self.gpu.waves_by_vgprs(vgprs as u32);
            trace.record(|| event::Target { block, live: least, vgprs, waves, bound, why: bound.meaning() });
        }
    }

    /// The most VGPRs that allow as many waves as this many do.
    fn occupancy_step(&self, vgprs: i32) -> i32 {
        let step = self.steps.iter().find(|&&step| step >= vgprs).or(self.steps.last());
        *step.expect("there is a step")
    }

    /// Weighs cycles against registers that cost no wave.
    pub fn price(&self, peak: Pressure, estimate: Estimate) -> i64 {
        estimate.effort() * i64::from(peak.vgprs.max(self.needed_vgprs) + PRICE_BASE_VGPRS)
    }

    pub fn cost(&self, peak: Pressure, estimate: Estimate, limit: Pressure) -> Cost {
        Cost { excess: excess(peak, limit), price: self.price(peak, estimate) }
    }

    /// Of the `gains` that sinking offers a block of `length` nodes with a peak of `vgprs`: the least that wins the most
    /// waves or avoids the most spills at a fair price.
    pub fn worthwhile_gain(&self, gains: &[Gain], vgprs: i32, length: usize) -> Option<Gain> {
        let without_sinking = vgprs + ALLOCATION_SLACK.vgprs;
        let (mut best, mut with_best) = (None, without_sinking);
        for &gain in gains {
            let with_gain = without_sinking - gain.freed;
            let is_worthwhile = if with_best > self.budget.vgprs {
                gain.moves <= GROWTH_FOR_A_SPILL * gain.freed as usize
            } else {
                let wins_wave = self.occupancy_step(with_gain.max(self.needed_vgprs)) < self.occupancy_step(with_best);
                wins_wave && gain.moves * GROWTH_FOR_A_WAVE <= length
            };
            if is_worthwhile {
                best = Some(gain);
                with_best = with_gain.max(self.needed_vgprs.min(self.budget.vgprs));
            }
        }
        best
    }
}
