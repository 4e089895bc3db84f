//! Which operands an instruction can take, and which encoding they need.

mod check;
mod constants;

use std::ops::RangeInclusive;

pub use check::varying_size;
pub use check::{Violation, ViolationKind};
pub(super) use constants::{inline_code, inline_value};
pub use constants::{inline_float, is_inline, is_literal, literal_word, sign_extend};

use super::{
    Arg, Cache, Class, Dpp, Errata, Features, Flags, Format, Instruction, Matrix, Modifiers, Op, Reg, Sdwa, Slot,
    Target, Type,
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
            op.info()
                .uses
                .iter()
                .rfind(|slot| slot.class == Class::Sgpr && !slot.tied)
                .is_some_and(|base| base.size == 4)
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

    /// Whether the instruction has a DPP form with this control, and that form works.
    pub fn has_dpp(&self, op: Op, control: u16) -> bool {
        self.encodes_dpp(op, control) && !self.needs_sdwa(op)
    }

    fn encodes_dpp(&self, op: Op, control: u16) -> bool {
        let takes_wide_operands = self.supports(Features::DPP_64_BIT) && Dpp::ROW_BROADCASTS.contains(&control);
        let has_control = self.supports(Features::DPP_ACROSS_ROWS) || !Dpp::crosses_rows(control);
        has_selecting_forms(op) && op.format() != Format::Vopc && has_control && (!is_wide(op) || takes_wide_operands)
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

/// Whether the opcode comes in a short and a long encoding, which assembly tells apart by `_e32` and `_e64`.
pub fn has_two_encodings(op: Op) -> bool {
    matches!(op.format(), Format::Vop1 | Format::Vop2 | Format::Vopc)
        && !op.has(Flags::SHORT_ONLY)
        && op.info().uses.iter().all(|slot| slot.class != Class::Immediate)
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

/// Whether some encoding of the opcode has a field for each modifier that is set.
pub fn has_fields_for(op: Op, modifiers: &Modifiers) -> bool {
    if modifiers.is_empty() {
        return true;
    }
    let (format, has_address) = (op.format(), op.format().is_memory() && !op.info().uses.is_empty());
    let is_packed = format == Format::Vop3p && op.info().uses.len() > 1;
    let is_sdwa = modifiers.sdwa.is_some();
    let selects_halves = op.has(Flags::OP_SEL | Flags::KEEPS_HALF | Flags::SWAPS_LANES | Flags::SCALED)
        || (is_packed && !op.has(Flags::DOT));
    let is_scalar_bypass =
        || format == Format::Smem && op.has(Flags::LOADS | Flags::STORES) && modifiers.cache == Cache::SC0;
    (modifiers.offset == 0 || has_address || (format == Format::Ds && op != Op::ds_nop) || op == Op::s_endpgm)
        && (modifiers.format.is_none() || op.has(Flags::TYPED))
        && (modifiers.offset1 == 0 || op.has_two_offsets())
        && (modifiers.cache.is_empty() || format.is_vmem() || is_scalar_bypass())
        && (!modifiers.cache.contains(Cache::NT) || has_address)
        && (!(modifiers.offen || modifiers.idxen) || (format == Format::Buffer && has_address))
        && (!modifiers.clamp || if is_sdwa { format != Format::Vopc && op != Op::v_nop } else { takes_clamp(op) })
        && (modifiers.omod == 0 || takes_omod(op, is_sdwa))
        && (modifiers.op_sel == 0 || selects_halves)
        && (modifiers.op_sel_hi.is_none() || (is_packed && selects_halves) || op.has(Flags::SCALED))
        && (modifiers.op_sel < 4 || !op.has(Flags::SWAPS_LANES))
        && (modifiers.truth_table == 0 || op.has(Flags::TRUTH_TABLE))
        && (modifiers.abid == 0 || !op.has(Flags::CHOOSES_FORMATS))
        && (modifiers.neg_lo | modifiers.neg_hi == 0 || (is_packed && !op.is_mix() && !op.info().defs.is_empty()))
        && ((modifiers.dpp.is_none() && !is_sdwa) || has_selecting_forms(op))
        && modifiers.sdwa.is_none_or(|sdwa| sdwa.dst_sel == Sdwa::DWORD || selects_destination(op))
        && (modifiers.cbsz | modifiers.abid == 0 || format == Format::Mfma)
        && (modifiers.blgp == 0 || Matrix::of(op).is_some_and(|matrix| !matrix.is_sparse))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// The opcode's only one.
    Plain,
    E32,
    E64,
    Dpp,
    Sdwa,
}

impl Encoding {
    pub fn suffix(self) -> &'static str {
        ["", "_e32", "_e64", "_dpp", "_sdwa"][self as usize]
    }

    /// The smallest encoding that the instruction's operands might fit. [`Target::encoding`] also checks that they do.
    pub fn of(inst: &Instruction) -> Encoding {
        if inst.modifiers.dpp.is_some() {
            Encoding::Dpp
        } else if inst.modifiers.sdwa.is_some() {
            Encoding::Sdwa
        } else if !has_two_encodings(inst.op) {
            Encoding::Plain
        } else if inst.modifiers.is_empty()
            && inst.source_modifiers.iter().all(|modifiers| modifiers.is_empty())
            && inst.uses().get(1).is_none_or(|arg| arg.is_vector())
            && masks_are_vcc(inst)
        {
            Encoding::E32
        } else {
            Encoding::E64
        }
    }
}

fn masks_are_vcc(inst: &Instruction) -> bool {
    let is_vcc = |arg: Arg| arg.regs().is_some_and(|regs| regs.first == Reg::VCC);
    inst.slots().zip(inst.args).all(|(slot, arg)| slot.class != Class::Mask || is_vcc(arg))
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

/// In bytes, with the smallest encoding.
pub fn size(inst: &Instruction) -> u32 {
    let format = inst.op.format();
    let is_short = match Encoding::of(inst) {
        Encoding::Plain => format.is_salu() || matches!(format, Format::Vop1 | Format::Vop2),
        encoding => encoding == Encoding::E32,
    };
    let has_literal = || inst.slots().zip(inst.args).any(|(slot, arg)| literal(inst.op, slot, arg).is_some());
    match () {
        _ if is_short && !has_literal() => 4,
        _ if inst.op.has(Flags::SCALED) => 16,
        _ => 8,
    }
}
