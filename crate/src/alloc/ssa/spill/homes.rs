//! Each spilled value's own slot, which is its *home*.
//!
//! A phi shares its home with its inputs, as far as none of them are live together. If the phi is then kept in memory,
//! an input that has been stored is in the right place already, and the edge needs no copy from slot to slot.

use cranelift_entity::SecondaryMap;

use crate::alloc::frame::Frame;
use crate::alloc::groups::Groups;
use crate::alloc::intervals::Intervals;
use crate::alloc::remat::Recipes;
use crate::alloc::task::{PhiMove, Task};
use crate::analysis::tables::side_table;
use crate::ir::{SlotId, Value};

pub struct Homes {
    /// The values that share a home, as groups of one column.
    phi_webs: Groups,
    /// By the leader of a web, or by a value that is in none. A slot is made when it is first asked for.
    slots: SecondaryMap<Value, Option<SlotId>>,
}

impl Homes {
    pub fn new(task: &Task, intervals: &Intervals, recipes: &Recipes) -> Self {
        let mut phi_webs = Groups::new(task, 1);
        for edge in task.phi_edges_by_depth() {
            for PhiMove { result, input } in task.phi_moves(edge) {
                // An input with a recipe is never stored in a home.
                if input.is_undef() || recipes.has(input) {
                    continue;
                }
                for value in [result, input] {
                    if !phi_webs.contains(value) {
                        phi_webs.add(&[value], intervals);
                    }
                }
                phi_webs.try_coalesce(result, input);
            }
        }
        Self { phi_webs, slots: side_table(task.function.value_count(), None) }
    }

    fn leader(&self, value: Value) -> Value {
        if self.phi_webs.contains(value) { self.phi_webs[self.phi_webs.group_of(value)].leader() } else { value }
    }

    pub fn are_shared(&self, first: Value, second: Value) -> bool {
        self.leader(first) == self.leader(second)
    }

    pub fn of(&mut self, frame: &mut Frame, value: Value) -> SlotId {
        let leader = self.leader(value);
        *self.slots[leader].get_or_insert_with(|| frame.new_slot())
    }
}
