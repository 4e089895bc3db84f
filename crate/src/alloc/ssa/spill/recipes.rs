//! Which values can be computed again wherever they are live.
//!
//! Beside constants, these are the results of plain vector instructions whose sources can be had at any such point.
//! A scalar source must be defined once for the whole wave. There may be one vector source, which either has a recipe
//! itself or is live wherever the result is. Recipes so form *chains*, and the typical one is an address:
//!
//! ```text
//! %offset = v_lshlrev_b32 2, %tid       %tid is live to the end
//! %at = v_add_u32 %base, %offset        %base is a scalar kernel argument
//! ```
//!
//! With one vector source to a link, a single register serves a whole chain, as it would a reload.

use cranelift_entity::EntitySet;

use crate::alloc::flow_graph::FlowGraph;
use crate::alloc::intervals::Intervals;
use crate::alloc::remat::{Recipe, Recipes};
use crate::alloc::task::Task;
use crate::analysis::dominators::Dominators;
use crate::ir::{Exit, File, Function, Inst, Value};

/// A chain of more instructions costs more than the load that it saves.
const MAX_CHAIN_LENGTH: usize = 3;

/// Without the `linear` graph, the scalars have their registers already, and so cannot be read in new places.
pub fn find(task: &Task, intervals: &Intervals, linear: Option<&FlowGraph>) -> Recipes {
    let mut recipes = Recipes::for_constants(task);
    // After a change of the rounding mode, the same instruction may give other bits.
    if task.function.insts().any(Inst::may_change_mode) {
        return recipes;
    }
    let stable_scalars = linear.map_or_else(EntitySet::new, |linear| stable_scalars(task.function, linear));

    // In this order, an input has its recipe before the instructions that read it are looked at.
    for inst in task.graph.order().iter().flat_map(|&block| &task.function[block].insts) {
        if !inst.is_repeatable() || !task.owns_operand(&inst.defs()[0]) || inst.constant().is_some() {
            continue;
        }
        let result = inst.defs()[0].values[0];
        let input = inst.used().find(|&value| task.owns(value));
        if inst.used().all(|value| Some(value) == input || stable_scalars.contains(value))
            && task.operands(inst).all(|(_, operand)| operand.size() == 1 && operand.reg.is_none())
            && input.is_none_or(|input| can_extend_chain(&recipes, intervals, input, result))
        {
            recipes.insert(result, Recipe::Repeat { definition: Box::new(inst.clone()), input });
        }
    }
    recipes
}

/// Whether `input` can be had, at a bearable price, wherever `result` is live.
fn can_extend_chain(recipes: &Recipes, intervals: &Intervals, input: Value, result: Value) -> bool {
    let end = recipes.chain_end(input);
    let is_available = recipes.has(end) || intervals.of(end).covers(intervals.of(result));
    is_available && recipes.chain(input).filter(|&link| recipes.has(link)).count() < MAX_CHAIN_LENGTH
}

/// The scalars of the blocks that every wave runs exactly once: those that dominate all returns and are in no loop.
/// Such a scalar can be read at any later point. One from a loop might have changed since a lane computed its value,
/// and one from a block that the wave can skip might not be defined.
fn stable_scalars(function: &Function, linear: &FlowGraph) -> EntitySet<Value> {
    let dominators = Dominators::new(&linear.cfg);
    let returns = linear.order().iter().copied().filter(|&block| function[block].exit == Exit::Return);
    let above_all_returns = returns.reduce(|first, second| dominators.common(first, second));

    let mut stable = EntitySet::with_capacity(function.value_count());
    for block in std::iter::successors(above_all_returns, |&block| dominators.idom(block)) {
        if linear.loop_depth(block) > 0 {
            continue;
        }
        let phi_results = function[block].phis.iter().map(|phi| &phi.def);
        let results = function[block].insts.iter().flat_map(Inst::defs).map(|result| &result.values);
        for &value in phi_results.chain(results).flatten() {
            if function.file(value) == File::Scalar {
                stable.insert(value);
            }
        }
    }
    stable
}
