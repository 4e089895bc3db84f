//! What vector registers cost a function in waves.
//!
//! Fewer registers let more waves share a SIMD, but only as far as the kernel's LDS, its whole workgroups and its own
//! wish allow. The scheduler and the allocator ask here, so that neither pays for a wave that cannot be had.

use super::{Function, Kernel};

impl Kernel {
    /// Static LDS, and as much dynamic LDS as is known of.
    pub fn known_lds_bytes(&self) -> u32 {
        self.lds_bytes + self.dynamic_lds_bytes.unwrap_or(0)
    }

    /// Whether a launch adds LDS of a size that nobody has given, so that occupancy is only a ceiling.
    pub fn has_unknown_lds(&self) -> bool {
        self.uses_dynamic_lds && self.dynamic_lds_bytes.is_none()
    }
}

impl Function {
    /// The waves on a SIMD that are worth aiming for with this many VGPRs and AGPRs.
    pub fn waves_with(&self, vgprs: u32) -> u32 {
        let target = self.target;
        let by_vgprs = target.waves_by_vgprs(vgprs);
        let Some(kernel) = &self.kernel else { return by_vgprs };
        let room = by_vgprs.min(kernel.max_waves.unwrap_or(u32::MAX));
        let (lds, size) = (kernel.known_lds_bytes(), kernel.max_workgroup_size);
        // The largest size is also what a kernel gets that says nothing. It is likely to be launched with smaller
        // workgroups, which can use room that the largest would leave over.
        if kernel.required_workgroup_size.is_none() && size == target.unit.max_workgroup_size {
            room.min(self.budget.site.waves_by_workgroups(lds, size))
        } else {
            self.budget.site.waves_in_whole_workgroups(room, lds, size)
        }
    }

    /// The most VGPRs and AGPRs that leave as many waves as this many do. It may be more than the budget.
    pub fn vgprs_at_same_occupancy(&self, vgprs: u32) -> u32 {
        self.target.vgprs_for_waves(self.waves_with(vgprs))
    }
}
