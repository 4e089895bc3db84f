//! The WebAssembly API and the canvas, in a browser: `wasm-pack test --headless --chrome crate`.
#![cfg(target_arch = "wasm32")]

use js_sys::{JSON, Reflect};
use regatta::web::{self, Session};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};
use web_sys::{OffscreenCanvas, OffscreenCanvasRenderingContext2d};

wasm_bindgen_test_configure!(run_in_browser);

const KERNEL: &str = "kernel cubes(%out: u32*)
  %at = v_lshlrev_b32 2, %tid
  %a = v_mul_lo_u32 %tid, %tid
  %b = v_add_u32 1, %a
  %c = v_add_u32 2, %a
  %d = v_mul_lo_u32 %b, %c
  %e = v_add3_u32 %a, %b, %c
  %f = v_add3_u32 %d, %e, %tid
  global_store_dword %at, %f, %out !ordered
  global_store_dword %at, %a, %out !ordered
  global_store_dword %at, %b, %out !ordered
  global_store_dword %at, %f, %out !ordered
";

const SIZE: u32 = 300;
const FIRST_REGISTER_COLOUR: [u8; 3] = [0x77, 0xaa, 0xdd];
const SPILL_COLOUR: [u8; 3] = [0x9a, 0x42, 0x00];

fn json(text: &str) -> JsValue {
    JSON::parse(text).unwrap()
}

fn get(object: &JsValue, path: &str) -> JsValue {
    path.split('.').fold(object.clone(), |object, key| Reflect::get(&object, &key.into()).unwrap())
}

fn session(options: &str) -> Session {
    let mut session = Session::new();
    assert!(get(&session.update(KERNEL.into(), json(options)).unwrap(), "report").is_object());
    session
}

fn view(fields: &str) -> JsValue {
    let viewport =
        format!(r#""width": {SIZE}, "height": {SIZE}, "density": 2, "zoom": 1, "x": 0, "y": 0, "dark": false"#);
    json(&format!(r#"{{"viewport": {{{viewport}}}, "lit": [], {fields}}}"#))
}

/// Where a drawing has this colour, in CSS pixels.
fn find(
    colour: [u8; 3],
    draw: impl FnOnce(&OffscreenCanvasRenderingContext2d) -> Result<(), JsValue>,
) -> Vec<(f64, f64)> {
    let side = 2 * SIZE;
    let context = OffscreenCanvas::new(side, side).unwrap().get_context("2d").unwrap().unwrap().unchecked_into();
    draw(&context).unwrap();
    let pixels = context.get_image_data(0.0, 0.0, side.into(), side.into()).unwrap().data();
    let found = (0..).zip(pixels.chunks(4)).filter(|(_, pixel)| pixel[..3] == colour);
    found.map(|(at, _)| (f64::from(at % side) / 2.0, f64::from(at / side) / 2.0)).collect()
}

#[wasm_bindgen_test]
fn compile_obeys_its_options() {
    let compiled = web::compile(KERNEL, json(r#"{"allocator": "color", "maxVgprs": 4, "trace": "step"}"#)).unwrap();
    assert!(get(&compiled, "assembly").as_string().unwrap().contains("scratch_store"));
    assert!(JSON::stringify(&get(&compiled, "trace")).unwrap().includes("color.push", 0));
    let explained = web::explain(KERNEL, json(r#"{"maxVgprs": 4}"#)).unwrap();
    assert_eq!(get(&explained, "report.functions.0.vgprs.budget"), 4);
    assert_eq!(get(&explained, "trace.length"), 0);
}

#[wasm_bindgen_test]
fn a_fault_is_an_error_with_its_place() {
    let error = web::compile(&KERNEL.replace("1, %a", "1, %nothing"), json("{}")).unwrap_err();
    assert!(error.is_instance_of::<js_sys::Error>());
    assert_eq!((get(&error, "diagnostics.0.line"), get(&error, "diagnostics.0.column")), (4.into(), 21.into()));
}

#[wasm_bindgen_test]
fn run_keeps_wide_integers_exact() {
    let launch =
        r#"{"groups": [1, 1, 1], "block": [2, 1, 1], "args": [{"type": "u64", "data": [0, 18446744073709551615]}]}"#;
    let ran = web::run(KERNEL, launch, false, json("{}")).unwrap();
    assert_eq!(get(&ran, "buffers.0.0"), JsValue::from(13u64 << 32 | 5));
    assert_eq!(get(&ran, "buffers.0.1"), JsValue::from(u64::MAX));
}

#[wasm_bindgen_test]
fn a_session_keeps_its_last_good_compile() {
    let mut session = session("{}");
    let assembly = session.assembly().unwrap();
    assert!(get(&session.update("kernel k(".into(), json("{}")).unwrap(), "report").is_undefined());
    assert_eq!(session.assembly().unwrap(), assembly);
}

#[wasm_bindgen_test]
fn the_graph_is_drawn_where_it_is_picked() {
    let mut session = session(r#"{"allocator": "color"}"#);
    let whole = || view(r#""filter": {"function": 0, "file": "vgprs"}"#);
    let in_v0 = find(FIRST_REGISTER_COLOUR, |context| session.draw_graph(context, whole()));
    let (x, y) = in_v0[0];
    let id = session.pick_node(whole(), x, y).unwrap().as_f64().unwrap();
    let selection = session.select(json(&format!(r#"{{"kind": "value", "function": 0, "id": {id}}}"#))).unwrap();
    assert_eq!(get(&selection, "details.0"), "1 VGPR, in v0.");

    let at_first_step = view(r#""filter": {"function": 0, "file": "vgprs"}, "event": 0"#);
    assert_eq!(find(FIRST_REGISTER_COLOUR, |context| session.draw_graph(context, at_first_step)), []);
}

#[wasm_bindgen_test]
fn both_pictures_mark_spills() {
    for (options, spills) in [("{}", false), (r#"{"maxVgprs": 4}"#, true)] {
        let mut session = session(options);
        let graph = find(SPILL_COLOUR, |context| session.draw_graph(context, view(r#""filter": {"function": 0}"#)));
        let ranges =
            find(SPILL_COLOUR, |context| session.draw_ranges(context, view(r#""function": 0, "file": "vgprs""#)));
        assert_eq!((!graph.is_empty(), !ranges.is_empty()), (spills, spills), "{options}");
    }
}
