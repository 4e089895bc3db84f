//! The number that RDNA3 and RDNA4 give each row within its format, in the notation of `gfx9_numbers`.

use super::layout::{Run, runs};
use crate::target::Op;

/// The rows that have one number, whichever of the two has them.
pub const BOTH: &[Run] = runs! {
    // SOP2
    0: s_add_u32 s_sub_u32 s_add_i32 s_sub_i32 s_addc_u32 s_subb_u32 s_absdiff_i32;
    8: s_lshl_b32 s_lshl_b64 s_lshr_b32 s_lshr_b64 s_ashr_i32 s_ashr_i64 s_lshl1_add_u32 s_lshl2_add_u32 s_lshl3_add_u32
        s_lshl4_add_u32 s_min_i32 s_min_u32 s_max_i32 s_max_u32 s_and_b32 s_and_b64 s_or_b32 s_or_b64 s_xor_b32
        s_xor_b64 s_nand_b32 s_nand_b64 s_nor_b32 s_nor_b64 s_xnor_b32 s_xnor_b64 s_andn2_b32 s_andn2_b64 s_orn2_b32
        s_orn2_b64 s_bfe_u32 s_bfe_i32 s_bfe_u64 s_bfe_i64 s_bfm_b32 s_bfm_b64 s_mul_i32 s_mul_hi_u32 s_mul_hi_i32;
    48: s_cselect_b32 s_cselect_b64 s_pack_ll_b32_b16 s_pack_lh_b32_b16 s_pack_hh_b32_b16 s_pack_hl_b32_b16;
    64: s_add_f32 s_sub_f32 s_min_f32 s_max_f32 s_mul_f32 s_fmaak_f32 s_fmamk_f32 s_fmac_f32 s_cvt_pkrtz_f16_f32
        s_add_f16 s_sub_f16 s_min_f16 s_max_f16 s_mul_f16 s_fmac_f16 s_minimum_f32 s_maximum_f32 s_minimum_f16
        s_maximum_f16 s_add_u64 s_sub_u64 s_mul_u64;
    // SOPK
    0: s_movk_i32 s_version s_cmovk_i32 s_cmpk_eq_i32 s_cmpk_lg_i32 s_cmpk_gt_i32 s_cmpk_ge_i32 s_cmpk_lt_i32
        s_cmpk_le_i32 s_cmpk_eq_u32 s_cmpk_lg_u32 s_cmpk_gt_u32 s_cmpk_ge_u32 s_cmpk_lt_u32 s_cmpk_le_u32 s_addk_i32
        s_mulk_i32 s_getreg_b32 s_setreg_b32 s_setreg_imm32_b32 s_call_b64;
    22: s_subvector_loop_begin s_subvector_loop_end s_waitcnt_vscnt s_waitcnt_vmcnt s_waitcnt_expcnt s_waitcnt_lgkmcnt;
    // SOP1
    0: s_mov_b32 s_mov_b64 s_cmov_b32 s_cmov_b64 s_brev_b32 s_brev_b64;
    8: s_ff1_i32_b32 s_ff1_i32_b64 s_flbit_i32_b32 s_flbit_i32_b64 s_flbit_i32 s_flbit_i32_i64 s_sext_i32_i8
        s_sext_i32_i16 s_bitset0_b32 s_bitset0_b64 s_bitset1_b32 s_bitset1_b64 s_bitreplicate_b64_b32 s_abs_i32
        s_bcnt0_i32_b32 s_bcnt0_i32_b64 s_bcnt1_i32_b32 s_bcnt1_i32_b64 s_quadmask_b32 s_quadmask_b64 s_wqm_b32
        s_wqm_b64 s_not_b32 s_not_b64 s_and_saveexec_b32 s_and_saveexec_b64 s_or_saveexec_b32 s_or_saveexec_b64
        s_xor_saveexec_b32 s_xor_saveexec_b64 s_nand_saveexec_b32 s_nand_saveexec_b64 s_nor_saveexec_b32
        s_nor_saveexec_b64 s_xnor_saveexec_b32 s_xnor_saveexec_b64 s_andn1_saveexec_b32 s_andn1_saveexec_b64
        s_orn1_saveexec_b32 s_orn1_saveexec_b64 s_andn2_saveexec_b32 s_andn2_saveexec_b64 s_orn2_saveexec_b32
        s_orn2_saveexec_b64 s_andn1_wrexec_b32 s_andn1_wrexec_b64 s_andn2_wrexec_b32 s_andn2_wrexec_b64;
    64: s_movrels_b32 s_movrels_b64 s_movreld_b32 s_movreld_b64 s_movrelsd_2_b32;
    71: s_getpc_b64 s_setpc_b64 s_swappc_b64 s_rfe_b64;
    76: s_sendmsg_rtn_b32 s_sendmsg_rtn_b64 s_barrier_signal s_barrier_signal_isfirst s_get_barrier_state s_barrier_init
        s_barrier_join s_alloc_vgpr;
    88: s_sleep_var;
    96: s_ceil_f32 s_floor_f32 s_trunc_f32 s_rndne_f32 s_cvt_f32_i32 s_cvt_f32_u32 s_cvt_i32_f32 s_cvt_u32_f32
        s_cvt_f16_f32 s_cvt_f32_f16 s_cvt_hi_f32_f16 s_ceil_f16 s_floor_f16 s_trunc_f16 s_rndne_f16;
    // SOPC
    0: s_cmp_eq_i32 s_cmp_lg_i32 s_cmp_gt_i32 s_cmp_ge_i32 s_cmp_lt_i32 s_cmp_le_i32 s_cmp_eq_u32 s_cmp_lg_u32
        s_cmp_gt_u32 s_cmp_ge_u32 s_cmp_lt_u32 s_cmp_le_u32 s_bitcmp0_b32 s_bitcmp1_b32 s_bitcmp0_b64 s_bitcmp1_b64
        s_cmp_eq_u64 s_cmp_lg_u64;
    65: s_cmp_lt_f32 s_cmp_eq_f32 s_cmp_le_f32 s_cmp_gt_f32 s_cmp_lg_f32 s_cmp_ge_f32 s_cmp_o_f32 s_cmp_u_f32
        s_cmp_nge_f32 s_cmp_nlg_f32 s_cmp_ngt_f32 s_cmp_nle_f32 s_cmp_neq_f32 s_cmp_nlt_f32;
    81: s_cmp_lt_f16 s_cmp_eq_f16 s_cmp_le_f16 s_cmp_gt_f16 s_cmp_lg_f16 s_cmp_ge_f16 s_cmp_o_f16 s_cmp_u_f16
        s_cmp_nge_f16 s_cmp_nlg_f16 s_cmp_ngt_f16 s_cmp_nle_f16 s_cmp_neq_f16 s_cmp_nlt_f16;
    // SOPP
    0: s_nop s_setkill s_sethalt s_sleep s_set_inst_prefetch_distance s_clause;
    7: s_delay_alu s_waitcnt_depctr s_waitcnt s_wait_idle s_wait_event;
    16: s_trap s_round_mode s_denorm_mode;
    20: s_barrier_wait s_barrier_leave;
    31: s_code_end s_branch s_cbranch_scc0 s_cbranch_scc1 s_cbranch_vccz s_cbranch_vccnz s_cbranch_execz
        s_cbranch_execnz s_cbranch_cdbgsys s_cbranch_cdbguser s_cbranch_cdbgsys_or_user s_cbranch_cdbgsys_and_user;
    48: s_endpgm s_endpgm_saved s_endpgm_ordered_ps_done;
    52: s_wakeup s_setprio s_sendmsg s_sendmsghalt s_incperflevel s_decperflevel s_ttracedata s_ttracedata_imm
        s_icache_inv s_barrier;
    64: s_wait_loadcnt s_wait_storecnt s_wait_samplecnt s_wait_bvhcnt s_wait_expcnt;
    70: s_wait_dscnt s_wait_kmcnt s_wait_loadcnt_dscnt s_wait_storecnt_dscnt;
    // SMEM
    0: s_load_dword s_load_dwordx2 s_load_dwordx4 s_load_dwordx8 s_load_dwordx16 s_load_dwordx3;
    8: s_load_sbyte s_load_ubyte s_load_sshort s_load_ushort;
    21: s_buffer_load_dwordx3;
    24: s_buffer_load_sbyte s_buffer_load_ubyte s_buffer_load_sshort s_buffer_load_ushort;
    32: s_gl1_inv s_dcache_inv s_atc_probe s_atc_probe_buffer s_prefetch_inst s_prefetch_inst_pc_rel s_prefetch_data
        s_buffer_prefetch_data s_prefetch_data_pc_rel;
    // VOP2
    1: v_cndmask_b32 v_dot2c_f32_f16 v_add_f32 v_sub_f32 v_subrev_f32 v_fmac_legacy_f32 v_mul_legacy_f32 v_mul_f32
        v_mul_i32_i24 v_mul_hi_i32_i24 v_mul_u32_u24 v_mul_hi_u32_u24;
    17: v_min_i32 v_max_i32 v_min_u32 v_max_u32;
    24: v_lshlrev_b32 v_lshrrev_b32 v_ashrrev_i32 v_and_b32 v_or_b32 v_xor_b32 v_xnor_b32;
    32: v_addc_co_u32 v_subb_co_u32 v_subbrev_co_u32;
    37: v_add_u32 v_sub_u32 v_subrev_u32;
    43: v_fmac_f32 v_fmamk_f32 v_fmaak_f32;
    47: v_cvt_pkrtz_f16_f32;
    50: v_add_f16 v_sub_f16 v_subrev_f16 v_mul_f16 v_fmac_f16 v_fmamk_f16 v_fmaak_f16;
    59: v_ldexp_f16 v_pk_fmac_f16;
    // VOP1
    0: v_nop v_mov_b32 v_readfirstlane_b32 v_cvt_i32_f64 v_cvt_f64_i32 v_cvt_f32_i32 v_cvt_f32_u32 v_cvt_u32_f32
        v_cvt_i32_f32;
    10: v_cvt_f16_f32 v_cvt_f32_f16 v_cvt_rpi_i32_f32 v_cvt_flr_i32_f32 v_cvt_off_f32_i4 v_cvt_f32_f64 v_cvt_f64_f32
        v_cvt_f32_ubyte0 v_cvt_f32_ubyte1 v_cvt_f32_ubyte2 v_cvt_f32_ubyte3 v_cvt_u32_f64 v_cvt_f64_u32 v_trunc_f64
        v_ceil_f64 v_rndne_f64 v_floor_f64 v_pipeflush v_mov_b16;
    32: v_fract_f32 v_trunc_f32 v_ceil_f32 v_rndne_f32 v_floor_f32 v_exp_f32;
    39: v_log_f32;
    42: v_rcp_f32 v_rcp_iflag_f32;
    46: v_rsq_f32 v_rcp_f64;
    49: v_rsq_f64;
    51: v_sqrt_f32 v_sqrt_f64 v_sin_f32 v_cos_f32 v_not_b32 v_bfrev_b32 v_ffbh_u32 v_ffbl_b32 v_ffbh_i32
        v_frexp_exp_i32_f64 v_frexp_mant_f64 v_fract_f64 v_frexp_exp_i32_f32 v_frexp_mant_f32;
    66: v_movreld_b32 v_movrels_b32 v_movrelsd_b32;
    72: v_movrelsd_2_b32;
    80: v_cvt_f16_u16 v_cvt_f16_i16 v_cvt_u16_f16 v_cvt_i16_f16 v_rcp_f16 v_sqrt_f16 v_rsq_f16 v_log_f16 v_exp_f16
        v_frexp_mant_f16 v_frexp_exp_i16_f16 v_floor_f16 v_ceil_f16 v_trunc_f16 v_rndne_f16 v_fract_f16 v_sin_f16
        v_cos_f16 v_sat_pk_u8_i16 v_cvt_norm_i16_f16 v_cvt_norm_u16_f16 v_swap_b32 v_swap_b16 v_permlane64_b32
        v_swaprel_b32 v_not_b16 v_cvt_i32_i16 v_cvt_u32_u16 v_cvt_f32_fp8 v_cvt_f32_bf8 v_cvt_pk_f32_fp8
        v_cvt_pk_f32_bf8;
    // VOPC
    0: v_cmp_f_f16 v_cmp_lt_f16 v_cmp_eq_f16 v_cmp_le_f16 v_cmp_gt_f16 v_cmp_lg_f16 v_cmp_ge_f16 v_cmp_o_f16 v_cmp_u_f16
        v_cmp_nge_f16 v_cmp_nlg_f16 v_cmp_ngt_f16 v_cmp_nle_f16 v_cmp_neq_f16 v_cmp_nlt_f16 v_cmp_tru_f16 v_cmp_f_f32
        v_cmp_lt_f32 v_cmp_eq_f32 v_cmp_le_f32 v_cmp_gt_f32 v_cmp_lg_f32 v_cmp_ge_f32 v_cmp_o_f32 v_cmp_u_f32
        v_cmp_nge_f32 v_cmp_nlg_f32 v_cmp_ngt_f32 v_cmp_nle_f32 v_cmp_neq_f32 v_cmp_nlt_f32 v_cmp_tru_f32 v_cmp_f_f64
        v_cmp_lt_f64 v_cmp_eq_f64 v_cmp_le_f64 v_cmp_gt_f64 v_cmp_lg_f64 v_cmp_ge_f64 v_cmp_o_f64 v_cmp_u_f64
        v_cmp_nge_f64 v_cmp_nlg_f64 v_cmp_ngt_f64 v_cmp_nle_f64 v_cmp_neq_f64 v_cmp_nlt_f64 v_cmp_tru_f64;
    49: v_cmp_lt_i16 v_cmp_eq_i16 v_cmp_le_i16 v_cmp_gt_i16 v_cmp_ne_i16 v_cmp_ge_i16;
    57: v_cmp_lt_u16 v_cmp_eq_u16 v_cmp_le_u16 v_cmp_gt_u16 v_cmp_ne_u16 v_cmp_ge_u16;
    64: v_cmp_f_i32 v_cmp_lt_i32 v_cmp_eq_i32 v_cmp_le_i32 v_cmp_gt_i32 v_cmp_ne_i32 v_cmp_ge_i32 v_cmp_t_i32
        v_cmp_f_u32 v_cmp_lt_u32 v_cmp_eq_u32 v_cmp_le_u32 v_cmp_gt_u32 v_cmp_ne_u32 v_cmp_ge_u32 v_cmp_t_u32
        v_cmp_f_i64 v_cmp_lt_i64 v_cmp_eq_i64 v_cmp_le_i64 v_cmp_gt_i64 v_cmp_ne_i64 v_cmp_ge_i64 v_cmp_t_i64
        v_cmp_f_u64 v_cmp_lt_u64 v_cmp_eq_u64 v_cmp_le_u64 v_cmp_gt_u64 v_cmp_ne_u64 v_cmp_ge_u64 v_cmp_t_u64;
    125: v_cmp_class_f16 v_cmp_class_f32 v_cmp_class_f64 v_cmpx_f_f16 v_cmpx_lt_f16 v_cmpx_eq_f16 v_cmpx_le_f16
        v_cmpx_gt_f16 v_cmpx_lg_f16 v_cmpx_ge_f16 v_cmpx_o_f16 v_cmpx_u_f16 v_cmpx_nge_f16 v_cmpx_nlg_f16 v_cmpx_ngt_f16
        v_cmpx_nle_f16 v_cmpx_neq_f16 v_cmpx_nlt_f16 v_cmpx_tru_f16 v_cmpx_f_f32 v_cmpx_lt_f32 v_cmpx_eq_f32
        v_cmpx_le_f32 v_cmpx_gt_f32 v_cmpx_lg_f32 v_cmpx_ge_f32 v_cmpx_o_f32 v_cmpx_u_f32 v_cmpx_nge_f32 v_cmpx_nlg_f32
        v_cmpx_ngt_f32 v_cmpx_nle_f32 v_cmpx_neq_f32 v_cmpx_nlt_f32 v_cmpx_tru_f32 v_cmpx_f_f64 v_cmpx_lt_f64
        v_cmpx_eq_f64 v_cmpx_le_f64 v_cmpx_gt_f64 v_cmpx_lg_f64 v_cmpx_ge_f64 v_cmpx_o_f64 v_cmpx_u_f64 v_cmpx_nge_f64
        v_cmpx_nlg_f64 v_cmpx_ngt_f64 v_cmpx_nle_f64 v_cmpx_neq_f64 v_cmpx_nlt_f64 v_cmpx_tru_f64;
    177: v_cmpx_lt_i16 v_cmpx_eq_i16 v_cmpx_le_i16 v_cmpx_gt_i16 v_cmpx_ne_i16 v_cmpx_ge_i16;
    185: v_cmpx_lt_u16 v_cmpx_eq_u16 v_cmpx_le_u16 v_cmpx_gt_u16 v_cmpx_ne_u16 v_cmpx_ge_u16;
    192: v_cmpx_f_i32 v_cmpx_lt_i32 v_cmpx_eq_i32 v_cmpx_le_i32 v_cmpx_gt_i32 v_cmpx_ne_i32 v_cmpx_ge_i32 v_cmpx_t_i32
        v_cmpx_f_u32 v_cmpx_lt_u32 v_cmpx_eq_u32 v_cmpx_le_u32 v_cmpx_gt_u32 v_cmpx_ne_u32 v_cmpx_ge_u32 v_cmpx_t_u32
        v_cmpx_f_i64 v_cmpx_lt_i64 v_cmpx_eq_i64 v_cmpx_le_i64 v_cmpx_gt_i64 v_cmpx_ne_i64 v_cmpx_ge_i64 v_cmpx_t_i64
        v_cmpx_f_u64 v_cmpx_lt_u64 v_cmpx_eq_u64 v_cmpx_le_u64 v_cmpx_gt_u64 v_cmpx_ne_u64 v_cmpx_ge_u64 v_cmpx_t_u64;
    253: v_cmpx_class_f16 v_cmpx_class_f32 v_cmpx_class_f64;
    // VOP3
    521: v_fma_legacy_f32 v_mad_i32_i24 v_mad_u32_u24 v_cubeid_f32 v_cubesc_f32 v_cubetc_f32 v_cubema_f32 v_bfe_u32
        v_bfe_i32 v_bfi_b32 v_fma_f32 v_fma_f64 v_lerp_u8 v_alignbit_b32 v_alignbyte_b32 v_mullit_f32;
    538: v_min3_i32 v_min3_u32;
    541: v_max3_i32 v_max3_u32;
    544: v_med3_i32 v_med3_u32 v_sad_u8 v_sad_hi_u8 v_sad_u16 v_sad_u32 v_cvt_pk_u8_f32 v_div_fixup_f32 v_div_fixup_f64;
    557: v_minimum3_f32 v_maximum3_f32 v_minimum3_f16 v_maximum3_f16;
    567: v_div_fmas_f32 v_div_fmas_f64 v_msad_u8 v_qsad_pk_u16_u8 v_mqsad_pk_u16_u8;
    573: v_mqsad_u32_u8;
    576: v_xor3_b32 v_mad_u16;
    580: v_perm_b32 v_xad_u32 v_lshl_add_u32 v_add_lshl_u32 v_fma_f16;
    586: v_min3_i16 v_min3_u16;
    589: v_max3_i16 v_max3_u16;
    592: v_med3_i16 v_med3_u16;
    595: v_mad_i16 v_div_fixup_f16 v_add3_u32 v_lshl_or_b32 v_and_or_b32 v_or3_b32 v_mad_u32_u16 v_mad_i32_i16
        v_permlane16_b32 v_permlanex16_b32 v_cndmask_b16;
    610: v_maxmin_u32 v_minmax_u32 v_maxmin_i32 v_minmax_i32 v_dot2_f16_f16 v_dot2_bf16_bf16;
    620: v_minimummaximum_f32 v_maximumminimum_f32 v_minimummaximum_f16 v_maximumminimum_f16;
    640: v_s_exp_f32 v_s_exp_f16 v_s_log_f32 v_s_log_f16 v_s_rcp_f32 v_s_rcp_f16 v_s_rsq_f32 v_s_rsq_f16 v_s_sqrt_f32
        v_s_sqrt_f16;
    764: v_div_scale_f32 v_div_scale_f64 v_mad_u64_u32 v_mad_i64_i32 v_add_co_u32 v_sub_co_u32 v_subrev_co_u32 v_add_u16
        v_sub_u16 v_mul_lo_u16 v_cvt_pk_i16_f32 v_cvt_pk_u16_f32;
    777: v_max_u16 v_max_i16 v_min_u16 v_min_i16 v_add_i16 v_sub_i16 v_permlane16_var_b32 v_permlanex16_var_b32
        v_pack_b32_f16 v_cvt_pknorm_i16_f16 v_cvt_pknorm_u16_f16;
    796: v_ldexp_f32 v_bfm_b32 v_bcnt_u32_b32 v_mbcnt_lo_u32_b32 v_mbcnt_hi_u32_b32 v_cvt_pknorm_i16_f32
        v_cvt_pknorm_u16_f32 v_cvt_pk_u16_u32 v_cvt_pk_i16_i32 v_sub_i32 v_add_i32;
    811: v_ldexp_f64 v_mul_lo_u32 v_mul_hi_u32 v_mul_hi_i32 v_trig_preop_f64;
    824: v_lshlrev_b16 v_lshrrev_b16 v_ashrrev_i16;
    829: v_lshrrev_b64 v_ashrrev_i64;
    833: v_minimum_f64 v_maximum_f64;
    864: v_readlane_b32 v_writelane_b32 v_and_b16 v_or_b16 v_xor_b16 v_minimum_f32 v_maximum_f32 v_minimum_f16
        v_maximum_f16 v_cvt_pk_fp8_f32 v_cvt_pk_bf8_f32 v_cvt_sr_fp8_f32 v_cvt_sr_bf8_f32;
    // VOP3P
    0: v_pk_mad_i16 v_pk_mul_lo_u16 v_pk_add_i16 v_pk_sub_i16 v_pk_lshlrev_b16 v_pk_lshrrev_b16 v_pk_ashrrev_i16
        v_pk_max_i16 v_pk_min_i16 v_pk_mad_u16 v_pk_add_u16 v_pk_sub_u16 v_pk_max_u16 v_pk_min_u16 v_pk_fma_f16
        v_pk_add_f16 v_pk_mul_f16;
    19: v_dot2_f32_f16;
    22: v_dot4_i32_iu8 v_dot4_u32_u8 v_dot8_i32_iu4 v_dot8_u32_u4 v_dot2_f32_bf16;
    29: v_pk_minimum_f16 v_pk_maximum_f16;
    32: v_fma_mix_f32 v_fma_mixlo_f16 v_fma_mixhi_f16;
    36: v_dot4_f32_fp8_bf8 v_dot4_f32_bf8_fp8 v_dot4_f32_fp8_fp8 v_dot4_f32_bf8_bf8;
    // Matrix products, among VOP3P
    64: v_wmma_f32_16x16x16_f16_wide v_wmma_f32_16x16x16_bf16_wide v_wmma_f16_16x16x16_f16_wide
        v_wmma_bf16_16x16x16_bf16_wide v_wmma_i32_16x16x16_iu8_wide v_wmma_i32_16x16x16_iu4_wide
        v_wmma_f32_16x16x16_fp8_fp8 v_wmma_f32_16x16x16_fp8_bf8 v_wmma_f32_16x16x16_bf8_fp8 v_wmma_f32_16x16x16_bf8_bf8
        v_wmma_i32_16x16x32_iu4;
    64: v_wmma_f32_16x16x16_f16 v_wmma_f32_16x16x16_bf16 v_wmma_f16_16x16x16_f16 v_wmma_bf16_16x16x16_bf16
        v_wmma_i32_16x16x16_iu8 v_wmma_i32_16x16x16_iu4;
    80: v_swmmac_f32_16x16x32_f16 v_swmmac_f32_16x16x32_bf16 v_swmmac_f16_16x16x32_f16 v_swmmac_bf16_16x16x32_bf16
        v_swmmac_i32_16x16x32_iu8 v_swmmac_i32_16x16x32_iu4 v_swmmac_i32_16x16x64_iu4 v_swmmac_f32_16x16x32_fp8_fp8
        v_swmmac_f32_16x16x32_fp8_bf8 v_swmmac_f32_16x16x32_bf8_fp8 v_swmmac_f32_16x16x32_bf8_bf8;
    // DS
    0: ds_add_u32 ds_sub_u32 ds_rsub_u32 ds_inc_u32 ds_dec_u32 ds_min_i32 ds_max_i32 ds_min_u32 ds_max_u32 ds_and_b32
        ds_or_b32 ds_xor_b32 ds_mskor_b32 ds_write_b32 ds_write2_b32 ds_write2st64_b32 ds_cmpstore_b32 ds_cmpstore_f32
        ds_min_f32 ds_max_f32 ds_nop ds_add_f32;
    24: ds_gws_sema_release_all ds_gws_init ds_gws_sema_v ds_gws_sema_br ds_gws_sema_p ds_gws_barrier ds_write_b8
        ds_write_b16 ds_add_rtn_u32 ds_sub_rtn_u32 ds_rsub_rtn_u32 ds_inc_rtn_u32 ds_dec_rtn_u32 ds_min_rtn_i32
        ds_max_rtn_i32 ds_min_rtn_u32 ds_max_rtn_u32 ds_and_rtn_b32 ds_or_rtn_b32 ds_xor_rtn_b32 ds_mskor_rtn_b32
        ds_wrxchg_rtn_b32 ds_wrxchg2_rtn_b32 ds_wrxchg2st64_rtn_b32 ds_cmpstore_rtn_b32 ds_cmpstore_rtn_f32
        ds_min_rtn_f32 ds_max_rtn_f32 ds_wrap_rtn_b32 ds_swizzle_b32 ds_read_b32 ds_read2_b32 ds_read2st64_b32
        ds_read_i8 ds_read_u8 ds_read_i16 ds_read_u16 ds_consume ds_append ds_ordered_count ds_add_u64 ds_sub_u64
        ds_rsub_u64 ds_inc_u64 ds_dec_u64 ds_min_i64 ds_max_i64 ds_min_u64 ds_max_u64 ds_and_b64 ds_or_b64 ds_xor_b64
        ds_mskor_b64 ds_write_b64 ds_write2_b64 ds_write2st64_b64 ds_cmpstore_b64 ds_cmpstore_f64 ds_min_f64 ds_max_f64;
    96: ds_add_rtn_u64 ds_sub_rtn_u64 ds_rsub_rtn_u64 ds_inc_rtn_u64 ds_dec_rtn_u64 ds_min_rtn_i64 ds_max_rtn_i64
        ds_min_rtn_u64 ds_max_rtn_u64 ds_and_rtn_b64 ds_or_rtn_b64 ds_xor_rtn_b64 ds_mskor_rtn_b64 ds_wrxchg_rtn_b64
        ds_wrxchg2_rtn_b64 ds_wrxchg2st64_rtn_b64 ds_cmpstore_rtn_b64 ds_cmpstore_rtn_f64 ds_min_rtn_f64 ds_max_rtn_f64;
    118: ds_read_b64 ds_read2_b64 ds_read2st64_b64 ds_add_rtn_f32 ds_add_gs_reg_rtn ds_sub_gs_reg_rtn;
    126: ds_condxchg32_rtn_b64;
    152: ds_cond_sub_u32 ds_sub_clamp_u32 ds_pk_add_f16 ds_pk_add_bf16;
    160: ds_write_b8_d16_hi ds_write_b16_d16_hi ds_read_u8_d16 ds_read_u8_d16_hi ds_read_i8_d16 ds_read_i8_d16_hi
        ds_read_u16_d16 ds_read_u16_d16_hi ds_cond_sub_rtn_u32 ds_sub_clamp_rtn_u32 ds_pk_add_rtn_f16
        ds_pk_add_rtn_bf16;
    176: ds_write_addtid_b32 ds_read_addtid_b32 ds_permute_b32 ds_bpermute_b32;
    205: ds_bpermute_fi_b32;
    222: ds_write_b96 ds_write_b128;
    225: ds_bvh_stack_push8_pop1_rtn_b32 ds_bvh_stack_push8_pop2_rtn_b64;
    254: ds_read_b96 ds_read_b128;
    // FLAT
    16: flat_load_ubyte flat_load_sbyte flat_load_ushort flat_load_sshort flat_load_dword flat_load_dwordx2
        flat_load_dwordx3 flat_load_dwordx4 flat_store_byte flat_store_short flat_store_dword flat_store_dwordx2
        flat_store_dwordx3 flat_store_dwordx4 flat_load_ubyte_d16 flat_load_sbyte_d16 flat_load_short_d16
        flat_load_ubyte_d16_hi flat_load_sbyte_d16_hi flat_load_short_d16_hi flat_store_byte_d16_hi
        flat_store_short_d16_hi;
    51: flat_atomic_swap flat_atomic_cmpswap flat_atomic_add flat_atomic_sub flat_atomic_csub flat_atomic_smin
        flat_atomic_umin flat_atomic_smax flat_atomic_umax flat_atomic_and flat_atomic_or flat_atomic_xor
        flat_atomic_inc flat_atomic_dec flat_atomic_swap_x2 flat_atomic_cmpswap_x2 flat_atomic_add_x2 flat_atomic_sub_x2
        flat_atomic_smin_x2 flat_atomic_umin_x2 flat_atomic_smax_x2 flat_atomic_umax_x2 flat_atomic_and_x2
        flat_atomic_or_x2 flat_atomic_xor_x2 flat_atomic_inc_x2 flat_atomic_dec_x2;
    80: flat_atomic_fcmpswap flat_atomic_fmin flat_atomic_fmax;
    80: flat_atomic_cond_sub;
    86: flat_atomic_add_f32;
    89: flat_atomic_pk_add_f16 flat_atomic_pk_add_bf16;
    // GLOBAL
    16: global_load_ubyte global_load_sbyte global_load_ushort global_load_sshort global_load_dword global_load_dwordx2
        global_load_dwordx3 global_load_dwordx4 global_store_byte global_store_short global_store_dword
        global_store_dwordx2 global_store_dwordx3 global_store_dwordx4 global_load_ubyte_d16 global_load_sbyte_d16
        global_load_short_d16 global_load_ubyte_d16_hi global_load_sbyte_d16_hi global_load_short_d16_hi
        global_store_byte_d16_hi global_store_short_d16_hi;
    40: global_load_addtid_b32 global_store_addtid_b32;
    43: global_inv global_wb;
    51: global_atomic_swap global_atomic_cmpswap global_atomic_add global_atomic_sub global_atomic_csub
        global_atomic_smin global_atomic_umin global_atomic_smax global_atomic_umax global_atomic_and global_atomic_or
        global_atomic_xor global_atomic_inc global_atomic_dec global_atomic_swap_x2 global_atomic_cmpswap_x2
        global_atomic_add_x2 global_atomic_sub_x2 global_atomic_smin_x2 global_atomic_umin_x2 global_atomic_smax_x2
        global_atomic_umax_x2 global_atomic_and_x2 global_atomic_or_x2 global_atomic_xor_x2 global_atomic_inc_x2
        global_atomic_dec_x2;
    79: global_wbinv global_atomic_fcmpswap global_atomic_fmin global_atomic_fmax global_load_block global_store_block;
    80: global_atomic_cond_sub;
    86: global_atomic_add_f32 global_load_tr_b128 global_load_tr_b64 global_atomic_pk_add_f16 global_atomic_pk_add_bf16;
    115: global_atomic_ordered_add_b64;
    // SCRATCH
    16: scratch_load_ubyte scratch_load_sbyte scratch_load_ushort scratch_load_sshort scratch_load_dword
        scratch_load_dwordx2 scratch_load_dwordx3 scratch_load_dwordx4 scratch_store_byte scratch_store_short
        scratch_store_dword scratch_store_dwordx2 scratch_store_dwordx3 scratch_store_dwordx4 scratch_load_ubyte_d16
        scratch_load_sbyte_d16 scratch_load_short_d16 scratch_load_ubyte_d16_hi scratch_load_sbyte_d16_hi
        scratch_load_short_d16_hi scratch_store_byte_d16_hi scratch_store_short_d16_hi;
    83: scratch_load_block scratch_store_block;
    // MUBUF
    0: buffer_load_format_x buffer_load_format_xy buffer_load_format_xyz buffer_load_format_xyzw buffer_store_format_x
        buffer_store_format_xy buffer_store_format_xyz buffer_store_format_xyzw buffer_load_format_d16_x
        buffer_load_format_d16_xy buffer_load_format_d16_xyz buffer_load_format_d16_xyzw buffer_store_format_d16_x
        buffer_store_format_d16_xy buffer_store_format_d16_xyz buffer_store_format_d16_xyzw buffer_load_ubyte
        buffer_load_sbyte buffer_load_ushort buffer_load_sshort buffer_load_dword buffer_load_dwordx2
        buffer_load_dwordx3 buffer_load_dwordx4 buffer_store_byte buffer_store_short buffer_store_dword
        buffer_store_dwordx2 buffer_store_dwordx3 buffer_store_dwordx4 buffer_load_ubyte_d16 buffer_load_sbyte_d16
        buffer_load_short_d16 buffer_load_ubyte_d16_hi buffer_load_sbyte_d16_hi buffer_load_short_d16_hi
        buffer_store_byte_d16_hi buffer_store_short_d16_hi buffer_load_format_d16_hi_x buffer_store_format_d16_hi_x;
    43: buffer_gl0_inv buffer_gl1_inv;
    51: buffer_atomic_swap buffer_atomic_cmpswap buffer_atomic_add buffer_atomic_sub buffer_atomic_csub
        buffer_atomic_smin buffer_atomic_umin buffer_atomic_smax buffer_atomic_umax buffer_atomic_and buffer_atomic_or
        buffer_atomic_xor buffer_atomic_inc buffer_atomic_dec buffer_atomic_swap_x2 buffer_atomic_cmpswap_x2
        buffer_atomic_add_x2 buffer_atomic_sub_x2 buffer_atomic_smin_x2 buffer_atomic_umin_x2 buffer_atomic_smax_x2
        buffer_atomic_umax_x2 buffer_atomic_and_x2 buffer_atomic_or_x2 buffer_atomic_xor_x2 buffer_atomic_inc_x2
        buffer_atomic_dec_x2;
    80: buffer_atomic_fcmpswap buffer_atomic_fmin buffer_atomic_fmax;
    80: buffer_atomic_cond_sub;
    86: buffer_atomic_add_f32;
    89: buffer_atomic_pk_add_f16 buffer_atomic_pk_add_bf16;
    // MTBUF
    0: tbuffer_load_format_x tbuffer_load_format_xy tbuffer_load_format_xyz tbuffer_load_format_xyzw
        tbuffer_store_format_x tbuffer_store_format_xy tbuffer_store_format_xyz tbuffer_store_format_xyzw
        tbuffer_load_format_d16_x tbuffer_load_format_d16_xy tbuffer_load_format_d16_xyz tbuffer_load_format_d16_xyzw
        tbuffer_store_format_d16_x tbuffer_store_format_d16_xy tbuffer_store_format_d16_xyz
        tbuffer_store_format_d16_xyzw;
};

/// The rows that RDNA4 moved, where they were before.
pub const GFX11: &[Run] = runs! {
    // SMEM
    8: s_buffer_load_dword s_buffer_load_dwordx2 s_buffer_load_dwordx4 s_buffer_load_dwordx8 s_buffer_load_dwordx16;
    // VOP2
    15: v_min_f32 v_max_f32;
    57: v_max_f16 v_min_f16;
    // VOP3
    537: v_min3_f32;
    540: v_max3_f32;
    543: v_med3_f32;
    585: v_min3_f16;
    588: v_max3_f16;
    591: v_med3_f16;
    606: v_maxmin_f32 v_minmax_f32 v_maxmin_f16 v_minmax_f16;
    807: v_add_f64 v_mul_f64 v_min_f64 v_max_f64;
    828: v_lshlrev_b64;
    // VOP3P
    17: v_pk_min_f16 v_pk_max_f16;
    // DS
    173: ds_bvh_stack_rtn_b32;
};

/// The same rows, where they are now.
pub const GFX12: &[Run] = runs! {
    // SMEM
    16: s_buffer_load_dword s_buffer_load_dwordx2 s_buffer_load_dwordx4 s_buffer_load_dwordx8 s_buffer_load_dwordx16;
    // VOP2
    2: v_add_f64;
    6: v_mul_f64;
    13: v_min_f64 v_max_f64;
    21: v_min_f32 v_max_f32;
    31: v_lshlrev_b64;
    48: v_min_f16 v_max_f16;
    // VOP3
    553: v_min3_f32 v_max3_f32 v_min3_f16 v_max3_f16;
    561: v_med3_f32 v_med3_f16;
    616: v_minmax_f32 v_maxmin_f32 v_minmax_f16 v_maxmin_f16;
    // VOP3P
    27: v_pk_min_f16 v_pk_max_f16;
    // DS
    224: ds_bvh_stack_rtn_b32;
};
