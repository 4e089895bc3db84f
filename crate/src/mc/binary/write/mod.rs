//! From a module to a code object.
//!
//! `assemble` turns statements into an [`Object`]: sections of bytes, symbols and relocations. `debug_info` adds a line
//! table to it. `relocatable` writes that as it is, and `link` makes a loadable object of it. Both end in `file`.
//!
//! Wherever the formats leave a choice, it is made as llvm-mc and ld.lld make it, so that the result can be held to
//! theirs byte for byte.

mod assemble;
mod debug_info;
mod file;
mod link;
mod relocatable;
mod sections;

use cranelift_entity::{PrimaryMap, entity_impl};
use object::elf::{self, RelocationType, SectionFlags, SectionType, SymbolBind, SymbolType, SymbolVisibility};

use crate::diagnostic::{Diagnostic, Span};
use crate::mc::{Loc, Module};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linking {
    /// For the linker, as an assembler writes it.
    Relocatable,
    /// For the runtime.
    Loadable,
}

/// Of the module's debug information, only its `.file` and `.loc` directives go into the object.
pub fn write(module: &Module, linking: Linking) -> Result<Vec<u8>, Diagnostic> {
    let mut object = assemble::assemble(module)?;
    debug_info::add(&mut object, module)?;
    match linking {
        Linking::Relocatable => relocatable::write(object),
        Linking::Loadable => link::link(object),
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct SectionId(u32);
entity_impl!(SectionId);

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct SymbolId(u32);
entity_impl!(SymbolId);

struct Object {
    version: u32,
    /// The GPU and its settings, as the header has them.
    flags: u32,
    sections: PrimaryMap<SectionId, Section>,
    /// In the order in which the module first names them.
    symbols: PrimaryMap<SymbolId, Symbol>,
}

#[derive(Default)]
struct Section {
    name: String,
    kind: SectionType,
    flags: SectionFlags,
    alignment: u64,
    entry_size: u64,
    /// The name of the sections that a linker keeps or drops together.
    comdat: Option<String>,
    size: u64,
    /// Empty if the section stores none.
    bytes: Vec<u8>,
    fixups: Vec<Fixup>,
    /// The rows of its line table, by offset.
    rows: Vec<(u64, Loc)>,
}

struct Symbol {
    name: String,
    definition: Definition,
    size: u64,
    kind: SymbolType,
    /// `None` until a directive says: then it is local if defined, and else global.
    binding: Option<SymbolBind>,
    visibility: SymbolVisibility,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Definition {
    Undefined,
    Absolute(u64),
    Common { alignment: u64 },
    At(SectionId, u64),
}

/// A relocation.
#[derive(Clone, Copy)]
struct Fixup {
    offset: u64,
    kind: RelocationType,
    base: Base,
    addend: i64,
    span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Base {
    Symbol(SymbolId),
    Section(SectionId),
}

impl Section {
    fn is_loaded(&self) -> bool {
        self.flags.contains(elf::SHF_ALLOC)
    }

    /// Sets the bytes of a relocation to as many of a value's.
    fn patch(&mut self, offset: u64, width: usize, value: u64) {
        self.bytes[offset as usize..][..width].copy_from_slice(&value.to_le_bytes()[..width]);
    }
}

impl Symbol {
    fn new(name: &str) -> Self {
        let (definition, kind, visibility) = (Definition::Undefined, elf::STT_NOTYPE, elf::STV_DEFAULT);
        Self { name: name.into(), definition, size: 0, kind, binding: None, visibility }
    }

    fn binding(&self) -> SymbolBind {
        match self.definition {
            Definition::Undefined => {
                self.binding.filter(|&binding| binding == elf::STB_WEAK).unwrap_or(elf::STB_GLOBAL)
            }
            Definition::Common { .. } => self.binding.unwrap_or(elf::STB_GLOBAL),
            _ => self.binding.unwrap_or(elf::STB_LOCAL),
        }
    }

    /// Whether it is the assembler's own, which a symbol table leaves out.
    fn is_temporary(&self) -> bool {
        self.name.starts_with(".L") && self.binding.is_none()
    }
}

/// Whether a section is `family`, or one that the linker merges into it.
fn is_within(name: &str, family: &str) -> bool {
    name.strip_prefix(family).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}
