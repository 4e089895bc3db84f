//! Is a wait or a nop missing? llc's own passes for both run on Regatta's assembly, and must find nothing to add.

use std::path::Path;

use fastrand::Rng;
use regatta::Options;
use regatta::target::hazard::{Clause, Rigor};
use regatta::target::{Arg, Bank, Class, Flags, Format, Instruction, Op, Reg};

use super::{judge_all, mir, seeds, stored_inputs};
use crate::gallery;
use crate::generated::{compile_within, random_program};
use crate::simulator::opcodes;
use crate::support::{ALLOCATORS, assembly, gpu, options};

const WAITS_AND_HAZARDS: &str = "si-insert-waitcnts,post-RA-hazard-rec";
const HAZARDS: &str = "post-RA-hazard-rec";

/// An instruction of machine IR, with the waits and nops that come directly before it.
#[derive(Clone, Copy, Debug)]
struct Step<'a> {
    opcode: &'a str,
    vmcnt: u32,
    lgkmcnt: u32,
    wait_states: u32,
}

/// `expcnt` is left out: llc waits for it on entry to a function, though nothing on this GPU raises it.
fn steps(mir: &str) -> Vec<Step<'_>> {
    const BARE: Step = Step { opcode: "", vmcnt: 63, lgkmcnt: 15, wait_states: 0 };
    let (mut steps, mut next, mut is_in_body) = (Vec::new(), BARE, false);
    for line in mir.lines() {
        if !line.starts_with(' ') && !line.is_empty() {
            is_in_body = line.starts_with("body:");
        }
        if line.starts_with("  bb.") || line.contains("S_BRANCH") {
            // Nothing needs a wait here. llc puts one before some loops, in the hope of needing fewer inside.
            next.vmcnt = BARE.vmcnt;
        }
        let mut words = line.split_once(" = ").map_or(line, |(_, rest)| rest).split_whitespace();
        let Some(opcode) = words.find(|word| word.starts_with(char::is_uppercase)).filter(|_| is_in_body) else {
            continue;
        };
        let mut operand = || words.next().unwrap().parse::<i32>().unwrap() as u32;
        match opcode {
            "S_NOP" => next.wait_states += operand() + 1,
            "S_WAITCNT" => {
                let bits = operand();
                next.vmcnt = next.vmcnt.min(bits & 15 | (bits >> 14 & 3) << 4);
                next.lgkmcnt = next.lgkmcnt.min(bits >> 8 & 15);
            }
            _ => steps.push(Step { opcode, ..std::mem::replace(&mut next, BARE) }),
        }
    }
    steps
}

/// What llc adds to the assembly.
fn additions(folder: &Path, assembly: &str, passes: &str) -> Result<Vec<String>, String> {
    std::fs::write(folder.join("code.s"), assembly).unwrap();
    let functions = mir::read(folder, "code.s")?;
    let [before, after] = mir::run_passes(folder, &functions, passes)?;
    let (ours, theirs) = (steps(&before), steps(&after));
    let mut places = Vec::new();
    for function in &functions {
        let insts: Vec<_> = function.blocks.iter().flatten().collect();
        for index in (0..insts.len()).filter(|&index| !matches!(insts[index].mnemonic(), "s_nop" | "s_waitcnt")) {
            places.push((&function.name, insts[index.saturating_sub(1)], insts[index]));
        }
    }
    assert!(!ours.is_empty() && ours.len() == places.len() && theirs.len() >= ours.len());
    let mut found = Vec::new();
    for ((ours, theirs), (function, previous, inst)) in ours.iter().zip(&theirs).zip(places) {
        let what = if theirs.opcode != ours.opcode {
            theirs.opcode.to_owned()
        } else if theirs.vmcnt < ours.vmcnt || theirs.lgkmcnt < ours.lgkmcnt {
            format!("a wait for vmcnt({}) lgkmcnt({})", theirs.vmcnt, theirs.lgkmcnt)
        } else if theirs.wait_states > ours.wait_states {
            format!("{} wait state(s)", theirs.wait_states - ours.wait_states)
        } else {
            continue;
        };
        found.push(format!("llc adds {what} in {function}, between `{}` and `{}`", previous.text, inst.text));
        if theirs.opcode != ours.opcode {
            break;
        }
    }
    Ok(found)
}

fn judge(folder: &Path, name: &str, assembly: &str, passes: &str) -> Vec<String> {
    let found = additions(folder, assembly, passes).unwrap_or_else(|complaint| vec![complaint]);
    found.into_iter().map(|finding| format!("{name}: {finding}")).collect()
}

#[test]
#[ignore = "needs LLVM 22"]
fn llc_adds_nothing_to_stored_kernels() {
    judge_all(&stored_inputs(), |folder, input| {
        let own = gallery::options_of(&input.source);
        let mut found = Vec::new();
        for allocator in ALLOCATORS {
            let text = compile_within(&input.source, &Options { allocator, ..own.clone() }).unwrap().assembly.text;
            found.extend(judge(folder, &format!("{} ({allocator:?})", input.name), &text, WAITS_AND_HAZARDS));
        }
        found
    });
}

#[test]
#[ignore = "needs LLVM 22"]
fn llc_adds_nothing_to_generated_programs() {
    judge_all(&seeds(0..30).collect::<Vec<_>>(), |folder, &seed| {
        let mut found = Vec::new();
        for (allocator, turn) in ALLOCATORS.into_iter().zip(seed..) {
            // Every other one has to spill.
            let (max_vgprs, max_sgprs) = if turn % 2 == 0 { (Some(10), Some(20)) } else { (None, None) };
            let options = Options { max_sgprs, ..options(allocator, max_vgprs) };
            let text = compile_within(&random_program(seed), &options).unwrap().assembly.text;
            found.extend(judge(folder, &format!("seed {seed} ({allocator:?})"), &text, WAITS_AND_HAZARDS));
        }
        found
    });
}

/// The same form on other registers, among so few that two instructions often share some.
fn crowd(form: &Instruction, random: &mut Rng) -> Instruction {
    let mut inst = *form;
    for (slot, arg) in form.slots().zip(&mut inst.args) {
        let Arg::Regs(regs) = arg else { continue };
        regs.first = match regs.first.bank() {
            // LLVM takes no carry in exec.
            Bank::Sgpr if slot.class != Class::Mask && regs.size <= 2 && random.u8(..4) == 0 => {
                [Reg::VCC, Reg::EXEC][random.usize(..2)]
            }
            Bank::Sgpr => Reg::sgpr(4 * random.u16(..2)),
            Bank::Vgpr => Reg::vgpr([0, 0, 2, 32][random.usize(..4)]),
            _ => continue,
        };
    }
    for (index, _) in form.slots().enumerate().filter(|(_, slot)| slot.tied) {
        inst.args[index] = inst.args[form.op.tied_result(index)];
    }
    if gpu().encoding(&inst).is_ok() { inst } else { *form }
}

/// Real programs put few of the opcodes next to each other. Here each follows and precedes random others, with the
/// wait states between them that Regatta's rules ask for, less `withheld`.
fn pairs_of_opcodes(forms: &[Instruction], seed: u64, withheld: u8) -> String {
    use Format::*;
    let by_opcode: Vec<_> = forms.chunk_by(|a, b| a.op == b.op).collect();
    // The rules go by the kind of instruction, and some kinds have few opcodes.
    let by_format = [Mfma, Vop1, Vop2, Vop3, Vop3p, Vopc, Global, Buffer, Ds]
        .map(|format| by_opcode.iter().filter(|forms| forms[0].op.format() == format).collect::<Vec<_>>());
    let (mut random, mut text) = (Rng::with_seed(seed), String::from("pairs:\n"));
    for &own in by_opcode.iter().flat_map(|forms| [forms; 4]) {
        let kind = &by_format[random.usize(..by_format.len())];
        let other = kind[random.usize(..kind.len())];
        let mut pair = [own, other].map(|forms| crowd(&forms[random.usize(..forms.len())], &mut random));
        random.shuffle(&mut pair);
        let mut clause = Clause::default();
        let [_, splits_clause] = pair.map(|inst| clause.push(&inst));
        let owed = gpu().hazard(&pair[0], &pair[1], Rigor::Emit).map_or(0, |hazard| hazard.wait_states);
        let nops = "s_nop 0\n".repeat(owed.max(splits_clause.into()).saturating_sub(withheld).into());
        let [first, second] = pair.map(|inst| opcodes::text(&inst));
        text += &format!("{first}\n{nops}{second}\ns_nop 15\ns_nop 4\n");
    }
    text + "s_endpgm\n"
}

#[test]
#[ignore = "needs LLVM 22"]
fn llc_adds_nothing_between_any_two_opcodes() {
    // Machine IR takes a pair of registers where a GWS instruction names one.
    let is_excluded = |op: Op| {
        op.changes_flow() || op.has(Flags::GWS) || matches!(op, Op::s_nop | Op::s_waitcnt | Op::v_mfma_ld_scale_b32)
    };
    let forms: Vec<_> = opcodes::legal_forms_of(gpu()).filter(|form| !is_excluded(form.op)).collect();
    judge_all(&seeds(0..4).collect::<Vec<_>>(), |folder, &seed| {
        judge(folder, &format!("seed {seed}"), &pairs_of_opcodes(&forms, seed, 0), HAZARDS)
    });
    let missed = additions(tempfile::tempdir().unwrap().path(), &pairs_of_opcodes(&forms, 0, 1), HAZARDS).unwrap();
    assert!(missed.len() > 100, "only {} pairs would show a rule that is one too short", missed.len());
}

#[test]
#[ignore = "needs LLVM 22"]
fn llc_misses_each_wait_and_each_nop_that_is_taken_out() {
    let (folder, example) = (tempfile::tempdir().unwrap(), gallery::example("hazard-nops"));
    let text = assembly(&example.source, &example.options);
    assert_eq!(additions(folder.path(), &text, WAITS_AND_HAZARDS).unwrap(), [""; 0]);
    let lines: Vec<&str> = text.lines().collect();
    for (mnemonic, addition) in [("s_waitcnt", "a wait for"), ("s_nop", "wait state")] {
        let places: Vec<_> = (0..lines.len()).filter(|&index| lines[index].contains(mnemonic)).collect();
        assert!(places.len() >= 2);
        for index in places {
            let without = [&lines[..index], &lines[index + 1..]].concat().join("\n") + "\n";
            let found = additions(folder.path(), &without, WAITS_AND_HAZARDS).unwrap();
            assert!(found.iter().any(|finding| finding.contains(addition)), "line {index}: {found:?}");
        }
    }
}
