//! Does two instructions as one: packed f32 arithmetic, and LDS accesses with two offsets.
//!
//! Their operands are aligned pairs of registers. A pair is only formed of units that no other operand wants beside a
//! different unit, since that would cost the copy that the pairing saves.

use smallvec::SmallVec;

use crate::select::graph::Graph;
use crate::select::graph::legalize::is_inline_constant;
use crate::select::graph::node::{Node, Role};
use crate::select::graph::source::{NodeId, Src, Unit};
use crate::target::{Flags, Format, Modifiers, Op, Op::*, SourceModifiers, Type};

/// How many earlier instructions wait for a partner. The later one moves up, which lengthens its result's life.
const WINDOW: usize = 8;

/// The aligned pair of registers that a unit must be in.
type Seat = [Unit; 2];

struct Pairing<'g, 'a> {
    graph: &'g mut Graph<'a>,
    /// By node, for those with a single result.
    seats: Vec<Option<Seat>>,
    /// By node: the node that has taken over its result, and the place there.
    moved: Vec<Option<(NodeId, u8)>>,
    arithmetic: Vec<NodeId>,
    reads: Vec<NodeId>,
    /// The last LDS write, if nothing has accessed memory since.
    write: Option<NodeId>,
}

fn packed_form(op: Op) -> Option<Op> {
    match op {
        v_add_f32 | v_sub_f32 => Some(v_pk_add_f32),
        v_mul_f32 => Some(v_pk_mul_f32),
        v_fma_f32 => Some(v_pk_fma_f32),
        _ => None,
    }
}

impl Graph<'_> {
    pub fn form_pairs(&mut self) {
        let is_candidate = |node: &Node| packed_form(node.op).is_some() || node.op.format() == Format::Ds;
        let live = || self.blocks.iter().flat_map(|block| &block.nodes).copied().filter(|&id| self[id].is_live());
        if live().filter(|&id| is_candidate(&self[id])).nth(1).is_none() {
            return;
        }
        let live: Vec<_> = live().collect();
        let count = self.node_count();
        let (seats, moved) = (vec![None; count], vec![None; count]);
        let mut pairing = Pairing { graph: self, seats, moved, arithmetic: Vec::new(), reads: Vec::new(), write: None };
        live.iter().for_each(|&id| pairing.note_tuples(id));
        for &id in &live {
            pairing.visit(id);
        }
        let moved = pairing.moved;
        if moved.iter().any(Option::is_some) {
            self.map_units(|unit| forwarded(&moved, unit));
            self.count_uses();
        }
    }
}

fn forwarded(moved: &[Option<(NodeId, u8)>], unit: Unit) -> Unit {
    match unit {
        Unit::Of(node, index) if let Some((host, first)) = moved[node.0 as usize] => Unit::Of(host, first + index),
        _ => unit,
    }
}

impl Pairing<'_, '_> {
    fn note_tuples(&mut self, id: NodeId) {
        for index in 0..self.graph[id].srcs.len() {
            let src = self.graph[id].srcs[index];
            if src.len > 1 && self.graph.is_vector(src) {
                for chunk in SmallVec::<[Unit; 4]>::from_slice(self.graph.units(&src)).chunks(2) {
                    self.take_seat([chunk[0], *chunk.get(1).unwrap_or(&Unit::Undef)]);
                }
            }
        }
    }

    fn take_seat(&mut self, seat: Seat) {
        for unit in seat {
            if let Unit::Of(node, _) = unit {
                self.seats[node.0 as usize].get_or_insert(seat);
            }
        }
    }

    /// `None` if the unit is free to go anywhere.
    fn seat(&self, unit: Unit) -> Option<Seat> {
        let Unit::Of(node, index) = forwarded(&self.moved, unit) else { return None };
        let width = self.graph[node].width;
        if width == 1 {
            return self.seats[node.0 as usize].map(|seat| seat.map(|unit| forwarded(&self.moved, unit)));
        }
        Some([Unit::Of(node, index & !1), if index | 1 < width { Unit::Of(node, index | 1) } else { Unit::Undef }])
    }

    fn may_sit_together(&self, first: NodeId, second: NodeId) -> bool {
        let seat = [Unit::Of(first, 0), Unit::Of(second, 0)];
        seat.iter().all(|&unit| self.seat(unit).is_none_or(|own| own == seat))
    }

    fn visit(&mut self, id: NodeId) {
        let node = &self.graph[id];
        if self
            .arithmetic
            .iter()
            .chain(&self.reads)
            .chain(&self.write)
            .next()
            .is_some_and(|&last| self.graph[last].block != node.block)
        {
            (self.arithmetic, self.reads, self.write) = Default::default();
        }
        let is_ordinary = !node.ordered;
        match node.op {
            ds_read_b32 | ds_read_b64 if is_ordinary => {
                self.write = None;
                let waiting = std::mem::take(&mut self.reads);
                self.reads = self.meet(waiting, id, Self::pair_reads);
            }
            ds_write_b32 | ds_write_b64 if is_ordinary => {
                self.reads.clear();
                self.write =
                    if self.write.is_some_and(|first| self.pair_writes(first, id).is_some()) { None } else { Some(id) };
            }
            op if packed_form(op).is_some() && node.role == Role::Pure && node.modifiers.is_empty() => {
                let waiting = std::mem::take(&mut self.arithmetic);
                self.arithmetic = self.meet(waiting, id, Self::pair_arithmetic);
            }
            op if op.has(Flags::SIDE_EFFECT) => (self.arithmetic, self.reads, self.write) = Default::default(),
            op if !is_ordinary || matches!(op.format(), Format::Ds | Format::Flat) => {
                self.write = None;
                if !is_ordinary || op.has(Flags::STORES) {
                    self.reads.clear();
                }
            }
            _ => {}
        }
    }

    /// Pairs a node with one of those that wait, or lets it wait too.
    fn meet(
        &mut self,
        mut waiting: Vec<NodeId>,
        id: NodeId,
        pair: fn(&mut Self, NodeId, NodeId) -> Option<()>,
    ) -> Vec<NodeId> {
        match waiting.iter().rposition(|&first| pair(self, first, id).is_some()) {
            Some(index) => drop(waiting.remove(index)),
            None => {
                waiting.drain(..waiting.len().saturating_sub(WINDOW - 1));
                waiting.push(id);
            }
        }
        waiting
    }

    fn absorb(&mut self, first: NodeId, second: NodeId, both: Node) {
        self.moved[second.0 as usize] = Some((first, self.graph[second].width));
        let node = &mut self.graph[first];
        (node.op, node.srcs, node.modifiers, node.width) = (both.op, both.srcs, both.modifiers, both.width);
    }

    fn pair_arithmetic(&mut self, first: NodeId, second: NodeId) -> Option<()> {
        let (low, high) = (&self.graph[first], &self.graph[second]);
        let op = packed_form(low.op).filter(|&op| Some(op) == packed_form(high.op))?;

        // The lanes of one vector operation belong together; others only if they read a pair that exists anyway.
        let mut is_natural = low.origin == high.origin && low.named && high.named;
        if !is_natural && high.srcs.iter().all(|src| self.seat(src.units[0]).is_none()) {
            return None;
        }
        let (mut both, mut op_sel_hi) = (Node::new(op, &[]), 0);
        for (index, (a, b)) in low.srcs.iter().zip(&high.srcs).enumerate() {
            let units = [a, b].map(|src| forwarded(&self.moved, src.units[0]));
            let comes_later =
                matches!(units[1], Unit::Of(node, _) if node >= first && self.graph[node].block == low.block);
            if comes_later || (a.modifiers | b.modifiers).contains(SourceModifiers::ABS) {
                return None;
            }
            let is_vector = units.map(|unit| self.graph.is_vector_unit(unit));
            let seat = match units.map(|unit| self.seat(unit)) {
                [Some(seat), _] if seat.contains(&units[1]) => {
                    is_natural |= units[0] != units[1];
                    // The other unit of the pair must not be kept alive for nothing.
                    seat.map(|unit| if units.contains(&unit) { unit } else { Unit::Undef })
                }
                [None, None] if units[0] == units[1] => [units[0], Unit::Undef],
                [None, None] if is_vector == [true; 2] => units,
                _ => return None,
            };
            let is_high = units.map(|unit| unit != seat[0]);
            both.srcs.push(Src::two(seat[0], seat[1]));
            both.modifiers.op_sel |= u8::from(is_high[0]) << index;
            op_sel_hi |= u8::from(is_high[1]) << index;
            both.modifiers.neg_lo |= u8::from(a.is_neg() != (low.op == v_sub_f32 && index == 1)) << index;
            both.modifiers.neg_hi |= u8::from(b.is_neg() != (high.op == v_sub_f32 && index == 1)) << index;
        }
        both.modifiers.op_sel_hi = Some(op_sel_hi).filter(|bits| bits.count_ones() as usize != both.srcs.len());
        let is_free = |src: &&Src| self.graph.is_vector(**src) || is_inline_constant(src.low(), Type::F32);
        if !is_natural
            || !self.may_sit_together(first, second)
            || both.srcs.iter().filter(|src| !is_free(src)).count() > 1
        {
            return None;
        }
        for src in &mut both.srcs {
            match src.units {
                // A constant operand of a packed instruction is the low half alone.
                [Unit::Imm(_), _] if is_inline_constant(src.low(), Type::F32) => *src = src.low(),
                seat => self.take_seat(seat),
            }
        }
        self.absorb(first, second, both);
        Some(())
    }

    /// The opcode and the offsets for two accesses to the same base. `forms` are for 4 and 8 bytes, plain and by 64s.
    fn two_offsets(&self, first: NodeId, second: NodeId, forms: [Op; 4]) -> Option<(Op, Modifiers)> {
        let (a, b) = (&self.graph[first], &self.graph[second]);
        let is_wide = matches!(a.op, ds_read_b64 | ds_write_b64);
        let offsets = [a.modifiers.offset, b.modifiers.offset];
        if a.op != b.op || a.srcs[0] != b.srcs[0] || offsets[0] == offsets[1] {
            return None;
        }
        [1, 64].into_iter().enumerate().find_map(|(form, stride)| {
            let step = stride * if is_wide { 8 } else { 4 };
            let modifiers =
                Modifiers { offset: offsets[0] / step, offset1: (offsets[1] / step) as u8, ..Default::default() };
            let fits = offsets.iter().all(|offset| offset % step == 0 && offset / step < 256);
            fits.then_some((forms[2 * usize::from(is_wide) + form], modifiers))
        })
    }

    fn pair_reads(&mut self, first: NodeId, second: NodeId) -> Option<()> {
        let (op, modifiers) =
            self.two_offsets(first, second, [ds_read2_b32, ds_read2st64_b32, ds_read2_b64, ds_read2st64_b64])?;
        if self.graph[first].width == 1 && !self.may_sit_together(first, second) {
            return None;
        }
        self.absorb(first, second, Node::new(op, &self.graph[first].srcs).with_modifiers(modifiers));
        Some(())
    }

    fn pair_writes(&mut self, first: NodeId, second: NodeId) -> Option<()> {
        let (op, modifiers) =
            self.two_offsets(first, second, [ds_write2_b32, ds_write2st64_b32, ds_write2_b64, ds_write2st64_b64])?;
        let earlier = self.graph[first].srcs[1];
        let node = &mut self.graph[second];
        (node.op, node.modifiers) = (op, modifiers);
        node.srcs.insert(1, earlier);
        self.graph[first].role = Role::Pinned;
        Some(())
    }
}
