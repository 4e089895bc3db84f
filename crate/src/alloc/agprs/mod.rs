//! Decides which vector values are kept in AGPRs.
//!
//! An operand can name only so many VGPRs. A budget beyond them is made of AGPRs, which matrix instructions, loads and
//! stores use as freely as VGPRs, and which all other instructions reach only through a copy. Both come out of one
//! register file, so AGPRs gain nothing while the VGPRs suffice.
//!
//! 1. [`choose`] picks values for the AGPR class until the rest fit in the VGPRs. In Regatta IR, the input may pick them.
//! 2. [`convert`] adds a copy wherever an instruction cannot use a value in its class. It makes any choice correct.
//!
//! From then on the AGPRs are a class like the other two, and each allocator is run on them without knowing more.
//! LLVM instead settles for a whole function whether MFMAs write AGPRs, before it knows the pressure.

mod choose;
mod convert;

use super::normalize::undefined_unit;
use super::pressure::Pressure;
use super::task::{Task, register_of};
use crate::ir::{File, Function, Inst, Operand, RegClass, Value};
use crate::target::{Class, Format, Op};
use crate::trace::agprs as event;

/// Beyond an instruction's operands, for their alignment and for the VGPRs that hold spilled scalars.
const SPARE_REGISTERS: usize = 4;

/// `task` is that of the VGPRs. Says whether any value is now in the AGPR class. If none is and the pressure had to be
/// measured, it is left in `pressure`.
pub fn prepare(task: &mut Task, pressure: &mut Option<Pressure>) -> bool {
    let values = || (0..task.function.value_count()).map(Value::new);
    let has_agprs = if values().any(|value| task.function.class(value) == RegClass::Agpr) {
        grant_wishes(task)
    } else {
        let spare = task.frame.spare_agprs(task.function);
        if spare == 0 || task.function.value_count() < task.capacity() / 2 {
            return false;
        }
        let measured = Pressure::measure(task);
        let is_chosen = choose::run(task, &measured, spare.into());
        if is_chosen {
            task.frame.set_class_agprs(spare);
        } else {
            *pressure = Some(measured);
        }
        is_chosen
    };
    if has_agprs {
        convert::run(task);
    }
    has_agprs
}

/// The input's choice gets up to half of the budget, unless that could leave an instruction too few of either class.
fn grant_wishes(task: &mut Task) -> bool {
    let function = &*task.function;
    let budget = function.budget.vgprs.count;
    let share = task.frame.spare_agprs(function).max(budget / 2).min(function.target.registers.agprs);
    task.frame.set_class_agprs(share);
    let why = if function.target.registers.agprs == 0 {
        "this GPU has no AGPRs"
    } else if !task.frame.allows_agprs() {
        "only a kernel that makes no calls has AGPRs"
    } else if least_registers(function) > share.min(task.frame.vgprs_within(budget)).into() {
        "the budget is too small to be divided"
    } else {
        return true;
    };
    task.trace.record(|| event::Refuse { why });
    task.frame.set_class_agprs(0);
    for value in (0..task.function.value_count()).map(Value::new) {
        if task.function.class(value) == RegClass::Agpr {
            task.function.set_class(value, RegClass::Vgpr);
        }
    }
    false
}

/// With this many registers in a class, every instruction fits, whichever of its vector operands are of that class.
fn least_registers(function: &Function) -> usize {
    let mut least = 0;
    for inst in function.insts().filter(|inst| inst.op != Op::debug_value) {
        let (mut units, mut fixed_end) = (0, 0);
        for operand in &inst.operands {
            if operand.values.first().is_some_and(|&value| function.file(value) == File::Vector) {
                units += if operand.tied.is_some() { 0 } else { operand.size().next_multiple_of(2) };
                fixed_end = fixed_end.max(register_of(operand).map_or(0, |start| start + operand.size()));
            }
        }
        least = least.max(units + fixed_end);
    }
    least + SPARE_REGISTERS
}

/// `None` if the vector operand with this index must be in VGPRs. Otherwise it may be in either class, and this is the
/// first of the operands that must be in the same one: a result and its accumulator, or all the data of an access.
fn class_leader(inst: &Inst, index: usize) -> Option<usize> {
    let info = inst.op.info();
    let is_plain = inst.op == Op::copy || undefined_unit(inst).is_some();
    let is_flexible = is_plain || info.format == Format::Mfma || info.format.is_memory();
    if !is_flexible || inst.operands.iter().any(|operand| operand.reg.is_some_and(|reg| reg.is_vector())) {
        return None;
    }
    if let Some(result) = inst.operands[index].tied {
        // Regatta IR may tie a source that must be a VGPR. Then the result must be one too.
        return class_leader(inst, result.into());
    }
    let slots = || info.defs.iter().chain(info.uses);
    let takes_agprs = |index: usize| {
        slots().nth(index).is_none_or(|slot| {
            slot.class == Class::Data || (info.format == Format::Mfma && slot.class == Class::Source && slot.size > 1)
        })
    };
    let is_tied_oddly = |(source, operand): (usize, &Operand)| {
        operand.tied.is_some()
            && !(takes_agprs(source) && (info.format != Format::Mfma || source + 1 == inst.operands.len()))
    };
    if !takes_agprs(index) || inst.operands.iter().enumerate().any(is_tied_oddly) {
        return None;
    }
    if info.format == Format::Mfma && slots().nth(index).is_some_and(|slot| slot.class == Class::Data) {
        Some(index)
    } else if info.format.is_memory() {
        slots().position(|slot| slot.class == Class::Data)
    } else {
        Some(0)
    }
}
