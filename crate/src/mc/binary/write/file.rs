//! The bytes of an ELF file, from its sections and segments.

use object::LittleEndian;
use object::elf::{self, FileType, SymbolBind, SymbolInfo, SymbolOther, SymbolSection};
use object::write::elf::{Encoder, FileHeader, FileHeaderLayout, ProgramHeader, SectionHeader, Sym};

use super::{Definition, Object, Section, SectionId, Symbol};
use crate::diagnostic::{Diagnostic, Span};
use crate::limits;
use crate::mc::binary::{FIRST_ABI_VERSION, HSA_ABI};

/// The unit of the loader's mappings. No place in the file needs to be aligned to more.
pub const PAGE_BYTES: u64 = 0x1000;

pub fn encoder() -> Encoder<LittleEndian> {
    Encoder::new(LittleEndian, true, elf::EM_AMDGPU)
}

/// A section of the file. Its name, and its offset if that is zero, are filled in at the end.
pub struct Part {
    pub name: String,
    pub header: SectionHeader,
    pub bytes: Vec<u8>,
}

impl Part {
    pub fn new(name: &str, header: SectionHeader, bytes: Vec<u8>) -> Self {
        Self { name: name.into(), header: SectionHeader { sh_size: bytes.len() as u64, ..header }, bytes }
    }

    pub fn of(section: &mut Section) -> Self {
        let header = SectionHeader {
            sh_type: section.kind,
            sh_flags: section.flags,
            sh_size: section.size,
            sh_addralign: section.alignment,
            sh_entsize: section.entry_size,
            ..SectionHeader::default()
        };
        Self { name: section.name.clone(), header, bytes: std::mem::take(&mut section.bytes) }
    }
}

/// A table of symbols, with that of their names.
pub struct Symbols {
    pub entries: Vec<u8>,
    pub names: Vec<u8>,
    /// The first, which is empty, included.
    pub count: u32,
    /// They come first.
    pub locals: u32,
}

impl Symbols {
    pub fn new() -> Self {
        let mut entries = Vec::new();
        encoder().null_symbol(&mut entries);
        Self { entries, names: vec![0], count: 1, locals: 1 }
    }

    /// `locate` gives the index in the file and the address of a section. The result is the symbol's index.
    pub fn add(&mut self, symbol: &Symbol, binding: SymbolBind, locate: impl Fn(SectionId) -> (u32, u64)) -> u32 {
        let (section, st_shndx, st_value) = match symbol.definition {
            Definition::Undefined => (None, elf::SHN_UNDEF, 0),
            Definition::Absolute(value) => (None, elf::SHN_ABS, value),
            Definition::Common { alignment } => (None, elf::SHN_COMMON, alignment),
            Definition::At(section, offset) => {
                let (index, address) = locate(section);
                (Some(index), SymbolSection::new(index), address.wrapping_add(offset))
            }
        };
        let st_name = if symbol.name.is_empty() { 0 } else { add_name(&mut self.names, &symbol.name) };
        let st_info = SymbolInfo::new(binding, symbol.kind);
        let st_other = SymbolOther(0).with_visibility(symbol.visibility);
        let entry = Sym { section, st_name, st_info, st_other, st_shndx, st_value, st_size: symbol.size };
        encoder().symbol(&mut self.entries, &entry);
        self.locals += u32::from(binding == elf::STB_LOCAL);
        self.count += 1;
        self.count - 1
    }

    /// As `.symtab` and `.strtab`, after the other parts.
    pub fn append_to(self, parts: &mut Vec<Part>) {
        let header = encoder().symtab_section_header(index_after(parts) + 1, self.locals);
        parts.push(Part::new(".symtab", header, self.entries));
        parts.push(Part::new(".strtab", encoder().strtab_section_header(), self.names));
    }
}

/// The index in the file of a section that follows these. The first section of a file is an empty one.
pub fn index_after(parts: &[Part]) -> u32 {
    parts.len() as u32 + 1
}

fn add_name(names: &mut Vec<u8>, name: &str) -> u32 {
    let offset = names.len() as u32;
    names.extend(name.bytes().chain([0]));
    offset
}

pub fn too_large() -> Diagnostic {
    let message = format!("the code object grows past the limit of {} MiB", limits::WRITTEN_BYTES >> 20);
    Diagnostic::error(Span::default(), message, "make its data smaller, or align it less")
}

pub fn write(
    object: &Object,
    kind: FileType,
    mut parts: Vec<Part>,
    segments: &[ProgramHeader],
) -> Result<Vec<u8>, Diagnostic> {
    let encoder = encoder();
    let names_index = index_after(&parts);
    if names_index >= limits::WRITTEN_SECTIONS {
        let message = format!("the code object has more than the limit of {} sections", limits::WRITTEN_SECTIONS);
        return Err(Diagnostic::error(Span::default(), message, "split the module"));
    }
    let mut names = vec![0];
    parts.push(Part::new(".shstrtab", encoder.strtab_section_header(), Vec::new()));
    for part in &mut parts {
        part.header.sh_name = add_name(&mut names, &part.name);
    }
    let last = parts.last_mut().expect("one was added");
    (last.header.sh_size, last.bytes) = (names.len() as u64, names);

    let mut end = encoder.file_header_size() + segments.len() as u64 * encoder.program_header_size();
    for Part { header, bytes, .. } in &mut parts {
        if header.sh_offset == 0 {
            header.sh_offset = end.next_multiple_of(header.sh_addralign.clamp(1, PAGE_BYTES));
        }
        end = end.max(header.sh_offset + bytes.len() as u64);
    }
    if end > limits::WRITTEN_BYTES {
        return Err(too_large());
    }
    let header = FileHeader {
        os_abi: HSA_ABI,
        abi_version: (object.version - FIRST_ABI_VERSION) as u8,
        e_type: kind,
        e_machine: elf::EM_AMDGPU,
        e_entry: 0,
        e_flags: elf::FileFlags(object.flags),
    };
    let layout = FileHeaderLayout {
        e_phoff: if segments.is_empty() { 0 } else { encoder.file_header_size() },
        segment_num: segments.len() as u32,
        e_shoff: end.next_multiple_of(encoder.address_size()),
        section_num: index_after(&parts),
        shstrtab_index: names_index,
    };

    let mut file = Vec::new();
    encoder.file_header(&mut file, &header, &layout).map_err(|error| Diagnostic::internal(Span::default(), error))?;
    for segment in segments {
        encoder.program_header(&mut file, segment);
    }
    file.resize(layout.e_shoff as usize, 0);
    encoder.null_section_header(&mut file, &layout);
    for part in &parts {
        file[part.header.sh_offset as usize..][..part.bytes.len()].copy_from_slice(&part.bytes);
        encoder.section_header(&mut file, &part.header);
    }
    Ok(file)
}
