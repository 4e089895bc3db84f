//! Types and their layout in memory on AMD GPUs.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    Flat,
    Global,
    /// LDS.
    Local,
    Constant,
    /// Scratch.
    Private,
    /// Constant memory behind a 32-bit pointer. Gone after preparation.
    Constant32,
    /// A buffer resource with an offset. Gone after preparation.
    BufferPointer,
    /// A buffer resource: `Units(4)` after preparation.
    BufferResource,
}

impl Space {
    const NUMBERS: [(Space, u64); 8] = [
        (Space::Flat, 0),
        (Space::Global, 1),
        (Space::Local, 3),
        (Space::Constant, 4),
        (Space::Private, 5),
        (Space::Constant32, 6),
        (Space::BufferPointer, 7),
        (Space::BufferResource, 8),
    ];

    pub fn from_number(number: u64) -> Option<Self> {
        Self::NUMBERS.iter().find(|entry| entry.1 == number).map(|entry| entry.0)
    }

    pub fn number(self) -> u64 {
        Self::NUMBERS[self as usize].1
    }

    pub fn pointer_bits(self) -> u32 {
        match self {
            Space::Flat | Space::Global | Space::Constant => 64,
            Space::Local | Space::Private | Space::Constant32 => 32,
            Space::BufferPointer => 160,
            Space::BufferResource => 128,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Int(u16),
    F16,
    BF16,
    F32,
    F64,
    Ptr(Space),
    /// So many 32-bit units, two at least. Only after preparation.
    Units(u16),
    /// A vector, array or struct, by its index in [`Types`]. Gone after preparation.
    Composite(u16),
}

impl Type {
    pub const I1: Type = Type::Int(1);
    pub const I32: Type = Type::Int(32);
    pub const I64: Type = Type::Int(64);

    /// The width of anything but a composite.
    pub fn bits(self) -> u32 {
        match self {
            Type::Void | Type::Composite(_) => 0,
            Type::Int(bits) => bits.into(),
            Type::F16 | Type::BF16 => 16,
            Type::F32 => 32,
            Type::F64 => 64,
            Type::Ptr(space) => space.pointer_bits(),
            Type::Units(count) => 32 * u32::from(count),
        }
    }

    /// How many 32-bit units hold a value.
    pub fn units(self) -> u32 {
        self.bits().div_ceil(32)
    }

    /// The plainest type of so many units.
    pub fn of_units(count: u32) -> Type {
        match count {
            0 => Type::Void,
            1 => Type::I32,
            _ => Type::Units(count as u16),
        }
    }

    pub fn is_int(self) -> bool {
        matches!(self, Type::Int(_))
    }

    pub fn is_float(self) -> bool {
        matches!(self, Type::F16 | Type::BF16 | Type::F32 | Type::F64)
    }

    pub fn space(self) -> Option<Space> {
        if let Type::Ptr(space) = self { Some(space) } else { None }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Type::Void => out.write_str("void"),
            Type::Int(bits) => write!(out, "i{bits}"),
            Type::F16 => out.write_str("half"),
            Type::BF16 => out.write_str("bfloat"),
            Type::F32 => out.write_str("float"),
            Type::F64 => out.write_str("double"),
            Type::Ptr(Space::Flat) => out.write_str("ptr"),
            Type::Ptr(space) => write!(out, "ptr addrspace({})", space.number()),
            Type::Units(count) => write!(out, "<{count} x i32>"),
            Type::Composite(_) => out.write_str("a vector, array or struct"),
        }
    }
}

/// The vector, array and struct types of a module.
#[derive(Default)]
pub struct Types {}
