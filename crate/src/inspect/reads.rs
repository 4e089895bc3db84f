//! Which halves of which registers an instruction needs and overwrites.
//!
//! Halves count because many 16-bit instructions keep the other half of their result's register. An operand may also be
//! wider than what is needed of it: a 64-bit multiply-add whose high result is never read does not need the high word
//! of its addend, and compilers leave garbage there.

use crate::target::{
    Arg, Class, Dpp, Features, Flags, Format, Instruction, Op, Reg, RegRange, RegSet, Sdwa, Slot, Target, Transfer,
    Type,
};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Halves: u8 {
        const LOW = 1;
        const HIGH = 2;
    }
}

impl Halves {
    fn one(is_high: bool) -> Self {
        if is_high { Self::HIGH } else { Self::LOW }
    }

    /// Those that an SDWA selector touches.
    fn selected(selector: u8) -> Self {
        match selector {
            0 | 1 | Sdwa::WORD_0 => Self::LOW,
            Sdwa::DWORD => Self::all(),
            _ => Self::HIGH,
        }
    }
}

/// The halves of registers that are live.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Live {
    low: RegSet,
    high: RegSet,
}

impl Live {
    /// The registers of which either half is live.
    pub fn regs(&self) -> RegSet {
        let mut regs = self.low;
        regs.union_with(&self.high);
        regs
    }

    /// Adds the other, and says whether that changed this one.
    pub fn union_with(&mut self, other: &Live) -> bool {
        self.low.union_with(&other.low) | self.high.union_with(&other.high)
    }

    pub fn insert_all(&mut self, regs: &RegSet) {
        self.union_with(&Live { low: *regs, high: *regs });
    }

    pub fn retain(&mut self, regs: &RegSet) {
        self.low.intersect_with(regs);
        self.high.intersect_with(regs);
    }

    pub fn remove_all(&mut self, regs: &RegSet) {
        self.low.subtract(regs);
        self.high.subtract(regs);
    }

    fn get(&self, reg: Reg) -> Halves {
        Halves::from_bits_retain(u8::from(self.low.contains(reg)) | u8::from(self.high.contains(reg)) << 1)
    }

    fn insert(&mut self, reg: Reg, halves: Halves) {
        if halves.contains(Halves::LOW) {
            self.low.insert(reg);
        }
        if halves.contains(Halves::HIGH) {
            self.high.insert(reg);
        }
    }

    fn insert_whole(&mut self, regs: RegRange) {
        self.low.insert_range(regs);
        self.high.insert_range(regs);
    }

    fn remove(&mut self, regs: RegRange, halves: Halves) {
        if halves.contains(Halves::LOW) {
            self.low.remove_range(regs);
        }
        if halves.contains(Halves::HIGH) {
            self.high.remove_range(regs);
        }
    }

    /// Turns what is live after an instruction into what is live before it, for a lane that is active or not.
    pub fn step_back(&mut self, target: &Target, inst: &Instruction, is_active: bool) {
        if !runs_for(inst, is_active) {
            // The other lanes still write the scalar results.
            for regs in inst.written().filter(|regs| !regs.first.is_vector()) {
                self.remove(regs, Halves::all());
            }
            return;
        }
        // Tuned code is mostly these, and they need all of every operand.
        if inst.op.format() == Format::Mfma {
            // Or else one half of each register of the sums.
            let sums = if has_sums_in_halves(inst.op) { Halves::one(inst.is_high(3)) } else { Halves::all() };
            for regs in inst.written() {
                self.remove(regs, sums);
            }
            for (source, regs) in inst.uses().iter().enumerate().filter_map(|(source, arg)| Some((source, arg.regs()?)))
            {
                if sums == Halves::all() || source != inst.accumulator_source() {
                    self.insert_whole(regs);
                } else {
                    regs.iter().for_each(|reg| self.insert(reg, sums));
                }
            }
            return;
        }
        if let (Op::v_swap_b32, &[Arg::Regs(a), Arg::Regs(b)]) = (inst.op, inst.defs()) {
            let (from_b, from_a) = (self.get(a.first), self.get(b.first));
            self.remove(a, Halves::all());
            self.remove(b, Halves::all());
            self.insert(a.first, from_a);
            self.insert(b.first, from_b);
            return;
        }
        if let (Op::v_swap_b16, &[Arg::Regs(a), Arg::Regs(b)]) = (inst.op, inst.defs()) {
            let [a, b] = [(a, 0), (b, 1)].map(|(regs, index)| (regs, Halves::one(inst.is_high(index))));
            let [a_is_live, b_is_live] = [a, b].map(|(regs, half)| self.get(regs.first).contains(half));
            self.remove(a.0, a.1);
            self.remove(b.0, b.1);
            for ((regs, half), is_needed) in [(a, b_is_live), (b, a_is_live)] {
                self.insert(regs.first, if is_needed { half } else { Halves::empty() });
            }
            return;
        }
        // Both of a pair read before either writes.
        if let Some([x, y]) = inst.parts() {
            let demands = [self.remove_results(target, &x), self.remove_results(target, &y)];
            self.insert_sources(target, &x, &demands[0]);
            return self.insert_sources(target, &y, &demands[1]);
        }
        let demand = self.remove_results(target, inst);
        self.insert_sources(target, inst, &demand);
    }

    fn remove_results(&mut self, target: &Target, inst: &Instruction) -> Demand {
        let result = inst.defs().first().and_then(|def| def.regs());
        let unit =
            |index: u8| result.filter(|regs| index < regs.size).map(|regs| self.get(regs.first.offset(index.into())));
        let carry = inst.defs().get(1).and_then(|def| def.regs());
        let demand = Demand {
            units: [0, 1].map(|index| unit(index).unwrap_or(Halves::empty())),
            needs_carry: carry.is_some_and(|regs| !self.get(regs.first).is_empty()),
            overwritten: overwritten(target, inst),
        };
        for (index, regs) in inst.written().enumerate() {
            self.remove(regs, if index == 0 { demand.overwritten } else { Halves::all() });
        }
        demand
    }

    fn insert_sources(&mut self, target: &Target, inst: &Instruction, demand: &Demand) {
        for (source, (slot, arg)) in inst.op.info().uses.iter().zip(inst.uses()).enumerate() {
            let (Some(regs), index) = (arg.regs(), inst.defs().len() + source) else { continue };
            if regs.size > 2 {
                // Of an operand that is wider than any number, all is needed.
                self.insert_whole(regs);
            } else if target.is_half(inst.op, index) {
                self.insert(regs.first, Halves::one(inst.is_high(index)));
            } else {
                for (unit, reg) in regs.iter().enumerate() {
                    self.insert(reg, demand.of_source(inst, source, *slot, unit));
                }
            }
        }
    }
}

/// Whether a matrix product has a register for each 16-bit sum, of which `op_sel` picks a half.
fn has_sums_in_halves(op: Op) -> bool {
    op.has(Flags::WMMA) && op.info().defs[0].ty.bits() == 16 && op.info().defs[0].size == 8
}

/// Whether DPP leaves some lanes of a vector result alone: those that its masks switch off, or that have no lane to
/// read from.
pub fn keeps_lanes(target: &Target, inst: &Instruction) -> bool {
    let keeps = |dpp: Dpp| !dpp.is_eight() && (!dpp.bound_ctrl || target.all_lanes() & !dpp.enabled_lanes() != 0);
    inst.modifiers.dpp.is_some_and(keeps) && inst.args[0].is_vector()
}

/// Whether the instruction reads and writes vector registers in a lane that is active or not.
pub fn runs_for(inst: &Instruction, is_active: bool) -> bool {
    is_active || !inst.op.reads_exec() || inst.op.format().is_salu()
}

/// The halves of its first result that it overwrites for certain.
fn overwritten(target: &Target, inst: &Instruction) -> Halves {
    let modifiers = &inst.modifiers;
    match modifiers.sdwa {
        _ if keeps_lanes(target, inst) => Halves::empty(),
        Some(sdwa) if sdwa.preserves() && sdwa.dst_sel < Sdwa::WORD_0 => Halves::empty(),
        Some(sdwa) if sdwa.preserves() => Halves::selected(sdwa.dst_sel),
        _ if target.is_half(inst.op, 0) => Halves::one(inst.is_high(0)),
        _ if target.supports(Features::HALVES)
            && let Some(Transfer::LoadHalf { to_high_half, .. }) = inst.op.access().map(|access| access.transfer) =>
        {
            Halves::one(to_high_half)
        }
        _ if inst.op.is_mix() && inst.op.has(Flags::KEEPS_HALF) => Halves::one(inst.op == Op::v_fma_mixhi_f16),
        _ if inst.op.has(Flags::KEEPS_HALF) || matches!(inst.op, Op::v_cvt_pk_fp8_f32 | Op::v_cvt_pk_bf8_f32) => {
            let sources = inst.op.info().uses.iter().filter(|slot| !slot.tied).count();
            Halves::one(modifiers.op_sel >> sources != 0)
        }
        _ => Halves::all(),
    }
}

/// What is live of an instruction's results.
struct Demand {
    /// Of the first two registers of the first result.
    units: [Halves; 2],
    needs_carry: bool,
    /// What it overwrites of the first result, live or not.
    overwritten: Halves,
}

impl Demand {
    /// What is needed of one register of a source.
    fn of_source(&self, inst: &Instruction, source: usize, slot: Slot, unit: usize) -> Halves {
        let op = inst.op;
        let all_if = |is_needed: bool| if is_needed { Halves::all() } else { Halves::empty() };
        let [low_result, high_result] = self.units.map(|halves| !halves.is_empty());
        let (op_sel, op_sel_hi) = (inst.modifiers.op_sel >> source & 1 != 0, inst.op_sel_hi() >> source & 1 != 0);
        let constant = inst.uses().first().and_then(|arg| arg.imm());
        if let Some(sdwa) = inst.modifiers.sdwa.filter(|sdwa| source < 2 && sdwa.src_sel[source] != Sdwa::DWORD) {
            return Halves::selected(sdwa.src_sel[source]);
        }
        match (op, slot.ty) {
            // The half that it keeps stays live if it is, which `overwritten` has seen to.
            _ if slot.tied && self.overwritten != Halves::all() && inst.modifiers.dpp.is_none() => Halves::empty(),
            (Op::v_mov_b32 | Op::v_cndmask_b32 | Op::v_accvgpr_read_b32 | Op::v_accvgpr_write_b32, _)
                if slot.class != Class::Mask && inst.modifiers.is_empty() && low_result =>
            {
                self.units[0] | Halves::LOW
            }
            (Op::v_lshlrev_b32, _) if constant.is_some_and(|shift| shift & 16 != 0) => Halves::LOW,
            (Op::v_and_b32, _) if constant.is_some_and(|mask| mask >> 16 == 0) => Halves::LOW,
            (Op::v_mov_b64, _) => self.units[unit],
            (Op::v_mad_u64_u32 | Op::v_mad_i64_i32 | Op::v_lshl_add_u64 | Op::v_lshlrev_b64, _) if unit == 1 => {
                all_if(high_result || self.needs_carry)
            }
            (Op::v_pk_mov_b32, _) => all_if([low_result, high_result][source] && usize::from(op_sel) == unit),
            (_, Type::PackedF32) => {
                all_if((low_result && usize::from(op_sel) == unit) || (high_result && usize::from(op_sel_hi) == unit))
            }
            (_, Type::PackedF16 | Type::PackedInt16) if op.format() == Format::Vop3p => {
                Halves::one(op_sel) | Halves::one(op_sel_hi)
            }
            (_, Type::F16 | Type::Int16) => Halves::one(op_sel),
            _ if op.is_mix() && op_sel_hi => Halves::one(op_sel),
            _ => match op.access().filter(|access| access.bytes <= 2 && slot.class == Class::Data) {
                Some(access) if let Transfer::Store { from_high_half } = access.transfer => Halves::one(from_high_half),
                _ => Halves::all(),
            },
        }
    }
}
