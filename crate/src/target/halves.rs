//! 16-bit operands as halves of registers.
//!
//! An operand is always a whole register, and a bit of `op_sel` says which half is meant: one for each source, and then
//! one for the result. On RDNA that goes for the short encodings too, which keep the bit in place of the register
//! number's highest.

use super::legal::Encoding;
use super::{Class, Features, Flags, Format, Instruction, Op, Target};

/// The VGPRs whose halves a short encoding can name.
pub const SHORT_HALVES: u16 = 128;

impl Op {
    /// The bit of `op_sel` for an operand, indexed as an instruction's `args` are. A tied source has its result's.
    pub fn select_bit(self, index: usize) -> u8 {
        let source = index.checked_sub(self.info().defs.len()).filter(|&source| source < self.written_sources());
        1 << if self == Op::v_swap_b16 { index } else { source.unwrap_or(self.source_selects()) }
    }
}

impl Instruction {
    /// Whether a 16-bit operand of an instruction that is not packed is the high half of its register.
    pub fn is_high(&self, index: usize) -> bool {
        self.modifiers.op_sel & self.op.select_bit(index) != 0
    }
}

impl Target {
    /// Whether an operand is a half that assembly can name, as in `v0.h`.
    pub fn is_half(&self, op: Op, index: usize) -> bool {
        let info = op.info();
        if !self.supports(Features::HALVES)
            || !matches!(info.format, Format::Vop1 | Format::Vop2 | Format::Vopc | Format::Vop3)
        {
            return false;
        }
        match (op, index) {
            // GFX9 gives these operands a whole register.
            (Op::v_cmp_class_f16 | Op::v_cmpx_class_f16, 2)
            | (Op::v_alignbit_b32 | Op::v_alignbyte_b32, 3)
            | (Op::v_sat_pk_u8_i16 | Op::v_cvt_pk_fp8_f32 | Op::v_cvt_pk_bf8_f32, 0)
            | (Op::v_cvt_pk_f32_fp8 | Op::v_cvt_pk_f32_bf8, 1) => true,
            _ => info.defs.iter().chain(info.uses).nth(index).is_some_and(|slot| {
                matches!(slot.class, Class::Vgpr | Class::Source) && slot.ty.bits() == 16 && !slot.ty.is_packed()
            }),
        }
    }

    /// The bits of `op_sel` for all operands that are halves.
    pub(super) fn half_selects(&self, op: Op) -> u8 {
        let halves = (0..Instruction::MAX_ARGS).filter(|&index| self.is_half(op, index));
        halves.fold(0, |bits, index| bits | op.select_bit(index))
    }

    /// Whether its result has 16 bits and leaves the other half of the register as it was.
    pub fn keeps_half(&self, op: Op) -> bool {
        op.has(Flags::KEEPS_HALF) || self.is_half(op, 0)
    }

    /// Whether LLVM's assembler, as it comes, lets the instruction work on high halves.
    pub fn selects_halves(&self, op: Op) -> bool {
        self.spells_op_sel(op) || (self.supports(Features::NAMED_HALVES) && self.half_selects(op) != 0)
    }

    /// Whether the instruction can be spelled only with `v0.l` and `v0.h`.
    pub fn must_name_halves(&self, inst: &Instruction, encoding: Encoding) -> bool {
        let has_op_sel = || encoding != Encoding::E32 && self.spells_op_sel(inst.op);
        let has_high_half = || inst.modifiers.op_sel & self.half_selects(inst.op) != 0 && !has_op_sel();
        matches!(inst.op, Op::v_mov_b16 | Op::v_swap_b16) || (inst.modifiers.op_sel != 0 && has_high_half())
    }

    /// Whether it takes `op_sel` where its registers are spelled whole.
    pub(super) fn spells_op_sel(&self, op: Op) -> bool {
        let was_short = matches!(op, Op::v_add_u16 | Op::v_sub_u16 | Op::v_cvt_pk_f32_fp8 | Op::v_cvt_pk_f32_bf8);
        op.has(Flags::OP_SEL | Flags::KEEPS_HALF) || (was_short && self.supports(Features::HALVES))
    }

    /// Whether a short encoding can say which halves the instruction has.
    pub(super) fn halves_fit_short(&self, inst: &Instruction) -> bool {
        if !self.supports(Features::HALVES) {
            return inst.modifiers.op_sel == 0;
        }
        let mut named = 0;
        for (index, arg) in inst.args.iter().enumerate() {
            if let Some(regs) = arg.regs().filter(|regs| regs.first.is_vector() && self.is_half(inst.op, index)) {
                if regs.first.index() >= SHORT_HALVES {
                    return false;
                }
                named |= inst.op.select_bit(index);
            }
        }
        inst.modifiers.op_sel & !named == 0
    }
}
