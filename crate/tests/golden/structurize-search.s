	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
	.amdhsa_code_object_version 5

	.text
	.protected search
	.globl search
	.p2align 8
	.type search,@function
search:
	s_load_dwordx2 s[2:3], s[0:1], 0
	s_load_dwordx2 s[4:5], s[0:1], 8
	s_load_dword s12, s[0:1], 16
	v_lshlrev_b32_e32 v0, 2, v0
	s_waitcnt lgkmcnt(0)
	global_load_dword v1, v0, s[2:3]
	s_mov_b32 s13, 0
	s_mov_b64 s[0:1], exec
	s_mov_b64 s[6:7], 0
	s_waitcnt vmcnt(0)
.LBB0_1: ; loop
	s_lshl_b32 s10, s13, 2
	s_load_dword s14, s[4:5], s10
	v_mov_b32_e32 v2, s13
	s_andn2_b64 s[8:9], s[8:9], exec
	s_waitcnt lgkmcnt(0)
	v_cmp_lt_u32_e64 s[10:11], s14, v1
	s_or_b64 s[8:9], s[8:9], s[10:11]
	v_cmp_eq_u32_e64 s[10:11], s14, v1
	s_or_b64 s[6:7], s[6:7], s[10:11]
	s_andn2_b64 exec, exec, s[10:11]
	s_cbranch_execz .LBB0_9
.LBB0_2: ; miss
	s_add_u32 s13, s13, 1
	s_cmp_lt_u32 s13, s12
	s_cbranch_scc1 .LBB0_1
.LBB0_9: ; done
	s_mov_b64 exec, s[0:1]
	v_cndmask_b32_e64 v1, -2, -1, s[8:9]
	v_cndmask_b32_e64 v1, v1, v2, s[6:7]
	global_store_dword v0, v1, s[2:3]
	s_endpgm
.LBB0_end:
	.size search, .LBB0_end-search

	.section .rodata,"a",@progbits
	.p2align 6
	.amdhsa_kernel search
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 20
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
		.amdhsa_next_free_vgpr 3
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
        .name: keys
        .address_space: global
        .value_kind: global_buffer
      - .offset: 8
        .size: 8
        .name: list
        .address_space: global
        .value_kind: global_buffer
      - .offset: 16
        .size: 4
        .name: length
        .value_kind: by_value
    .name: search
    .symbol: search.kd
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 20
    .max_flat_workgroup_size: 1024
    .private_segment_fixed_size: 0
    .sgpr_count: 21
    .sgpr_spill_count: 0
    .vgpr_count: 3
    .vgpr_spill_count: 0
    .wavefront_size: 64
    .uses_dynamic_stack: false
amdhsa.target: amdgcn-amd-amdhsa--gfx942
amdhsa.version:
  - 1
  - 2
...
	.end_amdgpu_metadata
