//! Will the linker and the runtime treat our object as they would llc's? Every fact of the two is compared, and each
//! difference must have a reason in [`reason`]. The manual's page on the assembly file lists the same reasons.

use std::collections::BTreeSet;
use std::path::Path;

use regatta::Options;

use super::object::{self, Facts, Subject};
use super::{judge_all, seeds, signatures, stored_inputs, tool};
use crate::support::{assembly, for_chosen_gpu, gpu, mcpu};

const HIDDEN_BYTES: u64 = 256;
const USER_SGPRS: u64 = 16;

struct Pair<'a> {
    source: &'a str,
    assembly: &'a str,
    ours: Facts,
    theirs: Facts,
    /// Kernels, each with a hidden argument that it is known to read.
    reads: &'a [(String, &'static str)],
}

fn fact<'a>(facts: &'a Facts, subject: &Subject, key: &str) -> &'a str {
    facts.get(subject).and_then(|facts| facts.get(key)).map_or("", String::as_str)
}

fn has_hidden_arguments(facts: &Facts, kernel: &str) -> bool {
    facts.contains_key(&Subject::Argument(kernel.to_owned(), "hidden_block_count_x".to_owned()))
}

fn is_unaligned_struct(source: &str, name: &str) -> bool {
    let definition = source.lines().find(|line| line.starts_with(&format!("@{name} = ")));
    definition.is_some_and(|line| line.contains('{') && !line.contains(", align "))
}

/// Why one of the objects may lack a whole symbol or argument.
fn reason_for_absence(pair: &Pair, subject: &Subject) -> Option<&'static str> {
    let is_ours = pair.ours.contains_key(subject);
    let given = |key| fact(if is_ours { &pair.ours } else { &pair.theirs }, subject, key);
    Some(match subject {
        Subject::Symbol(_) if is_ours && given("binding") == "Local" => "llc drops, inlines or hides local symbols",
        Subject::Symbol(name) if name.starts_with("__clang_ocl_kern_imp_") => "an unused copy of an OpenCL kernel",
        Subject::Symbol(name) if !is_ours && given("section") == "Undefined" && !pair.assembly.contains(name) => {
            "it is built in, or unused"
        }
        Subject::Symbol(name) if name.starts_with("llvm.amdgcn.") => "llc's tables of offsets in LDS",
        Subject::Argument(_, kind) if is_ours && kind == "hidden_dynamic_lds_size" => "llc goes by LDS, we by reads",
        Subject::Argument(kernel, kind) if !is_ours && kind.starts_with("hidden_") => {
            let is_read = pair.reads.iter().any(|read| read.0 == *kernel && read.1 == kind);
            return (!is_read).then_some("nothing reads it");
        }
        _ => return None,
    })
}

/// Why a fact may differ.
fn reason(pair: &Pair, subject: &Subject, key: &str) -> Option<&'static str> {
    let (ours, theirs) = (fact(&pair.ours, subject, key), fact(&pair.theirs, subject, key));
    let [our_number, their_number] = [ours, theirs].map(|text| text.parse::<u64>().unwrap_or(0));
    let lacks_hidden = |kernel| has_hidden_arguments(&pair.theirs, kernel) && !has_hidden_arguments(&pair.ours, kernel);
    let calls_a_built_in = || {
        let is_undefined = |subject| fact(&pair.theirs, subject, "section") == "Undefined";
        pair.theirs.keys().any(|subject| is_undefined(subject) && !pair.ours.contains_key(subject))
    };
    let user_sgprs = |facts| fact(facts, subject, "user_sgpr_count").parse::<u64>().unwrap();
    Some(match (subject, key) {
        (Subject::File, "abi_version") if !pair.source.contains("_code_object_version") => "our default is version 5",

        (Subject::Symbol(name), "visibility")
            if (ours, theirs) == ("protected", "default")
                && pair.assembly.replace('"', "").contains(&format!("{name}@rel32")) =>
        {
            "our code reaches it by a relative address"
        }
        (Subject::Symbol(_), "section" | "section_flags")
            if ["cst", "str"]
                .iter()
                .any(|kind| fact(&pair.theirs, subject, "section").starts_with(&format!(".rodata.{kind}")))
                && fact(&pair.ours, subject, "section") == ".rodata" =>
        {
            "equal constants are not merged"
        }
        (Subject::Symbol(_), "alignment")
            if fact(&pair.ours, subject, "type") == "Function" && (ours, theirs) == ("4", "2") =>
        {
            "instructions are aligned to 4"
        }
        (Subject::Symbol(name), "alignment")
            if their_number == 8 && our_number < 8 && is_unaligned_struct(pair.source, name) =>
        {
            "llc prefers 8 for any struct"
        }

        (
            Subject::Descriptor(_) | Subject::Kernel(_),
            "vgpr_blocks"
            | "sgpr_blocks"
            | "accum_offset"
            | "inst_pref_size"
            | "agpr_count"
            | "vgpr_count"
            | "sgpr_count"
            | "sgpr_spill_count"
            | "vgpr_spill_count"
            | "private_segment_fixed_size"
            | "enable_private_segment",
        ) if !ours.is_empty() => "it follows from the code",
        (
            Subject::Descriptor(_),
            "input_pointers" | "input_workgroup_ids" | "input_workitem_ids" | "flat_scratch_init" | "user_sgpr_count",
        ) => "we ask for what the code reads, and llc for what no attribute rules out",
        (Subject::Descriptor(_), "kernarg_preload")
            if ["} inreg", "] inreg", "i1> inreg"].iter().any(|end| pair.source.contains(end)) =>
        {
            "llc counts the parts of an aggregate or of a vector of bits, and we its bytes"
        }
        (Subject::Descriptor(_), "kernarg_preload")
            if user_sgprs(&pair.ours) <= USER_SGPRS
                && user_sgprs(&pair.theirs) - their_number + our_number > USER_SGPRS =>
        {
            "the pointers that only llc asks for leave it no room for more"
        }
        (Subject::Descriptor(_) | Subject::Kernel(_), "uses_dynamic_stack")
            if matches!(ours, "0" | "false")
                && (!pair.assembly.contains("s_swappc")
                    || !pair.source.contains("norecurse")
                    || calls_a_built_in()) =>
        {
            "llc calls what we have built in, and suspects recursion in any callee without `norecurse`"
        }
        (Subject::Descriptor(kernel) | Subject::Kernel(kernel), "kernarg_size" | "kernarg_segment_size")
            if lacks_hidden(kernel) && our_number.next_multiple_of(8) + HIDDEN_BYTES == their_number =>
        {
            "no hidden argument is read"
        }
        (Subject::Kernel(kernel), "kernarg_segment_align") if lacks_hidden(kernel) && their_number == 8 => {
            "no hidden argument is read"
        }
        (Subject::Kernel(_), "max_flat_workgroup_size")
            if !fact(&pair.ours, subject, "reqd_workgroup_size").is_empty() && our_number < their_number =>
        {
            "the required size is the largest too"
        }
        (Subject::Kernel(_), "uniform_work_group_size")
            if ours == "1" && !pair.source.contains("\"uniform-work-group-size\"=") =>
        {
            "newer LLVMs write the attribute without a value"
        }
        (Subject::Argument(..), "value_kind" | "address_space")
            if fact(&pair.theirs, subject, "value_kind") == "global_buffer"
                && fact(&pair.ours, subject, "value_kind") == "by_value"
                && fact(&pair.theirs, subject, "size") != "8" =>
        {
            "the runtime would take it for a pointer of 8 bytes"
        }
        (Subject::Kernel(_), "cluster_dims") => "the GPU has no clusters",
        _ => return None,
    })
}

fn differences(pair: &Pair) -> Vec<String> {
    let mut found = Vec::new();
    for subject in pair.ours.keys().chain(pair.theirs.keys()).collect::<BTreeSet<_>>() {
        let (Some(ours), Some(theirs)) = (pair.ours.get(subject), pair.theirs.get(subject)) else {
            if reason_for_absence(pair, subject).is_none() {
                let owner = if pair.ours.contains_key(subject) { "ours" } else { "llc's" };
                found.push(format!("only {owner} has {subject:?}"));
            }
            continue;
        };
        for key in ours.keys().chain(theirs.keys()).collect::<BTreeSet<_>>() {
            if ours.get(key) != theirs.get(key) && reason(pair, subject, key).is_none() {
                found.push(format!("{key} of {subject:?} is {:?}, and llc's is {:?}", ours.get(key), theirs.get(key)));
            }
        }
    }
    for (kernel, kind) in pair.reads {
        if !pair.ours.contains_key(&Subject::Argument(kernel.clone(), kind.to_string())) {
            found.push(format!("{kernel} reads {kind}, which is not listed"));
        }
    }
    found
}

/// Triton's LLVM is newer, and spells floating-point constants in ways that llc 22 does not read. In code, their values
/// make no difference to the interface.
fn for_llvm_22(source: &str) -> String {
    let mut text = String::new();
    for line in source.lines() {
        for piece in line.split_inclusive(' ') {
            let length = match piece.find([' ', ',', '(', ')', '>', ']']) {
                Some(end) if piece[end..].starts_with('(') => piece.find(')').map_or(end, |close| close + 1),
                end => end.unwrap_or(piece.len()),
            };
            let (word, rest) = piece.split_at(length);
            let is_named = ["+nan", "+qnan", "+inf", "-inf", "f0x"].iter().any(|start| word.starts_with(start));
            let is_constant = is_named || (word.contains('.') && word.parse::<f64>().is_ok());
            text.extend([if is_constant && line.starts_with(' ') { "2.0" } else { word }, rest]);
        }
        text.push('\n');
    }
    text
}

fn compare(
    folder: &Path,
    source: &str,
    assembly: &str,
    reads: &[(String, &'static str)],
) -> Result<Vec<String>, String> {
    std::fs::write(folder.join("input.ll"), for_llvm_22(source)).unwrap();
    std::fs::write(folder.join("ours.s"), assembly).unwrap();
    // The code does not matter, so llc takes the quickest way to it that still lays out LDS as usual.
    let options = "-O1 -enable-misched=0 -enable-post-misched=0 -disable-promote-alloca-to-lds";
    tool(folder, &format!("llc-22 -mtriple=amdgcn-amd-amdhsa {} {options} input.ll -o theirs.s", mcpu()))?;
    // llc leaves such names unquoted, and its own assembler then reads them as booleans.
    let mut theirs = std::fs::read_to_string(folder.join("theirs.s")).unwrap();
    for name in ["n", "N", "y", "Y"] {
        theirs = theirs.replace(&format!(".name:           {name}\n"), &format!(".name: !str {name}\n"));
    }
    std::fs::write(folder.join("theirs.s"), theirs).unwrap();
    let (ours, theirs) = (object::facts(folder, "ours")?, object::facts(folder, "theirs")?);
    let mut found = differences(&Pair { source, assembly, ours, theirs, reads });
    for link in ["-shared --no-undefined", "-shared"] {
        let Err(complaint) = tool(folder, &format!("ld.lld-22 {link} ours.o -o linked")) else { break };
        if tool(folder, &format!("ld.lld-22 {link} theirs.o -o linked")).is_ok() {
            found.push(complaint);
        }
    }
    Ok(found)
}

fn judge(folder: &Path, name: &str, source: &str, reads: &[(String, &'static str)]) -> Vec<String> {
    let found = match regatta::compile(source, &for_chosen_gpu(&Options::default())) {
        Ok(ours) => compare(folder, source, &ours.assembly.text, reads).unwrap_or_else(|complaint| vec![complaint]),
        Err(faults) => vec![crate::support::describe(source, &faults[0])],
    };
    found.into_iter().map(|finding| format!("{name}: {finding}")).collect()
}

#[test]
#[ignore = "needs LLVM 22"]
fn stored_kernels_have_llc_s_interface() {
    let mut inputs = stored_inputs();
    // llc makes a function's code for the GPU that its attributes name, whatever it is told.
    let suits = |source: &str| !source.contains("\"target-cpu\"") || source.contains(&format!("\"{}\"", gpu()));
    inputs.retain(|input| input.name.ends_with(".ll") && suits(&input.source));
    judge_all(&inputs, |folder, input| judge(folder, &input.name, &input.source, &[]));
}

#[test]
#[ignore = "needs LLVM 22"]
fn generated_signatures_have_llc_s_interface() {
    judge_all(&seeds(0..100).collect::<Vec<_>>(), |folder, &seed| {
        let module = signatures::generate(seed);
        judge(folder, &format!("seed {seed}"), &module.source, &module.reads)
    });
}

#[test]
#[ignore = "needs LLVM 22"]
fn the_comparison_sees_each_kind_of_difference() {
    let source = r#"@x = weak hidden addrspace(1) global i32 5, section "mine", align 32
        define amdgpu_kernel void @k(ptr addrspace(3) align 8 %p) "uniform-work-group-size"="true" { ret void }"#;
    let (folder, text) = (tempfile::tempdir().unwrap(), assembly(source, &Options::default()));
    assert_eq!(compare(folder.path(), source, &text, &[]).unwrap(), [""; 0]);
    for (right, wrong, key) in [
        (".weak x", ".globl x", "binding"),
        (".hidden x", ".protected x", "visibility"),
        ("mine,", "other,", "section"),
        (".p2align 5", ".p2align 4", "alignment"),
        (".size x, 4", ".size x, 2", "size"),
        ("0x00000005", "0x00000006", "content"),
        ("denorm_mode_32 3", "denorm_mode_32 0", "denorm_modes"),
        (".pointee_align: 8", ".pointee_align: 4", "pointee_align"),
        (".uniform_work_group_size: 1", "", "uniform_work_group_size"),
    ] {
        let found = compare(folder.path(), source, &text.replace(right, wrong), &[]).unwrap();
        assert!(found.iter().any(|finding| finding.starts_with(key)), "{key}: {found:?}");
    }
}

/// What is printed as Regatta IR must hold all of the interface.
#[test]
fn generated_signatures_survive_regatta_ir() {
    for seed in 0..40 {
        let source = signatures::generate(seed).source;
        let direct = assembly(&source, &Options::default());
        let printed = regatta::ir::text::print(&regatta::read(&source).unwrap().0);
        assert_eq!(assembly(&printed, &Options::default()), direct, "seed {seed}");
    }
}
