//! The waits of one block.
//!
//! The accesses on each counter get ascending serial numbers, and each register remembers the last that fills it. An
//! instruction needs the highest number among its registers, and the count to wait for is how many have been issued
//! since. Numbers run on from block to block, so entering a block clears nothing: all old ones simply count as done.
//!
//! Unlike LLVM's, this scoreboard also keeps a modelled clock. Where an access will have finished by the time the wave
//! gets past the previous wait anyway, that wait takes on the new need, which saves an instruction and costs nothing.

use super::PerCounter;
use super::outstanding::{GROUPS, Outstanding, Pending, Resource};
use crate::analysis::registers;
use crate::ir::{Block, Inst, InstId, LdsSets};
use crate::target::wait::{Accesses, MAX_COUNTERS, Waitcnt};
use crate::target::{Flags, Format, Op, Reg, RegRange, RegSet, Target};

/// The place of an access among all on its counter.
type Serial = u32;
/// It comes before the first, so it is always done.
const NO_ACCESS: Serial = 0;
const NO_NEEDS: PerCounter<Serial> = [NO_ACCESS; MAX_COUNTERS];
/// The counter of vector loads, those into LDS among them.
const LOADS: usize = 0;

/// A wait before the instruction with this index, or in its place if that is a wait itself.
#[derive(Clone, Copy)]
pub struct Wait {
    pub before: usize,
    pub counts: Waitcnt,
    /// The access that it is there for.
    pub awaited: Option<InstId>,
}

#[derive(Clone, Copy)]
struct Access {
    inst: InstId,
    /// When the timing model has it finish. Unknown if it was issued in another block.
    finish: Option<u32>,
}

impl Access {
    const UNKNOWN: Access = Access { inst: InstId(0), finish: None };
}

/// The accesses on one counter.
struct Queue {
    /// To wait for this count is to wait for nothing.
    largest_count: u8,
    /// By serial number.
    accesses: Vec<Access>,
    /// The accesses up to this one are known to be done.
    done: Serial,
    /// Some unfinished access may overtake others.
    is_unordered: bool,
    /// By register: the last access that fills it.
    filled_by: Vec<Serial>,
    /// Any register that an unfinished access fills is among these.
    filled: RegSet,
    /// The last scalar load of memory that a store may change.
    reads_writable_memory: Serial,
    /// The last store that may go to scratch, on a counter of stores alone.
    writes_scratch: Serial,
    /// The last load into LDS, by [`Resource::Lds`] and by [`Resource::Group`].
    fills_lds: [Serial; LdsSets::COUNT as usize + 1],
    groups: [Serial; GROUPS as usize],
}

impl Queue {
    fn new(largest_count: u8) -> Self {
        Self {
            largest_count,
            accesses: vec![Access::UNKNOWN],
            done: NO_ACCESS,
            is_unordered: false,
            filled_by: vec![NO_ACCESS; Reg::COUNT],
            filled: RegSet::default(),
            reads_writable_memory: NO_ACCESS,
            writes_scratch: NO_ACCESS,
            fills_lds: Default::default(),
            groups: Default::default(),
        }
    }

    fn last(&self) -> Serial {
        self.accesses.len() as Serial - 1
    }

    fn access(&self, serial: Serial) -> Access {
        self.accesses[serial as usize]
    }

    fn unfinished(&self) -> u32 {
        self.last() - self.done
    }

    /// The highest count that still waits for anything.
    fn largest_useful_count(&self) -> u32 {
        u32::from(self.largest_count) - 1
    }

    fn claim(&mut self, resource: Resource, serial: Serial) {
        match resource {
            Resource::WritableMemory => self.reads_writable_memory = serial,
            Resource::Scratch => self.writes_scratch = serial,
            Resource::Lds(set) => self.fills_lds[usize::from(set)] = serial,
            Resource::Group(age) => self.groups[usize::from(age)] = serial,
            Resource::Register(reg) => {
                self.filled_by[usize::from(reg.0)] = serial;
                self.filled.insert(reg);
            }
        }
    }

    fn last_to_fill(&self, regs: RegRange) -> Serial {
        self.filled_by[regs.first.0.into()..][..regs.size.into()].iter().copied().max().unwrap_or(NO_ACCESS)
    }

    /// The last load into LDS that is not in one of these sets, and that the program does not wait for itself.
    fn last_to_fill_lds(&self, spared: LdsSets) -> Serial {
        let overlapping = (0..).zip(self.fills_lds).filter(|&(set, _)| !spared.has(set));
        overlapping.map(|(_, serial)| serial).max().unwrap_or(NO_ACCESS)
    }

    /// The access that a wait must really cover to be sure of `needed`.
    fn reachable(&self, needed: Serial) -> Serial {
        if self.is_unordered {
            self.last()
        } else {
            needed.max(self.last().saturating_sub(self.largest_useful_count()))
        }
    }

    fn retire(&mut self, serial: Serial) {
        self.done = serial;
        if self.unfinished() == 0 {
            self.is_unordered = false;
        }
    }
}

/// The state of things at the last wait that was planned in the block.
#[derive(Default)]
struct LastWait {
    /// The last access that each counter had been given.
    issued: PerCounter<Serial>,
    /// When the wave gets past it.
    time: u32,
    /// No instruction has followed it yet.
    is_adjacent: bool,
}

/// Who needs a wait.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reason {
    /// An instruction that touches a resource. The wait may come earlier, and is owed to the access.
    Dependence,
    /// A fence or a return, which waits for its own sake and at its own place.
    Ordering,
}

pub struct Scoreboard {
    target: &'static Target,
    /// One for each counter that the GPU has.
    queues: Vec<Queue>,
    /// In issue slots.
    clock: u32,
    matrix_pipe_free: u32,
    waits: Vec<Wait>,
    last_wait: LastWait,
}

impl Scoreboard {
    pub fn new(target: &'static Target) -> Self {
        let queues = target.counters.all.iter().map(|counter| Queue::new(counter.max)).collect();
        Self { target, queues, clock: 0, matrix_pipe_free: 0, waits: Vec::new(), last_wait: LastWait::default() }
    }

    pub fn largest_counts(&self) -> PerCounter<u8> {
        self.per_counter(|queue| queue.largest_count)
    }

    fn per_counter<T: Default>(&self, of: impl Fn(&Queue) -> T) -> PerCounter<T> {
        std::array::from_fn(|counter| self.queues.get(counter).map(&of).unwrap_or_default())
    }

    pub fn is_busy(&self) -> bool {
        self.queues.iter().any(|queue| queue.unfinished() > 0)
    }

    /// Starts a block, as if the outstanding accesses had just been issued.
    pub fn enter(&mut self, state: &Outstanding) {
        debug_assert!(self.waits.is_empty());
        self.last_wait = LastWait::default();
        self.matrix_pipe_free = 0;
        for (counter, queue) in self.queues.iter_mut().enumerate() {
            queue.done = queue.last();
            queue.is_unordered = state.is_unordered[counter];
            queue.filled = RegSet::default();
            queue.accesses.extend(std::iter::repeat_n(Access::UNKNOWN, state.counts[counter].into()));
        }
        for pending in &state.pending {
            let queue = &mut self.queues[usize::from(pending.counter)];
            let serial = queue.last() - Serial::from(pending.followers);
            debug_assert!(serial > queue.done, "a pending access is among the outstanding ones");
            queue.accesses[serial as usize].inst = pending.access;
            queue.claim(pending.resource, serial);
        }
    }

    pub fn run(&mut self, block: &Block) {
        for (index, inst) in block.insts.iter().enumerate() {
            if self.is_busy() {
                let (needs, reason) = self.needs(inst);
                self.wait(index, needs, reason);
            }
            self.issue(inst);
        }
        if let Some(tested) = registers::read_by_exit(self.target, &block.exit) {
            let needs = self.per_counter(|queue| queue.last_to_fill(tested));
            self.wait(block.insts.len(), needs, Reason::Dependence);
        }
    }

    /// After [`Self::run`]: makes sure that these registers are filled before the block is left.
    pub fn wait_at_end(&mut self, block: &Block, regs: &RegSet) {
        let needs = self.per_counter(|queue| {
            let awaited = queue.filled.iter().filter(|&reg| regs.contains(reg));
            awaited.map(|reg| queue.last_to_fill(reg.range(1))).max().unwrap_or(NO_ACCESS)
        });
        self.wait(block.insts.len(), needs, Reason::Dependence);
    }

    /// Whether stores with a counter of their own are outstanding, and none of them goes to scratch.
    pub fn awaits_only_global_stores(&self) -> bool {
        let counter = self.target.counters.of(Accesses::VECTOR_STORES);
        let queue = &self.queues[counter];
        self.target.counters.all[counter].crosses_calls()
            && queue.unfinished() > 0
            && queue.writes_scratch <= queue.done
    }

    pub fn take_waits(&mut self) -> Vec<Wait> {
        std::mem::take(&mut self.waits)
    }

    pub fn outstanding(&self) -> Outstanding {
        let mut state = Outstanding::default();
        for (counter, queue) in self.queues.iter().enumerate().filter(|(_, queue)| queue.unfinished() > 0) {
            state.counts[counter] = queue.unfinished().min(queue.largest_count.into()) as u8;
            state.is_unordered[counter] = queue.is_unordered;
            let mut note = |resource, serial: Serial| {
                if serial > queue.done {
                    let followers = (queue.last() - serial).min(queue.largest_useful_count()) as u8;
                    state.pending.push(Pending {
                        resource,
                        counter: counter as u8,
                        followers,
                        access: queue.access(serial).inst,
                    });
                }
            };
            note(Resource::WritableMemory, queue.reads_writable_memory);
            note(Resource::Scratch, queue.writes_scratch);
            (0..).zip(queue.fills_lds).for_each(|(set, serial)| note(Resource::Lds(set), serial));
            (0..).zip(queue.groups).for_each(|(age, serial)| note(Resource::Group(age), serial));
            for reg in queue.filled.iter() {
                note(Resource::Register(reg), queue.last_to_fill(reg.range(1)));
            }
        }
        state
    }

    /// For each counter, the last access that must be done before the instruction.
    fn needs(&self, inst: &Inst) -> (PerCounter<Serial>, Reason) {
        let mut needs = NO_NEEDS;
        match inst.op {
            Op::debug_value | Op::keep => return (NO_NEEDS, Reason::Dependence),
            // By the calling convention, the caller finds no load outstanding.
            Op::ret => {
                for ((need, queue), counter) in needs.iter_mut().zip(&self.queues).zip(self.target.counters.all) {
                    if !counter.crosses_calls() {
                        *need = queue.last();
                    }
                }
            }
            op if op.invalidates_after_loads() => needs[LOADS] = self.queues[LOADS].last(),
            Op::wait_lds_loads => needs[LOADS] = self.queues[LOADS].last_to_fill_lds(LdsSets::default()),
            Op::wait_async_mark => {
                let spared = inst.uses()[0].as_imm().unwrap_or(0).clamp(0, i64::from(GROUPS) - 2);
                needs[LOADS] = self.queues[LOADS].groups[spared as usize + 1];
            }
            op if op.is_wait() => {
                let operand = inst.uses().first().and_then(|operand| operand.as_imm()).unwrap_or(0);
                for (counter, count) in self.target.counters.decode(op, operand).counts() {
                    needs[counter] = self.queues[counter].last().saturating_sub(count.into());
                }
            }
            _ => return (self.dependences(inst), Reason::Dependence),
        }
        (needs, Reason::Ordering)
    }

    fn dependences(&self, inst: &Inst) -> PerCounter<Serial> {
        let (counters, mut needs) = (&self.target.counters, NO_NEEDS);
        if may_overtake_scalar_loads(inst) {
            let scalar = counters.of(Accesses::SCALAR);
            needs[scalar] = self.queues[scalar].reads_writable_memory;
        }
        if matches!(inst.op.format(), Format::Ds | Format::Flat) && inst.op.has(Flags::LOADS | Flags::STORES) {
            needs[LOADS] = self.queues[LOADS].last_to_fill_lds(inst.lds_sets);
        }
        let mut need = |first_counter: usize, regs| {
            for (need, queue) in needs.iter_mut().zip(&self.queues).skip(first_counter) {
                *need = queue.last_to_fill(regs).max(*need);
            }
        };
        registers::for_each_read(self.target, inst, |regs| need(LOADS, regs));
        // Where vector memory returns in order, one load may overwrite the result of another.
        let follows_in_order =
            inst.op.format().is_vmem() && counters.overwrites_in_order(inst.op) && !self.queues[LOADS].is_unordered;
        registers::for_each_write(self.target, inst, |regs| need(LOADS + usize::from(follows_in_order), regs));
        needs
    }

    /// Makes sure that the accesses up to `needs` are done before the instruction at `index`.
    fn wait(&mut self, index: usize, needs: PerCounter<Serial>, reason: Reason) {
        let mut covered: PerCounter<Option<Serial>> = [None; MAX_COUNTERS];
        let (mut awaited, mut finish) = (None, Some(0));
        let mut previous_can_cover = !self.waits.is_empty();
        for (counter, queue) in self.queues.iter().enumerate() {
            if needs[counter] > queue.done {
                let serial = queue.reachable(needs[counter]);
                covered[counter] = Some(serial);
                awaited = Some(queue.access(needs[counter]).inst);
                finish = finish.zip(queue.access(serial).finish).map(|(others, own)| own.max(others));
                previous_can_cover &= serial <= self.last_wait.issued[counter];
            }
        }
        if awaited.is_none() {
            return;
        }

        // A wait of its own would take one slot, so the previous one may stall for that much longer.
        let is_free = reason == Reason::Dependence && finish.is_some_and(|finish| finish <= self.last_wait.time + 1);
        if !(previous_can_cover && (self.last_wait.is_adjacent || is_free)) {
            let awaited = awaited.filter(|_| reason == Reason::Dependence);
            self.waits.push(Wait { before: index, counts: Waitcnt::NONE, awaited });
            self.clock += 1;
            let issued = self.per_counter(Queue::last);
            self.last_wait = LastWait { issued, time: self.clock, is_adjacent: true };
        }
        if let Some(finish) = finish.filter(|&finish| finish > self.last_wait.time) {
            self.clock += finish - self.last_wait.time;
            self.last_wait.time = finish;
        }
        let wait = self.waits.last_mut().expect("a wait was planned");
        for (counter, queue) in self.queues.iter_mut().enumerate() {
            if let Some(serial) = covered[counter] {
                let count = self.last_wait.issued[counter] - serial;
                debug_assert!(count <= queue.largest_useful_count());
                wait.counts.0[counter] = wait.counts.0[counter].min(count as u8);
                queue.retire(serial);
            }
        }
    }

    fn issue(&mut self, inst: &Inst) {
        if inst.op == Op::call {
            // The callee waits on entry and before it returns, but not for stores that have a counter of their own.
            for (queue, counter) in self.queues.iter_mut().zip(self.target.counters.all) {
                if counter.crosses_calls() {
                    queue.accesses.extend(std::iter::repeat_n(Access::UNKNOWN, counter.max.into()));
                    queue.claim(Resource::Scratch, queue.last());
                } else {
                    queue.retire(queue.last());
                }
            }
        }
        if inst.op == Op::async_mark {
            self.queues[LOADS].groups.copy_within(..usize::from(GROUPS) - 1, 1);
        }
        let format = inst.op.format();
        if format == Format::Pseudo || inst.op.is_wait() {
            return;
        }
        if format == Format::Mfma {
            self.clock = self.clock.max(self.matrix_pipe_free);
            self.matrix_pipe_free = self.clock + self.target.issue_slots(inst.op);
            // A wait just before it may last as long as the pipe is busy anyway.
            if self.last_wait.is_adjacent {
                self.last_wait.time = self.clock;
            }
        }
        for counter in self.target.counters.counting(inst.op) {
            let queue = &mut self.queues[counter];
            queue.is_unordered |= !self.target.counters.completes_in_order(inst.op);
            let finish = self.clock + self.target.latency(inst.op) + 1;
            queue.accesses.push(Access { inst: inst.id, finish: Some(finish) });
            registers::for_each_write(self.target, inst, |regs| {
                for reg in regs.iter() {
                    queue.claim(Resource::Register(reg), queue.last());
                }
            });
            if inst.op.has(Flags::TO_LDS) {
                queue.claim(Resource::Group(0), queue.last());
                if inst.lds_sets != LdsSets::ASYNC {
                    let set = (0..LdsSets::COUNT).find(|&set| inst.lds_sets.has(set));
                    queue.claim(Resource::Lds(set.unwrap_or(LdsSets::COUNT)), queue.last());
                }
            }
            if matches!(format, Format::Scratch | Format::Flat) && self.target.counters.all[counter].crosses_calls() {
                queue.claim(Resource::Scratch, queue.last());
            }
            if format == Format::Smem && inst.op.has(Flags::LOADS) && !inst.invariant {
                queue.claim(Resource::WritableMemory, queue.last());
            }
        }
        self.clock += 1;
        self.last_wait.is_adjacent = false;
    }
}

/// Whether it may write what a scalar load reads, or let another wave do so.
fn may_overtake_scalar_loads(inst: &Inst) -> bool {
    let is_global = || matches!(inst.op.format(), Format::Global | Format::Flat | Format::Buffer);
    matches!(inst.op, Op::s_barrier | Op::s_barrier_signal | Op::s_barrier_signal_isfirst)
        || (inst.op.has(Flags::STORES) && (inst.ordered || is_global()))
}
