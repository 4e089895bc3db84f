//! How many registers are taken as the nodes of a block are scheduled, from either end.

use std::ops::Range;

use crate::analysis::Liveness;
use crate::analysis::dependences::Dependences;
use crate::ir::{BlockId, File, Function, Value};

/// A number of registers in each file, scalar first.
pub type Pressure = [i32; 2];

pub const SCALAR: usize = File::Scalar as usize;
pub const VECTOR: usize = File::Vector as usize;

pub fn max(a: Pressure, b: Pressure) -> Pressure {
    [a[0].max(b[0]), a[1].max(b[1])]
}

pub fn add(a: Pressure, b: Pressure) -> Pressure {
    [a[0] + b[0], a[1] + b[1]]
}

pub const NONE: u32 = u32::MAX;

/// A value whose life ends in the block.
pub struct Life {
    pub file: u8,
    pub users: u32,
    /// The node that defines it, or [`NONE`].
    pub producer: u32,
    /// The latest of its chain of uses.
    last_use: u32,
}

pub struct Use {
    pub life: u32,
    node: u32,
    previous: u32,
}

#[derive(Clone, Default)]
pub struct Effect {
    uses: Range<u32>,
    /// Results that are used.
    pub born: Pressure,
    /// Results that are not, which take a register all the same.
    pub dead: Pressure,
    /// Results that cannot take the place of a source.
    pub early: Pressure,
}

/// What each node of a block does to the pressure. One value serves for block after block.
pub struct Demand {
    pub lives: Vec<Life>,
    uses: Vec<Use>,
    pub effects: Vec<Effect>,
    pub top: Pressure,
    pub bottom: Pressure,
    /// For each value, the block that last met it and its life there; [`NONE`] if it outlives that block.
    seen: Vec<(u32, u32)>,
}

impl Demand {
    pub fn new(function: &Function) -> Self {
        let seen = vec![(NONE, NONE); function.value_count()];
        Self { lives: Vec::new(), uses: Vec::new(), effects: Vec::new(), top: [0; 2], bottom: [0; 2], seen }
    }

    pub fn build(&mut self, function: &Function, block: BlockId, graph: &Dependences, liveness: &[Liveness; 2]) {
        self.lives.clear();
        self.uses.clear();
        self.effects.clear();
        self.lives.reserve(2 * graph.len());
        self.uses.reserve(3 * graph.len());
        self.effects.reserve(graph.len());
        self.bottom = liveness.each_ref().map(|liveness| {
            liveness.live_out(block).iter().for_each(|value| self.seen[value.index()] = (block.0, NONE));
            liveness.live_out(block).len() as i32
        });
        self.top = self.bottom;
        for (node, index) in graph.nodes.iter().zip(0..) {
            let (start, mut effect) = (self.uses.len() as u32, Effect::default());
            for inst in &function[block].insts[node.insts.start as usize..node.insts.end as usize] {
                for source in inst.real_uses() {
                    source.defined_values().for_each(|value| self.add_use(function, block, value, index));
                }
                for def in inst.defs() {
                    let is_early = def.early_clobber && inst.uses().iter().all(|source| source.tied.is_none());
                    for value in def.defined_values() {
                        let (file, life) = (function.file(value) as usize, self.life(function, block, value, index));
                        let count = if life == NONE { &mut effect.born } else { &mut effect.dead };
                        count[file] += 1;
                        self.top[file] -= i32::from(life == NONE);
                        effect.early[file] += i32::from(is_early);
                    }
                }
            }
            self.effects.push(Effect { uses: start..self.uses.len() as u32, ..effect });
        }
    }

    #[inline]
    fn life(&mut self, function: &Function, block: BlockId, value: Value, producer: u32) -> u32 {
        let seen = &mut self.seen[value.index()];
        if seen.0 != block.0 {
            *seen = (block.0, self.lives.len() as u32);
            self.lives.push(Life { file: function.file(value) as u8, users: 0, producer, last_use: NONE });
        }
        seen.1
    }

    #[inline]
    fn add_use(&mut self, function: &Function, block: BlockId, value: Value, node: u32) {
        let index = self.life(function, block, value, NONE);
        let Some(life) = self.lives.get_mut(index as usize) else { return };
        if life.producer == node || self.uses.get(life.last_use as usize).is_some_and(|last| last.node == node) {
            return;
        }
        if life.users == 0 {
            let file = usize::from(life.file);
            match self.effects.get_mut(life.producer as usize) {
                Some(effect) => (effect.born[file], effect.dead[file]) = (effect.born[file] + 1, effect.dead[file] - 1),
                None => self.top[file] += 1,
            }
        }
        self.uses.push(Use { life: index, node, previous: life.last_use });
        (life.users, life.last_use) = (life.users + 1, self.uses.len() as u32 - 1);
    }

    /// Each value once, and only those that die in the block.
    #[inline]
    pub fn uses(&self, node: u32) -> &[Use] {
        let range = &self.effects[node as usize].uses;
        &self.uses[range.start as usize..range.end as usize]
    }

    pub fn users(&self, life: u32) -> impl Iterator<Item = u32> + '_ {
        let last = self.uses.get(self.lives[life as usize].last_use as usize);
        std::iter::successors(last, |later| self.uses.get(later.previous as usize)).map(|found| found.node)
    }

    /// Of the present order.
    pub fn peak(&self) -> Pressure {
        let mut tracker = Tracker::new(self, Direction::Down);
        (0..self.effects.len() as u32).for_each(|node| tracker.take(node, |_| {}));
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
    up: bool,
    /// For each life, how many users are to be taken before the one that ends it (going down) or starts it (going up).
    turns: Vec<i32>,
    pub now: Pressure,
    pub peak: Pressure,
}

impl<'a> Tracker<'a> {
    pub fn new(demand: &'a Demand, direction: Direction) -> Self {
        let up = direction == Direction::Up;
        let turns = demand.lives.iter().map(|life| if up { 0 } else { life.users as i32 - 1 }).collect();
        let now = if up { demand.bottom } else { demand.top };
        Self { demand, up, turns, now, peak: now }
    }

    /// Whether the next user to be taken starts or ends the life.
    #[inline]
    pub fn is_at_turn(&self, life: u32) -> bool {
        self.turns[life as usize] == 0
    }

    /// What taking the node next would add.
    #[inline]
    pub fn change(&self, node: u32) -> Pressure {
        let mut change = self.demand.effects[node as usize].born;
        for used in self.demand.uses(node) {
            change[usize::from(self.demand.lives[used.life as usize].file)] -= i32::from(self.is_at_turn(used.life));
        }
        if self.up { change.map(|count| -count) } else { change }
    }

    /// Calls `cheaper` with each life whose remaining users now cost less to take.
    #[inline]
    pub fn take(&mut self, node: u32, mut cheaper: impl FnMut(u32)) {
        let (effect, before) = (&self.demand.effects[node as usize], self.now);
        self.now = add(before, self.change(node));
        for used in self.demand.uses(node) {
            let turns = &mut self.turns[used.life as usize];
            *turns -= 1;
            if *turns == -i32::from(self.up) {
                cheaper(used.life);
            }
        }
        let (above, below) = if self.up { (self.now, before) } else { (before, self.now) };
        self.peak = max(self.peak, max(add(above, effect.early), add(below, effect.dead)));
    }
}
