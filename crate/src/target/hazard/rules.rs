//! How many wait states each kind of instruction must keep from each [`Exposure`].
//!
//! The numbers are those of LLVM's `GCNHazardRecognizer` and of AMD's manuals for CDNA. Where `strict` appears, only one
//! of the two has the rule, or they differ.

use super::exposure::{self, Exposure};
use super::{Hazard, Rigor, Rule};
use crate::target::legal::Encoding;
use crate::target::{
    Arg, Class, Element, Errata, Features, Flags, Format, Instruction, Matrix, Meaning, Op, Reg, RegRange, Sdwa, Target,
};

/// The place of the scalar offset among a buffer access's operands.
const BUFFER_SCALAR_OFFSET: usize = 3;

impl Target {
    /// The rule that asks for the most wait states between the two, if any applies.
    pub fn hazard(&self, first: &Instruction, second: &Instruction, rigor: Rigor) -> Option<Hazard> {
        if self.supports(Features::INTERLOCKS) {
            return None;
        }
        let mut pair = Pair { target: self, first, second, strict: rigor == Rigor::Emit, worst: None };
        let is_vector = second.op.is_vector();
        exposure::for_each(first, |exposure| match exposure {
            Exposure::M0 => pair.after_m0_write(),
            Exposure::HardwareRegister(number) => pair.after_hardware_register_write(number),
            // The scalar unit is interlocked with all the others.
            _ if !is_vector => {}
            Exposure::ScalarResult { regs, writes_exec } => pair.after_scalar_result(regs, writes_exec),
            Exposure::VectorResult(regs) => pair.after_vector_result(regs),
            Exposure::Product(matrix) => pair.after_product(matrix),
            Exposure::Loaded(regs) => pair.after_load(regs),
            Exposure::StoreData(regs) => pair.after_wide_store(regs),
        });
        pair.worst
    }

    /// Whether an instruction with its first source in this register may go wrong in code that names so many VGPRs.
    pub fn misreads_shift(&self, op: Op, amount: Option<Reg>, vgprs: u16) -> bool {
        matches!(op, Op::v_lshlrev_b64 | Op::v_lshrrev_b64 | Op::v_ashrrev_i64)
            && self.errata.contains(Errata::SHIFT_AMOUNT_IN_LAST_VGPR)
            && vgprs.is_multiple_of(self.registers.vgpr_granule)
            && amount == vgprs.checked_sub(1).map(Reg::vgpr)
    }
}

struct Pair<'a> {
    target: &'a Target,
    first: &'a Instruction,
    second: &'a Instruction,
    strict: bool,
    worst: Option<Hazard>,
}

/// The wait states after an MFMA until its result can be used.
struct ProductLatency {
    /// By the VALU, or as a factor of another MFMA.
    to_valu: u8,
    to_memory: u8,
    /// As a part of another MFMA's accumulator.
    to_accumulator: u8,
}

impl ProductLatency {
    fn of(target: &Target, matrix: Matrix) -> Self {
        let (passes, delay) = (target.passes(matrix), target.timing.matrix_result_delay);
        match matrix.a {
            Element::F64 if matrix.size == 4 => Self { to_valu: 6, to_memory: 9, to_accumulator: 4 },
            Element::F64 => Self { to_valu: passes + 3, to_memory: 18, to_accumulator: passes + 1 },
            _ if target.supports(Features::CDNA2) => {
                Self { to_valu: passes + 3, to_memory: passes + 3, to_accumulator: passes }
            }
            _ if matrix.is_xdl() => {
                let result = passes + 3 + if passes == 2 { 0 } else { delay };
                Self { to_valu: result, to_memory: result, to_accumulator: passes + 1 + delay }
            }
            _ => Self { to_valu: passes + 2, to_memory: passes + 2, to_accumulator: passes },
        }
    }
}

/// LLVM keeps others from overwriting the result of a 16x16 MFMA on f64 for this long, however many passes it has.
const F64_PRODUCT_OVERWRITE: u8 = 11;

fn overlaps(arg: Arg, regs: RegRange) -> bool {
    arg.regs().is_some_and(|own| own.overlaps(regs))
}

impl Pair<'_> {
    /// Among rules that ask for equally many, the first is the one that is named.
    fn require(&mut self, rule: Rule, wait_states: u8) {
        if wait_states > self.worst.map_or(0, |worst| worst.wait_states) {
            self.worst = Some(Hazard { rule, wait_states });
        }
    }

    fn has(&self, erratum: Errata) -> bool {
        self.target.errata.contains(erratum)
    }

    fn is_cdna3(&self) -> bool {
        !self.target.supports(Features::CDNA2)
    }

    fn second_reads(&self, regs: RegRange) -> bool {
        self.second.read().any(|read| read.overlaps(regs))
    }

    /// For a dot product or an MFMA: as A, as B, as indices or as a scale, and not only as the accumulator.
    fn second_reads_as_factor(&self, regs: RegRange) -> bool {
        let accumulator = self.second.accumulator_source();
        self.second.uses().iter().enumerate().any(|(source, &arg)| source != accumulator && overlaps(arg, regs))
    }

    fn after_m0_write(&mut self) {
        let op = self.second.op;
        let is_interlocked = op.has(Flags::WRITES_M0) || matches!(op, Op::ds_append | Op::ds_consume);
        // The manual leaves out buffer loads, and AMD's libraries follow it.
        let is_disputed = op.has(Flags::TO_LDS) && op.format() == Format::Buffer;
        if op.has(Flags::READS_M0) && !is_interlocked && (self.strict || !is_disputed) {
            self.require(Rule::M0ToIndex, 1);
        }
    }

    fn after_hardware_register_write(&mut self, number: Option<i64>) {
        let op = self.second.op;
        let is_access = exposure::sets_hardware_register(op) || op == Op::s_getreg_b32;
        if is_access && exposure::hardware_register(self.second) == number {
            self.require(Rule::HardwareRegister, 2);
        }
    }

    fn after_scalar_result(&mut self, written: RegRange, writes_exec: bool) {
        let (second, op) = (self.second, self.second.op);
        let has_carry_in = op.info().defs.len() == 2 && op.info().uses.last().is_some_and(|s| s.class == Class::Mask);
        let mut sources = second.uses();
        if has_carry_in && !self.strict {
            sources = &sources[..sources.len() - 1];
        }
        let exec = self.target.exec();
        let reads = sources.iter().any(|&arg| overlaps(arg, written) || (writes_exec && overlaps(arg, exec)));
        let has_lane_number = matches!(op, Op::v_readlane_b32 | Op::v_writelane_b32);
        let is_lane_access = has_lane_number || op == Op::v_readfirstlane_b32;
        let forwards_late = self.has(Errata::VALU_SGPR_FORWARDING);

        if forwards_late && op.format().is_valu() && reads {
            self.require(Rule::SgprToValu, 2);
        }
        if op.format().is_vmem() && (reads || writes_exec) {
            self.require(Rule::SgprToMemory, 5);
        }
        if has_lane_number && overlaps(second.uses()[1], written) {
            self.require(Rule::SgprToLaneNumber, 4);
        }
        if op.has(Flags::READS_VCC) && written.overlaps(self.target.vcc()) {
            self.require(Rule::VccToDivFmas, 4);
        }
        if writes_exec
            && ((forwards_late && is_lane_access) || op.format() == Format::Mfma || op.has(Flags::SWAPS_LANES))
        {
            self.require(Rule::ExecToLaneAccess, 4);
        }
        if writes_exec && second.modifiers.dpp.is_some() {
            self.require(Rule::ExecToDpp, 5);
        }
    }

    fn after_vector_result(&mut self, written: RegRange) {
        let (first, second) = (self.first, self.second);
        let reads = self.second_reads(written);
        if !reads && !second.writes(written) {
            return;
        }
        // LLVM counts a load into LDS among the VALU's instructions.
        let (op, is_valu) = (second.op, second.op.format().is_valu() || (self.strict && second.op.has(Flags::TO_LDS)));
        if second.modifiers.dpp.is_some() {
            self.require(Rule::VgprToDpp, 2);
        }
        if op.has(Flags::SWAPS_LANES) {
            self.require(Rule::VgprToLaneSwap, 2);
        }
        let reads_a_lane = op == Op::v_readlane_b32 || (self.strict && op == Op::v_readfirstlane_b32);
        if self.has(Errata::VALU_SGPR_FORWARDING) && reads_a_lane {
            self.require(Rule::VgprToLaneRead, 1);
        }
        let leaves_transcendental_unit = first.op.has(Flags::TRANSCENDENTAL) && !op.has(Flags::TRANSCENDENTAL);
        if self.has(Errata::TRANSCENDENTAL_FORWARDING) && leaves_transcendental_unit && is_valu && reads {
            self.require(Rule::TranscendentalResult, 1);
        }
        if self.has(Errata::PARTIAL_WRITE_FORWARDING) && is_valu && self.first_writes_a_part() {
            self.require(Rule::PartialWrite, 1);
        }
        if first.op.has(Flags::DOT) {
            // A chain of one kind of dot product hands its accumulator on at once.
            // To LLVM, each encoding is a kind of its own.
            let is_chain = op == first.op
                && (!self.strict || Encoding::of(self.target, first) == Encoding::of(self.target, second));
            let is_early =
                if is_chain { self.second_reads_as_factor(written) } else { reads || is_valu || self.strict };
            if is_early {
                self.require(Rule::DotResult, 3);
            }
        }
        if reads && op.format() == Format::Mfma {
            self.require(Rule::VgprToMfma, 2);
        }
    }

    fn first_writes_a_part(&self) -> bool {
        let first = self.first;
        match first.op {
            Op::v_accvgpr_read_b32 | Op::v_accvgpr_write_b32 => false,
            Op::v_fma_mixhi_f16 => self.strict,
            Op::v_cvt_pk_fp8_f32 | Op::v_cvt_pk_bf8_f32 | Op::v_cvt_sr_fp8_f32 | Op::v_cvt_sr_bf8_f32
                if self.strict =>
            {
                true
            }
            op if let Meaning::Conversion(conversion) = op.info().meaning => {
                let is_fp4 = conversion.to == Element::Fp4 && self.has(Errata::SCALED_CONVERSION_FORWARDING);
                let is_byte = conversion.to.bits() * usize::from(conversion.count) == 8;
                is_fp4 || first.modifiers.op_sel >> (op.source_selects() - usize::from(is_byte)) != 0
            }
            op if op.has(Flags::SWAPS_LANES) => false,
            // LLVM keeps the first source's `op_sel_hi` in the bit that elsewhere selects the result's high half.
            op if op.format() == Format::Vop3p => self.strict && first.op_sel_hi() & 1 != 0,
            op => {
                // The result's bit of `op_sel` follows those of the sources.
                let writes_high_half = first.modifiers.op_sel >> op.written_sources() != 0;
                writes_high_half || first.modifiers.sdwa.is_some_and(|sdwa| sdwa.dst_sel != Sdwa::DWORD)
            }
        }
    }

    fn after_load(&mut self, written: RegRange) {
        if self.strict && self.second.modifiers.dpp.is_some() && self.second_reads(written) {
            self.require(Rule::VgprToDpp, 2);
        }
    }

    fn after_wide_store(&mut self, data: RegRange) {
        let (first, second) = (self.first, self.second);
        let has_register_offset =
            first.op.format() == Format::Buffer && first.args[BUFFER_SCALAR_OFFSET].regs().is_some();
        if !second.writes(data) || (has_register_offset && !self.strict) {
            return;
        }
        if second.op.format().is_valu() {
            self.require(Rule::StoreData, if self.is_cdna3() { 2 } else { 1 });
        } else if self.strict {
            self.require(Rule::StoreData, 1);
        }
    }

    fn after_product(&mut self, matrix: Matrix) {
        let (first, second) = (self.first, self.second);
        let Some(result) = first.args[0].regs() else { return };
        let latency = ProductLatency::of(self.target, matrix);
        if let Some(next) = second.matrix() {
            if self.second_reads_as_factor(result) {
                self.require(Rule::MfmaResult, latency.to_valu);
            }
            if overlaps(second.accumulator(), result) {
                self.require(Rule::MfmaToAccumulator, self.accumulator_latency(matrix, next));
            }
            return;
        }
        let (is_valu, reads) = (second.op.format().is_valu(), self.second_reads(result));
        if reads && is_valu {
            self.require(Rule::MfmaResult, latency.to_valu);
        } else if second.writes(result) {
            let is_cut_short = matrix.a == Element::F64 && !self.strict;
            self.require(
                Rule::MfmaResult,
                latency.to_valu.min(if is_cut_short { F64_PRODUCT_OVERWRITE } else { u8::MAX }),
            );
        }
        if reads && !is_valu {
            self.require(Rule::MfmaToMemory, latency.to_memory);
        }
        let overwrites_accumulator = first.accumulator().regs().is_some_and(|regs| second.writes(regs));
        let reads_it_late = if self.is_cdna3() { matrix.is_xdl() } else { matrix.a != Element::F64 };
        if reads_it_late && overwrites_accumulator && (is_valu || self.strict) {
            self.require(Rule::AccumulatorOverwritten, self.target.passes(matrix) - 1);
        }
        if matrix.a == Element::F64 && matches!(second.op, Op::v_fma_f64 | Op::v_fmac_f64) {
            self.require(Rule::F64MfmaToFma, 2);
        }
        // The erratum also takes a VALU write of the access's source just before the MFMA, which a pair cannot show.
        if matrix.a == Element::F64 && !is_valu && self.strict && self.has(Errata::F64_MFMA_HIDES_WRITE) {
            self.require(Rule::F64MfmaToMemory, 1);
        }
    }

    /// For an MFMA that accumulates onto some or all of the first one's result.
    fn accumulator_latency(&self, matrix: Matrix, next: Matrix) -> u8 {
        let is_same_opcode = self.second.op == self.first.op;
        // The matrix pipe hands a whole result straight on, except in its shortest shapes.
        if self.second.accumulator() == self.first.args[0] && (is_same_opcode || !self.strict) {
            return match matrix.a {
                Element::F64 if matrix.size == 4 && is_same_opcode => 4,
                Element::F64 => 0,
                _ if self.target.passes(matrix) == 2 && self.is_cdna3() => 2,
                _ => 0,
            };
        }
        let latency = ProductLatency::of(self.target, matrix).to_accumulator;
        match (self.is_cdna3(), matrix.a == Element::F64, next.a == Element::F64) {
            (true, ..) if !self.strict && next.is_xdl() && !matrix.is_xdl() => 0,
            (false, true, false) if !self.strict => 0,
            (false, false, true) => latency + 1,
            _ => latency,
        }
    }
}
