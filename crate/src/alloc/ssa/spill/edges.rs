//! The coupling code of an edge: the stores and loads that turn the state at the bottom of one block into the state
//! that the next block was promised at its top.
//!
//! Their order keeps the pressure within the budget, and lets the memory phis act all at once:
//!
//! 1. Values are stored in their homes. Those that the successor does not want in registers are then dead.
//! 2. Whatever a later step will load from a slot that step 3 overwrites is first copied to a fresh slot.
//! 3. The inputs of memory phis are stored in the phis' slots, unless they share them.
//! 4. Values are loaded. They fit, since the state at the successor's top does.

use super::decide::{Decisions, Status};
use super::homes::Homes;
use super::script::{Action, Root};
use crate::alloc::flow_graph::Edge;
use crate::alloc::remat::Recipes;
use crate::alloc::task::{PhiMove, Task};
use crate::analysis::Liveness;
use crate::ir::{SlotId, Value};

pub fn coupling_code(
    task: &mut Task,
    liveness: &Liveness,
    recipes: &Recipes,
    decisions: &Decisions,
    homes: &mut Homes,
    edge: Edge,
) -> Vec<Action> {
    let mut coupler = Coupler { task, liveness, recipes, decisions, homes, edge, actions: Vec::new() };
    let needs = coupler.find_needs();
    coupler.meet_needs(&needs);
    coupler.actions
}

/// What the successor asks of the edge.
#[derive(Default)]
struct Needs {
    /// To be in their homes.
    stored: Vec<Value>,
    /// To be in registers: those that are already, and those that are not. Both lists are sorted.
    kept: Vec<Value>,
    loaded: Vec<Value>,
    /// The memory phis whose input has another home.
    slot_moves: Vec<PhiMove>,
}

struct Coupler<'a, 't> {
    task: &'a mut Task<'t>,
    liveness: &'a Liveness,
    recipes: &'a Recipes,
    decisions: &'a Decisions,
    homes: &'a mut Homes,
    edge: Edge,
    actions: Vec<Action>,
}

impl Coupler<'_, '_> {
    /// At the bottom of the predecessor, before any of this code. It is empty for a value that is not live there.
    fn status(&self, value: Value) -> Status {
        self.decisions.status_at_bottom(self.liveness, self.edge.from, value).unwrap_or(Status::empty())
    }

    fn find_needs(&self) -> Needs {
        let Edge { from, to } = self.edge;
        let (bottom, successor) = (&self.decisions.blocks[from].bottom, &self.decisions.blocks[to]);
        let mut needs = Needs { kept: Vec::with_capacity(bottom.len()), ..Needs::default() };

        for (wanted, position) in successor.live_in().iter().zip(self.liveness.positions_across(from, to)) {
            let present = bottom[position];
            if wanted.status.is_stored() && !present.is_stored() {
                needs.stored.push(wanted.value);
            }
            if wanted.status.is_resident() {
                needs.want_resident(wanted.value, present);
            }
        }

        let mut live_phis = successor.live_phis().iter().peekable();
        for PhiMove { result, input } in self.task.phi_moves(self.edge) {
            let Some(phi) = live_phis.next_if(|phi| phi.value == result) else { continue };
            if input.is_undef() {
                continue;
            }
            if phi.status.is_resident() {
                needs.want_resident(input, self.status(input));
            } else if !self.homes.are_shared(result, input) {
                needs.slot_moves.push(PhiMove { result, input });
            } else if !self.status(input).is_stored() {
                needs.stored.push(input);
            }
        }

        for values in [&mut needs.kept, &mut needs.loaded] {
            values.sort_unstable();
            values.dedup();
        }
        needs
    }

    /// The four steps at the top of this file.
    fn meet_needs(&mut self, needs: &Needs) {
        for &value in &needs.stored {
            let slot = self.home(value);
            self.actions.push(Action::StoreInHome { value, slot });
        }

        let (from_registers, from_memory): (Vec<PhiMove>, Vec<PhiMove>) =
            needs.slot_moves.iter().partition(|mov| self.status(mov.input).is_resident());
        let move_roots: Vec<Root> = from_memory.iter().map(|mov| self.secure_root(mov.input, needs)).collect();
        let load_roots: Vec<Root> = needs.loaded.iter().map(|&value| self.secure_root(value, needs)).collect();

        for PhiMove { result, input } in from_registers {
            let slot = self.home(result);
            self.actions.push(Action::Store { value: input, slot });
        }
        for (PhiMove { result, input }, root) in from_memory.into_iter().zip(move_roots) {
            let slot = self.home(result);
            self.load_and_store(input, root, slot, &needs.kept);
        }

        for (&value, root) in needs.loaded.iter().zip(load_roots) {
            self.actions.push(Action::Load { value, root });
        }
    }

    fn home(&mut self, value: Value) -> SlotId {
        self.homes.of(self.task.frame, value)
    }

    /// Finds a root for a value that is not resident, such that the root is still there after the memory phis' slots
    /// have been written. It may add code to make it so.
    fn secure_root(&mut self, value: Value, needs: &Needs) -> Root {
        if let Some(link) = self.recipes.chain(value).find(|link| needs.kept.binary_search(link).is_ok()) {
            return Root::Register(link);
        }
        let end = self.recipes.chain_end(value);
        if self.recipes.has(end) {
            return Root::Nothing;
        }
        let (home, status) = (self.home(end), self.status(end));
        let is_overwritten = needs.slot_moves.iter().any(|mov| self.homes.are_shared(mov.result, end));
        if status.is_stored() && !is_overwritten {
            return Root::Slot(end, home);
        }

        let copy = self.task.frame.new_slot();
        if status.is_resident() {
            self.actions.push(Action::Store { value: end, slot: copy });
        } else {
            let live_out = self.liveness.live_out(self.edge.from).iter().copied();
            let residents: Vec<Value> = live_out.filter(|&other| self.status(other).is_resident()).collect();
            self.load_and_store(end, Root::Slot(end, home), copy, &residents);
        }
        Root::Slot(end, copy)
    }

    /// A copy into a slot has to pass through a register. If the `residents` fill the file, one of them is evicted
    /// for that long.
    fn load_and_store(&mut self, value: Value, root: Root, slot: SlotId, residents: &[Value]) {
        let action = Action::LoadAndStore { value, root, slot };
        // A resident root is the one to evict: it dies where the next link is computed, which then takes its register.
        let victim = if let Root::Register(link) = root { Some(link) } else { residents.first().copied() };
        if let Some(victim) = victim
            && residents.len() >= self.task.capacity()
        {
            let temporary = self.task.frame.new_slot();
            self.actions.push(Action::Store { value: victim, slot: temporary });
            self.actions.push(action);
            self.actions.push(Action::Load { value: victim, root: Root::Slot(victim, temporary) });
        } else {
            self.actions.push(action);
        }
    }
}

impl Needs {
    fn want_resident(&mut self, value: Value, present: Status) {
        if present.is_resident() {
            self.kept.push(value);
        } else {
            self.loaded.push(value);
        }
    }
}
