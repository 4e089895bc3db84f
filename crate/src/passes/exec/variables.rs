//! Turns what is gathered on the way to a guard into SSA values: the waiting lanes, and the inputs of scalar phis.
//!
//! A lane comes to a stop by one edge only, so a mask can start empty and take each edge's lanes with one `or`. LLVM's
//! merge for a phi of masks also clears the active lanes' old bits first, which takes one more instruction on each edge.

use cranelift_entity::{PrimaryMap, entity_impl};

use super::masks::{Subset, add_subset};
use crate::analysis::Cfg;
use crate::analysis::edit::Substitution;
use crate::analysis::ssa_updater::{Resolution, SsaUpdater, Variable};
use crate::ir::{BlockId, Exit, Function, Value, Values};
use crate::trace::structurize::{self as event, inputs_of};
use crate::trace::{Level, Trace};

/// What a variable holds.
#[derive(Clone)]
pub enum Purpose {
    /// The lanes that wait at a stop.
    Waiting,
    /// The inputs of this phi.
    Phi { def: Values, block: BlockId, is_mask: bool },
    /// A value whose definition the wave can pass by.
    Value,
}

pub enum Change {
    Set(Values),
    /// Adds lanes to a mask.
    Add(Subset),
}

pub struct Assignment {
    pub block: BlockId,
    pub change: Change,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct GatheredId(u32);
entity_impl!(GatheredId);

/// A variable that the edges to a stop assign, and that its guard reads.
pub struct Gathered {
    pub purpose: Purpose,
    /// Stands for what the guard reads.
    pub result: Values,
    pub guard: BlockId,
    /// The guard repeats a cycle.
    pub is_latch: bool,
    /// It is live from the top of this block, or from its end if `starts_after`.
    pub start: BlockId,
    pub starts_after: bool,
    pub assignments: Vec<Assignment>,
}

/// The SSA updater, with a count and a trace of the phis that it makes.
pub struct PhiInserter<'a> {
    pub updater: SsaUpdater<'a>,
    pub cfg: &'a Cfg,
    pub inserted: usize,
}

impl<'a> PhiInserter<'a> {
    pub fn new(function: &Function, cfg: &'a Cfg) -> Self {
        Self { updater: SsaUpdater::new(function, cfg), cfg, inserted: 0 }
    }

    pub fn resolve(&mut self, function: &mut Function, variable: &Variable, reads: &[BlockId]) -> Resolution {
        let resolution = self.updater.resolve(function, variable, reads);
        self.inserted += resolution.phis.len();
        resolution
    }

    /// Reports the newest phi of each block, as the event that LLVM's pass has for a phi of that place and purpose.
    /// `origin` is what the variable stands for.
    pub fn record(
        &self,
        function: &Function,
        blocks: &[BlockId],
        purpose: &Purpose,
        origin: &Values,
        latch: Option<BlockId>,
        trace: &mut Trace,
    ) {
        if !trace.wants(Level::Step) {
            return;
        }
        for &block in blocks {
            let phi = function[block].phis.last().expect("the updater gave it a phi");
            for (pred, _) in phi.inputs.iter().filter(|(_, values)| values[0].is_undef()) {
                trace.record(|| event::Initializer { value: origin.clone(), block: *pred, zero: false });
            }
            let (result, inputs) = (phi.def.clone(), inputs_of(phi));
            let goes_back = |pred: &BlockId| self.updater.position(*pred) >= self.updater.position(block);
            let back_edge = self.cfg.preds(block).iter().copied().find(goes_back);
            let is_latch = latch == Some(block);
            if let Purpose::Waiting = purpose {
                let place = if back_edge.is_some() || is_latch { "loop" } else { "block" };
                trace.record(|| event::SelectPhi { block, result, inputs, place });
            } else if back_edge.is_some() {
                trace.record(|| event::EntryPhi { block, result, inputs, region_exit: back_edge });
            } else if is_latch {
                trace.record(|| event::BackedgePhi { block, result, inputs });
            } else {
                let chained = matches!(purpose, Purpose::Phi { .. });
                trace.record(|| event::MergePhi { block, result, inputs, origin: origin.clone(), chained });
            }
        }
    }
}

pub fn resolve(
    function: &mut Function,
    inserter: &mut PhiInserter,
    variables: PrimaryMap<GatheredId, Gathered>,
    trace: &mut Trace,
) {
    let no_lanes = function.new_mask();
    let mut resolver = Resolver { function, inserter, trace, no_lanes, substitution: Substitution::default() };
    for (_, variable) in variables {
        resolver.resolve(variable);
    }
    resolver.substitution.apply(resolver.function);
}

/// `sum = (what the variable held at the top of block) | subset`.
struct Addition {
    block: BlockId,
    subset: Subset,
    sum: Values,
}

struct Resolver<'a, 'b> {
    function: &'a mut Function,
    inserter: &'a mut PhiInserter<'b>,
    trace: &'a mut Trace,
    /// Stands for an empty mask. Nothing defines it: adding to it is a plain move, and any other use gets a constant.
    no_lanes: Values,
    substitution: Substitution,
}

impl Resolver<'_, '_> {
    fn resolve(&mut self, gathered: Gathered) {
        let Gathered { purpose, result, guard, is_latch, start, starts_after, assignments } = gathered;
        let is_mask = !matches!(purpose, Purpose::Phi { is_mask: false, .. });
        let initial = if is_mask { self.no_lanes.clone() } else { Values::from_elem(Value::UNDEF, result.len()) };
        // The guard uses it up, which matters if a cycle that was entered from the side comes round to it again.
        let mut definitions = vec![(guard, initial.clone())];
        let mut additions = Vec::new();
        for Assignment { block, change } in assignments {
            match change {
                Change::Set(values) => definitions.push((block, values)),
                Change::Add(subset) => {
                    let sum = self.function.new_values_like(&result);
                    definitions.push((block, sum.clone()));
                    additions.push(Addition { block, subset, sum });
                }
            }
        }

        let first_live = self.inserter.updater.position(start) + usize::from(starts_after);
        let variable = Variable { like: result.clone(), initial, first_live, assignments: definitions };
        let readers: Vec<BlockId> = std::iter::once(guard).chain(additions.iter().map(|add| add.block)).collect();
        let resolution = self.inserter.resolve(self.function, &variable, &readers);
        let (at_guard, before_additions) = resolution.reads.split_first().expect("the guard reads it");
        for (addition, before) in additions.into_iter().zip(before_additions) {
            self.insert_addition(addition, before);
        }
        if is_mask {
            for &block in &resolution.phis {
                self.define_empty_inputs(block, &result);
            }
        }
        self.inserter.record(self.function, &resolution.phis, &purpose, &result, is_latch.then_some(guard), self.trace);

        if *at_guard == self.no_lanes {
            self.insert_addition(Addition { block: guard, subset: Subset::None, sum: result }, at_guard);
            return;
        }
        self.substitution.replace(&result, at_guard);
        if let Purpose::Phi { def, block, .. } = purpose
            && def == result
        {
            self.trace.record(|| event::ReplacePhi { block, result, replacement: at_guard.clone() });
        }
    }

    fn insert_addition(&mut self, Addition { block, subset, sum }: Addition, before: &Values) {
        let before = Some(before).filter(|&before| *before != self.no_lanes);
        if let (None, Subset::Exactly(mask)) = (before, &subset) {
            self.substitution.replace(&sum, mask);
            return;
        }
        let span = self.function[block].span;
        let code = add_subset(self.function, &sum, before, subset, span);
        // In a mask block the code comes first, while exec is still that of the block before.
        let at = if self.function[block].is_logical() { self.function[block].insts.len() } else { 0 };
        self.function[block].insts.splice(at..at, code);
    }

    /// Gives the block's newest phi a constant for each input that is the empty mask.
    fn define_empty_inputs(&mut self, block: BlockId, variable: &Values) {
        let function = &mut *self.function;
        let mut phi = function[block].phis.pop().expect("the updater gave it a phi");
        for (pred, values) in phi.inputs.iter_mut().filter(|(_, values)| *values == self.no_lanes) {
            // It goes above a branch, so that the block on the edge can stay empty, and be removed in the end.
            let is_empty = function[*pred].insts.is_empty() && function[*pred].phis.is_empty();
            let def_block = match *self.inserter.cfg.preds(*pred) {
                [above] if is_empty && matches!(function[above].exit, Exit::Branch { .. }) => above,
                _ => *pred,
            };
            *values = function.new_values_like(variable);
            let code = add_subset(function, values, None, Subset::None, function[def_block].span);
            function[def_block].insts.extend(code);
            self.trace.record(|| event::Initializer { value: variable.clone(), block: *pred, zero: true });
        }
        function[block].phis.push(phi);
    }
}
