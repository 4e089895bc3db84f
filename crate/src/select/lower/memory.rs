//! Loads and stores.

use super::Selector;
use super::address::{Address, ScalarAddress};
use crate::ir::LdsSets;
use crate::llvm::{Access, Flags, Inst, Ordering, Query, Space, Value};
use crate::select::facts::scalar::scalar_load_obstacle;
use crate::select::graph::integer::Binary;
use crate::select::graph::node::{Node, Role};
use crate::select::graph::source::{Src, imm};
use crate::target::{self, Cache, Format, Op, Op::*};

/// The loads or the stores of one kind of memory.
struct Family {
    /// For 1, 2, 4, 8, 12 and 16 bytes.
    plain: [Op; 6],
    /// For 1 and 2 bytes: the loads that extend the sign, or the stores from the high half of a register.
    variants: [Op; 2],
}

macro_rules! family {
    ($($plain:ident)+; $($variant:ident)+) => { Family { plain: [$($plain),+], variants: [$($variant),+] } };
}

impl Family {
    fn member(&self, bytes: u32, is_variant: bool) -> Option<Op> {
        let index = [1, 2, 4, 8, 12, 16].iter().position(|&size| size == bytes)?;
        Some(if is_variant && bytes < 4 { self.variants[index] } else { self.plain[index] })
    }
}

pub fn load_op(format: Format, bytes: u32, is_signed: bool) -> Option<Op> {
    let family = match format {
        Format::Ds => family!(ds_read_u8 ds_read_u16 ds_read_b32 ds_read_b64 ds_read_b96 ds_read_b128;
            ds_read_i8 ds_read_i16),
        Format::Flat => family!(flat_load_ubyte flat_load_ushort flat_load_dword flat_load_dwordx2 flat_load_dwordx3
            flat_load_dwordx4; flat_load_sbyte flat_load_sshort),
        Format::Global => family!(global_load_ubyte global_load_ushort global_load_dword global_load_dwordx2
            global_load_dwordx3 global_load_dwordx4; global_load_sbyte global_load_sshort),
        Format::Scratch => family!(scratch_load_ubyte scratch_load_ushort scratch_load_dword scratch_load_dwordx2
            scratch_load_dwordx3 scratch_load_dwordx4; scratch_load_sbyte scratch_load_sshort),
        Format::Buffer => family!(buffer_load_ubyte buffer_load_ushort buffer_load_dword buffer_load_dwordx2
            buffer_load_dwordx3 buffer_load_dwordx4; buffer_load_sbyte buffer_load_sshort),
        Format::Smem => family!(s_load_ubyte s_load_ushort s_load_dword s_load_dwordx2 s_load_dwordx3 s_load_dwordx4;
            s_load_sbyte s_load_sshort),
        _ => return None,
    };
    family.member(bytes, is_signed)
}

fn store_op(format: Format, bytes: u32, from_high_half: bool) -> Option<Op> {
    let family = match format {
        Format::Ds => family!(ds_write_b8 ds_write_b16 ds_write_b32 ds_write_b64 ds_write_b96 ds_write_b128;
            ds_write_b8_d16_hi ds_write_b16_d16_hi),
        Format::Flat => family!(flat_store_byte flat_store_short flat_store_dword flat_store_dwordx2 flat_store_dwordx3
            flat_store_dwordx4; flat_store_byte_d16_hi flat_store_short_d16_hi),
        Format::Global => family!(global_store_byte global_store_short global_store_dword global_store_dwordx2
            global_store_dwordx3 global_store_dwordx4; global_store_byte_d16_hi global_store_short_d16_hi),
        Format::Scratch => family!(scratch_store_byte scratch_store_short scratch_store_dword scratch_store_dwordx2
            scratch_store_dwordx3 scratch_store_dwordx4; scratch_store_byte_d16_hi scratch_store_short_d16_hi),
        Format::Buffer => family!(buffer_store_byte buffer_store_short buffer_store_dword buffer_store_dwordx2
            buffer_store_dwordx3 buffer_store_dwordx4; buffer_store_byte_d16_hi buffer_store_short_d16_hi),
        _ => return None,
    };
    family.member(bytes, from_high_half)
}

/// A global, flat, scratch or LDS access, with its operands in the order of the opcode table.
pub fn access_node(op: Op, address: Address, data: &[Src]) -> Node {
    let mut node = Node::new(op, &[address.vector]);
    node.srcs.extend_from_slice(data);
    if matches!(op.format(), Format::Global | Format::Scratch) {
        node.srcs.push(address.scalar);
    }
    node.with_offset(address.offset)
}

/// Whether it is an LDS access that is aligned to just half its size, and so must be done as two.
fn is_half_aligned(access: Access) -> bool {
    access.space == Space::Local && matches!(access.bytes, 8 | 16) && access.align() < u64::from(access.bytes)
}

/// A store's instruction, and the register that it should read.
pub struct Store {
    pub op: Op,
    pub data: Src,
}

impl Selector<'_, '_> {
    pub(super) fn load(&mut self, value: Value, inst: &Inst, access: Access) -> Option<Src> {
        let invariant = access.space == Space::Constant;
        if scalar_load_obstacle(self.target, access, inst.flags).is_none() && !self.facts.is_divergent(value) {
            let address = self.scalar_address(inst.args[0], access.bytes);
            if access.bytes < 4 {
                let op = load_op(Format::Smem, access.bytes.into(), inst.flags.contains(Flags::SIGNED))?;
                return Some(self.scalar_access(op, address, invariant));
            }
            if let Some(arguments) = self.preloaded_arguments(address, access.bytes) {
                return Some(arguments);
            }
            return self.scalar_load(address, access.bytes, invariant);
        }
        let address = self.address(inst.args[0], access.space)?;
        let node = if is_half_aligned(access) {
            self.in_two_halves(if access.bytes == 8 { ds_read2_b32 } else { ds_read2_b64 }, access, address, &[])
        } else {
            let op = load_op(access.space.format()?, access.bytes.into(), inst.flags.contains(Flags::SIGNED))?;
            access_node(op, address, &[])
        };
        Some(self.add_access(Node { invariant, ..node }, inst.flags, access))
    }

    /// What a scalar load would give, if its first bytes are among the kernel's preloaded arguments.
    fn preloaded_arguments(&mut self, address: ScalarAddress, bytes: u8) -> Option<Src> {
        let regs = self.function.kernel.as_ref()?.inputs.preloaded_regs();
        let (mut dword, end) = (address.offset as usize / 4, (address.offset as usize + usize::from(bytes)) / 4);
        if dword >= regs.size.into() || address.index != Src::ZERO || address.base != self.query(Query::KernargPtr)? {
            return None;
        }
        let mut parts = Vec::new();
        while dword < end {
            let part = if dword < regs.size.into() {
                // They arrive as pairs, which is how pointers are used.
                let first = dword & !1;
                let pair = self.input(regs.first.offset(first), (usize::from(regs.size) - first).min(2));
                self.graph.slice(pair, dword - first, 1)
            } else {
                let rest = ScalarAddress { offset: 4 * dword as i32, ..address };
                self.scalar_load(rest, 4 << (end - dword).ilog2(), true)?
            };
            dword += usize::from(part.len);
            parts.push(part);
        }
        Some(self.graph.join(&parts))
    }

    fn scalar_load(&mut self, address: ScalarAddress, bytes: u8, invariant: bool) -> Option<Src> {
        let op = match bytes {
            32 => s_load_dwordx8,
            64 => s_load_dwordx16,
            _ => load_op(Format::Smem, bytes.into(), false)?,
        };
        if !self.target.has(op) {
            let first = self.scalar_load(address, 8, invariant)?;
            let second = self.scalar_load(ScalarAddress { offset: address.offset + 8, ..address }, 4, invariant)?;
            return Some(self.graph.join(&[first, second]));
        }
        Some(self.scalar_access(op, address, invariant))
    }

    fn scalar_access(&mut self, op: Op, ScalarAddress { base, index, offset }: ScalarAddress, invariant: bool) -> Src {
        let node = match index {
            Src::ZERO => Node::new(op, &[base, imm(offset as u32)]),
            _ => Node::new(op, &[base, index]).with_offset(offset),
        };
        self.graph.value(Node { invariant, ..node })
    }

    pub(super) fn store(&mut self, inst: &Inst, access: Access) -> Option<Src> {
        let address = self.address(inst.args[0], access.space)?;
        let data = self.get(inst.args[1]);
        let node = if is_half_aligned(access) {
            let half = usize::from(data.len / 2);
            let halves = [self.graph.slice(data, 0, half), self.graph.slice(data, half, half)];
            self.in_two_halves(if access.bytes == 8 { ds_write2_b32 } else { ds_write2_b64 }, access, address, &halves)
        } else {
            let store = self.choose_store(access.space.format()?, access.bytes.into(), data)?;
            access_node(store.op, address, &[store.data])
        };
        Some(self.add_access(node, inst.flags, access))
    }

    /// A narrow store needs no masking of its data, and can take the high half of a register.
    pub(super) fn choose_store(&self, format: Format, bytes: u32, data: Src) -> Option<Store> {
        if bytes >= 4 {
            return Some(Store { op: store_op(format, bytes, false)?, data });
        }
        let bits = 8 * bytes;
        let data = self.graph.without_mask(data.low(), (1 << bits) - 1);
        let in_high_half_of = self.graph.definition(data).and_then(|node| match (node.op, node.srcs.as_slice()) {
            (v_lshrrev_b32, &[by, whole]) if by == imm(16) => Some(whole),
            (v_bfe_u32, &[whole, by, width]) if by == imm(16) && width.imm()? >= bits => Some(whole),
            _ => None,
        });
        Some(Store { op: store_op(format, bytes, in_high_half_of.is_some())?, data: in_high_half_of.unwrap_or(data) })
    }

    /// Both halves of an access in one instruction with two offsets, which count halves.
    fn in_two_halves(&mut self, op: Op, access: Access, address: Address, data: &[Src]) -> Node {
        /// So that the second offset fits its byte too, and that neighbours share what is left for the register.
        const FIRST_OFFSETS: i32 = 128;
        let half = i32::from(access.bytes / 2);
        let first = if address.offset % half == 0 { address.offset / half % FIRST_OFFSETS } else { 0 };
        let vector = self.graph.binary(Binary::Add, address.vector, imm((address.offset - first * half) as u32));
        let mut node = access_node(op, Address { vector, offset: first, ..address }, data);
        node.modifiers.offset1 = first as u8 + 1;
        node
    }

    /// Adds a load or store, with what its ordering and its volatility demand.
    fn add_access(&mut self, mut node: Node, flags: Flags, access: Access) -> Src {
        let (coherence, is_store) = (self.coherence(), node.op.has(target::Flags::STORES));
        let (is_atomic, is_volatile) = (access.ordering != Ordering::NotAtomic, flags.contains(Flags::VOLATILE));
        node.modifiers.cache = match access.space {
            Space::Local => Cache::empty(),
            _ if !is_atomic => coherence.plain_bits(is_store, is_volatile, flags.contains(Flags::NONTEMPORAL)),
            Space::Private => Cache::empty(),
            _ => coherence.policy(is_store).atomic.at(access.scope),
        };
        node.lds_sets = LdsSets(flags.lds_sets());
        if is_atomic {
            self.synchronized(Node { role: Role::Effect, invariant: false, ..node }, flags, access)
        } else if is_volatile {
            self.volatile(node)
        } else {
            self.graph.value(node)
        }
    }
}
