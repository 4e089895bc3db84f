//! The dependences through scc and vcc.
//!
//! Most scalar instructions write scc, and most such writes are never read. Treated as any other register, it would
//! chain them all. So a dead write (a *clobber*) is only kept out of the live ranges: after the readers of the last
//! live write, and before the next live write. Clobbers need no order among themselves.

use super::NodeId;
use crate::analysis::registers;
use crate::ir::{Block, Inst};
use crate::target::{Op, Reg, RegRange, Target};

/// A longer chain of scalar instructions through scc is not made one node.
const LONGEST_CHAIN: usize = 8;

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Conditions: u8 {
        const SCC = 1;
        const VCC = 2;
    }
}

impl Conditions {
    /// The one that the registers are part of, if any.
    #[inline]
    pub fn of(target: &Target, regs: RegRange) -> Conditions {
        if regs.first == Reg::SCC {
            Conditions::SCC
        } else if target.vcc().contains(regs.first) {
            Conditions::VCC
        } else {
            Conditions::empty()
        }
    }
}

/// What one instruction does with them.
#[derive(Clone, Copy, Default)]
pub struct ConditionUse {
    pub reads: Conditions,
    pub writes: Conditions,
    pub live_after: Conditions,
}

/// Fills `uses` with an entry for each instruction of the block.
pub fn find_uses(target: &'static Target, block: &Block, uses: &mut Vec<ConditionUse>) {
    let tested = registers::read_by_exit(target, &block.exit);
    let mut live = tested.map_or(Conditions::empty(), |regs| Conditions::of(target, regs));
    uses.clear();
    uses.reserve(block.insts.len());
    for inst in block.insts.iter().rev() {
        let mut used = ConditionUse { live_after: live, ..ConditionUse::default() };
        registers::for_each_read(target, inst, |regs| used.reads |= Conditions::of(target, regs));
        registers::for_each_write(target, inst, |regs| {
            let written = Conditions::of(target, regs);
            used.writes |= written;
            // A write of half of vcc keeps the other half.
            if written == Conditions::VCC && regs.size < target.vcc().size {
                used.reads |= live & Conditions::VCC;
            }
        });
        live = (live - used.writes) | used.reads;
        uses.push(used);
    }
    uses.reverse();
}

/// If the instruction at `start` begins a chain of plain scalar instructions that pass scc from each to the next, and
/// no further: the index past its end.
pub fn end_of_scc_chain(insts: &[Inst], uses: &[ConditionUse], start: usize) -> Option<usize> {
    let first = uses[start];
    if !((first.writes & first.live_after) - first.reads).contains(Conditions::SCC) {
        return None;
    }
    let rest = (start..insts.len()).filter(|&index| insts[index].op != Op::debug_value);
    for index in rest.take(LONGEST_CHAIN) {
        let is_plain = insts[index].op.format().is_salu() && !insts[index].has_effect();
        let continues = index == start || uses[index].reads.contains(Conditions::SCC);
        if !is_plain || !continues {
            return None;
        }
        if !uses[index].live_after.contains(Conditions::SCC) {
            return Some(index + 1);
        }
    }
    None
}

/// The nodes that the next use of one condition register may have to follow.
#[derive(Default)]
pub struct ConditionState {
    /// The last write that is read.
    pub writer: Option<NodeId>,
    pub readers: Vec<NodeId>,
    /// Later writes that are not.
    pub clobbers: Vec<NodeId>,
}

impl ConditionState {
    /// With more readers, an edge from each to each clobber would be too many.
    const MOST_READERS: usize = 8;

    pub fn restart(&mut self, writer: Option<NodeId>) {
        self.writer = writer;
        self.readers.clear();
        self.clobbers.clear();
    }

    /// The node already follows all the readers.
    pub fn add_clobber(&mut self, node: NodeId) {
        if self.readers.len() > Self::MOST_READERS {
            // It stands in for them, so that the next clobber needs one edge.
            self.readers.clear();
            self.readers.push(node);
        } else {
            self.clobbers.push(node);
        }
    }
}
