//! The events of the `ssa` allocator.

use crate::ir::{BlockId, InstId, RegClass, SlotId, Value, Values};
use crate::target::{Reg, RegRange};

events! {
    Begin "ssa.begin" Summary { file: RegClass, pressure: usize, limit: usize }
        "{file}s: the pressure peaks at {pressure}, and {limit} may be used";
    BlockEntry "ssa.block-entry" Step { block: BlockId, resident: Vec<Value>, absent: Vec<Value>, loop_header: bool }
        "{block}{loop_header? heads a loop and} starts with {resident} in registers{absent?, and without {absent}}";
    Evict "ssa.evict" Summary { inst: InstId, value: Value, distance: Option<u32>, cost: &'static str, cause: &'static str }
        "evicting {value} for {cause} ({cost}): its next use is {distance?{distance} instructions away|after the loop}";
    MemoryPhi "ssa.memory-phi" Summary { block: BlockId, value: Value, slot: SlotId }
        "the phi of {value} in {block} stays in slot {slot}";
    Store "ssa.store" Summary { inst: InstId, value: Value, slot: SlotId, at_definition: bool }
        "storing {value} in slot {slot}{at_definition? where it is defined, which runs less often than its evictions}";
    Reload "ssa.reload" Summary { inst: InstId, value: Value, slot: SlotId } "reloading {value} from slot {slot}";
    Remat "ssa.remat" Summary { inst: InstId, value: Value } "computing {value} again instead of loading it";
    Prefer "ssa.prefer" Step { value: Value, other: Value, cause: &'static str, joined: bool }
        "{value} {joined?is to lie with|cannot lie with} {other} ({cause})";
    Crowded "ssa.crowded" Summary { units: usize, registers: usize, by_spilling: bool }
        "{units} values of a matrix loop find no register to stay in; {by_spilling?spilling until the pressure is {registers}|giving up a wave for {registers} registers}";
    Plan "ssa.plan" Step { values: Vec<Value>, size: usize, reg: Option<RegRange> }
        "{reg?planning {reg} for {values}|no register is free for the whole life of {values}}";
    Assign "ssa.assign" Step { inst: Option<InstId>, value: Values, reg: RegRange, preferred: bool }
        "assigned {reg} to {value}{preferred?, as planned}";
    Split "ssa.split" Summary { inst: InstId, value: Value, from: Reg, to: Reg }
        "splitting the range of {value}: it moves from {from} to {to} to make way";
    Copy "ssa.copy" Step { inst: InstId, value: Value, from: Reg, to: Reg }
        "copying {value} from {from} to {to}, where an operand needs it";
    EdgeCopy "ssa.edge-copy" Step { pred: BlockId, block: BlockId, value: Value, from: Reg, to: Reg }
        "on the way from {pred} to {block}, {value} moves from {from} to {to}";
    Done "ssa.done" Summary { file: RegClass, registers: usize, moves: usize }
        "assignment done: {registers} {file}s, {moves} moves";
}
