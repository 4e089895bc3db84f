//! Scalar arithmetic.

#[rustfmt::skip]
macro_rules! scalar { ($next:ident $($before:tt)*) => { $next! { $($before)*
    Sop1 [S] [SS] [] {
        s_mov_b32 "Copies 32 bits.";
        s_brev_b32 "Reverses the bits.";
        s_ff0_i32_b32.needs(GCN) "The position of the lowest clear bit, or -1.";
        s_ff1_i32_b32 "The position of the lowest set bit, or -1.";
        s_flbit_i32_b32 "Counts leading zeros; -1 for zero.";
        s_flbit_i32 "Counts leading copies of the sign bit; -1 if all bits are equal.";
        s_sext_i32_i8 s_sext_i32_i16 "Extends the sign of the low byte or half.";
    }
    Sop1 [S] [SS] [WRITES_SCC] {
        s_not_b32 "Inverts every bit; scc says whether the result is non-zero.";
        s_abs_i32 "The absolute value.";
        s_wqm_b32 "Fills each group of four bits that has any bit set.";
        s_quadmask_b32 "One bit for each group of four bits that has any bit set.";
        s_bcnt0_i32_b32 "Counts clear bits.";
        s_bcnt1_i32_b32 "Counts set bits.";
    }
    Sop1 [S2] [SS2] [] {
        s_mov_b64 "Copies 64 bits.";
        s_brev_b64 "Reverses the bits.";
    }
    Sop1 [S2] [SS2] [WRITES_SCC] {
        s_not_b64 "Inverts every bit; scc says whether the result is non-zero.";
        s_wqm_b64 "Fills each group of four bits that has any bit set.";
        s_quadmask_b64 "One bit for each group of four bits that has any bit set.";
    }
    Sop1 [S] [SS2] [WRITES_SCC] {
        s_bcnt0_i32_b64 "Counts clear bits.";
        s_bcnt1_i32_b64 "Counts set bits.";
    }
    Sop1 [S] [SS2] [] {
        s_ff0_i32_b64.needs(GCN) "The position of the lowest clear bit, or -1.";
        s_ff1_i32_b64 "The position of the lowest set bit, or -1.";
        s_flbit_i32_b64 "Counts leading zeros; -1 for zero.";
        s_flbit_i32_i64.with(SIGNED_LITERAL) "Counts leading copies of the sign bit; -1 if all bits are equal.";
    }
    Sop1 [S2] [SS] [] { s_bitreplicate_b64_b32 "Doubles every bit."; }
    Sop1 [S] [SS SOLD] [] { s_bitset0_b32 s_bitset1_b32 "Clears or sets one bit in place."; }
    Sop1 [S2] [SS SOLD2] [] { s_bitset0_b64 s_bitset1_b64 "Clears or sets one bit in place."; }
    Sop1 [S] [SS SOLD] [READS_SCC] { s_cmov_b32 "Copies if scc is set."; }
    Sop1 [S2] [SS2 SOLD2] [READS_SCC] { s_cmov_b64 "Copies if scc is set."; }
    Sop1 [S2] [SS2] [READS_EXEC WRITES_EXEC WRITES_SCC] {
        s_and_saveexec_b64 "Saves exec, then keeps only the source's lanes active.";
        s_or_saveexec_b64 "Saves exec, then also activates the source's lanes.";
        s_xor_saveexec_b64 "Saves exec, then toggles the source's lanes.";
        s_andn2_saveexec_b64 "Saves exec, then activates just the source's inactive lanes.";
        s_andn1_saveexec_b64 "Saves exec, then deactivates the source's lanes.";
        s_orn2_saveexec_b64 "Saves exec, then sets it to source | !exec.";
        s_orn1_saveexec_b64 "Saves exec, then sets it to !source | exec.";
        s_nand_saveexec_b64 s_nor_saveexec_b64 s_xnor_saveexec_b64 "Saves exec, then combines it with the source.";
        s_andn1_wrexec_b64 "Sets exec and the result to !source & exec.";
        s_andn2_wrexec_b64 "Sets exec and the result to source & !exec.";
    }
    Sop1 [S] [SS] [READS_EXEC WRITES_EXEC WRITES_SCC; RDNA] {
        s_and_saveexec_b32 "Saves exec, then keeps only the source's lanes active.";
        s_or_saveexec_b32 "Saves exec, then also activates the source's lanes.";
        s_xor_saveexec_b32 "Saves exec, then toggles the source's lanes.";
        s_andn2_saveexec_b32 "Saves exec, then activates just the source's inactive lanes.";
        s_andn1_saveexec_b32 "Saves exec, then deactivates the source's lanes.";
        s_orn2_saveexec_b32 "Saves exec, then sets it to source | !exec.";
        s_orn1_saveexec_b32 "Saves exec, then sets it to !source | exec.";
        s_nand_saveexec_b32 s_nor_saveexec_b32 s_xnor_saveexec_b32 "Saves exec, then combines it with the source.";
        s_andn1_wrexec_b32 "Sets exec and the result to !source & exec.";
        s_andn2_wrexec_b32 "Sets exec and the result to source & !exec.";
    }
    Sop1 [S] [S] [READS_M0 INDEXES SIDE_EFFECT] { s_movrels_b32 "Reads the SGPR that is m0 places past the source."; }
    Sop1 [S] [SS] [READS_M0 INDEXES SIDE_EFFECT] {
        s_movreld_b32 "Writes the SGPR that is m0 places past the destination.";
    }
    Sop1 [S2] [S2] [READS_M0 INDEXES SIDE_EFFECT] { s_movrels_b64 "Reads the pair that is m0 places past the source."; }
    Sop1 [S2] [SS2] [READS_M0 INDEXES SIDE_EFFECT] {
        s_movreld_b64 "Writes the pair that is m0 places past the destination.";
    }
    Sop1 [S] [SS] [READS_M0 INDEXES SIDE_EFFECT; RDNA] {
        s_movrelsd_2_b32 "Copies between SGPRs, each indexed by a part of m0.";
    }
    Sop2 [S] [SS SS] [COMMUTES WRITES_SCC] {
        s_add_u32 "Adds; scc is the carry.";
        s_add_i32 "Adds; scc is the signed overflow.";
        s_min_i32 s_min_u32 "The smaller of two integers.";
        s_max_i32 s_max_u32 "The larger of two integers.";
        s_and_b32 s_or_b32 s_xor_b32 s_nand_b32 s_nor_b32 s_xnor_b32
            "Bitwise logic; scc says whether the result is non-zero.";
        s_absdiff_i32 "The absolute value of the difference.";
    }
    Sop2 [S] [SS SS] [WRITES_SCC] {
        s_sub_u32 "Subtracts; scc is the borrow.";
        s_sub_i32 "Subtracts; scc is the signed overflow.";
        s_andn2_b32 s_orn2_b32 "Bitwise logic with the second source inverted.";
        s_lshl_b32 "Shifts left.";
        s_lshr_b32 "Shifts right, filling with zeros.";
        s_ashr_i32 "Shifts right, filling with the sign.";
        s_bfe_u32 s_bfe_i32 "Extracts a bit field; the second source is offset | width << 16.";
        s_lshl1_add_u32 s_lshl2_add_u32 s_lshl3_add_u32 s_lshl4_add_u32
            "Shifts the first source left and adds the second.";
    }
    Sop2 [S] [SS SS] [COMMUTES READS_SCC WRITES_SCC] { s_addc_u32 "Adds with the carry in scc."; }
    Sop2 [S] [SS SS] [READS_SCC WRITES_SCC] { s_subb_u32 "Subtracts with the borrow in scc."; }
    Sop2 [S] [SS SS] [COMMUTES] {
        s_mul_i32 "The low half of the product.";
        s_mul_hi_u32 s_mul_hi_i32 "The high half of the product.";
    }
    Sop2 [S] [SS SS] [] {
        s_bfm_b32 "Makes a bit mask from a width and an offset.";
        s_pack_ll_b32_b16 s_pack_lh_b32_b16 s_pack_hh_b32_b16 "Packs a low or high half of each source.";
    }
    Sop2 [S] [SS SS] [READS_SCC] { s_cselect_b32 "The first source if scc is set, else the second."; }
    Sop2 [S2] [SS2 SS2] [READS_SCC] { s_cselect_b64 "The first source if scc is set, else the second."; }
    Sop2 [S2] [SS2 SS2] [COMMUTES WRITES_SCC] {
        s_and_b64 s_or_b64 s_xor_b64 s_nand_b64 s_nor_b64 s_xnor_b64
            "Bitwise logic on 64 bits or lane masks; scc says whether the result is non-zero.";
    }
    Sop2 [S2] [SS2 SS2] [WRITES_SCC] { s_andn2_b64 s_orn2_b64 "Bitwise logic with the second source inverted."; }
    Sop2 [S2] [SS2 SS] [WRITES_SCC] {
        s_lshl_b64 "Shifts left.";
        s_lshr_b64 "Shifts right, filling with zeros.";
        s_ashr_i64.with(SIGNED_LITERAL) "Shifts right, filling with the sign.";
        s_bfe_u64 s_bfe_i64.with(SIGNED_LITERAL) "Extracts a bit field; the second source is offset | width << 16.";
    }
    Sop2 [S2] [SS SS] [] { s_bfm_b64 "Makes a bit mask from a width and an offset."; }
    Sop2 [S] [SS SS] [; RDNA] { s_pack_hl_b32_b16 "Packs a low or high half of each source."; }
    Sop2 [S2] [SS2 SS2] [; RDNA4] {
        s_add_u64.with(COMMUTES) s_sub_u64 s_mul_u64.with(COMMUTES) "Arithmetic on 64 bits, which leaves scc alone.";
    }
    Sopk [S] [IMM] [] { s_movk_i32 "Loads a signed 16-bit constant."; }
    Sopk [S] [IMM SOLD] [READS_SCC] { s_cmovk_i32 "Loads a signed 16-bit constant if scc is set."; }
    Sopk [S] [IMM SOLD] [WRITES_SCC] { s_addk_i32 "Adds a signed 16-bit constant in place."; }
    Sopk [S] [IMM SOLD] [] { s_mulk_i32 "Multiplies by a signed 16-bit constant in place."; }

    // Scalar floats. An f16 result clears the high half.
    Sop2 [SF32] [SSF32 SSF32] [COMMUTES; SCALAR_FLOAT] {
        s_add_f32.is(Add, F32) "Adds floats.";
        s_mul_f32.is(Mul, F32) "Multiplies floats.";
        s_min_f32.is(Min, F32) "The smaller float; a quiet NaN loses.";
        s_max_f32.is(Max, F32) "The larger float; a quiet NaN loses.";
        s_minimum_f32.is(Minimum, F32).needs(RDNA4) s_maximum_f32.is(Maximum, F32).needs(RDNA4)
            "The smaller or larger float; a NaN wins.";
    }
    Sop2 [SF32] [SSF32 SSF32] [; SCALAR_FLOAT] { s_sub_f32.is(Sub, F32) "Subtracts the second source from the first."; }
    Sop2 [SF32] [SSF32 SSF32 SOLDF32] [COMMUTES; SCALAR_FLOAT] {
        s_fmac_f32.is(Fma, F32) "Adds a * b to the destination, rounded once.";
    }
    Sop1 [SF32] [SSF32] [; SCALAR_FLOAT] {
        s_trunc_f32.is(Trunc, F32) "Rounds towards zero.";
        s_ceil_f32.is(Ceil, F32) "Rounds up.";
        s_floor_f32.is(Floor, F32) "Rounds down.";
        s_rndne_f32.is(RoundEven, F32) "Rounds to the nearest integer, ties to even.";
    }
    Sop2 [SF16] [SSF16 SSF16] [COMMUTES; SCALAR_FLOAT] {
        s_add_f16.is(Add, F16) "Adds floats.";
        s_mul_f16.is(Mul, F16) "Multiplies floats.";
        s_min_f16.is(Min, F16) "The smaller float; a quiet NaN loses.";
        s_max_f16.is(Max, F16) "The larger float; a quiet NaN loses.";
        s_minimum_f16.is(Minimum, F16).needs(RDNA4) s_maximum_f16.is(Maximum, F16).needs(RDNA4)
            "The smaller or larger float; a NaN wins.";
    }
    Sop2 [SF16] [SSF16 SSF16] [; SCALAR_FLOAT] { s_sub_f16.is(Sub, F16) "Subtracts the second source from the first."; }
    Sop2 [SF16] [SSF16 SSF16 SOLDF16] [COMMUTES; SCALAR_FLOAT] {
        s_fmac_f16.is(Fma, F16) "Adds a * b to the destination, rounded once.";
    }
    Sop1 [SF16] [SSF16] [; SCALAR_FLOAT] {
        s_trunc_f16.is(Trunc, F16) "Rounds towards zero.";
        s_ceil_f16.is(Ceil, F16) "Rounds up.";
        s_floor_f16.is(Floor, F16) "Rounds down.";
        s_rndne_f16.is(RoundEven, F16) "Rounds to the nearest integer, ties to even.";
    }
    Sop2 [SF32] [SSF32 SSF32 KF32] [COMMUTES; SCALAR_FLOAT] { s_fmaak_f32.is(Fma, F32) "a * b + constant."; }
    Sop2 [SF32] [SSF32 KF32 SSF32] [; SCALAR_FLOAT] { s_fmamk_f32.is(Fma, F32) "a * constant + c."; }
    Sop1 [SF32] [SS] [; SCALAR_FLOAT] { s_cvt_f32_i32 s_cvt_f32_u32 "Converts an integer to f32."; }
    Sop1 [S] [SSF32] [; SCALAR_FLOAT] { s_cvt_i32_f32 s_cvt_u32_f32 "Converts f32 to an integer."; }
    Sop1 [SF16] [SSF32] [; SCALAR_FLOAT] { s_cvt_f16_f32 "Rounds f32 to f16."; }
    Sop1 [SF32] [SSF16] [; SCALAR_FLOAT] { s_cvt_f32_f16 "Widens f16 to f32."; }
    Sop1 [SF32] [SS] [; SCALAR_FLOAT] { s_cvt_hi_f32_f16 "Widens the f16 in the high half to f32."; }
    Sop2 [S] [SSF32 SSF32] [; SCALAR_FLOAT] { s_cvt_pkrtz_f16_f32 "Converts two f32 to packed f16, towards zero."; }
    Vop3 [SF32] [SSF32] [TRANSCENDENTAL IGNORES_EXEC; RDNA4] {
        v_s_exp_f32.is(Exp, F32) v_s_log_f32.is(Log, F32) v_s_rcp_f32.is(Rcp, F32) v_s_rsq_f32.is(Rsq, F32)
            v_s_sqrt_f32.is(Sqrt, F32) "Approximates a function of one scalar, on the vector unit.";
    }
    Vop3 [SF16] [SSF16] [TRANSCENDENTAL IGNORES_EXEC; RDNA4] {
        v_s_exp_f16.is(Exp, F16) v_s_log_f16.is(Log, F16) v_s_rcp_f16.is(Rcp, F16) v_s_rsq_f16.is(Rsq, F16)
            v_s_sqrt_f16.is(Sqrt, F16) "Approximates a function of one scalar, on the vector unit.";
    }
}}}
