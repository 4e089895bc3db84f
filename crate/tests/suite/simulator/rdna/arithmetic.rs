//! The expected values follow from AMD's pseudo-code.

use super::{GFX11, GFX12, assert_lanes, assert_refused};

const QUIET_NAN: u32 = 0x7fc0_0000;
const SIGNALLING_NAN: u32 = 0x7f80_0001;
const ONE: u32 = 1f32.to_bits();
const TWO: u32 = 2f32.to_bits();
const THREE: u32 = 3f32.to_bits();

/// v3 to v5 and s4 to s6 hold the sources, and v2 holds 0xaaaabbbb.
#[track_caller]
fn gives(gpu: &str, lines: &str, sources: &[u32], expected: u32) {
    let mut body = String::from("v_mov_b32 v2, 0xaaaabbbb\n");
    for (index, bits) in sources.iter().enumerate() {
        body += &format!("v_mov_b32 v{}, {bits:#x}\ns_mov_b32 s{}, {bits:#x}\n", index + 3, index + 4);
    }
    assert_lanes(gpu, &format!("{body}{{wait}}\n{lines}"), |_| expected);
}

#[test]
fn a_result_of_16_bits_keeps_the_other_half() {
    gives(GFX11, "v_add_f16 v2.l, v3.h, v3.l", &[0x3c00_4000], 0xaaaa_4200);
    gives(GFX11, "v_sub_f16 v2.h, -v3.h, v3.l", &[0x3c00_4000], 0xc200_bbbb);
    gives(GFX12, "v_cvt_f16_f32 v2, v3", &[ONE], 0xaaaa_3c00);
    gives(GFX11, "v_cvt_f32_f16 v2, v3.h", &[0x3c00_4000], ONE);
    gives(GFX11, "v_fmac_f16 v3.h, v4.l, v4.l\nv_mov_b32 v2, v3", &[0x3c00_1234, 0x4000], 0x4500_1234);
    gives(GFX11, "v_mov_b16 v2.h, v3.l", &[0x1234_5678], 0x5678_bbbb);
    gives(GFX11, "v_not_b16 v2.l, v3.h", &[0x1234_5678], 0xaaaa_edcb);
    gives(GFX11, "v_xor_b16 v2.l, v3.h, v3.l", &[0x1234_5678], 0xaaaa_444c);
    gives(GFX11, "v_cndmask_b16 v2.h, v3.l, v3.h, s5", &[0x1234_5678, u32::MAX], 0x1234_bbbb);
    gives(GFX11, "v_swap_b16 v2.l, v2.h", &[], 0xbbbb_aaaa);
    gives(GFX11, "v_cvt_i32_i16 v2, v3.h", &[0x8000_0001], 0xffff_8000);
    gives(GFX11, "v_cmp_lt_u16 vcc_lo, v3.h, v3.l\nv_cndmask_b32 v2, 0, 1, vcc_lo", &[0x0001_0002], 1);
}

#[test]
fn the_halves_of_a_pair_read_before_they_write() {
    let digest = "v_lshl_or_b32 v2, v3, 4, v4";
    gives(GFX12, &format!("v_dual_mov_b32 v3, v4 :: v_dual_mov_b32 v4, v3\n{digest}"), &[1, 2], 0x21);
    let constant = "v_dual_fmaak_f32 v2, v3, v4, 0x3f800000 :: v_dual_and_b32 v3, 0, v5";
    gives(GFX11, constant, &[ONE, TWO], THREE);
    let selection = "s_mov_b32 vcc_lo, -1\nv_dual_fmac_f32 v3, v4, v4 :: v_dual_cndmask_b32 v2, 0, v3";
    gives(GFX11, selection, &[ONE, TWO], ONE);
}

#[test]
fn nans_lose_or_win_by_the_generation_and_the_name() {
    gives(GFX11, "v_max_f32 v2, v3, v4", &[SIGNALLING_NAN, ONE], QUIET_NAN);
    gives(GFX12, "v_max_num_f32 v2, v3, v4", &[SIGNALLING_NAN, ONE], ONE);
    gives(GFX12, "v_pk_min_num_f16 v2, v3, v4", &[0x7c01_3c00, 0x4000_7c01], 0x4000_3c00);
    gives(GFX12, "v_maximum_f32 v2, v3, v4", &[ONE, QUIET_NAN], QUIET_NAN);
    gives(GFX12, "v_minimum_f32 v2, v3, v4", &[0, 1 << 31], 1 << 31);
    gives(GFX12, "v_minmax_num_f32 v2, v3, v4, v5", &[THREE, TWO, SIGNALLING_NAN], TWO);
    gives(GFX12, "v_maximumminimum_f32 v2, v3, v4, v5", &[ONE, THREE, TWO], TWO);
    gives(GFX11, "v_maxmin_i32 v2, v3, v4, v5", &[u32::MAX, 3, 7], 3);
    gives(GFX11, "v_minmax_u32 v2, v3, v4, v5", &[u32::MAX, 3, 2], 3);
    gives(GFX12, "v_add_f32 v2, v3, v3 clamp", &[QUIET_NAN], 0);
}

#[test]
fn the_scalar_unit_has_floats_and_wide_integers() {
    let scalar = |gpu, line: &str, sources: &[u32], expected| {
        gives(gpu, &format!("{line}\n{{wait}}\nv_mov_b32 v2, s6"), sources, expected);
    };
    scalar("gfx1151", "s_fmac_f32 s6, s4, s5", &[ONE, TWO, ONE], THREE);
    scalar(GFX12, "s_fmamk_f32 s6, s4, 0x40000000, s5", &[ONE, ONE], THREE);
    scalar(GFX12, "s_add_f16 s6, s4, s5", &[0x1111_3c00, 0x4000, u32::MAX], 0x4200);
    scalar(GFX12, "s_cvt_hi_f32_f16 s6, s4", &[0x4000_3c00], TWO);
    scalar(GFX12, "s_cvt_i32_f32 s6, s4", &[(-2.5f32).to_bits()], -2i32 as u32);
    scalar(GFX12, "s_cmp_nge_f32 s4, s5\ns_cselect_b32 s6, 1, 0", &[QUIET_NAN, ONE], 1);
    scalar(GFX12, "s_mov_b32 exec_lo, 0\nv_s_rcp_f32 s6, -s4\ns_mov_b32 exec_lo, -1", &[TWO], (-0.5f32).to_bits());
    scalar(GFX12, "s_mul_u64 s[4:5], s[4:5], s[4:5]\ns_mov_b32 s6, s5", &[0x8000_0000, 1], 0x4000_0000);
    scalar(GFX12, "s_add_nc_u64 s[4:5], s[4:5], 1\ns_mov_b32 s6, s5", &[u32::MAX, 1], 2);
    scalar(GFX11, "s_pack_hl_b32_b16 s6, s4, s5", &[0x1111_2222, 0x3333_4444], 0x4444_1111);
}

#[test]
fn instructions_set_the_mode() {
    gives(GFX11, "s_round_mode 1\nv_add_f32 v2, v3, v4", &[ONE, 1], ONE + 1);
    gives(GFX12, "s_round_mode 1\ns_add_f32 s6, s4, s5\n{wait}\nv_mov_b32 v2, s6", &[ONE, 1], ONE + 1);
    gives(GFX11, "s_denorm_mode 12\nv_add_f32 v2, v3, v3", &[1], 0);
    let read = "s_getreg_b32 s6, hwreg(1)\n{wait}\nv_mov_b32 v2, s6";
    gives(GFX11, read, &[], 0x3f0);
    gives(GFX12, read, &[], 0xf0);
}

#[test]
fn dot_products_choose_signs_and_formats() {
    gives(GFX11, "v_dot4_i32_iu8 v2, v3, v4, 1", &[0xff, 0xfe], 255 * 254 + 1);
    gives(GFX11, "v_dot4_i32_iu8 v2, v3, v4, 1 neg_lo:[1,0,0]", &[0xff, 0xfe], -253i32 as u32);
    gives(GFX11, "v_dot8_i32_iu4 v2, v3, v4, v5 neg_lo:[1,1,0] clamp", &[0xf0, 0xe0, 0x7fff_fffe], 0x7fff_ffff);
    gives(GFX11, "v_dot2_f16_f16 v2.h, v3, v3, v3.h", &[0x3c00_4000], 0x4600_bbbb);
    let swapped = "v_dot2_f32_f16 v2, v3, v4, 0 op_sel:[1,0,0] op_sel_hi:[0,1,1] neg_hi:[1,0,0]";
    gives(GFX11, swapped, &[0x4200_3c00, 0x3c00_4000], 5f32.to_bits());
    gives(GFX11, "v_cvt_pk_norm_i16_f16 v2, v3.h, v3.l", &[0x3800_c000], 0x8001_4000);
    gives(GFX12, "v_dot2_bf16_bf16 v2, v3, v3, v4", &[0x3f80_4000, 0x3f80], 0xaaaa_40c0);
    gives(GFX12, "v_dot4_f32_fp8_bf8 v2, v3, v4, v5", &[0x3800_0000, 0x4000_0000, ONE], THREE);
    gives(GFX12, "v_cvt_f32_fp8 v2, v3 byte_sel:1", &[0x3800], ONE);
    gives(GFX12, "v_cvt_pk_f32_bf8 v[4:5], v3 op_sel:[1,0]\nv_mov_b32 v2, v5", &[0x4000_0000], TWO);
    gives(GFX11, "v_fma_dx9_zero_f32 v2, v3, v4, v5", &[0, QUIET_NAN, TWO], TWO);
    gives(GFX11, "v_pk_fmac_f16 v3, v4, v4\nv_mov_b32 v2, v3", &[0, 0x4000_4200], 0x4400_4880);
    assert_refused(GFX11, "v_mullit_f32 v2, v0, v0, v0", "does not model v_mullit_f32");
}
