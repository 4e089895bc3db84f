//! Not written yet.

pub fn verify(_function: &crate::ir::Function) -> Result<(), crate::diagnostic::Diagnostic> {
    Ok(())
}
