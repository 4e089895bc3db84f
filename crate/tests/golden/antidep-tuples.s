	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
	.amdhsa_code_object_version 5

	.text
	.protected pairs
	.globl pairs
	.p2align 8
	.type pairs,@function
pairs:
	s_load_dword s4, s[0:1], 0
	s_load_dword s5, s[0:1], 4
	s_load_dword s6, s[0:1], 8
	s_load_dword s7, s[0:1], 12
	s_load_dwordx2 s[2:3], s[0:1], 16
	v_lshlrev_b32_e32 v2, 5, v0
	s_waitcnt lgkmcnt(0)
	v_rcp_f32_e32 v4, s4
	v_rcp_f32_e32 v5, s5
	v_rcp_f32_e32 v6, s6
	v_rcp_f32_e32 v7, s7
	global_store_dwordx2 v2, v[4:5], s[2:3]
	v_rsq_f32_e32 v4, s4
	v_rsq_f32_e32 v5, s5
	global_store_dwordx2 v2, v[6:7], s[2:3] offset:8
	global_store_dwordx2 v2, v[4:5], s[2:3] offset:16
	s_endpgm
.LBB0_end:
	.size pairs, .LBB0_end-pairs

	.section .rodata,"a",@progbits
	.p2align 6
	.amdhsa_kernel pairs
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 24
		.amdhsa_user_sgpr_count 2
		.amdhsa_user_sgpr_dispatch_ptr 0
		.amdhsa_user_sgpr_queue_ptr 0
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_user_sgpr_dispatch_id 0
		.amdhsa_uses_dynamic_stack 0
		.amdhsa_enable_private_segment 0
		.amdhsa_system_sgpr_workgroup_id_x 0
		.amdhsa_system_sgpr_workgroup_id_y 0
		.amdhsa_system_sgpr_workgroup_id_z 0
		.amdhsa_system_vgpr_workitem_id 0
		.amdhsa_next_free_vgpr 8
		.amdhsa_next_free_sgpr 8
		.amdhsa_accum_offset 8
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
        .size: 4
        .name: x
        .value_kind: by_value
      - .offset: 4
        .size: 4
        .name: !str "y"
        .value_kind: by_value
      - .offset: 8
        .size: 4
        .name: z
        .value_kind: by_value
      - .offset: 12
        .size: 4
        .name: w
        .value_kind: by_value
      - .offset: 16
        .size: 8
        .name: out
        .address_space: global
        .value_kind: global_buffer
    .name: pairs
    .symbol: pairs.kd
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 24
    .max_flat_workgroup_size: 1024
    .private_segment_fixed_size: 0
    .sgpr_count: 14
    .sgpr_spill_count: 0
    .vgpr_count: 8
    .vgpr_spill_count: 0
    .wavefront_size: 64
    .uses_dynamic_stack: false
amdhsa.target: amdgcn-amd-amdhsa--gfx942
amdhsa.version:
  - 1
  - 2
...
	.end_amdgpu_metadata
