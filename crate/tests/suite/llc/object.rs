//! All that a linker or a runtime can learn from an assembly file without reading its code, as a flat list of facts.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use super::tool;
use crate::support::{gpu, mcpu};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    File,
    Symbol(String),
    Descriptor(String),
    /// A kernel's metadata.
    Kernel(String),
    /// A kernel, and the position of an argument or the kind of a hidden one.
    Argument(String, String),
}

pub type Facts = BTreeMap<Subject, BTreeMap<String, String>>;

/// The fields of a kernel's descriptor, by their first bit and their width. Those named by a bit are rare or reserved.
const DESCRIPTOR: [(&str, usize, usize); 30] = [
    ("group_segment_fixed_size", 0, 32),
    ("private_segment_fixed_size", 32, 32),
    ("kernarg_size", 64, 32),
    ("accum_offset", 352, 6),
    ("bits_358", 358, 26),
    ("vgpr_blocks", 384, 6),
    ("sgpr_blocks", 390, 4),
    ("priority", 394, 2),
    ("round_modes", 396, 4),
    ("denorm_modes", 400, 4),
    ("bit_404", 404, 1),
    ("dx10_clamp", 405, 1),
    ("bit_406", 406, 1),
    ("ieee_mode", 407, 1),
    ("bits_408", 408, 8),
    ("enable_private_segment", 416, 1),
    ("user_sgpr_count", 417, 5),
    ("trap_handler", 422, 1),
    ("input_workgroup_ids", 423, 3),
    ("workgroup_info", 426, 1),
    ("input_workitem_ids", 427, 2),
    ("bits_429", 429, 19),
    ("private_segment_buffer", 448, 1),
    ("input_pointers", 449, 4),
    ("flat_scratch_init", 453, 1),
    ("bits_454", 454, 5),
    ("uses_dynamic_stack", 459, 1),
    ("bits_460", 460, 4),
    ("kernarg_preload", 464, 16),
    ("bits_480", 480, 32),
];

/// Assembles `STEM.s` to `STEM.o`, and reads that.
pub fn facts(folder: &Path, stem: &str) -> Result<Facts, String> {
    tool(folder, &format!("llvm-mc-22 -triple=amdgcn-amd-amdhsa {} -filetype=obj {stem}.s -o {stem}.o", mcpu()))?;
    let dump = tool(folder, &format!("llvm-readobj-22 --elf-output-style=JSON -h -S -s -g -n {stem}.o"))?;
    // The tool gives every group the same key.
    let dump: String = dump
        .split("\"Group\":")
        .enumerate()
        .map(|(index, part)| if index == 0 { part.to_owned() } else { format!("\"{index}\":{part}") })
        .collect();
    let dump: Value = serde_json::from_str(&dump).map_err(|error| error.to_string())?;
    let (object, bytes) = (&dump[0], std::fs::read(folder.join(format!("{stem}.o"))).unwrap());
    let mut facts = Facts::new();
    let header = &object["ElfHeader"];
    note(&mut facts, &Subject::File, "abi_version", &header["Ident"]["ABIVersion"]);
    note(&mut facts, &Subject::File, "flags", &header["Flags"]["Value"]);
    let alignments = alignments(&std::fs::read_to_string(folder.join(format!("{stem}.s"))).unwrap());
    for symbol in list(&object["Symbols"]) {
        read_symbol(&mut facts, object, &symbol["Symbol"], &bytes, &alignments);
    }
    let notes = list(&object["NoteSections"]).iter().flat_map(|section| list(&section["NoteSection"]["Notes"]));
    let metadata = notes.filter_map(|note| note["AMDGPU Metadata"].as_str()).next();
    read_metadata(&mut facts, metadata.ok_or("the object has no metadata")?);
    Ok(facts)
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn note(facts: &mut Facts, subject: &Subject, key: &str, value: impl ToString) {
    let value = value.to_string().trim_matches('"').to_owned();
    facts.entry(subject.clone()).or_default().insert(key.to_owned(), value);
}

/// An object file keeps only the alignment of a whole section, so that of each label comes from the text.
fn alignments(assembly: &str) -> BTreeMap<String, u64> {
    let (mut found, mut align) = (BTreeMap::new(), 1);
    for line in assembly.lines() {
        let line = line.split(';').next().unwrap().trim();
        if let Some(power) = line.strip_prefix(".p2align").filter(|rest| !rest.starts_with('l')) {
            align = 1 << power.split(',').next().unwrap().trim().parse::<u32>().unwrap();
        } else if let Some(common) = line.strip_prefix(".comm") {
            let fields: Vec<_> = common.split(',').map(str::trim).collect();
            found.insert(fields[0].trim_matches('"').to_owned(), 1 << fields[2].parse::<u32>().unwrap());
        } else if let Some(label) = line.strip_suffix(':') {
            found.insert(label.trim_matches('"').to_owned(), std::mem::replace(&mut align, 1));
        }
    }
    found
}

fn read_symbol(facts: &mut Facts, object: &Value, symbol: &Value, bytes: &[u8], alignments: &BTreeMap<String, u64>) {
    let (name, kind) = (symbol["Name"]["Name"].as_str().unwrap(), symbol["Type"]["Name"].as_str().unwrap());
    let (binding, place) = (symbol["Binding"]["Name"].as_str().unwrap(), &symbol["Section"]);
    // llc works out the registers of a function through symbols of this kind.
    let is_working = binding == "Local" && kind == "None";
    if is_working || matches!(kind, "Section" | "File") {
        return;
    }
    let subject = &Subject::Symbol(name.to_owned());
    let visibility =
        ["default", "internal", "hidden", "protected"][symbol["Other"]["Value"].as_u64().unwrap() as usize];
    note(facts, subject, "binding", binding);
    note(facts, subject, "type", kind);
    note(facts, subject, "visibility", visibility);
    note(facts, subject, "section", &place["Name"]);
    let (value, size) = (symbol["Value"].as_u64().unwrap() as usize, symbol["Size"].as_u64().unwrap() as usize);
    // Code has any size but 0.
    note(facts, subject, "size", if kind == "Function" { size.min(1) } else { size });
    if place["Name"] == "Common" {
        note(facts, subject, "alignment", value);
    }
    let Some(section) = list(&object["Sections"]).get(place["Value"].as_u64().unwrap() as usize) else { return };
    let section = &section["Section"];
    note(facts, subject, "section_type", &section["Type"]["Name"]);
    note(facts, subject, "section_flags", &section["Flags"]["Value"]);
    for group in object["Groups"].as_object().into_iter().flat_map(|groups| groups.values()) {
        if list(&group["GroupSections"]).iter().any(|member| member["Index"] == place["Value"]) {
            note(facts, subject, "group", format!("{} {}", group["Type"]["Name"], group["Signature"]).replace('"', ""));
        }
    }
    let start = section["Offset"].as_u64().unwrap() as usize + value;
    if let Some(kernel) = name.strip_suffix(".kd") {
        for (field, first, width) in DESCRIPTOR {
            // Where there are no AGPRs, their bits say how much code to prefetch.
            let (field, first, width) = match field {
                "accum_offset" if gpu().registers.agprs == 0 => ("inst_pref_size", first + 4, 8),
                "bits_358" if gpu().registers.agprs == 0 => ("bits_364", 364, 20),
                _ => (field, first, width),
            };
            let bit =
                |index: usize| u32::from(bytes[start + (first + index) / 8] >> ((first + index) % 8) & 1) << index;
            note(facts, &Subject::Descriptor(kernel.to_owned()), field, (0..width).map(bit).sum::<u32>());
        }
    } else if let Some(align) = alignments.get(name) {
        note(facts, subject, "alignment", align);
        if kind == "Object" && section["Type"]["Name"] != "SHT_NOBITS" {
            note(facts, subject, "content", format!("{:02x?}", &bytes[start..start + size]));
        }
    } else if place["Name"] != "Undefined" {
        // An alias: the label that it lies in, and how far.
        let others = list(&object["Symbols"]).iter().map(|other| &other["Symbol"]);
        let labels = others.filter(|other| {
            other["Section"] == *place && alignments.contains_key(other["Name"]["Name"].as_str().unwrap())
        });
        let distance = |label: &Value| value.wrapping_sub(label["Value"].as_u64().unwrap() as usize);
        if let Some(label) = labels.filter(|label| label["Size"] != 0).min_by_key(|label| distance(label)) {
            note(facts, subject, "place", format!("{}+{}", label["Name"]["Name"].as_str().unwrap(), distance(label)));
        }
    }
}

/// LLVM prints the note in one fixed layout, so the indentation tells what a line belongs to.
fn read_metadata(facts: &mut Facts, yaml: &str) {
    type Map = BTreeMap<String, String>;
    let (mut file, mut kernels) = (Map::new(), Vec::<(Map, Vec<Map>)>::new());
    // The key that the items of a list belong to, and its depth.
    let mut open = (String::new(), 0);
    for line in yaml.lines().filter(|line| !matches!(line.trim(), "" | "---" | "...")) {
        let text = line.trim_start();
        let (is_item, text) = text.strip_prefix("- ").map_or((false, text), |rest| (true, rest));
        let depth = line.len() - text.len();
        let value = match text.split_once(':').filter(|_| text.starts_with('.') || depth == 0) {
            Some((key, value)) => {
                open = (key.trim_start_matches('.').to_owned(), depth);
                match (is_item, depth) {
                    (true, 4) => kernels.push(Default::default()),
                    (true, 8) => kernels.last_mut().unwrap().1.push(Map::new()),
                    _ => {}
                }
                value.trim()
            }
            None => text,
        };
        let map = match (open.1, kernels.last_mut()) {
            (4, Some(kernel)) => &mut kernel.0,
            (8, Some(kernel)) => kernel.1.last_mut().unwrap(),
            _ => &mut file,
        };
        if !matches!(value, "" | "[]") {
            map.entry(open.0.clone()).and_modify(|list| *list += &format!(", {value}")).or_insert(value.to_owned());
        }
    }
    facts.entry(Subject::File).or_default().extend(file);
    for (kernel, arguments) in kernels {
        let name = kernel["name"].trim_matches('\'').to_owned();
        for (index, argument) in arguments.into_iter().enumerate() {
            let kind = &argument["value_kind"];
            let place = if kind.starts_with("hidden_") { kind.clone() } else { index.to_string() };
            facts.insert(Subject::Argument(name.clone(), place), argument);
        }
        facts.insert(Subject::Kernel(name), kernel);
    }
}
