//! The operands of an instruction.

use super::{Place, SlotId, SymbolId, Value, Values, VariableId};
use crate::target::{Reg, RegRange, SourceModifiers};

/// What a symbol operand stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relocation {
    /// The symbol's 64-bit address. It is the source of an `s_mov_b64`, which is emitted as `s_getpc_b64` and two
    /// adds, and so writes scc.
    Address,
    /// Likewise, the address of the symbol's entry in the global offset table.
    GotEntry,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OperandKind {
    /// SSA values, in [`Operand::values`].
    Values,
    /// Registers that hold no SSA value: vcc, exec, the stack pointer, and the operands of moves made by allocation.
    Physical {
        size: u8,
    },
    /// A constant's bits. Integers and floats of up to 32 bits are sign-extended from 32 bits.
    Imm(i64),
    Symbol(SymbolId, Relocation),
    /// An address operand that is left out.
    Off,
    /// The first of the consecutive slots of a `spill` or `reload`.
    Slot(SlotId),
    /// The first operand of a `debug_value`.
    Variable(VariableId),
    /// On a `debug_value` that has been checked: where one unit of the variable is.
    Place(Place),
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Operand {
    pub kind: OperandKind,
    /// Empty unless the kind is [`OperandKind::Values`].
    pub values: Values,
    /// The first register. Before allocation, it fixes the values to that place; afterwards every register operand has one.
    pub reg: Option<Reg>,
    /// After allocation: the register was not the allocator's choice.
    pub fixed: bool,
    pub modifiers: SourceModifiers,
    /// On a source: it shares its registers with this result.
    pub tied: Option<u8>,
    /// On a result: it is written before the sources are read, so it overlaps none that is not tied to it.
    pub early_clobber: bool,
}

impl Operand {
    pub fn new(kind: OperandKind) -> Self {
        Self {
            kind,
            values: Values::new(),
            reg: None,
            fixed: false,
            modifiers: SourceModifiers::empty(),
            tied: None,
            early_clobber: false,
        }
    }

    pub fn imm(bits: i64) -> Self {
        Self::new(OperandKind::Imm(bits))
    }

    pub fn off() -> Self {
        Self::new(OperandKind::Off)
    }

    /// Fixes the values to the registers from `reg` up.
    pub fn at(self, reg: Reg) -> Self {
        Self { reg: Some(reg), ..self }
    }

    pub fn tied_to(self, def: u8) -> Self {
        Self { tied: Some(def), ..self }
    }

    pub fn as_imm(&self) -> Option<i64> {
        if let OperandKind::Imm(bits) = self.kind { Some(bits) } else { None }
    }

    /// In registers; 0 for what is not a register.
    pub fn size(&self) -> usize {
        if let OperandKind::Physical { size } = self.kind { size.into() } else { self.values.len() }
    }

    pub fn regs(&self) -> Option<RegRange> {
        self.reg.map(|first| first.range(self.size()))
    }

    /// The values, less the undefined ones.
    pub fn defined_values(&self) -> impl Iterator<Item = Value> + '_ {
        self.values.iter().copied().filter(|value| !value.is_undef())
    }
}

// The derived one would copy the values one at a time.
impl Clone for Operand {
    fn clone(&self) -> Self {
        Self { values: Values::from_slice(&self.values), ..*self }
    }
}

impl From<Values> for Operand {
    fn from(values: Values) -> Self {
        Self { values, ..Self::new(OperandKind::Values) }
    }
}

impl From<&[Value]> for Operand {
    fn from(values: &[Value]) -> Self {
        Values::from_slice(values).into()
    }
}

impl From<Value> for Operand {
    fn from(value: Value) -> Self {
        Values::from_buf_and_len([value; 4], 1).into()
    }
}

impl From<RegRange> for Operand {
    fn from(regs: RegRange) -> Self {
        Self::new(OperandKind::Physical { size: regs.size }).at(regs.first)
    }
}

impl From<Reg> for Operand {
    fn from(reg: Reg) -> Self {
        reg.range(1).into()
    }
}
