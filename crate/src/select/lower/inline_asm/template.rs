//! From the text of a statement to machine code.
//!
//! As in LLVM, each `$N` is replaced by the name of a register or by a number, and the result goes to the assembly
//! reader. The registers are only stand-ins, which must differ from those that the text names itself. A first reading,
//! with every stand-in in one place, finds out which those are.

use std::fmt::Write;

use crate::diagnostic::{Diagnostic, LineIndex};
use crate::mc::{self, Module};
use crate::target::{Bank, Reg, RegRange, RegSet, Target};

/// What `$N` stands for.
#[derive(Clone, Copy)]
pub enum Operand {
    /// A value of so many registers, for which a stand-in is needed.
    Free(u8),
    /// The constraint names the registers.
    Named(RegRange),
    /// The input shares its registers with this output.
    Tied(usize),
    Constant(i64),
}

pub struct Template<'a> {
    text: &'a str,
    /// With the operands filled in.
    filled: String,
    pub code: Module,
    /// By `N`; a constant has none.
    pub registers: Vec<Option<RegRange>>,
}

impl<'a> Template<'a> {
    pub fn read(text: &'a str, operands: &[Operand], target: &'static Target) -> Result<Self, String> {
        // Only a VGPR has named halves, and only a GPU without AGPRs has those.
        let has_agprs = target.registers.agprs > 0;
        let place = if has_agprs { Reg::agpr(0) } else { Reg::vgpr(0) };
        let first = Self::with_stand_ins(text, operands, target, |size| Some(place.range(size.into())))?;
        let instructions = first.code.statements.iter().filter_map(mc::Statement::inst);
        let named = instructions.flat_map(|inst| inst.instruction.args).filter_map(|arg| arg.regs());
        let mut taken: RegSet = named.chain(first.registers.into_iter().flatten()).flat_map(RegRange::iter).collect();
        Self::with_stand_ins(text, operands, target, |size| {
            let starts = (0..=Reg::VGPRS - u16::from(size)).flat_map(|index| [Reg::agpr(index), Reg::vgpr(index)]);
            let mut ranges =
                starts.filter(|first| has_agprs || first.bank() == Bank::Vgpr).map(|first| first.range(size.into()));
            let free = ranges.find(|regs| !regs.iter().any(|reg| taken.contains(reg)))?;
            taken.extend(free.iter());
            Some(free)
        })
    }

    fn with_stand_ins(
        text: &'a str,
        operands: &[Operand],
        target: &'static Target,
        mut stand_in: impl FnMut(u8) -> Option<RegRange>,
    ) -> Result<Self, String> {
        let mut registers: Vec<Option<RegRange>> = Vec::with_capacity(operands.len());
        for &operand in operands {
            registers.push(match operand {
                Operand::Free(size) => Some(stand_in(size).ok_or("it has more operands than there are registers")?),
                Operand::Named(regs) => Some(regs),
                Operand::Tied(output) => registers[output],
                Operand::Constant(_) => None,
            });
        }
        let filled = fill(text, operands, &registers)?;
        match mc::parse_fragment(&filled, target) {
            Ok(code) => Ok(Self { text, filled, code, registers }),
            Err(Diagnostic { span, message, .. }) => Err(in_line(text, &filled, span.start, &message)),
        }
    }

    /// A message about one statement, which quotes its line as the user wrote it.
    pub fn about(&self, statement: &mc::Statement, cause: &str) -> String {
        in_line(self.text, &self.filled, statement.span.start, cause)
    }
}

/// `offset` is in the filled text, which has the same lines.
fn in_line(text: &str, filled: &str, offset: u32, cause: &str) -> String {
    let line = text.lines().nth(LineIndex::new(filled).line(offset) as usize - 1).unwrap_or(text);
    format!("in `{}`, {cause}", line.trim())
}

/// Replaces `$N`, `${N}`, `${N:letter}` and the other references of LLVM's inline assembly.
fn fill(text: &str, operands: &[Operand], registers: &[Option<RegRange>]) -> Result<String, String> {
    let mut filled = String::with_capacity(text.len() + 8 * operands.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('$') {
        filled.push_str(before);
        let reference;
        (reference, rest) = match after.strip_prefix('{') {
            Some(braced) => braced.split_once('}').ok_or("a `${` is not closed")?,
            None if after.starts_with('$') => after.split_at(1),
            None => after.split_at(after.find(|next: char| !next.is_ascii_digit()).unwrap_or(after.len())),
        };
        let (number, letter) = reference.split_once(':').unwrap_or((reference, ""));
        let index = number.parse::<usize>().ok().filter(|&index| index < operands.len());
        match (reference, index.map(|index| (operands[index], registers[index]))) {
            ("$", _) => filled.push('$'),
            // Labels do not leave the statement, so any number is unique.
            (":uid", _) => filled.push('0'),
            (":comment", _) => filled.push(';'),
            (":private", _) => filled.push_str(".L"),
            (_, Some((_, Some(regs)))) => _ = write!(filled, "{regs}"),
            (_, Some((Operand::Constant(value), _))) => {
                let value = if letter == "n" { value.wrapping_neg() } else { value };
                // All sixteen digits keep a 64-bit constant from being read as the high word of a double.
                _ = if i32::try_from(value).is_ok() {
                    write!(filled, "{value}")
                } else {
                    write!(filled, "{value:#018x}")
                };
            }
            _ => return Err(format!("`${reference}` is not one of its operands")),
        }
    }
    Ok(filled + rest)
}
