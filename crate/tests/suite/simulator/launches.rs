//! Launches, outcomes, and what a kernel finds when it starts.

use regatta::sim::{Argument, Launch};

use super::{assert_stops, file, launch};
use crate::support::{buffer, simulate, value, words};

fn with_metadata(body: &str, args: &str) -> String {
    file(body, "")
        + &format!(
            ".amdgpu_metadata
---
amdhsa.kernels:
  - .name: 'it''s'  # a comment
    .args:
      - .offset: 0
        .size: 8
        .value_kind: global_buffer
{args}
    .max_flat_workgroup_size: 128
    .symbol: !str \"\\x6b.kd\"
amdhsa.version: [1, 2]
...
.end_amdgpu_metadata"
        )
}

#[test]
fn every_type_comes_back_exactly() {
    let lists = [
        ("i8", "[-128,127]"),
        ("u8", "[255]"),
        ("i16", "[-32768]"),
        ("u16", "[65535]"),
        ("i32", "[-2147483648]"),
        ("u32", "[]"),
        ("i64", "[-9223372036854775807]"),
        ("u64", "[18446744073709551615,9007199254740993]"),
        ("f16", "[65504.0,\"-inf\",-0.0]"),
        ("f32", "[1.5,\"nan\",\"inf\"]"),
        ("f64", "[0.1,2.2250738585072014e-308,5e-324]"),
    ];
    let args = lists.map(|(ty, data)| format!(r#"{{"data": {data}, "type": "{ty}"}}"#)).join(",");
    let json = format!("\u{feff}{{\"args\": [{args}, {{\"lds\": 4}}],\r\n\"block\": [1,1,1], \"groups\": [1,1,1]}}");
    let outcome = simulate(&file("s_endpgm", ""), &Launch::parse(&json).unwrap());
    let counts = r#""executed":{"total":4,"scratch_dwords":0,"cycles":7}"#;
    let expected = format!("{{\"buffers\":[{},null],{counts}}}", lists.map(|list| list.1).join(","));
    assert_eq!(serde_json::to_string(&outcome).unwrap(), expected);
}

#[test]
fn a_bad_launch_is_refused_at_its_place() {
    for (argument, phrase) in [
        (r#"{"type": "u8", "data": [1, 256]}"#, "element 1, 256, is not a value of type u8"),
        (r#"{"type": "i32", "value": 1.5}"#, "not a value of type i32"),
        (r#"{"type": "f32", "data": ["NaN"]}"#, "\"nan\""),
        (r#"{"type": "f32", "data": [NaN]}"#, "in quotes"),
        (r#"{"type": "f32", "data": [-Infinity]}"#, "in quotes"),
        ("// the input", "no comments"),
        (r#"{"type": "f32", "data": [[1]]}"#, "expected a number"),
        (r#"{"type": "float", "value": 1}"#, "unknown variant `float`"),
        (r#"{"value": 1}"#, "`type` and `value`"),
        (r#"{"type": "i32", "vaule": 1}"#, "unknown field `vaule`"),
    ] {
        let json = format!("{{\"groups\": [1,1,1], \"block\": [1,1,1], \"args\": [\n{argument}]\n}}");
        let text = crate::support::describe(&json, &Launch::parse(&json).unwrap_err());
        assert!(text.starts_with("line 2") && text.contains(phrase), "{text}");
    }
}

#[test]
fn a_launch_must_fit_its_kernel() {
    let assembly = with_metadata("", "      - { .offset: 8, .size: 8, .value_kind: by_value, .name: count }");
    let fits = Launch { args: vec![buffer(0..64), buffer([])], ..launch() };
    simulate(&assembly, &fits);
    for (launch, phrase) in [
        (launch(), "takes 2 arguments, and the launch gives 1"),
        (Launch { args: vec![buffer([]), value(1)], ..launch() }, "argument 1 (`count`), which is a value of 8 bytes"),
        (Launch { args: vec![Argument::Lds(4), buffer([])], ..launch() }, "a pointer to a buffer"),
        (Launch { kernel: "other".into(), ..fits.clone() }, "no kernel `other`"),
        (Launch { block: [64, 3, 1], ..fits.clone() }, "allows at most 128"),
        (Launch { groups: [1, 0, 1], ..fits.clone() }, "empty"),
        (Launch { groups: [u32::MAX; 3], ..fits.clone() }, "at most 1048576"),
        (Launch { dynamic_lds: u32::MAX, ..fits.clone() }, "bytes of LDS"),
    ] {
        assert_stops(&assembly, &launch, &[phrase]);
    }
}

#[test]
fn lds_arguments_follow_the_static_and_the_dynamic_lds() {
    let args = "      - { .offset: 8, .size: 4, .value_kind: dynamic_shared_pointer }
      - { .offset: 12, .size: 4, .value_kind: hidden_dynamic_lds_size }
      - { .offset: 16, .size: 4, .value_kind: hidden_block_count_y }
      - { .offset: 20, .size: 2, .value_kind: hidden_group_size_x }
      - { .offset: 22, .size: 2, .value_kind: hidden_grid_dims }";
    let assembly = with_metadata("v_and_b32 v3, 12, v1\nglobal_load_dword v2, v3, s[0:1] offset:8", args);
    let launch = Launch { groups: [1, 3, 1], dynamic_lds: 20, args: vec![buffer(0..64), Argument::Lds(8)], ..launch() };
    assert_eq!(words(&simulate(&assembly, &launch), 0)[..4], [1024 + 32, 40, 3, 64 | 2 << 16]);
}

#[test]
fn ids_and_the_dispatch_packet_arrive_as_the_descriptor_asks() {
    let assembly = ".text
        k: s_endpgm
        .p2align 8
        s_load_dwordx2 s[8:9], s[2:3], 0
        s_load_dword s10, s[0:1], 0x14
        v_mbcnt_lo_u32_b32 v1, -1, 0
        s_waitcnt lgkmcnt(0)
        v_mad_u32_u24 v1, s7, 8, v1
        v_lshlrev_b32 v1, 2, v1
        v_lshl_or_b32 v0, s10, 28, v0
        global_store_dword v1, v0, s[8:9]
        s_endpgm
        .amdhsa_kernel k
        .amdhsa_user_sgpr_dispatch_ptr 1
        .amdhsa_user_sgpr_kernarg_segment_ptr 1
        .amdhsa_user_sgpr_kernarg_preload_length 2
        .amdhsa_system_sgpr_workgroup_id_z 1
        .amdhsa_system_vgpr_workitem_id 2
        .amdhsa_next_free_vgpr 2
        .amdhsa_next_free_sgpr 11
        .amdhsa_accum_offset 4
        .end_amdhsa_kernel";
    let launch = Launch { groups: [1, 1, 2], block: [2, 2, 2], args: vec![buffer([0; 16])], ..launch() };
    let expected: Vec<u32> = (0..16).map(|id| id & 1 | (id & 2) << 9 | (id & 4) << 18 | 4 << 28).collect();
    assert_eq!(words(&simulate(assembly, &launch), 0), expected);
}
