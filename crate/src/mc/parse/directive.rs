//! Directives for the target, sections, symbols, descriptors and metadata.

use super::cursor::Cursor;
use super::lines::Line;
use super::{Parsed, Parser, yaml};
use crate::diagnostic::{Diagnostic, Span};
use crate::mc::descriptor::wave64_refusal;
use crate::mc::{Attribute, Contents, Descriptor, Field, Kind, Section, Setting, Symbol};
use crate::target::Target;

/// Directives for debuggers and the linker. So are all that start with `.cfi_`.
const NOTES: [&str; 5] = [".ident", ".file", ".addrsig", ".addrsig_sym", ".cg_profile"];

impl Parser<'_> {
    /// `start` is before the directive's name, and `cursor` after it.
    pub(super) fn directive<'t>(&mut self, name: &str, start: Cursor<'t>, cursor: &mut Cursor<'t>) -> Parsed {
        let span = cursor.span_from(start);
        if self.open_descriptor.is_some() {
            return self.descriptor_directive(name, span, cursor);
        }
        let kind = match name {
            ".amdgcn_target" => self.target_id(cursor)?,
            ".amdhsa_code_object_version" => Kind::CodeObjectVersion(self.bounded(cursor, u32::MAX.into())? as u32),
            ".text" | ".rodata" | ".data" | ".bss" => {
                self.enter(Section { name: name.to_owned().into(), attributes: None })
            }
            ".section" => self.section(cursor)?,
            ".pushsection" => {
                self.outer_sections.push(self.section.clone());
                self.section(cursor)?
            }
            ".popsection" => {
                let outer = self.outer_sections.pop();
                self.enter(outer.ok_or_else(|| start.error("no section has been pushed", "remove this line"))?)
            }
            ".globl" | ".global" => return self.attribute(Attribute::Global, span, cursor),
            ".weak" => return self.attribute(Attribute::Weak, span, cursor),
            ".local" => return self.attribute(Attribute::Local, span, cursor),
            ".protected" => return self.attribute(Attribute::Protected, span, cursor),
            ".hidden" => return self.attribute(Attribute::Hidden, span, cursor),
            ".internal" => return self.attribute(Attribute::Internal, span, cursor),
            ".type" => symbol_type(start, cursor)?,
            ".size" => Kind::Size(symbol(cursor)?, self.expression(cursor)?),
            ".set" | ".equ" | ".equiv" => {
                let before = *cursor;
                let symbol = symbol(cursor)?;
                return self.assignment(symbol, cursor.span_from(before), cursor);
            }
            ".comm" | ".lcomm" => {
                let (symbol, size) = (symbol(cursor)?, self.bounded(cursor, i64::MAX)? as u64);
                // On this target the alignment is given as a power of two.
                let align = if cursor.eat(",") { 1 << self.bounded(cursor, 32)? } else { 16 };
                Kind::Common { symbol, size, align }
            }
            ".amdhsa_kernel" => {
                let before = *cursor;
                let descriptor = Descriptor { kernel: symbol(cursor)?, settings: Vec::new() };
                self.open_descriptor = Some((descriptor, cursor.span_from(before)));
                return Ok(());
            }
            ".amdgpu_metadata" => self.metadata(span)?,
            ".file" if !cursor.is_at("\"") => self.source_file(cursor)?,
            ".loc" => self.loc(cursor)?,
            ".macro" => return self.define_macro(cursor),
            ".exitm" => return self.leave_macro(start),
            ".warning" | ".print" => note(start, cursor),
            ".include" | ".incbin" | ".altmacro" => {
                let message = format!("unknown directive `{name}`: Regatta reads one file, with plain macros");
                let remedy =
                    format!("give what `llvm-mc -triple={} -mcpu={} FILE` prints", self.target.triple, self.target);
                return Err(Diagnostic::error(span, message, remedy));
            }
            ".purgem" => {
                self.forget_macro(cursor);
                return Ok(());
            }
            ".rept" | ".rep" => return self.repeat(cursor),
            ".irp" | ".irpc" => return self.repeat_over(name == ".irpc", cursor),
            ".error" | ".err" => return Err(start.error("the assembly stops here on purpose", "see what it says")),
            ".uleb128" | ".sleb128" if self.contents == Contents::Unloaded => note(start, cursor),
            _ if name.starts_with(".cfi_") || NOTES.contains(&name) => note(start, cursor),
            _ if name.starts_with(".amdhsa_") => {
                let message = "a kernel's directive outside a kernel";
                return Err(Diagnostic::error(span, message, "add `.amdhsa_kernel NAME`"));
            }
            _ => return self.data_directive(name, span, cursor),
        };
        self.push(kind, span);
        Ok(())
    }

    /// An integer from 0 to `max`.
    pub(super) fn bounded(&self, cursor: &mut Cursor, max: i64) -> Parsed<i64> {
        let start = *cursor;
        let value = self.integer(cursor)?;
        if !(0..=max).contains(&value) {
            return Err(cursor.error_from(start, format!("{value} is not in 0 to {max}"), "correct it"));
        }
        Ok(value)
    }

    fn target_id(&mut self, cursor: &mut Cursor) -> Parsed<Kind> {
        let start = *cursor;
        let id = cursor.name().unwrap_or_default();
        self.target = Target::by_id(&id).ok_or_else(|| {
            let known: Vec<&str> = Target::all().iter().map(|target| target.name).collect();
            start.error(
                format!("this is code for another GPU, {}", Target::name_in_id(&id)),
                &format!("compile with -mcpu={}", known.join(" or ")),
            )
        })?;
        if !id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-:+_.".contains(&byte)) {
            return Err(start.error("this is not the name of a target", "write it as llc does"));
        }
        Ok(Kind::TargetId(id.into()))
    }

    fn section(&mut self, cursor: &mut Cursor) -> Parsed<Kind> {
        // Without quotes, a section's name may hold more than a symbol's, as `.note.GNU-stack` does.
        let length = cursor.rest().find([',', ' ', '\t']).unwrap_or(cursor.rest().len());
        let name = if cursor.is_at("\"") { cursor.name() } else { Some(cursor.advance(length).into()) };
        let name = name.filter(|name| !name.is_empty()).ok_or_else(|| cursor.error("a name is missing", "add it"))?;
        let attributes = if cursor.eat(",") { Some(cursor.take_rest().to_owned().into()) } else { None };
        Ok(self.enter(Section { name: name.into_owned().into(), attributes }))
    }

    fn enter(&mut self, mut section: Section) -> Kind {
        // A section that is entered again keeps the attributes that it was given.
        match self.attributes_of.get(&*section.name) {
            Some(attributes) if section.attributes.is_none() => section.attributes = Some(attributes.clone().into()),
            _ => self
                .attributes_of
                .extend(section.attributes.iter().map(|own| (section.name.to_string(), own.to_string()))),
        }
        self.contents = section.contents();
        self.section = section.clone();
        Kind::Section(section)
    }

    fn attribute(&mut self, attribute: Attribute, span: Span, cursor: &mut Cursor) -> Parsed {
        loop {
            self.push(Kind::Attribute(symbol(cursor)?, attribute), span);
            if cursor.is_at_end() {
                return Ok(());
            }
        }
    }

    fn descriptor_directive(&mut self, name: &str, span: Span, cursor: &mut Cursor) -> Parsed {
        let (mut descriptor, whole) = self.open_descriptor.take().expect("a descriptor is open");
        if name == ".end_amdhsa_kernel" {
            self.push(Kind::Descriptor(descriptor), whole);
            return Ok(());
        }
        let Some(&field) = Field::ALL.iter().find(|field| name.strip_prefix(".amdhsa_") == Some(field.name())) else {
            let message = format!("Regatta does not model the directive `{name}` in a kernel's descriptor");
            return Err(Diagnostic::error(span, message, "check its spelling, and that it is meant for this GPU"));
        };
        if !field.exists(self.target) {
            let message = format!("a descriptor for {} has no `{name}`", self.target);
            return Err(Diagnostic::error(span, message, "remove it, or name the GPU that the code is for"));
        }
        if descriptor.get(field).is_some() {
            return Err(Diagnostic::error(span, format!("`{name}` is given twice"), "remove one of the two"));
        }
        let start = *cursor;
        let value = self.expression(cursor)?;
        if field == Field::Wave32 && value.number() == Some(0) {
            return Err(wave64_refusal(self.target, span));
        }
        descriptor.settings.push(Setting { field, value, span: cursor.span_from(start) });
        self.open_descriptor = Some((descriptor, whole));
        Ok(())
    }

    /// Wave64 code fails at its first lane mask, long before the descriptor that gives the reason.
    pub(super) fn blame_wave_size(&mut self, fault: Diagnostic) -> Diagnostic {
        let asks_for_64 =
            |line: &Line| line.code.strip_prefix(".amdhsa_wavefront_size32").is_some_and(|rest| rest.trim() == "0");
        let line = if Field::Wave32.exists(self.target) { self.lines.find(asks_for_64) } else { None };
        line.map_or(fault, |line| wave64_refusal(self.target, line.span))
    }

    fn metadata(&mut self, span: Span) -> Parsed<Kind> {
        let text = self.lines.raw_until(".end_amdgpu_metadata");
        let text =
            text.ok_or_else(|| Diagnostic::error(span, "the metadata never ends", "add `.end_amdgpu_metadata`"))?;
        yaml::parse(text).map(Kind::Metadata).map_err(|rest| {
            let start = rest.as_ptr() as usize - self.source.as_ptr() as usize;
            let span = Span::new(start, start + rest.find(['\n', '\r']).unwrap_or(rest.len()));
            Diagnostic::error(span, "the metadata cannot be read from here on", "write it as plain YAML, as llc does")
        })
    }
}

/// A name, and the comma after it if there is one.
fn symbol(cursor: &mut Cursor) -> Parsed<Symbol> {
    let name = cursor.name().ok_or_else(|| cursor.error("a name is missing", "add the name"))?;
    cursor.eat(",");
    Ok(Symbol::from(&*name))
}

fn symbol_type<'t>(start: Cursor<'t>, cursor: &mut Cursor<'t>) -> Parsed<Kind> {
    let symbol = symbol(cursor)?;
    Ok(match cursor.take_rest().trim_matches(['@', '%', '#', '"']) {
        "function" | "STT_FUNC" => Kind::Attribute(symbol, Attribute::Function),
        "object" | "STT_OBJECT" => Kind::Attribute(symbol, Attribute::Object),
        _ => note(start, cursor),
    })
}

fn note<'t>(start: Cursor<'t>, cursor: &mut Cursor<'t>) -> Kind {
    cursor.take_rest();
    Kind::Note(start.rest().into())
}
