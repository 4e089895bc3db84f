//! The assembly reader: text to instructions, data and kernel descriptors, laid out and linked.

mod descriptor;
mod directive;
mod expression;
mod instruction;
mod yaml;

use rustc_hash::FxHashMap;

pub use descriptor::{Kernel, Parameter};

use self::expression::{Relocation, Symbol, Symbols};
use super::memory::{Region, region_base};
use crate::diagnostic::{Diagnostic, Span};
use crate::target::{Arg, Class, Instruction, hazard};

/// The first regions of memory, in this order.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    Code,
    Constants,
    Data,
    /// The global offset table.
    Got,
    /// Gives each undefined symbol an address that nothing can use.
    Undefined,
}

impl Section {
    const NAMES: [&str; 5] =
        ["the code", "the constant data", "the global variables", "the global offset table", "an undefined symbol"];

    /// Aligned for any variable, unlike a buffer's.
    fn base(self) -> u64 {
        region_base(self as usize).next_multiple_of(1 << 32)
    }
}

pub struct Statement {
    /// Symbols are resolved: a label is the index of its statement.
    pub inst: Instruction,
    pub address: u64,
    pub size: u32,
    pub span: Span,
}

pub struct Program {
    pub code: Vec<Statement>,
    pub regions: Vec<Region>,
    pub kernels: Vec<Kernel>,
    /// Whether the target allows page faults to replay memory accesses.
    pub xnack: bool,
    /// How far back a hazard can lie in this code.
    pub longest_reach: u8,
    undefined: Vec<String>,
}

impl Program {
    /// The index of the statement at an address.
    pub fn statement_at(&self, address: u64) -> Option<usize> {
        self.code.binary_search_by_key(&address, |statement| statement.address).ok()
    }

    pub fn undefined_symbol_at(&self, address: u64) -> Option<&str> {
        let index = usize::try_from(address.checked_sub(Section::Undefined.base())?).ok()?;
        self.undefined.get(index).map(String::as_str)
    }
}

/// Whether a text is assembly, as opposed to either kind of IR.
pub fn is_assembly(text: &str) -> bool {
    let mut words = lines(text).filter_map(|line| line.split_ascii_whitespace().next());
    words
        .find(|word| !word.starts_with([';', '/', '#']))
        .is_some_and(|word| word.starts_with('.') || word.ends_with(':'))
        && lines(text).any(|line| line.starts_with(".amdhsa_") || line.starts_with(".amdgcn_target"))
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.trim_start_matches('\u{feff}').split('\n').flat_map(|line| line.split('\r')).map(str::trim_ascii)
}

pub fn read(source: &str) -> Result<Program, Diagnostic> {
    let mut reader = Reader { source, section: Some(Section::Code), xnack: true, ..Reader::default() };
    let mut lines = lines(source);
    while let Some(line) = lines.next() {
        let statement = reader.take_labels(without_comment(line))?;
        if let Some(number) = octal_number(statement) {
            let message = format!("`{number}` is octal to the assembler, and the simulator does not read octal");
            return Err(reader.error(number, message, "write it in decimal without the leading 0, or in hexadecimal"));
        }
        let (name, rest) = statement.split_once([' ', '\t']).unwrap_or((statement, &statement[statement.len()..]));
        match name {
            "" => {}
            ".amdgpu_metadata" => {
                let end = lines.find(|line| line.starts_with(".end_amdgpu_metadata"));
                let end =
                    end.ok_or_else(|| reader.error(name, "the metadata never ends", "add `.end_amdgpu_metadata`"))?;
                reader.metadata = Some(&source[reader.span(line).end as usize..reader.span(end).start as usize]);
            }
            _ if name.starts_with('.') => reader.directive(name, rest.trim_ascii())?,
            _ => reader.instruction(statement, name, rest.trim_ascii())?,
        }
    }
    reader.link()
}

fn without_comment(line: &str) -> &str {
    let (bytes, mut at) = (line.as_bytes(), 0);
    while at < bytes.len() {
        match bytes[at] {
            b'"' => at += quoted_length(&line[at..]).unwrap_or(1),
            b';' => break,
            b'/' if bytes.get(at + 1) == Some(&b'/') => break,
            b'#' if at == 0 => break,
            _ => at += 1,
        }
    }
    line[..at].trim_ascii_end()
}

/// The first integer outside quotes that a leading zero gives another value.
fn octal_number(statement: &str) -> Option<&str> {
    let code = &statement[..statement.find('"').unwrap_or(statement.len())];
    code.match_indices('0').find_map(|(at, _)| {
        let is_inside_word = match code.as_bytes()[..at] {
            [.., b'0'..=b'9' | b'.', b'e' | b'E', b'+' | b'-'] => true,
            [.., before] => is_symbol_byte(before),
            [] => false,
        };
        let (word, _) = (!is_inside_word).then(|| split_symbol(&code[at..]))??;
        word.parse::<u64>().is_ok_and(|value| value > 7).then_some(word)
    })
}

/// The length of the quoted string that the text starts with.
fn quoted_length(text: &str) -> Option<usize> {
    let mut is_escaped = false;
    let is_end = |byte| {
        let ends = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        ends
    };
    Some(text.strip_prefix('"')?.bytes().position(is_end)? + 2)
}

fn is_symbol_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | 128..)
}

/// Splits off the symbol that the text starts with, less its quotes.
fn split_symbol(text: &str) -> Option<(&str, &str)> {
    if let Some(length) = quoted_length(text) {
        return Some((&text[1..length - 1], &text[length..]));
    }
    let length = text.bytes().position(|byte| !is_symbol_byte(byte)).unwrap_or(text.len());
    (length > 0).then(|| text.split_at(length))
}

/// A value that has to wait until every symbol is known.
enum Fixup<'a> {
    Operand { statement: usize, index: usize, text: &'a str },
    Data { section: Section, offset: usize, size: usize, text: &'a str },
}

#[derive(Default)]
struct Reader<'a> {
    source: &'a str,
    /// `None` in sections that are not loaded, such as debug information.
    section: Option<Section>,
    code: Vec<Statement>,
    code_bytes: u64,
    data: [Vec<u8>; Section::NAMES.len()],
    symbols: Symbols<'a>,
    fixups: Vec<Fixup<'a>>,
    /// Each kernel's name and its directives.
    descriptors: Vec<(&'a str, Vec<(&'a str, &'a str)>)>,
    metadata: Option<&'a str>,
    xnack: bool,
}

impl<'a> Reader<'a> {
    fn span(&self, part: &str) -> Span {
        let start = part.as_ptr() as usize - self.source.as_ptr() as usize;
        Span::new(start, start + part.len())
    }

    /// `part` is a slice of the source.
    fn error(&self, part: &str, message: impl Into<String>, remedy: &str) -> Diagnostic {
        Diagnostic::error(self.span(part), message, remedy)
    }

    fn address(&self, section: Section) -> u64 {
        section.base()
            + if section == Section::Code { self.code_bytes } else { self.data[section as usize].len() as u64 }
    }

    fn take_labels(&mut self, mut line: &'a str) -> Result<&'a str, Diagnostic> {
        while let Some((name, rest)) = split_symbol(line)
            && let Some(rest) = rest.strip_prefix(':')
        {
            self.define_label(name)?;
            line = rest.trim_ascii_start();
        }
        Ok(line)
    }

    fn define_label(&mut self, name: &'a str) -> Result<(), Diagnostic> {
        let address = self.section.map_or(0, |section| self.address(section));
        self.define(name, Symbol::Value(address as i64))
    }

    /// Operands are evaluated at the end, so even `.set` cannot give a name a second value.
    fn define(&mut self, name: &'a str, symbol: Symbol<'a>) -> Result<(), Diagnostic> {
        match self.symbols.table.insert(name, symbol) {
            Some(_) => Err(self.error(name, format!("`{name}` is defined twice"), "rename one of the two")),
            None => Ok(()),
        }
    }

    fn evaluate(&mut self, text: &'a str) -> Result<(i64, Option<Relocation>), Diagnostic> {
        self.symbols.evaluate(text).map_err(|message| self.error(text, message, "correct the expression"))
    }

    /// The value of an expression in which every symbol is defined.
    fn constant(&mut self, text: &'a str) -> Result<i64, Diagnostic> {
        self.symbols.allow_undefined = false;
        Ok(self.evaluate(text)?.0)
    }

    fn link(mut self) -> Result<Program, Diagnostic> {
        let mut got_entries = FxHashMap::default();
        for fixup in std::mem::take(&mut self.fixups) {
            match fixup {
                Fixup::Data { section, offset, size, text } => {
                    self.symbols.allow_undefined = true;
                    let bytes = self.evaluate(text)?.0.to_le_bytes();
                    self.data[section as usize][offset..][..size].copy_from_slice(&bytes[..size]);
                }
                Fixup::Operand { statement, index, text } => {
                    let value = match self.code[statement].inst.slots().nth(index) {
                        Some(slot) if slot.class == Class::Label => self.branch_target(statement, text)?,
                        _ => self.literal(statement, text, &mut got_entries)?,
                    };
                    self.code[statement].inst.args[index] = Arg::Imm(value);
                }
            }
        }
        let kernels = self.kernels()?;
        let sections = [Section::Code, Section::Constants, Section::Data, Section::Got, Section::Undefined];
        let regions = sections.into_iter().zip(self.data).map(|(section, bytes)| Region {
            name: Section::NAMES[section as usize].into(),
            base: section.base(),
            bytes,
            is_writable: section == Section::Data,
        });
        let undefined = self.symbols.undefined.iter().map(|&name| name.into()).collect();
        let longest_reach = self.code.iter().map(|statement| hazard::reach(statement.inst.op)).max().unwrap_or(0);
        Ok(Program {
            code: self.code,
            regions: regions.collect(),
            kernels,
            xnack: self.xnack,
            longest_reach,
            undefined,
        })
    }

    /// The index of the first statement from a label on.
    fn statement_of(&mut self, label: &'a str, address: i64) -> Result<usize, Diagnostic> {
        if !(Section::Code.base()..=self.address(Section::Code)).contains(&(address as u64)) {
            return Err(self.error(label, format!("`{label}` is not a label in the code"), "define it under `.text`"));
        }
        Ok(self.code.partition_point(|statement| statement.address < address as u64))
    }

    fn branch_target(&mut self, statement: usize, label: &'a str) -> Result<i64, Diagnostic> {
        let address = self.constant(label)?;
        let target = self.statement_of(label, address)?;
        if i16::try_from((address - self.code[statement].address as i64 - 4) / 4).is_err() {
            return Err(self.error(label, "the branch is too far for its 16-bit offset", "jump with s_setpc_b64"));
        }
        Ok(target as i64)
    }

    fn literal(&mut self, statement: usize, text: &'a str, got: &mut FxHashMap<i64, u64>) -> Result<i64, Diagnostic> {
        self.symbols.allow_undefined = text.contains('@');
        let (mut value, relocation) = self.evaluate(text)?;
        let relocation = relocation.unwrap_or_default();
        if let Some(symbol) = relocation.through_got {
            let entry = *got.entry(symbol).or_insert_with(|| {
                self.data[Section::Got as usize].extend(symbol.to_le_bytes());
                self.address(Section::Got) - 8
            });
            value = value.wrapping_sub(symbol).wrapping_add(entry as i64);
        }
        if relocation.is_relative {
            value = value.wrapping_sub(self.code[statement].address as i64 + 4);
        }
        Ok((if relocation.is_high { value >> 32 } else { value } as i32).into())
    }
}
