//! Vector moves and arithmetic.

#[rustfmt::skip]
macro_rules! vector { ($next:ident $($before:tt)*) => { $next! { $($before)*
    // Vector moves and lanes.
    Vop1 [] [] [SIDE_EFFECT] {
        v_nop "Does nothing.";
        v_clrexcp.needs(GCN) "Clears the wave's floating-point exceptions.";
    }
    Vop1 [V] [I32] [] {
        v_mov_b32 "Copies 32 bits in each active lane.";
        v_not_b32 "Inverts every bit.";
        v_bfrev_b32 "Reverses the bits.";
        v_ffbh_u32 "Counts leading zeros; -1 for zero.";
        v_ffbh_i32 "Counts leading copies of the sign bit; -1 if all bits are equal.";
        v_ffbl_b32 "The position of the lowest set bit, or -1.";
        v_sat_pk_u8_i16 "Saturates two signed halves to unsigned bytes.";
        v_screen_partition_4se_b32.needs(GCN) "Looks up the shader engines that a rectangle of the screen touches.";
    }
    Vop1 [V2] [I64] [; VECTOR_INT64] { v_mov_b64 "Copies 64 bits in each active lane."; }
    Vop1 [V V] [] [SHORT_ONLY] { v_swap_b32 "Exchanges two VGPRs."; }
    Vop1 [V V] [OLD OLD] [CROSS_LANE SWAPS_LANES; LANE_SWAPS] {
        v_permlane16_swap_b32 "Exchanges the first VGPR's odd rows with the second's even ones.";
        v_permlane32_swap_b32 "Exchanges the first VGPR's upper 32 lanes with the second's lower ones.";
    }
    Vop1 [S] [V] [CROSS_LANE SHORT_ONLY] { v_readfirstlane_b32 "Reads the lowest active lane."; }
    Vop3 [S] [V SS] [CROSS_LANE IGNORES_EXEC] { v_readlane_b32 "Reads one lane, active or not."; }
    Vop3 [V] [SS SS OLD] [CROSS_LANE IGNORES_EXEC] { v_writelane_b32 "Writes one lane, active or not."; }
    Vop3 [V] [I32 I32] [] {
        v_mbcnt_lo_u32_b32 "Counts the set bits below this lane in a mask's low half, and adds.";
        v_mbcnt_hi_u32_b32 "Counts the set bits below this lane in a mask's high half, and adds.";
    }
    Vop3p [V] [A] [; MFMA] { v_accvgpr_read_b32 "Copies an AGPR to a VGPR."; }
    Vop3p [A] [I32] [; MFMA] { v_accvgpr_write_b32 "Copies to an AGPR."; }
    Vop1 [A] [A] [SHORT_ONLY; MFMA] { v_accvgpr_mov_b32 "Copies between AGPRs."; }
    Vop2 [V] [I32 I32 MASK] [] { v_cndmask_b32 "The second source where the mask is set, else the first."; }
    Vop3 [V16] [I16 I16 MASK] [; RDNA] { v_cndmask_b16 "The second source where the mask is set, else the first."; }
    Vop1 [V16] [I16] [; RDNA] {
        v_mov_b16 "Copies 16 bits in each active lane.";
        v_not_b16 "Inverts every bit.";
    }
    Vop1 [V16 V16] [] [SHORT_ONLY; RDNA] { v_swap_b16 "Exchanges two halves of VGPRs."; }
    Vop1 [] [] [SIDE_EFFECT; RDNA] { v_pipeflush "Flushes the vector unit's cache of results."; }
    Vop3 [V] [V SS SS OLD] [CROSS_LANE PERMUTES_ROWS; RDNA] {
        v_permlane16_b32 "Each lane reads the lane of its row that four bits of the two scalars name.";
        v_permlanex16_b32 "Each lane reads the lane of the other row that four bits of the two scalars name.";
    }
    Vop3 [V] [V V OLD] [CROSS_LANE PERMUTES_ROWS; RDNA4] {
        v_permlane16_var_b32 "Each lane reads the lane of its row that the second source names.";
        v_permlanex16_var_b32 "Each lane reads the lane of the other row that the second source names.";
    }
    Vop1 [V] [V] [CROSS_LANE SHORT_ONLY; RDNA] {
        v_permlane64_b32 "Exchanges the halves of a wave of 64; in a wave of 32 it does nothing.";
    }
    Vop1 [V] [I32] [READS_M0 INDEXES SIDE_EFFECT; RDNA] {
        v_movreld_b32 "Writes the VGPR that is m0 places past the destination.";
    }
    Vop1 [V] [V] [READS_M0 INDEXES SIDE_EFFECT; RDNA] {
        v_movrels_b32 "Reads the VGPR that is m0 places past the source.";
        v_movrelsd_b32 v_movrelsd_2_b32 "Copies between VGPRs that m0 indexes.";
    }
    Vop1 [V V] [] [READS_M0 INDEXES SIDE_EFFECT SHORT_ONLY; RDNA] {
        v_swaprel_b32 "Exchanges two VGPRs that m0 indexes.";
    }
    Vopd [V V] [I32 V I32 V] [; DUAL_ISSUE] {
        v_dual "Two instructions that issue as one; both read before either writes.";
    }

    // Vector integers.
    Vop2 [V] [I32 I32] [COMMUTES] {
        v_add_u32.with(INT_CLAMP) "Adds 32-bit integers.";
        v_mul_i32_i24.with(INT_CLAMP) v_mul_u32_u24.with(INT_CLAMP) "The low half of the product of 24-bit integers.";
        v_mul_hi_i32_i24 v_mul_hi_u32_u24 "The high half of the product of 24-bit integers.";
        v_min_i32.is(Min, I32) v_min_u32.is(Min, U32) "The smaller of two integers.";
        v_max_i32.is(Max, I32) v_max_u32.is(Max, U32) "The larger of two integers.";
        v_and_b32 v_or_b32 v_xor_b32 v_xnor_b32 "Bitwise logic.";
    }
    Vop2 [V] [I32 I32] [] {
        v_sub_u32.with(INT_CLAMP) "Subtracts the second source from the first.";
        v_subrev_u32.with(REVERSED INT_CLAMP) "Subtracts the first source from the second.";
        v_lshlrev_b32.with(REVERSED) "Shifts the second source left by the first.";
        v_lshrrev_b32.with(REVERSED) "Shifts the second source right by the first, filling with zeros.";
        v_ashrrev_i32.with(REVERSED) "Shifts the second source right by the first, filling with the sign.";
    }
    Vop2 [V MASK] [I32 I32] [COMMUTES INT_CLAMP] { v_add_co_u32 "Adds, giving a mask of carries."; }
    Vop2 [V MASK] [I32 I32] [INT_CLAMP] {
        v_sub_co_u32 "Subtracts, giving a mask of borrows.";
        v_subrev_co_u32.with(REVERSED) "Subtracts the first source from the second, giving a mask of borrows.";
    }
    Vop2 [V MASK] [I32 I32 MASK] [COMMUTES INT_CLAMP] { v_addc_co_u32 "Adds with carries in and out."; }
    Vop2 [V MASK] [I32 I32 MASK] [INT_CLAMP] {
        v_subb_co_u32 "Subtracts with borrows in and out.";
        v_subbrev_co_u32.with(REVERSED) "Subtracts the first source from the second with borrows in and out.";
    }
    Vop3 [V] [I32 I32] [COMMUTES] {
        v_mul_lo_u32 "The low half of the product.";
        v_mul_hi_u32 v_mul_hi_i32 "The high half of the product.";
        v_add_i32.with(INT_CLAMP) "Adds signed integers; `clamp` saturates.";
    }
    Vop3 [V] [I32 I32] [] {
        v_sub_i32.with(INT_CLAMP) "Subtracts signed integers; `clamp` saturates.";
        v_bcnt_u32_b32 "Counts the first source's set bits and adds the second.";
        v_bfm_b32 "Makes a bit mask from a width and an offset.";
        v_cvt_pk_u16_u32 v_cvt_pk_i16_i32 "Saturates two integers to 16 bits and packs them.";
    }
    Vop3 [V] [I32 I32 I32] [COMMUTES] {
        v_mad_i32_i24.with(INT_CLAMP) v_mad_u32_u24.with(INT_CLAMP) "Multiplies 24-bit integers and adds.";
        v_add3_u32 "Adds three integers.";
        v_add_lshl_u32 "(a + b) << c.";
        v_and_or_b32 "(a & b) | c.";
        v_or3_b32 "a | b | c.";
        v_xad_u32 "(a ^ b) + c.";
        v_min3_i32.is(Min3, I32) v_min3_u32.is(Min3, U32) "The smallest of three integers.";
        v_max3_i32.is(Max3, I32) v_max3_u32.is(Max3, U32) "The largest of three integers.";
        v_med3_i32.is(Med3, I32) v_med3_u32.is(Med3, U32) "The median of three integers.";
        v_sad_u8.with(INT_CLAMP) v_sad_hi_u8.with(INT_CLAMP) v_sad_u16.with(INT_CLAMP) v_sad_u32.with(INT_CLAMP)
            "Adds absolute differences to the third source.";
        v_lerp_u8 "Averages bytes, rounding as the third source says.";
    }
    Vop3 [V] [I32 I32 I32] [] {
        v_lshl_add_u32 "(a << b) + c.";
        v_lshl_or_b32 "(a << b) | c.";
        v_bfe_u32 v_bfe_i32 "Extracts a bit field at an offset, of a width.";
        v_bfi_b32 "(a & b) | (!a & c).";
        v_alignbit_b32.with(OP_SEL INT_CLAMP) "Shifts the pair a:b right by c bits; with a = b, a rotation.";
        v_alignbyte_b32.with(OP_SEL INT_CLAMP) "Shifts the pair a:b right by c bytes.";
        v_perm_b32 "Picks four bytes from the pair a:b.";
        v_msad_u8.with(INT_CLAMP) "Adds absolute differences of bytes, skipping zero bytes of the second source.";
    }
    Vop3 [V2] [I64 I32 I64] [INT_CLAMP EARLY_CLOBBER] {
        v_qsad_pk_u16_u8 v_mqsad_pk_u16_u8 "Four sums of absolute differences of bytes, a byte apart, in 16 bits each.";
    }
    Vop3 [V4] [I64 I32 V4] [INT_CLAMP EARLY_CLOBBER] {
        v_mqsad_u32_u8 "Four masked sums of absolute differences of bytes, a byte apart.";
    }
    Vop3 [V] [I32 I32 I32] [TRUTH_TABLE; BITOP3] {
        v_bitop3_b32 "Bitwise logic on three sources, by the truth table in bitop3.";
    }
    Vop3 [V16] [I16 I16 I16] [TRUTH_TABLE KEEPS_HALF; BITOP3] {
        v_bitop3_b16 "Bitwise logic on three sources, by the truth table in bitop3.";
    }
    Vop3 [V16] [I32 I32 I32] [KEEPS_HALF; SHIFT_AND_PACK] {
        v_ashr_pk_i8_i32 v_ashr_pk_u8_i32 "Shifts two integers right, and saturates each to a byte.";
    }
    Vop1 [V] [I32] [; PRNG] { v_prng_b32 "The next state of a linear-feedback shift register."; }
    Vop3 [V2] [I32 I64] [REVERSED] {
        v_lshlrev_b64 "Shifts the second source left by the first.";
        v_lshrrev_b64 "Shifts the second source right by the first, filling with zeros.";
        v_ashrrev_i64.with(SIGNED_LITERAL) "Shifts the second source right by the first, filling with the sign.";
    }
    Vop3 [V2] [I64 I32 I64] [; VECTOR_INT64] { v_lshl_add_u64 "(a << b) + c on 64 bits, with b at most 4."; }
    Vop3 [V2 MASK] [I32 I32 I64] [COMMUTES INT_CLAMP] {
        v_mad_u64_u32 v_mad_i64_i32 "Multiplies 32-bit integers and adds a 64-bit one.";
    }
    Vop2 [V16] [I16 I16] [COMMUTES] {
        v_add_u16.with(INT_CLAMP) "Adds 16-bit integers.";
        v_mul_lo_u16 "Multiplies 16-bit integers.";
        v_min_i16.is(Min, I16) v_min_u16.is(Min, U16) "The smaller of two integers.";
        v_max_i16.is(Max, I16) v_max_u16.is(Max, U16) "The larger of two integers.";
    }
    Vop2 [V16] [I16 I16] [] {
        v_sub_u16.with(INT_CLAMP) "Subtracts the second source from the first.";
        v_subrev_u16.with(REVERSED INT_CLAMP).needs(GCN) "Subtracts the first source from the second.";
        v_lshlrev_b16.with(REVERSED) "Shifts the second source left by the first.";
        v_lshrrev_b16.with(REVERSED) "Shifts the second source right by the first, filling with zeros.";
        v_ashrrev_i16.with(REVERSED) "Shifts the second source right by the first, filling with the sign.";
    }
    Vop3 [V16] [I16 I16] [COMMUTES KEEPS_HALF INT_CLAMP] { v_add_i16 "Adds signed integers; `clamp` saturates."; }
    Vop3 [V16] [I16 I16] [KEEPS_HALF INT_CLAMP] { v_sub_i16 "Subtracts signed integers; `clamp` saturates."; }
    Vop3 [V16] [I16 I16 I16] [COMMUTES INT_CLAMP; GCN] {
        v_mad_legacy_u16 v_mad_legacy_i16 "Multiplies and adds, clearing the high half.";
    }
    Vop3 [V16] [I16 I16 I16] [COMMUTES KEEPS_HALF INT_CLAMP] {
        v_mad_u16 v_mad_i16 "Multiplies and adds 16-bit integers.";
        v_min3_i16.is(Min3, I16) v_min3_u16.is(Min3, U16) "The smallest of three integers.";
        v_max3_i16.is(Max3, I16) v_max3_u16.is(Max3, U16) "The largest of three integers.";
        v_med3_i16.is(Med3, I16) v_med3_u16.is(Med3, U16) "The median of three integers.";
    }
    Vop3 [V] [I16 I16 I32] [COMMUTES INT_CLAMP OP_SEL] {
        v_mad_u32_u16 v_mad_i32_i16 "Multiplies 16-bit integers and adds a 32-bit one.";
    }
    Vop3 [V] [I32 I32 I32] [COMMUTES; RDNA] {
        v_xor3_b32 "a ^ b ^ c.";
        v_minmax_i32.is(MinMax, I32) v_minmax_u32.is(MinMax, U32) "max(min(a, b), c).";
        v_maxmin_i32.is(MaxMin, I32) v_maxmin_u32.is(MaxMin, U32) "min(max(a, b), c).";
    }
    Vop3 [V16] [I16 I16] [COMMUTES; RDNA] { v_and_b16 v_or_b16 v_xor_b16 "Bitwise logic."; }
    Vop1 [V] [I16] [; RDNA] { v_cvt_i32_i16 v_cvt_u32_u16 "Extends a 16-bit integer."; }

    // Vector floats.
    Vop2 [VF32] [F32 F32] [COMMUTES] {
        v_add_f32.is(Add, F32) "Adds floats.";
        v_mul_f32.is(Mul, F32) "Multiplies floats.";
        v_min_f32.is(Min, F32) "The smaller float; a quiet NaN loses.";
        v_max_f32.is(Max, F32) "The larger float; a quiet NaN loses.";
    }
    Vop2 [VF32] [F32 F32] [] {
        v_sub_f32.is(Sub, F32) "Subtracts the second source from the first.";
        v_subrev_f32.is(SubRev, F32).with(REVERSED) "Subtracts the first source from the second.";
    }
    Vop1 [VF32] [F32] [] {
        v_trunc_f32.is(Trunc, F32) "Rounds towards zero.";
        v_ceil_f32.is(Ceil, F32) "Rounds up.";
        v_floor_f32.is(Floor, F32) "Rounds down.";
        v_rndne_f32.is(RoundEven, F32) "Rounds to the nearest integer, ties to even.";
        v_fract_f32.is(Fract, F32) "x - floor(x), below 1.";
        v_frexp_mant_f32.is(FrexpMant, F32) "The significand, in [0.5, 1).";
    }
    Vop1 [VF32] [F32] [TRANSCENDENTAL] {
        v_rcp_f32.is(Rcp, F32) v_rcp_iflag_f32.is(Rcp, F32) "Approximates 1 / x.";
        v_rsq_f32.is(Rsq, F32) "Approximates 1 / sqrt(x).";
        v_sqrt_f32.is(Sqrt, F32) "Approximates the square root.";
        v_exp_f32.is(Exp, F32) v_exp_legacy_f32.is(Exp, F32).needs(GCN) "Approximates 2 to the power x.";
        v_log_f32.is(Log, F32) v_log_legacy_f32.is(Log, F32).needs(GCN) "Approximates the base-2 logarithm.";
        v_sin_f32.is(Sin, F32) v_cos_f32.is(Cos, F32) "Approximates the sine or cosine of an angle in turns.";
    }
    Vop1 [V] [F32] [] { v_frexp_exp_i32_f32.is(FrexpExp, F32) "The exponent that goes with the significand."; }
    Vop3 [VF32] [F32 I32] [] { v_ldexp_f32.is(Ldexp, F32) "Multiplies by a power of two."; }
    Vop3 [VF32] [F32 F32 F32] [COMMUTES] {
        v_fma_f32.is(Fma, F32) "a * b + c, rounded once.";
        v_min3_f32.is(Min3, F32) v_max3_f32.is(Max3, F32) v_med3_f32.is(Med3, F32)
            "The smallest, largest or median of three floats.";
    }
    Vop3 [VF32] [F32 F32 F32] [COMMUTES; MINIMUM3] {
        v_minimum3_f32.is(Minimum3, F32) v_maximum3_f32.is(Maximum3, F32)
            "The smallest or largest of three floats; a NaN wins.";
    }
    Vop3 [VF32] [F32 F32 F32] [] { v_div_fixup_f32.is(DivFixup, F32) "Ends a division: puts the special cases right."; }
    Vop2 [VF32] [F32 F32 OLDF32] [COMMUTES] { v_fmac_f32.is(Fma, F32) "Adds a * b to the destination, rounded once."; }
    Vop3 [VF32 MASK] [F32 F32 F32] [] {
        v_div_scale_f32.is(DivScale, F32) "Begins a division: scales an operand away from the range's ends.";
    }
    Vop3 [VF32] [F32 F32 F32] [COMMUTES READS_VCC] {
        v_div_fmas_f32.is(DivFmas, F32) "A division's last multiply-add, which undoes the scaling where vcc is set.";
    }
    Vop3 [VF64] [F64 F64] [COMMUTES] {
        v_add_f64.is(Add, F64) "Adds floats.";
        v_mul_f64.is(Mul, F64) "Multiplies floats.";
        v_min_f64.is(Min, F64) "The smaller float; a quiet NaN loses.";
        v_max_f64.is(Max, F64) "The larger float; a quiet NaN loses.";
    }
    Vop1 [VF64] [F64] [] {
        v_trunc_f64.is(Trunc, F64) "Rounds towards zero.";
        v_ceil_f64.is(Ceil, F64) "Rounds up.";
        v_floor_f64.is(Floor, F64) "Rounds down.";
        v_rndne_f64.is(RoundEven, F64) "Rounds to the nearest integer, ties to even.";
        v_fract_f64.is(Fract, F64) "x - floor(x), below 1.";
        v_frexp_mant_f64.is(FrexpMant, F64) "The significand, in [0.5, 1).";
    }
    Vop1 [VF64] [F64] [TRANSCENDENTAL] {
        v_rcp_f64.is(Rcp, F64) "Approximates 1 / x.";
        v_rsq_f64.is(Rsq, F64) "Approximates 1 / sqrt(x).";
        v_sqrt_f64.is(Sqrt, F64) "Approximates the square root.";
    }
    Vop1 [V] [F64] [OMOD] { v_frexp_exp_i32_f64.is(FrexpExp, F64) "The exponent that goes with the significand."; }
    Vop3 [VF64] [F64 I32] [] { v_ldexp_f64.is(Ldexp, F64) "Multiplies by a power of two."; }
    Vop3 [VF64] [F64 F64 F64] [COMMUTES] { v_fma_f64.is(Fma, F64) "a * b + c, rounded once."; }
    Vop3 [VF64] [F64 F64 F64] [] { v_div_fixup_f64.is(DivFixup, F64) "Ends a division: puts the special cases right."; }
    Vop2 [VF64] [F64 F64 OLDF64] [COMMUTES; GCN] {
        v_fmac_f64.is(Fma, F64) "Adds a * b to the destination, rounded once.";
    }
    Vop3 [VF64 MASK] [F64 F64 F64] [] {
        v_div_scale_f64.is(DivScale, F64) "Begins a division: scales an operand away from the range's ends.";
    }
    Vop3 [VF64] [F64 F64 F64] [COMMUTES READS_VCC] {
        v_div_fmas_f64.is(DivFmas, F64) "A division's last multiply-add, which undoes the scaling where vcc is set.";
    }
    Vop2 [VF16] [F16 F16] [COMMUTES] {
        v_add_f16.is(Add, F16) "Adds floats.";
        v_mul_f16.is(Mul, F16) "Multiplies floats.";
        v_min_f16.is(Min, F16) "The smaller float; a quiet NaN loses.";
        v_max_f16.is(Max, F16) "The larger float; a quiet NaN loses.";
    }
    Vop2 [VF16] [F16 F16] [] {
        v_sub_f16.is(Sub, F16) "Subtracts the second source from the first.";
        v_subrev_f16.is(SubRev, F16).with(REVERSED) "Subtracts the first source from the second.";
    }
    Vop1 [VF16] [F16] [] {
        v_trunc_f16.is(Trunc, F16) "Rounds towards zero.";
        v_ceil_f16.is(Ceil, F16) "Rounds up.";
        v_floor_f16.is(Floor, F16) "Rounds down.";
        v_rndne_f16.is(RoundEven, F16) "Rounds to the nearest integer, ties to even.";
        v_fract_f16.is(Fract, F16) "x - floor(x), below 1.";
        v_frexp_mant_f16.is(FrexpMant, F16) "The significand, in [0.5, 1).";
    }
    Vop1 [VF16] [F16] [TRANSCENDENTAL] {
        v_rcp_f16.is(Rcp, F16) "Approximates 1 / x.";
        v_rsq_f16.is(Rsq, F16) "Approximates 1 / sqrt(x).";
        v_sqrt_f16.is(Sqrt, F16) "Approximates the square root.";
        v_exp_f16.is(Exp, F16) "Approximates 2 to the power x.";
        v_log_f16.is(Log, F16) "Approximates the base-2 logarithm.";
        v_sin_f16.is(Sin, F16) v_cos_f16.is(Cos, F16) "Approximates the sine or cosine of an angle in turns.";
    }
    Vop1 [V16] [F16] [OMOD] { v_frexp_exp_i16_f16.is(FrexpExp, F16) "The exponent that goes with the significand."; }
    Vop2 [VF16] [F16 I16] [] { v_ldexp_f16.is(Ldexp, F16) "Multiplies by a power of two."; }
    Vop3 [VF16] [F16 F16 F16] [COMMUTES KEEPS_HALF] {
        v_fma_f16.is(Fma, F16) "a * b + c, rounded once.";
        v_min3_f16.is(Min3, F16) v_max3_f16.is(Max3, F16) v_med3_f16.is(Med3, F16)
            "The smallest, largest or median of three floats.";
        v_mad_f16.is(Mad, F16).needs(GCN) "a * b + c, rounded twice.";
    }
    Vop3 [VF16] [F16 F16 F16] [KEEPS_HALF] {
        v_div_fixup_f16.is(DivFixup, F16) "Ends a division: puts the special cases right.";
    }
    Vop2 [VF32] [F32 F32 KF32] [COMMUTES; AFTER_CDNA2] { v_fmaak_f32.is(Fma, F32) "a * b + constant."; }
    Vop2 [VF32] [F32 KF32 F32] [; AFTER_CDNA2] { v_fmamk_f32.is(Fma, F32) "a * constant + c."; }
    Vop3 [VF32] [F32 F32 F32] [COMMUTES; CDNA2] {
        v_mad_f32.is(Mad, F32) "a * b + c, rounded twice and without denormals.";
        v_mad_legacy_f32.is(MadLegacy, F32) "a * b + c, rounded twice; zero times anything is zero.";
    }
    Vop2 [VF32] [F32 F32 OLDF32] [COMMUTES; CDNA2] {
        v_mac_f32.is(Mad, F32) "Adds a * b to the destination, rounded twice and without denormals.";
    }
    Vop2 [VF32] [F32 F32 KF32] [COMMUTES; CDNA2] { v_madak_f32.is(Mad, F32) "a * b + constant, rounded twice."; }
    Vop2 [VF32] [F32 KF32 F32] [; CDNA2] { v_madmk_f32.is(Mad, F32) "a * constant + c, rounded twice."; }
    Vop3 [VF32] [F32 F32] [COMMUTES] { v_mul_legacy_f32.is(MulLegacy, F32) "Multiplies; zero times anything is zero."; }
    Vop3 [VF32] [F32 F32 F32] [] {
        v_cubeid_f32 v_cubesc_f32 v_cubetc_f32 v_cubema_f32
            "The face of a cube that a direction meets, a coordinate on it, or the major axis.";
    }
    Vop3 [VF64] [F64 I32] [] { v_trig_preop_f64 "53 bits of 2 / pi, for reducing an angle."; }
    Vop2 [VF16] [F16 F16 OLDF16] [COMMUTES; GCN] {
        v_mac_f16.is(Mad, F16) "Adds a * b to the destination, rounded twice.";
    }
    Vop2 [VF16] [F16 F16 KF16] [COMMUTES; GCN] { v_madak_f16.is(Mad, F16) "a * b + constant, rounded twice."; }
    Vop2 [VF16] [F16 KF16 F16] [; GCN] { v_madmk_f16.is(Mad, F16) "a * constant + c, rounded twice."; }
    Vop3 [VF16] [F16 F16 F16] [COMMUTES; GCN] {
        v_fma_legacy_f16.is(Fma, F16) "a * b + c, rounded once, clearing the high half.";
        v_mad_legacy_f16.is(Mad, F16) "a * b + c, rounded twice, clearing the high half.";
    }
    Vop3 [VF16] [F16 F16 F16] [; GCN] {
        v_div_fixup_legacy_f16.is(DivFixup, F16) "Ends a division, clearing the high half.";
    }
    Vop3 [VF32] [F32 F32 F32] [COMMUTES; RDNA] {
        v_minmax_f32.is(MinMax, F32) "max(min(a, b), c); a quiet NaN loses.";
        v_maxmin_f32.is(MaxMin, F32) "min(max(a, b), c); a quiet NaN loses.";
        v_minimummaximum_f32.is(MinimumMaximum, F32).needs(RDNA4) "max(min(a, b), c); a NaN wins.";
        v_maximumminimum_f32.is(MaximumMinimum, F32).needs(RDNA4) "min(max(a, b), c); a NaN wins.";
    }
    Vop3 [VF16] [F16 F16 F16] [COMMUTES KEEPS_HALF; RDNA] {
        v_minmax_f16.is(MinMax, F16) "max(min(a, b), c); a quiet NaN loses.";
        v_maxmin_f16.is(MaxMin, F16) "min(max(a, b), c); a quiet NaN loses.";
        v_minimummaximum_f16.is(MinimumMaximum, F16).needs(RDNA4) "max(min(a, b), c); a NaN wins.";
        v_maximumminimum_f16.is(MaximumMinimum, F16).needs(RDNA4) "min(max(a, b), c); a NaN wins.";
    }
    Vop3 [VF16] [F16 F16] [COMMUTES KEEPS_HALF; RDNA4] {
        v_minimum_f16.is(Minimum, F16) v_maximum_f16.is(Maximum, F16) "The smaller or larger float; a NaN wins.";
    }
    Vop3 [VF32] [F32 F32] [COMMUTES; RDNA4] {
        v_minimum_f32.is(Minimum, F32) v_maximum_f32.is(Maximum, F32) "The smaller or larger float; a NaN wins.";
    }
    Vop3 [VF64] [F64 F64] [COMMUTES; RDNA4] {
        v_minimum_f64.is(Minimum, F64) v_maximum_f64.is(Maximum, F64) "The smaller or larger float; a NaN wins.";
    }
    Vop3 [VF16] [F16 F16 F16] [COMMUTES KEEPS_HALF; RDNA4] {
        v_minimum3_f16.is(Minimum3, F16) v_maximum3_f16.is(Maximum3, F16)
            "The smallest or largest of three floats; a NaN wins.";
    }
    Vop2 [VF16] [F16 F16 OLDF16] [COMMUTES; RDNA] {
        v_fmac_f16.is(Fma, F16) "Adds a * b to the destination, rounded once.";
    }
    Vop2 [VF16] [F16 F16 KF16] [COMMUTES; RDNA] { v_fmaak_f16.is(Fma, F16) "a * b + constant."; }
    Vop2 [VF16] [F16 KF16 F16] [; RDNA] { v_fmamk_f16.is(Fma, F16) "a * constant + c."; }
    Vop3 [VF32] [F32 F32 F32] [; RDNA] {
        v_fma_legacy_f32.is(FmaLegacy, F32).with(COMMUTES) "a * b + c; zero times anything is zero.";
        v_mullit_f32 "Multiplies by the rules of fixed-function lighting.";
    }
    Vop2 [VF32] [F32 F32 OLDF32] [COMMUTES; RDNA BEFORE_RDNA4] {
        v_fmac_legacy_f32.is(FmaLegacy, F32) "Adds a * b to the destination; zero times anything is zero.";
    }
}}}
