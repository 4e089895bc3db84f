//! The simulator objects to each kind of fault, and only to faults.

use regatta::sim::Launch;

use super::{assert_lanes, assert_stops, file, launch, outcome};

#[track_caller]
fn stops(body: &str, phrases: &[&str]) {
    assert_stops(&file(body, ""), &launch(), phrases);
}

#[test]
fn accesses_outside_their_memory_name_the_line_and_the_lane() {
    stops("global_load_dword v2, v1, s[2:3] offset:8", &["line 7", "lane 62 of wave 0", "argument 0", "offset 256"]);
    stops("global_store_byte v1, v0, s[2:3] offset:-1", &["lane 0", "offset -1"]);
    stops("v_mov_b64 v[4:5], 0\nflat_load_dword v2, v[4:5]", &["address 0x0 is outside every buffer"]);
    stops("s_load_dword s4, s[2:3], 0x100", &["outside argument 0"]);
    stops("s_load_dword s4, s[2:3], 0x2", &["not a multiple of 4"]);
    stops("ds_write_b32 v1, v0 offset:800", &["lane 56", "LDS, which has 1024 bytes"]);
    stops("scratch_load_dword v2, v1, off", &["lane 16", "scratch, which has 64 bytes"]);
    stops("global_store_dword v1, v0, s[0:1]", &["read-only"]);
    stops("global_atomic_add v0, v0, s[2:3]", &["lane 1 ", "not a multiple of 4"]);
    outcome("s_mov_b64 exec, 0xffff\nscratch_load_dword v2, v1, off");
}

#[test]
fn a_flat_access_stays_in_the_memory_that_its_register_points_to() {
    let pointer =
        |aperture, offset| format!("s_mov_b64 s[4:5], {aperture}\nv_lshl_add_u64 v[4:5], s[4:5], 0, {offset}\n");
    for aperture in ["src_shared_base", "src_private_base"] {
        stops(&(pointer(aperture, -4) + "flat_load_dword v2, v[4:5] offset:8"), &["another memory", "offset:8"]);
    }
    let atomic = "flat_atomic_add_x2 v[4:5], v[6:7]";
    stops(&(pointer("src_private_base", 8) + atomic), &["64-bit flat atomic on scratch"]);
    outcome(&(pointer("src_shared_base", 8) + atomic));
}

#[test]
fn what_would_run_otherwise_on_hardware_is_refused() {
    assert_lanes("v_mov_b32 v2, 010", |_| 8);
    assert_lanes("v_mov_b32 v2, 04\nv_mov_b32 v3, 1.09e-09\nv_mov_b32 v3, 0x010", |_| 4);
    assert_lanes(".set n, 1\nv_mov_b32 v2, n\n.set n, 2", |_| 1);
    stops(".set n, k\nv_mov_b32 v2, n\n.set n, 2", &["line 9", "`n` is defined twice"]);
    for field in ["12, 1", "28, 1"] {
        stops(&format!("s_setreg_imm32_b32 hwreg(HW_REG_MODE, {field}), 1"), &["does not model"]);
    }
    for (from, to, phrase) in
        [("k:", "s_nop 0\nk:", "multiple of 256"), ("fixed_size 64", "fixed_size 131072", "not in 0 to 131056")]
    {
        assert_stops(&file("", "").replace(from, to), &launch(), &[phrase]);
    }
}

#[test]
fn a_load_must_be_waited_for() {
    let (global, lds) = ("global_load_dword v2, v1, s[2:3]", "ds_read_b32 v3, v1");
    let (scalar, other) = ("s_load_dword s4, s[2:3], 0", "global_store_dword v1, v0, s[2:3]");
    let flat = "v_mov_b64 v[4:5], s[2:3]\nflat_load_dword v2, v[4:5]";
    let cases = [
        (global.into(), "v_mov_b32 v4, v2", "lgkmcnt(0)", "vmcnt(0)"),
        (global.into(), "v_mov_b32 v2, 0", "vmcnt(1)", "vmcnt(0)"),
        (global.into(), "ds_read_b32 v2, v1", "vmcnt(1)", "vmcnt(0)"),
        (format!("{global}\n{other}"), "v_mov_b32 v4, v2", "vmcnt(2)", "vmcnt(1)"),
        (format!("{lds}\nds_write_b32 v1, v0"), "v_mov_b32 v4, v3", "lgkmcnt(2)", "lgkmcnt(1)"),
        (format!("{lds}\n{scalar}"), "v_mov_b32 v4, v3", "lgkmcnt(1)", "lgkmcnt(0)"),
        (format!("{scalar}\n{lds}"), "s_mov_b32 s5, s4", "lgkmcnt(1)", "lgkmcnt(0)"),
        (flat.into(), "v_mov_b32 v4, v2", "vmcnt(0)", "vmcnt(0) & lgkmcnt(0)"),
        (flat.into(), "v_mov_b32 v4, v2", "lgkmcnt(0)", "0"),
    ];
    for (loads, user, too_weak, enough) in cases {
        stops(&format!("{loads}\ns_waitcnt {too_weak}\n{user}"), &["was waited for", user]);
        outcome(&format!("{loads}\ns_waitcnt {enough}\n{user}"));
    }
    outcome(&format!("{global}\n{global}"));
}

#[test]
fn an_mfma_does_not_wait_for_a_result_that_another_has_replaced() {
    let product = |to: &str, onto: &str| format!("v_mfma_f32_16x16x16_f16 v[{to}], v[4:5], v[6:7], v[{onto}]\n");
    let chain = |middle: &str| product("10:13", "20:23") + &product(middle, "10:13") + &product("24:27", "8:11");
    outcome(&chain("8:11"));
    stops(&chain("28:31"), &["an MFMA accumulates onto another's result"]);
}

#[test]
fn each_hazard_needs_exactly_its_wait_states() {
    let mfma = "v_mfma_f32_32x32x8_f16 v[16:31], v[4:5], v[6:7], v[32:47]";
    let f64_mfma = "v_mfma_f64_16x16x4_f64 v[16:23], v[4:5], v[6:7], 0";
    let cases = [
        ("v_cmp_eq_u32 vcc, 0, v0", "v_cndmask_b32 v2, 0, v0, vcc", 2),
        ("v_mov_b32 v4, s2\ns_nop 0\nv_readfirstlane_b32 s2, v4", "global_load_dword v2, v1, s[2:3]", 5),
        ("v_readfirstlane_b32 s4, v0", "v_readlane_b32 s5, v0, s4", 4),
        ("v_cmp_eq_u32 vcc, 0, v0", "v_div_fmas_f32 v2, v0, v0, v0", 4),
        ("v_cmpx_lt_u32 vcc, 3, v0", "v_readfirstlane_b32 s4, v0", 4),
        ("v_cmpx_lt_u32 vcc, 3, v0", "v_mov_b32_dpp v2, v0 row_shr:1", 5),
        ("v_mov_b32 v4, v0", "v_mov_b32_dpp v2, v4 row_shr:1", 2),
        ("v_mov_b32 v2, v0", "v_mov_b32_dpp v2, v4 row_shr:1", 2),
        ("v_mov_b32 v4, v0", "v_readlane_b32 s4, v4, 1", 1),
        ("v_rcp_f32 v4, v0", "v_add_f32 v2, v4, v4", 1),
        ("scratch_store_dwordx3 off, v[4:6], off", "v_mov_b32 v6, 0", 2),
        ("v_mov_b32_sdwa v4, v0 dst_sel:BYTE_1", "v_mov_b32 v2, v4", 1),
        ("v_fma_f16 v4, v0, v0, v0 op_sel:[0,0,0,1]", "v_mov_b32 v2, v4", 1),
        ("v_dot4_u32_u8 v4, v0, v0, v0", "v_mov_b32 v2, v4", 3),
        ("s_mov_b32 m0, 0", "s_movrels_b32 s4, s5", 1),
        ("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 3", "s_getreg_b32 s4, hwreg(HW_REG_MODE)", 2),
        ("v_mov_b32 v4, v1\nglobal_load_dword v2, v4, s[2:3]", "global_load_dword v4, v1, s[2:3]", 1),
        ("v_mov_b32 v4, v0", mfma, 2),
        (mfma, "v_mov_b32 v2, v31", 11),
        (mfma, "ds_write_b32 v1, v16", 11),
        (mfma, "v_mfma_f32_16x16x16_f16 v[8:11], v[4:5], v[6:7], v[16:19]", 9),
        (mfma, "v_mov_b32 v32, 0", 7),
        (f64_mfma, "ds_write_b32 v1, v16", 18),
        (f64_mfma, "v_fma_f64 v[8:9], v[4:5], v[4:5], v[4:5]", 2),
    ];
    for (first, second, needed) in cases {
        let with_gap = |gap: usize| format!("{first}\n{}{second}", "s_nop 0\n".repeat(gap));
        stops(&with_gap(needed - 1), &["1 wait state is missing", second]);
        outcome(&with_gap(needed));
    }
}

#[test]
fn a_hazard_is_found_on_a_path_that_comes_late() {
    let body = "s_mov_b32 s4, 0
        again: v_cndmask_b32 v2, 0, v0, vcc
        s_add_u32 s4, s4, 1
        s_cmp_lt_u32 s4, 50
        s_cbranch_scc1 again
        v_cmp_eq_u32 vcc, 0, v0
        s_branch again";
    stops(body, &["1 wait state is missing", "v_cndmask"]);
}

#[test]
fn clauses_are_free_without_xnack() {
    let body = "v_mov_b32 v4, v1\nglobal_load_dword v2, v4, s[2:3]\nglobal_load_dword v4, v1, s[2:3]";
    crate::support::simulate(&file(body, "").replace("gfx942", "gfx942:xnack-"), &launch());
}

#[test]
fn registers_must_be_within_the_descriptor() {
    stops("v_mov_b32 v48, 0", &["v48 is beyond the 48 VGPRs"]);
    stops("v_accvgpr_write_b32 a16, 0", &["a16 is beyond the 16 AGPRs"]);
    stops("s_mov_b64 s[40:41], 0", &["s[40:41] is beyond the 40 SGPRs"]);
    stops("s_set_gpr_idx_on 50, gpr_idx(DST)\nv_mov_b32 v2, v0", &["v52 is beyond"]);
    outcome("s_set_gpr_idx_on 50, gpr_idx(SRC0)\nv_mov_b32 v2, v0");
    outcome("v_mov_b32 v47, 0\nv_accvgpr_write_b32 a15, 0\ns_mov_b32 s39, 0");
}

#[test]
fn a_wave_that_goes_astray_is_stopped() {
    let endless = file("again: s_branch again", "");
    assert_stops(&endless, &Launch { max_steps: 1000, ..launch() }, &["step limit of 1000", "s_branch again"]);
    crate::support::simulate(&file("", ""), &Launch { max_steps: 9, ..launch() });
    assert_stops(&file("s_branch last", "last: s_nop 0"), &launch(), &["past the end"]);
    stops("s_setpc_b64 s[20:21]", &["no instruction starts"]);
    stops("s_trap 2", &["trapped"]);
    let call = "s_getpc_b64 s[4:5]\ns_add_u32 s4, s4, sinf@rel32@lo+4\ns_addc_u32 s5, s5, sinf@rel32@hi+12";
    stops(&format!("{call}\ns_swappc_b64 s[30:31], s[4:5]"), &["`sinf`, which is not defined"]);
}

#[test]
fn what_the_assembler_refuses_is_refused() {
    let deep = format!("s_mov_b32 s4, {}1{}", "(".repeat(5000), ")".repeat(5000));
    for (body, phrase) in [
        ("v_mad_f32 v2, v0, v0, v0", "unknown instruction"),
        ("copy v2, v0", "unknown instruction"),
        ("v_add_u32 v2, v0", "takes 3 operands"),
        ("v_add_u32 v2, s4, s5", "only one SGPR"),
        ("v_add_u32_e32 v2, v0, s5", "do not fit"),
        ("v_add3_u32 v2, v0, v0, 100", "literal"),
        ("v_mov_b64 v[3:4], 0", "multiple of 2"),
        ("v_mov_b32 v256, 0", "no register"),
        ("s_mov_b32 s4, v0", "must be an SGPR or a constant"),
        ("v_add_u32 v2, -v0, v0", "modifier"),
        ("v_add_f32_sdwa v2, sext(v0), v0", "modifier"),
        ("v_cvt_f32_fp8_sdwa v2, sext(v0) src0_sel:BYTE_3", "modifier"),
        ("v_cvt_f32_fp8_sdwa v2, v0 dst_sel:WORD_1", "not a modifier"),
        ("v_add_f32 v2, v0, v0 clamp:0", "`clamp:0` is not a modifier"),
        ("v_mov_b32 v2, 1e50", "beyond the range"),
        ("v_add_f16 v2, 1e-10, v0", "beyond the range"),
        ("v_mov_b32 v2, 99999999999999999999", "not an integer"),
        ("buffer_load_dword v2, v1, s[4:7], 0 offen offset:4096", "offset"),
        ("v_mov_b32_dpp v2, v0 row_shl:0", "needs a control"),
        ("s_branch nowhere", "`nowhere` is not defined"),
        ("s_branch far\n.zero 131072\nfar:", "too far"),
        ("k:", "defined twice"),
        (".set a, b\n.set b, a\ns_mov_b32 s4, a", "circular"),
        (&deep, "nests"),
        (".bss\n.zero 99999999999\n.text", "limit"),
        (".incbin \"data\"", "unknown directive"),
    ] {
        stops(body, &[phrase]);
    }
}
