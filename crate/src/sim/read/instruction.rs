//! One line of code.

use super::{Fixup, Reader, Section, Statement};
use crate::diagnostic::Diagnostic;
use crate::target::legal::{self, Encoding};
use crate::target::{Arg, Cache, Class, Format, Instruction, Op, Sdwa, Slot, Type, syntax};

const MAX_INSTRUCTIONS: usize = 4_000_000;
const SUFFIXED: [Encoding; 4] = [Encoding::E32, Encoding::E64, Encoding::Dpp, Encoding::Sdwa];

impl<'a> Reader<'a> {
    pub(super) fn instruction(&mut self, line: &'a str, mnemonic: &'a str, rest: &'a str) -> Result<(), Diagnostic> {
        let asked = SUFFIXED.into_iter().find(|encoding| mnemonic.ends_with(encoding.suffix()));
        let name = &mnemonic[..mnemonic.len() - asked.map_or(0, |encoding| encoding.suffix().len())];
        let Some(mut op) = Op::from_name(name).filter(|op| op.format() != Format::Pseudo && op.mnemonic() == name)
        else {
            let remedy = "check its spelling; the simulator knows the compute instructions of gfx942";
            return Err(self.error(mnemonic, format!("unknown instruction `{mnemonic}`"), remedy));
        };
        if self.code.len() == MAX_INSTRUCTIONS {
            let message = format!("the code passes the simulator's limit of {MAX_INSTRUCTIONS} instructions");
            return Err(self.error(mnemonic, message, "leave out the functions that the kernel does not call"));
        }
        if self.section != Some(Section::Code) {
            return Err(self.error(mnemonic, "an instruction outside the code section", "put `.text` before it"));
        }
        let (operands, modifier_text) =
            if op == Op::s_waitcnt { (vec![rest], "") } else { syntax::split_operands(rest) };
        let mut modifiers = syntax::parse_modifiers(modifier_text, op)
            .map_err(|message| self.error(modifier_text, message, "remove or correct it"))?;
        if asked == Some(Encoding::Sdwa) {
            modifiers.sdwa.get_or_insert(Sdwa::WHOLE);
        }
        if op.is_atomic() && modifiers.cache.contains(Cache::SC0) {
            op = Op::from_name(&format!("{name}_rtn")).unwrap_or(op);
        }
        let mut inst = Instruction::new(op, [], modifiers);
        self.operands(&mut inst, line, &operands)?;
        let smallest = legal::encoding(&inst).map_err(|message| self.error(line, message, "change the operands"))?;
        let mut size = legal::size(&inst);
        match (asked, smallest) {
            (Some(Encoding::E64), Encoding::E32) if size == 4 => size = 8,
            (None, _) | (Some(Encoding::E32 | Encoding::E64), Encoding::Plain) => {}
            (Some(asked), _) if asked == smallest => {}
            _ => return Err(self.error(line, format!("these operands do not fit `{mnemonic}`"), "drop the suffix")),
        }
        self.code.push(Statement { inst, address: self.address(Section::Code), size, span: self.span(line) });
        self.code_bytes += u64::from(size);
        Ok(())
    }

    fn operands(&mut self, inst: &mut Instruction, line: &'a str, texts: &[&'a str]) -> Result<(), Diagnostic> {
        let (op, wanted) = (inst.op, inst.slots().filter(|slot| !slot.tied).count());
        let omits_offset = op.format() == Format::Smem && wanted == 3 && texts.len() == 2;
        if texts.len() != wanted && !omits_offset {
            let message = format!("{} takes {wanted} operands, not {}", op.mnemonic(), texts.len());
            return Err(self.error(line, message, "give results first, then sources, with commas between them"));
        }
        for (index, slot) in inst.slots().enumerate() {
            inst.args[index] = match texts.get(index) {
                _ if slot.tied => inst.args[0],
                None => Arg::Imm(0),
                Some(text) => {
                    let (text, modifiers) = syntax::parse_source(text);
                    inst.source_modifiers[index] = modifiers;
                    let arg = self.operand(text, op, slot)?;
                    if arg == Arg::Symbol {
                        self.fixups.push(Fixup::Operand { statement: self.code.len(), index, text });
                    }
                    arg
                }
            };
        }
        Ok(())
    }

    fn operand(&self, text: &str, op: Op, slot: Slot) -> Result<Arg, Diagnostic> {
        if slot.class == Class::Label {
            return Ok(Arg::Symbol);
        }
        if let Some(regs) = syntax::parse_register(text) {
            return Ok(Arg::Regs(regs));
        }
        match (text.as_bytes(), slot.class) {
            (b"off", _) => Ok(Arg::Off),
            ([b's' | b'v' | b'a', rest @ ..], _) if rest.starts_with(b"[") || text[1..].parse::<u64>().is_ok() => {
                Err(self.error(text, format!("there is no register `{text}`"), "use s0-s101, v0-v255 or a0-a255"))
            }
            ([] | [b'-' | b'0'..=b'9', ..], _) | (_, Class::Immediate) => constant(text, op, slot)
                .map(Arg::Imm)
                .map_err(|message| self.error(text, message, "write a register, an integer or a float")),
            _ => Ok(Arg::Symbol),
        }
    }
}

/// A constant as the assembler encodes it, which is not always the number that was written.
fn constant(text: &str, op: Op, slot: Slot) -> Result<i64, String> {
    if op.is_mix() {
        // The assembler reads these as f16 operands. An inline float is kept as an f32, the type of the slot.
        let half = syntax::parse_constant(text, op, Slot { ty: Type::F16, ..slot })?;
        return match legal::inline_float(half, Type::F16) {
            Some(spelling) => syntax::parse_constant(spelling, op, slot),
            None => Ok(legal::sign_extend(half, Type::F16)),
        };
    }
    let bits = syntax::parse_constant(text, op, slot)?;
    let is_inline = legal::is_inline(bits, slot.ty);
    Ok(match slot.ty {
        // `0xffff` is the inline -1, which also fills the high half.
        Type::F16 if is_inline && legal::inline_float(bits, slot.ty).is_none() => legal::sign_extend(bits, slot.ty),
        // A literal has 32 bits: the low ones of an integer, and the high ones of a float.
        Type::Int64 if !is_inline && i32::try_from(bits).is_ok() => bits & 0xffff_ffff,
        Type::F64 if !is_inline && syntax::parse_integer(text).is_none() => bits & !0xffff_ffff,
        _ => bits,
    })
}
