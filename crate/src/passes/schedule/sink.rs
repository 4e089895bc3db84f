//! Moves vector arithmetic down into the one block that uses it, where keeping its results costs a wave or a spill.
//!
//! A middle end hoists whatever it can out of a loop, without counting registers. This undoes as much of that as is
//! needed: an expression is worth moving if its operands are live in the block anyway, or are fewer than its results.

use smallvec::{SmallVec, smallvec};

use super::pressure::VECTOR;
use crate::analysis::cycles::Cycles;
use crate::analysis::dependences::remove_insts;
use crate::analysis::dominators::Dominators;
use crate::analysis::{Cfg, Liveness};
use crate::ir::{BlockId, Cause, File, Function, Inst, OperandKind, Value};
use crate::target::{Flags, Format};

const LARGEST_EXPRESSION: usize = 16;

/// A block and an index in it.
type Position = (BlockId, usize);

/// Instructions that can be moved to the top of a block, each after all that use it.
pub struct Candidates {
    block: BlockId,
    moves: Vec<Position>,
    /// Ascending: how many of the moves free how many VGPRs.
    pub gains: Vec<(usize, i32)>,
}

struct Search<'a> {
    function: &'a Function,
    block: BlockId,
    dominators: Dominators,
    cycles: Cycles,
    /// A phi has no index.
    definitions: Vec<(BlockId, Option<usize>)>,
    /// For each value, its uses outside the block, less those that are to be moved.
    other_uses: Vec<u32>,
    is_live_in: Vec<bool>,
}

impl Candidates {
    pub fn find(function: &Function, block: BlockId, liveness: &[Liveness; 2]) -> Self {
        let mut found = Self { block, moves: Vec::new(), gains: Vec::new() };
        if function.insts().any(Inst::may_change_mode) {
            return found;
        }
        let mut roots = liveness[VECTOR].live_in(block).to_vec();
        let (mut search, mut freed) = (Search::new(function, block, &roots), 0);
        while let Some(root) = roots.pop() {
            for position in search.best_expression(root) {
                let inst = search.inst(position);
                for value in inst.defined() {
                    freed += i32::from(std::mem::take(&mut search.is_live_in[value.index()]));
                }
                for value in inst.used() {
                    search.other_uses[value.index()] -= 1;
                    if function.file(value) == File::Vector {
                        freed -= i32::from(!std::mem::replace(&mut search.is_live_in[value.index()], true));
                        roots.push(value);
                    }
                }
                found.moves.push(position);
            }
            if freed > found.gains.last().map_or(0, |gain| gain.1) {
                found.gains.push((found.moves.len(), freed));
            }
        }
        found
    }

    /// Makes the first `count` moves.
    pub fn apply(&self, function: &mut Function, count: usize) {
        let moved = self.moves[..count].iter().rev().map(|&(block, index)| function[block].insts[index].clone());
        let moved: Vec<Inst> = moved.collect();
        let mut is_moved = vec![false; function.inst_id_count()];
        moved.iter().for_each(|inst| is_moved[inst.id.index()] = true);
        let rest = std::mem::take(&mut function[self.block].insts);
        remove_insts(function, &is_moved);
        function[self.block].insts = [moved, rest].into_iter().flatten().collect();
    }
}

impl<'a> Search<'a> {
    fn new(function: &'a Function, block: BlockId, live_in: &[Value]) -> Self {
        let count = function.value_count();
        let (mut definitions, mut other_uses) = (vec![(block, None); count], vec![0; count]);
        for &id in &function.layout {
            for phi in &function[id].phis {
                phi.def.iter().for_each(|value| definitions[value.index()] = (id, None));
                phi.inputs.iter().flat_map(|input| &input.1).for_each(|value| other_uses[value.index()] += 1);
            }
            for (index, inst) in function[id].insts.iter().enumerate() {
                inst.defined().for_each(|value| definitions[value.index()] = (id, Some(index)));
                // An instruction that reads inactive lanes needs them to have been written.
                inst.used()
                    .filter(|_| id != block || inst.op.has(Flags::CROSS_LANE))
                    .for_each(|value| other_uses[value.index()] += 1);
            }
        }
        let mut is_live_in = vec![false; count];
        live_in.iter().for_each(|value| is_live_in[value.index()] = true);
        let cfg = Cfg::linear(function);
        let (dominators, cycles) = (Dominators::new(&cfg), Cycles::new(&cfg));
        Self { function, block, dominators, cycles, definitions, other_uses, is_live_in }
    }

    fn inst(&self, (block, index): Position) -> &'a Inst {
        &self.function[block].insts[index]
    }

    /// The definition of the value, if it can move now.
    fn movable(&self, value: Value) -> Option<Position> {
        let (home, index) = self.definitions[value.index()];
        let inst = self.inst((home, index?));
        // A scalar must still be what it was: defined on the wave's way here, and not in a loop that lanes have left.
        let stays_valid = |value: Value| {
            let home = self.definitions[value.index()].0;
            self.function.file(value) == File::Vector
                || (self.dominators.dominates(home, self.block)
                    && self.cycles.innermost(home).is_none_or(|cycle| self.cycles.contains(cycle, self.block)))
        };
        let is_pure = matches!(inst.op.format(), Format::Vop1 | Format::Vop2 | Format::Vop3 | Format::Vop3p)
            && !inst.op.has(Flags::CROSS_LANE | Flags::READS_VCC)
            && !inst.has_effect()
            && inst.cause == Cause::Source
            && inst.modifiers.dpp.is_none()
            && inst.operands.iter().all(|operand| operand.reg.is_none() && operand.tied.is_none())
            && inst.uses().iter().all(|source| matches!(source.kind, OperandKind::Values | OperandKind::Imm(_)));
        let is_unshared = inst.defined().all(|value| self.other_uses[value.index()] == 0);
        // A carry that is plain data also has bits for the lanes that do not come to the block.
        let is_per_lane =
            inst.defined().all(|value| self.function.file(value) == File::Vector || self.function.is_mask(value));
        (is_pure && is_unshared && is_per_lane && inst.used().all(stays_valid)).then_some((home, index?))
    }

    /// The top of the expression for `root` whose move frees the most registers, unless that is less than none.
    fn best_expression(&mut self, root: Value) -> SmallVec<[Position; LARGEST_EXPRESSION]> {
        let mut expression = SmallVec::new();
        if !self.is_live_in[root.index()] {
            return expression;
        }
        let mut leaves: SmallVec<[Value; 32]> = smallvec![root];
        let (mut freed, mut best) = (0, (-1, 0));
        while expression.len() < LARGEST_EXPRESSION
            && let Some(position) = leaves.iter().find_map(|&leaf| self.movable(leaf))
        {
            let inst = self.inst(position);
            leaves.retain(|leaf| !inst.defined().any(|value| value == *leaf));
            freed += inst.defined().filter(|value| self.is_live_in[value.index()]).count() as i32;
            for value in inst.used() {
                self.other_uses[value.index()] -= 1;
                let is_new = self.function.file(value) == File::Vector && !self.is_live_in[value.index()];
                leaves.extend((is_new && !leaves.contains(&value)).then_some(value));
            }
            expression.push(position);
            let gain = freed - leaves.len() as i32;
            best = if gain > best.0 { (gain, expression.len()) } else { best };
        }
        for &position in &expression {
            self.inst(position).used().for_each(|value| self.other_uses[value.index()] += 1);
        }
        expression.truncate(best.1);
        expression
    }
}
