//! Which memory accesses must stay in order.

use crate::ir::{Cause, Inst, Operand, OperandKind};
use crate::target::{Class, Flags, Format, Op, abi};

/// Beyond this many, stores are no longer told apart, which keeps the graph linear in size.
const MOST_STORES: usize = 16;
const MOST_CONFLICTS: usize = 8;

const GLOBAL: usize = 0;
const LOCAL: usize = 1;
const STACK_OBJECTS: usize = 2;
const SPILL_SLOTS: usize = 3;

/// A node and the index of its instruction.
type Access = (u32, u32);

#[derive(Default)]
struct Space {
    /// A node that all earlier accesses precede and all later ones follow.
    chain: Option<u32>,
    stores: Vec<Access>,
    loads: Vec<Access>,
}

#[derive(Default)]
pub struct Memory {
    spaces: [Space; 4],
}

/// Whether it keeps its place among all accesses that another wave could see.
pub fn is_fence(inst: &Inst) -> bool {
    inst.ordered || matches!(inst.op, Op::s_barrier | Op::s_waitcnt | Op::buffer_wbl2 | Op::buffer_inv | Op::keep)
}

impl Memory {
    pub fn clear(&mut self) {
        self.spaces.iter_mut().for_each(|space| space.restart(None));
    }

    /// Takes the next instruction, and calls `after` with each node that it must follow.
    pub fn add(&mut self, insts: &[Inst], access: Access, after: &mut dyn FnMut(u32)) {
        let inst = &insts[access.1 as usize];
        if is_fence(inst) {
            return self.spaces[..SPILL_SLOTS].iter_mut().for_each(|space| space.chain_to(access.0, after));
        }
        if !inst.op.has(Flags::LOADS | Flags::STORES) || inst.invariant {
            return;
        }
        let spaces = match inst.op.format() {
            Format::Ds => LOCAL..=LOCAL,
            Format::Flat => GLOBAL..=STACK_OBJECTS,
            Format::Scratch if matches!(inst.cause, Cause::Spill(..) | Cause::Reload(..)) => SPILL_SLOTS..=SPILL_SLOTS,
            Format::Scratch if inst.cause == Cause::Source => STACK_OBJECTS..=STACK_OBJECTS,
            Format::Scratch => STACK_OBJECTS..=SPILL_SLOTS,
            _ => GLOBAL..=GLOBAL,
        };
        self.spaces[spaces].iter_mut().for_each(|space| space.add(insts, access, after));
    }
}

impl Space {
    fn restart(&mut self, chain: Option<u32>) {
        self.chain = chain;
        self.stores.clear();
        self.loads.clear();
    }

    fn chain_to(&mut self, node: u32, after: &mut dyn FnMut(u32)) {
        self.chain.into_iter().chain(self.stores.iter().chain(&self.loads).map(|access| access.0)).for_each(after);
        self.restart(Some(node));
    }

    fn add(&mut self, insts: &[Inst], access: Access, after: &mut dyn FnMut(u32)) {
        let inst = &insts[access.1 as usize];
        let is_store = inst.op.has(Flags::STORES);
        let earlier = self.stores.iter().chain(if is_store { &self.loads[..] } else { &[] });
        let conflicts = earlier.filter(|other| !are_disjoint(inst, &insts[other.1 as usize]));
        let count = conflicts.map(|other| after(other.0)).count();
        let is_total = count == self.stores.len() + self.loads.len() && !is_comparable(inst);
        if is_store && (is_total || count > MOST_CONFLICTS || self.stores.len() == MOST_STORES) {
            return self.chain_to(access.0, after);
        }
        self.chain.into_iter().for_each(after);
        if is_store { &mut self.stores } else { &mut self.loads }.push(access);
    }
}

/// Only private memory is told apart by offset. Elsewhere one lane's store may be another lane's load.
fn is_comparable(inst: &Inst) -> bool {
    inst.op.format() == Format::Scratch
}

fn are_disjoint(a: &Inst, b: &Inst) -> bool {
    if !is_comparable(a) || !is_comparable(b) {
        return false;
    }
    let (low, high) = if a.modifiers.offset <= b.modifiers.offset { (a, b) } else { (b, a) };
    let data = if low.defs().is_empty() { &low.uses()[1] } else { &low.defs()[0] };
    low.modifiers.offset + 4 * data.size() as i32 <= high.modifiers.offset
        && address(a).zip(address(b)).all(|(a, b)| is_same_address(a, b))
}

fn address(inst: &Inst) -> impl Iterator<Item = &Operand> {
    inst.uses().iter().zip(inst.op.info().uses).filter(|(_, slot)| slot.class != Class::Data).map(|(part, _)| part)
}

fn is_same_address(a: &Operand, b: &Operand) -> bool {
    a.kind == b.kind
        && match a.kind {
            OperandKind::Values => a.values == b.values && a.defined_values().count() == a.size(),
            // A write of either is a boundary.
            OperandKind::Physical { .. } => {
                a.reg == b.reg && matches!(a.reg, Some(abi::STACK_POINTER | abi::FRAME_POINTER))
            }
            _ => true,
        }
}
