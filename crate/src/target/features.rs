//! What some GPUs have and others lack, and the faults of their hardware.

bitflags::bitflags! {
    /// What some GPUs have and others lack. A row of the opcode table names those that it needs.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Features: u64 {
        /// Accumulation registers, and the MFMA instructions.
        const MFMA = 1;
        /// MFMA on xf32.
        const XF32 = 1 << 1;
        /// Conversions and matrix products for 8-bit floats.
        const FLOAT8 = 1 << 2;
        /// The 8-bit floats have no infinities and NaN in the place of -0, unlike OCP's.
        const FLOAT8_FNUZ = 1 << 3;
        /// Arithmetic on pairs of f32.
        const PACKED_F32 = 1 << 4;
        /// `v_mov_b64` and `v_lshl_add_u64`.
        const VECTOR_INT64 = 1 << 5;
        const SDWA = 1 << 6;
        /// The DPP controls that cross rows: `wave_shl` and its like, and `row_bcast`.
        const DPP_ACROSS_ROWS = 1 << 7;
        /// 64-bit operands can take the DPP control `row_newbcast`.
        const DPP_64_BIT = 1 << 8;
        /// VGPRs are indexed by a mode that `s_set_gpr_idx_on` starts.
        const GPR_INDEX_MODE = 1 << 9;
        /// The long vector encodings have room for a literal.
        const VOP3_LITERAL = 1 << 10;
        /// A tuple of vector registers starts at an even one.
        const ALIGNED_VECTOR_TUPLES = 1 << 11;
        /// A page fault may replay memory accesses, unless the code is marked `xnack-`.
        const XNACK = 1 << 12;
        /// The hardware sets up the base of a wave's scratch, so `scratch_` instructions work from the start.
        const ARCHITECTED_SCRATCH = 1 << 13;
        /// `sc0`, `sc1` and `nt` give an access's scope, and `buffer_inv` invalidates caches by scope.
        const SCOPE_BITS = 1 << 14;
        /// The `v_smfmac` instructions.
        const SPARSE_MFMA = 1 << 15;
        /// Arithmetic and conversions in f64 are as fast as in f32.
        const FAST_F64 = 1 << 16;
        /// The instructions that RDNA dropped. This and the next three are for the opcode table; code asks `Target::has`.
        const GCN = 1 << 17;
        /// Those that RDNA4 dropped.
        const BEFORE_RDNA4 = 1 << 18;
        /// Those that RDNA3 has and GFX9 lacks.
        const RDNA = 1 << 19;
        /// Those that RDNA4 added.
        const RDNA4 = 1 << 20;
        /// Any 16-bit operand of a VALU instruction can be either half of a VGPR, and a result keeps the other half.
        const HALVES = 1 << 21;
        /// LLVM's assembler takes `v0.l` and `v0.h` without being asked to.
        const NAMED_HALVES = 1 << 22;
        /// VOPD: two VALU instructions issue as one.
        const DUAL_ISSUE = 1 << 23;
        /// The DPP controls `row_share` and `row_xmask`, `fi`, and DPP on comparisons.
        const DPP16 = 1 << 24;
        /// Any shuffle within eight lanes.
        const DPP8 = 1 << 25;
        /// The long encodings can have DPP.
        const DPP_LONG = 1 << 26;
        /// There, the second source can be an SGPR or an inline constant.
        const DPP_SCALAR_SOURCE = 1 << 27;
        /// The only result of a `v_cmpx` is exec, which assembly does not name.
        const CMPX_ONLY_EXEC = 1 << 28;
        /// A scalar operand can be `null`.
        const NULL_REGISTER = 1 << 29;
        /// The scalar unit computes with f32 and f16.
        const SCALAR_FLOAT = 1 << 30;
        /// Dense and sparse matrix products of twice CDNA3's depth.
        const DEEP_MFMA = 1 << 31;
        /// 4- and 6-bit floats, and the conversions and matrix products that scale by a power of two.
        const MICROSCALING = 1 << 32;
        /// `ds_read_b64_tr_b16` and its like.
        const TRANSPOSING_LDS_READS = 1 << 33;
        /// Loads into LDS of 12 and 16 bytes a lane.
        const WIDE_LOADS_TO_LDS = 1 << 34;
        /// Any function of three bits, by its truth table.
        const BITOP3 = 1 << 35;
        /// `v_permlane16_swap_b32` and `v_permlane32_swap_b32`.
        const LANE_SWAPS = 1 << 36;
        /// Conversions to and from bf16, to pairs of f16, and to either with stochastic rounding.
        const HALF_CONVERSIONS = 1 << 37;
        /// Dot products of bf16 pairs.
        const BF16_DOTS = 1 << 38;
        /// The smallest and the largest of three floats, where any NaN wins.
        const MINIMUM3 = 1 << 39;
        /// `v_prng_b32`.
        const PRNG = 1 << 40;
        /// `v_ashr_pk_i8_i32` and `v_ashr_pk_u8_i32`.
        const SHIFT_AND_PACK = 1 << 41;
        /// `buffer_atomic_pk_add_bf16`.
        const BUFFER_ADD_BF16 = 1 << 42;
        /// The hardware keeps dependent instructions apart, so code counts no wait states.
        const INTERLOCKS = 1 << 43;
        /// A wave can give up its VGPRs while its stores are outstanding.
        const EARLY_DEALLOCATION = 1 << 44;
        /// Atomic addition of f16 pairs, in global memory and buffers.
        const PACKED_F16_ATOMICS = 1 << 45;
        /// Also in LDS and through flat addresses, and of bf16 pairs except in buffers.
        const PACKED_ATOMICS = 1 << 46;
        /// The mode has the bits `ieee` and `dx10_clamp`. Without them, a signalling NaN loses a minimum too.
        const IEEE_MODE = 1 << 47;
        /// The ids of the workgroup and of the wave arrive in ttmp7 to ttmp9.
        const ARCHITECTED_SGPRS = 1 << 48;
        /// A wave signals a barrier, and then waits for it.
        const SPLIT_BARRIER = 1 << 49;
        /// An access has `th:` and `scope:` in place of cache bits.
        const TEMPORAL_HINTS = 1 << 50;
        /// The cache bit `dlc`.
        const DLC = 1 << 51;
        /// RDNA's matrix products, which work in VGPRs.
        const WMMA = 1 << 52;
        /// A buffer's resource chooses what is checked against its size.
        const BUFFER_CHECK_MODES = 1 << 53;
        /// The scalar offset of a buffer access is an SGPR or `null`, and never a constant.
        const REGISTER_SOFFSET = 1 << 54;
        /// The registers of a scratch address may be negative.
        const SIGNED_SCRATCH_ADDRESSES = 1 << 55;
        /// The count of cycles has 64 bits, in two hardware registers.
        const WIDE_CYCLE_COUNTER = 1 << 56;
        /// `s_getpc_b64` extends the 48 bits of its address with zeros, and not with their sign.
        const ZERO_EXTENDED_PC = 1 << 57;
        /// What CDNA2 has and CDNA3 dropped or redid: some instructions, the names of the MFMAs and of the loads into LDS,
        /// and a matrix unit that runs all types but f64 alike.
        const CDNA2 = 1 << 58;
        /// The instructions that all later GPUs have and CDNA2 lacks, and scratch addresses of two registers or of none.
        const AFTER_CDNA2 = 1 << 59;
    }

    /// Faults of the hardware that code must keep clear of. The names in brackets are LLVM's.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Errata: u64 {
        /// A transcendental's result reaches the next VALU instruction too late (`TransForwardingHazard`).
        const TRANSCENDENTAL_FORWARDING = 1;
        /// So does a result that is only part of its register (`DstSelForwardingHazard`).
        const PARTIAL_WRITE_FORWARDING = 1 << 1;
        /// So does an SGPR or exec that a VALU instruction wrote (`VDecCoExecHazard`).
        const VALU_SGPR_FORWARDING = 1 << 2;
        /// The conversions from one 8-bit float are right only in their SDWA form (`CvtFP8VOP1Bug`).
        const FLOAT8_WIDENING = 1 << 3;
        /// The result of a conversion to 4-bit floats counts as a part of its register, wherever it goes
        /// (`CvtScaleForwardingHazard`).
        const SCALED_CONVERSION_FORWARDING = 1 << 4;
        /// The result of `v_mad_u64_u32` and `v_mad_i64_i32` must not overlap a source (`MADIntraFwdBug`).
        const MAD_INTRA_FORWARDING = 1 << 5;
        /// A kernel must ask for at least 16 SGPRs to be set up (`UserSGPRInit16Bug`).
        const USER_SGPR_INIT_16 = 1 << 6;
        /// `s_trap 2` does nothing while a wave is privileged (`PrivEnabledTrap2NopBug`).
        const TRAP_IS_NOP = 1 << 7;
        /// A VALU instruction may get an old value in place of a recent transcendental's (`VALUTransUseHazard`).
        const TRANSCENDENTAL_USE = 1 << 8;
        /// A `v_permlane` right after a `v_cmpx` may see the old exec (`VcmpxPermlaneHazard`).
        const CMPX_PERMUTE = 1 << 9;
        /// Once the VALU has read a pair of SGPRs, reads of it do not wait for writes (`VALUReadSGPRHazard`).
        const SGPR_READ = 1 << 10;
        /// A scratch access with a VGPR and an SGPR goes astray if their sum carries out of the two lowest bits
        /// (`FlatScratchSVSSwizzleBug`).
        const SCRATCH_SWIZZLE = 1 << 11;
        /// A 64-bit shift may go wrong if its amount is in the wave's last VGPR (`Shift64HighRegBug`).
        const SHIFT_AMOUNT_IN_LAST_VGPR = 1 << 12;
        /// A memory access does not wait for a VALU write of its source if an MFMA on f64 stands between them.
        const F64_MFMA_HIDES_WRITE = 1 << 13;
    }
}
