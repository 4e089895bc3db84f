//! The operands of the selection graph.

use cranelift_entity::entity_impl;

use crate::ir::{Relocation, SymbolId};
use crate::target::{Reg, RegRange, SourceModifiers};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(u32);
entity_impl!(NodeId);

/// 32 bits of an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unit {
    Undef,
    Imm(u32),
    /// One of the units that a node defines; a mask of carries follows the result.
    Of(NodeId, u8),
    /// What a node leaves in scc. The node is repeated wherever scc no longer holds it.
    Scc(NodeId),
    /// A register that the allocator does not own, such as exec or the frame pointer.
    Physical(Reg),
    /// An address operand that is left out.
    Off,
    Symbol(SymbolId, Relocation),
    /// Stands for the units of a wide tuple, which lie in the graph's pool from this index.
    Pool(u32),
}

impl Unit {
    /// The node that must run for the unit to exist.
    pub fn node(self) -> Option<NodeId> {
        match self {
            Unit::Of(node, _) | Unit::Scc(node) => Some(node),
            Unit::Undef | Unit::Imm(_) | Unit::Physical(_) | Unit::Off | Unit::Symbol(..) | Unit::Pool(_) => None,
        }
    }
}

/// An operand. Until legalisation any unit may be a constant, a scalar or a vector, whatever the instruction takes.
///
/// A boolean is a lane mask, a [`Unit::Scc`] or a constant mask, and is inverted if it has the `NEG` modifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Src {
    pub units: [Unit; 2],
    pub len: u8,
    pub modifiers: SourceModifiers,
    /// The register that a calling convention demands.
    pub at: Option<Reg>,
}

impl Src {
    /// The result of what has none.
    pub const NONE: Src = Src { len: 0, ..Src::UNDEF };
    pub const UNDEF: Src = Src::one(Unit::Undef);
    pub const OFF: Src = Src::one(Unit::Off);
    pub const ZERO: Src = imm(0);
    pub const MAX_UNITS: usize = u8::MAX as usize;

    pub const fn one(unit: Unit) -> Src {
        Src { units: [unit, Unit::Undef], len: 1, modifiers: SourceModifiers::empty(), at: None }
    }

    pub const fn two(low: Unit, high: Unit) -> Src {
        Src { units: [low, high], len: 2, ..Src::one(low) }
    }

    pub fn physical(regs: RegRange) -> Src {
        match regs.size {
            1 => Src::one(Unit::Physical(regs.first)),
            2 => Src::two(Unit::Physical(regs.first), Unit::Physical(regs.first.offset(1))),
            _ => unreachable!("no special register is wider than a pair"),
        }
    }

    pub fn pair(low: Src, high: Src) -> Src {
        Src::two(low.units[0], high.units[0])
    }

    pub fn low(self) -> Src {
        Src::one(self.units[0])
    }

    pub fn high(self) -> Src {
        Src::one(self.units[1])
    }

    /// The unit with the sign bit, of a value of one or two units.
    pub fn top(self) -> Src {
        if self.len == 2 { self.high() } else { self.low() }
    }

    pub fn with_top(self, top: Src) -> Src {
        if self.len == 2 { Src::pair(self.low(), top) } else { top }
    }

    /// The bits of a constant of one or two units.
    pub fn constant(self) -> Option<u64> {
        match (self.units, self.len) {
            ([Unit::Imm(low), _], 1) => Some(low.into()),
            ([Unit::Imm(low), Unit::Imm(high)], 2) => Some(u64::from(high) << 32 | u64::from(low)),
            _ => None,
        }
    }

    pub fn imm(self) -> Option<u32> {
        self.constant().filter(|_| self.len == 1).map(|bits| bits as u32)
    }

    pub fn is_scc(self) -> bool {
        matches!(self.units[0], Unit::Scc(_))
    }

    /// Negates a float or inverts a boolean.
    pub fn neg(self) -> Src {
        Src { modifiers: self.modifiers ^ SourceModifiers::NEG, ..self }
    }

    pub fn neg_if(self, negate: bool) -> Src {
        if negate { self.neg() } else { self }
    }

    pub fn abs(self) -> Src {
        Src { modifiers: SourceModifiers::ABS, ..self }
    }

    pub fn is_neg(self) -> bool {
        self.modifiers.contains(SourceModifiers::NEG)
    }

    pub fn is_abs(self) -> bool {
        self.modifiers.contains(SourceModifiers::ABS)
    }

    /// Without modifiers.
    pub fn plain(self) -> Src {
        Src { modifiers: SourceModifiers::empty(), ..self }
    }

    pub fn at(self, reg: Reg) -> Src {
        Src { at: Some(reg), ..self }
    }
}

pub const fn imm(bits: u32) -> Src {
    Src::one(Unit::Imm(bits))
}

pub const fn int(value: i32) -> Src {
    imm(value as u32)
}

pub const fn imm64(bits: u64) -> Src {
    Src::two(Unit::Imm(bits as u32), Unit::Imm((bits >> 32) as u32))
}

pub const fn single(value: f32) -> Src {
    imm(value.to_bits())
}

pub const fn double(value: f64) -> Src {
    imm64(value.to_bits())
}
