//! Spills, told from the code that looks like them.

use regatta::report::{Explanation, FunctionReport, Mark};

use super::{inspected, report};
use crate::gallery::samples;
use crate::generated::random_program;
use crate::support::{ALLOCATORS, options};

/// Each as its place, its line, and its partners' lines. A guess has a question mark.
fn spills(body: &str) -> Vec<String> {
    let list = report(body).spills.list.into_iter();
    list.map(|it| {
        format!("{}{} {} {:?}", it.place, if it.is_guess { "?" } else { "" }, it.assembly_line, it.paired_with)
    })
    .collect()
}

#[test]
fn a_slot_that_is_used_twice_pairs_each_store_with_its_own_reloads() {
    let body = "scratch_store_dword off, v0, off
                scratch_load_dword v1, off, off
                scratch_load_dword v2, off, off
                scratch_store_dword off, v3, off
                scratch_load_dword v4, off, off";
    assert_eq!(spills(body), ["scratch 1 [2, 3]", "scratch 2 [1]", "scratch 3 [1]", "scratch 4 [5]", "scratch 5 [4]"]);
}

#[test]
fn a_store_under_a_mask_leaves_the_other_lanes_their_own() {
    let body = "scratch_store_dword off, v0, off
                v_cmp_lt_u32 vcc, 5, v0
                s_and_saveexec_b64 s[2:3], vcc
                scratch_store_dword off, v1, off
                s_or_b64 exec, exec, s[2:3]
                scratch_load_dword v2, off, off";
    assert_eq!(spills(body), ["scratch 1 [6]", "scratch 4 [6]", "scratch 6 [1, 4]"]);
}

#[test]
fn an_array_on_the_stack_is_no_spill_and_makes_those_beside_it_guesses() {
    let body = "scratch_store_dword off, v0, off offset:32
                scratch_store_dwordx4 off, v[4:7], off
                scratch_store_dwordx4 off, v[8:11], off offset:16
                v_lshlrev_b32 v1, 2, v0
                scratch_store_dword v1, v0, off
                scratch_load_dwordx4 v[4:7], off, off
                scratch_load_dwordx4 v[8:11], off, off offset:16
                s_cbranch_scc0 later
                later: scratch_load_dword v2, off, off offset:32";
    assert_eq!(spills(body), ["scratch? 1 [9]", "scratch? 9 [1]"]);
    assert_eq!((report(body).spills.scratch_bytes, report(body).stack_object_bytes), (4, 60));
    assert!(spills("scratch_store_dword off, v0, off sc0 sc1\nscratch_load_dword v1, off, off sc0 sc1").is_empty());
}

#[test]
fn an_index_less_one_still_shows_where_its_array_starts() {
    let body = "scratch_store_dwordx4 off, v[4:7], off offset:32
                v_lshl_add_u32 v1, v0, 2, 32
                scratch_store_dword v1, v0, off offset:-4
                s_cbranch_scc0 later
                later: scratch_load_dwordx4 v[4:7], off, off offset:32";
    assert!(spills(body).is_empty());
}

#[test]
fn on_rdna_a_last_reload_has_a_hint_and_an_address_may_come_from_a_pair() {
    let text = ".amdgcn_target \"gfx1201\"
                .type k,@function
                k: v_dual_mov_b32 v1, v0 :: v_dual_mov_b32 v2, 8
                scratch_store_b32 v2, v1, off
                scratch_load_b32 v3, off, off offset:8 th:TH_LOAD_LU
                s_endpgm";
    let list = inspected(text).report().functions.remove(0).spills.list;
    assert_eq!(
        list.iter().map(|spill| (spill.assembly_line, spill.is_guess)).collect::<Vec<_>>(),
        [(4, false), (5, false)]
    );
}

#[test]
fn a_far_slot_is_known_by_the_sgpr_that_holds_its_offset() {
    let body = "s_movk_i32 s4, 0x1010
                scratch_store_dword off, v0, s4
                s_mov_b32 s5, 0x1000
                scratch_load_dword v1, off, s5 offset:16";
    assert_eq!(spills(body), ["scratch 2 [4]", "scratch 4 [2]"]);
}

#[test]
fn an_agpr_holds_a_spill_only_if_no_product_has_it() {
    let body = "v_accvgpr_write_b32 a0, v0
                v_accvgpr_write_b32 a4, v0
                v_mfma_f32_16x16x16_f16 a[0:3], v[0:1], v[2:3], a[0:3]
                v_accvgpr_read_b32 v1, a0
                v_accvgpr_read_b32 v2, a4";
    assert_eq!(spills(body), ["AGPR 2 [5]", "AGPR 5 [2]"]);
}

#[test]
fn a_scalar_is_followed_through_a_lane_whose_vgpr_is_spilled_too() {
    let body = "v_writelane_b32 v1, s0, 3
                scratch_store_dword off, v1, off
                scratch_load_dword v2, off, off
                v_readlane_b32 s4, v2, 3
                v_readlane_b32 s5, v0, 63";
    assert_eq!(spills(body), ["lane 1 [4]", "scratch 2 [3]", "scratch 3 [2]", "lane 4 [1]"]);
    assert!(spills("v_writelane_b32 v1, s0, 0\nds_write_b32 v0, v1").is_empty());
}

#[test]
fn in_a_loop_pasted_alone_half_a_pair_is_a_guess() {
    let text = "top: scratch_load_dword v1, off, off offset:8
                v_accvgpr_read_b32 v2, a9
                v_readlane_b32 s0, v40, 2
                v_readlane_b32 s1, v1, 63
                s_cbranch_scc0 top";
    let function = inspected(text).report().functions.remove(0);
    let found: Vec<_> = function.spills.list.iter().map(|spill| (spill.place, spill.is_guess)).collect();
    assert_eq!((found, function.loops[0].reloads), (vec![("scratch", true), ("AGPR", true), ("lane", true)], 3));
}

/// The compiler knows its own spills. A kernel without calls has no saved registers, which only a build counts.
#[test]
fn regattas_own_spills_are_recovered_from_its_assembly() {
    let examples = samples("examples").into_iter().filter(|sample| sample.source.len() < 8000);
    let examples = examples.map(|sample| (sample.name, sample.source, sample.options));
    let random =
        (0..6).map(|seed| (format!("seed {seed}"), random_program(seed), options(ALLOCATORS[seed as usize % 3], 12)));
    let mut count = 0;
    for (name, source, options) in examples.chain(random) {
        let Ok(compile) = Explanation::new(&source, &options) else { continue };
        let (known, found) = (compile.report().functions, inspected(compile.text()).report().functions);
        let ([known], [found]) = (&known[..], &found[..]) else { continue };
        let reloads = |function: &FunctionReport| {
            let reloads = function.spills.list.iter().filter(|spill| spill.kind == Mark::Reload);
            reloads.map(|spill| (spill.assembly_line, spill.place)).collect::<Vec<_>>()
        };
        if known.stack_object_bytes == 0 {
            assert_eq!(reloads(found), reloads(known), "{name}");
            count += known.spills.reloads;
        }
        let figures = |it: &FunctionReport| {
            (it.vgprs.used, it.sgprs.used, it.vgprs.final_peak, it.occupancy.as_ref().map(|it| it.waves))
        };
        assert_eq!(figures(found), figures(known), "{name}");
    }
    assert!(count > 20, "{count}");
}
