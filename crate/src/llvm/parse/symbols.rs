//! Names of globals and functions, which may be used before they are defined.

use rustc_hash::FxHashMap;

use super::intrinsics::Intrinsic;
use super::lexer::Token;
use super::{Parsed, Parser};
use crate::limits;
use crate::llvm::{GlobalId, Op, SourceOp, Space, Symbol, Type};

#[derive(Clone, Copy)]
pub enum Meaning {
    Unknown,
    Defined(Symbol),
    /// The same as another entry.
    Alias(u32),
}

pub struct Entry<'a> {
    first_mention: Token<'a>,
    /// The pointer type that it has been used with.
    pub used_as: Option<Type>,
    meaning: Meaning,
    pub intrinsic: Option<Intrinsic>,
}

#[derive(Default)]
pub struct Symbols<'a> {
    numbers: FxHashMap<&'a str, u32>,
    pub entries: Vec<Entry<'a>>,
}

impl<'a> Symbols<'a> {
    pub fn number(&mut self, name: Token<'a>) -> u32 {
        *self.numbers.entry(name.text).or_insert_with(|| {
            self.entries.push(Entry { first_mention: name, used_as: None, meaning: Meaning::Unknown, intrinsic: None });
            self.entries.len() as u32 - 1
        })
    }

    pub fn resolve(&self, mut number: u32) -> Option<Symbol> {
        for _ in 0..limits::NESTING {
            match self.entries[number as usize].meaning {
                Meaning::Unknown => break,
                Meaning::Defined(symbol) => return Some(symbol),
                Meaning::Alias(other) => number = other,
            }
        }
        None
    }
}

impl<'a> Parser<'a> {
    pub(super) fn use_symbol(&mut self, name: Token<'a>, ty: Type) -> Parsed<u32> {
        let number = self.symbols.number(name);
        let earlier = *self.symbols.entries[number as usize].used_as.get_or_insert(ty);
        self.same_type(earlier, ty, name.span).map(|()| number)
    }

    pub(super) fn define_symbol(&mut self, name: Token<'a>, meaning: Meaning) -> Parsed<()> {
        let number = self.symbols.number(name);
        let earlier = std::mem::replace(&mut self.symbols.entries[number as usize].meaning, meaning);
        self.require(matches!(earlier, Meaning::Unknown), name.span, "this name is defined twice")
    }

    /// Puts globals and functions in the place of the parser's numbers.
    pub(super) fn resolve_symbols(&mut self) -> Parsed<()> {
        let mut resolved = Vec::with_capacity(self.symbols.entries.len());
        for number in 0..self.symbols.entries.len() {
            let Entry { first_mention: name, used_as, .. } = self.symbols.entries[number];
            let symbol = self.symbols.resolve(number as u32);
            let space = match symbol {
                Some(Symbol::Global(global)) => Some(self.module.globals[global.index()].space),
                Some(Symbol::Function(_)) => Some(Space::Flat),
                None => None,
            };
            match (space, used_as) {
                (Some(space), Some(ty)) => self.same_type(Type::Ptr(space), ty, name.span)?,
                (None, Some(_)) => {
                    let remedy = "add its definition or declaration; in Compiler Explorer, turn off the filters";
                    self.report(name.span, &format!("`@{}` is not defined", name.text), remedy);
                }
                (_, None) => {}
            }
            resolved.push(symbol.unwrap_or(Symbol::Global(GlobalId::NONE)));
        }
        let first_target = self.module.functions.len() as u32;
        self.module.functions.append(&mut self.targets);
        for inst in self.module.functions.iter_mut().flat_map(|function| &mut function.values) {
            if let Op::Target(target, _) = &mut inst.op {
                target.0 += first_target;
            } else if let Op::Source(SourceOp::Symbol(number)) = inst.op {
                inst.op = match resolved[number as usize] {
                    Symbol::Global(global) => Op::GlobalAddress(global),
                    Symbol::Function(function) => Op::FunctionAddress(function),
                };
            }
        }
        for relocation in self.module.globals.iter_mut().flat_map(|global| &mut global.relocations) {
            if let Symbol::Global(GlobalId(number)) = relocation.symbol {
                relocation.symbol = resolved[number as usize];
            }
        }
        Ok(())
    }
}
