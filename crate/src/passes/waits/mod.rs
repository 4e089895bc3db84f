//! Inserts waits before anything touches a register that a memory access has yet to fill.
//!
//! Each counter retires its accesses in order, so a result that has k later accesses behind it is there once the count
//! is down to k. Scalar loads, and on some GPUs flat accesses, break that order, and force a count of 0. Scalar loads also go through a
//! cache of their own, so a later vector store could overtake one; it waits for them too.
//! A load into LDS is on the counter of vector memory, and an access of LDS waits for those that it may overlap.
//!
//! This is a forward dataflow problem on the linear CFG, as in LLVM's `SIInsertWaitcnts`. A [`Scoreboard`] runs through
//! a block, plans its waits and says what is [`Outstanding`] at its end. A join assumes the worst of its predecessors,
//! and a block is planned again whenever that gets worse. The state at a block's entry only ever grows, and counters
//! are finite, so this ends. No wait is inserted until then: one that an early round planned may turn out needless.
//!
//! The same state says where a wave ends with only stores outstanding, and can give up its VGPRs before they finish.

mod outstanding;
mod scoreboard;

use cranelift_entity::SecondaryMap;

use self::outstanding::Outstanding;
use self::scoreboard::{Scoreboard, Wait};
use crate::analysis::Cfg;
use crate::analysis::cycles::Cycles;
use crate::analysis::edit::insert_before;
use crate::analysis::registers::RegisterCounts;
use crate::ir::{BlockId, Cause, Exit, Function, Inst, Operand};
use crate::target::wait::MAX_COUNTERS;
use crate::target::{Instruction, Op, RegSet};

/// Indexed as [`Counters::all`](crate::target::wait::Counters::all) is. A counter that the GPU lacks stays idle.
type PerCounter<T> = [T; MAX_COUNTERS];

pub fn run(function: &mut Function) {
    if function.kernel.is_none() {
        wait_on_entry(function);
    }
    let cfg = Cfg::linear(function);
    let plans = plan(function, &cfg);
    for &block in cfg.order() {
        insert(function, block, &plans[block].waits);
    }
    if let Some(message) = function.target.deallocation()
        && function.kernel.is_some()
        && lacks_vgprs_for_waves(function)
    {
        for &block in cfg.order().iter().filter(|&&block| plans[block].ends_while_storing) {
            let end = function[block].insts.len();
            let new = [Instruction::with_operand(Op::s_nop, 0), message];
            insert_before(function, block, new.into_iter().map(|inst| (end, inst, Cause::Hint)));
        }
    }
}

/// Whether another wave may be waiting for this one's VGPRs. If not, giving them up early only takes time.
fn lacks_vgprs_for_waves(function: &Function) -> bool {
    let waves = function.target.waves_by_vgprs(RegisterCounts::of(function).vector_total().into());
    waves < function.target.unit.max_waves || function.insts().any(|inst| inst.op == Op::call)
}

#[derive(Clone, Default)]
struct Plan {
    waits: Vec<Wait>,
    /// The wave ends here with stores outstanding, and needs its VGPRs and its scratch no more.
    ends_while_storing: bool,
}

/// By the calling convention, the callee waits for the loads that its caller left outstanding.
fn wait_on_entry(function: &mut Function) {
    let entry = function.entry();
    let at = function[entry].insts.iter().take_while(|inst| inst.op == Op::entry).count();
    for &(op, operand) in function.target.counters.on_entry.iter().rev() {
        let wait = function.new_inst(op, [], [Operand::imm(operand)]).because(Cause::Frame, function.span);
        function[entry].insts.insert(at, wait);
    }
}

/// Always takes the earliest stale block in reverse post-order, so an inner loop settles before what follows it.
fn plan(function: &Function, cfg: &Cfg) -> SecondaryMap<BlockId, Plan> {
    let mut scoreboard = Scoreboard::new(function.target);
    let mut at_entry = SecondaryMap::<BlockId, Outstanding>::with_capacity(function.blocks.len());
    if function.kernel.is_none() {
        at_entry[function.entry()] = Outstanding::across_call(&function.target.counters);
    }
    let mut plans = SecondaryMap::with_capacity(function.blocks.len());
    // Found on first need, since many functions leave nothing outstanding before a loop.
    let mut loop_registers = None;
    let mut is_stale = vec![true; cfg.order().len()];
    let mut first_stale = 0;
    while let Some(rank) = (first_stale..is_stale.len()).find(|&rank| is_stale[rank]) {
        let block = cfg.order()[rank];
        is_stale[rank] = false;
        first_stale = rank + 1;

        scoreboard.enter(&at_entry[block]);
        scoreboard.run(&function[block]);
        if scoreboard.is_busy() && cfg.succs(block).iter().any(|&successor| is_loop_header(cfg, successor)) {
            let loop_registers = loop_registers.get_or_insert_with(|| registers_of_loop_ahead(function, cfg));
            if let Some(registers) = &loop_registers[block] {
                scoreboard.wait_at_end(&function[block], registers);
            }
        }
        let ends_while_storing = function[block].exit == Exit::Return && scoreboard.awaits_only_global_stores();
        plans[block] = Plan { waits: scoreboard.take_waits(), ends_while_storing };

        let at_exit = scoreboard.outstanding();
        for &successor in cfg.succs(block) {
            let is_back_edge = cfg.rank(successor) <= rank;
            if at_entry[successor].merge(&at_exit, is_back_edge, scoreboard.largest_counts()) {
                is_stale[cfg.rank(successor)] = true;
                first_stale = first_stale.min(cfg.rank(successor));
            }
        }
    }
    plans
}

fn is_loop_header(cfg: &Cfg, block: BlockId) -> bool {
    cfg.preds(block).iter().any(|&pred| cfg.rank(pred) >= cfg.rank(block))
}

/// For each block that leads straight into a loop, the registers that the loop touches. Waiting for those once, before
/// the loop, spares a wait in every iteration.
fn registers_of_loop_ahead(function: &Function, cfg: &Cfg) -> SecondaryMap<BlockId, Option<Box<RegSet>>> {
    let mut ahead = SecondaryMap::new();
    let cycles = Cycles::new(cfg);
    for cycle in cycles.ids() {
        let mut touched = RegSet::default();
        // An inner loop gets a wait of its own.
        for &block in cycles.blocks(cycle).iter().filter(|&&block| cycles.innermost(block) == Some(cycle)) {
            for regs in function[block].insts.iter().flat_map(|inst| &inst.operands).filter_map(Operand::regs) {
                touched.extend(regs.iter());
            }
        }
        for &pred in cfg.preds(cycles.header(cycle)) {
            if !cycles.contains(cycle, pred) {
                ahead[pred] = Some(Box::new(touched));
            }
        }
    }
    ahead
}

/// A wait of the input or of a fence. It needs to cover only what is outstanding, so a planned wait takes its place.
fn is_replaceable(inst: &Inst) -> bool {
    inst.op.is_wait() && inst.cause != Cause::Frame
}

/// `waits` are in the order of the block.
fn insert(function: &mut Function, block: BlockId, waits: &[Wait]) {
    if waits.is_empty() {
        function[block].insts.retain(|inst| !is_replaceable(inst));
        return;
    }
    let old = std::mem::take(&mut function[block].insts);
    let mut insts = Vec::with_capacity(old.len() + waits.len());
    let mut waits = waits.iter().peekable();
    let add = |function: &mut Function, insts: &mut Vec<Inst>, wait: &Wait, span| {
        let cause = wait.awaited.map_or(Cause::Frame, Cause::Wait);
        for (op, operand) in function.target.counters.instructions(wait.counts) {
            insts.push(function.new_inst(op, [], [Operand::imm(operand)]).because(cause, span));
        }
    };
    for (index, inst) in old.into_iter().enumerate() {
        if let Some(wait) = waits.next_if(|wait| wait.before == index) {
            let first = insts.len();
            add(function, &mut insts, wait, inst.span);
            if is_replaceable(&inst) {
                insts[first].id = inst.id;
                for new in &mut insts[first..] {
                    new.cause = inst.cause;
                }
            }
        }
        if !is_replaceable(&inst) {
            insts.push(inst);
        }
    }
    if let Some(wait) = waits.next() {
        add(function, &mut insts, wait, function[block].span);
    }
    debug_assert!(waits.next().is_none(), "waits at one place are joined");
    function[block].insts = insts;
}
