//! Picks the values that go to AGPRs, when the VGPRs are too few.
//!
//! Values that would need a copy between them if their classes differed form a *web*: a phi and its inputs, the units of
//! a matrix or memory operand, and a product and its accumulator. A web changes class as a whole. Its price is the
//! copies at its other definitions and uses, weighed by loop depth, and its worth is how much of its life is spent where
//! the pressure is too high. Webs are taken greedily, the best bargain first, until the VGPRs suffice.
//!
//! In a GEMM, that takes the operands that go from a load straight to a product, which are free, and then as many
//! accumulators as need be, which are copied once, after the loop. A web that would be copied in the loop in which it is
//! multiplied is never taken. The spiller does as well there, since it spills to AGPRs too, and it can choose among all
//! values.

use cranelift_entity::PrimaryMap;

use super::{class_leader, least_registers};
use crate::alloc::intervals::Intervals;
use crate::alloc::pressure::Pressure;
use crate::alloc::remat::{Recipes, fits_agpr};
use crate::alloc::ssa;
use crate::alloc::task::{Task, is_result};
use crate::analysis::tables::{identity_table, side_table};
use crate::ir::{Function, RegClass, Value};
use crate::trace::agprs as event;

/// The VGPRs are relieved until this many are free, for alignment and for the copies that pass through them.
const SLACK: usize = 16;
/// Webs that need no copy are taken until this many are, as long as the AGPRs keep as many free.
const AMPLE_SLACK: usize = 48;

/// Says whether it chose any value. `agprs` is how many there are.
pub fn run(task: &mut Task, pressure: &Pressure, agprs: usize) -> bool {
    let vgprs = task.capacity();
    let limit = vgprs - SLACK;
    if pressure.peak <= limit || agprs < least_registers(task.function) {
        return false;
    }
    let intervals = Intervals::new(task, &pressure.liveness);
    let constants = Recipes::for_constants(task);
    let mut in_vgprs = Profile::new(&intervals);
    let values = (1..task.function.value_count()).map(Value::new);
    in_vgprs.add(values.clone().filter(|&value| !constants.has(value)));

    // The first AGPR may cost a wave. That is too dear if the VGPRs would do, or would once constants are made again.
    let (function, budget) = (&*task.function, task.function.budget.vgprs.count);
    if function.waves_with(vgprs as u32) > function.waves_with(budget.into()) {
        let has_matrix_loop = task.matrix_loop_blocks().next().is_some();
        let would_do = if pressure.peak <= vgprs {
            !(has_matrix_loop && ssa::is_crowded(task, &intervals, pressure))
        } else {
            in_vgprs.peak + if has_matrix_loop { SLACK / 2 } else { 0 } <= vgprs
        };
        if would_do {
            return false;
        }
    }
    in_vgprs.add(values.filter(|&value| constants.has(value)));
    task.trace.record(|| event::Begin { pressure: pressure.peak, vgprs, agprs });

    let mut in_agprs = Profile::new(&intervals);
    let mut is_any_chosen = false;
    for web in best_first(task, find_webs(task, &constants), &in_vgprs, vgprs - AMPLE_SLACK) {
        let is_free = web.copied.weight == 0.0 && in_agprs.peak + AMPLE_SLACK < agprs;
        if !in_vgprs.exceeds(if is_free { vgprs - AMPLE_SLACK } else { limit }, &web.members) {
            continue;
        }
        // What the VGPRs still cannot hold will be spilled to the AGPRs above the class's, and must not be crowded out.
        let taken = |in_agprs: &Profile, in_vgprs: &Profile| in_agprs.peak + in_vgprs.peak.saturating_sub(vgprs);
        let allowed = taken(&in_agprs, &in_vgprs).max(agprs);
        // The AGPRs have gaps too. Their last few are given only to save a spill.
        let is_needed = in_vgprs.exceeds(vgprs, &web.members);
        let room = if is_needed { agprs } else { in_agprs.peak.max(agprs.saturating_sub(SLACK)) };
        in_vgprs.hand_over(&web.members, &mut in_agprs);
        if in_agprs.peak > room || taken(&in_agprs, &in_vgprs) > allowed {
            in_agprs.hand_over(&web.members, &mut in_vgprs);
            continue;
        }
        for &value in &web.members {
            task.function.set_class(value, RegClass::Agpr);
        }
        is_any_chosen = true;
        task.trace.record(|| event::Choose { values: web.members, copies: web.copied.units });
    }
    is_any_chosen
}

#[derive(Clone, Default)]
struct Web {
    members: Vec<Value>,
    /// The units of operands that can be AGPRs.
    direct: Mentions,
    /// Those that would need a copy.
    copied: Mentions,
}

#[derive(Clone, Copy, Default)]
struct Mentions {
    units: usize,
    /// Each counts as often as its block is taken to run.
    weight: f32,
    /// That of the most frequent.
    hottest: f32,
}

impl Mentions {
    fn add(&mut self, frequency: f32) {
        self.units += 1;
        self.weight += frequency;
        self.hottest = self.hottest.max(frequency);
    }
}

impl Web {
    fn suits_agprs(&self) -> bool {
        let is_copied_outside_loops = self.copied.hottest <= 1.0 && self.copied.weight <= self.direct.weight;
        self.direct.units > 0 && (self.copied.hottest < self.direct.hottest || is_copied_outside_loops)
    }
}

/// The webs that suit AGPRs and would relieve the VGPRs, by ascending price for their worth.
fn best_first(task: &Task, webs: Vec<Web>, in_vgprs: &Profile, limit: usize) -> Vec<Web> {
    let intervals = in_vgprs.intervals;
    // For each position, the sum of the frequencies of the earlier ones that are over the limit.
    let mut excess_before = vec![0.0];
    for &block in task.graph.order() {
        let frequency = f64::from(task.graph.frequency(block));
        for position in intervals.top(block)..intervals.block_end(block, task.function[block].insts.len()) {
            let is_over = in_vgprs.live[position as usize] > limit;
            excess_before.push(excess_before[position as usize] + if is_over { frequency } else { 0.0 });
        }
    }
    let mut priced = Vec::new();
    for web in webs.into_iter().filter(Web::suits_agprs) {
        let ranges = web.members.iter().flat_map(|&value| intervals.of(value).as_slice());
        let worth: f64 =
            ranges.map(|range| excess_before[range.end as usize] - excess_before[range.start as usize]).sum();
        if worth > 0.0 {
            priced.push((f64::from(web.copied.weight) / worth, worth, web));
        }
    }
    priced.sort_by(|(price, worth, _), (other_price, other_worth, _)| {
        price.total_cmp(other_price).then(other_worth.total_cmp(worth))
    });
    priced.into_iter().map(|(.., web)| web).collect()
}

fn find_webs(task: &Task, constants: &Recipes) -> Vec<Web> {
    let mut sets = join_values(task, constants);
    let mut webs = side_table(task.function.value_count(), Web::default());
    for &block in task.graph.order() {
        let frequency = task.graph.frequency(block);
        for result in task.phi_results(block) {
            webs[sets.root(result)].members.push(result);
        }
        for inst in &task.function[block].insts {
            for (index, operand) in task.operands(inst) {
                let is_direct = class_leader(inst, index).is_some();
                if is_direct && !is_result(inst, index) && splices_tuples(task.function, &operand.values) {
                    // It is copied together in either class, but no move takes two AGPRs at once.
                    webs[sets.root(operand.values[0])].copied.weight += frequency * operand.size() as f32 / 4.0;
                }
                for &value in &operand.values {
                    let web = &mut webs[sets.root(value)];
                    if is_result(inst, index) {
                        web.members.push(value);
                    }
                    if is_direct {
                        web.direct.add(frequency);
                    } else if !(is_result(inst, index) && constants.bits(value).is_some_and(fits_agpr)) {
                        web.copied.add(frequency);
                    }
                }
            }
        }
    }
    webs.values_mut().filter(|web| !web.members.is_empty()).map(std::mem::take).collect()
}

/// Whether a source has a part of one result beside other values.
fn splices_tuples(function: &Function, source: &[Value]) -> bool {
    let group = function.group(source[0]);
    let shared = source.iter().filter(|&&value| function.group(value).first == group.first).count();
    shared < source.len() && shared < group.size.into()
}

fn join_values(task: &Task, constants: &Recipes) -> DisjointSets {
    let function = &*task.function;
    let mut use_counts = side_table(function.value_count(), 0u32);
    for &block in task.graph.order() {
        let inputs = task.phis(block).flat_map(|phi| &phi.inputs).flat_map(|(_, inputs)| inputs).copied();
        for value in inputs.chain(function[block].insts.iter().flat_map(|inst| inst.used())) {
            use_counts[value] += 1;
        }
    }
    // One zero may start every accumulator. It is made again for each, and must not tie them all together.
    let is_shared_constant = |value: Value| constants.has(value) && use_counts[value] > 1;
    let can_join = |&value: &Value| !value.is_undef() && !is_shared_constant(value);

    let mut sets = DisjointSets(identity_table(function.value_count()));
    for &block in task.graph.order() {
        for phi in task.phis(block) {
            let inputs = phi.inputs.iter().flat_map(|(_, inputs)| inputs);
            sets.join_all(phi.def.iter().chain(inputs).copied().filter(can_join));
        }
        for inst in &function[block].insts {
            for (leader, _) in task.operands(inst).filter(|&(index, _)| class_leader(inst, index) == Some(index)) {
                let followers = task.operands(inst).filter(|&(index, _)| class_leader(inst, index) == Some(leader));
                sets.join_all(followers.flat_map(|(_, operand)| &operand.values).copied().filter(can_join));
            }
        }
    }
    sets
}

/// Union-find with path halving. The table has each value's parent.
struct DisjointSets(PrimaryMap<Value, Value>);

impl DisjointSets {
    fn root(&mut self, mut value: Value) -> Value {
        while self.0[value] != value {
            self.0[value] = self.0[self.0[value]];
            value = self.0[value];
        }
        value
    }

    fn join_all(&mut self, mut values: impl Iterator<Item = Value>) {
        let Some(first) = values.next() else { return };
        for value in values {
            let (a, b) = (self.root(first), self.root(value));
            self.0[a.max(b)] = a.min(b);
        }
    }
}

/// How many of some values are live at each position.
struct Profile<'a> {
    intervals: &'a Intervals,
    live: Vec<usize>,
    /// For each count, how many positions have it. This keeps the peak known when values are taken away.
    histogram: Vec<usize>,
    peak: usize,
}

impl<'a> Profile<'a> {
    fn new(intervals: &'a Intervals) -> Self {
        let positions = intervals.end as usize;
        Self { intervals, live: vec![0; positions], histogram: vec![positions], peak: 0 }
    }

    fn positions(&self, value: Value) -> impl Iterator<Item = usize> + use<'a> {
        self.intervals.of(value).as_slice().iter().flat_map(|range| range.start as usize..range.end as usize)
    }

    /// For many values at once, in a time that does not depend on how long they live.
    fn add(&mut self, values: impl Iterator<Item = Value>) {
        let mut changes = vec![0isize; self.live.len() + 1];
        for range in values.flat_map(|value| self.intervals.of(value).as_slice()) {
            changes[range.start as usize] += 1;
            changes[range.end as usize] -= 1;
        }
        let mut added = 0;
        for (position, change) in changes.into_iter().take(self.live.len()).enumerate() {
            added += change;
            self.set(position, self.live[position] + added as usize);
        }
    }

    fn set(&mut self, position: usize, count: usize) {
        if count >= self.histogram.len() {
            self.histogram.resize(count + 1, 0);
        }
        self.histogram[count] += 1;
        self.histogram[std::mem::replace(&mut self.live[position], count)] -= 1;
        self.peak = self.peak.max(count);
        while self.histogram[self.peak] == 0 {
            self.peak -= 1;
        }
    }

    fn hand_over(&mut self, values: &[Value], other: &mut Profile) {
        for &value in values {
            for position in self.positions(value) {
                self.set(position, self.live[position] - 1);
                other.set(position, other.live[position] + 1);
            }
        }
    }

    /// Whether the count is over the limit anywhere in these values' lives.
    fn exceeds(&self, limit: usize, values: &[Value]) -> bool {
        let mut positions = values.iter().flat_map(|&value| self.positions(value));
        self.peak > limit && positions.any(|position| self.live[position] > limit)
    }
}
