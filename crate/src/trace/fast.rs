//! The events of the `fast` allocator.

use super::Field;
use crate::ir::{BlockId, InstId, RegClass, SlotId, Value, Values};
use crate::target::{Reg, RegRange};

events! {
    Begin "fast.begin" Summary { function: String, file: RegClass } "fast register allocation: {function}, {file}s";
    Block "fast.block" Step { block: BlockId } "allocating {block}";
    Inst "fast.inst" Step { inst: Field, regs: Vec<(Reg, Value, Option<&'static str>)> } ">> {inst}{regs? ; regs: {regs}}";
    Through "fast.through" Step { inst: InstId, values: Vec<Value> } "through registers: {values}";
    FixedCollision "fast.fixed-collision" Step { inst: InstId, reg: Reg, evicted: Value }
        "checking fixed register {reg}: {evicted} must move";
    Tied "fast.tied" Step { inst: InstId, use_index: usize, def_index: usize, value: Values }
        "operand {use_index} ({value}) is tied to operand {def_index}";
    PartialRedef "fast.partial-redef" Step { inst: InstId, value: Values, offset: usize, size: usize }
        "partial redefine: only unit {offset} of {value} is written, and the rest stays where it is";
    EarlyClobber "fast.early-clobber" Step { inst: InstId, value: Values, reg: RegRange }
        "allocating early clobber {value} in {reg}";
    MarkUsed "fast.mark-used" Detail { inst: InstId, reg: RegRange } "setting {reg} as used in this instruction";
    Search "fast.search" Step { value: Values, class: String } "allocating {value} from {class}: nothing is free";
    RegInUse "fast.reg-in-use" Detail { reg: RegRange } "{reg} is already used in this instruction";
    RegReserved "fast.reg-reserved" Detail { reg: RegRange } "{reg} is reserved already";
    RegDisabled "fast.reg-disabled" Detail { reg: RegRange, occupants: Vec<Value> }
        "{reg} is disabled: its units belong to {occupants}";
    Candidate "fast.candidate" Detail { value: Values, reg: RegRange, cost: u32, best_cost: Option<u32> }
        "register {reg}: cost {cost}{best_cost?, best so far {best_cost}}";
    Assign "fast.assign" Step { value: Values, reg: RegRange, hinted: bool } "assigning {value} to {reg}{hinted? (hinted)}";
    Spill "fast.spill" Summary { value: Value, reg: Reg, slot: SlotId, cause: &'static str }
        "spilling {value} in {reg} to stack slot {slot} ({cause})";
    Reload "fast.reload" Summary { value: Value, reg: Reg, slot: Option<SlotId> }
        "{slot?reloading|re-creating} {value} into {reg}";
    Kill "fast.kill" Step { inst: InstId, value: Value } "killing last use: {value}";
    ClearFlag "fast.clear-flag" Step { inst: InstId, value: Value, flag: &'static str, state: &'static str }
        "clearing {state} {flag}: another block needs {value}";
    DebugSpill "fast.debug-spill" Step { variable: String, value: Value, slot: SlotId }
        "inserting debug info due to spill: {variable} is in slot {slot}";
    DebugMoved "fast.debug-moved" Step { variable: String, value: Value, slot: SlotId }
        "modifying debug info due to spill: {variable} is in slot {slot}";
    DebugLost "fast.debug-lost" Step { variable: String, value: Value }
        "no location for {value}, used by debug value {variable}";
    SpillCall "fast.spill-call" Step { inst: InstId, values: Vec<Value> } "spilling remaining registers before call: {values}";
    Coalesce "fast.coalesce" Step { inst: InstId, reg: Reg } "-- coalescing: copy {reg}, {reg}";
    Emit "fast.emit" Step { inst: InstId, text: String } "<< {text}";
    SpillBlockEnd "fast.spill-block-end" Step { block: BlockId, values: Vec<Value> }
        "spilling live registers at end of {block}: {values}";
}
