//! Moves lane masks that live within one block to vcc, on a GPU with dual issue.
//!
//! A selection can only be half of a pair if its mask is vcc, and then it and the comparison also have short encodings.
//! No allocator hands vcc out, so this pass renames afterwards, and the check of the allocation proves the result.
//! vcc holds one mask at a time. Choosing the most valuable ranges that do not overlap is weighted interval scheduling,
//! which a table by position solves exactly.

use crate::analysis::pairs::Half;
use crate::analysis::registers::{RegisterLiveness, for_each_read, for_each_write, read_by_exit};
use crate::ir::{Block, Function, Inst, Operand, OperandKind};
use crate::target::{Bank, Class, Features, Flags, Op, Reg, RegRange, RegSet, Target};
use crate::trace::{Trace, pairs as event};

/// A selection that may pair is worth this many that only get shorter.
const PAIR_WORTH: u32 = 4;

/// An SGPR from an instruction that writes it to the last that reads that.
#[derive(Clone, Copy)]
struct MaskRange {
    reg: Reg,
    def: usize,
    last_use: usize,
    worth: u32,
}

/// What is known of an SGPR, on the way up a block.
#[derive(Clone, Copy)]
enum State {
    Dead,
    /// It is live, and must stay where it is.
    Pinned,
    Read {
        last_use: usize,
        worth: u32,
    },
}

pub fn run(function: &mut Function, trace: &mut Trace) {
    let selects = |block: &Block| block.insts.iter().any(|inst| inst.op == Op::v_cndmask_b32);
    if !function.target.supports(Features::DUAL_ISSUE) || !function.blocks.iter().any(selects) {
        return;
    }
    let liveness = RegisterLiveness::new(function);
    for block in function.layout.clone() {
        if !selects(&function[block]) {
            continue;
        }
        let ranges = find_ranges(function, &function[block], liveness.live_out(block));
        let insts = &mut function[block].insts;
        for MaskRange { reg, def, last_use, .. } in choose(&ranges) {
            trace.record(|| event::Vcc { inst: insts[def].id, reg: reg.range(1) });
            rename(insts[def].defs_mut(), reg);
            for inst in insts[def + 1..=last_use].iter_mut().filter(|inst| inst.op != Op::debug_value) {
                rename(inst.uses_mut(), reg);
            }
        }
    }
}

fn rename(operands: &mut [Operand], reg: Reg) {
    for operand in operands.iter_mut().filter(|operand| operand.reg == Some(reg)) {
        operand.reg = Some(Reg::VCC);
    }
}

/// The ranges that could each move to vcc, by descending definition.
fn find_ranges(function: &Function, block: &Block, live_out: &RegSet) -> Vec<MaskRange> {
    let target = function.target;
    let at_end = |index| if live_out.contains(Reg::sgpr(index)) { State::Pinned } else { State::Dead };
    let mut states: Vec<State> = (0..Reg::SGPRS).map(at_end).collect();
    let mut is_vcc_live = read_by_exit(target, &block.exit) == Some(target.vcc());
    // The nearest instruction further down at which the code uses vcc itself.
    let mut next_taken = usize::MAX;
    let mut ranges = Vec::new();
    for (index, inst) in block.insts.iter().enumerate().rev() {
        let (reads_vcc, writes_vcc) = uses_of_vcc(target, inst);
        if is_vcc_live || reads_vcc || writes_vcc {
            next_taken = index;
        }
        is_vcc_live = reads_vcc || (is_vcc_live && !writes_vcc);

        let is_free = |operand: &Operand| can_be_vcc(inst, operand);
        for result in inst.defs() {
            for reg in sgprs(result) {
                if let State::Read { last_use, worth } = std::mem::replace(&mut states[usize::from(reg.0)], State::Dead)
                    && is_free(result)
                    && last_use < next_taken
                    && worth > 0
                {
                    ranges.push(MaskRange { reg, def: index, last_use, worth });
                }
            }
        }
        for (position, source) in inst.real_uses().iter().enumerate() {
            for reg in sgprs(source) {
                let state = &mut states[usize::from(reg.0)];
                *state = match *state {
                    _ if !is_free(source) => State::Pinned,
                    State::Pinned => State::Pinned,
                    State::Dead => State::Read { last_use: index, worth: worth(function, inst, position) },
                    State::Read { last_use, worth: later } => {
                        State::Read { last_use, worth: later + worth(function, inst, position) }
                    }
                };
            }
        }
    }
    ranges
}

fn sgprs(operand: &Operand) -> impl Iterator<Item = Reg> + use<> {
    operand.regs().filter(|regs| regs.first.bank() == Bank::Sgpr).into_iter().flat_map(RegRange::iter)
}

/// Whether it reads vcc, and whether it writes it.
fn uses_of_vcc(target: &Target, inst: &Inst) -> (bool, bool) {
    let (mut reads, mut writes) = (false, false);
    for_each_read(target, inst, |regs| reads |= regs.contains(Reg::VCC));
    for_each_write(target, inst, |regs| writes |= regs.contains(Reg::VCC));
    (reads, writes)
}

fn can_be_vcc(inst: &Inst, operand: &Operand) -> bool {
    let is_plain = |other: &Operand| other.tied.is_none() && !other.early_clobber && other.reg != Some(Reg::SCC);
    let format = inst.op.format();
    (format.is_valu() || format.is_salu())
        && !inst.op.has(Flags::READS_SCC | Flags::READS_M0 | Flags::CROSS_LANE | Flags::TRANSCENDENTAL)
        && operand.kind == OperandKind::Values
        && operand.size() == 1
        && !operand.fixed
        && inst.operands.iter().all(is_plain)
}

/// What an instruction gains by finding this source in vcc.
fn worth(function: &Function, inst: &Inst, source: usize) -> u32 {
    if inst.op != Op::v_cndmask_b32 || inst.op.info().uses[source].class != Class::Mask {
        return 0;
    }
    let mut renamed = inst.clone();
    renamed.uses_mut()[source].reg = Some(Reg::VCC);
    if Half::of(function, &renamed).is_some() { PAIR_WORTH } else { 1 }
}

/// A range may start at the instruction where the one before it ends.
fn choose(ranges: &[MaskRange]) -> Vec<MaskRange> {
    // `best[n]` is the most that the last n ranges of the block can be worth.
    let mut best = vec![0; ranges.len() + 1];
    let after = |range: &MaskRange| ranges.partition_point(|other| other.def >= range.last_use);
    for (count, range) in ranges.iter().enumerate() {
        best[count + 1] = best[count].max(best[after(range)] + range.worth);
    }
    let (mut chosen, mut count) = (Vec::new(), ranges.len());
    while count > 0 {
        count -= 1;
        if best[count + 1] > best[count] {
            chosen.push(ranges[count]);
            count = after(&ranges[count]);
        }
    }
    chosen
}
