//! The encodings that an opcode has on a GPU, and the smallest that an instruction fits.

use super::{literal, takes_modifiers};
use crate::target::{Arg, Class, Dpp, Family, Features, Flags, Format, Instruction, Modifiers, Op, Reg, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// The opcode's only one.
    Plain,
    E32,
    E64,
    /// The short one with DPP.
    Dpp,
    Sdwa,
    /// The long one with DPP.
    E64Dpp,
}

impl Encoding {
    pub fn suffix(self) -> &'static str {
        ["", "_e32", "_e64", "_dpp", "_sdwa", "_e64_dpp"][self as usize]
    }

    /// The smallest encoding that the instruction's operands might fit. [`Target::encoding`] also checks that they do.
    pub fn of(target: &Target, inst: &Instruction) -> Encoding {
        // Without names for halves, only the long encoding can say which one is meant.
        let needs_op_sel =
            || inst.modifiers.op_sel != 0 && !target.supports(Features::NAMED_HALVES) && target.spells_op_sel(inst.op);
        if inst.modifiers.dpp.is_some() {
            let is_long = if target.format(inst.op).is_short() {
                target.has_long_dpp(inst.op) && !fits_short(target, inst, Encoding::Dpp)
            } else {
                target.supports(Features::DPP_LONG)
            };
            if is_long { Encoding::E64Dpp } else { Encoding::Dpp }
        } else if inst.modifiers.sdwa.is_some() {
            Encoding::Sdwa
        } else if !target.has_two_encodings(inst.op) {
            Encoding::Plain
        } else if fits_short(target, inst, Encoding::E32) && !needs_op_sel() {
            Encoding::E32
        } else {
            Encoding::E64
        }
    }
}

impl Format {
    /// Whether it is a vector encoding of one word.
    pub fn is_short(self) -> bool {
        matches!(self, Format::Vop1 | Format::Vop2 | Format::Vopc)
    }
}

impl Target {
    /// The opcode's smallest encoding on this GPU.
    pub fn format(&self, op: Op) -> Format {
        if self.family == Family::Gfx9 {
            return op.format();
        }
        match op {
            Op::v_add_co_u32 | Op::v_sub_co_u32 | Op::v_subrev_co_u32 => Format::Vop3,
            Op::v_add_u16 | Op::v_sub_u16 | Op::v_mul_lo_u16 => Format::Vop3,
            Op::v_min_i16 | Op::v_min_u16 | Op::v_max_i16 | Op::v_max_u16 => Format::Vop3,
            Op::v_lshlrev_b16 | Op::v_lshrrev_b16 | Op::v_ashrrev_i16 => Format::Vop3,
            Op::v_mul_legacy_f32 | Op::v_cvt_pkrtz_f16_f32 => Format::Vop2,
            Op::v_add_f64 | Op::v_mul_f64 | Op::v_min_f64 | Op::v_max_f64 | Op::v_lshlrev_b64
                if self.family == Family::Gfx12 =>
            {
                Format::Vop2
            }
            _ => op.format(),
        }
    }

    /// Whether the opcode comes in a short and a long encoding, which assembly tells apart by `_e32` and `_e64`.
    pub fn has_two_encodings(&self, op: Op) -> bool {
        let lost_long = self.family != Family::Gfx9 && matches!(op, Op::v_pk_fmac_f16 | Op::v_dot2c_f32_f16);
        self.format(op).is_short() && !is_only_short(op) && !lost_long
    }

    /// Whether an opcode that has DPP in a short encoding has it in a long one too.
    pub fn has_long_dpp(&self, op: Op) -> bool {
        self.supports(Features::DPP_LONG) && self.has_two_encodings(op)
    }

    /// In bytes.
    pub fn size(&self, inst: &Instruction, encoding: Encoding) -> u32 {
        let format = self.format(inst.op);
        let words = match encoding {
            Encoding::E32 => 1,
            Encoding::Plain if format.is_salu() || format.is_short() => 1,
            Encoding::Plain if format.is_vmem() && self.family == Family::Gfx12 => 3,
            Encoding::Plain if inst.op.has(Flags::SCALED) => 4,
            Encoding::E64Dpp => 3,
            _ => 2,
        };
        let has_literal =
            |inst: &Instruction| inst.slots().zip(inst.args).any(|(slot, arg)| literal(inst.op, slot, arg).is_some());
        let has_room = words == 1 || (format.is_valu() && self.supports(Features::VOP3_LITERAL));
        let is_longer =
            has_room && inst.parts().map_or_else(|| has_literal(inst), |parts| parts.iter().any(has_literal));
        4 * (words + u32::from(is_longer))
    }

    /// Whether the opcode's result is exec, which assembly does not name.
    pub fn implies_exec(&self, op: Op) -> bool {
        self.supports(Features::CMPX_ONLY_EXEC) && op.format() == Format::Vopc && op.has(Flags::WRITES_EXEC)
    }
}

/// Whether no GPU has a long form of a short instruction.
pub(super) fn is_only_short(op: Op) -> bool {
    op.has(Flags::SHORT_ONLY) || op.info().uses.iter().any(|slot| slot.class == Class::Immediate)
}

/// Whether the operands and modifiers have a place in [`Encoding::E32`] or in [`Encoding::Dpp`].
pub fn fits_short(target: &Target, inst: &Instruction, encoding: Encoding) -> bool {
    let (op, modifiers) = (inst.op, &inst.modifiers);
    let has_signs = encoding == Encoding::Dpp && !modifiers.dpp.is_some_and(Dpp::is_eight);
    let mut applied = inst.use_modifiers().iter().enumerate();
    let mut later = op.info().uses.iter().zip(inst.uses()).skip(1);
    (modifiers.is_empty() || Modifiers { op_sel: 0, dpp: None, ..*modifiers }.is_empty())
        && applied.all(|(source, applied)| applied.is_empty() || (has_signs && takes_modifiers(op, source)))
        && later.all(|(slot, arg)| slot.class != Class::Source || arg.is_vector())
        && (target.implies_exec(op) || masks_are_vcc(inst))
        && target.halves_fit_short(inst)
}

pub(super) fn masks_are_vcc(inst: &Instruction) -> bool {
    let is_vcc = |arg: Arg| arg.regs().is_some_and(|regs| regs.first == Reg::VCC);
    inst.slots().zip(inst.args).all(|(slot, arg)| slot.class != Class::Mask || is_vcc(arg))
}
