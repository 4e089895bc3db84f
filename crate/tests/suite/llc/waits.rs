//! Is a wait or a nop missing? llc's own passes for both run on Regatta's assembly, and must find nothing to add.

use std::ops::Range;
use std::path::Path;

use fastrand::Rng;
use regatta::Options;
use regatta::target::hazard::{Clause, Conduct, Rigor, Tracker};
use regatta::target::{Arg, Bank, Class, Family, Features, Flags, Format, Instruction, Op, Reg, Slot, Target, syntax};

use super::{judge_all, mir, seeds, stored_inputs};
use crate::gallery;
use crate::generated::{compile_within, random_program};
use crate::simulator::opcodes;
use crate::support::{ALLOCATORS, assembly, gpu, options};

const WAITS_AND_HAZARDS: &str = "si-insert-waitcnts,post-RA-hazard-rec,amdgpu-wait-sgpr-hazards";
const HAZARDS: &str = "post-RA-hazard-rec,amdgpu-wait-sgpr-hazards";

/// An instruction of machine IR, with the waits, nops and hints that come directly before it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Step<'a> {
    pub opcode: &'a str,
    /// Of loads, of LDS, of stores and of scalar accesses, or of as many of those as have a counter of their own.
    counts: [u32; 4],
    /// The operand of `s_waitcnt_depctr`.
    alu_counts: u32,
    wait_states: u32,
    deallocates: bool,
    pub clause: Option<u32>,
    pub delay: Option<u32>,
}

const ANY: u32 = u32::MAX;

/// The counts of a wait, by the layouts in AMD's manuals. Those of graphics are left out: llc waits for them on entry to
/// a function, though nothing in compute code raises them.
fn counts(opcode: &str, bits: u32) -> [u32; 4] {
    let field = |count: u32, most: u32| if count & most < most { count & most } else { ANY };
    let (low, high) = (field(bits, 63), field(bits >> 8, 63));
    match opcode {
        "S_WAITCNT" if gpu().family == Family::Gfx9 => {
            [field(bits & 15 | bits >> 14 << 4, 63), field(bits >> 8, 15), ANY, ANY]
        }
        "S_WAITCNT" => [field(bits >> 10, 63), field(bits >> 4, 63), ANY, ANY],
        "S_WAIT_LOADCNT" => [low, ANY, ANY, ANY],
        "S_WAIT_DSCNT" => [ANY, low, ANY, ANY],
        "S_WAIT_STORECNT" | "S_WAITCNT_VSCNT" => [ANY, ANY, low, ANY],
        "S_WAIT_KMCNT" => [ANY, ANY, ANY, field(bits, 31)],
        "S_WAIT_LOADCNT_DSCNT" => [high, low, ANY, ANY],
        "S_WAIT_STORECNT_DSCNT" => [ANY, low, high, ANY],
        _ => [ANY; 4],
    }
}

fn is_step(text: &str) -> bool {
    let others = ["s_nop", "s_wait", "s_clause", "s_delay_alu", "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)"];
    !others.iter().any(|start| text.starts_with(start))
}

fn steps(mir: &str) -> Vec<Step<'_>> {
    const BARE: Step = Step {
        opcode: "",
        counts: [ANY; 4],
        alu_counts: ANY,
        wait_states: 0,
        deallocates: false,
        clause: None,
        delay: None,
    };
    let (mut steps, mut next, mut is_in_body) = (Vec::new(), BARE, false);
    for line in mir.lines() {
        if !line.starts_with(' ') && !line.is_empty() {
            is_in_body = line.starts_with("body:");
        }
        if line.starts_with("  bb.") || line.contains("S_BRANCH") {
            // Nothing needs a wait here. llc puts one before some loops, in the hope of needing fewer inside.
            next.counts[0] = ANY;
        }
        let mut words = line.split_once(" = ").map_or(line, |(_, rest)| rest).split_whitespace();
        let Some(opcode) = words.find(|word| word.starts_with(char::is_uppercase)).filter(|_| is_in_body) else {
            continue;
        };
        let operand = words.find_map(|word| word.trim_end_matches(',').parse::<i32>().ok()).unwrap_or(0) as u32;
        match opcode {
            "BUNDLE" => {}
            "S_NOP" => next.wait_states += operand + 1,
            "S_CLAUSE" => next.clause = Some(operand),
            "S_DELAY_ALU" => next.delay = Some(delay_operand(line).unwrap_or(operand)),
            "S_SENDMSG" if operand == 3 && gpu().family != Family::Gfx9 => next.deallocates = true,
            "S_WAITCNT_DEPCTR" => next.alu_counts &= operand,
            _ if opcode.starts_with("S_WAIT") => {
                for (own, new) in next.counts.iter_mut().zip(counts(opcode, operand)) {
                    *own = new.min(*own);
                }
            }
            _ => steps.push(Step { opcode, ..std::mem::replace(&mut next, BARE) }),
        }
    }
    steps
}

/// llc prints it as in `.id0_VALU_DEP_1_skip_NEXT_id1_SALU_CYCLE_1`.
fn delay_operand(line: &str) -> Option<u32> {
    let spelled = line.split_once(".id0_")?.1.trim();
    let number = |name: &str| {
        let kinds = [("VALU_DEP_", 0), ("TRANS32_DEP_", 4), ("SALU_CYCLE_", 8), ("SKIP_", 1)];
        let numbered = |(kind, base): (&str, u32)| Some(base + name.strip_prefix(kind)?.parse::<u32>().unwrap());
        kinds.into_iter().find_map(numbered).unwrap_or(u32::from(name == "NEXT"))
    };
    let (first, rest) = spelled.split_once("_skip_").unwrap_or((spelled, "SAME_id1_NONE"));
    let (skip, second) = rest.split_once("_id1_").unwrap();
    Some(number(first) | number(skip) << 4 | number(second) << 7)
}

/// An instruction of the assembly, as it was and as llc's passes left it.
pub(super) struct Place<'a> {
    pub previous: &'a str,
    pub text: &'a str,
    pub ours: Step<'a>,
    pub theirs: Step<'a>,
}

/// What `differ` says of each place, up to the first at which llc adds an instruction that does work. llc is not shown
/// the instructions with the opcode `hidden`.
pub(super) fn differences(
    folder: &Path,
    assembly: &str,
    passes: &str,
    hidden: Option<&str>,
    mut differ: impl FnMut(&Place) -> Option<String>,
) -> Result<Vec<String>, String> {
    std::fs::write(folder.join("code.s"), assembly).unwrap();
    let functions = mir::read(folder, "code.s")?;
    let [before, after] = mir::run_passes(folder, &functions, passes, hidden)?;
    let (ours, theirs) = (steps(&before), steps(&after));
    let mut places = Vec::new();
    for function in &functions {
        let insts: Vec<_> = function.blocks.iter().flatten().collect();
        for index in (0..insts.len()).filter(|&index| is_step(&insts[index].text)) {
            places.push((function, &*insts[index.saturating_sub(1)].text, &*insts[index].text));
        }
    }
    assert!(!ours.is_empty() && ours.len() == places.len() && theirs.len() >= ours.len());
    let mut found = Vec::new();
    for ((&ours, &theirs), (function, previous, text)) in ours.iter().zip(&theirs).zip(places) {
        let place = Place { previous, text, ours, theirs };
        let is_added = theirs.opcode != ours.opcode;
        if let Some(what) = if is_added { Some(format!("adds {}", theirs.opcode)) } else { differ(&place) } {
            found.push(format!("llc {what} in {}, between `{previous}` and `{text}`", function.name));
        }
        if is_added {
            break;
        }
    }
    Ok(found)
}

/// What llc adds to the assembly.
fn additions(folder: &Path, assembly: &str, passes: &str) -> Result<Vec<String>, String> {
    differences(folder, assembly, passes, None, |&Place { ours, theirs, .. }| {
        Some(if (0..4).any(|at| theirs.counts[at] < ours.counts[at]) {
            format!("adds a wait for {:?}", theirs.counts.map(|count| count as i32))
        } else if ours.alu_counts & !theirs.alu_counts & 0xff9f != 0 {
            format!("adds a wait for the ALU, {:#x},", theirs.alu_counts)
        } else if theirs.deallocates {
            // It does not look for a message that is there already, so its own nop counts twice.
            return (!ours.deallocates).then(|| "gives up the VGPRs".into());
        } else if theirs.wait_states > ours.wait_states {
            format!("adds {} wait state(s)", theirs.wait_states - ours.wait_states)
        } else {
            return None;
        })
    })
}

fn judge(folder: &Path, name: &str, assembly: &str, passes: &str) -> Vec<String> {
    let found = additions(folder, assembly, passes).unwrap_or_else(|complaint| vec![complaint]);
    found.into_iter().map(|finding| format!("{name}: {finding}")).collect()
}

/// Judges the examples and the suites, under each allocator.
pub(super) fn judge_stored(judge: impl Fn(&Path, &str, &str) -> Vec<String> + Sync) {
    judge_all(&stored_inputs(), |folder, input| {
        let own = gallery::options_of(&input.source);
        let mut found = Vec::new();
        for allocator in ALLOCATORS {
            match compile_within(&input.source, &Options { allocator, ..own.clone() }) {
                Ok(done) => {
                    found.extend(judge(folder, &format!("{} ({allocator:?})", input.name), &done.assembly.text))
                }
                // Some examples use instructions that only some GPUs have.
                Err(_) if gpu() != Target::DEFAULT && input.name.contains("/examples/") => {}
                Err(fault) => found.push(format!("{}: {fault}", input.name)),
            }
        }
        found
    });
}

pub(super) fn judge_generated(usual: Range<u64>, judge: impl Fn(&Path, &str, &str) -> Vec<String> + Sync) {
    judge_all(&seeds(usual).collect::<Vec<_>>(), |folder, &seed| {
        let mut found = Vec::new();
        for (allocator, turn) in ALLOCATORS.into_iter().zip(seed..) {
            // Every other one has to spill.
            let (max_vgprs, max_sgprs) = if turn % 2 == 0 { (Some(10), Some(20)) } else { (None, None) };
            let options = Options { max_sgprs, ..options(allocator, max_vgprs) };
            let text = compile_within(&random_program(seed), &options).unwrap().assembly.text;
            found.extend(judge(folder, &format!("seed {seed} ({allocator:?})"), &text));
        }
        found
    });
}

#[test]
#[ignore = "needs LLVM 22"]
fn llc_adds_nothing_to_stored_kernels() {
    judge_stored(|folder, name, text| judge(folder, name, text, WAITS_AND_HAZARDS));
}

#[test]
#[ignore = "needs LLVM 22"]
fn llc_adds_nothing_to_generated_programs() {
    judge_generated(0..30, |folder, name, text| judge(folder, name, text, WAITS_AND_HAZARDS));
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

/// The pair with the cures that Regatta's rules ask for, and then all that ends any erratum.
fn cured([first, second]: &[Instruction; 2], withholds_waits: bool) -> String {
    let conduct = |inst: &Instruction| Conduct::of(gpu(), inst, Rigor::Emit);
    let (mut tracker, mut text) = (Tracker::at_entry(true), syntax::spell(gpu(), first) + "\n");
    tracker.advance(0, &conduct(first));
    while let Some(cure) = tracker.check(&conduct(second)).map(|violation| violation.cure.instruction()) {
        tracker.advance(0, &conduct(&cure));
        if !(withholds_waits && cure.op == Op::s_waitcnt_depctr) {
            text += &(syntax::spell(gpu(), &cure) + "\n");
        }
    }
    text + &syntax::spell(gpu(), second) + "\ns_waitcnt_depctr 0\nv_mov_b32 v0, 0\n"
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
        if gpu().supports(Features::INTERLOCKS) {
            text += &cured(&pair, withheld > 0);
            continue;
        }
        let mut clause = Clause::default();
        let [_, splits_clause] = pair.map(|inst| clause.push(&inst));
        let owed = gpu().hazard(&pair[0], &pair[1], Rigor::Emit).map_or(0, |hazard| hazard.wait_states);
        let nops = "s_nop 0\n".repeat(owed.max(splits_clause.into()).saturating_sub(withheld).into());
        let [first, second] = pair.map(|inst| syntax::spell(gpu(), &inst));
        text += &format!("{first}\n{nops}{second}\ns_nop 15\ns_nop 4\n");
    }
    text + "s_endpgm\n"
}

#[test]
#[ignore = "needs LLVM 22"]
fn llc_adds_nothing_between_any_two_opcodes() {
    // Machine IR takes a pair of registers where a GWS instruction names one.
    let is_excluded = |op: Op| {
        op.changes_flow() || op.has(Flags::GWS) || op == Op::v_mfma_ld_scale_b32 || !is_step(gpu().mnemonic(op))
    };
    // It also has another `null` for pairs, and other operands for RDNA's indexed moves. RDNA4's halves need an option.
    let is_readable = |form: &Instruction| {
        let text = syntax::spell(gpu(), form);
        let has_halves = text.split([' ', ',']).any(|word| word.contains(".l") || word.contains(".h"));
        // Its verifier takes no m0 as a mask, and has other operands than the assembler for a few more forms.
        let is_m0_mask = |(slot, arg): (Slot, Arg)| slot.class == Class::Mask && arg.regs() == Some(Reg::M0.range(1));
        let is_one_of = |starts: &[&str]| starts.iter().any(|start| text.starts_with(start));
        !(text.contains("null")
            || form.slots().zip(form.args).any(is_m0_mask)
            || (is_one_of(&["v_dot4_f32_", "v_fmac_f16", "v_align"]) && text.contains("dpp"))
            || (is_one_of(&["v_fma_mix", "v_writelane"]) && text.contains("0x"))
            || is_one_of(&["ds_bvh_stack", "s_version", "s_code_end", "v_cvt_f32_fp8_e64", "v_cvt_f32_bf8_e64"])
            || (text.contains("_movrel") && gpu().supports(Features::RDNA))
            || (has_halves && !gpu().supports(Features::NAMED_HALVES)))
    };
    let forms: Vec<_> =
        opcodes::legal_forms_of(gpu()).filter(|form| !is_excluded(form.op) && is_readable(form)).collect();
    judge_all(&seeds(0..4).collect::<Vec<_>>(), |folder, &seed| {
        judge(folder, &format!("seed {seed}"), &pairs_of_opcodes(&forms, seed, 0), HAZARDS)
    });
    let missed = additions(tempfile::tempdir().unwrap().path(), &pairs_of_opcodes(&forms, 0, 1), HAZARDS).unwrap();
    let enough = if gpu().supports(Features::INTERLOCKS) { 2 } else { 100 };
    assert!(missed.len() > enough, "only {} pairs would show a rule that is one too short", missed.len());
}

#[test]
#[ignore = "needs LLVM 22"]
fn llc_misses_each_wait_and_each_nop_that_is_taken_out() {
    let folder = tempfile::tempdir().unwrap();
    let (text, removals) = if gpu().supports(Features::INTERLOCKS) {
        (
            assembly(&crate::errata::with_each_erratum(gpu()), &Options::default()),
            &[("s_wait", "a wait for"), ("v_nop", "V_NOP")],
        )
    } else {
        let example = gallery::example("hazard-nops");
        (assembly(&example.source, &example.options), &[("s_waitcnt", "a wait for"), ("s_nop", "wait state")])
    };
    assert_eq!(additions(folder.path(), &text, WAITS_AND_HAZARDS).unwrap(), [""; 0]);
    let lines: Vec<&str> = text.lines().collect();
    for (mnemonic, addition) in removals {
        let places: Vec<_> = (0..lines.len()).filter(|&index| lines[index].contains(mnemonic)).collect();
        assert!(!places.is_empty());
        for index in places {
            let without = [&lines[..index], &lines[index + 1..]].concat().join("\n") + "\n";
            let found = additions(folder.path(), &without, WAITS_AND_HAZARDS).unwrap();
            assert!(found.iter().any(|finding| finding.contains(addition)), "line {index}: {found:?}");
        }
    }
}
