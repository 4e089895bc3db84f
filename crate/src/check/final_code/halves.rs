//! Whether one half of a dual instruction stands for an instruction of the allocated function.
//!
//! The allocated function runs one instruction and then the other. The pair reads all its sources before it writes,
//! which is the same if the later instruction neither reads nor overwrites the result of the earlier. The hardware also
//! asks that X, the half that is written first, overwrite no source of Y.

use crate::target::{Instruction, RegRange};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    X,
    Y,
}

/// The side of `[x, y]` that computes `expected`. `done` is the one that the instruction before it stood for.
pub fn side_for(expected: &Instruction, [x, y]: &[Instruction; 2], done: Option<Side>) -> Option<Side> {
    let (side, own, other) = if x.defs() == expected.defs() { (Side::X, x, y) } else { (Side::Y, y, x) };
    let is_in_order = match done {
        Some(done) => done != side,
        None => !touches_result(other, own),
    };
    (is_in_order && !touches_result(y, x) && computes_the_same(own, expected)).then_some(side)
}

fn touches_result(inst: &Instruction, of: &Instruction) -> bool {
    let is_result = |regs: RegRange| of.writes(regs);
    inst.read().chain(inst.written()).any(is_result)
}

fn computes_the_same(half: &Instruction, expected: &Instruction) -> bool {
    let commuted = expected.op.swapped().map(|op| {
        let mut commuted = Instruction { op, ..*expected };
        commuted.args.swap(1, 2);
        commuted
    });
    half == expected || commuted == Some(*half)
}
