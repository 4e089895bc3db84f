//! The stretches of code over which a register holds one thing.

use std::ops::Range;

use super::Code;
use super::liveness::Liveness;
use crate::target::{Bank, Op, Reg, RegSet};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LiveRange {
    pub reg: Reg,
    /// The register is in use after each of these. The statement at the end is the last to read it, or writes it
    /// again, or is the first of other lanes' code.
    pub statements: Range<usize>,
}

/// A range ends where its register is written.
pub(super) fn find(code: Code, liveness: &Liveness) -> Vec<LiveRange> {
    cut(liveness, |index| {
        // A VGPR that collects scalars in its lanes stays one range.
        let inst = code.statements[index].inst().filter(|inst| inst.instruction.op != Op::v_writelane_b32);
        let mut written = inst.and_then(|inst| inst.handover.as_ref()).map_or(RegSet::default(), |call| call.received);
        written.extend(inst.into_iter().flat_map(|inst| inst.instruction.written()).flat_map(|regs| regs.iter()));
        written
    })
}

/// By first statement. `renewed` is asked about each statement in turn, and gives the registers that hold something
/// else after it than before. Only the registers that change are looked at, so the time is linear in the result.
pub(super) fn cut(liveness: &Liveness, mut renewed: impl FnMut(usize) -> RegSet) -> Vec<LiveRange> {
    let allocatable: RegSet = Reg::all().filter(|reg| reg.bank() != Bank::Special).collect();
    let mut ranges: Vec<LiveRange> = Vec::new();
    // For each register, the index of its latest range.
    let mut latest = vec![0; Reg::COUNT];
    let mut open = RegSet::default();
    for (index, mut in_use) in liveness.in_use.iter().copied().enumerate() {
        in_use.intersect_with(&allocatable);
        let mut continuing = in_use;
        continuing.intersect_with(&open);
        continuing.subtract(&renewed(index));
        let (mut ending, mut starting) = (open, in_use);
        ending.subtract(&continuing);
        starting.subtract(&continuing);
        for reg in ending.iter() {
            ranges[latest[usize::from(reg.0)]].statements.end = index;
        }
        for reg in starting.iter() {
            latest[usize::from(reg.0)] = ranges.len();
            ranges.push(LiveRange { reg, statements: index..liveness.in_use.len() });
        }
        open = in_use;
    }
    ranges
}
