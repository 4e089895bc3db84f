//! `llvm.amdgcn.endpgm`, with which AMDGPU.jl leaves a kernel after a failed check.

use regatta::Options;
use regatta::sim::Launch;

use super::language::kernel;
use super::run_everywhere;
use crate::support::{assembly, buffer, run, words};

/// Stores 5, and then 7 if it has not quit.
fn guarded(condition: &str, quit: &str) -> String {
    let callee = "define void @fail() noreturn {\ncall void @llvm.amdgcn.endpgm()\nunreachable\n}
        define void @check(i1 %fails) {
          br i1 %fails, label %quit, label %pass
          quit: call void @llvm.amdgcn.endpgm()\nunreachable
          pass: ret void
        }";
    let body = format!(
        "store i32 5, ptr addrspace(1) %at\n%wave = lshr i32 %id, 6\n%fails = icmp {condition}
        br i1 %fails, label %quit, label %work\nquit: {quit}\nwork: %r = add i32 3, 4"
    );
    kernel(callee, &body)
}

#[test]
fn a_wave_ends_in_a_kernel_or_in_a_callee_after_its_earlier_stores() {
    let quits = [
        "call void @llvm.amdgcn.endpgm()\nunreachable",
        "call void @llvm.amdgcn.endpgm()\nstore i32 9, ptr addrspace(1) %at\nbr label %work",
        "call void @fail()\nunreachable",
        "call void @check(i1 true)\nbr label %work",
    ];
    for quit in quits {
        let out = run_everywhere(&guarded("eq i32 %wave, 1", quit), 192, &[0; 192]);
        assert_eq!(out, [[7; 64], [5; 64], [7; 64]].concat(), "{quit}");
    }
}

#[test]
fn a_callee_goes_on_when_no_lane_reaches_the_end() {
    let source = guarded("ne i32 %id, 1", "%never = icmp eq i32 %id, 99\ncall void @check(i1 %never)\nbr label %work");
    assert_eq!(run_everywhere(&source, 3, &[0; 3]), [7; 3]);
}

#[test]
fn in_a_kernel_the_other_lanes_finish_first() {
    let source = guarded("eq i32 %id, 1", "call void @llvm.amdgcn.endpgm()\nunreachable");
    assert_eq!(run_everywhere(&source, 3, &[0; 3]), [7, 5, 7]);
}

#[test]
fn a_callee_that_ends_the_wave_survives_as_regatta_ir() {
    let source = guarded("uge i32 %id, 0", "call void @check(i1 true)\nbr label %work");
    let printed = regatta::ir::text::print(&regatta::read(&source).unwrap().0);
    assert_eq!(words(&run(&printed, &Options::default(), &Launch::new("k", 1, 2, vec![buffer([0; 2])])), 0), [5; 2]);
    assert!(assembly(&printed, &Options::default()).matches("s_endpgm").count() >= 3);
}
