//! Brings any control flow into the form that exec lowering needs: no dead block, no critical edge, no phi with one
//! input, one exit if lanes can part, and the blocks in a line in which every cycle is one run.
//!
//! The model is LLVM's former AMDGPUMachineCFGStructurizer, which lays blocks in a line, each behind a guard, and so
//! duplicates none. That pass first builds a tree of single-entry regions and rewrites every edge into an assignment
//! to a select value. This one only chooses the line, and leaves the guards to `exec`. Every lane keeps its path, so
//! vector values and their phis stay as they are; and since an edge into the side of a cycle is only a step forwards on
//! the line, irreducible cycles need no new header.

use cranelift_entity::SecondaryMap;

use crate::analysis::Cfg;
use crate::analysis::cycles::Cycles;
use crate::analysis::dominators::Dominators;
use crate::analysis::edit::{Substitution, split_edge};
use crate::analysis::frontiers::{is_divergent, ordered_cfg, wave_order};
use crate::diagnostic::Diagnostic;
use crate::ir::{Block, BlockId, Exit, Function, Inst, Operand, Phi, Value, Values};
use crate::target::Op;
use crate::trace::structurize as event;
use crate::trace::{Level, Trace};

/// With no more blocks than this, few masks can be live at once, so the sides of a branch stay in the input's order.
const FEW_BLOCKS: usize = 24;
/// A side of a divergent branch runs first if the other has over this many times as many blocks. Its lanes then wait at
/// the join, with any others, and not at a place of their own through all of the long side.
const MUCH_LONGER: usize = 4;

/// A critical edge, and the block that now stands on it.
struct SplitEdge {
    from: BlockId,
    to: BlockId,
    block: BlockId,
}

pub fn run(function: &mut Function, trace: &mut Trace) -> Result<(), Diagnostic> {
    trace.record(|| event::Begin { function: function.name.clone(), blocks: function.layout.len() });
    if function.layout.len() == 1 {
        return Ok(());
    }
    fold_branches_with_one_target(function);
    let cfg = Cfg::linear(function);
    remove_unreachable_blocks(function, &cfg);
    simplify_phis(function, &cfg, trace);
    let split_edges = split_critical_edges(function, &cfg, trace);

    let diverges = function.layout.iter().any(|&block| is_divergent(&function[block].exit));
    if diverges {
        unify_exits(function, trace)?;
    }
    let dominators = (diverges && function.layout.len() > FEW_BLOCKS).then(|| Dominators::new(&Cfg::linear(function)));
    let side_length = |block| dominators.as_ref().map_or(0, |dominators| dominators.dominated(block).len());
    let is_much_shorter = |short, long| side_length(long) > MUCH_LONGER * side_length(short);
    let cycles = Cycles::new(&ordered_cfg(function, &is_much_shorter));
    let order = wave_order(function, &cycles);
    debug_assert_eq!(order.len(), function.layout.len(), "the line holds each block once");

    if trace.wants(Level::Step) {
        record_loop_edges(&split_edges, &cycles, trace);
        record_moves(function, &order, trace);
    }
    function.layout = order;
    Ok(())
}

fn fold_branches_with_one_target(function: &mut Function) {
    for block in &mut function.blocks {
        if let Exit::Branch { taken, otherwise, .. } = block.exit
            && taken == otherwise
        {
            block.exit = Exit::Jump(taken);
        }
    }
}

fn remove_unreachable_blocks(function: &mut Function, cfg: &Cfg) {
    for block in std::mem::take(&mut function.layout) {
        if cfg.contains(block) {
            function.layout.push(block);
        } else {
            function[block] = Block::default();
        }
    }
}

/// Drops the inputs that come by no edge, and replaces each phi of a block with one predecessor by its input.
fn simplify_phis(function: &mut Function, cfg: &Cfg, trace: &mut Trace) {
    let mut substitution = Substitution::default();
    // Marks the predecessors of the block at hand, without having to be cleared for the next.
    let mut precedes: SecondaryMap<BlockId, Option<BlockId>> = SecondaryMap::new();
    for &block in cfg.order() {
        let preds = cfg.preds(block);
        for &pred in preds {
            precedes[pred] = Some(block);
        }
        function[block].phis.retain_mut(|phi| {
            let dead_inputs = phi.inputs.extract_if(.., |(pred, _)| precedes[*pred] != Some(block));
            let dropped: Vec<BlockId> = dead_inputs.map(|(pred, _)| pred).collect();
            if !dropped.is_empty() {
                trace.record(|| event::PrunePhi { result: phi.def.clone(), dropped });
            }
            if preds.len() == 1
                && let Some((_, source)) = phi.inputs.first()
            {
                trace.record(|| event::ResolvePhi { result: phi.def.clone(), source: source.clone() });
                substitution.replace(&phi.def, source);
                return false;
            }
            true
        });
    }
    substitution.apply(function);
}

/// Each new block is laid out right after the branch. `cfg` is the graph from before.
fn split_critical_edges(function: &mut Function, cfg: &Cfg, trace: &mut Trace) -> Vec<SplitEdge> {
    let mut split_edges = Vec::new();
    let old_layout = std::mem::take(&mut function.layout);
    for (position, &from) in old_layout.iter().enumerate() {
        let succs = cfg.succs(from);
        if let Some(&next) = old_layout.get(position + 1)
            && succs.contains(&next)
        {
            trace.record(|| event::Fallthrough { block: from, next });
        }
        function.layout.push(from);
        for &to in succs {
            if succs.len() > 1 && cfg.preds(to).len() > 1 {
                let block = split_edge(function, from, to);
                function.layout.push(block);
                split_edges.push(SplitEdge { from, to, block });
            }
        }
    }

    // The phis are updated in one sweep, since a search of their inputs for each edge would be quadratic at a switch.
    for &to in &old_layout {
        let mut phis = std::mem::take(&mut function[to].phis);
        for (pred, _) in phis.iter_mut().flat_map(|phi| &mut phi.inputs) {
            let is_new = |block: BlockId| block.index() >= cfg.block_count();
            let is_on_edge = |&block: &BlockId| is_new(block) && function[block].exit == Exit::Jump(to);
            if let Some(block) = function[*pred].exit.targets().into_iter().find(is_on_edge) {
                *pred = block;
            }
        }
        function[to].phis = phis;
    }
    split_edges
}

/// A block that ended the function, and the `ret` that it had. A kernel has none, nor does a path that cannot be taken.
struct OldExit {
    block: BlockId,
    ret: Option<Inst>,
}

/// The wave can end only once, when every lane has come to the end. So all exits jump to a new one.
fn unify_exits(function: &mut Function, trace: &mut Trace) -> Result<(), Diagnostic> {
    let returns = |block: &BlockId| function[*block].exit == Exit::Return;
    let returning: Vec<BlockId> = function.layout.iter().copied().filter(returns).collect();
    let Some(&last) = returning.last() else { return Ok(()) };
    let exit = function.new_block();
    function[exit].span = function[last].span;
    function.layout.push(exit);
    trace.record(|| event::ExitBlock { region: event::RegionId::FUNCTION, block: exit });

    let mut old_exits = Vec::with_capacity(returning.len());
    for block in returning {
        function[block].exit = Exit::Jump(exit);
        old_exits.push(OldExit { block, ret: function[block].insts.pop_if(|last| last.op == Op::ret) });
    }
    merge_rets(function, &old_exits, exit)
}

/// Gives `exit` one `ret`, with a phi for each operand on which the old ones differ.
fn merge_rets(function: &mut Function, old_exits: &[OldExit], exit: BlockId) -> Result<(), Diagnostic> {
    let mut old_rets = old_exits.iter().filter_map(|old| old.ret.as_ref());
    let Some(mut ret) = old_rets.next().cloned() else { return Ok(()) };
    let has_same_registers =
        |other: &Inst| other.uses().iter().map(Operand::regs).eq(ret.uses().iter().map(Operand::regs));
    if let Some(other) = old_rets.find(|other| !has_same_registers(other)) {
        let message = "this `ret` and an earlier one return different registers, and lanes may take either";
        return Err(Diagnostic::error(other.span, message, "return the same number of values everywhere"));
    }

    let (entry, span) = (function.entry(), ret.span);
    for (index, operand) in ret.uses_mut().iter_mut().enumerate() {
        let size = operand.values.len();
        let returned = |old: &OldExit| match &old.ret {
            Some(ret) => ret.uses()[index].values.clone(),
            None => Values::from_elem(Value::UNDEF, size),
        };
        let inputs: Vec<(BlockId, Values)> = old_exits.iter().map(|old| (old.block, returned(old))).collect();
        let Some(&defined) = inputs.iter().flat_map(|(_, values)| values).find(|value| !value.is_undef()) else {
            continue;
        };
        // An input of the function, such as the return address, reaches every exit, and so can stand for undef too.
        let is_input = function[entry].insts.first().is_some_and(|first| first.defined().any(|value| value == defined));
        let agrees = |values: &Values| *values == operand.values || (is_input && values.iter().all(|v| v.is_undef()));
        if !inputs.iter().all(|(_, values)| agrees(values)) {
            operand.values = function.new_values(function.file(defined), size);
            function[exit].phis.push(Phi::new(operand.values.clone(), inputs, span));
        }
    }
    function[exit].insts.push(ret);
    Ok(())
}

/// Reports the split edges that leave or enter a loop.
fn record_loop_edges(split_edges: &[SplitEdge], cycles: &Cycles, trace: &mut Trace) {
    for &SplitEdge { from, to, block } in split_edges {
        if cycles.depth(block) < cycles.depth(from) {
            trace.record(|| event::SplitExit { block: from, new_block: block });
        } else if cycles.headed_by(to).is_some_and(|cycle| !cycles.contains(cycle, from)) {
            trace.record(|| event::SplitEntry { block, header: to });
        }
    }
}

/// Reports each run of blocks that now stands after one that it used to precede.
fn record_moves(function: &Function, order: &[BlockId], trace: &mut Trace) {
    let mut old_position: SecondaryMap<BlockId, usize> = SecondaryMap::new();
    for (position, &block) in function.layout.iter().enumerate() {
        old_position[block] = position;
    }
    let mut runs = order.chunk_by(|&a, &b| old_position[a] + 1 == old_position[b]).peekable();
    let mut furthest = 0;
    while let Some(run) = runs.next() {
        let (first, last) = (run[0], run[run.len() - 1]);
        if old_position[first] < furthest {
            trace.record(|| event::MoveBlocks { first, last, before: runs.peek().map(|next| next[0]) });
        }
        furthest = furthest.max(old_position[last]);
    }
}
