//! What the opcode table has and the simulator does not model. It stops there with an error, and never guesses.

use crate::sim::{Fallible, Fault};
use crate::target::{Flags, Format, Instruction, Meaning, Op, Target};

pub fn check(inst: &Instruction, target: &Target) -> Fallible {
    if let Some(regs) = inst.args.iter().filter_map(|arg| arg.regs()).find(|&regs| target.reserves(regs)) {
        return Err(Fault::unsupported(&format!("the register {regs}")));
    }
    if has_unmodelled_modifier(inst, target) {
        return Err(Fault::unsupported(&format!("{} with these modifiers", inst.op.name())));
    }
    if is_modelled(inst.op) { Ok(()) } else { Err(Fault::unsupported(inst.op.name())) }
}

/// The assembler takes these, and AMD does not say what they do.
fn has_unmodelled_modifier(inst: &Instruction, target: &Target) -> bool {
    let modifiers = &inst.modifiers;
    match inst.op {
        Op::v_alignbit_b32 | Op::v_alignbyte_b32 => {
            modifiers.op_sel != 0 && !(modifiers.op_sel == 4 && target.is_half(inst.op, 3))
        }
        Op::v_qsad_pk_u16_u8 | Op::v_mqsad_pk_u16_u8 | Op::v_mqsad_u32_u8 => modifiers.clamp,
        Op::v_pk_fmac_f16 => modifiers.sdwa.is_some() || modifiers.omod != 0,
        op if matches!(op.info().meaning, Meaning::Conversion(_)) => {
            op.info().uses[0].ty.is_packed() && !inst.use_modifiers()[0].is_empty()
        }
        op if op.has(Flags::CHOOSES_SIGNS) && (modifiers.neg_lo > 3 || modifiers.neg_hi != 0) => true,
        op if op.has(Flags::DOT) => {
            // Only the halves of pairs can be chosen, and in the long encoding only those of the sum.
            let chosen = modifiers.op_sel | (!inst.op_sel_hi() & 3);
            match op.format() {
                Format::Vop3 => chosen & 3 != 0,
                _ if op.info().uses[0].ty.is_packed() => chosen > 3,
                _ => chosen != 0,
            }
        }
        op if op.has(Flags::CHOOSES_FORMATS) => modifiers.cbsz.max(modifiers.blgp) > 4,
        op if op.negates_by_blgp() => modifiers.cbsz | modifiers.abid | modifiers.blgp != 0,
        op => op.has(Flags::OMOD) && modifiers.omod != 0,
    }
}

/// Arithmetic on lanes is not listed here: it is modelled if `alu` has a kernel for it.
fn is_modelled(op: Op) -> bool {
    use Op::*;
    match op {
        // These belong to the trap handler, a debugger, graphics or the host.
        s_rfe_b64 | s_rfe_restore_b64 | s_setkill | s_endpgm_saved | s_endpgm_ordered_ps_done => false,
        s_cbranch_cdbgsys | s_cbranch_cdbguser | s_cbranch_cdbgsys_or_user | s_cbranch_cdbgsys_and_user => false,
        ds_append | ds_consume => true,
        s_sendmsghalt | s_code_end | s_wait_event => false,
        // Its counter wraps at a limit that only graphics sets.
        global_atomic_ordered_add_b64 | global_atomic_ordered_add_b64_rtn => false,
        // These need a wave of 64 lanes, VGPRs that come and go, or named barriers.
        s_subvector_loop_begin | s_subvector_loop_end | s_alloc_vgpr => false,
        s_barrier_init | s_barrier_join | s_barrier_leave | s_get_barrier_state => false,
        // It means something only as the first half of a scaled MFMA.
        v_mfma_ld_scale_b32 => false,
        s_cbranch_g_fork | s_cbranch_i_fork | s_cbranch_join => false,
        s_dcache_discard | s_dcache_discard_x2 => false,
        _ if op.has(Flags::GWS) => false,
        _ => match op.access() {
            None => !op.has(Flags::LOADS | Flags::STORES),
            Some(_) => !(op.is_atomic() && op.has_two_offsets()),
        },
    }
}
