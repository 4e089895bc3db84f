//! Attributes and metadata that change what the right code is.

use regatta::Options;
use regatta::sim::Launch;

use super::language::{check, kernel};
use crate::support::{assembly, buffer, run, words};

const FLUSH: &str = r#""denormal-fp-math-f32"="preserve-sign,preserve-sign""#;

/// Each input becomes the `%r` that a function computes from it as `%x`, under a kernel that only calls it.
fn apply(of_kernel: &str, of_function: &str, body: &str, inputs: &[f32]) -> Vec<u32> {
    let source = format!(
        "define float @f(float %x) {of_function} {{\n{body}\nret float %r\n}}
        define amdgpu_kernel void @k(ptr addrspace(1) %data) {of_kernel} {{
          %id = call i32 @llvm.amdgcn.workitem.id.x()\n%at = getelementptr float, ptr addrspace(1) %data, i32 %id
          %x = load float, ptr addrspace(1) %at\n%r = call float @f(float %x)\nstore float %r, ptr addrspace(1) %at\nret void
        }}"
    );
    let launch = Launch::new("k", 1, inputs.len() as u32, vec![buffer(inputs.iter().map(|x| x.to_bits()))]);
    words(&run(&source, &Options::default(), &launch), 0)
}

#[test]
fn a_function_of_dynamic_mode_is_exact_under_any_kernel_and_keeps_the_mode() {
    let inputs: Vec<_> = (0..512).map(|index| f32::from_bits((8 << 23) + index * 0x15_79bd)).collect();
    let expected = |exact: fn(f32) -> f32| inputs.iter().map(|&x| exact(x).to_bits()).collect::<Vec<_>>();
    for dynamic in [r#""denormal-fp-math-f32"="dynamic,dynamic""#, "denormal_fpenv(float: dynamic)"] {
        for (mode, denormal) in [(FLUSH, 0), ("", 1 << 22)] {
            assert_eq!(apply(mode, dynamic, "%r = fdiv float %x, 7.0", &inputs), expected(|x| x / 7.0));
            assert_eq!(apply(mode, dynamic, "%r = call float @llvm.sqrt.f32(float %x)", &inputs), expected(f32::sqrt));
            let halved = "%q = fdiv float %x, 3.0\n%r = fmul float %q, 0.5";
            assert_eq!(apply(mode, dynamic, halved, &[3.0 * f32::MIN_POSITIVE]), [denormal]);
            assert_eq!(apply(mode, dynamic, "%r = call float @llvm.exp2.f32(float %x)", &[-127.0]), [denormal]);
            let logarithm =
                apply(mode, dynamic, "%r = call float @llvm.log2.f32(float %x)", &[f32::from_bits(1 << 22)]);
            assert_eq!(f32::from_bits(logarithm[0]), if denormal == 0 { f32::NEG_INFINITY } else { -127.0 });
        }
    }
}

#[test]
fn a_kernel_flushes_inputs_and_outputs_as_it_is_asked() {
    let (least, denormal) = (f32::MIN_POSITIVE, f32::from_bits(1 << 22));
    for (mode, output, input) in [
        (r#""denormal-fp-math-f32"="preserve-sign,ieee""#, 0.0, least),
        (r#""denormal-fp-math"="ieee,preserve-sign""#, denormal, 0.0),
        ("denormal_fpenv(ieee, float: ieee|preservesign)", denormal, 0.0),
        ("denormal_fpenv(preservesign)", 0.0, 0.0),
        (r#""denormal-fp-math"="positive-zero""#, denormal, least),
        (r#""denormal-fp-math-f32"="ieee" "denormal-fp-math"="preserve-sign""#, denormal, least),
    ] {
        assert_eq!(apply(mode, mode, "%r = fmul float %x, 0.5", &[least]), [f32::to_bits(output)], "{mode}");
        assert_eq!(apply(mode, mode, "%r = fmul float %x, 2.0", &[denormal]), [f32::to_bits(input)], "{mode}");
    }
}

#[test]
fn the_modes_for_clamping_and_ieee_are_set_and_respected() {
    let read = "%mode = call i32 @llvm.amdgcn.s.getreg(i32 2561)\n%r = bitcast i32 %mode to float";
    let no_clamp = r#""amdgpu-dx10-clamp"="false""#;
    if crate::support::gpu().supports(regatta::target::Features::IEEE_MODE) {
        assert_eq!(apply(no_clamp, "", read, &[0.0]), [2]);
        assert_eq!(apply(r#""amdgpu-ieee"="false""#, "", read, &[0.0]), [1]);
    }
    let clamp = "%s = fadd float %x, %x\n%a = call float @llvm.maxnum.f32(float %s, float 0.0)
        %r = call float @llvm.minnum.f32(float %a, float 1.0)";
    assert_eq!(apply(no_clamp, no_clamp, clamp, &[f32::NAN]), [0]);
}

#[test]
fn short_constant_pointers_get_their_high_bits() {
    let function = r#"define i32 @f(ptr addrspace(6) %p) "amdgpu-32bit-address-high-bits"="0xffff8000" {
        %q = addrspacecast ptr addrspace(6) %p to ptr addrspace(4)
        %bits = ptrtoint ptr addrspace(4) %q to i64
        %high = lshr i64 %bits, 16
        %r = trunc i64 %high to i32
        ret i32 %r
    }"#;
    check(function, "%r = call i32 @f(ptr addrspace(6) inttoptr (i32 65536 to ptr addrspace(6)))", |_| 0x8000_0001);
}

#[test]
fn lds_at_fixed_addresses_stays_there() {
    let globals = "@fixed = addrspace(3) global i32 poison, !absolute_symbol !{i32 64, i32 65}\n@free = addrspace(3) global i32 poison";
    let body = "%r = add i32 ptrtoint (ptr addrspace(3) @fixed to i32), ptrtoint (ptr addrspace(3) @free to i32)";
    check(globals, body, |_| 64 + 68);
    let source = r#"define amdgpu_kernel void @k() "amdgpu-lds-size"="128" { ret void }"#;
    assert!(assembly(source, &Options::default()).contains("group_segment_fixed_size 128"));
}

#[test]
fn a_variable_that_is_available_externally_is_not_copied() {
    let source = kernel("@v = available_externally addrspace(1) global i32 5", "%r = load i32, ptr addrspace(1) @v");
    assert!(assembly(&source, &Options::default()).contains("@gotpcrel32"));
}

#[test]
fn metadata_means_the_same_inline() {
    for (body, node) in [
        (
            "%x = uitofp i32 %id to float\n%q = fdiv float 3.0, %x, !fpmath NODE\n%r = bitcast float %q to i32",
            "!{float 2.5}",
        ),
        (
            "%p = load ptr, ptr addrspace(1) %at\n%o = atomicrmw add ptr %p, i64 1 monotonic, !noalias.addrspace NODE\n%r = trunc i64 %o to i32",
            "!{i32 5, i32 6}",
        ),
        ("fence seq_cst, !mmra NODE\n%r = add i32 %id, 1", r#"!{!"amdgpu-synchronize-as", !"local"}"#),
        ("%r = call i32 @llvm.read_register.i32(metadata NODE)", r#"!{!"exec_hi"}"#),
    ] {
        let compiled = |definition: &str, node: &str| {
            regatta::compile(&kernel(definition, &body.replace("NODE", node)), &Options::default())
                .map(|done| done.assembly.text)
                .ok()
        };
        assert_eq!(compiled("", node), compiled(&format!("!0 = {node}"), "!0"));
        assert_ne!(compiled("", node), compiled("", "!0"), "{node}");
    }
    check("", "%e = call i64 @llvm.read_register.i64(metadata !{!\"exec\"})\n%r = trunc i64 %e to i32", |_| 0xff_ffff);
}
