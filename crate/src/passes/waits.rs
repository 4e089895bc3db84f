//! Inserts `s_waitcnt` before anything touches a register that a memory operation has yet to fill.
//!
//! Each of the two counters retires its operations in order, so a result that has k later operations behind it is there
//! once the count is down to k. Scalar loads and flat accesses break that order and force a count of 0. What is
//! outstanding flows along the linear CFG; a join assumes the worst of its predecessors.
//!
//! Scalar loads go through a cache of their own, so a later vector store could overtake one. It waits for them too.

use crate::analysis::Cfg;
use crate::analysis::cycles::Cycles;
use crate::analysis::registers;
use crate::ir::{BlockId, Cause, Function, Inst, InstId, Operand};
use crate::sort;
use crate::target::wait::{Waitcnt, counts_as_lgkm, counts_as_vm};
use crate::target::{Flags, Format, Op, Reg, RegRange, RegSet, timing};

/// The count that each counter must be down to.
type Counts = [u8; 2];

/// The largest counts, which wait for nothing.
const NO_WAIT: Counts = [Waitcnt::NONE.vm, Waitcnt::NONE.lgkm];

/// A number that no register has. A scalar load of memory that may change counts as filling it.
const WRITABLE_MEMORY: Reg = Reg(125);

/// Whether it may write what a scalar load reads, or let another wave do so.
fn may_overtake_scalar_loads(inst: &Inst) -> bool {
    let is_global = || matches!(inst.op.format(), Format::Global | Format::Flat | Format::Buffer);
    inst.op == Op::s_barrier || (inst.op.has(Flags::STORES) && (inst.ordered || is_global()))
}

fn counters_of(op: Op) -> [bool; 2] {
    [counts_as_vm(op), counts_as_lgkm(op)]
}

pub fn run(function: &mut Function) {
    if function.kernel.is_none() {
        wait_on_entry(function);
    }
    let cfg = Cfg::linear(function);
    let mut loops = None;
    let mut board = Scoreboard::new();
    let mut entries = vec![Outstanding::default(); function.blocks.len()];
    let mut plans = vec![Vec::new(); function.blocks.len()];
    let mut stale = vec![true; cfg.order().len()];
    let mut next = 0;
    while let Some(rank) = (next..stale.len()).find(|&rank| stale[rank]) {
        let block = cfg.order()[rank];
        (stale[rank], next) = (false, rank + 1);
        board.enter(&entries[block.index()]);
        let mut plan = board.plan(function, block);
        if board.is_busy() && cfg.succs(block).iter().any(|&succ| is_header(&cfg, succ)) {
            let loops: &Vec<_> = loops.get_or_insert_with(|| touched_by_loop_ahead(function, &cfg));
            loops[block.index()]
                .iter()
                .for_each(|touched| board.wait_for(&mut plan, function[block].insts.len(), touched));
        }
        plans[block.index()] = plan.waits;
        let exit = board.outstanding();
        for &succ in cfg.succs(block) {
            if entries[succ.index()].merge(&exit, cfg.rank(succ) <= rank) {
                stale[cfg.rank(succ)] = true;
                next = next.min(cfg.rank(succ));
            }
        }
    }
    for &block in cfg.order() {
        insert(function, block, &plans[block.index()]);
    }
}

/// By the calling convention, the callee waits for all that its caller left outstanding.
fn wait_on_entry(function: &mut Function) {
    let entry = function.entry();
    let at = function[entry].insts.iter().take_while(|inst| inst.op == Op::entry).count();
    let wait = new_wait(function, [0, 0]).because(Cause::Frame, function.span);
    function[entry].insts.insert(at, wait);
}

fn new_wait(function: &mut Function, [vm, lgkm]: Counts) -> Inst {
    function.new_inst(Op::s_waitcnt, [], [Operand::imm(Waitcnt { vm, lgkm }.encode())])
}

fn is_header(cfg: &Cfg, block: BlockId) -> bool {
    cfg.preds(block).iter().any(|&pred| cfg.rank(pred) >= cfg.rank(block))
}

/// For each block that leads straight into a loop, the registers that the loop touches. Waiting for those once, before
/// the loop, spares a wait in every iteration.
fn touched_by_loop_ahead(function: &Function, cfg: &Cfg) -> Vec<Option<Box<RegSet>>> {
    let mut ahead = vec![None; function.blocks.len()];
    let cycles = Cycles::new(cfg);
    for cycle in cycles.ids() {
        let mut touched = RegSet::default();
        let own = cycles.blocks(cycle).iter().filter(|&&block| cycles.innermost(block) == Some(cycle));
        for inst in own.flat_map(|&block| &function[block].insts) {
            inst.operands.iter().filter_map(Operand::regs).for_each(|regs| touched.extend(regs.iter()));
        }
        for &pred in cfg.preds(cycles.header(cycle)).iter().filter(|&&pred| !cycles.contains(cycle, pred)) {
            ahead[pred.index()] = Some(Box::new(touched));
        }
    }
    ahead
}

/// A wait before the instruction at `index`, or in its place if that is an `s_waitcnt` itself.
#[derive(Clone, Copy)]
struct Wait {
    index: usize,
    counts: Counts,
    /// The memory operation that it waits for.
    awaited: Option<InstId>,
}

fn insert(function: &mut Function, block: BlockId, plan: &[Wait]) {
    if plan.is_empty() {
        return function[block].insts.retain(|inst| !is_adjustable(inst));
    }
    let old = std::mem::take(&mut function[block].insts);
    let mut insts = Vec::with_capacity(old.len() + plan.len());
    let mut plan = plan.iter().peekable();
    let end_span = function[block].span;
    for (index, inst) in old.into_iter().map(Some).chain([None]).enumerate() {
        if let Some(wait) = plan.next_if(|wait| wait.index == index) {
            let mut new = new_wait(function, wait.counts);
            new.span = inst.as_ref().map_or(end_span, |inst| inst.span);
            match inst.as_ref().filter(|inst| is_adjustable(inst)) {
                Some(fence) => (new.id, new.cause) = (fence.id, fence.cause),
                None => new.cause = wait.awaited.map_or(Cause::Frame, Cause::Wait),
            }
            insts.push(new);
        }
        insts.extend(inst.filter(|inst| !is_adjustable(inst)));
    }
    function[block].insts = insts;
}

/// A fence's wait, which needs to cover only what is outstanding.
fn is_adjustable(inst: &Inst) -> bool {
    inst.op == Op::s_waitcnt && inst.cause != Cause::Frame
}

/// What may be unfinished between two blocks.
#[derive(Clone, Default, PartialEq)]
struct Outstanding {
    operations: Counts,
    unordered: [bool; 2],
    /// Sorted: a register, its counter, how many operations came after the one that fills it, and that operation.
    results: Vec<(Reg, u8, u8, InstId)>,
}

impl Outstanding {
    /// Takes the worse of the two, and says whether that changed anything.
    fn merge(&mut self, other: &Outstanding, back_edge: bool) -> bool {
        if other.operations == [0, 0] {
            return false;
        }
        let before = self.clone();
        for (counter, most) in NO_WAIT.into_iter().enumerate() {
            if other.operations[counter] > self.operations[counter] {
                // A count that grows in a loop would otherwise take an iteration for each step.
                self.operations[counter] = if back_edge { most } else { other.operations[counter] };
            }
            self.unordered[counter] |= other.unordered[counter];
        }
        self.results.extend(&other.results);
        sort::by_key(&mut self.results, |&entry| entry);
        self.results.dedup_by_key(|result| (result.0, result.1));
        *self != before
    }
}

/// One counter. Operations are numbered from 1 up, across blocks, so that nothing needs clearing between them.
struct Queue {
    /// For each operation, the instruction and the modelled time at which it is done.
    issued: Vec<(InstId, u32)>,
    /// The operations up to this one are known to be done.
    done: usize,
    /// Some unfinished operation may overtake others.
    unordered: bool,
    /// For each register, the operation that fills it.
    filled_by: Vec<u32>,
    targets: RegSet,
}

impl Queue {
    fn last(&self) -> usize {
        self.issued.len() - 1
    }

    fn unfinished(&self) -> usize {
        self.last() - self.done
    }

    /// Records that the last operation fills the register.
    fn fill(&mut self, reg: Reg) {
        self.filled_by[usize::from(reg.0)] = self.last() as u32;
        self.targets.insert(reg);
    }

    fn latest_to_fill(&self, regs: RegRange) -> usize {
        self.filled_by[regs.first.0.into()..][..regs.size.into()].iter().copied().max().unwrap_or(0) as usize
    }
}

struct Scoreboard {
    queues: [Queue; 2],
    clock: u32,
}

impl Scoreboard {
    fn new() -> Self {
        let queue = || Queue {
            issued: vec![(InstId(0), 0)],
            done: 0,
            unordered: false,
            filled_by: vec![0; Reg::COUNT],
            targets: RegSet::default(),
        };
        Self { queues: [queue(), queue()], clock: 0 }
    }

    fn enter(&mut self, state: &Outstanding) {
        for (counter, queue) in self.queues.iter_mut().enumerate() {
            (queue.done, queue.unordered, queue.targets) = (queue.last(), state.unordered[counter], RegSet::default());
            // When they finish is unknown, so no wait is brought forward for them.
            queue.issued.extend((0..state.operations[counter]).map(|_| (InstId(0), u32::MAX)));
        }
        for &(reg, counter, later, inst) in &state.results {
            let queue = &mut self.queues[usize::from(counter)];
            let operation = queue.last() - usize::from(later);
            (queue.filled_by[usize::from(reg.0)], queue.issued[operation].0) = (operation as u32, inst);
            queue.targets.insert(reg);
        }
    }

    fn outstanding(&self) -> Outstanding {
        let mut state = Outstanding::default();
        for (counter, queue) in self.queues.iter().enumerate().filter(|(_, queue)| queue.unfinished() > 0) {
            let most = usize::from(NO_WAIT[counter]);
            (state.operations[counter], state.unordered[counter]) =
                (queue.unfinished().min(most) as u8, queue.unordered);
            for reg in queue.targets.iter() {
                let operation = queue.latest_to_fill(reg.range(1));
                if operation > queue.done {
                    let later = (queue.last() - operation).min(most - 1) as u8;
                    state.results.push((reg, counter as u8, later, queue.issued[operation].0));
                }
            }
        }
        state
    }

    /// Runs through a block and returns its waits.
    fn plan(&mut self, function: &Function, block: BlockId) -> Plan {
        let insts = &function[block].insts;
        let mut plan = Plan::default();
        for (index, inst) in insts.iter().enumerate() {
            if self.is_busy() {
                self.wait(&mut plan, index, self.needs(inst), inst.op != Op::s_waitcnt && inst.op != Op::ret);
            }
            self.issue(inst);
            if inst.op.format() != Format::Pseudo && inst.op != Op::s_waitcnt {
                plan.adjacent = false;
            }
        }
        if let Some(tested) = registers::read_by_exit(&function[block].exit) {
            self.wait(&mut plan, insts.len(), self.queues.each_ref().map(|queue| queue.latest_to_fill(tested)), true);
        }
        plan
    }

    fn is_busy(&self) -> bool {
        self.queues.iter().any(|queue| queue.unfinished() > 0)
    }

    fn wait_for(&mut self, plan: &mut Plan, index: usize, regs: &RegSet) {
        let needs = self.queues.each_ref().map(|queue| {
            let awaited = queue.targets.iter().filter(|&reg| regs.contains(reg));
            awaited.map(|reg| queue.latest_to_fill(reg.range(1))).max().unwrap_or(0)
        });
        self.wait(plan, index, needs, true);
    }

    /// For each counter, the last operation that must be done before the instruction.
    fn needs(&self, inst: &Inst) -> [usize; 2] {
        let mut needs = [0; 2];
        match inst.op {
            Op::debug_value | Op::keep => {}
            Op::ret => needs = self.queues.each_ref().map(Queue::last),
            Op::s_waitcnt => {
                let asked = Waitcnt::decode(inst.uses()[0].as_imm().unwrap_or(0));
                for (counter, count) in [asked.vm, asked.lgkm].into_iter().enumerate() {
                    if count < NO_WAIT[counter] {
                        needs[counter] = self.queues[counter].last().saturating_sub(count.into());
                    }
                }
            }
            _ => {
                let mut need = |regs, counters: std::ops::Range<usize>| {
                    counters.for_each(|counter| {
                        needs[counter] = needs[counter].max(self.queues[counter].latest_to_fill(regs))
                    });
                };
                registers::for_each_read(inst, |regs| need(regs, 0..2));
                if may_overtake_scalar_loads(inst) {
                    need(WRITABLE_MEMORY.range(1), 1..2);
                }
                // Vector memory returns in order, so one load may overwrite the target of another.
                let in_order = counters_of(inst.op) == [true, false] && !self.queues[0].unordered;
                registers::for_each_write(inst, |regs| need(regs, usize::from(in_order)..2));
            }
        }
        needs
    }

    /// Makes sure that the operations up to `needs` are done before the instruction at `index`. If it is `movable`, the
    /// previous wait does that where the timing model says that this is no slower than a wait of its own.
    fn wait(&mut self, plan: &mut Plan, index: usize, mut needs: [usize; 2], movable: bool) {
        let (mut ready, mut awaited, mut seen_by_previous) = (0, None, !plan.waits.is_empty());
        for (counter, queue) in self.queues.iter().enumerate() {
            if needs[counter] <= queue.done {
                needs[counter] = 0;
                continue;
            }
            let need = needs[counter];
            awaited = Some(queue.issued[need].0).filter(|_| movable);
            let least = queue.last().saturating_sub(usize::from(NO_WAIT[counter] - 1));
            needs[counter] = if queue.unordered { queue.last() } else { need.max(least) };
            ready = ready.max(queue.issued[needs[counter]].1);
            seen_by_previous &= needs[counter] <= plan.issued[counter];
        }
        if needs == [0, 0] {
            return;
        }
        let joins = seen_by_previous && (plan.adjacent || (movable && ready <= plan.time + 1));
        if !joins {
            plan.waits.push(Wait { index, counts: NO_WAIT, awaited });
            self.clock += 1;
            (plan.issued, plan.time, plan.adjacent) = (self.queues.each_ref().map(Queue::last), self.clock, true);
        }
        if ready != u32::MAX && ready > plan.time {
            self.clock += ready - plan.time;
            plan.time = ready;
        }
        let wait = plan.waits.last_mut().expect("a wait was planned");
        for (counter, queue) in self.queues.iter_mut().enumerate().filter(|(counter, _)| needs[*counter] != 0) {
            wait.counts[counter] = wait.counts[counter].min((plan.issued[counter] - needs[counter]) as u8);
            queue.done = needs[counter];
            queue.unordered &= queue.unfinished() > 0;
        }
    }

    fn issue(&mut self, inst: &Inst) {
        let format = inst.op.format();
        if inst.op == Op::call {
            // The callee waits for everything, on entry and before it returns.
            self.queues.iter_mut().for_each(|queue| (queue.done, queue.unordered) = (queue.last(), false));
        }
        if format == Format::Pseudo || inst.op == Op::s_waitcnt {
            return;
        }
        let counted = counters_of(inst.op);
        for (queue, _) in self.queues.iter_mut().zip(counted).filter(|(_, counted)| *counted) {
            queue.unordered |= matches!(format, Format::Smem | Format::Flat);
            queue.issued.push((inst.id, self.clock + timing::latency(inst.op) + 1));
            inst.defs().iter().filter_map(Operand::regs).flat_map(RegRange::iter).for_each(|reg| queue.fill(reg));
            if format == Format::Smem && inst.op.has(Flags::LOADS) && !inst.invariant {
                queue.fill(WRITABLE_MEMORY);
            }
        }
        self.clock += 1;
    }
}

/// The waits of a block so far, and the state of things at the last of them.
#[derive(Default)]
struct Plan {
    waits: Vec<Wait>,
    /// The last operation that each counter had been given.
    issued: [usize; 2],
    /// When the wave gets past it.
    time: u32,
    /// No instruction has followed it yet.
    adjacent: bool,
}
