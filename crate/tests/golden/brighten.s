	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
	.amdhsa_code_object_version 5

	.text
	.globl brighten
	.p2align 8
	.type brighten,@function
brighten:
	s_mov_b32 s4, 0x3fc00000
	s_load_dwordx2 s[2:3], s[0:1], 0
	s_load_dword s5, s[0:1], 8
	v_lshlrev_b32_e32 v4, 4, v0
	s_waitcnt lgkmcnt(0)
	global_load_dwordx3 v[0:2], v4, s[2:3]
	s_waitcnt vmcnt(0)
	v_add_f32_e32 v3, v0, v1
	v_add_f32_e32 v3, v3, v2
	v_cmp_lt_f32_e64 s[0:1], v3, s4
	s_and_saveexec_b64 s[0:1], s[0:1]
	s_cbranch_execz .LBB0_7
.LBB0_1: ; boost
	v_sqrt_f32_e32 v5, v3
	scratch_store_dword off, v4, off ; spill %pixel
	v_sub_f32_e32 v4, 0x40400000, v3
	v_mul_f32_e32 v4, v4, v5
	v_mul_f32_e64 v4, v4, s5
	v_add_f32_e32 v3, v3, v4
	scratch_load_dword v4, off, off ; reload %pixel
.LBB0_7: ; done
	s_mov_b64 exec, s[0:1]
	s_waitcnt vmcnt(0)
	global_store_dwordx4 v4, v[0:3], s[2:3]
	s_endpgm
.LBB0_end:
	.size brighten, .LBB0_end-brighten

	.section .rodata,"a",@progbits
	.p2align 6
	.amdhsa_kernel brighten
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 4
		.amdhsa_kernarg_size 12
		.amdhsa_user_sgpr_count 2
		.amdhsa_user_sgpr_dispatch_ptr 0
		.amdhsa_user_sgpr_queue_ptr 0
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_user_sgpr_dispatch_id 0
		.amdhsa_uses_dynamic_stack 0
		.amdhsa_enable_private_segment 1
		.amdhsa_system_sgpr_workgroup_id_x 0
		.amdhsa_system_sgpr_workgroup_id_y 0
		.amdhsa_system_sgpr_workgroup_id_z 0
		.amdhsa_system_vgpr_workitem_id 0
		.amdhsa_next_free_vgpr 6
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
        .name: pixels
        .address_space: global
        .value_kind: global_buffer
      - .offset: 8
        .size: 4
        .name: gain
        .value_kind: by_value
    .name: brighten
    .symbol: brighten.kd
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 12
    .max_flat_workgroup_size: 1024
    .private_segment_fixed_size: 4
    .sgpr_count: 12
    .sgpr_spill_count: 0
    .vgpr_count: 6
    .vgpr_spill_count: 1
    .wavefront_size: 64
    .uses_dynamic_stack: false
amdhsa.target: amdgcn-amd-amdhsa--gfx942
amdhsa.version:
  - 1
  - 2
...
	.end_amdgpu_metadata
