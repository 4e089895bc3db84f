//! The report, and the data behind the page's views.

use std::fmt::Write;

use regatta::report::{Explanation, FunctionReport, Mark, Subject, sweep};
use regatta::trace::Level;
use regatta::views::listing::program_lines;
use regatta::views::replay::NodeState;
use regatta::views::scope::GraphFilter;
use regatta::views::selection::Target;
use regatta::views::trace::{TraceFilter, TraceIndex};
use regatta::{Allocator, Options, Pass};

use crate::support::{ALLOCATORS, describe, options};

const DIAMOND: &str = "kernel diamond(%out: u32*, %n: u32)
  %at = v_lshlrev_b32 2, %tid
  %low = v_cmp_lt_u32 %tid, %n
  br %low, up, down
up:
  %twice = v_add_u32 %tid, %tid
  br join
down:
  %half = v_lshrrev_b32 1, %tid
join:
  %chosen = phi [%twice, up], [%half, down]
  global_store_dword %at, %chosen, %out
";

/// Carries `count` sums round a loop, with an address and one loaded value beside them.
fn accumulators(count: usize, directives: &str) -> String {
    let mut text = format!("kernel sums(%data: u32*, %n: u32)\n{directives}\n  %at = v_lshlrev_b32 2, %tid\nloop:\n");
    (0..count).for_each(|k| writeln!(text, "  %sum{k} = phi [0, entry], [%next{k}, loop]").unwrap());
    text += "  %i = phi [0, entry], [%j, loop]\n  %x = global_load_dword %at, %data !ordered\n";
    (0..count).for_each(|k| writeln!(text, "  %next{k} = v_mad_u32_u24 %sum{k}, %x, %x").unwrap());
    text += "  %j = s_add_u32 %i, 1\n  s_cmp_lt_u32 %j, %n\n  br scc, loop, done\ndone:\n";
    (0..count).for_each(|k| writeln!(text, "  global_store_dword %at, %next{k}, %data offset:{}", 4 * k).unwrap());
    text
}

#[track_caller]
fn explain(source: &str, options: &Options) -> Explanation {
    Explanation::new(source, options).unwrap_or_else(|faults| panic!("{}", describe(source, &faults[0])))
}

fn report(source: &str, options: &Options) -> FunctionReport {
    explain(source, options).report().functions.remove(0)
}

fn node(subject: &Subject, name: &str) -> usize {
    (0..subject.nodes().len()).find(|&node| subject.name(node) == name).expect("the value is in the graph")
}

fn line_of(text: &str, part: &str) -> u32 {
    text.lines().position(|line| line.contains(part)).expect("the text has the line") as u32 + 1
}

#[test]
fn registers_are_those_of_the_descriptor() {
    for allocator in ALLOCATORS {
        let explanation = explain(&accumulators(20, ""), &options(allocator, None));
        let FunctionReport { vgprs, sgprs, .. } = explanation.report().functions.remove(0);
        let assembly = explanation.text();
        assert!(assembly.contains(&format!(".amdhsa_next_free_vgpr {}\n", vgprs.used)), "{assembly}");
        assert!(assembly.contains(&format!(".amdhsa_next_free_sgpr {}\n", sgprs.used)), "{assembly}");
    }
}

#[test]
fn a_register_for_an_undefined_value_is_not_live_before_it_is_needed() {
    let source = "kernel k(%out: u32*, %n: u32)
          %at = v_lshlrev_b32 3, %tid
        loop:
          %last = phi [undef, entry], [%next, loop]
          %i = phi [%n, entry], [%left, loop]
          %next = v_and_b32 %at, %last
          %left = s_sub_u32 %i, 1
          s_cmp_lg_u32 %left, 0
          br scc, loop, done
        done:
          global_store_dwordx4 %at, {%next, undef, undef, undef}, %out";
    for allocator in [Allocator::Ssa, Allocator::Color] {
        let rows = explain(source, &options(allocator, None)).assembly_rows(0, 100).rows;
        let live_at = |opcode| rows.iter().find(|row| row.text.contains(opcode)).unwrap().vgprs;
        // The store's three undefined words are never in use. %last is, if its register still holds the work-item id.
        let reads_stale_id = rows.iter().any(|row| row.text.contains("v_and_b32_e32 v0,"));
        let before_loop = 1 + u16::from(reads_stale_id);
        assert_eq!([live_at("v_lshlrev_b32"), live_at("v_and_b32")], [Some(before_loop), Some(2)], "{allocator:?}");
        for pair in rows.windows(2).filter(|pair| pair[1].text.contains("s_waitcnt")) {
            assert_eq!(pair[0].vgprs, pair[1].vgprs, "{allocator:?}");
        }
    }
}

#[test]
fn a_value_stays_live_through_a_copy_that_needs_no_move() {
    let source = "kernel k(%out: u32*)
        %same = copy %tid
        s_sleep 1
        global_store_dword %same, %same, %out";
    for allocator in ALLOCATORS {
        let rows = explain(source, &options(allocator, None)).assembly_rows(0, 100).rows;
        assert_eq!(rows.iter().find(|row| row.text.contains("s_sleep")).unwrap().vgprs, Some(1), "{allocator:?}");
    }
}

#[test]
fn the_peak_names_what_is_live() {
    let peak = report(&accumulators(20, ""), &Options::default()).vgprs.peak;
    assert_eq!((peak.registers, peak.block.as_str(), peak.loop_depth), (22, "loop", 1));
    let names: Vec<_> = peak.values.iter().map(|value| value.name.as_str()).collect();
    assert!(["%at", "%x", "%sum0", "%sum19"].iter().all(|name| names.contains(name)), "{names:?}");
}

#[test]
fn a_large_workgroup_is_named_as_the_cause_of_spills() {
    let source = accumulators(140, "");
    let tight = report(&source, &Options::default());
    assert_eq!(tight.vgprs.budget, 128);
    assert!(tight.vgprs.budget_set_by.contains("1024 work-items"));
    assert!(tight.notes[0].contains("its 16 waves put 4 on a SIMD"), "{:?}", tight.notes);
    assert!(tight.spills.in_loops > 0 && tight.spills.scratch_bytes > 0);
    assert!(tight.spills.list.iter().all(|spill| spill.place == "scratch" && spill.reason.contains("128 VGPRs")));

    let capped = report(&source, &options(Allocator::Ssa, 120));
    assert!(capped.notes[0].ends_with("limits this function to 120."), "{:?}", capped.notes);

    let roomy = report(&source, &Options { workgroup_size: Some(256), ..Options::default() });
    assert_eq!((roomy.vgprs.budget, roomy.spills.list.len()), (512, 0));
}

#[test]
fn freeing_the_advised_registers_gains_the_wave() {
    let source = accumulators(80, "  .workgroup 256");
    let first = report(&source, &Options::default());
    let occupancy = first.occupancy.unwrap();
    let next = occupancy.next.unwrap();
    assert_eq!((occupancy.waves, occupancy.limited_by, next.waves), (5, vec!["VGPRs"], 6));
    let waves_at = |cap| report(&source, &options(Allocator::Ssa, cap)).occupancy.unwrap().waves;
    let enough = first.vgprs.used - next.vgprs_to_free as u16;
    assert_eq!((enough, waves_at(enough)), (80, 6));
}

#[test]
fn lds_can_be_the_limit() {
    let occupancy = report(&accumulators(2, "  .lds 40000\n  .workgroup 256"), &Options::default()).occupancy.unwrap();
    assert_eq!((occupancy.waves, occupancy.limited_by), (1, vec!["LDS bytes"]));
    assert_eq!(occupancy.advice, "Free 7232 LDS bytes to reach 2 waves");
    let large_groups = report(&accumulators(2, "  .lds 40000"), &Options::default()).occupancy.unwrap();
    assert_eq!((large_groups.waves, &*large_groups.advice), (4, "Free 7232 LDS bytes to reach 8 waves"));
}

#[test]
fn every_spill_leads_to_its_line() {
    for allocator in ALLOCATORS {
        let explanation = explain(&accumulators(12, "  .stack 16"), &options(allocator, 8));
        let report = explanation.report().functions.remove(0);
        let assembly: Vec<_> = explanation.text().lines().collect();
        let in_scratch = report.spills.list.iter().filter(|spill| spill.place == "scratch");
        let listed: Vec<_> = in_scratch.map(|spill| spill.assembly_line as usize - 1).collect();
        let actual: Vec<_> = (0..assembly.len()).filter(|&line| assembly[line].starts_with("\tscratch_")).collect();
        assert!(!actual.is_empty());
        assert_eq!(listed, actual, "{allocator:?}");
        assert_eq!(report.stack_object_bytes, 16);
        assert!(report.spills.list.iter().all(|spill| spill.value.starts_with('%')), "{:?}", report.spills.list);
        assert!(explanation.assembly_rows(0, usize::MAX).rows.iter().all(|row| row.vgprs.unwrap_or(0) <= 8));
    }
}

#[test]
fn a_nop_and_a_wait_name_what_they_are_owed_to() {
    let source = "kernel k(%data: f32*)
  %at = v_lshlrev_b32 2, %tid
  %x = global_load_dword %at, %data
  %root = v_sqrt_f32 %x
  %twice = v_add_f32 %root, %root
  global_store_dword %at, %twice, %data
";
    let explanation = explain(source, &Options::default());
    let assembly = explanation.text();
    let cause =
        |part| explanation.assembly_rows(line_of(assembly, part) as usize - 1, 1).rows[0].cause.clone().unwrap();
    assert!(cause("s_nop").contains(&format!("v_sqrt_f32 on line {}", line_of(assembly, "v_sqrt_f32"))));
    assert_eq!(cause("vmcnt"), format!("for the global_load_dword on line {}", line_of(assembly, "global_load")));
    assert_eq!(explanation.next_mark(Mark::Nop, u32::MAX), Some(line_of(assembly, "s_nop")));
}

#[test]
fn each_dpp_move_has_its_outcome() {
    let source = "kernel k(%out: u32*, %n: u32)
  %a = v_mov_b32_dpp %tid row_shr:1 bound_ctrl:1
  %b = v_add_u32 %a, %tid
  %c = v_mov_b32_dpp %b row_mirror bound_ctrl:1
  %d = v_xor_b32 %n, %c
  global_store_dword %tid, %d, %out
";
    let moves = report(source, &Options::default()).dpp;
    let outcome = |fused| moves.iter().find(|each| each.fused == fused).expect("there is one of each");
    assert_eq!((moves.len(), &outcome(true).reason, outcome(false).line), (2, &None, Some(4)));
    assert!(outcome(false).reason.is_some());
}

#[test]
fn values_on_different_paths_do_not_interfere() {
    let explanation = explain(DIAMOND, &Options::default());
    let subject = explanation.function(0).unwrap();
    let [at, twice, half, chosen] = ["%at", "%twice", "%half", "%chosen"].map(|name| node(&subject, name));
    assert!(subject.neighbours(twice).all(|other| other != half));
    assert_eq!(subject.nodes()[twice].leader, subject.nodes()[chosen].leader);
    assert!(subject.neighbours(chosen).any(|other| other == at));
}

#[test]
fn vector_values_stay_live_where_exec_changes() {
    let source = "kernel guarded(%out: u32*, %n: u32)
  %at = v_lshlrev_b32 2, %tid
  %low = v_cmp_lt_u32 %tid, %n
  br %low, store, done
store:
  global_store_dword %at, %tid, %out
done:
";
    let rows = explain(source, &Options::default()).assembly_rows(0, usize::MAX).rows;
    assert_eq!(rows.iter().find(|row| row.text.contains("exec")).unwrap().vgprs, Some(2));
}

#[test]
fn the_groups_that_color_coalesced_lie_side_by_side() {
    let source = "kernel pair(%out: u32*)
  %at = v_lshlrev_b32 3, %tid
  %low = v_add_u32 1, %tid
  %other = v_add_u32 2, %low
  %high = v_mul_lo_u32 %other, %tid
  global_store_dwordx2 %at, {%low, %high}, %out
";
    let explanation = explain(source, &Options { trace: Level::Step, ..options(Allocator::Color, None) });
    let subject = explanation.function(0).unwrap();
    let [low, other, high] = ["%low", "%other", "%high"].map(|name| node(&subject, name));
    assert_eq!([low, other, high].map(|node| subject.nodes()[node].leader), [low, other, low]);
    let placed = subject.lay_out(GraphFilter::default()).nodes;
    assert!(placed.windows(2).any(|pair| [pair[0].node, pair[1].node] == [low, high]));
}

#[test]
fn neighbours_never_share_a_register() {
    for allocator in [Allocator::Ssa, Allocator::Color] {
        let explanation = explain(&accumulators(20, ""), &options(allocator, None));
        let subject = explanation.function(0).unwrap();
        let (nodes, mut edges) = (subject.nodes(), 0);
        subject.visit_edges(&Vec::from_iter(0..nodes.len()), &mut |a, b| {
            assert_ne!(nodes[a].home, nodes[b].home, "{} and {}", subject.name(a), subject.name(b));
            edges += 1;
        });
        assert_eq!(2 * edges, (0..nodes.len()).map(|node| subject.neighbours(node).count()).sum::<usize>());
        assert_eq!(explanation.dot().matches(" -- ").count(), edges);
    }
}

#[test]
fn nodes_are_laid_out_apart() {
    for count in [1, 9, 40, 100] {
        let explanation = explain(&accumulators(count, ""), &Options::default());
        let subject = explanation.function(0).unwrap();
        let placed = subject.lay_out(GraphFilter::default()).nodes;
        assert_eq!(placed.len(), subject.nodes().len());
        for (at, a) in placed.iter().enumerate() {
            assert!(placed[..at].iter().all(|b| (a.x - b.x).hypot(a.y - b.y) > 0.9), "{count}");
        }
    }
}

#[test]
fn a_replay_colours_the_graph_step_by_step() {
    for allocator in ALLOCATORS {
        let explanation = explain(DIAMOND, &Options { trace: Level::Step, ..options(allocator, None) });
        let subject = explanation.function(0).unwrap();
        let state = |step| subject.lots(Some(step))[node(&subject, "%twice")].state;
        let steps = subject.steps(&Vec::from_iter(0..subject.nodes().len()));
        assert_eq!(state(steps[0] - 1), NodeState::Waiting, "{allocator:?}");
        assert!(steps.iter().any(|&step| state(step) == NodeState::Assigned), "{allocator:?}");
        assert!(explanation.select(&Target::Event { index: steps[1], name: None }).unwrap().is_replayable);
    }
}

#[test]
fn a_selection_is_the_same_from_every_view() {
    let explanation = explain(DIAMOND, &Options::default());
    let subject = explanation.function(0).unwrap();
    let id = node(&subject, "%half");
    let by_node = explanation.select(&Target::Value { function: 0, id }).unwrap();
    let line = line_of(explanation.text(), "v_lshrrev");
    assert!(by_node.assembly_lines.contains(&line) && by_node.source_lines.contains(&line_of(DIAMOND, "%half =")));
    let by_name = Target::Source { line: line_of(DIAMOND, "phi"), name: Some("%half".into()) };
    let by_register = Target::Assembly { line, name: Some(subject.home_name(id)), occurrence: 0 };
    assert!([by_name, by_register].iter().all(|target| explanation.select(target).as_ref() == Some(&by_node)));

    let segment =
        subject.segment_at(subject.nodes()[id].home.unwrap(), (line - subject.report().assembly_line) as usize);
    assert_eq!(segment.unwrap().node, Some(id));
}

#[test]
fn the_trace_can_be_searched_and_folded() {
    let explanation = explain(DIAMOND, &Options { trace: Level::Step, ..Options::default() });
    let subject = explanation.function(0).unwrap();
    let rows = |search: &str, folded: &[&str]| {
        let folded = folded.iter().map(|&pass| pass.into()).collect();
        let filter = TraceFilter { function: 0, level: Level::Step, pass: None, search: search.into(), folded };
        let mut index = TraceIndex::new(filter);
        subject.compiled().unwrap().extend_index(&mut index);
        subject.compiled().unwrap().trace_rows(&index, 0, usize::MAX).rows
    };
    let found = rows("ASSIGN %half", &[]);
    assert_eq!((found.len(), found[0].pass, found[0].count), (2, "ssa", 1));
    assert_eq!(found[1].values, [node(&subject, "%half")]);
    let headings = rows("", &["structurize", "schedule", "ssa", "antidep"]);
    assert_eq!(
        headings.iter().map(|row| row.count as usize).sum::<usize>(),
        explanation.compilation().unwrap().trace.events.len()
    );
    assert!(headings.iter().all(|row| row.event.is_none()));
}

#[test]
fn a_long_search_goes_on_in_slices() {
    let options = Options { trace: Level::Detail, ..options(Allocator::Color, None) };
    let explanation = explain(&accumulators(100, ""), &options);
    let subject = explanation.function(0).unwrap();
    let filter = |search: &str| TraceFilter {
        function: 0,
        level: Level::Detail,
        pass: None,
        search: search.into(),
        folded: Vec::new(),
    };
    let mut index = TraceIndex::new(filter(""));
    let mut find = |search: &str| {
        index.set_filter(filter(search));
        let is_done = |_: &usize| {
            subject.compiled().unwrap().extend_index(&mut index);
            subject.compiled().unwrap().trace_rows(&index, 0, 0).searched == 1.0
        };
        let slices = (1..).find(is_done).unwrap();
        let rows = subject.compiled().unwrap().trace_rows(&index, 0, usize::MAX).rows.into_iter();
        (slices, rows.filter(|row| row.event.is_some()).map(|row| row.text).collect::<Vec<_>>())
    };
    let (_, mut expected) = find("");
    expected.retain(|text| text.contains("%sum7"));
    let (first_slices, found) = find("%sum7");
    let (later_slices, found_again) = find("%SUM7");
    assert!(first_slices > later_slices, "{first_slices} and {later_slices}");
    assert!(!expected.is_empty() && found == expected && found_again == expected);
}

#[test]
fn a_block_keeps_its_row_through_structurization() {
    let explanation = explain(DIAMOND, &Options { snapshots: vec![Pass::Select], ..Options::default() });
    let written = &explanation.compilation().unwrap().snapshots[0].1;
    let flow = explanation.function(0).unwrap().flow();
    let name = |row: usize| flow.blocks[row].name.as_str();
    let fork = &flow.before.nodes[0];
    assert!(fork.is_divergent);
    assert_eq!(fork.targets.iter().map(|&row| name(row)).collect::<Vec<_>>(), ["up", "down"]);
    assert!(flow.after.nodes.iter().any(|node| flow.blocks[node.row].is_mask));

    let listing = program_lines(written, 0, DIAMOND);
    let half = listing.iter().find(|line| line.text.contains("v_lshrrev")).unwrap();
    assert_eq!(half.source_line, Some(line_of(DIAMOND, "%half =")));
}

#[test]
fn a_sweep_trades_registers_for_spills() {
    let source = accumulators(12, "");
    let caps = sweep::caps(&source, 0, &Options::default());
    let points: Vec<_> =
        caps.iter().map_while(|&cap| sweep::point(&source, 0, &options(Allocator::Ssa, cap))).collect();
    assert_eq!(points[0].spills, 0);
    assert!(points.len() < caps.len() && points.last().unwrap().spills > 0);
}

#[test]
fn a_launch_is_suggested_and_keeps_wide_integers() {
    let explanation = explain(DIAMOND, &Options::default());
    let subject = explanation.function(0).unwrap();
    let suggested = subject.suggest_launch(DIAMOND).unwrap();
    assert_eq!(
        suggested.args.iter().map(|arg| (&*arg.name, arg.kind)).collect::<Vec<_>>(),
        [("out", "data"), ("n", "value")]
    );

    let launch = r#"{"groups": [1, 1, 1], "block": [2, 1, 1],
        "args": [{"type": "u64", "data": [0, 18446744073709551615]}, {"type": "u32", "value": 2}]}"#;
    assert_eq!(subject.launch_form(launch).unwrap().args[0].text, "0, 18446744073709551615");
    let buffer = crate::support::run_in_view(&subject, launch).unwrap().buffers.remove(0);
    assert_eq!(
        (buffer.elements, buffer.changed),
        (vec![(2u64 << 32).to_string(), u64::MAX.to_string()], vec![true, false])
    );
    assert!(
        crate::support::run_in_view(&subject, &launch.replace("[2, 1", "[64, 1"))
            .unwrap_err()
            .starts_with("Assembly line")
    );
}

#[test]
fn a_quoted_name_is_kept_as_written() {
    let source = r#"define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %"a <b>" = load volatile i32, ptr addrspace(1) %out
  store volatile i32 %"a <b>", ptr addrspace(1) %out
  ret void
}"#;
    let explanation = explain(source, &Options { trace: Level::Step, ..Options::default() });
    let name = r#"%"a <b>""#;
    assert_eq!(explanation.select(&Target::Source { line: 3, name: Some(name.into()) }).unwrap().title, name);
    assert!(explanation.dot().contains(r#"label="%\"a <b>\"\nv"#));
}
