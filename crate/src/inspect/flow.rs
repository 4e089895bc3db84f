//! The blocks of a function as the wave runs them, and its loops.

use std::ops::Range;

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Code;
use crate::analysis::cycles::Cycles;
use crate::analysis::{BlockId, Cfg};
use crate::mc::{Kind, Symbol};
use crate::target::{Flags, Op};

pub struct Flow {
    /// In the order of the code. They cover every statement.
    pub blocks: PrimaryMap<BlockId, Block>,
    pub cfg: Cfg,
    pub loops: Cycles,
}

pub struct Block {
    pub statements: Range<usize>,
    /// Where its branch goes, if it ends in one that stays in the function.
    pub taken: Option<BlockId>,
    /// The next block, if the wave can run on into it.
    pub next: Option<BlockId>,
}

impl Flow {
    pub(super) fn new(code: Code) -> Self {
        let mut labels = FxHashMap::default();
        for (index, statement) in code.statements.iter().enumerate() {
            if let Kind::Label(label) = &statement.kind {
                labels.insert(label, index);
            }
        }

        // A label that nothing branches to, such as one for a debugger, starts no block.
        let mut starts = vec![0, code.statements.len()];
        for (index, statement) in code.statements.iter().enumerate() {
            if statement.inst().is_some_and(|inst| ends_block(inst.instruction.op)) {
                starts.push(index + 1);
                starts.extend(destination(code, index, &labels));
            }
        }
        starts.sort_unstable();
        starts.dedup();

        let block_at = |statement: usize| BlockId::new(starts.partition_point(|&start| start < statement));
        let mut blocks = PrimaryMap::<BlockId, Block>::with_capacity(starts.len());
        for &[start, end] in starts.array_windows() {
            let last = code.statements[end - 1].inst().map(|inst| inst.instruction.op);
            let runs_on = end < code.statements.len() && !last.is_some_and(never_runs_on);
            let taken = destination(code, end - 1, &labels).map(block_at);
            blocks.push(Block { statements: start..end, taken, next: runs_on.then(|| block_at(end)) });
        }
        let cfg = Cfg::new(blocks.len(), BlockId::new(0), |block| blocks[block].successors());
        Self { loops: Cycles::new(&cfg), cfg, blocks }
    }

    pub fn block_of(&self, statement: usize) -> BlockId {
        BlockId::new(self.blocks.values().as_slice().partition_point(|block| block.statements.end <= statement))
    }

    /// How many loops hold the statement.
    pub fn loop_depth(&self, statement: usize) -> u32 {
        self.loops.depth(self.block_of(statement))
    }
}

impl Block {
    pub fn successors(&self) -> SmallVec<[BlockId; 2]> {
        let other = self.next.filter(|&next| Some(next) != self.taken);
        self.taken.into_iter().chain(other).collect()
    }
}

fn ends_block(op: Op) -> bool {
    op.is_branch() || never_runs_on(op)
}

fn never_runs_on(op: Op) -> bool {
    matches!(op, Op::s_branch | Op::s_setpc_b64 | Op::s_rfe_b64 | Op::s_rfe_restore_b64 | Op::s_code_end)
        || op.has(Flags::ENDS)
}

/// The label of this function that a statement jumps to.
fn destination(code: Code, index: usize, labels: &FxHashMap<&Symbol, usize>) -> Option<usize> {
    let inst = code.statements[index].inst()?;
    if inst.instruction.op != Op::s_setpc_b64 {
        return labels.get(inst.target()?).copied();
    }
    // llc spells a long jump as `s_getpc_b64`, two additions of `label - here`, and `s_setpc_b64`.
    let mut earlier = code.statements[..index].iter().rev().filter_map(|statement| statement.inst());
    let addition = earlier.find(|inst| !matches!(inst.instruction.op, Op::s_waitcnt_depctr | Op::s_delay_alu))?;
    let (label, relocation) = addition.symbolic.as_deref()?.find_symbol(&|_, _| true)?;
    labels.get(label).copied().filter(|_| relocation.is_none() && addition.instruction.op == Op::s_addc_u32)
}
