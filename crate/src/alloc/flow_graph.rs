//! The CFG that one register file follows, with its loops and an estimate of how often each block runs.

use crate::analysis::Cfg;
use crate::analysis::cycles::Cycles;
use crate::ir::{BlockId, File, Function};

/// How many times a loop is taken to run. Nothing is known of trip counts; this only has to make a use inside a loop
/// outweigh the few around it.
const ASSUMED_TRIP_COUNT: u64 = 8;
/// Deeper nests count as this deep, which keeps the square of a sum of frequencies well within an `f32`.
const MAX_WEIGHED_DEPTH: u32 = 12;

pub struct FlowGraph {
    pub cfg: Cfg,
    pub cycles: Cycles,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub from: BlockId,
    pub to: BlockId,
}

impl FlowGraph {
    pub fn new(function: &Function, file: File) -> Self {
        let cfg = Cfg::of(function, file);
        Self { cycles: Cycles::new(&cfg), cfg }
    }

    /// The order in which every allocator visits the blocks: reverse post-order, with each loop in one piece. A
    /// definition therefore comes before its uses, and only an edge to a loop's header goes backwards.
    pub fn order(&self) -> &[BlockId] {
        self.cycles.order()
    }

    pub fn edges_into(&self, to: BlockId) -> impl Iterator<Item = Edge> {
        self.cfg.preds(to).iter().map(move |&from| Edge { from, to })
    }

    pub fn edges_out_of(&self, from: BlockId) -> impl Iterator<Item = Edge> {
        self.cfg.succs(from).iter().map(move |&to| Edge { from, to })
    }

    pub fn loop_depth(&self, block: BlockId) -> u32 {
        self.cycles.depth(block)
    }

    /// How often a block is taken to run, for each run of the function.
    pub fn frequency(&self, block: BlockId) -> f32 {
        frequency_at(self.loop_depth(block))
    }
}

pub fn frequency_at(loop_depth: u32) -> f32 {
    ASSUMED_TRIP_COUNT.pow(loop_depth.min(MAX_WEIGHED_DEPTH)) as f32
}
