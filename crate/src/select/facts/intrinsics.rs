//! The `llvm.amdgcn.*` intrinsics: what each name means. Names are read here, once for a module, and nowhere else.

use cranelift_entity::PrimaryMap;
use smallvec::{SmallVec, smallvec};

use super::uniformity::Uniformity;
use crate::ir::ExecMode;
use crate::llvm::{self, AtomicOp, FunctionId, Module, Space};
use crate::select::graph::integer::Binary;
use crate::target::{Conversion, Element, Features, Flags, Matrix, Op, Op::*, Target, Type};
use crate::trace::select::Divergence;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lanes {
    ReadFirst,
    Read,
    Write,
    UpdateDpp,
    MoveDpp,
    /// Each lane of a group of eight reads the one that a constant names for it.
    MoveDpp8,
    /// Each lane reads one of its own row, or of the other row. The lanes' choices are in two SGPRs, or in a VGPR.
    PermuteRow(Op),
    /// Exchanges the halves of a wave of 64 lanes, and does nothing in a smaller one.
    SwapHalves,
    Swizzle,
    Permute(Op),
    /// Reads from the lane with this number.
    Shuffle,
    Ballot,
    InverseBallot,
    /// Narrower operands have been extended with zeros.
    CompareIntegers {
        bits: u32,
    },
    CompareFloats,
    CountBelow(Op),
}

/// How the values of the active lanes are combined.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reduction {
    Integers(Binary),
    /// `FAdd`, `FSub`, `FMin` or `FMax`.
    Floats(llvm::Op),
}

/// What an atomic does to memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Update {
    Apply(AtomicOp),
    CompareSwap,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Load,
    Store,
    Atomic(Update),
}

/// The type that a name ends in, such as `v2f16`. Preparation has turned the operands themselves into units.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Overload {
    pub bits: u32,
    /// The elements, if they are 16-bit floats.
    pub halves: Option<Element>,
}

/// An access through a buffer resource. Its operands are any data, the resource, perhaps an index, an offset, a scalar
/// offset and the cache policy.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Buffer {
    pub action: Action,
    pub has_index: bool,
    /// A load that stays in place, and in order with all other accesses.
    pub is_atomic: bool,
    /// `None` if the name does not say.
    pub data: Option<Overload>,
}

impl Buffer {
    /// The position of the resource among so many operands.
    pub fn resource_position(self, operands: usize) -> Option<usize> {
        operands.checked_sub(4 + usize::from(self.has_index))
    }
}

/// A load into LDS. Its operands are the source, the place in LDS, the size, for a buffer perhaps an index, an offset and
/// a scalar offset, and then a constant offset and the cache policy.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ToLds {
    pub is_buffer: bool,
    pub has_index: bool,
    /// The program waits for it itself.
    pub is_async: bool,
}

/// Work of the scalar unit that is more than one instruction on the intrinsic's own operands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Service {
    CycleCounter,
    SteadyCounter,
    ProgramCounter,
    /// The wave's number in its workgroup.
    WaveId,
    WaitForExports,
    /// The operands are a barrier's number, or the pointer that stands for a named one and perhaps a count of members.
    Barrier {
        op: Op,
        is_named: bool,
    },
    LeaveBarrier,
    Prefetch,
    PrefetchBuffer,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// An instruction whose sources are the arguments. One more argument, if there is one, asks for `clamp`.
    Direct(Op),
    /// Likewise, in the form for the first argument's type.
    Sized([Op; 3]),
    /// An instruction of the scalar unit that has an effect, or reads a clock or a hardware register.
    Control(Op),
    Service(Service),
    /// It only keeps the scheduler from moving instructions across it.
    SchedulingFence,
    /// A pseudo-instruction with constant operands.
    Pseudo(Op),
    /// A hint that may be ignored.
    Hint,
    ClampedRoot,
    Lanes(Lanes),
    Reduce(Reduction),
    /// Its operand, computed as if these lanes were active.
    InMode(ExecMode),
    /// The first operand in the active lanes, and the second in the others.
    SetInactive,
    Matrix(Op),
    /// A WMMA or SWMMAC. One whose 16-bit results fill half of each register may have to keep the accumulator's other half.
    WaveMatrix {
        op: Op,
        keeps_half: bool,
    },
    /// A dot product of integers that says of each factor whether it is signed. Both are, if the intrinsic does not say.
    MixedDot {
        op: Op,
        has_signs: bool,
    },
    Buffer(Buffer),
    ToLds(ToLds),
    /// It moves a counter in LDS by the number of active lanes.
    Counter(Op),
    /// It adds to a counter of the geometry engine, or subtracts from it.
    GeometryCounter(Op),
    OrderedAdd,
    /// Of so many bytes, if the name says.
    ScalarBufferLoad(Option<u32>),
    DivideScale,
    DivideFma,
    FromFloat8(Op),
    ToFloat8(Op),
    /// One whose row describes a [`Conversion`].
    Convert(Op),
    /// The product without scales, and that with them.
    ScaledMatrix([Op; 2]),
    TransposingRead(Op),
    TruthTable,
    SwapLanes(Op),
}

const fn barrier(op: Op, is_named: bool) -> Kind {
    Kind::Service(Service::Barrier { op, is_named })
}

/// Where a name has several meanings, the first that the GPU has counts.
const NAMES: &[(&str, Kind)] = &[
    ("readfirstlane", Kind::Lanes(Lanes::ReadFirst)),
    ("readlane", Kind::Lanes(Lanes::Read)),
    ("writelane", Kind::Lanes(Lanes::Write)),
    ("update.dpp", Kind::Lanes(Lanes::UpdateDpp)),
    ("mov.dpp", Kind::Lanes(Lanes::MoveDpp)),
    ("mov.dpp8", Kind::Lanes(Lanes::MoveDpp8)),
    ("permlane16", Kind::Lanes(Lanes::PermuteRow(v_permlane16_b32))),
    ("permlanex16", Kind::Lanes(Lanes::PermuteRow(v_permlanex16_b32))),
    ("permlane16.var", Kind::Lanes(Lanes::PermuteRow(v_permlane16_var_b32))),
    ("permlanex16.var", Kind::Lanes(Lanes::PermuteRow(v_permlanex16_var_b32))),
    ("permlane64", Kind::Lanes(Lanes::SwapHalves)),
    ("ds.bpermute.fi.b32", Kind::Lanes(Lanes::Permute(ds_bpermute_fi_b32))),
    ("ds.swizzle", Kind::Lanes(Lanes::Swizzle)),
    ("ds.bpermute", Kind::Lanes(Lanes::Permute(ds_bpermute_b32))),
    ("ds.permute", Kind::Lanes(Lanes::Permute(ds_permute_b32))),
    ("wave.shuffle", Kind::Lanes(Lanes::Shuffle)),
    ("wwm", Kind::InMode(ExecMode::WholeWave)),
    ("strict.wwm", Kind::InMode(ExecMode::WholeWave)),
    ("wqm", Kind::InMode(ExecMode::WholeQuads)),
    ("strict.wqm", Kind::InMode(ExecMode::WholeQuads)),
    // It only keeps whole quads if the code around it has them anyway.
    ("softwqm", Kind::InMode(ExecMode::Active)),
    ("set.inactive", Kind::SetInactive),
    ("ballot", Kind::Lanes(Lanes::Ballot)),
    ("inverse.ballot", Kind::Lanes(Lanes::InverseBallot)),
    ("fcmp", Kind::Lanes(Lanes::CompareFloats)),
    ("mbcnt.lo", Kind::Lanes(Lanes::CountBelow(v_mbcnt_lo_u32_b32))),
    ("mbcnt.hi", Kind::Lanes(Lanes::CountBelow(v_mbcnt_hi_u32_b32))),
    ("rsq", Kind::Sized([v_rsq_f16, v_rsq_f32, v_rsq_f64])),
    ("rsq.clamp", Kind::ClampedRoot),
    ("sqrt", Kind::Sized([v_sqrt_f16, v_sqrt_f32, v_sqrt_f64])),
    ("fract", Kind::Sized([v_fract_f16, v_fract_f32, v_fract_f64])),
    ("class", Kind::Sized([v_cmp_class_f16, v_cmp_class_f32, v_cmp_class_f64])),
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
    ("fmad.ftz.f32", Kind::Direct(v_mad_f32)),
    ("fmul.legacy", Kind::Direct(v_mul_legacy_f32)),
    ("fma.legacy", Kind::Direct(v_fma_legacy_f32)),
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
    ("qsad.pk.u16.u8", Kind::Direct(v_qsad_pk_u16_u8)),
    ("mqsad.pk.u16.u8", Kind::Direct(v_mqsad_pk_u16_u8)),
    ("mqsad.u32.u8", Kind::Direct(v_mqsad_u32_u8)),
    ("cubeid", Kind::Direct(v_cubeid_f32)),
    ("cubema", Kind::Direct(v_cubema_f32)),
    ("cubesc", Kind::Direct(v_cubesc_f32)),
    ("cubetc", Kind::Direct(v_cubetc_f32)),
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
    ("cvt.sr.fp8.f32", Kind::ToFloat8(v_cvt_sr_fp8_f32)),
    ("cvt.sr.bf8.f32", Kind::ToFloat8(v_cvt_sr_bf8_f32)),
    ("fdot2", Kind::Direct(v_dot2_f32_f16)),
    ("sdot2", Kind::Direct(v_dot2_i32_i16)),
    ("udot2", Kind::Direct(v_dot2_u32_u16)),
    ("sdot4", Kind::Direct(v_dot4_i32_i8)),
    ("udot4", Kind::Direct(v_dot4_u32_u8)),
    ("sdot8", Kind::Direct(v_dot8_i32_i4)),
    ("udot8", Kind::Direct(v_dot8_u32_u4)),
    ("sdot4", Kind::MixedDot { op: v_dot4_i32_iu8, has_signs: false }),
    ("sdot8", Kind::MixedDot { op: v_dot8_i32_iu4, has_signs: false }),
    ("sudot4", Kind::MixedDot { op: v_dot4_i32_iu8, has_signs: true }),
    ("sudot8", Kind::MixedDot { op: v_dot8_i32_iu4, has_signs: true }),
    ("dot4.f32.fp8.fp8", Kind::Direct(v_dot4_f32_fp8_fp8)),
    ("dot4.f32.fp8.bf8", Kind::Direct(v_dot4_f32_fp8_bf8)),
    ("dot4.f32.bf8.fp8", Kind::Direct(v_dot4_f32_bf8_fp8)),
    ("dot4.f32.bf8.bf8", Kind::Direct(v_dot4_f32_bf8_bf8)),
    ("fdot2.f16.f16", Kind::Direct(v_dot2_f16_f16)),
    ("fdot2.bf16.bf16", Kind::Direct(v_dot2_bf16_bf16)),
    ("fdot2.f32.bf16", Kind::Direct(v_dot2_f32_bf16)),
    ("fdot2c.f32.bf16", Kind::Direct(v_dot2c_f32_bf16)),
    ("prng.b32", Kind::Direct(v_prng_b32)),
    ("ashr.pk.i8.i32", Kind::Direct(v_ashr_pk_i8_i32)),
    ("ashr.pk.u8.i32", Kind::Direct(v_ashr_pk_u8_i32)),
    ("bitop3", Kind::TruthTable),
    ("permlane16.swap", Kind::SwapLanes(v_permlane16_swap_b32)),
    ("permlane32.swap", Kind::SwapLanes(v_permlane32_swap_b32)),
    ("cvt.sr.f16.f32", Kind::Convert(v_cvt_sr_f16_f32)),
    ("cvt.sr.bf16.f32", Kind::Convert(v_cvt_sr_bf16_f32)),
    ("ds.read.tr4.b64", Kind::TransposingRead(ds_read_b64_tr_b4)),
    ("ds.read.tr6.b96", Kind::TransposingRead(ds_read_b96_tr_b6)),
    ("ds.read.tr8.b64", Kind::TransposingRead(ds_read_b64_tr_b8)),
    ("ds.read.tr16.b64", Kind::TransposingRead(ds_read_b64_tr_b16)),
    ("global.load.tr.b64", Kind::TransposingRead(global_load_tr_b64)),
    ("global.load.tr.b128", Kind::TransposingRead(global_load_tr_b128)),
    ("global.atomic.ordered.add.b64", Kind::OrderedAdd),
    (
        "mfma.scale.f32.16x16x128.f8f6f4",
        Kind::ScaledMatrix([v_mfma_f32_16x16x128_f8f6f4, v_mfma_scale_f32_16x16x128_f8f6f4]),
    ),
    (
        "mfma.scale.f32.32x32x64.f8f6f4",
        Kind::ScaledMatrix([v_mfma_f32_32x32x64_f8f6f4, v_mfma_scale_f32_32x32x64_f8f6f4]),
    ),
    ("s.waitcnt", Kind::Control(s_waitcnt)),
    ("s.wait.loadcnt", Kind::Control(s_wait_loadcnt)),
    ("s.wait.storecnt", Kind::Control(s_wait_storecnt)),
    ("s.wait.dscnt", Kind::Control(s_wait_dscnt)),
    ("s.wait.kmcnt", Kind::Control(s_wait_kmcnt)),
    ("s.wait.expcnt", Kind::Control(s_wait_expcnt)),
    ("s.wait.samplecnt", Kind::Control(s_wait_samplecnt)),
    ("s.wait.bvhcnt", Kind::Control(s_wait_bvhcnt)),
    ("s.wait.event.export.ready", Kind::Service(Service::WaitForExports)),
    ("s.barrier.signal", barrier(s_barrier_signal, false)),
    ("s.barrier.signal.isfirst", barrier(s_barrier_signal_isfirst, false)),
    ("s.barrier.wait", barrier(s_barrier_wait, false)),
    ("s.get.barrier.state", barrier(s_get_barrier_state, false)),
    ("s.barrier.signal.var", barrier(s_barrier_signal, true)),
    ("s.barrier.init", barrier(s_barrier_init, true)),
    ("s.barrier.join", barrier(s_barrier_join, true)),
    ("s.get.named.barrier.state", barrier(s_get_barrier_state, true)),
    ("s.barrier.leave", Kind::Service(Service::LeaveBarrier)),
    ("s.prefetch.data", Kind::Service(Service::Prefetch)),
    ("s.buffer.prefetch.data", Kind::Service(Service::PrefetchBuffer)),
    ("wave.id", Kind::Service(Service::WaveId)),
    ("s.sleep.var", Kind::Control(s_sleep_var)),
    ("s.sendmsg.rtn.i32", Kind::Control(s_sendmsg_rtn_b32)),
    ("s.sendmsg.rtn.i64", Kind::Control(s_sendmsg_rtn_b64)),
    ("s.ttracedata.imm", Kind::Control(s_ttracedata_imm)),
    ("s.nop", Kind::Control(s_nop)),
    ("s.sleep", Kind::Control(s_sleep)),
    ("s.setprio", Kind::Control(s_setprio)),
    ("s.sethalt", Kind::Control(s_sethalt)),
    ("s.getreg", Kind::Control(s_getreg_b32)),
    ("s.setreg", Kind::Control(s_setreg_b32)),
    ("s.getpc", Kind::Service(Service::ProgramCounter)),
    ("s.memtime", Kind::Control(s_memtime)),
    ("s.memrealtime", Kind::Control(s_memrealtime)),
    ("buffer.wbinvl1", Kind::Control(buffer_wbinvl1)),
    ("buffer.wbinvl1.vol", Kind::Control(buffer_wbinvl1_vol)),
    ("s.dcache.inv", Kind::Control(s_dcache_inv)),
    ("s.dcache.wb", Kind::Control(s_dcache_wb)),
    ("s.dcache.inv.vol", Kind::Control(s_dcache_inv_vol)),
    ("s.dcache.wb.vol", Kind::Control(s_dcache_wb_vol)),
    ("s.sendmsg", Kind::Control(s_sendmsg)),
    ("s.sendmsghalt", Kind::Control(s_sendmsghalt)),
    ("s.ttracedata", Kind::Control(s_ttracedata)),
    ("s.bitreplicate", Kind::Control(s_bitreplicate_b64_b32)),
    ("s.quadmask.i32", Kind::Control(s_quadmask_b32)),
    ("s.quadmask.i64", Kind::Control(s_quadmask_b64)),
    ("s.wqm.i32", Kind::Control(s_wqm_b32)),
    ("s.wqm.i64", Kind::Control(s_wqm_b64)),
    ("ds.append", Kind::Counter(ds_append)),
    ("ds.consume", Kind::Counter(ds_consume)),
    ("ds.add.gs.reg.rtn", Kind::GeometryCounter(ds_add_gs_reg_rtn)),
    ("ds.sub.gs.reg.rtn", Kind::GeometryCounter(ds_sub_gs_reg_rtn)),
    ("asyncmark", Kind::Pseudo(async_mark)),
    ("wait.asyncmark", Kind::Pseudo(wait_async_mark)),
    ("wave.barrier", Kind::SchedulingFence),
    ("sched.barrier", Kind::SchedulingFence),
    ("sched.group.barrier", Kind::Pseudo(Op::sched_group_barrier)),
    ("iglp.opt", Kind::Pseudo(Op::iglp_opt)),
    ("s.incperflevel", Kind::Hint),
    ("s.decperflevel", Kind::Hint),
];

const REDUCTIONS: [(&str, Reduction); 13] = [
    ("add", Reduction::Integers(Binary::Add)),
    ("sub", Reduction::Integers(Binary::Sub)),
    ("and", Reduction::Integers(Binary::And)),
    ("or", Reduction::Integers(Binary::Or)),
    ("xor", Reduction::Integers(Binary::Xor)),
    ("min", Reduction::Integers(Binary::SMin)),
    ("max", Reduction::Integers(Binary::SMax)),
    ("umin", Reduction::Integers(Binary::UMin)),
    ("umax", Reduction::Integers(Binary::UMax)),
    ("fadd", Reduction::Floats(llvm::Op::FAdd)),
    ("fsub", Reduction::Floats(llvm::Op::FSub)),
    ("fmin", Reduction::Floats(llvm::Op::FMin)),
    ("fmax", Reduction::Floats(llvm::Op::FMax)),
];

const BUFFER_NAMES: [(&str, Action); 20] = [
    ("load", Action::Load),
    ("store", Action::Store),
    ("atomic.cmpswap", Action::Atomic(Update::CompareSwap)),
    ("atomic.swap", Action::Atomic(Update::Apply(AtomicOp::Exchange))),
    ("atomic.add", Action::Atomic(Update::Apply(AtomicOp::Add))),
    ("atomic.sub", Action::Atomic(Update::Apply(AtomicOp::Sub))),
    ("atomic.and", Action::Atomic(Update::Apply(AtomicOp::And))),
    ("atomic.or", Action::Atomic(Update::Apply(AtomicOp::Or))),
    ("atomic.xor", Action::Atomic(Update::Apply(AtomicOp::Xor))),
    ("atomic.smin", Action::Atomic(Update::Apply(AtomicOp::SMin))),
    ("atomic.smax", Action::Atomic(Update::Apply(AtomicOp::SMax))),
    ("atomic.umin", Action::Atomic(Update::Apply(AtomicOp::UMin))),
    ("atomic.umax", Action::Atomic(Update::Apply(AtomicOp::UMax))),
    ("atomic.inc", Action::Atomic(Update::Apply(AtomicOp::IncrementWrap))),
    ("atomic.dec", Action::Atomic(Update::Apply(AtomicOp::DecrementWrap))),
    ("atomic.cond.sub.u32", Action::Atomic(Update::Apply(AtomicOp::SubIfNoWrap))),
    ("atomic.sub.clamp.u32", Action::Atomic(Update::Apply(AtomicOp::SubSaturating))),
    ("atomic.fadd", Action::Atomic(Update::Apply(AtomicOp::FAdd))),
    ("atomic.fmin", Action::Atomic(Update::Apply(AtomicOp::FMin))),
    ("atomic.fmax", Action::Atomic(Update::Apply(AtomicOp::FMax))),
];

const MATRIX_ELEMENTS: [(&str, Element); 13] = [
    ("iu4", Element::I4),
    ("iu8", Element::I8),
    ("i8", Element::I8),
    ("fp4", Element::Fp4),
    ("fp6", Element::Fp6),
    ("bf6", Element::Bf6),
    ("fp8", Element::Fp8),
    ("bf8", Element::Bf8),
    ("f16", Element::F16),
    ("bf16", Element::Bf16),
    ("xf32", Element::Xf32),
    ("f32", Element::F32),
    ("f64", Element::F64),
];

/// Whether a name is `stem` followed by nothing but the types of an overloaded intrinsic.
fn is_overload(name: &str, stem: &str) -> bool {
    let is_type = |part: &str| {
        part.trim_start_matches("bf").trim_start_matches(['i', 'f', 'v', 'p']).starts_with(|c: char| c.is_ascii_digit())
    };
    match name.strip_prefix(stem) {
        Some("") => true,
        // A second `fdot2` names its result and its operands, and is another instruction.
        Some(rest) if stem != "fdot2" => rest.strip_prefix('.').is_some_and(|types| types.split('.').all(is_type)),
        _ => false,
    }
}

fn look_up<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    table.iter().find(|(stem, _)| is_overload(name, stem)).map(|&(_, meaning)| meaning)
}

fn last_type(name: &str) -> Option<Overload> {
    let ty = name.rsplit('.').next()?;
    let is_letter = |c: char| c.is_ascii_alphabetic();
    let (count, element) = match ty.strip_prefix('v') {
        Some(rest) => rest.split_at(rest.find(is_letter)?),
        None => ("1", ty),
    };
    let number: u32 = element.trim_start_matches(is_letter).parse().ok()?;
    let bits = if element.starts_with('p') { Space::from_number(number.into())?.pointer_bits() } else { number };
    let halves = look_up(&MATRIX_ELEMENTS, element).filter(|element| element.bits() == 16);
    Some(Overload { bits: count.parse::<u32>().ok()?.checked_mul(bits)?, halves })
}

/// The instruction for a name such as `f32.32x32x8f16` or `f32.16x16x32.fp8.bf8`.
fn matrix_op(target: &Target, name: &str, is_sparse: bool) -> Option<Op> {
    let (result, rest) = name.split_once('.')?;
    let (shape, inputs) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit() && c != 'x')?);
    let mut sizes = shape.split('x').map(|size| size.parse::<usize>().ok());
    let (Some(rows), Some(columns), Some(depth), None) = (sizes.next()?, sizes.next()?, sizes.next()?, sizes.next())
    else {
        return None;
    };
    // Without `.1k`, a product on bf16 has just two in a lane, unless it is one of the deep ones, which have a dot.
    let (inputs, has_two_bf16) = (inputs.trim_start_matches('.').trim_end_matches(".1k"), inputs == "bf16");
    let (a, b) = inputs.split_once('.').unwrap_or((inputs, inputs));
    let (a, b) = (look_up(&MATRIX_ELEMENTS, a)?, look_up(&MATRIX_ELEMENTS, b)?);
    let accumulator = match a {
        Element::I8 => "i32",
        Element::F64 => "f64",
        _ => "f32",
    };
    let fits = |op: &Op| a != Element::Bf16 || (op.info().uses[0].size == 1) == has_two_bf16;
    target.matrix_products(rows, depth, a, b, is_sparse).find(fits).filter(|_| rows == columns && result == accumulator)
}

/// The instruction for a name such as `f32.16x16x16.f16` or `f32.16x16x32.fp8.bf8`, which types may follow.
fn wave_matrix_op(target: &Target, name: &str, is_sparse: bool) -> Option<Op> {
    let mut parts = name.split('.');
    let result = match parts.next()? {
        "f32" => Type::F32,
        "f16" => Type::F16,
        "bf16" => Type::Bf16,
        "i32" => Type::Int32,
        _ => return None,
    };
    let depth = parts.next()?.strip_prefix("16x16x")?.parse().ok()?;
    let a = look_up(&MATRIX_ELEMENTS, parts.next()?)?;
    let b = if matches!(a, Element::Fp8 | Element::Bf8) { look_up(&MATRIX_ELEMENTS, parts.next()?)? } else { a };
    let wanted = Matrix { size: 16, depth, blocks: 1, a, b, is_sparse };
    let is_it = |&op: &Op| op.has(Flags::WMMA) && Matrix::of(op) == Some(wanted) && op.info().defs[0].ty == result;
    Op::ALL.iter().copied().filter(is_it).find(|&op| target.has(op))
}

/// The instruction for a name such as `f32.fp8` or `sr.pk32.fp6.f16`.
fn scaled_conversion(target: &Target, name: &str) -> Option<Op> {
    let (is_stochastic, name) = name.strip_prefix("sr.").map_or((false, name), |rest| (true, rest));
    let (count, formats) = match name.split_once('.')? {
        ("pk", formats) => (2, formats),
        ("pk32" | "2xpk16", formats) => (32, formats),
        _ => (1, name),
    };
    let (to, from) = formats.split_once('.')?;
    let (to, from) = (look_up(&MATRIX_ELEMENTS, to)?, look_up(&MATRIX_ELEMENTS, from)?);
    target.conversion(Conversion { from, to, count, is_scaled: true, is_stochastic })
}

/// Whether a WMMA gives 16-bit results, each in a half of its own register.
pub fn fills_half_registers(op: Op) -> bool {
    let result = op.info().defs[0];
    result.ty.bits() == 16 && result.size == 8
}

/// The instruction that a GPU must have for the intrinsic, where one shows that.
fn needed_instruction(kind: Kind) -> Option<Op> {
    use {self::Lanes::*, self::Service::*, Kind::*};
    Some(match kind {
        Direct(op) | Control(op) | Convert(op) | TransposingRead(op) | SwapLanes(op) | ScaledMatrix([op, _]) => op,
        FromFloat8(op) | ToFloat8(op) | GeometryCounter(op) | MixedDot { op, .. } => op,
        Lanes(Permute(op) | PermuteRow(op)) | Service(Barrier { op, .. }) => op,
        Lanes(SwapHalves) => v_permlane64_b32,
        Service(WaitForExports) => s_wait_event,
        Service(LeaveBarrier) => s_barrier_leave,
        Service(Prefetch | PrefetchBuffer) => s_prefetch_data,
        TruthTable => v_bitop3_b32,
        OrderedAdd => global_atomic_ordered_add_b64_rtn,
        ToLds(load) if load.is_buffer => buffer_load_dword_lds,
        ToLds(_) => global_load_lds_dword,
        _ => return None,
    })
}

fn is_available(target: &Target, kind: Kind) -> bool {
    match kind {
        Kind::Lanes(Lanes::MoveDpp8) => target.supports(Features::DPP8),
        Kind::Service(Service::WaveId) => target.supports(Features::ARCHITECTED_SGPRS),
        _ => needed_instruction(kind).is_none_or(|op| target.has(op)),
    }
}

fn kind_of(target: &Target, name: &str) -> Option<Kind> {
    meaning_of(target, name).filter(|&kind| is_available(target, kind))
}

fn meaning_of(target: &Target, name: &str) -> Option<Kind> {
    let name = match name {
        "llvm.readcyclecounter" => return Some(Kind::Service(Service::CycleCounter)),
        "llvm.readsteadycounter" => return Some(Kind::Service(Service::SteadyCounter)),
        _ => name.strip_prefix("llvm.amdgcn.")?,
    };
    if let Some((family @ ("mfma" | "smfmac"), shape)) = name.split_once('.')
        && !shape.starts_with("scale.")
    {
        return matrix_op(target, shape, family == "smfmac").filter(|op| !op.has(Flags::WMMA)).map(Kind::Matrix);
    }
    if let Some((family @ ("wmma" | "swmmac"), shape)) = name.split_once('.') {
        let (op, keeps_half) = (wave_matrix_op(target, shape, family == "swmmac")?, shape.contains(".tied"));
        return (fills_half_registers(op) || !keeps_half).then_some(Kind::WaveMatrix { op, keeps_half });
    }
    if is_overload(name, "s.buffer.load") {
        return Some(Kind::ScalarBufferLoad(last_type(name).map(|ty| ty.bits / 8)));
    }
    if let Some(formats) = name.strip_prefix("cvt.scalef32.") {
        return scaled_conversion(target, formats).map(Kind::Convert);
    }
    let (has_index, is_async) = (name.starts_with("struct"), name.contains(".async."));
    if ["global.load.lds", "global.load.async.lds", "load.to.lds", "load.async.to.lds"]
        .iter()
        .any(|stem| is_overload(name, stem))
    {
        return Some(Kind::ToLds(ToLds { is_buffer: false, has_index, is_async }));
    }
    if let Some((form, action)) = name.split_once(".buffer.")
        && matches!(form.trim_end_matches(".atomic"), "raw" | "raw.ptr" | "struct" | "struct.ptr")
    {
        if matches!(action, "load.lds" | "load.async.lds") {
            return Some(Kind::ToLds(ToLds { is_buffer: true, has_index, is_async }));
        }
        let (action, is_atomic) = (look_up(&BUFFER_NAMES, action)?, form.ends_with(".atomic"));
        return Some(Kind::Buffer(Buffer { action, has_index, is_atomic, data: last_type(name) }));
    }
    if let Some(operation) = name.strip_prefix("wave.reduce.") {
        let is_whole = last_type(name).is_none_or(|ty| matches!(ty.bits, 32 | 64));
        return look_up(&REDUCTIONS, operation).filter(|_| is_whole).map(Kind::Reduce);
    }
    if is_overload(name, "icmp") {
        return Some(Kind::Lanes(Lanes::CompareIntegers { bits: last_type(name).map_or(u32::BITS, |ty| ty.bits) }));
    }
    let meanings = NAMES.iter().filter(|(stem, _)| is_overload(name, stem));
    meanings.map(|&(_, kind)| kind).find(|&kind| is_available(target, kind))
}

/// The first GPU for which Regatta can compile the intrinsic.
pub fn gpu_with_intrinsic(name: &str) -> Option<&'static Target> {
    Target::all().iter().copied().find(|target| kind_of(target, name).is_some())
}

/// Whether it is an intrinsic that Regatta can compile for some GPU.
pub fn knows_intrinsic(name: &str) -> bool {
    gpu_with_intrinsic(name).is_some()
}

/// Stands for `llvm.amdgcn.readfirstlane`, which the module need not declare.
pub const READ_FIRST_LANE: FunctionId = FunctionId::NONE;

/// The meaning of each declaration in a module.
pub struct Intrinsics {
    pub target: &'static Target,
    kinds: PrimaryMap<FunctionId, Option<Kind>>,
}

impl Intrinsics {
    pub fn new(module: &Module) -> Self {
        let target = module.target;
        Self { target, kinds: module.functions.iter().map(|function| kind_of(target, &function.name)).collect() }
    }

    pub fn kind(&self, id: FunctionId) -> Option<Kind> {
        if id == READ_FIRST_LANE { Some(Kind::Lanes(Lanes::ReadFirst)) } else { self.kinds[id] }
    }

    /// Whether the module has loads into LDS that the compiler waits for.
    pub fn has_lds_loads(&self) -> bool {
        self.kinds.values().any(|kind| matches!(kind, Some(Kind::ToLds(load)) if !load.is_async))
    }

    pub fn has_exec_modes(&self) -> bool {
        self.kinds.values().any(|kind| matches!(kind, Some(Kind::InMode(_))))
    }

    pub fn uniformity(&self, id: FunctionId) -> Uniformity {
        use {self::Lanes::*, Kind::*};
        match self.kind(id) {
            Some(
                Lanes(ReadFirst | Read | Ballot | CompareIntegers { .. } | CompareFloats)
                | Control(_)
                | Service(_)
                | Reduce(_),
            ) => Uniformity::Always,
            Some(Direct(_) | Sized(_) | ClampedRoot | DivideScale | DivideFma | FromFloat8(_) | ToFloat8(_))
            | Some(Convert(_) | TruthTable | MixedDot { .. })
            | Some(InMode(_) | ScalarBufferLoad(_) | SchedulingFence | Pseudo(_) | Hint) => Uniformity::AsOperands,
            Some(
                ScaledMatrix(_)
                | TransposingRead(_)
                | SwapLanes(_)
                | WaveMatrix { .. }
                | GeometryCounter(_)
                | OrderedAdd,
            )
            | Some(Lanes(_) | SetInactive | Matrix(_) | Buffer(_) | ToLds(_) | Counter(_))
            | None => Uniformity::Never(Divergence::Intrinsic),
        }
    }

    /// Whether the scalar unit computes it from scalar operands.
    pub fn has_scalar_form(&self, id: FunctionId) -> bool {
        matches!(self.kind(id), Some(Kind::ScalarBufferLoad(_)))
    }

    /// Which of so many operands must be in SGPRs although nothing promises that they are uniform.
    pub fn scalar_operands(&self, id: FunctionId, count: usize) -> SmallVec<[usize; 2]> {
        match self.kind(id) {
            Some(Kind::Buffer(buffer)) if let Some(resource) = buffer.resource_position(count) => {
                let scalar_offset = count - 2;
                smallvec![resource, scalar_offset]
            }
            Some(Kind::ToLds(load)) if load.is_buffer && count > 3 => smallvec![0, count - 3],
            Some(Kind::ScalarBufferLoad(_)) if count > 0 => smallvec![0],
            _ => SmallVec::new(),
        }
    }

    /// Whether it just moves its operands between lanes.
    pub fn only_moves(&self, id: FunctionId) -> bool {
        use Lanes::*;
        matches!(self.kind(id), Some(Kind::Lanes(ReadFirst | Read | UpdateDpp | MoveDpp | MoveDpp8 | PermuteRow(_))))
    }
}
