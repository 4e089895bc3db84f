//! One instruction as bytes, and back. The bits are `target::encoding`'s; this adds what a symbol stands for.

use super::{Expr, Inst};
use crate::target::syntax::Spelling;
use crate::target::{Arg, Target, encoding, legal};

/// A branch counts words from the end of its own.
const WORD_BYTES: i32 = 4;

#[derive(Clone, Debug)]
pub struct Decoded {
    /// A branch has a symbol operand, and as yet no expression for it.
    pub inst: Inst,
    /// In bytes.
    pub size: u32,
    /// For a branch: the bytes from its start to its target.
    pub branch: Option<i32>,
}

/// Appends [`Inst::size`] bytes. `symbolic` is the value of the symbol operand: for a branch the bytes from its start
/// to its target, and otherwise the literal, which is the last four bytes.
pub fn encode(target: &'static Target, inst: &Inst, symbolic: i64, out: &mut Vec<u8>) -> Result<(), String> {
    let op = inst.instruction.op;
    let mut symbol = symbolic;
    if op.is_branch() && inst.branch_distance().is_none() {
        if symbolic % i64::from(WORD_BYTES) != 0 {
            return Err("the branch's target is not at a multiple of 4 bytes".into());
        }
        symbol = symbolic / i64::from(WORD_BYTES) - 1;
        i16::try_from(symbol).map_err(|_| "the branch is too far for its 16-bit offset")?;
    }
    let spelling = Spelling { target, encoding: inst.encoding, forces_literal: inst.forces_literal };
    let bytes = encoding::encode(&inst.instruction, spelling, symbol as u32)
        .filter(|bytes| bytes.as_ref().len() == inst.size(target) as usize)
        .ok_or_else(|| format!("{target} has no encoding of {} with these operands", target.mnemonic(op)))?;
    out.extend_from_slice(bytes.as_ref());
    Ok(())
}

/// The instruction that the bytes start with. `None` if it is cut short, or is none that the assembler would take.
pub fn decode(target: &Target, bytes: &[u8]) -> Option<Decoded> {
    let encoding::Decoded { instruction, encoding, forces_literal, size } = encoding::decode(target, bytes)?;
    let mut inst = Inst { instruction, encoding, forces_literal, symbolic: None, handover: None };
    let branch = inst.branch_distance();
    if branch.is_some() {
        inst.instruction.args[instruction.slots().count() - 1] = Arg::Symbol;
    }
    Some(Decoded { inst, size, branch })
}

impl Inst {
    /// For a branch by a number: the bytes from its start to its target.
    pub fn branch_distance(&self) -> Option<i32> {
        let inst = &self.instruction;
        let words = if inst.op.is_branch() { inst.uses().last()?.imm()? } else { return None };
        Some((i32::from(words as i16) + 1) * WORD_BYTES)
    }

    /// The word that follows it, if that is a number.
    pub fn literal(&self) -> Option<u32> {
        let inst = &self.instruction;
        let (index, slot) = inst.slots().enumerate().find(|&(index, _)| self.is_literal(index))?;
        Some(legal::literal_word(inst.args[index].imm()?, slot.ty))
    }

    /// Makes its literal the value of an expression, and says whether it has one.
    pub fn relocate_literal(&mut self, expr: Expr) -> bool {
        let before = self.clone();
        for index in (0..before.instruction.slots().count()).filter(|&index| before.is_literal(index)) {
            self.instruction.args[index] = Arg::Symbol;
        }
        let has_literal = self.instruction != before.instruction;
        if has_literal {
            (self.symbolic, self.forces_literal) = (Some(Box::new(expr)), false);
        }
        has_literal
    }

    fn is_literal(&self, index: usize) -> bool {
        let inst = &self.instruction;
        let is_forced = self.forces_literal && inst.args.iter().position(|arg| arg.imm().is_some()) == Some(index);
        let slot = inst.slots().nth(index);
        is_forced || slot.is_some_and(|slot| legal::literal(inst.op, slot, inst.args[index]).is_some())
    }
}
