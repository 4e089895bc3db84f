//! Orders that keep the matrix pipe busy.
//!
//! A product holds its pipe for several slots, in which the wave can issue anything else for free. So in a block with
//! products, the other work should be done just in time: what the next product needs comes first, and what no product
//! needs fills the gaps that are left. Given a sequence of the products, each node's *deadline* is the first product
//! that depends on it. Sorting by deadline is a valid order, since no node has a later deadline than its users.
//! `spread` then moves later work up into the shadow of each product.

use cranelift_entity::SecondaryMap;

use super::front::Schedule;
use super::pressure::Demand;
use crate::analysis::dependences::{Dependences, NodeId};

/// How the products themselves are ordered.
#[derive(Clone, Copy)]
pub enum Sequence {
    /// As in the tight order, which needs the fewest registers.
    AsGiven,
    /// A step of every accumulator before the next step of any. Operands that are computed, as attention's weights
    /// are, are then needed a few at a time, and the work on the later ones overlaps the products.
    ByStep,
}

pub fn by_deadline(graph: &Dependences, demand: &Demand, tight: &[NodeId], sequence: Sequence) -> Schedule {
    let mut products: Vec<NodeId> = tight.iter().copied().filter(|&node| graph[node].pipe_slots > 0).collect();
    if let Sequence::ByStep = sequence {
        let steps = steps(graph);
        products.sort_by_key(|&node| steps[node]);
    }
    let mut deadlines = graph.table(u32::MAX);
    for (&node, deadline) in products.iter().zip(0..) {
        deadlines[node] = deadline;
    }
    for node in graph.nodes().rev() {
        deadlines[node] = graph.succs(node).iter().map(|edge| deadlines[edge.node]).fold(deadlines[node], u32::min);
    }
    let mut order = tight.to_vec();
    order.sort_by_key(|&node| deadlines[node]);
    Schedule { peak: demand.peak(order.iter().copied()), order }
}

/// For each node, the most products on a path that ends in it.
fn steps(graph: &Dependences) -> SecondaryMap<NodeId, u32> {
    let mut steps = graph.table(0);
    for node in graph.nodes() {
        let before = graph.preds(node).iter().map(|edge| steps[edge.node]).max().unwrap_or(0);
        steps[node] = before + u32::from(graph[node].pipe_slots > 0);
    }
    steps
}
