//! Repairs scalar SSA on the linear CFG. A definition that every lane passes may be one that the wave can skip; its
//! uses then read a phi whose other inputs are undefined.

use super::masks::Carried;
use super::variables::{Phis, Purpose};
use crate::analysis::dominators::Dominators;
use crate::analysis::frontiers::Frontiers;
use crate::analysis::ssa_updater::Variable;
use crate::ir::{BlockId, File, Function, Value, Values};
use crate::sort;
use crate::target::Op;
use crate::trace::structurize as event;
use crate::trace::{Level, Trace};

/// A unit that its definition does not reach on every path.
struct Use {
    value: Value,
    /// The block at whose top the value is needed.
    needed_in: BlockId,
    block: BlockId,
    in_phi: bool,
    /// The phi or instruction, its input or source, and the unit of that.
    path: [usize; 3],
}

pub fn repair(function: &mut Function, phis: &mut Phis, frontiers: &Frontiers, carried: &[Carried], trace: &mut Trace) {
    let mut home = vec![None; function.value_count()];
    for &id in &function.layout {
        let (is_told, mut considered) = (function[id].is_logical() && trace.wants(Level::Detail), Vec::new());
        let mut define = |values: &Values| {
            for &value in values.iter().filter(|&&value| !value.is_undef() && function.file(value) == File::Scalar) {
                home[value.index()] = Some(id);
                considered.extend(is_told.then_some(value));
            }
        };
        function[id].phis.iter().for_each(|phi| define(&phi.def));
        function[id].insts.iter().for_each(|inst| inst.defs().iter().for_each(|result| define(&result.values)));
        if !considered.is_empty() {
            trace.record(|| event::ScanLiveOuts { scope: id, considered });
        }
    }
    let mut uses = find_broken_uses(function, &Dominators::new(phis.cfg), &home);
    // The units of a tuple share their phis, so that they can stay side by side.
    let key = |value: Value| (function.group(value).first, home[value.index()]);
    sort::by_key(&mut uses, |broken| key(broken.value));
    let tuples: Vec<&[Use]> = uses.chunk_by(|a, b| key(a.value) == key(b.value)).collect();
    for uses in tuples {
        let (scope, first) = (home[uses[0].value.index()].expect("a broken use has a definition"), uses[0].value);
        let mut units: Values = uses.iter().map(|broken| broken.value).collect();
        units.sort_unstable();
        units.dedup();
        let merged = carried.binary_search_by_key(&function.group(first).first, |&(mask, _)| mask).ok();
        let header = merged.map(|index| carried[index].1).or_else(|| {
            // A constant may be read after a loop whose last iterations skip its definition.
            let (cycles, position) = (&frontiers.cycles, |block| phis.updater.position(block));
            let last_use = uses.iter().map(|broken| position(broken.needed_in)).max();
            let around = cycles.around(Some(scope).filter(|&scope| function[scope].is_logical())?);
            let left = around.take_while(|&cycle| cycles.blocks(cycle).last().map(|&last| position(last)) < last_use);
            left.filter(|cycle| frontiers.splits[cycle.index()]).last().map(|cycle| cycles.header(cycle))
        });
        let first_live = header.map_or(phis.updater.position(scope) + 1, |header| phis.updater.position(header));
        if merged.is_none() {
            let reason = if uses.iter().all(|broken| broken.in_phi) { "phi-source" } else { "other-block" };
            trace.record(|| event::LiveOut { scope, value: units.clone(), reason });
        }
        let initial = Values::from_elem(Value::UNDEF, units.len());
        let variable = Variable { like: units.clone(), initial, first_live, assignments: vec![(scope, units.clone())] };
        let reads: Vec<BlockId> = uses.iter().map(|broken| broken.needed_in).collect();
        let resolution = phis.resolve(function, &variable, &reads);
        phis.record(function, &resolution.phis, (&Purpose::Value, &units), None, trace);
        for (broken, read) in uses.iter().zip(&resolution.reads) {
            let (block, [item, source, unit]) = (&mut function[broken.block], broken.path);
            let values = match broken.in_phi {
                true => &mut block.phis[item].inputs[source].1,
                false => &mut block.insts[item].uses_mut()[source].values,
            };
            values[unit] = read[units.partition_point(|&value| value < broken.value)];
        }
        for same in resolution.reads.chunk_by(|a, b| a == b) {
            let uses = same.len().div_ceil(units.len());
            trace.record(|| event::ReplaceReg { old: units.clone(), new: same[0].clone(), scope: "outside", uses });
        }
    }
}

/// A debug value never causes a phi: it becomes undefined instead.
fn find_broken_uses(function: &mut Function, dominators: &Dominators, home: &[Option<BlockId>]) -> Vec<Use> {
    let mut uses = Vec::new();
    let mut is_defined = vec![false; home.len()];
    for &block in &function.layout {
        let body = &mut function.blocks[block.index()];
        for (item, phi) in body.phis.iter().enumerate() {
            phi.def.iter().for_each(|value| is_defined[value.index()] = true);
            for (source, (pred, values)) in phi.inputs.iter().enumerate() {
                for (unit, &value) in values.iter().enumerate() {
                    if home[value.index()].is_some_and(|home| !dominators.dominates(home, *pred)) {
                        uses.push(Use { value, needed_in: *pred, block, in_phi: true, path: [item, source, unit] });
                    }
                }
            }
        }
        for (item, inst) in body.insts.iter_mut().enumerate() {
            let is_debug = inst.op == Op::debug_value;
            for (source, operand) in inst.uses_mut().iter_mut().enumerate() {
                for (unit, value) in operand.values.iter_mut().enumerate() {
                    let reaches = |home| is_defined[value.index()] && dominators.dominates(home, block);
                    match home[value.index()].map(reaches) {
                        Some(false) if !is_debug => {
                            uses.push(Use {
                                value: *value,
                                needed_in: block,
                                block,
                                in_phi: false,
                                path: [item, source, unit],
                            });
                        }
                        Some(false) => *value = Value::UNDEF,
                        None if is_debug && !is_defined[value.index()] => *value = Value::UNDEF,
                        _ => {}
                    }
                }
            }
            inst.defined().for_each(|value| is_defined[value.index()] = true);
        }
    }
    uses
}
