//! Cases that broke other compilers, numbered from 8; the first seven, on DPP, are in `dpp.rs`. Each runs under every
//! allocator, with room to spare and with the smallest caps that work.

use regatta::ir::{Cause, File};
use regatta::sim::Launch;
use regatta::target::{Format, Op};
use regatta::{Compilation, Options};

use crate::generated::{Trial, compile_within};
use crate::support::{ALLOCATORS, buffer, gpu, simulate, value, with_masks_of_gpu, words};

fn budgets() -> impl Iterator<Item = Options> {
    let caps = [(None, None), (Some(2), None), (None, Some(6)), (Some(2), Some(6))];
    let with = move |allocator| {
        caps.map(|(max_vgprs, max_sgprs)| Options { allocator, max_vgprs, max_sgprs, ..Options::default() })
    };
    ALLOCATORS.into_iter().flat_map(with)
}

/// `%x` is a random word in each lane, `%half` picks about half the lanes, and `%at` is a lane's row of `%out`.
fn kernel(body: &str) -> String {
    with_masks_of_gpu(&format!(
        "kernel main(%out: u32*, %table: u32*, %seed: u32)
           %at = v_lshlrev_b32 6, %tid
           %index = v_lshlrev_b32 2, %tid
           %x = global_load_dword %index, %table
           %half = v_cmp_lt_u32 0x80000000, %x
           {body}"
    ))
}

/// Compares with the interpreter, and returns what each budget gave.
#[track_caller]
pub fn check(body: &str) -> Vec<(Options, Compilation)> {
    let source = kernel(body);
    let trial = Trial::new(&source, 1).unwrap().expect("the kernel ends");
    assert!(trial.expected.iter().any(|&word| word != 0), "the kernel stores something");
    let run = |options: Options| match trial.run(&options) {
        Ok(compilation) => (options, compilation),
        Err(problem) => panic!("{problem}\nwith {options:?}"),
    };
    budgets().map(run).collect()
}

/// Also demands that every allocator spilled from this file when it was capped.
#[track_caller]
fn check_spilling(file: File, body: &str) {
    for (options, compilation) in check(body) {
        let is_capped = if file == File::Vector { options.max_vgprs } else { options.max_sgprs }.is_some();
        assert!(!is_capped || spills(&compilation, file), "nothing spilled with {options:?}");
    }
}

fn spills(compilation: &Compilation, file: File) -> bool {
    let function = &compilation.program.functions[0];
    function.insts().any(|inst| matches!(inst.cause, Cause::Spill(value, _) if function.file(value) == file))
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

/// Defines `%{name}0` and on, which can be neither made again nor sunk to their uses.
fn hold(file: File, name: &str, count: usize) -> String {
    let (first, next) = if file == File::Vector { ("%x", "v_mul_u32_u24") } else { ("%seed", "s_mul_i32") };
    let source = |index| if index == 0 { first.to_owned() } else { format!("%{name}{}", index - 1) };
    lines(count, |index| {
        format!(
            "%{name}{index}.0 = {next} {}, {}\n%{name}{index} = keep %{name}{index}.0^0",
            3 + 2 * index,
            source(index)
        )
    })
}

/// Stores a digest of the held values in this word of the lane's row.
fn release(name: &str, count: usize, word: usize) -> String {
    let step = |index| format!("%{name}.{} = v_lshl_add_u32 %{name}.{index}, 1, %{name}{index}", index + 1);
    format!(
        "sched_barrier\n%{name}.0 = v_mov_b32 1\n{}global_store_dword %at, %{name}.{count}, %out offset:{}\n",
        lines(count, step),
        4 * word
    )
}

/// A burst of pressure on one file.
fn burst(file: File, name: &str, word: usize) -> String {
    hold(file, name, 14) + &release(name, 14, word)
}

#[test]
fn case_08_an_inactive_lane_of_a_constant_is_read_under_pressure() {
    let source = kernel(&format!(
        "%constant = v_mov_b32 1234
         %late = v_cmp_lt_u32 8, %tid
         br %late, inside, done
       inside:
         {}
         %first = v_readlane_b32 %constant, 0
         %copy = v_mov_b32 %first
         global_store_dword %at, %copy, %out
       done:",
        burst(File::Vector, "p", 1)
    ));
    let launch = Launch::new("main", 1, 64, vec![buffer(vec![0; 1024]), buffer(0..64), value(0)]);
    for options in budgets() {
        let out = words(&simulate(&compile_within(&source, &options).unwrap().assembly.text, &launch), 0);
        assert!((9..64).all(|lane| out[16 * lane] == 1234), "with {options:?}");
    }
}

const COUNTED_LOOP: &str = "
    %limit = v_and_b32 7, %x
  loop:
    %i = phi [0, entry], [%next, loop]
    %next = s_add_u32 %i, 1
    %own = v_mov_b32 %next
    %again = v_cmp_lt_u32 %next, %limit
    br %again, loop, after
  after:
";

#[test]
fn case_09_pressure_right_after_a_loop_that_empties_exec() {
    let (held, peak, rest) = (hold(File::Vector, "h", 4), burst(File::Vector, "p", 1), release("h", 4, 2));
    check_spilling(File::Vector, &format!("{held}{COUNTED_LOOP}{peak}{rest}global_store_dword %at, %own, %out"));
}

#[test]
fn case_10_a_value_is_spilled_before_exec_narrows_and_reloaded_after_the_join() {
    let (held, peak, rest) = (hold(File::Vector, "h", 6), burst(File::Vector, "p", 1), release("h", 6, 2));
    check_spilling(File::Vector, &format!("{held}br %half, then, join\nthen:\n{peak}join:\n{rest}"));
}

#[test]
fn case_11_the_saved_mask_is_spilled_and_the_join_reloads_vectors() {
    let peak = burst(File::Scalar, "s", 3) + &burst(File::Vector, "p", 1);
    let (held, rest) = (hold(File::Vector, "h", 6), release("h", 6, 2));
    check_spilling(File::Scalar, &format!("{held}br %half, then, join\nthen:\n{peak}join:\n{rest}"));
}

#[test]
fn case_12_scalar_spills_in_one_arm_spare_the_other_arms_lanes() {
    let (held, peak, rest) = (hold(File::Vector, "h", 6), burst(File::Scalar, "s", 1), release("h", 6, 2));
    check_spilling(File::Scalar, &format!("{held}br %half, then, else\nthen:\n{peak}br join\nelse:\n{rest}join:"));
}

#[test]
fn case_13_each_lane_keeps_its_own_last_count() {
    let peak = burst(File::Vector, "p", 1);
    check(&format!("{COUNTED_LOOP}{peak}%sum = v_add_u32 %own, %x\nglobal_store_dword %at, %sum, %out"));
}

#[test]
fn case_14_a_boolean_round_its_own_loop_stays_per_lane_and_a_ballot_shows_only_active_lanes() {
    check(
        "%limit = v_and_b32 7, %x
       loop:
         %i = phi [0, entry], [%next, loop]
         %flag = phi [%half, entry], [%flipped, loop]
         %flipped = s_not_b64 %flag
         %next = s_add_u32 %i, 1
         %again = v_cmp_lt_u32 %next, %limit
         br %again, loop, after
       after:
         %parity = v_cndmask_b32 1, 2, %flag
         global_store_dword %at, %parity, %out
         %few = v_cmp_lt_u32 %limit, 3
         br %few, vote, done
       vote:
         %ballot = s_and_b64 %half, exec
         %count = s_bcnt1_i32_b64 %ballot
         %bits = v_mov_b32 %ballot[0]
         %lanes = v_mov_b32 %count
         global_store_dwordx2 %at, {%bits, %lanes}, %out offset:8
       done:",
    );
}

#[test]
fn case_15_scc_survives_spills_and_swaps() {
    let products = lines(12, |index| format!("%p{index} = s_mul_i32 %h{index}, %a"));
    check_spilling(
        File::Scalar,
        &format!(
            "{}
           loop:
             %i = phi [0, entry], [%next, loop]
             %a = phi [%h0, entry], [%b, loop]
             %b = phi [%h1, entry], [%chosen, loop]
             %next = s_add_u32 %i, 1
             s_cmp_gt_i32 3, %next
             {products}
             {}
             %chosen = s_cselect_b32 %a, %p0
             br scc, loop, after
           after:
             %last = v_mov_b32 %chosen
             global_store_dword %at, %last, %out",
            hold(File::Scalar, "h", 12),
            release("p", 12, 1)
        ),
    );
}

#[test]
fn case_16_the_skip_stays_round_a_loop_a_barrier_or_a_scalar_load() {
    let regions = [
        // With no lane, the count would be garbage.
        "%n = v_readfirstlane_b32 %x\nspin:\n%i = phi [0, inside], [%j, spin]\n%j = s_add_u32 %i, 1
         s_cmp_gt_i32 %n, %j\nbr scc, spin, done",
        if gpu().has(Op::s_barrier) { "s_barrier" } else { "s_barrier_signal -1\ns_barrier_wait -1" },
        "%wild = s_load_dword %table, 0x80000\n%copy = v_mov_b32 %wild\nglobal_store_dword %at, %copy, %out",
    ];
    for region in regions {
        let body = format!(
            "%never = v_cmp_lt_u32 1000, %tid\nbr %never, inside, done\ninside:\n{region}
             done:\nglobal_store_dword %at, %x, %out"
        );
        for (_, compilation) in check(&body) {
            assert!(compilation.assembly.text.contains("s_cbranch_exec"), "{}", compilation.assembly.text);
        }
    }
}

#[test]
fn case_17_one_latch_returns_to_two_headers() {
    check(
        "outer:
           %kept = phi [%x, entry], [%changed, latch]
           %n = phi [0, entry], [%count, latch]
         inner:
           %same = phi [%kept, outer], [%same, latch]
           %m = phi [%n, outer], [%count, latch]
           %count = v_add_u32 1, %m
           %more = v_cmp_lt_u32 %count, 9
           br %more, latch, done
         latch:
           %changed = v_lshl_add_u32 %same, 1, %count
           %turned = v_alignbit_b32 %x, %x, %count
           %restart = v_cmp_lt_u32 0x80000000, %turned
           br %restart, outer, inner
         done:
           global_store_dword %at, %same, %out",
    );
}

#[test]
fn case_18_a_free_shuffle_does_not_leak_into_other_paths() {
    check(
        "%pair = global_load_dwordx2 %index, %table offset:256
         br %half, join, second
       second:
         %low = v_and_b32 1, %x
         %odd = v_cmp_eq_u32 1, %low
         br %odd, join, third
       third:
         %twice = v_lshlrev_b64 1, %pair
       join:
         %all = phi [{%pair[1], %pair[0]}, entry], [%pair, second], [%twice, third]
         global_store_dwordx4 %at, {%all, %pair}, %out",
    );
}

/// Runs an LLVM kernel `k(out)` in 8 lanes.
#[track_caller]
fn check_llvm(body: &str, expected: [u32; 8]) {
    let source = format!(
        "declare i32 @llvm.amdgcn.workitem.id.x()
         define amdgpu_kernel void @k(ptr addrspace(1) %out) {{
         entry:
           %id = call i32 @llvm.amdgcn.workitem.id.x()
           %at = getelementptr i32, ptr addrspace(1) %out, i32 %id
           {body}
         }}"
    );
    for options in budgets() {
        let assembly = compile_within(&source, &options).unwrap().assembly.text;
        assert_eq!(words(&simulate(&assembly, &Launch::new("k", 1, 8, vec![buffer([0; 8])])), 0), expected);
    }
}

#[test]
fn case_19_nested_loops_whose_only_exit_is_never_taken() {
    check_llvm(
        "  store i32 %id, ptr addrspace(1) %at
           %far = icmp ugt i32 %id, 100
           br i1 %far, label %outer, label %done
         outer:
           br label %inner
         inner:
           %v = load volatile i32, ptr addrspace(1) %at
           %zero = icmp eq i32 %v, 0
           br i1 %zero, label %inner, label %latch
         latch:
           br i1 true, label %outer, label %done
         done:
           ret void",
        [0, 1, 2, 3, 4, 5, 6, 7],
    );
}

#[test]
fn case_20_a_switch_enters_an_endless_cycle_at_three_places() {
    check_llvm(
        "  %key = and i32 %id, 259
           switch i32 %key, label %never [
             i32 0, label %done  i32 1, label %done  i32 2, label %other  i32 3, label %done
             i32 256, label %a  i32 257, label %b  i32 258, label %c  i32 259, label %a ]
         never:
           unreachable
         a:
           %x = phi i32 [ 1, %entry ], [ 1, %entry ], [ %z, %c ]
           store volatile i32 %x, ptr addrspace(1) %at
           br label %b
         b:
           %y = phi i32 [ 2, %entry ], [ %x, %a ]
           store volatile i32 %y, ptr addrspace(1) %at
           br label %c
         c:
           %z = phi i32 [ 3, %entry ], [ %y, %b ]
           store volatile i32 %z, ptr addrspace(1) %at
           br label %a
         other:
           br label %done
         done:
           %r = phi i32 [ 5, %entry ], [ 5, %entry ], [ 5, %entry ], [ 9, %other ]
           store i32 %r, ptr addrspace(1) %at
           ret void",
        [5, 5, 9, 5, 5, 5, 9, 5],
    );
}

#[test]
fn case_21_an_undefined_tied_input_that_appears_twice() {
    let body = "%junk = v_fmac_f32 %x, undef, undef\n%zero = v_and_b32 0, %junk\n%sum = v_add_u32 %zero, %x
                global_store_dword %at, %sum, %out";
    for (_, compilation) in check(body) {
        let mut insts = compilation.program.functions[0].insts();
        let dot = insts.find(|inst| inst.op.name() == "v_fmac_f32").unwrap();
        assert_eq!(dot.defs()[0].reg, dot.uses()[2].reg);
    }
}

#[test]
fn case_22_partly_live_wide_loads_are_spilled_piece_by_piece() {
    let scalars =
        [1, 2, 7, 8, 15].iter().enumerate().map(|(index, unit)| format!("%w{index} = keep %wide[{unit}]^0\n"));
    check_spilling(
        File::Vector,
        &format!(
            "%wide = s_load_dwordx16 %table, 64\n%quad = global_load_dwordx4 %index, %table offset:128\nsched_barrier
             {}{}{}{}global_store_dwordx3 %at, %quad[1:3], %out offset:16",
            hold(File::Scalar, "s", 30) + &release("s", 30, 1),
            burst(File::Vector, "p", 2),
            scalars.collect::<String>(),
            release("w", 5, 3),
        ),
    );
}

#[test]
fn case_23_accumulators_that_exactly_fill_the_file() {
    let load = |name| format!("%{name} = global_load_dwordx4 %index, %table offset:{}\n", 16 * (name as u8 - b'a'));
    let body = format!(
        "{}
       loop:
         %i = phi [0, entry], [%next, loop]
         %p = phi [{{%a, %b}}, entry], [%p1, loop]
         %q = phi [{{%c, %d}}, entry], [%q1, loop]
         %p1 = keep %p^0, %at
         %q1 = keep %q^0, %at
         %next = s_add_u32 %i, 1
         s_cmp_gt_i32 3, %next
         br scc, loop, done
       done:
         {}",
        "abcd".chars().map(load).collect::<String>().replace("%index", "%at").replace("%table", "%out"),
        lines(4, |index| {
            let (name, first) = (["p1", "q1"][index / 2], index % 2 * 4);
            format!("global_store_dwordx4 %at, %{name}[{first}:{}], %out offset:{}", first + 3, 48 - 16 * index)
        })
    );
    let body = format!("global_store_dwordx2 %at, {{%x, %index}}, %out offset:4 !ordered\nsched_barrier\n{body}");
    check_spilling(File::Vector, &body);
    let exact = regatta::compile(&kernel(&body), &Options { max_vgprs: Some(17), ..Options::default() }).unwrap();
    assert!(!spills(&exact, File::Vector), "{}", exact.assembly.text);
}

#[test]
fn case_24_a_scalar_load_does_not_overwrite_its_address() {
    let body = "%wide = s_load_dwordx4 %table, 16\n%a = v_lshlrev_b64 1, %wide[0:1]\n%b = v_lshlrev_b64 1, %wide[2:3]
                global_store_dwordx4 %at, {%a, %b}, %out";
    for (_, compilation) in check(body) {
        let loads = compilation.program.functions[0].insts().filter(|inst| inst.op.format() == Format::Smem);
        for load in loads.filter(|load| load.defs()[0].size() > 1) {
            let (result, address) = (load.defs()[0].regs().unwrap(), load.uses()[0].regs().unwrap());
            assert!(!result.overlaps(address), "{}", compilation.assembly.text);
        }
    }
}

#[test]
fn case_25_tuples_share_values_at_different_offsets() {
    check(
        "%q = global_load_dwordx4 %index, %table offset:512
         global_store_dwordx4 %at, {%x, %q[0:2]}, %out
         %sum = v_lshlrev_b64 1, %q[1:2]
         global_store_dwordx4 %at, {%q[1:3], %x}, %out offset:16
         %r = global_load_dwordx3 %index, %table offset:16
         global_store_dwordx4 %at, {%q[2:3], %r[0:1]}, %out offset:32
         global_store_dwordx4 %at, {%r[1:2], %sum[1], %q[0]}, %out offset:48",
    );
}

#[test]
fn an_edge_that_no_lane_takes_gives_a_scalar_phi_nothing() {
    for (first, second) in [(0, 0), (0, 1), (1, 0)] {
        check(&format!(
            "s_cmp_gt_i32 {first}, 0
             br scc, parted, whole
           parted:
             br %half, late, early
           early:
             br shared
           whole:
             %other = s_add_u32 %seed, 5
             s_cmp_gt_i32 {second}, 0
             br scc, shared, done
           shared:
             global_store_dword %at, %x, %out offset:4
           late:
             %own = s_add_u32 %seed, 9
           done:
             %p = phi [%other, whole], [%own, late]
             %copy = v_mov_b32 %p
             global_store_dword %at, %copy, %out"
        ));
    }
}

#[test]
fn a_factor_may_be_part_of_the_sum_that_an_mfma_overwrites() {
    let mut body = String::from("%sum0 = v_mfma_f32_32x32x2f32 %x, %x, 0\n");
    for (last, next) in (0..).zip(1..6) {
        body += &format!("%kept{last} = v_xor_b32 %sum{last}[3], %x\n");
        body += &format!("%sum{next} = v_mfma_f32_32x32x2f32 %sum{last}[15], %sum{last}[15], %sum{last}^0\n");
    }
    for kept in 0..5 {
        body += &format!("global_store_dword %at, %kept{kept}, %out offset:{}\n", 4 * kept);
    }
    let source = kernel(&(body + "global_store_dword %at, %sum5[0], %out offset:20"));
    for max_vgprs in (19..24).map(Some) {
        crate::support::compile(&source, &Options { max_vgprs, ..Options::default() });
    }
}

#[test]
fn two_repeats_of_a_constant_may_be_one_packed_move() {
    let source = include_str!("../samples/paired-constants.rir");
    let options = Options { allocator: regatta::Allocator::Color, ..Options::default() };
    assert!(crate::support::compile(source, &options).assembly.text.contains("v_pk_mov_b32"));
}
