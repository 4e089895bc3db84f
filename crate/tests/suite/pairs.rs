//! What only RDNA's code has: dual issue, masks in vcc, `null`, `v_cmpx`, and DPP in the long encodings.

use regatta::check::{Checked, Skips};
use regatta::emit;
use regatta::mc::Kind;
use regatta::sim::Launch;
use regatta::target::{Arg, Instruction, Op, Reg, Target};
use regatta::trace::{Field, Level};
use regatta::{Compilation, Options, Pass};

use crate::support::{ALLOCATORS, buffer, compile, simulate, words};

const GPUS: [&str; 2] = ["gfx1100", "gfx1201"];

/// `body` has `%q[0]` to `%q[3]` to work on, and leaves `%x` and `%y`.
fn kernel(body: &str) -> String {
    format!(
        "kernel k(%data: u32*)
           %at = v_lshlrev_b32 4, %tid
           %q = global_load_dwordx4 %at, %data
           {body}
           global_store_dwordx2 %at, {{%x, %y}}, %data"
    )
}

fn on(gpu: &str) -> Options {
    let snapshots = vec![Pass::Schedule, Pass::Antidep];
    Options { target: Target::by_name(gpu), trace: Level::Step, snapshots, ..Options::default() }
}

fn inputs(lane: usize) -> [u32; 4] {
    [lane * 7 % 11, lane * 5 % 13, lane + 1, 40 - lane].map(|number| (number as f32).to_bits())
}

/// Runs `body` under every allocator, and returns what `ssa` made of it on each GPU.
#[track_caller]
fn check(body: &str, expected: impl Fn(usize) -> [u32; 2]) -> [Compilation; 2] {
    let launch = Launch::new("k", 1, 32, vec![buffer((0..32).flat_map(inputs))]);
    GPUS.map(|gpu| {
        let [ssa, ..] = ALLOCATORS.map(|allocator| {
            let compilation = compile(&kernel(body), &Options { allocator, ..on(gpu) });
            let results = words(&simulate(&compilation.assembly.text, &launch), 0);
            for (lane, row) in results.chunks(4).enumerate() {
                assert_eq!(row[..2], expected(lane), "lane {lane} of\n{}", compilation.assembly.text);
            }
            compilation
        });
        ssa
    })
}

fn floats(compute: impl Fn([f32; 4]) -> [f32; 2]) -> impl Fn(usize) -> [u32; 2] {
    move |lane| compute(inputs(lane).map(f32::from_bits)).map(f32::to_bits)
}

fn instructions(compilation: &Compilation) -> impl Iterator<Item = &Instruction> {
    compilation.assembly.code.statements.iter().filter_map(|statement| Some(&statement.inst()?.instruction))
}

fn pairs(compilation: &Compilation) -> Vec<[Op; 2]> {
    instructions(compilation).filter_map(|inst| inst.modifiers.pair).collect()
}

const SHARED_SOURCE: &str = "%x = v_sub_f32 %q[0], %q[1]\n%y = v_sub_f32 %q[0], %q[2]";

#[test]
fn a_source_of_both_halves_changes_places_in_one() {
    for compilation in check(SHARED_SOURCE, floats(|[a, b, c, _]| [a - b, a - c])) {
        let [ops] = pairs(&compilation)[..] else { panic!("{}", compilation.assembly.text) };
        assert!(ops.contains(&Op::v_sub_f32) && ops.contains(&Op::v_subrev_f32), "{ops:?}");
        assert_eq!(compilation.trace.events.iter().filter(|event| event.kind.name == "pairs.joined").count(), 1);
    }
}

#[test]
fn two_chains_that_were_written_one_after_the_other_run_side_by_side() {
    let chain = |name: &str, first: usize| {
        format!(
            "%{name}1 = v_mul_f32 %q[{first}], %q[{}]\n%{name}2 = v_add_f32 1.0, %{name}1\n%{name} = v_mul_f32 %{name}2, %{name}1\n",
            first + 1
        )
    };
    let body = chain("x", 0) + &chain("y", 2);
    for compilation in check(&body, floats(|[a, b, c, d]| [a * b, c * d].map(|product| (1.0 + product) * product))) {
        assert_eq!(pairs(&compilation).len(), 3, "{}", compilation.assembly.text);
    }
}

#[test]
fn two_selections_pair_once_their_mask_is_in_vcc() {
    let body = "%less = v_cmp_lt_f32 %q[0], %q[1]
                %x = v_cndmask_b32 %q[0], %q[2], %less\n%y = v_cndmask_b32 %q[1], %q[3], %less";
    for compilation in check(body, floats(|[a, b, c, d]| if a < b { [c, d] } else { [a, b] })) {
        assert_eq!(pairs(&compilation), [[Op::v_cndmask_b32; 2]], "{}", compilation.assembly.text);
    }
}

#[test]
fn the_trace_says_why_neighbours_stay_apart() {
    for (body, reason) in [
        ("%x = v_add_f32 %q[0], %q[1]\n%y = v_add_f32 %x, %q[2]", "dependent"),
        ("%x = v_and_b32 %q[0], %q[1]\n%y = v_add_u32 %q[3], %q[2]", "no-leader"),
        ("%x = v_add_f32 0x40400000, %q[1]\n%y = v_add_f32 0x40a00000, %q[2]", "operands"),
    ] {
        let compilation = compile(&kernel(body), &on(GPUS[0]));
        let refusals = compilation.trace.events.iter().filter(|event| event.kind.name == "pairs.refused");
        assert_eq!(refusals.filter_map(|event| event.field("reason")).collect::<Vec<_>>(), [&Field::Word(reason)]);
        assert!(pairs(&compilation).is_empty());
    }
}

/// Whether the check of final code passes the kernel with its one instruction of a kind spoiled.
fn passes(
    compilation: &Compilation,
    is_wanted: impl Fn(&Instruction) -> bool,
    spoil: impl Fn(&mut Instruction),
) -> bool {
    let [before, allocated] = [0, 1].map(|snapshot| &compilation.snapshots[snapshot].1.functions[0]);
    let (function, symbols) = (&compilation.program.functions[0], &compilation.program.symbols);
    let mut code = emit::function_code(function, 0, symbols).unwrap();
    let found = code.statements.iter_mut().find_map(|statement| match &mut statement.kind {
        Kind::Inst(inst) if is_wanted(&inst.instruction) => Some(&mut inst.instruction),
        _ => None,
    });
    spoil(found.expect("there is something to spoil"));
    Checked::capture(allocated, Skips::prove(before)).check(function, symbols, &code).is_ok()
}

#[test]
fn the_checker_refuses_a_spoiled_pair() {
    let compilation = compile(&kernel(SHARED_SOURCE), &on(GPUS[0]));
    let passes = |spoil: &dyn Fn(&mut Instruction)| passes(&compilation, |inst| inst.op == Op::v_dual, spoil);
    assert!(passes(&|_| {}));
    for field in 0..Instruction::MAX_ARGS {
        assert!(!passes(&|pair| pair.args[field] = Arg::Regs(Reg::vgpr(20).range(1))), "field {field}");
    }
    assert!(!passes(&|pair| pair.args.swap(0, 1)));
    assert!(!passes(&|pair| pair.args.swap(4, 5)));
    assert!(!passes(&|pair| pair.modifiers.pair = Some([Op::v_sub_f32; 2])));
}

#[test]
fn the_checker_refuses_a_pair_whose_second_half_needs_the_first() {
    let mut compilation = compile(&kernel("%x = v_add_f32 %q[0], %q[1]\n%y = v_add_f32 %x, %q[2]"), &on(GPUS[0]));
    let function = &mut compilation.program.functions[0];
    let (target, entry) = (function.target, function.entry());
    function[entry].insts.retain(|inst| inst.op != Op::s_delay_alu);
    let first = function[entry].insts.iter().position(|inst| inst.op == Op::v_add_f32).unwrap();
    let halves = [function[entry].insts[first].clone(), function[entry].insts.remove(first + 1)];
    let [x, y] = halves.each_ref().map(|half| regatta::analysis::registers::machine_form(target, half).unwrap());
    // A harmless pair stands in until the code has been emitted.
    let stand_in = &mut function[entry].insts[first];
    stand_in.operands = [0, 1, 2, 3, 4, 5].map(|index| Reg::vgpr(index).into()).into();
    (stand_in.op, stand_in.def_count, stand_in.modifiers.pair) = (Op::v_dual, 2, Some([Op::v_add_f32; 2]));
    function.pairs.insert(halves[0].id, halves);
    for [x, y] in [[&x, &y], [&y, &x]] {
        assert!(!passes(&compilation, |inst| inst.op == Op::v_dual, |pair| *pair = Instruction::dual(x, y)));
    }
}

#[test]
fn a_comparison_narrows_exec_itself_and_the_checker_proves_it() {
    let body = "%less = v_cmp_lt_f32 %q[0], %q[1]\nbr %less, then, join
                then:\n%sum = v_add_f32 %q[2], %q[3]
                join:\n%x = phi [%q[0], entry], [%sum, then]\n%y = v_mov_b32 %q[1]";
    for compilation in check(body, floats(|[a, b, c, d]| [if a < b { c + d } else { a }, b])) {
        let is_comparison = |inst: &Instruction| inst.op == Op::v_cmpx_lt_f32;
        assert!(passes(&compilation, is_comparison, |_| {}));
        for other in [Op::v_cmpx_nlt_f32, Op::v_cmpx_le_f32, Op::v_cmpx_lt_u32] {
            assert!(!passes(&compilation, is_comparison, |inst| inst.op = other), "{other:?}");
        }
        assert!(!passes(&compilation, is_comparison, |inst| inst.args.swap(1, 2)));
        let is_save = |inst: &Instruction| inst.op == Op::s_mov_b32 && inst.uses() == [Arg::Regs(Reg::EXEC.range(1))];
        assert!(!passes(&compilation, is_save, |inst| inst.args[1] = Arg::Imm(-1)));
    }
}

#[test]
fn a_carry_that_nothing_reads_goes_to_null() {
    let body = "%x, %carry = v_add_co_u32 %q[2], -1\n%y, _ = v_addc_co_u32 0, %q[3], %carry";
    for compilation in check(body, |lane| [inputs(lane)[2] - 1, inputs(lane)[3] + 1]) {
        let carries: Vec<bool> =
            instructions(&compilation).filter_map(|inst| Some(*inst.defs().get(1)? == Arg::Off)).collect();
        assert_eq!(carries, [false, true]);
    }
}

#[test]
fn shuffles_fold_into_long_encodings_and_comparisons() {
    let body = "%left = v_mov_b32 %q[0] row_xmask:5 bound_ctrl:1\n%x = v_fma_f32 %q[1], %left, %q[2]
                %far = v_mov_b32 %q[1] dpp8:[7,6,5,4,3,2,1,0]\n%less = v_cmp_lt_f32 %q[0], %far
                %y = v_cndmask_b32 %q[2], %q[3], %less";
    let expected = |lane: usize| {
        let [[a, b, c, d], [left, ..], [_, far, ..]] = [0, 5, 7].map(|flip| inputs(lane ^ flip).map(f32::from_bits));
        [b * left + c, if a < far { d } else { c }].map(f32::to_bits)
    };
    for compilation in check(body, expected) {
        let shuffled = instructions(&compilation).filter(|inst| inst.modifiers.dpp.is_some()).map(|inst| inst.op);
        let mut names: Vec<_> = shuffled.map(Op::name).collect();
        names.sort_unstable();
        assert_eq!(names, ["v_cmp_gt_f32", "v_fma_f32"]);
    }
}
