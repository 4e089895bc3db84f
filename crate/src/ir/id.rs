//! Indices into a function's tables. The tables only grow, so an index means the same thing after every pass.
//!
//! Each is an entity of `cranelift-entity`, and so can be the key of a `PrimaryMap`, a `SecondaryMap` or an
//! `EntitySet`, and fits a `PackedOption`.

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::ReservedValue;
use smallvec::SmallVec;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident $prefix:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        // These repeat `EntityRef`'s methods so that they are `const` and need no import.
        impl $name {
            pub const fn new(index: usize) -> Self {
                Self(index as u32)
            }

            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl EntityRef for $name {
            #[inline]
            fn new(index: usize) -> Self {
                Self::new(index)
            }

            #[inline]
            fn index(self) -> usize {
                Self::index(self)
            }
        }

        impl ReservedValue for $name {
            #[inline]
            fn reserved_value() -> Self {
                Self(u32::MAX)
            }

            #[inline]
            fn is_reserved_value(&self) -> bool {
                self.0 == u32::MAX
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                write!(f, concat!($prefix, "{}"), self.0)
            }
        }
    )*};
}

ids! {
    /// One 32-bit unit of the scalar or the vector file, defined once.
    Value "%";
    BlockId "bb";
    InstId "i";
    /// One spill slot of 32 bits.
    SlotId "#";
    /// An index into [`Program::symbols`](super::Program::symbols).
    SymbolId "@";
    /// An index into [`Function::variables`](super::Function::variables).
    VariableId "var";
}

impl Value {
    /// Any bits will do. It may stand for any unit of a source or of a phi's input, and is never live.
    pub const UNDEF: Value = Value(0);

    pub fn is_undef(self) -> bool {
        self == Self::UNDEF
    }

    /// So many consecutive values, from this one.
    #[inline]
    pub fn run(self, count: usize) -> Values {
        let unit = |index: usize| Value(self.0 + index as u32);
        // Filling the inline buffer whole takes no loop.
        match count {
            0..=4 => Values::from_buf_and_len(std::array::from_fn(unit), count),
            _ => (0..count).map(unit).collect(),
        }
    }
}

/// The units of a tuple, lowest first.
pub type Values = SmallVec<[Value; 4]>;
