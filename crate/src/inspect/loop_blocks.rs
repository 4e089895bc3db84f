//! Which statements each loop holds, for those who need nothing else of a function.

use std::ops::Range;

use super::{Code, Flow};
use crate::mc::{Function, Module};

pub struct LoopBlocks {
    pub depth: u32,
    /// The header first, and then the others with those of the loops within. Statements are the module's.
    pub blocks: Vec<Range<usize>>,
}

pub fn loops_of(module: &Module, function: &Function) -> Vec<LoopBlocks> {
    let flow = Flow::new(Code { target: module.target, statements: &module.statements[function.statements.clone()] });
    let first = function.statements.start;
    let describe = |cycle| {
        let header = flow.loops.header(cycle);
        let others = flow.loops.blocks(cycle).iter().filter(|&&block| block != header);
        let blocks = [&header].into_iter().chain(others).map(|&block| &flow.blocks[block].statements);
        let blocks = blocks.map(|statements| first + statements.start..first + statements.end).collect();
        LoopBlocks { depth: flow.loops.depth(header), blocks }
    };
    flow.loops.ids().map(describe).collect()
}
