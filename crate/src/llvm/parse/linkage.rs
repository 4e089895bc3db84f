//! What a module tells the linker: linkage, visibility, sections, comdats and aliases.

use rustc_hash::{FxHashMap, FxHashSet};

use super::lexer::{self, Kind, Token};
use super::symbols::Meaning;
use super::{Parsed, Parser};
use crate::limits;
use crate::llvm::{Alias, Binding, Function, Global, GlobalId, Op, SourceOp, Space, Symbol, SymbolInfo, Visibility};

#[derive(Default)]
pub struct Linking {
    /// Comdats of which the linker keeps every copy, as it does without one.
    kept_comdats: FxHashSet<String>,
    /// For each of the module's aliases, the parser's numbers of its name and of its target.
    aliases: Vec<(u32, u32)>,
}

/// The keywords before a function, a variable or an alias.
#[derive(Clone)]
pub struct Prefix {
    pub symbol: SymbolInfo,
    /// The linker may choose another definition, which need not be equivalent.
    pub is_interposable: bool,
    pub is_external: bool,
    /// `available_externally`: a copy of another file's definition.
    pub is_copy: bool,
}

impl Default for Prefix {
    fn default() -> Self {
        let symbol = SymbolInfo { visibility: Visibility::Preemptible, ..SymbolInfo::default() };
        Self { symbol, is_interposable: false, is_external: false, is_copy: false }
    }
}

impl Prefix {
    /// Whether the word is one of linkage or visibility.
    pub fn take(&mut self, word: &str) -> bool {
        match word {
            "private" | "internal" | "available_externally" => self.symbol.binding = Binding::Local,
            "linkonce" | "linkonce_odr" | "weak" | "weak_odr" | "extern_weak" => self.symbol.binding = Binding::Weak,
            "common" => self.symbol.binding = Binding::Common,
            "hidden" => self.symbol.visibility = Visibility::Hidden,
            "protected" => self.symbol.visibility = Visibility::Protected,
            "external" | "default" => {}
            _ => return false,
        }
        self.is_interposable |= matches!(word, "linkonce" | "weak");
        self.is_external |= matches!(word, "external" | "extern_weak");
        self.is_copy |= word == "available_externally";
        true
    }
}

impl<'a> Parser<'a> {
    /// `$name = comdat any`.
    pub(super) fn comdat_definition(&mut self) -> Parsed<()> {
        let name = self.comdat_name()?;
        self.expect(b'=')?;
        self.expect_word("comdat")?;
        match self.word() {
            "any" => {}
            "nodeduplicate" => _ = self.linking.kept_comdats.insert(name),
            _ => return self.unsupported(self.token.span, "ELF has no comdat of this kind", "use `comdat any`"),
        }
        self.advance();
        Ok(())
    }

    fn comdat_name(&mut self) -> Parsed<String> {
        let Some(name) = self.word().strip_prefix('$') else { return self.expected("the name of a comdat") };
        self.advance();
        if name.is_empty() { self.string() } else { Ok(name.to_owned()) }
    }

    fn string(&mut self) -> Parsed<String> {
        Ok(lexer::unescape_text(self.take(Kind::String, "a string")?.text))
    }

    /// Reads a `section`, `comdat` or `partition` of the definition called `name`. Gives whether one was there.
    pub(super) fn placement(&mut self, name: &str, symbol: &mut SymbolInfo) -> Parsed<bool> {
        let span = self.token.span;
        if self.eat_word("section") {
            symbol.section = Some(self.string()?).filter(|section| !section.is_empty());
        } else if self.eat_word("partition") {
            self.string()?;
            self.notice_ignored(span, "`partition`");
        } else if !self.eat_word("comdat") {
            return Ok(false);
        } else if self.eat(b'(') {
            symbol.comdat = Some(self.comdat_name()?);
            self.expect(b')')?;
        } else {
            symbol.comdat = Some(name.to_owned());
        }
        Ok(true)
    }

    /// A global whose name starts with `llvm.`, after its `=`.
    pub(super) fn special_global(&mut self, name: Token<'a>) -> Parsed<()> {
        self.finish_line();
        let lists_any = self.module.text(self.since(name.span.end)).contains('@');
        match name.text {
            "llvm.global_ctors" | "llvm.global_dtors" if lists_any => {
                let message = "constructors and destructors of globals are not supported";
                return self.unsupported(name.span, message, "give device variables constant initialisers");
            }
            // Regatta drops no definition, and these never reach an object file.
            "llvm.used"
            | "llvm.compiler.used"
            | "llvm.global.annotations"
            | "llvm.global_ctors"
            | "llvm.global_dtors" => {}
            _ => self.notice_ignored(name.span, &format!("`@{}`", name.text.escape_debug())),
        }
        Ok(())
    }

    /// From the keyword `alias` on.
    pub(super) fn alias(&mut self, name: Token<'a>, prefix: Prefix) -> Parsed<()> {
        self.advance();
        self.result_type()?;
        let is_function = self.at(b'(');
        if is_function {
            self.skip_group()?;
        }
        self.expect(b',')?;
        // LLVM writes no type before an expression.
        let target = if self.at_type() {
            self.value_type().and_then(|ty| self.constant(ty))?
        } else {
            self.untyped_expression()?
        };
        let space = self.function[target].ty.space().unwrap_or(Space::Flat);
        let place = match self.function[target].op {
            Op::Source(SourceOp::Symbol(number)) => Some((Some(number), 0)),
            _ => self.constant_address(target),
        };
        let Some((Some(target), offset)) = place else {
            let message = "an alias must name a function, a variable, or a place in a variable outside LDS";
            return self.unsupported(name.span, message, "use the target itself");
        };
        while self.eat(b',') && self.placement("", &mut SymbolInfo::default())? {}

        let is_replaceable = prefix.is_interposable && space != Space::Local;
        let (symbol, span) = (prefix.symbol, name.span);
        let stand_in = if offset == 0 && !is_replaceable && self.is_plain_alias(space, target) {
            self.define_symbol(name, Meaning::Alias(target))?;
            None
        } else if is_function {
            self.function = Function::default();
            Some(self.add_function(name)?)
        } else {
            Some(self.add_global(name, Global { space, ..Global::named(name.symbol(), span) })?)
        };
        // LDS has no symbols.
        if space != Space::Local {
            self.linking.aliases.push((self.symbols.number(name), target));
            let (name, target) = (name.symbol(), Symbol::Global(GlobalId::NONE));
            self.module.aliases.push(Alias { name, span, symbol, target, offset: offset as i64, stand_in });
        }
        Ok(())
    }

    /// Whether an alias is in the address space that its target was named with, so that no cast lies between them.
    fn is_plain_alias(&self, space: Space, target: u32) -> bool {
        self.symbols.entries[target as usize].used_as.and_then(|ty| ty.space()) == Some(space)
    }

    fn untyped_expression(&mut self) -> Parsed<crate::llvm::Value> {
        self.body.in_expression = true;
        let inst = self.operation();
        self.body.in_expression = false;
        let inst = inst?;
        self.expect(b')')?;
        Ok(self.function.add(inst))
    }

    /// Once all names are known.
    pub(super) fn resolve_linking(&mut self) -> Parsed<()> {
        let Linking { kept_comdats, aliases } = std::mem::take(&mut self.linking);
        let steps: FxHashMap<u32, (u32, i64)> = aliases
            .iter()
            .zip(&self.module.aliases)
            .map(|(&(name, target), alias)| (name, (target, alias.offset)))
            .collect();
        for (index, &(mut number, _)) in aliases.iter().enumerate() {
            let mut offset = 0i64;
            for _ in 0..limits::NESTING {
                let Some(&(target, step)) = steps.get(&number) else { break };
                (number, offset) = (target, offset.wrapping_add(step));
            }
            let target = self.symbols.resolve(number).filter(|_| !steps.contains_key(&number));
            let Some(target) = target else {
                return self.invalid(self.module.aliases[index].span, "this alias leads to no function or variable");
            };
            (self.module.aliases[index].target, self.module.aliases[index].offset) = (target, offset);
        }
        let of_code = self.module.functions.iter_mut().map(|function| &mut function.symbol);
        for symbol in of_code.chain(self.module.globals.iter_mut().map(|global| &mut global.symbol)) {
            symbol.comdat.take_if(|comdat| kept_comdats.contains(comdat));
        }
        Ok(())
    }
}
