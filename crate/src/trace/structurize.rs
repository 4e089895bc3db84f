//! The events of `structurize`, and of the lowering to exec masks that finishes its work.
//!
//! Where the original keeps a select value in a VGPR, this design keeps a mask of waiting lanes for each block.

use cranelift_entity::entity_impl;

use super::{Field, ToField};
use crate::ir::{BlockId, Value, Values};

/// A cycle, or a stretch of blocks with one way in and one way out. `r0` is the function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegionId(u32);
entity_impl!(RegionId);

impl RegionId {
    pub const FUNCTION: RegionId = RegionId(0);

    pub fn successor(self) -> RegionId {
        RegionId(self.0 + 1)
    }
}

impl ToField for RegionId {
    fn to_field(self) -> Field {
        format!("r{}", self.0).to_field()
    }
}

words! {
    /// What the branches of a region come to, leaving aside the regions inside it.
    Shape {
        Sequence "sequence" "it has no branch",
        Uniform "uniform" "all lanes take each branch together",
        If "if" "a divergent branch has one side with code",
        IfElse "if-else" "a divergent branch has two sides with code",
        SimpleLoop "simple loop" "lanes drop out of a loop, and a saved exec brings them back",
        Linearised "linearise" "some block gathers its lanes in a mask",
    }
}

words! {
    /// Why a scalar value needs repair outside its block.
    LiveOutReason {
        OtherBlock "other-block" "an instruction reads it where the wave may have skipped its definition",
        PhiSource "phi-source" "only phis do so",
        Loop "loop" "it is a mask that is read after a divergent loop",
    }
}

/// A phi's inputs, each with its predecessor.
pub type Inputs = Vec<(Values, BlockId)>;

pub fn inputs_of(phi: &crate::ir::Phi) -> Inputs {
    phi.inputs.iter().map(|(pred, values)| (values.clone(), *pred)).collect()
}

events! {
    Begin "structurize.begin" Summary { function: String, blocks: usize }
        "structurizer start: {function}, {blocks} blocks";
    Fallthrough "structurize.fallthrough" Step { block: BlockId, next: BlockId } "fallthrough: {block} -> {next}";
    PrunePhi "structurize.prune-phi" Step { result: Values, dropped: Vec<BlockId> }
        "pruned phi {result}: nothing comes from {dropped}";
    ResolvePhi "structurize.resolve-phi" Step { result: Values, source: Values }
        "phi {result} has the single source {source}";
    ExitBlock "structurize.exit-block" Step { region: RegionId, block: BlockId } "created exit block {block} of {region}";
    SplitEntry "structurize.split-entry" Step { block: BlockId, header: BlockId }
        "split the way into a loop: {block} runs once, before {header}";
    SplitExit "structurize.split-exit" Step { block: BlockId, new_block: BlockId }
        "created exit block {new_block}, for the lanes that leave the loop at {block}";
    MoveBlocks "structurize.move-blocks" Step { first: BlockId, last: BlockId, before: Option<BlockId> }
        "moved {first} through {last} {before?before {before}|to the end}";

    Visit "structurize.visit" Step { block: BlockId, region: RegionId } "visiting {block} (region {region})";
    Region "structurize.region" Summary {
        region: RegionId,
        parent: Option<RegionId>,
        entry: BlockId,
        successor: Option<BlockId>,
        children: Vec<Field>,
        shape: Shape,
    } "region {region}: from {entry} to {successor?{successor}|the end}, holding {children}; shape: {shape}";
    RegionBegin "structurize.region-begin" Step { region: RegionId, has_backedge: bool }
        "region {region} start; has back edge: {has_backedge}";
    LinearizeRegion "structurize.linearize-region" Step {
        region: RegionId, select_in: Option<Values>, select_out: Option<Values>,
    } "linearising region {region}{select_in?; its lanes come from {select_in}}{select_out?; {select_out} restores them}";
    LinearizeBlock "structurize.linearize-block" Step {
        block: BlockId, select_in: Option<Values>, select_out: Vec<Values>,
    } "linearising block {block}{select_in?; its lanes come from {select_in}}{select_out?; they go on in {select_out}}";
    IfBlock "structurize.if-block" Summary { block: BlockId, guarded: BlockId, merge: Option<BlockId>, id: Option<Values> }
        "created if block {block}: run {guarded}{id? for the lanes that {id} picks}{merge?, or skip to {merge} if there are none}";
    RemoveEdge "structurize.remove-edge" Step { from: BlockId, to: BlockId }
        "removing edge {from} -> {to} from the wave's path: its lanes wait";
    Branch "structurize.branch" Step { from: BlockId, to: BlockId } "inserting unconditional branch {from} -> {to}";
    LoopCondition "structurize.loop-condition" Summary { latch: BlockId, header: BlockId, condition: Values }
        "loop condition {condition}: {latch} repeats {header} while it keeps any lane";
    RegionEnd "structurize.region-end" Step { region: RegionId, blocks: Vec<BlockId>, live_outs: Vec<Values> }
        "region {region} end: {blocks}{live_outs?; masks needed later: {live_outs}}";

    ExtractPhi "structurize.extract-phi" Step { block: BlockId, result: Values, inputs: Inputs }
        "extracting phi {result} from {block}: {inputs}";
    PhiSources "structurize.phi-sources" Step { block: BlockId, pairs: Vec<(Values, Values)> }
        "phi inputs leaving {block}, each with its phi: {pairs}";
    ShrinkPhi "structurize.shrink-phi" Step { block: BlockId, result: Values, removed: Vec<BlockId>, inputs: Inputs }
        "shrink phi {result} to phi({inputs}): the back edges from {removed} become one";
    SplitLoopPhi "structurize.split-loop-phi" Step { old: Values, result: Values, inputs: Inputs }
        "split header phi {old}: before the loop, {result} gathers {inputs}";
    ReplaceEntryPhi "structurize.replace-entry-phi" Step { block: BlockId, result: Values, inputs: Inputs }
        "replace entry phi {result} of {block} with phi({inputs})";
    ReplacePhi "structurize.replace-phi" Step { block: BlockId, result: Values, replacement: Values }
        "replace phi {result} of {block} with {replacement}";
    LiveThrough "structurize.live-through" Step { value: Values, child: BlockId }
        "{value} only passes through {child}, which sets none of its bits";
    Initializer "structurize.initializer" Step { value: Values, block: BlockId, zero: bool }
        "initializer for {value}: {zero?no lanes|undef} on the edge from {block}";
    SelectPhi "structurize.select-phi" Step { block: BlockId, result: Values, inputs: Inputs, place: &'static str }
        "{place}-select phi in {block}: {result} = phi({inputs})";
    MergePhi "structurize.merge-phi" Step { block: BlockId, result: Values, inputs: Inputs, origin: Values, chained: bool }
        "merge phi in {block}: {result} = phi({inputs}), for {chained?the phi }{origin}";
    EntryPhi "structurize.entry-phi" Step { block: BlockId, result: Values, inputs: Inputs, region_exit: Option<BlockId> }
        "entry phi in {block}: {result} = phi({inputs})";
    BackedgePhi "structurize.backedge-phi" Step { block: BlockId, result: Values, inputs: Inputs }
        "inserting back-edge phi in {block}: {result} = phi({inputs})";
    ScanLiveOuts "structurize.scan-live-outs" Detail { scope: BlockId, considered: Vec<Value> }
        "live-outs of {scope}: considering {considered}";
    LiveOut "structurize.live-out" Step { scope: BlockId, value: Values, reason: LiveOutReason }
        "add live-out {value} of {scope} ({reason})";
    ReplaceReg "structurize.replace-reg" Step { old: Values, new: Values, scope: &'static str, uses: usize }
        "replacing register {old} with {new} ({scope}; uses: {uses})";
    LiveAfterReplace "structurize.live-after-replace" Step { value: Values, alive: bool }
        "{value} is {alive?still live|dead} after it was folded into mask code";
    End "structurize.end" Summary { function: String, changed: bool, guards: usize, loops: usize, phis: usize }
        "structurizer end: {changed?guards: {guards}, masked loops: {loops}, new phis: {phis}|every branch is uniform}";
}
