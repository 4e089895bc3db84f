//! The `llvm.amdgcn.*` intrinsics: what each name means.

use smallvec::{SmallVec, smallvec};

use super::lower::float;
use crate::llvm::{AtomicOp, FunctionId, Module};
use crate::target::{Op, Op::*};

/// How an operation's result varies among lanes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spread {
    Uniform,
    /// It is uniform if its operands are.
    Operands,
    Divergent,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lanes {
    ReadFirst,
    Read,
    Write,
    UpdateDpp,
    MoveDpp,
    Swizzle,
    Permute(Op),
    Ballot,
    InverseBallot,
    CompareIntegers,
    CompareFloats,
    CountBelow(Op),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Buffer {
    Load,
    Store,
    /// `None` is compare-and-swap.
    Atomic(Option<AtomicOp>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// An instruction whose sources are the arguments. One more argument, if there is one, asks for `clamp`.
    Direct(Op),
    /// Likewise, in the form for the first argument's type.
    Sized([Op; 3]),
    /// An instruction of the scalar unit that has an effect, or reads a clock or a hardware register.
    Control(Op),
    /// It only keeps the scheduler from moving instructions across it.
    SchedulingFence,
    /// A hint that may be ignored.
    Hint,
    ClampedRoot,
    Lanes(Lanes),
    Matrix(Op),
    /// With whether it takes an index.
    Buffer(Buffer, bool),
    ScalarBufferLoad,
    DivideScale,
    DivideFma,
    FromFloat8(Op),
    ToFloat8(Op),
}

const NAMES: &[(&str, Kind)] = &[
    ("readfirstlane", Kind::Lanes(Lanes::ReadFirst)),
    ("readlane", Kind::Lanes(Lanes::Read)),
    ("writelane", Kind::Lanes(Lanes::Write)),
    ("update.dpp", Kind::Lanes(Lanes::UpdateDpp)),
    ("mov.dpp", Kind::Lanes(Lanes::MoveDpp)),
    ("ds.swizzle", Kind::Lanes(Lanes::Swizzle)),
    ("ds.bpermute", Kind::Lanes(Lanes::Permute(ds_bpermute_b32))),
    ("ds.permute", Kind::Lanes(Lanes::Permute(ds_permute_b32))),
    ("ballot", Kind::Lanes(Lanes::Ballot)),
    ("inverse.ballot", Kind::Lanes(Lanes::InverseBallot)),
    ("icmp", Kind::Lanes(Lanes::CompareIntegers)),
    ("fcmp", Kind::Lanes(Lanes::CompareFloats)),
    ("mbcnt.lo", Kind::Lanes(Lanes::CountBelow(v_mbcnt_lo_u32_b32))),
    ("mbcnt.hi", Kind::Lanes(Lanes::CountBelow(v_mbcnt_hi_u32_b32))),
    ("rsq", Kind::Sized([v_rsq_f16, v_rsq_f32, v_rsq_f64])),
    ("rsq.clamp", Kind::ClampedRoot),
    ("sqrt", Kind::Sized([v_sqrt_f16, v_sqrt_f32, v_sqrt_f64])),
    ("fract", Kind::Sized([v_fract_f16, v_fract_f32, v_fract_f64])),
    ("class", Kind::Sized(float::CLASS)),
    ("div.fixup", Kind::Sized([v_div_fixup_f16, v_div_fixup_f32, v_div_fixup_f64])),
    ("div.scale", Kind::DivideScale),
    ("div.fmas", Kind::DivideFma),
    ("sin.f16", Kind::Direct(v_sin_f16)),
    ("sin.f32", Kind::Direct(v_sin_f32)),
    ("cos.f16", Kind::Direct(v_cos_f16)),
    ("cos.f32", Kind::Direct(v_cos_f32)),
    ("log.f16", Kind::Direct(v_log_f16)),
    ("log.f32", Kind::Direct(v_log_f32)),
    ("exp2.f16", Kind::Direct(v_exp_f16)),
    ("exp2.f32", Kind::Direct(v_exp_f32)),
    ("fmed3.f16", Kind::Direct(v_med3_f16)),
    ("fmed3.f32", Kind::Direct(v_med3_f32)),
    ("fmul.legacy", Kind::Direct(v_mul_legacy_f32)),
    ("trig.preop.f64", Kind::Direct(v_trig_preop_f64)),
    ("ubfe.i32", Kind::Direct(v_bfe_u32)),
    ("sbfe.i32", Kind::Direct(v_bfe_i32)),
    ("sffbh.i32", Kind::Direct(v_ffbh_i32)),
    ("alignbyte", Kind::Direct(v_alignbyte_b32)),
    ("perm", Kind::Direct(v_perm_b32)),
    ("lerp", Kind::Direct(v_lerp_u8)),
    ("sad.u8", Kind::Direct(v_sad_u8)),
    ("sad.hi.u8", Kind::Direct(v_sad_hi_u8)),
    ("sad.u16", Kind::Direct(v_sad_u16)),
    ("msad.u8", Kind::Direct(v_msad_u8)),
    ("mul.u24", Kind::Direct(v_mul_u32_u24)),
    ("mul.i24", Kind::Direct(v_mul_i32_i24)),
    ("mulhi.u24", Kind::Direct(v_mul_hi_u32_u24)),
    ("mulhi.i24", Kind::Direct(v_mul_hi_i32_i24)),
    ("cvt.pkrtz", Kind::Direct(v_cvt_pkrtz_f16_f32)),
    ("cvt.pknorm.i16", Kind::Direct(v_cvt_pknorm_i16_f32)),
    ("cvt.pknorm.u16", Kind::Direct(v_cvt_pknorm_u16_f32)),
    ("cvt.pk.i16", Kind::Direct(v_cvt_pk_i16_i32)),
    ("cvt.pk.u16", Kind::Direct(v_cvt_pk_u16_u32)),
    ("cvt.pk.u8.f32", Kind::Direct(v_cvt_pk_u8_f32)),
    ("cvt.off.f32.i4", Kind::Direct(v_cvt_off_f32_i4)),
    ("cvt.f32.fp8", Kind::FromFloat8(v_cvt_f32_fp8)),
    ("cvt.f32.bf8", Kind::FromFloat8(v_cvt_f32_bf8)),
    ("cvt.pk.f32.fp8", Kind::FromFloat8(v_cvt_pk_f32_fp8)),
    ("cvt.pk.f32.bf8", Kind::FromFloat8(v_cvt_pk_f32_bf8)),
    ("cvt.pk.fp8.f32", Kind::ToFloat8(v_cvt_pk_fp8_f32)),
    ("cvt.pk.bf8.f32", Kind::ToFloat8(v_cvt_pk_bf8_f32)),
    ("fdot2", Kind::Direct(v_dot2_f32_f16)),
    ("sdot2", Kind::Direct(v_dot2_i32_i16)),
    ("udot2", Kind::Direct(v_dot2_u32_u16)),
    ("sdot4", Kind::Direct(v_dot4_i32_i8)),
    ("udot4", Kind::Direct(v_dot4_u32_u8)),
    ("sdot8", Kind::Direct(v_dot8_i32_i4)),
    ("udot8", Kind::Direct(v_dot8_u32_u4)),
    ("s.buffer.load", Kind::ScalarBufferLoad),
    ("s.waitcnt", Kind::Control(s_waitcnt)),
    ("s.nop", Kind::Control(s_nop)),
    ("s.sleep", Kind::Control(s_sleep)),
    ("s.setprio", Kind::Control(s_setprio)),
    ("s.sethalt", Kind::Control(s_sethalt)),
    ("s.getreg", Kind::Control(s_getreg_b32)),
    ("s.setreg", Kind::Control(s_setreg_b32)),
    ("s.getpc", Kind::Control(s_getpc_b64)),
    ("s.memtime", Kind::Control(s_memtime)),
    ("s.memrealtime", Kind::Control(s_memrealtime)),
    ("s.dcache.inv", Kind::Control(s_dcache_inv)),
    ("s.dcache.wb", Kind::Control(s_dcache_wb)),
    ("wave.barrier", Kind::SchedulingFence),
    ("sched.barrier", Kind::SchedulingFence),
    ("sched.group.barrier", Kind::Hint),
    ("iglp.opt", Kind::Hint),
    ("s.incperflevel", Kind::Hint),
    ("s.decperflevel", Kind::Hint),
];

const BUFFER_NAMES: [(&str, Buffer); 18] = [
    ("load", Buffer::Load),
    ("store", Buffer::Store),
    ("atomic.cmpswap", Buffer::Atomic(None)),
    ("atomic.swap", Buffer::Atomic(Some(AtomicOp::Exchange))),
    ("atomic.add", Buffer::Atomic(Some(AtomicOp::Add))),
    ("atomic.sub", Buffer::Atomic(Some(AtomicOp::Sub))),
    ("atomic.and", Buffer::Atomic(Some(AtomicOp::And))),
    ("atomic.or", Buffer::Atomic(Some(AtomicOp::Or))),
    ("atomic.xor", Buffer::Atomic(Some(AtomicOp::Xor))),
    ("atomic.smin", Buffer::Atomic(Some(AtomicOp::SMin))),
    ("atomic.smax", Buffer::Atomic(Some(AtomicOp::SMax))),
    ("atomic.umin", Buffer::Atomic(Some(AtomicOp::UMin))),
    ("atomic.umax", Buffer::Atomic(Some(AtomicOp::UMax))),
    ("atomic.inc", Buffer::Atomic(Some(AtomicOp::IncrementWrap))),
    ("atomic.dec", Buffer::Atomic(Some(AtomicOp::DecrementWrap))),
    ("atomic.fadd", Buffer::Atomic(Some(AtomicOp::FAdd))),
    ("atomic.fmin", Buffer::Atomic(Some(AtomicOp::FMin))),
    ("atomic.fmax", Buffer::Atomic(Some(AtomicOp::FMax))),
];

/// Whether a name is `stem` followed by nothing but the types of an overloaded intrinsic.
fn is_overload(name: &str, stem: &str) -> bool {
    let is_type = |part: &str| {
        part.trim_start_matches("bf").trim_start_matches(['i', 'f', 'v', 'p']).starts_with(|c: char| c.is_ascii_digit())
    };
    let types =
        name.strip_prefix(stem).and_then(|rest| if rest.is_empty() { Some("i0") } else { rest.strip_prefix('.') });
    // A second `fdot2` names its result and its operands, and is another instruction.
    types.is_some_and(|types| types.split('.').all(is_type) && (stem != "fdot2" || name == stem))
}

/// The instruction for a name such as `f32.32x32x8f16`. Its mnemonic may also give the number of blocks.
fn matrix_op(name: &str) -> Option<Op> {
    let (result, rest) = name.split_once('.')?;
    let (shape, inputs) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit() && c != 'x')?);
    let inputs = inputs.trim_start_matches('.').trim_end_matches(".1k").replace('.', "_");
    let blocks = ["", "2b_", "4b_", "16b_"];
    blocks.iter().find_map(|blocks| Op::from_name(&format!("v_mfma_{result}_{shape}_{blocks}{inputs}")))
}

fn kind_of(name: &str) -> Option<Kind> {
    let name = match name {
        "llvm.readcyclecounter" => "s.memtime",
        "llvm.readsteadycounter" => "s.memrealtime",
        _ => name.strip_prefix("llvm.amdgcn.")?,
    };
    if let Some(shape) = name.strip_prefix("mfma.") {
        return matrix_op(shape).map(Kind::Matrix);
    }
    if let Some((form @ ("raw" | "raw.ptr" | "struct" | "struct.ptr"), action)) = name.split_once(".buffer.") {
        let action = BUFFER_NAMES.iter().find(|row| is_overload(action, row.0))?.1;
        return Some(Kind::Buffer(action, form.starts_with("struct")));
    }
    NAMES.iter().find(|row| is_overload(name, row.0)).map(|row| row.1)
}

pub fn knows_intrinsic(name: &str) -> bool {
    kind_of(name).is_some()
}

/// Stands for `llvm.amdgcn.readfirstlane`, which the module need not declare.
pub const READ_FIRST_LANE: FunctionId = FunctionId::NONE;

/// The meaning of each declaration in a module.
pub struct Intrinsics(Vec<Option<Kind>>);

impl Intrinsics {
    pub fn new(module: &Module) -> Self {
        Self(module.functions.iter().map(|function| kind_of(&function.name)).collect())
    }

    pub fn kind(&self, id: FunctionId) -> Option<Kind> {
        if id == READ_FIRST_LANE { Some(Kind::Lanes(Lanes::ReadFirst)) } else { self.0[id.index()] }
    }

    pub fn spread(&self, id: FunctionId) -> Spread {
        use Lanes::*;
        match self.kind(id) {
            Some(Kind::Lanes(ReadFirst | Read | Ballot | CompareIntegers | CompareFloats)) => Spread::Uniform,
            Some(Kind::Control(_)) => Spread::Uniform,
            Some(Kind::Lanes(_) | Kind::Matrix(_) | Kind::Buffer(..)) => Spread::Divergent,
            _ => Spread::Operands,
        }
    }

    /// Whether the scalar unit computes it from scalar operands.
    pub fn has_scalar_form(&self, id: FunctionId) -> bool {
        matches!(self.kind(id), Some(Kind::ScalarBufferLoad))
    }

    /// Which of so many operands must be in SGPRs although nothing promises that they are uniform.
    pub fn scalar_operands(&self, id: FunctionId, count: usize) -> SmallVec<[usize; 2]> {
        match self.kind(id) {
            Some(Kind::Buffer(_, indexed)) if count >= 4 + usize::from(indexed) => {
                smallvec![count - 4 - usize::from(indexed), count - 2]
            }
            Some(Kind::ScalarBufferLoad) if count > 0 => smallvec![0],
            _ => SmallVec::new(),
        }
    }

    /// Whether it just moves its operands between lanes.
    pub fn only_moves(&self, id: FunctionId) -> bool {
        matches!(self.kind(id), Some(Kind::Lanes(Lanes::ReadFirst | Lanes::Read | Lanes::UpdateDpp | Lanes::MoveDpp)))
    }
}
