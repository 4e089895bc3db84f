//! The GPUs. A relative of one that is here gives what differs, and takes the rest with `..GFX942`.

use super::abi::{Abi, CalleeSaved};
use super::legal::OperandRules;
use super::occupancy::{ComputeUnit, SgprStep};
use super::timing::Timing;
use super::{Errata, Family, Features, Reg, RegisterFiles, Target, Wave};

pub const ALL: &[&Target] = &[&GFX942, &GFX950];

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
        .union(Features::PACKED_WORK_ITEM_IDS)
        .union(Features::SCOPE_BITS),
    errata: Errata::NEGATIVE_SCRATCH_OFFSET
        .union(Errata::TRANSCENDENTAL_FORWARDING)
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
