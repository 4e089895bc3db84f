//! Global variables, with their initialisers laid out as bytes.

use super::lexer::{Kind, Token};
use super::symbols::Meaning;
use super::{Parsed, Parser};
use crate::diagnostic::Span;
use crate::limits;
use crate::llvm::{Binding, Global, GlobalId, Op, Relocation, SourceOp, Space, Symbol, Type, Value};

/// Constants that clang expects the device library to define, and that only the target decides.
const LIBRARY_SETTINGS: [(&str, &[u8]); 3] = [
    ("__oclc_ABI_version", &500u32.to_le_bytes()),
    ("__oclc_ISA_version", &9402u32.to_le_bytes()),
    ("__oclc_wavefrontsize64", &[1]),
];

/// Notes what a keyword before a global or function says about its symbol.
pub fn note_linkage(word: &str, binding: &mut Binding) {
    match word {
        "private" | "internal" | "available_externally" => *binding = Binding::Local,
        "linkonce" | "linkonce_odr" | "weak" | "weak_odr" | "common" | "extern_weak" => *binding = Binding::Weak,
        _ => {}
    }
}

impl<'a> Parser<'a> {
    pub(super) fn global(&mut self) -> Parsed<()> {
        let name = self.advance();
        self.expect(b'=')?;
        if name.text == "llvm.global_ctors" || name.text == "llvm.global_dtors" {
            let remedy = "give device variables constant initialisers";
            return self.unsupported(name.span, "constructors and destructors of globals are not supported", remedy);
        }
        if name.text.starts_with("llvm.") {
            self.finish_line();
            return Ok(());
        }
        let mut global = Global {
            name: name.symbol(),
            span: name.span,
            space: Space::Flat,
            binding: Binding::Global,
            is_constant: false,
            is_defined: true,
            size: 0,
            align: 1,
            address: None,
            bytes: Vec::new(),
            relocations: Vec::new(),
        };
        let is_copy = self.word() == "available_externally";
        while !matches!(self.word(), "global" | "constant") {
            match self.word() {
                "" => return self.expected("`global` or `constant`"),
                "alias" => return self.alias(name),
                "addrspace" => global.space = self.address_space()?.unwrap_or(global.space),
                word => {
                    global.is_defined &= !matches!(word, "external" | "extern_weak");
                    note_linkage(word, &mut global.binding);
                    self.skip_keyword()?;
                }
            }
        }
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
        } else if let Some((_, bytes)) =
            LIBRARY_SETTINGS.iter().find(|setting| setting.0 == name.text && setting.1.len() as u64 == global.size)
        {
            (global.is_defined, global.binding, global.bytes) = (true, Binding::Local, bytes.to_vec());
        }
        // A copy of a constant will do, but a variable must be the one that its owner sees.
        if is_copy && !global.is_constant && global.space != Space::Local {
            (global.is_defined, global.binding) = (false, Binding::Global);
            (global.bytes, global.relocations) = Default::default();
        }
        while self.eat(b',') {
            if self.eat_word("align") {
                global.align = self.alignment()? as u32;
            } else if self.token.kind == Kind::Metadata {
                self.global_attachment()?;
            } else {
                self.skip_keyword()?;
                if self.token.kind == Kind::String {
                    self.advance();
                }
            }
        }
        if self.token.kind == Kind::Hash {
            self.advance();
        }
        self.define_symbol(name, Meaning::Defined(Symbol::Global(GlobalId(self.module.globals.len() as u32))))?;
        self.module.globals.push(global);
        Ok(())
    }

    fn alias(&mut self, name: Token<'a>) -> Parsed<()> {
        self.advance();
        self.result_type()?;
        if self.at(b'(') {
            self.skip_group()?;
        }
        self.expect(b',')?;
        let ty = self.value_type()?;
        let target = self.constant(ty)?;
        let Op::Source(SourceOp::Symbol(number)) = self.function[target].op else {
            return self.unsupported(name.span, "an alias must name a global or function", "use the target itself");
        };
        self.define_symbol(name, Meaning::Alias(number))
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
