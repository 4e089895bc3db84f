//! What limits the number of waves, and what the next one would cost.

use super::counted;
use crate::analysis::registers::RegisterCounts;
use crate::ir::Kernel;
use crate::target::occupancy::{
    LDS_BYTES, MAX_WAVES, waves_by_sgprs, waves_by_vgprs, waves_by_workgroups, waves_per_simd,
};

outputs! {
    pub struct Occupancy {
        /// Per SIMD, of at most 8.
        pub waves: u32,
        pub limits: Vec<ResourceLimit>,
        /// The resources that allow no more than `waves`; none, at 8.
        pub limited_by: Vec<&'static str>,
        /// Absent at 8 waves, and when the size of the workgroup alone forbids more.
        pub next: Option<NextStep>,
        /// The two before, in words.
        pub advice: String,
    }

    pub struct ResourceLimit {
        pub resource: &'static str,
        pub taken: u32,
        pub waves: u32,
    }

    /// What must go, all together, for more waves to fit.
    pub struct NextStep {
        pub waves: u32,
        pub vgprs_to_free: u32,
        pub sgprs_to_free: u32,
        pub lds_bytes_to_free: u32,
    }
}

impl Occupancy {
    pub(super) fn of(kernel: &Kernel, registers: RegisterCounts) -> Self {
        let (vgprs, sgprs) = (u32::from(registers.vector_total()), u32::from(registers.sgprs));
        let (lds, work_items) = (kernel.lds_bytes, kernel.max_workgroup_size);
        let waves = waves_per_simd(vgprs, sgprs, lds, work_items);
        let by_size = waves_by_workgroups(0, work_items);
        let by_lds = Some(waves_by_workgroups(lds, work_items)).filter(|&waves| waves < by_size);
        let limit = |resource, taken, waves| ResourceLimit { resource, taken, waves };
        let limits = vec![
            limit("VGPRs", vgprs, waves_by_vgprs(vgprs)),
            limit("SGPRs", sgprs, waves_by_sgprs(sgprs)),
            limit("LDS bytes", lds, by_lds.unwrap_or(MAX_WAVES)),
            limit("Work-items per group", work_items, by_size),
        ];
        let binding = limits.iter().filter(|limit| limit.waves == waves && waves < MAX_WAVES);
        let limited_by = binding.map(|limit| limit.resource).collect();

        let to_free = |taken: u32, allows: &dyn Fn(u32) -> u32| {
            (0..=taken.min(LDS_BYTES)).rev().find(|&kept| allows(kept) > waves).map_or(0, |kept| taken - kept)
        };
        let next = (by_size > waves).then(|| {
            let (vgprs_to_free, sgprs_to_free) = (to_free(vgprs, &waves_by_vgprs), to_free(sgprs, &waves_by_sgprs));
            let lds_bytes_to_free = to_free(lds, &|lds| waves_by_workgroups(lds, work_items));
            // Room for one more workgroup can be room for several more waves.
            let waves =
                waves_per_simd(vgprs - vgprs_to_free, sgprs - sgprs_to_free, lds - lds_bytes_to_free, work_items);
            NextStep { waves, vgprs_to_free, sgprs_to_free, lds_bytes_to_free }
        });
        let advice = match &next {
            Some(next) => next.advice(),
            None if waves < MAX_WAVES => format!("Whole workgroups of {work_items} work-items allow no more"),
            None => "The most that a SIMD holds".into(),
        };
        Self { waves, limits, limited_by, next, advice }
    }
}

impl NextStep {
    fn advice(&self) -> String {
        let needs = [(self.vgprs_to_free, "VGPR"), (self.sgprs_to_free, "SGPR"), (self.lds_bytes_to_free, "LDS byte")];
        let needs: Vec<_> =
            needs.iter().filter(|need| need.0 > 0).map(|need| counted(need.0 as usize, need.1)).collect();
        format!("Free {} to reach {} waves", needs.join(" and "), self.waves)
    }
}
