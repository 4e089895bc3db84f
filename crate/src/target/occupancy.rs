//! How many waves of a kernel fit on a SIMD.

pub const WAVE_SIZE: usize = 64;
pub const MAX_WAVES: u32 = 8;
pub const MAX_WORKGROUP_SIZE: u32 = 1024;
pub const LDS_BYTES: u32 = 65536;
/// VGPRs and AGPRs per lane, shared among a SIMD's waves in granules.
pub const VECTOR_REGISTERS: u32 = 512;
pub const VGPR_GRANULE: u32 = 8;
/// vcc, xnack_mask and flat_scratch, which the reported SGPR count includes.
pub const RESERVED_SGPRS: u32 = 6;
const SIMDS: u32 = 4;

/// Where a0 lies in the shared file.
pub fn accum_offset(vgprs: u32) -> u32 {
    vgprs.max(1).next_multiple_of(4)
}

pub fn total_vgprs(vgprs: u32, agprs: u32) -> u32 {
    if agprs == 0 { vgprs } else { accum_offset(vgprs) + agprs }
}

pub fn waves_by_vgprs(total_vgprs: u32) -> u32 {
    (VECTOR_REGISTERS / total_vgprs.max(1).next_multiple_of(VGPR_GRANULE)).min(MAX_WAVES)
}

/// `sgprs` leaves out the reserved ones.
pub fn waves_by_sgprs(sgprs: u32) -> u32 {
    if sgprs + RESERVED_SGPRS <= 100 { MAX_WAVES } else { MAX_WAVES - 1 }
}

/// The limit from whole workgroups having to fit in a compute unit's wave slots and LDS.
pub fn waves_by_workgroups(lds_bytes: u32, workgroup_size: u32) -> u32 {
    let waves = workgroup_size.clamp(1, MAX_WORKGROUP_SIZE).div_ceil(WAVE_SIZE as u32);
    let groups = (SIMDS * MAX_WAVES / waves).min(LDS_BYTES / lds_bytes.max(1));
    (groups * waves).div_ceil(SIMDS).max(1)
}

/// `sgprs` leaves out the reserved ones.
pub fn waves_per_simd(total_vgprs: u32, sgprs: u32, lds_bytes: u32, workgroup_size: u32) -> u32 {
    waves_by_vgprs(total_vgprs).min(waves_by_sgprs(sgprs)).min(waves_by_workgroups(lds_bytes, workgroup_size))
}
