//! Assembly as LLVM's machine IR, so that llc can run single passes on it.
//!
//! llvm-mc gives the opcode and the operands of each instruction. Machine IR wants the name of the pseudo-instruction
//! behind that opcode, and its implicit operands. Both are guessed, and a wrong guess is corrected from llc's complaint.
//! llc's verifier then checks the operands, so nothing here rests on Regatta's table.

use std::collections::btree_map::{BTreeMap, Entry};
use std::fmt::Write;
use std::path::Path;
use std::sync::Mutex;

use regatta::target::Family;

use super::tool;
use crate::support::gpu;

pub struct Inst {
    opcode: String,
    operands: Vec<String>,
    pub text: String,
}

#[derive(Default)]
pub struct Function {
    pub name: String,
    is_kernel: bool,
    /// Each ends at a branch or before a label.
    pub blocks: Vec<Vec<Inst>>,
    labels: BTreeMap<String, usize>,
}

impl Inst {
    pub fn mnemonic(&self) -> &str {
        self.text.split(' ').next().unwrap()
    }

    /// llc misses no implicit operand that is also an explicit one, so it is shown none such.
    fn on_plain_registers(&self) -> Self {
        let plain = |operand: &String| {
            let is_special = ["$m0", "$vcc", "$exec"].iter().any(|start| operand.starts_with(start));
            if is_special { "$sgpr0".into() } else { operand.clone() }
        };
        Self {
            opcode: self.opcode.clone(),
            operands: self.operands.iter().map(plain).collect(),
            text: self.text.clone(),
        }
    }

    fn is_one_of(&self, starts: &[&str]) -> bool {
        starts.iter().any(|start| self.text.starts_with(start))
    }

    fn never_falls_through(&self) -> bool {
        self.is_one_of(&["s_branch", "s_endpgm", "s_setpc"])
    }

    fn target(&self) -> Option<&str> {
        self.is_one_of(&["s_branch", "s_cbranch"]).then(|| self.text.rsplit(' ').next().unwrap())
    }

    /// Of RDNA's scalar instructions, those that only steer the hardware.
    fn names_no_register(&self) -> bool {
        let is_plain = !self.operands.iter().any(|operand| operand.starts_with('$')) && !self.is_one_of(&["s_cmp"]);
        is_rdna() && (is_plain || self.is_one_of(&["s_waitcnt"]))
    }

    fn result_count(&self) -> usize {
        let (mnemonic, has) = (self.mnemonic(), |part| self.opcode.contains(part));
        let is_long = has("_e64") || has("_sdwa");
        match self.opcode.split('_').next().unwrap() {
            "S" if has("_ATOMIC") || has("_SENDMSG") => usize::from(has("_RTN")),
            "S" if self.names_no_register() => 0,
            "S" => {
                let without =
                    ["s_cmp", "s_bitcmp", "s_cbranch", "s_branch", "s_waitcnt", "s_nop", "s_endpgm", "s_barrier"];
                let also = [
                    "s_set",
                    "s_movreld",
                    "s_trap",
                    "s_sleep",
                    "s_dcache",
                    "s_icache",
                    "s_wakeup",
                    "s_sendmsg",
                    "s_incperf",
                    "s_decperf",
                    "s_store",
                    "s_buffer_store",
                    "s_scratch_store",
                    "s_atc",
                    "s_ttrace",
                    "s_prefetch",
                    "s_buffer_prefetch",
                    "s_gl1_inv",
                    "s_alloc_vgpr",
                ];
                usize::from(!self.is_one_of(&without) && !self.is_one_of(&also))
            }
            "DS" => usize::from(
                ["read", "load", "rtn", "permute", "swizzle", "append", "consume"]
                    .iter()
                    .any(|part| mnemonic.contains(part)),
            ),
            "V" if has("V_CMPX") && is_rdna() => 0,
            "V" if has("V_PERMLANE") && is_rdna() => 1,
            "V" if has("V_CMP") => usize::from(is_long),
            "V" if has("V_NOP") || has("V_CLREXCP") || has("V_PIPEFLUSH") => 0,
            "V" if self.is_one_of(&[
                "v_swap",
                "v_permlane",
                "v_div_scale",
                "v_mad_u64",
                "v_mad_i64",
                "v_mad_co",
                "v_dual",
            ]) =>
            {
                2
            }
            "V" => 1 + usize::from(mnemonic.contains("_co_") && has("_e64")),
            _ => usize::from((has("_LOAD") && !has("_LDS")) || has("_RTN")),
        }
    }
}

fn is_rdna() -> bool {
    gpu().family != Family::Gfx9
}

/// The functions of the file `name`.
pub fn read(folder: &Path, name: &str) -> Result<Vec<Function>, String> {
    let listing = tool(folder, &format!("llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu={} -show-inst {name}", gpu()))?;
    let mut functions: Vec<Function> = Vec::new();
    for line in listing.lines() {
        let (text, note) = line.split_once("; ").unwrap_or((line, ""));
        let (text, note) = (text.trim(), note.trim_start().trim_end_matches('>'));
        let label = text.strip_suffix(':').filter(|_| !line.starts_with([' ', '\t']));
        if let Some(name) = label.filter(|label| !label.starts_with(".L")) {
            functions.push(Function { name: name.to_owned(), blocks: vec![Vec::new()], ..Function::default() });
        }
        let Some(function) = functions.last_mut() else { continue };
        let block = function.blocks.last().unwrap();
        let is_new = note.starts_with("<MCInst");
        let has_ended = block.last().is_some_and(|last| last.target().is_some() || last.never_falls_through());
        if (label.is_some() && !block.is_empty()) || (is_new && has_ended) {
            function.blocks.push(Vec::new());
        }
        let index = function.blocks.len() - 1;
        if let Some(label) = label {
            function.labels.insert(label.to_owned(), index);
        } else if is_new {
            let opcode = note.rsplit(' ').next().unwrap().to_owned();
            function.blocks[index].push(Inst { opcode, operands: Vec::new(), text: text.to_owned() });
        } else if let Some(operand) = note.strip_prefix("<MCOperand ") {
            function.blocks[index].last_mut().unwrap().operands.push(spell_operand(operand));
        } else if text.starts_with(".amdhsa_kernel") {
            function.is_kernel = true;
        }
    }
    functions.retain(|function| !function.blocks[0].is_empty());
    Ok(functions)
}

fn spell_operand(operand: &str) -> String {
    match operand.split_once(':').unwrap() {
        ("Reg", "" | "0") => "$noreg".into(),
        // The workgroup's ids are never written, and llc's pass for SGPR hazards would take them for s0.
        ("Reg", name) if name.starts_with("TTMP") && is_rdna() => "$sgpr_null".into(),
        ("Reg", name) => {
            let suffixes = ["_vi", "_gfxpre11", "_gfx11plus", "_gfx9plus"];
            format!("${}", suffixes.iter().fold(name, |name, suffix| name.trim_end_matches(suffix)).to_lowercase())
        }
        ("Imm", number) => number.into(),
        // An address, for which any literal can stand.
        _ => "4660".into(),
    }
}

/// The instructions that are spelled alike. What is guessed depends on the operands, so what is missing does too.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Kind {
    opcode: String,
    guessed: &'static str,
}

impl Kind {
    fn of(inst: &Inst) -> Self {
        Self { opcode: inst.opcode.clone(), guessed: usual_implicit_operands(inst) }
    }
}

/// What has been learnt of a kind of instruction.
#[derive(Clone, Default)]
struct Spelling {
    /// How many names were wrong.
    attempt: usize,
    implicit: Vec<String>,
}

static SPELLINGS: Mutex<BTreeMap<Kind, Spelling>> = Mutex::new(BTreeMap::new());

/// The names that the pseudo-instruction may have, the likeliest first.
fn pseudo_name(opcode: &str, attempt: usize) -> Option<String> {
    if is_rdna() {
        return [rdna_pseudo_name(opcode), opcode.to_owned()].into_iter().nth(attempt);
    }
    let mut stem = opcode.replace("_gfx9_", "_");
    for suffix in ["_vi", "_gfx9", "_gfx90a", "_gfx940", "_gfx10", "_VE"] {
        stem = stem.trim_end_matches(suffix).to_owned();
    }
    for with_carry_in in ["V_ADDC", "V_SUBB", "V_SUBBREV"] {
        stem = stem.replace(&format!("{with_carry_in}_CO_"), &format!("{with_carry_in}_"));
    }
    if let Some((name, registers)) = stem.split_once("_gfx940_").or(stem.split_once("_gfx90a_")) {
        stem = format!("{name}{}_e64", if registers == "vcd" { "_vgprcd" } else { "" });
    }
    let bare = stem.trim_end_matches("_e64").trim_end_matches("_e32");
    let mut names = vec![stem.clone(), format!("{bare}_e64"), bare.to_owned(), format!("{bare}_e32")];
    if stem.starts_with("V_")
        && !["_e32", "_dpp", "_sdwa", "V_PK_", "V_DOT", "MIX", "LANE"].iter().any(|part| stem.contains(part))
    {
        names.swap(0, 1);
    }
    // These have a second pseudo-instruction, with `op_sel`.
    if ["V_FMA_F16", "V_DIV_FIXUP_F16", "V_MAD_U16", "V_MAD_I16", "V_MAD_F16"].contains(&bare) {
        names.insert(0, format!("{bare}_gfx9_e64"));
    }
    if bare.ends_with("16") && bare.contains("_LEGACY") {
        names.insert(0, bare.replace("_LEGACY", "") + "_e64");
    }
    names.into_iter().nth(attempt)
}

/// RDNA renames too much to guess it all. But an opcode has the flags of its pseudo-instruction, so it can stand for
/// itself unless a pass looks for that very one.
fn rdna_pseudo_name(opcode: &str) -> String {
    let stem = opcode.trim_end_matches("_gfx11").trim_end_matches("_gfx12");
    match stem {
        _ if stem.starts_with("V_DUAL") || stem.ends_with("_dpp8") => opcode.into(),
        _ if stem.starts_with("V_CMPX") => stem.replace("_e32", "_nosdst_e32").replace("_e64", "_nosdst_e64"),
        "V_READLANE_B32_e64" | "V_WRITELANE_B32_e64" => stem.replace("_e64", ""),
        _ => stem.into(),
    }
}

/// Those that the instruction has for certain, and some on which no wait or hazard can depend.
fn usual_implicit_operands(inst: &Inst) -> &'static str {
    match inst.opcode.split('_').next().unwrap() {
        "S" if inst.names_no_register() => "",
        "S" if inst.is_one_of(&["s_load", "s_buffer", "s_waitcnt", "s_nop"]) => "",
        "S" if inst.opcode.contains("SAVEEXEC") || inst.opcode.contains("WREXEC") => {
            "implicit-def $exec, implicit-def $scc, implicit $exec"
        }
        "S" => "implicit-def $scc, implicit $scc",
        "V" => "implicit $mode, implicit $exec",
        "DS" => "implicit $m0, implicit $exec",
        _ => "implicit $exec, implicit $flat_scr",
    }
}

/// The short encodings name vcc only in their text.
fn implicit_masks(inst: &Inst) -> impl Iterator<Item = &'static str> {
    let is_short = ["_e32", "_dpp", "_sdwa"].iter().any(|suffix| inst.mnemonic().ends_with(suffix));
    let is_short = is_short && !inst.mnemonic().contains("_e64");
    let writes_vcc = inst.is_one_of(&["v_cmp"]) && !(is_rdna() && inst.is_one_of(&["v_cmpx"]));
    let masks = [
        (inst.is_one_of(&["v_cmpx"]), "implicit-def $exec"),
        (writes_vcc && inst.mnemonic().ends_with("_e32"), "implicit-def $vcc"),
        (is_short && inst.mnemonic().contains("_co_"), "implicit-def $vcc"),
        (is_short && inst.is_one_of(&["v_addc", "v_subb", "v_cndmask"]), "implicit $vcc"),
        (is_short && inst.mnemonic().contains("_co_ci_"), "implicit $vcc"),
        (inst.is_one_of(&["v_div_fmas"]), "implicit $vcc"),
        // Whatever its result is.
        (is_short && writes_vcc && inst.mnemonic().contains("_class_"), "implicit-def $vcc"),
    ];
    masks.into_iter().filter(|mask| mask.0).map(|mask| mask.1)
}

/// `target` is the block that a branch goes to.
fn write_inst(out: &mut String, inst: &Inst, target: usize, spelling: &Spelling) -> Result<(), String> {
    let mut name = pseudo_name(&inst.opcode, spelling.attempt).ok_or_else(|| format!("no name for {}", inst.opcode))?;
    let (mut operands, results) = (inst.operands.clone(), inst.result_count());
    if inst.target().is_some() {
        operands[0] = format!("%bb.{target}");
    }
    match inst.mnemonic() {
        "s_swappc_b64" => (name, operands) = ("SI_CALL".into(), [operands, vec!["0".into()]].concat()),
        "s_setpc_b64" => name = "S_SETPC_B64_return".into(),
        "s_bitset0_b32" | "s_bitset1_b32" | "s_bitset0_b64" | "s_bitset1_b64" => operands[2] = operands[0].clone(),
        _ => {}
    }
    // Machine IR holds these 16 bits as a signed number.
    let is_signed = name.ends_with("_I32") && inst.is_one_of(&["s_movk", "s_cmovk", "s_addk", "s_mulk", "s_cmpk"]);
    if is_signed || inst.is_one_of(&["s_setreg"]) {
        let constant = operands.last_mut().unwrap();
        *constant = (constant.parse::<i32>().unwrap() as i16).to_string();
    }
    if name.starts_with("V_WMMA") && operands[6] != operands[0] {
        name = name.replace("twoaddr", "threeaddr");
    }
    if is_rdna() && name.ends_with("_dpp") {
        // Only the opcode has an operand for `fi`.
        operands.pop();
    }
    if name.ends_with("_sdwa") {
        // The verifier takes no constant here, though the assembler does. An idle register stands in for one.
        let reads_vcc = implicit_masks(inst).any(|mask| mask == "implicit $vcc");
        for source in (0..inst.text.matches("src0_sel").count() + inst.text.matches("src1_sel").count())
            .map(|index| results + 1 + 2 * index)
        {
            if !operands[source].starts_with('$') {
                operands[source] = if reads_vcc { "$vgpr255" } else { "$ttmp0" }.into();
            }
        }
    }
    if results == 1 && name.contains("_D16") && !name.contains("FORMAT") {
        // The half that is kept is an operand, which the assembler leaves out or makes up.
        if name.starts_with("BUFFER") {
            operands.push(operands[0].clone());
        } else {
            *operands.last_mut().unwrap() = operands[0].clone();
        }
    }
    if name.starts_with("BUFFER_ATOMIC") {
        operands.pop();
    }
    if inst.is_one_of(&["v_div_scale"]) && operands[3] != operands[5] && operands[3] != operands[7] {
        // The hardware wants the value of another source here, and the verifier its very register.
        let other = operands[5].clone();
        let scaled = std::mem::replace(&mut operands[3], other);
        if scaled.starts_with('$') {
            operands.push(format!("implicit {scaled}"));
        }
    }
    operands.extend(Some(usual_implicit_operands(inst).to_owned()).filter(|text| !text.is_empty()));
    operands.extend(implicit_masks(inst).map(String::from));
    operands.extend(spelling.implicit.iter().cloned());
    if inst.text.contains("UNUSED_PRESERVE") {
        operands.push(format!("implicit {}(tied-def 0)", operands[0]));
    }
    let assigned = if results == 0 { "" } else { " = " };
    writeln!(out, "    {}{assigned}{name} {}", operands[..results].join(", "), operands[results..].join(", ")).unwrap();
    Ok(())
}

fn write(functions: &[Function], spellings: &BTreeMap<Kind, Spelling>) -> Result<String, String> {
    let (mut out, usual) = (String::new(), Spelling::default());
    // Some passes ask the IR whether a function is a kernel.
    out += "--- |\n";
    for (number, function) in functions.iter().enumerate() {
        let convention = if function.is_kernel { "amdgpu_kernel" } else { "" };
        writeln!(out, "  define {convention} void @f{number}() {{ ret void }}").unwrap();
    }
    for (number, function) in functions.iter().enumerate() {
        let is_kernel = function.is_kernel;
        writeln!(out, "---\nname: f{number}\nmachineFunctionInfo: {{ isEntryFunction: {is_kernel} }}\nbody: |")
            .unwrap();
        for (index, block) in function.blocks.iter().enumerate() {
            let mut successors =
                Vec::from_iter(block.last().and_then(Inst::target).map(|label| function.labels[label]));
            if !block.last().is_some_and(Inst::never_falls_through) && index + 1 < function.blocks.len() {
                successors.push(index + 1);
            }
            successors.dedup();
            let successors: Vec<_> = successors.iter().map(|block| format!("%bb.{block}")).collect();
            writeln!(out, "  bb.{index}:\n    successors: {}", successors.join(", ")).unwrap();
            for inst in block {
                let target = inst.target().map_or(0, |label| function.labels[label]);
                write_inst(&mut out, inst, target, spellings.get(&Kind::of(inst)).unwrap_or(&usual))?;
            }
        }
    }
    Ok(out)
}

fn llc(folder: &Path, mir: &str, passes: &str) -> Result<String, String> {
    std::fs::write(folder.join("code.mir"), mir).unwrap();
    tool(folder, &format!("llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu={} -run-pass={passes} code.mir -o -", gpu()))
}

/// Shows llc one instruction of each new kind, until it can read them all. It complains of one at a time.
fn learn(folder: &Path, functions: &[Function], spellings: &mut BTreeMap<Kind, Spelling>) -> Result<(), String> {
    const HEADING: &str = "---\nname: f\nbody: |\n  bb.0:\n";
    let mut new = Vec::new();
    for inst in functions.iter().flat_map(|function| function.blocks.iter().flatten()) {
        if let Entry::Vacant(unknown) = spellings.entry(Kind::of(inst)) {
            unknown.insert(Spelling::default());
            new.push(inst.on_plain_registers());
        }
    }
    while !new.is_empty() {
        let mut mir = String::from(HEADING);
        new.iter().try_for_each(|inst| write_inst(&mut mir, inst, 0, &spellings[&Kind::of(inst)]))?;
        // A last line that cannot be read spares the verifier's complaints about this jumble.
        let complaint = llc(folder, &(mir + "    END\n"), "none").unwrap_err();
        let line = complaint.split("code.mir:").nth(1).and_then(|rest| rest.split(':').next()?.parse::<usize>().ok());
        new.drain(..line.ok_or(&*complaint)? - 1 - HEADING.lines().count());
        let Some(inst) = new.first() else { break };
        let spelling = spellings.get_mut(&Kind::of(inst)).unwrap();
        if let Some((_, rest)) = complaint.split_once("missing implicit register operand '") {
            let (kind, register) = rest.split('\'').next().unwrap().split_once(' ').unwrap();
            spelling.implicit.push(format!("{kind} ${}", register.trim_start_matches('$')));
        } else if complaint.contains("unknown machine instruction") {
            spelling.attempt += 1;
        } else {
            return Err(complaint);
        }
    }
    Ok(())
}

/// The machine IR before and after llc's passes, which do not see the instructions with the opcode `hidden`.
pub fn run_passes(
    folder: &Path,
    functions: &[Function],
    passes: &str,
    hidden: Option<&str>,
) -> Result<[String; 2], String> {
    let before = {
        let mut spellings = SPELLINGS.lock().unwrap();
        learn(folder, functions, &mut spellings)?;
        write(functions, &spellings)?
    };
    let shown = before.split_inclusive('\n').filter(|line| hidden.is_none_or(|opcode| !line.contains(opcode)));
    let after = llc(folder, &shown.collect::<String>(), passes).map_err(|complaint| {
        let faults = complaint.lines().filter(|line| line.starts_with("*** Bad") || line.starts_with("- instruction"));
        faults.take(4).collect::<Vec<_>>().join("\n") + "\n" + &complaint.lines().take(2).collect::<String>()
    })?;
    Ok([before, after])
}
