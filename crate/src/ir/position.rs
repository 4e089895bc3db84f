//! Where an instruction stands.

use std::ops::{Index, IndexMut};

use super::{BlockId, Function, Inst};

/// It holds until an instruction is added to the block or taken from it, unlike an [`InstId`](super::InstId).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub block: BlockId,
    pub index: usize,
}

impl Function {
    /// Every instruction with its position, in layout order.
    pub fn positioned_insts(&self) -> impl Iterator<Item = (Position, &Inst)> {
        self.layout.iter().flat_map(move |&block| {
            self[block].insts.iter().enumerate().map(move |(index, inst)| (Position { block, index }, inst))
        })
    }
}

impl Index<Position> for Function {
    type Output = Inst;

    fn index(&self, position: Position) -> &Inst {
        &self[position.block].insts[position.index]
    }
}

impl IndexMut<Position> for Function {
    fn index_mut(&mut self, position: Position) -> &mut Inst {
        &mut self[position.block].insts[position.index]
    }
}
