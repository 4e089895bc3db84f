//! Operations, and what qualifies them.

use super::{FunctionId, GlobalId, SourceOp, Space};
pub use crate::target::coherence::Scope;
use crate::target::{Atomic, Number};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    // In no block.
    /// The bits of a value of at most 64 bits, zero-extended.
    Const(u64),
    Undef,
    GlobalAddress(GlobalId),
    FunctionAddress(FunctionId),
    /// The private address of `Function::slots[index]`.
    SlotAddress(u32),
    /// The private address at an offset into this function's stack arguments, and into those of its next call.
    IncomingAddress(u32),
    OutgoingAddress(u32),

    // At the top of the entry block.
    /// An argument; after preparation, one 32-bit unit of the arguments of a function that is not a kernel.
    Argument(u32),
    Query(Query),

    // On `I32` and `I64`; `And`, `Or` and `Xor` on `I1` too.
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    /// After preparation the amount of every shift is an `I32`, taken modulo the width.
    Shl,
    LShr,
    AShr,

    // After preparation on `I32` alone.
    UDiv,
    SDiv,
    URem,
    SRem,
    SMin,
    SMax,
    UMin,
    UMax,
    /// The high 32 bits of the product.
    UMulHigh,
    SMulHigh,
    UAddSat,
    USubSat,
    SAddSat,
    SSubSat,
    /// `(high, low, amount)`: the low half of `high:low >> amount % 32`.
    FunnelRight,
    BitReverse,
    ByteSwap,
    CountOnes,
    /// After preparation these two give -1 for zero, as the hardware does.
    LeadingZeros,
    TrailingZeros,
    /// Extends the sign of so many low bits.
    SExtFrom(u8),
    /// `(low, high)`: an `I32` of the low 16 bits of two `I32` or `F16`.
    PackHalves,

    // On `F16`, `F32` and `F64`.
    FAdd,
    FSub,
    FMul,
    FDiv,
    FNeg,
    FAbs,
    Fma,
    CopySign,
    /// `minnum` and `maxnum`, and `minimumnum` and `maximumnum`: a NaN loses.
    FMin,
    FMax,
    /// Where the hardware has them for the type: a NaN wins.
    FMinimum,
    FMaximum,
    Canonicalize,
    Sqrt,
    Floor,
    Ceil,
    FTrunc,
    RoundEven,
    /// `(x, I32)`.
    Ldexp,
    /// The hardware's `frexp` halves; the exponent is an `I32`.
    FrexpMantissa,
    FrexpExponent,
    /// The hardware's approximate reciprocal.
    Rcp,
    /// Never on `F64`.
    Math(Math),
    /// Tests for the classes in a mask, as `llvm.is.fpclass` numbers them.
    IsClass(u16),

    ICmp(IntPredicate),
    FCmp(FloatPredicate),
    /// `(condition, if true, if false)`.
    Select,

    /// After preparation from `I1` to `I32`, and from `I32` to `I64`.
    ZExt,
    SExt,
    /// After preparation `F16` to `F32`, `F32` to `F64`, and back.
    FpConvert,
    /// Where the hardware has it: an `I32` with the nearest `bfloat` to an `F32`, and zeros above.
    RoundToBf16,
    /// After preparation between `I32` and `F32` or `F64`. They saturate, and NaN gives zero.
    FpToSigned,
    FpToUnsigned,
    SignedToFp,
    UnsignedToFp,
    /// After preparation between any two types of equally many units, but never `I1`.
    Bitcast,
    /// After preparation joins the units of its operands, lowest first, into a value of any wider type.
    Build,
    /// After preparation the units of its operand from this one on, as many as its own type has.
    Extract(u32),

    /// `(pointer, bytes)`; after preparation the offset is as wide as the pointer.
    PtrAdd,
    /// `(pointer)`. One or two bytes give an `I32`, extended with zeros or as `Flags::SIGNED` says.
    Load(Access),
    /// `(pointer, value)`. One or two bytes are the low ones of the value.
    Store(Access),
    /// `(pointer, value)`, giving the old value. After preparation only what the hardware has for this space.
    Atomic(AtomicOp, Access),
    /// `(pointer, expected, new)`; after preparation it gives just the old value.
    CompareSwap(Access),
    Fence(Ordering, Scope),
    /// `llvm.amdgcn.s.barrier`.
    Barrier(BarrierPart),
    Trap(crate::target::abi::Trap),
    /// `llvm.amdgcn.endpgm`. After preparation only outside kernels.
    EndWave,
    /// `(address)`: raises the stack pointer to the highest address that an active lane gives, and gives the pointer.
    RaiseStack,
    /// Its operand, at this very place. Nothing is folded, hoisted or sunk through it.
    Pin,

    /// Any other `llvm.amdgcn.*` intrinsic, by its declaration. After preparation a vector operand or result is
    /// packed into units, a struct result has each field in units of its own, and an `i8` or `i16` is a zero-extended
    /// `I32`. Those that move data between lanes have been split, so they work on one unit whatever their name says.
    Target(FunctionId, Effect),
    /// After preparation the operands are units and the result is `Type::of_units`. The number is its entry in
    /// `Module::conventions`.
    Call(FunctionId, u32),
    /// The same with the callee's address as one more operand, the last.
    CallIndirect(u32),
    /// `Module::inline_asm[index]`; operands and result as for `Target`.
    InlineAsm(u32),

    Phi,
    Jump,
    /// To `succs[0]` if the operand is true, else to `succs[1]`.
    Branch,
    /// After preparation with an operand for each unit of the result.
    Return,

    /// Gone after preparation.
    Source(SourceOp),
}

impl Op {
    /// Equality for hot paths: the derived one is too long to be inlined, and most answers need no look at a payload.
    #[inline]
    pub fn is(self, other: Op) -> bool {
        std::mem::discriminant(&self) == std::mem::discriminant(&other) && self == other
    }

    /// Whether the result depends on the operands alone, so that it may be computed anywhere, or not at all.
    pub fn is_pure(self) -> bool {
        match self {
            Op::Target(_, effect) => effect == Effect::Pure,
            Op::Load(_) | Op::Phi | Op::Argument(_) | Op::Query(_) => false,
            _ => !self.has_side_effects(),
        }
    }

    /// Whether it must run even if nothing uses its result. Loads answer through [`super::Inst::is_needed`].
    pub fn has_side_effects(self) -> bool {
        use Op::*;
        self.writes_memory()
            || self.is_terminator()
            || matches!(
                self,
                Fence(..) | Barrier(_) | Trap(_) | EndWave | RaiseStack | Pin | Target(_, Effect::Ordered)
            )
    }

    pub fn writes_memory(self) -> bool {
        use Op::*;
        matches!(
            self,
            Store(_)
                | Atomic(..)
                | CompareSwap(_)
                | Call(..)
                | CallIndirect(_)
                | InlineAsm(_)
                | Target(_, Effect::Writes | Effect::WritesLds)
        )
    }

    pub fn is_stack_address(self) -> bool {
        matches!(self, Op::SlotAddress(_) | Op::IncomingAddress(_) | Op::OutgoingAddress(_))
    }

    pub fn is_terminator(self) -> bool {
        matches!(self, Op::Jump | Op::Branch | Op::Return | Op::Source(SourceOp::Unreachable))
    }

    pub fn is_commutative(self) -> bool {
        use Op::*;
        matches!(self, Add | Mul | And | Or | Xor | SMin | SMax | UMin | UMax | UMulHigh | SMulHigh | UAddSat | SAddSat)
            || matches!(self, FAdd | FMul | FMin | FMax | Fma)
    }

    pub fn access(self) -> Option<Access> {
        match self {
            Op::Load(access) | Op::Store(access) | Op::Atomic(_, access) | Op::CompareSwap(access) => Some(access),
            _ => None,
        }
    }

    /// The same operation with another access, if it has one.
    pub fn with_access(mut self, new: Access) -> Op {
        if let Op::Load(access) | Op::Store(access) | Op::Atomic(_, access) | Op::CompareSwap(access) = &mut self {
            *access = new;
        }
        self
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Math {
    Exp,
    Exp2,
    Exp10,
    Log,
    Log2,
    Log10,
    Sin,
    Cos,
}

/// What the hardware or the runtime hands to a wave. Axes are 0 to 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Query {
    WorkitemId(u8),
    WorkgroupId(u8),
    /// Only in kernels.
    KernargPtr,
    /// Only outside kernels; a kernel adds `Function::implicit_offset` to `KernargPtr`.
    ImplicitArgPtr,
    DispatchPtr,
    QueuePtr,
    DispatchId,
    /// The high 32 bits of flat addresses in `Space::Local` or `Space::Private`.
    Aperture(Space),
    /// The bytes of static LDS.
    StaticLdsSize,
}

/// What limits the moving, merging and removal of a target intrinsic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    Pure,
    /// It depends on which lanes are active.
    Convergent,
    Reads,
    Writes,
    /// It reads any memory, and writes only LDS.
    WritesLds,
    /// It must stay where it is, but changes no memory.
    Ordered,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntPredicate {
    Eq,
    Ne,
    Ult,
    Ule,
    Ugt,
    Uge,
    Slt,
    Sle,
    Sgt,
    Sge,
}

impl IntPredicate {
    /// True exactly when `self` is false.
    pub fn inverse(self) -> Self {
        use IntPredicate::*;
        [Ne, Eq, Uge, Ugt, Ule, Ult, Sge, Sgt, Sle, Slt][self as usize]
    }

    /// The same test with the operands exchanged.
    pub fn swapped(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle][self as usize]
    }

    pub fn unsigned(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Ult, Ule, Ugt, Uge, Ult, Ule, Ugt, Uge][self as usize]
    }

    pub fn is_signed(self) -> bool {
        self as u8 >= IntPredicate::Slt as u8
    }
}

/// The outcomes for which a comparison is true, a bit each. `NEVER` and `ALWAYS` are gone after preparation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FloatPredicate(pub u8);

impl FloatPredicate {
    pub const NEVER: Self = Self(0);
    pub const EQUAL: Self = Self(1);
    pub const GREATER: Self = Self(2);
    pub const LESS: Self = Self(4);
    pub const UNORDERED: Self = Self(8);
    pub const ALWAYS: Self = Self(15);
    /// LLVM's spelling of each.
    pub const NAMES: [&str; 16] = [
        "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une",
        "true",
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().position(|&known| known == name).map(|outcomes| Self(outcomes as u8))
    }

    pub fn inverse(self) -> Self {
        Self(self.0 ^ 15)
    }

    pub fn swapped(self) -> Self {
        Self(self.0 & 9 | (self.0 & 2) << 1 | (self.0 & 4) >> 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub space: Space,
    /// How many bytes move. Set by preparation.
    pub bytes: u8,
    pub align_log2: u8,
    pub ordering: Ordering,
    pub scope: Scope,
}

impl Access {
    /// Not atomic.
    pub fn plain(space: Space, align: u64) -> Self {
        let align_log2 = align.trailing_zeros() as u8;
        Self { space, bytes: 0, align_log2, ordering: Ordering::NotAtomic, scope: Scope::System }
    }

    /// The part that starts so many bytes further on.
    pub fn part(self, offset: u64, bytes: u32) -> Self {
        Self { bytes: bytes as u8, align_log2: self.align_log2.min(offset.trailing_zeros() as u8), ..self }
    }

    pub fn align(self) -> u64 {
        1 << self.align_log2
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ordering {
    NotAtomic,
    /// `unordered` too.
    Monotonic,
    Acquire,
    Release,
    AcquireRelease,
    SequentiallyConsistent,
}

impl Ordering {
    pub fn acquires(self) -> bool {
        matches!(self, Self::Acquire | Self::AcquireRelease | Self::SequentiallyConsistent)
    }

    pub fn releases(self) -> bool {
        matches!(self, Self::Release | Self::AcquireRelease | Self::SequentiallyConsistent)
    }
}

/// In a buffer intrinsic's last operand, beside the cache policy.
pub const BUFFER_VOLATILE: u32 = 1 << 31;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomicOp {
    Exchange,
    Add,
    Sub,
    And,
    Or,
    Xor,
    SMin,
    SMax,
    UMin,
    UMax,
    IncrementWrap,
    DecrementWrap,
    FAdd,
    FMin,
    FMax,
    SubIfNoWrap,
    SubSaturating,
    // Gone after preparation.
    Nand,
    FSub,
    FMinimum,
    FMaximum,
}

impl AtomicOp {
    pub fn is_float(self) -> bool {
        matches!(self, Self::FAdd | Self::FSub | Self::FMin | Self::FMax | Self::FMinimum | Self::FMaximum)
    }

    /// What the opcode table calls it on so many bytes, if any GPU has it.
    pub fn in_hardware(self, bytes: u32) -> Option<(Atomic, Number)> {
        use AtomicOp::*;
        let [unsigned, signed, float] = match bytes {
            4 => [Number::U32, Number::I32, Number::F32],
            8 => [Number::U64, Number::I64, Number::F64],
            _ => return None,
        };
        Some(match self {
            Exchange => (Atomic::Swap, unsigned),
            Add => (Atomic::Add, unsigned),
            Sub => (Atomic::Sub, unsigned),
            And => (Atomic::And, unsigned),
            Or => (Atomic::Or, unsigned),
            Xor => (Atomic::Xor, unsigned),
            SMin => (Atomic::Min, signed),
            SMax => (Atomic::Max, signed),
            UMin => (Atomic::Min, unsigned),
            UMax => (Atomic::Max, unsigned),
            IncrementWrap => (Atomic::Increment, unsigned),
            DecrementWrap => (Atomic::Decrement, unsigned),
            FAdd => (Atomic::Add, float),
            FMin => (Atomic::Min, float),
            FMax => (Atomic::Max, float),
            SubIfNoWrap => (Atomic::CondSub, unsigned),
            SubSaturating => (Atomic::SubClamp, unsigned),
            Nand | FSub | FMinimum | FMaximum => return None,
        })
    }
}

/// Some GPUs let a wave announce that it has reached the workgroup's barrier, and wait for the others later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BarrierPart {
    Whole,
    Signal,
    Wait,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
        const NUW = 1;
        const NSW = 1 << 1;
        const EXACT = 1 << 2;
        const DISJOINT = 1 << 3;
        const NON_NEGATIVE = 1 << 4;
        const IN_BOUNDS = 1 << 5;

        const NO_NANS = 1 << 6;
        const NO_INFS = 1 << 7;
        const NO_SIGNED_ZEROS = 1 << 8;
        const RECIPROCAL = 1 << 9;
        const CONTRACT = 1 << 10;
        const APPROXIMATE = 1 << 11;
        const REASSOCIATE = 1 << 12;
        const FAST = 0x7f << 6;
        /// `!fpmath` allows an error of at least 1, 2 or 2.5 ulp; each implies those before it.
        const ULP_1 = 1 << 13;
        const ULP_2 = 1 << 14;
        const ULP_2_5 = 1 << 15;

        const VOLATILE = 1 << 16;
        const NONTEMPORAL = 1 << 17;
        /// Nothing in this kernel can have written the memory before the load, so the scalar cache may serve it.
        const INVARIANT = 1 << 18;
        /// A load of one or two bytes extends the sign.
        const SIGNED = 1 << 19;
        /// A `-one-as` scope: only the address space of the access is ordered.
        const ONE_SPACE = 1 << 20;
        /// A fence orders only LDS, or only global memory.
        const FENCE_LOCAL = 1 << 21;
        const FENCE_GLOBAL = 1 << 22;
        /// An atomic is known to touch only memory on which the GPU's instruction for it works.
        const NEAR_MEMORY = 1 << 23;
        /// An atomic addition of floats may flush denormals.
        const MAY_FLUSH = Self::APPROXIMATE.bits();
        /// The flat pointer of an atomic is known not to point to private memory.
        const NOT_PRIVATE = 1 << 24;
        /// It came from a constrained intrinsic, so it must be rounded by itself.
        const CONSTRAINED = 1 << 25;
        /// The set of a load into LDS, or the sets of such loads that another access cannot overlap.
        const LDS_SETS = 0x3f << 26;

        /// What is promised of an integer result, and no longer holds when an operand changes in unused bits.
        const PROMISES = 0x3f;
    }
}

impl Flags {
    const FIRST_LDS_SET: u32 = Self::LDS_SETS.bits().trailing_zeros();

    pub fn of_lds_set(set: usize) -> Self {
        Self::from_bits_retain(1 << Self::FIRST_LDS_SET << set)
    }

    /// A bit for each set.
    pub fn lds_sets(self) -> u8 {
        (self.bits() >> Self::FIRST_LDS_SET) as u8
    }
}
