//! What the name of an intrinsic means.

use super::signature::Class::{self, *};
use super::signature::Signature;
use super::signature::Slot::{self, *};
use crate::llvm::Sign::{Signed, Unsigned};
use crate::llvm::{
    Access, Arithmetic, AtomicOp, BarrierPart, Effect, FixedPoint, FloatPredicate, FunctionId, Math, Op, Query,
    Reduction, SourceOp, Space, Type, VectorOp,
};
use crate::target::Target;
use crate::target::abi;

#[derive(Clone, Copy)]
pub struct Intrinsic {
    pub op: Op,
    pub signature: Signature,
}

const VOID: Slot = Exactly(Type::Void);
const I1: Slot = Exactly(Type::I1);
const I32: Slot = Exactly(Type::I32);

const fn takes(class: Class, result: Slot, operands: &'static [Slot]) -> Signature {
    Signature::new(class, result, operands)
}

/// That of an intrinsic with no operands.
const fn gives(result: Type) -> Signature {
    takes(Anything, Exactly(result), &[])
}

/// A name up to the first of the types that overload it, such as `v4f32` or `p0i8`. What follows may hold the name of a
/// struct, with full stops of its own. tinygrad spells its types out, as in `llvm.sqrt.float`.
fn without_types(name: &str) -> &str {
    let is_type = |part: &str| match part.split_once(|letter: char| letter.is_ascii_digit()) {
        Some(("i" | "f" | "bf" | "p" | "v" | "a", _)) => true,
        _ => {
            matches!(part, "half" | "bfloat" | "float" | "double") || part.starts_with("s_") || part.starts_with("sl_")
        }
    };
    let mut stops = name.match_indices('.').map(|(at, _)| at);
    &name[..stops.find(|&at| name[at + 1..].split('.').next().is_some_and(is_type)).unwrap_or(name.len())]
}

/// The operation, or the remedy for an intrinsic that has none.
pub fn lookup(name: &str, target: &Target) -> Result<Intrinsic, String> {
    let base = without_types(name.trim_start_matches("llvm."));
    let found = if let Some(base) = base.strip_prefix("amdgcn.") {
        amdgcn(base, target)
    } else {
        base.strip_prefix("experimental.constrained.").map_or_else(|| generic(base), constrained)
    };
    if let Some((op, signature)) = found {
        return Ok(Intrinsic { op, signature });
    }
    let base = name.trim_start_matches("llvm.");
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| base.starts_with(prefix));
    let is_whole_quad = without_types(base) == "amdgcn.wqm";
    if !is_whole_quad
        && starts(&["amdgcn.image", "amdgcn.interp", "amdgcn.exp.", "amdgcn.kill", "amdgcn.wqm.", "amdgcn.ps."])
    {
        Err("Regatta compiles no image or graphics instructions: use buffers, in a compute kernel".into())
    } else if starts(&["amdgcn."]) {
        Ok(Intrinsic {
            op: Op::Target(FunctionId::NONE, effect(base.trim_start_matches("amdgcn."))),
            signature: Signature::UNCHECKED,
        })
    } else if starts(&["nvvm.", "x86.", "aarch64.", "spv."]) {
        Err(super::foreign::from_hip(target))
    } else if starts(&["vp.", "experimental.vp.", "vscale", "loop.dependence", "experimental.vector.histogram"]) {
        Err("it comes from vectorising for a CPU with scalable vectors: optimise the IR for an AMD GPU".into())
    } else if starts(&["matrix."]) {
        Err("run `opt -passes=lower-matrix-intrinsics -S` on the file".into())
    } else {
        Err(format!("{target} has no instruction for it: call the device library's function instead, or write it out"))
    }
}

/// The half of a barrier that an intrinsic is. Its operand says of which barrier.
pub fn barrier_part(name: &str, target: &Target) -> Option<BarrierPart> {
    match name {
        _ if !target.has(crate::target::Op::s_barrier_signal) => None,
        "llvm.amdgcn.s.barrier.signal" => Some(BarrierPart::Signal),
        "llvm.amdgcn.s.barrier.wait" => Some(BarrierPart::Wait),
        _ => None,
    }
}

fn effect(name: &str) -> Effect {
    let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    if name.contains("load") && name.contains(".lds") {
        Effect::WritesLds
    } else if starts(&["s.barrier."]) {
        // Other waves' writes become visible at it.
        Effect::Writes
    } else if has(&["store", "atomic", ".lds", "append", "consume", "buffer.wb", "buffer.inv", "dcache", "gws"]) {
        Effect::Writes
    } else if has(&["load", "ds.read"]) {
        Effect::Reads
    } else if starts(&[
        "s.",
        "ds.add.gs",
        "ds.sub.gs",
        "sched.",
        "iglp.",
        "wave.barrier",
        "asyncmark",
        "wait.asyncmark",
    ]) {
        Effect::Ordered
    } else if name != "wave.id"
        && has(&[
            "ballot", "lane", "dpp", "permute", "swizzle", "mfma", "wmma", "wave.", "wwm", "wqm", "inactive", "icmp",
            "fcmp",
        ])
    {
        Effect::Convergent
    } else {
        Effect::Pure
    }
}

fn amdgcn(base: &str, target: &Target) -> Option<(Op, Signature)> {
    const WORD_ATOMIC: Signature = takes(Word, Subject, &[Pointer, Subject]).and_more(Any);
    const FLOAT_ATOMIC: Signature = takes(AtomicFloats, Subject, &[Pointer, Subject]).and_more(Any);
    let atomic = |op| Op::Atomic(op, Access::plain(Space::Flat, 1));
    let axis = |name: &str| ["x", "y", "z"].iter().position(|&axis| axis == name).map(|axis| axis as u8);
    Some(match base {
        _ if let Some(name) = base.strip_prefix("workitem.id.") => {
            (Op::Query(Query::WorkitemId(axis(name)?)), gives(Type::I32))
        }
        _ if let Some(name) = base.strip_prefix("workgroup.id.") => {
            (Op::Query(Query::WorkgroupId(axis(name)?)), gives(Type::I32))
        }
        "implicitarg.ptr" => (Op::Query(Query::ImplicitArgPtr), gives(Type::Ptr(Space::Constant))),
        "kernarg.segment.ptr" => (Op::Query(Query::KernargPtr), gives(Type::Ptr(Space::Constant))),
        "dispatch.ptr" => (Op::Query(Query::DispatchPtr), gives(Type::Ptr(Space::Constant))),
        "queue.ptr" => (Op::Query(Query::QueuePtr), gives(Type::Ptr(Space::Constant))),
        "dispatch.id" => (Op::Query(Query::DispatchId), gives(Type::I64)),
        "groupstaticsize" => (Op::Query(Query::StaticLdsSize), gives(Type::I32)),
        "wavefrontsize" => (Op::Const(target.wave_size() as u64), gives(Type::I32)),
        "s.barrier" => (Op::Barrier(BarrierPart::Whole), gives(Type::Void)),
        "endpgm" => (Op::EndWave, gives(Type::Void)),
        "unreachable" => (Op::Source(SourceOp::Nothing), Signature::UNCHECKED),
        "is.shared" => (Op::Source(SourceOp::IsShared), takes(Anything, I1, &[Pointer64])),
        "is.private" => (Op::Source(SourceOp::IsPrivate), takes(Anything, I1, &[Pointer64])),
        "make.buffer.rsrc" => {
            (Op::Source(SourceOp::MakeBufferResource), takes(Anything, Buffer, &[Pointer64, Integer, Integer, I32]))
        }
        "rcp" => (Op::Rcp, takes(HardwareFloat, Subject, &[Subject])),
        "ldexp" => (Op::Ldexp, takes(HardwareFloat, Subject, &[Subject, IntegerLanes])),
        "frexp.mant" => (Op::FrexpMantissa, takes(HardwareFloat, Subject, &[Subject])),
        "frexp.exp" => (Op::FrexpExponent, takes(HardwareFloat, IntegerLanes, &[Subject])),
        "atomic.inc" => (atomic(AtomicOp::IncrementWrap), WORD_ATOMIC),
        "atomic.dec" => (atomic(AtomicOp::DecrementWrap), WORD_ATOMIC),
        "global.atomic.csub" => (atomic(AtomicOp::SubSaturating), WORD_ATOMIC),
        "atomic.cond.sub.u32" => (atomic(AtomicOp::SubIfNoWrap), WORD_ATOMIC),
        "ds.fadd" | "global.atomic.fadd" | "flat.atomic.fadd" => (atomic(AtomicOp::FAdd), FLOAT_ATOMIC),
        "ds.fmin" | "global.atomic.fmin" | "flat.atomic.fmin" | "global.atomic.fmin.num" | "flat.atomic.fmin.num" => {
            (atomic(AtomicOp::FMin), FLOAT_ATOMIC)
        }
        "ds.fmax" | "global.atomic.fmax" | "flat.atomic.fmax" | "global.atomic.fmax.num" | "flat.atomic.fmax.num" => {
            (atomic(AtomicOp::FMax), FLOAT_ATOMIC)
        }
        _ => return None,
    })
}

fn generic(base: &str) -> Option<(Op, Signature)> {
    use Op::*;
    use SourceOp::*;
    const UNARY: Signature = takes(Floats, Subject, &[Subject]);
    const BINARY: Signature = takes(Floats, Subject, &[Subject, Subject]);
    const INTEGERS: Signature = takes(Integers, Subject, &[Subject, Subject]);
    const OVERFLOWING: Signature = takes(Integers, SubjectAnd(&Mask), &[Subject, Subject]);
    const TO_INTEGER: Signature = takes(Floats, IntegerLanes, &[Subject]);
    const FIXED_POINT: Signature = takes(Integers, Subject, &[Subject, Subject, ConstantInteger]);
    Some(match base {
        "smin" => (SMin, INTEGERS),
        "smax" => (SMax, INTEGERS),
        "umin" => (UMin, INTEGERS),
        "umax" => (UMax, INTEGERS),
        "abs" => (Source(Abs), takes(Integers, Subject, &[Subject, I1])),
        "scmp" => (Source(ThreeWayCompare(Signed)), takes(Integers, IntegerLanes, &[Subject, Subject])),
        "ucmp" => (Source(ThreeWayCompare(Unsigned)), takes(Integers, IntegerLanes, &[Subject, Subject])),
        "uadd.sat" => (UAddSat, INTEGERS),
        "usub.sat" => (USubSat, INTEGERS),
        "sadd.sat" => (SAddSat, INTEGERS),
        "ssub.sat" => (SSubSat, INTEGERS),
        "ushl.sat" => (Source(ShlSat(Unsigned)), INTEGERS),
        "sshl.sat" => (Source(ShlSat(Signed)), INTEGERS),
        "uadd.with.overflow" => (Source(WithOverflow(Arithmetic::Add, Unsigned)), OVERFLOWING),
        "sadd.with.overflow" => (Source(WithOverflow(Arithmetic::Add, Signed)), OVERFLOWING),
        "usub.with.overflow" => (Source(WithOverflow(Arithmetic::Sub, Unsigned)), OVERFLOWING),
        "ssub.with.overflow" => (Source(WithOverflow(Arithmetic::Sub, Signed)), OVERFLOWING),
        "umul.with.overflow" => (Source(WithOverflow(Arithmetic::Mul, Unsigned)), OVERFLOWING),
        "smul.with.overflow" => (Source(WithOverflow(Arithmetic::Mul, Signed)), OVERFLOWING),
        "fshl" => (Source(FunnelLeft), takes(Integers, Subject, &[Subject, Subject, Subject])),
        "fshr" => (FunnelRight, takes(Integers, Subject, &[Subject, Subject, Subject])),
        "bitreverse" => (BitReverse, takes(Integers, Subject, &[Subject])),
        "bswap" => (ByteSwap, takes(IntegersOfEvenBytes, Subject, &[Subject])),
        "ctpop" => (CountOnes, takes(Integers, Subject, &[Subject])),
        "ctlz" => (LeadingZeros, takes(Integers, Subject, &[Subject, I1])),
        "cttz" => (TrailingZeros, takes(Integers, Subject, &[Subject, I1])),
        "clmul" => (Source(CarrylessMul), INTEGERS),
        _ if let Some(fixed) = fixed_point(base) => (Source(Fixed(fixed)), FIXED_POINT),

        "fabs" => (FAbs, UNARY),
        "sqrt" => (Sqrt, UNARY),
        "floor" => (Floor, UNARY),
        "ceil" => (Ceil, UNARY),
        "trunc" => (FTrunc, UNARY),
        "rint" | "nearbyint" | "roundeven" => (RoundEven, UNARY),
        "round" => (Source(Round), UNARY),
        "arithmetic.fence" => (Source(ArithmeticFence), UNARY),
        "canonicalize" => (Canonicalize, UNARY),
        "exp" => (Math(self::Math::Exp), UNARY),
        "exp2" => (Math(self::Math::Exp2), UNARY),
        "exp10" => (Math(self::Math::Exp10), UNARY),
        "log" => (Math(self::Math::Log), UNARY),
        "log2" => (Math(self::Math::Log2), UNARY),
        "log10" => (Math(self::Math::Log10), UNARY),
        "sin" => (Math(self::Math::Sin), UNARY),
        "cos" => (Math(self::Math::Cos), UNARY),
        "sincos" => (Source(SinCos), takes(Floats, SubjectAnd(&Subject), &[Subject])),
        "modf" => (Source(Modf), takes(Floats, SubjectAnd(&Subject), &[Subject])),
        "copysign" => (CopySign, BINARY),
        "minnum" | "minimumnum" => (FMin, BINARY),
        "maxnum" | "maximumnum" => (FMax, BINARY),
        "minimum" => (Source(Minimum), BINARY),
        "maximum" => (Source(Maximum), BINARY),
        "pow" => (Source(Pow), BINARY),
        "powi" => (Source(PowInt), takes(Floats, Subject, &[Subject, Integer])),
        "fma" => (Fma, takes(Floats, Subject, &[Subject, Subject, Subject])),
        "fmuladd" => (Source(MulAdd), takes(Floats, Subject, &[Subject, Subject, Subject])),
        "ldexp" => (Ldexp, takes(Floats, Subject, &[Subject, IntegerLanes])),
        "frexp" => (Source(Frexp), takes(Floats, SubjectAnd(&IntegerLanes), &[Subject])),
        "is.fpclass" => (IsClass(0), takes(Floats, Mask, &[Subject, ConstantInteger])),
        "lround" | "llround" => (Source(RoundToInt), TO_INTEGER),
        "lrint" | "llrint" => (Source(RintToInt), TO_INTEGER),
        "fptosi.sat" => (Source(FpToIntSat(Signed)), TO_INTEGER),
        "fptoui.sat" => (Source(FpToIntSat(Unsigned)), TO_INTEGER),

        "memcpy" | "memcpy.inline" => (Source(MemCopy), takes(Anything, VOID, &[Pointer, Pointer, Integer, I1])),
        "memmove" => (Source(MemMove), takes(Anything, VOID, &[Pointer, Pointer, Integer, I1])),
        "memset" | "memset.inline" => {
            (Source(MemSet), takes(Anything, VOID, &[Pointer, Exactly(Type::Int(8)), Integer, I1]))
        }
        "masked.load" => (Source(MaskedLoad(0)), takes(VectorOfBytes, Subject, &[Pointer, Mask, Subject])),
        "masked.gather" => (Source(MaskedLoad(0)), takes(VectorOfBytes, Subject, &[PointerLanes, Mask, Subject])),
        "masked.store" => (Source(MaskedStore(0)), takes(VectorOfBytes, VOID, &[Subject, Pointer, Mask])),
        "masked.scatter" => (Source(MaskedStore(0)), takes(VectorOfBytes, VOID, &[Subject, PointerLanes, Mask])),
        "masked.expandload" => (Source(ExpandingLoad(0)), takes(Vector, Subject, &[Pointer, Mask, Subject])),
        "masked.compressstore" => (Source(CompressingStore(0)), takes(Vector, VOID, &[Subject, Pointer, Mask])),
        "experimental.memset.pattern" => {
            (Source(FillPattern(0)), takes(Anything, VOID, &[Pointer, Any, Integer, ConstantInteger]))
        }
        "convert.to.fp16" => (Source(ToHalfBits), takes(HardwareFloat, Exactly(Type::Int(16)), &[Subject])),
        "convert.from.fp16" => (Source(FromHalfBits), takes(HardwareFloat, Subject, &[Exactly(Type::Int(16))])),
        // Either answer is right; this is LLVM's, and keeps the checks.
        "allow.runtime.check" | "allow.ubsan.check" | "experimental.widenable.condition" => (Const(1), gives(Type::I1)),
        "read_register" | "read_volatile_register" => (Source(ActiveLanes(0)), takes(Word, Subject, &[])),
        "lifetime.start" => (Source(LifetimeStart), takes(Anything, VOID, &[]).and_more(Any)),
        "lifetime.end" => (Source(LifetimeEnd), takes(Anything, VOID, &[]).and_more(Any)),
        "stacksave" => (Source(StackSave), takes(Anything, Pointer, &[])),
        "stackrestore" => (Source(StackRestore), takes(Anything, VOID, &[Pointer])),
        "va_start" => (Store(Access::plain(Space::Flat, 4)), takes(Anything, VOID, &[Pointer])),
        "va_copy" => (Source(MemCopy), takes(Anything, VOID, &[Pointer, Pointer])),
        "get.rounding" | "flt.rounds" => (Source(GetRounding), gives(Type::I32)),
        "set.rounding" => (Source(SetRounding), takes(Anything, VOID, &[I32])),
        "ptrmask" => (Source(PtrMask), takes(Addresses, Subject, &[Subject, IntegerLanes])),
        "objectsize" => (Source(ObjectSize), takes(Anything, Integer, &[Pointer, ConstantInteger]).and_more(Any)),
        "is.constant" => (Const(0), gives(Type::I1)),
        "trap" | "ubsantrap" => (Trap(abi::Trap::Abort), takes(Anything, VOID, &[]).and_more(Any)),
        "readcyclecounter" | "readsteadycounter" => (Target(FunctionId::NONE, Effect::Ordered), gives(Type::I64)),
        "debugtrap" => (Trap(abi::Trap::Breakpoint), takes(Anything, VOID, &[])),
        "expect"
        | "expect.with.probability"
        | "launder.invariant.group"
        | "strip.invariant.group"
        | "ssa.copy"
        | "threadlocal.address"
        | "preserve.static.offset"
        | "annotation"
        | "ptr.annotation" => (Source(Identity), takes(Anything, Subject, &[Subject]).and_more(Any)),
        "assume"
        | "invariant.start"
        | "invariant.end"
        | "donothing"
        | "fake.use"
        | "sideeffect"
        | "prefetch"
        | "var.annotation"
        | "experimental.noalias.scope.decl"
        | "pseudoprobe"
        | "pcmarker"
        | "codeview.annotation"
        | "va_end"
        | "dbg.value"
        | "dbg.declare"
        | "dbg.assign"
        | "dbg.label"
        | "dbg.addr" => (Source(Nothing), Signature::UNCHECKED),
        _ => return vector(base.strip_prefix("experimental.").unwrap_or(base)),
    })
}

/// The same operations as the plain instructions and intrinsics, once their metadata operands are gone.
fn constrained(base: &str) -> Option<(Op, Signature)> {
    const BINARY: Signature = takes(Floats, Subject, &[Subject, Subject]);
    const TO_INTEGER: Signature = takes(Floats, IntegerLanes, &[Subject]);
    const FROM_INTEGER: Signature = takes(Floats, Subject, &[IntegerLanes]);
    Some(match base {
        "fadd" => (Op::FAdd, BINARY),
        "fsub" => (Op::FSub, BINARY),
        "fmul" => (Op::FMul, BINARY),
        "fdiv" => (Op::FDiv, BINARY),
        "frem" => (Op::Source(SourceOp::FRem), BINARY),
        "fcmp" | "fcmps" => (Op::FCmp(FloatPredicate::NEVER), takes(Floats, Mask, &[Subject, Subject])),
        "fptrunc" | "fpext" => (Op::FpConvert, takes(Floats, OtherFloatLanes, &[Subject])),
        "fptosi" => (Op::FpToSigned, TO_INTEGER),
        "fptoui" => (Op::FpToUnsigned, TO_INTEGER),
        "sitofp" => (Op::SignedToFp, FROM_INTEGER),
        "uitofp" => (Op::UnsignedToFp, FROM_INTEGER),
        _ => return generic(base).filter(|(_, signature)| matches!(signature.class, Floats)),
    })
}

/// `smul.fix`, `udiv.fix.sat` and their kin.
fn fixed_point(base: &str) -> Option<FixedPoint> {
    let name = base.strip_suffix(".sat").unwrap_or(base);
    let (sign, divides) = match name {
        "smul.fix" => (Signed, false),
        "umul.fix" => (Unsigned, false),
        "sdiv.fix" => (Signed, true),
        "udiv.fix" => (Unsigned, true),
        _ => return None,
    };
    Some(FixedPoint { sign, divides, saturates: name != base })
}

/// Most of these began as `experimental.`, and are known by both names.
fn vector(base: &str) -> Option<(Op, Signature)> {
    use VectorOp::*;
    const SPLICE: Signature = takes(Vector, Subject, &[Subject, Subject, ConstantInteger]);
    let (op, signature) = match base.trim_end_matches(['2', '3', '4', '5', '6', '7', '8']) {
        "stepvector" => (Steps, takes(IntegerVector, Subject, &[])),
        "get.active.lane.mask" => (LanesBelow, takes(ScalarInteger, AnyMask, &[Subject, Subject])),
        "cttz.elts" => (FirstNonzero, takes(IntegerVector, Integer, &[Subject, I1])),
        "vector.extract.last.active" => (LastActive, takes(Vector, Element, &[Subject, Mask, Element])),
        "vector.reverse" => (Reverse, takes(Vector, Subject, &[Subject])),
        "vector.splice" | "vector.splice.left" => (SpliceLeft, SPLICE),
        "vector.splice.right" => (SpliceRight, SPLICE),
        "vector.extract" => (Extract, takes(Vector, Elements, &[Subject, ConstantInteger])),
        "vector.insert" => (Insert, takes(Vector, Subject, &[Subject, Elements, ConstantInteger])),
        "vector.interleave" => (Interleave, takes(Vector, Elements, &[Subject]).and_more(Subject)),
        "vector.deinterleave" => (Deinterleave, takes(Vector, Rows, &[Subject])),
        "vector.compress" => (Compress, takes(Vector, Subject, &[Subject, Mask, Subject])),
        "vector.match" => (Match, takes(IntegerVector, Mask, &[Subject, Elements, Mask])),
        "vector.partial.reduce.add" => (PartialSum, takes(Integers, Subject, &[Subject, Elements])),
        "vector.partial.reduce.fadd" => (PartialSum, takes(Floats, Subject, &[Subject, Elements])),
        _ => return reduction(base.strip_prefix("vector.reduce.")?),
    };
    Some((Op::Source(SourceOp::Lanes(op)), signature))
}

fn reduction(name: &str) -> Option<(Op, Signature)> {
    use Reduction::*;
    const INTEGERS: Signature = takes(Integers, Element, &[Subject]);
    const FLOATS: Signature = takes(Floats, Element, &[Subject]);
    const ORDERED: Signature = takes(Floats, Element, &[Element, Subject]);
    let (reduction, signature) = match name {
        "add" => (Add, INTEGERS),
        "mul" => (Mul, INTEGERS),
        "and" => (And, INTEGERS),
        "or" => (Or, INTEGERS),
        "xor" => (Xor, INTEGERS),
        "smin" => (SMin, INTEGERS),
        "smax" => (SMax, INTEGERS),
        "umin" => (UMin, INTEGERS),
        "umax" => (UMax, INTEGERS),
        "fadd" => (FAdd, ORDERED),
        "fmul" => (FMul, ORDERED),
        "fmin" => (FMin, FLOATS),
        "fmax" => (FMax, FLOATS),
        "fminimum" => (Minimum, FLOATS),
        "fmaximum" => (Maximum, FLOATS),
        _ => return None,
    };
    Some((Op::Source(SourceOp::Reduce(reduction)), signature))
}
