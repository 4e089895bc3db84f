//! DPP, permutes and MFMA.

use super::{assert_lanes, lanes};

const OLD: u32 = 999;

/// The lane that a lane reads, if any.
type Mapping = Box<dyn Fn(u32) -> Option<u32>>;

fn controls() -> Vec<(String, Mapping)> {
    let in_row = |lane: u32, position: u32| (position < 16).then(|| lane / 16 * 16 + position);
    let mut controls: Vec<(String, Mapping)> = vec![
        ("quad_perm:[3,3,0,1]".into(), Box::new(|lane| Some(lane / 4 * 4 + [3, 3, 0, 1][lane as usize % 4]))),
        ("wave_shl:1".into(), Box::new(|lane| Some(lane + 1).filter(|&from| from < 64))),
        ("wave_rol:1".into(), Box::new(|lane| Some((lane + 1) % 64))),
        ("wave_shr:1".into(), Box::new(|lane| lane.checked_sub(1))),
        ("wave_ror:1".into(), Box::new(|lane| Some((lane + 63) % 64))),
        ("row_mirror".into(), Box::new(move |lane| in_row(lane, 15 - lane % 16))),
        ("row_half_mirror".into(), Box::new(|lane| Some(lane / 8 * 8 + 7 - lane % 8))),
        ("row_bcast:15".into(), Box::new(|lane| [None, Some(15), Some(31), Some(47)][lane as usize / 16])),
        ("row_bcast:31".into(), Box::new(|lane| (lane > 31).then_some(31))),
    ];
    for n in 1..16 {
        controls.push((format!("row_shl:{n}"), Box::new(move |lane| in_row(lane, lane % 16 + n))));
        controls.push((format!("row_shr:{n}"), Box::new(move |lane| in_row(lane, (lane % 16).wrapping_sub(n)))));
        controls.push((format!("row_ror:{n}"), Box::new(move |lane| in_row(lane, (lane + 16 - n) % 16))));
        controls.push((format!("row_newbcast:{n}"), Box::new(move |lane| in_row(lane, n))));
    }
    controls
}

#[test]
fn every_dpp_control_with_masks_and_inactive_lanes() {
    const EXEC: u32 = 0xfbff_7fdd;
    let is_active = |lane: u32| lane < 32 || EXEC >> (lane - 32) & 1 != 0;
    for (control, source) in controls() {
        for (rows, banks, bound) in [(15, 15, ""), (15, 15, "bound_ctrl:0"), (0b1010, 0b0111, "bound_ctrl:1")] {
            let body = format!(
                "v_mov_b32 v2, {OLD}\ns_mov_b32 exec_hi, {EXEC}\ns_nop 0
                v_add_u32_dpp v2, v0, v1 {control} row_mask:{rows} bank_mask:{banks} {bound}"
            );
            assert_lanes(&body, |lane| {
                let is_enabled = is_active(lane) && rows >> (lane / 16) & 1 != 0 && banks >> (lane % 16 / 4) & 1 != 0;
                let read = source(lane).filter(|&from| is_active(from)).or((!bound.is_empty()).then_some(0));
                read.filter(|_| is_enabled).map_or(OLD, |read| read + 4 * lane)
            });
        }
    }
}

#[test]
fn permutes_swizzles_and_lane_moves() {
    assert_lanes("ds_bpermute_b32 v2, v1, v0 offset:12", |lane| (lane + 3) % 64);
    assert_lanes("ds_permute_b32 v2, v1, v0 offset:12", |lane| (lane + 61) % 64);
    assert_lanes("v_mov_b32 v2, 7\ns_mov_b64 exec, 3\nds_bpermute_b32 v2, v1, v1 offset:4", |lane| {
        [4, 0, 7][lane.min(2) as usize]
    });
    assert_lanes("ds_swizzle_b32 v2, v0 offset:swizzle(SWAP,16)", |lane| lane ^ 16);
    assert_lanes("ds_swizzle_b32 v2, v0 offset:swizzle(REVERSE,8)", |lane| lane ^ 7);
    assert_lanes("ds_swizzle_b32 v2, v0 offset:swizzle(BROADCAST,8,3)", |lane| lane / 8 * 8 + 3);
    assert_lanes("ds_swizzle_b32 v2, v0 offset:swizzle(QUAD_PERM,1,0,3,2)", |lane| lane ^ 1);
    assert_lanes("ds_swizzle_b32 v2, v0 offset:swizzle(BITMASK_PERM,\"01pip\")", |lane| (lane & 0x27 | 8) ^ 2);
    assert_lanes("ds_swizzle_b32 v2, v0 offset:swizzle(ROTATE,0,5)", |lane| lane & 32 | ((lane + 5) % 32));
    assert_eq!(lanes("ds_swizzle_b32 v2, v0 offset:swizzle(FFT,0)")[..4], [0, 16, 8, 24]);
    assert_lanes(
        "s_mov_b64 exec, 0x60\nv_readfirstlane_b32 s4, v1\ns_mov_b64 exec, -1\ns_nop 0\nv_mov_b32 v2, s4",
        |_| 20,
    );
    assert_lanes(
        "v_mov_b32 v2, 0\ns_mov_b64 exec, 0\nv_writelane_b32 v2, 9, 40",
        |lane| if lane == 40 { 9 } else { 0 },
    );
    assert_lanes("v_mbcnt_lo_u32_b32 v2, -1, 0\nv_mbcnt_hi_u32_b32 v2, 5, v2", |lane| {
        lane.min(32) + u32::from(lane > 32) + u32::from(lane > 34)
    });
    assert_lanes("v_mov_b32 v2, 1\nv_mov_b32 v3, 2\ns_mov_b64 exec, 1\nv_swap_b32 v3, v2", |lane| {
        if lane == 0 { 2 } else { 1 }
    });
    assert_lanes("v_mov_b32 v7, v1\ns_set_gpr_idx_on 3, gpr_idx(SRC0)\nv_mov_b32 v2, v4\ns_set_gpr_idx_off", |lane| {
        4 * lane
    });
}

/// With A[i][k] = i + k, B[k][j] = j - k and C = 2, every element of the product is different and exact.
#[test]
fn mfma_layouts() {
    for (name, size, depth) in
        [("32x32x8_f16", 32, 8), ("16x16x16_f16", 16, 16), ("32x32x2_f32", 32, 2), ("16x16x4_f32", 16, 4)]
    {
        let (per_lane, results) = (size * depth / 64, size * size / 64);
        let mut body = format!("v_and_b32 v12, {}, v0\nv_lshrrev_b32 v13, {}, v0\n", size - 1, i32::ilog2(size));
        for element in 0..per_lane {
            body += &format!("v_mad_u32_u24 v14, v13, {per_lane}, {element}\n");
            for (first, op) in [(4, "v_add_u32"), (6, "v_sub_u32")] {
                let (to, half) = (first + element / 2, element % 2);
                body += &format!("{op} v15, v12, v14\nv_cvt_f32_i32 v15, v15\n");
                body += &match per_lane {
                    1 => format!("v_mov_b32 v{to}, v15\n"),
                    _ => format!("v_cvt_f16_f32_sdwa v{to}, v15 dst_sel:WORD_{half}\n"),
                };
            }
        }
        let factors = if per_lane == 1 { "v4, v6" } else { "v[4:5], v[6:7]" };
        body += &format!("s_nop 1\nv_mfma_f32_{name} a[0:{}], {factors}, 2.0\ns_nop 15\ns_nop 1\n", results - 1);
        for register in 0..results {
            assert_lanes(&format!("{body}v_accvgpr_read_b32 v2, a{register}"), |lane| {
                let (row, column) = (8 * (register / 4) + 4 * (lane as i32 / size) + register % 4, lane as i32 % size);
                ((2 + (0..depth).map(|k| (row + k) * (column - k)).sum::<i32>()) as f32).to_bits()
            });
        }
    }
}
