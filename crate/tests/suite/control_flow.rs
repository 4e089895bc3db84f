//! Structurization, exec lowering and branch tidying: the code that they give, and the analyses under them.

use fastrand::Rng;
use regatta::Options;
use regatta::analysis::Cfg;
use regatta::analysis::cycles::Cycles;
use regatta::analysis::dominators::Dominators;
use regatta::ir::BlockId;
use regatta::sim::Launch;

use crate::known_cases::check;
use crate::support::{buffer, gpu, run, value, words};

/// The mnemonics of the instructions that touch exec or branch, from the default allocator, after all have run right.
/// They are given as gfx942 would have them.
#[track_caller]
fn control_code(body: &str) -> Vec<String> {
    let text = check(body).swap_remove(0).1.assembly.text;
    let code = text.lines().map(|line| line.split(';').next().unwrap().trim());
    let is_control = |line: &&str| line.starts_with("s_") && (line.contains("exec") || line.contains("branch"));
    let (mut control, mut saves_exec) = (Vec::new(), false);
    for line in code.filter(|line| !line.starts_with("s_delay_alu") && !line.starts_with("s_wait")) {
        if line.starts_with("v_cmpx") {
            control.truncate(control.len() - usize::from(saves_exec));
            control.push(if saves_exec { "s_and_saveexec_b64" } else { "s_and_b64" }.to_owned());
        } else if is_control(&line) {
            control.push(gpu().op(line.split(' ').next().unwrap()).unwrap().name().replace("_b32", "_b64"));
        }
        saves_exec = line.starts_with("s_mov") && line.ends_with("exec_lo");
    }
    control
}

const LOAD: &str = "global_load_dword %index, %table offset:256";
const STORE_X: &str = "global_store_dword %at, %x, %out";

#[test]
fn an_if_at_the_end_of_a_kernel_saves_and_restores_nothing() {
    let body = format!("br %half, then, done\nthen:\n%y = {LOAD}\nglobal_store_dword %at, %y, %out\ndone:");
    assert_eq!(control_code(&body), ["s_and_b64", "s_cbranch_execz"]);
}

#[test]
fn a_short_if_has_no_skip_and_no_else() {
    let body = "br %half, then, join\nthen:\n%y = v_add_u32 1, %x\njoin:\n%z = phi [%x, entry], [%y, then]
                global_store_dword %at, %z, %out";
    assert_eq!(control_code(body), ["s_and_saveexec_b64", "s_mov_b64"]);
}

#[test]
fn an_if_else_takes_three_mask_instructions() {
    let body = format!(
        "br %half, then, else\nthen:\n%y = {LOAD}\nbr join\nelse:\n%w = {LOAD}\n%v = v_add_u32 1, %w
         join:\n%z = phi [%y, then], [%v, else]\nglobal_store_dword %at, %z, %out"
    );
    assert_eq!(
        control_code(&body),
        ["s_and_saveexec_b64", "s_cbranch_execz", "s_andn2_b64", "s_cbranch_execz", "s_mov_b64"]
    );
}

#[test]
fn nested_ifs_share_one_restore() {
    let body = format!(
        "br %half, outer, join\nouter:\n%y = {LOAD}\n%less = v_cmp_lt_u32 %y, %x\nbr %less, inner, join
         inner:\nglobal_store_dword %at, %y, %out offset:4\njoin:\n{STORE_X}"
    );
    assert_eq!(control_code(&body), ["s_and_saveexec_b64", "s_cbranch_execz", "s_and_b64", "s_mov_b64"]);
}

#[test]
fn a_simple_loop_takes_one_mask_instruction_in_each_iteration() {
    let body =
        "loop:\n%v = phi [%x, entry], [%w, loop]\n%w = v_add_u32 0x21000000, %v\n%low = v_cmp_lt_u32 0x30000000, %w
                br %low, loop, done\ndone:\nglobal_store_dword %at, %w, %out";
    assert_eq!(control_code(body), ["s_mov_b64", "s_and_b64", "s_cbranch_execnz", "s_mov_b64"]);
}

#[test]
fn a_uniform_loop_inside_a_divergent_if_stays_scalar() {
    let body = format!(
        "br %half, loop, join\nloop:\n%i = phi [0, entry], [%j, loop]\n%j = s_add_u32 %i, 1
         global_atomic_add %at, %x, %out offset:4\ns_cmp_gt_i32 4, %j\nbr scc, loop, join\njoin:\n{STORE_X}"
    );
    let code = control_code(&body);
    assert_eq!(code.iter().filter(|op| !op.contains("branch")).count(), 2, "{code:?}");
    assert_eq!(code.iter().filter(|op| op.contains("scc")).count(), 1, "{code:?}");
}

#[test]
fn lanes_that_enter_an_irreducible_cycle_together_may_count_in_scalars() {
    check(&format!(
        "br %half, leave, stay
         leave:\n{STORE_X}\nbr end
         stay:\ns_bitcmp1_b32 %seed, 3\nbr scc, first, second
         first:\n%i:s = phi [0, stay], [%next, second]
         second:\n%j:s = phi [1, stay], [%i, first]
           %next = s_add_u32 1, %j\ns_cmp_gt_i32 5, %next\nbr scc, first, out
         out:\n%y = v_mov_b32 %next\nglobal_store_dword %at, %y, %out
         end:"
    ));
}

#[test]
fn a_mask_is_carried_out_of_a_loop_while_scc_is_live() {
    check(
        "loop:
           %i = phi [0, entry], [%j, latch]
           %j = s_add_u32 %i, 1
           %turned = v_alignbit_b32 %x, %x, %i
           s_cmp_gt_i32 6, %j
           %flag = v_cmp_lt_u32 %turned, %x
           br scc, latch, done
         latch:
           %low = v_and_b32 3, %turned
           %stay = v_cmp_ne_u32 0, %low
           br %stay, loop, done
         done:
           %r = v_cndmask_b32 1, 2, %flag
           global_store_dword %at, %r, %out",
    );
}

#[test]
fn a_constant_outlives_the_iterations_that_skip_it() {
    check(
        "loop:
           %n = phi [0, entry], [%m, latch]
           %m = v_add_u32 1, %n
           %first = v_cmp_eq_u32 0, %n
           %early = s_and_b64 %first, %half
           br %early, test, latch
         test:
           %k = s_mov_b32 0x12345
           %low = v_and_b32 1, %x
           %odd = v_cmp_eq_u32 1, %low
           br %odd, found, latch
         latch:
           %more = v_cmp_lt_u32 %m, 3
           br %more, loop, done
         found:
           %r = v_add_u32 %k, %x
           global_store_dword %at, %r, %out
         done:",
    );
}

#[test]
fn a_function_returns_every_lane_from_several_places() {
    check(
        "%r = call @pick, %x
         global_store_dword %at, %r, %out
       function pick(%v)
         %high = v_cmp_lt_u32 0x80000000, %v
         br %high, early, late
       early:
         ret 7
       late:
         ret %v",
    );
}

#[test]
fn the_examples_compute_what_they_say() {
    let result = |source, name, args| words(&run(source, &Options::default(), &Launch::new(name, 1, 4, args)), 0);
    let if_else = include_str!("../../../examples/structurize-if-else.rir");
    assert_eq!(result(if_else, "halve_or_triple", vec![buffer([3, 4, 7, 10])]), [10, 2, 22, 5]);
    let irreducible = include_str!("../../../examples/structurize-irreducible.rir");
    assert_eq!(result(irreducible, "ping_pong", vec![buffer([98, 51, 49, 22])]), [101, 102, 101, 106]);
    let search = include_str!("../../../examples/structurize-search.rir");
    let arguments = vec![buffer([5, 4, 2, 9]), buffer([2, 3, 5, 7]), value(4)];
    assert_eq!(result(search, "search", arguments), [2, -2i32 as u32, 0, u32::MAX]);
}

#[test]
fn deep_nests_and_long_chains_need_no_stack() {
    let depth = 600;
    let mut source = "kernel k(%out: u32*)\n%at = v_lshlrev_b32 2, %tid\n".to_owned();
    for level in 0..depth {
        source += &format!("%c{level} = v_cmp_ne_u32 {}, %tid\nbr %c{level}, in{level}, done\nin{level}:\n", level + 2);
    }
    source += "global_store_dword %at, %at, %out\ndone:\n%one = v_mov_b32 1\nglobal_atomic_add %at, %one, %out";
    let launch = Launch::new("k", 1, 4, vec![buffer([0; 4])]);
    assert_eq!(words(&run(&source, &Options::default(), &launch), 0), [1, 5, 1, 1]);
}

#[test]
fn nesting_past_the_limit_is_refused() {
    let open = (0..1030).map(|level| format!("br %c, in{level}, out{level}\nin{level}:\n"));
    let close = (0..1030).rev().map(|level| format!("s_sleep 1\nout{level}:\n"));
    let source = format!("%c = v_cmp_ne_u32 1, %tid\n{}s_sleep 1", open.chain(close).collect::<String>());
    let faults = regatta::compile(&source, &Options::default()).unwrap_err();
    assert!(faults[0].message.contains("more than 1024 places"), "{faults:?}");
}

fn random_cfg(rng: &mut Rng) -> Cfg {
    let count = rng.usize(2..14);
    let mut edge = || BlockId::new(rng.usize(1..count));
    let edges: Vec<[BlockId; 2]> = (0..count).map(|_| [edge(), edge()]).collect();
    let degrees: Vec<usize> = (0..count).map(|_| [0, 1, 1, 2, 2, 2, 2][rng.usize(..7)]).collect();
    Cfg::new(count, BlockId(0), |block| edges[block.index()][..degrees[block.index()]].into())
}

/// The blocks that `from` reaches by one edge or more, through blocks that are `open`.
fn reached(cfg: &Cfg, from: BlockId, open: impl Fn(BlockId) -> bool) -> Vec<BlockId> {
    let (mut seen, mut work) = (Vec::new(), cfg.succs(from).to_vec());
    while let Some(block) = work.pop() {
        if open(block) && !seen.contains(&block) {
            seen.push(block);
            work.extend(cfg.succs(block));
        }
    }
    seen
}

#[test]
fn dominators_and_cycles_meet_their_definitions() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..1000 {
        let cfg = random_cfg(&mut rng);
        let (dominators, cycles) = (Dominators::new(&cfg), Cycles::new(&cfg));
        for &block in &cfg.order()[1..] {
            let without = reached(&cfg, cfg.entry(), |other| other != block);
            for &other in &cfg.order()[1..] {
                assert_eq!(dominators.dominates(block, other), !without.contains(&other), "{cfg:?}");
            }
            // A header's cycle is its strongly connected component among the blocks that do not come before it.
            let later = |other| cfg.rank(other) >= cfg.rank(block);
            let mut component = reached(&cfg, block, later);
            component.retain(|&other| reached(&cfg, other, later).contains(&block));
            component.sort_by_key(|&other| cycles.position(other));
            assert_eq!(cycles.headed_by(block).map_or(&[][..], |cycle| cycles.blocks(cycle)), component, "{cfg:?}");
            for &succ in cfg.succs(block).iter().filter(|&&succ| cycles.position(succ) <= cycles.position(block)) {
                assert!(cycles.headed_by(succ).is_some_and(|cycle| cycles.contains(cycle, block)), "{cfg:?}");
            }
        }
    }
}

#[test]
fn a_phi_with_many_inputs_takes_each_from_its_edge() {
    let arm = |arm| {
        format!(
            "%c{arm} = v_cmp_eq_u32 {arm}, %tid\n%y{arm} = v_add_u32 {arm}, %x\nbr %c{arm}, join\ntest{}:\n",
            arm + 1
        )
    };
    let inputs: String = (0..40).rev().map(|arm| format!(", [%y{arm}, test{arm}]")).collect();
    let arms: String = (0..40).map(arm).collect();
    check(&format!("test0:\n{arms}join:\n%z = phi [%x, test40]{inputs}\nglobal_store_dword %at, %z, %out"));
}
