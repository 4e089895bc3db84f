//! Not written yet.

pub fn is_regatta_ir(_source: &str) -> bool {
    false
}
pub fn parse(_source: &str) -> Result<super::Program, Vec<crate::diagnostic::Diagnostic>> {
    Err(crate::diagnostic::Diagnostic::internal(Default::default(), "the parser is not written yet").into())
}
pub fn print(_program: &super::Program) -> String {
    String::new()
}
