//! The events of `pairs`.

use super::Field;
use crate::ir::{BlockId, InstId};
use crate::target::RegRange;

words! {
    /// Why two neighbours, each of which has a dual form, are not a pair.
    Obstacle {
        Dependent "dependent" "the second reads or overwrites the result of the first",
        NoLeader "no-leader" "both have opcodes that only the second half can have",
        Parity "parity" "their results are both in even or both in odd registers",
        Operands "operands" "their sources share a bank, are too many scalars, or are overwritten by the first half",
    }
}

events! {
    Vcc "pairs.vcc" Summary { inst: InstId, reg: RegRange }
        "the mask that {inst} leaves in {reg} moves to vcc_lo, which the short and the dual form of a selection need";
    Joined "pairs.joined" Summary { first: Field, second: Field } "{first} and {second} issue as one";
    Refused "pairs.refused" Step { first: Field, second: Field, reason: Obstacle, why: &'static str }
        "{first} and {second} stay apart ({reason}): {why}";
    Done "pairs.done" Summary { block: BlockId, pairs: usize, candidates: usize }
        "{block}: of the instructions that have a dual form ({candidates}), some issue together (pairs: {pairs})";
}
