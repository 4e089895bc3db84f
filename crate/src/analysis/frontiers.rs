//! The line in which a wave runs the blocks, and where on it lanes may be waiting.
//!
//! The wave always runs the earliest block that has lanes, so lanes meet again as soon as they can (Diamos and others,
//! "SIMD Re-Convergence at Thread Frontiers", 2011). An edge stays a plain jump unless it would pass a stop where
//! lanes may wait. This holds for any graph: an edge into the side of a cycle is just a step forwards.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Cfg;
use super::cycles::{CycleId, Cycles};
use super::dominators::Dominators;
use super::edit::is_empty;
use crate::ir::{BlockId, Condition, Exit, Function};
use crate::sort;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Block(BlockId),
    /// The end of a cycle, where all its back edges lead.
    Repeat(CycleId),
}

/// From when lanes may wait at a stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Since {
    pub stop: usize,
    /// False for the header of a loop that they left in an earlier iteration: they wait all through it.
    pub after: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Frontier {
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
    /// By cycle: whether some lanes may leave it while others go round again.
    pub splits: Vec<bool>,
    block_stop: Vec<usize>,
    repeat_stop: Vec<usize>,
}

pub fn is_divergent(exit: &Exit) -> bool {
    matches!(exit, Exit::Branch { condition: Condition::Mask(_), .. })
}

/// The CFG with each branch's targets in the order in which to run them. An empty block goes first, and so does one
/// that is `much_shorter` than the other: its lanes then join others at once, and few masks are live. Otherwise they go
/// as they are laid out.
pub fn ordered_cfg(function: &Function, much_shorter: &dyn Fn(BlockId, BlockId) -> bool) -> Cfg {
    let mut position = vec![0; function.blocks.len()];
    function.layout.iter().enumerate().for_each(|(index, block)| position[block.index()] = index);
    Cfg::new(function.blocks.len(), function.entry(), |block| {
        let mut targets = function[block].exit.targets();
        sort::by_key(&mut targets, |&target| (!is_empty(&function[target]), position[target.index()]));
        if let [first, second] = targets[..]
            && is_divergent(&function[block].exit)
            && much_shorter(second, first)
        {
            targets.reverse();
        }
        targets
    })
}

/// The order of the blocks on the line.
pub fn line(function: &Function, cycles: &Cycles) -> Vec<BlockId> {
    let mut order = cycles.order().to_vec();
    // Only an endless loop can follow the last return, and the wave must not end while lanes wait for it.
    if let Some(last) = order.iter().rposition(|&block| function[block].exit == Exit::Return) {
        order[last..].rotate_left(1);
    }
    order
}

type Waiting = BinaryHeap<Reverse<usize>>;

fn nearest_after(waiting: &mut Waiting, stop: usize) -> Option<usize> {
    while waiting.peek().is_some_and(|first| first.0 <= stop) {
        waiting.pop();
    }
    waiting.peek().map(|first| first.0)
}

impl Frontiers {
    /// The function has no critical edge and at most one return.
    pub fn new(function: &Function) -> Self {
        let cfg = ordered_cfg(function, &|_, _| false);
        let cycles = Cycles::new(&cfg);
        let (mut block_stop, mut repeat_stop) = (vec![0; cfg.block_count()], vec![0; cycles.count()]);
        let mut stops = Vec::with_capacity(cfg.order().len() + cycles.count());
        for block in line(function, &cycles) {
            block_stop[block.index()] = stops.len();
            stops.push(Stop::Block(block));
            for cycle in cycles.around(block).take_while(|&cycle| cycles.blocks(cycle).last() == Some(&block)) {
                repeat_stop[cycle.index()] = stops.len();
                stops.push(Stop::Repeat(cycle));
            }
        }
        let (frontiers, splits) = (vec![Frontier::default(); stops.len()], vec![false; cycles.count()]);
        let mut found = Self { cycles, stops, frontiers, splits, block_stop, repeat_stop };
        found.find_waiting(function);
        found.find_nearest();
        found.find_same_lanes(&cfg);
        found
    }

    pub fn stop_of(&self, block: BlockId) -> usize {
        self.block_stop[block.index()]
    }

    pub fn repeat_of(&self, cycle: CycleId) -> usize {
        self.repeat_stop[cycle.index()]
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
        let cycle = self.cycles.headed_by(to).filter(|&cycle| self.cycles.contains(cycle, from));
        cycle.map_or(self.stop_of(to), |cycle| self.repeat_of(cycle))
    }

    fn cycles_left(&self, from: BlockId, stop: usize) -> impl Iterator<Item = CycleId> + '_ {
        self.cycles.around(from).take_while(move |&cycle| self.repeat_of(cycle) < stop)
    }

    fn find_waiting(&mut self, function: &Function) {
        let mut waiting = Waiting::new();
        // Exits that passed no waiting lanes so far. A later exit from the same cycle can change that.
        let mut free_exits: Vec<(BlockId, usize)> = Vec::new();
        for stop in 0..self.stops.len() {
            let nearest = nearest_after(&mut waiting, stop);
            match self.stops[stop] {
                Stop::Block(block) => {
                    let divergent = is_divergent(&function[block].exit);
                    for target in function[block].exit.targets() {
                        let to = self.destination(block, target);
                        if (divergent && to > stop + 1) || nearest.is_some_and(|nearest| nearest < to) {
                            self.park(block, to, if divergent { stop } else { nearest.unwrap_or(to) }, &mut waiting);
                        } else if self.cycles_left(block, to).next().is_some() {
                            free_exits.push((block, to));
                        }
                    }
                }
                Stop::Repeat(cycle) => {
                    let inside = free_exits.partition_point(|&(from, _)| !self.cycles.contains(cycle, from));
                    for (from, to) in free_exits.split_off(inside).into_iter().filter(|&(_, to)| to > stop) {
                        match nearest.filter(|&nearest| nearest < to) {
                            Some(nearest) => self.park(from, to, nearest, &mut waiting),
                            None => free_exits.push((from, to)),
                        }
                    }
                }
            }
        }
    }

    /// Lanes leave `from` and wait at `to`, while others go on from the stop `others`.
    fn park(&mut self, from: BlockId, to: usize, others: usize, waiting: &mut Waiting) {
        let mut since = Since { stop: self.stop_of(from), after: true };
        let mut left = self.cycles.innermost(from);
        while let Some(cycle) = left.filter(|&cycle| self.repeat_of(cycle) < to) {
            since = Since { stop: self.stop_of(self.cycles.header(cycle)), after: false };
            self.splits[cycle.index()] |= others <= self.repeat_of(cycle);
            left = self.cycles.parent(cycle);
        }
        let known = &mut self.frontiers[to].since;
        if known.is_none() {
            waiting.push(Reverse(to));
        }
        *known = Some(known.map_or(since, |known| known.min(since)));
    }

    fn find_nearest(&mut self) {
        let with_start = |(stop, frontier): (usize, &Frontier)| Some((frontier.since?, stop));
        let mut starts: Vec<(Since, usize)> = self.frontiers.iter().enumerate().filter_map(with_start).collect();
        sort::by_key(&mut starts, |&entry| entry);
        let (mut starts, mut waiting) = (starts.into_iter().peekable(), Waiting::new());
        for (stop, frontier) in self.frontiers.iter_mut().enumerate() {
            for (after, nearest) in [(false, &mut frontier.on_arrival), (true, &mut frontier.ahead)] {
                while let Some((_, to)) = starts.next_if(|&(since, _)| since < Since { stop, after }) {
                    waiting.push(Reverse(to));
                }
                *nearest = nearest_after(&mut waiting, stop);
            }
            frontier.width = waiting.len();
        }
    }

    /// A block has the lanes of a dominator if no edge leaves the stretch between them, and no lanes wait to enter it.
    fn find_same_lanes(&mut self, cfg: &Cfg) {
        let dominators = Dominators::new(cfg);
        // Stops with an edge that may lead past the current one, and where it leads.
        let mut open: Vec<(usize, usize)> = Vec::new();
        for stop in 0..self.stops.len() {
            let Stop::Block(block) = self.stops[stop] else { continue };
            while open.last().is_some_and(|&(_, to)| to <= stop) {
                open.pop();
            }
            let mut above = dominators.idom(block);
            while let Some(cycle) = above.and_then(|above| self.cycles_left(above, stop).last()) {
                above = dominators.idom(self.cycles.header(cycle));
            }
            self.frontiers[stop].same_lanes_as = above.filter(|&above| {
                let start = self.stop_of(above);
                self.cycles.innermost(above) == self.cycles.innermost(block)
                    && open.last().is_none_or(|&(from, _)| from < start)
                    && self.frontiers[start].ahead.is_none_or(|nearest| nearest > stop)
            });
            open.extend(cfg.succs(block).iter().map(|&succ| self.destination(block, succ)).max().map(|to| (stop, to)));
        }
    }
}
