//! The hazards of GPUs that interlock their pipelines, and so count no wait states.
//!
//! What is left there are errata, and no number of nops cures them. A result stays exposed until some event: a wait for
//! one of the ALU's own counters, an instruction that implies such a wait, or so many vector instructions. A [`Tracker`]
//! lists the exposed results along a path, or at a join those of all paths. The pass that inserts the cures, the audit
//! and the simulator each drive one.
//!
//! The rules are those of LLVM's `GCNHazardRecognizer` and `AMDGPUWaitSGPRHazards` that apply to wave32 compute code.

use smallvec::SmallVec;

use super::{Rigor, Rule};
use crate::target::{Arg, Errata, Features, Flags, Format, Instruction, Op, Reg, RegRange, Target};

/// A transcendental's result is safe once more VALU instructions, or more transcendentals, than this have followed it.
const MOST_VALUS_AFTER_TRANSCENDENTAL: u8 = 5;
const MOST_TRANSCENDENTALS_AFTER: u8 = 1;

bitflags::bitflags! {
    /// The ALU's counters of unfinished writes, as the fields of `s_waitcnt_depctr`.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct AluCounters: u16 {
        /// `sa_sdst`
        const SGPR_BY_SALU = 1;
        /// `va_vcc`
        const VCC_BY_VALU = 1 << 1;
        /// `va_sdst`
        const SGPR_BY_VALU = 7 << 9;
        /// `va_vdst`
        const VGPR_BY_VALU = 15 << 12;
    }
}

impl AluCounters {
    /// The operand with every field at its maximum.
    const NO_WAIT: u16 = 0xff9f;

    /// Those that are 0 once the instruction issues, whatever its operands.
    pub fn drained_by(inst: &Instruction) -> Self {
        let scalars = Self::SGPR_BY_SALU | Self::VCC_BY_VALU | Self::SGPR_BY_VALU;
        match inst.op.format() {
            Format::Smem => scalars,
            Format::Buffer => Self::all(),
            format if format.is_memory() => Self::VGPR_BY_VALU,
            _ if inst.op == Op::s_waitcnt_depctr => {
                let operand = inst.args[0].imm().unwrap_or(-1) as u16;
                Self::all().iter().filter(|counter| counter.bits() & operand == 0).collect()
            }
            _ => Self::empty(),
        }
    }

    /// The wait until these are 0.
    pub fn wait(self) -> Instruction {
        Instruction::with_operand(Op::s_waitcnt_depctr, (Self::NO_WAIT & !self.bits()).into())
    }
}

/// What must come directly before an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cure {
    Wait(AluCounters),
    /// Any VALU instruction.
    VectorNop,
    /// One that the sequencer does not discard, as it does `v_nop`: a move of this register onto itself.
    Move(RegRange),
}

impl Cure {
    pub fn instruction(self) -> Instruction {
        match self {
            Cure::Wait(counters) => counters.wait(),
            Cure::VectorNop => Instruction::new(Op::v_nop, [], Default::default()),
            Cure::Move(regs) => {
                Instruction::new(Op::v_mov_b32, [(Arg::Regs(regs), Default::default()); 2], Default::default())
            }
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Violation {
    /// The instruction whose result is exposed, as it was numbered for [`Tracker::advance`].
    pub first: u32,
    pub rule: Rule,
    pub cure: Cure,
}

/// Consecutive halves of registers.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Halves {
    start: u16,
    end: u16,
}

impl Halves {
    const VCC: Self = Self::of(Reg::VCC.range(2));

    const fn of(regs: RegRange) -> Self {
        Self { start: 2 * regs.first.0, end: 2 * (regs.first.0 + regs.size as u16) }
    }

    fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }

    /// A bit for the even-aligned pair of SGPRs that it starts in. m0, exec and all that follow them have none.
    fn pair(self) -> u64 {
        if self.start < 2 * Reg::M0.0 { 1 << (self.start / 4) } else { 0 }
    }
}

/// What the rules need to know of an instruction, worked out once.
pub struct Conduct {
    op: Op,
    rigor: Rigor,
    errata: Errata,
    drains: AluCounters,
    /// Both are empty unless it is an ALU instruction.
    reads: SmallVec<[Halves; 6]>,
    writes: SmallVec<[Halves; 2]>,
    /// How many of `reads` are a matrix product's factors and indices.
    factors: usize,
    /// For an instruction that permutes lanes: its data.
    permuted: Option<RegRange>,
}

impl Conduct {
    pub fn of(target: &Target, inst: &Instruction, rigor: Rigor) -> Self {
        let op = inst.op;
        let permutes = matches!(
            op,
            Op::v_permlane16_b32
                | Op::v_permlanex16_b32
                | Op::v_permlane64_b32
                | Op::v_permlane16_var_b32
                | Op::v_permlanex16_var_b32
        );
        let mut conduct = Self {
            op,
            rigor,
            errata: target.errata,
            drains: AluCounters::drained_by(inst),
            reads: SmallVec::new(),
            writes: SmallVec::new(),
            factors: 0,
            permuted: inst.uses().first().and_then(|arg| arg.regs()).filter(|_| permutes),
        };
        if op.format().is_memory() {
            return conduct;
        }
        // The halves of vcc count as one register.
        let whole = |regs: RegRange| Some(Halves::of(regs)).filter(|own| !own.overlaps(Halves::VCC));
        conduct.reads.extend(inst.read().map(|regs| whole(regs).unwrap_or(Halves::VCC)));
        conduct.reads.extend(Some(Halves::VCC).filter(|_| op.has(Flags::READS_VCC)));
        conduct.writes.extend(inst.written().map(|regs| whole(regs).unwrap_or(Halves::VCC)));
        if op.has(Flags::WMMA) {
            conduct.factors = inst.uses()[..inst.accumulator_source()].iter().filter_map(|arg| arg.regs()).count();
        }
        if rigor == Rigor::Demand && target.supports(Features::NAMED_HALVES) {
            conduct.narrow_to_halves(target, inst);
        }
        conduct
    }

    /// To LLVM the halves of a VGPR are registers of their own, and its code must pass.
    fn narrow_to_halves(&mut self, target: &Target, inst: &Instruction) {
        for index in (0..Instruction::MAX_ARGS).filter(|&index| target.is_half(inst.op, index)) {
            let Some(regs) = inst.args[index].regs().filter(|regs| regs.first.is_vector()) else { continue };
            let list = if index < inst.defs().len() { &mut self.writes[..] } else { &mut self.reads[..] };
            if let Some(halves) = list.iter_mut().find(|halves| **halves == Halves::of(regs)) {
                let start = halves.start + u16::from(inst.is_high(index));
                *halves = Halves { start, end: start + 1 };
            }
        }
    }

    fn is_valu(&self) -> bool {
        self.op.format().is_valu()
    }

    /// A call or a return.
    fn leaves(&self) -> bool {
        self.op.has(Flags::JUMPS)
    }

    /// The counters that are 0 once it reads its operands: the scalar unit waits for the VALU's writes of SGPRs by itself.
    fn awaits(&self, read_pairs: u64) -> AluCounters {
        let mut counters = self.drains;
        if self.op.format().is_salu() && !(self.leaves() && self.rigor == Rigor::Emit) {
            // LLVM counts on that only for registers that the VALU may have read.
            let pairs = if self.rigor == Rigor::Emit { read_pairs } else { u64::MAX };
            for &read in self.reads.iter().filter(|read| read.pair() & pairs != 0) {
                counters |= if read == Halves::VCC { AluCounters::VCC_BY_VALU } else { AluCounters::SGPR_BY_VALU };
            }
        }
        counters
    }
}

/// A result that a later instruction may run into.
#[derive(Clone, Copy)]
struct Exposed {
    first: u32,
    rule: Rule,
    regs: Halves,
    /// The counter that it is safe after, if any.
    counter: AluCounters,
    /// How many of each have followed.
    valus: u8,
    transcendentals: u8,
}

impl Exposed {
    fn is_met_by(&self, next: &Conduct) -> bool {
        let is_among = |reads: &[Halves]| reads.iter().any(|read| read.overlaps(self.regs));
        match self.rule {
            Rule::CmpxToPermute => next.permuted.is_some(),
            Rule::WmmaResult => is_among(&next.reads[..next.factors]),
            Rule::SaluToReadSgpr => is_among(&next.reads),
            _ => next.is_valu() && is_among(&next.reads),
        }
    }

    /// Moves past a VALU instruction, and says whether it is still exposed.
    fn outlasts(&mut self, valu: Op) -> bool {
        match self.rule {
            Rule::CmpxToPermute => valu == Op::v_nop,
            Rule::WmmaResult => false,
            Rule::TranscendentalResult => {
                self.valus += 1;
                self.transcendentals += u8::from(valu.has(Flags::TRANSCENDENTAL));
                self.valus <= MOST_VALUS_AFTER_TRANSCENDENTAL && self.transcendentals <= MOST_TRANSCENDENTALS_AFTER
            }
            _ => true,
        }
    }

    fn is_scalar(&self) -> bool {
        matches!(self.rule, Rule::SaluToReadSgpr | Rule::ValuToReadSgpr)
    }

    /// Whether all that runs into the other runs into this too.
    fn covers(&self, other: &Exposed) -> bool {
        (self.rule, self.regs) == (other.rule, other.regs)
            && self.valus <= other.valus
            && self.transcendentals <= other.transcendentals
    }
}

#[derive(Clone, Default)]
pub struct Tracker {
    exposed: SmallVec<[Exposed; 4]>,
    /// The pairs of SGPRs that a VALU instruction has ever read. Only writes of those are exposed.
    read_pairs: u64,
}

impl Tracker {
    /// The caller of a function may have read any register.
    pub fn at_entry(is_called: bool) -> Self {
        Self { exposed: SmallVec::new(), read_pairs: if is_called { u64::MAX } else { 0 } }
    }

    /// Joins in another path, and says whether that changed anything.
    pub fn merge(&mut self, other: &Tracker) -> bool {
        let mut has_changed = other.read_pairs & !self.read_pairs != 0;
        self.read_pairs |= other.read_pairs;
        for new in &other.exposed {
            if !self.exposed.iter().any(|own| own.covers(new)) {
                self.expose(*new);
                has_changed = true;
            }
        }
        has_changed
    }

    fn expose(&mut self, new: Exposed) {
        self.exposed.retain(|own| !new.covers(own));
        self.exposed.push(new);
    }

    /// What the instruction would run into. After the cure there may be more. Waits come first, all in one, since the
    /// other cures may need them too.
    #[inline]
    pub fn check(&self, next: &Conduct) -> Option<Violation> {
        if self.exposed.is_empty() {
            return None;
        }
        let awaited = next.awaits(self.read_pairs);
        // The other side of a call or a return counts on finding no write of an SGPR exposed.
        let is_handed_over = |own: &Exposed| next.leaves() && next.rigor == Rigor::Emit && own.is_scalar();
        let mut met = self
            .exposed
            .iter()
            .rev()
            .filter(|own| !awaited.intersects(own.counter) && (own.is_met_by(next) || is_handed_over(own)));
        let counters: AluCounters = met.clone().map(|own| own.counter).collect();
        let own = met.find(|own| own.counter.is_empty() == counters.is_empty())?;
        let cure = match next.permuted {
            _ if !counters.is_empty() => Cure::Wait(counters),
            Some(data) => Cure::Move(data),
            None => Cure::VectorNop,
        };
        Some(Violation { first: own.first, rule: if own.is_met_by(next) { own.rule } else { Rule::UnknownCode }, cure })
    }

    /// Whether a write that this counter counts is exposed.
    pub fn awaits(&self, counter: AluCounters) -> bool {
        self.exposed.iter().any(|own| own.counter == counter)
    }

    /// Moves past an instruction, which violations will know by this number.
    #[inline]
    pub fn advance(&mut self, number: u32, inst: &Conduct) {
        let (op, is_valu) = (inst.op, inst.is_valu());
        if !self.exposed.is_empty() {
            let awaited = inst.awaits(self.read_pairs);
            self.exposed.retain(|own| !awaited.intersects(own.counter) && (!is_valu || own.outlasts(op)));
        }
        if inst.leaves() && inst.rigor == Rigor::Demand {
            // LLVM guards nothing against the other side, not even the return address that a call writes.
            return self.exposed.clear();
        }
        let result = |rule, regs, counter| Exposed { first: number, rule, regs, counter, valus: 0, transcendentals: 0 };
        if inst.errata.contains(Errata::SGPR_READ) {
            if inst.leaves() {
                self.read_pairs = u64::MAX;
            } else if is_valu {
                self.read_pairs = inst.reads.iter().fold(self.read_pairs, |pairs, read| pairs | read.pair());
            }
            for &regs in &inst.writes {
                if regs.pair() & self.read_pairs == 0 {
                    continue;
                }
                if regs == Halves::VCC {
                    self.exposed.retain(|own| own.regs != regs);
                }
                self.expose(match regs {
                    _ if !is_valu => result(Rule::SaluToReadSgpr, regs, AluCounters::SGPR_BY_SALU),
                    Halves::VCC => result(Rule::ValuToReadSgpr, regs, AluCounters::VCC_BY_VALU),
                    _ => result(Rule::ValuToReadSgpr, regs, AluCounters::SGPR_BY_VALU),
                });
            }
        }
        let Some(&regs) = inst.writes.first().filter(|_| is_valu) else { return };
        if op.has(Flags::WMMA) {
            self.expose(result(Rule::WmmaResult, regs, AluCounters::empty()));
        } else if op.has(Flags::TRANSCENDENTAL) && inst.errata.contains(Errata::TRANSCENDENTAL_USE) {
            self.expose(result(Rule::TranscendentalResult, regs, AluCounters::VGPR_BY_VALU));
        } else if regs.overlaps(Halves::of(Reg::EXEC.range(2)))
            && op.format() == Format::Vopc
            && inst.errata.contains(Errata::CMPX_PERMUTE)
        {
            self.expose(result(Rule::CmpxToPermute, regs, AluCounters::empty()));
        }
    }
}
