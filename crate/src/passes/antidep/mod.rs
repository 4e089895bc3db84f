//! Breaks anti and output dependences by renaming registers, so that the scheduler has more freedom.
//!
//! A range that starts and ends in one block can move to any register that is free for all of it, with no change to
//! what the code computes. `scan` finds the ranges whose register ties them to an unrelated instruction, and `rename`
//! moves them.
//!
//! The model is LLVM's AggressiveAntiDepBreaker, with three departures. That pass needs one register of a group to
//! contain all the others; this one moves any web of operands by one offset, so tuples may overlap. It never leaves the
//! function's allocation granule, so it costs no wave. And since a wave issues in order, a rename gains nothing unless
//! the schedule changes: so a block's renames are undone unless its best schedule gets shorter.

mod groups;
mod history;
mod reg_map;
mod rename;
mod scan;

use self::groups::{Groups, Reference};
use self::history::History;
use crate::analysis::dependences::{BestOrder, Dependences, Opportunity};
use crate::analysis::registers::{self, RegisterCounts, RegisterLiveness};
use crate::ir::{BlockId, File, Function};
use crate::target::{Reg, RegSet, Target};
use crate::trace::{Level, Trace, antidep as event};

/// A block is worth trying if it could get shorter by one part in this many.
const LEAST_PROMISE: u32 = 50;
/// Likewise, what it must gain to justify raising the count of VGPRs.
const LEAST_GAIN_FOR_GROWTH: u32 = 12;
/// The count of SGPRs may be rounded up to a multiple of this, in which a kernel's descriptor states it.
const SGPR_GRANULE: u16 = 8;

/// How much of one register file is in use.
#[derive(Clone, Copy)]
struct FileUsage {
    /// One more than the highest register of the function.
    count: u16,
    /// How far the attempt at hand may raise that.
    limit: u16,
    /// Where the next search starts.
    cursor: u16,
}

#[derive(Clone, Copy)]
struct Usage {
    sgprs: FileUsage,
    vgprs: FileUsage,
}

impl Usage {
    /// The hardware hands out registers in granules, so the rest of the last one is free. Where there are calls, the
    /// count is shared with other functions, and stays as it is.
    fn new(function: &Function) -> Self {
        let (target, budget, counts) = (function.target, &function.budget, RegisterCounts::of(function));
        // The hardware may fill more SGPRs at the start than the budget allows the code.
        let counts = RegisterCounts { sgprs: counts.sgprs.min(budget.sgprs.count), ..counts };
        let (mut sgprs, mut vgprs) = (counts.sgprs, counts.vgprs);
        if function.kernel.is_some() && !function.makes_calls() {
            let rounded = sgprs.next_multiple_of(SGPR_GRANULE).min(budget.sgprs.count).min(target.registers.sgprs);
            if target.waves_by_sgprs(rounded.into()) >= target.waves_by_sgprs(sgprs.into()) {
                sgprs = sgprs.max(rounded);
            }
            let rounded = if counts.agprs > 0 {
                target.accum_offset(vgprs.into()) as u16
            } else {
                vgprs.next_multiple_of(target.registers.vgpr_granule)
            };
            vgprs = vgprs.max(rounded.min(budget.vgprs.count));
        }
        Self {
            sgprs: FileUsage { count: counts.sgprs, limit: sgprs, cursor: 0 },
            vgprs: FileUsage { count: counts.vgprs, limit: vgprs, cursor: 0 },
        }
    }

    fn of(mut self, file: File) -> FileUsage {
        *self.of_mut(file)
    }

    fn of_mut(&mut self, file: File) -> &mut FileUsage {
        match file {
            File::Scalar => &mut self.sgprs,
            File::Vector => &mut self.vgprs,
        }
    }
}

/// An operand that was changed, and its old register.
struct Undo {
    at: Reference,
    reg: Reg,
}

/// When an attempt's renames stay.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Keep {
    /// If they save this many cycles.
    IfGaining(u32),
    /// The attempt is only made for the trace, which must not change the code.
    Never,
}

struct Renamer<'a> {
    target: &'static Target,
    trace: &'a mut Trace,
    /// These three are of the block at hand.
    graph: Dependences,
    groups: Groups,
    history: History,
    /// Worked out when a block first needs it. Renames keep within blocks, so it stays true.
    liveness: Option<RegisterLiveness>,
    /// The registers that a range may leave or move to.
    permitted: RegSet,
    usage: Usage,
    /// The limit of VGPRs for a block that gains enough.
    most_vgprs: u16,
    bisect: Option<(u32, u32)>,
    /// In the function so far.
    possible_renames: u32,
    /// For the attempt at hand.
    undo: Vec<Undo>,
}

/// Renames, and puts each block in the best order that its registers then allow.
///
/// With `bisect` as `(n, k)`, only the renames whose number leaves `k` when divided by `n` are performed.
pub fn run(function: &mut Function, bisect: Option<(u32, u32)>, trace: &mut Trace) {
    let mut blocks = Vec::new();
    for &block in &function.layout {
        let opportunity = Opportunity::of(&function[block].insts);
        // Whoever watches the steps sees them in every block.
        let is_watched = trace.wants(Level::Step) && function[block].insts.len() > 1;
        if opportunity > Opportunity::None || is_watched {
            blocks.push((block, opportunity));
        }
    }
    if blocks.is_empty() {
        return;
    }
    let mut renamer = Renamer::new(function, bisect, trace);
    for (block, opportunity) in blocks {
        renamer.improve(function, block, opportunity);
    }
}

impl<'a> Renamer<'a> {
    fn new(function: &Function, bisect: Option<(u32, u32)>, trace: &'a mut Trace) -> Self {
        let (target, usage) = (function.target, Usage::new(function));
        let mut permitted: RegSet =
            (0..usage.sgprs.limit).map(Reg::sgpr).chain((0..usage.vgprs.limit).map(Reg::vgpr)).collect();
        permitted.subtract(&registers::whole_wave_vgprs(function));
        permitted.remove(target.abi.stack_pointer);
        permitted.remove(target.abi.frame_pointer);
        permitted.subtract(&target.abi.scratch_resource_regs().collect());
        trace.record(|| event::CriticalRegs { regs: permitted.iter().filter(|reg| !reg.is_vector()).collect() });
        Self {
            target,
            trace,
            graph: Dependences::default(),
            groups: Groups::new(),
            history: History::new(),
            liveness: None,
            permitted,
            usage,
            most_vgprs: usage.vgprs.limit,
            bisect,
            possible_renames: 0,
            undo: Vec::new(),
        }
    }

    fn improve(&mut self, function: &mut Function, block: BlockId, opportunity: Opportunity) {
        self.graph.build(function, block);
        let mut best = self.graph.fastest_order();
        let ideal = match opportunity {
            Opportunity::Renaming => self.graph.cycles_without_false_dependences(),
            Opportunity::Reordering | Opportunity::None => best.cycles,
        };
        let could_gain = |cycles: u32, parts: u32| cycles > ideal && (cycles - ideal) * parts >= cycles;
        let is_promising = could_gain(best.cycles, LEAST_PROMISE);
        if is_promising || self.trace.wants(Level::Step) {
            // First with the VGPRs that the function counts already.
            self.usage.vgprs.limit = self.usage.vgprs.count;
            self.attempt(function, block, &mut best, if is_promising { Keep::IfGaining(1) } else { Keep::Never });
            if self.usage.vgprs.count < self.most_vgprs && could_gain(best.cycles, LEAST_GAIN_FOR_GROWTH) {
                self.usage.vgprs.limit = self.most_vgprs;
                self.graph.build(function, block);
                let least_gain = best.cycles.div_ceil(LEAST_GAIN_FOR_GROWTH);
                self.attempt(function, block, &mut best, Keep::IfGaining(least_gain));
            }
        }
        if opportunity > Opportunity::None
            && let Some(order) = best.order
        {
            // Renames change the graph's edges but not its nodes, so it may be that of an attempt that was undone.
            self.graph.reorder(&mut function[block].insts, &order);
        }
    }

    /// Renames throughout the block, whose graph must be at hand. Either that gives a new `best`, or all is undone.
    fn attempt(&mut self, function: &mut Function, block: BlockId, best: &mut BestOrder, keep: Keep) {
        let (usage, possible_renames, events) = (self.usage, self.possible_renames, self.trace.events.len());
        let live_out = *self.liveness.get_or_insert_with(|| RegisterLiveness::new(function)).live_out(block);
        self.undo.clear();
        self.scan(function, block, &live_out);
        let renamed = if self.undo.is_empty() {
            BestOrder { cycles: best.cycles, order: None }
        } else {
            self.graph.build(function, block);
            self.graph.fastest_order()
        };
        let kept = matches!(keep, Keep::IfGaining(gain) if renamed.cycles + gain <= best.cycles);
        let shown_only = keep == Keep::Never;
        self.trace.record(|| event::Done { block, before: best.cycles, after: renamed.cycles, kept, shown_only });
        if kept {
            *best = renamed;
            return;
        }

        for &Undo { at, reg } in self.undo.iter().rev() {
            function[block].insts[at.inst].operands[at.operand].reg = Some(reg);
        }
        self.usage = usage;
        if keep == Keep::Never {
            // Otherwise a bisection would number the renames differently when it is watched.
            self.possible_renames = possible_renames;
        }
        if !self.trace.wants(Level::Step) {
            // A summary tells only of the renames that stay.
            self.trace.events.truncate(events);
        }
    }
}
