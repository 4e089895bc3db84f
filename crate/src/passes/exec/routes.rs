//! Where the wave goes from each stop, and the cheapest way for each stop to get its lanes.
//!
//! Gathering works for any stop, but takes a mask of its own and an instruction on each edge. The other entries are
//! the cases in which the stop's lanes follow from an earlier exec: they give an `if` and an `else` the code that LLVM
//! makes of them, without the graph having to be structured. Edges only lead forwards, so one walk along the line has
//! seen all the ways into a stop by the time that it must choose.

use crate::analysis::edit::is_empty;
use crate::analysis::frontiers::{Frontiers, Stop, is_divergent};
use crate::ir::{BlockId, Exit, File, Function, Phi};

/// How exec comes to hold a stop's lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    /// No lanes wait here; the wave brings them all.
    Direct,
    /// The first side of this block's divergent branch.
    Narrow(BlockId),
    /// The second side: this block's lanes, less those of the first side, which are still active.
    Flip(BlockId),
    /// All the lanes that this block had.
    Restore(BlockId),
    /// Those that a mask gathered, edge by edge.
    Gather {
        /// The lanes that come with the wave stay active, and so need not be gathered.
        keeps_active: bool,
    },
    /// Nothing is left to do but to end the kernel, so exec does not matter.
    Idle,
}

/// Names a set of lanes by the first stop that runs with it. Stops with equal ones have the same exec.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LaneSet {
    first_stop: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Route {
    pub entry: Entry,
    /// The stop to go to instead if there are no lanes.
    pub skip: Option<usize>,
    pub lanes: LaneSet,
    /// A later stop needs this one's exec.
    pub saves_exec: bool,
}

pub struct Routes<'a> {
    pub frontiers: &'a Frontiers,
    pub by_stop: Vec<Route>,
}

/// What the walk has learnt of a stop that still lies ahead.
#[derive(Clone, Copy, Default)]
struct Arrivals {
    /// The wave may come with lanes that are bound for this stop.
    with_own_lanes: bool,
    /// It may come with lanes that are bound for a later one.
    with_other_lanes: bool,
    /// If this is the second side of a divergent branch in the same cycle, the stop of that branch.
    branch: Option<usize>,
    /// The wave may come with something else than all the lanes of that branch's first side.
    spoils_flip: bool,
}

impl Arrivals {
    fn note_exec(&mut self, lanes: LaneSet) {
        // A branch's first side is the stop right after it.
        let is_first_side = self.branch.is_some_and(|branch| branch + 1 == lanes.first_stop);
        self.spoils_flip |= !is_first_side;
    }
}

impl<'a> Routes<'a> {
    pub fn new(function: &Function, frontiers: &'a Frontiers) -> Self {
        let direct =
            |first_stop| Route { entry: Entry::Direct, skip: None, lanes: LaneSet { first_stop }, saves_exec: false };
        let mut routes = Self { frontiers, by_stop: (0..frontiers.stops.len()).map(direct).collect() };
        let is_idle = routes.find_idle_stops(function);
        let mut arrivals = vec![Arrivals::default(); frontiers.stops.len()];
        for stop in 0..frontiers.stops.len() {
            routes.choose_route(function, stop, is_idle[stop], arrivals[stop]);
            routes.follow_edges(function, stop, &mut arrivals);
        }
        routes
    }

    pub fn of(&self, block: BlockId) -> &Route {
        &self.by_stop[self.frontiers.stop_of(block)]
    }

    /// Where the wave goes when all its active lanes take this edge.
    pub fn next_stop(&self, from: BlockId, to: BlockId) -> usize {
        let destination = self.frontiers.destination(from, to);
        let nearest_waiting = self.frontiers.frontiers[self.frontiers.stop_of(from)].ahead;
        nearest_waiting.map_or(destination, |nearest| nearest.min(destination))
    }

    fn choose_route(&mut self, function: &Function, stop: usize, is_idle: bool, arrivals: Arrivals) {
        let frontier = &self.frontiers.frontiers[stop];
        let entry = if frontier.since.is_none() {
            // No lanes wait here. If this is a first side, its branch has already said so.
            self.by_stop[stop].entry
        } else if is_idle {
            Entry::Idle
        } else if let Some(earlier) = frontier.same_lanes_as {
            Entry::Restore(earlier)
        } else if let Some(branch) = arrivals.branch.filter(|_| !arrivals.spoils_flip) {
            Entry::Flip(self.frontiers.block_at(branch))
        } else {
            Entry::Gather { keeps_active: arrivals.with_own_lanes && !arrivals.with_other_lanes }
        };
        if let Entry::Restore(earlier) | Entry::Flip(earlier) = entry {
            self.by_stop[self.frontiers.stop_of(earlier)].saves_exec = true;
        }
        let lanes = match frontier.same_lanes_as {
            Some(earlier) if !is_idle => self.of(earlier).lanes,
            _ => LaneSet { first_stop: stop },
        };
        let skip = frontier.on_arrival.filter(|_| self.needs_skip(function, stop, entry));
        self.by_stop[stop] = Route { entry, skip, lanes, saves_exec: false };
    }

    /// Tells the stops to which the wave can go from this one what it then has in exec.
    fn follow_edges(&mut self, function: &Function, stop: usize, arrivals: &mut [Arrivals]) {
        let (frontiers, Route { skip, lanes, .. }) = (self.frontiers, self.by_stop[stop]);
        if let Some(to) = skip {
            arrivals[to].note_exec(lanes);
        }
        let Stop::Block(block) = frontiers.stops[stop] else { return };
        let targets = function[block].exit.targets();
        if is_divergent(&function[block].exit) {
            let [a, b] = [targets[0], targets[1]].map(|target| frontiers.stop_of(target));
            let (first_side, second_side) = (a.min(b), a.max(b));
            debug_assert_eq!(first_side, stop + 1, "one side of a branch follows it on the line");
            self.by_stop[stop + 1].entry = Entry::Narrow(block);
            // Outside the cycle, the second side gets lanes from many runs of the branch.
            let cycles = &frontiers.cycles;
            let is_same_cycle = cycles.innermost(block) == cycles.innermost(frontiers.block_at(second_side));
            arrivals[second_side].branch = is_same_cycle.then_some(stop);
            return;
        }
        for target in targets {
            let (destination, next) = (frontiers.destination(block, target), self.next_stop(block, target));
            debug_assert!(next > stop, "the wave only goes forwards");
            if next == destination {
                arrivals[next].with_own_lanes = true;
            } else {
                arrivals[next].with_other_lanes = true;
            }
            arrivals[next].note_exec(lanes);
        }
    }

    /// Whether the wave must pass the stop by when it has no lanes for it.
    fn needs_skip(&self, function: &Function, stop: usize, entry: Entry) -> bool {
        match (entry, self.frontiers.stops[stop]) {
            (Entry::Direct | Entry::Restore(_) | Entry::Idle, _) => false,
            (_, Stop::Block(block)) => !self.may_run_without_lanes(function, block),
            (_, Stop::Repeat(_)) => true,
        }
    }

    /// An empty block may, as long as the next stop sets exec again and the block gives no scalar phi an input: that
    /// would replace the input of the path that the lanes did take.
    fn may_run_without_lanes(&self, function: &Function, block: BlockId) -> bool {
        let Exit::Jump(target) = function[block].exit else { return false };
        let is_scalar = |phi: &Phi| function.file(phi.def[0]) == File::Scalar && !function.is_whole_mask(&phi.def);
        is_empty(&function[block])
            && self.frontiers.cycles.headed_by(block).is_none()
            && self.frontiers.frontiers[self.next_stop(block, target)].since.is_some()
            && !function[target].phis.iter().any(is_scalar)
    }

    /// By stop: whether only empty blocks lie between it and the end of a kernel.
    fn find_idle_stops(&self, function: &Function) -> Vec<bool> {
        let mut is_idle = vec![false; self.by_stop.len()];
        for (stop, &kind) in self.frontiers.stops.iter().enumerate().rev() {
            let Stop::Block(block) = kind else { continue };
            is_idle[stop] = is_empty(&function[block])
                && match function[block].exit {
                    Exit::Return => function.kernel.is_some(),
                    Exit::Jump(target) => is_idle[self.frontiers.destination(block, target)],
                    Exit::Branch { .. } => false,
                };
        }
        is_idle
    }
}
