//! Why each spill, copy, wait and nop of a build is there, in a word and in a sentence.

use cranelift_entity::EntityRef;

use super::Built;
use crate::inspect::{Audit, Slot, Stall, Transfer, is_vector_move};
use crate::report::{Mark, NodeId};
use crate::target::{Arg, Bank, Instruction, Op};

impl<'a> Built<'a> {
    pub(crate) fn instruction(&self, index: usize) -> Option<&'a Instruction> {
        Some(&self.build.module.statements[self.code.inspection.statements.start + index].inst()?.instruction)
    }

    /// A kernel's descriptor must also have room for its callees.
    pub(crate) fn audit(&self) -> &'a Audit {
        self.code.audit.get_or_init(|| {
            let resources = &self.code.inspection.resources;
            let mut audit = self.code.inspection.audit(&self.build.module, self.explanation.allows_xnack);
            if let Some(granted) = resources.kernel.as_ref().and_then(|kernel| kernel.granted)
                && let Some((call, _)) = self.facts.calls.first()
            {
                let taken = self.explanation.reach(self.index).surely_called_registers();
                audit.check_callees(call.statement, taken, granted.max(resources.registers));
            }
            audit
        })
    }

    pub(crate) fn mark(&self, index: usize) -> Option<Mark> {
        let inst = self.instruction(index)?;
        match inst.op {
            op if op.is_wait() => Some(Mark::Wait),
            op if self.build.module.target.is_spacer(op) => Some(Mark::Nop),
            _ => match self.spills.at(index) {
                Some(transfer) => Some(if transfer.is_store { Mark::Spill } else { Mark::Reload }),
                None => is_copy(inst).then_some(Mark::Copy),
            },
        }
    }

    pub(crate) fn owed_to(&self, index: usize) -> Option<usize> {
        match self.audit().stall_at(index)? {
            Stall::Access { access: first, .. } | Stall::Hazard { first, .. } => Some(first),
            Stall::Caller | Stall::NoAccess | Stall::NoHazard => None,
        }
    }

    pub(crate) fn cause(&self, index: usize) -> String {
        match self.mark(index) {
            Some(Mark::Wait | Mark::Nop) => self.stall_cause(index),
            Some(Mark::Copy) => match self.values.in_operand(index, 1).next() {
                Some(source) => format!("copies {}", self.name(source.index())),
                None => "copies a register that nothing wrote".into(),
            },
            _ => self.spills.at(index).map(|transfer| self.transfer_cause(transfer)).unwrap_or_default(),
        }
    }

    fn stall_cause(&self, index: usize) -> String {
        let code = self.code;
        match self.audit().stall_at(index) {
            Some(Stall::Access { access, user: Some(user) }) => {
                format!("for {}, which line {} needs", code.refer_to(access), code.number(user))
            }
            Some(Stall::Access { access, user: None }) => format!("for {}", code.refer_to(access)),
            Some(Stall::Caller) => "for whatever the caller left outstanding".into(),
            Some(Stall::NoAccess) => "for nothing: no access that it covers is outstanding on any path".into(),
            Some(Stall::Hazard { first, rule, .. }) => format!("{rule}; it is owed to {}", code.refer_to(first)),
            Some(Stall::NoHazard) => "no hazard that Regatta knows of needs it".into(),
            None => "no path leads here".into(),
        }
    }

    fn transfer_cause(&self, transfer: &Transfer) -> String {
        const LINES_SHOWN: usize = 4;
        let lines =
            transfer.partners.iter().take(LINES_SHOWN).map(|&other| self.code.number(other as usize).to_string());
        let mut lines = lines.collect::<Vec<_>>().join(", ");
        if transfer.partners.len() > LINES_SHOWN {
            lines += " and others";
        }
        let (direction, partner) = if transfer.is_store { ("to", "reloaded") } else { ("from", "stored") };
        let partners = match transfer.partners.len() {
            0 => format!("not {partner} in this code"),
            1 => format!("{partner} on line {lines}"),
            _ => format!("{partner} on lines {lines}"),
        };
        let doubt =
            if transfer.is_guess { format!(". This is a guess: {}", self.doubt(transfer)) } else { String::new() };
        format!("{} {direction} {}, {partners}{doubt}", self.spilled_name(transfer), slot_name(transfer.slot))
    }

    /// What else a spill that is a guess could be.
    pub(super) fn doubt(&self, transfer: &Transfer) -> &'static str {
        match transfer.slot {
            _ if self.code.inspection.resources.is_fragment => {
                "the rest of the function may show that it is something else"
            }
            Slot::Scratch { .. } => "it may be a part of an object on the stack",
            Slot::Agpr(_) => "memory accesses use the AGPR too, so it may be the value's home",
            Slot::Lane(..) => "the VGPR has other uses, so the program may be building a vector",
        }
    }

    /// The value that a store puts aside, or that the first of a reload's stores did.
    pub(crate) fn spilled_node(&self, transfer: &Transfer) -> Option<NodeId> {
        let store = if transfer.is_store { transfer } else { self.spills.at(*transfer.partners.first()? as usize)? };
        store.value.map(EntityRef::index)
    }

    pub(super) fn spilled_name(&self, transfer: &Transfer) -> String {
        let Some(node) = self.spilled_node(transfer) else { return transfer.regs.to_string() };
        match transfer.regs.size.saturating_sub(self.value(node).regs.size) {
            0 => self.name(node),
            more => format!("{} and {more} more", self.name(node)),
        }
    }
}

/// A move from registers to others of the same file. Those of exec and its like do work.
fn is_copy(inst: &Instruction) -> bool {
    let is_move = is_vector_move(inst) || matches!(inst.op, Op::s_mov_b32 | Op::s_mov_b64);
    let &[Arg::Regs(to), Arg::Regs(from), ..] = &inst.args else { return false };
    let is_ordinary = to.first.bank() != Bank::Special && from.first.bank() != Bank::Special;
    is_move && is_ordinary && to.first.is_vector() == from.first.is_vector() && inst.modifiers.sdwa.is_none()
}

pub(super) fn slot_name(slot: Slot) -> String {
    match slot {
        Slot::Scratch { base: None, offset } => format!("scratch at {offset}"),
        Slot::Scratch { base: Some(base), offset } => format!("scratch at {base}{offset:+}"),
        Slot::Agpr(reg) => reg.to_string(),
        Slot::Lane(reg, lane) => format!("lane {lane} of {reg}"),
    }
}
