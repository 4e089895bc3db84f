//! Local memory.

#[rustfmt::skip]
macro_rules! lds { ($next:ident $($before:tt)*) => { $next! { $($before)*
    Ds [D] [V] [LOADS] {
        ds_read_u8.loads(1) ds_read_i8.loads_signed(1) "Loads and extends a byte of LDS.";
        ds_read_u16.loads(2) ds_read_i16.loads_signed(2) "Loads and extends 2 bytes of LDS.";
        ds_read_b32.loads(4) "Loads 4 bytes of LDS.";
    }
    Ds [D2] [V] [LOADS] {
        ds_read_b64.loads(8) "Loads 8 bytes of LDS.";
        ds_read2_b32.loads(4).twice(1) ds_read2st64_b32.loads(4).twice(64)
            "Loads 4 bytes of LDS at each of two offsets.";
    }
    Ds [D3] [V] [LOADS] { ds_read_b96.loads(12) "Loads 12 bytes of LDS."; }
    Ds [D4] [V] [LOADS] {
        ds_read_b128.loads(16) "Loads 16 bytes of LDS.";
        ds_read2_b64.loads(8).twice(1) ds_read2st64_b64.loads(8).twice(64)
            "Loads 8 bytes of LDS at each of two offsets.";
    }
    Ds [D] [V OLDD] [LOADS] {
        ds_read_u8_d16.loads_half(1, unsigned, low) ds_read_u8_d16_hi.loads_half(1, unsigned, high)
            ds_read_i8_d16.loads_half(1, signed, low) ds_read_i8_d16_hi.loads_half(1, signed, high)
            ds_read_u16_d16.loads_half(2, unsigned, low) ds_read_u16_d16_hi.loads_half(2, unsigned, high)
            "Loads into one half of a register.";
    }
    Ds [D] [] [LOADS READS_M0] { ds_read_addtid_b32.loads(4) "Loads from LDS at m0 plus 4 bytes for each lane."; }
    Ds [] [D] [STORES READS_M0] { ds_write_addtid_b32.stores(4) "Stores in LDS at m0 plus 4 bytes for each lane."; }
    Ds [D2] [V] [LOADS CROSS_LANE; TRANSPOSING_LDS_READS] {
        ds_read_b64_tr_b4.transposes(8, 4) ds_read_b64_tr_b8.transposes(8, 8) ds_read_b64_tr_b16.transposes(8, 16)
            "Loads from LDS, and transposes among 16 lanes.";
    }
    Ds [D3] [V] [LOADS CROSS_LANE; TRANSPOSING_LDS_READS] {
        ds_read_b96_tr_b6.transposes(12, 6) "Loads from LDS, and transposes among 16 lanes.";
    }
    Ds [] [V D] [STORES] {
        ds_write_b8.stores(1) ds_write_b16.stores(2) ds_write_b32.stores(4)
            "Stores a register's low 1, 2 or 4 bytes in LDS.";
        ds_write_b8_d16_hi.stores_high(1) ds_write_b16_d16_hi.stores_high(2)
            "Stores from a register's high half in LDS.";
    }
    Ds [] [V D2] [STORES] { ds_write_b64.stores(8) "Stores 8 bytes in LDS."; }
    Ds [] [V D3] [STORES] { ds_write_b96.stores(12) "Stores 12 bytes in LDS."; }
    Ds [] [V D4] [STORES] { ds_write_b128.stores(16) "Stores 16 bytes in LDS."; }
    Ds [] [V D D] [STORES] {
        ds_write2_b32.stores(4).twice(1) ds_write2st64_b32.stores(4).twice(64)
            "Stores 4 bytes at each of two LDS offsets.";
    }
    Ds [] [V D2 D2] [STORES] {
        ds_write2_b64.stores(8).twice(1) ds_write2st64_b64.stores(8).twice(64)
            "Stores 8 bytes at each of two LDS offsets.";
    }
    Ds [D] [V] [CROSS_LANE] { ds_swizzle_b32 "Shuffles lanes by a fixed pattern."; }
    Ds [D] [V D] [CROSS_LANE] {
        ds_bpermute_b32 "Each lane reads from the lane at address / 4.";
        ds_permute_b32 "Each lane sends to the lane at address / 4.";
    }
    Ds [] [V D] [LOADS STORES] {
        ds_add_u32.atomic(Add, U32) ds_sub_u32.atomic(Sub, U32) ds_rsub_u32.atomic(SubRev, U32)
            ds_inc_u32.atomic(Increment, U32) ds_dec_u32.atomic(Decrement, U32) ds_min_u32.atomic(Min, U32)
            ds_max_u32.atomic(Max, U32) ds_min_i32.atomic(Min, I32) ds_max_i32.atomic(Max, I32)
            ds_and_b32.atomic(And, U32) ds_or_b32.atomic(Or, U32) ds_xor_b32.atomic(Xor, U32)
            ds_add_f32.atomic(Add, F32) ds_min_f32.atomic(Min, F32) ds_max_f32.atomic(Max, F32)
            ds_pk_add_f16.atomic(Add, PackedF16).needs(PACKED_ATOMICS)
            ds_pk_add_bf16.atomic(Add, PackedBf16).needs(PACKED_ATOMICS) "Updates LDS atomically.";
    }
    Ds [D] [V D] [LOADS STORES] {
        ds_add_rtn_u32.atomic(Add, U32) ds_sub_rtn_u32.atomic(Sub, U32) ds_rsub_rtn_u32.atomic(SubRev, U32)
            ds_inc_rtn_u32.atomic(Increment, U32) ds_dec_rtn_u32.atomic(Decrement, U32) ds_min_rtn_u32.atomic(Min, U32)
            ds_max_rtn_u32.atomic(Max, U32) ds_min_rtn_i32.atomic(Min, I32) ds_max_rtn_i32.atomic(Max, I32)
            ds_and_rtn_b32.atomic(And, U32) ds_or_rtn_b32.atomic(Or, U32) ds_xor_rtn_b32.atomic(Xor, U32)
            ds_add_rtn_f32.atomic(Add, F32) ds_min_rtn_f32.atomic(Min, F32) ds_max_rtn_f32.atomic(Max, F32)
            ds_pk_add_rtn_f16.atomic(Add, PackedF16).needs(PACKED_ATOMICS)
            ds_pk_add_rtn_bf16.atomic(Add, PackedBf16).needs(PACKED_ATOMICS) ds_wrxchg_rtn_b32.atomic(Swap, U32)
            "Updates LDS atomically and returns the old value.";
    }
    Ds [] [V D D] [LOADS STORES; GCN] {
        ds_cmpst_b32.atomic(CompareSwap, U32) "Stores the last operand if LDS holds the one before.";
    }
    Ds [D] [V D D] [LOADS STORES; GCN] {
        ds_cmpst_rtn_b32.atomic(CompareSwap, U32)
            "Stores the last operand if LDS holds the one before, and returns the old value.";
    }
    Ds [] [V D2] [LOADS STORES] {
        ds_add_u64.atomic(Add, U64) ds_sub_u64.atomic(Sub, U64) ds_rsub_u64.atomic(SubRev, U64)
            ds_inc_u64.atomic(Increment, U64) ds_dec_u64.atomic(Decrement, U64) ds_min_u64.atomic(Min, U64)
            ds_max_u64.atomic(Max, U64) ds_min_i64.atomic(Min, I64) ds_max_i64.atomic(Max, I64)
            ds_and_b64.atomic(And, U64) ds_or_b64.atomic(Or, U64) ds_xor_b64.atomic(Xor, U64)
            ds_add_f64.atomic(Add, F64).needs(GCN) ds_min_f64.atomic(Min, F64) ds_max_f64.atomic(Max, F64)
            "Updates LDS atomically.";
    }
    Ds [D2] [V D2] [LOADS STORES] {
        ds_add_rtn_u64.atomic(Add, U64) ds_sub_rtn_u64.atomic(Sub, U64) ds_rsub_rtn_u64.atomic(SubRev, U64)
            ds_inc_rtn_u64.atomic(Increment, U64) ds_dec_rtn_u64.atomic(Decrement, U64) ds_min_rtn_u64.atomic(Min, U64)
            ds_max_rtn_u64.atomic(Max, U64) ds_min_rtn_i64.atomic(Min, I64) ds_max_rtn_i64.atomic(Max, I64)
            ds_and_rtn_b64.atomic(And, U64) ds_or_rtn_b64.atomic(Or, U64) ds_xor_rtn_b64.atomic(Xor, U64)
            ds_add_rtn_f64.atomic(Add, F64).needs(GCN) ds_min_rtn_f64.atomic(Min, F64) ds_max_rtn_f64.atomic(Max, F64)
            ds_wrxchg_rtn_b64.atomic(Swap, U64) "Updates LDS atomically and returns the old value.";
    }
    Ds [] [V D2 D2] [LOADS STORES; GCN] {
        ds_cmpst_b64.atomic(CompareSwap, U64) "Stores the last operand if LDS holds the one before.";
    }
    Ds [D2] [V D2 D2] [LOADS STORES; GCN] {
        ds_cmpst_rtn_b64.atomic(CompareSwap, U64)
            "Stores the last operand if LDS holds the one before, and returns the old value.";
    }
    Ds [] [V D D] [LOADS STORES] {
        ds_cmpst_f32.atomic(CompareSwap, F32).needs(GCN)
            "Stores the last operand if LDS holds a float equal to the one before.";
        ds_mskor_b32 "Clears the bits of one operand in LDS, and sets those of the other.";
    }
    Ds [D] [V D D] [LOADS STORES] {
        ds_cmpst_rtn_f32.atomic(CompareSwap, F32).needs(GCN) ds_mskor_rtn_b32 ds_wrap_rtn_b32.needs(BEFORE_RDNA4)
            "Updates LDS atomically and returns the old value.";
    }
    Ds [D2] [V D D] [LOADS STORES] {
        ds_wrxchg2_rtn_b32.atomic(Swap, U32).twice(1) ds_wrxchg2st64_rtn_b32.atomic(Swap, U32).twice(64)
            "Swaps with LDS at each of two offsets.";
    }
    Ds [] [V D2 D2] [LOADS STORES] {
        ds_cmpst_f64.atomic(CompareSwap, F64).needs(GCN)
            "Stores the last operand if LDS holds a float equal to the one before.";
        ds_mskor_b64 "Clears the bits of one operand in LDS, and sets those of the other.";
    }
    Ds [D2] [V D2 D2] [LOADS STORES] {
        ds_cmpst_rtn_f64.atomic(CompareSwap, F64).needs(GCN) ds_mskor_rtn_b64
            "Updates LDS atomically and returns the old value.";
    }
    Ds [D4] [V D2 D2] [LOADS STORES] {
        ds_wrxchg2_rtn_b64.atomic(Swap, U64).twice(1) ds_wrxchg2st64_rtn_b64.atomic(Swap, U64).twice(64)
            "Swaps with LDS at each of two offsets.";
    }
    Ds [D2] [V D2] [LOADS STORES] { ds_condxchg32_rtn_b64 "Swaps each word whose top bit is set with LDS."; }
    Ds [D] [] [LOADS STORES READS_M0 CROSS_LANE] {
        ds_append ds_consume "Moves a counter in LDS by the number of active lanes, and returns its old value.";
    }
    Ds [] [] [SIDE_EFFECT] { ds_nop "Does nothing."; }
    Ds [] [D] [SIDE_EFFECT GWS READS_M0; BEFORE_RDNA4] {
        ds_gws_init "Sets up a barrier or a semaphore for the whole GPU.";
        ds_gws_barrier "Waits at a barrier for the whole GPU.";
        ds_gws_sema_br "Releases several waves from a semaphore.";
    }
    Ds [] [] [SIDE_EFFECT GWS READS_M0; BEFORE_RDNA4] {
        ds_gws_sema_v ds_gws_sema_p ds_gws_sema_release_all "Signals, takes or opens a semaphore for the whole GPU.";
    }
    Ds [] [V D D] [LOADS STORES REVERSED; RDNA] {
        ds_cmpstore_b32.atomic(CompareSwap, U32) ds_cmpstore_f32.atomic(CompareSwap, F32).needs(BEFORE_RDNA4)
            "Stores the first data operand if LDS holds the second.";
    }
    Ds [D] [V D D] [LOADS STORES REVERSED; RDNA] {
        ds_cmpstore_rtn_b32.atomic(CompareSwap, U32) ds_cmpstore_rtn_f32.atomic(CompareSwap, F32).needs(BEFORE_RDNA4)
            "Stores the first data operand if LDS holds the second, and returns the old value.";
    }
    Ds [] [V D2 D2] [LOADS STORES REVERSED; RDNA] {
        ds_cmpstore_b64.atomic(CompareSwap, U64) ds_cmpstore_f64.atomic(CompareSwap, F64).needs(BEFORE_RDNA4)
            "Stores the first data operand if LDS holds the second.";
    }
    Ds [D2] [V D2 D2] [LOADS STORES REVERSED; RDNA] {
        ds_cmpstore_rtn_b64.atomic(CompareSwap, U64) ds_cmpstore_rtn_f64.atomic(CompareSwap, F64).needs(BEFORE_RDNA4)
            "Stores the first data operand if LDS holds the second, and returns the old value.";
    }
    Ds [] [V D] [LOADS STORES; RDNA4] {
        ds_sub_clamp_u32.atomic(SubClamp, U32) ds_cond_sub_u32.atomic(CondSub, U32) "Updates LDS atomically.";
    }
    Ds [D] [V D] [LOADS STORES; RDNA4] {
        ds_sub_clamp_rtn_u32.atomic(SubClamp, U32) ds_cond_sub_rtn_u32.atomic(CondSub, U32)
            "Updates LDS atomically and returns the old value.";
    }
    Ds [D] [V D] [CROSS_LANE; RDNA4] {
        ds_bpermute_fi_b32 "Each lane reads from the lane at address / 4, active or not.";
    }
    Ds [D] [V] [SIDE_EFFECT GWS READS_M0; RDNA BEFORE_RDNA4] {
        ds_ordered_count "Steps a counter for the whole GPU, in the order of the waves' launch.";
    }
    Ds [D2] [D] [SIDE_EFFECT GWS; RDNA BEFORE_RDNA4] {
        ds_add_gs_reg_rtn ds_sub_gs_reg_rtn "Steps a counter of the geometry stage.";
    }
    Ds [D] [V D D4] [SIDE_EFFECT LOADS STORES; RDNA] {
        ds_bvh_stack_rtn_b32 "Steps a ray's stack in LDS, and moves the address on.";
    }
    Ds [D] [V D D8] [SIDE_EFFECT LOADS STORES; RDNA4] {
        ds_bvh_stack_push8_pop1_rtn_b32 "Steps a ray's stack in LDS, and moves the address on.";
    }
    Ds [D2] [V D D8] [SIDE_EFFECT LOADS STORES; RDNA4] {
        ds_bvh_stack_push8_pop2_rtn_b64 "Steps a ray's stack in LDS, and moves the address on.";
    }
}}}
