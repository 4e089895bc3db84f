	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
	.amdhsa_code_object_version 5

	.text
	.protected refused
	.globl refused
	.p2align 8
	.type refused,@function
refused:
	v_mov_b32_e32 v1, 1
	s_load_dwordx2 s[2:3], s[0:1], 0
	v_lshlrev_b32_e32 v2, 2, v0
	s_load_dwordx2 s[4:5], s[0:1], 8
	s_nop 0
	s_load_dword s0, s[0:1], 16
	s_waitcnt lgkmcnt(0)
	global_load_dword v3, v2, s[2:3]
	s_waitcnt vmcnt(0)
	s_nop 0
	v_mov_b32_dpp v4, v3 row_shr:1 row_mask:0xf bank_mask:0xf bound_ctrl:1
	v_mov_b32_dpp v1, v3 row_shr:2 row_mask:0x3 bank_mask:0xf
	v_sub_u32_e32 v0, v0, v4
	v_mul_u32_u24_e32 v0, v1, v0
	v_mov_b32_dpp v1, v3 row_mirror row_mask:0xf bank_mask:0xf bound_ctrl:1
	v_mov_b32_dpp v4, v3 row_ror:8 row_mask:0xf bank_mask:0xf bound_ctrl:1
	v_xor_b32_e32 v1, s0, v1
	v_add_u32_e32 v0, v4, v0
	v_add3_u32 v0, v4, v1, v0
	global_store_dword v2, v0, s[4:5]
	s_endpgm
.LBB0_end:
	.size refused, .LBB0_end-refused

	.section .rodata,"a",@progbits
	.p2align 6
	.amdhsa_kernel refused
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
		.amdhsa_next_free_vgpr 5
		.amdhsa_next_free_sgpr 6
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
        .size: 8
        .name: in
        .address_space: global
        .value_kind: global_buffer
      - .offset: 8
        .size: 8
        .name: out
        .address_space: global
        .value_kind: global_buffer
      - .offset: 16
        .size: 4
        .name: !str "n"
        .value_kind: by_value
    .name: refused
    .symbol: refused.kd
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 20
    .max_flat_workgroup_size: 1024
    .private_segment_fixed_size: 0
    .sgpr_count: 12
    .sgpr_spill_count: 0
    .vgpr_count: 5
    .vgpr_spill_count: 0
    .wavefront_size: 64
    .uses_dynamic_stack: false
amdhsa.target: amdgcn-amd-amdhsa--gfx942
amdhsa.version:
  - 1
  - 2
...
	.end_amdgpu_metadata
