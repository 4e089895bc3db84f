//! An object for the linker: its comdat groups, its sections, their relocations, and its symbols, in that order.

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;
use object::elf;
use object::write::elf::{Rel, SectionHeader};

use super::file::{self, Part, Symbols, encoder};
use super::{Base, Definition, Fixup, Object, SectionId, Symbol, SymbolId};
use crate::diagnostic::Diagnostic;
use crate::mc::RelocationKind;
use crate::mc::binary::relocation;

pub fn write(mut object: Object) -> Result<Vec<u8>, Diagnostic> {
    let mut groups: BTreeMap<String, Vec<SectionId>> = BTreeMap::new();
    let (mut is_base, mut is_named) = (SecondaryMap::<SectionId, bool>::new(), SecondaryMap::<SymbolId, bool>::new());
    for id in object.sections.keys() {
        let mut fixups = std::mem::take(&mut object.sections[id].fixups);
        for fixup in &mut fixups {
            prefer_section(&object, fixup);
            match fixup.base {
                Base::Section(section) => is_base[section] = true,
                Base::Symbol(symbol) => is_named[symbol] = true,
            }
        }
        let section = &mut object.sections[id];
        section.fixups = fixups;
        if let Some(name) = &section.comdat {
            section.flags |= elf::SHF_GROUP;
            groups.entry(name.clone()).or_default().push(id);
        }
    }
    let index_of = |section: SectionId| 1 + groups.len() as u32 + section.as_u32();
    let relocated: Vec<SectionId> =
        object.sections.keys().filter(|&id| !object.sections[id].fixups.is_empty()).collect();
    let first_relocations = 1 + (groups.len() + object.sections.len()) as u32;
    let table_index = first_relocations + relocated.len() as u32;

    // A group is known by a symbol, which may be one that serves for nothing else.
    let mut by_name: rustc_hash::FxHashMap<_, _> =
        object.symbols.iter().map(|(id, symbol)| (symbol.name.clone(), id)).collect();
    let mut own_symbols = rustc_hash::FxHashMap::default();
    for (index, (name, members)) in (1..).zip(&groups) {
        let new = || {
            let id = object.symbols.push(Symbol { definition: Definition::At(members[0], 0), ..Symbol::new(name) });
            own_symbols.insert(id, index);
            id
        };
        is_named[*by_name.entry(name.clone()).or_insert_with(new)] = true;
    }

    let mut table = Symbols::new();
    let locate = |section| (index_of(section), 0);
    let (mut section_symbols, mut symbols) = (SecondaryMap::new(), SecondaryMap::new());
    for id in object.sections.keys().filter(|&id| is_base[id]) {
        let symbol = Symbol { definition: Definition::At(id, 0), kind: elf::STT_SECTION, ..Symbol::new("") };
        section_symbols[id] = table.add(&symbol, elf::STB_LOCAL, locate);
    }
    for are_local in [true, false] {
        for (id, symbol) in object.symbols.iter().filter(|&(id, symbol)| is_named[id] || !symbol.is_temporary()) {
            if (symbol.binding() == elf::STB_LOCAL) == are_local {
                let locate = |section| own_symbols.get(&id).map_or(locate(section), |&group| (group, 0));
                symbols[id] = table.add(symbol, symbol.binding(), locate);
            }
        }
    }

    let mut parts = Vec::new();
    for (name, members) in &groups {
        let mut words = vec![elf::GRP_COMDAT.0];
        for &member in members {
            words.push(index_of(member));
            words.extend(relocated.binary_search(&member).ok().map(|position| first_relocations + position as u32));
        }
        let header = SectionHeader {
            sh_link: table_index,
            sh_info: symbols[by_name[name]],
            ..encoder().comdat_section_header()
        };
        parts.push(Part::new(".group", header, words.into_iter().flat_map(u32::to_le_bytes).collect()));
    }
    parts.extend(object.sections.values_mut().map(Part::of));
    for id in relocated {
        let (section, mut bytes) = (&object.sections[id], Vec::new());
        for fixup in &section.fixups {
            let r_sym = match fixup.base {
                Base::Section(section) => section_symbols[section],
                Base::Symbol(symbol) => symbols[symbol],
            };
            let entry = Rel { r_offset: fixup.offset, r_sym, r_type: fixup.kind, r_addend: fixup.addend };
            encoder().relocation(&mut bytes, true, &entry);
        }
        let sh_flags = elf::SHF_INFO_LINK | (section.flags & elf::SHF_GROUP);
        let header = SectionHeader {
            sh_flags,
            sh_link: table_index,
            sh_info: index_of(id),
            ..encoder().relocation_section_header(true)
        };
        parts.push(Part::new(&format!(".rela{}", section.name), header, bytes));
    }
    table.append_to(&mut parts);
    file::write(&object, elf::ET_REL, parts, &[])
}

/// A local symbol gives way to its section, unless it needs an entry in the GOT or the linker may move it within that.
fn prefer_section(object: &Object, fixup: &mut Fixup) {
    let Base::Symbol(id) = fixup.base else { return };
    let symbol = &object.symbols[id];
    let uses_got =
        relocation::spelling(fixup.kind).is_some_and(|spelling| spelling.kind == RelocationKind::GotRelative);
    if let Definition::At(section, offset) = symbol.definition
        && symbol.binding() == elf::STB_LOCAL
        && !uses_got
        && !object.sections[section].flags.contains(elf::SHF_MERGE)
    {
        (fixup.base, fixup.addend) = (Base::Section(section), fixup.addend.wrapping_add(offset as i64));
    }
}
