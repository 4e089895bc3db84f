//! The final order of the blocks. A taken branch costs as much as several instructions, so the edges that are expected
//! to run most are made to fall through.
//!
//! This is the bottom-up method of Pettis and Hansen, "Profile Guided Code Positioning" (1990). Each block starts as a
//! chain of its own. The edges are taken from the heaviest down, and one that leads from the end of a chain to the start
//! of another joins the two. There is no profile, so the weights are guessed from the shape of the CFG, in the manner of
//! Ball and Larus, "Branch Prediction for Free" (1993). The paper then orders the chains by the edges between them;
//! here they keep the order of the source, which is easier to read, and a taken branch costs the same either way.

use cranelift_entity::{EntitySet, SecondaryMap};

use crate::analysis::Cfg;
use crate::analysis::cycles::Cycles;
use crate::analysis::edit::is_empty;
use crate::ir::{BlockId, Condition, Exit, Function};

/// The guess at how often a loop goes round.
const ITERATIONS: f32 = 8.0;
/// A region is skipped only if no lane at all enters it.
const SOME_LANE_ENTERS: f32 = 0.875;
/// A guard round a loop, or a test for an early return, is most often passed.
const GUARD_IS_PASSED: f32 = 0.75;
/// A jump that falls through also saves its instruction, which is about an eighth of the cost of taking it.
const JUMP_BONUS: f32 = 1.125;
/// Keeps the frequency of deeply nested loops finite.
const HIGHEST_FREQUENCY: f32 = 1e30;

pub fn arrange(function: &mut Function) {
    if function.layout.len() > 2 {
        function.layout = chain_blocks(function, &Cfg::linear(function));
    }
    return_in_place(function);
}

/// Replaces a jump to a bare return, unless it falls through, by the return. Drops what nothing leads to any more.
fn return_in_place(function: &mut Function) {
    let mut is_needed = EntitySet::with_capacity(function.blocks.len());
    is_needed.insert(function.entry());
    for position in 0..function.layout.len() {
        let block = function.layout[position];
        if let Exit::Jump(next) = function[block].exit
            && only_returns(function, next)
            && function.layout.get(position + 1) != Some(&next)
        {
            function[block].exit = Exit::Return;
        }
        for target in function[block].exit.targets() {
            is_needed.insert(target);
        }
    }
    function.layout.retain(|&block| is_needed.contains(block));
}

fn only_returns(function: &Function, block: BlockId) -> bool {
    function[block].exit == Exit::Return && is_empty(&function[block])
}

/// A guess at how often the branch at the end of `block` is taken. The first heuristic that tells its sides apart decides.
fn probability_taken(function: &Function, cycles: &Cycles, block: BlockId) -> f32 {
    let Exit::Branch { ref condition, taken, otherwise } = function[block].exit else { return 1.0 };
    let favour = |is_likely: &dyn Fn(BlockId) -> bool, probability: f32| match (is_likely(taken), is_likely(otherwise))
    {
        (true, false) => Some(probability),
        (false, true) => Some(1.0 - probability),
        _ => None,
    };
    let stays_in_loop = |to| cycles.innermost(block).is_none_or(|cycle| cycles.contains(cycle, to));
    let enters_loop = |to: BlockId| {
        let next = if let Exit::Jump(next) = function[to].exit { next } else { to };
        cycles.depth(to).max(cycles.depth(next)) > cycles.depth(block)
    };
    let does_work = |to| !only_returns(function, to);
    if let Some(probability) = favour(&stays_in_loop, 1.0 - 1.0 / ITERATIONS) {
        probability
    } else if *condition == Condition::Exec {
        SOME_LANE_ENTERS
    } else {
        favour(&enters_loop, GUARD_IS_PASSED).or_else(|| favour(&does_work, GUARD_IS_PASSED)).unwrap_or(0.5)
    }
}

struct Edge {
    from: BlockId,
    to: BlockId,
    /// What it would save by falling through.
    weight: f32,
}

/// One pass in an order that has each loop in one piece gives every block its frequency: a header multiplies what
/// enters the loop, so what comes round the back edge is not needed.
fn weigh_edges(function: &Function, cfg: &Cfg) -> Vec<Edge> {
    let cycles = Cycles::new(cfg);
    let mut arrivals = SecondaryMap::<BlockId, f32>::with_capacity(cfg.block_count());
    arrivals[cfg.entry()] = 1.0;
    let mut edges = Vec::with_capacity(2 * cfg.order().len());
    for &from in cycles.order() {
        let repeats = if cycles.headed_by(from).is_some() { ITERATIONS } else { 1.0 };
        let frequency = f32::min(arrivals[from] * repeats, HIGHEST_FREQUENCY);
        let taken = probability_taken(function, &cycles, from);
        let bonus = if cfg.succs(from).len() == 1 { JUMP_BONUS } else { 1.0 };
        for (&to, share) in cfg.succs(from).iter().zip([taken, 1.0 - taken]) {
            arrivals[to] += frequency * share;
            edges.push(Edge { from, to, weight: frequency * share * bonus });
        }
    }
    edges
}

fn chain_blocks(function: &Function, cfg: &Cfg) -> Vec<BlockId> {
    let mut position = SecondaryMap::<BlockId, usize>::with_capacity(cfg.block_count());
    for (index, &block) in function.layout.iter().enumerate() {
        position[block] = index;
    }
    // Among equals, the edge that goes the shortest way forwards wins, which keeps the order of the source. One that
    // goes backwards wraps round, and so comes after all of those.
    let length = |edge: &Edge| position[edge.to].wrapping_sub(position[edge.from]);
    let mut edges = weigh_edges(function, cfg);
    edges.sort_by(|a, b| b.weight.total_cmp(&a.weight).then_with(|| length(a).cmp(&length(b))));

    let mut chains = Chains::default();
    for edge in edges {
        chains.try_join(edge.from, edge.to);
    }
    let heads = function.layout.iter().copied().filter(|&block| !chains.has_previous.contains(block));
    heads.flat_map(|head| std::iter::successors(Some(head), |&block| chains.next[block])).collect()
}

/// Sequences of blocks that fall into each other.
#[derive(Default)]
struct Chains {
    next: SecondaryMap<BlockId, Option<BlockId>>,
    has_previous: EntitySet<BlockId>,
    /// For the first and the last block of a chain of several, the other one.
    other_end: SecondaryMap<BlockId, Option<BlockId>>,
}

impl Chains {
    /// Does nothing unless `from` ends one chain and `to` starts another.
    fn try_join(&mut self, from: BlockId, to: BlockId) {
        let (head, tail) = (self.other_end[from].unwrap_or(from), self.other_end[to].unwrap_or(to));
        if self.next[from].is_some() || self.has_previous.contains(to) || head == to {
            return;
        }
        self.next[from] = Some(to);
        self.has_previous.insert(to);
        self.other_end[head] = Some(tail);
        self.other_end[tail] = Some(head);
    }
}
