//! The upward scan of one block, which finds the dependences that are worth breaking.

use smallvec::SmallVec;

use super::Renamer;
use super::groups::PINNED;
use crate::analysis::dependences::{Dependence, is_boundary};
use crate::analysis::registers;
use crate::ir::{BlockId, Cause, Function, Inst, Operand, OperandKind, text};
use crate::target::{Op, Reg, RegRange, RegSet};
use crate::trace::antidep::{self as event, SkipReason};
use crate::trace::{Field, Level};

impl Renamer<'_> {
    pub(super) fn scan(&mut self, function: &mut Function, block: BlockId, live_out: &RegSet) {
        self.groups.start_block(live_out);
        self.history.record(&function[block].insts);
        let critical = self.critical_path();
        let (mut region, mut is_open) = (0, false);
        for node in (0..self.graph.len() as u32).rev() {
            let inst = &function[block].insts[self.graph.first_inst(node)];
            let shown = || Field::Inst(inst.id, text::inst(function, inst).into());
            if is_boundary(inst) {
                let pinned = self.observe(inst, node);
                self.trace.record(|| event::Observe { inst: shown(), pinned });
                (region, is_open) = (region + u32::from(is_open), false);
                continue;
            }
            if !std::mem::replace(&mut is_open, true) {
                let mut available =
                    if self.trace.wants(Level::Step) { self.candidates().collect() } else { RegSet::default() };
                available.subtract(&self.groups.live);
                self.trace.record(|| event::Begin { block, region, available });
            }
            let critical = critical[node as usize];
            self.trace.record(|| event::Inst { inst: shown(), index: node as usize, critical });
            self.scan_defs(inst, node);
            for reg in self.dependences_to_break(&function[block].insts, node, critical) {
                self.rename(&mut function[block].insts, node, reg);
            }
            let inst = &function[block].insts[self.graph.first_inst(node)];
            self.close_defs(inst, node);
            self.scan_uses(inst, node);
        }
    }

    /// From the node that finishes last, along the predecessors that hold it up most; anti edges win ties.
    fn critical_path(&self) -> Vec<bool> {
        let (graph, depths) = (&self.graph, self.graph.depths());
        let mut on_path = vec![false; graph.len()];
        let finish = |&node: &usize| depths[node] + u32::from(graph.nodes[node].tail.max(1));
        let mut next = (0..graph.len()).max_by_key(finish);
        while let Some(node) = next {
            on_path[node] = true;
            let preds = graph.preds(node as u32).iter();
            let latest = preds.max_by_key(|edge| {
                (depths[edge.node as usize] + u32::from(edge.delay.max(1)), edge.kind == Dependence::Anti)
            });
            next = latest.map(|edge| edge.node as usize);
        }
        on_path
    }

    /// Nothing that lives across a boundary is renamed, and nor are its own operands. Returns what it pins, for the trace.
    fn observe(&mut self, inst: &Inst, node: u32) -> Vec<(Reg, u32)> {
        let mut pinned = Vec::new();
        for reg in self.groups.live.iter() {
            let group = self.groups.of(reg);
            pinned.extend((group != PINNED && self.trace.wants(Level::Step)).then_some((reg, group)));
            self.groups.union(PINNED, group);
        }
        // No range that is renamed above it can reach past it, so only what it reads matters.
        let mut live = self.groups.live;
        registers::step_back(&mut live, inst);
        self.groups.live = RegSet::default();
        live.iter().for_each(|reg| _ = self.groups.open(reg, node, Some(PINNED)));
        pinned
    }

    /// Why an operand must stay in its register, if it must.
    fn pin_cause(&self, inst: &Inst, operand: &Operand, regs: RegRange) -> Option<&'static str> {
        let is_named = operand.kind != OperandKind::Values && matches!(inst.cause, Cause::Source | Cause::Mask);
        if operand.fixed || is_named {
            Some("fixed operand")
        } else if regs.first.is_vector() && matches!(inst.op, Op::v_readlane_b32 | Op::v_writelane_b32) {
            Some("inactive lanes matter")
        } else if regs.iter().any(|reg| !self.permitted.contains(reg)) {
            Some("reserved register")
        } else {
            None
        }
    }

    /// Joins the groups of the live registers among `units`, which belong to one operand.
    fn join(&mut self, via: RegRange, units: impl Iterator<Item = Reg>) -> Option<u32> {
        let mut joined = None;
        for reg in units {
            if self.groups.live.contains(reg) {
                let own = self.groups.of(reg);
                let group = self.groups.union(joined.unwrap_or(own), own);
                if joined.is_some_and(|joined| joined != own) {
                    self.trace.record(|| event::AliasGroup { reg, via, group });
                }
                joined = Some(group);
            }
        }
        joined
    }

    /// Records an operand in its group, or pins the group.
    fn refer(&mut self, inst: &Inst, at: (u32, usize), regs: RegRange, group: u32) -> u32 {
        if group == PINNED {
            return PINNED;
        }
        if let Some(cause) = self.pin_cause(inst, &inst.operands[at.1], regs) {
            self.trace.record(|| event::Pin { inst: inst.id, reg: regs, cause });
            return self.groups.union(PINNED, group);
        }
        self.groups.get(group).operands.push((at.0, at.1 as u32));
        group
    }

    fn scan_defs(&mut self, inst: &Inst, node: u32) {
        for (position, def) in inst.defs().iter().enumerate() {
            let Some(regs) = def.regs() else { continue };
            let mut group = self.join(regs, regs.iter());
            for reg in regs.iter() {
                if !self.groups.live.contains(reg) {
                    let dead = self.groups.open(reg, node, group);
                    self.trace.record(|| event::DeadDef { inst: inst.id, reg, group: dead });
                    group = Some(dead);
                }
            }
            let group = self.refer(inst, (node, position), regs, group.expect("a result has a register"));
            self.trace.record(|| event::DefGroup { inst: inst.id, reg: regs, group });
            for (at, source) in
                inst.operands.iter().enumerate().filter(|(_, source)| source.tied == Some(position as u8))
            {
                let group = self.groups.find(group);
                let group = self.refer(inst, (node, at), regs, group);
                let regs = [Some(regs), source.regs()];
                self.trace.record(|| event::KillGroup {
                    inst: inst.id,
                    regs: regs.into_iter().flatten().collect(),
                    group,
                });
            }
        }
    }

    fn close_defs(&mut self, inst: &Inst, node: u32) {
        for regs in inst.defs().iter().filter_map(Operand::regs) {
            regs.iter().filter(|&reg| !passes_through(inst, reg)).for_each(|reg| self.groups.close(reg, node));
        }
    }

    fn scan_uses(&mut self, inst: &Inst, node: u32) {
        for (position, source) in inst.operands.iter().enumerate().skip(inst.def_count.into()) {
            let Some(regs) = source.regs().filter(|_| source.tied.is_none()) else { continue };
            let mut group = self.join(regs, registers::needed_units(source));
            let mut parts = Vec::new();
            for reg in registers::needed_units(source) {
                if !self.groups.live.contains(reg) {
                    group = Some(self.groups.open(reg, node, group));
                    parts.extend(self.trace.wants(Level::Step).then_some(reg));
                }
            }
            let Some(group) = group else { continue };
            if !parts.is_empty() {
                parts.retain(|_| regs.size > 1);
                self.trace.record(|| event::LastUse { inst: inst.id, reg: regs, parts, group });
            }
            let group = self.refer(inst, (node, position), regs, group);
            self.trace.record(|| event::UseGroup { inst: inst.id, reg: regs, group });
        }
    }

    /// One register for each result of the node that should be renamed.
    fn dependences_to_break(&mut self, insts: &[Inst], node: u32, critical: bool) -> SmallVec<[Reg; 2]> {
        let inst = &insts[self.graph.first_inst(node)];
        let mut seen = SmallVec::<[Reg; 4]>::new();
        let mut chosen = SmallVec::new();
        for at in (0..self.graph.preds(node).len()).rev() {
            let edge = self.graph.preds(node)[at];
            if edge.is_real() || seen.contains(&edge.reg) {
                continue;
            }
            seen.push(edge.reg);
            let (reg, other) = (edge.reg, insts[self.graph.first_inst(edge.node)].id);
            let dep = if edge.kind == Dependence::Anti { "anti" } else { "output" };
            self.trace.record(|| event::Edge { inst: inst.id, other, reg, dep });
            match self.reason_to_skip(inst, node, reg, critical) {
                Some(reason) => self.trace.record(|| event::Skip { inst: inst.id, reg, reason, why: reason.meaning() }),
                None => {
                    let group = self.groups.of(reg);
                    self.groups.get(group).wanted = Some(reg);
                }
            }
        }
        for reg in inst.defs().iter().filter_map(|def| def.reg) {
            let group = self.groups.of(reg);
            if self.groups.get(group).wanted.is_some() && self.starts_here(inst, group) {
                chosen.push(reg);
            }
        }
        chosen
    }

    /// Whether the instruction holds the topmost definition of every part of the group.
    fn starts_here(&mut self, inst: &Inst, group: u32) -> bool {
        let written = inst.defs().iter().filter_map(Operand::regs).flat_map(RegRange::iter);
        let closed = written.filter(|&reg| !passes_through(inst, reg) && self.groups.of(reg) == group).count();
        group != PINNED && self.groups.get(group).open == closed as u32
    }

    fn reason_to_skip(&mut self, inst: &Inst, node: u32, reg: Reg, critical: bool) -> Option<SkipReason> {
        let edges = self.graph.preds(node);
        let is_real = |other| edges.iter().any(|e| e.node == other && e.is_real());
        let mut false_edges = edges.iter().filter(|e| e.reg == reg && !e.is_real());
        let names = |operands: &[Operand]| operands.iter().filter_map(Operand::regs).any(|regs| regs.contains(reg));
        Some(match () {
            _ if !names(inst.defs()) => SkipReason::Implicit,
            _ if !self.permitted.contains(reg) => SkipReason::NonAllocatable,
            _ if !reg.is_vector() && !critical => SkipReason::NotCriticalPath,
            _ if passes_through(inst, reg) => SkipReason::Passthru,
            _ if false_edges.all(|edge| is_real(edge.node)) => SkipReason::RealDependency,
            _ if names(inst.uses()) => SkipReason::OtherDependency,
            _ => {
                let group = self.groups.of(reg);
                if group == PINNED {
                    return Some(SkipReason::ZeroGroup);
                }
                if self.starts_here(inst, group) {
                    return None;
                }
                // The whole group is renamed when the scan gets to its top.
                self.groups.get(group).wanted = Some(reg);
                SkipReason::PartialDef
            }
        })
    }
}

/// Whether the register's old content lives on in the result.
fn passes_through(inst: &Inst, reg: Reg) -> bool {
    let mut tied = inst.uses().iter().filter(|source| source.tied.is_some());
    inst.op == Op::v_swap_b32 || tied.any(|source| registers::needed_units(source).any(|unit| unit == reg))
}
