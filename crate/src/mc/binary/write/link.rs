//! A linker for one object: it makes the shared object that the runtime loads.
//!
//! ROCm's loader copies the loadable segments into one allocation, registers each global variable and descriptor, and
//! applies the dynamic relocations. The runtime takes the metadata from the note, and finds a kernel by the name of its
//! descriptor. The layout is ld.lld's, with up to four segments: constants and the dynamic tables, code, data that is
//! constant once relocated, and variables.

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;
use object::elf::{self, DynamicTag, ProgramFlags, ProgramType, SymbolBind};
use object::write::elf::{GnuHashTable, ProgramHeader, Rel, SectionHeader};

use super::file::{self, PAGE_BYTES, Part, Symbols, encoder};
use super::{Base, Definition, Fixup, Object, Section, SectionId, Symbol, SymbolId, is_within};
use crate::diagnostic::{Diagnostic, Span};
use crate::limits;
use crate::mc::RelocationKind;
use crate::mc::binary::relocation;

const ADDRESS_BYTES: u64 = 8;
/// The section that a common symbol is given.
const COMMON: &str = ".bss.common";

/// The order of the sections in the file. Those of one rank keep the order of the object.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Notes,
    DynamicSymbols,
    GnuHash,
    Hash,
    DynamicNames,
    DynamicRelocations,
    Constants,
    Code,
    RelocatedConstants,
    Dynamic,
    Got,
    /// Takes the segment before it to the end of its page.
    Padding,
    Variables,
    Zeros,
    Unloaded,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Segment {
    Constants,
    Code,
    Relocated,
    Variables,
}

impl Rank {
    fn of(name: &str, section: &Section) -> Self {
        let is_array = matches!(section.kind, elf::SHT_INIT_ARRAY | elf::SHT_FINI_ARRAY | elf::SHT_PREINIT_ARRAY);
        match section.kind {
            _ if !section.is_loaded() => Self::Unloaded,
            elf::SHT_NOTE => Self::Notes,
            _ if section.flags.contains(elf::SHF_EXECINSTR) => Self::Code,
            _ if is_array || name == ".data.rel.ro" => Self::RelocatedConstants,
            elf::SHT_NOBITS => Self::Zeros,
            _ if section.flags.contains(elf::SHF_WRITE) => Self::Variables,
            _ => Self::Constants,
        }
    }

    fn segment(self) -> Option<Segment> {
        match self {
            Self::Code => Some(Segment::Code),
            Self::RelocatedConstants | Self::Dynamic | Self::Got | Self::Padding => Some(Segment::Relocated),
            Self::Variables | Self::Zeros => Some(Segment::Variables),
            Self::Unloaded => None,
            _ => Some(Segment::Constants),
        }
    }
}

/// A section of the file, made of some of the object's.
struct Output {
    rank: Rank,
    part: Part,
    /// Each with its offset.
    members: Vec<(SectionId, u64)>,
}

/// A relocation that is left to the loader: the address of a symbol, at an offset in a section.
struct Dynamic {
    section: SectionId,
    fixup: Fixup,
    /// The loader looks the symbol up by its name. Otherwise it adds the address at which the file is loaded.
    is_by_name: bool,
}

struct Linker {
    object: Object,
    outputs: Vec<Output>,
    /// The index in the file and the address of each of the object's sections.
    places: SecondaryMap<SectionId, (u32, u64)>,
    /// The dynamic symbols, in the order of their table.
    exported: Vec<SymbolId>,
    dynamics: Vec<Dynamic>,
}

pub fn link(mut object: Object) -> Result<Vec<u8>, Diagnostic> {
    place_commons(&mut object);
    add_got(&mut object);
    let dynamics = take_dynamics(&mut object)?;
    let (outputs, exported) = (merge(&object)?, exported(&object));
    let mut linker = Linker { object, outputs, places: SecondaryMap::new(), exported, dynamics };

    // The sizes of the tables do not depend on addresses, so they are made once for those, and again for their content.
    linker.outputs.extend(linker.tables().into_iter().map(|(rank, part)| Output { rank, part, members: Vec::new() }));
    linker.outputs.sort_by_key(|output| output.rank);
    linker.assign_addresses()?;
    for (rank, table) in linker.tables().into_iter().filter(|(rank, _)| *rank != Rank::Padding) {
        let part = &mut linker.outputs.iter_mut().find(|output| output.rank == rank).expect("it was added").part;
        (part.bytes, part.header.sh_link) = (table.bytes, table.header.sh_link);
    }
    linker.relocate()?;

    let (segments, mut table) = (linker.segments(), Symbols::new());
    for are_local in [true, false] {
        for symbol in linker.object.symbols.values().filter(|symbol| !symbol.is_temporary()) {
            if (linked_binding(symbol) == elf::STB_LOCAL) == are_local {
                table.add(symbol, linked_binding(symbol), |section| linker.places[section]);
            }
        }
    }
    let mut parts = linker.outputs.into_iter().map(|output| output.part).collect();
    table.append_to(&mut parts);
    file::write(&linker.object, elf::ET_DYN, parts, &segments)
}

/// A hidden symbol is global only until its object is linked.
fn linked_binding(symbol: &Symbol) -> SymbolBind {
    if matches!(symbol.visibility, elf::STV_HIDDEN | elf::STV_INTERNAL) { elf::STB_LOCAL } else { symbol.binding() }
}

/// Whether another code object may provide it.
fn is_preemptible(symbol: &Symbol) -> bool {
    symbol.binding() != elf::STB_LOCAL && symbol.visibility == elf::STV_DEFAULT
}

fn variables(name: &str, kind: elf::SectionType, alignment: u64, size: u64) -> Section {
    Section { name: name.into(), kind, flags: elf::SHF_ALLOC | elf::SHF_WRITE, alignment, size, ..Section::default() }
}

fn place_commons(object: &mut Object) {
    for symbol in object.symbols.values_mut() {
        if let Definition::Common { alignment } = symbol.definition {
            let section = object.sections.push(variables(COMMON, elf::SHT_NOBITS, alignment, symbol.size));
            (symbol.binding, symbol.definition) = (Some(symbol.binding()), Definition::At(section, 0));
        }
    }
}

/// Gives each symbol that is reached through the GOT an entry, and makes each such reference one to the entry.
fn add_got(object: &mut Object) {
    let through_got = |fixup: &Fixup| {
        let spelling =
            relocation::spelling(fixup.kind).filter(|spelling| spelling.kind == RelocationKind::GotRelative)?;
        if let Base::Symbol(symbol) = fixup.base { Some((symbol, spelling)) } else { None }
    };
    let fixups = object.sections.values().flat_map(|section| &section.fixups);
    let spans: BTreeMap<SymbolId, Span> =
        fixups.filter_map(|fixup| Some((through_got(fixup)?.0, fixup.span))).collect();
    if spans.is_empty() {
        return;
    }
    let size = spans.len() as u64 * ADDRESS_BYTES;
    let mut got =
        Section { bytes: vec![0; size as usize], ..variables(".got", elf::SHT_PROGBITS, ADDRESS_BYTES, size) };
    let mut offsets = SecondaryMap::new();
    for ((symbol, span), offset) in spans.into_iter().zip((0..).step_by(ADDRESS_BYTES as usize)) {
        offsets[symbol] = offset as i64;
        got.fixups.push(Fixup { offset, kind: relocation::ABS64, base: Base::Symbol(symbol), addend: 0, span });
    }
    let got = object.sections.push(got);
    for fixup in object.sections.values_mut().flat_map(|section| &mut section.fixups) {
        if let Some((symbol, spelling)) = through_got(fixup) {
            fixup.kind = relocation::type_of(crate::mc::Relocation { kind: RelocationKind::Relative, ..spelling });
            (fixup.base, fixup.addend) = (Base::Section(got), fixup.addend.wrapping_add(offsets[symbol]));
        }
    }
}

fn is_relative(fixup: &Fixup) -> bool {
    matches!(fixup.kind, relocation::REL32 | relocation::REL64)
        || relocation::spelling(fixup.kind).is_some_and(|spelling| spelling.kind == RelocationKind::Relative)
}

/// Takes the relocations that only the loader can apply out of their sections, and refuses those that nothing can.
fn take_dynamics(object: &mut Object) -> Result<Vec<Dynamic>, Diagnostic> {
    let mut dynamics = Vec::new();
    for (id, section) in object.sections.iter_mut().filter(|(_, section)| section.is_loaded()) {
        for fixup in std::mem::take(&mut section.fixups) {
            let symbol = if let Base::Symbol(symbol) = fixup.base { Some(&object.symbols[symbol]) } else { None };
            let name = symbol.map_or("", |symbol| &symbol.name);
            let is_missing = symbol.is_some_and(|symbol| symbol.definition == Definition::Undefined);
            let is_weak = symbol.is_some_and(|symbol| symbol.binding() == elf::STB_WEAK);
            let is_by_name = symbol.is_some_and(is_preemptible);
            if is_missing && !is_weak && (is_relative(&fixup) || !is_by_name) {
                let message = format!("`{name}` is not defined, and a loadable code object needs it");
                let remedy = "define it, or write a relocatable object (.o) and link that with the one that does";
                return Err(Diagnostic::error(fixup.span, message, remedy));
            } else if is_relative(&fixup) || (is_missing && !is_by_name) {
                section.fixups.push(fixup);
            } else if fixup.kind == relocation::ABS64 && section.flags.contains(elf::SHF_WRITE) {
                dynamics.push(Dynamic { section: id, fixup, is_by_name });
            } else {
                let message = format!("the address of `{name}` is not known until the code object is loaded");
                let remedy = "in code use `@rel32`; in data use `.quad`, in a section that can be written";
                return Err(Diagnostic::error(fixup.span, message, remedy));
            }
        }
    }
    dynamics.sort_by_key(|dynamic| dynamic.is_by_name);
    Ok(dynamics)
}

fn merge(object: &Object) -> Result<Vec<Output>, Diagnostic> {
    const FAMILIES: [&str; 7] = [".text", ".rodata", ".data.rel.ro", ".data", ".bss", ".init_array", ".fini_array"];
    let mut groups: Vec<(Rank, &str, Vec<SectionId>)> = Vec::new();
    let mut positions = BTreeMap::new();
    for (id, section) in object.sections.iter() {
        let name = FAMILIES.into_iter().find(|family| is_within(&section.name, family)).unwrap_or(&section.name);
        let rank = if name == ".got" { Rank::Got } else { Rank::of(name, section) };
        let position = *positions.entry((rank, name)).or_insert(groups.len());
        if position == groups.len() {
            groups.push((rank, name, Vec::new()));
        }
        groups[position].2.push(id);
    }

    let mut outputs = Vec::new();
    for (rank, name, mut ids) in groups {
        if name.ends_with("_array") {
            // A constructor's priority follows the name, and those without one run last.
            let priority = |id: &SectionId| object.sections[*id].name.rsplit('.').next()?.parse::<u32>().ok();
            ids.sort_by_key(|id| priority(id).unwrap_or(u32::MAX));
        }
        ids.sort_by_key(|&id| object.sections[id].name != COMMON);
        let first = &object.sections[ids[0]];
        let flags = first.flags & (elf::SHF_ALLOC | elf::SHF_WRITE | elf::SHF_EXECINSTR);
        let mut header =
            SectionHeader { sh_type: first.kind, sh_flags: flags, sh_addralign: 1, ..SectionHeader::default() };
        let mut members = Vec::new();
        for id in ids {
            let section = &object.sections[id];
            let offset = header.sh_size.next_multiple_of(section.alignment);
            members.push((id, offset));
            header.sh_size = offset.saturating_add(section.size);
            header.sh_addralign = header.sh_addralign.max(section.alignment);
            if section.kind != elf::SHT_NOBITS && header.sh_type == elf::SHT_NOBITS {
                header.sh_type = section.kind;
            }
            if header.sh_size > limits::WRITTEN_BYTES {
                return Err(file::too_large());
            }
        }
        outputs.push(Output { rank, part: Part { name: name.into(), header, bytes: Vec::new() }, members });
    }
    Ok(outputs)
}

/// GNU's hash table wants the undefined symbols first, and the others by their buckets.
fn exported(object: &Object) -> Vec<SymbolId> {
    let is_exported = |&id: &SymbolId| match &object.symbols[id] {
        symbol if symbol.definition == Definition::Undefined => is_preemptible(symbol),
        symbol => linked_binding(symbol) != elf::STB_LOCAL,
    };
    let mut ids: Vec<_> = object.symbols.keys().filter(is_exported).collect();
    let buckets = gnu_hash_shape(object, &ids).bucket_count;
    ids.sort_by_cached_key(|&id| {
        let symbol = &object.symbols[id];
        (symbol.definition != Definition::Undefined).then(|| elf::gnu_hash(symbol.name.as_bytes()) % buckets)
    });
    ids
}

fn gnu_hash_shape(object: &Object, exported: &[SymbolId]) -> GnuHashTable {
    let defined = exported.iter().filter(|&&id| object.symbols[id].definition != Definition::Undefined).count() as u32;
    GnuHashTable {
        bucket_count: (defined / 4).max(1),
        // Twelve bits of the filter for each symbol.
        bloom_count: (defined * 12 / u64::BITS + 1).next_power_of_two(),
        bloom_shift: 26,
        symbol_base: exported.len() as u32 + 1 - defined,
        symbol_count: defined,
    }
}

impl Linker {
    /// The index in the file and the header of the first section that passes a test.
    fn find(&self, is_it: impl Fn(&Output) -> bool) -> Option<(u32, &SectionHeader)> {
        (1..).zip(&self.outputs).find(|(_, output)| is_it(output)).map(|(index, output)| (index, &output.part.header))
    }

    fn address(&self, fixup: &Fixup) -> u64 {
        let base = match fixup.base {
            Base::Section(section) => self.places[section].1,
            Base::Symbol(symbol) => match self.object.symbols[symbol].definition {
                Definition::At(section, offset) => self.places[section].1.wrapping_add(offset),
                _ => 0,
            },
        };
        base.wrapping_add_signed(fixup.addend)
    }

    /// The sections that only the linker makes.
    fn tables(&self) -> Vec<(Rank, Part)> {
        let encoder = encoder();
        let index_of = |rank: Rank| self.find(|output| output.rank == rank).map_or(0, |(index, _)| index);
        let (symbols_index, names_index) = (index_of(Rank::DynamicSymbols), index_of(Rank::DynamicNames));
        let (mut symbols, mut indices) = (Symbols::new(), SecondaryMap::new());
        for &id in &self.exported {
            let symbol = &self.object.symbols[id];
            indices[id] = symbols.add(symbol, symbol.binding(), |section| self.places[section]);
        }

        let name = |index: u32| self.object.symbols[self.exported[index as usize - 1]].name.as_bytes();
        let (mut hash, mut gnu_hash, mut relocations) = (Vec::new(), Vec::new(), Vec::new());
        encoder
            .hash_table(&mut hash, symbols.count, symbols.count, |index| (index > 0).then(|| elf::hash(name(index))));
        let shape = gnu_hash_shape(&self.object, &self.exported);
        encoder.gnu_hash_table(&mut gnu_hash, &shape, |index| elf::gnu_hash(name(shape.symbol_base + index)));
        for &Dynamic { section, ref fixup, is_by_name } in &self.dynamics {
            let r_offset = self.places[section].1 + fixup.offset;
            let entry = match fixup.base {
                Base::Symbol(symbol) if is_by_name => {
                    Rel { r_offset, r_sym: indices[symbol], r_type: fixup.kind, r_addend: fixup.addend }
                }
                _ => Rel { r_offset, r_sym: 0, r_type: relocation::RELATIVE64, r_addend: self.address(fixup) as i64 },
            };
            encoder.relocation(&mut relocations, true, &entry);
        }

        let dynamic = self.dynamic_entries(symbols.names.len() as u64);
        let padding = Part::of(&mut variables(".relro_padding", elf::SHT_NOBITS, 1, 0));
        let mut tables = vec![
            (
                Rank::DynamicSymbols,
                Part::new(".dynsym", encoder.dynsym_section_header(names_index, 1), symbols.entries),
            ),
            (Rank::GnuHash, Part::new(".gnu.hash", encoder.gnu_hash_section_header(symbols_index), gnu_hash)),
            (Rank::Hash, Part::new(".hash", encoder.hash_section_header(symbols_index), hash)),
            (Rank::DynamicNames, Part::new(".dynstr", encoder.dynstr_section_header(), symbols.names)),
            (Rank::Dynamic, Part::new(".dynamic", encoder.dynamic_section_header(names_index), dynamic)),
            (Rank::Padding, padding),
        ];
        if !relocations.is_empty() {
            let header = SectionHeader {
                sh_flags: elf::SHF_ALLOC,
                sh_link: symbols_index,
                ..encoder.relocation_section_header(true)
            };
            tables.push((Rank::DynamicRelocations, Part::new(".rela.dyn", header, relocations)));
        }
        tables
    }

    fn dynamic_entries(&self, name_bytes: u64) -> Vec<u8> {
        let encoder = encoder();
        let address = |rank: Rank| self.find(|output| output.rank == rank).map_or(0, |(_, header)| header.sh_addr);
        let mut entries: Vec<(DynamicTag, u64)> = Vec::new();
        if !self.dynamics.is_empty() {
            let (size, relative) =
                (encoder.rel_size(true), self.dynamics.partition_point(|dynamic| !dynamic.is_by_name));
            entries.push((elf::DT_RELA, address(Rank::DynamicRelocations)));
            entries.extend([(elf::DT_RELASZ, self.dynamics.len() as u64 * size), (elf::DT_RELAENT, size)]);
            if relative > 0 {
                entries.push((elf::DT_RELACOUNT, relative as u64));
            }
        }
        entries.extend([
            (elf::DT_SYMTAB, address(Rank::DynamicSymbols)),
            (elf::DT_SYMENT, encoder.sym_size()),
            (elf::DT_STRTAB, address(Rank::DynamicNames)),
            (elf::DT_STRSZ, name_bytes),
            (elf::DT_GNU_HASH, address(Rank::GnuHash)),
            (elf::DT_HASH, address(Rank::Hash)),
        ]);
        for (name, start, size) in [
            (".init_array", elf::DT_INIT_ARRAY, elf::DT_INIT_ARRAYSZ),
            (".fini_array", elf::DT_FINI_ARRAY, elf::DT_FINI_ARRAYSZ),
        ] {
            if let Some((_, header)) = self.find(|output| output.part.name == name) {
                entries.extend([(start, header.sh_addr), (size, header.sh_size)]);
            }
        }
        let mut bytes = Vec::new();
        for (tag, value) in entries.into_iter().chain([(elf::DT_NULL, 0)]) {
            encoder.dynamic(&mut bytes, tag, value).expect("64 bits hold any entry");
        }
        bytes
    }

    /// Each segment starts on a new page of memory, but goes on in the same page of the file.
    fn assign_addresses(&mut self) -> Result<(), Diagnostic> {
        let headers = encoder().file_header_size() + self.segments().len() as u64 * encoder().program_header_size();
        let (mut address, mut file_end) = (headers, headers);
        // How far the current segment's addresses are above its offsets.
        let (mut current, mut shift) = (Segment::Constants, 0);
        for (index, output) in (1..).zip(&mut self.outputs) {
            let header = &mut output.part.header;
            if let Some(segment) = output.rank.segment() {
                let starts_segment = std::mem::replace(&mut current, segment) != segment;
                if starts_segment {
                    let within_page = if segment == Segment::Variables { file_end } else { address } % PAGE_BYTES;
                    address = address.next_multiple_of(PAGE_BYTES) + within_page;
                }
                address = address.next_multiple_of(header.sh_addralign);
                if starts_segment {
                    shift = address - (file_end + address.wrapping_sub(file_end) % PAGE_BYTES);
                }
                if output.rank == Rank::Padding {
                    header.sh_size = address.next_multiple_of(PAGE_BYTES) - address;
                }
                header.sh_addr = address;
                if header.sh_type == elf::SHT_NOBITS && !starts_segment {
                    header.sh_offset = file_end;
                } else {
                    header.sh_offset = address - shift;
                    file_end = header.sh_offset + if header.sh_type == elf::SHT_NOBITS { 0 } else { header.sh_size };
                }
                address += header.sh_size;
            }
            if file_end > limits::WRITTEN_BYTES {
                return Err(file::too_large());
            }
            for &(section, offset) in &output.members {
                self.places[section] = (index, header.sh_addr + offset);
            }
        }
        Ok(())
    }

    /// Applies the relocations that are left, and puts the sections' bytes together.
    fn relocate(&mut self) -> Result<(), Diagnostic> {
        for id in self.object.sections.keys() {
            for fixup in std::mem::take(&mut self.object.sections[id].fixups) {
                let here = if is_relative(&fixup) { self.places[id].1 + fixup.offset } else { 0 };
                let is_high = relocation::spelling(fixup.kind).is_some_and(|spelling| spelling.is_high);
                let value = self.address(&fixup).wrapping_sub(here) >> if is_high { u32::BITS } else { 0 };
                self.object.sections[id].patch(fixup.offset, relocation::width(fixup.kind), value);
            }
        }
        let mut stored = 0;
        for Output { part, members, .. } in
            self.outputs.iter_mut().filter(|output| output.part.header.sh_type != elf::SHT_NOBITS)
        {
            stored += part.header.sh_size;
            if stored > limits::WRITTEN_BYTES {
                return Err(file::too_large());
            }
            part.bytes.resize(part.header.sh_size as usize, 0);
            for &(section, offset) in &*members {
                let bytes = &self.object.sections[section].bytes;
                part.bytes[offset as usize..][..bytes.len()].copy_from_slice(bytes);
            }
        }
        Ok(())
    }

    fn segments(&self) -> Vec<ProgramHeader> {
        let (read, write) = (elf::PF_R, elf::PF_R | elf::PF_W);
        let over = |p_type: ProgramType, p_flags: ProgramFlags, p_align: u64, holds: &dyn Fn(Rank) -> bool| {
            let headers = || self.outputs.iter().filter(|output| holds(output.rank)).map(|output| &output.part.header);
            let (first, last) = (headers().next()?, headers().next_back()?);
            // The first segment also holds the file's headers.
            let is_first = p_type == elf::PT_LOAD && holds(Rank::Notes);
            let (p_offset, p_vaddr) = if is_first { (0, 0) } else { (first.sh_offset, first.sh_addr) };
            let last_stored = headers().rfind(|header| header.sh_type != elf::SHT_NOBITS);
            let p_filesz = last_stored.map_or(0, |header| header.sh_offset + header.sh_size - p_offset);
            let p_memsz = last.sh_addr + last.sh_size - p_vaddr;
            Some(ProgramHeader { p_type, p_flags, p_offset, p_vaddr, p_paddr: p_vaddr, p_filesz, p_memsz, p_align })
        };
        let load =
            |segment: Segment, flags| over(elf::PT_LOAD, flags, PAGE_BYTES, &|rank| rank.segment() == Some(segment));
        let bare = |p_type, p_flags, p_align, start, size| ProgramHeader {
            p_type,
            p_flags,
            p_offset: start,
            p_vaddr: start,
            p_paddr: start,
            p_filesz: size,
            p_memsz: size,
            p_align,
        };
        let others = [
            load(Segment::Constants, read),
            load(Segment::Code, read | elf::PF_X),
            load(Segment::Relocated, write),
            load(Segment::Variables, write),
            over(elf::PT_DYNAMIC, write, ADDRESS_BYTES, &|rank| rank == Rank::Dynamic),
            over(elf::PT_GNU_RELRO, read, 1, &|rank| rank.segment() == Some(Segment::Relocated)),
            Some(bare(elf::PT_GNU_STACK, write, 0, 0, 0)),
            over(elf::PT_NOTE, read, 4, &|rank| rank == Rank::Notes),
        ];
        let size = (others.iter().flatten().count() as u64 + 1) * encoder().program_header_size();
        let own = bare(elf::PT_PHDR, read, ADDRESS_BYTES, encoder().file_header_size(), size);
        std::iter::once(own).chain(others.into_iter().flatten()).collect()
    }
}
