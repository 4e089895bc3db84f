//! Missing waits and wait states, and what those that are there are owed to.

use regatta::report::FindingKind::{self, MissingWait, MissingWaitStates, RegisterPastDescriptor};
use regatta::sim::{self, Launch};

use super::{inspected, kernel, report};
use crate::gallery::samples;
use crate::support::compile;

/// Each with its line, and the line that it is owed to.
fn findings(body: &str) -> Vec<(FindingKind, u32, Option<u32>)> {
    report(body).findings.iter().map(|found| (found.kind, found.assembly_line, found.owed_to)).collect()
}

#[test]
fn a_wait_that_is_missing_on_one_path_is_found() {
    let body = "global_load_dword v1, v0, s[0:1]
                s_cbranch_scc0 late
                s_waitcnt vmcnt(0)
                late: v_add_u32 v2, v1, v1";
    assert_eq!(findings(body), [(MissingWait, 4, Some(1))]);
    assert_eq!(findings(&body.replace("s_cbranch_scc0 late", "s_nop 0")), []);
}

#[test]
fn a_count_is_followed_round_a_loop() {
    // Each trip uses what the one before it loaded, with one later load still on its way.
    let body = "top: global_load_dword v1, v0, s[0:1]
                s_waitcnt vmcnt(1)
                v_add_u32 v3, v2, v3
                global_load_dword v2, v0, s[0:1]
                s_cbranch_scc0 top";
    assert_eq!(findings(body), []);
    let found = report(&body.replace("vmcnt(1)", "vmcnt(2)")).findings;
    assert_eq!((found.len(), found[0].assembly_line, found[0].owed_to), (1, 3, Some(4)));
    assert_eq!(found[0].remedy, "put `s_waitcnt vmcnt(1)` before this instruction");
}

#[test]
fn only_accesses_that_keep_their_order_can_be_counted_past() {
    let twice = |load: &str, counter: &str, user: &str| {
        findings(&format!("{load}\n{}\ns_waitcnt {counter}(1)\n{user}", load.replace('4', "5")))
    };
    assert_eq!(twice("ds_read_b32 v4, v0", "lgkmcnt", "v_mov_b32 v1, v4"), []);
    assert_eq!(twice("s_load_dword s4, s[0:1], 0", "lgkmcnt", "s_mov_b32 s6, s4"), [(MissingWait, 4, Some(1))]);
    assert_eq!(twice("flat_load_dword v4, v[0:1]", "vmcnt", "v_mov_b32 v1, v4"), [(MissingWait, 4, Some(1))]);
}

#[test]
fn only_a_later_load_of_its_kind_may_overwrite_a_result_that_is_on_its_way() {
    let after_load = |next: &str| findings(&format!("global_load_dword v1, v0, s[0:1]\n{next}"));
    assert_eq!(after_load("global_load_dword v1, v0, s[0:1] offset:4"), []);
    assert_eq!(after_load("ds_read_b32 v1, v0"), [(MissingWait, 2, Some(1))]);
    assert_eq!(after_load("v_mov_b32 v1, 0"), [(MissingWait, 2, Some(1))]);
}

#[test]
fn a_full_counter_stands_for_a_wait() {
    let behind = |stores: usize| {
        findings(&format!("ds_read_b32 v1, v0\n{}v_mov_b32 v2, v1", "ds_write_b32 v0, v0\n".repeat(stores)))
    };
    assert_eq!((behind(14).len(), behind(15).len()), (1, 0));
}

#[test]
fn wait_states_are_counted_along_the_shortest_path() {
    let body = "v_mfma_f32_16x16x16_f16 a[0:3], v[0:1], v[2:3], 0
                s_cbranch_scc0 soon
                s_nop 7
                soon: s_nop 1
                v_accvgpr_read_b32 v4, a0";
    let found = report(body).findings;
    assert_eq!((found.len(), found[0].kind, found[0].assembly_line), (1, MissingWaitStates, 5));
    assert_eq!(found[0].remedy, "put `s_nop 3` before this instruction");
    assert_eq!(findings(&body.replace("s_nop 1", "s_nop 5")), []);
    assert_eq!(findings(&body.replace("s_nop 1", "s_nop 4")).len(), 1);
}

#[test]
fn a_run_of_loads_may_overwrite_its_address_only_where_nothing_is_replayed() {
    let text = kernel("s_load_dword s4, s[0:1], 8\ns_load_dwordx2 s[0:1], s[0:1], 0");
    let count = |text: &str| inspected(text).report().functions[0].findings.len();
    assert_eq!(count(&text), 1);
    assert_eq!(count(&format!(".amdgcn_target \"amdgcn-amd-amdhsa--gfx942:xnack-\"\n{text}")), 0);
    assert_eq!(
        findings("buffer_load_short_d16 v1, v0, s[0:3], 0 offen\nbuffer_load_short_d16 v2, v0, s[0:3], 0 offen"),
        []
    );
}

#[test]
fn each_bank_is_held_to_the_descriptor() {
    let body = |v: u32, a: u32, s: u32| format!("v_mov_b32 v{v}, 0\nv_accvgpr_write_b32 a{a}, 0\ns_mov_b32 s{s}, 0");
    assert_eq!(findings(&body(15, 15, 39)), []);
    assert_eq!(findings(&body(16, 16, 40)), [1, 2, 3].map(|line| (RegisterPastDescriptor, line, None)));
}

#[test]
fn a_callee_is_held_to_its_kernels_descriptor() {
    let call = "s_getpc_b64 s[4:5]\ns_add_u32 s4, s4, f@rel32@lo+4\ns_addc_u32 s5, s5, f@rel32@hi+12\ns_swappc_b64 s[30:31], s[4:5]";
    let text = kernel(call) + ".text\n.type f,@function\nf: v_mov_b32 v20, 0\ns_setpc_b64 s[30:31]";
    let functions = inspected(&text).report().functions;
    assert_eq!((functions[0].vgprs.used, functions[0].findings[0].assembly_line), (21, 4));
    assert!(functions[0].findings[0].message.starts_with("v20, which a callee uses,"));
    // Of the registers that could carry arguments, only those that are named count.
    assert_eq!((functions[0].vgprs.final_peak, functions[1].vgprs.final_peak), (0, 1));
}

#[test]
fn each_wait_and_nop_names_what_it_is_owed_to() {
    let inserted = report(
        "s_load_dword s4, s[0:1], 0
         s_load_dword s5, s[0:1], 4
         s_waitcnt lgkmcnt(0)
         v_cmp_lt_u32 vcc, s4, v0
         s_nop 1
         v_cndmask_b32 v1, 0, v0, vcc
         s_nop 0
         s_waitcnt vmcnt(0)
         ds_write_b32 v0, v1
         s_waitcnt lgkmcnt(0)",
    )
    .inserted;
    let owed = |stalls: &[regatta::report::Stall]| stalls.iter().map(|stall| stall.owed_to).collect::<Vec<_>>();
    assert_eq!((owed(&inserted.stalls), owed(&inserted.hazards)), (vec![Some(1), None, Some(9)], vec![Some(4), None]));
    assert_eq!(inserted.stalls[0].reason, "for the s_load_dword on line 1, which line 4 needs");
}

/// Takes out at most `tries` waits and nops, one at a time. Where the simulator then stops, there must be a finding at
/// that line or before it. Gives how often it stopped.
pub fn assert_removals_are_found(name: &str, assembly: &str, launch: &Launch, tries: usize) -> usize {
    let lines: Vec<&str> = assembly.lines().collect();
    let is_stall = |&at: &usize| ["s_wait", "s_nop"].iter().any(|op| lines[at].trim_start().starts_with(op));
    let stalls: Vec<usize> = (0..lines.len()).filter(is_stall).collect();
    let mut stops = 0;
    for &removed in stalls.iter().step_by(stalls.len().div_ceil(tries).max(1)) {
        let spoiled = [&lines[..removed], &[""], &lines[removed + 1..]].concat().join("\n");
        let Err(fault) = sim::run(&spoiled, &Launch { max_steps: 5000, ..launch.clone() }) else { continue };
        let kind = match &fault.message {
            message if message.contains("waited for") => MissingWait,
            message if message.contains("wait state") => MissingWaitStates,
            _ => continue,
        };
        // A function's first wait is for its caller's loads, of which its own code shows nothing.
        let mut before = lines[..removed].iter().rev().filter(|line| !line.trim_start().starts_with(['.', ';']));
        let is_first = before.find(|line| !line.contains("s_wait_")).is_some_and(|line| !line.starts_with('\t'));
        if is_first || lines[removed].contains("vmcnt(0) expcnt(0) lgkmcnt(0)") {
            continue;
        }
        let report = inspected(&spoiled).report();
        let mut found = report.functions.iter().flat_map(|function| &function.findings);
        assert!(found.any(|finding| finding.kind == kind), "{name} without line {}: {}", removed + 1, fault.message);
        stops += 1;
    }
    stops
}

#[test]
fn the_examples_have_no_finding_until_a_wait_or_nop_is_taken_out() {
    let mut stops = 0;
    for sample in
        samples("examples").into_iter().filter(|sample| sample.source.len() < 8000 && !sample.name.contains("call"))
    {
        let assembly = compile(&sample.source, &sample.options).assembly.text;
        for function in inspected(&assembly).report().functions {
            assert_eq!(function.findings, [], "{}", sample.name);
        }
        stops += assert_removals_are_found(&sample.name, &assembly, &sample.launch.unwrap(), 4);
    }
    assert!(stops > 30, "{stops}");
}
