//! Registers that are indexed by m0: in the `movrel` instructions, or in the mode that `s_set_gpr_idx_on` starts.

use crate::sim::load::Kernel;
use crate::target::{Arg, Bank, Instruction, Op, Reg, Target};

pub fn moves_relative(op: Op) -> bool {
    relative_indices(op, 0).is_some()
}

/// What a `movrel` instruction adds to the number of its result, and to that of its source.
#[inline]
fn relative_indices(op: Op, m0: u32) -> Option<[Option<u32>; 2]> {
    Some(match op {
        Op::s_movrels_b32 | Op::s_movrels_b64 | Op::v_movrels_b32 => [None, Some(m0)],
        Op::s_movreld_b32 | Op::s_movreld_b64 | Op::v_movreld_b32 => [Some(m0), None],
        Op::v_movrelsd_b32 => [Some(m0); 2],
        Op::s_movrelsd_2_b32 | Op::v_movrelsd_2_b32 | Op::v_swaprel_b32 => [Some(m0 >> 16 & 0x3ff), Some(m0 & 0x3ff)],
        _ => return None,
    })
}

/// Adds the index in m0 to the operands that it applies to.
#[cold]
pub fn with_index(mut inst: Instruction, m0: u32, target: &Target, kernel: &Kernel) -> Instruction {
    let (is_vector, results) = (inst.op.format().is_valu(), inst.defs().len());
    for (position, arg) in inst.args.iter_mut().enumerate() {
        let Arg::Regs(regs) = arg else { continue };
        let is_chosen = m0 >> 12 >> position.checked_sub(results).unwrap_or(3) & 1 != 0;
        let index = match relative_indices(inst.op, m0) {
            Some(indices) => indices[position],
            None => (is_chosen && regs.first.bank() == Bank::Vgpr).then_some(m0 & 0xff),
        };
        let Some(index) = index else { continue };
        let (file, count) = if is_vector { (Reg::vgpr(0), kernel.vgprs) } else { (Reg::sgpr(0), kernel.sgprs) };
        let number = index.saturating_add(regs.first.index().into());
        // A source beyond the file reads its first register. llc relies on that when it hoists an element's read.
        let is_stray_source = position >= results && number >= u32::from(count);
        let last = if is_vector { target.registers.vgprs } else { target.registers.sgprs } - 1;
        regs.first = if is_stray_source { file } else { file.offset(number.min(last.into()) as usize) };
    }
    inst
}
