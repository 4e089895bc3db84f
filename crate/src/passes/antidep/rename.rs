//! Finds free registers for a group, and moves it there.

use super::Renamer;
use super::groups::{self, PINNED, Piece, shifted};
use crate::ir::{File, Inst, Operand};
use crate::target::{Format, Op, Reg, RegRange};
use crate::trace::antidep::{self as event, Outcome};

/// The search ends when it has seen this many free registers.
const MOST_CHOICES: usize = 8;

/// When each register was last touched, above the point that the scan has reached.
pub struct History {
    /// One more than the node; 0 for none.
    last: Vec<u32>,
    /// A node, a register that it touches, and the entry that this replaced.
    changes: Vec<(u32, Reg, u32)>,
}

impl History {
    /// In instructions; more than any latency.
    const LONG_ENOUGH: u32 = 100;

    pub fn new() -> Self {
        Self { last: vec![0; Reg::COUNT], changes: Vec::new() }
    }

    pub fn record(&mut self, insts: &[Inst]) {
        self.rewind(0);
        for (inst, node) in insts.iter().filter(|inst| inst.op != Op::debug_value).zip(0..) {
            for reg in inst.operands.iter().filter_map(Operand::regs).flat_map(RegRange::iter) {
                self.changes.push((node, reg, std::mem::replace(&mut self.last[usize::from(reg.0)], node + 1)));
            }
        }
    }

    /// Forgets the instructions from `node` on.
    fn rewind(&mut self, node: u32) {
        while let Some((_, reg, before)) = self.changes.pop_if(|change| change.0 >= node) {
            self.last[usize::from(reg.0)] = before;
        }
    }

    fn rest(&self, reg: Reg, node: u32) -> u32 {
        self.last[usize::from(reg.0)]
            .checked_sub(1)
            .map_or(Self::LONG_ENOUGH, |last| (node - last).min(Self::LONG_ENOUGH))
    }
}

impl Renamer<'_> {
    /// Renames the group of `reg`, whose topmost definition is `node`.
    pub(super) fn rename(&mut self, insts: &mut [Inst], node: u32, reg: Reg) {
        let group = self.groups.of(reg);
        let Some(wanted) = self.groups.get(group).wanted.take() else { return };
        let (pieces, operands) = (self.groups.get(group).pieces.clone(), self.groups.get(group).operands.clone());
        let ranges = || {
            operands.iter().filter_map(|&(inst, at)| insts[self.graph.first_inst(inst)].operands[at as usize].regs())
        };
        let (span, file) = (groups::span(ranges()), File::of(reg));
        let alignment = ranges().map(|regs| file.alignment(regs.size.into())).max().unwrap_or(1) as i32;
        let candidates = self.candidates();
        self.trace.record(|| event::Candidates {
            group,
            reg: span,
            classes: format!("{}{}", file.name().to_lowercase(), 32 * u32::from(span.size)),
            regs: candidates.filter(|&candidate| File::of(candidate) == file).collect(),
        });

        // Round robin, so that no one register collects the new dependences; but one that has rested longer is better.
        let (used, limit) = (self.used[file as usize], self.limits[file as usize]);
        let places = (limit + 1).saturating_sub(span.size.into());
        let within = (used + 1).saturating_sub(span.size.into()).min(places);
        let resume = self.cursors[file as usize].min(within);
        self.history.rewind(node);
        let rest = |offset| {
            let rests = pieces.iter().map(|piece| {
                let reg = shifted(piece.reg, offset);
                let below = if offset == 0 { u32::MAX } else { self.groups.next_def[usize::from(reg.0)] - piece.end };
                self.history.rest(reg, node).min(below.saturating_add(1))
            });
            rests.min()
        };
        let (mut found, mut longest, mut free) = (None, rest(0), 0);
        for first in (resume..within).chain(0..resume).chain(within..places) {
            let candidate = file.reg(first.into()).range(span.size.into());
            let offset = i32::from(candidate.first.0) - i32::from(span.first.0);
            let (result, alias) = match offset {
                0 => continue,
                _ if offset % alignment != 0 => (Outcome::NotPermitted, None),
                _ => self.try_offset(insts, node, &pieces, span, offset),
            };
            self.trace.record(|| event::Try { group, reg: span, candidate, result, alias });
            if result == Outcome::Ok && rest(offset) > longest {
                (found, longest) = (Some((candidate, offset)), rest(offset));
            }
            free += usize::from(result == Outcome::Ok && first < within);
            if longest == Some(History::LONG_ENOUGH) || free == MOST_CHOICES {
                break;
            }
        }
        let Some((target, offset)) = found else {
            return self.trace.record(|| event::NoRegister { group, reg: span });
        };
        self.count += 1;
        if let Some((divisor, remainder)) = self.bisect {
            let (count, performed) = (self.count - 1, (self.count - 1).checked_rem(divisor) == Some(remainder));
            self.trace.record(|| event::Bisect { reg: span, count, performed });
            if !performed {
                return;
            }
        }

        let end = target.first.index() + u16::from(target.size);
        (self.cursors[file as usize], self.used[file as usize]) = (end, used.max(end));
        for &(inst, at) in &operands {
            let reg = insts[self.graph.first_inst(inst)].operands[at as usize]
                .reg
                .as_mut()
                .expect("it was recorded by its register");
            self.undo.push((self.graph.first_inst(inst), at, *reg));
            *reg = shifted(*reg, offset);
        }
        self.groups.shift(group, offset, node);
        self.groups.union(PINNED, group);
        let inst = insts[self.graph.first_inst(node)].id;
        self.trace.record(|| event::Break { inst, reg: wanted, renames: vec![(span, target, operands.len())] });
    }

    /// The registers that a range may move to, if they are free.
    pub(super) fn candidates(&self) -> impl Iterator<Item = Reg> + use<> {
        let limits = self.limits;
        self.permitted.iter().filter(move |&reg| reg.index() < limits[File::of(reg) as usize])
    }

    /// Whether the pieces can move by `offset`; if not, also the register in the way where it is not the first.
    fn try_offset(
        &self,
        insts: &[Inst],
        node: u32,
        pieces: &[Piece],
        span: RegRange,
        offset: i32,
    ) -> (Outcome, Option<Reg>) {
        for piece in pieces {
            let new = shifted(piece.reg, offset);
            let next_def = self.groups.next_def[usize::from(new.0)];
            if !self.permitted.contains(new) {
                return (Outcome::NotPermitted, None);
            }
            let is_dead = piece.start.unwrap_or(node) == piece.end;
            if self.groups.live.contains(new) || next_def < piece.end || (next_def == piece.end && is_dead) {
                return if piece.reg == span.first { (Outcome::Live, None) } else { (Outcome::AliasLive, Some(new)) };
            }
            // A range may start where the previous one in its register ends, and end where the next starts.
            let top = &insts[self.graph.first_inst(node)];
            let meets_source = top.uses().iter().filter_map(Operand::regs).any(|regs| regs.contains(new));
            if (meets_source && !may_reuse_sources(top))
                || (next_def == piece.end && !may_reuse_sources(&insts[self.graph.first_inst(piece.end)]))
            {
                return (Outcome::EarlyClobber, None);
            }
        }
        (Outcome::Ok, None)
    }
}

/// A memory access may be replayed after a page fault, and then reads its sources again.
fn may_reuse_sources(inst: &Inst) -> bool {
    let format = inst.op.format();
    !format.is_memory()
        && format != Format::Mfma
        && inst.operands.iter().all(|operand| !operand.early_clobber && operand.tied.is_none())
        && inst.op != Op::v_swap_b32
}
