	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
	.amdhsa_code_object_version 5

	.text
	.globl reduce
	.p2align 8
	.type reduce,@function
reduce:
	v_mov_b32_e32 v1, 0
	s_load_dword s3, s[0:1], 16
	s_load_dwordx4 s[4:7], s[0:1], 0
	v_lshl_add_u32 v2, s2, 8, v0
	s_waitcnt lgkmcnt(0)
	v_cmp_lt_u32_e64 s[0:1], v2, s3
	s_and_saveexec_b64 s[0:1], s[0:1]
	s_cbranch_execz .LBB0_16
.LBB0_1: ; cond.true.i
	v_mad_u64_u32 v[2:3], s[4:5], v2, 4, s[4:5]
	global_load_dword v1, v[2:3], off
.LBB0_16: ; cond.end.i
	s_mov_b64 exec, s[0:1]
	v_lshlrev_b32_e32 v2, 2, v0
	s_waitcnt vmcnt(0)
	ds_write_b32 v2, v1
	s_mov_b32 s3, 0x80
.LBB0_3: ; for.body.i
	s_waitcnt lgkmcnt(0)
	s_barrier
	v_cmp_gt_u32_e64 s[0:1], s3, v0
	s_and_saveexec_b64 s[0:1], s[0:1]
	s_cbranch_execz .LBB0_19
.LBB0_4: ; if.then.i
	v_lshl_add_u32 v1, s3, 2, v2
	ds_read_b32 v1, v1
	ds_read_b32 v3, v2
	s_waitcnt lgkmcnt(0)
	v_add_f32_e32 v1, v1, v3
	ds_write_b32 v2, v1
.LBB0_19: ; for.inc.i
	s_mov_b64 exec, s[0:1]
	s_lshr_b32 s3, s3, 1
	s_cbranch_scc1 .LBB0_3
.LBB0_6: ; for.cond.cleanup.i
	v_cmp_eq_u32_e64 s[0:1], v0, 0
	s_and_b64 exec, exec, s[0:1]
	s_cbranch_execz .LBB0_13
.LBB0_7: ; if.then18.i
	v_mov_b32_e32 v0, 0
	ds_read_b32 v1, v0
	s_mov_b32 s3, 0
	s_lshl_b64 s[0:1], s[2:3], 2
	s_add_u32 s0, s6, s0
	s_addc_u32 s1, s7, s1
	s_waitcnt lgkmcnt(0)
	global_store_dword v0, v1, s[0:1]
.LBB0_13:
	s_endpgm
.LBB0_end:
	.size reduce, .LBB0_end-reduce

	.section .rodata,"a",@progbits
	.p2align 6
	.amdhsa_kernel reduce
		.amdhsa_group_segment_fixed_size 1024
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 20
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
		.amdhsa_next_free_vgpr 4
		.amdhsa_next_free_sgpr 8
		.amdhsa_accum_offset 4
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
        .name: input
        .address_space: global
        .value_kind: global_buffer
      - .offset: 8
        .size: 8
        .name: sums
        .address_space: global
        .value_kind: global_buffer
      - .offset: 16
        .size: 4
        .name: count
        .value_kind: by_value
    .name: reduce
    .symbol: reduce.kd
    .reqd_workgroup_size:
      - 256
      - 1
      - 1
    .uniform_work_group_size: 1
    .group_segment_fixed_size: 1024
    .kernarg_segment_align: 8
    .kernarg_segment_size: 20
    .max_flat_workgroup_size: 256
    .private_segment_fixed_size: 0
    .sgpr_count: 14
    .sgpr_spill_count: 0
    .vgpr_count: 4
    .vgpr_spill_count: 0
    .wavefront_size: 64
    .uses_dynamic_stack: false
amdhsa.target: amdgcn-amd-amdhsa--gfx942
amdhsa.version:
  - 1
  - 2
...
	.end_amdgpu_metadata
