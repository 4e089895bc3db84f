//! Follows a wave's instructions to keep its time, and to catch missing waits and missing wait states.

use smallvec::SmallVec;

use super::load::Program;
use super::{Fallible, Fault};
use crate::target::hazard::{self, Clause, MAX_REACH, Rigor, Rule};
use crate::target::wait::{Counters, Waitcnt};
use crate::target::{Flags, Format, Instruction, Reg, RegRange, Target};

/// Memory accesses, by how a wait can tell that one is complete.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Queue {
    /// In order, on vmcnt.
    Vector,
    /// In order, on lgkmcnt.
    Lds,
    /// In any order, so only by lgkmcnt(0).
    Scalar,
    /// Only by both counters reaching 0.
    Flat,
}

const QUEUES: [(Queue, &str); 4] = [
    (Queue::Vector, "vmcnt"),
    (Queue::Lds, "lgkmcnt"),
    (Queue::Scalar, "lgkmcnt(0)"),
    (Queue::Flat, "vmcnt(0) lgkmcnt(0)"),
];

/// What the watch needs to know of an instruction, worked out once.
pub struct Footprint {
    read: SmallVec<[Reg; 8]>,
    written: SmallVec<[Reg; 8]>,
    queue: Option<Queue>,
    /// The most that vmcnt and lgkmcnt count.
    capacity: Waitcnt,
    latency: u8,
    is_matrix: bool,
    /// The last run of instructions that was found to lead here without a hazard.
    safe_path: Option<u64>,
}

impl Footprint {
    pub fn of(inst: &Instruction, target: &Target) -> Self {
        let op = inst.op;
        let queue = match op.format() {
            Format::Smem => Some(Queue::Scalar),
            Format::Ds => Some(Queue::Lds),
            Format::Flat => Some(Queue::Flat),
            _ => target.counters.vm.counts(op).then_some(Queue::Vector),
        };
        let vcc = op.has(Flags::READS_VCC).then_some(target.vcc());
        Self {
            read: inst.read().chain(vcc).flat_map(RegRange::iter).collect(),
            written: inst.written().flat_map(RegRange::iter).collect(),
            queue,
            capacity: target.counters.none(),
            latency: inst.matrix().map_or(target.latency(op) as u8, |matrix| target.passes(matrix)),
            is_matrix: op.format() == Format::Mfma,
            safe_path: None,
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
    /// When each register's value is there, unless it is marked with [`AWAITS_LOAD`].
    ready: [u64; Reg::COUNT],
    queues: [Progress; 4],
    /// How many flat accesses had been issued when vmcnt, and when lgkmcnt, was last waited down to 0.
    flat_drained: [u64; 2],
    /// The latest statements, by the number of their step.
    recent: [u32; 32],
    steps: usize,
    /// A rolling hash of the last [`WINDOW`] statements.
    path: u64,
}

impl Watch {
    pub fn new() -> Self {
        Self {
            cycle: 0,
            matrix_pipe_free: 0,
            ready: [0; Reg::COUNT],
            queues: [Progress { issued: 0, complete: 0, finish: [0; REMEMBERED] }; 4],
            flat_drained: [0; 2],
            recent: [0; 32],
            steps: 0,
            path: 0,
        }
    }

    /// Checks that the statement may issue, and spends its time.
    #[inline]
    pub fn issue(&mut self, program: &Program, pc: usize, footprint: &mut Footprint) -> Fallible {
        if footprint.safe_path != Some(self.path) {
            self.check_hazards(program, pc)?;
            footprint.safe_path = Some(self.path);
        }
        self.remember(pc);
        if let Some(queue) = footprint.queue {
            self.make_room(queue, footprint.capacity);
        }
        let mut start = self.cycle;
        for &reg in &footprint.read {
            if self.ready[usize::from(reg.0)] >= AWAITS_LOAD {
                self.settle(reg, "read", None)?;
            }
            start = start.max(self.ready[usize::from(reg.0)]);
        }
        if footprint.is_matrix {
            start = start.max(self.matrix_pipe_free);
            self.matrix_pipe_free = start + u64::from(footprint.latency);
        }
        let mut ready = start + u64::from(footprint.latency);
        if let Some(queue) = footprint.queue {
            let progress = &mut self.queues[queue as usize];
            progress.issued += 1;
            progress.finish[progress.issued as usize % REMEMBERED] = ready;
            ready = AWAITS_LOAD | (queue as u64) << QUEUE_SHIFT | progress.issued;
        }
        for &reg in &footprint.written {
            if self.ready[usize::from(reg.0)] >= AWAITS_LOAD {
                self.settle(reg, "overwritten", footprint.queue)?;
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
    /// in order are complete, with no `s_waitcnt`. Tuned libraries count on that.
    fn make_room(&mut self, queue: Queue, capacity: Waitcnt) {
        if matches!(queue, Queue::Vector | Queue::Flat) {
            self.queues[Queue::Vector as usize].drain(capacity.vm - 1);
        }
        if queue != Queue::Vector {
            self.queues[Queue::Lds as usize].drain(capacity.lgkm - 1);
        }
    }

    /// Fails unless the register's load is known to be complete, or to come back before one in `next_queue`.
    fn settle(&mut self, reg: Reg, verb: &str, next_queue: Option<Queue>) -> Fallible {
        let mark = std::mem::take(&mut self.ready[usize::from(reg.0)]);
        let (queue, counter) = QUEUES[(mark >> QUEUE_SHIFT & 3) as usize];
        let stays_in_order = next_queue == Some(queue) && matches!(queue, Queue::Vector | Queue::Lds);
        if mark % (1 << QUEUE_SHIFT) <= self.queues[queue as usize].complete || stays_in_order {
            return Ok(());
        }
        let message = format!("{reg} is {verb} before the load into it was waited for with {counter}");
        Err(Fault::new(message, "put an s_waitcnt before this instruction"))
    }

    pub fn vector_accesses(&self) -> &Progress {
        &self.queues[Queue::Vector as usize]
    }

    /// Follows the issue of an `s_waitcnt` with this operand.
    pub fn wait(&mut self, counters: &Counters, operand: i64) {
        let (wait, capacity) = (counters.decode(operand), counters.none());
        let mut finish = 0;
        let counters = [(Queue::Vector, wait.vm, capacity.vm), (Queue::Lds, wait.lgkm, capacity.lgkm)];
        for (index, (queue, count, most)) in counters.into_iter().enumerate() {
            if count < most {
                finish = finish.max(self.queues[queue as usize].drain(count));
            }
            if count == 0 {
                self.flat_drained[index] = self.queues[Queue::Flat as usize].issued;
            }
        }
        if wait.lgkm == 0 {
            finish = finish.max(self.queues[Queue::Scalar as usize].drain(0));
        }
        let flat = &mut self.queues[Queue::Flat as usize];
        flat.complete = self.flat_drained[0].min(self.flat_drained[1]);
        if wait.vm == 0 {
            finish = finish.max(flat.finish[flat.issued as usize % REMEMBERED]);
        }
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
        for first in self.history(program) {
            if between < hazard::reach(first.op)
                && let Some(hazard) = program.target.hazard(first, second, Rigor::Demand)
                && between < hazard.wait_states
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

fn missing_wait_states(first: &str, rule: Rule, missing: u8) -> Box<Fault> {
    let count = if missing == 1 { "1 wait state is".into() } else { format!("{missing} wait states are") };
    let message = format!("{count} missing after {first}: {rule}");
    Fault::new(message, "put an s_nop before this instruction; `s_nop N` gives N + 1 wait states")
}
