//! Not written yet.

pub fn run(_function: &mut crate::ir::Function) {}
