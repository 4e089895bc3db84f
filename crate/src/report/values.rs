//! The values that allocation was given: when each is live, where the pressure peaks, and what became of each.

use std::ops::Range;

use smallvec::SmallVec;

use super::line_of;
use crate::analysis::{Cfg, Liveness};
use crate::diagnostic::LineIndex;
use crate::ir::{BlockId, Cause, File, Function, Place, Value};
use crate::target::Reg;
use crate::trace::{Event, color};

/// An index into a function's nodes.
#[cfg_attr(target_arch = "wasm32", tsify::declare)]
pub type NodeId = usize;

/// Values that were defined together under one name: a node of the interference graph.
#[derive(Clone, Debug)]
pub struct Node {
    pub first: Value,
    pub size: u8,
    pub file: File,
    /// Of its definition in the source, or 0.
    pub line: u32,
    /// Ascending positions at which some unit is live. An instruction reads at an even one and writes at the next.
    pub ranges: SmallVec<[Range<u32>; 1]>,
    /// The register in which its first unit is defined.
    pub home: Option<Reg>,
    pub is_spilled: bool,
    /// The first node of its coalesced group.
    pub leader: NodeId,
}

impl Node {
    /// From its first position to its last.
    pub fn hull(&self) -> Range<u32> {
        self.ranges.first().map_or(0, |range| range.start)..self.ranges.last().map_or(0, |range| range.end)
    }

    pub fn interferes_with(&self, other: &Node) -> bool {
        let overlaps = |range: &Range<u32>| {
            let next = other.ranges.get(other.ranges.partition_point(|found| found.end <= range.start));
            next.is_some_and(|found| found.start < range.end)
        };
        self.file == other.file && self.first != other.first && self.ranges.iter().any(overlaps)
    }
}

/// The point at which most units of a file are live.
#[derive(Clone, Debug)]
pub struct Crest {
    pub block: BlockId,
    pub line: u32,
    /// Each node that is live there, with how many of its units are.
    pub live: Vec<(NodeId, u32)>,
}

pub struct Values {
    pub nodes: Vec<Node>,
    /// By value, those that allocation made included.
    node_of: Vec<Option<u32>>,
    /// By [`File`].
    pub crests: [Crest; 2],
}

impl Values {
    pub fn new(before: &Function, allocated: &Function, events: &[Event], lines: &LineIndex) -> Self {
        let crest = Crest { block: before.entry(), line: 0, live: Vec::new() };
        let node_of = vec![None; allocated.value_count()];
        let mut this = Self { nodes: Vec::new(), node_of, crests: [crest.clone(), crest] };
        this.add_nodes(before, lines);
        for value in (before.value_count()..allocated.value_count()).map(Value::new) {
            this.node_of[value.index()] = this.node_of[allocated.given(value).index()];
        }
        File::BOTH.into_iter().for_each(|file| this.find_ranges(before, file, lines));
        this.find_homes(allocated);
        if !this.join_as_colored(before, events) {
            this.join_by_outcome(before);
        }
        // A leader comes before those it leads, so one pass flattens the chains.
        for node in 0..this.nodes.len() {
            this.nodes[node].leader = this.nodes[this.nodes[node].leader].leader;
        }
        this
    }

    pub fn node(&self, value: Value) -> Option<NodeId> {
        self.node_of.get(value.index()).copied().flatten().map(|node| node as NodeId)
    }

    fn add_nodes(&mut self, function: &Function, lines: &LineIndex) {
        let mut add = |value: Value, span| {
            if self.node_of[value.index()].is_some() {
                return;
            }
            let (group, id) = (function.group(value), self.nodes.len());
            self.node_of[group.first.index()..][..group.size.into()].fill(Some(id as u32));
            self.nodes.push(Node {
                first: group.first,
                size: group.size,
                file: function.file(value),
                line: line_of(lines, span),
                ranges: SmallVec::new(),
                home: None,
                is_spilled: false,
                leader: id,
            });
        };
        for block in function.layout.iter().map(|&block| &function[block]) {
            block.phis.iter().for_each(|phi| phi.def.iter().for_each(|&value| add(value, phi.span)));
            block.insts.iter().for_each(|inst| inst.defined().for_each(|value| add(value, inst.span)));
        }
    }

    /// Finds the ranges of each unit, takes the crest from them, and merges them into their nodes.
    fn find_ranges(&mut self, function: &Function, file: File, lines: &LineIndex) {
        let (units, end) = unit_ranges(function, file);
        let mut changes = vec![0i32; end as usize + 1];
        for (_, range) in &units {
            changes[range.start as usize] += 1;
            changes[range.end as usize] -= 1;
        }
        let (mut live, mut most, mut crest) = (0, 0, 0);
        for (position, change) in (0..).zip(changes) {
            live += change;
            if live > most {
                (most, crest) = (live, position);
            }
        }

        let mut live_units = vec![0; self.nodes.len()];
        for (value, range) in units {
            let Some(node) = self.node(value) else { continue };
            live_units[node] += u32::from(range.contains(&crest));
            match self.nodes[node].ranges.last_mut() {
                Some(last) if last.end >= range.start => *last = last.start.min(range.start)..last.end.max(range.end),
                _ => self.nodes[node].ranges.push(range),
            }
        }

        let mut index = crest as usize / 2;
        for &id in &function.layout {
            let block = &function[id];
            if index <= block.insts.len() {
                let nearby = block.insts[..index].iter().rev().chain(&block.insts[index..]).map(|inst| inst.span);
                let line = nearby.chain([block.span]).map(|span| line_of(lines, span)).find(|&line| line > 0);
                let live = live_units.into_iter().enumerate().filter(|&(_, units)| units > 0).collect();
                self.crests[file as usize] = Crest { block: id, line: line.unwrap_or(0), live };
                return;
            }
            index -= block.insts.len() + 1;
        }
    }

    fn find_homes(&mut self, function: &Function) {
        for block in function.layout.iter().map(|&block| &function[block]) {
            for (&value, place) in block.phis.iter().flat_map(|phi| phi.def.iter().zip(&phi.places)) {
                match *place {
                    Some(Place::Reg(reg)) => self.settle(function, value, reg),
                    Some(_) => self.mark_spilled(value),
                    None => {}
                }
            }
            for inst in &block.insts {
                for def in inst.defs() {
                    let places = def.values.iter().zip(def.regs().into_iter().flat_map(|regs| regs.iter()));
                    places.for_each(|(&value, reg)| self.settle(function, value, reg));
                }
                if let Cause::Spill(value, _) | Cause::Reload(value, _) = inst.cause {
                    self.mark_spilled(value);
                }
            }
        }
    }

    fn settle(&mut self, function: &Function, value: Value, reg: Reg) {
        let Some(node) = self.node(value).map(|node| &mut self.nodes[node]) else { return };
        if node.home.is_none() && (value == node.first || function.given(value) == node.first) {
            node.home = Some(reg);
        }
    }

    fn mark_spilled(&mut self, value: Value) {
        if let Some(node) = self.node(value) {
            self.nodes[node].is_spilled = true;
        }
    }

    /// Takes the groups that `color` coloured in its last round for each file, and says whether the trace has any.
    fn join_as_colored(&mut self, function: &Function, events: &[Event]) -> bool {
        let (mut is_last_round, mut found) = (false, false);
        for event in events.iter().rev() {
            if event.is::<color::Done>() {
                is_last_round = true;
            } else if event.is::<color::Begin>() {
                is_last_round = false;
            } else if is_last_round && let Some(color::Node { members, .. }) = event.read() {
                let mut first = None;
                for value in members {
                    // A copy that allocation made of a value does not bring the value itself into the group.
                    if value.index() < function.value_count()
                        && let Some(node) = self.node(value)
                    {
                        self.unite(*first.get_or_insert(node), node);
                    }
                }
                found = true;
            }
        }
        found
    }

    /// Joins the sides of each phi and tie that came to have one register.
    fn join_by_outcome(&mut self, function: &Function) {
        for block in function.layout.iter().map(|&block| &function[block]) {
            for phi in &block.phis {
                phi.inputs.iter().for_each(|(_, input)| self.join(&phi.def, input));
            }
            for inst in &block.insts {
                let ties = inst.uses().iter().filter_map(|source| Some((source, source.tied?)));
                ties.for_each(|(source, def)| self.join(&inst.defs()[usize::from(def)].values, &source.values));
            }
        }
    }

    fn join(&mut self, first: &[Value], second: &[Value]) {
        let node = |values: &[Value]| self.node(*values.first()?);
        let (Some(a), Some(b)) = (node(first), node(second)) else { return };
        if self.nodes[a].home.is_some() && self.nodes[a].home == self.nodes[b].home {
            self.unite(a, b);
        }
    }

    fn unite(&mut self, a: NodeId, b: NodeId) {
        let (a, b) = (self.root(a), self.root(b));
        self.nodes[a.max(b)].leader = a.min(b);
    }

    fn root(&mut self, mut node: NodeId) -> NodeId {
        while self.nodes[node].leader != node {
            self.nodes[node].leader = self.nodes[self.nodes[node].leader].leader;
            node = self.nodes[node].leader;
        }
        node
    }
}

/// The ranges of a file's units, block by block in layout order, and the position after the last.
/// Each block starts with a pair of positions for its phis.
fn unit_ranges(function: &Function, file: File) -> (Vec<(Value, Range<u32>)>, u32) {
    let liveness = Liveness::new(function, &Cfg::of(function, file), file);
    let mut ranges: Vec<(Value, Range<u32>)> = Vec::new();
    let mut latest = vec![usize::MAX; function.value_count()];
    let in_file = |value: &Value| function.file(*value) == file;
    let mut position = 0;
    for &id in &function.layout {
        let block = &function[id];
        let mut reach = |value: Value, is_start: bool, end: u32| {
            if is_start {
                latest[value.index()] = ranges.len();
                ranges.push((value, end - 1..end));
            } else if let Some((_, range)) = ranges.get_mut(latest[value.index()]) {
                range.end = end;
            }
        };
        let phi_results = block.phis.iter().flat_map(|phi| &phi.def).copied().filter(in_file);
        liveness.live_in(id).iter().copied().chain(phi_results).for_each(|value| reach(value, true, position + 1));
        position += 2;
        for inst in &block.insts {
            inst.used().filter(in_file).for_each(|value| reach(value, false, position + 1));
            inst.defined().filter(in_file).for_each(|value| reach(value, true, position + 2));
            position += 2;
        }
        liveness.live_out(id).iter().for_each(|&value| reach(value, false, position));
    }
    (ranges, position)
}
