//! `--kernel` and `--fp-contract`.

use regatta::sim::Launch;
use regatta::{FpContract, Options};

use crate::support::{buffer, compile, run, words};

/// Whether `%r`, made from `%a * %a + %c`, was rounded once.
fn is_fused(body: &str, fp_contract: FpContract) -> bool {
    let source = format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) %p, ptr addrspace(1) %q) {{
          %a = load float, ptr addrspace(1) %p
          %c = load float, ptr addrspace(1) %q
          {body}
          store float %r, ptr addrspace(1) %p
          ret void
        }}"
    );
    let (a, c) = (1.0f32 + 1.0 / 8192.0, -1.0f32);
    let launch = Launch::new("k", 1, 1, vec![buffer([a.to_bits()]), buffer([c.to_bits()])]);
    let result = f32::from_bits(words(&run(&source, &Options { fp_contract, ..Options::default() }, &launch), 0)[0]);
    assert!(a.mul_add(a, c) != a * a + c && (result == a.mul_add(a, c) || result == a * a + c));
    result == a.mul_add(a, c)
}

#[test]
fn each_mode_fuses_what_it_says() {
    let cases = [
        ("%m = fmul float %a, %a\n%r = fadd float %m, %c", [false, false, true]),
        ("%m = fmul contract float %a, %a\n%r = fadd contract float %m, %c", [false, true, true]),
        ("%r = call float @llvm.fmuladd.f32(float %a, float %a, float %c)", [false, true, true]),
        ("%r = call float @llvm.fma.f32(float %a, float %a, float %c)", [true, true, true]),
        (
            "%m = fmul fast float %a, %a\n%f = call float @llvm.arithmetic.fence.f32(float %m)
            %r = fadd fast float %f, %c",
            [false, false, false],
        ),
    ];
    for (body, fused) in cases {
        assert_eq!(
            [FpContract::Off, FpContract::On, FpContract::Fast].map(|mode| is_fused(body, mode)),
            fused,
            "{body}"
        );
    }
}

const LIBRARY: &str = r#"
@table = addrspace(1) constant [1 x ptr] [
  ptr @seven]
@wrong = thread_local global i32 0
define i32 @seven() { ret i32 7 }
define amdgpu_kernel void @broken() {
  %x = frobnicate (i32 1, "}"
}
define amdgpu_kernel void @_Z4fillIiEvPT_(ptr addrspace(1) %out) !note !{i32 1} {
  %callee = load ptr, ptr addrspace(1) @table
  %x = call i32 %callee()
  store i32 %x, ptr addrspace(1) %out
  ret void
}
define amdgpu_kernel void @_Z4fillIfEvPT_(ptr addrspace(1) %out) {
  call void @llvm.nvvm.barrier0()
  ret void
}
define amdgpu_kernel void @_ZN2ns4idleEv() { ret void }
"#;

fn only(kernel: &str) -> Options {
    Options { kernel: Some(kernel.into()), ..Options::default() }
}

fn compiled_names(source: &str, kernel: &str) -> Vec<String> {
    compile(source, &only(kernel)).program.functions.into_iter().map(|function| function.name).collect()
}

#[test]
fn one_kernel_compiles_among_faulty_ones() {
    assert!(regatta::compile(LIBRARY, &Options::default()).is_err());
    for name in ["_Z4fillIiEvPT_", "fill<int>(int*)", "void fill<int>(int *)", "fill<int>"] {
        assert_eq!(compiled_names(LIBRARY, name), ["seven", "_Z4fillIiEvPT_"]);
    }
    assert_eq!(compiled_names(LIBRARY, "ns::idle"), ["_ZN2ns4idleEv"]);
    let launch = Launch::new("_Z4fillIiEvPT_", 1, 1, vec![buffer([0])]);
    assert_eq!(words(&run(LIBRARY, &only("fill<int>"), &launch), 0), [7]);
}

#[test]
fn a_name_that_fits_no_kernel_or_several_gets_the_choices() {
    for (name, message) in [("fill", "could mean 2 kernels"), ("seven", "there is no kernel `seven`")] {
        let fault = regatta::compile(LIBRARY, &only(name)).unwrap_err().remove(0);
        assert!(fault.message.contains(message) && fault.remedy.contains("`fill<float>(float*)`"), "{fault:?}");
    }
    assert!(regatta::compile(LIBRARY, &only("fill<float>")).unwrap_err()[0].message.contains("nvvm"));
}

#[test]
fn regatta_ir_keeps_one_kernel_with_its_callees() {
    let source = "define void @f() { ret void }\ndefine void @g() { ret void }
        define amdgpu_kernel void @a() { call void @f()\nret void }
        define amdgpu_kernel void @b() { call void @g()\nret void }";
    let printed = regatta::ir::text::print(&regatta::read(source).unwrap().0);
    assert_eq!(compiled_names(&printed, "b"), ["g", "b"]);
}
