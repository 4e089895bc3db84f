//! Debug markers. They never affect the code; they only learn of the spills of their values.

use super::state::FastAllocator;
use crate::ir::{Function, Inst, Operand, OperandKind, SlotId, Value};
use crate::trace::fast as event;

impl FastAllocator<'_, '_> {
    /// Remembers a `debug_value`, in place of the last one for its variable. If its value is not in a register, the
    /// trace says whether it is in a slot or gone.
    pub fn note_marker(&mut self, marker: &Inst) {
        self.markers.retain(|earlier| earlier.operands[0] != marker.operands[0]);
        self.markers.push(marker.clone());
        for &value in marker.operands.iter().flat_map(|operand| &operand.values) {
            if !self.task.owns(value) || self.register(value).is_some() || self.constants.has(value) {
                continue;
            }
            let variable = || variable_name(self.task.function, marker);
            match self.values[value].home {
                Some(slot) => self.task.trace.record(|| event::DebugMoved { variable: variable(), value, slot }),
                None => self.task.trace.record(|| event::DebugLost { variable: variable(), value }),
            }
        }
    }

    /// After a store, each variable that has the value gets a new marker, which also names the slot.
    pub fn add_markers_for_slot(&mut self, value: Value, slot: SlotId) {
        for marker in &self.markers {
            if !marker.operands.iter().any(|operand| operand.values.contains(&value)) {
                continue;
            }
            let mut in_slot = Inst { id: self.task.function.new_inst_id(), ..marker.clone() };
            in_slot.operands.push(Operand::new(OperandKind::Slot(slot)));
            self.out.push(in_slot);
            self.task.trace.record(|| event::DebugSpill {
                variable: variable_name(self.task.function, marker),
                value,
                slot,
            });
        }
    }
}

fn variable_name(function: &Function, marker: &Inst) -> String {
    match marker.operands[0].kind {
        OperandKind::Variable(variable) => function.variables[variable.index()].name.clone(),
        _ => String::new(),
    }
}
