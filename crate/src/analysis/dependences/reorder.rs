//! Puts a block's instructions in a new order, debug markers included.

use rustc_hash::FxHashMap;

use super::Dependences;
use crate::ir::{Inst, Operand};
use crate::target::Op;

impl Dependences {
    /// `insts` are those that the graph was built from.
    pub fn reorder(&self, insts: &mut [Inst], order: &[u32]) {
        let in_order = order.iter().flat_map(|&node| self.nodes[node as usize].insts.clone());
        let mut sources: Vec<u32> = in_order.filter(|&index| insts[index as usize].op != Op::debug_value).collect();
        if sources.len() < insts.len() {
            sources = with_markers(insts, &sources);
        }
        // Follows each cycle of the permutation.
        for start in 0..insts.len() {
            let mut at = start;
            loop {
                let source = std::mem::replace(&mut sources[at], at as u32) as usize;
                if source == start || source == at {
                    break;
                }
                insts.swap(at, source);
                at = source;
            }
        }
    }
}

/// A marker follows the definition of its values or, if that is in another block, the instruction that it followed.
/// The markers of one variable keep their order.
fn with_markers(insts: &[Inst], sources: &[u32]) -> Vec<u32> {
    // For each instruction, how many will have run once it has.
    let mut after = vec![0; insts.len()];
    sources.iter().zip(1..).for_each(|(&index, count)| after[index as usize] = count);
    let (mut previous, mut definitions, mut last_of_variable) = (0, FxHashMap::default(), FxHashMap::default());
    for (index, inst) in insts.iter().enumerate() {
        if inst.op != Op::debug_value {
            previous = after[index];
            definitions.extend(inst.defined().map(|value| (value, previous)));
            continue;
        }
        let values = inst.uses().iter().flat_map(Operand::defined_values);
        let defined = values.filter_map(|value| definitions.get(&value).copied()).max();
        let last = last_of_variable.entry(inst.uses()[0].kind).or_insert(0);
        *last = defined.unwrap_or(previous).max(*last);
        after[index] = *last;
    }
    let mut all: Vec<u32> = (0..insts.len() as u32).collect();
    all.sort_by_key(|&index| (after[index as usize], insts[index as usize].op == Op::debug_value));
    all
}
