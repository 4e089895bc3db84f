//! One pass, one block at a time, after LLVM's older top-down RegAllocFast.
//!
//! It needs no liveness analysis, because no value is in a register between blocks. A value that another block reads
//! has a slot, and is in it by the end of the block that defines it. Within a block the registers act as a write-back
//! cache of the slots: a value is loaded when an instruction reads it, is *dirty* from its definition until it is
//! stored, and is stored only when it is evicted or the block ends.
//!
//! [`state`] keeps that cache. For each instruction, [`choose`] picks the registers and [`instruction`] does the loads
//! and evictions that this takes. [`phis`] passes values along edges, and [`debug`] keeps debug markers true.
//!
//! Unlike the original, it scans each block for exact last uses, breaks ties between victims by their next use, stores
//! only what another block needs, and rematerialises constants.

mod choose;
mod debug;
mod instruction;
mod phis;
mod state;

use phis::PhiSlots;
use state::FastAllocator;

use super::local_uses::LocalUses;
use super::task::Task;
use crate::diagnostic::Diagnostic;
use crate::ir::{BlockId, SpillReason, Value};
use crate::trace::fast as event;

pub fn run(task: &mut Task) -> Result<(), Diagnostic> {
    task.trace.record(|| event::Begin { function: task.function.name.clone(), file: task.class });
    let graph = task.graph;
    let mut allocator = FastAllocator::new(task);
    let phi_slots = allocator.give_phis_slots();
    for &block in graph.order() {
        allocator.allocate_block(block, &phi_slots)?;
    }
    // This drops the phis' inputs, so it has to wait for the last back edge.
    for &block in graph.order() {
        for phi in &phi_slots[block] {
            task.put_phi_in_slot(block, phi.result, phi.slot);
        }
    }
    Ok(())
}

impl FastAllocator<'_, '_> {
    fn allocate_block(&mut self, block: BlockId, phi_slots: &PhiSlots) -> Result<(), Diagnostic> {
        self.task.trace.record(|| event::Block { block });
        let task = &*self.task;
        let mut local_uses = LocalUses::scan(task, block, &mut self.next_use, |next_use| {
            // The successors' phis read their inputs after the last instruction.
            let end = task.function[block].insts.len() as u32;
            for mov in task.graph.edges_out_of(block).flat_map(|edge| task.phi_moves(edge)) {
                next_use[mov.input] = end;
            }
        });

        self.span = self.task.function[block].span;
        self.receive_phis(&phi_slots[block])?;
        for inst in std::mem::take(&mut self.task.function[block].insts) {
            self.allocate_inst(inst, &mut local_uses)?;
        }

        self.span = self.task.function[block].span;
        self.store_for_other_blocks(block);
        for edge in self.task.graph.edges_out_of(block) {
            self.send_phi_inputs(edge, &phi_slots[edge.to])?;
        }
        for register in self.occupied().iter() {
            self.release(self.occupants[register]);
        }
        self.markers.clear();
        self.task.function[block].insts = std::mem::take(&mut self.out);
        Ok(())
    }

    fn store_for_other_blocks(&mut self, block: BlockId) {
        let is_owed = |&value: &Value| self.values[value].is_dirty && self.values[value].crosses_blocks;
        let owed: Vec<Value> = self.residents().filter(is_owed).collect();
        if !owed.is_empty() {
            self.task.trace.record(|| event::SpillBlockEnd { block, values: owed.clone() });
        }
        for value in owed {
            self.write_back(value, SpillReason::BlockEnd);
        }
    }
}
