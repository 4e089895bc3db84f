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
    /// It outlives lowering, until stack slots have been promoted.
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
    /// `__printf_alloc`.
    ReserveRecord,
    /// OpenCL's `printf`. The operands are the fields of its record.
    PrintRecord,
    Unreachable,
    /// `(count)`: an `alloca` of this type that may have a variable size or run many times, with the alignment's logarithm.
    Allocate(Type, u8),
    /// `llvm.lifetime.start` and `llvm.lifetime.end`. The pointer is the last operand, after a size in older IR.
    LifetimeStart,
    LifetimeEnd,
    StackSave,
    StackRestore,
    /// `va_arg`.
    NextArgument,
    /// `llvm.get.rounding` and `llvm.set.rounding`.
    GetRounding,
    SetRounding,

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
    Lanes(VectorOp),
    Fixed(FixedPoint),
    CarrylessMul,
    /// A float as the bits of a `half` in an `i16`, and back.
    ToHalfBits,
    FromHalfBits,
    MemCopy,
    MemMove,
    MemSet,
    /// `(pointer or pointers, mask, default)` and `(value, pointer or pointers, mask)`, with the alignment's logarithm.
    MaskedLoad(u8),
    MaskedStore(u8),
    /// The same for active lanes that lie side by side in memory.
    ExpandingLoad(u8),
    CompressingStore(u8),
    /// `(pointer, value, count)`: `memset.pattern`, with the alignment's logarithm.
    FillPattern(u8),
    PtrMask,
    /// The first operand.
    Identity,
    /// Likewise, but nothing is fused across it.
    ArithmeticFence,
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

/// The intrinsics whose result depends on the order of a vector's lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VectorOp {
    /// `stepvector`.
    Steps,
    /// `get.active.lane.mask`.
    LanesBelow,
    /// `cttz.elts`.
    FirstNonzero,
    LastActive,
    Reverse,
    /// With a negative amount, as LLVM wrote it before version 22, it goes right.
    SpliceLeft,
    SpliceRight,
    Extract,
    Insert,
    Interleave,
    Deinterleave,
    Compress,
    Match,
    PartialSum,
}

/// A product or quotient of two numbers with as many bits after the point as the third operand says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FixedPoint {
    pub sign: Sign,
    pub divides: bool,
    pub saturates: bool,
}
