//! A large module of many kernels, which stays in the compiler's memory while they are asked for one by one.

use wasm_bindgen::prelude::*;

use super::api::rejection;
use super::{Fallible, from_js, to_js};
use crate::views::library;

#[wasm_bindgen]
pub struct Library(library::Library);

#[wasm_bindgen]
impl Library {
    /// Nothing, for any other text.
    pub fn of(source: String) -> Option<Library> {
        library::Library::new(source).map(Self)
    }

    #[wasm_bindgen(unchecked_return_type = "KernelEntry[]")]
    pub fn kernels(&self) -> Fallible {
        to_js(&self.0.kernels())
    }

    #[wasm_bindgen(js_name = kernelWith)]
    pub fn kernel_with(&self, symbol: &str) -> Option<usize> {
        self.0.kernel_with(symbol)
    }

    pub fn excerpt(&self, kernel: usize) -> String {
        self.0.excerpt(kernel)
    }

    /// Of all its kernels.
    pub fn assembly(&self, #[wasm_bindgen(unchecked_param_type = "Options")] options: JsValue) -> Fallible<String> {
        let text = crate::compile_to_text(self.0.source(), &from_js(options)?, &mut |_| {});
        text.map(|text| text.assembly).map_err(|faults| rejection(self.0.source(), &faults))
    }
}
