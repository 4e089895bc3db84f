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
    /// Whether its first statement writes the register. Otherwise the content has come along a branch, or is an input.
    pub starts_with_write: bool,
}

pub(super) fn find(code: Code, liveness: &Liveness) -> Vec<LiveRange> {
    let mut ranges: Vec<LiveRange> = Vec::new();
    // For each register, the index of its latest range.
    let mut latest = vec![usize::MAX; Reg::COUNT];
    liveness.visit(code, &mut |index, in_use| {
        let inst = code.statements[index].inst();
        let mut written = inst.and_then(|inst| inst.handover.as_ref()).map_or(RegSet::default(), |call| call.received);
        written.extend(inst.into_iter().flat_map(|inst| inst.instruction.written()).flat_map(|regs| regs.iter()));
        // A VGPR that collects scalars in its lanes stays one range.
        let adds_lane = inst.is_some_and(|inst| inst.instruction.op == Op::v_writelane_b32);
        for reg in in_use.iter().filter(|reg| reg.bank() != Bank::Special) {
            let starts_with_write = written.contains(reg);
            let latest = &mut latest[usize::from(reg.0)];
            match ranges.get_mut(*latest) {
                Some(range) if range.statements.end == index && (!starts_with_write || adds_lane) => {
                    range.statements.end += 1;
                }
                _ => {
                    *latest = ranges.len();
                    ranges.push(LiveRange { reg, statements: index..index + 1, starts_with_write });
                }
            }
        }
    });
    ranges
}
