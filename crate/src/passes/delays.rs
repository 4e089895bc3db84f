//! Puts `s_delay_alu` before ALU instructions that would stall on a recent result.
//!
//! Code is right without it. But a wave that stalls in the pipeline holds up the others, while one that is delayed lets
//! them issue. An `s_delay_alu` names the producer by how many instructions of its kind lie between, and has room for a
//! second delay a few instructions on.
//!
//! This is a forward dataflow problem on the linear CFG, and follows LLVM's `AMDGPUInsertDelayAlu`, which the tests
//! compare it with. The state lists the registers whose results are still on their way.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::analysis::edit::insert_before;
use crate::analysis::registers::machine_form;
use crate::analysis::{Cfg, forward};
use crate::ir::{BlockId, Cause, Exit, Function};
use crate::target::hazard::{self, AluCounters};
use crate::target::legal::Encoding;
use crate::target::{Arg, Class, Flags, Format, Instruction, Op, Reg, RegRange, Target};

/// The operand can name a producer that is at most this many instructions of its kind back.
const FARTHEST_VALU: u8 = 4;
const FARTHEST_TRANSCENDENTAL: u8 = 3;
const MOST_SALU_CYCLES: u8 = 3;
/// The code of a delay is the distance, or the cycles, plus this.
const TRANSCENDENTAL_CODES: u8 = 4;
const SALU_CODES: u8 = 8;
/// The most instructions between the first delay and the second.
const LONGEST_SKIP: usize = 5;
const SKIP_SHIFT: u32 = 4;
const SECOND_SHIFT: u32 = 7;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Unit {
    Valu,
    Transcendental,
    Salu,
}

impl Unit {
    fn of(op: Op) -> Option<Unit> {
        match op.format() {
            _ if op.has(Flags::TRANSCENDENTAL) => Some(Unit::Transcendental),
            format if format.is_valu() => Some(Unit::Valu),
            format => format.is_salu().then_some(Unit::Salu),
        }
    }
}

/// A result on its way. Where paths meet, a register may have one from each unit.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Late {
    reg: Reg,
    unit: Unit,
    cycles_left: u8,
    /// The instructions of each kind that have issued since, its producer included.
    valus: u8,
    transcendentals: u8,
}

impl Late {
    fn worsen(&mut self, other: &Late) {
        self.cycles_left = self.cycles_left.max(other.cycles_left);
        self.valus = self.valus.min(other.valus);
        self.transcendentals = self.transcendentals.min(other.transcendentals);
    }
}

#[derive(Clone, Default)]
struct InFlight(Vec<Late>);

impl forward::State for InFlight {
    fn merge(&mut self, other: &Self) -> bool {
        let mut has_changed = false;
        for new in &other.0 {
            if let Some(own) = self.0.iter_mut().find(|own| (own.reg, own.unit) == (new.reg, new.unit)) {
                let before = *own;
                own.worsen(new);
                has_changed |= *own != before;
            } else {
                self.0.push(*new);
                has_changed = true;
            }
        }
        has_changed
    }
}

impl InFlight {
    /// Forgets what has arrived by now, and what is too far back to name.
    fn advance(&mut self, unit: Option<Unit>, cycles: u8) {
        self.0.retain_mut(|late| {
            late.valus += u8::from(unit == Some(Unit::Valu));
            late.transcendentals += u8::from(unit == Some(Unit::Transcendental));
            late.cycles_left = late.cycles_left.saturating_sub(cycles);
            late.cycles_left > 0
                && match late.unit {
                    Unit::Valu => late.valus <= FARTHEST_VALU,
                    Unit::Transcendental => late.transcendentals <= FARTHEST_TRANSCENDENTAL,
                    Unit::Salu => true,
                }
        });
    }

    /// The scalar unit waits by itself for the VALU's last write of an SGPR, and with it for all that came earlier.
    fn await_scalar_result(&mut self, last: &mut Option<Reg>) {
        let mut results = self.0.iter().filter(|late| Some(late.reg) == *last).peekable();
        if results.peek().is_some() {
            let distance = results.find(|late| late.unit == Unit::Valu).map_or(u8::MAX, |late| late.valus);
            self.0.retain(|late| late.unit != Unit::Valu || late.valus < distance);
            *last = None;
        }
    }

    /// The codes of the delays for an instruction with these sources, which are there from then on.
    fn take_delays(&mut self, sources: &[RegRange]) -> SmallVec<[u8; 3]> {
        let mut worst: [Option<Late>; 3] = [None; 3];
        for late in self.0.extract_if(.., |late| sources.iter().any(|regs| regs.contains(late.reg))) {
            worst[late.unit as usize].get_or_insert(late).worsen(&late);
        }
        let [valu, transcendental, salu] = worst;
        // The wait for a transcendental covers the VALU instructions before it.
        let valu = valu.filter(|valu| transcendental.is_none_or(|slow| valu.valus <= slow.valus));
        let codes = [
            transcendental.map(|late| TRANSCENDENTAL_CODES + late.transcendentals),
            valu.map(|late| late.valus),
            salu.map(|late| SALU_CODES + late.cycles_left),
        ];
        codes.into_iter().flatten().collect()
    }
}

/// An `s_delay_alu` before the instruction with this index.
#[derive(Clone, Copy)]
struct Delay {
    before: usize,
    operand: i64,
}

pub fn run(function: &mut Function) {
    if !function.target.has(Op::s_delay_alu) {
        return;
    }
    let mut next_in_layout = SecondaryMap::<BlockId, Option<BlockId>>::new();
    for &[block, next] in function.layout.array_windows() {
        next_in_layout[block] = Some(next);
    }
    let mut plans = SecondaryMap::<BlockId, Vec<Delay>>::new();
    forward::solve(&Cfg::linear(function), InFlight::default(), |block, state| {
        let mut planner = Planner { target: function.target, state, last_sgpr: None, plan: Vec::new(), skip: None };
        for (index, inst) in function[block].insts.iter().enumerate() {
            if let Some(machine) = machine_form(function.target, inst) {
                planner.issue(index, &machine);
            }
        }
        let exit = &function[block].exit;
        if matches!(exit, Exit::Branch { .. }) {
            planner.state.await_scalar_result(&mut planner.last_sgpr);
        }
        let branches = exit.targets().into_iter().filter(|&target| Some(target) != next_in_layout[block]).count();
        planner.state.advance(Some(Unit::Salu), branches as u8);
        plans[block] = planner.plan;
    });
    for (block, plan) in plans.iter() {
        let delays = plan
            .iter()
            .map(|delay| (delay.before, Instruction::with_operand(Op::s_delay_alu, delay.operand), Cause::Hint));
        insert_before(function, block, delays);
    }
}

struct Planner<'a> {
    target: &'static Target,
    state: &'a mut InFlight,
    /// The last SGPR that the VALU wrote in this block, unless it has been waited for.
    last_sgpr: Option<Reg>,
    plan: Vec<Delay>,
    /// How many instructions have followed the last delay, if that has room for a second.
    skip: Option<usize>,
}

impl Planner<'_> {
    fn issue(&mut self, index: usize, inst: &Instruction) {
        let (op, unit) = (inst.op, Unit::of(inst.op));
        let names_register = inst.args.iter().any(|arg| arg.regs().is_some()) || op.has(Flags::READS_SCC);
        if op.format() == Format::Smem || (unit == Some(Unit::Salu) && names_register) {
            self.state.await_scalar_result(&mut self.last_sgpr);
        }
        let Operands { sources, results } = Operands::of(self.target, inst);
        if AluCounters::drained_by(inst).contains(AluCounters::VGPR_BY_VALU) || op.returns_message() {
            self.state.0.clear();
        } else if unit.is_some() {
            let codes = self.state.take_delays(&sources);
            self.add(index, &codes);
        }
        if let Some(unit) = unit {
            if unit != Unit::Salu {
                self.last_sgpr = results.iter().map(|regs| regs.first).find(|reg| !reg.is_vector()).or(self.last_sgpr);
            }
            let latency = self.target.delay_latency(op) as u8;
            let cycles_left = if unit == Unit::Salu { latency.min(MOST_SALU_CYCLES + 1) } else { latency };
            self.state.0.retain(|late| !results.iter().any(|regs| regs.contains(late.reg)));
            for reg in results.iter().flat_map(|regs| regs.iter()) {
                self.state.0.push(Late { reg, unit, cycles_left, valus: 0, transcendentals: 0 });
            }
        }
        self.state.advance(unit, hazard::wait_states(inst));
        // A symbol's address becomes several instructions, and a delay of the input would end this one.
        let is_one = !inst.args.contains(&Arg::Symbol) && !matches!(op, Op::s_delay_alu | Op::s_swappc_b64);
        self.skip = self.skip.map(|skip| skip + 1).filter(|&skip| is_one && skip <= LONGEST_SKIP);
    }

    /// There is room for two codes, so a third is dropped.
    fn add(&mut self, before: usize, codes: &[u8]) {
        match (codes, self.skip, self.plan.last_mut()) {
            ([], ..) => {}
            (&[code], Some(skip), Some(last)) => {
                last.operand |= (skip as i64) << SKIP_SHIFT | i64::from(code) << SECOND_SHIFT;
                self.skip = None;
            }
            (&[code], ..) => {
                self.plan.push(Delay { before, operand: code.into() });
                self.skip = Some(0);
            }
            (&[first, second, ..], ..) => {
                self.plan.push(Delay { before, operand: i64::from(first) | i64::from(second) << SECOND_SHIFT });
                self.skip = None;
            }
        }
    }
}

/// The registers that an instruction's encoding has fields for. LLVM delays for no others, such as the vcc of a short
/// comparison.
struct Operands {
    sources: SmallVec<[RegRange; 6]>,
    results: SmallVec<[RegRange; 2]>,
}

impl Operands {
    fn of(target: &Target, inst: &Instruction) -> Self {
        let mut operands = Self { sources: inst.read().collect(), results: inst.written().collect() };
        if inst.op == Op::v_writelane_b32 {
            // It does not wait for the lanes that it keeps.
            operands.sources.retain(|regs| !regs.first.is_vector());
        }
        operands.results.retain(|regs| *regs != target.exec() || !inst.op.format().is_valu());
        let has_mask = inst.op == Op::v_dual || inst.slots().any(|slot| slot.class == Class::Mask);
        let is_short = || inst.op == Op::v_dual || matches!(Encoding::of(target, inst), Encoding::E32 | Encoding::Dpp);
        if has_mask && inst.op.format().is_valu() && is_short() {
            operands.sources.retain(|regs| *regs != target.vcc());
            operands.results.retain(|regs| *regs != target.vcc());
        }
        operands
    }
}
