//! Moves each `v_readlane_b32` up to the block that defines the value it reads.
//!
//! A vector value is only kept for the lanes that still need it: inside a branch, the register of an inactive lane may
//! have been reused, or may never have been reloaded. In the defining block, every lane that has the value is active.
//! The move is safe because the read ignores exec and has no effect, so all it needs is that its lane number is known
//! there too. LLVM has no such pass: its allocator follows the wave's path alone, and so keeps the whole register.

use cranelift_entity::SecondaryMap;

use crate::analysis::Cfg;
use crate::analysis::cycles::Cycles;
use crate::analysis::dominators::Dominators;
use crate::analysis::frontiers::is_divergent;
use crate::ir::{BlockId, Function, Inst, OperandKind, Value};
use crate::target::Op;

pub fn run(function: &mut Function) {
    let diverges = function.layout.iter().any(|&block| is_divergent(&function[block].exit));
    if !diverges || !function.insts().any(|inst| inst.op == Op::v_readlane_b32) {
        return;
    }
    let cfg = Cfg::logical(function);
    let mut hoister =
        Hoister { dominators: Dominators::new(&cfg), cycles: Cycles::new(&cfg), def_block: SecondaryMap::new() };
    // Definitions come before their uses in this order, so a read can follow another that gives its lane number.
    for &block in cfg.order() {
        for &value in function[block].phis.iter().flat_map(|phi| &phi.def) {
            hoister.def_block[value] = Some(block);
        }
        for inst in std::mem::take(&mut function[block].insts) {
            let destination = hoister.destination(&inst, block).unwrap_or(block);
            for value in inst.defined() {
                hoister.def_block[value] = Some(destination);
            }
            function[destination].insts.push(inst);
        }
    }
}

struct Hoister {
    dominators: Dominators,
    cycles: Cycles,
    def_block: SecondaryMap<Value, Option<BlockId>>,
}

impl Hoister {
    /// The block to whose end an instruction of `block` should move, if it is a lane read that can.
    fn destination(&self, inst: &Inst, block: BlockId) -> Option<BlockId> {
        let is_physical = |kind: OperandKind| matches!(kind, OperandKind::Physical { .. });
        if inst.op != Op::v_readlane_b32 || inst.operands.iter().any(|operand| is_physical(operand.kind)) {
            return None;
        }
        let destination = self.def_block[inst.uses()[0].defined_values().next()?]?;
        // Moved into a loop, the read would run while lanes that have left it are inactive.
        let enters_loop = self.cycles.innermost(destination).is_some_and(|cycle| !self.cycles.contains(cycle, block));
        let is_available =
            |value: Value| self.def_block[value].is_some_and(|def| self.dominators.dominates(def, destination));
        (!enters_loop && inst.used().all(is_available)).then_some(destination)
    }
}
