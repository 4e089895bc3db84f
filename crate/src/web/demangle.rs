//! Names as their authors wrote them.

use wasm_bindgen::prelude::*;

/// A C++ symbol as its name and parameters. Any other name stays as it is.
#[wasm_bindgen]
pub fn demangle(name: &str) -> String {
    crate::names::demangle(name)
}
