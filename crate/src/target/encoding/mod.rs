//! Instructions as bits, in both directions.
//!
//! A family of GPUs is two tables. One gives each row of the opcode table its number. The other lists [`Layout`]s,
//! which say where one encoding of some rows keeps its opcode, each operand and each modifier. `fields` knows how one
//! field is read and written, and this file walks a layout with it, so no bit position is stated twice. A
//! later family starts from the layouts of an earlier one. `dual` has the one encoding that holds two rows.
//!
//! Both directions use things up. The encoder takes each modifier out of the instruction, and a layout fits only if
//! none is left. The decoder clears each field that it reads, and knows a word only if no bit is left. So neither can
//! lose a modifier without saying so.
//!
//! Nothing else in the crate refers to these tables, so a program that never handles bytes does not carry them.

mod cdna2;
mod dual;
mod fields;
mod gfx9;
mod gfx9_numbers;
mod index;
mod layout;
mod rdna;
mod rdna_numbers;

use self::fields::Literal;
use self::index::{Entry, Index};
use self::layout::{Layout, Word};
use super::halves::SHORT_HALVES;
use super::legal::{self, Encoding};
use super::syntax::Spelling;
use super::{Arg, Flags, Instruction, Modifiers, Reg, Sdwa, Target};

/// The bits of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bytes {
    bytes: [u8; size_of::<Word>()],
    length: usize,
}

impl Bytes {
    /// An instruction of this length, and its literal if it has one.
    fn new(mut word: Word, length: usize, literal: &Literal) -> Option<Self> {
        if let Some(value) = literal.word {
            word |= Word::from(value).checked_shl(8 * length as u32)?;
        }
        Some(Self { bytes: word.to_le_bytes(), length: length + literal.bytes() })
    }
}

impl AsRef<[u8]> for Bytes {
    fn as_ref(&self) -> &[u8] {
        &self.bytes[..self.length]
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Decoded {
    /// A branch has its offset as a constant, in words from the next instruction.
    pub instruction: Instruction,
    pub encoding: Encoding,
    /// It has a literal where an inline constant would do.
    pub forces_literal: bool,
    /// In bytes.
    pub size: u32,
}

/// `symbol` is the value of an [`Arg::Symbol`] operand: a literal, or a branch's offset in words. `None` if the
/// operands do not fit the encoding.
pub fn encode(inst: &Instruction, spelling: Spelling, symbol: u32) -> Option<Bytes> {
    if let Some(parts) = inst.parts() {
        return dual::encode(spelling.target, &parts);
    }
    let (inst, index) = (inst.as_assembled(), Index::of(spelling.target));
    let mut entries = index.entries_of(inst.op).filter(|entry| entry.layout.encoding == spelling.encoding);
    entries.find_map(|entry| encode_as(spelling.target, inst, entry, Literal::new(symbol, spelling.forces_literal)))
}

fn encode_as(target: &Target, mut inst: Instruction, entry: &Entry, mut literal: Literal) -> Option<Bytes> {
    let layout = entry.layout;
    let mut word = layout.pattern | layout.opcode.put(entry.number.into());
    for (index, (slot, field)) in inst.slots().zip(entry.fields).enumerate() {
        let arg = if entry.has_half(index) { name_half(&mut inst, index)? } else { inst.args[index] };
        word |= field.write(target, inst.op, slot, arg, &mut literal)?;
    }
    for (modifier, bits) in layout.all_modifiers() {
        word |= bits.put_all(modifier.swap(&mut inst, 0).unwrap_or(modifier.when_absent()), modifier.is_signed())?;
    }
    // The layout says whether it has DPP or SDWA. The other two are left as zeros, which are not their defaults.
    let rest = Modifiers { dpp: None, sdwa: None, op_sel_hi: None, format: None, ..inst.modifiers };
    if inst.modifiers.dpp != layout.dpp
        || !rest.is_empty()
        || inst.source_modifiers.iter().any(|modifiers| !modifiers.is_empty())
    {
        return None;
    }
    Bytes::new(word, layout.bytes(), &literal)
}

/// A short encoding has the number of a high half where that of a VGPR from 128 up would be.
fn name_half(inst: &mut Instruction, index: usize) -> Option<Arg> {
    let Some(regs) = inst.args[index].regs().filter(|regs| regs.first.is_vector()) else {
        return Some(inst.args[index]);
    };
    let number = Some(regs.first.index()).filter(|&number| number < SHORT_HALVES)?;
    let is_high = inst.is_high(index);
    inst.modifiers.op_sel &= !inst.op.select_bit(index);
    Some(Arg::Regs(Reg::vgpr(if is_high { number + SHORT_HALVES } else { number }).range(1)))
}

/// The inverse of [`name_half`].
fn select_half(inst: &mut Instruction, index: usize) {
    let vgpr = inst.args[index].regs().filter(|regs| regs.first.is_vector());
    if let Some(number) = vgpr.and_then(|regs| regs.first.index().checked_sub(SHORT_HALVES)) {
        inst.args[index] = Arg::Regs(Reg::vgpr(number).range(1));
        inst.modifiers.op_sel |= inst.op.select_bit(index);
    }
}

/// The instruction that the bytes start with, if it is whole and is one that the assembler would take.
pub fn decode(target: &Target, bytes: &[u8]) -> Option<Decoded> {
    let word = match bytes.first_chunk() {
        Some(&chunk) => Word::from_le_bytes(chunk),
        None => bytes.iter().rev().fold(0, |word, &byte| word << 8 | Word::from(byte)),
    };
    let decoded = match Index::of(target).entry_at(word) {
        Some(entry) => decode_as(target, word, entry)?,
        None => dual::decode(target, word)?,
    };
    let is_legal = target.check_rules(&decoded.instruction).is_ok();
    (is_legal && decoded.size as usize <= bytes.len()).then_some(decoded)
}

fn decode_as(target: &Target, word: Word, entry: &Entry) -> Option<Decoded> {
    let layout = entry.layout;
    let mut inst = Instruction::new(entry.op, [], blank_modifiers(layout));
    let size = layout.bytes();
    let mut literal = Literal::new(word.unbounded_shr(8 * size as u32) as u32, false);
    for (index, (slot, field)) in inst.slots().zip(entry.fields).enumerate() {
        inst.args[index] = if slot.tied {
            inst.args[inst.op.tied_result(index)]
        } else {
            field.read(target, inst.op, slot, word, &mut literal)?
        };
        if entry.has_half(index) {
            select_half(&mut inst, index);
        }
    }
    let mut rest = word & entry.spare;
    // Most instructions have no modifier, and zeros are the defaults of all but SDWA's and the typed accesses'.
    if rest != 0 || layout.has_nonzero_defaults {
        for (modifier, bits) in layout.all_modifiers() {
            let value = if modifier.is_signed() { bits.get_signed(rest) } else { bits.get(rest) };
            if modifier.swap(&mut inst, value).is_some() || modifier.when_absent() != 0 {
                rest &= !bits.mask();
            }
        }
        if rest & !layout.ignored != 0 {
            return None;
        }
        inst.drop_default_selects();
    }
    if inst.op.format().is_vmem() || inst.op.has(Flags::CHOOSES_FORMATS) {
        fit_widths(&mut inst)?;
    }
    let size = (size + literal.bytes()) as u32;
    Some(Decoded { instruction: inst, encoding: layout.encoding, forces_literal: literal.is_forced, size })
}

fn blank_modifiers(layout: &Layout) -> Modifiers {
    Modifiers {
        dpp: layout.dpp,
        sdwa: (layout.encoding == Encoding::Sdwa).then_some(Sdwa::WHOLE),
        ..Modifiers::default()
    }
}

/// A field has only its operand's first register. For some, the rest of the instruction says how many there are.
fn fit_widths(inst: &mut Instruction) -> Option<()> {
    for (index, slot) in inst.slots().enumerate() {
        if let (Some(size), Arg::Regs(regs)) = (legal::varying_size(inst, index, slot), inst.args[index]) {
            let whole = Some(regs.first.range(size.into())).filter(|regs| regs.exists())?;
            inst.args[index] = if size == 0 { Arg::Off } else { Arg::Regs(whole) };
        }
    }
    Some(())
}
