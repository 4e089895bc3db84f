//! Whether a placement would fill a loop of matrix products with moves.
//!
//! Such a loop is full of wide tuples, so a pressure that only just fits may leave no placement at all. It also hides its
//! own latencies, and so has less need of further waves than other code. There, and only there, a good plan is worth a
//! wave or a few more spills.

use super::place::Starts;
use crate::alloc::groups::Groups;
use crate::alloc::intervals::{Intervals, Ranges};
use crate::alloc::task::Task;

/// A unit without a register of its own is moved about this often in each iteration, with the values that it displaces.
const MOVES_PER_UNIT: usize = 4;
/// Moves are bearable while they make the loop longer by less than one part in this many.
const BEARABLE_GROWTH: usize = 32;

/// The units that are left without registers in matrix loops, if they are too many.
pub fn measure(task: &Task, intervals: &Intervals, groups: &Groups, starts: &Starts) -> Option<usize> {
    let mut unplaced = groups.ids().filter(|&id| starts[id].is_none()).peekable();
    unplaced.peek()?;
    let (mut positions, mut length) = (Ranges::default(), 0);
    for block in task.matrix_loop_blocks() {
        let inst_count = task.function[block].insts.len();
        positions.insert(intervals.top(block)..intervals.block_end(block, inst_count));
        length += inst_count;
    }
    let units = unplaced.flat_map(|id| &groups[id].columns).filter(|ranges| ranges.overlaps(&positions)).count();
    (units * MOVES_PER_UNIT * BEARABLE_GROWTH > length).then_some(units)
}
