//! What final code says of itself. The simulator is the judge: it knows nothing of liveness.

use regatta::inspect::{Inspection, inspect};
use regatta::mc::{self, Kind, Module};
use regatta::sim::Launch;
use regatta::target::wait::Accesses;
use regatta::target::{Arg, Bank, Instruction, Op, Reg, RegSet};

use crate::gallery::samples;
use crate::generated::{Amount, Trial, compile_within, random_program};
use crate::support::{ALLOCATORS, compile, options, simulate};

fn inspected(body: &str) -> (Module, Inspection) {
    let offset = if body.starts_with(".amdgcn_target") { "" } else { ".amdhsa_accum_offset 8" };
    let descriptor = format!(".amdhsa_kernel k\n.amdhsa_next_free_vgpr 8\n.amdhsa_next_free_sgpr 16\n{offset}");
    let module = mc::parse(&format!("k:\n{body}\ns_endpgm\n.rodata\n{descriptor}\n.end_amdhsa_kernel")).unwrap();
    let inspection = inspect(&module).unwrap().swap_remove(0);
    (module, inspection)
}

/// Each line of the body that has a comment must have the VGPRs in use after it that the comment names.
#[track_caller]
fn assert_in_use(body: &str) {
    let (module, inspection) = inspected(body);
    let in_use = in_use(&module, &inspection);
    for (statement, regs) in module.statements.iter().zip(in_use) {
        if let Some(expected) = &statement.comment {
            let names: Vec<_> = regs.iter().filter(|reg| reg.is_vector()).map(|reg| reg.to_string()).collect();
            assert_eq!(
                names.join(" "),
                expected.trim_matches('-'),
                "{:?}",
                statement.inst().map(|inst| inst.instruction.op)
            );
        }
    }
}

fn in_use(module: &Module, inspection: &Inspection) -> Vec<RegSet> {
    let mut in_use = vec![RegSet::default(); inspection.statements.len()];
    for range in inspection.live_ranges(module) {
        for statement in range.statements {
            in_use[statement].insert(range.reg);
        }
    }
    in_use
}

#[test]
fn a_write_under_a_mask_ends_a_value_only_for_its_lanes() {
    assert_in_use(
        "v_mov_b32 v1, 1                       ; v0 v1
         v_cmp_lt_u32 vcc, 5, v0               ; v0 v1
         s_and_saveexec_b64 s[2:3], vcc        ; v0 v1
         v_mov_b32 v2, v0                      ; v0 v2
         v_mov_b32 v1, v2                      ; v0 v1
         s_or_b64 exec, exec, s[2:3]
         ds_write_b32 v0, v1                   ; -",
    );
}

#[test]
fn no_lane_skips_both_sides_of_a_branch() {
    // As llc lowers `if` and `else`. v1 holds something else first, which the path round both sides would keep alive.
    assert_in_use(
        "v_mov_b32 v1, 9
         v_cmp_lt_u32 vcc, v1, v0              ; v0
         s_and_saveexec_b64 s[2:3], vcc        ; v0
         s_xor_b64 s[2:3], exec, s[2:3]
         s_cbranch_execz flow
         v_mov_b32 v1, 1                       ; v0 v1
       flow:
         s_andn2_saveexec_b64 s[2:3], s[2:3]
         s_cbranch_execz done
         v_mov_b32 v2, 2                       ; v0 v2
         v_mov_b32 v1, v2                      ; v0 v1
       done:
         s_or_b64 exec, exec, s[2:3]
         ds_write_b32 v0, v1",
    );
}

#[test]
fn a_mask_is_followed_through_the_lanes_of_a_vgpr() {
    assert_in_use(
        "v_mov_b32 v1, 9
         v_cmp_lt_u32 vcc, v1, v0              ; v0
         s_andn2_b64 s[2:3], exec, vcc
         v_writelane_b32 v7, s2, 0             ; v0 v7
         v_writelane_b32 v7, s3, 1
         s_mov_b64 s[4:5], exec
         s_mov_b64 exec, vcc
         v_mov_b32 v1, 1                       ; v0 v1 v7
         v_readlane_b32 s6, v7, 0
         v_readlane_b32 s7, v7, 1
         s_mov_b64 exec, s[6:7]
         v_mov_b32 v1, 2                       ; v0 v1
         s_mov_b64 exec, s[4:5]
         ds_write_b32 v0, v1",
    );
}

#[test]
fn only_the_parts_of_an_operand_that_matter_are_read() {
    assert_in_use(
        "v_mov_b32 v1, 7
         v_mov_b32 v2, v1                      ; v0 v2
         v_mad_u64_u32 v[2:3], s[2:3], v2, v2, v[0:1] ; v0 v2 v3
         v_mov_b32 v4, v2                      ; v0 v2 v4
         v_fma_f16 v4, v2, v2, v2              ; v0 v2 v4
         ds_write_b32 v0, v4                   ; v0 v2
         v_fma_f16 v4, v2, v2, v2              ; v0 v4
         ds_write_b16 v0, v4                   ; -",
    );
}

#[test]
fn on_rdna_a_comparison_into_exec_masks_lanes_off() {
    assert_in_use(
        ".amdgcn_target \"gfx1100\"
         v_mov_b32 v1, 9
         s_mov_b32 s2, exec_lo
         v_cmpx_lt_u32 v1, v0                  ; v0
         s_xor_b32 s2, exec_lo, s2
         s_cbranch_execz flow
         v_mov_b32 v1, 1                       ; v0 v1
       flow:
         s_and_not1_saveexec_b32 s2, s2
         v_mov_b32 v2, 2                       ; v0 v2
         v_mov_b32 v1, v2                      ; v0 v1
         s_or_b32 exec_lo, exec_lo, s2
         ds_store_b32 v0, v1",
    );
}

#[test]
fn on_rdna_a_register_is_in_use_while_either_half_is() {
    assert_in_use(
        ".amdgcn_target \"gfx1100\"
         v_mov_b32 v1, 7
         v_mov_b32 v2, v1                      ; v0 v2
         v_mov_b16 v1.h, v2.l                  ; v0 v1
         v_mov_b16 v1.l, 3                     ; v0 v1
         v_mov_b32 v3, v1                      ; v0 v3
         v_fmac_f16 v3.h, v0.l, v0.l           ; v0 v3
         v_swap_b16 v2.l, v3.h                 ; v0 v2 v3
         v_nop                                 ; v0 v2
         ds_load_u16_d16_hi v2, v0             ; v0 v2
         ds_store_b32 v0, v2                   ; v0
         ds_load_u16_d16 v2, v0                ; v0 v2
         ds_store_b16 v0, v2                   ; -",
    );
}

#[test]
fn a_pair_reads_before_it_writes() {
    assert_in_use(
        ".amdgcn_target \"gfx1201\"
         v_dual_mov_b32 v1, 1 :: v_dual_mov_b32 v2, 2
         v_mov_b32 v5, 0                                       ; v0 v1 v2 v5
         v_dual_mov_b32 v1, v2 :: v_dual_mov_b32 v2, v1        ; v0 v1 v2 v5
         v_dual_fmac_f32 v5, v1, v1 :: v_dual_mov_b32 v4, v2   ; v0 v4 v5
         ds_store_b64 v0, v[4:5]                               ; -",
    );
}

#[test]
fn loops_are_found_through_long_jumps() {
    let (_, inspection) = inspected(
        "outer: s_nop 0
         inner: s_cbranch_scc0 inner
         s_cbranch_vccz done
         s_getpc_b64 s[0:1]
         here: s_add_u32 s0, s0, (outer-here)&4294967295
         s_addc_u32 s1, s1, (outer-here)>>32
         s_setpc_b64 s[0:1]
         done:",
    );
    let depths: Vec<_> =
        (0..inspection.statements.len()).map(|statement| inspection.flow.loop_depth(statement)).collect();
    assert_eq!(depths, [0, 1, 1, 2, 2, 1, 1, 1, 1, 1, 1, 0, 0]);
}

#[test]
fn a_function_does_not_use_the_registers_that_it_leaves_to_its_caller() {
    let sample = samples("examples").into_iter().find(|sample| sample.name.contains("calls")).unwrap();
    let compilation = compile(&sample.source, &sample.options);
    let gcd = compilation.program.functions.iter().position(|function| function.name.contains("gcd")).unwrap();
    let peak = inspect(&compilation.assembly.code).unwrap()[gcd].peak;
    assert!((3..=6).contains(&peak.vgprs), "{peak:?}");
}

/// After each instruction, overwrites the registers that have just fallen out of use, in the lanes that are active.
fn poisoned(module: &Module) -> String {
    let inst = |op, args: &[Arg]| {
        let operands = args.iter().map(|&arg| (arg, Default::default()));
        mc::Statement::from(Kind::Inst(mc::Inst::new(
            module.target,
            Instruction::new(op, operands, Default::default()),
        )))
    };
    let counters = &module.target.counters;
    let spacers =
        if module.target.has(Op::s_waitcnt_depctr) { &[(Op::s_waitcnt_depctr, 0)][..] } else { &[(Op::s_nop, 15); 2] };
    let waits = counters.instructions(counters.wait_for(Accesses::all())).chain(spacers.iter().copied());
    let quiet: Vec<_> = waits.map(|(op, operand)| inst(op, &[Arg::Imm(operand)])).collect();
    let mut after = vec![Vec::new(); module.statements.len()];
    for inspection in inspect(module).unwrap() {
        let in_use = in_use(module, &inspection);
        let own = &module.statements[inspection.statements.clone()];
        let mut used = RegSet::default();
        for (index, statement) in own.iter().enumerate() {
            used.union_with(&in_use[index]);
            let Some(mc::Inst { instruction, symbolic: None, .. }) = statement.inst() else { continue };
            // Other lanes are active after a write of exec, and an address is made by three instructions in a row.
            if instruction.writes_exec() || instruction.op == Op::s_getpc_b64 {
                continue;
            }
            let mut dead = std::mem::replace(&mut used, in_use[index]);
            dead.subtract(&in_use[index]);
            let poison = |reg: Reg| match reg.bank() {
                Bank::Sgpr => inst(Op::s_mov_b32, &[Arg::Regs(reg.range(1)), Arg::Imm(0x5bad_5bad)]),
                Bank::Vgpr => inst(Op::v_mov_b32, &[Arg::Regs(reg.range(1)), Arg::Imm(0x5bad_5bad)]),
                _ => inst(Op::v_accvgpr_write_b32, &[Arg::Regs(reg.range(1)), Arg::Imm(-7)]),
            };
            if dead != RegSet::default() {
                let writes = quiet.iter().cloned().chain(dead.iter().map(poison)).chain(quiet.iter().cloned());
                after[inspection.statements.start + index].extend(writes);
            }
        }
    }
    let statements =
        module.statements.iter().cloned().zip(after).flat_map(|(own, after)| [own].into_iter().chain(after));
    // A clause can hold nothing but accesses.
    let statements = statements.filter(|statement| statement.inst().is_none_or(|it| it.instruction.op != Op::s_clause));
    mc::print(&Module { target: module.target, statements: statements.collect() }).text
}

#[track_caller]
fn assert_sound(module: &Module, launch: &Launch, name: &str) {
    let launch = Launch { max_steps: 20 * launch.max_steps, ..launch.clone() };
    let (text, spoiled) = (mc::print(module).text, poisoned(module));
    assert!(spoiled.len() > text.len());
    assert!(simulate(&spoiled, &launch).buffers == simulate(&text, &launch).buffers, "{name}\n{spoiled}");
}

#[test]
fn a_register_that_is_not_in_use_can_be_overwritten_in_the_examples() {
    for sample in samples("examples") {
        let code = compile(&sample.source, &sample.options).assembly.code;
        assert_sound(&code, &sample.launch.unwrap(), &sample.name);
    }
}

#[test]
fn a_register_that_is_not_in_use_can_be_overwritten_in_random_programs() {
    let (Amount { seeds, time }, start) = (Amount::wanted("12"), std::time::Instant::now());
    for seed in seeds.take_while(|_| start.elapsed() < time) {
        let source = random_program(seed);
        let Some(trial) = Trial::new(&source, seed).unwrap() else { continue };
        let options = options(ALLOCATORS[seed as usize % 3], (seed % 2 == 0).then_some(12));
        let assembly = compile_within(&source, &options).unwrap().assembly;
        assert_sound(&assembly.code, &trial.launch, &format!("seed {seed}"));
        for (inspection, usage) in inspect(&assembly.code).unwrap().iter().zip(&assembly.usage) {
            assert!(inspection.peak.vgprs <= usage.registers.vector_total(), "seed {seed}");
        }
    }
}

#[test]
#[ignore = "needs llc-22"]
fn a_register_that_is_not_in_use_can_be_overwritten_in_llcs_code() {
    for sample in samples("examples").into_iter().filter(|sample| sample.name.ends_with(".ll")) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("k.ll");
        std::fs::write(&path, &sample.source).unwrap();
        let mut llc = std::process::Command::new("llc-22");
        let output = llc
            .args(["-mtriple=amdgcn-amd-amdhsa", &crate::support::mcpu(), "-O2", "-o", "-"])
            .arg(path)
            .output()
            .unwrap();
        let module = mc::parse(std::str::from_utf8(&output.stdout).unwrap()).unwrap();
        assert_sound(&module, &sample.launch.unwrap(), &sample.name);
    }
}
