//! Loads into LDS.
//!
//! The instruction's offset is added to both of its addresses, so no constant of the source's address can go there.

use super::Selector;
use super::address::Address;
use super::memory::access_node;
use crate::ir::LdsSets;
use crate::llvm::{BUFFER_VOLATILE, Inst, Space, Value};
use crate::select::facts::intrinsics::{Action, ToLds};
use crate::select::graph::integer::Binary;
use crate::select::graph::legalize::DESCRIPTOR_UNITS;
use crate::select::graph::node::Node;
use crate::select::graph::source::{Src, imm, imm64};
use crate::target::{Access, Format, Op, Transfer};

impl Selector<'_, '_> {
    pub(super) fn load_to_lds(&mut self, inst: &Inst, load: ToLds, args: &[Src]) -> Option<Src> {
        let &[source, to, size, ref parts @ .., offset, policy] = args else { return None };
        let (bytes, offset, policy) = (size.imm()?, offset.imm()? as i32, policy.imm()?);
        let format = if load.is_buffer { Format::Buffer } else { Format::Global };
        let moves = |access: Access| {
            access.transfer == Transfer::LoadToLds { is_signed: false } && u32::from(access.bytes) == bytes
        };
        let is_it = |&op: &Op| op.format() == format && op.access().is_some_and(moves) && self.target.has(op);
        let op = Op::ALL.iter().copied().find(is_it)?;
        if args[1..].iter().any(|arg| arg.len != 1) {
            return None;
        }
        let excess = if self.target.offset_range(op).contains(&offset) { 0 } else { offset };
        let mut node = match (load.is_buffer, parts) {
            (false, []) => access_node(op, self.whole_address(inst.args[0], excess)?, &[]),
            (true, &[ref index @ .., vector, scalar])
                if source.len == DESCRIPTOR_UNITS && index.len() == usize::from(load.has_index) =>
            {
                let vector = self.graph.binary(Binary::Add, vector, imm(excess as u32));
                let address = index.first().map_or(vector, |&index| Src::pair(index, vector));
                let mut node = Node::new(op, &[address, source, scalar]);
                (node.modifiers.offen, node.modifiers.idxen) = (true, load.has_index);
                node
            }
            _ => return None,
        };
        let to = self.first_lane(to);
        let to = self.graph.binary(Binary::Add, to, imm(excess as u32));
        match self.graph.with_constant(to, Binary::Add).filter(|sum| sum.operand != Src::UNDEF) {
            Some(sum) => node.srcs.extend([sum.operand, imm(sum.constant)]),
            None => node.srcs.push(to),
        }
        node.modifiers.offset = offset - excess;
        node.modifiers.cache = self.buffer_cache_bits(policy, Action::Load) & self.graph.target.cache_bits();
        node.lds_sets = if load.is_async { LdsSets::ASYNC } else { LdsSets(inst.flags.lds_sets()) };
        if policy & BUFFER_VOLATILE != 0 {
            self.volatile(node);
        } else {
            self.graph.push(node);
        }
        Some(Src::NONE)
    }

    /// A global address and so many bytes more, all in registers.
    fn whole_address(&mut self, pointer: Value, more: i32) -> Option<Address> {
        let space = self.source[pointer].ty.space().filter(|space| matches!(space, Space::Global | Space::Constant))?;
        let mut address = self.address(pointer, space)?;
        let base = if address.scalar == Src::OFF { &mut address.vector } else { &mut address.scalar };
        *base = self.graph.add64(*base, imm64((i64::from(address.offset) + i64::from(more)) as u64));
        Some(Address { offset: 0, ..address })
    }
}
