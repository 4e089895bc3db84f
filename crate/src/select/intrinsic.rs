//! The `llvm.amdgcn.*` intrinsics: what each name means.

use smallvec::{SmallVec, smallvec};

use super::float::{self, sized};
use super::graph::Node;
use super::lower::Selector;
use super::source::{Src, double, imm, single};
use crate::llvm::{self, AtomicOp, FunctionId, Inst, Module, Type, Value};
use crate::target::{Format, Op, Op::*};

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
enum Kind {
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

    fn kind(&self, id: FunctionId) -> Option<Kind> {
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

impl Selector<'_, '_> {
    pub fn intrinsic(&mut self, value: Value, inst: &Inst, id: FunctionId) -> Src {
        let name = self.module.functions.get(id.index()).map_or("", |declaration| &declaration.name);
        let Some(kind) = self.intrinsics.kind(id) else {
            let message = format!("`{name}` is not an intrinsic that Regatta can compile for gfx942");
            return self.refuse(
                inst,
                message,
                "the manual lists those that it can; compile the source with -mcpu=gfx942 for a compute target",
            );
        };
        let args: Vec<_> = inst.args.iter().map(|&arg| self.get(arg)).collect();
        let ty = inst.args.first().map_or(Type::Void, |&arg| self.source[arg].ty);
        let result = match kind {
            Kind::Direct(op) => self.direct(inst, op),
            Kind::Sized(forms) if ty.is_float() => self.direct(inst, sized(ty, forms)),
            Kind::Sized(_) => None,
            Kind::Control(op) => self.direct(inst, op),
            Kind::SchedulingFence => Some(self.graph.op(sched_barrier, &[])),
            Kind::Hint => Some(Src::UNDEF),
            Kind::ClampedRoot => self.clamped_root(inst, ty),
            Kind::Lanes(lanes) => self.across_lanes(inst, lanes, &args),
            Kind::Matrix(op) => self.matrix(op, &args),
            Kind::Buffer(action, indexed) => self.buffer(value, name, action, indexed, &args),
            Kind::ScalarBufferLoad => self.scalar_buffer_load(value, inst, &args),
            Kind::DivideScale => self.divide_scale(ty, &args),
            Kind::DivideFma => self.divide_fma(ty, &args),
            Kind::FromFloat8(op) => self.widen_float8(op, &args),
            Kind::ToFloat8(op) => self.narrow_to_float8(op, &args),
        };
        let units = if inst.ty == Type::I1 { 2 } else { inst.ty.units() };
        let is_unused = self.facts.users.of(value).is_empty();
        result.filter(|result| is_unused || u32::from(result.len) == units || inst.ty == Type::I1 && result.is_scc()).unwrap_or_else(|| {
            let message = format!("`{name}` does not take these operands on gfx942");
            self.refuse(inst, message, "check the types, and that its control operands are constants in range, against LLVM's AMDGPU guide")
        })
    }

    fn direct(&mut self, inst: &Inst, op: Op) -> Option<Src> {
        let slots = op.info().uses;
        let mut node = Node::new(op, &[]);
        for (&arg, slot) in inst.args.get(..slots.len())?.iter().zip(slots) {
            let src = if slot.ty.is_float() && !slot.ty.is_packed() && op.format() != Format::Vop3p {
                self.float(arg)
            } else {
                self.get(arg)
            };
            let is_constant = src.imm().is_some_and(|bits| bits <= 0xffff);
            if src.len != slot.size || slot.class == crate::target::Class::Immediate && !is_constant {
                return None;
            }
            node.srcs.push(src);
        }
        node.modifiers.clamp = inst.args.get(slots.len()).is_some_and(|&arg| self.source[arg].op == llvm::Op::Const(1));
        let low = self.graph.value(node.clone());
        // The 24-bit multiplications also come with a 64-bit result.
        Some(match (op, inst.ty) {
            (v_mul_u32_u24, Type::I64) => Src::pair(low, self.graph.op(v_mul_hi_u32_u24, &node.srcs)),
            (v_mul_i32_i24, Type::I64) => Src::pair(low, self.graph.op(v_mul_hi_i32_i24, &node.srcs)),
            _ => low,
        })
    }

    /// A reciprocal square root that is the largest finite number in place of infinity.
    fn clamped_root(&mut self, inst: &Inst, ty: Type) -> Option<Src> {
        let ([root, min, max], largest) = match ty {
            Type::F32 => ([v_rsq_f32, v_min_f32, v_max_f32], single(f32::MAX)),
            Type::F64 => ([v_rsq_f64, v_min_f64, v_max_f64], double(f64::MAX)),
            _ => return None,
        };
        let root = self.direct(inst, root)?;
        let bounded = self.graph.op(min, &[largest, root]);
        Some(self.graph.op(max, &[largest.neg(), bounded]))
    }

    fn matrix(&mut self, op: Op, args: &[Src]) -> Option<Src> {
        let &[a, b, mut c, cbsz, abid, blgp] = args else { return None };
        if [a, b, c].iter().zip(op.info().uses).any(|(src, slot)| src.len != slot.size) {
            return None;
        }
        if self.graph.units(&c).iter().all(|&unit| Src::one(unit) == Src::ZERO) {
            c = Src::ZERO;
        } else if c.constant().is_some() {
            c = self.graph.to_vector(c);
        }
        let mut node = Node::new(op, &[a, b, c]);
        let field = |src: Src, limit| src.imm().filter(|&bits| bits < limit).map(|bits| bits as u8);
        (node.modifiers.cbsz, node.modifiers.abid, node.modifiers.blgp) =
            (field(cbsz, 8)?, field(abid, 16)?, field(blgp, 8)?);
        Some(self.graph.value(node))
    }

    /// The result is the scaled operand, and then whether the quotient must be scaled back, as 0 or 1.
    fn divide_scale(&mut self, ty: Type, args: &[Src]) -> Option<Src> {
        let &[numerator, denominator, which] = args else { return None };
        let op = [(Type::F32, v_div_scale_f32), (Type::F64, v_div_scale_f64)].iter().find(|form| form.0 == ty)?.1;
        let scaled = if which.constant()? == 0 { denominator } else { numerator };
        let node = self.graph.push(Node::new(op, &[scaled, denominator, numerator]));
        let parts = [self.graph.result(node), self.graph.select(self.graph.carry(node), imm(1), Src::ZERO)];
        Some(self.graph.join(&parts))
    }

    fn divide_fma(&mut self, ty: Type, args: &[Src]) -> Option<Src> {
        let &[a, b, c, scales] = args else { return None };
        let op = [(Type::F32, v_div_fmas_f32), (Type::F64, v_div_fmas_f64)].iter().find(|form| form.0 == ty)?.1;
        let mask = self.graph.mask(scales);
        let vcc = self.graph.copy_to_vcc(mask);
        Some(self.graph.op(op, &[a, b, c, vcc]))
    }

    fn widen_float8(&mut self, op: Op, args: &[Src]) -> Option<Src> {
        let &[packed, part] = args else { return None };
        let shift = if op.info().defs[0].size == 2 {
            16 * u32::from(part.constant()? != 0)
        } else {
            8 * part.imm().filter(|&byte| byte < 4)?
        };
        let part = self.graph.binary(super::integer::Binary::LShr, packed, imm(shift));
        Some(self.graph.op(op, &[part]))
    }

    fn narrow_to_float8(&mut self, op: Op, args: &[Src]) -> Option<Src> {
        let &[a, b, old, high_half] = args else { return None };
        let mut node = Node::new(op, &[a, b, old]);
        node.modifiers.op_sel = if high_half.constant()? == 0 { 0 } else { 1 << 3 };
        Some(self.graph.value(node))
    }
}
