//! Follows a wave's instructions to keep its time, and to catch missing waits and missing wait states.

use smallvec::SmallVec;

use super::load::Program;
use super::pipeline::{Demand, Pipeline};
use super::{Fallible, Fault};
use crate::target::hazard::{self, Clause, Conduct, MAX_REACH, Rigor, Rule, Tracker, Violation};
use crate::target::wait::{Accesses, Counters, MAX_COUNTERS, Waitcnt};
use crate::target::{Features, Flags, Format, Instruction, Op, Reg, RegRange, Target, syntax};

/// Memory accesses, by how a wait can tell that one is complete. Those that complete in order have the place of their
/// counter.
type Queue = usize;
const VECTOR_LOADS: Queue = 0;
/// In any order, so only by a count of 0.
const SCALAR: Queue = MAX_COUNTERS;
/// Where flat accesses keep no order: only by both of their counters reaching 0.
const FLAT: Queue = MAX_COUNTERS + 1;

/// What the watch needs to know of an instruction, worked out once.
pub struct Footprint {
    read: SmallVec<[Reg; 8]>,
    written: SmallVec<[Reg; 8]>,
    queue: Option<Queue>,
    /// That of LDS, for a flat access that keeps its order in two.
    second_queue: Option<Queue>,
    /// The counts that leave room for it.
    room: Waitcnt,
    overwrites_in_order: bool,
    latency: u32,
    is_matrix: bool,
    /// Only where arithmetic takes several slots.
    demand: Option<Demand>,
    /// The last run of instructions that was found to lead here without a hazard.
    safe_path: Option<u64>,
    /// Where the GPU has errata in place of wait states.
    conduct: Option<Conduct>,
}

impl Footprint {
    pub fn of(inst: &Instruction, target: &Target) -> Self {
        let (op, counters) = (inst.op, &target.counters);
        let queue = match Accesses::of(op) {
            Accesses::SCALAR => (op.format() == Format::Smem || !inst.defs().is_empty()).then_some(SCALAR),
            _ if !counters.completes_in_order(op) => Some(FLAT),
            _ => counters.counting(op).next(),
        };
        let mut room = Waitcnt::NONE;
        for counter in counters.counting(op) {
            room.0[counter] = counters.all[counter].max - 1;
        }
        let vcc = op.has(Flags::READS_VCC).then_some(target.vcc());
        // A load that keeps a part of its result merges that when the data comes.
        let keeps_half = op.format().is_memory() && !op.is_atomic() && op.info().uses.iter().any(|slot| slot.tied);
        Self {
            read: inst
                .read()
                .take(if keeps_half { inst.read().count() - 1 } else { usize::MAX })
                .chain(vcc)
                .flat_map(RegRange::iter)
                .collect(),
            written: inst.written().flat_map(RegRange::iter).collect(),
            queue,
            second_queue: counters.counting(op).nth(1).filter(|_| counters.completes_in_order(op)),
            room,
            overwrites_in_order: counters.overwrites_in_order(op),
            latency: inst.matrix().map_or(target.latency(op), |matrix| target.passes(matrix).into()),
            demand: target.timing.pipeline.map(|_| Demand::of(inst)),
            is_matrix: op.format() == Format::Mfma,
            safe_path: None,
            conduct: target.supports(Features::INTERLOCKS).then(|| Conduct::of(target, inst, Rigor::Demand)),
        }
    }
}

/// Marks a register that a load is to fill; the queue and the load's number in it fill the bits below.
const AWAITS_LOAD: u64 = 1 << 63;
const QUEUE_SHIFT: u32 = 60;
/// More than any counter can count.
const REMEMBERED: usize = 64;
const WINDOW: usize = MAX_REACH as usize;
const PATH_FACTOR: u64 = 0x9e37_79b9_7f4a_7c15;

#[derive(Clone, Copy)]
pub struct Progress {
    pub issued: u64,
    pub complete: u64,
    /// When the latest accesses complete, by their number.
    finish: [u64; REMEMBERED],
}

impl Progress {
    /// Returns the number of the new access.
    fn issue(&mut self, finish: u64) -> u64 {
        self.issued += 1;
        self.finish[self.issued as usize % REMEMBERED] = finish;
        self.issued
    }

    /// Completes all but the latest accesses, and returns the time by which that is so.
    fn drain(&mut self, keep: u8) -> u64 {
        let last = self.issued.saturating_sub(keep.into());
        self.complete = self.complete.max(last);
        if last == 0 { 0 } else { self.finish[last as usize % REMEMBERED] }
    }
}

pub struct Watch {
    /// When the next instruction can issue.
    pub cycle: u64,
    matrix_pipe_free: u64,
    pipeline: Pipeline,
    /// When each register's value is there, unless it is marked with [`AWAITS_LOAD`].
    ready: [u64; Reg::COUNT],
    queues: [Progress; FLAT + 1],
    /// How many of [`FLAT`] had been issued when each counter was last waited down to 0.
    flat_drained: [u64; MAX_COUNTERS],
    /// By the number of a vector load: its number among the accesses of LDS if it is flat, or else 0.
    second_numbers: [u64; REMEMBERED],
    /// The latest statements, by the number of their step.
    recent: [u32; 32],
    steps: usize,
    /// A rolling hash of the last [`WINDOW`] statements.
    path: u64,
    errata: Tracker,
}

impl Watch {
    pub fn new() -> Self {
        Self {
            cycle: 0,
            matrix_pipe_free: 0,
            pipeline: Pipeline::default(),
            ready: [0; Reg::COUNT],
            queues: [Progress { issued: 0, complete: 0, finish: [0; REMEMBERED] }; FLAT + 1],
            flat_drained: [0; MAX_COUNTERS],
            second_numbers: [0; REMEMBERED],
            recent: [0; 32],
            steps: 0,
            path: 0,
            errata: Tracker::default(),
        }
    }

    /// Checks that the statement may issue, and spends its time.
    #[inline]
    pub fn issue(&mut self, program: &Program, pc: usize, footprint: &mut Footprint) -> Fallible {
        if let Some(conduct) = &footprint.conduct {
            if let Some(violation) = self.errata.check(conduct) {
                return Err(missing_cure(program, violation));
            }
            self.errata.advance(pc as u32, conduct);
        } else if footprint.safe_path != Some(self.path) {
            self.check_hazards(program, pc)?;
            footprint.safe_path = Some(self.path);
        }
        self.remember(pc);
        if footprint.queue.is_some() {
            self.make_room(footprint.room);
        }
        let mut start = self.cycle;
        for &reg in &footprint.read {
            if self.ready[usize::from(reg.0)] >= AWAITS_LOAD {
                self.settle(program.target, reg, "read", None)?;
            }
            start = start.max(self.ready[usize::from(reg.0)]);
        }
        if let Some(demand) = footprint.demand {
            start = self.pipeline.issue(demand, start, footprint.latency.into());
        } else if footprint.is_matrix {
            start = start.max(self.matrix_pipe_free);
            self.matrix_pipe_free = start + u64::from(footprint.latency);
        }
        let mut ready = start + u64::from(footprint.latency);
        if let Some(queue) = footprint.queue {
            let number = self.queues[queue].issue(ready);
            let second_number = footprint.second_queue.map_or(0, |second| self.queues[second].issue(ready));
            if queue == VECTOR_LOADS {
                self.second_numbers[number as usize % REMEMBERED] = second_number;
            }
            ready = AWAITS_LOAD | (queue as u64) << QUEUE_SHIFT | number;
        }
        for &reg in &footprint.written {
            if self.ready[usize::from(reg.0)] >= AWAITS_LOAD {
                let follows = footprint.queue.filter(|_| footprint.overwrites_in_order);
                self.settle(program.target, reg, "overwritten", follows)?;
            }
            self.ready[usize::from(reg.0)] = ready;
        }
        self.cycle = start + 1;
        Ok(())
    }

    /// A skipped instruction is a wait state and no more, so the scalar one at `stand_in` is remembered in its place.
    pub fn pass_over(&mut self, stand_in: usize) {
        self.remember(stand_in);
        self.cycle += 1;
    }

    /// An access does not issue while its counter is full. So by then all but the latest of the accesses that complete
    /// in order are complete, with no wait. Tuned libraries count on that.
    fn make_room(&mut self, room: Waitcnt) {
        for (counter, count) in room.counts() {
            self.queues[counter].drain(count);
        }
    }

    /// Fails unless the register's load is known to be complete, or to come back before one in `next_queue`.
    fn settle(&mut self, target: &Target, reg: Reg, verb: &str, next_queue: Option<Queue>) -> Fallible {
        let mark = std::mem::take(&mut self.ready[usize::from(reg.0)]);
        let (queue, number) = ((mark >> QUEUE_SHIFT & 7) as Queue, mark % (1 << QUEUE_SHIFT));
        let (counters, progress) = (&target.counters, &self.queues[queue]);
        let lds = counters.of(Accesses::LDS);
        let name = |counter: usize| counters.all[counter].name;
        let awaited = if number > progress.complete && next_queue != Some(queue) {
            match queue {
                SCALAR => format!("{}(0)", name(counters.of(Accesses::SCALAR))),
                FLAT => format!("{}(0) {}(0)", name(VECTOR_LOADS), name(lds)),
                counter => name(counter).into(),
            }
        } else if queue == VECTOR_LOADS
            && progress.issued - number < REMEMBERED as u64
            && self.second_numbers[number as usize % REMEMBERED] > self.queues[lds].complete
        {
            name(lds).into()
        } else {
            return Ok(());
        };
        let message = format!("{reg} is {verb} before the load into it was waited for with {awaited}");
        Err(Fault::new(message, "put a wait for that counter before this instruction"))
    }

    pub fn vector_accesses(&self) -> &Progress {
        &self.queues[VECTOR_LOADS]
    }

    /// Follows the issue of a wait with this operand.
    pub fn wait(&mut self, counters: &Counters, op: Op, operand: i64) {
        let mut finish = 0;
        for (counter, count) in counters.decode(op, operand).counts() {
            finish = finish.max(self.queues[counter].drain(count));
            if count > 0 {
                continue;
            }
            let flat = &self.queues[FLAT];
            self.flat_drained[counter] = flat.issued;
            if counter == VECTOR_LOADS {
                finish = finish.max(flat.finish[flat.issued as usize % REMEMBERED]);
            }
            if counters.all[counter].counts.contains(Accesses::SCALAR) {
                finish = finish.max(self.queues[SCALAR].drain(0));
            }
        }
        self.queues[FLAT].complete = self.flat_drained[VECTOR_LOADS].min(self.flat_drained[counters.of(Accesses::LDS)]);
        self.cycle = self.cycle.max(finish + 1);
    }

    fn remember(&mut self, pc: usize) {
        let leaving = u64::from(self.recent[self.steps.wrapping_sub(WINDOW) % 32]);
        let weight = const { PATH_FACTOR.wrapping_pow(WINDOW as u32) };
        self.path =
            self.path.wrapping_mul(PATH_FACTOR).wrapping_add(pc as u64 + 1).wrapping_sub(leaving.wrapping_mul(weight));
        self.recent[self.steps % 32] = pc as u32 + 1;
        self.steps = self.steps.wrapping_add(1);
    }

    /// The instructions before the one at hand, nearest first.
    fn history<'a>(&self, program: &'a Program) -> impl Iterator<Item = &'a Instruction> {
        let entries = (1..=WINDOW).map_while(|back| self.recent[self.steps.wrapping_sub(back) % 32].checked_sub(1));
        entries.map(|index| &program.code[index as usize].inst)
    }

    fn check_hazards(&self, program: &Program, pc: usize) -> Fallible {
        let (second, mut between) = (&program.code[pc].inst, 0);
        for (nearer, first) in self.history(program).enumerate() {
            if between < hazard::reach(first.op)
                && let Some(hazard) = program.target.hazard(first, second, Rigor::Demand)
                && between < hazard.wait_states
                && !self.history(program).take(nearer).any(|middle| hazard.is_hidden_by(first, middle, second))
            {
                return Err(missing_wait_states(
                    program.target.mnemonic(first.op),
                    hazard.rule,
                    hazard.wait_states - between,
                ));
            }
            between += hazard::wait_states(first);
            if between >= program.longest_reach {
                break;
            }
        }
        if program.xnack
            && let Some(previous) = self.history(program).next()
            && Clause::is_spoiled_by(self.history(program), second)
        {
            return Err(missing_wait_states(program.target.mnemonic(previous.op), Rule::ReplayedClause, 1));
        }
        Ok(())
    }
}

fn missing_cure(program: &Program, Violation { first, rule, cure }: Violation) -> Box<Fault> {
    let (first, cure) = (program.target.mnemonic(program.code[first as usize].inst.op), cure.instruction());
    let message = format!("`{}` is missing after {first}: {rule}", syntax::spell(program.target, &cure));
    Fault::new(message, "put it directly before this instruction")
}

fn missing_wait_states(first: &str, rule: Rule, missing: u8) -> Box<Fault> {
    let count = if missing == 1 { "1 wait state is".into() } else { format!("{missing} wait states are") };
    let message = format!("{count} missing after {first}: {rule}");
    Fault::new(message, "put an s_nop before this instruction; `s_nop N` gives N + 1 wait states")
}
