//! Spills whole nodes everywhere: a store after each definition, and a reload into a temporary before each use.
//!
//! Each column of a node gets one slot. The values in a column are never live together, so they can share it as they
//! would have shared a register. A phi, or a copy, that lies within one column then needs no code at all.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::graph::{InterferenceGraph, LAST_RESORT, UNSPILLABLE};
use super::marks::Marks;
use crate::alloc::groups::{GroupId, Groups};
use crate::alloc::task::{Task, is_result};
use crate::analysis::tables::side_table;
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{BlockId, Cause, Inst, SlotId, SpillReason, Value, Values};
use crate::target::Op;
use crate::trace::color as event;

/// Where a value is to be kept between its uses.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Home {
    Register,
    Slot(SlotId),
    /// It is a constant, and is made again for each use.
    Nowhere,
}

/// Fails if nothing is left whose spilling could help the `uncolored` nodes.
pub fn run(
    task: &mut Task,
    marks: &mut Marks,
    groups: &Groups,
    graph: &InterferenceGraph,
    uncolored: &[GroupId],
) -> Result<(), Diagnostic> {
    let victims = choose_victims(groups, graph, uncolored);
    if victims.is_empty() {
        return Err(task.budget_too_small(instruction_of(task, &groups[uncolored[0]].members)));
    }
    let homes = choose_homes(task, marks, groups, &victims);

    let mut spiller = Spiller { task, marks, homes, out: Vec::new(), stores: 0, reloads: 0 };
    for &block in spiller.task.graph.order() {
        spiller.rewrite_block(block);
    }
    let Spiller { stores, reloads, .. } = spiller;
    task.trace.record(|| event::InsertSpills {
        values: victims.iter().map(|&id| groups[id].leader()).collect(),
        stores,
        reloads,
    });
    Ok(())
}

/// Each uncoloured node is spilled, if that can shorten it. Otherwise its cheapest neighbours make way for it, one for
/// each of its columns.
fn choose_victims(groups: &Groups, graph: &InterferenceGraph, uncolored: &[GroupId]) -> Vec<GroupId> {
    let weight = |id: GroupId| graph.nodes[id].weight;
    let mut victims = Vec::new();
    for &id in uncolored {
        if weight(id) < LAST_RESORT {
            victims.push(id);
            continue;
        }
        let with_itself = graph.nodes[id].neighbors.iter().copied().chain([id]);
        let mut candidates: Vec<GroupId> = with_itself.filter(|&candidate| weight(candidate) < UNSPILLABLE).collect();
        candidates.sort_by(|&first, &second| weight(first).total_cmp(&weight(second)));
        victims.extend(candidates.into_iter().take(groups[id].width()));
    }
    victims.sort_unstable();
    victims.dedup();
    victims
}

/// The instruction that these temporaries were made for, as opposed to the copies and spill code around it.
fn instruction_of<'a>(task: &'a Task, temporaries: &[Value]) -> &'a Inst {
    let mentions_them = |inst: &&Inst| {
        task.operands(inst).any(|(_, operand)| operand.values.iter().any(|value| temporaries.contains(value)))
    };
    let users: Vec<&Inst> = task.function.insts().filter(mentions_them).collect();
    let from_input = users.iter().find(|inst| !inst.cause.is_from_allocation());
    from_input.or(users.first()).expect("a temporary has an instruction")
}

fn choose_homes(task: &mut Task, marks: &Marks, groups: &Groups, victims: &[GroupId]) -> SecondaryMap<Value, Home> {
    let mut phi_inputs = EntitySet::with_capacity(task.function.value_count());
    for phi in task.function.blocks.iter().flat_map(|block| &block.phis) {
        for (_, inputs) in &phi.inputs {
            phi_inputs.extend(inputs.iter().copied());
        }
    }

    let mut homes = side_table(task.function.value_count(), Home::Register);
    for &id in victims {
        let group = &groups[id];
        let mut column_slots = vec![None; group.width()];
        for &member in group.members.iter().filter(|&&member| !marks.is_temporary(member)) {
            // A phi expects its input in the slot, even if that is a constant.
            homes[member] = if marks.constants.has(member) && !phi_inputs.contains(member) {
                Home::Nowhere
            } else {
                let slot = &mut column_slots[groups.column_of(member).offset];
                Home::Slot(*slot.get_or_insert_with(|| task.frame.new_slot()))
            };
        }
        let slot = column_slots.into_iter().flatten().next();
        task.trace.record(|| event::MustSpill { value: group.leader(), size: group.width(), slot });
    }
    homes
}

struct Spiller<'a, 't> {
    task: &'a mut Task<'t>,
    marks: &'a mut Marks,
    homes: SecondaryMap<Value, Home>,
    /// The new code of the current block.
    out: Vec<Inst>,
    stores: usize,
    reloads: usize,
}

/// An operand whose values have been replaced by temporaries.
struct Replaced {
    index: usize,
    originals: Values,
    temporaries: Values,
}

impl Spiller<'_, '_> {
    fn rewrite_block(&mut self, block: BlockId) {
        let phi_results: Vec<Value> = self.task.phi_results(block).collect();
        for result in phi_results {
            if let Home::Slot(slot) = self.homes[result] {
                self.task.put_phi_in_slot(block, result, slot);
            }
        }
        for inst in std::mem::take(&mut self.task.function[block].insts) {
            if inst.op == Op::copy {
                self.rewrite_copy(inst);
            } else {
                self.rewrite_inst(inst);
            }
        }
        self.task.function[block].insts = std::mem::take(&mut self.out);
    }

    /// A copy to a slot is a store, and one from a slot is a reload.
    fn rewrite_copy(&mut self, copy: Inst) {
        let (to, from, span) = (copy.defs()[0].values[0], copy.uses()[0].values[0], copy.span);
        match (self.homes[to], self.homes[from]) {
            (Home::Register, Home::Register) => self.out.push(copy),
            (Home::Register, _) => self.load(to, from, span),
            (Home::Nowhere, _) => {}
            (Home::Slot(slot), Home::Register) => self.store(slot, from, span),
            (Home::Slot(slot), Home::Slot(source_slot)) if slot == source_slot => {}
            (Home::Slot(slot), _) => {
                let temporary = self.marks.new_temporaries(self.task, &[from])[0];
                self.load(temporary, from, span);
                self.store(slot, temporary, span);
            }
        }
    }

    /// An operand with any spilled unit gets temporaries for all its units, which then always form a tuple.
    fn rewrite_inst(&mut self, mut inst: Inst) {
        let span = inst.span;
        let is_untied_source = |index: usize| !is_result(&inst, index) && inst.operands[index].tied.is_none();
        let mut replaced: Vec<Replaced> = Vec::new();
        for (index, operand) in inst.operands.iter().enumerate() {
            let originals = &operand.values;
            if inst.op == Op::debug_value || originals.iter().all(|&value| self.homes[value] == Home::Register) {
                continue;
            }
            // A source that stands twice is reloaded once.
            let twin = replaced.iter().find(|earlier| {
                earlier.originals == *originals && is_untied_source(earlier.index) && is_untied_source(index)
            });
            let temporaries = match twin {
                Some(twin) => twin.temporaries.clone(),
                None if is_result(&inst, index) => self.marks.new_temporaries(self.task, originals),
                None => self.load_into_temporaries(originals, span),
            };
            replaced.push(Replaced { index, originals: originals.clone(), temporaries });
        }

        for operand in &replaced {
            inst.operands[operand.index].values = operand.temporaries.clone();
        }
        replaced.retain(|operand| is_result(&inst, operand.index));
        self.out.push(inst);
        for result in replaced {
            for (&temporary, &original) in result.temporaries.iter().zip(&result.originals) {
                if let Home::Slot(slot) = self.homes[original] {
                    self.store(slot, temporary, span);
                }
            }
        }
    }

    fn load_into_temporaries(&mut self, values: &[Value], span: Span) -> Values {
        let temporaries = self.marks.new_temporaries(self.task, values);
        for (&temporary, &value) in temporaries.iter().zip(values) {
            self.load(temporary, value, span);
        }
        temporaries
    }

    /// Gives `to` the content of `from`, wherever that is kept.
    fn load(&mut self, to: Value, from: Value, span: Span) {
        let inst = match (self.homes[from], self.marks.constants.of(from)) {
            (Home::Register, _) => self.task.new_copy(to.into(), from.into(), Cause::OperandCopy, span),
            (_, Some(recipe)) => recipe.build(self.task, to.into(), None, span),
            (Home::Slot(slot), None) => {
                self.reloads += 1;
                self.task.new_reload(to.into(), slot, SpillReason::NoColor, span)
            }
            (Home::Nowhere, None) => unreachable!("only a constant is kept nowhere"),
        };
        self.out.push(inst);
    }

    fn store(&mut self, slot: SlotId, from: Value, span: Span) {
        self.stores += 1;
        self.out.push(self.task.new_spill(slot, from.into(), SpillReason::NoColor, span));
    }
}
