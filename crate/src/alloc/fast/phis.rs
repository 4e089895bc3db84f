//! Phis, which all pass through memory: each predecessor stores its input in the phi's slot.
//!
//! That slot is normally the phi's home too. But the stores of an edge run one after another, while phis act all at
//! once. If a phi is the input of another in its block, as when two values swap in a loop, its old value is still
//! needed after its new one has been stored. Such a phi is loaded at the top of its block, and gets a home of its own.

use cranelift_entity::SecondaryMap;

use super::state::FastAllocator;
use crate::alloc::flow_graph::Edge;
use crate::analysis::tables::side_table;
use crate::diagnostic::Diagnostic;
use crate::ir::{BlockId, SlotId, SpillReason, Value};

/// One unit of a phi, and the slot in which its inputs arrive.
#[derive(Clone, Copy)]
pub struct PhiSlot {
    pub result: Value,
    pub slot: SlotId,
}

/// In the order of [`Task::phi_results`](crate::alloc::task::Task::phi_results).
pub type PhiSlots = SecondaryMap<BlockId, Vec<PhiSlot>>;

impl FastAllocator<'_, '_> {
    pub fn give_phis_slots(&mut self) -> PhiSlots {
        let mut phi_slots: PhiSlots = side_table(self.task.function.blocks.len(), Vec::new());
        for &block in self.task.graph.order() {
            let mut inputs: Vec<Value> = Vec::new();
            for (_, units) in self.task.phis(block).flat_map(|phi| &phi.inputs) {
                inputs.extend_from_slice(units);
            }
            inputs.sort_unstable();

            let results: Vec<Value> = self.task.phi_results(block).collect();
            for result in results {
                let slot = self.task.frame.new_slot();
                phi_slots[block].push(PhiSlot { result, slot });
                if inputs.binary_search(&result).is_err() {
                    self.values[result].home = Some(slot);
                }
            }
        }
        phi_slots
    }

    /// At the top of a block, loads the phis that cannot stay in the slot in which they arrive.
    pub fn receive_phis(&mut self, phis: &[PhiSlot]) -> Result<(), Diagnostic> {
        for &PhiSlot { result, slot } in phis {
            if self.values[result].home != Some(slot) {
                let register = self.free_one_register(result)?;
                self.reload(result, register, slot);
                self.define(result, register);
            }
        }
        Ok(())
    }

    /// At the bottom of a block, stores the inputs of a successor's phis.
    pub fn send_phi_inputs(&mut self, edge: Edge, phis: &[PhiSlot]) -> Result<(), Diagnostic> {
        let inputs: Vec<Value> = self.task.phi_moves(edge).map(|mov| mov.input).collect();
        for (input, phi) in inputs.into_iter().zip(phis) {
            if input.is_undef() {
                continue;
            }
            if self.register(input).is_none() {
                let register = self.free_one_register(input)?;
                self.bring_to(input, register);
            }
            self.store(input, phi.slot, SpillReason::BlockEnd);
        }
        Ok(())
    }
}
