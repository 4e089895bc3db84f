//! Removes jumps: those to other jumps, and those between blocks that can be one.

use cranelift_entity::{EntitySet, SecondaryMap};

use crate::analysis::Cfg;
use crate::analysis::edit::is_empty;
use crate::ir::{Block, BlockId, Exit, Function};

pub fn simplify(function: &mut Function) {
    thread_jumps(function);
    join_blocks(function);
}

/// Appends each block to its predecessor, if that is its only one and leads nowhere else. Drops unreachable blocks.
fn join_blocks(function: &mut Function) {
    let cfg = Cfg::linear(function);
    let mut appended = EntitySet::with_capacity(function.blocks.len());
    for &block in cfg.order() {
        while let Exit::Jump(next) = function[block].exit
            && cfg.preds(next).len() == 1
        {
            let Block { name, mut insts, exit, exit_of, span, .. } = std::mem::take(&mut function[next]);
            appended.insert(next);
            let block = &mut function[block];
            if block.insts.is_empty() {
                block.insts = insts;
            } else {
                block.insts.append(&mut insts);
            }
            (block.exit, block.exit_of, block.span) = (exit, exit_of.or(Some(next)), span);
            block.name = block.name.take().or_else(|| name.clone());
            // The trace still speaks of it.
            function[next].name = name;
        }
    }
    function.layout.retain(|&block| cfg.contains(block) && !appended.contains(block));
}

/// Sends each edge past the empty blocks that it leads to. The last block goes first, so that a branch whose sides
/// turn out the same can itself be passed over by those before it.
fn thread_jumps(function: &mut Function) {
    let mut threader = Threader { destinations: SecondaryMap::with_capacity(function.blocks.len()), path: Vec::new() };
    for position in (0..function.layout.len()).rev() {
        let block = function.layout[position];
        let mut exit = function[block].exit.clone();
        for target in exit.targets_mut() {
            *target = threader.destination(function, *target);
        }
        if let Exit::Branch { taken, otherwise, .. } = exit
            && taken == otherwise
        {
            exit = Exit::Jump(taken);
            // While it branched, it was its own destination.
            threader.destinations[block].take_if(|known| *known == block);
        }
        function[block].exit = exit;
    }
}

struct Threader {
    /// Where a jump to each block ends up, if that has been asked. Keeping it makes the whole pass linear.
    destinations: SecondaryMap<BlockId, Option<BlockId>>,
    /// The empty blocks on the way.
    path: Vec<BlockId>,
}

impl Threader {
    fn destination(&mut self, function: &Function, mut block: BlockId) -> BlockId {
        let destination = loop {
            if let Some(known) = self.destinations[block] {
                break known;
            }
            // Until more is known it is its own, which also ends the walk round a loop of empty blocks.
            self.destinations[block] = Some(block);
            match function[block].exit {
                Exit::Jump(next) if is_empty(&function[block]) => {
                    self.path.push(block);
                    block = next;
                }
                _ => break block,
            }
        };
        for passed in self.path.drain(..) {
            self.destinations[passed] = Some(destination);
        }
        destination
    }
}
