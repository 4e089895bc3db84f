//! Moves and removes instructions, and keeps the debug markers true.

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;

use super::{Dependences, NodeId};
use crate::ir::{Function, Inst, InstId, Operand, OperandKind, Value};
use crate::target::Op;

fn is_marker(inst: &Inst) -> bool {
    inst.op == Op::debug_value
}

impl Dependences {
    /// `insts` are those that the graph was built from.
    pub fn reorder(&self, insts: &mut [Inst], order: &[NodeId]) {
        let mut sources = Vec::with_capacity(insts.len());
        sources.extend(order.iter().flat_map(|&node| self[node].insts()).filter(|&index| !is_marker(&insts[index])));
        rearrange(insts, sources);
    }
}

/// `sources` has the index of each instruction that is not a debug marker, in the new order.
pub fn rearrange(insts: &mut [Inst], mut sources: Vec<usize>) {
    if sources.len() < insts.len() {
        sources = with_markers(insts, &sources);
    }
    assert_eq!(sources.len(), insts.len(), "an order holds every instruction");
    permute(insts, sources);
}

/// Deletes instructions. Markers of their results then say that the value is lost.
pub fn remove_insts(function: &mut Function, removed: &EntitySet<InstId>) {
    let mut lost: EntitySet<Value> = EntitySet::with_capacity(function.value_count());
    for block in &mut function.blocks {
        for inst in block.insts.extract_if(.., |inst| removed.contains(inst.id)) {
            lost.extend(inst.defined());
        }
    }
    for marker in function.blocks.iter_mut().flat_map(|block| &mut block.insts).filter(|inst| is_marker(inst)) {
        for value in marker.operands.iter_mut().flat_map(|operand| &mut operand.values) {
            if lost.contains(*value) {
                *value = Value::UNDEF;
            }
        }
    }
}

/// Gives each place the instruction that `sources` names for it. It follows each cycle of the permutation with swaps,
/// and marks a place as done by making it its own source.
fn permute(insts: &mut [Inst], mut sources: Vec<usize>) {
    for start in 0..insts.len() {
        let mut place = start;
        loop {
            let source = std::mem::replace(&mut sources[place], place);
            if source == start || source == place {
                break;
            }
            insts.swap(place, source);
            place = source;
        }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Marker {
    /// How many real instructions come before it in the new order.
    place: usize,
    /// In the old block.
    index: usize,
}

/// Adds the markers to a new order of the other instructions. A marker follows the definition of its values or, if that
/// is in another block, the instruction that it followed. The markers of one variable keep their order.
fn with_markers(insts: &[Inst], sources: &[usize]) -> Vec<usize> {
    let mut place_after = vec![0; insts.len()];
    for (place, &index) in sources.iter().enumerate() {
        place_after[index] = place + 1;
    }
    let marked = insts.iter().filter(|inst| is_marker(inst)).flat_map(Inst::uses).flat_map(Operand::defined_values);
    let mut defined_at: FxHashMap<Value, Option<usize>> = marked.map(|value| (value, None)).collect();
    let mut last_of_variable: FxHashMap<OperandKind, usize> = FxHashMap::default();
    let (mut after_previous, mut markers) = (0, Vec::new());
    for (index, inst) in insts.iter().enumerate() {
        if is_marker(inst) {
            let values = inst.uses().iter().flat_map(Operand::defined_values);
            let wanted = values.filter_map(|value| defined_at[&value]).max().unwrap_or(after_previous);
            let last = last_of_variable.entry(inst.uses()[0].kind).or_insert(0);
            *last = wanted.max(*last);
            markers.push(Marker { place: *last, index });
        } else {
            after_previous = place_after[index];
            for value in inst.defined() {
                if let Some(place) = defined_at.get_mut(&value) {
                    *place = Some(after_previous);
                }
            }
        }
    }

    markers.sort_unstable();
    let (mut all, mut copied) = (Vec::with_capacity(insts.len()), 0);
    for Marker { place, index } in markers {
        all.extend_from_slice(&sources[copied..place]);
        all.push(index);
        copied = place;
    }
    all.extend_from_slice(&sources[copied..]);
    all
}
