//! A build's values, and the views of them.

use regatta::report::{BuildOptions, Explanation, Mark};
use regatta::views::scope::{GraphFilter, Scope};
use regatta::views::selection::Target;

use super::{inspected, kernel, report};
use crate::gallery::samples;
use crate::support::compile;

const PRODUCT_LOOP: &str = "\
    .file 1 \"k.hip\"
    .loc 1 10 0
    v_lshlrev_b32 v1, 2, v0
    v_mov_b32 v2, 7
    .loc 1 20 0
    top: global_load_dwordx4 v[4:7], v0, s[0:1]
    s_waitcnt vmcnt(0)
    .loc 1 21 0
    v_mfma_f32_16x16x16_f16 a[0:3], v[4:5], v[6:7], a[0:3]
    inner: v_mov_b32 v3, v0
    s_cbranch_scc0 inner
    s_cbranch_vccz top
    s_nop 7
    global_store_dwordx4 v1, a[0:3], s[0:1]
    global_store_dword v1, v2, s[0:1]";

/// The value that an operand leads to.
fn value_at(build: &Explanation, line: u32, operand: &str, occurrence: usize) -> String {
    build.select(&Target::Assembly { line, name: Some(operand.into()), occurrence }).unwrap().title
}

#[test]
fn a_write_starts_a_value_unless_it_keeps_a_part_or_some_lanes() {
    let build = inspected(&kernel(
        "v_mov_b32 v1, 1
         v_add_u32 v1, v1, v0
         v_fmac_f32 v1, v0, v0
         v_cvt_f16_f32_sdwa v1, v0 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE
         v_cmp_lt_u32 vcc, 5, v0
         s_and_saveexec_b64 s[2:3], vcc
         v_mov_b32 v1, v0
         s_or_b64 exec, exec, s[2:3]
         ds_write_b32 v0, v1",
    ));
    assert_eq!([value_at(&build, 2, "v1", 1), value_at(&build, 2, "v0", 0)], ["v1@1", "v0@entry"]);
    for line in [2, 3, 4, 7, 9] {
        assert_eq!(value_at(&build, line, "v1", 0), "v1@2", "line {line}");
    }
}

#[test]
fn the_peak_says_what_each_value_is_for_and_how_long_it_has_lain() {
    let peak = report(PRODUCT_LOOP).vgprs.peak;
    assert_eq!((peak.registers, peak.assembly_line, peak.source.unwrap().line), (11, Some(6), 20));
    let kinds: Vec<_> = peak.kinds.iter().map(|it| (it.kind, it.registers, it.idle_registers)).collect();
    assert_eq!(
        kinds,
        [("matrix accumulators", 4, 0), ("matrix operands", 4, 0), ("addresses", 2, 1), ("constants", 1, 1)]
    );
    let address = peak.values.iter().find(|value| value.name == "v1@3").unwrap();
    assert_eq!((address.idle, address.next_use, address.source.as_ref().unwrap().line), (Some(2), Some(14), 10));
}

#[test]
fn a_loop_counts_the_loops_inside_it() {
    let loops = report(PRODUCT_LOOP).loops;
    let rows: Vec<_> =
        loops.iter().map(|it| (it.assembly_line, it.depth, it.instructions, it.matrix, it.moves, it.waits)).collect();
    assert_eq!(rows, [(6, 1, 6, 1, 1, 1), (10, 2, 2, 0, 1, 0)]);
}

#[test]
fn a_loop_pasted_alone_keeps_what_it_reads_alive() {
    let function = inspected("top:\nv_fma_f32 v3, v40, v41, v3\ns_cbranch_scc1 top").report().functions.remove(0);
    assert_eq!((function.is_kernel, function.loops[0].peak), (false, 3));
}

#[test]
fn independent_masks_do_not_make_more_live() {
    let masks: String = (0..12).map(|n| format!("v_cmp_eq_u32 s[{}:{}], {n}, v0\n", 4 + 2 * n, 5 + 2 * n)).collect();
    let store = |n| {
        format!(
            "v_add_u32 v1, {n}, v0\ns_mov_b64 exec, s[{}:{}]\nds_write_b32 v0, v1\ns_mov_b64 exec, s[2:3]\n",
            4 + 2 * n,
            5 + 2 * n
        )
    };
    let stores: String = (0..240).map(|n| store(n % 12) + "v_mov_b32 v2, v0\nds_write_b32 v0, v2\n").collect();
    assert_eq!(report(&format!("s_mov_b64 s[2:3], exec\n{masks}{stores}")).vgprs.final_peak, 2);
}

#[test]
fn occupancy_is_a_ceiling_until_dynamic_lds_is_given() {
    let occupancy = |body: &str, dynamic_lds| {
        let build = Explanation::of_build(&kernel(body), &BuildOptions { dynamic_lds, ..BuildOptions::default() });
        let occupancy = build.unwrap().report().functions.remove(0).occupancy.unwrap();
        (occupancy.waves, occupancy.is_ceiling)
    };
    assert_eq!(occupancy("ds_write_b32 v0, v0", None), (8, true));
    assert_eq!(occupancy("ds_write_b32 v0, v0", Some(32768)), (2, false));
    assert_eq!(occupancy("ds_bpermute_b32 v1, v0, v0", None), (8, false));
}

#[test]
fn the_views_of_a_build_agree() {
    for sample in samples("examples").into_iter().filter(|sample| sample.source.len() < 8000) {
        let text = compile(&sample.source, &sample.options).assembly.text.replace('\n', "\r\n");
        let (build, name) = (inspected(&text), &sample.name);
        let rows = build.assembly_rows(0, usize::MAX).rows;
        assert!(rows.iter().map(|row| &*row.text).eq(text.lines()), "{name}");
        for subject in build.functions() {
            let (report, nodes) = (subject.report(), subject.nodes());
            for (index, column) in subject.columns().into_iter().enumerate() {
                let here = subject.segments().iter().filter(|it| it.lines.contains(&index) && it.reg.is_vector());
                let bar = rows[column.number as usize - 1].vgprs;
                assert!(bar.is_none_or(|bar| usize::from(bar) == here.count()), "{name}, line {}", column.number);
                let selection = build.select(&Target::Source { line: column.number, name: None }).unwrap();
                assert!((selection.block.unwrap() as usize) < subject.flow().blocks.len(), "{name}");
                assert_eq!(
                    column.mark == Some(Mark::Wait),
                    rows[column.number as usize - 1].text.contains("s_waitcnt")
                );
            }
            let peak = &report.vgprs.peak;
            assert_eq!(peak.values.iter().map(|value| value.registers).sum::<u32>(), peak.registers, "{name}");
            let filter = GraphFilter { function: subject.index(), scope: Scope::Peak, ..GraphFilter::default() };
            assert_eq!(subject.lay_out(filter).nodes.len(), peak.values.len() + report.sgprs.peak.values.len());
            subject.visit_edges(&Vec::from_iter(0..nodes.len()), &mut |a, b| {
                let are_single = nodes[a].size == 1 && nodes[b].size == 1;
                assert!(!are_single || nodes[a].home != nodes[b].home, "{name}: {}", subject.name(a));
            });
        }
    }
}
