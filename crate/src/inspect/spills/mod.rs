//! Spills: values that are put aside and fetched again, in scratch, in AGPRs or in the lanes of a VGPR.
//!
//! Machine code does not say why it stores something, so a spill is known by its shape: a store to a fixed place, from
//! which the same bits come back unchanged. `scratch` and `registers` each say which other code has that shape, and when
//! the two cannot be told apart; such a spill is marked as a guess. `pairing` finds the reloads of each store.
//! Comments in the text are never read, so a code object gives the same result as its assembly.

mod addresses;
mod pairing;
mod registers;
mod scratch;

use smallvec::SmallVec;

use super::{Code, Inspection, ValueId, Values};
use crate::target::{Reg, RegRange};

/// Where a spilled value is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// So many bytes from the stack or frame pointer, or else from the start of the lane's scratch.
    Scratch {
        base: Option<Reg>,
        offset: i32,
    },
    Agpr(Reg),
    Lane(Reg, u8),
}

/// A store or a reload.
#[derive(Clone, Debug)]
pub struct Transfer {
    pub statement: usize,
    pub is_store: bool,
    pub slot: Slot,
    /// The registers that it stores or fills, and the value in the first of them.
    pub regs: RegRange,
    pub value: Option<ValueId>,
    /// Other code could look the same.
    pub is_guess: bool,
    /// The statements of a store's reloads, or of a reload's stores. Ascending.
    pub partners: SmallVec<[u32; 2]>,
}

pub struct Spills {
    /// In the order of the code.
    pub transfers: Vec<Transfer>,
    /// Per lane. Spills that share a slot count it once.
    pub scratch_bytes: u32,
    /// The function's own part of scratch, stack objects included, as far as its code shows it.
    pub frame_bytes: u32,
    /// Something other than its spills may be in that.
    pub has_objects: bool,
    /// For each dword in scratch, the statements after which it holds a spilled value, in no order.
    occupied: Vec<std::ops::Range<usize>>,
}

impl Spills {
    pub(super) fn new(code: Code, inspection: &Inspection, values: &Values) -> Self {
        let mut spills = scratch::find(code, inspection, values);
        spills.transfers.extend(registers::in_agprs(code, values, inspection.resources.is_fragment));
        spills.transfers.sort_by_key(|transfer| transfer.statement);
        // A VGPR that holds spilled scalars may be spilled in its turn.
        let in_lanes = registers::in_lanes(code, inspection, values, &spills);
        spills.transfers.extend(in_lanes);
        spills.transfers.sort_by_key(|transfer| transfer.statement);
        spills
    }

    pub fn at(&self, statement: usize) -> Option<&Transfer> {
        let found = self.transfers.binary_search_by_key(&statement, |transfer| transfer.statement);
        found.ok().map(|index| &self.transfers[index])
    }

    /// How many dwords lie in scratch after a statement, and may yet be reloaded.
    pub fn dwords_in_scratch(&self, statement: usize) -> usize {
        self.occupied.iter().filter(|statements| statements.contains(&statement)).count()
    }
}
