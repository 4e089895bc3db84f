//! Functions that keep no state. A fault in the input throws an `Error` with a list of `diagnostics`.

use js_sys::{Array, JSON, Object, Reflect};
use serde::Serialize;
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::prelude::*;

use super::{Fallible, error, from_js, to_js};
use crate::diagnostic::Diagnostic;
use crate::profile::{Code, Profile};
use crate::report::{Explanation, Problem, Wording};
use crate::sim::{self, DataType, Launch, Observer, Values};
use crate::trace::Level;
use crate::{Compilation, Options, mc};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"
/** An event of the trace. Its other fields depend on its kind. */
export interface TraceEvent { kind: string; function: string; sentence: string; sourceLine?: Source; [field: string]: unknown }
export interface Compiled { assembly: string; notices: Problem[]; trace: TraceEvent[] }
export interface Explained extends Compiled { report: Report }
export interface Ran {
    /** One for each argument; null for those that are not buffers of numbers. 64-bit integers are bigints. */
    buffers: ((number | bigint | "nan" | "inf" | "-inf")[] | null)[];
    /** The fields of arguments that lie in global memory. A path has the index of the argument, then those of fields. */
    nested: { path: number[]; data: (number | bigint | "nan" | "inf" | "-inf")[] }[];
    /** What `printf` wrote. */
    printed: string;
    /** Lines are those of the assembly. */
    warnings: { line: number; message: string; remedy: string }[];
    /** Only if it was asked for. */
    profile?: Profile;
    executed: { total: number; scratch_dwords: number; cycles: number };
}
"#;

/// Compiles LLVM IR or Regatta IR. The trace is empty unless the options give it a level.
#[wasm_bindgen(unchecked_return_type = "Compiled")]
pub fn compile(source: &str, #[wasm_bindgen(unchecked_param_type = "Options")] options: JsValue) -> Fallible {
    let options: Options = from_js(options)?;
    if options.trace == Level::Off {
        let text =
            crate::compile_to_text(source, &options, &mut |_| {}).map_err(|faults| rejection(source, &faults))?;
        return result(source, &text.assembly, &text.notices, &Array::new());
    }
    let compilation = crate::compile(source, &options).map_err(|faults| rejection(source, &faults))?;
    compiled(source, &compilation, options.trace)
}

/// Compiles, and adds the report.
#[wasm_bindgen(unchecked_return_type = "Explained")]
pub fn explain(source: &str, #[wasm_bindgen(unchecked_param_type = "Options")] options: JsValue) -> Fallible {
    let options: Options = from_js(options)?;
    let explanation = Explanation::new(source, &options).map_err(|faults| rejection(source, &faults))?;
    let compilation = explanation.compilation().expect("it was compiled");
    let result = compiled(source, compilation, options.trace)?;
    Reflect::set(&result, &"report".into(), &to_js(&explanation.report())?)?;
    Ok(result)
}

/// Runs IR or assembly in the simulator. The launch is JSON text, which keeps 64-bit integers exact.
#[wasm_bindgen(unchecked_return_type = "Ran")]
pub fn run(
    source: &str,
    launch: &str,
    profiles: bool,
    #[wasm_bindgen(unchecked_param_type = "Options")] options: JsValue,
) -> Fallible {
    let parsed = Launch::parse(launch).map_err(|fault| rejection(launch, &[fault]))?;
    let compilation = match mc::is_assembly(source) {
        true => None,
        false => Some(crate::compile(source, &from_js(options)?).map_err(|faults| rejection(source, &faults))?),
    };
    let text = compilation.as_ref().map_or(source, |compilation| &compilation.assembly.text);
    let module = mc::read(text, None).map_err(|fault| rejection(text, &[fault]))?;
    let observer = Observer { records: profiles, progress: None };
    let (outcome, recording) =
        sim::observe(&module, text, &parsed, observer).map_err(|fault| rejection(text, &[fault]))?;
    let (buffers, nested) = (Array::new(), Array::new());
    for buffer in &outcome.buffers {
        buffers.push(&buffer.as_ref().map_or(Ok(JsValue::NULL), elements)?);
    }
    for field in &outcome.nested {
        nested.push(&object(&[("path", &to_js(&field.path)?), ("data", &elements(&field.data)?)])?);
    }
    let (executed, warnings) = (to_js(&outcome.executed)?, to_js(&outcome.warnings)?);
    let ran = object(&[
        ("buffers", &buffers),
        ("nested", &nested),
        ("executed", &executed),
        ("printed", &outcome.printed.as_str().into()),
        ("warnings", &warnings),
    ])?;
    if let Some(recording) = recording {
        let compiled = compilation.as_ref().map(|compilation| (&compilation.assembly, source));
        Reflect::set(
            &ran,
            &"profile".into(),
            &to_js(&Profile::new(Code { module: &module, text, compiled }, &recording))?,
        )?;
    }
    Ok(ran)
}

fn elements(values: &Values) -> Fallible {
    let is_wide = matches!(values.ty, DataType::I64 | DataType::U64);
    Ok(values.serialize(&Serializer::new().serialize_large_number_types_as_bigints(is_wide))?)
}

fn compiled(source: &str, compilation: &Compilation, level: Level) -> Fallible {
    let (trace, mut json) = (Array::new(), String::new());
    for events in compilation.trace.events.chunk_by(|a, b| a.function == b.function) {
        let function = &compilation.program.functions[events[0].function as usize];
        let wording = Wording::new(&compilation.program, function);
        for event in events.iter().filter(|event| event.kind.level <= level) {
            json.clear();
            wording.write_json(&mut json, event);
            trace.push(&JSON::parse(&json)?);
        }
    }
    result(source, &compilation.assembly.text, &compilation.notices, &trace)
}

fn result(source: &str, assembly: &str, notices: &[Diagnostic], trace: &Array) -> Fallible {
    let notices = to_js(&Problem::list(source, notices))?;
    object(&[("assembly", &assembly.into()), ("notices", &notices), ("trace", trace)])
}

fn object(fields: &[(&str, &JsValue)]) -> Fallible {
    let object = Object::new();
    for (name, value) in fields {
        Reflect::set(&object, &(*name).into(), value)?;
    }
    Ok(object.into())
}

pub(super) fn rejection(text: &str, diagnostics: &[Diagnostic]) -> JsValue {
    let problems = Problem::list(text, diagnostics);
    let line =
        |problem: &Problem| format!("{}:{}: {}; {}", problem.line, problem.column, problem.message, problem.remedy);
    let rejection = error(problems.iter().map(line).collect::<Vec<_>>().join("\n"));
    let attached = to_js(&problems).and_then(|list| Reflect::set(&rejection, &"diagnostics".into(), &list));
    attached.err().unwrap_or(rejection)
}
