//! A module as assembly text.

use std::fmt::Write;

use super::metadata::is_plain;
use super::{
    Attribute, Descriptor, Expr, Inst, Kind, Loc, LocFlags, Metadata, Module, Section, SourceFile, Statement, Symbol,
};
use crate::target::syntax::{self, Quoted, push_number};
use crate::target::{Features, Target};

/// The words of data on one line.
const WORDS_PER_LINE: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub text: String,
    /// By statement: the line on which it starts, counted from 0.
    pub lines: Vec<u32>,
    pub line_count: u32,
}

pub fn print(module: &Module) -> Listing {
    let text = String::with_capacity(36 * module.statements.len() + 4096);
    let mut printer = Printer { target: module.target, names_halves: names_halves(module), text, line: 0 };
    let mut lines = Vec::with_capacity(module.statements.len());
    for statement in &module.statements {
        lines.push(printer.line);
        printer.statement(&statement.kind);
        if let Some(comment) = &statement.comment {
            printer.text.extend([if matches!(statement.kind, Kind::Blank) { "\t; " } else { " ; " }, comment]);
        }
        printer.end_line();
    }
    Listing { text: printer.text, lines, line_count: printer.line }
}

/// Whether 16-bit operands are spelled as `v0.l`. Where LLVM's assembler takes that only on request, they are only if
/// the code cannot do without.
fn names_halves(module: &Module) -> bool {
    let target = module.target;
    let mut code = module.statements.iter().filter_map(Statement::inst);
    target.supports(Features::NAMED_HALVES)
        || (target.supports(Features::HALVES)
            && code.any(|inst| target.must_name_halves(&inst.instruction, inst.encoding)))
}

struct Printer {
    target: &'static Target,
    names_halves: bool,
    text: String,
    line: u32,
}

impl Printer {
    fn end_line(&mut self) {
        self.text.push('\n');
        self.line += 1;
    }

    fn write(&mut self, text: std::fmt::Arguments) {
        self.text.write_fmt(text).expect("a string takes any text");
    }

    /// Leaves its last line open.
    fn statement(&mut self, kind: &Kind) {
        match kind {
            Kind::Blank => {}
            Kind::Label(symbol) => {
                write_symbol(&mut self.text, symbol);
                self.text.push(':');
            }
            Kind::Inst(inst) => self.instruction(inst),
            Kind::Word(word) => self.bytes(4, &word.to_le_bytes()),
            Kind::File(file) => self.source_file(file),
            Kind::Loc(loc) => self.loc(loc),
            Kind::TargetId(id) => self.text.extend(["\t.amdgcn_target \"", id, "\""]),
            Kind::CodeObjectVersion(version) => {
                self.text.push_str("\t.amdhsa_code_object_version ");
                push_number(&mut self.text, *version);
            }
            Kind::Section(section) => self.section(section),
            Kind::Align { power, word: None, most: Some(most) } => {
                self.write(format_args!("\t.p2align {power}, , {most}"))
            }
            Kind::Align { power, word: Some(word), most: Some(most) } => {
                self.write(format_args!("\t.p2alignl {power}, {word:#x}, {most}"))
            }
            Kind::Align { power, word: None, .. } => {
                self.text.push_str("\t.p2align ");
                push_number(&mut self.text, (*power).into());
            }
            Kind::Align { power, word: Some(word), .. } => self.write(format_args!("\t.p2alignl {power}, {word:#x}")),
            Kind::Fill { count, width: 1, value: 0 } => self.write(format_args!("\t.zero {count}")),
            Kind::Fill { count, width, value } => self.write(format_args!("\t.fill {count}, {width}, {value:#x}")),
            Kind::Bytes { width, bytes } => self.bytes(*width, bytes),
            Kind::Value { width, value } => {
                self.text.push_str(data_directive(*width));
                write_expr(&mut self.text, value);
            }
            Kind::Attribute(symbol, attribute) => self.attribute(symbol, *attribute),
            Kind::Size(symbol, value) => self.assignment("\t.size ", symbol, value),
            Kind::Set(symbol, value) => self.assignment("\t.set ", symbol, value),
            Kind::Common { symbol, size, align } => {
                self.write(format_args!("\t.comm {}, {size}, {}", Quoted(symbol.name()), align.ilog2()));
            }
            Kind::Descriptor(descriptor) => self.descriptor(descriptor),
            Kind::Metadata(metadata) => self.metadata(metadata),
            Kind::Note(text) => self.text.extend(["\t", text]),
        }
    }

    fn instruction(&mut self, inst: &Inst) {
        self.text.push('\t');
        let spelling =
            syntax::Spelling { target: self.target, encoding: inst.encoding, forces_literal: inst.forces_literal };
        syntax::write_instruction_with_halves(
            &mut self.text,
            &inst.instruction,
            spelling,
            self.names_halves,
            &|text| {
                write_expr(text, inst.symbolic.as_deref().expect("a symbol operand has its expression"));
            },
        );
    }

    fn source_file(&mut self, file: &SourceFile) {
        self.write(format_args!("\t.file {}", file.number));
        if !file.directory.is_empty() {
            self.string(&file.directory);
        }
        self.string(&file.name);
        if let Some(checksum) = file.checksum {
            self.write(format_args!(" md5 {:#034x}", u128::from_be_bytes(checksum)));
        }
        if let Some(text) = &file.text {
            self.text.push_str(" source");
            self.string(text);
        }
    }

    /// After a space.
    fn string(&mut self, text: &str) {
        self.text.push_str(" \"");
        for byte in text.bytes() {
            match byte {
                b'"' | b'\\' => self.text.extend(['\\', byte.into()]),
                b'\n' => self.text.push_str("\\n"),
                b' '..=b'~' => self.text.push(byte.into()),
                _ => self.write(format_args!("\\{byte:03o}")),
            }
        }
        self.text.push('"');
    }

    fn loc(&mut self, loc: &Loc) {
        self.text.push_str("\t.loc");
        for number in [loc.file, loc.line, loc.column] {
            self.text.push(' ');
            push_number(&mut self.text, number);
        }
        for (flag, spelling) in LocFlags::SPELLINGS {
            if loc.flags.contains(flag) {
                self.text.extend([" ", spelling]);
            }
        }
        if loc.discriminator != 0 {
            self.write(format_args!(" discriminator {}", loc.discriminator));
        }
    }

    fn section(&mut self, section: &Section) {
        if *section == Section::TEXT {
            return self.text.push_str("\t.text");
        }
        self.write(format_args!("\t.section {}", Quoted(&section.name)));
        if let Some(attributes) = &section.attributes {
            self.text.extend([",", attributes]);
        }
    }

    fn attribute(&mut self, symbol: &Symbol, attribute: Attribute) {
        let (directive, kind) = match attribute {
            Attribute::Global => ("\t.globl ", ""),
            Attribute::Weak => ("\t.weak ", ""),
            Attribute::Local => ("\t.local ", ""),
            Attribute::Protected => ("\t.protected ", ""),
            Attribute::Hidden => ("\t.hidden ", ""),
            Attribute::Internal => ("\t.internal ", ""),
            Attribute::Function => ("\t.type ", ",@function"),
            Attribute::Object => ("\t.type ", ",@object"),
        };
        self.text.push_str(directive);
        write_symbol(&mut self.text, symbol);
        self.text.push_str(kind);
    }

    fn assignment(&mut self, directive: &str, symbol: &Symbol, value: &Expr) {
        self.text.push_str(directive);
        write_symbol(&mut self.text, symbol);
        self.text.push_str(", ");
        write_expr(&mut self.text, value);
    }

    fn bytes(&mut self, width: u8, bytes: &[u8]) {
        for (index, unit) in bytes.chunks(width.into()).enumerate() {
            if width > 1 && !index.is_multiple_of(WORDS_PER_LINE) {
                self.text.push_str(", ");
            } else {
                if index > 0 {
                    self.end_line();
                }
                self.text.push_str(data_directive(width));
            }
            if let [byte] = unit {
                self.write(format_args!("{byte:#x}"));
                continue;
            }
            // Tables are large, and `write!` is several times slower than this.
            self.text.push_str("0x");
            for nibble in unit.iter().rev().flat_map(|byte| [byte >> 4, byte & 15]) {
                self.text.push(char::from(b"0123456789abcdef"[usize::from(nibble)]));
            }
        }
    }

    fn descriptor(&mut self, descriptor: &Descriptor) {
        self.text.push_str("\t.amdhsa_kernel ");
        write_symbol(&mut self.text, &descriptor.kernel);
        self.end_line();
        for setting in &descriptor.settings {
            self.text.extend(["\t\t.amdhsa_", setting.field.name(), " "]);
            write_expr(&mut self.text, &setting.value);
            self.end_line();
        }
        self.text.push_str("\t.end_amdhsa_kernel");
    }

    fn metadata(&mut self, metadata: &Metadata) {
        for line in ["\t.amdgpu_metadata", "---"] {
            self.text.push_str(line);
            self.end_line();
        }
        self.yaml(metadata, 0);
        self.text.push_str("...");
        self.end_line();
        self.text.push_str("\t.end_amdgpu_metadata");
    }

    /// Writes a node in block style, from a line that is already `indent` columns in.
    fn yaml(&mut self, node: &Metadata, indent: usize) {
        let pad = |text: &mut String, columns: usize| text.extend(std::iter::repeat_n(' ', columns));
        match node {
            Metadata::List(items) if !items.is_empty() => {
                for (index, item) in items.iter().enumerate() {
                    pad(&mut self.text, if index == 0 { 0 } else { indent });
                    self.text.push_str("- ");
                    self.yaml(item, indent + 2);
                }
                return;
            }
            Metadata::Map(entries) if !entries.is_empty() => {
                for (index, (key, value)) in entries.iter().enumerate() {
                    pad(&mut self.text, if index == 0 { 0 } else { indent });
                    self.text.extend([key, ":"]);
                    if !value.items().is_empty() || matches!(value, Metadata::Map(inner) if !inner.is_empty()) {
                        self.end_line();
                        pad(&mut self.text, indent + 2);
                    } else {
                        self.text.push(' ');
                    }
                    self.yaml(value, indent + 2);
                }
                return;
            }
            Metadata::List(_) => self.text.push_str("[]"),
            Metadata::Map(_) => self.text.push_str("{}"),
            Metadata::Missing => {}
            Metadata::Boolean(truth) => self.text.push_str(if *truth { "true" } else { "false" }),
            Metadata::Integer(number) => write_number(&mut self.text, *number),
            Metadata::Word(word) => self.text.push_str(word),
            Metadata::Quoted(text) => self.yaml_string(text),
        }
        self.end_line();
    }

    fn yaml_string(&mut self, text: &str) {
        // Words with spaces and stars, such as `unsigned int*`, need only quotes.
        let is_phrase = text.contains([' ', '*']) && text.chars().all(|c| is_plain(c) || c == ' ' || c == '*');
        if is_phrase && text.starts_with(|first: char| first.is_ascii_alphabetic()) && !text.ends_with(' ') {
            return self.text.extend(["\"", text, "\""]);
        }
        // Quotes alone would not keep the reader from seeing a number or a boolean.
        self.text.push_str("!str \"");
        for character in text.chars() {
            match u32::from(character) {
                _ if is_plain(character) => self.text.push(character),
                code @ ..0x100 => self.write(format_args!("\\x{code:02x}")),
                code => self.write(format_args!("\\U{code:08x}")),
            }
        }
        self.text.push('"');
    }
}

fn data_directive(width: u8) -> &'static str {
    match width {
        1 => "\t.byte ",
        2 => "\t.short ",
        4 => "\t.long ",
        _ => "\t.quad ",
    }
}

fn write_symbol(out: &mut String, symbol: &Symbol) {
    _ = write!(out, "{}", Quoted(symbol.name()));
}

fn write_number(out: &mut String, number: i64) {
    match u32::try_from(number) {
        Ok(small) => push_number(out, small),
        Err(_) => _ = write!(out, "{number}"),
    }
}

fn write_expr(out: &mut String, expr: &Expr) {
    match expr {
        Expr::Number(number) => write_number(out, *number),
        Expr::Symbol(symbol, relocation) => {
            write_symbol(out, symbol);
            if let Some(relocation) = relocation {
                out.extend(["@", relocation.kind.name(), if relocation.is_high { "@hi" } else { "@lo" }]);
            }
        }
        Expr::Binary(operator, parts) => {
            write_operand(out, &parts[0]);
            out.push_str(operator.spelling());
            write_operand(out, &parts[1]);
        }
        Expr::Call(builtin, parts) => {
            out.push_str(builtin.name());
            for (index, part) in parts.iter().enumerate() {
                out.push_str(if index == 0 { "(" } else { ", " });
                write_expr(out, part);
            }
            out.push(')');
        }
    }
}

fn write_operand(out: &mut String, expr: &Expr) {
    if matches!(expr, Expr::Binary(..)) {
        out.push('(');
        write_expr(out, expr);
        out.push(')');
    } else {
        write_expr(out, expr);
    }
}
