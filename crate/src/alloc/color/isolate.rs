//! Copies that free a constrained operand or a phi from the values around it.

use super::Marks;
use crate::alloc::task::{Task, index_of};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{BlockId, Cause, Inst, Value};
use crate::target::Op;

/// A copy, or for a constant, the constant again.
fn transfer(task: &mut Task, marks: &Marks, to: Value, from: Value, cause: Cause, span: Span) -> Inst {
    match marks.constant(from) {
        Some(recipe) => recipe.build(task, to.into(), None, span),
        None => task.copy(to.into(), from.into(), cause, span),
    }
}

/// Gives the chosen operands short values of their own. `chosen` sees the block, and the instruction with its index.
pub fn operands(
    task: &mut Task,
    marks: &mut Marks,
    mut chosen: impl FnMut(&Task, BlockId, usize, &Inst, usize) -> bool,
) {
    for &block in task.graph.order() {
        let insts = std::mem::take(&mut task.function[block].insts);
        let (mut out, mut after) = (Vec::with_capacity(insts.len()), Vec::new());
        for (position, mut inst) in insts.into_iter().enumerate() {
            let indices: Vec<usize> = task
                .operands(&inst)
                .map(|(index, _)| index)
                .filter(|&index| chosen(task, block, position, &inst, index))
                .collect();
            for index in indices {
                let own = marks.new_short(task, &inst.operands[index].values);
                let old = std::mem::replace(&mut inst.operands[index].values, own.clone());
                for (own, old) in own.into_iter().zip(old) {
                    match index < inst.def_count.into() {
                        true => after.push(task.copy(old.into(), own.into(), Cause::OperandCopy, inst.span)),
                        false => out.push(transfer(task, marks, own, old, Cause::OperandCopy, inst.span)),
                    }
                }
            }
            out.push(inst);
            out.append(&mut after);
        }
        task.function[block].insts = out;
    }
}

/// Wraps each fixed operand, and what is tied to one, so that only short values are precoloured.
pub fn fixed_operands(task: &mut Task, marks: &mut Marks) -> Result<(), Diagnostic> {
    let exceeds = |inst: &&Inst| {
        task.operands(inst).any(|(_, operand)| {
            index_of(operand).is_some_and(|first| !task.usable.contains_window(first, operand.size()))
        })
    };
    if let Some(inst) = task.function.insts().find(exceeds) {
        return Err(task.budget_too_small(inst));
    }
    operands(task, marks, |_, _, _, inst, index| {
        inst.fixed_reg(inst.tied_source(index).unwrap_or(&inst.operands[index])).is_some()
    });
    Ok(())
}

/// Gives one input of a phi a copy of its own, at the end of its predecessor.
pub fn phi_input(task: &mut Task, marks: &mut Marks, block: BlockId, (phi, unit): (usize, usize), pred: BlockId) {
    let inputs = &task.function[block].phis[phi].inputs;
    let edge = inputs.iter().position(|(from, _)| *from == pred).expect("the phi has an input per edge");
    let input = inputs[edge].1[unit];
    if input.is_undef() || marks.is_private(input) {
        return;
    }
    let own = task.function.new_values_like(&[input])[0];
    marks.private.resize(task.function.value_count(), false);
    marks.private[own.index()] = true;
    task.function[block].phis[phi].inputs[edge].1[unit] = own;
    let copy = transfer(task, marks, own, input, Cause::PhiCopy, task.function[pred].span);
    task.insert_on_edge(pred, block, vec![copy]);
}

/// Gives each of these phi results a copy at the top of its block, which takes over all its uses.
pub fn phi_results(task: &mut Task, results: &[(BlockId, Value)]) {
    let mut names: Vec<Value> = (0..task.function.value_count()).map(Value::new).collect();
    for &(_, result) in results {
        names[result.index()] = task.function.new_values_like(&[result])[0];
    }
    for block in &mut task.function.blocks {
        let insts = block.insts.iter_mut().filter(|inst| inst.op != Op::debug_value);
        let sources = insts.flat_map(Inst::uses_mut).map(|source| &mut source.values);
        let inputs = block.phis.iter_mut().flat_map(|phi| &mut phi.inputs).map(|(_, values)| values);
        sources.chain(inputs).flatten().for_each(|value| *value = names[value.index()]);
    }
    for &(block, result) in results {
        let copy = task.copy(names[result.index()].into(), result.into(), Cause::PhiCopy, Span::default());
        task.function[block].insts.insert(0, copy);
    }
}

/// Drops the constants and copies that nothing reads any more, and the inputs of such phis.
pub fn drop_unused(task: &mut Task) {
    let mut used = vec![false; task.function.value_count()];
    for block in task.function.layout.iter().map(|&block| &task.function[block]) {
        let inputs = block.phis.iter().flat_map(|phi| &phi.inputs).flat_map(|(_, values)| values.iter().copied());
        block.insts.iter().flat_map(Inst::used).chain(inputs).for_each(|value| used[value.index()] = true);
    }
    for &block in task.graph.order() {
        task.function[block].phis.iter_mut().for_each(|phi| phi.drop_inputs(|result| !used[result.index()]));
        let mut insts = std::mem::take(&mut task.function[block].insts);
        insts.retain(|inst| {
            let is_optional = (inst.constant().is_some() || inst.op == Op::copy) && task.owns_operand(&inst.defs()[0]);
            !is_optional || inst.defined().any(|value| used[value.index()])
        });
        task.function[block].insts = insts;
    }
}
