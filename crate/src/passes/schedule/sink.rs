//! Moves vector arithmetic down into the one block that uses it, where keeping its results costs a wave or a spill.
//!
//! A middle end hoists whatever it can out of a loop, without counting registers. This undoes as much of that as is
//! needed: an expression is worth moving if its operands are live in the block anyway, or are fewer than its results.
//! The moved code computes the same, since it is pure and works lane by lane, and each lane of the block has passed the
//! definitions of its operands. LLVM's scheduler for these GPUs has a stage with the same aim, which moves single
//! instructions; here whole expressions move, since their first steps often gain nothing alone.

use cranelift_entity::{EntitySet, SecondaryMap};
use smallvec::{SmallVec, smallvec};

use crate::analysis::Cfg;
use crate::analysis::cycles::Cycles;
use crate::analysis::dependences::remove_insts;
use crate::analysis::dominators::Dominators;
use crate::ir::{BlockId, Cause, File, Function, Inst, InstId, OperandKind, Position, Value};
use crate::target::{Flags, Format};

/// In instructions. It bounds the search from each live value.
const LARGEST_EXPRESSION: usize = 16;

type Expression = SmallVec<[Position; LARGEST_EXPRESSION]>;

/// So many of the first moves leave so many fewer VGPRs live into the block.
#[derive(Clone, Copy, Default)]
pub struct Gain {
    pub moves: usize,
    pub freed: i32,
}

/// Instructions that can be moved to the top of a block.
pub struct Candidates {
    block: BlockId,
    /// Each after all that use it, so that any first few can be made without the rest.
    moves: Vec<Position>,
    /// Ascending in both fields.
    pub gains: Vec<Gain>,
}

impl Candidates {
    /// `live_in` holds the vector values that are live into the block.
    pub fn find(function: &Function, block: BlockId, live_in: &[Value]) -> Self {
        let mut found = Self { block, moves: Vec::new(), gains: Vec::new() };
        if function.insts().any(Inst::may_change_mode) {
            return found;
        }
        let mut search = Search::new(function, block, live_in);
        let (mut roots, mut freed) = (live_in.to_vec(), 0);
        while let Some(root) = roots.pop() {
            for position in search.best_expression(root) {
                freed += search.commit(position, &mut roots);
                found.moves.push(position);
            }
            if freed > found.gains.last().map_or(0, |gain| gain.freed) {
                found.gains.push(Gain { moves: found.moves.len(), freed });
            }
        }
        found
    }

    /// Makes the first `count` moves. Their instructions then stand first in the block.
    pub fn apply(&self, function: &mut Function, count: usize) {
        let mut insts: Vec<Inst> = self.moves[..count].iter().rev().map(|&at| function[at].clone()).collect();
        let mut moved: EntitySet<InstId> = EntitySet::new();
        moved.extend(insts.iter().map(|inst| inst.id));
        // The block's own code is set aside first, so that its debug markers keep the moved values.
        insts.append(&mut function[self.block].insts);
        remove_insts(function, &moved);
        function[self.block].insts = insts;
    }
}

#[derive(Clone, Copy)]
struct Definition {
    block: BlockId,
    /// `None` for a phi.
    index: Option<usize>,
}

struct Search<'a> {
    function: &'a Function,
    block: BlockId,
    dominators: Dominators,
    cycles: Cycles,
    definitions: SecondaryMap<Value, Definition>,
    /// For each value, its uses outside the block, less those that are to be moved.
    other_uses: SecondaryMap<Value, u32>,
    /// The vector values that will be live into the block after the moves so far.
    live_in: EntitySet<Value>,
}

impl<'a> Search<'a> {
    fn new(function: &'a Function, block: BlockId, live_in: &[Value]) -> Self {
        let mut definitions = SecondaryMap::with_default(Definition { block, index: None });
        let mut other_uses = SecondaryMap::new();
        definitions.resize(function.value_count());
        other_uses.resize(function.value_count());
        for &id in &function.layout {
            for phi in &function[id].phis {
                for &value in &phi.def {
                    definitions[value] = Definition { block: id, index: None };
                }
                for &value in phi.inputs.iter().flat_map(|(_, values)| values) {
                    other_uses[value] += 1;
                }
            }
            for (index, inst) in function[id].insts.iter().enumerate() {
                for value in inst.defined() {
                    definitions[value] = Definition { block: id, index: Some(index) };
                }
                // An instruction that reads inactive lanes needs them to have been written.
                if id != block || inst.op.has(Flags::CROSS_LANE) {
                    for value in inst.used() {
                        other_uses[value] += 1;
                    }
                }
            }
        }
        let cfg = Cfg::linear(function);
        let (dominators, cycles) = (Dominators::new(&cfg), Cycles::new(&cfg));
        let mut search =
            Self { function, block, dominators, cycles, definitions, other_uses, live_in: EntitySet::new() };
        search.live_in.extend(live_in.iter().copied());
        search
    }

    /// Counts an instruction as moved, and returns how many VGPRs that frees. Its operands are the next `roots` to try.
    fn commit(&mut self, position: Position, roots: &mut Vec<Value>) -> i32 {
        let inst = &self.function[position];
        let mut freed = 0;
        for value in inst.defined() {
            if self.live_in.remove(value) {
                freed += 1;
            }
        }
        for value in inst.used() {
            self.other_uses[value] -= 1;
            if self.function.file(value) == File::Vector {
                if self.live_in.insert(value) {
                    freed -= 1;
                }
                roots.push(value);
            }
        }
        freed
    }

    /// The definition of the value, if it can move now.
    fn movable(&self, value: Value) -> Option<Position> {
        let Definition { block, index } = self.definitions[value];
        let position = Position { block, index: index? };
        let inst = &self.function[position];
        let is_unshared = inst.defined().all(|value| self.other_uses[value] == 0);
        // A carry that is plain data also has bits for the lanes that do not come to the block.
        let is_per_lane =
            inst.defined().all(|value| self.function.file(value) == File::Vector || self.function.is_mask(value));
        let can_move = is_pure(inst) && is_unshared && is_per_lane && inst.used().all(|value| self.stays_valid(value));
        can_move.then_some(position)
    }

    /// A scalar must still be what it was: defined on the wave's way here, and not in a loop that lanes have left.
    fn stays_valid(&self, value: Value) -> bool {
        let def_block = self.definitions[value].block;
        self.function.file(value) == File::Vector
            || (self.dominators.dominates(def_block, self.block)
                && self.cycles.innermost(def_block).is_none_or(|cycle| self.cycles.contains(cycle, self.block)))
    }

    /// The top of the expression for `root` whose move frees the most registers, unless that is less than none. A move
    /// that frees nothing is kept, since it may leave a shared operand to the block alone.
    fn best_expression(&mut self, root: Value) -> Expression {
        let mut expression = Expression::new();
        if !self.live_in.contains(root) {
            return expression;
        }
        // The values that the moved part would newly need, beginning with the one to get rid of.
        let mut leaves: SmallVec<[Value; 2 * LARGEST_EXPRESSION]> = smallvec![root];
        let (mut no_longer_live, mut best) = (0, Gain { moves: 0, freed: -1 });
        while expression.len() < LARGEST_EXPRESSION
            && let Some(position) = leaves.iter().find_map(|&leaf| self.movable(leaf))
        {
            let inst = &self.function[position];
            leaves.retain(|leaf| !inst.defined().any(|value| value == *leaf));
            no_longer_live += inst.defined().filter(|&value| self.live_in.contains(value)).count() as i32;
            for value in inst.used() {
                self.other_uses[value] -= 1;
                let is_new = self.function.file(value) == File::Vector && !self.live_in.contains(value);
                if is_new && !leaves.contains(&value) {
                    leaves.push(value);
                }
            }
            expression.push(position);
            let freed = no_longer_live - leaves.len() as i32;
            if freed > best.freed {
                best = Gain { moves: expression.len(), freed };
            }
        }
        // This was only a trial.
        for &position in &expression {
            for value in self.function[position].used() {
                self.other_uses[value] += 1;
            }
        }
        expression.truncate(best.moves);
        expression
    }
}

/// Whether it is vector arithmetic of the input's, whose results depend on each lane's own operands alone.
fn is_pure(inst: &Inst) -> bool {
    matches!(inst.op.format(), Format::Vop1 | Format::Vop2 | Format::Vop3 | Format::Vop3p)
        && !inst.op.has(Flags::CROSS_LANE | Flags::READS_VCC)
        && !inst.has_effect()
        && inst.cause == Cause::Source
        && inst.modifiers.dpp.is_none()
        && inst.operands.iter().all(|operand| operand.reg.is_none() && operand.tied.is_none())
        && inst.uses().iter().all(|source| matches!(source.kind, OperandKind::Values | OperandKind::Imm(_)))
}
