//! Scalar memory.

#[rustfmt::skip]
macro_rules! scalar_memory { ($next:ident $($before:tt)*) => { $next! { $($before)*
    // The second source is a byte offset. A wide load may be replayed after part of it has arrived.
    Smem [S] [S2 SS] [LOADS] { s_load_dword.loads(4) "Loads 4 bytes through the scalar cache."; }
    Smem [S2] [S2 SS] [LOADS EARLY_CLOBBER] { s_load_dwordx2.loads(8) "Loads 8 bytes through the scalar cache."; }
    Smem [S4] [S2 SS] [LOADS EARLY_CLOBBER] { s_load_dwordx4.loads(16) "Loads 16 bytes through the scalar cache."; }
    Smem [S8] [S2 SS] [LOADS EARLY_CLOBBER] { s_load_dwordx8.loads(32) "Loads 32 bytes through the scalar cache."; }
    Smem [S16] [S2 SS] [LOADS EARLY_CLOBBER] { s_load_dwordx16.loads(64) "Loads 64 bytes through the scalar cache."; }
    Smem [S] [S4 SS] [LOADS] { s_buffer_load_dword.loads(4) "Loads 4 bytes of a buffer into SGPRs."; }
    Smem [S2] [S4 SS] [LOADS EARLY_CLOBBER] { s_buffer_load_dwordx2.loads(8) "Loads 8 bytes of a buffer into SGPRs."; }
    Smem [S4] [S4 SS] [LOADS EARLY_CLOBBER] {
        s_buffer_load_dwordx4.loads(16) "Loads 16 bytes of a buffer into SGPRs.";
    }
    Smem [S8] [S4 SS] [LOADS EARLY_CLOBBER] {
        s_buffer_load_dwordx8.loads(32) "Loads 32 bytes of a buffer into SGPRs.";
    }
    Smem [S16] [S4 SS] [LOADS EARLY_CLOBBER] {
        s_buffer_load_dwordx16.loads(64) "Loads 64 bytes of a buffer into SGPRs.";
    }
    Smem [S3] [S2 SS] [LOADS EARLY_CLOBBER; RDNA4] {
        s_load_dwordx3.loads(12) "Loads 12 bytes through the scalar cache.";
    }
    Smem [S3] [S4 SS] [LOADS EARLY_CLOBBER; RDNA4] {
        s_buffer_load_dwordx3.loads(12) "Loads 12 bytes of a buffer into SGPRs.";
    }
    Smem [S] [S2 SS] [LOADS; RDNA4] {
        s_load_ubyte.loads(1) s_load_sbyte.loads_signed(1) s_load_ushort.loads(2) s_load_sshort.loads_signed(2)
            "Loads and extends 1 or 2 bytes through the scalar cache.";
    }
    Smem [S] [S4 SS] [LOADS; RDNA4] {
        s_buffer_load_ubyte.loads(1) s_buffer_load_sbyte.loads_signed(1) s_buffer_load_ushort.loads(2)
            s_buffer_load_sshort.loads_signed(2) "Loads and extends 1 or 2 bytes of a buffer into an SGPR.";
    }
    Smem [S] [S2 SS] [LOADS; GCN] { s_scratch_load_dword "Loads from private memory into SGPRs."; }
    Smem [S2] [S2 SS] [LOADS EARLY_CLOBBER; GCN] { s_scratch_load_dwordx2 "Loads from private memory into SGPRs."; }
    Smem [S4] [S2 SS] [LOADS EARLY_CLOBBER; GCN] { s_scratch_load_dwordx4 "Loads from private memory into SGPRs."; }
    Smem [] [S S2 SS] [STORES; GCN] {
        s_store_dword.stores(4) "Stores SGPRs through the scalar cache.";
        s_scratch_store_dword "Stores SGPRs in private memory.";
    }
    Smem [] [S S4 SS] [STORES; GCN] { s_buffer_store_dword.stores(4) "Stores SGPRs in a buffer."; }
    Smem [] [S2 S2 SS] [STORES; GCN] {
        s_store_dwordx2.stores(8) "Stores SGPRs through the scalar cache.";
        s_scratch_store_dwordx2 "Stores SGPRs in private memory.";
    }
    Smem [] [S2 S4 SS] [STORES; GCN] { s_buffer_store_dwordx2.stores(8) "Stores SGPRs in a buffer."; }
    Smem [] [S4 S2 SS] [STORES; GCN] {
        s_store_dwordx4.stores(16) "Stores SGPRs through the scalar cache.";
        s_scratch_store_dwordx4 "Stores SGPRs in private memory.";
    }
    Smem [] [S4 S4 SS] [STORES; GCN] { s_buffer_store_dwordx4.stores(16) "Stores SGPRs in a buffer."; }
    Smem [] [S S2 SS] [LOADS STORES; GCN] {
        s_atomic_swap.atomic(Swap, U32) s_atomic_add.atomic(Add, U32) s_atomic_sub.atomic(Sub, U32)
            s_atomic_smin.atomic(Min, I32) s_atomic_umin.atomic(Min, U32) s_atomic_smax.atomic(Max, I32)
            s_atomic_umax.atomic(Max, U32) s_atomic_and.atomic(And, U32) s_atomic_or.atomic(Or, U32)
            s_atomic_xor.atomic(Xor, U32) s_atomic_inc.atomic(Increment, U32) s_atomic_dec.atomic(Decrement, U32)
            "Updates memory atomically, once for the wave.";
    }
    Smem [S] [S2 SS SOLD] [LOADS STORES; GCN] {
        s_atomic_swap_rtn.atomic(Swap, U32) s_atomic_add_rtn.atomic(Add, U32) s_atomic_sub_rtn.atomic(Sub, U32)
            s_atomic_smin_rtn.atomic(Min, I32) s_atomic_umin_rtn.atomic(Min, U32) s_atomic_smax_rtn.atomic(Max, I32)
            s_atomic_umax_rtn.atomic(Max, U32) s_atomic_and_rtn.atomic(And, U32) s_atomic_or_rtn.atomic(Or, U32)
            s_atomic_xor_rtn.atomic(Xor, U32) s_atomic_inc_rtn.atomic(Increment, U32)
            s_atomic_dec_rtn.atomic(Decrement, U32)
            "Updates memory atomically, once for the wave. Returns the old value.";
    }
    Smem [] [S2 S2 SS] [LOADS STORES; GCN] {
        s_atomic_cmpswap.atomic(CompareSwap, U32) "Compare-and-swap; the data is {new, expected}.";
    }
    Smem [S2] [S2 SS SOLD2] [LOADS STORES; GCN] {
        s_atomic_cmpswap_rtn.atomic(CompareSwap, U32)
            "Compare-and-swap; the data is {new, expected}. Returns the old value.";
    }
    Smem [] [S2 S2 SS] [LOADS STORES; GCN] {
        s_atomic_swap_x2.atomic(Swap, U64) s_atomic_add_x2.atomic(Add, U64) s_atomic_sub_x2.atomic(Sub, U64)
            s_atomic_smin_x2.atomic(Min, I64) s_atomic_umin_x2.atomic(Min, U64) s_atomic_smax_x2.atomic(Max, I64)
            s_atomic_umax_x2.atomic(Max, U64) s_atomic_and_x2.atomic(And, U64) s_atomic_or_x2.atomic(Or, U64)
            s_atomic_xor_x2.atomic(Xor, U64) s_atomic_inc_x2.atomic(Increment, U64)
            s_atomic_dec_x2.atomic(Decrement, U64) "Updates memory atomically, once for the wave.";
    }
    Smem [S2] [S2 SS SOLD2] [LOADS STORES; GCN] {
        s_atomic_swap_x2_rtn.atomic(Swap, U64) s_atomic_add_x2_rtn.atomic(Add, U64) s_atomic_sub_x2_rtn.atomic(Sub, U64)
            s_atomic_smin_x2_rtn.atomic(Min, I64) s_atomic_umin_x2_rtn.atomic(Min, U64)
            s_atomic_smax_x2_rtn.atomic(Max, I64) s_atomic_umax_x2_rtn.atomic(Max, U64)
            s_atomic_and_x2_rtn.atomic(And, U64) s_atomic_or_x2_rtn.atomic(Or, U64) s_atomic_xor_x2_rtn.atomic(Xor, U64)
            s_atomic_inc_x2_rtn.atomic(Increment, U64) s_atomic_dec_x2_rtn.atomic(Decrement, U64)
            "Updates memory atomically, once for the wave. Returns the old value.";
    }
    Smem [] [S4 S2 SS] [LOADS STORES; GCN] {
        s_atomic_cmpswap_x2.atomic(CompareSwap, U64) "Compare-and-swap; the data is {new, expected}.";
    }
    Smem [S4] [S2 SS SOLD4] [LOADS STORES; GCN] {
        s_atomic_cmpswap_x2_rtn.atomic(CompareSwap, U64)
            "Compare-and-swap; the data is {new, expected}. Returns the old value.";
    }
    Smem [] [S S4 SS] [LOADS STORES; GCN] {
        s_buffer_atomic_swap.atomic(Swap, U32) s_buffer_atomic_add.atomic(Add, U32) s_buffer_atomic_sub.atomic(Sub, U32)
            s_buffer_atomic_smin.atomic(Min, I32) s_buffer_atomic_umin.atomic(Min, U32)
            s_buffer_atomic_smax.atomic(Max, I32) s_buffer_atomic_umax.atomic(Max, U32)
            s_buffer_atomic_and.atomic(And, U32) s_buffer_atomic_or.atomic(Or, U32) s_buffer_atomic_xor.atomic(Xor, U32)
            s_buffer_atomic_inc.atomic(Increment, U32) s_buffer_atomic_dec.atomic(Decrement, U32)
            "Updates a buffer atomically, once for the wave.";
    }
    Smem [S] [S4 SS SOLD] [LOADS STORES; GCN] {
        s_buffer_atomic_swap_rtn.atomic(Swap, U32) s_buffer_atomic_add_rtn.atomic(Add, U32)
            s_buffer_atomic_sub_rtn.atomic(Sub, U32) s_buffer_atomic_smin_rtn.atomic(Min, I32)
            s_buffer_atomic_umin_rtn.atomic(Min, U32) s_buffer_atomic_smax_rtn.atomic(Max, I32)
            s_buffer_atomic_umax_rtn.atomic(Max, U32) s_buffer_atomic_and_rtn.atomic(And, U32)
            s_buffer_atomic_or_rtn.atomic(Or, U32) s_buffer_atomic_xor_rtn.atomic(Xor, U32)
            s_buffer_atomic_inc_rtn.atomic(Increment, U32) s_buffer_atomic_dec_rtn.atomic(Decrement, U32)
            "Updates a buffer atomically, once for the wave. Returns the old value.";
    }
    Smem [] [S2 S4 SS] [LOADS STORES; GCN] {
        s_buffer_atomic_cmpswap.atomic(CompareSwap, U32) "Compare-and-swap; the data is {new, expected}.";
    }
    Smem [S2] [S4 SS SOLD2] [LOADS STORES; GCN] {
        s_buffer_atomic_cmpswap_rtn.atomic(CompareSwap, U32)
            "Compare-and-swap; the data is {new, expected}. Returns the old value.";
    }
    Smem [] [S2 S4 SS] [LOADS STORES; GCN] {
        s_buffer_atomic_swap_x2.atomic(Swap, U64) s_buffer_atomic_add_x2.atomic(Add, U64)
            s_buffer_atomic_sub_x2.atomic(Sub, U64) s_buffer_atomic_smin_x2.atomic(Min, I64)
            s_buffer_atomic_umin_x2.atomic(Min, U64) s_buffer_atomic_smax_x2.atomic(Max, I64)
            s_buffer_atomic_umax_x2.atomic(Max, U64) s_buffer_atomic_and_x2.atomic(And, U64)
            s_buffer_atomic_or_x2.atomic(Or, U64) s_buffer_atomic_xor_x2.atomic(Xor, U64)
            s_buffer_atomic_inc_x2.atomic(Increment, U64) s_buffer_atomic_dec_x2.atomic(Decrement, U64)
            "Updates a buffer atomically, once for the wave.";
    }
    Smem [S2] [S4 SS SOLD2] [LOADS STORES; GCN] {
        s_buffer_atomic_swap_x2_rtn.atomic(Swap, U64) s_buffer_atomic_add_x2_rtn.atomic(Add, U64)
            s_buffer_atomic_sub_x2_rtn.atomic(Sub, U64) s_buffer_atomic_smin_x2_rtn.atomic(Min, I64)
            s_buffer_atomic_umin_x2_rtn.atomic(Min, U64) s_buffer_atomic_smax_x2_rtn.atomic(Max, I64)
            s_buffer_atomic_umax_x2_rtn.atomic(Max, U64) s_buffer_atomic_and_x2_rtn.atomic(And, U64)
            s_buffer_atomic_or_x2_rtn.atomic(Or, U64) s_buffer_atomic_xor_x2_rtn.atomic(Xor, U64)
            s_buffer_atomic_inc_x2_rtn.atomic(Increment, U64) s_buffer_atomic_dec_x2_rtn.atomic(Decrement, U64)
            "Updates a buffer atomically, once for the wave. Returns the old value.";
    }
    Smem [] [S4 S4 SS] [LOADS STORES; GCN] {
        s_buffer_atomic_cmpswap_x2.atomic(CompareSwap, U64) "Compare-and-swap; the data is {new, expected}.";
    }
    Smem [S4] [S4 SS SOLD4] [LOADS STORES; GCN] {
        s_buffer_atomic_cmpswap_x2_rtn.atomic(CompareSwap, U64)
            "Compare-and-swap; the data is {new, expected}. Returns the old value.";
    }
    Smem [] [IMM S2 SS] [SIDE_EFFECT] { s_atc_probe "Fetches an address's translation ahead of its use."; }
    Smem [] [IMM S4 SS] [SIDE_EFFECT] { s_atc_probe_buffer "Fetches an address's translation ahead of its use."; }
    Smem [] [S2 SS] [SIDE_EFFECT; GCN] {
        s_dcache_discard s_dcache_discard_x2 "Drops lines of the scalar cache without writing them back.";
    }
    Smem [S2] [] [SIDE_EFFECT; GCN] { s_memtime s_memrealtime "Reads a clock."; }
    Smem [] [] [SIDE_EFFECT] {
        s_dcache_inv s_dcache_inv_vol.needs(GCN) "Invalidates the scalar cache.";
        s_dcache_wb.needs(GCN) s_dcache_wb_vol.needs(GCN) "Writes the scalar cache back.";
    }
    Smem [] [] [SIDE_EFFECT; RDNA BEFORE_RDNA4] { s_gl1_inv "Invalidates the L1 cache."; }
    // A prefetch has a constant offset, and then a length in two parts that are added.
    Smem [] [S2 K32 S IMM] [SIDE_EFFECT PREFETCHES; RDNA4] {
        s_prefetch_inst s_prefetch_data "Fetches lines into the instruction cache or the scalar cache.";
    }
    Smem [] [S4 K32 S IMM] [SIDE_EFFECT PREFETCHES; RDNA4] {
        s_buffer_prefetch_data "Fetches lines of a buffer into the scalar cache.";
    }
    Smem [] [K32 S IMM] [SIDE_EFFECT PREFETCHES; RDNA4] {
        s_prefetch_inst_pc_rel s_prefetch_data_pc_rel
            "Fetches lines near the code into the instruction cache or the scalar cache.";
    }
}}}
