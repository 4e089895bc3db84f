//! The instructions that use each LLVM value.

use cranelift_entity::EntitySet;

use crate::llvm::{Function, Value};

/// All lists lie end to end in one vector, in the order of the values.
pub struct Users {
    /// By value, and one more: where its list starts.
    starts: Vec<u32>,
    users: Vec<Value>,
}

impl Users {
    /// A counting sort: it finds where each list ends, and fills it from there backwards.
    pub fn new(function: &Function) -> Self {
        let mut starts = vec![0; function.values.len() + 1];
        for user in function.insts() {
            for arg in &function[user].args {
                starts[arg.index()] += 1;
            }
        }
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut users = vec![Value::NONE; total as usize];
        for user in function.insts() {
            for arg in &function[user].args {
                starts[arg.index()] -= 1;
                users[starts[arg.index()] as usize] = user;
            }
        }
        Self { starts, users }
    }

    /// With a repeat for each operand.
    pub fn of(&self, value: Value) -> &[Value] {
        &self.users[self.starts[value.index()] as usize..self.starts[value.index() + 1] as usize]
    }

    /// The values that have a property: those that are a source of it, and each user of one that inherits it.
    pub fn propagate(&self, is_source: impl Fn(Value) -> bool, inherits: impl Fn(Value) -> bool) -> EntitySet<Value> {
        let count = self.starts.len() - 1;
        let mut found = EntitySet::with_capacity(count);
        let mut worklist = Vec::with_capacity(count);
        for value in (0..count as u32).map(Value) {
            if is_source(value) {
                found.insert(value);
                worklist.push(value);
            }
        }
        while let Some(value) = worklist.pop() {
            for &user in self.of(value) {
                if !found.contains(user) && inherits(user) {
                    found.insert(user);
                    worklist.push(user);
                }
            }
        }
        found
    }
}
