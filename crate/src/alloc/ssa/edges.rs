//! Gives spilled values their slots, and adds the stores and loads that make each edge's two ends agree.

use super::recipes::Recipes;
use super::spill::{Decisions, Status, Step};
use crate::alloc::groups::Groups;
use crate::alloc::intervals::Intervals;
use crate::alloc::task::Task;
use crate::analysis::Liveness;
use crate::ir::{BlockId, SlotId, SpillReason, Value};
use crate::sort;

/// Where the making of a value starts: at one link of its recipe chain.
#[derive(Clone, Copy, Debug)]
pub enum Root {
    Register(Value),
    Slot(Value, SlotId),
    /// The chain's last recipe reads no register.
    Nothing,
}

#[derive(Clone, Copy, Debug)]
pub enum Action {
    /// Stores a value in its own slot. One store at its definition could do for all of these.
    Save(Value, SlotId),
    Store(Value, SlotId),
    Load(Value, Root),
    /// Makes the value in a register of its own, only to store it.
    Transfer(Value, Root, SlotId),
}

pub struct Script {
    pub decisions: Decisions,
    /// By block; each goes before the instruction with its index, or at the end.
    pub actions: Vec<Vec<(u32, Action)>>,
    /// The phi results that start in a slot.
    pub memory_phis: Vec<(BlockId, Value, SlotId)>,
    pub reasons: Vec<SpillReason>,
}

pub fn complete(
    task: &mut Task,
    liveness: &Liveness,
    intervals: &Intervals,
    recipes: &Recipes,
    mut decisions: Decisions,
) -> Script {
    let graph = task.graph;
    let mut slots = Slots::new(task, intervals, recipes);
    let mut actions = vec![Vec::new(); decisions.blocks.len()];
    let mut memory_phis = Vec::new();
    for &block in graph.order() {
        let decided = &decisions.blocks[block.index()];
        for &(phi, status) in &decided.top[liveness.live_in(block).len()..] {
            if !status.contains(Status::RESIDENT) {
                memory_phis.push((block, phi, slots.of(task, phi)));
            }
        }
        let own = &mut actions[block.index()];
        own.extend(decided.steps.iter().map(|&(index, step)| match step {
            Step::Store(value) => (index, Action::Save(value, slots.of(task, value))),
            Step::Load { value, root, root_is_resident: true } => (index, Action::Load(value, Root::Register(root))),
            Step::Load { value, root, .. } if recipes.of(root).is_some() => (index, Action::Load(value, Root::Nothing)),
            Step::Load { value, root, .. } => (index, Action::Load(value, Root::Slot(root, slots.of(task, root)))),
        }));
        // Only an edge into a join has work to do, and it is its block's only edge.
        if let [succ] = *graph.cfg.succs(block) {
            let end = task.function[block].insts.len() as u32;
            let live_out = liveness.live_out(block);
            let mut edge = Edge {
                task,
                slots: &mut slots,
                recipes,
                liveness,
                live_out,
                bottom: &decided.bottom,
                actions: Vec::new(),
            };
            edge.connect(block, succ, &decisions.blocks[succ.index()].top);
            own.extend(edge.actions.into_iter().map(|action| (end, action)));
        }
    }
    Script { reasons: std::mem::take(&mut decisions.reasons), decisions, actions, memory_phis }
}

/// A phi shares its slot with those of its inputs that are never live together, so that it costs no copy in memory.
struct Slots {
    webs: Groups,
    by_value: Vec<Option<SlotId>>,
}

impl Slots {
    fn new(task: &Task, intervals: &Intervals, recipes: &Recipes) -> Self {
        let count = task.function.value_count();
        let mut webs = Groups::new(count, task.file, 1);
        let mut edges: Vec<_> = task
            .graph
            .order()
            .iter()
            .flat_map(|&to| task.graph.cfg.preds(to).iter().map(move |&from| (from, to)))
            .collect();
        sort::by_key(&mut edges, |&(from, _)| std::cmp::Reverse(task.graph.cycles.depth(from)));
        for (result, input) in edges.into_iter().flat_map(|(from, to)| task.phi_moves(from, to)) {
            if !input.is_undef() && recipes.of(input).is_none() {
                for value in [result, input] {
                    if !webs.contains(value) {
                        webs.add(&[value], intervals);
                    }
                }
                webs.try_unite(result, input);
            }
        }
        Self { webs, by_value: vec![None; count] }
    }

    fn owner(&self, value: Value) -> Value {
        if self.webs.contains(value) { self.webs[self.webs.place(value).0].members[0] } else { value }
    }

    fn of(&mut self, task: &mut Task, value: Value) -> SlotId {
        let owner = self.owner(value);
        *self.by_value[owner.index()].get_or_insert_with(|| task.frame.new_slot())
    }
}

struct Edge<'a, 't> {
    task: &'a mut Task<'t>,
    slots: &'a mut Slots,
    recipes: &'a Recipes,
    liveness: &'a Liveness,
    live_out: &'a [Value],
    bottom: &'a [Status],
    actions: Vec<Action>,
}

impl Edge<'_, '_> {
    fn has(&self, value: Value, status: Status) -> bool {
        self.live_out.binary_search(&value).is_ok_and(|position| self.bottom[position].contains(status))
    }

    /// Stores come first, as they free registers; then copies between slots; then loads.
    fn connect(&mut self, from: BlockId, to: BlockId, top: &[(Value, Status)]) {
        let (mut saves, mut into_slots) = (Vec::new(), Vec::new());
        let (mut kept, mut missing) = (Vec::with_capacity(top.len()), Vec::new());
        for (&(value, wanted), position) in top.iter().zip(self.liveness.positions_across(from, to)) {
            let lacking = wanted - self.bottom[position];
            saves.extend(lacking.contains(Status::STORED).then_some(value));
            if wanted.contains(Status::RESIDENT) {
                if lacking.contains(Status::RESIDENT) { &mut missing } else { &mut kept }.push(value);
            }
        }
        let mut phis = top[self.liveness.live_in(to).len()..].iter().peekable();
        for (result, input) in self.task.phi_moves(from, to) {
            match phis.next_if(|(phi, _)| *phi == result).filter(|_| !input.is_undef()) {
                None => {}
                Some((_, status)) if status.contains(Status::RESIDENT) => {
                    if self.has(input, Status::RESIDENT) { &mut kept } else { &mut missing }.push(input)
                }
                Some(_) if self.slots.owner(result) == self.slots.owner(input) => saves.push(input),
                Some(_) => into_slots.push((result, input)),
            }
        }
        for values in [&mut kept, &mut missing] {
            values.sort_unstable();
            values.dedup();
        }
        for value in saves {
            if !self.has(value, Status::STORED) {
                self.actions.push(Action::Save(value, self.slots.of(self.task, value)));
            }
        }

        let overwritten: Vec<Value> = into_slots.iter().map(|&(result, _)| self.slots.owner(result)).collect();
        let (direct, indirect): (Vec<_>, Vec<_>) =
            into_slots.into_iter().partition(|&(_, input)| self.has(input, Status::RESIDENT));
        let to_make = indirect.iter().map(|&(_, input)| input).chain(missing.iter().copied());
        let roots: Vec<Root> = to_make.map(|value| self.secure_root(value, &kept, &overwritten)).collect();
        for (result, input) in direct {
            self.actions.push(Action::Store(input, self.slots.of(self.task, result)));
        }
        for (&(result, input), &root) in indirect.iter().zip(&roots) {
            let slot = self.slots.of(self.task, result);
            self.transfer(input, root, slot, &kept);
        }
        self.actions
            .extend(missing.iter().zip(&roots[indirect.len()..]).map(|(&value, &root)| Action::Load(value, root)));
    }

    /// Finds a start for making the value that will outlast the edge's stores.
    fn secure_root(&mut self, value: Value, kept: &[Value], overwritten: &[Value]) -> Root {
        if let Some(link) = self.recipes.chain(value).find(|link| kept.binary_search(link).is_ok()) {
            return Root::Register(link);
        }
        let root = self.recipes.chain(value).last().expect("a chain has its first value");
        if self.recipes.of(root).is_some() {
            return Root::Nothing;
        }
        let own = self.slots.of(self.task, root);
        if self.has(root, Status::STORED) && !overwritten.contains(&self.slots.owner(root)) {
            return Root::Slot(root, own);
        }
        let spare = self.task.frame.new_slot();
        if self.has(root, Status::RESIDENT) {
            self.actions.push(Action::Store(root, spare));
        } else {
            let resident: Vec<_> =
                self.live_out.iter().copied().filter(|&other| self.has(other, Status::RESIDENT)).collect();
            self.transfer(root, Root::Slot(root, own), spare, &resident);
        }
        Root::Slot(root, spare)
    }

    /// If the residents fill the file, one of them lends its register.
    fn transfer(&mut self, value: Value, root: Root, to: SlotId, resident: &[Value]) {
        let lender = if let Root::Register(root) = root { Some(root) } else { resident.first().copied() };
        let loan = lender
            .filter(|_| resident.len() >= self.task.usable.count())
            .map(|lender| (lender, self.task.frame.new_slot()));
        self.actions.extend(loan.map(|(lender, slot)| Action::Store(lender, slot)));
        self.actions.push(Action::Transfer(value, root, to));
        self.actions.extend(loan.map(|(lender, slot)| Action::Load(lender, Root::Slot(lender, slot))));
    }
}
