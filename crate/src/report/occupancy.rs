//! What limits the number of waves, and what the next one would cost.

use super::calls::Reach;
use super::counted;
use crate::analysis::registers::RegisterCounts;
use crate::target::Target;
use crate::target::occupancy::Site;

const LDS: &str = "LDS bytes";

outputs! {
    pub struct Occupancy {
        /// On the fullest SIMD, when the compute unit or workgroup processor holds as many whole workgroups as fit.
        pub waves: u32,
        /// What a SIMD of this GPU can hold.
        pub most_waves: u32,
        /// The kernel has LDS whose size the file does not give, so `waves` may be too high.
        pub is_ceiling: bool,
        /// The bytes that a launch adds, if they were given. They count among the LDS bytes.
        pub dynamic_lds: Option<u32>,
        pub limits: Vec<ResourceLimit>,
        /// The resources that allow no more than `waves`; none, if every wave slot is taken.
        pub limited_by: Vec<&'static str>,
        /// Absent if every wave slot is taken, and when the size of the workgroup alone forbids more.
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

/// What a kernel's workgroup takes, apart from registers.
#[derive(Clone, Copy)]
pub(super) struct Workgroup {
    pub site: Site,
    pub work_items: u32,
    pub static_lds: u32,
    pub dynamic_lds: Option<u32>,
    pub has_unknown_lds: bool,
}

impl Occupancy {
    fn of(target: &Target, workgroup: Workgroup, registers: RegisterCounts) -> Self {
        let Workgroup { site, work_items, static_lds, dynamic_lds, has_unknown_lds } = workgroup;
        let (vgprs, sgprs) = (u32::from(registers.vector_total()), u32::from(registers.sgprs));
        let (lds, max_waves) = (static_lds.saturating_add(dynamic_lds.unwrap_or(0)), target.unit.max_waves);
        let waves = site.waves_per_simd(vgprs, sgprs, lds, work_items);
        // What each resource would allow if the others were free.
        let by_vgprs = |vgprs| site.waves_per_simd(vgprs, 0, 0, work_items);
        let by_sgprs = |sgprs| site.waves_per_simd(0, sgprs, 0, work_items);
        let by_lds = |lds| site.waves_per_simd(0, 0, lds, work_items);
        let by_size = by_lds(0);
        // A resource that allows all that the workgroup's size does is not to be blamed for that limit.
        let limit = |resource, taken, allowed: u32| ResourceLimit {
            resource,
            taken,
            waves: if allowed < by_size { allowed } else { max_waves },
        };
        let limits = vec![
            limit("VGPRs", vgprs, by_vgprs(vgprs)),
            limit("SGPRs", sgprs, by_sgprs(sgprs)),
            limit(LDS, lds, by_lds(lds)),
            ResourceLimit { resource: "Work-items per group", taken: work_items, waves: by_size },
        ];
        let binding = limits.iter().filter(|limit| limit.waves == waves && waves < max_waves);
        let limited_by = binding.map(|limit| limit.resource).collect();

        let to_free = |taken: u32, allows: &dyn Fn(u32) -> u32| {
            // Less never allows fewer waves, so the most that may be kept is found by halving.
            let (mut enough, mut too_much) = (0, taken.min(target.unit.lds_bytes) + 1);
            while too_much - enough > 1 {
                let middle = enough.midpoint(too_much);
                if allows(middle) > waves {
                    enough = middle;
                } else {
                    too_much = middle;
                }
            }
            taken - enough
        };
        let next = (by_size > waves).then(|| {
            let (vgprs_to_free, sgprs_to_free) = (to_free(vgprs, &by_vgprs), to_free(sgprs, &by_sgprs));
            let lds_bytes_to_free = to_free(lds, &by_lds);
            // Room for one more workgroup can be room for several more waves.
            let waves =
                site.waves_per_simd(vgprs - vgprs_to_free, sgprs - sgprs_to_free, lds - lds_bytes_to_free, work_items);
            NextStep { waves, vgprs_to_free, sgprs_to_free, lds_bytes_to_free }
        });
        let single_waves = target.waves_by_vgprs(vgprs).min(target.waves_by_sgprs(sgprs));
        let advice = match &next {
            Some(next) if next.lds_bytes_to_free == 0 && single_waves > waves => format!(
                "{}. The registers have room for {single_waves}, but only whole workgroups of {work_items} work-items \
                 count; smaller ones could use it",
                next.advice()
            ),
            Some(next) => next.advice(),
            None if waves < max_waves => format!("Whole workgroups of {work_items} work-items allow no more"),
            None => "The most that a SIMD holds".into(),
        };
        Self {
            waves,
            most_waves: max_waves,
            is_ceiling: has_unknown_lds,
            dynamic_lds,
            limits,
            limited_by,
            next,
            advice,
        }
    }

    /// As [`Self::of`], but the advice says so if the registers to free are not the kernel's own.
    pub(super) fn with_callees(target: &Target, workgroup: Workgroup, taken: RegisterCounts, reach: &Reach) -> Self {
        let mut occupancy = Self::of(target, workgroup, taken);
        if occupancy.is_limited_by_registers()
            && let Some(call) = reach.unknown_call(taken)
        {
            let known = counted(Self::of(target, workgroup, reach.known_registers()).waves as usize, "wave");
            occupancy.advice = format!(
                "The whole register budget is reserved for {call}. Link the callee in, or inline it: the code in this \
                 file allows {known}"
            );
        } else if occupancy.next.as_ref().is_some_and(|next| next.vgprs_to_free > 0)
            && let Some(callee) = reach.widest_callee()
        {
            occupancy.advice += &format!(". Its callee {} takes the most VGPRs", callee.escape_debug());
        }
        if occupancy.is_ceiling {
            occupancy.advice +=
                ". This is a ceiling, since the size of its dynamic LDS is not known: give it with --dynamic-lds";
        }
        occupancy
    }

    /// Static and dynamic.
    pub(super) fn lds_bytes(&self) -> u32 {
        self.limits.iter().find(|limit| limit.resource == LDS).map_or(0, |limit| limit.taken)
    }

    /// Whether the next step needs registers to be freed.
    fn is_limited_by_registers(&self) -> bool {
        self.next.as_ref().is_some_and(|next| next.vgprs_to_free + next.sgprs_to_free > 0)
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
