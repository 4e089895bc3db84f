//! Assignment between blocks: the registers that a block starts with, and the moves on the edges into it.
//!
//! A block with one predecessor and no phis starts as that predecessor ends. Any other chooses a register for each
//! live value, knowing only the predecessors that come before it. Once all blocks are done, each edge into such a block
//! gets one parallel copy, which serves its phis and the values that arrive in the wrong register alike.

use cranelift_entity::SecondaryMap;
use smallvec::{SmallVec, smallvec};

use super::Assigner;
use crate::alloc::flow_graph::Edge;
use crate::alloc::moves::{Move, sequentialize};
use crate::alloc::task::index_in_file;
use crate::analysis::Liveness;
use crate::analysis::tables::side_table;
use crate::ir::{BlockId, Cause, Place, Value};
use crate::trace::ssa as event;

/// The registers of the values that are live into and out of each block that has been assigned.
pub struct Boundaries<'a> {
    liveness: &'a Liveness,
    /// One run for each live-in and each live-out set, in the order of that set.
    registers: Vec<u8>,
    /// Where each block's runs start.
    tops: SecondaryMap<BlockId, Option<u32>>,
    bottoms: SecondaryMap<BlockId, Option<u32>>,
}

impl<'a> Boundaries<'a> {
    pub fn new(liveness: &'a Liveness, block_count: usize) -> Self {
        Self {
            liveness,
            registers: Vec::with_capacity(liveness.total()),
            tops: side_table(block_count, None),
            bottoms: side_table(block_count, None),
        }
    }

    pub fn record_top(&mut self, block: BlockId, assigner: &Assigner) {
        self.tops[block] = Some(self.push_run(self.liveness.live_in(block), assigner));
    }

    pub fn record_bottom(&mut self, block: BlockId, assigner: &Assigner) {
        self.bottoms[block] = Some(self.push_run(self.liveness.live_out(block), assigner));
    }

    fn push_run(&mut self, values: &[Value], assigner: &Assigner) -> u32 {
        let start = self.registers.len() as u32;
        self.registers.extend(values.iter().map(|&value| assigner.registers[value]));
        start
    }

    fn is_assigned(&self, block: BlockId) -> bool {
        self.bottoms[block].is_some()
    }

    /// The register of each value that is live into the block.
    fn at_top(&self, block: BlockId) -> impl Iterator<Item = usize> {
        let start = self.tops[block].expect("the block has been assigned") as usize;
        self.registers[start..][..self.liveness.live_in(block).len()].iter().map(|&register| register.into())
    }

    /// For each value that is live into the edge's target, the register in which it arrives.
    fn arriving_by(&self, edge: Edge) -> impl Iterator<Item = usize> {
        let start = self.bottoms[edge.from].expect("the predecessor has been assigned") as usize;
        self.liveness.positions_across(edge.from, edge.to).map(move |position| self.registers[start + position].into())
    }

    /// `None` if the block is yet to be assigned, or the value is not live out of it.
    fn at_bottom(&self, block: BlockId, value: Value) -> Option<usize> {
        let start = self.bottoms[block]? as usize;
        let position = self.liveness.live_out(block).binary_search(&value).ok()?;
        Some(self.registers[start + position].into())
    }
}

/// A value that is live at the top of a block and has no register yet.
struct Unplaced {
    value: Value,
    /// Its register at the end of the first predecessor. A phi has none.
    arrives_in: Option<usize>,
}

impl Assigner<'_, '_> {
    pub(super) fn inherits_registers(&self, block: BlockId) -> bool {
        self.task.graph.cfg.preds(block).len() == 1 && self.task.function[block].phis.is_empty()
    }

    /// Sets up the registers at the top of a block.
    pub(super) fn enter_block(&mut self, block: BlockId, boundaries: &Boundaries) {
        if self.inherits_registers(block) {
            self.inherit_registers(Edge { from: self.task.graph.cfg.preds(block)[0], to: block }, boundaries);
        } else {
            self.clear_registers();
            self.choose_registers(block, boundaries);
            self.record_phi_places(block);
        }
    }

    fn clear_registers(&mut self) {
        self.occupants[..self.registers_used].fill(Value::UNDEF);
        self.free = self.plan.usable;
    }

    fn inherit_registers(&mut self, edge: Edge, boundaries: &Boundaries) {
        let cycles = &self.task.graph.cycles;
        let top = self.intervals.top(edge.to);
        if cycles.position(edge.from) + 1 == cycles.position(edge.to) {
            // The walk comes straight from the predecessor, and the ranges of the values that stay live run on.
            for &value in boundaries.liveness.live_out(edge.from) {
                if self.range_ends[value] <= top {
                    self.release(value);
                }
            }
        } else {
            self.clear_registers();
            for (&value, register) in boundaries.liveness.live_in(edge.to).iter().zip(boundaries.arriving_by(edge)) {
                self.start_range(value, register, top);
            }
        }
    }

    /// Three rounds, so that no value takes a register to which another has a better claim.
    fn choose_registers(&mut self, block: BlockId, boundaries: &Boundaries) {
        let graph = self.task.graph;
        let top = self.intervals.top(block);
        self.now = top;
        let is_header = graph.cycles.headed_by(block).is_some();
        let mut unplaced = Vec::new();

        // First the planned registers. A value that every path has moved elsewhere is not moved back for that alone,
        // except before a loop: if the loop starts as planned, its body need not move anything.
        if let Some(first_edge) = graph.edges_into(block).find(|edge| boundaries.is_assigned(edge.from)) {
            for (&value, arrives_in) in
                boundaries.liveness.live_in(block).iter().zip(boundaries.arriving_by(first_edge))
            {
                let is_worth_it = |planned: usize| {
                    is_header
                        || planned == arrives_in
                        || graph.cfg.preds(block).iter().any(|&pred| boundaries.at_bottom(pred, value) == Some(planned))
                };
                match self.free_planned_register(value) {
                    Some(planned) if is_worth_it(planned) => self.start_range(value, planned, top),
                    _ => unplaced.push(Unplaced { value, arrives_in: Some(arrives_in) }),
                }
            }
        }
        let phis: SmallVec<[Value; 16]> =
            self.task.phi_results(block).filter(|&result| self.plan.needs_register(result)).collect();
        for value in phis {
            match self.free_planned_register(value) {
                Some(planned) => self.start_range(value, planned, top),
                None => unplaced.push(Unplaced { value, arrives_in: None }),
            }
        }

        // Then the registers in which values arrive, which saves a move on one edge at least.
        let mut rest = Vec::new();
        for Unplaced { value, arrives_in } in unplaced {
            match arrives_in {
                Some(register) if self.free.contains(register) => self.start_range(value, register, top),
                _ => rest.push(value),
            }
        }

        // Then any that is free.
        for value in rest {
            let register = self.free_planned_register(value).or_else(|| self.choose_fallback(&[value], self.free));
            self.start_range(value, register.expect("the pressure fits at the top of the block"), top);
        }
    }

    fn free_planned_register(&self, value: Value) -> Option<usize> {
        self.plan.register(value).filter(|&planned| self.free.contains(planned))
    }

    fn record_phi_places(&mut self, block: BlockId) {
        let mut phis = std::mem::take(&mut self.task.function[block].phis);
        for phi in &mut phis {
            if !self.task.owns(phi.def[0]) {
                continue;
            }
            phi.places.resize(phi.def.len(), None);
            for (&value, place) in phi.def.iter().zip(&mut phi.places) {
                if !self.plan.needs_register(value) {
                    continue;
                }
                let register = self.register(value);
                let reg = self.task.class.reg(register);
                *place = Some(Place::Reg(reg));
                self.task.trace.record(|| event::Assign {
                    inst: None,
                    value: smallvec![value],
                    reg: reg.range(1),
                    preferred: self.plan.register(value) == Some(register),
                });
            }
        }
        self.task.function[block].phis = phis;
    }

    /// Gives the edge the parallel copy that puts each value, and each phi's input, where its target expects it.
    pub(super) fn resolve_edge(&mut self, edge: Edge, boundaries: &Boundaries) {
        let mut moves = Vec::new();
        let mut add_move = |value: Value, from: usize, to: usize| {
            if from != to {
                moves.push(Move { value, from, to, cause: Cause::PhiCopy });
            }
        };
        let live_in = boundaries.liveness.live_in(edge.to);
        for ((&value, from), to) in live_in.iter().zip(boundaries.arriving_by(edge)).zip(boundaries.at_top(edge.to)) {
            add_move(value, from, to);
        }
        for phi in self.task.phis(edge.to) {
            let Some(inputs) = phi.input_from(edge.from) else { continue };
            for (&input, place) in inputs.iter().zip(&phi.places) {
                // An undefined input is in no register, and needs no move.
                if let Some(Place::Reg(reg)) = *place
                    && let Some(from) = boundaries.at_bottom(edge.from, input)
                {
                    add_move(input, from, index_in_file(reg));
                }
            }
        }
        if moves.is_empty() {
            return;
        }

        let class = self.task.class;
        for mov in &moves {
            self.task.trace.record(|| event::EdgeCopy {
                pred: edge.from,
                block: edge.to,
                value: mov.value,
                from: class.reg(mov.from),
                to: class.reg(mov.to),
            });
        }
        self.move_count += moves.len();
        let code = sequentialize(self.task, moves, self.task.function[edge.from].span);
        self.task.insert_on_edge(edge, code);
    }
}
