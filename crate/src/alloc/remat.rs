//! Values that are cheaper to compute again than to store and load.

use super::task::Task;
use crate::diagnostic::Span;
use crate::ir::{Cause, File, Inst, InstId, Operand, Value};
use crate::target::{Op, Type, legal};

/// How to make a value again.
#[derive(Clone, Debug)]
pub enum Recipe {
    /// Its bits, and the move that first defined it.
    Constant(i32, InstId),
    /// A repeat of its definition, which reads at most one value of the same file.
    Repeat(Box<Inst>, Option<Value>),
}

impl Recipe {
    /// The value of the same file that it reads.
    pub fn input(&self) -> Option<Value> {
        if let Recipe::Repeat(_, input) = self { *input } else { None }
    }

    /// `input` stands in for [`Self::input`].
    pub fn build(&self, task: &mut Task, result: Operand, input: Option<Value>, span: Span) -> Inst {
        match self {
            &Recipe::Constant(bits, original) => {
                let op = if task.file == File::Scalar { Op::s_mov_b32 } else { Op::v_mov_b32 };
                let bits = Operand::imm(legal::sign_extend(bits.into(), Type::Int32));
                task.function.new_inst(op, [result], [bits]).because(Cause::Remat(original), span)
            }
            Recipe::Repeat(original, read) => {
                let first = if let Cause::Remat(first) = original.cause { first } else { original.id };
                let mut inst = Inst { id: task.function.new_inst_id(), ..(**original).clone() };
                inst.defs_mut()[0] = result;
                for value in inst.uses_mut().iter_mut().flat_map(|source| &mut source.values) {
                    *value = input.filter(|_| Some(*value) == *read).unwrap_or(*value);
                }
                inst.because(Cause::Remat(first), span)
            }
        }
    }
}

/// For each value of the task's file, its recipe if it is a constant.
pub fn constants(task: &Task) -> Vec<Option<Recipe>> {
    let mut recipes = vec![None; task.function.value_count()];
    for inst in task.function.insts() {
        let Some(bits) = inst.constant().filter(|_| task.owns_operand(&inst.defs()[0])) else { continue };
        for (unit, value) in inst.defs()[0].values.iter().enumerate() {
            recipes[value.index()] = Some(Recipe::Constant((bits >> (32 * unit)) as i32, inst.id));
        }
    }
    recipes
}
