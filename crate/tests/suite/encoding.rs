//! Instructions as bytes, held to LLVM's assembler and disassembler.
//!
//! `REGATTA_ENCODINGS=N` tries one in N of the words that are a bit away from each form; 1 takes half a minute for a
//! GPU. `REGATTA_GPU` chooses one; otherwise one of each instruction set is tried.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use regatta::mc::{self, Expr, Inst};
use regatta::target::legal::Encoding;
use regatta::target::{Arg, Family, Features, Flags, Instruction, Op, Target, syntax};

use crate::gallery::files_with_extensions;
use crate::simulator::opcodes;

fn targets() -> Vec<&'static Target> {
    if std::env::var_os("REGATTA_GPU").is_some() {
        return vec![crate::support::gpu()];
    }
    let mut targets = Target::all().to_vec();
    targets.dedup_by_key(|target| Op::ALL.iter().map(|&op| target.has(op)).collect::<Vec<_>>());
    targets
}

/// For these, llvm-objdump prints an inline f16 in a way that llvm-mc takes for a literal.
fn has_unsteady_constants(line: &str) -> bool {
    line.starts_with("v_pk_fmac_f16") || (line.starts_with("s_cmp_") && line.contains("_f16 "))
}

fn is_rdna(target: &Target) -> bool {
    target.family != Family::Gfx9
}

fn encode(target: &'static Target, inst: &Inst) -> Vec<u8> {
    let mut bytes = Vec::new();
    mc::encode(target, inst, 0, &mut bytes).unwrap_or_else(|message| panic!("{}: {message}", text(target, inst)));
    bytes
}

/// A branch keeps its offset as a number.
fn decode(target: &Target, bytes: &[u8]) -> Option<Inst> {
    let mc::Decoded { mut inst, size, branch } = mc::decode(target, bytes)?;
    if let Some(distance) = branch {
        *inst.instruction.args.iter_mut().find(|arg| **arg == Arg::Symbol).unwrap() =
            Arg::Imm((distance / 4 - 1).into());
    }
    assert_eq!(inst.size(target), size, "{bytes:02x?}");
    Some(inst)
}

fn text(target: &'static Target, inst: &Inst) -> String {
    let mut text = String::new();
    let spelling = syntax::Spelling { target, encoding: inst.encoding, forces_literal: inst.forces_literal };
    syntax::write_instruction(&mut text, &inst.instruction, spelling, &|text| text.push('k'));
    text
}

fn parse(target: &Target, line: &str) -> Result<Inst, String> {
    let module = mc::parse(&format!(".amdgcn_target \"{}\"\n{line}", target.id())).map_err(|error| error.message)?;
    Ok(module.statements.iter().find_map(mc::Statement::inst).unwrap().clone())
}

/// With the long encoding too where the short one would do.
fn with_encodings(target: &Target, mut inst: Instruction) -> Vec<Inst> {
    inst.args.iter_mut().filter(|arg| **arg == Arg::Symbol).for_each(|arg| *arg = Arg::Imm(-3));
    let short = Inst::new(target, inst);
    let has_long_form = short.encoding == Encoding::E32 && (short.size(target) == 4 || is_rdna(target));
    let has_long_dpp = short.encoding == Encoding::Dpp && is_rdna(target) && target.has_two_encodings(inst.op);
    let long = Inst { encoding: if has_long_dpp { Encoding::E64Dpp } else { Encoding::E64 }, ..short.clone() };
    [Some(short), (has_long_form || has_long_dpp).then_some(long)].into_iter().flatten().collect()
}

#[test]
fn every_legal_form_is_decoded_again() {
    for target in targets() {
        for inst in opcodes::legal_forms_of(target).step_by(7).flat_map(|inst| with_encodings(target, inst)) {
            let bytes = encode(target, &inst);
            let back = decode(target, &bytes).unwrap_or_else(|| panic!("{}", text(target, &inst)));
            assert_eq!((back.instruction.op, encode(target, &back)), (inst.instruction.op, bytes.clone()));
            assert!(decode(target, &bytes[..bytes.len() - 1]).is_none());
        }
    }
}

#[test]
fn whatever_is_decoded_encodes_back() {
    let mut random = fastrand::Rng::with_seed(1);
    for target in targets() {
        let mut known = 0;
        for _ in 0..30_000 {
            // Few bits below the opcode, since most words with many are no instruction.
            let sparse = (0..random.u32(1..5)).fold(u128::MAX, |bits, _| bits & random.u128(..));
            let bytes = (sparse ^ u128::from(random.u16(..)) << 16).to_le_bytes();
            let Some(inst) = decode(target, &bytes) else { continue };
            let again = encode(target, &inst);
            assert_eq!(decode(target, &again).map(|inst| encode(target, &inst)), Some(again), "{bytes:02x?}");
            known += 1;
        }
        assert!(known > 5000, "{known}");
    }
}

#[test]
fn a_symbol_goes_in_the_literal_or_the_offset() {
    let target = Target::DEFAULT;
    let bytes_of = |inst: &Inst, value| {
        let mut bytes = Vec::new();
        mc::encode(target, inst, value, &mut bytes).map(|()| bytes)
    };
    // s_add_u32 s0, s0, with a literal of 0 for the linker to fill.
    let mut add = mc::decode(target, &[0, 0xff, 0, 0x80, 0, 0, 0, 0]).unwrap().inst;
    assert_eq!((add.literal(), add.size(Target::DEFAULT)), (Some(0), 8));
    assert!(add.relocate_literal(Expr::symbol("k".into())));
    assert_eq!(text(target, &add), "s_add_u32 s0, s0, k");
    assert_eq!(bytes_of(&add, 5), Ok(vec![0, 0xff, 0, 0x80, 5, 0, 0, 0]));

    let branch = mc::decode(target, &[0xfe, 0xff, 0x82, 0xbf]).unwrap();
    assert_eq!((branch.inst.instruction.op, branch.branch, branch.inst.literal()), (Op::s_branch, Some(-4), None));
    assert_eq!(bytes_of(&branch.inst, 0x20000), Ok(vec![0xff, 0x7f, 0x82, 0xbf]));
    assert!(bytes_of(&branch.inst, 0x20004).is_err() && bytes_of(&branch.inst, 6).is_err());
}

fn llvm_mc(target: &Target, source: &str, arguments: &[&str]) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, source).unwrap();
    let mut command = Command::new("llvm-mc-22");
    command.args([format!("-triple={}", target.triple), format!("-mcpu={target}")]).args(arguments).arg(file.path());
    command.stderr(std::process::Stdio::null()).output().unwrap().stdout
}

/// The bytes that llvm-mc makes of each line that it takes.
fn assemble<'a>(target: &Target, lines: impl IntoIterator<Item = &'a String>) -> BTreeMap<&'a str, Vec<u8>> {
    let lines: BTreeSet<&str> = lines.into_iter().map(String::as_str).collect();
    let mut assembled = assemble_with(target, &lines, "-mattr=");
    // For these GPUs the assembler knows halves of registers only on request, and then nothing else.
    if target.supports(Features::HALVES) && !target.supports(Features::NAMED_HALVES) {
        let halves = lines.into_iter().filter(|line| line.contains(".l") || line.contains(".h")).collect();
        assembled.extend(assemble_with(target, &halves, TRUE_16));
    }
    assembled
}

const TRUE_16: &str = "-mattr=+real-true16";

fn assemble_with<'a>(target: &Target, lines: &BTreeSet<&'a str>, features: &str) -> BTreeMap<&'a str, Vec<u8>> {
    let source: String = lines.iter().enumerate().map(|(index, line)| format!("line{index}: {line}\n")).collect();
    let listing = String::from_utf8(llvm_mc(target, &source, &["-show-encoding", features])).unwrap();
    let bytes = |entry: &str| {
        let list = entry.split_once("encoding: [")?.1.split_once(']')?.0;
        list.split(',').map(|byte| u8::from_str_radix(byte.strip_prefix("0x")?, 16).ok()).collect::<Option<_>>()
    };
    lines
        .iter()
        .copied()
        .zip(listing.split("\nline").skip(1))
        .filter_map(|(line, entry)| Some((line, bytes(entry)?)))
        .collect()
}

/// What llvm-objdump reads at the start of each sample.
fn disassemble(target: &Target, samples: &[Vec<u8>]) -> Vec<Option<String>> {
    let (mut code, mut starts) = (Vec::new(), Vec::new());
    for sample in samples {
        starts.push(code.len());
        // A short instruction keeps whatever the sample's last word begins from reaching into the next sample.
        code.extend(sample.iter().copied().chain([0; 8]));
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, code).unwrap();
    let object = llvm_mc(target, &format!(".text\n.incbin {:?}\n", file.path()), &["-filetype=obj"]);
    std::fs::write(&file, object).unwrap();
    let listing = Command::new("llvm-objdump-22")
        .args(["-d", "-z"])
        .args(is_rdna(target).then(|| format!("-{TRUE_16}")))
        .arg(file.path())
        .output()
        .unwrap();
    assert!(listing.status.success());
    let listing = listing.stdout;
    let mut texts = vec![None; samples.len()];
    for (code, comment) in std::str::from_utf8(&listing).unwrap().lines().filter_map(|line| line.split_once("// ")) {
        let address = usize::from_str_radix(&comment[..12], 16).unwrap();
        if let Ok(index) = starts.binary_search(&address) {
            texts[index] = Some(code.trim().to_string()).filter(|code| !code.starts_with('.') && !code.contains("/*"));
        }
    }
    texts
}

/// A few examples of each kind of fault.
#[derive(Default)]
struct Faults(BTreeMap<String, Vec<String>>);

const SHOWN: usize = 400;

impl Faults {
    fn add(&mut self, kind: &str, example: String) {
        self.0.entry(kind.into()).or_default().push(example);
    }

    fn assert_none(self) {
        let mut report = String::new();
        for (kind, examples) in self.0 {
            _ = writeln!(report, "{kind}: {}", examples.len());
            examples
                .iter()
                .step_by(examples.len().div_ceil(SHOWN))
                .for_each(|example| _ = writeln!(report, "    {example}"));
        }
        assert!(report.is_empty(), "{report}");
    }
}

#[test]
#[ignore = "needs llvm-mc-22"]
fn llvm_assembles_every_legal_form_to_the_same_bytes() {
    let mut faults = Faults::default();
    for target in targets() {
        let forms: Vec<Inst> = opcodes::legal_forms_of(target).flat_map(|inst| with_encodings(target, inst)).collect();
        let lines: Vec<String> = forms.iter().map(|inst| text(target, inst)).collect();
        let assembled = assemble(target, &lines);
        for (inst, line) in forms.iter().zip(&lines) {
            match assembled.get(line.as_str()) {
                None => faults.add("LLVM refuses", format!("{target} {line}")),
                Some(bytes) if *bytes != encode(target, inst) => faults.add("other bytes", format!("{target} {line}")),
                Some(_) => {}
            }
        }
    }
    faults.assert_none();
}

/// Every value of the opcode field of every encoding, under enough choices of the other fields that one is valid.
fn every_opcode() -> Vec<Vec<u8>> {
    let mut samples = Vec::new();
    for top in 0..=u32::from(u16::MAX) {
        let is_long = top >= 0xc000;
        // In SOP1 and VOP1 the opcode lies below the top half.
        let lows = if top == 0xbe80 || top >> 1 == 0x3f00 { 0..256 } else { 0..1 };
        // Below the opcode, the short encodings have only operands.
        if !is_long
            && top >> 7 != 0x17e
            && top >> 7 != 0x17f
            && top & if top < 0x8000 && top >> 9 == 0x3e { 1 } else { 0x7e } != 0
        {
            continue;
        }
        let (lows, seconds): (Vec<u32>, &[u32]) = match top >> 10 {
            0x34 => (vec![0, 0x4000], &[0, 0x100, 0x0002_0100, 0x0402_0100, 0x0402_0000, 0x1800_0100, 0x1800_0000]),
            0x37 | 0x3a => (vec![0, 0x4000, 0x8000], &[0]),
            _ => (lows.map(|low| low << 8).flat_map(|low| [low, low | 0x100]).collect(), &[0]),
        };
        for (low, second) in lows.iter().flat_map(|low| seconds.iter().map(move |second| (low, second))) {
            samples.push([top << 16 | low, *second].into_iter().flat_map(u32::to_le_bytes).collect());
        }
    }
    samples
}

/// The same for RDNA. Each format is a word, the place and the width of its opcode, and the bits to try in all words.
fn every_rdna_opcode(target: &Target) -> Vec<Vec<u8>> {
    let sources = |[a, b, c]: [u128; 3]| (a | b << 9 | c << 18) << 32;
    let long = [[0; 3], [256, 0, 0], [256, 256, 0], [256; 3]].map(sources);
    let mut formats: Vec<(u128, u32, u32, Vec<u128>)> = vec![
        (0x8000_0000, 23, 7, vec![0]),
        (0xb07c_0000, 23, 5, vec![0]),
        (0xbe80_0000, 8, 8, vec![0, 0x80]),
        (0xbf00_0000, 16, 8, vec![0]),
        (0x0000_0100, 25, 6, vec![0]),
        (0x7c00_0100, 17, 8, vec![0]),
        (0x7e00_0000, 9, 8, vec![0, 0x100]),
        (0xd400_0000, 16, 10, long.into()),
        (0xcc00_4000 | 3 << 59, 16, 7, long.into()),
        (0xd800_0000, 17, 9, vec![0]),
    ];
    formats.extend(match target.family {
        Family::Gfx11 => vec![
            (0xf400_0000, 18, 8, vec![0]),
            (0xdc00_0000 | 0x7c << 48, 16, 9, vec![0, 1 << 14]),
            (0xe000_0000, 18, 8, vec![0, 1 << 14]),
            (0xe800_0000, 15, 4, vec![0]),
        ],
        _ => vec![
            (0xf400_0000, 13, 6, vec![0]),
            (0xec00_007c, 14, 12, vec![0, 1 << 52]),
            (0xc400_0000 | 1 << 55, 14, 8, vec![0, 1 << 52]),
        ],
    });
    let mut samples = Vec::new();
    for (word, low, width, choices) in formats {
        let words = (0..1 << width).flat_map(|number| choices.iter().map(move |bits| word | number << low | bits));
        samples.extend(words.map(|word| word.to_le_bytes()[..12].to_vec()));
    }
    samples
}

fn is_graphics(line: &str) -> bool {
    let starts = ["image_", "v_interp", "exp ", "export ", "lds_param", "lds_direct", "ds_param", "ds_direct"];
    line == "exp" || starts.iter().any(|start| line.starts_with(start))
}

/// Whether only its `op_sel` or `neg_hi` keeps Regatta from reading a line.
fn differs_by_selects(target: &Target, line: &str) -> bool {
    let is_kept = |word: &&str| !word.starts_with("op_sel:") && !word.starts_with("neg_hi:");
    let without: Vec<&str> = line.split(' ').filter(is_kept).collect();
    parse(target, line).is_err() && parse(target, &without.join(" ")).is_ok()
}

/// What LLVM takes for RDNA, and Regatta leaves as an unknown word.
fn is_left_out(line: &str) -> bool {
    let mut words = line.split([' ', ',']);
    let mnemonic = words.next().unwrap_or("");
    // GDS, residency and parameters in LDS are for graphics. The other two modifiers are a later GPU's.
    let is_foreign = |word: &str| matches!(word, "gds" | "tfe" | "src_lds_direct" | "nv" | "scale_offset");
    let is_gws = ["ds_gws", "ds_ordered", "_gs_reg"].iter().any(|part| mnemonic.contains(part));
    (!is_gws && words.any(is_foreign)) || (mnemonic.starts_with("scratch_") && line.contains("exec_lo"))
}

/// The assembler takes a sign on the mask of a class with DPP, and a WMMA that selects halves of its factors.
fn is_meaningless(line: &str) -> bool {
    let has_signed_mask = || line.split(", ").nth(1).is_some_and(|mask| mask.starts_with(['-', '|']));
    (line.starts_with("v_cmpx_class_f16") && has_signed_mask())
        || (line.starts_with("v_wmma") && line.contains("op_sel_hi"))
}

/// RDNA4 reads one VGPR for both halves of a pair, as Triton's code has it, but LLVM 22's assembler does not know that.
fn shares_a_vgpr(target: &Target, inst: &Inst) -> bool {
    let shares = |[x, y]: [Instruction; 2]| x.uses().iter().zip(y.uses()).any(|(a, b)| a == b && a.is_vector());
    target.family == Family::Gfx12 && inst.instruction.parts().is_some_and(shares)
}

#[test]
#[ignore = "needs llvm-objdump-22"]
fn llvm_disassembles_no_opcode_that_the_table_lacks() {
    for target in targets() {
        let texts = disassemble(target, &if is_rdna(target) { every_rdna_opcode(target) } else { every_opcode() });
        let mnemonics: BTreeSet<&str> = texts.iter().flatten().filter_map(|text| text.split(' ').next()).collect();
        let row = |name: &str| syntax::parse_mnemonic(target, name).map(|(op, _)| op);
        let lacking: Vec<_> = mnemonics.iter().filter(|name| !is_graphics(name) && row(name).is_none()).collect();
        assert!(lacking.is_empty(), "{target}: {lacking:?}");
        // That the sweep meets every row shows that it is wide enough to meet a missing one. The scaled MFMAs are
        // pairs of instructions that it does meet.
        let met: BTreeSet<&str> = mnemonics.iter().filter_map(|name| row(name)).map(|op| target.mnemonic(op)).collect();
        let rows = Op::ALL.iter().filter(|&&op| target.has(op) && !op.is_pseudo() && op != Op::v_dual);
        let unmet: Vec<_> = rows.filter(|&&op| !met.contains(target.mnemonic(op)) && !op.has(Flags::SCALED)).collect();
        assert!(unmet.is_empty(), "{target}: {unmet:?}");
    }
}

/// Each encoding of each row, with each bit changed in turn; and with each code in each byte of some.
fn neighbours(target: &'static Target, one_in: usize) -> Vec<Vec<u8>> {
    let (mut samples, mut random) = (Vec::new(), fastrand::Rng::with_seed(2));
    let mut shapes = BTreeSet::new();
    for inst in opcodes::base_forms_of(target).flat_map(|inst| with_encodings(target, inst)) {
        let mut base = encode(target, &inst);
        let bits = 8 * base.len();
        if bits == 32 || is_rdna(target) {
            base.extend(0x1234_u32.to_le_bytes());
        }
        let changed = |byte: usize, value: u8| [&base[..byte], &[value], &base[byte + 1..]].concat();
        samples.push(base.clone());
        samples.extend((0..bits).map(|bit| changed(bit / 8, base[bit / 8] ^ 1 << (bit % 8))));
        let info = inst.instruction.op.info();
        if shapes.insert(format!("{:?}", (info.format, info.uses.first(), inst.encoding))) {
            let first_source =
                if target.size(&inst.instruction, Encoding::of(target, &inst.instruction)) == 4 && bits == 32 {
                    0
                } else {
                    4
                };
            samples.extend((0..255).map(|code| changed(first_source, code)));
            // The same codes as scalars and constants, where the field has a ninth bit.
            let mut scalar = changed(first_source + 1, base[first_source + 1] & !1);
            // A literal where there is no room for one crashes llvm-objdump.
            samples.extend((0..=if first_source == 0 { 255 } else { 254 }).map(|code| {
                scalar[first_source] = code;
                scalar.clone()
            }));
        }
    }
    // llvm-objdump crashes on an SDWA selector of 7.
    let crashes = |bytes: &[u8]| bytes[0] == 0xf9 && bytes[3] < 0x80 && bytes[5..8].iter().any(|byte| byte & 7 == 7);
    samples.retain(|sample| !crashes(sample) && random.usize(..one_in) == 0);
    samples
}

#[test]
#[ignore = "needs llvm-mc-22 and llvm-objdump-22"]
fn llvm_reads_and_writes_the_words_near_every_form_alike() {
    let one_in = std::env::var("REGATTA_ENCODINGS").map_or(12, |number| number.parse().unwrap());
    let mut faults = Faults::default();
    for target in targets() {
        let samples = neighbours(target, one_in);
        let theirs = disassemble(target, &samples);
        let decoded: Vec<Option<Inst>> = samples.iter().map(|sample| decode(target, sample)).collect();
        let ours: Vec<Option<String>> = decoded.iter().map(|inst| Some(text(target, inst.as_ref()?))).collect();
        let assembled = assemble(target, theirs.iter().chain(&ours).flatten());
        let bytes_of = |line: &Option<String>| assembled.get(line.as_deref()?);
        let mut agreed = 0;
        for (((sample, theirs), ours), decoded) in samples.iter().zip(&theirs).zip(&ours).zip(&decoded) {
            let mut fault = |kind: &str| faults.add(kind, format!("{target} {theirs:?} {ours:?} {sample:02x?}"));
            let row =
                |line: &Option<String>| Some(syntax::parse_mnemonic(target, line.as_ref()?.split(' ').next()?)?.0);
            // The assembler lets the hardware's constants, though no other scalar, stand for this pair of VGPRs.
            let is_llvm_slip = theirs.as_ref().is_some_and(|line| line.contains("sr_pk_fp4_f32 v0, src_"));
            // The disassembler passes over some bits, so its text counts only where it gives the same word again.
            match (decoded, bytes_of(theirs).filter(|bytes| sample.starts_with(bytes))) {
                _ if theirs.as_deref().is_some_and(is_graphics) || is_llvm_slip => continue,
                (Some(inst), None) if shares_a_vgpr(target, inst) => continue,
                (None, _) if theirs.as_deref().is_some_and(is_meaningless) => continue,
                (None, _) if is_rdna(target) && theirs.as_deref().is_some_and(is_left_out) => continue,
                // The assembler also takes these for operands that have no halves, or no signs.
                (None, _)
                    if is_rdna(target) && theirs.as_deref().is_some_and(|line| differs_by_selects(target, line)) =>
                {
                    continue;
                }
                (Some(_), _) if bytes_of(ours).is_none() => fault("LLVM refuses our text"),
                (Some(inst), _) if bytes_of(ours) != Some(&encode(target, inst)) => fault("our text has other bytes"),
                (Some(inst), _) if row(theirs) != row(ours) => fault(&format!("not {:?}", inst.instruction.op)),
                (Some(_), Some(bytes)) if bytes_of(ours) != Some(bytes) => fault("LLVM reads another instruction"),
                (None, Some(_)) => fault("not decoded"),
                (Some(_), _) => agreed += 1,
                (None, _) => {}
            }
            // A branch by a number leads out of a text of one line.
            if let (Some(line), Some(bytes)) = (theirs, bytes_of(theirs))
                && !row(theirs).is_some_and(Op::is_branch)
                && (sample.starts_with(bytes) || !has_unsteady_constants(line))
            {
                match parse(target, line) {
                    Err(message) => {
                        fault(&format!("not parsed: {}", message.replace(line.split([' ', '\t']).next().unwrap(), "")))
                    }
                    Ok(inst) if encode(target, &inst) != *bytes => fault("parsed to other bytes"),
                    Ok(_) => {}
                }
            }
        }
        assert!(agreed > samples.len() / 3, "{agreed} of {}", samples.len());
    }
    faults.assert_none();
}

/// `REGATTA_OBJECTS` names a folder of code objects, such as `hsa/gfx942` of ROCm/aiter.
#[test]
#[ignore = "needs a folder of code objects"]
fn code_objects_have_no_unknown_word() {
    use object::{Object, ObjectSection};
    let folder = std::env::var("REGATTA_OBJECTS").unwrap();
    let target = Target::by_name(Path::new(&folder).file_name().unwrap().to_str().unwrap()).unwrap();
    let (mut faults, mut seen) = (Faults::default(), BTreeSet::new());
    let paths = files_with_extensions(&folder, &["co"]);
    let files = paths.len();
    for path in paths {
        let file = std::fs::read(&path).unwrap();
        let mut code = object::File::parse(&*file).unwrap().section_by_name(".text").unwrap().data().unwrap();
        while !code.is_empty() {
            let size = mc::decode(target, code).map_or(4, |decoded| decoded.size as usize);
            let words = &code[..size];
            if seen.insert(words.iter().fold(0, |all, &byte| all << 8 | u128::from(byte))) {
                match decode(target, code) {
                    None => faults.add("unknown", format!("{target} {:02x?}", &code[..code.len().min(8)])),
                    // Its first half has two bits that mean nothing, and that AMD's own assembler sets.
                    Some(inst) if inst.instruction.op.has(Flags::SCALED) => {}
                    Some(inst) if encode(target, &inst) != words => {
                        faults.add("other bytes", format!("{target} {} {words:02x?}", text(target, &inst)));
                    }
                    Some(_) => {}
                }
            }
            code = &code[size..];
        }
    }
    println!("{files} files, {} different instructions", seen.len());
    assert!(files > 0);
    faults.assert_none();
}
