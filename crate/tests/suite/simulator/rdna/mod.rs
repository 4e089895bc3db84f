//! What RDNA does that GFX9 does not.

mod arithmetic;
mod matrix;
mod memory;
mod opcodes;

use regatta::sim::{Launch, Outcome};

use super::assert_stops;
use crate::support::{buffer, simulate, words};

const GFX11: &str = "gfx1100";
const GFX12: &str = "gfx1201";

/// As [`super::file`], for waves of 32 lanes. `{wait}` in the body waits for everything.
pub fn file(gpu: &str, body: &str) -> String {
    let memory = if gpu.starts_with("gfx12") { "s_wait_loadcnt_dscnt 0\ns_wait_kmcnt 0" } else { "s_waitcnt 0" };
    format!(
        "\
.amdgcn_target \"amdgcn-amd-amdhsa--{gpu}\"
.text
k:
  s_load_b64 s[2:3], s[0:1], 0x0
  v_lshlrev_b32_e32 v1, 2, v0
  {{wait}}
{body}
  s_mov_b32 exec_lo, -1
  {{wait}}
  global_store_b32 v1, v2, s[2:3]
  s_endpgm
.rodata
.amdhsa_kernel k
  .amdhsa_wavefront_size32 1
  .amdhsa_user_sgpr_count 13
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_system_sgpr_workgroup_id_y 1
  .amdhsa_system_sgpr_workgroup_id_z 1
  .amdhsa_group_segment_fixed_size 1024
  .amdhsa_enable_private_segment 1
  .amdhsa_private_segment_fixed_size 64
  .amdhsa_next_free_vgpr 64
  .amdhsa_next_free_sgpr 40
  .amdhsa_float_denorm_mode_32 3
.end_amdhsa_kernel
"
    )
    .replace("{wait}", &format!("{memory}\ns_waitcnt_depctr 0"))
}

/// One wave, whose buffer holds 1000, 1001 and so on.
fn launch() -> Launch {
    Launch::new("k", 1, 32, vec![buffer(1000..1032)])
}

#[track_caller]
fn outcome(gpu: &str, body: &str) -> Outcome {
    simulate(&file(gpu, body), &launch())
}

#[track_caller]
fn assert_lanes(gpu: &str, body: &str, expected: impl Fn(u32) -> u32) {
    assert_eq!(words(&outcome(gpu, body), 0), (0..32).map(expected).collect::<Vec<_>>(), "{body}");
}

#[track_caller]
fn assert_refused(gpu: &str, body: &str, phrase: &str) {
    assert_stops(&file(gpu, body), &launch(), &[phrase]);
}

#[test]
fn the_ids_arrive_in_sgprs_or_in_trap_temporaries() {
    // The last workgroup stores last.
    let launch = Launch { groups: [2, 3, 4], ..Launch::new("k", 1, 64, vec![buffer([0; 64])]) };
    let read = |gpu, reg| words(&simulate(&file(gpu, &format!("v_mov_b32 v2, {reg}")), &launch), 0);
    assert_eq!(["s13", "s14", "s15"].map(|reg| read(GFX11, reg)[0]), [1, 2, 3]);
    assert_eq!(["ttmp9", "ttmp7"].map(|reg| read(GFX12, reg)[0]), [1, 3 << 16 | 2]);
    assert_eq!(read(GFX12, "ttmp8")[31..33], [0, 1 << 25]);
    assert_ne!(read(GFX12, "s13")[0], 1);
    assert_refused(GFX11, "v_mov_b32 v2, ttmp9", "does not model the register ttmp9");
}

#[test]
fn a_mask_is_one_register() {
    let body = "s_mov_b32 s5, 77
        v_mov_b32 v2, 0
        v_cmp_gt_u32 s4, 8, v0
        {wait}
        s_and_saveexec_b32 s6, s4
        v_mov_b32 v2, s5
        s_andn2_wrexec_b32 s6, s6
        v_cmpx_gt_u32 20, v0
        v_add_co_u32 v2, null, s6, 1";
    assert_lanes(GFX11, body, |lane| [77, 0xffff_ff01, 0][usize::from(lane >= 8) + usize::from(lane >= 20)]);
}

#[test]
fn lanes_move_within_and_between_rows() {
    let moved = |line: &str, expected: fn(u32) -> u32| {
        let before = "v_mov_b32 v2, 99\nv_not_b32 v3, v0\ns_mov_b32 s4, 0x87654321\ns_mov_b32 s5, 0x0fedcba9";
        assert_lanes(GFX12, &format!("{before}\ns_mov_b32 exec_lo, -2\n{line}"), |lane| match lane {
            0 => 99,
            _ => expected(lane),
        });
    };
    moved("v_mov_b32 v2, v0 row_xmask:5", |lane| if lane == 5 { 99 } else { lane ^ 5 });
    moved("v_mov_b32 v2, v3 row_share:0 fi:1", |lane| !(lane & 16));
    moved("v_mov_b32 v2, v3 dpp8:[7,6,5,4,3,2,1,0]", |lane| if lane == 7 { 0 } else { !(lane ^ 7) });
    moved("v_mov_b32 v2, v3 dpp8:[7,6,5,4,3,2,1,0] fi:1", |lane| !(lane ^ 7));
    moved("v_add3_u32_e64_dpp v2, v0, v0, 1 row_xmask:1 fi:1", |lane| (lane | 1) * 2);
    moved("v_permlane16_b32 v2, v3, s4, s5", |lane| if lane == 15 { 99 } else { !(lane & 16 | ((lane + 1) % 16)) });
    moved("v_permlanex16_b32 v2, v3, s4, s5 op_sel:[1,0]", |lane| !(!lane & 16 | ((lane + 1) % 16)));
    moved("v_permlanex16_var_b32 v2, v3, v3 op_sel:[0,1]", |lane| if lane == 31 { 0 } else { !(lane ^ 31) });
    moved("v_permlane64_b32 v2, v3", |_| 99);
    moved("ds_bpermute_fi_b32 v2, v1, v3 offset:4", |lane| !((lane + 1) % 32));
    moved("ds_bpermute_b32 v2, v1, v3 offset:4", |lane| if lane == 31 { 0 } else { !(lane + 1) });
}

#[test]
fn m0_indexes_registers() {
    let filled = "v_mov_b32 v10, 10\nv_mov_b32 v11, 11\nv_mov_b32 v12, 12\nv_mov_b32 v2, 2";
    let gives = |m0: u32, lines: &str, value: u32| {
        assert_lanes(GFX11, &format!("{filled}\ns_mov_b32 m0, {m0}\n{lines}"), |_| value);
    };
    gives(2, "v_movrels_b32 v2, v10", 12);
    gives(2, "v_movreld_b32 v0, 7", 7);
    gives(1, "v_movrelsd_b32 v1, v10", 11);
    gives(2 << 16 | 1, "v_movrelsd_2_b32 v0, v10", 11);
    gives(2 << 16 | 1, "v_swaprel_b32 v0, v10\nv_lshl_or_b32 v2, v2, 4, v11", 0xb2);
    gives(2 << 16 | 1, "s_mov_b32 s9, 5\ns_movrelsd_2_b32 s4, s8\nv_mov_b32 v2, s6", 5);
}

#[test]
fn a_split_barrier_orders_waves() {
    let launch = Launch::new("k", 2, 64, vec![buffer([0; 64])]);
    let run = |body: &str| words(&simulate(&file(GFX12, body), &launch), 0);
    let exchange = "ds_store_b32 v1, v0
        {wait}
        s_barrier_signal -1
        v_xor_b32 v3, 0x80, v1
        s_barrier_wait -1
        ds_load_b32 v2, v3";
    assert_eq!(run(exchange), (0..64).map(|id| id ^ 32).collect::<Vec<_>>());
    let is_first =
        "s_barrier_signal_isfirst -1\ns_barrier_wait -1\n{wait}\ns_cselect_b32 s4, 1, 0\n{wait}\nv_mov_b32 v2, s4\n";
    assert_eq!(run(&is_first.repeat(2))[31..33], [1, 0]);
    assert_stops(&file(GFX12, "s_barrier_wait -1"), &launch, &["has not signalled"]);
    assert_stops(&file(GFX12, &"s_barrier_signal -1\n".repeat(2)), &launch, &["twice"]);
    assert_stops(&file(GFX12, "s_barrier_signal 1"), &launch, &["does not model"]);
    outcome(GFX12, "s_barrier_wait -1");
}

#[test]
fn messages_free_registers_and_tell_the_time() {
    outcome(GFX11, "s_nop 0\ns_sendmsg sendmsg(MSG_DEALLOC_VGPRS)\ns_endpgm");
    assert_refused(GFX11, "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)", "gives its VGPRs back");
    assert_refused(GFX11, "s_sendmsg_rtn_b32 s4, sendmsg(MSG_RTN_GET_DOORBELL)", "does not model");
    for clock in ["s_sendmsg_rtn_b32 {}, sendmsg(MSG_RTN_GET_REALTIME)", "s_getreg_b32 {}, hwreg(29, 0, 20)"] {
        let [early, late] = ["s4", "s5"].map(|reg| clock.replace("{}", reg));
        let body = format!("{early}\ns_nop 7\n{late}\n{{wait}}\nv_sub_nc_u32 v2, s5, s4");
        assert_lanes(GFX11, &body, |_| 9);
    }
}

#[test]
fn cycles_follow_the_pipeline() {
    // The nop lets all that went before finish.
    let cycles = |gpu, lines: &str| outcome(gpu, &format!("s_nop 7\n{lines}\ns_endpgm")).executed.cycles;
    let cost = |lines: &str| cycles(GFX11, lines) - cycles(GFX11, "");
    assert_eq!(cost("v_mov_b32 v2, v0\nv_mov_b32 v3, v0"), 2);
    assert_eq!(cost("v_dual_mov_b32 v2, v0 :: v_dual_mov_b32 v3, v1"), 1);
    assert_eq!(cost("v_mov_b32 v2, v0\nv_mov_b32 v3, v2"), 6);
    assert_eq!(cost("v_mov_b32 v2, v0\ns_delay_alu instid0(VALU_DEP_1)\nv_mov_b32 v3, v2"), 6);
    assert_eq!(cost("v_mov_b32 v2, v0\ns_delay_alu instid0(VALU_DEP_1)\nv_mov_b32 v3, v0"), 6);
    assert_eq!(cost("s_delay_alu instskip(NEXT) | instid1(TRANS32_DEP_1)\nv_rcp_f32 v2, v0\nv_mov_b32 v3, v0"), 12);
    assert_eq!(cost("v_mul_lo_u32 v2, v0, v0\nv_mov_b32 v3, v2"), 9);
    assert_eq!(cost("v_add_f64 v[2:3], 1.0, 1.0\nv_mov_b32 v4, v2"), 39);
    assert_eq!(cost("s_cmp_eq_u32 s2, 0\ns_cselect_b32 s4, 0, 1"), 3);
    assert_eq!(cost("v_cmpx_ne_u32 -1, v0\nv_mov_b32 v2, 0"), 6);
    assert_eq!(cost("s_branch next\nnext:"), 32);
    assert_eq!(cost("ds_load_b32 v2, v1\ns_waitcnt lgkmcnt(0)"), 21);
    assert_eq!(cost("global_load_b32 v2, v1, s[2:3]\ns_waitcnt vmcnt(0)"), 321);
    let product = "v_wmma_f32_16x16x16_f16 v[16:23], v[4:7], v[8:11], 0\nv_mov_b32 v2, 0";
    assert_eq!(cycles(GFX12, product) - cycles(GFX12, ""), 17);
}
