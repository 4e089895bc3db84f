//! Orders that need fewer registers.

use super::front::{Front, Schedule};
use super::pressure::{Demand, Direction, NONE, Pressure, SCALAR, VECTOR};
use crate::analysis::dependences::Dependences;
use crate::sort;

/// How many SGPRs are worth one VGPR.
const VECTOR_WEIGHT: i32 = 3;
/// How many levels of a node's private operands are counted as moving with it.
const LOOK_AHEAD: u32 = 2;

fn weigh(pressure: Pressure) -> i32 {
    pressure[SCALAR] + VECTOR_WEIGHT * pressure[VECTOR]
}

/// Keeps the order, but takes at once every node that does not raise the pressure. Going up, this sinks constants,
/// addresses and loads to their users; going down, it lifts the last uses of values.
pub fn take_free_nodes(graph: &Dependences, demand: &Demand, order: &[u32], direction: Direction) -> Schedule {
    let mut greedy = Greedy::new(Front::new(graph, demand, direction));
    let sequence = greedy.front.sequence(order);
    greedy.candidates.extend(sequence.iter().rev().filter(|&&node| greedy.front.is_ready(node)));
    for node in sequence {
        greedy.take_free(&mut |_| {});
        if !greedy.front.is_taken(node) {
            greedy.take(node, &mut |_| {});
        }
    }
    greedy.front.finish()
}

/// Finishes one expression before it starts on the next, with its shallower operands last, as Sethi and Ullman do. This
/// undoes code that does each step for all elements before the next step.
pub fn depth_first(graph: &Dependences, demand: &Demand) -> Schedule {
    let mut greedy = Greedy::new(Front::new(graph, demand, Direction::Up));
    let depths = graph.depths();
    let mut stack: Vec<u32> = (0..graph.len() as u32).filter(|&node| greedy.front.is_ready(node)).collect();
    while let Some(node) = stack.pop() {
        if !greedy.front.is_taken(node) {
            let old = stack.len();
            greedy.take(node, &mut |ready| stack.push(ready));
            greedy.take_free(&mut |ready| stack.push(ready));
            sort::by_key(&mut stack[old..], |&node| !depths[node as usize]);
        }
    }
    greedy.front.finish()
}

struct Greedy<'a> {
    front: Front<'a>,
    /// Nodes that may have become free.
    candidates: Vec<u32>,
    cheaper: Vec<u32>,
}

impl<'a> Greedy<'a> {
    fn new(front: Front<'a>) -> Self {
        Self { front, candidates: Vec::with_capacity(32), cheaper: Vec::with_capacity(32) }
    }

    fn take(&mut self, node: u32, now_ready: &mut dyn FnMut(u32)) {
        let old = self.candidates.len();
        self.front.take(
            node,
            |edge, is_ready| self.candidates.extend(is_ready.then_some(edge.node)),
            |life| self.cheaper.push(life),
        );
        self.candidates[old..].iter().copied().for_each(now_ready);
        for life in self.cheaper.drain(..) {
            self.candidates.extend(self.front.demand.users(life).filter(|&user| self.front.is_ready(user)));
        }
    }

    fn take_free(&mut self, now_ready: &mut dyn FnMut(u32)) {
        while let Some(node) = self.candidates.pop() {
            if self.front.is_ready(node) && self.cost(node, LOOK_AHEAD) <= 0 {
                self.take(node, now_ready);
            }
        }
    }

    /// What taking the node adds, less what its private operands would then give back.
    fn cost(&self, node: u32, levels: u32) -> i32 {
        let Front { graph, demand, pressure, direction, .. } = &self.front;
        let mut cost = weigh(pressure.change(node));
        if *direction == Direction::Up && levels > 0 && (cost > 0 || levels < LOOK_AHEAD) {
            let mut last = NONE;
            for producer in demand.uses(node).iter().map(|used| demand.lives[used.life as usize].producer) {
                if producer != last && producer != NONE && graph.succs(producer).iter().all(|edge| edge.node == node) {
                    cost += self.cost(producer, levels - 1).min(0);
                }
                last = producer;
            }
        }
        cost
    }
}
