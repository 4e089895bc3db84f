//! DWARF 5 for a module with `.loc`s: its line table, and a compile unit that lists its functions. Debuggers and
//! profilers find a line table only through a unit.

use gimli::write::{Address, AttributeValue, DwarfUnit, EndianVec, FileInfo, LineProgram, LineString};
use gimli::write::{Range, RangeList, RelocateWriter, Relocation, RelocationTarget, Sections};
use gimli::{Encoding, Format, LineEncoding, LittleEndian};
use object::elf;
use rustc_hash::FxHashMap;

use super::{Base, Definition, Fixup, Object, Section, SectionId};
use crate::diagnostic::{Diagnostic, Span};
use crate::mc::binary::relocation;
use crate::mc::{Kind, LocFlags, Module, SourceFile};

const ENCODING: Encoding = Encoding { format: Format::Dwarf32, version: 5, address_size: 8 };

#[derive(Clone)]
struct Writer {
    bytes: EndianVec<LittleEndian>,
    relocations: Vec<Relocation>,
}

impl RelocateWriter for Writer {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: Relocation) {
        self.relocations.push(relocation);
    }
}

pub fn add(object: &mut Object, module: &Module) -> Result<(), Diagnostic> {
    let files: FxHashMap<u32, &SourceFile> = module.source_files().map(|file| (file.number, file)).collect();
    let is_lost = |kind: &Kind| matches!(kind, Kind::Loc(loc) if !files.contains_key(&loc.file));
    if let Some(statement) = module.statements.iter().find(|statement| is_lost(&statement.kind)) {
        return Err(Diagnostic::error(statement.span, "no `.file` has this file's number", "add one"));
    }
    let has_rows = |(_, section): &(SectionId, &Section)| section.is_loaded() && !section.rows.is_empty();
    let code: Vec<_> = object.sections.iter().filter(has_rows).collect();
    let Some(main) = module.source_files().min_by_key(|file| file.number).filter(|_| !code.is_empty()) else {
        return Ok(());
    };

    let mut dwarf = DwarfUnit::new(ENCODING);
    let unit = &mut dwarf.unit;
    unit.line_program = line_program(module, main, &code);
    let whole =
        |&(id, section): &(SectionId, &Section)| Range::StartLength { begin: address(id, 0), length: section.size };
    let ranges = unit.ranges.add(RangeList(code.iter().filter(|(_, section)| section.size > 0).map(whole).collect()));
    let root = unit.get_mut(unit.root());
    root.set(gimli::DW_AT_producer, AttributeValue::String("Regatta".into()));
    root.set(gimli::DW_AT_name, AttributeValue::String(bytes(&main.name)));
    root.set(gimli::DW_AT_comp_dir, AttributeValue::String(bytes(&main.directory)));
    root.set(gimli::DW_AT_low_pc, AttributeValue::Address(Address::Constant(0)));
    root.set(gimli::DW_AT_ranges, AttributeValue::RangeListRef(ranges));
    let mut described = rustc_hash::FxHashSet::default();
    for symbol in object.symbols.values().filter(|symbol| symbol.kind == elf::STT_FUNC && symbol.size > 0) {
        let Definition::At(section, offset) = symbol.definition else { continue };
        if object.sections[section].rows.is_empty() || !described.insert((section, offset)) {
            continue;
        }
        let id = unit.add(unit.root(), gimli::DW_TAG_subprogram);
        let entry = unit.get_mut(id);
        entry.set(gimli::DW_AT_name, AttributeValue::String(bytes(&symbol.name)));
        entry.set(gimli::DW_AT_low_pc, AttributeValue::Address(address(section, offset)));
        entry.set(gimli::DW_AT_high_pc, AttributeValue::Udata(symbol.size));
    }

    let mut sections = Sections::new(Writer { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() });
    dwarf.write(&mut sections).map_err(|error| Diagnostic::internal(Span::default(), error))?;
    add_sections(object, &sections);
    Ok(())
}

/// A string cannot hold the zero that ends it.
fn bytes(text: &str) -> Vec<u8> {
    text.replace('\0', " ").into()
}

fn address(section: SectionId, offset: u64) -> Address {
    Address::Symbol { symbol: section.as_u32() as usize, addend: offset as i64 }
}

fn line_program(module: &Module, main: &SourceFile, code: &[(SectionId, &Section)]) -> LineProgram {
    let string = |text: &str| LineString::String(bytes(text));
    let has_source = module.source_files().any(|file| file.text.is_some());
    let info = |file: &SourceFile| FileInfo {
        md5: file.checksum.unwrap_or_default(),
        source: has_source.then(|| string(file.text.as_deref().unwrap_or(""))),
        ..FileInfo::default()
    };
    let (directory, name) = (string(&main.directory), string(&main.name));
    let mut program = LineProgram::new(ENCODING, LineEncoding::default(), directory, None, name, Some(info(main)));
    program.file_has_md5 = module.source_files().all(|file| file.checksum.is_some());
    program.file_has_source = has_source;
    let mut ids = FxHashMap::default();
    for file in module.source_files() {
        let directory = program.add_directory(string(&file.directory));
        ids.insert(file.number, program.add_file(string(&file.name), directory, Some(info(file))));
    }

    for &(id, section) in code {
        program.begin_sequence(Some(address(id, 0)));
        for &(offset, loc) in section.rows.iter().filter(|&&(offset, _)| offset < section.size) {
            let row = program.row();
            (row.address_offset, row.file) = (offset, ids[&loc.file]);
            (row.line, row.column, row.discriminator) = (loc.line.into(), loc.column.into(), loc.discriminator.into());
            row.is_statement = !loc.flags.contains(LocFlags::IS_NO_STATEMENT);
            row.basic_block = loc.flags.contains(LocFlags::BASIC_BLOCK);
            row.prologue_end = loc.flags.contains(LocFlags::PROLOGUE_END);
            row.epilogue_begin = loc.flags.contains(LocFlags::EPILOGUE_BEGIN);
            program.generate_row();
        }
        program.end_sequence(section.size);
    }
    program
}

fn add_sections(object: &mut Object, sections: &Sections<Writer>) {
    let mut written = Vec::new();
    let Ok(()) = sections.for_each(|name, writer| -> Result<(), std::convert::Infallible> {
        let bytes = writer.bytes.slice().to_vec();
        if !bytes.is_empty() {
            let section =
                Section { name: name.name().into(), kind: elf::SHT_PROGBITS, alignment: 1, ..Section::default() };
            written.push((name, object.sections.push(Section { size: bytes.len() as u64, bytes, ..section }), writer));
        }
        Ok(())
    });
    for &(_, id, writer) in &written {
        for &Relocation { offset, size, target, addend, .. } in &writer.relocations {
            let base = Base::Section(match target {
                RelocationTarget::Symbol(section) => SectionId::from_u32(section as u32),
                RelocationTarget::Section(name) => {
                    written.iter().find(|other| other.0 == name).expect("it is written").1
                }
            });
            let kind = if size == ENCODING.address_size { relocation::ABS64 } else { relocation::ABS32 };
            object.sections[id].fixups.push(Fixup { offset: offset as u64, kind, base, addend, span: Span::default() });
        }
    }
}
