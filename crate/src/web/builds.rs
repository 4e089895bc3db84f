//! `inspect` and `diff` for scripts. Binaries are read by a module of their own, so they arrive here as assembly.

use serde::Deserialize;
use wasm_bindgen::prelude::*;

use super::api::rejection;
use super::{Fallible, error, from_js, to_js};
use crate::diagnostic::{Diagnostic, Span};
use crate::report::diff::Diff;
use crate::report::{BuildOptions, Explanation, Report};
use crate::{Options, mc, names};

/// A text, or one code object of a file.
#[derive(Deserialize, tsify::Tsify)]
pub struct Part {
    text: String,
    /// Where it lies in a file that has several, or else empty.
    origin: String,
}

/// Whether the start of a file is that of a binary.
#[wasm_bindgen(js_name = isBinary)]
pub fn is_binary(head: &[u8]) -> bool {
    mc::is_binary(head)
}

/// The index of the symbol that a name stands for, demangled or not.
#[wasm_bindgen(js_name = chooseKernel)]
pub fn choose_kernel(wanted: &str, symbols: Vec<String>) -> Fallible<usize> {
    let symbols: Vec<&str> = symbols.iter().map(String::as_str).collect();
    names::choose_kernel(wanted, &symbols).map_err(|fault| rejection("", &[fault]))
}

#[wasm_bindgen(unchecked_return_type = "Report")]
pub fn inspect(
    #[wasm_bindgen(unchecked_param_type = "Part[]")] parts: JsValue,
    #[wasm_bindgen(unchecked_param_type = "Options")] options: JsValue,
) -> Fallible {
    let parts: Vec<Part> = from_js(parts)?;
    if parts.iter().any(|part| !mc::is_assembly(&part.text)) {
        let remedy = "give assembly, an llvm-objdump listing or a code object; for IR, use the report of `compile`";
        return Err(rejection("", &[Diagnostic::error(Span::default(), "this is not a build", remedy)]));
    }
    to_js(&report(&parts, &from_js(options)?)?)
}

#[wasm_bindgen(unchecked_return_type = "Diff")]
pub fn diff(
    #[wasm_bindgen(unchecked_param_type = "Part[]")] old: JsValue,
    #[wasm_bindgen(unchecked_param_type = "Part[]")] new: JsValue,
    #[wasm_bindgen(unchecked_param_type = "Options")] options: JsValue,
) -> Fallible {
    let options: Options = from_js(options)?;
    let side = |parts| report(&from_js::<Vec<Part>>(parts)?, &options);
    to_js(&Diff::new(&side(old)?, &side(new)?))
}

/// Lines are numbered as in all the parts' texts, joined.
fn report(parts: &[Part], options: &Options) -> Fallible<Report> {
    let (mut whole, mut build_options) = (None::<Report>, BuildOptions::from(options));
    for Part { text, origin } in parts {
        let explanation = match mc::is_assembly(text) {
            true => Explanation::of_build(text, &build_options),
            false => Explanation::new(text, options),
        };
        let mut report = explanation.map_err(|faults| rejection(text, &faults))?.report();
        for function in report.functions.iter_mut().filter(|_| !origin.is_empty()) {
            function.code_object = Some(origin.clone());
        }
        build_options.lines_before += text.lines().count() as u32;
        match &mut whole {
            Some(whole) => whole.functions.extend(report.functions),
            None => whole = Some(report),
        }
    }
    whole.ok_or_else(|| error("there is no code to explain"))
}
