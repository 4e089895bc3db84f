//! Machine code as files hold it: code objects, and the bundles and host files around them.

use super::Module;
use crate::diagnostic::{Diagnostic, Span};
use crate::target::Target;

/// One GPU's code, as the runtime loads it or the linker takes it.
pub struct CodeObject {
    /// Where it lies in the file, such as `a.o, bundle 3`. It is empty if it is the whole file.
    pub origin: String,
    /// The GPU and its settings, such as `gfx942:xnack-`.
    pub target_id: String,
}

/// A code object as assembly. The module's spans are in the text.
pub struct Disassembly {
    pub text: String,
    pub module: Module,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linking {
    /// For the linker, as an assembler writes it.
    Relocatable,
    /// For the runtime.
    Loadable,
}

/// The code objects of a file: at least one, and all for one GPU.
pub fn read(_bytes: &[u8], _target: Option<&'static Target>) -> Result<Vec<CodeObject>, Diagnostic> {
    Err(unsupported())
}

pub fn write(_module: &Module, _linking: Linking) -> Result<Vec<u8>, Diagnostic> {
    Err(unsupported())
}

impl CodeObject {
    /// The symbols of its kernels and functions.
    pub fn functions(&self) -> Vec<String> {
        Vec::new()
    }

    pub fn disassemble(&self) -> Result<Disassembly, Diagnostic> {
        Err(unsupported())
    }
}

fn unsupported() -> Diagnostic {
    Diagnostic::error(Span::default(), "Regatta does not read or write code objects", "use assembly")
}
