//! How far apart a scheduler should keep a result and its use: the latency, or the wait states of the common hazards.
//! Only speed rests on this; the hazard pass applies the exact rules.

use crate::ir::Inst;
use crate::target::{Flags, Format, Op, timing};

/// What matters about an instruction as a producer, worked out once.
#[derive(Clone, Copy)]
pub struct Producer {
    pub latency: u8,
    format: Format,
    /// It writes a register in parts, which costs the next VALU reader a wait state.
    in_parts: bool,
}

impl Producer {
    pub fn of(inst: &Inst) -> Self {
        let (op, format) = (inst.op, inst.op.format());
        let is_packed = format == Format::Vop3p && op.info().uses[0].ty.is_packed();
        Self {
            latency: if op.has(Flags::DOT) { 4 } else { timing::latency(op) as u8 },
            format,
            in_parts: is_packed && inst.modifiers.op_sel_hi.is_none_or(|bits| bits & 1 != 0),
        }
    }

    /// For a result that `user` reads from the scalar file, or else from the vector file.
    #[inline]
    pub fn delay(self, user: &Inst, user_format: Format, is_scalar: bool) -> u8 {
        let wait_states = match (self.format, user_format) {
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
