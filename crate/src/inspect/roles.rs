//! What a value is for, as far as the instructions that write and read it show.

use super::loops::is_vector_move;
use super::{Code, Inspection, Slot, Spills, ValueId, Values};
use crate::mc::Module;
use crate::target::{Arg, Class, Flags, Format, Instruction, Op};

/// A value has the first of these that fits it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// A VGPR whose lanes hold spilled SGPRs.
    SpilledScalars,
    /// An AGPR that holds a spilled VGPR.
    SpilledVector,
    /// The result of a matrix product, or what one adds to.
    Accumulator,
    /// A factor of a matrix product.
    MatrixOperand,
    Address,
    Mask,
    Loaded,
    /// It is made before a loop and again inside it, as a sum is.
    Carried,
    Constant,
    Input,
    Computed,
}

impl Inspection {
    pub fn role(&self, module: &Module, values: &Values, spills: &Spills, id: ValueId) -> Role {
        let (code, value) = (self.code(module), &values.list[id]);
        let by_write = |&statement: &u32| match spills.at(statement as usize) {
            Some(spill) if spill.is_store && matches!(spill.slot, Slot::Lane(..)) => Role::SpilledScalars,
            Some(spill) if spill.is_store => Role::SpilledVector,
            Some(_) => Role::Computed,
            None => {
                code.writer(statement as usize, value.regs.first).map_or(Role::Computed, |inst| role_of_result(&inst))
            }
        };
        // What is constant on one path only, as a sum that starts at 0, is computed.
        let is_constant = !value.writes.is_empty() && value.writes.iter().all(|at| by_write(at) == Role::Constant);
        let depth = |&statement: &u32| self.flow.loop_depth(statement as usize);
        let fallback = match () {
            _ if value.writes.iter().map(depth).min() < value.writes.iter().map(depth).max() => Role::Carried,
            _ if is_constant => Role::Constant,
            _ if value.writes.is_empty() => Role::Input,
            _ => Role::Computed,
        };
        let writes = value.writes.iter().map(by_write).filter(|&role| role != Role::Constant);
        let reads = value.reads.iter().map(|&statement| role_of_source(code, values, statement as usize, id));
        writes.chain(reads).fold(fallback, Role::min)
    }
}

fn role_of_result(inst: &Instruction) -> Role {
    let is_move = is_vector_move(inst) || matches!(inst.op, Op::s_mov_b32 | Op::s_mov_b64 | Op::s_movk_i32);
    match inst.op.format() {
        Format::Mfma => Role::Accumulator,
        _ if inst.op.has(Flags::LOADS) => Role::Loaded,
        _ if is_move && matches!(inst.uses(), [Arg::Imm(_)]) => Role::Constant,
        _ => Role::Computed,
    }
}

fn role_of_source(code: Code, values: &Values, statement: usize, id: ValueId) -> Role {
    let Some(inst) = code.inst(statement) else { return Role::Computed };
    let (format, results) = (inst.op.format(), inst.defs().len());
    let sources = inst.op.info().uses.iter().enumerate();
    let own = sources.filter(|(source, _)| values.in_operand(statement, results + source).any(|other| other == id));
    let role = |(source, class): (usize, Class)| match class {
        _ if format == Format::Mfma && inst.uses()[source] != inst.accumulator() => Role::MatrixOperand,
        _ if format == Format::Mfma => Role::Accumulator,
        Class::Mask => Role::Mask,
        Class::Data => Role::Computed,
        _ if format.is_memory() && inst.op.has(Flags::LOADS | Flags::STORES) => Role::Address,
        _ => Role::Computed,
    };
    own.map(|(source, slot)| role((source, slot.class))).min().unwrap_or(Role::Computed)
}
