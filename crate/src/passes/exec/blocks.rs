//! Builds the mask blocks, and turns the scalar phis that lose their edges into variables.
//!
//! One walk along the line lays out each stop's guard and then its block, and points the block's exits at the stops
//! that the routes give. Guards are created beforehand, since an exit leads to a later one. Whatever a guard must
//! gather from the edges that lead to it is only noted, as assignments to a variable: the code for it is made in
//! `variables`, once the graph is final.

use cranelift_entity::PrimaryMap;
use smallvec::SmallVec;

use super::masks::{Masks, Subset, mask_inst, named_mask};
use super::regions::Regions;
use super::routes::{Entry, Routes};
use super::variables::{Assignment, Change, Gathered, GatheredId, Purpose};
use crate::analysis::edit::{is_empty, split_edge};
use crate::analysis::frontiers::{Frontiers, Stop};
use crate::ir::{BlockId, Condition, Exit, File, Function, Lanes, Operand, Phi, Values};
use crate::target::Op;
use crate::trace::structurize::{self as event, inputs_of};
use crate::trace::{Level, Trace};

pub struct Built {
    pub variables: PrimaryMap<GatheredId, Gathered>,
    pub guards: usize,
}

/// What has been made for one stop.
#[derive(Clone, Default)]
struct Parts {
    /// The mask block that sets exec for it.
    guard: Option<BlockId>,
    /// The predecessor by which the wave comes to the stop's block after the guard.
    arrival: Option<BlockId>,
    /// The variable of the lanes that wait here.
    waiting: Option<GatheredId>,
    /// The copy of its exec that later stops use.
    saved_exec: Option<Values>,
}

struct Builder<'a, 'b> {
    function: &'a mut Function,
    frontiers: &'a Frontiers,
    routes: &'a Routes<'a>,
    masks: &'a mut Masks<'b>,
    trace: &'a mut Trace,
    /// By stop.
    parts: Vec<Parts>,
    variables: PrimaryMap<GatheredId, Gathered>,
}

pub fn build(function: &mut Function, routes: &Routes, masks: &mut Masks, trace: &mut Trace) -> Built {
    let frontiers = routes.frontiers;
    let stop_count = frontiers.stops.len();
    let mut regions = trace.wants(Level::Summary).then(|| Regions::new(function, routes, trace));
    function.layout.clear();
    function.layout.reserve(2 * stop_count);
    function.blocks.reserve(stop_count);
    let parts = Vec::with_capacity(stop_count);
    let mut builder = Builder { function, frontiers, routes, masks, trace, parts, variables: PrimaryMap::new() };
    for stop in 0..stop_count {
        builder.create_parts(stop);
    }
    for (stop, &kind) in frontiers.stops.iter().enumerate() {
        builder.add_guard(stop);
        if let Some(regions) = &mut regions {
            let select = |stop| select(&builder.parts, &builder.variables, routes, stop);
            regions.enter(stop, builder.function.layout.len(), &select, builder.trace);
        }
        if let Stop::Block(block) = kind {
            builder.add_block(stop, block);
        }
        if let Some(regions) = &mut regions {
            regions.leave(stop, builder.function, &builder.variables, builder.trace);
        }
    }
    for (stop, &kind) in frontiers.stops.iter().enumerate() {
        if let Stop::Block(block) = kind {
            builder.extract_phis(stop, block);
        }
    }
    Built { guards: builder.parts.iter().filter(|parts| parts.guard.is_some()).count(), variables: builder.variables }
}

/// The mask from which a stop takes its lanes. It stands where LLVM's pass has its select value.
fn select(
    parts: &[Parts],
    variables: &PrimaryMap<GatheredId, Gathered>,
    routes: &Routes,
    stop: usize,
) -> Option<Values> {
    match routes.by_stop[stop].entry {
        Entry::Flip(earlier) | Entry::Restore(earlier) => parts[routes.frontiers.stop_of(earlier)].saved_exec.clone(),
        _ => parts[stop].waiting.map(|variable| variables[variable].result.clone()),
    }
}

impl Builder<'_, '_> {
    /// The caller lays it out. It takes its place in the source from `near`.
    fn new_mask_block(&mut self, near: BlockId) -> BlockId {
        let block = self.function.new_block();
        self.function[block].lanes = Lanes::MaskOnly;
        self.function[block].span = self.function[near].span;
        block
    }

    fn create_parts(&mut self, stop: usize) {
        debug_assert_eq!(stop, self.parts.len());
        let route = self.routes.by_stop[stop];
        let near = match route.entry {
            Entry::Narrow(earlier) | Entry::Flip(earlier) | Entry::Restore(earlier) => earlier,
            _ => self.frontiers.block_at(stop),
        };
        let guard = (route.entry != Entry::Direct).then(|| self.new_mask_block(near));
        let saved_exec = route.saves_exec.then(|| named_mask(self.function, "saved"));
        self.parts.push(Parts { guard, saved_exec, ..Parts::default() });
        if let Entry::Gather { .. } = route.entry {
            let result = named_mask(self.function, "waiting");
            self.parts[stop].waiting = Some(self.new_variable(stop, result, Purpose::Waiting));
        }
    }

    fn new_variable(&mut self, stop: usize, result: Values, purpose: Purpose) -> GatheredId {
        let since = self.frontiers.frontiers[stop].since.expect("only a stop where lanes wait gathers anything");
        self.variables.push(Gathered {
            purpose,
            result,
            guard: self.parts[stop].guard.expect("a stop where lanes wait has a guard"),
            is_latch: matches!(self.frontiers.stops[stop], Stop::Repeat(_)),
            start: self.frontiers.block_at(since.stop),
            starts_after: since.after,
            assignments: Vec::new(),
        })
    }

    fn select(&self, stop: usize) -> Option<Values> {
        select(&self.parts, &self.variables, self.routes, stop)
    }

    /// The block to which the wave jumps to come to a stop.
    fn entry_block(&self, stop: usize) -> BlockId {
        self.parts[stop].guard.unwrap_or(self.frontiers.block_at(stop))
    }

    fn exec(&self) -> Operand {
        self.function.target.exec().into()
    }

    fn emit(&mut self, block: BlockId, op: Op, def: Operand, uses: &[Operand]) {
        let inst = mask_inst(self.function, op, def, uses, self.function[block].span);
        self.function[block].insts.push(inst);
    }

    /// Some lanes of `block` go to wait at a stop. Unless the stop gathers its lanes, that takes no code.
    fn gather(&mut self, stop: usize, block: BlockId, subset: Subset) {
        if let Some(variable) = self.parts[stop].waiting
            && subset != Subset::None
        {
            self.variables[variable].assignments.push(Assignment { block, change: Change::Add(subset) });
        }
    }

    fn add_guard(&mut self, stop: usize) {
        let Some(guard) = self.parts[stop].guard else { return };
        let guarded = self.frontiers.block_at(stop);
        let mask = self.set_exec(stop, guard);
        self.function.layout.push(guard);
        self.function[guard].exit = Exit::Jump(guarded);
        self.parts[stop].arrival = Some(guard);

        let merge = self.routes.by_stop[stop].skip.map(|skip| self.entry_block(skip));
        if let Some(merge) = merge {
            // Neither edge of the branch may be critical. The guarded block has other predecessors only as a header.
            self.function[guard].exit = Exit::Branch { condition: Condition::Exec, taken: guarded, otherwise: merge };
            let skip = split_edge(self.function, guard, merge);
            self.function.layout.push(skip);
            if self.frontiers.cycles.headed_by(guarded).is_some() {
                let arrival = split_edge(self.function, guard, guarded);
                self.function.layout.push(arrival);
                self.parts[stop].arrival = Some(arrival);
            }
        }
        match (self.repeated_header(stop), mask) {
            (Some(header), Some(condition)) => {
                self.trace.record(|| event::LoopCondition { latch: guard, header, condition })
            }
            (_, id) => self.trace.record(|| event::IfBlock { block: guard, guarded, merge, id }),
        }
    }

    /// Gives a guard its instruction, and returns the mask that this reads.
    fn set_exec(&mut self, stop: usize, guard: BlockId) -> Option<Values> {
        let (ops, select) = (self.function.target.mask_ops(), self.select(stop));
        let mask = || Operand::from(select.clone().expect("the stop has a saved or a gathered mask"));
        match self.routes.by_stop[stop].entry {
            Entry::Direct | Entry::Idle => {}
            Entry::Narrow(branch) => return Some(self.narrow(branch, guard, self.frontiers.block_at(stop))),
            Entry::Flip(_) => self.emit(guard, ops.andn2, self.exec(), &[mask(), self.exec()]),
            Entry::Gather { keeps_active: true } => self.emit(guard, ops.or, self.exec(), &[self.exec(), mask()]),
            Entry::Gather { keeps_active: false } | Entry::Restore(_) => {
                self.emit(guard, ops.mov, self.exec(), &[mask()])
            }
        }
        select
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

    /// Replaces the divergent branch of the block `branch` by a jump to `guard`, which leaves active the lanes for
    /// `first_side`. Returns the branch's condition.
    fn narrow(&mut self, branch: BlockId, guard: BlockId, first_side: BlockId) -> Values {
        let exit = std::mem::replace(&mut self.function[branch].exit, Exit::Jump(guard));
        let Exit::Branch { condition: Condition::Mask(mask), taken, otherwise } = exit else {
            unreachable!("only a divergent branch narrows exec")
        };
        let is_taken_first = first_side == taken;
        let second_side = if is_taken_first { otherwise } else { taken };
        self.trace.record(|| event::RemoveEdge { from: branch, to: second_side });
        let waiting = self.masks.subset(&mask, !is_taken_first, branch);
        self.gather(self.frontiers.stop_of(second_side), guard, waiting);

        let (ops, condition) = (self.function.target.mask_ops(), Operand::from(mask.clone()));
        if let Some(saved) = self.parts[self.frontiers.stop_of(branch)].saved_exec.clone() {
            let op = if is_taken_first { ops.and_saveexec } else { ops.andn1_saveexec };
            self.emit(guard, op, saved.into(), &[condition]);
        } else {
            let op = if is_taken_first { ops.and } else { ops.andn2 };
            self.emit(guard, op, self.exec(), &[self.exec(), condition]);
        }
        mask
    }

    fn add_block(&mut self, stop: usize, block: BlockId) {
        self.function.layout.push(block);
        let targets = self.function[block].exit.targets();
        if self.trace.wants(Level::Step) {
            let select_out = targets.iter().filter_map(|&to| self.select(self.frontiers.destination(block, to)));
            let event = event::LinearizeBlock { block, select_in: self.select(stop), select_out: select_out.collect() };
            self.trace.record(|| event);
        }
        let diverges = self.routes.by_stop.get(stop + 1).is_some_and(|next| next.entry == Entry::Narrow(block));
        if diverges {
            // The next guard takes over the branch, and saves exec in the same instruction.
            self.function[block].lanes = Lanes::To(targets);
            return;
        }
        for (index, &target) in targets.iter().enumerate() {
            let wave_target = self.route_edge(block, target);
            *self.function[block].exit.targets_mut()[index] = wave_target;
        }
        if self.function[block].exit.targets() != targets {
            self.function[block].lanes = Lanes::To(targets);
        }
        if let Some(saved) = self.parts[stop].saved_exec.clone() {
            self.emit(block, self.function.target.mask_ops().mov, saved.into(), &[self.exec()]);
        }
    }

    /// For an edge that all active lanes take together: returns the block to which the wave goes in its place.
    fn route_edge(&mut self, block: BlockId, target: BlockId) -> BlockId {
        let (destination, next) = (self.frontiers.destination(block, target), self.routes.next_stop(block, target));
        let lanes_wait = next != destination;
        if lanes_wait {
            self.trace.record(|| event::RemoveEdge { from: block, to: target });
        }
        // The wave goes from `block` to `successor`. Code for this edge alone goes in `last`, where the edge ends.
        let (mut last, mut successor) = (block, self.entry_block(next));
        if successor != target && matches!(self.function[block].exit, Exit::Branch { .. }) {
            last = self.new_mask_block(block);
            self.function[last].exit = Exit::Jump(successor);
            self.function.layout.push(last);
            successor = last;
        }
        if lanes_wait {
            self.trace.record(|| event::Branch { from: last, to: self.parts[next].guard.unwrap_or(successor) });
        }
        if lanes_wait || self.routes.by_stop[destination].entry == (Entry::Gather { keeps_active: false }) {
            self.gather(destination, last, self.all_lanes(block));
        }
        successor
    }

    /// Naming the block's mask instead of exec lets the guard of an empty block be deleted.
    fn all_lanes(&self, block: BlockId) -> Subset {
        let mask_is_exec = self.routes.of(block).entry == Entry::Gather { keeps_active: false };
        match self.select(self.frontiers.stop_of(block)) {
            Some(mask) if mask_is_exec && is_empty(&self.function[block]) => Subset::Exactly(mask),
            _ => Subset::All,
        }
    }

    /// A scalar phi's inputs no longer come by edges of the wave if they pass a guard. They become assignments to a
    /// variable that the guard reads. A header has up to two such guards, its own and its latch, and keeps its phi.
    fn extract_phis(&mut self, stop: usize, block: BlockId) {
        let latch = self.frontiers.cycles.headed_by(block).map(|cycle| self.frontiers.repeat_of(cycle));
        let ways_in = std::iter::once(stop).chain(latch);
        let guarded_stops: SmallVec<[usize; 2]> = ways_in.filter(|&way| self.parts[way].guard.is_some()).collect();
        if guarded_stops.is_empty() {
            return;
        }
        let is_header = latch.is_some();
        let mut phis = std::mem::take(&mut self.function[block].phis);
        phis.retain_mut(|phi| {
            if self.function.file(phi.def[0]) == File::Vector {
                return true;
            }
            self.trace.record(|| event::ExtractPhi { block, result: phi.def.clone(), inputs: inputs_of(phi) });
            for &guarded in &guarded_stops {
                self.extract_inputs(phi, block, guarded, is_header);
            }
            is_header
        });
        self.function[block].phis = phis;
    }

    /// Moves the inputs that come through `stop` to a new variable. If the phi stays, that variable becomes one input.
    fn extract_inputs(&mut self, phi: &mut Phi, block: BlockId, stop: usize, phi_stays: bool) {
        let is_mask = self.function.is_whole_mask(&phi.def);
        let result = if phi_stays { self.function.new_values_like(&phi.def) } else { phi.def.clone() };
        let variable = self.new_variable(stop, result.clone(), Purpose::Phi { def: phi.def.clone(), block, is_mask });
        // An input from a mask block is one that the header's other guard has just been given.
        let comes_through_stop =
            |pred: BlockId| self.function[pred].is_logical() && self.frontiers.destination(pred, block) == stop;
        let moved: Vec<(BlockId, Values)> = phi.inputs.extract_if(.., |(pred, _)| comes_through_stop(*pred)).collect();
        for &(pred, ref values) in &moved {
            self.trace.record(|| event::PhiSources { block: pred, pairs: vec![(values.clone(), phi.def.clone())] });
            let change = if is_mask {
                match self.masks.subset(values, true, pred) {
                    Subset::None => {
                        self.trace.record(|| event::LiveThrough { value: result.clone(), child: pred });
                        continue;
                    }
                    Subset::All => Change::Add(self.all_lanes(pred)),
                    subset => Change::Add(subset),
                }
            } else {
                Change::Set(values.clone())
            };
            self.variables[variable].assignments.push(Assignment { block: pred, change });
        }
        if !phi_stays {
            debug_assert!(phi.inputs.is_empty(), "only a header has a second way in");
            return;
        }

        phi.inputs.push((self.parts[stop].arrival.expect("the guard has been laid out"), result.clone()));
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
