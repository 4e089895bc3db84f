//! Not written yet.

pub struct Reference;
impl Reference {
    pub fn capture(_function: &crate::ir::Function) -> Self {
        Self
    }
    pub fn check(&self, _function: &mut crate::ir::Function) -> Result<(), crate::diagnostic::Diagnostic> {
        Ok(())
    }
}
