//! RDNA's counters, errata and hints: what the compiler puts in, and what the audit and the simulator miss without it.

use regatta::Options;
use regatta::report::FunctionReport;
use regatta::sim::{self, Launch};
use regatta::target::{Op, Target};

use crate::inspection::inspected;
use crate::support::assembly;

fn target(name: &str) -> &'static Target {
    Target::by_name(name).unwrap()
}

/// The body's lines are the text's, and `;` parts them. Nothing is active, so any address will do.
fn kernel(gpu: &str, body: &str) -> String {
    format!(
        ".amdgcn_target \"amdgcn-amd-amdhsa--{gpu}\"\nk: s_mov_b32 exec_lo, 0\n{}\ns_endpgm\n.rodata\n.amdhsa_kernel k\n\
         .amdhsa_next_free_vgpr 40\n.amdhsa_next_free_sgpr 20\n.amdhsa_wavefront_size32 1\n\
         .amdhsa_user_sgpr_kernarg_segment_ptr 1\n.amdhsa_kernarg_size 8\n.end_amdhsa_kernel\n",
        body.replace(';', "\n")
    )
}

/// The line on which a body starts.
const FIRST_LINE: u32 = 3;

fn report(text: &str) -> FunctionReport {
    inspected(text).report().functions.remove(0)
}

fn run(text: &str) -> Result<(), String> {
    let launch = Launch::new("k", 1, 32, vec![crate::support::buffer([0; 4])]);
    sim::run(text, &launch).map(|_| ()).map_err(|fault| fault.message)
}

#[track_caller]
fn assert_sound(gpu: &str, body: &str) {
    let text = kernel(gpu, body);
    assert_eq!((report(&text).findings, run(&text)), (vec![], Ok(())), "{body}");
}

/// The cure belongs before the last instruction, and is owed to the one with the index `owed_to`.
#[track_caller]
fn assert_needs(gpu: &str, body: &str, cure: &str, owed_to: u32) {
    let (before, last) = body.rsplit_once(';').unwrap();
    let (line, owed_to) = (FIRST_LINE + body.matches(';').count() as u32, Some(FIRST_LINE + owed_to));
    let text = kernel(gpu, body);
    let found: Vec<_> =
        report(&text).findings.into_iter().map(|it| (it.assembly_line, it.owed_to, it.remedy)).collect();
    assert_eq!(found, [(line, owed_to, format!("put `{cure}` before this instruction"))]);
    let stop = run(&text).unwrap_err();
    assert!(stop.contains(cure) || stop.contains("was waited for"), "{stop}");

    let cured = format!("{before};{cure};{last}");
    assert_sound(gpu, &cured);
    let inserted = report(&kernel(gpu, &cured)).inserted;
    let explained = inserted.hazards.iter().chain(&inserted.stalls).find(|stall| stall.assembly_line == line);
    assert!(cure.starts_with("v_mov") || explained.unwrap().owed_to == owed_to);
}

#[test]
fn each_kind_of_access_has_its_counter() {
    let both = "global_load_b32 v1, v0, s[0:1]; global_store_b32 v0, v0, s[0:1]; v_mov_b32 v2, v1";
    assert_needs("gfx1100", both, "s_waitcnt vmcnt(0)", 0);
    assert_needs("gfx1201", both, "s_wait_loadcnt 0x0", 0);
    let near = "ds_load_b32 v1, v0; ds_load_b32 v2, v0; s_load_b32 s4, s[0:1], 0; v_mov_b32 v3, v1";
    assert_needs("gfx1100", near, "s_waitcnt lgkmcnt(1)", 0);
    assert_needs("gfx1201", near, "s_wait_dscnt 0x1", 0);
    assert_needs("gfx1201", "s_load_b32 s4, s[0:1], 0; s_wait_dscnt 0; s_mov_b32 s5, s4", "s_wait_kmcnt 0x0", 0);
}

#[test]
fn a_flat_load_keeps_its_place_on_two_counters() {
    let loads = "flat_load_b32 v4, v[0:1]; flat_load_b32 v5, v[0:1]";
    assert_sound("gfx1201", &format!("{loads}; s_wait_loadcnt_dscnt 0x101; v_mov_b32 v1, v4"));
    assert_needs("gfx1201", &format!("{loads}; s_wait_loadcnt 1; v_mov_b32 v1, v4"), "s_wait_dscnt 0x1", 0);
    assert_needs("gfx1100", &format!("{loads}; s_waitcnt lgkmcnt(0); v_mov_b32 v1, v4"), "s_waitcnt vmcnt(1)", 0);
}

#[test]
fn loads_write_in_order_only_before_gfx12() {
    let twice = "global_load_b32 v1, v0, s[0:1]; global_load_d16_hi_b16 v1, v0, s[0:1]";
    assert_sound("gfx1100", twice);
    assert_needs("gfx1201", twice, "s_wait_loadcnt 0x0", 0);
}

#[test]
fn a_transcendentals_result_is_exposed_for_five_instructions() {
    let after = |between: &str| format!("v_exp_f32 v1, v0; {between} v_add_f32 v2, v1, v1");
    let wait = "s_waitcnt_depctr depctr_va_vdst(0)";
    assert_needs("gfx1100", &after(&"v_mov_b32 v3, 0; s_nop 7;".repeat(5)), wait, 0);
    assert_needs("gfx1103", &after("v_exp_f32 v3, v0;"), wait, 0);
    for between in ["v_mov_b32 v3, 0;".repeat(6), "v_exp_f32 v3, v0;".repeat(2), "ds_store_b32 v0, v0;".into()] {
        assert_sound("gfx1100", &after(&between));
    }
    assert_sound("gfx1100", "v_exp_f16 v1.l, v0.l; v_add_f16 v2.l, v1.h, v1.h");
    assert_sound("gfx1150", &after(""));
    assert_sound("gfx1201", &after(""));
}

#[test]
fn a_permutation_must_not_follow_a_cmpx() {
    let body = "v_cmpx_eq_u32 v0, v1; v_nop; v_permlanex16_b32 v2, v3, 0, 0";
    assert_needs("gfx1151", body, "v_mov_b32_e32 v3, v3", 0);
    assert_sound("gfx1201", &body.replace("v_cmpx_eq_u32", "v_cmp_eq_u32 vcc_lo,"));
}

#[test]
fn a_product_may_hand_its_result_straight_on_only_as_the_accumulator() {
    let first = "s_mov_b32 exec_lo, -1; v_wmma_f32_16x16x16_f16 v[8:15], v[0:3], v[4:7], v[8:15]";
    assert_sound("gfx1201", &format!("{first}; v_wmma_f32_16x16x16_f16 v[8:15], v[0:3], v[4:7], v[8:15]"));
    assert_needs("gfx1201", &format!("{first}; v_wmma_f32_16x16x16_f16 v[16:23], v[0:3], v[12:15], 0"), "v_nop", 1);
}

#[test]
fn an_sgpr_is_exposed_once_the_valu_has_read_its_pair() {
    let cases = [
        ("v_mov_b32 v1, s5; s_mov_b32 s4, 1; s_mov_b32 s8, s4", "sa_sdst"),
        ("v_mov_b32 v1, s5; v_cmp_eq_u32 s4, v0, v1; v_cndmask_b32 v1, 0, 1, s4", "va_sdst"),
        ("v_mov_b32 v1, vcc_lo; v_cmp_eq_u32 vcc_lo, v0, v1; v_cndmask_b32 v1, 0, v1, vcc_lo", "va_vcc"),
    ];
    for (body, counter) in cases {
        assert_needs("gfx1201", body, &format!("s_wait_alu depctr_{counter}(0)"), 1);
        assert_sound("gfx1201", body.split_once(';').unwrap().1);
        assert_sound("gfx1100", body);
    }
    assert_sound("gfx1200", "v_mov_b32 v1, s4; v_readfirstlane_b32 s4, v0; s_mov_b32 s8, s4; v_mov_b32 v1, s4");
}

#[test]
fn gfx9s_wait_states_are_not_asked_for() {
    for gpu in ["gfx1100", "gfx1201"] {
        assert_sound(gpu, "v_mov_b32 v1, 0; v_mov_b32_dpp v2, v1 row_shr:1; v_readlane_b32 s4, v2, 0");
    }
}

/// A kernel in which no order of the instructions avoids the GPU's errata.
pub fn with_each_erratum(target: &Target) -> String {
    let (product, factor) = match target.has(Op::v_wmma_f32_16x16x16_f16) {
        true => ("v_wmma_f32_16x16x16_f16", "[0:3]"),
        false => ("v_wmma_f32_16x16x16_f16_wide", ""),
    };
    format!(
        "kernel chain(%data: f32*)
          %at = v_lshlrev_b32 2, %tid
          %x = global_load_dword %at, %data
          %root = v_sqrt_f32 %x
          %big = v_cmp_gt_f32 %root, 2.0
          %capped = v_cndmask_b32 %root, 2.0, %big
          %small = v_cmp_lt_f32 %capped, 1.0
          %y = v_cndmask_b32 %capped, 1.0, %small
          %all = copy {{%y, %y, %y, %y, %y, %y, %y, %y}}
          %first = {product} %all{factor}, %all{factor}, 0
          %second = {product} %first{factor}, %first{factor}, 0
          global_store_dword %at, %second[0], %data"
    )
}

fn compiled(gpu: &str, source: &str) -> String {
    assembly(source, &Options { target: Some(target(gpu)), ..Options::default() })
}

#[test]
fn the_compiler_cures_the_errata_of_the_gpu_and_no_others() {
    for (gpu, wait) in [("gfx1100", Some("va_vdst")), ("gfx1150", None), ("gfx1201", Some("va_"))] {
        let text = compiled(gpu, &with_each_erratum(target(gpu)));
        assert_eq!(report(&text).findings, [], "{text}");
        assert!(wait.map_or(!text.contains("depctr"), |wait| text.contains(wait)), "{text}");
        assert!(text.contains("v_nop") && text.contains("s_delay_alu") && !text.contains("s_nop"), "{text}");
    }
}

#[test]
fn a_release_in_a_callee_waits_for_the_callers_stores() {
    let source = r#"define void @f(ptr addrspace(1) %flag) {
          store atomic i32 1, ptr addrspace(1) %flag syncscope("agent") release, align 4
          ret void
        }"#;
    for (gpu, wait) in [("gfx1100", "s_waitcnt_vscnt null, 0x0"), ("gfx1201", "s_wait_storecnt 0x0")] {
        let text = compiled(gpu, source);
        let (before, after) = text.split_once("global_store").unwrap();
        assert!(before.contains(wait) && !after.contains("s_wait"), "{text}");
    }
}

#[test]
fn vgprs_are_given_up_early_only_if_they_limit_the_waves_and_no_store_goes_to_scratch() {
    let gives_up = |reg: &str, store: &str| {
        let text = compiled("gfx1100", &format!("kernel k(%out: i32*)\n%x@{reg} = v_not_b32 %tid\nkeep %x\n{store}"));
        assert_eq!(report(&text).findings, []);
        text.contains("MSG_DEALLOC_VGPRS")
    };
    let global = "global_store_dword %tid, %x, %out";
    assert!(gives_up("v120", global) && !gives_up("v20", global));
    assert!(!gives_up("v120", &format!("flat_store_dword {{%tid, %x}}, %x\n{global}")));
    assert!(!gives_up("v120", ""));
}
