//! What the name of an intrinsic means.

use crate::llvm::Sign::{Signed, Unsigned};
use crate::llvm::{Access, Arithmetic, AtomicOp, Effect, FunctionId, Math, Op, Query, Reduction, SourceOp, Space};

#[derive(Clone, Copy)]
pub struct Intrinsic {
    pub op: Op,
    /// A class for the overloaded type, a letter for the result, a colon, and a letter for each operand; `+` allows
    /// more.
    ///
    /// Classes: `i`nteger, `f`loat or `p`ointer, or a vector of them; `s`calar float of the hardware's; `w`ord of 32 or
    /// 64 bits; `a`tomic float; even `b`ytes; `v`ector. Letters: `T` the overloaded type and `e` its element; `n`
    /// integers, `m` booleans and `P` pointers in as many lanes; `N`, `M` and `2` pairs of `T` and `n`, `m` or `T`; `i`
    /// an integer and `k` a constant one; `1`, `8`, `w` and `q` integers of 1, 8, 32 and 64 bits; `p` a pointer, `c` a
    /// constant, `g` a 64-bit and `r` a buffer one; `v`oid. A full stop is anything.
    pub signature: &'static str,
}

/// The target's own name for a generic intrinsic that is one instruction.
pub fn synonym(name: &str) -> &str {
    match name {
        "llvm.readcyclecounter" => "llvm.amdgcn.s.memtime",
        "llvm.readsteadycounter" => "llvm.amdgcn.s.memrealtime",
        _ => name,
    }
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
pub fn lookup(name: &str) -> Result<Intrinsic, &'static str> {
    let base = without_types(name.trim_start_matches("llvm."));
    if let Some((op, signature)) = base.strip_prefix("amdgcn.").map_or_else(|| generic(base), amdgcn) {
        return Ok(Intrinsic { op, signature });
    }
    let base = name.trim_start_matches("llvm.");
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| base.starts_with(prefix));
    if starts(&["amdgcn.image", "amdgcn.interp", "amdgcn.exp.", "amdgcn.kill", "amdgcn.wqm", "amdgcn.ps."]) {
        Err("gfx942 has no image or graphics instructions: use buffers, in a compute kernel")
    } else if starts(&["amdgcn."]) {
        Ok(Intrinsic { op: Op::Target(FunctionId::NONE, effect(base.trim_start_matches("amdgcn."))), signature: "" })
    } else if starts(&["nvvm.", "x86.", "aarch64.", "spv."]) {
        Err(super::foreign::FROM_HIP)
    } else if starts(&["experimental.constrained"]) {
        Err("compile without `-frounding-math` and `-ffp-exception-behavior`")
    } else {
        Err("gfx942 has no instruction for it: call the device library's function instead, or write it out")
    }
}

fn effect(name: &str) -> Effect {
    let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    if has(&["store", "atomic", ".lds", "append", "consume", "buffer.wb", "buffer.inv", "dcache", "gws"]) {
        Effect::Writes
    } else if has(&["load"]) {
        Effect::Reads
    } else if starts(&["s.", "sched.", "iglp.", "wave.barrier", "endpgm"]) {
        Effect::Ordered
    } else if has(&["ballot", "lane", "dpp", "permute", "swizzle", "mfma", "wave.", "wwm", "inactive", "icmp", "fcmp"])
    {
        Effect::Convergent
    } else {
        Effect::Pure
    }
}

fn amdgcn(base: &str) -> Option<(Op, &'static str)> {
    let atomic = |op| Op::Atomic(op, Access::plain(Space::Flat, 1));
    let axis = |name: &str| ["x", "y", "z"].iter().position(|&axis| axis == name).map(|axis| axis as u8);
    Some(match base {
        _ if let Some(name) = base.strip_prefix("workitem.id.") => (Op::Query(Query::WorkitemId(axis(name)?)), ".w:"),
        _ if let Some(name) = base.strip_prefix("workgroup.id.") => (Op::Query(Query::WorkgroupId(axis(name)?)), ".w:"),
        "implicitarg.ptr" => (Op::Query(Query::ImplicitArgPtr), ".c:"),
        "kernarg.segment.ptr" => (Op::Query(Query::KernargPtr), ".c:"),
        "dispatch.ptr" => (Op::Query(Query::DispatchPtr), ".c:"),
        "queue.ptr" => (Op::Query(Query::QueuePtr), ".c:"),
        "dispatch.id" => (Op::Query(Query::DispatchId), ".q:"),
        "groupstaticsize" => (Op::Query(Query::StaticLdsSize), ".w:"),
        "wavefrontsize" => (Op::Const(64), ".w:"),
        "s.barrier" => (Op::Barrier, ".v:"),
        "unreachable" => (Op::Source(SourceOp::Nothing), ""),
        "is.shared" => (Op::Source(SourceOp::IsShared), ".1:g"),
        "is.private" => (Op::Source(SourceOp::IsPrivate), ".1:g"),
        "make.buffer.rsrc" => (Op::Source(SourceOp::MakeBufferResource), ".r:giiw"),
        "rcp" => (Op::Rcp, "sT:T"),
        "ldexp" => (Op::Ldexp, "sT:Tn"),
        "frexp.mant" => (Op::FrexpMantissa, "sT:T"),
        "frexp.exp" => (Op::FrexpExponent, "sn:T"),
        "atomic.inc" => (atomic(AtomicOp::IncrementWrap), "wT:pT+"),
        "atomic.dec" => (atomic(AtomicOp::DecrementWrap), "wT:pT+"),
        "ds.fadd" | "global.atomic.fadd" | "flat.atomic.fadd" => (atomic(AtomicOp::FAdd), "aT:pT+"),
        "ds.fmin" | "global.atomic.fmin" | "flat.atomic.fmin" => (atomic(AtomicOp::FMin), "aT:pT+"),
        "ds.fmax" | "global.atomic.fmax" | "flat.atomic.fmax" => (atomic(AtomicOp::FMax), "aT:pT+"),
        _ => return None,
    })
}

fn generic(base: &str) -> Option<(Op, &'static str)> {
    use Op::*;
    use SourceOp::*;
    const UNARY: &str = "fT:T";
    const BINARY: &str = "fT:TT";
    const INTEGERS: &str = "iT:TT";
    Some(match base {
        "smin" => (SMin, INTEGERS),
        "smax" => (SMax, INTEGERS),
        "umin" => (UMin, INTEGERS),
        "umax" => (UMax, INTEGERS),
        "abs" => (Source(Abs), "iT:T1"),
        "scmp" => (Source(ThreeWayCompare(Signed)), "in:TT"),
        "ucmp" => (Source(ThreeWayCompare(Unsigned)), "in:TT"),
        "uadd.sat" => (UAddSat, INTEGERS),
        "usub.sat" => (USubSat, INTEGERS),
        "sadd.sat" => (SAddSat, INTEGERS),
        "ssub.sat" => (SSubSat, INTEGERS),
        "ushl.sat" => (Source(ShlSat(Unsigned)), INTEGERS),
        "sshl.sat" => (Source(ShlSat(Signed)), INTEGERS),
        "uadd.with.overflow" => (Source(WithOverflow(Arithmetic::Add, Unsigned)), "iM:TT"),
        "sadd.with.overflow" => (Source(WithOverflow(Arithmetic::Add, Signed)), "iM:TT"),
        "usub.with.overflow" => (Source(WithOverflow(Arithmetic::Sub, Unsigned)), "iM:TT"),
        "ssub.with.overflow" => (Source(WithOverflow(Arithmetic::Sub, Signed)), "iM:TT"),
        "umul.with.overflow" => (Source(WithOverflow(Arithmetic::Mul, Unsigned)), "iM:TT"),
        "smul.with.overflow" => (Source(WithOverflow(Arithmetic::Mul, Signed)), "iM:TT"),
        "fshl" => (Source(FunnelLeft), "iT:TTT"),
        "fshr" => (FunnelRight, "iT:TTT"),
        "bitreverse" => (BitReverse, "iT:T"),
        "bswap" => (ByteSwap, "bT:T"),
        "ctpop" => (CountOnes, "iT:T"),
        "ctlz" => (LeadingZeros, "iT:T1"),
        "cttz" => (TrailingZeros, "iT:T1"),

        "fabs" => (FAbs, UNARY),
        "sqrt" => (Sqrt, UNARY),
        "floor" => (Floor, UNARY),
        "ceil" => (Ceil, UNARY),
        "trunc" => (FTrunc, UNARY),
        "rint" | "nearbyint" | "roundeven" => (RoundEven, UNARY),
        "round" => (Source(Round), UNARY),
        "canonicalize" => (Canonicalize, UNARY),
        "exp" => (Math(self::Math::Exp), UNARY),
        "exp2" => (Math(self::Math::Exp2), UNARY),
        "exp10" => (Math(self::Math::Exp10), UNARY),
        "log" => (Math(self::Math::Log), UNARY),
        "log2" => (Math(self::Math::Log2), UNARY),
        "log10" => (Math(self::Math::Log10), UNARY),
        "sin" => (Math(self::Math::Sin), UNARY),
        "cos" => (Math(self::Math::Cos), UNARY),
        "sincos" => (Source(SinCos), "f2:T"),
        "modf" => (Source(Modf), "f2:T"),
        "copysign" => (CopySign, BINARY),
        "minnum" | "minimumnum" => (FMin, BINARY),
        "maxnum" | "maximumnum" => (FMax, BINARY),
        "minimum" => (Source(Minimum), BINARY),
        "maximum" => (Source(Maximum), BINARY),
        "pow" => (Source(Pow), BINARY),
        "powi" => (Source(PowInt), "fT:Ti"),
        "fma" => (Fma, "fT:TTT"),
        "fmuladd" => (Source(MulAdd), "fT:TTT"),
        "ldexp" => (Ldexp, "fT:Tn"),
        "frexp" => (Source(Frexp), "fN:T"),
        "is.fpclass" => (IsClass(0), "fm:Tk"),
        "lround" | "llround" => (Source(RoundToInt), "fn:T"),
        "lrint" | "llrint" => (Source(RintToInt), "fn:T"),
        "fptosi.sat" => (Source(FpToIntSat(Signed)), "fn:T"),
        "fptoui.sat" => (Source(FpToIntSat(Unsigned)), "fn:T"),

        "memcpy" | "memcpy.inline" => (Source(MemCopy), ".v:ppi1"),
        "memmove" => (Source(MemMove), ".v:ppi1"),
        "memset" | "memset.inline" => (Source(MemSet), ".v:p8i1"),
        "masked.load" => (Source(MaskedLoad(0)), "vT:pmT"),
        "masked.gather" => (Source(MaskedLoad(0)), "vT:PmT"),
        "masked.store" => (Source(MaskedStore(0)), "vv:Tpm"),
        "masked.scatter" => (Source(MaskedStore(0)), "vv:TPm"),
        "read_register" | "read_volatile_register" => (Source(ActiveLanes(0)), "wT:"),
        "ptrmask" => (Source(PtrMask), "pT:Tn"),
        "objectsize" => (Source(ObjectSize), ".i:pk+"),
        "is.constant" => (Const(0), ".1:."),
        "trap" | "debugtrap" | "ubsantrap" => (Trap, ".v:+"),
        "expect"
        | "expect.with.probability"
        | "launder.invariant.group"
        | "strip.invariant.group"
        | "ssa.copy"
        | "arithmetic.fence"
        | "annotation"
        | "ptr.annotation" => (Source(Identity), ".T:T+"),
        "assume"
        | "lifetime.start"
        | "lifetime.end"
        | "invariant.start"
        | "invariant.end"
        | "donothing"
        | "fake.use"
        | "sideeffect"
        | "prefetch"
        | "var.annotation"
        | "experimental.noalias.scope.decl"
        | "pseudoprobe"
        | "stacksave"
        | "stackrestore"
        | "dbg.value"
        | "dbg.declare"
        | "dbg.assign"
        | "dbg.label"
        | "dbg.addr" => (Source(Nothing), ""),
        _ => return reduction(base.strip_prefix("vector.reduce.")?),
    })
}

fn reduction(name: &str) -> Option<(Op, &'static str)> {
    use Reduction::*;
    let (reduction, signature) = match name {
        "add" => (Add, "ie:T"),
        "mul" => (Mul, "ie:T"),
        "and" => (And, "ie:T"),
        "or" => (Or, "ie:T"),
        "xor" => (Xor, "ie:T"),
        "smin" => (SMin, "ie:T"),
        "smax" => (SMax, "ie:T"),
        "umin" => (UMin, "ie:T"),
        "umax" => (UMax, "ie:T"),
        "fadd" => (FAdd, "fe:eT"),
        "fmul" => (FMul, "fe:eT"),
        "fmin" => (FMin, "fe:T"),
        "fmax" => (FMax, "fe:T"),
        "fminimum" => (Minimum, "fe:T"),
        "fmaximum" => (Maximum, "fe:T"),
        _ => return None,
    };
    Some((Op::Source(SourceOp::Reduce(reduction)), signature))
}
