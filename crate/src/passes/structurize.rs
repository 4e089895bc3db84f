//! Not written yet.

pub fn run(
    _function: &mut crate::ir::Function,
    _trace: &mut crate::trace::Trace,
) -> Result<(), crate::diagnostic::Diagnostic> {
    Ok(())
}
