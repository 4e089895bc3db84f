//! Accesses through buffer resources. Each gives `None` if the operands are not what its intrinsic takes.

use super::Selector;
use super::atomic::atomic_op;
use super::memory::load_op;
use crate::llvm::{AtomicOp, BUFFER_VOLATILE, Value};
use crate::select::facts::intrinsics::{Action, Buffer, Overload, Update};
use crate::select::graph::legalize::DESCRIPTOR_UNITS;
use crate::select::graph::node::{Node, Role};
use crate::select::graph::source::Src;
use crate::target::legal::takes_cache_bits;
use crate::target::{Atomic, Cache, Element, Features, Format, Modifiers, Number, Op};

impl Selector<'_, '_> {
    pub(super) fn buffer(&mut self, value: Value, buffer: Buffer, args: &[Src]) -> Option<Src> {
        let (data, rest) = args.split_at(buffer.resource_position(args.len())?);
        let &[resource, ref index @ .., offset, scalar_offset, policy] = rest else { return None };
        let (ty, policy) = (buffer.data?, policy.imm()?);
        let bytes = ty.bits / 8;
        if resource.len != DESCRIPTOR_UNITS
            || index.iter().chain([&offset, &scalar_offset]).any(|part| part.len != 1)
            || data.iter().any(|data| u32::from(data.len) != bytes.div_ceil(4))
        {
            return None;
        }
        let is_plain = index.is_empty() && scalar_offset == Src::ZERO;
        let offset = self.buffer_offset(self.source[value].args[args.len() - 3], resource, is_plain);
        let scalar_offset = self.scalar_offset(scalar_offset);
        let modifiers = Modifiers {
            offset: offset.offset,
            offen: offset.vector != Src::ZERO,
            idxen: buffer.has_index,
            cache: self.buffer_cache_bits(policy, buffer.action),
            ..Default::default()
        };
        let address = match (index.first(), modifiers.offen) {
            (Some(&index), true) => Src::pair(index, offset.vector),
            (Some(&index), false) => index,
            (None, true) => offset.vector,
            (None, false) => Src::OFF,
        };
        let node = match (buffer.action, data) {
            (Action::Load, []) => {
                Node::new(load_op(Format::Buffer, bytes, false)?, &[address, resource, scalar_offset])
            }
            (Action::Store, &[data]) => {
                let store = self.choose_store(Format::Buffer, bytes, data)?;
                Node::new(store.op, &[store.data, address, resource, scalar_offset])
            }
            (Action::Atomic(update @ Update::Apply(_)), [_])
            | (Action::Atomic(update @ Update::CompareSwap), [_, _]) => {
                let (data, returns) = (self.graph.join(data), self.facts.is_used(value));
                let srcs = if returns {
                    [address, resource, scalar_offset, data]
                } else {
                    [data, address, resource, scalar_offset]
                };
                Node { ordered: true, ..Node::new(self.buffer_atomic_op(update, ty, returns)?, &srcs) }
            }
            _ => return None,
        };
        if !modifiers.cache.is_empty() && !takes_cache_bits(self.target, node.op, modifiers.cache) {
            return None;
        }
        let node = node.with_modifiers(modifiers);
        let result = if policy & BUFFER_VOLATILE != 0 && !node.op.is_atomic() {
            self.volatile(node)
        } else if buffer.is_atomic || self.drain_before_system_store(&node) {
            self.graph.value(Node { ordered: true, role: Role::Effect, ..node })
        } else {
            self.graph.value(node)
        };
        // A compare-and-swap returns in the first half of its data's registers.
        Some(if result.len > 1 { self.graph.slice(result, 0, bytes as usize / 4) } else { result })
    }

    /// Some GPUs take no constant as the scalar offset, not even 0.
    fn scalar_offset(&mut self, offset: Src) -> Src {
        match offset {
            _ if !self.target.supports(Features::REGISTER_SOFFSET) => offset,
            Src::ZERO | Src::UNDEF => Src::OFF,
            _ => self.graph.put_in_sgprs(offset),
        }
    }

    /// `policy` is an intrinsic's last operand. Its other bits are for the compiler, or for other GPUs.
    pub(super) fn buffer_cache_bits(&self, policy: u32, action: Action) -> Cache {
        let coherence = self.coherence();
        let asked = Cache::from_bits_truncate(policy as u8) & self.target.cache_bits();
        match action {
            // In an atomic this bit means that it returns, which the opcode says here.
            Action::Atomic(_) => asked - Cache::SC0,
            _ => asked | coherence.plain_bits(action == Action::Store, policy & BUFFER_VOLATILE != 0, false),
        }
    }

    fn buffer_atomic_op(&self, update: Update, ty: Overload, returns: bool) -> Option<Op> {
        let (Update::Apply(op @ (AtomicOp::FAdd | AtomicOp::FMin | AtomicOp::FMax)), Some(halves)) =
            (update, ty.halves)
        else {
            return atomic_op(self.target, Format::Buffer, update, ty.bits / 8, returns);
        };
        if op != AtomicOp::FAdd || ty.bits != 32 {
            return None;
        }
        let number = if halves == Element::F16 { Number::PackedF16 } else { Number::PackedBf16 };
        self.target.atomic(Format::Buffer, Atomic::Add, number, returns)
    }

    /// At a divergent offset it becomes vector loads.
    pub(super) fn scalar_buffer_load(&mut self, value: Value, bytes: Option<u32>, args: &[Src]) -> Option<Src> {
        let &[resource @ Src { len: DESCRIPTOR_UNITS, .. }, offset @ Src { len: 1, .. }, _policy] = args else {
            return None;
        };
        let units = self.source[value].ty.units();
        let bytes = bytes.filter(|&bytes| bytes < 4 && self.target.has(Op::s_buffer_load_ubyte)).unwrap_or(4 * units);
        let op = match units {
            1 if bytes == 1 => Op::s_buffer_load_ubyte,
            1 if bytes == 2 => Op::s_buffer_load_ushort,
            1 => Op::s_buffer_load_dword,
            2 => Op::s_buffer_load_dwordx2,
            3 if self.target.has(Op::s_buffer_load_dwordx3) => Op::s_buffer_load_dwordx3,
            3..=4 => Op::s_buffer_load_dwordx4,
            5..=8 => Op::s_buffer_load_dwordx8,
            9..=16 => Op::s_buffer_load_dwordx16,
            _ => return None,
        };
        let mut parts = Vec::new();
        if self.facts.is_divergent(value) {
            for first in (0..units).step_by(4) {
                let modifiers = Modifiers { offset: 4 * first as i32, offen: true, ..Default::default() };
                let op = load_op(Format::Buffer, (bytes - 4 * first).min(16), false)?;
                let zero = self.scalar_offset(Src::ZERO);
                parts.push(self.graph.value(Node::new(op, &[offset, resource, zero]).with_modifiers(modifiers)));
            }
        } else {
            let is_immediate = offset.imm().is_some_and(|bytes| self.target.offset_range(op).contains(&(bytes as i32)));
            let offset = if is_immediate { offset } else { self.graph.put_in_sgprs(offset) };
            parts.push(self.graph.op(op, &[resource, offset]));
        }
        let whole = self.graph.join(&parts);
        Some(self.graph.slice(whole, 0, units as usize))
    }
}
