//! Physical registers: those that an instruction touches, those that are live, and how many a function takes.
//!
//! An instruction touches the registers of its operands, and some *implicit* ones that its opcode implies: scc, vcc,
//! exec, m0, and for a call those of the calling convention. The visitors here are the one place that lists both.

use cranelift_entity::SecondaryMap;

use super::Cfg;
use super::tables::side_table;
use crate::ir::{BlockId, Cause, Condition, Exit, File, Function, Inst, Operand, OperandKind};
use crate::target::{Arg, Bank, Flags, Format, Instruction, Op, Reg, RegRange, RegSet, SourceModifiers, Target};

/// Visits the registers that the instruction reads, named or not. Before allocation, these are only the fixed ones.
#[inline]
pub fn for_each_read(target: &Target, inst: &Inst, mut visit: impl FnMut(RegRange)) {
    for source in inst.real_uses() {
        if let Some(regs) = source.regs() {
            visit(regs);
        }
    }
    for_each_implicit_read(target, inst, visit);
}

#[inline]
pub fn for_each_implicit_read(target: &Target, inst: &Inst, mut visit: impl FnMut(RegRange)) {
    if inst.op.reads_exec() {
        visit(target.exec());
    }
    if inst.op.has(Flags::READS_SCC) {
        visit(Reg::SCC.range(1));
    }
    if inst.op.has(Flags::READS_VCC) {
        visit(target.vcc());
    }
    if inst.op.has(Flags::READS_M0) && !inst.has_m0_source() {
        visit(Reg::M0.range(1));
    }
    match inst.op {
        Op::call => {
            visit(target.exec());
            visit(target.abi.stack_pointer.range(1));
        }
        // Its two operands stand as results, and each is also the other's source.
        Op::v_swap_b32 => {
            for regs in inst.defs().iter().filter_map(Operand::regs) {
                visit(regs);
            }
        }
        _ => {}
    }
}

/// Visits the registers that the instruction writes, named or not. For a call, that leaves out what the callee may
/// overwrite, which is every register that does not [survive it](crate::target::abi::Abi::survives_call).
#[inline]
pub fn for_each_write(target: &Target, inst: &Inst, mut visit: impl FnMut(RegRange)) {
    for result in inst.defs() {
        if let Some(regs) = result.regs() {
            visit(regs);
        }
    }
    for_each_implicit_write(target, inst, visit);
}

#[inline]
pub fn for_each_implicit_write(target: &Target, inst: &Inst, mut visit: impl FnMut(RegRange)) {
    if inst.writes_scc() {
        visit(Reg::SCC.range(1));
    }
    if inst.op.has(Flags::WRITES_EXEC) {
        visit(target.exec());
    }
    if inst.has_m0_source() {
        visit(Reg::M0.range(1));
    }
    if inst.op == Op::call {
        visit(target.abi.return_address);
        visit(target.vcc());
        visit(Reg::M0.range(1));
    }
}

/// The register that a block's branch tests.
pub fn read_by_exit(target: &Target, exit: &Exit) -> Option<RegRange> {
    let Exit::Branch { condition, .. } = exit else { return None };
    match condition {
        Condition::Scc => Some(Reg::SCC.range(1)),
        Condition::Vcc => Some(target.vcc()),
        Condition::Exec => Some(target.exec()),
        Condition::Mask(_) => None,
    }
}

/// An allocated instruction as the hardware sees it, or `None` for a pseudo-instruction that makes no code.
pub fn machine_form(target: &Target, inst: &Inst) -> Option<Instruction> {
    if inst.op == Op::call {
        let link = (Arg::Regs(target.abi.return_address), SourceModifiers::empty());
        let callee = machine_argument(&inst.uses()[0]);
        return Some(Instruction::new(Op::s_swappc_b64, [link, callee], inst.modifiers));
    }
    if inst.op.format() == Format::Pseudo {
        return None;
    }
    Some(Instruction::new(inst.op, inst.operands.iter().map(machine_argument), inst.modifiers))
}

fn machine_argument(operand: &Operand) -> (Arg, SourceModifiers) {
    let arg = match (operand.regs(), operand.kind) {
        (Some(regs), _) => Arg::Regs(regs),
        (None, OperandKind::Imm(bits)) => Arg::Imm(bits),
        (None, OperandKind::Symbol(..)) => Arg::Symbol,
        (None, _) => Arg::Off,
    };
    (arg, operand.modifiers)
}

/// The registers of a source whose content matters: all but those of its undefined units.
pub fn needed_units(source: &Operand) -> impl Iterator<Item = Reg> + '_ {
    let is_undefined = |unit: usize| source.values.get(unit).is_some_and(|value| value.is_undef());
    let units = source.regs().into_iter().flat_map(RegRange::iter).enumerate();
    units.filter(move |&(unit, _)| !is_undefined(unit)).map(|(_, reg)| reg)
}

/// Turns the registers that are live after an instruction into those that are live before it.
pub fn step_back(target: &Target, live: &mut RegSet, inst: &Inst) {
    if inst.op == Op::call {
        *live = surviving_call(target, live.iter());
    }
    for_each_write(target, inst, |regs| {
        for reg in regs.iter() {
            live.remove(reg);
        }
    });
    for source in inst.real_uses() {
        live.extend(needed_units(source));
    }
    for_each_implicit_read(target, inst, |regs| live.extend(regs.iter()));
}

fn surviving_call(target: &Target, regs: impl Iterator<Item = Reg>) -> RegSet {
    regs.filter(|&reg| target.abi.survives_call(reg)).collect()
}

/// The VGPRs whose lanes hold spilled scalars, and the reserved ones. Their inactive lanes matter, so they are never free.
pub fn whole_wave_vgprs(function: &Function) -> RegSet {
    let spills = function.insts().filter(|inst| inst.op == Op::v_writelane_b32 && inst.cause != Cause::Source);
    spills.filter_map(|inst| inst.defs()[0].reg).chain(function.reserved_vgprs.iter()).collect()
}

/// Which registers are live between the blocks of an allocated function: scalar ones along the linear CFG, vector ones
/// along the logical CFG. What a caller expects to survive is live at the return.
///
/// Registers are written many times, so unlike the [`Liveness`](super::Liveness) of values this is the classic backward
/// data-flow problem. Each block is summed up once, by what it reads before writing and what it writes. A worklist then
/// carries live registers up the edges, once for each file.
#[derive(Clone, Debug)]
pub struct RegisterLiveness {
    blocks: SecondaryMap<BlockId, BlockRegisters>,
}

#[derive(Clone, Copy, Debug, Default)]
struct BlockRegisters {
    live_in: RegSet,
    live_out: RegSet,
    written: RegSet,
    makes_call: bool,
}

impl RegisterLiveness {
    pub fn new(function: &Function) -> Self {
        let mut liveness = Self { blocks: side_table(function.blocks.len(), BlockRegisters::default()) };
        // Only a register that is live into some block on its own account can become live anywhere else.
        let mut candidates = RegSet::default();
        for &block in &function.layout {
            liveness.blocks[block] = BlockRegisters::alone(function, block);
            candidates.union_with(&liveness.blocks[block].live_in);
        }
        if function.layout.len() > 1 {
            for file in File::BOTH {
                let of_other_file: RegSet = candidates.iter().filter(|&reg| File::of(reg) != file).collect();
                liveness.propagate(function.target, &Cfg::of(function, file), &of_other_file);
            }
        }
        liveness
    }

    fn propagate(&mut self, target: &Target, cfg: &Cfg, ignored: &RegSet) {
        // It is popped from the end, so the first round goes from the last block up.
        let mut worklist = cfg.order().to_vec();
        while let Some(block) = worklist.pop() {
            let mut needed = self.blocks[block].live_in;
            needed.subtract(ignored);
            for &pred in cfg.preds(block) {
                let BlockRegisters { live_in, live_out, written, makes_call } = &mut self.blocks[pred];
                if !live_out.union_with(&needed) {
                    continue;
                }
                let mut live_through = needed;
                live_through.subtract(written);
                if *makes_call {
                    live_through = surviving_call(target, live_through.iter());
                }
                if live_in.union_with(&live_through) {
                    worklist.push(pred);
                }
            }
        }
    }

    pub fn live_out(&self, block: BlockId) -> &RegSet {
        &self.blocks[block].live_out
    }
}

impl BlockRegisters {
    /// As if the block's successors needed nothing.
    fn alone(function: &Function, id: BlockId) -> Self {
        let (target, block) = (function.target, &function[id]);
        let mut live_out = RegSet::default();
        if block.exit == Exit::Return && function.kernel.is_none() {
            live_out = surviving_call(target, (0..Reg::COUNT as u16).map(Reg));
        }
        if let Some(tested) = read_by_exit(target, &block.exit) {
            live_out.extend(tested.iter());
        }

        let mut live = live_out;
        let mut written = RegSet::default();
        for inst in block.insts.iter().rev() {
            step_back(target, &mut live, inst);
            for_each_write(target, inst, |regs| written.extend(regs.iter()));
        }
        let makes_call = block.insts.iter().any(|inst| inst.op == Op::call);
        Self { live_in: live, live_out, written, makes_call }
    }
}

/// For each bank, one more than the highest register in use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegisterCounts {
    /// It decides how the two vector banks add up.
    pub target: &'static Target,
    pub vgprs: u16,
    pub agprs: u16,
    /// Without those that the hardware reserves.
    pub sgprs: u16,
}

impl RegisterCounts {
    pub fn none(target: &'static Target) -> Self {
        Self { target, vgprs: 0, agprs: 0, sgprs: 0 }
    }

    /// Of an allocated function alone, without its callees. What the hardware writes at a kernel's start counts.
    pub fn of(function: &Function) -> Self {
        let mut counts = Self::none(function.target);
        if let Some(kernel) = &function.kernel {
            counts.cover(Reg::vgpr(0).range(1));
            counts.cover(kernel.inputs.filled_sgprs());
        }
        for inst in function.insts().filter(|inst| inst.op != Op::debug_value) {
            for regs in inst.operands.iter().filter_map(Operand::regs) {
                counts.cover(regs);
            }
            if inst.op == Op::call {
                counts.cover(function.target.abi.stack_pointer.range(1));
            }
        }
        counts
    }

    /// Makes room for these registers.
    pub fn cover(&mut self, regs: RegRange) {
        let count = match regs.first.bank() {
            Bank::Sgpr => &mut self.sgprs,
            Bank::Vgpr => &mut self.vgprs,
            Bank::Agpr => &mut self.agprs,
            Bank::Special => return,
        };
        *count = (regs.first.index() + u16::from(regs.size)).max(*count);
    }

    pub fn covers(self, reg: Reg) -> bool {
        let mut wider = self;
        wider.cover(reg.range(1));
        wider == self
    }

    /// Enough for both.
    pub fn max(self, other: Self) -> Self {
        debug_assert_eq!(self.target, other.target);
        Self {
            target: self.target,
            vgprs: self.vgprs.max(other.vgprs),
            agprs: self.agprs.max(other.agprs),
            sgprs: self.sgprs.max(other.sgprs),
        }
    }

    /// Where a0 lies in the file that VGPRs and AGPRs share.
    pub fn accum_offset(self) -> u16 {
        self.target.accum_offset(self.vgprs.into()) as u16
    }

    /// VGPRs and AGPRs together, as the descriptor and the budget count them.
    pub fn vector_total(self) -> u16 {
        self.target.total_vgprs(self.vgprs.into(), self.agprs.into()) as u16
    }
}
