//! The checks that need no data flow: each instruction is the one it was, where it was, in registers that suit it.

use std::cell::LazyCell;

use super::Objection;
use super::reference::{Reference, fingerprint};
use crate::analysis::Cfg;
use crate::analysis::cycles::Cycles;
use crate::ir::{BlockId, Cause, File, Function, Inst, InstId, OperandKind, Place, Value};
use crate::target::{Bank, Op, Reg, RegSet, abi, occupancy};

/// How much of the machine the function uses.
#[derive(Default)]
pub struct Facts {
    pub sgprs: usize,
    pub vgprs: usize,
    pub agprs: usize,
    /// The VGPRs whose lanes hold scalars.
    pub whole_wave: RegSet,
    pub makes_calls: bool,
    /// By instruction: whether it is a call, or names a vector register.
    pub concerns_vectors: Vec<bool>,
}

/// The instruction of the input that this one is, or repeats.
pub fn source_of(reference: &Reference, inst: &Inst) -> Option<InstId> {
    match inst.cause {
        Cause::Remat(original) if inst.constant().is_none() => Some(original),
        _ => reference.original(inst.id).map(|_| inst.id),
    }
}

pub fn check(reference: &Reference, function: &Function) -> Result<Facts, Objection> {
    let mut facts = Facts { concerns_vectors: vec![false; function.inst_id_count()], ..Facts::default() };
    let cycles = LazyCell::new(|| Cycles::new(&Cfg::linear(function)));
    let is_settled = |value: Value| cycles.depth(reference.homes[value.index()]) == 0;
    let mut ordinary = RegSet::default();
    let (mut seen, mut required) = (vec![false; function.inst_id_count()], 0);
    for &block in &function.layout {
        let phi_places = function[block].phis.iter().flat_map(|phi| phi.places.iter().flatten());
        let lane_holder = |place: &Place| if let Place::Lane(vgpr, _) = *place { Some(vgpr) } else { None };
        facts.whole_wave.extend(phi_places.filter_map(lane_holder));
        for inst in function[block].insts.iter().filter(|inst| inst.op != Op::debug_value) {
            let object = |problem: &str| Objection(inst.span, format!("{} {problem}", inst.op.name()));
            if std::mem::replace(&mut seen[inst.id.index()], true) {
                return Err(object("stands twice"));
            }
            let source = source_of(reference, inst);
            if let Some(source) = source {
                required +=
                    usize::from(!compare(reference, function, inst, block, source, is_settled).map_err(object)?);
            } else if inst.op.reads_exec() && inst.is_vector() && !function[block].is_logical() {
                return Err(object("stands in a mask block, where exec does not hold the lanes that need it"));
            }
            check_registers(inst).map_err(object)?;

            facts.makes_calls |= inst.op == Op::call;
            let mut concerns_vectors = inst.op == Op::call;
            let is_lane_access = source.is_none() && matches!(inst.op, Op::v_writelane_b32 | Op::v_readlane_b32);
            for regs in inst.operands.iter().filter_map(|operand| operand.regs()) {
                let end = usize::from(regs.first.index()) + usize::from(regs.size);
                concerns_vectors |= regs.first.is_vector();
                match regs.first.bank() {
                    Bank::Sgpr => facts.sgprs = end.max(facts.sgprs),
                    Bank::Agpr => facts.agprs = end.max(facts.agprs),
                    Bank::Special => {}
                    Bank::Vgpr => {
                        facts.vgprs = end.max(facts.vgprs);
                        if is_lane_access {
                            facts.whole_wave.insert(regs.first);
                        } else if inst.cause != Cause::Frame {
                            ordinary.extend(regs.iter());
                        }
                    }
                }
            }
            facts.concerns_vectors[inst.id.index()] = concerns_vectors;
        }
    }
    if facts.makes_calls || function.kernel.is_none() {
        facts.sgprs = facts.sgprs.max(usize::from(abi::FRAME_POINTER.index()) + 1);
    }
    let budget = &function.budget;
    let problem = if required != reference.required {
        "an instruction is missing"
    } else if ordinary.intersects(&facts.whole_wave) {
        "a VGPR holds both spilled scalars and ordinary values"
    } else if occupancy::total_vgprs(facts.vgprs as u32, facts.agprs as u32) > budget.vgprs.count.into()
        || facts.sgprs > budget.sgprs.count.min(Reg::SGPRS).into()
    {
        "it exceeds the budget"
    } else {
        return Ok(facts);
    };
    Err(Objection(function.span, problem.into()))
}

/// Says whether the function could do without the instruction. A settled scalar is defined outside every loop, and so
/// is the same wherever it is read.
fn compare(
    reference: &Reference,
    function: &Function,
    inst: &Inst,
    block: BlockId,
    source: InstId,
    is_settled: impl Fn(Value) -> bool,
) -> Result<bool, &'static str> {
    let original = reference.original(source).ok_or("repeats no instruction of the input")?;
    if original.fingerprint != fingerprint(inst) {
        return Err("is not the instruction that it was");
    }
    let mut units = reference.units(original);
    for operand in &inst.operands {
        let own;
        (own, units) = units.split_at(operand.size());
        let Some(first) = own.first().filter(|_| operand.kind == OperandKind::Values) else { continue };
        if first.fixed.is_some_and(|fixed| Some(fixed) != operand.reg) {
            return Err("has an operand outside the register that it is fixed to");
        }
        for unit in own.iter().filter(|unit| !unit.value.is_undef()) {
            let file = function.file(unit.value);
            if operand.reg.map(File::of) != Some(file) {
                return Err("has an operand in the wrong register file");
            }
            if source != inst.id && file == File::Scalar && !is_settled(unit.value) {
                return Err("is repeated from a scalar that a loop may have changed since");
            }
        }
    }
    match (source == inst.id, original.optional && !original.constant) {
        (true, _) if original.block != block => Err("has left its block"),
        (false, false) => Err("cannot be repeated"),
        (false, true) if reference.changes_mode => Err("is repeated where the float mode may have changed"),
        (false, true) if !function[block].is_logical() => Err("is repeated in a mask block"),
        _ => Ok(original.optional),
    }
}

fn check_registers(inst: &Inst) -> Result<(), &'static str> {
    for operand in inst.operands.iter().filter(|operand| operand.size() > 0) {
        let regs = operand.regs().ok_or("has an operand without a register")?;
        if regs.size > 1
            && (!regs.is_aligned() || regs.first.offset(usize::from(regs.size) - 1).bank() != regs.first.bank())
        {
            return Err("has a tuple that is not aligned");
        }
    }
    for (index, def) in inst.defs().iter().enumerate() {
        let Some(result) = def.regs() else { continue };
        if inst.defs()[..index].iter().filter_map(|other| other.regs()).any(|other| other.overlaps(result)) {
            return Err("has results that overlap");
        }
        if inst.tied_source(index).is_some_and(|source| source.regs() != Some(result)) {
            return Err("has a tied source outside its result's registers");
        }
        let mut loose =
            inst.uses().iter().filter(|source| source.tied != Some(index as u8)).filter_map(|source| source.regs());
        if def.early_clobber && loose.any(|source| source.overlaps(result)) {
            return Err("overwrites a source before it has read it");
        }
    }
    Ok(())
}
