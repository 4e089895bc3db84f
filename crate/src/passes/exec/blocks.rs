//! Builds the mask blocks, and turns the scalar phis that lose their edges into variables.

use super::masks::{Masks, Share, mask_inst, named_mask};
use super::regions::Regions;
use super::routes::{Entry, Routes};
use super::variables::{Assignment, Gathered, Purpose};
use crate::analysis::edit::{is_empty, split_edge};
use crate::analysis::frontiers::{Frontiers, Stop};
use crate::ir::{BlockId, Condition, Exit, File, Function, Lanes, Operand, Phi, Values};
use crate::target::Op;
use crate::trace::structurize::{self as event, inputs_of};
use crate::trace::{Level, Trace};

pub struct Built {
    pub variables: Vec<Gathered>,
    pub guards: usize,
}

/// What has been made for one stop.
#[derive(Clone, Default)]
struct Parts {
    /// The mask block that sets exec for it.
    guard: Option<BlockId>,
    /// The block from which the wave comes to the stop's block after the guard.
    arrival: Option<BlockId>,
    /// The variable of the lanes that wait here.
    waiting: Option<usize>,
    /// The copy of its exec that later stops use.
    saved: Option<Values>,
}

struct Builder<'a, 'b> {
    function: &'a mut Function,
    frontiers: &'a Frontiers,
    routes: &'a Routes<'a>,
    masks: &'a mut Masks<'b>,
    trace: &'a mut Trace,
    parts: Vec<Parts>,
    variables: Vec<Gathered>,
}

pub fn build(
    function: &mut Function,
    frontiers: &Frontiers,
    routes: &Routes,
    masks: &mut Masks,
    trace: &mut Trace,
) -> Built {
    let mut regions = trace.wants(Level::Summary).then(|| Regions::new(function, routes, trace));
    function.layout.clear();
    function.layout.reserve(2 * frontiers.stops.len());
    function.blocks.reserve(frontiers.stops.len());
    let parts = Vec::with_capacity(frontiers.stops.len());
    let mut builder = Builder { function, frontiers, routes, masks, trace, parts, variables: Vec::new() };
    (0..frontiers.stops.len()).for_each(|stop| builder.create_parts(stop));
    for stop in 0..frontiers.stops.len() {
        builder.add_guard(stop);
        if let Some(regions) = &mut regions {
            let select = |stop| select(&builder.parts, &builder.variables, routes, stop);
            regions.enter(stop, builder.function.layout.len(), &select, builder.trace);
        }
        if let Stop::Block(block) = frontiers.stops[stop] {
            builder.add_block(stop, block);
        }
        if let Some(regions) = &mut regions {
            regions.leave(stop, builder.function, &builder.variables, builder.trace);
        }
    }
    for stop in 0..frontiers.stops.len() {
        if let Stop::Block(block) = frontiers.stops[stop] {
            builder.extract_phis(stop, block);
        }
    }
    Built { guards: builder.parts.iter().filter(|parts| parts.guard.is_some()).count(), variables: builder.variables }
}

/// The mask from which a stop takes its lanes.
fn select(parts: &[Parts], variables: &[Gathered], routes: &Routes, stop: usize) -> Option<Values> {
    match routes.by_stop[stop].entry {
        Entry::Flip(above) | Entry::Restore(above) => parts[routes.frontiers.stop_of(above)].saved.clone(),
        _ => parts[stop].waiting.map(|variable| variables[variable].result.clone()),
    }
}

impl Builder<'_, '_> {
    fn new_mask_block(&mut self, near: BlockId) -> BlockId {
        let block = self.function.new_block();
        (self.function[block].lanes, self.function[block].span) = (Lanes::MaskOnly, self.function[near].span);
        block
    }

    fn create_parts(&mut self, stop: usize) {
        let route = self.routes.by_stop[stop];
        let near = match route.entry {
            Entry::Narrow(above) | Entry::Flip(above) | Entry::Restore(above) => above,
            _ => self.frontiers.block_at(stop),
        };
        let guard = (route.entry != Entry::Direct).then(|| self.new_mask_block(near));
        let saved = route.saves.then(|| named_mask(self.function, "saved"));
        self.parts.push(Parts { guard, saved, ..Parts::default() });
        if let Entry::Gather { .. } = route.entry {
            let result = named_mask(self.function, "waiting");
            self.parts[stop].waiting = Some(self.new_variable(stop, result, Purpose::Waiting));
        }
    }

    fn new_variable(&mut self, stop: usize, result: Values, purpose: Purpose) -> usize {
        let since = self.frontiers.frontiers[stop].since.expect("only a stop where lanes wait gathers anything");
        self.variables.push(Gathered {
            purpose,
            result,
            guard: self.parts[stop].guard.expect("a stop where lanes wait has a guard"),
            is_latch: matches!(self.frontiers.stops[stop], Stop::Repeat(_)),
            start: (self.frontiers.block_at(since.stop), since.after),
            assignments: Vec::new(),
        });
        self.variables.len() - 1
    }

    fn select(&self, stop: usize) -> Option<Values> {
        select(&self.parts, &self.variables, self.routes, stop)
    }

    /// Where the wave enters a stop.
    fn door(&self, stop: usize) -> BlockId {
        self.parts[stop].guard.unwrap_or(self.frontiers.block_at(stop))
    }

    fn emit(&mut self, block: BlockId, op: Op, def: Operand, uses: &[Operand]) {
        let inst = mask_inst(self.function, op, def, uses, self.function[block].span);
        self.function[block].insts.push(inst);
    }

    fn gather(&mut self, stop: usize, block: BlockId, share: Share) {
        if let Some(variable) = self.parts[stop].waiting.filter(|_| share != Share::None) {
            self.variables[variable].assignments.push((block, Assignment::Add(share)));
        }
    }

    fn add_guard(&mut self, stop: usize) {
        let Some(guard) = self.parts[stop].guard else { return };
        let (route, guarded) = (self.routes.by_stop[stop], self.frontiers.block_at(stop));
        let mut id = self.select(stop);
        let (exec, mask) = (Operand::exec, || Operand::from(id.clone().unwrap_or_default()));
        match route.entry {
            Entry::Direct | Entry::Idle => {}
            Entry::Narrow(branch) => id = self.narrow(branch, guard, guarded),
            Entry::Flip(_) => self.emit(guard, Op::s_andn2_b64, exec(), &[mask(), exec()]),
            Entry::Gather { keeps_active: true } => self.emit(guard, Op::s_or_b64, exec(), &[exec(), mask()]),
            Entry::Gather { .. } | Entry::Restore(_) => self.emit(guard, Op::s_mov_b64, exec(), &[mask()]),
        }
        self.function.layout.push(guard);
        self.function[guard].exit = Exit::Jump(guarded);
        self.parts[stop].arrival = Some(guard);
        let merge = route.skip.map(|skip| self.door(skip));
        if let Some(merge) = merge {
            self.function[guard].exit = Exit::Branch { condition: Condition::Exec, taken: guarded, otherwise: merge };
            let skip = split_edge(self.function, guard, merge);
            self.function.layout.push(skip);
            if self.frontiers.cycles.headed_by(guarded).is_some() {
                let arrival = split_edge(self.function, guard, guarded);
                self.function.layout.push(arrival);
                self.parts[stop].arrival = Some(arrival);
            }
        }
        match (self.repeated_header(stop), id) {
            (Some(header), Some(condition)) => {
                self.trace.record(|| event::LoopCondition { latch: guard, header, condition })
            }
            (_, id) => self.trace.record(|| event::IfBlock { block: guard, guarded, merge, id }),
        }
    }

    /// The header that the lanes of this stop go straight back to.
    fn repeated_header(&self, stop: usize) -> Option<BlockId> {
        let block = self.frontiers.block_at(stop);
        match (self.frontiers.stops[stop], &self.function[block].exit) {
            (Stop::Repeat(_), _) => Some(block),
            (_, &Exit::Jump(header)) if is_empty(&self.function[block]) => {
                let next = self.routes.next_stop(block, header);
                (self.parts[next].guard.is_none() && self.frontiers.stop_of(header) < stop).then_some(header)
            }
            _ => None,
        }
    }

    /// Leaves active the lanes that `branch` sends to `first`, and returns its condition.
    fn narrow(&mut self, branch: BlockId, guard: BlockId, first: BlockId) -> Option<Values> {
        let exit = std::mem::replace(&mut self.function[branch].exit, Exit::Jump(guard));
        let Exit::Branch { condition: Condition::Mask(mask), taken, otherwise } = exit else { return None };
        let (keeps_set, second) = if first == taken { (true, otherwise) } else { (false, taken) };
        self.trace.record(|| event::RemoveEdge { from: branch, to: second });
        let share = self.masks.share(&mask, !keeps_set, branch);
        self.gather(self.frontiers.stop_of(second), guard, share);
        let condition = Operand::from(mask.clone());
        match (self.parts[self.frontiers.stop_of(branch)].saved.clone(), keeps_set) {
            (Some(saved), true) => self.emit(guard, Op::s_and_saveexec_b64, saved.into(), &[condition]),
            (Some(saved), false) => self.emit(guard, Op::s_andn1_saveexec_b64, saved.into(), &[condition]),
            (None, true) => self.emit(guard, Op::s_and_b64, Operand::exec(), &[Operand::exec(), condition]),
            (None, false) => self.emit(guard, Op::s_andn2_b64, Operand::exec(), &[Operand::exec(), condition]),
        }
        Some(mask)
    }

    fn add_block(&mut self, stop: usize, block: BlockId) {
        self.function.layout.push(block);
        let targets = self.function[block].exit.targets();
        if self.trace.wants(Level::Step) {
            let select_out = targets.iter().filter_map(|&to| self.select(self.frontiers.destination(block, to)));
            let event = event::LinearizeBlock { block, select_in: self.select(stop), select_out: select_out.collect() };
            self.trace.record(|| event);
        }
        if self.routes.by_stop.get(stop + 1).is_some_and(|next| next.entry == Entry::Narrow(block)) {
            self.function[block].lanes = Lanes::To(targets);
            return;
        }
        for (index, &target) in targets.iter().enumerate() {
            let door = self.leave(block, target);
            *self.function[block].exit.targets_mut()[index] = door;
        }
        if self.function[block].exit.targets() != targets {
            self.function[block].lanes = Lanes::To(targets);
        }
        if let Some(saved) = self.parts[stop].saved.clone() {
            self.emit(block, Op::s_mov_b64, saved.into(), &[Operand::exec()]);
        }
    }

    /// All active lanes take this edge. Returns where the wave goes.
    fn leave(&mut self, block: BlockId, target: BlockId) -> BlockId {
        let (to, next) = (self.frontiers.destination(block, target), self.routes.next_stop(block, target));
        let (mut from, mut door) = (block, self.door(next));
        if next != to {
            self.trace.record(|| event::RemoveEdge { from: block, to: target });
        }
        if door != target && matches!(self.function[block].exit, Exit::Branch { .. }) {
            from = self.new_mask_block(block);
            self.function[from].exit = Exit::Jump(std::mem::replace(&mut door, from));
            self.function.layout.push(from);
        }
        if next != to {
            self.trace.record(|| event::Branch { from, to: self.parts[next].guard.unwrap_or(door) });
        }
        if next != to || self.routes.by_stop[to].entry == (Entry::Gather { keeps_active: false }) {
            self.gather(to, from, self.all_lanes(block));
        }
        door
    }

    /// Naming the block's mask instead of exec lets the guard of an empty block be deleted.
    fn all_lanes(&self, block: BlockId) -> Share {
        let is_plain = self.routes.of(block).entry == Entry::Gather { keeps_active: false };
        let own = self.select(self.frontiers.stop_of(block)).filter(|_| is_plain && is_empty(&self.function[block]));
        own.map_or(Share::All, Share::Exactly)
    }

    /// A scalar phi's inputs no longer come by edges of the wave if they pass a guard. They become assignments to a
    /// variable that the guard reads. A header has up to two such guards, and keeps its phi.
    fn extract_phis(&mut self, stop: usize, block: BlockId) {
        let repeat = self.frontiers.cycles.headed_by(block).map(|cycle| self.frontiers.repeat_of(cycle));
        let guarded: Vec<usize> =
            [Some(stop), repeat].into_iter().flatten().filter(|&to| self.parts[to].guard.is_some()).collect();
        if guarded.is_empty() {
            return;
        }
        let mut phis = std::mem::take(&mut self.function[block].phis);
        phis.retain_mut(|phi| {
            if self.function.file(phi.def[0]) == File::Vector {
                return true;
            }
            self.trace.record(|| event::ExtractPhi { block, result: phi.def.clone(), inputs: inputs_of(phi) });
            guarded.iter().for_each(|&to| self.extract_inputs(phi, block, to, repeat.is_some()));
            repeat.is_some()
        });
        self.function[block].phis = phis;
    }

    fn extract_inputs(&mut self, phi: &mut Phi, block: BlockId, stop: usize, stays: bool) {
        let is_mask = self.function.is_whole_mask(&phi.def);
        let result = if stays { self.function.new_values_like(&phi.def) } else { phi.def.clone() };
        let purpose = Purpose::Phi { def: phi.def.clone(), block, is_mask };
        let variable = self.new_variable(stop, result.clone(), purpose);
        let passes = |(pred, _): &(BlockId, Values)| self.frontiers.destination(*pred, block) == stop;
        let (moved, kept): (Vec<_>, Vec<_>) = std::mem::take(&mut phi.inputs)
            .into_iter()
            .partition(|input| self.function[input.0].is_logical() && passes(input));
        phi.inputs = kept;
        for (pred, values) in &moved {
            self.trace.record(|| event::PhiSources { block: *pred, pairs: vec![(values.clone(), phi.def.clone())] });
            let assignment = match is_mask.then(|| self.masks.share(values, true, *pred)) {
                Some(Share::None) => {
                    self.trace.record(|| event::LiveThrough { value: result.clone(), child: *pred });
                    continue;
                }
                Some(Share::All) => Assignment::Add(self.all_lanes(*pred)),
                Some(share) => Assignment::Add(share),
                None => Assignment::Set(values.clone()),
            };
            self.variables[variable].assignments.push((*pred, assignment));
        }
        let Some(arrival) = self.parts[stop].arrival.filter(|_| stays) else { return };
        phi.inputs.push((arrival, result.clone()));
        let def = || phi.def.clone();
        if self.variables[variable].is_latch {
            let removed = || moved.iter().map(|(pred, _)| *pred).collect();
            self.trace.record(|| event::ShrinkPhi { block, result: def(), removed: removed(), inputs: inputs_of(phi) });
        } else {
            let inputs = || moved.iter().map(|(pred, values)| (values.clone(), *pred)).collect();
            self.trace.record(|| event::SplitLoopPhi { old: def(), result, inputs: inputs() });
            self.trace.record(|| event::ReplaceEntryPhi { block, result: def(), inputs: inputs_of(phi) });
        }
    }
}
