//! The control-flow graph before and after structurization, over one list of blocks.

use cranelift_entity::EntitySet;

use crate::analysis::Cfg;
use crate::analysis::cycles::Cycles;
use crate::ir::{BlockId, Condition, Exit, Function};
use crate::report::{BEFORE_ALLOCATION, Compiled, Subject, outputs};

outputs! {
    pub struct Flow {
        /// In the order of the code; an index here is a row.
        pub blocks: Vec<FlowBlock>,
        /// A build has none: it is then without nodes.
        pub before: FlowGraph,
        /// The path of the wave.
        pub after: FlowGraph,
    }

    pub struct FlowBlock {
        pub id: u32,
        pub name: String,
        pub loop_depth: u32,
        pub is_mask: bool,
    }

    pub struct FlowGraph {
        /// By ascending row.
        pub nodes: Vec<FlowNode>,
    }

    pub struct FlowNode {
        pub row: usize,
        pub targets: Vec<usize>,
        /// Lanes may go different ways here; after structurization, the branch tests exec.
        pub is_divergent: bool,
    }
}

/// Where a block leads that only splits an edge. Those would double the picture and add nothing to it.
fn passes_to(lowered: &Function, is_written: &EntitySet<BlockId>, id: BlockId) -> Option<BlockId> {
    match lowered[id].exit {
        Exit::Jump(next) if !is_written.contains(id) && lowered[id].insts.is_empty() && id != lowered.entry() => {
            Some(next)
        }
        _ => None,
    }
}

impl Subject<'_> {
    pub fn flow(&self) -> Flow {
        match self {
            Self::Compiled(compiled) => compiled.flow(),
            Self::Built(built) => built.flow(),
        }
    }
}

impl Compiled<'_> {
    /// The block that stands for this one in the picture.
    pub(super) fn shown_block(&self, block: BlockId) -> BlockId {
        let (lowered, is_written) = (self.compile.after(BEFORE_ALLOCATION, self.index), self.written_blocks());
        let chain = std::iter::successors(Some(block), |&block| passes_to(lowered, &is_written, block));
        chain.take(lowered.blocks.len()).last().unwrap_or(block)
    }

    fn written_blocks(&self) -> EntitySet<BlockId> {
        let mut blocks = EntitySet::new();
        blocks.extend(self.written().layout.iter().copied());
        blocks
    }

    fn flow(&self) -> Flow {
        let written = self.written();
        let lowered = self.compile.after(BEFORE_ALLOCATION, self.index);
        let is_written = self.written_blocks();
        let passes_to = |id: BlockId| passes_to(lowered, &is_written, id);
        let shown: Vec<BlockId> = lowered.layout.iter().copied().filter(|&id| passes_to(id).is_none()).collect();
        let mut rows = vec![None; lowered.blocks.len()];
        shown.iter().enumerate().for_each(|(row, block)| rows[block.index()] = Some(row));
        let row_of = |block: BlockId| {
            let chain = std::iter::successors(Some(block), |&block| passes_to(block));
            chain.take(rows.len()).find_map(|block| rows[block.index()])
        };

        let graph = |function: &Function, has: &dyn Fn(BlockId) -> bool| {
            let node = |(row, &id): (usize, &BlockId)| {
                let exit = &function[id].exit;
                let is_divergent = matches!(exit, Exit::Branch { condition: Condition::Mask(_) | Condition::Exec, .. });
                FlowNode { row, targets: exit.targets().into_iter().filter_map(row_of).collect(), is_divergent }
            };
            FlowGraph { nodes: shown.iter().enumerate().filter(|(_, id)| has(**id)).map(node).collect() }
        };
        let cycles = Cycles::new(&Cfg::linear(lowered));
        let block = |&id: &BlockId| FlowBlock {
            id: id.0,
            name: self.block_name(id),
            loop_depth: cycles.depth(id),
            is_mask: !lowered[id].is_logical(),
        };
        Flow {
            blocks: shown.iter().map(block).collect(),
            before: graph(written, &|id| is_written.contains(id)),
            after: graph(lowered, &|_| true),
        }
    }
}
