//! Regatta's code objects against those that llvm-mc and ld.lld make of its assembly. `REGATTA_OBJECTS` may name a
//! folder of code objects from elsewhere, each of which must then disassemble to assembly that makes the same code.
//! Assembly in that folder is judged as Regatta's is.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use object::read::elf::ElfFile64;
use object::{LittleEndian, Object, ObjectComdat, ObjectSection, ObjectSymbol, RelocationTarget, SymbolKind};
use regatta::mc::binary::{self, Linking};
use regatta::mc::{self, Kind};
use regatta::sim::{self, Launch};

use super::{Input, judge_all, stored_inputs, tool};
use crate::builds::objects::LINKED;
use crate::gallery::files_with_extensions;
use crate::support::{describe, for_chosen_gpu};

/// Longer runs would make the suites take minutes. Two runs that stop at the limit must stop alike.
const MAX_STEPS: u64 = 20_000;

/// All that matters to a linker or a loader, as lines that do not depend on the order of any table.
fn facts(bytes: &[u8]) -> BTreeSet<String> {
    let file = ElfFile64::<LittleEndian>::parse(bytes).unwrap();
    let mut facts = BTreeSet::from([format!("header {:x?} {:?} {:?}", &bytes[..24], file.flags(), file.kind())]);
    let section_name = |index| file.section_by_index(index).unwrap().name().unwrap().to_owned();
    let symbol_name = |symbol: object::read::elf::ElfSymbol64<LittleEndian>| match symbol.kind() {
        SymbolKind::Section => section_name(symbol.section_index().unwrap()),
        _ => symbol.name().unwrap().into(),
    };
    for section in file.sections() {
        let (name, header) = (section.name().unwrap(), section.elf_section_header());
        if !header.sh_flags.get(LittleEndian).contains(object::elf::SHF_ALLOC) {
            continue;
        }
        let (kind, flags) = (header.sh_type.get(LittleEndian), header.sh_flags.get(LittleEndian));
        facts.insert(format!(
            "{name} {kind:x} {flags:x} at {:#x}, {} bytes by {}",
            section.address(),
            section.size(),
            section.align()
        ));
        if !matches!(name, ".dynsym" | ".dynstr" | ".rela.dyn") {
            let rows = section.data().unwrap().chunks(16).enumerate();
            facts.extend(rows.map(|(row, bytes)| format!("{name}+{:#x}: {bytes:02x?}", 16 * row)));
        }
        for (offset, relocation) in section.relocations() {
            let RelocationTarget::Symbol(index) = relocation.target() else { panic!("a relocation has no symbol") };
            let symbol = symbol_name(file.symbol_by_index(index).unwrap());
            facts.insert(format!("{name}+{offset:#x}: {:?} {symbol}+{}", relocation.flags(), relocation.addend()));
        }
    }
    let dynamic = file.dynamic_symbols().map(|symbol| ("dynamic", symbol));
    for (table, symbol) in file.symbols().map(|symbol| ("static", symbol)).chain(dynamic) {
        let name = symbol.name().unwrap();
        if symbol.kind() != SymbolKind::Section && name != "_DYNAMIC" && !name.starts_with(".amdgcn.") {
            let home = symbol.section_index().map_or(format!("{:?}", symbol.section()), section_name);
            facts.insert(format!(
                "{table} {name} in {home} at {:#x}, {} bytes, {:?}",
                symbol.address(),
                symbol.size(),
                symbol.flags()
            ));
        }
    }
    for (address, relocation) in file.dynamic_relocations().into_iter().flatten() {
        let symbol = match relocation.target() {
            RelocationTarget::Symbol(index) => {
                file.dynamic_symbols().find(|symbol| symbol.index() == index).map(symbol_name)
            }
            _ => None,
        };
        facts.insert(format!("{address:#x}: {:?} {symbol:?}+{}", relocation.flags(), relocation.addend()));
    }
    for comdat in file.comdats() {
        facts.insert(format!(
            "comdat {} {:?}",
            comdat.name().unwrap(),
            comdat.sections().map(section_name).collect::<BTreeSet<_>>()
        ));
    }
    facts.extend(file.elf_program_headers().iter().map(|segment| format!("{segment:?}")));
    facts
}

fn compare(what: &str, ours: &BTreeSet<String>, theirs: &BTreeSet<String>) -> Result<(), String> {
    let only =
        |these: &BTreeSet<String>, those| these.difference(those).take(6).cloned().collect::<Vec<_>>().join("\n    ");
    if ours == theirs {
        Ok(())
    } else {
        Err(format!("{what}:\n  ours\n    {}\n  theirs\n    {}", only(ours, theirs), only(theirs, ours)))
    }
}

/// The file, line and column that LLVM finds for each instruction.
fn source_lines(folder: &Path, file: &str) -> Result<BTreeSet<String>, String> {
    let table = tool(folder, &format!("llvm-dwarfdump-22 --debug-line {file}"))?;
    let without_file = |row: &str| {
        row.split_whitespace()
            .enumerate()
            .filter(|&(column, _)| column != 3)
            .map(|(_, word)| [word, " "].concat())
            .collect()
    };
    let mut rows: BTreeSet<String> = table.lines().filter(|line| line.starts_with("0x0")).map(without_file).collect();
    // llvm-mc makes no compile unit, without which only the table itself can be asked.
    rows.retain(|row| !row.contains("end_sequence"));
    Ok(rows)
}

/// Has llvm-mc make `theirs.o`.
fn assemble(folder: &Path, text: &str, module: &mc::Module) -> Result<String, String> {
    fs::write(folder.join("a.s"), text).unwrap();
    let (gpu, settings) = (module.target, if module.allows_xnack() { "" } else { " -mattr=-xnack" });
    tool(folder, &format!("llvm-mc-22 -triple={} -mcpu={gpu}{settings} -filetype=obj a.s -o theirs.o", gpu.triple))
}

fn judge(folder: &Path, text: &str, launch: Option<Launch>) -> Result<(), String> {
    let module = mc::parse(text).map_err(|fault| describe(text, &fault))?;
    assemble(folder, text, &module)?;
    _ = fs::remove_file(folder.join("theirs.co"));
    let links = tool(folder, "ld.lld-22 -shared theirs.o -o theirs.co").is_ok();
    let outcome = |text: &str| {
        let launch = Launch { max_steps: MAX_STEPS, ..launch.clone()? };
        Some(sim::run(text, &launch).map(|outcome| (outcome.buffers, outcome.executed)).map_err(|fault| fault.message))
    };
    let expected = outcome(text);
    for (linking, extension) in [(Linking::Relocatable, "o"), (Linking::Loadable, "co")] {
        let ours = match binary::write(&module, linking) {
            Err(_) if linking == Linking::Loadable && !links => continue,
            written => written.map_err(|fault| describe(text, &fault))?,
        };
        let [our_name, their_name] = ["ours", "theirs"].map(|name| format!("{name}.{extension}"));
        fs::write(folder.join(&our_name), &ours).unwrap();
        let theirs = fs::read(folder.join(&their_name)).map_err(|_| "ld.lld refuses what Regatta links")?;
        compare(&our_name, &facts(&ours), &facts(&theirs))?;
        if module.kinds().any(|kind| matches!(kind, Kind::Loc(_))) {
            tool(folder, &format!("llvm-dwarfdump-22 --verify {our_name}"))?;
            compare("lines", &source_lines(folder, &our_name)?, &source_lines(folder, &their_name)?)?;
        }
        let again =
            binary::read(&ours, None).and_then(|objects| objects[0].disassemble()).map_err(|fault| fault.message)?;
        if outcome(&again.text) != expected {
            return Err(format!("{our_name} runs differently"));
        }
    }
    if links {
        tool(folder, "ld.lld-22 -shared --fatal-warnings ours.o -o relinked.co")?;
        let [relinked, theirs] = ["relinked.co", "theirs.co"].map(|name| facts(&fs::read(folder.join(name)).unwrap()));
        compare("relinked.co", &relinked, &theirs)?;
    }
    Ok(())
}

#[test]
#[ignore = "needs LLVM 22"]
fn code_objects_are_those_of_llvm_mc_and_lld() {
    let mut inputs = stored_inputs();
    inputs.push(Input { name: "linked.s".into(), source: LINKED.into() });
    let generated = |seed| Input { name: format!("seed {seed}"), source: super::signatures::generate(seed).source };
    inputs.extend(super::seeds(0..4).map(generated));
    judge_all(&inputs, |folder, Input { name, source }| {
        let text = match regatta::compile(source, &for_chosen_gpu(&regatta::Options::default())) {
            Ok(compilation) => compilation.assembly.text,
            Err(_) if mc::is_assembly(source) => source.clone(),
            Err(_) => return Vec::new(),
        };
        let launch = fs::read_to_string(Path::new(name).with_extension("launch.json")).ok();
        let launch = launch.and_then(|json| Launch::parse(&json).ok());
        judge(folder, &text, launch).err().map(|problem| format!("{name}: {problem}")).into_iter().collect()
    });
}

fn loadable(text: &str) -> Result<Vec<u8>, String> {
    mc::parse(text).and_then(|module| binary::write(&module, Linking::Loadable)).map_err(|fault| describe(text, &fault))
}

/// The code, the descriptors less their distances to it, and the metadata.
fn kept(bytes: &[u8]) -> BTreeSet<String> {
    let file = ElfFile64::<LittleEndian>::parse(bytes).unwrap();
    let mut kept: BTreeSet<String> =
        facts(bytes).into_iter().filter(|fact| fact.starts_with(".text+") || fact.starts_with(".note+")).collect();
    for symbol in file.symbols().filter(|symbol| symbol.name().unwrap().ends_with(".kd")) {
        let section = file.section_by_index(symbol.section_index().unwrap()).unwrap();
        let bytes = section.data_range(symbol.address(), 64).unwrap().unwrap();
        kept.insert(format!("{} {:02x?} {:02x?}", symbol.name().unwrap(), &bytes[..16], &bytes[24..]));
    }
    kept
}

#[test]
#[ignore = "needs LLVM 22, and REGATTA_OBJECTS"]
fn disassembly_assembles_to_the_same_code() {
    let folder = std::env::var("REGATTA_OBJECTS").expect("REGATTA_OBJECTS names a folder");
    let paths = files_with_extensions(&folder, &["hsaco", "co", "s"]);
    assert!(!paths.is_empty(), "REGATTA_OBJECTS holds no code object");
    judge_all(&paths, |folder, path| {
        let original = fs::read(path).unwrap();
        let judged = || {
            if !mc::is_binary(&original) {
                let text = String::from_utf8_lossy(&original);
                // Triton's LLVM is newer than this one, and has made the code object itself.
                let Ok(theirs) = fs::read(path.with_extension("hsaco")) else { return judge(folder, &text, None) };
                return compare("by Regatta", &kept(&loadable(&text)?), &kept(&theirs));
            }
            let read = binary::read(&original, None).and_then(|objects| objects[0].disassemble());
            let binary::Disassembly { text, module } = read.map_err(|fault| fault.message)?;
            assemble(folder, &text, &module)?;
            tool(folder, "ld.lld-22 -shared theirs.o -o theirs.co")?;
            compare("by LLVM", &kept(&fs::read(folder.join("theirs.co")).unwrap()), &kept(&original))?;
            compare("by Regatta", &kept(&loadable(&text)?), &kept(&original))
        };
        judged().err().map(|problem| format!("{}: {problem}", path.display())).into_iter().collect()
    });
}
