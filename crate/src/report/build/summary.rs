//! The parts of the report that are read off a build: what it takes, what it could have taken, and its spills.

use super::Built;
use super::causes::slot_name;
use crate::analysis::registers::RegisterCounts;
use crate::emit::{Callee, Usage};
use crate::inspect::{KernelResources, Resources, Slot, Transfer};
use crate::ir::{Budget, File, Limit};
use crate::report::calls::{Call, Reach, Share};
use crate::report::form::{Particulars, workgroup_note};
use crate::report::occupancy::Workgroup;
use crate::report::{FileReport, Mark, Occupancy, Spill, Spills, counted};
use crate::target::Target;
use crate::target::occupancy::Site;

impl<'a> Built<'a> {
    fn resources(&self) -> &'a Resources {
        &self.code.inspection.resources
    }

    fn target(&self) -> &'static Target {
        self.build.module.target
    }

    /// The kernel's resources, if it has a descriptor to give them.
    fn described(&self) -> Option<&'a KernelResources> {
        self.resources().kernel.as_ref().filter(|kernel| kernel.granted.is_some())
    }

    pub(in crate::report) fn share(&self) -> Share {
        let (resources, transfers) = (self.resources(), &self.spills.transfers);
        let is_in_loop = |index| self.code.loop_depth(index) > 0;
        let calls = self.facts.calls.iter();
        let external = calls.clone().filter(|(_, callee)| *callee == Callee::External);
        let mut external: Vec<String> =
            external.filter_map(|(call, _)| Some(call.callee.as_ref()?.name().into())).collect();
        external.sort_unstable();
        external.dedup();
        let stores = transfers.iter().filter(|transfer| transfer.is_store).count();
        Share {
            name: resources.name.name().into(),
            is_kernel: resources.kernel.is_some(),
            calls: calls
                .map(|(call, callee)| Call { callee: *callee, is_in_loop: is_in_loop(call.statement) })
                .collect(),
            registers: resources.registers,
            frame_bytes: match self.described() {
                Some(kernel) if self.facts.calls.is_empty() => kernel.scratch_bytes,
                _ => self.spills.frame_bytes,
            },
            stores,
            reloads: transfers.len() - stores,
            in_loops: transfers.iter().filter(|transfer| is_in_loop(transfer.statement)).count(),
            external,
        }
    }

    pub(in crate::report) fn particulars(&self, reach: &Reach) -> Particulars {
        let (usage, own, budget) = (self.usage(reach), self.resources().registers, self.budget(reach));
        let vgprs = self.file_report(File::Vector, usage.registers.vector_total(), own.vector_total(), &budget.vgprs);
        // What is left over in a frame without objects is padding for the spills.
        let frame_bytes = reach.own().frame_bytes.max(self.spills.scratch_bytes);
        let is_all_spills = self.spills.scratch_bytes > 0 && !self.spills.has_objects;
        let spill_bytes = if is_all_spills { frame_bytes } else { self.spills.scratch_bytes };
        Particulars {
            line: self.code.number(0),
            usage,
            notes: self.notes(&vgprs, reach),
            vgprs,
            sgprs: self.file_report(File::Scalar, usage.registers.sgprs, own.sgprs, &budget.sgprs),
            occupancy: self.occupancy(usage.registers, reach),
            spills: Spills::new(self.spills.transfers.iter().map(|it| self.spill(it)).collect(), 0, spill_bytes),
            stack_object_bytes: frame_bytes - spill_bytes,
            dpp: Vec::new(),
        }
    }

    /// A kernel's metadata may count registers that no instruction names, such as those for unknown callees.
    fn usage(&self, reach: &Reach) -> Usage {
        let known = reach.known_usage();
        let Some(kernel) = self.described() else { return known };
        let registers = match kernel.declared.or(kernel.granted.filter(|_| reach.may_leave())) {
            // A call through a pointer is known to reach no more than was declared for it.
            Some(declared) => declared.max(reach.surely_called_registers()),
            None => known.registers,
        };
        Usage { registers, scratch_bytes: kernel.scratch_bytes, dynamic_stack: kernel.has_dynamic_stack }
    }

    fn site(&self) -> Site {
        self.target().site(self.resources().kernel.as_ref().is_some_and(|kernel| kernel.is_in_cu_mode))
    }

    /// Where the file does not say, a workgroup that puts one wave on each SIMD, which limits nothing.
    fn work_items(&self) -> u32 {
        let stated = self.resources().kernel.as_ref().and_then(|kernel| kernel.max_workgroup_size);
        stated.unwrap_or(self.site().simds * self.target().wave_size() as u32)
    }

    /// A build does not record the limits that its compiler was given, only that of its workgroups.
    fn budget(&self, reach: &Reach) -> Budget {
        let mut budget = Budget::whole(self.target());
        budget.site = self.site();
        budget.fit_workgroup(self.work_items());
        let fits = self.usage(reach).registers.vector_total() <= budget.vgprs.count;
        if fits { budget } else { Budget::whole(self.target()) }
    }

    fn occupancy(&self, mut taken: RegisterCounts, reach: &Reach) -> Option<Occupancy> {
        let (target, kernel) = (self.target(), self.resources().kernel.as_ref()?);
        // The hardware goes by the descriptor. In a code object that is rounded up, which is no reason to prefer it.
        let waves = |registers: RegisterCounts| target.waves_by_vgprs(registers.vector_total().into());
        if let Some(granted) = kernel.granted.filter(|&granted| waves(granted) < waves(taken)) {
            taken = RegisterCounts { sgprs: taken.sgprs, ..granted };
        }
        let uses_lds =
            reach.functions().any(|index| self.build.functions[index].code.inspection.resources.accesses_lds);
        let dynamic_lds = self.build.options.dynamic_lds;
        let workgroup = Workgroup {
            site: self.site(),
            work_items: self.work_items(),
            static_lds: kernel.lds_bytes,
            dynamic_lds,
            has_unknown_lds: dynamic_lds.is_none() && uses_lds && (kernel.has_lds_argument || kernel.lds_bytes == 0),
        };
        Some(Occupancy::with_callees(target, workgroup, taken, reach))
    }

    fn file_report(&self, file: File, used: u16, used_alone: u16, budget: &Limit) -> FileReport {
        let final_peak = self.code.most_in_use(file);
        FileReport {
            used,
            budget: budget.count,
            budget_set_by: budget.set_by.clone(),
            peak: self.peak(file),
            final_peak,
            lost_to_alignment: used_alone.saturating_sub(final_peak),
        }
    }

    fn spill(&self, transfer: &Transfer) -> Spill {
        let (code, index, node) = (self.code, transfer.statement, self.spilled_node(transfer));
        let (place, file) = match transfer.slot {
            Slot::Scratch { .. } => ("scratch", File::Vector),
            Slot::Agpr(_) => ("AGPR", File::Vector),
            Slot::Lane(..) => ("lane", File::Scalar),
        };
        let is_callers = self.resources().kernel.is_none()
            && node.is_some_and(|node| {
                let value = self.value(node);
                value.is_input && self.target().abi.survives_call(value.regs.first)
            });
        let mut reason = match is_callers {
            true => "the register is the caller's, and must be left as it was found".into(),
            false => format!("the compiler needed its {} for other values", file.name()),
        };
        if transfer.is_guess {
            reason += &format!(". This is a guess: {}", self.doubt(transfer));
        }
        Spill {
            kind: if transfer.is_store { Mark::Spill } else { Mark::Reload },
            value: self.spilled_name(transfer),
            variable: None,
            value_source: node.and_then(|node| self.value_source(node)),
            registers: transfer.regs.size.into(),
            reason,
            loop_depth: code.loop_depth(index),
            place,
            slot: Some(slot_name(transfer.slot)),
            is_guess: transfer.is_guess,
            paired_with: transfer.partners.iter().map(|&other| code.number(other as usize)).collect(),
            line: Some(code.number(index)),
            assembly_line: code.number(index),
            source: code.source(index),
        }
    }

    fn notes(&self, vgprs: &FileReport, reach: &Reach) -> Vec<String> {
        let (resources, mut notes) = (self.resources(), self.spill_notes(vgprs));
        let (named, granule) = (reach.known_registers().vector_total(), self.target().registers.vgpr_granule);
        if let Some(granted) = self.described().and_then(|kernel| kernel.granted).map(RegisterCounts::vector_total)
            && granted > named.next_multiple_of(granule)
            && !reach.may_leave()
        {
            notes.push(format!("The descriptor asks for {granted} VGPRs, and the code needs only {named}."));
        }
        match &resources.kernel {
            Some(kernel) if kernel.granted.is_none() => {
                notes.push(
                    "There is no descriptor here, so LDS, scratch and the size of a workgroup are unknown.".into(),
                );
            }
            Some(kernel) if kernel.max_workgroup_size.is_none() => {
                notes.push(format!("No metadata gives the size of a workgroup, so {} is assumed.", self.work_items()));
            }
            _ => {}
        }
        if resources.indexes_registers {
            notes.push("It picks registers by an index, so more may be live than the code shows.".into());
        }
        if resources.unknown_words > 0 {
            let words = counted(resources.unknown_words, "word");
            notes.push(format!("Regatta knows no instruction for {words} of its code, and takes those to do nothing."));
        }
        notes
    }

    /// Why the VGPRs did not suffice.
    fn spill_notes(&self, FileReport { used, budget, peak, .. }: &FileReport) -> Vec<String> {
        let (target, mut notes) = (self.target(), Vec::new());
        let goes_to = |wanted: fn(Slot) -> bool| self.spills.transfers.iter().any(|transfer| wanted(transfer.slot));
        if self.resources().kernel.is_some() && goes_to(|slot| matches!(slot, Slot::Scratch { .. })) {
            let is_full = used + target.registers.vgpr_granule > *budget;
            if is_full && *budget < target.registers.vector_total() {
                notes.push(workgroup_note(target, self.site(), self.work_items(), *budget));
            } else if !is_full && self.facts.calls.is_empty() {
                notes.push(format!(
                    "It spills to scratch although it takes only {used} of the {budget} VGPRs that its workgroups allow. \
                     So its compiler had a tighter limit, which a build does not record: look for waves_per_eu, \
                     amdgpu_num_vgpr or the second argument of __launch_bounds__."
                ));
            }
        }
        if goes_to(|slot| matches!(slot, Slot::Agpr(_))) {
            notes.push(format!(
                "Arithmetic can use only {} of the registers, so other values wait in AGPRs. LLVM's own count of spills \
                 leaves most of those out.",
                target.registers.vgprs
            ));
        }
        let idle: u32 = peak.kinds.iter().map(|kind| kind.idle_registers).sum();
        if idle > 0 && !self.spills.transfers.is_empty() {
            notes.push(format!(
                "Of the {} VGPRs in use at the peak, {idle} hold values that the loop round it never touches. Any of \
                 those that could be made after the loop, or used up before it, would free its registers.",
                peak.registers
            ));
        }
        notes
    }
}
