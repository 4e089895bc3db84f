//! Rematerialisation: computing a value again, where that is cheaper than storing and reloading it.
//!
//! Every allocator does this for constants. Only `ssa` looks for instructions to repeat.

use cranelift_entity::SecondaryMap;

use super::task::Task;
use crate::diagnostic::Span;
use crate::ir::{Cause, Function, Inst, InstId, Operand, RegClass, Value};
use crate::target::{Op, Type, legal};

/// How to compute one value again.
#[derive(Clone, Debug)]
pub enum Recipe {
    /// Move these bits into it. `definition` is the move that first did, which may have been twice as wide.
    Constant { bits: i32, definition: InstId },
    /// Repeat its definition. `input` is the one value of the same file that this reads, if there is one.
    Repeat { definition: Box<Inst>, input: Option<Value> },
}

impl Recipe {
    /// The value of the same file that must be in a register for the recipe to run.
    pub fn input(&self) -> Option<Value> {
        match self {
            Recipe::Constant { .. } => None,
            Recipe::Repeat { input, .. } => *input,
        }
    }

    /// The instruction that computes the value into `result`. `new_input` is the value that stands for
    /// [`Self::input`] at that point, which may itself have been reloaded.
    pub fn build(&self, task: &mut Task, result: Operand, new_input: Option<Value>, span: Span) -> Inst {
        debug_assert_eq!(self.input().is_some(), new_input.is_some());
        match self {
            &Recipe::Constant { bits, definition } => {
                constant_move(task.function, result, bits).because(Cause::Remat(definition), span)
            }
            Recipe::Repeat { definition, input } => {
                let mut inst = Inst { id: task.function.new_inst_id(), ..Inst::clone(definition) };
                inst.defs_mut()[0] = result;
                if let (Some(input), Some(new_input)) = (*input, new_input) {
                    for value in inst.uses_mut().iter_mut().flat_map(|source| &mut source.values) {
                        if *value == input {
                            *value = new_input;
                        }
                    }
                }
                // A repeat of a repeat is still explained by the input's instruction.
                let original = if let Cause::Remat(original) = definition.cause { original } else { definition.id };
                inst.because(Cause::Remat(original), span)
            }
        }
    }
}

/// The move of a constant into one unit. An AGPR takes only those for which [`fits_agpr`] holds.
pub fn constant_move(function: &mut Function, result: Operand, bits: i32) -> Inst {
    let op = match function.class(result.values[0]) {
        RegClass::Sgpr => Op::s_mov_b32,
        RegClass::Vgpr => Op::v_mov_b32,
        RegClass::Agpr => Op::v_accvgpr_write_b32,
    };
    function.new_inst(op, [result], [Operand::imm(bits.into())])
}

/// Whether one instruction can put these bits in an AGPR, having no room for a literal.
pub fn fits_agpr(bits: i32) -> bool {
    legal::is_inline(bits.into(), Type::Int32)
}

/// The recipe of each value that has one.
pub struct Recipes {
    by_value: SecondaryMap<Value, Option<Recipe>>,
}

impl Recipes {
    /// A recipe for each constant of the task's class, and for nothing else.
    pub fn for_constants(task: &Task) -> Self {
        Self::for_constants_in(task.function, |result| task.owns_operand(result))
    }

    /// The same for the constants whose results are chosen.
    pub fn for_constants_in(function: &Function, is_chosen: impl Fn(&Operand) -> bool) -> Self {
        let mut recipes = Self { by_value: SecondaryMap::with_capacity(function.value_count()) };
        for inst in function.insts() {
            if let Some(bits) = inst.constant()
                && is_chosen(&inst.defs()[0])
            {
                for (unit, &value) in inst.defs()[0].values.iter().enumerate() {
                    recipes.insert(value, Recipe::Constant { bits: (bits >> (32 * unit)) as i32, definition: inst.id });
                }
            }
        }
        recipes
    }

    pub fn insert(&mut self, value: Value, recipe: Recipe) {
        self.by_value[value] = Some(recipe);
    }

    pub fn of(&self, value: Value) -> Option<&Recipe> {
        self.by_value[value].as_ref()
    }

    /// Those of a constant.
    pub fn bits(&self, value: Value) -> Option<i32> {
        if let Some(&Recipe::Constant { bits, .. }) = self.of(value) { Some(bits) } else { None }
    }

    pub fn has(&self, value: Value) -> bool {
        self.of(value).is_some()
    }

    /// The value, then the input of its recipe, then the input of that one's, and so on.
    pub fn chain(&self, value: Value) -> impl Iterator<Item = Value> + '_ {
        std::iter::successors(Some(value), |&link| self.of(link)?.input())
    }

    /// The last link of [`Self::chain`]: a value that has no recipe, or one whose recipe has no input.
    pub fn chain_end(&self, value: Value) -> Value {
        self.chain(value).last().unwrap_or(value)
    }
}
