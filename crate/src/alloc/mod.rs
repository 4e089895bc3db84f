//! Not written yet.

pub fn run(
    _function: &mut crate::ir::Function,
    _allocator: crate::Allocator,
    _trace: &mut crate::trace::Trace,
) -> Result<(), crate::diagnostic::Diagnostic> {
    Err(crate::diagnostic::Diagnostic::internal(Default::default(), "allocation is not written yet"))
}
