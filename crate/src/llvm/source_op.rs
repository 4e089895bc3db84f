//! Operations that the parser makes and preparation removes.

use super::Type;

/// Operands are in the order in which LLVM writes them, unless a comment says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SourceOp {
    /// `zeroinitializer`.
    Zero,
    Splat,
    /// A global or function by the parser's own number, until the whole module has been read.
    Symbol(u32),
    /// A local name that has been used but not yet defined.
    Forward,

    Trunc,
    PtrToInt,
    IntToPtr,
    /// It outlives lowering, until address spaces have been inferred.
    SpaceCast,
    Freeze,
    FRem,
    /// `getelementptr` over this type.
    ElementPointer(Type),
    ExtractElement,
    InsertElement,
    Shuffle,
    /// `extractvalue` and `insertvalue`, of the member that starts at this part.
    ExtractMember(u32),
    InsertMember(u32),
    /// With its entry in `Module::call_sites`. The callee is the last operand.
    Call(u32),
    Unreachable,

    Abs,
    FunnelLeft,
    WithOverflow(Arithmetic, Sign),
    ShlSat(Sign),
    ThreeWayCompare(Sign),
    FpToIntSat(Sign),
    MulAdd,
    Round,
    /// `lround` and `llround`; `lrint` and `llrint`.
    RoundToInt,
    RintToInt,
    Minimum,
    Maximum,
    Frexp,
    Modf,
    SinCos,
    Pow,
    PowInt,
    Reduce(Reduction),
    MemCopy,
    MemMove,
    MemSet,
    /// `(pointer or pointers, mask, default)` and `(value, pointer or pointers, mask)`, with the alignment's logarithm.
    MaskedLoad(u8),
    MaskedStore(u8),
    PtrMask,
    /// The first operand.
    Identity,
    /// A hint, whose result is undefined if it has one.
    Nothing,
    ObjectSize,
    /// `llvm.read_register` of EXEC, from this bit on.
    ActiveLanes(u8),
    IsShared,
    IsPrivate,
    MakeBufferResource,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sign {
    Unsigned,
    Signed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    Add,
    Sub,
    Mul,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reduction {
    Add,
    Mul,
    And,
    Or,
    Xor,
    SMin,
    SMax,
    UMin,
    UMax,
    FAdd,
    FMul,
    FMin,
    FMax,
    Minimum,
    Maximum,
}
