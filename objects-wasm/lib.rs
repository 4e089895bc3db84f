//! The browser's second WebAssembly module: from a file's bytes to assembly, and from assembly to a code object.
//!
//! Only text and bytes pass between it and the first, which therefore needs no ELF, DWARF, decompression or encodings.
//! It takes the few modules that it needs by their paths. Depending on the crate would compile all of that a second
//! time, and would export the first module's functions again.
#![cfg(target_arch = "wasm32")]
// The compiler uses the rest of these modules.
#![allow(dead_code, unused_imports, clippy::enum_variant_names, clippy::wrong_self_convention)]

#[path = "../crate/src/diagnostic.rs"]
mod diagnostic;
#[path = "../crate/src/limits.rs"]
mod limits;
#[path = "../crate/src/mc/mod.rs"]
mod mc;
#[path = "../crate/src/paste.rs"]
mod paste;
#[path = "../crate/src/target/mod.rs"]
mod target;

use serde::Serialize;
use wasm_bindgen::prelude::*;

use self::diagnostic::{Diagnostic, LineIndex, Span};
use self::mc::binary::{self, CodeObject, Linking};
use self::target::Target;

/// A real trap would have no message.
#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| {
        wasm_bindgen::throw_val(js_sys::WebAssembly::RuntimeError::new(&panic.to_string()).into());
    }));
}

/// What a file says of one of its code objects.
#[derive(Serialize, tsify::Tsify)]
#[serde(rename_all = "camelCase")]
struct CodeObjectEntry {
    /// Where it lies in the file. It is empty if it is the whole file.
    origin: String,
    /// The GPU and its settings.
    target_id: String,
    /// The symbols of its kernels and functions.
    functions: Vec<String>,
    kernels: Vec<String>,
    /// Whether `disassemble` gives only the kernel that it is asked for.
    is_large: bool,
}

/// The code objects that a file has for one GPU.
#[wasm_bindgen]
pub struct Binary(Vec<CodeObject>);

#[wasm_bindgen]
impl Binary {
    /// Throws an `Error` that also has a `remedy`, as the other functions do.
    #[wasm_bindgen(constructor)]
    pub fn new(bytes: &[u8], target: Option<String>) -> Result<Binary, JsValue> {
        let known = |name: String| {
            Target::by_name(&name).ok_or_else(|| {
                let names: Vec<&str> = Target::all().iter().map(|target| target.name).collect();
                error(Diagnostic::error(
                    Span::default(),
                    format!("there is no GPU `{name}`"),
                    format!("use {}", names.join(" or ")),
                ))
            })
        };
        Ok(Self(binary::read(bytes, target.map(known).transpose()?).map_err(error)?))
    }

    /// At least one.
    #[wasm_bindgen(unchecked_return_type = "CodeObjectEntry[]")]
    pub fn objects(&self) -> Result<JsValue, JsValue> {
        let entry = |object: &CodeObject| CodeObjectEntry {
            origin: object.origin.clone(),
            target_id: object.target_id.clone(),
            functions: object.functions(),
            kernels: object.kernels().into(),
            is_large: object.is_large(),
        };
        Ok(serde_wasm_bindgen::to_value(&self.0.iter().map(entry).collect::<Vec<_>>())?)
    }

    /// With a kernel's symbol, a large code object is cut down to what that kernel needs.
    pub fn disassemble(&self, index: usize, kernel: Option<String>) -> Result<String, JsValue> {
        let object = self.0.get(index).ok_or_else(|| js_sys::RangeError::new("the file has no such code object"))?;
        Ok(object.disassemble_for(kernel.as_deref()).map_err(error)?.text)
    }
}

/// An error also has the `line` of the text that is at fault, if one is.
#[wasm_bindgen]
pub fn assemble(text: &str, loadable: bool) -> Result<Vec<u8>, JsValue> {
    let linking = if loadable { Linking::Loadable } else { Linking::Relocatable };
    mc::parse(text).and_then(|module| binary::write(&module, linking)).map_err(|fault| {
        let line = (fault.span != Span::default()).then(|| LineIndex::new(text).line(fault.span.start));
        with(error(fault), "line", line.into())
    })
}

fn error(fault: Diagnostic) -> JsValue {
    with(js_sys::Error::new(&fault.message).into(), "remedy", fault.remedy.into())
}

fn with(error: JsValue, key: &str, value: JsValue) -> JsValue {
    js_sys::Reflect::set(&error, &key.into(), &value).expect("an error takes any property");
    error
}
