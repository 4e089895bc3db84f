//! The address of each statement, and the value of each symbol.
//!
//! Sections with the same [`Contents`] are laid end to end, in the order of the statements. Every instruction's size
//! is fixed by its encoding, so one pass is enough. Symbols that `.set` defines are evaluated when first asked for.

use rustc_hash::FxHashMap;

use super::{Contents, Descriptor, Expr, Kind, Module, Symbol};
use crate::diagnostic::{Diagnostic, Span};
use crate::target::Target;

const MAX_SECTION_BYTES: u64 = 256 << 20;
/// Bounds the recursion through symbols that are defined by one another.
const MAX_DEPTH: u32 = 512;

pub struct Layout<'a> {
    module: &'a Module,
    allows_xnack: bool,
    /// By statement.
    places: Vec<Place>,
    /// By [`Contents`].
    bases: [u64; 4],
    sizes: [u64; 4],
    symbols: FxHashMap<&'a Symbol, Definition<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub contents: Contents,
    pub address: u64,
    /// In bytes.
    pub size: u64,
}

#[derive(Clone, Copy)]
enum Definition<'a> {
    Value(i64),
    Expression(&'a Expr),
}

/// Gives a value to a symbol that the module does not define, or none if that is an error.
type Undefined<'a, 'f> = &'f mut dyn FnMut(&'a Symbol) -> Option<i64>;

impl<'a> Layout<'a> {
    /// `base` says where the sections of each kind start.
    pub fn new(module: &'a Module, base: impl Fn(Contents) -> u64) -> Result<Self, Diagnostic> {
        let bases = [Contents::Code, Contents::Constants, Contents::Data, Contents::Unloaded].map(base);
        let places = Vec::with_capacity(module.statements.len());
        let allows_xnack = module.allows_xnack();
        let mut layout = Self { module, allows_xnack, places, bases, sizes: [0; 4], symbols: FxHashMap::default() };
        let mut current = Contents::Code;
        for statement in &module.statements {
            let span = statement.span;
            let mut contents = current;
            match &statement.kind {
                Kind::Section(section) => current = section.contents(),
                &Kind::Common { align, .. } => {
                    contents = Contents::Data;
                    layout.grow(contents, layout.padding(contents, align), span)?;
                }
                _ => {}
            }
            let address = layout.end(contents);
            let size = match &statement.kind {
                Kind::Inst(inst) => inst.size(module.target).into(),
                Kind::Word(_) => 4,
                Kind::Align { power, most, .. } => padding(address, *power, *most),
                Kind::Fill { count, width, .. } => count.saturating_mul((*width).into()),
                Kind::Bytes { bytes, .. } => bytes.len() as u64,
                Kind::Value { width, .. } => (*width).into(),
                Kind::Descriptor(_) => Descriptor::BYTES,
                Kind::Label(symbol) => {
                    layout.define(symbol, Definition::Value(address as i64), span)?;
                    0
                }
                Kind::Common { symbol, size, .. } => {
                    layout.define(symbol, Definition::Value(address as i64), span)?;
                    *size
                }
                Kind::Set(symbol, value) => {
                    layout.define(symbol, Definition::Expression(value), span)?;
                    0
                }
                _ => 0,
            };
            layout.grow(contents, size, span)?;
            layout.places.push(Place { contents, address, size });
        }
        Ok(layout)
    }

    pub fn target(&self) -> &'static Target {
        self.module.target
    }

    pub fn allows_xnack(&self) -> bool {
        self.allows_xnack
    }

    pub fn place(&self, statement: usize) -> Place {
        self.places[statement]
    }

    /// The address after the last statement with these contents.
    pub fn end(&self, contents: Contents) -> u64 {
        self.bases[contents as usize] + self.sizes[contents as usize]
    }

    /// The value of an expression in which every symbol is defined.
    pub fn constant(&mut self, expr: &'a Expr, span: Span) -> Result<i64, Diagnostic> {
        self.evaluate(expr, span, &mut |_| None)
    }

    /// Relocations are left to the caller.
    pub fn evaluate(&mut self, expr: &'a Expr, span: Span, undefined: Undefined<'a, '_>) -> Result<i64, Diagnostic> {
        self.value(expr, undefined, 0).map_err(|message| Diagnostic::error(span, message, "correct the expression"))
    }

    /// The value of a label, or of a symbol that has been evaluated.
    pub fn address(&self, symbol: &Symbol) -> Option<u64> {
        if let Definition::Value(value) = *self.symbols.get(symbol)? { Some(value as u64) } else { None }
    }

    fn value(&mut self, expr: &'a Expr, undefined: Undefined<'a, '_>, depth: u32) -> Result<i64, String> {
        if depth > MAX_DEPTH {
            return Err(format!("an expression is circular, or nests more than {MAX_DEPTH} deep"));
        }
        match expr {
            Expr::Number(number) => Ok(*number),
            Expr::Symbol(symbol, _) => match self.symbols.get(symbol).copied() {
                Some(Definition::Value(value)) => Ok(value),
                Some(Definition::Expression(definition)) => {
                    let value = self.value(definition, undefined, depth + 1)?;
                    self.symbols.insert(symbol, Definition::Value(value));
                    Ok(value)
                }
                None => undefined(symbol).ok_or_else(|| format!("`{}` is not defined", symbol.name())),
            },
            Expr::Binary(operator, parts) => {
                let left = self.value(&parts[0], undefined, depth + 1)?;
                operator.apply(left, self.value(&parts[1], undefined, depth + 1)?)
            }
            Expr::Call(builtin, parts) => {
                let arguments: Result<Vec<_>, _> =
                    parts.iter().map(|part| self.value(part, undefined, depth + 1)).collect();
                builtin.apply(self.module.target, &arguments?)
            }
        }
    }

    fn define(&mut self, symbol: &'a Symbol, definition: Definition<'a>, span: Span) -> Result<(), Diagnostic> {
        match (self.symbols.get(symbol), definition) {
            (None, _) => {
                self.symbols.insert(symbol, definition);
                Ok(())
            }
            // The parser has put each later number where it is used. Uses before the first get the first.
            (Some(Definition::Expression(Expr::Number(_))), Definition::Expression(Expr::Number(_))) => Ok(()),
            _ => Err(Diagnostic::error(span, format!("`{}` is defined twice", symbol.name()), "rename one of the two")),
        }
    }

    fn padding(&self, contents: Contents, alignment: u64) -> u64 {
        self.end(contents).wrapping_neg() % alignment.max(1)
    }

    fn grow(&mut self, contents: Contents, bytes: u64, span: Span) -> Result<(), Diagnostic> {
        let size = &mut self.sizes[contents as usize];
        *size = size.saturating_add(bytes);
        if *size > MAX_SECTION_BYTES {
            let message = format!("the section grows past the limit of {} MiB", MAX_SECTION_BYTES >> 20);
            return Err(Diagnostic::error(span, message, "make the data smaller"));
        }
        Ok(())
    }
}

/// The bytes that a [`Kind::Align`] adds at an address.
pub(super) fn padding(address: u64, power: u8, most: Option<u32>) -> u64 {
    let bytes = address.wrapping_neg() % (1 << power);
    if most.is_some_and(|most| bytes > u64::from(most)) { 0 } else { bytes }
}
