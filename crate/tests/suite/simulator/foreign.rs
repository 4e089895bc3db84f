//! What other compilers and tuned libraries write, and Regatta does not.

use regatta::sim::Launch;

use super::{assert_lanes, assert_stops, file, launch, outcome};
use crate::support::{buffer, simulate, value, words};

/// Adds directives to the descriptor.
fn with_directives(assembly: &str, directives: &str) -> String {
    assembly.replace(".end_amdhsa_kernel", &format!("{directives}\n.end_amdhsa_kernel"))
}

#[test]
fn an_inline_constant_comes_in_the_format_that_its_source_is_read_in() {
    // v4 has the halves 2.0 and, above it, 8.0. v5 is the f32 3.0.
    let before = "v_mov_b32 v4, 0x48004000\nv_mov_b32 v5, 0x40400000\nv_mov_b32 v2, 0";
    for (code, expected) in [
        ("v_fma_mix_f32 v2, v4, 1.0, v5 op_sel_hi:[1,1,0]", 5f32.to_bits()),
        ("v_fma_mix_f32 v2, v4, 0x3c00, v5 op_sel_hi:[1,1,0]", 5f32.to_bits()),
        ("v_fma_mix_f32 v2, v4, 0x3c00, v5 op_sel_hi:[1,0,0]", 5f32.to_bits()),
        ("v_fma_mix_f32 v2, v4, 1.0, v5 op_sel:[0,1,0] op_sel_hi:[1,1,0]", 3f32.to_bits()),
        ("v_fma_mix_f32 v2, -4.0, v4, neg(0.5) op_sel:[0,1,0] op_sel_hi:[1,1,1]", (-32.5f32).to_bits()),
        ("v_fma_mix_f32 v2, 1.0, 1, 0 op_sel_hi:[0,1,0]", 0x3380_0000),
        ("v_fma_mix_f32 v2, 1.0, 0.15915494, 0 op_sel_hi:[0,1,0]", 0x3e23_0000),
        ("v_fma_mix_f32 v2, 1.0, 0.15915494, 0", 0x3e22_f983),
        ("v_fma_mixlo_f16 v2, v4, 2.0, 1.0 op_sel_hi:[1,1,0]", 0x4500),
        ("v_fma_mixhi_f16 v2, v4, 2.0, 1.0 op_sel_hi:[1,0,1]", 0x4500_0000),
        ("v_pk_add_f16 v2, v4, 1.0", 0x4800_4200),
        ("v_pk_add_f16 v2, v4, 1.0 op_sel_hi:[1,0]", 0x4880_4200),
        ("v_pk_add_u16 v2, v4, -1", 0x47ff_3fff),
        ("v_pk_add_u16 v2, v4, 1", 0x4800_4001),
        ("v_pk_add_u16 v2, v4, 1.0", 0x8780_4000),
        ("v_dot2_f32_f16 v2, v4, 4.0, 1.0", 9f32.to_bits()),
        ("v_dot2c_f32_f16 v2, 4.0, v4", 8f32.to_bits()),
        ("v_add_u16 v2, 1.0, v4", 0x4000),
        ("v_mad_u16 v2, 1.0, 1, 0 op_sel:[1,0,0,0]", 0x3f80),
        ("v_pack_b32_f16 v2, 1.0, 0xffff op_sel:[0,1,0]", 0xffff_3c00),
        ("v_cvt_f32_f16 v2, 0.5", 0.5f32.to_bits()),
        ("v_pk_mul_f32 v[6:7], v[4:5], 2.0 op_sel_hi:[1,0]\nv_mov_b32 v2, v7", 6f32.to_bits()),
        ("v_mov_b64 v[6:7], 1.0\nv_mov_b32 v2, v7", 0x3ff0_0000),
        ("v_mov_b64 v[6:7], -16\nv_mov_b32 v2, v7", u32::MAX),
        ("v_mov_b64 v[6:7], -17\nv_mov_b32 v2, v7", 0),
        ("s_ashr_i64 s[4:5], -17, 1\nv_mov_b32 v2, s5", u32::MAX),
        ("v_fract_f64 v[2:3], 0.1", 0),
        ("v_fract_f64 v[6:7], 0.1\nv_mov_b32 v2, v7", 0x3fb9_9999),
    ] {
        assert_lanes(&format!("{before}\n{code}"), |_| expected);
    }
}

/// A kernel that stores the sum of s4 and its workgroup's id, with the buffer's address preloaded.
fn preloading_kernel(header: &str) -> String {
    let assembly = format!(
        ".text\nk:\n{header}
        v_mov_b32 v1, s4
        v_add_u32 v1, s5, v1
        global_store_dword v0, v1, s[2:3]
        s_endpgm
        .amdhsa_kernel k
        .amdhsa_next_free_vgpr 2
        .amdhsa_next_free_sgpr 6
        .amdhsa_accum_offset 4
        .amdhsa_user_sgpr_kernarg_segment_ptr 1
        .end_amdhsa_kernel"
    );
    with_directives(&assembly, ".amdhsa_user_sgpr_kernarg_preload_length 3")
}

#[test]
fn preloaded_arguments_arrive_and_the_header_is_skipped() {
    let loads = "s_load_dwordx2 s[2:3], s[0:1], 0\ns_load_dword s4, s[0:1], 8\ns_waitcnt lgkmcnt(0)
        s_branch body\n.p2align 8\nbody:";
    for header in [&"s_nop 0\n".repeat(64), "s_trap 2\n.fill 63, 4, 0xbf800000", loads] {
        let assembly = preloading_kernel(header);
        let outcome = simulate(&assembly, &Launch::new("k", 3, 1, vec![buffer([0]), value(5)]));
        assert_eq!((words(&outcome, 0), outcome.executed.total), (vec![5 + 2], 3 * 4));
        let later = with_directives(&assembly, ".amdhsa_user_sgpr_kernarg_preload_offset 2");
        let outcome = simulate(&later, &Launch::new("k", 1, 1, vec![buffer([0]), buffer([0]), value(9)]));
        assert_eq!([words(&outcome, 0), words(&outcome, 1)], [[0], [9]]);
        let beyond = with_directives(&assembly, ".amdhsa_user_sgpr_kernarg_preload_offset 100");
        assert_stops(&beyond, &launch(), &["preloads more than"]);
    }
    assert_stops(&preloading_kernel(""), &launch(), &["256 bytes after its label"]);
}

#[test]
fn the_size_of_the_scratch_arrives_before_preloaded_arguments() {
    let assembly = file("", "").replace("k:", "k: s_endpgm\n.p2align 8\nv_mov_b32 v2, s2\nv_add_u32 v2, s3, v2");
    let directives = ".amdhsa_user_sgpr_private_segment_size 1
        .amdhsa_user_sgpr_kernarg_preload_length 1
        .amdhsa_user_sgpr_kernarg_preload_offset 2";
    let launch = Launch::new("k", 1, 64, vec![buffer(0..64), value(5)]);
    assert_eq!(words(&simulate(&with_directives(&assembly, directives), &launch), 0), [64 + 5; 64]);
}

#[test]
fn a_full_counter_waits_for_the_oldest_access() {
    for (load, later, capacity) in [
        ("ds_read_b32 v2, v1", "ds_read_b32 v3, v1\n", 15),
        ("ds_read_b32 v2, v1", "ds_write_b32 v1, v0\n", 15),
        ("global_load_dword v2, v1, s[2:3]", "global_load_dword v3, v1, s[2:3]\ns_nop 0\n", 63),
        ("scratch_load_dword v2, off, off", "global_store_dword v1, v0, s[2:3]\n", 63),
    ] {
        let body = |count| format!("{load}\ns_nop 0\n{}v_mov_b32 v4, v2", later.repeat(count));
        assert_stops(&file(&body(capacity - 1), ""), &launch(), &["v2 is read before"]);
        outcome(&body(capacity));
    }
    // Scalar loads complete in any order, so a full counter says nothing of any one of them.
    let scalar = format!("s_load_dword s4, s[2:3], 0\n{}s_mov_b32 s5, s4", "ds_read_b32 v3, v1\n".repeat(20));
    assert_stops(&file(&scalar, ""), &launch(), &["s4 is read before"]);
}

#[test]
fn results_saturate_in_the_mode_for_it() {
    // The largest f16 and, above it, minus infinity; the f32 values 1e6, minus infinity and NaN.
    let before =
        "v_mov_b32 v4, 0xfc007bff\nv_mov_b32 v5, 1e6\nv_mov_b32 v6, 0xff800000\nv_mov_b32 v7, -1\nv_mov_b32 v2, 0";
    let mfma = "s_nop 1\nv_mfma_f32_4x4x1_16b_f32 v[8:11], v5, v6, 0\ns_nop 7\nv_mov_b32 v2, v8";
    for (code, ordinary, saturated) in [
        ("v_add_f16 v2, v4, v4", 0x7c00, 0x7bff),
        ("v_mul_f16 v2, -2.0, v4", 0xfc00, 0xfbff),
        ("v_pk_mul_f16 v2, v4, 2.0 op_sel_hi:[1,0]", 0xfc00_7c00, 0xfc00_7bff),
        ("v_cvt_f16_f32 v2, v5", 0x7c00, 0x7bff),
        ("v_cvt_f16_f32 v2, v6", 0xfc00, 0xfc00),
        ("v_cvt_f16_u16 v2, v7", 0x7c00, 0x7bff),
        ("v_fma_mixhi_f16 v2, v4, 2.0, 0 op_sel_hi:[1,0,0]", 0x7c00_0000, 0x7bff_0000),
        ("v_fma_mixlo_f16 v2, v4, 2.0, 0 op_sel:[1,0,0] op_sel_hi:[1,0,0]", 0xfc00, 0xfc00),
        ("v_rcp_f16 v2, 0", 0x7c00, 0x7c00),
        ("v_rcp_f16 v2, 1", 0x7c00, 0x7bff),
        ("v_mul_f32 v2, 0x7f000000, v5", 0x7f80_0000, 0x7f80_0000),
        ("v_cvt_pk_fp8_f32 v2, v5, v6", 0x8080, 0xff7f),
        ("v_cvt_pk_bf8_f32 v2, v7, -v5 op_sel:[0,0,1]", 0x8080_0000, 0xff80_0000),
        (mfma, 0xff80_0000, 0xff7f_ffff),
    ] {
        let body = format!("{before}\n{code}");
        let set = |bit| format!("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 23, 1), {bit}\ns_nop 1\n");
        assert_lanes(&format!("{}{}{body}", set(1), set(0)), |_| ordinary);
        assert_lanes(&format!("{}{body}", set(1)), |_| saturated);
        let by_descriptor = with_directives(&file(&body, ""), ".amdhsa_fp16_overflow 1");
        assert_eq!(words(&simulate(&by_descriptor, &launch()), 0), [saturated; 64], "{code}");
    }
}

#[test]
fn a_directive_that_is_not_modelled_is_an_error_that_says_so() {
    for (directive, phrase) in [
        (".amdhsa_exception_int_div_zero 1", "does not model `.amdhsa_exception_int_div_zero`"),
        (".amdhsa_system_sgpr_workgroup_info 1", "does not model"),
        (".amdhsa_wavefront_size32 1", "for gfx942 has no `.amdhsa_wavefront_size32`"),
        (".amdhsa_named_barrier_count 1", "does not model the directive `.amdhsa_named_barrier_count`"),
        (".amdhsa_accum_offset 4", "given twice"),
        (".amdhsa_user_sgpr_count 1", "asks for 2 user SGPRs"),
    ] {
        assert_stops(&with_directives(&file("", ""), directive), &launch(), &[phrase]);
    }
    for (directive, phrase) in [
        (".section .debug_info\n.org 8", "`.org`: Regatta does not model it"),
        (".text\n.fill 1, 4, 0xbf810000", "does not model data in the code"),
    ] {
        assert_stops(&format!("{}\n{directive}", file("", "")), &launch(), &[phrase]);
    }
    let harmless = with_directives(&file("", ""), ".amdhsa_exception_int_div_zero 0\n.amdhsa_reserve_vcc 0");
    simulate(&format!("{harmless}\n.section .debug_info\n.uleb128 7"), &launch());
}

#[test]
fn a_read_past_lds_gives_zeros_and_one_warning() {
    let body = "v_mov_b32 v3, 0x3fc
        ds_write_b32 v3, v3
        s_mov_b32 s4, 2
        again: ds_read_b64 v[4:5], v1 offset:1020
        s_waitcnt lgkmcnt(0)
        v_add_u32 v2, v4, v5
        s_sub_u32 s4, s4, 1
        s_cbranch_scc0 again";
    let outcome = regatta::sim::run(&file(body, ""), &Launch { groups: [2, 1, 1], ..launch() }).unwrap();
    assert_eq!(words(&outcome, 0)[..3], [0x3fc, 0, 0]);
    let [warning] = &outcome.warnings[..] else { panic!("{:?}", outcome.warnings) };
    assert_eq!(warning.line, 10);
    assert!(warning.message.contains("8 bytes at offset 1020 is outside the workgroup's LDS"), "{warning:?}");
    assert_stops(&file("ds_add_rtn_u32 v2, v1, v0 offset:1020", ""), &launch(), &["outside the workgroup's LDS"]);
}
