//! Buffers.

#[rustfmt::skip]
macro_rules! buffer { ($next:ident $($before:tt)*) => { $next! { $($before)*
    // Buffers: an offset, a resource and a scalar offset. An `_lds` row shares the plain one's mnemonic, and adds `lds`.
    Buffer [D] [VADDR S4 SS] [LOADS] {
        buffer_load_ubyte.loads(1) buffer_load_sbyte.loads_signed(1) "Loads and extends a byte of a buffer.";
        buffer_load_ushort.loads(2) buffer_load_sshort.loads_signed(2) "Loads and extends 2 bytes of a buffer.";
        buffer_load_dword.loads(4) "Loads 4 bytes of a buffer.";
    }
    Buffer [D2] [VADDR S4 SS] [LOADS] { buffer_load_dwordx2.loads(8) "Loads 8 bytes of a buffer."; }
    Buffer [D3] [VADDR S4 SS] [LOADS] { buffer_load_dwordx3.loads(12) "Loads 12 bytes of a buffer."; }
    Buffer [D4] [VADDR S4 SS] [LOADS] { buffer_load_dwordx4.loads(16) "Loads 16 bytes of a buffer."; }
    Buffer [D] [VADDR S4 SS OLDD] [LOADS] {
        buffer_load_ubyte_d16.loads_half(1, unsigned, low) buffer_load_ubyte_d16_hi.loads_half(1, unsigned, high)
            buffer_load_sbyte_d16.loads_half(1, signed, low) buffer_load_sbyte_d16_hi.loads_half(1, signed, high)
            buffer_load_short_d16.loads_half(2, unsigned, low) buffer_load_short_d16_hi.loads_half(2, unsigned, high)
            "Loads into one half of a register.";
    }
    Buffer [] [VADDR S4 SS] [LOADS TO_LDS READS_M0; GCN] {
        buffer_load_ubyte_lds.loads_lds(1, unsigned) buffer_load_sbyte_lds.loads_lds(1, signed)
            buffer_load_ushort_lds.loads_lds(2, unsigned) buffer_load_sshort_lds.loads_lds(2, signed)
            buffer_load_dword_lds.loads_lds(4, unsigned) buffer_load_format_x_lds
            "Loads into LDS, at m0 plus 4 bytes for each lane.";
    }
    Buffer [] [VADDR S4 SS] [LOADS TO_LDS READS_M0; WIDE_LOADS_TO_LDS] {
        buffer_load_dwordx3_lds.loads_lds(12, unsigned) buffer_load_dwordx4_lds.loads_lds(16, unsigned)
            "Loads into LDS, at m0 plus 16 bytes for each lane.";
    }
    Buffer [] [D VADDR S4 SS] [STORES] {
        buffer_store_byte.stores(1) buffer_store_short.stores(2) buffer_store_dword.stores(4)
            "Stores 1, 2 or 4 bytes in a buffer.";
        buffer_store_byte_d16_hi.stores_high(1) buffer_store_short_d16_hi.stores_high(2)
            "Stores from a register's high half.";
    }
    Buffer [] [D2 VADDR S4 SS] [STORES] { buffer_store_dwordx2.stores(8) "Stores 8 bytes in a buffer."; }
    Buffer [] [D3 VADDR S4 SS] [STORES] { buffer_store_dwordx3.stores(12) "Stores 12 bytes in a buffer."; }
    Buffer [] [D4 VADDR S4 SS] [STORES] { buffer_store_dwordx4.stores(16) "Stores 16 bytes in a buffer."; }
    Buffer [] [D VADDR S4 SS] [LOADS STORES] {
        buffer_atomic_swap.atomic(Swap, U32) buffer_atomic_add.atomic(Add, U32) buffer_atomic_sub.atomic(Sub, U32)
            buffer_atomic_smin.atomic(Min, I32) buffer_atomic_umin.atomic(Min, U32) buffer_atomic_smax.atomic(Max, I32)
            buffer_atomic_umax.atomic(Max, U32) buffer_atomic_and.atomic(And, U32) buffer_atomic_or.atomic(Or, U32)
            buffer_atomic_xor.atomic(Xor, U32) buffer_atomic_inc.atomic(Increment, U32)
            buffer_atomic_dec.atomic(Decrement, U32) buffer_atomic_add_f32.atomic(Add, F32)
            buffer_atomic_pk_add_f16.atomic(Add, PackedF16).needs(PACKED_F16_ATOMICS)
            buffer_atomic_pk_add_bf16.atomic(Add, PackedBf16).needs(BUFFER_ADD_BF16) "Updates a buffer atomically.";
    }
    Buffer [D] [VADDR S4 SS OLDD] [LOADS STORES] {
        buffer_atomic_swap_rtn.atomic(Swap, U32) buffer_atomic_add_rtn.atomic(Add, U32)
            buffer_atomic_sub_rtn.atomic(Sub, U32) buffer_atomic_smin_rtn.atomic(Min, I32)
            buffer_atomic_umin_rtn.atomic(Min, U32) buffer_atomic_smax_rtn.atomic(Max, I32)
            buffer_atomic_umax_rtn.atomic(Max, U32) buffer_atomic_and_rtn.atomic(And, U32)
            buffer_atomic_or_rtn.atomic(Or, U32) buffer_atomic_xor_rtn.atomic(Xor, U32)
            buffer_atomic_inc_rtn.atomic(Increment, U32) buffer_atomic_dec_rtn.atomic(Decrement, U32)
            buffer_atomic_add_f32_rtn.atomic(Add, F32)
            buffer_atomic_pk_add_f16_rtn.atomic(Add, PackedF16).needs(PACKED_F16_ATOMICS)
            buffer_atomic_pk_add_bf16_rtn.atomic(Add, PackedBf16).needs(BUFFER_ADD_BF16)
            "Updates a buffer atomically. Returns the old value.";
    }
    Buffer [] [D2 VADDR S4 SS] [LOADS STORES] {
        buffer_atomic_cmpswap.atomic(CompareSwap, U32) "Compare-and-swap; the data is {new, expected}.";
    }
    Buffer [D2] [VADDR S4 SS OLDD2] [LOADS STORES] {
        buffer_atomic_cmpswap_rtn.atomic(CompareSwap, U32)
            "Compare-and-swap; the data is {new, expected}. Returns the old value.";
    }
    Buffer [] [D2 VADDR S4 SS] [LOADS STORES] {
        buffer_atomic_swap_x2.atomic(Swap, U64) buffer_atomic_add_x2.atomic(Add, U64)
            buffer_atomic_sub_x2.atomic(Sub, U64) buffer_atomic_smin_x2.atomic(Min, I64)
            buffer_atomic_umin_x2.atomic(Min, U64) buffer_atomic_smax_x2.atomic(Max, I64)
            buffer_atomic_umax_x2.atomic(Max, U64) buffer_atomic_and_x2.atomic(And, U64)
            buffer_atomic_or_x2.atomic(Or, U64) buffer_atomic_xor_x2.atomic(Xor, U64)
            buffer_atomic_inc_x2.atomic(Increment, U64) buffer_atomic_dec_x2.atomic(Decrement, U64)
            buffer_atomic_add_f64.atomic(Add, F64).needs(GCN) buffer_atomic_min_f64.atomic(Min, F64).needs(GCN)
            buffer_atomic_max_f64.atomic(Max, F64).needs(GCN) "Updates a buffer atomically.";
    }
    Buffer [D2] [VADDR S4 SS OLDD2] [LOADS STORES] {
        buffer_atomic_swap_x2_rtn.atomic(Swap, U64) buffer_atomic_add_x2_rtn.atomic(Add, U64)
            buffer_atomic_sub_x2_rtn.atomic(Sub, U64) buffer_atomic_smin_x2_rtn.atomic(Min, I64)
            buffer_atomic_umin_x2_rtn.atomic(Min, U64) buffer_atomic_smax_x2_rtn.atomic(Max, I64)
            buffer_atomic_umax_x2_rtn.atomic(Max, U64) buffer_atomic_and_x2_rtn.atomic(And, U64)
            buffer_atomic_or_x2_rtn.atomic(Or, U64) buffer_atomic_xor_x2_rtn.atomic(Xor, U64)
            buffer_atomic_inc_x2_rtn.atomic(Increment, U64) buffer_atomic_dec_x2_rtn.atomic(Decrement, U64)
            buffer_atomic_add_f64_rtn.atomic(Add, F64).needs(GCN) buffer_atomic_min_f64_rtn.atomic(Min, F64).needs(GCN)
            buffer_atomic_max_f64_rtn.atomic(Max, F64).needs(GCN) "Updates a buffer atomically. Returns the old value.";
    }
    Buffer [] [D4 VADDR S4 SS] [LOADS STORES] {
        buffer_atomic_cmpswap_x2.atomic(CompareSwap, U64) "Compare-and-swap; the data is {new, expected}.";
    }
    Buffer [D4] [VADDR S4 SS OLDD4] [LOADS STORES] {
        buffer_atomic_cmpswap_x2_rtn.atomic(CompareSwap, U64)
            "Compare-and-swap; the data is {new, expected}. Returns the old value.";
    }
    Buffer [] [] [SIDE_EFFECT] {
        buffer_wbl2.needs(GCN) "Writes the L2 cache back, for a release.";
        buffer_inv.needs(SCOPE_BITS) "Invalidates caches, for an acquire.";
        buffer_invl2.needs(CDNA2) "Invalidates the L2 cache, for an acquire across the system.";
        buffer_wbinvl1.needs(CDNA2) "Invalidates the L1 cache.";
        buffer_wbinvl1_vol.needs(CDNA2) "Invalidates the L1 cache's volatile lines, for an acquire.";
    }
    Buffer [] [S4 SS] [STORES TO_LDS READS_M0; CDNA2] {
        buffer_store_lds_dword "Stores a dword of LDS in a buffer, for each lane.";
    }
    Buffer [] [D VADDR S4 SS] [LOADS STORES; RDNA] {
        buffer_atomic_fmin.atomic(Min, F32) buffer_atomic_fmax.atomic(Max, F32) buffer_atomic_csub.atomic(SubClamp, U32)
            buffer_atomic_cond_sub.atomic(CondSub, U32).needs(RDNA4) "Updates a buffer atomically.";
    }
    Buffer [] [D2 VADDR S4 SS] [LOADS STORES; RDNA BEFORE_RDNA4] {
        buffer_atomic_fcmpswap.atomic(CompareSwap, F32) "Compare-and-swap; the data is {new, expected}.";
    }
    Buffer [D] [VADDR S4 SS OLDD] [LOADS STORES; RDNA] {
        buffer_atomic_fmin_rtn.atomic(Min, F32) buffer_atomic_fmax_rtn.atomic(Max, F32)
            buffer_atomic_csub_rtn.atomic(SubClamp, U32) buffer_atomic_cond_sub_rtn.atomic(CondSub, U32).needs(RDNA4)
            "Updates a buffer atomically. Returns the old value.";
    }
    Buffer [D2] [VADDR S4 SS OLDD2] [LOADS STORES; RDNA BEFORE_RDNA4] {
        buffer_atomic_fcmpswap_rtn.atomic(CompareSwap, F32)
            "Compare-and-swap; the data is {new, expected}. Returns the old value.";
    }
    Buffer [] [] [SIDE_EFFECT; RDNA BEFORE_RDNA4] {
        buffer_gl0_inv buffer_gl1_inv "Invalidates the L0 or the L1 cache, for an acquire.";
    }

    // Buffers whose elements are converted: by the resource's format, or in a `tbuffer` access by the instruction's.
    Buffer [D] [VADDR S4 SS] [LOADS] {
        buffer_load_format_x buffer_load_format_d16_x buffer_load_format_d16_xy tbuffer_load_format_x.with(TYPED)
            tbuffer_load_format_d16_x.with(TYPED) tbuffer_load_format_d16_xy.with(TYPED)
            "Loads and converts an element of a buffer.";
    }
    Buffer [] [D VADDR S4 SS] [STORES] {
        buffer_store_format_x buffer_store_format_d16_x buffer_store_format_d16_xy tbuffer_store_format_x.with(TYPED)
            tbuffer_store_format_d16_x.with(TYPED) tbuffer_store_format_d16_xy.with(TYPED) buffer_store_format_d16_hi_x
            "Converts and stores an element of a buffer.";
    }
    Buffer [D2] [VADDR S4 SS] [LOADS] {
        buffer_load_format_xy buffer_load_format_d16_xyz buffer_load_format_d16_xyzw tbuffer_load_format_xy.with(TYPED)
            tbuffer_load_format_d16_xyz.with(TYPED) tbuffer_load_format_d16_xyzw.with(TYPED)
            "Loads and converts an element of a buffer.";
    }
    Buffer [] [D2 VADDR S4 SS] [STORES] {
        buffer_store_format_xy buffer_store_format_d16_xyz buffer_store_format_d16_xyzw
            tbuffer_store_format_xy.with(TYPED) tbuffer_store_format_d16_xyz.with(TYPED)
            tbuffer_store_format_d16_xyzw.with(TYPED) "Converts and stores an element of a buffer.";
    }
    Buffer [D3] [VADDR S4 SS] [LOADS] {
        buffer_load_format_xyz tbuffer_load_format_xyz.with(TYPED) "Loads and converts an element of a buffer.";
    }
    Buffer [] [D3 VADDR S4 SS] [STORES] {
        buffer_store_format_xyz tbuffer_store_format_xyz.with(TYPED) "Converts and stores an element of a buffer.";
    }
    Buffer [D4] [VADDR S4 SS] [LOADS] {
        buffer_load_format_xyzw tbuffer_load_format_xyzw.with(TYPED) "Loads and converts an element of a buffer.";
    }
    Buffer [] [D4 VADDR S4 SS] [STORES] {
        buffer_store_format_xyzw tbuffer_store_format_xyzw.with(TYPED) "Converts and stores an element of a buffer.";
    }
    Buffer [D] [VADDR S4 SS OLDD] [LOADS] {
        buffer_load_format_d16_hi_x "Loads and converts an element into a register's high half.";
    }
}}}
