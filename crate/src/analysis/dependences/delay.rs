//! How far apart a scheduler should keep a result and its use: the latency, or the wait states of the common hazards.
//! Only speed rests on this; the hazard pass applies the exact rules.

use crate::ir::{Cause, Inst};
use crate::target::{Class, Flags, Format, Op, timing};

/// Scalar loads return in any order, so each wait is for all of them. Issuing them early makes them share waits.
const SCALAR_LOAD_DISTANCE: u8 = 20;

/// Whether it is a load, or else has a short latency or is the usual victim of a hazard.
pub fn may_stall(inst: &Inst) -> bool {
    (inst.def_count > 0 && inst.op.format().is_memory()) || may_stall_briefly(inst)
}

fn may_stall_briefly(inst: &Inst) -> bool {
    let info = inst.op.info();
    info.flags.intersects(Flags::TRANSCENDENTAL | Flags::SLOW_CONVERSION | Flags::DOT | Flags::CROSS_LANE)
        || info.uses.last().is_some_and(|source| source.class == Class::Mask)
        || info.format == Format::Vop3p
        || inst.modifiers.dpp.is_some()
}

/// What a second look at a block could gain after allocation, judged by its opcodes alone.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Prospect {
    /// Nothing stalls, or the first scheduler has done what is worth doing.
    None,
    /// Many instructions have short latencies or hazards, which depend on the registers that they got.
    Reordering,
    /// It has reloads, which no scheduler has seen yet, or it is so short that a few of those count.
    Renaming,
}

impl Prospect {
    pub fn of(insts: &[Inst]) -> Self {
        const SHORT_BLOCK: usize = 48;
        const STALL_SHARE: usize = 10;
        // The first scheduler had all the registers it could use for the input's loads, but not for shorter stalls.
        let (mut length, mut short_stalls, mut reloads) = (0, 0, false);
        for inst in insts.iter().filter(|inst| inst.op != Op::debug_value) {
            length += 1;
            short_stalls += usize::from(may_stall_briefly(inst));
            reloads |= matches!(inst.cause, Cause::Reload(..));
        }
        match length {
            _ if length < 3 => Prospect::None,
            _ if reloads => Prospect::Renaming,
            _ if short_stalls < 2 => Prospect::None,
            ..=SHORT_BLOCK => Prospect::Renaming,
            _ if short_stalls * STALL_SHARE >= length => Prospect::Reordering,
            _ => Prospect::None,
        }
    }
}

/// What matters about an instruction as a producer, worked out once.
#[derive(Clone, Copy)]
pub struct Producer {
    pub latency: u8,
    format: Format,
    /// It writes a register in parts, which costs the next VALU reader a wait state.
    in_parts: bool,
    mask_wait_states: u8,
}

impl Producer {
    pub fn of(inst: &Inst, allocated: bool) -> Self {
        let (op, format) = (inst.op, inst.op.format());
        let is_packed = format == Format::Vop3p && op.info().uses[0].ty.is_packed();
        Self {
            latency: match format {
                Format::Smem if !allocated => SCALAR_LOAD_DISTANCE,
                // The wait takes a slot of its own.
                _ if format.is_memory() => timing::latency(op) as u8 + 1,
                _ if op.has(Flags::DOT) => 4,
                _ => timing::latency(op) as u8,
            },
            format,
            mask_wait_states: u8::from(!allocated),
            in_parts: is_packed && inst.modifiers.op_sel_hi.is_none_or(|bits| bits & 1 != 0),
        }
    }

    /// For a result that `user` reads from the scalar file, or else from the vector file.
    #[inline]
    pub fn delay(self, user: &Inst, user_format: Format, is_scalar: bool) -> u8 {
        let wait_states = match (self.format, user_format) {
            // Mask logic usually gets the register of the comparison before it, and with that its hazard.
            (Format::Sop2, _) if user.op == Op::v_cndmask_b32 => self.mask_wait_states,
            (format, _) if !format.is_valu() => 0,
            (Format::Mfma, Format::Mfma) => 0,
            (Format::Mfma, _) => self.latency + 3,
            _ if is_scalar && user_format.is_vmem() => 5,
            _ if !user_format.is_valu() => 0,
            _ if is_scalar && user.op.has(Flags::READS_VCC | Flags::CROSS_LANE) => 4,
            _ if is_scalar || user_format == Format::Mfma || user.modifiers.dpp.is_some() => 2,
            _ => u8::from(self.in_parts || matches!(user.op, Op::v_readlane_b32 | Op::v_readfirstlane_b32)),
        };
        self.latency.max(wait_states + 1)
    }

    /// Until its result may be overwritten: a load must have arrived, unless another like it follows it in.
    pub fn overwrite_delay(self, writer_format: Format) -> u8 {
        match self.format {
            format if format.is_vmem() && writer_format.is_vmem() => 1,
            format if format.is_memory() || format == Format::Mfma => self.latency,
            _ => 1,
        }
    }
}
