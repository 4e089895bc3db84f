//! The ELF of one code object, checked and with an address for everything.
//!
//! The sections of a relocatable object have no addresses, so they get some here. From then on the two kinds of object
//! differ only in which references have a relocation.

use std::borrow::Cow;

use object::elf::{
    self, FileHeader64, RelocationType, SectionFlags, SectionType, SymbolBind, SymbolType, SymbolVisibility,
};
use object::read::elf::{CompressionHeader, FileHeader, Rela, SectionHeader, SectionTable, Sym, SymbolTable};
use object::{LittleEndian as LE, SymbolIndex};

use super::bundle::{self, Compression};
use super::{Fallible, Fault, printable};
use crate::limits;
use crate::mc::Metadata;
use crate::mc::binary::{DESCRIPTOR_SUFFIX, FIRST_ABI_VERSION, metadata, relocation};

type Header = FileHeader64<LE>;

const WHAT: &str = "a code object";
/// With addresses and sizes below this, sums of a few cannot overflow.
const ADDRESS_SPACE: u64 = 1 << 48;
const MAX_ALIGNMENT: u64 = 1 << 31;
const MAX_SECTIONS: usize = 1 << 18;

pub struct Image<'a> {
    pub version: u32,
    pub is_loadable: bool,
    /// As the file numbers them.
    pub sections: Vec<Section<'a>>,
    /// The sections with the program's own code and data, by address.
    pub loaded: Vec<usize>,
    /// Without those that only name a section or a file.
    pub symbols: Vec<Symbol<'a>>,
    /// Those of the sections that have addresses, by address.
    pub fixups: Vec<Fixup<'a>>,
    notes: Vec<&'a [u8]>,
}

pub struct Section<'a> {
    pub name: &'a [u8],
    pub kind: SectionType,
    pub flags: SectionFlags,
    pub address: u64,
    pub size: u64,
    pub alignment: u64,
    /// Empty if they are all zero and not stored.
    pub bytes: &'a [u8],
    /// Those of a section that is not loaded, whose addresses count from its start.
    fixups: Vec<Fixup<'a>>,
}

#[derive(Clone, Copy)]
pub struct Symbol<'a> {
    pub name: &'a [u8],
    pub home: Home,
    /// An address, if it is in a section. For a common symbol it is the alignment.
    pub value: u64,
    pub size: u64,
    pub kind: SymbolType,
    pub binding: SymbolBind,
    pub visibility: SymbolVisibility,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    Undefined,
    Absolute,
    Common,
    Section(usize),
}

/// A relocation.
#[derive(Clone, Copy)]
pub struct Fixup<'a> {
    pub address: u64,
    pub kind: RelocationType,
    pub symbol: Option<Symbol<'a>>,
    pub addend: i64,
}

pub fn damaged(cause: impl std::fmt::Display) -> Fault {
    Fault::damaged(WHAT, cause)
}

impl Section<'_> {
    pub fn is_code(&self) -> bool {
        self.flags.contains(elf::SHF_EXECINSTR) && self.kind != elf::SHT_NOBITS
    }

    pub fn end(&self) -> u64 {
        self.address + self.size
    }

    /// The others are the linker's, which makes them again.
    pub fn is_the_programs(&self) -> bool {
        let kinds = [elf::SHT_PROGBITS, elf::SHT_NOBITS, elf::SHT_INIT_ARRAY, elf::SHT_FINI_ARRAY];
        let linkers: [&[u8]; 4] = [b".got", b".relro_padding", b".eh_frame", b".eh_frame_hdr"];
        self.flags.contains(elf::SHF_ALLOC) && kinds.contains(&self.kind) && !linkers.contains(&self.name)
    }
}

impl<'a> Symbol<'a> {
    /// The name of the kernel whose descriptor it is.
    pub fn described_kernel(&self) -> Option<&'a [u8]> {
        let is_data = self.kind == elf::STT_OBJECT && matches!(self.home, Home::Section(_));
        self.name.strip_suffix(DESCRIPTOR_SUFFIX.as_bytes()).filter(|name| is_data && !name.is_empty())
    }
}

impl<'a> Image<'a> {
    pub fn parse(bytes: &'a [u8]) -> Fallible<Self> {
        let header = Header::parse(bytes).map_err(damaged)?;
        let needed =
            header.e_shoff(LE).saturating_add(u64::from(header.e_shnum(LE)) * u64::from(header.e_shentsize(LE)));
        if needed > bytes.len() as u64 {
            return Err(damaged(format_args!("it needs {needed} bytes, and has {}", bytes.len())));
        }
        let table = header.sections(LE, bytes).map_err(damaged)?;
        if table.is_empty() || table.len() > MAX_SECTIONS {
            return Err(damaged(format_args!("it has {} sections", table.len())));
        }
        let version = u32::from(header.e_ident.abi_version) + FIRST_ABI_VERSION;
        let is_loadable = header.e_type(LE) != elf::ET_REL;
        let (sections, loaded, symbols, fixups, notes) = Default::default();
        let mut reader = Reader { bytes, table, name_bytes: 0 };
        let mut image = Self { version, is_loadable, sections, loaded, symbols, fixups, notes };
        reader.sections(&mut image)?;
        reader.symbols(&mut image)?;
        Ok(image)
    }

    pub fn function_names(&self) -> Vec<String> {
        let functions =
            self.symbols.iter().filter(|symbol| symbol.kind == elf::STT_FUNC && symbol.home != Home::Undefined);
        let mut names = self.kernel_names();
        let kernels: rustc_hash::FxHashSet<String> = names.iter().cloned().collect();
        names.extend(functions.map(|symbol| printable(symbol.name)).filter(|name| !kernels.contains(name)));
        names
    }

    pub fn kernel_names(&self) -> Vec<String> {
        let mut descriptors: Vec<_> =
            self.symbols.iter().filter(|symbol| symbol.described_kernel().is_some()).collect();
        descriptors.sort_by_key(|symbol| symbol.value);
        descriptors.into_iter().filter_map(Symbol::described_kernel).map(printable).collect()
    }

    pub fn metadata(&self) -> Fallible<Metadata> {
        let mut whole = Metadata::Missing;
        for note in &self.notes {
            metadata::merge(&mut whole, metadata::read(note).ok_or_else(|| damaged("its metadata cannot be read"))?);
        }
        Ok(whole)
    }

    /// The last of [`Self::loaded`] that starts at or before an address, or else the first.
    pub fn section_near(&self, address: u64) -> Option<usize> {
        let passed = self.loaded.partition_point(|&index| self.sections[index].address <= address);
        self.loaded.get(passed.saturating_sub(1)).copied()
    }

    pub fn fixups_in(&self, addresses: std::ops::Range<u64>) -> &[Fixup<'a>] {
        let before = |address: u64| self.fixups.partition_point(|fixup| fixup.address < address);
        &self.fixups[before(addresses.start)..before(addresses.end)]
    }

    /// A section of debug information, inflated and relocated. It is empty if there is none.
    pub fn debug_section(&self, name: &str) -> Fallible<Cow<'a, [u8]>> {
        let Some(section) = self.sections.iter().find(|section| section.name == name.as_bytes()) else {
            return Ok(Cow::Borrowed(&[]));
        };
        let mut bytes = Cow::Borrowed(section.bytes);
        if section.flags.contains(elf::SHF_COMPRESSED) {
            let (header, rest) = object::from_bytes::<elf::CompressionHeader64<LE>>(section.bytes)
                .map_err(|()| damaged(format_args!("{name} has no header")))?;
            let method =
                if header.ch_type(LE) == elf::ELFCOMPRESS_ZSTD { Compression::Zstd } else { Compression::Zlib };
            bytes = bundle::inflate(rest, method, header.ch_size(LE), "a compressed section")?.bytes.into();
        }
        for fixup in &section.fixups {
            let value = fixup.symbol.map_or(0, |symbol| symbol.value).wrapping_add_signed(fixup.addend);
            let width = relocation::width(fixup.kind);
            let place =
                usize::try_from(fixup.address).ok().and_then(|at| bytes.to_mut().get_mut(at..)?.get_mut(..width));
            let place = place.ok_or_else(|| damaged(format_args!("a relocation lies outside {name}")))?;
            place.copy_from_slice(&value.to_le_bytes()[..width]);
        }
        Ok(bytes)
    }
}

struct Reader<'a> {
    bytes: &'a [u8],
    table: SectionTable<'a, Header>,
    /// Names may overlap, so they can add up to far more than the file.
    name_bytes: u64,
}

impl<'a> Reader<'a> {
    fn name(&mut self, name: object::read::Result<&'a [u8]>) -> Fallible<&'a [u8]> {
        let name = name.map_err(damaged)?;
        self.name_bytes += name.len() as u64;
        if self.name_bytes > limits::NAME_BYTES { Err(Fault::too_large("names", limits::NAME_BYTES)) } else { Ok(name) }
    }

    fn sections(&mut self, image: &mut Image<'a>) -> Fallible {
        let (mut next_address, mut stored) = (0_u64, 0);
        for (index, header) in self.table.iter().enumerate() {
            let mut section = Section {
                name: self.name(self.table.section_name(LE, header))?,
                kind: header.sh_type(LE),
                flags: header.sh_flags(LE),
                address: 0,
                size: header.sh_size(LE),
                alignment: header.sh_addralign(LE).max(1),
                bytes: if index == 0 { &[] } else { header.data(LE, self.bytes).map_err(damaged)? },
                fixups: Vec::new(),
            };
            stored += section.bytes.len() as u64;
            if stored > self.bytes.len() as u64 {
                return Err(damaged("its sections overlap"));
            }
            if section.flags.contains(elf::SHF_ALLOC) {
                let is_aligned = section.alignment.is_power_of_two() && section.alignment <= MAX_ALIGNMENT;
                section.address = match image.is_loadable || !is_aligned {
                    true => header.sh_addr(LE),
                    false => next_address.next_multiple_of(section.alignment),
                };
                if !is_aligned || section.address.saturating_add(section.size) > ADDRESS_SPACE {
                    return Err(damaged(format_args!("the section {} fits no address", printable(section.name))));
                }
                // With a gap, the end of one is not the start of the next.
                next_address = section.end() + 1;
            }
            if section.is_the_programs() && index > 0 {
                image.loaded.push(index);
            }
            let mut notes = header.notes(LE, self.bytes).map_err(damaged)?;
            while let Some(note) = notes.as_mut().map_or(Ok(None), |notes| notes.next()).map_err(damaged)? {
                if note.name() == metadata::NOTE_OWNER && note.n_type(LE) == metadata::NOTE_TYPE {
                    image.notes.push(note.desc());
                }
            }
            image.sections.push(section);
        }
        image.loaded.sort_by_key(|&index| (image.sections[index].address, image.sections[index].size));
        if image.loaded.array_windows().any(|&[a, b]| image.sections[a].end() > image.sections[b].address) {
            return Err(damaged("its sections overlap"));
        }
        Ok(())
    }

    /// And the relocations that name them.
    fn symbols(&mut self, image: &mut Image<'a>) -> Fallible {
        let [all, dynamic] = [elf::SHT_SYMTAB, elf::SHT_DYNSYM].map(|kind| self.table.symbols(LE, self.bytes, kind));
        let (all, dynamic) = (all.map_err(damaged)?, dynamic.map_err(damaged)?);
        let listed = if all.is_empty() { &dynamic } else { &all };
        for index in 1..listed.len() {
            let symbol = self.symbol(listed, SymbolIndex(index), image)?;
            if !symbol.name.is_empty() && !matches!(symbol.kind, elf::STT_SECTION | elf::STT_FILE) {
                image.symbols.push(symbol);
            }
        }
        for header in self.table.iter() {
            if matches!(header.sh_type(LE), elf::SHT_REL | elf::SHT_RELR | elf::SHT_CREL) {
                let predicate = "is a code object with relocations in a form that the runtime does not take";
                return Err(Fault::new(predicate, "build it without options that pack relocations"));
            }
            let Some((entries, link)) = header.rela(LE, self.bytes).map_err(damaged)? else { continue };
            let section = header.sh_info(LE) as usize;
            // Those that a linker was asked to keep have been applied.
            if image.is_loadable && section != 0 {
                continue;
            }
            let symbols = if link == dynamic.section() { &dynamic } else { &all };
            let home = image.sections.get(section).ok_or_else(|| damaged("relocations belong to no section"))?;
            let (base, has_address) = (home.address, image.is_loadable || home.flags.contains(elf::SHF_ALLOC));
            for entry in entries.iter().filter(|entry| entry.r_type(LE, false) != relocation::NONE) {
                let fixup = Fixup {
                    address: base.saturating_add(entry.r_offset(LE)).min(ADDRESS_SPACE),
                    kind: entry.r_type(LE, false),
                    symbol: entry.symbol(LE, false).map(|index| self.symbol(symbols, index, image)).transpose()?,
                    addend: entry.r_addend(LE),
                };
                if has_address { &mut image.fixups } else { &mut image.sections[section].fixups }.push(fixup);
            }
        }
        image.fixups.sort_by_key(|fixup| fixup.address);
        Ok(())
    }

    fn symbol(&mut self, table: &SymbolTable<'a, Header>, index: SymbolIndex, image: &Image) -> Fallible<Symbol<'a>> {
        let entry = table.symbol(index).map_err(damaged)?;
        let mut value = entry.st_value(LE);
        let home = match (table.symbol_section(LE, entry, index).map_err(damaged)?, entry.st_shndx(LE)) {
            (Some(section), _) => {
                let home = image.sections.get(section.0).ok_or_else(|| damaged("a symbol lies in no section"))?;
                value = value.wrapping_add(if image.is_loadable { 0 } else { home.address });
                Home::Section(section.0)
            }
            (None, elf::SHN_ABS) => Home::Absolute,
            (None, elf::SHN_COMMON) => Home::Common,
            (None, _) => Home::Undefined,
        };
        let (name, size) = (self.name(table.symbol_name(LE, entry))?, entry.st_size(LE).min(ADDRESS_SPACE));
        Ok(Symbol {
            name,
            home,
            value,
            size,
            kind: entry.st_type(),
            binding: entry.st_bind(),
            visibility: entry.st_visibility(),
        })
    }
}
