//! Orders that stall less.
//!
//! This is a list scheduler that follows a given order until the next node would stall, and then takes later ones as
//! far as the registers allow. The usual priority, the critical path, would start every load as early as it can, and
//! undo the work of `shrink`. Following the tight order spends a register only where it fills a stall.
//!
//! Going up, this issues each load just early enough, which clusters loads that have nothing between them and keeps
//! their results no longer than needed. Going down, it fills the stalls that are left.
//!
//! A node that is taken out of turn changes the pressure all the way to its old place, and the peak may lie anywhere
//! on that way. So the pressure at each place of the given order is kept up to date, and a node is only taken if
//! there is room at all the places that it passes.
//!
//! Where two instructions can issue as one, each node that is taken going down brings a partner along if it can.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::{EntitySet, SecondaryMap};
use smallvec::SmallVec;

use super::front::{Front, Schedule};
use super::pressure::{Demand, Direction, Pressure, Tracker};
use crate::analysis::dependences::{Dependences, Edge, NodeId};

/// How much pressure leaving the given order may cause.
#[derive(Clone, Copy)]
pub struct Room {
    /// To hide a load from vector memory.
    pub for_loads: Pressure,
    pub otherwise: Pressure,
}

/// When nodes are taken out of turn.
#[derive(Clone, Copy)]
pub enum Manner<'a> {
    /// To fill a stall.
    Patient(Direction),
    /// Also, going down, to start a product on an idle matrix pipe, or a load from vector memory.
    Eager,
    /// To fill a stall going down, but never these.
    Around(&'a EntitySet<NodeId>),
}

/// How many nodes are tried in place of one that would stall. Without a bound, a full file would make it quadratic.
const ALTERNATIVES: usize = 4;
/// How many places a node may pass, for the same reason.
const LONGEST_MOVE: usize = 768;
/// How many nodes are tried as a partner.
const PARTNERS: usize = 16;
/// For how many slots a node may wait for its partner.
const WAIT_FOR_PARTNER: u32 = 2;

pub fn hide_latency(graph: &Dependences, demand: &Demand, order: &[NodeId], manner: Manner, room: Room) -> Schedule {
    let direction = if let Manner::Patient(direction) = manner { direction } else { Direction::Down };
    let front = Front::new(graph, demand, direction);
    let sequence = front.sequence(order);
    let mut spreader = Spreader::new(front, &sequence, manner, room);
    for (turn, next) in sequence.into_iter().enumerate() {
        spreader.turn = turn;
        while !spreader.front.is_taken(next) {
            let start = spreader.start_of(next);
            let other = match manner {
                _ if start > spreader.clock => spreader.find_filler(start),
                Manner::Eager if graph[next].pipe_slots == 0 => spreader.find_urgent(),
                _ => None,
            };
            let node = other.unwrap_or(next);
            spreader.issue(node);
            if let Some(partner) = spreader.find_partner(node) {
                spreader.clock -= 1;
                spreader.issue(partner);
            }
        }
    }
    spreader.front.finish()
}

/// A node whose operands are there. The greatest is tried first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Available {
    leads_to_load: bool,
    rank: Reverse<u32>,
    node: NodeId,
}

/// A ready node that may still stall. The greatest is the first not to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Pending {
    ready_at: Reverse<u32>,
    node: NodeId,
}

struct Spreader<'a> {
    front: Front<'a>,
    manner: Manner<'a>,
    room: Room,
    /// Each node's place in the given sequence, and the place whose turn it is.
    ranks: SecondaryMap<NodeId, u32>,
    turn: usize,
    /// By place: at most what the pressure there will be if no further node is taken out of turn.
    profile: Vec<Pressure>,
    /// Going down: whether it is a vector load, or one depends on it.
    leads_to_load: SecondaryMap<NodeId, bool>,
    /// In issue slots, from the end of the block at which the front started.
    clock: u32,
    matrix_pipe_free: u32,
    /// When each node has its operands, as far as the nodes taken so far say.
    ready_at: SecondaryMap<NodeId, u32>,
    /// How many vector loads are ready and not taken.
    ready_loads: usize,
    /// The nodes that became ready since the last stall. Most are taken in their turn, and so never enter a heap.
    released: Vec<NodeId>,
    /// Each may still hold nodes that have been taken.
    pending: BinaryHeap<Pending>,
    available: BinaryHeap<Available>,
    /// The available nodes that need the matrix pipe.
    products: BinaryHeap<Available>,
    /// If it looks for pairs: the ready nodes that can be half of one, the first in the sequence last.
    halves: Option<Vec<NodeId>>,
}

impl<'a> Spreader<'a> {
    fn new(front: Front<'a>, sequence: &[NodeId], manner: Manner<'a>, room: Room) -> Self {
        let graph = front.graph;
        let (mut ranks, mut ready_at, mut leads_to_load) = (graph.table(0), graph.table(0), graph.table(false));
        for (&node, rank) in sequence.iter().zip(0..) {
            ranks[node] = rank;
        }
        for node in graph.nodes().rev() {
            match front.direction {
                Direction::Up => ready_at[node] = graph[node].exit_latency.into(),
                Direction::Down => {
                    leads_to_load[node] =
                        graph[node].is_vector_load || graph.succs(node).iter().any(|edge| leads_to_load[edge.node]);
                }
            }
        }
        let mut tracker = Tracker::new(front.demand, front.direction);
        let released: Vec<NodeId> = sequence.iter().copied().filter(|&node| front.is_ready(node)).collect();
        let seeks_pairs =
            graph.is_pipelined() && front.direction == Direction::Down && !matches!(manner, Manner::Around(_));
        Self {
            halves: seeks_pairs.then(|| released.iter().rev().copied().filter(|&node| graph.is_half(node)).collect()),
            manner,
            room,
            ranks,
            turn: 0,
            profile: sequence.iter().map(|&node| tracker.take(node, |_| {})).collect(),
            leads_to_load,
            clock: 0,
            matrix_pipe_free: 0,
            ready_at,
            ready_loads: released.iter().filter(|&&node| graph[node].is_vector_load).count(),
            released,
            pending: BinaryHeap::new(),
            available: BinaryHeap::new(),
            products: BinaryHeap::new(),
            front,
        }
    }

    /// When it could issue at the earliest, which may be in the past.
    fn start_of(&self, node: NodeId) -> u32 {
        self.ready_at[node].max(if self.front.graph[node].needs_pipe { self.matrix_pipe_free } else { 0 })
    }

    fn issue(&mut self, node: NodeId) {
        let (graph, rank) = (self.front.graph, self.ranks[node] as usize);
        if rank > self.turn {
            let change = self.front.pressure.change(node);
            for passed in &mut self.profile[self.turn..rank] {
                *passed = *passed + change;
            }
            self.profile[rank] = self.profile[rank - 1];
        }
        let issued_at = self.clock.max(self.start_of(node));
        self.clock = issued_at + u32::from(graph[node].slots);
        if graph[node].pipe_slots > 0 {
            self.matrix_pipe_free = issued_at + u32::from(graph[node].pipe_slots);
        }
        self.ready_loads -= usize::from(graph[node].is_vector_load);
        let place_among = |halves: &[NodeId], node| halves.partition_point(|&half| self.ranks[half] > self.ranks[node]);
        if let Some(halves) = self.halves.as_mut().filter(|_| graph.is_half(node)) {
            halves.remove(place_among(halves, node));
        }
        let reached = |edge: &Edge, is_ready| {
            self.ready_at[edge.node] = self.ready_at[edge.node].max(issued_at + u32::from(edge.delay));
            if is_ready {
                self.released.push(edge.node);
                self.ready_loads += usize::from(graph[edge.node].is_vector_load);
                if let Some(halves) = self.halves.as_mut().filter(|_| graph.is_half(edge.node)) {
                    halves.insert(place_among(halves, edge.node), edge.node);
                }
            }
        };
        self.front.take(node, reached, |_| {});
    }

    /// A node that can issue together with the one that has just been taken.
    fn find_partner(&self, first: NodeId) -> Option<NodeId> {
        let graph = self.front.graph;
        let candidates = self.halves.as_ref().filter(|_| graph.is_half(first))?.iter().rev().take(PARTNERS).copied();
        let wait = |node: NodeId| self.ready_at[node].saturating_sub(self.clock - 1);
        let mut best: Option<NodeId> = None;
        for node in candidates {
            let is_better = best.map_or(wait(node) <= WAIT_FOR_PARTNER, |best| wait(node) < wait(best));
            if is_better && graph.are_pair(first, node) && self.fits(node) {
                best = Some(node);
            }
        }
        best
    }

    /// A node to take in place of one that would stall until then.
    fn find_filler(&mut self, until: u32) -> Option<NodeId> {
        self.update_heaps();
        if let Some(node) = self.product_by(self.clock).or_else(|| self.take_available(|_| true)) {
            return Some(node);
        }
        // With nothing else to take, the shortest stall comes first, since more may follow from it.
        let soonest = self.pending.peek().map(|soonest| soonest.node);
        let soonest = soonest.filter(|&node| self.start_of(node) < until && self.fits(node));
        self.product_by(soonest.map_or(until - 1, |node| self.start_of(node))).or(soonest)
    }

    /// A node to take before one that would not stall.
    fn find_urgent(&mut self) -> Option<NodeId> {
        self.update_heaps();
        self.product_by(self.clock).or_else(|| self.take_available(|candidate| candidate.leads_to_load))
    }

    /// The first available product, if the pipe is free by then.
    fn product_by(&mut self, time: u32) -> Option<NodeId> {
        while self.products.peek().is_some_and(|first| self.front.is_taken(first.node)) {
            self.products.pop();
        }
        self.products.peek().map(|first| first.node).filter(|&node| self.matrix_pipe_free <= time && self.fits(node))
    }

    /// Leaves at the top of `pending` the untaken node that will be the next to get its operands.
    fn update_heaps(&mut self) {
        for node in self.released.drain(..) {
            let is_pinned = matches!(self.manner, Manner::Around(pinned) if pinned.contains(node));
            if !self.front.is_taken(node) && !is_pinned {
                self.pending.push(Pending { ready_at: Reverse(self.ready_at[node]), node });
            }
        }
        while let Some(&Pending { ready_at: Reverse(time), node }) = self.pending.peek() {
            if !self.front.is_taken(node) {
                if time > self.clock {
                    break;
                }
                let (leads_to_load, rank) = (self.leads_to_load[node], Reverse(self.ranks[node]));
                let heap = if self.front.graph[node].pipe_slots > 0 { &mut self.products } else { &mut self.available };
                heap.push(Available { leads_to_load, rank, node });
            }
            self.pending.pop();
        }
    }

    /// Removes the first of the available nodes for which there is room, as long as they are wanted.
    fn take_available(&mut self, is_wanted: impl Fn(&Available) -> bool) -> Option<NodeId> {
        let (mut found, mut passed_over) = (None, SmallVec::<[Available; ALTERNATIVES]>::new());
        while passed_over.len() < ALTERNATIVES
            && self.available.peek().is_some_and(&is_wanted)
            && let Some(candidate) = self.available.pop()
        {
            if self.front.is_taken(candidate.node) {
                continue;
            }
            if self.fits(candidate.node) {
                found = Some(candidate.node);
                break;
            }
            passed_over.push(candidate);
        }
        self.available.extend(passed_over);
        found
    }

    /// Whether taking the node now keeps each file within its room, or at least makes it no fuller.
    fn fits(&self, node: NodeId) -> bool {
        let hides_load = match self.front.direction {
            // Whatever is taken now comes to stand between a waiting load and its user.
            Direction::Up => self.ready_loads > 0,
            Direction::Down => self.leads_to_load[node],
        };
        let room = if hides_load { self.room.for_loads } else { self.room.otherwise };
        let (passed, change) = (&self.profile[self.turn..self.ranks[node] as usize], self.front.pressure.change(node));
        if passed.len() > LONGEST_MOVE {
            return false;
        }
        if change.fits(Pressure::ZERO) {
            return true;
        }
        let peak = passed.iter().copied().fold(Pressure::ZERO, Pressure::max);
        (peak + change).fits(room.max(peak))
    }
}
