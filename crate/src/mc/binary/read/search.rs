//! Finding the code objects in a file, and saying what it holds if none will do.

use std::collections::BTreeMap;

use object::LittleEndian as LE;
use object::elf::{self, FileHeader64};
use object::read::archive::ArchiveFile;
use object::read::elf::{FileHeader, SectionHeader};

use super::bundle::{self, Bundle};
use super::image::Image;
use super::{CodeObject, Fault, printable};
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::mc::binary::{FIRST_ABI_VERSION, HSA_ABI, VERSIONS};
use crate::target::Target;

/// An archive, a host object, a compressed bundle, a bundle and a code object make five.
const MAX_DEPTH: u32 = 8;
const ELF: &[u8] = b"\x7fELF";
/// 64 bits, little-endian, version 1, for HSA.
const CODE_OBJECT: &[u8] = b"\x7fELF\x02\x01\x01\x40";
const BITCODE: &[u8] = b"BC\xc0\xde";
const BUNDLE_SECTIONS: [&[u8]; 2] = [b".hip_fatbin", b".llvm.offloading"];

const REBUILD: &str = "give a code object, or a program or library that hipcc built";
const UNPACK: &str = "unpack it, and give the library or the code object in it";
const AS_TEXT: &str = "save it as UTF-8";
const FOREIGN: [(&[u8], &str, &str); 12] = [
    (BITCODE, "LLVM bitcode", "run `llvm-dis` on it, and compile the text"),
    (b"\x50\xed\x55\xba", "a fat binary for NVIDIA GPUs", REBUILD),
    (b"\x03\x02\x23\x07", "SPIR-V", "build it for one GPU, with `--offload-arch`"),
    (b"\xcf\xfa\xed\xfe", "a Mach-O file", REBUILD),
    (b"\0asm", "WebAssembly", REBUILD),
    (b"!<thin>\n", "a thin archive, which only names its members", "give the members themselves"),
    (b"\x1f\x8b", "a gzip file", UNPACK),
    (b"\x28\xb5\x2f\xfd", "a zstd file", UNPACK),
    (b"\xfd7zXZ", "an xz file", UNPACK),
    (b"PK\x03\x04", "a zip file, such as a Python wheel", UNPACK),
    (b"\xff\xfe", "UTF-16 text", AS_TEXT),
    (b"\xfe\xff", "UTF-16 text", AS_TEXT),
];

type Searched<T = ()> = Result<T, Diagnostic>;

#[derive(Default)]
struct Search {
    wanted: Option<&'static Target>,
    found: Vec<CodeObject>,
    /// The other code objects, counted by what they are for.
    others: BTreeMap<String, usize>,
    has_bitcode: bool,
    /// What is charged to the limits.
    parts: usize,
    inflated_bytes: u64,
    kept_bytes: u64,
}

/// A place in the file.
#[derive(Clone, Default)]
struct Origin {
    name: String,
    depth: u32,
}

impl Origin {
    /// An empty name adds nothing.
    fn within(&self, name: &str) -> Self {
        let separator = if self.name.is_empty() || name.is_empty() { "" } else { ", " };
        Self { name: [&self.name, separator, name].concat(), depth: self.depth + 1 }
    }

    fn blame(&self) -> impl Fn(Fault) -> Diagnostic {
        |fault| fault.at(&self.name)
    }
}

pub fn search(bytes: &[u8], wanted: Option<&'static Target>) -> Searched<Vec<CodeObject>> {
    let mut search = Search { wanted, ..Search::default() };
    let Some(what) = search.file(bytes, &Origin::default())? else {
        let known = FOREIGN.iter().find(|(magic, ..)| bytes.starts_with(magic));
        let (what, remedy) = known.map_or(("of no kind that Regatta knows", REBUILD), |known| (known.1, known.2));
        return Err(Fault::new(format!("is {what}"), remedy).at(""));
    };
    let mut known = std::iter::once(&Target::DEFAULT).chain(Target::all());
    let Some(chosen) = known.find(|&&target| search.found.iter().any(|object| object.target == target)) else {
        return Err(search.nothing_in(what));
    };
    search.found.retain(|object| object.target == *chosen);
    Ok(search.found)
}

impl Search {
    /// Says what kind of file it is, if one that can hold code.
    fn file(&mut self, bytes: &[u8], origin: &Origin) -> Searched<Option<&'static str>> {
        self.charge(origin)?;
        Ok(Some(if bytes.starts_with(ELF) {
            self.elf(bytes, origin)?
        } else if is_bundle(bytes) {
            self.bundles(bytes, origin)?;
            "an offload bundle"
        } else if bytes.starts_with(b"!<arch>\n") {
            self.archive(bytes, origin)?;
            "an archive"
        } else if bytes.starts_with(b"MZ") || bytes.starts_with(b"\x64\x86") {
            self.embedded(bytes, origin)?;
            "a program, a library or an object for Windows"
        } else {
            self.has_bitcode |= bytes.starts_with(BITCODE);
            return Ok(None);
        }))
    }

    fn charge(&mut self, origin: &Origin) -> Searched {
        self.parts += 1;
        let excess = if origin.depth > MAX_DEPTH {
            format!("nests bundles and archives more than {MAX_DEPTH} deep")
        } else if self.parts > limits::BINARY_PARTS {
            format!("has more than the limit of {} members, bundles and code objects", limits::BINARY_PARTS)
        } else if self.inflated_bytes > limits::ALL_INFLATED_BYTES {
            format!("inflates to more than the limit of {} GiB", limits::ALL_INFLATED_BYTES >> 30)
        } else if self.kept_bytes > limits::KEPT_BYTES {
            format!("has more than the limit of {} GiB of code objects for one GPU", limits::KEPT_BYTES >> 30)
        } else {
            return Ok(());
        };
        Err(Fault::new(excess, "take out the part that you need, for instance with `llvm-objdump --offloading`").at(""))
    }

    fn archive(&mut self, bytes: &[u8], origin: &Origin) -> Searched {
        let damaged = |error| Fault::damaged("an archive", error).at(&origin.name);
        for member in ArchiveFile::parse(bytes).map_err(damaged)?.members() {
            let member = member.map_err(damaged)?;
            let name = printable(&member.name()[..member.name().len().min(256)]);
            self.file(member.data(bytes).map_err(damaged)?, &origin.within(&name))?;
        }
        Ok(())
    }

    fn elf(&mut self, bytes: &[u8], origin: &Origin) -> Searched<&'static str> {
        const NVIDIA: elf::Machine = elf::Machine(190);
        if bytes.get(4..6).is_some_and(|class_and_order| class_and_order != [2, 1]) {
            return Ok("an ELF file that is not 64-bit and little-endian");
        }
        let damaged = |what| move |error| Fault::damaged(what, error).at(&origin.name);
        let header = FileHeader64::<LE>::parse(bytes).map_err(damaged("an ELF file"))?;
        let what = match (header.e_machine(LE), header.e_type(LE)) {
            (elf::EM_AMDGPU, _) => {
                self.code_object(header, bytes, origin)?;
                return Ok("a code object");
            }
            (NVIDIA, _) => return Ok("code for an NVIDIA GPU"),
            (_, elf::ET_REL) => "an object for the host",
            _ => "a program or a library for the host",
        };
        let sections = header.sections(LE, bytes).map_err(damaged(what))?;
        let parts_before = self.parts;
        for section in sections.iter() {
            let name = sections.section_name(LE, section).map_err(damaged(what))?;
            if BUNDLE_SECTIONS.contains(&name) {
                self.bundles(section.data(LE, bytes).map_err(damaged(what))?, origin)?;
            } else if name.starts_with(bundle::PLAIN) {
                self.file(section.data(LE, bytes).map_err(damaged(what))?, &origin.within(""))?;
            }
        }
        if self.parts == parts_before {
            self.embedded(bytes, origin)?;
        }
        Ok(what)
    }

    /// A linker puts one bundle after another, with zeros between them.
    fn bundles(&mut self, bytes: &[u8], origin: &Origin) -> Searched {
        let (mut rest, mut number) = (bytes, 0);
        let first_found = self.found.len();
        while let Some(start) = rest.iter().position(|&byte| byte != 0) {
            number += 1;
            let own = origin.within(&format!("bundle {number}"));
            let is_whole_file = number == 1 && origin.depth == 0;
            if !is_bundle(&rest[start..]) {
                return Err(Fault::damaged("meant to be an offload bundle", "it does not start as one").at(&own.name));
            }
            let length = self.bundle(&rest[start..], &own, if is_whole_file { origin } else { &own })?;
            rest = &rest[start + length..];
        }
        // A bundle that is alone needs no number.
        for object in self.found[first_found..].iter_mut().filter(|_| number == 1) {
            object.origin.clone_from(&origin.name);
        }
        Ok(())
    }

    /// Gives its length. `blamed` is what a message about its header calls it.
    fn bundle(&mut self, bytes: &[u8], origin: &Origin, blamed: &Origin) -> Searched<usize> {
        self.charge(origin)?;
        if bytes.starts_with(bundle::COMPRESSED) {
            let inflated = bundle::compressed(bytes, &mut self.inflated_bytes).map_err(blamed.blame())?;
            if is_bundle(&inflated.bytes) {
                self.bundle(&inflated.bytes, &origin.within(""), blamed)?;
            } else {
                self.file(&inflated.bytes, &origin.within(""))?;
            }
            return Ok(inflated.length);
        }
        let read = if bytes.starts_with(bundle::PLAIN) { bundle::plain } else { bundle::package };
        let Bundle { entries, length } = read(bytes).map_err(blamed.blame())?;
        for entry in entries.iter().filter(|entry| !entry.id.starts_with("host-")) {
            let what = self.file(entry.bytes, &origin.within(""))?;
            if what.is_none() && !entry.bytes.starts_with(BITCODE) {
                *self.others.entry(format!("{} in a form that is not ELF", entry.id)).or_default() += 1;
            }
        }
        Ok(length)
    }

    /// A program may keep code objects as arrays among its data. What only starts like one is passed over.
    fn embedded(&mut self, bytes: &[u8], origin: &Origin) -> Searched {
        let mut searched = 0;
        for at in memchr::memchr3_iter(CODE_OBJECT[0], bundle::PLAIN[0], bundle::COMPRESSED[0], bytes) {
            let rest = &bytes[at..];
            if at < searched || !(rest.starts_with(CODE_OBJECT) || is_bundle(rest)) {
                continue;
            }
            let own = origin.within(&format!("offset {at:#x}"));
            let length = match code_object_length(rest) {
                Some(length) => self.file(&rest[..length], &own).ok().map(|_| length),
                None if is_bundle(rest) => self.bundle(rest, &own, &own).ok(),
                None => None,
            };
            searched = at + length.unwrap_or(0);
            self.charge(origin)?;
        }
        Ok(())
    }

    fn code_object(&mut self, header: &FileHeader64<LE>, bytes: &[u8], origin: &Origin) -> Searched {
        let target_id = Target::id_in_elf_flags(header.e_flags(LE).0);
        let version = u32::from(header.e_ident.abi_version) + FIRST_ABI_VERSION;
        let name = Target::name_in_id(&target_id);
        let target = Target::by_id(&target_id).filter(|&target| self.wanted.is_none_or(|wanted| wanted == target));
        let other = match target {
            _ if header.e_ident.os_abi != HSA_ABI => format!("{name} under a graphics driver"),
            _ if !VERSIONS.contains(&version) => format!("{name} in a code object of version {version}"),
            None => target_id,
            Some(target) => {
                self.kept_bytes += bytes.len() as u64;
                self.charge(origin)?;
                let image = Image::parse(bytes).map_err(origin.blame())?;
                let (functions, kernels) = (image.function_names(), image.kernel_names());
                let (origin, bytes) = (origin.name.clone(), bytes.to_vec());
                self.found.push(CodeObject { origin, target_id, target, bytes, functions, kernels });
                return Ok(());
            }
        };
        *self.others.entry(other).or_default() += 1;
        Ok(())
    }

    fn nothing_in(&self, what: &str) -> Diagnostic {
        const MOST_NAMED: usize = 24;
        let known: Vec<&str> = Target::all().iter().map(|target| target.name).collect();
        let (wanted, example) = self.wanted.map_or((known.join(" or "), known[0]), |gpu| (gpu.name.into(), gpu.name));
        let describe = |(name, &count): (&String, &usize)| match count {
            1 => name.clone(),
            _ => format!("{name} ({count} code objects)"),
        };
        let mut held: Vec<String> = self.others.iter().take(MOST_NAMED).map(describe).collect();
        if self.others.len() > MOST_NAMED {
            held.push("others".into());
        }
        let (first, last) = (VERSIONS.start(), VERSIONS.end());
        let (predicate, remedy) = if !held.is_empty() {
            let holds = if what == "a code object" { "for" } else { "that holds code for" };
            (
                format!("is {what} {holds} {}", held.join(", ")),
                format!(
                    "give a code object of version {first} to {last} for {wanted}, as `--offload-arch={example}` builds"
                ),
            )
        } else if self.has_bitcode {
            let remedy = "give the linked program, or build without `-fgpu-rdc` and `-emit-llvm`";
            (format!("is {what} whose GPU code is LLVM bitcode, and not yet machine code"), remedy.into())
        } else {
            (format!("is {what}, and holds no code for an AMD GPU"), REBUILD.into())
        };
        Diagnostic { remedy, ..Fault::new(predicate, "").at("") }
    }
}

fn is_bundle(bytes: &[u8]) -> bool {
    [bundle::PLAIN, bundle::COMPRESSED, bundle::PACKAGE].iter().any(|magic| bytes.starts_with(magic))
}

/// Assemblers and linkers end a file with its table of sections.
fn code_object_length(bytes: &[u8]) -> Option<usize> {
    let header = FileHeader64::<LE>::parse(bytes).ok().filter(|header| header.e_machine(LE) == elf::EM_AMDGPU)?;
    let table = header.section_headers(LE, bytes).ok().filter(|table| !table.is_empty())?;
    Some(header.e_shoff(LE) as usize + size_of_val(table))
}
