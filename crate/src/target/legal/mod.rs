//! Which operands an instruction can take, and which encoding they need.

mod check;
mod constants;
mod formats;

use std::ops::RangeInclusive;

pub use check::varying_size;
pub use check::{Violation, ViolationKind};
pub(super) use constants::{inline_code, inline_value};
pub use constants::{inline_float, is_inline, is_literal, literal_word, sign_extend};
pub use formats::{Encoding, fits_short};

use super::{
    Arg, Cache, Class, Dpp, Errata, Features, Flags, Format, Matrix, Modifiers, Number, Op, Sdwa, Slot, Target, Type,
};

/// The limits on operands that differ between GPUs.
#[derive(Clone, Debug)]
pub struct OperandRules {
    /// How many different SGPRs and literals a VALU instruction can read.
    pub constant_bus: usize,
    pub scalar_offsets: RangeInclusive<i32>,
    pub scalar_buffer_offsets: RangeInclusive<i32>,
    /// Also those of scratch.
    pub global_offsets: RangeInclusive<i32>,
    pub flat_offsets: RangeInclusive<i32>,
    pub buffer_offsets: RangeInclusive<i32>,
}

impl Target {
    /// The immediate offsets of a memory instruction; for the `read2` and `write2` families, each of the two.
    pub fn offset_range(&self, op: Op) -> RangeInclusive<i32> {
        let rules = &self.operands;
        let has_resource = || {
            // Data comes before the base, and a prefetch's length after it.
            let mut scalars = op.info().uses.iter().filter(|slot| slot.class == Class::Sgpr && !slot.tied);
            let base = if op.has(Flags::PREFETCHES) { scalars.next() } else { scalars.next_back() };
            base.is_some_and(|base| base.size == 4)
        };
        match op.format() {
            Format::Smem if has_resource() => rules.scalar_buffer_offsets.clone(),
            Format::Smem => rules.scalar_offsets.clone(),
            Format::Global | Format::Scratch => rules.global_offsets.clone(),
            Format::Flat => rules.flat_offsets.clone(),
            Format::Buffer => rules.buffer_offsets.clone(),
            Format::Ds if op.has_two_offsets() => 0..=u8::MAX.into(),
            Format::Ds => 0..=u16::MAX.into(),
            _ if op == Op::s_endpgm => 0..=u16::MAX.into(),
            _ => 0..=0,
        }
    }

    /// How many different SGPRs and literals a VALU instruction can read.
    pub fn constant_bus(&self, op: Op) -> usize {
        let is_wide_shift = matches!(op, Op::v_lshlrev_b64 | Op::v_lshrrev_b64 | Op::v_ashrrev_i64);
        if is_wide_shift { 1 } else { self.operands.constant_bus }
    }

    /// The bits of [`Cache`] that it has.
    pub fn cache_bits(&self) -> Cache {
        match () {
            _ if self.supports(Features::TEMPORAL_HINTS) => Cache::all(),
            _ if self.supports(Features::DLC) => Cache::GLC | Cache::SLC | Cache::DLC,
            _ => Cache::SC0 | Cache::NT | Cache::SC1,
        }
    }

    pub fn has_dpp_control(&self, control: u32) -> bool {
        let dpp = Dpp::new(control);
        let needs = match () {
            _ if dpp.is_eight() => Features::DPP8,
            _ if Dpp::ROW_XMASKS.contains(&control) => Features::DPP16,
            _ if Dpp::crosses_rows(control) => Features::DPP_ACROSS_ROWS,
            _ => Features::empty(),
        };
        dpp.is_valid() && self.supports(needs)
    }

    /// Whether the instruction has a DPP form with this control, and that form works.
    pub fn has_dpp(&self, op: Op, control: u32) -> bool {
        self.encodes_dpp(op, control) && !self.needs_sdwa(op)
    }

    fn encodes_dpp(&self, op: Op, control: u32) -> bool {
        let takes_wide_operands = self.supports(Features::DPP_64_BIT) && Dpp::ROW_BROADCASTS.contains(&control);
        self.has_some_dpp(op) && self.has_dpp_control(control) && (!is_wide(op) || takes_wide_operands)
    }

    /// Whether DPP comes into question for it.
    fn has_some_dpp(&self, op: Op) -> bool {
        if !self.supports(Features::DPP_LONG) {
            return has_selecting_forms(op) && op.format() != Format::Vopc;
        }
        let is_slow = matches!(
            op,
            Op::v_mul_lo_u32
                | Op::v_mul_hi_u32
                | Op::v_mul_hi_i32
                | Op::v_div_scale_f32
                | Op::v_div_fmas_f32
                | Op::v_div_fixup_f32
                | Op::v_fma_legacy_f32
                | Op::v_fmac_legacy_f32
                | Op::v_pk_fmac_f16
        );
        match op.format() {
            _ if is_slow || op.has(Flags::CROSS_LANE | Flags::IGNORES_EXEC) || op.info().uses.is_empty() => false,
            Format::Vop3 => true,
            Format::Vop3p => op.is_mix() || (op.has(Flags::DOT) && op.info().defs[0].ty.is_float()),
            _ => has_selecting_forms(op),
        }
    }

    /// Whether the opcode gives wrong results unless it has SDWA selects.
    pub fn needs_sdwa(&self, op: Op) -> bool {
        self.errata.contains(Errata::FLOAT8_WIDENING) && op.widens_float8() && !is_wide(op)
    }

    /// Whether its sources can be any byte or word, extended either way. See also [`Op::widens_float8`].
    pub fn has_sdwa(&self, op: Op) -> bool {
        let has_form = self.supports(Features::SDWA) && has_two_encodings(op) && !is_wide(op);
        has_form && !op.widens_float8() && op.info().uses.iter().all(|slot| !slot.tied)
    }
}

/// As [`Target::has_two_encodings`], on the first GPU that has the opcode.
fn has_two_encodings(op: Op) -> bool {
    op.format().is_short() && !formats::is_only_short(op)
}

/// Whether DPP and SDWA come into question for it.
fn has_selecting_forms(op: Op) -> bool {
    has_two_encodings(op) && op != Op::v_clrexcp && !op.has(Flags::SWAPS_LANES)
}

fn is_wide(op: Op) -> bool {
    let info = op.info();
    info.defs.iter().chain(info.uses).any(|slot| slot.size > 1 && slot.class != Class::Mask)
}

/// Whether its SDWA form has `dst_sel` and `dst_unused`.
pub fn selects_destination(op: Op) -> bool {
    op.format() != Format::Vopc && !op.widens_float8() && !op.info().defs.is_empty()
}

/// Whether the source, counted from 0, can be negated. All that can also take an absolute value, except in `v_div_scale`.
pub fn takes_modifiers(op: Op, source: usize) -> bool {
    let Some(slot) = op.info().uses.get(source).filter(|slot| !slot.tied) else { return false };
    match op.format() {
        _ if op == Op::v_cndmask_b16 => slot.class == Class::Source,
        // The conversions of whole arrays take none.
        Format::Vop3 => slot.ty.is_float() && op.info().defs[0].size <= 2,
        _ if slot.class != Class::Source => false,
        Format::Vop3p => op.is_mix(),
        _ => has_two_encodings(op) && (slot.ty.is_float() || op == Op::v_cndmask_b32),
    }
}

/// Whether its long form has `clamp`, which keeps a float result within 0 and 1 and makes an integer one saturate.
pub fn takes_clamp(op: Op) -> bool {
    let info = op.info();
    let has_long_form = has_two_encodings(op) || matches!(info.format, Format::Vop3 | Format::Vop3p);
    if op.has(Flags::WMMA) {
        return op.has(Flags::INT_CLAMP);
    }
    let is_class_test = info.format == Format::Vopc && op.condition().is_none();
    let has_float = [info.defs, info.uses].iter().any(|slots| slots.first().is_some_and(|slot| slot.ty.is_float()));
    has_long_form && !is_class_test && !op.has(Flags::NO_CLAMP) && (has_float || op.has(Flags::INT_CLAMP))
}

fn takes_omod(op: Op, is_sdwa: bool) -> bool {
    let Some(result) = op.info().defs.first().filter(|_| op.format() != Format::Vop3p && takes_clamp(op)) else {
        return false;
    };
    let is_one_float = result.ty.is_float() && !result.ty.is_packed();
    is_one_float || (op.has(Flags::OMOD) && (!is_sdwa || result.ty.is_float()))
}

/// Whether the GPU can encode these cache bits on the opcode.
pub fn takes_cache_bits(target: &Target, op: Op, cache: Cache) -> bool {
    let (format, has_address) = (op.format(), !op.info().uses.is_empty());
    let is_scalar = format == Format::Smem && op.has(Flags::LOADS | Flags::STORES);
    if !(format.is_vmem() || is_scalar) || !target.cache_bits().contains(cache) {
        return false;
    }
    let is_float_atomic = || {
        let transfer = op.access().map(|access| access.transfer);
        matches!(transfer, Some(super::Transfer::Atomic(_, Number::F32 | Number::F64 | Number::PackedF16)))
    };
    match () {
        _ if target.supports(Features::TEMPORAL_HINTS) => {
            super::syntax::has_hint(op, if op.returns_by_cache_bit() { cache | Cache::SC0 } else { cache })
        }
        _ if is_scalar => (Cache::GLC | Cache::DLC).contains(cache),
        _ if target.supports(Features::CDNA2) && cache.contains(Cache::SC1) && is_float_atomic() => false,
        _ => has_address || (target.supports(Features::SCOPE_BITS) && !cache.contains(Cache::NT)),
    }
}

/// The bits that the opcode's `op_sel` can have.
fn select_bits(target: &Target, op: Op) -> u8 {
    let info = op.info();
    let is_packed = info.format == Format::Vop3p && info.uses.len() > 1;
    match () {
        _ if op.has(Flags::SWAPS_LANES | Flags::PERMUTES_ROWS) => Modifiers::FETCH_INACTIVE | Modifiers::BOUND_CTRL,
        _ if let Some(matrix) = Matrix::of(op).filter(|_| op.has(Flags::WMMA)) => match () {
            // Each lane's 32 bits of indices are enough for two products, but for one of the greatest depth.
            _ if matrix.is_sparse => u8::from(matrix.depth == 32),
            _ if info.defs[0].ty.bits() == 16 && info.defs[0].size == 8 => 4,
            _ => 0,
        },
        _ if !target.supports(Features::HALVES) => {
            let selects_in_dots = is_packed && target.supports(Features::CDNA2) && info.uses[0].ty.is_packed();
            let selects = op.has(Flags::OP_SEL | Flags::KEEPS_HALF | Flags::SCALED)
                || (is_packed && (!op.has(Flags::DOT) || selects_in_dots));
            if selects { u8::MAX } else { 0 }
        }
        _ if is_packed => 7 * u8::from(!op.has(Flags::DOT) || info.uses[0].ty.is_packed()),
        _ if op.has(Flags::FOUR_SELECTS) => 0b1100,
        _ if op.widens_float8() && info.defs[0].size == 1 => 3,
        _ => target.half_selects(op),
    }
}

/// The sources that `neg_lo` and `neg_hi` can mark.
fn sign_bits(op: Op) -> [u8; 2] {
    let info = op.info();
    match () {
        _ if op.has(Flags::CHOOSES_SIGNS) => [3, 0],
        _ if let Some(matrix) = Matrix::of(op).filter(|_| op.has(Flags::WMMA)) => {
            [(3 * u8::from(matrix.a.bits() == 16)) | (4 * u8::from(!matrix.is_sparse)); 2]
        }
        _ if info.format != Format::Vop3p || info.uses.len() < 2 || op.is_mix() || info.defs.is_empty() => [0; 2],
        _ if op.has(Flags::DOT) && op.has(Flags::NO_CLAMP) => [4; 2],
        _ => [u8::MAX; 2],
    }
}

/// Whether some encoding of the opcode has a field for each modifier that is set.
pub fn has_fields_for(target: &Target, op: Op, modifiers: &Modifiers) -> bool {
    if modifiers.is_empty() {
        return true;
    }
    let (format, has_address) = (op.format(), op.format().is_memory() && !op.info().uses.is_empty());
    let has_offset = has_address && !op.has(Flags::PREFETCHES);
    let has_vector_address = || op.info().uses.iter().any(|slot| slot.class == Class::VectorAddress);
    let is_sdwa = modifiers.sdwa.is_some();
    let selects = || select_bits(target, op);
    let has_dpp = |dpp: Dpp| {
        let is_whole = Dpp { fetch_inactive: dpp.fetch_inactive, ..Dpp::new(dpp.control) } == dpp;
        let has_form = if target.supports(Features::DPP16) { target.has_some_dpp(op) } else { has_selecting_forms(op) };
        has_form && (!dpp.fetch_inactive || target.supports(Features::DPP16)) && (is_whole || !dpp.is_eight())
    };
    (modifiers.offset == 0 || has_offset || (format == Format::Ds && op != Op::ds_nop) || op == Op::s_endpgm)
        && (modifiers.format.is_none() || op.has(Flags::TYPED))
        && (modifiers.offset1 == 0 || op.has_two_offsets())
        && (modifiers.cache.is_empty() || takes_cache_bits(target, op, modifiers.cache))
        && (!(modifiers.offen || modifiers.idxen) || (format == Format::Buffer && has_vector_address()))
        && (!modifiers.clamp || if is_sdwa { format != Format::Vopc && op != Op::v_nop } else { takes_clamp(op) })
        && (modifiers.omod == 0 || takes_omod(op, is_sdwa))
        && (modifiers.op_sel == 0 || modifiers.op_sel & !selects() == 0)
        && (modifiers.op_sel_hi.is_none() || (format == Format::Vop3p && selects() != 0) || op.has(Flags::SCALED))
        && (modifiers.truth_table == 0 || op.has(Flags::TRUTH_TABLE))
        && (modifiers.abid == 0 || !op.has(Flags::CHOOSES_FORMATS))
        && (modifiers.neg_lo == 0 || modifiers.neg_lo & !sign_bits(op)[0] == 0)
        && (modifiers.neg_hi == 0 || modifiers.neg_hi & !sign_bits(op)[1] == 0)
        && modifiers.dpp.is_none_or(has_dpp)
        && (!is_sdwa || (has_selecting_forms(op) && target.supports(Features::SDWA)))
        && modifiers.sdwa.is_none_or(|sdwa| sdwa.dst_sel == Sdwa::DWORD || selects_destination(op))
        && (modifiers.cbsz | modifiers.abid | modifiers.blgp == 0 || (format == Format::Mfma && !op.has(Flags::WMMA)))
        && (modifiers.blgp == 0 || Matrix::of(op).is_some_and(|matrix| !matrix.is_sparse))
        && modifiers.pair.is_none()
}

/// What the word after the instruction would hold for this operand, if it needs one.
pub fn literal(op: Op, slot: Slot, arg: Arg) -> Option<Arg> {
    match (slot.class, arg) {
        (Class::Label, _) => None,
        (_, Arg::Symbol) => Some(arg),
        (Class::Immediate, _) if slot.ty == Type::Bits => None,
        (_, Arg::Imm(bits)) if op.format() != Format::Smem => {
            let word = literal_word(bits, slot.ty);
            (slot.class == Class::Immediate || !is_inline(bits, slot.ty)).then_some(Arg::Imm((word as i32).into()))
        }
        _ => None,
    }
}
