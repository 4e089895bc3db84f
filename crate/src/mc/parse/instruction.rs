//! One instruction: its operands and modifiers are read as they stand, and then fitted to its row of the opcode table.

use smallvec::SmallVec;

use super::cursor::Cursor;
use super::operand::{Operand, Value};
use super::{Parsed, Parser};
use crate::diagnostic::Diagnostic;
use crate::mc::{Contents, Inst, Kind};
use crate::target::legal::{self, Encoding};
use crate::target::{Arg, Cache, Class, Features, Flags, Format, Instruction, Op, Slot, Target, syntax};

type Operands<'t> = SmallVec<[Operand<'t>; Instruction::MAX_ARGS]>;

impl Parser<'_> {
    /// `start` is before the mnemonic, and `cursor` after it.
    pub(super) fn instruction<'t>(&mut self, mnemonic: &str, start: Cursor<'t>, cursor: &mut Cursor<'t>) -> Parsed {
        let Some((op, asked)) = syntax::parse_mnemonic(self.target, mnemonic) else {
            let remedy = format!("check its spelling; Regatta knows the compute instructions of {}", self.target);
            return Err(cursor.error_from(start, format!("unknown instruction `{mnemonic}`"), &remedy));
        };
        if self.contents != Contents::Code {
            return Err(cursor.error_from(start, "an instruction outside the code section", "put `.text` before it"));
        }

        let mut inst = match op {
            Op::v_dual => Inst::new(self.target, self.dual(mnemonic, start, cursor)?),
            _ => self.operands_and_modifiers(op, asked, start, cursor)?,
        };
        inst.encoding = self.encoding(&inst.instruction, asked, mnemonic, start)?;
        self.push(Kind::Inst(inst), cursor.span_from(start));
        Ok(())
    }

    /// `v_dual_add_f32 v0, v1, v2 :: v_dual_mov_b32 v3, v4`, from after the first mnemonic.
    fn dual<'t>(&self, first: &str, start: Cursor<'t>, cursor: &mut Cursor<'t>) -> Parsed<Instruction> {
        let part = |mnemonic: &str, start: Cursor<'t>, cursor: &mut Cursor<'t>| {
            let op = syntax::parse_dual_part(self.target, mnemonic).ok_or_else(|| {
                start.error("half of a dual instruction should stand here", "write one such as `v_dual_mov_b32 v1, v2`")
            })?;
            self.operands_and_modifiers(op, None, start, cursor)
        };
        let x = part(first, start, cursor)?;
        cursor.expect("::")?;
        let second = *cursor;
        let y = part(cursor.word(), second, cursor)?;
        let mut verdict = Ok(());
        if self.checks_encodings || [&x, &y].iter().any(|part| part.symbolic.is_some()) {
            verdict = self.target.check_pair(&x.instruction, &y.instruction);
        }
        if x.forces_literal || y.forces_literal {
            verdict = Err("takes no `lit(...)` here");
        }
        verdict.map_err(|rule| {
            start.error(format!("a dual instruction {rule}"), "write its halves as two instructions")
        })?;
        Ok(Instruction::dual(&x.instruction, &y.instruction))
    }

    fn operands_and_modifiers<'t>(
        &self,
        mut op: Op,
        asked: Option<Encoding>,
        start: Cursor<'t>,
        cursor: &mut Cursor<'t>,
    ) -> Parsed<Inst> {
        // Commas may stand between any two operands or modifiers, and may be left out.
        let mut operands = Operands::new();
        let mut words = String::new();
        let label_index = op.is_branch().then(|| op.info().defs.len() + op.info().uses.len() - 1);
        let mut before_modifiers = None;
        // `scc` is a register too.
        let is_at_scc = |cursor: Cursor, given: usize| {
            op.format().is_vmem() && cursor.peek_word() == "scc" && given >= op.info().defs.len() + op.written_sources()
        };
        while !cursor.is_at_end() && !cursor.is_at("::") {
            let is_label = label_index == Some(operands.len());
            // A typed access may have its format before its last operand.
            let may_be_operand = before_modifiers.is_none() || op.has(Flags::TYPED);
            if may_be_operand && (is_label || !(is_at_modifier(*cursor) || is_at_scc(*cursor, operands.len()))) {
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
        Ok(inst)
    }

    fn fit_operands(&self, inst: &mut Inst, mut operands: Operands, line: Cursor) -> Parsed {
        let op = inst.instruction.op;
        if op.has(Flags::NAMES_NULL) {
            if !matches!(operands[..], [Operand { value: Value::Null, .. }, _]) {
                return Err(line.error(format!("{} takes `null` and a count", op.name()), "write both"));
            }
            operands.remove(0);
        }
        let is_implied = |slot: Slot| slot.class == Class::Mask && self.target.implies_exec(op);
        let written = || inst.instruction.slots().filter(|&slot| !slot.tied && !is_implied(slot));
        let (wanted, masks) = (written().count(), written().filter(|slot| slot.class == Class::Mask).count());
        // The short encodings have no field for their mask, and a scalar load needs no offset.
        let omits_vcc =
            matches!(self.target.format(op), Format::Vopc | Format::Vop2) && masks == 1 && operands.len() + 1 == wanted;
        let omits_offset =
            op.format() == Format::Smem && !op.has(Flags::PREFETCHES) && wanted > 1 && operands.len() + 1 == wanted;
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

        let (mut operands, op_sel) = (operands.into_iter(), inst.instruction.modifiers.op_sel);
        for (index, slot) in inst.instruction.slots().enumerate() {
            inst.instruction.args[index] = if slot.tied {
                inst.instruction.args[op.tied_result(index)]
            } else if is_implied(slot) {
                Arg::Regs(self.target.exec())
            } else if omits_vcc && slot.class == Class::Mask {
                Arg::Regs(self.target.vcc())
            } else if let Some(operand) = operands.next() {
                inst.instruction.source_modifiers[index] = operand.modifiers;
                inst.forces_literal |= operand.forces_literal;
                if let Value::Half { is_high, .. } = operand.value {
                    let error = |message: &str| Diagnostic::error(operand.span, message, "remove `.l` or `.h`");
                    if !self.target.is_half(op, index) {
                        return Err(error("this operand is a whole register"));
                    } else if op_sel != 0 && is_high != (op_sel & op.select_bit(index) != 0) {
                        return Err(error("`op_sel` picks the other half of this register"));
                    }
                    inst.instruction.modifiers.op_sel |= u8::from(is_high) * op.select_bit(index);
                }
                fit(self.target, inst, slot, operand)?
            } else {
                Arg::Imm(0)
            };
        }
        // A scalar access without a register offset has a constant one.
        let last = inst.instruction.scalar_offset_index();
        if op.format() == Format::Smem && op.written_sources() > 0 && inst.instruction.args[last] == Arg::Off {
            inst.instruction.args[last] = Arg::Imm(std::mem::take(&mut inst.instruction.modifiers.offset).into());
        }
        Ok(())
    }

    fn encoding(&self, inst: &Instruction, asked: Option<Encoding>, mnemonic: &str, line: Cursor) -> Parsed<Encoding> {
        if !self.checks_encodings {
            return Ok(Encoding::of(self.target, inst));
        }
        let smallest = self.target.encoding(inst).map_err(|message| line.error(message, "change the operands"))?;
        let has_room = || self.target.supports(Features::VOP3_LITERAL) || self.target.size(inst, smallest) == 4;
        match (asked, smallest) {
            (Some(Encoding::E64), Encoding::E32) if has_room() => Ok(Encoding::E64),
            (Some(Encoding::E32), Encoding::E64) if legal::fits_short(self.target, inst, Encoding::E32) => {
                Ok(Encoding::E32)
            }
            (Some(Encoding::E64Dpp), Encoding::Dpp) if self.target.has_long_dpp(inst.op) => Ok(Encoding::E64Dpp),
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
    !name.is_empty() && ((cursor.is_at(":") && !cursor.is_at("::")) || (syntax::is_flag(name) && !cursor.is_at("@")))
}

fn fit(target: &Target, inst: &mut Inst, slot: Slot, operand: Operand) -> Parsed<Arg> {
    let error = |message: String, remedy| Diagnostic::error(operand.span, message, remedy);
    match operand.value {
        Value::Regs(regs) => Ok(Arg::Regs(regs)),
        Value::Half { regs, .. } if regs.first.is_vector() => Ok(Arg::Regs(regs)),
        Value::Half { .. } => Err(error("only the halves of a VGPR have names".into(), "pick the half with `op_sel`")),
        Value::Off if target.supports(Features::NULL_REGISTER) && slot.class.name_of_nothing() != "off" => {
            Err(error("only an address can be `off`".into(), "write `null` or a register"))
        }
        Value::Off | Value::Null => Ok(Arg::Off),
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
