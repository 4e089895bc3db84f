//! Vector conversions.

#[rustfmt::skip]
macro_rules! convert { ($next:ident $($before:tt)*) => { $next! { $($before)*
    // Conversions. Those to integers truncate, saturate and turn NaN into 0.
    Vop1 [VF32] [I32] [SLOW_CONVERSION] {
        v_cvt_f32_i32 v_cvt_f32_u32 "Converts an integer to f32.";
        v_cvt_f32_ubyte0 v_cvt_f32_ubyte1 v_cvt_f32_ubyte2 v_cvt_f32_ubyte3 "Converts one byte to f32.";
        v_cvt_off_f32_i4 "Converts a signed 4-bit integer to sixteenths.";
        v_cvt_f32_fp8.with(WIDENS_FLOAT8).needs(FLOAT8) v_cvt_f32_bf8.with(WIDENS_FLOAT8).needs(FLOAT8)
            "Converts an 8-bit float to f32.";
    }
    Vop1 [VPF32] [I32] [SLOW_CONVERSION WIDENS_FLOAT8 OMOD; FLOAT8] {
        v_cvt_pk_f32_fp8 v_cvt_pk_f32_bf8 "Converts two 8-bit floats to f32.";
    }
    Vop3 [V] [F32 F32 OLD] [OP_SEL NO_CLAMP; FLOAT8] {
        v_cvt_pk_fp8_f32 v_cvt_pk_bf8_f32 "Converts two f32 to 8-bit floats, in the half that op_sel picks.";
    }
    Vop3 [V] [F32 I32 OLD] [OP_SEL FOUR_SELECTS NO_CLAMP; FLOAT8] {
        v_cvt_sr_fp8_f32.rounds(Fp8) v_cvt_sr_bf8_f32.rounds(Bf8)
            "Rounds f32 stochastically to an 8-bit float, in the byte that op_sel picks.";
    }
    Vop1 [V] [F32] [SLOW_CONVERSION] {
        v_cvt_i32_f32.with(OMOD) v_cvt_u32_f32.with(OMOD) "Converts f32 to an integer.";
        v_cvt_flr_i32_f32 "Converts f32 to an integer, rounding down.";
        v_cvt_rpi_i32_f32 "Converts f32 to the nearest integer, ties upwards.";
    }
    Vop1 [VF16] [F32] [SLOW_CONVERSION] { v_cvt_f16_f32 "Rounds f32 to f16."; }
    Vop1 [VF32] [F16] [SLOW_CONVERSION] { v_cvt_f32_f16 "Widens f16 to f32."; }
    Vop1 [VF64] [I32] [] { v_cvt_f64_i32 v_cvt_f64_u32 "Converts an integer to f64."; }
    Vop1 [V] [F64] [OMOD] { v_cvt_i32_f64 v_cvt_u32_f64 "Converts f64 to an integer."; }
    Vop1 [VF32] [F64] [] { v_cvt_f32_f64 "Rounds f64 to f32."; }
    Vop1 [VF64] [F32] [] { v_cvt_f64_f32 "Widens f32 to f64."; }
    Vop1 [VF16] [I16] [] { v_cvt_f16_i16 v_cvt_f16_u16 "Converts a 16-bit integer to f16."; }
    Vop1 [V16] [F16] [OMOD] {
        v_cvt_i16_f16 v_cvt_u16_f16 "Converts f16 to a 16-bit integer.";
        v_cvt_norm_i16_f16 v_cvt_norm_u16_f16 "Converts f16 to a normalised integer.";
    }
    Vop3 [V] [F32 F32] [] {
        v_cvt_pkrtz_f16_f32.with(OMOD) "Converts two f32 to packed f16, towards zero.";
        v_cvt_pknorm_i16_f32 v_cvt_pknorm_u16_f32 "Converts two f32 to packed normalised integers.";
    }
    Vop3 [V] [F32 F32] [; RDNA] {
        v_cvt_pk_i16_f32 v_cvt_pk_u16_f32 "Converts two f32 to 16-bit integers, and packs them.";
    }
    Vop3 [V] [F32 I32 I32] [] { v_cvt_pk_u8_f32 "Converts f32 to a byte and inserts it in the third source."; }
    Vop3 [V] [F32 I32 OLD] [; GCN] { v_cvt_pkaccum_u8_f32 "Converts f32 to a byte and inserts it in the destination."; }
    Vop3 [V] [F16 F16] [OP_SEL] {
        v_pack_b32_f16 "Packs two f16.";
        v_cvt_pknorm_i16_f16 v_cvt_pknorm_u16_f16 "Converts two f16 to packed normalised integers.";
    }
    Vop1 [VF32] [BF16] [SLOW_CONVERSION; HALF_CONVERSIONS] { v_cvt_f32_bf16 "Widens bf16 to f32."; }
    Vop3 [V] [F32 F32] [OMOD; HALF_CONVERSIONS] {
        v_cvt_pk_f16_f32 v_cvt_pk_bf16_f32 "Rounds two f32 to the nearest f16 or bf16, and packs them.";
    }
    Vop3 [V] [F32 I32 OLD] [OP_SEL NO_CLAMP; HALF_CONVERSIONS] {
        v_cvt_sr_f16_f32.rounds(F16) v_cvt_sr_bf16_f32.rounds(Bf16)
            "Rounds f32 stochastically into the half that op_sel picks.";
    }

    // Conversions with a scale, of which only the exponent counts. `sr` ones round stochastically.
    Vop3 [V] [F32 F32 F32 OLD] [OP_SEL NO_CLAMP; MICROSCALING] {
        v_cvt_scalef32_pk_fp8_f32.scales(2, F32, Fp8) v_cvt_scalef32_pk_bf8_f32.scales(2, F32, Bf8)
            v_cvt_scalef32_pk_fp4_f32.scales(2, F32, Fp4) "Scales and narrows, into the part that op_sel picks.";
    }
    Vop3 [V] [PF16 F32 OLD] [OP_SEL NO_CLAMP; MICROSCALING] {
        v_cvt_scalef32_pk_fp8_f16.scales(2, F16, Fp8) v_cvt_scalef32_pk_bf8_f16.scales(2, F16, Bf8)
            "Scales and narrows, into the part that op_sel picks.";
    }
    Vop3 [V] [PF16 F32 OLD] [OP_SEL FOUR_SELECTS NO_CLAMP; MICROSCALING] {
        v_cvt_scalef32_pk_fp4_f16.scales(2, F16, Fp4) "Scales and narrows, into the part that op_sel picks.";
    }
    Vop3 [V] [PBF16 F32 OLD] [OP_SEL NO_CLAMP; MICROSCALING] {
        v_cvt_scalef32_pk_fp8_bf16.scales(2, Bf16, Fp8) v_cvt_scalef32_pk_bf8_bf16.scales(2, Bf16, Bf8)
            "Scales and narrows, into the part that op_sel picks.";
    }
    Vop3 [V] [PBF16 F32 OLD] [OP_SEL FOUR_SELECTS NO_CLAMP; MICROSCALING] {
        v_cvt_scalef32_pk_fp4_bf16.scales(2, Bf16, Fp4) "Scales and narrows, into the part that op_sel picks.";
    }
    Vop3 [V] [F32 I32 F32 OLD] [OP_SEL NO_CLAMP; MICROSCALING] {
        v_cvt_scalef32_sr_fp8_f32.scales(1, F32, Fp8).stochastic()
            v_cvt_scalef32_sr_bf8_f32.scales(1, F32, Bf8).stochastic()
            "Scales and narrows, into the part that op_sel picks.";
    }
    Vop3 [V] [F16 I32 F32 OLD] [OP_SEL NO_CLAMP; MICROSCALING] {
        v_cvt_scalef32_sr_fp8_f16.scales(1, F16, Fp8).stochastic()
            v_cvt_scalef32_sr_bf8_f16.scales(1, F16, Bf8).stochastic()
            "Scales and narrows, into the part that op_sel picks.";
    }
    Vop3 [V] [BF16 I32 F32 OLD] [OP_SEL NO_CLAMP; MICROSCALING] {
        v_cvt_scalef32_sr_fp8_bf16.scales(1, Bf16, Fp8).stochastic()
            v_cvt_scalef32_sr_bf8_bf16.scales(1, Bf16, Bf8).stochastic()
            "Scales and narrows, into the part that op_sel picks.";
    }
    Vop3 [V] [VPF32 I32 F32 OLD] [OP_SEL EARLY_CLOBBER NO_CLAMP; MICROSCALING] {
        v_cvt_scalef32_sr_pk_fp4_f32.scales(2, F32, Fp4).stochastic()
            "Scales and narrows, into the part that op_sel picks.";
    }
    Vop3 [V] [PF16 I32 F32 OLD] [OP_SEL EARLY_CLOBBER NO_CLAMP; MICROSCALING] {
        v_cvt_scalef32_sr_pk_fp4_f16.scales(2, F16, Fp4).stochastic()
            "Scales and narrows, into the part that op_sel picks.";
    }
    Vop3 [V] [PBF16 I32 F32 OLD] [OP_SEL EARLY_CLOBBER NO_CLAMP; MICROSCALING] {
        v_cvt_scalef32_sr_pk_fp4_bf16.scales(2, Bf16, Fp4).stochastic()
            "Scales and narrows, into the part that op_sel picks.";
    }
    Vop3 [V] [I32 F32] [OP_SEL NO_CLAMP; MICROSCALING] {
        v_cvt_scalef32_f32_fp8.scales(1, Fp8, F32) v_cvt_scalef32_f32_bf8.scales(1, Bf8, F32)
            "Widens and scales the part that op_sel picks.";
    }
    Vop3 [V] [I32 F32 OLD] [OP_SEL NO_CLAMP; MICROSCALING] {
        v_cvt_scalef32_f16_fp8.scales(1, Fp8, F16) v_cvt_scalef32_f16_bf8.scales(1, Bf8, F16)
            "Widens and scales the part that op_sel picks.";
    }
    Vop3 [V2] [I32 F32] [OP_SEL NO_CLAMP; MICROSCALING] {
        v_cvt_scalef32_pk_f32_fp8.scales(2, Fp8, F32) v_cvt_scalef32_pk_f32_bf8.scales(2, Bf8, F32)
            v_cvt_scalef32_pk_f32_fp4.scales(2, Fp4, F32) "Widens and scales the part that op_sel picks.";
    }
    Vop3 [V] [I32 F32] [OP_SEL NO_CLAMP; MICROSCALING] {
        v_cvt_scalef32_pk_f16_fp8.scales(2, Fp8, F16) v_cvt_scalef32_pk_bf16_fp8.scales(2, Fp8, Bf16)
            v_cvt_scalef32_pk_f16_bf8.scales(2, Bf8, F16) v_cvt_scalef32_pk_bf16_bf8.scales(2, Bf8, Bf16)
            v_cvt_scalef32_pk_f16_fp4.scales(2, Fp4, F16) v_cvt_scalef32_pk_bf16_fp4.scales(2, Fp4, Bf16)
            "Widens and scales the part that op_sel picks.";
    }
    Vop3 [V6] [V16X V16X F32] [EARLY_CLOBBER NO_CLAMP; MICROSCALING] {
        v_cvt_scalef32_2xpk16_fp6_f32.scales(32, F32, Fp6) v_cvt_scalef32_2xpk16_bf6_f32.scales(32, F32, Bf6)
            "Scales and narrows 32 floats.";
    }
    Vop3 [V6] [V16X F32] [EARLY_CLOBBER NO_CLAMP; MICROSCALING] {
        v_cvt_scalef32_pk32_fp6_f16.scales(32, F16, Fp6) v_cvt_scalef32_pk32_bf6_f16.scales(32, F16, Bf6)
            v_cvt_scalef32_pk32_fp6_bf16.scales(32, Bf16, Fp6) v_cvt_scalef32_pk32_bf6_bf16.scales(32, Bf16, Bf6)
            "Scales and narrows 32 floats.";
    }
    Vop3 [V6] [V32X I32 F32] [EARLY_CLOBBER NO_CLAMP; MICROSCALING] {
        v_cvt_scalef32_sr_pk32_fp6_f32.scales(32, F32, Fp6).stochastic()
            v_cvt_scalef32_sr_pk32_bf6_f32.scales(32, F32, Bf6).stochastic() "Scales and narrows 32 floats.";
    }
    Vop3 [V6] [V16X I32 F32] [EARLY_CLOBBER NO_CLAMP; MICROSCALING] {
        v_cvt_scalef32_sr_pk32_fp6_f16.scales(32, F16, Fp6).stochastic()
            v_cvt_scalef32_sr_pk32_bf6_f16.scales(32, F16, Bf6).stochastic()
            v_cvt_scalef32_sr_pk32_fp6_bf16.scales(32, Bf16, Fp6).stochastic()
            v_cvt_scalef32_sr_pk32_bf6_bf16.scales(32, Bf16, Bf6).stochastic() "Scales and narrows 32 floats.";
    }
    Vop3 [V32X] [V6 F32] [EARLY_CLOBBER NO_CLAMP; MICROSCALING] {
        v_cvt_scalef32_pk32_f32_fp6.scales(32, Fp6, F32) v_cvt_scalef32_pk32_f32_bf6.scales(32, Bf6, F32)
            "Widens and scales 32 floats.";
    }
    Vop3 [V16X] [V6 F32] [EARLY_CLOBBER NO_CLAMP; MICROSCALING] {
        v_cvt_scalef32_pk32_f16_fp6.scales(32, Fp6, F16) v_cvt_scalef32_pk32_bf16_fp6.scales(32, Fp6, Bf16)
            v_cvt_scalef32_pk32_f16_bf6.scales(32, Bf6, F16) v_cvt_scalef32_pk32_bf16_bf6.scales(32, Bf6, Bf16)
            "Widens and scales 32 floats.";
    }
}}}
