//! The upward scan of one block, which finds the dependences that are worth breaking.
//!
//! Going up, a use of a register that is not live opens a range, and its definition closes it. So when the scan comes to
//! a definition, it has seen every operand of that range, and everything that is live beside it: all that a rename must
//! change, and all that it must avoid. Each instruction is taken in the order results, renames, sources, because its
//! sources belong to the ranges above it.

use cranelift_entity::{EntityRef, EntitySet};
use smallvec::SmallVec;

use super::Renamer;
use super::groups::Reference;
use crate::analysis::dependences::{Dependence, Edge, NodeId, is_boundary};
use crate::analysis::registers;
use crate::ir::{BlockId, Cause, Function, Inst, Operand, OperandKind, text};
use crate::target::{Op, Reg, RegRange, RegSet};
use crate::trace::antidep::{self as event, GroupId, PinCause, SkipReason};
use crate::trace::{Field, Level};

impl Renamer<'_> {
    pub(super) fn scan(&mut self, function: &mut Function, block: BlockId, live_out: &RegSet) {
        self.groups.start_block(live_out);
        self.history.record(&function[block].insts, &self.graph);
        let critical_path = self.critical_path();
        // A region is a run of instructions between boundaries. They are counted from the bottom, for the trace.
        let (mut region, mut is_in_region) = (0, false);
        for node in self.graph.nodes().rev() {
            let index = self.graph.first_inst(node);
            let inst = &function[block].insts[index];
            let quoted = || Field::Inst(inst.id, text::inst(function, inst).into());
            if is_boundary(self.target, inst) {
                let pinned = self.pass_boundary(inst, node);
                self.trace.record(|| event::Observe { inst: quoted(), pinned });
                region += u32::from(is_in_region);
                is_in_region = false;
                continue;
            }
            if !is_in_region && self.trace.wants(Level::Step) {
                let available = self.candidates().filter(|&reg| !self.groups.live.contains(reg)).collect();
                self.trace.record(|| event::Begin { block, region, available });
            }
            is_in_region = true;
            let critical = critical_path.contains(node);
            self.trace.record(|| event::Inst { inst: quoted(), index: node.index(), critical });

            self.scan_defs(inst, node);
            self.mark_dependences_to_break(&function[block].insts, node, critical);
            for reg in self.results_to_rename(inst) {
                self.rename(&mut function[block].insts, node, reg);
            }
            let inst = &function[block].insts[index];
            self.close_defs(inst, node);
            self.scan_uses(inst, node);
        }
    }

    /// From the node that finishes last, along the predecessors that hold it up most; anti edges win ties.
    fn critical_path(&self) -> EntitySet<NodeId> {
        let (graph, depths) = (&self.graph, self.graph.depths());
        let finish = |&node: &NodeId| depths[node] + u32::from(graph[node].exit_latency.max(1));
        let hold = |edge: &&Edge| (depths[edge.node] + u32::from(edge.delay.max(1)), edge.kind == Dependence::Anti);
        let mut path = EntitySet::with_capacity(graph.len());
        let mut next = graph.nodes().max_by_key(finish);
        while let Some(node) = next {
            path.insert(node);
            next = graph.preds(node).iter().max_by_key(hold).map(|edge| edge.node);
        }
        path
    }

    /// Nothing that lives across a boundary is renamed, and nor are its own operands. Returns what it pins, if the trace
    /// wants that.
    fn pass_boundary(&mut self, inst: &Inst, node: NodeId) -> Vec<(Reg, GroupId)> {
        let mut pinned = Vec::new();
        for reg in self.groups.live.iter() {
            let group = self.groups.of(reg);
            if group != GroupId::PINNED && self.trace.wants(Level::Step) {
                pinned.push((reg, group));
            }
            self.groups.pin(group);
        }
        // No range that is renamed above it can reach past it, so only what it reads matters.
        let mut live_above = std::mem::take(&mut self.groups.live);
        registers::step_back(self.target, &mut live_above, inst);
        for reg in live_above.iter() {
            self.groups.open(reg, node, Some(GroupId::PINNED));
        }
        pinned
    }

    /// Why an operand must stay in its register, if it must.
    fn pin_cause(&self, inst: &Inst, operand: &Operand, regs: RegRange) -> Option<PinCause> {
        let is_named = operand.kind != OperandKind::Values && matches!(inst.cause, Cause::Source | Cause::Mask);
        if operand.fixed || is_named {
            Some(PinCause::Fixed)
        } else if regs.first.is_vector() && matches!(inst.op, Op::v_readlane_b32 | Op::v_writelane_b32) {
            Some(PinCause::InactiveLanes)
        } else if regs.iter().any(|reg| !self.permitted.contains(reg)) {
            Some(PinCause::Reserved)
        } else {
            None
        }
    }

    /// Joins the groups of the live registers among `units`, which belong to the one operand `via`.
    fn join(&mut self, via: RegRange, units: impl Iterator<Item = Reg>) -> Option<GroupId> {
        let mut joined = None;
        for reg in units {
            if !self.groups.live.contains(reg) {
                continue;
            }
            let mut group = self.groups.of(reg);
            if let Some(earlier) = joined.filter(|&earlier| earlier != group) {
                group = self.groups.union(earlier, group);
                self.trace.record(|| event::AliasGroup { reg, via, group });
            }
            joined = Some(group);
        }
        joined
    }

    /// Records an operand in its group, or pins the group. Returns what the group then is.
    fn add_reference(&mut self, inst: &Inst, node: NodeId, operand: usize, regs: RegRange, group: GroupId) -> GroupId {
        if group == GroupId::PINNED {
            return group;
        }
        if let Some(cause) = self.pin_cause(inst, &inst.operands[operand], regs) {
            self.trace.record(|| event::Pin { inst: inst.id, reg: regs, cause });
            return self.groups.pin(group);
        }
        self.groups[group].references.push(Reference { inst: self.graph.first_inst(node), operand });
        group
    }

    fn scan_defs(&mut self, inst: &Inst, node: NodeId) {
        for (position, def) in inst.defs().iter().enumerate() {
            let Some(regs) = def.regs() else { continue };
            let mut group = self.join(regs, regs.iter());
            for reg in regs.iter() {
                if !self.groups.live.contains(reg) {
                    // A dead result needs its register all the same.
                    let dead = self.groups.open(reg, node, group);
                    self.trace.record(|| event::DeadDef { inst: inst.id, reg, group: dead });
                    group = Some(dead);
                }
            }
            let group = self.add_reference(inst, node, position, regs, group.expect("a result has a register"));
            self.trace.record(|| event::DefGroup { inst: inst.id, reg: regs, group });

            for (index, source) in inst.operands.iter().enumerate() {
                if source.tied == Some(position as u8) {
                    let group = self.groups.find(group);
                    let group = self.add_reference(inst, node, index, regs, group);
                    let tied = || std::iter::once(regs).chain(source.regs()).collect();
                    self.trace.record(|| event::KillGroup { inst: inst.id, regs: tied(), group });
                }
            }
        }
    }

    fn close_defs(&mut self, inst: &Inst, node: NodeId) {
        for reg in overwritten(inst) {
            self.groups.close(reg, node);
        }
    }

    /// A tied source is already part of its result's range.
    fn scan_uses(&mut self, inst: &Inst, node: NodeId) {
        for (position, source) in inst.operands.iter().enumerate().skip(inst.def_count.into()) {
            let Some(regs) = source.regs().filter(|_| source.tied.is_none()) else { continue };
            let mut group = self.join(regs, registers::needed_units(source));
            let mut last_uses = SmallVec::<[Reg; 4]>::new();
            for reg in registers::needed_units(source) {
                if !self.groups.live.contains(reg) {
                    group = Some(self.groups.open(reg, node, group));
                    last_uses.push(reg);
                }
            }
            // An operand that is all undefined has no group.
            let Some(group) = group else { continue };
            if !last_uses.is_empty() {
                let parts = || if regs.size > 1 { last_uses.to_vec() } else { Vec::new() };
                self.trace.record(|| event::LastUse { inst: inst.id, reg: regs, parts: parts(), group });
            }
            let group = self.add_reference(inst, node, position, regs, group);
            self.trace.record(|| event::UseGroup { inst: inst.id, reg: regs, group });
        }
    }

    /// Looks at the false dependences that end at the node, once for each register.
    fn mark_dependences_to_break(&mut self, insts: &[Inst], node: NodeId, critical: bool) {
        let inst = &insts[self.graph.first_inst(node)];
        let mut seen = SmallVec::<[Reg; 4]>::new();
        for index in (0..self.graph.preds(node).len()).rev() {
            let edge = self.graph.preds(node)[index];
            if edge.is_real() || seen.contains(&edge.reg) {
                continue;
            }
            seen.push(edge.reg);
            let (reg, other) = (edge.reg, insts[self.graph.first_inst(edge.node)].id);
            let dep = if edge.kind == Dependence::Anti { "anti" } else { "output" };
            self.trace.record(|| event::Edge { inst: inst.id, other, reg, dep });
            let skip = self.reason_to_skip(inst, node, reg, critical);
            if let Some(reason) = skip {
                self.trace.record(|| event::Skip { inst: inst.id, reg, reason, why: reason.meaning() });
            }
            // After a partial definition, the whole group is renamed when the scan gets to its top.
            if matches!(skip, None | Some(SkipReason::PartialDef)) {
                let group = self.groups.of(reg);
                self.groups[group].wanted = Some(reg);
            }
        }
    }

    fn reason_to_skip(&mut self, inst: &Inst, node: NodeId, reg: Reg, critical: bool) -> Option<SkipReason> {
        let edges = self.graph.preds(node);
        let must_follow = |other: NodeId| edges.iter().any(|edge| edge.node == other && edge.is_real());
        let mut false_edges = edges.iter().filter(|edge| edge.reg == reg && !edge.is_real());
        let names = |operands: &[Operand]| operands.iter().filter_map(Operand::regs).any(|regs| regs.contains(reg));
        if !names(inst.defs()) {
            return Some(SkipReason::Implicit);
        }
        if !self.permitted.contains(reg) {
            return Some(SkipReason::NonAllocatable);
        }
        if !reg.is_vector() && !critical {
            return Some(SkipReason::NotCriticalPath);
        }
        if passes_through(inst, reg) {
            return Some(SkipReason::Passthru);
        }
        if false_edges.all(|edge| must_follow(edge.node)) {
            return Some(SkipReason::RealDependency);
        }
        if names(inst.uses()) {
            return Some(SkipReason::OtherDependency);
        }
        match self.groups.of(reg) {
            GroupId::PINNED => Some(SkipReason::ZeroGroup),
            group if self.starts_at(inst, group) => None,
            _ => Some(SkipReason::PartialDef),
        }
    }

    /// The first register of each result whose group should move, and can now.
    fn results_to_rename(&mut self, inst: &Inst) -> SmallVec<[Reg; 2]> {
        let mut chosen = SmallVec::new();
        for reg in inst.defs().iter().filter_map(|def| def.reg) {
            let group = self.groups.of(reg);
            if self.groups[group].wanted.is_some() && self.starts_at(inst, group) {
                chosen.push(reg);
            }
        }
        chosen
    }

    /// Whether the instruction holds the topmost definition of every part of the group.
    fn starts_at(&mut self, inst: &Inst, group: GroupId) -> bool {
        let closed_here = overwritten(inst).filter(|&reg| self.groups.of(reg) == group).count();
        group != GroupId::PINNED && self.groups[group].open_pieces == closed_here
    }
}

/// The registers of its results in which a new range starts.
fn overwritten(inst: &Inst) -> impl Iterator<Item = Reg> {
    let written = inst.defs().iter().filter_map(Operand::regs).flat_map(RegRange::iter);
    written.filter(|&reg| !passes_through(inst, reg))
}

/// Whether the register's old content lives on in the result.
fn passes_through(inst: &Inst, reg: Reg) -> bool {
    let mut tied = inst.uses().iter().filter(|source| source.tied.is_some());
    inst.op == Op::v_swap_b32 || tied.any(|source| registers::needed_units(source).any(|unit| unit == reg))
}
