//! The joins that must hold: phis with their inputs, tuples with their parts, and results with their tied sources.
//!
//! Colouring never moves a value, so these values have to be one node. Nouveau inserts copies beforehand by rules of
//! thumb, and then trusts the joins. Here each join is tried on the code as it stands. Where one fails, that operand
//! or input is isolated, and all are tried again. This ends, because an isolated operand always joins: its temporaries
//! go first, while nothing can be in their way. A phi takes up to two steps. First the input that failed is copied. If
//! even the copy fails, so are the result and all other inputs.

use rustc_hash::FxHashSet;

use super::events;
use super::isolate::{self, OperandSite, PhiSite};
use super::marks::Marks;
use crate::alloc::groups::Groups;
use crate::alloc::intervals::Intervals;
use crate::alloc::task::{Task, register_of};
use crate::analysis::Liveness;
use crate::ir::{BlockId, Inst, Operand, Value};
use crate::trace::{Level, Trace};

/// Returns the groups, and the intervals of the code as it is left.
pub fn satisfy(task: &mut Task, marks: &mut Marks) -> (Intervals, Groups) {
    let mut attempt = 1;
    loop {
        isolate::drop_unused(task);
        let liveness = Liveness::of_class(task.function, &task.graph.cfg, task.class);
        let intervals = Intervals::new(task, &liveness);
        let (groups, failures) = Joiner::run(task, marks, &intervals, &mut Trace::default());
        if failures.is_empty() {
            // Only the attempt that succeeds is traced, by running it again.
            if task.trace.wants(Level::Step) {
                events::intervals(task, &liveness, &intervals, attempt);
                task.with_trace(|task, trace| Joiner::run(task, marks, &intervals, trace));
            }
            return (intervals, groups);
        }
        failures.isolate(task, marks);
        attempt += 1;
    }
}

/// The joins that an attempt could not make.
#[derive(Default)]
struct Failures {
    sources: FxHashSet<OperandSite>,
    /// Each with the predecessor whose input it is.
    phi_inputs: Vec<(PhiSite, BlockId)>,
    /// The phis that failed with an input that was a copy already.
    whole_phis: Vec<PhiSite>,
}

impl Failures {
    fn is_empty(&self) -> bool {
        self.sources.is_empty() && self.phi_inputs.is_empty() && self.whole_phis.is_empty()
    }

    fn isolate(mut self, task: &mut Task, marks: &mut Marks) {
        isolate::operands(task, marks, |_, site| self.sources.contains(&site));

        self.whole_phis.sort_unstable();
        self.whole_phis.dedup();
        isolate::phi_results(task, &self.whole_phis);
        for site in self.whole_phis {
            for &pred in task.graph.cfg.preds(site.block) {
                isolate::phi_input(task, marks, site, pred);
            }
        }

        for (site, pred) in self.phi_inputs {
            isolate::phi_input(task, marks, site, pred);
        }
    }
}

/// One attempt at all the joins. It changes nothing in the function.
struct Joiner<'a> {
    task: &'a Task<'a>,
    marks: &'a Marks,
    trace: &'a mut Trace,
    groups: Groups,
    failures: Failures,
}

impl Joiner<'_> {
    fn run(task: &Task, marks: &Marks, intervals: &Intervals, trace: &mut Trace) -> (Groups, Failures) {
        let groups = Groups::new(task, task.capacity());
        let mut joiner = Joiner { task, marks, trace, groups, failures: Failures::default() };
        joiner.start_groups(intervals);
        joiner.join_sources(|source| marks.is_temporary(source.values[0]));
        joiner.join_phis();
        joiner.join_sources(|source| !marks.is_temporary(source.values[0]));
        (joiner.groups, joiner.failures)
    }

    /// Gives each result, and each live unit of a phi, a group of its own.
    fn start_groups(&mut self, intervals: &Intervals) {
        let task = self.task;
        for &block in task.graph.order() {
            for result in task.phi_results(block) {
                if !intervals.of(result).is_empty() {
                    self.groups.add(&[result], intervals);
                }
            }
            for inst in &task.function[block].insts {
                for (_, result) in task.results(inst) {
                    self.groups.add(&result.values, intervals);
                    self.precolor(result);
                    events::compound(self.trace, inst, &result.values, "split");
                }
            }
        }
    }

    fn precolor(&mut self, operand: &Operand) {
        if let Some(register) = register_of(operand) {
            self.groups.try_fix(operand.values[0], register);
        }
    }

    /// Puts two values in one column if that is possible, and says whether they now are.
    fn try_coalesce(&mut self, first: Value, second: Value, cause: &'static str) -> bool {
        if self.groups.column_of(first) == self.groups.column_of(second) {
            return true;
        }
        let joined = self.groups.try_coalesce(first, second);
        if joined {
            events::join(self.trace, self.task.class, &self.groups, first, second, cause);
        }
        joined
    }

    fn join_phis(&mut self) {
        let task = self.task;
        for &block in task.graph.order() {
            for (phi_index, phi) in task.function[block].phis.iter().enumerate() {
                for (pred, inputs) in &phi.inputs {
                    for (unit, (&result, &input)) in phi.def.iter().zip(inputs).enumerate() {
                        self.join_phi_input(PhiSite { block, phi_index, unit }, *pred, result, input);
                    }
                }
            }
        }
    }

    fn join_phi_input(&mut self, site: PhiSite, pred: BlockId, result: Value, input: Value) {
        // A result without a group is dead, or in memory, or of the other file.
        if !self.groups.contains(result) || input.is_undef() || self.try_coalesce(result, input, "phi") {
            return;
        }
        if self.marks.is_phi_copy(input) {
            self.failures.whole_phis.push(site);
        } else {
            self.failures.phi_inputs.push((site, pred));
        }
    }

    fn join_sources(&mut self, is_chosen: impl Fn(&Operand) -> bool) {
        let task = self.task;
        for &block in task.graph.order() {
            for (inst_index, inst) in task.function[block].insts.iter().enumerate() {
                for (operand_index, source) in task.sources(inst).filter(|(_, source)| is_chosen(source)) {
                    let joined = match source.tied {
                        Some(result) => self.join_tied(inst, source, &inst.operands[usize::from(result)]),
                        None => self.join_tuple(inst, &source.values),
                    };
                    self.precolor(source);
                    if !joined {
                        self.failures.sources.insert(OperandSite { block, inst_index, operand_index });
                    }
                }
            }
        }
    }

    fn join_tied(&mut self, inst: &Inst, source: &Operand, result: &Operand) -> bool {
        // The intervals do not show this conflict: the result would overwrite a value before its other reading.
        if result.early_clobber && inst.is_repeated(source) {
            return false;
        }
        for (&written, &read) in result.values.iter().zip(&source.values) {
            if !self.try_coalesce(written, read, "tied") {
                return false;
            }
        }
        true
    }

    fn join_tuple(&mut self, inst: &Inst, tuple: &[Value]) -> bool {
        if self.groups.form_tuple(tuple) {
            return true;
        }
        events::compound(self.trace, inst, tuple, "merge");
        let anchor = self.groups.add_anchor(tuple.len());
        for (unit, &value) in tuple.iter().enumerate() {
            if let Some(join) = self.groups.propose(anchor, unit, value) {
                self.groups.join(&join);
                events::join(self.trace, self.task.class, &self.groups, tuple[0], value, "tuple");
            }
        }
        self.groups.remove_anchor(anchor);
        self.groups.form_tuple(tuple)
    }
}
