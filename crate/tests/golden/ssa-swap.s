	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
	.amdhsa_code_object_version 5

	.text
	.protected fibonacci
	.globl fibonacci
	.p2align 8
	.type fibonacci,@function
fibonacci:
	s_load_dwordx2 s[2:3], s[0:1], 0
	s_nop 0
	s_load_dword s0, s[0:1], 8
	v_add_u32_e32 v1, 1, v0
	v_mov_b32_e32 v2, v0
	s_waitcnt lgkmcnt(0)
	s_branch .LBB0_1
.LBB0_3:
	v_swap_b32 v1, v2
.LBB0_1: ; loop
	v_add_u32_e32 v2, v2, v1
	s_sub_u32 s0, s0, 1
	s_cmp_lg_u32 s0, 0
	s_cbranch_scc1 .LBB0_3
.LBB0_2: ; done
	v_lshlrev_b32_e32 v0, 2, v0
	global_store_dword v0, v2, s[2:3]
	s_endpgm
.LBB0_end:
	.size fibonacci, .LBB0_end-fibonacci

	.section .rodata,"a",@progbits
	.p2align 6
	.amdhsa_kernel fibonacci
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
		.amdhsa_next_free_vgpr 3
		.amdhsa_next_free_sgpr 4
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
        .name: out
        .address_space: global
        .value_kind: global_buffer
      - .offset: 8
        .size: 4
        .name: !str "n"
        .value_kind: by_value
    .name: fibonacci
    .symbol: fibonacci.kd
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 12
    .max_flat_workgroup_size: 1024
    .private_segment_fixed_size: 0
    .sgpr_count: 10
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
