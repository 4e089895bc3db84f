//! Loads and stores.

use super::Selector;
use super::address::Address;
use crate::llvm::{Access, Flags, Inst, Ordering, Scope, Space, Value};
use crate::select::facts::suits_scalar_cache;
use crate::select::graph::integer::Binary;
use crate::select::graph::node::{Node, Role};
use crate::select::graph::source::{Src, imm};
use crate::target::wait::Waitcnt;
use crate::target::{Cache, Format, Modifiers, Op, Op::*};

/// The loads and the stores of a kind of memory, in the order that [`member`] counts.
fn family(format: Format) -> ([Op; 8], [Op; 8]) {
    macro_rules! ops {
        ($($load:ident)+; $($store:ident)+) => { ([$($load),+], [$($store),+]) };
    }
    match format {
        Format::Ds => {
            ops!(ds_read_u8 ds_read_u16 ds_read_b32 ds_read_b64 ds_read_b96 ds_read_b128 ds_read_i8 ds_read_i16;
            ds_write_b8 ds_write_b16 ds_write_b32 ds_write_b64 ds_write_b96 ds_write_b128
            ds_write_b8_d16_hi ds_write_b16_d16_hi)
        }
        Format::Flat => ops!(flat_load_ubyte flat_load_ushort flat_load_dword flat_load_dwordx2 flat_load_dwordx3
            flat_load_dwordx4 flat_load_sbyte flat_load_sshort;
            flat_store_byte flat_store_short flat_store_dword flat_store_dwordx2 flat_store_dwordx3
            flat_store_dwordx4 flat_store_byte_d16_hi flat_store_short_d16_hi),
        Format::Scratch => ops!(scratch_load_ubyte scratch_load_ushort scratch_load_dword scratch_load_dwordx2
            scratch_load_dwordx3 scratch_load_dwordx4 scratch_load_sbyte scratch_load_sshort;
            scratch_store_byte scratch_store_short scratch_store_dword scratch_store_dwordx2 scratch_store_dwordx3
            scratch_store_dwordx4 scratch_store_byte_d16_hi scratch_store_short_d16_hi),
        Format::Buffer => ops!(buffer_load_ubyte buffer_load_ushort buffer_load_dword buffer_load_dwordx2
            buffer_load_dwordx3 buffer_load_dwordx4 buffer_load_sbyte buffer_load_sshort;
            buffer_store_byte buffer_store_short buffer_store_dword buffer_store_dwordx2 buffer_store_dwordx3
            buffer_store_dwordx4 buffer_store_byte_d16_hi buffer_store_short_d16_hi),
        _ => ops!(global_load_ubyte global_load_ushort global_load_dword global_load_dwordx2 global_load_dwordx3
            global_load_dwordx4 global_load_sbyte global_load_sshort;
            global_store_byte global_store_short global_store_dword global_store_dwordx2 global_store_dwordx3
            global_store_dwordx4 global_store_byte_d16_hi global_store_short_d16_hi),
    }
}

/// The place in a family of an access of up to 16 bytes. `special` picks a signed load, or a store from the high half.
fn member(bytes: u32, special: bool) -> usize {
    let index = if bytes < 4 { bytes - 1 + 6 * u32::from(special) } else { bytes / 4 + 1 };
    index as usize
}

pub fn load_op(format: Format, bytes: u32, signed: bool) -> Op {
    family(format).0[member(bytes, signed)]
}

pub fn format_of(space: Space) -> Format {
    match space {
        Space::Local => Format::Ds,
        Space::Flat => Format::Flat,
        Space::Private => Format::Scratch,
        _ => Format::Global,
    }
}

/// A global, flat, scratch or LDS access, with its operands in the order of the opcode table.
pub fn access_node(op: Op, address: Address, data: &[Src]) -> Node {
    let mut node = Node::new(op, &[address.vector]);
    node.srcs.extend_from_slice(data);
    if matches!(op.format(), Format::Global | Format::Scratch) {
        node.srcs.push(address.scalar);
    }
    node.with_modifiers(Modifiers { offset: address.offset, ..Default::default() })
}

fn cache_policy(flags: Flags, access: Access) -> Cache {
    match (access.space, access.ordering, access.scope) {
        (Space::Local, ..) => Cache::empty(),
        (_, Ordering::NotAtomic, _) if flags.contains(Flags::VOLATILE) => Cache::SC0 | Cache::SC1,
        (_, Ordering::NotAtomic, _) if flags.contains(Flags::NONTEMPORAL) => Cache::NT,
        (_, Ordering::NotAtomic, _) | (Space::Private, ..) | (.., Scope::SingleThread | Scope::Wavefront) => {
            Cache::empty()
        }
        (.., Scope::Workgroup) => Cache::SC0,
        (.., Scope::Agent) => Cache::SC1,
        (.., Scope::System) => Cache::SC0 | Cache::SC1,
    }
}

impl Selector<'_, '_> {
    pub fn load(&mut self, value: Value, inst: &Inst, access: Access) -> Src {
        if suits_scalar_cache(inst) && !self.facts.is_divergent(value) {
            let (base, index, offset) = self.scalar_address(inst.args[0]);
            return self.scalar_load(base, index, offset, access.bytes.into(), access.space == Space::Constant);
        }
        if access.bytes > 16 {
            return self.unprepared(inst);
        }
        let address = self.address(inst.args[0], access.space);
        let op = load_op(format_of(access.space), access.bytes.into(), inst.flags.contains(Flags::SIGNED));
        let node = match self.in_two_halves(access, address, [ds_read2_b32, ds_read2_b64]) {
            Some((op, address, offset1)) => with_second_offset(access_node(op, address, &[]), offset1),
            None => access_node(op, address, &[]),
        };
        self.access(Node { invariant: access.space == Space::Constant, ..node }, inst.flags, access)
    }

    pub fn scalar_load(&mut self, base: Src, index: Src, offset: i32, bytes: u32, invariant: bool) -> Src {
        if bytes == 12 {
            let parts = [
                self.scalar_load(base, index, offset, 8, invariant),
                self.scalar_load(base, index, offset + 8, 4, invariant),
            ];
            return self.graph.join(&parts);
        }
        let op =
            [s_load_dword, s_load_dwordx2, s_load_dwordx4, s_load_dwordx8, s_load_dwordx16][bytes.ilog2() as usize - 2];
        let (index, offset) = if index == Src::ZERO { (imm(offset as u32), 0) } else { (index, offset) };
        let node = Node::new(op, &[base, index]).with_modifiers(Modifiers { offset, ..Default::default() });
        self.graph.value(Node { invariant, ..node })
    }

    pub fn store(&mut self, inst: &Inst, access: Access) -> Src {
        let (address, data) = (self.address(inst.args[0], access.space), self.get(inst.args[1]));
        let (op, data) = self.store_op(format_of(access.space), access.bytes.into(), data);
        let node = match self.in_two_halves(access, address, [ds_write2_b32, ds_write2_b64]) {
            Some((op, address, offset1)) => {
                let half = usize::from(data.len / 2);
                let halves = [self.graph.slice(data, 0, half), self.graph.slice(data, half, half)];
                with_second_offset(access_node(op, address, &halves), offset1)
            }
            None => access_node(op, address, &[data]),
        };
        self.access(node, inst.flags, access)
    }

    /// A narrow store needs no masking of its data, and can take the high half of a register.
    pub fn store_op(&mut self, format: Format, bytes: u32, data: Src) -> (Op, Src) {
        let mut choice = (data, false);
        if bytes < 4 {
            let stored = (1 << (8 * bytes)) - 1;
            let masked = self.graph.with_constant(data.low(), Binary::And).filter(|and| and.1 & stored == stored);
            let data = masked.map_or(data.low(), |and| and.0);
            choice = match self.graph.definition(data).map(|node| (node.op, node.srcs.as_slice())) {
                Some((v_lshrrev_b32, &[by, whole])) if by == imm(16) => (whole, true),
                Some((v_bfe_u32, &[whole, by, width])) if by == imm(16) && width.imm() >= Some(8 * bytes) => {
                    (whole, true)
                }
                _ => (data, false),
            };
        }
        (family(format).1[member(bytes, choice.1)], choice.0)
    }

    /// An LDS access that is aligned to just half its size becomes two in one instruction, whose offsets count halves.
    fn in_two_halves(&mut self, access: Access, address: Address, ops: [Op; 2]) -> Option<(Op, Address, u8)> {
        if access.space != Space::Local || !matches!(access.bytes, 8 | 16) || access.align() >= u64::from(access.bytes)
        {
            return None;
        }
        let half = i32::from(access.bytes / 2);
        let offset = if address.offset % half == 0 { address.offset % (128 * half) } else { 0 };
        let vector = self.graph.binary(Binary::Add, address.vector, imm((address.offset - offset) as u32));
        Some((
            ops[usize::from(half == 8)],
            Address { vector, offset: offset / half, ..address },
            (offset / half + 1) as u8,
        ))
    }

    /// Adds a load or store, with what its ordering and its volatility demand.
    fn access(&mut self, mut node: Node, flags: Flags, access: Access) -> Src {
        node.modifiers.cache = cache_policy(flags, access);
        let is_volatile = flags.contains(Flags::VOLATILE);
        if !is_volatile && access.ordering == Ordering::NotAtomic {
            return self.graph.value(node);
        }
        let result = self.synchronized(Node { role: Role::Effect, invariant: false, ..node }, flags, access);
        if is_volatile && access.ordering == Ordering::NotAtomic && access.space != Space::Local {
            self.wait(Waitcnt { vm: 0, ..if access.space == Space::Flat { Waitcnt::ALL } else { Waitcnt::NONE } });
        }
        result
    }
}

fn with_second_offset(mut node: Node, offset1: u8) -> Node {
    node.modifiers.offset1 = offset1;
    node
}
