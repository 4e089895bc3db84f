//! Moves operands to where their instructions can read them.
//!
//! Until now any unit of an operand may be a constant, a scalar or a vector. Each instruction is made legal on its
//! own, in two steps: every source goes to a file that its slot allows, and then whatever does not fit the encoding (a
//! second literal, a second scalar on the constant bus) goes to a register too. The moves are nodes like any other, so
//! equal ones are shared and invariant ones leave their loops. Phis come last, and get their moves at the ends of the
//! predecessors.
//!
//! Afterwards an operand is a constant, a symbol, `off`, a [fixed register](Graph::fixed_registers), or a tuple of
//! values of one file in which some units may be undefined.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Graph;
use super::node::{Node, Role, mix};
use super::source::{NodeId, Src, Unit, imm, imm64};
use crate::ir::File;
use crate::llvm;
use crate::target::legal::{is_inline, is_literal, literal_word};
use crate::target::{Class, Features, Flags, Format, Op, Slot, SourceModifiers, Type};

/// The SGPRs of a buffer resource, which must also start at a multiple of this.
pub const DESCRIPTOR_UNITS: u8 = 4;
/// The integers from 0 to this are inline constants in every type.
const LARGEST_INLINE_INTEGER: u32 = 64;

/// A constant as [`crate::ir::OperandKind::Imm`] spells it.
pub fn immediate(src: Src) -> Option<i64> {
    src.constant().map(|bits| if src.len == 1 { i64::from(bits as i32) } else { bits as i64 })
}

pub fn is_inline_constant(src: Src, ty: Type) -> bool {
    immediate(src).is_some_and(|bits| is_inline(bits, ty))
}

/// Whether it is a constant that takes a dword after the instruction, or a register.
pub fn needs_literal(src: Src, ty: Type) -> bool {
    immediate(src).is_some_and(|bits| !is_inline(bits, ty))
}

/// Whether a 32-bit literal gives this 64-bit integer.
fn fits_wide_literal(src: Src) -> bool {
    immediate(src).is_some_and(|bits| is_literal(bits, Type::Int64))
}

/// Applies a float constant's modifiers to its bits.
fn fold_modifiers(src: Src, ty: Type) -> Src {
    let Some(mut bits) = src.constant().filter(|_| ty.is_float() && !src.modifiers.is_empty()) else { return src };
    let sign = 1 << (ty.bits() - 1);
    if src.is_abs() {
        bits &= !sign;
    }
    if src.is_neg() {
        bits ^= sign;
    }
    if src.len == 1 { imm(bits as u32) } else { imm64(bits) }
}

/// A 24-bit hash of a tuple, from which the positions of its units count.
fn first_position(units: &[Unit]) -> u32 {
    (mix(0, units).wrapping_mul(0x9e37_79b9) >> 40) as u32
}

impl Graph<'_> {
    /// The counts of uses must be true.
    pub fn legalize(&mut self, function: &llvm::Function) {
        let first_move = self.node_count();
        let mut phis = Vec::new();
        // A node from before may come later in its block than the instruction that needs a move.
        self.shared.clear();
        for block in self.blocks.keys() {
            self.block = block;
            let nodes = std::mem::take(&mut self.blocks[block].nodes);
            self.blocks[block].nodes.reserve(nodes.len() * 3 / 2);
            for id in nodes {
                if !self[id].is_live() {
                    continue;
                }
                (self.origin, self.exec_mode) = (self[id].origin, self[id].exec_mode);
                match self[id].role {
                    Role::Phi => phis.push(id),
                    Role::Input(_) | Role::Debug(_) => {}
                    _ if self.reads_only_free_sources(id) || self[id].op.is_scheduling_hint() => {}
                    _ if self[id].op.orders_lds_loads() => {}
                    _ => self.legalize_node(id),
                }
                self.blocks[block].nodes.push(id);
            }
        }
        self.clear_in_pairs(function, &phis);
        for phi in phis {
            (self.origin, self.exec_mode) = (self[phi].origin, self[phi].exec_mode);
            for (index, &pred) in function[self[phi].block].preds.iter().enumerate() {
                self.block = pred;
                self[phi].srcs[index] = self.phi_input(phi, self[phi].srcs[index]);
            }
        }
        // A move is only made for a user, and leaves its source in use.
        for node in self.nodes.values_mut().skip(first_move) {
            node.uses = 1;
        }
    }

    /// Two phis that get neighbouring units of a tuple on one path will be neighbours. Where both get zero, as
    /// accumulators do, one move clears them.
    fn clear_in_pairs(&mut self, function: &llvm::Function, phis: &[NodeId]) {
        let mut by_input = FxHashMap::default();
        let mut candidates = Vec::new();
        for &phi in phis.iter().filter(|&&phi| self[phi].vector && self[phi].srcs.contains(&Src::ZERO)) {
            if let Some(unit) = self[phi].srcs.iter().map(|src| src.units[0]).find(|&unit| self.is_vector_unit(unit)) {
                by_input.insert((self[phi].block, unit), phi);
                candidates.push((phi, unit));
            }
        }
        for (low, unit) in candidates {
            let Unit::Of(tuple, index) = unit else { continue };
            let is_even = index % 2 == 0 && self.target.has(Op::v_mov_b64);
            let Some(&high) = by_input.get(&(self[low].block, Unit::Of(tuple, index + 1))).filter(|_| is_even) else {
                continue;
            };
            self.origin = self[low].origin;
            for (slot, &pred) in function[self[low].block].preds.iter().enumerate() {
                if [low, high].iter().all(|&phi| self[phi].srcs[slot] == Src::ZERO) {
                    self.block = pred;
                    let zeros = self.phi_input(low, imm64(0));
                    (self[low].srcs[slot], self[high].srcs[slot]) = (zeros.low(), zeros.high());
                }
            }
        }
    }

    /// A copy for a phi is the phi's alone, so that the two can share a register. Where lanes leave a loop one by one,
    /// it is made before the loop if it can be.
    fn phi_input(&mut self, phi: NodeId, src: Src) -> Src {
        let Node { vector, is_mask, block: successor, .. } = self[phi];
        if is_mask && src.constant().is_some() {
            return self.pinned_mask(src);
        }
        let can_wait = self.control.keeps_scalars(self.block, successor) && (vector || !self.is_vector(src));
        let role = match self.blocks[self.block].condition {
            Some(condition) if condition.is_scc() && can_wait => Role::OnEdge(successor),
            _ if self.control.stays_in_cycles(self.block, successor) => Role::Pinned,
            _ => Role::Unshared,
        };
        self.move_to(if vector { File::Vector } else { File::Scalar }, src, role)
    }

    pub fn put_in_vgprs(&mut self, src: Src) -> Src {
        self.move_to(File::Vector, src, Role::BlockLocal)
    }

    /// Whatever is in a VGPR must be uniform.
    pub fn put_in_sgprs(&mut self, src: Src) -> Src {
        if self.fixed_registers(src).is_some() { src } else { self.move_to(File::Scalar, src, Role::Pure) }
    }

    /// The operand with every unit in a value of one file, or undefined. The frame pointer is copied like a constant.
    fn move_to(&mut self, file: File, src: Src, role: Role) -> Src {
        // A descriptor gets its own copy of each unit that lies elsewhere, or it would be gathered at every access.
        let is_gathered = file == File::Scalar && src.len == DESCRIPTOR_UNITS && !self.is_whole_descriptor(src);
        let is_in_loop = is_gathered && self.outside_loops(&[src]) != self.block;
        let must_move = |graph: &Self, unit: Unit| match unit {
            Unit::Of(node, _) => {
                let Node { op, role, width, .. } = graph[node];
                // A size may be in another descriptor too, which matters in a loop. The masked base is this one's own.
                let lies_elsewhere = width > 1 || role != Role::Pure || is_in_loop && op != Op::s_and_b32;
                is_gathered && lies_elsewhere || graph.is_vector_unit(unit) != (file == File::Vector)
            }
            Unit::Imm(_) | Unit::Physical(_) => true,
            Unit::Undef | Unit::Off | Unit::Scc(_) | Unit::Symbol(..) => false,
            Unit::Pool(_) => unreachable!("the pool holds no tuples within tuples"),
        };
        if !self.units(&src).iter().any(|&unit| must_move(self, unit)) {
            return src;
        }
        let mut units = SmallVec::<[Unit; 8]>::from_slice(self.units(&src));
        // Tuples that may be live together must not share a constant, which can only be in one of them.
        let is_long_lived = units.len() > 1 && !self.is_vector(src);
        let start = if is_long_lived { first_position(&units) } else { 0 };
        let move_pair = if file == File::Vector { Op::v_mov_b64 } else { Op::s_mov_b64 };
        for (position, chunk) in (start..).step_by(2).zip(units.chunks_mut(2)) {
            if let [low, high] = *chunk
                && must_move(self, low)
                && self.target.has(move_pair)
                && self.moves_as_pair(Src::two(low, high))
            {
                let moved = self.value(Node { role, position, ..Node::new(move_pair, &[Src::two(low, high)]) });
                chunk.copy_from_slice(&moved.units);
                continue;
            }
            for (position, unit) in (position..).zip(chunk) {
                if must_move(self, *unit) {
                    let (op, role) = match file {
                        File::Vector => (Op::v_mov_b32, role),
                        File::Scalar if self.is_vector_unit(*unit) => (Op::v_readfirstlane_b32, Role::BlockLocal),
                        File::Scalar => (Op::s_mov_b32, role),
                    };
                    *unit = Unit::Of(self.push(Node { role, position, ..Node::new(op, &[Src::one(*unit)]) }), 0);
                }
            }
        }
        Src { modifiers: src.modifiers, at: src.at, ..self.tuple(&units) }
    }

    /// Whether the units lie in order, and aligned, in one node's result.
    fn is_whole_descriptor(&self, src: Src) -> bool {
        let units = self.units(&src);
        let Unit::Of(node, first) = units[0] else { return false };
        first % DESCRIPTOR_UNITS == 0 && (first..).zip(units).all(|(index, &unit)| unit == Unit::Of(node, index))
    }

    /// Whether a 64-bit move can read it: it is an aligned pair of SGPRs, or a constant that has an encoding.
    pub(super) fn moves_as_pair(&self, pair: Src) -> bool {
        match pair.units {
            [Unit::Of(node, low), high] => !self.is_vector(pair) && low % 2 == 0 && high == Unit::Of(node, low + 1),
            _ => is_inline_constant(pair, Type::Int64) || fits_wide_literal(pair),
        }
    }

    /// The common case, which is legal as it stands: a vector instruction on VGPRs and small constants.
    fn reads_only_free_sources(&self, id: NodeId) -> bool {
        let node = &self[id];
        let slots = node.op.info().uses;
        let is_free = |(&src, slot): (&Src, &Slot)| {
            let is_small = || src.modifiers.is_empty() && src.imm().is_some_and(|bits| bits <= LARGEST_INLINE_INTEGER);
            src.len == 1 && slot.class == Class::Source && (self.is_vector(src) || is_small())
        };
        node.srcs.len() == slots.len() && node.modifiers.dpp.is_none() && node.srcs.iter().zip(slots).all(is_free)
    }

    fn legalize_node(&mut self, id: NodeId) {
        let mut srcs = std::mem::take(&mut self[id].srcs);
        let Node { op, modifiers, .. } = self[id];
        let slots = op.info().uses;
        for (src, slot) in srcs.iter_mut().zip(slots) {
            *src = self.fit_slot(*src, slot);
        }
        for term in srcs.iter_mut().skip(slots.len()).filter(|term| op.may_read_m0() && term.constant().is_none()) {
            *term = if *term == Src::UNDEF { Src::ZERO } else { self.move_to(File::Scalar, *term, Role::Pure) };
        }
        if op.is_pseudo() {
            // A call or a return takes values alone: arguments where the convention says, and an address in SGPRs.
            for src in &mut srcs {
                *src = self.move_to(src.at.map_or(File::Scalar, File::of), *src, Role::Pinned);
            }
        } else if modifiers.dpp.is_some()
            && let Some(old) = srcs.get_mut(slots.len())
        {
            *old = self.move_to(File::Vector, *old, Role::Pinned);
            srcs[0] = self.put_in_vgprs(srcs[0]);
        } else if op.format() == Format::Mfma {
            let accumulator = &mut srcs[2];
            if accumulator.constant().is_none() {
                *accumulator = self.put_in_vgprs(*accumulator);
            }
        } else if !op.format().is_valu() {
            self.fit_scalar_literals(op, &mut srcs);
        } else if modifiers.is_empty()
            && let Some(short) = self.form_with_literal(op, &mut srcs)
        {
            self[id].op = short;
        } else {
            let takes_literal = self.target.supports(Features::VOP3_LITERAL) && modifiers.dpp.is_none();
            // The assembler takes any constant of a mixed instruction for an f16, so an f32 comes from a register.
            for (index, src) in srcs.iter_mut().enumerate().filter(|_| op.is_mix() && takes_literal) {
                if src.imm().is_some_and(|bits| bits != 0) && modifiers.op_sel_hi.unwrap_or(0) >> index & 1 == 0 {
                    *src = self.put_in_sgprs(*src);
                }
            }
            self.fit_constant_bus(op, &mut srcs, takes_literal && !op.is_mix());
            // A short form has its VGPR second, and only short forms pair.
            if self.target.supports(Features::DUAL_ISSUE)
                && matches!(op.format(), Format::Vop2 | Format::Vopc)
                && modifiers.is_empty()
                && self.is_vector(srcs[0])
                && !self.is_vector(srcs[1])
                && let Some(swapped) = op.swapped()
            {
                srcs.swap(0, 1);
                self[id].op = swapped;
            }
        }
        self[id].srcs = srcs;
    }

    fn fit_slot(&mut self, mut src: Src, slot: &Slot) -> Src {
        if let (Unit::Of(..), 1, Class::Source) = (src.units[0], src.len, slot.class) {
            return src;
        }
        // Any bits will do for an undefined source, and zero takes no register.
        if src.units == [Unit::Undef; 2] && !slot.tied && slot.class != Class::Data {
            src = if src.len == 1 { imm(0) } else { imm64(0) };
        }
        match slot.class {
            // The result overwrites a tied source.
            Class::Vgpr | Class::Data if slot.tied => self.move_to(File::Vector, src, Role::Pinned),
            Class::Sgpr if slot.tied => self.move_to(File::Scalar, src, Role::Pure),
            Class::Vgpr | Class::Data | Class::VectorAddress => self.put_in_vgprs(src),
            Class::Source if src.constant().is_some() => fold_modifiers(src, slot.ty),
            Class::ScalarSource if src.constant().is_some() => src,
            Class::Source if self.is_vector(src) => self.put_in_vgprs(src),
            Class::Mask if is_inline_constant(src, Type::Int64) => self.mask_op(self.target.mask_ops().mov, &[src]),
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
            if slot.class != Class::ScalarSource || !needs_literal(*src, slot.ty) {
                continue;
            }
            if has_room && (src.len == 1 || fits_wide_literal(*src)) {
                has_room = false;
            } else {
                *src = self.put_in_sgprs(*src);
            }
        }
    }

    /// A vector ALU instruction reads its scalars and its literal over the constant bus, which carries only so many
    /// different ones. The others go to VGPRs.
    fn fit_constant_bus(&mut self, op: Op, srcs: &mut [Src], takes_literal: bool) {
        let (slots, bus_size) = (op.info().uses, self.target.constant_bus(op));
        let mut on_bus = SmallVec::<[Src; 2]>::new();
        let mut literal = None;
        // These cannot be anywhere else.
        if op.has(Flags::READS_VCC) {
            on_bus.push(Src::physical(self.target.vcc()));
        }
        for (&src, slot) in srcs.iter().zip(slots) {
            if slot.class == Class::Mask || slot.class == Class::Immediate && takes_literal {
                on_bus.push(src);
            }
            if slot.class == Class::Immediate {
                literal = src.imm();
            }
        }
        // Registers have the first claim, because a constant in a VGPR is the easier one to share and to re-create.
        for is_turn_of_constants in [false, true] {
            for (src, slot) in srcs.iter_mut().zip(slots) {
                let competes = match slot.class {
                    Class::Source | Class::ScalarSource if is_turn_of_constants => needs_literal(*src, slot.ty),
                    Class::Source => src.constant().is_none() && !self.is_vector(*src),
                    _ => false,
                };
                if !competes {
                    continue;
                }
                if on_bus.len() < bus_size && !on_bus.contains(&src.plain()) {
                    on_bus.push(src.plain());
                }
                let bits = immediate(*src).filter(|&bits| takes_literal && is_literal(bits, slot.ty));
                let word = bits.map(|bits| literal_word(bits, slot.ty));
                if !on_bus.contains(&src.plain()) && slot.class == Class::Source {
                    *src = self.put_in_vgprs(*src);
                } else if word.is_none_or(|word| *literal.get_or_insert(word) != word) {
                    *src = self.put_in_sgprs(*src);
                }
            }
        }
    }

    /// How many different scalars and literals a vector ALU instruction can read.
    pub fn constant_bus_size(&self) -> usize {
        self.target.operands.constant_bus
    }

    /// The short form of a vector instruction that takes its first wide constant as a literal, if the other sources
    /// allow one. A short form has no modifiers and no mask, and wants a VGPR as its last source.
    fn form_with_literal(&mut self, op: Op, srcs: &mut [Src]) -> Option<Op> {
        let info = op.info();
        let is_literal = |(&src, slot): (&Src, &Slot)| slot.class == Class::Source && needs_literal(src, slot.ty);
        let index = srcs.iter().zip(info.uses).position(is_literal)?;
        // The constant can take over the negation of the other factor.
        if matches!(op, Op::v_mul_f32 | Op::v_fma_f32) && index < 2 && srcs[1 - index].modifiers == SourceModifiers::NEG
        {
            srcs[index] = fold_modifiers(srcs[index].neg(), Type::F32);
            srcs[1 - index] = srcs[1 - index].plain();
        }
        let has_mask = info.defs.iter().chain(info.uses).any(|slot| slot.class == Class::Mask);
        // Where the long form takes a literal too, the short one is not worth a move.
        let may_move = !self.target.supports(Features::VOP3_LITERAL);
        let suits =
            |src: Src| src.modifiers.is_empty() && (may_move && src.constant().is_some() || self.is_vector(src));
        if srcs[index].len > 1 || has_mask || srcs.iter().enumerate().any(|(at, &src)| at != index && !suits(src)) {
            return None;
        }
        let short = match (op, info.format, index) {
            (_, Format::Vop1 | Format::Vop2, 0) => op,
            (_, Format::Vop2, 1) => {
                let swapped = op.swapped()?;
                srcs.swap(0, 1);
                swapped
            }
            (Op::v_fma_f32, _, 2)
                if self.target.has(Op::v_fmaak_f32) && srcs[..2].iter().all(|&src| self.is_vector(src)) =>
            {
                Op::v_fmaak_f32
            }
            (Op::v_fma_f32, _, 0 | 1) if self.target.has(Op::v_fmamk_f32) && self.is_vector(srcs[1 - index]) => {
                srcs.swap(index, 1);
                Op::v_fmamk_f32
            }
            _ => return None,
        };
        let vgpr_source = if short == Op::v_fmamk_f32 { 2 } else { 1 };
        if let Some(src) = srcs.get_mut(vgpr_source) {
            *src = self.put_in_vgprs(*src);
        }
        Some(short)
    }
}
