//! Which values can be computed again wherever they are live: constants, and short chains of vector operations that
//! start from scalars or from a value that is live there anyway.

use crate::alloc::intervals::Intervals;
use crate::alloc::remat::{self, Recipe};
use crate::alloc::task::{Graph, Task};
use crate::analysis::dominators::Dominators;
use crate::ir::{Exit, Function, Inst, Value};

/// A longer chain costs more than the load that it saves.
const LONGEST_CHAIN: usize = 3;

pub struct Recipes(Vec<Option<Recipe>>);

impl Recipes {
    pub fn of(&self, value: Value) -> Option<&Recipe> {
        self.0.get(value.index())?.as_ref()
    }

    /// The value, what its recipe reads, and so on.
    pub fn chain(&self, value: Value) -> impl Iterator<Item = Value> + '_ {
        std::iter::successors(Some(value), |&value| self.of(value)?.input())
    }
}

/// Without the linear graph, scalars have their registers already and so cannot be read in new places.
pub fn find(task: &Task, intervals: &Intervals, linear: Option<&Graph>) -> Recipes {
    let mut recipes = Recipes(remat::constants(task));
    if task.function.insts().any(Inst::may_change_mode) {
        return recipes;
    }
    let settled = linear.map_or_else(Vec::new, |linear| settled_scalars(task.function, linear));
    for inst in task.graph.order().iter().flat_map(|&block| &task.function[block].insts) {
        if !inst.is_repeatable() || !task.owns_operand(&inst.defs()[0]) || inst.constant().is_some() {
            continue;
        }
        let result = inst.defs()[0].values[0];
        let input = inst.used().find(|&value| task.owns(value));
        let is_available = |value: Value| Some(value) == input || settled.get(value.index()) == Some(&true);
        let is_simple = |operand| !task.owns_operand(operand) || (operand.size() == 1 && operand.reg.is_none());
        if !inst.used().all(is_available) || !inst.operands.iter().all(is_simple) {
            continue;
        }
        let is_rooted = input.is_none_or(|input| {
            let end = recipes.chain(input).last().expect("a chain has its first value");
            let reaches = recipes.of(end).is_some() || intervals.of(end).covers(intervals.of(result));
            reaches && recipes.chain(input).filter(|&link| recipes.of(link).is_some()).count() < LONGEST_CHAIN
        });
        if is_rooted {
            recipes.0[result.index()] = Some(Recipe::Repeat(Box::new(inst.clone()), input));
        }
    }
    recipes
}

/// The values of blocks that every wave runs exactly once: those can be read at any later point.
fn settled_scalars(function: &Function, linear: &Graph) -> Vec<bool> {
    let dominators = Dominators::new(&linear.cfg);
    let exits = linear.order().iter().copied().filter(|&block| function[block].exit == Exit::Return);
    let last = exits.reduce(|first, second| dominators.common(first, second));
    let mut settled = vec![false; function.value_count()];
    for block in
        std::iter::successors(last, |&block| dominators.idom(block)).filter(|&block| linear.cycles.depth(block) == 0)
    {
        let phi_results = function[block].phis.iter().flat_map(|phi| phi.def.iter().copied());
        for value in function[block].insts.iter().flat_map(|inst| inst.defined()).chain(phi_results) {
            settled[value.index()] = function.file(value) == crate::ir::File::Scalar;
        }
    }
    settled
}
