	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
	.amdhsa_code_object_version 5

	.text
	.globl mandelbrot
	.p2align 8
	.type mandelbrot,@function
mandelbrot:
	s_load_dwordx16 s[4:19], s[0:1], 0
	v_and_b32_e32 v1, 0x3ff, v0
	v_bfe_u32 v0, v0, 10, 10
	s_waitcnt lgkmcnt(0)
	s_and_b32 s0, s15, 0xffff
	s_mul_i32 s0, s2, s0
	v_add_u32_e32 v4, s0, v1
	v_cmp_lt_u32_e64 s[0:1], v4, s9
	s_and_b64 exec, exec, s[0:1]
	s_cbranch_execz .LBB0_12
.LBB0_1: ; if.end
	s_lshr_b32 s0, s15, 16
	s_mul_i32 s0, s3, s0
	v_add_u32_e32 v5, s0, v0
	v_mov_b32_e32 v6, 0
	s_cmp_eq_u32 s10, 0
	s_mov_b64 s[0:1], exec
	s_cbranch_scc1 .LBB0_18
.LBB0_2: ; land.rhs.preheader
	v_cvt_f32_u32_e32 v0, v4
	v_cvt_f32_u32_e32 v1, v5
	v_mov_b32_e32 v2, s6
	v_mov_b32_e32 v3, s7
	v_fma_f32 v7, s8, v0, v2
	v_fma_f32 v8, -s8, v1, v3
	s_mov_b32 s8, 0
	v_mov_b64_e32 v[0:1], 0
	v_mov_b32_e32 v9, s10
.LBB0_3: ; land.rhs
	v_pk_mul_f32 v[2:3], v[0:1], v[0:1]
	s_nop 0
	v_add_f32_e32 v6, v3, v2
	v_cmp_nle_f32_e64 s[6:7], v6, 4.0
	v_mov_b32_e32 v6, s8
	s_andn2_b64 exec, exec, s[6:7]
	s_mov_b64 s[6:7], 0
	s_cbranch_execz .LBB0_16
.LBB0_4: ; while.body
	v_sub_f32_e32 v2, v3, v2
	v_mul_f32_e64 v1, v1, 2.0
	v_fma_f32 v0, v1, v0, v8
	v_add_f32_e32 v1, v7, v2
	s_add_i32 s8, s8, 1
	s_cmp_eq_u32 s8, s10
	s_cbranch_scc0 .LBB0_3
.LBB0_22:
	s_mov_b64 s[6:7], exec
.LBB0_16:
	s_mov_b64 exec, s[6:7]
	v_mov_b32_e32 v6, v9
.LBB0_18: ; while.end
	s_mov_b64 exec, s[0:1]
	v_cmp_eq_u32_e64 s[0:1], v6, s10
	v_mad_u64_u32 v[0:1], s[2:3], s9, v5, v[4:5]
	v_mad_u64_u32 v[0:1], s[2:3], v0, 4, s[4:5]
	v_cndmask_b32_e64 v2, v6, 0, s[0:1]
	global_store_dword v[0:1], v2, off
.LBB0_12:
	s_endpgm
.LBB0_end:
	.size mandelbrot, .LBB0_end-mandelbrot

	.section .rodata,"a",@progbits
	.p2align 6
	.amdhsa_kernel mandelbrot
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
		.amdhsa_system_sgpr_workgroup_id_y 1
		.amdhsa_system_sgpr_workgroup_id_z 0
		.amdhsa_system_vgpr_workitem_id 1
		.amdhsa_next_free_vgpr 10
		.amdhsa_next_free_sgpr 20
		.amdhsa_accum_offset 12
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
        .name: picture.coerce
        .address_space: global
        .value_kind: global_buffer
      - .offset: 8
        .size: 4
        .name: left
        .value_kind: by_value
      - .offset: 12
        .size: 4
        .name: top
        .value_kind: by_value
      - .offset: 16
        .size: 4
        .name: pitch
        .value_kind: by_value
      - .offset: 20
        .size: 4
        .name: width
        .value_kind: by_value
      - .offset: 24
        .size: 4
        .name: limit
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
    .name: mandelbrot
    .symbol: mandelbrot.kd
    .uniform_work_group_size: 1
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 288
    .max_flat_workgroup_size: 256
    .private_segment_fixed_size: 0
    .sgpr_count: 26
    .sgpr_spill_count: 0
    .vgpr_count: 10
    .vgpr_spill_count: 0
    .wavefront_size: 64
    .uses_dynamic_stack: false
amdhsa.target: amdgcn-amd-amdhsa--gfx942
amdhsa.version:
  - 1
  - 2
...
	.end_amdgpu_metadata
