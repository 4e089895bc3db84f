	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
	.amdhsa_code_object_version 5

	.text
	.protected crowded
	.globl crowded
	.p2align 8
	.type crowded,@function
crowded:
	s_load_dwordx2 s[2:3], s[0:1], 0
	v_lshlrev_b32_e32 v1, 4, v0
	v_add_u32_e32 v0, 1, v0
	scratch_store_dwordx2 off, v[0:1], off ; spill %a
	scratch_load_dword v2, off, off ; reload %a
	s_waitcnt lgkmcnt(0)
	global_load_dwordx2 v[0:1], v1, s[2:3]
	s_waitcnt vmcnt(0)
	v_add3_u32 v0, v0, v1, v2
	v_cmp_lt_u32_e64 s[0:1], 8, v0
	scratch_store_dword off, v0, off offset:8 ; spill %d
	s_nop 0
	v_writelane_b32 v3, s0, 0 ; spill %big
	v_writelane_b32 v3, s1, 1 ; spill %big
	v_writelane_b32 v3, s2, 2 ; spill %data
	v_writelane_b32 v3, s3, 3 ; spill %data
	s_nop 0
	v_readlane_b32 s0, v3, 0 ; reload %big
	v_readlane_b32 s1, v3, 1 ; reload %big
	s_andn1_saveexec_b64 s[0:1], s[0:1]
	v_writelane_b32 v3, s0, 0 ; spill %saved
	v_writelane_b32 v3, s1, 1 ; spill %saved
	s_nop 0
	v_readlane_b32 s0, v3, 0 ; reload %saved
	v_readlane_b32 s1, v3, 1 ; reload %saved
	s_andn2_b64 exec, s[0:1], exec
	s_cbranch_execz .LBB0_7
.LBB0_1: ; more
	scratch_load_dword v0, off, off ; reload %a
	scratch_load_dword v2, off, off offset:8 ; reload %d
	v_readlane_b32 s0, v3, 2 ; reload %data
	v_readlane_b32 s1, v3, 3 ; reload %data
	s_waitcnt vmcnt(0)
	v_add_u32_e32 v0, 2, v0
	v_add_u32_e32 v1, 3, v0
	v_add3_u32 v0, v0, v1, v2
	scratch_load_dword v1, off, off offset:4 ; reload %at
	s_waitcnt vmcnt(0)
	global_store_dword v1, v0, s[0:1]
.LBB0_7: ; done
	v_readlane_b32 s0, v3, 0 ; reload %saved
	v_readlane_b32 s1, v3, 1 ; reload %saved
	s_mov_b64 exec, s[0:1]
	scratch_load_dword v0, off, off offset:4 ; reload %at
	scratch_load_dword v1, off, off ; reload %a
	v_readlane_b32 s0, v3, 2 ; reload %data
	v_readlane_b32 s1, v3, 3 ; reload %data
	s_waitcnt vmcnt(0)
	s_nop 3
	global_store_dword v0, v1, s[0:1] offset:4
	s_endpgm
.LBB0_end:
	.size crowded, .LBB0_end-crowded

	.section .rodata,"a",@progbits
	.p2align 6
	.amdhsa_kernel crowded
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 12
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
        .name: data
        .address_space: global
        .value_kind: global_buffer
    .name: crowded
    .symbol: crowded.kd
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 8
    .max_flat_workgroup_size: 1024
    .private_segment_fixed_size: 12
    .sgpr_count: 10
    .sgpr_spill_count: 6
    .vgpr_count: 4
    .vgpr_spill_count: 3
    .wavefront_size: 64
    .uses_dynamic_stack: false
amdhsa.target: amdgcn-amd-amdhsa--gfx942
amdhsa.version:
  - 1
  - 2
...
	.end_amdgpu_metadata
