//! Modifiers, float modes and the instructions whose definitions are easy to get wrong.

use regatta::sim::alu;
use regatta::target::{Modifiers, Op, SourceModifiers};

use super::lanes;

/// Runs lines of code with v4, v5 and v6 set, and v2 at first 0x11112222.
#[track_caller]
fn check(code: &str, [a, b, c]: [u32; 3], expected: u32) {
    let body = format!("v_mov_b32 v2, 0x11112222\nv_mov_b32 v4, {a}\nv_mov_b32 v5, {b}\nv_mov_b32 v6, {c}\n{code}");
    let found = lanes(&body)[63];
    assert_eq!(found, expected, "{code} gives {found:#x}, not {expected:#x}");
}

#[test]
fn integers() {
    check("v_perm_b32 v2, v4, v5, v6", [0x8877_6655, 0x4433_2211, 0x0b0c_0700], 0xff00_8811);
    check("v_alignbit_b32 v2, v4, v5, 8", [0xaabb_ccdd, 0x1122_3344, 0], 0xdd11_2233);
    check("v_alignbit_b32 v2, v4, v5, 32", [1, 2, 0], 2);
    check("v_bfe_i32 v2, v4, 4, 8", [0x0f80, 0, 0], -8i32 as u32);
    check("v_bfe_i32 v2, v4, 4, 32", [u32::MAX, 0, 0], 0);
    check("v_ffbh_i32 v2, v4", [0xffff_0000, 0, 0], 16);
    check("v_mul_hi_i32_i24 v2, v4, v5", [0x80_0000, 0x7f_ffff, 0], 0xffff_c000);
    check("v_sub_u32 v2, v4, v5 clamp", [1, 2, 0], 0);
    check("v_add_i32 v2, v4, v5 clamp", [0x7fff_ffff, 2, 0], 0x7fff_ffff);
    check("v_dot4_i32_i8 v2, v4, v5, v6", [0xff02_0304, 0x0501_01ff, 100], 96);
    check("v_lerp_u8 v2, v4, v5, v6", [0xff01_0200, 0xfe02_0300, 0x0100_0100], 0xff01_0300);
    check("v_lshl_add_u64 v[2:3], v[4:5], 5, 0", [3, 0, 0], 3);
    check("s_bfe_i32 s4, 64, 0x40003\nv_mov_b32 v2, s4", [0; 3], -8i32 as u32);
    check("s_mov_b64 s[4:5], 0xfffffff0\nv_mov_b32 v2, s5", [0; 3], 0);
    check("s_mov_b32 s4, -1\ns_cmpk_eq_u32 s4, 0xffff\nv_mov_b32 v2, src_scc", [0; 3], 0);
    check("s_mov_b32 s4, -1\ns_cmpk_eq_i32 s4, 0xffff\nv_mov_b32 v2, src_scc", [0; 3], 1);
}

#[test]
fn halves_of_registers() {
    check("v_add_u16 v2, v4, v5", [0x5_ffff, 2, 0], 1);
    check("v_mad_u16 v2, v4, v5, v6", [3, 4, 5], 0x1111_0011);
    check("v_mad_legacy_u16 v2, v4, v5, v6", [3, 4, 5], 17);
    check("v_mad_u16 v2, v4, v5, v6 op_sel:[1,0,0,1]", [0x3_0000, 4, 5], 0x0011_2222);
    check(
        "v_add_u32_sdwa v2, sext(v4), v5 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src0_sel:BYTE_2",
        [0xf0_0000, 1, 0],
        0xffff_f100,
    );
    check("v_mov_b32_sdwa v2, v4 dst_sel:BYTE_2 dst_unused:UNUSED_PRESERVE", [0xabc, 0, 0], 0x11bc_2222);
    check("v_pk_sub_i16 v2, v4, v5 op_sel:[1,0] op_sel_hi:[0,1] clamp", [0x8000_0009, 0x0002_0001, 0], 0x0007_8000);
    check("v_pk_add_f16 v2, v4, 1.0 op_sel_hi:[1,0] neg_hi:[1,0]", [0x4400_4000, 0, 0], 0xc200_4200);
    check("v_pk_add_f16 v2, v4, 1.0", [0x4400_4000, 0, 0], 0x4400_4200);
    check("v_pk_mov_b32 v[2:3], v[4:5], v[6:7] op_sel:[1,0]\nv_lshl_or_b32 v2, v3, 4, v2", [1, 2, 3], 0x32);
    check(
        "v_fma_mixhi_f16 v2, -v4, v5, v6 op_sel:[1,0,0] op_sel_hi:[1,0,0]",
        [0x4000_0000, 3f32.to_bits(), 0],
        0xc600_2222,
    );
}

#[test]
fn floats() {
    let (one, nan, signalling) = (1f32.to_bits(), 0x7fc0_0000, 0x7f80_0001);
    check("v_max_f32 v2, v4, v5", [nan, one, 0], one);
    check("v_max_f32 v2, v4, v5", [signalling, one, 0], nan);
    check("v_min_f32 v2, v4, v5", [0, 1 << 31, 0], 1 << 31);
    check("v_add_f32 v2, -|v4|, neg(2.0)", [one, 0, 0], (-3f32).to_bits());
    check("v_add_f32 v2, v4, v4 clamp", [one, 0, 0], one);
    check("v_fract_f32 v2, v4", [(-1e-20f32).to_bits(), 0, 0], one - 1);
    check("v_cvt_u32_f32 v2, v4", [(-3f32).to_bits(), 0, 0], 0);
    check("v_cvt_f16_f32 v2, v4", [65520f32.to_bits(), 0, 0], 0x7c00);
    check("v_cvt_pkrtz_f16_f32 v2, v4, v5", [1e9f32.to_bits(), 1.9999f32.to_bits(), 0], 0x3fff_7bff);
    check("v_cvt_pk_fp8_f32 v2, v4, v5", [240f32.to_bits(), (-1.0625f32).to_bits(), 0], 0x1111_c07f);
    check("v_cvt_f32_bf8 v2, v4", [0x7f, 0, 0], 57344f32.to_bits());
    check("v_rcp_f32 v2, v4", [1, 0, 0], f32::INFINITY.to_bits());
    check("v_cos_f32 v2, v4", [0.75f32.to_bits(), 0, 0], 0);
    check(
        "v_mov_b64 v[4:5], 0\nv_fmac_f64 v[4:5], 0x40080000, v[4:5]\nv_add_f64 v[2:3], v[4:5], 0.5\nv_mov_b32 v2, v3",
        [0; 3],
        0x3fe0_0000,
    );
    check("v_cmp_class_f32 vcc, v4, v5\nv_addc_co_u32 v2, vcc, 0, v6, vcc", [0x8000_0001, 1 << 4, 0], 1);
    check("v_cmp_nlt_f32 vcc, v4, v5\nv_addc_co_u32 v2, vcc, 0, v6, vcc", [nan, 0, 0], 1);
    check("v_add_f32 v2, v4, v5", [1, 2, 0], 3);
    check("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 0\nv_add_f32 v2, v4, v5", [1, 2, 0], 0);
}

fn apply(op: Op, negates_first: bool, sources: [u64; 3]) -> (u64, bool) {
    let first = if negates_first { SourceModifiers::NEG } else { SourceModifiers::empty() };
    alu::vector(op, &Modifiers::default(), [first], sources, 0)
}

#[test]
fn the_division_sequence_gives_the_ieee_quotient() {
    let mut random = fastrand::Rng::with_seed(1);
    let edges = [0, 1, 0x7f_ffff, 0x80_0000, 0x3f80_0000, 0x7f7f_ffff, 0x7f80_0000, 0x7fc0_0000, 0x8000_0003];
    let mut pick = || if random.u8(..) < 40 { edges[random.usize(..edges.len())] } else { random.u32(..) };
    let pairs: Vec<[u32; 2]> = (0..64 * 200).map(|_| [pick(), pick()]).collect();
    let body = "v_lshlrev_b32 v3, 3, v0
        s_lshl_b32 s4, s4, 9
        v_add_u32 v3, s4, v3
        global_load_dwordx2 v[4:5], v3, s[2:3]
        s_waitcnt vmcnt(0)
        v_div_scale_f32 v6, s[6:7], v5, v5, v4
        v_rcp_f32 v7, v6
        v_div_scale_f32 v8, vcc, v4, v5, v4
        v_fma_f32 v9, -v6, v7, 1.0
        v_fmac_f32 v7, v9, v7
        v_mul_f32 v9, v8, v7
        v_fma_f32 v10, -v6, v9, v8
        v_fmac_f32 v9, v10, v7
        v_fma_f32 v6, -v6, v9, v8
        v_div_fmas_f32 v6, v6, v7, v9
        v_div_fixup_f32 v6, v6, v5, v4
        global_store_dword v3, v6, s[2:3]
        s_endpgm";
    let assembly = super::file(body, "").replace("k:\n", "k:\ns_mov_b32 s4, s2\n");
    let launch = regatta::sim::Launch::new("k", 200, 64, vec![crate::support::buffer(pairs.concat())]);
    let results = crate::support::words(&crate::support::simulate(&assembly, &launch), 0);
    for ([n, d], result) in pairs.into_iter().zip(results.chunks(2)) {
        let quotient = f32::from_bits(n) / f32::from_bits(d);
        let expected = if quotient.is_nan() { 0x7fc0_0000 } else { quotient.to_bits() };
        assert_eq!(result[0], expected, "{n:#x} / {d:#x}");
    }
}

#[test]
fn one_lane_can_be_computed_alone() {
    assert_eq!(apply(Op::v_subb_co_u32, false, [5, 5, 1]), (u32::MAX.into(), true));
    assert_eq!(apply(Op::v_mul_f64, true, [2f64.to_bits(), 4f64.to_bits(), 0]).0, (-8f64).to_bits());
    // 1 + 2^-11 is a tie between two halves, which the tiny addend must break.
    assert_eq!(apply(Op::v_fma_f16, false, [0x3e00, 0x3956, 1]).0, 0x3c01);
    let two_over_pi = f64::from_bits(apply(Op::v_trig_preop_f64, false, [1f64.to_bits(), 0, 0]).0);
    assert!((two_over_pi - std::f64::consts::FRAC_2_PI).abs() < 2e-16);
}
