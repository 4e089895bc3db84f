	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
	.amdhsa_code_object_version 5

	.text
	.protected flags
	.globl flags
	.p2align 8
	.type flags,@function
flags:
	s_load_dwordx2 s[2:3], s[0:1], 0
	s_load_dword s14, s[0:1], 8
	v_lshlrev_b32_e32 v0, 2, v0
	s_waitcnt lgkmcnt(0)
	global_load_dword v1, v0, s[2:3]
	s_waitcnt vmcnt(0)
	v_cmp_gt_u32_e64 s[0:1], 20, v1
	v_cmp_gt_u32_e64 s[4:5], 5, v1
	s_andn1_saveexec_b64 s[0:1], s[0:1]
	s_mov_b64 s[6:7], exec
	s_andn2_b64 exec, s[0:1], exec
	v_add_u32_e32 v1, 20, v1
	s_and_b64 s[8:9], exec, s[4:5]
	s_or_b64 exec, exec, s[6:7]
.LBB0_4: ; loop
	s_andn2_b64 s[4:5], s[4:5], exec
	s_and_b64 s[6:7], exec, s[8:9]
	s_or_b64 s[4:5], s[4:5], s[6:7]
	v_cmp_lt_u32_e64 s[6:7], 50, v1
	s_and_saveexec_b64 s[6:7], s[6:7]
	v_lshrrev_b32_e32 v1, 1, v1
	s_mov_b64 s[10:11], exec
	s_and_b64 s[12:13], exec, s[8:9]
	s_andn2_b64 exec, s[6:7], exec
	v_sub_u32_e64 v1, v1, 7
	s_not_b64 s[6:7], s[8:9]
	s_add_u32 s8, s14, 10
	v_cmp_lt_i32_e64 s[8:9], s8, v1
	s_and_b64 exec, exec, s[8:9]
	s_and_b64 s[6:7], exec, s[6:7]
	s_or_b64 s[8:9], s[12:13], s[6:7]
	s_or_b64 exec, exec, s[10:11]
	s_cbranch_execnz .LBB0_4
.LBB0_17: ; done
	s_mov_b64 exec, s[0:1]
	v_cndmask_b32_e64 v1, v1, 0, s[4:5]
	global_store_dword v0, v1, s[2:3]
	s_endpgm
.LBB0_end:
	.size flags, .LBB0_end-flags

	.section .rodata,"a",@progbits
	.p2align 6
	.amdhsa_kernel flags
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 12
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
		.amdhsa_next_free_vgpr 2
		.amdhsa_next_free_sgpr 15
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
        .name: data
        .address_space: global
        .value_kind: global_buffer
      - .offset: 8
        .size: 4
        .name: rounds
        .value_kind: by_value
    .name: flags
    .symbol: flags.kd
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 12
    .max_flat_workgroup_size: 1024
    .private_segment_fixed_size: 0
    .sgpr_count: 21
    .sgpr_spill_count: 0
    .vgpr_count: 2
    .vgpr_spill_count: 0
    .wavefront_size: 64
    .uses_dynamic_stack: false
amdhsa.target: amdgcn-amd-amdhsa--gfx942
amdhsa.version:
  - 1
  - 2
...
	.end_amdgpu_metadata
