//! The checks that need no data flow: each instruction is the one it was, where it was, in registers that suit it.

use std::cell::OnceCell;

use super::Objection;
use super::reference::{Freedom, Original, Reference, fingerprint};
use crate::analysis::Cfg;
use crate::analysis::cycles::Cycles;
use crate::analysis::registers::machine_form;
use crate::analysis::tables::side_table;
use crate::ir::{BlockId, Cause, File, Function, Inst, Operand, OperandKind, Place, Value};
use crate::target::{Bank, Op, RegSet, Target};

/// How much of the machine the function uses.
#[derive(Default)]
pub struct RegisterUsage {
    /// For each bank, one more than the highest register in use.
    pub sgprs: usize,
    pub vgprs: usize,
    pub agprs: usize,
    /// The VGPRs whose lanes hold spilled scalars.
    pub lane_vgprs: RegSet,
    /// The VGPRs that hold ordinary values.
    value_vgprs: RegSet,
    pub makes_calls: bool,
}

/// The error completes a sentence that starts with the opcode.
type Verdict = Result<(), &'static str>;

pub fn check(reference: &Reference, function: &Function) -> Result<RegisterUsage, Objection> {
    let mut checker = ShapeChecker { reference, function, linear_cycles: OnceCell::new(), required_count: 0 };
    let mut usage = RegisterUsage { makes_calls: function.dynamic_stack, ..RegisterUsage::default() };
    for vgpr in function.reserved_vgprs.iter() {
        usage.lane_vgprs.insert(vgpr);
        usage.vgprs = usize::from(vgpr.index()) + 1;
    }
    let mut is_seen = side_table(function.inst_id_count(), false);
    for &block in &function.layout {
        for place in function[block].phis.iter().flat_map(|phi| &phi.places) {
            if let Some(Place::Lane(vgpr, _)) = *place {
                usage.lane_vgprs.insert(vgpr);
            }
        }
        for inst in function[block].insts.iter().filter(|inst| inst.op != Op::debug_value) {
            if std::mem::replace(&mut is_seen[inst.id], true) {
                return Err(Objection::to(inst, "stands twice"));
            }
            checker.check_inst(inst, block).map_err(|problem| Objection::to(inst, problem))?;
            usage.add(reference, inst);
        }
    }
    if usage.makes_calls || function.kernel.is_none() {
        usage.sgprs = usage.sgprs.max(usize::from(function.target.abi.frame_pointer.index()) + 1);
    }

    // None stands twice, so if the count is right, each is there.
    if checker.required_count != reference.required_count {
        return Err(Objection::new(function.span, "an instruction is missing"));
    }
    // Writing a lane ignores exec, so it would spoil an ordinary value even on another side of a branch.
    if usage.value_vgprs.intersects(&usage.lane_vgprs) {
        return Err(Objection::new(function.span, "a VGPR holds both spilled scalars and ordinary values"));
    }
    if !usage.is_within_budget(function) {
        return Err(Objection::new(function.span, "it exceeds the budget"));
    }
    Ok(usage)
}

impl RegisterUsage {
    fn add(&mut self, reference: &Reference, inst: &Inst) {
        self.makes_calls |= inst.op == Op::call;
        let is_lane_spill =
            matches!(inst.op, Op::v_writelane_b32 | Op::v_readlane_b32) && reference.claimed_original(inst).is_none();
        for regs in inst.operands.iter().filter_map(Operand::regs) {
            let end = usize::from(regs.first.index()) + usize::from(regs.size);
            match regs.first.bank() {
                Bank::Special => {}
                Bank::Sgpr => self.sgprs = self.sgprs.max(end),
                Bank::Agpr => self.agprs = self.agprs.max(end),
                Bank::Vgpr => {
                    self.vgprs = self.vgprs.max(end);
                    if is_lane_spill {
                        self.lane_vgprs.insert(regs.first);
                    } else if inst.cause != Cause::Frame {
                        // The frame's code saves and restores both kinds.
                        self.value_vgprs.extend(regs.iter());
                    }
                }
            }
        }
    }

    fn is_within_budget(&self, function: &Function) -> bool {
        let (target, budget) = (function.target, &function.budget);
        target.total_vgprs(self.vgprs as u32, self.agprs as u32) <= budget.vgprs.count.into()
            && self.sgprs <= budget.sgprs.count.min(target.registers.sgprs).into()
    }
}

struct ShapeChecker<'a> {
    reference: &'a Reference,
    function: &'a Function,
    /// Only a function with repeated instructions needs them.
    linear_cycles: OnceCell<Cycles>,
    /// How many of the required originals have been seen.
    required_count: usize,
}

impl ShapeChecker<'_> {
    fn check_inst(&mut self, inst: &Inst, block: BlockId) -> Verdict {
        if let Some(id) = self.reference.claimed_original(inst) {
            let original = self.reference.original(id).ok_or("repeats no instruction of the input")?;
            self.check_against_original(inst, original)?;
            if id != inst.id {
                self.check_repeat(original, block)?;
            } else if original.block != block {
                return Err("has left its block");
            }
            self.required_count += usize::from(original.freedom == Freedom::Required);
        } else if inst.op.reads_exec() && inst.is_vector() && !self.function[block].is_logical() {
            return Err("stands in a mask block, where exec does not hold the lanes that need it");
        }
        if let Some(resource) = self.function.target.abi.scratch_resource
            && inst.defs().iter().filter_map(Operand::regs).any(|regs| regs.overlaps(resource))
        {
            return Err("overwrites the buffer resource for scratch");
        }
        check_tuples(self.function.target, inst)?;
        check_agprs(self.function.target, inst)?;
        check_overlaps(inst)
    }

    fn check_against_original(&self, inst: &Inst, original: &Original) -> Verdict {
        if original.fingerprint != fingerprint(inst) {
            return Err("is not the instruction that it was");
        }
        let is_repeat = inst.id != original.id;
        let mut all_units = self.reference.units(original);
        for operand in &inst.operands {
            let units = all_units.next_for(operand);
            if operand.kind != OperandKind::Values {
                continue;
            }
            if units.first().is_some_and(|first| first.reg.is_some() && first.reg != operand.reg) {
                return Err("has an operand outside the register that it is fixed to");
            }
            for unit in units.iter().filter(|unit| !unit.value.is_undef()) {
                let file = self.function.file(unit.value);
                if operand.reg.map(File::of) != Some(file) {
                    return Err("has an operand in the wrong register file");
                }
                if is_repeat && file == File::Scalar && self.is_defined_in_loop(unit.value) {
                    return Err("is repeated from a scalar that a loop may have changed since");
                }
            }
        }
        Ok(())
    }

    /// The names cannot catch this: such a scalar has the same name in every iteration, while a lane that has left the
    /// loop computed its value from an earlier one.
    fn is_defined_in_loop(&self, scalar: Value) -> bool {
        let cycles = self.linear_cycles.get_or_init(|| Cycles::new(&Cfg::linear(self.function)));
        cycles.depth(self.reference.defining_block[scalar]) > 0
    }

    fn check_repeat(&self, original: &Original, block: BlockId) -> Verdict {
        if original.freedom != Freedom::Repeatable {
            return Err("cannot be repeated");
        }
        if self.reference.changes_mode {
            return Err("is repeated where the float mode may have changed");
        }
        if !self.function[block].is_logical() {
            return Err("is repeated in a mask block");
        }
        Ok(())
    }
}

fn check_tuples(target: &Target, inst: &Inst) -> Verdict {
    for operand in inst.operands.iter().filter(|operand| operand.size() > 0) {
        let regs = operand.regs().ok_or("has an operand without a register")?;
        if regs.size > 1 {
            let last = regs.first.offset(operand.size() - 1);
            if !target.is_aligned(regs) || last.bank() != regs.first.bank() {
                return Err("has a tuple that is not aligned");
            }
        }
    }
    Ok(())
}

/// Few operands can be AGPRs, and some only together with others. The names cannot tell, since both banks hold them.
fn check_agprs(target: &Target, inst: &Inst) -> Verdict {
    let names_agpr = inst.operands.iter().any(|operand| operand.reg.is_some_and(|reg| reg.bank() == Bank::Agpr));
    if names_agpr && machine_form(target, inst).is_some_and(|form| target.check_rules(&form).is_err()) {
        return Err("has an AGPR where it cannot take one");
    }
    Ok(())
}

fn check_overlaps(inst: &Inst) -> Verdict {
    for (index, result) in inst.defs().iter().enumerate() {
        let Some(written) = result.regs() else { continue };
        let overlaps = |other: &Operand| other.regs().is_some_and(|regs| regs.overlaps(written));
        if inst.defs()[..index].iter().any(overlaps) {
            return Err("has results that overlap");
        }
        if inst.tied_source(index).is_some_and(|source| source.regs() != Some(written)) {
            return Err("has a tied source outside its result's registers");
        }
        if result.early_clobber && inst.uses().iter().any(|source| source.tied != Some(index as u8) && overlaps(source))
        {
            return Err("overwrites a source before it has read it");
        }
    }
    Ok(())
}
