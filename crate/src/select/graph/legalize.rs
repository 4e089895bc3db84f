//! Moves operands to where their instructions can read them.

use smallvec::SmallVec;

use super::Graph;
use super::node::{Node, Role, mix};
use super::source::{NodeId, Src, Unit, imm, imm64};
use crate::ir::BlockId;
use crate::llvm;
use crate::select::facts::control::block_of;
use crate::target::legal::is_inline;
use crate::target::{Class, Flags, Format, Modifiers, Op, Slot, SourceModifiers, Type};

/// A constant as [`crate::ir::OperandKind::Imm`] spells it.
pub fn immediate(src: Src) -> Option<i64> {
    src.constant().map(|bits| if src.len == 1 { i64::from(bits as i32) } else { bits as i64 })
}

pub fn is_inline_constant(src: Src, ty: Type) -> bool {
    immediate(src).is_some_and(|bits| is_inline(bits, ty))
}

/// Applies a float constant's modifiers to its bits.
fn fold_modifiers(src: Src, ty: Type) -> Src {
    let Some(mut bits) = src.constant().filter(|_| ty.is_float() && !src.modifiers.is_empty()) else { return src };
    let sign = 1 << (ty.bits() - 1);
    if src.modifiers.contains(SourceModifiers::ABS) {
        bits &= !sign;
    }
    if src.is_neg() {
        bits ^= sign;
    }
    if src.len == 1 { imm(bits as u32) } else { imm64(bits) }
}

impl Graph<'_> {
    pub fn legalize(&mut self, function: &llvm::Function) {
        let (mut phis, first_move) = (Vec::new(), self.node_count() as u32);
        self.rewrite(&mut |graph, id| match graph[id].role {
            Role::Phi => phis.push(id),
            Role::Input(_) | Role::Debug(_) => {}
            _ if graph.reads_only_free_sources(id) => {}
            _ => graph.legalize_node(id),
        });
        for id in phis {
            let block = self[id].block;
            self.origin = self[id].origin;
            for (index, &pred) in function.blocks[block.index()].preds.iter().enumerate() {
                self.block = block_of(pred);
                self[id].srcs[index] = self.phi_input(self[id].srcs[index], self[id].vector, self[id].is_mask, block);
            }
        }
        // A move is only made for a user, and leaves its source in use.
        (first_move..self.node_count() as u32).for_each(|id| self[NodeId(id)].uses = 1);
    }

    /// A copy for a phi is the phi's alone, so that the two can share a register. Where lanes leave a loop one by one,
    /// it is made before the loop if it can be.
    fn phi_input(&mut self, src: Src, vector: bool, is_mask: bool, to: BlockId) -> Src {
        let can_wait = self.control.keeps_scalars(self.block, to) && (vector || !self.is_vector(src));
        let role = match self.blocks[self.block.index()].condition {
            Some(condition) if condition.is_scc() && can_wait => Role::OnEdge(to),
            _ if self.control.stays_in_cycles(self.block, to) => Role::Pinned,
            _ => Role::Private,
        };
        if is_mask && src.constant().is_some() {
            return self.value(Node { is_mask, role: Role::Pinned, ..Node::new(Op::s_mov_b64, &[src]) });
        }
        self.move_units(src, vector, role)
    }

    pub fn put_in_vgprs(&mut self, src: Src) -> Src {
        self.move_units(src, true, Role::Local)
    }

    /// Whatever is in a VGPR must be uniform.
    pub fn put_in_sgprs(&mut self, src: Src) -> Src {
        if self.fixed_registers(src).is_some() { src } else { self.move_units(src, false, Role::Pure) }
    }

    /// The operand with every unit in a value of one file, or undefined. The frame pointer is copied like a constant.
    fn move_units(&mut self, src: Src, vector: bool, role: Role) -> Src {
        // A loop gets its own copy of a descriptor, which it would otherwise gather in every iteration.
        let is_scattered =
            !vector && src.len == 4 && self.outside_loops(&[src]) != self.block && !self.is_aligned_run(src);
        let misplaced = |graph: &Self, unit: Unit| match unit {
            Unit::Of(..) if is_scattered => true,
            Unit::Of(..) => graph.is_vector_unit(unit) != vector,
            Unit::Imm(_) | Unit::Physical(_) => true,
            Unit::Undef | Unit::Off | Unit::Scc(_) | Unit::Symbol(..) | Unit::Pool(_) => false,
        };
        if !self.units(&src).iter().any(|&unit| misplaced(self, unit)) {
            return src;
        }
        let mut units = SmallVec::<[Unit; 8]>::from_slice(self.units(&src));
        // Tuples that may be live together must not share a constant, which can only be in one of them.
        let is_lasting = units.len() > 1 && !self.is_vector(src);
        let identity =
            if is_lasting { (mix(is_scattered.into(), &units).wrapping_mul(0x9e37_79b9) >> 40) as u32 } else { 0 };
        for (position, chunk) in (identity..).step_by(2).zip(units.chunks_mut(2)) {
            if let [low, high] = *chunk
                && misplaced(self, low)
                && self.moves_as_pair(Src::two(low, high))
            {
                let op = if vector { Op::v_mov_b64 } else { Op::s_mov_b64 };
                chunk.copy_from_slice(
                    &self.value(Node { role, position, ..Node::new(op, &[Src::two(low, high)]) }).units,
                );
                continue;
            }
            for (position, unit) in (position..).zip(chunk) {
                if !misplaced(self, *unit) {
                    continue;
                }
                let node = match (vector, self.is_vector_unit(*unit)) {
                    (true, _) => Node::new(Op::v_mov_b32, &[Src::one(*unit)]).with_role(role),
                    (false, false) => Node::new(Op::s_mov_b32, &[Src::one(*unit)]).with_role(role),
                    (false, true) => Node::new(Op::v_readfirstlane_b32, &[Src::one(*unit)]).with_role(Role::Local),
                };
                *unit = Unit::Of(self.push(Node { position, ..node }), 0);
            }
        }
        Src { modifiers: src.modifiers, at: src.at, ..self.tuple(&units) }
    }

    fn is_aligned_run(&self, src: Src) -> bool {
        let units = self.units(&src);
        matches!(units[0], Unit::Of(node, first) if first % 4 == 0 && (first..).zip(units).all(|(index, &unit)| unit == Unit::Of(node, index)))
    }

    fn moves_as_pair(&self, pair: Src) -> bool {
        match pair.units {
            [Unit::Of(node, low), high] => !self.is_vector(pair) && low % 2 == 0 && high == Unit::Of(node, low + 1),
            _ => is_inline_constant(pair, Type::Int64) || pair.constant().is_some_and(|bits| bits < 1 << 31),
        }
    }

    /// The common case, which is legal as it stands: a vector instruction on VGPRs and small constants.
    fn reads_only_free_sources(&self, id: NodeId) -> bool {
        let (node, slots) = (&self[id], self[id].op.info().uses);
        let is_free = |(&src, slot): (&Src, &Slot)| {
            src.len == 1
                && slot.class == Class::Source
                && (self.is_vector(src) || src.modifiers.is_empty() && src.imm().is_some_and(|bits| bits <= 64))
        };
        node.srcs.len() == slots.len() && node.modifiers.dpp.is_none() && node.srcs.iter().zip(slots).all(is_free)
    }

    fn legalize_node(&mut self, id: NodeId) {
        let mut srcs = std::mem::take(&mut self[id].srcs);
        let op = self[id].op;
        match op.format() {
            Format::Pseudo => {
                for src in &mut srcs {
                    *src = self.move_units(*src, src.at.is_some_and(|reg| reg.is_vector()), Role::Pinned);
                }
            }
            format => {
                for (src, slot) in srcs.iter_mut().zip(op.info().uses) {
                    *src = self.fit_slot(*src, slot);
                }
                if let Some(old) = srcs.get_mut(op.info().uses.len()).filter(|_| self[id].modifiers.dpp.is_some()) {
                    *old = self.move_units(*old, true, Role::Pinned);
                    srcs[0] = self.put_in_vgprs(srcs[0]);
                } else if format == Format::Mfma {
                    srcs[2] = if srcs[2].constant().is_some() { srcs[2] } else { self.put_in_vgprs(srcs[2]) };
                } else if format.is_valu() {
                    self[id].op = self.fit_constant_bus(op, self[id].modifiers, &mut srcs);
                } else {
                    self.fit_scalar_literals(op, &mut srcs);
                }
            }
        }
        self[id].srcs = srcs;
    }

    fn fit_slot(&mut self, src: Src, slot: &Slot) -> Src {
        if let (Unit::Of(..), 1, Class::Source) = (src.units[0], src.len, slot.class) {
            return src;
        }
        if src.units == [Unit::Undef; 2] && !slot.tied && slot.class != Class::Data {
            return self.fit_slot(if src.len == 1 { imm(0) } else { imm64(0) }, slot);
        }
        match slot.class {
            Class::Vgpr | Class::Data if slot.tied => self.move_units(src, true, Role::Pinned),
            Class::Sgpr if slot.tied => self.move_units(src, false, Role::Pure),
            Class::Vgpr | Class::Data | Class::VectorAddress => self.put_in_vgprs(src),
            Class::Source if src.constant().is_some() => fold_modifiers(src, slot.ty),
            Class::ScalarSource if src.constant().is_some() => src,
            Class::Source if self.is_vector(src) => self.put_in_vgprs(src),
            Class::Mask if is_inline_constant(src, Type::Int64) => {
                self.value(Node { is_mask: true, ..Node::new(Op::s_mov_b64, &[src]) })
            }
            Class::Source | Class::ScalarSource | Class::Sgpr | Class::Mask | Class::ScalarAddress => {
                self.put_in_sgprs(src)
            }
            Class::Agpr | Class::Immediate | Class::Label => src,
        }
    }

    /// A scalar ALU instruction has room for one literal, and a buffer access for none.
    fn fit_scalar_literals(&mut self, op: Op, srcs: &mut [Src]) {
        let mut has_room = op.format() != Format::Buffer;
        for (src, slot) in srcs.iter_mut().zip(op.info().uses) {
            let Some(bits) = src.constant() else { continue };
            if slot.class == Class::ScalarSource && !is_inline_constant(*src, slot.ty) {
                if has_room && (src.len == 1 || bits < 1 << 31) {
                    has_room = false;
                } else {
                    *src = self.put_in_sgprs(*src);
                }
            }
        }
    }

    /// A vector ALU instruction reads one SGPR or literal, and only its short forms have room for a literal.
    fn fit_constant_bus(&mut self, op: Op, modifiers: Modifiers, srcs: &mut [Src]) -> Op {
        let slots = op.info().uses;
        let is_literal = |srcs: &[Src], index: usize| {
            let slot = slots[index];
            slot.class == Class::Source && srcs[index].constant().is_some() && !is_inline_constant(srcs[index], slot.ty)
        };
        if let Some(index) = (0..slots.len()).find(|&index| is_literal(srcs, index))
            && modifiers.is_empty()
            && let Some(short) = self.with_literal(op, srcs, index)
        {
            return short;
        }
        let mask = slots.iter().position(|slot| slot.class == Class::Mask).map(|index| srcs[index]);
        let mut on_bus = if op.has(Flags::READS_VCC) { Some(Src::OFF) } else { mask };
        // Registers have the first claim, because a constant in a VGPR is the easier one to share and to re-create.
        for constants in [false, true] {
            for index in (0..slots.len()).filter(|&index| slots[index].class == Class::Source) {
                let src = srcs[index];
                let competes =
                    if constants { is_literal(srcs, index) } else { src.constant().is_none() && !self.is_vector(src) };
                if competes {
                    let rides = *on_bus.get_or_insert(src.plain()) == src.plain();
                    srcs[index] = if rides { self.put_in_sgprs(src) } else { self.put_in_vgprs(src) };
                }
            }
        }
        op
    }

    /// The form of an instruction that takes the source at `index` as a literal, if the other sources allow one.
    fn with_literal(&mut self, op: Op, srcs: &mut [Src], index: usize) -> Option<Op> {
        let info = op.info();
        if matches!(op, Op::v_mul_f32 | Op::v_fma_f32) && index < 2 && srcs[1 - index].modifiers == SourceModifiers::NEG
        {
            (srcs[index], srcs[1 - index]) = (fold_modifiers(srcs[index].neg(), Type::F32), srcs[1 - index].plain());
        }
        let others = || srcs.iter().enumerate().filter(|&(at, _)| at != index).map(|(_, &src)| src);
        if srcs[index].len > 1 || info.defs.iter().chain(info.uses).any(|slot| slot.class == Class::Mask) {
            return None;
        }
        if others().any(|src| !src.modifiers.is_empty() || (src.constant().is_none() && !self.is_vector(src))) {
            return None;
        }
        let short = match (op, info.format, index) {
            (_, Format::Vop1 | Format::Vop2, 0) => op,
            (_, Format::Vop2, 1) => {
                let swapped = op.swapped()?;
                srcs.swap(0, 1);
                swapped
            }
            (Op::v_fma_f32, _, 2) if self.is_vector(srcs[0]) && self.is_vector(srcs[1]) => Op::v_fmaak_f32,
            (Op::v_fma_f32, _, 0 | 1) if self.is_vector(srcs[1 - index]) => {
                srcs.swap(index, 1);
                Op::v_fmamk_f32
            }
            _ => return None,
        };
        let in_vgpr = if short == Op::v_fmamk_f32 { 2 } else { 1 };
        if let Some(src) = srcs.get_mut(in_vgpr) {
            *src = self.put_in_vgprs(*src);
        }
        Some(short)
    }
}
