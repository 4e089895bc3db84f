//! Where the wave goes from each stop, and the cheapest way for each stop to get its lanes.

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

#[derive(Clone, Copy, Debug)]
pub struct Route {
    pub entry: Entry,
    /// The stop to go to instead if there are no lanes.
    pub skip: Option<usize>,
    /// Stops with the same number have the same lanes.
    pub lanes: usize,
    /// A later stop needs this one's exec.
    pub saves: bool,
}

pub struct Routes<'a> {
    pub frontiers: &'a Frontiers,
    pub by_stop: Vec<Route>,
}

/// What the wave may have in exec when it comes to a stop where lanes wait.
#[derive(Clone, Copy, Default)]
struct Arrivals {
    own_lanes: bool,
    other_lanes: bool,
    /// Something else than all the lanes of the first side of the branch whose second side this is.
    spoils_flip: bool,
}

impl<'a> Routes<'a> {
    pub fn new(function: &Function, frontiers: &'a Frontiers) -> Self {
        let unrouted = |lanes| Route { entry: Entry::Direct, skip: None, lanes, saves: false };
        let mut routes = Self { frontiers, by_stop: (0..frontiers.stops.len()).map(unrouted).collect() };
        let idle = routes.idle_stops(function);
        let mut arrivals = vec![Arrivals::default(); idle.len()];
        // For the second side of a divergent branch, the stop of that branch.
        let mut branch_of: Vec<Option<usize>> = vec![None; idle.len()];
        for (stop, frontier) in frontiers.frontiers.iter().enumerate() {
            let entry = match (frontier.since, frontier.same_lanes_as, branch_of[stop]) {
                (None, ..) => routes.by_stop[stop].entry,
                _ if idle[stop] => Entry::Idle,
                (_, Some(above), _) => Entry::Restore(above),
                (_, _, Some(branch)) if !arrivals[stop].spoils_flip => Entry::Flip(frontiers.block_at(branch)),
                _ => Entry::Gather { keeps_active: arrivals[stop].own_lanes && !arrivals[stop].other_lanes },
            };
            if let Entry::Restore(above) | Entry::Flip(above) = entry {
                routes.by_stop[frontiers.stop_of(above)].saves = true;
            }
            let above = frontier.same_lanes_as.filter(|_| !idle[stop]);
            let lanes = above.map_or(stop, |above| routes.of(above).lanes);
            let skip = frontier.on_arrival.filter(|_| routes.needs_skip(function, stop, entry));
            routes.by_stop[stop] = Route { entry, skip, lanes, saves: false };

            let is_first_side = |to: usize| branch_of[to].is_some_and(|branch| branch + 1 == lanes);
            if let Some(to) = skip {
                arrivals[to].spoils_flip |= !is_first_side(to);
            }
            let Stop::Block(block) = frontiers.stops[stop] else { continue };
            let targets = function[block].exit.targets();
            if is_divergent(&function[block].exit) {
                routes.by_stop[stop + 1].entry = Entry::Narrow(block);
                let second = frontiers.stop_of(targets[0]).max(frontiers.stop_of(targets[1]));
                let cycle_of = |block| frontiers.cycles.innermost(block);
                branch_of[second] = Some(stop).filter(|_| cycle_of(block) == cycle_of(frontiers.block_at(second)));
                continue;
            }
            for target in targets {
                let (to, next) = (frontiers.destination(block, target), routes.next_stop(block, target));
                arrivals[next].own_lanes |= next == to;
                arrivals[next].other_lanes |= next != to;
                arrivals[next].spoils_flip |= !is_first_side(next);
            }
        }
        routes
    }

    pub fn of(&self, block: BlockId) -> &Route {
        &self.by_stop[self.frontiers.stop_of(block)]
    }

    /// Where the wave goes when all its active lanes take this edge.
    pub fn next_stop(&self, from: BlockId, to: BlockId) -> usize {
        let destination = self.frontiers.destination(from, to);
        let nearest = self.frontiers.frontiers[self.frontiers.stop_of(from)].ahead;
        nearest.map_or(destination, |nearest| nearest.min(destination))
    }

    /// An empty block may run without lanes, as long as the next stop sets exec again and the block gives no scalar phi
    /// an input: that would replace the input of the path that the lanes did take.
    fn needs_skip(&self, function: &Function, stop: usize, entry: Entry) -> bool {
        let is_harmless = |block: BlockId| match function[block].exit {
            Exit::Jump(target) if is_empty(&function[block]) && self.frontiers.cycles.headed_by(block).is_none() => {
                let is_scalar =
                    |phi: &Phi| function.file(phi.def[0]) == File::Scalar && !function.is_whole_mask(&phi.def);
                self.frontiers.frontiers[self.next_stop(block, target)].since.is_some()
                    && !function[target].phis.iter().any(is_scalar)
            }
            _ => false,
        };
        match (entry, self.frontiers.stops[stop]) {
            (Entry::Direct | Entry::Restore(_) | Entry::Idle, _) => false,
            (_, Stop::Block(block)) => !is_harmless(block),
            (_, Stop::Repeat(_)) => true,
        }
    }

    fn idle_stops(&self, function: &Function) -> Vec<bool> {
        let mut idle = vec![false; self.by_stop.len()];
        for (stop, &kind) in self.frontiers.stops.iter().enumerate().rev() {
            let Stop::Block(block) = kind else { continue };
            idle[stop] = is_empty(&function[block])
                && match function[block].exit {
                    Exit::Return => function.kernel.is_some(),
                    Exit::Jump(target) => idle[self.frontiers.destination(block, target)],
                    Exit::Branch { .. } => false,
                };
        }
        idle
    }
}
