//! Sends the carries that nothing reads to `null`, on a GPU that has it.
//!
//! An SGPR for each would tie unrelated instructions together, and a VALU write of an SGPR is what several of RDNA's
//! hazards start from.

use cranelift_entity::EntitySet;

use crate::ir::{Function, Inst, Operand, OperandKind, Value};
use crate::target::{Class, Features};

pub fn run(function: &mut Function) {
    if !function.target.supports(Features::NULL_REGISTER) || !function.insts().any(has_carry) {
        return;
    }
    let mut used: EntitySet<Value> = EntitySet::with_capacity(function.value_count());
    for block in function.layout.iter().map(|&block| &function[block]) {
        used.extend(block.phis.iter().flat_map(|phi| &phi.inputs).flat_map(|(_, values)| values).copied());
        // A debug marker counts too, since its value must stay defined.
        used.extend(block.insts.iter().flat_map(Inst::uses).flat_map(Operand::defined_values));
    }
    for inst in function.blocks.iter_mut().flat_map(|block| &mut block.insts).filter(|inst| has_carry(inst)) {
        if !inst.defs()[1].defined_values().any(|value| used.contains(value)) {
            inst.defs_mut()[1] = Operand::off();
        }
    }
}

fn has_carry(inst: &Inst) -> bool {
    matches!(inst.defs(), [_, carry] if carry.kind == OperandKind::Values && carry.reg.is_none())
        && inst.op.info().defs.get(1).is_some_and(|slot| slot.class == Class::Mask)
}
