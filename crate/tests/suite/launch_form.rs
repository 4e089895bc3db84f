//! The launches that the page makes up, and the form in which it shows one.

use regatta::Options;
use regatta::report::Explanation;

fn explain(source: &str) -> Explanation {
    Explanation::new(source, &Options::default()).unwrap()
}

/// The type made up for `%p` of a kernel with this body.
fn buffer_type(body: &str, rest: &str) -> String {
    let source = format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) %p, ptr addrspace(1) %q, i32 %i) {{\n{}\nret void\n}}\n{rest}",
        body.replace(';', "\n")
    )
    .replace("PTR", "ptr addrspace(1)");
    let explanation = explain(&source);
    let form = explanation.functions().find_map(|subject| subject.suggest_launch(&source).ok());
    form.unwrap().args.remove(0).ty
}

#[test]
fn a_buffer_has_the_type_that_the_kernel_uses_it_as() {
    let cases = [
        ("f32", "%a = getelementptr i8, PTR %p, i32 %i; store float 1.0, PTR %a"),
        ("f64", "%x = load <2 x double>, PTR %p; store <2 x double> %x, PTR %q"),
        ("f16", "%x = load i32, PTR %p; %y = bitcast i32 %x to <2 x half>; store <2 x half> %y, PTR %q"),
        ("f32", "%x = sitofp i32 %i to float; %y = bitcast float %x to i32; store i32 %y, PTR %p"),
        ("f32", "%a = getelementptr {float, float}, PTR %p, i32 %i; %x = load i64, PTR %a; store i64 %x, PTR %q"),
        ("u8", "%x = load i8, PTR %p; %y = zext i8 %x to i32; store i32 %y, PTR %q"),
        ("i16", "%x = load i16, PTR %p; %y = sext i16 %x to i32; store i32 %y, PTR %q"),
        ("i64", "%x = atomicrmw add PTR %p, i64 1 monotonic"),
        ("f32", "%c = icmp eq i32 %i, 0; %a = select i1 %c, PTR %q, PTR %p; store float 1.0, PTR %a"),
        (
            "f64",
            "%n = ptrtoint PTR %p to i64; %m = add i64 %n, 8; %a = inttoptr i64 %m to ptr; store double 1.0, ptr %a",
        ),
        // An index that comes from one buffer says nothing of the other.
        ("i32", "%x = load i32, PTR %p; %a = getelementptr float, PTR %q, i32 %x; store float 1.0, PTR %a"),
        (
            "f32",
            "%s = alloca PTR, addrspace(5); %f = addrspacecast ptr addrspace(5) %s to ptr; store PTR %p, ptr %f;
             %a = load PTR, ptr %f; store float 1.0, PTR %a",
        ),
        (
            "f32",
            "%r = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(PTR %p, i16 0, i64 64, i32 0);
             call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float 1.0, ptr addrspace(8) %r, i32 %i, i32 0, i32 0)",
        ),
    ];
    for (expected, body) in cases {
        assert_eq!(buffer_type(body, ""), expected, "{body}");
    }
    let next = "define PTR @next(i32 %i, PTR %p) {\n%a = getelementptr i8, PTR %p, i32 %i\nret PTR %a\n}";
    assert_eq!(buffer_type("%a = call PTR @next(i32 %i, PTR %p); store half 1.0, PTR %a", next), "f16");
}

const KERNEL: &str = "kernel k(%out: u32*, %n: u32)\n  global_store_dword %tid, %tid, %out\n";
const LAUNCH: &str = r#"{"kernel": "k", "groups": [1, 1, 1], "block": [1, 1, 1], "zero_lds": true, "seed": 7,
    "args": [{"type": "u32", "data": [1, 2]}, {"type": "u32", "value": 3}]}"#;

#[test]
fn the_form_holds_the_keys_that_it_has_no_field_for() {
    let form = explain(KERNEL).function(0).unwrap().launch_form(LAUNCH).unwrap();
    let others: Vec<_> = form.others.iter().map(|setting| (&*setting.key, &*setting.json)).collect();
    assert_eq!(others, [("seed", "7"), ("zero_lds", "true")]);
}

#[test]
fn a_launch_that_does_not_fit_has_no_form() {
    let explanation = explain(KERNEL);
    let error = |from, to| explanation.function(0).unwrap().launch_form(&LAUNCH.replace(from, to)).unwrap_err();
    assert!(error(r#", {"type": "u32", "value": 3}"#, "").contains("takes 2 arguments, and the launch gives 1"));
    assert!(error(r#""k""#, r#""other""#).contains("`other`"));
    assert!(error("[1, 2]", "[1, 2.5]").starts_with("`out`: element 1"));
}

#[test]
fn a_launch_with_a_struct_in_pieces_is_not_called_faulty() {
    let explanation = explain("define amdgpu_kernel void @k({ ptr addrspace(1), i64 } %box) {\nret void\n}");
    let launch = r#"{"groups": [1, 1, 1], "block": [1, 1, 1],
        "args": [{"type": "u32", "data": [1]}, {"type": "u64", "value": 3}]}"#;
    let subject = explanation.function(0).unwrap();
    assert!(subject.launch_form(launch).unwrap_err().ends_with("It runs as it is."));
    assert_eq!(crate::support::run_in_view(&subject, launch).unwrap().buffers[0].elements, ["1"]);
}

#[test]
fn a_build_has_the_form_that_its_metadata_describes() {
    let text = include_str!("../../../examples/horner.s");
    let read = |text: &str| Explanation::of_text(text, &Options::default()).unwrap();
    let (build, launch) = (read(text), include_str!("../../../examples/horner.launch.json"));
    let form = build.function(0).unwrap().suggest_launch(text).unwrap();
    let shapes: Vec<_> = form.args.iter().map(|it| (&*it.name, it.kind, &*it.ty)).collect();
    assert_eq!(shapes, [("xs", "data", "f32"), ("c", "data", "f32"), ("count", "value", "i32")]);
    // 3x² + 2x + 1, and x² more.
    let results = |build: &Explanation| {
        crate::support::run_in_view(&build.function(0).unwrap(), launch).unwrap().buffers.remove(0).elements
    };
    assert_eq!(results(&build), ["1.0", "7.0", "21.0", "3.0"]);

    let bare = read(text.split_once("\t.amdgpu_metadata").unwrap().0);
    assert!(bare.function(0).unwrap().suggest_launch("").unwrap_err().contains("no metadata"));
    assert_eq!(bare.function(0).unwrap().launch_form(launch).unwrap().args[2].name, "argument 2");
    assert_eq!(results(&bare), results(&build));
    let part = read("v_mov_b32 v1, 0\ns_endpgm");
    assert!(
        crate::support::run_in_view(&part.function(0).unwrap(), launch).unwrap_err().contains("no kernel descriptor")
    );
}
