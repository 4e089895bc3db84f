//! Finds free registers for a group, and moves it there.
//!
//! A rename trades the dependence on the old register's last use for one on the new register's, and may add one on its
//! next definition. So it only gains where those lie further away. LLVM takes the first free register of a round robin;
//! this search goes round in the same way, but takes the one with the most *clearance*: the distance in instructions to
//! its nearest other use.

use cranelift_entity::EntityRef;

use super::groups::{self, Piece, Reference, shifted};
use super::{Renamer, Undo};
use crate::analysis::dependences::NodeId;
use crate::ir::{File, Inst, Operand};
use crate::target::{Format, Op, Reg, RegRange};
use crate::trace::antidep::{self as event, GroupId, Outcome};

/// The search ends when it has seen this many free places.
const MOST_CHOICES: usize = 8;
/// In instructions. It is more than any latency, so further clearance gains nothing.
const AMPLE_CLEARANCE: usize = 100;
const REGISTER_BITS: u32 = 32;

/// A group that is to move.
struct Web<'a> {
    group: GroupId,
    /// Its topmost definition.
    top: NodeId,
    pieces: &'a [Piece],
    /// From its lowest register to its highest.
    span: RegRange,
    /// An offset that is a multiple of this keeps every operand aligned.
    alignment: i32,
}

impl Web<'_> {
    fn offset_to(&self, place: RegRange) -> i32 {
        i32::from(place.first.0) - i32::from(self.span.first.0)
    }
}

/// Why a web cannot move by some offset.
struct Obstacle {
    outcome: Outcome,
    /// The register in the way, where it is not the first.
    alias: Option<Reg>,
}

impl From<Outcome> for Obstacle {
    fn from(outcome: Outcome) -> Self {
        Self { outcome, alias: None }
    }
}

impl Renamer<'_> {
    /// Renames the group of `reg`, whose topmost definition is `top`.
    pub(super) fn rename(&mut self, insts: &mut [Inst], top: NodeId, reg: Reg) {
        let (group, file) = (self.groups.of(reg), File::of(reg));
        let Some(wanted) = self.groups[group].wanted.take() else { return };
        let (pieces, references) = (self.groups[group].pieces.clone(), self.groups[group].references.clone());
        let ranges = || references.iter().filter_map(|at| insts[at.inst].operands[at.operand].regs());
        let span = groups::span(ranges());
        let alignment =
            ranges().map(|regs| self.target.alignment(reg.is_vector(), regs.size.into())).fold(1, usize::max);
        let web = Web { group, top, pieces: &pieces, span, alignment: alignment as i32 };
        let candidates = self.candidates();
        self.trace.record(|| event::Candidates {
            group,
            reg: span,
            classes: format!("{}{}", file.name().to_lowercase(), REGISTER_BITS * u32::from(span.size)),
            regs: candidates.filter(|&candidate| File::of(candidate) == file).collect(),
        });

        let Some(place) = self.find_place(insts, &web) else {
            self.trace.record(|| event::NoRegister { group, reg: span });
            return;
        };
        if !self.passes_bisection(span) {
            return;
        }
        let (offset, end) = (web.offset_to(place), place.first.index() + u16::from(place.size));
        let usage = self.usage.of_mut(file);
        usage.cursor = end;
        usage.count = usage.count.max(end);
        for &at in &references {
            let Reference { inst, operand } = at;
            let reg = insts[inst].operands[operand].reg.as_mut().expect("it was recorded by its register");
            self.undo.push(Undo { at, reg: *reg });
            *reg = shifted(*reg, offset);
        }
        self.groups.shift(group, offset, top);
        let inst = insts[self.graph.first_inst(top)].id;
        self.trace.record(|| event::Break { inst, reg: wanted, renames: vec![(span, place, references.len())] });
    }

    /// The registers that a range may move to, if they are free.
    pub(super) fn candidates(&self) -> impl Iterator<Item = Reg> + use<> {
        let usage = self.usage;
        self.permitted.iter().filter(move |&reg| reg.index() < usage.of(File::of(reg)).limit)
    }

    /// Counts a possible rename, and says whether to perform it.
    fn passes_bisection(&mut self, span: RegRange) -> bool {
        let count = self.possible_renames;
        self.possible_renames += 1;
        let Some((divisor, remainder)) = self.bisect else { return true };
        let performed = count.checked_rem(divisor) == Some(remainder);
        self.trace.record(|| event::Bisect { reg: span, count, performed });
        performed
    }

    /// The free place with the most clearance, if that is more than the web has now.
    fn find_place(&mut self, insts: &[Inst], web: &Web) -> Option<RegRange> {
        let (file, size) = (File::of(web.span.first), u16::from(web.span.size));
        let usage = self.usage.of(file);
        // How many first registers keep the web below the limit, and how many of those below the present count.
        let starts = (usage.limit + 1).saturating_sub(size);
        let counted_starts = (usage.count + 1).saturating_sub(size).min(starts);
        // Round robin among those, so that no one register collects the new dependences; then the ones that cost more.
        let resume = usage.cursor.min(counted_starts);
        let order = (resume..counted_starts).chain(0..resume).chain(counted_starts..starts);

        self.history.rewind_to(web.top);
        let (mut best, mut best_clearance, mut choices) = (None, self.clearance(web, 0), 0);
        for start in order {
            let candidate = file.reg(start.into()).range(size.into());
            let offset = web.offset_to(candidate);
            if offset == 0 {
                continue;
            }
            let Obstacle { outcome, alias } = self.find_obstacle(insts, web, offset).unwrap_or(Outcome::Ok.into());
            self.trace.record(|| event::Try { group: web.group, reg: web.span, candidate, result: outcome, alias });
            if outcome == Outcome::Ok {
                let clearance = self.clearance(web, offset);
                if clearance > best_clearance {
                    (best, best_clearance) = (Some(candidate), clearance);
                }
                choices += usize::from(start < counted_starts);
            }
            if best_clearance == AMPLE_CLEARANCE || choices == MOST_CHOICES {
                break;
            }
        }
        best
    }

    /// Of the web at an offset where it fits. Where it is now, only the dependence above it is in question.
    fn clearance(&self, web: &Web, offset: i32) -> usize {
        let mut clearance = AMPLE_CLEARANCE;
        for piece in web.pieces {
            let reg = shifted(piece.reg, offset);
            if let Some(above) = self.history.last_touch(reg) {
                clearance = clearance.min(web.top.index() - above.index());
            }
            if offset != 0
                && let Some(below) = self.groups.next_def[reg]
            {
                clearance = clearance.min(below.index() - piece.last_use.index() + 1);
            }
        }
        clearance
    }

    fn find_obstacle(&self, insts: &[Inst], web: &Web, offset: i32) -> Option<Obstacle> {
        if offset % web.alignment != 0 {
            return Some(Outcome::NotPermitted.into());
        }
        let top = &insts[self.graph.first_inst(web.top)];
        for piece in web.pieces {
            let new = shifted(piece.reg, offset);
            if !self.permitted.contains(new) {
                return Some(Outcome::NotPermitted.into());
            }
            // A range may start where the previous one in its register ends, and end where the next starts; but one
            // instruction cannot write a register twice, as it would if this range is only a dead result.
            let next_def = self.groups.next_def[new];
            let ends_at_next_def = next_def == Some(piece.last_use);
            let is_dead = piece.def.unwrap_or(web.top) == piece.last_use;
            let is_overwritten = next_def.is_some_and(|def| def < piece.last_use) || (ends_at_next_def && is_dead);
            if self.groups.live.contains(new) || is_overwritten {
                let is_first = piece.reg == web.span.first;
                return Some(if is_first {
                    Outcome::Live.into()
                } else {
                    Obstacle { outcome: Outcome::AliasLive, alias: Some(new) }
                });
            }
            let starts_at_source = top.uses().iter().filter_map(Operand::regs).any(|regs| regs.contains(new));
            if (starts_at_source && !may_reuse_sources(top))
                || (ends_at_next_def && !may_reuse_sources(&insts[self.graph.first_inst(piece.last_use)]))
            {
                return Some(Outcome::EarlyClobber.into());
            }
        }
        None
    }
}

/// Whether a result may take the register of a source. A memory access may be replayed after a page fault, and then
/// reads its sources again.
fn may_reuse_sources(inst: &Inst) -> bool {
    let format = inst.op.format();
    !format.is_memory()
        && format != Format::Mfma
        && inst.operands.iter().all(|operand| !operand.early_clobber && operand.tied.is_none())
        && inst.op != Op::v_swap_b32
}
