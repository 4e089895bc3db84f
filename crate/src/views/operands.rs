//! From a register in a line of assembly to the values that it holds there.

use crate::report::{Compiled, NodeId};
use crate::target::RegRange;

impl Compiled<'_> {
    /// The values in an operand of the line with this index. A line may name the same registers several times, as a
    /// result and as a source, and `occurrence` counts those from 0.
    pub(super) fn nodes_in_operand(&self, index: usize, regs: RegRange, occurrence: usize) -> Vec<NodeId> {
        let Some(inst) = self.facts.code.inst(self.function, index) else { return Vec::new() };
        let spelled = (0..inst.operands.len()).map(|place| inst.op.operand_spelled_at(place));
        let operands = spelled.map(|index| (&inst.operands[index], index < inst.defs().len()));
        let mut same = operands.filter(|(operand, _)| operand.tied.is_none() && operand.regs() == Some(regs));
        let Some((operand, is_result)) = same.nth(occurrence) else { return Vec::new() };

        let mut nodes = Vec::new();
        for (unit, reg) in regs.iter().enumerate() {
            let node = match operand.values.get(unit) {
                Some(&value) => self.facts.values.node(value),
                // A move that allocation made names no values.
                None => {
                    let line = if is_result { index } else { index - 1 };
                    let mut segments = self.segments().iter();
                    segments.rfind(|found| found.reg == reg && found.lines.contains(&line)).and_then(|found| found.node)
                }
            };
            nodes.extend(node.filter(|node| !nodes.contains(node)));
        }
        nodes
    }
}
