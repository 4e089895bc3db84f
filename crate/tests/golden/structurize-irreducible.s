	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
	.amdhsa_code_object_version 5

	.text
	.protected ping_pong
	.globl ping_pong
	.p2align 8
	.type ping_pong,@function
ping_pong:
	s_load_dwordx2 s[2:3], s[0:1], 0
	v_lshlrev_b32_e32 v0, 2, v0
	s_waitcnt lgkmcnt(0)
	global_load_dword v1, v0, s[2:3]
	s_waitcnt vmcnt(0)
	v_and_b32_e32 v2, 1, v1
	v_cmp_eq_u32_e64 s[0:1], 0, v2
	s_and_saveexec_b64 s[0:1], s[0:1]
	s_mov_b64 s[4:5], exec
	s_andn2_b64 exec, s[0:1], exec
.LBB0_2: ; right
	v_lshlrev_b32_e32 v1, 1, v1
	s_mov_b32 s6, 0x64
	v_cmp_gt_u32_e64 s[6:7], s6, v1
	s_and_b64 exec, exec, s[6:7]
	s_or_b64 exec, exec, s[4:5]
	s_cbranch_execz .LBB0_16
.LBB0_1: ; left
	v_add_u32_e32 v1, 3, v1
	s_mov_b32 s4, 0x64
	v_cmp_gt_u32_e64 s[4:5], s4, v1
	s_and_b64 exec, exec, s[4:5]
	s_mov_b64 s[4:5], 0
	s_cbranch_execnz .LBB0_2
.LBB0_16: ; done
	s_mov_b64 exec, s[0:1]
	global_store_dword v0, v1, s[2:3]
	s_endpgm
.LBB0_end:
	.size ping_pong, .LBB0_end-ping_pong

	.section .rodata,"a",@progbits
	.p2align 6
	.amdhsa_kernel ping_pong
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 8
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
		.amdhsa_next_free_sgpr 8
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
    .name: ping_pong
    .symbol: ping_pong.kd
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 8
    .max_flat_workgroup_size: 1024
    .private_segment_fixed_size: 0
    .sgpr_count: 14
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
