//! The atomics that read and write.

use smallvec::SmallVec;

use super::Selector;
use super::memory::access_node;
use crate::llvm::{Access, AtomicOp, Inst, Space, Type, Value};
use crate::select::facts::intrinsics::Update;
use crate::select::graph::node::Node;
use crate::select::graph::source::Src;
use crate::target::{Atomic, Flags, Format, Op, Target};

/// The instruction for an update of 4 or 8 bytes.
pub fn atomic_op(target: &Target, format: Format, update: Update, bytes: u32, returns: bool) -> Option<Op> {
    let (operation, number) = match update {
        Update::Apply(op) => op.in_hardware(bytes)?,
        Update::CompareSwap => (Atomic::CompareSwap, AtomicOp::Exchange.in_hardware(bytes)?.1),
    };
    target.atomic(format, operation, number, returns)
}

impl Selector<'_, '_> {
    pub(super) fn atomic(&mut self, value: Value, inst: &Inst, update: Update, access: Access) -> Option<Src> {
        let format = access.space.format()?;
        let op = atomic_op(self.target, format, update, access.bytes.into(), self.facts.is_used(value))?;
        let address = self.address(inst.args[0], access.space)?;
        let data: SmallVec<[Src; 2]> = inst.args[1..].iter().map(|&arg| self.get(arg)).collect();
        let mut node = match *data {
            [expected, new] if format != Format::Ds => access_node(op, address, &[self.graph.join(&[new, expected])]),
            [expected, new] if op.has(Flags::REVERSED) => access_node(op, address, &[new, expected]),
            _ => access_node(op, address, &data),
        };
        if format != Format::Ds {
            node.modifiers.cache = self.coherence().updates.at(access.scope);
        }
        Some(self.synchronized(node, inst.flags, access))
    }

    /// Adds to the high word of a pair in global memory, if its low word is the operand's.
    pub(super) fn ordered_add(&mut self, inst: &Inst) -> Option<Src> {
        let &[pointer, operand] = inst.args.as_slice() else { return None };
        if self.source[pointer].ty != Type::Ptr(Space::Global) || self.source[operand].ty != Type::I64 {
            return None;
        }
        let (address, data) = (self.address(pointer, Space::Global)?, self.get(operand));
        let node = access_node(Op::global_atomic_ordered_add_b64_rtn, address, &[data]);
        Some(self.graph.value(Node { ordered: true, ..node }))
    }
}
