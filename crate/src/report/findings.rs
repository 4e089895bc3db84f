//! What is wrong with final code, in words.

use super::{Source, Subject, counted};
use crate::inspect::{self, Audit, Fault};
use crate::target::hazard::{Cure, LONGEST_NOP, Rule};
use crate::target::syntax;
use crate::target::wait::Waitcnt;
use crate::target::{Bank, Instruction, Op, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    MissingWait,
    MissingWaitStates,
    RegisterPastDescriptor,
}

outputs! {
    pub struct Finding {
        pub kind: FindingKind,
        pub assembly_line: u32,
        pub source: Option<Source>,
        pub message: String,
        pub remedy: String,
        /// The line of the instruction that it comes too soon after.
        pub owed_to: Option<u32>,
        /// For a hazard: its situation, which is the same for all that break one rule.
        pub rule: Option<String>,
    }
}

impl<'a> Subject<'a> {
    pub(crate) fn audit(&self) -> &'a Audit {
        match self {
            Self::Compiled(_) => self.code().audit.get_or_init(|| {
                let explanation = self.explanation();
                self.code().inspection.audit(explanation.module(), explanation.allows_xnack)
            }),
            Self::Built(built) => built.audit(),
        }
    }

    pub fn findings(&self) -> Vec<Finding> {
        self.audit().findings.iter().map(|finding| self.describe(finding)).collect()
    }

    pub(crate) fn findings_at(&self, index: usize) -> Vec<Finding> {
        self.audit().findings_at(index).iter().map(|finding| self.describe(finding)).collect()
    }

    fn describe(&self, &inspect::Finding { statement, fault }: &inspect::Finding) -> Finding {
        let code = self.code();
        let target = code.inspection.resources.registers.target;
        let (kind, owed_to, message, remedy) = match fault {
            Fault::MissingWait { access, reg, is_read, counter, count } => (
                FindingKind::MissingWait,
                Some(access),
                format!(
                    "{reg} is {} while {} may still be filling it",
                    if is_read { "read" } else { "overwritten" },
                    code.refer_to(access)
                ),
                wait_remedy(target, Waitcnt::of_one(counter, count)),
            ),
            Fault::MissingWaitStates { first, rule, missing } => (
                FindingKind::MissingWaitStates,
                Some(first),
                format!(
                    "{} {} missing after {}: {rule}",
                    counted(missing.into(), "wait state"),
                    if missing == 1 { "is" } else { "are" },
                    code.refer_to(first)
                ),
                nop_remedy(rule, missing, code.lines[statement].op),
            ),
            Fault::MissingCure { first, rule, cure } => {
                let (kind, what) = match cure {
                    Cure::Wait(_) => (FindingKind::MissingWait, "a wait"),
                    Cure::VectorNop | Cure::Move(_) => (FindingKind::MissingWaitStates, "a VALU instruction"),
                };
                let message = format!("{what} is missing after {}: {rule}", code.refer_to(first));
                (kind, Some(first), message, insertion(target, &cure.instruction()))
            }
            Fault::PastDescriptor { reg, taken, granted } => {
                let (bank, directives) = match reg.bank() {
                    Bank::Vgpr => ("VGPR", "`.amdhsa_next_free_vgpr` and `.amdhsa_accum_offset`"),
                    Bank::Agpr => ("AGPR", "`.amdhsa_next_free_vgpr`, which counts from v0 to the last AGPR,"),
                    _ => ("SGPR", "`.amdhsa_next_free_sgpr`"),
                };
                let is_own = code.inspection.resources.registers.covers(reg);
                let user = if is_own { "" } else { ", which a callee uses," };
                let granted = counted(granted.into(), bank);
                (
                    FindingKind::RegisterPastDescriptor,
                    None,
                    format!("{reg}{user} lies beyond the {granted} that the kernel's descriptor gives it"),
                    format!("raise {directives} to make room for {}", counted(taken.into(), bank)),
                )
            }
        };
        let (assembly_line, source) = (code.number(statement), code.source(statement));
        let rule = match fault {
            Fault::MissingWaitStates { rule, .. } | Fault::MissingCure { rule, .. } => Some(rule.to_string()),
            _ => None,
        };
        Finding { kind, assembly_line, source, message, remedy, owed_to: owed_to.map(|index| code.number(index)), rule }
    }
}

fn wait_remedy(target: &'static Target, wait: Waitcnt) -> String {
    let (op, operand) = target.counters.instructions(wait).next().expect("each counter has a wait");
    insertion(target, &Instruction::with_operand(op, operand))
}

fn insertion(target: &'static Target, inst: &Instruction) -> String {
    format!("put `{}` before this instruction", syntax::spell(target, inst))
}

fn nop_remedy(rule: Rule, missing: u8, op: Option<Op>) -> String {
    let nops = match missing.checked_sub(LONGEST_NOP + 1) {
        Some(rest) => format!("`s_nop {}` and `s_nop {rest}`", LONGEST_NOP - 1),
        None => format!("`s_nop {}`", missing - 1),
    };
    let otherwise = match rule {
        Rule::ReplayedClause => ", or build for `xnack-`, which replays nothing",
        Rule::SgprToValu if op == Some(Op::v_cndmask_b32) => {
            ", as LLVM does; for a mask the hardware may not need it, since AMD's own libraries leave it out"
        }
        _ => "",
    };
    format!("put {nops} before this instruction{otherwise}")
}
