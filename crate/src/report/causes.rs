//! Why each instruction that the input did not ask for is there, in a word and in a sentence.

use super::Compiled;
use crate::ir::{Cause, File, Inst, InstId, Limit, RegClass, SpillReason, Value};
use crate::target::Op;

outputs! {
    /// The kinds of instruction that the input did not ask for.
    #[derive(Copy, serde::Deserialize)]
    pub enum Mark {
        Spill,
        Reload,
        Remat,
        Copy,
        Frame,
        Wait,
        Nop,
        /// Not a kind of instruction: something is wrong at this one.
        Finding,
    }
}

impl Mark {
    pub(crate) fn of(inst: &Inst) -> Option<Mark> {
        Some(match inst.cause {
            Cause::Source | Cause::Mask | Cause::Hint => return None,
            Cause::PhiCopy | Cause::OperandCopy | Cause::ClassCopy | Cause::SplitCopy => Mark::Copy,
            Cause::Spill(..) => Mark::Spill,
            Cause::Reload(..) => Mark::Reload,
            Cause::Remat(_) => Mark::Remat,
            Cause::Frame => Mark::Frame,
            Cause::Wait(_) => Mark::Wait,
            Cause::Hazard(..) => Mark::Nop,
        })
    }
}

/// What an instruction that only helps the hardware does for it.
fn hint_cause(op: Op) -> &'static str {
    match op {
        Op::s_delay_alu => "lets other waves issue while a result is on its way",
        Op::s_clause => "keeps other waves' accesses from coming between those that follow",
        _ => "gives the wave's VGPRs to the next wave while its stores finish",
    }
}

/// Where a spill or a reload keeps its value and how many registers it moves, unless it only prepares the way for one.
pub(super) fn spill_place(inst: &Inst) -> Option<(&'static str, usize)> {
    match inst.op {
        Op::v_writelane_b32 | Op::v_readlane_b32 => Some(("lane", 1)),
        Op::v_accvgpr_write_b32 | Op::v_accvgpr_read_b32 => Some(("AGPR", 1)),
        _ if inst.accesses_scratch() => Some(("scratch", inst.accessed_data()?.size())),
        _ => None,
    }
}

impl<'a> Compiled<'a> {
    /// The instructions in the assembly, each with the index of its line. The halves of a pair share one.
    pub(crate) fn insts(&self) -> impl Iterator<Item = (usize, &'a Inst)> + use<'a> {
        let (code, function) = (&self.facts.code, self.function);
        let by_line = (0..code.lines.len()).filter_map(move |index| Some((index, code.inst(function, index)?)));
        by_line.flat_map(move |(index, inst)| function.halves(inst).iter().map(move |half| (index, half)))
    }

    /// Why an instruction is there; nothing, if it does the input's own work.
    pub(crate) fn cause(&self, inst: &Inst) -> String {
        let place = spill_place(inst).map_or("its slot", |(place, _)| place);
        match inst.cause {
            Cause::Source => String::new(),
            Cause::Mask => "keeps track of which lanes are active".into(),
            Cause::PhiCopy => "paths that meet must agree on where a value is".into(),
            Cause::OperandCopy => "an operand must be in adjacent, tied or fixed registers".into(),
            Cause::ClassCopy => {
                "the value is kept in an AGPR, which only matrix and memory instructions can use".into()
            }
            Cause::SplitCopy => "moves a live value out of the way".into(),
            Cause::Spill(value, reason) => {
                format!("{} to {place}: {}", self.value_label(value), self.spill_reason(value, reason))
            }
            Cause::Reload(value, reason) => {
                format!("{} from {place}: {}", self.value_label(value), self.spill_reason(value, reason))
            }
            Cause::Remat(_) => "computed again, which is cheaper than keeping it".into(),
            Cause::Frame => "keeps the stack frame and the caller's registers".into(),
            Cause::Hint => hint_cause(inst.op).into(),
            Cause::Wait(load) => format!("for {}", self.refer_to(load)),
            Cause::Hazard(first, rule) => {
                format!("{rule}; it is owed to {}", self.refer_to(first))
            }
        }
    }

    fn refer_to(&self, inst: InstId) -> String {
        let code = &self.facts.code;
        code.index_of(inst).map_or("an earlier instruction".into(), |index| code.refer_to(index))
    }

    /// The index of the line that a wait, a nop or a repeated computation is there for.
    pub(crate) fn owed_to(&self, inst: &Inst) -> Option<usize> {
        let (Cause::Wait(other) | Cause::Hazard(other, _) | Cause::Remat(other)) = inst.cause else { return None };
        self.facts.code.index_of(other)
    }

    fn value_label(&self, value: Value) -> String {
        let variable = self.function.variable(value);
        variable.map_or_else(|| self.value_name(value), |variable| variable.name.escape_debug().to_string())
    }

    pub(super) fn value_name(&self, value: Value) -> String {
        self.facts.values.node(value).map_or("a temporary".into(), |node| self.name(node))
    }

    pub(super) fn limit(&self, file: File) -> &'a Limit {
        if file == File::Vector { &self.function.budget.vgprs } else { &self.function.budget.sgprs }
    }

    pub(super) fn spill_reason(&self, value: Value, reason: SpillReason) -> String {
        let class = self.function.class(value);
        let (budget, taken) = (self.limit(class.file()).count, self.usage().registers);
        let registers = match class {
            RegClass::Sgpr => format!("{budget} SGPRs"),
            RegClass::Vgpr => {
                format!("{} VGPRs", budget.saturating_sub(taken.agprs).min(self.function.target.registers.vgprs))
            }
            // Their share of the budget depends on what else needs it.
            RegClass::Agpr => "the AGPRs".into(),
        };
        match reason {
            SpillReason::Pressure => format!("more is live than {registers} hold"),
            SpillReason::Crowding => {
                format!("the tuples of a matrix loop cannot be packed into {registers} without moves")
            }
            SpillReason::Call => "it is live across a call".into(),
            SpillReason::NoColor => format!("none of {registers} is free for its whole life"),
            SpillReason::BlockEnd => "the fast allocator keeps nothing in registers between blocks".into(),
        }
    }
}
