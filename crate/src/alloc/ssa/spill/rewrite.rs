//! Writes the script into the function, and keeps it in SSA.
//!
//! Each load defines a new value, which is the original's *name* from there on. The blocks are rewritten in order, and
//! every use reads the current name. Where a value is resident at the top of a block and its predecessors may have it
//! under different names, a new phi joins them. The names on a back edge are not known yet, so a loop's header always
//! gets that phi, and the inputs of all phis are renamed at the end.

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap};
use smallvec::smallvec;

use super::dead_code::{self, Watermark};
use super::decide::Decisions;
use super::script::{Action, MemoryPhi, PlacedAction, Root, Script};
use crate::alloc::remat::Recipes;
use crate::alloc::slots::SlotAccess;
use crate::alloc::task::Task;
use crate::analysis::Liveness;
use crate::analysis::tables::{identity_table, side_table};
use crate::diagnostic::Span;
use crate::ir::{BlockId, Cause, Inst, InstId, Phi, SlotId, Value, Values};
use crate::target::Op;
use crate::trace::{Level, ssa as event};

pub fn run(task: &mut Task, liveness: &Liveness, recipes: &Recipes, decisions: &Decisions, script: &Script) {
    let watermark = Watermark::of(task.function);
    let graph = task.graph;
    let mut rewriter = Rewriter {
        liveness,
        recipes,
        decisions,
        ever_loaded: ever_loaded(task, script),
        stored_at_definition: stored_at_definition(task, script),
        names: identity_table(task.function.value_count()),
        names_at_bottom: side_table(task.function.blocks.len(), None),
        out: Vec::new(),
        definition_stores: Vec::new(),
        task,
    };
    for &block in graph.order() {
        rewriter.join_names(block);
        rewriter.rewrite_block(block, &script.actions[block]);
    }
    for &MemoryPhi { block, result, slot } in &script.memory_phis {
        rewriter.task.put_phi_in_slot(block, result, slot);
        rewriter.task.trace.record(|| event::MemoryPhi { block, value: result, slot });
    }
    for &block in graph.order() {
        rewriter.rename_phi_inputs(block);
    }

    let definition_stores = rewriter.definition_stores;
    dead_code::remove(task, recipes, watermark);
    if task.trace.wants(Level::Summary) {
        record_spill_code(task, watermark, &definition_stores);
    }
}

/// The values that get a new name anywhere. No others need phis.
fn ever_loaded(task: &Task, script: &Script) -> EntitySet<Value> {
    let mut loaded = EntitySet::with_capacity(task.function.value_count());
    for placed in script.actions.values().flatten() {
        if let Action::Load { value, .. } = placed.action {
            loaded.insert(value);
        }
    }
    loaded
}

/// The home of each value whose definition runs less often than all the stores to its home together. A value never
/// changes, and its definition dominates those stores, so one store there can replace them.
fn stored_at_definition(task: &Task, script: &Script) -> SecondaryMap<Value, Option<SlotId>> {
    let mut homes = side_table(task.function.value_count(), None);
    let mut store_frequency = side_table(task.function.value_count(), 0.0_f32);
    for &block in task.graph.order() {
        let frequency = task.graph.frequency(block);
        for placed in &script.actions[block] {
            if let Action::StoreInHome { value, slot } = placed.action {
                homes[value] = Some(slot);
                store_frequency[value] += frequency;
            }
        }
    }
    for &block in task.graph.order() {
        let frequency = task.graph.frequency(block);
        for value in task.phi_results(block).chain(task.function[block].insts.iter().flat_map(Inst::defined)) {
            if store_frequency[value] <= frequency {
                homes[value] = None;
            }
        }
    }
    homes
}

struct Rewriter<'a, 't> {
    task: &'a mut Task<'t>,
    liveness: &'a Liveness,
    recipes: &'a Recipes,
    decisions: &'a Decisions,
    ever_loaded: EntitySet<Value>,
    stored_at_definition: SecondaryMap<Value, Option<SlotId>>,
    /// The current name of each original value. It means nothing for one that is not resident.
    names: PrimaryMap<Value, Value>,
    /// For each block that has been rewritten, the names of its [`Liveness::live_out`].
    names_at_bottom: SecondaryMap<BlockId, Option<Vec<Value>>>,
    /// The new code of the current block.
    out: Vec<Inst>,
    /// The stores that were put at definitions, in ascending order.
    definition_stores: Vec<InstId>,
}

impl Rewriter<'_, '_> {
    /// `None` if the block is yet to be rewritten, or the value is not live out of it.
    fn name_at_bottom(&self, block: BlockId, value: Value) -> Option<Value> {
        let names = self.names_at_bottom[block].as_ref()?;
        Some(names[self.liveness.live_out(block).binary_search(&value).ok()?])
    }

    /// Gives each value that is resident at the top of the block its name there.
    fn join_names(&mut self, block: BlockId) {
        let preds = self.task.graph.cfg.preds(block);
        for entry in self.decisions.blocks[block].live_in() {
            let value = entry.value;
            if !entry.status.is_resident() || !self.ever_loaded.contains(value) {
                continue;
            }
            if let Some(name) = self.name_at_bottom(preds[0], value)
                && preds[1..].iter().all(|&pred| self.name_at_bottom(pred, value) == Some(name))
            {
                self.names[value] = name;
                continue;
            }
            let result = self.task.function.new_values_like(&[value]);
            self.names[value] = result[0];
            let inputs = preds.iter().map(|&pred| (pred, smallvec![value])).collect();
            let mut phi = Phi::new(result, inputs, Span::default());
            phi.sort_inputs();
            self.task.function[block].phis.push(phi);
        }
    }

    fn rewrite_block(&mut self, block: BlockId, actions: &[PlacedAction]) {
        let insts = std::mem::take(&mut self.task.function[block].insts);
        let branch_span = self.task.function[block].span;
        self.out.reserve(insts.len() + actions.len());

        let top_span = insts.first().map_or(branch_span, |inst| inst.span);
        for phi in self.decisions.blocks[block].live_phis() {
            self.define(phi.value, top_span);
        }
        let mut actions = actions.iter().peekable();
        for (index, mut inst) in insts.into_iter().enumerate() {
            let span = inst.span;
            while let Some(placed) = actions.next_if(|placed| placed.before as usize == index) {
                self.perform(placed.action, span);
            }
            // A debug marker goes on naming the original, which the checker follows into slots and out again.
            if inst.op != Op::debug_value {
                for source in inst.uses_mut() {
                    for value in &mut source.values {
                        *value = self.names[*value];
                    }
                }
            }
            let results: Values = inst.defined().collect();
            self.out.push(inst);
            for &value in &results {
                self.define(value, span);
            }
        }
        for placed in actions {
            self.perform(placed.action, branch_span);
        }

        self.task.function[block].insts = std::mem::take(&mut self.out);
        let names = self.liveness.live_out(block).iter().map(|&value| self.names[value]).collect();
        self.names_at_bottom[block] = Some(names);
    }

    fn rename_phi_inputs(&mut self, block: BlockId) {
        let mut phis = std::mem::take(&mut self.task.function[block].phis);
        for (pred, inputs) in phis.iter_mut().flat_map(|phi| &mut phi.inputs) {
            for input in inputs {
                if let Some(name) = self.name_at_bottom(*pred, *input) {
                    *input = name;
                }
            }
        }
        self.task.function[block].phis = phis;
    }

    /// Follows the definition of an original value.
    fn define(&mut self, value: Value, span: Span) {
        debug_assert_eq!(self.names[value], value, "it was loaded before its definition");
        if let Some(slot) = self.stored_at_definition[value] {
            let store = self.store(value, value, slot, span);
            self.definition_stores.push(store);
        }
    }

    fn perform(&mut self, action: Action, span: Span) {
        match action {
            Action::StoreInHome { value, .. } if self.stored_at_definition[value].is_some() => {}
            Action::StoreInHome { value, slot } | Action::Store { value, slot } => {
                self.store(value, self.names[value], slot, span);
            }
            Action::Load { value, root } => self.names[value] = self.materialize(value, root, span),
            Action::LoadAndStore { value, root, slot } => {
                let temporary = self.materialize(value, root, span);
                self.store(value, temporary, slot, span);
            }
        }
    }

    fn store(&mut self, value: Value, name: Value, slot: SlotId, span: Span) -> InstId {
        let store = self.task.new_spill(slot, name.into(), self.decisions.reasons[value], span);
        self.out.push_mut(store).id
    }

    /// Emits the value's chain from the root up, and returns the name of the result. Each link dies where the next is
    /// computed, so one register serves them all.
    fn materialize(&mut self, value: Value, root: Root, span: Span) -> Value {
        if let Root::Register(link) = root
            && link == value
        {
            return self.names[value];
        }
        let name = self.task.function.new_values_like(&[value])[0];
        let inst = if let Root::Slot(link, slot) = root
            && link == value
        {
            self.task.new_reload(name.into(), slot, self.decisions.reasons[value], span)
        } else {
            let recipe = self.recipes.of(value).expect("every link above the root has a recipe");
            let input = recipe.input().map(|input| self.materialize(input, root, span));
            recipe.build(self.task, name.into(), input, span)
        };
        self.out.push(inst);
        name
    }
}

/// Records the spill code only now, so that the trace tells of none that was removed again.
fn record_spill_code(task: &mut Task, watermark: Watermark, definition_stores: &[InstId]) {
    for inst in task.function.insts().filter(|inst| watermark.is_new_inst(inst)) {
        match (inst.cause, SlotAccess::of(inst)) {
            (Cause::Spill(value, _), Some(SlotAccess { slot, .. })) => {
                let at_definition = definition_stores.binary_search(&inst.id).is_ok();
                task.trace.record(|| event::Store { inst: inst.id, value, slot, at_definition });
            }
            (Cause::Reload(value, _), Some(SlotAccess { slot, .. })) => {
                task.trace.record(|| event::Reload { inst: inst.id, value, slot });
            }
            _ => {
                let value = task.function.given(inst.defs()[0].values[0]);
                task.trace.record(|| event::Remat { inst: inst.id, value });
            }
        }
    }
}
