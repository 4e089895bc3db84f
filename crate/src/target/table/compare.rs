//! Comparisons.

#[rustfmt::skip]
macro_rules! compare { ($next:ident $($before:tt)*) => { $next! { $($before)*
    // Each family is in the order of its `Condition` bits.
    Sopc [] [SS SS] [WRITES_SCC] {
        s_cmp_lt_i32.tests(LT, I32) s_cmp_eq_i32.tests(EQ, I32) s_cmp_le_i32.tests(LE, I32) s_cmp_gt_i32.tests(GT, I32)
            s_cmp_lg_i32.tests(LG, I32) s_cmp_ge_i32.tests(GE, I32) "Compares signed integers into scc.";
        s_cmp_lt_u32.tests(LT, U32) s_cmp_eq_u32.tests(EQ, U32) s_cmp_le_u32.tests(LE, U32) s_cmp_gt_u32.tests(GT, U32)
            s_cmp_lg_u32.tests(LG, U32) s_cmp_ge_u32.tests(GE, U32) "Compares unsigned integers into scc.";
        s_bitcmp0_b32 s_bitcmp1_b32 "Tests one bit into scc.";
    }
    Sopc [] [SS2 SS2] [COMMUTES WRITES_SCC] {
        s_cmp_eq_u64.tests(EQ, U64) s_cmp_lg_u64.tests(LG, U64) "Compares 64 bits into scc.";
    }
    Sopc [] [SS2 SS] [WRITES_SCC] { s_bitcmp0_b64 s_bitcmp1_b64 "Tests one bit into scc."; }
    Sopc [] [SSF32 SSF32] [WRITES_SCC; SCALAR_FLOAT] {
        s_cmp_lt_f32.tests(LT, F32) s_cmp_eq_f32.tests(EQ, F32) s_cmp_le_f32.tests(LE, F32) s_cmp_gt_f32.tests(GT, F32)
            s_cmp_lg_f32.tests(LG, F32) s_cmp_ge_f32.tests(GE, F32) s_cmp_o_f32.tests(O, F32) s_cmp_u_f32.tests(U, F32)
            s_cmp_nge_f32.tests(NGE, F32) s_cmp_nlg_f32.tests(NLG, F32) s_cmp_ngt_f32.tests(NGT, F32)
            s_cmp_nle_f32.tests(NLE, F32) s_cmp_neq_f32.tests(NEQ, F32) s_cmp_nlt_f32.tests(NLT, F32)
            "Compares floats into scc; u and the conditions with n hold for NaN.";
    }
    Sopc [] [SSF16 SSF16] [WRITES_SCC; SCALAR_FLOAT] {
        s_cmp_lt_f16.tests(LT, F16) s_cmp_eq_f16.tests(EQ, F16) s_cmp_le_f16.tests(LE, F16) s_cmp_gt_f16.tests(GT, F16)
            s_cmp_lg_f16.tests(LG, F16) s_cmp_ge_f16.tests(GE, F16) s_cmp_o_f16.tests(O, F16) s_cmp_u_f16.tests(U, F16)
            s_cmp_nge_f16.tests(NGE, F16) s_cmp_nlg_f16.tests(NLG, F16) s_cmp_ngt_f16.tests(NGT, F16)
            s_cmp_nle_f16.tests(NLE, F16) s_cmp_neq_f16.tests(NEQ, F16) s_cmp_nlt_f16.tests(NLT, F16)
            "Compares floats into scc; u and the conditions with n hold for NaN.";
    }
    Sopk [] [S IMM] [WRITES_SCC; BEFORE_RDNA4] {
        s_cmpk_lt_i32.tests(LT, I32) s_cmpk_eq_i32.tests(EQ, I32) s_cmpk_le_i32.tests(LE, I32)
            s_cmpk_gt_i32.tests(GT, I32) s_cmpk_lg_i32.tests(LG, I32) s_cmpk_ge_i32.tests(GE, I32)
            "Compares with a signed 16-bit constant into scc.";
        s_cmpk_lt_u32.tests(LT, U32) s_cmpk_eq_u32.tests(EQ, U32) s_cmpk_le_u32.tests(LE, U32)
            s_cmpk_gt_u32.tests(GT, U32) s_cmpk_lg_u32.tests(LG, U32) s_cmpk_ge_u32.tests(GE, U32)
            "Compares with an unsigned 16-bit constant into scc.";
    }
    Vopc [MASK] [I16 I16] [] {
        v_cmp_f_i16.tests(F, I16).needs(GCN) v_cmp_lt_i16.tests(LT, I16) v_cmp_eq_i16.tests(EQ, I16)
            v_cmp_le_i16.tests(LE, I16) v_cmp_gt_i16.tests(GT, I16) v_cmp_ne_i16.tests(LG, I16)
            v_cmp_ge_i16.tests(GE, I16) v_cmp_t_i16.tests(O, I16).needs(GCN)
            "Compares signed integers into a lane mask.";
        v_cmp_f_u16.tests(F, U16).needs(GCN) v_cmp_lt_u16.tests(LT, U16) v_cmp_eq_u16.tests(EQ, U16)
            v_cmp_le_u16.tests(LE, U16) v_cmp_gt_u16.tests(GT, U16) v_cmp_ne_u16.tests(LG, U16)
            v_cmp_ge_u16.tests(GE, U16) v_cmp_t_u16.tests(O, U16).needs(GCN)
            "Compares unsigned integers into a lane mask.";
    }
    Vopc [MASK] [F16 F16] [] {
        v_cmp_f_f16.tests(F, F16).needs(BEFORE_RDNA4) v_cmp_lt_f16.tests(LT, F16) v_cmp_eq_f16.tests(EQ, F16)
            v_cmp_le_f16.tests(LE, F16) v_cmp_gt_f16.tests(GT, F16) v_cmp_lg_f16.tests(LG, F16)
            v_cmp_ge_f16.tests(GE, F16) v_cmp_o_f16.tests(O, F16) v_cmp_u_f16.tests(U, F16)
            v_cmp_nge_f16.tests(NGE, F16) v_cmp_nlg_f16.tests(NLG, F16) v_cmp_ngt_f16.tests(NGT, F16)
            v_cmp_nle_f16.tests(NLE, F16) v_cmp_neq_f16.tests(NEQ, F16) v_cmp_nlt_f16.tests(NLT, F16)
            v_cmp_tru_f16.tests(TRU, F16).needs(BEFORE_RDNA4)
            "Compares floats into a lane mask; u and the conditions with n hold for NaN.";
    }
    Vopc [MASK] [F16 I32] [] { v_cmp_class_f16.is(Class, F16) "Tests a float against a set of classes."; }
    Vopc [MASK] [I32 I32] [] {
        v_cmp_f_i32.tests(F, I32).needs(BEFORE_RDNA4) v_cmp_lt_i32.tests(LT, I32) v_cmp_eq_i32.tests(EQ, I32)
            v_cmp_le_i32.tests(LE, I32) v_cmp_gt_i32.tests(GT, I32) v_cmp_ne_i32.tests(LG, I32)
            v_cmp_ge_i32.tests(GE, I32) v_cmp_t_i32.tests(O, I32).needs(BEFORE_RDNA4)
            "Compares signed integers into a lane mask.";
        v_cmp_f_u32.tests(F, U32).needs(BEFORE_RDNA4) v_cmp_lt_u32.tests(LT, U32) v_cmp_eq_u32.tests(EQ, U32)
            v_cmp_le_u32.tests(LE, U32) v_cmp_gt_u32.tests(GT, U32) v_cmp_ne_u32.tests(LG, U32)
            v_cmp_ge_u32.tests(GE, U32) v_cmp_t_u32.tests(O, U32).needs(BEFORE_RDNA4)
            "Compares unsigned integers into a lane mask.";
    }
    Vopc [MASK] [F32 F32] [] {
        v_cmp_f_f32.tests(F, F32).needs(BEFORE_RDNA4) v_cmp_lt_f32.tests(LT, F32) v_cmp_eq_f32.tests(EQ, F32)
            v_cmp_le_f32.tests(LE, F32) v_cmp_gt_f32.tests(GT, F32) v_cmp_lg_f32.tests(LG, F32)
            v_cmp_ge_f32.tests(GE, F32) v_cmp_o_f32.tests(O, F32) v_cmp_u_f32.tests(U, F32)
            v_cmp_nge_f32.tests(NGE, F32) v_cmp_nlg_f32.tests(NLG, F32) v_cmp_ngt_f32.tests(NGT, F32)
            v_cmp_nle_f32.tests(NLE, F32) v_cmp_neq_f32.tests(NEQ, F32) v_cmp_nlt_f32.tests(NLT, F32)
            v_cmp_tru_f32.tests(TRU, F32).needs(BEFORE_RDNA4)
            "Compares floats into a lane mask; u and the conditions with n hold for NaN.";
    }
    Vopc [MASK] [F32 I32] [] { v_cmp_class_f32.is(Class, F32) "Tests a float against a set of classes."; }
    Vopc [MASK] [I64 I64] [SIGNED_LITERAL] {
        v_cmp_f_i64.tests(F, I64).needs(BEFORE_RDNA4) v_cmp_lt_i64.tests(LT, I64) v_cmp_eq_i64.tests(EQ, I64)
            v_cmp_le_i64.tests(LE, I64) v_cmp_gt_i64.tests(GT, I64) v_cmp_ne_i64.tests(LG, I64)
            v_cmp_ge_i64.tests(GE, I64) v_cmp_t_i64.tests(O, I64).needs(BEFORE_RDNA4)
            "Compares signed integers into a lane mask.";
    }
    Vopc [MASK] [I64 I64] [] {
        v_cmp_f_u64.tests(F, U64).needs(BEFORE_RDNA4) v_cmp_lt_u64.tests(LT, U64) v_cmp_eq_u64.tests(EQ, U64)
            v_cmp_le_u64.tests(LE, U64) v_cmp_gt_u64.tests(GT, U64) v_cmp_ne_u64.tests(LG, U64)
            v_cmp_ge_u64.tests(GE, U64) v_cmp_t_u64.tests(O, U64).needs(BEFORE_RDNA4)
            "Compares unsigned integers into a lane mask.";
    }
    Vopc [MASK] [F64 F64] [] {
        v_cmp_f_f64.tests(F, F64).needs(BEFORE_RDNA4) v_cmp_lt_f64.tests(LT, F64) v_cmp_eq_f64.tests(EQ, F64)
            v_cmp_le_f64.tests(LE, F64) v_cmp_gt_f64.tests(GT, F64) v_cmp_lg_f64.tests(LG, F64)
            v_cmp_ge_f64.tests(GE, F64) v_cmp_o_f64.tests(O, F64) v_cmp_u_f64.tests(U, F64)
            v_cmp_nge_f64.tests(NGE, F64) v_cmp_nlg_f64.tests(NLG, F64) v_cmp_ngt_f64.tests(NGT, F64)
            v_cmp_nle_f64.tests(NLE, F64) v_cmp_neq_f64.tests(NEQ, F64) v_cmp_nlt_f64.tests(NLT, F64)
            v_cmp_tru_f64.tests(TRU, F64).needs(BEFORE_RDNA4)
            "Compares floats into a lane mask; u and the conditions with n hold for NaN.";
    }
    Vopc [MASK] [F64 I32] [] { v_cmp_class_f64.is(Class, F64) "Tests a float against a set of classes."; }
    Vopc [MASK] [I16 I16] [WRITES_EXEC] {
        v_cmpx_f_i16.tests(F, I16).needs(GCN) v_cmpx_lt_i16.tests(LT, I16) v_cmpx_eq_i16.tests(EQ, I16)
            v_cmpx_le_i16.tests(LE, I16) v_cmpx_gt_i16.tests(GT, I16) v_cmpx_ne_i16.tests(LG, I16)
            v_cmpx_ge_i16.tests(GE, I16) v_cmpx_t_i16.tests(O, I16).needs(GCN)
            "Compares signed integers into a lane mask and exec.";
        v_cmpx_f_u16.tests(F, U16).needs(GCN) v_cmpx_lt_u16.tests(LT, U16) v_cmpx_eq_u16.tests(EQ, U16)
            v_cmpx_le_u16.tests(LE, U16) v_cmpx_gt_u16.tests(GT, U16) v_cmpx_ne_u16.tests(LG, U16)
            v_cmpx_ge_u16.tests(GE, U16) v_cmpx_t_u16.tests(O, U16).needs(GCN)
            "Compares unsigned integers into a lane mask and exec.";
    }
    Vopc [MASK] [F16 F16] [WRITES_EXEC] {
        v_cmpx_f_f16.tests(F, F16).needs(BEFORE_RDNA4) v_cmpx_lt_f16.tests(LT, F16) v_cmpx_eq_f16.tests(EQ, F16)
            v_cmpx_le_f16.tests(LE, F16) v_cmpx_gt_f16.tests(GT, F16) v_cmpx_lg_f16.tests(LG, F16)
            v_cmpx_ge_f16.tests(GE, F16) v_cmpx_o_f16.tests(O, F16) v_cmpx_u_f16.tests(U, F16)
            v_cmpx_nge_f16.tests(NGE, F16) v_cmpx_nlg_f16.tests(NLG, F16) v_cmpx_ngt_f16.tests(NGT, F16)
            v_cmpx_nle_f16.tests(NLE, F16) v_cmpx_neq_f16.tests(NEQ, F16) v_cmpx_nlt_f16.tests(NLT, F16)
            v_cmpx_tru_f16.tests(TRU, F16).needs(BEFORE_RDNA4) "Compares floats into a lane mask and exec.";
    }
    Vopc [MASK] [F16 I32] [WRITES_EXEC] {
        v_cmpx_class_f16.is(Class, F16) "Tests a float against a set of classes, into a lane mask and exec.";
    }
    Vopc [MASK] [I32 I32] [WRITES_EXEC] {
        v_cmpx_f_i32.tests(F, I32).needs(BEFORE_RDNA4) v_cmpx_lt_i32.tests(LT, I32) v_cmpx_eq_i32.tests(EQ, I32)
            v_cmpx_le_i32.tests(LE, I32) v_cmpx_gt_i32.tests(GT, I32) v_cmpx_ne_i32.tests(LG, I32)
            v_cmpx_ge_i32.tests(GE, I32) v_cmpx_t_i32.tests(O, I32).needs(BEFORE_RDNA4)
            "Compares signed integers into a lane mask and exec.";
        v_cmpx_f_u32.tests(F, U32).needs(BEFORE_RDNA4) v_cmpx_lt_u32.tests(LT, U32) v_cmpx_eq_u32.tests(EQ, U32)
            v_cmpx_le_u32.tests(LE, U32) v_cmpx_gt_u32.tests(GT, U32) v_cmpx_ne_u32.tests(LG, U32)
            v_cmpx_ge_u32.tests(GE, U32) v_cmpx_t_u32.tests(O, U32).needs(BEFORE_RDNA4)
            "Compares unsigned integers into a lane mask and exec.";
    }
    Vopc [MASK] [F32 F32] [WRITES_EXEC] {
        v_cmpx_f_f32.tests(F, F32).needs(BEFORE_RDNA4) v_cmpx_lt_f32.tests(LT, F32) v_cmpx_eq_f32.tests(EQ, F32)
            v_cmpx_le_f32.tests(LE, F32) v_cmpx_gt_f32.tests(GT, F32) v_cmpx_lg_f32.tests(LG, F32)
            v_cmpx_ge_f32.tests(GE, F32) v_cmpx_o_f32.tests(O, F32) v_cmpx_u_f32.tests(U, F32)
            v_cmpx_nge_f32.tests(NGE, F32) v_cmpx_nlg_f32.tests(NLG, F32) v_cmpx_ngt_f32.tests(NGT, F32)
            v_cmpx_nle_f32.tests(NLE, F32) v_cmpx_neq_f32.tests(NEQ, F32) v_cmpx_nlt_f32.tests(NLT, F32)
            v_cmpx_tru_f32.tests(TRU, F32).needs(BEFORE_RDNA4) "Compares floats into a lane mask and exec.";
    }
    Vopc [MASK] [F32 I32] [WRITES_EXEC] {
        v_cmpx_class_f32.is(Class, F32) "Tests a float against a set of classes, into a lane mask and exec.";
    }
    Vopc [MASK] [I64 I64] [WRITES_EXEC SIGNED_LITERAL] {
        v_cmpx_f_i64.tests(F, I64).needs(BEFORE_RDNA4) v_cmpx_lt_i64.tests(LT, I64) v_cmpx_eq_i64.tests(EQ, I64)
            v_cmpx_le_i64.tests(LE, I64) v_cmpx_gt_i64.tests(GT, I64) v_cmpx_ne_i64.tests(LG, I64)
            v_cmpx_ge_i64.tests(GE, I64) v_cmpx_t_i64.tests(O, I64).needs(BEFORE_RDNA4)
            "Compares signed integers into a lane mask and exec.";
    }
    Vopc [MASK] [I64 I64] [WRITES_EXEC] {
        v_cmpx_f_u64.tests(F, U64).needs(BEFORE_RDNA4) v_cmpx_lt_u64.tests(LT, U64) v_cmpx_eq_u64.tests(EQ, U64)
            v_cmpx_le_u64.tests(LE, U64) v_cmpx_gt_u64.tests(GT, U64) v_cmpx_ne_u64.tests(LG, U64)
            v_cmpx_ge_u64.tests(GE, U64) v_cmpx_t_u64.tests(O, U64).needs(BEFORE_RDNA4)
            "Compares unsigned integers into a lane mask and exec.";
    }
    Vopc [MASK] [F64 F64] [WRITES_EXEC] {
        v_cmpx_f_f64.tests(F, F64).needs(BEFORE_RDNA4) v_cmpx_lt_f64.tests(LT, F64) v_cmpx_eq_f64.tests(EQ, F64)
            v_cmpx_le_f64.tests(LE, F64) v_cmpx_gt_f64.tests(GT, F64) v_cmpx_lg_f64.tests(LG, F64)
            v_cmpx_ge_f64.tests(GE, F64) v_cmpx_o_f64.tests(O, F64) v_cmpx_u_f64.tests(U, F64)
            v_cmpx_nge_f64.tests(NGE, F64) v_cmpx_nlg_f64.tests(NLG, F64) v_cmpx_ngt_f64.tests(NGT, F64)
            v_cmpx_nle_f64.tests(NLE, F64) v_cmpx_neq_f64.tests(NEQ, F64) v_cmpx_nlt_f64.tests(NLT, F64)
            v_cmpx_tru_f64.tests(TRU, F64).needs(BEFORE_RDNA4) "Compares floats into a lane mask and exec.";
    }
    Vopc [MASK] [F64 I32] [WRITES_EXEC] {
        v_cmpx_class_f64.is(Class, F64) "Tests a float against a set of classes, into a lane mask and exec.";
    }
}}}
