//! From lines of IR to the source that clang made it of.

use wasm_bindgen::prelude::*;

use super::{Fallible, to_js};
use crate::diagnostic::{Diagnostic, LineIndex, Span};
use crate::llvm::Locator;
use crate::report::Problem;

/// For each line, a problem that has only its place. That is the start of the source if it has no other.
#[wasm_bindgen(js_name = placesInSource, unchecked_return_type = "Problem[]")]
pub fn places_in_source(ir: &str, source: &str, lines: &[u32]) -> Fallible {
    let (locator, index) = (Locator::new(ir), LineIndex::new(ir));
    let place = |&line: &u32| {
        let start = index.text(line).as_ptr().addr() - ir.as_ptr().addr();
        Diagnostic::notice(locator.span_in(source, Span::new(start, start + 1)).unwrap_or_default(), "", "")
    };
    to_js(&Problem::list(source, &lines.iter().map(place).collect::<Vec<_>>()))
}
