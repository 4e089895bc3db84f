//! Registers are saved only for waves that the kernel can have.

use regatta::Options;

use crate::support::compile;

/// The most VGPRs that cost a kernel with these directives no more waves than 60 do.
fn free_vgprs(directives: &str, dynamic_lds: Option<u32>) -> u32 {
    let compilation =
        compile(&format!("kernel k()\n{directives}\nret"), &Options { dynamic_lds, ..Options::default() });
    compilation.program.functions[0].vgprs_at_same_occupancy(60)
}

#[test]
fn the_target_follows_lds_workgroups_and_the_most_waves() {
    assert_eq!(free_vgprs(".workgroup 256", None), 64);
    assert_eq!(free_vgprs(".workgroup 256\n.lds 32768", None), 256);
    assert_eq!(free_vgprs(".workgroup 256\n.lds 16384", Some(4)), 168);
    assert_eq!(free_vgprs(".workgroup 256\n.dynamic_lds 65536", None), 512);
    assert_eq!(free_vgprs(".workgroup 256\n.dynamic_lds 65536", Some(0)), 64);
    assert_eq!(free_vgprs(".workgroup 256\n.max_waves 4", None), 128);
    // Two workgroups of twelve waves put six on a SIMD, and a third does not fit.
    assert_eq!(free_vgprs(".workgroup 768", None), 80);
}

#[test]
fn a_kernel_that_names_no_size_keeps_the_steps_of_small_workgroups() {
    let step = |text| compile(text, &Options::default()).program.functions[0].vgprs_at_same_occupancy(70);
    assert_eq!(step("kernel k()\nret"), 72);
    assert_eq!(step("kernel k()\n.workgroup 1024\nret"), 128);
}

#[test]
fn dynamic_lds_is_known_only_when_given() {
    let source = "@shared = external addrspace(3) global [0 x i32]
        define amdgpu_kernel void @named() { store i32 1, ptr addrspace(3) @shared  ret void }
        define amdgpu_kernel void @passed(ptr addrspace(3) %p) { store i32 1, ptr addrspace(3) %p  ret void }
        define amdgpu_kernel void @without() { ret void }";
    let unknown = |dynamic_lds| -> Vec<bool> {
        let program = compile(source, &Options { dynamic_lds, ..Options::default() }).program;
        program.functions.iter().map(|function| function.kernel.as_ref().unwrap().has_unknown_lds()).collect()
    };
    assert_eq!(unknown(None), [true, true, false]);
    assert_eq!(unknown(Some(1024)), [false; 3]);
}

#[test]
fn more_lds_than_a_workgroup_can_have_is_refused() {
    let options = Options { dynamic_lds: Some(65536), ..Options::default() };
    let faults = regatta::compile("kernel k()\n.lds 1024\nret", &options).unwrap_err();
    assert!(format!("{faults:?}").contains("at most 64512"), "{faults:?}");
}
