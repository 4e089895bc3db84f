//! Removes the special cases that no allocator should have to know.
//!
//! Afterwards no instruction but a `debug_value` reads an undefined unit, and every `copy` moves one unit between
//! registers of the allocator's choice. [`Operand::fixed`] records which operands came with a register.

use cranelift_entity::SecondaryMap;

use crate::analysis::edit::Substitution;
use crate::analysis::tables::side_table;
use crate::diagnostic::Span;
use crate::ir::{Cause, File, Function, Inst, Operand, Value};
use crate::target::{Class, Op};

pub fn run(function: &mut Function) {
    for position in 0..function.layout.len() {
        let block = function.layout[position];
        for phi in &mut function[block].phis {
            phi.sort_inputs();
        }
        for inst in &mut function[block].insts {
            for operand in &mut inst.operands {
                operand.fixed = operand.reg.is_some();
            }
        }
        if !function[block].insts.iter().any(|inst| inst.op == Op::copy || reads_undefined(inst)) {
            continue;
        }

        let mut out = Vec::new();
        for mut inst in std::mem::take(&mut function[block].insts) {
            define_undefined_sources(function, &mut inst, &mut out);
            if inst.op == Op::copy {
                split_copy(function, &inst, &mut out);
            } else {
                out.push(inst);
            }
        }
        function[block].insts = out;
    }
}

/// Deletes every copy, and lets its readers read its source. It follows [`run`].
pub fn propagate_copies(function: &mut Function) {
    let mut substitution = Substitution::default();
    for block in &mut function.blocks {
        for copy in block.insts.extract_if(.., |inst| inst.op == Op::copy) {
            substitution.replace(&copy.defs()[0].values, &copy.uses()[0].values);
        }
    }
    substitution.apply(function);
}

/// Which values some instruction or phi reads.
pub fn used_values(function: &Function) -> SecondaryMap<Value, bool> {
    let mut is_used = side_table(function.value_count(), false);
    for block in function.layout.iter().map(|&block| &function[block]) {
        let inputs = block.phis.iter().flat_map(|phi| &phi.inputs).map(|(_, inputs)| inputs);
        let sources = block.insts.iter().flat_map(Inst::real_uses).map(|source| &source.values);
        for values in inputs.chain(sources) {
            for &value in values {
                is_used[value] = true;
            }
        }
    }
    is_used
}

fn reads_undefined(inst: &Inst) -> bool {
    inst.real_uses().iter().any(|source| source.values.contains(&Value::UNDEF))
}

/// A `keep` that only defines or reads a value, so that the value has a register at this point. Lowering drops it.
fn placeholder(function: &mut Function, result: Option<Operand>, source: Option<Operand>, span: Span) -> Inst {
    function.new_inst(Op::keep, result, source).because(Cause::OperandCopy, span)
}

/// The value that stands for an undefined unit, if this is its placeholder.
pub fn undefined_unit(inst: &Inst) -> Option<Value> {
    let is_placeholder = inst.op == Op::keep && inst.cause == Cause::OperandCopy;
    if is_placeholder { inst.defined().next() } else { None }
}

/// An undefined unit still takes a register, so it becomes a value that a placeholder defines just before.
fn define_undefined_sources(function: &mut Function, inst: &mut Inst, out: &mut Vec<Inst>) {
    let span = inst.span;
    for index in 0..inst.real_uses().len() {
        if !inst.uses()[index].values.contains(&Value::UNDEF) {
            continue;
        }
        let file = file_of_source(function, inst, index);
        for value in &mut inst.uses_mut()[index].values {
            if value.is_undef() {
                *value = function.new_value(file);
                out.push(placeholder(function, Some(Operand::from(*value)), None, span));
            }
        }
    }
}

/// An undefined unit has no file of its own. It takes that of the first thing around it that has one.
fn file_of_source(function: &Function, inst: &Inst, index: usize) -> File {
    let source = &inst.uses()[index];
    if let Some(other_unit) = source.defined_values().next() {
        return function.file(other_unit);
    }
    let matching_result = if inst.op == Op::copy { Some(index) } else { source.tied.map(usize::from) };
    if let Some(result) = matching_result.and_then(|result| inst.defs().get(result)?.defined_values().next()) {
        return function.file(result);
    }
    if let Some(reg) = source.reg {
        return File::of(reg);
    }
    match inst.op.info().uses.get(index).map(|slot| slot.class) {
        Some(Class::Sgpr | Class::Mask | Class::ScalarSource | Class::ScalarAddress) => File::Scalar,
        // The target is the only source of a call that is not fixed.
        _ if inst.op == Op::call => File::Scalar,
        _ => File::Vector,
    }
}

/// Makes a copy of each unit. Where the copy fixed an operand to a register, a placeholder takes the constraint over.
fn split_copy(function: &mut Function, copy: &Inst, out: &mut Vec<Inst>) {
    for (result, source) in copy.defs().iter().zip(copy.uses()) {
        keep_if_fixed(function, source, copy.span, out);
        for (&to, &from) in result.values.iter().zip(&source.values) {
            out.push(function.new_inst(Op::copy, [to.into()], [from.into()]).because(Cause::OperandCopy, copy.span));
        }
        keep_if_fixed(function, result, copy.span, out);
    }
}

fn keep_if_fixed(function: &mut Function, operand: &Operand, span: Span, out: &mut Vec<Inst>) {
    if let Some(reg) = operand.reg {
        let fixed = Operand::from(operand.values.clone()).at(reg);
        out.push(placeholder(function, None, Some(fixed), span));
    }
}
