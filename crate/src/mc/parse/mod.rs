//! The assembly reader. It takes what LLVM's assembler takes, for the instructions that the opcode table has.
//!
//! It works a line at a time. `lines` takes off the comments, `macros` repeats, expands and skips lines, and each line
//! that is left becomes statements. As in the assembler, an expression over numbers and over symbols that have been set
//! to numbers is evaluated where it stands, so such symbols can be set again, and can stand in any operand.
//!
//! `recognise` tells machine code from other text, `listing` reads the lines that only a disassembler writes, `words`
//! decodes the instructions that are spelled as data, and `complete` adds the labels and functions that a listing or
//! a pasted loop lacks.

mod complete;
mod cursor;
mod data;
mod directive;
mod expression;
mod instruction;
mod lines;
mod listing;
mod macros;
mod operand;
mod predefined;
mod recognise;
mod source;
mod words;
mod yaml;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::recognise::is_assembly;

pub use self::complete::FRAGMENT;
use self::cursor::Cursor;
use self::lines::{Line, Lines};
use self::listing::Listing;
use self::macros::Expander;
use self::predefined::Predefined;
use super::{Contents, Descriptor, Kind, Module, Section, Statement, Symbol};
use crate::diagnostic::{Diagnostic, Span};
use crate::target::Target;
use crate::{limits, paste};

type Parsed<T = ()> = Result<T, Diagnostic>;

/// Reads a whole file of assembly, and checks that each instruction can be encoded.
pub fn parse(source: &str) -> Result<Module, Diagnostic> {
    let lines = Lines::within(source, recognise::device_part(source, None)?);
    let mut module = Parser::new(source, lines, Target::DEFAULT, true).module(None)?;
    complete::label_branches(&mut module, true)?;
    Ok(module)
}

/// Reads machine code in any text that people have it in: assembly, a listing, or a piece of either, also as a chat or
/// a web page wraps it. `target` is the GPU of a text that names none, and the choice among those of a bundle.
pub fn read(source: &str, target: Option<&'static Target>) -> Result<Module, Diagnostic> {
    let read = |source: &str| read_unwrapped(source, target).map_err(|fault| vec![fault]);
    let unwrap =
        |source: &str| paste::read_code(source, recognise::is_code, read).map_err(|mut faults| faults.swap_remove(0));
    unwrap(source).or_else(|fault| recognise::without_decoration(source).map_or(Err(fault), |plain| unwrap(&plain)))
}

/// A text that names no GPU is for the first that has all its instructions. If none has, the fault is that of the first
/// GPU for which it reads furthest.
fn read_unwrapped(source: &str, wanted: Option<&'static Target>) -> Parsed<Module> {
    let lines = Lines::within(source, recognise::device_part(source, wanted)?);
    let first = wanted.unwrap_or(Target::DEFAULT);
    read_for(source, lines.clone(), first).or_else(|mut fault| {
        let is_open = wanted.is_none() && !lines.clone().any(|line| line.code.starts_with(".amdgcn_target"));
        for other in Target::all().iter().filter(|&&other| is_open && other != first) {
            match read_for(source, lines.clone(), other) {
                Ok(module) => return Ok(module),
                Err(later)
                    if source
                        .get(fault.span.start as usize..later.span.start as usize)
                        .is_some_and(|passed| passed.contains('\n')) =>
                {
                    fault = later
                }
                Err(_) => {}
            }
        }
        Err(fault)
    })
}

fn read_for<'a>(source: &'a str, lines: Lines<'a>, target: &'static Target) -> Parsed<Module> {
    let is_listing = listing::is_listing(lines.clone());
    let parser = Parser::new(source, lines, target, true);
    let mut module = parser.module(is_listing.then(Listing::default))?;
    if is_listing {
        complete::complete_listing(&mut module);
    } else {
        words::decode(&mut module)?;
        let is_whole = module.descriptors().next().is_some();
        complete::label_branches(&mut module, is_whole)?;
    }
    complete::complete_fragment(&mut module);
    Ok(module)
}

/// Reads code whose registers are yet to be chosen, as that of inline assembly is. Whether the operands suit an
/// encoding is left to the caller.
pub fn parse_fragment(source: &str, target: &'static Target) -> Result<Module, Diagnostic> {
    Parser::new(source, Lines::within(source, 0..source.len()), target, false).module(None)
}

struct Parser<'a> {
    source: &'a str,
    lines: Lines<'a>,
    expander: Expander<'a>,
    target: &'static Target,
    checks_encodings: bool,
    statements: Vec<Statement>,
    section: Section,
    contents: Contents,
    /// By the name of each section that has been given some.
    attributes_of: FxHashMap<String, String>,
    /// Those that `.pushsection` left.
    outer_sections: Vec<Section>,
    /// The symbols that are set to a number so far.
    numbers: FxHashMap<Symbol, i64>,
    /// The labels and the symbols that are set so far.
    defined: FxHashSet<Symbol>,
    /// How often each label that is only a number, as in `1:`, has been defined.
    numbered_labels: FxHashMap<u64, u32>,
    /// Between `.amdhsa_kernel` and its end.
    open_descriptor: Option<(Descriptor, Span)>,
    predefined: Predefined,
}

impl<'a> Parser<'a> {
    fn new(source: &'a str, lines: Lines<'a>, target: &'static Target, checks_encodings: bool) -> Self {
        Self {
            source,
            lines,
            expander: Expander::default(),
            target,
            checks_encodings,
            statements: Vec::new(),
            section: Section::TEXT,
            contents: Contents::Code,
            attributes_of: FxHashMap::default(),
            outer_sections: Vec::new(),
            numbers: FxHashMap::default(),
            defined: FxHashSet::default(),
            numbered_labels: FxHashMap::default(),
            open_descriptor: None,
            predefined: Predefined::default(),
        }
    }

    fn module(mut self, mut listing: Option<Listing>) -> Parsed<Module> {
        while let Some(line) = self.next_line() {
            let parsed = match &mut listing {
                Some(listing) => self.listing_line(listing, &line),
                None => self.line(&line),
            };
            parsed.map_err(|fault| self.blame_wave_size(fault))?;
            if self.statements.len() > limits::STATEMENTS {
                return Err(limits::too_many_statements(line.span));
            }
        }
        self.expander.finish()?;
        if let Some((_, span)) = self.open_descriptor {
            return Err(Diagnostic::error(span, "this descriptor never ends", "add `.end_amdhsa_kernel`"));
        }
        Ok(Module { target: self.target, statements: self.statements })
    }

    fn next_line(&mut self) -> Option<Line<'a>> {
        self.expander.next_line().or_else(|| self.lines.next())
    }

    fn line(&mut self, line: &Line) -> Parsed {
        let cursor = &mut Cursor::new(line);
        if self.conditional(cursor)? || self.expander.is_skipping() {
            return Ok(());
        }
        let first = self.statements.len();
        if line.code.is_empty() && self.open_descriptor.is_none() {
            self.push(Kind::Blank, line.span);
        }
        while !cursor.is_at_end() {
            self.statement(cursor)?;
        }
        if let Some(last) = self.statements[first..].last_mut() {
            last.comment = line.comment.map(Into::into);
        }
        Ok(())
    }

    /// Reads a label, or else the rest of the line.
    fn statement(&mut self, cursor: &mut Cursor) -> Parsed {
        let start = *cursor;
        let Some(name) = cursor.name() else {
            return Err(cursor.error("a label, a directive or an instruction is missing here", "correct the line"));
        };
        let span = cursor.span_from(start);
        if cursor.eat(":") {
            let symbol = match name.parse() {
                Ok(number) if !start.is_at("\"") => self.new_numbered_label(number),
                _ => Symbol::from(&*name),
            };
            self.defined.insert(symbol.clone());
            self.push(Kind::Label(symbol), span);
            return Ok(());
        }
        let first = self.statements.len();
        if cursor.eat("=") {
            self.assignment(Symbol::from(&*name), span, cursor)?;
        } else if self.expander.has_macro(&name) {
            self.expander.invoke(&name, cursor)?;
        } else if name.starts_with('.') {
            self.directive(&name, start, cursor)?;
        } else {
            self.instruction(&name, start, cursor)?;
        }
        self.label_here(first, span);
        if cursor.is_at_end() { Ok(()) } else { Err(cursor.error("the line should end here", "remove the rest of it")) }
    }

    fn push(&mut self, kind: Kind, span: Span) {
        self.statements.push(Statement { kind, comment: None, span });
    }

    fn assignment(&mut self, symbol: Symbol, span: Span, cursor: &mut Cursor) -> Parsed {
        let value = self.expression(cursor)?;
        if self.set_predefined(symbol.name(), &value) {
            return Ok(());
        }
        match value.number() {
            Some(number) => self.numbers.insert(symbol.clone(), number),
            None => self.numbers.remove(&symbol),
        };
        self.defined.insert(symbol.clone());
        self.push(Kind::Set(symbol, value), span);
        Ok(())
    }

    fn new_numbered_label(&mut self, number: u64) -> Symbol {
        *self.numbered_labels.entry(number).or_default() += 1;
        self.numbered_label(number, false)
    }

    /// The latest label of this number, as `1b` means, or the next, as `1f` does.
    fn numbered_label(&self, number: u64, is_next: bool) -> Symbol {
        let instance = self.numbered_labels.get(&number).copied().unwrap_or(0) + u32::from(is_next);
        Symbol::from(&*format!(".L{number}.{instance}"))
    }
}
