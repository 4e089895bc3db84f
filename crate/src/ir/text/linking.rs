//! The directives for the linker and the runtime: symbols, aliases, and metadata that is only passed on.

use std::fmt::Write;

use super::directives::{Directive, parse_symbol, write_quoted, write_symbol};
use super::file::Symbols;
use super::print::write_list;
use super::statement::Source;
use crate::diagnostic::Diagnostic;
use crate::ir::{Alias, Binding, CodeObject, External, Kernel, Program, Properties};
use crate::ir::{PropertyKey, PropertyType, PropertyValue, SymbolInfo, Visibility};

pub fn write_symbol_info(out: &mut String, symbol: &SymbolInfo) {
    out.push_str(match symbol.binding {
        Binding::Global => "",
        Binding::Weak => "  .weak\n",
        Binding::Common => "  .common\n",
        Binding::Local => "  .local\n",
    });
    out.push_str(match symbol.visibility {
        Visibility::Preemptible if symbol.binding != Binding::Local => "  .preemptible\n",
        Visibility::Hidden => "  .hidden\n",
        _ => "",
    });
    for (directive, name) in [("  .section ", &symbol.section), ("  .comdat ", &symbol.comdat)] {
        if let Some(name) = name {
            out.push_str(directive);
            write_symbol(out, name);
            out.push('\n');
        }
    }
    if let Some(align) = symbol.align {
        _ = writeln!(out, "  .align {align}");
    }
}

pub fn write_properties(out: &mut String, properties: &Properties) {
    for property in properties.iter() {
        out.extend(["  .property ", property.key.name()]);
        if property.value != PropertyValue::True {
            out.push_str(", ");
        }
        match &property.value {
            PropertyValue::True => {}
            PropertyValue::Number(number) => _ = write!(out, "{number}"),
            PropertyValue::Numbers(numbers) => write_list(out, numbers, |out, number| _ = write!(out, "{number}")),
            PropertyValue::Text(text) => write_quoted(out, text),
        }
        out.push('\n');
    }
}

/// The items `object`, `external` and `alias`.
pub fn write_object(out: &mut String, program: &Program) {
    let object = &program.object;
    if object.version != CodeObject::default().version || !object.printf_formats.is_empty() {
        _ = writeln!(out, "\nobject\n  .version {}", object.version);
    }
    for format in &object.printf_formats {
        out.push_str("  .printf ");
        write_quoted(out, format);
        out.push('\n');
    }
    let heading = |out: &mut String, keyword: &str, name: &str, symbol: &SymbolInfo| {
        out.extend(["\n", keyword, " "]);
        write_symbol(out, name);
        out.push('\n');
        write_symbol_info(out, symbol);
    };
    for external in &object.externals {
        heading(out, "external", &external.name, &external.symbol);
    }
    for alias in &object.aliases {
        heading(out, "alias", &alias.name, &alias.symbol);
        out.push_str("  .target ");
        write_symbol(out, &program.symbols[alias.target.index()]);
        _ = writeln!(out, ", {}", alias.offset);
    }
}

impl Directive<'_> {
    fn text(&self, index: usize) -> Result<String, Diagnostic> {
        parse_symbol(self.source, self.item(index)?)
    }

    /// Whether it is a directive of binding or visibility.
    fn apply_to_name(&self, symbol: &mut SymbolInfo) -> bool {
        match self.name {
            ".local" => symbol.binding = Binding::Local,
            ".weak" => symbol.binding = Binding::Weak,
            ".hidden" => symbol.visibility = Visibility::Hidden,
            ".preemptible" => symbol.visibility = Visibility::Preemptible,
            _ => return false,
        }
        true
    }

    /// Whether it is a directive that code and data have in common.
    pub(super) fn apply_to_definition(&self, symbol: &mut SymbolInfo) -> Result<bool, Diagnostic> {
        match self.name {
            ".section" => symbol.section = Some(self.text(0)?),
            ".comdat" => symbol.comdat = Some(self.text(0)?),
            _ => return Ok(self.apply_to_name(symbol)),
        }
        Ok(true)
    }

    /// A property of an argument belongs to the last `.argument`.
    pub(super) fn apply_property(&self, kernel: &mut Kernel) -> Result<(), Diagnostic> {
        let name = self.item(0)?;
        let Some(&key) = PropertyKey::ALL.iter().find(|key| key.name() == name) else {
            let names: Vec<_> = PropertyKey::ALL.iter().map(|key| key.name()).collect();
            return Err(self.unknown(name, &names.join(", ")));
        };
        let number = |index| self.number(index, 0..=u32::MAX.into()).map(|number| number as u32);
        let (value, count) = match key.value_type() {
            PropertyType::True => (PropertyValue::True, 0),
            PropertyType::Number => (PropertyValue::Number(number(1)?), 1),
            PropertyType::Numbers(count) => {
                (PropertyValue::Numbers((1..=count).map(number).collect::<Result<_, _>>()?), count)
            }
            PropertyType::OneOf(texts) if !texts.contains(&self.text(1)?.as_str()) => {
                return Err(self.unknown(self.item(1)?, &texts.join(", ")));
            }
            PropertyType::Text | PropertyType::OneOf(_) => (PropertyValue::Text(self.text(1)?), 1),
        };
        self.check_count(1 + count)?;
        match kernel.arguments.last_mut() {
            _ if !key.is_of_argument() => kernel.properties.set(key, value),
            Some(argument) => argument.properties.set(key, value),
            None => {
                let message = format!("`{name}` is a property of an argument");
                return Err(self.source.error(self.line, message, "put it after that argument's `.argument`"));
            }
        }
        Ok(())
    }
}

pub fn parse_object(source: Source, lines: &[&str], object: &mut CodeObject) -> Result<(), Diagnostic> {
    for line in lines {
        let directive = Directive::new(source, line)?;
        match directive.name {
            ".version" => object.version = directive.number(0, 5..=6)? as u8,
            ".printf" => object.printf_formats.push(directive.text(0)?),
            name => return Err(directive.unknown(name, ".version, .printf")),
        }
    }
    Ok(())
}

pub fn parse_external(source: Source, name: String, lines: &[&str]) -> Result<External, Diagnostic> {
    let mut symbol = SymbolInfo::default();
    for line in lines {
        let directive = Directive::new(source, line)?;
        if directive.name == ".local" || !directive.apply_to_name(&mut symbol) {
            return Err(directive.unknown(directive.name, ".weak, .hidden, .preemptible"));
        }
    }
    Ok(External { name, symbol })
}

/// `item` starts with the heading.
pub fn parse_alias(source: Source, name: String, item: &[&str], symbols: &mut Symbols) -> Result<Alias, Diagnostic> {
    let (mut symbol, mut place) = (SymbolInfo::default(), None);
    for line in &item[1..] {
        let directive = Directive::new(source, line)?;
        if directive.name == ".target" {
            place = Some((symbols.intern(&directive.text(0)?), directive.number(1, i64::MIN..=i64::MAX)?));
        } else if !directive.apply_to_name(&mut symbol) {
            return Err(directive.unknown(directive.name, ".target, .local, .weak, .hidden, .preemptible"));
        }
    }
    let (target, offset) =
        place.ok_or_else(|| source.error(item[0], "the alias has no target", "add `.target NAME, OFFSET`"))?;
    Ok(Alias { name, symbol, target, offset })
}
