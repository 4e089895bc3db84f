//! Not written yet.

pub fn before_allocation(_function: &mut crate::ir::Function) {}
pub fn after_allocation(_function: &mut crate::ir::Function) {}
