//! A VALU instruction's arithmetic together with its modifiers: selects, signs, packing, clamps and denormal modes.

use super::batch::{Batch, Input, Kernel, Lanes, MAX_LANES, Output, Results, Source};
use super::minifloat::Minifloat;
use super::number::Float;
use super::{Mode, float, integer, overflow, rounding};
use crate::target::{
    Arithmetic, Element, Features, Flags, Format, Instruction, Meaning, Number, Op, Sdwa, SourceModifiers, Target, Type,
};

/// A run of bits in a word.
#[derive(Clone, Copy, PartialEq)]
struct Field {
    shift: u8,
    width: u8,
}

impl Field {
    const WORD: Field = Field { shift: 0, width: 32 };

    fn half(is_high: bool) -> Field {
        Field { shift: 16 * u8::from(is_high), width: 16 }
    }

    fn of_selector(selector: u8) -> Field {
        match selector {
            0..4 => Field { shift: 8 * selector, width: 8 },
            Sdwa::DWORD => Field::WORD,
            _ => Field::half(selector == 5),
        }
    }
}

/// How one word of a source is prepared: the high word of an f64, otherwise the one that the kernel reads.
#[derive(Clone, Copy, PartialEq)]
struct Adjustment {
    takes_high_word: bool,
    field: Field,
    extends_sign: bool,
    clear: u32,
    flip: u32,
    /// The field is an f16, and the kernel wants an f32.
    widens: bool,
    /// For a pair that a dot product takes whole: whether its low half, and its high one, come from the high half.
    halves: [bool; 2],
}

impl Adjustment {
    const NONE: Adjustment = Adjustment {
        takes_high_word: false,
        field: Field::WORD,
        extends_sign: false,
        clear: 0,
        flip: 0,
        widens: false,
        halves: [false, true],
    };

    /// For a packed instruction, `is_high` says which of its two results is meant.
    fn of(inst: &Instruction, target: &Target, index: usize, is_packed: bool, is_high: bool) -> Adjustment {
        let Some(slot) = inst.op.info().uses.get(index) else { return Self::NONE };
        let (modifiers, applied) = (&inst.modifiers, inst.use_modifiers()[index]);
        let bit = |bits: u8| bits >> index & 1 != 0;
        let picks_high = bit(if is_high { inst.op_sel_hi() } else { modifiers.op_sel });
        let widens = inst.op.is_mix() && bit(inst.op_sel_hi());
        let is_half = slot.ty.bits() == 16 || widens || target.is_half(inst.op, inst.defs().len() + index);
        let is_whole_pair = inst.op.has(Flags::DOT) && slot.ty.is_packed();
        let field = match modifiers.sdwa {
            _ if is_whole_pair => Field::WORD,
            Some(sdwa) if index < 2 => Field::of_selector(sdwa.src_sel[index]),
            _ if is_half && picks_high => Field::half(true),
            _ if inst.op == Op::s_cvt_hi_f32_f16 => Field::half(true),
            _ if inst.op.widens_float8() && modifiers.op_sel != 0 => Field::of_selector(modifiers.op_sel),
            _ => Field::WORD,
        };
        let sign = if is_half { 1 << 15 } else { 1 << 31 };
        let negated = if is_high { modifiers.neg_hi } else { modifiers.neg_lo };
        let negates = applied.contains(SourceModifiers::NEG) || (bit(negated) && !inst.op.has(Flags::CHOOSES_SIGNS));
        // A sign of a pair that is not taken apart is that of both halves.
        let sign =
            if slot.ty.is_packed() && inst.op.format() == Format::Vop3 && is_half { sign | 1 << 31 } else { sign };
        let negates_high_half =
            !is_packed && matches!(slot.ty, Type::PackedF16 | Type::PackedBf16) && bit(modifiers.neg_hi);
        Adjustment {
            takes_high_word: slot.ty == Type::F64 || (slot.ty == Type::PackedF32 && picks_high),
            field,
            extends_sign: applied.contains(SourceModifiers::SEXT),
            clear: if applied.contains(SourceModifiers::ABS) { sign } else { 0 },
            flip: if negates { sign } else { 0 } | u32::from(negates_high_half) << 31,
            widens,
            halves: if is_whole_pair { [modifiers.op_sel, inst.op_sel_hi()].map(bit) } else { Self::NONE.halves },
        }
    }

    fn changes_bits(self) -> bool {
        Adjustment { takes_high_word: false, ..self } != Self::NONE
    }

    #[cold]
    fn rearranged(self, pairs: &Lanes) -> Lanes {
        let [low, high] = self.halves.map(|is_high| 16 * u32::from(is_high));
        pairs.map(|pair| pair >> low & 0xffff | pair >> high << 16)
    }

    #[inline(always)]
    fn apply(self, from: &Lanes, to: &mut Lanes) {
        let (unused, rearranged) =
            (32 - self.field.width, (self.halves != Self::NONE.halves).then(|| self.rearranged(from)));
        let from = rearranged.as_ref().unwrap_or(from);
        for (to, from) in to.iter_mut().zip(from) {
            let top = from << (unused - self.field.shift);
            let bits = if self.extends_sign { (top as i32 >> unused) as u32 } else { top >> unused };
            *to = bits & !self.clear ^ self.flip;
        }
        if self.widens {
            to.iter_mut().for_each(|word| *word = Float::<32>::round(Float::<16>::load(*word, 0).get()).0 as u32);
        }
    }
}

/// Room for prepared sources.
#[derive(Clone)]
pub struct Workspace([Results; 3]);

impl Workspace {
    pub const EMPTY: Workspace = Workspace([Results::EMPTY; 3]);
}

#[derive(Clone)]
pub struct Operation {
    op: Op,
    /// What a packed instruction does to each element, or a scalar conversion to its one; otherwise `op`.
    element_op: Op,
    kernel: Kernel,
    /// The format that it converts from or to.
    float8: Option<Minifloat>,
    /// Or the truth table, or which sources are signed.
    condition: u8,
    /// For the result, or the low result; then for the high one of a packed instruction.
    adjustments: [[Adjustment; 3]; 2],
    is_packed: bool,
    /// Whether the kernel alone does the job, in a plain mode.
    is_plain: bool,
    /// It treats a signalling NaN as a quiet one.
    quiets: bool,
    clamp: bool,
    omod: u8,
    /// Where the result goes in its register, and what SDWA's `dst_unused` says of the rest.
    place: (Field, u8),
}

fn find_kernel(op: Op, clamps_integer: bool) -> Option<Kernel> {
    if let found @ Some(_) = integer::kernel(op, clamps_integer) {
        return found;
    }
    if clamps_integer {
        return None;
    }
    match op.info().meaning {
        Meaning::Arithmetic(operation, Number::F16 | Number::PackedF16) => Some(float::arithmetic::<16>(operation)),
        Meaning::Arithmetic(operation, Number::F32) => Some(float::arithmetic::<32>(operation)),
        Meaning::Arithmetic(operation, Number::F64) => Some(float::arithmetic::<64>(operation)),
        Meaning::Comparison(_, Number::F16) => Some(float::comparison::<16>()),
        Meaning::Comparison(_, Number::F32) => Some(float::comparison::<32>()),
        Meaning::Comparison(_, Number::F64) => Some(float::comparison::<64>()),
        meaning @ (Meaning::Arithmetic(_, number) | Meaning::Comparison(_, number)) => {
            integer::ordering(meaning, number)
        }
        _ => float::other(op).or_else(|| super::cube::kernel(op)),
    }
}

/// The vector conversion that computes what a scalar one does.
fn vector_conversion(op: Op) -> Option<Op> {
    Some(match op {
        Op::s_cvt_f32_i32 => Op::v_cvt_f32_i32,
        Op::s_cvt_f32_u32 => Op::v_cvt_f32_u32,
        Op::s_cvt_i32_f32 => Op::v_cvt_i32_f32,
        Op::s_cvt_u32_f32 => Op::v_cvt_u32_f32,
        Op::s_cvt_f16_f32 => Op::v_cvt_f16_f32,
        Op::s_cvt_f32_f16 | Op::s_cvt_hi_f32_f16 => Op::v_cvt_f32_f16,
        Op::s_cvt_pkrtz_f16_f32 => Op::v_cvt_pkrtz_f16_f32,
        _ => return None,
    })
}

/// The minima and maxima of floats that a NaN loses.
fn prefers_numbers(op: Op) -> bool {
    use Arithmetic::{Max, Max3, MaxMin, Med3, Min, Min3, MinMax};
    matches!(op.info().meaning, Meaning::Arithmetic(Min | Max | Min3 | Max3 | Med3 | MinMax | MaxMin, _))
        && result_type(op).is_float()
}

/// A scalar comparison has no result but scc.
fn result_type(op: Op) -> Type {
    op.info().defs.first().map_or(Type::Bits, |slot| slot.ty)
}

impl Operation {
    /// `None` for what does not work lane by lane, and for modifiers that are not modelled.
    pub fn new(inst: &Instruction, target: &Target) -> Option<Self> {
        const PRESERVE: u8 = 2;
        let (op, modifiers) = (inst.op, &inst.modifiers);
        let result = result_type(op);
        let element_op = match op.info().meaning {
            Meaning::Packed(element_op) => element_op,
            _ => vector_conversion(op).unwrap_or(op),
        };
        let is_packed = matches!(op.info().meaning, Meaning::Packed(_) | Meaning::Arithmetic(_, Number::PackedF16));
        let float8 = match op {
            Op::v_cvt_f32_fp8 | Op::v_cvt_pk_f32_fp8 | Op::v_cvt_pk_fp8_f32 => Minifloat::of(Element::Fp8, target),
            Op::v_cvt_f32_bf8 | Op::v_cvt_pk_f32_bf8 | Op::v_cvt_pk_bf8_f32 => Minifloat::of(Element::Bf8, target),
            _ => None,
        };
        let clamps_integer = modifiers.clamp && !result.is_float();
        let kernel = match float8 {
            Some(format) => float::float8(op, format),
            None => find_kernel(element_op, clamps_integer)?,
        };
        let adjust = |is_high| std::array::from_fn(|index| Adjustment::of(inst, target, index, is_packed, is_high));
        let adjustments =
            [adjust(false), if is_packed && op != Op::v_pk_mov_b32 { adjust(true) } else { adjust(false) }];
        let sources = op.info().uses.iter().filter(|slot| !slot.tied).count();
        let place = match modifiers.sdwa {
            Some(sdwa) => (Field::of_selector(sdwa.dst_sel), sdwa.dst_unused),
            None if target.is_half(op, 0) => (Field::half(inst.is_high(0)), PRESERVE),
            None if op == Op::v_fma_mixhi_f16 => (Field::half(true), PRESERVE),
            None if op.format() == Format::Vop3 && modifiers.op_sel >> sources & 1 != 0 => {
                (Field::half(true), PRESERVE)
            }
            None if op.has(Flags::KEEPS_HALF) || matches!(op, Op::v_cvt_pk_fp8_f32 | Op::v_cvt_pk_bf8_f32) => {
                (Field::half(false), PRESERVE)
            }
            None => (Field::WORD, 0),
        };
        let changes_sources = adjustments[0].iter().any(|adjustment| adjustment.changes_bits());
        let quiets = prefers_numbers(element_op) && !target.supports(Features::IEEE_MODE);
        let table = if op.has(Flags::CHOOSES_SIGNS) { modifiers.neg_lo } else { modifiers.truth_table };
        Some(Self {
            op,
            element_op,
            kernel,
            float8,
            condition: op.condition().map_or(table, |condition| condition.bits()),
            adjustments,
            is_packed,
            is_plain: !(is_packed || changes_sources || quiets || modifiers.clamp || modifiers.omod != 0),
            quiets,
            clamp: modifiers.clamp,
            omod: modifiers.omod,
            place,
        })
    }

    /// Whether the kernel takes each lane's number as its third source.
    pub fn reads_lane_id(&self) -> bool {
        matches!(self.op, Op::v_mbcnt_lo_u32_b32 | Op::v_mbcnt_hi_u32_b32)
    }

    pub fn needs_rounding_to_nearest(&self) -> bool {
        rounding::is_unmodelled(self.element_op)
    }

    /// Computes the first `count` lanes.
    #[inline]
    pub fn run(
        &self,
        mode: Mode,
        sources: [Source; 4],
        count: usize,
        workspace: &mut Workspace,
        results: &mut Results,
    ) {
        let mut batch = Batch { sources, count, condition: self.condition.into() };
        if self.is_plain && mode.is_plain() {
            return (self.kernel)(&batch, results);
        }
        let mut adjustments = self.adjustments;
        self.run_once(mode, &batch, adjustments[0], workspace, results);
        if !self.is_packed {
            return;
        }
        let low = results.low;
        if self.op == Op::v_pk_mov_b32 {
            batch.sources.swap(0, 1);
            adjustments[1].swap(0, 1);
        }
        self.run_once(mode, &batch, adjustments[1], workspace, results);
        if self.op.info().defs[0].size == 2 {
            (results.low, results.high) = (low, results.low);
        } else {
            results.low.iter_mut().zip(low).for_each(|(word, low)| *word = *word << 16 | low);
        }
    }

    fn run_once(
        &self,
        mode: Mode,
        batch: &Batch,
        adjustments: [Adjustment; 3],
        workspace: &mut Workspace,
        results: &mut Results,
    ) {
        let (info, mut batch) = (self.op.info(), *batch);
        let is_move = self.op == Op::v_pk_mov_b32;
        let sees_denormals = is_move
            || self.op == Op::v_cvt_f32_bf16
            || self.op.has(Flags::READS_VCC | Flags::DOT)
            || (info.format == Format::Vopc && self.condition == 0);
        for (index, (slot, room)) in info.uses.iter().zip(&mut workspace.0).enumerate() {
            let (adjustment, source) = (adjustments[index], &mut batch.sources[index]);
            let word = if adjustment.takes_high_word { source.high } else { source.low };
            let ty = if self.op == Op::s_cvt_hi_f32_f16 { Type::F16 } else { slot.ty };
            let flushes = ty.is_float() && mode.flushes_sources(ty.bits()) && !sees_denormals;
            if !adjustment.changes_bits() && !flushes && !self.quiets {
                source.low = if slot.ty == Type::F64 { source.low } else { word };
                continue;
            }
            if slot.ty == Type::F64 {
                room.low = *source.low;
                adjustment.apply(word, &mut room.high);
            } else {
                adjustment.apply(word, &mut room.low);
            }
            if flushes || self.quiets {
                finish(ty, Finish { flushes, quiets: self.quiets, ..Finish::default() }, room);
            }
            *source = Source { low: &room.low, high: &room.high };
        }
        (self.kernel)(&batch, results);
        let Some(ty) = info.defs.first().map(|slot| slot.ty) else { return };
        if !mode.rounds_to_nearest() {
            rounding::direct(mode, self.element_op, &batch, results);
        }
        if mode.saturates() {
            overflow::saturate(self.element_op, self.float8, &batch, results);
        }
        let is_exact =
            is_move || matches!(self.op, Op::v_div_scale_f32 | Op::v_div_scale_f64) || ty.is_packed() != self.is_packed;
        let flushes = mode.flushes_results(ty.bits()) && !is_exact;
        // The hardware ignores the output scale in IEEE mode, and where denormals are kept.
        let power = if flushes && !mode.is_ieee() { [0, 1, 2, -1][usize::from(self.omod)] } else { 0 };
        if ty.is_float() && (flushes || self.clamp) {
            let (clamps, clamps_nan) = (self.clamp, mode.clamps_nan());
            finish(ty, Finish { power, flushes, clamps, clamps_nan, quiets: false }, results);
        }
    }

    /// Moves a result into its part of the register, whose content was `old`.
    #[inline]
    pub fn place(&self, result: &mut Lanes, old: &Lanes) {
        let (Field { shift, width }, unused) = self.place;
        if width == 32 {
            return;
        }
        let mask = ((1 << width) - 1) << shift;
        for (word, old) in result.iter_mut().zip(old) {
            *word = match unused {
                0 => *word << shift & mask,
                1 => (((*word << (32 - width)) as i32 >> (32 - width)) << shift) as u32,
                _ => *word << shift & mask | old & !mask,
            };
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Finish {
    power: i32,
    flushes: bool,
    clamps: bool,
    clamps_nan: bool,
    quiets: bool,
}

fn finish(ty: Type, how: Finish, values: &mut Results) {
    fn of_width<const BITS: u32>(how: Finish, values: &mut Results) {
        for lane in 0..MAX_LANES {
            let mut value = Float::<BITS>::load(values.low[lane], values.high[lane]);
            if how.quiets {
                value = value.quieted();
            }
            if how.power != 0 {
                value = value.scaled(how.power);
            }
            if how.clamps && (how.clamps_nan || !value.is_nan()) {
                value = Float::round(if value.get() > 0.0 { value.get().min(1.0) } else { 0.0 });
            }
            if how.flushes { value.flushed() } else { value }.store(values, lane);
        }
    }
    match ty.bits() {
        16 => of_width::<16>(how, values),
        32 => of_width::<32>(how, values),
        _ => of_width::<64>(how, values),
    }
}
