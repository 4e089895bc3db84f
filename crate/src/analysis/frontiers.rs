//! The order in which a wave runs the blocks, and where in it lanes may be waiting.
//!
//! This follows Diamos and others, "SIMD Re-Convergence at Thread Frontiers" (2011). The blocks are put in one order,
//! and the wave always runs the earliest block that has lanes, so lanes meet again as soon as they can. A block's
//! *frontier* is the set of later blocks at which lanes may be waiting while it runs. An edge can stay a plain jump
//! unless it would pass one of those. If it would, its own lanes have to wait at its target.
//!
//! The paper has hardware find the earliest waiting block at run time. Here the wave visits each in turn, so only the
//! nearest of a frontier matters. To give that order no backward steps, it is made of *stops*: one for each block, and
//! one at the end of each cycle, to which all its back edges lead. Every edge then goes forwards, even one into the
//! side of an irreducible cycle, so any graph will do.
//!
//! ```text
//! entry:  br %mask, yes, no        stop 0
//! yes:    br join                  stop 1    lanes may wait at 2, so the jump to 3 would pass them
//! no:     br join                  stop 2    lanes may wait at 3
//! join:                            stop 3
//! ```

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::{EntitySet, SecondaryMap};

use super::Cfg;
use super::cycles::{CycleId, Cycles};
use super::dominators::Dominators;
use super::edit::is_empty;
use super::tables::side_table;
use crate::ir::{BlockId, Condition, Exit, Function};

/// A place in the wave's order. A `usize` that is called a stop is an index into [`Frontiers::stops`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Block(BlockId),
    /// The end of a cycle, where all its back edges lead.
    Repeat(CycleId),
}

/// The moment from which lanes may wait at some later stop. These are ordered as the wave comes to them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Since {
    pub stop: usize,
    /// True for the block that they leave: they wait once it has run. False for the header of a loop that they may
    /// have left in an earlier iteration: they wait all through it.
    pub after: bool,
}

/// What is known of one stop.
#[derive(Clone, Copy, Debug, Default)]
pub struct Frontier {
    /// From when lanes may wait here, if they ever do.
    pub since: Option<Since>,
    /// The nearest later stop where lanes may wait, on arrival here.
    pub on_arrival: Option<usize>,
    /// The same while the block runs. The two differ only at a header.
    pub ahead: Option<usize>,
    /// How many later stops lanes may wait at.
    pub width: usize,
    /// The nearest earlier block whose lanes all come here, and with no others.
    pub same_lanes_as: Option<BlockId>,
}

pub struct Frontiers {
    pub cycles: Cycles,
    pub stops: Vec<Stop>,
    /// By stop.
    pub frontiers: Vec<Frontier>,
    /// The cycles that some lanes may leave while others go round again.
    pub divergent_exits: EntitySet<CycleId>,
    block_stops: SecondaryMap<BlockId, usize>,
    repeat_stops: SecondaryMap<CycleId, usize>,
}

pub fn is_divergent(exit: &Exit) -> bool {
    matches!(exit, Exit::Branch { condition: Condition::Mask(_), .. })
}

/// The CFG with each branch's targets in the order in which to run them. An empty block goes first, and so does one
/// that is `much_shorter` than the other: its lanes then join others at once, and few masks are live. Otherwise they go
/// as they are laid out.
pub fn ordered_cfg(function: &Function, much_shorter: &dyn Fn(BlockId, BlockId) -> bool) -> Cfg {
    let mut layout_positions = side_table(function.blocks.len(), 0);
    for (position, &block) in function.layout.iter().enumerate() {
        layout_positions[block] = position;
    }
    Cfg::new(function.blocks.len(), function.entry(), |block| {
        let mut targets = function[block].exit.targets();
        targets.sort_by_key(|&target| (!is_empty(&function[target]), layout_positions[target]));
        if let [first, second] = targets[..]
            && is_divergent(&function[block].exit)
            && much_shorter(second, first)
        {
            targets.reverse();
        }
        targets
    })
}

/// The order in which the wave runs the blocks.
pub fn wave_order(function: &Function, cycles: &Cycles) -> Vec<BlockId> {
    let mut order = cycles.order().to_vec();
    // Only an endless loop can follow the last return, and the wave must not end while lanes wait for it.
    if let Some(last_return) = order.iter().rposition(|&block| function[block].exit == Exit::Return) {
        order[last_return..].rotate_left(1);
    }
    order
}

/// The stops at which lanes may be waiting, during a sweep over the stops.
#[derive(Default)]
struct WaitingStops(BinaryHeap<Reverse<usize>>);

impl WaitingStops {
    fn insert(&mut self, stop: usize) {
        self.0.push(Reverse(stop));
    }

    /// Forgets those that the sweep has come to, and returns the nearest of the rest.
    fn advance_to(&mut self, stop: usize) -> Option<usize> {
        while let Some(&Reverse(nearest)) = self.0.peek() {
            if nearest > stop {
                return Some(nearest);
            }
            self.0.pop();
        }
        None
    }

    fn len(&self) -> usize {
        self.0.len()
    }
}

/// An edge, with the stop that it leads to.
#[derive(Clone, Copy)]
struct Jump {
    from: BlockId,
    to: usize,
}

impl Frontiers {
    /// The function has no critical edge and at most one return.
    pub fn new(function: &Function) -> Self {
        let cfg = ordered_cfg(function, &|_, _| false);
        let cycles = Cycles::new(&cfg);
        let mut block_stops = side_table(cfg.block_count(), 0);
        let mut repeat_stops = side_table(cycles.count(), 0);
        let mut stops = Vec::with_capacity(cfg.order().len() + cycles.count());
        for block in wave_order(function, &cycles) {
            block_stops[block] = stops.len();
            stops.push(Stop::Block(block));
            for cycle in cycles.around(block).take_while(|&cycle| cycles.blocks(cycle).last() == Some(&block)) {
                repeat_stops[cycle] = stops.len();
                stops.push(Stop::Repeat(cycle));
            }
        }

        let mut frontiers = Self {
            frontiers: vec![Frontier::default(); stops.len()],
            divergent_exits: EntitySet::new(),
            cycles,
            stops,
            block_stops,
            repeat_stops,
        };
        frontiers.find_waits(function);
        frontiers.find_nearest_waits();
        frontiers.find_same_lanes(&cfg);
        frontiers
    }

    pub fn stop_of(&self, block: BlockId) -> usize {
        self.block_stops[block]
    }

    pub fn repeat_of(&self, cycle: CycleId) -> usize {
        self.repeat_stops[cycle]
    }

    /// The block that lanes at this stop run next.
    pub fn block_at(&self, stop: usize) -> BlockId {
        match self.stops[stop] {
            Stop::Block(block) => block,
            Stop::Repeat(cycle) => self.cycles.header(cycle),
        }
    }

    /// The stop that an edge leads to. It always lies ahead.
    pub fn destination(&self, from: BlockId, to: BlockId) -> usize {
        match self.cycles.headed_by(to) {
            Some(cycle) if self.cycles.contains(cycle, from) => self.repeat_of(cycle),
            _ => self.stop_of(to),
        }
    }

    /// The cycles around a block that end before this stop, from the innermost outwards.
    fn cycles_left(&self, from: BlockId, stop: usize) -> impl Iterator<Item = CycleId> + '_ {
        self.cycles.around(from).take_while(move |&cycle| self.repeat_of(cycle) < stop)
    }

    /// Finds the edges whose lanes must wait: the far side of a divergent branch, and any edge that would pass waiting
    /// lanes. This sets [`Frontier::since`] and [`Self::divergent_exits`].
    ///
    /// One sweep is enough, but for this: lanes that leave late in a cycle are waiting during the next iteration, and
    /// an earlier exit may then pass them. So the exits that seemed free are looked at again at the cycle's end.
    fn find_waits(&mut self, function: &Function) {
        let mut waiting = WaitingStops::default();
        let mut free_exits: Vec<Jump> = Vec::new();
        for stop in 0..self.stops.len() {
            let nearest = waiting.advance_to(stop);
            let passed_by = |jump: Jump| nearest.filter(|&nearest| nearest < jump.to);
            match self.stops[stop] {
                Stop::Block(block) => {
                    let exit = &function[block].exit;
                    for target in exit.targets() {
                        let jump = Jump { from: block, to: self.destination(block, target) };
                        debug_assert!(jump.to > stop, "an edge leads backwards");
                        if is_divergent(exit) && jump.to > stop + 1 {
                            self.add_wait(jump, stop, &mut waiting);
                        } else if let Some(passed) = passed_by(jump) {
                            self.add_wait(jump, passed, &mut waiting);
                        } else if self.cycles_left(block, jump.to).next().is_some() {
                            free_exits.push(jump);
                        }
                    }
                }
                Stop::Repeat(cycle) => {
                    let first_inside = free_exits.partition_point(|jump| !self.cycles.contains(cycle, jump.from));
                    for jump in free_exits.split_off(first_inside) {
                        if let Some(passed) = passed_by(jump) {
                            self.add_wait(jump, passed, &mut waiting);
                        } else if jump.to > stop {
                            // It leaves this cycle too, and may leave the next.
                            free_exits.push(jump);
                        }
                    }
                }
            }
        }
    }

    /// The lanes of this jump wait at its target, while other lanes go on from the stop `others`.
    fn add_wait(&mut self, jump: Jump, others: usize, waiting: &mut WaitingStops) {
        let mut since = Since { stop: self.stop_of(jump.from), after: true };
        for cycle in self.cycles.around(jump.from) {
            let repeat = self.repeat_stops[cycle];
            if repeat >= jump.to {
                break;
            }
            since = Since { stop: self.block_stops[self.cycles.header(cycle)], after: false };
            if others <= repeat {
                self.divergent_exits.insert(cycle);
            }
        }
        match &mut self.frontiers[jump.to].since {
            Some(earlier) => *earlier = since.min(*earlier),
            unset => {
                *unset = Some(since);
                waiting.insert(jump.to);
            }
        }
    }

    /// A second sweep, now that it is known from when lanes wait at each stop.
    fn find_nearest_waits(&mut self) {
        let mut waits: Vec<(Since, usize)> = Vec::new();
        for (stop, frontier) in self.frontiers.iter().enumerate() {
            if let Some(since) = frontier.since {
                waits.push((since, stop));
            }
        }
        waits.sort_unstable();

        let mut waits = waits.into_iter().peekable();
        let mut waiting = WaitingStops::default();
        for (stop, frontier) in self.frontiers.iter_mut().enumerate() {
            let mut nearest_before = |now: Since| {
                while let Some((_, waits_at)) = waits.next_if(|&(since, _)| since < now) {
                    waiting.insert(waits_at);
                }
                waiting.advance_to(stop)
            };
            frontier.on_arrival = nearest_before(Since { stop, after: false });
            frontier.ahead = nearest_before(Since { stop, after: true });
            frontier.width = waiting.len();
        }
    }

    /// A block has the very lanes of a dominator in the same cycle, if no edge leaves the stretch of stops between the
    /// two, and no lanes are already waiting within it when the dominator runs.
    fn find_same_lanes(&mut self, cfg: &Cfg) {
        let dominators = Dominators::new(cfg);
        // The furthest jump of each earlier block. Once those that land by the current stop are popped, the top is the
        // latest block from which lanes may pass it.
        let mut passing: Vec<Jump> = Vec::new();
        for stop in 0..self.stops.len() {
            let Stop::Block(block) = self.stops[stop] else { continue };
            while passing.last().is_some_and(|jump| jump.to <= stop) {
                passing.pop();
            }

            // A dominator inside a cycle that has ended ran with only the lanes of one iteration.
            let mut dominator = dominators.idom(block);
            while let Some(inner) = dominator
                && let Some(ended) = self.cycles_left(inner, stop).last()
            {
                dominator = dominators.idom(self.cycles.header(ended));
            }
            if let Some(dominator) = dominator
                && self.cycles.innermost(dominator) == self.cycles.innermost(block)
                && passing.last().is_none_or(|jump| self.stop_of(jump.from) < self.stop_of(dominator))
                && self.frontiers[self.stop_of(dominator)].ahead.is_none_or(|nearest| nearest > stop)
            {
                self.frontiers[stop].same_lanes_as = Some(dominator);
            }

            if let Some(furthest) = cfg.succs(block).iter().map(|&succ| self.destination(block, succ)).max() {
                passing.push(Jump { from: block, to: furthest });
            }
        }
    }
}
