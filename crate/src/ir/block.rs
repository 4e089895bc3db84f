//! Blocks, their phis and their two sets of edges.

use smallvec::{SmallVec, smallvec};

use super::{BlockId, Inst, SlotId, Value, Values};
use crate::diagnostic::Span;
use crate::target::Reg;

/// Where one unit is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Reg(Reg),
    /// Only while allocation runs: slots end up as one of the other three.
    Slot(SlotId),
    /// One lane of a VGPR, holding a scalar.
    Lane(Reg, u8),
    /// A dword of scratch, by its offset in the frame.
    Stack(u32),
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Place::Reg(reg) => write!(f, "{reg}"),
            Place::Slot(slot) => write!(f, "slot {slot:?}"),
            Place::Lane(reg, lane) => write!(f, "lane {lane} of {reg}"),
            Place::Stack(offset) => write!(f, "scratch at {offset}"),
        }
    }
}

/// A vector phi has an input per logical predecessor, and a scalar phi one per linear predecessor.
/// A phi of lane masks is per lane until exec lowering, and a plain scalar phi from then on.
#[derive(Clone, Debug)]
pub struct Phi {
    pub def: Values,
    /// Each as wide as `def`.
    pub inputs: Vec<(BlockId, Values)>,
    /// Set by allocation: where each unit is at the top of the block, or `None` if it is dead.
    pub places: SmallVec<[Option<Place>; 2]>,
    pub span: Span,
}

/// Up to this many, a search through all inputs is as quick as any.
const FEW_INPUTS: usize = 16;

impl Phi {
    pub fn new(def: Values, inputs: Vec<(BlockId, Values)>, span: Span) -> Self {
        Self { def, inputs, places: SmallVec::new(), span }
    }

    /// Leaves the chosen units of the result without inputs.
    pub fn drop_inputs(&mut self, chosen: impl Fn(Value) -> bool) {
        for (unit, &result) in self.def.iter().enumerate() {
            if chosen(result) {
                for (_, values) in &mut self.inputs {
                    values[unit] = Value::UNDEF;
                }
            }
        }
    }

    /// Makes [`Self::input_from`] quick at the end of a wide switch.
    pub fn sort_inputs(&mut self) {
        if self.inputs.len() > FEW_INPUTS {
            self.inputs.sort_by_key(|&(pred, _)| pred);
        }
    }

    pub fn input_from(&self, pred: BlockId) -> Option<&Values> {
        // A hit is right whether or not the inputs are sorted. Only a miss proves nothing.
        if self.inputs.len() > FEW_INPUTS
            && let Ok(index) = self.inputs.binary_search_by_key(&pred, |&(from, _)| from)
        {
            return Some(&self.inputs[index].1);
        }
        self.inputs.iter().find(|&&(from, _)| from == pred).map(|(_, values)| values)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Condition {
    /// Divergent: each lane follows its own bit. Exec lowering leaves none of these.
    Mask(Values),
    /// scc is set.
    Scc,
    /// vcc is not zero.
    Vcc,
    /// Some lane is active.
    Exec,
}

/// Where the wave goes after a block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Exit {
    Jump(BlockId),
    Branch {
        condition: Condition,
        taken: BlockId,
        otherwise: BlockId,
    },
    /// Ends the kernel, or returns from the function after its `ret`.
    Return,
}

impl Exit {
    pub fn targets(&self) -> SmallVec<[BlockId; 2]> {
        match *self {
            Exit::Jump(target) => SmallVec::from_buf_and_len([target; 2], 1),
            Exit::Branch { taken, otherwise, .. } => SmallVec::from_buf([taken, otherwise]),
            Exit::Return => SmallVec::new(),
        }
    }

    pub fn targets_mut(&mut self) -> SmallVec<[&mut BlockId; 2]> {
        match self {
            Exit::Jump(target) => smallvec![target],
            Exit::Branch { taken, otherwise, .. } => smallvec![taken, otherwise],
            Exit::Return => smallvec![],
        }
    }
}

/// Where a block's lanes go after it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Lanes {
    /// Wherever the wave goes.
    WithWave,
    /// To these blocks, when their turn comes.
    To(SmallVec<[BlockId; 2]>),
    /// This is a mask block: it is in the linear CFG alone, and holds only scalar code.
    MaskOnly,
}

/// Exec changes only in mask blocks. In every other block it holds just the lanes whose logical path is at that block,
/// so vector code may be inserted anywhere in it. No pair of blocks is joined by two edges of one CFG. From exec
/// lowering until the check, neither CFG has a critical edge.
#[derive(Clone, Debug)]
pub struct Block {
    /// The label in the input; a block without one prints as `bbN`.
    pub name: Option<Box<str>>,
    pub phis: Vec<Phi>,
    pub insts: Vec<Inst>,
    pub exit: Exit,
    /// Once blocks have been merged into this one: the last of them, whose exit it has taken over.
    pub exit_of: Option<BlockId>,
    pub lanes: Lanes,
    /// The place of the branch in the source.
    pub span: Span,
}

impl Default for Block {
    fn default() -> Self {
        Self {
            name: None,
            phis: Vec::new(),
            insts: Vec::new(),
            exit: Exit::Return,
            exit_of: None,
            lanes: Lanes::WithWave,
            span: Span::default(),
        }
    }
}

impl Block {
    pub fn is_logical(&self) -> bool {
        self.lanes != Lanes::MaskOnly
    }

    pub fn logical_targets(&self) -> SmallVec<[BlockId; 2]> {
        match &self.lanes {
            Lanes::WithWave => self.exit.targets(),
            Lanes::To(targets) => SmallVec::from_slice(targets),
            Lanes::MaskOnly => smallvec![],
        }
    }
}
