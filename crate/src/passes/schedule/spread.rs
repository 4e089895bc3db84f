//! Orders that stall less.
//!
//! This is a list scheduler that follows a given order until the next node would stall, and then takes later ones as
//! far as the registers allow. The usual priority, the critical path, would start every load as early as it can, and
//! undo the work of `shrink`. Following the tight order spends a register only where it fills a stall.
//!
//! Going up, this issues each load just early enough, which clusters loads that have nothing between them and keeps
//! their results no longer than needed. Going down, it fills the stalls that are left.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::front::{Front, Schedule};
use super::pressure::{Demand, Direction, Pressure};
use crate::analysis::dependences::{Dependences, Edge, NodeId};

/// How much pressure leaving the given order may cause.
#[derive(Clone, Copy)]
pub struct Room {
    /// To hide a load from vector memory.
    pub for_loads: Pressure,
    pub otherwise: Pressure,
}

/// How many nodes are tried in place of one that would stall. Without a bound, a full file would make it quadratic.
const ALTERNATIVES: usize = 4;

pub fn hide_latency(
    graph: &Dependences,
    demand: &Demand,
    order: &[NodeId],
    direction: Direction,
    room: Room,
) -> Schedule {
    let front = Front::new(graph, demand, direction);
    let sequence = front.sequence(order);
    let mut spreader = Spreader::new(front, &sequence, room);
    for next in sequence {
        while !spreader.front.is_taken(next) {
            let stalls = spreader.ready_at[next] > spreader.clock;
            let filler = if stalls { spreader.find_filler() } else { None };
            spreader.issue(filler.unwrap_or(next));
        }
    }
    spreader.front.finish()
}

/// A node that would not stall. The greatest is tried first.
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
    room: Room,
    /// Each node's place in the given sequence.
    ranks: SecondaryMap<NodeId, u32>,
    /// Going down: whether it is a vector load, or one depends on it.
    leads_to_load: SecondaryMap<NodeId, bool>,
    /// In issue slots, from the end of the block at which the front started.
    clock: u32,
    /// When each node can issue without a stall, as far as the nodes taken so far say.
    ready_at: SecondaryMap<NodeId, u32>,
    /// How many vector loads are ready and not taken.
    ready_loads: usize,
    /// The nodes that became ready since the last stall. Most are taken in their turn, and so never enter a heap.
    released: Vec<NodeId>,
    /// Either may still hold nodes that have been taken.
    pending: BinaryHeap<Pending>,
    available: BinaryHeap<Available>,
}

impl<'a> Spreader<'a> {
    fn new(front: Front<'a>, sequence: &[NodeId], room: Room) -> Self {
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
        let released: Vec<NodeId> = sequence.iter().copied().filter(|&node| front.is_ready(node)).collect();
        let ready_loads = released.iter().filter(|&&node| graph[node].is_vector_load).count();
        let (pending, available) = (BinaryHeap::new(), BinaryHeap::new());
        Self { front, room, ranks, leads_to_load, clock: 0, ready_at, ready_loads, released, pending, available }
    }

    fn issue(&mut self, node: NodeId) {
        let graph = self.front.graph;
        let issued_at = self.clock.max(self.ready_at[node]);
        self.clock = issued_at + u32::from(graph[node].slots);
        self.ready_loads -= usize::from(graph[node].is_vector_load);
        let reached = |edge: &Edge, is_ready| {
            self.ready_at[edge.node] = self.ready_at[edge.node].max(issued_at + u32::from(edge.delay));
            if is_ready {
                self.released.push(edge.node);
                self.ready_loads += usize::from(graph[edge.node].is_vector_load);
            }
        };
        self.front.take(node, reached, |_| {});
    }

    /// A node to take in place of one that would stall.
    fn find_filler(&mut self) -> Option<NodeId> {
        self.update_heaps();
        // With nothing else to take, the shortest stall comes first, since more may follow from it.
        self.take_available()
            .or_else(|| self.pending.peek().map(|soonest| soonest.node).filter(|&node| self.fits(node)))
    }

    /// Leaves at the top of `pending` the untaken node that will be the next to stop stalling.
    fn update_heaps(&mut self) {
        for node in self.released.drain(..) {
            if !self.front.is_taken(node) {
                self.pending.push(Pending { ready_at: Reverse(self.ready_at[node]), node });
            }
        }
        while let Some(&Pending { ready_at: Reverse(time), node }) = self.pending.peek() {
            if !self.front.is_taken(node) {
                if time > self.clock {
                    break;
                }
                let (leads_to_load, rank) = (self.leads_to_load[node], Reverse(self.ranks[node]));
                self.available.push(Available { leads_to_load, rank, node });
            }
            self.pending.pop();
        }
    }

    /// Removes the first of the available nodes for which there is room.
    fn take_available(&mut self) -> Option<NodeId> {
        let (mut found, mut passed_over) = (None, SmallVec::<[Available; ALTERNATIVES]>::new());
        while passed_over.len() < ALTERNATIVES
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

    /// Whether taking the node out of turn keeps each file within its room, or at least makes it no fuller.
    fn fits(&self, node: NodeId) -> bool {
        let hides_load = match self.front.direction {
            // Whatever is taken now comes to stand between a waiting load and its user.
            Direction::Up => self.ready_loads > 0,
            Direction::Down => self.leads_to_load[node],
        };
        let room = if hides_load { self.room.for_loads } else { self.room.otherwise };
        let pressure = &self.front.pressure;
        (pressure.now + pressure.change(node)).fits(room.max(pressure.now))
    }
}
