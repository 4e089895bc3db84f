//! The two schedulers, and the renaming between them.

mod products;

use std::collections::BTreeSet;
use std::fmt::Write;

use regatta::ir::text::{self, Namer};
use regatta::sim::Launch;
use regatta::target::Op;
use regatta::trace::antidep::{KINDS, SkipReason};
use regatta::trace::{Event, Field, Level};
use regatta::{Allocator, Compilation, Options, Pass};

use crate::support::{ALLOCATORS, assembly, buffer, compile, options, run, simulate, words};

const LATENCY: &str = include_str!("../../../examples/antidep-latency.rir");
const TUPLES: &str = include_str!("../../../examples/antidep-tuples.rir");
const REFUSED: &str = include_str!("../../../examples/antidep-refused.rir");
const SINK: &str = include_str!("../samples/schedule-sink.rir");

fn kernel(body: &str) -> String {
    format!("kernel k(%in: u32*, %out: u32*)\n%at = v_lshlrev_b32 2, %tid\n{body}")
}

fn launch() -> Launch {
    Launch::new("k", 1, 64, vec![buffer(0..1024), buffer([0; 1024])])
}

fn vgprs(compilation: &Compilation) -> u16 {
    compilation.assembly.usage[0].registers.vector_total()
}

fn renames(compilation: &Compilation) -> usize {
    compilation.trace.events.iter().filter(|event| event.kind.name == "antidep.break").count()
}

/// Sums `count` words, with each load right before its use or else with all loads first.
fn sum(count: usize, loads_first: bool) -> String {
    let load = |n: usize| format!("%x{n} = global_load_dword %at, %in offset:{}\n", 4 * n);
    let add = |n: usize| format!("%s{} = v_add_u32 %x{n}, %s{n}\n", n + 1);
    let body: String = match loads_first {
        true => (0..count).map(load).chain((0..count).map(add)).collect(),
        false => (0..count).flat_map(|n| [load(n), add(n)]).collect(),
    };
    kernel(&format!("%s0 = v_mov_b32 0\n{body}global_store_dword %at, %s{count}, %out"))
}

#[test]
fn independent_loads_overlap() {
    let outcome = run(&sum(8, false), &Options::default(), &launch());
    assert_eq!(words(&outcome, 1)[1], (1..9).sum::<u32>());
    assert!(outcome.executed.cycles < 2 * 80, "{:?}", outcome.executed);
}

#[test]
fn hiding_latency_costs_neither_a_wave_nor_a_spill() {
    for loads_first in [false, true] {
        let source = sum(200, loads_first);
        assert!(vgprs(&compile(&source, &Options::default())) <= 64);
        let outcome = run(&source, &options(Allocator::Ssa, 16), &launch());
        assert_eq!((words(&outcome, 1)[0], outcome.executed.scratch_dwords), ((0..200).sum(), 0));
        assert!(outcome.executed.cycles < 200 * 80 / 6, "{:?}", outcome.executed);
    }
}

#[test]
fn loads_that_overwrite_their_addresses_are_parted_by_work() {
    let each = |line: &dyn Fn(usize) -> String| (1..=4).map(line).collect::<String>();
    let source = kernel(&format!(
        "{}{}sched_barrier\n%a = v_add3_u32 %x1, %x2, %x3\n%b = v_add_u32 %a, %x4\nglobal_store_dword %at, %b, %out",
        each(&|n| format!("%p{n} = v_xor_b32 {}, %at\n", 4 * n)),
        each(&|n| format!("%x{n} = global_load_dword %p{n}, %in\n"))
    ));
    let text = assembly(&source, &Options::default());
    assert!(!text.contains("s_nop"), "{text}");
    assert_eq!(words(&simulate(&text, &launch()), 1)[8], 9 + 10 + 11 + 12);
}

#[test]
fn loads_of_mixed_widths_leave_room_for_alignment() {
    let element = |n: usize| {
        format!(
            "%i{n} = global_load_dword %at, %in offset:{0} !invariant
             %p{n} = v_lshlrev_b32 4, %i{n}
             %q{n} = global_load_dwordx4 %p{n}, %in !invariant
             %d{n} = global_load_dwordx2 %p{n}, %in offset:16 !invariant
             %x{n} = v_add3_u32 %q{n}[0], %q{n}[3], %d{n}[0]
             %y{n} = v_add3_u32 %q{n}[1], %q{n}[2], %d{n}[1]
             %z{n} = v_xor_b32 %x{n}, %y{n}
             global_store_dword %at, %z{n}, %out offset:{0}\n",
            4 * n
        )
    };
    let compilation = compile(&kernel(&(0..40).map(element).collect::<String>()), &Options::default());
    let cycles = simulate(&compilation.assembly.text, &launch()).executed.cycles;
    assert!(vgprs(&compilation) <= 64 && cycles < 800, "{cycles}");
}

#[test]
fn code_that_goes_step_by_step_is_done_element_by_element() {
    let step = |text: &dyn Fn(usize) -> String| (0..40).map(text).collect::<String>();
    let source = kernel(
        &[
            step(&|n| format!("%a{n} = v_add_u32 {n}, %tid\n")),
            step(&|n| format!("%b{n} = v_xor_b32 {n}, %at\n")),
            step(&|n| format!("%c{n} = v_mul_lo_u32 %a{n}, %b{n}\n")),
            step(&|n| format!("%d{n} = v_sub_u32 %c{n}, %a{n}\n")),
            step(&|n| format!("global_store_dword %at, %d{n}, %out offset:{}\n", 256 * (n % 16))),
        ]
        .concat(),
    );
    let outcome = run(&source, &options(Allocator::Ssa, 8), &launch());
    assert_eq!((words(&outcome, 1)[1], outcome.executed.scratch_dwords), (33 * (4 ^ 32) - 33, 0));
}

/// A loop that uses 70 values, each the sum of a constant and the work-item id, which are worked out before it.
fn hoisted_invariants(user: &str) -> String {
    let invariants: String = (0..70).map(|n| format!("%k{n} = v_add_u32 {}, %tid\n", 100 + n)).collect();
    let step = |n: usize| format!("%k{n}x = {user} %k{n}\n%s{} = v_xad_u32 %s{n}, %at, %k{n}x\n", n + 1);
    let steps: String = (0..70).map(step).collect();
    kernel(&format!(
        "{invariants}
       loop:
         %i = phi [0, entry], [%next, loop]
         %s0 = phi [%tid, entry], [%s70, loop]
         {steps}
         %next = s_add_u32 %i, 1
         s_cmp_lt_u32 %next, 3
         br scc, loop, done
       done:
         global_store_dword %at, %s70, %out"
    ))
}

#[test]
fn loop_invariants_sink_back_to_gain_a_wave_or_spare_a_spill() {
    let source = hoisted_invariants("v_not_b32");
    assert!((60..=64).contains(&vgprs(&compile(&source, &Options::default()))));
    let outcome = run(&source, &options(Allocator::Color, 8), &launch());
    let expected = (0..3 * 70).fold(5u32, |sum, n| (sum ^ 20).wrapping_add(!(105 + n % 70)));
    assert_eq!((words(&outcome, 1)[5], outcome.executed.scratch_dwords), (expected, 0));
}

/// The scheduler's events of one kind, as sentences.
fn told(source: &str, kind: &str) -> Vec<String> {
    let compilation = compile(source, &Options { trace: Level::Step, ..Options::default() });
    let names = Namer::new(&compilation.program.functions[0]);
    let sentence = |event: &Event| {
        let mut sentence = String::new();
        event.write_sentence(&mut sentence, &names);
        sentence
    };
    compilation.trace.events.iter().filter(|event| event.kind.name == kind).map(sentence).collect()
}

#[test]
fn the_trace_names_just_the_instructions_that_were_sunk() {
    let options = Options { snapshots: vec![Pass::Schedule], ..Options::default() };
    let function = &compile(SINK, &options).snapshots[0].1.functions[0];
    let in_loop = function[function.layout[1]].insts.iter().filter(|inst| inst.op == Op::v_add_u32);
    let expected: BTreeSet<_> = in_loop.map(|inst| format!("sunk into loop: {}", text::inst(function, inst))).collect();
    assert_eq!(told(SINK, "schedule.sunk").into_iter().collect::<BTreeSet<_>>(), expected);
    assert_eq!(
        told(SINK, "schedule.sink"),
        [
            "loop has 10 VGPRs live, with room for 6; sinking frees 4 (instructions moved: 4)",
            "loop has 7 VGPRs live, with room for 6; sinking frees 1 (instructions moved: 1)"
        ]
    );
    assert_eq!(
        told(&hoisted_invariants("v_readfirstlane_b32"), "schedule.no-sink"),
        [
            "loop has 72 VGPRs live, with room for 62; no sinking would free any",
            "entry has 72 VGPRs live, with room for 70; no sinking would free any"
        ]
    );
}

#[test]
fn the_trace_says_what_sets_the_register_target() {
    assert_eq!(
        told(SINK, "schedule.target"),
        ["register target from entry on: 8 VGPRs, since the function may use no more \
         (live in entry: 10; waves by VGPRs alone: 8)"]
    );
    assert_eq!(
        told(&hoisted_invariants("v_readfirstlane_b32"), "schedule.target"),
        ["register target from loop on: 72 VGPRs, since with one more, the register file would hold a wave fewer \
         (live in loop: 72; waves by VGPRs alone: 7)"]
    );
}

#[test]
fn the_trace_gives_the_figures_of_both_orders() {
    assert_eq!(
        told(&sum(4, false), "schedule.order"),
        ["entry: 3 VGPRs live and 350 cycles as it stood; reordered for 6 and 107"]
    );
}

#[test]
fn a_carry_that_is_data_keeps_the_bits_of_all_lanes() {
    let loads: String = (0..9).map(|n| format!("%a{n} = global_load_dword %at, %in offset:{}\n", 4 * n)).collect();
    let source = kernel(&format!(
        "%less, %carry:s2 = v_add_co_u32 -1, %tid
         %low = v_cmp_gt_u32 4, %tid
         br %low, work, done
       work:
         {loads}
         keep %a0, %a1, %a2, %a3, %a4, %a5, %a6, %a7, %a8
         %sum = v_add_u32 %less, %tid
         %bits = v_mov_b32 %carry[0]
         global_store_dword %at, %bits, %out
         global_store_dword %at, %sum, %out offset:256
       done:
         end"
    ));
    assert_eq!(words(&run(&source, &options(Allocator::Ssa, 12), &launch()), 1)[..4], [0xffff_fffe; 4]);
}

#[test]
fn what_other_lanes_read_is_not_sunk() {
    let options = Options { snapshots: vec![Pass::Schedule], ..Options::default() };
    let function = &compile(&hoisted_invariants("v_readfirstlane_b32"), &options).snapshots[0].1.functions[0];
    assert!(function[function.entry()].insts.len() > 70);
}

#[test]
fn a_load_passes_a_store_only_if_it_is_invariant() {
    let source = |mark| {
        kernel(&format!(
            "%a = global_load_dword %at, %in
             global_store_dword %at, %a, %out offset:4
             %b = global_load_dword %at, {mark}
             global_store_dword %at, %b, %out offset:512"
        ))
    };
    let neighbours = run(&source("%out"), &Options::default(), &launch());
    assert_eq!(words(&neighbours, 1)[128..132], [0, 0, 1, 2]);
    let invariant = run(&source("%in !invariant"), &Options::default(), &launch());
    assert!(invariant.executed.cycles + 70 < neighbours.executed.cycles);
}

#[test]
fn nothing_crosses_a_scheduling_barrier() {
    let source = sum(4, false).replace("%x2 =", "sched_barrier\n%x2 =");
    let cycles = run(&source, &Options::default(), &launch()).executed.cycles;
    assert!((2 * 80..3 * 80).contains(&cycles), "{cycles}");
}

#[test]
fn an_order_that_cannot_be_bettered_is_left_alone() {
    let names = ["v_not_b32", "v_bfrev_b32", "v_ffbl_b32", "v_add3_u32"];
    let source = "kernel k()\n%a = v_not_b32 %tid\n%b = v_bfrev_b32 %tid\n%c = v_ffbl_b32 %tid\n%d = v_add3_u32 %c, %b, %a\nkeep %d";
    let text = assembly(source, &Options::default());
    assert!(names.map(|name| text.find(name).unwrap()).is_sorted(), "{text}");
}

/// Straight-line code that mixes latencies, tuples, accumulators, condition registers, memory and debug markers.
fn random_block(seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut body =
        String::from(".lds 1024\n.stack 16\n%v0 = v_mov_b32 %tid\n%s0 = s_mov_b32 3\nds_write_b32 %at, %tid\n");
    body += "scratch_store_dwordx4 off, {%tid, %at, %tid, %at}, off\n";
    let (mut vectors, mut scalars) = (1usize, 1usize);
    for n in 0..random.usize(10..60) {
        let [a, b, c] = [(); 3].map(|()| format!("%v{}", vectors - 1 - random.usize(..vectors.min(7))));
        let (s, v, slot) = (format!("%s{}", random.usize(..scalars)), format!("%v{vectors}"), 4 * random.usize(..4));
        let line = match random.usize(..16) {
            0 => format!("{v} = global_load_dword %at, %in offset:{slot}"),
            1 => format!("%q{n} = global_load_dwordx2 %at, %out offset:{slot}\n{v} = v_xor_b32 %q{n}[0], %q{n}[1]"),
            2 => format!("global_store_dword %at, {a}, %out offset:{slot}"),
            3 => format!("ds_write_b32 %at, {a}\n{v} = ds_read_b32 %at"),
            4 => format!("scratch_store_dword off, {a}, off offset:{slot}"),
            5 => format!("{v} = scratch_load_dword off, off offset:{slot}"),
            6 => format!("{v} = v_cvt_f32_ubyte0 {a}"),
            7 => format!("%m{n} = v_cmp_lt_u32 {a}, {b}\n{v} = v_cndmask_b32 {b}, {c}, %m{n}"),
            8 => format!("%l{n}, vcc = v_add_co_u32 {a}, {b}\n{v}, vcc = v_addc_co_u32 %l{n}, {c}, vcc"),
            9 => format!("%w{n} = v_lshl_add_u64 {{{a}, {b}}}, 1, {{{b}, {c}}}\n{v} = v_xor_b32 %w{n}[0], %w{n}[1]"),
            10 => format!(
                "%f{n} = v_cvt_f32_ubyte1 {a}\n%g{n} = v_cvt_f32_ubyte0 {b}\n{v} = v_fmac_f32 %f{n}, %f{n}, %g{n}"
            ),
            11 => format!("{v} = v_mov_b32_dpp {a}, {b} row_shr:1"),
            12 => format!("%r{n} = v_readfirstlane_b32 {a}\n%s{scalars} = s_xor_b32 %r{n}, {s}"),
            13 => format!("s_cmp_lt_u32 {s}, 9\n{v} = v_add_u32 {s}, {a}\n%s{scalars} = s_cselect_b32 {n}, {s}"),
            14 => format!("%t{n} = s_add_u32 {s}, -2\n%s{scalars} = s_addc_u32 %t{n}, 5"),
            _ => format!("debug_value x, {a}"),
        };
        vectors += usize::from(line.contains(&v));
        scalars += usize::from(line.contains(&format!("%s{scalars} =")));
        _ = writeln!(body, "{line}");
    }
    _ = writeln!(
        body,
        "%last = v_add_u32 %s{}, %v{}\nglobal_store_dword %at, %last, %out offset:512",
        scalars - 1,
        vectors - 1
    );
    kernel(&body)
}

#[test]
fn scheduling_and_renaming_keep_the_result_and_the_granule() {
    let mut renamed = 0;
    for seed in 0..24 {
        let source = random_block(seed);
        let in_order = source.replace("\n%", "\nsched_barrier\n%");
        let expected = words(&run(&in_order, &Options { anti_dep: false, ..Options::default() }, &launch()), 1);
        for allocator in ALLOCATORS {
            let options = Options { trace: Level::Summary, ..options(allocator, (seed % 2 == 0).then_some(12)) };
            let with = compile(&source, &options);
            let without = compile(&source, &Options { anti_dep: false, ..options });
            assert_eq!(words(&simulate(&with.assembly.text, &launch()), 1), expected, "seed {seed}, {allocator:?}");
            assert_eq!(vgprs(&with).div_ceil(8), vgprs(&without).div_ceil(8), "seed {seed}, {allocator:?}");
            renamed += renames(&with);
        }
    }
    assert!(renamed > 10, "{renamed}");
}

#[test]
fn neither_debug_markers_nor_tracing_change_the_code() {
    let code = |source: &str, trace| {
        let text = assembly(source, &Options { trace, ..Options::default() });
        text.lines().filter(|line| !line.starts_with("\t;")).collect::<Vec<_>>().join("\n")
    };
    for seed in 0..12 {
        let source = random_block(seed);
        let unmarked: String = source.split_inclusive('\n').filter(|line| !line.starts_with("debug_value")).collect();
        assert_eq!(code(&source, Level::Detail), code(&unmarked, Level::Off), "seed {seed}");
    }
}

#[test]
fn a_debug_marker_follows_its_value_to_the_new_register() {
    let source = LATENCY.replace("  %c =", "  debug_value root, %b\n  %c =");
    let text = assembly(&source, &Options::default());
    let lines: Vec<&str> = text.lines().map(str::trim).collect();
    let marker = lines.iter().position(|line| line.starts_with("; root = ")).unwrap();
    let register = lines[marker].trim_start_matches("; root = ");
    assert!(lines[marker - 1].starts_with(&format!("v_sqrt_f32_e32 {register},")), "{text}");
}

#[test]
fn renaming_speeds_up_the_examples() {
    let launches = [
        (LATENCY, include_str!("../../../examples/antidep-latency.launch.json")),
        (TUPLES, include_str!("../../../examples/antidep-tuples.launch.json")),
    ];
    for (source, launch) in launches {
        let launch = Launch::parse(launch).unwrap();
        let [without, with] =
            [false, true].map(|anti_dep| run(source, &Options { anti_dep, ..Options::default() }, &launch));
        assert_eq!(words(&with, 4), words(&without, 4));
        assert!(with.executed.cycles < without.executed.cycles);
    }
}

#[test]
fn renaming_stays_within_the_budget() {
    let compilation = compile(REFUSED, &Options { trace: Level::Step, ..options(Allocator::Ssa, 2) });
    assert_eq!(vgprs(&compilation), 2);
    assert!(compilation.trace.events.iter().any(|event| event.kind.name == "antidep.no-register"));
    assert!(compilation.assembly.text.contains("v_sqrt_f32_e32 v1"));
}

#[test]
fn bisection_performs_only_the_chosen_renames() {
    let performed = |anti_dep_bisect| {
        renames(&compile(LATENCY, &Options { anti_dep_bisect, trace: Level::Step, ..Options::default() }))
    };
    assert_eq!(performed(Some((1, 0))), performed(None));
    assert_eq!([performed(Some((1000, 0))), performed(Some((1000, 999))), performed(Some((0, 0)))], [1, 0, 0]);
    assert!(performed(None) > 1);
}

#[test]
fn every_event_and_every_reason_to_skip_occurs() {
    let mut seen = BTreeSet::new();
    for source in (0..12).map(random_block).chain([REFUSED.into()]) {
        let options = Options { trace: Level::Detail, anti_dep_bisect: Some((1, 0)), ..Options::default() };
        for event in compile(&source, &options).trace.events {
            seen.insert(event.kind.name);
            seen.extend(
                event.fields.iter().filter_map(|field| if let Field::Word(word) = field { Some(*word) } else { None }),
            );
        }
    }
    let wanted = KINDS.iter().map(|kind| kind.name).chain(SkipReason::ALL.iter().map(|reason| reason.word()));
    assert_eq!(wanted.filter(|name| !seen.contains(name)).collect::<Vec<_>>(), [""; 0]);
}
