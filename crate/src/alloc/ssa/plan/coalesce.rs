//! Gathers the values that should lie together into groups: phis with their inputs, results with their tied sources,
//! and the units of each tuple that an instruction reads.
//!
//! Every join that succeeds saves a move, and may rule out a later join. So the joins are tried greedily, from the
//! deepest loop outwards. There is no test that the groups stay colourable: one that finds no registers only costs the
//! moves that it was meant to save.

use std::cmp::Reverse;

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;

use crate::alloc::flow_graph::Edge;
use crate::alloc::groups::{Column, Groups};
use crate::alloc::intervals::{Intervals, Position, Ranges, write_position};
use crate::alloc::normalize::undefined_unit;
use crate::alloc::task::{PhiMove, Task, is_result, register_of};
use crate::ir::{BlockId, Inst, InstId, Operand, Value};
use crate::trace::{Trace, ssa as event};

pub struct Coalescing {
    pub groups: Groups,
    /// The sources that have some unit which could not join, and must be copied into place. Each has a value whose
    /// column is where its window starts.
    pub copied_sources: FxHashMap<OperandId, Value>,
    /// The undefined units of tuples that may lie over any other value, and so need no register of their own.
    pub fillers: EntitySet<Value>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct OperandId {
    pub inst: InstId,
    pub index: usize,
}

/// A source that is a tuple, or is tied.
#[derive(Clone, Copy)]
struct ConstrainedSource {
    block: BlockId,
    inst_index: u32,
    operand_index: u32,
}

/// No group grows wider than `capacity`.
pub fn run(task: &Task, intervals: &Intervals, capacity: usize, trace: &mut Trace) -> Coalescing {
    let groups = Groups::new(task, capacity);
    let mut coalescer =
        Coalescer { task, intervals, trace, groups, copied_sources: FxHashMap::default(), fillers: EntitySet::new() };
    let mut sources = coalescer.start_groups();

    // Within one depth the phis go first, since a copy on an edge may also cost a branch.
    let depth = |block| task.graph.loop_depth(block);
    sources.sort_by_key(|source| Reverse(depth(source.block)));
    let mut edges = task.phi_edges_by_depth().into_iter().peekable();
    for source in sources {
        while let Some(edge) = edges.next_if(|edge| depth(edge.from) >= depth(source.block)) {
            coalescer.join_phis(edge);
        }
        coalescer.join_source(source);
    }
    for edge in edges {
        coalescer.join_phis(edge);
    }
    Coalescing { groups: coalescer.groups, copied_sources: coalescer.copied_sources, fillers: coalescer.fillers }
}

struct Coalescer<'a> {
    task: &'a Task<'a>,
    intervals: &'a Intervals,
    trace: &'a mut Trace,
    groups: Groups,
    copied_sources: FxHashMap<OperandId, Value>,
    fillers: EntitySet<Value>,
}

impl Coalescer<'_> {
    /// Gives each result and each live phi a group of its own, and returns the sources that ask for joins.
    fn start_groups(&mut self) -> Vec<ConstrainedSource> {
        let (task, intervals) = (self.task, self.intervals);
        let mut constrained = Vec::new();
        for &block in task.graph.order() {
            for phi in task.phis(block) {
                let is_live = |value: &Value| !intervals.of(*value).is_empty();
                // A phi that is partly dead is no longer known to be read as a tuple.
                if phi.def.iter().all(is_live) {
                    self.groups.add(&phi.def, intervals);
                } else {
                    for unit in phi.def.iter().copied().filter(is_live) {
                        self.groups.add(&[unit], intervals);
                    }
                }
            }
            for (inst_index, inst) in task.function[block].insts.iter().enumerate() {
                for (index, operand) in task.operands(inst) {
                    if is_result(inst, index) {
                        self.groups.add(&operand.values, intervals);
                    } else if operand.values.len() > 1 || operand.tied.is_some() {
                        self.find_fillers(&task.function[block].insts[..inst_index], inst, operand);
                        constrained.push(ConstrainedSource {
                            block,
                            inst_index: inst_index as u32,
                            operand_index: index as u32,
                        });
                    }
                    if let Some(register) = register_of(operand) {
                        self.groups.try_fix(operand.values[0], register);
                    }
                }
            }
        }
        constrained
    }

    /// A packed instruction that applies one value to both halves names a pair, and ignores its other register.
    fn find_fillers(&mut self, earlier: &[Inst], inst: &Inst, source: &Operand) {
        let placeholders = earlier.iter().rev().map_while(undefined_unit);
        for unit in placeholders.filter(|unit| source.values.contains(unit)) {
            let is_free = source.tied.is_none() && source.reg.is_none();
            if is_free && inst.op.format().is_valu() && !inst.defs().iter().any(|result| result.early_clobber) {
                let column = self.groups.column_of(unit);
                self.groups[column] = Ranges::default();
                self.fillers.insert(unit);
            }
        }
    }

    fn join_phis(&mut self, edge: Edge) {
        for PhiMove { result, input } in self.task.phi_moves(edge) {
            if self.groups.contains(result) && !input.is_undef() {
                let joined = self.groups.try_coalesce(result, input);
                self.trace.record(|| event::Prefer { value: result, other: input, cause: "phi", joined });
            }
        }
    }

    /// Joins each unit of the source at its offset in the source's window, as far as that is possible.
    fn join_source(&mut self, ConstrainedSource { block, inst_index, operand_index }: ConstrainedSource) {
        let inst = &self.task.function[block].insts[inst_index as usize];
        let source = &inst.operands[operand_index as usize];
        let values = &source.values[..];
        let reads = self.intervals.read_position(block, inst_index as usize);
        let tied_result = source.tied.map(|result| &inst.operands[usize::from(result)].values);

        // The window starts at this value's column.
        let anchor = match tied_result {
            Some(result) => result[0],
            None if self.groups.form_tuple(values) => return,
            None => self.groups.add_anchor(values.len()),
        };

        // A unit that lives on is more likely to be wanted elsewhere, so the units that die here choose first.
        for lives_on in [false, true] {
            for (unit, &value) in values.iter().enumerate() {
                if self.intervals.of(value).contains(write_position(reads)) != lives_on
                    || self.is_at(anchor, unit, value)
                {
                    continue;
                }
                let join = self.groups.propose(anchor, unit, value).filter(|_| self.leaves_room(values, unit, reads));
                if let Some(join) = &join {
                    self.groups.join(join);
                }
                let (other, cause) = match tied_result {
                    Some(result) => (result[unit], "tied"),
                    None => (values[if unit == 0 { 1 } else { 0 }], "tuple"),
                };
                self.trace.record(|| event::Prefer { value, other, cause, joined: join.is_some() });
            }
        }

        // The other units will be copied in just before the instruction, so their columns must be free at that moment.
        for (unit, &value) in values.iter().enumerate() {
            if !self.is_at(anchor, unit, value) && !self.fillers.contains(value) {
                let column = self.groups.column_of(anchor).plus(unit);
                self.groups[column].insert(reads..reads + 1);
                self.copied_sources.insert(OperandId { inst: inst.id, index: operand_index as usize }, anchor);
            }
        }
    }

    fn is_at(&self, anchor: Value, offset: usize, value: Value) -> bool {
        self.groups.column_of(value) == self.groups.column_of(anchor).plus(offset)
    }

    /// A unit that joins a tuple brings its whole group. This says whether that group's other columns keep clear of the
    /// tuple's window while it is read, except where they hold the very unit that belongs there.
    fn leaves_room(&self, tuple: &[Value], joining_unit: usize, reads: Position) -> bool {
        let joining = self.groups.column_of(tuple[joining_unit]);
        let width = self.groups[joining.group].width();
        tuple.iter().enumerate().all(|(unit, &value)| match (joining.offset + unit).checked_sub(joining_unit) {
            Some(offset) if offset < width => {
                let column = Column { group: joining.group, offset };
                self.groups.column_of(value) == column
                    || self.fillers.contains(value)
                    || !self.groups[column].contains(reads)
            }
            _ => true,
        })
    }
}
