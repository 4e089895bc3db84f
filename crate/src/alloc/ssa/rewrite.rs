//! Writes the spiller's script into the function. Each load defines a new value, and phis join those, so the result is
//! in SSA again.

use smallvec::smallvec;

use super::dead_code;
use super::edges::{Action, Root, Script};
use super::recipes::Recipes;
use super::spill::Status;
use crate::alloc::task::{Task, slot_of};
use crate::analysis::Liveness;
use crate::diagnostic::Span;
use crate::ir::{BlockId, Cause, Inst, InstId, Phi, SlotId, SpillReason, Value};
use crate::target::Op;
use crate::trace::{Level, ssa as event};

pub fn run(task: &mut Task, liveness: &Liveness, recipes: &Recipes, script: Script) {
    let graph = task.graph;
    let (value_count, first_new_inst) = (task.function.value_count(), task.function.inst_id_count());
    let mut loaded = vec![false; value_count];
    for (_, action) in script.actions.iter().flatten() {
        if let Action::Load(value, _) = action {
            loaded[value.index()] = true;
        }
    }
    let mut rewriter = Rewriter {
        saved_at_definition: saved_at_definition(task, &script),
        task,
        recipes,
        reasons: &script.reasons,
        names: (0..value_count).map(Value::new).collect(),
        out: Vec::new(),
        early_stores: Vec::new(),
    };
    // For each block that is done, the names of the values live out of it.
    let mut bottoms: Vec<Option<Vec<Value>>> = vec![None; script.actions.len()];
    let name_at_bottom = |bottoms: &[Option<Vec<Value>>], block: BlockId, value: Value| {
        Some(bottoms[block.index()].as_ref()?[liveness.live_out(block).binary_search(&value).ok()?])
    };
    for &block in graph.order() {
        let top = &script.decisions.blocks[block.index()].top;
        let (live_in, phi_results) = top.split_at(liveness.live_in(block).len());
        let preds = graph.cfg.preds(block);
        for &(value, _) in
            live_in.iter().filter(|(value, status)| loaded[value.index()] && status.contains(Status::RESIDENT))
        {
            let mut arriving = preds.iter().map(|&pred| name_at_bottom(&bottoms, pred, value));
            let agreed = arriving.next().flatten().filter(|&first| arriving.all(|other| other == Some(first)));
            rewriter.names[value.index()] = agreed.unwrap_or_else(|| {
                let function = &mut *rewriter.task.function;
                let joined = function.new_values_like(&[value]);
                let inputs = preds.iter().map(|&pred| (pred, smallvec![value])).collect();
                function[block].phis.push_mut(Phi::new(joined.clone(), inputs, Span::default())).sort_inputs();
                joined[0]
            });
        }
        rewriter.block(block, phi_results, &script.actions[block.index()]);
        bottoms[block.index()] =
            Some(liveness.live_out(block).iter().map(|value| rewriter.names[value.index()]).collect());
    }

    let Rewriter { task, early_stores, .. } = rewriter;
    for &(block, result, slot) in &script.memory_phis {
        task.put_phi_in_slot(block, result, slot);
        task.trace.record(|| event::MemoryPhi { block, value: result, slot });
    }
    for &block in graph.order() {
        for (pred, inputs) in task.function[block].phis.iter_mut().flat_map(|phi| &mut phi.inputs) {
            inputs.iter_mut().for_each(|input| *input = name_at_bottom(&bottoms, *pred, *input).unwrap_or(*input));
        }
    }
    dead_code::remove(task, recipes, value_count, first_new_inst);
    if task.trace.wants(Level::Summary) {
        record_spill_code(task, first_new_inst, &early_stores);
    }
}

/// The slot of each value that is better stored once, at its definition, than at each of its evictions.
fn saved_at_definition(task: &Task, script: &Script) -> Vec<Option<SlotId>> {
    let mut saves = vec![(None, 0.0); task.function.value_count()];
    for &block in task.graph.order() {
        for (_, action) in &script.actions[block.index()] {
            if let Action::Save(value, slot) = *action {
                saves[value.index()] = (Some(slot), saves[value.index()].1 + task.graph.frequency(block));
            }
        }
    }
    for &block in task.graph.order() {
        let phi_results = task.function[block].phis.iter().flat_map(|phi| phi.def.iter().copied());
        for value in task.function[block].insts.iter().flat_map(Inst::defined).chain(phi_results) {
            if saves[value.index()].1 <= task.graph.frequency(block) {
                saves[value.index()].0 = None;
            }
        }
    }
    saves.into_iter().map(|(slot, _)| slot).collect()
}

struct Rewriter<'a, 't> {
    task: &'a mut Task<'t>,
    recipes: &'a Recipes,
    reasons: &'a [SpillReason],
    saved_at_definition: Vec<Option<SlotId>>,
    /// For each value of the input that is resident, the value that now stands for it.
    names: Vec<Value>,
    out: Vec<Inst>,
    early_stores: Vec<InstId>,
}

impl Rewriter<'_, '_> {
    fn block(&mut self, block: BlockId, phi_results: &[(Value, Status)], actions: &[(u32, Action)]) {
        let insts = std::mem::take(&mut self.task.function[block].insts);
        let end_span = self.task.function[block].span;
        self.out.reserve(insts.len() + actions.len());
        let top_span = insts.first().map_or(end_span, |inst| inst.span);
        phi_results.iter().for_each(|&(value, _)| self.define(value, top_span));
        let mut actions = actions.iter().peekable();
        for (index, mut inst) in insts.into_iter().enumerate() {
            while let Some(&(_, action)) = actions.next_if(|(before, _)| *before as usize == index) {
                self.perform(action, inst.span);
            }
            if inst.op != Op::debug_value {
                let sources = inst.uses_mut().iter_mut().flat_map(|source| &mut source.values);
                sources.for_each(|value| *value = self.names[value.index()]);
            }
            let (results, span) = (inst.defined().collect::<crate::ir::Values>(), inst.span);
            self.out.push(inst);
            results.into_iter().for_each(|value| self.define(value, span));
        }
        actions.for_each(|&(_, action)| self.perform(action, end_span));
        self.task.function[block].insts = std::mem::take(&mut self.out);
    }

    fn define(&mut self, value: Value, span: Span) {
        self.names[value.index()] = value;
        if let Some(slot) = self.saved_at_definition[value.index()] {
            self.store(value, value, slot, span);
            self.early_stores.extend(self.out.last().map(|store| store.id));
        }
    }

    fn store(&mut self, value: Value, name: Value, slot: SlotId, span: Span) {
        self.out.push(self.task.spill(slot, name.into(), self.reasons[value.index()], span));
    }

    fn perform(&mut self, action: Action, span: Span) {
        match action {
            Action::Save(value, _) if self.saved_at_definition[value.index()].is_some() => {}
            Action::Save(value, slot) | Action::Store(value, slot) => {
                self.store(value, self.names[value.index()], slot, span)
            }
            Action::Load(value, root) => self.names[value.index()] = self.make(value, root, span),
            Action::Transfer(value, root, slot) => {
                let name = self.make(value, root, span);
                self.store(value, name, slot, span);
            }
        }
    }

    /// Each link of a chain dies where the next is made, so one register serves them all.
    fn make(&mut self, value: Value, root: Root, span: Span) -> Value {
        if matches!(root, Root::Register(resident) if resident == value) {
            return self.names[value.index()];
        }
        let name = self.task.function.new_values_like(&[value])[0];
        let inst = match (root, self.recipes.of(value)) {
            (Root::Slot(stored, slot), _) if stored == value => {
                self.task.reload(name.into(), slot, self.reasons[value.index()], span)
            }
            (_, recipe) => {
                let recipe = recipe.expect("every link above the root has a recipe");
                let input = recipe.input().map(|input| self.make(input, root, span));
                recipe.build(self.task, name.into(), input, span)
            }
        };
        self.out.push(inst);
        name
    }
}

/// Tells of the spill code that is left now that the useless part is gone.
fn record_spill_code(task: &mut Task, first_new_inst: usize, early_stores: &[InstId]) {
    for inst in task.function.insts().filter(|inst| inst.id.index() >= first_new_inst) {
        let id = inst.id;
        match (inst.cause, slot_of(inst)) {
            (Cause::Spill(value, _), Some(slot)) => {
                let at_definition = early_stores.binary_search(&id).is_ok();
                task.trace.record(|| event::Store { inst: id, value, slot, at_definition });
            }
            (Cause::Reload(value, _), Some(slot)) => task.trace.record(|| event::Reload { inst: id, value, slot }),
            _ => task.trace.record(|| event::Remat { inst: id, value: task.function.origin(inst.defs()[0].values[0]) }),
        }
    }
}
