//! The memory accesses that may be outstanding at each instruction.
//!
//! A forward data-flow problem. Its state lists the accesses that are not known to be complete, each with the fewest
//! that have followed it in order on its counter. A wait for that count or a lower one completes it. Where paths meet,
//! the lists are joined and the smaller number is kept. Numbers only fall, so the solution is found in a few rounds.
//! One more pass then reads off the findings and what each wait is for.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;

use super::{Audit, Fault, Finding, Stall};
use crate::analysis::BlockId;
use crate::inspect::{Code, Inspection};
use crate::mc::Kind;
use crate::target::wait::Accesses;
use crate::target::{Flags, Instruction, Op, RegRange, RegSet};

/// How many statements after a wait are searched for the one that needs it.
const USER_REACH: usize = 200;
/// Accesses that fill no register lead to no finding, and only say what a wait is for. They may send the solver round
/// again only this often for a block, or a loop that stores would take a round for each step of the counter.
const ROUNDS_FOR_STORES: u32 = 3;

/// An access, as one counter sees it.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Access {
    statement: u32,
    /// Its place in [`Counters::all`](crate::target::wait::Counters::all).
    counter: u8,
    is_ordered: bool,
    /// Always 0 unless it is ordered.
    followers: u8,
    fills: Option<RegRange>,
}

impl Access {
    /// Of accesses with one key, only the worst need be kept.
    fn key(&self) -> (u8, bool, u16, u8) {
        match self.fills {
            Some(regs) => (self.counter, self.is_ordered, regs.first.0, regs.size),
            None => (self.counter, self.is_ordered, u16::MAX, self.followers),
        }
    }

    /// A register of its result that the instruction must keep off, and whether it reads it.
    fn conflict(&self, code: Code, inst: &Instruction) -> Option<(RegRange, bool)> {
        let fills = self.fills?;
        let sources = inst.op.info().uses.iter().zip(inst.uses());
        // A load that keeps a part of its result merges that when the data comes.
        let named = sources.filter(|(slot, _)| !(slot.tied && inst.op.format().is_memory()));
        let vcc = inst.op.has(Flags::READS_VCC).then_some(code.target.vcc());
        if let Some(read) = named.filter_map(|(_, arg)| arg.regs()).chain(vcc).find(|read| read.overlaps(fills)) {
            return Some((read, true));
        }
        let counters = &code.target.counters;
        let follows_in_order = self.is_ordered
            && counters.overwrites_in_order(inst.op)
            && counters.all[usize::from(self.counter)].counts(inst.op);
        inst.written().find(|written| written.overlaps(fills) && !follows_in_order).map(|written| (written, false))
    }
}

#[derive(Clone, Default)]
struct Outstanding {
    accesses: Vec<Access>,
    /// Has at least the registers that they fill.
    filling: RegSet,
}

impl Outstanding {
    /// Joins in another path. Says whether that changed the accesses that fill registers, and whether it changed any.
    fn join(&mut self, other: &Outstanding) -> (bool, bool) {
        if other.accesses.is_empty() {
            return (false, false);
        }
        let before = self.accesses.clone();
        self.accesses.extend(&other.accesses);
        // The sort is stable, so among equals the one that was here stays.
        self.accesses.sort_by_key(|access| (access.key(), access.followers));
        self.accesses.dedup_by_key(|access| access.key());
        self.filling.union_with(&other.filling);
        let fills = |access: &&Access| access.fills.is_some();
        (!self.accesses.iter().filter(fills).eq(before.iter().filter(fills)), self.accesses != before)
    }

    fn issue(&mut self, code: Code, statement: usize, inst: &Instruction) {
        let counters = &code.target.counters;
        let (is_ordered, fills) = (counters.completes_in_order(inst.op), inst.written().next());
        for counter in counters.counting(inst.op) {
            let (index, capacity) = (counter as u8, counters.all[counter].max);
            let new = Access { statement: statement as u32, counter: index, is_ordered, followers: 0, fills };
            self.accesses.retain_mut(|access| {
                if is_ordered && access.is_ordered && access.counter == index {
                    access.followers += 1;
                    // An access does not issue while its counter is full, so by then the oldest is complete.
                    return access.followers < capacity;
                }
                access.key() != new.key()
            });
            self.accesses.push(new);
        }
        if let Some(regs) = fills {
            self.filling.insert_range(regs);
        }
    }

    /// Moves the accesses that are complete to `done`.
    fn complete(&mut self, done: &mut Vec<Access>, is_complete: impl Fn(&Access) -> bool) {
        done.clear();
        done.extend(self.accesses.extract_if(.., |access| is_complete(access)));
        self.filling = filled_by(&self.accesses);
    }

    fn may_conflict(&self, inst: &Instruction) -> bool {
        let mut named = inst.args.iter().filter_map(|arg| arg.regs());
        !self.accesses.is_empty() && (inst.op.has(Flags::READS_VCC) || named.any(|regs| self.filling.overlaps(regs)))
    }
}

fn filled_by(accesses: &[Access]) -> RegSet {
    let mut filled = RegSet::default();
    for regs in accesses.iter().filter_map(|access| access.fills) {
        filled.insert_range(regs);
    }
    filled
}

struct Solver<'a> {
    code: Code<'a>,
    inspection: &'a Inspection,
    /// The accesses that the latest instruction completed.
    done: Vec<Access>,
}

pub fn check(code: Code, inspection: &Inspection, audit: &mut Audit) {
    let cfg = &inspection.flow.cfg;
    let mut solver = Solver { code, inspection, done: Vec::new() };
    let mut entries = SecondaryMap::<BlockId, Outstanding>::new();
    let mut rounds = SecondaryMap::<BlockId, u32>::new();
    let mut stale: BTreeSet<usize> = (0..cfg.order().len()).collect();
    while let Some(block) = stale.pop_first().map(|rank| cfg.order()[rank]) {
        rounds[block] += 1;
        let exit = solver.run(block, entries[block].clone(), None);
        for &succ in cfg.succs(block) {
            let (matters, has_changed) = entries[succ].join(&exit);
            if matters || (has_changed && rounds[succ] < ROUNDS_FOR_STORES) {
                stale.insert(cfg.rank(succ));
            }
        }
    }
    for &block in cfg.order() {
        solver.run(block, std::mem::take(&mut entries[block]), Some(audit));
    }
}

impl Solver<'_> {
    /// Gives the state at the end of the block.
    fn run(&mut self, block: BlockId, mut state: Outstanding, mut audit: Option<&mut Audit>) -> Outstanding {
        let (code, statements) = (self.code, self.inspection.flow.blocks[block].statements.clone());
        for statement in statements.clone() {
            let Some(inst) = code.inst(statement) else {
                // An unknown instruction may be a wait, and no finding is better than a false one.
                if matches!(code.statements[statement].kind, Kind::Word(_)) {
                    state = Outstanding::default();
                }
                continue;
            };
            if inst.op.is_wait() {
                let counts = code.target.counters.decode(inst.op, inst.args[0].imm().unwrap_or(0)).0;
                state.complete(&mut self.done, |access| access.followers >= counts[usize::from(access.counter)]);
                if let Some(audit) = &mut audit {
                    audit.stalls.push((statement, self.reason(statement, statements.end)));
                }
                continue;
            }
            // An access that was missed is taken to be complete, so that it makes one finding and not many.
            let returns = self.is_return(inst);
            if returns || state.may_conflict(inst) {
                let is_missed =
                    |access: &Access| access.conflict(code, inst).is_some() || (returns && access.fills.is_some());
                state.complete(&mut self.done, is_missed);
                if let Some(audit) = &mut audit {
                    audit.findings.extend(self.missing_wait(inst).map(|fault| Finding { statement, fault }));
                }
            }
            if inst.op == Op::s_swappc_b64 {
                // By the calling convention, the callee waits for every load.
                state = Outstanding::default();
            } else if !Accesses::of(inst.op).is_empty() {
                state.issue(code, statement, inst);
            }
        }
        state
    }

    /// By the calling convention, a caller finds no load outstanding.
    fn is_return(&self, inst: &Instruction) -> bool {
        inst.op == Op::s_setpc_b64
            && inst.args[0].regs() == Some(self.code.target.abi.return_address)
            && self.inspection.resources.kernel.is_none()
    }

    /// Of the accesses that an instruction has run into, the one that takes the strictest wait.
    fn missing_wait(&self, inst: &Instruction) -> Option<Fault> {
        let access = self.done.iter().min_by_key(|access| access.followers)?;
        let fills = access.fills?;
        let (touched, is_read) = access.conflict(self.code, inst).unwrap_or((fills, true));
        Some(Fault::MissingWait {
            access: access.statement as usize,
            reg: touched.first.max(fills.first),
            is_read,
            counter: access.counter.into(),
            count: access.followers,
        })
    }

    /// Of the accesses that a wait has completed, the latest of those that are needed first, or else the latest of all.
    fn reason(&self, wait: usize, block_end: usize) -> Stall {
        let (code, done) = (self.code, &self.done);
        let latest = |access: &&Access| (access.followers, std::cmp::Reverse(access.statement));
        let Some(last) = done.iter().min_by_key(latest) else {
            let is_first = code.insts().take_while(|(_, inst)| inst.op.is_wait()).any(|(first, _)| first == wait);
            return if is_first && self.inspection.resources.kernel.is_none() {
                Stall::Caller
            } else {
                Stall::NoAccess
            };
        };
        let filled = filled_by(done);
        let end = if filled == RegSet::default() { wait } else { block_end.min(wait + USER_REACH) };
        for (user, inst) in code.insts_in(wait + 1..end) {
            if inst.args.iter().filter_map(|arg| arg.regs()).any(|regs| filled.overlaps(regs))
                && let Some(needed) =
                    done.iter().filter(|access| access.conflict(code, inst).is_some()).min_by_key(latest)
            {
                return Stall::Access { access: needed.statement as usize, user: Some(user) };
            }
        }
        Stall::Access { access: last.statement as usize, user: None }
    }
}
