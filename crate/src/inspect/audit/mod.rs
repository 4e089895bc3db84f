//! What each wait and nop is owed to, and what is missing on some path.
//!
//! The passes that insert waits and nops choose how to pay; this only keeps the books. Both take the rules from `target`.
//! Every path of the CFG counts, so a finding may lie on one that no launch takes.

mod errata;
mod hazards;
mod waits;

use super::{Code, Inspection};
use crate::analysis::registers::RegisterCounts;
use crate::target::hazard::{Cure, Rule};
use crate::target::{Bank, Features, Reg};

#[derive(Default)]
pub struct Audit {
    /// One for each wait and each nop that can be reached, in the order of the code.
    pub stalls: Vec<(usize, Stall)>,
    /// In the order of the code.
    pub findings: Vec<Finding>,
}

/// Why a wait or a nop is there. The fields that are numbers are statements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stall {
    /// It waits for this access, which the user is the first to need.
    Access { access: usize, user: Option<usize> },
    /// It waits for what a caller may have left outstanding.
    Caller,
    /// No access that it would wait for is outstanding on any path.
    NoAccess,
    /// It keeps two instructions apart.
    Hazard { first: usize, second: usize, rule: Rule },
    /// No rule asks for it.
    NoHazard,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Finding {
    pub statement: usize,
    pub fault: Fault,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// A register is touched while the access at that statement may yet fill it. A wait for `count` on the counter with
    /// that place would do.
    MissingWait { access: usize, reg: Reg, is_read: bool, counter: usize, count: u8 },
    /// So many more wait states are needed after the statement `first`.
    MissingWaitStates { first: usize, rule: Rule, missing: u8 },
    /// This must come between the statement `first` and the instruction.
    MissingCure { first: usize, rule: Rule, cure: Cure },
    /// The code takes `taken` registers of this one's bank, and the descriptor grants fewer.
    PastDescriptor { reg: Reg, taken: u16, granted: u16 },
}

impl Audit {
    pub(super) fn new(code: Code, inspection: &Inspection, allows_xnack: bool) -> Self {
        let mut audit = Self::default();
        waits::check(code, inspection, &mut audit);
        if code.target.supports(Features::INTERLOCKS) {
            errata::check(code, inspection, &mut audit);
        } else {
            hazards::check(code, &inspection.flow, allows_xnack, &mut audit);
        }
        if let Some(granted) = inspection.resources.kernel.as_ref().and_then(|kernel| kernel.granted) {
            audit.check_registers(code, inspection.resources.registers, granted);
        }
        audit.stalls.sort_by_key(|&(statement, _)| statement);
        audit.findings.sort_by_key(|finding| finding.statement);
        audit
    }

    pub fn stall_at(&self, statement: usize) -> Option<Stall> {
        self.stalls.binary_search_by_key(&statement, |&(own, _)| own).ok().map(|index| self.stalls[index].1)
    }

    pub fn findings_at(&self, statement: usize) -> &[Finding] {
        let before = |end: usize| self.findings.partition_point(|finding| finding.statement < end);
        &self.findings[before(statement)..before(statement + 1)]
    }

    /// Adds a finding, at a call, for each bank of which the callees take more than the descriptor grants.
    pub fn check_callees(&mut self, call: usize, taken: RegisterCounts, granted: RegisterCounts) {
        for (first, taken, granted) in excesses(taken, granted) {
            let fault = Fault::PastDescriptor { reg: first.offset(usize::from(taken) - 1), taken, granted };
            let place = self.findings.partition_point(|finding| finding.statement <= call);
            self.findings.insert(place, Finding { statement: call, fault });
        }
    }

    /// One finding for each bank, at the first instruction that goes too far: one change of the descriptor mends all.
    fn check_registers(&mut self, code: Code, taken: RegisterCounts, granted: RegisterCounts) {
        for (first, taken, granted) in excesses(taken, granted) {
            let bank: Bank = first.bank();
            let offence = code.insts().find_map(|(statement, inst)| {
                let mut named = inst.args.iter().filter_map(|arg| arg.regs()).flat_map(|regs| regs.iter());
                Some((statement, named.find(|reg| reg.bank() == bank && reg.index() >= granted)?))
            });
            if let Some((statement, reg)) = offence {
                self.findings.push(Finding { statement, fault: Fault::PastDescriptor { reg, taken, granted } });
            }
        }
    }
}

/// The first register of each bank of which too many are taken, with both counts.
fn excesses(taken: RegisterCounts, granted: RegisterCounts) -> impl Iterator<Item = (Reg, u16, u16)> {
    let banks = [
        (Reg::vgpr(0), taken.vgprs, granted.vgprs),
        (Reg::agpr(0), taken.agprs, granted.agprs),
        (Reg::sgpr(0), taken.sgprs, granted.sgprs),
    ];
    banks.into_iter().filter(|(_, taken, granted)| taken > granted)
}
