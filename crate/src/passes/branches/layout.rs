//! The final order of the blocks. A taken branch costs several instructions, so the likely edges should fall through.

use super::merge::cost_without_lanes;
use crate::analysis::Cfg;
use crate::analysis::edit::is_empty;
use crate::ir::{Condition, Exit, Function, Inst};

pub fn arrange(function: &mut Function) {
    let cfg = Cfg::linear(function);
    sink_latch_tests(function, &cfg);
    for position in 0..function.layout.len() {
        let block = function.layout[position];
        if let Exit::Jump(next) = function[block].exit
            && function[next].exit == Exit::Return
            && is_empty(&function[next])
            && function.layout.get(position + 1) != Some(&next)
        {
            function[block].exit = Exit::Return;
        }
    }
    let cfg = Cfg::linear(function);
    function.layout.retain(|&block| cfg.contains(block));
}

/// Vector moves on the back edge of a divergent loop do nothing without lanes, so the test can follow them.
fn sink_latch_tests(function: &mut Function, cfg: &Cfg) {
    for &latch in cfg.order() {
        let Exit::Branch { condition: Condition::Exec, taken: edge, otherwise } = function[latch].exit else {
            continue;
        };
        let Exit::Jump(header) = function[edge].exit else { continue };
        let is_harmless = |inst: &Inst| {
            cost_without_lanes(inst) == Some(1)
                && inst.op.reads_exec()
                && inst.defs().iter().all(|def| def.reg.is_some_and(|reg| reg.is_vector()))
        };
        if cfg.rank(header) <= cfg.rank(latch)
            && cfg.preds(edge).len() == 1
            && function[edge].insts.iter().all(is_harmless)
        {
            let mut moves = std::mem::take(&mut function[edge].insts);
            function[latch].insts.append(&mut moves);
            function[latch].exit = Exit::Branch { condition: Condition::Exec, taken: header, otherwise };
        }
    }
}
