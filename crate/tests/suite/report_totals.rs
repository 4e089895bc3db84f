//! Figures that depend on more than a function's own code: whole workgroups, and callees.

use regatta::report::{Explanation, FunctionReport, sweep};
use regatta::{Allocator, Options};

use crate::cli::Folder;
use crate::support::options;

fn report_on(name: &str, source: &str, options: &Options) -> FunctionReport {
    let report = Explanation::new(source, options).unwrap().report();
    report.functions.into_iter().find(|function| function.name == name).unwrap()
}

/// Keeps this many floats live.
fn crowd(floats: u32) -> String {
    format!(
        "%t = call i32 @llvm.amdgcn.workitem.id.x()
        %a = getelementptr <{floats} x float>, ptr addrspace(1) %p, i32 %t
        %v = load volatile <{floats} x float>, ptr addrspace(1) %a
        store volatile <{floats} x float> %v, ptr addrspace(1) %a
        ret void"
    )
}

#[test]
fn occupancy_counts_whole_workgroups() {
    // The registers leave room for 5 waves on each SIMD.
    for (work_items, waves, next, vgprs_then) in
        [(64, 5, 6, 80), (256, 5, 6, 80), (448, 4, 6, 80), (512, 4, 6, 80), (768, 3, 6, 80), (1024, 4, 8, 64)]
    {
        let source = format!(
            "define amdgpu_kernel void @k(ptr addrspace(1) %p) \"amdgpu-flat-work-group-size\"=\"1,{work_items}\" {{\n{}\n}}",
            crowd(88)
        );
        let report = report_on("k", &source, &Options::default());
        let occupancy = report.occupancy.unwrap();
        let step = occupancy.next.unwrap();
        assert_eq!((occupancy.waves, step.waves), (waves, next), "{work_items}");
        assert_eq!(
            (u32::from(report.vgprs.used) - step.vgprs_to_free, occupancy.limited_by),
            (vgprs_then, vec!["VGPRs"])
        );
        assert_eq!(occupancy.advice.contains("whole workgroups"), waves < 5, "{}", occupancy.advice);
    }
}

fn program_with_a_spilling_callee() -> String {
    format!(
        "define void @leaf(ptr addrspace(1) %p) noinline {{\n{}\n}}
        define void @middle(ptr addrspace(1) %p) noinline {{
          tail call void @leaf(ptr addrspace(1) %p)
          ret void
        }}
        define amdgpu_kernel void @once(ptr addrspace(1) %p) {{
          call void @middle(ptr addrspace(1) %p)
          ret void
        }}
        define amdgpu_kernel void @looping(ptr addrspace(1) %p) {{
          br label %again
        again:
          call void @leaf(ptr addrspace(1) %p)
          br label %again
        }}
        define amdgpu_kernel void @indirect(ptr %f) {{
          call void %f(ptr addrspace(1) null)
          ret void
        }}
        define amdgpu_kernel void @apart() {{
          ret void
        }}",
        crowd(80)
    )
}

#[test]
fn a_kernel_answers_for_the_spills_of_its_callees() {
    let (source, capped) = (program_with_a_spilling_callee(), options(Allocator::Ssa, 48));
    let [leaf, middle, once, looping, indirect, apart] =
        ["leaf", "middle", "once", "looping", "indirect", "apart"].map(|name| report_on(name, &source, &capped));
    assert!(leaf.spills.stores > 0 && once.spills.list.is_empty());
    let total = &once.spills_with_callees;
    assert_eq!((total.stores, total.in_loops), (leaf.spills.stores + middle.spills.stores, 0));
    assert!(total.scratch_bytes >= leaf.spills.scratch_bytes && total.callees.contains(&"leaf".into()));
    assert!(once.to_string().contains(&format!("{} stored", total.stores)) && total.verdict.contains("leaf"));
    assert_eq!(looping.spills_with_callees.in_loops, leaf.spills.list.len() + looping.spills.in_loops);
    assert_eq!(indirect.spills_with_callees.stores, total.stores);
    assert_eq!(apart.spills_with_callees.stores, 0);
    assert_eq!(sweep::point(&source, 2, &capped).unwrap().spills, total.stores + total.reloads);

    let folder = Folder::new();
    folder.write("k.ll", &source);
    for threshold in ["--max-spills 0", "--max-scratch 0"] {
        folder.assert_fails(
            &format!("compile k.ll --max-vgprs 48 {threshold}"),
            1,
            &["`once`", "functions that it calls"],
        );
    }
}

#[test]
fn a_call_that_leaves_the_file_is_named_as_what_takes_the_registers() {
    for (call, reason) in [
        ("call void @hook()", "the external call to hook"),
        ("call void @middle()", "the external call to hook"),
        ("call void %f(ptr @hook)", "the external call to hook"),
        ("call void @quiet()", ""),
    ] {
        let source = format!(
            "declare void @hook()
            define void @quiet() noinline {{ ret void }}
            define void @middle() noinline {{\ncall void @hook()\nret void\n}}
            define amdgpu_kernel void @k(ptr %f) \"amdgpu-flat-work-group-size\"=\"1,256\" {{\n{call}\nret void\n}}"
        );
        let report = report_on("k", &source, &Options::default());
        assert_eq!(report.registers_reserved_for.as_deref().unwrap_or(""), reason);
        assert_eq!(report.vgprs.used == 512, !reason.is_empty());
        let summary = report.to_string();
        assert!(summary.contains(reason) && !summary.contains("Free"), "{summary}");
    }
}
