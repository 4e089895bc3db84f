	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
	.amdhsa_code_object_version 5

	.text
	.globl spill_at_128
	.p2align 8
	.type spill_at_128,@function
spill_at_128:
	scratch_store_dword off, v0, off ; spill %.pre
	s_load_dwordx16 s[4:19], s[0:1], 0
	s_waitcnt lgkmcnt(0)
	s_cmp_eq_u32 s10, 0
	s_cbranch_scc1 .LBB0_1
.LBB0_2: ; for.body.lr.ph
	s_and_b32 s2, s15, 0xffff
	v_mov_b64_e32 v[110:111], 0
	v_mov_b64_e32 v[112:113], 0
	v_mov_b64_e32 v[14:15], 0
	v_mov_b64_e32 v[16:17], 0
	v_mov_b64_e32 v[18:19], 0
	v_mov_b64_e32 v[20:21], 0
	v_mov_b64_e32 v[22:23], 0
	v_mov_b64_e32 v[24:25], 0
	v_mov_b64_e32 v[26:27], 0
	v_mov_b64_e32 v[28:29], 0
	v_mov_b64_e32 v[30:31], 0
	v_mov_b64_e32 v[32:33], 0
	v_mov_b64_e32 v[34:35], 0
	v_mov_b64_e32 v[36:37], 0
	v_mov_b64_e32 v[38:39], 0
	v_mov_b64_e32 v[40:41], 0
	v_mov_b64_e32 v[42:43], 0
	v_mov_b64_e32 v[44:45], 0
	v_mov_b64_e32 v[46:47], 0
	v_mov_b64_e32 v[48:49], 0
	v_mov_b64_e32 v[50:51], 0
	v_mov_b64_e32 v[52:53], 0
	v_mov_b64_e32 v[54:55], 0
	v_mov_b64_e32 v[56:57], 0
	v_mov_b64_e32 v[58:59], 0
	v_mov_b64_e32 v[60:61], 0
	v_mov_b64_e32 v[62:63], 0
	v_mov_b64_e32 v[64:65], 0
	v_mov_b64_e32 v[66:67], 0
	v_mov_b64_e32 v[68:69], 0
	v_mov_b64_e32 v[70:71], 0
	v_mov_b64_e32 v[72:73], 0
	v_mov_b64_e32 v[2:3], 0
	v_mov_b64_e32 v[4:5], 0
	v_mov_b64_e32 v[6:7], 0
	v_mov_b64_e32 v[8:9], 0
	v_mov_b64_e32 v[78:79], 0
	v_mov_b64_e32 v[80:81], 0
	v_mov_b64_e32 v[86:87], 0
	v_mov_b64_e32 v[88:89], 0
	v_mov_b64_e32 v[90:91], 0
	v_mov_b64_e32 v[92:93], 0
	v_mov_b64_e32 v[94:95], 0
	v_mov_b64_e32 v[96:97], 0
	v_mov_b64_e32 v[98:99], 0
	v_mov_b64_e32 v[100:101], 0
	v_mov_b64_e32 v[102:103], 0
	v_mov_b64_e32 v[104:105], 0
	v_mov_b64_e32 v[106:107], 0
	v_mov_b64_e32 v[108:109], 0
	v_mov_b64_e32 v[74:75], 0
	v_mov_b64_e32 v[76:77], 0
	v_mov_b64_e32 v[10:11], 0
	v_mov_b64_e32 v[12:13], 0
	v_mov_b64_e32 v[82:83], 0
	v_mov_b64_e32 v[84:85], v[112:113]
	v_mov_b64_e32 v[112:113], 0
	v_mov_b64_e32 v[114:115], 0
	v_mov_b64_e32 v[116:117], 0
	v_mov_b64_e32 v[118:119], 0
	v_mov_b64_e32 v[120:121], 0
	v_mov_b64_e32 v[124:125], 0
	v_mov_b64_e32 v[126:127], 0
	v_mov_b64_e32 v[122:123], 0
	v_mov_b32_e32 v1, v123
	v_mov_b64_e32 v[122:123], 0
	v_mov_b64_e32 v[122:123], 0
	v_mov_b64_e32 v[122:123], 0
	v_mov_b64_e32 v[122:123], 0
	v_mov_b64_e32 v[122:123], 0
	v_mov_b64_e32 v[122:123], 0
	v_mov_b64_e32 v[122:123], 0
	v_mov_b64_e32 v[122:123], 0
	v_mov_b64_e32 v[122:123], v[114:115]
	v_mov_b64_e32 v[114:115], 0
	s_mov_b32 s3, 0
	scratch_store_dword off, v82, off offset:72 ; spill %constant
	scratch_store_dwordx2 off, v[112:113], off offset:76 ; spill %constant
	scratch_store_dword off, v122, off offset:84 ; spill %constant
	scratch_store_dword off, v123, off offset:4 ; spill %constant
	scratch_store_dwordx4 off, v[116:119], off offset:8 ; spill %constant
	scratch_store_dword off, v120, off offset:24 ; spill %constant
	scratch_store_dword off, v121, off offset:88 ; spill %constant
	scratch_store_dwordx4 off, v[124:127], off offset:28 ; spill %constant
	scratch_store_dword off, v1, off offset:52 ; spill %constant
	v_mov_b32_e32 v1, 0
	scratch_store_dword off, v1, off offset:48 ; spill %constant
	v_mov_b32_e32 v1, 0
	scratch_store_dword off, v1, off offset:56 ; spill %constant
	v_mov_b32_e32 v1, v110
	v_mov_b32_e32 v82, 0
	v_mov_b32_e32 v110, 0
	v_mov_b64_e32 v[118:119], 0
	v_mov_b32_e32 v116, v111
	v_mov_b32_e32 v111, 0
	v_mov_b64_e32 v[112:113], 0
	v_mov_b64_e32 v[120:121], 0
	v_mov_b64_e32 v[122:123], 0
	v_mov_b64_e32 v[124:125], 0
	v_mov_b64_e32 v[126:127], 0
	v_mov_b32_e32 v117, v113
	v_mov_b32_e32 v113, v85
	v_mov_b32_e32 v85, v110
	v_mov_b32_e32 v110, v1
	v_mov_b32_e32 v1, v111
	v_mov_b32_e32 v111, v116
	v_mov_b32_e32 v116, v112
	v_mov_b32_e32 v112, v84
	s_branch .LBB0_3
.LBB0_1: ; entry.for.cond.cleanup_crit_edge
	v_mov_b64_e32 v[110:111], 0
	v_mov_b64_e32 v[112:113], 0
	v_mov_b64_e32 v[14:15], 0
	v_mov_b64_e32 v[16:17], 0
	v_mov_b64_e32 v[18:19], 0
	v_mov_b64_e32 v[20:21], 0
	v_mov_b64_e32 v[22:23], 0
	v_mov_b64_e32 v[24:25], 0
	v_mov_b64_e32 v[26:27], 0
	v_mov_b64_e32 v[28:29], 0
	v_mov_b64_e32 v[30:31], 0
	v_mov_b64_e32 v[32:33], 0
	v_mov_b64_e32 v[34:35], 0
	v_mov_b64_e32 v[36:37], 0
	v_mov_b64_e32 v[38:39], 0
	v_mov_b64_e32 v[40:41], 0
	v_mov_b64_e32 v[42:43], 0
	v_mov_b64_e32 v[44:45], 0
	v_mov_b64_e32 v[46:47], 0
	v_mov_b64_e32 v[48:49], 0
	v_mov_b64_e32 v[50:51], 0
	v_mov_b64_e32 v[52:53], 0
	v_mov_b64_e32 v[54:55], 0
	v_mov_b64_e32 v[56:57], 0
	v_mov_b64_e32 v[58:59], 0
	v_mov_b64_e32 v[60:61], 0
	v_mov_b64_e32 v[62:63], 0
	v_mov_b64_e32 v[64:65], 0
	v_mov_b64_e32 v[66:67], 0
	v_mov_b64_e32 v[68:69], 0
	v_mov_b64_e32 v[70:71], 0
	v_mov_b64_e32 v[72:73], 0
	v_mov_b64_e32 v[2:3], 0
	v_mov_b64_e32 v[4:5], 0
	v_mov_b64_e32 v[6:7], 0
	v_mov_b64_e32 v[8:9], 0
	v_mov_b64_e32 v[78:79], 0
	v_mov_b64_e32 v[80:81], 0
	v_mov_b64_e32 v[86:87], 0
	v_mov_b64_e32 v[88:89], 0
	v_mov_b64_e32 v[90:91], 0
	v_mov_b64_e32 v[92:93], 0
	v_mov_b64_e32 v[94:95], 0
	v_mov_b64_e32 v[96:97], 0
	v_mov_b64_e32 v[98:99], 0
	v_mov_b64_e32 v[100:101], 0
	v_mov_b64_e32 v[102:103], 0
	v_mov_b64_e32 v[104:105], 0
	v_mov_b64_e32 v[106:107], 0
	v_mov_b64_e32 v[108:109], 0
	v_mov_b64_e32 v[74:75], 0
	v_mov_b64_e32 v[76:77], 0
	v_mov_b64_e32 v[10:11], 0
	v_mov_b64_e32 v[12:13], 0
	v_mov_b64_e32 v[82:83], 0
	v_mov_b64_e32 v[84:85], 0
	v_mov_b64_e32 v[114:115], 0
	v_mov_b64_e32 v[116:117], 0
	v_mov_b64_e32 v[120:121], 0
	v_mov_b64_e32 v[118:119], 0
	v_mov_b64_e32 v[124:125], 0
	v_mov_b64_e32 v[126:127], 0
	v_mov_b64_e32 v[122:123], 0
	v_mov_b64_e32 v[122:123], 0
	v_mov_b32_e32 v1, v123
	v_mov_b64_e32 v[122:123], 0
	v_mov_b64_e32 v[122:123], 0
	v_mov_b64_e32 v[122:123], 0
	v_mov_b64_e32 v[122:123], 0
	v_mov_b64_e32 v[122:123], 0
	v_mov_b64_e32 v[122:123], 0
	v_mov_b64_e32 v[122:123], 0
	v_mov_b64_e32 v[122:123], v[114:115]
	v_mov_b64_e32 v[114:115], 0
	scratch_store_dword off, v123, off offset:4 ; spill %constant
	scratch_store_dwordx2 off, v[116:117], off offset:8 ; spill %constant
	scratch_store_dwordx2 off, v[120:121], off offset:16 ; spill %constant
	scratch_store_dword off, v118, off offset:24 ; spill %constant
	scratch_store_dwordx4 off, v[124:127], off offset:28 ; spill %constant
	scratch_store_dword off, v1, off offset:44 ; spill %constant
	v_mov_b32_e32 v1, 0
	scratch_store_dword off, v1, off offset:48 ; spill %constant
	v_mov_b32_e32 v1, 0
	scratch_store_dword off, v1, off offset:52 ; spill %constant
	v_mov_b32_e32 v1, 0
	scratch_store_dword off, v1, off offset:56 ; spill %constant
	v_mov_b32_e32 v1, 0
	scratch_store_dword off, v1, off offset:60 ; spill %constant
	v_mov_b32_e32 v1, 0
	scratch_store_dword off, v1, off offset:64 ; spill %constant
	v_mov_b32_e32 v1, 0
	scratch_store_dword off, v1, off offset:68 ; spill %constant
	v_mov_b32_e32 v1, v111
	v_mov_b32_e32 v111, 0
	v_mov_b64_e32 v[120:121], 0
	v_mov_b64_e32 v[124:125], 0
	v_mov_b64_e32 v[126:127], 0
	v_mov_b32_e32 v116, v122
	v_mov_b64_e32 v[122:123], 0
	v_mov_b32_e32 v117, v112
	v_mov_b32_e32 v112, 0
	v_mov_b32_e32 v118, v113
	v_mov_b32_e32 v113, 0
	v_swap_b32 v1, v111
	v_swap_b32 v112, v117
	v_swap_b32 v117, v113
	v_swap_b32 v113, v118
	v_swap_b32 v118, v114
	v_swap_b32 v114, v116
	s_branch .LBB0_4
.LBB0_6:
	v_mov_b32_e32 v1, v110
	scratch_store_dword off, v82, off offset:72 ; spill %305
	scratch_load_dword v110, off, off offset:44 ; reload %326
	scratch_load_dword v0, off, off ; reload %.pre
	scratch_load_dwordx2 v[118:119], off, off offset:60 ; reload %328
	s_nop 0
	scratch_load_dword v82, off, off offset:68 ; reload %330
	v_swap_b32 v1, v121
	v_swap_b32 v121, v127
	v_swap_b32 v127, v124
	v_swap_b32 v124, v123
	v_swap_b32 v123, v2
	v_swap_b32 v2, v120
	v_swap_b32 v120, v116
	v_swap_b32 v116, v3
	v_swap_b32 v3, v112
	v_swap_b32 v4, v5
	scratch_store_dword off, v113, off offset:88 ; spill %315
	v_swap_b32 v112, v85
	v_swap_b32 v5, v122
	v_mov_b32_e32 v113, v84
	v_swap_b32 v122, v117
	s_waitcnt vmcnt(4)
	v_swap_b32 v85, v110
.LBB0_3: ; for.body
	s_mul_i32 s0, s3, s2
	s_waitcnt vmcnt(3)
	v_add_u32_e32 v0, s0, v0
	scratch_store_dword off, v114, off offset:92 ; spill %147
	v_mul_lo_u32 v84, 12, v0
	v_mov_b32_e32 v114, v1
	v_mad_u64_u32 v[0:1], s[0:1], v84, 4, s[4:5]
	scratch_store_dword off, v115, off offset:96 ; spill %147
	v_mov_b32_e32 v115, v1
	v_swap_b32 v0, v84
	v_mad_u64_u32 v[0:1], s[0:1], v0, 4, s[6:7]
	scratch_store_dwordx2 off, v[116:117], off offset:100 ; spill %146
	scratch_store_dwordx2 off, v[122:123], off offset:108 ; spill %145
	v_mov_b64_e32 v[116:117], v[0:1]
	v_mov_b32_e32 v122, v113
	v_mov_b32_e32 v123, v114
	v_mov_b32_e32 v0, v84
	scratch_store_dwordx2 off, v[126:127], off offset:124 ; spill %143
	v_mov_b32_e32 v1, v115
	v_mov_b32_e32 v84, v112
	scratch_store_dwordx2 off, v[120:121], off offset:116 ; spill %144
	v_mov_b64_e32 v[126:127], v[122:123]
	global_load_dwordx4 v[112:115], v[0:1], off
	global_load_dwordx4 v[120:123], v[116:117], off
	s_waitcnt vmcnt(9)
	scratch_store_dword off, v82, off offset:68 ; spill %141
	scratch_store_dwordx2 off, v[124:125], off offset:132 ; spill %142
	scratch_store_dword off, v127, off offset:140 ; spill %141
	v_mov_b32_e32 v82, v126
	global_load_dwordx4 v[124:127], v[116:117], off offset:16
	s_nop 0
	scratch_store_dwordx2 off, v[118:119], off offset:60 ; spill %140
	global_load_dwordx4 v[116:119], v[116:117], off offset:32
	s_nop 0
	scratch_store_dword off, v85, off offset:44 ; spill %139
	v_mov_b32_e32 v85, v0
	v_mov_b32_e32 v0, v84
	v_mov_b32_e32 v84, v2
	v_swap_b32 v1, v82
	s_add_i32 s3, s3, 1
	s_cmp_eq_u32 s3, s10
	s_waitcnt vmcnt(7)
	v_mov_b32_e32 v2, v112
	v_pk_fma_f32 v[110:111], v[112:113], v[120:121], v[110:111] op_sel_hi:[0,1,1]
	v_mov_b32_e32 v112, v4
	v_mov_b32_e32 v4, v122
	v_mov_b32_e32 v122, v5
	v_mov_b32_e32 v5, v123
	v_pk_fma_f32 v[0:1], v[2:3], v[4:5], v[0:1] op_sel_hi:[0,1,1]
	v_mov_b32_e32 v5, v122
	v_mov_b32_e32 v122, v4
	v_pk_fma_f32 v[24:25], v[112:113], v[122:123], v[24:25] op_sel:[1,0,0]
	v_mov_b32_e32 v122, v4
	v_pk_fma_f32 v[36:37], v[114:115], v[122:123], v[36:37] op_sel_hi:[0,1,1]
	s_waitcnt vmcnt(1)
	v_pk_fma_f32 v[14:15], v[2:3], v[124:125], v[14:15] op_sel_hi:[0,1,1]
	v_pk_fma_f32 v[16:17], v[2:3], v[126:127], v[16:17] op_sel_hi:[0,1,1]
	v_pk_fma_f32 v[18:19], v[2:3], v[116:117], v[18:19] op_sel_hi:[0,1,1]
	v_pk_fma_f32 v[20:21], v[2:3], v[118:119], v[20:21] op_sel_hi:[0,1,1]
	v_mov_b32_e32 v122, v4
	v_pk_fma_f32 v[48:49], v[114:115], v[122:123], v[48:49] op_sel:[1,0,0]
	v_mov_b32_e32 v2, v1
	v_pk_fma_f32 v[22:23], v[112:113], v[120:121], v[22:23] op_sel:[1,0,0]
	v_pk_fma_f32 v[26:27], v[112:113], v[124:125], v[26:27] op_sel:[1,0,0]
	v_pk_fma_f32 v[28:29], v[112:113], v[126:127], v[28:29] op_sel:[1,0,0]
	v_pk_fma_f32 v[30:31], v[112:113], v[116:117], v[30:31] op_sel:[1,0,0]
	v_pk_fma_f32 v[32:33], v[112:113], v[118:119], v[32:33] op_sel:[1,0,0]
	v_pk_fma_f32 v[34:35], v[114:115], v[120:121], v[34:35] op_sel_hi:[0,1,1]
	v_pk_fma_f32 v[38:39], v[114:115], v[124:125], v[38:39] op_sel_hi:[0,1,1]
	v_pk_fma_f32 v[40:41], v[114:115], v[126:127], v[40:41] op_sel_hi:[0,1,1]
	v_pk_fma_f32 v[42:43], v[114:115], v[116:117], v[42:43] op_sel_hi:[0,1,1]
	v_pk_fma_f32 v[44:45], v[114:115], v[118:119], v[44:45] op_sel_hi:[0,1,1]
	v_pk_fma_f32 v[46:47], v[114:115], v[120:121], v[46:47] op_sel:[1,0,0]
	v_pk_fma_f32 v[50:51], v[114:115], v[124:125], v[50:51] op_sel:[1,0,0]
	v_pk_fma_f32 v[52:53], v[114:115], v[126:127], v[52:53] op_sel:[1,0,0]
	v_pk_fma_f32 v[54:55], v[114:115], v[116:117], v[54:55] op_sel:[1,0,0]
	v_pk_fma_f32 v[56:57], v[114:115], v[118:119], v[56:57] op_sel:[1,0,0]
	v_mov_b32_e32 v122, v112
	v_mov_b32_e32 v1, v82
	v_swap_b32 v0, v85
	global_load_dwordx4 v[112:115], v[0:1], off offset:16
	v_mov_b32_e32 v1, v122
	v_mov_b32_e32 v122, v4
	v_swap_b32 v2, v84
	s_waitcnt vmcnt(0)
	v_pk_fma_f32 v[60:61], v[112:113], v[122:123], v[60:61] op_sel_hi:[0,1,1]
	v_mov_b32_e32 v122, v4
	v_pk_fma_f32 v[72:73], v[112:113], v[122:123], v[72:73] op_sel:[1,0,0]
	v_mov_b32_e32 v122, v4
	v_mov_b32_e32 v4, v1
	v_pk_fma_f32 v[58:59], v[112:113], v[120:121], v[58:59] op_sel_hi:[0,1,1]
	v_pk_fma_f32 v[62:63], v[112:113], v[124:125], v[62:63] op_sel_hi:[0,1,1]
	v_pk_fma_f32 v[64:65], v[112:113], v[126:127], v[64:65] op_sel_hi:[0,1,1]
	v_pk_fma_f32 v[66:67], v[112:113], v[116:117], v[66:67] op_sel_hi:[0,1,1]
	v_pk_fma_f32 v[68:69], v[112:113], v[118:119], v[68:69] op_sel_hi:[0,1,1]
	v_pk_fma_f32 v[70:71], v[112:113], v[120:121], v[70:71] op_sel:[1,0,0]
	v_pk_fma_f32 v[2:3], v[112:113], v[124:125], v[2:3] op_sel:[1,0,0]
	v_pk_fma_f32 v[4:5], v[112:113], v[126:127], v[4:5] op_sel:[1,0,0]
	v_pk_fma_f32 v[6:7], v[112:113], v[116:117], v[6:7] op_sel:[1,0,0]
	v_pk_fma_f32 v[8:9], v[112:113], v[118:119], v[8:9] op_sel:[1,0,0]
	v_pk_fma_f32 v[78:79], v[114:115], v[120:121], v[78:79] op_sel_hi:[0,1,1]
	v_pk_fma_f32 v[80:81], v[114:115], v[122:123], v[80:81] op_sel_hi:[0,1,1]
	v_pk_fma_f32 v[86:87], v[114:115], v[124:125], v[86:87] op_sel_hi:[0,1,1]
	v_pk_fma_f32 v[88:89], v[114:115], v[126:127], v[88:89] op_sel_hi:[0,1,1]
	v_pk_fma_f32 v[90:91], v[114:115], v[116:117], v[90:91] op_sel_hi:[0,1,1]
	v_pk_fma_f32 v[92:93], v[114:115], v[118:119], v[92:93] op_sel_hi:[0,1,1]
	v_pk_fma_f32 v[94:95], v[114:115], v[120:121], v[94:95] op_sel:[1,0,0]
	v_pk_fma_f32 v[96:97], v[114:115], v[122:123], v[96:97] op_sel:[1,0,0]
	v_pk_fma_f32 v[98:99], v[114:115], v[124:125], v[98:99] op_sel:[1,0,0]
	v_pk_fma_f32 v[100:101], v[114:115], v[126:127], v[100:101] op_sel:[1,0,0]
	v_pk_fma_f32 v[102:103], v[114:115], v[116:117], v[102:103] op_sel:[1,0,0]
	v_pk_fma_f32 v[104:105], v[114:115], v[118:119], v[104:105] op_sel:[1,0,0]
	v_mov_b32_e32 v1, v82
	global_load_dwordx4 v[112:115], v[0:1], off offset:32
	s_nop 0
	scratch_load_dwordx2 v[0:1], off, off offset:76 ; reload %131
	scratch_load_dword v82, off, off offset:72 ; reload %130
	s_waitcnt vmcnt(0)
	v_pk_fma_f32 v[0:1], v[112:113], v[122:123], v[0:1] op_sel:[1,0,0]
	scratch_store_dword off, v0, off offset:76 ; spill %307
	scratch_store_dword off, v1, off offset:80 ; spill %307
	scratch_load_dword v0, off, off offset:84 ; reload %132
	v_pk_fma_f32 v[106:107], v[112:113], v[120:121], v[106:107] op_sel_hi:[0,1,1]
	scratch_load_dword v1, off, off offset:4 ; reload %132
	v_pk_fma_f32 v[108:109], v[112:113], v[122:123], v[108:109] op_sel_hi:[0,1,1]
	v_pk_fma_f32 v[74:75], v[112:113], v[124:125], v[74:75] op_sel_hi:[0,1,1]
	v_pk_fma_f32 v[76:77], v[112:113], v[126:127], v[76:77] op_sel_hi:[0,1,1]
	v_pk_fma_f32 v[10:11], v[112:113], v[116:117], v[10:11] op_sel_hi:[0,1,1]
	v_pk_fma_f32 v[12:13], v[112:113], v[118:119], v[12:13] op_sel_hi:[0,1,1]
	v_pk_fma_f32 v[82:83], v[112:113], v[120:121], v[82:83] op_sel:[1,0,0]
	v_swap_b32 v4, v118
	v_swap_b32 v5, v119
	s_waitcnt vmcnt(0)
	v_pk_fma_f32 v[0:1], v[112:113], v[124:125], v[0:1] op_sel:[1,0,0]
	scratch_store_dword off, v0, off offset:84 ; spill %309
	scratch_store_dword off, v1, off offset:4 ; spill %309
	scratch_load_dword v0, off, off offset:8 ; reload %133
	s_nop 0
	scratch_load_dword v1, off, off offset:12 ; reload %133
	s_waitcnt vmcnt(0)
	v_pk_fma_f32 v[0:1], v[112:113], v[126:127], v[0:1] op_sel:[1,0,0]
	scratch_store_dword off, v0, off offset:8 ; spill %311
	scratch_load_dword v0, off, off offset:16 ; reload %134
	s_nop 0
	scratch_store_dword off, v1, off offset:12 ; spill %311
	scratch_load_dword v1, off, off offset:20 ; reload %134
	s_waitcnt vmcnt(0)
	v_pk_fma_f32 v[0:1], v[112:113], v[116:117], v[0:1] op_sel:[1,0,0]
	scratch_store_dword off, v0, off offset:16 ; spill %313
	scratch_store_dword off, v1, off offset:20 ; spill %313
	scratch_load_dword v0, off, off offset:24 ; reload %135
	s_nop 0
	scratch_load_dword v1, off, off offset:88 ; reload %135
	s_waitcnt vmcnt(0)
	v_swap_b32 v0, v112
	v_swap_b32 v1, v113
	v_swap_b32 v112, v2
	v_swap_b32 v113, v3
	v_pk_fma_f32 v[0:1], v[0:1], v[4:5], v[2:3] op_sel:[1,0,0]
	scratch_store_dword off, v0, off offset:24 ; spill %315
	v_mov_b32_e32 v0, v113
	scratch_load_dword v113, off, off offset:32 ; reload %136
	v_mov_b32_e32 v3, v112
	scratch_load_dword v112, off, off offset:28 ; reload %136
	v_mov_b32_e32 v2, v1
	v_swap_b32 v4, v120
	v_swap_b32 v5, v121
	s_waitcnt vmcnt(1)
	v_swap_b32 v1, v113
	v_swap_b32 v113, v2
	v_swap_b32 v2, v114
	s_waitcnt vmcnt(0)
	v_swap_b32 v0, v112
	v_swap_b32 v114, v3
	v_pk_fma_f32 v[0:1], v[2:3], v[4:5], v[0:1] op_sel_hi:[0,1,1]
	scratch_store_dword off, v0, off offset:28 ; spill %320
	scratch_store_dword off, v1, off offset:32 ; spill %320
	scratch_load_dword v0, off, off offset:36 ; reload %137
	s_nop 0
	scratch_load_dword v1, off, off offset:40 ; reload %137
	v_swap_b32 v2, v112
	v_mov_b32_e32 v3, v113
	v_swap_b32 v4, v120
	v_swap_b32 v5, v121
	s_waitcnt vmcnt(0)
	v_pk_fma_f32 v[0:1], v[112:113], v[122:123], v[0:1] op_sel_hi:[0,1,1]
	scratch_store_dword off, v0, off offset:36 ; spill %322
	scratch_store_dword off, v1, off offset:40 ; spill %322
	scratch_load_dword v0, off, off offset:48 ; reload %138
	s_nop 0
	scratch_load_dword v1, off, off offset:52 ; reload %138
	s_waitcnt vmcnt(0)
	v_pk_fma_f32 v[0:1], v[112:113], v[124:125], v[0:1] op_sel_hi:[0,1,1]
	scratch_store_dword off, v0, off offset:48 ; spill %324
	scratch_store_dword off, v1, off offset:52 ; spill %324
	scratch_load_dword v0, off, off offset:56 ; reload %139
	s_nop 0
	scratch_load_dword v1, off, off offset:44 ; reload %139
	s_waitcnt vmcnt(0)
	v_pk_fma_f32 v[0:1], v[112:113], v[126:127], v[0:1] op_sel_hi:[0,1,1]
	scratch_store_dword off, v0, off offset:56 ; spill %326
	scratch_store_dword off, v1, off offset:44 ; spill %326
	scratch_load_dword v0, off, off offset:60 ; reload %140
	s_nop 0
	scratch_load_dword v1, off, off offset:64 ; reload %140
	s_waitcnt vmcnt(0)
	v_pk_fma_f32 v[0:1], v[112:113], v[116:117], v[0:1] op_sel_hi:[0,1,1]
	scratch_store_dword off, v0, off offset:60 ; spill %328
	scratch_store_dword off, v1, off offset:64 ; spill %328
	scratch_load_dword v0, off, off offset:68 ; reload %141
	s_nop 0
	scratch_load_dword v1, off, off offset:140 ; reload %141
	s_waitcnt vmcnt(0)
	v_swap_b32 v0, v112
	v_swap_b32 v1, v113
	v_swap_b32 v112, v2
	v_swap_b32 v113, v3
	v_pk_fma_f32 v[0:1], v[0:1], v[4:5], v[2:3] op_sel_hi:[0,1,1]
	v_mov_b32_e32 v3, v0
	scratch_store_dword off, v3, off offset:68 ; spill %330
	v_mov_b32_e32 v3, v1
	scratch_load_dword v0, off, off offset:132 ; reload %142
	scratch_load_dword v1, off, off offset:136 ; reload %142
	v_mov_b32_e32 v2, v114
	v_swap_b32 v4, v114
	v_swap_b32 v5, v115
	s_waitcnt vmcnt(0)
	v_swap_b32 v0, v120
	v_swap_b32 v1, v121
	v_swap_b32 v120, v2
	v_swap_b32 v121, v3
	v_pk_fma_f32 v[0:1], v[4:5], v[0:1], v[2:3] op_sel:[1,0,0]
	v_mov_b32_e32 v2, v114
	v_mov_b32_e32 v3, v0
	v_mov_b32_e32 v4, v1
	scratch_load_dword v0, off, off offset:124 ; reload %143
	scratch_load_dword v1, off, off offset:128 ; reload %143
	v_swap_b32 v4, v114
	s_waitcnt vmcnt(0)
	v_swap_b32 v0, v122
	v_swap_b32 v1, v123
	v_swap_b32 v122, v2
	v_swap_b32 v123, v3
	v_pk_fma_f32 v[0:1], v[4:5], v[0:1], v[2:3] op_sel:[1,0,0]
	v_mov_b32_e32 v2, v114
	v_mov_b32_e32 v3, v0
	scratch_load_dword v0, off, off offset:116 ; reload %144
	v_mov_b32_e32 v4, v1
	scratch_load_dword v1, off, off offset:120 ; reload %144
	s_waitcnt vmcnt(1)
	v_swap_b32 v0, v124
	v_swap_b32 v124, v4
	v_swap_b32 v4, v114
	v_swap_b32 v114, v3
	s_waitcnt vmcnt(0)
	v_swap_b32 v3, v1
	v_swap_b32 v1, v125
	v_swap_b32 v125, v2
	v_pk_fma_f32 v[0:1], v[4:5], v[0:1], v[2:3] op_sel:[1,0,0]
	v_mov_b32_e32 v2, v114
	v_mov_b32_e32 v4, v1
	scratch_load_dword v1, off, off offset:112 ; reload %145
	v_mov_b32_e32 v3, v0
	scratch_load_dword v0, off, off offset:108 ; reload %145
	s_waitcnt vmcnt(1)
	v_swap_b32 v1, v127
	v_swap_b32 v127, v4
	s_waitcnt vmcnt(0)
	v_swap_b32 v0, v126
	v_swap_b32 v4, v114
	v_swap_b32 v126, v2
	v_swap_b32 v114, v3
	v_pk_fma_f32 v[0:1], v[4:5], v[0:1], v[2:3] op_sel:[1,0,0]
	v_mov_b32_e32 v2, v114
	v_mov_b32_e32 v3, v0
	v_mov_b32_e32 v4, v1
	scratch_load_dword v0, off, off offset:100 ; reload %146
	scratch_load_dword v1, off, off offset:104 ; reload %146
	v_swap_b32 v4, v114
	s_waitcnt vmcnt(0)
	v_swap_b32 v0, v116
	v_swap_b32 v1, v117
	v_swap_b32 v116, v2
	v_swap_b32 v117, v3
	v_pk_fma_f32 v[0:1], v[4:5], v[0:1], v[2:3] op_sel:[1,0,0]
	v_swap_b32 v5, v118
	v_mov_b32_e32 v3, v0
	v_mov_b32_e32 v4, v1
	scratch_load_dword v0, off, off offset:92 ; reload %147
	scratch_load_dword v1, off, off offset:96 ; reload %147
	v_swap_b32 v118, v122
	v_swap_b32 v122, v119
	v_mov_b32_e32 v2, v114
	v_swap_b32 v119, v115
	s_waitcnt vmcnt(0)
	v_pk_fma_f32 v[114:115], v[114:115], v[118:119], v[0:1] op_sel:[1,0,0]
	s_cbranch_scc0 .LBB0_6
.LBB0_5:
	scratch_load_dword v0, off, off ; reload %.pre
	v_mov_b32_e32 v1, v84
	scratch_load_dword v84, off, off offset:76 ; reload %307
	v_mov_b32_e32 v118, v85
	scratch_load_dword v85, off, off offset:80 ; reload %307
	v_mov_b32_e32 v119, v114
	scratch_load_dword v114, off, off offset:84 ; reload %309
	v_swap_b32 v1, v121
	v_swap_b32 v121, v127
	v_swap_b32 v127, v124
	v_swap_b32 v124, v123
	v_swap_b32 v123, v2
	v_swap_b32 v2, v120
	v_swap_b32 v120, v116
	v_swap_b32 v116, v3
	v_swap_b32 v3, v112
	v_swap_b32 v112, v118
	v_swap_b32 v118, v119
	v_swap_b32 v119, v113
	v_swap_b32 v4, v5
	v_swap_b32 v5, v122
	v_swap_b32 v122, v117
.LBB0_4: ; for.cond.cleanup
	s_waitcnt vmcnt(3)
	v_mul_u32_u24_e32 v0, 0x240, v0
	global_store_dwordx4 v0, v[110:113], s[8:9]
	global_store_dwordx4 v0, v[14:17], s[8:9] offset:16
	global_store_dwordx4 v0, v[18:21], s[8:9] offset:32
	global_store_dwordx4 v0, v[22:25], s[8:9] offset:48
	global_store_dwordx4 v0, v[26:29], s[8:9] offset:64
	global_store_dwordx4 v0, v[30:33], s[8:9] offset:80
	s_nop 1
	v_mov_b32_e32 v32, v115
	v_mov_b32_e32 v28, v116
	v_mov_b32_e32 v29, v117
	scratch_load_dword v115, off, off offset:4 ; reload %60
	scratch_load_dword v116, off, off offset:8 ; reload %61
	scratch_load_dword v117, off, off offset:12 ; reload %61
	s_nop 0
	global_store_dwordx4 v0, v[34:37], s[8:9] offset:96
	global_store_dwordx4 v0, v[38:41], s[8:9] offset:112
	global_store_dwordx4 v0, v[42:45], s[8:9] offset:128
	global_store_dwordx4 v0, v[46:49], s[8:9] offset:144
	global_store_dwordx4 v0, v[50:53], s[8:9] offset:160
	global_store_dwordx4 v0, v[54:57], s[8:9] offset:176
	global_store_dwordx4 v0, v[58:61], s[8:9] offset:192
	global_store_dwordx4 v0, v[62:65], s[8:9] offset:208
	global_store_dwordx4 v0, v[66:69], s[8:9] offset:224
	global_store_dwordx4 v0, v[70:73], s[8:9] offset:240
	global_store_dwordx4 v0, v[2:5], s[8:9] offset:256
	global_store_dwordx4 v0, v[6:9], s[8:9] offset:272
	global_store_dwordx4 v0, v[78:81], s[8:9] offset:288
	global_store_dwordx4 v0, v[86:89], s[8:9] offset:304
	global_store_dwordx4 v0, v[90:93], s[8:9] offset:320
	global_store_dwordx4 v0, v[94:97], s[8:9] offset:336
	global_store_dwordx4 v0, v[98:101], s[8:9] offset:352
	global_store_dwordx4 v0, v[102:105], s[8:9] offset:368
	global_store_dwordx4 v0, v[106:109], s[8:9] offset:384
	global_store_dwordx4 v0, v[74:77], s[8:9] offset:400
	global_store_dwordx4 v0, v[10:13], s[8:9] offset:416
	s_waitcnt vmcnt(31)
	global_store_dwordx4 v0, v[82:85], s[8:9] offset:432
	v_mov_b32_e32 v30, v118
	scratch_load_dword v118, off, off offset:24 ; reload %63
	scratch_load_dword v22, off, off offset:28 ; reload %64
	scratch_load_dword v23, off, off offset:32 ; reload %64
	scratch_load_dwordx2 v[24:25], off, off offset:36 ; reload %65
	scratch_load_dwordx3 v[14:16], off, off offset:48 ; reload %66
	scratch_load_dword v17, off, off offset:44 ; reload %67
	scratch_load_dwordx3 v[18:20], off, off offset:60 ; reload %68
	v_mov_b32_e32 v26, v0
	v_mov_b32_e32 v21, v1
	s_waitcnt vmcnt(29)
	global_store_dwordx4 v0, v[114:117], s[8:9] offset:448
	s_nop 0
	scratch_load_dwordx2 v[116:117], off, off offset:16 ; reload %62
	v_mov_b32_e32 v31, v32
	s_waitcnt vmcnt(0)
	global_store_dwordx4 v0, v[116:119], s[8:9] offset:464
	global_store_dwordx4 v26, v[22:25], s[8:9] offset:480
	global_store_dwordx4 v26, v[14:17], s[8:9] offset:496
	global_store_dwordx4 v26, v[18:21], s[8:9] offset:512
	global_store_dwordx4 v26, v[124:127], s[8:9] offset:528
	global_store_dwordx4 v26, v[120:123], s[8:9] offset:544
	global_store_dwordx4 v26, v[28:31], s[8:9] offset:560
	s_endpgm
.LBB0_end:
	.size spill_at_128, .LBB0_end-spill_at_128

	.section .rodata,"a",@progbits
	.p2align 6
	.amdhsa_kernel spill_at_128
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 144
		.amdhsa_kernarg_size 288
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
		.amdhsa_next_free_vgpr 128
		.amdhsa_next_free_sgpr 20
		.amdhsa_accum_offset 128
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
        .name: a.coerce
        .address_space: global
        .value_kind: global_buffer
      - .offset: 8
        .size: 8
        .name: b.coerce
        .address_space: global
        .value_kind: global_buffer
      - .offset: 16
        .size: 8
        .name: c.coerce
        .address_space: global
        .value_kind: global_buffer
      - .offset: 24
        .size: 4
        .name: depth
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
    .name: spill_at_128
    .symbol: spill_at_128.kd
    .uniform_work_group_size: 1
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 288
    .max_flat_workgroup_size: 1024
    .private_segment_fixed_size: 144
    .sgpr_count: 26
    .sgpr_spill_count: 0
    .vgpr_count: 128
    .vgpr_spill_count: 75
    .wavefront_size: 64
    .uses_dynamic_stack: false
amdhsa.target: amdgcn-amd-amdhsa--gfx942
amdhsa.version:
  - 1
  - 2
...
	.end_amdgpu_metadata
