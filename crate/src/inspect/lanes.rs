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

use std::collections::BTreeSet;
use std::ops::Range;

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::Code;
use super::flow::Flow;
use super::masks::{Assignment, EXEC, Place, assignments};
use crate::analysis::BlockId;
use crate::target::Op;

/// Further states of a run keep only the exec bit. That adds paths, and so can only add to what is live.
const MAX_STATES_PER_RUN: usize = 64;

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

        let mut search =
            Search { graph: Self { runs, nodes: PrimaryMap::new() }, found: FxHashMap::default(), open: Vec::new() };
        search.node(RunId(0), State::with_exec(true));
        let mut states = Vec::new();
        while let Some((node, state)) = search.open.pop() {
            let run = search.graph.nodes[node].run;
            match search.graph.runs[run].end {
                End::Step(ref step) => {
                    step.apply(&state, &mut states);
                    for state in states.drain(..) {
                        search.link(node, RunId(run.0 + 1), state);
                    }
                }
                End::Block(block) => {
                    for succ in successors(code, flow, block, search.graph.nodes[node].is_active) {
                        let mut state = state.clone();
                        state.0.retain(|(place, _)| *place == EXEC || relevant[succ].contains(place));
                        search.link(node, first_runs[succ], state);
                    }
                }
            }
        }
        search.graph
    }

    pub fn run_of(&self, statement: usize) -> RunId {
        RunId(self.runs.values().as_slice().partition_point(|run| run.statements.end <= statement) as u32)
    }
}

struct Search {
    graph: LaneGraph,
    found: FxHashMap<(RunId, State), NodeId>,
    /// The nodes whose successors are yet to be found.
    open: Vec<(NodeId, State)>,
}

impl Search {
    fn link(&mut self, from: NodeId, run: RunId, state: State) {
        let to = self.node(run, state);
        self.graph.nodes[from].succs.push(to);
        self.graph.nodes[to].preds.push(from);
    }

    fn node(&mut self, run: RunId, state: State) -> NodeId {
        let is_active = state.get(EXEC).expect("exec is always known");
        let mut key = (run, state);
        if self.graph.runs[run].nodes.len() >= MAX_STATES_PER_RUN && !self.found.contains_key(&key) {
            key.1 = State::with_exec(is_active);
        }
        *self.found.entry(key).or_insert_with_key(|(_, state)| {
            let node = self.graph.nodes.push(Node { run, is_active, succs: SmallVec::new(), preds: SmallVec::new() });
            self.graph.runs[run].nodes.push(node);
            self.open.push((node, state.clone()));
            node
        })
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
