pub fn run(task: &mut super::Task) -> Result<(), crate::diagnostic::Diagnostic> {
    super::ssa::run(task, None)
}
