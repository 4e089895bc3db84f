//! Matrix products.

#[rustfmt::skip]
macro_rules! products { ($next:ident $($before:tt)*) => { $next! { $($before)*
    // Matrix products: D = A * B + C. A name gives M x N x K, then the number of blocks.
    Mfma [D2] [D2 D2 C2F64] [CROSS_LANE; MFMA] {
        v_mfma_f64_4x4x4_4b_f64.multiplies(4, 4, 4, F64, F64) "Multiplies matrices spread over the wave, and adds.";
    }
    Mfma [D4] [D D C4] [CROSS_LANE; MFMA] {
        v_mfma_f32_4x4x1_16b_f32.multiplies(4, 1, 16, F32, F32) v_mfma_f32_16x16x4_f32.multiplies(16, 4, 1, F32, F32)
            v_mfma_i32_4x4x4_16b_i8.multiplies(4, 4, 16, I8, I8) "Multiplies matrices spread over the wave, and adds.";
    }
    Mfma [D4] [D2 D2 C4] [CROSS_LANE; MFMA] {
        v_mfma_f32_4x4x4_16b_f16.multiplies(4, 4, 16, F16, F16) v_mfma_f32_16x16x16_f16.multiplies(16, 16, 1, F16, F16)
            v_mfma_f32_4x4x4_16b_bf16.multiplies(4, 4, 16, Bf16, Bf16)
            v_mfma_f32_16x16x16_bf16.multiplies(16, 16, 1, Bf16, Bf16)
            v_mfma_f32_16x16x8_xf32.multiplies(16, 8, 1, Xf32, Xf32).needs(XF32)
            v_mfma_f32_16x16x32_bf8_bf8.multiplies(16, 32, 1, Bf8, Bf8).needs(FLOAT8)
            v_mfma_f32_16x16x32_bf8_fp8.multiplies(16, 32, 1, Bf8, Fp8).needs(FLOAT8)
            v_mfma_f32_16x16x32_fp8_bf8.multiplies(16, 32, 1, Fp8, Bf8).needs(FLOAT8)
            v_mfma_f32_16x16x32_fp8_fp8.multiplies(16, 32, 1, Fp8, Fp8).needs(FLOAT8)
            v_mfma_i32_16x16x32_i8.multiplies(16, 32, 1, I8, I8).needs(AFTER_CDNA2)
            "Multiplies matrices spread over the wave, and adds.";
    }
    Mfma [D8] [D2 D2 C8F64] [CROSS_LANE EARLY_CLOBBER; MFMA] {
        v_mfma_f64_16x16x4_f64.multiplies(16, 4, 1, F64, F64) "Multiplies matrices spread over the wave, and adds.";
    }
    Mfma [D16] [D D C16] [CROSS_LANE EARLY_CLOBBER; MFMA] {
        v_mfma_f32_16x16x1_4b_f32.multiplies(16, 1, 4, F32, F32) v_mfma_f32_32x32x2_f32.multiplies(32, 2, 1, F32, F32)
            v_mfma_i32_16x16x4_4b_i8.multiplies(16, 4, 4, I8, I8) "Multiplies matrices spread over the wave, and adds.";
    }
    Mfma [D16] [D2 D2 C16] [CROSS_LANE EARLY_CLOBBER; MFMA] {
        v_mfma_f32_16x16x4_4b_f16.multiplies(16, 4, 4, F16, F16) v_mfma_f32_32x32x8_f16.multiplies(32, 8, 1, F16, F16)
            v_mfma_f32_16x16x4_4b_bf16.multiplies(16, 4, 4, Bf16, Bf16)
            v_mfma_f32_32x32x8_bf16.multiplies(32, 8, 1, Bf16, Bf16)
            v_mfma_f32_32x32x4_xf32.multiplies(32, 4, 1, Xf32, Xf32).needs(XF32)
            v_mfma_f32_32x32x16_bf8_bf8.multiplies(32, 16, 1, Bf8, Bf8).needs(FLOAT8)
            v_mfma_f32_32x32x16_bf8_fp8.multiplies(32, 16, 1, Bf8, Fp8).needs(FLOAT8)
            v_mfma_f32_32x32x16_fp8_bf8.multiplies(32, 16, 1, Fp8, Bf8).needs(FLOAT8)
            v_mfma_f32_32x32x16_fp8_fp8.multiplies(32, 16, 1, Fp8, Fp8).needs(FLOAT8)
            v_mfma_i32_32x32x16_i8.multiplies(32, 16, 1, I8, I8).needs(AFTER_CDNA2)
            "Multiplies matrices spread over the wave, and adds.";
    }
    Mfma [D32] [D D C32] [CROSS_LANE EARLY_CLOBBER; MFMA] {
        v_mfma_f32_32x32x1_2b_f32.multiplies(32, 1, 2, F32, F32) v_mfma_i32_32x32x4_2b_i8.multiplies(32, 4, 2, I8, I8)
            "Multiplies matrices spread over the wave, and adds.";
    }
    Mfma [D32] [D2 D2 C32] [CROSS_LANE EARLY_CLOBBER; MFMA] {
        v_mfma_f32_32x32x4_2b_f16.multiplies(32, 4, 2, F16, F16)
            v_mfma_f32_32x32x4_2b_bf16.multiplies(32, 4, 2, Bf16, Bf16)
            "Multiplies matrices spread over the wave, and adds.";
    }
    Mfma [D4] [D D C4] [CROSS_LANE; CDNA2] {
        v_mfma_i32_16x16x16_i8.multiplies(16, 16, 1, I8, I8) v_mfma_f32_4x4x2_16b_bf16.multiplies(4, 2, 16, Bf16, Bf16)
            v_mfma_f32_16x16x8_bf16.multiplies(16, 8, 1, Bf16, Bf16)
            "Multiplies matrices spread over the wave, and adds.";
    }
    Mfma [D16] [D D C16] [CROSS_LANE EARLY_CLOBBER; CDNA2] {
        v_mfma_i32_32x32x8_i8.multiplies(32, 8, 1, I8, I8) v_mfma_f32_16x16x2_4b_bf16.multiplies(16, 2, 4, Bf16, Bf16)
            v_mfma_f32_32x32x4_bf16.multiplies(32, 4, 1, Bf16, Bf16)
            "Multiplies matrices spread over the wave, and adds.";
    }
    Mfma [D32] [D D C32] [CROSS_LANE EARLY_CLOBBER; CDNA2] {
        v_mfma_f32_32x32x2_2b_bf16.multiplies(32, 2, 2, Bf16, Bf16)
            "Multiplies matrices spread over the wave, and adds.";
    }
    Mfma [D4] [D4 D4 C4] [CROSS_LANE; DEEP_MFMA] {
        v_mfma_f32_16x16x32_f16.multiplies(16, 32, 1, F16, F16)
            v_mfma_f32_16x16x32_bf16.multiplies(16, 32, 1, Bf16, Bf16)
            v_mfma_i32_16x16x64_i8.multiplies(16, 64, 1, I8, I8) "Multiplies matrices spread over the wave, and adds.";
    }
    Mfma [D4] [D8 D8 C4] [CROSS_LANE CHOOSES_FORMATS; MICROSCALING] {
        v_mfma_f32_16x16x128_f8f6f4.multiplies(16, 128, 1, Fp8, Fp8)
            "Multiplies matrices in the formats that cbsz and blgp give, and adds.";
    }
    Mfma [D4] [D8 D8 C4 V V] [CROSS_LANE CHOOSES_FORMATS SCALED; MICROSCALING] {
        v_mfma_scale_f32_16x16x128_f8f6f4.multiplies(16, 128, 1, Fp8, Fp8)
            "Multiplies matrices with a scale for each 32 elements, and adds.";
    }
    Mfma [D16] [D4 D4 C16] [CROSS_LANE EARLY_CLOBBER; DEEP_MFMA] {
        v_mfma_f32_32x32x16_f16.multiplies(32, 16, 1, F16, F16)
            v_mfma_f32_32x32x16_bf16.multiplies(32, 16, 1, Bf16, Bf16)
            v_mfma_i32_32x32x32_i8.multiplies(32, 32, 1, I8, I8) "Multiplies matrices spread over the wave, and adds.";
    }
    Mfma [D16] [D8 D8 C16] [CROSS_LANE CHOOSES_FORMATS EARLY_CLOBBER; MICROSCALING] {
        v_mfma_f32_32x32x64_f8f6f4.multiplies(32, 64, 1, Fp8, Fp8)
            "Multiplies matrices in the formats that cbsz and blgp give, and adds.";
    }
    Mfma [D16] [D8 D8 C16 V V] [CROSS_LANE CHOOSES_FORMATS SCALED EARLY_CLOBBER; MICROSCALING] {
        v_mfma_scale_f32_32x32x64_f8f6f4.multiplies(32, 64, 1, Fp8, Fp8)
            "Multiplies matrices with a scale for each 32 elements, and adds.";
    }
    Vop3p [] [I32 I32] [SIDE_EFFECT; MICROSCALING] { v_mfma_ld_scale_b32 "The first half of a scaled MFMA."; }

    // Sparse products. A holds two of every four elements, and the third source says which.
    Mfma [D4] [D2 D4 V OLDD4] [CROSS_LANE; SPARSE_MFMA] {
        v_smfmac_f32_16x16x32_f16.multiplies(16, 32, 1, F16, F16).sparse()
            v_smfmac_f32_16x16x32_bf16.multiplies(16, 32, 1, Bf16, Bf16).sparse()
            v_smfmac_i32_16x16x64_i8.multiplies(16, 64, 1, I8, I8).sparse()
            v_smfmac_f32_16x16x64_bf8_bf8.multiplies(16, 64, 1, Bf8, Bf8).sparse()
            v_smfmac_f32_16x16x64_bf8_fp8.multiplies(16, 64, 1, Bf8, Fp8).sparse()
            v_smfmac_f32_16x16x64_fp8_bf8.multiplies(16, 64, 1, Fp8, Bf8).sparse()
            v_smfmac_f32_16x16x64_fp8_fp8.multiplies(16, 64, 1, Fp8, Fp8).sparse()
            "Multiplies a sparse matrix by a dense one, and adds to the destination.";
    }
    Mfma [D16] [D2 D4 V OLDD16] [CROSS_LANE; SPARSE_MFMA] {
        v_smfmac_f32_32x32x16_f16.multiplies(32, 16, 1, F16, F16).sparse()
            v_smfmac_f32_32x32x16_bf16.multiplies(32, 16, 1, Bf16, Bf16).sparse()
            v_smfmac_i32_32x32x32_i8.multiplies(32, 32, 1, I8, I8).sparse()
            v_smfmac_f32_32x32x32_bf8_bf8.multiplies(32, 32, 1, Bf8, Bf8).sparse()
            v_smfmac_f32_32x32x32_bf8_fp8.multiplies(32, 32, 1, Bf8, Fp8).sparse()
            v_smfmac_f32_32x32x32_fp8_bf8.multiplies(32, 32, 1, Fp8, Bf8).sparse()
            v_smfmac_f32_32x32x32_fp8_fp8.multiplies(32, 32, 1, Fp8, Fp8).sparse()
            "Multiplies a sparse matrix by a dense one, and adds to the destination.";
    }
    Mfma [D4] [D4 D8 V OLDD4] [CROSS_LANE; DEEP_MFMA] {
        v_smfmac_f32_16x16x64_f16.multiplies(16, 64, 1, F16, F16).sparse()
            v_smfmac_f32_16x16x64_bf16.multiplies(16, 64, 1, Bf16, Bf16).sparse()
            v_smfmac_i32_16x16x128_i8.multiplies(16, 128, 1, I8, I8).sparse()
            v_smfmac_f32_16x16x128_bf8_bf8.multiplies(16, 128, 1, Bf8, Bf8).sparse()
            v_smfmac_f32_16x16x128_bf8_fp8.multiplies(16, 128, 1, Bf8, Fp8).sparse()
            v_smfmac_f32_16x16x128_fp8_bf8.multiplies(16, 128, 1, Fp8, Bf8).sparse()
            v_smfmac_f32_16x16x128_fp8_fp8.multiplies(16, 128, 1, Fp8, Fp8).sparse()
            "Multiplies a sparse matrix by a dense one, and adds to the destination.";
    }
    Mfma [D16] [D4 D8 V OLDD16] [CROSS_LANE; DEEP_MFMA] {
        v_smfmac_f32_32x32x32_f16.multiplies(32, 32, 1, F16, F16).sparse()
            v_smfmac_f32_32x32x32_bf16.multiplies(32, 32, 1, Bf16, Bf16).sparse()
            v_smfmac_i32_32x32x64_i8.multiplies(32, 64, 1, I8, I8).sparse()
            v_smfmac_f32_32x32x64_bf8_bf8.multiplies(32, 64, 1, Bf8, Bf8).sparse()
            v_smfmac_f32_32x32x64_bf8_fp8.multiplies(32, 64, 1, Bf8, Fp8).sparse()
            v_smfmac_f32_32x32x64_fp8_bf8.multiplies(32, 64, 1, Fp8, Bf8).sparse()
            v_smfmac_f32_32x32x64_fp8_fp8.multiplies(32, 64, 1, Fp8, Fp8).sparse()
            "Multiplies a sparse matrix by a dense one, and adds to the destination.";
    }

    // RDNA3 holds A and B in both rows of lanes, and a 16-bit result in one half of each register. Its `_wide` rows
    // share the mnemonics of the later ones.
    Mfma [V8F32] [V8 V8 C8F32] [CROSS_LANE EARLY_CLOBBER WMMA; WMMA BEFORE_RDNA4] {
        v_wmma_f32_16x16x16_f16_wide.multiplies(16, 16, 1, F16, F16)
            v_wmma_f32_16x16x16_bf16_wide.multiplies(16, 16, 1, Bf16, Bf16)
            "Multiplies matrices spread over the wave, and adds.";
    }
    Mfma [V8F16] [V8 V8 C8F16] [CROSS_LANE EARLY_CLOBBER WMMA; WMMA BEFORE_RDNA4] {
        v_wmma_f16_16x16x16_f16_wide.multiplies(16, 16, 1, F16, F16)
            "Multiplies matrices spread over the wave, and adds.";
    }
    Mfma [V8BF16] [V8 V8 C8BF16] [CROSS_LANE EARLY_CLOBBER WMMA; WMMA BEFORE_RDNA4] {
        v_wmma_bf16_16x16x16_bf16_wide.multiplies(16, 16, 1, Bf16, Bf16)
            "Multiplies matrices spread over the wave, and adds.";
    }
    Mfma [V8I32] [V4 V4 C8I32] [CROSS_LANE EARLY_CLOBBER WMMA INT_CLAMP CHOOSES_SIGNS; WMMA BEFORE_RDNA4] {
        v_wmma_i32_16x16x16_iu8_wide.multiplies(16, 16, 1, I8, I8)
            "Multiplies matrices spread over the wave, and adds.";
    }
    Mfma [V8I32] [V2 V2 C8I32] [CROSS_LANE EARLY_CLOBBER WMMA INT_CLAMP CHOOSES_SIGNS; WMMA BEFORE_RDNA4] {
        v_wmma_i32_16x16x16_iu4_wide.multiplies(16, 16, 1, I4, I4)
            "Multiplies matrices spread over the wave, and adds.";
    }
    Mfma [V8F32] [V4 V4 C8F32] [CROSS_LANE EARLY_CLOBBER WMMA; WMMA RDNA4] {
        v_wmma_f32_16x16x16_f16.multiplies(16, 16, 1, F16, F16)
            v_wmma_f32_16x16x16_bf16.multiplies(16, 16, 1, Bf16, Bf16)
            "Multiplies matrices spread over the wave, and adds.";
    }
    Mfma [V4F16] [V4 V4 C4F16] [CROSS_LANE EARLY_CLOBBER WMMA; WMMA RDNA4] {
        v_wmma_f16_16x16x16_f16.multiplies(16, 16, 1, F16, F16) "Multiplies matrices spread over the wave, and adds.";
    }
    Mfma [V4BF16] [V4 V4 C4BF16] [CROSS_LANE EARLY_CLOBBER WMMA; WMMA RDNA4] {
        v_wmma_bf16_16x16x16_bf16.multiplies(16, 16, 1, Bf16, Bf16)
            "Multiplies matrices spread over the wave, and adds.";
    }
    Mfma [V8F32] [V2 V2 C8F32] [CROSS_LANE EARLY_CLOBBER WMMA; WMMA RDNA4] {
        v_wmma_f32_16x16x16_fp8_fp8.multiplies(16, 16, 1, Fp8, Fp8)
            v_wmma_f32_16x16x16_fp8_bf8.multiplies(16, 16, 1, Fp8, Bf8)
            v_wmma_f32_16x16x16_bf8_fp8.multiplies(16, 16, 1, Bf8, Fp8)
            v_wmma_f32_16x16x16_bf8_bf8.multiplies(16, 16, 1, Bf8, Bf8)
            "Multiplies matrices spread over the wave, and adds.";
    }
    Mfma [V8I32] [V2 V2 C8I32] [CROSS_LANE EARLY_CLOBBER WMMA INT_CLAMP CHOOSES_SIGNS; WMMA RDNA4] {
        v_wmma_i32_16x16x16_iu8.multiplies(16, 16, 1, I8, I8) "Multiplies matrices spread over the wave, and adds.";
    }
    Mfma [V8I32] [V V C8I32] [CROSS_LANE EARLY_CLOBBER WMMA INT_CLAMP CHOOSES_SIGNS; WMMA RDNA4] {
        v_wmma_i32_16x16x16_iu4.multiplies(16, 16, 1, I4, I4) "Multiplies matrices spread over the wave, and adds.";
    }
    Mfma [V8I32] [V2 V2 C8I32] [CROSS_LANE EARLY_CLOBBER WMMA INT_CLAMP CHOOSES_SIGNS; WMMA RDNA4] {
        v_wmma_i32_16x16x32_iu4.multiplies(16, 32, 1, I4, I4) "Multiplies matrices spread over the wave, and adds.";
    }
    Mfma [V8F32] [V4 V8 V OLD8F32] [CROSS_LANE EARLY_CLOBBER WMMA; WMMA RDNA4] {
        v_swmmac_f32_16x16x32_f16.multiplies(16, 32, 1, F16, F16).sparse()
            v_swmmac_f32_16x16x32_bf16.multiplies(16, 32, 1, Bf16, Bf16).sparse()
            "Multiplies a sparse matrix by a dense one, and adds to the destination.";
    }
    Mfma [V4F16] [V4 V8 V OLD4F16] [CROSS_LANE EARLY_CLOBBER WMMA; WMMA RDNA4] {
        v_swmmac_f16_16x16x32_f16.multiplies(16, 32, 1, F16, F16).sparse()
            "Multiplies a sparse matrix by a dense one, and adds to the destination.";
    }
    Mfma [V4BF16] [V4 V8 V OLD4BF16] [CROSS_LANE EARLY_CLOBBER WMMA; WMMA RDNA4] {
        v_swmmac_bf16_16x16x32_bf16.multiplies(16, 32, 1, Bf16, Bf16).sparse()
            "Multiplies a sparse matrix by a dense one, and adds to the destination.";
    }
    Mfma [V8F32] [V2 V4 V OLD8F32] [CROSS_LANE EARLY_CLOBBER WMMA; WMMA RDNA4] {
        v_swmmac_f32_16x16x32_fp8_fp8.multiplies(16, 32, 1, Fp8, Fp8).sparse()
            v_swmmac_f32_16x16x32_fp8_bf8.multiplies(16, 32, 1, Fp8, Bf8).sparse()
            v_swmmac_f32_16x16x32_bf8_fp8.multiplies(16, 32, 1, Bf8, Fp8).sparse()
            v_swmmac_f32_16x16x32_bf8_bf8.multiplies(16, 32, 1, Bf8, Bf8).sparse()
            "Multiplies a sparse matrix by a dense one, and adds to the destination.";
    }
    Mfma [V8I32] [V2 V4 V OLD8I32] [CROSS_LANE EARLY_CLOBBER WMMA INT_CLAMP CHOOSES_SIGNS; WMMA RDNA4] {
        v_swmmac_i32_16x16x32_iu8.multiplies(16, 32, 1, I8, I8).sparse()
            "Multiplies a sparse matrix by a dense one, and adds to the destination.";
    }
    Mfma [V8I32] [V V2 V OLD8I32] [CROSS_LANE EARLY_CLOBBER WMMA INT_CLAMP CHOOSES_SIGNS; WMMA RDNA4] {
        v_swmmac_i32_16x16x32_iu4.multiplies(16, 32, 1, I4, I4).sparse()
            "Multiplies a sparse matrix by a dense one, and adds to the destination.";
    }
    Mfma [V8I32] [V2 V4 V OLD8I32] [CROSS_LANE EARLY_CLOBBER WMMA INT_CLAMP CHOOSES_SIGNS; WMMA RDNA4] {
        v_swmmac_i32_16x16x64_iu4.multiplies(16, 64, 1, I4, I4).sparse()
            "Multiplies a sparse matrix by a dense one, and adds to the destination.";
    }
}}}
