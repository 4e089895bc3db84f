//! What cannot be compiled is named, with its place and a remedy.

use regatta::Options;
use regatta::diagnostic::{Diagnostic, LineIndex};

use super::KERNEL;

#[track_caller]
fn errors(source: &str) -> Vec<Diagnostic> {
    regatta::compile(source, &Options::default()).expect_err("it compiled")
}

fn function(body: &str) -> String {
    format!("define void @f(i32 %x, ptr %p) {{\n{body}\nret void\n}}")
}

#[track_caller]
fn check(source: &str, message: &str, remedy: &str) -> Diagnostic {
    let error = errors(source).remove(0);
    assert!(error.message.contains(message) && error.remedy.contains(remedy) && !error.remedy.is_empty(), "{error:?}");
    error
}

#[test]
fn other_kinds_of_input_are_named_with_the_command_that_makes_the_right_one() {
    check("BC\u{fffd}\u{fffd}5\x14\0\0\x05", "bitcode", "llvm-dis");
    check(&format!("\x1b[32m{KERNEL}"), "colour codes", "colours off");
    check("#include <hip/hip_runtime.h>\n__global__ void k() {}", "C++", "-emit-llvm");
    check("__kernel void k(__global int* p) {}", "OpenCL", "-emit-llvm");
    check("import triton\n@triton.jit\ndef k(): pass", "Python", "llir");
    check("module {\n  tt.func @k() {}\n}", "MLIR", "llir");
    check(&KERNEL.replace("amdgcn-amd-amdhsa", "x86_64-pc-linux-gnu"), "x86_64", "--cuda-device-only");
    check(&KERNEL.replace("amdgcn-amd-amdhsa", "nvptx64-nvidia-cuda"), "NVIDIA", "gfx942");
    check(&KERNEL.replace("+wavefrontsize64", "+wavefrontsize32"), "32 lanes", "gfx942");
    check(&KERNEL.replace("+wavefrontsize64", "").replace("amdgcn-amd", "amdgpu11.00-amd"), "32 lanes", "gfx942");
    check(&KERNEL.replace("amdgpu_kernel", "amdgpu_ps"), "graphics", "compute");
    check(&function("call amdgpu_gfx void %p()"), "graphics", "compute");
    check("define void @f() prologue i32 0 {\nret void\n}", "prologue data", "inline assembly");
    check(&function("%y = alloca i32, addrspace(3)"), "address space 3", "addrspace(5)");
    check(&function("%v = call float @llvm.amdgcn.image.load.1d.f32.i32(i32 1)"), "image.load", "buffers");
    let hidden = function("%y = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()");
    for older in [
        "!llvm.module.flags = !{!0}\n!0 = !{i32 1, !\"amdgpu_code_object_version\", i32 400}",
        "!llvm.ident = !{!0}\n!0 = !{!\"clang version 15.0.6\"}",
    ] {
        check(&format!("{hidden}\n{older}"), "hidden arguments", "-mcode-object-version=5");
    }
    check("declare void @f()", "no function", "define");
}

#[test]
fn malformed_code_is_reported_where_it_stands() {
    let cases = [
        ("%y = add i32 %x, %z", "`%z` is not defined", (2, 18)),
        ("br label %nowhere\nhere:", "`%nowhere` is not defined", (2, 10)),
        ("call void @g()", "`@g` is not defined", (2, 11)),
        ("%x = add i32 1, 1", "defined twice", (2, 1)),
        ("%y = add i64 %x, 1", "type `i32`, where `i64`", (2, 14)),
        ("%y = fadd i32 %x, %x", "`i32` is not allowed", (2, 11)),
        ("%y = add i32 %x %x", "expected `,`, found `%x`", (2, 17)),
        ("%y = add i64 1, 0xH3C00", "expected", (2, 17)),
        ("%y = zext i32 %x to i8", "cast", (2, 11)),
        ("%y = plus i32 %x, 1", "`plus` is not an instruction", (2, 6)),
        ("%y = add i32 %y, 1", "path that does not define it", (2, 1)),
        ("%y = call i32 @llvm.ctpop.i32(i32 %x, i32 %x)", "intrinsic", (2, 15)),
        ("%y = getelementptr {i8, i8}, ptr %p, i32 0, i32 %x", "index", (2, 45)),
        ("br i1 true, label %a, label %b\na: br label %b\nb: %y = phi i32 [1, %a]", "no value for", (4, 4)),
    ];
    for (body, message, position) in cases {
        let source = function(body);
        assert_eq!(LineIndex::new(&source).position(check(&source, message, "").span.start), position, "{body}");
    }
}

#[test]
fn an_unknown_instruction_gets_the_nearest_name() {
    check(&function("%y = fmull float 1.0, 2.0"), "`fmull` is not an instruction", "did you mean `fmul`?");
    check(&function("%y = Laod i32, ptr %p"), "`Laod` is not an instruction", "did you mean `load`?");
    check(&function("%y = sqrt float 2.0"), "`sqrt` is not an instruction", "needs a `call`");
}

#[test]
fn all_that_is_unsupported_is_listed_at_once() {
    let body = "%a = fpext float 1.0 to fp128
        %b = call double @llvm.sin.f64(double 1.0)
        %e = call float @llvm.tan.f32(float 1.0)
        %f = call float @llvm.tan.f32(float %e)
        %g = call i32 @llvm.amdgcn.permlane.bcast(i32 %x, i32 1, i32 2)";
    let source = format!("{}\ndefine i16385 @g() {{\nret i16385 0\n}}", function(body));
    let lines: Vec<_> = errors(&source).iter().map(|error| LineIndex::new(&source).line(error.span.start)).collect();
    assert_eq!(lines, [2, 3, 4, 6, 9]);
}

#[test]
fn a_few_bytes_cannot_ask_for_too_much() {
    let nested = |depth: usize| format!("%y = load {}i8{}, ptr %p", "[1 x ".repeat(depth), "]".repeat(depth));
    let casts = |depth: usize| format!("store i32 {}1{}, ptr %p", "add (i32 1, i32 ".repeat(depth), ")".repeat(depth));
    for body in [nested(256), casts(256)] {
        regatta::compile(&function(&body), &Options::default()).unwrap();
    }
    check(&function(&nested(100_000)), "nested more than 256", "");
    check(&function(&casts(100_000)), "nested more than 256", "");
    check(&format!("%t = type {{ %t }}\n{}", function("%y = load %t, ptr %p")), "contains itself", "");
    check(&function("%y = load <4000000000 x i32>, ptr %p"), "4096 elements", "");
    check(&function("%y = alloca [99999999999 x [99999999999 x i8]], addrspace(5)"), "too large", "");
    check(&function("%y = alloca [1000000 x i8], addrspace(5)"), "131056 bytes", "global memory");
    let sparse = "@g = global { [999999999 x i8], i8 } { [999999999 x i8] zeroinitializer, i8 1 }";
    check(&format!("{sparse}\n{}", function("")), "64 MiB", "buffer");
}
