//! The three allocators: what each promises, and the places that spills go to.

use std::fmt::Write;

use regatta::diagnostic::LineIndex;
use regatta::ir::Cause;
use regatta::sim::{Launch, Outcome};
use regatta::target::Op;
use regatta::{Allocator, Options};

use crate::gallery::{example, examples_for_gpu};
use crate::support::{ALLOCATORS, assembly, buffer, compile, gpu, options, run, simulate, value, words};

fn run_example(name: &str, allocator: Allocator) -> Outcome {
    let sample = example(name);
    run(&sample.source, &Options { allocator, ..sample.options }, &sample.launch.unwrap())
}

#[test]
fn the_allocators_agree_on_every_example() {
    for sample in examples_for_gpu().into_iter().filter(|sample| sample.source.lines().count() < 400) {
        let Some(launch) = &sample.launch else { continue };
        let roomy = run(&sample.source, &Options::default(), launch);
        for allocator in ALLOCATORS {
            let outcome = run(&sample.source, &sample.options_under(allocator), launch);
            assert!(outcome.buffers == roomy.buffers, "{} under {allocator:?}", sample.name);
        }
    }
}

#[test]
fn phis_that_trade_places_keep_their_values() {
    // After ten steps from a and b, the sum is 55a + 89b.
    let expected: Vec<u32> = (0..4).map(|tid| 55 * tid + 89 * (tid + 1)).collect();
    for allocator in ALLOCATORS {
        assert_eq!(words(&run_example("ssa-swap", allocator), 0), expected);
    }
}

#[test]
fn ssa_moves_values_aside_where_color_spills() {
    assert_eq!(run_example("ssa-split", Allocator::Ssa).executed.scratch_dwords, 0);
    assert!(run_example("ssa-split", Allocator::Color).executed.scratch_dwords > 0);
}

#[test]
fn optimistic_colouring_spares_a_spill_candidate() {
    let sample = example("color-optimistic");
    let compilation = compile(&sample.source, &Options { trace: regatta::trace::Level::Step, ..sample.options });
    let is_candidate =
        |event: &regatta::trace::Event| event.field("maybe_spill") == Some(&regatta::trace::Field::Bool(true));
    assert!(compilation.trace.events.iter().any(is_candidate));
    assert!(!compilation.assembly.text.contains("scratch_"));
}

#[test]
fn spill_code_stays_out_of_loops() {
    for (name, allocator) in [("ssa-loop", Allocator::Ssa), ("color-spill", Allocator::Color)] {
        let sample = example(name);
        let text = assembly(&sample.source, &Options { allocator, ..sample.options });
        let kernel = sample.launch.unwrap().kernel;
        let traffic = |trips| {
            simulate(&text, &Launch::new(&kernel, 1, 2, vec![buffer(1..9), value(trips)])).executed.scratch_dwords
        };
        assert!(traffic(1) > 0);
        assert_eq!(traffic(100), traffic(1), "{name}");
    }
}

/// Loads `count` words for each lane, holds them all at once, and leaves their weighted sum in `%sum{count}`.
fn crowd(count: usize, between: &str) -> String {
    let mut text = String::from("%at = v_lshlrev_b32 2, %lane\n");
    (0..count)
        .for_each(|index| writeln!(text, "%v{index} = global_load_dword %at, %data offset:{}", 4 * index).unwrap());
    writeln!(text, "sched_barrier\n{between}\n%sum0 = v_mov_b32 0").unwrap();
    (0..count).for_each(|index| {
        writeln!(text, "%sum{} = v_mad_u32_u24 %v{index}, {}, %sum{index}", index + 1, 1 + index % 60).unwrap()
    });
    text
}

fn crowd_sums(count: u32) -> Vec<u32> {
    (0..64).map(|lane| (0..count).map(|index| (lane + index) * (1 + index % 60)).sum()).collect()
}

fn crowd_kernel(count: usize, directives: &str, between: &str) -> String {
    let body = crowd(count, between).replace("%lane", "%tid");
    format!("kernel k(%data: u32*, %out: u32*, %n: u32)\n{directives}\n{body}global_store_dword %at, %sum{count}, %out")
}

fn crowd_launch() -> Launch {
    Launch::new("k", 1, 64, vec![buffer(0..1200), buffer([0; 64]), value(5)])
}

#[test]
fn past_256_vgprs_values_go_to_agprs_before_scratch() {
    if gpu().registers.agprs == 0 {
        return;
    }
    let source = crowd_kernel(300, ".max_workgroup 256", "");
    for allocator in ALLOCATORS {
        for (cap, uses_scratch) in [(512, false), (260, true)] {
            let compilation = compile(&source, &options(allocator, cap));
            let outcome = simulate(&compilation.assembly.text, &crowd_launch());
            assert_eq!(words(&outcome, 1), crowd_sums(300));
            // With enough AGPRs for a class, the loads write them. The few of a small budget only take spills.
            let writer = if uses_scratch { "v_accvgpr_write_b32" } else { "global_load_dword a" };
            assert!(compilation.assembly.text.contains(writer), "{allocator:?} at {cap}");
            assert_eq!(outcome.executed.scratch_dwords > 0, uses_scratch, "{allocator:?} at {cap}");
        }
    }
}

#[test]
fn spills_beyond_the_reach_of_an_offset_work_with_no_sgpr_to_spare() {
    for allocator in ALLOCATORS {
        for max_sgprs in [None, Some(4)] {
            let options = Options { max_sgprs, ..options(allocator, 8) };
            assert_eq!(words(&run(&crowd_kernel(20, ".stack 8160", ""), &options, &crowd_launch()), 1), crowd_sums(20));
        }
    }
}

#[test]
fn far_spills_in_a_function_leave_scc_alone() {
    let body = crowd(40, "").replace("sched_barrier", "sched_barrier\ns_cmp_eq_u32 %data[0], %data[0]\nsched_barrier");
    let source = format!(
        "function f(%lane, %pointer:v2)
           .stack 8192
           %low = v_readfirstlane_b32 %pointer[0]
           %high = v_readfirstlane_b32 %pointer[1]
           %data = s_mov_b64 {{%low, %high}}
           {body}
           sched_barrier
           %one = s_cselect_b32 1, 0
           %r = v_mul_lo_u32 %sum40, %one
           ret %r
         kernel k(%data: u32*, %out: u32*, %n: u32)
           %r = call @f, %tid, %data
           %at = v_lshlrev_b32 2, %tid
           global_store_dword %at, %r, %out"
    );
    for allocator in ALLOCATORS {
        assert_eq!(words(&run(&source, &options(allocator, 12), &crowd_launch()), 1), crowd_sums(40));
    }
}

#[test]
fn values_survive_a_call_in_saved_registers_or_in_slots() {
    // The callee overwrites every register that it is allowed to, and some that it must put back.
    let mut callee = String::from("function wreck(%v)\n");
    (0..48).for_each(|index| writeln!(callee, "%v{index}@v{index} = v_mov_b32 -1").unwrap());
    (0..28).chain(34..50).for_each(|index| writeln!(callee, "%s{index}@s{index} = s_mov_b32 -1").unwrap());
    let source = callee + "ret %v\n" + &crowd_kernel(30, "", "%r = call @wreck, %tid");
    for allocator in ALLOCATORS {
        for cap in [None, Some(52)] {
            assert_eq!(words(&run(&source, &options(allocator, cap), &crowd_launch()), 1), crowd_sums(30));
        }
    }
}

#[test]
fn constants_are_made_again_and_never_stored() {
    let mut source = String::from("kernel k(%out: u32*)\n%sum0 = v_lshlrev_b32 2, %tid\n");
    (0..12).for_each(|index| writeln!(source, "%c{index} = v_mov_b32 {}", 1000 + index).unwrap());
    source.push_str("sched_barrier\n");
    (0..12)
        .for_each(|index| writeln!(source, "global_store_dword %sum0, %c{index}, %out offset:{}", 4 * index).unwrap());
    for allocator in ALLOCATORS {
        let outcome = run(&source, &options(allocator, 4), &Launch::new("k", 1, 1, vec![buffer([0; 12])]));
        assert_eq!((words(&outcome, 0), outcome.executed.scratch_dwords), ((1000..1012).collect(), 0));
    }
}

#[test]
fn ssa_computes_an_address_again_from_a_value_that_is_live_anyway() {
    let sample = example("ssa-loop");
    let function = &compile(&sample.source, &sample.options).program.functions[0];
    let name = |value| function.group(value).name.as_deref();
    assert!(function.insts().any(|inst| matches!(inst.cause, Cause::Remat(_))));
    assert!(!function.insts().any(|inst| matches!(inst.cause, Cause::Spill(value, _) if name(value) == Some("at"))));
}

#[test]
fn a_budget_too_small_for_one_instruction_names_it_and_the_remedy() {
    let source = "kernel k(%data: u32*)
        %at = v_lshlrev_b32 4, %tid
        %q = global_load_dwordx2 %at, %data
        global_store_dwordx4 %at, {%q[0], %q[1], %q[1], %q[0]}, %data";
    for allocator in ALLOCATORS {
        let fault = regatta::compile(source, &options(allocator, 4)).unwrap_err().remove(0);
        assert_eq!(LineIndex::new(source).position(fault.span.start), (4, 9));
        assert!(fault.message.starts_with("`global_store_dwordx4` needs 5 VGPRs"), "{}", fault.message);
        assert!(fault.message.contains("the budget of `k` is 4"), "{}", fault.message);
        assert_eq!(fault.remedy, "raise the VGPR cap to at least 5");
        assert_eq!(fault.setting.and_then(|setting| setting.value), Some(5));
        compile(source, &options(allocator, 5));
        for cap in 0..4 {
            let tiny = Options { max_sgprs: Some(cap), ..options(allocator, cap) };
            assert!(!regatta::compile(source, &tiny).unwrap_err()[0].message.contains("internal"));
        }
    }
}

#[test]
fn a_debug_value_follows_its_value_into_scratch_and_changes_no_code() {
    let watched = crowd_kernel(12, "", "").replace("%v1 =", "debug_value first, %v0\ndebug_value last, %at\n%v1 =");
    let code = |text: &str| {
        text.lines()
            .map(|line| line.split(';').next().unwrap().trim())
            .filter(|line| !line.is_empty())
            .collect::<Vec<_>>()
            .join("\n")
    };
    for allocator in ALLOCATORS {
        let text = assembly(&watched, &options(allocator, 2));
        let places: Vec<&str> = text.lines().filter_map(|line| line.trim().strip_prefix("; first = ")).collect();
        assert!(places[0].starts_with('v') || places[0].starts_with("scratch"), "{places:?}");
        assert!(places.iter().any(|place| place.starts_with("scratch at")), "{places:?}");
        assert_eq!(code(&text), code(&assembly(&crowd_kernel(12, "", ""), &options(allocator, 2))));
    }
}

#[test]
fn an_accumulator_stays_in_place_round_its_loop() {
    let source = "kernel k(%data: f32*, %n: u32)
          %at = v_lshlrev_b32 6, %tid
          %ab = global_load_dwordx2 %at, %data
          %first = v_mfma_f32_32x32x2_f32 %ab[0], %ab[1], 0
        loop:
          %acc = phi [%first, entry], [%next, loop]
          %i = phi [%n, entry], [%left, loop]
          %next! = v_mfma_f32_32x32x2_f32 %ab[0], %ab[1], %acc^0
          %left = s_sub_u32 %i, 1
          s_cmp_lg_u32 %left, 0
          br scc, loop, done
        done:
          global_store_dwordx4 %at, %next[0:3], %data";
    let (wide, narrow) = (Op::v_wmma_f32_16x16x16_f16_wide, Op::v_wmma_f32_16x16x16_f16);
    let source = match [wide, narrow].into_iter().find(|&op| gpu().has(op)) {
        Some(op) => {
            let define = format!("%ab:v{} = keep", op.info().uses[0].size);
            let source = source.replace("%ab = global_load_dwordx2 %at, %data", &define);
            source.replace("v_mfma_f32_32x32x2_f32 %ab[0], %ab[1]", &format!("{} %ab, %ab", op.name()))
        }
        None => source.into(),
    };
    for allocator in [Allocator::Ssa, Allocator::Color] {
        let text = assembly(&source, &options(allocator, None));
        assert!(!text.contains("_mov_b32 v") && !text.contains("v_mov_b"), "{text}");
    }
}

#[test]
fn a_matrix_product_needs_room_for_only_one_accumulator() {
    let Some(sample) = examples_for_gpu().into_iter().find(|sample| sample.name == "triton-matmul") else { return };
    let launch = sample.launch.unwrap();
    let roomy = run(&sample.source, &Options::default(), &launch);
    for allocator in ALLOCATORS {
        assert!(run(&sample.source, &options(allocator, 24), &launch).buffers == roomy.buffers, "{allocator:?}");
    }
}

#[test]
fn an_early_clobber_tuple_fits_the_tightest_budget_beside_a_source_that_lives_on() {
    let source = "kernel k(%data: u32*)
        keep %data@s[2:3]
        %wide! = s_load_dwordx8 %data, 0
        %x = v_mov_b32 %wide[7]
        %at = v_lshlrev_b32 2, %tid
        global_store_dword %at, %x, %data";
    let outcome = run(
        source,
        &Options { max_sgprs: Some(10), ..Options::default() },
        &Launch::new("k", 1, 1, vec![buffer(10..18)]),
    );
    assert_eq!(words(&outcome, 0)[0], 17);
}

#[test]
fn a_budget_that_stands_in_the_text_is_to_be_raised_there() {
    let source = "kernel k(%data: u32*)
        .max_vgprs 2, \"the VGPR cap\"
        %at = v_lshlrev_b32 4, %tid
        %q = global_load_dwordx4 %at, %data
        global_store_dwordx4 %at, %q, %data offset:16";
    let fault = regatta::compile(source, &Options::default()).unwrap_err().remove(0);
    assert!(fault.remedy.starts_with("raise .max_vgprs to at least"), "{}", fault.remedy);
}

#[test]
fn a_function_may_keep_a_phi_in_a_lane_that_nothing_reads() {
    let scalars: String = (0..30).map(|index| format!("%s{} = s_mul_i32 %s{index}, 3\n", index + 1)).collect();
    let sum: String =
        (0..30).map(|index| format!("%t{} = v_add_u32 %s{}, %t{index}\n", index + 1, index + 1)).collect();
    let source = format!(
        "kernel k(%out: u32*)
           %sum = call @f, %tid
           %at = v_lshlrev_b32 2, %tid
           global_store_dword %at, %sum, %out
         function f(%t0)
           %s0 = s_mov_b32 1
           %odd = v_cmp_eq_u32 0, %t0
           {scalars}
         loop:
           %idle:mask = phi [%odd, entry], [%idle, loop]
           %i:s = phi [0, entry], [%next, loop]
           %next = s_add_u32 1, %i
           s_cmp_gt_i32 4, %next
           br scc, loop, done
         done:
           {sum}
           ret %t30"
    );
    let expected = (1..=30).fold(0u32, |sum, power| sum.wrapping_add(3u32.wrapping_pow(power)));
    for cap in 34..38 {
        let options = Options { max_sgprs: Some(cap), ..Options::default() };
        assert_eq!(words(&run(&source, &options, &Launch::new("k", 1, 1, vec![buffer([0])])), 0), [expected]);
    }
}

#[test]
fn nothing_is_computed_again_under_another_float_mode() {
    let reloads = |between: &str| {
        let source = format!(
            "kernel k(%out: f32*)
             %f = v_cvt_f32_u32 %tid
             %x = v_mul_f32 0x3dcccccd, %f
             {between}
             %a:v4 = keep
             sched_barrier
             keep %a, %f
             sched_barrier
             keep %x, %f"
        );
        assembly(&source, &options(Allocator::Ssa, 5)).contains("; reload %x")
    };
    assert!(!reloads("sched_barrier"));
    assert!(reloads("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 3"));
}

/// Nothing else keeps the return address in its registers: here `%clobber` takes one, and the wave would jump astray.
#[test]
fn a_function_with_its_own_entry_must_end_in_ret() {
    let body = "
        function f
          %address:s2@s[30:31], %a:v@v0 = entry
          %clobber@s30 = s_mov_b32 0
          keep %clobber@s30, %a";
    for ending in ["", "\nend"] {
        let faults = regatta::compile(&format!("{body}{ending}"), &Options::default()).unwrap_err();
        assert_eq!(faults[0].message, "the function ends here without a `ret`");
        assert!(faults[0].remedy.contains("`ret %address@s[30:31]`"), "{:?}", faults[0]);
    }
    compile(&format!("{body}\nret %address@s[30:31]"), &Options::default());
}
