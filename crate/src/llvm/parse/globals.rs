//! Global variables, with their initialisers laid out as bytes.

use super::lexer::{Kind, Token};
use super::linkage::Prefix;
use super::symbols::Meaning;
use super::{Parsed, Parser};
use crate::diagnostic::Span;
use crate::ir::CodeObject;
use crate::limits;
use crate::llvm::{Binding, Global, GlobalId, Op, Relocation, SourceOp, Space, Symbol, Type, Value};

/// LLVM aligns variables that are larger than this to it, unless they state an alignment.
const LARGE_BYTES: u64 = 16;

impl<'a> Parser<'a> {
    pub(super) fn global(&mut self) -> Parsed<()> {
        let name = self.advance();
        self.expect(b'=')?;
        if name.text.starts_with("llvm.") {
            return self.special_global(name);
        }
        let (mut global, mut prefix) = (Global::named(name.symbol(), name.span), Prefix::default());
        while !matches!(self.word(), "global" | "constant") {
            match self.word() {
                "" => return self.expected("`global` or `constant`"),
                "alias" => return self.alias(name, prefix),
                "ifunc" => {
                    let remedy = "a GPU's loader runs no resolver: call the function through a pointer";
                    return self.unsupported(self.token.span, "`ifunc` is not supported", remedy);
                }
                "thread_local" => {
                    let remedy = "a GPU has no storage of that kind: use a local variable, or a buffer with an element for each work-item";
                    return self.unsupported(self.token.span, "`thread_local` is not supported", remedy);
                }
                "addrspace" => global.space = self.address_space()?.unwrap_or(global.space),
                // No initialiser is ever read at compile time.
                "externally_initialized" => _ = self.advance(),
                word if prefix.take(word) => _ = self.advance(),
                _ => self.ignore_keyword()?,
            }
        }
        (global.symbol, global.is_defined) = (prefix.symbol, !prefix.is_external);
        global.is_constant = self.advance().text == "constant";
        if !matches!(global.space, Space::Flat | Space::Global | Space::Constant | Space::Local) {
            let message = format!("a global cannot be in address space {}", global.space.number());
            return self.unsupported(name.span, &message, "put it in global (1), LDS (3) or constant (4) memory");
        }
        let ty = self.sized_type()?;
        (global.size, global.align) = (self.module.types.size(ty), self.module.types.align(ty).min(1 << 16) as u32);
        if global.is_defined {
            if global.space == Space::Local && !matches!(self.word(), "undef" | "poison") {
                let remedy = "leave it `poison`, and fill it in the kernel";
                return self.unsupported(self.token.span, "LDS cannot have an initialiser", remedy);
            }
            self.initialiser(&mut global, ty, 0)?;
        }
        let is_zeroed = global.relocations.is_empty() && global.bytes.iter().all(|&byte| byte == 0);
        self.require(
            global.symbol.binding != Binding::Common || is_zeroed,
            name.span,
            "a `common` variable must be zero",
        )?;
        // A copy of a constant will do, but a variable must be the one that its owner sees.
        if prefix.is_copy && !global.is_constant && global.space != Space::Local {
            (global.is_defined, global.symbol.binding) = (false, Binding::Global);
            (global.bytes, global.relocations) = Default::default();
        }
        self.global_options(&mut global)?;
        self.add_global(name, global).map(drop)
    }

    /// What follows the initialiser.
    fn global_options(&mut self, global: &mut Global) -> Parsed<()> {
        let (natural, mut stated) = (global.align, None);
        while self.eat(b',') {
            if self.eat_word("align") {
                stated = Some(self.alignment()? as u32);
            } else if self.token.kind == Kind::Metadata {
                self.global_attachment()?;
            } else if self.eat_word("code_model") {
                // Every address has 64 bits.
                self.take(Kind::String, "a string")?;
            } else if self.word().starts_with("no_sanitize_") {
                self.advance();
            } else if !self.placement(&global.name, &mut global.symbol)? {
                self.ignore_keyword()?;
            }
        }
        if self.token.kind == Kind::Hash {
            self.advance();
        }
        global.align = stated.unwrap_or(natural);
        // The variable is placed as llc would place it. In a named section, padding could break up a table.
        global.symbol.align = match stated {
            Some(_) if global.symbol.section.is_some() => None,
            None if global.size > LARGE_BYTES => Some(natural.max(LARGE_BYTES as u32)),
            _ => Some(natural),
        };
        // Annotations and the like, which are not part of the program.
        if global.symbol.section.take_if(|section| section == "llvm.metadata").is_some() {
            global.symbol.binding = Binding::Local;
        }
        Ok(())
    }

    pub(super) fn add_global(&mut self, name: Token<'a>, global: Global) -> Parsed<Symbol> {
        let symbol = Symbol::Global(GlobalId(self.module.globals.len() as u32));
        self.module.globals.push(global);
        self.define_symbol(name, Meaning::Defined(symbol)).map(|()| symbol)
    }

    /// Defines the constants that clang expects of the device library, and that only the target decides.
    pub(super) fn settle_library_constants(&mut self) {
        let target = self.module.target;
        let version = self.module.code_object_version.unwrap_or(CodeObject::default().version);
        for global in self.module.globals.iter_mut().filter(|global| !global.is_defined) {
            let value = match (global.name.as_str(), global.size) {
                ("__oclc_ABI_version", 4) => 100 * u32::from(version),
                ("__oclc_ISA_version", 4) => target.isa_version,
                ("__oclc_wavefrontsize64", 1) => u32::from(target.wave_size() == 64),
                _ => continue,
            };
            (global.is_defined, global.symbol.binding) = (true, Binding::Local);
            global.bytes = value.to_le_bytes()[..global.size as usize].to_vec();
        }
    }

    fn initialiser(&mut self, global: &mut Global, ty: Type, offset: u64) -> Parsed<()> {
        let span = self.token.span;
        if matches!(self.word(), "zeroinitializer" | "undef" | "poison") {
            self.advance();
            return Ok(());
        }
        if let Some(bytes) = self.string_constant(ty)? {
            self.room(global, offset, bytes.len() as u64, span)?.copy_from_slice(&bytes);
            return Ok(());
        }
        if self.module.types.is_aggregate(ty) {
            let member = &mut |parser: &mut Self, ty, start| parser.initialiser(global, ty, offset + start);
            return self.nested(|parser| parser.members(ty, member));
        }
        self.function.values.clear();
        let value = self.constant(ty)?;
        let (inst, width) = (self.function[value].clone(), u64::from(self.module.types.element(ty).bits()));
        for lane in 0..self.module.types.lanes(ty).unwrap_or(1) {
            let element = match inst.op {
                Op::Build if !ty.is_int() => inst.args[lane as usize],
                Op::Source(SourceOp::Splat) => inst.args[0],
                _ => value,
            };
            self.place_scalar(global, element, offset * 8 + u64::from(lane) * width, span)?;
        }
        Ok(())
    }

    fn place_scalar(&mut self, global: &mut Global, value: Value, first_bit: u64, span: Span) -> Parsed<()> {
        let inst = self.function[value].clone();
        if inst.op != Op::Build {
            return self.place_bits(global, value, first_bit, inst.ty.bits().min(64), span);
        }
        for (skipped, limb) in (0..inst.ty.bits()).step_by(64).zip(inst.args) {
            self.place_bits(global, limb, first_bit + u64::from(skipped), (inst.ty.bits() - skipped).min(64), span)?;
        }
        Ok(())
    }

    fn place_bits(&mut self, global: &mut Global, value: Value, first_bit: u64, width: u32, span: Span) -> Parsed<()> {
        let offset = first_bit / 8;
        let bits = match (self.constant_bits(value), self.constant_address(value)) {
            (Some(bits), _) => bits,
            (None, Some((None, bits))) => bits.into(),
            (None, Some((Some(number), addend))) => {
                let symbol = Symbol::Global(GlobalId(number));
                global.relocations.push(Relocation { offset, symbol, addend: addend as i64 });
                0
            }
            (None, None) => {
                let message = "an initialiser can hold only numbers and 64-bit addresses with offsets";
                return self.unsupported(span, message, "compute the value in the kernel");
            }
        };
        let skipped = (first_bit % 8) as u32;
        let room = self.room(global, offset, (skipped + width).div_ceil(8).into(), span)?;
        room[0] |= (bits << skipped) as u8;
        for (index, byte) in room.iter_mut().enumerate().skip(1) {
            *byte = bits.unbounded_shr(8 * index as u32 - skipped) as u8;
        }
        Ok(())
    }

    fn room<'g>(&mut self, global: &'g mut Global, offset: u64, length: u64, span: Span) -> Parsed<&'g mut [u8]> {
        let end = offset + length;
        self.initialised_bytes += end.saturating_sub(global.bytes.len() as u64);
        if self.initialised_bytes > limits::INITIALISED_BYTES {
            let message = format!("the initialisers take more than {} MiB", limits::INITIALISED_BYTES >> 20);
            return self.malformed(span, &message, "pass the data to the kernel in a buffer");
        }
        global.bytes.resize(global.bytes.len().max(end as usize), 0);
        Ok(&mut global.bytes[offset as usize..end as usize])
    }
}
