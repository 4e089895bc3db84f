//! How many registers are taken as the nodes of a block are scheduled, from either end.
//!
//! The pressure at the two ends of a block is the same in every order. In between, a node adds its results and takes
//! away the values of which it is the last user. Which user is last depends on the order, so a [`Tracker`] counts the
//! users of each value as they are taken. Values that outlive the block never end, and need no count.

use std::ops::{Add, Index, IndexMut, Neg, Range, Sub};

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};

use super::LiveSets;
use crate::analysis::dependences::{Dependences, NodeId};
use crate::ir::{BlockId, File, Function, Inst, Value};

/// A number of registers in each file, or a change in that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pressure {
    pub sgprs: i32,
    pub vgprs: i32,
}

impl Pressure {
    pub const ZERO: Pressure = Pressure { sgprs: 0, vgprs: 0 };

    pub fn from_fn(count: impl Fn(File) -> usize) -> Pressure {
        Pressure { sgprs: count(File::Scalar) as i32, vgprs: count(File::Vector) as i32 }
    }

    /// In each file.
    pub fn max(self, other: Pressure) -> Pressure {
        Pressure { sgprs: self.sgprs.max(other.sgprs), vgprs: self.vgprs.max(other.vgprs) }
    }

    /// By how much it passes the limit in each file, or 0.
    pub fn excess(self, limit: Pressure) -> Pressure {
        (self - limit).max(Pressure::ZERO)
    }

    pub fn fits(self, limit: Pressure) -> bool {
        self.sgprs <= limit.sgprs && self.vgprs <= limit.vgprs
    }

    /// As one number, with a VGPR counted as so many SGPRs.
    pub fn weighted(self, vgpr_weight: i32) -> i32 {
        self.sgprs + vgpr_weight * self.vgprs
    }
}

impl Add for Pressure {
    type Output = Pressure;

    fn add(self, other: Pressure) -> Pressure {
        Pressure { sgprs: self.sgprs + other.sgprs, vgprs: self.vgprs + other.vgprs }
    }
}

impl Neg for Pressure {
    type Output = Pressure;

    fn neg(self) -> Pressure {
        Pressure { sgprs: -self.sgprs, vgprs: -self.vgprs }
    }
}

impl Sub for Pressure {
    type Output = Pressure;

    fn sub(self, other: Pressure) -> Pressure {
        self + -other
    }
}

impl Index<File> for Pressure {
    type Output = i32;

    fn index(&self, file: File) -> &i32 {
        match file {
            File::Scalar => &self.sgprs,
            File::Vector => &self.vgprs,
        }
    }
}

impl IndexMut<File> for Pressure {
    fn index_mut(&mut self, file: File) -> &mut i32 {
        match file {
            File::Scalar => &mut self.sgprs,
            File::Vector => &mut self.vgprs,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct RangeId(u32);
entity_impl!(RangeId);

/// The live range of a value that dies in the block.
pub struct LiveRange {
    file: File,
    /// How many nodes use it.
    users: u32,
    /// `None` if it is live into the block, or is a phi.
    pub producer: PackedOption<NodeId>,
    /// The latest of its chain of uses.
    last_use: PackedOption<UseId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct UseId(u32);
entity_impl!(UseId);

pub struct Use {
    pub range: RangeId,
    node: NodeId,
    previous: PackedOption<UseId>,
}

/// What one node does to the pressure.
#[derive(Clone, Default)]
pub struct Effect {
    /// Indices of its uses.
    uses: Range<u32>,
    /// Results that are used.
    pub live_defs: Pressure,
    /// Results that are not, which take a register all the same.
    pub dead_defs: Pressure,
    /// Results that cannot take the place of a source.
    early_clobbers: Pressure,
}

/// What the last block to meet a value made of it.
#[derive(Clone, Copy, Default)]
struct Seen {
    block: PackedOption<BlockId>,
    /// `None` if the value outlives that block.
    range: PackedOption<RangeId>,
}

/// What each node of a block does to the pressure. One value serves for block after block.
pub struct Demand {
    pub ranges: PrimaryMap<RangeId, LiveRange>,
    uses: PrimaryMap<UseId, Use>,
    pub effects: PrimaryMap<NodeId, Effect>,
    /// The pressure before the first node, and after the last.
    pub top: Pressure,
    pub bottom: Pressure,
    seen: SecondaryMap<Value, Seen>,
}

impl Demand {
    pub fn new(function: &Function) -> Self {
        let mut seen = SecondaryMap::new();
        seen.resize(function.value_count());
        let (ranges, uses, effects) = (PrimaryMap::new(), PrimaryMap::new(), PrimaryMap::new());
        Self { ranges, uses, effects, top: Pressure::ZERO, bottom: Pressure::ZERO, seen }
    }

    /// For a block that has its registers, so that no order needs more than another.
    pub fn none(graph: &Dependences) -> Self {
        let effects = graph.nodes().map(|_| Effect::default()).collect();
        let (ranges, uses, seen) = (PrimaryMap::new(), PrimaryMap::new(), SecondaryMap::new());
        Self { ranges, uses, effects, top: Pressure::ZERO, bottom: Pressure::ZERO, seen }
    }

    /// Turns to a block that it has not met before.
    pub fn build(&mut self, function: &Function, block: BlockId, graph: &Dependences, liveness: &LiveSets) {
        self.ranges.clear();
        self.uses.clear();
        self.effects.clear();
        // About as many as an instruction has.
        self.ranges.reserve(2 * graph.len());
        self.uses.reserve(3 * graph.len());
        self.effects.reserve(graph.len());
        for &value in File::BOTH.into_iter().flat_map(|file| liveness[file].live_out(block)) {
            self.seen[value] = Seen { block: block.into(), range: None.into() };
        }
        self.bottom = Pressure::from_fn(|file| liveness[file].live_out(block).len());
        // The top is worked out from the bottom: less what the block defines, plus what it uses up.
        self.top = self.bottom;
        for node in graph.nodes() {
            let first_use = self.uses.len() as u32;
            let mut effect = Effect::default();
            for inst in &function[block].insts[graph[node].insts()] {
                for value in inst.used() {
                    self.add_use(function, block, value, node);
                }
                self.add_defs(function, block, inst, node, &mut effect);
            }
            self.effects.push(Effect { uses: first_use..self.uses.len() as u32, ..effect });
        }
    }

    /// The value's range, which starts at `producer` if it is new; `None` if the value outlives the block.
    #[inline]
    fn range_of(&mut self, file: File, block: BlockId, value: Value, producer: Option<NodeId>) -> Option<RangeId> {
        let seen = &mut self.seen[value];
        if seen.block != block.into() {
            let range =
                self.ranges.push(LiveRange { file, users: 0, producer: producer.into(), last_use: None.into() });
            *seen = Seen { block: block.into(), range: range.into() };
        }
        seen.range.expand()
    }

    #[inline]
    fn add_defs(&mut self, function: &Function, block: BlockId, inst: &Inst, node: NodeId, effect: &mut Effect) {
        for def in inst.defs() {
            let is_early = def.early_clobber && inst.uses().iter().all(|source| source.tied.is_none());
            for value in def.defined_values() {
                let file = function.file(value);
                if self.range_of(file, block, value, Some(node)).is_some() {
                    // Until its first use says otherwise.
                    effect.dead_defs[file] += 1;
                } else {
                    effect.live_defs[file] += 1;
                    self.top[file] -= 1;
                }
                if is_early {
                    effect.early_clobbers[file] += 1;
                }
            }
        }
    }

    #[inline]
    fn add_use(&mut self, function: &Function, block: BlockId, value: Value, node: NodeId) {
        let Some(id) = self.range_of(function.file(value), block, value, None) else { return };
        let range = &mut self.ranges[id];
        let is_repeat = range.last_use.expand().is_some_and(|last| self.uses[last].node == node);
        if is_repeat || range.producer == node.into() {
            return;
        }
        if range.users == 0 {
            match range.producer.expand() {
                Some(producer) => {
                    self.effects[producer].live_defs[range.file] += 1;
                    self.effects[producer].dead_defs[range.file] -= 1;
                }
                None => self.top[range.file] += 1,
            }
        }
        range.users += 1;
        range.last_use = self.uses.push(Use { range: id, node, previous: range.last_use }).into();
    }

    /// Each value once, and only those that die in the block.
    #[inline]
    pub fn uses(&self, node: NodeId) -> &[Use] {
        let Range { start, end } = self.effects[node].uses;
        &self.uses.as_values_slice()[start as usize..end as usize]
    }

    pub fn users(&self, range: RangeId) -> impl Iterator<Item = NodeId> + '_ {
        let chain = std::iter::successors(self.ranges[range].last_use.expand(), |&id| self.uses[id].previous.expand());
        chain.map(|id| self.uses[id].node)
    }

    pub fn peak(&self, order: impl IntoIterator<Item = NodeId>) -> Pressure {
        let mut tracker = Tracker::new(self, Direction::Down);
        for node in order {
            tracker.take(node, |_| {});
        }
        debug_assert_eq!(tracker.now, self.bottom);
        tracker.peak
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// From the first instruction to the last.
    Down,
    Up,
}

/// The pressure at the front of a growing schedule.
pub struct Tracker<'a> {
    demand: &'a Demand,
    direction: Direction,
    /// How many of a range's users are still to be taken before its last use. Going up, that is the first to be taken.
    /// It is negative once the last use is behind the front.
    before_last_use: PrimaryMap<RangeId, i32>,
    pub now: Pressure,
    pub peak: Pressure,
}

impl<'a> Tracker<'a> {
    pub fn new(demand: &'a Demand, direction: Direction) -> Self {
        let ranges = demand.ranges.values();
        let (before_last_use, now) = match direction {
            Direction::Down => (ranges.map(|range| range.users as i32 - 1).collect(), demand.top),
            Direction::Up => (ranges.map(|_| 0).collect(), demand.bottom),
        };
        Self { demand, direction, before_last_use, now, peak: now }
    }

    /// What taking the node next would add.
    #[inline]
    pub fn change(&self, node: NodeId) -> Pressure {
        let mut downwards = self.demand.effects[node].live_defs;
        for used in self.demand.uses(node) {
            downwards[self.demand.ranges[used.range].file] -= i32::from(self.before_last_use[used.range] == 0);
        }
        match self.direction {
            Direction::Down => downwards,
            Direction::Up => -downwards,
        }
    }

    /// Calls `cheaper` with each range whose remaining users now cost less to take: going down because the one that is
    /// left ends it, and going up because it is live already. Gives the pressure at the node.
    #[inline]
    pub fn take(&mut self, node: NodeId, mut cheaper: impl FnMut(RangeId)) -> Pressure {
        let (before, after) = (self.now, self.now + self.change(node));
        let (above, below, cheaper_at) = match self.direction {
            Direction::Down => (before, after, 0),
            Direction::Up => (after, before, -1),
        };
        for used in self.demand.uses(node) {
            let count = &mut self.before_last_use[used.range];
            *count -= 1;
            if *count == cheaper_at {
                cheaper(used.range);
            }
        }
        let effect = &self.demand.effects[node];
        self.now = after;
        let at_node = (above + effect.early_clobbers).max(below + effect.dead_defs);
        self.peak = self.peak.max(at_node);
        at_node
    }
}
