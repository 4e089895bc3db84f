//! AGPRs as a register class, and what keeps the loop of a matrix kernel free of moves.

use std::fmt::Write;

use regatta::analysis::registers::RegisterCounts;
use regatta::ir::{Cause, SpillReason, text};
use regatta::target::{Bank, Format, Op, Reg};
use regatta::trace::{Level, agprs};
use regatta::{Allocator, Compilation, Options, Pass, check};

use crate::generated::Trial;
use crate::support::{ALLOCATORS, compile, options};

/// A loop over `tiles` accumulators of 16 registers, whose operands come straight from loads.
fn gemm(tiles: usize) -> String {
    let mut text = String::from(
        "kernel main(%out: u32*, %table: u32*, %seed: u32)
        .max_workgroup 256
        %at = v_lshlrev_b32 6, %tid
        %from = v_lshlrev_b32 3, %tid\n",
    );
    for tile in 0..tiles {
        _ = writeln!(text, "%a{tile} = global_load_dwordx2 %from, %table offset:{}", 4 * tile);
        _ = writeln!(text, "%first{tile} = v_mfma_i32_32x32x16_i8 %a{tile}, %a{tile}, 0");
    }
    text += "loop:\n%i = phi [0, entry], [%next, loop]\n";
    for tile in 0..tiles {
        _ = writeln!(text, "%c{tile} = phi [%first{tile}, entry], [%d{tile}, loop]");
    }
    text += "%q = global_load_dwordx4 %from, %table\n";
    for tile in 0..tiles {
        _ = writeln!(text, "%d{tile} = v_mfma_i32_32x32x16_i8 %q[0:1], %q[2:3], %c{tile}^0");
    }
    text += "%next = s_add_u32 %i, 1\ns_cmp_gt_i32 2, %next\nbr scc, loop, done\ndone:\n";
    for tile in 0..tiles {
        for unit in (0..16).step_by(4) {
            let units = format!("%d{tile}[{unit}], %d{tile}[{}], %d{tile}[{}]", unit + 1, unit + 2);
            _ = writeln!(text, "%s{tile}_{unit} = v_add3_u32 {units}");
            _ = writeln!(text, "global_atomic_add %at, %s{tile}_{unit}, %out offset:{}", 4 * unit);
            _ = writeln!(text, "global_atomic_add %at, %d{tile}[{}], %out offset:{}", unit + 3, 4 * unit + 4);
        }
    }
    text
}

fn run(source: &str, options: &Options) -> Compilation {
    let trial = Trial::new(source, 1).unwrap().expect("it ends");
    trial.run(options).unwrap_or_else(|problem| panic!("{:?}: {problem}", options.allocator))
}

fn multiplies_in_agprs(compilation: &Compilation) -> bool {
    let mut products = compilation.program.functions[0].insts().filter(|inst| inst.op.format() == Format::Mfma);
    products.any(|inst| inst.defs()[0].reg.unwrap().bank() == Bank::Agpr)
}

fn check_large_tile(allocator: Allocator) {
    let compilation = run(&gemm(17), &options(allocator, None));
    assert!(multiplies_in_agprs(&compilation));
    if allocator == Allocator::Fast {
        return;
    }
    let function = &compilation.program.functions[0];
    assert!(!function.insts().any(|inst| matches!(inst.cause, Cause::Spill(..) | Cause::Reload(..))));
    let body = function.blocks.iter().find(|block| block.insts.iter().any(|inst| inst.op == Op::s_add_u32)).unwrap();
    assert!(!body.insts.iter().any(|inst| inst.cause.is_from_allocation()), "{}", compilation.assembly.text);
}

#[test]
fn ssa_keeps_a_large_tile_in_agprs_without_moves() {
    check_large_tile(Allocator::Ssa);
}

#[test]
fn color_keeps_a_large_tile_in_agprs_without_moves() {
    check_large_tile(Allocator::Color);
}

#[test]
fn fast_multiplies_in_agprs() {
    check_large_tile(Allocator::Fast);
}

#[test]
fn no_agpr_is_used_while_the_vgprs_suffice() {
    assert!(compile(&gemm(15), &Options::default()).assembly.text.contains(".agpr_count: 0"));
}

const WISHES: &str = "kernel main(%out: u32*, %table: u32*, %seed: u32)
    %at = v_lshlrev_b32 6, %tid
    %from = v_lshlrev_b32 3, %tid
    %q:a4 = global_load_dwordx4 %from, %table
    %big:a = v_mov_b32 1000
    %d:a4 = v_mfma_i32_16x16x32_i8 %q[0:1], %q[2:3], {%big, %at, %q[0], %q[0]}^0
loop:
    %i = phi [0, entry], [%next, loop]
    %x:a = phi [%d[0], entry], [%y, loop]
    %y:a = phi [%at, entry], [%x, loop]
    %next = s_add_u32 %i, 1
    s_cmp_gt_i32 4, %next
    br scc, loop, done
done:
    %sum = v_sub_u32 %x, %y
    global_store_dwordx4 %at, %d, %out
    global_store_dword %at, %sum, %out offset:16";

#[test]
fn regatta_ir_can_ask_for_agprs() {
    for allocator in ALLOCATORS {
        let compilation = run(WISHES, &Options { snapshots: vec![Pass::Schedule], ..options(allocator, None) });
        assert!(multiplies_in_agprs(&compilation));
        assert!(text::print(&compilation.snapshots[0].1).contains("%q:a4 = "));
        for start in ["global_load_dwordx4 a[", "v_accvgpr_read_b32"] {
            assert!(compilation.assembly.text.contains(start), "{}", compilation.assembly.text);
        }
    }
}

#[test]
fn a_wish_that_cannot_be_met_is_traced() {
    let compilation = run(WISHES, &Options { trace: Level::Summary, ..options(Allocator::Ssa, 16) });
    assert!(!multiplies_in_agprs(&compilation));
    assert!(compilation.trace.events.iter().any(|event| event.is::<agprs::Refuse>()));
}

#[test]
fn the_checker_refuses_an_agpr_that_an_instruction_cannot_take() {
    let compilation =
        compile(WISHES, &Options { snapshots: vec![Pass::Schedule, Pass::Allocate], ..Options::default() });
    let reference = check::Reference::capture(&compilation.snapshots[0].1.functions[0]);
    let mut function = compilation.snapshots[1].1.functions[0].clone();
    reference.check(&mut function.clone()).unwrap();

    // The subtraction reads the AGPR itself in place of its copy. The name in it is right.
    let insts = &mut function
        .blocks
        .iter_mut()
        .find(|block| block.insts.iter().any(|inst| inst.op == Op::v_sub_u32))
        .unwrap()
        .insts;
    let subtraction = insts.iter().position(|inst| inst.op == Op::v_sub_u32).unwrap();
    let copy = insts[subtraction].uses()[0].reg;
    let agpr: Option<Reg> =
        insts[..subtraction].iter().rfind(|inst| inst.defs().iter().any(|def| def.reg == copy)).unwrap().uses()[0].reg;
    insts[subtraction].uses_mut()[0].reg = agpr;
    assert!(reference.check(&mut function).unwrap_err().message.contains("AGPR"));
}

fn moves_and_spills(compilation: &Compilation) -> (usize, usize) {
    let count =
        |is_it: fn(Cause) -> bool| compilation.program.functions[0].insts().filter(|inst| is_it(inst.cause)).count();
    let is_move = |cause| matches!(cause, Cause::PhiCopy | Cause::OperandCopy | Cause::SplitCopy);
    (count(is_move), count(|cause| matches!(cause, Cause::Spill(..))))
}

#[test]
fn a_loop_takes_free_registers_before_it_takes_moves() {
    let matrix = include_str!("../samples/ssa-crowded.rir");
    let plain = matrix.replace("v_mfma_f32_16x16x4_f32 %at, %at, 0", "global_load_dwordx4 %at, %data");
    let vgprs = |compilation: &Compilation| RegisterCounts::of(&compilation.program.functions[0]).vgprs;

    // More registers would cost a wave, which only a matrix loop is worth.
    let tight = compile(&plain, &Options::default());
    assert!(vgprs(&tight) <= 64 && moves_and_spills(&tight).0 > 0);
    for (source, dynamic_lds) in [(&plain[..], Some(8192)), (matrix, None)] {
        let roomy = compile(source, &Options { dynamic_lds, ..Options::default() });
        assert_eq!(moves_and_spills(&roomy), (0, 0));
        assert!(vgprs(&roomy) <= 80);
    }
}

#[test]
fn a_crowded_matrix_loop_at_its_budget_spills_for_slack() {
    let source = include_str!("../samples/ssa-crowded.rir");
    let compilation = compile(source, &options(Allocator::Ssa, 72));
    let (moves, spills) = moves_and_spills(&compilation);
    assert!(moves == 0 && spills > 0, "{moves} moves, {spills} spills");
    let mut causes = compilation.program.functions[0].insts().map(|inst| inst.cause);
    assert!(causes.all(|cause| !matches!(cause, Cause::Spill(_, SpillReason::Pressure))), "the pressure fits");
}

/// By first fit, the third pair would go where the first was, and leave `%single` no register for its whole life.
#[test]
fn the_plan_rearranges_a_loop_that_first_fit_cannot_pack() {
    let steps = [
        "%first = global_load_dwordx2 %tid, %data",
        "%second = global_load_dwordx2 %tid, %data offset:8",
        "global_store_dwordx2 %tid, %first, %data offset:8",
        "%single = global_load_dword %tid, %data offset:16",
        "global_store_dwordx2 %tid, %second, %data offset:16",
        "%third = global_load_dwordx2 %tid, %data offset:24",
        "global_store_dword %tid, %single, %data offset:24",
        "global_store_dwordx2 %tid, %third, %data offset:32",
    ];
    // `%tid` and `%held` take two of the six registers throughout.
    let body = steps.join("\nsched_barrier\n") + "\nkeep %held";
    let source = format!(
        "kernel k(%data: u32*, %n: u32)\n%held:v = keep\nloop:\n{body}\ns_cmp_lg_u32 %n, 0\nbr scc, loop, done\ndone:\nret"
    );
    assert_eq!(moves_and_spills(&compile(&source, &options(Allocator::Ssa, 6))), (0, 0));
}

#[test]
fn neighbouring_zeros_take_one_move() {
    let source = "kernel k(%out: u32*)
        %a = v_mov_b32 0
        %b = v_mov_b32 0
        %c = v_mov_b32 0
        %d = v_mov_b32 1
        global_store_dwordx4 %tid, {%a, %b, %c, %d}, %out";
    let text = compile(source, &Options::default()).assembly.text;
    assert_eq!((text.matches("v_mov_b64").count(), text.matches("v_mov_b32").count()), (1, 2), "{text}");
}

#[test]
fn an_undefined_half_of_a_pair_takes_no_register() {
    let source = "kernel k(%out: u32*)
        %q = global_load_dwordx2 %tid, %out
        %r = v_pk_mul_f32 {%q[0], undef}, %q op_sel_hi:[0,1]
        global_store_dwordx2 %tid, %r, %out";
    let text = compile(source, &Options::default()).assembly.text;
    assert!(!text.contains("v_mov"), "{text}");
}
