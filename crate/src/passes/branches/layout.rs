//! The final order of the blocks. A taken branch costs as much as several instructions, so the edges that are expected
//! to run most are joined into chains that fall through (Pettis and Hansen, "Profile Guided Code Positioning", 1990).

use crate::analysis::Cfg;
use crate::analysis::cycles::Cycles;
use crate::analysis::edit::is_empty;
use crate::ir::{BlockId, Condition, Exit, Function};
use crate::sort;

const ITERATIONS: f32 = 8.0;

pub fn arrange(function: &mut Function) {
    if function.layout.len() > 2 {
        function.layout = chain(function, &Cfg::linear(function));
    }
    let mut is_needed = vec![false; function.blocks.len()];
    is_needed[function.entry().index()] = true;
    for position in 0..function.layout.len() {
        let block = function.layout[position];
        if let Exit::Jump(next) = function[block].exit
            && only_returns(function, next)
            && function.layout.get(position + 1) != Some(&next)
        {
            function[block].exit = Exit::Return;
        }
        function[block].exit.targets().iter().for_each(|target| is_needed[target.index()] = true);
    }
    function.layout.retain(|block| is_needed[block.index()]);
}

fn only_returns(function: &Function, block: BlockId) -> bool {
    function[block].exit == Exit::Return && is_empty(&function[block])
}

/// A guess at how often the branch at the end of `block` is taken.
fn probability(function: &Function, cycles: &Cycles, block: BlockId) -> f32 {
    let Exit::Branch { ref condition, taken, otherwise } = function[block].exit else { return 1.0 };
    let stays = |to| cycles.innermost(block).is_none_or(|cycle| cycles.contains(cycle, to));
    let enters_loop = |to: BlockId| {
        let next = if let Exit::Jump(next) = function[to].exit { next } else { to };
        cycles.depth(to).max(cycles.depth(next)) > cycles.depth(block)
    };
    let works = |to| !only_returns(function, to);
    let hints = [
        (stays(taken), stays(otherwise), 1.0 - 1.0 / ITERATIONS),
        (*condition == Condition::Exec, false, 0.875),
        (enters_loop(taken), enters_loop(otherwise), 0.75),
        (works(taken), works(otherwise), 0.75),
    ];
    let decisive = hints.into_iter().find(|(for_taken, for_other, _)| for_taken != for_other);
    decisive.map_or(0.5, |(for_taken, _, odds)| if for_taken { odds } else { 1.0 - odds })
}

/// Each edge, with what it would save by falling through. A jump that falls through also saves its instruction.
fn weigh_edges(function: &Function, cfg: &Cfg) -> Vec<(f32, BlockId, BlockId)> {
    let cycles = Cycles::new(cfg);
    let mut frequency = vec![0.0; cfg.block_count()];
    frequency[cfg.entry().index()] = 1.0;
    let mut edges = Vec::with_capacity(2 * cfg.order().len());
    for &block in cycles.order() {
        let repeats = if cycles.headed_by(block).is_some() { ITERATIONS } else { 1.0 };
        let (runs, taken) = (f32::min(frequency[block.index()] * repeats, 1e30), probability(function, &cycles, block));
        for (&succ, share) in cfg.succs(block).iter().zip([taken, 1.0 - taken]) {
            frequency[succ.index()] += runs * share;
            edges.push((runs * share * if cfg.succs(block).len() == 1 { 1.125 } else { 1.0 }, block, succ));
        }
    }
    edges
}

fn chain(function: &Function, cfg: &Cfg) -> Vec<BlockId> {
    let mut position = vec![0usize; cfg.block_count()];
    function.layout.iter().enumerate().for_each(|(index, block)| position[block.index()] = index);
    // Among equals, the edge that goes the shortest way forwards wins, which keeps the order of the source.
    let reach = |&(_, from, to): &(f32, BlockId, BlockId)| position[to.index()].wrapping_sub(position[from.index()]);
    let mut edges = weigh_edges(function, cfg);
    // No weight is negative, so their bits are in the same order.
    sort::by_key(&mut edges, |edge| (!edge.0.to_bits(), reach(edge)));

    let mut next: Vec<Option<BlockId>> = vec![None; cfg.block_count()];
    let mut is_head = vec![true; cfg.block_count()];
    // For the first and the last block of a chain, the other one.
    let mut other_end: Vec<BlockId> = (0..cfg.block_count()).map(BlockId::new).collect();
    for (_, from, to) in edges {
        if next[from.index()].is_none() && is_head[to.index()] && other_end[from.index()] != to {
            let (head, tail) = (other_end[from.index()], other_end[to.index()]);
            (next[from.index()], is_head[to.index()]) = (Some(to), false);
            (other_end[head.index()], other_end[tail.index()]) = (tail, head);
        }
    }
    let heads = function.layout.iter().copied().filter(|block| is_head[block.index()]);
    heads.flat_map(|head| std::iter::successors(Some(head), |block| next[block.index()])).collect()
}
