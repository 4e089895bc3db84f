//! Each address space, with its addressing modes and atomics.

use super::assert_lanes;

#[test]
fn widths_and_signs() {
    let store = "v_mov_b32 v3, 0x8281f0e0\nds_write_b32 v1, v3\n";
    for (load, expected) in [
        ("ds_read_u8 v2, v1 offset:3", 0x82),
        ("ds_read_i8 v2, v1", 0xffff_ffe0),
        ("ds_read_u16 v2, v1 offset:1", 0x81f0),
        ("ds_read_i16 v2, v1 offset:2", 0xffff_8281),
        ("ds_write_b8_d16_hi v1, v3\nds_read_b32 v2, v1", 0x8281_f081),
        ("scratch_store_short_d16_hi off, v3, off offset:5\nscratch_load_sshort v2, off, off offset:5", 0xffff_8281),
    ] {
        assert_lanes(&format!("{store}{load}"), |_| expected);
    }
}

#[test]
fn two_offsets_count_elements() {
    assert_lanes(
        "ds_write2st64_b32 v1, v0, v1 offset0:1 offset1:2\nds_read2_b32 v[2:3], v1 offset0:128 offset1:64",
        |lane| 4 * lane,
    );
}

#[test]
fn a_global_address_carries_into_its_high_word() {
    let address = "v_mov_b32 v5, s3\nv_add_co_u32 v4, vcc, s2, v1\ns_nop 1\nv_addc_co_u32 v5, vcc, 0, v5, vcc\n";
    assert_lanes(&format!("{address}global_load_dword v2, v[4:5], off"), |lane| 1000 + lane);
    assert_lanes(
        "s_add_u32 s4, s2, 0x100\ns_addc_u32 s5, s3, 0\nglobal_load_dword v2, v1, s[4:5] offset:-256",
        |lane| 1000 + lane,
    );
    assert_lanes(
        "s_movk_i32 s5, 8\ns_load_dword s4, s[2:3], s5 offset:0x4\ns_waitcnt lgkmcnt(0)\nv_mov_b32 v2, s4",
        |_| 1003,
    );
}

#[test]
fn flat_addresses_go_by_aperture() {
    let flat =
        |aperture| format!("s_mov_b64 s[4:5], {aperture}\nv_mov_b32 v5, s5\nflat_store_dword v[4:5], v0 offset:8\n");
    assert_lanes(&format!("v_mov_b32 v4, v1\n{}ds_read_b32 v2, v1 offset:8", flat("src_shared_base")), |lane| lane);
    assert_lanes(
        &format!("v_mov_b32 v4, 4\n{}scratch_load_dword v2, off, off offset:12", flat("src_private_base")),
        |lane| lane,
    );
}

#[test]
fn a_buffer_checks_each_dword_against_its_size() {
    let resource = "s_mov_b64 s[4:5], s[2:3]\ns_movk_i32 s6, 100\ns_mov_b32 s7, 0x27000\n";
    let load = format!("{resource}buffer_load_dwordx2 v[2:3], v1, s[4:7], 8 offen offset:4\ns_waitcnt vmcnt(0)\n");
    assert_lanes(&load, |lane| if lane < 22 { 1003 + lane } else { 0 });
    assert_lanes(&format!("{load}v_mov_b32 v2, v3"), |lane| if lane < 21 { 1004 + lane } else { 0 });
    let store = format!("{resource}buffer_store_dword v0, v1, s[4:7], 0 offen\nglobal_load_dword v2, v1, s[2:3]");
    assert_lanes(&store, |lane| if lane < 25 { lane } else { 1000 + lane });
    let indexed =
        format!("{resource}s_or_b32 s5, s5, 0x80000\ns_mov_b32 s6, 10\nbuffer_load_dword v2, v0, s[4:7], 0 idxen");
    assert_lanes(&indexed, |lane| if lane < 10 { 1000 + 2 * lane } else { 0 });
    let swap = format!("{resource}v_mov_b32 v2, 5\nbuffer_atomic_swap v2, v1, s[4:7], 0 offen sc0");
    assert_lanes(&swap, |lane| if lane < 25 { 1000 + lane } else { 0 });
}

#[test]
fn atomics_update_memory_and_return_the_old_value() {
    assert_lanes("v_mov_b32 v3, 0\nglobal_atomic_add v2, v3, v0, s[2:3] sc0", |lane| 1000 + (0..lane).sum::<u32>());
    let after = |data: i32, atomic: &str, expected: fn(u32) -> u32| {
        let setup = format!("v_mov_b32 v4, {data}\nv_mov_b32 v5, 1007\n");
        assert_lanes(&format!("{setup}global_atomic_{atomic}, s[2:3]\nglobal_load_dword v2, v1, s[2:3]"), expected);
    };
    after(-5, "smin v1, v4", |_| -5i32 as u32);
    after(-5, "umin v1, v4", |lane| 1000 + lane);
    after(1010, "inc v1, v4", |lane| if lane < 10 { 1001 + lane } else { 0 });
    after(1010, "dec v1, v4", |lane| (999 + lane).min(1010));
    after(3, "cmpswap v1, v[4:5]", |lane| if lane == 7 { 3 } else { 1000 + lane });
    let swap = "ds_write_b32 v1, v0\nv_mov_b32 v4, 9\nds_cmpst_b32 v1, v4, v1\nds_read_b32 v2, v1";
    assert_lanes(swap, |lane| if lane == 9 { 36 } else { lane });
    let sum = "v_mov_b32 v3, 0\nv_mov_b32 v4, 0.5\nds_write_b32 v3, v3\nds_add_rtn_f32 v2, v3, v4";
    assert_lanes(sum, |lane| (lane as f32 / 2.0).to_bits());
}

#[test]
fn a_load_into_a_half_clears_the_other() {
    let store = "v_mov_b32 v2, -1\nv_mov_b32 v3, 0x8281f0e0\nds_write_b32 v1, v3\n";
    for (load, expected) in [
        ("ds_read_i8_d16 v2, v1", 0xffe0),
        ("ds_read_u8_d16_hi v2, v1 offset:3", 0x82_0000),
        ("ds_read_u16_d16_hi v2, v1", 0xf0e0_0000),
    ] {
        assert_lanes(&format!("{store}{load}"), |_| expected);
    }
}

#[test]
fn lds_is_addressed_by_m0_and_the_lane() {
    assert_lanes("s_mov_b32 m0, 8\ns_nop 0\nds_write_addtid_b32 v0 offset:4\nds_read_b32 v2, v1 offset:12", |lane| {
        lane
    });
    assert_lanes("s_mov_b32 m0, 16\nds_write_b32 v1, v1 offset:20\nds_read_addtid_b32 v2 offset:4", |lane| 4 * lane);
}

#[test]
fn the_scalar_unit_stores_and_updates_once_for_the_wave() {
    let body = "s_mov_b32 s4, 5\ns_mov_b32 s5, 9\ns_store_dword s5, s[2:3], 4\ns_nop 0\ns_atomic_add s4, s[2:3], 8 glc
        s_waitcnt lgkmcnt(0)\ns_store_dword s4, s[2:3], 12\ns_waitcnt lgkmcnt(0)\ns_dcache_wb
        global_load_dword v2, v1, s[2:3]";
    assert_lanes(body, |lane| [1000, 9, 1007, 1002].get(lane as usize).copied().unwrap_or(1000 + lane));
}

#[test]
fn vector_instructions_are_skipped_while_the_bit_is_set() {
    let body = "v_mov_b32 v2, 1\ns_setvskip 2, 1\nv_mov_b32 v2, 7\nglobal_load_dword v2, v1, s[2:3]\ns_mov_b32 s4, 10
        s_setvskip 2, 0\nv_add_u32 v2, s4, v2";
    assert_lanes(body, |_| 11);
}

#[test]
fn an_atomic_reaches_the_last_half_of_lds() {
    let source = "@halves = internal addrspace(3) global [3 x i16] undef, align 4
        define amdgpu_kernel void @k(ptr addrspace(1) %out) {
          %last = getelementptr i16, ptr addrspace(3) @halves, i32 2
          store volatile i16 5, ptr addrspace(3) %last
          %old = atomicrmw add ptr addrspace(3) %last, i16 2 monotonic
          %new = load volatile i16, ptr addrspace(3) %last
          %wide = zext i16 %new to i32
          store i32 %wide, ptr addrspace(1) %out
          ret void
        }";
    let launch = regatta::sim::Launch::new("k", 1, 1, vec![crate::support::buffer([0])]);
    assert_eq!(crate::support::words(&crate::support::run(source, &Default::default(), &launch), 0), [7]);
}
