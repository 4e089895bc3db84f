//! Breaks anti and output dependences by renaming registers, so that the scheduler has more freedom.
//!
//! After LLVM's AggressiveAntiDepBreaker. It departs from it in renaming whole webs of operands by one offset, in never
//! leaving the function's allocation granule, and in undoing a block's renames unless its best schedule gets shorter.

mod groups;
mod rename;
mod scan;

use self::groups::Groups;
use self::rename::History;
use crate::analysis::dependences::{Dependences, Prospect};
use crate::analysis::registers::{self, RegisterCounts, RegisterLiveness};
use crate::ir::{BlockId, File, Function};
use crate::target::occupancy::{VGPR_GRANULE, waves_by_sgprs};
use crate::target::{Reg, RegSet, abi};
use crate::trace::{Level, Trace, antidep as event};

/// A block is worth trying if it could get shorter by one part in this many.
const LEAST_PROMISE: u32 = 50;
/// Likewise, what it must gain to justify raising the count of VGPRs.
const LEAST_GAIN_FOR_GROWTH: u32 = 12;

const SCALAR: usize = File::Scalar as usize;
const VECTOR: usize = File::Vector as usize;

struct Renamer<'a> {
    trace: &'a mut Trace,
    graph: Dependences,
    groups: Groups,
    history: History,
    /// The registers that a range may leave or move to.
    permitted: RegSet,
    /// For each file: how many registers may be used, how many are, and where the next search starts.
    limits: [u16; 2],
    used: [u16; 2],
    cursors: [u16; 2],
    bisect: Option<(u32, u32)>,
    /// How many renames have been possible so far.
    count: u32,
    /// The operands of the block that were changed, and their old registers.
    undo: Vec<(usize, u32, Reg)>,
}

/// Renames, and puts each block in the best order that its registers then allow.
///
/// With `bisect` as `(n, k)`, only the renames whose number leaves `k` when divided by `n` are performed.
pub fn run(function: &mut Function, bisect: Option<(u32, u32)>, trace: &mut Trace) {
    let prospects = function.layout.iter().map(|&block| (block, Prospect::of(&function[block].insts)));
    // Whoever watches the steps sees them in every block. That must not change the code.
    let is_watched = |block: BlockId| trace.wants(Level::Step) && function[block].insts.len() > 1;
    let blocks: Vec<_> =
        prospects.filter(|&(block, prospect)| prospect > Prospect::None || is_watched(block)).collect();
    if blocks.is_empty() {
        return;
    }
    let counts = RegisterCounts::of(function);
    let limits = limits(function, counts);
    let mut permitted: RegSet =
        File::BOTH.into_iter().flat_map(|file| (0..limits[file as usize]).map(move |at| file.reg(at.into()))).collect();
    permitted.subtract(&registers::whole_wave_vgprs(function));
    permitted.remove(abi::STACK_POINTER);
    permitted.remove(abi::FRAME_POINTER);
    trace.record(|| event::CriticalRegs { regs: permitted.iter().filter(|reg| !reg.is_vector()).collect() });
    let mut renamer = Renamer {
        trace,
        graph: Dependences::default(),
        groups: Groups::new(),
        history: History::new(),
        permitted,
        limits,
        used: [counts.sgprs, counts.vgprs],
        cursors: [0; 2],
        bisect,
        count: 0,
        undo: Vec::new(),
    };
    let mut liveness = None;
    for (block, prospect) in blocks {
        renamer.improve(function, block, prospect, &mut liveness, limits);
    }
}

/// The hardware hands out registers in granules, so the rest of the last one is free. Where there are calls, the count
/// is shared with other functions, and stays as it is.
fn limits(function: &Function, counts: RegisterCounts) -> [u16; 2] {
    if function.kernel.is_none() || function.makes_calls() {
        return [counts.sgprs, counts.vgprs];
    }
    let granule = |count: u16| count.next_multiple_of(VGPR_GRANULE as u16);
    let mut sgprs = granule(counts.sgprs).min(function.budget.sgprs.count).min(Reg::SGPRS);
    if waves_by_sgprs(sgprs.into()) < waves_by_sgprs(counts.sgprs.into()) {
        sgprs = counts.sgprs;
    }
    let vgprs = if counts.agprs > 0 { counts.accum_offset() } else { granule(counts.vgprs) };
    [sgprs.max(counts.sgprs), vgprs.min(function.budget.vgprs.count).max(counts.vgprs)]
}

/// The time of a block's best order, and that order if it is not the present one.
type Best = (u32, Option<Vec<u32>>);

impl Renamer<'_> {
    fn improve(
        &mut self,
        function: &mut Function,
        block: BlockId,
        prospect: Prospect,
        liveness: &mut Option<RegisterLiveness>,
        most: [u16; 2],
    ) {
        self.graph.build(function, block);
        let mut best = self.graph.fastest_order();
        let least = match prospect {
            Prospect::Renaming => self.graph.cycles_without_false_dependences(),
            _ => best.0,
        };
        let promises = |cycles: u32, parts: u32| cycles > least && (cycles - least) * parts >= cycles;
        let is_promising = promises(best.0, LEAST_PROMISE);
        if is_promising || self.trace.wants(Level::Step) {
            let live_out = *liveness.get_or_insert_with(|| RegisterLiveness::new(function)).live_out(block);
            self.limits = [most[SCALAR], self.used[VECTOR]];
            self.attempt(function, block, &live_out, &mut best, is_promising.then_some(1));
            if self.used[VECTOR] < most[VECTOR] && promises(best.0, LEAST_GAIN_FOR_GROWTH) {
                self.limits = most;
                self.graph.build(function, block);
                let least_gain = best.0.div_ceil(LEAST_GAIN_FOR_GROWTH);
                self.attempt(function, block, &live_out, &mut best, Some(least_gain));
            }
        }
        if let Some(order) = best.1.filter(|_| prospect > Prospect::None) {
            self.graph.reorder(&mut function[block].insts, &order);
        }
    }

    /// Renames throughout the block, and undoes it all unless it gains `least_gain` cycles.
    fn attempt(
        &mut self,
        function: &mut Function,
        block: BlockId,
        live_out: &RegSet,
        best: &mut Best,
        least_gain: Option<u32>,
    ) {
        let (used, cursors, count, events) = (self.used, self.cursors, self.count, self.trace.events.len());
        self.undo.clear();
        self.scan(function, block, live_out);
        let mut new = (best.0, None);
        if !self.undo.is_empty() {
            self.graph.build(function, block);
            new = self.graph.fastest_order();
        }
        let kept = least_gain.is_some_and(|gain| new.0 + gain <= best.0);
        self.trace.record(|| event::Done { block, before: best.0, after: new.0, kept });
        if kept {
            *best = new;
            return;
        }
        for &(inst, operand, reg) in self.undo.iter().rev() {
            function[block].insts[inst].operands[operand as usize].reg = Some(reg);
        }
        (self.used, self.cursors) = (used, cursors);
        if least_gain.is_none() {
            self.count = count;
        }
        if !self.trace.wants(Level::Step) {
            self.trace.events.truncate(events);
        }
    }
}
