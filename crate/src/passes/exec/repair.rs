//! Repairs scalar SSA on the linear CFG.
//!
//! A definition that every lane passes may be one that the wave can skip, so it no longer dominates its uses. They then
//! read a phi whose other inputs are undefined. That is safe: the wave only skips a block that has no lanes, so on such
//! a path no lane comes to the use either, unless from an earlier iteration of a loop. For that case the value is taken
//! round the loop. LLVM's machine structurizer put real zeros on the skipping edges, which take registers.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::masks::Carried;
use super::variables::{PhiInserter, Purpose};
use crate::analysis::dominators::Dominators;
use crate::analysis::frontiers::Frontiers;
use crate::analysis::ssa_updater::Variable;
use crate::ir::{BlockId, File, Function, Value, Values};
use crate::target::Op;
use crate::trace::structurize::{self as event, LiveOutReason};
use crate::trace::{Level, Trace};

/// For each scalar value.
type DefBlocks = SecondaryMap<Value, Option<BlockId>>;

/// Where an operand stands in its block.
#[derive(Clone, Copy)]
enum Site {
    Phi { phi: usize, input: usize },
    Inst { inst: usize, source: usize },
}

/// A use of one unit that its definition does not reach on every path.
struct BrokenUse {
    value: Value,
    def_block: BlockId,
    /// The block at whose top the value is needed: for a phi, the predecessor.
    needed_in: BlockId,
    block: BlockId,
    site: Site,
    /// Its index in the operand.
    unit: usize,
}

pub fn repair(
    function: &mut Function,
    inserter: &mut PhiInserter,
    frontiers: &Frontiers,
    carried: &[Carried],
    trace: &mut Trace,
) {
    let def_blocks = find_scalar_definitions(function, trace);
    let mut uses = find_broken_uses(function, &Dominators::new(inserter.cfg), &def_blocks);
    // The units of a tuple share their phis, so that they can stay side by side.
    let tuple = |broken: &BrokenUse| (function.group(broken.value).first, broken.def_block);
    uses.sort_by_key(tuple);
    let uses_by_tuple: Vec<&[BrokenUse]> = uses.chunk_by(|a, b| tuple(a) == tuple(b)).collect();
    for uses in uses_by_tuple {
        let (first_unit, def_block) = (function.group(uses[0].value).first, uses[0].def_block);
        let mut units: Values = uses.iter().map(|broken| broken.value).collect();
        units.sort_unstable();
        units.dedup();

        let header = if let Ok(index) = carried.binary_search_by_key(&first_unit, |carried| carried.mask) {
            Some(carried[index].header)
        } else {
            let only_phis = uses.iter().all(|broken| matches!(broken.site, Site::Phi { .. }));
            let reason = if only_phis { LiveOutReason::PhiSource } else { LiveOutReason::OtherBlock };
            trace.record(|| event::LiveOut { scope: def_block, value: units.clone(), reason });
            header_of_loop_left(function, inserter, frontiers, uses)
        };
        let first_live = match header {
            Some(header) => inserter.updater.position(header),
            None => inserter.updater.position(def_block) + 1,
        };
        let initial = Values::from_elem(Value::UNDEF, units.len());
        let variable =
            Variable { like: units.clone(), initial, first_live, assignments: vec![(def_block, units.clone())] };
        rewrite_uses(function, inserter, &variable, uses, trace);
    }
}

fn find_scalar_definitions(function: &Function, trace: &mut Trace) -> DefBlocks {
    let mut def_blocks = DefBlocks::with_capacity(function.value_count());
    for &id in &function.layout {
        let block = &function[id];
        let phi_results = block.phis.iter().flat_map(|phi| &phi.def).copied().filter(|value| !value.is_undef());
        let defined = phi_results.chain(block.insts.iter().flat_map(|inst| inst.defined()));
        let is_traced = block.is_logical() && trace.wants(Level::Detail);
        let mut considered = Vec::new();
        for value in defined.filter(|&value| function.file(value) == File::Scalar) {
            def_blocks[value] = Some(id);
            if is_traced {
                considered.push(value);
            }
        }
        if !considered.is_empty() {
            trace.record(|| event::ScanLiveOuts { scope: id, considered });
        }
    }
    def_blocks
}

/// A debug value never causes a phi: it becomes undefined instead.
fn find_broken_uses(function: &mut Function, dominators: &Dominators, def_blocks: &DefBlocks) -> Vec<BrokenUse> {
    let mut uses = Vec::new();
    // What the walk has passed the definition of. A carried mask's merge reads its own result, in the defining block.
    let mut defined: EntitySet<Value> = EntitySet::with_capacity(function.value_count());
    for &block in &function.layout {
        let body = &mut function.blocks[block.index()];
        for (phi_index, phi) in body.phis.iter().enumerate() {
            defined.extend(phi.def.iter().copied());
            for (input, &(pred, ref values)) in phi.inputs.iter().enumerate() {
                for (unit, &value) in values.iter().enumerate() {
                    if let Some(def_block) = def_blocks[value]
                        && !dominators.dominates(def_block, pred)
                    {
                        let site = Site::Phi { phi: phi_index, input };
                        uses.push(BrokenUse { value, def_block, needed_in: pred, block, site, unit });
                    }
                }
            }
        }
        for (inst_index, inst) in body.insts.iter_mut().enumerate() {
            let is_debug = inst.op == Op::debug_value;
            for (source, operand) in inst.uses_mut().iter_mut().enumerate() {
                for (unit, value) in operand.values.iter_mut().enumerate() {
                    let def_block = def_blocks[*value];
                    if defined.contains(*value) && def_block.is_none_or(|def| dominators.dominates(def, block)) {
                        continue;
                    }
                    if is_debug {
                        *value = Value::UNDEF;
                    } else if let Some(def_block) = def_block {
                        let site = Site::Inst { inst: inst_index, source };
                        uses.push(BrokenUse { value: *value, def_block, needed_in: block, block, site, unit });
                    }
                }
            }
            defined.extend(inst.defined());
        }
    }
    uses
}

/// The header of the outermost divergent loop that holds the definition and ends before one of the uses. A constant
/// may be read after such a loop although its last iterations skip the definition, so it must be live all round it.
fn header_of_loop_left(
    function: &Function,
    inserter: &PhiInserter,
    frontiers: &Frontiers,
    uses: &[BrokenUse],
) -> Option<BlockId> {
    let (cycles, def_block) = (&frontiers.cycles, uses[0].def_block);
    if !function[def_block].is_logical() {
        return None;
    }
    let position = |block: BlockId| inserter.updater.position(block);
    let last_use = uses.iter().map(|broken| position(broken.needed_in)).max()?;
    let ends_before_use = |cycle| cycles.blocks(cycle).last().is_some_and(|&last| position(last) < last_use);
    let left = cycles.around(def_block).take_while(|&cycle| ends_before_use(cycle));
    left.filter(|&cycle| frontiers.divergent_exits.contains(cycle)).last().map(|cycle| cycles.header(cycle))
}

/// Makes each use read what the variable holds there. The variable's units are in ascending order.
fn rewrite_uses(
    function: &mut Function,
    inserter: &mut PhiInserter,
    variable: &Variable,
    uses: &[BrokenUse],
    trace: &mut Trace,
) {
    let units = &variable.like;
    let readers: Vec<BlockId> = uses.iter().map(|broken| broken.needed_in).collect();
    let resolution = inserter.resolve(function, variable, &readers);
    inserter.record(function, &resolution.phis, &Purpose::Value, units, None, trace);
    for (broken, read) in uses.iter().zip(&resolution.reads) {
        let block = &mut function[broken.block];
        let values = match broken.site {
            Site::Phi { phi, input } => &mut block.phis[phi].inputs[input].1,
            Site::Inst { inst, source } => &mut block.insts[inst].uses_mut()[source].values,
        };
        debug_assert_eq!(values[broken.unit], broken.value, "new phis come after the old ones");
        values[broken.unit] = read[units.binary_search(&broken.value).expect("the variable holds each broken unit")];
    }
    for same in resolution.reads.chunk_by(|a, b| a == b) {
        let uses = same.len().div_ceil(units.len());
        trace.record(|| event::ReplaceReg { old: units.clone(), new: same[0].clone(), scope: "outside", uses });
    }
}
