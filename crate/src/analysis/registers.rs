//! Physical registers: those that an instruction touches, those that are live, and how many a function takes.

use std::sync::LazyLock;

use super::Cfg;
use crate::ir::{BlockId, Cause, Condition, Exit, File, Function, Inst, Operand, OperandKind};
use crate::target::{
    Arg, Bank, Flags, Format, Instruction, Op, Reg, RegRange, RegSet, SourceModifiers, abi, occupancy,
};

/// The registers that a call may overwrite, beyond those of [`for_each_write`].
pub static LOST_IN_CALL: LazyLock<RegSet> =
    LazyLock::new(|| (0..Reg::COUNT as u16).map(Reg).filter(|&reg| !abi::survives_call(reg)).collect());

/// Visits the registers that the instruction reads, named or not. Before allocation, these are only the fixed ones.
#[inline]
pub fn for_each_read(inst: &Inst, mut visit: impl FnMut(RegRange)) {
    inst.real_uses().iter().filter_map(Operand::regs).for_each(&mut visit);
    for_each_implicit_read(inst, visit);
}

#[inline]
pub fn for_each_implicit_read(inst: &Inst, mut visit: impl FnMut(RegRange)) {
    if inst.op.reads_exec() {
        visit(Reg::EXEC.range(2));
    }
    if inst.op.has(Flags::READS_SCC) {
        visit(Reg::SCC.range(1));
    }
    if inst.op.has(Flags::READS_VCC) {
        visit(Reg::VCC.range(2));
    }
    if inst.op.has(Flags::READS_M0) {
        visit(Reg::M0.range(1));
    }
    match inst.op {
        Op::call => [Reg::EXEC.range(2), abi::STACK_POINTER.range(1)].into_iter().for_each(visit),
        Op::v_swap_b32 => inst.defs().iter().filter_map(Operand::regs).for_each(visit),
        _ => {}
    }
}

/// Visits the registers that the instruction writes, named or not. See also [`LOST_IN_CALL`].
#[inline]
pub fn for_each_write(inst: &Inst, mut visit: impl FnMut(RegRange)) {
    inst.defs().iter().filter_map(Operand::regs).for_each(&mut visit);
    for_each_implicit_write(inst, visit);
}

#[inline]
pub fn for_each_implicit_write(inst: &Inst, mut visit: impl FnMut(RegRange)) {
    if inst.writes_scc() {
        visit(Reg::SCC.range(1));
    }
    if inst.op.has(Flags::WRITES_EXEC) {
        visit(Reg::EXEC.range(2));
    }
    if inst.op == Op::call {
        [abi::RETURN_ADDRESS, Reg::VCC.range(2), Reg::M0.range(1)].into_iter().for_each(visit);
    }
}

/// An allocated instruction as the hardware sees it, or `None` for a pseudo-instruction that makes no code.
pub fn machine_form(inst: &Inst) -> Option<Instruction> {
    let argument = |operand: &Operand| match (operand.kind, operand.regs()) {
        (_, Some(regs)) => (Arg::Regs(regs), operand.modifiers),
        (OperandKind::Imm(bits), _) => (Arg::Imm(bits), operand.modifiers),
        (OperandKind::Symbol(..), _) => (Arg::Symbol, operand.modifiers),
        _ => (Arg::Off, operand.modifiers),
    };
    if inst.op == Op::call {
        let link = (Arg::Regs(abi::RETURN_ADDRESS), SourceModifiers::empty());
        return Some(Instruction::new(Op::s_swappc_b64, [link, argument(&inst.uses()[0])], inst.modifiers));
    }
    (inst.op.format() != Format::Pseudo)
        .then(|| Instruction::new(inst.op, inst.operands.iter().map(argument), inst.modifiers))
}

/// The register that a block's branch tests.
pub fn read_by_exit(exit: &Exit) -> Option<RegRange> {
    match exit {
        Exit::Branch { condition: Condition::Scc, .. } => Some(Reg::SCC.range(1)),
        Exit::Branch { condition: Condition::Vcc, .. } => Some(Reg::VCC.range(2)),
        Exit::Branch { condition: Condition::Exec, .. } => Some(Reg::EXEC.range(2)),
        _ => None,
    }
}

/// The units of a source whose content matters.
pub fn needed_units(source: &Operand) -> impl Iterator<Item = Reg> + '_ {
    let units = source.regs().into_iter().flat_map(RegRange::iter).enumerate();
    units.filter(|(unit, _)| !source.values.get(*unit).is_some_and(|value| value.is_undef())).map(|(_, reg)| reg)
}

/// Turns the registers that are live after an instruction into those that are live before it.
pub fn step_back(live: &mut RegSet, inst: &Inst) {
    if inst.op == Op::call {
        live.subtract(&LOST_IN_CALL);
    }
    for_each_write(inst, |regs| regs.iter().for_each(|reg| live.remove(reg)));
    inst.real_uses().iter().for_each(|source| live.extend(needed_units(source)));
    for_each_implicit_read(inst, |regs| live.extend(regs.iter()));
}

/// The VGPRs whose lanes hold spilled scalars. Their inactive lanes matter, so they are never free.
pub fn whole_wave_vgprs(function: &Function) -> RegSet {
    let spills = function.insts().filter(|inst| inst.op == Op::v_writelane_b32 && inst.cause != Cause::Source);
    spills.filter_map(|inst| inst.defs()[0].reg).collect()
}

/// Which registers are live between the blocks of an allocated function: scalar ones along the linear CFG, vector ones
/// along the logical CFG. What a caller expects to survive is live at the return.
#[derive(Clone, Debug)]
pub struct RegisterLiveness {
    live_in: Vec<RegSet>,
    live_out: Vec<RegSet>,
}

impl RegisterLiveness {
    pub fn new(function: &Function) -> Self {
        let empty = vec![RegSet::default(); function.blocks.len()];
        let (mut live_in, mut live_out, mut written) = (empty.clone(), empty.clone(), empty);
        let mut ever_live = RegSet::default();
        for &id in &function.layout {
            let (block, live) = (&function[id], &mut live_out[id.index()]);
            if block.exit == Exit::Return && function.kernel.is_none() {
                live.extend((0..Reg::COUNT as u16).map(Reg).filter(|&reg| abi::survives_call(reg)));
            }
            live.extend(read_by_exit(&block.exit).into_iter().flat_map(RegRange::iter));
            let (mut live, written) = (*live, &mut written[id.index()]);
            for inst in block.insts.iter().rev() {
                step_back(&mut live, inst);
                for_each_write(inst, |regs| written.extend(regs.iter()));
                if inst.op == Op::call {
                    written.union_with(&LOST_IN_CALL);
                }
            }
            live_in[id.index()] = live;
            ever_live.union_with(&live);
        }
        for file in File::BOTH.into_iter().filter(|_| function.layout.len() > 1) {
            let cfg = Cfg::of(function, file);
            let foreign: RegSet = ever_live.iter().filter(|&reg| File::of(reg) != file).collect();
            let mut work = cfg.order().to_vec();
            while let Some(block) = work.pop() {
                let mut needed = live_in[block.index()];
                needed.subtract(&foreign);
                for &pred in cfg.preds(block) {
                    if live_out[pred.index()].union_with(&needed) {
                        let mut through = needed;
                        through.subtract(&written[pred.index()]);
                        work.extend(live_in[pred.index()].union_with(&through).then_some(pred));
                    }
                }
            }
        }
        Self { live_in, live_out }
    }

    pub fn live_in(&self, block: BlockId) -> &RegSet {
        &self.live_in[block.index()]
    }

    pub fn live_out(&self, block: BlockId) -> &RegSet {
        &self.live_out[block.index()]
    }
}

/// For each bank, one more than the highest register in use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegisterCounts {
    pub vgprs: u16,
    pub agprs: u16,
    /// Without the six that the hardware adds.
    pub sgprs: u16,
}

impl RegisterCounts {
    /// Of an allocated function alone, without its callees. What the hardware writes at a kernel's start counts.
    pub fn of(function: &Function) -> Self {
        let mut counts = Self::default();
        if let Some(kernel) = &function.kernel {
            counts.cover(Reg::vgpr(0).range(1));
            let inputs = abi::Input::ALL.into_iter().filter(|&input| kernel.inputs.has(input));
            inputs.for_each(|input| counts.cover(kernel.inputs.regs(input)));
        }
        for inst in function.insts().filter(|inst| inst.op != Op::debug_value) {
            inst.operands.iter().filter_map(Operand::regs).for_each(|regs| counts.cover(regs));
            if inst.op == Op::call {
                counts.cover(abi::STACK_POINTER.range(1));
            }
        }
        counts
    }

    fn cover(&mut self, regs: RegRange) {
        let count = match regs.first.bank() {
            Bank::Sgpr => &mut self.sgprs,
            Bank::Vgpr => &mut self.vgprs,
            Bank::Agpr => &mut self.agprs,
            Bank::Special => return,
        };
        *count = (regs.first.index() + u16::from(regs.size)).max(*count);
    }

    /// Enough for both.
    pub fn max(self, other: Self) -> Self {
        Self {
            vgprs: self.vgprs.max(other.vgprs),
            agprs: self.agprs.max(other.agprs),
            sgprs: self.sgprs.max(other.sgprs),
        }
    }

    /// Where a0 lies in the file that VGPRs and AGPRs share.
    pub fn accum_offset(self) -> u16 {
        occupancy::accum_offset(self.vgprs.into()) as u16
    }

    /// VGPRs and AGPRs together, as the descriptor and the budget count them.
    pub fn vector_total(self) -> u16 {
        occupancy::total_vgprs(self.vgprs.into(), self.agprs.into()) as u16
    }
}
