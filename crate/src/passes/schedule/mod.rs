//! Instruction scheduling: before allocation for registers and latency, and afterwards for latency alone.
//!
//! Before allocation a block first gets the order that needs the fewest registers (`shrink`, and `sink` across blocks).
//! It then spends registers on hiding latency (`spread`), but never so many that they cost a wave or a spill
//! (`register_target`). A block with matrix products is first put in the order in which those need their operands
//! (`products`). It keeps its old order unless the new one is better, or its hints ask for another (`groups`).
//!
//! LLVM's scheduler for these GPUs has the same aims, but weighs pressure against latency at each pick, and schedules a
//! region again where that lost occupancy. Finding the tight order first tells what the block needs at the least, so
//! the target is known before any register is spent.

mod clauses;
mod front;
mod groups;
mod pressure;
mod products;
mod register_target;
mod shrink;
mod sink;
mod spread;

use std::cmp::Reverse;
use std::ops::Index;

pub use self::clauses::part_clauses;
use self::front::Schedule;
use self::pressure::{Demand, Direction, Pressure};
use self::products::Sequence;
use self::register_target::{RegisterTarget, excess};
use self::sink::{Candidates, Gain};
use self::spread::{Manner, Room};
use crate::analysis::cycles::Cycles;
use crate::analysis::dependences::{Dependences, Estimate, NodeId, Opportunity, may_stall};
use crate::analysis::{Cfg, Liveness};
use crate::diagnostic::Diagnostic;
use crate::ir::{BlockId, File, Function, text};
use crate::limits;
use crate::target::{Features, Op};
use crate::trace::{Field, Trace, schedule as event};

/// A block is tightened until it is this many VGPRs below its limit, which leaves room for loads in flight.
const HEADROOM: i32 = 8;
/// Stalls below one part in this many are left.
const NEGLIGIBLE_STALLS: u32 = 100;
/// Stalls above one part in this many are worth [`STALL_FILLERS`] extra VGPRs to fill.
const HEAVY_STALLS: u32 = 8;
const STALL_FILLERS: i32 = 8;
/// In a pipeline, each block is tried with so many extra VGPRs.
const INTERLEAVING_VGPRS: [i32; 2] = [2, 8];
/// Loads are of mixed widths if more than one part in this many of their registers is not of the commonest.
const MIXED_SHARE: i32 = 8;
/// Then one part in this many of the registers for loads is left for gaps.
const GAP_SHARE: i32 = 4;
/// In registers.
const WIDEST_LOAD: usize = 4;
/// A loop of matrix products may take longer by one part in this many to keep a wave.
const SLOWDOWN_FOR_A_WAVE: u32 = 2;
/// A block of matrix products whose peak is over its room keeps so many more VGPRs free elsewhere.
const RELIEF: i32 = 24;
/// Each sinking needs the function's liveness anew, so only this many blocks get one.
const MOST_SINKINGS: usize = 4;

pub fn before_allocation(function: &mut Function, trace: &mut Trace) -> Result<(), Diagnostic> {
    let mut scheduler = Scheduler {
        trace,
        graph: Dependences::default(),
        demand: Demand::new(function),
        liveness: LiveSets::new(function)?,
        target: RegisterTarget::new(function),
        sinkings: 0,
    };
    for block in blocks_by_need(function, &scheduler.liveness[File::Vector]) {
        if !scheduler.has_nothing_to_gain(function, block) {
            scheduler.schedule(function, block)?;
        }
    }
    Ok(())
}

/// Fills stalls and hazard slots, as far as the registers' reuse allows. A block changes only if that makes it faster.
pub fn after_allocation(function: &mut Function) {
    let mut graph = Dependences::default();
    for block in function.layout.clone() {
        if Opportunity::of(&function[block].insts) > Opportunity::None {
            graph.build(function, block);
            if let Some(order) = graph.fastest_order().order {
                graph.reorder(&mut function[block].insts, &order);
            }
        }
    }
}

/// On a GPU with dual issue: brings together the instructions that can pair in the registers that they got. Moves
/// and reloads are new since the first scheduler, and some of the pairs that it meant have ended up in one bank.
pub fn gather_pairs(function: &mut Function) {
    if !function.target.supports(Features::DUAL_ISSUE) {
        return;
    }
    let mut graph = Dependences::default();
    for block in function.layout.clone() {
        let insts = &function[block].insts;
        if insts.len() <= 2 || insts.iter().any(|inst| inst.op.is_scheduling_hint()) {
            continue;
        }
        graph.build(function, block);
        let (present, demand) = (graph.nodes().collect::<Vec<_>>(), Demand::none(&graph));
        let room = Room { for_loads: Pressure::ZERO, otherwise: Pressure::ZERO };
        let order = spread::hide_latency(&graph, &demand, &present, Manner::Patient(Direction::Down), room).order;
        if graph.estimate(order.iter().copied()).effort() < graph.estimate(present).effort() {
            graph.reorder(&mut function[block].insts, &order);
        }
    }
}

/// The blocks that have an order to choose. The one that needs the most VGPRs decides what the others may use for
/// nothing, so the likely ones come first: those with much live at an end, and the long ones.
fn blocks_by_need(function: &Function, liveness: &Liveness) -> Vec<BlockId> {
    let length = |block: BlockId| function[block].insts.iter().filter(|inst| inst.op != Op::debug_value).count();
    let live = |block: BlockId| liveness.live_out(block).len().max(liveness.live_in(block).len());
    let mut blocks = function.layout.clone();
    blocks.retain(|&block| function[block].is_logical() && length(block) > 1);
    blocks.sort_by_cached_key(|&block| Reverse(live(block) + length(block).isqrt()));
    blocks
}

/// The liveness of both files.
struct LiveSets {
    scalar: Liveness,
    vector: Liveness,
}

impl LiveSets {
    /// No pass needs liveness earlier, so this is where its size is limited for all.
    fn new(function: &Function) -> Result<Self, Diagnostic> {
        let of = |file| {
            Liveness::within(limits::LIVE_VALUES, function, &Cfg::of(function, file), file)
                .ok_or_else(|| limits::too_much_live(function.span))
        };
        Ok(Self { scalar: of(File::Scalar)?, vector: of(File::Vector)? })
    }
}

impl Index<File> for LiveSets {
    type Output = Liveness;

    fn index(&self, file: File) -> &Liveness {
        match file {
            File::Scalar => &self.scalar,
            File::Vector => &self.vector,
        }
    }
}

struct Scheduler<'a> {
    trace: &'a mut Trace,
    /// Both are of the block at hand.
    graph: Dependences,
    demand: Demand,
    liveness: LiveSets,
    target: RegisterTarget,
    /// For how many blocks sinking has been tried.
    sinkings: usize,
}

/// An order with the time that it takes.
struct Timed {
    schedule: Schedule,
    estimate: Estimate,
}

impl Scheduler<'_> {
    /// Whether nothing in the block can stall, and no order of it needs more registers than the function does already.
    fn has_nothing_to_gain(&self, function: &Function, block: BlockId) -> bool {
        let body = &function[block];
        if body.insts.iter().any(|inst| may_stall(function.target, inst) || inst.op.is_scheduling_hint()) {
            return false;
        }
        // As if no value died.
        let mut most = Pressure::from_fn(|file| self.liveness[file].live_in(block).len());
        let phi_results = body.phis.iter().flat_map(|phi| &phi.def).copied();
        for value in phi_results.chain(body.insts.iter().flat_map(|inst| inst.defined())) {
            most[function.file(value)] += 1;
        }
        most.fits(self.target.limit()) && most.vgprs <= self.target.needed_vgprs
    }

    fn schedule(&mut self, function: &mut Function, block: BlockId) -> Result<(), Diagnostic> {
        let mut present = self.turn_to(function, block);
        let mut tight = self.tighten(&present);
        // What sinking frees is an estimate, so it may take a second round.
        while tight.peak.vgprs > self.target.limit().vgprs - self.target.matrix_slack
            && self.sink_into(function, block, &tight)?
        {
            present = self.turn_to(function, block);
            tight = self.tighten(&present);
        }

        self.target.record(block, tight.peak.vgprs, self.trace);
        let least = tight.peak.vgprs;
        let room = self.room(least, least);
        let mut fast = if self.has_products() {
            self.schedule_products(function, block, &tight, room)
        } else {
            self.spread(tight, room)
        };

        let limit = self.target.limit_for(least);
        let is_hinted = self.follow_hints(function, block, &mut fast, room);
        let is_better = fast.schedule.order != present.order
            && (is_hinted
                || self.target.cost(fast.schedule.peak, fast.estimate, limit)
                    < self.target.cost(present.peak, self.graph.estimate(self.graph.nodes()), limit));
        self.trace.record(|| event::Order {
            block,
            old_vgprs: present.peak.vgprs,
            old_cycles: self.graph.cycles(self.graph.nodes()),
            new_vgprs: fast.schedule.peak.vgprs,
            new_cycles: fast.estimate.cycles,
            changed: is_better,
        });
        if is_better {
            self.graph.reorder(&mut function[block].insts, &fast.schedule.order);
        }
        let peak = if is_better { fast.schedule.peak } else { present.peak };
        self.target.needed_vgprs = self.target.needed_vgprs.max(peak.vgprs);
        Ok(())
    }

    /// The pressure that a block which needs `least` VGPRs may reach for speed, with the waves that `vgprs` leave.
    fn room(&self, least: i32, vgprs: i32) -> Pressure {
        let room = self.target.room_for(vgprs);
        // Loads of several widths leave gaps between them, and an allocator that closes a gap must wait for the load.
        let gaps = if self.mixes_load_widths() { (room.vgprs - least).max(0) / GAP_SHARE } else { 0 };
        Pressure { vgprs: room.vgprs - gaps, ..room }
    }

    /// The pipe's time is worth all the registers that cost no wave. It is worth a wave too, if that leaves a loop next
    /// to no room for loads in flight, so that they would wait for each other.
    fn schedule_products(&mut self, function: &Function, block: BlockId, tight: &Schedule, room: Pressure) -> Timed {
        let (mut fast, least) = (self.feed_products(tight, room), tight.peak.vgprs);
        if least + HEADROOM > room.vgprs
            && let Some(vgprs) = self.target.next_step(least)
            && Cycles::new(&Cfg::linear(function)).depth(block) > 0
        {
            let roomy = self.feed_products(tight, self.room(least, vgprs));
            if roomy.estimate.cycles + roomy.estimate.cycles / SLOWDOWN_FOR_A_WAVE < fast.estimate.cycles {
                fast = roomy;
                self.target.record(block, fast.schedule.peak.vgprs, self.trace);
            }
        }
        self.target.needed_vgprs = self.target.needed_vgprs.max(fast.schedule.peak.vgprs);
        fast
    }

    /// Builds the block's graph and demand, and returns its present order.
    fn turn_to(&mut self, function: &Function, block: BlockId) -> Schedule {
        self.graph.build(function, block);
        self.demand.build(function, block, &self.graph, &self.liveness);
        Schedule { peak: self.demand.peak(self.graph.nodes()), order: self.graph.nodes().collect() }
    }

    /// Sinks code into a block whose `tight` order is over the limit, if that pays. Says whether it did.
    fn sink_into(&mut self, function: &mut Function, block: BlockId, tight: &Schedule) -> Result<bool, Diagnostic> {
        if self.sinkings == MOST_SINKINGS {
            return Ok(false);
        }
        self.sinkings += 1;
        let candidates = Candidates::find(function, block, self.liveness[File::Vector].live_in(block));
        let (peak, limit) = (tight.peak.vgprs, self.target.limit().vgprs);
        let gain_at = |vgprs| self.target.worthwhile_gain(&candidates.gains, vgprs, tight.order.len());
        let gains = [peak, peak + self.target.matrix_slack].into_iter().filter_map(gain_at);
        let Some(Gain { moves, freed }) = gains.max_by_key(|gain| gain.freed) else {
            let Gain { moves, freed } = candidates.gains.last().copied().unwrap_or_default();
            self.trace.record(|| event::NoSink { block, peak, limit, freed, moves });
            return Ok(false);
        };
        candidates.apply(function, moves);
        self.trace.record(|| event::Sink { block, peak, limit, freed, moves });
        for inst in &function[block].insts[..moves] {
            self.trace.record(|| event::Sunk { block, inst: Field::Inst(inst.id, text::inst(function, inst).into()) });
        }
        self.liveness = LiveSets::new(function)?;
        self.demand = Demand::new(function);
        Ok(true)
    }

    /// The order with the least pressure that can be found, or the present one if less would gain nothing.
    fn tighten(&self, present: &Schedule) -> Schedule {
        let (graph, demand, limit) = (&self.graph, &self.demand, self.target.limit());
        // No order gets below what is live at the ends.
        let at_ends = demand.top.vgprs.max(demand.bottom.vgprs);
        let goal = |vgprs: i32| Pressure { vgprs: vgprs.max(at_ends), ..limit };
        // Below the first, no wave or spill is at stake. Below the second, fewer registers would not even be counted.
        let (safe, free) = (goal(limit.vgprs - HEADROOM), goal(self.target.needed_vgprs.min(limit.vgprs - HEADROOM)));
        let is_at_stake = |best: &Schedule| excess(best.peak, safe) > 0;
        let keep_better = |best: &mut Schedule, other: &Schedule| {
            if excess(other.peak, free) < excess(best.peak, free) {
                *best = other.clone();
            }
        };

        let mut best = present.clone();
        if excess(present.peak, free) == 0 {
            return best;
        }
        // Each further order takes time, and strays further from the input's, so it is only tried for high stakes.
        let sunk = shrink::take_free_nodes(graph, demand, &present.order, Direction::Up);
        keep_better(&mut best, &sunk);
        if is_at_stake(&best) {
            keep_better(&mut best, &shrink::take_free_nodes(graph, demand, &sunk.order, Direction::Down));
        }
        if is_at_stake(&best) {
            let deep = shrink::depth_first(graph, demand);
            keep_better(&mut best, &deep);
            if is_at_stake(&best) {
                keep_better(&mut best, &shrink::take_free_nodes(graph, demand, &deep.order, Direction::Down));
            }
        }
        if is_at_stake(&best) && self.has_products() {
            for sequence in [Sequence::AsGiven, Sequence::ByStep] {
                let mut order = products::by_deadline(graph, demand, &present.order, sequence);
                for direction in [Direction::Down, Direction::Up] {
                    order = shrink::take_free_nodes(graph, demand, &order.order, direction);
                    keep_better(&mut best, &order);
                }
            }
        }
        best
    }

    fn has_products(&self) -> bool {
        self.graph.nodes().any(|node| self.graph[node].pipe_slots > 0)
    }

    /// Whether no one width accounts for nearly all the registers that the block loads.
    fn mixes_load_widths(&self) -> bool {
        let mut by_width = [0; WIDEST_LOAD + 1];
        for node in self.graph.nodes().filter(|&node| self.graph[node].is_vector_load) {
            let effect = &self.demand.effects[node];
            let width = effect.live_defs.vgprs + effect.dead_defs.vgprs;
            by_width[(width as usize).min(WIDEST_LOAD)] += width;
        }
        let (total, commonest) = (by_width.iter().sum::<i32>(), by_width.into_iter().fold(0, i32::max));
        (total - commonest) * MIXED_SHARE > total
    }

    /// The order with its latencies hidden as far as `limit` allows.
    fn spread(&self, tight: Schedule, limit: Pressure) -> Timed {
        let has_loads = self.graph.nodes().any(|node| self.graph[node].is_vector_load);
        let (mut best, slots) = (self.timed(tight), self.graph.slots());
        for direction in [Direction::Up, Direction::Down] {
            let cycles = best.estimate.cycles;
            let stalls = cycles.saturating_sub(slots);
            if stalls == 0 || stalls * NEGLIGIBLE_STALLS < cycles {
                break;
            }
            let is_heavy = direction == Direction::Down && has_loads && stalls * HEAVY_STALLS > cycles;
            self.try_spreading(&mut best, direction, if is_heavy { STALL_FILLERS } else { 0 }, limit);
        }
        self.interleave(best, limit)
    }

    /// In a pipeline, independent work must stand between any result and its use, and may issue in pairs. That takes
    /// a few registers for each chain that is under way.
    fn interleave(&self, mut best: Timed, limit: Pressure) -> Timed {
        if self.graph.is_pipelined() {
            for extra in INTERLEAVING_VGPRS {
                self.try_spreading(&mut best, Direction::Down, extra, limit);
            }
        }
        best
    }

    /// Fills the short stalls of `best` with the help of so many `extra` VGPRs, if that is worth them.
    fn try_spreading(&self, best: &mut Timed, direction: Direction, extra: i32, limit: Pressure) {
        let free = best.schedule.peak.vgprs.max(self.target.needed_vgprs) + extra;
        let room = Room { for_loads: limit, otherwise: Pressure { vgprs: free.min(limit.vgprs), ..limit } };
        let spread = self.hide_latency(&best.schedule.order, Manner::Patient(direction), room);
        if self.target.price(spread.schedule.peak, spread.estimate)
            < self.target.price(best.schedule.peak, best.estimate)
        {
            *best = spread;
        }
    }

    /// The fastest of a few orders that overlap the other work with the matrix products.
    fn feed_products(&self, tight: &Schedule, limit: Pressure) -> Timed {
        let (graph, demand) = (&self.graph, &self.demand);
        // Where registers are short even so, spilling and packing need room in the rest of the block too.
        let vgprs = if tight.peak.vgprs > limit.vgprs { limit.vgprs - RELIEF } else { limit.vgprs };
        let limit = Pressure { vgprs, sgprs: limit.sgprs.max(tight.peak.sgprs) };
        let room = Room { for_loads: limit, otherwise: limit };
        let mut best: Option<Timed> = None;
        for sequence in [Sequence::AsGiven, Sequence::ByStep] {
            let mut order = products::by_deadline(graph, demand, &tight.order, sequence);
            if !order.peak.fits(limit) {
                order = shrink::take_free_nodes(graph, demand, &order.order, Direction::Down);
            }
            if order.peak.fits(limit) {
                let spread = self.hide_latency(&order.order, Manner::Eager, room);
                best = best.into_iter().chain([spread]).min_by_key(|timed| timed.estimate.effort());
            }
        }
        best.unwrap_or_else(|| self.hide_latency(&tight.order, Manner::Eager, room))
    }

    /// Rearranges an order as the block's hints ask, unless it has none or that would spill. Says whether it did.
    fn follow_hints(&mut self, function: &Function, block: BlockId, fast: &mut Timed, limit: Pressure) -> bool {
        let insts = &function[block].insts;
        if !insts.iter().any(|inst| inst.op.is_scheduling_hint()) {
            return false;
        }
        let grouped = groups::arrange(function.target, &self.graph, insts, &fast.schedule.order);
        let room = Room { for_loads: limit, otherwise: limit };
        let hinted = self.hide_latency(&grouped.order, Manner::Around(&grouped.members), room);
        let peak = hinted.schedule.peak;
        let followed =
            peak.vgprs <= (self.target.spill_limit().vgprs - self.target.matrix_slack).max(fast.schedule.peak.vgprs);
        self.trace.record(|| event::Hints {
            block,
            members: grouped.members.iter().count(),
            vgprs: peak.vgprs,
            followed,
        });
        if followed {
            *fast = hinted;
        }
        followed
    }

    fn hide_latency(&self, order: &[NodeId], manner: Manner, room: Room) -> Timed {
        self.timed(spread::hide_latency(&self.graph, &self.demand, order, manner, room))
    }

    fn timed(&self, schedule: Schedule) -> Timed {
        Timed { estimate: self.graph.estimate(schedule.order.iter().copied()), schedule }
    }
}
