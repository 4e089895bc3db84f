//! The shape of the tables that describe a family's encodings.

use super::fields::{Field, Modifier};
use crate::target::legal::Encoding;
use crate::target::{Class, Dpp, Flags, Format, Instruction, Op, Type};

/// An instruction with its literal, first byte lowest. None is longer.
pub type Word = u128;

/// A run of bits in a [`Word`].
#[derive(Clone, Copy, Debug)]
pub struct Bits {
    low: u8,
    width: u8,
}

/// From the highest bit to the lowest, as AMD's manuals give them.
pub const fn bits(high: u8, low: u8) -> Bits {
    Bits { low, width: high + 1 - low }
}

pub const fn bit(position: u8) -> Bits {
    bits(position, position)
}

impl Bits {
    /// It reads as 0, and holds nothing else.
    pub const NONE: Bits = Bits { low: 0, width: 0 };

    pub const fn width(self) -> u8 {
        self.width
    }

    pub const fn max(self) -> u32 {
        ((1u64 << self.width) - 1) as u32
    }

    pub const fn mask(self) -> Word {
        self.put(u32::MAX)
    }

    pub const fn get(self, word: Word) -> u32 {
        (word >> self.low) as u32 & self.max()
    }

    pub const fn get_signed(self, word: Word) -> u32 {
        let unused = u32::BITS - self.width as u32;
        ((self.get(word) << unused) as i32 >> unused) as u32
    }

    /// Takes as many of the value's low bits as it has room for.
    pub const fn put(self, value: u32) -> Word {
        ((value & self.max()) as Word) << self.low
    }

    /// `None` if the value does not fit.
    pub fn put_all(self, value: u32, is_signed: bool) -> Option<Word> {
        let word = self.put(value);
        (value == if is_signed { self.get_signed(word) } else { self.get(word) }).then_some(word)
    }
}

/// What an operand is to its instruction. This follows from its row, and a layout has a field for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Result,
    /// The lane mask that is a second result.
    Carry,
    /// Counted from 0, without the constants that are part of the opcode's syntax.
    Source(u8),
    /// A small number or a branch's offset.
    Immediate,
    /// The constant of `v_fmaak_f32` and its like.
    Literal,
    /// What a store or an atomic takes to memory.
    Data(u8),
    /// In VGPRs.
    Address,
    /// A scalar address, or a buffer resource.
    Base,
    ScalarOffset,
}

impl Role {
    /// By operand. A tied source has none.
    pub fn of_operands(op: Op) -> [Option<Role>; Instruction::MAX_ARGS] {
        let info = op.info();
        let (mut roles, mut sources, mut data) = ([None; Instruction::MAX_ARGS], 0.., 0..);
        for (index, slot) in info.defs.iter().chain(info.uses).enumerate() {
            let is_result = index < info.defs.len();
            let next = || info.uses.get(index + 1 - info.defs.len());
            roles[index] = match slot.class {
                _ if slot.tied => None,
                _ if is_result && index == 0 => Some(Role::Result),
                Class::Mask if is_result => Some(Role::Carry),
                Class::Immediate if slot.ty != Type::Bits => Some(Role::Literal),
                Class::Immediate | Class::Label => Some(Role::Immediate),
                _ if !info.format.is_memory() => sources.next().map(Role::Source),
                Class::Vgpr | Class::VectorAddress => Some(Role::Address),
                Class::ScalarSource => Some(Role::ScalarOffset),
                Class::Sgpr if op.has(Flags::PREFETCHES) && slot.size == 1 => Some(Role::ScalarOffset),
                Class::Data => data.next().map(Role::Data),
                // A scalar store names its data and then its base.
                Class::Sgpr if next().is_some_and(|next| next.class == Class::Sgpr) => data.next().map(Role::Data),
                _ => Some(Role::Base),
            };
        }
        roles
    }
}

/// One encoding of some of a format's rows.
#[derive(Clone, Copy)]
pub struct Layout {
    pub format: Format,
    pub encoding: Encoding,
    /// Which of the format's rows it is for.
    pub holds: fn(Op) -> bool,
    /// No later layout holds those rows, unless it has this too.
    pub replaces: bool,
    /// Of 32 bits, without a literal.
    pub words: u8,
    /// The bits that tell it from other layouts, and their values.
    pub mask: Word,
    pub pattern: Word,
    pub opcode: Bits,
    /// What the opcode field holds for the format's number 0.
    pub first_opcode: u16,
    /// Tells an atomic that returns the old value from one that does not.
    pub returns: Bits,
    pub operands: &'static [(Role, Field)],
    pub modifiers: &'static [(Modifier, Bits)],
    /// If it has DPP: what that is with zeros in all the fields, and the fields that its form without DPP lacks.
    pub dpp: Option<Dpp>,
    pub dpp_modifiers: &'static [(Modifier, Bits)],
    /// Whether zeros in its modifiers' fields say anything.
    pub has_nonzero_defaults: bool,
    /// Bits that mean nothing, and that some assemblers set.
    pub ignored: Word,
}

impl Layout {
    pub const fn new(format: Format, words: u8, opcode: Bits) -> Self {
        Self {
            format,
            encoding: Encoding::Plain,
            holds: |_| true,
            replaces: false,
            words,
            mask: 0,
            pattern: 0,
            opcode,
            first_opcode: 0,
            returns: Bits::NONE,
            operands: &[],
            modifiers: &[],
            dpp: None,
            dpp_modifiers: &[],
            has_nonzero_defaults: false,
            ignored: 0,
        }
    }

    /// With these bits fixed at this value.
    pub const fn when(self, bits: Bits, value: u32) -> Self {
        Self { mask: self.mask | bits.mask(), pattern: self.pattern & !bits.mask() | bits.put(value), ..self }
    }

    pub const fn holding(self, holds: fn(Op) -> bool) -> Self {
        Self { holds, ..self }
    }

    pub const fn operands(self, operands: &'static [(Role, Field)]) -> Self {
        Self { operands, ..self }
    }

    pub const fn modifiers(self, modifiers: &'static [(Modifier, Bits)]) -> Self {
        let (mut index, mut has_nonzero_defaults) = (0, false);
        while index < modifiers.len() {
            has_nonzero_defaults |= modifiers[index].0.has_nonzero_default();
            index += 1;
        }
        Self { modifiers, has_nonzero_defaults, ..self }
    }

    pub const fn ignoring(self, bits: Bits) -> Self {
        Self { ignored: self.ignored | bits.mask(), ..self }
    }

    pub fn all_modifiers(&self) -> impl Iterator<Item = (Modifier, Bits)> {
        self.modifiers.iter().chain(self.dpp_modifiers).copied()
    }

    pub const fn bytes(&self) -> usize {
        self.words as usize * size_of::<u32>()
    }
}

/// Rows with consecutive numbers, from this one.
pub type Run = (u16, &'static [Op]);

macro_rules! runs {
    ($($first:literal: $($name:ident)+;)*) => { &[$(($first, &[$(Op::$name),+])),*] };
}
pub(super) use runs;
