//! The GPUs. A relative of one that is here gives what differs, and takes the rest with `..GFX942`.

use super::abi::{Abi, CalleeSaved};
use super::legal::OperandRules;
use super::occupancy::{ComputeUnit, SgprStep};
use super::timing::Timing;
use super::{Errata, Family, Features, Reg, RegisterFiles, Target, Wave};

pub const ALL: &[&Target] = &[
    &GFX942,
    &GFX950,
    &GFX90A,
    &GFX1100,
    &GFX1101,
    &GFX1102,
    &GFX1103,
    &GFX1150,
    &GFX1151,
    &GFX1152,
    &GFX1153,
    &GFX1200,
    &GFX1201,
    &GFX11_GENERIC,
    &GFX12_GENERIC,
];

pub const GFX942: Target = Target {
    name: "gfx942",
    product: "MI300",
    triple: "amdgcn-amd-amdhsa",
    isa_version: 9402,
    family: Family::Gfx9,
    wave: Wave::LANES_64,
    registers: RegisterFiles {
        sgprs: 102,
        reserved_sgprs: 6,
        vgprs: 256,
        agprs: 256,
        vgpr_granule: 8,
        accum_granule: 4,
    },
    unit: ComputeUnit {
        simds: 4,
        max_waves: 8,
        vector_registers: 512,
        sgpr_steps: &[SgprStep { above: 100, waves: 7 }],
        lds_bytes: 64 << 10,
        max_workgroup_lds_bytes: 64 << 10,
        max_workgroup_size: 1024,
    },
    memory: super::memory::CDNA3,
    coherence: super::coherence::CDNA3,
    abi: LLVM_ABI,
    counters: super::wait::GFX9,
    operands: OperandRules {
        constant_bus: 1,
        scalar_offsets: -0x10_0000..=0xf_ffff,
        scalar_buffer_offsets: 0..=0xf_ffff,
        global_offsets: -4096..=4095,
        flat_offsets: 0..=4095,
        buffer_offsets: 0..=4095,
    },
    timing: Timing {
        taken_branch: 8,
        vector_memory: 80,
        near_memory: 5,
        transcendental: 4,
        f64_matrix_passes: 8,
        matrix_result_delay: 0,
        pipeline: None,
    },
    features: Features::MFMA
        .union(Features::GCN)
        .union(Features::AFTER_CDNA2)
        .union(Features::BEFORE_RDNA4)
        .union(Features::IEEE_MODE)
        .union(Features::PACKED_F16_ATOMICS)
        .union(Features::PACKED_ATOMICS)
        .union(Features::XF32)
        .union(Features::SPARSE_MFMA)
        .union(Features::FLOAT8)
        .union(Features::FLOAT8_FNUZ)
        .union(Features::PACKED_F32)
        .union(Features::FAST_F64)
        .union(Features::VECTOR_INT64)
        .union(Features::SDWA)
        .union(Features::DPP_ACROSS_ROWS)
        .union(Features::DPP_64_BIT)
        .union(Features::GPR_INDEX_MODE)
        .union(Features::ALIGNED_VECTOR_TUPLES)
        .union(Features::XNACK)
        .union(Features::ARCHITECTED_SCRATCH)
        .union(Features::SCOPE_BITS),
    errata: Errata::TRANSCENDENTAL_FORWARDING
        .union(Errata::PARTIAL_WRITE_FORWARDING)
        .union(Errata::VALU_SGPR_FORWARDING)
        .union(Errata::FLOAT8_WIDENING),
};

pub const GFX950: Target = Target {
    name: "gfx950",
    product: "MI350",
    isa_version: 9500,
    unit: ComputeUnit { lds_bytes: 160 << 10, max_workgroup_lds_bytes: 160 << 10, ..GFX942.unit },
    memory: super::memory::CDNA4,
    timing: Timing { f64_matrix_passes: 16, matrix_result_delay: 1, ..GFX942.timing },
    features: GFX942
        .features
        .difference(Features::XF32.union(Features::FLOAT8_FNUZ))
        .union(Features::DEEP_MFMA)
        .union(Features::MICROSCALING)
        .union(Features::TRANSPOSING_LDS_READS)
        .union(Features::WIDE_LOADS_TO_LDS)
        .union(Features::BITOP3)
        .union(Features::LANE_SWAPS)
        .union(Features::HALF_CONVERSIONS)
        .union(Features::BF16_DOTS)
        .union(Features::MINIMUM3)
        .union(Features::PRNG)
        .union(Features::SHIFT_AND_PACK)
        .union(Features::BUFFER_ADD_BF16),
    errata: GFX942.errata.difference(Errata::FLOAT8_WIDENING).union(Errata::SCALED_CONVERSION_FORWARDING),
    ..GFX942
};

pub const GFX90A: Target = Target {
    name: "gfx90a",
    product: "MI200",
    isa_version: 9010,
    memory: super::memory::CDNA2,
    coherence: super::coherence::CDNA2,
    abi: Abi {
        scratch_resource: Some(Reg::sgpr(0).range(4)),
        argument_sgprs: LLVM_ABI.argument_sgprs.split_at(1).1,
        ..LLVM_ABI
    },
    features: GFX942
        .features
        .difference(Features::AFTER_CDNA2)
        .difference(Features::XF32)
        .difference(Features::SPARSE_MFMA)
        .difference(Features::FLOAT8)
        .difference(Features::FLOAT8_FNUZ)
        .difference(Features::VECTOR_INT64)
        .difference(Features::PACKED_ATOMICS)
        .difference(Features::ARCHITECTED_SCRATCH)
        .difference(Features::SCOPE_BITS)
        .union(Features::CDNA2),
    errata: Errata::SHIFT_AMOUNT_IN_LAST_VGPR.union(Errata::F64_MFMA_HIDES_WRITE),
    ..GFX942
};

/// The registers of a SIMD, and the granule that goes with them. The larger RDNA GPUs have half as many again.
const RDNA_REGISTERS: RegisterFiles =
    RegisterFiles { sgprs: 106, reserved_sgprs: 2, vgprs: 256, agprs: 0, vgpr_granule: 16, accum_granule: 1 };
const RDNA_UNIT: ComputeUnit =
    ComputeUnit { max_waves: 16, vector_registers: 1024, sgpr_steps: &[], lds_bytes: 128 << 10, ..GFX942.unit };

pub const GFX1100: Target = Target {
    name: "gfx1100",
    product: "Radeon RX 7900",
    triple: GFX942.triple,
    isa_version: 11000,
    family: Family::Gfx11,
    wave: Wave::LANES_32,
    registers: RegisterFiles { vgpr_granule: 24, ..RDNA_REGISTERS },
    unit: ComputeUnit { vector_registers: 1536, ..RDNA_UNIT },
    memory: super::memory::RDNA3,
    coherence: super::coherence::RDNA3,
    abi: Abi { preload_limit: 0, ..LLVM_ABI },
    counters: super::wait::GFX11,
    operands: OperandRules { constant_bus: 2, ..GFX942.operands },
    timing: super::timing::RDNA3,
    features: Features::RDNA
        .union(Features::AFTER_CDNA2)
        .union(Features::BEFORE_RDNA4)
        .union(Features::IEEE_MODE)
        .union(Features::HALVES)
        .union(Features::NAMED_HALVES)
        .union(Features::DUAL_ISSUE)
        .union(Features::DPP16)
        .union(Features::DPP8)
        .union(Features::DPP_LONG)
        .union(Features::CMPX_ONLY_EXEC)
        .union(Features::NULL_REGISTER)
        .union(Features::VOP3_LITERAL)
        .union(Features::DLC)
        .union(Features::WMMA)
        .union(Features::BUFFER_CHECK_MODES)
        .union(Features::INTERLOCKS)
        .union(Features::EARLY_DEALLOCATION)
        .union(Features::BF16_DOTS)
        .union(Features::ARCHITECTED_SCRATCH),
    errata: Errata::TRANSCENDENTAL_USE
        .union(Errata::CMPX_PERMUTE)
        .union(Errata::MAD_INTRA_FORWARDING)
        .union(Errata::SCRATCH_SWIZZLE)
        .union(Errata::TRAP_IS_NOP)
        .union(Errata::USER_SGPR_INIT_16),
};

pub const GFX1101: Target = Target {
    name: "gfx1101",
    product: "Radeon RX 7800",
    isa_version: 11001,
    errata: GFX1100.errata.difference(Errata::USER_SGPR_INIT_16),
    ..GFX1100
};

pub const GFX1102: Target = Target {
    name: "gfx1102",
    product: "Radeon RX 7600",
    isa_version: 11002,
    registers: RDNA_REGISTERS,
    unit: RDNA_UNIT,
    ..GFX1100
};

pub const GFX1103: Target =
    Target { name: "gfx1103", product: "Radeon 780M", isa_version: 11003, errata: GFX1101.errata, ..GFX1102 };

pub const GFX1150: Target = Target {
    name: "gfx1150",
    product: "Radeon 890M",
    isa_version: 11500,
    features: GFX1103.features.union(Features::SCALAR_FLOAT).union(Features::DPP_SCALAR_SOURCE),
    errata: GFX1103
        .errata
        .difference(Errata::MAD_INTRA_FORWARDING.union(Errata::TRAP_IS_NOP).union(Errata::TRANSCENDENTAL_USE)),
    ..GFX1103
};

pub const GFX1151: Target = Target {
    name: "gfx1151",
    product: "Radeon 8060S",
    isa_version: 11501,
    registers: GFX1100.registers,
    unit: GFX1100.unit,
    ..GFX1150
};

pub const GFX1152: Target = Target { name: "gfx1152", product: "Radeon 860M", isa_version: 11502, ..GFX1150 };
pub const GFX1153: Target = Target { name: "gfx1153", product: "Radeon 820M", isa_version: 11503, ..GFX1150 };

pub const GFX1201: Target = Target {
    name: "gfx1201",
    product: "Radeon RX 9070",
    isa_version: 12001,
    family: Family::Gfx12,
    memory: super::memory::RDNA4,
    counters: super::wait::GFX12,
    coherence: super::coherence::RDNA4,
    operands: OperandRules {
        constant_bus: 2,
        scalar_offsets: -0x80_0000..=0x7f_ffff,
        scalar_buffer_offsets: 0..=0x7f_ffff,
        global_offsets: -0x80_0000..=0x7f_ffff,
        flat_offsets: -0x80_0000..=0x7f_ffff,
        buffer_offsets: 0..=0x7f_ffff,
    },
    timing: super::timing::RDNA4,
    features: GFX1151
        .features
        .difference(Features::BEFORE_RDNA4)
        .difference(Features::IEEE_MODE)
        .difference(Features::NAMED_HALVES)
        .difference(Features::DLC)
        .union(Features::RDNA4)
        .union(Features::ARCHITECTED_SGPRS)
        .union(Features::SPLIT_BARRIER)
        .union(Features::TEMPORAL_HINTS)
        .union(Features::REGISTER_SOFFSET)
        .union(Features::SIGNED_SCRATCH_ADDRESSES)
        .union(Features::WIDE_CYCLE_COUNTER)
        .union(Features::ZERO_EXTENDED_PC)
        .union(Features::FLOAT8)
        .union(Features::MINIMUM3)
        .union(Features::PACKED_F16_ATOMICS)
        .union(Features::PACKED_ATOMICS)
        .union(Features::BUFFER_ADD_BF16),
    errata: Errata::CMPX_PERMUTE.union(Errata::SGPR_READ),
    ..GFX1151
};

pub const GFX1200: Target = Target { name: "gfx1200", product: "Radeon RX 9060", isa_version: 12000, ..GFX1201 };

/// Code that runs on every GPU of a family keeps clear of all their faults, and counts on the smaller register file.
pub const GFX11_GENERIC: Target =
    Target { name: "gfx11-generic", product: "any RDNA3", isa_version: 11000, errata: GFX1100.errata, ..GFX1102 };
pub const GFX12_GENERIC: Target = Target { name: "gfx12-generic", product: "any RDNA4", ..GFX1200 };

/// LLVM's calling convention for device functions.
const LLVM_ABI: Abi = Abi {
    return_address: Reg::sgpr(30).range(2),
    stack_pointer: Reg::sgpr(32),
    frame_pointer: Reg::sgpr(33),
    scratch_resource: None,
    frame_alignment: 16,
    argument_vgprs: 31,
    argument_sgprs: &[0..4, 16..30],
    result_vgprs: 32,
    saved_sgprs: CalleeSaved::Striped { first: 32 },
    saved_vgprs: CalleeSaved::Striped { first: 40 },
    saved_agprs: CalleeSaved::From { first: 32 },
    preload_limit: 16,
};
