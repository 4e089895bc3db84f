//! Launches with buffers inside structs and inside buffers.

use regatta::Options;
use regatta::report::Explanation;
use regatta::sim::Launch;
use serde_json::{Value, json};

use super::assert_stops;
use crate::support::{assembly, run};

fn launch(args: Value) -> Launch {
    Launch::parse(&json!({"groups": [1, 1, 1], "block": [1, 1, 1], "args": args}).to_string()).unwrap()
}

fn outcome(source: &str, args: Value) -> Value {
    serde_json::to_value(run(source, &Options::default(), &launch(args))).unwrap()
}

/// Stores the first field of its struct through the second.
fn array_kernel(ty: &str) -> String {
    format!(
        "define amdgpu_kernel void @k({ty} %array) {{
          %length = extractvalue {ty} %array, 0
          %data = extractvalue {ty} %array, 1
          store i16 %length, ptr addrspace(1) %data
          ret void
        }}"
    )
}

#[test]
fn a_field_of_a_struct_points_to_a_buffer() {
    let (length, data) = (json!({"type": "i16", "value": 3}), json!({"type": "i16", "data": [0, 9]}));
    let (plain, expected) = (array_kernel("{ i16, ptr addrspace(1) }"), json!([{"path": [0, 1], "data": [3, 9]}]));
    let found = outcome(&plain, json!([{"struct": [length, data]}]));
    assert_eq!((&found["buffers"], &found["nested"]), (&json!([null]), &expected));
    assert_eq!(outcome(&plain, json!([length, data]))["buffers"], json!([null, [3, 9]]));

    let padded = array_kernel("{ i16, ptr addrspace(1), i8 }");
    assert_eq!(outcome(&padded, json!([{"struct": [length, data, {"type": "i8", "value": 1}]}]))["nested"], expected);
    let packed = array_kernel("<{ i16, ptr addrspace(1) }>");
    let early = json!({"type": "i16", "data": [0, 9], "offset": 2});
    assert_eq!(outcome(&packed, json!([{"struct": [length, early]}]))["nested"], expected);
}

#[test]
fn a_buffer_holds_structs_that_point_to_buffers() {
    let source = "%row = type { ptr, i32 }
    define amdgpu_kernel void @k(ptr addrspace(1) %rows) {
      %second = getelementptr %row, ptr addrspace(1) %rows, i32 1
      %data = load ptr, ptr addrspace(1) %second
      %x = load i32, ptr %data
      %count = getelementptr %row, ptr addrspace(1) %rows, i32 0, i32 1
      store i32 %x, ptr addrspace(1) %count
      store i32 5, ptr %data
      ret void
    }";
    let row = |x: i32| json!({"struct": [{"type": "i32", "data": [x]}, {"type": "i32", "value": 1}]});
    let expected = json!([
        {"path": [0, 0, 0], "data": [10]}, {"path": [0, 0, 1], "data": [20]},
        {"path": [0, 1, 0], "data": [5]}, {"path": [0, 1, 1], "data": [1]},
    ]);
    let args = json!([{"buffer": [row(10), row(20)]}]);
    assert_eq!(outcome(source, args.clone())["nested"], expected);

    let explanation = Explanation::new(source, &Options::default()).unwrap();
    let text = json!({"groups": [1, 1, 1], "block": [1, 1, 1], "args": args}).to_string();
    let shown = crate::support::run_in_view(&explanation.function(0).unwrap(), &text).unwrap().buffers;
    let changed: Vec<&str> = shown.iter().filter(|buffer| buffer.changed[0]).map(|buffer| &*buffer.name).collect();
    assert_eq!(changed, ["rows.0.1", "rows.1.0"]);
}

#[test]
fn fields_must_fit_their_struct() {
    let code = assembly(&array_kernel("{ i16, ptr addrspace(1) }"), &Options::default());
    let (length, data) = (json!({"type": "i16", "value": 3}), json!({"type": "i16", "data": []}));
    let wide = json!({"type": "i64", "value": 3});
    let at = |offset: u32| json!({"type": "i64", "value": 0, "offset": offset});
    for (args, phrase) in [
        (json!([{"struct": [data]}]), "16 bytes, where the fields take 8"),
        (json!([{"struct": [length, data, length]}]), "where the fields take 24"),
        (json!([{"struct": [wide, wide, at(8)]}]), "field 2 of argument 0 (`array`) overlaps"),
        (json!([{"struct": [length, {"buffer": [at(u32::MAX)]}]}]), "MiB of padding"),
        (json!([{"struct": [length, {"buffer": vec![&data; 9000]}]}]), "more than 8192 buffers"),
        (json!([{"struct": [length, data]}]), "outside field 1 of argument 0"),
        (json!([wide, wide]), "takes 1 arguments, and the launch gives 2"),
        (json!([data, length]), "takes 1 arguments"),
        (json!([{"struct": [data, length]}, length, length, length]), "takes 1 arguments"),
    ] {
        assert_stops(&code, &launch(args), &[phrase]);
    }
    let stray = json!({"groups": [1, 1, 1], "block": [1, 1, 1], "args": [at(0)]});
    assert!(Launch::parse(&stray.to_string()).unwrap_err().message.contains("only a field"));
}
