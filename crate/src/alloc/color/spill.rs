//! Spills whole nodes everywhere: a store after each definition, and a reload into a short value before each use.

use super::Marks;
use super::graph::Interference;
use crate::alloc::groups::Groups;
use crate::alloc::task::Task;
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{Inst, SlotId, SpillReason, Value, Values};
use crate::sort;
use crate::target::Op;
use crate::trace::color as event;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Home {
    Register,
    Slot(SlotId),
    /// A constant, made again for each use.
    Nowhere,
}

pub fn run(
    task: &mut Task,
    marks: &mut Marks,
    groups: &Groups,
    graph: &Interference,
    failed: &[usize],
) -> Result<(), Diagnostic> {
    let victims = choose_victims(task, groups, graph, failed)?;
    let mut homes = vec![Home::Register; task.function.value_count()];
    let mut feeds_phi = vec![false; homes.len()];
    let phis = task.function.blocks.iter().flat_map(|block| &block.phis);
    phis.flat_map(|phi| &phi.inputs).flat_map(|(_, values)| values).for_each(|input| feeds_phi[input.index()] = true);
    for &id in &victims {
        let mut slots = vec![None; groups[id].width()];
        for &member in groups[id].members.iter().filter(|&&member| !marks.is_short(member)) {
            homes[member.index()] = match marks.constant(member).is_some() && !feeds_phi[member.index()] {
                true => Home::Nowhere,
                false => Home::Slot(*slots[groups.place(member).1].get_or_insert_with(|| task.frame.new_slot())),
            };
        }
        let (value, slot) = (groups[id].members[0], slots.iter().flatten().next().copied());
        task.trace.record(|| event::MustSpill { value, size: slots.len(), slot });
    }

    let mut spiller = Spiller { task, marks, homes, out: Vec::new(), stores: 0, reloads: 0 };
    for &block in spiller.task.graph.order() {
        let results: Vec<Value> =
            spiller.task.function[block].phis.iter().flat_map(|phi| phi.def.iter().copied()).collect();
        for result in results {
            if let Home::Slot(slot) = spiller.home(result) {
                spiller.task.put_phi_in_slot(block, result, slot);
            }
        }
        for inst in std::mem::take(&mut spiller.task.function[block].insts) {
            if inst.op == Op::copy { spiller.copy(inst) } else { spiller.instruction(inst) }
        }
        spiller.task.function[block].insts = std::mem::take(&mut spiller.out);
    }
    let Spiller { task, stores, reloads, .. } = spiller;
    task.trace.record(|| event::InsertSpills {
        values: victims.iter().map(|&id| groups[id].members[0]).collect(),
        stores,
        reloads,
    });
    Ok(())
}

/// A node that cannot be spilled to any gain has its cheapest neighbours spilled instead.
fn choose_victims(
    task: &Task,
    groups: &Groups,
    graph: &Interference,
    failed: &[usize],
) -> Result<Vec<usize>, Diagnostic> {
    let weight = |id: usize| graph.nodes[id].weight;
    let mut victims: Vec<usize> = failed.iter().copied().filter(|&id| weight(id) < f32::MAX).collect();
    for &id in failed.iter().filter(|&&id| weight(id) >= f32::MAX) {
        let around = graph.nodes[id].neighbours.iter().map(|&other| other as usize).chain([id]);
        let mut around: Vec<usize> = around.filter(|&other| weight(other).is_finite()).collect();
        // No weight is negative, so their bits are in the same order.
        sort::by_key(&mut around, |&other| weight(other).to_bits());
        victims.extend(around.into_iter().take(groups[id].width()));
    }
    victims.sort_unstable();
    victims.dedup();
    if victims.is_empty() {
        let is_member = |value: &Value| groups[failed[0]].members.contains(value);
        let users = || {
            task.function
                .insts()
                .filter(|inst| task.operands(inst).any(|(_, operand)| operand.values.iter().any(is_member)))
        };
        let user = users().find(|inst| !inst.cause.is_from_allocation()).or(users().next());
        return Err(task.budget_too_small(user.expect("a short value has an instruction")));
    }
    Ok(victims)
}

struct Spiller<'a, 't> {
    task: &'a mut Task<'t>,
    marks: &'a mut Marks,
    homes: Vec<Home>,
    out: Vec<Inst>,
    stores: usize,
    reloads: usize,
}

impl Spiller<'_, '_> {
    fn home(&self, value: Value) -> Home {
        self.homes.get(value.index()).copied().unwrap_or(Home::Register)
    }

    /// Gives `to` the content of `from`, wherever that lives.
    fn load(&mut self, to: Value, from: Value, like: &Inst) {
        let inst = match (self.home(from), self.marks.constant(from)) {
            (Home::Register, _) => self.task.copy(to.into(), from.into(), crate::ir::Cause::OperandCopy, like.span),
            (_, Some(recipe)) => recipe.build(self.task, to.into(), None, like.span),
            (Home::Slot(slot), _) => {
                self.reloads += 1;
                self.task.reload(to.into(), slot, SpillReason::NoColor, like.span)
            }
            (Home::Nowhere, None) => unreachable!("only constants live nowhere"),
        };
        self.out.push(inst);
    }

    fn store(&mut self, slot: SlotId, from: Value, span: Span) {
        self.stores += 1;
        self.out.push(self.task.spill(slot, from.into(), SpillReason::NoColor, span));
    }

    /// A copy to or from a slot is a store or a reload, and one within a slot is nothing.
    fn copy(&mut self, copy: Inst) {
        let (to, from) = (copy.defs()[0].values[0], copy.uses()[0].values[0]);
        match (self.home(to), self.home(from)) {
            (Home::Register, Home::Register) => self.out.push(copy),
            (Home::Register, _) => self.load(to, from, &copy),
            (Home::Nowhere, _) => {}
            (Home::Slot(slot), Home::Register) => self.store(slot, from, copy.span),
            (same, source) if same == source => {}
            (Home::Slot(slot), _) => {
                let between = self.marks.new_short(self.task, &[from])[0];
                self.load(between, from, &copy);
                self.store(slot, between, copy.span);
            }
        }
    }

    fn instruction(&mut self, mut inst: Inst) {
        let is_spilled = |values: &Values| values.iter().any(|&value| self.home(value) != Home::Register);
        let spilled: Vec<usize> = self
            .task
            .operands(&inst)
            .filter(|(_, operand)| is_spilled(&operand.values))
            .map(|(index, _)| index)
            .collect();
        let mut replaced: Vec<(usize, Values)> = Vec::new();
        for index in spilled {
            let (old, is_source) = (inst.operands[index].values.clone(), index >= inst.def_count.into());
            let is_loose = |index: usize| index >= inst.def_count.into() && inst.operands[index].tied.is_none();
            let twin = replaced.iter().find(|(other, values)| *values == old && is_loose(*other) && is_loose(index));
            let twin = twin.map(|(other, _)| inst.operands[*other].values.clone());
            inst.operands[index].values = twin.unwrap_or_else(|| {
                let own = self.marks.new_short(self.task, &old);
                own.iter().zip(&old).filter(|_| is_source).for_each(|(&to, &from)| self.load(to, from, &inst));
                own
            });
            replaced.push((index, old));
        }
        let (span, results) = (inst.span, inst.defs().to_vec());
        self.out.push(inst);
        for (result, (_, old)) in replaced.iter().filter_map(|entry| Some((results.get(entry.0)?, entry))) {
            for (&own, &old) in result.values.iter().zip(old) {
                if let Home::Slot(slot) = self.home(old) {
                    self.store(slot, own, span);
                }
            }
        }
    }
}
