//! What `.section` says of a section: its name implies some things, and its attributes add others.

use object::elf::{self, SectionFlags};

use super::{Section, is_within};
use crate::mc::{self, Contents};
use crate::target::syntax::{parse_integer, split_outside_brackets};

/// Directives with the same one mean the same section.
#[derive(PartialEq, Eq, Hash)]
pub struct Identity {
    name: String,
    comdat: Option<String>,
    /// What follows `unique`.
    number: Option<i64>,
}

/// The attributes are `"FLAGS",@TYPE[,ENTRY SIZE][,LINKED SYMBOL][,GROUP,comdat][,unique,NUMBER]`.
pub fn describe(section: &mc::Section) -> (Identity, Section) {
    let name = &*section.name;
    let attributes = section.attributes.as_deref().filter(|attributes| !attributes.starts_with('#')).unwrap_or("");
    let mut fields =
        split_outside_brackets(attributes, |byte| byte == b',').map(|field| field.trim().trim_matches('"'));
    let (letters, written_kind) =
        (fields.next().unwrap_or(""), fields.next().unwrap_or("").trim_start_matches(['@', '%']));
    let mut field_for = |letter: char| letters.contains(letter).then(|| fields.next()).flatten();
    let entry_size = field_for('M').and_then(parse_integer).unwrap_or(0) as u64;
    field_for('o');
    let comdat = field_for('G').map(String::from);
    let number = fields.skip_while(|&field| field != "unique").nth(1).and_then(parse_integer);

    let mut flags = match section.contents() {
        Contents::Code => elf::SHF_ALLOC | elf::SHF_EXECINSTR,
        Contents::Constants => elf::SHF_ALLOC,
        Contents::Data => elf::SHF_ALLOC | elf::SHF_WRITE,
        Contents::Unloaded => SectionFlags(0),
    };
    let others = [('M', elf::SHF_MERGE), ('S', elf::SHF_STRINGS), ('R', elf::SHF_GNU_RETAIN), ('e', elf::SHF_EXCLUDE)];
    for (_, flag) in others.into_iter().filter(|&(letter, _)| letters.contains(letter)) {
        flags |= flag;
    }
    let kinds = [
        ("nobits", ".bss", elf::SHT_NOBITS),
        ("init_array", ".init_array", elf::SHT_INIT_ARRAY),
        ("fini_array", ".fini_array", elf::SHT_FINI_ARRAY),
        ("preinit_array", ".preinit_array", elf::SHT_PREINIT_ARRAY),
        ("note", ".note", elf::SHT_NOTE),
    ];
    let is_it = |&(word, family, _): &(&str, &str, _)| {
        word == written_kind || (written_kind.is_empty() && is_within(name, family))
    };
    let kind = kinds.into_iter().find(is_it).map_or(elf::SHT_PROGBITS, |(.., kind)| kind);
    let identity = Identity { name: name.into(), comdat: comdat.clone(), number };
    (identity, Section { name: name.into(), kind, flags, alignment: 1, entry_size, comdat, ..Section::default() })
}
