//! What `inspect` recovers from llc's machine code, held to what llc says in its metadata and its comments.
//!
//! Each input is built as it is and under a cap, and read as text without its comments and as a code object. Beside an
//! input of `REGATTA_SUITES`, Triton's own `.triton.s` and `.triton.hsaco` are judged in place of llc's build.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use regatta::mc::{self, KernelSetup, Layout};
use regatta::report::{BuildOptions, Explanation, FunctionReport, Mark, Report};
use regatta::sim::Launch;

use super::{Input, judge_all, stored_inputs, tool};
use crate::inspection::{assert_removals_are_found, inspected};
use crate::support::{gpu, mcpu};

const LLC: &str = "llc-22 -mtriple=amdgcn-amd-amdhsa -O2";
/// Static LDS would otherwise make llc drop a cap.
const KEEP_CAP: &str = " -amdgpu-enable-lower-module-lds=0";

/// Assembly and the code object that is made of it.
fn build(folder: &Path, ir: &str, options: &str) -> Result<(String, Vec<u8>), String> {
    fs::write(folder.join("k.ll"), ir).unwrap();
    tool(folder, &format!("{LLC} {}{options} k.ll -o k.s", mcpu()))?;
    tool(folder, &format!("llvm-mc-22 -triple=amdgcn-amd-amdhsa {} -filetype=obj k.s -o k.o", mcpu()))?;
    tool(folder, "ld.lld-22 -shared k.o -o k.hsaco")?;
    Ok((fs::read_to_string(folder.join("k.s")).unwrap(), fs::read(folder.join("k.hsaco")).unwrap()))
}

/// Where there are AGPRs, llc doubles the number, as if half were those.
fn capped(ir: &str, vgprs: u16) -> String {
    let asked = if gpu().registers.agprs > 0 { vgprs / 2 } else { vgprs };
    let limit = format!("= {{ \"amdgpu-num-vgpr\"=\"{asked}\" \"amdgpu-agpr-alloc\"=\"0\"");
    let is_other_limit =
        |word: &&str| word.starts_with("\"amdgpu-waves-per-eu\"") || word.starts_with("\"amdgpu-agpr-alloc\"");
    let cap = |line: &str| match line.starts_with("attributes #") && line.contains("\"target-cpu\"") {
        true => {
            line.split(' ').filter(|word| !is_other_limit(word)).collect::<Vec<_>>().join(" ").replace("= {", &limit)
        }
        false => line.into(),
    };
    ir.lines().map(cap).collect::<Vec<_>>().join("\n")
}

fn stores(function: &FunctionReport, place: &str) -> u32 {
    function.spills.list.iter().filter(|spill| spill.kind == Mark::Spill && spill.place == place).count() as u32
}

/// The lines that llc's comments call a spill or a reload. A clause has one comment, with the bytes of those members
/// that are; so the members that were `found` count if their bytes add up to that.
fn marked_spills(text: &str, found: &BTreeSet<u32>) -> BTreeSet<u32> {
    let lines: Vec<(u32, &str)> = (1..).zip(text.lines().map(str::trim)).collect();
    let bytes = |line: &str| line.split(' ').next().unwrap().rsplit("_b").next().unwrap().parse::<u32>().unwrap() / 8;
    let is_offset = |word: &&str| word.starts_with("offset:");
    let mut marked = BTreeSet::new();
    for &(number, line) in &lines {
        let Some((before, _)) = line.split_once("-byte Folded") else { continue };
        let Some(length) = line.strip_prefix("s_clause 0x") else {
            marked.insert(number);
            continue;
        };
        let length = 1 + usize::from_str_radix(length.split(' ').next().unwrap(), 16).unwrap();
        let members = lines[number as usize..].iter().filter(|(_, line)| line.starts_with("scratch_")).take(length);
        let ours: Vec<_> = members.filter(|(number, _)| found.contains(number)).collect();
        // A slot counts once.
        let slots: BTreeSet<_> = ours.iter().map(|(_, line)| (line.split(' ').find(is_offset), bytes(line))).collect();
        if before.ends_with(&format!(" {}", slots.iter().map(|(_, bytes)| bytes).sum::<u32>())) {
            marked.extend(ours.iter().map(|(number, _)| number));
        } else {
            marked.insert(number);
        }
    }
    marked
}

/// Gives the report, and adds what is wrong with it to `faults`.
fn judge(name: &str, text: &str, object: &[u8], faults: &mut Vec<String>) -> Report {
    let mut expect = |what: &str, found: String, wanted: String| {
        if found != wanted {
            faults.push(format!("{name}: {what}: {found}, not {wanted}"));
        }
    };
    let bare: Vec<&str> =
        text.lines().map(|line| if line.contains('"') { line } else { line.split(';').next().unwrap() }).collect();
    let bare = bare.join("\n");
    let report = inspected(&bare).report();

    let spills = report.functions.iter().flat_map(|function| &function.spills.list);
    let found: BTreeSet<u32> =
        spills.filter(|spill| spill.place == "scratch").map(|spill| spill.assembly_line).collect();
    let marked = marked_spills(text, &found);
    let disputed: Vec<_> = found.symmetric_difference(&marked).collect();
    expect("lines that only one side calls a spill", format!("{disputed:?}"), "[]".into());

    // Without the metadata, the registers are counted from the code.
    let module = mc::parse(text).unwrap();
    let kernels = module.metadata().map_or(&[][..], |metadata| metadata.get("amdhsa.kernels").items());
    let counted = inspected(bare.split(".amdgpu_metadata").next().unwrap()).report();
    for kernel in kernels {
        let function = counted.functions.iter().find(|function| function.name == kernel.get(".name").text()).unwrap();
        let stated = [".vgpr_count", ".agpr_count", ".sgpr_count", ".sgpr_spill_count"]
            .map(|key| kernel.get(key))
            .map(|count| count.number().or((gpu().registers.agprs == 0).then_some(0)));
        let descriptor = module.descriptors().find(|it| it.kernel.name() == function.name).unwrap();
        let setup =
            KernelSetup::new(descriptor, Default::default(), &mut Layout::new(&module, |_| 0).unwrap()).unwrap();
        let sgprs = function.sgprs.used + setup.reserved_sgprs;
        let own = [function.vgprs.used.into(), function.agprs.into(), sgprs.into(), stores(function, "lane")].map(Some);
        expect("VGPRs, AGPRs, SGPRs and SGPR spills", format!("{own:?}"), format!("{stated:?}"));
    }

    // llc gives the most waves for any size of workgroup that is allowed, and Regatta those for the largest.
    for function in &report.functions {
        let Some((_, after)) = text.split_once(&format!(".amdhsa_kernel {}\n", function.name)) else { continue };
        let comment = after.lines().find_map(|line| line.strip_prefix("; Occupancy: "));
        let (Some(Ok(stated)), Some(occupancy)) = (comment.map(str::parse::<u32>), &function.occupancy) else {
            continue;
        };
        let by_registers = module.target.waves_by_vgprs(function.vgprs.used.into());
        let by_registers = by_registers.min(module.target.waves_by_sgprs(function.sgprs.used.into()));
        let has_lds = !after.lines().next().unwrap().ends_with("group_segment_fixed_size 0");
        // To keep to a most in `waves_per_eu`, llc asks for more registers than it uses.
        let asked = after.lines().find_map(|line| line.strip_prefix("; NumVGPRsForWavesPerEU: ")?.parse::<u16>().ok());
        let by_registers = by_registers.min(module.target.waves_by_vgprs(asked.unwrap_or(0).into()));
        if !(occupancy.waves..=by_registers).contains(&stated) || (!has_lds && stated != by_registers) {
            expect(
                "waves, and waves by registers",
                format!("{} and {by_registers}", occupancy.waves),
                stated.to_string(),
            );
        }
    }

    let code = mc::binary::read(object, None).unwrap().remove(0).disassemble().unwrap();
    let decoded = Explanation::of_module(code.text, code.module, &BuildOptions::default()).unwrap().report();
    for function in &report.functions {
        expect("findings", format!("{:?}", function.findings), "[]".into());
        let figures = |it: &FunctionReport| {
            let (spills, waves) = (&it.spills_with_callees, it.occupancy.as_ref().map(|occupancy| occupancy.waves));
            let loops: Vec<_> = it.loops.iter().map(|it| (it.depth, it.spills, it.reloads, it.peak)).collect();
            let registers = (it.vgprs.used, it.sgprs.used, it.vgprs.final_peak);
            format!(
                "{:?}",
                (registers, waves, spills.stores, spills.reloads, spills.scratch_bytes, &it.findings, loops)
            )
        };
        let twin = decoded.functions.iter().find(|twin| twin.name == function.name);
        expect("the code object's figures", twin.map(figures).unwrap_or_default(), figures(function));
    }
    report
}

#[test]
#[ignore = "needs llc-22, llvm-mc-22 and ld.lld-22"]
fn builds_are_what_llvm_says_they_are() {
    let [builds, spills, stops] = [0; 3].map(AtomicUsize::new);
    let inputs: Vec<Input> = stored_inputs().into_iter().filter(|input| input.name.ends_with(".ll")).collect();
    judge_all(&inputs, |folder, Input { name, source }| {
        let beside = |ending: &str| Path::new(name).with_extension(ending);
        let launch = fs::read_to_string(beside("launch.json")).ok().map(|json| Launch::parse(&json).unwrap());
        let mut faults = Vec::new();
        let mut judge_build = |name: &str, (text, object): (String, Vec<u8>)| {
            let report = judge(name, &text, &object, &mut faults);
            builds.fetch_add(1, Ordering::Relaxed);
            spills.fetch_add(report.functions.iter().map(|it| it.spills.list.len()).sum(), Ordering::Relaxed);
            if let Some(launch) = launch.as_ref().filter(|_| text.len() < 40_000) {
                stops.fetch_add(assert_removals_are_found(name, &text, launch, 6), Ordering::Relaxed);
            }
            report.functions.iter().map(|function| function.vgprs.used).max().unwrap_or(0)
        };
        if let Ok(text) = fs::read_to_string(beside("triton.s")) {
            judge_build(name, (text, fs::read(beside("triton.hsaco")).unwrap()));
        } else if let Ok(roomy) = build(folder, source, "") {
            // Newer IR than llc reads, and a cap that it cannot keep, leave nothing to judge.
            let cap = judge_build(name, roomy) * 2 / 3 / 4 * 4;
            if let Some(Ok(tight)) = (cap >= 16).then(|| build(folder, &capped(source, cap), KEEP_CAP)) {
                judge_build(&format!("{name} under {cap} VGPRs"), tight);
            }
        }
        faults
    });
    let [builds, spills, stops] = [builds, spills, stops].map(AtomicUsize::into_inner);
    println!("{builds} builds, {spills} spills and reloads, {stops} removals that the simulator stops at");
    assert!(builds >= 8 && spills > 0 && stops > 10);
}
