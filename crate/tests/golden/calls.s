	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
	.amdhsa_code_object_version 5

	.text
	.p2align 2
	.type _Z3gcdjj,@function
_Z3gcdjj:
	s_waitcnt vmcnt(0) lgkmcnt(0)
	v_cmp_eq_u32_e64 s[0:1], v1, 0
	s_andn1_saveexec_b64 s[0:1], s[0:1]
	s_cbranch_execz .LBB0_12
.LBB0_4:
	s_mov_b64 s[2:3], exec
.LBB0_1: ; while.body
	v_cvt_f32_u32_e32 v2, v1
	v_rcp_iflag_f32_e32 v2, v2
	s_nop 0
	v_mul_f32_e32 v2, 0x4f7ffffe, v2
	v_cvt_u32_f32_e32 v2, v2
	v_sub_u32_e32 v3, 0, v1
	v_mul_lo_u32 v3, v3, v2
	v_mul_hi_u32 v3, v2, v3
	v_add_u32_e32 v2, v2, v3
	v_mul_hi_u32 v2, v0, v2
	v_mul_lo_u32 v2, v2, v1
	v_sub_u32_e32 v0, v0, v2
	v_sub_u32_e32 v2, v0, v1
	v_min_u32_e32 v0, v0, v2
	v_sub_u32_e32 v2, v0, v1
	v_min_u32_e32 v0, v0, v2
	v_cmp_eq_u32_e64 s[4:5], v0, 0
	s_andn2_b64 exec, exec, s[4:5]
	v_swap_b32 v0, v1
	s_cbranch_execnz .LBB0_1
.LBB0_11:
	s_mov_b64 exec, s[2:3]
	v_mov_b32_e32 v0, v1
.LBB0_12:
	s_mov_b64 exec, s[0:1]
	s_nop 0
	s_setpc_b64 s[30:31]
.LBB0_end:
	.size _Z3gcdjj, .LBB0_end-_Z3gcdjj

	.text
	.globl calls
	.p2align 8
	.type calls,@function
calls:
	s_mov_b32 s32, 0
	s_load_dwordx16 s[48:63], s[0:1], 0
	v_mov_b32_e32 v40, v0
	s_getpc_b64 s[34:35]
	s_add_u32 s34, s34, _Z3gcdjj@rel32@lo+4
	s_addc_u32 s35, s35, _Z3gcdjj@rel32@hi+12
	s_waitcnt lgkmcnt(0)
	s_and_b32 s0, s57, 0xffff
	s_mul_i32 s0, s2, s0
	v_add_u32_e32 v1, s0, v0
	v_mad_u64_u32 v[10:11], s[0:1], v1, 4, s[48:49]
	global_load_dword v41, v[10:11], off
	v_mov_b32_e32 v1, s52
	s_waitcnt vmcnt(0)
	v_mov_b32_e32 v0, v41
	s_swappc_b64 s[30:31], s[34:35]
	v_mov_b32_e32 v1, s52
	v_cmp_eq_u32_e64 s[6:7], v0, 1
	v_add_u32_e32 v0, 1, v41
	s_nop 0
	v_cndmask_b32_e64 v41, 0, 1, s[6:7]
	s_swappc_b64 s[30:31], s[34:35]
	v_mbcnt_lo_u32_b32 v8, -1, 0
	v_cmp_eq_u32_e64 s[4:5], v0, 1
	v_mbcnt_hi_u32_b32 v1, -1, v8
	v_lshlrev_b32_e32 v1, 2, v1
	v_addc_co_u32_e64 v0, s[0:1], v41, 0, s[4:5]
	v_xor_b32_e32 v2, 0x80, v1
	ds_bpermute_b32 v2, v2, v0
	v_xor_b32_e32 v7, 64, v1
	v_xor_b32_e32 v6, 32, v1
	v_xor_b32_e32 v5, 16, v1
	v_xor_b32_e32 v4, 8, v1
	v_xor_b32_e32 v1, 4, v1
	s_waitcnt lgkmcnt(0)
	v_add_u32_e32 v0, v2, v0
	ds_bpermute_b32 v2, v7, v0
	v_and_b32_e32 v3, 63, v40
	v_cmp_eq_u32_e64 s[0:1], v3, 0
	s_waitcnt lgkmcnt(0)
	v_add_u32_e32 v0, v2, v0
	ds_bpermute_b32 v2, v6, v0
	s_waitcnt lgkmcnt(0)
	v_add_u32_e32 v0, v2, v0
	ds_bpermute_b32 v2, v5, v0
	s_waitcnt lgkmcnt(0)
	v_add_u32_e32 v0, v2, v0
	ds_bpermute_b32 v2, v4, v0
	s_waitcnt lgkmcnt(0)
	v_add_u32_e32 v0, v2, v0
	ds_bpermute_b32 v1, v1, v0
	s_and_b64 exec, exec, s[0:1]
	s_cbranch_execz .LBB1_4
.LBB1_1: ; if.then
	s_waitcnt lgkmcnt(0)
	v_add_u32_e32 v0, v1, v0
	v_mov_b32_e32 v1, 0
	global_atomic_add v1, v0, s[50:51]
.LBB1_4:
	s_endpgm
.LBB1_end:
	.size calls, .LBB1_end-calls

	.section .rodata,"a",@progbits
	.p2align 6
	.amdhsa_kernel calls
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 280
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
		.amdhsa_next_free_vgpr 42
		.amdhsa_next_free_sgpr 64
		.amdhsa_accum_offset 44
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
        .name: numbers.coerce
        .address_space: global
        .value_kind: global_buffer
      - .offset: 8
        .size: 8
        .name: coprime.coerce
        .address_space: global
        .value_kind: global_buffer
      - .offset: 16
        .size: 4
        .name: modulus
        .value_kind: by_value
      - .offset: 24
        .size: 4
        .value_kind: hidden_block_count_x
      - .offset: 28
        .size: 4
        .value_kind: hidden_block_count_y
      - .offset: 32
        .size: 4
        .value_kind: hidden_block_count_z
      - .offset: 36
        .size: 2
        .value_kind: hidden_group_size_x
      - .offset: 38
        .size: 2
        .value_kind: hidden_group_size_y
      - .offset: 40
        .size: 2
        .value_kind: hidden_group_size_z
      - .offset: 42
        .size: 2
        .value_kind: hidden_remainder_x
      - .offset: 44
        .size: 2
        .value_kind: hidden_remainder_y
      - .offset: 46
        .size: 2
        .value_kind: hidden_remainder_z
      - .offset: 64
        .size: 8
        .value_kind: hidden_global_offset_x
      - .offset: 72
        .size: 8
        .value_kind: hidden_global_offset_y
      - .offset: 80
        .size: 8
        .value_kind: hidden_global_offset_z
      - .offset: 88
        .size: 2
        .value_kind: hidden_grid_dims
      - .offset: 104
        .size: 8
        .value_kind: hidden_hostcall_buffer
      - .offset: 112
        .size: 8
        .value_kind: hidden_multigrid_sync_arg
      - .offset: 120
        .size: 8
        .value_kind: hidden_heap_v1
      - .offset: 128
        .size: 8
        .value_kind: hidden_default_queue
      - .offset: 136
        .size: 8
        .value_kind: hidden_completion_action
      - .offset: 144
        .size: 4
        .value_kind: hidden_dynamic_lds_size
      - .offset: 224
        .size: 8
        .value_kind: hidden_queue_ptr
    .name: calls
    .symbol: calls.kd
    .uniform_work_group_size: 1
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 280
    .max_flat_workgroup_size: 256
    .private_segment_fixed_size: 0
    .sgpr_count: 70
    .sgpr_spill_count: 0
    .vgpr_count: 42
    .vgpr_spill_count: 0
    .wavefront_size: 64
    .uses_dynamic_stack: false
amdhsa.target: amdgcn-amd-amdhsa--gfx942
amdhsa.version:
  - 1
  - 2
...
	.end_amdgpu_metadata
