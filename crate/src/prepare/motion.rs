//! Moves pure values out of the loops that do not change them, and into the branches that alone need them.
//!
//! These are the two halves of Click's global code motion (1995), but a value that gains nothing stays where the input
//! had it. Hoisting goes forwards, so a value's operands have left a loop before it tries to. Sinking goes backwards, so
//! all users have settled first; it stays within the same loop, where a value is computed no more often than before, and
//! is the same in the lanes that leave at different times. No pure operation traps, so either move is safe. Neither counts
//! registers: the scheduler sinks hoisted work again where it costs too many.

use crate::analysis::cycles::Cycles;
use crate::analysis::dominators::Dominators;
use crate::llvm::{BlockId, Function, Op, Value, rules};

/// How far up the dominator tree a search goes, so that long chains of blocks take linear time.
const SEARCHED_DOMINATORS: usize = 32;

/// The function must have no dead code.
pub fn run(function: &mut Function) {
    if function.blocks.len() == 1 {
        return;
    }
    let has_cycle = function.block_ids().any(|block| function[block].succs.iter().any(|&succ| succ <= block));
    let (dominators, cycles) = (function.take_dominators(), has_cycle.then(|| Cycles::new(&function.cfg())));
    if let Some(cycles) = &cycles {
        hoist(function, &dominators, cycles);
    }
    sink(function, &dominators, cycles.as_ref());
}

fn hoist(function: &mut Function, dominators: &Dominators, cycles: &Cycles) {
    for block in function.block_ids().filter(|&block| cycles.depth(block) > 0) {
        let room = Vec::with_capacity(function[block].insts.len());
        for value in std::mem::replace(&mut function[block].insts, room) {
            let inst = &function[value];
            let is_outside = |cycle, arg: &Value| {
                function[*arg].block == BlockId::NONE || !cycles.contains(cycle, function[*arg].block)
            };
            let invariant_in = cycles
                .around(block)
                .take_while(|&cycle| inst.op.is_pure() && inst.args.iter().all(|arg| is_outside(cycle, arg)));
            let before = invariant_in.map_while(|cycle| rules::invariant_home(cycles, dominators, cycle)).last();
            let target = before.filter(|&before| cycles.depth(before) < cycles.depth(block)).unwrap_or(block);
            // Another block is complete, and ends in its terminator.
            let end = function[target].insts.len() - usize::from(target != block);
            function[target].insts.insert(end, value);
            function[value].block = target;
        }
    }
}

/// The nearest dominator that passes a test.
fn climb(dominators: &Dominators, from: BlockId, passes: &dyn Fn(BlockId) -> bool) -> Option<BlockId> {
    std::iter::successors(Some(from), |&block| dominators.idom(block))
        .take(SEARCHED_DOMINATORS)
        .find(|&block| passes(block))
}

fn sink(function: &mut Function, dominators: &Dominators, cycles: Option<&Cycles>) {
    // By value: the lowest block that dominates all uses seen so far.
    let mut needed_in = vec![BlockId::NONE; function.values.len()];
    let note = |function: &Function, needed_in: &mut [BlockId], value: Value, block: BlockId| {
        let (earlier, home) = (needed_in[value.index()], function[value].block);
        needed_in[value.index()] = match earlier {
            _ if home == BlockId::NONE => return,
            BlockId::NONE => block,
            _ => climb(dominators, earlier, &|above| dominators.dominates(above, block)).unwrap_or(home),
        };
    };
    for block in function.block_ids() {
        for &phi in function.phis(block) {
            for (&arg, &pred) in function[phi].args.iter().zip(&function[block].preds) {
                note(function, &mut needed_in, arg, pred);
            }
        }
    }
    let mut arrivals = vec![Vec::new(); function.blocks.len()];
    for block in function.block_ids().rev() {
        for index in (function.phis(block).len()..function[block].insts.len()).rev() {
            let value = function[block].insts[index];
            let is_as_cold = |target| cycles.is_none_or(|cycles| cycles.innermost(target) == cycles.innermost(block));
            let target = if is_worth_sinking(function, value) {
                climb(dominators, needed_in[value.index()], &is_as_cold).unwrap_or(block)
            } else {
                block
            };
            if target != block {
                arrivals[target.index()].push(value);
            }
            function[value].block = target;
            for &arg in &function[value].args {
                note(function, &mut needed_in, arg, target);
            }
        }
    }
    for (block, arrivals) in function.block_ids().zip(arrivals) {
        let (phis, mut insts) = (function.phis(block).len(), std::mem::take(&mut function[block].insts));
        insts.retain(|&value| function[value].block == block);
        if !arrivals.is_empty() {
            insts.splice(phis..phis, arrivals.into_iter().rev());
        }
        function[block].insts = insts;
    }
}

fn is_worth_sinking(function: &Function, value: Value) -> bool {
    function[value].op.is_pure() && !matches!(function[value].op, Op::Target(..))
}
