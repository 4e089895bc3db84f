//! Not written yet.

pub fn run(_function: &mut crate::ir::Function, _bisect: Option<(u32, u32)>, _trace: &mut crate::trace::Trace) {}
