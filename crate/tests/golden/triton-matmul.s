	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
	.amdhsa_code_object_version 5
	.file 1 "." "triton-matmul.py"

	.text
	.globl mat_mul
	.p2align 8
	.type mat_mul,@function
mat_mul:
	s_load_dwordx2 s[2:3], s[0:1], 0
	s_load_dwordx8 s[4:11], s[0:1], 8
	s_load_dwordx2 s[12:13], s[0:1], 40
	s_waitcnt lgkmcnt(0)
	s_branch .LBB0_preloaded
	.p2alignl 8, 0xbf800000
.LBB0_preloaded:
	.loc 1 13 0
	v_mov_b32_e32 v1, 0x80000000
	.loc 1 16 0
	v_readfirstlane_b32 s9, v0
	s_and_b32 s0, s9, 0xc0
	.loc 1 13 0
	v_and_or_b32 v10, 63, v0, s0
	v_lshrrev_b32_e32 v3, 2, v10
	v_lshlrev_b32_e32 v4, 3, v0
	v_and_b32_e32 v2, 24, v4
	.loc 1 14 0
	v_and_b32_e32 v6, 56, v4
	.loc 1 13 0
	v_mad_u64_u32 v[26:27], s[0:1], s8, v3, v[2:3]
	s_and_b32 s13, s5, 0xffff
	v_cmp_gt_i32_e64 s[0:1], s8, 0
	v_lshlrev_b32_e32 v11, 1, v26
	s_mov_b32 s12, s4
	v_cndmask_b32_e64 v2, v1, v11, s[0:1]
	s_mov_b32 s14, 0x7ffffffe
	s_mov_b32 s15, 0x27000
	buffer_load_dwordx4 v[2:5], v2, s[12:15], 0 offen
	.loc 1 14 0
	v_lshlrev_b32_e32 v7, 3, v10
	s_mov_b32 s4, 0x7c0
	v_and_or_b32 v6, s4, v7, v6
	s_and_b32 s5, s7, 0xffff
	v_lshlrev_b32_e32 v27, 1, v6
	v_cndmask_b32_e64 v1, v1, v27, s[0:1]
	s_mov_b32 s4, s6
	s_mov_b32 s6, 0x7ffffffe
	s_mov_b32 s7, 0x27000
	buffer_load_dwordx4 v[6:9], v1, s[4:7], 0 offen
	.loc 1 13 0
	v_lshlrev_b32_e32 v1, 4, v10
	v_and_b32_e32 v10, 56, v0
	v_xor_b32_e32 v40, v1, v10
	v_xor_b32_e32 v41, 8, v40
	.loc 1 12 0
	s_add_i32 s0, s8, 0xffffffe0
	.loc 1 0 0
	v_and_b32_e32 v42, 31, v0
	.loc 1 12 0
	s_cmp_gt_i32 s0, 0
	.loc 1 13 0
	s_waitcnt vmcnt(1)
	ds_write_b64 v40, v[2:3]
	ds_write_b64 v41, v[4:5]
	.loc 1 14 0
	s_waitcnt vmcnt(0)
	ds_write_b128 v1, v[6:9] offset:4096
	.loc 1 12 0
	s_cbranch_scc0 .LBB0_4
.LBB0_1: ; .lr.ph
	.loc 1 0 0
	v_lshlrev_b32_e32 v2, 2, v0
	v_and_b32_e32 v2, 56, v2
	v_and_b32_e32 v43, 32, v0
	v_lshrrev_b32_e32 v3, 2, v43
	s_lshl_b32 s1, s9, 4
	s_and_b32 s1, s1, 0x800
	v_lshl_or_b32 v4, v42, 6, s1
	v_xor_b32_e32 v2, v2, v3
	v_or_b32_e32 v44, v4, v2
	v_xor_b32_e32 v45, 16, v44
	v_xor_b32_e32 v46, 32, v44
	v_xor_b32_e32 v47, 48, v44
	s_and_b32 s1, s9, 64
	.loc 1 13 0
	s_waitcnt lgkmcnt(0)
	s_barrier
	ds_read_b64 v[28:29], v44
	ds_read_b64 v[30:31], v45
	ds_read_b64 v[32:33], v46
	ds_read_b64 v[34:35], v47
	.loc 1 12 0
	s_setprio 1
	.loc 1 13 0
	buffer_load_dwordx4 v[18:21], v11, s[12:15], 0 offen offset:64
	.loc 1 14 0
	v_lshl_add_u32 v2, v43, 4, s1
	v_lshl_add_u32 v48, v42, 1, v2
	ds_read_u16 v2, v48 offset:4096
	ds_read_u16 v3, v48 offset:4224
	ds_read_u16 v4, v48 offset:4352
	ds_read_u16 v5, v48 offset:4480
	ds_read_u16 v38, v48 offset:5120
	ds_read_u16 v39, v48 offset:5248
	ds_read_u16 v49, v48 offset:5376
	ds_read_u16 v50, v48 offset:5504
	ds_read_u16 v51, v48 offset:6144
	ds_read_u16 v52, v48 offset:6272
	ds_read_u16 v53, v48 offset:6400
	ds_read_u16 v54, v48 offset:6528
	ds_read_u16 v55, v48 offset:7168
	ds_read_u16 v56, v48 offset:7296
	ds_read_u16 v57, v48 offset:7424
	ds_read_u16 v58, v48 offset:7552
	.loc 1 12 0
	s_setprio 0
	.loc 1 14 0
	v_add_u32_e32 v6, 0x1000, v27
	buffer_load_dwordx4 v[22:25], v6, s[4:7], 0 offen
	.loc 1 15 0
	s_mov_b32 s10, 0x5040100
	s_waitcnt lgkmcnt(0)
	v_perm_b32 v36, v3, v2, s10
	v_perm_b32 v37, v5, v4, s10
	s_nop 1
	v_mfma_f32_32x32x8_f16 v[2:17], v[36:37], v[28:29], 0
	.loc 1 12 0
	s_setprio 1
	.loc 1 15 0
	v_perm_b32 v28, v39, v38, s10
	v_perm_b32 v29, v50, v49, s10
	v_perm_b32 v36, v52, v51, s10
	v_perm_b32 v37, v54, v53, s10
	v_perm_b32 v38, v56, v55, s10
	v_perm_b32 v39, v58, v57, s10
	v_mfma_f32_32x32x8_f16 v[2:17], v[28:29], v[30:31], v[2:17]
	v_mfma_f32_32x32x8_f16 v[2:17], v[36:37], v[32:33], v[2:17]
	v_mfma_f32_32x32x8_f16 v[2:17], v[38:39], v[34:35], v[2:17]
	.loc 1 12 0
	s_setprio 0
	.loc 1 13 0
	s_barrier
	.loc 1 12 0
	s_cmp_gt_u32 s0, 32
	.loc 1 13 0
	s_waitcnt vmcnt(1)
	ds_write_b64 v40, v[18:19]
	ds_write_b64 v41, v[20:21]
	.loc 1 14 0
	s_waitcnt vmcnt(0)
	ds_write_b128 v1, v[22:25] offset:4096
	.loc 1 12 0
	s_cbranch_scc0 .LBB0_5
.LBB0_2: ; .peel.next
	.loc 1 0 0
	s_mov_b32 s11, 32
.LBB0_3: ; 168
	.loc 1 12 0
	s_add_i32 s11, s11, 32
	.loc 1 13 0
	s_waitcnt lgkmcnt(0)
	s_barrier
	ds_read_b64 v[28:29], v44
	ds_read_b64 v[30:31], v45
	ds_read_b64 v[32:33], v46
	ds_read_b64 v[34:35], v47
	.loc 1 12 0
	s_setprio 1
	.loc 1 13 0
	v_add_lshl_u32 v18, s11, v26, 1
	buffer_load_dwordx4 v[18:21], v18, s[12:15], 0 offen
	.loc 1 14 0
	ds_read_u16 v36, v48 offset:4096
	ds_read_u16 v37, v48 offset:4224
	ds_read_u16 v38, v48 offset:4352
	ds_read_u16 v39, v48 offset:4480
	ds_read_u16 v49, v48 offset:5120
	ds_read_u16 v50, v48 offset:5248
	ds_read_u16 v51, v48 offset:5376
	ds_read_u16 v52, v48 offset:5504
	ds_read_u16 v53, v48 offset:6144
	ds_read_u16 v54, v48 offset:6272
	ds_read_u16 v55, v48 offset:6400
	ds_read_u16 v56, v48 offset:6528
	ds_read_u16 v57, v48 offset:7168
	ds_read_u16 v58, v48 offset:7296
	ds_read_u16 v59, v48 offset:7424
	ds_read_u16 v60, v48 offset:7552
	.loc 1 12 0
	s_setprio 0
	.loc 1 14 0
	v_lshl_add_u32 v22, s11, 7, v27
	buffer_load_dwordx4 v[22:25], v22, s[4:7], 0 offen
	.loc 1 15 0
	s_waitcnt lgkmcnt(0)
	v_perm_b32 v36, v37, v36, s10
	v_perm_b32 v37, v39, v38, s10
	s_nop 1
	v_mfma_f32_32x32x8_f16 v[2:17], v[36:37], v[28:29], v[2:17]
	.loc 1 12 0
	s_setprio 1
	.loc 1 15 0
	v_perm_b32 v28, v50, v49, s10
	v_perm_b32 v29, v52, v51, s10
	v_perm_b32 v36, v54, v53, s10
	v_perm_b32 v37, v56, v55, s10
	v_perm_b32 v38, v58, v57, s10
	v_perm_b32 v39, v60, v59, s10
	v_mfma_f32_32x32x8_f16 v[2:17], v[28:29], v[30:31], v[2:17]
	v_mfma_f32_32x32x8_f16 v[2:17], v[36:37], v[32:33], v[2:17]
	v_mfma_f32_32x32x8_f16 v[2:17], v[38:39], v[34:35], v[2:17]
	.loc 1 12 0
	s_setprio 0
	.loc 1 13 0
	s_barrier
	.loc 1 12 0
	s_cmp_lt_i32 s11, s0
	.loc 1 13 0
	s_waitcnt vmcnt(1)
	ds_write_b64 v40, v[18:19]
	ds_write_b64 v41, v[20:21]
	.loc 1 14 0
	s_waitcnt vmcnt(0)
	ds_write_b128 v1, v[22:25] offset:4096
	.loc 1 12 0
	s_cbranch_scc1 .LBB0_3
	s_branch .LBB0_5
.LBB0_4: ; .._crit_edge_crit_edge
	.loc 1 13 0
	v_and_b32_e32 v43, 32, v0
	.loc 1 14 0
	s_and_b32 s1, s9, 64
	.loc 1 11 0
	v_mov_b64_e32 v[2:3], 0
	v_mov_b64_e32 v[4:5], 0
	v_mov_b64_e32 v[6:7], 0
	v_mov_b64_e32 v[8:9], 0
	v_mov_b64_e32 v[10:11], 0
	v_mov_b64_e32 v[12:13], 0
	v_mov_b64_e32 v[14:15], 0
	v_mov_b64_e32 v[16:17], 0
.LBB0_5: ; ._crit_edge
	.loc 1 12 0
	s_add_i32 s0, s8, 31
	.loc 1 13 0
	s_waitcnt lgkmcnt(0)
	s_barrier
	s_and_b32 s4, s9, 0x80
	.loc 1 12 0
	s_cmp_gt_i32 s0, 31
	.loc 1 15 0
	s_cbranch_scc0 .LBB0_7
.LBB0_6: ; 292
	.loc 1 14 0
	v_lshlrev_b32_e32 v1, 1, v42
	v_lshl_add_u32 v1, v43, 4, v1
	v_add_u32_e32 v20, s1, v1
	ds_read_u16 v19, v20 offset:4480
	ds_read_u16 v21, v20 offset:4352
	ds_read_u16 v18, v20 offset:4224
	ds_read_u16 v22, v20 offset:4096
	.loc 1 13 0
	v_lshlrev_b32_e32 v1, 6, v42
	v_lshl_or_b32 v1, s4, 4, v1
	v_lshlrev_b32_e32 v0, 2, v0
	v_and_b32_e32 v0, 56, v0
	v_lshrrev_b32_e32 v23, 2, v43
	v_xor_b32_e32 v0, v0, v23
	v_or_b32_e32 v23, v1, v0
	ds_read_b64 v[0:1], v23
	.loc 1 15 0
	s_mov_b32 s0, 0x5040100
	s_waitcnt lgkmcnt(1)
	v_perm_b32 v18, v18, v22, s0
	v_perm_b32 v19, v19, v21, s0
	.loc 1 14 0
	ds_read_u16 v21, v20 offset:5504
	ds_read_u16 v22, v20 offset:5376
	.loc 1 15 0
	s_waitcnt lgkmcnt(2)
	v_mfma_f32_32x32x8_f16 v[2:17], v[18:19], v[0:1], v[2:17]
	.loc 1 14 0
	ds_read_u16 v18, v20 offset:5248
	ds_read_u16 v24, v20 offset:5120
	.loc 1 13 0
	v_xor_b32_e32 v0, 16, v23
	ds_read_b64 v[0:1], v0
	.loc 1 15 0
	s_waitcnt lgkmcnt(3)
	v_perm_b32 v19, v21, v22, s0
	.loc 1 14 0
	ds_read_u16 v21, v20 offset:6528
	ds_read_u16 v22, v20 offset:6400
	.loc 1 15 0
	s_waitcnt lgkmcnt(2)
	v_perm_b32 v18, v18, v24, s0
	.loc 1 14 0
	ds_read_u16 v24, v20 offset:6272
	ds_read_u16 v25, v20 offset:6144
	.loc 1 15 0
	v_mfma_f32_32x32x8_f16 v[2:17], v[18:19], v[0:1], v[2:17]
	.loc 1 13 0
	v_xor_b32_e32 v0, 32, v23
	ds_read_b64 v[0:1], v0
	.loc 1 15 0
	s_waitcnt lgkmcnt(1)
	v_perm_b32 v19, v21, v22, s0
	.loc 1 14 0
	ds_read_u16 v21, v20 offset:7552
	.loc 1 15 0
	v_perm_b32 v18, v24, v25, s0
	.loc 1 14 0
	ds_read_u16 v22, v20 offset:7424
	ds_read_u16 v24, v20 offset:7296
	.loc 1 15 0
	s_waitcnt lgkmcnt(3)
	v_mfma_f32_32x32x8_f16 v[2:17], v[18:19], v[0:1], v[2:17]
	.loc 1 14 0
	ds_read_u16 v18, v20 offset:7168
	.loc 1 13 0
	v_xor_b32_e32 v0, 48, v23
	ds_read_b64 v[0:1], v0
	.loc 1 15 0
	s_waitcnt lgkmcnt(3)
	v_perm_b32 v19, v21, v22, s0
	s_waitcnt lgkmcnt(1)
	v_perm_b32 v18, v24, v18, s0
	s_waitcnt lgkmcnt(0)
	s_nop 0
	v_mfma_f32_32x32x8_f16 v[2:17], v[18:19], v[0:1], v[2:17]
.LBB0_7: ; ._crit_edge._crit_edge
	.loc 1 16 0
	s_lshr_b32 s0, s4, 2
	v_or_b32_e32 v0, s0, v42
	v_lshrrev_b32_e32 v1, 3, v43
	s_lshr_b32 s0, s1, 1
	v_or_b32_e32 v1, s0, v1
	v_lshlrev_b32_e32 v0, 6, v0
	v_or_b32_e32 v18, v0, v1
	s_and_b32 s1, s3, 0xffff
	v_lshlrev_b32_e32 v18, 2, v18
	s_mov_b32 s0, s2
	s_mov_b32 s2, 0x7ffffffe
	s_mov_b32 s3, 0x27000
	buffer_store_dwordx4 v[2:5], v18, s[0:3], 0 offen
	v_add_lshl_u32 v0, v0, v1, 2
	buffer_store_dwordx4 v[6:9], v0, s[0:3], 0 offen offset:32
	buffer_store_dwordx4 v[10:13], v0, s[0:3], 0 offen offset:64
	buffer_store_dwordx4 v[14:17], v0, s[0:3], 0 offen offset:96
	.loc 1 8 0
	s_endpgm
.LBB0_end:
	.size mat_mul, .LBB0_end-mat_mul

	.section .rodata,"a",@progbits
	.p2align 6
	.amdhsa_kernel mat_mul
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 48
		.amdhsa_user_sgpr_count 14
		.amdhsa_user_sgpr_dispatch_ptr 0
		.amdhsa_user_sgpr_queue_ptr 0
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_user_sgpr_dispatch_id 0
		.amdhsa_user_sgpr_kernarg_preload_length 12
		.amdhsa_uses_dynamic_stack 0
		.amdhsa_enable_private_segment 0
		.amdhsa_system_sgpr_workgroup_id_x 0
		.amdhsa_system_sgpr_workgroup_id_y 0
		.amdhsa_system_sgpr_workgroup_id_z 0
		.amdhsa_system_vgpr_workitem_id 0
		.amdhsa_next_free_vgpr 61
		.amdhsa_next_free_sgpr 16
		.amdhsa_accum_offset 64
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
        .size: 8
        .address_space: global
        .value_kind: global_buffer
      - .offset: 24
        .size: 4
        .value_kind: by_value
      - .offset: 32
        .size: 8
        .address_space: global
        .value_kind: global_buffer
      - .offset: 40
        .size: 8
        .address_space: global
        .value_kind: global_buffer
    .name: mat_mul
    .symbol: mat_mul.kd
    .uniform_work_group_size: 1
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 48
    .max_flat_workgroup_size: 256
    .private_segment_fixed_size: 0
    .sgpr_count: 22
    .sgpr_spill_count: 0
    .vgpr_count: 61
    .vgpr_spill_count: 0
    .wavefront_size: 64
    .uses_dynamic_stack: false
amdhsa.target: amdgcn-amd-amdhsa--gfx942
amdhsa.version:
  - 1
  - 2
...
	.end_amdgpu_metadata
