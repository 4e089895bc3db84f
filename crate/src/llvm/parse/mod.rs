//! A parser for whole modules of LLVM IR, from clang 15 on.
//!
//! It checks types, names and dominance, so that later stages can rely on them. It stops at the first malformed
//! construct, but goes on after one that is merely unsupported, so that all of those are listed together.

mod attributes;
mod body;
mod calls;
mod constants;
mod constrained;
mod cursor;
mod debug;
mod foreign;
mod globals;
mod ignored;
mod instructions;
mod intrinsics;
mod lexer;
mod linkage;
mod memory;
mod metadata;
mod outline;
mod processor;
mod runtime;
mod scopes;
mod signature;
mod switch;
mod symbols;
mod types;

use std::ops::Range;

use memchr::memmem;
use rustc_hash::FxHashMap;

pub use self::lexer::unescape_text;
use self::lexer::{Kind, Token};
pub use self::outline::{Outline, PART_BYTES, Part};
use super::{Function, Module, Origin, Type};
use crate::diagnostic::{Diagnostic, Span};
use crate::target::Target;

/// Why a construct was abandoned. The diagnostic is already in `Parser::errors`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stop {
    Malformed,
    Unsupported,
}

type Parsed<T> = Result<T, Stop>;

struct Parser<'a> {
    /// The text up to the end of the device module.
    source: &'a str,
    token: Token<'a>,
    previous_end: u32,
    depth: usize,
    errors: Vec<Diagnostic>,
    module: Module<'a>,
    /// The function being read. Outside functions it holds the constants of an initialiser.
    function: Function,
    body: body::Body<'a>,
    named_types: FxHashMap<&'a str, types::NamedType>,
    recent_types: Vec<(&'a str, Type)>,
    symbols: symbols::Symbols<'a>,
    groups: attributes::Groups<'a>,
    metadata: metadata::Metadata,
    debug: debug::DebugInfo,
    linking: linkage::Linking,
    /// The target intrinsics that are called.
    targets: Vec<Function>,
    is_selectable: fn(&str) -> bool,
    choice: processor::Choice,
    waves: Option<processor::Waves>,
    is_for_newer_gpu: bool,
    /// Calls of target intrinsics that cannot be selected, with the functions that make them.
    unknown_calls: Vec<(usize, Token<'a>)>,
    /// The first constrained operation that needs rounding to nearest, and leaves the mode open.
    needs_nearest: Option<Span>,
    sets_rounding: bool,
    initialised_bytes: u64,
    part: Part,
}

/// `is_selectable` tells which `llvm.amdgcn.*` intrinsics the later stages know, so that the others are listed with
/// whatever else is unsupported.
pub fn parse(source: &str, is_selectable: fn(&str) -> bool) -> Result<Module<'_>, Vec<Diagnostic>> {
    let input = Input::new(source, None)?;
    input.parse(input.whole(), is_selectable)
}

/// A text of which all, or any part, can be parsed.
pub struct Input<'a> {
    source: &'a str,
    /// Of the device module.
    range: Range<usize>,
    target: &'static Target,
    choice: processor::Choice,
}

impl<'a> Input<'a> {
    /// Without a `target`, the module's own decides.
    pub fn new(source: &'a str, target: Option<&'static Target>) -> Result<Self, Diagnostic> {
        let range = foreign::device_module(source, target.unwrap_or_default())?;
        let (target, choice) = processor::choose(&source[range.clone()], target);
        Ok(Self { source, range, target, choice })
    }

    /// Whether the module is only a part of the text.
    pub fn is_in_bundle(&self) -> bool {
        self.range.len() < self.source.len()
    }

    pub fn outline(&self) -> Outline<'a> {
        Outline::new(self.source[..self.range.end].into(), self.range.start)
    }

    pub fn whole(&self) -> Part {
        let may_have_spares = memmem::find(self.source.as_bytes(), outline::SPARE_BODY.as_bytes()).is_some();
        let without_spares = may_have_spares.then(|| self.outline().without_spare_bodies()).flatten();
        without_spares.unwrap_or_else(|| Part::all_of(self.range.clone()))
    }

    /// See [`Outline::extract`].
    pub fn extract(&self, kernel: &str) -> Result<Part, Diagnostic> {
        self.outline()
            .extract(kernel)
            .map_err(|missing| foreign::recognise(self.source, self.target).unwrap_or(missing))
    }

    pub fn parse(&self, part: Part, is_selectable: fn(&str) -> bool) -> Result<Module<'a>, Vec<Diagnostic>> {
        let Self { source, target, ref range, choice } = *self;
        let (origins, call_sites) = (vec![Origin::default()], vec![Vec::new()]);
        let mut parser = Parser {
            source: &source[..range.end],
            token: lexer::token_at(&source[..range.end], range.start),
            previous_end: range.start as u32,
            depth: 0,
            errors: Vec::new(),
            module: Module { source, target, origins, call_sites, ..Module::default() },
            function: Function::default(),
            body: Default::default(),
            named_types: Default::default(),
            recent_types: Vec::new(),
            symbols: Default::default(),
            groups: Default::default(),
            metadata: Default::default(),
            debug: Default::default(),
            linking: Default::default(),
            targets: Vec::new(),
            is_selectable,
            choice,
            waves: None,
            is_for_newer_gpu: false,
            unknown_calls: Vec::new(),
            needs_nearest: None,
            sets_rounding: false,
            initialised_bytes: 0,
            part,
        };
        if parser.entities() == Err(Stop::Malformed) && parser.module.functions.is_empty() {
            parser.errors = foreign::recognise(source, target).map_or(parser.errors, Vec::from);
        }
        if parser.errors.is_empty() { Ok(parser.module) } else { Err(parser.errors) }
    }
}

impl Parser<'_> {
    fn entities(&mut self) -> Parsed<()> {
        for piece in std::mem::take(&mut self.part.text) {
            if (self.token.span.start as usize) < piece.start {
                self.seek(piece.start);
            }
            while (self.token.span.start as usize) < piece.end {
                let start = self.token.span.start;
                let result = self.entity();
                self.recover(result, start)?;
            }
        }
        if self.errors.is_empty() {
            self.resolve_symbols()?;
            self.resolve_linking()?;
            self.inherit_placing();
        }
        self.resolve_attributes()?;
        self.resolve_metadata()?;
        if let Some(span) = self.needs_nearest.filter(|_| self.sets_rounding) {
            self.report_needs_nearest(span);
        }
        self.report_unknown_calls();
        if self.errors.is_empty() && self.module.functions.iter().all(Function::is_declaration) {
            let remedy = "paste a module with a `define`; unused static functions and templates leave none behind";
            return self.malformed(Span::default(), "the input defines no function", remedy);
        }
        Ok(())
    }

    fn entity(&mut self) -> Parsed<()> {
        match (self.token.kind, self.token.text) {
            (Kind::Metadata, _) => self.metadata_definition(),
            (Kind::Global, _) => self.global(),
            (Kind::Local, _) => self.type_definition(),
            (Kind::Word, "define") => self.definition(),
            (Kind::Word, "declare") => self.declaration(),
            (Kind::Word, "attributes") => self.attribute_group(),
            (Kind::Word, "target") => self.target(),
            (Kind::Word, "module") if self.part.is_extract => {
                self.notice_ignored(self.token.span, "module-level assembly");
                self.skip_line();
                Ok(())
            }
            (Kind::Word, "module") => {
                self.unsupported(self.token.span, "module-level assembly is not supported", "remove it")
            }
            (Kind::Word, word) if word.starts_with('$') => self.comdat_definition(),
            (Kind::Word, "source_filename" | "uselistorder") => {
                self.skip_line();
                Ok(())
            }
            (Kind::Mark(b'^'), _) => {
                self.skip_line();
                Ok(())
            }
            _ => self.expected("`define`, `declare`, a global, a type or metadata"),
        }
    }

    fn target(&mut self) -> Parsed<()> {
        self.advance();
        let key = self.take(Kind::Word, "`triple` or `datalayout`")?;
        self.expect(b'=')?;
        let value = self.take(Kind::String, "a string")?;
        if key.text != "triple" {
            self.module.types.aligns_i128 = value.text.contains("-i128:128");
            return Ok(());
        }
        foreign::check_triple(value.text, value.span, self.module.target).map_err(|refusal| {
            self.errors = refusal.into();
            Stop::Malformed
        })?;
        if !value.text.is_empty() && !value.text.contains("amdhsa") {
            let remedy = "compile with `-target amdgcn-amd-amdhsa`; without it, llc lays out arguments in another way";
            self.notice(value.span, "this IR names no runtime, and is compiled for HSA".into(), remedy);
        }
        match Target::name_in_triple(value.text) {
            Some(name) => self.check_processor(&name, value.span),
            None => Ok(()),
        }
    }
}
