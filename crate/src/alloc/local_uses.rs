//! Next uses within one block, for the allocators that walk a block from its top and must choose victims on the way.

use cranelift_entity::SecondaryMap;

use super::task::Task;
use crate::ir::{BlockId, Inst, Value};

/// For each value, the index in the current block of the instruction that reads it next. An index past the block's
/// end stands for a use in a later block.
pub type NextUse = SecondaryMap<Value, u32>;

/// In a [`NextUse`]: nothing reads the value again.
pub const NO_USE: u32 = u32::MAX;

/// Keeps a [`NextUse`] table up to date during a walk down a block.
///
/// A value's next use changes only at an instruction that mentions it. So one scan up the block notes the new entry
/// for each mention, on a stack, and the walk down pops them in the opposite order.
pub struct LocalUses {
    updates: Vec<u32>,
}

impl LocalUses {
    /// `set_later_uses` enters the uses that come after the block. Afterwards `next_use` holds the first use of each
    /// value that the block reads.
    pub fn scan(
        task: &Task,
        block: BlockId,
        next_use: &mut NextUse,
        set_later_uses: impl FnOnce(&mut NextUse),
    ) -> Self {
        let insts = &task.function[block].insts;
        let mut mentions = 0;
        for inst in insts {
            for (_, operand) in task.operands(inst) {
                mentions += operand.values.len();
                for &value in &operand.values {
                    next_use[value] = NO_USE;
                }
            }
        }
        set_later_uses(next_use);

        let mut updates = Vec::with_capacity(mentions);
        for (index, inst) in insts.iter().enumerate().rev() {
            let first = updates.len();
            for (_, operand) in task.operands(inst) {
                for &value in &operand.values {
                    updates.push(next_use[value]);
                }
            }
            updates[first..].reverse();
            for (_, source) in task.sources(inst) {
                for &value in &source.values {
                    next_use[value] = index as u32;
                }
            }
        }
        Self { updates }
    }

    /// Gives each value that the instruction mentions its next use after it. Instructions must come in their order,
    /// and only those without an operand in the file may be left out.
    pub fn step_past(&mut self, task: &Task, inst: &Inst, next_use: &mut NextUse) {
        for (_, operand) in task.operands(inst) {
            for &value in &operand.values {
                next_use[value] = self.updates.pop().expect("the scan saw the same operands");
            }
        }
    }
}
