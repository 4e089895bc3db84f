//! Moves and removes instructions, and keeps the debug markers true.

use rustc_hash::FxHashMap;

use super::Dependences;
use crate::ir::{Function, Inst, Operand, Value};
use crate::sort;
use crate::target::Op;

impl Dependences {
    /// `insts` are those that the graph was built from.
    pub fn reorder(&self, insts: &mut [Inst], order: &[u32]) {
        let in_order = order.iter().flat_map(|&node| self.nodes[node as usize].insts.clone());
        let mut sources = Vec::with_capacity(insts.len());
        sources.extend(in_order.filter(|&index| insts[index as usize].op != Op::debug_value));
        if sources.len() < insts.len() {
            sources = with_markers(insts, &sources);
        }
        sort::permute(insts, &mut sources);
    }
}

/// Deletes instructions, by their ids. Markers of their results then say that the value is lost.
pub fn remove_insts(function: &mut Function, is_gone: &[bool]) {
    let mut is_lost = vec![false; function.value_count()];
    for block in &mut function.blocks {
        for inst in block.insts.extract_if(.., |inst| is_gone[inst.id.index()]) {
            inst.defined().for_each(|value| is_lost[value.index()] = true);
        }
    }
    let markers =
        function.blocks.iter_mut().flat_map(|block| &mut block.insts).filter(|inst| inst.op == Op::debug_value);
    let values = markers.flat_map(|marker| &mut marker.operands).flat_map(|operand| &mut operand.values);
    values.filter(|value| is_lost[value.index()]).for_each(|value| *value = Value::UNDEF);
}

/// A marker follows the definition of its values or, if that is in another block, the instruction that it followed.
/// The markers of one variable keep their order.
fn with_markers(insts: &[Inst], sources: &[u32]) -> Vec<u32> {
    // For each instruction, how many will have run once it has.
    let mut after = vec![0; insts.len()];
    sources.iter().zip(1..).for_each(|(&index, count)| after[index as usize] = count);
    let is_marker = |inst: &Inst| inst.op == Op::debug_value;
    let marked = insts.iter().filter(|inst| is_marker(inst)).flat_map(Inst::uses).flat_map(Operand::defined_values);
    let mut definitions: FxHashMap<Value, Option<u32>> = marked.map(|value| (value, None)).collect();
    let (mut previous, mut last_of_variable, mut markers) = (0, FxHashMap::default(), Vec::new());
    for (index, inst) in insts.iter().enumerate() {
        if !is_marker(inst) {
            previous = after[index];
            inst.defined().for_each(|value| _ = definitions.get_mut(&value).map(|place| *place = Some(previous)));
            continue;
        }
        let values = inst.uses().iter().flat_map(Operand::defined_values);
        let defined = values.filter_map(|value| definitions[&value]).max();
        let last = last_of_variable.entry(inst.uses()[0].kind).or_insert(0);
        *last = defined.unwrap_or(previous).max(*last);
        markers.push((*last, index as u32));
    }
    markers.sort_unstable();
    let (mut all, mut copied) = (Vec::with_capacity(insts.len()), 0);
    for (place, marker) in markers {
        all.extend_from_slice(&sources[copied..place as usize]);
        all.push(marker);
        copied = place as usize;
    }
    all.extend_from_slice(&sources[copied..]);
    all
}
