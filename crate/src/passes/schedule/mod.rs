//! Instruction scheduling: before allocation for registers and latency, and afterwards for latency alone.

mod front;
mod pressure;
mod shrink;
mod sink;
mod spread;

use self::front::Schedule;
use self::pressure::{Demand, Direction, Pressure, SCALAR, VECTOR};
use self::sink::Candidates;
use self::spread::Room;
use crate::analysis::dependences::{Dependences, Prospect, may_stall};
use crate::analysis::{Cfg, Liveness};
use crate::diagnostic::Diagnostic;
use crate::ir::{BlockId, File, Function};
use crate::limits;
use crate::target::occupancy::{VECTOR_REGISTERS, VGPR_GRANULE, waves_by_vgprs};
use crate::target::{Op, Reg};

/// Alignment and the code made by allocation take a few more registers than there are live values. The last eight
/// SGPRs would cost a wave, too.
const ALLOCATION_SLACK: Pressure = [20, 2];
/// A block is tightened until it is this far below its limit, which leaves room for loads in flight.
const HEADROOM: i32 = 8;
/// Stalls below one part in this many are left.
const NEGLIGIBLE_STALLS: u32 = 100;
/// Stalls above one part in this many are worth these extra VGPRs to fill.
const HEAVY_STALLS: u32 = 8;
const STALL_FILLERS: i32 = 8;
/// One part in this many of the registers for loads is left for gaps.
const GAP_SHARE: i32 = 4;
/// How often a pass that overshoots its limit is tried.
const ATTEMPTS: usize = 3;
/// Each sinking needs the function's liveness anew, so only this many blocks get one.
const MOST_SINKINGS: usize = 4;
/// A block may grow by one part in this many to gain a wave.
const GROWTH_FOR_A_WAVE: usize = 8;
/// How many instructions are better than spilling one register.
const GROWTH_FOR_A_SPILL: usize = 6;

/// A block first gets the order that needs the fewest registers. It then spends registers on hiding latency, but never
/// so many that they cost a wave or a spill. It keeps its old order unless the new one is better.
pub fn before_allocation(function: &mut Function) -> Result<(), Diagnostic> {
    let mut liveness = liveness_of(function)?;
    // The block that needs the most decides what the others may use for nothing, so likely ones come first.
    let live = |liveness: &Liveness, block| liveness.live_out(block).len().max(liveness.live_in(block).len());
    let mut blocks: Vec<BlockId> = function.layout.iter().copied().filter(|&id| function[id].is_logical()).collect();
    let length = |block: BlockId| function[block].insts.iter().filter(|inst| inst.op != Op::debug_value).count();
    blocks.retain(|&block| length(block) > 1);
    blocks.sort_by_cached_key(|&block| !(live(&liveness[VECTOR], block) + length(block).isqrt()));
    let budget = [function.budget.sgprs.count.into(), function.budget.vgprs.count.min(Reg::VGPRS).into()];
    let mut scheduler = Scheduler { graph: Dependences::default(), demand: Demand::new(function), budget, taken: 0 };
    let mut sinkings = 0;
    for block in blocks {
        if scheduler.has_nothing_to_gain(function, block, &liveness) {
            continue;
        }
        let (mut present, mut tight) = scheduler.survey(function, block, &liveness);
        let peak = tight.peak[VECTOR];
        if peak > scheduler.limit([0, 0])[VECTOR] && sinkings < MOST_SINKINGS {
            sinkings += 1;
            let candidates = Candidates::find(function, block, &liveness);
            if let Some(count) = scheduler.moves_worth_making(&candidates.gains, peak, tight.order.len()) {
                candidates.apply(function, count);
                liveness = liveness_of(function)?;
                scheduler.demand = Demand::new(function);
                (present, tight) = scheduler.survey(function, block, &liveness);
            }
        }
        if let Some(order) = scheduler.better_order(present, tight) {
            scheduler.graph.reorder(&mut function[block].insts, &order);
        }
    }
    Ok(())
}

/// No pass needs liveness earlier, so this is where its size is limited for all.
fn liveness_of(function: &Function) -> Result<[Liveness; 2], Diagnostic> {
    let of = |file| {
        Liveness::within(limits::LIVE_VALUES, function, &Cfg::of(function, file), file)
            .ok_or_else(|| limits::too_much_live(function.span))
    };
    Ok([of(File::Scalar)?, of(File::Vector)?])
}

/// Fills stalls and hazard slots, as far as the registers' reuse allows. A block changes only if that makes it faster.
pub fn after_allocation(function: &mut Function) {
    let mut graph = Dependences::default();
    for block in function.layout.clone() {
        if Prospect::of(&function[block].insts) > Prospect::None {
            graph.build(function, block);
            if let (_, Some(order)) = graph.fastest_order() {
                graph.reorder(&mut function[block].insts, &order);
            }
        }
    }
}

/// The most VGPRs that allow as many waves as this many do.
fn occupancy_step(vgprs: i32) -> i32 {
    (VECTOR_REGISTERS / waves_by_vgprs(vgprs as u32).max(1) / VGPR_GRANULE * VGPR_GRANULE) as i32
}

struct Scheduler {
    graph: Dependences,
    demand: Demand,
    budget: Pressure,
    /// The VGPRs that the function is already known to need.
    taken: i32,
}

impl Scheduler {
    /// Whether nothing in the block can stall, and no order of it needs more registers than the function has taken.
    fn has_nothing_to_gain(&self, function: &Function, block: BlockId, liveness: &[Liveness; 2]) -> bool {
        let mut most = liveness.each_ref().map(|liveness| liveness.live_in(block).len() as i32);
        let mut add = |value| most[function.file(value) as usize] += 1;
        function[block].phis.iter().flat_map(|phi| &phi.def).copied().for_each(&mut add);
        for inst in &function[block].insts {
            if may_stall(inst) {
                return false;
            }
            inst.defined().for_each(&mut add);
        }
        let limit = self.limit([0, 0]);
        most[VECTOR] <= self.taken.min(limit[VECTOR]) && most[SCALAR] <= limit[SCALAR]
    }

    /// Turns to a block. Returns its present order and its tightest.
    fn survey(&mut self, function: &Function, block: BlockId, liveness: &[Liveness; 2]) -> (Schedule, Schedule) {
        self.graph.build(function, block);
        self.demand.build(function, block, &self.graph, liveness);
        let present = Schedule { peak: self.demand.peak(), order: self.graph.present_order().collect() };
        let tight = self.tightest(&present);
        (present, tight)
    }

    /// Of sinkings with these `gains`, the least that gains the most waves or avoids the most spills at a fair price.
    fn moves_worth_making(&self, gains: &[(usize, i32)], peak: i32, length: usize) -> Option<usize> {
        let (mut best, mut needed) = (None, peak + ALLOCATION_SLACK[VECTOR]);
        for &(moves, freed) in gains {
            let left = peak + ALLOCATION_SLACK[VECTOR] - freed;
            let is_worth_it = match needed > self.budget[VECTOR] {
                true => moves <= GROWTH_FOR_A_SPILL * freed as usize,
                false => {
                    occupancy_step(left.max(self.taken)) < occupancy_step(needed) && moves * GROWTH_FOR_A_WAVE <= length
                }
            };
            if is_worth_it {
                (best, needed) = (Some(moves), left.max(self.taken.min(self.budget[VECTOR])));
            }
        }
        best
    }

    fn better_order(&mut self, present: Schedule, tight: Schedule) -> Option<Vec<u32>> {
        let limit = self.limit(tight.peak);
        // Loads of several widths leave gaps between them, and an allocator that closes a gap must wait for the load.
        let spare = (limit[VECTOR] - tight.peak[VECTOR]).max(0);
        let gaps = if self.mixes_load_widths() { spare / GAP_SHARE } else { 0 };
        let (fast, cycles) = self.spread(tight, [limit[SCALAR], limit[VECTOR] - gaps]);
        let cost = |peak: Pressure, cycles: u32| {
            let excess = |file: usize| (peak[file] - limit[file]).max(0);
            (4 * excess(VECTOR) + excess(SCALAR), self.price(peak, cycles))
        };
        let is_better = fast.order != present.order
            && cost(fast.peak, cycles) < cost(present.peak, self.graph.cycles(self.graph.present_order()));
        self.taken = self.taken.max(if is_better { fast.peak } else { present.peak }[VECTOR]);
        is_better.then_some(fast.order)
    }

    /// Whether no one width accounts for nearly all the registers that the block loads.
    fn mixes_load_widths(&self) -> bool {
        let mut by_width = [0; 5];
        for (_, effect) in self.graph.nodes.iter().zip(&self.demand.effects).filter(|(node, _)| node.is_slow) {
            let width = effect.born[VECTOR] + effect.dead[VECTOR];
            by_width[width.min(4) as usize] += width;
        }
        8 * by_width.into_iter().fold(0, i32::max) < 7 * by_width.iter().sum::<i32>()
    }

    /// A register that costs no wave is worth about one cycle in a hundred.
    fn price(&self, peak: Pressure, cycles: u32) -> i64 {
        i64::from(cycles) * i64::from(peak[VECTOR].max(self.taken) + 64)
    }

    /// The pressure that loses no wave and spills nothing, given what the block needs at the least.
    fn limit(&self, least: Pressure) -> Pressure {
        let vgprs = self.budget[VECTOR].min(occupancy_step(least[VECTOR].max(self.taken)));
        let sgprs = (self.budget[SCALAR] - ALLOCATION_SLACK[SCALAR]).max(self.budget[SCALAR] * 3 / 4);
        [sgprs, vgprs - ALLOCATION_SLACK[VECTOR]]
    }

    /// The order with the least pressure that can be found, or the present one if less would gain nothing.
    fn tightest(&self, present: &Schedule) -> Schedule {
        let (graph, demand) = (&self.graph, &self.demand);
        let limit = self.limit([0, 0]);
        let comfortable = limit[VECTOR] - HEADROOM;
        let least = demand.top[VECTOR].max(demand.bottom[VECTOR]);
        let excess = |schedule: &Schedule, vgprs: i32| {
            4 * (schedule.peak[VECTOR] - vgprs.max(least)).max(0) + (schedule.peak[SCALAR] - limit[SCALAR]).max(0)
        };
        let free = self.taken.min(comfortable);
        let mut best = present.clone();
        // Says whether a wave or a spill is still at stake, which the dearer orders are kept for.
        let mut offer = |schedule: &Schedule| {
            if excess(schedule, free) < excess(&best, free) {
                best = schedule.clone();
            }
            excess(&best, comfortable) > 0
        };
        if excess(present, free) > 0 {
            let sunk = shrink::take_free_nodes(graph, demand, &present.order, Direction::Up);
            if offer(&sunk) && offer(&shrink::take_free_nodes(graph, demand, &sunk.order, Direction::Down)) {
                let deep = shrink::depth_first(graph, demand);
                if offer(&deep) {
                    offer(&shrink::take_free_nodes(graph, demand, &deep.order, Direction::Down));
                }
            }
        }
        best
    }

    /// The order with its latencies hidden as far as `limit` allows, and its cycles.
    fn spread(&self, mut schedule: Schedule, limit: Pressure) -> (Schedule, u32) {
        let (graph, demand) = (&self.graph, &self.demand);
        let (mut cycles, slots) = (graph.cycles(schedule.order.iter().copied()), graph.slots());
        let allowed = pressure::max(limit, schedule.peak);
        let has_loads = graph.nodes.iter().any(|node| node.is_slow);
        for direction in [Direction::Up, Direction::Down] {
            let stalls = cycles - slots;
            if stalls == 0 || stalls * NEGLIGIBLE_STALLS < cycles {
                break;
            }
            let is_heavy = direction == Direction::Down && has_loads && stalls * HEAVY_STALLS > cycles;
            let free = schedule.peak[VECTOR].max(self.taken) + if is_heavy { STALL_FILLERS } else { 0 };
            let mut room = Room { for_loads: limit, otherwise: [limit[SCALAR], free.min(limit[VECTOR])] };
            for _ in 0..ATTEMPTS {
                let spread = spread::hide_latency(graph, demand, &schedule.order, direction, room);
                let less = [SCALAR, VECTOR].map(|file| (allowed[file] - spread.peak[file]).min(0));
                if less == [0, 0] {
                    let new = graph.cycles(spread.order.iter().copied());
                    if self.price(spread.peak, new) < self.price(schedule.peak, cycles) {
                        (schedule, cycles) = (spread, new);
                    }
                    break;
                }
                // Getting back to the given order took more than was left.
                room = Room {
                    for_loads: pressure::add(room.for_loads, less),
                    otherwise: pressure::add(room.otherwise, less),
                };
            }
        }
        (schedule, cycles)
    }
}
