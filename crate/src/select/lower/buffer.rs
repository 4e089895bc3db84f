//! Accesses through buffer resources.

use super::Selector;
use super::atomic::atomic_op;
use super::memory::load_op;
use crate::llvm::{self, AtomicOp, BUFFER_VOLATILE, Inst, Value};
use crate::select::graph::node::{Node, Role};
use crate::select::graph::source::Src;
use crate::select::intrinsic::Buffer;
use crate::target::wait::Waitcnt;
use crate::target::{Cache, Format, Modifiers, Op};

/// The bytes of the type that an overloaded intrinsic's name ends in, and the name of its elements.
fn data_type(name: &str) -> Option<(u32, &str)> {
    let ty = name.rsplit('.').next()?;
    let is_letter = |c: char| c.is_ascii_alphabetic();
    let (count, element) = match ty.strip_prefix('v') {
        Some(rest) => rest.split_at(rest.find(is_letter)?),
        None => ("1", ty),
    };
    let bits: u32 = element.trim_start_matches(is_letter).parse().ok()?;
    let bits = if element.starts_with('p') { llvm::Space::from_number(bits.into())?.pointer_bits() } else { bits };
    Some((count.parse::<u32>().ok()?.checked_mul(bits)? / 8, element))
}

impl Selector<'_, '_> {
    pub fn buffer(&mut self, value: Value, name: &str, action: Buffer, indexed: bool, args: &[Src]) -> Option<Src> {
        let (data, rest) = args.split_at(args.len().checked_sub(4 + usize::from(indexed))?);
        let &[
            resource @ Src { len: 4, .. },
            ref index @ ..,
            offset @ Src { len: 1, .. },
            scalar @ Src { len: 1, .. },
            policy,
        ] = rest
        else {
            return None;
        };
        let (bytes, element) = data_type(name).filter(|ty| matches!(ty.0, 1 | 2 | 4 | 8 | 12 | 16))?;
        if data.iter().any(|data| u32::from(data.len) != bytes.div_ceil(4)) {
            return None;
        }
        let (offset, immediate) = self.buffer_offset(offset);
        let policy = policy.imm()?;
        let (offen, cache) = (offset != Src::ZERO, Cache::from_bits_truncate(policy as u8));
        let mut modifiers = Modifiers { offset: immediate, offen, idxen: indexed, cache, ..Default::default() };
        let address = match (index, offen) {
            (&[index], true) => Src::pair(index, offset),
            (&[index], false) => index.low(),
            (_, true) => offset,
            (_, false) => Src::OFF,
        };
        let node = match (action, data) {
            (Buffer::Load, []) => Node::new(load_op(Format::Buffer, bytes, false), &[address, resource, scalar]),
            (Buffer::Store, &[data]) => {
                let (op, data) = self.store_op(Format::Buffer, bytes, data);
                Node::new(op, &[data, address, resource, scalar])
            }
            (Buffer::Atomic(op), _) if data.len() == 1 + usize::from(op.is_none()) && matches!(bytes, 4 | 8) => {
                let (data, returns) = (self.graph.join(data), !self.facts.users.of(value).is_empty());
                let op = match (op, element) {
                    (Some(AtomicOp::FAdd), "f16") if returns => Op::buffer_atomic_pk_add_f16_rtn,
                    (Some(AtomicOp::FAdd), "f16") => Op::buffer_atomic_pk_add_f16,
                    (Some(AtomicOp::FAdd), "bf16") => return None,
                    _ => atomic_op(Format::Buffer, op, bytes, returns)?,
                };
                modifiers.cache.remove(Cache::SC0);
                let srcs = if returns { [address, resource, scalar, data] } else { [data, address, resource, scalar] };
                Node { ordered: true, ..Node::new(op, &srcs) }
            }
            _ => return None,
        };
        let is_volatile = policy & BUFFER_VOLATILE != 0 && !matches!(action, Buffer::Atomic(_));
        let result = if is_volatile {
            modifiers.cache |= Cache::SC0 | Cache::SC1;
            let result = self.graph.value(Node { ordered: true, role: Role::Effect, modifiers, ..node });
            self.wait(Waitcnt { vm: 0, ..Waitcnt::NONE });
            result
        } else {
            self.graph.value(node.with_modifiers(modifiers))
        };
        Some(if result.len > 1 { self.graph.slice(result, 0, bytes as usize / 4) } else { result })
    }

    pub fn scalar_buffer_load(&mut self, value: Value, inst: &Inst, args: &[Src]) -> Option<Src> {
        let &[resource @ Src { len: 4, .. }, offset @ Src { len: 1, .. }, _] = args else { return None };
        let units = inst.ty.units();
        if !matches!(units, 1..=16) {
            return None;
        }
        let mut parts = Vec::new();
        if self.facts.is_divergent(value) {
            for first in (0..units).step_by(4) {
                let modifiers = Modifiers { offset: 4 * first as i32, offen: true, ..Default::default() };
                let op = load_op(Format::Buffer, 4 * (units - first).min(4), false);
                parts.push(self.graph.value(Node::new(op, &[offset, resource, Src::ZERO]).with_modifiers(modifiers)));
            }
        } else {
            use Op::*;
            let ops = [
                s_buffer_load_dword,
                s_buffer_load_dwordx2,
                s_buffer_load_dwordx4,
                s_buffer_load_dwordx8,
                s_buffer_load_dwordx16,
            ];
            let offset = if offset.imm().is_some_and(|bytes| bytes < 1 << 20) {
                offset
            } else {
                self.graph.put_in_sgprs(offset)
            };
            parts.push(self.graph.op(ops[units.next_power_of_two().ilog2() as usize], &[resource, offset]));
        }
        let whole = self.graph.join(&parts);
        Some(self.graph.slice(whole, 0, units as usize))
    }
}
