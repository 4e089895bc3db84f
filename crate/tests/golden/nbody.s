	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
	.amdhsa_code_object_version 5

	.text
	.globl nbody
	.p2align 8
	.type nbody,@function
nbody:
	s_load_dwordx4 s[4:7], s[0:1], 0
	s_load_dwordx2 s[8:9], s[0:1], 16
	s_load_dword s3, s[0:1], 24
	v_lshl_add_u32 v1, s2, 6, v0
	s_waitcnt lgkmcnt(0)
	v_mad_u64_u32 v[2:3], s[0:1], v1, 16, s[4:5]
	global_load_dwordx4 v[2:5], v[2:3], off
	s_cmp_eq_u32 s8, 0
	s_cbranch_scc1 .LBB0_10
.LBB0_1: ; for.body.lr.ph
	v_lshlrev_b32_e32 v13, 4, v0
	v_mov_b32_e32 v10, 0
	s_mov_b32 s2, 0
	v_mov_b32_e32 v11, 0
	v_mov_b32_e32 v12, 0
.LBB0_2: ; for.body
	v_add_u32_e32 v6, s2, v0
	v_mad_u64_u32 v[6:7], s[0:1], v6, 16, s[4:5]
	global_load_dwordx4 v[6:9], v[6:7], off
	s_waitcnt vmcnt(0)
	ds_write_b128 v13, v[6:9]
	s_mov_b32 s10, 0
.LBB0_3: ; for.body14
	s_lshl_b32 s11, s10, 4
	v_mov_b32_e32 v6, s11
	ds_read_b96 v[6:8], v6
	s_waitcnt lgkmcnt(0)
	v_pk_add_f32 v[6:7], v[6:7], v[2:3] neg_lo:[0,1] neg_hi:[0,1]
	v_sub_f32_e32 v9, v8, v4
	v_mul_f32_e32 v8, v7, v7
	v_fma_f32 v8, v6, v6, v8
	v_fma_f32 v8, v9, v9, v8
	v_cmp_lt_f32_e64 s[0:1], v8, s3
	s_and_saveexec_b64 s[0:1], s[0:1]
	s_cbranch_execz .LBB0_19
.LBB0_4: ; if.then
	v_mov_b32_e32 v14, s11
	ds_read_b32 v14, v14 offset:12
	v_add_f32_e32 v8, s9, v8
	v_rsq_f32_e32 v8, v8
	s_waitcnt lgkmcnt(0)
	v_mul_f32_e32 v14, v8, v14
	v_mul_f32_e32 v14, v8, v14
	v_mul_f32_e32 v8, v8, v14
	v_pk_fma_f32 v[10:11], v[6:7], v[8:9], v[10:11] op_sel_hi:[1,0,1]
	v_fma_f32 v12, v9, v8, v12
.LBB0_19: ; if.end
	s_mov_b64 exec, s[0:1]
	v_mov_b32_e32 v6, s11
	ds_read_b96 v[6:8], v6 offset:16
	s_waitcnt lgkmcnt(0)
	v_pk_add_f32 v[6:7], v[6:7], v[2:3] neg_lo:[0,1] neg_hi:[0,1]
	v_sub_f32_e32 v9, v8, v4
	v_mul_f32_e32 v8, v7, v7
	v_fma_f32 v8, v6, v6, v8
	v_fma_f32 v8, v9, v9, v8
	v_cmp_lt_f32_e64 s[0:1], v8, s3
	s_and_saveexec_b64 s[0:1], s[0:1]
	s_cbranch_execz .LBB0_22
.LBB0_6: ; if.then.1
	v_mov_b32_e32 v14, s11
	ds_read_b32 v14, v14 offset:28
	v_add_f32_e32 v8, s9, v8
	v_rsq_f32_e32 v8, v8
	s_waitcnt lgkmcnt(0)
	v_mul_f32_e32 v14, v8, v14
	v_mul_f32_e32 v14, v8, v14
	v_mul_f32_e32 v8, v8, v14
	v_pk_fma_f32 v[10:11], v[6:7], v[8:9], v[10:11] op_sel_hi:[1,0,1]
	v_fma_f32 v12, v9, v8, v12
.LBB0_22: ; if.end.1
	s_mov_b64 exec, s[0:1]
	s_add_i32 s10, s10, 2
	s_cmp_eq_u32 s10, 64
	s_cbranch_scc0 .LBB0_3
.LBB0_8: ; for.cond.cleanup13
	s_add_i32 s2, s2, 64
	s_cmp_lt_u32 s2, s8
	s_cbranch_scc1 .LBB0_2
.LBB0_9: ; for.cond.cleanup
	s_waitcnt vmcnt(0)
	v_mul_f32_e32 v2, v5, v10
	v_mul_lo_u32 v3, 3, v1
	v_mad_u64_u32 v[0:1], s[0:1], v3, 4, s[6:7]
	global_store_dword v[0:1], v2, off
	v_mul_f32_e32 v2, v5, v11
	v_add_u32_e32 v0, 1, v3
	v_mad_u64_u32 v[0:1], s[0:1], v0, 4, s[6:7]
	global_store_dword v[0:1], v2, off
	v_mul_f32_e32 v2, v5, v12
	v_add_u32_e32 v0, 2, v3
	v_mad_u64_u32 v[0:1], s[0:1], v0, 4, s[6:7]
	global_store_dword v[0:1], v2, off
	s_endpgm
.LBB0_10:
	v_mov_b64_e32 v[10:11], 0
	v_mov_b32_e32 v12, 0
	s_branch .LBB0_9
.LBB0_end:
	.size nbody, .LBB0_end-nbody

	.section .rodata,"a",@progbits
	.p2align 6
	.amdhsa_kernel nbody
		.amdhsa_group_segment_fixed_size 1024
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 28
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
		.amdhsa_next_free_vgpr 15
		.amdhsa_next_free_sgpr 12
		.amdhsa_accum_offset 16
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
        .name: bodies.coerce
        .address_space: global
        .value_kind: global_buffer
      - .offset: 8
        .size: 8
        .name: forces.coerce
        .address_space: global
        .value_kind: global_buffer
      - .offset: 16
        .size: 12
        .value_kind: by_value
    .name: nbody
    .symbol: nbody.kd
    .uniform_work_group_size: 1
    .group_segment_fixed_size: 1024
    .kernarg_segment_align: 8
    .kernarg_segment_size: 28
    .max_flat_workgroup_size: 64
    .private_segment_fixed_size: 0
    .sgpr_count: 18
    .sgpr_spill_count: 0
    .vgpr_count: 15
    .vgpr_spill_count: 0
    .wavefront_size: 64
    .uses_dynamic_stack: false
amdhsa.target: amdgcn-amd-amdhsa--gfx942
amdhsa.version:
  - 1
  - 2
...
	.end_amdgpu_metadata
