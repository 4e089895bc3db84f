//! All the spill code of the function, with its slots, still in terms of the original values.

use cranelift_entity::SecondaryMap;

use super::decide::{Decisions, Step, StepKind};
use super::edges;
use super::homes::Homes;
use crate::alloc::flow_graph::Edge;
use crate::alloc::intervals::Intervals;
use crate::alloc::remat::Recipes;
use crate::alloc::task::Task;
use crate::analysis::Liveness;
use crate::analysis::tables::side_table;
use crate::ir::{BlockId, SlotId, Value};

/// The link of a value's recipe chain from which the value is brought back. For a plain reload it is the value itself.
#[derive(Clone, Copy, Debug)]
pub enum Root {
    /// This link is resident.
    Register(Value),
    /// This link is reloaded.
    Slot(Value, SlotId),
    /// The whole chain is computed, since its last recipe needs no input.
    Nothing,
}

#[derive(Clone, Copy, Debug)]
pub enum Action {
    /// Stores a resident value in its home. One store at its definition could do for all of these.
    StoreInHome { value: Value, slot: SlotId },
    /// Stores a resident value in a slot that is not its home.
    Store { value: Value, slot: SlotId },
    /// Makes a value resident.
    Load { value: Value, root: Root },
    /// Brings a value into a temporary register, only to store it.
    LoadAndStore { value: Value, root: Root, slot: SlotId },
}

/// An action that goes before the instruction with the index `before`, or after the last one.
#[derive(Clone, Copy)]
pub struct PlacedAction {
    pub before: u32,
    pub action: Action,
}

/// A phi result that starts its block in a slot.
pub struct MemoryPhi {
    pub block: BlockId,
    pub result: Value,
    pub slot: SlotId,
}

pub struct Script {
    /// In the order in which they run.
    pub actions: SecondaryMap<BlockId, Vec<PlacedAction>>,
    pub memory_phis: Vec<MemoryPhi>,
}

pub fn write(
    task: &mut Task,
    liveness: &Liveness,
    intervals: &Intervals,
    recipes: &Recipes,
    decisions: &Decisions,
) -> Script {
    let graph = task.graph;
    let mut homes = Homes::new(task, intervals, recipes);
    let mut script = Script { actions: side_table(task.function.blocks.len(), Vec::new()), memory_phis: Vec::new() };
    for &block in graph.order() {
        let decided = &decisions.blocks[block];
        for phi in decided.live_phis() {
            if !phi.status.is_resident() {
                script.memory_phis.push(MemoryPhi { block, result: phi.value, slot: homes.of(task.frame, phi.value) });
            }
        }

        let actions = &mut script.actions[block];
        actions.reserve(decided.steps.len());
        for &Step { before, value, kind } in &decided.steps {
            let action = match kind {
                StepKind::Store => Action::StoreInHome { value, slot: homes.of(task.frame, value) },
                StepKind::Load { resident_link: Some(link) } => Action::Load { value, root: Root::Register(link) },
                StepKind::Load { resident_link: None } => {
                    let end = recipes.chain_end(value);
                    let root =
                        if recipes.has(end) { Root::Nothing } else { Root::Slot(end, homes.of(task.frame, end)) };
                    Action::Load { value, root }
                }
            };
            actions.push(PlacedAction { before, action });
        }

        // A block with one predecessor starts as that one ends. So only an edge into a join needs code, and since no
        // edge is critical, it is the only one out of its block.
        if let [successor] = *graph.cfg.succs(block) {
            let edge = Edge { from: block, to: successor };
            let coupling = edges::coupling_code(task, liveness, recipes, decisions, &mut homes, edge);
            let before = task.function[block].insts.len() as u32;
            actions.extend(coupling.into_iter().map(|action| PlacedAction { before, action }));
        }
    }
    script
}
