//! The events of `schedule`: its few large decisions, and not each pick.

use super::Field;
use crate::ir::BlockId;

words! {
    /// What the register target stops short of.
    Bound {
        Occupancy "occupancy" "with one more, the register file would hold a wave fewer",
        Budget "budget" "the function may use no more",
    }
}

events! {
    Target "schedule.target" Summary {
        block: BlockId, live: i32, vgprs: i32, waves: u32, bound: Bound, why: &'static str,
    } "register target from {block} on: {vgprs} VGPRs, since {why} (live in {block}: {live}; waves by VGPRs alone: {waves})";
    Sink "schedule.sink" Summary { block: BlockId, peak: i32, limit: i32, freed: i32, moves: usize }
        "{block} has {peak} VGPRs live, with room for {limit}; sinking frees {freed} (instructions moved: {moves})";
    Sunk "schedule.sunk" Summary { block: BlockId, inst: Field } "sunk into {block}: {inst}";
    NoSink "schedule.no-sink" Step { block: BlockId, peak: i32, limit: i32, freed: i32, moves: usize }
        "{block} has {peak} VGPRs live, with room for {limit}; {freed?sinking could free {freed}, which does not pay (instructions to move: {moves})|no sinking would free any}";
    Hints "schedule.hints" Summary { block: BlockId, members: usize, vgprs: i32, followed: bool }
        "{block}: its hints put {members} instructions in groups, with {vgprs} VGPRs live; {followed?they were followed|they were dropped, since that would spill}";
    Order "schedule.order" Step {
        block: BlockId, old_vgprs: i32, old_cycles: u32, new_vgprs: i32, new_cycles: u32, changed: bool,
    } "{block}: {old_vgprs} VGPRs live and {old_cycles} cycles as it stood; {changed?reordered for {new_vgprs} and {new_cycles}|no better order was found}";
}
