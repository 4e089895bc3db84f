//! Brings any control flow into the form that exec lowering needs: no dead block, no critical edge, no phi with one
//! input, one exit if lanes can part, and the blocks in a line in which every cycle is one run.
//!
//! No block is duplicated and every lane keeps its path, so vector values and their phis stay as they are.

use crate::analysis::Cfg;
use crate::analysis::cycles::Cycles;
use crate::analysis::dominators::Dominators;
use crate::analysis::edit::{Substitution, split_edge};
use crate::analysis::frontiers::{is_divergent, line, ordered_cfg};
use crate::diagnostic::Diagnostic;
use crate::ir::{BlockId, Exit, Function, Inst, Phi, Value, Values};
use crate::target::Op;
use crate::trace::structurize as event;
use crate::trace::{Level, Trace};

pub fn run(function: &mut Function, trace: &mut Trace) -> Result<(), Diagnostic> {
    trace.record(|| event::Begin { function: function.name.clone(), blocks: function.layout.len() });
    if function.layout.len() == 1 {
        return Ok(());
    }
    for block in &mut function.blocks {
        if let Exit::Branch { taken, otherwise, .. } = block.exit
            && taken == otherwise
        {
            block.exit = Exit::Jump(taken);
        }
    }
    let cfg = Cfg::linear(function);
    drop_dead_edges(function, &cfg, trace);
    let first_edge_block = function.blocks.len();
    let splits = split_critical_edges(function, &cfg, trace);
    let mut dominators = None;
    if function.layout.iter().any(|&block| is_divergent(&function[block].exit)) {
        unify_exits(function, trace)?;
        // Only a function with many branches can have many masks live.
        dominators = (function.layout.len() > 24).then(|| Dominators::new(&Cfg::linear(function)));
    }
    let length = |block| dominators.as_ref().map_or(0, |dominators| dominators.dominated(block).len());
    let cycles = Cycles::new(&ordered_cfg(function, &|short, long| length(long) > 4 * length(short)));
    let order = line(function, &cycles);
    if trace.wants(Level::Step) {
        for (index, (from, to)) in splits.into_iter().enumerate() {
            let new_block = BlockId::new(first_edge_block + index);
            if cycles.depth(new_block) < cycles.depth(from) {
                trace.record(|| event::SplitExit { block: from, new_block });
            } else if cycles.headed_by(to).is_some_and(|cycle| !cycles.contains(cycle, from)) {
                trace.record(|| event::SplitEntry { block: new_block, header: to });
            }
        }
        record_moves(function, &order, trace);
    }
    function.layout = order;
    Ok(())
}

fn drop_dead_edges(function: &mut Function, cfg: &Cfg, trace: &mut Trace) {
    for block in std::mem::take(&mut function.layout) {
        if cfg.contains(block) {
            function.layout.push(block);
        } else {
            function[block] = Default::default();
        }
    }
    let mut substitution = Substitution::default();
    // The block for which each predecessor last counted.
    let mut leads_to = vec![None; cfg.block_count()];
    for &block in cfg.order() {
        cfg.preds(block).iter().for_each(|pred| leads_to[pred.index()] = Some(block));
        function[block].phis.retain_mut(|phi| {
            let is_dead = |(pred, _): &mut (BlockId, Values)| leads_to[pred.index()] != Some(block);
            let dropped: Vec<_> = phi.inputs.extract_if(.., is_dead).map(|(pred, _)| pred).collect();
            if !dropped.is_empty() {
                trace.record(|| event::PrunePhi { result: phi.def.clone(), dropped });
            }
            let ([_], [(_, source), ..]) = (cfg.preds(block), phi.inputs.as_slice()) else { return true };
            trace.record(|| event::ResolvePhi { result: phi.def.clone(), source: source.clone() });
            substitution.replace(&phi.def, source);
            false
        });
    }
    substitution.apply(function);
}

/// Returns the edges that were split, in the order of their new blocks.
fn split_critical_edges(function: &mut Function, cfg: &Cfg, trace: &mut Trace) -> Vec<(BlockId, BlockId)> {
    let mut splits = Vec::new();
    let old_layout = std::mem::take(&mut function.layout);
    for (position, &block) in old_layout.iter().enumerate() {
        if let Some(&next) = old_layout.get(position + 1).filter(|next| cfg.succs(block).contains(next)) {
            trace.record(|| event::Fallthrough { block, next });
        }
        function.layout.push(block);
        for &target in cfg.succs(block).iter().filter(|&&to| cfg.succs(block).len() > 1 && cfg.preds(to).len() > 1) {
            let edge_block = split_edge(function, block, target);
            function.layout.push(edge_block);
            splits.push((block, target));
        }
    }
    for &block in &old_layout {
        let mut phis = std::mem::take(&mut function[block].phis);
        for (pred, _) in phis.iter_mut().flat_map(|phi| &mut phi.inputs) {
            let is_on_edge = |to: &BlockId| to.index() >= cfg.block_count() && function[*to].exit == Exit::Jump(block);
            *pred = function[*pred].exit.targets().into_iter().find(is_on_edge).unwrap_or(*pred);
        }
        function[block].phis = phis;
    }
    splits
}

/// The wave can end only once, when every lane has come to the end.
fn unify_exits(function: &mut Function, trace: &mut Trace) -> Result<(), Diagnostic> {
    let ends: Vec<BlockId> =
        function.layout.iter().copied().filter(|&end| function[end].exit == Exit::Return).collect();
    let Some(&last) = ends.last() else { return Ok(()) };
    let exit = function.new_block();
    function[exit].span = function[last].span;
    function.layout.push(exit);
    trace.record(|| event::ExitBlock { region: event::RegionId(0), block: exit });
    let mut returns: Vec<(BlockId, Option<Inst>)> = Vec::new();
    for end in ends {
        function[end].exit = Exit::Jump(exit);
        returns.push((end, function[end].insts.pop_if(|last| last.op == Op::ret)));
    }
    let Some(mut ret) = returns.iter().find_map(|(_, ret)| ret.clone()) else { return Ok(()) };
    let places = |ret: &Inst| ret.uses().iter().map(|source| source.regs()).collect::<Vec<_>>();
    if let Some(odd) = returns.iter().flat_map(|(_, ret)| ret).find(|other| places(other) != places(&ret)) {
        let message = "this `ret` and an earlier one return different registers, and lanes may take either";
        return Err(Diagnostic::error(odd.span, message, "return the same number of values everywhere"));
    }
    let (entry, span) = (function.entry(), ret.span);
    for (index, source) in ret.uses_mut().iter_mut().enumerate() {
        let returned = |(end, ret): &(BlockId, Option<Inst>)| {
            let undefined = || Values::from_elem(Value::UNDEF, source.values.len());
            (*end, ret.as_ref().map_or_else(undefined, |ret| ret.uses()[index].values.clone()))
        };
        let inputs: Vec<_> = returns.iter().map(returned).collect();
        let mut defined = inputs.iter().flat_map(|(_, values)| values).copied().filter(|value| !value.is_undef());
        let Some(like) = defined.next() else { continue };
        let is_input = function[entry].insts.first().is_some_and(|first| first.defined().any(|value| value == like));
        let agrees = |values: &Values| *values == source.values || (is_input && values.iter().all(|v| v.is_undef()));
        if !inputs.iter().all(|(_, values)| agrees(values)) {
            source.values = function.new_values(function.file(like), source.values.len());
            function[exit].phis.push(Phi::new(source.values.clone(), inputs, span));
        }
    }
    function[exit].insts.push(ret);
    Ok(())
}

/// Reports each run of blocks that now stands before one that it used to follow.
fn record_moves(function: &Function, order: &[BlockId], trace: &mut Trace) {
    let mut was = vec![0; function.blocks.len()];
    function.layout.iter().enumerate().for_each(|(position, block)| was[block.index()] = position);
    let mut runs = order.chunk_by(|a, b| was[a.index()] + 1 == was[b.index()]).peekable();
    let mut furthest = 0;
    while let Some(run) = runs.next() {
        let (first, last) = (run[0], run[run.len() - 1]);
        if was[first.index()] < furthest {
            trace.record(|| event::MoveBlocks { first, last, before: runs.peek().map(|next| next[0]) });
        }
        furthest = furthest.max(was[last.index()]);
    }
}
