//! How many waves of a kernel fit on a SIMD.

use super::Target;

/// What the waves of a compute unit share. On RDNA, it is a workgroup processor: a pair of compute units.
#[derive(Clone, Copy, Debug)]
pub struct ComputeUnit {
    pub simds: u32,
    /// The wave slots of one SIMD.
    pub max_waves: u32,
    /// The VGPRs and AGPRs per lane that the waves of one SIMD share.
    pub vector_registers: u32,
    /// By ascending count. Empty where every wave has SGPRs of its own.
    pub sgpr_steps: &'static [SgprStep],
    pub lds_bytes: u32,
    /// As much of the LDS as one workgroup can have.
    pub max_workgroup_lds_bytes: u32,
    pub max_workgroup_size: u32,
}

/// With more SGPRs than `above`, the reserved ones included, only so many waves fit.
#[derive(Clone, Copy, Debug)]
pub struct SgprStep {
    pub above: u32,
    pub waves: u32,
}

/// The SIMDs that a workgroup is spread over, and the LDS that it shares with the others there.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    target: &'static Target,
    pub name: &'static str,
    pub simds: u32,
    lds_bytes: u32,
}

impl Target {
    /// Where a workgroup runs. RDNA's CU mode keeps it on one of the two compute units of a workgroup processor.
    pub fn site(&'static self, asks_for_cu_mode: bool) -> Site {
        let (has_pairs, ComputeUnit { simds, lds_bytes, .. }) = (self.coherence.in_cu_mode.is_some(), self.unit);
        let name = if has_pairs && !asks_for_cu_mode { "workgroup processor" } else { "compute unit" };
        let sites = if has_pairs && asks_for_cu_mode { 2 } else { 1 };
        Site { target: self, name, simds: simds / sites, lds_bytes: lds_bytes / sites }
    }

    /// Where a0 lies in the file that VGPRs and AGPRs share.
    pub fn accum_offset(&self, vgprs: u32) -> u32 {
        vgprs.max(1).next_multiple_of(self.registers.accum_granule.into())
    }

    pub fn total_vgprs(&self, vgprs: u32, agprs: u32) -> u32 {
        if agprs == 0 { vgprs } else { self.accum_offset(vgprs) + agprs }
    }

    pub fn waves_by_vgprs(&self, total_vgprs: u32) -> u32 {
        let granted = total_vgprs.max(1).next_multiple_of(self.registers.vgpr_granule.into());
        (self.unit.vector_registers / granted).min(self.unit.max_waves)
    }

    /// The most VGPRs and AGPRs, together, with which this many waves fit.
    pub fn vgprs_for_waves(&self, waves: u32) -> u32 {
        let share = self.unit.vector_registers / waves.clamp(1, self.unit.max_waves);
        let granule = u32::from(self.registers.vgpr_granule);
        (share / granule * granule).min(self.registers.vector_total().into())
    }

    /// `sgprs` leaves out the reserved ones.
    pub fn waves_by_sgprs(&self, sgprs: u32) -> u32 {
        let counted = sgprs + u32::from(self.registers.reserved_sgprs);
        let step = self.unit.sgpr_steps.iter().rfind(|step| counted > step.above);
        step.map_or(self.unit.max_waves, |step| step.waves)
    }

    /// How many waves a workgroup of this size has.
    pub fn workgroup_waves(&self, work_items: u32) -> u32 {
        work_items.div_ceil(self.wave_size() as u32)
    }
}

impl Site {
    /// The waves on the fullest SIMD, if each has room for `room` and only whole workgroups count.
    pub fn waves_in_whole_workgroups(&self, room: u32, lds_bytes: u32, workgroup_size: u32) -> u32 {
        let waves = self.target.workgroup_waves(workgroup_size.clamp(1, self.target.unit.max_workgroup_size));
        let groups = (self.simds * room / waves).min(self.lds_bytes / lds_bytes.max(1));
        (groups * waves).div_ceil(self.simds).max(1)
    }

    /// The limit from whole workgroups having to fit in its wave slots and LDS.
    pub fn waves_by_workgroups(&self, lds_bytes: u32, workgroup_size: u32) -> u32 {
        self.waves_in_whole_workgroups(self.target.unit.max_waves, lds_bytes, workgroup_size)
    }

    /// `sgprs` leaves out the reserved ones.
    pub fn waves_per_simd(&self, total_vgprs: u32, sgprs: u32, lds_bytes: u32, workgroup_size: u32) -> u32 {
        let by_registers = self.target.waves_by_vgprs(total_vgprs).min(self.target.waves_by_sgprs(sgprs));
        self.waves_in_whole_workgroups(by_registers, lds_bytes, workgroup_size)
    }
}
