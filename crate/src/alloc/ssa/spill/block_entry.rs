//! Chooses which values are in registers at the top of a block: the paper's `initUsual` and `initLoopHeader`.
//!
//! Any choice that fits is correct, since the edges are given whatever stores and loads it takes. A good choice needs
//! few of them, and none inside a loop.
//!
//! - **An ordinary block** keeps the values that are resident in all its predecessors, which cost nothing. What room
//!   is left goes to those that are resident in some.
//! - **A loop's header** has not seen its back edges yet. It takes the values that the loop uses, resident or not, so
//!   that they are loaded once, before the loop. A value that only passes through keeps its register if the loop can
//!   spare one at its peak. Otherwise it would be evicted inside the loop, and reloaded on the back edge for nothing.

use super::decide::{Context, Decisions, Entry, Status};
use super::next_use::{LOOP_EXIT, LiveValue};
use crate::alloc::flow_graph::Edge;
use crate::analysis::cycles::CycleId;
use crate::ir::BlockId;
use crate::trace::{Trace, ssa as event};

/// The status in which a value arrives, over the predecessors that have been decided.
#[derive(Clone, Copy)]
struct Arrival {
    on_every_edge: Status,
    on_some_edge: Status,
}

impl Arrival {
    const NO_EDGES: Self = Self { on_every_edge: Status::all(), on_some_edge: Status::empty() };

    fn add_edge(&mut self, status: Status) {
        self.on_every_edge &= status;
        self.on_some_edge |= status;
    }
}

/// An entry for each value of [`NextUses::at_top`](super::next_use::NextUses::at_top), in the same order.
pub fn choose(context: &Context, decisions: &Decisions, block: BlockId, trace: &mut Trace) -> Vec<Entry> {
    let graph = context.task.graph;
    let live = context.next_uses.at_top(block);
    let arrivals = find_arrivals(context, decisions, block);
    let cycle = graph.cycles.headed_by(block);
    let is_header = cycle.is_some();
    let passes_through = |live: &LiveValue| is_header && live.distance >= LOOP_EXIT;

    // Indices into `live`.
    let mut candidates = Vec::with_capacity(live.len());
    let first_phi = context.pressure.liveness.live_in(block).len();
    for (index, (live, arrival)) in live.iter().zip(&arrivals).enumerate() {
        let is_used_in_loop = is_header && !passes_through(live);
        let is_memory_phi = index >= first_phi && context.memory_phis.contains(live.value);
        if (is_used_in_loop || arrival.on_some_edge.is_resident()) && !is_memory_phi {
            candidates.push(index);
        }
    }

    let mut room = context.capacity;
    if let Some(cycle) = cycle {
        let passing = live.iter().filter(|live| passes_through(live)).count();
        let used_in_loop = candidates.iter().filter(|&&index| !passes_through(&live[index])).count();
        room = room.min(used_in_loop + spare_registers(context, cycle, passing));
    }
    if candidates.len() > room {
        candidates.sort_by_cached_key(|&index| {
            let (live, status) = (&live[index], arrivals[index].on_every_edge);
            let is_second_choice = if is_header { passes_through(live) } else { !status.is_resident() };
            (is_second_choice, context.eviction_score(live.value, status, live.distance))
        });
        candidates.truncate(room);
    }

    // A value without a register must be stored on every edge. One with a register counts as stored only if it
    // already is on every edge, so that no store is added which might never be needed.
    let mut top: Vec<Entry> = live.iter().map(|live| Entry { value: live.value, status: Status::STORED }).collect();
    for index in candidates {
        let Arrival { on_every_edge, on_some_edge } = arrivals[index];
        top[index].status =
            Status::RESIDENT | (on_every_edge & Status::STORED) | (on_some_edge & Status::NEVER_EVICTED);
    }

    if graph.cfg.preds(block).len() > 1 {
        trace.record(|| event::BlockEntry {
            block,
            resident: top.iter().filter(|entry| entry.status.is_resident()).map(|entry| entry.value).collect(),
            absent: top.iter().filter(|entry| !entry.status.is_resident()).map(|entry| entry.value).collect(),
            loop_header: is_header,
        });
    }
    top
}

fn find_arrivals(context: &Context, decisions: &Decisions, block: BlockId) -> Vec<Arrival> {
    let liveness = &context.pressure.liveness;
    let live = context.next_uses.at_top(block);
    let first_phi = liveness.live_in(block).len();
    let mut arrivals = vec![Arrival::NO_EDGES; live.len()];
    for edge in context.task.graph.edges_into(block) {
        let pred = &decisions.blocks[edge.from];
        if !pred.is_decided {
            continue;
        }
        for (arrival, position) in arrivals.iter_mut().zip(liveness.positions_across(edge.from, block)) {
            arrival.add_edge(pred.bottom[position]);
        }
        add_phi_arrivals(context, decisions, edge, &live[first_phi..], &mut arrivals[first_phi..]);
    }
    arrivals
}

/// A phi arrives resident if its input can be put in a register without a load. It never arrives stored, because the
/// input's slot need not be the phi's.
fn add_phi_arrivals(
    context: &Context,
    decisions: &Decisions,
    edge: Edge,
    phis: &[LiveValue],
    arrivals: &mut [Arrival],
) {
    let mut moves = context.task.phi_moves(edge);
    for (phi, arrival) in phis.iter().zip(arrivals) {
        let input = moves.find(|mov| mov.result == phi.value).expect("the live phis are in the block's order").input;
        // An undefined input has no status.
        let input_status = decisions.status_at_bottom(&context.pressure.liveness, edge.from, input);
        let mut status = Status::NEVER_EVICTED;
        status.set(Status::RESIDENT, context.recipes.has(input) || input_status.is_none_or(Status::is_resident));
        arrival.add_edge(status);
    }
}

/// The registers that a loop would leave free at its peak, if none of the `passing` values had one.
fn spare_registers(context: &Context, cycle: CycleId, passing: usize) -> usize {
    let blocks = context.task.graph.cycles.blocks(cycle);
    let peak = blocks.iter().map(|&block| context.pressure.block_peaks[block]).max().unwrap_or(0);
    (context.capacity + passing).saturating_sub(peak)
}
