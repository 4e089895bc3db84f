	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
	.amdhsa_code_object_version 5
	.file 1 "." "triton-softmax.py"
	.file 2 "." "standard.py"

	.text
	.globl softmax
	.p2align 8
	.type softmax,@function
softmax:
	.loc 1 11 0
	v_mov_b32_e32 v12, 0x80000000
	.loc 1 8 0
	s_load_dwordx8 s[4:11], s[0:1], 0
	.loc 1 13 0
	v_readfirstlane_b32 s0, v0
	s_and_b32 s0, s0, 0xc0
	.loc 1 11 0
	s_mov_b32 s14, 0x7ffffffe
	.loc 1 9 0
	v_and_or_b32 v1, 63, v0, s0
	v_lshlrev_b32_e32 v1, 2, v1
	.loc 1 12 0
	v_lshlrev_b32_e32 v0, 2, v0
	.loc 1 10 0
	s_waitcnt lgkmcnt(0)
	v_cmp_lt_i32_e64 s[10:11], v1, s8
	.loc 1 9 0
	v_add_u32_e32 v4, 0x400, v1
	.loc 1 12 0
	v_and_b32_e32 v23, 12, v0
	.loc 1 9 0
	s_mul_i32 s1, s8, s2
	.loc 1 11 0
	v_add_lshl_u32 v0, s1, v1, 2
	.loc 1 10 0
	v_cmp_lt_i32_e64 s[2:3], v4, s8
	.loc 1 11 0
	s_mov_b32 s15, 0x27000
	.loc 1 9 0
	v_add_u32_e32 v8, 0x800, v1
	v_add_u32_e32 v13, 0xc00, v1
	.loc 1 11 0
	v_cndmask_b32_e64 v24, v12, v0, s[10:11]
	s_and_b32 s13, s7, 0xffff
	s_mov_b32 s12, s6
	buffer_load_dwordx4 v[0:3], v24, s[12:15], 0 offen
	v_add_lshl_u32 v4, s1, v4, 2
	.loc 1 10 0
	v_cmp_lt_i32_e64 s[16:17], v8, s8
	.loc 1 11 0
	v_cndmask_b32_e64 v25, v12, v4, s[2:3]
	s_mov_b32 s12, s6
	buffer_load_dwordx4 v[4:7], v25, s[12:15], 0 offen
	v_add_lshl_u32 v8, s1, v8, 2
	.loc 1 10 0
	v_cmp_lt_i32_e64 s[8:9], v13, s8
	.loc 1 11 0
	v_cndmask_b32_e64 v26, v12, v8, s[16:17]
	s_mov_b32 s12, s6
	buffer_load_dwordx4 v[8:11], v26, s[12:15], 0 offen
	v_add_lshl_u32 v13, s1, v13, 2
	v_cndmask_b32_e64 v27, v12, v13, s[8:9]
	s_mov_b32 s12, s6
	buffer_load_dwordx4 v[12:15], v27, s[12:15], 0 offen
	v_mov_b32_e32 v16, 0xff800000
	.loc 1 12 0
	s_lshr_b32 s0, s0, 4
	v_mov_b32_e32 v22, s0
	s_mov_b32 s0, 0x3fb8aa3b
	s_mov_b32 s18, 0xc2fc0000
	v_mov_b32_e32 v18, 0x42800000
	v_mov_b32_e32 v19, 0xffffffc0
	.loc 1 13 0
	s_mov_b32 s19, 0x7ffffffe
	s_and_b32 s5, s5, 0xffff
	s_mov_b32 s7, 0x27000
	s_mov_b32 s6, s19
	.loc 1 11 0
	s_waitcnt vmcnt(3)
	v_cndmask_b32_e64 v3, v16, v3, s[10:11]
	v_cndmask_b32_e64 v2, v16, v2, s[10:11]
	v_cndmask_b32_e64 v1, v16, v1, s[10:11]
	v_cndmask_b32_e64 v0, v16, v0, s[10:11]
	s_waitcnt vmcnt(2)
	v_cndmask_b32_e64 v6, v16, v6, s[2:3]
	v_cndmask_b32_e64 v5, v16, v5, s[2:3]
	v_cndmask_b32_e64 v4, v16, v4, s[2:3]
	v_cndmask_b32_e64 v7, v16, v7, s[2:3]
	.loc 1 12 0
	v_max_f32_e32 v17, v4, v4
	.loc 1 11 0
	s_waitcnt vmcnt(1)
	v_cndmask_b32_e64 v10, v16, v10, s[16:17]
	v_cndmask_b32_e64 v9, v16, v9, s[16:17]
	v_cndmask_b32_e64 v8, v16, v8, s[16:17]
	v_cndmask_b32_e64 v11, v16, v11, s[16:17]
	s_waitcnt vmcnt(0)
	v_cndmask_b32_e64 v14, v16, v14, s[8:9]
	v_cndmask_b32_e64 v13, v16, v13, s[8:9]
	v_cndmask_b32_e64 v12, v16, v12, s[8:9]
	v_cndmask_b32_e64 v15, v16, v15, s[8:9]
	.loc 1 12 0
	v_max_f32_e32 v16, v1, v1
	v_max_f32_e32 v20, v7, v7
	v_max3_f32 v16, v0, v0, v16
	v_max3_f32 v17, v3, v3, v17
	v_max3_f32 v20, v6, v6, v20
	v_max3_f32 v16, v2, v2, v16
	v_max3_f32 v17, v5, v5, v17
	v_max3_f32 v20, v8, v8, v20
	v_max3_f32 v16, v16, v17, v20
	v_max_f32_e32 v17, v10, v10
	v_max_f32_e32 v20, v13, v13
	v_max3_f32 v17, v9, v9, v17
	v_max3_f32 v20, v12, v12, v20
	v_max3_f32 v17, v11, v11, v17
	v_max3_f32 v20, v14, v14, v20
	v_max_f32_e32 v21, v15, v15
	v_max3_f32 v17, v17, v20, v21
	v_max_f32_e32 v16, v16, v17
	s_nop 1
	v_max_f32_dpp v17, v16, v16 row_shr:8 row_mask:0xf bank_mask:0xf bound_ctrl:1
	s_nop 1
	v_max_f32_dpp v16, v17, v17 row_shr:4 row_mask:0xf bank_mask:0xf bound_ctrl:1
	s_nop 1
	v_max_f32_dpp v17, v16, v16 row_shr:2 row_mask:0xf bank_mask:0xf bound_ctrl:1
	s_nop 1
	v_max_f32_dpp v16, v17, v17 row_shr:1 row_mask:0xf bank_mask:0xf bound_ctrl:1
	s_nop 1
	v_max_f32_dpp v16, v16, v16 row_bcast:15 row_mask:0xa bank_mask:0xf bound_ctrl:1
	s_nop 1
	v_max_f32_dpp v17, v16, v16 row_bcast:31 row_mask:0xf bank_mask:0xf bound_ctrl:1
	s_nop 0
	v_readlane_b32 s1, v17, 63
	s_nop 1
	v_mov_b32_e32 v16, s1
	ds_write_b32 v22, v16
	s_waitcnt lgkmcnt(0)
	s_barrier
	ds_read_b32 v16, v23
	.loc 1 13 0
	s_waitcnt lgkmcnt(0)
	s_barrier
	.loc 1 12 0
	v_mov_b32_dpp v17, v16 quad_perm:[2,3,0,1] row_mask:0xf bank_mask:0xf bound_ctrl:1
	v_max_f32_e32 v17, v17, v17
	v_max3_f32 v16, v16, v16, v17
	s_nop 1
	v_mov_b32_dpp v17, v16 quad_perm:[1,0,3,2] row_mask:0xf bank_mask:0xf bound_ctrl:1
	v_max3_f32 v16, v17, v17, v16
	v_pk_add_f32 v[0:1], v[0:1], v[16:17] op_sel_hi:[1,0] neg_lo:[0,1] neg_hi:[0,1]
	v_pk_add_f32 v[2:3], v[2:3], v[16:17] op_sel_hi:[1,0] neg_lo:[0,1] neg_hi:[0,1]
	v_pk_mul_f32 v[0:1], v[0:1], s[0:1] op_sel_hi:[1,0]
	v_pk_mul_f32 v[2:3], v[2:3], s[0:1] op_sel_hi:[1,0]
	v_cmp_lt_f32_e64 s[2:3], v0, s18
	v_cmp_lt_f32_e64 s[8:9], v1, s18
	v_cmp_lt_f32_e64 s[10:11], v2, s18
	v_cndmask_b32_e64 v17, 0, v18, s[2:3]
	v_add_f32_e32 v0, v0, v17
	v_exp_f32_e32 v0, v0
	v_cndmask_b32_e64 v20, 0, v18, s[8:9]
	v_add_f32_e32 v1, v1, v20
	v_exp_f32_e32 v1, v1
	v_cndmask_b32_e64 v20, 0, v18, s[10:11]
	v_cndmask_b32_e64 v17, 0, v19, s[2:3]
	v_add_f32_e32 v2, v2, v20
	v_ldexp_f32 v0, v0, v17
	v_exp_f32_e32 v2, v2
	v_cndmask_b32_e64 v17, 0, v19, s[8:9]
	v_ldexp_f32 v1, v1, v17
	v_cmp_lt_f32_e64 s[2:3], v3, s18
	v_cndmask_b32_e64 v17, 0, v19, s[10:11]
	v_ldexp_f32 v2, v2, v17
	v_pk_add_f32 v[4:5], v[4:5], v[16:17] op_sel_hi:[1,0] neg_lo:[0,1] neg_hi:[0,1]
	v_cndmask_b32_e64 v17, 0, v18, s[2:3]
	v_pk_mul_f32 v[4:5], v[4:5], s[0:1] op_sel_hi:[1,0]
	v_add_f32_e32 v3, v3, v17
	v_exp_f32_e32 v3, v3
	v_cmp_lt_f32_e64 s[8:9], v4, s18
	v_cndmask_b32_e64 v17, 0, v19, s[2:3]
	v_cmp_lt_f32_e64 s[2:3], v5, s18
	v_cndmask_b32_e64 v20, 0, v18, s[8:9]
	v_ldexp_f32 v3, v3, v17
	v_add_f32_e32 v4, v4, v20
	v_cndmask_b32_e64 v17, 0, v19, s[8:9]
	v_exp_f32_e32 v4, v4
	v_pk_add_f32 v[6:7], v[6:7], v[16:17] op_sel_hi:[1,0] neg_lo:[0,1] neg_hi:[0,1]
	s_nop 0
	v_pk_mul_f32 v[6:7], v[6:7], s[0:1] op_sel_hi:[1,0]
	v_ldexp_f32 v4, v4, v17
	v_cmp_lt_f32_e64 s[8:9], v6, s18
	v_cndmask_b32_e64 v17, 0, v18, s[2:3]
	v_add_f32_e32 v5, v5, v17
	v_exp_f32_e32 v5, v5
	v_cndmask_b32_e64 v20, 0, v18, s[8:9]
	v_add_f32_e32 v6, v6, v20
	v_exp_f32_e32 v6, v6
	v_cndmask_b32_e64 v17, 0, v19, s[2:3]
	v_ldexp_f32 v5, v5, v17
	v_cmp_lt_f32_e64 s[2:3], v7, s18
	v_cndmask_b32_e64 v17, 0, v19, s[8:9]
	v_ldexp_f32 v6, v6, v17
	v_pk_add_f32 v[8:9], v[8:9], v[16:17] op_sel_hi:[1,0] neg_lo:[0,1] neg_hi:[0,1]
	v_cndmask_b32_e64 v17, 0, v18, s[2:3]
	v_pk_mul_f32 v[8:9], v[8:9], s[0:1] op_sel_hi:[1,0]
	v_add_f32_e32 v7, v7, v17
	v_exp_f32_e32 v7, v7
	v_cmp_lt_f32_e64 s[8:9], v8, s18
	v_cndmask_b32_e64 v17, 0, v19, s[2:3]
	v_cmp_lt_f32_e64 s[2:3], v9, s18
	v_cndmask_b32_e64 v20, 0, v18, s[8:9]
	v_ldexp_f32 v7, v7, v17
	v_add_f32_e32 v8, v8, v20
	v_cndmask_b32_e64 v17, 0, v19, s[8:9]
	v_exp_f32_e32 v8, v8
	v_pk_add_f32 v[10:11], v[10:11], v[16:17] op_sel_hi:[1,0] neg_lo:[0,1] neg_hi:[0,1]
	s_nop 0
	v_pk_mul_f32 v[10:11], v[10:11], s[0:1] op_sel_hi:[1,0]
	v_ldexp_f32 v8, v8, v17
	v_cmp_lt_f32_e64 s[8:9], v10, s18
	v_cndmask_b32_e64 v17, 0, v18, s[2:3]
	v_add_f32_e32 v9, v9, v17
	v_exp_f32_e32 v9, v9
	v_cndmask_b32_e64 v20, 0, v18, s[8:9]
	v_add_f32_e32 v10, v10, v20
	v_exp_f32_e32 v10, v10
	v_cndmask_b32_e64 v17, 0, v19, s[2:3]
	v_ldexp_f32 v9, v9, v17
	v_cmp_lt_f32_e64 s[2:3], v11, s18
	v_cndmask_b32_e64 v17, 0, v19, s[8:9]
	v_ldexp_f32 v10, v10, v17
	v_pk_add_f32 v[12:13], v[12:13], v[16:17] op_sel_hi:[1,0] neg_lo:[0,1] neg_hi:[0,1]
	v_cndmask_b32_e64 v17, 0, v18, s[2:3]
	v_add_f32_e32 v11, v11, v17
	v_pk_mul_f32 v[12:13], v[12:13], s[0:1] op_sel_hi:[1,0]
	v_exp_f32_e32 v11, v11
	v_cmp_lt_f32_e64 s[8:9], v12, s18
	v_cndmask_b32_e64 v17, 0, v19, s[2:3]
	v_cmp_lt_f32_e64 s[2:3], v13, s18
	v_ldexp_f32 v11, v11, v17
	v_cndmask_b32_e64 v17, 0, v19, s[8:9]
	v_cndmask_b32_e64 v20, 0, v18, s[8:9]
	v_pk_add_f32 v[14:15], v[14:15], v[16:17] op_sel_hi:[1,0] neg_lo:[0,1] neg_hi:[0,1]
	v_add_f32_e32 v12, v12, v20
	v_exp_f32_e32 v12, v12
	v_pk_mul_f32 v[14:15], v[14:15], s[0:1] op_sel_hi:[1,0]
	v_cndmask_b32_e64 v16, 0, v18, s[2:3]
	v_cmp_lt_f32_e64 s[0:1], v14, s18
	v_ldexp_f32 v12, v12, v17
	v_add_f32_e32 v13, v13, v16
	v_exp_f32_e32 v13, v13
	v_cndmask_b32_e64 v17, 0, v18, s[0:1]
	v_add_f32_e32 v14, v14, v17
	v_exp_f32_e32 v14, v14
	v_cndmask_b32_e64 v16, 0, v19, s[2:3]
	v_ldexp_f32 v13, v13, v16
	v_cmp_lt_f32_e64 s[2:3], v15, s18
	v_cndmask_b32_e64 v16, 0, v19, s[0:1]
	v_ldexp_f32 v14, v14, v16
	v_cndmask_b32_e64 v16, 0, v18, s[2:3]
	v_add_f32_e32 v15, v15, v16
	v_exp_f32_e32 v15, v15
	v_cndmask_b32_e64 v20, 0, v19, s[2:3]
	.loc 1 13 0
	v_pk_add_f32 v[16:17], v[0:1], v[2:3]
	v_pk_add_f32 v[18:19], v[4:5], v[6:7]
	.loc 1 12 0
	v_ldexp_f32 v15, v15, v20
	.loc 1 13 0
	v_pk_add_f32 v[16:17], v[16:17], v[18:19]
	v_pk_add_f32 v[18:19], v[8:9], v[10:11]
	v_pk_add_f32 v[20:21], v[12:13], v[14:15]
	s_nop 0
	v_pk_add_f32 v[18:19], v[18:19], v[20:21]
	s_nop 0
	v_pk_add_f32 v[16:17], v[16:17], v[18:19]
	s_nop 0
	v_add_f32_e32 v16, v16, v17
	s_nop 1
	v_add_f32_dpp v17, v16, v16 row_shr:8 row_mask:0xf bank_mask:0xf bound_ctrl:1
	s_nop 1
	v_add_f32_dpp v16, v17, v17 row_shr:4 row_mask:0xf bank_mask:0xf bound_ctrl:1
	s_nop 1
	v_add_f32_dpp v17, v16, v16 row_shr:2 row_mask:0xf bank_mask:0xf bound_ctrl:1
	s_nop 1
	v_add_f32_dpp v16, v17, v17 row_shr:1 row_mask:0xf bank_mask:0xf bound_ctrl:1
	v_mov_b32_e32 v17, v16
	s_nop 1
	v_mov_b32_dpp v17, v17 row_bcast:15 row_mask:0xa bank_mask:0xf bound_ctrl:1
	v_add_f32_e32 v16, v17, v16
	s_nop 1
	v_add_f32_dpp v17, v16, v16 row_bcast:31 row_mask:0xf bank_mask:0xf bound_ctrl:1
	s_nop 0
	v_readlane_b32 s0, v17, 63
	s_nop 1
	v_mov_b32_e32 v16, s0
	ds_write_b32 v22, v16
	s_waitcnt lgkmcnt(0)
	s_barrier
	ds_read_b32 v16, v23
	s_waitcnt lgkmcnt(0)
	s_nop 0
	v_add_f32_dpp v17, v16, v16 quad_perm:[2,3,0,1] row_mask:0xf bank_mask:0xf bound_ctrl:1
	s_nop 1
	v_add_f32_dpp v16, v17, v17 quad_perm:[1,0,3,2] row_mask:0xf bank_mask:0xf bound_ctrl:1
	v_div_scale_f32 v17, s[0:1], v16, v16, v0
	v_rcp_f32_e32 v18, v17
	v_div_scale_f32 v19, vcc, v0, v16, v0
	v_div_scale_f32 v20, s[0:1], v16, v16, v1
	v_rcp_f32_e32 v21, v20
	v_fma_f32 v22, -v17, v18, 1.0
	v_fma_f32 v18, v22, v18, v18
	v_mul_f32_e32 v22, v19, v18
	v_fma_f32 v23, -v17, v22, v19
	v_fma_f32 v22, v23, v18, v22
	v_fma_f32 v17, -v17, v22, v19
	v_div_fmas_f32 v17, v17, v18, v22
	v_div_fixup_f32 v0, v17, v16, v0
	v_fma_f32 v17, -v20, v21, 1.0
	v_fma_f32 v17, v17, v21, v21
	v_div_scale_f32 v18, vcc, v1, v16, v1
	v_mul_f32_e32 v19, v18, v17
	v_fma_f32 v21, -v20, v19, v18
	v_fma_f32 v19, v21, v17, v19
	v_div_scale_f32 v21, s[0:1], v16, v16, v2
	v_rcp_f32_e32 v22, v21
	v_fma_f32 v18, -v20, v19, v18
	v_div_fmas_f32 v17, v18, v17, v19
	v_div_fixup_f32 v1, v17, v16, v1
	v_fma_f32 v17, -v21, v22, 1.0
	v_fma_f32 v17, v17, v22, v22
	v_div_scale_f32 v18, vcc, v2, v16, v2
	v_mul_f32_e32 v19, v18, v17
	v_fma_f32 v20, -v21, v19, v18
	v_fma_f32 v19, v20, v17, v19
	v_div_scale_f32 v20, s[0:1], v16, v16, v3
	v_rcp_f32_e32 v22, v20
	v_fma_f32 v18, -v21, v19, v18
	v_div_fmas_f32 v17, v18, v17, v19
	v_div_fixup_f32 v2, v17, v16, v2
	v_fma_f32 v17, -v20, v22, 1.0
	v_fma_f32 v17, v17, v22, v22
	v_div_scale_f32 v18, vcc, v3, v16, v3
	v_mul_f32_e32 v19, v18, v17
	v_fma_f32 v21, -v20, v19, v18
	v_fma_f32 v19, v21, v17, v19
	v_div_scale_f32 v21, s[0:1], v16, v16, v4
	v_rcp_f32_e32 v22, v21
	v_fma_f32 v18, -v20, v19, v18
	v_div_fmas_f32 v17, v18, v17, v19
	v_div_fixup_f32 v3, v17, v16, v3
	v_fma_f32 v17, -v21, v22, 1.0
	v_fma_f32 v17, v17, v22, v22
	v_div_scale_f32 v18, vcc, v4, v16, v4
	v_mul_f32_e32 v19, v18, v17
	v_fma_f32 v20, -v21, v19, v18
	v_fma_f32 v19, v20, v17, v19
	v_div_scale_f32 v20, s[0:1], v16, v16, v5
	v_rcp_f32_e32 v22, v20
	v_fma_f32 v18, -v21, v19, v18
	v_div_fmas_f32 v17, v18, v17, v19
	v_div_fixup_f32 v4, v17, v16, v4
	v_fma_f32 v17, -v20, v22, 1.0
	v_fma_f32 v17, v17, v22, v22
	v_div_scale_f32 v18, vcc, v5, v16, v5
	v_mul_f32_e32 v19, v18, v17
	v_fma_f32 v21, -v20, v19, v18
	v_fma_f32 v19, v21, v17, v19
	v_div_scale_f32 v21, s[0:1], v16, v16, v6
	v_rcp_f32_e32 v22, v21
	v_fma_f32 v18, -v20, v19, v18
	v_div_fmas_f32 v17, v18, v17, v19
	v_div_fixup_f32 v5, v17, v16, v5
	v_fma_f32 v17, -v21, v22, 1.0
	v_fma_f32 v17, v17, v22, v22
	v_div_scale_f32 v18, vcc, v6, v16, v6
	v_mul_f32_e32 v19, v18, v17
	v_fma_f32 v20, -v21, v19, v18
	v_fma_f32 v19, v20, v17, v19
	v_div_scale_f32 v20, s[0:1], v16, v16, v7
	v_rcp_f32_e32 v22, v20
	v_fma_f32 v18, -v21, v19, v18
	v_div_fmas_f32 v17, v18, v17, v19
	v_div_fixup_f32 v6, v17, v16, v6
	v_fma_f32 v17, -v20, v22, 1.0
	v_fma_f32 v17, v17, v22, v22
	v_div_scale_f32 v18, vcc, v7, v16, v7
	v_mul_f32_e32 v19, v18, v17
	v_fma_f32 v21, -v20, v19, v18
	v_fma_f32 v19, v21, v17, v19
	v_div_scale_f32 v21, s[0:1], v16, v16, v8
	v_rcp_f32_e32 v22, v21
	v_fma_f32 v18, -v20, v19, v18
	v_div_fmas_f32 v17, v18, v17, v19
	v_div_fixup_f32 v7, v17, v16, v7
	v_fma_f32 v17, -v21, v22, 1.0
	v_fma_f32 v17, v17, v22, v22
	v_div_scale_f32 v18, vcc, v8, v16, v8
	v_mul_f32_e32 v19, v18, v17
	v_fma_f32 v20, -v21, v19, v18
	v_fma_f32 v19, v20, v17, v19
	v_div_scale_f32 v20, s[0:1], v16, v16, v9
	v_rcp_f32_e32 v22, v20
	v_fma_f32 v18, -v21, v19, v18
	v_div_fmas_f32 v17, v18, v17, v19
	v_div_fixup_f32 v8, v17, v16, v8
	v_fma_f32 v17, -v20, v22, 1.0
	v_fma_f32 v17, v17, v22, v22
	v_div_scale_f32 v18, vcc, v9, v16, v9
	v_mul_f32_e32 v19, v18, v17
	v_fma_f32 v21, -v20, v19, v18
	v_fma_f32 v19, v21, v17, v19
	v_div_scale_f32 v21, s[0:1], v16, v16, v10
	v_rcp_f32_e32 v22, v21
	v_fma_f32 v18, -v20, v19, v18
	v_div_fmas_f32 v17, v18, v17, v19
	v_div_fixup_f32 v9, v17, v16, v9
	v_fma_f32 v17, -v21, v22, 1.0
	v_fma_f32 v17, v17, v22, v22
	v_div_scale_f32 v18, vcc, v10, v16, v10
	v_mul_f32_e32 v19, v18, v17
	v_fma_f32 v20, -v21, v19, v18
	v_fma_f32 v19, v20, v17, v19
	v_div_scale_f32 v20, s[0:1], v16, v16, v11
	v_rcp_f32_e32 v22, v20
	v_fma_f32 v18, -v21, v19, v18
	v_div_fmas_f32 v17, v18, v17, v19
	v_div_fixup_f32 v10, v17, v16, v10
	v_fma_f32 v17, -v20, v22, 1.0
	v_fma_f32 v17, v17, v22, v22
	v_div_scale_f32 v18, vcc, v11, v16, v11
	v_mul_f32_e32 v19, v18, v17
	v_fma_f32 v21, -v20, v19, v18
	v_fma_f32 v19, v21, v17, v19
	v_div_scale_f32 v21, s[0:1], v16, v16, v12
	v_rcp_f32_e32 v22, v21
	v_fma_f32 v18, -v20, v19, v18
	v_div_fmas_f32 v17, v18, v17, v19
	v_div_fixup_f32 v11, v17, v16, v11
	v_fma_f32 v17, -v21, v22, 1.0
	v_fma_f32 v17, v17, v22, v22
	v_div_scale_f32 v18, vcc, v12, v16, v12
	v_mul_f32_e32 v19, v18, v17
	v_fma_f32 v20, -v21, v19, v18
	v_fma_f32 v19, v20, v17, v19
	v_div_scale_f32 v20, s[0:1], v16, v16, v13
	v_rcp_f32_e32 v22, v20
	v_fma_f32 v18, -v21, v19, v18
	v_div_fmas_f32 v17, v18, v17, v19
	v_div_fixup_f32 v12, v17, v16, v12
	v_fma_f32 v17, -v20, v22, 1.0
	v_fma_f32 v17, v17, v22, v22
	v_div_scale_f32 v18, vcc, v13, v16, v13
	v_mul_f32_e32 v19, v18, v17
	v_fma_f32 v21, -v20, v19, v18
	v_fma_f32 v19, v21, v17, v19
	v_div_scale_f32 v21, s[0:1], v16, v16, v14
	v_rcp_f32_e32 v22, v21
	v_fma_f32 v18, -v20, v19, v18
	v_div_fmas_f32 v17, v18, v17, v19
	v_div_fixup_f32 v13, v17, v16, v13
	v_fma_f32 v17, -v21, v22, 1.0
	v_fma_f32 v17, v17, v22, v22
	v_div_scale_f32 v18, vcc, v14, v16, v14
	v_mul_f32_e32 v19, v18, v17
	v_fma_f32 v20, -v21, v19, v18
	v_fma_f32 v19, v20, v17, v19
	v_div_scale_f32 v20, s[0:1], v16, v16, v15
	v_rcp_f32_e32 v22, v20
	v_fma_f32 v18, -v21, v19, v18
	v_div_fmas_f32 v17, v18, v17, v19
	v_div_fixup_f32 v14, v17, v16, v14
	v_fma_f32 v17, -v20, v22, 1.0
	v_fma_f32 v17, v17, v22, v22
	v_div_scale_f32 v18, vcc, v15, v16, v15
	v_mul_f32_e32 v19, v18, v17
	buffer_store_dwordx4 v[0:3], v24, s[4:7], 0 offen
	v_fma_f32 v21, -v20, v19, v18
	s_mov_b32 s6, s19
	v_fma_f32 v19, v21, v17, v19
	buffer_store_dwordx4 v[4:7], v25, s[4:7], 0 offen
	v_fma_f32 v18, -v20, v19, v18
	s_mov_b32 s6, s19
	v_div_fmas_f32 v17, v18, v17, v19
	buffer_store_dwordx4 v[8:11], v26, s[4:7], 0 offen
	v_div_fixup_f32 v15, v17, v16, v15
	s_mov_b32 s6, s19
	buffer_store_dwordx4 v[12:15], v27, s[4:7], 0 offen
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
		.amdhsa_user_sgpr_count 2
		.amdhsa_user_sgpr_dispatch_ptr 0
		.amdhsa_user_sgpr_queue_ptr 0
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_user_sgpr_dispatch_id 0
		.amdhsa_uses_dynamic_stack 0
		.amdhsa_enable_private_segment 0
		.amdhsa_system_sgpr_workgroup_id_x 1
		.amdhsa_system_sgpr_workgroup_id_y 0
		.amdhsa_system_sgpr_workgroup_id_z 0
		.amdhsa_system_vgpr_workitem_id 0
		.amdhsa_next_free_vgpr 28
		.amdhsa_next_free_sgpr 20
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
    .sgpr_count: 26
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
