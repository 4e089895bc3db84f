//! The WebAssembly API: plain `compile`, `explain`, `inspect`, `diff` and `run` for scripts, and a [`Session`] for the page.

mod api;
mod builds;
mod canvas;
mod demangle;
mod graph;
mod library;
mod locate;
mod ranges;
mod session;
mod target;

pub use api::{compile, explain, run};
pub use builds::{choose_kernel, diff, inspect, is_binary};
pub use demangle::demangle;
use serde::Serialize;
use serde::de::DeserializeOwned;
pub use session::Session;
use wasm_bindgen::prelude::*;

#[cfg(feature = "wasm-heap")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

/// A panic goes to the console with its stack, and leaves as a trap that has its message. A real trap would have none.
#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| {
        console_error_panic_hook::hook(panic);
        wasm_bindgen::throw_val(js_sys::WebAssembly::RuntimeError::new(&panic.to_string()).into());
    }));
}

type Fallible<T = JsValue> = Result<T, JsValue>;

fn to_js(value: &impl Serialize) -> Fallible {
    // A struct with a flattened field is a map to serde.
    Ok(value.serialize(&serde_wasm_bindgen::Serializer::new().serialize_maps_as_objects(true))?)
}

fn from_js<T: DeserializeOwned>(value: JsValue) -> Fallible<T> {
    Ok(serde_wasm_bindgen::from_value(value)?)
}

fn error(message: impl AsRef<str>) -> JsValue {
    js_sys::Error::new(message.as_ref()).into()
}
