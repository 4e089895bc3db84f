//! The regions that the routes imply, for the trace: cycles, and stretches between a saved exec and its restore.

use std::cmp::Reverse;

use super::routes::{Entry, Routes};
use super::variables::Gathered;
use crate::analysis::edit::is_empty;
use crate::analysis::frontiers::Stop;
use crate::ir::{Function, Values};
use crate::sort;
use crate::trace::structurize::{self as event, RegionId};
use crate::trace::{Field, ToField, Trace};

struct Region {
    /// Its stops are `start..end`.
    start: usize,
    end: usize,
    is_cycle: bool,
    shape: &'static str,
    /// Where its blocks start in the new layout.
    position: usize,
}

pub struct Regions {
    /// Each before those inside it.
    all: Vec<Region>,
    entered: usize,
    open: Vec<usize>,
}

impl Regions {
    pub fn new(function: &Function, routes: &Routes, trace: &mut Trace) -> Self {
        let frontiers = routes.frontiers;
        let region = |start, end, is_cycle| Region { start, end, is_cycle, shape: "", position: 0 };
        let mut all = vec![region(0, frontiers.stops.len(), false)];
        for (stop, frontier) in frontiers.frontiers.iter().enumerate() {
            if let Stop::Repeat(_) = frontiers.stops[stop] {
                all.push(region(frontiers.stop_of(frontiers.block_at(stop)), stop + 1, true));
            } else if let (Some(_), Some(above)) = (frontier.since, frontier.same_lanes_as) {
                all.push(region(frontiers.stop_of(above), stop, false));
            }
        }
        sort::by_key(&mut all, |region| (region.start, Reverse(region.end)));

        let mut children: Vec<Vec<Field>> = vec![Vec::new(); all.len()];
        let mut own_stops = vec![Vec::new(); all.len()];
        let (mut parents, mut open) = (Vec::new(), Vec::<usize>::new());
        for (stop, kind) in frontiers.stops.iter().enumerate() {
            while open.pop_if(|inner| all[*inner].end <= stop).is_some() {}
            while all.get(parents.len()).is_some_and(|next| next.start == stop) {
                let (id, parent) = (parents.len(), open.last().copied());
                parent.into_iter().for_each(|parent| children[parent].push(RegionId(id).to_field()));
                parents.push(parent.map(RegionId));
                open.push(id);
            }
            let inner = open[open.len() - 1];
            own_stops[inner].push(stop);
            if let Stop::Block(block) = *kind {
                children[inner].push(block.to_field());
                trace.record(|| event::Visit { block, region: RegionId(inner) });
            }
        }
        for (id, (region, children)) in all.iter_mut().zip(children).enumerate() {
            region.shape = shape(function, routes, &own_stops[id], region.is_cycle);
            let successor = (region.end < frontiers.stops.len()).then(|| frontiers.block_at(region.end));
            let (entry, shape) = (frontiers.block_at(region.start), region.shape);
            trace.record(|| event::Region {
                region: RegionId(id),
                parent: parents[id],
                entry,
                successor,
                children,
                shape,
            });
        }
        Self { all, entered: 0, open: Vec::new() }
    }

    pub fn enter(&mut self, stop: usize, position: usize, select: &dyn Fn(usize) -> Option<Values>, trace: &mut Trace) {
        let stops = self.all[0].end;
        while let Some(next) = self.all.get_mut(self.entered).filter(|next| next.start == stop) {
            let region = RegionId(self.entered);
            next.position = position;
            trace.record(|| event::RegionBegin { region, has_backedge: next.is_cycle });
            if !matches!(next.shape, "sequence" | "uniform") {
                let select_out = || (next.end < stops).then(|| select(next.end)).flatten();
                trace.record(|| event::LinearizeRegion { region, select_in: select(stop), select_out: select_out() });
            }
            self.open.push(self.entered);
            self.entered += 1;
        }
    }

    pub fn leave(&mut self, stop: usize, function: &Function, variables: &[Gathered], trace: &mut Trace) {
        while let Some(id) = self.open.pop_if(|inner| self.all[*inner].end <= stop + 1) {
            trace.record(|| {
                let blocks = function.layout[self.all[id].position..].to_vec();
                // A guard that has no code yet lies further on.
                let is_open = |variable: &&Gathered| function[variable.guard].insts.is_empty();
                let is_set_here =
                    |variable: &&Gathered| variable.assignments.last().is_some_and(|last| blocks.contains(&last.0));
                let live_outs =
                    variables.iter().filter(is_open).filter(is_set_here).map(|v| v.result.clone()).collect();
                event::RegionEnd { region: RegionId(id), blocks, live_outs }
            });
        }
    }
}

/// Judges by the stops that lie in no smaller region.
fn shape(function: &Function, routes: &Routes, stops: &[usize], is_cycle: bool) -> &'static str {
    let block = |stop: usize| &function[routes.frontiers.block_at(stop)];
    let any = |test: &dyn Fn(usize, Entry) -> bool| stops.iter().any(|&stop| test(stop, routes.by_stop[stop].entry));
    if any(&|_, entry| matches!(entry, Entry::Gather { .. })) {
        "linearise"
    } else if !any(&|_, entry| matches!(entry, Entry::Narrow(_))) {
        if is_cycle || any(&|stop, _| block(stop).exit.targets().len() > 1) { "uniform" } else { "sequence" }
    } else if is_cycle {
        "simple loop"
    } else if any(&|stop, entry| {
        matches!(entry, Entry::Narrow(_) | Entry::Flip(_) | Entry::Idle) && is_empty(block(stop))
    }) {
        "if"
    } else {
        "if-else"
    }
}
