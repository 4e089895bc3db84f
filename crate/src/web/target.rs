//! What the page points at. Serde's derive for a tagged enum would be 36 kB of wasm.

use js_sys::Reflect;
use wasm_bindgen::prelude::*;

use super::{Fallible, error, from_js};
use crate::views::selection::Target;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"
/** Lines count from 1. A name is the word under the pointer; a register or a value narrows the choice. An occurrence counts the
 * earlier words of the line that are the same. */
export type Target =
    | { kind: "source"; line: number; name?: string | undefined }
    | { kind: "place"; function: number; source: Source; name?: string | undefined }
    | { kind: "assembly"; line: number; name?: string | undefined; occurrence?: number | undefined }
    | { kind: "event"; index: number; name?: string | undefined }
    | { kind: "value"; function: number; id: NodeId }
    | { kind: "block"; function: number; id: number };
"#;

pub fn read(target: &JsValue) -> Fallible<Target> {
    let field = |name: &str| Reflect::get(target, &name.into());
    let number = |name| from_js::<u32>(field(name)?);
    let name = field("name")?.as_string();
    Ok(match field("kind")?.as_string().as_deref() {
        Some("source") => Target::Source { line: number("line")?, name },
        Some("place") => {
            Target::Place { function: number("function")? as usize, source: from_js(field("source")?)?, name }
        }
        Some("assembly") => {
            let occurrence = from_js::<Option<u32>>(field("occurrence")?)?.unwrap_or(0) as usize;
            Target::Assembly { line: number("line")?, name, occurrence }
        }
        Some("event") => Target::Event { index: number("index")? as usize, name },
        Some("value") => Target::Value { function: number("function")? as usize, id: number("id")? as usize },
        Some("block") => Target::Block { function: number("function")? as usize, id: number("id")? },
        _ => return Err(error("there is no such kind of target")),
    })
}
