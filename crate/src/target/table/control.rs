//! Branches, waits, barriers and the state of the wave.

#[rustfmt::skip]
macro_rules! control { ($next:ident $($before:tt)*) => { $next! { $($before)*
    Sopp [] [LABEL] [SIDE_EFFECT] { s_branch "Jumps."; }
    Sopp [] [LABEL] [SIDE_EFFECT READS_SCC] { s_cbranch_scc0 s_cbranch_scc1 "Jumps if scc has that value."; }
    Sopp [] [LABEL] [SIDE_EFFECT READS_VCC] {
        s_cbranch_vccz "Jumps if vcc is zero.";
        s_cbranch_vccnz "Jumps if vcc is not zero.";
    }
    Sopp [] [LABEL] [SIDE_EFFECT READS_EXEC] {
        s_cbranch_execz "Jumps if no lane is active.";
        s_cbranch_execnz "Jumps if any lane is active.";
    }
    Sopp [] [LABEL] [SIDE_EFFECT; BEFORE_RDNA4] {
        s_cbranch_cdbgsys s_cbranch_cdbguser s_cbranch_cdbgsys_or_user s_cbranch_cdbgsys_and_user
            "Jumps if a debugger has set that status bit.";
    }
    Sopk [S2] [LABEL] [SIDE_EFFECT] { s_call_b64 "Calls a label and saves the return address."; }
    Sopk [] [S2 LABEL] [SIDE_EFFECT READS_EXEC WRITES_EXEC; GCN] {
        s_cbranch_i_fork "Splits the lanes by a mask, and keeps one side on the branch stack.";
    }
    Sop2 [] [SS2 SS2] [SIDE_EFFECT JUMPS READS_EXEC WRITES_EXEC; GCN] {
        s_cbranch_g_fork "Splits the lanes by a mask, and keeps one side on the branch stack.";
    }
    Sop1 [] [S] [SIDE_EFFECT JUMPS WRITES_EXEC; GCN] { s_cbranch_join "Resumes the lanes on top of the branch stack."; }
    Sop1 [] [S2] [SIDE_EFFECT JUMPS] { s_rfe_b64 "Returns from the trap handler."; }
    Sop2 [] [SS2 SS] [SIDE_EFFECT JUMPS; GCN] {
        s_rfe_restore_b64 "Returns from the trap handler after a context switch.";
    }
    Sop1 [S2] [] [] { s_getpc_b64 "The address of the next instruction."; }
    Sop1 [] [S2] [SIDE_EFFECT JUMPS] { s_setpc_b64 "Jumps to an address; this is how a function returns."; }
    Sop1 [S2] [SS2] [SIDE_EFFECT JUMPS] { s_swappc_b64 "Calls an address and saves the return address."; }
    Sopp [] [] [SIDE_EFFECT ENDS] {
        s_endpgm "Ends the wave.";
        s_endpgm_saved "Ends a wave whose context has been saved.";
        s_endpgm_ordered_ps_done.needs(BEFORE_RDNA4) "Ends the wave and its ordered section.";
    }
    Sopp [] [] [SIDE_EFFECT] {
        s_wakeup "Wakes the workgroup's sleeping waves.";
        s_ttracedata.with(READS_M0) "Sends m0 to the thread trace.";
        s_barrier.needs(BEFORE_RDNA4) "Waits for every wave of the workgroup, but for no memory access.";
        s_icache_inv "Invalidates the instruction cache.";
        s_set_gpr_idx_off.with(INDEXES).needs(GPR_INDEX_MODE) "Ends VGPR indexing.";
    }
    Sopp [] [IMM] [SIDE_EFFECT] {
        s_nop "Idles for N + 1 wait states.";
        s_waitcnt "Stalls until at most that many memory accesses are outstanding.";
        s_sleep "Sleeps for about 64 N clocks.";
        s_setprio "Sets the wave's priority.";
        s_sethalt "Halts the wave.";
        s_setkill "Marks the wave to be ended.";
        s_incperflevel s_decperflevel "Steps a performance counter.";
        s_sendmsg.with(READS_M0) s_sendmsghalt.with(READS_M0)
            "Sends a message, with m0, to the host or the dispatcher.";
        s_trap "Enters the trap handler, which ends the kernel with an error; 3 is a breakpoint.";
    }
    Sopc [] [SS IMM] [SIDE_EFFECT INDEXES WRITES_M0; GPR_INDEX_MODE] {
        s_set_gpr_idx_on "Starts adding an index, kept in m0, to the chosen VGPR operands.";
    }
    Sop1 [] [SS] [SIDE_EFFECT INDEXES READS_M0 WRITES_M0; GPR_INDEX_MODE] {
        s_set_gpr_idx_idx "Sets the index for VGPR indexing.";
    }
    Sopp [] [IMM] [SIDE_EFFECT INDEXES READS_M0 WRITES_M0; GPR_INDEX_MODE] {
        s_set_gpr_idx_mode "Chooses the operands for VGPR indexing.";
    }
    Sopc [] [SS SS] [SIDE_EFFECT; GCN] {
        s_setvskip "Skips vector instructions from here on, if one bit of the first source is set.";
    }
    Sopk [S] [IMM] [SIDE_EFFECT] { s_getreg_b32 "Reads a field of a hardware register."; }
    Sopk [] [IMM S] [SIDE_EFFECT] { s_setreg_b32 "Writes a field of a hardware register."; }
    Sopk [] [IMM K32] [SIDE_EFFECT] { s_setreg_imm32_b32 "Writes a constant to a field of a hardware register."; }
    Sopk [S] [LABEL] [SIDE_EFFECT READS_EXEC WRITES_EXEC; RDNA BEFORE_RDNA4] {
        s_subvector_loop_begin s_subvector_loop_end "Runs a loop's body for each half of a wave of 64.";
    }
    Sopk [] [IMM] [SIDE_EFFECT; RDNA] { s_version "Tells tools which GPU the code is for; it does nothing."; }
    Sopp [] [] [SIDE_EFFECT; RDNA] {
        s_code_end "Pads the end of the code; to run it is an error.";
        s_wait_idle "Stalls until all of the wave's work is complete.";
    }
    Sopp [] [IMM] [SIDE_EFFECT; RDNA] {
        s_clause "The next N + 1 instructions issue without another wave's between them.";
        s_delay_alu "Holds an instruction back until an earlier result is ready; it affects only speed.";
        s_waitcnt_depctr "Stalls until earlier instructions have read or written their registers.";
        s_wait_event "Stalls until an event, such as leave to export.";
        s_round_mode "Sets how floats are rounded.";
        s_denorm_mode "Sets whether denormals are flushed.";
        s_ttracedata_imm "Sends a constant to the thread trace.";
        s_set_inst_prefetch_distance.needs(BEFORE_RDNA4) "Sets how far ahead instructions are fetched.";
    }
    Sopk [] [IMM] [SIDE_EFFECT NAMES_NULL; RDNA BEFORE_RDNA4] {
        s_waitcnt_vscnt "Stalls until at most that many stores are outstanding.";
        s_waitcnt_vmcnt s_waitcnt_expcnt s_waitcnt_lgkmcnt "Stalls until one counter is at most that.";
    }
    Sopp [] [IMM] [SIDE_EFFECT; RDNA4] {
        s_wait_loadcnt "Stalls until at most that many vector loads are outstanding.";
        s_wait_storecnt "Stalls until at most that many stores are outstanding.";
        s_wait_dscnt "Stalls until at most that many LDS accesses are outstanding.";
        s_wait_kmcnt "Stalls until at most that many scalar loads and messages are outstanding.";
        s_wait_loadcnt_dscnt s_wait_storecnt_dscnt "Stalls for two counters; the low byte is the count for LDS.";
        s_wait_samplecnt s_wait_bvhcnt s_wait_expcnt "Stalls until one counter is at most that.";
    }
    Sop1 [S] [IMM] [SIDE_EFFECT; RDNA] {
        s_sendmsg_rtn_b32 "Sends a message and receives its answer, such as the time.";
    }
    Sop1 [S2] [IMM] [SIDE_EFFECT; RDNA] {
        s_sendmsg_rtn_b64 "Sends a message and receives its answer, such as the time.";
    }
    Sop1 [] [SS] [SIDE_EFFECT; RDNA4] {
        s_sleep_var "Sleeps for about 64 N clocks.";
        s_alloc_vgpr.with(WRITES_SCC) "Asks for another number of VGPRs; scc says whether it got them.";
    }
    Sop1 [] [SS] [SIDE_EFFECT; SPLIT_BARRIER] {
        s_barrier_signal "Says that the wave has reached a barrier; -1 is the workgroup's.";
        s_barrier_signal_isfirst.with(READS_SCC WRITES_SCC)
            "Says that the wave has reached a barrier; scc says whether it is the first.";
        s_barrier_init.with(READS_M0) s_barrier_join "Sets up or joins a named barrier.";
    }
    Sopp [] [IMM] [SIDE_EFFECT; SPLIT_BARRIER] {
        s_barrier_wait "Waits until every wave has signalled a barrier, but for no memory access.";
    }
    Sopp [] [] [SIDE_EFFECT WRITES_SCC; SPLIT_BARRIER] { s_barrier_leave "Leaves a named barrier."; }
    Sop1 [S] [SS] [SIDE_EFFECT; SPLIT_BARRIER] {
        s_get_barrier_state "Reads how many waves a barrier has, and how many have signalled it.";
    }
}}}
