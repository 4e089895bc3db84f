//! Global, flat and private memory.

#[rustfmt::skip]
macro_rules! memory { ($next:ident $($before:tt)*) => { $next! { $($before)*
    // Global memory. An atomic's `_rtn` row shares the mnemonic of the plain one, and adds `sc0`.
    Global [D] [VADDR2 SADDR2] [LOADS] {
        global_load_ubyte.loads(1) global_load_sbyte.loads_signed(1) "Loads and extends a byte of global memory.";
        global_load_ushort.loads(2) global_load_sshort.loads_signed(2) "Loads and extends 2 bytes of global memory.";
        global_load_dword.loads(4) "Loads 4 bytes of global memory.";
    }
    Global [D2] [VADDR2 SADDR2] [LOADS] { global_load_dwordx2.loads(8) "Loads 8 bytes of global memory."; }
    Global [D3] [VADDR2 SADDR2] [LOADS] { global_load_dwordx3.loads(12) "Loads 12 bytes of global memory."; }
    Global [D4] [VADDR2 SADDR2] [LOADS] { global_load_dwordx4.loads(16) "Loads 16 bytes of global memory."; }
    Global [D] [VADDR2 SADDR2 OLDD] [LOADS] {
        global_load_ubyte_d16.loads_half(1, unsigned, low) global_load_ubyte_d16_hi.loads_half(1, unsigned, high)
            global_load_sbyte_d16.loads_half(1, signed, low) global_load_sbyte_d16_hi.loads_half(1, signed, high)
            global_load_short_d16.loads_half(2, unsigned, low) global_load_short_d16_hi.loads_half(2, unsigned, high)
            "Loads into one half of a register.";
    }
    Global [] [VADDR2 SADDR2] [LOADS TO_LDS READS_M0; GCN] {
        global_load_lds_ubyte.loads_lds(1, unsigned) global_load_lds_sbyte.loads_lds(1, signed)
            global_load_lds_ushort.loads_lds(2, unsigned) global_load_lds_sshort.loads_lds(2, signed)
            global_load_lds_dword.loads_lds(4, unsigned) "Loads into LDS, at m0 plus 4 bytes for each lane.";
    }
    Global [] [VADDR2 SADDR2] [LOADS TO_LDS READS_M0; WIDE_LOADS_TO_LDS] {
        global_load_lds_dwordx3.loads_lds(12, unsigned) global_load_lds_dwordx4.loads_lds(16, unsigned)
            "Loads into LDS, at m0 plus 16 bytes for each lane.";
    }
    Global [] [VADDR2 D SADDR2] [STORES] {
        global_store_byte.stores(1) global_store_short.stores(2) global_store_dword.stores(4)
            "Stores 1, 2 or 4 bytes in global memory.";
        global_store_byte_d16_hi.stores_high(1) global_store_short_d16_hi.stores_high(2)
            "Stores from a register's high half.";
    }
    Global [] [VADDR2 D2 SADDR2] [STORES] { global_store_dwordx2.stores(8) "Stores 8 bytes in global memory."; }
    Global [] [VADDR2 D3 SADDR2] [STORES] { global_store_dwordx3.stores(12) "Stores 12 bytes in global memory."; }
    Global [] [VADDR2 D4 SADDR2] [STORES] { global_store_dwordx4.stores(16) "Stores 16 bytes in global memory."; }
    Global [] [VADDR2 D SADDR2] [LOADS STORES] {
        global_atomic_swap.atomic(Swap, U32) global_atomic_add.atomic(Add, U32) global_atomic_sub.atomic(Sub, U32)
            global_atomic_smin.atomic(Min, I32) global_atomic_umin.atomic(Min, U32) global_atomic_smax.atomic(Max, I32)
            global_atomic_umax.atomic(Max, U32) global_atomic_and.atomic(And, U32) global_atomic_or.atomic(Or, U32)
            global_atomic_xor.atomic(Xor, U32) global_atomic_inc.atomic(Increment, U32)
            global_atomic_dec.atomic(Decrement, U32) global_atomic_add_f32.atomic(Add, F32)
            global_atomic_pk_add_f16.atomic(Add, PackedF16).needs(PACKED_F16_ATOMICS)
            global_atomic_pk_add_bf16.atomic(Add, PackedBf16).needs(PACKED_ATOMICS) "Updates global memory atomically.";
    }
    Global [D] [VADDR2 D SADDR2] [LOADS STORES] {
        global_atomic_swap_rtn.atomic(Swap, U32) global_atomic_add_rtn.atomic(Add, U32)
            global_atomic_sub_rtn.atomic(Sub, U32) global_atomic_smin_rtn.atomic(Min, I32)
            global_atomic_umin_rtn.atomic(Min, U32) global_atomic_smax_rtn.atomic(Max, I32)
            global_atomic_umax_rtn.atomic(Max, U32) global_atomic_and_rtn.atomic(And, U32)
            global_atomic_or_rtn.atomic(Or, U32) global_atomic_xor_rtn.atomic(Xor, U32)
            global_atomic_inc_rtn.atomic(Increment, U32) global_atomic_dec_rtn.atomic(Decrement, U32)
            global_atomic_add_f32_rtn.atomic(Add, F32)
            global_atomic_pk_add_f16_rtn.atomic(Add, PackedF16).needs(PACKED_F16_ATOMICS)
            global_atomic_pk_add_bf16_rtn.atomic(Add, PackedBf16).needs(PACKED_ATOMICS)
            "Updates global memory atomically. Returns the old value.";
    }
    Global [] [VADDR2 D2 SADDR2] [LOADS STORES] {
        global_atomic_cmpswap.atomic(CompareSwap, U32) "Compare-and-swap; the data is {new, expected}.";
    }
    Global [D] [VADDR2 D2 SADDR2] [LOADS STORES] {
        global_atomic_cmpswap_rtn.atomic(CompareSwap, U32)
            "Compare-and-swap; the data is {new, expected}. Returns the old value.";
    }
    Global [] [VADDR2 D2 SADDR2] [LOADS STORES] {
        global_atomic_swap_x2.atomic(Swap, U64) global_atomic_add_x2.atomic(Add, U64)
            global_atomic_sub_x2.atomic(Sub, U64) global_atomic_smin_x2.atomic(Min, I64)
            global_atomic_umin_x2.atomic(Min, U64) global_atomic_smax_x2.atomic(Max, I64)
            global_atomic_umax_x2.atomic(Max, U64) global_atomic_and_x2.atomic(And, U64)
            global_atomic_or_x2.atomic(Or, U64) global_atomic_xor_x2.atomic(Xor, U64)
            global_atomic_inc_x2.atomic(Increment, U64) global_atomic_dec_x2.atomic(Decrement, U64)
            global_atomic_add_f64.atomic(Add, F64).needs(GCN) global_atomic_min_f64.atomic(Min, F64).needs(GCN)
            global_atomic_max_f64.atomic(Max, F64).needs(GCN) "Updates global memory atomically.";
    }
    Global [D2] [VADDR2 D2 SADDR2] [LOADS STORES] {
        global_atomic_swap_x2_rtn.atomic(Swap, U64) global_atomic_add_x2_rtn.atomic(Add, U64)
            global_atomic_sub_x2_rtn.atomic(Sub, U64) global_atomic_smin_x2_rtn.atomic(Min, I64)
            global_atomic_umin_x2_rtn.atomic(Min, U64) global_atomic_smax_x2_rtn.atomic(Max, I64)
            global_atomic_umax_x2_rtn.atomic(Max, U64) global_atomic_and_x2_rtn.atomic(And, U64)
            global_atomic_or_x2_rtn.atomic(Or, U64) global_atomic_xor_x2_rtn.atomic(Xor, U64)
            global_atomic_inc_x2_rtn.atomic(Increment, U64) global_atomic_dec_x2_rtn.atomic(Decrement, U64)
            global_atomic_add_f64_rtn.atomic(Add, F64).needs(GCN) global_atomic_min_f64_rtn.atomic(Min, F64).needs(GCN)
            global_atomic_max_f64_rtn.atomic(Max, F64).needs(GCN)
            "Updates global memory atomically. Returns the old value.";
    }
    Global [] [VADDR2 D4 SADDR2] [LOADS STORES] {
        global_atomic_cmpswap_x2.atomic(CompareSwap, U64) "Compare-and-swap; the data is {new, expected}.";
    }
    Global [D2] [VADDR2 D4 SADDR2] [LOADS STORES] {
        global_atomic_cmpswap_x2_rtn.atomic(CompareSwap, U64)
            "Compare-and-swap; the data is {new, expected}. Returns the old value.";
    }
    Global [] [VADDR2 D SADDR2] [LOADS STORES; RDNA] {
        global_atomic_fmin.atomic(Min, F32) global_atomic_fmax.atomic(Max, F32) global_atomic_csub.atomic(SubClamp, U32)
            global_atomic_cond_sub.atomic(CondSub, U32).needs(RDNA4) "Updates global memory atomically.";
    }
    Global [] [VADDR2 D2 SADDR2] [LOADS STORES; RDNA BEFORE_RDNA4] {
        global_atomic_fcmpswap.atomic(CompareSwap, F32) "Compare-and-swap; the data is {new, expected}.";
    }
    Global [D] [VADDR2 D SADDR2] [LOADS STORES; RDNA] {
        global_atomic_fmin_rtn.atomic(Min, F32) global_atomic_fmax_rtn.atomic(Max, F32)
            global_atomic_csub_rtn.atomic(SubClamp, U32) global_atomic_cond_sub_rtn.atomic(CondSub, U32).needs(RDNA4)
            "Updates global memory atomically. Returns the old value.";
    }
    Global [D] [VADDR2 D2 SADDR2] [LOADS STORES; RDNA BEFORE_RDNA4] {
        global_atomic_fcmpswap_rtn.atomic(CompareSwap, F32)
            "Compare-and-swap; the data is {new, expected}. Returns the old value.";
    }
    Global [] [VADDR2 D2 SADDR2] [LOADS STORES; RDNA4] {
        global_atomic_ordered_add_b64.atomic(OrderedAdd, U64) "Adds to a count if it is this wave's turn.";
    }
    Global [D2] [VADDR2 D2 SADDR2] [LOADS STORES; RDNA4] {
        global_atomic_ordered_add_b64_rtn.atomic(OrderedAdd, U64)
            "Adds to a count if it is this wave's turn. Returns the old value.";
    }
    Global [D] [SADDR2] [LOADS; RDNA] {
        global_load_addtid_b32.loads(4) "Loads from an address plus 4 bytes for each lane.";
    }
    Global [] [D SADDR2] [STORES; RDNA] {
        global_store_addtid_b32.stores(4) "Stores at an address plus 4 bytes for each lane.";
    }
    Global [D2] [VADDR2 SADDR2] [LOADS CROSS_LANE; RDNA4] {
        global_load_tr_b64.transposes(8, 8) "Loads a matrix of bytes, and transposes it among the lanes.";
    }
    Global [D4] [VADDR2 SADDR2] [LOADS CROSS_LANE; RDNA4] {
        global_load_tr_b128.transposes(16, 16) "Loads a matrix of 16-bit elements, and transposes it among the lanes.";
    }
    Global [D32] [VADDR2 SADDR2] [LOADS READS_M0; RDNA4] {
        global_load_block "Loads those of 32 registers that m0 marks.";
    }
    Global [] [VADDR2 D32 SADDR2] [STORES READS_M0; RDNA4] {
        global_store_block "Stores those of 32 registers that m0 marks.";
    }
    Global [] [] [SIDE_EFFECT; RDNA4] {
        global_inv "Invalidates the caches within a scope, for an acquire.";
        global_wb "Writes back the caches within a scope, for a release.";
        global_wbinv "Writes back and invalidates the caches within a scope.";
    }

    // Flat addresses, which may point into global, local or private memory.
    Flat [D] [V2] [LOADS] {
        flat_load_ubyte.loads(1) flat_load_sbyte.loads_signed(1) "Loads and extends a byte of any memory.";
        flat_load_ushort.loads(2) flat_load_sshort.loads_signed(2) "Loads and extends 2 bytes of any memory.";
        flat_load_dword.loads(4) "Loads 4 bytes of any memory.";
    }
    Flat [D2] [V2] [LOADS] { flat_load_dwordx2.loads(8) "Loads 8 bytes of any memory."; }
    Flat [D3] [V2] [LOADS] { flat_load_dwordx3.loads(12) "Loads 12 bytes of any memory."; }
    Flat [D4] [V2] [LOADS] { flat_load_dwordx4.loads(16) "Loads 16 bytes of any memory."; }
    Flat [D] [V2 OLDD] [LOADS] {
        flat_load_ubyte_d16.loads_half(1, unsigned, low) flat_load_ubyte_d16_hi.loads_half(1, unsigned, high)
            flat_load_sbyte_d16.loads_half(1, signed, low) flat_load_sbyte_d16_hi.loads_half(1, signed, high)
            flat_load_short_d16.loads_half(2, unsigned, low) flat_load_short_d16_hi.loads_half(2, unsigned, high)
            "Loads into one half of a register.";
    }
    Flat [] [V2 D] [STORES] {
        flat_store_byte.stores(1) flat_store_short.stores(2) flat_store_dword.stores(4)
            "Stores 1, 2 or 4 bytes in any memory.";
        flat_store_byte_d16_hi.stores_high(1) flat_store_short_d16_hi.stores_high(2)
            "Stores from a register's high half.";
    }
    Flat [] [V2 D2] [STORES] { flat_store_dwordx2.stores(8) "Stores 8 bytes in any memory."; }
    Flat [] [V2 D3] [STORES] { flat_store_dwordx3.stores(12) "Stores 12 bytes in any memory."; }
    Flat [] [V2 D4] [STORES] { flat_store_dwordx4.stores(16) "Stores 16 bytes in any memory."; }
    Flat [] [V2 D] [LOADS STORES] {
        flat_atomic_swap.atomic(Swap, U32) flat_atomic_add.atomic(Add, U32) flat_atomic_sub.atomic(Sub, U32)
            flat_atomic_smin.atomic(Min, I32) flat_atomic_umin.atomic(Min, U32) flat_atomic_smax.atomic(Max, I32)
            flat_atomic_umax.atomic(Max, U32) flat_atomic_and.atomic(And, U32) flat_atomic_or.atomic(Or, U32)
            flat_atomic_xor.atomic(Xor, U32) flat_atomic_inc.atomic(Increment, U32)
            flat_atomic_dec.atomic(Decrement, U32) flat_atomic_add_f32.atomic(Add, F32).needs(AFTER_CDNA2)
            flat_atomic_pk_add_f16.atomic(Add, PackedF16).needs(PACKED_ATOMICS)
            flat_atomic_pk_add_bf16.atomic(Add, PackedBf16).needs(PACKED_ATOMICS) "Updates any memory atomically.";
    }
    Flat [D] [V2 D] [LOADS STORES] {
        flat_atomic_swap_rtn.atomic(Swap, U32) flat_atomic_add_rtn.atomic(Add, U32) flat_atomic_sub_rtn.atomic(Sub, U32)
            flat_atomic_smin_rtn.atomic(Min, I32) flat_atomic_umin_rtn.atomic(Min, U32)
            flat_atomic_smax_rtn.atomic(Max, I32) flat_atomic_umax_rtn.atomic(Max, U32)
            flat_atomic_and_rtn.atomic(And, U32) flat_atomic_or_rtn.atomic(Or, U32) flat_atomic_xor_rtn.atomic(Xor, U32)
            flat_atomic_inc_rtn.atomic(Increment, U32) flat_atomic_dec_rtn.atomic(Decrement, U32)
            flat_atomic_add_f32_rtn.atomic(Add, F32).needs(AFTER_CDNA2)
            flat_atomic_pk_add_f16_rtn.atomic(Add, PackedF16).needs(PACKED_ATOMICS)
            flat_atomic_pk_add_bf16_rtn.atomic(Add, PackedBf16).needs(PACKED_ATOMICS)
            "Updates any memory atomically. Returns the old value.";
    }
    Flat [] [V2 D2] [LOADS STORES] {
        flat_atomic_cmpswap.atomic(CompareSwap, U32) "Compare-and-swap; the data is {new, expected}.";
    }
    Flat [D] [V2 D2] [LOADS STORES] {
        flat_atomic_cmpswap_rtn.atomic(CompareSwap, U32)
            "Compare-and-swap; the data is {new, expected}. Returns the old value.";
    }
    Flat [] [V2 D2] [LOADS STORES] {
        flat_atomic_swap_x2.atomic(Swap, U64) flat_atomic_add_x2.atomic(Add, U64) flat_atomic_sub_x2.atomic(Sub, U64)
            flat_atomic_smin_x2.atomic(Min, I64) flat_atomic_umin_x2.atomic(Min, U64)
            flat_atomic_smax_x2.atomic(Max, I64) flat_atomic_umax_x2.atomic(Max, U64)
            flat_atomic_and_x2.atomic(And, U64) flat_atomic_or_x2.atomic(Or, U64) flat_atomic_xor_x2.atomic(Xor, U64)
            flat_atomic_inc_x2.atomic(Increment, U64) flat_atomic_dec_x2.atomic(Decrement, U64)
            flat_atomic_add_f64.atomic(Add, F64).needs(GCN) flat_atomic_min_f64.atomic(Min, F64).needs(GCN)
            flat_atomic_max_f64.atomic(Max, F64).needs(GCN) "Updates any memory atomically.";
    }
    Flat [D2] [V2 D2] [LOADS STORES] {
        flat_atomic_swap_x2_rtn.atomic(Swap, U64) flat_atomic_add_x2_rtn.atomic(Add, U64)
            flat_atomic_sub_x2_rtn.atomic(Sub, U64) flat_atomic_smin_x2_rtn.atomic(Min, I64)
            flat_atomic_umin_x2_rtn.atomic(Min, U64) flat_atomic_smax_x2_rtn.atomic(Max, I64)
            flat_atomic_umax_x2_rtn.atomic(Max, U64) flat_atomic_and_x2_rtn.atomic(And, U64)
            flat_atomic_or_x2_rtn.atomic(Or, U64) flat_atomic_xor_x2_rtn.atomic(Xor, U64)
            flat_atomic_inc_x2_rtn.atomic(Increment, U64) flat_atomic_dec_x2_rtn.atomic(Decrement, U64)
            flat_atomic_add_f64_rtn.atomic(Add, F64).needs(GCN) flat_atomic_min_f64_rtn.atomic(Min, F64).needs(GCN)
            flat_atomic_max_f64_rtn.atomic(Max, F64).needs(GCN) "Updates any memory atomically. Returns the old value.";
    }
    Flat [] [V2 D4] [LOADS STORES] {
        flat_atomic_cmpswap_x2.atomic(CompareSwap, U64) "Compare-and-swap; the data is {new, expected}.";
    }
    Flat [D2] [V2 D4] [LOADS STORES] {
        flat_atomic_cmpswap_x2_rtn.atomic(CompareSwap, U64)
            "Compare-and-swap; the data is {new, expected}. Returns the old value.";
    }
    Flat [] [V2 D] [LOADS STORES; RDNA] {
        flat_atomic_fmin.atomic(Min, F32) flat_atomic_fmax.atomic(Max, F32)
            flat_atomic_csub.atomic(SubClamp, U32).needs(RDNA4) flat_atomic_cond_sub.atomic(CondSub, U32).needs(RDNA4)
            "Updates any memory atomically.";
    }
    Flat [] [V2 D2] [LOADS STORES; RDNA BEFORE_RDNA4] {
        flat_atomic_fcmpswap.atomic(CompareSwap, F32) "Compare-and-swap; the data is {new, expected}.";
    }
    Flat [D] [V2 D] [LOADS STORES; RDNA] {
        flat_atomic_fmin_rtn.atomic(Min, F32) flat_atomic_fmax_rtn.atomic(Max, F32)
            flat_atomic_csub_rtn.atomic(SubClamp, U32).needs(RDNA4)
            flat_atomic_cond_sub_rtn.atomic(CondSub, U32).needs(RDNA4)
            "Updates any memory atomically. Returns the old value.";
    }
    Flat [D] [V2 D2] [LOADS STORES; RDNA BEFORE_RDNA4] {
        flat_atomic_fcmpswap_rtn.atomic(CompareSwap, F32)
            "Compare-and-swap; the data is {new, expected}. Returns the old value.";
    }

    // Private memory.
    Scratch [D] [VADDR SADDR] [LOADS] {
        scratch_load_ubyte.loads(1) scratch_load_sbyte.loads_signed(1) "Loads and extends a byte of private memory.";
        scratch_load_ushort.loads(2) scratch_load_sshort.loads_signed(2) "Loads and extends 2 bytes of private memory.";
        scratch_load_dword.loads(4) "Loads 4 bytes of private memory.";
    }
    Scratch [D2] [VADDR SADDR] [LOADS] { scratch_load_dwordx2.loads(8) "Loads 8 bytes of private memory."; }
    Scratch [D3] [VADDR SADDR] [LOADS] { scratch_load_dwordx3.loads(12) "Loads 12 bytes of private memory."; }
    Scratch [D4] [VADDR SADDR] [LOADS] { scratch_load_dwordx4.loads(16) "Loads 16 bytes of private memory."; }
    Scratch [D] [VADDR SADDR OLDD] [LOADS] {
        scratch_load_ubyte_d16.loads_half(1, unsigned, low) scratch_load_ubyte_d16_hi.loads_half(1, unsigned, high)
            scratch_load_sbyte_d16.loads_half(1, signed, low) scratch_load_sbyte_d16_hi.loads_half(1, signed, high)
            scratch_load_short_d16.loads_half(2, unsigned, low) scratch_load_short_d16_hi.loads_half(2, unsigned, high)
            "Loads into one half of a register.";
    }
    Scratch [] [VADDR SADDR] [LOADS TO_LDS READS_M0; GCN] {
        scratch_load_lds_ubyte.loads_lds(1, unsigned) scratch_load_lds_sbyte.loads_lds(1, signed)
            scratch_load_lds_ushort.loads_lds(2, unsigned) scratch_load_lds_sshort.loads_lds(2, signed)
            scratch_load_lds_dword.loads_lds(4, unsigned) "Loads into LDS, at m0 plus 4 bytes for each lane.";
    }
    Scratch [] [VADDR D SADDR] [STORES] {
        scratch_store_byte.stores(1) scratch_store_short.stores(2) scratch_store_dword.stores(4)
            "Stores 1, 2 or 4 bytes in private memory.";
        scratch_store_byte_d16_hi.stores_high(1) scratch_store_short_d16_hi.stores_high(2)
            "Stores from a register's high half.";
    }
    Scratch [] [VADDR D2 SADDR] [STORES] { scratch_store_dwordx2.stores(8) "Stores 8 bytes in private memory."; }
    Scratch [] [VADDR D3 SADDR] [STORES] { scratch_store_dwordx3.stores(12) "Stores 12 bytes in private memory."; }
    Scratch [] [VADDR D4 SADDR] [STORES] { scratch_store_dwordx4.stores(16) "Stores 16 bytes in private memory."; }
    Scratch [D32] [VADDR SADDR] [LOADS READS_M0; RDNA4] {
        scratch_load_block "Loads those of 32 registers that m0 marks.";
    }
    Scratch [] [VADDR D32 SADDR] [STORES READS_M0; RDNA4] {
        scratch_store_block "Stores those of 32 registers that m0 marks.";
    }
}}}
