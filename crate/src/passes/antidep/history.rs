//! When each register was last touched above the point that the scan has reached.
//!
//! The scan goes up, so this is what it has not seen yet. The history is therefore recorded beforehand, going down, and
//! undone as the scan climbs.

use cranelift_entity::EntityRef;

use super::reg_map::RegMap;
use crate::analysis::dependences::{Dependences, NodeId};
use crate::ir::{Inst, Operand};
use crate::target::{Reg, RegRange};

struct Touch {
    node: NodeId,
    reg: Reg,
    /// The node that touched the register before.
    previous: Option<NodeId>,
}

pub struct History {
    last_touch: RegMap<Option<NodeId>>,
    touches: Vec<Touch>,
}

impl History {
    pub fn new() -> Self {
        Self { last_touch: RegMap::new(None), touches: Vec::new() }
    }

    pub fn record(&mut self, insts: &[Inst], graph: &Dependences) {
        self.rewind_to(NodeId::new(0));
        for node in graph.nodes() {
            let operands = &insts[graph.first_inst(node)].operands;
            for reg in operands.iter().filter_map(Operand::regs).flat_map(RegRange::iter) {
                self.touches.push(Touch { node, reg, previous: self.last_touch[reg].replace(node) });
            }
        }
    }

    /// Forgets the instructions from `node` on.
    pub fn rewind_to(&mut self, node: NodeId) {
        while let Some(touch) = self.touches.pop_if(|touch| touch.node >= node) {
            self.last_touch[touch.reg] = touch.previous;
        }
    }

    pub fn last_touch(&self, reg: Reg) -> Option<NodeId> {
        self.last_touch[reg]
    }
}
