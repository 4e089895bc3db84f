//! Names as their authors wrote them.

use cpp_demangle::{DemangleOptions, Symbol};
use wasm_bindgen::prelude::*;

/// A C++ symbol as its name and parameters. Any other name stays as it is.
#[wasm_bindgen]
pub fn demangle(name: &str) -> String {
    // Without the prefix, a kernel called `f` would be read as the type `float`.
    let symbol = name.starts_with("_Z").then(|| Symbol::new(name).ok()).flatten();
    let demangled =
        symbol.and_then(|symbol| symbol.demangle_with_options(&DemangleOptions::new().no_return_type()).ok());
    demangled.unwrap_or_else(|| name.into())
}
