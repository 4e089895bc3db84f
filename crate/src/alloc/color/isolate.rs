//! Copies that free a constrained operand or a phi from the values around it.
//!
//! An isolated operand has temporaries that nothing else reads or writes, so it can meet any constraint. A phi whose
//! inputs and result are all isolated can likewise be given one register (Sreedhar and others, "Translating Out of
//! Static Single Assignment Form", 1999, method I). Coalescing later removes the copies that prove needless.

use super::marks::Marks;
use crate::alloc::flow_graph::Edge;
use crate::alloc::normalize::used_values;
use crate::alloc::task::{Task, is_result, register_of};
use crate::analysis::tables::identity_table;
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{BlockId, Cause, Inst, Value};
use crate::target::Op;

/// One operand of the function, by where it stands.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct OperandSite {
    pub block: BlockId,
    pub inst_index: usize,
    pub operand_index: usize,
}

/// One unit of one phi.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct PhiSite {
    pub block: BlockId,
    pub phi_index: usize,
    pub unit: usize,
}

/// Isolates each fixed operand, and whatever is tied to one, so that only temporaries are precoloured.
pub fn fixed_operands(task: &mut Task, marks: &mut Marks) -> Result<(), Diagnostic> {
    for inst in task.function.insts() {
        for (_, operand) in task.operands(inst) {
            if register_of(operand).is_some_and(|start| !task.usable.contains_window(start, operand.size())) {
                return Err(task.budget_too_small(inst));
            }
        }
    }
    operands(task, marks, |inst, site| {
        // Either half of a tied pair may be the fixed one, and the source knows of both.
        let operand = inst.tied_source(site.operand_index).unwrap_or(&inst.operands[site.operand_index]);
        inst.fixed_reg(operand).is_some()
    });
    Ok(())
}

/// Isolates the chosen operands: a source is copied to temporaries just before its instruction, and a result is copied
/// from temporaries just after.
pub fn operands(task: &mut Task, marks: &mut Marks, is_chosen: impl Fn(&Inst, OperandSite) -> bool) {
    let (mut chosen, mut result_copies) = (Vec::new(), Vec::new());
    for &block in task.graph.order() {
        let insts = std::mem::take(&mut task.function[block].insts);
        let mut out = Vec::with_capacity(insts.len());
        for (inst_index, mut inst) in insts.into_iter().enumerate() {
            for (operand_index, _) in task.operands(&inst) {
                if is_chosen(&inst, OperandSite { block, inst_index, operand_index }) {
                    chosen.push(operand_index);
                }
            }
            for index in chosen.drain(..) {
                let temporaries = marks.new_temporaries(task, &inst.operands[index].values);
                for (&temporary, &original) in temporaries.iter().zip(&inst.operands[index].values) {
                    if is_result(&inst, index) {
                        result_copies.push(task.new_copy(
                            original.into(),
                            temporary.into(),
                            Cause::OperandCopy,
                            inst.span,
                        ));
                    } else {
                        out.push(copy_or_remat(task, marks, temporary, original, Cause::OperandCopy, inst.span));
                    }
                }
                inst.operands[index].values = temporaries;
            }
            out.push(inst);
            out.append(&mut result_copies);
        }
        task.function[block].insts = out;
    }
}

/// Gives one input of a phi a copy of its own on its edge, unless it has one.
pub fn phi_input(task: &mut Task, marks: &mut Marks, site: PhiSite, pred: BlockId) {
    let inputs = &task.function[site.block].phis[site.phi_index].inputs;
    let input_index = inputs.iter().position(|(from, _)| *from == pred).expect("a phi has an input for each edge");
    let input = inputs[input_index].1[site.unit];
    if input.is_undef() || marks.is_phi_copy(input) {
        return;
    }
    let copy = marks.new_phi_copy(task, input);
    let (_, units) = &mut task.function[site.block].phis[site.phi_index].inputs[input_index];
    units[site.unit] = copy;
    let inst = copy_or_remat(task, marks, copy, input, Cause::PhiCopy, task.function[pred].span);
    task.insert_on_edge(Edge { from: pred, to: site.block }, vec![inst]);
}

/// Gives each of these phi results a copy at the top of its block, which takes over all its uses.
pub fn phi_results(task: &mut Task, sites: &[PhiSite]) {
    if sites.is_empty() {
        return;
    }
    let result_at = |task: &Task, site: &PhiSite| task.function[site.block].phis[site.phi_index].def[site.unit];
    let mut names = identity_table::<Value>(task.function.value_count());
    for site in sites {
        let result = result_at(task, site);
        names[result] = task.function.new_values_like(&[result])[0];
    }
    for block in &mut task.function.blocks {
        // A debug marker goes on naming the phi, which the checker follows through the copy.
        let insts = block.insts.iter_mut().filter(|inst| inst.op != Op::debug_value);
        let sources = insts.flat_map(Inst::uses_mut).map(|source| &mut source.values);
        let inputs = block.phis.iter_mut().flat_map(|phi| &mut phi.inputs).map(|(_, values)| values);
        for value in sources.chain(inputs).flatten() {
            *value = names[*value];
        }
    }
    for site in sites {
        let result = result_at(task, site);
        let copy = task.new_copy(names[result].into(), result.into(), Cause::PhiCopy, Span::default());
        task.function[site.block].insts.insert(0, copy);
    }
}

/// Drops the constants and copies that nothing reads any more, and the inputs of such phis.
pub fn drop_unused(task: &mut Task) {
    let is_used = used_values(task.function);
    for &block in task.graph.order() {
        for phi in &mut task.function[block].phis {
            phi.drop_inputs(|result| !is_used[result]);
        }
        let mut insts = std::mem::take(&mut task.function[block].insts);
        insts.retain(|inst| {
            let is_removable = (inst.constant().is_some() || inst.op == Op::copy) && task.owns_operand(&inst.defs()[0]);
            !is_removable || inst.defined().any(|value| is_used[value])
        });
        task.function[block].insts = insts;
    }
}

/// A constant is made again and not copied, which may leave the original unused.
fn copy_or_remat(task: &mut Task, marks: &Marks, to: Value, from: Value, cause: Cause, span: Span) -> Inst {
    match marks.constants.of(from) {
        Some(recipe) => recipe.build(task, to.into(), None, span),
        None => task.new_copy(to.into(), from.into(), cause, span),
    }
}
