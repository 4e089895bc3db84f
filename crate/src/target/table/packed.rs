//! Packed and mixed precision.

#[rustfmt::skip]
macro_rules! packed { ($next:ident $($before:tt)*) => { $next! { $($before)*
    Vop3p [VP16] [P16 P16] [COMMUTES INT_CLAMP] {
        v_pk_add_u16.packs(v_add_u16) v_pk_add_i16.packs(v_add_i16) "Adds two pairs of 16-bit integers.";
        v_pk_mul_lo_u16.packs(v_mul_lo_u16) "Multiplies two pairs of 16-bit integers.";
        v_pk_min_i16.packs(v_min_i16) v_pk_min_u16.packs(v_min_u16) v_pk_max_i16.packs(v_max_i16)
            v_pk_max_u16.packs(v_max_u16) "The smaller or larger integer in each half.";
    }
    Vop3p [VP16] [P16 P16] [INT_CLAMP] {
        v_pk_sub_u16.packs(v_sub_u16) v_pk_sub_i16.packs(v_sub_i16) "Subtracts two pairs of 16-bit integers.";
        v_pk_lshlrev_b16.packs(v_lshlrev_b16).with(REVERSED) v_pk_lshrrev_b16.packs(v_lshrrev_b16).with(REVERSED)
            v_pk_ashrrev_i16.packs(v_ashrrev_i16).with(REVERSED) "Shifts each half of the second source by the first.";
    }
    Vop3p [VP16] [P16 P16 P16] [COMMUTES INT_CLAMP] {
        v_pk_mad_u16.packs(v_mad_u16) v_pk_mad_i16.packs(v_mad_i16) "Multiplies and adds in each half.";
    }
    Vop3p [VPF16] [PF16 PF16] [COMMUTES] {
        v_pk_add_f16.packs(v_add_f16) "Adds two pairs of f16.";
        v_pk_mul_f16.packs(v_mul_f16) "Multiplies two pairs of f16.";
        v_pk_min_f16.packs(v_min_f16) v_pk_max_f16.packs(v_max_f16) "The smaller or larger f16 in each half.";
    }
    Vop3p [VPF16] [PF16 PF16] [COMMUTES; RDNA4] {
        v_pk_minimum_f16.packs(v_minimum_f16) v_pk_maximum_f16.packs(v_maximum_f16)
            "The smaller or larger f16 in each half; a NaN wins.";
    }
    Vop3p [VPF16] [PF16 PF16 PF16] [COMMUTES] { v_pk_fma_f16.packs(v_fma_f16) "a * b + c in each half."; }
    Vop3p [VPF16] [PF16 PF16 PF16] [COMMUTES; MINIMUM3 GCN] {
        v_pk_minimum3_f16.is(Minimum3, PackedF16) v_pk_maximum3_f16.is(Maximum3, PackedF16)
            "The smallest or largest of three f16 in each half; a NaN wins.";
    }
    Vop2 [VPF16] [PF16 PF16 OLDPF16] [COMMUTES OMOD] {
        v_pk_fmac_f16.packs(v_fma_f16) "Adds a * b to each half of the destination.";
    }
    Vop3p [VPF32] [PF32 PF32] [COMMUTES; PACKED_F32] {
        v_pk_add_f32.packs(v_add_f32) "Adds two pairs of f32.";
        v_pk_mul_f32.packs(v_mul_f32) "Multiplies two pairs of f32.";
    }
    Vop3p [VPF32] [PF32 PF32 PF32] [COMMUTES; PACKED_F32] {
        v_pk_fma_f32.packs(v_fma_f32) "a * b + c on pairs of f32.";
    }
    Vop3p [VPF32] [PF32 PF32] [; PACKED_F32] {
        v_pk_mov_b32.packs(v_mov_b32) "Makes a pair from one word of each source.";
    }
    Vop3p [VF32] [F32 F32 F32] [COMMUTES MIXED] { v_fma_mix_f32 "a * b + c; op_sel_hi marks the f16 sources."; }
    Vop3p [VF16] [F32 F32 F32 OLD] [COMMUTES KEEPS_HALF MIXED] {
        v_fma_mixlo_f16 v_fma_mixhi_f16 "a * b + c into one half; op_sel_hi marks the f16 sources.";
    }
    Vop3p [VF32] [PF16 PF16 F32] [COMMUTES DOT] { v_dot2_f32_f16 "Adds a dot product of f16 pairs."; }
    Vop3p [VF32] [PBF16 PBF16 F32] [COMMUTES DOT; BF16_DOTS] { v_dot2_f32_bf16 "Adds a dot product of bf16 pairs."; }
    Vop2 [VF32] [PBF16 PBF16 OLDF32] [COMMUTES DOT; BF16_DOTS GCN] {
        v_dot2c_f32_bf16 "Adds a dot product of bf16 pairs to the destination.";
    }
    Vop3p [V] [P16 P16 I32] [COMMUTES DOT INT_CLAMP; GCN] {
        v_dot2_i32_i16 v_dot2_u32_u16 "Adds a dot product of 16-bit pairs.";
    }
    Vop3p [V] [I32 I32 I32] [COMMUTES DOT INT_CLAMP] {
        v_dot4_i32_i8.needs(GCN) v_dot4_u32_u8 "Adds a dot product of four bytes.";
        v_dot8_i32_i4.needs(GCN) v_dot8_u32_u4 "Adds a dot product of eight nibbles.";
    }
    Vop2 [VF32] [PF16 PF16 OLDF32] [COMMUTES DOT; BEFORE_RDNA4] {
        v_dot2c_f32_f16 "Adds a dot product to the destination.";
    }
    Vop2 [V] [I32 I32 OLD] [COMMUTES DOT INT_CLAMP; GCN] {
        v_dot2c_i32_i16 v_dot4c_i32_i8 v_dot8c_i32_i4 "Adds a dot product to the destination.";
    }
    Vop3p [V] [I32 I32 I32] [DOT INT_CLAMP CHOOSES_SIGNS; RDNA] {
        v_dot4_i32_iu8 "Adds a dot product of four bytes; neg_lo marks the signed sources.";
        v_dot8_i32_iu4 "Adds a dot product of eight nibbles; neg_lo marks the signed sources.";
    }
    Vop3 [VF16] [PF16 PF16 F16] [COMMUTES DOT KEEPS_HALF NO_CLAMP; RDNA] {
        v_dot2_f16_f16 "Adds a dot product of f16 pairs.";
    }
    Vop3 [VBF16] [PBF16 PBF16 BF16] [COMMUTES DOT KEEPS_HALF NO_CLAMP; RDNA] {
        v_dot2_bf16_bf16 "Adds a dot product of bf16 pairs.";
    }
    Vop3p [VF32] [I32 I32 F32] [DOT NO_CLAMP; RDNA4] {
        v_dot4_f32_fp8_fp8 v_dot4_f32_fp8_bf8 v_dot4_f32_bf8_fp8 v_dot4_f32_bf8_bf8
            "Adds a dot product of four 8-bit floats.";
    }
}}}
