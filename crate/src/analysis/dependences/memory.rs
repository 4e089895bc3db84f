//! Which memory accesses must stay in order.
//!
//! Two accesses keep their order if they may touch one address and one of them stores. To test every pair would be
//! quadratic. So each address space keeps only the accesses since its last *barrier*: a node that follows all earlier
//! accesses, and that all later ones follow. A store that would follow all or many of them anyway becomes the next
//! barrier. LLVM's ScheduleDAGInstrs bounds its lists with a barrier chain in the same way.

use super::NodeId;
use crate::ir::{Cause, Inst, Operand, OperandKind};
use crate::target::{Class, Flags, Format, Op, Target};

/// Beyond this many since the barrier, stores are no longer told apart, which keeps the graph linear in size.
const MOST_STORES: usize = 16;
/// Likewise for a store that must follow more accesses than this.
const MOST_CONFLICTS: usize = 8;
const REGISTER_BYTES: i32 = 4;

// The spaces, in an order in which those of any one access are adjacent.
const GLOBAL: usize = 0;
const LOCAL: usize = 1;
const STACK_OBJECTS: usize = 2;
const SPILL_SLOTS: usize = 3;

#[derive(Clone, Copy)]
pub struct Access {
    pub node: NodeId,
    /// An index into the block.
    pub inst: usize,
}

#[derive(Default)]
struct Space {
    barrier: Option<NodeId>,
    /// Since the barrier.
    stores: Vec<Access>,
    loads: Vec<Access>,
}

#[derive(Default)]
pub struct Memory {
    spaces: [Space; SPILL_SLOTS + 1],
}

/// Whether it keeps its place among all accesses that another wave could see.
pub fn is_fence(inst: &Inst) -> bool {
    inst.ordered
        || inst.op == Op::keep
        || inst.op.is_barrier()
        || inst.op.maintains_cache()
        || inst.op.is_wait()
        || inst.op.orders_lds_loads()
}

impl Memory {
    pub fn clear(&mut self) {
        for space in &mut self.spaces {
            space.restart(None);
        }
    }

    /// Takes the next instruction, and calls `follow` with each node that it must follow.
    pub fn add(&mut self, target: &Target, insts: &[Inst], access: Access, follow: &mut dyn FnMut(NodeId)) {
        let inst = &insts[access.inst];
        if is_fence(inst) {
            for space in &mut self.spaces[GLOBAL..=STACK_OBJECTS] {
                space.add_barrier(access.node, follow);
            }
            return;
        }
        if !inst.op.has(Flags::LOADS | Flags::STORES) || inst.invariant {
            return;
        }
        if inst.op.has(Flags::TO_LDS) {
            self.spaces[LOCAL].add_barrier(access.node, follow);
        }
        let format = if is_private(inst) { Format::Scratch } else { inst.op.format() };
        let spaces = match format {
            Format::Ds => LOCAL..=LOCAL,
            Format::Flat => GLOBAL..=STACK_OBJECTS,
            Format::Scratch if matches!(inst.cause, Cause::Spill(..) | Cause::Reload(..)) => SPILL_SLOTS..=SPILL_SLOTS,
            Format::Scratch if inst.cause == Cause::Source => STACK_OBJECTS..=STACK_OBJECTS,
            Format::Scratch => STACK_OBJECTS..=SPILL_SLOTS,
            _ => GLOBAL..=GLOBAL,
        };
        for space in &mut self.spaces[spaces] {
            space.add(target, insts, access, follow);
        }
    }
}

impl Space {
    fn restart(&mut self, barrier: Option<NodeId>) {
        self.barrier = barrier;
        self.stores.clear();
        self.loads.clear();
    }

    fn add_barrier(&mut self, node: NodeId, follow: &mut dyn FnMut(NodeId)) {
        if let Some(barrier) = self.barrier {
            follow(barrier);
        }
        for earlier in self.stores.iter().chain(&self.loads) {
            follow(earlier.node);
        }
        self.restart(Some(node));
    }

    fn add(&mut self, target: &Target, insts: &[Inst], access: Access, follow: &mut dyn FnMut(NodeId)) {
        let inst = &insts[access.inst];
        let is_store = inst.op.has(Flags::STORES);
        let loads: &[Access] = if is_store { &self.loads } else { &[] };
        let mut conflicts = 0;
        for earlier in self.stores.iter().chain(loads) {
            if !are_disjoint(target, inst, &insts[earlier.inst]) {
                follow(earlier.node);
                conflicts += 1;
            }
        }
        let aliases_all = conflicts == self.stores.len() + self.loads.len() && !is_private(inst);
        if is_store && (aliases_all || conflicts > MOST_CONFLICTS || self.stores.len() == MOST_STORES) {
            self.add_barrier(access.node, follow);
            return;
        }
        if let Some(barrier) = self.barrier {
            follow(barrier);
        }
        if is_store {
            self.stores.push(access);
        } else {
            self.loads.push(access);
        }
    }
}

/// Only private memory is told apart by offset. Elsewhere one lane's store may be another lane's load.
fn is_private(inst: &Inst) -> bool {
    inst.accesses_scratch()
}

fn are_disjoint(target: &Target, a: &Inst, b: &Inst) -> bool {
    if !is_private(a) || !is_private(b) {
        return false;
    }
    let (low, high) = if a.modifiers.offset <= b.modifiers.offset { (a, b) } else { (b, a) };
    let Some(data) = low.accessed_data() else { return false };
    low.modifiers.offset + REGISTER_BYTES * data.size() as i32 <= high.modifiers.offset
        && address(a).zip(address(b)).all(|(a, b)| is_same_address(target, a, b))
}

/// The operands that make up the address.
fn address(inst: &Inst) -> impl Iterator<Item = &Operand> {
    inst.uses().iter().zip(inst.op.info().uses).filter(|(_, slot)| slot.class != Class::Data).map(|(part, _)| part)
}

fn is_same_address(target: &Target, a: &Operand, b: &Operand) -> bool {
    a.kind == b.kind
        && match a.kind {
            OperandKind::Values => a.values == b.values && a.defined_values().count() == a.size(),
            // These cannot have changed in between: a write of either pointer is a boundary, and the resource has none.
            OperandKind::Physical { .. } => {
                a.reg == b.reg
                    && a.reg
                        .is_some_and(|reg| target.abi.points_into_stack(reg) || target.abi.is_in_scratch_resource(reg))
            }
            _ => true,
        }
}
