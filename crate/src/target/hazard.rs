//! The wait states that software must put between two instructions, because the hardware does not interlock them.

use super::{Arg, Bank, Class, Element, Flags, Format, Instruction, Matrix, Op, Reg, RegRange, RegSet, Sdwa};

/// LLVM and AMD's manual disagree on a few rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rigor {
    /// The larger number, for making code.
    Emit,
    /// The smaller number, for judging code.
    Demand,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hazard {
    pub rule: u8,
    /// How many must lie between the two instructions.
    pub wait_states: u8,
}

/// No rule asks for more wait states.
pub const MAX_REACH: u8 = 19;
pub const CLAUSE_RULE: u8 = 15;
pub const CALL_RULE: u8 = 22;

const DESCRIPTIONS: [&str; 22] = [
    "a VALU instruction reads an SGPR that a VALU instruction wrote",
    "a vector memory access reads an SGPR, or exec, that a VALU instruction wrote",
    "a lane number comes from an SGPR that a VALU instruction wrote",
    "v_div_fmas reads vcc after a VALU instruction wrote it",
    "a lane access or an MFMA follows a VALU write of exec",
    "a DPP instruction follows a VALU write of exec",
    "a DPP instruction reads a VGPR that was just written",
    "a lane is read from a VGPR that a VALU instruction wrote",
    "a VALU instruction reads a transcendental's result",
    "the data of a store of more than 64 bits is overwritten",
    "a VALU instruction uses a VGPR of which a part was just written",
    "a dot product's result is used",
    "m0 is used as an index after a scalar instruction wrote it",
    "a hardware register is accessed after s_setreg wrote it",
    "adjacent memory accesses, which a page fault replays together, overwrite one of their own sources",
    "an MFMA reads a register that a VALU instruction wrote",
    "an MFMA's result is read or overwritten",
    "a memory access reads an MFMA's result",
    "an MFMA accumulates onto another's result",
    "an MFMA's accumulator is overwritten while it is being read",
    "an f64 multiply-add follows an f64 MFMA",
    "the code on the other side of a call or a return is unknown",
];

/// The situation that a rule covers. Rules count from 1.
pub fn describe(rule: u8) -> &'static str {
    DESCRIPTIONS[usize::from(rule) - 1]
}

/// How many wait states an instruction provides.
pub fn wait_states(inst: &Instruction) -> u8 {
    match (inst.op, inst.args[0]) {
        (Op::s_nop, Arg::Imm(count)) => (count & 15) as u8 + 1,
        _ => 1,
    }
}

/// The most wait states that anything after this opcode can owe it.
pub fn reach(op: Op) -> u8 {
    let info = op.info();
    match info.format {
        Format::Mfma => MAX_REACH,
        format if format.is_valu() => match info.defs.last().map(|slot| slot.class) {
            Some(Class::Sgpr | Class::Mask) => 5,
            _ => 2 + u8::from(op.has(Flags::DOT)),
        },
        Format::Sopk => 2,
        Format::Sop1 | Format::Sop2 => 1,
        Format::Ds | Format::Global | Format::Flat | Format::Scratch | Format::Buffer => 2,
        _ => 0,
    }
}

/// A bit for each register that an instruction names, with many registers to a bit.
#[derive(Clone, Copy)]
pub struct Footprint(u64);

impl Footprint {
    pub fn of(inst: &Instruction) -> Self {
        Self::of_args(&inst.args)
    }

    /// What a later instruction must name for [`between`] to find anything.
    pub fn at_stake(inst: &Instruction) -> Self {
        let format = inst.op.format();
        let is_special = |regs: RegRange| match format.is_salu() {
            true => regs.first == Reg::M0,
            false => regs.first.bank() == Bank::Special,
        };
        match format {
            Format::Mfma | Format::Sopk => Self(!0),
            _ if inst.op.has(Flags::WRITES_EXEC) || inst.written().any(is_special) => Self(!0),
            _ if format.is_salu() => Self(0),
            _ if format.is_valu() => Self::of_args(inst.defs()),
            _ => Self::of(inst),
        }
    }

    fn of_args(args: &[Arg]) -> Self {
        let bits = |regs: RegRange| {
            ((1u64 << regs.size) - 1)
                .rotate_left(u32::from(regs.first.index()) + 40 * u32::from(regs.first.is_vector()))
        };
        Self(args.iter().filter_map(|arg| arg.regs()).fold(0, |all, regs| all | bits(regs)))
    }

    /// Whether a hazard is possible between an instruction that has this at stake and one with that footprint.
    pub fn concerns(self, later: Self) -> bool {
        self.0 == !0 || self.0 & later.0 != 0
    }
}

/// The rule that asks for the most wait states between the two, if any applies.
pub fn between(first: &Instruction, second: &Instruction, rigor: Rigor) -> Option<Hazard> {
    let mut pair = Pair { first, second, emit: rigor == Rigor::Emit, worst: Hazard { rule: 0, wait_states: 0 } };
    let (earlier, later) = (first.op.format(), second.op.format());
    let is_vector = later.is_valu() || later.is_vmem() || later == Format::Ds;
    match earlier {
        _ if earlier.is_salu() => pair.after_salu(),
        _ if !is_vector => {}
        Format::Mfma => pair.after_mfma(Matrix::of(first.op)?),
        _ if earlier.is_valu() => first.written().for_each(|regs| pair.after_valu(regs)),
        _ => pair.after_memory(),
    }
    Some(pair.worst).filter(|hazard| hazard.wait_states > 0)
}

struct Pair<'a> {
    first: &'a Instruction,
    second: &'a Instruction,
    emit: bool,
    worst: Hazard,
}

fn overlaps(arg: Arg, regs: RegRange) -> bool {
    arg.regs().is_some_and(|own| own.overlaps(regs))
}

impl Pair<'_> {
    fn rule(&mut self, rule: u8, wait_states: u8, applies: bool) {
        if applies && wait_states > self.worst.wait_states {
            self.worst = Hazard { rule, wait_states };
        }
    }

    fn second_reads(&self, regs: RegRange) -> bool {
        self.second.read().any(|read| read.overlaps(regs))
    }

    fn after_salu(&mut self) {
        let (first, second) = (self.first, self.second);
        self.rule(13, 1, second.op.has(Flags::READS_M0) && first.writes(Reg::M0.range(1)));
        let is_set = |op| matches!(op, Op::s_setreg_b32 | Op::s_setreg_imm32_b32);
        if is_set(first.op) && (is_set(second.op) || second.op == Op::s_getreg_b32) {
            let register = |inst: &Instruction| inst.uses()[0].imm().map(|field| field & 63);
            self.rule(14, 2, register(first) == register(second));
        }
    }

    fn after_valu(&mut self, written: RegRange) {
        if written.first.is_vector() { self.after_vector_write(written) } else { self.after_scalar_write(written) }
    }

    fn after_scalar_write(&mut self, written: RegRange) {
        let second = self.second;
        let (op, format) = (second.op, second.op.format());
        let is_lane_access = matches!(op, Op::v_readlane_b32 | Op::v_writelane_b32);
        let has_carry_in = op.info().defs.len() == 2 && op.info().uses.last().is_some_and(|s| s.class == Class::Mask);
        let sources = &second.uses()[..second.uses().len() - usize::from(has_carry_in && !self.emit)];
        let exec = Reg::EXEC.range(2);
        let writes_exec = self.first.writes_exec();
        let reads = sources.iter().any(|&arg| overlaps(arg, written) || (writes_exec && overlaps(arg, exec)));
        self.rule(1, 2, format.is_valu() && reads);
        self.rule(2, 5, format.is_vmem() && (reads || writes_exec));
        self.rule(3, 4, is_lane_access && overlaps(second.uses()[1], written));
        self.rule(4, 4, op.has(Flags::READS_VCC) && written.overlaps(Reg::VCC.range(2)));
        self.rule(5, 4, writes_exec && (is_lane_access || op == Op::v_readfirstlane_b32 || format == Format::Mfma));
        self.rule(6, 5, writes_exec && second.modifiers.dpp.is_some());
    }

    fn after_vector_write(&mut self, written: RegRange) {
        let (first, second) = (self.first, self.second);
        let (reads, writes) = (self.second_reads(written), second.writes(written));
        if !reads && !writes {
            return;
        }
        let (op, is_valu) = (second.op, second.op.format().is_valu());
        self.rule(7, 2, second.modifiers.dpp.is_some());
        self.rule(8, 1, op == Op::v_readlane_b32 || (op == Op::v_readfirstlane_b32 && self.emit));
        self.rule(9, 1, first.op.has(Flags::TRANSCENDENTAL) && is_valu && reads && !op.has(Flags::TRANSCENDENTAL));
        self.rule(11, 1, is_valu && self.first_writes_a_part());
        if first.op.has(Flags::DOT) {
            let as_factor = || second.uses()[..2].iter().any(|&arg| overlaps(arg, written));
            self.rule(12, 3, if op == first.op { as_factor() } else { reads || is_valu || self.emit });
        }
        self.rule(16, 2, reads && op.format() == Format::Mfma);
    }

    fn first_writes_a_part(&self) -> bool {
        let first = self.first;
        match first.op {
            Op::v_accvgpr_read_b32 | Op::v_accvgpr_write_b32 => false,
            Op::v_fma_mixhi_f16 => self.emit,
            Op::v_cvt_pk_fp8_f32 | Op::v_cvt_pk_bf8_f32 if self.emit => true,
            op if op.format() == Format::Vop3p => self.emit && first.op_sel_hi() & 1 != 0,
            op => {
                let sources = op.info().uses.iter().filter(|slot| !slot.tied).count();
                first.modifiers.op_sel >> sources & 1 != 0
                    || first.modifiers.sdwa.is_some_and(|sdwa| sdwa.dst_sel != Sdwa::DWORD)
            }
        }
    }

    fn after_memory(&mut self) {
        let (first, second) = (self.first, self.second);
        if second.modifiers.dpp.is_some() && self.emit {
            self.rule(7, 2, first.written().any(|written| self.second_reads(written)));
        }
        let format = first.op.format();
        let exempt = !self.emit && format == Format::Buffer && first.args[3].regs().is_some();
        if format.is_vmem() && first.op.has(Flags::STORES) && !exempt {
            let data = first.uses().iter().filter_map(|arg| arg.regs()).find(|r| r.first.is_vector() && r.size > 2);
            let wait_states = if second.op.format().is_valu() { 2 } else { u8::from(self.emit) };
            self.rule(10, wait_states, data.is_some_and(|data| second.writes(data)));
        }
    }

    fn after_mfma(&mut self, matrix: Matrix) {
        let (first, second) = (self.first, self.second);
        let Some(result) = first.args[0].regs() else { return };
        let (passes, is_f64) = (matrix.passes(), matrix.a == Element::F64);
        let (to_valu, to_memory, to_accumulator) = match (is_f64, matrix.size) {
            (true, 4) => (6, 9, 4),
            (true, _) => (11, 18, 9),
            _ if matrix.is_xdl() => (passes + 3, passes + 3, passes + 1),
            _ => (passes + 2, passes + 2, passes),
        };
        if let Some(next) = Matrix::of(second.op) {
            self.rule(17, to_valu, second.uses()[..2].iter().any(|&arg| overlaps(arg, result)));
            let chained = second.args[3] == first.args[0] && (second.op == first.op || !self.emit);
            let wait_states = match chained {
                true if is_f64 => 4 * u8::from(matrix.size == 4 && second.op == first.op),
                true => 2 * u8::from(passes == 2),
                false if !self.emit && next.is_xdl() && !matrix.is_xdl() => 0,
                false => to_accumulator,
            };
            return self.rule(19, wait_states, overlaps(second.args[3], result));
        }
        let (is_valu, reads) = (second.op.format().is_valu(), self.second_reads(result));
        self.rule(17, to_valu, second.writes(result) || (reads && is_valu));
        self.rule(18, to_memory, reads && !is_valu);
        let overwrites_accumulator = first.args[3].regs().is_some_and(|regs| second.writes(regs));
        self.rule(20, passes - 1, matrix.is_xdl() && overwrites_accumulator && (is_valu || self.emit));
        self.rule(21, 2, is_f64 && matches!(second.op, Op::v_fma_f64 | Op::v_fmac_f64));
    }
}

/// A run of adjacent scalar, or adjacent vector, memory accesses. With XNACK on, a page fault replays the whole run.
#[derive(Clone, Debug, Default)]
pub struct Clause {
    /// `None` outside a run.
    is_scalar: Option<bool>,
    loads: bool,
    written: RegSet,
    read: RegSet,
}

impl Clause {
    /// Takes the next instruction, and says whether a wait state must come before it. If so, it starts a new run.
    pub fn push(&mut self, inst: &Instruction) -> bool {
        let follows_load = self.loads && self.is_scalar == Self::kind(inst.op);
        let conflict = self.overwrites_a_source(inst) || (follows_load && inst.op.has(Flags::STORES));
        if conflict {
            self.end();
            self.overwrites_a_source(inst);
        }
        conflict
    }

    /// Takes the next instruction, and says whether a replay of the run would now go wrong.
    pub fn overwrites_a_source(&mut self, inst: &Instruction) -> bool {
        let kind = Self::kind(inst.op);
        if kind != self.is_scalar {
            *self = Self { is_scalar: kind, ..Self::default() };
        }
        if kind.is_none() {
            return false;
        }
        let follows_load = self.loads;
        self.loads |= !inst.defs().is_empty();
        self.written.extend(inst.written().flat_map(RegRange::iter));
        self.read.extend(inst.read().flat_map(RegRange::iter));
        follows_load && self.written.intersects(&self.read)
    }

    /// Any other instruction ends the run.
    pub fn end(&mut self) {
        if self.is_scalar.is_some() {
            *self = Self::default();
        }
    }

    fn kind(op: Op) -> Option<bool> {
        let format = op.format();
        (format == Format::Smem || format.is_vmem()).then_some(format == Format::Smem)
    }
}
