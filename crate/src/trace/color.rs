//! The events of the `color` allocator. A node goes by the name of its first member.

use std::ops::Range;

use crate::ir::{BlockId, InstId, RegClass, SlotId, Value, Values};
use crate::target::{Reg, RegRange, RegSet};

events! {
    Begin "color.begin" Summary { round: u32, instructions: usize, limits: (usize, RegClass) }
        "allocating registers for {instructions} instructions (limit: {limits}s)";
    LiveSet "color.live-set" Step { block: BlockId, iteration: u32, live_out: Vec<Value>, live_in: Vec<Value> }
        "{block}: live out {live_out}; after propagation {live_in}";
    BuildIntervals "color.build-intervals" Step { block: BlockId } "building intervals for {block}";
    LiveRange "color.live-range" Detail { value: Value, start: u32, end: u32, def: Option<u32> }
        "{value} <- live range [{start}, {end}){def?, defined at {def}}";
    Join "color.join" Step { rep: Value, value: Value, cause: &'static str, fixed: Option<Reg> }
        "joining {rep} <- {value} ({cause}){fixed?, fixed to {fixed}}";
    MakeCompound "color.make-compound" Step { inst: InstId, tuple: Values, op: &'static str }
        "making compound {tuple} from a {op}";
    Compound "color.compound" Step { tuple: Values, part: Value, offset: usize, mask: String }
        "compound: {tuple} <- {part} at offset {offset}, mask {mask}";
    Interval "color.interval" Step { value: Value, ranges: Vec<Range<u32>> } "{value} is live over {ranges}";
    Node "color.node" Step {
        value: Value, file: RegClass, size: usize, weight: f32, degree: usize, limit: usize, fixed: Option<Reg>,
        neighbours: Vec<Value>, members: Vec<Value>, offsets: Vec<usize>,
    } "node {value}: size {size}, weight {weight}, degree {degree}/{limit}{fixed?, fixed to {fixed}}, meets {neighbours}";
    SimplifyEdge "color.simplify-edge" Detail {
        value: Value, degree: usize, limit: usize, neighbour: Value, neighbour_degree: usize, neighbour_limit: usize,
    } "edge: ({value}, deg {degree}/{limit}) >-< ({neighbour}, deg {neighbour_degree}/{neighbour_limit})";
    Push "color.push" Step { value: Value, maybe_spill: bool, score: Option<f32> }
        "simplify: pushed {value}{maybe_spill? (spill candidate, score {score})}";
    SelectBegin "color.select-begin" Step { nodes: usize } "select phase: {nodes} nodes";
    SelectNode "color.select-node" Step { value: Value, size: usize, align: usize }
        "node {value}: size {size}, aligned to {align}";
    Interfere "color.interfere" Detail { value: Value, neighbour: Value, reg: Reg, size: usize }
        "{value} x {neighbour}: {reg} + {size} taken";
    InterferePart "color.interfere-part" Detail {
        member: Value, neighbour_member: Value, mask: String, neighbour_mask: String, reg: Reg, blocked: Option<RegRange>,
    } "{member} ({mask}) x {neighbour_member} ({neighbour_mask}) in {reg}{blocked?: blocks {blocked}}";
    NoOverlap "color.no-overlap" Detail { member: Value, neighbour_member: Value }
        "{member} x {neighbour_member}: no overlap";
    Occupied "color.occupied" Step { value: Value, file: RegClass, regs: RegSet } "taken for {value}: {regs}";
    Assign "color.assign" Step { value: Value, reg: RegRange, preferred: bool }
        "assigned {reg} to {value}{preferred?, which it prefers}";
    MustSpill "color.must-spill" Summary { value: Value, size: usize, slot: Option<SlotId> }
        "must spill: {value} (size {size}){slot? to slot {slot}|, a constant that needs no slot}";
    InsertSpills "color.insert-spills" Summary { values: Vec<Value>, stores: usize, reloads: usize }
        "selection failed, inserting spill code for {values}: {stores} stores, {reloads} reloads";
    Retry "color.retry" Summary { round: u32 } "retry {round}";
    Done "color.done" Summary { success: bool, rounds: u32, vgprs: Option<usize>, sgprs: Option<usize>, agprs: Option<usize> }
        "allocation {success?done|failed} in round {rounds}{vgprs?: {vgprs} VGPRs}{sgprs?: {sgprs} SGPRs}{agprs?: {agprs} AGPRs}";
}
