//! The simulator, on assembly written for the purpose, and the target's description.

mod arithmetic;
mod faults;
mod foreign;
mod lanes;
mod launches;
mod memory;
pub mod opcodes;
pub mod rdna;
mod structs;

use regatta::sim::{self, Launch, Outcome};

use crate::support::{buffer, describe, simulate, words};

/// A kernel `k` with one buffer argument. Its body finds the buffer's address in s[2:3], the lane in v0 and four times
/// the lane in v1; when it ends, each lane's v2 is stored in the buffer. `extra` follows the kernel's code.
pub fn file(body: &str, extra: &str) -> String {
    format!(
        "\
.amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"
.text
k:
  s_load_dwordx2 s[2:3], s[0:1], 0x0
  v_lshlrev_b32_e32 v1, 2, v0
  s_waitcnt lgkmcnt(0)
{body}
  s_mov_b64 exec, -1
  s_waitcnt vmcnt(0) lgkmcnt(0)
  s_nop 15
  s_nop 15
  global_store_dword v1, v2, s[2:3]
  s_endpgm
{extra}
.rodata
.amdhsa_kernel k
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_group_segment_fixed_size 1024
  .amdhsa_enable_private_segment 1
  .amdhsa_private_segment_fixed_size 64
  .amdhsa_next_free_vgpr 64
  .amdhsa_accum_offset 48
  .amdhsa_next_free_sgpr 40
  .amdhsa_float_denorm_mode_32 3
.end_amdhsa_kernel
"
    )
}

/// One wave, whose buffer holds 1000, 1001 and so on.
fn launch() -> Launch {
    Launch::new("k", 1, 64, vec![buffer(1000..1064)])
}

#[track_caller]
fn outcome(body: &str) -> Outcome {
    simulate(&file(body, ""), &launch())
}

/// Each lane's v2.
#[track_caller]
fn lanes(body: &str) -> Vec<u32> {
    words(&outcome(body), 0)
}

#[track_caller]
fn assert_lanes(body: &str, expected: impl Fn(u32) -> u32) {
    assert_eq!(lanes(body), (0..64).map(expected).collect::<Vec<_>>(), "{body}");
}

/// Asserts that the run stops with a message that, together with its line, has every one of the phrases.
#[track_caller]
fn assert_stops(assembly: &str, launch: &Launch, phrases: &[&str]) {
    let fault = sim::run(assembly, launch).expect_err(assembly);
    let text = describe(assembly, &fault);
    assert!(
        phrases.iter().all(|phrase| text.contains(phrase)) && !fault.remedy.is_empty(),
        "{text}\nlacks {phrases:?}"
    );
}

#[test]
fn cycles_follow_the_model() {
    let base = outcome("").executed;
    let cost = |body| outcome(body).executed.cycles - base.cycles;
    assert_eq!((base.total, base.cycles), (9, 6 + 2 + 32 + 2));
    assert_eq!(cost("s_nop 6"), 7);
    assert_eq!(cost("s_barrier"), 1);
    assert_eq!(cost("s_branch next\nnext:"), 8);
    assert_eq!(cost("s_cbranch_execz next\nnext:"), 1);
    assert_eq!(cost("v_cvt_f32_u32 v2, v0\nv_mov_b32 v3, v0"), 2);
    assert_eq!(cost("v_cvt_f32_u32 v2, v0\nv_mov_b32 v3, v2"), 5);
    assert_eq!(cost("ds_read_b32 v2, v1\ns_waitcnt lgkmcnt(0)"), 6);
    assert_eq!(cost("global_load_dword v2, v1, s[2:3]\ns_waitcnt vmcnt(0)"), 81);
    assert_eq!(cost("global_load_dword v2, v1, s[2:3]\nglobal_load_dword v3, v1, s[2:3]\ns_waitcnt vmcnt(0)"), 82);
    assert_eq!(cost(&"v_mfma_f32_32x32x8_f16 a[0:15], v[4:5], v[6:7], 0\n".repeat(2)), 9);
}

#[test]
fn counts_are_summed_over_waves() {
    let body = "scratch_store_dwordx3 off, v[4:6], off\nscratch_load_ubyte v2, off, off";
    let one = outcome(body).executed;
    let six = simulate(&file(body, ""), &Launch::new("k", 3, 128, vec![buffer(0..128)])).executed;
    assert_eq!(one.scratch_dwords, 4);
    assert_eq!((six.total, six.cycles, six.scratch_dwords), (6 * one.total, 6 * one.cycles, 24));
}

#[test]
fn what_nothing_wrote_is_seeded_garbage() {
    for body in ["", "v_mov_b32 v2, s20", "ds_read_b32 v2, v1", "scratch_load_dword v2, off, off"] {
        let with_seed = |seed| words(&simulate(&file(body, ""), &Launch { seed, ..launch() }), 0);
        assert_eq!(with_seed(1), with_seed(1));
        assert_ne!(with_seed(0), with_seed(1), "{body}");
        assert!(!with_seed(0).contains(&0), "{body}");
    }
    let zeroed = Launch { zero_lds: true, ..launch() };
    assert_eq!(words(&simulate(&file("ds_read_b32 v2, v1", ""), &zeroed), 0), [0; 64]);
}

#[test]
fn a_recursive_call_keeps_its_frames_on_the_stack() {
    let call = "s_getpc_b64 s[4:5]
        s_add_u32 s4, s4, \"sum to\"@gotpcrel32@lo+4
        s_addc_u32 s5, s5, \"sum to\"@gotpcrel32@hi+12
        s_load_dwordx2 s[4:5], s[4:5], 0x0
        s_mov_b32 s32, 0
        s_mov_b32 s6, 100
        v_mov_b32 v2, v0
        s_waitcnt lgkmcnt(0)
        s_swappc_b64 s[30:31], s[4:5]";
    let function = "\"sum to\":
        s_cmp_eq_u32 s6, 0
        s_cbranch_scc1 done
        v_mov_b64 v[4:5], s[30:31]
        v_mov_b32 v6, s6
        scratch_store_dwordx3 off, v[4:6], s32
        s_addk_i32 s32, 0x10
        s_sub_u32 s6, s6, 1
        s_swappc_b64 s[30:31], s[4:5]
        s_addk_i32 s32, 0xfff0
        scratch_load_dwordx3 v[4:6], off, s32
        s_waitcnt vmcnt(0)
        v_add_u32 v2, v2, v6
        v_readfirstlane_b32 s30, v4
        v_readfirstlane_b32 s31, v5
        done: s_setpc_b64 s[30:31]";
    let fixed_stack = file(call, function);
    assert_stops(&fixed_stack, &launch(), &["outside the lane's scratch"]);
    let dynamic_stack = fixed_stack.replace(".end_amdhsa", ".amdhsa_uses_dynamic_stack 1\n.end_amdhsa");
    assert_eq!(words(&simulate(&dynamic_stack, &launch()), 0), (5050..5114).collect::<Vec<_>>());
}

#[test]
fn a_barrier_orders_waves_and_an_ended_wave_leaves_it() {
    let body = "v_readfirstlane_b32 s4, v0
        s_cmpk_eq_u32 s4, 0x80
        s_cbranch_scc1 leave
        ds_write_b32 v1, v0
        s_waitcnt lgkmcnt(0)
        s_barrier
        v_xor_b32 v3, 0x100, v1
        ds_read_b32 v2, v3";
    let outcome = simulate(&file(body, "leave: s_endpgm"), &Launch::new("k", 1, 192, vec![buffer([0; 128])]));
    assert_eq!(words(&outcome, 0), (0..128).map(|id| id ^ 64).collect::<Vec<_>>());
}

#[test]
fn a_wave_that_spins_lets_the_others_run() {
    let body = "v_mov_b32 v3, 0
        v_readfirstlane_b32 s4, v0
        s_cmp_eq_u32 s4, 0
        s_cbranch_scc1 spin
        ds_write_b32 v3, v1
        spin: s_sleep 1
        ds_read_b32 v2, v3
        s_waitcnt lgkmcnt(0)
        v_cmp_eq_u32 vcc, 0, v2
        s_cbranch_vccnz spin";
    let launch = Launch { zero_lds: true, ..Launch::new("k", 1, 128, vec![buffer([0; 128])]) };
    assert_eq!(words(&simulate(&file(body, ""), &launch), 0), [4 * 127; 128]);
}

#[test]
fn data_sections_and_expressions_are_linked() {
    let body = "s_getpc_b64 s[4:5]
        s_add_u32 s4, s4, pointer@rel32@lo+4
        s_addc_u32 s5, s5, pointer@rel32@hi+12
        s_load_dwordx2 s[4:5], s[4:5]
        s_waitcnt lgkmcnt(0)
        global_load_ubyte v2, v0, s[4:5]";
    let data = r#".section .data.rel.ro,"aw",@progbits
        pointer: .quad table+2
        .section .rodata.str1.1
        .set eight, max(1, alignto(5, 4)) * (3 | 4 << 1 > 2 && 1)
        table: .short 7
        .asciz "a;\"\n\101" ; a comment
        .p2align 4
        .byte 1, eight, end-table
        .fill 2, 2, 0x0102
        .zero 64
        end:"#;
    let expected = [97, 59, 34, 10, 65, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 8, 87, 2, 1, 2, 1, 0];
    assert_eq!(words(&simulate(&file(body, data), &launch()), 0)[..22], expected);
}

#[test]
fn assembly_reads_the_same_however_it_was_saved() {
    let clean = file("v_mul_u32_u24 v2, 3, v0 ; caf\u{e9}", "");
    let expected = simulate(&clean, &launch());
    let tabs = clean.replace(", ", ",\t").replace("b32 ", "b32\t");
    for text in [clean.replace('\n', "\r\n"), clean.replace('\n', "\r"), format!("\u{feff}{clean}"), tabs] {
        assert!(sim::is_assembly(&text));
        assert_eq!(simulate(&text, &launch()), expected);
    }
    assert!(!sim::is_assembly("define void @f() {\n.amdhsa_kernel:\n ret void\n}"));
}
