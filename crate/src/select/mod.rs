//! Not written yet.

pub fn select(_module: &crate::llvm::Module) -> Result<crate::ir::Program, Vec<crate::diagnostic::Diagnostic>> {
    Err(crate::diagnostic::Diagnostic::internal(Default::default(), "selection is not written yet").into())
}
