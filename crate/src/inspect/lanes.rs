//! The paths that one lane can take through a function.
//!
//! A vector instruction leaves the lanes that are masked off as they were, so the wave's CFG is the wrong graph for the
//! liveness of VGPRs: on it, the write in a `then` seems to end a value that the other lanes still need, and the path
//! that skips both `then` and `else` seems to need a value that nothing wrote. What is wanted is the path of a lane,
//! with whether it is active at each point. The compiler had that graph, but final code has only the mask arithmetic.
//!
//! So the masks are run for a single lane. A *state* says which masks are known to have the lane's bit set or clear.
//! Where an instruction combines a bit that is not known, such as the outcome of a comparison, the path forks into both
//! cases, and each case remembers its choice. A lane that was masked off then comes back exactly where the mask that
//! kept its bit is put into exec again. Only masks that can still reach exec are followed, so structured code has about
//! as many states at a point as there are branches around it.
//!
//! The code is cut into *runs*, each ending at an instruction that changes such a mask or at the end of its block. A
//! node of the graph is a run with the state at its start. Every path that a lane can really take is in the graph.
//!
//! Masks that are independent multiply the states, as when code stores eight rows, each under a mask of its own. So a run
//! has a limited number of exact states. Those beyond it share two nodes, for active lanes and for others, which know only
//! what all their states agree on. That adds paths, and so can only add to what is live. If the graph is still too large
//! for the code, it is made again with a lower limit, which keeps the work linear.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::Code;
use super::flow::Flow;
use super::masks::{Assignment, EXEC, Place, assignments};
use crate::analysis::BlockId;
use crate::target::Op;

/// The limits on a run's exact states that are tried, before none is allowed.
const STATE_LIMITS: [usize; 2] = [64, 8];
/// A graph may take so many times the work of one with an active node for each run, and so much besides.
const WORK_FACTOR: usize = 3;
const FREE_WORK: usize = 1 << 14;
/// The work of a node apart from its statements, counted in statements.
const NODE_WORK: usize = 8;
/// For a lane that is masked off, most instructions do nothing.
const INACTIVE_DISCOUNT: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RunId(u32);
entity_impl!(RunId);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct NodeId(u32);
entity_impl!(NodeId);

pub struct LaneGraph {
    /// In the order of the code.
    pub runs: PrimaryMap<RunId, Run>,
    /// The first is the entry.
    pub nodes: PrimaryMap<NodeId, Node>,
}

pub struct Run {
    pub statements: Range<usize>,
    pub nodes: SmallVec<[NodeId; 2]>,
    end: End,
}

enum End {
    /// The last instruction changes masks that matter, and the next run follows.
    Step(Step),
    Block(BlockId),
}

struct Step {
    assignments: SmallVec<[Assignment; 2]>,
    /// The masks that it reads for the last time.
    dying: SmallVec<[Place; 2]>,
}

pub struct Node {
    pub run: RunId,
    pub is_active: bool,
    pub succs: SmallVec<[NodeId; 2]>,
    pub preds: SmallVec<[NodeId; 2]>,
}

/// The lane's bits that are known, sorted by place. That of exec always is.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct State(SmallVec<[(Place, bool); 8]>);

impl State {
    fn with_exec(is_active: bool) -> Self {
        Self(smallvec![(EXEC, is_active)])
    }

    fn get(&self, place: Place) -> Option<bool> {
        self.0.binary_search_by_key(&place, |known| known.0).ok().map(|index| self.0[index].1)
    }

    fn set(&mut self, place: Place, bit: Option<bool>) {
        match (self.0.binary_search_by_key(&place, |known| known.0), bit) {
            (Ok(index), Some(bit)) => self.0[index].1 = bit,
            (Ok(index), None) => _ = self.0.remove(index),
            (Err(index), Some(bit)) => self.0.insert(index, (place, bit)),
            (Err(_), None) => {}
        }
    }

    /// Both cases of a bit that is not known. The clear one comes first.
    fn fork(&self, place: Place) -> [State; 2] {
        [false, true].map(|bit| {
            let mut case = self.clone();
            case.set(place, Some(bit));
            case
        })
    }
}

impl Step {
    /// Adds the states that can follow to `after`.
    fn apply(&self, before: &State, after: &mut Vec<State>) {
        let value = |assignment: &Assignment| assignment.formula.evaluate(|place| before.get(place));
        let open = self.assignments.iter().filter(|assignment| value(assignment).is_none());
        if let Some(place) = open.flat_map(|open| open.formula.places()).find(|&place| before.get(place).is_none()) {
            for case in before.fork(place) {
                self.apply(&case, after);
            }
            return;
        }
        let mut state = before.clone();
        for &place in &self.dying {
            state.set(place, None);
        }
        for assignment in &self.assignments {
            state.set(assignment.place, value(assignment));
        }
        match state.get(EXEC) {
            Some(_) => after.push(state),
            None => after.extend(state.fork(EXEC)),
        }
    }
}

impl LaneGraph {
    pub fn new(code: Code, flow: &Flow) -> Self {
        let relevant = relevant_masks(code, flow);
        let mut runs = PrimaryMap::new();
        let mut first_runs = PrimaryMap::<BlockId, RunId>::new();
        for (id, block) in flow.blocks.iter() {
            first_runs.push(runs.next_key());
            let mut steps = Vec::new();
            walk_back(code, flow, id, &relevant, |index, step| steps.push((index, step)));
            let mut start = block.statements.start;
            for (index, step) in steps.into_iter().rev() {
                runs.push(Run { statements: start..index + 1, nodes: SmallVec::new(), end: End::Step(step) });
                start = index + 1;
            }
            runs.push(Run { statements: start..block.statements.end, nodes: SmallVec::new(), end: End::Block(id) });
        }

        let budget = WORK_FACTOR * runs.values().map(|run: &Run| run.work(true)).sum::<usize>() + FREE_WORK;
        let mut graph = Self { runs, nodes: PrimaryMap::new() };
        let context = Context { code, flow, relevant: &relevant, first_runs: &first_runs };
        if !STATE_LIMITS.into_iter().any(|limit| Search::new(&mut graph, limit).run(&context, budget)) {
            Search::new(&mut graph, 0).run(&context, usize::MAX);
        }
        graph
    }

    pub fn run_of(&self, statement: usize) -> RunId {
        RunId(self.runs.values().as_slice().partition_point(|run| run.statements.end <= statement) as u32)
    }
}

impl Run {
    /// What the analyses spend on one of its nodes.
    fn work(&self, is_active: bool) -> usize {
        NODE_WORK + self.statements.len() / if is_active { 1 } else { INACTIVE_DISCOUNT }
    }
}

struct Context<'a> {
    code: Code<'a>,
    flow: &'a Flow,
    relevant: &'a SecondaryMap<BlockId, Masks>,
    first_runs: &'a PrimaryMap<BlockId, RunId>,
}

struct Search<'a> {
    graph: &'a mut LaneGraph,
    /// On the exact states of a run.
    limit: usize,
    exact: FxHashMap<(RunId, State), NodeId>,
    /// By run and by whether the lane is active: the node for the states beyond the limit, and what they agree on.
    shared: FxHashMap<(RunId, bool), (NodeId, State)>,
    /// The nodes whose successors are yet to be found, with the earliest code first, so that a join has heard from
    /// all sides before it is followed.
    open: BTreeMap<(u32, NodeId), State>,
    work: usize,
}

impl<'a> Search<'a> {
    fn new(graph: &'a mut LaneGraph, limit: usize) -> Self {
        graph.nodes.clear();
        for run in graph.runs.values_mut() {
            run.nodes.clear();
        }
        Self { graph, limit, exact: FxHashMap::default(), shared: FxHashMap::default(), open: BTreeMap::new(), work: 0 }
    }

    /// Says whether it finished within the budget.
    fn run(mut self, context: &Context, budget: usize) -> bool {
        self.node(RunId(0), State::with_exec(true));
        let mut states = Vec::new();
        while let Some(((_, node), state)) = self.open.pop_first() {
            let run = self.graph.nodes[node].run;
            match self.graph.runs[run].end {
                End::Step(ref step) => {
                    step.apply(&state, &mut states);
                    for state in states.drain(..) {
                        self.link(node, RunId(run.0 + 1), state);
                    }
                }
                End::Block(block) => {
                    for succ in successors(context.code, context.flow, block, self.graph.nodes[node].is_active) {
                        let mut state = state.clone();
                        state.0.retain(|(place, _)| *place == EXEC || context.relevant[succ].contains(place));
                        self.link(node, context.first_runs[succ], state);
                    }
                }
            }
            if self.work > budget {
                return false;
            }
        }
        true
    }

    fn link(&mut self, from: NodeId, run: RunId, state: State) {
        let to = self.node(run, state);
        if !self.graph.nodes[from].succs.contains(&to) {
            self.graph.nodes[from].succs.push(to);
            self.graph.nodes[to].preds.push(from);
        }
    }

    fn node(&mut self, run: RunId, state: State) -> NodeId {
        let is_active = state.get(EXEC).expect("exec is always known");
        let key = (run, state);
        if let Some(&node) = self.exact.get(&key) {
            return node;
        }
        if self.graph.runs[run].nodes.len() < self.limit {
            let node = self.add(run, is_active, &key.1);
            self.exact.insert(key, node);
            return node;
        }
        let (_, state) = key;
        let Some((node, agreed)) = self.shared.get_mut(&(run, is_active)) else {
            let node = self.add(run, is_active, &state);
            self.shared.insert((run, is_active), (node, state));
            return node;
        };
        let known = agreed.0.len();
        agreed.0.retain(|&mut (place, bit)| state.get(place) == Some(bit));
        if agreed.0.len() < known {
            self.open.insert((run.0, *node), agreed.clone());
        }
        *node
    }

    fn add(&mut self, run: RunId, is_active: bool, state: &State) -> NodeId {
        let node = self.graph.nodes.push(Node { run, is_active, succs: SmallVec::new(), preds: SmallVec::new() });
        self.graph.runs[run].nodes.push(node);
        self.work += self.graph.runs[run].work(is_active);
        self.open.insert((run.0, node), state.clone());
        node
    }
}

/// Where the wave can go after a block. While this lane is active, exec is not zero.
fn successors(code: Code, flow: &Flow, id: BlockId, is_active: bool) -> impl Iterator<Item = BlockId> + use<> {
    let block = &flow.blocks[id];
    let last = code.statements[block.statements.end - 1].inst().map(|inst| inst.instruction.op);
    let taken = block.taken.filter(|_| !(is_active && last == Some(Op::s_cbranch_execz)));
    let next = block.next.filter(|_| !(is_active && last == Some(Op::s_cbranch_execnz)));
    taken.into_iter().chain(next)
}

type Masks = BTreeSet<Place>;

/// For the start of each block, the masks other than exec whose bits can still reach exec.
fn relevant_masks(code: Code, flow: &Flow) -> SecondaryMap<BlockId, Masks> {
    let mut relevant = SecondaryMap::<BlockId, Masks>::new();
    let mut is_stale = SecondaryMap::with_default(true);
    while flow.cfg.order().iter().any(|&block| is_stale[block]) {
        for &block in flow.cfg.order().iter().rev() {
            if !std::mem::take(&mut is_stale[block]) {
                continue;
            }
            let masks = walk_back(code, flow, block, &relevant, |_, _| {});
            if masks != relevant[block] {
                relevant[block] = masks;
                for &pred in flow.cfg.preds(block) {
                    is_stale[pred] = true;
                }
            }
        }
    }
    relevant
}

/// Visits the steps of a block from the last to the first, and gives the masks that matter at its start.
fn walk_back(
    code: Code,
    flow: &Flow,
    block: BlockId,
    relevant: &SecondaryMap<BlockId, Masks>,
    mut visit: impl FnMut(usize, Step),
) -> Masks {
    let mut masks: Masks = flow.cfg.succs(block).iter().flat_map(|&succ| &relevant[succ]).copied().collect();
    for index in flow.blocks[block].statements.clone().rev() {
        let Some(inst) = code.statements[index].inst() else { continue };
        let mut step = Step { assignments: SmallVec::new(), dying: SmallVec::new() };
        for assignment in assignments(&inst.instruction) {
            if assignment.place == EXEC || masks.remove(&assignment.place) {
                step.assignments.push(assignment);
            }
        }
        for place in step.assignments.iter().flat_map(|assignment| assignment.formula.places()) {
            if place != EXEC && masks.insert(place) {
                step.dying.push(place);
            }
        }
        if !step.assignments.is_empty() {
            visit(index, step);
        }
    }
    masks
}
