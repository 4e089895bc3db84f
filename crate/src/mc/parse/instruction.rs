//! One instruction: its operands and modifiers are read as they stand, and then fitted to its row of the opcode table.

use smallvec::SmallVec;

use super::cursor::Cursor;
use super::operand::{Operand, Value};
use super::{Parsed, Parser};
use crate::diagnostic::Diagnostic;
use crate::mc::{Contents, Inst, Kind};
use crate::target::legal::Encoding;
use crate::target::{Arg, Cache, Class, Flags, Format, Instruction, Op, Slot, Target, syntax};

type Operands<'t> = SmallVec<[Operand<'t>; Instruction::MAX_ARGS]>;

impl Parser<'_> {
    /// `start` is before the mnemonic, and `cursor` after it.
    pub(super) fn instruction<'t>(&mut self, mnemonic: &str, start: Cursor<'t>, cursor: &mut Cursor<'t>) -> Parsed {
        let Some((mut op, asked)) = syntax::parse_mnemonic(self.target, mnemonic) else {
            let remedy = format!("check its spelling; Regatta knows the compute instructions of {}", self.target);
            return Err(cursor.error_from(start, format!("unknown instruction `{mnemonic}`"), &remedy));
        };
        if self.contents != Contents::Code {
            return Err(cursor.error_from(start, "an instruction outside the code section", "put `.text` before it"));
        }

        // Commas may stand between any two operands or modifiers, and may be left out.
        let mut operands = Operands::new();
        let mut words = String::new();
        let label_index = op.is_branch().then(|| op.info().defs.len() + op.info().uses.len() - 1);
        let mut before_modifiers = None;
        while !cursor.is_at_end() {
            let is_label = label_index == Some(operands.len());
            // A typed access may have its format before its last operand.
            let may_be_operand = before_modifiers.is_none() || op.has(Flags::TYPED);
            if may_be_operand && (is_label || !is_at_modifier(*cursor)) {
                operands.push(self.operand(op, is_label, cursor)?);
            } else {
                before_modifiers.get_or_insert(*cursor);
                self.modifier(&mut words, cursor)?;
            }
            cursor.eat(",");
        }
        let before_modifiers = before_modifiers.unwrap_or(*cursor);
        if words.split(' ').any(|word| word == "lds")
            && let Some(into_lds) = self.target.with_lds(op)
        {
            // Older assemblers name a result, which is not written.
            if operands.len() > into_lds.written_sources() {
                operands.remove(0);
            }
            op = into_lds;
        }
        if asked == Some(Encoding::Sdwa) && !words.contains("src0_sel") && self.target.has_two_encodings(op) {
            words.push_str(" src0_sel:DWORD");
        }
        let modifiers = syntax::parse_modifiers(self.target, &words, op)
            .map_err(|message| before_modifiers.error(message, "remove or correct it"))?;
        if modifiers.cache.contains(Cache::SC0) {
            op = op.returning().unwrap_or(op);
        }

        let mut inst = Inst::new(self.target, Instruction::new(op, [], modifiers));
        self.fit_operands(&mut inst, operands, start)?;
        inst.encoding = self.encoding(&inst.instruction, asked, mnemonic, start)?;
        self.push(Kind::Inst(inst), cursor.span_from(start));
        Ok(())
    }

    fn fit_operands(&self, inst: &mut Inst, operands: Operands, line: Cursor) -> Parsed {
        let op = inst.instruction.op;
        let written = || inst.instruction.slots().filter(|slot| !slot.tied);
        let (wanted, masks) = (written().count(), written().filter(|slot| slot.class == Class::Mask).count());
        // The short encodings have no field for their mask, and a scalar load needs no offset.
        let omits_vcc =
            matches!(op.format(), Format::Vopc | Format::Vop2) && masks == 1 && operands.len() + 1 == wanted;
        let omits_offset = op.format() == Format::Smem && wanted > 1 && operands.len() + 1 == wanted;
        // `s_endpgm` may carry a number, which the hardware ignores.
        if let (Op::s_endpgm, [Operand { value: Value::Constant(text), .. }]) = (op, &operands[..])
            && let Some(code @ 0..=0xffff) = syntax::parse_integer(text)
        {
            inst.instruction.modifiers.offset = code as i32;
            return Ok(());
        }
        if operands.len() != wanted && !omits_vcc && !omits_offset {
            let message = format!("{} takes {wanted} operands, not {}", self.target.mnemonic(op), operands.len());
            return Err(line.error(message, "give results first, then sources, with commas between them"));
        }

        let mut operands = operands.into_iter();
        for (index, slot) in inst.instruction.slots().enumerate() {
            inst.instruction.args[index] = if slot.tied {
                inst.instruction.args[op.tied_result(index)]
            } else if omits_vcc && slot.class == Class::Mask {
                Arg::Regs(self.target.vcc())
            } else if let Some(operand) = operands.next() {
                inst.instruction.source_modifiers[index] = operand.modifiers;
                inst.forces_literal |= operand.forces_literal;
                fit(self.target, inst, slot, operand)?
            } else {
                Arg::Imm(0)
            };
        }
        Ok(())
    }

    fn encoding(&self, inst: &Instruction, asked: Option<Encoding>, mnemonic: &str, line: Cursor) -> Parsed<Encoding> {
        if !self.checks_encodings {
            return Ok(Encoding::of(self.target, inst));
        }
        let smallest = self.target.encoding(inst).map_err(|message| line.error(message, "change the operands"))?;
        match (asked, smallest) {
            (Some(Encoding::E64), Encoding::E32) if self.target.size(inst, smallest) == 4 => Ok(Encoding::E64),
            (None, _) | (Some(Encoding::E32 | Encoding::E64), Encoding::Plain) => Ok(smallest),
            (Some(asked), _) if asked == smallest => Ok(smallest),
            _ => Err(line.error(format!("these operands do not fit `{mnemonic}`"), "drop the suffix")),
        }
    }

    /// Appends the next modifier to `words`, without space and with its expressions evaluated.
    fn modifier(&self, words: &mut String, cursor: &mut Cursor) -> Parsed {
        let start = *cursor;
        let name = cursor.word();
        if name.is_empty() {
            return Err(cursor.error("a modifier should stand here", "put all operands before the modifiers"));
        }
        if syntax::is_cleared_flag(name) {
            return Ok(());
        }
        words.extend([" ", name]);
        if !cursor.eat(":") {
            return Ok(());
        }
        words.push(':');
        if cursor.eat("[") {
            words.push('[');
            self.arguments(words, "]", cursor)
        } else if cursor.eat_call("swizzle") {
            words.push_str("swizzle(");
            self.arguments(words, ")", cursor)
        } else if cursor.is_at_end() {
            Err(start.error(format!("`{name}` lacks its value"), "add it"))
        } else {
            self.argument(words, cursor)
        }
    }
}

/// Whether a modifier is next, and not a symbol that happens to be called like one.
fn is_at_modifier(mut cursor: Cursor) -> bool {
    let name = cursor.word();
    !name.is_empty() && (cursor.is_at(":") || (syntax::is_flag(name) && !cursor.is_at("@")))
}

fn fit(target: &Target, inst: &mut Inst, slot: Slot, operand: Operand) -> Parsed<Arg> {
    let error = |message: String, remedy| Diagnostic::error(operand.span, message, remedy);
    match operand.value {
        Value::Regs(regs) => Ok(Arg::Regs(regs)),
        Value::Off => Ok(Arg::Off),
        Value::Constant(text) if slot.class == Class::Label => match syntax::parse_integer(&text) {
            Some(words @ -0x8000..=0xffff) => Ok(Arg::Imm((words as i16).into())),
            _ => Err(error("a branch's offset has 16 bits".into(), "branch to a label")),
        },
        Value::Constant(text) => syntax::assemble_constant(target, &text, inst.instruction.op, slot)
            .map(Arg::Imm)
            .map_err(|message| error(message, "write a register, an integer or a float")),
        Value::Symbolic(expr) => {
            if inst.symbolic.as_deref().is_some_and(|earlier| *earlier != expr) {
                return Err(error("an instruction has room for only one literal".into(), "move one to a register"));
            }
            inst.symbolic = Some(Box::new(expr));
            Ok(Arg::Symbol)
        }
    }
}
