//! The joins that must hold: phis with their inputs, tuples with their parts, and tied operands. Each is tried as the
//! code stands; where one fails, a copy goes in and all are tried again.

use rustc_hash::FxHashSet;

use super::{Marks, isolate, narrate};
use crate::alloc::groups::Groups;
use crate::alloc::intervals::Intervals;
use crate::alloc::task::{Task, index_of};
use crate::analysis::Liveness;
use crate::ir::{BlockId, Inst, Value};
use crate::trace::{Level, Trace};

#[derive(Default)]
struct Failures {
    /// A block, an instruction's index in it, and a source's index there.
    operands: FxHashSet<(BlockId, usize, usize)>,
    /// A block, a phi's index and unit, and a predecessor.
    phi_inputs: Vec<(BlockId, (usize, usize), BlockId)>,
    /// Phi units that failed although the input was a copy already.
    whole_phis: Vec<(BlockId, (usize, usize))>,
}

pub fn satisfy(task: &mut Task, marks: &mut Marks) -> (Intervals, Groups) {
    for iteration in 1.. {
        isolate::drop_unused(task);
        let liveness = Liveness::new(task.function, &task.graph.cfg, task.file);
        let intervals = Intervals::new(task, &liveness);
        let (groups, mut failures) = Joiner::run(task, marks, &intervals, &mut Trace::default());
        if failures.operands.is_empty() && failures.phi_inputs.is_empty() && failures.whole_phis.is_empty() {
            // Only the attempt that holds is told of.
            if task.trace.wants(Level::Step) {
                narrate::intervals(task, &liveness, &intervals, iteration);
                let mut trace = std::mem::take(task.trace);
                Joiner::run(task, marks, &intervals, &mut trace);
                *task.trace = trace;
            }
            return (intervals, groups);
        }

        isolate::operands(task, marks, |_, block, position, _, index| {
            failures.operands.contains(&(block, position, index))
        });
        failures.whole_phis.sort_unstable();
        failures.whole_phis.dedup();
        let result =
            |&(block, (phi, unit)): &(BlockId, (usize, usize))| (block, task.function[block].phis[phi].def[unit]);
        let results: Vec<_> = failures.whole_phis.iter().map(result).collect();
        isolate::phi_results(task, &results);
        let graph = task.graph;
        let all_inputs = failures
            .whole_phis
            .iter()
            .flat_map(|&(block, unit)| graph.cfg.preds(block).iter().map(move |&pred| (block, unit, pred)));
        for (block, unit, pred) in all_inputs.chain(failures.phi_inputs) {
            isolate::phi_input(task, marks, block, unit, pred);
        }
    }
    unreachable!("the attempts have no end")
}

struct Joiner<'a> {
    task: &'a Task<'a>,
    marks: &'a Marks,
    trace: &'a mut Trace,
    groups: Groups,
    failures: Failures,
}

impl Joiner<'_> {
    /// What has been isolated goes first, while nothing can be in its way.
    fn run(task: &Task, marks: &Marks, intervals: &Intervals, trace: &mut Trace) -> (Groups, Failures) {
        let groups = Groups::new(task.function.value_count(), task.file, task.usable.count());
        let mut joiner = Joiner { task, marks, trace, groups, failures: Failures::default() };
        joiner.start_groups(intervals);
        joiner.join_operands(true);
        joiner.join_phis();
        joiner.join_operands(false);
        (joiner.groups, joiner.failures)
    }

    fn start_groups(&mut self, intervals: &Intervals) {
        let task = self.task;
        for block in task.graph.order().iter().map(|&block| &task.function[block]) {
            let phi_results = block.phis.iter().flat_map(|phi| phi.def.iter().copied());
            for value in phi_results.filter(|&value| task.owns(value) && !intervals.of(value).0.is_empty()) {
                self.groups.add(&[value], intervals);
            }
            for inst in &block.insts {
                for result in inst.defs().iter().filter(|result| task.owns_operand(result)) {
                    self.groups.add(&result.values, intervals);
                    index_of(result).into_iter().for_each(|fixed| self.groups.fix(result.values[0], fixed));
                    narrate::compound(self.trace, inst, &result.values, "split");
                }
            }
        }
    }

    fn unite(&mut self, first: Value, second: Value, cause: &'static str) -> bool {
        let was_apart = self.groups.place(first) != self.groups.place(second);
        let united = self.groups.try_unite(first, second);
        if united && was_apart {
            narrate::join(self.trace, self.task.file, &self.groups, first, second, cause);
        }
        united
    }

    fn join_phis(&mut self) {
        let task = self.task;
        for &block in task.graph.order() {
            for (index, phi) in task.function[block].phis.iter().enumerate() {
                for (pred, inputs) in &phi.inputs {
                    for (unit, (&result, &input)) in phi.def.iter().zip(inputs).enumerate() {
                        if !self.groups.contains(result) || input.is_undef() || self.unite(result, input, "phi") {
                            continue;
                        }
                        match self.marks.is_private(input) {
                            true => self.failures.whole_phis.push((block, (index, unit))),
                            false => self.failures.phi_inputs.push((block, (index, unit), *pred)),
                        }
                    }
                }
            }
        }
    }

    fn join_operands(&mut self, short: bool) {
        let task = self.task;
        for &block in task.graph.order() {
            for (position, inst) in task.function[block].insts.iter().enumerate() {
                for (index, source) in task.operands(inst).skip_while(|(index, _)| *index < inst.def_count.into()) {
                    if self.marks.is_short(source.values[0]) == short && !self.join_source(inst, index) {
                        self.failures.operands.insert((block, position, index));
                    }
                }
            }
        }
    }

    fn join_source(&mut self, inst: &Inst, index: usize) -> bool {
        let source = &inst.operands[index];
        let values = &source.values[..];
        let joined = match source.tied {
            Some(_) if inst.is_clobbered_early(source) && inst.is_repeated(source) => false,
            Some(def) => inst.operands[usize::from(def)]
                .values
                .iter()
                .zip(values)
                .all(|(&result, &value)| self.unite(result, value, "tied")),
            None if self.groups.form_tuple(values) => true,
            None => {
                narrate::compound(self.trace, inst, values, "merge");
                let anchor = self.groups.add_stand_in(values.len());
                for (unit, &value) in values.iter().enumerate() {
                    if let Some(join) = self.groups.propose(anchor, unit, value) {
                        self.groups.join(&join);
                        narrate::join(self.trace, self.task.file, &self.groups, values[0], value, "tuple");
                    }
                }
                self.groups.dismiss(anchor);
                self.groups.form_tuple(values)
            }
        };
        index_of(source).into_iter().for_each(|fixed| self.groups.fix(values[0], fixed));
        joined
    }
}
