//! What the linker, the runtime and the hardware expect. The right values are llc's; `llc::interface` compares more.

use regatta::Options;
use regatta::sim::Launch;

use crate::support::{ALLOCATORS, assembly, buffer, compile, on, options, run, value, words};

/// The assembly, with single spaces between all words.
fn text_of(source: &str) -> String {
    assembly(source, &Options::default()).split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn has(source: &str, wanted: &[&str]) {
    let text = text_of(source);
    for part in wanted {
        assert!(text.contains(part), "no `{part}` in {text}");
    }
}

#[test]
fn the_runtime_learns_that_workgroups_must_be_whole() {
    let kernel =
        |value| format!(r#"define amdgpu_kernel void @k() "uniform-work-group-size"="{value}" {{ ret void }}"#);
    has(&kernel("true"), &[".uniform_work_group_size: 1"]);
    assert!(!text_of(&kernel("false")).contains("uniform"));
}

#[test]
fn printf_has_its_buffer_and_its_formats() {
    let source = r#"define amdgpu_kernel void @k(i32 %x) {
          %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
          %slot = getelementptr i8, ptr addrspace(4) %hidden, i64 72
          %buffer = load ptr addrspace(1), ptr addrspace(4) %slot
          store i32 %x, ptr addrspace(1) %buffer
          ret void
        }
        !llvm.printf.fmts = !{!0}
        !0 = !{!"1:1:4:%d"}"#;
    has(source, &[".offset: 80 .size: 8 .value_kind: hidden_printf_buffer", "amdhsa.printf: - "]);
    assert!(!text_of(source).contains("hostcall"));
}

#[test]
fn a_hidden_argument_is_listed_by_whatever_address_it_is_read() {
    let kernel = |base: &str, index: &str, attributes: &str| {
        format!(
            "define amdgpu_kernel void @k(ptr addrspace(1) %out, i64 %n) {attributes} {{
               %base = call ptr addrspace(4) @llvm.amdgcn.{base}.ptr()
               %at = getelementptr i8, ptr addrspace(4) %base, i64 {index}
               %x = load i32, ptr addrspace(4) %at
               store i32 %x, ptr addrspace(1) %out
               ret void
             }}"
        )
    };
    for (base, index) in
        [("implicitarg", "100"), ("implicitarg", "%n"), ("kernarg.segment", "112"), ("kernarg.segment", "%n")]
    {
        has(&kernel(base, index, ""), &[".offset: 112 .size: 8 .value_kind: hidden_heap_v1", "kernarg_size 272"]);
    }
    assert!(!text_of(&kernel("implicitarg", "%n", r#""amdgpu-no-heap-ptr""#)).contains("heap"));
    assert!(!text_of(&kernel("implicitarg", "104", "")).contains("heap"));
    assert!(!text_of(&kernel("kernarg.segment", "8", "")).contains("hidden"));
}

#[test]
fn preloaded_hidden_arguments_come_from_the_runtime() {
    let hidden = r#"inreg "amdgpu-hidden-argument""#;
    let source = format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) inreg %out, i32 inreg %n, i32 {hidden} %x, i32 {hidden} %y,
                                      i32 {hidden} %z, i16 {hidden} %size) {{
           %wide = zext i16 %size to i32
           %all = mul i32 %x, %wide
           %sum = add i32 %all, %n
           store i32 %sum, ptr addrspace(1) %out
           ret void
         }}"
    );
    for allocator in ALLOCATORS {
        let launch = Launch::new("k", 3, 20, vec![buffer([0]), value(1000)]);
        assert_eq!(words(&run(&source, &options(allocator, None), &launch), 0), [1060]);
    }
}

#[test]
fn arguments_lie_where_llc_puts_them() {
    let source = "define amdgpu_kernel void @k(i8 %a, ptr addrspace(4) byref(i64) align 1 %b, i8 %c) { ret void }";
    has(source, &[".offset: 1 .size: 8", ".offset: 9 .size: 1", ".kernarg_segment_size: 12"]);
    has(&source.replace("align 1", "align(512)"), &[".offset: 512 .size: 8", ".kernarg_segment_align: 512"]);
    has("define cc 91 void @k() { ret void }", &[".amdhsa_kernel k"]);
}

#[test]
fn symbols_are_as_the_input_has_them() {
    let source = r#"$f = comdat any
        @five = addrspace(1) global i32 5, section "my_data"
        @c = addrspace(1) constant i32 5, section "my_data"
        @w = hidden alias i32, ptr addrspace(1) @five
        @g = alias void (), ptr @f
        @optional = extern_weak addrspace(1) global i32
        @table = addrspace(1) global ptr addrspace(1) @optional
        define linkonce_odr void @f() comdat align 64 { ret void }"#;
    has(
        source,
        &[
            r#".section my_data,"aw",@progbits .globl five"#,
            r#".section my_data,"a",@progbits,unique,1 .globl c"#,
            ".hidden w .globl w .set w, five",
            ".globl g .set g, f",
            ".weak optional",
            r#".section .text.f,"axG",@progbits,f,comdat .weak f .p2align 6"#,
        ],
    );
}

#[test]
fn weak_aliases_and_those_with_offsets_lead_to_their_targets() {
    let source = r#"@five = addrspace(1) global [2 x i32] [i32 5, i32 70]
        @second = internal alias i32, getelementptr (i8, ptr addrspace(1) @five, i64 4)
        @again = weak alias i32, ptr addrspace(1) @second
        @g = weak alias i32 (i32), ptr @f
        define i32 @f(i32 %x) section ".text.hot" { %y = add i32 %x, 1
          ret i32 %y }
        define amdgpu_kernel void @k(ptr addrspace(1) %out) {
          store i32 80, ptr addrspace(1) @second
          %x = load i32, ptr addrspace(1) @again
          %y = call i32 @g(i32 %x)
          store i32 %y, ptr addrspace(1) %out
          ret void
        }"#;
    has(source, &["again@rel32", "g@gotpcrel32"]);
    assert_eq!(words(&run(source, &Options::default(), &Launch::new("k", 1, 1, vec![buffer([0])])), 0), [81]);
}

#[test]
fn the_code_object_has_the_version_that_the_input_asks_for() {
    for version in [5, 6] {
        let source = format!(
            "@__oclc_ABI_version = external addrspace(4) constant i32
             define void @f() {{ ret void }}
             !llvm.module.flags = !{{!0}}
             !0 = !{{i32 1, !\"amdhsa_code_object_version\", i32 {version}00}}"
        );
        has(&source, &[&format!("code_object_version {version}"), &format!(".long {:#010x}", 100 * version)]);
    }
}

fn with_attributes(attributes: &str) -> [String; 2] {
    let function = |attributes| format!("define amdgpu_kernel void @k() {attributes} {{ ret void }}");
    [function(attributes), format!("{}\nattributes #0 = {{ {attributes} }}", function("#0"))]
}

#[test]
fn what_is_ignored_gets_a_notice_at_its_place() {
    let attributes = [
        ("sspstrong", "sspstrong"),
        ("from_the_future(1)", "from_the_future"),
        (r#""amdgpu-gds-size"="4""#, "amdgpu-gds-size"),
        (r#""amdgpu-flat-work-group-size"="1,2048""#, "amdgpu-flat-work-group-size"),
        (r#""amdgpu-num-vgpr"="many""#, "amdgpu-num-vgpr"),
        (r#""amdgpu-waves-per-eu"="1,2""#, "amdgpu-waves-per-eu"),
        (r#""amdgpu-cluster-dims"="2,1,1""#, "amdgpu-cluster-dims"),
        (r#""target-features"="+dpp,+tgsplit""#, "+tgsplit"),
        (r#""target-features"="-packed-fp32-ops""#, "-packed-fp32-ops"),
        (r#""instrument-function-entry"="mcount""#, "instrument-function-entry"),
    ];
    let others = [
        ("define void @f() { musttail call void @f()\nret void }", "musttail"),
        ("define void @f() { call void @f() [\"deopt\"(i32 1)]\nret void }", "deopt"),
        ("define void @f() partition \"p\" { ret void }", "partition"),
        ("define void @f() !reqd_work_group_size !{i32 4096, i32 1, i32 1} { ret void }", "reqd_work_group_size"),
        (
            "@five = addrspace(1) global i32 0 #0\nattributes #0 = { \"bss-section\"=\"b\" }\ndefine void @f() { ret void }",
            "bss-section",
        ),
        ("define void @f() { ret void }\n!llvm.linker.options = !{!0}\n!0 = !{}", "llvm.linker.options"),
        (
            "define void @f() { ret void }\n!llvm.module.flags = !{!0}\n!0 = !{i32 1, !\"amdhsa_code_object_version\", i32 400}",
            "version 4",
        ),
        ("target triple = \"amdgcn--\"\ndefine void @f() { ret void }", "HSA"),
    ];
    let attributes = attributes.into_iter().flat_map(|(text, name)| with_attributes(text).map(|source| (source, name)));
    for (source, name) in attributes.chain(others.map(|(source, name)| (source.to_owned(), name))) {
        let notices = compile(&source, &Options::default()).notices;
        assert!(
            matches!(&notices[..], [notice] if notice.message.contains(name) && !notice.span.is_empty()),
            "{source}: {notices:?}"
        );
    }
    let harmless =
        r#"nounwind optnone memory(none) "frame-pointer"="all" "amdgpu-no-wwm" "target-features"="+xnack,+mai-insts""#;
    for source in with_attributes(harmless) {
        assert_eq!(compile(&source, &Options::default()).notices, []);
    }
}

#[test]
fn what_others_would_rely_on_is_refused() {
    let function = "define void @f() { ret void }";
    let [inline, grouped] = with_attributes("naked");
    for (source, name) in [
        (inline, "naked"),
        (grouped, "naked"),
        (format!("@i = ifunc void (), ptr @f\n{function}"), "ifunc"),
        (format!("@t = thread_local addrspace(1) global i32 0\n{function}"), "thread_local"),
        (format!("$c = comdat largest\n{function}"), "comdat"),
        (format!("@a = alias i32, ptr @b\n@b = external global i32\n{function}"), "alias"),
        (format!("@five = global i32 0, section \"a\\22b\"\n{function}"), "section"),
        ("define preserve_mostcc void @f() { ret void }".into(), "preserve_mostcc"),
        ("define void @f(ptr swifterror %p) { ret void }".into(), "swifterror"),
        (r#"define amdgpu_kernel void @k(i32 "amdgpu-hidden-argument" %x, i32 %y) { ret void }"#.into(), "hidden"),
    ] {
        let faults = regatta::compile(&source, &Options::default()).map(drop).unwrap_err();
        assert!(faults[0].message.contains(name), "{source}: {faults:?}");
    }
}

#[test]
fn one_8_bit_float_is_widened_only_in_the_sdwa_form() {
    // The bytes are 1, 2, 4 and 8 as fp8, and 1, 4, 16 and 64 as bf8.
    const PACKED: u32 = 0x5850_4840;
    for (kind, factor) in [("fp8", 2f32), ("bf8", 4.0)] {
        for (byte, operand) in
            (0..4).flat_map(|byte| ["%lane", "%uniform", "1481656384"].map(|operand| (byte, operand)))
        {
            let source = format!(
                "define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %uniform) {{
                   %lane = load volatile i32, ptr addrspace(1) %p
                   %x = call float @llvm.amdgcn.cvt.f32.{kind}(i32 {operand}, i32 {byte})
                   store float %x, ptr addrspace(1) %p
                   ret void
                 }}"
            );
            let text = assembly(&source, &on("gfx942"));
            assert!(
                text.contains(&format!("v_cvt_f32_{kind}_sdwa")) && text.contains(&format!("src0_sel:BYTE_{byte}"))
            );
            for allocator in ALLOCATORS {
                let launch = Launch::new("k", 1, 1, vec![buffer([PACKED]), value(PACKED)]);
                assert_eq!(
                    words(&run(&source, &Options { allocator, ..on("gfx942") }, &launch), 0),
                    [factor.powi(byte).to_bits()]
                );
            }
        }
    }
    let moved = "kernel k(%out: u32*)
        %next = v_mov_b32 %tid row_shr:1 bound_ctrl:1
        %x = v_cvt_f32_fp8 %next
        global_store_dword %tid, %x, %out";
    assert!(assembly(moved, &on("gfx942")).contains("v_cvt_f32_fp8_sdwa"));
}

#[test]
fn the_wave_goes_on_after_a_breakpoint() {
    let kernel = |trap| {
        format!(
            "define amdgpu_kernel void @k(ptr addrspace(1) %p) {{ call void @llvm.{trap}()\nstore i32 1, ptr addrspace(1) %p\nret void }}"
        )
    };
    has(&kernel("trap"), &["s_trap 2"]);
    has(&kernel("debugtrap"), &["s_trap 3"]);
    assert_eq!(
        words(&run(&kernel("debugtrap"), &Options::default(), &Launch::new("k", 1, 1, vec![buffer([0])])), 0),
        [1]
    );
}

#[test]
fn dot_products_in_different_encodings_are_no_chain() {
    let chain = |second: &str| {
        let source = format!(
            "kernel k(%out: u32*)
               %zero = v_mov_b32 0
               %a = v_dot4c_i32_i8 %tid, %tid, %zero
               %b = v_dot4c_i32_i8 %tid, {second}, %a
               global_store_dword %tid, %b, %out"
        );
        assembly(&source, &on("gfx942"))
    };
    let has_nop = |text: String| text.split("v_dot4c").nth(1).unwrap().contains("s_nop");
    assert!(!has_nop(chain("%tid")));
    // The constant needs the long encoding.
    assert!(has_nop(chain("7")));
}

#[test]
fn code_runs_in_a_section_of_any_name() {
    let source = r#"@five = addrspace(4) constant i32 5, section "table"
        define i32 @f() section "code" { %x = load i32, ptr addrspace(4) @five
          ret i32 %x }
        define amdgpu_kernel void @k(ptr addrspace(1) %out) comdat { %x = call i32 @f()
          store i32 %x, ptr addrspace(1) %out
          ret void }"#;
    assert_eq!(words(&run(source, &Options::default(), &Launch::new("k", 1, 1, vec![buffer([0])])), 0), [5]);
}
