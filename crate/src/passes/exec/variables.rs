//! Turns what is gathered on the way to a guard into SSA values: the waiting lanes, and the inputs of scalar phis.
//!
//! A lane comes to a stop by one edge only, so a mask can start empty and take each edge's lanes with one `s_or_b64`.

use super::masks::{Share, add_share};
use crate::analysis::Cfg;
use crate::analysis::edit::Substitution;
use crate::analysis::ssa_updater::{Resolution, SsaUpdater, Variable};
use crate::ir::{BlockId, Exit, Function, Value, Values};
use crate::trace::structurize::{self as event, inputs_of};
use crate::trace::{Level, Trace};

#[derive(Clone)]
pub enum Purpose {
    Waiting,
    /// The inputs of this phi.
    Phi {
        def: Values,
        block: BlockId,
        is_mask: bool,
    },
    /// A value whose definition the wave can pass by.
    Value,
}

pub enum Assignment {
    Set(Values),
    Add(Share),
}

pub struct Gathered {
    pub purpose: Purpose,
    /// Stands for what the guard reads.
    pub result: Values,
    pub guard: BlockId,
    /// The guard repeats a cycle.
    pub is_latch: bool,
    /// The block from whose top, or else from whose end, it is live.
    pub start: (BlockId, bool),
    pub assignments: Vec<(BlockId, Assignment)>,
}

/// The updater, with a record of the phis that it makes.
pub struct Phis<'a> {
    pub updater: SsaUpdater<'a>,
    pub cfg: &'a Cfg,
    pub count: usize,
}

impl Phis<'_> {
    pub fn resolve(&mut self, function: &mut Function, variable: &Variable, reads: &[BlockId]) -> Resolution {
        let resolution = self.updater.resolve(function, variable, reads);
        self.count += resolution.phis.len();
        resolution
    }

    /// Names the newest phi of each block by its place and its purpose.
    pub fn record(
        &self,
        function: &Function,
        blocks: &[BlockId],
        (purpose, origin): (&Purpose, &Values),
        latch: Option<BlockId>,
        trace: &mut Trace,
    ) {
        for &block in blocks {
            let Some(phi) = function[block].phis.last().filter(|_| trace.wants(Level::Step)) else { return };
            for (pred, _) in phi.inputs.iter().filter(|(_, values)| values[0].is_undef()) {
                trace.record(|| event::Initializer { value: origin.clone(), block: *pred, zero: false });
            }
            let (result, inputs) = (phi.def.clone(), inputs_of(phi));
            let goes_back = |pred: &BlockId| self.updater.position(*pred) >= self.updater.position(block);
            let back_edge = self.cfg.preds(block).iter().copied().find(goes_back);
            match purpose {
                Purpose::Waiting => {
                    let place = if back_edge.is_some() || latch == Some(block) { "loop" } else { "block" };
                    trace.record(|| event::SelectPhi { block, result, inputs, place });
                }
                _ if back_edge.is_some() => {
                    trace.record(|| event::EntryPhi { block, result, inputs, region_exit: back_edge })
                }
                _ if latch == Some(block) => trace.record(|| event::BackedgePhi { block, result, inputs }),
                _ => {
                    let chained = matches!(purpose, Purpose::Phi { .. });
                    trace.record(|| event::MergePhi { block, result, inputs, origin: origin.clone(), chained });
                }
            }
        }
    }
}

pub fn resolve(function: &mut Function, phis: &mut Phis, variables: Vec<Gathered>, trace: &mut Trace) {
    let mut substitution = Substitution::default();
    // Stands for a mask without lanes. Nothing defines it; each use that remains gets a constant.
    let empty = function.new_mask();
    for gathered in variables {
        let Gathered { purpose, result, guard, is_latch, start: (start, after), assignments } = gathered;
        let is_mask = !matches!(purpose, Purpose::Phi { is_mask: false, .. });
        let initial = if is_mask { empty.clone() } else { Values::from_elem(Value::UNDEF, result.len()) };
        let first_live = phis.updater.position(start) + usize::from(after);
        // The guard uses it up, which matters if a cycle that was entered from the side comes round to it again.
        let mut assigned = vec![(guard, initial.clone())];
        let (mut reads, mut additions) = (vec![guard], Vec::new());
        for (block, assignment) in assignments {
            match assignment {
                Assignment::Set(values) => assigned.push((block, values)),
                Assignment::Add(share) => {
                    let sum = function.new_values_like(&result);
                    reads.push(block);
                    assigned.push((block, sum.clone()));
                    additions.push((block, share, sum));
                }
            }
        }
        let variable = Variable { like: result.clone(), initial, first_live, assignments: assigned };
        let resolution = phis.resolve(function, &variable, &reads);
        for ((block, share, sum), before) in additions.into_iter().zip(&resolution.reads[1..]) {
            match (share, Some(before).filter(|&before| *before != empty)) {
                (Share::Exactly(mask), None) => substitution.replace(&sum, &mask),
                (share, before) => insert_share(function, block, &sum, before, share),
            }
        }
        for &block in resolution.phis.iter().filter(|_| is_mask) {
            start_empty(function, phis.cfg, block, (&empty, &result), trace);
        }
        phis.record(function, &resolution.phis, (&purpose, &result), is_latch.then_some(guard), trace);
        let read = &resolution.reads[0];
        if *read == empty {
            insert_share(function, guard, &result, None, Share::None);
            continue;
        }
        substitution.replace(&result, read);
        if let Purpose::Phi { def, block, .. } = purpose
            && def == result
        {
            trace.record(|| event::ReplacePhi { block, result, replacement: read.clone() });
        }
    }
    substitution.apply(function);
}

/// In a mask block the code comes first, while exec is still that of the block before.
fn insert_share(function: &mut Function, block: BlockId, sum: &Values, before: Option<&Values>, share: Share) {
    let code = add_share(function, sum, before, share, function[block].span);
    let at = if function[block].is_logical() { function[block].insts.len() } else { 0 };
    function[block].insts.splice(at..at, code);
}

/// Gives constants to the block's newest phi. They go above a branch, so that the blocks on its edges can stay empty.
fn start_empty(
    function: &mut Function,
    cfg: &Cfg,
    block: BlockId,
    (empty, like): (&Values, &Values),
    trace: &mut Trace,
) {
    let Some(mut phi) = function[block].phis.pop() else { return };
    for (pred, values) in phi.inputs.iter_mut().filter(|(_, values)| values == empty) {
        let is_on_edge = function[*pred].insts.is_empty() && function[*pred].phis.is_empty();
        let home = match cfg.preds(*pred) {
            &[above] if is_on_edge && matches!(function[above].exit, Exit::Branch { .. }) => above,
            _ => *pred,
        };
        *values = function.new_values_like(like);
        let code = add_share(function, values, None, Share::None, function[home].span);
        function[home].insts.extend(code);
        trace.record(|| event::Initializer { value: like.clone(), block: *pred, zero: true });
    }
    function[block].phis.push(phi);
}
