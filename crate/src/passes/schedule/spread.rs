//! Orders that stall less.
//!
//! The scheduler follows a given order until the next node would stall, and then takes later ones as far as the
//! registers allow. Going up, this issues each load just early enough, which clusters loads that have nothing between
//! them and keeps their results no longer than needed. Going down, it fills the stalls that are left.

use std::collections::BinaryHeap;

use super::front::{Front, Schedule};
use super::pressure::{Demand, Direction, Pressure, add};
use crate::analysis::dependences::{Dependences, Edge};

/// How much pressure leaving the given order may cause.
#[derive(Clone, Copy)]
pub struct Room {
    /// To hide a load from vector memory.
    pub for_loads: Pressure,
    pub otherwise: Pressure,
}

/// How many nodes are tried in place of one that would stall.
const ALTERNATIVES: usize = 4;

pub fn hide_latency(graph: &Dependences, demand: &Demand, order: &[u32], direction: Direction, room: Room) -> Schedule {
    let mut front = Front::new(graph, demand, direction);
    let up = direction == Direction::Up;
    let sequence = front.sequence(order);
    let mut ranks = vec![0; graph.len()];
    sequence.iter().zip(0u32..).for_each(|(&node, rank)| ranks[node as usize] = rank);
    let mut ready: Vec<u32> = graph.nodes.iter().map(|node| if up { node.tail.into() } else { 0 }).collect();

    let mut leads_to_load = vec![false; if up { 0 } else { graph.len() }];
    for node in (0..leads_to_load.len()).rev() {
        let mut succs = graph.succs(node as u32).iter();
        leads_to_load[node] = graph.nodes[node].is_slow || succs.any(|edge| leads_to_load[edge.node as usize]);
    }

    // The heaps pop their largest entry, so they hold ranks and times complemented. They are filled only at a stall.
    let mut available: BinaryHeap<(bool, u32)> = BinaryHeap::new();
    let mut waiting: BinaryHeap<(u32, u32)> = BinaryHeap::new();
    let mut fresh: Vec<u32> = sequence.iter().copied().filter(|&node| front.is_ready(node)).collect();
    let (mut next, mut clock, mut passed_over) = (0, 0, Vec::new());
    // The ready nodes that are slow loads.
    let mut loads = fresh.iter().filter(|&&node| graph.nodes[node as usize].is_slow).count();
    while let Some(&first) = sequence.get(next) {
        if front.is_taken(first) {
            next += 1;
            continue;
        }
        let mut node = first;
        if ready[first as usize] > clock {
            for node in fresh.drain(..).filter(|&node| !front.is_taken(node)) {
                waiting.push((!ready[node as usize], node));
            }
            while let Some(&(time, node)) = waiting.peek().filter(|(time, n)| !time <= clock || front.is_taken(*n)) {
                waiting.pop();
                let is_urgent = !up && leads_to_load[node as usize];
                available.extend((!time <= clock).then_some((is_urgent, !ranks[node as usize])));
            }
            let limit = |node: u32| {
                let hides_load = if up { loads > 0 } else { leads_to_load[node as usize] };
                if hides_load { room.for_loads } else { room.otherwise }
            };
            let mut found = None;
            while let Some(entry @ (_, rank)) = available.pop() {
                let other = sequence[!rank as usize];
                if front.is_taken(other) {
                    continue;
                }
                let change = front.pressure.change(other);
                let after = add(front.pressure.now, change);
                if (0..2).all(|file| change[file] <= 0 || after[file] <= limit(other)[file]) {
                    found = Some(other);
                    break;
                }
                passed_over.push(entry);
                if passed_over.len() == ALTERNATIVES {
                    break;
                }
            }
            // With nothing else to take, the shortest stall comes first, since more may follow from it.
            let soonest = waiting.peek().map(|&(_, node)| node).filter(|&soonest| {
                let after = add(front.pressure.now, front.pressure.change(soonest));
                (0..2).all(|file| after[file] <= limit(soonest)[file].max(front.pressure.now[file]))
            });
            node = found.or(soonest).unwrap_or(first);
            available.extend(passed_over.drain(..));
        }
        let issued = clock.max(ready[node as usize]);
        clock = issued + u32::from(graph.nodes[node as usize].slots);
        loads -= usize::from(graph.nodes[node as usize].is_slow);
        let reached = |edge: &Edge, is_ready| {
            let other = edge.node as usize;
            ready[other] = ready[other].max(issued + u32::from(edge.delay));
            if is_ready {
                fresh.push(edge.node);
                loads += usize::from(graph.nodes[other].is_slow);
            }
        };
        front.take(node, reached, |_| {});
    }
    front.finish()
}
