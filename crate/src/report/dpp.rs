//! What became of each DPP move, and for one that stays, which instruction is at fault and what would cure it.

use super::{Compiled, Source, known};
use crate::ir::{self, InstId};
use crate::target::Op;
use crate::trace::Field;
use crate::trace::dpp::{self, Refusal};

outputs! {
    pub struct DppMove {
        pub instruction: String,
        pub line: Option<u32>,
        pub source: Option<Source>,
        pub fused: bool,
        pub reason: Option<String>,
        /// The user that cannot take the shuffle, unless the move itself is at fault.
        pub culprit: Option<Culprit>,
        pub remedy: Option<String>,
    }

    pub struct Culprit {
        pub instruction: String,
        pub line: Option<u32>,
        pub source: Option<Source>,
        pub assembly_line: Option<u32>,
    }
}

impl DppMove {
    /// Why it stays, in full sentences.
    pub(crate) fn explanation(&self) -> Option<String> {
        let mut text = format!("This DPP move was not fused: {}.", self.reason.as_ref()?);
        if let Some(Culprit { instruction, line, .. }) = &self.culprit {
            let place = line.map(|line| format!(" on line {line}")).unwrap_or_default();
            text += &format!(" The user is {instruction}{place}.");
        }
        Some(format!("{text} To fuse it, {}.", self.remedy.as_ref()?))
    }
}

impl Compiled<'_> {
    /// Each with the id of its move.
    pub(crate) fn dpp_moves(&self) -> Vec<(InstId, DppMove)> {
        if !self.compile.options.dpp_combine {
            return self.untried_moves();
        }
        let mut moves = Vec::new();
        let mut failure = None;
        for (_, event) in self.events() {
            if let Some(dpp::Failed { user, reason, .. }) = event.read() {
                failure = Some((reason, user));
            } else if let Some(dpp::Done { mov: Field::Inst(id, text), committed: fused, .. }) = event.read() {
                let (refusal, user) = failure.take().filter(|_| !fused).unzip();
                let outcome = DppMove {
                    instruction: text.into(),
                    line: self.source_line(event),
                    source: self.source_of(self.source_line(event)),
                    fused,
                    reason: refusal.map(|refusal| refusal.meaning().into()),
                    culprit: user.flatten().and_then(|user| self.culprit(user)),
                    remedy: refusal.map(|refusal| remedy(refusal).into()),
                };
                moves.push((id, outcome));
            }
        }
        moves
    }

    fn untried_moves(&self) -> Vec<(InstId, DppMove)> {
        let mut moves = Vec::new();
        for inst in self.written().insts() {
            if matches!(inst.op, Op::v_mov_b32 | Op::v_mov_b64) && inst.modifiers.dpp.is_some() {
                let outcome = DppMove {
                    instruction: ir::text::inst(self.written(), inst),
                    line: self.place_of(inst.id).0,
                    source: self.source_of(self.place_of(inst.id).0),
                    fused: false,
                    reason: Some("DPP combine is off".into()),
                    culprit: None,
                    remedy: Some("turn DPP combine on".into()),
                };
                moves.push((inst.id, outcome));
            }
        }
        moves
    }

    fn culprit(&self, user: Field) -> Option<Culprit> {
        let Field::Inst(id, text) = user else { return None };
        let (line, assembly_line) = self.place_of(id);
        Some(Culprit { instruction: text.into(), line, source: self.source_of(line), assembly_line })
    }

    /// An instruction's lines in the input and in the assembly.
    fn place_of(&self, inst: InstId) -> (Option<u32>, Option<u32>) {
        let code = &self.facts.code;
        let index = code.index_of(inst);
        (index.and_then(|index| known(code.lines[index].source_line)), index.map(|index| code.number(index)))
    }
}

/// To follow "To fuse it,".
fn remedy(refusal: Refusal) -> &'static str {
    match refusal {
        Refusal::WritesPhysreg | Refusal::ReadsPhysreg => "leave the choice of its registers to the allocator",
        Refusal::ExecChanges => "put the move in the same block as all its users",
        Refusal::Dpp64Control => "use row_newbcast, or shuffle and use the two halves apart",
        Refusal::MovNotCombinable | Refusal::OldNonzeroBoundCtrl | Refusal::NoSrc1 | Refusal::Src1WrongClass => {
            "enable all rows and banks and set bound_ctrl, so that no lane keeps the old value"
        }
        Refusal::NoOldOperand => "enable all rows and banks and set bound_ctrl, or use a form that does not accumulate",
        Refusal::OldNotIdentity => "make the old value the operation's identity, or let no lane keep it",
        Refusal::NotVop | Refusal::NoDppOpcode | Refusal::NoSuitableOperand => {
            "let only plain one- and two-source vector instructions read the shuffled value"
        }
        Refusal::UsedTwice => "read the shuffled value as only one of the sources",
        Refusal::CannotCommute => "make the shuffled value the first source",
        Refusal::Src0Illegal => "shuffle exactly the registers that the user reads",
        Refusal::Src1Illegal => "move the other source to a VGPR first",
        Refusal::Src2Illegal => "put a literal in a register first, and a mask or a carry in vcc",
        Refusal::Modifiers => "shuffle for a user that takes its sources whole",
        Refusal::MaskResult => "use full masks and bound_ctrl, so that every lane is written",
        Refusal::ReversedOpcode => "use an operation that takes the shuffled value as its first source",
    }
}
