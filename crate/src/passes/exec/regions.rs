//! The regions that the routes imply: cycles, and stretches between a saved exec and its restore.
//!
//! The lowering does not need them. They are found for the trace, which tells the story in the terms of LLVM's pass.

use std::cmp::Reverse;
use std::ops::Range;

use cranelift_entity::{PrimaryMap, SecondaryMap};

use super::routes::{Entry, Routes};
use super::variables::{Gathered, GatheredId};
use crate::analysis::edit::is_empty;
use crate::analysis::frontiers::{Frontiers, Stop};
use crate::ir::{Function, Values};
use crate::trace::structurize::{self as event, RegionId, Shape};
use crate::trace::{Field, ToField, Trace};

struct Region {
    stops: Range<usize>,
    is_cycle: bool,
    shape: Shape,
    /// Where its blocks start in the new layout, once the builder has entered it.
    layout_start: usize,
}

/// What lies directly in a region, and in no smaller one.
#[derive(Clone, Default)]
struct Contents {
    parent: Option<RegionId>,
    stops: Vec<usize>,
    /// Its blocks and regions, in order.
    children: Vec<Field>,
}

pub struct Regions {
    /// Each before those inside it.
    regions: PrimaryMap<RegionId, Region>,
    /// The first that the builder has not entered.
    next: RegionId,
    /// Those that the builder is in, outermost first.
    open: Vec<RegionId>,
}

impl Regions {
    /// Finds the regions and reports their tree.
    pub fn new(function: &Function, routes: &Routes, trace: &mut Trace) -> Self {
        let frontiers = routes.frontiers;
        let mut regions = find_regions(frontiers);
        let mut contents = nest(&regions, frontiers, trace);
        for (id, region) in regions.iter_mut() {
            let Contents { parent, stops, children } = std::mem::take(&mut contents[id]);
            region.shape = shape(function, routes, &stops, region.is_cycle);
            let Range { start, end } = region.stops;
            let (entry, shape) = (frontiers.block_at(start), region.shape);
            let successor = (end < frontiers.stops.len()).then(|| frontiers.block_at(end));
            trace.record(|| event::Region { region: id, parent, entry, successor, children, shape });
        }
        Self { regions, next: RegionId::FUNCTION, open: Vec::new() }
    }

    /// Reports the regions that start at a stop. `select` gives the mask from which a stop takes its lanes.
    pub fn enter(
        &mut self,
        stop: usize,
        layout_start: usize,
        select: &dyn Fn(usize) -> Option<Values>,
        trace: &mut Trace,
    ) {
        let stop_count = self.regions[RegionId::FUNCTION].stops.end;
        while let Some(region) = self.regions.get_mut(self.next)
            && region.stops.start == stop
        {
            let id = self.next;
            region.layout_start = layout_start;
            trace.record(|| event::RegionBegin { region: id, has_backedge: region.is_cycle });
            if !matches!(region.shape, Shape::Sequence | Shape::Uniform) {
                let select_out = if region.stops.end < stop_count { select(region.stops.end) } else { None };
                trace.record(|| event::LinearizeRegion { region: id, select_in: select(stop), select_out });
            }
            self.open.push(id);
            self.next = id.successor();
        }
    }

    /// Reports the regions that end with a stop.
    pub fn leave(
        &mut self,
        stop: usize,
        function: &Function,
        variables: &PrimaryMap<GatheredId, Gathered>,
        trace: &mut Trace,
    ) {
        while let Some(id) = self.open.pop_if(|inner| self.regions[*inner].stops.end <= stop + 1) {
            trace.record(|| {
                let blocks = function.layout[self.regions[id].layout_start..].to_vec();
                let is_live_out = |variable: &&Gathered| {
                    // A guard that has no code yet lies further on.
                    function[variable.guard].insts.is_empty()
                        && variable.assignments.last().is_some_and(|last| blocks.contains(&last.block))
                };
                let live_outs = variables.values().filter(is_live_out).map(|live| live.result.clone()).collect();
                event::RegionEnd { region: id, blocks, live_outs }
            });
        }
    }
}

fn find_regions(frontiers: &Frontiers) -> PrimaryMap<RegionId, Region> {
    let region = |stops, is_cycle| Region { stops, is_cycle, shape: Shape::Sequence, layout_start: 0 };
    let mut regions = vec![region(0..frontiers.stops.len(), false)];
    for (stop, frontier) in frontiers.frontiers.iter().enumerate() {
        if let Stop::Repeat(_) = frontiers.stops[stop] {
            let header = frontiers.stop_of(frontiers.block_at(stop));
            regions.push(region(header..stop + 1, true));
        } else if frontier.since.is_some()
            && let Some(saver) = frontier.same_lanes_as
        {
            regions.push(region(frontiers.stop_of(saver)..stop, false));
        }
    }
    regions.sort_by_key(|region| (region.stops.start, Reverse(region.stops.end)));
    regions.into_iter().collect()
}

/// Gives each stop and each region to the smallest region that holds it.
fn nest(
    regions: &PrimaryMap<RegionId, Region>,
    frontiers: &Frontiers,
    trace: &mut Trace,
) -> SecondaryMap<RegionId, Contents> {
    let mut contents: SecondaryMap<RegionId, Contents> = SecondaryMap::new();
    let mut unopened = regions.keys().peekable();
    let mut open: Vec<RegionId> = Vec::new();
    for (stop, &kind) in frontiers.stops.iter().enumerate() {
        while open.last().is_some_and(|&inner| regions[inner].stops.end <= stop) {
            open.pop();
        }
        while let Some(id) = unopened.next_if(|&id| regions[id].stops.start == stop) {
            if let Some(&parent) = open.last() {
                contents[parent].children.push(id.to_field());
                contents[id].parent = Some(parent);
            }
            open.push(id);
        }
        let &innermost = open.last().expect("the function's region holds every stop");
        contents[innermost].stops.push(stop);
        if let Stop::Block(block) = kind {
            contents[innermost].children.push(block.to_field());
            trace.record(|| event::Visit { block, region: innermost });
        }
    }
    contents
}

/// Judges a region by the stops that lie in no smaller one.
fn shape(function: &Function, routes: &Routes, stops: &[usize], is_cycle: bool) -> Shape {
    let (mut gathers, mut narrows, mut branches, mut has_empty_side) = (false, false, false, false);
    for &stop in stops {
        let (entry, block) = (routes.by_stop[stop].entry, &function[routes.frontiers.block_at(stop)]);
        gathers |= matches!(entry, Entry::Gather { .. });
        narrows |= matches!(entry, Entry::Narrow(_));
        branches |= block.exit.targets().len() > 1;
        has_empty_side |= matches!(entry, Entry::Narrow(_) | Entry::Flip(_) | Entry::Idle) && is_empty(block);
    }
    if gathers {
        Shape::Linearised
    } else if !narrows {
        if is_cycle || branches { Shape::Uniform } else { Shape::Sequence }
    } else if is_cycle {
        Shape::SimpleLoop
    } else if has_empty_side {
        Shape::If
    } else {
        Shape::IfElse
    }
}
