	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
	.amdhsa_code_object_version 5

	.text
	.globl saxpy
	.p2align 8
	.type saxpy,@function
saxpy:
	s_load_dwordx16 s[4:19], s[0:1], 0
	s_waitcnt lgkmcnt(0)
	s_and_b32 s0, s15, 0xffff
	s_mul_i32 s0, s2, s0
	v_add_u32_e32 v2, s0, v0
	v_cmp_lt_u32_e64 s[0:1], v2, s10
	s_and_b64 exec, exec, s[0:1]
	s_cbranch_execz .LBB0_4
.LBB0_1: ; if.then
	v_mad_u64_u32 v[0:1], s[0:1], v2, 4, s[6:7]
	global_load_dword v3, v[0:1], off
	v_mad_u64_u32 v[0:1], s[0:1], v2, 4, s[8:9]
	global_load_dword v2, v[0:1], off
	s_waitcnt vmcnt(0)
	v_fma_f32 v2, s4, v3, v2
	global_store_dword v[0:1], v2, off
.LBB0_4:
	s_endpgm
.LBB0_end:
	.size saxpy, .LBB0_end-saxpy

	.section .rodata,"a",@progbits
	.p2align 6
	.amdhsa_kernel saxpy
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 288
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
		.amdhsa_next_free_sgpr 20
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
        .size: 4
        .name: a
        .value_kind: by_value
      - .offset: 8
        .size: 8
        .name: x.coerce
        .address_space: global
        .value_kind: global_buffer
      - .offset: 16
        .size: 8
        .name: y.coerce
        .address_space: global
        .value_kind: global_buffer
      - .offset: 24
        .size: 4
        .name: !str "n"
        .value_kind: by_value
      - .offset: 32
        .size: 4
        .value_kind: hidden_block_count_x
      - .offset: 36
        .size: 4
        .value_kind: hidden_block_count_y
      - .offset: 40
        .size: 4
        .value_kind: hidden_block_count_z
      - .offset: 44
        .size: 2
        .value_kind: hidden_group_size_x
      - .offset: 46
        .size: 2
        .value_kind: hidden_group_size_y
      - .offset: 48
        .size: 2
        .value_kind: hidden_group_size_z
      - .offset: 50
        .size: 2
        .value_kind: hidden_remainder_x
      - .offset: 52
        .size: 2
        .value_kind: hidden_remainder_y
      - .offset: 54
        .size: 2
        .value_kind: hidden_remainder_z
      - .offset: 72
        .size: 8
        .value_kind: hidden_global_offset_x
      - .offset: 80
        .size: 8
        .value_kind: hidden_global_offset_y
      - .offset: 88
        .size: 8
        .value_kind: hidden_global_offset_z
      - .offset: 96
        .size: 2
        .value_kind: hidden_grid_dims
    .name: saxpy
    .symbol: saxpy.kd
    .uniform_work_group_size: 1
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 288
    .max_flat_workgroup_size: 1024
    .private_segment_fixed_size: 0
    .sgpr_count: 26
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
