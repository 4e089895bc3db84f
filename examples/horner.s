; Assembly by hand: the loop reloads a spilled value in every turn, while another lies idle in a register.
;
; Regatta explains assembly as it stands. Open Spills and Peak pressure, then delete an s_waitcnt and open Findings.
; The .loc lines point into this source:
;
;   1  kernel void horner(global float *xs, constant float *c, int count) {
;   2    float x = xs[get_local_id(0)];
;   3    float square = x * x, sum = 0;
;   4    int i = 0;
;   5    do sum = sum * x + c[i]; while (++i < count);
;   6    xs[get_local_id(0)] = sum + square;
;   7  }
	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
	.amdhsa_code_object_version 5
	.file 1 "horner.cl"

	.text
	.globl horner
	.p2align 8
	.type horner,@function
horner:
	.loc 1 2 0
	s_load_dwordx4 s[4:7], s[0:1], 0
	s_load_dword s2, s[0:1], 16
	v_lshlrev_b32_e32 v0, 2, v0
	s_waitcnt lgkmcnt(0)
	global_load_dword v1, v0, s[4:5]
	.loc 1 3 0
	s_waitcnt vmcnt(0)
	v_mul_f32_e32 v2, v1, v1
	scratch_store_dword off, v1, off
	v_mov_b32_e32 v3, 0
	.loc 1 4 0
	s_mov_b32 s0, 0
.Lterm:
	.loc 1 5 0
	s_lshl_b32 s1, s0, 2
	s_load_dword s3, s[6:7], s1
	scratch_load_dword v1, off, off
	s_add_i32 s0, s0, 1
	s_cmp_lt_i32 s0, s2
	s_waitcnt vmcnt(0) lgkmcnt(0)
	v_fma_f32 v3, v3, v1, s3
	s_cbranch_scc1 .Lterm
	.loc 1 6 0
	v_add_f32_e32 v3, v3, v2
	global_store_dword v0, v3, s[4:5]
	s_endpgm
.Lend:
	.size horner, .Lend-horner

	.rodata
	.p2align 6
	.amdhsa_kernel horner
		.amdhsa_private_segment_fixed_size 4
		.amdhsa_kernarg_size 20
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_enable_private_segment 1
		.amdhsa_next_free_vgpr 4
		.amdhsa_next_free_sgpr 8
		.amdhsa_accum_offset 4
	.end_amdhsa_kernel

	.amdgpu_metadata
---
amdhsa.kernels:
  - .name: horner
    .symbol: horner.kd
    .args:
      - { .name: xs, .type_name: 'float*', .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global }
      - { .name: c, .type_name: 'float*', .offset: 8, .size: 8, .value_kind: global_buffer, .address_space: constant }
      - { .name: count, .type_name: int, .offset: 16, .size: 4, .value_kind: by_value }
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 4
    .kernarg_segment_size: 20
    .kernarg_segment_align: 8
    .max_flat_workgroup_size: 256
    .wavefront_size: 64
    .sgpr_count: 14
    .vgpr_count: 4
    .vgpr_spill_count: 1
amdhsa.target: amdgcn-amd-amdhsa--gfx942
amdhsa.version: [1, 2]
...
	.end_amdgpu_metadata
