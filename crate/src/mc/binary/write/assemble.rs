//! The assembler. Every statement's size is known, so one pass places them all and a second fills in their bytes.

use cranelift_entity::PrimaryMap;
use object::elf::{self, RelocationType};
use rustc_hash::FxHashMap;

use super::sections::{self, Identity};
use super::{Base, Definition, Fixup, Object, Section, SectionId, Symbol, SymbolId};
use crate::diagnostic::{Diagnostic, Span};
use crate::limits;
use crate::mc::addresses::WORD_BYTES;
use crate::mc::binary::descriptor::{self, ENTRY_OFFSET};
use crate::mc::binary::{DESCRIPTOR_SUFFIX, VERSIONS, metadata, relocation};
use crate::mc::layout::padding;
use crate::mc::{
    self, Attribute, Descriptor, Expr, Inst, KernelSetup, Kind, Layout, LocFlags, Module, Operator, Statement,
};

/// Bounds the recursion through symbols that are defined by one another.
const MAX_DEPTH: u32 = 512;

struct Assembler<'a> {
    module: &'a Module,
    object: Object,
    sections: FxHashMap<Identity, SectionId>,
    symbols: FxHashMap<String, SymbolId>,
    /// The symbols that `.set` defines, until they are evaluated.
    pending: FxHashMap<SymbolId, &'a Expr>,
    /// Those that `.set` made another name for a symbol.
    aliases: Vec<(SymbolId, SymbolId)>,
    placed_bytes: u64,
    /// What the latest `.loc` said.
    is_statement: bool,
}

/// Where a statement goes.
#[derive(Clone, Copy)]
struct Place {
    section: SectionId,
    offset: u64,
    size: u64,
}

/// What an expression comes to: a number, or the address of a symbol plus a number.
#[derive(Clone, Copy)]
struct Value {
    symbol: Option<SymbolId>,
    addend: i64,
}

type Fallible<T = ()> = Result<T, String>;

pub fn assemble(module: &Module) -> Result<Object, Diagnostic> {
    // It also finds symbols that are defined twice.
    let mut layout = Layout::new(module, |_| 0)?;
    let id = module.kinds().find_map(|kind| if let Kind::TargetId(id) = kind { Some(&**id) } else { None });
    let flags = module.target.elf_flags(id.unwrap_or(module.target.name));
    let object = Object { version: *VERSIONS.end(), flags, sections: PrimaryMap::new(), symbols: PrimaryMap::new() };
    let (sections, symbols, pending, aliases) = Default::default();
    let mut assembler =
        Assembler { module, object, sections, symbols, pending, aliases, placed_bytes: 0, is_statement: true };
    let at = |statement: &Statement| {
        let span = statement.span;
        move |message: String| Diagnostic::error(span, message, "correct it, or write assembly and give that to LLVM")
    };

    let mut places = Vec::with_capacity(module.statements.len());
    let mut current = assembler.section(&mc::Section::TEXT);
    for statement in &module.statements {
        if let Kind::Section(section) = &statement.kind {
            current = assembler.section(section);
        }
        places.push(match current {
            Some(section) => Some(assembler.place(&statement.kind, section).map_err(at(statement))?),
            None => assembler.declare(&statement.kind).map(|()| None).map_err(at(statement))?,
        });
    }
    for section in assembler.object.sections.values_mut().filter(|section| section.kind != elf::SHT_NOBITS) {
        section.bytes.resize(section.size as usize, 0);
    }
    for (statement, place) in module.statements.iter().zip(places) {
        match (&statement.kind, place) {
            (Kind::Descriptor(descriptor), Some(place)) => {
                let setup = KernelSetup::new(descriptor, statement.span, &mut layout)?;
                assembler.descriptor(descriptor, &setup, place, statement.span)
            }
            (Kind::Set(symbol, _), _) => assembler.symbol_value(assembler.symbols[symbol.name()], 0).map(drop),
            (Kind::Size(symbol, size), _) => assembler.size(symbol, size),
            (_, Some(place)) => assembler.fill(statement, place),
            (_, None) => Ok(()),
        }
        .map_err(at(statement))?;
    }
    Ok(assembler.finish())
}

impl<'a> Assembler<'a> {
    /// `None` for debug information, which refers to things that only LLVM's assembler makes.
    fn section(&mut self, section: &mc::Section) -> Option<SectionId> {
        if section.name.starts_with(".debug_") && section.contents() == mc::Contents::Unloaded {
            return None;
        }
        let (identity, mut new) = sections::describe(section);
        if *section == mc::Section::TEXT {
            new.alignment = WORD_BYTES;
        }
        Some(*self.sections.entry(identity).or_insert_with(|| self.object.sections.push(new)))
    }

    fn symbol(&mut self, name: &str) -> SymbolId {
        if let Some(&id) = self.symbols.get(name) {
            return id;
        }
        let id = self.object.symbols.push(Symbol::new(name));
        self.symbols.insert(name.into(), id);
        id
    }

    fn symbol_mut(&mut self, name: &str) -> &mut Symbol {
        let id = self.symbol(name);
        &mut self.object.symbols[id]
    }

    fn mention(&mut self, expr: &Expr) {
        match expr {
            Expr::Number(_) => {}
            Expr::Symbol(symbol, _) => _ = self.symbol(symbol.name()),
            Expr::Binary(_, parts) => parts.iter().for_each(|part| self.mention(part)),
            Expr::Call(_, parts) => parts.iter().for_each(|part| self.mention(part)),
        }
    }

    /// The statements that mean the same in any section.
    fn declare(&mut self, kind: &'a Kind) -> Fallible {
        match kind {
            &Kind::CodeObjectVersion(version) if VERSIONS.contains(&version) => self.object.version = version,
            Kind::CodeObjectVersion(_) => {
                return Err(format!(
                    "Regatta writes code objects of versions {} to {}",
                    VERSIONS.start(),
                    VERSIONS.end()
                ));
            }
            Kind::Attribute(symbol, attribute) => {
                let symbol = self.symbol_mut(symbol.name());
                match attribute {
                    Attribute::Global => symbol.binding = Some(elf::STB_GLOBAL),
                    Attribute::Weak => symbol.binding = Some(elf::STB_WEAK),
                    Attribute::Local => symbol.binding = Some(elf::STB_LOCAL),
                    Attribute::Protected => symbol.visibility = elf::STV_PROTECTED,
                    Attribute::Hidden => symbol.visibility = elf::STV_HIDDEN,
                    Attribute::Internal => symbol.visibility = elf::STV_INTERNAL,
                    Attribute::Function => symbol.kind = elf::STT_FUNC,
                    Attribute::Object => symbol.kind = elf::STT_OBJECT,
                }
            }
            Kind::Set(symbol, value) => {
                self.mention(value);
                let id = self.symbol(symbol.name());
                self.pending.entry(id).or_insert(value);
            }
            &Kind::Common { ref symbol, size, align } => {
                let symbol = self.symbol_mut(symbol.name());
                (symbol.definition, symbol.size, symbol.kind) =
                    (Definition::Common { alignment: align }, size, elf::STT_OBJECT);
            }
            Kind::Metadata(metadata) => {
                let bytes = metadata::note(metadata);
                let note =
                    Section { name: ".note".into(), kind: elf::SHT_NOTE, flags: elf::SHF_ALLOC, ..Section::default() };
                self.object.sections.push(Section { alignment: WORD_BYTES, size: bytes.len() as u64, bytes, ..note });
            }
            _ => {}
        }
        Ok(())
    }

    fn place(&mut self, kind: &'a Kind, id: SectionId) -> Fallible<Place> {
        let offset = self.object.sections[id].size;
        let here = Definition::At(id, offset);
        let size = match kind {
            Kind::Inst(inst) => {
                inst.symbolic.iter().for_each(|expr| self.mention(expr));
                inst.size(self.module.target).into()
            }
            Kind::Word(_) => WORD_BYTES,
            &Kind::Align { power, most, .. } => {
                let section = &mut self.object.sections[id];
                section.alignment = section.alignment.max(1 << power);
                padding(offset, power, most)
            }
            Kind::Fill { count, width, .. } => count.saturating_mul((*width).into()),
            Kind::Bytes { bytes, .. } => bytes.len() as u64,
            Kind::Value { width, value } => {
                self.mention(value);
                (*width).into()
            }
            Kind::Label(symbol) => {
                self.symbol_mut(symbol.name()).definition = here;
                0
            }
            &Kind::Loc(mut loc) => {
                // A row says for itself what `.loc` leaves to the one before.
                if loc.flags.intersects(LocFlags::IS_STATEMENT | LocFlags::IS_NO_STATEMENT) {
                    self.is_statement = loc.flags.contains(LocFlags::IS_STATEMENT);
                }
                loc.flags.set(LocFlags::IS_NO_STATEMENT, !self.is_statement);
                self.object.sections[id].rows.push((offset, loc));
                0
            }
            Kind::Descriptor(descriptor) => {
                self.symbol(descriptor.kernel.name());
                let symbol = self.symbol_mut(&[descriptor.kernel.name(), DESCRIPTOR_SUFFIX].concat());
                if std::mem::replace(&mut symbol.definition, here) != Definition::Undefined {
                    return Err(format!("`{}` is defined twice", symbol.name));
                }
                Descriptor::BYTES
            }
            _ => self.declare(kind).map(|()| 0)?,
        };
        self.placed_bytes = self.placed_bytes.saturating_add(size);
        if self.placed_bytes > limits::WRITTEN_BYTES {
            return Err(format!("the code object grows past the limit of {} MiB", limits::WRITTEN_BYTES >> 20));
        }
        self.object.sections[id].size += size;
        Ok(Place { section: id, offset, size })
    }

    fn fill(&mut self, statement: &Statement, place: Place) -> Fallible {
        let is_code = self.object.sections[place.section].flags.contains(elf::SHF_EXECINSTR);
        let mut bytes = Vec::new();
        match &statement.kind {
            Kind::Inst(inst) => {
                let symbolic = self.operand(inst, place, statement.span)?;
                mc::encode(self.module.target, inst, symbolic, &mut bytes)?;
            }
            Kind::Word(word) | Kind::Align { word: Some(word), .. } => bytes.extend(word.to_le_bytes()),
            Kind::Align { word: None, .. } if is_code => {
                bytes.resize((place.size % WORD_BYTES) as usize, 0);
                bytes.extend(self.module.target.nop_word().to_le_bytes().repeat((place.size / WORD_BYTES) as usize));
            }
            &Kind::Fill { width, value, .. } => bytes.extend(&value.to_le_bytes()[..width.into()]),
            Kind::Bytes { bytes: known, .. } => bytes.extend(known),
            Kind::Value { value, .. } => bytes.extend(self.datum(value, place, statement.span)?.to_le_bytes()),
            _ => {}
        }
        self.store(place, &bytes)
    }

    /// Repeats or cuts a pattern to fit a place.
    fn store(&mut self, place: Place, pattern: &[u8]) -> Fallible {
        let section = &mut self.object.sections[place.section];
        if section.kind == elf::SHT_NOBITS {
            let is_zero = section.fixups.is_empty() && pattern.iter().all(|&byte| byte == 0);
            return if is_zero { Ok(()) } else { Err(format!("the section {} can hold only zeros", section.name)) };
        }
        let bytes = &mut section.bytes[place.offset as usize..][..place.size as usize];
        for (byte, value) in bytes.iter_mut().zip(pattern.iter().cycle()) {
            *byte = *value;
        }
        Ok(())
    }

    fn descriptor(&mut self, descriptor: &Descriptor, setup: &KernelSetup, place: Place, span: Span) -> Fallible {
        let name = descriptor.kernel.name();
        let (kernel, own) = (self.symbol(name), self.symbol(&[name, DESCRIPTOR_SUFFIX].concat()));
        let symbols = &mut self.object.symbols;
        (symbols[own].binding, symbols[own].visibility) = (symbols[kernel].binding, symbols[kernel].visibility);
        (symbols[own].kind, symbols[own].size) = (elf::STT_OBJECT, Descriptor::BYTES);
        // The distance to it must be known once the object is linked.
        if symbols[kernel].visibility == elf::STV_DEFAULT {
            symbols[kernel].visibility = elf::STV_PROTECTED;
        }
        let field = Place { offset: place.offset + ENTRY_OFFSET, ..place };
        self.relocate(field, relocation::REL64, Value { symbol: Some(kernel), addend: ENTRY_OFFSET as i64 }, span)?;
        self.store(place, &descriptor::encode(setup, self.module.target)?)
    }

    fn size(&mut self, symbol: &mc::Symbol, size: &Expr) -> Fallible {
        let size = self.value(size, 0).and_then(|value| self.number(value))?;
        self.symbol_mut(symbol.name()).size = size as u64;
        Ok(())
    }

    /// The value of an instruction's symbol operand, as the encoder takes it.
    fn operand(&mut self, inst: &Inst, place: Place, span: Span) -> Fallible<i64> {
        let Some(expr) = inst.symbolic.as_deref() else { return Ok(0) };
        let value = self.value(expr, 0)?;
        if inst.instruction.op.is_branch() {
            return match self.address(value) {
                Some((section, offset)) if section == place.section => Ok(offset.wrapping_sub(place.offset as i64)),
                _ => Err("a branch leads to no label of its own section".into()),
            };
        }
        let literal = Place { offset: place.offset + WORD_BYTES, ..place };
        match (expr.relocated(), self.address(value)) {
            (Some((_, spelling)), _) => self.relocate(literal, relocation::type_of(spelling), value, span),
            // A label alone stands for the distance to it.
            (None, Some((section, offset))) if section == place.section => {
                Ok(offset.wrapping_sub(literal.offset as i64))
            }
            (None, _) => self.number(value),
        }
    }

    fn datum(&mut self, expr: &Expr, place: Place, span: Span) -> Fallible<i64> {
        let (absolute, relative) = match place.size {
            4 => (relocation::ABS32, relocation::REL32),
            8 => (relocation::ABS64, relocation::REL64),
            _ => return self.value(expr, 0).and_then(|value| self.number(value)),
        };
        // The distance from this section to another is left to the linker.
        if let Expr::Binary(Operator::Subtract, parts) = expr
            && let (to, from) = (self.value(&parts[0], 0)?, self.value(&parts[1], 0)?)
            && let Some((section, offset)) = self.address(from)
            && section == place.section
            && self.address(to).is_none_or(|(section, _)| section != place.section)
        {
            let addend = to.addend.wrapping_add(place.offset as i64).wrapping_sub(offset);
            return self.relocate(place, relative, Value { addend, ..to }, span);
        }
        let value = self.value(expr, 0)?;
        self.relocate(
            place,
            expr.relocated().map_or(absolute, |(_, spelling)| relocation::type_of(spelling)),
            value,
            span,
        )
    }

    /// Gives what the place holds until it is linked.
    fn relocate(&mut self, place: Place, kind: RelocationType, value: Value, span: Span) -> Fallible<i64> {
        let Some(id) = value.symbol else {
            return match relocation::spelling(kind) {
                Some(mc::Relocation { kind: mc::RelocationKind::Absolute, is_high }) => {
                    Ok(value.addend >> if is_high { 32 } else { 0 })
                }
                None if matches!(kind, relocation::ABS32 | relocation::ABS64) => Ok(value.addend),
                _ => Err("there is no distance from here to a number".into()),
            };
        };
        let symbol = &self.object.symbols[id];
        if symbol.is_temporary() && symbol.definition == Definition::Undefined {
            return Err(format!("`{}` is not defined", symbol.name));
        }
        let fixup = Fixup { offset: place.offset, kind, base: Base::Symbol(id), addend: value.addend, span };
        self.object.sections[place.section].fixups.push(fixup);
        Ok(0)
    }

    fn address(&self, value: Value) -> Option<(SectionId, i64)> {
        let Definition::At(section, offset) = self.object.symbols[value.symbol?].definition else { return None };
        Some((section, value.addend.wrapping_add(offset as i64)))
    }

    fn number(&self, value: Value) -> Fallible<i64> {
        let Some(id) = value.symbol else { return Ok(value.addend) };
        let Symbol { name, definition, .. } = &self.object.symbols[id];
        Err(match definition {
            Definition::Undefined => format!("`{name}` is not defined"),
            _ => format!("`{name}` is an address, and a number is needed here"),
        })
    }

    fn value(&mut self, expr: &Expr, depth: u32) -> Fallible<Value> {
        if depth > MAX_DEPTH {
            return Err(format!("an expression is circular, or nests more than {MAX_DEPTH} deep"));
        }
        let addend = match expr {
            &Expr::Number(number) => number,
            Expr::Symbol(symbol, _) => {
                let id = self.symbol(symbol.name());
                return self.symbol_value(id, depth);
            }
            Expr::Binary(operator, parts) => {
                let (left, right) = (self.value(&parts[0], depth + 1)?, self.value(&parts[1], depth + 1)?);
                match (operator, self.address(left), self.address(right)) {
                    (Operator::Subtract, Some(to), Some(from)) if to.0 == from.0 => to.1.wrapping_sub(from.1),
                    (Operator::Add | Operator::Subtract, ..) if right.symbol.is_none() => {
                        return Ok(Value { addend: operator.apply(left.addend, right.addend)?, ..left });
                    }
                    (Operator::Add, ..) => {
                        return Ok(Value { addend: self.number(left)?.wrapping_add(right.addend), ..right });
                    }
                    _ => operator.apply(self.number(left)?, self.number(right)?)?,
                }
            }
            Expr::Call(builtin, parts) => {
                let mut arguments = Vec::new();
                for part in parts {
                    arguments.push(self.value(part, depth + 1).and_then(|value| self.number(value))?);
                }
                builtin.apply(self.module.target, &arguments)?
            }
        };
        Ok(Value { symbol: None, addend })
    }

    fn symbol_value(&mut self, id: SymbolId, depth: u32) -> Fallible<Value> {
        if let Some(&expr) = self.pending.get(&id) {
            let value = self.value(expr, depth + 1)?;
            self.object.symbols[id].definition = match self.address(value) {
                Some((section, offset)) => Definition::At(section, offset as u64),
                None => Definition::Absolute(self.number(value)? as u64),
            };
            self.pending.remove(&id);
            self.aliases.extend(value.symbol.map(|original| (id, original)));
        }
        Ok(match self.object.symbols[id].definition {
            Definition::Absolute(number) => Value { symbol: None, addend: number as i64 },
            _ => Value { symbol: Some(id), addend: 0 },
        })
    }

    fn finish(mut self) -> Object {
        let symbols = &mut self.object.symbols;
        // A symbol that is set again and again keeps its last value.
        for kind in self.module.kinds() {
            if let Kind::Set(symbol, Expr::Number(number)) = kind {
                symbols[self.symbols[symbol.name()]].definition = Definition::Absolute(*number as u64);
            }
        }
        for (alias, original) in self.aliases {
            if symbols[alias].kind == elf::STT_NOTYPE {
                symbols[alias].kind = symbols[original].kind;
            }
            if symbols[alias].size == 0 {
                symbols[alias].size = symbols[original].size;
            }
        }
        self.object
    }
}
