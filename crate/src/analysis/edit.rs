//! Changes to a function that several passes make.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

use crate::ir::{Block, BlockId, Condition, Exit, Function, Lanes, Value};
use crate::target::Op;

/// Puts a new block on an edge of the wave. It is a mask block unless lanes take the edge too. The caller lays it out,
/// and sees to the phis of `to`.
pub fn split_edge(function: &mut Function, from: BlockId, to: BlockId) -> BlockId {
    let block = function.new_block();
    let lanes = if function[from].lanes == Lanes::WithWave { Lanes::WithWave } else { Lanes::MaskOnly };
    function[block] = Block { exit: Exit::Jump(to), lanes, span: function[from].span, ..Block::default() };
    for target in function[from].exit.targets_mut() {
        if *target == to {
            *target = block;
        }
    }
    block
}

/// Whether the block does nothing but leave.
pub fn is_empty(block: &Block) -> bool {
    block.phis.is_empty() && block.insts.iter().all(|inst| inst.op == Op::debug_value)
}

/// Visits every unit that the block reads: in its phis, its instructions (debug values too) and its branch.
pub fn for_each_use_mut(block: &mut Block, mut visit: impl FnMut(&mut Value)) {
    let mut visit_all = |values: &mut [Value]| {
        for value in values {
            visit(value);
        }
    };
    for phi in &mut block.phis {
        for (_, inputs) in &mut phi.inputs {
            visit_all(inputs);
        }
    }
    for inst in &mut block.insts {
        for source in inst.uses_mut() {
            visit_all(&mut source.values);
        }
    }
    if let Exit::Branch { condition: Condition::Mask(mask), .. } = &mut block.exit {
        visit_all(mask);
    }
}

/// Replacements of values. Values do not know their uses, so replacements are gathered first and then made in one sweep
/// over the function. They may form chains, but no cycle.
#[derive(Default)]
pub struct Substitution {
    replacements: SecondaryMap<Value, PackedOption<Value>>,
}

impl Substitution {
    /// Replaces each unit of `old` by the same unit of `new`.
    pub fn replace(&mut self, old: &[Value], new: &[Value]) {
        for (&old, &new) in old.iter().zip(new) {
            self.replacements[old] = if old == new { None.into() } else { new.into() };
        }
    }

    /// The end of the value's chain of replacements. Every link is then pointed straight at it.
    pub fn resolve(&mut self, value: Value) -> Value {
        let mut end = value;
        while let Some(next) = self.replacements[end].expand() {
            end = next;
        }
        let mut link = value;
        while let Some(next) = self.replacements[link].expand() {
            self.replacements[link] = end.into();
            link = next;
        }
        end
    }

    pub fn apply(mut self, function: &mut Function) {
        if self.replacements.is_empty() {
            return;
        }
        for block in &mut function.blocks {
            for_each_use_mut(block, |value| *value = self.resolve(*value));
        }
    }
}
