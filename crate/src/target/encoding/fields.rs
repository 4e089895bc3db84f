//! How one operand or one modifier is held in bits.

use std::mem::replace;

use super::layout::{Bits, Word};
use crate::target::legal::{self, inline_code, inline_value};
use crate::target::{
    Arg, Bank, Cache, Class, Dpp, Features, Flags, Format, Instruction, Modifiers, Op, Reg, RegRange, Sdwa, Slot,
    SourceModifiers, Target, Type,
};

/// In a source field, this says that the value is in the word after the instruction.
const LITERAL_CODE: u32 = 255;
/// Where a GPU has `null`.
pub const NULL_CODE: u32 = 124;
/// The code of v0.
const FIRST_VGPR_CODE: u32 = 256;
/// The width of a field that takes any source.
const SOURCE_WIDTH: u8 = 9;

#[derive(Clone, Copy, Debug)]
pub enum Field {
    /// For a tied source.
    Absent,
    /// A register or a constant. In fewer than nine bits, it is a vector register if the slot can be one.
    Operand(Bits),
    /// The same, and where the slot takes either file, the bit that is set for AGPRs.
    EitherFile(Bits, Bits),
    /// A scalar register or a constant, whatever else the slot takes.
    Scalar(Bits),
    /// SDWA's: a VGPR, or with the second bit set a scalar register or a constant.
    VectorUnless(Bits, Bits),
    /// The number of an aligned SGPR, divided by so many.
    Aligned(Bits, u8),
    /// A VGPR if the second bit is set, and otherwise `off`.
    VectorIf(Bits, Bits),
    /// A VGPR if the scalar operand in the second bits is `off`, and otherwise `off` itself.
    VectorOrScalar(Bits, Bits),
    /// An SGPR, or all ones for `off`.
    ScalarOrOff(Bits),
    /// The instruction has no bits for it, since it can only be vcc; or exec, where a comparison writes only that.
    Vcc,
    /// A number, or a branch's offset.
    Number(Bits),
    SignedNumber(Bits),
    /// The word after the instruction.
    Literal,
}

/// The word after an instruction, which its operands share.
pub struct Literal {
    /// What is there to be read, or what a symbol stands for.
    value: u32,
    /// Its content, once an operand has used it.
    pub word: Option<u32>,
    /// A constant that could be inline is in it, or is to go there.
    pub is_forced: bool,
}

impl Literal {
    pub fn new(value: u32, is_forced: bool) -> Self {
        Self { value, word: None, is_forced }
    }

    /// What it adds to the instruction.
    pub fn bytes(&self) -> usize {
        if self.word.is_some() { size_of::<u32>() } else { 0 }
    }

    fn read(&mut self, ty: Type) -> i64 {
        self.word = Some(self.value);
        match ty {
            Type::F64 => i64::from(self.value) << 32,
            Type::Int64 => self.value.into(),
            Type::Int16 | Type::F16 | Type::Bf16 if legal::is_inline(self.value.into(), ty) => {
                (self.value as i16).into()
            }
            Type::Int16 | Type::F16 | Type::Bf16 => (self.value as u16).into(),
            _ => (self.value as i32).into(),
        }
    }

    fn write(&mut self, ty: Type, arg: Arg) -> Option<u32> {
        let word = match (arg, ty) {
            (Arg::Symbol, _) => self.value,
            (Arg::Imm(bits), _) => legal::literal_word(bits, ty),
            _ => return None,
        };
        (*self.word.get_or_insert(word) == word).then_some(LITERAL_CODE)
    }
}

fn takes_vectors(slot: Slot) -> bool {
    matches!(slot.class, Class::Vgpr | Class::Agpr | Class::Data | Class::Source | Class::VectorAddress)
}

fn implied_mask(target: &Target, op: Op) -> RegRange {
    if target.implies_exec(op) { target.exec() } else { target.vcc() }
}

fn takes_either_file(op: Op, slot: Slot) -> bool {
    slot.class == Class::Data || (slot.class == Class::Source && op.format() == Format::Mfma)
}

impl Field {
    /// The bits that it takes up.
    pub fn mask(self, op: Op, slot: Slot) -> Word {
        match self {
            Field::Absent | Field::Vcc | Field::Literal => 0,
            Field::EitherFile(bits, _) if !takes_either_file(op, slot) => bits.mask(),
            Field::VectorOrScalar(bits, _) => bits.mask(),
            Field::EitherFile(bits, flag) | Field::VectorUnless(bits, flag) | Field::VectorIf(bits, flag) => {
                bits.mask() | flag.mask()
            }
            Field::Operand(bits) | Field::Scalar(bits) | Field::Aligned(bits, _) | Field::ScalarOrOff(bits) => {
                bits.mask()
            }
            Field::Number(bits) | Field::SignedNumber(bits) => bits.mask(),
        }
    }

    /// What is added to the content of `bits` to give an operand's code.
    fn code_offset(bits: Bits, slot: Slot) -> u32 {
        if bits.width() < SOURCE_WIDTH && takes_vectors(slot) { FIRST_VGPR_CODE } else { 0 }
    }

    #[inline]
    pub fn read(self, target: &Target, op: Op, slot: Slot, word: Word, literal: &mut Literal) -> Option<Arg> {
        let mut is_agpr = slot.class == Class::Agpr;
        let code = match self {
            Field::Absent => return None,
            Field::Operand(bits) => bits.get(word) + Self::code_offset(bits, slot),
            Field::EitherFile(bits, flag) => {
                is_agpr |= flag.get(word) != 0 && takes_either_file(op, slot);
                bits.get(word) + Self::code_offset(bits, slot)
            }
            Field::VectorUnless(bits, flag) => bits.get(word) + FIRST_VGPR_CODE * (1 - flag.get(word)),
            Field::Aligned(bits, unit) => bits.get(word) * u32::from(unit),
            Field::VectorIf(_, flag) if flag.get(word) == 0 => return Some(Arg::Off),
            Field::VectorOrScalar(_, scalar) if scalar.get(word) != scalar.max() => return Some(Arg::Off),
            Field::VectorIf(bits, _) | Field::VectorOrScalar(bits, _) => bits.get(word) + FIRST_VGPR_CODE,
            Field::ScalarOrOff(bits) if bits.get(word) == bits.max() => return Some(Arg::Off),
            Field::Scalar(bits) | Field::ScalarOrOff(bits) => bits.get(word),
            Field::Vcc => return Some(Arg::Regs(implied_mask(target, op))),
            Field::Number(bits) if slot.class != Class::Label => return Some(Arg::Imm(bits.get(word).into())),
            Field::Number(bits) | Field::SignedNumber(bits) => {
                return Some(Arg::Imm((bits.get_signed(word) as i32).into()));
            }
            Field::Literal => return Some(Arg::Imm(literal.read(slot.ty))),
        };
        // Some widths are settled once the modifiers are known.
        let is_factor = slot.size == 8 && op.has(Flags::CHOOSES_FORMATS);
        let size = if slot.class == Class::VectorAddress || is_factor { 1 } else { target.slot_size(slot) as u8 };
        let first = match code {
            FIRST_VGPR_CODE.. if is_agpr => Reg::agpr((code - FIRST_VGPR_CODE) as u16),
            LITERAL_CODE => {
                let bits = literal.read(slot.ty);
                literal.is_forced |= legal::is_inline(bits, slot.ty);
                return Some(Arg::Imm(bits));
            }
            _ if let Some(bits) = inline_value(code, slot.ty) => return Some(Arg::Imm(bits)),
            _ if Reg(code as u16).is_hardware_constant() => return RegRange::named_at(Reg(code as u16)).map(Arg::Regs),
            FIRST_VGPR_CODE.. => Reg::vgpr((code - FIRST_VGPR_CODE) as u16),
            _ if let Some(reg) = target.register_with_code(code) => reg,
            _ => return Some(Arg::Off),
        };
        Some(RegRange { first, size }).filter(|regs| regs.exists()).map(Arg::Regs)
    }

    pub fn write(self, target: &Target, op: Op, slot: Slot, arg: Arg, literal: &mut Literal) -> Option<Word> {
        match (self, arg) {
            (Field::Absent, _) => return Some(0),
            (Field::ScalarOrOff(bits), Arg::Off) => return Some(bits.mask()),
            (_, Arg::Off) if slot.class == Class::VectorAddress => return Some(0),
            (Field::Vcc, _) => return (arg.regs()?.first == implied_mask(target, op).first).then_some(0),
            (Field::Number(bits), Arg::Symbol) => return Some(bits.put(literal.value)),
            (Field::Number(bits), _) => return Some(bits.put(arg.imm()? as u32)),
            (Field::SignedNumber(bits), _) => return bits.put_all(arg.imm()? as u32, true),
            (Field::Literal, _) => return literal.write(slot.ty, arg).map(|_| 0),
            // The constants of a scalar access are numbers, which another layout holds.
            (_, Arg::Imm(_)) if op.format() == Format::Smem => return None,
            _ => {}
        }
        let code = match arg {
            Arg::Regs(regs) if regs.first.is_vector() => FIRST_VGPR_CODE + u32::from(regs.first.index()),
            Arg::Regs(regs) => target.register_code(regs.first),
            Arg::Off => Some(NULL_CODE).filter(|_| target.supports(Features::NULL_REGISTER))?,
            Arg::Imm(bits) if !replace(&mut literal.is_forced, false) && legal::is_inline(bits, slot.ty) => {
                inline_code(bits, slot.ty)?
            }
            _ => literal.write(slot.ty, arg)?,
        };
        let operand = |bits: Bits| bits.put_all(code.checked_sub(Self::code_offset(bits, slot))?, false);
        match self {
            Field::Operand(bits) => operand(bits),
            Field::EitherFile(bits, flag) => {
                let is_agpr = arg.regs().is_some_and(|regs| regs.first.bank() == Bank::Agpr);
                Some(operand(bits)? | flag.put((is_agpr && takes_either_file(op, slot)).into()))
            }
            Field::VectorUnless(bits, flag) => Some(bits.put(code) | flag.put((!arg.is_vector()).into())),
            Field::VectorOrScalar(bits, _) => operand(bits),
            Field::VectorIf(bits, flag) => Some(operand(bits)? | flag.put(1)),
            Field::Aligned(bits, unit) => bits.put_all(code / u32::from(unit), false),
            Field::Scalar(bits) | Field::ScalarOrOff(bits) => bits.put_all(code, false),
            _ => None,
        }
    }
}

/// A field of [`Modifiers`], or a bit of one. Sources are counted from 0.
#[derive(Clone, Copy, Debug)]
pub enum Modifier {
    Offset,
    SignedOffset,
    Offset1,
    CacheBit(Cache),
    Offen,
    Idxen,
    BufferFormat,
    Clamp,
    Omod,
    OnSource(SourceModifiers, u8),
    /// The long encodings' bit that negates a float, and extends an integer's sign.
    Sign(u8),
    OpSel(u8),
    OpSelOfResult,
    /// A bit of an `op_sel` that is a number, or has no bit for each source.
    SelectBit(u8),
    OpSelHi(u8),
    NegLo(u8),
    NegHi(u8),
    DppControl,
    EightLanes,
    FetchInactive,
    RowMask,
    BankMask,
    BoundCtrl,
    DstSel,
    DstUnused,
    SrcSel(u8),
    Cbsz,
    Abid,
    Blgp,
    TruthTable(u8),
}

impl Modifier {
    pub const fn has_nonzero_default(self) -> bool {
        matches!(self, Modifier::BufferFormat | Modifier::OpSelHi(_) | Modifier::SrcSel(_))
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Modifier::SignedOffset)
    }

    /// What its field holds in an instruction that lacks it. If that is not 0, the field may hold anything.
    pub fn when_absent(self) -> u32 {
        matches!(self, Modifier::OpSelHi(_)).into()
    }

    /// Gives it a value and returns the one that it had, which serves both directions. `None` if the instruction
    /// has no such modifier, or the value means nothing.
    #[inline]
    pub fn swap(self, inst: &mut Instruction, value: u32) -> Option<u32> {
        let (op, op_sel_hi) = (inst.op, inst.op_sel_hi());
        let byte = |field: &mut u8| u32::from(replace(field, value as u8));
        let switch = |field: &mut bool| u32::from(replace(field, value != 0));
        let one_bit = |field: &mut u8, index: u8| {
            u32::from(replace(field, *field & !(1 << index) | (value as u8) << index) >> index & 1)
        };
        let is_source = |index: u8| usize::from(index) < op.written_sources();
        let Instruction { modifiers, source_modifiers, .. } = inst;
        let mut on_source = |flag: SourceModifiers, index: u8| {
            let applied = source_modifiers.get_mut(op.info().defs.len() + usize::from(index))?;
            let old = applied.contains(flag);
            applied.set(flag, value != 0);
            is_source(index).then_some(old.into())
        };
        Some(match self {
            Modifier::Offset | Modifier::SignedOffset => replace(&mut modifiers.offset, value as i32) as u32,
            Modifier::Offset1 => byte(&mut modifiers.offset1),
            Modifier::CacheBit(flag) => {
                let old = modifiers.cache.contains(flag);
                modifiers.cache.set(flag, value != 0);
                old.into()
            }
            Modifier::Offen => switch(&mut modifiers.offen),
            Modifier::Idxen => switch(&mut modifiers.idxen),
            Modifier::BufferFormat => {
                let new = Some(value as u8).filter(|&format| format != Modifiers::DEFAULT_FORMAT);
                replace(&mut modifiers.format, new).unwrap_or(Modifiers::DEFAULT_FORMAT).into()
            }
            Modifier::Clamp => switch(&mut modifiers.clamp),
            Modifier::Omod => byte(&mut modifiers.omod),
            Modifier::OnSource(flag, index) => on_source(flag, index)?,
            Modifier::Sign(index) if legal::takes_modifiers(op, index.into()) => {
                on_source(SourceModifiers::NEG, index)?
            }
            Modifier::Sign(index) => on_source(SourceModifiers::SEXT, index)?,
            Modifier::OpSel(index) if usize::from(index) < op.source_selects() => one_bit(&mut modifiers.op_sel, index),
            Modifier::OpSelOfResult => one_bit(&mut modifiers.op_sel, op.source_selects() as u8),
            Modifier::SelectBit(index) => one_bit(&mut modifiers.op_sel, index),
            Modifier::OpSelHi(index) if is_source(index) => one_bit(modifiers.op_sel_hi.insert(op_sel_hi), index),
            Modifier::NegLo(index) if is_source(index) => one_bit(&mut modifiers.neg_lo, index),
            Modifier::NegHi(index) if is_source(index) => one_bit(&mut modifiers.neg_hi, index),
            Modifier::DppControl => replace(&mut modifiers.dpp.as_mut()?.control, value),
            Modifier::EightLanes => replace(&mut modifiers.dpp.as_mut()?.control, Dpp::EIGHT | value) ^ Dpp::EIGHT,
            Modifier::FetchInactive => switch(&mut modifiers.dpp.as_mut()?.fetch_inactive),
            Modifier::RowMask => byte(&mut modifiers.dpp.as_mut()?.row_mask),
            Modifier::BankMask => byte(&mut modifiers.dpp.as_mut()?.bank_mask),
            Modifier::BoundCtrl => switch(&mut modifiers.dpp.as_mut()?.bound_ctrl),
            Modifier::DstSel if value <= Sdwa::DWORD.into() && is_source(0) => {
                byte(&mut modifiers.sdwa.as_mut()?.dst_sel)
            }
            Modifier::DstUnused if value <= Sdwa::UNUSED_PRESERVE.into() && legal::selects_destination(op) => {
                byte(&mut modifiers.sdwa.as_mut()?.dst_unused)
            }
            Modifier::SrcSel(index) if value <= Sdwa::DWORD.into() && is_source(index) => {
                byte(&mut modifiers.sdwa.as_mut()?.src_sel[usize::from(index)])
            }
            Modifier::Cbsz => byte(&mut modifiers.cbsz),
            Modifier::Abid => byte(&mut modifiers.abid),
            Modifier::Blgp => byte(&mut modifiers.blgp),
            Modifier::TruthTable(index) => one_bit(&mut modifiers.truth_table, index),
            _ => return None,
        })
    }
}
