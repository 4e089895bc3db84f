; A kernel that reaches everything that a linker must place. It stores 7 + 100 + 30 + 5 + 2 * its lane.
	.amdgcn_target "amdgcn-amd-amdhsa--gfx942:xnack-"
	.amdhsa_code_object_version 5
	.file 1 "/src" "k.hip"
	.file 2 "/src" "twice.h"
	.text
	.p2align 2
	.type twice,@function
twice:
	.loc 2 3 1
	v_lshlrev_b32 v0, 1, v0
	s_setpc_b64 s[30:31]
	.size twice, .-twice

	.section .text.k,"axG",@progbits,k,comdat
	.weak k
	.p2align 8
	.type k,@function
k:
	.loc 1 10 0 prologue_end
	s_load_dwordx2 s[2:3], s[0:1], 0
	v_lshlrev_b32 v1, 2, v0
	s_getpc_b64 s[4:5]
	s_add_u32 s4, s4, twice@rel32@lo+4
	s_addc_u32 s5, s5, twice@rel32@hi+12
	s_swappc_b64 s[30:31], s[4:5]
	.loc 1 11 5 is_stmt 0
	s_getpc_b64 s[4:5]
	s_add_u32 s4, s4, table@rel32@lo+8
	s_addc_u32 s5, s5, table@rel32@hi+16
	s_load_dword s8, s[4:5], 0
	s_getpc_b64 s[6:7]
	s_add_u32 s6, s6, shared@gotpcrel32@lo+4
	s_addc_u32 s7, s7, shared@gotpcrel32@hi+12
	s_load_dwordx2 s[10:11], s[6:7], 0
	s_getpc_b64 s[12:13]
	s_add_u32 s12, s12, pointers@gotpcrel32@lo+4
	s_addc_u32 s13, s13, pointers@gotpcrel32@hi+12
	s_load_dwordx2 s[14:15], s[12:13], 0
	s_waitcnt lgkmcnt(0)
	s_load_dword s9, s[10:11], 0
	s_load_dwordx4 s[16:19], s[14:15], 0
	s_waitcnt lgkmcnt(0)
	s_load_dword s10, s[16:17], 0
	s_load_dword s11, s[18:19], 0
	s_waitcnt lgkmcnt(0)
	s_getpc_b64 s[4:5]
.Lhere:
	s_add_u32 s4, s4, (.Lfar-.Lhere)&0xffffffff
	s_addc_u32 s5, s5, (.Lfar-.Lhere)>>32
	s_setpc_b64 s[4:5]
	.p2align 6
.Lfar:
	s_getpc_b64 s[4:5]
	s_add_u32 s12, .Lsum, 4
	s_add_u32 s4, s4, s12
	s_addc_u32 s5, s5, 0
	s_setpc_b64 s[4:5]
	s_endpgm
.Lsum:
	.loc 1 12 9 is_stmt 1 discriminator 3
	.irp n, 8, 9, 10, 11
	v_add_u32 v0, s\n, v0
	.endr
	s_branch 1
	s_endpgm
	global_store_dword v1, v0, s[2:3]
	s_endpgm
	.size k, .-k

	.rodata
	.p2align 6
	.amdhsa_kernel k
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_kernarg_size 8
		.amdhsa_next_free_vgpr .amdgcn.next_free_vgpr
		.amdhsa_next_free_sgpr .amdgcn.next_free_sgpr
		.amdhsa_accum_offset 4
	.end_amdhsa_kernel
	.type table,@object
table:
	.long 3, 7
	.size table, 8
.Lunnamed:
	.long 30
	.float 1.5

	.data
	.globl shared
	.type shared,@object
shared:
	.long 5, 100
	.size shared, 8
	.set second, shared+4

	.section .data.rel.ro,"aw",@progbits
	.hidden pointers
	.globl pointers
	.p2align 3
	.type pointers,@object
pointers:
	.quad .Lunnamed, shared+4, absent
	.size pointers, 24
	.weak absent

	.bss
	.globl zeros
	.type zeros,@object
zeros:
	.zero 4096
	.size zeros, 4096
	.comm common, 16, 4

	.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: k
    .symbol: k.kd
    .args: [{.offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}]
    .kernarg_segment_size: 8
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .max_flat_workgroup_size: 256
    .sgpr_count: 38
    .vgpr_count: 2
...
	.end_amdgpu_metadata
