	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
	.amdhsa_code_object_version 5
	.file 1 "." "triton-softmax.py"
	.file 2 "." "standard.py"

	.text
	.globl softmax
	.p2align 8
	.type softmax,@function
softmax:
	s_load_dwordx2 s[2:3], s[0:1], 0
	s_load_dwordx8 s[4:11], s[0:1], 8
	s_waitcnt lgkmcnt(0)
	s_branch .LBB0_preloaded
	.p2alignl 8, 0xbf800000
.LBB0_preloaded:
	.loc 1 13 0
	v_readfirstlane_b32 s0, v0
	s_and_b32 s14, s0, 0xc0
	.loc 1 9 0
	v_and_or_b32 v1, 63, v0, s14
	v_lshlrev_b32_e32 v1, 2, v1
	v_add_u32_e32 v2, 0xc00, v1
	.loc 1 10 0
	v_cmp_lt_i32_e64 s[0:1], v2, s6
	.loc 1 9 0
	v_add_u32_e32 v2, 0x800, v1
	.loc 1 10 0
	v_cmp_lt_i32_e64 s[8:9], v2, s6
	.loc 1 9 0
	v_add_u32_e32 v2, 0x400, v1
	.loc 1 10 0
	v_cmp_lt_i32_e64 s[10:11], v2, s6
	.loc 1 9 0
	s_mul_i32 s7, s6, s12
	.loc 1 10 0
	v_cmp_lt_i32_e64 s[12:13], v1, s6
	.loc 1 11 0
	v_add_u32_e32 v1, s7, v1
	v_mov_b32_e32 v14, 0x80000000
	v_lshlrev_b32_e32 v2, 2, v1
	v_cndmask_b32_e64 v24, v14, v2, s[12:13]
	s_mov_b32 s4, s4
	s_and_b32 s5, s5, 0xffff
	s_mov_b32 s6, 0x7ffffffe
	s_mov_b32 s7, 0x27000
	buffer_load_dwordx4 v[2:5], v24, s[4:7], 0 offen
	s_mov_b32 s15, 0x400
	v_add_lshl_u32 v6, s15, v1, 2
	v_cndmask_b32_e64 v25, v14, v6, s[10:11]
	buffer_load_dwordx4 v[6:9], v25, s[4:7], 0 offen
	s_mov_b32 s15, 0x800
	v_add_lshl_u32 v10, s15, v1, 2
	v_cndmask_b32_e64 v26, v14, v10, s[8:9]
	buffer_load_dwordx4 v[10:13], v26, s[4:7], 0 offen
	s_mov_b32 s15, 0xc00
	v_add_lshl_u32 v1, s15, v1, 2
	v_cndmask_b32_e64 v27, v14, v1, s[0:1]
	buffer_load_dwordx4 v[14:17], v27, s[4:7], 0 offen
	v_mov_b32_e32 v1, 0xff800000
	s_waitcnt vmcnt(3)
	v_cndmask_b32_e64 v4, v1, v4, s[12:13]
	v_cndmask_b32_e64 v3, v1, v3, s[12:13]
	v_cndmask_b32_e64 v2, v1, v2, s[12:13]
	v_cndmask_b32_e64 v5, v1, v5, s[12:13]
	s_waitcnt vmcnt(2)
	v_cndmask_b32_e64 v8, v1, v8, s[10:11]
	v_cndmask_b32_e64 v7, v1, v7, s[10:11]
	v_cndmask_b32_e64 v6, v1, v6, s[10:11]
	v_cndmask_b32_e64 v9, v1, v9, s[10:11]
	s_waitcnt vmcnt(1)
	v_cndmask_b32_e64 v12, v1, v12, s[8:9]
	v_cndmask_b32_e64 v11, v1, v11, s[8:9]
	v_cndmask_b32_e64 v10, v1, v10, s[8:9]
	v_cndmask_b32_e64 v13, v1, v13, s[8:9]
	s_waitcnt vmcnt(0)
	v_cndmask_b32_e64 v16, v1, v16, s[0:1]
	v_cndmask_b32_e64 v15, v1, v15, s[0:1]
	v_cndmask_b32_e64 v14, v1, v14, s[0:1]
	v_cndmask_b32_e64 v17, v1, v17, s[0:1]
	.loc 1 12 0
	v_max_f32_e32 v1, v3, v3
	v_max3_f32 v1, v2, v2, v1
	v_max3_f32 v1, v4, v4, v1
	v_max_f32_e32 v18, v6, v6
	v_max3_f32 v18, v5, v5, v18
	v_max3_f32 v18, v7, v7, v18
	v_max_f32_e32 v19, v9, v9
	v_max3_f32 v19, v8, v8, v19
	v_max3_f32 v19, v10, v10, v19
	v_max3_f32 v1, v1, v18, v19
	v_max_f32_e32 v18, v12, v12
	v_max3_f32 v18, v11, v11, v18
	v_max3_f32 v18, v13, v13, v18
	v_max_f32_e32 v19, v15, v15
	v_max3_f32 v19, v14, v14, v19
	v_max3_f32 v19, v16, v16, v19
	v_max_f32_e32 v20, v17, v17
	v_max3_f32 v18, v18, v19, v20
	v_max_f32_e32 v1, v1, v18
	s_nop 1
	v_max_f32_dpp v18, v1, v1 row_shr:8 row_mask:0xf bank_mask:0xf bound_ctrl:1
	s_nop 1
	v_max_f32_dpp v1, v18, v18 row_shr:4 row_mask:0xf bank_mask:0xf bound_ctrl:1
	s_nop 1
	v_max_f32_dpp v18, v1, v1 row_shr:2 row_mask:0xf bank_mask:0xf bound_ctrl:1
	s_nop 1
	v_max_f32_dpp v1, v18, v18 row_shr:1 row_mask:0xf bank_mask:0xf bound_ctrl:1
	s_nop 1
	v_max_f32_dpp v1, v1, v1 row_bcast:15 row_mask:0xa bank_mask:0xf bound_ctrl:1
	s_nop 1
	v_max_f32_dpp v18, v1, v1 row_bcast:31 row_mask:0xf bank_mask:0xf bound_ctrl:1
	s_nop 0
	v_readlane_b32 s0, v18, 63
	s_lshr_b32 s1, s14, 4
	v_mov_b32_e32 v22, s1
	v_mov_b32_e32 v1, s0
	ds_write_b32 v22, v1
	v_lshlrev_b32_e32 v0, 2, v0
	v_and_b32_e32 v23, 12, v0
	s_waitcnt lgkmcnt(0)
	s_barrier
	ds_read_b32 v0, v23
	s_waitcnt lgkmcnt(0)
	s_nop 0
	v_mov_b32_dpp v1, v0 quad_perm:[2,3,0,1] row_mask:0xf bank_mask:0xf bound_ctrl:1
	v_max_f32_e32 v1, v1, v1
	v_max3_f32 v0, v0, v0, v1
	s_nop 1
	v_mov_b32_dpp v1, v0 quad_perm:[1,0,3,2] row_mask:0xf bank_mask:0xf bound_ctrl:1
	v_max3_f32 v20, v1, v1, v0
	v_pk_add_f32 v[0:1], v[2:3], v[20:21] op_sel_hi:[1,0] neg_lo:[0,1] neg_hi:[0,1]
	s_mov_b32 s6, 0x3fb8aa3b
	v_pk_mul_f32 v[0:1], v[0:1], s[6:7] op_sel_hi:[1,0]
	s_mov_b32 s7, 0xc2fc0000
	v_cmp_lt_f32_e64 s[0:1], v0, s7
	v_cmp_lt_f32_e64 s[4:5], v1, s7
	v_mov_b32_e32 v21, 0xbf7fffff
	v_cndmask_b32_e64 v2, 1, v21, s[0:1]
	v_cndmask_b32_e64 v3, 1, v21, s[4:5]
	s_mov_b32 s8, 0xc1c00000
	v_pk_fma_f32 v[0:1], v[2:3], s[8:9], v[0:1] op_sel_hi:[1,0,1]
	s_nop 0
	v_exp_f32_e32 v0, v0
	v_pk_add_f32 v[4:5], v[4:5], v[20:21] op_sel_hi:[1,0] neg_lo:[0,1] neg_hi:[0,1]
	v_exp_f32_e32 v1, v1
	v_pk_mul_f32 v[4:5], v[4:5], s[6:7] op_sel_hi:[1,0]
	s_nop 0
	v_cmp_lt_f32_e64 s[0:1], v4, s7
	v_pk_fma_f32 v[0:1], v[0:1], v[2:3], v[0:1]
	v_cmp_lt_f32_e64 s[4:5], v5, s7
	v_cndmask_b32_e64 v2, 1, v21, s[0:1]
	v_pk_add_f32 v[6:7], v[6:7], v[20:21] op_sel_hi:[1,0] neg_lo:[0,1] neg_hi:[0,1]
	v_cndmask_b32_e64 v3, 1, v21, s[4:5]
	v_pk_mul_f32 v[6:7], v[6:7], s[6:7] op_sel_hi:[1,0]
	v_pk_fma_f32 v[4:5], v[2:3], s[8:9], v[4:5] op_sel_hi:[1,0,1]
	v_cmp_lt_f32_e64 s[0:1], v6, s7
	v_cmp_lt_f32_e64 s[4:5], v7, s7
	v_exp_f32_e32 v4, v4
	v_cndmask_b32_e64 v18, 1, v21, s[0:1]
	v_cndmask_b32_e64 v19, 1, v21, s[4:5]
	v_pk_fma_f32 v[6:7], v[18:19], s[8:9], v[6:7] op_sel_hi:[1,0,1]
	v_exp_f32_e32 v5, v5
	v_exp_f32_e32 v6, v6
	v_pk_add_f32 v[8:9], v[8:9], v[20:21] op_sel_hi:[1,0] neg_lo:[0,1] neg_hi:[0,1]
	v_exp_f32_e32 v7, v7
	v_pk_mul_f32 v[8:9], v[8:9], s[6:7] op_sel_hi:[1,0]
	v_pk_fma_f32 v[2:3], v[4:5], v[2:3], v[4:5]
	v_cmp_lt_f32_e64 s[0:1], v8, s7
	v_pk_fma_f32 v[4:5], v[6:7], v[18:19], v[6:7]
	v_cmp_lt_f32_e64 s[4:5], v9, s7
	v_cndmask_b32_e64 v6, 1, v21, s[0:1]
	v_pk_add_f32 v[10:11], v[10:11], v[20:21] op_sel_hi:[1,0] neg_lo:[0,1] neg_hi:[0,1]
	v_cndmask_b32_e64 v7, 1, v21, s[4:5]
	v_pk_mul_f32 v[10:11], v[10:11], s[6:7] op_sel_hi:[1,0]
	v_pk_fma_f32 v[8:9], v[6:7], s[8:9], v[8:9] op_sel_hi:[1,0,1]
	v_cmp_lt_f32_e64 s[0:1], v10, s7
	v_cmp_lt_f32_e64 s[4:5], v11, s7
	v_exp_f32_e32 v8, v8
	v_cndmask_b32_e64 v18, 1, v21, s[0:1]
	v_cndmask_b32_e64 v19, 1, v21, s[4:5]
	v_pk_fma_f32 v[10:11], v[18:19], s[8:9], v[10:11] op_sel_hi:[1,0,1]
	v_exp_f32_e32 v9, v9
	v_exp_f32_e32 v10, v10
	v_pk_add_f32 v[12:13], v[12:13], v[20:21] op_sel_hi:[1,0] neg_lo:[0,1] neg_hi:[0,1]
	v_exp_f32_e32 v11, v11
	v_pk_mul_f32 v[12:13], v[12:13], s[6:7] op_sel_hi:[1,0]
	v_pk_fma_f32 v[6:7], v[8:9], v[6:7], v[8:9]
	v_cmp_lt_f32_e64 s[0:1], v12, s7
	v_cmp_lt_f32_e64 s[4:5], v13, s7
	v_pk_fma_f32 v[8:9], v[10:11], v[18:19], v[10:11]
	v_cndmask_b32_e64 v10, 1, v21, s[0:1]
	v_cndmask_b32_e64 v11, 1, v21, s[4:5]
	v_pk_add_f32 v[14:15], v[14:15], v[20:21] op_sel_hi:[1,0] neg_lo:[0,1] neg_hi:[0,1]
	v_pk_fma_f32 v[12:13], v[10:11], s[8:9], v[12:13] op_sel_hi:[1,0,1]
	v_pk_mul_f32 v[14:15], v[14:15], s[6:7] op_sel_hi:[1,0]
	v_exp_f32_e32 v12, v12
	v_cmp_lt_f32_e64 s[0:1], v14, s7
	v_cmp_lt_f32_e64 s[4:5], v15, s7
	v_exp_f32_e32 v13, v13
	v_cndmask_b32_e64 v18, 1, v21, s[0:1]
	v_cndmask_b32_e64 v19, 1, v21, s[4:5]
	v_pk_add_f32 v[16:17], v[16:17], v[20:21] op_sel_hi:[1,0] neg_lo:[0,1] neg_hi:[0,1]
	v_pk_fma_f32 v[14:15], v[18:19], s[8:9], v[14:15] op_sel_hi:[1,0,1]
	v_pk_mul_f32 v[16:17], v[16:17], s[6:7] op_sel_hi:[1,0]
	v_exp_f32_e32 v14, v14
	v_cmp_lt_f32_e64 s[0:1], v16, s7
	v_cmp_lt_f32_e64 s[4:5], v17, s7
	v_exp_f32_e32 v15, v15
	v_cndmask_b32_e64 v20, 1, v21, s[0:1]
	v_cndmask_b32_e64 v21, 1, v21, s[4:5]
	v_pk_fma_f32 v[16:17], v[20:21], s[8:9], v[16:17] op_sel_hi:[1,0,1]
	v_pk_fma_f32 v[10:11], v[12:13], v[10:11], v[12:13]
	v_exp_f32_e32 v12, v16
	v_exp_f32_e32 v13, v17
	v_pk_fma_f32 v[14:15], v[14:15], v[18:19], v[14:15]
	.loc 1 13 0
	v_pk_add_f32 v[16:17], v[0:1], v[2:3]
	v_pk_add_f32 v[18:19], v[4:5], v[6:7]
	.loc 1 12 0
	v_pk_fma_f32 v[20:21], v[12:13], v[20:21], v[12:13]
	.loc 1 13 0
	v_pk_add_f32 v[12:13], v[16:17], v[18:19]
	v_pk_add_f32 v[16:17], v[8:9], v[10:11]
	v_pk_add_f32 v[18:19], v[14:15], v[20:21]
	s_nop 0
	v_pk_add_f32 v[16:17], v[16:17], v[18:19]
	s_nop 0
	v_pk_add_f32 v[12:13], v[12:13], v[16:17]
	s_nop 0
	v_add_f32_e32 v12, v12, v13
	s_nop 1
	v_add_f32_dpp v13, v12, v12 row_shr:8 row_mask:0xf bank_mask:0xf bound_ctrl:1
	s_nop 1
	v_add_f32_dpp v12, v13, v13 row_shr:4 row_mask:0xf bank_mask:0xf bound_ctrl:1
	s_nop 1
	v_add_f32_dpp v13, v12, v12 row_shr:2 row_mask:0xf bank_mask:0xf bound_ctrl:1
	s_nop 1
	v_add_f32_dpp v12, v13, v13 row_shr:1 row_mask:0xf bank_mask:0xf bound_ctrl:1
	v_mov_b32_e32 v13, v12
	s_nop 1
	v_mov_b32_dpp v13, v13 row_bcast:15 row_mask:0xa bank_mask:0xf bound_ctrl:1
	v_add_f32_e32 v12, v13, v12
	s_nop 1
	v_add_f32_dpp v13, v12, v12 row_bcast:31 row_mask:0xf bank_mask:0xf bound_ctrl:1
	s_nop 0
	v_readlane_b32 s0, v13, 63
	s_nop 1
	v_mov_b32_e32 v12, s0
	s_barrier
	ds_write_b32 v22, v12
	s_waitcnt lgkmcnt(0)
	s_barrier
	ds_read_b32 v12, v23
	s_waitcnt lgkmcnt(0)
	s_nop 0
	v_add_f32_dpp v13, v12, v12 quad_perm:[2,3,0,1] row_mask:0xf bank_mask:0xf bound_ctrl:1
	s_nop 1
	v_add_f32_dpp v12, v13, v13 quad_perm:[1,0,3,2] row_mask:0xf bank_mask:0xf bound_ctrl:1
	v_cvt_f64_f32_e32 v[12:13], v12
	v_rcp_f64_e32 v[16:17], v[12:13]
	s_mov_b32 s0, 0
	s_mov_b32 s1, 0x3feffff8
	v_mul_f64 v[16:17], v[16:17], s[0:1]
	v_fma_f64 v[12:13], -v[12:13], v[16:17], 1.0
	v_fma_f64 v[18:19], v[12:13], v[12:13], v[12:13]
	v_fma_f64 v[12:13], v[18:19], v[12:13], v[12:13]
	v_cvt_f64_f32_e32 v[18:19], v0
	v_min_f64 v[12:13], v[12:13], 1.0
	v_mul_f64 v[22:23], v[16:17], v[12:13]
	v_mul_f64 v[12:13], v[18:19], v[22:23]
	v_fma_f64 v[12:13], v[18:19], v[16:17], v[12:13]
	v_cvt_f32_f64_e32 v0, v[12:13]
	v_cvt_f64_f32_e32 v[12:13], v1
	v_mul_f64 v[18:19], v[12:13], v[22:23]
	v_fma_f64 v[12:13], v[12:13], v[16:17], v[18:19]
	v_cvt_f32_f64_e32 v1, v[12:13]
	v_cvt_f64_f32_e32 v[12:13], v2
	v_mul_f64 v[18:19], v[12:13], v[22:23]
	v_fma_f64 v[12:13], v[12:13], v[16:17], v[18:19]
	v_cvt_f32_f64_e32 v2, v[12:13]
	v_cvt_f64_f32_e32 v[12:13], v3
	v_mul_f64 v[18:19], v[12:13], v[22:23]
	v_fma_f64 v[12:13], v[12:13], v[16:17], v[18:19]
	v_cvt_f32_f64_e32 v3, v[12:13]
	v_cvt_f64_f32_e32 v[12:13], v4
	v_mul_f64 v[18:19], v[12:13], v[22:23]
	v_fma_f64 v[12:13], v[12:13], v[16:17], v[18:19]
	v_cvt_f32_f64_e32 v4, v[12:13]
	v_cvt_f64_f32_e32 v[12:13], v5
	v_mul_f64 v[18:19], v[12:13], v[22:23]
	v_fma_f64 v[12:13], v[12:13], v[16:17], v[18:19]
	v_cvt_f32_f64_e32 v5, v[12:13]
	v_cvt_f64_f32_e32 v[12:13], v6
	v_mul_f64 v[18:19], v[12:13], v[22:23]
	v_fma_f64 v[12:13], v[12:13], v[16:17], v[18:19]
	v_cvt_f32_f64_e32 v6, v[12:13]
	v_cvt_f64_f32_e32 v[12:13], v7
	v_mul_f64 v[18:19], v[12:13], v[22:23]
	v_fma_f64 v[12:13], v[12:13], v[16:17], v[18:19]
	v_cvt_f32_f64_e32 v7, v[12:13]
	v_cvt_f64_f32_e32 v[12:13], v8
	v_mul_f64 v[18:19], v[12:13], v[22:23]
	v_fma_f64 v[12:13], v[12:13], v[16:17], v[18:19]
	v_cvt_f32_f64_e32 v8, v[12:13]
	v_cvt_f64_f32_e32 v[12:13], v9
	v_mul_f64 v[18:19], v[12:13], v[22:23]
	v_fma_f64 v[12:13], v[12:13], v[16:17], v[18:19]
	v_cvt_f32_f64_e32 v9, v[12:13]
	v_cvt_f64_f32_e32 v[12:13], v10
	v_mul_f64 v[18:19], v[12:13], v[22:23]
	v_fma_f64 v[12:13], v[12:13], v[16:17], v[18:19]
	v_cvt_f32_f64_e32 v10, v[12:13]
	v_cvt_f64_f32_e32 v[12:13], v11
	v_mul_f64 v[18:19], v[12:13], v[22:23]
	v_fma_f64 v[12:13], v[12:13], v[16:17], v[18:19]
	v_cvt_f32_f64_e32 v11, v[12:13]
	v_cvt_f64_f32_e32 v[12:13], v14
	v_mul_f64 v[18:19], v[12:13], v[22:23]
	v_fma_f64 v[12:13], v[12:13], v[16:17], v[18:19]
	v_cvt_f32_f64_e32 v12, v[12:13]
	v_cvt_f64_f32_e32 v[14:15], v15
	v_mul_f64 v[18:19], v[14:15], v[22:23]
	v_fma_f64 v[14:15], v[14:15], v[16:17], v[18:19]
	v_cvt_f32_f64_e32 v13, v[14:15]
	v_cvt_f64_f32_e32 v[14:15], v20
	v_mul_f64 v[18:19], v[14:15], v[22:23]
	v_fma_f64 v[14:15], v[14:15], v[16:17], v[18:19]
	v_cvt_f32_f64_e32 v14, v[14:15]
	v_cvt_f64_f32_e32 v[18:19], v21
	v_mul_f64 v[20:21], v[18:19], v[22:23]
	v_fma_f64 v[16:17], v[18:19], v[16:17], v[20:21]
	v_cvt_f32_f64_e32 v15, v[16:17]
	s_mov_b32 s0, s2
	s_and_b32 s1, s3, 0xffff
	s_mov_b32 s2, 0x7ffffffe
	s_mov_b32 s3, 0x27000
	buffer_store_dwordx4 v[0:3], v24, s[0:3], 0 offen
	buffer_store_dwordx4 v[4:7], v25, s[0:3], 0 offen
	buffer_store_dwordx4 v[8:11], v26, s[0:3], 0 offen
	buffer_store_dwordx4 v[12:15], v27, s[0:3], 0 offen
	.loc 1 8 0
	s_endpgm
.LBB0_end:
	.size softmax, .LBB0_end-softmax

	.section .rodata,"a",@progbits
	.p2align 6
	.amdhsa_kernel softmax
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 40
		.amdhsa_user_sgpr_count 12
		.amdhsa_user_sgpr_dispatch_ptr 0
		.amdhsa_user_sgpr_queue_ptr 0
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_user_sgpr_dispatch_id 0
		.amdhsa_user_sgpr_kernarg_preload_length 10
		.amdhsa_uses_dynamic_stack 0
		.amdhsa_enable_private_segment 0
		.amdhsa_system_sgpr_workgroup_id_x 1
		.amdhsa_system_sgpr_workgroup_id_y 0
		.amdhsa_system_sgpr_workgroup_id_z 0
		.amdhsa_system_vgpr_workitem_id 0
		.amdhsa_next_free_vgpr 28
		.amdhsa_next_free_sgpr 16
		.amdhsa_accum_offset 28
		.amdhsa_float_denorm_mode_32 3
		.amdhsa_float_denorm_mode_16_64 3
		.amdhsa_dx10_clamp 1
		.amdhsa_ieee_mode 1
	.end_amdhsa_kernel

	.text
	.p2alignl 6, 0xbf800000
	.fill 256, 4, 0xbf800000

	.amdgpu_metadata
---
amdhsa.kernels:
  - .agpr_count: 0
    .args:
      - .offset: 0
        .size: 8
        .address_space: global
        .value_kind: global_buffer
      - .offset: 8
        .size: 8
        .address_space: global
        .value_kind: global_buffer
      - .offset: 16
        .size: 4
        .value_kind: by_value
      - .offset: 24
        .size: 8
        .address_space: global
        .value_kind: global_buffer
      - .offset: 32
        .size: 8
        .address_space: global
        .value_kind: global_buffer
    .name: softmax
    .symbol: softmax.kd
    .uniform_work_group_size: 1
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 40
    .max_flat_workgroup_size: 256
    .private_segment_fixed_size: 0
    .sgpr_count: 22
    .sgpr_spill_count: 0
    .vgpr_count: 28
    .vgpr_spill_count: 0
    .wavefront_size: 64
    .uses_dynamic_stack: false
amdhsa.target: amdgcn-amd-amdhsa--gfx942
amdhsa.version:
  - 1
  - 2
...
	.end_amdgpu_metadata
