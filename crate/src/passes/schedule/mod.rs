//! Instruction scheduling within blocks: before allocation for registers and latency, and afterwards for latency alone.

mod front;
mod pressure;
mod shrink;
mod spread;

use self::front::Schedule;
use self::pressure::{Demand, Direction, Pressure, SCALAR, VECTOR};
use self::spread::Room;
use crate::analysis::dependences::Dependences;
use crate::analysis::{Cfg, Liveness};
use crate::ir::{BlockId, File, Function};
use crate::target::Reg;
use crate::target::occupancy::{VECTOR_REGISTERS, VGPR_GRANULE, waves_by_vgprs};

/// A block first gets the order that needs the fewest registers. It then spends registers on hiding latency, but never
/// so many that they cost a wave or a spill. It keeps its old order unless the new one is better.
pub fn before_allocation(function: &mut Function) {
    let liveness = File::BOTH.map(|file| Liveness::new(function, &Cfg::of(function, file), file));
    // The block that needs the most decides what the others may use for nothing, so likely ones come first.
    let mut blocks: Vec<BlockId> = function.layout.iter().copied().filter(|&id| function[id].is_logical()).collect();
    let live = |block| liveness[VECTOR].live_out(block).len().max(liveness[VECTOR].live_in(block).len());
    blocks.sort_by_cached_key(|&block| !(live(block) + function[block].insts.len().isqrt()));
    let vgprs = function.budget.vgprs.count.min(Reg::VGPRS);
    let budget = [function.budget.sgprs.count.into(), vgprs.into()];
    let mut scheduler = Scheduler {
        graph: Dependences::default(),
        demand: Demand::new(function),
        budget,
        taken: blocks.iter().map(|&block| live(block) as i32).max().unwrap_or(0),
    };
    for block in blocks.into_iter() {
        if function[block].insts.len() < 2 {
            continue;
        }
        scheduler.graph.build(function, block);
        scheduler.demand.build(function, block, &scheduler.graph, &liveness);
        if let Some(order) = scheduler.better_order() {
            scheduler.graph.reorder(&mut function[block].insts, &order);
        }
    }
}

/// Fills stalls and hazard slots, as far as the registers' reuse allows. A block changes only if that makes it faster.
pub fn after_allocation(function: &mut Function) {
    let mut graph = Dependences::default();
    for block in function.layout.clone() {
        if function[block].insts.len() > 2 {
            graph.build(function, block);
            if let (_, Some(order)) = graph.fastest_order() {
                graph.reorder(&mut function[block].insts, &order);
            }
        }
    }
}

struct Scheduler {
    graph: Dependences,
    demand: Demand,
    budget: Pressure,
    /// The VGPRs that the function is already known to need.
    taken: i32,
}

/// Alignment makes an allocator need a few more registers than there are live values.
const ALLOCATION_SLACK: Pressure = [10, 2];

impl Scheduler {
    fn better_order(&mut self) -> Option<Vec<u32>> {
        let order = self.graph.identity();
        let present = Schedule { peak: self.demand.peak(&order), order };
        let present_cycles = self.graph.cycles(&present.order);
        let tight = self.tightest(&present);
        let limit = self.limit(tight.peak);
        let fast = self.spread(tight, limit);

        let cost = |peak: Pressure, cycles: u32| {
            let excess = |file: usize| (peak[file] - limit[file]).max(0);
            let registers = i64::from(peak[VECTOR].max(self.taken));
            // A register that costs no wave is worth about a cycle in a hundred.
            (4 * excess(VECTOR) + excess(SCALAR), i64::from(cycles) * (registers + 64))
        };
        let is_better = cost(fast.peak, self.graph.cycles(&fast.order)) < cost(present.peak, present_cycles);
        self.taken = self.taken.max(if is_better { fast.peak } else { present.peak }[VECTOR]);
        is_better.then_some(fast.order)
    }

    /// The pressure that loses no wave and spills nothing, given what the block needs at the least.
    fn limit(&self, least: Pressure) -> Pressure {
        let needed = least[VECTOR].max(self.taken) as u32;
        let step = VECTOR_REGISTERS / waves_by_vgprs(needed).max(1) / VGPR_GRANULE * VGPR_GRANULE;
        let vgprs = self.budget[VECTOR].min(step as i32) - ALLOCATION_SLACK[VECTOR];
        [(self.budget[SCALAR] - ALLOCATION_SLACK[SCALAR]).max(self.budget[SCALAR] * 3 / 4), vgprs]
    }

    /// The order with the least pressure that can be found, or the present one if less would gain nothing.
    fn tightest(&self, present: &Schedule) -> Schedule {
        let (graph, demand) = (&self.graph, &self.demand);
        let limit = self.limit([0, 0]);
        let enough = self.taken.min(limit[VECTOR] - 8);
        let cost = |schedule: &Schedule| {
            4 * (schedule.peak[VECTOR] - enough).max(0) + (schedule.peak[SCALAR] - limit[SCALAR]).max(0)
        };
        let mut best = present.clone();
        let mut offer = |schedule: &Schedule| {
            if cost(schedule) < cost(&best) {
                best = schedule.clone();
            }
            cost(&best) > 0
        };
        if cost(present) > 0 {
            let sunk = shrink::take_free_nodes(graph, demand, &present.order, Direction::Up);
            if offer(&sunk) {
                let lifted = shrink::take_free_nodes(graph, demand, &sunk.order, Direction::Down);
                if offer(&lifted) && lifted.peak[VECTOR] > 12 {
                    let deep = shrink::depth_first(graph, demand);
                    offer(&deep);
                    offer(&shrink::take_free_nodes(graph, demand, &deep.order, Direction::Down));
                }
            }
        }
        best
    }

    /// The order with its latencies hidden, as far as `limit` allows.
    fn spread(&self, mut schedule: Schedule, limit: Pressure) -> Schedule {
        let (graph, demand) = (&self.graph, &self.demand);
        let mut cycles = graph.cycles(&schedule.order);
        let allowed = pressure::max(limit, schedule.peak);
        for direction in [Direction::Up, Direction::Down] {
            let free = (schedule.peak[VECTOR].max(self.taken)).min(limit[VECTOR]);
            let mut room = Room { for_loads: limit, otherwise: [limit[SCALAR], free] };
            for _ in 0..3 {
                if cycles == graph.slots() {
                    break;
                }
                let spread = spread::hide_latency(graph, demand, &schedule.order, direction, room);
                let excess = [SCALAR, VECTOR].map(|file| -(spread.peak[file] - allowed[file]).max(0));
                if excess == [0, 0] {
                    let new = graph.cycles(&spread.order);
                    let price =
                        |peak: Pressure, cycles: u32| i64::from(cycles) * i64::from(peak[VECTOR].max(self.taken) + 64);
                    if price(spread.peak, new) < price(schedule.peak, cycles) {
                        (schedule, cycles) = (spread, new);
                    }
                    break;
                }
                // Getting back to the given order took more than was left.
                room.for_loads = pressure::add(room.for_loads, excess);
                room.otherwise = pressure::add(room.otherwise, excess);
            }
        }
        schedule
    }
}
