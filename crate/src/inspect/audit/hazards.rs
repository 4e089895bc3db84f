//! The wait states between each instruction and those that must keep their distance from it.
//!
//! From each instruction, a search follows every path for as far as a rule can reach, which for most is two more
//! instructions. A pair that is too close is a finding. A pair that would be too close without the nops between them is
//! what those nops are owed to.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Audit, Fault, Finding, Stall};
use crate::analysis::BlockId;
use crate::inspect::{Code, Flow};
use crate::mc::Kind;
use crate::target::hazard::{self, Clause, Footprint, Hazard, Rigor, Rule};
use crate::target::{Instruction, Op};

/// A search passes no more nops than this. No rule needs more.
const MOST_NOPS: usize = hazard::MAX_REACH as usize;

/// What lies between the first instruction and the one that the search has come to.
#[derive(Clone, Default)]
struct Gap {
    /// The wait states of all but nops.
    work: u8,
    /// Those of the nops.
    padding: u8,
    nops: SmallVec<[u32; 4]>,
    ends_in_nop: bool,
    products: SmallVec<[u32; 4]>,
}

/// A hazard that a nop helps to cover. Compilers put nops right before the instruction that needs them.
#[derive(Clone, Copy)]
struct Claim {
    is_adjacent: bool,
    wait_states: u8,
    stall: Stall,
}

struct Search<'a> {
    code: Code<'a>,
    flow: &'a Flow,
    /// By statement: the registers that it names.
    footprints: Vec<Option<Footprint>>,
    /// By nop: its strongest.
    claims: FxHashMap<usize, Claim>,
    /// By the second instruction: its worst.
    faults: FxHashMap<usize, (u8, Fault)>,
}

pub fn check(code: Code, flow: &Flow, allows_xnack: bool, audit: &mut Audit) {
    let footprints = (0..code.statements.len()).map(|statement| code.inst(statement).map(Footprint::of)).collect();
    let mut search = Search { code, flow, footprints, claims: FxHashMap::default(), faults: FxHashMap::default() };
    let mut nops = Vec::new();
    for &block in flow.cfg.order() {
        for (statement, inst) in code.insts_in(flow.blocks[block].statements.clone()) {
            if inst.op == Op::s_nop {
                nops.push(statement);
            } else if hazard::reach(inst.op) > 0 {
                search.follow(statement, inst, block);
            }
        }
    }
    if allows_xnack {
        search.check_clauses();
    }
    let stall = |nop: usize| (nop, search.claims.get(&nop).map_or(Stall::NoHazard, |claim| claim.stall));
    audit.stalls.extend(nops.into_iter().map(stall));
    audit.findings.extend(search.faults.into_iter().map(|(statement, (_, fault))| Finding { statement, fault }));
}

impl Search<'_> {
    fn follow(&mut self, first: usize, inst: &Instruction, block: BlockId) {
        let (reach, at_stake) = (hazard::reach(inst.op), Footprint::at_stake(inst));
        let mut open: SmallVec<[_; 2]> = SmallVec::new();
        let mut entered: SmallVec<[(BlockId, u8, u8); 8]> = SmallVec::new();
        open.push((block, first + 1, Gap::default()));
        'paths: while let Some((block, start, mut gap)) = open.pop() {
            for second in start..self.flow.blocks[block].statements.end {
                match &self.code.statements[second].kind {
                    Kind::Inst(next) if next.instruction.op == Op::s_nop => {
                        gap.padding = gap.padding.saturating_add(hazard::wait_states(&next.instruction));
                        gap.nops.push(second as u32);
                        gap.ends_in_nop = true;
                    }
                    Kind::Inst(next) => {
                        let leaves = matches!(next.instruction.op, Op::s_swappc_b64 | Op::s_setpc_b64);
                        if leaves && gap.ends_in_nop {
                            self.claim_nops(
                                first,
                                second,
                                Hazard { rule: Rule::UnknownCode, wait_states: reach },
                                &gap,
                            );
                        } else if self.footprints[second].is_some_and(|footprint| at_stake.concerns(footprint)) {
                            self.judge((first, inst), (second, &next.instruction), &gap);
                        }
                        if next.instruction.op == Op::s_swappc_b64 {
                            continue 'paths;
                        }
                        if next.instruction.matrix().is_some() {
                            gap.products.push(second as u32);
                        }
                        (gap.work, gap.ends_in_nop) = (gap.work + 1, false);
                    }
                    // It may be a nop of any length.
                    Kind::Word(_) => continue 'paths,
                    _ => {}
                }
                if gap.work >= reach || gap.nops.len() > MOST_NOPS {
                    continue 'paths;
                }
            }
            for &succ in self.flow.cfg.succs(block) {
                // A path that came here with less between has found all that this one could.
                if !entered
                    .iter()
                    .any(|&(own, work, padding)| own == succ && work <= gap.work && padding <= gap.padding)
                {
                    entered.push((succ, gap.work, gap.padding));
                    open.push((succ, self.flow.blocks[succ].statements.start, gap.clone()));
                }
            }
        }
    }

    fn judge(&mut self, (first, earlier): (usize, &Instruction), (second, later): (usize, &Instruction), gap: &Gap) {
        let (target, between) = (self.code.target, gap.work.saturating_add(gap.padding));
        let mut products = gap.products.iter().filter_map(|&product| self.code.statements[product as usize].inst());
        if let Some(hazard) = target.hazard(earlier, later, Rigor::Demand)
            && hazard.wait_states > between
            && !products.any(|middle| hazard.is_hidden_by(earlier, &middle.instruction, later))
        {
            self.report(second, first, hazard.rule, hazard.wait_states - between);
        }
        if gap.padding > 0
            && let Some(hazard) = target.hazard(earlier, later, Rigor::Emit)
        {
            self.claim_nops(first, second, hazard, gap);
        }
    }

    fn report(&mut self, second: usize, first: usize, rule: Rule, missing: u8) {
        if self.faults.get(&second).is_none_or(|&(worst, _)| missing > worst) {
            self.faults.insert(second, (missing, Fault::MissingWaitStates { first, rule, missing }));
        }
    }

    /// The nops nearest to the second instruction are claimed first, until they make up what the hazard needs.
    fn claim_nops(&mut self, first: usize, second: usize, hazard: Hazard, gap: &Gap) {
        let mut wait_states = hazard.wait_states.saturating_sub(gap.work);
        for nop in gap.nops.iter().rev().map(|&nop| nop as usize) {
            if wait_states == 0 {
                break;
            }
            let stall = Stall::Hazard { first, second, rule: hazard.rule };
            let new = Claim { is_adjacent: gap.ends_in_nop, wait_states, stall };
            let strength = |claim: &Claim| (claim.is_adjacent, claim.wait_states);
            if self.claims.get(&nop).is_none_or(|old| strength(&new) > strength(old)) {
                self.claims.insert(nop, new);
            }
            wait_states = wait_states.saturating_sub(self.code.inst(nop).map_or(0, hazard::wait_states));
        }
    }

    /// A run of accesses goes on into a block that is fallen into, and any branch ends it, so the order of the text will do.
    fn check_clauses(&mut self) {
        let mut run: Vec<(usize, &Instruction)> = Vec::new();
        let mut nop = None;
        for (statement, inst) in self.code.insts() {
            if inst.op == Op::s_nop {
                nop = Some(statement);
                continue;
            }
            let (nop, previous) = (nop.take(), run.last().map(|&(previous, _)| previous));
            if !inst.op.format().is_memory() {
                run.clear();
                continue;
            }
            match (nop, previous) {
                (Some(nop), Some(first)) => {
                    let mut clause = Clause::default();
                    for (_, member) in run.drain(..) {
                        clause.push(member);
                    }
                    if clause.push(inst) {
                        let stall = Stall::Hazard { first, second: statement, rule: Rule::ReplayedClause };
                        self.claims.entry(nop).or_insert(Claim { is_adjacent: true, wait_states: 1, stall });
                    }
                }
                (None, Some(first)) if Clause::is_spoiled_by(run.iter().rev().map(|&(_, member)| member), inst) => {
                    self.report(statement, first, Rule::ReplayedClause, 1);
                    run.clear();
                }
                _ => {}
            }
            run.push((statement, inst));
        }
    }
}
