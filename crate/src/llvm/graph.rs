//! Questions about a function's control flow, and edits to it that keep phis in step.

use smallvec::{SmallVec, smallvec};

use super::{BlockId, Function, Inst, Op, OriginId, Type, Value};
use crate::analysis::Cfg;
use crate::analysis::dominators::Dominators;

impl Function {
    pub fn cfg(&self) -> Cfg {
        Cfg::new(self.blocks.len(), BlockId(0), |block| SmallVec::from_slice(&self[block].succs))
    }

    pub fn take_dominators(&mut self) -> Dominators {
        self.dominators.take().unwrap_or_else(|| Dominators::new(&self.cfg()))
    }

    pub fn phis(&self, block: BlockId) -> &[Value] {
        let insts = &self[block].insts;
        &insts[..insts.iter().take_while(|&&value| self[value].is_phi()).count()]
    }

    pub fn terminator(&self, block: BlockId) -> Value {
        *self[block].insts.last().expect("every block has a terminator")
    }

    /// All values that are in blocks, in the order of the blocks.
    pub fn insts(&self) -> impl DoubleEndedIterator<Item = Value> + '_ {
        self.blocks.iter().flat_map(|block| block.insts.iter().copied())
    }

    /// For each block and each of its successors, the block's place among that successor's predecessors.
    pub fn edge_slots(&self) -> Vec<[usize; 2]> {
        let mut slots = vec![[0; 2]; self.blocks.len()];
        for block in self.block_ids() {
            for (slot, &pred) in self[block].preds.iter().enumerate() {
                slots[pred.index()][usize::from(self[pred].succs[0] != block)] = slot;
            }
        }
        slots
    }

    /// Ends a block. The caller adds the operands that the targets' phis need.
    pub fn terminate(&mut self, block: BlockId, condition: Option<Value>, targets: &[BlockId], origin: OriginId) {
        let (op, args, targets) = match (condition, targets) {
            (Some(condition), [first, second]) if first != second => (Op::Branch, smallvec![condition], targets),
            _ => (Op::Jump, smallvec![], &targets[..1]),
        };
        self.append(block, Inst { args, origin, ..Inst::new(op, Type::Void, &[]) });
        self[block].succs = targets.into();
        targets.iter().for_each(|&target| self[target].preds.push(block));
    }

    /// Gives all edges that leave one block to another.
    pub fn move_successors(&mut self, from: BlockId, to: BlockId) {
        self[to].succs = std::mem::take(&mut self[from].succs);
        for succ in self[to].succs.clone() {
            self[succ].preds.iter_mut().filter(|pred| **pred == from).for_each(|pred| *pred = to);
        }
    }

    /// Drops the blocks that the entry does not reach, and the predecessors that `succs` no longer confirms, and
    /// numbers the blocks in reverse post-order.
    pub fn sort_blocks(&mut self) {
        self.dominators = None;
        let cfg = self.cfg();
        for &block in cfg.order() {
            if self[block].preds.len() == cfg.preds(block).len() {
                continue;
            }
            let stays = |&pred: &BlockId| cfg.contains(pred) && self[pred].succs.contains(&block);
            let kept: Vec<bool> = self[block].preds.iter().map(stays).collect();
            for phi in self.phis(block).to_vec() {
                let mut kept = kept.iter();
                self[phi].args.retain(|_| kept.next() == Some(&true));
            }
            let mut kept = kept.iter();
            self[block].preds.retain(|_| kept.next() == Some(&true));
        }
        if cfg.order().iter().copied().eq(self.block_ids()) {
            return;
        }
        let mut blocks: Vec<_> = cfg.order().iter().map(|&block| std::mem::take(&mut self[block])).collect();
        for (index, block) in blocks.iter_mut().enumerate() {
            block.preds.iter_mut().chain(&mut block.succs).for_each(|edge| *edge = BlockId::new(cfg.rank(*edge)));
            block.insts.iter().for_each(|&value| self[value].block = BlockId::new(index));
        }
        self.blocks = blocks;
    }
}
