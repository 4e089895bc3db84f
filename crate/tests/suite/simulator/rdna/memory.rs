use regatta::sim::Launch;

use super::{GFX11, GFX12, assert_lanes, assert_refused, file};
use crate::support::{buffer, simulate, words};

#[test]
fn a_load_of_16_bits_keeps_the_other_half() {
    let loaded = |line: &str| format!("v_mov_b32 v2, 0xaaaabbbb\n{line}");
    assert_lanes(GFX11, &loaded("global_load_d16_b16 v2, v1, s[2:3]"), |lane| 0xaaaa_0000 + 1000 + lane);
    assert_lanes(GFX12, &loaded("global_load_d16_hi_u8 v2, v1, s[2:3] offset:1"), |lane| {
        (1000 + lane) >> 8 << 16 | 0xbbbb
    });
}

#[test]
fn scalar_loads_take_bytes_and_three_words() {
    let loaded = |line: &str| format!("{line}\n{{wait}}\nv_mov_b32 v2, s6");
    assert_lanes(GFX12, &loaded("s_load_i8 s6, s[2:3], 0x0"), |_| 0xffff_ffe8);
    assert_lanes(GFX12, &loaded("s_load_u8 s6, s[2:3], 0x7d"), |_| 4);
    assert_lanes(GFX12, &loaded("s_load_u16 s6, s[2:3], 0x4"), |_| 1001);
    assert_lanes(GFX12, &loaded("s_load_b96 s[4:6], s[2:3], 0x74"), |_| 1031);
    assert_refused(GFX12, "s_load_u8 s6, s[2:3], 0x80", "outside");
}

#[test]
fn a_buffer_resource_chooses_its_range_check() {
    let load = |mode: u32, stride: u32, records: u32, address: &str| {
        format!(
            "s_mov_b32 s4, s2
             s_or_b32 s5, s3, {:#x}
             s_mov_b32 s6, {records}
             s_mov_b32 s7, {:#x}
             buffer_load_b32 v2, {address}",
            stride << 16,
            mode << 28 | 0x4000
        )
    };
    let first = |count: u32| move |lane: u32| if lane < count { 1000 + lane } else { 0 };
    let (by_offset, by_index) = ("v1, s[4:7], null offen", "v0, s[4:7], null idxen");
    for gpu in [GFX11, GFX12] {
        assert_lanes(gpu, &load(0, 4, 5, by_index), first(5));
        assert_lanes(gpu, &load(0, 14, 5, by_offset), first(3));
        assert_lanes(gpu, &load(1, 14, 5, by_offset), first(32));
        assert_lanes(gpu, &load(2, 0, 1, by_offset), first(32));
        assert_lanes(gpu, &load(2, 0, 0, by_offset), first(0));
        assert_lanes(gpu, &load(3, 0, 22, by_offset), first(5));
    }
    assert_refused(GFX11, &load(3, 0x4000, 22, by_offset), "swizzled");
}

#[test]
fn scratch_adds_both_registers() {
    let body = |vector: i32, scalar: i32| {
        format!(
            "scratch_store_b32 off, v0, off offset:8\nv_mov_b32 v3, {vector}\ns_mov_b32 s4, {scalar}\n{{wait}}\nscratch_load_b32 v2, v3, s4"
        )
    };
    assert_lanes(GFX11, &body(4, 4), |lane| lane);
    assert_lanes(GFX12, &body(-4, 12), |lane| lane);
    assert_refused(GFX11, &body(-4, 12), "outside the lane's scratch");
    assert_lanes(GFX12, &body(6, 2), |lane| lane);
    assert_refused(GFX11, &body(6, 2), "carries");
}

#[test]
fn the_new_atomics_subtract_and_compare() {
    let in_lds =
        |line: &str| format!("ds_store_b32 v1, v0\nv_mov_b32 v3, 9\nv_mov_b32 v4, 5\n{line}\nds_load_b32 v2, v1");
    assert_lanes(GFX11, &in_lds("ds_cmpstore_b32 v1, v3, v4"), |lane| if lane == 5 { 9 } else { lane });
    assert_lanes(GFX12, &in_lds("ds_sub_clamp_u32 v1, v3"), |lane| lane.saturating_sub(9));
    assert_lanes(GFX12, &in_lds("ds_cond_sub_u32 v1, v3"), |lane| if lane < 9 { lane } else { lane - 9 });
    assert_lanes(GFX11, "global_load_addtid_b32 v2, s[2:3]", |lane| 1000 + lane);
}

/// Composable Kernel reads a tile of 16 by 16 with these addresses, so that each lane gets eight elements of a column.
#[test]
fn a_transposing_load_gives_each_lane_a_column() {
    let element = |row: u32, column: u32| 16 * row + column;
    let wanted = |lane: u32, index: u32| element(lane / 16 * 8 + index, lane % 16);
    for (bytes, load) in [(1, "global_load_tr_b64 v[4:5]"), (2, "global_load_tr_b128 v[4:7]")] {
        let run = 4 * bytes;
        let first = |lane: u32| element(lane / (2 * run) * run + lane % run, lane / run % 2 * 8);
        let tile: Vec<u8> =
            (0..256u32).flat_map(|value| value.to_le_bytes().into_iter().take(bytes as usize)).collect();
        let offsets = (0..32).map(|lane| 128 + bytes * first(lane));
        let data = offsets.chain(tile.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)));
        let launch = Launch::new("k", 1, 32, vec![buffer(data)]);
        for index in 0..8 {
            let (reg, shift, bits) = (4 + index * bytes / 4, index * bytes % 4 * 8, 8 * bytes);
            let body = format!(
                "global_load_b32 v3, v1, s[2:3]\n{{wait}}\n{load}, v3, s[2:3]\n{{wait}}\nv_bfe_u32 v2, v{reg}, {shift}, {bits}"
            );
            let got = words(&simulate(&file(GFX12, &body), &launch), 0);
            assert_eq!(got[..32], (0..32).map(|lane| wanted(lane, index)).collect::<Vec<_>>(), "{body}");
        }
    }
}
