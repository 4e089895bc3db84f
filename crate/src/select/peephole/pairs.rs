//! Does two instructions as one: packed f32 arithmetic, and LDS accesses with two offsets.
//!
//! One walk over each block keeps a short window of instructions that have no partner yet, and tries each new one
//! against them, latest first. Arithmetic and reads move up to the earlier of the two. The few pure instructions that
//! the later one still needs move up with it, and no write to LDS may lie between two reads. Writes move down to the
//! later one, with no access to LDS between.
//!
//! The operands and results are aligned pairs of registers. A pair is only formed of units that no other operand wants
//! beside a different unit, since that would cost the copy that the pairing saves.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::select::graph::Graph;
use crate::select::graph::legalize::is_inline_constant;
use crate::select::graph::node::{Node, Role};
use crate::select::graph::source::{NodeId, Src, Unit};
use crate::target::{Flags, Format, Modifiers, Op, Op::*, Type};

/// How many earlier instructions wait for a partner. The later one moves up, which lengthens its result's life.
const WINDOW: usize = 8;
/// The same for reads. A tile is read a row at a time, and a read's partner is often in the next row.
const READ_WINDOW: usize = 32;
/// How many instructions may move up with a later one.
const MOST_LIFTED: usize = 6;

type Lifted = SmallVec<[NodeId; MOST_LIFTED]>;

/// The contents of an aligned pair of registers.
type RegisterPair = [Unit; 2];

/// Where the result of a node that was merged into another has gone.
#[derive(Clone, Copy)]
struct Merged {
    into: NodeId,
    first_unit: u8,
}

/// The instructions of the current block that have no partner yet.
#[derive(Default)]
struct Unpaired {
    arithmetic: Vec<NodeId>,
    reads: Vec<NodeId>,
    /// The last LDS write, if nothing has accessed LDS since.
    write: Option<NodeId>,
}

struct Pairing<'g, 'a> {
    graph: &'g mut Graph<'a>,
    /// The pair that some operand wants a node's result in, for nodes with a single result.
    wanted_in: SecondaryMap<NodeId, Option<RegisterPair>>,
    merged: SecondaryMap<NodeId, Option<Merged>>,
    /// Where each node stands. One that was lifted has the place of the node that it must now precede.
    places: SecondaryMap<NodeId, u32>,
    has_lifted: bool,
}

fn packed_form(op: Op) -> Option<Op> {
    match op {
        v_add_f32 | v_sub_f32 => Some(v_pk_add_f32),
        v_mul_f32 => Some(v_pk_mul_f32),
        v_fma_f32 => Some(v_pk_fma_f32),
        _ => None,
    }
}

/// The forms with two offsets, the finer steps first.
fn double_forms(op: Op) -> &'static [Op] {
    match op {
        ds_read_b32 => &[ds_read2_b32, ds_read2st64_b32],
        ds_read_b64 => &[ds_read2_b64, ds_read2st64_b64],
        ds_write_b32 => &[ds_write2_b32, ds_write2st64_b32],
        ds_write_b64 => &[ds_write2_b64, ds_write2st64_b64],
        _ => &[],
    }
}

/// The counts of uses must be true, and stay so.
pub fn run(graph: &mut Graph) {
    let is_candidate = |node: &Node| packed_form(node.op).is_some() || node.op.format() == Format::Ds;
    let live = || graph.placed_nodes().filter(|&id| graph[id].is_live());
    if live().filter(|&id| is_candidate(&graph[id])).nth(1).is_none() {
        return;
    }
    let live: Vec<NodeId> = live().collect();
    let (wanted_in, places) = (graph.node_table(None), graph.node_table(0));
    let mut pairing = Pairing { wanted_in, merged: SecondaryMap::new(), places, has_lifted: false, graph };
    for (&id, place) in live.iter().zip(0..) {
        pairing.places[id] = place;
        pairing.note_tuples(id);
    }
    let (mut unpaired, mut block) = (Unpaired::default(), None);
    for &id in &live {
        if block.replace(pairing.graph[id].block) != Some(pairing.graph[id].block) {
            unpaired = Unpaired::default();
        }
        pairing.visit(id, &mut unpaired);
    }
    let Pairing { merged, has_lifted, .. } = pairing;
    if !merged.is_empty() {
        graph.map_units(|unit| forwarded(&merged, unit));
    }
    if has_lifted {
        put_operands_first(graph);
    }
}

/// Keeps the order of each block, but for operands that come after their user.
fn put_operands_first(graph: &mut Graph) {
    let (mut is_placed, mut stack) = (graph.node_table(false), Vec::new());
    for block in graph.blocks.keys() {
        let mut nodes = Vec::with_capacity(graph.blocks[block].nodes.len());
        stack.extend(graph.blocks[block].nodes.iter().rev());
        while let Some(&id) = stack.last() {
            let node: &Node = &graph[id];
            let mut operands = node.srcs.iter().flat_map(|src| graph.units(src)).filter_map(|unit| unit.node());
            let is_missing = |&operand: &NodeId| {
                !is_placed[operand] && graph[operand].block == block && graph[operand].role == Role::Pure
            };
            if node.role == Role::Pure
                && let Some(operand) = operands.find(is_missing)
            {
                stack.push(operand);
                continue;
            }
            stack.pop();
            if !std::mem::replace(&mut is_placed[id], true) {
                nodes.push(id);
            }
        }
        graph.blocks[block].nodes = nodes;
    }
}

fn forwarded(merged: &SecondaryMap<NodeId, Option<Merged>>, unit: Unit) -> Unit {
    match unit {
        Unit::Of(node, index) if let Some(place) = merged[node] => Unit::Of(place.into, place.first_unit + index),
        _ => unit,
    }
}

impl Pairing<'_, '_> {
    fn note_tuples(&mut self, id: NodeId) {
        for index in 0..self.graph[id].srcs.len() {
            let src = self.graph[id].srcs[index];
            if src.len > 1 && self.graph.is_vector(src) {
                for chunk in SmallVec::<[Unit; 4]>::from_slice(self.graph.units(&src)).chunks(2) {
                    self.want([chunk[0], *chunk.get(1).unwrap_or(&Unit::Undef)]);
                }
            }
        }
    }

    /// The first wish for a unit stands.
    fn want(&mut self, pair: RegisterPair) {
        for unit in pair {
            if let Unit::Of(node, _) = unit {
                self.wanted_in[node].get_or_insert(pair);
            }
        }
    }

    /// The pair that a unit is in or is wanted in; `None` if it is free to go anywhere.
    fn pair_of(&self, unit: Unit) -> Option<RegisterPair> {
        let Unit::Of(node, index) = forwarded(&self.merged, unit) else { return None };
        let width = self.graph[node].width;
        if width == 1 {
            return self.wanted_in[node].map(|pair| pair.map(|unit| forwarded(&self.merged, unit)));
        }
        let (even, odd) = (index & !1, index | 1);
        Some([Unit::Of(node, even), if odd < width { Unit::Of(node, odd) } else { Unit::Undef }])
    }

    fn results_may_be_adjacent(&self, first: NodeId, second: NodeId) -> bool {
        let pair = [Unit::Of(first, 0), Unit::Of(second, 0)];
        pair.iter().all(|&unit| self.pair_of(unit).is_none_or(|own| own == pair))
    }

    fn visit(&mut self, id: NodeId, unpaired: &mut Unpaired) {
        let node = &self.graph[id];
        match node.op {
            ds_read_b32 | ds_read_b64 if !node.ordered => {
                unpaired.write = None;
                self.pair_or_wait(id, &mut unpaired.reads, READ_WINDOW, Self::double_read);
            }
            ds_write_b32 | ds_write_b64 if !node.ordered => {
                unpaired.reads.clear();
                if let Some(first) = unpaired.write.replace(id)
                    && let Some(both) = self.double_access(first, id)
                {
                    self.merge_writes(first, id, both);
                    unpaired.write = None;
                }
            }
            op if packed_form(op).is_some() && node.role == Role::Pure && node.modifiers.is_empty() => {
                self.pair_or_wait(id, &mut unpaired.arithmetic, WINDOW, Self::packed_arithmetic);
            }
            op if op.has(Flags::SIDE_EFFECT | Flags::TO_LDS) => *unpaired = Unpaired::default(),
            op if node.ordered || matches!(op.format(), Format::Ds | Format::Flat) => {
                unpaired.write = None;
                if node.ordered || op.has(Flags::STORES) {
                    unpaired.reads.clear();
                }
            }
            _ => {}
        }
    }

    /// Merges a node into the latest one in the window with which `combine` can pair it, or lets it wait there too.
    fn pair_or_wait(
        &mut self,
        id: NodeId,
        window: &mut Vec<NodeId>,
        length: usize,
        combine: fn(&Self, NodeId, NodeId) -> Option<Node>,
    ) {
        for index in (0..window.len()).rev() {
            if let Some(both) = combine(self, window[index], id)
                && let Some(lifted) = self.needed_between(window[index], id)
            {
                for node in lifted {
                    self.places[node] = self.places[window[index]];
                    self.has_lifted = true;
                }
                return self.merge(window.remove(index), id, both);
            }
        }
        if window.len() == length {
            window.remove(0);
        }
        window.push(id);
    }

    /// What the second node depends on, and does not yet exist at the first. `None` if it cannot all move up there.
    fn needed_between(&self, first: NodeId, second: NodeId) -> Option<Lifted> {
        let (graph, mut lifted) = (&*self.graph, Lifted::new());
        let (mut user, mut visited) = (second, 0);
        loop {
            for &unit in graph[user].srcs.iter().flat_map(|src| graph.units(src)) {
                let Some(node) = forwarded(&self.merged, unit).node() else { continue };
                let is_late = graph[node].block == graph[first].block && self.places[node] >= self.places[first];
                if is_late && !lifted.contains(&node) {
                    if node == first || graph[node].role != Role::Pure || lifted.len() == MOST_LIFTED {
                        return None;
                    }
                    lifted.push(node);
                }
            }
            let Some(&next) = lifted.get(visited) else { return Some(lifted) };
            (user, visited) = (next, visited + 1);
        }
    }

    /// Makes the first node do the work of both.
    fn merge(&mut self, first: NodeId, second: NodeId, both: Node) {
        for src in both.srcs.iter().filter(|src| src.len == 2) {
            self.want(src.units);
        }
        self.merged[second] = Some(Merged { into: first, first_unit: self.graph[second].width });
        let node = &mut self.graph[first];
        node.op = both.op;
        node.srcs = both.srcs;
        node.modifiers = both.modifiers;
        node.width = both.width;
    }

    fn packed_arithmetic(&self, first: NodeId, second: NodeId) -> Option<Node> {
        let (low, high) = (&self.graph[first], &self.graph[second]);
        let op = packed_form(low.op).filter(|&op| Some(op) == packed_form(high.op) && self.graph.target.has(op))?;

        // The elements of one vector operation belong together; others only if they read a pair that exists anyway.
        let mut belong_together = low.origin == high.origin && low.named && high.named;
        if !belong_together && high.srcs.iter().all(|src| self.pair_of(src.units[0]).is_none()) {
            return None;
        }
        let (mut both, mut on_bus) = (Node::new(op, &[]), 0);
        for (index, (a, b)) in low.srcs.iter().zip(&high.srcs).enumerate() {
            let units = [a, b].map(|src| forwarded(&self.merged, src.units[0]));
            // A DPP move merges into an instruction of its own lane's, but not into a packed one.
            let is_shuffled = |unit: &Unit| unit.node().is_some_and(|node| self.graph[node].modifiers.dpp.is_some());
            if units.iter().any(is_shuffled) || a.is_abs() || b.is_abs() {
                return None;
            }
            let pair = match units.map(|unit| self.pair_of(unit)) {
                [Some(pair), _] if pair.contains(&units[1]) => {
                    belong_together |= units[0] != units[1];
                    // The other unit of the pair must not be kept alive for nothing.
                    pair.map(|unit| if units.contains(&unit) { unit } else { Unit::Undef })
                }
                [None, None] if units[0] == units[1] => [units[0], Unit::Undef],
                [None, None] if units.iter().all(|&unit| self.graph.is_vector_unit(unit)) => units,
                _ => return None,
            };
            let mut src = Src::two(pair[0], pair[1]);
            if pair[1] == Unit::Undef && is_inline_constant(src.low(), Type::F32) {
                // A constant operand of a packed instruction is the low half alone.
                src = src.low();
            } else if !self.graph.is_vector(src) {
                on_bus += 1;
            }
            let is_negated = |node: &Node| node.srcs[index].is_neg() != (node.op == v_sub_f32 && index == 1);
            both.push_packed_source(src, units.map(|unit| unit != pair[0]), [low, high].map(is_negated));
        }
        (belong_together && self.results_may_be_adjacent(first, second) && on_bus <= self.graph.constant_bus_size())
            .then_some(both)
    }

    /// One instruction for two like accesses to the same base, with the first one's sources.
    fn double_access(&self, first: NodeId, second: NodeId) -> Option<Node> {
        let (a, b) = (&self.graph[first], &self.graph[second]);
        let offsets = [a.modifiers.offset, b.modifiers.offset];
        if a.op != b.op || a.srcs[0] != b.srcs[0] || a.lds_sets != b.lds_sets || offsets[0] == offsets[1] {
            return None;
        }
        double_forms(a.op).iter().find_map(|&op| {
            let (step, range) = (i32::from(op.access()?.offset_step?), self.graph.target.offset_range(op));
            if offsets.iter().any(|offset| offset % step != 0 || !range.contains(&(offset / step))) {
                return None;
            }
            let modifiers =
                Modifiers { offset: offsets[0] / step, offset1: (offsets[1] / step) as u8, ..Default::default() };
            Some(Node::new(op, &a.srcs).with_modifiers(modifiers))
        })
    }

    fn double_read(&self, first: NodeId, second: NodeId) -> Option<Node> {
        let both = self.double_access(first, second)?;
        (self.graph[first].width > 1 || self.results_may_be_adjacent(first, second)).then_some(both)
    }

    /// Makes the second write do the work of both. The first loses its effect, and with it its place.
    fn merge_writes(&mut self, first: NodeId, second: NodeId, both: Node) {
        let node = &mut self.graph[second];
        node.op = both.op;
        node.modifiers = both.modifiers;
        node.srcs.insert(1, both.srcs[1]);
        self.graph[first].role = Role::Pinned;
    }
}
