//! Removes the special cases that no allocator should have to know: undefined operands and wide or fixed copies.

use crate::ir::{Cause, File, Function, Inst, Operand, Phi, Value};
use crate::target::{Class, Op};

/// With `forward_copies`, every copy goes, and its readers take its source.
pub fn run(function: &mut Function, forward_copies: bool) {
    let is_special = |inst: &Inst| {
        inst.op == Op::copy || inst.real_uses().iter().any(|source| source.values.contains(&Value::UNDEF))
    };
    for position in 0..function.layout.len() {
        let block = function.layout[position];
        function[block].phis.iter_mut().for_each(Phi::sort_inputs);
        let operands = function[block].insts.iter_mut().flat_map(|inst| &mut inst.operands);
        operands.for_each(|operand| operand.fixed = operand.reg.is_some());
        if !function[block].insts.iter().any(is_special) {
            continue;
        }
        let mut out = Vec::new();
        for mut inst in std::mem::take(&mut function[block].insts) {
            if inst.op != Op::debug_value {
                define_undefined(function, &mut inst, &mut out);
            }
            if inst.op == Op::copy { split_copy(function, &inst, &mut out) } else { out.push(inst) }
        }
        function[block].insts = out;
    }
    if forward_copies && function.insts().any(|inst| inst.op == Op::copy) {
        forward(function);
    }
}

/// A `keep` that allocation made, to give a value a register or to hold it in one. It is dropped afterwards.
fn placeholder(function: &mut Function, def: Option<Operand>, source: Option<Operand>, near: &Inst) -> Inst {
    function.new_inst(Op::keep, def, source).because(Cause::OperandCopy, near.span)
}

fn define_undefined(function: &mut Function, inst: &mut Inst, out: &mut Vec<Inst>) {
    for index in 0..inst.uses().len() {
        if !inst.uses()[index].values.contains(&Value::UNDEF) {
            continue;
        }
        let file = file_of_source(function, inst, index);
        for unit in 0..inst.uses()[index].size() {
            if inst.uses()[index].values[unit].is_undef() {
                let value = function.new_value(file);
                inst.uses_mut()[index].values[unit] = value;
                out.push(placeholder(function, Some(value.into()), None, inst));
            }
        }
    }
}

fn file_of_source(function: &Function, inst: &Inst, index: usize) -> File {
    let source = &inst.uses()[index];
    let partner = if inst.op == Op::copy { Some(index) } else { source.tied.map(usize::from) };
    let partner = partner.and_then(|def| inst.defs().get(def)?.defined_values().next());
    if let Some(value) = source.defined_values().next().or(partner) {
        return function.file(value);
    }
    match (source.reg, inst.op.info().uses.get(index).map(|slot| slot.class)) {
        (Some(reg), _) => File::of(reg),
        (_, Some(Class::Sgpr | Class::Mask | Class::ScalarSource | Class::ScalarAddress)) => File::Scalar,
        _ if inst.op == Op::call => File::Scalar,
        _ => File::Vector,
    }
}

fn split_copy(function: &mut Function, copy: &Inst, out: &mut Vec<Inst>) {
    let hold = |function: &mut Function, operand: &Operand| {
        let fixed = operand.reg.map(|reg| Operand::from(operand.values.clone()).at(reg));
        fixed.map(|fixed| placeholder(function, None, Some(fixed), copy))
    };
    for (def, source) in copy.defs().iter().zip(copy.uses()) {
        out.extend(hold(function, source));
        for (&to, &from) in def.values.iter().zip(&source.values) {
            out.push(function.new_inst(Op::copy, [to.into()], [from.into()]).because(Cause::OperandCopy, copy.span));
        }
        out.extend(hold(function, def));
    }
}

fn forward(function: &mut Function) {
    let mut source: Vec<Value> = (0..function.value_count()).map(Value::new).collect();
    for inst in function.insts().filter(|inst| inst.op == Op::copy) {
        source[inst.defs()[0].values[0].index()] = inst.uses()[0].values[0];
    }
    let mut replace = |value: &mut Value| {
        while source[value.index()] != *value {
            source[value.index()] = source[source[value.index()].index()];
            *value = source[value.index()];
        }
    };
    for block in &mut function.blocks {
        block.insts.retain(|inst| inst.op != Op::copy);
        let sources = block.insts.iter_mut().flat_map(Inst::uses_mut).map(|operand| &mut operand.values);
        let inputs = block.phis.iter_mut().flat_map(|phi| &mut phi.inputs).map(|(_, values)| values);
        sources.chain(inputs).flatten().for_each(&mut replace);
    }
}
