//! How far apart a scheduler should keep a result and its use: the latency, or the wait states of the common hazards.
//! Only speed rests on this; the hazard pass applies the exact rules.

use crate::ir::{Cause, File, Inst};
use crate::target::{Class, Flags, Format, Op, Target};

/// Scalar loads return in any order, so each wait is for all of them. Issuing them early makes them share waits.
const SCALAR_LOAD_DISTANCE: u8 = 20;
/// A dot product's three wait states, and its own slot.
const DOT_LATENCY: u8 = 4;

// The wait states that a reader owes to a VALU instruction.
/// Beyond its passes, for an MFMA's result.
const MFMA_EXTRA_WAIT: u8 = 3;
const SGPR_TO_MEMORY_WAIT: u8 = 5;
/// For a lane number, and for the vcc of `v_div_fmas`.
const SGPR_TO_LANE_WAIT: u8 = 4;
/// For any other SGPR, and for a VGPR that an MFMA or a DPP instruction reads.
const FORWARDING_WAIT: u8 = 2;

/// Whether it is a load, or else has a short latency, as all have in a pipeline, or is the usual victim of a hazard.
pub fn may_stall(target: &Target, inst: &Inst) -> bool {
    target.timing.pipeline.is_some() || (inst.def_count > 0 && inst.op.format().is_memory()) || may_stall_briefly(inst)
}

fn may_stall_briefly(inst: &Inst) -> bool {
    let info = inst.op.info();
    info.flags.intersects(Flags::TRANSCENDENTAL | Flags::SLOW_CONVERSION | Flags::DOT | Flags::CROSS_LANE)
        || info.uses.last().is_some_and(|source| source.class == Class::Mask)
        || matches!(info.format, Format::Vop3p | Format::Mfma)
        || inst.modifiers.dpp.is_some()
}

/// What a second look at a block could gain after allocation, judged by its opcodes alone.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Opportunity {
    /// Nothing stalls, or the first scheduler has done what is worth doing.
    None,
    /// Many instructions have short latencies or hazards, which depend on the registers that they got.
    Reordering,
    /// It has reloads, which no scheduler has seen yet, or it is so short that a few of those count.
    Renaming,
}

impl Opportunity {
    /// A stall lies between two instructions, and it takes a third to fill it.
    const SHORTEST_BLOCK: usize = 3;
    /// In a block of up to this many instructions, a few slots are a large share of the time.
    const SHORT_BLOCK: usize = 48;
    /// A longer one is looked at if one instruction in this many may stall.
    const STALL_SHARE: usize = 10;

    /// The first scheduler had all the registers it could use for the input's loads, but not for shorter stalls.
    pub fn of(insts: &[Inst]) -> Self {
        let (mut length, mut short_stalls, mut has_reloads) = (0, 0, false);
        for inst in insts.iter().filter(|inst| inst.op != Op::debug_value) {
            // The first scheduler has followed the hint, which nothing here would.
            if inst.op.is_scheduling_hint() {
                return Opportunity::None;
            }
            length += 1;
            // A volatile load is not trimmed, and whatever gets the register of an unread part must wait for it.
            let may_load_too_much = inst.ordered && inst.defs().first().is_some_and(|loaded| loaded.size() > 1);
            short_stalls += usize::from(may_stall_briefly(inst) || may_load_too_much);
            has_reloads |= matches!(inst.cause, Cause::Reload(..));
        }
        let has_stalls = short_stalls > 1;
        if length < Self::SHORTEST_BLOCK {
            Opportunity::None
        } else if has_reloads || (has_stalls && length <= Self::SHORT_BLOCK) {
            Opportunity::Renaming
        } else if has_stalls && short_stalls * Self::STALL_SHARE >= length {
            Opportunity::Reordering
        } else {
            Opportunity::None
        }
    }
}

/// What matters about an instruction as a producer, worked out once.
#[derive(Clone, Copy)]
pub struct Producer {
    pub latency: u8,
    format: Format,
    /// It writes a register in parts, which costs the next VALU reader a wait state.
    writes_in_parts: bool,
    is_allocated: bool,
    /// Its GPU waits for results itself, so that only latencies count.
    pub is_pipelined: bool,
}

impl Producer {
    pub fn of(target: &Target, inst: &Inst, is_allocated: bool) -> Self {
        let (op, format) = (inst.op, inst.op.format());
        let is_pipelined = target.timing.pipeline.is_some();
        let latency = match format {
            Format::Smem if !is_allocated => SCALAR_LOAD_DISTANCE,
            // The wait takes a slot of its own.
            _ if format.is_memory() => u8::try_from(target.latency(op) + 1).unwrap_or(u8::MAX),
            _ if op.has(Flags::DOT) && !is_pipelined => DOT_LATENCY,
            _ => target.latency(op) as u8,
        };
        let is_packed = format == Format::Vop3p && op.info().uses[0].ty.is_packed();
        let writes_in_parts =
            op == Op::v_fma_mixhi_f16 || (is_packed && inst.modifiers.op_sel_hi.is_none_or(|bits| bits & 1 != 0));
        Self { latency, format, writes_in_parts, is_allocated, is_pipelined }
    }

    /// Until `user` can read a result from this file.
    #[inline]
    pub fn delay(self, user: &Inst, file: File) -> u8 {
        if self.is_pipelined {
            return self.latency;
        }
        let is_scalar = file == File::Scalar;
        let wait_states = match (self.format, user.op.format()) {
            // Mask logic usually gets the register of the comparison before it, and with that its hazard.
            (Format::Sop2, _) if user.op == Op::v_cndmask_b32 => u8::from(!self.is_allocated),
            (producer, _) if !producer.is_valu() => 0,
            (Format::Mfma, Format::Mfma) => 0,
            (Format::Mfma, _) => self.latency + MFMA_EXTRA_WAIT,
            (_, reader) if is_scalar && reader.is_vmem() => SGPR_TO_MEMORY_WAIT,
            (_, reader) if !reader.is_valu() => 0,
            _ if is_scalar && user.op.has(Flags::READS_VCC | Flags::CROSS_LANE) => SGPR_TO_LANE_WAIT,
            (_, reader) if is_scalar || reader == Format::Mfma || user.modifiers.dpp.is_some() => FORWARDING_WAIT,
            _ => u8::from(self.writes_in_parts || matches!(user.op, Op::v_readlane_b32 | Op::v_readfirstlane_b32)),
        };
        self.latency.max(wait_states + 1)
    }

    /// Until a fence's wait is over. The usual one, for a workgroup, is for LDS alone.
    pub fn fence_delay(self) -> u8 {
        if self.format == Format::Ds { self.latency - 1 } else { 0 }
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
