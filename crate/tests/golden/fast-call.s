	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
	.amdhsa_code_object_version 5

	.text
	.protected triple
	.globl triple
	.p2align 2
	.type triple,@function
triple:
	s_waitcnt vmcnt(0) lgkmcnt(0)
	v_mul_lo_u32 v0, v0, 3
	s_nop 0
	s_setpc_b64 s[30:31]
.LBB0_end:
	.size triple, .LBB0_end-triple

	.text
	.protected caller
	.globl caller
	.p2align 8
	.type caller,@function
caller:
	s_mov_b32 s32, 16
	s_load_dwordx2 s[2:3], s[0:1], 0
	v_lshlrev_b32_e32 v1, 2, v0
	v_add_u32_e32 v0, 10, v0
	; x = v0
	v_add_u32_e32 v2, v0, v0
	scratch_store_dword off, v0, off ; spill x
	s_getpc_b64 s[0:1]
	s_add_u32 s0, s0, triple@rel32@lo+4
	s_addc_u32 s1, s1, triple@rel32@hi+12
	s_waitcnt lgkmcnt(0)
	v_writelane_b32 v3, s2, 0 ; spill %out
	v_writelane_b32 v3, s3, 1 ; spill %out
	v_mov_b32_e32 v0, v2
	; x = scratch at 0
	; y = v0
	scratch_store_dword off, v1, off offset:4 ; spill %at
	s_or_saveexec_b64 vcc, -1
	scratch_store_dword off, v3, off offset:8
	s_mov_b64 exec, vcc
	s_swappc_b64 s[30:31], s[0:1]
	; y = (unavailable)
	s_or_saveexec_b64 vcc, -1
	scratch_load_dword v3, off, off offset:8
	s_mov_b64 exec, vcc
	scratch_load_dword v1, off, off ; reload x
	scratch_load_dword v2, off, off offset:4 ; reload %at
	s_waitcnt vmcnt(2)
	v_readlane_b32 s0, v3, 0 ; reload %out
	v_readlane_b32 s1, v3, 1 ; reload %out
	s_waitcnt vmcnt(0)
	v_add_u32_e32 v0, v1, v0
	s_nop 2
	global_store_dword v2, v0, s[0:1]
	s_endpgm
.LBB1_end:
	.size caller, .LBB1_end-caller

	.section .rodata,"a",@progbits
	.p2align 6
	.amdhsa_kernel caller
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 16
		.amdhsa_kernarg_size 8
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
		.amdhsa_next_free_vgpr 4
		.amdhsa_next_free_sgpr 33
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
    .name: caller
    .symbol: caller.kd
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 8
    .max_flat_workgroup_size: 1024
    .private_segment_fixed_size: 16
    .sgpr_count: 39
    .sgpr_spill_count: 2
    .vgpr_count: 4
    .vgpr_spill_count: 2
    .wavefront_size: 64
    .uses_dynamic_stack: false
amdhsa.target: amdgcn-amd-amdhsa--gfx942
amdhsa.version:
  - 1
  - 2
...
	.end_amdgpu_metadata
