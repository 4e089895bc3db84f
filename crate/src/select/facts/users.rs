//! The instructions that use each LLVM value.

use crate::llvm::{Function, Value};

pub struct Users {
    /// By value: where its users start in `users`.
    starts: Vec<u32>,
    users: Vec<Value>,
}

impl Users {
    pub fn new(function: &Function) -> Self {
        let insts = || function.blocks.iter().flat_map(|block| &block.insts);
        let mut starts = vec![0; function.values.len() + 1];
        insts().flat_map(|&user| &function[user].args).for_each(|arg| starts[arg.index()] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut users = vec![Value::NONE; total as usize];
        for &user in insts() {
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

    /// Extends a property, from the values that have it, to each user that `inherits` it.
    pub fn spread(&self, has: &mut [bool], inherits: impl Fn(Value) -> bool) {
        let mut pending = Vec::with_capacity(has.len());
        has.iter().zip(0..).filter(|(has, _)| **has).for_each(|(_, index)| pending.push(Value(index)));
        while let Some(value) = pending.pop() {
            for &user in self.of(value) {
                if !has[user.index()] && inherits(user) {
                    has[user.index()] = true;
                    pending.push(user);
                }
            }
        }
    }
}
