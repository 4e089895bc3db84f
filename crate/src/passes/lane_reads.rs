//! Moves each `v_readlane_b32` up to the block that defines the value it reads.
//!
//! A vector value is only kept for the lanes that still need it: inside a branch, the register of an inactive lane may
//! have been reused, or may never have been reloaded. In the defining block, every lane that has the value is active.

use crate::analysis::Cfg;
use crate::analysis::cycles::Cycles;
use crate::analysis::dominators::Dominators;
use crate::ir::{BlockId, Condition, Exit, Function, Inst, OperandKind, Value};
use crate::target::Op;

pub fn run(function: &mut Function) {
    let diverges =
        |&block: &BlockId| matches!(function[block].exit, Exit::Branch { condition: Condition::Mask(_), .. });
    if !function.layout.iter().any(diverges) || !function.insts().any(|inst| inst.op == Op::v_readlane_b32) {
        return;
    }
    let cfg = Cfg::logical(function);
    let (dominators, cycles) = (Dominators::new(&cfg), Cycles::new(&cfg));
    let mut homes = vec![None; function.value_count()];
    for &block in cfg.order() {
        function[block].phis.iter().flat_map(|phi| &phi.def).for_each(|value| homes[value.index()] = Some(block));
        let mut staying = Vec::new();
        for inst in std::mem::take(&mut function[block].insts) {
            let home_of = |value: Value| homes[value.index()];
            // Out of a loop, the read would run for lanes that have already left.
            let suits = |&home: &BlockId| {
                cycles.innermost(home).is_none_or(|cycle| cycles.contains(cycle, block))
                    && inst.used().all(|value| home_of(value).is_some_and(|own| dominators.dominates(own, home)))
            };
            let target = source_of_read(&inst).and_then(home_of).filter(suits).unwrap_or(block);
            inst.defined().for_each(|value| homes[value.index()] = Some(target));
            if target == block { staying.push(inst) } else { function[target].insts.push(inst) }
        }
        function[block].insts = staying;
    }
}

/// The vector value of a `v_readlane_b32` that touches no physical register.
fn source_of_read(inst: &Inst) -> Option<Value> {
    let is_movable = || !inst.operands.iter().any(|operand| matches!(operand.kind, OperandKind::Physical { .. }));
    (inst.op == Op::v_readlane_b32 && is_movable()).then(|| inst.uses()[0].defined_values().next()).flatten()
}
