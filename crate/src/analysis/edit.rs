//! Changes to a function that several passes make.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

use crate::ir::{Block, BlockId, Cause, Condition, Exit, Function, Lanes, Operand, OperandKind, Value};
use crate::target::{Arg, Instruction, Op};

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

/// Puts machine instructions into an allocated block. Each comes with the index of the one that it goes before, in the
/// order of the block, and has only registers and constants as its operands.
pub fn insert_before(function: &mut Function, block: BlockId, new: impl Iterator<Item = (usize, Instruction, Cause)>) {
    let mut new = new.peekable();
    if new.peek().is_none() {
        return;
    }
    let operand = |arg: &Arg| match *arg {
        Arg::Regs(regs) => Operand::new(OperandKind::Physical { size: regs.size }).at(regs.first),
        _ => Operand::imm(arg.imm().expect("it is a register or a constant")),
    };
    let mut old = std::mem::take(&mut function[block].insts).into_iter();
    let (mut insts, mut copied) = (Vec::with_capacity(old.len() + new.size_hint().0), 0);
    for (before, inst, cause) in new {
        insts.extend(old.by_ref().take(before - copied));
        copied = before;
        let span = old.as_slice().first().map_or(function[block].span, |next| next.span);
        let (defs, uses) = (inst.defs().iter().map(operand), inst.uses().iter().map(operand));
        insts.push(function.new_inst(inst.op, defs, uses).because(cause, span));
    }
    insts.extend(old);
    function[block].insts = insts;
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
