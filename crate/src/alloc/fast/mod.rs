//! One pass, one block at a time, after LLVM's older top-down fast allocator.
//!
//! It has no liveness analysis: a value that another block reads has a slot, and is in it at every block's end.
//! Unlike the original, it scans each block for exact last uses, breaks ties between victims by their next use, stores
//! only what another block needs, and re-creates constants.

mod choose;
mod debug;
mod instruction;
mod registers;

use registers::Registers;

use super::task::Task;
use crate::diagnostic::Diagnostic;
use crate::ir::{BlockId, SlotId, SpillReason, Value};
use crate::trace::fast as event;

pub fn run(task: &mut Task) -> Result<(), Diagnostic> {
    task.trace.record(|| event::Begin { function: task.function.name.clone(), file: task.file });
    let graph = task.graph;
    let crosses_blocks = crosses_blocks(task);
    let mut registers = Registers::new(task, crosses_blocks);
    let arrivals = registers.give_phis_slots();
    for &block in graph.order() {
        registers.task.trace.record(|| event::Block { block });
        let Registers { task, next_use, .. } = &mut registers;
        let mut next_uses = task.scan_next_uses(block, next_use, |next| {
            for (_, input) in graph.cfg.succs(block).iter().flat_map(|&succ| task.phi_moves(block, succ)) {
                next[input.index()] = task.function[block].insts.len() as u32;
            }
        });
        for &(result, slot) in &arrivals[block.index()] {
            registers.take_from_arrival(block, result, slot)?;
        }
        for inst in std::mem::take(&mut registers.task.function[block].insts) {
            registers.instruction(inst, &mut next_uses)?;
        }
        registers.finish_block(block, &arrivals)?;
    }
    for &block in graph.order() {
        arrivals[block.index()].iter().for_each(|&(result, slot)| task.put_phi_in_slot(block, result, slot));
    }
    Ok(())
}

/// Whether each value is read outside the block that defines it. A phi reads at the end of its predecessor.
fn crosses_blocks(task: &Task) -> Vec<bool> {
    let mut homes = vec![None; task.function.value_count()];
    let mut crosses = vec![false; homes.len()];
    for &id in task.graph.order() {
        let block = &task.function[id];
        block.phis.iter().flat_map(|phi| &phi.def).for_each(|result| homes[result.index()] = Some(id));
        block.insts.iter().flat_map(|inst| inst.defined()).for_each(|result| homes[result.index()] = Some(id));
        let passed_on =
            task.graph.cfg.succs(id).iter().flat_map(|&succ| task.phi_moves(id, succ)).map(|(_, input)| input);
        for value in block.insts.iter().flat_map(|inst| inst.used()).chain(passed_on) {
            crosses[value.index()] |= homes[value.index()] != Some(id);
        }
    }
    crosses
}

/// For each block, its phi results and the slots in which their inputs arrive.
type Arrivals = [Vec<(Value, SlotId)>];

impl Registers<'_, '_> {
    /// That slot is also the phi's home, unless the phi feeds another of its block: then it is still needed while the
    /// next inputs arrive.
    fn give_phis_slots(&mut self) -> Vec<Vec<(Value, SlotId)>> {
        let mut arrivals = vec![Vec::new(); self.task.function.blocks.len()];
        for &block in self.task.graph.order() {
            let phis = &self.task.function[block].phis;
            let mut inputs: Vec<Value> =
                phis.iter().flat_map(|phi| &phi.inputs).flat_map(|(_, values)| values.iter().copied()).collect();
            inputs.sort_unstable();
            let results: Vec<Value> =
                phis.iter().flat_map(|phi| phi.def.iter().copied()).filter(|&result| self.task.owns(result)).collect();
            for result in results {
                let slot = self.task.frame.new_slot();
                self.values[result.index()].slot = inputs.binary_search(&result).is_err().then_some(slot);
                arrivals[block.index()].push((result, slot));
            }
        }
        arrivals
    }

    fn take_from_arrival(&mut self, block: BlockId, result: Value, slot: SlotId) -> Result<(), Diagnostic> {
        if self.values[result.index()].slot != Some(slot) {
            self.span = self.task.function[block].span;
            let index = self.vacate_one(result)?;
            self.reload_from(result, index, slot);
            self.hold(result, index, true);
        }
        Ok(())
    }

    fn finish_block(&mut self, block: BlockId, arrivals: &Arrivals) -> Result<(), Diagnostic> {
        self.span = self.task.function[block].span;
        let unsaved: Vec<Value> =
            self.residents().filter(|value| self.values[value.index()].is_owed_to_other_blocks()).collect();
        if !unsaved.is_empty() {
            self.task.trace.record(|| event::SpillBlockEnd { block, values: unsaved.clone() });
        }
        unsaved.into_iter().for_each(|value| self.save(value, SpillReason::BlockEnd));
        for &succ in self.task.graph.cfg.succs(block) {
            let inputs: Vec<Value> = self.task.phi_moves(block, succ).map(|(_, input)| input).collect();
            for (input, &(_, slot)) in
                inputs.into_iter().zip(&arrivals[succ.index()]).filter(|(input, _)| !input.is_undef())
            {
                if self.register(input).is_none() {
                    let index = self.vacate_one(input)?;
                    self.bring(input, index);
                }
                self.store(input, slot, SpillReason::BlockEnd);
            }
        }
        self.residents().collect::<Vec<_>>().into_iter().for_each(|value| self.forget(value));
        self.markers.clear();
        self.task.function[block].insts = std::mem::take(&mut self.out);
        Ok(())
    }
}
