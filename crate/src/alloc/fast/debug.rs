//! Debug markers. They never affect the code; they only learn of the spills of their values.

use super::registers::Registers;
use crate::ir::{Inst, Operand, OperandKind, SlotId, Value};
use crate::trace::fast as event;

impl Registers<'_, '_> {
    fn variable_name(&self, marker: &Inst) -> String {
        match marker.operands[0].kind {
            OperandKind::Variable(variable) => self.task.function.variables[variable.index()].name.clone(),
            _ => String::new(),
        }
    }

    /// A marker finds its value in a register, else in its slot, else nowhere.
    pub fn marker(&mut self, marker: &Inst) {
        self.markers.retain(|other| other.operands[0] != marker.operands[0]);
        self.markers.push(marker.clone());
        for &value in marker.operands.iter().flat_map(|operand| &operand.values) {
            if !self.task.owns(value) || self.register(value).is_some() || self.constants[value.index()].is_some() {
                continue;
            }
            let variable = self.variable_name(marker);
            match self.values[value.index()].slot {
                Some(slot) => self.task.trace.record(|| event::DebugMoved { variable, value, slot }),
                None => self.task.trace.record(|| event::DebugLost { variable, value }),
            }
        }
    }

    /// After a spill, each variable that has the value gets a marker for the slot.
    pub fn follow_to_slot(&mut self, value: Value, slot: SlotId) {
        for marker in
            self.markers.iter().filter(|marker| marker.operands.iter().any(|operand| operand.values.contains(&value)))
        {
            let mut moved = Inst { id: self.task.function.new_inst_id(), ..marker.clone() };
            moved.operands.push(Operand::new(OperandKind::Slot(slot)));
            self.out.push(moved);
            let variable = self.variable_name(marker);
            self.task.trace.record(|| event::DebugSpill { variable, value, slot });
        }
    }
}
