//! Changes to a function that several passes make.

use crate::ir::{Block, BlockId, Condition, Exit, Function, Lanes, Value};

/// Puts a new block, which the caller lays out, on an edge of the wave. It is a mask block unless lanes take the edge.
pub fn split_edge(function: &mut Function, from: BlockId, to: BlockId) -> BlockId {
    let block = function.new_block();
    let lanes = if function[from].lanes == Lanes::WithWave { Lanes::WithWave } else { Lanes::MaskOnly };
    function[block] = Block { exit: Exit::Jump(to), lanes, span: function[from].span, ..Block::default() };
    function[from].exit.targets_mut().into_iter().filter(|target| **target == to).for_each(|target| *target = block);
    block
}

/// Whether the block does nothing but leave.
pub fn is_empty(block: &Block) -> bool {
    block.phis.is_empty() && block.insts.iter().all(|inst| inst.op == crate::target::Op::debug_value)
}

/// Visits every unit that the block reads: in its phis, its instructions (debug values too) and its branch.
pub fn for_each_use_mut(block: &mut Block, mut visit: impl FnMut(&mut Value)) {
    block.phis.iter_mut().flat_map(|phi| &mut phi.inputs).flat_map(|(_, values)| values).for_each(&mut visit);
    block.insts.iter_mut().flat_map(|inst| inst.uses_mut()).flat_map(|source| &mut source.values).for_each(&mut visit);
    if let Exit::Branch { condition: Condition::Mask(mask), .. } = &mut block.exit {
        mask.iter_mut().for_each(visit);
    }
}

/// Replacements of values, gathered first and then made in one sweep. They may form chains, but no cycle.
#[derive(Default)]
pub struct Substitution {
    replacements: Vec<Value>,
}

impl Substitution {
    pub fn replace(&mut self, old: &[Value], new: &[Value]) {
        for (old, new) in old.iter().zip(new) {
            let known = self.replacements.len();
            self.replacements.extend((known..=old.index()).map(Value::new));
            self.replacements[old.index()] = *new;
        }
    }

    pub fn resolve(&mut self, value: Value) -> Value {
        let mut last = value;
        while let Some(&next) = self.replacements.get(last.index()).filter(|&&next| next != last) {
            last = next;
        }
        let mut link = value;
        while link != last {
            link = std::mem::replace(&mut self.replacements[link.index()], last);
        }
        last
    }

    pub fn apply(mut self, function: &mut Function) {
        if !self.replacements.is_empty() {
            for block in &mut function.blocks {
                for_each_use_mut(block, |value| *value = self.resolve(*value));
            }
        }
    }
}
