//! Which source variable each value holds.
//!
//! Debug markers name some values. A phi merges the values of one variable, so its name also holds for its inputs,
//! and a phi whose inputs agree holds what they do. That names the results in a loop from its accumulators, and the
//! accumulators from their first values.

use cranelift_entity::SecondaryMap;

use crate::ir::{Function, OperandKind, Value, VariableId};
use crate::target::Op;

/// Names travel through one phi in each round, and loops rarely nest deeper.
const ROUNDS: usize = 4;

pub fn held_variables(function: &Function) -> SecondaryMap<Value, Option<VariableId>> {
    let mut held = SecondaryMap::<Value, Option<VariableId>>::new();
    if function.variables.is_empty() {
        return held;
    }
    for marker in function.insts().filter(|inst| inst.op == Op::debug_value) {
        let OperandKind::Variable(variable) = marker.uses()[0].kind else { continue };
        for value in marker.uses().iter().flat_map(|source| source.defined_values()) {
            held[value].get_or_insert(variable);
        }
    }
    for _ in 0..ROUNDS {
        for phi in function.layout.iter().flat_map(|&block| &function[block].phis) {
            for (unit, &result) in phi.def.iter().enumerate() {
                let inputs = || phi.inputs.iter().map(|(_, values)| values[unit]).filter(|value| !value.is_undef());
                let first = inputs().next().and_then(|input| held[input]);
                let agreed = first.filter(|_| inputs().all(|input| held[input] == first));
                let Some(variable) = held[result].or(agreed) else { continue };
                for value in inputs().chain([result]) {
                    held[value].get_or_insert(variable);
                }
            }
        }
    }
    held
}
