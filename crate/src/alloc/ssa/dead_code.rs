//! Removes the spill code that turned out to be useless: a load that is evicted again before any use, a store that
//! nothing loads, and a definition that is computed anew for each of its uses.

use super::recipes::Recipes;
use crate::alloc::task::{Task, slot_of};
use crate::analysis::lists::Lists;
use crate::ir::{Inst, Value};
use crate::target::Op;

/// Values from `first_new_value` and instructions from `first_new_inst` are the spiller's.
pub fn remove(task: &mut Task, recipes: &Recipes, first_new_value: usize, first_new_inst: usize) {
    // Nodes are values, and then slots.
    let value_count = task.function.value_count();
    let made_by = |inst: &Inst| match inst.defs() {
        _ if inst.op == Op::spill && inst.id.index() >= first_new_inst => {
            slot_of(inst).map(|slot| value_count + slot.index())
        }
        [result]
            if inst.id.index() >= first_new_inst
                || (result.size() == 1 && inst.defined().any(|value| recipes.of(value).is_some())) =>
        {
            Some(result.values[0].index())
        }
        _ => None,
    };
    let nodes = value_count + task.frame.slot_count();
    let mut needs = Lists::new(nodes);
    let mut stack = Vec::new();
    for &block in &task.function.layout {
        for phi in &task.function[block].phis {
            for (_, inputs) in &phi.inputs {
                phi.def.iter().zip(inputs).for_each(|(result, input)| needs.push(result.index(), input.index()));
            }
        }
        for inst in &task.function[block].insts {
            let loaded = slot_of(inst).filter(|_| inst.op == Op::reload).map(|slot| value_count + slot.index());
            let reads = inst.used().map(Value::index).chain(loaded);
            match made_by(inst) {
                Some(made) => reads.for_each(|read| needs.push(made, read)),
                None => stack.extend(reads),
            }
        }
    }
    let mut needed = vec![false; nodes];
    while let Some(node) = stack.pop() {
        if !std::mem::replace(&mut needed[node], true) {
            stack.extend(needs.of(node));
        }
    }

    for block in &mut task.function.blocks {
        block.insts.retain(|inst| made_by(inst).is_none_or(|made| needed[made]));
        block.phis.retain(|phi| phi.def[0].index() < first_new_value || needed[phi.def[0].index()]);
        block.phis.iter_mut().for_each(|phi| phi.drop_inputs(|result| !needed[result.index()]));
    }
}
