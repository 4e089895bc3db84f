//! What a row of the opcode table says that its instruction does, beyond its operands and flags.

use super::{Element, Matrix, Op};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// One of a kind, which code that cares knows by its [`Op`].
    Unique,
    Arithmetic(Arithmetic, Number),
    Comparison(Condition, Number),
    /// Does to each half of its sources what this instruction does to one element.
    Packed(Op),
    Matrix(Matrix),
    Access(Access),
    Conversion(Conversion),
}

/// The type that an operation works on. Where the sign makes no difference, it is an unsigned one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
    PackedF16,
    PackedBf16,
}

impl Number {
    pub const fn bytes(self) -> u8 {
        match self {
            Number::I16 | Number::U16 | Number::F16 => 2,
            Number::I32 | Number::U32 | Number::F32 | Number::PackedF16 | Number::PackedBf16 => 4,
            Number::I64 | Number::U64 | Number::F64 => 8,
        }
    }
}

/// The vector operations that exist for several types. Of those on integers, only the ones that order them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Sub,
    /// The second source less the first.
    SubRev,
    Mul,
    /// Zero times anything is zero.
    MulLegacy,
    /// `a * b + c`, rounded once.
    Fma,
    /// `a * b + c`, rounded twice. In f32 it flushes denormals, whatever the mode.
    Mad,
    /// As [`Self::Mad`], but zero times anything is zero.
    MadLegacy,
    /// As [`Self::Fma`], but zero times anything is zero.
    FmaLegacy,
    Min,
    Max,
    /// `max(min(a, b), c)`.
    MinMax,
    /// `min(max(a, b), c)`.
    MaxMin,
    Min3,
    Max3,
    Med3,
    /// In these six any NaN wins, and -0 is less than 0.
    Minimum,
    Maximum,
    MinimumMaximum,
    MaximumMinimum,
    Minimum3,
    Maximum3,
    Trunc,
    Ceil,
    Floor,
    RoundEven,
    Fract,
    Rcp,
    Rsq,
    Sqrt,
    Exp,
    Log,
    Sin,
    Cos,
    FrexpMant,
    /// Its result has 16 bits for an f16, and otherwise 32.
    FrexpExp,
    /// Its power likewise.
    Ldexp,
    DivScale,
    DivFmas,
    DivFixup,
    /// Tests a float against a set of classes.
    Class,
}

bitflags::bitflags! {
    /// The outcomes for which a comparison holds.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Condition: u8 {
        const LESS = 1;
        const EQUAL = 2;
        const GREATER = 4;
        const UNORDERED = 8;
    }
}

impl Condition {
    /// The outcomes that integers have.
    pub const ORDERED: Condition = Condition::LESS.union(Condition::EQUAL).union(Condition::GREATER);

    /// The same test, for the sources in the other order.
    pub fn mirrored(self) -> Condition {
        let mut mirrored = self;
        mirrored.set(Condition::LESS, self.contains(Condition::GREATER));
        mirrored.set(Condition::GREATER, self.contains(Condition::LESS));
        mirrored
    }
}

/// A conversion between floats that takes a random number, a scale or both, as its last written sources in that order.
/// Sources of less than a register, and results too, are the part that `op_sel` picks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Conversion {
    pub from: Element,
    pub to: Element,
    /// Of elements. Where they come from two sources, those take turns.
    pub count: u8,
    /// It divides by the scale's power of two on the way to the narrower format, and multiplies on the way back.
    pub is_scaled: bool,
    pub is_stochastic: bool,
}

/// What a load, a store or an atomic moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub transfer: Transfer,
    /// At one address.
    pub bytes: u8,
    /// The `read2` and `write2` families go to two addresses, and their offsets count steps of so many bytes.
    pub offset_step: Option<u16>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transfer {
    /// Less than a register is extended, with its sign or with zeros.
    Load { is_signed: bool },
    /// A byte is extended to 16 bits. Whether the other half of the register is kept depends on the GPU.
    LoadHalf { is_signed: bool, to_high_half: bool },
    /// The data goes to LDS at m0, plus the instruction's offset, plus a stride for each lane.
    LoadToLds { is_signed: bool },
    /// Less than a register comes from the start of its low half, or of its high half.
    Store { from_high_half: bool },
    /// Loads, and then transposes elements of so many bits among groups of lanes.
    LoadTransposed { element_bits: u8 },
    /// It returns the old value if its row has a result.
    Atomic(Atomic, Number),
}

/// What an atomic makes of the `old` value in memory and its `data`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Atomic {
    Swap,
    /// Stores a new value if memory holds the expected one. In LDS they are two operands, expected and new, unless
    /// the row is `REVERSED`; elsewhere they are the halves of one, new and expected.
    CompareSwap,
    Add,
    /// `old - data`.
    Sub,
    /// `data - old`.
    SubRev,
    Min,
    Max,
    And,
    Or,
    Xor,
    /// Counts up, and from `data` or above wraps to 0.
    Increment,
    /// Counts down, and from 0 or above `data` wraps to `data`.
    Decrement,
    /// `old - data`, or 0 if `data` is the larger.
    SubClamp,
    /// `old - data`, or `old` if `data` is the larger.
    CondSub,
    /// If the low words are equal, adds one to that and adds the high words.
    OrderedAdd,
}
