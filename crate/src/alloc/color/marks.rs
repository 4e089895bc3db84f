//! What is remembered of values from one round to the next.

use cranelift_entity::EntitySet;

use crate::alloc::remat::Recipes;
use crate::alloc::task::Task;
use crate::ir::{Value, Values};

pub struct Marks {
    temporaries: EntitySet<Value>,
    phi_copies: EntitySet<Value>,
    pub constants: Recipes,
}

impl Marks {
    pub fn new(task: &Task) -> Self {
        Self { temporaries: EntitySet::new(), phi_copies: EntitySet::new(), constants: Recipes::for_constants(task) }
    }

    /// Whether the value was made for one operand, and is live only next to its instruction. Spilling it could not
    /// make it any shorter.
    pub fn is_temporary(&self, value: Value) -> bool {
        self.temporaries.contains(value)
    }

    /// Whether the value is a copy that was made for one input of one phi. Copying it again could not help.
    pub fn is_phi_copy(&self, value: Value) -> bool {
        self.phi_copies.contains(value)
    }

    /// A temporary for each of these values.
    pub fn new_temporaries(&mut self, task: &mut Task, like: &[Value]) -> Values {
        // Values that were created together are replaced together, so that the new ones print as a tuple too.
        let siblings = task.function.group(like[0]).values();
        let temporaries: Values = if siblings.windows(like.len()).any(|run| run == like) {
            task.function.new_values_like(like)
        } else {
            like.iter().map(|&value| task.function.new_values_like(&[value])[0]).collect()
        };
        self.temporaries.extend(temporaries.iter().copied());
        temporaries
    }

    pub fn new_phi_copy(&mut self, task: &mut Task, input: Value) -> Value {
        let copy = task.function.new_values_like(&[input])[0];
        self.phi_copies.insert(copy);
        copy
    }
}
